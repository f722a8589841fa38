#include "core/amdgpu/combine.h"

#include "core/amdgpu/target.h"

#include <stdlib.h>

struct AmdgpuCombiner {
  const Table *table;
  Subtarget subtarget;
  ExecPlan *plan;
};

const Table *amdgpu_combine_table(const AmdgpuTarget *target) { return target->combine_table; }

static bool resolve(const void *subtarget, const MirFunction *function, const CxxName *name,
                    CxxValue *value) {
  (void)function;
  return amdgpu_resolve_name(subtarget, name, value);
}

AmdgpuCombiner *amdgpu_combiner_new(const AmdgpuTarget *target, const Subtarget *subtarget) {
  AmdgpuCombiner *combiner = checked_calloc(1, sizeof *combiner);
  combiner->table = target->combine_table;
  combiner->subtarget = *subtarget;
  // What the root promised, such as `nuw`, says nothing about the instructions that replace it.
  ExecTarget description = {.context = &combiner->subtarget,
                            .resolve = resolve,
                            .stops_at_hints = true,
                            .dropped_flags = ~(uint32_t)(MIR_FRAME_SETUP | MIR_FRAME_DESTROY)};
  combiner->plan = exec_plan_new(combiner->table, &description);
  return combiner;
}

void amdgpu_combiner_free(AmdgpuCombiner *combiner) {
  if (combiner)
    exec_plan_free(combiner->plan);
  free(combiner);
}

void amdgpu_warn_of_skipped_combines(const AmdgpuCombiner *combiner, Diagnostics *diagnostics) {
  const TdRecord *reported = NULL;
  VEC_EACH (skip, &combiner->table->skipped) {
    if (skip->record != reported)
      td_warning(diagnostics, skip->record, "rule '%s' skipped: %s", td_name(skip->record),
                 skip->reason);
    reported = skip->record;
  }
  VEC_EACH (rule, &combiner->table->rules) {
    const char *reason = exec_plan_skip_reason(combiner->plan, *rule);
    if (!reason || (*rule)->record == reported)
      continue;
    reported = (*rule)->record;
    if ((*rule)->steps[(*rule)->step_count - 2].kind == STEP_CUSTOM_ACTION)
      reason = "its 'apply' is C++";
    td_warning(diagnostics, reported, "rule '%s' skipped: %s", td_name(reported), reason);
  }
}

bool amdgpu_combine(const AmdgpuCombiner *combiner, MirFunction *function,
                    const ExecOptions *options, Diagnostics *diagnostics) {
  return combiner_run(combiner->table, combiner->plan, function, options, diagnostics);
}
