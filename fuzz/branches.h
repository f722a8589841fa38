// Control flow is put around a function of one block, and taken away again, so that the mutator
// never sees it.
#ifndef GISELLE_FUZZ_BRANCHES_H
#define GISELLE_FUZZ_BRANCHES_H

#include "fuzz/generate.h"

// If the generator has the family, then `percent` times in 100 it makes part of the function an arm
// of a triangle or a diamond, or the body of a loop.
void branches_add(const Generator *generator, Random *random, MirFunction *function,
                  unsigned percent);

// Leaves one block, with the code on one path that repeats no block. Where there is a choice it
// takes the first way, or the last. False if that leaves no valid function, which is then spoilt.
bool branches_remove(MirFunction *function, bool first_way);

#endif
