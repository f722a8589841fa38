// Type inference: constraints are applied to the sets of a tree until none narrows any further.
#include "core/rules/pattern_internal.h"

// ---- What records say

static void note_listed_modes(PatternReader *reader, const TdRecord *record) {
  const TdValue *modes = td_is_a(record, "HwModeSelect") ? td_get_list(record, "Modes") : NULL;
  for (size_t i = 0; i < td_count(modes); i++)
    for (size_t mode = 0; mode < target_mode_count(reader->target); mode++)
      if (target_mode_at(reader->target, mode)->record == td_item_def(modes, i))
        reader->listed_modes |= UINT64_C(1) << mode;
}

static void add_value_type(PatternReader *reader, TypeSet *set, const TdRecord *record) {
  const ValueType *type = target_value_type(reader->target, record, reader->mode);
  note_listed_modes(reader, record);
  if (!set->is_constrained && td_is_a(record, "PtrValueType")) {
    set->has_address_space = true;
    set->address_space = (int)td_get_int(record, "AddrSpace", 0);
  }
  type_set_add(set, type);
}

static void add_class_types(PatternReader *reader, TypeSet *set, const RegClass *reg_class) {
  for (size_t i = 0; reg_class && i < reg_class->type_count; i++)
    add_value_type(reader, set, reg_class->types[i]);
  set->is_constrained = true;
}

void pattern_enter_mode(PatternReader *reader, unsigned mode) {
  TypeSet *legal = &reader->legal_by_mode[mode];
  reader->mode = mode;
  if (!legal->is_constrained) {
    for (size_t i = 0; i < target_class_count(reader->target); i++)
      add_class_types(reader, legal, target_class_at(reader->target, i));
    legal->has_address_space = false;
  }
  reader->solver.legal = *legal;
  reader->solver.contradiction = false;
  reader->listed_modes = 0;
  reader->error = NULL;
  reader->node_count = 0;
}

static TypeSet value_type_set(PatternReader *reader, const TdRecord *record) {
  TypeSet set = {0};
  const ValueType *type = target_value_type(reader->target, record, reader->mode);
  if (!type || !type->is_overloaded || type == reader->solver.capability) {
    add_value_type(reader, &set, record);
    return set;
  }
  static const struct {
    const char *name;
    TypeTest *test;
  } overloads[] = {{"iAny", type_is_integer},
                   {"fAny", type_is_float},
                   {"vAny", type_is_vector},
                   {"Any", type_is_anything}};
  TypeSolver solver = reader->solver;
  for (size_t i = 0; i < COUNT_OF(overloads); i++)
    if (string_equal(type->name, overloads[i].name)) {
      type_set_require(&solver, &set, overloads[i].test);
      return set;
    }
  return type_set_of(solver.pointer);
}

static TypeSet register_types(PatternReader *reader, const TdRecord *record) {
  const TargetRegister *reg = target_find_register(reader->target, td_name(record));
  TypeSet set = {0};
  for (size_t i = 0; i < target_class_count(reader->target); i++)
    if (target_class_contains(target_class_at(reader->target, i), reg))
      add_class_types(reader, &set, target_class_at(reader->target, i));
  return set;
}

static TypeSet compute_record_types(PatternReader *reader, const TdRecord *record) {
  TypeSet set = {0};
  switch (pattern_role(reader, record)) {
  case ROLE_VALUE_TYPE: return value_type_set(reader, record);
  case ROLE_REGISTER: return register_types(reader, record);
  case ROLE_REGISTER_OPERAND: return pattern_record_types(reader, td_get_def(record, "RegClass"));
  case ROLE_REGISTER_CLASS:
    note_listed_modes(reader, record);
    add_class_types(reader, &set, target_class_of(reader->target, record, reader->mode));
    return set;
  case ROLE_SUBREG_INDEX: return type_set_of(target_find_type(reader->target, "i32"));
  case ROLE_CONDITION: return type_set_of(target_find_type(reader->target, "OtherVT"));
  case ROLE_POINTER_CLASS: return type_set_of(reader->solver.pointer);
  case ROLE_OPERAND: return pattern_record_types(reader, td_get_def(record, "Type"));
  case ROLE_COMPLEX:
    if (record_is_named(td_get_def(record, "Ty"), "untyped"))
      return set;
    return pattern_record_types(reader, td_get_def(record, "Ty"));
  default: return set;
  }
}

TypeSet pattern_record_types(PatternReader *reader, const TdRecord *record) {
  if (pattern_role(reader, record) < ROLE_COMPLEX)
    return (TypeSet){0};
  ModeFacts *facts = &pattern_facts(reader, record)->modes[reader->mode];
  if (!facts->has_types) {
    uint64_t outer_modes = reader->listed_modes;
    reader->listed_modes = 0;
    facts->has_types = true;
    facts->types = compute_record_types(reader, record);
    facts->type_modes = reader->listed_modes;
    reader->listed_modes = outer_modes;
  }
  reader->listed_modes |= facts->type_modes;
  return facts->types;
}

const ValueType *pattern_implicit_result(PatternReader *reader, const TargetInstr *instr) {
  if (instr->implicit_def_count == 0 || !td_is_a(instr->implicit_defs[0]->record, "Register"))
    return NULL;
  TypeSet types = pattern_record_types(reader, instr->implicit_defs[0]->record);
  return type_set_only(reader->target, &types);
}

// ---- One pass over a tree

static void narrow_to_record(PatternReader *reader, TypeSet *types, const TdRecord *record) {
  TypeSet allowed = pattern_record_types(reader, record);
  type_set_narrow(&reader->solver, types, &allowed);
}

static void narrow_to_type(PatternReader *reader, TypeSet *types, const ValueType *type) {
  TypeSet allowed = type_set_of(type);
  type_set_narrow(&reader->solver, types, &allowed);
}

static bool apply_integer(PatternReader *reader, Tree *tree) {
  type_set_require(&reader->solver, tree->types, type_is_integer);
  const ValueType *type = type_set_only(reader->target, tree->types);
  if (!type || type->is_pointer || type->bits == 0 || type->bits >= 32)
    return true;
  int64_t value = tree->node.value, size = INT64_C(1) << type->bits;
  return (value >= -size / 2 && value < size) ||
         pattern_fail(reader, "%lld does not fit in %s", (long long)value, type->name);
}

static bool apply_leaf(PatternReader *reader, Tree *tree) {
  static const char *const untyped[] = {"srcvalue", "zero_reg", "immAllOnesV", "immAllZerosV",
                                        "undef_tied_input"};
  const TdRecord *record = tree->node.record;
  Role role = pattern_role(reader, record);
  // With no name, a class or a type is itself the operand.
  if (!tree->node.name && (role == ROLE_REGISTER_CLASS || role == ROLE_VALUE_TYPE)) {
    const char *name = role == ROLE_VALUE_TYPE ? "OtherVT" : "i32";
    narrow_to_type(reader, tree->types, target_find_type(reader->target, name));
    return true;
  }
  if (role >= ROLE_COMPLEX) {
    narrow_to_record(reader, tree->types, record);
    return true;
  }
  for (size_t i = 0; i < COUNT_OF(untyped); i++)
    if (record_is_named(record, untyped[i]))
      return true;
  return pattern_fail(reader, "'%s' cannot be an operand", td_name(record));
}

static void narrow_to_operand(PatternReader *reader, TypeSet *types, const TdRecord *operand) {
  // An Operand that is also a fragment or a complex pattern has the Operand's type here.
  narrow_to_record(reader, types,
                   td_is_a(operand, "Operand") ? td_get_def(operand, "Type") : operand);
}

static bool check_register_sequence(PatternReader *reader, const Tree *tree) {
  size_t count = tree->node.child_count;
  bool good = count >= 3 && count % 2 == 1 &&
              target_class_of(reader->target, tree->children[0]->node.record, reader->mode);
  for (size_t i = 2; good && i < count; i += 2)
    good = pattern_role(reader, tree->children[i]->node.record) == ROLE_SUBREG_INDEX;
  return good ||
         pattern_fail(reader, "REG_SEQUENCE takes a class, then values with subregister indices");
}

static void apply_instruction_results(PatternReader *reader, Tree *tree, const TargetInstr *instr) {
  size_t result = 0;
  for (size_t i = 0; i < instr->def_count; i++)
    if (td_count(instr->operands[i].default_ops) == 0)
      narrow_to_operand(reader, &tree->types[result++], instr->operands[i].record);
  if (result < tree->node.type_count)
    narrow_to_type(reader, &tree->types[result], pattern_implicit_result(reader, instr));
}

static bool apply_instruction(PatternReader *reader, Tree *tree) {
  const TargetInstr *instr = target_instr_of(reader->target, tree->node.record);
  apply_instruction_results(reader, tree, instr);
  if (string_equal(instr->name, "INSERT_SUBREG") && tree->node.child_count && tree->node.type_count)
    type_set_unify(&reader->solver, tree->types, tree->children[0]->types);
  if (string_equal(instr->name, "REG_SEQUENCE") && !check_register_sequence(reader, tree))
    return false;
  PatternNode view = tree->node;
  const PatternNode **children =
      ARENA_ARRAY(&reader->scratch, const PatternNode *, view.child_count);
  for (size_t i = 0; i < view.child_count; i++)
    children[i] = &tree->children[i]->node;
  view.children = children;
  PatternBinding *bindings = ARENA_ARRAY(&reader->scratch, PatternBinding, instr->operand_count);
  size_t used = pattern_bind_operands(instr, &view, bindings);
  if (used > view.child_count || (used < view.child_count && !(instr->flags & INSTR_VARIADIC)))
    return pattern_fail(reader, "'%s' is given %zu operands, which is too %s", instr->name,
                        view.child_count, used > view.child_count ? "few" : "many");
  for (size_t i = 0; i < instr->operand_count; i++) {
    const TdRecord *operand = instr->operands[i].record;
    const TdValue *parts = td_get_dag(operand, "MIOperandInfo");
    for (size_t j = 0; j < bindings[i].child_count; j++)
      narrow_to_operand(reader, tree->children[bindings[i].first_child + j]->types,
                        bindings[i].child_count > 1 ? td_item_def(parts, j) : operand);
  }
  return true;
}

static bool report_clash(PatternReader *reader, const Tree *tree) {
  const PatternNode *node = &tree->node;
  const TdRecord *record = node->intrinsic ? node->intrinsic : node->record;
  if (node->name)
    return pattern_fail(reader, "no type fits $%s", node->name);
  if (record)
    return pattern_fail(reader, "no types fit '%s'%s", td_name(record),
                        node->child_count ? " and its operands" : "");
  return pattern_fail(reader, "no type fits the constant %lld", (long long)node->value);
}

static bool apply(PatternReader *reader, Tree *tree);

static bool apply_children(PatternReader *reader, Tree *tree) {
  for (size_t i = 0; i < tree->node.child_count; i++)
    if (!apply(reader, tree->children[i]))
      return false;
  return true;
}

static bool apply_operator(PatternReader *reader, Tree *tree) {
  const TdRecord *op = tree->node.record;
  for (size_t i = 0; i < tree->node.child_count; i++)
    if (tree->children[i]->node.type_count == 0)
      return pattern_fail(reader, "operand %zu of '%s' has no value", i, td_name(op));
  bool good = true;
  switch (tree->node.intrinsic ? ROLE_INTRINSIC : pattern_role(reader, op)) {
  case ROLE_SD_NODE: return apply_children(reader, tree) && tree_apply_profile(reader, tree);
  case ROLE_INTRINSIC: return apply_children(reader, tree) && tree_apply_intrinsic(reader, tree);
  case ROLE_INSTRUCTION: good = apply_instruction(reader, tree); break;
  case ROLE_COMPLEX: narrow_to_record(reader, tree->types, op); break;
  case ROLE_TRANSFORM:
    good =
        tree->node.child_count == 1 || pattern_fail(reader, "'%s' takes one operand", td_name(op));
    break;
  default: return pattern_fail(reader, "'%s' cannot be used here", td_name(op));
  }
  return good && (reader->solver.contradiction || apply_children(reader, tree));
}

static bool apply(PatternReader *reader, Tree *tree) {
  bool good = true;
  if (tree->node.kind == PATTERN_INT)
    good = apply_integer(reader, tree);
  else if (tree->node.kind == PATTERN_LEAF)
    good = apply_leaf(reader, tree);
  else if (tree->node.kind == PATTERN_OPERATOR)
    good = apply_operator(reader, tree);
  return good && (!reader->solver.contradiction || report_clash(reader, tree));
}

// A bitconvert from a type to itself is never in the code that is selected.
static void drop_idle_casts(PatternReader *reader, Tree **link) {
  Tree *tree = *link;
  const ValueType *type = tree->node.child_count == 1 && tree->node.type_count == 1
                              ? type_set_only(reader->target, tree->types)
                              : NULL;
  if (type && record_is_named(tree->node.record, "bitconvert") && !tree->node.name &&
      !tree->node.predicate_count &&
      type == type_set_only(reader->target, tree->children[0]->types)) {
    *link = tree->children[0];
    reader->solver.changed = true;
    drop_idle_casts(reader, link);
    return;
  }
  for (size_t i = 0; i < tree->node.child_count; i++)
    drop_idle_casts(reader, &tree->children[i]);
}

// ---- Names

Tree *tree_find_name(Tree *tree, const char *name) {
  Tree *found = string_equal(tree->node.name, name) ? tree : NULL;
  for (size_t i = 0; !found && i < tree->node.child_count; i++)
    found = tree_find_name(tree->children[i], name);
  return found;
}

static Tree *first_with_name(const TreeVec *trees, const char *name) {
  Tree *found = NULL;
  for (uint32_t i = 0; !found && i < trees->count; i++)
    found = tree_find_name(trees->items[i], name);
  return found;
}

static bool tie_names(PatternReader *reader, Tree *tree, const TreeVec *trees,
                      const TreeVec *sources) {
  const char *name = tree->node.name;
  if (name && tree->node.type_count) {
    Tree *origin = sources ? first_with_name(sources, name) : NULL;
    if (sources && !origin)
      return pattern_fail(reader, "$%s is in the result but not in the source", name);
    // `(bitconvert A:$x) -> B:$x` changes the type with no instruction.
    Role role = pattern_role(reader, tree->node.record);
    bool retypes =
        tree == trees->items[0] && (role == ROLE_REGISTER_CLASS || role == ROLE_REGISTER_OPERAND);
    if (origin && origin->node.type_count && !retypes)
      type_set_narrow(&reader->solver, tree->types, origin->types);
    Tree *first = first_with_name(trees, name);
    if (first->node.type_count)
      type_set_unify(&reader->solver, first->types, tree->types);
    if (reader->solver.contradiction)
      return report_clash(reader, tree);
  }
  for (size_t i = 0; i < tree->node.child_count; i++)
    if (!tie_names(reader, tree->children[i], trees, sources))
      return false;
  return true;
}

bool tree_infer(PatternReader *reader, TreeVec *trees, const TreeVec *sources) {
  do {
    reader->solver.changed = false;
    VEC_EACH (tree, trees) {
      if (!apply(reader, *tree))
        return false;
      drop_idle_casts(reader, tree);
    }
    VEC_EACH (tree, trees)
      if (!tie_names(reader, *tree, trees, sources))
        return false;
  } while (reader->solver.changed);
  return true;
}

// ---- A source with its result

static const Tree *find_unsettled(const Tree *tree) {
  for (size_t i = 0; i < tree->node.child_count; i++) {
    const Tree *found = find_unsettled(tree->children[i]);
    if (found)
      return found;
  }
  for (size_t i = 0; i < tree->node.type_count; i++)
    if (type_set_count(&tree->types[i]) != 1)
      return tree;
  return NULL;
}

// Between two instructions any type of the class will do, so the first is taken.
static bool settle_one_instruction(PatternReader *reader, Tree *tree) {
  for (size_t i = 0; i < tree->node.child_count; i++)
    if (settle_one_instruction(reader, tree->children[i]))
      return true;
  if (pattern_role(reader, tree->node.record) != ROLE_INSTRUCTION)
    return false;
  for (size_t i = 0; i < tree->node.type_count; i++)
    if (type_set_count(&tree->types[i]) > 1) {
      narrow_to_type(reader, &tree->types[i], type_set_next(reader->target, &tree->types[i], 0));
      return true;
    }
  return false;
}

static bool report_unsettled(PatternReader *reader, const Tree *tree, const char *side) {
  const PatternNode *node = &tree->node;
  const char *what = node->name     ? arena_printf(&reader->scratch, "$%s", node->name)
                     : node->record ? arena_printf(&reader->scratch, "'%s'", td_name(node->record))
                                    : "a constant";
  return pattern_fail(
      reader, "the type of %s in the %s cannot be inferred; cast it, as in (i32 ...)", what, side);
}

bool tree_infer_pattern(PatternReader *reader, TreeVec *sources, Tree **result) {
  TreeVec results = {result, 1, 1};
  const Tree *open_source;
  do {
    if (!tree_infer(reader, sources, NULL) || !tree_infer(reader, &results, sources))
      return false;
    open_source = NULL;
    VEC_EACH (source, sources) {
      for (size_t i = 0; i < (*source)->node.type_count && i < (*result)->node.type_count; i++)
        type_set_unify(&reader->solver, &(*source)->types[i], &(*result)->types[i]);
      open_source = open_source ? open_source : find_unsettled(*source);
    }
    if (reader->solver.contradiction)
      return pattern_fail(reader, "the source and the result have no type in common");
  } while (reader->solver.changed || (!open_source && settle_one_instruction(reader, *result)));
  if (open_source)
    return report_unsettled(reader, open_source, "source");
  const Tree *open_result = find_unsettled(*result);
  return !open_result || report_unsettled(reader, open_result, "result");
}
