// What the rungs of the ladder share.
#ifndef GISELLE_VERIFY_SOLVER_LADDER_H
#define GISELLE_VERIFY_SOLVER_LADDER_H

#include "core/support/map.h"
#include "verify/solver/blast.h"
#include "verify/term/samples.h"

typedef struct Backend Backend;
typedef VEC(const Term *) Terms;

struct Prover {
  ProverOptions options;
  ProverStats stats;
  Backend *backend;
  Bdd *bdd;
  TermGraph *scratch; // holds one local query at a time
  Arena shape_arena;
  Map shapes;
};

// The work on one goal.
typedef struct {
  Prover *prover;
  TermGraph *graph;
  Arena arena;
  TermSamples *samples;
  double deadline;         // on the clock of attempt_now, or 0
  uint64_t spent, allowed; // in resource counts; no limit if `allowed` is 0
  ProverRung rung;         // the highest that was needed
  const char *reason;
  bool dump_failed, only_samples;
} Attempt;

double attempt_now(void);
// Whether a limit has been reached; if so, `reason` says which.
bool attempt_is_over(Attempt *attempt);

// ---- backend.c

typedef struct {
  TermGraph *graph;
  const Term *claim;
  bool abstract;   // leave multiplies and divides uninterpreted
  uint64_t budget; // in Z3's resource count; 0 for whatever the goal has left
  unsigned share;  // when not 0, use at most this fraction (1 / share) of what the goal has left
} Query;

// An invalid claim comes with a model, not yet checked, unless `model` is NULL.
ProverAnswer backend_check(Attempt *attempt, const Query *query, TermModel **model);
// Writes a claim that was proved without Z3 for --dump-smt.
void backend_dump_lemma(Attempt *attempt, TermGraph *graph, const Term *claim, const char *method);
void backend_free(Backend *backend);

// ---- ladder.c

// Whether the claim holds for all values of its variables. If not, a model that falsifies it.
ProverAnswer ladder_decide(Attempt *attempt, const Term *claim, TermModel **model);
// Draws the attempt's samples afresh if, with the values under `root`, they would grow too large.
void ladder_make_room(Attempt *attempt, const Term *root);
// Changes a model that falsifies the claim into one with smaller values that does too.
void ladder_shrink(Attempt *attempt, const Term *claim, TermModel **model);

// ---- choices.c

ProverAnswer choices_decide(Attempt *attempt, const ProverGoal *goal, const Term *claim,
                            TermModel **model);

// ---- local.c

// Most true lemmas are easy, and most hard ones are false, so all are tried lightly first.
typedef enum {
  EFFORT_GLANCE,
  EFFORT_LIGHT,
  EFFORT_THOROUGH,
  EFFORT_PATIENT, // large diagrams, and Z3
} Effort;

// An equality to be shown from the terms near it alone.
typedef struct {
  const Term *a, *b;
  TermList given; // booleans that may be assumed
  Effort effort;
  const Map *anchors; // terms that count as shared even if only one side uses them, or NULL
} Lemma;

// Whether a claim of this shape has been found valid, as `is_valid` says of this one.
bool local_knows(Attempt *attempt, const Term *claim, bool is_valid);
bool local_prove(Attempt *attempt, const Lemma *lemma);

// ---- sweep.c

// A term that equals `root` wherever all of `given` hold, with the inner terms that could be
// proved equal merged.
const Term *sweep(Attempt *attempt, const Term *root, TermList given, Effort effort);

// ---- clauses.c

// An equivalent claim without the conjuncts that hold under their own conditions.
const Term *clauses_discharge(Attempt *attempt, const Term *claim, Effort effort);
// An equivalent claim, stated once for each value of the condition that its choices test most.
const Term *clauses_split_cases(Attempt *attempt, const Term *claim);
// Appends terms whose conjunction (TERM_AND) or disjunction (TERM_OR) is `root`.
void clauses_flatten(Attempt *attempt, const Term *root, TermOp op, Terms *parts);

#endif
