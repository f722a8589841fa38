// The verdict on one function: getting its target, and proving it.
#include "cli/commands/check_function.h"

#include "cli/compiler/own_target.h"
#include "cli/compiler/passes.h"

// What `giselle run` and `giselle select` need to see the function as it is seen here.
static void print_cpu_options(Text *out, const Subject *subject) {
  const CheckOptions *options = subject->plan->options;
  char attributes[SUBTARGET_TEXT_SIZE];
  subtarget_attributes(&subject->subtarget, attributes);
  text_printf(out, "-mcpu=%s%s%s", subject->subtarget.cpu, *attributes ? " -mattr=" : "",
              attributes);
  VEC_EACH (path, &options->rules) {
    text_append(out, " --rules=");
    text_append_shell_word(out, *path);
  }
  VEC_EACH (folder, &options->include_dirs) {
    text_append(out, " -I ");
    text_append_shell_word(out, *folder);
  }
}

// Permissions that are not written on the instructions: attributes in the IR, and llc's options.
static bool relaxes_floats(const Subject *subject) {
  const IrFunction *ir = subject->source->ir;
  bool relaxes = ir && ir_attribute(&ir->return_attributes, "nofpclass");
  if (ir) {
    VEC_EACH (attribute, &ir->attributes)
      relaxes |=
          string_ends_with(attribute->key, "-fp-math") && string_equal(attribute->value, "true");
    VEC_EACH (argument, &ir->arguments)
      relaxes |= ir_attribute(&argument->attributes, "nofpclass") != NULL;
  }
  VEC_EACH (argument, &subject->batch->configuration->llc.extra_arguments)
    relaxes |= g_regex_match_simple("enable-.*-fp-math|fp-contract=fast", *argument, 0, 0);
  return relaxes;
}

// llc skips most passes on an optnone function, and does not say so.
static bool was_skipped(const Subject *subject, const RefineJob *job) {
  const Llc *llc = &subject->batch->configuration->llc;
  return llc->program && llc->passes && job->source->ir &&
         ir_attribute(&job->source->ir->attributes, "optnone") &&
         string_equal(digest_of_output(job->source).text, digest_of_output(job->target).text);
}

Result check_prove(const Subject *subject, RefineJob job) {
  if (was_skipped(subject, &job))
    return check_failure(&(LlcOutcome){LLC_IDLE, .message = "the function is optnone"});
  Cache *cache = subject->plan->cache;
  Text cpu_options = {0}, key = {0};
  print_cpu_options(&cpu_options, subject);
  Subtarget subtarget = subject->subtarget;
  subtarget.llvm_version = subject->plan->major_version;
  job.subtarget = &subtarget;
  job.source_path = job.source_path ? job.source_path : subject->batch->file->mir_path;
  job.cpu_options = cpu_options.bytes;
  job.relaxes_floats = !(job.is_from_ir && subject->batch->configuration->llc.is_pipeline) &&
                       relaxes_floats(subject);
  if (cache) {
    text_printf(&key, "check %s %u %d %d %u\n", cpu_options.bytes, subtarget.llvm_version,
                job.is_from_ir, job.is_final, job.span);
    mir_print_function(&key, job.source);
    mir_print_function(&key, job.target);
    ir_print_facts(&key, job.source->ir);
    ir_print_facts(&key, job.target->ir);
  }
  Result result = RESULT_INIT;
  if (!cache_find(cache, &key, &result)) {
    result = refine_function(subject->refiner, &job);
    if (result.verdict == VERDICT_PROVED)
      result_add(&result, "assumes", assumptions_to_json(result.assumptions));
    if (result.tested)
      result_add(&result, "tested", json_integer(result.tested));
    // The cache keeps no reasons.
    if (!result.reason)
      cache_store(cache, &key, &result);
  }
  if (result.verdict == VERDICT_REFUTED)
    result_add(&result, "failure", json_sprintf("output %s", digest_of_output(job.target).text));
  text_free(&cpu_options);
  text_free(&key);
  return result;
}

static Result unreadable(const MirFunction *function) {
  const char *error = function->error, *cause = strstr(error, ": error: ");
  const char *message = cause + strlen(": error: ");
  Result result = RESULT_INIT;
  result_set(&result, VERDICT_UNSUPPORTED, "%s at %.*s: %.*s",
             function->is_unreadable ? "unreadable" : "ill-formed", (int)(cause - error), error,
             (int)strcspn(message, "\n"), message);
  return result;
}

static Result check_given(const Subject *subject) {
  const MirModule *module = subject->plan->target;
  const MirFunction *target = map_get(&module->by_name, subject->source->name);
  if (target && target->error)
    return unreadable(target);
  if (target && (target->blocks.count || target->failed_isel))
    return check_prove(
        subject, (RefineJob){.source = subject->source,
                             .target = target,
                             .target_path = module->file->path,
                             .is_from_ir = mir_is_translated(subject->source),
                             .is_final = mir_is_final(target) && !mir_is_final(subject->source)});
  Result result = RESULT_INIT;
  result_set(&result, VERDICT_UNSELECTED, "%s has no code for this function", module->file->path);
  return result;
}

static void print_select_command(Text *out, const Subject *subject) {
  const Configuration *configuration = subject->batch->configuration;
  text_append(out, "giselle select ");
  text_append_shell_word(out, subject->batch->file->mir_path);
  text_append_char(out, ' ');
  print_cpu_options(out, subject);
  if (configuration->combiner)
    text_printf(out, " -run-pass=%s", configuration->llc.passes);
  if (subject->batch->file->module->functions.count > 1)
    text_append(out, " -global-isel-abort=0");
}

static bool run_builtin_passes(const Configuration *configuration, MirFunction *function,
                               Result *result) {
  Diagnostics cycle = {0};
  SelectFailure failure;
  if (configuration->combiner && !amdgpu_combine(configuration->combiner, function, NULL, &cycle)) {
    const char *cause = strstr(cycle.text.bytes, "error: ") + strlen("error: ");
    result_set(result, VERDICT_UNSELECTED, "%.*s", (int)strcspn(cause, "\n"), cause);
  } else if (configuration->selector &&
             !amdgpu_select(configuration->selector, function, NULL, &failure)) {
    result_set(result, VERDICT_UNSELECTED, "%s", failure.reason);
  }
  diag_free(&cycle);
  return result->verdict != VERDICT_UNSELECTED;
}

static Result check_builtin(const Subject *subject) {
  Result result = RESULT_INIT;
  MirFunction *target = mir_function_clone(subject->source);
  if (run_builtin_passes(subject->batch->configuration, target, &result)) {
    Text producer = {0};
    print_select_command(&producer, subject);
    result = check_prove(subject, (RefineJob){.source = subject->source,
                                              .target = target,
                                              .target_producer = producer.bytes});
    text_free(&producer);
  }
  mir_function_free(target);
  return result;
}

Result check_failure(const LlcOutcome *outcome) {
  static const struct {
    Verdict verdict;
    const char *prefix, *status;
  } failures[] = {
      [LLC_DECLINED] = {VERDICT_UNSELECTED, "", "declined"},
      [LLC_REJECTED] = {VERDICT_UNSELECTED, "llc rejects the input: ", "rejected"},
      [LLC_IDLE] = {VERDICT_UNSELECTED, "llc did nothing: ", "idle"},
      [LLC_UNREADABLE] = {VERDICT_UNSUPPORTED, "llc's output cannot be read: ", "unreadable"},
      [LLC_VERIFIER_ERROR] = {VERDICT_REFUTED, "ill-formed: ", "verifier-error"},
      [LLC_CRASHED] = {VERDICT_UNSELECTED, "llc crashed: ", "crashed"},
      [LLC_HUNG] = {VERDICT_UNSELECTED, "llc hung: ", "hung"},
      [LLC_SKIPPED] = {VERDICT_UNSUPPORTED, "", "compiled"},
  };
  Result result = RESULT_INIT;
  result_set(&result, failures[outcome->status].verdict, "%s%s", failures[outcome->status].prefix,
             outcome->message);
  result.is_ill_formed = outcome->status == LLC_VERIFIER_ERROR;
  result_add(&result, "llc", json_string(failures[outcome->status].status));
  if (llc_is_at_fault(outcome->status)) {
    g_autofree char *signature = llc_failure_signature(outcome);
    result_add(&result, "failure", json_text(signature));
  }
  return result;
}

static Result judge_outcome(const Subject *subject, const Llc *llc, const LlcOutcome *outcome) {
  if (outcome->status != LLC_COMPILED)
    return check_failure(outcome);
  Text producer = {0};
  llc_print_command(&producer, llc, subject->batch->file->mir_path);
  Result result = check_prove(subject, (RefineJob){.source = subject->source,
                                                   .target = outcome->function,
                                                   .target_producer = producer.bytes,
                                                   .span = passes_span(llc)});
  text_free(&producer);
  return result;
}

// The function after the first `count` passes of the chain. `passes` receives their list.
static LlcBatch compile_through(const Subject *subject, size_t count, Llc *llc, Text *passes) {
  *llc = subject->batch->configuration->llc;
  const char *end = llc->passes;
  for (size_t i = 0; i < count; i++)
    end = strchrnul(end + (i > 0), ',');
  text_truncate(passes, 0);
  text_append_n(passes, llc->passes, (size_t)(end - llc->passes));
  llc->passes = passes->bytes;
  return llc_compile(llc, subject->batch->file->ir, &subject->source, 1);
}

// Replaces the refutation of a chain by that of its first pass after which the function is wrong.
static void find_wrong_pass(const Subject *subject, char **passes, Result *refutation) {
  Text prefix = {0};
  size_t index = 0;
  for (; passes[index + 1]; index++) {
    Llc llc;
    LlcBatch batch = compile_through(subject, index + 1, &llc, &prefix);
    Result result = judge_outcome(subject, &llc, batch.outcomes);
    llc_batch_free(&batch);
    if (result.verdict == VERDICT_REFUTED) {
      // A baseline accepts the whole chain's output, which a later pass may yet make worse.
      result_add(&result, "failure", json_incref(json_object_get(refutation->extra, "failure")));
      result_free(refutation);
      *refutation = result;
      break;
    }
    result_free(&result);
  }
  text_free(&prefix);
  if (passes[1])
    result_set(refutation, VERDICT_REFUTED, "%s; first wrong after %s", refutation->reason,
               passes[index]);
  result_add(refutation, "pass", json_text(passes[index]));
}

// A chain is never proved pass by pass. Undefined bits mean more in a source than in a target, so
// every step may hold where the whole does not.
static Result check_compiled(const Subject *subject, const LlcOutcome *outcome) {
  const Llc *llc = &subject->batch->configuration->llc;
  Result result = judge_outcome(subject, llc, outcome);
  if (result.verdict == VERDICT_REFUTED) {
    g_auto(GStrv) passes = g_strsplit(llc->passes, ",", -1);
    find_wrong_pass(subject, passes, &result);
  }
  return result;
}

bool check_own_target(Subject *subject, Result *result) {
  const Configuration *configuration = subject->batch->configuration;
  const IrFunction *own = subject->source->ir;
  const MirModule *second = subject->plan->target;
  const MirFunction *target = second ? map_get(&second->by_name, subject->source->name) : NULL;
  // llc notes in its output which CPU that is for.
  const char *cpu = target && target->ir ? target->ir->cpu : NULL;
  if (cpu && own && own->cpu && !string_equal(cpu, own->cpu)) {
    result_set(result, VERDICT_UNSUPPORTED, "the source is for %s and the target for %s", own->cpu,
               cpu);
    return false;
  }
  own = cpu && !(own && own->cpu) ? target->ir : own;
  if (!own)
    return true;
  const Llc *llc = &configuration->llc;
  const char *triple = (llc->program || subject->batch->recording) && llc->triple
                           ? llc->triple
                           : own->module->triple;
  // Where llc adds to a function's own features, clang keeps them as they are.
  const char *mattr = llc->is_clang && own->features ? NULL : llc->mattr;
  char error[SUBTARGET_TEXT_SIZE];
  if (own_subtarget(&subject->subtarget, own, configuration->cpu, triple, mattr, error) !=
      SUBTARGET_OK) {
    result_set(result, VERDICT_UNSUPPORTED, "%s", error);
    return false;
  }
  g_auto(GStrv) ignored = g_strsplit(llc->mattr && !mattr ? llc->mattr : "", ",", -1);
  for (char **feature = ignored; *feature; feature++) {
    if (**feature && !own_has_feature(own, configuration->cpu, triple, *feature)) {
      result_set(result, VERDICT_UNSUPPORTED,
                 "clang does not add -mattr=%s to a function's own \"target-features\"; make the "
                 "IR again with it, or give --llc",
                 *feature);
      return false;
    }
  }
  return true;
}

// GlobalISel's passes would pass such a function through, and its proof would say nothing.
static bool is_past_selection(const Configuration *configuration, const MirFunction *function) {
  if (!configuration->llc.program)
    return function->selected;
  if (function->selected && !mir_has_generic_code(function))
    return passes_end_on_generic_code(configuration->llc.passes);
  bool is_generic = function->legalized || mir_instr_count(function) <= 1;
  VEC_EACH (info, &function->regs)
    is_generic |= info->type.kind != MIR_TYPE_NONE;
  return string_equal(configuration->llc.passes, "instruction-select") &&
         (function->selected || !is_generic);
}

static Result check_recorded(const Subject *subject) {
  const Recording *recording = subject->batch->recording;
  const LlcOutcome *outcome = map_get(&recording->outcomes, subject->source->name);
  Result result = RESULT_INIT;
  if (!outcome->function) {
    result_set(&result, outcome->status == LLC_DECLINED ? VERDICT_UNSELECTED : VERDICT_UNSUPPORTED,
               "%s", outcome->message);
    return result;
  }
  Arena arena = {0};
  Text text = {0};
  mir_print_function(&text, outcome->function);
  const char *path = arena_printf(&arena, "%s.mir", check_kept_path(&arena, text.bytes));
  result = check_prove(
      subject,
      (RefineJob){.source = subject->source, .target = outcome->function, .target_path = path});
  if (result.verdict == VERDICT_REFUTED)
    check_keep_function(path, outcome->function);
  text_free(&text);
  arena_free(&arena);
  return result;
}

static Result judge(Subject *subject, uint32_t index) {
  const Configuration *configuration = subject->batch->configuration;
  const LlcOutcome *failure = map_get(&subject->batch->file->failures, subject->source->name);
  Result result = RESULT_INIT;
  if (configuration->refusal)
    result_set(&result, VERDICT_UNSUPPORTED, "%s", configuration->refusal);
  else if (subject->source->error)
    result = unreadable(subject->source);
  else if (configuration->llc.is_pipeline)
    result = check_pipeline(subject, index);
  else if (failure && (failure->status != LLC_DECLINED || subject->source->failed_isel ||
                       !subject->source->blocks.count))
    result = judge_outcome(subject, &configuration->llc, failure);
  else if (subject->source->failed_isel)
    result_set(&result, VERDICT_UNSELECTED, "an earlier pass gave the function up");
  else if (!subject->source->blocks.count)
    result_set(&result, VERDICT_UNSUPPORTED, "the source has no body");
  else if (subject->batch->recording)
    result = check_own_target(subject, &result) ? check_recorded(subject) : result;
  else if (!subject->plan->target && is_past_selection(configuration, subject->source))
    result_set(&result, VERDICT_UNSELECTED,
               "the function is already selected; give its source first");
  else if (!subject->plan->target && !configuration->llc.program)
    result = check_builtin(subject);
  else if (check_own_target(subject, &result))
    result = subject->plan->target
                 ? check_given(subject)
                 : check_compiled(subject, &subject->batch->compiled.outcomes[index]);
  // A crash is one whether or not the function could have been judged.
  const LlcOutcome *outcomes = subject->batch->compiled.outcomes;
  bool is_unjudged = result.verdict == VERDICT_UNSUPPORTED ||
                     (result.verdict == VERDICT_UNSELECTED && subject->source->selected);
  if (is_unjudged && outcomes && llc_is_at_fault(outcomes[index].status)) {
    result_free(&result);
    result = check_failure(&outcomes[index]);
  }
  if (!string_equal(subject->subtarget.cpu, configuration->subtarget.cpu))
    result_add(&result, "function_cpu", json_text(subject->subtarget.cpu));
  return result;
}

void check_compile(Batch *batch) {
  const Configuration *configuration = batch->configuration;
  if (!configuration->llc.program || configuration->refusal)
    return;
  g_mutex_lock(&batch->mutex);
  bool is_needed = !batch->compiled.outcomes && !batch->finished;
  if (is_needed && configuration->llc.is_pipeline)
    check_compile_pipeline(batch);
  else if (is_needed)
    batch->compiled =
        llc_compile(&configuration->llc, batch->file->ir, batch->functions, batch->count);
  g_mutex_unlock(&batch->mutex);
}

Result check_function(const CheckPlan *plan, Refiner *refiner, Batch *batch, uint32_t index) {
  check_compile(batch);
  Subject subject = {plan, refiner, batch, batch->functions[index],
                     batch->configuration->subtarget};
  Result result = judge(&subject, index);
  g_mutex_lock(&batch->mutex);
  if (++batch->finished == batch->count) {
    llc_batch_free(&batch->sources);
    llc_batch_free(&batch->compiled);
  }
  g_mutex_unlock(&batch->mutex);
  return result;
}
