// Floating point in a rule. A proof holds in every mode. A counterexample counts only in the
// default one, since what makes a node legal in another is not written in the rule.
#include "verify/refine/rule_internal.h"
#include "verify/semantics/floats.h"

static const Term *choose(void *instance, const Element *beside) {
  return instance_choice(instance, beside->bits->width);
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
    instance_dispute(instance, is_unusual(instance->graph, &floats->mode),
                     "the floating-point modes in which it can match");
  }
  floats->flags = flags;
  floats->poison = NULL;
  return floats;
}
