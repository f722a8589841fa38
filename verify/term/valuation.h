// The values of terms on a batch of inputs, computed on demand: the engine of models and samples.
#ifndef GISELLE_VERIFY_TERM_VALUATION_H
#define GISELLE_VERIFY_TERM_VALUATION_H

#include "verify/term/graph.h"

typedef struct Valuation Valuation;

struct Valuation {
  TermGraph *graph;
  unsigned count;
  // Fills the zeroed `out` for a variable, or for an application whose arguments have values.
  void (*leaf)(Valuation *valuation, const Term *term, uint64_t *out);
  Arena arena;
  VEC(const uint64_t *) values; // by id
  VEC(const uint64_t *) inputs;
  TermVec stack;
};

const uint64_t *valuation_get(Valuation *valuation, const Term *term);
void valuation_forget(Valuation *valuation);

#endif
