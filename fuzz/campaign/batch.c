// One batch of a campaign: breeds functions, compiles them together, and judges each.
#include "fuzz/campaign/campaign_internal.h"

#include "fuzz/generate/branches.h"
#include "fuzz/generate/ir_program.h"

// llc takes as long to start as to compile a hundred or two.
enum { LLC_BATCH = 800, BUILTIN_BATCH = 100, CHILDREN = 3, MAX_REASONS = 200, BRANCH_PERCENT = 6 };
// After a crash, all that came before it in the batch is compiled again.
// That is far more common under the machine verifier.
enum { IR_BATCH = 280, VERIFIED_BATCH = 80, VERIFY_PERCENT = 13 };
enum { IR_BRANCH_PERCENT = 15, SEED_PERCENT = 70 };
// A proof of LLVM IR that no run speaks against costs as much as trying five functions.
enum { FUNCTIONS_PER_PROOF = 80 };

// Of a lane's time, for proofs that a hasty try left open.
static const double PATIENT_SHARE = 0.08;

typedef struct {
  Worker *worker;
  Lane *lane;
  Setting setting;
  Sample samples[LLC_BATCH];
  const char *files[LLC_BATCH]; // For those that come from the corpus's folder.
  const Seed *seeds[LLC_BATCH]; // For those that are a seed as it is.
  size_t count;
  bool has_shaders; // They need a triple, and so a run of the compiler, of their own.
} Batch;

static void add_sample(Batch *batch, Sample sample, size_t *attempts) {
  Worker *worker = batch->worker;
  const Generator *generator = breeder_generator(batch->lane->breeder, sample.subtarget);
  bool is_ir = batch->lane->pipeline->selector;
  if (is_ir)
    ir_program_finish(generator, &worker->random, sample.function, batch->has_shaders,
                      IR_BRANCH_PERCENT);
  // A few still go through, in case the guess is too wide.
  if (*attempts && !random_chance(&worker->random, *attempts % 16 == 0) &&
      triage_avoids(worker->campaign, batch->lane, &sample)) {
    --*attempts;
    mir_function_free(sample.function);
    return;
  }
  if (!is_ir)
    branches_add(generator, &worker->random, sample.function, BRANCH_PERCENT);
  batch->samples[batch->count++] = sample;
}

// One that this subtarget does not take waits for another.
static void add_untried_seeds(Batch *batch, size_t subtarget, size_t size) {
  GQueue *untried = &batch->lane->untried_seeds;
  CAMPAIGN_LOCK(batch->worker->campaign);
  for (guint left = untried->length; left && batch->count < size; left--) {
    Seed *seed = g_queue_pop_head(untried);
    if (lane_takes_seed(batch->lane, seed->function, subtarget)) {
      batch->seeds[batch->count] = seed;
      batch->samples[batch->count++] = (Sample){subtarget, mir_function_clone(seed->function)};
    } else {
      g_queue_push_tail(untried, seed);
    }
  }
}

static void note_seed_tried(Campaign *campaign, const Seed *seed) {
  CAMPAIGN_LOCK(campaign);
  campaign->seed_states[seed->number] = SEED_TRIED;
}

static MirFunction *some_parent(const Lane *lane, Random *random, size_t subtarget) {
  if (lane->seeds->len && random_chance(random, SEED_PERCENT)) {
    const Seed *seed = g_ptr_array_index(lane->seeds, random_below(random, lane->seeds->len));
    return lane_takes_seed(lane, seed->function, subtarget) ? mir_function_clone(seed->function)
                                                            : NULL;
  }
  return random_chance(random, 30) ? corpus_pick(lane->corpus, random, subtarget) : NULL;
}

static void breed(Batch *batch, size_t size) {
  Random *random = &batch->worker->random;
  const Breeder *breeder = batch->lane->breeder;
  Corpus *corpus = batch->lane->corpus;
  size_t subtarget = random_below(random, (uint32_t)breeder_subtarget_count(breeder));
  batch->has_shaders = batch->lane->pipeline->selector && random_chance(random, IR_SHADER_PERCENT);
  add_untried_seeds(batch, subtarget, size);
  for (size_t attempts = 8 * size; batch->count < size;) {
    Sample parent = {subtarget, some_parent(batch->lane, random, subtarget)};
    if (!parent.function) {
      add_sample(batch, (Sample){subtarget, breeder_generate(breeder, random, subtarget)},
                 &attempts);
      continue;
    }
    for (int i = 0; i < CHILDREN && batch->count < size; i++) {
      Sample donor = {subtarget,
                      random_chance(random, 15) ? corpus_pick(corpus, random, subtarget) : NULL};
      breeder_mutate(breeder, random, &parent, donor.function ? &donor : NULL, false);
      add_sample(batch, (Sample){subtarget, mir_function_clone(parent.function)}, &attempts);
      if (donor.function)
        mir_function_free(donor.function);
    }
    mir_function_free(parent.function);
  }
}

static void count_reason(json_t *reasons, const char *verdict, const char *reason) {
  Text key = {0};
  text_printf(&key, "%s: ", verdict);
  size_t start = key.length;
  text_append_opcode(&key, reason ? reason : "");
  if (key.length == start)
    text_printf(&key, "%.80s", reason ? reason : "");
  if (json_object_get(reasons, key.bytes) || json_object_size(reasons) < MAX_REASONS)
    json_add_count(reasons, key.bytes, 1);
  text_free(&key);
}

static bool is_unchanged(const MirFunction *source, const MirFunction *output) {
  if (source->blocks.count != output->blocks.count || source->selected != output->selected ||
      source->legalized != output->legalized ||
      source->reg_bank_selected != output->reg_bank_selected)
    return false;
  for (uint32_t i = 0; i < source->blocks.count; i++) {
    const MirInstr *before = source->blocks.items[i]->first,
                   *after = output->blocks.items[i]->first;
    for (; before && after && string_equal(before->opcode, after->opcode); before = before->next)
      after = after->next;
    if (before || after)
      return false;
  }
  return true;
}

static void count_yield(json_t *figures, const char *passes, bool is_judged, bool is_changed) {
  json_add_count(json_table(figures, "passes"), passes, 1);
  json_add_count(json_table(figures, "judged"), passes, is_judged);
  json_add_count(figures, "changed", is_changed);
}

static void record(Batch *batch, const MirFunction *source, const Compiled *compiled, Judged judged,
                   bool is_new) {
  static const char *const names[] = {"declined", "unsupported", "compared", "proved", "failed"};
  Campaign *campaign = batch->worker->campaign;
  bool is_changed =
      compiled->fault || (compiled->function && !is_unchanged(source, compiled->function));
  // A crash may be muted, and then nothing is known of the code.
  bool is_judged = compiled->function && judged != JUDGED_UNSUPPORTED;
  CAMPAIGN_LOCK(campaign);
  campaign->checked++;
  batch->lane->functions++;
  json_add_count(campaign->part, "functions", 1);
  json_add_count(campaign->part, "instructions", mir_instr_count(source));
  json_add_count(campaign->part, names[judged], 1);
  count_yield(campaign->part, batch->setting.passes, is_judged, is_changed);
  count_yield(campaign->yield, batch->setting.passes, is_judged, is_changed);
  if (judged == JUDGED_DECLINED || judged == JUDGED_UNSUPPORTED)
    count_reason(campaign_table(campaign, "skipped"), names[judged],
                 judged == JUDGED_DECLINED ? compiled->message
                                           : text_string(batch->worker->judge.reason));
  VEC_EACH (rule, &compiled->path.fired_rules)
    campaign->rule_counts[*rule]++;
  if (is_new && is_judged)
    VEC_EACH (block, &compiled->function->blocks)
      for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
        json_object_set_new(campaign_table(campaign, "opcodes"), instr->opcode, json_true());
}

static bool can_afford_patience(Campaign *campaign, const Lane *lane) {
  CAMPAIGN_LOCK(campaign);
  return lane->pipeline->selector ? lane->proofs * FUNCTIONS_PER_PROOF <= lane->functions
                                  : lane->spent_patiently <= PATIENT_SHARE * lane->spent;
}

// Most proofs need little effort. One that needs more costs as much as a hundred functions, and
// with floats there are many.
static Judged judge_within_budget(Batch *batch, const MirFunction *source, const Compiled *compiled,
                                  bool is_new, Symptom *symptom) {
  Worker *worker = batch->worker;
  Campaign *campaign = worker->campaign;
  Judge first = worker->judge;
  first.refiner = worker->hasty ? worker->hasty : first.refiner;
  bool is_ir = batch->setting.selector;
  Judged judged =
      judge_compiled(&first, &batch->setting, source, compiled, is_new && !is_ir, symptom);
  if (judged != JUDGED_SAME || !(is_ir ? is_new : symptom->needs_effort && worker->hasty) ||
      !can_afford_patience(campaign, batch->lane))
    return judged;
  double start = campaign_seconds(campaign);
  judged = judge_compiled(&worker->judge, &batch->setting, source, compiled, is_new, symptom);
  CAMPAIGN_LOCK(campaign);
  batch->lane->proofs++;
  batch->lane->spent_patiently += campaign_seconds(campaign) - start;
  return judged;
}

// Its file goes after this one try, and it may be a failure that only the prover shows.
static Judged judge_postponed(const Batch *batch, const MirFunction *source,
                              const Compiled *compiled, Symptom *symptom) {
  Judge judge = batch->worker->judge;
  judge.has_cause = true;
  return judge_compiled(&judge, &batch->setting, source, compiled, true, symptom);
}

static bool receive(void *state, size_t index, const Compiled *compiled) {
  Batch *batch = state;
  Worker *worker = batch->worker;
  Corpus *corpus = batch->lane->corpus;
  const Sample *sample = &batch->samples[index];
  Features features;
  features.count = 0;
  if (compiled->function && batch->setting.selector)
    features_of_code(batch->setting.subtarget, compiled->function, &features);
  else if (compiled->function)
    features_of(batch->setting.subtarget, sample->function, compiled, &features);
  bool is_new = corpus_lacks(corpus, &features);
  Failure failure;
  failure.symptom.needs_effort = false;
  Judged judged =
      corpus_is_postponed(batch->files[index])
          ? judge_postponed(batch, sample->function, compiled, &failure.symptom)
          : judge_within_budget(batch, sample->function, compiled, is_new, &failure.symptom);
  record(batch, sample->function, compiled, judged, is_new);
  if (batch->seeds[index])
    note_seed_tried(worker->campaign, batch->seeds[index]);
  // Breeding from a failure would only give more of the same.
  bool is_sound = judged == JUDGED_SAME || judged == JUDGED_PROVED;
  Diagnostics diagnostics = {0};
  if (!corpus_offer(corpus, sample, is_sound ? &features : NULL, batch->files[index], &diagnostics))
    campaign_fail(worker->campaign, &diagnostics);
  if (judged == JUDGED_WRONG) {
    failure.sample = (Sample){sample->subtarget, function_detach(sample->function)};
    lane_traits(batch->lane, sample, &failure.traits);
    traits_of_code(batch->setting.selector ? compiled->function : NULL, &failure.code);
    failure.output = triage_digest(compiled);
    failure.is_joint = compiled->is_joint;
    triage_submit(worker, batch->lane, &failure);
  }
  return !campaign_is_over(worker->campaign);
}

// How many of `size` functions the limit on them still allows.
static size_t reserve(Campaign *campaign, size_t size) {
  uint64_t limit = campaign->options->functions;
  // A small limit must still reach every lane.
  if (limit)
    size = MIN(size, MAX(1, limit / campaign->options->pipeline_count));
  uint64_t before = atomic_fetch_add(&campaign->functions, size);
  return !limit ? size : before < limit ? MIN(size, limit - before) : 0;
}

static bool is_untried(Campaign *campaign, const Lane *lane) {
  CAMPAIGN_LOCK(campaign);
  return !lane->functions;
}

static bool is_over(void *campaign) { return campaign_is_over(campaign); }

size_t batch_run(Worker *worker, Lane *lane) {
  const Compiler *compiler = worker->judge.compiler;
  Batch batch = {.worker = worker, .lane = lane};
  // Even the shortest run shows a compiler that can print no assembly. The verifier goes first,
  // since it names the function and the pass where the printer only says that code is illegal.
  bool verifies = lane->pipeline->selector && (random_chance(&worker->random, VERIFY_PERCENT) ||
                                               is_untried(worker->campaign, lane));
  size_t size = verifies                   ? VERIFIED_BATCH
                : lane->pipeline->selector ? IR_BATCH
                : compiler->is_llc         ? LLC_BATCH
                                           : BUILTIN_BATCH;
  batch.count = corpus_take_waiting(lane->corpus, batch.samples, batch.files, size);
  if (!batch.count)
    breed(&batch, reserve(worker->campaign, size));
  if (!batch.count)
    return 0;
  const MirFunction *functions[LLC_BATCH];
  for (size_t i = 0; i < batch.count; i++) {
    MirFunction *function = batch.samples[i].function;
    function->name = arena_printf(&function->arena, "f%zu", i);
    functions[i] = function;
  }
  batch.setting = lane_setting(lane, batch.samples[0].subtarget);
  batch.setting.verifies = verifies || (batch.setting.selector && batch.files[0]);
  batch.setting.prints = verifies || corpus_is_postponed(batch.files[0]);
  CompileJob job = {batch.setting,
                    functions,
                    batch.count,
                    .receive = receive,
                    .state = &batch,
                    .stopped = is_over,
                    .stop_context = worker->campaign};
  compiler_run(compiler, &job);
  for (size_t i = 0; i < batch.count; i++)
    mir_function_free(batch.samples[i].function);
  return batch.count;
}
