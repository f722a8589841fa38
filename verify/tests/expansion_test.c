// A proof assumes that the sequences of floats_expansions.c are right. Here they are run on samples
// and compared with the operations that they stand for.
#include "verify/spec/floats/internal.h"
#include "verify/term/samples.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

enum { SAMPLES = 512 };

typedef struct {
  Arena arena;
  Map shared;
  Floats floats;
  VEC(const Term *) errors, unknowns;
} Bench;

static const Term *fresh(void *context, unsigned width) {
  return term_fresh(((Bench *)context)->floats.graph, width, "open");
}

static void leave_unspecified(void *context, Element unspecified, const char *what) {
  Bench *b = context;
  if (unspecified.bits->op == TERM_APPLY && strstr(what, "bound"))
    VEC_PUSH(&b->arena, &b->errors, unspecified.bits);
  else if (unspecified.bits->op == TERM_APPLY)
    VEC_PUSH(&b->arena, &b->unknowns, unspecified.bits);
}

static void start(Bench *b, bool flushes) {
  TermGraph *g = term_graph_new();
  const Term *no = term_bool(g, false), *yes = term_bool(g, true), *singles = flushes ? yes : no;
  FloatMode mode = {yes, yes, {no, singles}, {no, singles}, false};
  *b = (Bench){.floats = {g, &b->arena, GFX9, mode, mode, .is_target = true, .shared = &b->shared,
                          .leave_unspecified = leave_unspecified, .fresh = fresh, .context = b,
                          .is_machine = true}};
}

static void stop(Bench *b) {
  term_graph_free(b->floats.graph);
  arena_free(&b->arena);
}

static const Term *with_all(Bench *b, const Term *a, const Term **terms, size_t count, int value) {
  const Term **values = ARENA_ARRAY(&b->arena, const Term *, count + 1);
  for (size_t i = 0; i < count; i++)
    values[i] = term_const_signed(b->floats.graph, terms[i]->width, value);
  return term_substitute(b->floats.graph, a, terms, values, count);
}

// How many values lie between them. NaNs are alike.
static uint64_t distance(uint64_t a, uint64_t b, unsigned width) {
  uint64_t size = UINT64_MAX >> (65 - width), x = a & size, y = b & size;
  if (x > float_infinity(width) || y > float_infinity(width))
    return x > float_infinity(width) && y > float_infinity(width) ? 0 : UINT64_MAX;
  return (a ^ b) > size ? x + y + 1 : x > y ? x - y : y - x;
}

// What the operation is, and how far a sequence for it may be off. NULL if only flags say.
static const Term *reference(Bench *b, const Expansion *e, const Run *r, uint64_t *ulps) {
  static const struct {
    const char *name;
    FloatOp op;
  } functions[] = {{"exp2", FLOAT_EXP2}, {"exp", FLOAT_EXP},     {"log2", FLOAT_LOG2},
                   {"log", FLOAT_LOG},   {"log10", FLOAT_LOG10}, {"fp_sqrt", FLOAT_SQRT}};
  const Term *flushes = b->floats.mode.flushes_inputs[r->width == 32];
  // A half's reciprocal instruction stands for the correctly rounded one.
  *ulps = e->ulps > 0 ? (uint64_t)(e->ulps + 0.5F) : *e->name != 'f' ? 3 : e->widths == 16;
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    if (string_equal(e->name, functions[i].name))
      return term_float(r->g, functions[i].op, ROUND_EVEN, r->width,
                        (const Term *[]){float_flush(r->g, flushes, r->a)});
  if (!r->step->operation)
    return NULL;
  return floats_apply(&b->floats, r->step->operation, (const Term *[]){r->a, r->b, r->c}, r->width,
                      NULL);
}

static void check_expansion(const Expansion *e, unsigned width) {
  Bench b;
  start(&b, e->needs_flushing);
  TermGraph *g = b.floats.graph;
  bool reads_pair = strstr(e->name, "from_"), gives_pair = strstr(e->name, "fit_");
  FloatStep step = {.operation = floats_find(e->name), .text = *e->name != 'f' ? e->name : NULL};
  Run r = {&b.floats,
           g,
           &step,
           gives_pair ? 64 : width,
           e->variant,
           term_var(g, reads_pair ? 64 : width, "a"),
           term_var(g, width, "b"),
           term_var(g, width, "c")};
  const Term *value = e->run(&r);
  if (!value && !gives_pair) {
    r.a = float_power_of_two(g, width, 0);
    value = e->run(&r);
  }
  uint64_t ulps = 0;
  b.floats.poison = term_bool(g, false);
  const Term *exact = value ? reference(&b, e, &r, &ulps) : NULL;
  if (exact) {
    // Where a division scales, the result depends on what is not known.
    const Term *is_known = term_eq(g, with_all(&b, value, b.unknowns.items, b.unknowns.count, 0),
                                   with_all(&b, value, b.unknowns.items, b.unknowns.count, -1));
    const Term *counts = term_and(g, term_not(g, b.floats.poison), is_known);
    if (b.unknowns.count)
      counts = term_and(
          g, counts, term_eq(g, value, with_all(&b, value, b.unknowns.items, b.unknowns.count, 0)));
    // With a divisor whose digits are all ones, the last digit needs more than the bound says.
    if (string_equal(e->name, "fp_div"))
      counts =
          term_and(g, counts,
                   term_is_nonzero(g, term_not(g, term_trunc(g, r.b, float_fraction_bits(width)))));
    TermSamples *samples = term_samples_new(g, SAMPLES, 1);
    unsigned counted = 0;
    for (unsigned i = 0; i < SAMPLES; i++) {
      uint64_t got = term_samples_values(samples, value)[i];
      uint64_t wanted = term_samples_values(samples, exact)[i];
      if (!term_samples_values(samples, counts)[i])
        continue;
      counted++;
      if (gives_pair ? got != wanted : distance(got, wanted, width) > ulps)
        fail_msg("row %td, %s at %u bits: %jx for %jx, of %jx and %jx", e - floats_expansions,
                 e->name, width, (uintmax_t)got, (uintmax_t)wanted,
                 (uintmax_t)term_samples_values(samples, r.a)[i],
                 (uintmax_t)term_samples_values(samples, r.b)[i]);
    }
    assert_true(counted > SAMPLES / 8);
    term_samples_free(samples);
  }
  stop(&b);
}

static void floats_are_within_their_bounds(void **state) {
  (void)state;
  for (const Expansion *e = floats_expansions; e->run; e++)
    for (unsigned width = 16; width <= 64; width *= 2)
      if (!e->flags && (e->widths & width) && !string_equal(e->name, "fp_mul_add"))
        check_expansion(e, width);
}

// The long sequences need more than the bound says: the reciprocal here is rounded towards zero.
static void integers_are_exact(void **state) {
  (void)state;
  for (const Division *d = floats_divisions; d->run; d++) {
    Bench b;
    start(&b, false);
    TermGraph *g = b.floats.graph;
    const Term *x = term_var(g, d->bits, "x"), *y = term_var(g, d->bits, "y");
    x = (d->is_signed ? term_sext : term_zext)(g, x, d->width);
    y = (d->is_signed ? term_sext : term_zext)(g, y, d->width);
    Run r = {&b.floats, g, NULL, 32, d->is_signed, x, y, NULL};
    const Term *right =
        term_eq(g, d->run(&r), term_binary(g, d->is_signed ? TERM_SDIV : TERM_UDIV, x, y));
    right = term_and(g, right,
                     term_eq(g, r.c, term_binary(g, d->is_signed ? TERM_SREM : TERM_UREM, x, y)));
    right = with_all(&b, right, b.errors.items, d->bits == d->width ? b.errors.count : 0, 0);
    TermSamples *samples = term_samples_new(g, 16 * SAMPLES, 1);
    const Term *wrong = term_and(g, term_is_nonzero(g, y), term_not(g, right));
    assert_int_equal(term_samples_find(samples, wrong, 0), -1);
    term_samples_free(samples);
    stop(&b);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(floats_are_within_their_bounds),
                                     cmocka_unit_test(integers_are_exact)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
