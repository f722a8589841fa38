// A real llc as the compiler under test of a campaign or a reduction.
#ifndef GISELLE_CLI_LLC_COMPILER_H
#define GISELLE_CLI_LLC_COMPILER_H

#include "cli/compiler/llc.h"
#include "fuzz/reduce/compiler.h"

// Each job gives the CPU, the features and the passes; `llc` gives the rest. The result lives in
// the arena.
Compiler llc_compiler(Arena *arena, const Llc *llc);

// For a compiler of another kind on the same `context`, which is an Llc.
Llc llc_for_setting(Arena *arena, const Llc *base, const Setting *setting);
void llc_adopt_job(Llc *llc, const CompileJob *job);
Compiled llc_compiled(const LlcOutcome *outcome);
// Whether the job is to receive its next outcome. Results end at one that was skipped, but a job
// that is stopped still gets the faults, or a hang that used up its time would leave no trace.
bool llc_is_due(const CompileJob *job, const LlcOutcome *outcome, bool *has_ended);

#endif
