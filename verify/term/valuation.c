#include "verify/term/valuation.h"

#include "verify/term/compute.h"
#include "verify/term/float.h"

#include <string.h>

static const uint64_t *evaluate(Valuation *valuation, const Term *term) {
  size_t limbs = term_limb_count(term->width);
  uint64_t *out = ARENA_ARRAY(&valuation->arena, uint64_t, limbs * valuation->count);
  if (term->op == TERM_CONST) {
    for (size_t limb = 0; limb < limbs; limb++)
      for (size_t i = 0; term->limbs[limb] && i < valuation->count; i++)
        out[i * limbs + limb] = term->limbs[limb];
  } else if (term->op == TERM_VAR || (term->op == TERM_APPLY && !term_is_float(term))) {
    valuation->leaf(valuation, term, out);
  } else {
    VEC_RESERVE(&valuation->arena, &valuation->inputs, term->arity);
    for (unsigned i = 0; i < term->arity; i++)
      valuation->inputs.items[i] = valuation->values.items[term->args[i]->id];
    (term_is_float(term) ? term_float_compute : term_compute)(
        term, term->args, valuation->inputs.items, valuation->count, out);
  }
  return out;
}

const uint64_t *valuation_get(Valuation *valuation, const Term *term) {
  if (term->id >= valuation->values.count) {
    VEC_RESERVE(&valuation->arena, &valuation->values, valuation->graph->count);
    while (valuation->values.count < valuation->values.capacity)
      valuation->values.items[valuation->values.count++] = NULL;
  }
  const uint64_t **values = valuation->values.items;
  TermVec *stack = &valuation->stack;
  VEC_PUSH(&valuation->arena, stack, term);
  while (stack->count) {
    const Term *top = VEC_LAST(stack);
    unsigned height = stack->count;
    for (unsigned i = 0; !values[top->id] && i < top->arity; i++)
      if (!values[top->args[i]->id])
        VEC_PUSH(&valuation->arena, stack, top->args[i]);
    if (stack->count > height)
      continue;
    stack->count--;
    if (!values[top->id])
      values[top->id] = evaluate(valuation, top);
  }
  return values[term->id];
}

void valuation_forget(Valuation *valuation) {
  if (!valuation->values.count)
    return;
  arena_reset(&valuation->arena);
  *valuation = (Valuation){.graph = valuation->graph,
                           .count = valuation->count,
                           .leaf = valuation->leaf,
                           .arena = valuation->arena};
}
