// The commuted and reassociated forms of a source, in LLVM's order.
#include "core/rules/pattern_internal.h"

typedef VEC(const PatternNode *) NodeVec;

typedef struct {
  PatternReader *reader;
  const PatternNode *root; // Of the source whose names count.
} Permuter;

// The position of the first of the two operands that commute, or -1.
static int commuting_operand(const PatternNode *node) {
  if (node->kind != PATTERN_OPERATOR)
    return -1;
  if (node->intrinsic)
    return node->child_count >= 3 && pattern_intrinsic_has(node->intrinsic, "Commutative") ? 1 : -1;
  return node->child_count >= 2 && pattern_has_property(node->record, "SDNPCommutative") ? 0 : -1;
}

static bool is_constant(const PatternNode *node) {
  return node->kind == PATTERN_INT || record_is_named(node->record, "imm") ||
         record_is_named(node->record, "immAllOnesV") ||
         record_is_named(node->record, "immAllZerosV");
}

// Canonical code has the constant of a commutative operation last.
static bool root_can_match(const PatternNode *node) {
  int first = commuting_operand(node);
  if (first < 0 || is_constant(node->children[node->child_count - 1]))
    return true;
  for (size_t i = (size_t)first; i + 1 < node->child_count; i++)
    if (is_constant(node->children[i]))
      return false;
  return true;
}

bool pattern_can_match(const PatternNode *node) {
  for (size_t i = 0; i < node->child_count; i++)
    if (!pattern_can_match(node->children[i]))
      return false;
  return root_can_match(node);
}

static size_t count_leaves_named(const PatternNode *node, const char *name) {
  size_t count = node->kind == PATTERN_LEAF && string_equal(node->name, name);
  for (size_t i = 0; i < node->child_count; i++)
    count += count_leaves_named(node->children[i], name);
  return count;
}

// Whether two trees match the same code. A name counts only if `root` uses it more than once.
static bool same_shape(const PatternNode *a, const PatternNode *b, const PatternNode *root) {
  if (a->kind != b->kind || a->record != b->record || a->value != b->value ||
      a->transform != b->transform || a->child_count != b->child_count ||
      a->type_count != b->type_count || a->predicate_count != b->predicate_count)
    return false;
  for (size_t i = 0; i < a->type_count; i++)
    if (a->types[i].type != b->types[i].type)
      return false;
  for (size_t i = 0; i < a->predicate_count; i++)
    if (a->predicates[i].fragment != b->predicates[i].fragment ||
        a->predicates[i].scope != b->predicates[i].scope)
      return false;
  for (size_t i = 0; i < a->child_count; i++)
    if (!same_shape(a->children[i], b->children[i], root))
      return false;
  return a->kind != PATTERN_LEAF || !a->name || string_equal(a->name, b->name) ||
         count_leaves_named(root, a->name) < 2;
}

// Adds `model` over each choice of one form per child. The last child varies fastest.
static bool combine(Permuter *permuter, const PatternNode *model, const NodeVec *choices,
                    NodeVec *forms) {
  PatternReader *reader = permuter->reader;
  size_t total = 1;
  for (size_t i = 0; i < model->child_count; i++) {
    total *= choices[i].count;
    if (total + forms->count > PATTERN_MAX_FORMS)
      return pattern_fail(reader, "it has more than %d commuted forms", PATTERN_MAX_FORMS);
  }
  const PatternNode **children =
      ARENA_ARRAY(&reader->scratch, const PatternNode *, model->child_count);
  PatternNode node = *model;
  node.children = children;
  for (size_t number = 0; number < total; number++) {
    for (size_t i = model->child_count, rest = number; i-- > 0; rest /= choices[i].count)
      children[i] = choices[i].items[rest % choices[i].count];
    bool is_new = root_can_match(&node);
    for (uint32_t i = 0; is_new && i < forms->count; i++)
      is_new = !same_shape(&node, forms->items[i], permuter->root);
    if (!is_new)
      continue;
    PatternNode *form = arena_copy(&reader->arena, &node, sizeof node);
    form->children = arena_copy(&reader->arena, children, node.child_count * sizeof *children);
    VEC_PUSH(&reader->scratch, forms, form);
  }
  return true;
}

static bool add_forms(Permuter *permuter, const PatternNode *node, NodeVec *forms);

// The operands of a chain of one associative operator. A node with a name or a test ends it.
static void gather_chain(Permuter *permuter, const PatternNode *node, const TdRecord *op,
                         NodeVec *operands) {
  if (node->record != op || node->child_count != 2 || node->name || node->predicate_count ||
      node->transform) {
    VEC_PUSH(&permuter->reader->scratch, operands, node);
    return;
  }
  gather_chain(permuter, node->children[0], op, operands);
  gather_chain(permuter, node->children[1], op, operands);
}

static bool add_associations(Permuter *permuter, const PatternNode *node, const NodeVec *operands,
                             NodeVec *forms) {
  static const unsigned char orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1},
                                             {2, 0, 1}, {1, 2, 0}, {2, 1, 0}};
  NodeVec single[3] = {{0}}, pairs[6] = {{0}};
  bool good = true;
  for (size_t i = 0; i < 3; i++)
    good = good && add_forms(permuter, operands->items[i], &single[i]);
  // The inner operation is a new value, so it is not what a predicate's argument names.
  PatternNode inner = *node;
  inner.argument_name_count = 0;
  for (size_t i = 0; good && i < 6; i++)
    good = combine(permuter, &inner, (NodeVec[]){single[orders[i][0]], single[orders[i][1]]},
                   &pairs[i]) &&
           combine(permuter, node, (NodeVec[]){pairs[i], single[orders[i][2]]}, forms);
  for (size_t i = 0; good && i < 6; i++)
    good = combine(permuter, node, (NodeVec[]){single[orders[i][2]], pairs[i]}, forms);
  return good;
}

static bool add_forms(Permuter *permuter, const PatternNode *node, NodeVec *forms) {
  PatternReader *reader = permuter->reader;
  if (node->child_count == 0 || pattern_role(reader, node->record) == ROLE_COMPLEX) {
    VEC_PUSH(&reader->scratch, forms, node);
    return true;
  }
  NodeVec chain = {0};
  if (pattern_has_property(node->record, "SDNPAssociative"))
    gather_chain(permuter, node, node->record, &chain);
  if (chain.count == 3)
    return add_associations(permuter, node, &chain, forms);
  NodeVec *choices = ARENA_ARRAY(&reader->scratch, NodeVec, node->child_count);
  for (size_t i = 0; i < node->child_count; i++)
    if (!add_forms(permuter, node->children[i], &choices[i]))
      return false;
  if (!combine(permuter, node, choices, forms))
    return false;
  int first = commuting_operand(node);
  if (first < 0 || pattern_role(reader, node->children[first]->record) == ROLE_REGISTER ||
      pattern_role(reader, node->children[first + 1]->record) == ROLE_REGISTER)
    return true;
  NodeVec left = choices[first];
  choices[first] = choices[first + 1];
  choices[first + 1] = left;
  return combine(permuter, node, choices, forms);
}

bool pattern_add_variants(PatternReader *reader, const Pattern *pattern, PatternVec *variants) {
  NodeVec forms = {0};
  if (!add_forms(&(Permuter){reader, pattern->source}, pattern->source, &forms))
    return false;
  unsigned number = 0;
  for (uint32_t i = 0; forms.count > 1 && i < forms.count; i++) {
    if (same_shape(forms.items[i], pattern->source, pattern->source))
      continue;
    Pattern *variant = arena_copy(&reader->arena, pattern, sizeof *pattern);
    variant->source = forms.items[i];
    variant->variant = ++number;
    VEC_PUSH(&reader->arena, variants, variant);
  }
  return true;
}

// ---- Variants that another pattern covers

static uint64_t shape_hash(const PatternNode *node) {
  uint64_t hash = hash_combine((uintptr_t)node->record, (uint64_t)node->value);
  hash = hash_combine(hash, node->type_count ? (uintptr_t)node->types[0].type : 0);
  for (size_t i = 0; i < node->child_count; i++)
    hash = hash_combine(hash, shape_hash(node->children[i]));
  return hash;
}

static PatternVec *bucket_of(PatternReader *reader, Map *buckets, const Pattern *pattern) {
  void **slot =
      map_slot_ptr(&reader->scratch, buckets, int_to_ptr(shape_hash(pattern->source) | 1));
  if (!*slot)
    *slot = ARENA_NEW(&reader->scratch, PatternVec);
  return *slot;
}

static bool covers(const Pattern *known, const Pattern *variant) {
  return known->mode == variant->mode &&
         td_get(known->record, "Predicates") == td_get(variant->record, "Predicates") &&
         same_shape(variant->source, known->source, variant->source);
}

void pattern_merge_variants(PatternReader *reader, PatternVec *patterns,
                            const PatternVec *variants) {
  Map buckets = {0};
  VEC_EACH (pattern, patterns) {
    PatternVec *bucket = bucket_of(reader, &buckets, *pattern);
    VEC_PUSH(&reader->scratch, bucket, *pattern);
  }
  VEC_EACH (variant, variants) {
    PatternVec *bucket = bucket_of(reader, &buckets, *variant);
    bool is_new = true;
    for (uint32_t i = 0; is_new && i < bucket->count; i++)
      is_new = !covers(bucket->items[i], *variant);
    if (is_new) {
      VEC_PUSH(&reader->scratch, bucket, *variant);
      VEC_PUSH(&reader->arena, patterns, *variant);
    }
  }
}
