// Makes a counterexample easy to read.
#include "verify/solver/ladder.h"

enum {
  SMALL_BITS = 4,
  READABLE_BITS = 8,
  SMALL_QUERY_BUDGET = 200000,
  MAX_EVALUATED_TERMS = 4000000, // over all trials
};

typedef struct {
  TermModel *model;
  const Term *claim;
  size_t trials_left;
  mpz_t best, trial;
} Shrinker;

static bool try_value(Shrinker *shrinker, const Term *var) {
  if (!shrinker->trials_left || mpz_cmp(shrinker->trial, shrinker->best) >= 0)
    return false;
  shrinker->trials_left--;
  term_model_set(shrinker->model, var, shrinker->trial);
  bool still_fails = !term_model_holds(shrinker->model, shrinker->claim);
  if (still_fails)
    mpz_set(shrinker->best, shrinker->trial);
  else
    term_model_set(shrinker->model, var, shrinker->best);
  return still_fails;
}

static void shrink_variable(Shrinker *shrinker, const Term *var, bool by_bits) {
  term_model_value(shrinker->model, var, shrinker->best);
  for (unsigned value = 0; value < 4; value++) {
    mpz_set_ui(shrinker->trial, value);
    try_value(shrinker, var);
  }
  for (unsigned bit = var->width; by_bits && shrinker->trials_left && bit-- > 0;) {
    mpz_set(shrinker->trial, shrinker->best);
    mpz_clrbit(shrinker->trial, bit);
    try_value(shrinker, var);
  }
}

// Returns whether every value is now readable.
static bool shrink_by_trial(Attempt *attempt, const Term *claim, TermList vars, TermModel *model) {
  Shrinker shrinker = {.model = model, .claim = claim};
  shrinker.trials_left = MAX_EVALUATED_TERMS / term_cone(attempt->graph, &claim, 1).count;
  mpz_inits(shrinker.best, shrinker.trial, NULL);
  bool readable = true;
  for (unsigned round = 0; round < 3; round++)
    for (size_t i = 0; i < vars.count; i++) {
      shrink_variable(&shrinker, vars.items[i], round == 1);
      readable &= round < 2 || mpz_sizeinbase(shrinker.best, 2) <= READABLE_BITS;
    }
  mpz_clears(shrinker.best, shrinker.trial, NULL);
  return readable;
}

void ladder_shrink(Attempt *attempt, const Term *claim, TermModel **model) {
  TermGraph *graph = attempt->graph;
  TermList vars = term_support(graph, &claim, 1);
  if (shrink_by_trial(attempt, claim, vars, *model))
    return;

  // Values that depend on each other do not shrink one at a time: ask for small ones outright.
  const Term **small = ARENA_ARRAY(&attempt->arena, const Term *, vars.count);
  const Term *all_small = term_bool(graph, true);
  for (size_t i = 0; i < vars.count; i++) {
    const Term *var = vars.items[i];
    small[i] = term_and(graph, var, term_low_mask(graph, var->width, SMALL_BITS));
    all_small = term_and(graph, all_small, term_eq(graph, var, small[i]));
  }
  const Term *on_small = term_substitute(graph, claim, vars.items, small, vars.count);
  if (term_is_true(on_small))
    return;
  Query query = {graph, term_implies(graph, all_small, on_small), .budget = SMALL_QUERY_BUDGET};
  TermModel *found = NULL;
  if (backend_check(attempt, &query, &found) == PROVER_INVALID && !term_model_holds(found, claim)) {
    TermModel *large = *model;
    shrink_by_trial(attempt, claim, vars, found);
    *model = found;
    found = large;
  }
  term_model_free(found);
}
