// Operators that are defined by others and never appear in a normal form.
#include "verify/term/rewrite.h"

static const Term *negate(TermGraph *graph, const Term *term) {
  return term_sub(graph, term_zero(graph, term->width), term->args[0]);
}

static const Term *reverse(TermGraph *graph, const Term *term) {
  const Term **bits = ARENA_ARRAY(&graph->arena, const Term *, term->width);
  for (unsigned i = 0; i < term->width; i++)
    bits[term->width - 1 - i] = term_bit(graph, term->args[0], i);
  return term_join(graph, bits, term->width);
}

static const Term *absolute(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0], *negated = term_neg(graph, a);
  return term_ite(graph, term_msb(graph, a), negated, a);
}

static const Term *signed_modulo(TermGraph *graph, const Term *term) {
  const Term *b = term->args[1], *rest = term_binary(graph, TERM_SREM, term->args[0], b);
  const Term *signs_differ = term_msb(graph, term_xor(graph, rest, b));
  const Term *adjust = term_and(graph, term_is_nonzero(graph, rest), signs_differ);
  return term_ite(graph, adjust, term_add(graph, rest, b), rest);
}

static const Term *rotate(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0], *width = term_const(graph, term->width, term->width);
  const Term *amount = term_binary(graph, TERM_UREM, term->args[1], width);
  const Term *rest = term_sub(graph, width, amount);
  bool left = term->op == TERM_ROTL;
  const Term *high = term_shl(graph, a, left ? amount : rest);
  return term_or(graph, high, term_lshr(graph, a, left ? rest : amount));
}

static const Term *extremum(TermGraph *graph, const Term *term) {
  bool is_signed = term->op == TERM_SMIN || term->op == TERM_SMAX;
  bool is_min = term->op == TERM_UMIN || term->op == TERM_SMIN;
  const Term *a = term->args[0], *b = term->args[1];
  const Term *less = term_binary(graph, is_signed ? TERM_SLT : TERM_ULT, a, b);
  return term_ite(graph, less, is_min ? a : b, is_min ? b : a);
}

static const Term *widened(TermGraph *graph, const Term *term, TermOp op, bool is_signed,
                           unsigned width) {
  const Term *args[2];
  for (unsigned i = 0; i < 2; i++)
    args[i] = (is_signed ? term_sext : term_zext)(graph, term->args[i], width);
  return term_binary(graph, op, args[0], args[1]);
}

static const Term *high_product(TermGraph *graph, const Term *term) {
  const Term *product = widened(graph, term, TERM_MUL, term->op == TERM_SMULH, 2 * term->width);
  return term_slice(graph, product, term->width, term->width);
}

static const Term *differ(TermGraph *graph, const Term *term) {
  return term_not(graph, term_eq(graph, term->args[0], term->args[1]));
}

static const Term *order(TermGraph *graph, const Term *term) {
  TermOp op = term->op, less = op >= TERM_SLT && op <= TERM_SGE ? TERM_SLT : TERM_ULT;
  bool swap = op == TERM_ULE || op == TERM_SLE || op == TERM_UGT || op == TERM_SGT;
  bool invert = op == TERM_ULE || op == TERM_SLE || op == TERM_UGE || op == TERM_SGE;
  const Term *result = term_binary(graph, less, term->args[swap], term->args[!swap]);
  return invert ? term_not(graph, result) : result;
}

static const Term *carry(TermGraph *graph, const Term *term) {
  return term_msb(graph, widened(graph, term, TERM_ADD, false, term->args[0]->width + 1));
}

static const Term *signed_overflow(TermGraph *graph, const Term *term) {
  bool is_add = term->op == TERM_SADDO;
  const Term *result =
      term_binary(graph, is_add ? TERM_ADD : TERM_SUB, term->args[0], term->args[1]);
  const Term *sign = term_msb(graph, term->args[0]);
  const Term *mixed = term_xor(graph, sign, term_msb(graph, term->args[1]));
  const Term *flipped = term_xor(graph, sign, term_msb(graph, result));
  return term_and(graph, is_add ? term_not(graph, mixed) : mixed, flipped);
}

static const Term *unsigned_product_overflow(TermGraph *graph, const Term *term) {
  return term_is_nonzero(graph, term_binary(graph, TERM_UMULH, term->args[0], term->args[1]));
}

static const Term *signed_product_overflow(TermGraph *graph, const Term *term) {
  const Term *a = term->args[0], *b = term->args[1];
  const Term *sign = term_sext(graph, term_msb(graph, term_mul(graph, a, b)), a->width);
  return term_ne(graph, term_binary(graph, TERM_SMULH, a, b), sign);
}

const Rewrite rewrites_derived[] = {
    {"ne", TERM_NE, always, differ},
    {"ule", TERM_ULE, always, order},
    {"ugt", TERM_UGT, always, order},
    {"uge", TERM_UGE, always, order},
    {"sle", TERM_SLE, always, order},
    {"sgt", TERM_SGT, always, order},
    {"sge", TERM_SGE, always, order},
    {"neg", TERM_NEG, always, negate},
    {"reverse", TERM_REVERSE, always, reverse},
    {"abs", TERM_ABS, always, absolute},
    {"smod", TERM_SMOD, always, signed_modulo},
    {"rotl", TERM_ROTL, always, rotate},
    {"rotr", TERM_ROTR, always, rotate},
    {"umin", TERM_UMIN, always, extremum},
    {"umax", TERM_UMAX, always, extremum},
    {"smin", TERM_SMIN, always, extremum},
    {"smax", TERM_SMAX, always, extremum},
    {"umulh", TERM_UMULH, always, high_product},
    {"smulh", TERM_SMULH, always, high_product},
    {"uaddo", TERM_UADDO, always, carry},
    {"usubo", TERM_USUBO, always, order},
    {"saddo", TERM_SADDO, always, signed_overflow},
    {"ssubo", TERM_SSUBO, always, signed_overflow},
    {"umulo", TERM_UMULO, always, unsigned_product_overflow},
    {"smulo", TERM_SMULO, always, signed_product_overflow},
    {0},
};
