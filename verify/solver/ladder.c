#include "verify/solver/ladder.h"
#include "verify/term/samples.h"

ProverAnswer ladder_decide(Attempt *attempt, const Term *claim, TermModel **model) {
  if (term_is_true(claim))
    return PROVER_VALID;
  TermSamples *samples = term_samples_new(attempt->graph, 256, 0);
  term_samples_suggest(samples, claim);
  int failing = term_samples_find(samples, term_not(attempt->graph, claim), 0);
  if (failing >= 0)
    *model = term_samples_model(samples, claim, failing);
  term_samples_free(samples);
  attempt->rung = failing >= 0 ? PROVER_RUNG_SAMPLES : PROVER_RUNG_EXACT;
  if (failing >= 0)
    return PROVER_INVALID;
  return backend_check(attempt, &(Query){.graph = attempt->graph, .claim = claim}, model);
}
