// The checks of a rule. Each is safe on any operand, so that the optimiser may reorder them.
#include "core/select/exec_internal.h"

#include <strings.h>

// How far to look along a chain of copies. It keeps the time for one instruction constant.
enum { MAX_LOOK_THROUGH = 32 };

static bool has_opcode(const MirInstr *instr, const char *opcode) {
  return string_equal(instr->opcode, opcode);
}

// ---- Looking at defs

MirInstr *exec_def(const Executor *executor, const MirOperand *operand) {
  if (!operand || operand->kind != MIR_VREG || operand->subreg)
    return NULL;
  const MirRegInfo *info = mir_reg(executor->function, operand->reg);
  return info->def_count == 1 ? info->def : NULL;
}

static const MirOperand *source_of_copies(const Executor *executor, const MirOperand *operand) {
  for (unsigned i = 0; i < MAX_LOOK_THROUGH; i++) {
    const MirInstr *def = exec_def(executor, operand);
    if (!def || def->operand_count < 2 ||
        !(has_opcode(def, "COPY") ||
          (string_starts_with(def->opcode, "G_ASSERT_") && !executor->plan->target.stops_at_hints)))
      break;
    // A copy that changes the width, as one into a lane mask may, is a conversion.
    uint32_t bits = mir_type_bits(exec_operand_type(executor, &def->operands[1]));
    if (!bits || bits != mir_type_bits(exec_operand_type(executor, operand)) ||
        def->operands[1].subreg)
      break;
    operand = &def->operands[1];
  }
  return operand;
}

MirInstr *exec_def_through_copies(const Executor *executor, const MirOperand *operand) {
  return exec_def(executor, source_of_copies(executor, operand));
}

static bool find_constant(const Executor *executor, const MirOperand *operand, unsigned depth,
                          int64_t *value) {
  const MirInstr *def = exec_def_through_copies(executor, operand);
  MirType type = exec_operand_type(executor, operand);
  if (!def || def->operand_count < 2 || type.elements || !type.bits || type.bits > 64)
    return false;
  const MirOperand *source = &def->operands[1];
  bool zero_extends = has_opcode(def, "G_ZEXT") || has_opcode(def, "G_INTTOPTR");
  if (has_opcode(def, "G_CONSTANT") && exec_is_integer(source))
    *value = source->imm;
  else if (!(zero_extends || has_opcode(def, "G_SEXT") || has_opcode(def, "G_TRUNC")) || !depth ||
           !find_constant(executor, source, depth - 1, value))
    return false;
  if (zero_extends) {
    MirOperand narrow = mir_cimm(exec_operand_type(executor, source).bits, *value);
    *value = (int64_t)mir_cimm_word(&narrow, 0);
  }
  *value = mir_cimm(type.bits, *value).imm;
  return true;
}

bool exec_constant(const Executor *executor, const MirOperand *operand, int64_t *value) {
  return find_constant(executor, operand, MAX_LOOK_THROUGH, value);
}

static bool is_splat_of(const Executor *executor, const MirInstr *instr, int64_t value);

// A vector holds a constant if every element does.
static bool holds_constant(const Executor *executor, const MirOperand *operand, int64_t expected) {
  if (exec_operand_type(executor, operand).elements) {
    const MirInstr *def = exec_def_through_copies(executor, operand);
    return def && has_opcode(def, "G_BUILD_VECTOR") && def->operand_count > 2 &&
           is_splat_of(executor, def, expected);
  }
  int64_t value = 0;
  return exec_constant(executor, operand, &value) &&
         value == mir_cimm(exec_operand_type(executor, operand).bits, expected).imm;
}

bool exec_safe_to_fold(const Executor *executor, const MirInstr *instr, const MirInstr *into) {
  if (instr->next == into)
    return true;
  const TargetInstr *definition = target_find_instr(executor->target, instr->opcode);
  if (!definition || mir_explicit_count(instr) != instr->operand_count)
    return false;
  unsigned hazards = INSTR_MAY_LOAD | INSTR_MAY_STORE | INSTR_SIDE_EFFECTS;
  if (instr->block != into->block)
    hazards |= INSTR_CONVERGENT;
  if (!(instr->flags & MIR_NOFPEXCEPT))
    hazards |= INSTR_FP_EXCEPTION;
  return !(definition->flags & hazards);
}

// ---- Operands

MirType exec_table_type(const Executor *executor, const TableType *type) {
  if (type->is_recorded)
    return executor->recorded_types[type->bits];
  // MIR has no scalable vectors, so theirs is a type that no register has.
  return (MirType){.bits = type->is_scalable ? UINT32_MAX : type->bits,
                   .address_space = type->address_space,
                   .elements = (uint16_t)type->elements,
                   .kind = type->is_pointer ? MIR_TYPE_POINTER : MIR_TYPE_SCALAR};
}

static bool is_in_bank_of(const Executor *executor, const MirOperand *operand,
                          const RegClass *reg_class) {
  const ExecTarget *target = &executor->plan->target;
  if (operand->kind != MIR_VREG || !target->bank_of_class)
    return operand->kind == MIR_VREG;
  const char *bank = exec_reg_bank(executor, operand->reg);
  return bank && string_equal(bank, target->bank_of_class(target->context, reg_class,
                                                          exec_operand_type(executor, operand)));
}

static bool are_identical(const MirOperand *a, const MirOperand *b) {
  if (!a || !b || a->kind != b->kind)
    return false;
  switch (a->kind) {
  case MIR_VREG: return a->reg == b->reg && string_equal(a->subreg, b->subreg);
  case MIR_IMM:
  case MIR_BLOCK: return a->imm == b->imm;
  case MIR_CIMM:
    for (uint32_t i = 0; i * 64 < a->bits; i++)
      if (a->bits != b->bits || mir_cimm_word(a, i) != mir_cimm_word(b, i))
        return false;
    return true;
  case MIR_FPIMM: return a->bits == b->bits && a->imm == b->imm && a->bits <= 64;
  case MIR_SHUFFLE:
    return a->bits == b->bits && memcmp(a->mask, b->mask, a->bits * sizeof *a->mask) == 0;
  default: return string_equal(a->name, b->name);
  }
}

static bool are_same(const Executor *executor, const Step *step) {
  bool through_copies = step->kind == STEP_SAME_OPERAND_THROUGH_COPIES ||
                        step->kind == STEP_ALL_SAME_OPERAND_THROUGH_COPIES;
  uint32_t end = step->kind >= STEP_ALL_SAME_OPERAND
                     ? mir_explicit_count(executor->matched[step->insn])
                     : step->operand + 1U;
  const MirOperand *other = exec_operand(executor, step->other, step->other_operand);
  if (through_copies)
    other = source_of_copies(executor, other);
  for (uint32_t i = step->operand; i < end; i++) {
    const MirOperand *operand = exec_operand(executor, step->insn, i);
    if (!are_identical(through_copies ? source_of_copies(executor, operand) : operand, other))
      return false;
  }
  return true;
}

static bool can_replace(const Executor *executor, const MirOperand *old_operand,
                        const MirOperand *new_operand) {
  if (!new_operand || old_operand->kind != MIR_VREG || new_operand->kind != MIR_VREG ||
      new_operand->subreg)
    return false;
  const MirRegInfo *from = mir_reg(executor->function, old_operand->reg);
  const MirRegInfo *to = mir_reg(executor->function, new_operand->reg);
  if (!mir_type_equal(from->type, to->type))
    return false;
  if (from->reg_class)
    return string_equal(from->reg_class, to->reg_class);
  return !from->bank || string_equal(from->bank, exec_reg_bank(executor, new_operand->reg));
}

// `name` is as in "ICMP_EQ", and the operand's as in "eq".
static bool is_comparison(const MirOperand *operand, const char *name) {
  return operand->kind == (name[0] == 'F' ? MIR_FLOATPRED : MIR_INTPRED) &&
         strlen(name) > strlen("ICMP_") && strcasecmp(name + strlen("ICMP_"), operand->name) == 0;
}

static bool is_literal(const MirOperand *operand, int64_t value) {
  return exec_is_integer(operand) &&
         operand->imm == (operand->kind == MIR_CIMM ? mir_cimm(operand->bits, value).imm : value);
}

static bool is_intrinsic(const MirOperand *operand, const char *name) {
  return operand->kind == MIR_INTRINSIC && string_equal(operand->name, name);
}

static bool call_predicate(const Executor *executor, const Step *step, CodeSubject subject) {
  const BoundHook *bound = &executor->plan->hooks[step->hook->index];
  const ExecHook *native = bound->native;
  if (!native)
    return bound->code && exec_code_test(executor, bound, subject);
  if (subject.operand && native->operand_predicate)
    return native->operand_predicate(executor, subject.operand);
  return native->predicate(executor, executor->matched[step->insn], subject.operands,
                           subject.operand_count);
}

static bool call_complex(Executor *executor, const Step *step, const MirOperand *operand) {
  const ExecHook *native = executor->plan->hooks[step->hook->index].native;
  ExecOperands *out = &executor->rendered[step->slot];
  out->count = 0;
  return native && native->complex(executor, executor->matched[step->insn], operand, out);
}

static bool record_def(Executor *executor, const Step *step, const MirOperand *operand) {
  if (step->kind == STEP_RECORD_INSN_THROUGH_COPIES)
    operand = source_of_copies(executor, operand);
  executor->matched[step->other] = exec_def(executor, operand);
  return executor->matched[step->other] != NULL;
}

static bool check_operand(Executor *executor, const Step *step, const MirOperand *operand) {
  MirType type = exec_operand_type(executor, operand);
  switch (step->kind) {
  case STEP_RECORD_INSN:
  case STEP_RECORD_INSN_THROUGH_COPIES: return record_def(executor, step, operand);
  case STEP_RECORD_OPERAND: executor->recorded[step->slot] = operand; return true;
  case STEP_RECORD_TYPE: executor->recorded_types[step->slot] = type; return type.kind;
  case STEP_TYPE: return type.kind && mir_type_equal(type, exec_table_type(executor, step->type));
  case STEP_POINTER:
    return type.kind == MIR_TYPE_POINTER && !type.elements &&
           (!step->value || type.bits == step->value);
  case STEP_BANK: return is_in_bank_of(executor, operand, step->reg_class);
  case STEP_CONSTANT: return holds_constant(executor, operand, step->value);
  case STEP_LITERAL: return is_literal(operand, step->value);
  case STEP_INTRINSIC: return is_intrinsic(operand, step->name);
  case STEP_COMPARISON: return is_comparison(operand, step->name);
  case STEP_IS_BLOCK: return operand->kind == MIR_BLOCK;
  case STEP_IS_IMMEDIATE: return operand->kind == MIR_IMM;
  case STEP_IMM_PREDICATE:
  case STEP_LEAF_PREDICATE:
    return call_predicate(executor, step, (CodeSubject){NULL, operand, &operand, 1});
  case STEP_COMPLEX: return call_complex(executor, step, operand);
  case STEP_CAN_REPLACE:
    return can_replace(executor, operand, exec_operand(executor, step->other, step->other_operand));
  default: return false;
  }
}

// ---- Instructions

bool exec_has_opcode_shape(const MirInstr *instr, const TargetInstr *definition) {
  return !step_opcode_fixes_count(definition) ||
         mir_explicit_count(instr) == definition->operand_count;
}

static bool is_splat_of(const Executor *executor, const MirInstr *instr, int64_t value) {
  for (uint32_t i = 1; i < instr->operand_count; i++)
    if (!holds_constant(executor, &instr->operands[i], value))
      return false;
  return true;
}

static bool has_uses(const Executor *executor, const MirInstr *instr, uint32_t count) {
  return instr->operand_count && instr->operands[0].kind == MIR_VREG &&
         mir_reg(executor->function, instr->operands[0].reg)->use_count == count;
}

static bool has_features(const Executor *executor, const TableFeatures *features) {
  const BoundFeatures *bound = &executor->plan->features[features->index];
  VEC_EACH (code, &bound->per_function)
    if (!exec_code_test(executor, &(BoundHook){.code = *code}, (CodeSubject){0}))
      return false;
  return bound->holds;
}

static bool all_safe_to_fold(const Executor *executor, int64_t count) {
  for (int64_t i = 1; i <= count; i++)
    if (!exec_safe_to_fold(executor, executor->matched[i], executor->matched[0]))
      return false;
  return true;
}

bool exec_check(Executor *executor, const Step *step) {
  const MirInstr *instr = executor->matched[step->insn];
  const MirOperand *operand = exec_operand(executor, step->insn, step->operand);
  switch (step->kind) {
  case STEP_NOTE: return true;
  case STEP_FEATURES: return has_features(executor, step->features);
  case STEP_OPCODE:
    return has_opcode(instr, step->instr->name) && exec_has_opcode_shape(instr, step->instr);
  case STEP_IS_BUILD_VECTOR:
    return has_opcode(instr, "G_BUILD_VECTOR") || has_opcode(instr, "G_BUILD_VECTOR_TRUNC");
  case STEP_OPERAND_COUNT: return mir_explicit_count(instr) == step->value;
  case STEP_OPERAND_COUNT_LE: return mir_explicit_count(instr) <= step->value;
  case STEP_OPERAND_COUNT_GE: return mir_explicit_count(instr) >= step->value;
  case STEP_SAME_OPERAND:
  case STEP_SAME_OPERAND_THROUGH_COPIES:
  case STEP_ALL_SAME_OPERAND:
  case STEP_ALL_SAME_OPERAND_THROUGH_COPIES: return are_same(executor, step);
  case STEP_ALL_ONES: return is_splat_of(executor, instr, -1);
  case STEP_ALL_ZEROS: return is_splat_of(executor, instr, 0);
  case STEP_NO_USE: return has_uses(executor, instr, 0);
  case STEP_ONE_USE: return has_uses(executor, instr, 1);
  case STEP_HAS_FLAGS: return (instr->flags & step->value) == step->value;
  case STEP_LACKS_FLAGS: return !(instr->flags & step->value);
  case STEP_ORDERING:
  case STEP_ORDERING_AT_LEAST:
  case STEP_ORDERING_BELOW:
  case STEP_MEMORY_SIZE:
  case STEP_MEMORY_FILLS_TYPE:
  case STEP_MEMORY_BELOW_TYPE:
  case STEP_ADDRESS_SPACE:
  case STEP_ALIGNMENT: return exec_check_memory(executor, step);
  case STEP_INT_PREDICATE:
  case STEP_APINT_PREDICATE:
  case STEP_FLOAT_PREDICATE:
    operand = exec_operand(executor, step->insn, 1);
    return operand && call_predicate(executor, step, (CodeSubject){instr, operand, &operand, 1});
  case STEP_INSN_PREDICATE:
  case STEP_SIMPLE_PREDICATE:
    return call_predicate(
        executor, step,
        (CodeSubject){instr, NULL, executor->recorded + step->slot, (size_t)step->value});
  case STEP_SAFE_TO_FOLD: return all_safe_to_fold(executor, step->value);
  default: return operand && check_operand(executor, step, operand);
  }
}
