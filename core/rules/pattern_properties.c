// What follows from the shape of a pattern: complexity, operand binding and instruction flags.
#include "core/rules/pattern_internal.h"

static bool lists(const TdRecord *record, const char *field, const char *name) {
  const TdValue *list = td_get_list(record, field);
  for (size_t i = 0; i < td_count(list); i++)
    if (record_is_named(td_item_def(list, i), name))
      return true;
  return false;
}

bool pattern_has_property(const TdRecord *record, const char *property) {
  return lists(record, "Properties", property);
}

bool pattern_intrinsic_has(const TdRecord *intrinsic, const char *property) {
  return lists(intrinsic, "IntrProperties", property);
}

// ---- Complexity: 3 for a node, 2 more for a constant, 1 for a test

static bool has_value(const PatternNode *node) {
  return node->type_count &&
         !(node->types[0].type && string_equal(node->types[0].type->name, "OtherVT"));
}

int pattern_source_complexity(const PatternNode *node) {
  int size = node->kind == PATTERN_INT ? 5 : 3;
  if (td_is_a(node->record, "ComplexPattern")) {
    int64_t given = td_get_int(node->record, "Complexity", -1);
    return size +
           (int16_t)(given == -1 ? (int16_t)td_get_int(node->record, "NumOperands", 0) * 3 : given);
  }
  size += node->predicate_count != 0;
  for (size_t i = 0; i < node->child_count; i++) {
    const PatternNode *child = node->children[i];
    if (child->kind == PATTERN_OPERATOR)
      size += has_value(child) ? pattern_source_complexity(child) : 0;
    else if (child->kind == PATTERN_INT)
      size += 5;
    else if (td_is_a(child->record, "ComplexPattern"))
      size += pattern_source_complexity(child);
    else if (record_is_named(child->record, "immAllOnesV") ||
             record_is_named(child->record, "immAllZerosV"))
      size += 4;
    else
      size += child->predicate_count != 0;
  }
  return size;
}

// ---- Operands

static size_t machine_operands_given(const PatternNode *child) {
  if (td_is_a(child->record, "ComplexPattern"))
    return (size_t)td_get_int(child->record, "NumOperands", 1);
  size_t parts =
      child->kind == PATTERN_LEAF ? td_count(td_get_dag(child->record, "MIOperandInfo")) : 0;
  return parts ? parts : 1;
}

size_t pattern_bind_operands(const TargetInstr *instr, const PatternNode *node,
                             PatternBinding *bindings) {
  // Only defaults at the end of the list can be overridden.
  size_t first_optional = instr->operand_count, used = 0;
  while (first_optional > instr->def_count &&
         td_count(instr->operands[first_optional - 1].default_ops))
    first_optional--;
  for (size_t i = 0; i < instr->operand_count; i++) {
    const TargetOperand *operand = &instr->operands[i];
    bool has_child = used < node->child_count;
    bindings[i] = (PatternBinding){used, 1};
    if (operand->is_def || (td_count(operand->default_ops) && (i < first_optional || !has_child)))
      bindings[i].child_count = 0;
    else if (has_child && machine_operands_given(node->children[used]) < operand->machine_count)
      bindings[i].child_count = operand->machine_count;
    used += bindings[i].child_count;
  }
  return used;
}

// ---- Flags that an instruction leaves to its patterns

enum { FLAGS_ARE_INFERRED = 1 << 30 };

static unsigned intrinsic_effects(const TdRecord *intrinsic) {
  unsigned flags = pattern_intrinsic_has(intrinsic, "IntrHasSideEffects") ? INSTR_SIDE_EFFECTS : 0;
  if (pattern_intrinsic_has(intrinsic, "IntrNoMem"))
    return flags;
  if (pattern_intrinsic_has(intrinsic, "IntrReadMem"))
    return flags | INSTR_MAY_LOAD;
  if (pattern_intrinsic_has(intrinsic, "IntrWriteMem"))
    return flags | INSTR_MAY_STORE;
  if (!pattern_intrinsic_has(intrinsic, "IntrArgMemOnly"))
    flags |= INSTR_SIDE_EFFECTS;
  return flags | INSTR_MAY_LOAD | INSTR_MAY_STORE;
}

static unsigned source_effects(const PatternNode *node) {
  unsigned flags = node->intrinsic ? intrinsic_effects(node->intrinsic) : 0;
  flags |= pattern_has_property(node->record, "SDNPMayLoad") ? INSTR_MAY_LOAD : 0;
  flags |= pattern_has_property(node->record, "SDNPMayStore") ? INSTR_MAY_STORE : 0;
  flags |= pattern_has_property(node->record, "SDNPSideEffect") ? INSTR_SIDE_EFFECTS : 0;
  for (size_t i = 0; i < node->child_count; i++)
    flags |= source_effects(node->children[i]);
  return flags;
}

static size_t count_instructions(PatternReader *reader, const PatternNode *node,
                                 const TdRecord **last) {
  size_t count = pattern_role(reader, node->record) == ROLE_INSTRUCTION;
  if (count)
    *last = node->record;
  for (size_t i = 0; i < node->child_count; i++)
    count += count_instructions(reader, node->children[i], last);
  return count;
}

// The first pattern that selects an instruction alone decides.
void pattern_infer_flags(PatternReader *reader, const Pattern *pattern) {
  const TdRecord *instruction = NULL;
  if (count_instructions(reader, pattern->result, &instruction) != 1)
    return;
  void **flags = map_slot_ptr(&reader->arena, &reader->inferred_flags, instruction);
  if (!*flags)
    *flags = int_to_ptr(source_effects(pattern->source) | FLAGS_ARE_INFERRED);
}

unsigned pattern_set_instr_flags(const PatternReader *reader, const TargetInstr *instr) {
  uintptr_t inferred = (uintptr_t)map_get_ptr(&reader->inferred_flags, instr->record);
  return instr->flags | (instr->unset_flags & (inferred ? (unsigned)inferred : INSTR_SIDE_EFFECTS));
}
