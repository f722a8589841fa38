// The selector's table and plan, for measuring which rules a set of functions reaches.
#ifndef GISELLE_CORE_AMDGPU_OBSERVE_H
#define GISELLE_CORE_AMDGPU_OBSERVE_H

#include "core/amdgpu/amdgpu.h"
#include "core/select/executor.h"

// NULL unless the target was loaded `with_table`.
const Table *amdgpu_target_table(const AmdgpuTarget *target);
const ExecPlan *amdgpu_selector_plan(const AmdgpuSelector *selector);

// amdgpu_select, with rule counts and coverage as well as the trace.
bool amdgpu_select_observed(const AmdgpuSelector *selector, MirFunction *function,
                            const ExecOptions *options, SelectFailure *failure);

#endif
