// The rewrites, the known bits and the evaluator are trusted. Here Z3 judges all three.
#include "core/tests/test.h"
#include "verify/solver/prover.h"
#include "verify/term/generate.h"
#include "verify/term/rewrite.h"
#include "verify/term/samples.h"

enum { MAX_REWRITES = 256, INSTANCES = 12, MAX_INSTANCE_TERMS = 14, SAMPLES = 32 };

static const Rewrite *const tables[] = {rewrites_derived, rewrites_wiring,     rewrites_logic,
                                        rewrites_compare, rewrites_arithmetic, rewrites_any};

// Claims are built with no rewriting and go to Z3 whole.
static const Term *written(TermGraph *graph, TermOp op, const Term *a, const Term *b) {
  Term shape = {.op = op, .width = op >= TERM_EQ ? 1 : a->width, .arity = 2};
  return term_intern(graph, &shape, (const Term *[]){a, b});
}

static void assert_z3_proves(Prover *prover, TermGraph *graph, const Term *claim,
                             const char *name) {
  ProverResult result =
      prover_prove(prover, graph, &(ProverGoal){.claim = claim, .any_model = true});
  if (result.answer != PROVER_VALID) {
    term_print(graph, claim, stderr);
    fail_msg("\n%s: %s", name, result.reason ? result.reason : "false");
  }
}

// Z3 cannot multiply or divide at real widths, so those instances are taken at small ones.
static bool suits_z3(TermGraph *graph, const Term *term) {
  TermList cone = term_cone(graph, &term, 1);
  for (size_t i = 0; i < cone.count; i++) {
    TermOp op = cone.items[i]->op;
    bool is_hard = (op >= TERM_MUL && op <= TERM_SMOD) || op == TERM_UMULH || op == TERM_SMULH ||
                   op >= TERM_UMULO || op == TERM_ROTL || op == TERM_ROTR ||
                   (op == TERM_POPCOUNT && cone.items[i]->width != TERM_WORD_BITS + 1);
    if (is_hard && cone.items[i]->args[0]->width > 8)
      return false;
  }
  return cone.count <= MAX_INSTANCE_TERMS;
}

typedef struct {
  TermGraph *graph;
  const Rewrite *rows[MAX_REWRITES];
  unsigned row_count, quota;
  unsigned found[MAX_REWRITES];
  const Term *claims[MAX_REWRITES];
} Instances;

static void collect(void *context, const Rewrite *rewrite, const Term *from, const Term *to) {
  Instances *instances = context;
  TermGraph *graph = instances->graph;
  unsigned row = 0;
  while (instances->rows[row] != rewrite)
    row++;
  if (instances->found[row] >= instances->quota || !suits_z3(graph, from))
    return;
  const Term *claim = written(graph, TERM_EQ, from, to), *earlier = instances->claims[row];
  instances->claims[row] = earlier ? written(graph, TERM_AND, earlier, claim) : claim;
  instances->found[row]++;
}

static void every_rewrite_is_proved(void **state) {
  (void)state;
  static const unsigned widths[] = {32, 8, 5, 32, 3, 2};
  Instances instances = {.graph = term_graph_new()};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const Rewrite *row = tables[i]; row->name; row++)
      instances.rows[instances.row_count++] = row;
  instances.graph->observer = collect;
  instances.graph->observer_context = &instances;
  for (size_t i = 0; i < COUNT_OF(widths); i++) {
    instances.quota += INSTANCES / COUNT_OF(widths);
    for (unsigned seed = 0; seed < 8000; seed++) {
      term_graph_use_words(instances.graph, seed % 4 == 0);
      TermGenerator generator = {instances.graph, widths[i], .random = {seed * 8 + i}};
      for (unsigned step = 0; step < 5; step++)
        term_generate(&generator);
    }
  }
  instances.graph->observer = NULL;
  Prover *prover = prover_new(&(ProverOptions){.whole_query = true});
  for (unsigned row = 0; row < instances.row_count; row++) {
    if (instances.found[row] < 2)
      fail_msg("%s has too few instances", instances.rows[row]->name);
    assert_z3_proves(prover, instances.graph, instances.claims[row], instances.rows[row]->name);
  }
  prover_free(prover);
  term_graph_free(instances.graph);
}

static void normal_forms_evaluate_alike(void **state) {
  (void)state;
  static const unsigned widths[] = {1, 2, 3, 8, 16, 32, 33, 64, 100};
  TermGraph *graph = term_graph_new();
  for (unsigned seed = 0; seed < 2500; seed++) {
    term_graph_clear(graph);
    term_graph_use_words(graph, seed % 2);
    TermGenerator generator = {graph, widths[seed % COUNT_OF(widths)], .random = {seed}};
    TermSamples *samples = term_samples_new(graph, SAMPLES, seed);
    for (unsigned step = 0; step < 24; step++)
      if (!term_pair_agrees(graph, samples, term_generate(&generator)))
        fail_msg("seed %u, step %u", seed, step);
    term_samples_free(samples);
  }
  term_graph_free(graph);
}

// Every operator, on constants at the edges, on both sides of the evaluator's fast path.
static void the_evaluator_agrees_with_z3(void **state) {
  (void)state;
  static const unsigned widths[] = {1, 7, 64, 65};
  TermGraph *graph = term_graph_new();
  Prover *prover = prover_new(&(ProverOptions){.whole_query = true});
  TermSamples *samples = term_samples_new(graph, 16, 0);
  for (TermOp op = TERM_NOT; op < TERM_OP_COUNT; op++) {
    const Term *all = term_bool(graph, true);
    for (size_t i = 0; i < COUNT_OF(widths) * 16; i++) {
      unsigned width = widths[i / 16];
      const Term *vars[] = {term_var(graph, width, "x"), term_var(graph, width, "y")};
      TermModel *model =
          term_samples_model(samples, written(graph, TERM_EQ, vars[0], vars[1]), i % 16);
      const Term *args[] = {term_model_const(model, vars[0]),
                            i % 16 == 1 ? term_zero(graph, width)
                                        : term_model_const(model, vars[1])};
      Term shape = {.op = op, .width = op >= TERM_EQ ? 1 : width, .arity = op < TERM_AND ? 1 : 2};
      const Term *term = term_intern(graph, &shape, args);
      all = written(graph, TERM_AND, all,
                    written(graph, TERM_EQ, term, term_model_const(model, term)));
      term_model_free(model);
    }
    assert_z3_proves(prover, graph, all, term_op_name(op));
  }
  term_samples_free(samples);
  prover_free(prover);
  term_graph_free(graph);
}

static void known_bits_are_proved(void **state) {
  (void)state;
  TermGraph *graph = term_graph_new();
  Prover *prover = prover_new(&(ProverOptions){.whole_query = true});
  const Term *claims[TERM_OP_COUNT] = {0};
  unsigned found[TERM_OP_COUNT] = {0};
  for (unsigned seed = 0; seed < 3000; seed++) {
    TermGenerator generator = {graph, 4, .random = {seed}};
    for (unsigned step = 0; step < 3; step++) {
      const Term *term = term_generate(&generator).written;
      uint64_t known = term->known_zero | term->known_one;
      if (!known || found[term->op] == 2 * INSTANCES || !suits_z3(graph, term))
        continue;
      const Term *bits = written(graph, TERM_AND, term, term_const(graph, term->width, known));
      const Term *claim =
          written(graph, TERM_EQ, bits, term_const(graph, term->width, term->known_one));
      claims[term->op] =
          found[term->op]++ ? written(graph, TERM_AND, claims[term->op], claim) : claim;
    }
  }
  assert_true(found[TERM_MUL] && found[TERM_UREM] && found[TERM_SHL]);
  for (TermOp op = 0; op < TERM_OP_COUNT; op++)
    if (claims[op])
      assert_z3_proves(prover, graph, claims[op], term_op_name(op));
  prover_free(prover);
  term_graph_free(graph);
}

static void long_chains_do_not_recurse(void **state) {
  (void)state;
  TermGraph *graph = term_graph_new();
  const Term *x = term_var(graph, 32, "x"), *y = term_var(graph, 32, "y"), *chain = x;
  uint32_t expected = 3;
  for (unsigned i = 0; i < 50000; i++) {
    chain = term_add(graph, term_mul(graph, chain, y), x);
    expected = expected * 5 + 3;
  }
  const Term *three = term_const(graph, 32, 3);
  TermModel *model = term_model_new(graph);
  term_model_set_u64(model, y, 5);
  const Term *low = term_trunc(graph, term_substitute(graph, chain, &x, &three, 1), 16);
  assert_int_equal(term_model_u64(model, low), expected & 0xffff);
  assert_int_equal(term_support(graph, &low, 1).count, 1);
  term_model_free(model);
  term_graph_free(graph);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(normal_forms_evaluate_alike), cmocka_unit_test(the_evaluator_agrees_with_z3),
      cmocka_unit_test(every_rewrite_is_proved),     cmocka_unit_test(known_bits_are_proved),
      cmocka_unit_test(long_chains_do_not_recurse),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
