// Claims as SMT-LIB text. Z3 reads the same text that --dump-smt writes.
#ifndef GISELLE_VERIFY_SOLVER_SMTLIB_H
#define GISELLE_VERIFY_SOLVER_SMTLIB_H

#include "core/support/text.h"
#include "verify/term/term.h"

// Whether an abstract query leaves the term's operator uninterpreted.
bool smtlib_is_costly(const Term *term);

// Whether an exact query can say what the term is, as a float, and the constraint that does.
// index[id] is the number in a term's name.
bool smtlib_float_is_exact(const Term *term);
void smtlib_float_define(Text *out, const unsigned *index, const Term *term);

// Appends declarations and the assertion that the claim is false, and returns the logic that they
// need. The last term of `cone` is the claim, and term i is named t<i>: users' names never appear.
const char *smtlib_write(Text *text, const TermGraph *graph, TermList cone, bool abstract);

#endif
