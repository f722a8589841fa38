// Takes a claim apart into conclusions, each with the conditions under which it must hold. Values
// that agree only where the source is not poison can be matched there.
#include "verify/solver/ladder.h"

enum { MAX_NESTING = 8, MAX_CONCLUSION_CANDIDATES = 64 };

void clauses_flatten(Attempt *attempt, const Term *root, TermOp op, Terms *parts) {
  TermGraph *graph = attempt->graph;
  TermOp dual = op == TERM_AND ? TERM_OR : TERM_AND;
  Terms stack = {0};
  Map seen = {0};
  VEC_PUSH(&attempt->arena, &stack, root);
  while (stack.count) {
    const Term *term = VEC_POP(&stack);
    if (map_get_ptr(&seen, term))
      continue;
    map_put_ptr(&attempt->arena, &seen, term, term);
    bool is_dual = term->op == TERM_NOT && term->args[0]->op == dual;
    if (term->op != op && !is_dual)
      VEC_PUSH(&attempt->arena, parts, term);
    else
      for (unsigned i = 2; i-- > 0;)
        VEC_PUSH(&attempt->arena, &stack,
                 is_dual ? term_not(graph, term->args[0]->args[i]) : term->args[i]);
  }
}

// Uses the hypotheses as substitutions: each is true, and some fix a term or some bits of one.
static const Term *assume(Attempt *attempt, const Term *term, TermList given) {
  TermGraph *graph = attempt->graph;
  Map known = {0};
  for (size_t i = 0; i < given.count; i++) {
    const Term *fact = given.items[i];
    bool holds = fact->op != TERM_NOT;
    const Term *from = holds ? fact : fact->args[0], *to = term_bool(graph, holds);
    map_put_ptr(&attempt->arena, &known, from, to);
    if (holds && from->op == TERM_EQ) {
      unsigned kept = term_is_const(from->args[1]) || from->args[1]->id < from->args[0]->id;
      to = from->args[kept];
      from = from->args[!kept];
      if (term_is_const(to) || from->op == TERM_VAR)
        map_put_ptr(&attempt->arena, &known, from, to);
    }
    if (from->op == TERM_EXTRACT && term_is_const(to) && !term_is_word(from) &&
        (from->args[0]->op == TERM_VAR || from->low + from->width == from->args[0]->width)) {
      const Term *whole = from->args[0], *so_far = map_get_ptr(&known, whole);
      if (whole->op == TERM_VAR || whole->width <= TERM_WORD_BITS)
        map_put_ptr(&attempt->arena, &known, whole,
                    term_insert(graph, so_far ? so_far : whole, from->low, to));
    }
  }
  Terms from = {0}, to = {0};
  MAP_EACH (entry, &known) {
    VEC_PUSH(&attempt->arena, &from, entry->key);
    VEC_PUSH(&attempt->arena, &to, entry->value);
  }
  return term_substitute(graph, term, from.items, to.items, from.count);
}

// The equalities that a claim is about lie above everything else in it.
static unsigned find_conclusion(Attempt *attempt, const Terms *literals) {
  unsigned best = literals->count - 1;
  size_t best_size = 0;
  for (unsigned i = 0; i < literals->count && literals->count <= MAX_CONCLUSION_CANDIDATES; i++) {
    size_t size = term_cone(attempt->graph, &literals->items[i], 1).count;
    if (size >= best_size) {
      best = i;
      best_size = size;
    }
  }
  return best;
}

static bool prove_atom(Attempt *attempt, const Term *atom, TermList given, Effort effort) {
  Lemma lemma = {atom, term_bool(attempt->graph, true), given, .effort = effort};
  if (atom->op == TERM_EQ) {
    lemma.a = atom->args[0];
    lemma.b = atom->args[1];
  }
  return local_prove(attempt, &lemma);
}

static const Term *discharge(Attempt *attempt, const Term *claim, TermList given, Effort effort,
                             unsigned nesting);

// What is left of a disjunction.
static const Term *discharge_clause(Attempt *attempt, const Term *clause, TermList given,
                                    Effort effort, unsigned nesting) {
  TermGraph *graph = attempt->graph;
  Terms literals = {0}, inner = {0};
  clauses_flatten(attempt, clause, TERM_OR, &literals);
  if (literals.count == 1 || nesting == MAX_NESTING)
    return prove_atom(attempt, clause, given, effort) ? term_bool(graph, true) : clause;

  unsigned chosen = find_conclusion(attempt, &literals);
  const Term *escape = term_bool(graph, false);
  for (size_t i = 0; i < given.count; i++)
    VEC_PUSH(&attempt->arena, &inner, given.items[i]);
  for (unsigned i = 0; i < literals.count; i++)
    if (i != chosen) {
      VEC_PUSH(&attempt->arena, &inner, term_not(graph, literals.items[i]));
      escape = term_or(graph, escape, literals.items[i]);
    }
  TermList hypotheses = {inner.items, inner.count};
  const Term *rest = sweep(attempt, literals.items[chosen], hypotheses, effort);
  const Term *assumed = assume(attempt, rest, hypotheses);
  if (assumed != rest)
    assumed = sweep(attempt, assumed, (TermList){0}, effort);
  if (term_is_const(assumed))
    rest = assumed;
  rest = discharge(attempt, rest, hypotheses, effort, nesting + 1);
  if (!term_is_true(rest) && prove_atom(attempt, clause, given, effort))
    return term_bool(graph, true);
  return term_or(graph, escape, rest);
}

static const Term *discharge(Attempt *attempt, const Term *claim, TermList given, Effort effort,
                             unsigned nesting) {
  if (term_is_const(claim))
    return claim;
  Terms clauses = {0};
  clauses_flatten(attempt, claim, TERM_AND, &clauses);
  const Term *rest = term_bool(attempt->graph, true);
  VEC_EACH (clause, &clauses)
    rest = term_and(attempt->graph, rest,
                    attempt_is_over(attempt)
                        ? *clause
                        : discharge_clause(attempt, *clause, given, effort, nesting));
  return rest;
}

const Term *clauses_discharge(Attempt *attempt, const Term *claim, Effort effort) {
  return discharge(attempt, claim, (TermList){0}, effort, 0);
}

const Term *clauses_split_cases(Attempt *attempt, const Term *claim) {
  TermGraph *graph = attempt->graph;
  TermList cone = term_cone(graph, &claim, 1);
  unsigned *uses = ARENA_ARRAY(&attempt->arena, unsigned, term_graph_size(graph));
  const Term *best = NULL;
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    if (term->op != TERM_ITE && term->op != TERM_SEXT)
      continue;
    const Term *condition = term->args[0];
    uses[condition->id]++;
    if (!best || uses[condition->id] > uses[best->id])
      best = condition;
  }
  if (!best)
    return claim;
  const Term *both = term_bool(graph, true);
  for (unsigned value = 0; value < 2; value++) {
    const Term *constant = term_bool(graph, value);
    const Term *instance = term_substitute(graph, claim, &best, &constant, 1);
    both = term_and(graph, both, term_or(graph, term_xor(graph, best, constant), instance));
  }
  return both;
}
