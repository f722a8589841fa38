// Sums, products, quotients and shifts. Reordering sums and products is left to the prover's
// algebra, so that each instruction's result stays a term of its own.
#include "verify/term/rewrite.h"

static bool is_negation(const Term *term) { return term->op == TERM_SUB && first_is_zero(term); }

static const Term *exclusive_or(TermGraph *graph, const Term *term) {
  return term_xor(graph, term->args[0], term->args[1]);
}

static const Term *conjunction(TermGraph *graph, const Term *term) {
  return term_and(graph, term->args[0], term->args[1]);
}

static const Term *split_sum(TermGraph *graph, const Term *term) {
  return split_at_runs(graph, term, false);
}

static bool adds_negation(const Term *term) {
  return !second_is_const(term) && (is_negation(term->args[0]) || is_negation(term->args[1]));
}

static const Term *subtract_instead(TermGraph *graph, const Term *term) {
  unsigned negated = is_negation(term->args[1]);
  return term_sub(graph, term->args[!negated], term->args[negated]->args[1]);
}

static bool subtracts_constant_or_negation(const Term *term) {
  return second_is_const(term) || is_negation(term->args[1]);
}

static const Term *add_instead(TermGraph *graph, const Term *term) {
  const Term *b = term->args[1];
  return term_add(graph, term->args[0], term_is_const(b) ? term_neg(graph, b) : b->args[1]);
}

static const Term *negate_first(TermGraph *graph, const Term *term) {
  return term_neg(graph, term->args[0]);
}

static const Term *by_power_of_two(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0];
  unsigned exponent = term->args[1]->active_bits - 1;
  if (term->op == TERM_UREM)
    return term_and(graph, a, term_low_mask(graph, a->width, exponent));
  return term_binary(graph, term->op == TERM_MUL ? TERM_SHL : TERM_LSHR, a,
                     term_const(graph, a->width, exponent));
}

// Such a divisor has one bit set, or none.
static bool by_shifted_bit(const Term *term) {
  const Term *divisor = term->args[1];
  return (divisor->op == TERM_SHL || divisor->op == TERM_LSHR) && is_power_of_two(divisor->args[0]);
}

static const Term *shift_or_mask(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0], *divisor = term->args[1], *ones = term_ones(graph, a->width);
  if (term->op == TERM_UREM)
    return term_and(graph, a, term_add(graph, divisor, ones));
  const Term *quotient = term_lshr(graph, a, term_unary(graph, TERM_CTZ, divisor));
  return term_ite(graph, term_is_zero(graph, divisor), ones, quotient);
}

// A narrower division by zero would give fewer ones.
static bool divides_narrow_values(const Term *term) {
  return joint_active_bits(term) > 0 && joint_active_bits(term) < term->width &&
         (term->op != TERM_UDIV || term->args[1]->known_one);
}

static const Term *on_active_bits(TermGraph *graph, const Term *term) {
  return term_zext(graph, on_slices(graph, term, 0, joint_active_bits(term)), term->width);
}

static bool both_non_negative(const Term *term) { return joint_active_bits(term) < term->width; }
static bool first_non_negative(const Term *term) {
  return term->args[0]->active_bits < term->width;
}

static const Term *as_unsigned(TermGraph *graph, const Term *term) {
  TermOp op = term->op == TERM_SDIV ? TERM_UDIV : term->op == TERM_SREM ? TERM_UREM : TERM_LSHR;
  return term_binary(graph, op, term->args[0], term->args[1]);
}

static const Term *shift_by_constant(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0];
  uint64_t amount;
  if (!term_as_u64(term->args[1], &amount) || amount >= a->width) {
    if (term->op != TERM_ASHR)
      return term_zero(graph, a->width);
    amount = a->width - 1;
  }
  if (amount == 0)
    return a;
  unsigned kept = a->width - amount;
  if (term->op == TERM_SHL)
    return term_concat(graph, term_trunc(graph, a, kept), term_zero(graph, amount));
  const Term *high = term_slice(graph, a, amount, kept);
  return (term->op == TERM_ASHR ? term_sext : term_zext)(graph, high, a->width);
}

static bool shifts_narrow_values(const Term *term) {
  return joint_active_bits(term) > 0 && both_non_negative(term);
}

static const Term *count_active_bits(TermGraph *graph, const Term *term) {
  return term_zext(graph, on_slices(graph, term, 0, term->args[0]->active_bits), term->width);
}

static bool counts_narrow_value(const Term *term) {
  return term->args[0]->active_bits > 0 && first_non_negative(term);
}

static bool counts_several_words(const Term *term) { return term->width > TERM_WORD_BITS; }

static const Term *count_word_by_word(TermGraph *graph, const Term *term) {
  const Term *sum = term_zero(graph, TERM_WORD_BITS);
  for (unsigned low = 0; low < term->width; low += TERM_WORD_BITS) {
    const Term *count =
        on_slices(graph, term, low, min_unsigned(TERM_WORD_BITS, term->width - low));
    sum = term_add(graph, sum, term_zext(graph, count, TERM_WORD_BITS));
  }
  return term_zext(graph, sum, term->width);
}

const Rewrite rewrites_arithmetic[] = {
    {"add-zero", TERM_ADD, second_is_zero, give_first},
    {"add-one-bit", TERM_ADD, is_one_bit, exclusive_or},
    {"add-negation", TERM_ADD, adds_negation, subtract_instead},
    {"add-disjoint", TERM_ADD, may_split_at_runs, split_sum},

    {"sub-self", TERM_SUB, same_args, give_zero},
    {"sub-one-bit", TERM_SUB, is_one_bit, exclusive_or},
    {"sub-as-add", TERM_SUB, subtracts_constant_or_negation, add_instead},

    {"mul-zero", TERM_MUL, second_is_zero, give_second},
    {"mul-one-bit", TERM_MUL, is_one_bit, conjunction},
    {"mul-ones", TERM_MUL, second_is_ones, negate_first},
    {"mul-power-of-two", TERM_MUL, second_is_power_of_two, by_power_of_two},

    {"shl-of-zero", TERM_SHL, first_is_zero, give_first},
    {"shl-constant", TERM_SHL, second_is_const, shift_by_constant},
    {"lshr-constant", TERM_LSHR, second_is_const, shift_by_constant},
    {"lshr-narrow", TERM_LSHR, shifts_narrow_values, on_active_bits},
    {"ashr-constant", TERM_ASHR, second_is_const, shift_by_constant},
    {"ashr-non-negative", TERM_ASHR, first_non_negative, as_unsigned},

    {"udiv-zero", TERM_UDIV, second_is_zero, give_ones},
    {"udiv-power-of-two", TERM_UDIV, second_is_power_of_two, by_power_of_two},
    {"udiv-shifted-bit", TERM_UDIV, by_shifted_bit, shift_or_mask},
    {"udiv-narrow", TERM_UDIV, divides_narrow_values, on_active_bits},
    {"urem-zero", TERM_UREM, second_is_zero, give_first},
    {"urem-of-zero", TERM_UREM, first_is_zero, give_first},
    {"urem-self", TERM_UREM, same_args, give_zero},
    {"urem-power-of-two", TERM_UREM, second_is_power_of_two, by_power_of_two},
    {"urem-shifted-bit", TERM_UREM, by_shifted_bit, shift_or_mask},
    {"urem-narrow", TERM_UREM, divides_narrow_values, on_active_bits},
    {"sdiv-non-negative", TERM_SDIV, both_non_negative, as_unsigned},
    {"sdiv-ones", TERM_SDIV, second_is_ones, negate_first},
    {"srem-non-negative", TERM_SREM, both_non_negative, as_unsigned},
    {"srem-of-zero", TERM_SREM, first_is_zero, give_first},
    {"srem-self", TERM_SREM, same_args, give_zero},

    {"popcount-one-bit", TERM_POPCOUNT, is_one_bit, give_first},
    {"popcount-narrow", TERM_POPCOUNT, counts_narrow_value, count_active_bits},
    {"popcount-words", TERM_POPCOUNT, counts_several_words, count_word_by_word},
    {0},
};
