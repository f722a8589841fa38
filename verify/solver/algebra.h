// Equalities of sums, products, carries and quotients, shown by algebra on integers at any width.
#ifndef GISELLE_VERIFY_SOLVER_ALGEBRA_H
#define GISELLE_VERIFY_SOLVER_ALGEBRA_H

#include "verify/term/term.h"

// True if `a` equals `b` wherever `given`, which may be NULL, holds. False says nothing.
bool algebra_prove_equal(TermGraph *graph, const Term *a, const Term *b, const Term *given);

#endif
