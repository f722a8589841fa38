#include "verify/solver/ladder.h"
#include "verify/solver/smtlib.h"
#include "verify/term/float.h"

#include <stdlib.h>
#include <time.h>

Prover *prover_new(const ProverOptions *options) {
  Prover *prover = checked_calloc(1, sizeof *prover);
  prover->options = *options;
  prover->bdd = bdd_new();
  prover->scratch = term_graph_new();
  term_graph_use_words(prover->scratch, true);
  return prover;
}

void prover_free(Prover *prover) {
  if (!prover)
    return;
  backend_free(prover->backend);
  bdd_free(prover->bdd);
  term_graph_free(prover->scratch);
  arena_free(&prover->shape_arena);
  free(prover);
}

ProverStats prover_stats(const Prover *prover) { return prover->stats; }

double attempt_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

bool attempt_is_over(Attempt *attempt) {
  if (attempt->allowed && attempt->spent >= attempt->allowed)
    attempt->reason = "the resource limit ran out";
  else if (attempt->deadline && attempt_now() >= attempt->deadline)
    attempt->reason = "the time limit ran out";
  else
    return false;
  return true;
}

static bool has_uninterpreted_floats(TermGraph *graph, const Term *claim) {
  TermList cone = term_cone(graph, &claim, 1);
  for (size_t i = 0; i < cone.count; i++)
    if (term_is_float(cone.items[i]) && !smtlib_float_is_exact(cone.items[i]))
      return true;
  return false;
}

ProverResult prover_prove(Prover *prover, TermGraph *graph, const ProverGoal *goal) {
  double seconds = goal->seconds > 0 ? goal->seconds : prover->options.seconds;
  Attempt attempt = {.prover = prover, .graph = graph, .reason = "the solver gave up"};
  attempt.only_samples = goal->only_samples;
  attempt.allowed = prover->options.resources;
  if (seconds > 0)
    attempt.deadline = attempt_now() + seconds;
  const Term *claim =
      goal->assumption ? term_implies(graph, goal->assumption, goal->claim) : goal->claim;

  ProverResult result = {0};
  result.answer = choices_decide(&attempt, goal, claim, &result.model);
  // Nothing but the evaluator on the goal as it was given makes a counterexample.
  if (result.answer == PROVER_INVALID && term_model_holds(result.model, claim)) {
    result.answer = PROVER_UNKNOWN;
    attempt.reason =
        has_uninterpreted_floats(graph, claim)
            ? "the solver does not model a float operation, such as a fused multiply-add"
            : "the evaluator does not confirm the solver's counterexample";
  } else if (result.answer == PROVER_UNKNOWN) {
    attempt_is_over(&attempt);
  } else if (result.answer == PROVER_VALID && attempt.dump_failed) {
    result.answer = PROVER_UNKNOWN;
    attempt.reason = "a query could not be written to the folder of --dump-smt";
  }
  if (result.answer == PROVER_UNKNOWN) {
    result.reason = attempt.reason;
    term_model_free(result.model);
    result.model = NULL;
  }
  result.rung = attempt.rung;
  prover->stats.goals[result.rung]++;
  arena_free(&attempt.arena);
  return result;
}
