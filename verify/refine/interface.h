// Between interface.c and leftovers.c.
#ifndef GISELLE_VERIFY_REFINE_INTERFACE_H
#define GISELLE_VERIFY_REFINE_INTERFACE_H

#include "verify/refine/pair.h"

// ---- interface.c

const MirOperand *interface_register(Arena *arena, const char *name);
// Of a physical register, in those lanes.
Observed interface_final_value(State *e, Predicate when, const MirOperand *operand);
Observed interface_source_value(State *e, const Use *use, const Operand *operand);
// The target's state must be at the predicate under which `got` was read. `label` may be NULL.
Observation *interface_observe_value(Pair *pair, const char *label, Observed wanted, Operand got,
                                     const Guard *lanes);
// The same for the target's final value of the source's physical register.
Observation *interface_observe_register(Pair *pair, const char *label, Observed wanted,
                                        Predicate when);

// ---- leftovers.c

// The physical registers that the source has written by that exit.
void leftovers_observe_written(Pair *pair, const Use *source, Predicate ends, bool has_caller);
// If nothing else is observed: dead registers, the blocks that run, and $exec.
void leftovers_observe_unused(Pair *pair);

#endif
