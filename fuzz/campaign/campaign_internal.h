// What the parts of a campaign share.
#ifndef GISELLE_FUZZ_CAMPAIGN_INTERNAL_H
#define GISELLE_FUZZ_CAMPAIGN_INTERNAL_H

#include "fuzz/campaign/campaign.h"
#include "fuzz/campaign/corpus.h"
#include "fuzz/campaign/finding.h"

#include <glib.h>
#include <stdatomic.h>

// A whole batch may fail before the first of it is reduced.
enum { MAX_PENDING = 1024, MAX_SUSPECTS = 1024 };

// A function that failed and is not reduced yet.
typedef struct {
  Sample sample;
  Symptom symptom;
  Traits traits, code;
  uint64_t output; // See triage_digest.
  bool is_joint;   // As in Compiled.
} Failure;

// A failure with this symptom and these traits is likely to be one that was reduced before.
typedef struct {
  Symptom symptom;
  Traits traits;
  Traits code;              // Of its output, for LLVM IR.
  char id[FINDING_ID_SIZE]; // Empty if that one came to nothing.
  uint64_t reductions;      // Of failures that it seemed to explain.
  bool is_of_preparation;   // Then it explains no failure, which a later pass may have too.
} Suspect;

// One path through a function of the user's.
typedef struct {
  MirFunction *function;
  size_t number; // The same in every lane.
} Seed;

typedef enum { SEED_UNUSABLE, SEED_WAITING, SEED_TRIED } SeedState;

// A pipeline at work.
typedef struct {
  const Pipeline *pipeline;
  const Breeder *breeder;
  Corpus *corpus;
  // Effort so far: in all, on failures that nothing explains, and on second looks at the others.
  double spent, spent_on_new, spent_on_known;
  double spent_patiently;     // On proofs that a hasty try left open.
  uint64_t functions, proofs; // That were judged, and that got such a proof.
  GPtrArray *seeds;           // What the lane can make of the user's, as Seed.
  GQueue untried_seeds;       // Those that have yet to run as they are.
  Failure pending[MAX_PENDING];
  size_t pending_count;
  Suspect *suspects; // A ring of MAX_SUSPECTS.
  size_t suspect_count;
} Lane;

typedef struct {
  const CampaignOptions *options;
  Store *store;
  Breeder *breeders[STAGE_COUNT];
  Lane *lanes;
  gint64 start;
  atomic_bool failed, satisfied;
  atomic_uint_fast64_t functions; // Started in this run.
  atomic_uint_fast64_t postponed; // Failures that there was no time to look into.

  // Guards the lanes and all that follows.
  GMutex mutex;
  GCond worker_ended;
  unsigned running;
  Diagnostics *diagnostics;
  json_t *part;     // This folder's own figures in campaign.json.
  json_t *yield;    // Of this run: see CampaignStatus.
  json_t *findings; // Id -> whether it still fails.
  json_t *aliases;  // The id that a finding of 0.1.0 would have now -> the id that it keeps.
  json_t *lifts;    // The id of a finding on MIR -> its id as LLVM IR, or how often that failed.
  SeedState *seed_states; // By number.
  uint64_t new_findings, checked;
  uint64_t *rule_counts; // Not yet in `part`.
} Campaign;

#define CAMPAIGN_LOCK(campaign)                                                                    \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(campaign)->mutex)

typedef struct {
  Campaign *campaign;
  Judge judge;
  Refiner *hasty; // Or NULL.
  Random random;
} Worker;

double campaign_seconds(const Campaign *campaign);
// Whether to start no more batches.
bool campaign_is_over(const Campaign *campaign);
// Ends the campaign with the error in `diagnostics`, which is emptied.
void campaign_fail(Campaign *campaign, Diagnostics *diagnostics);
// The object under `key` in the campaign's figures. Needs the lock.
json_t *campaign_table(Campaign *campaign, const char *key);

Setting lane_setting(const Lane *lane, size_t subtarget);
// Whether the subtarget's selector may be given the seed.
bool lane_takes_seed(const Lane *lane, const MirFunction *seed, size_t subtarget);
void lane_traits(const Lane *lane, const Sample *sample, Traits *traits);

// Compiles and judges one batch. Returns how many functions it had.
size_t batch_run(Worker *worker, Lane *lane);

// Whether the function would most likely stop the compiler in a known way, and so waste a start.
bool triage_avoids(Campaign *campaign, const Lane *lane, const Sample *sample);
// Of the output's code, without what names or numbers the rest of its module; 0 if there is none.
uint64_t triage_digest(const Compiled *compiled);
// Takes over the failure's function.
void triage_submit(Worker *worker, Lane *lane, Failure *failure);
// Reduces one pending failure. With `within_budget`, only if the lane has time to spare.
bool triage_step(Worker *worker, Lane *lane, bool within_budget);
// Tries the findings of earlier runs again. False after an error.
bool triage_recall(Worker *worker);
// Leaves the pending failures to the next run.
void triage_postpone(Campaign *campaign, Lane *lane);

#endif
