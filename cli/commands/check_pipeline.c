// The verdict on a function of LLVM IR that a compiler's pipeline has compiled, and the search for
// the first pass that got it wrong.
#include "cli/commands/check_function.h"

#include "cli/compiler/passes.h"
#include "core/amdgpu/translated.h"
#include "core/mir/ir_prepare.h"

void check_compile_pipeline(Batch *batch) {
  Arena arena = {0};
  const Llc *llc = &batch->configuration->llc;
  const PipelineInput *input = &batch->file->input;
  const char **names = ARENA_ARRAY(&arena, const char *, batch->count);
  for (uint32_t i = 0; i < batch->count; i++)
    names[i] = batch->functions[i]->name;
  if (llc->passes) {
    Llc before = *llc;
    before.stop =
        arena_printf(&arena, "-stop-before=%.*s", (int)strcspn(llc->passes, ","), llc->passes);
    batch->sources = pipeline_compile(&before, input, names, batch->count);
  } else {
    batch->sources = pipeline_translate(llc, input, names, batch->count);
  }
  batch->compiled = pipeline_compile(llc, input, names, batch->count);
  arena_free(&arena);
}

static bool has_short_floats(const IrType *type) {
  bool found = (type->kind == IR_FLOAT || type->kind == IR_BFLOAT) && type->bits == 16;
  VEC_EACH (field, &type->fields)
    found |= has_short_floats(*field);
  return found || (type->element && has_short_floats(type->element));
}

// The source has the translator's calling convention. Why the target's is another, or NULL.
static const char *other_convention(const Subject *subject, const MirFunction *target) {
  const IrFunction *ir = subject->source->ir;
  if (!ir || ir->is_kernel)
    return NULL;
  if (mir_info_number(subject->source, "psInputAddr", 0) !=
      mir_info_number(target, "psInputAddr", 0))
    return "the shader's inputs have moved, since a pass removed the last use of one";
  bool has_halves = has_short_floats(ir->return_type);
  VEC_EACH (argument, &ir->arguments)
    has_halves |= has_short_floats(argument->type);
  if (has_halves && subject->subtarget.generation < GFX8 && !target->legalized &&
      !mir_is_translated(target))
    return "before GFX8 the selectors pass 16-bit floats differently";
  return NULL;
}

const char *check_take_target(const Subject *subject, const MirFunction *compiled) {
  const char *refusal = other_convention(subject, compiled);
  // A compiled function belongs to the one thread that judges it.
  MirFunction *target = (MirFunction *)compiled;
  if (mir_is_translated(target))
    amdgpu_lower_translated(target, &subject->subtarget);
  if (!subject->batch->configuration->llc.stop)
    ir_drop_ranges(target);
  return refusal;
}

static Result judge_stage(const Subject *subject, const LlcOutcome *outcome, RefineJob job) {
  Result result = RESULT_INIT;
  if (!outcome->function)
    return check_failure(outcome);
  const char *refusal = check_take_target(subject, outcome->function);
  if (refusal) {
    result_set(&result, VERDICT_UNSUPPORTED, "%s", refusal);
    return result;
  }
  job.source = subject->source;
  job.target = outcome->function;
  job.is_from_ir = mir_is_translated(subject->source);
  return check_prove(subject, job);
}

// ---- The first wrong pass

typedef enum { STAGE_UNTRIED, STAGE_RIGHT, STAGE_WRONG, STAGE_UNDECIDED } Judgement;

typedef struct {
  const Subject *subject;
  PipelineStages stages;
  PipelineInput alone;
  Judgement *judgements;
  bool shows_value; // What is wrong in the end is a value, not ill-formed or undefined code.
  double seconds;   // For each stage, or 0 for the usual limit.
  json_t *inputs;   // on which the last stage is wrong
} Search;

static bool shows_value(const Result *refutation) {
  return json_object_get(refutation->counterexample, "observed");
}

static bool has_loop(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      for (uint32_t i = 0; i < instr->operand_count && string_starts_with(instr->opcode, "G_BR");
           i++)
        if (instr->operands[i].kind == MIR_BLOCK && instr->operands[i].imm <= (*block)->number)
          return true;
  return false;
}

// The input on which the last stage is wrong decides most stages, and at once. A few more show a
// stage that is only right on it by luck.
static Judgement replay_on(const Search *search, RefineJob job, bool is_on_ir) {
  enum { RUNS = 12 };
  const Subject *subject = search->subject;
  if (!search->shows_value || !job.target || check_take_target(subject, job.target))
    return STAGE_UNDECIDED;
  Subtarget subtarget = subject->subtarget;
  subtarget.llvm_version = subject->plan->major_version;
  job.source = subject->source;
  job.subtarget = &subtarget;
  job.is_from_ir = mir_is_translated(subject->source);
  Result result = refine_test(subject->refiner, &job, RUNS);
  Judgement judgement = result.verdict == VERDICT_REFUTED && (is_on_ir || shows_value(&result))
                            ? STAGE_WRONG
                        : result.tested ? STAGE_RIGHT
                                        : STAGE_UNDECIDED;
  result_free(&result);
  return judgement;
}

// Each stage is judged against the source, since refinement with undef is not transitive.
static Judgement judge_after(Search *search, uint32_t index) {
  if (search->judgements[index])
    return search->judgements[index];
  const Subject *subject = search->subject;
  const PipelineStage *stage = &search->stages.items[index];
  Llc llc = subject->batch->configuration->llc;
  llc.stop = stage->stop;
  LlcBatch batch = pipeline_compile(&llc, &search->alone, &subject->source->name, 1);
  const MirFunction *target = batch.outcomes->function;
  Judgement judgement = STAGE_UNDECIDED;
  // A pipeline runs to its end if it is to stop at a pass that only another one brought in.
  bool has_stopped = !target || !stage->is_on_ir || mir_is_translated(target);
  bool is_final = !subject->batch->configuration->llc.stop && index + 1 == search->stages.count;
  RefineJob job = {.target = target,
                   .seconds = search->seconds,
                   .is_final = is_final,
                   .span = passes_span(&llc),
                   .suspect = search->inputs};
  if (has_stopped && (judgement = replay_on(search, job, stage->is_on_ir)) == STAGE_UNDECIDED) {
    Result result = judge_stage(subject, batch.outcomes, job);
    // A fault of another kind than the last stage's need not be its cause. Runs that agree are all
    // that can be had of a loop, but say nothing if the one that matters could not be made.
    if (result.verdict == VERDICT_REFUTED && (!search->shows_value || shows_value(&result)))
      judgement = STAGE_WRONG;
    else if (result.verdict == VERDICT_PROVED ||
             (result.tested && !search->shows_value && has_loop(subject->source)))
      judgement = STAGE_RIGHT;
    result_free(&result);
  }
  llc_batch_free(&batch);
  return search->judgements[index] = judgement;
}

// Until finalize-isel, SelectionDAG's output holds copies and scalar instructions that only say
// what is wanted. So a difference there proves nothing.
static bool is_provisional(const PipelineStages *stages, uint32_t index) {
  for (uint32_t i = index + 1; i-- > 0 && !string_equal(stages->items[i].pass, "finalize-isel");)
    if (string_equal(stages->items[i].pass, "amdgpu-isel"))
      return true;
  return false;
}

// The undecided stage from `low` up to `high` that is nearest to the middle, or `high`.
static uint32_t next_to_try(const Search *search, uint32_t low, uint32_t high) {
  // What one stage leaves undecided its neighbours are likely to, so the search moves on from it.
  uint32_t end = low;
  while (end < high && search->judgements[end] != STAGE_UNDECIDED)
    end++;
  uint32_t best = high, middle = (low + end) / 2;
  for (uint32_t i = low; i < high; i++)
    if (!search->judgements[i] && !is_provisional(&search->stages, i) &&
        (best == high || abs((int)(i - middle)) < abs((int)(best - middle))))
      best = i;
  return best;
}

static Blame bisect(Search *search) {
  enum { MOST_STAGES_JUDGED = 16 };
  const PipelineStage *stages = search->stages.items;
  // The stages before `low` are right, and that at `high` is wrong.
  uint32_t low = 0, high = search->stages.count;
  for (unsigned tries = 0, index;
       tries < MOST_STAGES_JUDGED && (index = next_to_try(search, low, high)) < high; tries++) {
    Judgement judgement = judge_after(search, index);
    low = judgement == STAGE_RIGHT ? index + 1 : low;
    high = judgement == STAGE_WRONG ? index : high;
  }
  if (high == search->stages.count)
    return (Blame){0};
  if (string_equal(stages[high].pass, "finalize-isel")) {
    uint32_t first = high;
    while (first > low && is_provisional(&search->stages, first - 1))
      first--;
    for (; first < high && judge_after(search, first) == STAGE_RIGHT; first++)
      low = first + 1;
    high = first;
  }
  if (low < high || !high || stages[high - 1].is_on_ir)
    return (Blame){stages[high].pass, .undecided_from = low < high ? stages[low].pass : NULL};
  return (Blame){stages[high].pass, .stops = {stages[high - 1].stop, stages[high].stop}};
}

Blame check_blame(Arena *arena, const Subject *subject, const Result *refutation, double seconds) {
  enum { LEAST_SECONDS = 3, PATIENCE = 4 };
  const Llc *llc = &subject->batch->configuration->llc;
  if (llc->passes)
    return (Blame){.pass = strchr(llc->passes, ',') ? NULL : llc->passes};
  Search search = {subject, .shows_value = shows_value(refutation),
                   .inputs = json_object_get(refutation->counterexample, "inputs")};
  // A wrong stage should be about as quick to refute as the end, and a right one need not be
  // proved.
  if (subject->plan->options->solver.prover.seconds > 0)
    search.seconds = MAX(LEAST_SECONDS, PATIENCE * seconds);
  search.stages = pipeline_stages(arena, llc, &subject->batch->file->input, subject->source->name,
                                  &search.alone);
  search.judgements = ARENA_ARRAY(arena, Judgement, search.stages.count);
  return bisect(&search);
}

// ---- The verdict

static Result judge_compiled(const Subject *subject, const LlcOutcome *outcome) {
  Arena arena = {0};
  const Configuration *configuration = subject->batch->configuration;
  const char *stem =
      check_kept_path(&arena, arena_printf(&arena, "%s %s %s", subject->batch->file->digest,
                                           configuration->key, subject->source->name));
  RefineJob job = {.source_path = arena_printf(&arena, "%s.src.mir", stem),
                   .target_path = arena_printf(&arena, "%s.tgt.mir", stem),
                   .is_final = !configuration->llc.stop,
                   .span = passes_span(&configuration->llc)};
  g_autoptr(GTimer) timer = g_timer_new();
  Result result = judge_stage(subject, outcome, job);
  g_timer_stop(timer);
  if (result.verdict == VERDICT_REFUTED) {
    check_keep_function(job.source_path, subject->source);
    if (outcome->function)
      check_keep_function(job.target_path, outcome->function);
    Result found = result;
    result = check_explain(subject, &found,
                           check_blame(&arena, subject, &found, g_timer_elapsed(timer, NULL)));
    result_free(&found);
  }
  arena_free(&arena);
  return result;
}

bool check_take_source(Subject *subject, const MirFunction *source, Result *result) {
  subject->source = source;
  if (!check_own_target(subject, result))
    return false;
  if (mir_is_translated(source)) {
    amdgpu_lower_translated((MirFunction *)source, &subject->subtarget);
    amdgpu_assume_arguments((MirFunction *)source, &subject->subtarget);
  }
  return true;
}

static Result judge_function(Subject *subject, uint32_t index) {
  const LlcOutcome *source = &subject->batch->sources.outcomes[index];
  const LlcOutcome *target = &subject->batch->compiled.outcomes[index];
  Result result = RESULT_INIT;
  // What the compiler does to the function matters more than why it cannot be read.
  if (!source->function && !target->function)
    return check_failure(target);
  if (!source->function) {
    result_set(&result, VERDICT_UNSUPPORTED, "%s%s",
               source->status == LLC_SKIPPED ? "" : "llc's IR translator cannot read it: ",
               source->message);
    return result;
  }
  return check_take_source(subject, source->function, &result) ? judge_compiled(subject, target)
                                                               : result;
}

// A baseline that accepts the refutation must not accept a new crash with it.
static void add_fault(Result *refutation, const Result *fault) {
  const char *own = json_string_value(json_object_get(refutation->extra, "failure"));
  result_set(refutation, VERDICT_REFUTED, "%s; when it prints assembly, %s", refutation->reason,
             fault->reason);
  result_add(refutation, "failure",
             json_sprintf("%s; %s", own ? own : "",
                          json_string_value(json_object_get(fault->extra, "failure"))));
}

// A refutation says more than the printer's error, which it often explains.
Result check_pipeline(Subject *subject, uint32_t index) {
  const LlcOutcome *failure = subject->batch->compiled.outcomes[index].printer_failure;
  Result result = judge_function(subject, index);
  if (!failure)
    return result;
  Result printed = check_failure(failure);
  bool is_refuted = result.verdict == VERDICT_REFUTED;
  if (is_refuted && llc_is_at_fault(failure->status))
    add_fault(&result, &printed);
  result_free(is_refuted ? &printed : &result);
  return is_refuted ? result : printed;
}
