// A pattern's source -> a tree of checks on generic instructions.
#include "core/table/import.h"

// What the generic opcode or the intrinsic says about an operand.
typedef struct {
  bool is_pointer, is_immediate;
} OperandRole;

static const MatchInsn *match_insn(Importer *importer, const PatternNode *node);

// ---- The tree

void import_add_check(Importer *importer, MatchOperand *operand, Step step) {
  step.insn = (uint16_t)operand->insn;
  step.operand = (uint16_t)operand->index;
  VEC_PUSH(&importer->arena, &operand->checks, step);
}

static bool add_check(Importer *importer, MatchOperand *operand, StepKind kind, const void *ref) {
  import_add_check(importer, operand, (Step){.kind = kind, .ref = ref});
  return true;
}

static bool add_value_check(Importer *importer, MatchOperand *operand, StepKind kind,
                            int64_t value) {
  import_add_check(importer, operand, (Step){.kind = kind, .value = value});
  return true;
}

static void add_insn_check(Importer *importer, MatchInsn *insn, Step step) {
  step.insn = (uint16_t)insn->id;
  VEC_PUSH(&importer->arena, &insn->checks, step);
}

static MatchInsn *add_insn(Importer *importer, const char *name, const TargetInstr *instr) {
  MatchInsn *insn = ARENA_NEW(&importer->arena, MatchInsn);
  *insn = (MatchInsn){.id = importer->rule.insns.count, .name = name, .instr = instr};
  VEC_PUSH(&importer->arena, &importer->rule.insns, insn);
  add_insn_check(importer, insn,
                 (Step){.kind = instr ? STEP_OPCODE : STEP_IS_BUILD_VECTOR, .instr = instr});
  return insn;
}

// An operand whose name was seen before starts with the check that the two are the same.
static MatchOperand *add_operand(Importer *importer, MatchInsn *insn, const char *name) {
  PatternImport *rule = &importer->rule;
  MatchOperand *operand = ARENA_NEW(&importer->arena, MatchOperand);
  *operand = (MatchOperand){.insn = insn->id, .index = insn->operands.count, .name = name};
  VEC_PUSH(&importer->arena, &insn->operands, operand);
  const MatchOperand *first = name ? map_get(&rule->operands_by_name, name) : NULL;
  if (first) {
    StepKind kind = rule->through_copies ? STEP_SAME_OPERAND_THROUGH_COPIES : STEP_SAME_OPERAND;
    import_add_check(importer, operand,
                     (Step){.kind = kind,
                            .other = (uint16_t)first->insn,
                            .other_operand = (uint16_t)first->index});
  } else if (name) {
    map_put(&importer->arena, &rule->operands_by_name, name, operand);
  }
  return operand;
}

static bool check_type(Importer *importer, MatchOperand *operand, const PatternNode *node,
                       size_t result, bool is_pointer) {
  PatternType type = node->types[result];
  if (is_pointer && type.type && (type.type->is_pointer || string_equal(type.type->name, "cPTR")))
    return add_value_check(importer, operand, STEP_POINTER, 0);
  const TableType *low_level = import_type(importer, type.type, type.address_space);
  if (!low_level)
    return import_skip(importer, "GlobalISel has no type for the %s of %s",
                       type.type ? type.type->name : "unknown type",
                       import_describe(importer, node));
  return is_pointer ? add_value_check(importer, operand, STEP_POINTER, type.type->bits)
                    : add_check(importer, operand, STEP_TYPE, low_level);
}

// ---- Predicates

static bool skip_for_predicate(Importer *importer, const PatternNode *node,
                               const TdRecord *fragment, const char *field) {
  return import_skip(importer, "The predicate of %s on %s has no %s", td_name(fragment),
                     import_describe(importer, node), field);
}

static bool add_predicates(Importer *importer, MatchInsn *insn, const PatternNode *node) {
  PatternImport *rule = &importer->rule;
  for (size_t i = 0; i < node->predicate_count; i++) {
    const Fragment *fragment = import_fragment(importer, node->predicates[i].fragment);
    if (!fragment->is_expressible)
      return skip_for_predicate(importer, node, fragment->record, "GISelPredicateCode");
    VEC_EACH (check, &fragment->checks)
      add_insn_check(importer, insn, *check);
    if (!fragment->custom)
      continue;
    Step call = {.kind = STEP_INSN_PREDICATE, .hook = fragment->custom};
    if (fragment->argument_count) {
      call.slot = (uint16_t)rule->recorded_count;
      call.value = rule->awaited_arguments = fragment->argument_count;
      VEC_PUSH(&importer->arena, &rule->scopes,
               (ArgumentScope){node->predicates[i].scope, rule->recorded_count});
      rule->recorded_count += fragment->argument_count;
    }
    add_insn_check(importer, insn, call);
  }
  return true;
}

// Records the operand for every predicate whose argument it is. LLVM does so for one at most, and
// never where `is_listed` is false, which leaves its predicates reading stale operands.
static void record_arguments(Importer *importer, MatchOperand *operand, const PatternNode *node,
                             bool is_listed) {
  PatternImport *rule = &importer->rule;
  for (size_t i = 0; i < node->argument_name_count; i++) {
    const PatternArgumentName *argument = &node->argument_names[i];
    VEC_EACH (scope, &rule->scopes) {
      if (scope->scope != argument->scope)
        continue;
      bool is_awaited = is_listed && i == 0 && rule->awaited_arguments;
      rule->awaited_arguments -= is_awaited;
      is_listed = false;
      import_add_check(importer, operand,
                       (Step){.kind = STEP_RECORD_OPERAND,
                              .flags = is_awaited ? 0 : STEP_UNLISTED,
                              .slot = (uint16_t)(scope->first_slot + argument->index),
                              .value = argument->index,
                              .note = arena_printf(&importer->table->arena, "pred:%u:%s",
                                                   argument->scope, argument->name)});
    }
  }
}

// ---- Operands

static bool match_complex(Importer *importer, MatchOperand *operand, const PatternNode *node) {
  PatternImport *rule = &importer->rule;
  const TdRecord *matcher = map_get_ptr(&importer->complex_equivs, node->record);
  if (!matcher)
    return import_skip(importer, "The ComplexPattern %s has no GIComplexPatternEquiv",
                       td_name(node->record));
  const TableHook *hook =
      table_hook(importer->table, (TableHook){.kind = HOOK_COMPLEX,
                                              .record = matcher,
                                              .name = td_get_string(matcher, "MatcherFn"),
                                              .label = td_name(matcher)});
  operand->is_complex = true;
  operand->complex_slot = rule->complex_count++;
  import_add_check(
      importer, operand,
      (Step){.kind = STEP_COMPLEX, .hook = hook, .slot = (uint16_t)operand->complex_slot});

  for (size_t i = 0; i < node->child_count; i++) {
    const char *name = node->children[i]->name;
    const ComplexPart *known = name ? map_get(&rule->parts_by_name, name) : NULL;
    if (known && !string_equal(known->owner, operand->name))
      return import_skip(
          importer, "Error: Complex suboperand %s referenced by different operands: %s and %s.",
          name, known->owner, operand->name);
    ComplexPart part = {operand->name, operand->complex_slot, (unsigned)i};
    if (name && !known)
      map_put(&importer->arena, &rule->parts_by_name, name,
              arena_copy(&importer->arena, &part, sizeof part));
  }
  return true;
}

static void record_nested(Importer *importer, MatchOperand *operand) {
  StepKind kind =
      importer->rule.through_copies ? STEP_RECORD_INSN_THROUGH_COPIES : STEP_RECORD_INSN;
  import_add_check(importer, operand,
                   (Step){.kind = kind, .other = (uint16_t)importer->rule.insns.count});
}

static bool match_splat(Importer *importer, MatchOperand *operand, const PatternNode *node,
                        StepKind kind) {
  record_nested(importer, operand);
  MatchInsn *insn = add_insn(importer, node->name, NULL);
  operand->nested = insn;
  add_insn_check(importer, insn, (Step){.kind = kind});
  return check_type(importer, add_operand(importer, insn, NULL), node, 0, false);
}

static bool match_register(Importer *importer, MatchOperand *operand, const PatternNode *node) {
  const TargetRegister *reg = target_find_register(importer->target, td_name(node->record));
  const RegClass *reg_class = reg ? target_minimal_class(importer->target, reg, NULL) : NULL;
  if (!reg_class)
    return import_skip(importer, "The register %s is in no class", td_name(node->record));
  bool is_new = !node->name;
  VEC_EACH (input, &importer->rule.physical_inputs)
    is_new &= input->reg != reg;
  if (is_new)
    VEC_PUSH(&importer->arena, &importer->rule.physical_inputs, (PhysicalInput){reg, operand});
  return add_check(importer, operand, STEP_BANK, reg_class);
}

static bool match_leaf_predicates(Importer *importer, MatchOperand *operand,
                                  const PatternNode *node) {
  for (size_t i = 0; i < node->predicate_count; i++) {
    const Fragment *fragment = import_fragment(importer, node->predicates[i].fragment);
    if (!fragment->leaf)
      return skip_for_predicate(importer, node, fragment->record, "GISelLeafPredicateCode");
    add_check(importer, operand, STEP_LEAF_PREDICATE, fragment->leaf);
  }
  return true;
}

static bool match_leaf(Importer *importer, MatchOperand *operand, const PatternNode *node,
                       OperandRole role) {
  if (node->predicate_count)
    return match_leaf_predicates(importer, operand, node);
  if (node->kind == PATTERN_INT)
    return add_value_check(importer, operand, role.is_immediate ? STEP_LITERAL : STEP_CONSTANT,
                           node->value);
  if (node->kind == PATTERN_ANY)
    return import_skip(importer, "The operand %s needs a type or a register class",
                       import_describe(importer, node));
  const char *name = td_name(node->record);
  const RegClass *reg_class = import_leaf_class(importer, node);
  if (reg_class)
    return add_check(importer, operand, STEP_BANK, reg_class);
  if (td_is_a(node->record, "ValueType") || string_equal(name, "srcvalue"))
    return true;
  if (td_is_a(node->record, "Register"))
    return match_register(importer, operand, node);
  if (td_is_a(node->record, "ComplexPattern"))
    return match_complex(importer, operand, node);
  if (string_equal(name, "immAllOnesV"))
    return match_splat(importer, operand, node, STEP_ALL_ONES);
  if (string_equal(name, "immAllZerosV"))
    return match_splat(importer, operand, node, STEP_ALL_ZEROS);
  return import_skip(importer, "GlobalISel cannot match the operand %s",
                     import_describe(importer, node));
}

// Blocks, target constants and types, which are not held in registers. False for anything else.
static bool match_unregistered(Importer *importer, MatchOperand *operand, const PatternNode *node) {
  if (import_is_operator(node, "bb"))
    return add_check(importer, operand, STEP_IS_BLOCK, NULL);
  if (import_is_operator(node, "timm")) {
    add_check(importer, operand, STEP_IS_IMMEDIATE, NULL);
    for (size_t i = 0; i < node->predicate_count; i++) {
      const Fragment *fragment = import_fragment(importer, node->predicates[i].fragment);
      if (fragment->immediate)
        add_check(importer, operand, STEP_IMM_PREDICATE, fragment->immediate);
    }
    return true;
  }
  if (node->kind != PATTERN_LEAF || node->name || !td_is_a(node->record, "ValueType"))
    return false;
  // The i8 of `(sext_inreg $x, i8)` is a width in the generic instruction.
  const ValueType *type = target_value_type(importer->target, node->record, 0);
  return type && add_value_check(importer, operand, STEP_LITERAL, type->element->bits);
}

// Two uses of a complex pattern with the same operand names stand for the same value.
static const char *complex_name(Importer *importer, const PatternNode *node) {
  Text name = {0};
  text_append(&name, td_name(node->record));
  for (size_t i = 0; i < node->child_count; i++)
    text_printf(&name, ":%s", node->children[i]->name ? node->children[i]->name : "");
  return text_finish(&name, &importer->table->arena);
}

static bool match_child(Importer *importer, MatchInsn *insn, const PatternNode *node,
                        OperandRole role) {
  bool is_complex = node->kind == PATTERN_OPERATOR && td_is_a(node->record, "ComplexPattern");
  MatchOperand *operand =
      add_operand(importer, insn, is_complex ? complex_name(importer, node) : node->name);
  bool is_repeat = operand->checks.count > 0;
  if (!is_repeat && node->type_count != 1)
    return import_skip(importer, "The operand %s has %zu results", import_describe(importer, node),
                       node->type_count);
  if (is_repeat || match_unregistered(importer, operand, node)) {
    record_arguments(importer, operand, node, false);
    return true;
  }
  if (!role.is_immediate && !check_type(importer, operand, node, 0, role.is_pointer))
    return false;
  record_arguments(importer, operand, node, true);
  if (is_complex)
    return match_complex(importer, operand, node);
  if (node->kind != PATTERN_OPERATOR)
    return match_leaf(importer, operand, node, role);
  record_nested(importer, operand);
  operand->nested = match_insn(importer, node);
  return operand->nested != NULL;
}

// ---- Intrinsics and comparisons

static bool is_convergent(const TdRecord *intrinsic) {
  const TdValue *properties = td_get_list(intrinsic, "IntrProperties");
  for (size_t i = 0; i < td_count(properties); i++)
    if (string_equal(td_name(td_item_def(properties, i)), "IntrConvergent"))
      return true;
  return false;
}

static void match_intrinsic(Importer *importer, MatchInsn *insn, const TdRecord *intrinsic) {
  const char *enumerator = td_name(intrinsic);
  if (string_starts_with(enumerator, "int_"))
    enumerator += strlen("int_");
  const char *name = td_get_string(intrinsic, "LLVMName");
  if (!*name) {
    char *dotted = arena_printf(&importer->arena, "llvm.%s", enumerator);
    for (char *mark = dotted; (mark = strchr(mark, '_'));)
      *mark = '.';
    name = dotted;
  }
  import_add_check(importer, add_operand(importer, insn, NULL),
                   (Step){.kind = STEP_INTRINSIC,
                          .name = table_name(importer->table, name),
                          .note = enumerator});
}

static OperandRole role_of(const TargetInstr *instr, const PatternNode *node, size_t child) {
  size_t position = instr->def_count + child;
  const TdRecord *declared =
      position < instr->operand_count ? instr->operands[position].record : NULL;
  OperandRole role = {td_get_bit(declared, "IsPointer"), td_get_bit(declared, "IsImmediate")};
  if (!node->intrinsic)
    return role;
  const TdRecord *type = td_item_def(td_get_list(node->intrinsic, "ParamTypes"), child - 1);
  role.is_pointer |= td_is_a(type, "LLVMQualPointerType") || td_is_a(type, "LLVMAnyPointerType");
  const TdValue *properties = td_get_list(node->intrinsic, "IntrProperties");
  for (size_t i = 0; i < td_count(properties); i++) {
    const TdRecord *property = td_item_def(properties, i);
    role.is_immediate |=
        td_is_a(property, "ImmArg") && td_get_int(property, "ArgNo", 0) == (int64_t)child;
  }
  return role;
}

// setcc has its condition last, and the generic comparisons have it first.
static bool match_condition(Importer *importer, MatchInsn *insn, const PatternNode *node,
                            size_t *child_count) {
  bool is_float = string_equal(insn->instr->name, "G_FCMP");
  if ((!is_float && !string_equal(insn->instr->name, "G_ICMP")) || !node->child_count)
    return true;
  const PatternNode *condition = node->children[node->child_count - 1];
  if (condition->kind == PATTERN_OPERATOR)
    return true;
  if (condition->kind != PATTERN_LEAF || !td_is_a(condition->record, "CondCode"))
    return import_skip(importer, "Unable to handle CondCode");
  MatchOperand *operand = add_operand(importer, insn, condition->name);
  const char *name = td_get_string(condition->record, is_float ? "FCmpPredicate" : "ICmpPredicate");
  if (!*name)
    return import_skip(importer, "%s has no condition that means %s", insn->instr->name,
                       td_name(condition->record));
  add_check(importer, operand, STEP_COMPARISON, table_name(importer->table, name));
  record_arguments(importer, operand, condition, false);
  --*child_count;
  return true;
}

// ---- Instructions

static const TdRecord *choose_opcode(Importer *importer, const TdRecord *equiv,
                                     const PatternNode *node) {
  const char *field = "I";
  const PatternNode *first = node->child_count ? node->children[0] : NULL;
  for (size_t i = node->predicate_count; i-- > 0;) {
    const Fragment *fragment = import_fragment(importer, node->predicates[i].fragment);
    if (fragment->sign_extends || fragment->zero_extends)
      field = fragment->sign_extends ? "IfSignExtend" : "IfZeroExtend";
  }
  if (node->intrinsic && is_convergent(node->intrinsic))
    field = "IfConvergent";
  if (first && first->type_count && first->types[0].type && first->types[0].type->is_float &&
      td_is_set(equiv, "IfFloatingPoint"))
    field = "IfFloatingPoint";
  return td_get_def(equiv, td_is_set(equiv, field) ? field : "I");
}

static MatchInsn *match_opcode(Importer *importer, const PatternNode *node) {
  const TdRecord *equiv =
      node->kind == PATTERN_OPERATOR ? map_get_ptr(&importer->node_equivs, node->record) : NULL;
  const TargetInstr *instr = NULL;
  if (equiv)
    instr = target_instr_of(importer->target, choose_opcode(importer, equiv, node));
  else if (node->kind == PATTERN_INT)
    instr = target_find_instr(importer->target, "G_CONSTANT");
  if (!instr) {
    import_skip(importer, "No GINodeEquiv names a generic instruction for %s",
                node->kind == PATTERN_OPERATOR ? td_name(node->record)
                                               : import_describe(importer, node));
    return NULL;
  }
  MatchInsn *insn = add_insn(importer, node->name, instr);
  if (td_get_bit(equiv, "CheckMMOIsNonAtomic"))
    add_insn_check(importer, insn, (Step){.kind = STEP_ORDERING, .value = ORDERING_NOT_ATOMIC});
  else if (td_get_bit(equiv, "CheckMMOIsAtomic"))
    add_insn_check(importer, insn,
                   (Step){.kind = STEP_ORDERING_AT_LEAST, .value = ORDERING_UNORDERED});
  return insn;
}

static bool match_operands(Importer *importer, MatchInsn *insn, const PatternNode *node) {
  const TargetInstr *instr = insn->instr;
  for (size_t i = 0; i < node->type_count; i++) {
    bool is_pointer = i < instr->def_count && td_get_bit(instr->operands[i].record, "IsPointer");
    if (!check_type(importer, add_operand(importer, insn, NULL), node, i, is_pointer))
      return false;
  }
  if (!add_predicates(importer, insn, node))
    return false;
  if (node->kind == PATTERN_INT)
    return add_value_check(importer, add_operand(importer, insn, node->name), STEP_LITERAL,
                           node->value);
  if (string_equal(instr->name, "G_CONSTANT") || string_equal(instr->name, "G_FCONSTANT") ||
      string_equal(instr->name, "G_FRAME_INDEX")) {
    add_operand(importer, insn, NULL);
    return true;
  }
  size_t child_count = node->child_count;
  if (child_count > TABLE_MAX_OPERANDS)
    return import_skip(importer, "An instruction may have at most %d operands", TABLE_MAX_OPERANDS);
  if (!match_condition(importer, insn, node, &child_count))
    return false;
  if (node->intrinsic)
    match_intrinsic(importer, insn, node->intrinsic);
  for (size_t i = node->intrinsic ? 1 : 0; i < child_count; i++)
    if (!match_child(importer, insn, node->children[i], role_of(instr, node, i)))
      return false;
  return true;
}

static void apply_flags(PatternImport *rule, const TdRecord *record) {
  if (td_is_set(record, "GIIgnoreCopies"))
    rule->through_copies = td_get_bit(record, "GIIgnoreCopies");
}

static const MatchInsn *match_insn(Importer *importer, const PatternNode *node) {
  bool outer_through_copies = importer->rule.through_copies;
  apply_flags(&importer->rule, node->gisel_flags);
  MatchInsn *insn = match_opcode(importer, node);
  bool matched = insn && match_operands(importer, insn, node);
  importer->rule.through_copies = outer_through_copies;
  return matched ? insn : NULL;
}

bool import_source(Importer *importer) {
  apply_flags(&importer->rule, importer->rule.pattern->record);
  return match_insn(importer, importer->rule.pattern->source) != NULL;
}

// Custom predicates come last, so that they can rely on every check of the operands.
void import_flatten(Importer *importer, const MatchInsn *insn, StepVec *steps) {
  Arena *arena = &importer->arena;
  if (insn->instr)
    VEC_PUSH(arena, steps,
             (Step){.kind = STEP_OPERAND_COUNT,
                    .insn = (uint16_t)insn->id,
                    .value = insn->operands.count});
  VEC_EACH (check, &insn->checks)
    if (check->kind != STEP_INSN_PREDICATE)
      VEC_PUSH(arena, steps, *check);
  VEC_EACH (each, &insn->operands) {
    const MatchOperand *operand = *each;
    VEC_PUSH(arena, steps,
             (Step){.kind = STEP_NOTE,
                    .flags = operand->is_result ? STEP_NAMES_RESULT : 0,
                    .insn = (uint16_t)insn->id,
                    .operand = (uint16_t)operand->index,
                    .value = operand->checks.count == 0,
                    .note = operand->name});
    VEC_EACH (check, &operand->checks)
      VEC_PUSH(arena, steps, *check);
    if (operand->nested)
      import_flatten(importer, operand->nested, steps);
  }
  VEC_EACH (check, &insn->checks)
    if (check->kind == STEP_INSN_PREDICATE)
      VEC_PUSH(arena, steps, *check);
}
