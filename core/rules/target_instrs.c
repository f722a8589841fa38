// Instructions and their operands.
#include "core/rules/target_internal.h"

#include <ctype.h>

typedef struct {
  TargetDesc *target;
  Diagnostics *diagnostics;
  Map operand_kinds; // Operand record -> the TargetOperand that its uses start from.
} InstrReader;

static const TargetOperand *operand_kind(InstrReader *reader, const TdRecord *record) {
  TargetDesc *target = reader->target;
  TargetOperand *kind = map_get_ptr(&reader->operand_kinds, record);
  if (kind)
    return kind;
  kind = ARENA_NEW(&target->arena, TargetOperand);
  size_t parts = td_count(td_get_dag(record, "MIOperandInfo"));
  *kind = (TargetOperand){.record = record,
                          .reg_class = target_class_of(target, record, 0),
                          .operand_type = td_get_string(record, "OperandType"),
                          .machine_count = parts ? (unsigned)parts : 1,
                          .tied_to = -1,
                          .is_optional_def = td_is_a(record, "OptionalDefOperand")};
  // A class by mode need not have a default.
  for (unsigned mode = 1; !kind->reg_class && mode < target->modes.count; mode++)
    kind->reg_class = target_class_of(target, record, mode);
  if (!*kind->operand_type)
    kind->operand_type = kind->reg_class ? "OPERAND_REGISTER" : "OPERAND_UNKNOWN";
  if (td_is_a(record, "OperandWithDefaultOps"))
    kind->default_ops = td_get_dag(record, "DefaultOps");
  map_put_ptr(&target->arena, &reader->operand_kinds, record, kind);
  return kind;
}

static bool add_operands(InstrReader *reader, TargetInstr *instr, TargetOperand *operands,
                         const TdValue *list, bool are_defs) {
  for (size_t i = 0; i < td_count(list); i++) {
    const TdValue *item = td_item(list, i);
    const TdRecord *record = td_as_def(item) ? td_as_def(item) : td_dag_operator_def(item);
    const char *name = td_dag_arg_name(list, i);
    if (record && string_equal(td_name(record), "variable_ops")) {
      instr->flags |= INSTR_VARIADIC | (are_defs ? INSTR_VARIADIC_DEFS : 0);
      continue;
    }
    if (!record || !name || target_operand_index(instr, name) >= 0) {
      td_error(reader->diagnostics, instr->record,
               "operand %zu of '%s' needs a class and a name of its own", instr->operand_count,
               instr->name);
      return false;
    }
    TargetOperand *operand = &operands[instr->operand_count];
    *operand = *operand_kind(reader, record);
    operand->name = name;
    operand->is_def = are_defs;
    if (instr->operand_count++)
      operand->machine_index = operand[-1].machine_index + operand[-1].machine_count;
    instr->def_count += are_defs;
  }
  return true;
}

// The operand named after the next `$` before `end`, or -1.
static int next_constrained(const TargetInstr *instr, const char **cursor, const char *end) {
  const char *name = memchr(*cursor, '$', (size_t)(end - *cursor));
  if (!name)
    return -1;
  size_t length = 0;
  for (name++; isalnum((unsigned char)name[length]) || name[length] == '_';)
    length++;
  *cursor = name + length;
  for (size_t i = 0; i < instr->operand_count; i++)
    if (strncmp(instr->operands[i].name, name, length) == 0 && !instr->operands[i].name[length])
      return (int)i;
  return -1;
}

// "$vdst = $src2, @earlyclobber $sdst". Constraints on parts of operands are left out.
static void read_constraints(const TargetInstr *instr, TargetOperand *operands) {
  for (const char *p = td_get_string(instr->record, "Constraints"); *p;) {
    const char *end = p + strcspn(p, ",");
    bool is_early_clobber = memchr(p, '@', (size_t)(end - p)) != NULL;
    int first = next_constrained(instr, &p, end), second = next_constrained(instr, &p, end);
    if (first >= 0 && is_early_clobber) {
      operands[first].is_early_clobber = true;
    } else if (first >= 0 && second >= 0) {
      operands[first].tied_to = second;
      operands[second].tied_to = first;
    }
    p = *end ? end + 1 : end;
  }
}

static const TargetRegister *const *register_list(TargetDesc *target, const TdRecord *record,
                                                  const char *field, size_t *count) {
  const TdValue *list = td_get_list(record, field);
  const TargetRegister **regs = ARENA_ARRAY(&target->arena, const TargetRegister *, td_count(list));
  for (size_t i = 0; i < td_count(list); i++) {
    const TdRecord *item = td_item_def(list, i);
    regs[*count] = item ? target_find_register(target, td_name(item)) : NULL;
    *count += regs[*count] != NULL;
  }
  return regs;
}

static void read_flags(TargetInstr *instr) {
  static const struct {
    const char *field;
    InstrFlag flag;
  } fields[] = {{"mayLoad", INSTR_MAY_LOAD},
                {"mayStore", INSTR_MAY_STORE},
                {"hasSideEffects", INSTR_SIDE_EFFECTS},
                {"isCommutable", INSTR_COMMUTABLE},
                {"variadicOpsAreDefs", INSTR_VARIADIC_DEFS},
                {"isPreISelOpcode", INSTR_GENERIC},
                {"isPseudo", INSTR_PSEUDO},
                {"isConvergent", INSTR_CONVERGENT},
                {"isTerminator", INSTR_TERMINATOR},
                {"isBranch", INSTR_BRANCH},
                {"isReturn", INSTR_RETURN},
                {"usesCustomInserter", INSTR_CUSTOM_INSERTER},
                {"mayRaiseFPException", INSTR_FP_EXCEPTION}};
  for (size_t i = 0; i < COUNT_OF(fields); i++) {
    const TdValue *value = td_get(instr->record, fields[i].field);
    int64_t bit;
    if (td_as_int(value, &bit))
      instr->flags |= bit ? fields[i].flag : 0;
    else if (value)
      instr->unset_flags |= fields[i].flag;
  }
}

static bool load_instr(InstrReader *reader, const TdRecord *record) {
  TargetDesc *target = reader->target;
  const TdValue *outs = td_get_dag(record, "OutOperandList");
  const TdValue *ins = td_get_dag(record, "InOperandList");
  TargetOperand *operands =
      ARENA_ARRAY(&target->arena, TargetOperand, td_count(outs) + td_count(ins));
  TargetInstr instr = {.record = record,
                       .name = td_name(record),
                       .name_space = td_get_string(record, "Namespace"),
                       .index = target->instrs.count,
                       .operands = operands};
  if (!add_operands(reader, &instr, operands, outs, true) ||
      !add_operands(reader, &instr, operands, ins, false))
    return false;
  read_constraints(&instr, operands);
  read_flags(&instr);
  instr.implicit_uses = register_list(target, record, "Uses", &instr.implicit_use_count);
  instr.implicit_defs = register_list(target, record, "Defs", &instr.implicit_def_count);
  instr.predicates = target_def_list(&target->arena, record, "Predicates", &instr.predicate_count);
  VEC_PUSH(&target->arena, &target->instrs, instr);
  return true;
}

bool target_load_instrs(TargetDesc *target, Diagnostics *diagnostics) {
  InstrReader reader = {.target = target, .diagnostics = diagnostics};
  TdRecordList list = target_defs_by_id(&target->arena, target->records, "Instruction");
  VEC_RESERVE(&target->arena, &target->instrs, list.count);
  for (size_t i = 0; i < list.count; i++)
    if (!load_instr(&reader, list.items[i]))
      return false;
  VEC_EACH (instr, &target->instrs)
    map_put(&target->arena, &target->instrs_by_name, instr->name, instr);
  return true;
}

size_t target_instr_count(const TargetDesc *target) { return target->instrs.count; }

const TargetInstr *target_instr_at(const TargetDesc *target, size_t index) {
  return &target->instrs.items[index];
}

const TargetInstr *target_find_instr(const TargetDesc *target, const char *name) {
  return map_get(&target->instrs_by_name, name);
}

const TargetInstr *target_instr_of(const TargetDesc *target, const TdRecord *record) {
  return record ? target_find_instr(target, td_name(record)) : NULL;
}

int target_operand_index(const TargetInstr *instr, const char *name) {
  for (size_t i = 0; i < instr->operand_count; i++)
    if (string_equal(instr->operands[i].name, name))
      return (int)i;
  return -1;
}
