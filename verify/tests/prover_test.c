// The ladder on the claims that it exists for, and its limits.
#include "core/support/arena.h"
#include "core/tests/test.h"
#include "verify/solver/prover.h"

#include <stdlib.h>

typedef struct {
  TermGraph *graph;
  Prover *prover;
} Fixture;

static int set_up(void **state) {
  Fixture *fixture = *state = checked_calloc(1, sizeof(Fixture));
  *fixture = (Fixture){term_graph_new(), prover_new(&(ProverOptions){.resources = 2000000})};
  return 0;
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  prover_free(fixture->prover);
  term_graph_free(fixture->graph);
  free(fixture);
  return 0;
}

static TermGraph *graph_of(void **state) { return ((Fixture *)*state)->graph; }

static ProverResult prove(void **state, ProverGoal goal) {
  Fixture *fixture = *state;
  return prover_prove(fixture->prover, fixture->graph, &goal);
}

static void assert_answer(void **state, ProverGoal goal, ProverAnswer expected) {
  ProverResult result = prove(state, goal);
  term_model_free(result.model);
  assert_int_equal(result.answer, expected);
}

static void assert_equal_without_z3(void **state, const Term *a, const Term *b) {
  Fixture *fixture = *state;
  assert_answer(state, (ProverGoal){.claim = term_eq(fixture->graph, a, b)}, PROVER_VALID);
  assert_int_equal(prover_stats(fixture->prover).queries, 0);
}

static const Term *word(TermGraph *graph, const Term *a, unsigned index) {
  return term_slice(graph, a, 32 * index, 32);
}

// Adds `addend` to word `index` and carries upward, unless that carry is the one to lose.
static void accumulate(TermGraph *graph, const Term **words, unsigned count, unsigned index,
                       const Term *addend, bool lose_carry) {
  for (; index < count; index++) {
    const Term *carry = term_binary(graph, TERM_UADDO, words[index], addend);
    words[index] = term_add(graph, words[index], addend);
    addend = lose_carry ? term_zero(graph, 32) : term_zext(graph, carry, 32);
  }
}

static const Term *schoolbook(TermGraph *graph, const Term *a, const Term *b, bool faulty) {
  unsigned count = a->width / 32;
  const Term *words[8];
  for (unsigned i = 0; i < count; i++)
    words[i] = term_zero(graph, 32);
  for (unsigned i = 0; i < count; i++)
    for (unsigned j = 0; i + j < count; j++) {
      const Term *x = word(graph, a, i), *y = word(graph, b, j);
      accumulate(graph, words, count, i + j, term_mul(graph, x, y), faulty && i == 1);
      accumulate(graph, words, count, i + j + 1, term_binary(graph, TERM_UMULH, x, y), false);
    }
  return term_join(graph, words, count);
}

static void split_products_need_no_solver(void **state) {
  TermGraph *graph = graph_of(state);
  for (unsigned width = 64; width <= 192; width += 32) {
    const Term *a = term_var(graph, width, "a"), *b = term_var(graph, width, "b");
    assert_equal_without_z3(state, term_mul(graph, a, b), schoolbook(graph, a, b, false));
  }
  const Term *a = term_var(graph, 64, "a"), *b = term_var(graph, 64, "b"), *whole = a, *split = a;
  const Term *wide = schoolbook(graph, term_zext(graph, a, 128), term_zext(graph, b, 128), false);
  assert_equal_without_z3(state, term_binary(graph, TERM_UMULH, a, b),
                          term_slice(graph, wide, 64, 64));
  for (unsigned i = 0; i < 20; i++) {
    whole = term_mul(graph, whole, term_xor(graph, whole, b));
    split = schoolbook(graph, term_xor(graph, split, b), split, false);
  }
  assert_equal_without_z3(state, whole, split);
}

static void a_lost_carry_is_refuted(void **state) {
  TermGraph *graph = graph_of(state);
  const Term *a = term_var(graph, 96, "a"), *b = term_var(graph, 96, "b");
  const Term *claim = term_eq(graph, term_mul(graph, a, b), schoolbook(graph, a, b, true));
  assert_answer(state, (ProverGoal){.claim = claim}, PROVER_INVALID);
}

static void equal_operands_are_found_under_a_product(void **state) {
  TermGraph *graph = graph_of(state);
  const Term *m = term_var(graph, 32, "m"), *x = term_var(graph, 32, "x"),
             *y = term_var(graph, 32, "y");
  const Term *by_xor = term_xor(graph, y, term_and(graph, m, term_xor(graph, x, y)));
  const Term *by_masks =
      term_or(graph, term_and(graph, m, x), term_and(graph, term_not(graph, m), y));
  assert_equal_without_z3(state, term_mul(graph, by_xor, y), term_mul(graph, by_masks, y));
}

static const Term *down(TermGraph *graph, TermOp op, const Term *a, unsigned amount) {
  return term_binary(graph, op, a, term_const(graph, a->width, amount));
}

static const Term *high(TermGraph *graph, TermOp op, const Term *a, uint64_t factor) {
  return term_binary(graph, op, a, term_const(graph, a->width, factor));
}

static void reciprocals_need_no_solver(void **state) {
  TermGraph *graph = graph_of(state);
  for (unsigned width = 32; width <= 64; width += 32) {
    const Term *x = term_var(graph, width, "x");
    unsigned spare = 64 - width;
    const Term *product = high(graph, TERM_UMULH, x, (0xccccccccccccccccU >> spare) + 1);
    assert_equal_without_z3(state, down(graph, TERM_UDIV, x, 10),
                            down(graph, TERM_LSHR, product, 3));

    product = high(graph, TERM_UMULH, x, (0x2492492492492492U >> spare) + 1);
    const Term *mean =
        term_add(graph, down(graph, TERM_LSHR, term_sub(graph, x, product), 1), product);
    assert_equal_without_z3(state, down(graph, TERM_UDIV, x, 7), down(graph, TERM_LSHR, mean, 2));

    product =
        high(graph, TERM_UMULH, down(graph, TERM_LSHR, x, 1), (0x9249249249249249U >> spare) + 1);
    assert_equal_without_z3(state, down(graph, TERM_UDIV, x, 14),
                            down(graph, TERM_LSHR, product, 2));

    product =
        down(graph, TERM_ASHR, high(graph, TERM_SMULH, x, (0x6666666666666666U >> spare) + 1), 1);
    const Term *fifth = term_add(graph, product, down(graph, TERM_LSHR, product, width - 1));
    assert_equal_without_z3(state, down(graph, TERM_SDIV, x, 5), fifth);
    assert_equal_without_z3(state, down(graph, TERM_SREM, x, 5),
                            term_sub(graph, x, down(graph, TERM_MUL, fifth, 5)));
  }
}

static void exact_quotients_are_products(void **state) {
  TermGraph *graph = graph_of(state);
  const Term *x = term_var(graph, 32, "x");
  for (unsigned is_signed = 0; is_signed < 2; is_signed++) {
    const Term *halved = down(graph, is_signed ? TERM_ASHR : TERM_LSHR, x, 1);
    ProverGoal goal = {.claim =
                           term_eq(graph, down(graph, is_signed ? TERM_SDIV : TERM_UDIV, x, 130),
                                   down(graph, TERM_MUL, halved, 0xc0fc0fc1))};
    assert_answer(state, goal, PROVER_INVALID);
    goal.assumption = term_is_zero(graph, down(graph, is_signed ? TERM_UREM : TERM_SREM, x, 130));
    assert_answer(state, goal, PROVER_INVALID);
    goal.assumption = term_is_zero(graph, down(graph, is_signed ? TERM_SREM : TERM_UREM, x, 130));
    assert_answer(state, goal, PROVER_VALID);
  }
}

static void values_are_matched_under_the_assumption(void **state) {
  TermGraph *graph = graph_of(state);
  const Term *x = term_var(graph, 32, "x"), *y = term_var(graph, 32, "y");
  const Term *masked = term_shl(graph, x, down(graph, TERM_AND, y, 31));
  ProverGoal goal = {.claim = term_eq(graph, term_mul(graph, term_shl(graph, x, y), x),
                                      term_mul(graph, masked, x))};
  assert_answer(state, goal, PROVER_INVALID);
  goal.assumption = down(graph, TERM_ULT, y, 32);
  assert_answer(state, goal, PROVER_VALID);
}

static void counterexamples_are_rare_or_small(void **state) {
  TermGraph *graph = graph_of(state);
  const Term *x = term_var(graph, 32, "x"), *y = term_var(graph, 32, "y");
  ProverResult rare = prove(
      state, (ProverGoal){.claim = down(graph, TERM_NE, down(graph, TERM_MUL, x, 77777), 123457)});
  assert_int_equal(rare.answer, PROVER_INVALID);
  assert_int_equal((uint32_t)term_model_u64(rare.model, x) * 77777U, 123457);
  term_model_free(rare.model);

  ProverResult common = prove(
      state, (ProverGoal){.claim = term_eq(graph, term_add(graph, x, y), term_xor(graph, x, y))});
  assert_int_equal(common.answer, PROVER_INVALID);
  assert_true(term_model_u64(common.model, x) < 256 && term_model_u64(common.model, y) < 256);
  term_model_free(common.model);
}

static void choices_are_the_claims_to_make(void **state) {
  TermGraph *graph = graph_of(state);
  const Term *x = term_var(graph, 32, "x"), *y = term_var(graph, 32, "y");
  const Term *choice = term_fresh(graph, 16, "high");
  const Term *extended = term_concat(graph, choice, term_trunc(graph, x, 16));
  ProverGoal goal = {.claim = term_eq(graph, term_mul(graph, extended, y), term_mul(graph, x, y))};
  assert_answer(state, goal, PROVER_INVALID);
  goal.choices = &choice;
  goal.choice_count = 1;
  assert_answer(state, goal, PROVER_VALID);
  goal.claim = term_eq(graph, term_add(graph, extended, y), x);
  assert_answer(state, goal, PROVER_INVALID);
  // One choice serves both uses.
  goal.claim = term_and(graph, term_eq(graph, choice, term_trunc(graph, x, 16)),
                        term_eq(graph, choice, term_trunc(graph, y, 16)));
  assert_answer(state, goal, PROVER_INVALID);
}

static void functions_are_known_only_to_be_functions(void **state) {
  TermGraph *graph = graph_of(state);
  const Term *x = term_var(graph, 8, "x) (assert false"), *y = term_var(graph, 8, "y");
  const Term *at_x = term_apply(graph, 32, "f|\n", &x, 1),
             *at_y = term_apply(graph, 32, "f|\n", &y, 1);
  ProverGoal goal = {term_eq(graph, x, y), .claim = term_eq(graph, at_x, at_y)};
  assert_answer(state, goal, PROVER_VALID);
  goal.claim = term_eq(graph, at_x, term_apply(graph, 32, "g", &y, 1));
  assert_answer(state, goal, PROVER_INVALID);
  goal.claim = down(graph, TERM_NE, at_x, 0x12345678);
  assert_answer(state, goal, PROVER_INVALID);
}

// True, since 2^61 - 1 is a prime, but far beyond the solver.
static const Term *cannot_factor(TermGraph *graph) {
  const Term *x = term_zext(graph, term_var(graph, 32, "x"), 64);
  const Term *y = term_zext(graph, term_var(graph, 32, "y"), 64);
  return term_ne(graph, term_mul(graph, x, y), term_low_mask(graph, 64, 61));
}

static void limits_give_unknown_and_spoil_nothing(void **state) {
  TermGraph *graph = graph_of(state);
  const struct {
    ProverOptions options;
    const char *reason;
  } cases[] = {
      {{.seconds = 0.05}, "time limit"},
      {{.resources = 150000}, "resource limit"},
      {{.memory_mb = 5}, "memory limit"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Prover *prover = prover_new(&cases[i].options);
    ProverResult result = prover_prove(prover, graph, &(ProverGoal){.claim = cannot_factor(graph)});
    assert_int_equal(result.answer, PROVER_UNKNOWN);
    assert_contains(result.reason, cases[i].reason);
    const Term *x = term_var(graph, 32, "x");
    result = prover_prove(
        prover, graph,
        &(ProverGoal){.claim = down(graph, TERM_NE,
                                    term_add(graph, x, down(graph, TERM_LSHR, x, 9)), 0x76543210),
                      .seconds = 600,
                      .any_model = true});
    assert_int_equal(result.answer, cases[i].options.memory_mb ? PROVER_UNKNOWN : PROVER_INVALID);
    term_model_free(result.model);
    prover_free(prover);
  }
}

#define WITH_FIXTURE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_FIXTURE(split_products_need_no_solver),
      WITH_FIXTURE(a_lost_carry_is_refuted),
      WITH_FIXTURE(equal_operands_are_found_under_a_product),
      WITH_FIXTURE(reciprocals_need_no_solver),
      WITH_FIXTURE(exact_quotients_are_products),
      WITH_FIXTURE(values_are_matched_under_the_assumption),
      WITH_FIXTURE(counterexamples_are_rare_or_small),
      WITH_FIXTURE(choices_are_the_claims_to_make),
      WITH_FIXTURE(functions_are_known_only_to_be_functions),
      WITH_FIXTURE(limits_give_unknown_and_spoil_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
