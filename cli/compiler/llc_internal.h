// What running passes on MIR and running a pipeline on IR share. Not for use outside cli/compiler.
#ifndef GISELLE_CLI_LLC_INTERNAL_H
#define GISELLE_CLI_LLC_INTERNAL_H

#include "cli/compiler/llc_log.h"

typedef struct Compilation Compilation;
struct Compilation {
  const Llc *llc;
  const IrOutline *ir;
  const char *const *names;
  const MirFunction *const *functions; // NULL if the input is IR.
  // Sets the outcomes if llc compiles the group. Otherwise says how it failed.
  LlcOutcome (*try_group)(Compilation *compilation, const size_t *group, size_t count);
  unsigned good_runs;
  double good_seconds; // That those took.
  LlcBatch batch;
};

ProcessResult llc_start(const char *const *arguments, bool tune_heap, const Text *input,
                        double timeout);
// The time for a question that is asked before any function is compiled. Where llc breaks down on
// one, the work goes on, so that the fault is reported as that of each function.
double llc_probe_timeout(const Llc *llc);
IrPart llc_part_of(Arena *arena, const Compilation *compilation, const size_t *group, size_t count);
// The end of a `try_group`, once llc has run.
LlcOutcome llc_take_output(Compilation *compilation, const ProcessResult *process,
                           const size_t *group, size_t count);
// How many times the limit a second try gets, to confirm a hang.
enum { LLC_PATIENCE = 4 };
// Whether llc is to blame for failing on a group whose parts it has compiled since `good_seconds`
// was `seconds`. A large group may run out of time or memory through no fault of llc's.
bool llc_is_joint_fault(const Compilation *compilation, const LlcOutcome *failure, double seconds);
// Gives each function of the group an outcome. Returns whether one was found at fault.
bool llc_compile_group(Compilation *compilation, size_t *group, size_t count);
// Reports why llc does not take a file of IR, in place if it says where. Returns false.
bool llc_refuse_ir(Arena *arena, const char *path, const LlcOutcome *failure,
                   Diagnostics *diagnostics);

// Runs the pipeline with further options, which end in NULL.
ProcessResult pipeline_run(const Llc *llc, const char *const *options, const Text *input);

#endif
