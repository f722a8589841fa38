// What the ways of judging one function share.
#ifndef GISELLE_CLI_CHECK_FUNCTION_H
#define GISELLE_CLI_CHECK_FUNCTION_H

#include "cli/commands/check_plan.h"

typedef struct {
  const CheckPlan *plan;
  Refiner *refiner;
  const Batch *batch;
  const MirFunction *source;
  Subtarget subtarget;
} Subject;

// `job` holds the two functions and says where they are to be had.
Result check_prove(const Subject *subject, RefineJob job);
// The verdict on a function of which llc has made no code.
Result check_failure(const LlcOutcome *outcome);
// Takes the source's own CPU and features. If they are not modelled, sets the result instead.
bool check_own_target(Subject *subject, Result *result);

// A path in the user's cache, without an ending, that is named after `key`; and writing there.
const char *check_kept_path(Arena *arena, const char *key);
void check_keep(const char *path, const Text *text);
// The same for a function with its IR.
void check_keep_function(const char *path, const MirFunction *function);

// For a batch whose configuration is a pipeline.
void check_compile_pipeline(Batch *batch);
Result check_pipeline(Subject *subject, uint32_t index);
// Its steps, which make the compiler's output ready to be judged. The first is false, with the
// result set, and the second gives a reason, if that cannot be done.
bool check_take_source(Subject *subject, const MirFunction *source, Result *result);
const char *check_take_target(const Subject *subject, const MirFunction *compiled);

typedef struct {
  const char *pass;           // After which the function is first seen to be wrong, or NULL.
  const char *undecided_from; // An earlier pass from which on it could not be judged, or NULL.
  // The options that stop the pipeline before the pass and after it, if it is known to be the one
  // and takes MIR.
  const char *stops[2];
} Blame;

// Bisects the pipeline. The refutation took so many seconds.
Blame check_blame(Arena *arena, const Subject *subject, const Result *refutation, double seconds);
// The refutation in the terms of the function's IR.
Result check_explain(const Subject *subject, const Result *refutation, Blame blame);

#endif
