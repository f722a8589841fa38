// Walks over the terms under some roots, with a stack of their own.
#include "verify/term/graph.h"

#include <assert.h>
#include <stdlib.h>

TermList term_cone(TermGraph *graph, const Term *const *roots, size_t count) {
  unsigned entered = ++graph->epoch, listed = ++graph->epoch;
  TermVec cone = {0}, *stack = &graph->stack;
  for (size_t i = count; i-- > 0;)
    VEC_PUSH(&graph->arena, stack, roots[i]);
  while (stack->count) {
    const Term *term = VEC_LAST(stack);
    unsigned *mark = &graph->slots[term->id].mark;
    if (*mark < entered) {
      *mark = entered;
      for (unsigned i = term->arity; i-- > 0;)
        if (graph->slots[term->args[i]->id].mark < entered)
          VEC_PUSH(&graph->arena, stack, term->args[i]);
      continue;
    }
    stack->count--;
    if (*mark == entered)
      VEC_PUSH(&graph->arena, &cone, term);
    *mark = listed;
  }
  return (TermList){cone.items, cone.count};
}

static int compare_ids(const void *a, const void *b) {
  unsigned first = (*(const Term *const *)a)->id, second = (*(const Term *const *)b)->id;
  return (first > second) - (first < second);
}

void term_list_sort(TermList list) {
  if (list.count)
    qsort((void *)list.items, list.count, sizeof *list.items, compare_ids);
}

TermList term_support(TermGraph *graph, const Term *const *roots, size_t count) {
  TermList cone = term_cone(graph, roots, count), support = {cone.items, 0};
  for (size_t i = 0; i < cone.count; i++)
    if (cone.items[i]->op == TERM_VAR)
      support.items[support.count++] = cone.items[i];
  term_list_sort(support);
  return support;
}

bool term_mentions(TermGraph *graph, const Term *term, const Term *const *parts, size_t count) {
  term_cone(graph, &term, 1);
  for (size_t i = 0; i < count; i++)
    if (graph->slots[parts[i]->id].mark == graph->epoch)
      return true;
  return false;
}

const Term *term_rebuild_mapped(TermGraph *graph, const Term *like, const Term *const *image) {
  const Term *few[8];
  const Term **args =
      like->arity <= COUNT_OF(few) ? few : ARENA_ARRAY(&graph->arena, const Term *, like->arity);
  for (unsigned i = 0; i < like->arity; i++)
    args[i] = image[like->args[i]->id];
  return term_rebuild(graph, like, args);
}

static void map_cone(TermGraph *graph, const Term **roots, size_t count, const Term **image,
                     bool afresh) {
  TermList cone = term_cone(graph, roots, count);
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    if (image[term->id])
      continue;
    bool changed = afresh;
    for (unsigned j = 0; j < term->arity; j++)
      changed |= image[term->args[j]->id] != term->args[j];
    image[term->id] = changed ? term_rebuild_mapped(graph, term, image) : term;
  }
  for (size_t i = 0; i < count; i++)
    roots[i] = image[roots[i]->id];
}

void term_substitute_all(TermGraph *graph, const Term **roots, size_t root_count,
                         const Term *const *from, const Term *const *to, size_t count) {
  if (count == 0)
    return;
  const Term **image = checked_calloc(graph->count, sizeof *image);
  for (size_t i = 0; i < count; i++) {
    assert(from[i]->width == to[i]->width);
    image[from[i]->id] = to[i];
  }
  map_cone(graph, roots, root_count, image, false);
  free(image);
}

const Term *term_substitute(TermGraph *graph, const Term *term, const Term *const *from,
                            const Term *const *to, size_t count) {
  term_substitute_all(graph, &term, 1, from, to, count);
  return term;
}

const Term *term_renormalise(TermGraph *graph, const Term *term) {
  const Term **image = checked_calloc(graph->count, sizeof *image);
  map_cone(graph, &term, 1, image, true);
  free(image);
  return term;
}
