// The verdict on a pair of functions: which attempts are made, and in which order.
#include "verify/refine/decide.h"
#include "verify/refine/loops/alignment.h"
#include "verify/refine/memory/accesses.h"

#include <glib.h>

enum { RUNS = 40, TWO_LANES = 3 };
#define LOOP_SHARE 0.6

// What a proof has shown.
typedef struct {
  const char *vacuity; // NULL, or why it says nothing
  unsigned assumptions;
} Proof;

// ---- Vacuity

static bool computes(const Execution *source) {
  VEC_EACH (step, &source->steps)
    if (step->writes.count && !string_equal(step->instr->opcode, "COPY"))
      return true;
  return false;
}

static const char *find_vacuity(Pair *pair) {
  Wave *wave = &pair->wave;
  TermGraph *graph = wave->graph;
  const Term *shows = term_bool(graph, false);
  // Whether a loop ends can be seen too.
  bool has_results = false, has_effects = pair->source.state->cfg.loop_count;
  VEC_EACH (access, &pair->accesses->lists[0])
    has_effects |= (*access)->is_ordered;
  VEC_EACH (seen, &pair->observations)
    for (unsigned lane = 0; lane < wave->count && seen->is_result; lane++) {
      Value value = lanes_at(seen->source.content, lane);
      for (unsigned i = 0; i < value.count; i++)
        shows = term_or(graph, shows, term_not(graph, value.elements[i].poison));
      has_results = true;
    }
  // A function of LLVM IR that has no effect is compiled rightly if its code has none.
  if (!has_results && !has_effects && !pair->job->is_from_ir && computes(&pair->source))
    return "nothing that the source computes is observed";
  if (decide_is_never(pair, has_results && !has_effects ? term_and(graph, pair->defined, shows)
                                                        : pair->defined))
    return "the source is undefined or poison on every input";
  return NULL;
}

// ---- Attempts

// `failed` receives NULL, or the execution that failed.
static Pair *execute(Task *task, Attempt *attempt, const Execution **failed) {
  Pair *pair = attempt->cuts_loops ? alignment_find(task->refiner, task->job, *attempt, failed)
                                   : pair_new(task->refiner, task->job, *attempt);
  if (!attempt->cuts_loops)
    *failed = pair_execute(pair);
  if (*failed)
    return pair;
  if (pair->needs_shared_objects && !attempt->shares_objects && task->job->is_from_ir &&
      mir_is_lowered(task->job->target)) {
    attempt->shares_objects = true;
    return execute(task, attempt, failed);
  }
  if (term_is_true(pair->premise) ||
      refiner_proves(task->refiner, pair->premise, refiner_seconds_left(task->refiner, 0) / 4))
    return pair;
  if (attempt->exact_addresses) {
    pair->doubt = "it is not clear which objects the source's pointers lead to";
    return pair;
  }
  attempt->exact_addresses = true;
  return execute(task, attempt, failed);
}

// A target computes with floats for an integer division too.
static bool has_float_results(const Execution *execution) {
  return execution->floats && execution->floats->results.entries.count;
}

// A first try, with half the time, at floating-point code and at chains of moves between lanes.
// Returns the pair that it proved, or NULL.
static Pair *prove_by_following(Task *task, const Pair *free_pair, Attempt attempt) {
  if (!free_pair->doubt &&
      (term_is_true(free_pair->claim) ||
       !(has_float_results(&free_pair->source) || has_float_results(&free_pair->target) ||
         (free_pair->source.lane_reads > 2 && free_pair->wave.abstract_lane))))
    return NULL;
  const Execution *failed;
  attempt.follows = true;
  attempt.guide = free_pair->target.floats;
  Pair *pair = execute(task, &attempt, &failed);
  return !failed && decide_proves(task, pair, 0.5) ? pair : NULL;
}

// A scheduler may exchange assembly that has no effect, and that nothing tells apart.
static Pair *prove_by_swapping(Task *task, const Pair *first, Attempt attempt) {
  unsigned pure = 0;
  VEC_EACH (event, &first->target.events)
    pure += (*event)->is_pure && !(*event)->is_scalar;
  if (pure < 2 || term_is_true(first->claim))
    return NULL;
  const Execution *failed;
  attempt.swaps_assembly = true;
  Pair *pair = execute(task, &attempt, &failed);
  return !failed && decide_proves(task, pair, 0.25) ? pair : NULL;
}

// A target that leaves an atomic to one lane counts lanes to find it.
static Pair *prove_by_combining(Task *task, const Pair *first, Attempt attempt) {
  if (!first->source.may_combine_atomics ||
      !(mir_count_of(task->job->target, "V_MBCNT_LO_U32_B32_e64") ||
        mir_count_of(task->job->target, "V_MBCNT_LO_U32_B32_e32")))
    return NULL;
  const Execution *failed;
  attempt.combines_atomics = true;
  Pair *pair = execute(task, &attempt, &failed),
       *followed = failed ? NULL : prove_by_following(task, pair, attempt);
  return followed ? followed : !failed && decide_proves(task, pair, 0.5) ? pair : NULL;
}

static Outcome report_failure(Task *task, Pair *pair, const Execution *failed) {
  task->out_of_budget = failed->status == EXECUTION_OUT_OF_BUDGET;
  bool is_ill_formed = pair_is_ill_formed(pair, failed);
  result_set(task->result,
             is_ill_formed         ? VERDICT_REFUTED
             : task->out_of_budget ? VERDICT_UNKNOWN
                                   : VERDICT_UNSUPPORTED,
             "%s", pair_failure_reason(pair, failed));
  task->result->is_ill_formed = is_ill_formed;
  if (is_ill_formed)
    counterexample_report_ill_formed(pair, task->result);
  return is_ill_formed ? OUTCOME_REFUTED : OUTCOME_UNDECIDED;
}

// Only the first attempt says what is unsupported. A later one fails for its size.
static Outcome attempt_proof(Task *task, Attempt attempt, double share, Proof *proof) {
  const Execution *failed;
  Pair *pair = execute(task, &attempt, &failed);
  if (failed && !task->reason)
    return report_failure(task, pair, failed);
  if (failed)
    return OUTCOME_UNDECIDED;
  task->extends_counters = pair->alignment && pair->alignment->extends_counters;
  Pair *followed = prove_by_combining(task, pair, attempt);
  followed = followed ? followed : prove_by_following(task, pair, attempt);
  followed = followed ? followed : prove_by_swapping(task, pair, attempt);
  Outcome outcome = followed ? OUTCOME_PROVED : decide_pair(task, pair, share);
  if (outcome == OUTCOME_PROVED)
    *proof = (Proof){find_vacuity(pair), (followed ? followed : pair)->assumptions};
  return outcome;
}

static bool is_settled(const Task *task, Outcome outcome) {
  return outcome <= OUTCOME_REFUTED || task->result->reason;
}

// Induction first, then runs, then the first few iterations, which are all of a loop that has few.
static Outcome decide_loops(Task *task, const Cfg *source, const Cfg *target, Proof *proof) {
  Outcome outcome = OUTCOME_UNDECIDED;
  bool is_reducible = true;
  for (const Cfg *cfg = source; cfg; cfg = cfg == source ? target : NULL)
    VEC_EACH (block, &cfg->order)
      is_reducible &= !(*block)->is_irreducible;
  if (cfg_loops(source) != cfg_loops(target) || !is_reducible) {
    // What is unsupported still shows first.
    Pair *pair = pair_new(task->refiner, task->job, (Attempt){0});
    const Execution *failed = pair_execute(pair);
    if (failed && failed->status != EXECUTION_ENDLESS)
      return report_failure(task, pair, failed);
    task_give_up(task,
                 is_reducible ? "the functions do not have the same loops"
                              : "a loop has several entries",
                 false);
  } else {
    bool prefers_signs =
        mir_count_of(task->job->source, "G_SEXT") > mir_count_of(task->job->source, "G_ZEXT");
    Attempt attempt = {.cuts_loops = true, .extends_signs = prefers_signs};
    outcome = attempt_proof(task, attempt, LOOP_SHARE, proof);
    attempt.extends_signs = !prefers_signs;
    if (!is_settled(task, outcome) && task->extends_counters)
      outcome = attempt_proof(task, attempt, LOOP_SHARE, proof);
  }
  if (is_settled(task, outcome))
    return outcome;
  if (testing_refutes(task, RUNS, 0))
    return OUTCOME_REFUTED;
  outcome = attempt_proof(task, (Attempt){0}, 0.5, proof);
  return outcome <= OUTCOME_REFUTED ? outcome
         : attempt_proof(task, (Attempt){.lanes = TWO_LANES}, 1, &(Proof){0}) == OUTCOME_REFUTED
             ? OUTCOME_REFUTED
             : OUTCOME_UNDECIDED;
}

// Two lanes show most faults between lanes, and cheaply, but only the whole wave gives a proof.
static Outcome decide_without_loops(Task *task, Proof *proof) {
  Outcome outcome = attempt_proof(task, (Attempt){0}, 1, proof);
  if (is_settled(task, outcome))
    return outcome;
  const RefineJob *job = task->job;
  if ((job->is_from_ir || job->source->blocks.count > 1 || job->target->blocks.count > 1) &&
      testing_refutes(task, RUNS, 0))
    return OUTCOME_REFUTED;
  if (outcome != OUTCOME_INEXACT || refiner_is_late(task->refiner))
    return OUTCOME_UNDECIDED;
  outcome = attempt_proof(task, (Attempt){.lanes = TWO_LANES}, 1, &(Proof){0});
  if (outcome == OUTCOME_REFUTED || outcome == OUTCOME_UNDECIDED)
    return outcome;
  return attempt_proof(task, (Attempt){.lanes = UINT64_MAX}, 1, proof);
}

static Outcome decide(Task *task, Proof *proof) {
  const RefineJob *job = task->job;
  Pair *pair = pair_new(task->refiner, job, (Attempt){0});
  const Execution *failed = pair_check_forms(pair);
  if (failed)
    return report_failure(task, pair, failed);
  if (testing_confirms(task))
    return OUTCOME_REFUTED;
  Cfg source = {0}, target = {0};
  const Machine *machine = task->refiner->checker->machine;
  bool has_loops = pair->wave.exec_changes &&
                   cfg_build(pair->wave.arena, machine, job->source, &source) &&
                   cfg_build(pair->wave.arena, machine, job->target, &target) &&
                   (cfg_loops(&source) || cfg_loops(&target));
  return has_loops ? decide_loops(task, &source, &target, proof)
                   : decide_without_loops(task, proof);
}

Result refine_function(Refiner *refiner, const RefineJob *job) {
  Result result = RESULT_INIT;
  if (job->target->failed_isel) {
    result_set(&result, VERDICT_UNSELECTED, "the selector gave the function up");
    return result;
  }
  refiner_reset(refiner);
  if (job->seconds > 0)
    refiner->deadline += (int64_t)((job->seconds - refiner->seconds) * 1e6);
  Task task = {refiner, job, .result = &result};
  Proof proof = {0};
  Outcome outcome = decide(&task, &proof);
  if (outcome == OUTCOME_PROVED && *refiner->waits.reason) {
    result_set(&result, VERDICT_UNKNOWN, "%s", refiner->waits.reason);
  } else if (outcome == OUTCOME_PROVED && proof.vacuity) {
    result_set(&result, VERDICT_VACUOUS, "%s", proof.vacuity);
  } else if (outcome == OUTCOME_PROVED) {
    result.verdict = VERDICT_PROVED;
    result.assumptions = proof.assumptions | (job->is_from_ir ? ASSUMES_TRANSLATOR : 0) |
                         (job->is_final || refiner->waits.is_checked ? ASSUMES_WAITS : 0);
  } else if (!result.reason) {
    result_set(&result, VERDICT_UNKNOWN, "%s", task.reason);
    result.tested = task.tested;
  }
  result.out_of_budget = task.out_of_budget && result.verdict == VERDICT_UNKNOWN;
  g_free(task.reason);
  // The refiner may now be idle for long.
  bdd_reset(refiner->guards.bdd, 0);
  return result;
}
