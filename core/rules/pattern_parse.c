// Dags -> trees, and the expansion of fragments.
#include "core/rules/pattern_internal.h"

#include <stdlib.h>

Tree *tree_new(PatternReader *reader, const PatternNode *node) {
  if (++reader->node_count > PATTERN_MAX_NODES) {
    pattern_fail(reader, "it expands to more than %d nodes", PATTERN_MAX_NODES);
    return NULL;
  }
  Tree *tree = ARENA_NEW(reader->trees, Tree);
  tree->node = *node;
  tree->children = ARENA_ARRAY(reader->trees, Tree *, node->child_count);
  tree->types = ARENA_ARRAY(reader->trees, TypeSet, node->type_count);
  return tree;
}

static bool descend(PatternReader *reader) {
  if (reader->depth == PATTERN_MAX_DEPTH)
    return pattern_fail(reader, "it nests more than %d deep", PATTERN_MAX_DEPTH);
  reader->depth++;
  return true;
}

static Tree *copy_root(PatternReader *reader, const Tree *tree) {
  Tree *copy = tree_new(reader, &tree->node);
  for (size_t i = 0; copy && i < tree->node.type_count; i++)
    copy->types[i] = tree->types[i];
  return copy;
}

static bool is_formal(const Tree *tree) {
  return tree->node.name && tree->node.kind == PATTERN_ANY;
}

// Copies `tree`, with each formal that `formals` names replaced by a copy of its argument.
static Tree *substitute(PatternReader *reader, const Tree *tree, const TdValue *formals,
                        Tree *const *arguments) {
  for (size_t i = 0; is_formal(tree) && i < td_count(formals); i++)
    if (string_equal(td_dag_arg_name(formals, i), tree->node.name))
      return tree_clone(reader, arguments[i]);
  if (!descend(reader))
    return NULL;
  Tree *copy = copy_root(reader, tree);
  for (size_t i = 0; copy && i < tree->node.child_count; i++) {
    copy->children[i] = substitute(reader, tree->children[i], formals, arguments);
    if (!copy->children[i])
      copy = NULL;
  }
  reader->depth--;
  return copy;
}

Tree *tree_clone(PatternReader *reader, const Tree *tree) {
  return substitute(reader, tree, NULL, NULL);
}

// ---- Parsing

static size_t instruction_result_count(PatternReader *reader, const TargetInstr *instr) {
  size_t count = pattern_implicit_result(reader, instr) != NULL;
  for (size_t i = 0; i < instr->def_count; i++)
    count += td_count(instr->operands[i].default_ops) == 0;
  return count;
}

size_t tree_result_count(PatternReader *reader, const TdRecord *op) {
  for (unsigned hops = 0; pattern_role(reader, op) == ROLE_FRAGMENT; hops++) {
    const TdValue *first = td_item(td_get_list(op, "Fragments"), 0);
    if (hops == PATTERN_MAX_DEPTH || !td_dag_operator_def(first))
      return td_kind(td_dag_operator(first)) == TD_LIST ? td_count(td_dag_operator(first)) : 1;
    op = td_dag_operator_def(first);
  }
  switch (pattern_role(reader, op)) {
  case ROLE_SD_NODE: {
    int64_t count = td_get_int(td_get_def(op, "TypeProfile"), "NumResults", 0);
    return count < 0 || count > UINT8_MAX ? 0 : (size_t)count;
  }
  case ROLE_INTRINSIC: return td_count(td_get_list(op, "RetTypes"));
  case ROLE_INSTRUCTION:
    return instruction_result_count(reader, target_instr_of(reader->target, op));
  default: return !record_is_named(op, "set");
  }
}

const char *pattern_intrinsic_name(Arena *arena, const TdRecord *intrinsic) {
  const char *given = td_get_string(intrinsic, "LLVMName"), *def = td_name(intrinsic);
  if (*given || !string_starts_with(def, "int_"))
    return *given ? given : def;
  char *name = arena_printf(arena, "llvm.%s", def + 4);
  for (char *p = strchr(name, '_'); p; p = strchr(p, '_'))
    *p = '.';
  return name;
}

typedef struct {
  const char *prefix, *name;
  const TdRecord *record;
} IntrinsicKey;

static int compare_intrinsics(const void *left, const void *right) {
  const IntrinsicKey *a = left, *b = right;
  int order = strcmp(a->prefix, b->prefix);
  return order ? order : strcmp(a->name, b->name);
}

// Intrinsics are numbered from 1, by target and then by name.
static int64_t intrinsic_number(PatternReader *reader, const TdRecord *intrinsic) {
  if (reader->intrinsic_numbers.entries.count == 0) {
    TdRecordList all = td_derived(target_records(reader->target), "Intrinsic");
    IntrinsicKey *keys = ARENA_ARRAY(&reader->scratch, IntrinsicKey, all.count);
    for (size_t i = 0; i < all.count; i++)
      keys[i] =
          (IntrinsicKey){td_get_string(all.items[i], "TargetPrefix"),
                         pattern_intrinsic_name(&reader->scratch, all.items[i]), all.items[i]};
    qsort(keys, all.count, sizeof *keys, compare_intrinsics);
    for (size_t i = 0; i < all.count; i++)
      map_put_ptr(&reader->arena, &reader->intrinsic_numbers, keys[i].record, int_to_ptr(i + 1));
  }
  return (int64_t)(uintptr_t)map_get_ptr(&reader->intrinsic_numbers, intrinsic);
}

static Tree *new_intrinsic_call(PatternReader *reader, PatternNode node) {
  const TdRecord *intrinsic = node.record;
  bool is_pure = pattern_intrinsic_has(intrinsic, "IntrNoMem") &&
                 !pattern_intrinsic_has(intrinsic, "IntrHasSideEffects");
  const char *op = !node.type_count ? "intrinsic_void"
                   : is_pure        ? "intrinsic_wo_chain"
                                    : "intrinsic_w_chain";
  node.record = td_find_def(target_records(reader->target), op);
  node.intrinsic = intrinsic;
  node.child_count++;
  Tree *call = node.record || pattern_fail(reader, "'%s' is not defined", op)
                   ? tree_new(reader, &node)
                   : NULL;
  Tree *number = tree_new(reader, &(PatternNode){.kind = PATTERN_INT,
                                                 .value = intrinsic_number(reader, intrinsic),
                                                 .intrinsic = intrinsic,
                                                 .type_count = 1});
  if (!call || !number)
    return NULL;
  call->children[0] = number;
  return call;
}

static bool check_operator(PatternReader *reader, const TdRecord *op, size_t child_count,
                           bool is_source) {
  switch (pattern_role(reader, op)) {
  case ROLE_INSTRUCTION:
  case ROLE_TRANSFORM:
    return !is_source || pattern_fail(reader, "'%s' cannot be matched in a source", td_name(op));
  case ROLE_SD_NODE:
  case ROLE_INTRINSIC:
    return is_source || (child_count == 0 && pattern_role(reader, op) == ROLE_SD_NODE) ||
           pattern_fail(reader, "'%s' is not an instruction, so a result cannot use it",
                        td_name(op));
  case ROLE_FRAGMENT:
  case ROLE_COMPLEX: return true;
  default:
    return record_is_named(op, "set") || record_is_named(op, "null_frag") ||
           pattern_fail(reader, "'%s' is not an operator", td_name(op));
  }
}

static Tree *parse_call(PatternReader *reader, const TdRecord *op, const TdValue *dag,
                        const char *name, bool is_source) {
  if (!check_operator(reader, op, td_count(dag), is_source))
    return NULL;
  PatternNode node = {.kind = PATTERN_OPERATOR,
                      .record = op,
                      .name = name ? name : td_dag_name(dag),
                      .child_count = td_count(dag),
                      .type_count = tree_result_count(reader, op)};
  bool is_intrinsic = pattern_role(reader, op) == ROLE_INTRINSIC;
  Tree *tree = is_intrinsic ? new_intrinsic_call(reader, node) : tree_new(reader, &node);
  for (size_t i = 0; tree && i < td_count(dag); i++) {
    Tree *child = tree_parse(reader, td_item(dag, i), td_dag_arg_name(dag, i), is_source);
    if (!child)
      return NULL;
    tree->children[i + is_intrinsic] = child;
  }
  return tree;
}

// `(i32 X)`, or `([i32, i1] X)` for several results.
static Tree *parse_cast(PatternReader *reader, const TdValue *dag, const char *name,
                        bool is_source) {
  const TdValue *types = td_dag_operator(dag);
  size_t count = td_as_def(types) ? 1 : td_count(types);
  if (td_count(dag) != 1 || name) {
    pattern_fail(reader, "a cast takes one operand and no name");
    return NULL;
  }
  Tree *tree = tree_parse(reader, td_item(dag, 0), td_dag_arg_name(dag, 0), is_source);
  if (tree && tree->node.type_count < count) {
    pattern_fail(reader, "a cast has more types than its operand has results");
    return NULL;
  }
  for (size_t i = 0; tree && i < count; i++) {
    const TdRecord *type = td_as_def(types) ? td_as_def(types) : td_item_def(types, i);
    TypeSet allowed = pattern_record_types(reader, type);
    type_set_narrow(&reader->solver, &tree->types[i], &allowed);
  }
  return tree;
}

static Tree *parse_value(PatternReader *reader, const TdValue *value, const char *name,
                         bool is_source) {
  PatternNode leaf = {
      .kind = PATTERN_LEAF, .record = td_as_def(value), .name = name, .type_count = 1};
  const TdRecord *op = td_dag_operator_def(value);
  if (td_kind(td_dag_operator(value)) == TD_LIST || pattern_role(reader, op) == ROLE_VALUE_TYPE)
    return parse_cast(reader, value, name, is_source);
  if (op)
    return parse_call(reader, op, value, name, is_source);
  Role role = pattern_role(reader, leaf.record);
  if (role == ROLE_SD_NODE || role == ROLE_FRAGMENT)
    return parse_call(reader, leaf.record, NULL, name, is_source);
  if (td_kind(value) == TD_UNSET || record_is_named(leaf.record, "node"))
    leaf.kind = PATTERN_ANY;
  else if (td_as_int(value, &leaf.value))
    leaf.kind = PATTERN_INT;
  else if (!leaf.record)
    pattern_fail(reader, "an operand is neither a def, a number nor a dag");
  if (leaf.kind == PATTERN_ANY && !name)
    pattern_fail(reader, "an operand has neither a value nor a name");
  return reader->error ? NULL : tree_new(reader, &leaf);
}

Tree *tree_parse(PatternReader *reader, const TdValue *value, const char *name, bool is_source) {
  if (!descend(reader))
    return NULL;
  Tree *tree = parse_value(reader, value, name && *name ? name : NULL, is_source);
  reader->depth--;
  return tree;
}

// ---- Fragments

// As in LLVM, GISelPredicateCode alone does not make a fragment a predicate.
static bool tests_something(const TdRecord *fragment) {
  static const char *const flags[] = {"IsLoad", "IsStore", "IsAtomic", "HasNoUse", "HasOneUse"};
  for (size_t i = 0; i < COUNT_OF(flags); i++)
    if (td_get_bit(fragment, flags[i]))
      return true;
  return *td_get_string(fragment, "PredicateCode") || *td_get_string(fragment, "ImmediateCode");
}

static bool read_alternatives(PatternReader *reader, const TdRecord *fragment, TreeVec *trees) {
  const TdValue *dags = td_get_list(fragment, "Fragments");
  const TdValue *formals = td_get_dag(fragment, "Operands");
  const TdRecord *transform = td_get_def(fragment, "OperandTransform");
  for (size_t i = 0; i < td_count(dags); i++) {
    Tree *tree = tree_parse(reader, td_item(dags, i), NULL, !td_is_a(fragment, "OutPatFrag"));
    if (!tree)
      return false;
    for (size_t j = 0; j < td_count(formals); j++)
      if (!td_dag_arg_name(formals, j) || !tree_find_name(tree, td_dag_arg_name(formals, j)))
        return pattern_fail(reader, "operand %zu of '%s' is not used in it", j, td_name(fragment));
    if (*td_get_string(transform, "XFormFunction"))
      tree->node.transform = transform;
    if (!tree_expand(reader, tree, trees))
      return false;
  }
  // The types that a fragment gives its formals reach a pattern only through the other nodes.
  // A fragment whose types clash is left for the patterns that use it to report.
  TypeSolver outer = reader->solver;
  VEC_EACH (tree, trees) {
    reader->solver.contradiction = false;
    tree_infer(reader, &(TreeVec){tree, 1, 1}, NULL);
  }
  reader->solver = outer;
  reader->error = NULL;
  return true;
}

static const TreeVec *fragment_alternatives(PatternReader *reader, const TdRecord *fragment) {
  ModeFacts *facts = &pattern_facts(reader, fragment)->modes[reader->mode];
  if (facts->is_expanding) {
    pattern_fail(reader, "the fragment '%s' uses itself", td_name(fragment));
    return NULL;
  }
  if (!facts->is_expanded) {
    Arena *outer_trees = reader->trees;
    uint64_t outer_modes = reader->listed_modes;
    reader->trees = &reader->arena;
    reader->listed_modes = 0;
    facts->is_expanding = true;
    facts->alternatives.count = 0;
    facts->is_expanded = read_alternatives(reader, fragment, &facts->alternatives);
    facts->is_expanding = false;
    facts->expansion_modes = reader->listed_modes;
    reader->listed_modes = outer_modes;
    reader->trees = outer_trees;
  }
  reader->listed_modes |= facts->expansion_modes;
  return facts->is_expanded ? &facts->alternatives : NULL;
}

static void *concatenate(Arena *arena, const void *a, size_t a_size, const void *b, size_t b_size) {
  char *joined = arena_alloc(arena, a_size + b_size);
  if (a_size)
    memcpy(joined, a, a_size);
  if (b_size)
    memcpy(joined + a_size, b, b_size);
  return joined;
}

// These lists outlive the trees, so that finished patterns can share them.
static void add_predicates(PatternReader *reader, PatternNode *node, const PatternPredicate *more,
                           size_t count) {
  if (count)
    node->predicates =
        concatenate(&reader->arena, node->predicates, node->predicate_count * sizeof *more, more,
                    count * sizeof *more);
  node->predicate_count += count;
}

static void add_argument_names(PatternReader *reader, PatternNode *node,
                               const PatternArgumentName *more, size_t count) {
  if (count)
    node->argument_names =
        concatenate(&reader->arena, node->argument_names, node->argument_name_count * sizeof *more,
                    more, count * sizeof *more);
  node->argument_name_count += count;
}

static void inherit_from_use(PatternReader *reader, Tree *body, const Tree *use, unsigned scope) {
  const TdRecord *fragment = use->node.record;
  if (tests_something(fragment))
    add_predicates(reader, &body->node, &(PatternPredicate){fragment, scope}, 1);
  add_predicates(reader, &body->node, use->node.predicates, use->node.predicate_count);
  add_argument_names(reader, &body->node, use->node.argument_names, use->node.argument_name_count);
  for (size_t i = 0; i < body->node.type_count && i < use->node.type_count; i++)
    type_set_narrow(&reader->solver, &body->types[i], &use->types[i]);
  if (td_is_a(fragment, "GISelFlags"))
    body->node.gisel_flags = fragment;
}

static bool expand_fragment(PatternReader *reader, const Tree *use, TreeVec *alternatives) {
  const TdRecord *fragment = use->node.record;
  const TdValue *formals = td_get_dag(fragment, "Operands");
  if (td_count(formals) != use->node.child_count)
    return pattern_fail(reader, "'%s' takes %zu operands, not %zu", td_name(fragment),
                        td_count(formals), use->node.child_count);
  const TreeVec *bodies = fragment_alternatives(reader, fragment);
  if (!bodies)
    return false;
  unsigned scope = td_get_bit(fragment, "PredicateCodeUsesOperands") ? ++reader->scope_count : 0;
  Tree **arguments = ARENA_ARRAY(reader->trees, Tree *, use->node.child_count);
  for (size_t i = 0; i < use->node.child_count; i++) {
    arguments[i] = arena_copy(reader->trees, use->children[i], sizeof(Tree));
    PatternArgumentName name = {scope, (unsigned)i, td_dag_arg_name(formals, i)};
    add_argument_names(reader, &arguments[i]->node, &name, scope != 0);
  }
  VEC_EACH (each, bodies) {
    Tree *body = substitute(reader, *each, formals, arguments);
    if (!body)
      return false;
    if (is_formal(*each))
      add_predicates(reader, &body->node, (*each)->node.predicates, (*each)->node.predicate_count);
    if (use->node.name || !is_formal(*each))
      body->node.name = use->node.name;
    inherit_from_use(reader, body, use, scope);
    if (!tree_expand(reader, body, alternatives))
      return false;
  }
  return true;
}

// One tree for each choice of an alternative per child. The last child varies fastest.
static bool expand_children(PatternReader *reader, const Tree *tree, TreeVec *alternatives) {
  TreeVec *choices = ARENA_ARRAY(reader->trees, TreeVec, tree->node.child_count);
  size_t total = 1;
  for (size_t i = 0; i < tree->node.child_count; i++) {
    if (!tree_expand(reader, tree->children[i], &choices[i]))
      return false;
    total *= choices[i].count;
    if (total + alternatives->count > PATTERN_MAX_FORMS)
      return pattern_fail(reader, "it has more than %d alternatives", PATTERN_MAX_FORMS);
  }
  for (size_t number = 0; number < total; number++) {
    Tree *copy = copy_root(reader, tree);
    for (size_t i = tree->node.child_count, rest = number; copy && i-- > 0;) {
      Tree *choice = choices[i].items[rest % choices[i].count];
      rest /= choices[i].count;
      copy->children[i] = total == 1 ? choice : tree_clone(reader, choice);
    }
    if (reader->error)
      return false;
    VEC_PUSH(reader->trees, alternatives, copy);
  }
  return true;
}

bool tree_expand(PatternReader *reader, const Tree *tree, TreeVec *alternatives) {
  if (record_is_named(tree->node.record, "null_frag"))
    return true;
  if (!descend(reader))
    return false;
  bool good = pattern_role(reader, tree->node.record) == ROLE_FRAGMENT
                  ? expand_fragment(reader, tree, alternatives)
                  : expand_children(reader, tree, alternatives);
  reader->depth--;
  return good;
}
