// The built-in combiner.
#ifndef GISELLE_CORE_AMDGPU_COMBINE_H
#define GISELLE_CORE_AMDGPU_COMBINE_H

#include "core/amdgpu/amdgpu.h"
#include "core/select/combiner.h"

// Immutable, so threads may share one.
typedef struct AmdgpuCombiner AmdgpuCombiner;

// Of a target that was loaded `with_combiner`: a user's rules, then the built-in ones.
const Table *amdgpu_combine_table(const AmdgpuTarget *target);

// The target must outlive the combiner. The subtarget is copied.
AmdgpuCombiner *amdgpu_combiner_new(const AmdgpuTarget *target, const Subtarget *subtarget);
void amdgpu_combiner_free(AmdgpuCombiner *combiner);
// Warns of each rule that never runs, because its C++ cannot be read.
void amdgpu_warn_of_skipped_combines(const AmdgpuCombiner *combiner, Diagnostics *diagnostics);

// Combines in place. `options` may be NULL. False after reporting a cycle of rules.
bool amdgpu_combine(const AmdgpuCombiner *combiner, MirFunction *function,
                    const ExecOptions *options, Diagnostics *diagnostics);

#endif
