// Random terms for the tests and the fuzzer of rewrites and deciders.
#ifndef GISELLE_VERIFY_TERM_GENERATE_H
#define GISELLE_VERIFY_TERM_GENERATE_H

#include "core/support/random.h"
#include "verify/term/samples.h"

enum { TERM_GENERATOR_POOL = 48 };

typedef struct {
  const Term *written; // exactly as chosen, with no rewriting
  const Term *normal;  // what the builders make of it
} TermPair;

// Set the first fields and zero the rest. Decisions come from `bytes`, then from `random`.
typedef struct {
  TermGraph *graph;
  unsigned width;  // of the variables; other widths lie around it
  bool arithmetic; // mostly sums, products and their carries
  Random random;
  const uint8_t *bytes;
  size_t byte_count;

  TermPair pool[TERM_GENERATOR_POOL];
  unsigned count;
} TermGenerator;

// One more operation on the variables x and y, on constants and on recent results.
TermPair term_generate(TermGenerator *generator);
// Whether both forms have the same value on every sample, and it fits their known bits. If not,
// prints them.
bool term_pair_agrees(TermGraph *graph, TermSamples *samples, TermPair pair);

#endif
