// The combiner: combine rules as a match table, run on a function until none applies.
#ifndef GISELLE_CORE_SELECT_COMBINER_H
#define GISELLE_CORE_SELECT_COMBINER_H

#include "core/rules/combine.h"
#include "core/select/executor.h"

// The finished table of GICombineRule records, the first with the highest priority. NULL after
// reporting every rule that is ill formed.
Table *combiner_table(const TargetDesc *target, const CombineRecords *rules, bool optimize,
                      Diagnostics *diagnostics);

// Rewrites and removes dead code to a fixed point. `options` may be NULL. False after reporting
// rules that go round in a cycle; the function is then still well formed.
bool combiner_run(const Table *table, const ExecPlan *plan, MirFunction *function,
                  const ExecOptions *options, Diagnostics *diagnostics);

#endif
