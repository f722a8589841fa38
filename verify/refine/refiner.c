// The state that is kept from one function to the next, and the clock.
#include "verify/refine/pair.h"

#include <glib.h>
#include <stdlib.h>

Checker *checker_load(Diagnostics *diagnostics) { return checker_load_with(NULL, diagnostics); }

Checker *checker_load_with(const AmdgpuOptions *options, Diagnostics *diagnostics) {
  Machine *machine = machine_load(options, diagnostics);
  if (!machine)
    return NULL;
  Checker *checker = checker_borrow(machine);
  checker->owned = machine;
  return checker;
}

Checker *checker_borrow(const Machine *machine) {
  Checker *checker = checked_calloc(1, sizeof *checker);
  checker->machine = machine;
  return checker;
}

void checker_free(Checker *checker) {
  if (checker)
    machine_free(checker->owned);
  free(checker);
}

const AmdgpuTarget *checker_target(const Checker *checker) {
  return machine_target(checker->machine);
}

Refiner *refiner_new(const Checker *checker, const ProverOptions *options) {
  Refiner *refiner = checked_calloc(1, sizeof *refiner);
  *refiner = (Refiner){checker, prover_new(options), options->seconds, .graph = term_graph_new(),
                       .guards = {.bdd = bdd_new()}};
  return refiner;
}

void refiner_free(Refiner *refiner) {
  if (!refiner)
    return;
  prover_free(refiner->prover);
  term_graph_free(refiner->graph);
  bdd_free(refiner->guards.bdd);
  arena_free(&refiner->arena);
  free(refiner);
}

void refiner_clear(Refiner *refiner) {
  term_graph_clear(refiner->graph);
  arena_reset(&refiner->arena);
  guards_init(&refiner->guards, &refiner->arena, refiner->graph, refiner->guards.bdd);
}

void refiner_reset(Refiner *refiner) {
  refiner_clear(refiner);
  refiner->waits = (WaitsFinding){0};
  refiner->deadline = g_get_monotonic_time() + (int64_t)(refiner->seconds * G_USEC_PER_SEC);
}

bool refiner_is_late(const Refiner *refiner) {
  return refiner->seconds > 0 && g_get_monotonic_time() >= refiner->deadline;
}

double refiner_seconds_left(const Refiner *refiner, double most) {
  if (refiner->seconds <= 0)
    return 0;
  double left = (double)(refiner->deadline - g_get_monotonic_time()) / G_USEC_PER_SEC;
  return MAX(1e-3, most > 0 ? MIN(left, most) : left);
}

bool refiner_proves(Refiner *refiner, const Term *claim, double most) {
  ProverGoal goal = {
      .claim = claim, .seconds = refiner_seconds_left(refiner, most), .any_model = true};
  ProverResult answer = prover_prove(refiner->prover, refiner->graph, &goal);
  if (answer.answer == PROVER_INVALID)
    term_model_free(answer.model);
  return answer.answer == PROVER_VALID;
}

ExecutionContext refiner_context(const Refiner *refiner, const Subtarget *subtarget,
                                 const MirFunction *function, Wave *wave) {
  FloatMode mode =
      floats_mode_of(refiner->graph, subtarget_float_generation(subtarget), function, NULL);
  if (!wave->state)
    floats_open_dynamic_mode(refiner->graph, function, &mode);
  return (ExecutionContext){refiner->checker->machine,
                            subtarget,
                            .wave = wave,
                            .max_iterations = 1,
                            .is_lowered = mir_is_lowered(function),
                            .deadline = refiner->seconds > 0 ? refiner->deadline : 0,
                            .mode = mode};
}

bool refiner_check_form(Refiner *refiner, const MirFunction *function, const Subtarget *subtarget,
                        Execution *execution) {
  Text reason = {0};
  const MirInstr *culprit =
      machine_find_ill_formed(refiner->checker->machine, subtarget, function, &reason);
  if (culprit)
    *execution = (Execution){function, EXECUTION_ILL_FORMED, text_finish(&reason, &refiner->arena),
                             .culprit = culprit};
  return !culprit;
}
