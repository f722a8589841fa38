// Which of a file's rules a run of `giselle verify` is about.
#ifndef GISELLE_CLI_VERIFY_NARROW_H
#define GISELLE_CLI_VERIFY_NARROW_H

#include "core/support/vec.h"
#include "verify/rules/rule.h"

typedef VEC(const Rule *) RuleVec;

// Each keeps the rules that match any of its arguments, or all if there is none. False after an
// error, which an argument that matches nothing is.
bool narrow_by_name(RuleVec *rules, const StringVec *names);
bool narrow_by_place(const RuleSet *set, RuleVec *rules, const StringVec *places);

// The rules of a file as they were at a git revision, read on a thread of their own.
typedef struct History History;

// NULL after an error. `options` must outlive the history.
History *history_start(const RuleOptions *options, const char *revision);
// Keeps the rules that differ from every earlier one, themselves or in something that they use.
void narrow_by_change(RuleProver *prover, RuleVec *rules, History *history);
void history_free(History *history);

#endif
