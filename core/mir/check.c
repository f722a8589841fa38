// Well-formedness of generic code.
#include "core/mir/reader.h"

typedef struct {
  const MirFunction *function;
  const MirInstr *instr;
  Diagnostics *diagnostics;
  MirType types[3];            // By the digits of the signature.
  uint64_t def_bits, use_bits; // Of the typed registers.
} Check;

static bool operand_error(const Check *check, uint32_t index, const char *problem) {
  return diag_error(check->diagnostics, check->instr->loc, "operand %u of %s %s", index,
                    check->instr->opcode, problem);
}

static bool check_typed_register(Check *check, uint32_t index, MirType *expected) {
  const MirOperand *operand = &check->instr->operands[index];
  if (operand->kind != MIR_VREG)
    return operand_error(check, index, "must be a virtual register");
  MirType type = mir_reg(check->function, operand->reg)->type;
  if (!type.kind)
    return operand_error(check, index, "has no type");
  if (expected->kind && !mir_type_equal(*expected, type)) {
    Text problem = {0};
    text_append(&problem, "has type ");
    mir_print_type(&problem, type);
    text_append(&problem, ", but must have ");
    mir_print_type(&problem, *expected);
    operand_error(check, index, problem.bytes);
    text_free(&problem);
    return false;
  }
  *expected = type;
  *(mir_is_def(operand) ? &check->def_bits : &check->use_bits) += mir_type_bits(type);
  return true;
}

static bool check_operand(Check *check, uint32_t index, char letter) {
  static const struct {
    char letter;
    MirOperandKind kind;
    const char *problem;
  } kinds[] = {
      {'i', MIR_IMM, "must be an immediate"},
      {'c', MIR_CIMM, "must be a constant such as i32 1"},
      {'f', MIR_FPIMM, "must be a constant such as float 1.0"},
      {'p', MIR_INTPRED, "must be a predicate such as intpred(eq)"},
      {'q', MIR_FLOATPRED, "must be a predicate such as floatpred(oeq)"},
      {'m', MIR_SHUFFLE, "must be a shufflemask"},
      {'b', MIR_BLOCK, "must be a block"},
  };
  if (is_digit(letter))
    return check_typed_register(check, index, &check->types[letter - '0']);
  const MirOperand *operand = &check->instr->operands[index];
  for (size_t i = 0; letter != '?' && i < COUNT_OF(kinds); i++) {
    if (kinds[i].letter != letter)
      continue;
    if (letter == 'f' && operand->kind == MIR_OTHER)
      return true; // A format wider than double.
    if (operand->kind != kinds[i].kind)
      return operand_error(check, index, kinds[i].problem);
    return (letter != 'c' && letter != 'f') || operand->bits == check->def_bits ||
           operand_error(check, index, "must be as wide as the result");
  }
  return mir_is_reg(operand) || operand_error(check, index, "must be a register");
}

// Checks the operands from `first` to `end` against one side of a signature.
static bool check_side(Check *check, const char *letters, uint32_t first, uint32_t end,
                       const char *noun) {
  uint32_t expected = (uint32_t)strcspn(letters, "=*<>~"), count = end - first;
  bool repeats = letters[expected] == '*';
  if (repeats ? count < expected : count != expected)
    return diag_error(check->diagnostics, check->instr->loc, "%s needs %s%u %s%s, but has %u",
                      check->instr->opcode, repeats ? "at least " : "", expected, noun,
                      expected == 1 ? "" : "s", count);
  for (uint32_t i = 0; i < count; i++)
    if (!check_operand(check, first + i, letters[i < expected ? i : expected - 1]))
      return false;
  return true;
}

static bool check_widths(const Check *check, char relation) {
  const char *problem = NULL;
  if (relation == '~' && check->def_bits != check->use_bits)
    problem = "as wide as";
  else if (relation == '<' && check->def_bits >= check->use_bits)
    problem = "narrower than";
  else if (relation == '>' && check->def_bits <= check->use_bits)
    problem = "wider than";
  else if ((relation == '<' || relation == '>') &&
           check->types[0].elements != check->types[1].elements)
    problem = "of the same shape as";
  return !problem ||
         diag_error(check->diagnostics, check->instr->loc,
                    "what %s defines must be %s what it reads", check->instr->opcode, problem);
}

static bool check_signature(Check *check) {
  const MirInstr *instr = check->instr;
  const char *signature = mir_generic_signature(instr->opcode);
  if (!signature)
    return true;
  uint32_t defs = mir_def_count(instr);
  return check_side(check, signature, 0, defs, "result") &&
         check_side(check, strchr(signature, '=') + 1, defs, mir_explicit_count(instr),
                    "operand") &&
         check_widths(check, signature[strlen(signature) - 1]);
}

static bool is_livein(const MirFunction *function, MirReg reg) {
  VEC_EACH (livein, &function->liveins)
    if (livein->has_vreg && livein->vreg == reg)
      return true;
  return false;
}

static const char *register_problem(const Check *check, const MirOperand *operand) {
  const MirRegInfo *info = mir_reg(check->function, operand->reg);
  if (!info->def_count && !(operand->flags & MIR_UNDEF) &&
      !string_starts_with(check->instr->opcode, "DBG_") &&
      !is_livein(check->function, operand->reg))
    return "is read but never defined";
  // MIR has no place for the type of a live-in that no instruction mentions yet.
  if (!info->type.kind && !info->reg_class && !is_livein(check->function, operand->reg))
    return "has no type and no register class";
  if (info->def_count > 1 && !info->reg_class && mir_is_def(operand) && info->def == check->instr)
    return "is defined more than once";
  return NULL;
}

static bool check_registers(const Check *check) {
  for (uint32_t i = 0; i < check->instr->operand_count; i++) {
    const MirOperand *operand = &check->instr->operands[i];
    const char *problem = operand->kind == MIR_VREG ? register_problem(check, operand) : NULL;
    if (problem) {
      Text name = {0};
      mir_print_reg(&name, check->function, operand->reg);
      diag_error(check->diagnostics, check->instr->loc, "%s %s", name.bytes, problem);
      text_free(&name);
      return false;
    }
  }
  return true;
}

bool mir_check_function(const MirFunction *function, Diagnostics *diagnostics) {
  VEC_EACH (block, &function->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      Check check = {.function = function, .instr = instr, .diagnostics = diagnostics};
      if (!check_registers(&check) || !check_signature(&check))
        return false;
    }
  }
  return true;
}
