// Polynomials with integer coefficients over bounded integer atoms, closed under floor division.
//
// A word of a wide result is floor(P / 2^i) - 2^32 floor(P / 2^(i + 32)) for the exact result P.
// Floors are kept in one form, so however code splits a sum or product, its carries cancel.
#ifndef GISELLE_VERIFY_SOLVER_POLY_H
#define GISELLE_VERIFY_SOLVER_POLY_H

#include "core/support/vec.h"

#include <gmp.h>

// An immutable integer that lives as long as its ring.
typedef mpz_srcptr Int;

enum { POLY_MAX_DEGREE = 8 };

typedef struct {
  uint16_t atoms[POLY_MAX_DEGREE]; // descending, then zeros; all zeros in the constant monomial
  Int coefficient;                 // never zero
} Monomial;

// Sorted by atoms, so that the constant comes first and equal polynomials look the same.
typedef struct {
  const Monomial *items;
  unsigned count;
} Poly;

typedef struct {
  Int low, high; // both included
} Range;

// Atoms are floor(args[0] / divisor), or else an unknown function, named by `tag`, of `args`.
typedef struct {
  Int divisor;
  uint64_t tag;
  Poly args[2];
  Range range;
  const Poly *value; // what the atom is known to equal, or NULL
} Atom;

typedef struct {
  Arena arena;
  VEC(Atom) atoms; // numbered from 1
  mpz_t scratch;
  Int zero, one;
  uint64_t work_left;
  unsigned depth;
  // Modulo 2 an inner floor may count as added or as subtracted, and only one may lead to a match.
  bool halves_by_subtracting;
  bool failed; // a limit was passed, and results since then mean nothing
} Ring;

void ring_init(Ring *ring);
void ring_free(Ring *ring);
static inline Atom *ring_atom(Ring *ring, unsigned number) {
  return &ring->atoms.items[number - 1];
}

// ---- Integers

typedef void IntOperation(mpz_ptr result, mpz_srcptr a, mpz_srcptr b);
Int int_apply(Ring *ring, IntOperation *operation, Int a, Int b);
Int int_copy(Ring *ring, mpz_srcptr value);
Int int_small(Ring *ring, long value);
Int int_power_of_two(Ring *ring, unsigned exponent);
static inline Int int_add(Ring *ring, Int a, Int b) { return int_apply(ring, mpz_add, a, b); }
static inline Int int_sub(Ring *ring, Int a, Int b) { return int_apply(ring, mpz_sub, a, b); }
static inline Int int_mul(Ring *ring, Int a, Int b) { return int_apply(ring, mpz_mul, a, b); }
static inline Int int_div(Ring *ring, Int a, Int b) { return int_apply(ring, mpz_fdiv_q, a, b); }
static inline Int int_neg(Ring *ring, Int a) { return int_sub(ring, ring->zero, a); }

// ---- Ranges

Range range_add(Ring *ring, Range a, Range b);
Range range_mul(Ring *ring, Range a, Range b);
Range range_div(Ring *ring, Range a, Int divisor);
Range range_meet(Range a, Range b);
Range range_join(Range a, Range b);
static inline bool range_is_point(Range a) { return mpz_cmp(a.low, a.high) == 0; }

// ---- Polynomials

Poly poly_const(Ring *ring, Int value);
// Finds the atom or adds it. Ranges that were stated for one atom all hold.
Poly poly_atom(Ring *ring, const Atom *atom);
// a + factor * b
Poly poly_add_scaled(Ring *ring, Poly a, Int factor, Poly b);
static inline Poly poly_add(Ring *ring, Poly a, Poly b) {
  return poly_add_scaled(ring, a, ring->one, b);
}
static inline Poly poly_sub(Ring *ring, Poly a, Poly b) {
  return poly_add_scaled(ring, a, int_small(ring, -1), b);
}
Poly poly_mul(Ring *ring, Poly a, Poly b);
int poly_compare(Poly a, Poly b);
Range poly_range(Ring *ring, Poly a);
static inline Int poly_constant_part(const Ring *ring, Poly a) {
  return a.count && !a.items[0].atoms[0] ? a.items[0].coefficient : ring->zero;
}
static inline Poly poly_varying_part(Poly a) {
  return a.count && !a.items[0].atoms[0] ? (Poly){a.items + 1, a.count - 1} : a;
}

// ---- floor.c. Divisors are positive.

// Returns the rest of `a` after taking out divisor * quotient. Its constant is in [0, divisor) and
// its other coefficients are in (-divisor / 2, divisor / 2].
Poly poly_reduce(Ring *ring, Poly a, Int divisor, Poly *quotient);
// floor(a / divisor), where the value of `a` is known to lie in `range`.
Poly poly_floor(Ring *ring, Poly a, Range range, Int divisor);

#endif
