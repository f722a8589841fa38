#include "verify/term/compute.h"

#include "verify/term/graph.h"

#include <stdlib.h>
#include <string.h>

// ---- Any width, by definition

static void make_signed(mpz_t out, mpz_srcptr value, unsigned width) {
  if (mpz_tstbit(value, width - 1))
    mpz_cdiv_r_2exp(out, value, width);
  else
    mpz_set(out, value);
}

static unsigned length_of(mpz_srcptr value) {
  return mpz_sgn(value) ? mpz_sizeinbase(value, 2) : 0;
}

static bool fits_unsigned(mpz_srcptr value, unsigned width) {
  return mpz_sgn(value) >= 0 && length_of(value) <= width;
}

// Clobbers the value.
static bool fits_signed(mpz_t value, unsigned width) {
  if (mpz_sgn(value) < 0)
    mpz_com(value, value);
  return length_of(value) < width;
}

static unsigned shift_amount(mpz_srcptr amount, unsigned width) {
  return mpz_cmp_ui(amount, width) < 0 ? mpz_get_ui(amount) : width;
}

static void rotate_left(mpz_t out, mpz_srcptr value, unsigned amount, unsigned width) {
  mpz_mul_2exp(out, value, width);
  mpz_ior(out, out, value);
  mpz_fdiv_q_2exp(out, out, width - amount);
}

static void compute_signed(TermOp op, unsigned width, mpz_srcptr a, mpz_srcptr b, mpz_t out) {
  switch (op) {
  case TERM_ABS: mpz_abs(out, a); break;
  case TERM_SDIV:
    mpz_sgn(b) ? mpz_tdiv_q(out, a, b) : mpz_set_si(out, mpz_sgn(a) < 0 ? 1 : -1);
    break;
  case TERM_SREM: mpz_sgn(b) ? mpz_tdiv_r(out, a, b) : mpz_set(out, a); break;
  case TERM_SMOD: mpz_sgn(b) ? mpz_fdiv_r(out, a, b) : mpz_set(out, a); break;
  case TERM_ASHR: mpz_fdiv_q_2exp(out, a, mpz_sgn(b) < 0 ? width : shift_amount(b, width)); break;
  case TERM_SMIN: mpz_set(out, mpz_cmp(a, b) < 0 ? a : b); break;
  case TERM_SMAX: mpz_set(out, mpz_cmp(a, b) > 0 ? a : b); break;
  case TERM_SMULH: mpz_mul(out, a, b), mpz_fdiv_q_2exp(out, out, width); break;
  case TERM_SLT: mpz_set_ui(out, mpz_cmp(a, b) < 0); break;
  case TERM_SLE: mpz_set_ui(out, mpz_cmp(a, b) <= 0); break;
  case TERM_SGT: mpz_set_ui(out, mpz_cmp(a, b) > 0); break;
  case TERM_SGE: mpz_set_ui(out, mpz_cmp(a, b) >= 0); break;
  case TERM_SADDO: mpz_add(out, a, b), mpz_set_ui(out, !fits_signed(out, width)); break;
  case TERM_SSUBO: mpz_sub(out, a, b), mpz_set_ui(out, !fits_signed(out, width)); break;
  case TERM_SMULO: mpz_mul(out, a, b), mpz_set_ui(out, !fits_signed(out, width)); break;
  default: abort();
  }
}

void term_compute_exactly(TermOp op, unsigned width, mpz_srcptr a, mpz_srcptr b, mpz_t out) {
  switch (op) {
  case TERM_NOT: mpz_com(out, a); break;
  case TERM_NEG: mpz_neg(out, a); break;
  case TERM_POPCOUNT: mpz_set_ui(out, mpz_popcount(a)); break;
  case TERM_CLZ: mpz_set_ui(out, width - length_of(a)); break;
  case TERM_CTZ: mpz_set_ui(out, mpz_sgn(a) ? mpz_scan1(a, 0) : width); break;
  case TERM_REVERSE:
    mpz_set_ui(out, 0);
    for (unsigned i = 0; i < width; i++)
      if (mpz_tstbit(a, i))
        mpz_setbit(out, width - 1 - i);
    break;
  case TERM_AND: mpz_and(out, a, b); break;
  case TERM_OR: mpz_ior(out, a, b); break;
  case TERM_XOR: mpz_xor(out, a, b); break;
  case TERM_ADD: mpz_add(out, a, b); break;
  case TERM_SUB: mpz_sub(out, a, b); break;
  case TERM_MUL: mpz_mul(out, a, b); break;
  case TERM_UDIV: mpz_sgn(b) ? mpz_tdiv_q(out, a, b) : mpz_set_si(out, -1); break;
  case TERM_UREM: mpz_sgn(b) ? mpz_tdiv_r(out, a, b) : mpz_set(out, a); break;
  case TERM_SHL: mpz_mul_2exp(out, a, shift_amount(b, width)); break;
  case TERM_LSHR: mpz_fdiv_q_2exp(out, a, shift_amount(b, width)); break;
  case TERM_ROTL: rotate_left(out, a, mpz_fdiv_ui(b, width), width); break;
  case TERM_ROTR: rotate_left(out, a, width - mpz_fdiv_ui(b, width), width); break;
  case TERM_UMIN: mpz_set(out, mpz_cmp(a, b) < 0 ? a : b); break;
  case TERM_UMAX: mpz_set(out, mpz_cmp(a, b) > 0 ? a : b); break;
  case TERM_UMULH: mpz_mul(out, a, b), mpz_fdiv_q_2exp(out, out, width); break;
  case TERM_EQ: mpz_set_ui(out, mpz_cmp(a, b) == 0); break;
  case TERM_NE: mpz_set_ui(out, mpz_cmp(a, b) != 0); break;
  case TERM_ULT: mpz_set_ui(out, mpz_cmp(a, b) < 0); break;
  case TERM_ULE: mpz_set_ui(out, mpz_cmp(a, b) <= 0); break;
  case TERM_UGT: mpz_set_ui(out, mpz_cmp(a, b) > 0); break;
  case TERM_UGE: mpz_set_ui(out, mpz_cmp(a, b) >= 0); break;
  case TERM_UADDO: mpz_add(out, a, b), mpz_set_ui(out, !fits_unsigned(out, width)); break;
  case TERM_USUBO: mpz_sub(out, a, b), mpz_set_ui(out, !fits_unsigned(out, width)); break;
  case TERM_UMULO: mpz_mul(out, a, b), mpz_set_ui(out, !fits_unsigned(out, width)); break;
  default: {
    mpz_t signed_a, signed_b;
    mpz_inits(signed_a, signed_b, NULL);
    make_signed(signed_a, a, width);
    make_signed(signed_b, b, width);
    compute_signed(op, width, signed_a, signed_b, out);
    mpz_clears(signed_a, signed_b, NULL);
  }
  }
}

static void compute_wide(const Term *shape, unsigned width, const uint64_t *a, const uint64_t *b,
                         unsigned count, uint64_t *out) {
  unsigned in_limbs = term_limb_count(width), out_limbs = term_limb_count(shape->width);
  mpz_t result, a_view, b_view;
  mpz_init(result);
  for (unsigned i = 0; i < count; i++, a += in_limbs, b += in_limbs) {
    term_compute_exactly(shape->op, width, mpz_roinit_n(a_view, a, in_limbs),
                         mpz_roinit_n(b_view, b, in_limbs), result);
    mpz_fdiv_r_2exp(result, result, shape->width);
    for (unsigned limb = 0; limb < out_limbs; limb++)
      *out++ = mpz_getlimbn(result, limb);
  }
  mpz_clear(result);
}

// ---- Up to 64 bits: the operators of normal forms

#define EACH_VALUE(expression)                                                                     \
  for (unsigned i = 0; i < count; i++) {                                                           \
    uint64_t a = first[i], b = second[i];                                                          \
    (void)b;                                                                                       \
    out[i] = mask & (uint64_t)(expression);                                                        \
  }                                                                                                \
  return true

static bool compute_narrow(TermOp op, unsigned width, const uint64_t *first, const uint64_t *second,
                           unsigned count, uint64_t *restrict out) {
  uint64_t mask = low_bits(width);
  unsigned spare = 64 - width;
  switch (op) {
  case TERM_NOT: EACH_VALUE(~a);
  case TERM_POPCOUNT: EACH_VALUE(__builtin_popcountll(a));
  case TERM_CLZ: EACH_VALUE(a ? __builtin_clzll(a) - spare : width);
  case TERM_CTZ: EACH_VALUE(a ? (unsigned)__builtin_ctzll(a) : width);
  case TERM_AND: EACH_VALUE(a & b);
  case TERM_OR: EACH_VALUE(a | b);
  case TERM_XOR: EACH_VALUE(a ^ b);
  case TERM_ADD: EACH_VALUE(a + b);
  case TERM_SUB: EACH_VALUE(a - b);
  case TERM_MUL: EACH_VALUE(a * b);
  case TERM_UDIV: EACH_VALUE(b ? a / b : mask);
  case TERM_UREM: EACH_VALUE(b ? a % b : a);
  case TERM_SHL: EACH_VALUE(b < width ? a << b : 0);
  case TERM_LSHR: EACH_VALUE(b < width ? a >> b : 0);
  case TERM_ASHR: EACH_VALUE((int64_t)(a << spare) >> (b < width ? b + spare : 63));
  case TERM_EQ: EACH_VALUE(a == b);
  case TERM_ULT: EACH_VALUE(a < b);
  case TERM_SLT: EACH_VALUE((int64_t)(a << spare) < (int64_t)(b << spare));
  default: return false;
  }
}

// ---- Moving bits

static void compute_extract(const Term *shape, unsigned in_limbs, const uint64_t *in,
                            unsigned count, uint64_t *restrict out) {
  unsigned out_limbs = term_limb_count(shape->width), shift = shape->low % 64;
  for (unsigned limb = 0; limb < out_limbs; limb++) {
    unsigned from = shape->low / 64 + limb;
    uint64_t mask = low_bits(shape->width - limb * 64);
    bool straddles = shift && from + 1 < in_limbs;
    for (unsigned i = 0; i < count; i++) {
      const uint64_t *value = in + (size_t)i * in_limbs + from;
      uint64_t bits = value[0] >> shift | (straddles ? value[1] << (64 - shift) : 0);
      out[(size_t)i * out_limbs + limb] = bits & mask;
    }
  }
}

static void compute_concat(const Term *shape, const Term *const *args,
                           const uint64_t *const *inputs, unsigned count, uint64_t *restrict out) {
  unsigned out_limbs = term_limb_count(shape->width), low = 0;
  memset(out, 0, (size_t)count * out_limbs * sizeof *out);
  for (unsigned part = 0; part < shape->arity; low += args[part++]->width) {
    unsigned in_limbs = term_limb_count(args[part]->width), shift = low % 64;
    for (unsigned limb = 0; limb * 64 < args[part]->active_bits; limb++) {
      unsigned to = low / 64 + limb;
      bool straddles = shift && to + 1 < out_limbs;
      for (unsigned i = 0; i < count; i++) {
        uint64_t bits = inputs[part][(size_t)i * in_limbs + limb];
        out[(size_t)i * out_limbs + to] |= bits << shift;
        if (straddles)
          out[(size_t)i * out_limbs + to + 1] |= bits >> (64 - shift);
      }
    }
  }
}

static void compute_choice(const Term *shape, const uint64_t *const *inputs, unsigned count,
                           uint64_t *restrict out) {
  unsigned limbs = term_limb_count(shape->width);
  for (unsigned limb = 0; limb < limbs; limb++) {
    uint64_t mask = low_bits(shape->width - limb * 64);
    for (size_t i = 0, at = limb; i < count; i++, at += limbs) {
      uint64_t chosen = -inputs[0][i];
      out[at] = shape->op == TERM_SEXT ? chosen & mask
                                       : (chosen & inputs[1][at]) | (~chosen & inputs[2][at]);
    }
  }
}

void term_compute(const Term *shape, const Term *const *args, const uint64_t *const *inputs,
                  unsigned count, uint64_t *out) {
  unsigned width = args[0]->width;
  const uint64_t *last = inputs[shape->arity - 1];
  if (shape->op == TERM_EXTRACT)
    compute_extract(shape, term_limb_count(width), inputs[0], count, out);
  else if (shape->op == TERM_CONCAT)
    compute_concat(shape, args, inputs, count, out);
  else if (shape->op == TERM_SEXT || shape->op == TERM_ITE)
    compute_choice(shape, inputs, count, out);
  else if (width > 64 || !compute_narrow(shape->op, width, inputs[0], last, count, out))
    compute_wide(shape, width, inputs[0], last, count, out);
}
