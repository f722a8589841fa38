// giselle check: proves what a selector, llc or a second file made of each function.
#include "cli/commands/check_plan.h"

enum { DEFAULT_LLC_SECONDS = 10 };

typedef struct {
  Batch *batch;
  uint32_t index;
  Batch *upcoming; // To compile first, so that no thread waits for llc while others prove.
  Result result;
  double seconds;
} Item;

typedef struct {
  const CheckPlan *plan;
  Results *results;
  Item *items;
} Run;

static void *new_refiner(void *context) {
  const CheckPlan *plan = ((Run *)context)->plan;
  return refiner_new(plan->checker, &plan->options->solver.prover);
}

static void free_refiner(void *refiner) { refiner_free(refiner); }

static void prove_item(void *context, void *refiner, size_t index) {
  Run *run = context;
  Item *item = &run->items[index];
  if (item->upcoming)
    check_compile(item->upcoming);
  check_compile(item->batch);
  gint64 start = g_get_monotonic_time();
  item->result = check_function(run->plan, refiner, item->batch, item->index);
  item->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static const MirFunction *given_target(const CheckPlan *plan, const MirFunction *source) {
  return plan->target ? map_get(&plan->target->by_name, source->name) : NULL;
}

static bool covers_pipeline(const CheckPlan *plan, const Configuration *configuration,
                            const MirFunction *source) {
  const MirFunction *target = given_target(plan, source);
  return target ? mir_is_translated(source) && mir_is_final(target) : !configuration->llc.passes;
}

static const char *producer_of(const CheckOptions *options) {
  return options->llc.program   ? "compiler"
         : options->check_lines ? "check-lines"
         : options->target      ? "file"
                                : "builtin";
}

static const char *selector_of(const CheckPlan *plan, const Configuration *configuration,
                               const MirFunction *source) {
  if (!plan->target && !configuration->llc.program && !plan->options->check_lines)
    return "builtin";
  const MirFunction *target = given_target(plan, source), *last = target ? target : source;
  bool is_global = last->legalized || last->selected;
  VEC_EACH (info, &last->regs)
    is_global |= info->type.kind != MIR_TYPE_NONE;
  is_global = configuration->llc.is_ir ? configuration->llc.global_isel : is_global;
  return is_global ? "globalisel" : "selectiondag";
}

static ItemDigest digest_of_item(const CheckPlan *plan, const Batch *batch,
                                 const MirFunction *function) {
  const ItemDigest *of_ir = map_get(&batch->file->ir_digests, function->name);
  const LlcOutcome *recorded =
      batch->recording ? map_get(&batch->recording->outcomes, function->name) : NULL;
  const MirFunction *target = recorded ? recorded->function : given_target(plan, function);
  return of_ir ? *of_ir : digest_of_function(function, target);
}

static void report_item(void *context, size_t index) {
  Run *run = context;
  Item *item = &run->items[index];
  const MirFunction *function = item->batch->functions[item->index];
  uintptr_t ir_line = (uintptr_t)map_get(&item->batch->file->ir_lines, function->name);
  ItemDigest digest = item->result.verdict == VERDICT_PROVED
                          ? (ItemDigest){0}
                          : digest_of_item(run->plan, item->batch, function);
  const Configuration *configuration = item->batch->configuration;
  results_add(run->results,
              &(ResultItem){.span = configuration->span,
                            .is_pipeline = covers_pipeline(run->plan, configuration, function),
                            .producer = producer_of(run->plan->options),
                            .selector = selector_of(run->plan, configuration, function),
                            .compiler_version = run->plan->compiler_version,
                            .name = function->name,
                            .file = item->batch->file->path,
                            .line = ir_line ? ir_line : source_line(function->loc),
                            .cpu = configuration->cpu,
                            .configuration = configuration->description,
                            .digest = digest.text,
                            .seconds = item->seconds,
                            .result = &item->result});
  result_free(&item->result);
}

static void prove_all(CheckPlan *plan, Results *results) {
  uint64_t threads = plan->options->jobs.threads;
  size_t count = 0, next_upcoming = 1;
  VEC_EACH (batch, &plan->batches)
    count += (*batch)->count;
  Run run = {plan, results, ARENA_ARRAY(&plan->arena, Item, count)};
  Item *item = run.items;
  for (size_t i = 0; i < plan->batches.count; i++) {
    for (uint32_t index = 0; index < plan->batches.items[i]->count; index++, item++) {
      *item = (Item){.batch = plan->batches.items[i], .index = index};
      if (next_upcoming < MIN(i + threads, plan->batches.count))
        item->upcoming = plan->batches.items[next_upcoming++];
    }
  }
  jobs_run(&(Jobs){.context = &run,
                   .count = count,
                   .worker_new = new_refiner,
                   .worker_free = free_refiner,
                   .work = prove_item,
                   .finish = report_item,
                   .progress_label = "Checking"},
           threads);
}

void check_declare_options(Options *options, CheckOptions *check) {
  Llc *llc = &check->llc;
  llc->timeout = DEFAULT_LLC_SECONDS;
  options_string(options, "mcpu", "CPU", &llc->cpu,
                 "The subtarget. Without it, each file's RUN lines give the configurations.");
  compiler_declare_options(options, &check->compiler, llc);
  options_string(options, "stop-after", "PASS", &check->stop_after,
                 "For LLVM IR: end the pipeline early.");
  options_flag(options, "check-lines", &check->check_lines,
               "Run no compiler: prove the output that a MIR test's CHECK lines record.");
  options_flag(options, "global-isel", &llc->global_isel, "For LLVM IR: select with GlobalISel.");
  options_flag(options, "new-reg-bank-select", &check->new_reg_bank_select, NULL);
  options_string(options, "O", "LEVEL", &check->level, "For llc or clang: 0 to 3. Default: 2.");
  options_list(options, "run-pass", "A,B", &check->compiler.passes,
               "Judge only these passes. Default: instruction-select for MIR, all for LLVM IR.");
  options_flag(options, "verify-machineinstrs", &llc->verify_machine_code,
               "Also refute what llc's machine verifier rejects.");
  options_duration(options, "llc-timeout", &llc->timeout,
                   "Take llc to hang on a function after TIME. Default: 10s.");
  options_flag(options, "builtin", &check->builtin,
               "Take every file as a source for the built-in selector.");
  options_list(options, "rules", "FILE.td", &check->rules,
               "Add these rules, instructions and semantics to the built-in ones.");
  options_list(options, "I", "DIR", &check->include_dirs, "Look here for what --rules includes.");
  options_list(options, "function", "NAME", &check->function_names, "Check only this function.");
  jobs_declare_options(options, &check->jobs);
  solver_declare_options(options, &check->solver);
  cache_declare_options(options, &check->cache);
  options_ignore_llc(options);
}

// Which of the forms the arguments are. Returns what is wrong with them, or NULL.
static const char *choose_form(Options *options, CheckOptions *check) {
  const char *problem = compiler_check_options(options, &check->compiler, &check->llc);
  if (problem)
    return problem;
  check->sources = options->arguments;
  check->has_selector = options_given(options, "global-isel");
  if (check->new_reg_bank_select)
    VEC_PUSH(&options->arena, &check->llc.extra_arguments, "-new-reg-bank-select");
  if (check->level && !g_regex_match_simple("^[0-3]$", check->level, 0, 0))
    return "-O needs 0, 1, 2 or 3";
  if (check->stop_after && check->llc.passes)
    return "-stop-after cannot be used with -run-pass";
  if (!check->sources.count)
    return arena_printf(&options->arena, "%s needs a .mir file; see 'giselle %s --help'",
                        options->command->name, options->command->name);
  if (check->check_lines)
    return check->llc.program || check->builtin || check->llc.cpu || check->llc.triple ||
                   check->llc.mattr || check->llc.passes || check->level
               ? "--check-lines takes the compiler's options from the RUN lines, and runs none"
               : NULL;
  if (check->llc.program)
    return check->builtin ? "--llc cannot be used with --builtin" : NULL;
  if (check->builtin || check->sources.count == 1)
    return NULL;
  if (check->sources.count > 2)
    return "to check several source files, give --llc=PROGRAM or --builtin";
  check->target = VEC_POP(&check->sources);
  return check->llc.cpu ? NULL : "comparing two files needs -mcpu=CPU";
}

bool check_complete_options(Options *options, CheckOptions *check) {
  const char *problem = choose_form(options, check);
  if (problem)
    usage_error("%s", problem);
  return !problem && jobs_check_options(&check->jobs) &&
         solver_check_options(options, &check->solver);
}

static void note_inputs(const CheckPlan *plan, Results *results) {
  VEC_EACH (file, &plan->files) {
    const SourceFile *mir = (*file)->module->file;
    if ((*file)->bytes.length)
      results_note_input(results, (*file)->bytes.bytes, (*file)->bytes.length);
    else
      results_note_input(results, mir->text, mir->length);
    VEC_EACH (function, &(*file)->module->functions)
      results_note_function(results, (*file)->path, (*function)->name);
  }
  if (plan->target)
    results_note_input(results, plan->target->file->text, plan->target->file->length);
  MAP_EACH (configuration, &plan->configurations)
    results_note_input(results, configuration->key, strlen(configuration->key));
  VEC_EACH (name, &plan->options->function_names)
    results_note_input(results, *name, strlen(*name));
  const CheckOptions *options = plan->options;
  VEC_EACH (path, &options->rules) {
    g_autofree char *rules = NULL;
    if (g_file_test(*path, G_FILE_TEST_IS_REGULAR) &&
        g_file_get_contents(*path, &rules, NULL, NULL))
      results_note_input(results, rules, strlen(rules));
  }
  g_autofree char *maker = g_strdup_printf("%s %s %d", producer_of(options),
                                           plan->compiler_version ? plan->compiler_version : "",
                                           options->llc.verify_machine_code);
  results_note_input(results, maker, strlen(maker));
}

static int check_files(const CheckOptions *check) {
  Diagnostics diagnostics = {0};
  CheckPlan plan;
  bool planned = check_plan_make(&plan, check, &diagnostics);
  diag_flush(&diagnostics, stderr);
  Results *results = planned ? results_open(&check->results, &check->jobs, "function") : NULL;
  if (results) {
    if (plan.is_partial)
      results_set_partial(results);
    if (plan.item_count)
      results_allow_empty(results, "the other shards have them all");
    note_inputs(&plan, results);
    prove_all(&plan, results);
  }
  check_plan_free(&plan);
  return results ? results_close(results) : STATUS_BAD_INPUT;
}

extern const Command check_command;

static int run_check(int argc, char **argv) {
  Options options = {.command = &check_command};
  CheckOptions check = {0};
  check_declare_options(&options, &check);
  results_declare_options(&options, &check.results);
  int status = STATUS_BAD_INPUT;
  if (!options_parse(&options, argc, argv))
    status = options.status;
  else if (check_complete_options(&options, &check))
    status = check_files(&check);
  options_free(&options);
  return status;
}

const Command check_command = {
    .name = "check",
    .summary = "Prove that compiled code means what its LLVM IR or MIR means.",
    .usage = "giselle check SRC.mir -mcpu=CPU [OPTION...]\n"
             "giselle check SRC.mir TGT.mir -mcpu=CPU [OPTION...]\n"
             "giselle check TEST.mir... --check-lines [OPTION...]\n"
             "giselle check SRC.mir... --llc=PROGRAM [-mcpu=CPU] [-run-pass=A,B] [OPTION...]\n"
             "giselle check SRC.ll... --llc=PROGRAM [-mcpu=CPU] [-global-isel] [OPTION...]",
    .examples = "giselle check kernel.ll --llc=llc-22 -mcpu=gfx942\n"
                "giselle check add.mir -mcpu=gfx900\n"
                "giselle check before.mir after.mir -mcpu=gfx1100 -mattr=+wavefrontsize64\n"
                "giselle check inst-select-*.mir --llc=llc-22 --json=results.jsonl",
    .run = run_check,
};
