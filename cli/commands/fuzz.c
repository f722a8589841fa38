// giselle fuzz: runs or resumes a campaign, or merges several.
#include "cli/commands/fuzz_ir.h"
#include "cli/commands/solver_options.h"
#include "cli/compiler/compiler_options.h"
#include "cli/compiler/llc_compiler.h"
#include "cli/compiler/passes.h"
#include "cli/compiler/pipeline.h"
#include "cli/report/report_campaign.h"
#include "cli/report/shards.h"
#include "cli/support/output.h"
#include "fuzz/campaign/campaign.h"
#include "fuzz/reduce/builtin.h"

#include <glib.h>
#include <inttypes.h>
#include <signal.h>

enum { DEFAULT_LLC_SECONDS = 2, LOG_STATUS_SECONDS = 60 };
enum { DEFAULT_RESOURCES = 200000, HASTY_RESOURCES = 5000 };

extern const Command fuzz_command;

typedef struct {
  const char *out, *ops;
  double seconds;
  uint64_t seed, functions, new_findings, hasty_resources;
  bool merge, shipped_known, global_isel;
  Llc llc;
  CompilerOptions compiler;
  StringVec rules, include_dirs, mutes, only, seeds, known, families;
  JobOptions jobs;
  SolverOptions solver;
  ResultOptions results;
} Request;

typedef struct {
  Arena arena;
  const Request *request;
  Builtin *builtin;
  Compiler compiler;
  VEC(Subtarget) subtargets;
  VEC(Pipeline) pipelines;
  VEC(const TableRule *) rules;
  KnownFaults *known;
  Seeds seeds;
  bool on_terminal;
  double last_status;
} Session;

// ---- While it runs ----

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a signal has no context.
static _Atomic int stop_signal;

static void note_signal(int number) { stop_signal = number; }

static bool is_interrupted(void *context) {
  (void)context;
  return stop_signal;
}

// A second Ctrl-C ends the program at once, which loses no finding either.
static void catch_signals(void) {
  struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESETHAND | SA_RESTART};
  sigaction(SIGINT, &action, NULL);
  sigaction(SIGTERM, &action, NULL);
}

static void clear_status(const Session *session) {
  if (session->on_terminal)
    fputs("\r\033[K", stderr);
}

static void print_status(const CampaignStatus *status) {
  unsigned seconds = (unsigned)status->seconds;
  fprintf(stderr,
          "%u:%02u:%02u  %" PRIu64 " functions, %.0f/s  coverage %zu  corpus %zu  findings %zu",
          seconds / 3600, seconds / 60 % 60, seconds % 60, status->functions,
          (double)status->functions / MAX(status->seconds, 1e-3), status->coverage, status->corpus,
          status->findings);
}

static void show_status(void *context, const CampaignStatus *status) {
  Session *session = context;
  if (session->request->results.quiet ||
      (!session->on_terminal && status->seconds < session->last_status + LOG_STATUS_SECONDS))
    return;
  session->last_status = status->seconds;
  clear_status(session);
  print_status(status);
  fputs(session->on_terminal ? "" : "\n", stderr);
}

static void announce(void *context, const FindingFiles *finding, bool saved) {
  const Session *session = context;
  const char *id = json_field(finding->json, "id"), *cause = json_field(finding->json, "cause");
  clear_status(session);
  if (!saved)
    fprintf(stderr, "This finding could not be saved:\n%s\n", finding->texts[FILE_REPORT]);
  else if (!campaign_mutes(session->request->mutes, finding->json))
    fprintf(stderr, "found %s/findings/%s: %s: %s\n", session->request->out, id,
            finding_label(finding->json, (char[FINDING_LABEL_SIZE]){0}), cause);
}

// ---- What to fuzz ----

static const Pipeline ir_pipelines[] = {
    {"selectiondag-O2", STAGE_IR, 46, NULL, SELECTOR_DAG, 2},
    {"selectiondag-O0", STAGE_IR, 12, NULL, SELECTOR_DAG, 0},
    {"globalisel-O2", STAGE_IR, 17, NULL, SELECTOR_GLOBAL, 2},
    {"globalisel-O0", STAGE_IR, 5, NULL, SELECTOR_GLOBAL, 0},
};

static const Pipeline mir_pipelines[] = {
    {"instruction-select", STAGE_BANKED, .weight = 8},
    {"amdgpu-prelegalizer-combiner", STAGE_GENERIC, .weight = 4},
    {"legalizer", STAGE_GENERIC, .weight = 3},
    {"amdgpu-regbank-combiner", STAGE_BANKED, .weight = 1},
};

static const char *spelled(Session *session, const Llc *llc, const char *pass) {
  const char *name = pipeline_spelling(&session->arena, llc, pass);
  return name ? name : pass;
}

// From the legalizer to the selector, with the passes that give banks in this compiler.
static const char *chain_of_passes(Session *session) {
  Llc llc = session->request->llc;
  llc.global_isel = true;
  llc.cpu = "gfx1010";
  llc.mattr = NULL;
  Text chain = {0};
  text_append(&chain, "legalizer,amdgpu-postlegalizer-combiner,");
  const char *banks = pipeline_spelling(&session->arena, &llc, "amdgpu-regbanklegalize");
  if (banks)
    text_printf(&chain, "amdgpu-global-isel-divergence-lowering,%s,",
                spelled(session, &llc, "amdgpu-regbankselect"));
  text_printf(&chain, "%s,amdgpu-regbank-combiner,instruction-select",
              banks ? banks : spelled(session, &llc, "regbankselect"));
  return text_finish(&chain, &session->arena);
}

static bool is_wanted(const Request *request, const char *name) {
  VEC_EACH (only, &request->only)
    if (string_starts_with(name, *only))
      return true;
  return !request->only.count;
}

static void choose_whole_compiler(Session *session) {
  Arena *arena = &session->arena;
  const Request *request = session->request;
  for (size_t i = 0; i < COUNT_OF(ir_pipelines); i++)
    if (is_wanted(request, ir_pipelines[i].passes))
      VEC_PUSH(arena, &session->pipelines, ir_pipelines[i]);
  if (!request->llc.is_clang && is_wanted(request, "passes")) {
    for (size_t i = 0; i < COUNT_OF(mir_pipelines); i++)
      VEC_PUSH(arena, &session->pipelines, mir_pipelines[i]);
    VEC_PUSH(arena, &session->pipelines,
             (Pipeline){chain_of_passes(session), STAGE_GENERIC, .weight = 4});
  }
}

static Pipeline pipeline_for(Arena *arena, const char *passes) {
  if (passes_start_with(passes, "instruction-select") ||
      passes_start_with(passes, "amdgpu-regbank-combiner") ||
      string_starts_with(passes, "combine,"))
    return (Pipeline){passes, STAGE_BANKED, .weight = 1};
  // These want legal code with no banks yet, which only the legalizer gives.
  if (passes_start_with(passes, "amdgpu-postlegalizer-combiner") ||
      passes_start_with(passes, "regbankselect") ||
      passes_start_with(passes, "amdgpu-regbankselect") ||
      passes_start_with(passes, "amdgpu-global-isel-divergence-lowering"))
    return (Pipeline){arena_printf(arena, "legalizer,%s", passes), STAGE_GENERIC, 1,
                      .preparation = "legalizer"};
  return (Pipeline){passes, STAGE_GENERIC, .weight = 1};
}

// A pass that SelectionDAG's pipeline has too gets IR or selected code, and may crash on the rest.
static bool takes_generic_code(Llc llc, const char *passes) {
  llc.passes = NULL;
  return passes_start_with(passes, "machine-cse") ||
         passes_start_with(passes, "dead-mi-elimination") || !pipeline_has_pass(&llc, passes) ||
         pipeline_has_pass(&llc, "instruction-select");
}

static bool choose_pipelines(Session *session, Diagnostics *diagnostics) {
  Arena *arena = &session->arena;
  const char *passes = session->request->llc.passes;
  if (session->compiler.is_llc && !passes) {
    choose_whole_compiler(session);
    return true;
  }
  if (!passes) {
    VEC_PUSH(arena, &session->pipelines,
             (Pipeline){"instruction-select", STAGE_BANKED, .weight = 4});
    VEC_PUSH(arena, &session->pipelines, (Pipeline){"combine", STAGE_GENERIC, .weight = 1});
    return true;
  }
  const char *refusal = passes_refusal(arena, passes, false);
  if (refusal)
    return diag_error(diagnostics, (SourceLoc){0}, "%s", refusal);
  if (session->compiler.is_llc && !takes_generic_code(session->request->llc, passes))
    return diag_error(diagnostics, (SourceLoc){0},
                      "'%.*s' does not take generic MIR, which is what -run-pass is given here; "
                      "leave -run-pass out to fuzz the whole pipelines, which run that pass",
                      (int)strcspn(passes, ","), passes);
  VEC_PUSH(arena, &session->pipelines, pipeline_for(arena, passes));
  return session->compiler.is_llc || builtin_has_passes(passes) ||
         diag_error(diagnostics, (SourceLoc){0}, "the pass '%s' is not built in; use --llc",
                    passes);
}

static bool llc_knows(const Session *session, const Subtarget *subtarget, const char *passes,
                      Diagnostics *diagnostics) {
  char mattr[SUBTARGET_TEXT_SIZE];
  subtarget_attributes(subtarget, mattr);
  Llc llc = session->request->llc;
  llc.cpu = subtarget->cpu;
  llc.mattr = llc.mattr ? llc.mattr : mattr;
  llc.passes = passes;
  return !llc.program || (passes ? llc_probe : pipeline_probe)(&llc, diagnostics);
}

static bool choose_subtargets(Session *session, Diagnostics *diagnostics) {
  const Llc *llc = &session->request->llc;
  Subtarget subtarget = subtarget_configuration(0);
  char error[SUBTARGET_TEXT_SIZE];
  if (llc->mattr && !llc->cpu)
    return diag_error(diagnostics, (SourceLoc){0}, "-mattr needs -mcpu");
  if (llc->cpu && subtarget_init(&subtarget, llc->cpu, llc->mattr, error) != SUBTARGET_OK)
    return diag_error(diagnostics, (SourceLoc){0}, "%s", error);
  VEC_EACH (pipeline, &session->pipelines)
    if (!llc_knows(session, &subtarget, pipeline->selector ? NULL : pipeline->passes, diagnostics))
      return false;
  VEC_PUSH(&session->arena, &session->subtargets, subtarget);
  // An older llc lacks the newer CPUs and features. Only those may be left out.
  bool usable = true;
  for (size_t i = 1; !llc->cpu && i < subtarget_configuration_count() && usable && !stop_signal;
       i++) {
    Diagnostics probe = {0};
    subtarget = subtarget_configuration(i);
    if (llc_knows(session, &subtarget, llc->is_clang ? NULL : "none", &probe))
      VEC_PUSH(&session->arena, &session->subtargets, subtarget);
    else if (!llc_lacks_subtarget(probe.text.bytes))
      usable = diag_error(diagnostics, (SourceLoc){0}, "for %s, %s", subtarget.cpu,
                          g_strchomp(strstr(probe.text.bytes, "error: ")) + strlen("error: "));
    diag_free(&probe);
  }
  return usable;
}

// With none, every function would only pass its inputs on.
static bool has_operations(const Session *session, uint32_t families) {
  bool found = false;
  VEC_EACH (pipeline, &session->pipelines) {
    for (uint32_t i = 0; i < session->subtargets.count && !found; i++) {
      Generator *generator =
          generator_new(&session->subtargets.items[i], pipeline->stage, families);
      found = generator_has_operations(generator);
      generator_free(generator);
    }
  }
  return found;
}

// The built-in rules give shapes to try on llc too.
static bool choose_breeders(const Session *session, BreederOptions breeders[STAGE_COUNT],
                            Diagnostics *diagnostics) {
  const char *ops = session->request->ops;
  bool is_llc = session->compiler.is_llc;
  // The built-in rules have nothing for the other families.
  uint32_t families = is_llc ? FAMILIES_ALL : FAMILIES_INTEGER;
  if (ops && !families_parse(ops, &families, diagnostics))
    return false;
  if (ops && !has_operations(session, families))
    return diag_error(diagnostics, (SourceLoc){0},
                      "--ops=%s has no operation for these passes and subtargets", ops);
  for (Stage stage = STAGE_GENERIC; stage < STAGE_COUNT; stage++) {
    bool for_builtin_selector = !is_llc && stage == STAGE_BANKED;
    breeders[stage] = (BreederOptions){
        .subtargets = session->subtargets.items,
        .subtarget_count = session->subtargets.count,
        .stage = stage,
        .families = for_builtin_selector && !ops ? FAMILIES_SELECTOR | FAMILY_POISON : families,
        .rules = !ops && (is_llc || stage == STAGE_BANKED) ? builtin_table(session->builtin) : NULL,
        .more_rules =
            !ops && stage != STAGE_BANKED ? builtin_combine_table(session->builtin) : NULL,
        .legal_only = is_llc};
  }
  return true;
}

static void list_rules(Session *session, const Table *table) {
  VEC_EACH (rule, &table->rules)
    VEC_PUSH(&session->arena, &session->rules, *rule);
}

// What a folder's campaign must share with a command that resumes it. A rebuilt or moved llc may.
static json_t *settings_of(const Session *session) {
  const Request *request = session->request;
  const Llc *llc = &request->llc;
  g_autofree char *compiler = g_path_get_basename(session->compiler.name);
  return json_pack("{so so so so so so}", "compiler", json_text(compiler), "-mcpu",
                   json_text(llc->cpu), "-mattr", json_text(llc->mattr), "-run-pass",
                   json_text(llc->passes), "--ops", json_text(request->ops), "--shard",
                   json_text(request->jobs.shard));
}

static bool prepare(Session *session, CampaignOptions *options, Diagnostics *diagnostics) {
  const Request *request = session->request;
  session->builtin = builtin_load(request->rules, request->include_dirs, diagnostics);
  if (!session->builtin)
    return false;
  session->compiler = request->llc.program ? llc_compiler(&session->arena, &request->llc)
                                           : builtin_compiler(session->builtin);
  // The rules may hold semantics, without which a finding does not replay.
  if (session->compiler.is_llc)
    session->compiler.check_options =
        arena_printf(&session->arena, "%s%s", session->compiler.check_options,
                     builtin_compiler(session->builtin).check_options);
  BreederOptions breeders[STAGE_COUNT];
  session->known = known_load(request->shipped_known, request->known, diagnostics);
  if (!session->known ||
      (request->llc.program && !request->llc.is_clang &&
       !llc_probe_effort(&request->llc, diagnostics)) ||
      !choose_pipelines(session, diagnostics) || !choose_subtargets(session, diagnostics) ||
      !choose_breeders(session, breeders, diagnostics) ||
      !seeds_read(&session->seeds, request->seeds, &request->llc, diagnostics))
    return false;
  // With -run-pass, the llc may be a script that knows nothing else.
  Diagnostics ignored = {0};
  if (session->compiler.is_llc &&
      (!request->llc.passes || llc_knows(session, session->subtargets.items, NULL, &ignored)))
    compiler_add_ir(&session->arena, &session->compiler);
  diag_free(&ignored);
  if (!session->compiler.is_llc) {
    list_rules(session, builtin_table(session->builtin));
    list_rules(session, builtin_combine_table(session->builtin));
  }
  g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
  *options =
      (CampaignOptions){.compiler = &session->compiler,
                        .checker = builtin_checker(session->builtin),
                        .prover = request->solver.prover,
                        .hasty_resources = request->hasty_resources,
                        .breeders = {breeders[0], breeders[1], breeders[2]},
                        .seeds = session->seeds.functions.items,
                        .seed_paths = session->seeds.paths.items,
                        .seed_count = session->seeds.functions.count,
                        .known = session->known,
                        .rules = session->rules.items,
                        .rule_count = session->rules.count,
                        .pipelines = session->pipelines.items,
                        .pipeline_count = session->pipelines.count,
                        .program = arena_strdup(&session->arena, program ? program : "giselle"),
                        .seed = request->seed,
                        .shard = request->jobs.shard_index,
                        .threads = (unsigned)request->jobs.threads,
                        .seconds = request->seconds,
                        .functions = request->functions,
                        .new_findings = request->new_findings,
                        .context = session,
                        .interrupted = is_interrupted,
                        .announce = announce,
                        .show_status = show_status};
  return true;
}

static void store_mutes(Store *store, const StringVec *mutes) {
  json_t *list = json_array();
  VEC_EACH (mute, mutes)
    json_array_append_new(list, json_text(*mute));
  json_object_set_new(store->state, "mutes", list);
}

static bool run_campaign(const Request *request, Results *results, json_t **yield,
                         Diagnostics *diagnostics) {
  Session session = {.request = request, .on_terminal = output_is_terminal(stderr)};
  CampaignOptions options;
  bool succeeded = false;
  catch_signals();
  if (prepare(&session, &options, diagnostics)) {
    diag_flush(diagnostics, stderr);
    json_t *settings = settings_of(&session);
    char *shared = campaign_shared_settings(settings, session.compiler.version);
    results_note_input(results, shared, strlen(shared));
    free(shared);
    Store *store = store_open(request->out, settings, diagnostics);
    CampaignStatus status = {0};
    if (store) {
      store_mutes(store, &request->mutes);
      succeeded = campaign_run(store, &options, &status, diagnostics);
      *yield = status.yield;
      clear_status(&session);
      print_status(&status);
      fputs(stop_signal ? "  (interrupted)\n" : "\n", stderr);
    }
    store_close(store);
    json_decref(settings);
  }
  builtin_free(session.builtin);
  known_free(session.known);
  seeds_free(&session.seeds);
  arena_free(&session.arena);
  return succeeded;
}

static bool merge_campaigns(const Request *request, const StringVec *folders, Results *results,
                            Diagnostics *diagnostics) {
  // Nothing is made unless every one is a campaign.
  VEC_EACH (folder, folders)
    json_decref(campaign_read_state(*folder, diagnostics));
  Store *store = diagnostics->error_count ? NULL : store_open(request->out, NULL, diagnostics);
  if (!store)
    return false;
  store_mutes(store, &request->mutes);
  g_autofree char *missing = NULL;
  bool merged = campaign_merge(store, folders->items, folders->count, &missing, diagnostics);
  store_close(store);
  if (merged && missing)
    results_add_problem(results, request->out, missing);
  return merged;
}

static int fuzz(const Request *request, const StringVec *folders) {
  Results *results =
      results_open(&request->results, request->merge ? NULL : &request->jobs, "finding");
  if (!results)
    return STATUS_BAD_INPUT;
  Diagnostics diagnostics = {0};
  json_t *yield = NULL;
  bool succeeded = request->merge ? merge_campaigns(request, folders, results, &diagnostics)
                                  : run_campaign(request, results, &yield, &diagnostics);
  diag_flush(&diagnostics, stderr);
  succeeded = succeeded && report_campaign(results, request->out, yield);
  json_decref(yield);
  if (succeeded)
    return results_close(results);
  results_discard(results);
  return STATUS_BAD_INPUT;
}

// ---- The command line ----

static void declare_options(Options *options, Request *request) {
  Llc *llc = &request->llc;
  options_string(options, "out", "DIR", &request->out, "The campaign's folder.");
  options_duration(options, "time", &request->seconds,
                   "Run for TIME, such as 90s or 8h. Default: until interrupted.");
  options_number(options, "runs", &request->functions, "Stop after N new functions.");
  options_number(options, "max-findings", &request->new_findings, "Stop after N new findings.");
  options_number(options, "seed", &request->seed, "Chooses the functions. Default: 0.");
  compiler_declare_options(options, &request->compiler, llc);
  options_list(
      options, "only", "PART", &request->only,
      "Fuzz only 'selectiondag' or 'globalisel', perhaps with '-O0' or '-O2', or 'passes'.");
  options_flag(options, "global-isel", &request->global_isel, NULL);
  options_list(options, "seeds", "PATH", &request->seeds,
               "Mutate the functions of this .ll or .mir file, or of those in this folder.");
  options_list(options, "known", "PATH", &request->known,
               "Add the known fault that this reproducer describes, or those in this folder.");
  options_flag(options, "shipped-known", &request->shipped_known,
               "Recognise the faults that Giselle lists. Default: true.");
  options_string(options, "mcpu", "CPU", &llc->cpu, "One subtarget. Default: all of them.");
  options_list(options, "run-pass", "A,B", &request->compiler.passes,
               "Fuzz only these passes, on generic MIR. Default: with --llc, mostly whole "
               "pipelines.");
  options_list(options, "ops", "FAMILY,...", &request->families,
               "Use only these families of operations, as in 'giselle generate'.");
  options_list(options, "rules", "FILE.td", &request->rules,
               "Add these rules to the built-in ones.");
  options_list(options, "I", "DIR", &request->include_dirs, "Look here for what --rules includes.");
  options_flag(options, "verify-machineinstrs", &llc->verify_machine_code,
               "Run llc's machine verifier. Default: true.");
  options_duration(options, "llc-timeout", &llc->timeout,
                   "Suspect a hang after TIME, and confirm it with 4 times that. Default: 2s.");
  options_list(options, "mute", "ID|TEXT", &request->mutes,
               "Do not report the finding with this id, or those whose cause holds TEXT.");
  options_flag(options, "merge", &request->merge,
               "Do not fuzz: add the campaigns that are named as arguments to --out.");
  jobs_declare_options(options, &request->jobs);
  solver_declare_options(options, &request->solver);
  results_declare_options(options, &request->results);
  options_ignore_llc(options);
}

static int check_and_fuzz(Options *options, Request *request) {
  if (!request->out || !*request->out)
    return usage_error("fuzz needs --out=DIR; see 'giselle fuzz --help'");
  if (request->merge != (options->arguments.count > 0))
    return request->merge ? usage_error("--merge needs the campaigns' folders")
                          : usage_error("unexpected argument '%s'", options->arguments.items[0]);
  if (options_given(options, "time") && request->seconds <= 0)
    return usage_error("--time must be more than 0; without it, fuzz runs until it is interrupted");
  if (options_given(options, "runs") && !request->functions)
    return usage_error("--runs must be at least 1");
  request->ops = options_join(options, &request->families);
  if (request->families.count && !request->ops)
    return usage_error("--ops needs a family of operations");
  const char *problem = compiler_check_options(options, &request->compiler, &request->llc);
  if (problem)
    return usage_error("%s", problem);
  if (request->llc.is_clang && request->llc.passes)
    return usage_error("--clang cannot be used with -run-pass");
  if (options_given(options, "O") && request->llc.program)
    return usage_error("fuzz takes no -O; choose a level as in %s",
                       request->llc.passes ? "--llc-arg=-O0" : "--only=selectiondag-O0");
  if (options_given(options, "global-isel") && request->llc.program && !request->llc.passes) {
    if (request->only.count)
      return usage_error("-global-isel cannot be used with --only, which chooses the selector");
    VEC_PUSH(&options->arena, &request->only, request->global_isel ? "globalisel" : "selectiondag");
    if (request->global_isel && !request->llc.is_clang)
      VEC_PUSH(&options->arena, &request->only, "passes");
  }
  if (request->llc.is_clang && request->only.count && is_wanted(request, "passes"))
    return usage_error("clang does not read MIR; give --llc=PROGRAM");
  if (request->only.count && (!request->llc.program || request->llc.passes))
    return usage_error("--only needs --llc or --clang, and no -run-pass");
  VEC_EACH (only, &request->only)
    if (!g_regex_match_simple("^(passes|(selectiondag|globalisel)(-O[02])?)$", *only, 0, 0))
      return usage_error("--only is 'selectiondag' or 'globalisel', perhaps with '-O0' or '-O2', "
                         "or 'passes'; not '%s'",
                         *only);
  // Most proofs are quick, and time spent on the others is better spent on new functions.
  if (!options_given(options, "timeout") && !options_given(options, "resource-limit")) {
    request->solver.prover.resources = DEFAULT_RESOURCES;
    // A seeded run of the built-in selector must not depend on the clock.
    request->hasty_resources = request->llc.program ? HASTY_RESOURCES : 0;
  }
  ProverOptions wanted = request->solver.prover;
  if (!jobs_check_options(&request->jobs) || !solver_check_options(options, &request->solver))
    return STATUS_BAD_INPUT;
  request->solver.prover.resources = wanted.resources;
  request->solver.prover.seconds = wanted.seconds;
  return fuzz(request, &options->arguments);
}

static int run(int argc, char **argv) {
  Options options = {.command = &fuzz_command};
  Request request = {.llc = {.timeout = DEFAULT_LLC_SECONDS, .verify_machine_code = true},
                     .shipped_known = true};
  declare_options(&options, &request);
  int status =
      options_parse(&options, argc, argv) ? check_and_fuzz(&options, &request) : options.status;
  options_free(&options);
  return status;
}

const Command fuzz_command = {
    .name = "fuzz",
    .summary = "Fuzz llc, clang or the built-in selector, and keep one reduced reproducer a fault.",
    .usage = "giselle fuzz --out=DIR [--time=TIME] [--llc=PROGRAM] [-mcpu=CPU] [OPTION...]\n"
             "giselle fuzz --out=DIR --merge DIR...",
    .examples = "giselle fuzz --out=night --time=8h --llc=llc-22\n"
                "giselle fuzz --out=quick --runs=20000 --seed=1 --rules=mine.td\n"
                "giselle fuzz --out=all --merge shard-1 shard-2",
    .run = run,
};
