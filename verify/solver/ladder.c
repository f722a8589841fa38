// The rungs in order. Each leaves an equivalent claim, so a model of the last fits the first.
#include "verify/solver/ladder.h"
#include "verify/solver/smtlib.h"
#include "verify/term/float.h"

enum {
  SAMPLES = 256,
  FEWEST_SAMPLES = 16,
  MAX_SAMPLE_LIMBS = 1 << 23,
  MORE_SAMPLE_ROUNDS = 8,

  MAX_SPLITS = 512,
  MAX_CASES = 4096,

  CASE_ROUNDS = 2,
  GLANCE_BUDGET = 100000,
  ABSTRACT_SHARE = 3,
};

static void climb(Attempt *attempt, ProverRung rung) {
  attempt->rung = rung > attempt->rung ? rung : attempt->rung;
}

static size_t cone_limbs(TermGraph *graph, const Term *root) {
  TermList cone = term_cone(graph, &root, 1);
  size_t limbs = 0;
  for (size_t i = 0; i < cone.count; i++)
    limbs += term_limb_count(cone.items[i]->width);
  return limbs;
}

static TermSamples *draw_samples(Attempt *attempt, const Term *claim, uint64_t seed) {
  size_t limbs = cone_limbs(attempt->graph, claim);
  unsigned count = SAMPLES;
  while (count > FEWEST_SAMPLES && limbs * count > MAX_SAMPLE_LIMBS)
    count /= 2;
  TermSamples *samples = term_samples_new(attempt->graph, count, seed);
  term_samples_suggest(samples, claim);
  return samples;
}

void ladder_make_room(Attempt *attempt, const Term *root) {
  size_t held = term_samples_bytes(attempt->samples) / sizeof(uint64_t);
  size_t count = term_samples_count(attempt->samples), most = 2 * (size_t)MAX_SAMPLE_LIMBS;
  if (held + cone_limbs(attempt->graph, root) * count <= most)
    return;
  term_samples_free(attempt->samples);
  attempt->samples = draw_samples(attempt, root, 0);
}

static bool refute(Attempt *attempt, TermSamples *samples, const Term *claim, TermModel **model) {
  int failing = term_samples_find(samples, term_not(attempt->graph, claim), 0);
  if (failing >= 0)
    *model = term_samples_model(samples, claim, failing);
  return failing >= 0;
}

static bool refute_patiently(Attempt *attempt, const Term *claim, TermModel **model) {
  bool refuted = false;
  for (unsigned seed = 1; seed <= MORE_SAMPLE_ROUNDS && !refuted && !attempt_is_over(attempt);
       seed++) {
    TermSamples *samples = draw_samples(attempt, claim, seed);
    refuted = refute(attempt, samples, claim, model);
    term_samples_free(samples);
  }
  return refuted;
}

static const Term *simplify(Attempt *attempt, const Term *claim, Effort effort) {
  if (term_is_const(claim))
    return claim;
  return clauses_discharge(attempt, sweep(attempt, claim, (TermList){0}, effort), effort);
}

// Each split may double the claim, so a failure leaves the claim as it was.
static bool holds_by_cases(Attempt *attempt, const Term *claim) {
  for (unsigned round = 0; round < CASE_ROUNDS && !term_is_const(claim); round++) {
    const Term *cases = clauses_split_cases(attempt, claim);
    if (cases == claim)
      break;
    claim = simplify(attempt, cases, EFFORT_LIGHT);
  }
  return term_is_true(claim);
}

// Leaves half of what remains to the last rungs.
static const Term *simplify_patiently(Attempt *attempt, const Term *claim) {
  if (attempt_is_over(attempt))
    return claim;
  double deadline = attempt->deadline;
  uint64_t allowed = attempt->allowed;
  if (allowed)
    attempt->allowed -= (allowed - attempt->spent) / 2;
  else if (deadline)
    attempt->deadline = (deadline + attempt_now()) / 2;
  claim = simplify(attempt, claim, EFFORT_PATIENT);
  attempt->deadline = deadline;
  attempt->allowed = allowed;
  return claim;
}

static bool has_costly_terms(Attempt *attempt, const Term *claim) {
  TermList cone = term_cone(attempt->graph, &claim, 1);
  for (size_t i = 0; i < cone.count; i++)
    if (smtlib_is_costly(cone.items[i]))
      return true;
  return false;
}

static ProverAnswer ask(Attempt *attempt, const Term *claim, uint64_t budget, TermModel **model) {
  Query query = {attempt->graph, claim, .budget = budget};
  if (has_costly_terms(attempt, claim)) {
    Query abstract = {attempt->graph, claim, .abstract = true, budget, ABSTRACT_SHARE};
    if (backend_check(attempt, &abstract, NULL) == PROVER_VALID) {
      climb(attempt, PROVER_RUNG_ABSTRACT);
      return PROVER_VALID;
    }
    if (budget)
      return PROVER_UNKNOWN;
  }
  ProverAnswer answer = backend_check(attempt, &query, model);
  if (answer != PROVER_UNKNOWN || !budget)
    climb(attempt, PROVER_RUNG_EXACT);
  return answer;
}

static ProverAnswer decide_in_words(Attempt *attempt, const Term *claim, TermModel **model) {
  climb(attempt, PROVER_RUNG_SWEEP);
  claim = simplify(attempt, term_renormalise(attempt->graph, claim), EFFORT_GLANCE);
  claim = simplify(attempt, claim, EFFORT_LIGHT);
  if (term_is_true(claim))
    return PROVER_VALID;
  if (refute_patiently(attempt, claim, model))
    return PROVER_INVALID;
  if (attempt->only_samples)
    return PROVER_UNKNOWN;
  claim = simplify(attempt, claim, EFFORT_THOROUGH);
  // A merge can reveal another that the order of the sweep had passed by.
  claim = simplify(attempt, claim, EFFORT_LIGHT);
  if (term_is_true(claim))
    return PROVER_VALID;
  if (holds_by_cases(attempt, claim))
    return PROVER_VALID;
  // A rare counterexample is often easy, and would only make the patient sweep fail slowly.
  ProverAnswer answer = ask(attempt, claim, GLANCE_BUDGET, model);
  if (answer != PROVER_UNKNOWN)
    return answer;
  claim = simplify_patiently(attempt, claim);
  return term_is_true(claim) ? PROVER_VALID : ask(attempt, claim, 0, model);
}

// A variable to split on, if the first floating-point term depends on narrow ones alone. Sets
// `*has_floats`.
static const Term *narrow_operand(TermGraph *graph, const Term *claim, bool *has_floats) {
  TermList cone = term_cone(graph, &claim, 1);
  size_t first = 0;
  while (first < cone.count && !term_is_float(cone.items[first]))
    first++;
  *has_floats = first < cone.count;
  TermList support = term_support(graph, cone.items + first, *has_floats);
  for (size_t i = 0; i < support.count; i++)
    if (support.items[i]->width > FLOAT_NARROW_BITS)
      return NULL;
  return support.count ? support.items[0] : NULL;
}

// On given inputs, all that is open in float arithmetic is the error of each approximation and a
// few options. Their cases mostly round to the same values, and so to the same claim, which `valid`
// holds.
static ProverAnswer enumerate(Attempt *attempt, const Term *claim, Map *valid, unsigned depth,
                              TermModel **model) {
  if (map_get_ptr(valid, claim))
    return PROVER_VALID;
  bool has_floats;
  const Term *var = narrow_operand(attempt->graph, claim, &has_floats);
  if ((has_floats && !var) || depth > MAX_SPLITS || valid->entries.count > MAX_CASES ||
      attempt_is_over(attempt))
    return PROVER_UNKNOWN;
  if (!var && !depth)
    return PROVER_UNKNOWN;
  ProverAnswer answer = var ? PROVER_VALID : ladder_decide(attempt, claim, model);
  for (uint64_t i = 0; var && i >> var->width == 0 && answer == PROVER_VALID; i++) {
    const Term *value = term_const(attempt->graph, var->width, i);
    answer = enumerate(attempt, term_substitute(attempt->graph, claim, &var, &value, 1), valid,
                       depth + 1, model);
    if (answer == PROVER_INVALID)
      term_model_set_u64(*model, var, i);
  }
  if (answer == PROVER_VALID)
    map_put_ptr(&attempt->arena, valid, claim, claim);
  return answer;
}

ProverAnswer ladder_decide(Attempt *attempt, const Term *claim, TermModel **model) {
  if (term_is_true(claim) || local_knows(attempt, claim, false))
    return PROVER_VALID;
  if (attempt->prover->options.whole_query) {
    climb(attempt, PROVER_RUNG_EXACT);
    return backend_check(attempt, &(Query){.graph = attempt->graph, .claim = claim}, model);
  }
  climb(attempt, PROVER_RUNG_SAMPLES);
  TermSamples *samples = draw_samples(attempt, claim, 0);
  ProverAnswer answer = refute(attempt, samples, claim, model)
                            ? PROVER_INVALID
                            : enumerate(attempt, claim, &(Map){0}, 0, model);
  if (answer == PROVER_UNKNOWN) {
    attempt->samples = samples;
    term_graph_use_words(attempt->graph, true);
    answer = decide_in_words(attempt, claim, model);
    term_graph_use_words(attempt->graph, false);
    samples = attempt->samples;
    attempt->samples = NULL;
  }
  term_samples_free(samples);
  if (answer == PROVER_VALID)
    local_knows(attempt, claim, true);
  return answer;
}
