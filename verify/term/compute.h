// What each operator computes, on a batch of values.
#ifndef GISELLE_VERIFY_TERM_COMPUTE_H
#define GISELLE_VERIFY_TERM_COMPUTE_H

#include "verify/term/term.h"

// Computes `count` values of the operator of `shape`, which is not a leaf. `args` gives the widths
// of the arguments, and inputs[i] holds `count` values of args[i], each in whole limbs.
void term_compute(const Term *shape, const Term *const *args, const uint64_t *const *inputs,
                  unsigned count, uint64_t *out);

// One value of a unary or binary operator from its definition on integers: the path of wide terms,
// and the reference for the fast one. `b` is ignored by unary operators. Not yet reduced.
void term_compute_exactly(TermOp op, unsigned width, mpz_srcptr a, mpz_srcptr b, mpz_t out);

#endif
