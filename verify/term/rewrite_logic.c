// Bitwise operators and choices.
#include "verify/term/rewrite.h"

static bool is_complement(const Term *a, const Term *b) {
  return (a->op == TERM_NOT && a->args[0] == b) || (b->op == TERM_NOT && b->args[0] == a);
}

static bool complements(const Term *term) { return is_complement(term->args[0], term->args[1]); }

static const Term *strip_not(TermGraph *graph, const Term *term) {
  return give_first(graph, term->args[0]);
}

static bool of_join_with_constant(const Term *term) {
  const Term *whole = term->args[0];
  for (unsigned i = 0; whole->op == TERM_CONCAT && i < whole->arity; i++)
    if (term_is_const(whole->args[i]))
      return true;
  return false;
}

static const Term *not_parts(TermGraph *graph, const Term *term) {
  const Term *whole = term->args[0];
  const Term **parts = ARENA_ARRAY(&graph->arena, const Term *, whole->arity);
  for (unsigned i = 0; i < whole->arity; i++)
    parts[i] = term_not(graph, whole->args[i]);
  return term_join(graph, parts, whole->arity);
}

static bool of_fill(const Term *term) { return term->args[0]->op == TERM_SEXT; }

static const Term *fill_with_not(TermGraph *graph, const Term *term) {
  return term_sext(graph, term_not(graph, term->args[0]->args[0]), term->width);
}

static const Term *split_bitwise(TermGraph *graph, const Term *term) {
  return split_at_runs(graph, term, true);
}

static bool is_bitwise_pair(const Term *term) {
  return term->op == TERM_AND || term->op == TERM_OR || term->op == TERM_XOR;
}

static bool nests_bitwise(const Term *term) {
  return is_bitwise_pair(term->args[0]) || is_bitwise_pair(term->args[1]);
}

// `outer` of x and `inner`, when x or its complement is also an argument of `inner`.
static const Term *absorb_into(TermGraph *graph, TermOp outer, const Term *x, const Term *inner) {
  for (unsigned i = 0; i < 2 && is_bitwise_pair(inner); i++) {
    const Term *other = inner->args[!i];
    if (outer == TERM_XOR || inner->op == TERM_XOR) {
      if (outer == inner->op && inner->args[i] == x)
        return other;
    } else if (inner->args[i] == x) {
      return outer == inner->op ? inner : x;
    } else if (is_complement(inner->args[i], x)) {
      return term_binary(graph, outer, x, outer == inner->op ? inner->args[i] : other);
    }
  }
  return NULL;
}

static const Term *absorb(TermGraph *graph, const Term *term) {
  const Term *result = absorb_into(graph, term->op, term->args[0], term->args[1]);
  return result ? result : absorb_into(graph, term->op, term->args[1], term->args[0]);
}

static const Term *not_first(TermGraph *graph, const Term *term) {
  return term_not(graph, term->args[0]);
}

static bool either_is_not(const Term *term) {
  return first_is_not(term) || term->args[1]->op == TERM_NOT;
}

static const Term *hoist_not(TermGraph *graph, const Term *term) {
  unsigned which = !first_is_not(term);
  return term_not(graph, term_xor(graph, term->args[which]->args[0], term->args[!which]));
}

// ---- Choices

static const Term *choose(TermGraph *graph, const Term *term) {
  (void)graph;
  return term->args[term_is_true(term->args[0]) ? 1 : 2];
}

static bool same_arms(const Term *term) { return term->args[1] == term->args[2]; }

static const Term *swap_arms(TermGraph *graph, const Term *term) {
  return term_ite(graph, term->args[0]->args[0], term->args[2], term->args[1]);
}

static bool tests_again(const Term *term, unsigned arm) {
  return term->args[arm]->op == TERM_ITE && term->args[arm]->args[0] == term->args[0];
}

static bool repeats_condition(const Term *term) {
  return tests_again(term, 1) || tests_again(term, 2);
}

static const Term *test_once(TermGraph *graph, const Term *term) {
  const Term *a = tests_again(term, 1) ? term->args[1]->args[1] : term->args[1];
  const Term *b = tests_again(term, 2) ? term->args[2]->args[2] : term->args[2];
  return term_ite(graph, term->args[0], a, b);
}

static bool is_connective(const Term *term) {
  return term->width == 1 && (term_is_const(term->args[1]) || term_is_const(term->args[2]) ||
                              term->args[0] == term->args[1] || term->args[0] == term->args[2]);
}

static const Term *connective(TermGraph *graph, const Term *term) {
  const Term *condition = term->args[0], *a = term->args[1], *b = term->args[2];
  if (term_is_true(a) || a == condition)
    return term_or(graph, condition, b);
  if (term_is_false(b) || b == condition)
    return term_and(graph, condition, a);
  return term_is_false(a) ? term_and(graph, term_not(graph, condition), b)
                          : term_implies(graph, condition, a);
}

static bool chooses_mask(const Term *term) {
  return (term_is_true(term->args[1]) && term_is_false(term->args[2])) ||
         (term_is_false(term->args[1]) && term_is_true(term->args[2]));
}

static const Term *mask(TermGraph *graph, const Term *term) {
  const Term *condition = term->args[0];
  return term_sext(graph, term_is_true(term->args[1]) ? condition : term_not(graph, condition),
                   term->width);
}

const Rewrite rewrites_logic[] = {
    {"not-not", TERM_NOT, first_is_not, strip_not},
    {"not-join", TERM_NOT, of_join_with_constant, not_parts},
    {"not-fill", TERM_NOT, of_fill, fill_with_not},

    {"and-zero", TERM_AND, second_is_zero, give_second},
    {"and-ones", TERM_AND, second_is_ones, give_first},
    {"and-self", TERM_AND, same_args, give_first},
    {"and-complement", TERM_AND, complements, give_zero},
    {"and-constants", TERM_AND, nests_constants, merge_constants},
    {"and-absorb", TERM_AND, nests_bitwise, absorb},
    {"and-runs", TERM_AND, may_split_at_runs, split_bitwise},

    {"or-zero", TERM_OR, second_is_zero, give_first},
    {"or-ones", TERM_OR, second_is_ones, give_second},
    {"or-self", TERM_OR, same_args, give_first},
    {"or-complement", TERM_OR, complements, give_ones},
    {"or-constants", TERM_OR, nests_constants, merge_constants},
    {"or-absorb", TERM_OR, nests_bitwise, absorb},
    {"or-runs", TERM_OR, may_split_at_runs, split_bitwise},

    {"xor-zero", TERM_XOR, second_is_zero, give_first},
    {"xor-ones", TERM_XOR, second_is_ones, not_first},
    {"xor-self", TERM_XOR, same_args, give_zero},
    {"xor-not", TERM_XOR, either_is_not, hoist_not},
    {"xor-constants", TERM_XOR, nests_constants, merge_constants},
    {"xor-cancel", TERM_XOR, nests_bitwise, absorb},
    {"xor-runs", TERM_XOR, may_split_at_runs, split_bitwise},

    {"ite-known", TERM_ITE, first_is_const, choose},
    {"ite-same", TERM_ITE, same_arms, give_second},
    {"ite-not", TERM_ITE, first_is_not, swap_arms},
    {"ite-nested", TERM_ITE, repeats_condition, test_once},
    {"ite-connective", TERM_ITE, is_connective, connective},
    {"ite-mask", TERM_ITE, chooses_mask, mask},
    {0},
};
