// What rule_prove.c, rule_context.c and rule_fingerprint.c share.
#ifndef GISELLE_VERIFY_RULES_RULE_PROVER_H
#define GISELLE_VERIFY_RULES_RULE_PROVER_H

#include "verify/rules/pattern_prove.h"

struct RuleProver {
  const RuleSet *set;
  Checker *checker;
  PatternProver patterns;
  Map truths; // Predicate record -> its truth on each subtarget.
  Map rivals; // The record at the root of a source -> the forms that have it, in order.
  char (*names)[SUBTARGET_TEXT_SIZE]; // Of the subtargets, once asked for.
  double seconds;
};

// How many of the set's subtargets count for a rule. 0 if its predicates exclude them all.
size_t rule_subtarget_count(RuleProver *prover, const TdRecord *record);
const char *rule_subtarget_name(RuleProver *prover, size_t subtarget);
// Whether the form's predicates may hold on that subtarget of the set, or `surely` do.
bool rule_form_applies(RuleProver *prover, const Pattern *pattern, size_t subtarget, bool surely);

// None for a combine rule or an ill-formed pattern.
PatternList rule_forms(RuleProver *prover, const TdRecord *record);

typedef VEC(const Pattern *) Forms;

// The forms that win over this one wherever their predicates hold.
Forms rule_winners(RuleProver *prover, const Pattern *form);
// The first of them that is sure to apply on that subtarget, or NULL.
const Pattern *rule_winner_on(RuleProver *prover, Forms winners, size_t subtarget);

#endif
