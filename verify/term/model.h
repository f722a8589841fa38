// Concrete values for variables, and the evaluator that gives any term its value under them.
#ifndef GISELLE_VERIFY_TERM_MODEL_H
#define GISELLE_VERIFY_TERM_MODEL_H

#include "verify/term/term.h"

// A variable that was not set is zero. An uninterpreted function is zero wherever no point was
// set. Values are remembered until the next change. Terms made after the model may be evaluated.
typedef struct TermModel TermModel;

TermModel *term_model_new(TermGraph *graph);
TermModel *term_model_copy(const TermModel *model);
void term_model_free(TermModel *model);

void term_model_set(TermModel *model, const Term *var, const mpz_t value);
void term_model_set_u64(TermModel *model, const Term *var, uint64_t value);
// Sets the function of `application` at the values that its arguments now have.
void term_model_set_point(TermModel *model, const Term *application, const mpz_t value);

// The unsigned value; its lowest 64 bits; whether it is non-zero; the value as a constant term.
void term_model_value(TermModel *model, const Term *term, mpz_t value);
uint64_t term_model_u64(TermModel *model, const Term *term);
bool term_model_holds(TermModel *model, const Term *term);
const Term *term_model_const(TermModel *model, const Term *term);

#endif
