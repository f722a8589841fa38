#include "verify/term/samples.h"

#include "core/support/random.h"
#include "verify/term/valuation.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_SUGGESTIONS = 64, USUAL_TERMS = 64, TAME_SAMPLES = 16 };

struct TermSamples {
  Valuation valuation; // first, so that the callback can get from one to the other
  uint64_t seed;
  uint64_t suggestions[MAX_SUGGESTIONS];
  unsigned suggestion_count;
};

// Rare events need several variables to be special at once, so each sample leans one way.
typedef enum { DRAW_RANDOM, DRAW_SMALL, DRAW_EDGE, DRAW_PATTERN, DRAW_SHARED, DRAW_SUGGESTED } Draw;

static Draw choose_draw(unsigned sample, unsigned dice) {
  static const Draw draws[8][4] = {
      {DRAW_SMALL, DRAW_SMALL, DRAW_SMALL, DRAW_SMALL},
      {DRAW_RANDOM, DRAW_RANDOM, DRAW_RANDOM, DRAW_RANDOM},
      {DRAW_EDGE, DRAW_EDGE, DRAW_EDGE, DRAW_EDGE},
      {DRAW_RANDOM, DRAW_RANDOM, DRAW_SMALL, DRAW_PATTERN},
      {DRAW_SHARED, DRAW_SHARED, DRAW_SHARED, DRAW_RANDOM},
      {DRAW_RANDOM, DRAW_RANDOM, DRAW_RANDOM, DRAW_SMALL},
      {DRAW_SUGGESTED, DRAW_SUGGESTED, DRAW_EDGE, DRAW_RANDOM},
      {DRAW_PATTERN, DRAW_PATTERN, DRAW_EDGE, DRAW_SMALL},
  };
  return draws[sample % 8][dice % 4];
}

// Up to 32 bits of a value. `above` says that they are not its lowest.
static uint32_t draw_word(const TermSamples *samples, unsigned sample, unsigned width, bool above,
                          Random *random) {
  static const uint32_t nudges[8] = {0, 0, 0, 0, 0, 0, 1, UINT32_MAX};
  uint64_t bits = random_next(random);
  uint32_t word = bits >> 32, sign = 1U << (width - 1), dice = (uint32_t)bits >> 2;
  uint32_t nudge = nudges[dice % 8], position = (dice >> 14) * width >> 16;
  // Floats of every width go wrong at their two zeros.
  if (sample % 16 == 13)
    return dice % 8 < 5 ? 0 : dice % 8 < 7 ? sign : 0x8000;
  // Roundings go wrong at ties: halves with six digits, which are also moderate singles, beside
  // tiny ones. The first batch of a proof is left to commoner faults.
  if (sample % 8 == 5 && samples->seed)
    return dice % 4 ? 0x44204420 + (word & 0x87c087c0) : word & 0x80038003;
  // A double that is rounded twice goes wrong just above a tie of a half.
  if (sample % 32 == 3 && samples->seed)
    return dice % 2 ? 0x40000200 | (word & 0x803ffc00) : word & 3;
  switch (choose_draw(sample, bits)) {
  case DRAW_SMALL: return above ? 0 : word & 63U >> dice % 4;
  case DRAW_EDGE: {
    const uint32_t edges[8] = {0, 0, 1, UINT32_MAX, UINT32_MAX, sign, sign - 1, UINT32_MAX - 1};
    return edges[dice % 8];
  }
  case DRAW_PATTERN: {
    const uint32_t patterns[4] = {1U << position, (1U << position) - 1, word >> position,
                                  word << position};
    return patterns[dice % 4] ^ (dice & 16 && dice & 32 ? UINT32_MAX : 0);
  }
  case DRAW_SHARED: return (uint32_t)hash_combine(samples->seed + 1, sample) + nudge;
  case DRAW_SUGGESTED:
    if (samples->suggestion_count)
      return (uint32_t)samples->suggestions[(uint64_t)word * samples->suggestion_count >> 32] +
             nudge;
    return word;
  default: return word;
  }
}

static void draw_variable(const TermSamples *samples, const Term *var, uint64_t *out) {
  Random random = {hash_combine(samples->seed, var->hash)};
  size_t limbs = term_limb_count(var->width);
  for (unsigned low = 0; low < var->width; low += 32) {
    unsigned width = min_unsigned(32, var->width - low);
    for (unsigned i = 0; i < samples->valuation.count; i++) {
      uint64_t word = draw_word(samples, i, width, low % 64 != 0, &random) & low_bits(width);
      out[i * limbs + low / 64] |= word << (low % 64);
    }
  }
}

static void draw_application(const TermSamples *samples, const Term *term, uint64_t *out) {
  uint64_t function = hash_combine(samples->seed, hash_bytes(term->name, strlen(term->name)));
  for (size_t i = 0; i < samples->valuation.count; i++) {
    Random random = {function};
    for (unsigned j = 0; j < term->arity; j++) {
      size_t limbs = term_limb_count(term->args[j]->width);
      const uint64_t *value = samples->valuation.values.items[term->args[j]->id] + i * limbs;
      for (size_t limb = 0; limb < limbs; limb++)
        random.state = hash_combine(random.state + j, value[limb]);
    }
    for (unsigned low = 0; low < term->width; low += 64)
      *out++ = random_next(&random) & low_bits(term->width - low);
  }
}

static void draw(Valuation *valuation, const Term *term, uint64_t *out) {
  (term->op == TERM_VAR ? draw_variable : draw_application)((TermSamples *)valuation, term, out);
}

TermSamples *term_samples_new(TermGraph *graph, unsigned count, uint64_t seed) {
  TermSamples *samples = checked_calloc(1, sizeof *samples);
  samples->valuation = (Valuation){.graph = graph, .count = count, .leaf = draw};
  samples->seed = seed;
  arena_expect(&samples->valuation.arena, USUAL_TERMS * sizeof(uint64_t) * count);
  return samples;
}

// Each byte could be the highest of a float between 1/8 and 8.
static void draw_tame(Valuation *valuation, const Term *term, uint64_t *out) {
  uint64_t name = hash_bytes(term->name, strcspn(term->name, "!"));
  for (size_t i = 0; i < valuation->count; i++) {
    Random random = {hash_combine(name, i)};
    for (unsigned j = 0; j < term->arity; j++) {
      const Term *arg = term->args[j];
      uint64_t low = valuation->values.items[arg->id][i * term_limb_count(arg->width)];
      random.state = hash_combine(random.state + j, low);
    }
    for (unsigned low = 0; low < term->width; low += 64) {
      uint64_t bits = random_next(&random);
      bits = ((bits & 0x0303030303030303) + 0x3e3e3e3e3e3e3e3e) | (bits & 0x8080808080808080);
      *out++ = bits & low_bits(term->width - low);
    }
  }
}

TermSamples *term_tame_samples(TermGraph *graph) {
  if (!graph->tame_samples) {
    graph->tame_samples = term_samples_new(graph, TAME_SAMPLES, 0);
    graph->tame_samples->valuation.leaf = draw_tame;
  }
  return graph->tame_samples;
}

static void draw_small(Valuation *valuation, const Term *term, uint64_t *out) {
  draw(valuation, term, out);
  for (size_t i = 0; i < valuation->count * term_limb_count(term->width); i++)
    out[i] = hash_combine(out[i] + i, term->hash) & 0x3f0000003f &
             low_bits(min_unsigned(term->width, 64)) &
             (term->width > 64 && term->width % 64 ? 1 : UINT64_MAX);
}

TermSamples *term_small_samples_new(TermGraph *graph, unsigned count) {
  TermSamples *samples = term_samples_new(graph, count, 0);
  samples->valuation.leaf = draw_small;
  return samples;
}

void term_samples_free(TermSamples *samples) {
  if (samples)
    arena_free(&samples->valuation.arena);
  free(samples);
}

unsigned term_samples_count(const TermSamples *samples) { return samples->valuation.count; }

size_t term_samples_bytes(const TermSamples *samples) { return samples->valuation.arena.reserved; }

static void suggest_word(TermSamples *samples, uint32_t word) {
  for (unsigned i = 0; i < samples->suggestion_count; i++)
    if (samples->suggestions[i] == word)
      return;
  if (samples->suggestion_count < MAX_SUGGESTIONS)
    samples->suggestions[samples->suggestion_count++] = word;
}

void term_samples_suggest(TermSamples *samples, const Term *root) {
  TermList cone = term_cone(samples->valuation.graph, &root, 1);
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    for (unsigned low = 0; term_is_const(term) && low < term->active_bits; low += 32)
      suggest_word(samples, term->limbs[low / 64] >> (low % 64));
  }
}

const uint64_t *term_samples_values(TermSamples *samples, const Term *term) {
  return valuation_get(&samples->valuation, term);
}

int term_samples_find(TermSamples *samples, const Term *term, unsigned start) {
  const uint64_t *values = term_samples_values(samples, term);
  size_t limbs = term_limb_count(term->width);
  for (size_t at = start * limbs; at < samples->valuation.count * limbs; at++)
    if (values[at])
      return (int)(at / limbs);
  return -1;
}

TermModel *term_samples_model(TermSamples *samples, const Term *root, unsigned index) {
  TermModel *model = term_model_new(samples->valuation.graph);
  TermList cone = term_cone(samples->valuation.graph, &root, 1);
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    if (term->op != TERM_VAR && term->op != TERM_APPLY)
      continue;
    size_t limbs = term_limb_count(term->width);
    mpz_t view;
    mpz_roinit_n(view, term_samples_values(samples, term) + index * limbs, (mp_size_t)limbs);
    (term->op == TERM_VAR ? term_model_set : term_model_set_point)(model, term, view);
  }
  return model;
}
