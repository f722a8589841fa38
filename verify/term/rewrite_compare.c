// Equality and order.
#include "verify/term/rewrite.h"

static const Term *equivalence(TermGraph *graph, const Term *term) {
  return term_not(graph, term_xor(graph, term->args[0], term->args[1]));
}

static bool known_to_differ(const Term *term) {
  const Term *a = term->args[0], *b = term->args[1];
  return (a->known_one & b->known_zero) || (a->known_zero & b->known_one);
}

static bool both_or_with_const(const Term *term, TermOp op) {
  return term->args[0]->op == op && (term->args[1]->op == op || second_is_const(term));
}

static bool of_complements(const Term *term) { return both_or_with_const(term, TERM_NOT); }
static bool of_joins(const Term *term) { return both_or_with_const(term, TERM_CONCAT); }
static bool of_fills(const Term *term) { return both_or_with_const(term, TERM_SEXT); }

static const Term *compare_complements(TermGraph *graph, const Term *term) {
  return term_eq(graph, term->args[0]->args[0], term_not(graph, term->args[1]));
}

static const Term *compare_one_bit(TermGraph *graph, const Term *term) {
  const Term *b = term->args[1];
  if (term_is_const(b) && !term_is_true(b) && !term_is_false(b))
    return term_bool(graph, false);
  return on_slices(graph, term, 0, 1);
}

// Compares piece by piece, cutting wherever both sides have a seam. A constant has one everywhere.
static const Term *compare_parts(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0], *b = term->args[1], *all = term_bool(graph, true);
  unsigned low = 0, a_top = 0, b_top = 0;
  for (unsigned i = 0, j = 0; i < a->arity; i++) {
    a_top += a->args[i]->width;
    while (!term_is_const(b) && b_top < a_top)
      b_top += b->args[j++]->width;
    if (!term_is_const(b) && b_top != a_top)
      continue;
    if (a_top - low == a->width)
      return NULL;
    all = term_and(graph, all, on_slices(graph, term, low, a_top - low));
    low = a_top;
  }
  return all;
}

static bool difference_is_zero(const Term *term) {
  return second_is_zero(term) && term->args[0]->op == TERM_XOR;
}

static const Term *compare_operands(TermGraph *graph, const Term *term) {
  return term_eq(graph, term->args[0]->args[0], term->args[0]->args[1]);
}

static bool of_chosen_constants(const Term *term) {
  const Term *a = term->args[0];
  return second_is_const(term) && a->op == TERM_ITE && term_is_const(a->args[1]) &&
         term_is_const(a->args[2]);
}

static const Term *compare_arms(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0], *first = term_eq(graph, a->args[1], term->args[1]);
  return term_ite(graph, a->args[0], first, term_eq(graph, a->args[2], term->args[1]));
}

// ---- Order

static const Term *less_on_one_bit(TermGraph *graph, const Term *term) {
  unsigned set = term->op == TERM_ULT;
  return term_and(graph, term->args[set], term_not(graph, term->args[!set]));
}

// c < x is the complement of x < c + 1, unless c is the greatest value.
static const Term *constant_to_the_right(TermGraph *graph, const Term *term) {
  const Term *bound = term->args[0];
  const Term *next = term_add(graph, bound, term_const(graph, bound->width, 1));
  if (term_is_false(term_binary(graph, term->op, bound, next)))
    return term_bool(graph, false);
  return term_not(graph, term_binary(graph, term->op, term->args[1], next));
}

static bool below_constant(const Term *term) {
  return second_is_const(term) && term->args[0]->active_bits < term->args[1]->active_bits;
}

static const Term *high_bits_are_zero(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0];
  unsigned low = term->args[1]->active_bits - 1;
  return term_is_zero(graph, term_slice(graph, a, low, a->width - low));
}

static bool both_narrow(const Term *term) {
  return joint_active_bits(term) > 0 && joint_active_bits(term) < term->args[0]->width;
}

static const Term *compare_active_bits(TermGraph *graph, const Term *term) {
  return on_slices(graph, term, 0, joint_active_bits(term));
}

static const Term *unsigned_less(TermGraph *graph, const Term *term) {
  return term_ult(graph, term->args[0], term->args[1]);
}

static const Term *sign(TermGraph *graph, const Term *term) {
  return term_msb(graph, term->args[0]);
}

// The least width from which the term is visibly a sign extension.
static unsigned signed_width(TermGraph *graph, const Term *term) {
  unsigned width = term->width;
  if (term_is_const(term)) {
    while (width > 1 && term_const_bit(term, width - 1) == term_const_bit(term, width - 2))
      width--;
  } else if (term->op == TERM_CONCAT && term->args[term->arity - 1]->op == TERM_SEXT) {
    const Term *top = term->args[term->arity - 1];
    width -= top->width - (term_bit(graph, term, width - top->width - 1) != top->args[0]);
  }
  return width;
}

static bool first_is_join(const Term *term) { return term->args[0]->op == TERM_CONCAT; }

static const Term *compare_unextended(TermGraph *graph, const Term *term) {
  unsigned width = signed_width(graph, term->args[0]);
  return on_slices(graph, term, 0, max_unsigned(width, signed_width(graph, term->args[1])));
}

const Rewrite rewrites_compare[] = {
    {"eq-self", TERM_EQ, same_args, give_ones},
    {"eq-one-bit", TERM_EQ, is_one_bit, equivalence},
    {"eq-known-bits", TERM_EQ, known_to_differ, give_zero},
    {"eq-not", TERM_EQ, of_complements, compare_complements},
    {"eq-fill", TERM_EQ, of_fills, compare_one_bit},
    {"eq-join", TERM_EQ, of_joins, compare_parts},
    {"eq-difference", TERM_EQ, difference_is_zero, compare_operands},
    {"eq-chosen-constant", TERM_EQ, of_chosen_constants, compare_arms},

    {"ult-self", TERM_ULT, same_args, give_zero},
    {"ult-zero", TERM_ULT, second_is_zero, give_zero},
    {"ult-one-bit", TERM_ULT, is_one_bit, less_on_one_bit},
    {"ult-constant-first", TERM_ULT, first_is_const, constant_to_the_right},
    {"ult-bounded", TERM_ULT, below_constant, give_ones},
    {"ult-power-of-two", TERM_ULT, second_is_power_of_two, high_bits_are_zero},
    {"ult-narrow", TERM_ULT, both_narrow, compare_active_bits},

    {"slt-self", TERM_SLT, same_args, give_zero},
    {"slt-one-bit", TERM_SLT, is_one_bit, less_on_one_bit},
    {"slt-zero", TERM_SLT, second_is_zero, sign},
    {"slt-constant-first", TERM_SLT, first_is_const, constant_to_the_right},
    {"slt-non-negative", TERM_SLT, both_narrow, unsigned_less},
    {"slt-extended", TERM_SLT, first_is_join, compare_unextended},
    {0},
};
