// Generic opcodes that work on each element alone. Where a result is poison its bits are free to be
// anything, and are those that the hardware computes, so that both sides make the same term.
#include "core/support/text.h"
#include "verify/spec/floats/floats.h"
#include "verify/spec/generic_internal.h"
#include "verify/term/float.h"

static void poison_if(ElementStep *s, const Term *condition) {
  s->poison = term_or(s->graph, s->poison, condition);
}

static bool has_flag(const ElementStep *s, GenericFlag flag) { return s->call->flags & flag; }

static const char *give(ElementStep *s, const Term *result) {
  s->out[0] = result;
  return NULL;
}

static const Term *extend(TermGraph *graph, const Term *a, unsigned width, bool is_signed) {
  return is_signed ? term_sext(graph, a, width) : term_zext(graph, a, width);
}

static const Term *signed_max(TermGraph *graph, unsigned width) {
  return term_zext(graph, width > 1 ? term_ones(graph, width - 1) : term_zero(graph, 1), width);
}

// The signed limit on the side that `negative` says.
static const Term *signed_limit(TermGraph *graph, const Term *negative, unsigned width) {
  const Term *max = signed_max(graph, width);
  return term_ite(graph, negative, term_not(graph, max), max);
}

// ---- Arithmetic

static const char *copy(ElementStep *s) { return give(s, s->a); }

static const char *unary(ElementStep *s) { return give(s, term_unary(s->graph, s->op, s->a)); }

static const char *binary(ElementStep *s) {
  return give(s, term_binary(s->graph, s->op, s->a, s->b));
}

static const char *wrapping(ElementStep *s) {
  TermOp unsigned_test = s->op == TERM_ADD   ? TERM_UADDO
                         : s->op == TERM_SUB ? TERM_USUBO
                                             : TERM_UMULO;
  TermOp signed_test = s->op == TERM_ADD ? TERM_SADDO : s->op == TERM_SUB ? TERM_SSUBO : TERM_SMULO;
  if (has_flag(s, GENERIC_NUW))
    poison_if(s, term_binary(s->graph, unsigned_test, s->a, s->b));
  if (has_flag(s, GENERIC_NSW))
    poison_if(s, term_binary(s->graph, signed_test, s->a, s->b));
  return binary(s);
}

static const char *bitwise_or(ElementStep *s) {
  if (has_flag(s, GENERIC_DISJOINT))
    poison_if(s, term_is_nonzero(s->graph, term_and(s->graph, s->a, s->b)));
  return binary(s);
}

static const char *divide(ElementStep *s) {
  TermGraph *g = s->graph;
  bool is_signed = s->op == TERM_SDIV || s->op == TERM_SREM;
  s->undefined = term_or(g, s->in[1].poison, term_is_zero(g, s->b));
  if (is_signed) {
    const Term *lowest = term_eq(g, s->a, term_not(g, signed_max(g, s->width)));
    const Term *by_minus_one = term_eq(g, s->b, term_ones(g, s->width));
    s->undefined =
        term_or(g, s->undefined, term_and(g, by_minus_one, term_or(g, s->in[0].poison, lowest)));
  }
  const Term *results[] = {term_binary(g, is_signed ? TERM_SDIV : TERM_UDIV, s->a, s->b),
                           term_binary(g, is_signed ? TERM_SREM : TERM_UREM, s->a, s->b)};
  bool is_remainder = s->op == TERM_SREM || s->op == TERM_UREM;
  if (has_flag(s, GENERIC_EXACT) && !is_remainder && s->call->result_count == 1)
    poison_if(s, term_is_nonzero(g, results[1]));
  Floats *floats = s->call->floats;
  if (floats) {
    floats->poison = term_bool(g, false);
    floats_follow_division(floats, is_signed, s->a, s->b, results);
    s->undefined = term_or(g, s->undefined, floats->poison);
  }
  s->out[1] = results[1];
  return give(s, results[is_remainder]);
}

static TermOp arithmetic_of(TermOp overflow_test) {
  switch (overflow_test) {
  case TERM_UADDO:
  case TERM_SADDO: return TERM_ADD;
  case TERM_USUBO:
  case TERM_SSUBO: return TERM_SUB;
  default: return TERM_MUL;
  }
}

static const char *overflowing(ElementStep *s) {
  s->out[1] = term_binary(s->graph, s->op, s->a, s->b);
  return give(s, term_binary(s->graph, arithmetic_of(s->op), s->a, s->b));
}

static const char *with_carry(ElementStep *s) {
  TermGraph *g = s->graph;
  TermOp op = arithmetic_of(s->op);
  bool is_signed = s->op == TERM_SADDO || s->op == TERM_SSUBO;
  unsigned wide = s->width + 1;
  const Term *exact =
      term_binary(g, op, extend(g, s->a, wide, is_signed), extend(g, s->b, wide, is_signed));
  exact = term_binary(g, op, exact, term_zext(g, term_is_nonzero(g, s->c), wide));
  s->out[1] = term_msb(g, exact);
  if (is_signed)
    s->out[1] = term_xor(g, s->out[1], term_bit(g, exact, s->width - 1));
  return give(s, term_trunc(g, exact, s->width));
}

static const char *saturating(ElementStep *s) {
  TermGraph *g = s->graph;
  const Term *limit = s->op == TERM_UADDO   ? term_ones(g, s->width)
                      : s->op == TERM_USUBO ? term_zero(g, s->width)
                                            : signed_limit(g, term_msb(g, s->a), s->width);
  overflowing(s);
  return give(s, term_ite(g, s->out[1], limit, s->out[0]));
}

static const char *difference(ElementStep *s) {
  TermGraph *g = s->graph;
  return give(s, term_ite(g, term_binary(g, s->op, s->a, s->b), term_sub(g, s->b, s->a),
                          term_sub(g, s->a, s->b)));
}

static const char *average(ElementStep *s, bool round_up) {
  TermGraph *g = s->graph;
  bool is_signed = s->op == TERM_SEXT;
  unsigned wide = s->width + 1;
  const Term *sum = term_add(g, extend(g, s->a, wide, is_signed), extend(g, s->b, wide, is_signed));
  return give(s, term_slice(g, term_add(g, sum, term_const(g, wide, round_up)), 1, s->width));
}

static const char *average_down(ElementStep *s) { return average(s, false); }
static const char *average_up(ElementStep *s) { return average(s, true); }

// ---- Shifts and bit fields

static bool is_power_of_two(unsigned number) { return (number & (number - 1)) == 0; }

// `amount` modulo `width`, at that width.
static const Term *wrap_amount(TermGraph *graph, const Term *amount, unsigned width) {
  if (is_power_of_two(width))
    return term_and(graph, term_zext(graph, amount, width), term_const(graph, width, width - 1));
  unsigned wide = amount->width > 16 ? amount->width : 16;
  const Term *rest =
      term_binary(graph, TERM_UREM, term_zext(graph, amount, wide), term_const(graph, wide, width));
  return term_zext(graph, rest, width);
}

static const Term *shift_amount(ElementStep *s) {
  poison_if(s, generic_at_least(s->graph, s->b, s->width));
  return is_power_of_two(s->width) ? wrap_amount(s->graph, s->b, s->width)
                                   : term_zext(s->graph, s->b, s->width);
}

// Whether shifting `result` back with `op` fails to give the operand.
static const Term *loses_bits(ElementStep *s, TermOp op, const Term *result, const Term *amount) {
  return term_ne(s->graph, term_binary(s->graph, op, result, amount), s->a);
}

static const char *shift(ElementStep *s) {
  const Term *amount = shift_amount(s), *result = term_binary(s->graph, s->op, s->a, amount);
  if (s->op == TERM_SHL && has_flag(s, GENERIC_NUW))
    poison_if(s, loses_bits(s, TERM_LSHR, result, amount));
  if (s->op == TERM_SHL && has_flag(s, GENERIC_NSW))
    poison_if(s, loses_bits(s, TERM_ASHR, result, amount));
  if (s->op != TERM_SHL && has_flag(s, GENERIC_EXACT))
    poison_if(s, loses_bits(s, TERM_SHL, result, amount));
  return give(s, result);
}

static const char *saturating_shift(ElementStep *s) {
  TermGraph *g = s->graph;
  const Term *amount = shift_amount(s), *result = term_shl(g, s->a, amount);
  const Term *limit =
      s->op == TERM_LSHR ? term_ones(g, s->width) : signed_limit(g, term_msb(g, s->a), s->width);
  return give(s, term_ite(g, loses_bits(s, s->op, result, amount), limit, result));
}

static const char *funnel(ElementStep *s) {
  TermGraph *g = s->graph;
  bool is_rotate = !s->c;
  const Term *amount = wrap_amount(g, is_rotate ? s->b : s->c, s->width);
  const Term *both = term_concat(g, s->a, is_rotate ? s->a : s->b);
  both = term_binary(g, s->op, both, term_zext(g, amount, both->width));
  return give(s, term_slice(g, both, s->op == TERM_SHL ? s->width : 0, s->width));
}

// LLVM lowers a field that is out of range to shifts that are poison, but also moves G_FREEZE above
// it as if it were not. So in a target neither is relied on.
static const char *give_field(ElementStep *s, const Term *field, const Term *is_outside) {
  TermGraph *g = s->graph;
  if (!s->call->disputed_bits || term_is_false(is_outside)) {
    poison_if(s, is_outside);
    return give(s, field);
  }
  const Term *any =
      s->call->disputed_bits(s->call->context, s->width + 1, "a field that is out of range");
  poison_if(s, term_and(g, is_outside, term_msb(g, any)));
  return give(s, term_ite(g, is_outside, term_trunc(g, any, s->width), field));
}

static const char *bit_field(ElementStep *s) {
  TermGraph *g = s->graph;
  unsigned width = s->width;
  const Term *is_outside =
      term_or(g, generic_at_least(g, s->b, width), generic_at_least(g, s->c, width + 1));
  // LLVM documents 0 < size and low + size <= width, yet its combiner forms a G_UBFX from any
  // shift and mask.
  if (!s->call->is_target || s->op == TERM_ASHR) {
    const Term *end = term_add(g, term_zext(g, s->b, 32), term_zext(g, s->c, 32));
    is_outside = term_or(g, is_outside,
                         term_or(g, term_is_zero(g, s->c), generic_at_least(g, end, width + 1)));
  }
  const Term *low =
      is_power_of_two(width) ? wrap_amount(g, s->b, width) : term_zext(g, s->b, width);
  const Term *size = term_zext(g, s->c, width), *field = term_lshr(g, s->a, low);
  if (s->op == TERM_LSHR)
    return give_field(s, term_and(g, field, term_not(g, term_shl(g, term_ones(g, width), size))),
                      is_outside);
  const Term *spare = term_sub(g, term_const(g, width, width), size);
  return give_field(s, term_ashr(g, term_shl(g, field, spare), spare), is_outside);
}

static const char *count_nonzero(ElementStep *s) {
  poison_if(s, term_is_zero(s->graph, s->a));
  return unary(s);
}

static const char *swap_bytes(ElementStep *s) {
  if (s->width % 8)
    return GENERIC_MISFIT;
  const Term *result = term_slice(s->graph, s->a, 0, 8);
  for (unsigned at = 8; at < s->width; at += 8)
    result = term_concat(s->graph, result, term_slice(s->graph, s->a, at, 8));
  return give(s, result);
}

// ---- Comparisons

static const char *compare(ElementStep *s) {
  static const struct {
    const char *name;
    TermOp op;
  } predicates[] = {{"eq", TERM_EQ},   {"ne", TERM_NE},   {"ult", TERM_ULT}, {"ule", TERM_ULE},
                    {"ugt", TERM_UGT}, {"uge", TERM_UGE}, {"slt", TERM_SLT}, {"sle", TERM_SLE},
                    {"sgt", TERM_SGT}, {"sge", TERM_SGE}};
  TermGraph *g = s->graph;
  if (has_flag(s, GENERIC_SAMESIGN))
    poison_if(s, term_xor(g, term_msb(g, s->a), term_msb(g, s->b)));
  for (size_t i = 0; i < COUNT_OF(predicates); i++)
    if (string_equal(predicates[i].name, s->call->predicate))
      return give(s, term_binary(g, predicates[i].op, s->a, s->b));
  return "its predicate is not an integer one";
}

static const char *three_way(ElementStep *s) {
  TermGraph *g = s->graph;
  return give(s, term_ite(g, term_binary(g, s->op, s->a, s->b), term_ones(g, s->width),
                          term_zext(g, term_ne(g, s->a, s->b), s->width)));
}

// ---- Floating-point values as bits

// floats_flag_result applies the fast-math flags to the result; here they concern the sign's
// source.
static const char *set_sign(ElementStep *s) {
  TermGraph *g = s->graph;
  const Term *sign = s->b                ? term_msb(g, s->b)
                     : s->op == TERM_NEG ? term_not(g, term_msb(g, s->a))
                                         : term_zero(g, 1);
  if (s->b && float_is_width(s->b->width)) {
    if (has_flag(s, GENERIC_NNAN))
      poison_if(s, float_is_nan(g, s->b));
    if (has_flag(s, GENERIC_NINF))
      poison_if(s, float_is_infinite(g, s->b));
    if (has_flag(s, GENERIC_NSZ) && !s->call->is_target) {
      Element zero = {sign, float_is_zero(g, s->b)};
      sign = term_ite(g, zero.poison, generic_unspecified_bits(s->call, 1, &zero), sign);
    }
  }
  return give(s, term_insert(g, s->a, s->width - 1, sign));
}

static const char *select_element(ElementStep *s) {
  TermGraph *g = s->graph;
  const Term *condition = term_is_nonzero(g, s->a);
  s->poison = term_or(g, s->in[0].poison, term_ite(g, condition, s->in[1].poison, s->in[2].poison));
  // The bits of poison mean nothing, and an address is easier to recognise without them.
  return give(s, term_ite(g, condition, term_is_true(s->in[1].poison) ? s->c : s->b,
                          term_is_true(s->in[2].poison) ? s->b : s->c));
}

// ---- Conversions

static const char *constant(ElementStep *s) { return give(s, term_sext(s->graph, s->a, s->width)); }

static const char *undefined_value(ElementStep *s) {
  return give(s, generic_unspecified_bits(s->call, s->width, NULL));
}

static const char *freeze(ElementStep *s) {
  if (term_is_false(s->poison))
    return copy(s);
  s->poison = term_bool(s->graph, false);
  return give(s, term_ite(s->graph, s->in[0].poison,
                          generic_unspecified_bits(s->call, s->width, &s->in[0]), s->a));
}

static const char *any_extend(ElementStep *s) {
  if (s->width <= s->a->width)
    return s->width == s->a->width ? copy(s) : GENERIC_MISFIT;
  const Term *high = generic_unspecified_bits(s->call, s->width - s->a->width, &s->in[0]);
  return give(s, term_concat(s->graph, high, s->a));
}

static const char *zero_extend(ElementStep *s) {
  if (has_flag(s, GENERIC_NNEG))
    poison_if(s, term_msb(s->graph, s->a));
  return copy(s);
}

// Whether the operand is not the extension of its lowest `width` bits.
static const Term *exceeds(ElementStep *s, unsigned width, bool is_signed) {
  TermGraph *g = s->graph;
  return term_ne(g, s->a, extend(g, term_trunc(g, s->a, width), s->a->width, is_signed));
}

static const char *truncate_element(ElementStep *s) {
  if (s->width > s->a->width)
    return GENERIC_MISFIT;
  if (has_flag(s, GENERIC_NUW))
    poison_if(s, exceeds(s, s->width, false));
  if (has_flag(s, GENERIC_NSW))
    poison_if(s, exceeds(s, s->width, true));
  return copy(s);
}

// `op` is TERM_SMIN for signed to signed, TERM_SMAX for signed to unsigned, else TERM_UMIN.
static const char *truncate_saturating(ElementStep *s) {
  TermGraph *g = s->graph;
  if (s->width >= s->a->width)
    return GENERIC_MISFIT;
  const Term *negative = term_msb(g, s->a);
  const Term *limit = s->op == TERM_SMIN   ? signed_limit(g, negative, s->width)
                      : s->op == TERM_SMAX ? term_sext(g, term_not(g, negative), s->width)
                                           : term_ones(g, s->width);
  return give(s, term_ite(g, exceeds(s, s->width, s->op == TERM_SMIN), limit,
                          term_trunc(g, s->a, s->width)));
}

static bool immediate_width(const ElementStep *s, unsigned *width) {
  uint64_t number = 0;
  bool fits = term_as_u64(s->b, &number) && number >= 1 && number <= s->width;
  *width = (unsigned)number;
  return fits;
}

static const char *extend_in_register(ElementStep *s) {
  unsigned width;
  if (!immediate_width(s, &width))
    return GENERIC_MISFIT;
  return give(s, term_sext(s->graph, term_trunc(s->graph, s->a, width), s->width));
}

static const char *assert_extended(ElementStep *s) {
  unsigned width;
  if (!immediate_width(s, &width))
    return GENERIC_MISFIT;
  poison_if(s, exceeds(s, width, s->op == TERM_SEXT));
  return copy(s);
}

// ---- Pointers

static const char *assert_aligned(ElementStep *s) {
  TermGraph *g = s->graph;
  uint64_t alignment;
  if (!term_as_u64(s->b, &alignment) || !alignment || (alignment & (alignment - 1)))
    return "its alignment is not a power of two";
  poison_if(s, term_is_nonzero(g, term_and(g, s->a, term_const(g, s->width, alignment - 1))));
  return copy(s);
}

static const char *pointer_arithmetic(ElementStep *s) {
  TermGraph *g = s->graph;
  if (s->width > 64 && s->b->width != s->width)
    return "arithmetic on buffer pointers is not modelled";
  s->b = extend(g, s->b, s->width, s->op == TERM_ADD);
  if (s->op == TERM_ADD && (s->call->flags & (GENERIC_NUW | GENERIC_NUSW))) {
    const Term *carry = term_binary(g, TERM_UADDO, s->a, s->b);
    if (has_flag(s, GENERIC_NUW))
      poison_if(s, carry);
    if (has_flag(s, GENERIC_NUSW))
      poison_if(s, term_xor(g, carry, term_msb(g, s->b)));
  }
  return binary(s);
}

#define ROW(name_, signature_, function, op_)                                                      \
  { .name = (name_), .signature = (signature_), .element = (function), .op = (op_) }

const GenericOpcode generic_element_opcodes[] = {
    ROW("G_CONSTANT", "a=i", constant, 0),
    ROW("G_FCONSTANT", "a=i", copy, 0),
    ROW("G_IMPLICIT_DEF", "a=", undefined_value, 0),
    ROW("G_FREEZE", "a=a", freeze, 0),
    ROW("G_CONSTANT_FOLD_BARRIER", "a=a", copy, 0),
    ROW("G_ADD", "a=aa", wrapping, TERM_ADD),
    ROW("G_SUB", "a=aa", wrapping, TERM_SUB),
    ROW("G_MUL", "a=aa", wrapping, TERM_MUL),
    ROW("G_AND", "a=aa", binary, TERM_AND),
    ROW("G_OR", "a=aa", bitwise_or, TERM_OR),
    ROW("G_XOR", "a=aa", binary, TERM_XOR),
    ROW("G_SHL", "a=ab", shift, TERM_SHL),
    ROW("G_LSHR", "a=ab", shift, TERM_LSHR),
    ROW("G_ASHR", "a=ab", shift, TERM_ASHR),
    ROW("G_ICMP", "b=aa", compare, 0),
    ROW("G_SELECT", "a=saa", select_element, 0),
    ROW("G_TRUNC", "b=a", truncate_element, 0),
    ROW("G_ANYEXT", "b=a", any_extend, 0),
    ROW("G_ZEXT", "b=a", zero_extend, 0),
    ROW("G_SEXT", "b=a", constant, 0),
    ROW("G_SEXT_INREG", "a=ai", extend_in_register, 0),
    ROW("G_UMULH", "a=aa", binary, TERM_UMULH),
    ROW("G_SMULH", "a=aa", binary, TERM_SMULH),
    ROW("G_UMIN", "a=aa", binary, TERM_UMIN),
    ROW("G_UMAX", "a=aa", binary, TERM_UMAX),
    ROW("G_SMIN", "a=aa", binary, TERM_SMIN),
    ROW("G_SMAX", "a=aa", binary, TERM_SMAX),
    ROW("G_UDIV", "a=aa", divide, TERM_UDIV),
    ROW("G_SDIV", "a=aa", divide, TERM_SDIV),
    ROW("G_UREM", "a=aa", divide, TERM_UREM),
    ROW("G_SREM", "a=aa", divide, TERM_SREM),
    ROW("G_UDIVREM", "aa=aa", divide, TERM_UDIV),
    ROW("G_SDIVREM", "aa=aa", divide, TERM_SDIV),
    ROW("G_UADDO", "ab=aa", overflowing, TERM_UADDO),
    ROW("G_SADDO", "ab=aa", overflowing, TERM_SADDO),
    ROW("G_USUBO", "ab=aa", overflowing, TERM_USUBO),
    ROW("G_SSUBO", "ab=aa", overflowing, TERM_SSUBO),
    ROW("G_UMULO", "ab=aa", overflowing, TERM_UMULO),
    ROW("G_SMULO", "ab=aa", overflowing, TERM_SMULO),
    ROW("G_UADDE", "ab=aac", with_carry, TERM_UADDO),
    ROW("G_SADDE", "ab=aac", with_carry, TERM_SADDO),
    ROW("G_USUBE", "ab=aac", with_carry, TERM_USUBO),
    ROW("G_SSUBE", "ab=aac", with_carry, TERM_SSUBO),
    ROW("G_UADDSAT", "a=aa", saturating, TERM_UADDO),
    ROW("G_SADDSAT", "a=aa", saturating, TERM_SADDO),
    ROW("G_USUBSAT", "a=aa", saturating, TERM_USUBO),
    ROW("G_SSUBSAT", "a=aa", saturating, TERM_SSUBO),
    ROW("G_USHLSAT", "a=ab", saturating_shift, TERM_LSHR),
    ROW("G_SSHLSAT", "a=ab", saturating_shift, TERM_ASHR),
    ROW("G_ABS", "a=a", unary, TERM_ABS),
    ROW("G_ABDU", "a=aa", difference, TERM_ULT),
    ROW("G_ABDS", "a=aa", difference, TERM_SLT),
    ROW("G_UAVGFLOOR", "a=aa", average_down, 0),
    ROW("G_SAVGFLOOR", "a=aa", average_down, TERM_SEXT),
    ROW("G_UAVGCEIL", "a=aa", average_up, 0),
    ROW("G_SAVGCEIL", "a=aa", average_up, TERM_SEXT),
    ROW("G_UCMP", "b=aa", three_way, TERM_ULT),
    ROW("G_SCMP", "b=aa", three_way, TERM_SLT),
    ROW("G_FSHL", "a=aab", funnel, TERM_SHL),
    ROW("G_FSHR", "a=aab", funnel, TERM_LSHR),
    ROW("G_ROTL", "a=ab", funnel, TERM_SHL),
    ROW("G_ROTR", "a=ab", funnel, TERM_LSHR),
    ROW("G_UBFX", "a=abc", bit_field, TERM_LSHR),
    ROW("G_SBFX", "a=abc", bit_field, TERM_ASHR),
    ROW("G_CTPOP", "b=a", unary, TERM_POPCOUNT),
    ROW("G_CTLZ", "b=a", unary, TERM_CLZ),
    ROW("G_CTTZ", "b=a", unary, TERM_CTZ),
    ROW("G_CTLZ_ZERO_UNDEF", "b=a", count_nonzero, TERM_CLZ),
    ROW("G_CTTZ_ZERO_UNDEF", "b=a", count_nonzero, TERM_CTZ),
    ROW("G_BITREVERSE", "a=a", unary, TERM_REVERSE),
    ROW("G_BSWAP", "a=a", swap_bytes, 0),
    ROW("G_TRUNC_SSAT_S", "b=a", truncate_saturating, TERM_SMIN),
    ROW("G_TRUNC_SSAT_U", "b=a", truncate_saturating, TERM_SMAX),
    ROW("G_TRUNC_USAT_U", "b=a", truncate_saturating, TERM_UMIN),
    ROW("G_ASSERT_ZEXT", "a=ai", assert_extended, 0),
    ROW("G_ASSERT_SEXT", "a=ai", assert_extended, TERM_SEXT),
    ROW("G_ASSERT_ALIGN", "a=ai", assert_aligned, 0),
    ROW("G_PTRTOINT", "b=a", copy, 0),
    ROW("G_INTTOPTR", "b=a", copy, 0),
    ROW("G_PTR_ADD", "a=ab", pointer_arithmetic, TERM_ADD),
    ROW("G_PTRMASK", "a=ab", pointer_arithmetic, TERM_AND),
    ROW("G_FNEG", "a=a", set_sign, TERM_NEG),
    ROW("G_FABS", "a=a", set_sign, TERM_ABS),
    ROW("G_FCOPYSIGN", "a=ab", set_sign, 0),
    {0},
};
