// Algebra, decision diagrams and the whole ladder against brute force, on variables so narrow that
// every input can be tried. No samples shield the deciders from false claims here.
#include "core/tests/test.h"
#include "verify/solver/algebra.h"
#include "verify/solver/blast.h"
#include "verify/solver/poly.h"
#include "verify/term/generate.h"

enum { WIDTH = 3, INPUTS = 1 << (2 * WIDTH), TERMS = 40 };

typedef struct {
  const Term *term;
  uint64_t values[INPUTS];
} Table;

static void tabulate(TermGraph *graph, unsigned seed, Table *tables) {
  term_graph_clear(graph);
  TermGenerator generator = {graph, WIDTH, .arithmetic = seed % 4, .random = {seed}};
  for (unsigned i = 0; i < TERMS; i++)
    tables[i].term = term_generate(&generator).normal;
  TermModel *model = term_model_new(graph);
  for (unsigned input = 0; input < INPUTS; input++) {
    term_model_set_u64(model, term_var(graph, WIDTH, "x"), input >> WIDTH);
    term_model_set_u64(model, term_var(graph, WIDTH, "y"), input);
    for (unsigned i = 0; i < TERMS; i++)
      tables[i].values[input] = term_model_u64(model, tables[i].term);
  }
  term_model_free(model);
}

static unsigned count_differences(const Table *a, const Table *b, const Table *given) {
  unsigned count = 0;
  for (unsigned input = 0; input < INPUTS; input++)
    count += a->values[input] != b->values[input] && (!given || given->values[input]);
  return count;
}

typedef struct {
  TermGraph *graph;
  Bdd *bdd;
  unsigned true_claims, near_misses, by_algebra, by_diagrams;
} Tally;

static void judge(Tally *tally, const Table *a, const Table *b, const Table *given) {
  unsigned differences = count_differences(a, b, given);
  if (a->term == b->term || a->term->width != b->term->width || differences > INPUTS / 4)
    return;
  const Term *hypothesis = given ? term_is_nonzero(tally->graph, given->term) : NULL;
  bool by_algebra = algebra_prove_equal(tally->graph, a->term, b->term, hypothesis);
  bool by_diagrams = bdd_prove_equal(tally->bdd, tally->graph, a->term, b->term, hypothesis,
                                     100000) == PROVER_VALID;
  if (differences && (by_algebra || by_diagrams)) {
    term_print(tally->graph, a->term, stderr);
    fputs("\nand\n", stderr);
    term_print(tally->graph, b->term, stderr);
    fail_msg("\n%s proves them equal", by_algebra ? "algebra" : "a diagram");
  }
  tally->true_claims += !differences;
  tally->near_misses += differences > 0;
  tally->by_algebra += by_algebra;
  tally->by_diagrams += by_diagrams;
}

static void deciders_prove_nothing_false(void **state) {
  (void)state;
  Tally tally = {term_graph_new(), bdd_new(), 0, 0, 0, 0};
  Table tables[TERMS];
  for (unsigned seed = 0; seed < 60; seed++) {
    tabulate(tally.graph, seed, tables);
    for (unsigned i = 0; i < TERMS; i++)
      for (unsigned j = 0; j < i; j++)
        judge(&tally, &tables[i], &tables[j], (i + j) % 3 ? NULL : &tables[i * j % TERMS]);
  }
  assert_true(tally.near_misses > 400);
  assert_true(tally.by_algebra > tally.true_claims / 4);
  assert_true(tally.by_diagrams > tally.true_claims / 2);
  bdd_free(tally.bdd);
  term_graph_free(tally.graph);
}

static void the_ladder_agrees_with_brute_force(void **state) {
  (void)state;
  TermGraph *graph = term_graph_new();
  Prover *prover = prover_new(&(ProverOptions){0});
  Table tables[TERMS];
  for (unsigned seed = 0; seed < 20; seed++) {
    tabulate(graph, seed, tables);
    for (unsigned i = 0; i < TERMS * TERMS; i++) {
      const Table *a = &tables[i / TERMS], *b = &tables[i % TERMS], *given = &tables[i % 37];
      unsigned differences = count_differences(a, b, given);
      if (a <= b || a->term->width != b->term->width || differences > 2)
        continue;
      ProverGoal goal = {term_is_nonzero(graph, given->term), term_eq(graph, a->term, b->term),
                         .any_model = true};
      ProverResult result = prover_prove(prover, graph, &goal);
      assert_int_equal(result.answer, differences ? PROVER_INVALID : PROVER_VALID);
      term_model_free(result.model);
    }
  }
  assert_true(prover_stats(prover).goals[PROVER_RUNG_SWEEP] > 30);
  prover_free(prover);
  term_graph_free(graph);
}

// ---- Floors

static long evaluate(Poly poly, const long *atoms) {
  long sum = 0;
  for (unsigned i = 0; i < poly.count; i++) {
    long product = mpz_get_si(poly.items[i].coefficient);
    for (unsigned j = 0; j < POLY_MAX_DEGREE && poly.items[i].atoms[j]; j++)
      product *= atoms[poly.items[i].atoms[j]];
    sum += product;
  }
  return sum;
}

static long floor_divide(long a, long divisor) {
  return (a - (a % divisor + divisor) % divisor) / divisor;
}

enum { FLOORS = 6 };

static void check_floors(Ring *ring, const Poly *numerators, const long *divisors,
                         const Poly *floors, long x, long y) {
  long atoms[64] = {0, x, y};
  assert_true(ring->atoms.count < COUNT_OF(atoms));
  for (unsigned number = 3; number <= ring->atoms.count; number++) {
    const Atom *atom = ring_atom(ring, number);
    atoms[number] = floor_divide(evaluate(atom->args[0], atoms), mpz_get_si(atom->divisor));
    assert_true(mpz_cmp_si(atom->range.low, atoms[number]) <= 0);
    assert_true(mpz_cmp_si(atom->range.high, atoms[number]) >= 0);
  }
  for (unsigned i = 0; i < FLOORS; i++)
    assert_true(evaluate(floors[i], atoms) ==
                floor_divide(evaluate(numerators[i], atoms), divisors[i]));
}

static void floors_keep_their_value(void **state) {
  (void)state;
  for (unsigned seed = 0; seed < 2000; seed++) {
    Random random = {seed};
    Ring ring;
    ring_init(&ring);
    ring.halves_by_subtracting = seed % 4 >= 2;
    long low = (long)random_below(&random, 12) - 6, high = low + 1 + random_below(&random, 24);
    Poly pool[2 + FLOORS], numerators[FLOORS];
    pool[0] = poly_atom(
        &ring, &(Atom){.tag = 1, .range = {int_small(&ring, low), int_small(&ring, high)}});
    pool[1] = poly_atom(&ring, &(Atom){.tag = 2, .range = {ring.zero, ring.one}});
    long divisors[FLOORS];
    for (unsigned i = 0; i < FLOORS; i++) {
      Poly sum = poly_const(&ring, int_small(&ring, random_below(&random, 9)));
      for (unsigned terms = 1 + random_below(&random, 2); terms > 0; terms--) {
        Poly term = pool[seed % 2 ? 0 : random_below(&random, 2 + i)];
        if (random_chance(&random, 10))
          term = poly_mul(&ring, term, pool[random_below(&random, 2)]);
        sum =
            poly_add_scaled(&ring, sum, int_small(&ring, (long)random_below(&random, 8) - 3), term);
      }
      numerators[i] = sum;
      divisors[i] = 1 + random_below(&random, 16);
      pool[2 + i] = poly_floor(&ring, sum, poly_range(&ring, sum), int_small(&ring, divisors[i]));
    }
    assert_false(ring.failed);
    for (long x = low; x <= high; x++)
      for (long y = 0; y < 2; y++)
        check_floors(&ring, numerators, divisors, pool + 2, x, y);
    ring_free(&ring);
  }
}

// Every multiplier and shift, against every divisor: algebra must accept exactly the right ones.
static void reciprocals_are_judged_exactly(void **state) {
  (void)state;
  TermGraph *graph = term_graph_new();
  const Term *x = term_var(graph, 6, "x");
  unsigned accepted = 0;
  for (unsigned divisor = 3; divisor < 24; divisor++)
    for (unsigned shift = 6; shift < 12; shift++)
      for (unsigned factor = (1U << shift) / divisor; factor < (1U << shift) / divisor + 4;
           factor++) {
        bool right = true;
        for (unsigned value = 0; value < 64; value++)
          right &= value * factor >> shift == value / divisor;
        const Term *product =
            term_mul(graph, term_zext(graph, x, 20), term_const(graph, 20, factor));
        bool proved = algebra_prove_equal(
            graph, term_slice(graph, product, shift, 6),
            term_binary(graph, TERM_UDIV, x, term_const(graph, 6, divisor)), NULL);
        assert_true(right || !proved);
        assert_true(proved || !right || (divisor & (divisor - 1)) == 0);
        accepted += proved;
      }
  assert_true(accepted > 50);
  term_graph_free(graph);
}

// The usual signed expansion, with every factor near the right one, exact or not.
static void signed_reciprocals_are_never_accepted_wrongly(void **state) {
  (void)state;
  TermGraph *graph = term_graph_new();
  TermModel *model = term_model_new(graph);
  const Term *x = term_var(graph, 6, "x");
  unsigned accepted = 0, wrong = 0;
  for (int divisor = -13; divisor < 13; divisor += 2 + (divisor == -1))
    for (int trial = 0; trial < 24; trial++) {
      unsigned shift = 6 + trial % 3;
      const Term *factor = term_const_signed(graph, 20, (1 << shift) / divisor + trial / 3 % 4 - 1);
      const Term *high =
          term_slice(graph, term_mul(graph, term_sext(graph, x, 20), factor), shift, 6);
      const Term *guess = term_add(graph, high, term_zext(graph, term_msb(graph, high), 6));
      const Term *by = term_const_signed(graph, 6, divisor),
                 *right = term_binary(graph, TERM_SDIV, x, by);
      const Term *given = trial < 12 ? term_bool(graph, true)
                                     : term_is_zero(graph, term_binary(graph, TERM_SREM, x, by));
      bool holds = true, proved = algebra_prove_equal(graph, guess, right, given);
      for (unsigned value = 0; value < 64; value++) {
        term_model_set_u64(model, x, value);
        holds &= term_model_holds(model, term_implies(graph, given, term_eq(graph, guess, right)));
      }
      assert_true(holds || !proved);
      accepted += proved;
      wrong += !holds;
    }
  assert_true(accepted > 20 && wrong > 20);
  term_model_free(model);
  term_graph_free(graph);
}

static BddEdge parity(Bdd *bdd, uint32_t first, uint32_t step) {
  BddEdge sum = BDD_FALSE;
  for (uint32_t rank = first; rank < 24; rank += step)
    sum = bdd_xor(bdd, sum, bdd_variable(bdd, rank));
  return sum;
}

static void a_try_that_fails_leaves_the_diagrams_right(void **state) {
  (void)state;
  Bdd *bdd = bdd_new();
  for (uint32_t steps = 1; steps < 20; steps++) {
    bdd_reset(bdd, 100000);
    BddEdge even = parity(bdd, 0, 2), odd = parity(bdd, 1, 2), result;
    assert_false(bdd_try_ite(bdd, even, bdd_not(odd), odd, steps, &result));
    assert_true(bdd_try_ite(bdd, even, bdd_not(odd), odd, 1000, &result));
    assert_int_equal(result, parity(bdd, 0, 1));
    assert_false(bdd_exhausted(bdd));
  }
  bdd_free(bdd);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(floors_keep_their_value),
      cmocka_unit_test(reciprocals_are_judged_exactly),
      cmocka_unit_test(signed_reciprocals_are_never_accepted_wrongly),
      cmocka_unit_test(deciders_prove_nothing_false),
      cmocka_unit_test(a_try_that_fails_leaves_the_diagrams_right),
      cmocka_unit_test(the_ladder_agrees_with_brute_force),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
