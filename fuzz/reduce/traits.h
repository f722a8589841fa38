// Guesses, before the work of reducing, whether a new failure has a cause that is known.
#ifndef GISELLE_FUZZ_TRAITS_H
#define GISELLE_FUZZ_TRAITS_H

#include "fuzz/reduce/incidental.h"

enum { MAX_TRAITS = 256 };

// Hashes of what a function holds: operations with their types and flags, and which feeds which.
typedef struct {
  uint32_t count;
  uint32_t items[MAX_TRAITS]; // Ascending.
} Traits;

// `subtarget` is NULL if it is not to count.
void traits_of(const MirFunction *function, const Subtarget *subtarget, Traits *traits);
// Only those of the operations that are neither incidental nor common, if there are any.
void traits_of_core(const MirFunction *function, const Subtarget *subtarget, Positions incidental,
                    Traits *traits);
// The opcodes of final code, less those that all code has. None if `code` is NULL.
void traits_of_code(const MirFunction *code, Traits *traits);
bool traits_include(const Traits *whole, const Traits *part);

#endif
