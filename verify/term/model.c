#include "verify/term/model.h"

#include "verify/term/float.h"
#include "verify/term/valuation.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

struct TermModel {
  Valuation valuation; // first, so that the callback can get from one to the other
  Arena arena;
  // From a variable, or from a function applied to constants, to a constant.
  Map assigned;
};

static const Term *point_of(Valuation *valuation, const Term *application) {
  TermGraph *graph = valuation->graph;
  const Term **args = ARENA_ARRAY(&valuation->arena, const Term *, application->arity + 1);
  for (unsigned i = 0; i < application->arity; i++) {
    const Term *arg = application->args[i];
    args[i] = term_const_limbs(graph, arg->width, valuation->values.items[arg->id]);
  }
  return term_rebuild(graph, application, args);
}

static void look_up(Valuation *valuation, const Term *term, uint64_t *out) {
  const TermModel *model = (const TermModel *)valuation;
  const Term *key = term->op == TERM_VAR ? term : point_of(valuation, term);
  const Term *value = map_get_ptr(&model->assigned, key);
  if (value)
    memcpy(out, value->limbs, term_limb_count(term->width) * sizeof *out);
}

TermModel *term_model_new(TermGraph *graph) {
  TermModel *model = checked_calloc(1, sizeof *model);
  model->valuation = (Valuation){.graph = graph, .count = 1, .leaf = look_up};
  return model;
}

TermModel *term_model_copy(const TermModel *model) {
  TermModel *copy = term_model_new(model->valuation.graph);
  MAP_EACH (entry, &model->assigned)
    map_put_ptr(&copy->arena, &copy->assigned, entry->key, entry->value);
  return copy;
}

void term_model_free(TermModel *model) {
  if (!model)
    return;
  arena_free(&model->valuation.arena);
  arena_free(&model->arena);
  free(model);
}

static void assign(TermModel *model, const Term *key, const Term *value) {
  map_put_ptr(&model->arena, &model->assigned, key, value);
  valuation_forget(&model->valuation);
}

void term_model_set(TermModel *model, const Term *var, const mpz_t value) {
  assert(var->op == TERM_VAR);
  assign(model, var, term_const_mpz(model->valuation.graph, var->width, value));
}

void term_model_set_u64(TermModel *model, const Term *var, uint64_t value) {
  assert(var->op == TERM_VAR);
  assign(model, var, term_const(model->valuation.graph, var->width, value));
}

void term_model_set_point(TermModel *model, const Term *application, const mpz_t value) {
  assert(application->op == TERM_APPLY);
  if (term_is_float(application))
    return; // its arguments decide its value
  valuation_get(&model->valuation, application);
  assign(model, point_of(&model->valuation, application),
         term_const_mpz(model->valuation.graph, application->width, value));
}

const Term *term_model_const(TermModel *model, const Term *term) {
  return term_const_limbs(model->valuation.graph, term->width,
                          valuation_get(&model->valuation, term));
}

void term_model_value(TermModel *model, const Term *term, mpz_t value) {
  mpz_t view;
  const uint64_t *limbs = valuation_get(&model->valuation, term);
  mpz_set(value, mpz_roinit_n(view, limbs, term_limb_count(term->width)));
}

uint64_t term_model_u64(TermModel *model, const Term *term) {
  return valuation_get(&model->valuation, term)[0];
}

bool term_model_holds(TermModel *model, const Term *term) {
  return !mpn_zero_p(valuation_get(&model->valuation, term), term_limb_count(term->width));
}
