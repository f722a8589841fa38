#include "fuzz/campaign/campaign_internal.h"

#include "fuzz/generate/ir_program.h"
#include "fuzz/generate/mutate.h"

#include <malloc.h>
#include <sys/resource.h>

enum {
  STATUS_MILLISECONDS = 250,
  SAVE_SECONDS = 5,
  MAX_TIMELINE = 600,
  SEED_PATHS = 4, // Through a function with branches. Each is a seed of its own.
  HASTY_MILLISECONDS = 25,
  BRIEF_MILLISECONDS = 400,
  RUNNER_MILLISECONDS = 40,
  RUNNER_RESOURCES = 300,
  SOLVER_MEGABYTES = 200, // For each worker.
  // The prover's time for confirming a failure.
  EXAMINE_SECONDS = 20,
  // After the time is up, reducing may go on for a tenth of it, within these bounds.
  MIN_GRACE_SECONDS = 5,
  MAX_GRACE_SECONDS = 60,
};

double campaign_seconds(const Campaign *campaign) {
  return (double)(g_get_monotonic_time() - campaign->start) / G_USEC_PER_SEC;
}

static bool is_past(const Campaign *campaign, double grace) {
  const CampaignOptions *options = campaign->options;
  return campaign->failed || campaign->satisfied || options->interrupted(options->context) ||
         (options->seconds > 0 && campaign_seconds(campaign) >= options->seconds + grace);
}

bool campaign_is_over(const Campaign *campaign) { return is_past(campaign, 0); }

static bool must_stop(void *context) {
  const Campaign *campaign = context;
  return is_past(campaign,
                 CLAMP(campaign->options->seconds / 10, MIN_GRACE_SECONDS, MAX_GRACE_SECONDS));
}

void campaign_fail(Campaign *campaign, Diagnostics *diagnostics) {
  CAMPAIGN_LOCK(campaign);
  if (!campaign->failed) {
    text_append(&campaign->diagnostics->text, text_string(&diagnostics->text));
    campaign->diagnostics->error_count++;
  }
  campaign->failed = true;
  diag_free(diagnostics);
}

json_t *campaign_table(Campaign *campaign, const char *key) {
  return json_table(campaign->part, key);
}

Setting lane_setting(const Lane *lane, size_t subtarget) {
  const Pipeline *pipeline = lane->pipeline;
  return (Setting){breeder_subtarget(lane->breeder, subtarget), pipeline->passes,
                   .selector = pipeline->selector, .level = pipeline->level};
}

bool lane_takes_seed(const Lane *lane, const MirFunction *seed, size_t subtarget) {
  return lane->pipeline->stage != STAGE_BANKED ||
         mutate_is_legal(breeder_generator(lane->breeder, subtarget), seed);
}

void lane_traits(const Lane *lane, const Sample *sample, Traits *traits) {
  traits_of(sample->function,
            lane->pipeline->selector ? breeder_subtarget(lane->breeder, sample->subtarget) : NULL,
            traits);
}

// ---- Workers ----

// Lanes share time, not functions, so that one with slow proofs or many faults starves no other.
static Lane *neediest_lane(Campaign *campaign) {
  CAMPAIGN_LOCK(campaign);
  Lane *best = campaign->lanes;
  for (Lane *lane = best; lane < campaign->lanes + campaign->options->pipeline_count; lane++)
    if (lane->spent * best->pipeline->weight < best->spent * lane->pipeline->weight)
      best = lane;
  // Sends the next thread elsewhere.
  best->spent += 1e-3;
  return best;
}

static void charge(Campaign *campaign, Lane *lane, size_t functions, double seconds) {
  CAMPAIGN_LOCK(campaign);
  // A nominal time makes a seeded run of the built-in selector the same on any machine.
  lane->spent += campaign->options->compiler->is_llc ? seconds : (double)functions * 3e-4;
}

static void *work(void *state) {
  Worker *worker = state;
  Campaign *campaign = worker->campaign;
  while (!campaign_is_over(campaign)) {
    Lane *lane = neediest_lane(campaign);
    if (triage_step(worker, lane, true))
      continue;
    double start = campaign_seconds(campaign);
    size_t functions = batch_run(worker, lane);
    if (!functions)
      break;
    charge(campaign, lane, functions, campaign_seconds(campaign) - start);
  }
  for (bool busy = true; busy;) {
    busy = false;
    for (size_t i = 0; i < campaign->options->pipeline_count; i++)
      busy |= !must_stop(campaign) && triage_step(worker, &campaign->lanes[i], false);
  }
  CAMPAIGN_LOCK(campaign);
  campaign->running--;
  g_cond_signal(&campaign->worker_ended);
  return NULL;
}

static void worker_init(Worker *worker, Campaign *campaign, unsigned index) {
  const CampaignOptions *options = campaign->options;
  // A resumed campaign must not try the same functions again.
  uint64_t stream = hash_combine(hash_combine(1, options->seed), options->shard);
  stream = hash_combine(hash_combine(stream, (uint64_t)json_count(campaign->part, "runs")), index);
  ProverOptions usual = options->prover;
  usual.memory_mb = usual.memory_mb ? usual.memory_mb : SOLVER_MEGABYTES * options->threads;
  ProverOptions patient = {.seconds = EXAMINE_SECONDS, .memory_mb = usual.memory_mb};
  ProverOptions brief = usual;
  brief.seconds = brief.seconds > 0 ? brief.seconds : BRIEF_MILLISECONDS / 1e3;
  ProverOptions runner = {.seconds = options->prover.seconds > 0 ? options->prover.seconds / 10
                                                                 : RUNNER_MILLISECONDS / 1e3,
                          .resources = RUNNER_RESOURCES,
                          .memory_mb = usual.memory_mb};
  *worker = (Worker){.campaign = campaign,
                     .judge = {.compiler = options->compiler,
                               .refiner = refiner_new(options->checker, &usual),
                               .examiner = refiner_new(options->checker, &patient),
                               .brief = refiner_new(options->checker, &brief),
                               .runner = refiner_new(options->checker, &runner),
                               .checker = options->checker,
                               .reason = g_new0(Text, 1),
                               .stopped = must_stop,
                               .context = campaign},
                     .random = {stream}};
  ProverOptions hasty = usual;
  hasty.resources = options->hasty_resources;
  // One query, or the paths of a function with branches, may go far over that.
  hasty.seconds = HASTY_MILLISECONDS / 1e3;
  if (hasty.resources)
    worker->hasty = refiner_new(options->checker, &hasty);
}

static void worker_free(Worker *worker) {
  refiner_free(worker->judge.refiner);
  refiner_free(worker->judge.examiner);
  refiner_free(worker->judge.brief);
  refiner_free(worker->judge.runner);
  if (worker->hasty)
    refiner_free(worker->hasty);
  text_free(worker->judge.reason);
  g_free(worker->judge.reason);
}

// ---- Figures ----

// With the compilers that it started.
static double cpu_seconds(void) {
  double seconds = 0;
  const int whose[] = {RUSAGE_SELF, RUSAGE_CHILDREN};
  for (size_t i = 0; i < COUNT_OF(whose); i++) {
    struct rusage usage;
    getrusage(whose[i], &usage);
    seconds += (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
               (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / G_USEC_PER_SEC;
  }
  return seconds;
}

// The forms of one pattern count as one rule, so they get one name.
static void rule_print_name(Text *out, const TableRule *rule) {
  const TdRecord *record = rule->record;
  SourceLoc loc = td_location_at(record, td_location_count(record) - 1);
  text_printf(out, "%s:%u: %s", loc.file ? loc.file->path : "", source_line(loc), td_name(record));
}

static void flush_rule_counts(Campaign *campaign, bool all) {
  Text name = {0};
  for (size_t i = 0; i < campaign->options->rule_count; i++) {
    const TableRule *rule = campaign->options->rules[i];
    if (!campaign->rule_counts[i] && !all)
      continue;
    text_truncate(&name, 0);
    rule_print_name(&name, rule);
    json_add_count(campaign_table(campaign, "rules"), name.bytes,
                   (json_int_t)campaign->rule_counts[i]);
    campaign->rule_counts[i] = 0;
  }
  text_free(&name);
}

// Lists every rule of this build, and none that an earlier build had.
static void list_rules(Campaign *campaign) {
  json_t *old = json_incref(json_object_get(campaign->part, "rules"));
  json_object_del(campaign->part, "rules");
  flush_rule_counts(campaign, true);
  json_object_update_existing(json_object_get(campaign->part, "rules"), old);
  json_decref(old);
}

static CampaignStatus current_status(Campaign *campaign) {
  CampaignStatus status = {.seconds = campaign_seconds(campaign),
                           .functions = campaign->checked,
                           .findings = json_object_size(campaign->findings)};
  for (size_t i = 0; i < campaign->options->pipeline_count; i++) {
    status.coverage += corpus_coverage(campaign->lanes[i].corpus);
    status.corpus += corpus_size(campaign->lanes[i].corpus);
  }
  return status;
}

// What the figures were when this run began.
typedef struct {
  double seconds, cpu_seconds;
  json_int_t coverage;
} Origin;

// Points thin out as the campaign grows, so the timeline stays small.
static void extend_timeline(Campaign *campaign, const Origin *origin, const CampaignStatus *status,
                            bool is_last) {
  if (!json_is_array(json_object_get(campaign->part, "timeline")))
    json_object_set_new(campaign->part, "timeline", json_array());
  json_t *timeline = json_object_get(campaign->part, "timeline");
  size_t count = json_array_size(timeline);
  double now = origin->seconds + status->seconds;
  double last = json_number_value(json_array_get(json_array_get(timeline, count - 1), 0));
  if (!is_last && now - last < now / 40)
    return;
  for (size_t i = 1; count >= MAX_TIMELINE && i < json_array_size(timeline); i++)
    json_array_remove(timeline, i);
  // While the corpus is read back, coverage has not really fallen.
  json_int_t coverage = MAX((json_int_t)status->coverage, origin->coverage);
  json_object_set_new(campaign->part, "coverage", json_integer(coverage));
  json_array_append_new(timeline, json_pack("[fIII]", now, json_count(campaign->part, "functions"),
                                            coverage, (json_int_t)status->findings));
}

static void save(Campaign *campaign, const Origin *origin, const CampaignStatus *status) {
  json_t *part = campaign->part;
  json_object_set_new(part, "seconds", json_real(origin->seconds + status->seconds));
  json_object_set_new(part, "cpu_seconds", json_real(origin->cpu_seconds + cpu_seconds()));
  json_object_set_new(part, "corpus", json_integer((json_int_t)status->corpus));
  flush_rule_counts(campaign, false);
  if (!campaign->failed && !store_save(campaign->store, campaign->diagnostics))
    campaign->failed = true;
}

static CampaignStatus watch(Campaign *campaign) {
  const CampaignOptions *options = campaign->options;
  CAMPAIGN_LOCK(campaign);
  Origin origin = {json_number_value(json_object_get(campaign->part, "seconds")),
                   json_number_value(json_object_get(campaign->part, "cpu_seconds")),
                   json_count(campaign->part, "coverage")};
  for (double next_save = 0;;) {
    CampaignStatus status = current_status(campaign);
    extend_timeline(campaign, &origin, &status, !campaign->running);
    if (status.seconds >= next_save || !campaign->running) {
      save(campaign, &origin, &status);
      // Permutes across 64 lanes can take a gigabyte, which each worker would keep all night.
      malloc_trim(0);
      next_save = status.seconds + SAVE_SECONDS;
    }
    if (!campaign->running)
      return status;
    options->show_status(options->context, &status);
    g_cond_wait_until(&campaign->worker_ended, &campaign->mutex,
                      g_get_monotonic_time() + STATUS_MILLISECONDS * G_TIME_SPAN_MILLISECOND);
  }
}

// ---- The whole ----

static void free_seed(void *seed) {
  mir_function_free(((Seed *)seed)->function);
  g_free(seed);
}

static bool suits_some_subtarget(const Lane *lane, const MirFunction *seed) {
  for (size_t i = 0; i < breeder_subtarget_count(lane->breeder); i++)
    if (lane_takes_seed(lane, seed, i))
      return true;
  return false;
}

static void import_seeds(Campaign *campaign, Lane *lane) {
  const CampaignOptions *options = campaign->options;
  lane->seeds = g_ptr_array_new_with_free_func(free_seed);
  for (size_t i = 0; i < options->seed_count; i++) {
    const MirFunction *function = options->seeds[i];
    for (unsigned path = 0; path < (function->blocks.count > 1 ? SEED_PATHS : 1); path++) {
      Seed seed = {program_import(breeder_generator(lane->breeder, 0), function, path),
                   i * SEED_PATHS + path};
      if (seed.function && suits_some_subtarget(lane, seed.function)) {
        Seed *kept = g_memdup2(&seed, sizeof seed);
        g_ptr_array_add(lane->seeds, kept);
        g_queue_push_tail(&lane->untried_seeds, kept);
        campaign->seed_states[seed.number] = SEED_WAITING;
      } else if (seed.function) {
        mir_function_free(seed.function);
      }
    }
  }
}

static size_t count_waiting_seeds(const Campaign *campaign, size_t first, size_t end) {
  size_t count = 0;
  for (size_t i = first * SEED_PATHS; i < end * SEED_PATHS; i++)
    count += campaign->seed_states[i] == SEED_WAITING;
  return count;
}

static bool check_seeds(const Campaign *campaign) {
  const CampaignOptions *options = campaign->options;
  for (size_t first = 0, end = 0; first < options->seed_count; first = end) {
    while (end < options->seed_count && options->seed_paths[end] == options->seed_paths[first])
      end++;
    if (!count_waiting_seeds(campaign, first, end))
      return diag_file_error(campaign->diagnostics, options->seed_paths[first],
                             "no function here makes a seed for the passes of this campaign");
    // A test file often has some, so they are no error.
    for (size_t i = first; i < end; i++)
      if (!count_waiting_seeds(campaign, i, i + 1))
        diag_warning(campaign->diagnostics, (SourceLoc){0},
                     "'%s' in %s makes no seed for the passes of this campaign",
                     options->seeds[i]->name, options->seed_paths[i]);
  }
  return true;
}

static char *lane_folder_name(const Pipeline *pipeline) {
  return g_strcanon(g_strndup(pipeline->passes, 200), G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-,",
                    '_');
}

// The failures that earlier runs left to pipelines or subtargets which this one does not have.
static size_t count_left_out(const Campaign *campaign) {
  g_autofree char *parent = g_build_filename(campaign->store->folder, "corpus", NULL);
  g_auto(GStrv) folders = folder_list(parent);
  size_t count = 0;
  for (size_t i = 0; i < campaign->options->pipeline_count; i++)
    count += corpus_left_out_failures(campaign->lanes[i].corpus);
  for (char **folder = folders; *folder; folder++) {
    bool is_open = false;
    for (size_t i = 0; i < campaign->options->pipeline_count; i++) {
      g_autofree char *name = lane_folder_name(&campaign->options->pipelines[i]);
      is_open |= string_equal(name, *folder);
    }
    if (is_open)
      continue;
    g_autofree char *path = g_build_filename(parent, *folder, NULL);
    g_auto(GStrv) files = folder_list(path);
    for (char **file = files; *file; file++)
      count += corpus_is_postponed(*file);
  }
  return count;
}

// The built-in selector reaches both of its passes at once, in all but a run of one function.
static size_t count_untried_lanes(const Campaign *campaign) {
  size_t count = 0;
  for (size_t i = 0; i < campaign->options->pipeline_count; i++)
    count += campaign->options->compiler->is_llc && !campaign->lanes[i].functions;
  return count;
}

static void open_lanes(Campaign *campaign) {
  const CampaignOptions *options = campaign->options;
  campaign->lanes = g_new0(Lane, options->pipeline_count);
  for (size_t i = 0; i < options->pipeline_count; i++) {
    const Pipeline *pipeline = &options->pipelines[i];
    if (!campaign->breeders[pipeline->stage])
      campaign->breeders[pipeline->stage] = breeder_new(&options->breeders[pipeline->stage]);
    g_autofree char *name = lane_folder_name(pipeline);
    g_autofree char *folder = g_build_filename(campaign->store->folder, "corpus", name, NULL);
    Lane *lane = &campaign->lanes[i];
    lane->pipeline = pipeline;
    lane->breeder = campaign->breeders[pipeline->stage];
    lane->corpus = corpus_new(folder, lane->breeder);
    lane->suspects = g_new0(Suspect, MAX_SUSPECTS);
    import_seeds(campaign, lane);
  }
}

static void close_lanes(Campaign *campaign) {
  for (size_t i = 0; i < campaign->options->pipeline_count; i++) {
    triage_postpone(campaign, &campaign->lanes[i]);
    corpus_free(campaign->lanes[i].corpus);
    g_free(campaign->lanes[i].suspects);
    g_queue_clear(&campaign->lanes[i].untried_seeds);
    g_ptr_array_unref(campaign->lanes[i].seeds);
  }
  g_free(campaign->lanes);
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    breeder_free(campaign->breeders[stage]);
}

static json_t *own_part(const Store *store, const Compiler *compiler) {
  json_t *parts = json_object_get(store->state, "parts");
  const char *self = json_field(store->state, "self");
  if (!json_is_object(json_object_get(parts, self)))
    json_object_set_new(parts, self, json_object());
  json_t *part = json_object_get(parts, self);
  json_object_set(part, "settings", json_object_get(store->state, "settings"));
  json_object_set_new(part, "compiler_version", json_text(compiler->version));
  json_add_count(part, "runs", 1);
  return part;
}

static CampaignStatus run_workers(Campaign *campaign, Worker *workers) {
  unsigned count = campaign->options->threads;
  g_autofree GThread **threads = g_new(GThread *, count);
  campaign->running = count;
  for (unsigned i = 0; i < count; i++)
    threads[i] = g_thread_new("fuzz", work, &workers[i]);
  CampaignStatus status = watch(campaign);
  for (unsigned i = 0; i < count; i++)
    g_thread_join(threads[i]);
  return status;
}

bool campaign_run(Store *store, const CampaignOptions *options, CampaignStatus *status,
                  Diagnostics *diagnostics) {
  Campaign campaign = {.options = options,
                       .store = store,
                       .start = g_get_monotonic_time(),
                       .diagnostics = diagnostics,
                       .part = own_part(store, options->compiler),
                       .yield = json_object(),
                       .findings = json_object(),
                       .aliases = json_object(),
                       .lifts = json_object(),
                       .seed_states = g_new0(SeedState, 1 + options->seed_count * SEED_PATHS),
                       .rule_counts = g_new0(uint64_t, 1 + options->rule_count)};
  g_mutex_init(&campaign.mutex);
  g_cond_init(&campaign.worker_ended);
  list_rules(&campaign);
  open_lanes(&campaign);
  g_autofree Worker *workers = g_new(Worker, options->threads);
  for (unsigned i = 0; i < options->threads; i++)
    worker_init(&workers[i], &campaign, i);
  // It stays if the run is killed, which loses the failures that wait.
  json_object_set_new(campaign.part, "last_run", json_pack("{si}", "running", 1));
  if (check_seeds(&campaign) && store_save(store, diagnostics) && triage_recall(workers))
    *status = run_workers(&campaign, workers);
  else
    campaign.failed = true;
  for (unsigned i = 0; i < options->threads; i++)
    worker_free(&workers[i]);
  json_add_count(campaign.yield, "untried_pipelines", (json_int_t)count_untried_lanes(&campaign));
  json_add_count(campaign.yield, "left_out", (json_int_t)count_left_out(&campaign));
  close_lanes(&campaign);
  json_add_count(campaign.yield, "postponed", (json_int_t)campaign.postponed);
  json_add_count(campaign.yield, "untried_seeds",
                 (json_int_t)count_waiting_seeds(&campaign, 0, options->seed_count));
  json_add_count(campaign.yield, "stopped_early", campaign.satisfied);
  // A run with no limit has no other way to end.
  json_add_count(campaign.yield, "interrupted",
                 campaign.failed || (options->interrupted(options->context) &&
                                     (options->seconds > 0 || options->functions)));
  json_object_set(campaign.part, "last_run", campaign.yield);
  campaign.failed = campaign.failed || !store_save(store, diagnostics);
  status->yield = campaign.yield;
  json_decref(campaign.findings);
  json_decref(campaign.aliases);
  json_decref(campaign.lifts);
  g_free(campaign.seed_states);
  g_free(campaign.rule_counts);
  g_cond_clear(&campaign.worker_ended);
  g_mutex_clear(&campaign.mutex);
  return !campaign.failed;
}
