// Guesses for what a source's floating-point results leave unspecified.
#ifndef GISELLE_VERIFY_REFINE_WITNESS_FLOATS_H
#define GISELLE_VERIFY_REFINE_WITNESS_FLOATS_H

#include "verify/spec/floats/floats.h"

// A value for the result's `pick` that makes it `wanted`. `options` stand for its own, and `target`
// may be NULL.
const Term *witness_guess_pick(const Floats *source, const Floats *target,
                               const FloatResult *result, const Term **options, const Term *wanted);
// A value for a result's `wish` that makes it `wanted`.
const Term *witness_guess_nan(const Floats *target, const Term *wanted);

#endif
