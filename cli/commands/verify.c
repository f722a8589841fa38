// giselle verify: proves patterns and combine rules.
#include "cli/commands/item_digest.h"
#include "cli/commands/solver_options.h"
#include "cli/commands/verify_advice.h"
#include "cli/commands/verify_narrow.h"
#include "cli/report/cache.h"
#include "cli/report/results.h"
#include "cli/support/output.h"

#include <errno.h>
#include <glib.h>
#include <malloc.h>

extern const Command verify_command;

enum { LONGEST_FILE_STEM = 80, KEPT_BYTES = 32 << 20 };

typedef struct {
  const char *cpu, *mattr, *changed_since, *out;
  StringVec include_dirs, defines, names, places, additions, mattrs;
  bool repins;
  SolverOptions solver;
  JobOptions jobs;
  CacheOptions cache;
  ResultOptions results;
} Request;

typedef struct {
  Result result;
  double seconds;
} Outcome;

typedef struct {
  const Request *request;
  Arena arena;
  RuleSet *set;
  RuleVec rules;
  RuleProver *spare; // It has read the patterns already, so the first worker takes it over.
  uint64_t *fingerprints;
  Outcome *outcomes;
  Cache *cache;
  Results *results;
  Advice advice;
} Run;

static void *new_worker(void *context) {
  Run *run = context;
  RuleProver *spare = __atomic_exchange_n(&run->spare, NULL, __ATOMIC_ACQ_REL);
  return spare ? spare : rule_prover_new(run->set, &run->request->solver.prover);
}

static void free_worker(void *worker) { rule_prover_free(worker); }

static void prove(void *context, void *worker, size_t index) {
  Run *run = context;
  Outcome *outcome = &run->outcomes[index];
  gint64 start = g_get_monotonic_time();
  Cache *cache = run->fingerprints[index] ? run->cache : NULL;
  Text key = {0};
  text_printf(&key, "rule %016llx", (unsigned long long)run->fingerprints[index]);
  outcome->result = RESULT_INIT;
  if (!cache_find(cache, &key, &outcome->result)) {
    outcome->result = rule_prove(worker, run->rules.items[index]);
    cache_store(cache, &key, &outcome->result);
  }
  rule_add_context(worker, run->rules.items[index], &outcome->result);
  text_free(&key);
  outcome->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

// The name has a digest of the text, so that runs and rules never overwrite each other's files.
static char *counterexample_path(const Request *request, const Rule *rule, const char *mir) {
  g_autofree char *folder =
      request->out ? g_strdup(request->out)
                   : g_build_filename(g_get_user_cache_dir(), "giselle", "counterexamples", NULL);
  g_autofree char *stem = g_strndup(rule->name, LONGEST_FILE_STEM);
  g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_", '-');
  g_mkdir_with_parents(folder, 0777);
  return g_strdup_printf("%s/%s-%08x.mir", folder, stem, (unsigned)hash_bytes(mir, strlen(mir)));
}

static const char *string_at(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key));
}

// Writes the function under `key`, if there is one, and returns its path.
static char *write_function(const Run *run, const Rule *rule, const json_t *counterexample,
                            const char *key) {
  const char *mir = string_at(counterexample, key);
  char *path = mir ? counterexample_path(run->request, rule, mir) : NULL;
  if (!path || g_file_set_contents_full(path, mir, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0666, NULL))
    return path;
  fprintf(stderr, "giselle: warning: cannot write %s; --out chooses another folder\n", path);
  g_free(path);
  return NULL;
}

static void append_command(Text *out, const char *verb, const char *path, const char *options,
                           const char *rest) {
  text_printf(out, "giselle %s ", verb);
  text_append_shell_word(out, path);
  text_printf(out, " %s%s", options, rest ? rest : "");
}

// A combine rule's counterexample has the function after the rule too.
static void save_function(const Run *run, const Rule *rule, json_t *counterexample) {
  const char *options = string_at(counterexample, "options");
  const char *arguments = string_at(counterexample, "arguments");
  g_autofree char *path = options ? write_function(run, rule, counterexample, "mir") : NULL;
  if (!path)
    return;
  g_autofree char *target = write_function(run, rule, counterexample, "target_mir");
  Text command = {0}, text = {0};
  append_command(&command, "run", path, options, arguments);
  text_append(&text, string_at(counterexample, "text"));
  if (target) {
    text_append(&command, " && ");
    append_command(&command, "run", target, options, arguments);
    text_printf(&text, "To see it again:\n  %s\n", command.bytes);
  } else {
    text_append(&text, "To try it on an llc that has this rule:\n  ");
    append_command(&text, "check", path, options, " --llc=llc\n");
  }
  json_object_set_new(counterexample, "file", json_text(path));
  json_object_set_new(counterexample, "command", json_text(command.bytes));
  json_object_set_new(counterexample, "text", json_text(text.bytes));
  text_free(&command);
  text_free(&text);
}

static void finish(void *context, size_t index) {
  Run *run = context;
  const Rule *rule = run->rules.items[index];
  Outcome *outcome = &run->outcomes[index];
  advice_note(&run->advice, rule, &outcome->result);
  save_function(run, rule, outcome->result.counterexample);
  g_autofree char *configuration =
      run->request->mattr ? g_strconcat("-mattr=", run->request->mattr, NULL) : NULL;
  ItemDigest digest =
      outcome->result.verdict == VERDICT_PROVED ? (ItemDigest){0} : digest_of_rule(rule->record);
  results_add(run->results, &(ResultItem){.name = rule->name,
                                          .file = rule->loc.file ? rule->loc.file->path : "",
                                          .line = source_line(rule->loc),
                                          .cpu = run->request->cpu,
                                          .configuration = configuration,
                                          .identity = rule->identity,
                                          .digest = digest.text,
                                          .seconds = outcome->seconds,
                                          .result = &outcome->result});
  result_free(&outcome->result);
}

static bool is_narrowed(const Request *request) {
  return request->names.count || request->places.count || request->changed_since;
}

// With -mcpu, a whole target's rules for other CPUs are no part of the question.
static bool screen_rules(Run *run, Diagnostics *diagnostics) {
  const Request *request = run->request;
  RuleProver *prover = run->spare;
  bool is_whole = rule_set_is_whole_target(run->set);
  uint32_t kept = 0, eligible = 0;
  // They cover the subtargets too.
  if (request->jobs.shard_count > 1) {
    uint64_t *fingerprints = ARENA_ARRAY(&run->arena, uint64_t, run->rules.count + 1);
    rule_fingerprints(prover, run->rules.items, run->rules.count, fingerprints);
    results_note_input(run->results, (const char *)fingerprints,
                       (run->rules.count + 1) * sizeof *fingerprints);
  }
  for (uint32_t i = 0; i < run->rules.count; i++) {
    const Rule *rule = run->rules.items[i];
    if (!rule_check_form(prover, rule, diagnostics))
      continue;
    if (is_whole && request->cpu && !request->names.count && !rule_may_apply(prover, rule))
      continue;
    if (jobs_in_shard(&request->jobs, eligible++))
      run->rules.items[kept++] = rule;
  }
  if (eligible)
    results_allow_empty(run->results, "the other shards have them all");
  else if (request->changed_since)
    results_allow_empty(run->results, "none has changed");
  run->rules.count = kept;
  return diagnostics->error_count == 0;
}

static bool choose_rules(Run *run, const RuleOptions *options) {
  const Request *request = run->request;
  History *history = request->changed_since ? history_start(options, request->changed_since) : NULL;
  if (request->changed_since && !history)
    return false;
  Diagnostics diagnostics = {0};
  run->set = rule_set_load(options, &diagnostics);
  for (size_t i = 0; run->set && i < rule_set_count(run->set); i++)
    VEC_PUSH(&run->arena, &run->rules, rule_set_at(run->set, i));
  if (run->set && run->rules.count == 0)
    diag_file_error(&diagnostics, options->path, "there is no pattern or combine rule to prove");
  bool good = run->rules.count && narrow_by_name(&run->rules, &request->names) &&
              narrow_by_place(run->set, &run->rules, &request->places);
  run->spare = good ? new_worker(run) : NULL;
  if (good && history)
    narrow_by_change(run->spare, &run->rules, history);
  good = good && screen_rules(run, &diagnostics);
  diag_flush(&diagnostics, stderr);
  history_free(history);
  return good;
}

static int prove_all(Run *run) {
  const Request *request = run->request;
  run->cache = request->solver.prover.dump_dir ? NULL : cache_open(&request->cache);
  run->outcomes = ARENA_ARRAY(&run->arena, Outcome, run->rules.count);
  run->fingerprints = ARENA_ARRAY(&run->arena, uint64_t, run->rules.count);
  if (run->cache)
    rule_fingerprints(run->spare, run->rules.items, run->rules.count, run->fingerprints);
  if (is_narrowed(request))
    results_set_partial(run->results);
  jobs_run(&(Jobs){run, run->rules.count, new_worker, free_worker, prove, finish, "rules"},
           request->jobs.threads);
  cache_close(run->cache);
  if (!request->results.quiet)
    advice_print(&run->advice, results_stream(run->results));
  return results_close(run->results);
}

// Accepts the edits that the chosen rules wait on.
static bool repin(const Request *request, const RuleOptions *options, Results *results) {
  const char *path = VEC_LAST(&request->additions);
  g_autofree char *before = NULL;
  g_autoptr(GError) error = NULL;
  if (!g_file_get_contents(path, &before, NULL, &error))
    return !usage_error("%s", error->message);
  Text file = {0};
  text_append(&file, before);
  Run run = {.request = request, .results = results};
  bool good = choose_rules(&run, options);
  Map seen = {0};
  RuleProver *prover = good ? new_worker(&run) : NULL;
  for (uint32_t i = 0; good && i < run.rules.count; i++) {
    RuleEdits edits = rule_edits(prover, run.rules.items[i]);
    VEC_EACH (edit, &edits) {
      const char *record = arena_printf(&run.arena, "def : Repin<\"%s\", \"%s\", \"%s\">;",
                                        edit->name, edit->pinned, edit->pin);
      if (map_get(&seen, record))
        continue;
      text_printf(&file, "%s%s\n", seen.entries.count ? "" : "\n", record);
      fprintf(stderr, "giselle: note: %s now accepts the edit to %s\n", path, edit->name);
      map_put(&run.arena, &seen, record, record);
    }
  }
  rule_prover_free(prover);
  rule_prover_free(run.spare);
  rule_set_free(run.set);
  arena_free(&run.arena);
  good = good && output_write(path, &file);
  text_free(&file);
  return good;
}

static int verify(const Request *request, const char *path) {
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  if (request->mattr && !request->cpu)
    return usage_error("-mattr needs -mcpu");
  if (request->cpu &&
      subtarget_init(&subtarget, request->cpu, request->mattr, error) != SUBTARGET_OK)
    return usage_error("%s", error);
  if (request->changed_since && !path)
    return usage_error("--changed-since needs a file of rules");
  if (request->repins && !request->additions.count)
    return usage_error("--repin needs a --rules file to write to");
  // Each hard rule would otherwise fault in afresh what the last gave back.
  mallopt(M_MMAP_THRESHOLD, KEPT_BYTES);
  mallopt(M_TRIM_THRESHOLD, 8 * KEPT_BYTES);
  RuleOptions options = {.path = path,
                         .additions = request->additions,
                         .include_dirs = request->include_dirs.items,
                         .include_dir_count = request->include_dirs.count,
                         .defines = request->defines.items,
                         .define_count = request->defines.count,
                         .subtarget = request->cpu ? &subtarget : NULL};
  Run run = {.request = request,
             .results = results_open(&request->results, &request->jobs, "rule")};
  int status = STATUS_BAD_INPUT;
  if (run.results && (!request->repins || repin(request, &options, run.results)) &&
      choose_rules(&run, &options))
    status = prove_all(&run);
  else
    results_discard(run.results);
  rule_prover_free(run.spare);
  rule_set_free(run.set);
  arena_free(&run.arena);
  arena_free(&run.advice.arena);
  return status;
}

static int run(int argc, char **argv) {
  Request request = {0};
  Options options = {.command = &verify_command};
  options_list(&options, "I", "DIR", &request.include_dirs, "Look for included files here.");
  options_list(&options, "D", "MACRO", &request.defines, "Define a macro.");
  options_list(&options, "rules", "FILE.td", &request.additions,
               "Read semantics and contracts from this file too.");
  options_flag(&options, "repin", &request.repins,
               "Record in the --rules file that edited C++ still keeps its contracts.");
  options_string(&options, "mcpu", "CPU", &request.cpu, "Prove on this subtarget, not on all.");
  options_list(&options, "mattr", "FEATURES", &request.mattrs, "Features to turn on or off.");
  options_list(&options, "rule", "NAME", &request.names, "Only this rule. * and ? are wildcards.");
  options_list(&options, "only", "FILE[:LINE]", &request.places, "Only the rules written there.");
  options_string(&options, "changed-since", "GITREV", &request.changed_since,
                 "Only the rules that differ from that revision, or use something that does.");
  options_string(&options, "out", "DIR", &request.out,
                 "Write counterexamples here (~/.cache/giselle/counterexamples).");
  solver_declare_options(&options, &request.solver);
  jobs_declare_options(&options, &request.jobs);
  cache_declare_options(&options, &request.cache);
  results_declare_options(&options, &request.results);
  int status = STATUS_BAD_INPUT;
  bool is_parsed = options_parse(&options, argc, argv);
  request.mattr = options_join(&options, &request.mattrs);
  if (!is_parsed)
    status = options.status;
  else if (options.arguments.count > 1)
    usage_error("verify takes one file, which may include others; '%s' is a second",
                options.arguments.items[1]);
  else if (solver_check_options(&options, &request.solver) && jobs_check_options(&request.jobs))
    status = verify(&request, options.arguments.count ? options.arguments.items[0] : NULL);
  options_free(&options);
  return status;
}

const Command verify_command = {
    .name = "verify",
    .summary = "Prove selection patterns and combine rules, or show the input that breaks them.",
    .usage = "giselle verify [FILE.td] [-I DIR] [-mcpu=CPU] [--rule=NAME] [--only=FILE[:LINE]]",
    .examples =
        "giselle verify my-pattern.td\n"
        "giselle verify llvm/lib/Target/AMDGPU/AMDGPUGISel.td -I llvm/include --changed-since=HEAD",
    .run = run,
};
