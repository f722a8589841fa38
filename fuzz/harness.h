// What a libFuzzer target over generic MIR needs. A target makes one harness, and then:
//
//   HARNESS_DEFINE_MUTATORS(harness)
//
//   int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
//     const Sample *sample = harness_read(harness, data, size);
//     if (!sample)
//       return -1;
//     ... work on a clone of sample->function ...
//   }
#ifndef GISELLE_FUZZ_HARNESS_H
#define GISELLE_FUZZ_HARNESS_H

#include "fuzz/breeder.h"

typedef struct Harness Harness;

// For LLVMFuzzerInitialize. With a corpus of thousands, libFuzzer's entropic schedule takes longer
// than the target does, so this turns it off unless the command line turns it on.
void harness_set_default_flags(int *argc, char ***argv);

// The breeder must outlive the harness.
Harness *harness_new(const Breeder *breeder);
void harness_free(Harness *harness);

// NULL if the input is not a sample. The result lasts until the next call with this harness. No
// text is parsed twice, and what the mutator has just written is not parsed at all.
const Sample *harness_read(Harness *harness, const uint8_t *data, size_t size);
size_t harness_mutate(Harness *harness, uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t harness_cross(Harness *harness, const uint8_t *data, size_t size, const uint8_t *other,
                     size_t other_size, uint8_t *out, size_t max_size, unsigned seed);

#define HARNESS_DEFINE_MUTATORS(harness)                                                           \
  size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {     \
    return harness_mutate(harness, data, size, max_size, seed);                                    \
  }                                                                                                \
  size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other,         \
                                   size_t other_size, uint8_t *out, size_t max_size,               \
                                   unsigned seed) {                                                \
    return harness_cross(harness, data, size, other, other_size, out, max_size, seed);             \
  }

#endif
