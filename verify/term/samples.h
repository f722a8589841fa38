// Evaluates terms on a whole batch of inputs at once: edge values, small values and random ones.
#ifndef GISELLE_VERIFY_TERM_SAMPLES_H
#define GISELLE_VERIFY_TERM_SAMPLES_H

#include "verify/term/model.h"

// A variable's values depend only on the seed, on its name and width, and on the constants
// suggested before its first use. An uninterpreted function is a hash of its arguments.
typedef struct TermSamples TermSamples;

TermSamples *term_samples_new(TermGraph *graph, unsigned count, uint64_t seed);
// Each 32 bits of a variable are a small number, so that sums and products do not wrap.
TermSamples *term_small_samples_new(TermGraph *graph, unsigned count);
// The graph's own few samples, on which floats are near 1 and a variable's values depend on its
// name alone, even if it is fresh. Floats that agree on them are likely to come from the same
// computation.
TermSamples *term_tame_samples(TermGraph *graph);
void term_samples_free(TermSamples *samples);
unsigned term_samples_count(const TermSamples *samples);
// The memory that the values computed so far take.
size_t term_samples_bytes(const TermSamples *samples);

// Makes the constants under `root`, and their neighbours, likely values of variables.
void term_samples_suggest(TermSamples *samples, const Term *root);
// The term's values: for each sample in turn, (width + 63) / 64 limbs, least significant first.
const uint64_t *term_samples_values(TermSamples *samples, const Term *term);
// The first sample from `start` on in which the term is non-zero, or -1.
int term_samples_find(TermSamples *samples, const Term *term, unsigned start);
// A model with one sample's values for everything under `root`. The caller frees it.
TermModel *term_samples_model(TermSamples *samples, const Term *root, unsigned index);

#endif
