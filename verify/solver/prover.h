// The prover's ladder: normal forms, samples, small local queries, abstraction, then exact Z3.
#ifndef GISELLE_VERIFY_SOLVER_PROVER_H
#define GISELLE_VERIFY_SOLVER_PROVER_H

#include "verify/term/model.h"
#include "verify/term/term.h"

// One for each thread, kept across functions and graphs. It starts Z3 only when a goal needs it.
typedef struct Prover Prover;

typedef struct {
  double seconds;        // wall time for one goal; 0 for no limit
  uint64_t resources;    // Z3's deterministic resource count for one goal; 0 for no limit
  unsigned memory_mb;    // for Z3, in the whole process; 0 for the default
  const char *dump_dir;  // an existing folder that receives each query as SMT-LIB, or NULL
  bool whole_query;      // skip the ladder and ask Z3 once: the baseline of benchmarks
  bool remembers_claims; // whole ones, as rules repeat them from one subtarget to the next
} ProverOptions;

// The claim: for all values of the other variables, and all meanings of uninterpreted functions,
// there are values of `choices` for which `assumption` implies `claim`.
//
// State a claim as a conjunction of equalities, each perhaps under a condition. The ladder finds
// the inner values that agree by itself.
typedef struct {
  const Term *assumption;     // width 1; NULL for none
  const Term *claim;          // width 1
  const Term *const *choices; // variables, such as the bits that the source may choose
  size_t choice_count;
  const Term *const *hints; // NULL, or for each choice NULL or a term to try first as its value
  double seconds;           // when positive, replaces the prover's limit for this goal
  bool any_model;           // do not spend time on making a counterexample small
  bool only_samples;        // give up unless one of them refutes it
} ProverGoal;

typedef enum { PROVER_VALID, PROVER_INVALID, PROVER_UNKNOWN } ProverAnswer;

typedef enum {
  PROVER_RUNG_NORMAL_FORM,
  PROVER_RUNG_SAMPLES,
  PROVER_RUNG_SWEEP,
  PROVER_RUNG_ABSTRACT,
  PROVER_RUNG_EXACT,
  PROVER_RUNG_COUNT
} ProverRung;

typedef struct {
  ProverAnswer answer;
  ProverRung rung; // the one that answered
  // PROVER_INVALID: the evaluator has confirmed that the assumption holds and the claim does not,
  // and no other values of the choices help. The caller frees it with term_model_free.
  TermModel *model;
  const char *reason; // PROVER_UNKNOWN: a constant string such as "the time limit ran out"
} ProverResult;

typedef struct {
  uint64_t goals[PROVER_RUNG_COUNT]; // by the rung that answered
  uint64_t queries;                  // asked of Z3
  uint64_t remembered;               // answered from the memory of shapes instead
} ProverStats;

// The options are copied; `dump_dir` must outlive the prover.
Prover *prover_new(const ProverOptions *options);
void prover_free(Prover *prover);

ProverResult prover_prove(Prover *prover, TermGraph *graph, const ProverGoal *goal);
ProverStats prover_stats(const Prover *prover);
// The version of the Z3 in use, as "4.8.12", for cache keys and --version.
void prover_solver_version(char *text, size_t size);

#endif
