// Proofs of rules: selection patterns and combine rules. See docs/rules.md.
#ifndef GISELLE_VERIFY_RULES_RULE_H
#define GISELLE_VERIFY_RULES_RULE_H

#include "core/isa/subtarget.h"
#include "core/rules/target.h"
#include "verify/refine/verdict.h"
#include "verify/solver/prover.h"
#include "verify/spec/semantics.h"

// The rules of one file with their target, semantics and contracts. Immutable; threads may share
// it.
typedef struct RuleSet RuleSet;

typedef struct {
  const char *path;    // NULL for the built-in rules.
  StringVec additions; // Files of semantics and contracts, which are read after it.
  const char *const *include_dirs;
  size_t include_dir_count;
  const char *const *defines;
  size_t define_count;
  const Subtarget *subtarget; // NULL for every one.
  // Optional: the text to use in place of a file on disk, or NULL to read the file.
  const char *(*read_instead)(void *context, const char *path);
  void *context;
} RuleOptions;

// A file that defines no target extends the built-in one, and only its own rules are listed.
// Returns NULL after reporting an error.
RuleSet *rule_set_load(const RuleOptions *options, Diagnostics *diagnostics);
void rule_set_free(RuleSet *set);

typedef struct {
  const TdRecord *record;
  const char *name;     // For an anonymous rule, "FILE:LINE", with " #2" and so on if it is shared.
  const char *identity; // NULL, or for an anonymous rule a text that does not depend on its place.
  SourceLoc loc;
} Rule;

size_t rule_set_count(const RuleSet *set);
const Rule *rule_set_at(const RuleSet *set, size_t index);
const TdRecords *rule_set_records(const RuleSet *set);
// True for the built-in rules and for a file with its own target; false for an extension.
bool rule_set_is_whole_target(const RuleSet *set);

// One thread's working state.
typedef struct RuleProver RuleProver;

// `options->seconds` bounds all the work on one rule. The set must outlive the prover.
RuleProver *rule_prover_new(const RuleSet *set, const ProverOptions *options);
void rule_prover_free(RuleProver *prover);

// False if the rule's predicates exclude every subtarget of the set.
bool rule_may_apply(RuleProver *prover, const Rule *rule);
// False after reporting that the rule is ill formed.
bool rule_check_form(RuleProver *prover, const Rule *rule, Diagnostics *diagnostics);

// C++ that is no longer what a contract was written for.
typedef struct {
  const char *name, *file; // The file of a method; NULL for a record's own code.
  const char *pinned, *pin;
} RuleEdit;

typedef VEC(RuleEdit) RuleEdits;

// Those that the rule waits on, each once. The list lasts until the next proof.
RuleEdits rule_edits(RuleProver *prover, const Rule *rule);

// The caller frees the result. `extra` holds "instances", and "skeleton" if a record is missing.
// A pattern's counterexample holds "mir", a function that it matches, with "options" for llc.
Result rule_prove(RuleProver *prover, const Rule *rule);
// For each rule, a digest of all that its verdict depends on beyond the program: its record, those
// that it refers to, their semantics and contracts, its inferred types, where other patterns win
// over it, and the subtargets. 0 if there is none.
void rule_fingerprints(RuleProver *prover, const Rule *const *rules, size_t count,
                       uint64_t *fingerprints);
// Adds to `extra` what does not follow from the rule's fingerprint: "edits", if it is not decided;
// "fuzz_command" for such a combine rule; "hidden_by" for a pattern that never fires. A
// counterexample gets "hidden_by" too, for its own subtarget.
void rule_add_context(RuleProver *prover, const Rule *rule, Result *result);

#endif
