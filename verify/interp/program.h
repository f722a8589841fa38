// Terms of an abstract lane as a list of operations, each of which computes all lanes.
#ifndef GISELLE_VERIFY_INTERP_PROGRAM_H
#define GISELLE_VERIFY_INTERP_PROGRAM_H

#include "verify/exec/wave/wave.h"

typedef struct Operation Operation;

// A column holds a term's value in each lane of the wave, in whole limbs. All lives in the wave's
// arena.
typedef struct {
  Wave *wave;
  uint64_t exec; // at the start
  VEC(Operation) operations;
  Map columns, bound, unspecified; // by term
} Program;

// The column of a variable that the caller sets. All other variables are unspecified bits.
uint64_t *program_bind(Program *program, const Term *var);
// A term for the bits of `term` that may depend on unspecified ones.
const Term *program_unspecified_bits(Program *program, const Term *term);
// Adds what operations the term needs. Its unspecified bits hold anything.
const uint64_t *program_column(Program *program, const Term *term);
void program_run(const Program *program, uint32_t first, uint32_t end);

// The lanes in which the column is not zero.
uint64_t column_lanes(const uint64_t *column, unsigned limbs, unsigned size);
// Gives every lane the value of that one.
void column_broadcast(uint64_t *column, const uint64_t *value, unsigned limbs, unsigned size);

static inline unsigned first_lane(uint64_t lanes) {
  return lanes ? (unsigned)__builtin_ctzll(lanes) : 0;
}

#endif
