// A source and a target on one wave, and what refinement claims of them.
#ifndef GISELLE_VERIFY_REFINE_PAIR_H
#define GISELLE_VERIFY_REFINE_PAIR_H

#include "verify/exec/memory/memory.h"
#include "verify/refine/refine.h"
#include "verify/term/samples.h"

struct Checker {
  const Machine *machine;
  Machine *owned; // the same, or NULL
};

struct Refiner {
  const Checker *checker;
  Prover *prover;
  double seconds;   // for one function; 0 for no limit
  int64_t deadline; // for the current one
  // These are cleared for each function.
  TermGraph *graph;
  Arena arena;
  Guards guards;
  WaitsFinding waits; // from pair_check_forms
};

// A value in one function. `operand` is NULL if it is in no register.
typedef struct {
  Lanes content;
  const MirOperand *operand;
  uint32_t step; // the one that wrote it, or NO_STEP
} Observed;

// The target's value must refine the source's.
typedef struct {
  const char *label;
  Observed source, target;
  const Term *const *when; // for each modelled lane
  bool is_result;          // else it is only a step of the proof
  bool is_unnamed;         // a register that `giselle run` shows only if asked
} Observation;

typedef struct Accesses Accesses;
typedef struct Alignment Alignment;

// How the functions are executed.
typedef struct {
  uint64_t lanes; // 0 for one abstract lane
  bool cuts_loops;
  bool extends_signs;    // of the counters of loops
  bool exact_addresses;  // it is proved at once that two of the source's are a constant apart
  bool shares_objects;   // the stack objects that the target keeps are memory like any other
  bool combines_atomics; // see ExecutionContext
  bool swaps_assembly;   // of pure inline assembly that is alike, the last is paired first
  bool follows;          // see Following
  const Floats *guide;   // then: NULL, or the target's floats from an earlier attempt
} Attempt;

typedef struct {
  Refiner *refiner;
  const RefineJob *job;
  Attempt attempt;
  Wave wave;
  Alignment *alignment; // NULL to unroll loops

  Execution source, target;
  Accesses *accesses;
  uint32_t first_atoms[2]; // the guards' first that the source and the target made
  uint64_t local_bytes;    // that the source's LDS globals take
  VEC(Observation) observations;
  VEC(Doubt) doubts;
  const char *mismatch;      // why the claim is false from the start, or NULL
  const char *doubt;         // why a proof of the claim would not count, or NULL
  bool needs_shared_objects; // a stack object is not private enough; see Attempt
  unsigned assumptions;      // Assumption
  const Term *defined;       // the source, and no loop needs more iterations
  const Term *claim;         // there, for the lanes that start active
  const Term *idle;          // for the others
  const Term *premise;       // what was guessed of the source alone, on which `defined` may rest

  // The rest is set by pair_survey.
  const Term *assumption;
  VEC(const Choice *) choices;  // of the source, that matter
  VEC(const Choice *) disputes; // of either, that matter
  bool has_stand_ins, has_lane_values;
} Pair;

// ---- refiner.c

// Starts on a new function.
void refiner_reset(Refiner *refiner);
// Forgets all terms, but not the time that the function has used.
void refiner_clear(Refiner *refiner);
bool refiner_is_late(const Refiner *refiner);
// A limit for one goal: the time that is left, but no more than `most` if that is positive.
double refiner_seconds_left(const Refiner *refiner, double most);
// Whether `claim` is proved within refiner_seconds_left.
bool refiner_proves(Refiner *refiner, const Term *claim, double most);
// Checks what needs no wave. If that fails, `execution` says why.
bool refiner_check_form(Refiner *refiner, const MirFunction *function, const Subtarget *subtarget,
                        Execution *execution);
ExecutionContext refiner_context(const Refiner *refiner, const Subtarget *subtarget,
                                 const MirFunction *function, Wave *wave);

// ---- pair.c

Pair *pair_new(Refiner *refiner, const RefineJob *job, Attempt attempt);
// Executes both functions and states the claim. Returns NULL, or the execution that failed.
const Execution *pair_execute(Pair *pair);
// The same on constants. NULL if that fails.
Pair *pair_run(Refiner *refiner, const RefineJob *job, const WaveState *state);
// Checks what needs no wave in both functions. Returns NULL, or the execution that says what
// failed.
const Execution *pair_check_forms(Pair *pair);
// Whether a failure is the fault of the pass that made the target.
bool pair_is_ill_formed(Pair *pair, const Execution *failed);
const char *execution_failure(Arena *arena, const Execution *failed, const char *prefix);
const char *pair_failure_reason(Pair *pair, const Execution *failed);
// A kernel has the placeholder $sp_reg until the end of selection. Returns the name of the register
// that the target has in its place, or NULL.
const char *pair_stack_pointer(const RefineJob *job);

// `lanes` has a guard for each modelled lane.
Observation *pair_observe(Pair *pair, const char *label, Lanes source, Lanes target,
                          const Guard *lanes);
// That the guards agree in each lane.
void pair_require_same(Pair *pair, const char *label, const Guard *source, const Guard *target);
// That `condition`, one bit in each lane, is never set in those lanes.
void pair_rule_out(Pair *pair, Lanes condition, const Guard *lanes, const char *reason);
void pair_mismatch(Pair *pair, const char *format, ...) PRINTF_LIKE(2, 3);
// For each modelled lane.
Guard *pair_lanes_and(Pair *pair, const Guard *a, const Guard *b);
Guard *pair_lanes_or(Pair *pair, const Guard *a, const Guard *b);
Guard *pair_lanes_unless(Pair *pair, const Guard *a, const Guard *b);
Guard *pair_started_lanes(Pair *pair, Guard wave);
bool pair_lanes_meet(Pair *pair, const Guard *a, const Guard *b);
// One bit in each lane.
Lanes pair_lane_flags(Pair *pair, const Guard *lanes);

// Whether the observation holds in the lane.
const Term *pair_agreement(Pair *pair, const Observation *observation, unsigned lane);
void pair_survey(Pair *pair);

// ---- interface.c

// What the function shows to whoever watches, apart from memory. `also` is NULL or a register.
typedef VEC(Observed) ObservedVec;
ObservedVec interface_results(Execution *execution, const char *also);
// Adds the observations. If false, the target's execution says what it lacks.
bool interface_observe(Pair *pair);

// ---- layout.c

// Where the objects of one function must lie, to be those of the other.
Map layout_placements(Pair *pair, bool of_target);
// Whether each stack object of the source is one of the target.
bool layout_keeps_stack(const Pair *pair);
// Whether the source's LDS is only guessed to be where the target has it.
bool layout_is_guessed(const Pair *pair);

// ---- witness.c

// For each of the pair's choices, a term over the inputs and the target's unknown bits that is
// likely to make the source agree. A wrong guess costs time, never soundness.
const Term **witness_guess(Pair *pair);
// Replaces choices by values in the roots, also in what other lanes see of them.
void witness_substitute(Wave *wave, const Term **roots, size_t count, TermVec choices,
                        TermVec values);

// ---- witness_floats.c

// From the variables of the source's float results to terms that may mention its other choices.
Map witness_guess_floats(Pair *pair, TermSamples *samples);

// ---- conditions.c

// Rewrites the claim so that equal branch conditions are one term, and equal masks too.
void conditions_merge(Pair *pair);

// ---- discharge.c

// Drops from a large claim what is quickly proved by itself.
void discharge_conjuncts(Pair *pair);

// ---- assignments.c

// See RunJob. False with the cause appended to `error`.
bool assignments_read(Refiner *refiner, unsigned wave_size, const char *const *texts, size_t count,
                      WaveState *state, Text *error);

// ---- listing.c

// The value in the lane, which must have no variables but unspecified bits: those are shown as `?`.
void listing_append_value(Text *out, TermGraph *graph, Value value);
// One value if the lanes that start active agree, else "[lane] value" for each.
void listing_append_lanes(Text *out, Wave *wave, Lanes content);
// The function, with what each instruction wrote beside it.
void listing_append_function(Text *out, Wave *wave, const Execution *execution);

// ---- counterexample.c

// `pair` is on a concrete wave, and its claim fails under `model`.
void counterexample_report(Pair *pair, TermModel *model, Result *result);
void counterexample_report_ill_formed(Pair *pair, Result *result);

#endif
