// Proves one form of a selection pattern on one subtarget, with the function checker.
#ifndef GISELLE_VERIFY_RULES_PATTERN_PROVE_H
#define GISELLE_VERIFY_RULES_PATTERN_PROVE_H

#include "verify/refine/refine.h"
#include "verify/rules/rule_internal.h"

// One thread's working state.
typedef struct {
  const RuleSet *set;
  PatternReader *reader;
  Refiner *refiner;
  Prover *prover; // For questions about a pattern's constants alone.
  TermGraph *graph;
  Arena arena, lasting;   // For one rule, and for all.
  Arena scratch;          // For one instance.
  Map parsed;             // C++ text -> CxxCode.
  Map classes;            // An operand's record -> what was last found of its class.
  Map answers[2];         // A condition -> its ProverResult, with any model and with a small one.
  int64_t deadline;       // Of the rule in hand; 0 for none.
  json_t *counterexample; // Of its first refutation.
} PatternProver;

typedef struct {
  const Pattern *pattern;
  const Subtarget *subtarget;
  const char *ill_formed; // NULL, or why the result is wrong whatever it computes.
  const char *inexact;    // NULL, or why no counterexample can be trusted.
  bool holds_on_kin;      // It is proved on a subtarget that is kin to this one.
  bool is_undecided;      // Another instance is not proved, so only a refutation would be news.
  bool needs_contracts;   // Without them it is unknown at once.
} PatternJob;

// The strings live in the prover's arena.
typedef struct {
  Verdict verdict;
  const char *reason, *skeleton;
  bool out_of_budget;
  bool reads_features; // A subtarget that is kin to this one may fare otherwise.
  bool is_by_kin;      // It is proved only because it is well formed and holds on such a one.
  bool fails_on_kin;   // It is vacuous, as on every such one.
} Judgement;

// Forgets the rule in hand.
void pattern_prover_reset(PatternProver *prover);
Judgement pattern_prove(PatternProver *prover, const PatternJob *job);
// A rule is vacuous only if all its instances are. Start from a vacuous one.
void judgement_keep_worse(Judgement *worst, Judgement next);

// Whether the Predicate tests only the function's floating-point mode, which a proof assumes.
bool pattern_tests_mode(const TdRecord *predicate);
bool source_has_16_bits(const PatternNode *source);
// Whether LLVM is known to leave no such 16-bit code on that subtarget.
bool source_is_widened(const RuleSet *set, const Pattern *pattern, const Subtarget *subtarget);
// Whether LLVM's legalizers leave code of this shape on every subtarget that has its types.
bool source_is_always_legal(const PatternNode *source);

#endif
