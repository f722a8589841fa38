// Proves a lemma from ever larger regions. A query is tried on samples, by algebra, by decision
// diagrams and last by Z3, and its outcome is remembered by its shape.
#include "verify/solver/algebra.h"
#include "verify/solver/region.h"
#include "verify/solver/smtlib.h"

#include <stdlib.h>

enum {
  FIRST_SAMPLES = 96,
  MORE_SAMPLES = 1024,
  QUICK_STEPS = 30000,
  PATIENT_STEPS = 1000000,
  LOCAL_BUDGET = 400000,
  SMALL_QUERY = 48,
  // What work other than Z3's counts towards the resource limit, in units of about the same time.
  COST_OF_A_TERM = 2,
  COST_OF_QUICK_METHODS = 3000,
  MAX_TRIMS = 48,
  MAX_SHAPE_BYTES = 16 << 20,
  MAX_CLAIM_BYTES = 64 << 20, // where whole claims are remembered too
};

typedef enum {
  SHAPE_NEW,
  SHAPE_PLAUSIBLE, // passes the samples
  SHAPE_HARD,      // and is beyond algebra and small diagrams
  SHAPE_HOPELESS,  // and large ones and Z3
  SHAPE_FAILS,
  SHAPE_HOLDS,
} ShapeState;

// The outcome depends on the shape alone. One that took patience is hidden from callers who have
// none, and its cost is charged each time, so that no verdict depends on what came before.
typedef struct {
  ShapeState quick, patient;
  bool fails_at_once;
  bool is_retested, fails_retest; // on more samples
  uint64_t cost;
} Shape;

static void append_word(Text *key, uint32_t word) { text_append_n(key, (const char *)&word, 4); }

static void describe(Text *key, TermGraph *graph, const Term *const *roots, size_t count) {
  TermList cone = term_cone(graph, roots, count);
  uint32_t *index = checked_calloc(term_graph_size(graph), sizeof *index);
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    index[term->id] = i;
    const uint32_t header[] = {term->width << 8 | term->op, term->low, term->arity};
    text_append_n(key, (const char *)header, sizeof header);
    for (unsigned j = 0; j < term->arity; j++)
      append_word(key, index[term->args[j]->id]);
    if (term->op == TERM_CONST)
      text_append_n(key, (const char *)term->limbs,
                    term_limb_count(term->width) * sizeof(uint64_t));
    else if (term->op == TERM_APPLY)
      text_append_n(key, term->name, strlen(term->name) + 1);
  }
  for (size_t i = 0; i < count; i++)
    append_word(key, index[roots[i]->id]);
  free(index);
}

// NULL if the shape is new and is not to be added.
static Shape *recall(Prover *prover, TermGraph *graph, const Term *const *roots, size_t count,
                     bool adds) {
  Text key = {0};
  describe(&key, graph, roots, count);
  Shape *shape = map_get_n(&prover->shapes, key.bytes, key.length);
  if (shape) {
    prover->stats.remembered++;
  } else if (adds) {
    Arena *arena = &prover->shape_arena;
    shape = ARENA_NEW(arena, Shape);
    *map_slot_n(arena, &prover->shapes, arena_copy(arena, key.bytes, key.length), key.length) =
        shape;
  }
  text_free(&key);
  return shape;
}

// Under a resource limit no verdict may depend on what came before.
bool local_knows(Attempt *attempt, const Term *claim, bool is_valid) {
  const ProverOptions *options = &attempt->prover->options;
  return options->remembers_claims && !options->resources && !options->dump_dir &&
         recall(attempt->prover, attempt->graph, &claim, 1, is_valid);
}

static const Term *claim_of(const Region *region, TermGraph *scratch) {
  return term_implies(scratch, region->hypothesis, term_eq(scratch, region->a, region->b));
}

static bool passes_samples(const Region *region, TermGraph *scratch, unsigned count) {
  const Term *differ = term_not(scratch, claim_of(region, scratch));
  TermSamples *samples = term_samples_new(scratch, count, count);
  term_samples_suggest(samples, differ);
  bool passes = term_samples_find(samples, differ, 0) < 0;
  term_samples_free(samples);
  return passes;
}

static Shape *examine(Attempt *attempt, Region *region) {
  Prover *prover = attempt->prover;
  attempt->spent += (uint64_t)COST_OF_A_TERM * region->nodes.count;
  region_abstract(region, prover->scratch);
  Shape *shape = recall(prover, prover->scratch,
                        (const Term *[]){region->a, region->b, region->hypothesis}, 3, true);
  if (shape->quick == SHAPE_NEW) {
    shape->fails_at_once = !passes_samples(region, prover->scratch, FIRST_SAMPLES);
    shape->quick = shape->fails_at_once ? SHAPE_FAILS : SHAPE_PLAUSIBLE;
  }
  return shape;
}

static bool fails_retest(Attempt *attempt, const Region *region, Shape *shape) {
  if (!shape->is_retested)
    shape->fails_retest = !passes_samples(region, attempt->prover->scratch, MORE_SAMPLES);
  shape->is_retested = true;
  return shape->fails_retest;
}

typedef struct {
  size_t size;
  bool has_arithmetic, has_costly;
} Contents;

static Contents contents_of(const Region *region, TermGraph *scratch) {
  const Term *roots[] = {region->a, region->b, region->hypothesis};
  TermList cone = term_cone(scratch, roots, 3);
  Contents contents = {.size = cone.count};
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    contents.has_arithmetic |= term->op >= TERM_ADD && term->op <= TERM_SREM;
    contents.has_costly |=
        (term->op >= TERM_MUL && term->op <= TERM_SREM) || term->op == TERM_APPLY;
  }
  return contents;
}

static ShapeState by_diagrams(Attempt *attempt, const Region *region, uint32_t steps) {
  TermGraph *scratch = attempt->prover->scratch;
  ProverAnswer answer = bdd_prove_equal(attempt->prover->bdd, scratch, region->a, region->b,
                                        region->hypothesis, steps);
  if (answer == PROVER_VALID) {
    backend_dump_lemma(attempt, scratch, claim_of(region, scratch), "bdd");
    return SHAPE_HOLDS;
  }
  bool is_exact = answer == PROVER_INVALID && !contents_of(region, scratch).has_costly;
  return is_exact ? SHAPE_FAILS : SHAPE_HARD;
}

static ShapeState try_quick_methods(Attempt *attempt, const Region *region, Shape *shape) {
  TermGraph *scratch = attempt->prover->scratch;
  if (region->a == region->b)
    return SHAPE_HOLDS;
  // More samples cost less than algebra on a large query, and more than on a small one.
  Contents contents = contents_of(region, scratch);
  if (contents.size > SMALL_QUERY && fails_retest(attempt, region, shape))
    return SHAPE_FAILS;
  if (contents.has_arithmetic &&
      algebra_prove_equal(scratch, region->a, region->b, region->hypothesis)) {
    backend_dump_lemma(attempt, scratch, claim_of(region, scratch), "algebra");
    return SHAPE_HOLDS;
  }
  return fails_retest(attempt, region, shape) ? SHAPE_FAILS
                                              : by_diagrams(attempt, region, QUICK_STEPS);
}

static ShapeState decide_quickly(Attempt *attempt, const Region *region, Shape *shape) {
  if (shape->quick == SHAPE_PLAUSIBLE)
    shape->quick = try_quick_methods(attempt, region, shape);
  attempt->spent += shape->quick == SHAPE_HARD ? COST_OF_QUICK_METHODS : 0;
  return shape->quick;
}

static ShapeState decide_patiently(Attempt *attempt, const Region *region, Shape *shape) {
  if (shape->patient != SHAPE_NEW) {
    attempt->spent += shape->cost;
    return shape->patient;
  }
  TermGraph *scratch = attempt->prover->scratch;
  uint64_t before = attempt->spent;
  ShapeState state = by_diagrams(attempt, region, PATIENT_STEPS);
  bdd_reset(attempt->prover->bdd, 0);
  if (state == SHAPE_HARD) {
    Query query = {scratch, claim_of(region, scratch), .budget = LOCAL_BUDGET};
    ProverAnswer answer = backend_check(attempt, &query, NULL);
    // Being cut short says nothing about the shape.
    if (answer == PROVER_UNKNOWN && attempt_is_over(attempt))
      return SHAPE_HOPELESS;
    state = answer == PROVER_VALID     ? SHAPE_HOLDS
            : answer == PROVER_INVALID ? SHAPE_FAILS
                                       : SHAPE_HOPELESS;
  }
  shape->cost = attempt->spent - before;
  return shape->patient = state;
}

// Closes, from the top down, each operation that the samples say the lemma does not need.
static Shape *trim(Attempt *attempt, Region *region) {
  unsigned trims = 0;
  for (unsigned i = 0; i < region->nodes.count && trims < MAX_TRIMS && !attempt_is_over(attempt);
       i++) {
    RegionNode *node = region->nodes.items[i];
    const Term *term = node->term;
    bool is_inner = term != region->lemma->a && term != region->lemma->b && node->sides;
    if (!is_inner || !node->is_open || !node->is_live || !term->arity || term_is_wiring(term))
      continue;
    trims++;
    node->is_open = false;
    Shape *shape = examine(attempt, region);
    if (shape->fails_at_once || fails_retest(attempt, region, shape)) {
      node->is_open = true;
      region_abstract(region, attempt->prover->scratch);
    }
  }
  return examine(attempt, region);
}

static ShapeState decide(Attempt *attempt, Region *region) {
  Shape *shape = examine(attempt, region);
  ShapeState state = decide_quickly(attempt, region, shape);
  if (state != SHAPE_HARD || region->lemma->effort < EFFORT_THOROUGH)
    return state;
  shape = trim(attempt, region);
  state = decide_quickly(attempt, region, shape);
  if (state == SHAPE_HARD && region->lemma->effort == EFFORT_PATIENT)
    state = decide_patiently(attempt, region, shape);
  // The samples may have missed what made a trimmed operation matter.
  return state == SHAPE_FAILS ? SHAPE_HARD : state;
}

bool local_prove(Attempt *attempt, const Lemma *lemma) {
  static const unsigned depths[] = {0, 1, 2, 3, 5, 9, 1000};
  Prover *prover = attempt->prover;
  if (prover->shape_arena.reserved >
      (prover->options.remembers_claims ? MAX_CLAIM_BYTES : MAX_SHAPE_BYTES)) {
    arena_free(&prover->shape_arena);
    prover->shapes = (Map){0};
  }
  Region region = {0};
  ShapeState state = SHAPE_FAILS;
  unsigned patience = lemma->effort < EFFORT_THOROUGH ? 1 : 2;
  size_t levels = lemma->effort < EFFORT_THOROUGH ? 2 + lemma->effort : COUNT_OF(depths);
  for (size_t i = 0; i < levels && state != SHAPE_HOLDS && patience; i++) {
    if (region.is_whole || attempt_is_over(attempt) || !region_choose(&region, lemma, depths[i]))
      break;
    state = decide(attempt, &region);
    patience = state == SHAPE_HOPELESS ? 0 : patience - (state == SHAPE_HARD);
  }
  region_free(&region);
  return state == SHAPE_HOLDS;
}
