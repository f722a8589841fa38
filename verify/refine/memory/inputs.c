// Inputs that are likely to give a counterexample in a function that accesses memory.
#include "verify/refine/memory/accesses.h"

#include <glib.h>

static const Term *bits_in(const Pair *pair, Lanes content, unsigned lane) {
  return value_bits(pair->wave.graph, lanes_at(content, lane));
}

MemoryImage *memory_from_model(Pair *pair, TermModel *model) {
  Wave *wave = &pair->wave;
  MemoryImage *image = ARENA_NEW(wave->arena, MemoryImage);
  image->invents = true;
  VEC_EACH (event, &pair->source.events) {
    Lanes loaded = (*event)->loaded;
    const Term **lanes = loaded.lanes ? ARENA_ARRAY(wave->arena, const Term *, wave->size) : NULL;
    for (unsigned lane = 0; lanes && lane < (wave->abstract_lane ? wave->size : wave->count);
         lane++)
      lanes[wave->abstract_lane ? lane : wave->numbers[lane]] =
          term_model_const(model, bits_in(pair, loaded, wave->abstract_lane ? 0 : lane));
    bool runs = false;
    for (unsigned lane = 0; lane < wave->count; lane++)
      runs |= term_model_holds(
          model, guard_term_given(wave->guards, (*event)->lanes[lane], wave->starts[lane]));
    if (lanes && runs && !map_get_ptr(&image->wishes, (*event)->instr))
      map_put_ptr(wave->arena, &image->wishes, (*event)->instr, lanes);
  }
  return image;
}

TermModel *memory_scattered_model(Pair *pair, uint32_t seed) {
  enum { ALIGN = 16, STRIDE = 0x400 };
  // Later seeds have few words, so that accesses meet.
  int choices = seed < MEMORY_SCATTERED_SEEDS ? 15 : 2 + (int)seed % 3;
  unsigned long unit = seed < MEMORY_SCATTERED_SEEDS || seed % 4 == 0 ? ALIGN : 4;
  // A buffer lies in the first 4 GiB, so a pointer meets it only if its high word is 0.
  int least = seed < MEMORY_SCATTERED_SEEDS || seed % 3 == 2;
  Wave *wave = &pair->wave;
  TermVec roots = {0};
  VEC_EACH (input, &wave->inputs)
    VEC_PUSH(wave->arena, &roots, input->lanes[0]);
  VEC_EACH (event, &pair->source.events)
    if ((*event)->loaded.lanes)
      VEC_PUSH(wave->arena, &roots, bits_in(pair, (*event)->loaded, 0));
  TermModel *model = term_model_new(wave->graph);
  GRand *random = g_rand_new_with_seed(seed);
  TermList vars = term_support(wave->graph, roots.items, roots.count);
  mpz_t value;
  mpz_init(value);
  for (size_t i = 0; i < vars.count; i++) {
    for (unsigned at = 0; at < vars.items[i]->width; at += 32) {
      mpz_mul_2exp(value, value, 32);
      mpz_add_ui(value, value,
                 unit * (unsigned long)g_rand_int_range(random, least, least + choices));
    }
    term_model_set(model, vars.items[i], value);
    mpz_set_ui(value, 0);
  }
  mpz_clear(value);
  g_rand_free(random);
  views_make_plain(pair, model, seed % 2 ? STRIDE : 0);
  vars = term_support(wave->graph, (const Term *[]){wave->exec, wave_starts_active(wave, 0)}, 2);
  for (size_t i = 0; i < vars.count; i++)
    term_model_set_u64(model, vars.items[i], 1);
  return model;
}

TermModel *memory_scattered_sample(Pair *pair, const Term *fails) {
  enum { SAMPLES = 256 };
  Wave *wave = &pair->wave;
  TermVec roots = {0}, values = {0};
  VEC_PUSH(wave->arena, &roots, wave->exec);
  VEC_PUSH(wave->arena, &roots, wave_starts_active(wave, 0));
  VEC_EACH (event, &pair->source.events)
    if ((*event)->address.lanes)
      VEC_PUSH(wave->arena, &roots, bits_in(pair, (*event)->address, 0));
  views_list_descriptors(pair, &roots);
  TermList vars = term_support(wave->graph, roots.items, roots.count);
  TermModel *scattered = memory_scattered_model(pair, 0), *model = NULL;
  for (size_t i = 0; i < vars.count; i++)
    VEC_PUSH(wave->arena, &values, term_model_const(scattered, vars.items[i]));
  term_model_free(scattered);
  fails = term_substitute(wave->graph, fails, vars.items, values.items, vars.count);
  TermSamples *samples = term_samples_new(wave->graph, SAMPLES, 0);
  term_samples_suggest(samples, fails);
  int sample = term_samples_find(samples, fails, 0);
  if (sample >= 0)
    model = term_samples_model(samples, fails, sample);
  term_samples_free(samples);
  mpz_t value;
  mpz_init(value);
  for (size_t i = 0; model && i < vars.count; i++) {
    term_const_value(values.items[i], value);
    term_model_set(model, vars.items[i], value);
  }
  mpz_clear(value);
  return model;
}

static const Term *target_is_aligned(Pair *pair) {
  TermGraph *graph = pair->wave.graph;
  const Term *aligned = term_bool(graph, true);
  VEC_EACH (event, &pair->target.events)
    for (unsigned lane = 0; lane < pair->wave.count && (*event)->needs_align; lane++) {
      const Term *address = bits_in(pair, (*event)->address, lane);
      if ((*event)->doubt.lanes)
        aligned = term_and(graph, aligned, term_not(graph, bits_in(pair, (*event)->doubt, lane)));
      aligned = term_and(graph, aligned,
                         term_not(graph, memory_misaligned(graph, address, (*event)->needs_align)));
    }
  return aligned;
}

// That no value which the source moves is zero, or that those it stores are negative and those it
// loads positive.
static const Term *source_moves(Pair *pair, bool by_sign) {
  TermGraph *graph = pair->wave.graph;
  const Term *all = term_bool(graph, true);
  VEC_EACH (event, &pair->source.events) {
    Lanes values[] = {(*event)->loaded, (*event)->data};
    for (size_t is_data = 0; is_data < COUNT_OF(values); is_data++) {
      const Term *bits = values[is_data].lanes ? bits_in(pair, values[is_data], 0) : NULL;
      if (!bits || term_is_const(bits))
        continue;
      const Term *zero = term_zero(graph, bits->width);
      all = term_and(graph, all,
                     !by_sign  ? term_ne(graph, bits, zero)
                     : is_data ? term_slt(graph, bits, zero)
                               : term_slt(graph, zero, bits));
    }
  }
  return all;
}

void memory_telling_inputs(Pair *pair, const Term *conditions[MEMORY_TELLING_COUNT]) {
  TermGraph *graph = pair->wave.graph;
  const Term *aligned = target_is_aligned(pair),
             *in_range = term_and(graph, aligned, views_are_plain(pair, false));
  conditions[0] = term_and(graph, in_range, source_moves(pair, false));
  conditions[1] = term_and(graph, in_range, source_moves(pair, true));
  conditions[2] = term_and(graph, aligned, views_are_plain(pair, true));
}
