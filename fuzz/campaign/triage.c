// Chooses which failures to reduce. Reducing one costs as much as trying a thousand functions, and
// a common fault fails hundreds a minute, so those that look like a known one are only counted.
#include "fuzz/campaign/campaign_internal.h"

#include "fuzz/generate/document.h"
#include "fuzz/reduce/shrink.h"

// The shares of a lane's effort that reducing may take.
static const double NEW_SHARE = 0.5, KNOWN_SHARE = 0.04;

static size_t suspects_held(const Lane *lane) { return MIN(lane->suspect_count, MAX_SUSPECTS); }

static Suspect *find_alike(const Lane *lane, const Symptom *symptom, const Traits *traits,
                           bool is_of_preparation) {
  for (size_t i = 0; i < suspects_held(lane); i++) {
    Suspect *suspect = &lane->suspects[i];
    if (suspect->is_of_preparation == is_of_preparation &&
        symptom_equal(&suspect->symptom, symptom) && traits_include(traits, &suspect->traits))
      return suspect;
  }
  return NULL;
}

static Suspect *find_suspect(const Lane *lane, const Symptom *symptom, const Traits *traits) {
  return find_alike(lane, symptom, traits, false);
}

// Whether the output, too, holds all of a suspect's. A second look would then be wasted.
static bool is_plain_repeat(const Lane *lane, const Symptom *symptom, const Traits *traits,
                            const Traits *code) {
  for (const Suspect *suspect = lane->suspects; suspect < lane->suspects + suspects_held(lane);
       suspect++)
    if (suspect->code.count && symptom_equal(&suspect->symptom, symptom) &&
        traits_include(traits, &suspect->traits) && traits_include(code, &suspect->code))
      return true;
  return false;
}

static void add_suspect(Lane *lane, const Symptom *symptom, const Traits *traits,
                        const MirFunction *output, const char *id, bool is_of_preparation) {
  Traits code;
  traits_of_code(lane->pipeline->selector ? output : NULL, &code);
  if (code.count ? is_plain_repeat(lane, symptom, traits, &code)
                 : find_alike(lane, symptom, traits, is_of_preparation) != NULL)
    return;
  Suspect *suspect = &lane->suspects[lane->suspect_count++ % MAX_SUSPECTS];
  *suspect = (Suspect){
      .symptom = *symptom, .traits = *traits, .code = code, .is_of_preparation = is_of_preparation};
  g_strlcpy(suspect->id, id, sizeof suspect->id);
}

// Every lane that would fail alike would otherwise reduce the same failure.
static void suspect_in_lanes(Campaign *campaign, const Setting *setting, const MirFunction *source,
                             Positions incidental, const Examination *examination, const char *id) {
  const Symptom *symptom = &examination->symptom;
  Traits traits;
  finding_traits(setting, source, incidental, symptom, &traits);
  for (size_t i = 0; i < campaign->options->pipeline_count; i++) {
    const Pipeline *pipeline = campaign->lanes[i].pipeline;
    if (setting->selector ? pipeline->selector == setting->selector
                          : string_starts_with(pipeline->passes, setting->passes))
      add_suspect(&campaign->lanes[i], symptom, &traits, examination->target, id, false);
  }
}

bool triage_avoids(Campaign *campaign, const Lane *lane, const Sample *sample) {
  if (!campaign->options->compiler->is_llc)
    return false;
  Traits traits;
  lane_traits(lane, sample, &traits);
  CAMPAIGN_LOCK(campaign);
  for (size_t i = 0; i < suspects_held(lane); i++) {
    const Suspect *suspect = &lane->suspects[i];
    if (suspect->symptom.kind >= (lane->pipeline->selector ? FAULT_CRASH : FAULT_VERIFIER) &&
        suspect->traits.count && traits_include(&traits, &suspect->traits))
      return true;
  }
  return false;
}

static void count_hit(Campaign *campaign, const char *id) {
  if (*id)
    json_add_count(campaign_table(campaign, "hits"), id, 1);
}

// Whether a failure that looks known deserves a second look. The rarer its kind, the sooner.
static bool deserves_look(const Lane *lane, const Suspect *suspect, const Failure *failure) {
  return lane->spent_on_known * (double)(1 + suspect->reductions) < KNOWN_SHARE * lane->spent &&
         lane->pending_count < 2 && suspect->symptom.kind != FAULT_HANG &&
         !is_plain_repeat(lane, &failure->symptom, &failure->traits, &failure->code);
}

void triage_submit(Worker *worker, Lane *lane, Failure *failure) {
  CAMPAIGN_LOCK(worker->campaign);
  const Suspect *suspect = find_suspect(lane, &failure->symptom, &failure->traits);
  if (suspect && !deserves_look(lane, suspect, failure)) {
    count_hit(worker->campaign, suspect->id);
    mir_function_free(failure->sample.function);
  } else if (lane->pending_count < MAX_PENDING) {
    lane->pending[lane->pending_count++] = *failure;
  } else {
    Failure *old = &lane->pending[random_below(&worker->random, MAX_PENDING)];
    mir_function_free(old->sample.function);
    *old = *failure;
    worker->campaign->postponed++;
  }
}

// Takes the smallest pending failure that is still worth reducing.
static bool take_pending(Campaign *campaign, Lane *lane, bool within_budget, Failure *failure,
                         bool *is_known) {
  CAMPAIGN_LOCK(campaign);
  while (lane->pending_count && !(within_budget && lane->spent_on_new > NEW_SHARE * lane->spent)) {
    Failure *smallest = lane->pending;
    for (Failure *other = smallest; other < lane->pending + lane->pending_count; other++)
      smallest = other->traits.count < smallest->traits.count ? other : smallest;
    *failure = *smallest;
    *smallest = lane->pending[--lane->pending_count];
    Suspect *suspect = find_suspect(lane, &failure->symptom, &failure->traits);
    *is_known = suspect;
    if (!suspect)
      return true;
    if (within_budget && deserves_look(lane, suspect, failure)) {
      suspect->reductions++;
      return true;
    }
    count_hit(campaign, suspect->id);
    mir_function_free(failure->sample.function);
  }
  return false;
}

// The combiners before and after the legalizer share most rules. If the other is known to fail for
// the same cause, the finding takes that one's id. Needs the lock.
static bool is_twin_of_known(const Campaign *campaign, Finding *finding) {
  static const char *const twins[] = {"amdgpu-prelegalizer-combiner",
                                      "amdgpu-postlegalizer-combiner"};
  for (size_t i = 0; i < COUNT_OF(twins); i++) {
    if (!string_equal(finding->pass, twins[i]) || finding->known ||
        json_object_get(campaign->findings, finding->id))
      continue;
    char id[FINDING_ID_SIZE];
    finding_id(arena_printf(&finding->arena, "%s%s", twins[!i], finding->cause + strlen(twins[i])),
               id);
    if (json_is_true(json_object_get(campaign->findings, id)))
      return g_strlcpy(finding->id, id, sizeof finding->id);
  }
  return false;
}

// Needs the lock, which also keeps two threads from writing one finding.
static void publish(Campaign *campaign, const Finding *finding, const FindingFiles *files) {
  const CampaignOptions *options = campaign->options;
  bool saved = store_add_finding(campaign->store, files, campaign->diagnostics);
  if (!saved)
    campaign->failed = true;
  if (!json_is_true(json_object_get(campaign->findings, finding->id))) {
    options->announce(options->context, files, saved);
    campaign->satisfied |= ++campaign->new_findings == options->new_findings;
  }
  if (saved)
    json_object_set_new(campaign->findings, finding->id, json_true());
}

// Whether the finding only counts toward another, whose id it then takes.
static bool joins_other(Campaign *campaign, Finding *finding) {
  CAMPAIGN_LOCK(campaign);
  const char *kept = json_field(campaign->aliases, finding->id);
  if (json_is_true(json_object_get(campaign->findings, kept)))
    return g_strlcpy(finding->id, kept, sizeof finding->id);
  return is_twin_of_known(campaign, finding);
}

// Lifting takes dozens of runs of the compiler, so what came of it serves the next failure with the
// same cause. Returns whether it did, and the finding then has that id.
static bool lift_or_join(Worker *worker, Finding *finding) {
  enum { TRIES = 3 };
  Campaign *campaign = worker->campaign;
  char own[FINDING_ID_SIZE];
  g_strlcpy(own, finding->id, sizeof own);
  {
    CAMPAIGN_LOCK(campaign);
    const char *lifted = json_field(campaign->lifts, own);
    if (json_is_true(json_object_get(campaign->findings, lifted)))
      return g_strlcpy(finding->id, lifted, sizeof finding->id);
    if (json_count(campaign->lifts, own) >= TRIES)
      return false;
  }
  bool is_lifted = finding_lift(&worker->judge, campaign->options->known, finding);
  CAMPAIGN_LOCK(campaign);
  json_object_set_new(campaign->lifts, own,
                      is_lifted ? json_string(finding->id)
                                : json_integer(json_count(campaign->lifts, own) + 1));
  return false;
}

// Whether the campaign has this finding already, with as good a reproducer.
static bool adds_nothing(Campaign *campaign, const Finding *finding) {
  json_t *rank = finding_rank(finding, campaign->options->compiler);
  CAMPAIGN_LOCK(campaign);
  bool is_there = json_is_true(json_object_get(campaign->findings, finding->id)) &&
                  !store_lacks_as_good(campaign->store, rank);
  json_decref(rank);
  return is_there;
}

static void keep(Worker *worker, Finding *finding, bool has_joined) {
  Campaign *campaign = worker->campaign;
  bool is_own = !has_joined && !joins_other(campaign, finding) && !adds_nothing(campaign, finding);
  FindingFiles files = {0};
  // It runs compilers, so it is done without the lock.
  if (is_own)
    files = finding_write_up(finding, &worker->judge, campaign->options->program);
  CAMPAIGN_LOCK(campaign);
  if (is_own)
    publish(campaign, finding, &files);
  count_hit(campaign, finding->id);
  json_decref(files.json);
}

static void postpone(Campaign *campaign, Lane *lane, const Sample *sample, bool is_known) {
  Diagnostics diagnostics = {0};
  campaign->postponed += !is_known;
  if (!campaign->failed && !corpus_postpone(lane->corpus, sample, is_known, &diagnostics))
    campaign_fail(campaign, &diagnostics);
}

static bool has_findings(Campaign *campaign) {
  CAMPAIGN_LOCK(campaign);
  return json_object_size(campaign->findings);
}

uint64_t triage_digest(const Compiled *compiled) {
  uint64_t digest = 0;
  if (!compiled->function)
    return 0;
  VEC_EACH (block, &compiled->function->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      digest = hash_combine(digest, hash_bytes(instr->opcode, strlen(instr->opcode)));
      for (uint32_t i = 0; i < instr->operand_count; i++) {
        const MirOperand *operand = &instr->operands[i];
        digest = hash_combine(digest, operand->kind == MIR_PHYSREG
                                          ? hash_bytes(operand->name, strlen(operand->name))
                                      : operand->kind == MIR_VREG ? operand->reg
                                                                  : (uint64_t)operand->imm);
      }
    }
  }
  return digest;
}

static bool take_digest(void *digest, size_t index, const Compiled *compiled) {
  (void)index;
  *(uint64_t *)digest = triage_digest(compiled);
  return false;
}

// Whether a failure that was not confirmed is the compiler's all the same, which failed only in
// the batch. If the function alone gives the same code, it was the first judgement that erred.
static bool is_stray(const Judge *judge, const Setting *setting, const Failure *failure) {
  if (failure->is_joint || failure->symptom.kind == FAULT_CRASH ||
      failure->symptom.kind == FAULT_VERIFIER)
    return true;
  uint64_t alone = failure->output;
  const MirFunction *function = failure->sample.function;
  if (failure->output)
    compiler_run(judge->compiler,
                 &(CompileJob){*setting, &function, 1, true, take_digest, .state = &alone});
  return alone != failure->output;
}

// A crash that depends on the heap comes and goes, and may be a finding already. Needs the lock.
static bool has_finding_like(const Lane *lane, const Symptom *symptom) {
  for (size_t i = 0; *symptom->text && i < suspects_held(lane); i++)
    if (*lane->suspects[i].id && symptom_equal(&lane->suspects[i].symptom, symptom))
      return true;
  return false;
}

typedef struct {
  const Judge *judge;
  const CompileJob *job;
  const Symptom *symptom;
  MirFunction *output;
} Preparing;

static bool take_prepared(void *state, size_t index, const Compiled *compiled) {
  Preparing *preparing = state;
  const MirFunction *source = preparing->job->functions[index];
  Symptom symptom;
  if (compiled->function &&
      judge_compiled(preparing->judge, &preparing->job->setting, source, compiled,
                     preparing->symptom->needs_prover, &symptom) != JUDGED_WRONG) {
    preparing->output = function_detach(compiled->function);
    document_copy(preparing->output, source);
  }
  return false;
}

// What the lane's preparation makes of the failure's function, or NULL if that goes wrong itself.
static MirFunction *prepare(const Judge *judge, const Lane *lane, const Failure *failure) {
  // The output's embedded IR has the name, which must be that of a finding.
  failure->sample.function->name = "f";
  const MirFunction *function = failure->sample.function;
  CompileJob job = {lane_setting(lane, failure->sample.subtarget), &function, 1,
                    .receive = take_prepared};
  Preparing preparing = {judge, &job, .symptom = &failure->symptom};
  job.setting.passes = lane->pipeline->preparation;
  job.state = &preparing;
  compiler_run(judge->compiler, &job);
  return preparing.output;
}

// One run of the compiler tells, which costs far less than to reduce it.
static bool repeats_fault_of_preparation(Worker *worker, Lane *lane, const Failure *failure) {
  {
    CAMPAIGN_LOCK(worker->campaign);
    if (!find_alike(lane, &failure->symptom, &failure->traits, true))
      return false;
  }
  double start = campaign_seconds(worker->campaign);
  MirFunction *prepared = prepare(&worker->judge, lane, failure);
  bool repeats = !prepared && !judge_stopped(&worker->judge);
  if (prepared)
    mir_function_free(prepared);
  CAMPAIGN_LOCK(worker->campaign);
  lane->spent += campaign_seconds(worker->campaign) - start;
  return repeats;
}

// Reducing may turn a later pass's failure into one of the preparation. It is then done again
// without that.
static bool make_finding(Worker *worker, const Lane *lane, const Failure *failure,
                         Finding *finding) {
  const KnownFaults *known = worker->campaign->options->known;
  const char *preparation = lane->pipeline->preparation;
  Setting setting = lane_setting(lane, failure->sample.subtarget);
  if (!finding_make(&worker->judge, known, &setting, failure->sample.function, &failure->symptom,
                    finding))
    return false;
  MirFunction *prepared =
      string_equal(finding->pass, preparation) ? prepare(&worker->judge, lane, failure) : NULL;
  if (!prepared)
    return true;
  setting.passes += strlen(preparation) + 1;
  Finding later;
  bool is_later =
      finding_make(&worker->judge, known, &setting, prepared, &failure->symptom, &later);
  finding_free(is_later ? finding : &later);
  if (is_later)
    *finding = later;
  mir_function_free(prepared);
  return true;
}

bool triage_step(Worker *worker, Lane *lane, bool within_budget) {
  Campaign *campaign = worker->campaign;
  Failure failure;
  bool is_known;
  if (!take_pending(campaign, lane, within_budget, &failure, &is_known))
    return false;
  if (repeats_fault_of_preparation(worker, lane, &failure)) {
    mir_function_free(failure.sample.function);
    return true;
  }
  double start = campaign_seconds(campaign);
  Setting setting = lane_setting(lane, failure.sample.subtarget);
  Finding finding;
  bool confirmed = make_finding(worker, lane, &failure, &finding);
  bool wanted = confirmed && !string_equal(finding.pass, lane->pipeline->preparation);
  bool has_joined = wanted && finding.unpinned && lift_or_join(worker, &finding);
  // Half reduced, it would get a cause of its own. But a run must not look clean when it is not.
  // Nor is there time to find which function of the last batch hangs the compiler.
  if ((judge_stopped(&worker->judge) && (!confirmed || has_findings(campaign))) ||
      (!confirmed && failure.symptom.kind == FAULT_HANG && campaign_is_over(campaign))) {
    postpone(campaign, lane, &failure.sample, is_known);
  } else {
    if (wanted)
      keep(worker, &finding, has_joined);
    bool strays = !confirmed && is_stray(&worker->judge, &setting, &failure);
    CAMPAIGN_LOCK(campaign);
    if (!confirmed)
      json_add_count(campaign->part, "unconfirmed", 1);
    if (strays && !has_finding_like(lane, &failure.symptom))
      json_add_count(campaign->yield,
                     failure.symptom.kind == FAULT_CRASH  ? "stray_crashes"
                     : failure.symptom.kind == FAULT_HANG ? "stray_hangs"
                                                          : "stray_failures",
                     1);
    // A false alarm, or a hang that a longer wait did not confirm, says nothing about the next one.
    if (confirmed || (strays && failure.symptom.kind != FAULT_HANG))
      add_suspect(lane, &failure.symptom, &finding.traits, finding.examination.target,
                  wanted ? finding.id : "", confirmed && !wanted);
    if (wanted)
      suspect_in_lanes(campaign, &finding.setting, finding.source, finding.incidental,
                       &finding.examination, finding.id);
    double seconds = campaign_seconds(campaign) - start;
    lane->spent += seconds;
    *(is_known ? &lane->spent_on_known : &lane->spent_on_new) += seconds;
  }
  finding_free(&finding);
  mir_function_free(failure.sample.function);
  return true;
}

void triage_postpone(Campaign *campaign, Lane *lane) {
  campaign->postponed += corpus_untried_failures(lane->corpus);
  for (; lane->pending_count; lane->pending_count--) {
    Failure *failure = &lane->pending[lane->pending_count - 1];
    if (!find_suspect(lane, &failure->symptom, &failure->traits))
      postpone(campaign, lane, &failure->sample, false);
    mir_function_free(failure->sample.function);
  }
}

// ---- Findings of earlier runs ----

// A finding of 0.1.0, or one whose fault has become known, is made again from its reproducer. It
// keeps its id and its cause, which baselines and --mute name.
static void remake(Worker *worker, const json_t *old, const Setting *setting,
                   const MirFunction *source, const Symptom *symptom) {
  Campaign *campaign = worker->campaign;
  Finding finding;
  const KnownFaults *known = campaign->options->known;
  bool confirmed = finding_make(&worker->judge, known, setting, source, symptom, &finding);
  if (confirmed && finding.unpinned)
    finding_lift(&worker->judge, known, &finding);
  if (confirmed && !judge_stopped(&worker->judge)) {
    json_t *alias = json_string(finding.id);
    g_strlcpy(finding.id, json_field(old, "id"), sizeof finding.id);
    finding.cause = json_field(old, "cause");
    json_object_set_new(campaign->aliases, json_string_value(alias), json_string(finding.id));
    FindingFiles files = finding_write_up(&finding, &worker->judge, campaign->options->program);
    json_object_set_new(files.json, "alias", alias);
    if (!store_add_finding(campaign->store, &files, campaign->diagnostics))
      campaign->failed = true;
    json_decref(files.json);
  }
  finding_free(&finding);
}

// Whether the finding still stands. It does unless the function is now proved.
static bool recall(Worker *worker, const json_t *finding, const MirFunction *source) {
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  const Compiler *compiler = worker->judge.compiler;
  const char *id = json_field(finding, "id");
  if (!string_equal(json_field(finding, "compiler"), compiler->name) ||
      subtarget_init(&subtarget, json_field(finding, "cpu"), json_field(finding, "mattr"), error))
    return true;
  Setting setting = finding_setting(finding, &subtarget);
  if (setting.selector && !compiler->ir)
    return true;
  Examination now = judge_examine(&worker->judge, &setting, source, false);
  if (now.symptom.kind)
    suspect_in_lanes(worker->campaign, &setting, source,
                     (Positions)json_count(finding, "incidental"), &now, id);
  if (now.symptom.kind &&
      (json_is_true(json_object_get(finding, "unreplayed")) ||
       finding_has_become_known(&worker->judge, worker->campaign->options->known, finding, &setting,
                                source, &now)))
    remake(worker, finding, &setting, source, &now.symptom);
  bool stands = now.result.verdict != VERDICT_PROVED;
  examination_free(&now);
  return stands;
}

bool triage_recall(Worker *worker) {
  Campaign *campaign = worker->campaign;
  const char *folder = campaign->store->folder;
  json_t *findings = campaign_read_findings(folder, campaign->diagnostics);
  bool read = findings;
  for (size_t i = 0; read && i < json_array_size(findings); i++) {
    const json_t *finding = json_array_get(findings, i);
    const char *id = json_field(finding, "id");
    g_autofree char *path =
        g_build_filename(folder, "findings", id,
                         json_object_get(finding, "level") ? "program.mir" : "src.mir", NULL);
    if (*json_field(finding, "alias"))
      json_object_set_new(campaign->aliases, json_field(finding, "alias"), json_string(id));
    MirModule *module = mir_read_file(path, campaign->diagnostics);
    read = module;
    // A short run has no time to try them all.
    bool stands = !module || !module->functions.count || campaign_is_over(campaign) ||
                  recall(worker, finding, module->functions.items[0]);
    json_object_set_new(campaign->findings, id, json_boolean(stands));
    store_set_fixed(campaign->store, id, !stands);
    mir_module_free(module);
  }
  json_decref(findings);
  return read;
}
