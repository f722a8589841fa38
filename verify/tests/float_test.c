// The floating-point evaluator against the host's arithmetic, and Z3's theory against the
// evaluator.
#include "core/support/random.h"
#include "verify/solver/prover.h"
#include "verify/term/float.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { ROUNDS = 3000, SOLVER_ROUNDS = 6 };

// Leans to zeros, denormals, ties, values near one and near the integer limits, and NaNs.
static uint64_t draw(Random *random, unsigned width) {
  unsigned fraction = float_fraction_bits(width);
  uint64_t bias = float_bias(width), dice = random_next(random);
  uint64_t exponents[] = {0,        1,        bias - 1,    bias, bias + dice / 64 % 66,
                          bias / 2, 2 * bias, 2 * bias + 1};
  uint64_t digits = random_next(random) >> (64 - fraction) << (dice & 8 ? dice / 4096 % 54 : 0);
  return (dice >> 63) << (width - 1) | (exponents[dice % 8] & (2 * bias + 1)) << fraction |
         (digits & (((uint64_t)1 << fraction) - 1));
}

static double value_of(uint64_t bits, unsigned width) {
  union {
    uint64_t bits;
    double value;
  } wide = {bits};
  union {
    uint32_t bits;
    float value;
  } narrow = {(uint32_t)bits};
  return width == 64 ? wide.value : narrow.value;
}

static uint64_t bits_of(double value, unsigned width) {
  union {
    double value;
    uint64_t bits;
  } wide = {value};
  union {
    float value;
    uint32_t bits;
  } narrow = {(float)value};
  return isnan(value) ? float_quiet_nan(width) : width == 64 ? wide.bits : narrow.bits;
}

static uint64_t run(TermGraph *graph, FloatOp op, Rounding rounding, unsigned width,
                    const Term *const *args) {
  return term_float(graph, op, rounding, width, args)->limbs[0];
}

// A double has enough digits for one more rounding of a single's sum, product, quotient or root.
static void check_against_host(TermGraph *g, Random *random, unsigned w) {
  const Term *args[] = {term_const(g, w, draw(random, w)), term_const(g, w, draw(random, w)),
                        term_const(g, w, draw(random, w)), term_bool(g, true)};
  double a = value_of(args[0]->limbs[0], w), b = value_of(args[1]->limbs[0], w);
  double c = value_of(args[2]->limbs[0], w);
  const struct {
    FloatOp op;
    Rounding rounding;
    double value;
  } cases[] = {
      {FLOAT_ADD, ROUND_EVEN, a + b},
      {FLOAT_MUL, ROUND_EVEN, a * b},
      {FLOAT_DIV, ROUND_EVEN, a / b},
      {FLOAT_SQRT, ROUND_EVEN, sqrt(a)},
      {FLOAT_FMA, ROUND_EVEN, w == 64 ? fma(-a, b, c) : fmaf((float)-a, (float)b, (float)c)},
      {FLOAT_INTEGRAL, ROUND_EVEN, rint(a)},
      {FLOAT_INTEGRAL, ROUND_ZERO, trunc(a)},
      {FLOAT_INTEGRAL, ROUND_DOWN, floor(a)},
      {FLOAT_INTEGRAL, ROUND_UP, ceil(a)},
      {FLOAT_INTEGRAL, ROUND_AWAY, round(a)}};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
    assert_int_equal(run(g, cases[i].op, cases[i].rounding, w, args), bits_of(cases[i].value, w));
  assert_int_equal(run(g, FLOAT_CONVERT, ROUND_EVEN, 96 - w, args), bits_of(a, 96 - w));
  assert_int_equal(run(g, FLOAT_FROM_UNSIGNED, ROUND_EVEN, 64, args),
                   bits_of((double)args[0]->limbs[0], 64));
  int32_t whole = isnan(a) ? 0 : (int32_t)fmin(fmax(a, INT32_MIN), INT32_MAX);
  assert_int_equal(run(g, FLOAT_TO_SIGNED, ROUND_ZERO, 32, args), (uint32_t)whole);
  unsigned relation = a == b  ? FLOAT_EQUAL
                      : a > b ? FLOAT_GREATER
                      : a < b ? FLOAT_LESS
                              : FLOAT_UNORDERED;
  for (unsigned relations = 0; relations < 16; relations++)
    assert_int_equal(term_is_true(float_compare(g, relations, args[0], args[1])),
                     (relations & relation) != 0);
  int by = (int)(random_next(random) % 600) - 300;
  args[1] = term_const_signed(g, 32, by);
  assert_int_equal(run(g, FLOAT_SCALE, ROUND_EVEN, w, args), bits_of(ldexp(a, by), w));
}

static void the_evaluator_agrees_with_the_host(void **state) {
  (void)state;
  TermGraph *graph = term_graph_new();
  Random random = {1};
  for (unsigned i = 0; i < ROUNDS; i++) {
    check_against_host(graph, &random, i % 2 ? 32 : 64);
    term_graph_clear(graph);
  }
  term_graph_free(graph);
}

static void the_theory_agrees_with_the_evaluator(void **state) {
  (void)state;
  static const struct {
    FloatOp op;
    Rounding rounding;
    unsigned from, to;
  } cases[] = {{FLOAT_ADD, ROUND_EVEN, 16, 16},           {FLOAT_MUL, ROUND_EVEN, 16, 16},
               {FLOAT_INTEGRAL, ROUND_AWAY, 16, 16},      {FLOAT_INTEGRAL, ROUND_DOWN, 32, 32},
               {FLOAT_CONVERT, ROUND_ZERO, 32, 16},       {FLOAT_CONVERT, ROUND_EVEN, 32, 16},
               {FLOAT_CONVERT, ROUND_EVEN, 16, 32},       {FLOAT_FROM_SIGNED, ROUND_EVEN, 32, 16},
               {FLOAT_FROM_UNSIGNED, ROUND_EVEN, 32, 32}, {FLOAT_TO_SIGNED, ROUND_ZERO, 32, 32},
               {FLOAT_TO_UNSIGNED, ROUND_ZERO, 32, 32},   {FLOAT_TO_SIGNED, ROUND_ZERO, 64, 32},
               {FLOAT_TO_UNSIGNED, ROUND_ZERO, 32, 64},   {FLOAT_TO_SIGNED, ROUND_ZERO, 64, 64},
               {FLOAT_TO_SIGNED, ROUND_ZERO, 16, 8},      {FLOAT_TO_UNSIGNED, ROUND_ZERO, 16, 32}};
  TermGraph *g = term_graph_new();
  Prover *prover = prover_new(&(ProverOptions){.whole_query = true});
  Random random = {2};
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    const Term *given = term_bool(g, true), *claim = given;
    for (unsigned round = 0; round < SOLVER_ROUNDS * (cases[i].op >= FLOAT_TO_SIGNED ? 8U : 1U);
         round++) {
      const Term *vars[2], *values[2];
      for (size_t j = 0; j < 2; j++) {
        vars[j] = term_fresh(g, cases[i].from, "x");
        values[j] = term_const(g, cases[i].from, draw(&random, cases[i].from));
        given = term_and(g, given, term_eq(g, vars[j], values[j]));
      }
      claim = term_and(g, claim,
                       term_eq(g, term_float(g, cases[i].op, cases[i].rounding, cases[i].to, vars),
                               term_float(g, cases[i].op, cases[i].rounding, cases[i].to, values)));
    }
    assert_int_equal(
        prover_prove(prover, g, &(ProverGoal){.assumption = given, .claim = claim}).answer,
        PROVER_VALID);
  }
  prover_free(prover);
  term_graph_free(g);
}

static void rounding_on_bits_is_rounding(void **state) {
  (void)state;
  TermGraph *g = term_graph_new();
  Prover *prover = prover_new(&(ProverOptions){.whole_query = true});
  for (Rounding mode = ROUND_EVEN; mode <= ROUND_AWAY; mode++) {
    const Term *x = term_var(g, 16, "x"), *rounded = term_float(g, FLOAT_INTEGRAL, mode, 16, &x);
    const Term *claim = term_bool(g, true);
    // Each exponent, with ties to odd and to even and their neighbours.
    for (unsigned i = 0; i < 64 * 8; i++) {
      static const unsigned digits[] = {0, 1, 0x80, 0x100, 0x1ff, 0x200, 0x300, 0x3ff};
      const Term *value = term_const(g, 16, i / 8 << 10 | digits[i % 8]);
      const Term *right = term_eq(g, rounded, term_float(g, FLOAT_INTEGRAL, mode, 16, &value));
      claim = term_and(g, claim, term_implies(g, term_eq(g, x, value), right));
    }
    assert_int_equal(prover_prove(prover, g, &(ProverGoal){.claim = claim}).answer, PROVER_VALID);
  }
  prover_free(prover);
  term_graph_free(g);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(rounding_on_bits_is_rounding),
                                     cmocka_unit_test(the_evaluator_agrees_with_the_host),
                                     cmocka_unit_test(the_theory_agrees_with_the_evaluator)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
