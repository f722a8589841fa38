#include "fuzz/harness.h"

#include <stdlib.h>

struct Harness {
  const Breeder *breeder;
  // The input seen or made last, and its text. No function if that was not a sample.
  Sample sample;
  Text text;
};

void harness_set_default_flags(int *argc, char ***argv) {
  char **flags = checked_calloc((size_t)*argc + 2, sizeof *flags);
  flags[0] = (*argv)[0];
  flags[1] = "-entropic=0";
  memcpy(flags + 2, *argv + 1, (size_t)(*argc - 1) * sizeof *flags);
  *argv = flags;
  ++*argc;
}

Harness *harness_new(const Breeder *breeder) {
  Harness *harness = checked_calloc(1, sizeof *harness);
  harness->breeder = breeder;
  return harness;
}

static void forget(Harness *harness) {
  if (harness->sample.function)
    mir_function_free(harness->sample.function);
  harness->sample.function = NULL;
  text_truncate(&harness->text, 0);
}

void harness_free(Harness *harness) {
  forget(harness);
  text_free(&harness->text);
  free(harness);
}

const Sample *harness_read(Harness *harness, const uint8_t *data, size_t size) {
  if (size != harness->text.length || memcmp(data, text_string(&harness->text), size)) {
    forget(harness);
    if (size && sample_read(harness->breeder, (const char *)data, size, &harness->sample))
      text_append_n(&harness->text, (const char *)data, size);
  }
  return harness->sample.function ? &harness->sample : NULL;
}

static size_t breed(Harness *harness, const Sample *donor, uint8_t *out, size_t max_size,
                    unsigned seed) {
  const Breeder *breeder = harness->breeder;
  Sample *sample = &harness->sample;
  Random random = {seed};
  for (int attempt = 0; attempt < 8; attempt++) {
    if (sample->function) {
      breeder_mutate(breeder, &random, sample, donor, true);
    } else {
      sample->subtarget = random_below(&random, (uint32_t)breeder_subtarget_count(breeder));
      sample->function = breeder_generate(breeder, &random, sample->subtarget);
    }
    text_truncate(&harness->text, 0);
    sample_print(&harness->text, breeder, sample);
    if (harness->text.length <= max_size) {
      memcpy(out, harness->text.bytes, harness->text.length);
      return harness->text.length;
    }
    forget(harness);
  }
  return 0;
}

size_t harness_mutate(Harness *harness, uint8_t *data, size_t size, size_t max_size,
                      unsigned seed) {
  harness_read(harness, data, size);
  return breed(harness, NULL, data, max_size, seed);
}

size_t harness_cross(Harness *harness, const uint8_t *data, size_t size, const uint8_t *other,
                     size_t other_size, uint8_t *out, size_t max_size, unsigned seed) {
  Sample donor;
  bool has_donor = sample_read(harness->breeder, (const char *)other, other_size, &donor);
  harness_read(harness, data, size);
  size_t length = breed(harness, has_donor ? &donor : NULL, out, max_size, seed);
  if (has_donor)
    mir_function_free(donor.function);
  return length;
}
