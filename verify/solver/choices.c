// Variables that the claim may choose. Any terms for them that make the claim valid prove it; a
// counterexample stands only if no choice repairs it, and otherwise suggests other terms.
#include "verify/solver/ladder.h"
#include "verify/term/samples.h"

enum { MAX_ROUNDS = 48, GUESS_SAMPLES = 32, MAX_CANDIDATE_TRIALS = 256 };

typedef struct {
  Attempt *attempt;
  TermGraph *graph;
  const Term *claim;
  TermList cone;
  Terms choices, hints; // those that occur in the claim
  Map index;            // from a choice to one more than its place
  bool *is_chosen;      // by id: whether a choice lies under a term of the cone
} Chooser;

static size_t place_of(const Chooser *chooser, const Term *term) {
  return (uintptr_t)map_get_ptr(&chooser->index, term);
}

static void survey(Chooser *chooser, const ProverGoal *goal) {
  Arena *arena = &chooser->attempt->arena;
  Map given = {0};
  for (size_t i = 0; i < goal->choice_count; i++)
    map_put_ptr(arena, &given, goal->choices[i], int_to_ptr(i + 1));
  chooser->cone = term_cone(chooser->graph, &chooser->claim, 1);
  chooser->is_chosen = ARENA_ARRAY(arena, bool, term_graph_size(chooser->graph));
  for (size_t i = 0; i < chooser->cone.count; i++) {
    const Term *term = chooser->cone.items[i];
    size_t place = term->op == TERM_VAR ? (uintptr_t)map_get_ptr(&given, term) : 0;
    if (place) {
      VEC_PUSH(arena, &chooser->choices, term);
      VEC_PUSH(arena, &chooser->hints, goal->hints ? goal->hints[place - 1] : NULL);
      map_put_ptr(arena, &chooser->index, term, int_to_ptr(chooser->choices.count));
    }
    chooser->is_chosen[term->id] = place;
    for (unsigned j = 0; j < term->arity; j++)
      chooser->is_chosen[term->id] |= chooser->is_chosen[term->args[j]->id];
  }
}

// ---- Guessing from the claim's structure

typedef struct {
  const Term *pattern, *value;
} Match;

static bool is_alike(const Term *a, const Term *b) {
  bool alike = a->op == b->op && a->arity == b->arity && a->low == b->low;
  for (unsigned i = 0; alike && i < a->arity; i++)
    alike = a->args[i]->width == b->args[i]->width;
  return alike;
}

// How well the arguments of two binary terms pair up, straight or crossed.
static unsigned likeness(const Term *a, const Term *b, bool crossed) {
  unsigned score = 0;
  for (unsigned i = 0; i < 2; i++) {
    const Term *mine = a->args[i], *theirs = b->args[i ^ crossed];
    score += 2 * (mine == theirs) + (mine->op == theirs->op);
  }
  return score;
}

// The bits of `pattern`, which holds choices, should be those of `value`, which does not.
static void match(const Chooser *chooser, const Term *pattern, const Term *value,
                  const Term **guesses) {
  TermGraph *graph = chooser->graph;
  VEC(Match) work = {0};
  Map seen = {0};
  Arena *arena = &chooser->attempt->arena;
  VEC_PUSH(arena, &work, (Match){pattern, value});
  while (work.count) {
    Match top = VEC_POP(&work);
    const Term *term = top.pattern, *var = term->op == TERM_EXTRACT ? term->args[0] : term;
    if (!chooser->is_chosen[term->id] || map_get_ptr(&seen, term))
      continue;
    map_put_ptr(arena, &seen, term, term);
    size_t place = place_of(chooser, var);
    if (place) {
      const Term *old = guesses[place - 1] ? guesses[place - 1] : term_zero(graph, var->width);
      guesses[place - 1] = term_insert(graph, old, term == var ? 0 : term->low, top.value);
    } else if (is_alike(term, top.value)) {
      bool swap = term->arity == 2 && term->op != TERM_CONCAT &&
                  likeness(term, top.value, true) > likeness(term, top.value, false);
      for (unsigned i = 0; i < term->arity; i++)
        VEC_PUSH(arena, &work, (Match){term->args[i], top.value->args[i ^ swap]});
    } else if (term->op == TERM_CONCAT) {
      for (unsigned i = 0, low = 0; i < term->arity; low += term->args[i++]->width)
        VEC_PUSH(arena, &work,
                 (Match){term->args[i], term_slice(graph, top.value, low, term->args[i]->width)});
    } else if (term->op == TERM_NOT) {
      VEC_PUSH(arena, &work, (Match){term->args[0], term_not(graph, top.value)});
    } else if (term->op == TERM_ITE || term->op == TERM_AND || term->op == TERM_OR) {
      for (unsigned i = term->op == TERM_ITE; i < term->arity; i++)
        VEC_PUSH(arena, &work, (Match){term->args[i], top.value});
    } else if (term->op == TERM_XOR || term->op == TERM_ADD || term->op == TERM_SUB) {
      unsigned chosen_arg = chooser->is_chosen[term->args[1]->id];
      const Term *other = term->args[!chosen_arg];
      TermOp inverse = term->op == TERM_XOR ? TERM_XOR : term->op == TERM_ADD ? TERM_SUB : TERM_ADD;
      VEC_PUSH(
          arena, &work,
          (Match){term->args[chosen_arg], term->op == TERM_SUB && chosen_arg
                                              ? term_sub(graph, other, top.value)
                                              : term_binary(graph, inverse, top.value, other)});
    }
  }
}

// Solves the claim's equations for the choices on one side.
static void guess_from_equations(const Chooser *chooser, const Term **guesses) {
  for (size_t i = 0; i < chooser->cone.count; i++) {
    const Term *term = chooser->cone.items[i];
    bool is_equation = term->op == TERM_EQ || (term->op == TERM_XOR && term->width == 1);
    if (!is_equation ||
        chooser->is_chosen[term->args[0]->id] == chooser->is_chosen[term->args[1]->id])
      continue;
    unsigned chosen_arg = chooser->is_chosen[term->args[1]->id];
    match(chooser, term->args[chosen_arg], term->args[!chosen_arg], guesses);
  }
}

// A join of known bits and a choice is usually an extension that the other side has made too.
static void guess_from_neighbours(const Chooser *chooser, const Term **guesses) {
  TermSamples *samples = term_samples_new(chooser->graph, GUESS_SAMPLES, 0);
  for (size_t i = 0; i < chooser->cone.count && !attempt_is_over(chooser->attempt); i++) {
    const Term *join = chooser->cone.items[i];
    if (join->op != TERM_CONCAT || !chooser->is_chosen[join->id] || join->args[0]->width > 64 ||
        chooser->is_chosen[join->args[0]->id])
      continue;
    const uint64_t *wanted = term_samples_values(samples, join->args[0]);
    uint64_t mask = UINT64_MAX >> (64 - join->args[0]->width);
    for (size_t j = chooser->cone.count; j-- > 0;) {
      const Term *other = chooser->cone.items[j];
      if (other->width != join->width || chooser->is_chosen[other->id])
        continue;
      const uint64_t *values = term_samples_values(samples, other);
      unsigned same = 0;
      while (same < GUESS_SAMPLES &&
             (values[(size_t)same * term_limb_count(other->width)] & mask) == wanted[same])
        same++;
      if (same == GUESS_SAMPLES) {
        match(chooser, join, other, guesses);
        break;
      }
    }
  }
  term_samples_free(samples);
}

// The claim with terms for its choices. Where there is none, or one holds a choice, zero stands in.
static const Term *instantiate(const Chooser *chooser, const Term *const *values) {
  size_t count = chooser->choices.count;
  const Term **closed = ARENA_ARRAY(&chooser->attempt->arena, const Term *, 2 * count);
  const Term **zeros = closed + count;
  for (size_t i = 0; i < count; i++) {
    zeros[i] = term_zero(chooser->graph, chooser->choices.items[i]->width);
    closed[i] = values[i] ? values[i] : zeros[i];
  }
  term_substitute_all(chooser->graph, closed, count, chooser->choices.items, zeros, count);
  return term_substitute(chooser->graph, chooser->claim, chooser->choices.items, closed, count);
}

static const Term *guess(const Chooser *chooser, unsigned round) {
  size_t count = chooser->choices.count;
  const Term **guesses = ARENA_ARRAY(&chooser->attempt->arena, const Term *, count);
  if (round != 3)
    (round == 2 ? guess_from_neighbours : guess_from_equations)(chooser, guesses);
  if (round == 1)
    guess_from_neighbours(chooser, guesses);
  for (size_t i = 0; i < count; i++)
    if (chooser->hints.items[i] && (round == 0 || !guesses[i]))
      guesses[i] = chooser->hints.items[i];
  return instantiate(chooser, guesses);
}

// ---- Learning from counterexamples

// Whether no choice repairs the counterexample. If one does, `repair` receives it.
static ProverAnswer confirm(const Chooser *chooser, TermModel *model, TermModel **repair) {
  Arena *arena = &chooser->attempt->arena;
  Terms from = {0}, to = {0};
  for (size_t i = 0; i < chooser->cone.count; i++) {
    const Term *term = chooser->cone.items[i];
    if ((term->op == TERM_VAR || term->op == TERM_APPLY) && !chooser->is_chosen[term->id]) {
      VEC_PUSH(arena, &from, term);
      VEC_PUSH(arena, &to, term_model_const(model, term));
    }
  }
  const Term *at_model =
      term_substitute(chooser->graph, chooser->claim, from.items, to.items, from.count);
  return ladder_decide(chooser->attempt, term_not(chooser->graph, at_model), repair);
}

// A term over the inputs is more likely than a constant to repair other counterexamples too.
static const Term *generalise(const Chooser *chooser, TermModel *model, const Term *constant) {
  unsigned trials = 0, width = constant->width;
  for (size_t i = 0; i < chooser->cone.count && trials < MAX_CANDIDATE_TRIALS; i++) {
    const Term *term = chooser->cone.items[i];
    if (term->width < width || term_is_const(term) || chooser->is_chosen[term->id])
      continue;
    trials++;
    const Term *value = term_model_const(model, term);
    if (term_slice(chooser->graph, value, term->width - width, width) == constant)
      return term_slice(chooser->graph, term, term->width - width, width);
    if (term_trunc(chooser->graph, value, width) == constant)
      return term_trunc(chooser->graph, term, width);
  }
  return constant;
}

static const Term *learn(const Chooser *chooser, TermModel *model, TermModel *repair) {
  size_t count = chooser->choices.count;
  const Term **values = ARENA_ARRAY(&chooser->attempt->arena, const Term *, count);
  for (size_t i = 0; i < count; i++)
    values[i] = term_model_const(repair, chooser->choices.items[i]);
  const Term *fixed = instantiate(chooser, values);
  for (size_t i = 0; i < count; i++)
    values[i] = generalise(chooser, model, values[i]);
  return term_or(chooser->graph, fixed, instantiate(chooser, values));
}

// A guess that passes the samples is worth a proof on its own, without the failed ones beside it.
static const Term *best_guesses(const Chooser *chooser) {
  const Term *all = guess(chooser, 0);
  if (term_is_true(all))
    return all;
  TermSamples *samples = term_samples_new(chooser->graph, 4 * GUESS_SAMPLES, 0);
  const Term *last = all;
  for (unsigned round = 1;; round++) {
    bool passes = term_samples_find(samples, term_not(chooser->graph, last), 0) < 0;
    if (passes || round == 4) {
      term_samples_free(samples);
      return passes ? last : all;
    }
    last = guess(chooser, round);
    all = term_or(chooser->graph, all, last);
  }
}

// Shrinking may lead to an input that some choice repairs; then the first counterexample stays.
static void shrink_confirmed(const Chooser *chooser, const Term *instances, TermModel **model) {
  TermModel *small = term_model_copy(*model), *repair = NULL;
  ladder_shrink(chooser->attempt, instances, &small);
  bool stands = confirm(chooser, small, &repair) == PROVER_VALID;
  term_model_free(repair);
  term_model_free(stands ? *model : small);
  if (stands)
    *model = small;
}

ProverAnswer choices_decide(Attempt *attempt, const ProverGoal *goal, const Term *claim,
                            TermModel **model) {
  Chooser chooser = {.attempt = attempt, .graph = attempt->graph, .claim = claim};
  if (goal->choice_count)
    survey(&chooser, goal);
  if (!chooser.choices.count) {
    ProverAnswer answer = ladder_decide(attempt, claim, model);
    if (answer == PROVER_INVALID && !goal->any_model)
      ladder_shrink(attempt, claim, model);
    return answer;
  }

  const Term *instances = best_guesses(&chooser);
  for (unsigned round = 0; round < MAX_ROUNDS; round++) {
    ProverAnswer answer = ladder_decide(attempt, instances, model);
    if (answer != PROVER_INVALID)
      return answer;
    TermModel *repair = NULL;
    answer = confirm(&chooser, *model, &repair);
    if (answer == PROVER_VALID) {
      if (!goal->any_model)
        shrink_confirmed(&chooser, instances, model);
      return PROVER_INVALID;
    }
    if (answer == PROVER_INVALID)
      instances = term_or(attempt->graph, instances, learn(&chooser, *model, repair));
    term_model_free(repair);
    term_model_free(*model);
    *model = NULL;
    if (answer == PROVER_UNKNOWN || attempt_is_over(attempt))
      return PROVER_UNKNOWN;
  }
  attempt->reason = "no choice of the undefined bits was found that suits every input";
  return PROVER_UNKNOWN;
}
