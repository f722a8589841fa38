// A match table: rules in order of priority, laid out as one array of steps. The first rule whose
// checks all pass wins. A finished table is immutable and may be shared between threads.
#ifndef GISELLE_CORE_TABLE_TABLE_H
#define GISELLE_CORE_TABLE_TABLE_H

#include "core/rules/pattern.h"
#include "core/table/step.h"

struct TableRule {
  unsigned id;    // The "Rule ID" of listings.
  unsigned index; // Position in Table.rules. Set by table_add_rule.
  const TdRecord *record;
  const Pattern *pattern;  // NULL for a combine rule...
  const char *description; // ...which has this instead.
  const Step *steps;       // Checks, then actions.
  size_t step_count;
};

// A pattern or rule that was left out.
typedef struct {
  const TdRecord *record;
  const char *reason;
} TableSkip;

typedef struct {
  Arena arena;
  const TargetDesc *target;
  VEC(const TableRule *) rules;
  VEC(TableSkip) skipped;
  VEC(const TableType *) types;
  VEC(const TableHook *) hooks;
  VEC(const TableFeatures *) feature_sets;
  StepVec steps; // Filled by table_finish. Running off the end means that no rule matched.

  // For interning.
  VEC(uint64_t) mode_sets;
  Map hooks_by_label, features_by_name, names;
} Table;

// The target must outlive the table.
Table *table_new(const TargetDesc *target);
void table_free(Table *table);

// Each returns the table's one copy of its argument.
const TableType *table_type(Table *table, TableType type);
const TableHook *table_hook(Table *table, TableHook hook); // Told apart by label and record.
const char *table_name(Table *table, const char *name);
// Predicates with no condition are dropped. NULL if nothing is left to check.
const TableFeatures *table_features(Table *table, const TdRecord *const *predicates, size_t count,
                                    uint64_t modes);

// Adds a rule of lower priority than those before it. Copies its steps and appends STEP_DONE.
const TableRule *table_add_rule(Table *table, TableRule rule);

// Lays the rules out in Table.steps: one block each, or, optimised, with shared prefixes and
// switches. Both choose the same rule for every instruction.
void table_finish(Table *table, bool optimize);

typedef struct {
  bool optimize;
  // Imports an SDNodeXForm that has no GISDNodeXFormEquiv, where LLVM skips the pattern. The
  // executor can read the transform itself.
  bool accept_bare_transforms;
} TableImportOptions;

// The finished table of the patterns that pattern_read_all gave. Those that GlobalISel cannot
// express are in Table.skipped. The reader must outlive the table.
Table *table_import(const TargetDesc *target, PatternReader *reader, PatternList patterns,
                    TableImportOptions options);

typedef enum {
  LISTING_BYTES, // As llvm-tblgen 22 prints it.
  LISTING_WORDS, // As llvm-tblgen printed it from 2020 to version 14.
} TableListing;

// From `constexpr static ... MatchTable0[] = {` to `};`.
void table_print(Text *out, const Table *table, TableListing kind);
// One step with its arguments, on one line and without a newline.
void table_print_step(Text *out, const Step *step);
// "s32", "v2s16", "p1s64".
void table_print_type(Text *out, const TableType *type);

#endif
