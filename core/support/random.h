// A seeded stream of random numbers (SplitMix64) that is the same on every machine.
#ifndef GISELLE_SUPPORT_RANDOM_H
#define GISELLE_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint64_t state; // Any value is a seed.
} Random;

static inline uint64_t random_next(Random *random) {
  uint64_t bits = random->state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

// `bound` is not zero.
static inline uint32_t random_below(Random *random, uint32_t bound) {
  return (uint32_t)(((random_next(random) >> 32) * bound) >> 32);
}

static inline bool random_chance(Random *random, uint32_t percent) {
  return random_below(random, 100) < percent;
}

#endif
