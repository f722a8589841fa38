// The verdict on one form of a pattern on one subtarget: each case is an instance for the checker.
#include "verify/rules/pattern_internal.h"

#include "verify/spec/floats/floats.h"

#include <glib.h>

enum { MAX_CASES = 4096, MODIFIER_BITS = 4 };

typedef struct {
  PatternProver *prover;
  const PatternJob *job;
  Instance instance;
  bool is_first_try; // Only a proof counts.
  bool shrinks;      // The counterexample is to be shown.
  TermModel *model;  // The last that was found.
} Task;

static double seconds_left(const Task *task) {
  const PatternProver *prover = task->prover;
  double left = (double)(prover->deadline - g_get_monotonic_time()) / G_USEC_PER_SEC;
  return prover->deadline ? MAX(1e-3, task->is_first_try ? left / 3 : left) : 0;
}

// A rule asks the same in each case and on each subtarget, so the prover keeps the answer and owns
// its model.
static ProverResult ask(Task *task, const Term *condition, bool is_small) {
  PatternProver *prover = task->prover;
  const ProverResult *known = map_get_ptr(&prover->answers[is_small], condition);
  if (known)
    return *known;
  ProverGoal goal = {.claim = term_not(prover->graph, condition),
                     .seconds = seconds_left(task),
                     .any_model = !is_small};
  ProverResult answer = prover_prove(prover->prover, prover->graph, &goal);
  if (answer.answer != PROVER_UNKNOWN)
    map_put_ptr(&prover->arena, &prover->answers[is_small], condition,
                arena_copy(&prover->arena, &answer, sizeof answer));
  return answer;
}

// Conditions that share no variable.
typedef VEC(const Term *) Parts;

// `parts` with one more condition, which is joined to those that it touches and comes last.
static Parts with_part(Instance *instance, Parts parts, const Term *added) {
  TermList support = term_support(instance->graph, &added, 1);
  Parts all = {0};
  const Term *last = added;
  VEC_EACH (part, &parts)
    if (term_mentions(instance->graph, *part, support.items, support.count))
      last = term_and(instance->graph, *part, last);
    else
      VEC_PUSH(instance->arena, &all, *part);
  VEC_PUSH(instance->arena, &all, last);
  return all;
}

static Parts with_conjuncts(Instance *instance, Parts parts, const Term *added) {
  if (added->op != TERM_AND)
    return with_part(instance, parts, added);
  for (unsigned i = 0; i < added->arity; i++)
    parts = with_conjuncts(instance, parts, added->args[i]);
  return parts;
}

// With small values. NULL if the parts never hold, or if that is not known.
static TermModel *find_model(Task *task, Parts parts, ProverResult *answer) {
  TermGraph *graph = task->instance.graph;
  term_model_free(task->model);
  task->model = term_model_new(graph);
  mpz_t value;
  mpz_init(value);
  *answer = (ProverResult){.answer = PROVER_INVALID};
  for (uint32_t i = 0; i < parts.count && answer->answer == PROVER_INVALID; i++) {
    *answer = ask(task, parts.items[i], true);
    TermList support = term_support(graph, &parts.items[i], answer->model != NULL);
    for (size_t j = 0; j < support.count; j++) {
      term_model_value(answer->model, support.items[j], value);
      term_model_set(task->model, support.items[j], value);
    }
  }
  mpz_clear(value);
  return answer->answer == PROVER_INVALID ? task->model : NULL;
}

void pattern_prover_reset(PatternProver *prover) {
  for (Map *answers = prover->answers; answers < prover->answers + 2; *answers++ = (Map){0})
    MAP_EACH (entry, answers)
      term_model_free(entry->value ? ((ProverResult *)entry->value)->model : NULL);
  arena_reset(&prover->arena);
  term_graph_clear(prover->graph);
}

static Judgement out_of_budget(const char *reason) {
  return (Judgement){VERDICT_UNKNOWN, reason, .out_of_budget = true};
}

// ---- The floating-point mode

typedef struct {
  const char *condition, *keys[2];
  bool is_set; // IEEE mode is on, or denormals are kept in some way
} ModeTest;

#define MODE "MF->getInfo<SIMachineFunctionInfo>()->getMode()."
#define DENORMALS(name, type, test, is_set)                                                        \
  {                                                                                                \
    MODE name "Denormals " test " DenormalMode::getPreserveSign()",                                \
        {"mode." type "-input-denormals", "mode." type "-output-denormals"}, is_set                \
  }

static const ModeTest *find_mode_test(const TdRecord *predicate) {
  static const ModeTest tests[] = {{MODE "IEEE", {"mode.ieee"}, true},
                                   {"!" MODE "IEEE", {"mode.ieee"}, false},
                                   DENORMALS("FP32", "fp32", "==", false),
                                   DENORMALS("FP32", "fp32", "!=", true),
                                   DENORMALS("FP64FP16", "fp64-fp16", "==", false),
                                   DENORMALS("FP64FP16", "fp64-fp16", "!=", true)};
  for (size_t i = 0; i < COUNT_OF(tests); i++)
    if (string_equal(td_get_string(predicate, "CondString"), tests[i].condition))
      return &tests[i];
  return NULL;
}

bool pattern_tests_mode(const TdRecord *predicate) { return find_mode_test(predicate); }

static void set_mode(Instance *instance, bool is_open) {
  unsigned position = instance->cases->position;
  for (Side side = SOURCE; side <= TARGET; side++) {
    MirFunction *function = instance->functions[side];
    function->machine_info = (Map){0};
    if (is_open)
      floats_leave_mode_open(function);
    instance->cases->position = position;
    for (size_t i = 0; i < instance->pattern->predicate_count; i++) {
      const ModeTest *test = find_mode_test(instance->pattern->predicates[i]);
      size_t kept = test && test->is_set && test->keys[1] ? instance_split(instance, 2) : 0;
      for (size_t j = 0; test && j < 2; j++)
        if (test->keys[j] && (!test->is_set || j == kept))
          map_put(&function->arena, &function->machine_info, test->keys[j],
                  test->is_set ? "true" : "false");
    }
  }
  instance->cases->position = position;
}

// ---- One run of the checker

static Result check(Task *task, Side target, const Term *condition) {
  Instance *instance = &task->instance;
  Parameters parameters = instance_parameters(instance);
  instance->condition = condition;
  return refine_function(task->prover->refiner,
                         &(RefineJob){instance->functions[SOURCE], instance->functions[target],
                                      instance->subtarget, .seconds = seconds_left(task),
                                      .parameters = &parameters,
                                      .any_counterexample = !task->shrinks,
                                      .only_proves = task->is_first_try || instance->inexact});
}

// `model` has the values of the constants. With none, the checker's inputs are watched.
static Judgement refute(Task *task, const char *reason, TermModel *model) {
  Instance *instance = &task->instance;
  if (instance->inexact || task->is_first_try || task->prover->counterexample) {
    return instance->inexact
               ? (Judgement){VERDICT_UNKNOWN, instance->inexact, .skeleton = instance->skeleton}
               : (Judgement){VERDICT_REFUTED, .reason = reason};
  }
  Result again = RESULT_INIT;
  instance_watch(instance, model ? term_model_copy(model) : term_model_new(instance->graph));
  // A smaller input may be one that no run can confirm.
  for (int shrinks = 1; !model && shrinks >= 0 && !again.counterexample; shrinks--) {
    Task unhurried = *task;
    unhurried.prover = &(PatternProver){.refiner = task->prover->refiner};
    unhurried.shrinks = shrinks;
    result_free(&again);
    again = check(&unhurried, TARGET, instance->condition);
  }
  task->prover->counterexample = witness_describe(instance, again.counterexample);
  result_free(&again);
  term_model_free(instance->watched);
  return (Judgement){VERDICT_REFUTED, .reason = reason};
}

// Frees `result`. In `model` the immediates have their samples.
static Judgement conclude(Task *task, Result result, TermModel *model) {
  Instance *instance = &task->instance;
  const char *reason = result.reason ? arena_strdup(instance->arena, result.reason) : NULL;
  Judgement judgement = {result.verdict, result.verdict ? reason : NULL,
                         .out_of_budget = result.out_of_budget};
  const char *observed = json_string_value(json_object_get(result.counterexample, "observed"));
  if (observed)
    reason = *observed == '%'    ? "the result differs from the source"
             : !instance->access ? "its signal differs from the source's"
                                 : "what is left in memory differs from the source's";
  if (json_object_get(result.counterexample, "inputs")) {
    model = NULL;
    reason = observed || !instance->access ? reason : "its offset can be out of range";
  }
  result_free(&result);
  if (judgement.verdict == VERDICT_REFUTED)
    return refute(task, reason, model);
  if (judgement.verdict == VERDICT_UNKNOWN && instance->inexact) {
    judgement.reason = instance->inexact;
    judgement.skeleton = instance->skeleton;
  }
  return judgement;
}

// ---- Constants. Their values are proved all at once, and their encodings on the hardest of them.

static const Term *is_between(TermGraph *graph, const Term *value, int64_t least, int64_t most) {
  return term_and(graph, term_sle(graph, term_const_signed(graph, 64, least), value),
                  term_sle(graph, value, term_const_signed(graph, 64, most)));
}

static const Term *is_literal(const Instance *instance, const Immediate *immediate) {
  TermGraph *graph = instance->graph;
  const Term *is_inline = term_bool(graph, false);
  for (unsigned width = 16; width <= 64; width *= 2) {
    if (width == 16 ? !immediate->has_halves : width != MAX(immediate->source_bits, DWORD))
      continue;
    const Term *bits = term_trunc(graph, immediate->term, width);
    uint64_t floats[SUBTARGET_INLINE_FLOATS];
    is_inline = term_or(graph, is_inline, is_between(graph, term_sext(graph, bits, 64), -16, 64));
    for (size_t i = subtarget_inline_floats(instance->subtarget, width, floats); i-- > 0;)
      is_inline =
          term_or(graph, is_inline, term_eq(graph, bits, term_const(graph, width, floats[i])));
  }
  return term_not(graph, is_inline);
}

static void grant(Task *task, Parts *condition, const Term *wish) {
  Parts both = with_part(&task->instance, *condition, wish);
  if (ask(task, VEC_LAST(&both), false).answer == PROVER_INVALID)
    *condition = both;
}

// Gives the immediates samples that satisfy the condition. A modifier gets each bit that it can,
// since the checker refuses one that it does not model or that the encoding lacks.
static TermModel *choose_samples(Task *task, Parts condition, ProverResult *answer) {
  Instance *instance = &task->instance;
  TermGraph *graph = instance->graph;
  VEC_EACH (immediate, &instance->immediates) {
    if (term_is_const(immediate->term) || immediate->source_bits || instance->access)
      continue;
    for (unsigned bit = 0; bit < MODIFIER_BITS; bit++)
      grant(task, &condition, term_bit(graph, immediate->term, bit));
    grant(task, &condition, term_is_nonzero(graph, immediate->term));
  }
  TermModel *model = find_model(task, condition, answer);
  VEC_EACH (immediate, &instance->immediates)
    if (model)
      immediate->operand->imm = (int64_t)term_model_u64(model, immediate->term);
  return model;
}

// With `hardest` in the range, and as many different literals as there can be. They are written
// out, so that the checker takes each as the hardware decodes it.
static Judgement judge_constant(Task *task, const Immediate *hardest, const int64_t *range) {
  Instance *instance = &task->instance;
  TermGraph *graph = instance->graph;
  Parts parts = with_part(instance, with_conjuncts(instance, (Parts){0}, instance->assumption),
                          is_between(graph, hardest->term, range[0], range[1]));
  if (ask(task, VEC_LAST(&parts), false).answer == PROVER_VALID)
    return (Judgement){VERDICT_PROVED, .reason = NULL};
  grant(task, &parts, is_literal(instance, hardest));
  VEC_EACH (other, &instance->immediates)
    if (other != hardest && other->source_bits) {
      grant(task, &parts, is_literal(instance, other));
      grant(task, &parts, term_ne(graph, other->term, hardest->term));
    }
  ProverResult answer;
  TermModel *model = choose_samples(task, parts, &answer);
  if (!model)
    return answer.answer == PROVER_VALID ? (Judgement){VERDICT_PROVED, .reason = NULL}
                                         : out_of_budget(answer.reason);
  const Term *condition = term_bool(graph, true);
  VEC_EACH (part, &parts)
    condition = term_and(graph, condition, *part);
  const Term *samples = condition;
  VEC_EACH (each, &instance->immediates)
    if (each->source_bits) {
      *each->operand = mir_imm(each->operand->imm);
      samples =
          term_and(graph, samples, term_eq(graph, each->term, term_model_const(model, each->term)));
      VEC_EACH (variable, &instance->variables)
        if ((*variable)->is_constant && term_mentions(graph, each->term, &(*variable)->term, 1))
          (*variable)->fixed = term_model_const(model, (*variable)->term);
    }
  Result result = check(task, TARGET, samples);
  VEC_EACH (variable, &instance->variables)
    (*variable)->fixed = NULL;
  // Any constant will do that makes the source poison.
  Result alone = result.verdict > VERDICT_VACUOUS ? check(task, SOURCE, condition) : RESULT_INIT;
  if (alone.verdict == VERDICT_VACUOUS || result.verdict == VERDICT_VACUOUS)
    result.verdict = VERDICT_PROVED;
  result_free(&alone);
  instance->condition = samples;
  return conclude(task, result, model);
}

// Only once the value is right, since a wrong one says more.
static Judgement judge_encodings(Task *task) {
  static const int64_t ranges[][2] = {{INT64_MIN, INT32_MIN - INT64_C(1)},
                                      {UINT32_MAX + INT64_C(1), INT64_MAX},
                                      {0, INT32_MAX},
                                      {-16, -1},
                                      {INT32_MIN, -17},
                                      {INT32_MAX + INT64_C(1), UINT32_MAX}};
  Instance *instance = &task->instance;
  Judgement judgement = {VERDICT_PROVED, .reason = NULL};
  VEC_EACH (requirement, &instance->requirements) {
    const Term *fails = term_and(instance->graph, instance->assumption,
                                 term_not(instance->graph, requirement->holds));
    ProverResult answer = ask(task, fails, true);
    if (answer.answer != PROVER_VALID)
      return answer.model ? refute(task, requirement->fault, answer.model)
                          : out_of_budget(answer.reason);
  }
  VEC_EACH (immediate, &instance->immediates)
    for (size_t i = 0; i < COUNT_OF(ranges) && immediate->source_bits && !judgement.verdict &&
                       !term_is_const(immediate->term);
         i++)
      judgement = judge_constant(task, immediate, ranges[i]);
  return judgement;
}

// If the predicates admit only constants beside a power of two, whether the rule is proved for
// each. That is much easier than a product or a quotient of two unknowns.
static bool proves_each_value(Task *task, Variable *constant) {
  Instance *instance = &task->instance;
  TermGraph *graph = instance->graph;
  const Term *others = instance->assumption, *term = constant->term;
  VEC(const Term *) values = {0};
  for (unsigned i = 0; i < 6 * term->width; i++) {
    uint64_t size = (UINT64_C(1) << i / 6) + i % 3 - 1;
    const Term *value = term_const(graph, term->width, i % 2 ? -size : size);
    if (term_is_false(term_substitute(graph, others, &term, &value, 1)))
      continue;
    VEC_PUSH(instance->arena, &values, value);
    others = term_and(graph, others, term_ne(graph, term, value));
  }
  bool holds = ask(task, others, false).answer == PROVER_VALID, applies = false;
  for (uint32_t i = 0; holds && i < values.count; i++) {
    constant->fixed = values.items[i];
    Result result = check(task, TARGET, instance->assumption);
    holds = result.verdict <= VERDICT_VACUOUS;
    applies |= result.verdict == VERDICT_PROVED;
    result_free(&result);
  }
  constant->fixed = NULL;
  return holds && applies;
}

// ---- One instance

// A proof holds in every mode. A counterexample counts only in the default one, since what makes a
// node legal in another is not written in the rule.
static Judgement judge_values(Task *task, TermModel *model) {
  Instance *instance = &task->instance;
  TermGraph *graph = instance->graph;
  VEC_EACH (each, &instance->variables)
    if (instance->multiplies && (*each)->is_constant && (*each)->term->width <= 64 &&
        (*each)->term->width > 1 && proves_each_value(task, *each))
      return conclude(task, (Result){VERDICT_PROVED, .reason = NULL}, model);
  Result result = check(task, TARGET, instance->assumption);
  bool is_defined = term_is_false(instance->undefined);
  if (result.verdict < VERDICT_UNKNOWN || result.out_of_budget || task->is_first_try ||
      instance->inexact || (is_defined && !instance->has_floats))
    return conclude(task, result, model);
  result_free(&result);
  set_mode(instance, false);
  result = check(task, TARGET,
                 term_and(graph, instance->assumption, term_not(graph, instance->undefined)));
  if (result.verdict <= VERDICT_VACUOUS)
    result_set(&result, VERDICT_UNKNOWN, "it rests on %s",
               is_defined ? "the floating-point modes in which it can match"
                          : "C++ that shifts too far or divides by zero");
  return conclude(task, result, model);
}

static Judgement judge_instance(Task *task) {
  Instance *instance = &task->instance;
  bool is_built = instance_build(instance);
  task->is_first_try = instance->has_open_case;
  if (term_is_false(instance->assumption))
    return (Judgement){VERDICT_VACUOUS, "nothing can match its source",
                       .reads_features = instance->reads_features,
                       .fails_on_kin = !instance->reads_features && !instance->access};
  if (!is_built && !(instance->ill_formed && instance->source_is_built))
    return (Judgement){VERDICT_UNSUPPORTED, instance->unsupported, .skeleton = instance->skeleton};
  if (instance->inexact &&
      (task->job->is_undecided || (task->job->needs_contracts && instance->skeleton)))
    return (Judgement){VERDICT_UNKNOWN, instance->inexact, .skeleton = instance->skeleton};
  set_mode(instance, true);
  ProverResult answer;
  TermModel *model =
      choose_samples(task, with_conjuncts(instance, (Parts){0}, instance->assumption), &answer);
  if (answer.answer == PROVER_VALID)
    return (Judgement){VERDICT_VACUOUS, .reason = "nothing can match its source"};
  if (!model)
    return out_of_budget(answer.reason);
  if (instance->ill_formed)
    return refute(task, instance->ill_formed, model);
  // A tree may give a pattern no predicate where a legalizer keeps it away.
  MachineFaults faults =
      machine_list_faults(instance->set->machine, instance->subtarget, instance->functions[TARGET],
                          CODE_TARGET, instance->arena);
  for (uint32_t i = 0; instance->set->own_target && i < faults.count; i++) {
    MachineFault fault = faults.items[i];
    Verdict verdict = fault.kind == FAULT_OPCODE ? VERDICT_UNKNOWN : VERDICT_UNSUPPORTED;
    if (fault.kind == FAULT_OPERAND_COUNT ||
        (fault.kind == FAULT_OPCODE && !source_is_always_legal(instance->pattern->source)))
      return conclude(task, (Result){verdict, .reason = g_strdup(fault.reason)}, model);
  }
  bool is_by_kin = task->job->holds_on_kin && !faults.count && !instance->reads_features;
  Judgement judgement =
      is_by_kin ? (Judgement){VERDICT_PROVED, .reason = NULL} : judge_values(task, model);
  judgement.reads_features = faults.count || instance->reads_features;
  if (judgement.verdict != VERDICT_PROVED)
    return judgement;
  judgement = judge_encodings(task);
  judgement.reads_features = true;
  judgement.is_by_kin = is_by_kin && judgement.verdict == VERDICT_PROVED;
  return judgement;
}

void judgement_keep_worse(Judgement *worst, Judgement next) {
  bool is_out = worst->out_of_budget || next.out_of_budget;
  if (worst->verdict == VERDICT_VACUOUS ||
      (next.verdict != VERDICT_VACUOUS && next.verdict > worst->verdict))
    *worst = next;
  worst->out_of_budget = is_out;
}

static Judgement judge_cases(PatternProver *prover, const PatternJob *job, bool opens_cases) {
  Judgement worst = {.verdict = VERDICT_VACUOUS};
  Cases cases = {0};
  unsigned count = 0;
  bool is_by_kin = true, fails_on_kin = true;
  do {
    if (++count > MAX_CASES)
      return (Judgement){VERDICT_UNSUPPORTED, .reason = "it has more than 4096 cases"};
    if (prover->deadline && g_get_monotonic_time() > prover->deadline)
      return out_of_budget("the time limit ran out");
    Task task = {prover,
                 job,
                 {prover->set, prover->reader, &prover->parsed, &prover->scratch, &prover->lasting,
                  prover->graph, job->pattern, job->subtarget, &cases, opens_cases, .bank = "vgpr",
                  .classes = &prover->classes, .inexact = job->inexact,
                  .ill_formed = job->ill_formed},
                 false,
                 false,
                 NULL};
    Judgement judgement = judge_instance(&task);
    instance_free(&task.instance);
    term_model_free(task.model);
    judgement.reason = judgement.reason ? arena_strdup(&prover->arena, judgement.reason) : NULL;
    judgement.skeleton =
        judgement.skeleton ? arena_strdup(&prover->arena, judgement.skeleton) : NULL;
    arena_reset(&prover->scratch);
    if (task.is_first_try && judgement.verdict != VERDICT_PROVED)
      return judge_cases(prover, job, false);
    judgement_keep_worse(&worst, judgement);
    worst.is_by_kin = is_by_kin &= judgement.is_by_kin;
    worst.fails_on_kin = fails_on_kin &= judgement.fails_on_kin;
  } while (worst.verdict <= VERDICT_VACUOUS && cases_advance(&cases));
  return worst;
}

Judgement pattern_prove(PatternProver *prover, const PatternJob *job) {
  return judge_cases(prover, job, true);
}
