#include "verify/solver/region.h"

#include <limits.h>
#include <stdlib.h>

enum { MAX_NODES = 3000, LEFT = 1, RIGHT = 2, BOTH = 3, HYPOTHESIS_REACH = 3, WIRING_REACH = 5 };

void region_free(Region *region) { arena_free(&region->arena); }

// Opening these tells a query which bits are the same and costs it nothing.
static bool is_transparent(const Term *term) { return term_is_wiring(term) && !term_is_word(term); }

static bool is_connective(const Term *term) {
  return term->width == 1 &&
         (term->op == TERM_ITE || (term->op >= TERM_AND && term->op <= TERM_XOR));
}

static RegionNode *find(const Region *region, const Term *term) {
  return map_get_ptr(&region->index, term);
}

// Keeps the nodes in descending order of id. New ones belong near the end.
static RegionNode *enter(Region *region, const Term *term) {
  RegionNode *node = find(region, term);
  if (node)
    return node;
  node = ARENA_NEW(&region->arena, RegionNode);
  *node = (RegionNode){.term = term, .depth = UINT_MAX};
  map_put_ptr(&region->arena, &region->index, term, node);
  VEC_PUSH(&region->arena, &region->nodes, node);
  RegionNode **at = &VEC_LAST(&region->nodes);
  for (; at > region->nodes.items && at[-1]->term->id < term->id; at--)
    at[0] = at[-1];
  return *at = node;
}

static void reach(Region *region, const Term *term, unsigned sides, unsigned depth) {
  RegionNode *node = enter(region, term);
  node->sides |= sides;
  node->depth = depth < node->depth ? depth : node->depth;
}

static void open_node(Region *region, RegionNode *node, unsigned depth) {
  node->is_open = true;
  for (unsigned i = 0; i < node->term->arity; i++)
    reach(region, node->term->args[i], node->sides, depth);
}

// Opens the paths from a hypothesis down to the terms of the lemma, if there are any within reach.
// Recursion is bounded by `fuel`.
static bool connect(Region *region, const Term *term, unsigned levels, unsigned *fuel) {
  RegionNode *node = find(region, term);
  if (term_is_const(term) || *fuel == 0)
    return false;
  if (node && (node->sides || node->is_open))
    return true;
  bool is_free = term_is_wiring(term) || is_connective(term), connected = false;
  if (!is_free && levels == 0)
    return false;
  --*fuel;
  for (unsigned i = 0; i < term->arity; i++)
    connected |= connect(region, term->args[i], levels - !is_free, fuel);
  if (connected)
    open_node(region, enter(region, term), 0);
  return connected;
}

static void add_hypotheses(Region *region) {
  TermList given = region->lemma->given;
  for (size_t i = 0; i < given.count && region->nodes.count < MAX_NODES; i++) {
    unsigned fuel = 200;
    if (connect(region, given.items[i], HYPOTHESIS_REACH, &fuel))
      VEC_PUSH(&region->arena, &region->given, given.items[i]);
  }
  for (unsigned i = 0; region->given.count && i < region->nodes.count; i++)
    if (!region->nodes.items[i]->is_open && is_transparent(region->nodes.items[i]->term))
      open_node(region, region->nodes.items[i], 0);
}

// Whether the term is made of terms that the region has, by wiring and at most one operation.
static bool is_within(const Region *region, const Term *term, bool has_operation, unsigned fuel) {
  if (fuel == 0 || term->op == TERM_VAR || (has_operation && term->arity && !is_transparent(term)))
    return false;
  for (unsigned i = 0; i < term->arity; i++)
    if (!find(region, term->args[i]) &&
        !is_within(region, term->args[i], has_operation || !term_is_wiring(term), fuel - 1))
      return false;
  return true;
}

static void open_within(Region *region, RegionNode *node) {
  node->is_open = true;
  for (unsigned i = 0; i < node->term->arity; i++)
    if (!find(region, node->term->args[i])) {
      reach(region, node->term->args[i], BOTH, node->depth);
      open_within(region, find(region, node->term->args[i]));
    }
}

static void relate_variables(Region *region) {
  for (unsigned i = 0; i < region->nodes.count; i++) {
    RegionNode *node = region->nodes.items[i];
    if (!node->is_open && is_within(region, node->term, false, WIRING_REACH))
      open_within(region, node);
  }
}

bool region_choose(Region *region, const Lemma *lemma, unsigned depth) {
  arena_reset(&region->arena);
  *region = (Region){.arena = region->arena, .lemma = lemma, .is_whole = true};
  // A constant shares nothing, so there the depth counts from the root.
  bool against_constant = term_is_const(lemma->b);
  reach(region, lemma->a, against_constant ? BOTH : LEFT, 0);
  reach(region, lemma->b, RIGHT, 0);
  for (unsigned i = 0; i < region->nodes.count; i++) {
    RegionNode *node = region->nodes.items[i];
    const Term *term = node->term;
    bool is_root = term == lemma->a || term == lemma->b;
    if (!is_root && lemma->anchors && !is_transparent(term) && map_get_ptr(lemma->anchors, term))
      node->sides = BOTH;
    bool is_free = node->sides != BOTH || is_transparent(term) || !term->arity ||
                   (against_constant && node->depth == 0 && is_connective(term));
    if (is_free)
      open_node(region, node, node->depth);
    else if (node->depth < depth - (depth > 0) + against_constant)
      open_node(region, node, node->depth + !term_is_word(term));
    else
      region->is_whole = false;
    if (region->nodes.count > MAX_NODES)
      return false;
  }
  if (depth > 0)
    relate_variables(region);
  add_hypotheses(region);
  return true;
}

static const Term *abstract_node(Region *region, const RegionNode *node, TermGraph *scratch) {
  const Term *term = node->term;
  if (term->op == TERM_VAR || (!node->is_open && term->op != TERM_CONST))
    return term_fresh(scratch, term->width, "v");
  const Term **args = ARENA_ARRAY(&region->arena, const Term *, term->arity);
  for (unsigned i = 0; i < term->arity; i++)
    args[i] = find(region, term->args[i])->image;
  return term_rebuild(scratch, term, args);
}

// Arguments are built in the order in which they are met, so that equal shapes get equal names.
static const Term *abstract(Region *region, const Term *root, TermGraph *scratch) {
  VEC(RegionNode *) stack = {0};
  VEC_PUSH(&region->arena, &stack, find(region, root));
  while (stack.count) {
    RegionNode *node = VEC_LAST(&stack);
    if (!node->is_live) {
      node->is_live = true;
      for (unsigned i = node->is_open ? node->term->arity : 0; i-- > 0;)
        VEC_PUSH(&region->arena, &stack, find(region, node->term->args[i]));
      continue;
    }
    stack.count--;
    if (!node->image)
      node->image = abstract_node(region, node, scratch);
  }
  return find(region, root)->image;
}

void region_abstract(Region *region, TermGraph *scratch) {
  term_graph_clear(scratch);
  VEC_EACH (node, &region->nodes) {
    (*node)->image = NULL;
    (*node)->is_live = false;
  }
  region->a = abstract(region, region->lemma->a, scratch);
  region->b = abstract(region, region->lemma->b, scratch);
  region->hypothesis = term_bool(scratch, true);
  VEC_EACH (given, &region->given)
    region->hypothesis = term_and(scratch, region->hypothesis, abstract(region, *given, scratch));
}
