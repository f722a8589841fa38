// Floating point in a rule. A proof holds in every mode. A counterexample counts only in the
// default one, since what makes a node legal in another is not written in the rule.
#include "verify/refine/rule_internal.h"
#include "verify/refine/witness_floats.h"
#include "verify/term/float.h"

static const Term *choose(void *instance, unsigned width, const Element *beside) {
  (void)beside;
  return instance_choice(instance, width);
}

static const Term *fresh(void *instance, unsigned width) {
  return instance_unknown(instance, width);
}

static void leave_open(void *instance, Element open, const char *what) {
  instance_dispute(instance, open.poison, what);
}

static const Term *is_unusual(TermGraph *graph, const FloatMode *mode) {
  const Term *unusual = term_not(graph, term_and(graph, mode->ieee, mode->dx10_clamp));
  for (size_t i = 0; i < 2; i++)
    unusual =
        term_or(graph, unusual, term_or(graph, mode->flushes_inputs[i], mode->flushes_results[i]));
  return unusual;
}

Floats *rule_floats(Instance *instance, bool is_result, uint32_t flags) {
  Floats *floats = instance->floats[is_result];
  if (!floats) {
    Generation generation = instance->subtarget->generation;
    floats = instance->floats[is_result] = ARENA_NEW(instance->arena, Floats);
    *floats = (Floats){instance->graph,
                       instance->arena,
                       generation,
                       floats_any_mode(instance->graph, generation),
                       .is_target = is_result,
                       .is_machine = is_result,
                       .choose = choose,
                       .leave_open = leave_open,
                       .fresh = fresh,
                       .context = instance};
    floats->own_mode = floats->mode;
    instance_dispute(instance, is_unusual(instance->graph, &floats->mode),
                     "the floating-point modes in which it can match");
  }
  floats->flags = flags;
  floats->poison = NULL;
  return floats;
}

static void hint(Instance *instance, const Term *choice, const Term *value) {
  for (uint32_t i = 0; i < instance->choices.count; i++)
    if (instance->choices.items[i] == choice)
      instance->hints[i] = value;
}

void rule_hint_floats(Instance *instance, const Term *expected, const Term *actual) {
  TermGraph *graph = instance->graph;
  const Floats *source = instance->floats[0];
  if (!source || actual->width < expected->width)
    return;
  if (!instance->hints)
    instance->hints = ARENA_ARRAY(instance->arena, const Term *, instance->choices.count);
  for (unsigned width = 16; width <= 64; width *= 2)
    for (unsigned low = 0; low + width <= expected->width; low += width) {
      const Term *bits = term_slice(graph, expected, low, width);
      const FloatResult *result = floats_result(source, bits);
      if (!result)
        continue;
      const Term *wanted = term_slice(graph, actual, low, width);
      if (bits == float_negate(graph, result->bits))
        wanted = float_negate(graph, wanted);
      hint(instance, result->wish, witness_guess_nan(instance->floats[1], wanted));
      if (result->pick)
        hint(instance, result->pick,
             witness_guess_pick(source, instance->floats[1], result, result->options, wanted));
    }
}

void rule_fix_mode(Instance *instance, const Term **roots, size_t count) {
  TermGraph *graph = instance->graph;
  const Floats *floats = instance->floats[instance->floats[0] == NULL];
  if (!floats)
    return;
  const Term *unusual = is_unusual(graph, &floats->mode);
  TermList bits = term_support(graph, &unusual, 1);
  const Term **zeros = ARENA_ARRAY(instance->arena, const Term *, bits.count);
  for (size_t i = 0; i < bits.count; i++)
    zeros[i] = term_bool(graph, false);
  term_substitute_all(graph, roots, count, bits.items, zeros, bits.count);
  for (uint32_t i = 0; instance->hints && i < instance->choices.count; i++)
    if (instance->hints[i])
      term_substitute_all(graph, &instance->hints[i], 1, bits.items, zeros, bits.count);
}
