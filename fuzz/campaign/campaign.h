// A fuzzing campaign: generates, compiles, compares and reduces on several threads, into a folder.
#ifndef GISELLE_FUZZ_CAMPAIGN_H
#define GISELLE_FUZZ_CAMPAIGN_H

#include "fuzz/campaign/known.h"
#include "fuzz/campaign/store.h"
#include "fuzz/generate/breeder.h"
#include "fuzz/reduce/judge.h"

// Passes that are fuzzed together, with a corpus of their own.
typedef struct {
  const char *passes; // For LLVM IR, only a name.
  Stage stage;
  unsigned weight; // Its share of the time.
  const char
      *preparation;  // A first pass that only makes input, whose faults are not wanted; or NULL.
  Selector selector; // As in Setting.
  unsigned level;
} Pipeline;

typedef struct {
  double seconds; // Of this run.
  uint64_t functions;
  size_t coverage, corpus, findings;
  // Once it has ended, for the caller to free: the figures that show whether this run tested
  // anything. "passes", "judged" and "changed" are as in campaign.json. "postponed", "left_out",
  // "stray_crashes", "stray_hangs" and "stray_failures" count failures that are no findings.
  // "interrupted" and "stopped_early", by its findings, are 1 or 0. The folder keeps them as
  // "last_run", which until then has only "running".
  // "untried_seeds" counts those that no pipeline came to, and "untried_pipelines" those that got
  // no function.
  json_t *yield;
} CampaignStatus;

typedef struct {
  const Compiler *compiler;
  const Checker *checker;
  ProverOptions prover;     // For each function that reaches something new.
  uint64_t hasty_resources; // For a first try, with `prover` only if there is time to spare; or 0.
  BreederOptions breeders[STAGE_COUNT];
  const MirFunction *const *seeds; // Generic functions to breed from.
  const char *const *seed_paths;   // The file or folder that each was given by.
  size_t seed_count;
  const KnownFaults *known;
  const TableRule *const *rules; // What the compiler's rule counts stand for.
  size_t rule_count;
  const Pipeline *pipelines;
  size_t pipeline_count;
  const char *program; // This executable, for the scripts that replay findings.

  uint64_t seed;
  unsigned shard, threads;
  // It ends at the first of these limits; 0 is none.
  double seconds;
  uint64_t functions, new_findings;

  void *context;
  bool (*interrupted)(void *context);
  // One call at a time. A finding is on the disk by now, unless `saved` is false.
  void (*announce)(void *context, const FindingFiles *finding, bool saved);
  void (*show_status)(void *context, const CampaignStatus *status);
} CampaignOptions;

// Runs or resumes the store's campaign. False after an error, such as a full disk.
bool campaign_run(Store *store, const CampaignOptions *options, CampaignStatus *status,
                  Diagnostics *diagnostics);

#endif
