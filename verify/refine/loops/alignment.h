// Aligns the loops of two functions iteration by iteration. The relation between their registers at
// each header is guessed on samples, and then proved by induction. See docs/control-flow.md.
#ifndef GISELLE_VERIFY_REFINE_ALIGNMENT_H
#define GISELLE_VERIFY_REFINE_ALIGNMENT_H

#include "verify/exec/cut.h"
#include "verify/refine/pair.h"

enum { SIGNATURE_SAMPLES = 24 };

// A bit of a lane mask also has a value in the lanes that never entered.
enum { LANES_OUTSIDE = LANE_GROUPS };

typedef enum { ON_ENTRY, ON_BACK_EDGE, MOMENTS } Moment;

// What an induction variable adds in each iteration.
typedef struct {
  uint32_t constant;
  int side;      // or else the function and the step whose result it is
  uint32_t step; // NO_STEP for a constant
  const MirInstr *instr;
  uint32_t write;
} Stride;

// A variable of the target that moves `ratio` times as far as one of the source, its basis.
typedef struct {
  const struct Part *basis; // NULL if there is none; else its low word
  unsigned width;           // of the basis, which is extended if it is the narrower
  int64_t ratio;
  bool has_signed_steps;
} Pace;

// At most 32 bits of a carried register, for one group of lanes.
typedef struct Part {
  uint32_t carried; // its index
  int group;
  bool is_mask_bit, is_scalar, is_live;
  unsigned low, width;
  // From a run of the first iteration; for the lanes that leave, from one of any iteration.
  uint32_t signature[MOMENTS][SIGNATURE_SAMPLES];
  uint32_t leaves;              // a bit for each sample on which the lane does
  uint32_t is_defined[MOMENTS]; // a bit for each sample

  // Guesses, which are only ever given up.
  bool is_unchanged; // from its value on entry
  int constant;      // for the lanes that have left: 0 or 1, or -1
  bool is_uniform, is_never_poison;
  uint32_t known_zero, known_one;
  unsigned losses;     // of known bits
  unsigned generation; // in the target: how often it has proved not to equal its leader
  unsigned failures;   // in the source: how many equally good leaders it has given up

  bool counts; // it is an induction variable
  Stride stride;
  struct Part *low_word, *high_word; // the other half of a wide one
  Pace pace;

  // In one round. A part of the source follows one of the target, whose equals do too.
  const struct Part *leader;
  unsigned shift;
  bool is_negated, has_rivals;
  Element header;
} Part;

typedef struct {
  VEC(Part) parts[2]; // of the source and of the target
  const MirBlock *headers[2];
  bool lanes_leave; // one by one
  bool knows_exits; // the parts for those lanes have their signatures
  uint32_t trips;   // 0, or a bound on the iterations
  const Term *stays, *iterations;
} Invariant;

struct Alignment {
  VEC(Invariant *) loops; // in the order in which they are entered
  bool is_probing;
  bool extends_counters; // so that it matters whether they are signed
  const Term *rarely;    // a condition that no sample meets and that nothing can see through
};

// ---- alignment.c

// The `cut` of an Environment, whose context is the pair.
void alignment_cut(void *context, State *e, Cut *cut);
// Adds what makes the relation an invariant to the claim.
void alignment_observe(Pair *pair);
// The part's value at that moment, and the guard under which that matters. No `lanes` if it has
// none.
Lanes part_value(Pair *pair, int side, const Cut *cut, const Part *part, Moment moment,
                 Guard *guard);
// What its guesses say that the part is then. No `lanes` if they say nothing.
Lanes part_expected(Pair *pair, int side, uint32_t loop, const Part *part, Moment moment,
                    Guard *guard);

// ---- induction.c

// After the first round: which parts count, if the functions do not count alike.
void induction_guess(Pair *pair, TermSamples *samples, uint32_t loop);
void induction_give_up(Invariant *invariant, Part *part);
// After a later round: whether it has found a bound on the iterations.
bool induction_find_bound(Pair *pair, uint32_t loop);
// The number of iterations so far, as a new variable.
const Term *induction_count(State *e, const Invariant *invariant);
// In this iteration, or in the next.
Lanes induction_value(Pair *pair, int side, uint32_t loop, const Part *part, bool is_next);
// That the bound holds, and that the counters which are extended do not wrap.
void induction_observe(Pair *pair, uint32_t loop);

// ---- invariants.c

// A pair whose claim holds only if the functions agree for any number of iterations. `failed`
// receives NULL, or the execution that failed.
Pair *alignment_find(Refiner *refiner, const RefineJob *job, Attempt attempt,
                     const Execution **failed);
#endif
