// An unknown function of an operand in every lane, which is what a matrix instruction computes.
#include "verify/exec/state.h"

// No register has this width, so nothing takes a summary for a lane's value.
enum { SUMMARY_BITS = 61 };

bool matrix_is_summary(const Wave *wave, const Term *term) {
  return term->width == SUMMARY_BITS && wave_stand_in_operand(wave, term);
}

// The hardware reads and writes inactive lanes too. A source must have none, and so has a target
// that is proved.
const Term *matrix_summarise(State *e, const Term *const *lanes) {
  Wave *wave = e->wave;
  TermGraph *graph = e->graph;
  const Term *is_partial = term_and(graph, guard_term(e->guards, state_runs(e)),
                                    term_ne(graph, e->when.exec, term_ones(graph, wave->size)));
  if (!e->context->is_target)
    e->out->undefined = term_or(graph, e->out->undefined, is_partial);
  else if (!term_is_false(is_partial))
    VEC_PUSH(e->arena, &e->out->doubts,
             (Doubt){is_partial,
                     arena_printf(e->arena, "%s may run with inactive lanes", e->instr->opcode)});
  if (e->out->floats && !floats_same_mode(&e->out->floats->mode, &e->out->floats->own_mode))
    VEC_PUSH(e->arena, &e->out->doubts,
             (Doubt){term_bool(graph, true), "a matrix instruction runs in another denormal mode"});
  e->out->needs_whole_wave = true;
  if (wave->abstract_lane)
    return wave_stand_in(wave, "wave", lanes[0], SUMMARY_BITS, NULL);
  return term_apply(graph, SUMMARY_BITS,
                    arena_printf(e->arena, "wave.%u.%u", wave->count, lanes[0]->width), lanes,
                    wave->count);
}

// False unless the term is made of constants.
static bool mix(const Term *term, uint64_t *hash) {
  if (term_is_const(term))
    *hash = hash_combine(*hash, hash_bytes(term->limbs, 8UL * term_limb_count(term->width)));
  for (unsigned i = 0; term->op == TERM_APPLY && i < term->arity; i++)
    if (!mix(term->args[i], hash))
      return false;
  return term_is_const(term) || (term->op == TERM_APPLY && term->arity);
}

const Term *matrix_result(State *e, const char *name, unsigned width, const Term *summary,
                          const Term *own) {
  const Term *arguments[] = {summary, own, wave_lane_number(e->wave, e->lane)};
  const Term *result =
      term_apply(e->graph, width, arena_printf(e->arena, "%s.%u.%u", name, own->width, width),
                 arguments, COUNT_OF(arguments));
  uint64_t hash = hash_bytes(name, strlen(name));
  if (e->context->runs_alone && mix(result, &hash)) {
    unsigned count = term_limb_count(width);
    const Term **words = ARENA_ARRAY(e->arena, const Term *, count);
    for (unsigned i = 0; i < count; i++)
      words[i] = term_const(e->graph, 64, hash = hash_bytes(&hash, sizeof hash));
    e->out->uncertainty = "a stand-in for the values of a matrix product";
    return term_trunc(e->graph, term_join(e->graph, words, count), width);
  }
  VEC_PUSH(e->arena, &e->out->choices,
           (Choice){result, .dispute = arena_printf(e->arena, "the values of %s", name),
                    .lane = e->lane});
  return result;
}
