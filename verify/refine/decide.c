// Decides a pair of functions on one wave, and replays each counterexample before it counts.
#include "verify/refine/decide.h"

#include "verify/refine/memory/accesses.h"

#include <glib.h>

enum { REPLAY_SHARE = 4, VACUITY_SHARE = 10 };

// A pair's claim, ready for the prover.
typedef struct {
  const Term *assumption, *claim;
  TermVec choices, hints;
  TermVec fixed, values; // choices that were made for the source: a counterexample may be spurious
  bool only_samples;
  bool drops_model;
} Question;

void task_give_up(Task *task, const char *reason, bool replaces) {
  if (task->reason && !replaces)
    return;
  g_free(task->reason);
  task->reason = g_strdup(reason);
}

// The abstract lane would let the source choose anew for each lane, and after the other lanes are
// known. That is right only for bits of its own that no other lane reads. A loop that is cut would
// let it choose anew for each iteration.
static bool must_be_fixed(const Pair *pair, const Choice *choice) {
  return pair->wave.abstract_lane &&
         (pair->has_stand_ins || (choice->uniform && pair->has_lane_values) ||
          choice->loops_before < pair->source.cuts.count);
}

static Question pose(Pair *pair) {
  Wave *wave = &pair->wave;
  pair_survey(pair);
  const Term **guesses = witness_guess(pair);
  Question question = {0};
  for (uint32_t i = 0; i < pair->choices.count; i++) {
    const Choice *choice = pair->choices.items[i];
    bool fix = must_be_fixed(pair, choice);
    const Term *guess = guesses[i];
    if (fix && choice->uniform)
      guess = wave_first_lane(wave, wave->exec, &guess);
    VEC_PUSH(wave->arena, fix ? &question.fixed : &question.choices, choice->var);
    VEC_PUSH(wave->arena, fix ? &question.values : &question.hints, guess);
  }
  const Term *roots[] = {pair->assumption, pair->claim};
  witness_substitute(wave, roots, 2, question.fixed, question.values);
  question.assumption = roots[0];
  question.claim = roots[1];
  return question;
}

// A refutation must hold however a dispute about the hardware is settled.
static void quantify_disputes(Pair *pair, Question *question) {
  Wave *wave = &pair->wave;
  TermVec results = {0};
  uint32_t first = question->choices.count;
  VEC_EACH (dispute, &pair->disputes) {
    VEC_PUSH(wave->arena, &results, (*dispute)->var);
    VEC_PUSH(wave->arena, &question->choices,
             term_fresh(wave->graph, (*dispute)->var->width, "disputed"));
    VEC_PUSH(wave->arena, &question->hints, NULL);
  }
  if (!results.count)
    return;
  const Term *roots[] = {question->assumption, question->claim};
  term_substitute_all(wave->graph, roots, 2, results.items, question->choices.items + first,
                      results.count);
  question->assumption = roots[0];
  question->claim = roots[1];
}

static ProverResult decide_ask(Task *task, const Question *question, double seconds) {
  ProverGoal goal = {question->assumption,
                     question->claim,
                     question->choices.items,
                     question->choices.count,
                     question->hints.items,
                     seconds,
                     task->job->any_counterexample || question->drops_model,
                     question->only_samples};
  return prover_prove(task->refiner->prover, task->refiner->graph, &goal);
}

// ---- Replay

// What is left to decide on constants are the unspecified bits alone.
bool decide_replay(Task *task, const WaveState *state) {
  Pair *pair = pair_run(task->refiner, task->job, state);
  if (!pair || memory_uncertainty(pair) || term_is_false(pair->defined) ||
      pair->source.unfinished || pair->target.unfinished)
    return false;
  const IrFunction *ir = task->job->source->ir;
  Question question = pose(pair);
  // Poison permits more than undef, and the translator writes both alike.
  VEC_EACH (choice, &pair->choices)
    if (ir && ir->mixes_undef_and_poison &&
        map_get_ptr(&pair->source.state->undef_origins, (*choice)->var))
      return false;
  quantify_disputes(pair, &question);
  // A counterexample that came late still gets a part of the prover's own limit.
  ProverResult answer = decide_ask(task, &question, task->refiner->seconds / REPLAY_SHARE);
  task->tested += answer.answer == PROVER_VALID;
  bool is_excused =
      answer.model && task->job->relaxes_floats && (pair->source.floats || pair->target.floats);
  if (is_excused)
    task_give_up(
        task, "the answer may rest on a floating-point attribute or option, which is not modelled",
        true);
  else if (answer.model)
    counterexample_report(pair, answer.model, task->result);
  term_model_free(answer.model);
  return answer.answer == PROVER_INVALID && !is_excused;
}

bool replay_model(Task *task, Pair *pair, TermModel *model, bool is_idle) {
  Wave *wave = &pair->wave;
  WaveState state = {term_model_u64(model, wave->exec), .memory = memory_from_model(pair, model)};
  state.memory->tame_seed = pair->source.state->cfg.loop_count != 0;
  VEC_EACH (input, &wave->inputs) {
    RegisterValue value = {.kind = input->kind, .dword = input->dword};
    bool alike = wave->abstract_lane || !wave_is_per_lane(input->kind);
    for (unsigned lane = 0; lane < (alike ? wave->size : wave->count); lane++)
      value.lanes[alike ? lane : wave->numbers[lane]] =
          (uint32_t)term_model_u64(model, input->lanes[alike ? 0 : lane]);
    VEC_PUSH(wave->arena, &state.registers, value);
  }
  if (!wave->abstract_lane)
    return decide_replay(task, &state);
  uint64_t others = state.exec;
  if (is_idle) {
    state.exec = term_model_u64(model, wave->abstract_lane) ? 1 : 2;
    return decide_replay(task, &state);
  }
  state.exec = (uint64_t)1 << term_model_u64(model, wave->abstract_lane);
  if (decide_replay(task, &state))
    return true;
  others &= ~state.exec;
  state.exec |= others;
  return others && decide_replay(task, &state);
}

// ---- One wave

static ProverResult ask_and_replay(Task *task, Pair *pair, const Question *question, double share,
                                   bool *refuted) {
  if (refiner_is_late(task->refiner))
    return (ProverResult){PROVER_UNKNOWN, .reason = "the time limit ran out"};
  ProverResult answer = decide_ask(task, question, share * refiner_seconds_left(task->refiner, 0));
  if (answer.answer == PROVER_INVALID) {
    *refuted = replay_model(task, pair, answer.model, false);
    term_model_free(answer.model);
  }
  return answer;
}

static bool refute_by_scattered_runs(Task *task, Pair *pair) {
  // No other runs have valid descriptors.
  enum { RUNS_ON_BUFFERS = 24 };
  uint32_t runs = (pair->assumptions & ASSUMES_BUFFERS) && pair->wave.abstract_lane
                      ? RUNS_ON_BUFFERS
                      : MEMORY_SCATTERED_SEEDS;
  bool refuted = false;
  for (uint32_t seed = 0; seed < runs && !refuted &&
                          (seed < MEMORY_SCATTERED_SEEDS || !refiner_is_late(task->refiner));
       seed++) {
    TermModel *model = memory_scattered_model(pair, seed);
    refuted = replay_model(task, pair, model, false);
    term_model_free(model);
  }
  return refuted;
}

// The solver is slow on floats, and its addresses tend to collide.
static bool refute_by_scattered_sample(Task *task, Pair *pair, const Question *question) {
  TermGraph *graph = pair->wave.graph;
  const Term *fails = term_and(graph, question->assumption, term_not(graph, question->claim));
  TermModel *model = memory_scattered_sample(
      pair, term_substitute(graph, fails, question->choices.items, question->hints.items,
                            question->choices.count));
  bool refuted = model && replay_model(task, pair, model, false);
  term_model_free(model);
  return refuted;
}

// Events that disagree need not show in memory: adding zero at the wrong address changes nothing.
static bool refute_in_memory(Task *task, Pair *pair, Question question, double share) {
  const Term *narrower[MEMORY_TELLING_COUNT];
  memory_telling_inputs(pair, narrower);
  const Term *assumption = question.assumption;
  bool refuted = false;
  for (size_t i = 0; i < COUNT_OF(narrower) && !refuted; i++) {
    question.assumption = term_and(pair->wave.graph, assumption, narrower[i]);
    if (question.assumption != assumption)
      ask_and_replay(task, pair, &question, share / 2, &refuted);
  }
  return refuted;
}

static const char *float_excuse(const Pair *pair) {
  const Floats *floats = pair->source.floats;
  if (floats && floats->licence)
    return arena_printf(pair->wave.arena, "the answer rests on what `%s` permits", floats->licence);
  if (floats && floats->approximate)
    return arena_printf(pair->wave.arena,
                        "the answer rests on the values of %s, which are not modelled",
                        floats->approximate);
  return NULL;
}

static const char *open_question(Pair *pair) {
  enum { MAX_ASKED = 8, SECONDS_EACH = 1 };
  TermGraph *graph = pair->wave.graph;
  for (uint32_t i = 0; i < pair->doubts.count && i < MAX_ASKED && !refiner_is_late(pair->refiner);
       i++)
    if (!refiner_proves(
            pair->refiner,
            term_not(graph, term_and(graph, pair->assumption, pair->doubts.items[i].condition)),
            SECONDS_EACH))
      return pair->doubts.items[i].reason;
  return NULL;
}

// What is not modelled and may be why a surveyed pair is not proved, or NULL.
static const char *find_excuse(Pair *pair, bool blames_disputes) {
  const char *excuse = pair->mismatch ? pair->mismatch : float_excuse(pair);
  excuse = excuse ? excuse : open_question(pair);
  if (!excuse && pair->disputes.count && blames_disputes)
    excuse = arena_printf(pair->wave.arena, "the answer rests on a disputed result: %s",
                          pair->disputes.items[0]->dispute);
  return excuse;
}

static const char *disagreement(Pair *pair, const Question *question, TermModel *model) {
  const char *what = NULL;
  for (uint32_t i = 0; i < question->fixed.count + question->choices.count; i++) {
    bool is_fixed = i < question->fixed.count;
    const Term *value =
        is_fixed ? question->values.items[i] : question->hints.items[i - question->fixed.count];
    if (value && value->width <= 64)
      term_model_set_u64(model,
                         is_fixed ? question->fixed.items[i]
                                  : question->choices.items[i - question->fixed.count],
                         term_model_u64(model, value));
  }
  VEC_EACH (observation, &pair->observations)
    for (unsigned lane = 0; lane < pair->wave.count && !what; lane++)
      what = term_model_holds(model, pair_agreement(pair, observation, lane)) ? NULL
                                                                              : observation->label;
  return arena_printf(pair->wave.arena, "the functions may differ%s%s, but no run told them apart",
                      what ? " in " : "", what ? what : "");
}

// The rest of the claim, once that on the active lanes is valid.
static Outcome finish_proof(Task *task, Pair *pair, double share, bool seeks_counterexample) {
  Guard unfinished = guard_or(pair->wave.guards, pair->source.unfinished, pair->target.unfinished);
  if (unfinished && !refiner_proves(task->refiner,
                                    term_or(pair->wave.graph, pair->source.undefined,
                                            term_not(pair->wave.graph,
                                                     guard_term(pair->wave.guards, unfinished))),
                                    1)) {
    task_give_up(task, "a loop was followed for its first iterations only", false);
    return OUTCOME_UNDECIDED;
  }
  Question question = {.claim = pair->idle};
  ProverResult answer =
      term_is_true(pair->idle)
          ? (ProverResult){.answer = PROVER_VALID}
          : decide_ask(task, &question, share * refiner_seconds_left(task->refiner, 0));
  bool refuted = answer.answer == PROVER_INVALID && seeks_counterexample &&
                 replay_model(task, pair, answer.model, true);
  term_model_free(answer.model);
  if (answer.answer == PROVER_VALID && !pair->doubt)
    return OUTCOME_PROVED;
  if (seeks_counterexample)
    task_give_up(
        task, pair->doubt ? pair->doubt : "the functions may differ in lanes that start inactive",
        false);
  return refuted ? OUTCOME_REFUTED : pair->doubt ? OUTCOME_UNDECIDED : OUTCOME_INEXACT;
}

bool decide_proves(Task *task, Pair *pair, double share) {
  if (pair->mismatch || pair->doubt)
    return false;
  conditions_merge(pair);
  discharge_conjuncts(pair);
  Question question = pose(pair);
  question.drops_model = true;
  ProverResult answer = decide_ask(task, &question, share * refiner_seconds_left(task->refiner, 0));
  term_model_free(answer.model);
  return answer.answer == PROVER_VALID && finish_proof(task, pair, share, false) == OUTCOME_PROVED;
}

static bool has_events(const Pair *pair) {
  return pair->source.events.count || pair->target.events.count;
}

Outcome decide_pair(Task *task, Pair *pair, double share) {
  conditions_merge(pair);
  discharge_conjuncts(pair);
  if (term_is_true(pair->claim))
    return finish_proof(task, pair, share, true);
  Question question = pose(pair);
  bool inexact = pair->has_stand_ins || question.fixed.count ||
                 (pair->wave.abstract_lane &&
                  (pair->source.assumes_uniformity || pair->target.assumes_uniformity));
  if (pair->source.floats && has_events(pair) && refute_by_scattered_sample(task, pair, &question))
    return OUTCOME_REFUTED;
  ProverResult answer = decide_ask(task, &question, share * refiner_seconds_left(task->refiner, 0));
  if (answer.answer == PROVER_VALID)
    return finish_proof(task, pair, share, true);
  if (task->job->only_proves && answer.model) {
    term_model_free(answer.model);
    task_give_up(task, "the functions may differ", false);
    return inexact ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
  }
  bool refuted = answer.model && replay_model(task, pair, answer.model, false);
  const char *where = answer.model && !refuted ? disagreement(pair, &question, answer.model) : NULL;
  term_model_free(answer.model);
  if (refuted || (has_events(pair) && refute_by_scattered_runs(task, pair)))
    return OUTCOME_REFUTED;
  if (answer.answer == PROVER_UNKNOWN) {
    task_give_up(task, pair->mismatch ? pair->mismatch : answer.reason, false);
    task->out_of_budget = true;
    return inexact ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
  }
  // With floats to blame, a search for another counterexample would only find the same excuse.
  bool is_excused = float_excuse(pair), blames_disputes = false;
  const Term *assumption = question.assumption;
  VEC_EACH (doubt, &pair->target.doubts)
    question.assumption = term_and(pair->wave.graph, question.assumption,
                                   term_not(pair->wave.graph, doubt->condition));
  if (pair->target.floats && pair->target.floats->scales)
    question.assumption = term_and(pair->wave.graph, question.assumption,
                                   term_not(pair->wave.graph, pair->target.floats->scales));
  if (!is_excused && (pair->disputes.count || question.assumption != assumption) &&
      !pair->alignment) {
    quantify_disputes(pair, &question);
    // On floats the solver would only use up the time of a rule's other instances.
    question.only_samples = task->job->parameters && pair->target.floats;
    blames_disputes =
        ask_and_replay(task, pair, &question, share, &refuted).answer != PROVER_INVALID;
  }
  if (refuted ||
      (has_events(pair) && !pair->alignment && refute_in_memory(task, pair, question, share)))
    return OUTCOME_REFUTED;
  const char *excuse = find_excuse(pair, blames_disputes);
  task_give_up(task, excuse ? excuse : where, false);
  return (inexact || !excuse) && !pair->mismatch ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
}

bool decide_is_never(Pair *pair, const Term *condition) {
  if (term_is_const(condition))
    return term_is_false(condition);
  // Samples are seldom aligned and in bounds.
  TermModel *model = has_events(pair) ? memory_scattered_sample(pair, condition) : NULL;
  bool is_sampled = model != NULL;
  term_model_free(model);
  return !is_sampled && refiner_proves(pair->refiner, term_not(pair->wave.graph, condition),
                                       pair->refiner->seconds / VACUITY_SHARE);
}
