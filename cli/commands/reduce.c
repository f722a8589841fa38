// giselle reduce: shrinks the first function that fails.
#include "fuzz/reduce/reduce.h"
#include "cli/commands/check_plan.h"
#include "cli/compiler/llc_compiler.h"
#include "cli/support/output.h"
#include "cli/support/process.h"
#include "fuzz/campaign/store.h"
#include "fuzz/generate/breeder.h"
#include "fuzz/reduce/builtin.h"

extern const Command reduce_command;

typedef struct {
  CheckOptions check;
  const char *output;
  StringVec reports;
  double seconds;
  gint64 start;
} Request;

static bool is_out_of_time(void *context) {
  const Request *request = context;
  return request->seconds > 0 &&
         (double)(g_get_monotonic_time() - request->start) > request->seconds * G_USEC_PER_SEC;
}

// A crash or a hang is no refutation for `check`, but it is as much worth reducing.
static bool is_failure(const Result *result) {
  const char *status = json_string_value(json_object_get(result->extra, "llc"));
  return result->verdict == VERDICT_REFUTED || string_equal(status, "crashed") ||
         string_equal(status, "hung");
}

static bool write_result(const Request *request, const Compiler *compiler, const Setting *setting,
                         const MirFunction *reduced) {
  Text text = {0};
  text_append(&text, "# RUN: ");
  compiler->print_command(compiler->context, &text, setting, "%s");
  text_append_char(&text, '\n');
  mir_print_ir(&text, &(MirModule){.ir = setting->ir});
  mir_print_function(&text, reduced);
  bool written = output_write(request->output, &text);
  text_free(&text);
  return written;
}

// Without the embedded IR many candidates share one run of llc, and the result is shorter.
static Examination examine_with_least(const Judge *judge, Setting *setting,
                                      const MirFunction *source, const char *ir) {
  Examination bare = judge_examine(judge, setting, source, false);
  if (bare.symptom.kind || !ir)
    return bare;
  examination_free(&bare);
  setting->ir = ir;
  return judge_examine(judge, setting, source, false);
}

// The document's other keys go too if the failure does not need them.
static void drop_extra_keys(const Judge *judge, const Setting *setting, const Symptom *symptom,
                            MirFunction *function) {
  MirFunction bare = *function;
  bare.extra_keys.count = 0;
  bare.machine_info = (Map){0};
  if (!function->extra_keys.count)
    return;
  Examination trial = judge_examine(judge, setting, &bare, false);
  if (symptom_equal(&trial.symptom, symptom))
    *function = bare;
  examination_free(&trial);
}

static int reduce_with(Request *request, const Judge *judge, const Batch *batch,
                       const MirFunction *source) {
  const Configuration *configuration = batch->configuration;
  Setting setting = {.subtarget = &configuration->subtarget, .passes = configuration->llc.passes};
  Examination first = examine_with_least(judge, &setting, source, batch->file->module->ir);
  Symptom symptom = first.symptom;
  examination_free(&first);
  if (!symptom.kind)
    return usage_error("'%s' fails only among the other functions of its file", source->name);
  MirFunction *reduced = reduce_function(judge, &setting, source, &symptom);
  drop_extra_keys(judge, &setting, &symptom, reduced);
  Examination last = judge_examine(judge, &setting, reduced, true);
  bool holds = last.symptom.kind;
  bool written = write_result(request, judge->compiler, &setting, holds ? reduced : source);
  if (written) {
    output_print_name(stderr, source->name);
    fprintf(stderr, " [%s]: reduced from %u to %u generic instructions%s\n%s: %s\n",
            configuration->cpu, function_generic_count(source),
            function_generic_count(holds ? reduced : source),
            is_out_of_time(request) ? " before the time ran out" : "", fault_name(symptom.kind),
            holds ? last.result.reason : "the reduced function did not fail again");
  }
  examination_free(&last);
  mir_function_free(reduced);
  return written ? STATUS_REFUTED : STATUS_BAD_INPUT;
}

static int reduce_one(Request *request, Refiner *refiner, const Batch *batch, uint32_t index) {
  const CheckOptions *check = &request->check;
  Arena arena = {0};
  Builtin *builtin = NULL;
  Diagnostics diagnostics = {0};
  int status = STATUS_BAD_INPUT;
  if (check->llc.program ||
      (builtin = builtin_load(check->rules, check->include_dirs, &diagnostics))) {
    Compiler compiler =
        builtin ? builtin_compiler(builtin) : llc_compiler(&arena, &batch->configuration->llc);
    Judge judge = {&compiler, refiner, refiner, .stopped = is_out_of_time, .context = request};
    status = reduce_with(request, &judge, batch, batch->functions[index]);
  } else {
    diag_flush(&diagnostics, stderr);
  }
  diag_free(&diagnostics);
  builtin_free(builtin);
  arena_free(&arena);
  return status;
}

// ---- LLVM IR, which llvm-reduce knows better than we do ----

// That of the compiler's own version, if it can be found. Free it with g_free.
static char *find_llvm_reduce(const Llc *llc) {
  g_autofree char *folder = g_path_get_dirname(llc->program);
  g_autofree char *beside = g_build_filename(folder, "llvm-reduce", NULL);
  g_autofree char *numbered = g_strdup_printf("llvm-reduce-%u", llc->major_version);
  const char *names[] = {strchr(llc->program, '/') ? beside : numbered, numbered, "llvm-reduce-22",
                         "llvm-reduce"};
  char *found = NULL;
  for (size_t i = 0; i < COUNT_OF(names) && !found; i++)
    found = g_find_program_in_path(names[i]);
  return found;
}

static void append_word(Arena *arena, Text *out, const char *option, const char *value) {
  if (!value)
    return;
  text_append_char(out, ' ');
  text_append_shell_word(out, arena_printf(arena, "%s%s", option, value));
}

// Succeeds for as long as the function fails in the same pass, or stops the compiler alike.
static const char *test_script(Arena *arena, const Request *request, const Llc *llc,
                               const char *name, const Result *failure) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *found = g_find_program_in_path(llc->program);
  g_autofree char *program = g_canonicalize_filename(found, NULL);
  Text text = {0};
  text_append(&text, "#!/bin/sh\nXDG_CACHE_HOME=$(dirname \"$0\")");
  append_word(arena, &text, "", self ? self : "giselle");
  text_printf(&text, " check \"$1\" --json=- --jobs=1 --timeout=2s --llc-timeout=%gs%s%s",
              llc->timeout, llc->global_isel ? " -global-isel" : "",
              llc->verify_machine_code ? " -verify-machineinstrs" : "");
  append_word(arena, &text, llc->is_clang ? "--clang=" : "--llc=", program);
  append_word(arena, &text, "--function=", name);
  append_word(arena, &text, "-mcpu=", llc->cpu);
  append_word(arena, &text, "-mattr=", llc->mattr);
  append_word(arena, &text, "-mtriple=", llc->triple);
  append_word(arena, &text, "-run-pass=", llc->passes);
  append_word(arena, &text, "-stop-after=", request->check.stop_after);
  VEC_EACH (path, &request->check.rules)
    append_word(arena, &text, "--rules=", *path);
  VEC_EACH (folder, &request->check.include_dirs)
    append_word(arena, &text, "-I", *folder);
  VEC_EACH (argument, &llc->extra_arguments)
    append_word(arena, &text, "--llc-arg=", *argument);
  const char *key = json_object_get(failure->extra, "llc") ? "failure" : "pass";
  char *value = json_dumps(json_object_get(failure->extra, key), JSON_ENCODE_ANY);
  text_append(&text, " 2>/dev/null | grep -qF");
  append_word(arena, &text, "",
              value ? arena_printf(arena, "\"%s\": %s", key, value) : "\"verdict\": \"refuted\"");
  free(value);
  text_append_char(&text, '\n');
  return text_finish(&text, arena);
}

static void remove_tree(const char *path) {
  ProcessResult process =
      process_run((const char *[]){"rm", "-rf", path, NULL}, NULL, &(Text){0}, 0);
  process_result_free(&process);
}

// The smallest module that llvm-reduce has written, to be freed with g_free; or NULL after an
// error.
static char *run_llvm_reduce(const Request *request, const char *tool, const char *script,
                             const char *module) {
  // Each try is a whole check. The other edits seldom pay, or put poison where a value was.
  static const char edits[] =
      "--delta-passes=function-bodies,basic-blocks,operands-skip,"
      "instructions,arguments,functions,global-variables,metadata,attributes";
  Arena arena = {0};
  Diagnostics diagnostics = {0};
  g_autofree char *folder = g_dir_make_tmp("giselle-XXXXXX", NULL);
  char *reduced = NULL;
  if (!folder) {
    usage_error("cannot make a temporary folder");
  } else if (store_write_file(folder, "test.sh", script, false, &diagnostics) &&
             store_write_file(folder, "in.ll", module, false, &diagnostics)) {
    const char *output = arena_printf(&arena, "%s/out.ll", folder);
    const char *arguments[] = {tool,
                               edits,
                               arena_printf(&arena, "--test=%s/test.sh", folder),
                               arena_printf(&arena, "--output=%s", output),
                               arena_printf(&arena, "%s/in.ll", folder),
                               NULL};
    ProcessResult process = process_run(arguments, NULL, &(Text){0}, request->seconds);
    const char *log = text_string(&process.log);
    if (process.status && !process.timed_out)
      usage_error("%s failed: %s", tool, process.start_error ? process.start_error : log);
    else if (!g_file_get_contents(output, &reduced, NULL, NULL))
      reduced = g_strdup(module);
    process_result_free(&process);
  }
  if (folder)
    remove_tree(folder);
  diag_flush(&diagnostics, stderr);
  arena_free(&arena);
  return reduced;
}

static int reduce_ir(const Request *request, const Batch *batch, const char *name,
                     const Result *failure) {
  Llc llc = batch->configuration->llc;
  g_autofree char *tool = find_llvm_reduce(&llc);
  if (!tool)
    return usage_error("reducing LLVM IR needs llvm-reduce, which is not on the PATH");
  Arena arena = {0};
  Text text = {0};
  // The compiler prints a module in its own syntax, which an older llvm-reduce may not know.
  const Text *own = &batch->file->bytes;
  bool is_text = strlen(own->bytes) == own->length;
  ir_print_part(&arena, &text,
                llc.is_clang && is_text ? ir_outline(&arena, own->bytes)
                                        : batch->file->input.outline,
                &(IrPart){&name, 1, .with_callees = true});
  g_autofree char *reduced = run_llvm_reduce(
      request, tool, test_script(&arena, request, &llc, name, failure), text_finish(&text, &arena));
  llc.emits_assembly = !llc.stop;
  text_append(&text, "; RUN: ");
  pipeline_print_command(&text, &llc, "%s");
  text_append_char(&text, '\n');
  g_auto(GStrv) lines = g_strsplit(reduced ? reduced : "", "\n", -1);
  for (char **line = lines; *line; line++)
    if (**line && **line != ';' && !string_starts_with(*line, "source_filename"))
      text_printf(&text, "%s\n", *line);
  bool written = reduced && output_write(request->output, &text);
  if (written) {
    output_print_name(stderr, name);
    fprintf(stderr, " [%s]: reduced%s\nbefore that: %s\n", batch->configuration->cpu,
            is_out_of_time((void *)request) ? " until the time ran out" : "", failure->reason);
  }
  text_free(&text);
  arena_free(&arena);
  return written ? STATUS_REFUTED : STATUS_BAD_INPUT;
}

// ---- The command ----

static int reduce_first_failure(Request *request, CheckPlan *plan) {
  Refiner *refiner = refiner_new(plan->checker, &request->check.solver.prover);
  int status = plan->batches.count ? STATUS_OK : STATUS_UNDECIDED;
  bool found = false;
  VEC_EACH (batch, &plan->batches) {
    for (uint32_t i = 0; i < (*batch)->count && !found; i++) {
      Result result = check_function(plan, refiner, *batch, i);
      found = is_failure(&result);
      bool is_ir = (*batch)->configuration->llc.is_pipeline;
      if (found && !output_check_kind(request->output, is_ir ? ".ll" : ".mir"))
        status = STATUS_BAD_INPUT;
      else if (found && is_ir)
        status = reduce_ir(request, *batch, (*batch)->functions[i]->name, &result);
      else if (found && !(*batch)->functions[i]->blocks.count)
        status = usage_error("'%s' stops llc before there is MIR to reduce: %s",
                             (*batch)->functions[i]->name, result.reason);
      else if (found)
        status = reduce_one(request, refiner, *batch, i);
      else if (result.verdict != VERDICT_PROVED)
        status = STATUS_UNDECIDED;
      result_free(&result);
    }
    llc_batch_free(&(*batch)->compiled);
    llc_batch_free(&(*batch)->sources);
  }
  if (!found)
    fprintf(stderr, "nothing to reduce: %s\n",
            status == STATUS_OK ? "every function is proved"
                                : "no function fails; 'giselle check' says which are not proved");
  refiner_free(refiner);
  return status;
}

static int reduce(Request *request) {
  if (request->check.target || request->check.check_lines)
    return usage_error("reduce needs a compiler to run again: give one file, or --llc=PROGRAM");
  if (request->reports.count || request->check.results.update_baseline)
    return usage_error("reduce writes no report and reads no baseline; run 'giselle check' on its "
                       "output for those");
  if (!output_check(request->output))
    return STATUS_BAD_INPUT;
  Diagnostics diagnostics = {0};
  CheckPlan plan;
  bool planned = check_plan_make(&plan, &request->check, &diagnostics);
  diag_flush(&diagnostics, stderr);
  int status = planned ? reduce_first_failure(request, &plan) : STATUS_BAD_INPUT;
  check_plan_free(&plan);
  return status;
}

// The options of `check` that would do nothing here, and --quiet, which does no harm.
static void declare_report_options(Options *options, Request *request) {
  static const char *const names[] = {"json", "junit", "sarif", "markdown", "html", "baseline"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    options_list(options, names[i], "NAME", &request->reports, NULL);
  options_flag(options, "update-baseline", &request->check.results.update_baseline, NULL);
  options_flag(options, "quiet", &request->check.results.quiet, NULL);
}

static int run(int argc, char **argv) {
  Options options = {.command = &reduce_command};
  Request request = {.start = g_get_monotonic_time()};
  options_output(&options, "o", ".mir .ll", &request.output, "Write here, not to standard output.");
  options_duration(&options, "time", &request.seconds, "After TIME, print the smallest so far.");
  check_declare_options(&options, &request.check);
  declare_report_options(&options, &request);
  int status = !options_parse(&options, argc, argv)               ? options.status
               : check_complete_options(&options, &request.check) ? reduce(&request)
                                                                  : STATUS_BAD_INPUT;
  options_free(&options);
  return status;
}

const Command reduce_command = {
    .name = "reduce",
    .summary = "Shrink a function that is miscompiled, or that crashes or hangs llc.",
    .usage = "giselle reduce SRC.mir -mcpu=CPU [--rules=FILE.td] [OPTION...]\n"
             "giselle reduce SRC.mir --llc=PROGRAM [-mcpu=CPU] [-run-pass=A,B] [OPTION...]\n"
             "giselle reduce SRC.ll --llc=PROGRAM [-mcpu=CPU] [-global-isel] [OPTION...]\n"
             "giselle reduce SRC.ll --clang=PROGRAM [-mcpu=CPU] [-global-isel] [OPTION...]",
    .examples = "giselle reduce big.mir -mcpu=gfx950 --llc=llc-22 -o small.mir\n"
                "giselle reduce tests.mir --llc=llc-22 --function=f7 --verify-machineinstrs",
    .run = run,
};
