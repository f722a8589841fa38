// A loop that is cut at its header: its body is executed once, from a state that stands for the
// start of any iteration. Whoever supplies that state must prove by induction that it does.
#ifndef GISELLE_VERIFY_EXEC_CUT_H
#define GISELLE_VERIFY_EXEC_CUT_H

#include "verify/exec/state.h"

// The lanes that entered the loop are either still in it or have left. A scalar register has only
// the first kind of value.
typedef enum { LANES_INSIDE, LANES_GONE, LANE_GROUPS } LaneGroup;

// A register that the loop writes. A Lanes that does not apply has no `lanes`.
typedef struct {
  Slot *slots[2]; // two for a pair of SGPRs
  bool is_physical, is_scalar, is_lane_bits;
  Shape shape;
  Lanes entry;               // on entry
  Lanes header[LANE_GROUPS]; // from the environment
  Lanes next[LANE_GROUPS];   // on the way back to the header
  Version *versions[LANE_GROUPS][2];
  bool has_undef; // on entry or on a back edge, though all its uses in an iteration see one value
} Carried;

struct Cut {
  const CfgBlock *header;
  VEC(Carried) carried;
  Predicate entry, inside, again;
  const Term *stays;             // from the environment: the lane is still inside; NULL if all are
  unsigned first_term, end_term; // the ids of the terms that were made in it
  Guard focus;                   // only here must `next` be right; the environment may narrow it
  uint32_t first_step, end_step; // the second is 0 while it runs
  bool writes_private;           // by its memory operands
  const Term *undefined_before;  // when the function is undefined before it enters
  bool spills_over;              // it may write a vector register in a lane that never entered
};

// Whether anything has read the value that the register had at the header.
bool carried_is_live(const Carried *carried, LaneGroup group);

// Whether the lanes that start an iteration all go round again, or none does.
static inline bool cut_is_uniform(Guards *guards, const Cut *cut) {
  return cut->again.lanes[0] == guard_and(guards, cut->inside.lanes[0], cut->again.path);
}

// For flow.c. `tag` says where a lane went when it left.
Cut *cut_enter(State *e, const CfgBlock *header, Predicate entry, Slot *tag);
void cut_leave(State *e, Cut *cut, Predicate again);

// With only its registers listed. NULL after a failure.
Cut *cut_survey(State *e, const CfgBlock *header, Predicate entry, Slot *tag);

// ---- waterfall.c

// Whether the loop has the shape of one. Its execution checks the rest.
bool waterfall_is_loop(const Cfg *cfg, const CfgBlock *header);
// On an abstract lane. Changes `entry` to the predicate of the header.
bool waterfall_enter(State *e, const CfgBlock *header, Predicate *entry);
// In place of step_next.
bool waterfall_step(State *e, const MirInstr *instr);
bool waterfall_leave(State *e);

#endif
