// Deciding a pair of functions: what refine.c shares with the files that do its work.
#ifndef GISELLE_VERIFY_REFINE_DECIDE_H
#define GISELLE_VERIFY_REFINE_DECIDE_H

#include "verify/refine/pair.h"

typedef enum {
  OUTCOME_PROVED,
  OUTCOME_REFUTED, // the result is filled in
  OUTCOME_INEXACT, // more lanes may decide it
  OUTCOME_UNDECIDED,
} Outcome;

typedef struct {
  Refiner *refiner;
  const RefineJob *job;
  Result *result; // of a refutation
  char *reason;   // why the first attempt failed; for g_free
  bool out_of_budget;
  bool extends_counters; // the latest attempt did
  unsigned tested;       // runs on which the source was defined and the functions agreed
} Task;

// ---- decide.c

// Only the first reason counts, unless `replaces`.
void task_give_up(Task *task, const char *reason, bool replaces);
// On the pair's own wave, in a share of the time that is left.
Outcome decide_pair(Task *task, Pair *pair, double share);
// The same, with no search for a counterexample.
bool decide_proves(Task *task, Pair *pair, double share);
// Executes both functions on constants, and fills in the result if that refutes the target.
bool decide_replay(Task *task, const WaveState *state);
// The same on the inputs of a model of the pair; with `is_idle`, for a lane that starts inactive.
bool replay_model(Task *task, Pair *pair, TermModel *model, bool is_idle);
// Whether the condition is proved never to hold.
bool decide_is_never(Pair *pair, const Term *condition);

// ---- testing.c

// Whether the job's suspect refutes the target.
bool testing_confirms(Task *task);
// Runs both functions on made-up inputs, lane masks and memories. True if one refutes the target.
bool testing_refutes(Task *task, unsigned runs, uint64_t seed);

#endif
