// Decides a pair of functions on ever more lanes, and replays each counterexample before it counts.
#include "verify/refine/memory_claim.h"
#include "verify/refine/refine_internal.h"
#include "verify/semantics/floats.h"

typedef enum {
  OUTCOME_PROVED,
  OUTCOME_REFUTED,   // the result is filled in
  OUTCOME_INEXACT,   // more lanes may decide it
  OUTCOME_UNDECIDED, // the result is filled in
} Outcome;

typedef struct {
  Refiner *refiner;
  const RefineJob *job;
  Result *result;
  bool changes_exec;
} Task;

// A pair's claim, ready for the prover.
typedef struct {
  const Term *assumption, *claim;
  TermVec choices, hints;
  bool is_narrowed; // some choices were made for the source, so a counterexample may be spurious
} Question;

// The abstract lane would let the source choose anew for each lane, and after the other lanes are
// known. That is right only for bits of its own that no other lane reads.
static bool must_be_fixed(const Pair *pair, const OpenBits *choice) {
  return pair->wave.abstract_lane &&
         (pair->has_stand_ins || (choice->uniform && pair->has_lane_values));
}

static Question pose(Pair *pair) {
  Wave *wave = &pair->wave;
  pair_survey(pair);
  const Term **guesses = witness_guess(pair);
  Question question = {0};
  TermVec fixed = {0}, values = {0};
  for (uint32_t i = 0; i < pair->choices.count; i++) {
    const OpenBits *choice = pair->choices.items[i];
    bool fix = must_be_fixed(pair, choice);
    const Term *guess = guesses[i];
    if (fix && choice->uniform)
      guess = wave_first_lane(wave, wave->exec, &guess);
    VEC_PUSH(wave->arena, fix ? &fixed : &question.choices, choice->var);
    VEC_PUSH(wave->arena, fix ? &values : &question.hints, guess);
  }
  const Term *roots[] = {pair->assumption, pair->claim};
  witness_substitute(wave, roots, 2, fixed, values);
  question.assumption = roots[0];
  question.claim = roots[1];
  question.is_narrowed = fixed.count;
  return question;
}

// A refutation must hold however a dispute about the hardware is settled.
static void concede_disputes(Pair *pair, Question *question) {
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

static ProverResult ask(Task *task, const Question *question, double seconds) {
  ProverGoal goal = {question->assumption,    question->claim,       question->choices.items,
                     question->choices.count, question->hints.items, .seconds = seconds};
  return prover_prove(task->refiner->prover, task->refiner->graph, &goal);
}

// ---- Replay

// Executes both functions on constants. What is left to decide are the open bits alone.
static bool replay(Task *task, const WaveState *state) {
  Refiner *refiner = task->refiner;
  Pair pair = {.concedes = true};
  wave_init_concrete(&pair.wave, &refiner->arena, refiner->graph, task->job->subtarget->wave_size,
                     state, task->changes_exec);
  if (!state->exec || pair_encode(refiner, task->job, &pair) || memory_is_uncertain(&pair))
    return false;
  Question question = pose(&pair);
  concede_disputes(&pair, &question);
  // A counterexample that came late still gets the prover's own limit.
  ProverResult answer = ask(task, &question, 0);
  if (answer.answer != PROVER_INVALID)
    return false;
  counterexample_report(task->job, &pair, answer.model, task->result);
  term_model_free(answer.model);
  return true;
}

static bool replay_model(Task *task, Pair *pair, TermModel *model) {
  Wave *wave = &pair->wave;
  WaveState state = {term_model_u64(model, wave->exec), .memory = memory_from_model(pair, model)};
  VEC_EACH (input, &wave->inputs) {
    RegisterValue value = {.kind = input->kind, .dword = input->dword};
    bool alike = wave->abstract_lane || !wave_is_per_lane(input->kind);
    for (unsigned lane = 0; lane < (alike ? wave->size : wave->count); lane++)
      value.lanes[alike ? lane : wave->numbers[lane]] =
          (uint32_t)term_model_u64(model, input->lanes[alike ? 0 : lane]);
    VEC_PUSH(wave->arena, &state.registers, value);
  }
  if (!wave->abstract_lane)
    return replay(task, &state);
  uint64_t others = state.exec;
  state.exec = (uint64_t)1 << term_model_u64(model, wave->abstract_lane);
  if (replay(task, &state))
    return true;
  others &= ~state.exec;
  state.exec |= others;
  return others && replay(task, &state);
}

// ---- One wave

static ProverResult ask_and_replay(Task *task, Pair *pair, const Question *question,
                                   bool *refuted) {
  ProverResult answer = ask(task, question, refiner_seconds_left(task->refiner, 0));
  if (answer.answer == PROVER_INVALID) {
    *refuted = replay_model(task, pair, answer.model);
    term_model_free(answer.model);
  }
  return answer;
}

static bool refute_by_scattered_runs(Task *task, Pair *pair) {
  enum { SCATTERED_RUNS = 3 };
  bool refuted = false;
  for (uint32_t seed = 0; seed < SCATTERED_RUNS && !refuted; seed++) {
    TermModel *model = memory_scattered_model(pair, seed);
    refuted = replay_model(task, pair, model);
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
  bool refuted = model && replay_model(task, pair, model);
  term_model_free(model);
  return refuted;
}

// Events that disagree need not show in memory: adding zero at the wrong address changes nothing.
static bool refute_in_memory(Task *task, Pair *pair, Question question) {
  const Term *narrower[MEMORY_TELLING_COUNT];
  memory_telling_inputs(pair, narrower);
  const Term *assumption = question.assumption;
  bool refuted = false;
  for (size_t i = 0; i < COUNT_OF(narrower) && !refuted; i++) {
    question.assumption = term_and(pair->wave.graph, assumption, narrower[i]);
    if (question.assumption != assumption)
      ask_and_replay(task, pair, &question, &refuted);
  }
  return refuted;
}

// A search for another counterexample would only find the same excuse.
static bool rests_on_floats(Task *task, const Pair *pair) {
  const Floats *floats = pair->source.floats;
  if (floats && floats->licence)
    result_set(task->result, VERDICT_UNKNOWN, "the answer rests on what `%s` permits",
               floats->licence);
  else if (floats && floats->approximate)
    result_set(task->result, VERDICT_UNKNOWN,
               "the answer rests on the values of %s, which are not modelled", floats->approximate);
  return floats && (floats->licence || floats->approximate);
}

static Outcome decide(Task *task, Pair *pair) {
  if (term_is_true(pair->claim))
    return OUTCOME_PROVED;
  Question question = pose(pair);
  bool refuted = false;
  bool inexact = pair->has_stand_ins || question.is_narrowed ||
                 (pair->wave.abstract_lane && pair->source.assumes_uniformity);
  if (pair->source.floats && pair_has_events(pair) &&
      refute_by_scattered_sample(task, pair, &question))
    return OUTCOME_REFUTED;
  ProverResult answer = ask_and_replay(task, pair, &question, &refuted);
  if (answer.answer == PROVER_VALID)
    return OUTCOME_PROVED;
  if (!refuted && pair_has_events(pair) && refute_by_scattered_runs(task, pair))
    return OUTCOME_REFUTED;
  if (answer.answer == PROVER_UNKNOWN) {
    result_set(task->result, VERDICT_UNKNOWN, "%s", answer.reason);
    task->result->out_of_budget = true;
    return inexact && !refiner_is_late(task->refiner) ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
  }
  bool is_excused = !refuted && rests_on_floats(task, pair);
  if (!refuted && !is_excused && pair->disputes.count) {
    concede_disputes(pair, &question);
    ask_and_replay(task, pair, &question, &refuted);
  }
  if (refuted || (pair_has_events(pair) && refute_in_memory(task, pair, question)))
    return OUTCOME_REFUTED;
  if (is_excused)
    return inexact ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
  const char *open = pair_has_events(pair) ? memory_open_question(task->refiner, pair) : NULL;
  if (open) {
    result_set(task->result, VERDICT_UNKNOWN, "%s", open);
    return inexact && !pair->mismatch ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
  }
  if (pair->disputes.count) {
    result_set(task->result, VERDICT_UNKNOWN, "the answer rests on a disputed result: %s",
               pair->disputes.items[0]->dispute);
    return inexact ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
  }
  if (pair_has_events(pair)) {
    result_set(task->result, VERDICT_UNKNOWN,
               "the functions do not agree access by access, but no run on memory told them apart");
    return inexact ? OUTCOME_INEXACT : OUTCOME_UNDECIDED;
  }
  result_set(task->result, VERDICT_UNKNOWN, "a counterexample did not hold when it was replayed");
  return OUTCOME_INEXACT;
}

static Outcome decide_on_lanes(Task *task, uint64_t lanes) {
  Refiner *refiner = task->refiner;
  Pair pair = {0};
  wave_init_explicit(&pair.wave, &refiner->arena, refiner->graph, task->job->subtarget->wave_size,
                     lanes, task->changes_exec);
  const Encoding *failed = pair_encode(refiner, task->job, &pair);
  if (!failed)
    return decide(task, &pair);
  result_set(task->result, VERDICT_UNKNOWN, "%s", pair_failure_reason(&pair, failed));
  return OUTCOME_UNDECIDED;
}

// Two lanes show most faults between lanes, and cheaply, but only the whole wave gives a proof.
static Outcome decide_on_more_lanes(Task *task) {
  Outcome outcome = decide_on_lanes(task, 3);
  if (outcome == OUTCOME_REFUTED || outcome == OUTCOME_UNDECIDED)
    return outcome;
  return decide_on_lanes(task, UINT64_MAX);
}

static void start_wave(Task *task, Wave *wave) {
  Refiner *refiner = task->refiner;
  unsigned size = task->job->subtarget->wave_size;
  if (task->changes_exec)
    wave_init_explicit(wave, &refiner->arena, refiner->graph, size, UINT64_MAX, true);
  else
    wave_init_abstract(wave, &refiner->arena, refiner->graph, size);
}

// A first try at floating-point code, with a third of the time.
static bool proves_by_following(Task *task, const Pair *free_pair) {
  const Floats *floats = free_pair->source.floats;
  if (!floats || !floats->results.entries.count || term_is_true(free_pair->claim))
    return false;
  Pair pair = {.follows = true};
  start_wave(task, &pair.wave);
  if (pair_encode(task->refiner, task->job, &pair))
    return false;
  ballots_merge(task->refiner, &pair);
  Question question = pose(&pair);
  ProverResult answer = ask(task, &question, refiner_seconds_left(task->refiner, 0) / 3);
  term_model_free(answer.model);
  return answer.answer == PROVER_VALID;
}

// ---- The verdict

// Whether no input leaves the source defined with a register that is not poison.
static bool is_vacuous(Task *task, Pair *pair) {
  Wave *wave = &pair->wave;
  TermGraph *graph = wave->graph;
  const Term *all_poison = NULL;
  VEC_EACH (seen, &pair->source.observations)
    for (unsigned lane = 0; lane < wave->count && (mir_is_reg(seen->operand) || seen->label);
         lane++) {
      Value value = held_lane(seen->held, lane);
      for (unsigned i = 0; i < value.count; i++)
        all_poison = term_and(graph, value.elements[i].poison,
                              all_poison ? all_poison : value.elements[i].poison);
    }
  const Term *undefined = pair->source.undefined;
  const Term *defined =
      term_not(graph, all_poison ? term_or(graph, undefined, all_poison) : undefined);
  if (term_is_const(defined))
    return term_is_false(defined);
  // Samples are seldom aligned and in bounds.
  TermModel *model = pair_has_events(pair) ? memory_scattered_sample(pair, defined) : NULL;
  bool is_sampled = model != NULL;
  term_model_free(model);
  return !is_sampled && refiner_proves(task->refiner, term_not(graph, defined), 0);
}

// Whether the source computes something and shows none of it, so that any target would pass.
static bool shows_nothing(const Pair *pair) {
  const Encoding *source = &pair->source;
  bool computes = false;
  VEC_EACH (seen, &source->observations)
    if (mir_is_reg(seen->operand))
      return false;
  VEC_EACH (step, &source->steps)
    computes |= step->writes.count && !string_equal(step->instr->opcode, "COPY");
  return computes && !(source->trace && source->trace->ordered.count);
}

// In LLVM IR, each use of a value that was computed from an undefined one may see another result,
// and the combiners rely on that. It is modelled only where the result can be anything. Returns the
// first other such value with several uses, or the first that an operation makes in a VGPR from one
// in an SGPR.
static const MirOperand *shared_partial_undef(Arena *arena, const MirFunction *function) {
  enum { DEFINED, WHOLLY_UNDEFINED, PARTLY_UNDEFINED };
  uint8_t *states = ARENA_ARRAY(arena, uint8_t, function->regs.count + 1);
  VEC_EACH (block, &function->blocks) {
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      uint32_t def_count = mir_def_count(instr);
      uint8_t state = string_equal(instr->opcode, "G_IMPLICIT_DEF") ? WHOLLY_UNDEFINED : DEFINED;
      bool reads_scalar = false;
      bool passes = string_equal(instr->opcode, "COPY") || encode_passes_undef(instr->opcode);
      // Padding a vector with undefined elements is common, and leaves its other elements alone.
      bool stops = string_equal(instr->opcode, "G_FREEZE") || strstr(instr->opcode, "VECTOR");
      for (uint32_t i = def_count; i < instr->operand_count && !stops; i++) {
        uint8_t read =
            instr->operands[i].kind == MIR_VREG ? states[instr->operands[i].reg] : DEFINED;
        if (read != DEFINED && state != WHOLLY_UNDEFINED)
          state = passes ? read : PARTLY_UNDEFINED;
        reads_scalar |= read != DEFINED &&
                        string_equal(mir_reg(function, instr->operands[i].reg)->bank, "sgpr");
      }
      for (const MirOperand *def = instr->operands; def < instr->operands + def_count; def++) {
        if (def->kind != MIR_VREG)
          continue;
        states[def->reg] = state;
        const MirRegInfo *info = mir_reg(function, def->reg);
        if ((state == PARTLY_UNDEFINED && info->use_count > 1) ||
            (reads_scalar && mir_is_generic(instr) && string_equal(info->bank, "vgpr")))
          return def;
      }
    }
  }
  return NULL;
}

Result refine_function(Refiner *refiner, const RefineJob *job) {
  Result result = RESULT_INIT;
  if (job->target->failed_isel) {
    result_set(&result, VERDICT_UNSELECTED, "the selector gave the function up");
    return result;
  }
  refiner_reset(refiner);
  Task task = {refiner, job, &result, .changes_exec = pair_changes_exec(job)};
  Pair pair = {0};
  start_wave(&task, &pair.wave);
  const Encoding *failed = pair_encode_checked(refiner, job, &pair);
  if (failed) {
    bool ill_formed = pair_is_ill_formed(&pair, failed);
    result_set(&result, ill_formed ? VERDICT_REFUTED : VERDICT_UNSUPPORTED, "%s",
               pair_failure_reason(&pair, failed));
    if (ill_formed)
      counterexample_report_ill_formed(job, &pair, &result);
    return result;
  }
  ballots_merge(refiner, &pair);
  Outcome outcome = proves_by_following(&task, &pair) ? OUTCOME_PROVED : decide(&task, &pair);
  if (outcome == OUTCOME_INEXACT && !task.changes_exec)
    outcome = decide_on_more_lanes(&task);
  if (outcome == OUTCOME_PROVED) {
    result_free(&result);
    if (is_vacuous(&task, &pair))
      result_set(&result, VERDICT_VACUOUS, "the source is undefined or poison on every input");
    else if (shows_nothing(&pair))
      result_set(&result, VERDICT_VACUOUS, "nothing that the source computes is observed");
    else if (flags_find_invented(job))
      result_set(&result, VERDICT_UNKNOWN, "the target adds %s, whose effect there is not modelled",
                 flags_find_invented(job));
    else
      result.verdict = VERDICT_PROVED;
  }
  const MirOperand *shared =
      result.verdict == VERDICT_REFUTED && !(encode_has_banks(job->source) && job->target->selected)
          ? shared_partial_undef(&refiner->arena, job->source)
          : NULL;
  if (shared) {
    result_free(&result);
    result_set(
        &result, VERDICT_UNKNOWN,
        "the functions differ unless the uses of %s, which comes from G_IMPLICIT_DEF, may see "
        "different values",
        encode_register_name(&refiner->arena, job->source, shared));
  }
  result.out_of_budget &= result.verdict == VERDICT_UNKNOWN;
  return result;
}
