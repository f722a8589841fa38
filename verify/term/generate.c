#include "verify/term/generate.h"

#include "verify/term/graph.h"

#include <string.h>

static unsigned pick(TermGenerator *generator, unsigned bound) {
  if (!generator->byte_count || bound > 256)
    return random_below(&generator->random, bound);
  generator->byte_count--;
  return *generator->bytes++ % bound;
}

static TermPair apply(TermGenerator *generator, Term shape, const TermPair *args) {
  const Term *written[3], *normal[3];
  for (unsigned i = 0; i < shape.arity; i++) {
    written[i] = args[i].written;
    normal[i] = args[i].normal;
  }
  if (shape.op >= TERM_ITE)
    term_note_width(generator->graph, shape.width);
  const Term *term = term_intern(generator->graph, &shape, written);
  return (TermPair){term, term_rebuild(generator->graph, term, normal)};
}

static TermPair leaf(const Term *term) { return (TermPair){term, term}; }

static TermPair slice(TermGenerator *generator, TermPair a, unsigned low, unsigned width) {
  return apply(generator, (Term){.op = TERM_EXTRACT, .width = width, .low = low, .arity = 1}, &a);
}

static TermPair join(TermGenerator *generator, TermPair low, TermPair high) {
  Term shape = {.op = TERM_CONCAT, .width = low.written->width + high.written->width, .arity = 2};
  return apply(generator, shape, (TermPair[]){low, high});
}

static TermPair constant(TermGenerator *generator, unsigned width) {
  TermGraph *graph = generator->graph;
  const Term *mask = term_low_mask(graph, width, pick(generator, width));
  switch (pick(generator, 9)) {
  case 0: return leaf(term_zero(graph, width));
  case 1: return leaf(term_ones(graph, width));
  case 2: return leaf(mask);
  case 3: return leaf(term_not(graph, mask));
  case 4: return leaf(term_add(graph, mask, term_const(graph, width, 1)));
  case 5: return leaf(term_const(graph, width, pick(generator, width + 2)));
  default: return leaf(term_const_signed(graph, width, (int64_t)random_next(&generator->random)));
  }
}

static TermPair resize(TermGenerator *generator, TermPair a, unsigned width) {
  unsigned old = a.written->width;
  if (old >= width) {
    unsigned lows[] = {0, 0, old - width, pick(generator, old - width + 1)};
    return old == width ? a : slice(generator, a, lows[pick(generator, 4)], width);
  }
  TermPair zeros = leaf(term_zero(generator->graph, width - old));
  unsigned way = pick(generator, 6);
  if (way < 4)
    return way ? join(generator, a, zeros) : join(generator, zeros, a);
  TermPair sign = slice(generator, a, old - 1, 1);
  if (width - old > 1)
    sign = apply(generator, (Term){.op = TERM_SEXT, .width = width - old, .arity = 1}, &sign);
  return join(generator, a, sign);
}

static TermPair any_operand(TermGenerator *generator) {
  unsigned known = min_unsigned(generator->count, TERM_GENERATOR_POOL);
  if (!known || pick(generator, 3) == 0)
    return leaf(term_var(generator->graph, generator->width, pick(generator, 2) ? "x" : "y"));
  unsigned back = pick(generator, pick(generator, 2) ? min_unsigned(known, 2) : known);
  return generator->pool[(generator->count - 1 - back) % TERM_GENERATOR_POOL];
}

static TermPair operand(TermGenerator *generator, unsigned width) {
  unsigned way = pick(generator, 16);
  if (way < 4)
    return constant(generator, width);
  TermPair value = resize(generator, any_operand(generator), width);
  if (way > 4)
    return value;
  Term shift = {.op = TERM_SHL + pick(generator, 2), .width = width, .arity = 2};
  return apply(generator, shift, (TermPair[]){constant(generator, width), value});
}

static TermOp pick_op(TermGenerator *generator, const Term *first) {
  static const TermOp common[] = {TERM_ADD,   TERM_SUB,   TERM_MUL,   TERM_EXTRACT, TERM_CONCAT,
                                  TERM_ULT,   TERM_UMULH, TERM_UADDO, TERM_UDIV,    TERM_SREM,
                                  TERM_SMULH, TERM_NOT,   TERM_ITE,   TERM_EQ,      TERM_AND,
                                  TERM_OR,    TERM_XOR,   TERM_SLT};
  unsigned way = pick(generator, 8);
  if (way == 0 && first->arity)
    return first->op;
  if (generator->arithmetic && way < 7)
    return common[pick(generator, 12)];
  return way < 4 ? common[pick(generator, COUNT_OF(common))]
                 : TERM_EXTRACT + pick(generator, TERM_OP_COUNT - TERM_EXTRACT);
}

static TermPair operation(TermGenerator *generator) {
  TermPair a = any_operand(generator);
  TermOp op = pick_op(generator, a.written);
  unsigned base = generator->width, width = min_unsigned(a.written->width, 2 * base);
  if (pick(generator, 3) == 0) {
    const unsigned widths[] = {1, base, base + 1, 2 * base, 1 + pick(generator, 2 * base)};
    width = widths[pick(generator, COUNT_OF(widths))];
  }
  if (op == TERM_EXTRACT)
    return resize(generator, a, 1 + pick(generator, a.written->width));
  if (op == TERM_SEXT)
    return resize(generator, resize(generator, a, 1), width);
  a = resize(generator, a, width);
  TermPair b = operand(generator, op == TERM_CONCAT ? 1 + pick(generator, base) : width);
  if (op == a.written->op && op >= TERM_AND && term_is_const(a.written->args[1]))
    b = leaf(term_const(generator->graph, width, random_next(&generator->random)));
  if (op == TERM_ITE && term_is_const(b.written) && pick(generator, 4))
    a = constant(generator, width);
  bool swap = pick(generator, 3) == 0;
  if (op == TERM_CONCAT)
    return join(generator, swap ? b : a, swap ? a : b);
  TermPair args[] = {operand(generator, 1), swap ? b : a, swap ? a : b};
  Term shape = {.op = op, .width = op >= TERM_EQ ? 1 : width};
  shape.arity = op == TERM_ITE ? 3 : op < TERM_AND ? 1 : 2;
  return apply(generator, shape, args + (op != TERM_ITE));
}

TermPair term_generate(TermGenerator *generator) {
  TermPair result = operation(generator);
  return generator->pool[generator->count++ % TERM_GENERATOR_POOL] = result;
}

static bool fits_known_bits(const Term *term, const uint64_t *values, unsigned count) {
  size_t limbs = term_limb_count(term->width);
  for (const uint64_t *value = values; value < values + count * limbs; value += limbs) {
    mpz_t view;
    mpz_roinit_n(view, value, (mp_size_t)limbs);
    if ((*value & term->known_zero) || (~*value & term->known_one) ||
        (mpz_sgn(view) && mpz_sizeinbase(view, 2) > term->active_bits))
      return false;
  }
  return true;
}

bool term_pair_agrees(TermGraph *graph, TermSamples *samples, TermPair pair) {
  unsigned count = term_samples_count(samples);
  const uint64_t *values = term_samples_values(samples, pair.written);
  size_t size = sizeof *values * count * term_limb_count(pair.written->width);
  if (memcmp(values, term_samples_values(samples, pair.normal), size) == 0 &&
      fits_known_bits(pair.written, values, count) && fits_known_bits(pair.normal, values, count))
    return true;
  term_print(graph, pair.written, stderr);
  fputs("\nbecame\n", stderr);
  term_print(graph, pair.normal, stderr);
  fputs("\n", stderr);
  return false;
}
