// The floating-point operations, one row each. Signs are kept out of the arithmetic terms where
// that is exact, so that a negation which a pass has moved leaves the term the same.
#include "verify/spec/floats/internal.h"

static const Term *unary(TermGraph *g, FloatOp op, Rounding rounding, unsigned width,
                         const Term *a) {
  return term_float(g, op, rounding, width, &a);
}

static void allow(FloatStep *s, const Term *value) { s->others[s->other_count++] = value; }

// ---- Arithmetic

static bool is_one(TermGraph *g, const Term *a) {
  return float_absolute(g, a) == float_power_of_two(g, a->width, 0);
}

static const Term *sign_of_product(TermGraph *g, const Term *a, const Term *b) {
  return term_xor(g, term_msb(g, a), term_msb(g, b));
}

static const Term *product(TermGraph *g, FloatOp op, const Term *a, const Term *b);

static const Term *sum(TermGraph *g, const Term *a, const Term *b) {
  if (a == b)
    return product(g, FLOAT_MUL, a, float_power_of_two(g, a->width, 1));
  const Term *args[] = {a, b};
  for (size_t i = 0; i < 2; i++)
    if (term_is_const(args[i]) && term_is_true(float_is_zero(g, args[i]))) {
      const Term *other = args[1 - i];
      const Term *both = term_and(g, term_msb(g, a), term_msb(g, b));
      return float_with_sign(g, term_ite(g, float_is_zero(g, other), both, term_msb(g, other)),
                             other);
    }
  return term_float(g, FLOAT_ADD, ROUND_EVEN, a->width, args);
}

static const Term *product(TermGraph *g, FloatOp op, const Term *a, const Term *b) {
  const Term *sizes[] = {float_absolute(g, a), float_absolute(g, b)};
  const Term *size = is_one(g, b) ? a
                     : is_one(g, a) && op == FLOAT_MUL
                         ? b
                         : term_float(g, op, ROUND_EVEN, a->width, sizes);
  return float_with_sign(g, sign_of_product(g, a, b), size);
}

const Term *float_fused(TermGraph *g, const Term *a, const Term *b, const Term *c) {
  if (is_one(g, a) || is_one(g, b))
    return sum(g, product(g, FLOAT_MUL, a, b), c);
  // A product that only rounds to zero keeps its sign.
  if (term_is_const(c) && term_is_true(float_is_zero(g, c))) {
    const Term *plain = product(g, FLOAT_MUL, a, b);
    return term_ite(g, term_or(g, float_is_zero(g, a), float_is_zero(g, b)), sum(g, plain, c),
                    plain);
  }
  const Term *args[] = {float_absolute(g, a), float_absolute(g, b), c, sign_of_product(g, a, b)};
  return term_float(g, FLOAT_FMA, ROUND_EVEN, a->width, args);
}

static const Term *add(FloatStep *s) {
  return sum(s->graph, s->in[0],
             s->operation->variant ? float_negate(s->graph, s->in[1]) : s->in[1]);
}

static const Term *multiply(FloatStep *s) {
  TermGraph *g = s->graph;
  uint64_t bits, low = float_fraction_bits(s->width), bias = (uint64_t)float_bias(s->width);
  // The reciprocal of a power of two is exact.
  if (s->operation->variant == FLOAT_DIV && term_as_u64(float_magnitude(g, s->in[1]), &bits) &&
      bits >> low << low == bits && bits && bits >> low < 2 * bias)
    return product(
        g, FLOAT_MUL, s->in[0],
        float_with_sign(g, term_msb(g, s->in[1]),
                        float_power_of_two(g, s->width, (int)bias - (int)(bits >> low))));
  return product(s->graph, s->operation->variant, s->in[0], s->in[1]);
}

static const Term *fuse(FloatStep *s) {
  return float_fused(s->graph, s->in[0], s->in[1], s->in[2]);
}

static const Term *multiply_then_add(FloatStep *s) {
  TermGraph *g = s->graph;
  return sum(g, floats_flush_inner(s, product(g, FLOAT_MUL, s->in[0], s->in[1])), s->in[2]);
}

// Zero times anything is +0.
static const Term *legacy_multiply(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *zero = term_or(g, float_is_zero(g, s->in[0]), float_is_zero(g, s->in[1]));
  return term_ite(g, zero, term_zero(g, s->width), product(g, FLOAT_MUL, s->in[0], s->in[1]));
}

// With a zero factor it is the addend. LLVM takes +0 to be added to that, which matters for -0.
static const Term *legacy_multiply_add(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *zero = term_or(g, float_is_zero(g, s->in[0]), float_is_zero(g, s->in[1]));
  const Term *value = s->operation->variant ? fuse(s) : multiply_then_add(s);
  allow(s, term_ite(g, zero, sum(g, term_zero(g, s->width), s->in[2]), value));
  return term_ite(g, zero, s->in[2], value);
}

static const Term *scale(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *by = s->in[1]->width < 32 ? term_sext(g, s->in[1], 32) : s->in[1];
  // Selectors write a product with a power of two so.
  int64_t exponent = term_is_const(by) ? (int64_t)term_sext(g, by, 64)->limbs[0] : INT64_MAX;
  if (exponent > -float_bias(s->width) && exponent <= float_bias(s->width))
    return product(g, FLOAT_MUL, s->in[0], float_power_of_two(g, s->width, (int)exponent));
  const Term *args[] = {float_absolute(g, s->in[0]), by};
  return float_with_sign(g, term_msb(g, s->in[0]),
                         term_float(g, FLOAT_SCALE, ROUND_EVEN, s->width, args));
}

static const Term *integral(FloatStep *s) {
  TermGraph *g = s->graph;
  Rounding rounding = s->operation->variant;
  const Term *a = s->in[0];
  if (rounding == ROUND_DOWN || rounding == ROUND_UP)
    return unary(g, FLOAT_INTEGRAL, rounding, s->width, a);
  return float_with_sign(g, term_msb(g, a),
                         unary(g, FLOAT_INTEGRAL, rounding, s->width, float_absolute(g, a)));
}

// Halves go away from zero. Legalizers write that with the fraction, which is exact, and a source
// that follows one says it in the same words.
static const Term *round_away(FloatStep *s) {
  TermGraph *g = s->graph;
  if (s->floats->is_target || !s->floats->follows)
    return integral(s);
  const FloatMode *mode = &s->floats->mode;
  const Term *inputs = mode->flushes_inputs[s->width == 32];
  const Term *a = s->in[0], *sign = term_msb(g, a);
  const Term *whole = float_with_sign(
      g, sign, unary(g, FLOAT_INTEGRAL, ROUND_ZERO, s->width, float_absolute(g, a)));
  const Term *fraction = float_flush(g, term_or(g, inputs, mode->flushes_results[s->width == 32]),
                                     sum(g, float_flush(g, inputs, a), float_negate(g, whole)));
  const Term *goes_away = float_compare(g, FLOAT_GREATER | FLOAT_EQUAL, float_absolute(g, fraction),
                                        float_power_of_two(g, s->width, -1));
  const Term *step =
      term_ite(g, goes_away, float_power_of_two(g, s->width, 0), term_zero(g, s->width));
  return sum(g, whole, float_with_sign(g, sign, step));
}

static const Term *same(FloatStep *s) { return s->in[0]; }

static const Term *remainder_of(FloatStep *s) {
  return term_float(s->graph, FLOAT_REM, ROUND_EVEN, s->width, s->in);
}

// Always below 1.
static const Term *fraction(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *a = s->in[0], *one = float_power_of_two(g, s->width, 0);
  const Term *rest = sum(g, a, float_negate(g, unary(g, FLOAT_INTEGRAL, ROUND_DOWN, s->width, a)));
  if (s->floats->generation == GFX6 && s->width == 64)
    allow(s, rest);
  return term_ite(g, term_eq(g, rest, one), term_sub(g, one, term_const(g, s->width, 1)), rest);
}

// Neither zero nor infinite nor a NaN.
static const Term *is_regular(TermGraph *g, const Term *a) {
  const Term *infinity = term_const(g, a->width, float_infinity(a->width));
  return term_and(g, term_not(g, float_is_zero(g, a)), term_ult(g, float_absolute(g, a), infinity));
}

// As stored, in 32 bits.
static const Term *exponent_of(TermGraph *g, const Term *a) {
  unsigned low = float_fraction_bits(a->width);
  return term_zext(g, term_slice(g, a, low, a->width - 1 - low), 32);
}

// The mantissa is in [0.5, 1). With variant 1, the exponent.
static const Term *take_apart(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *a = s->in[0];
  unsigned low = float_fraction_bits(a->width), bias = (unsigned)float_bias(a->width);
  const Term *digits = term_trunc(g, a, low), *exponent = exponent_of(g, a);
  const Term *is_tiny = term_is_zero(g, exponent), *zeros = term_unary(g, TERM_CLZ, digits);
  if (s->operation->variant) {
    exponent = term_ite(g, is_tiny, term_neg(g, term_zext(g, zeros, 32)), exponent);
    exponent = term_sext(g, term_sub(g, exponent, term_const(g, 32, bias - 1)), s->width);
    return term_ite(g, is_regular(g, a), exponent, term_zero(g, s->width));
  }
  const Term *shifted = term_shl(g, term_shl(g, digits, zeros), term_const(g, low, 1));
  const Term *parts[] = {term_ite(g, is_tiny, shifted, digits),
                         term_const(g, a->width - 1 - low, bias - 1), term_msb(g, a)};
  return term_ite(g, is_regular(g, a), term_join(g, parts, COUNT_OF(parts)), a);
}

// ---- Functions whose values are not known, or only within a bound

static const Term *unknown_bits(FloatStep *s, const char *name, const Term *operand, unsigned width,
                                const char *what) {
  Floats *floats = s->floats;
  const char *full = arena_printf(floats->arena, "%s.%u.%u", name, operand->width, width);
  for (size_t i = 0; i < 2 && !floats_same_mode(&floats->mode, &floats->own_mode); i++)
    full = arena_printf(floats->arena, "%s.%u.%u", full, floats->mode.flushes_inputs[i]->id,
                        floats->mode.flushes_results[i]->id);
  Element value = {term_apply(s->graph, width, full, &operand, 1), term_bool(s->graph, true)};
  floats->has_unknown |= width > FLOAT_NARROW_BITS;
  if (!floats->trial)
    floats->leave_unspecified(floats->context, value, what);
  return value.bits;
}

static const Term *unknown_function(FloatStep *s, const char *name) {
  if (!s->floats->approximate)
    s->floats->approximate = name;
  const Term *operands = term_join(s->graph, s->in, float_operand_count(s->operation));
  return unknown_bits(s, name, operands, s->width, "its approximate value");
}

static const Term *opaque(FloatStep *s) { return unknown_function(s, s->text); }

// The term that a function's name stands for, or 0.
static FloatOp function_named(const char *name) {
  static const char *const names[FLOAT_OP_END] = {
      [FLOAT_DIV] = "rcp",   [FLOAT_SQRT] = "sqrt", [FLOAT_RSQ] = "rsq",
      [FLOAT_EXP2] = "exp2", [FLOAT_EXP] = "exp",   [FLOAT_EXP10] = "exp10",
      [FLOAT_LOG2] = "log2", [FLOAT_LOG] = "log",   [FLOAT_LOG10] = "log10"};
  for (FloatOp op = FLOAT_ADD; op < FLOAT_OP_END; op++)
    if (names[op] && string_equal(names[op], name))
      return op;
  return 0;
}

static const Term *rounded(TermGraph *g, FloatOp op, Rounding rounding, const Term *a) {
  const Term *args[] = {float_power_of_two(g, a->width, 0), a};
  return term_float(g, op, rounding, a->width, args + (op != FLOAT_DIV));
}

// An instruction is within 1 ULP of the exact result, or 2^29 for a double, and knows no denormal
// singles. Its result for a zero or an infinity is exact.
static const Term *instruction(FloatStep *s, const char *name) {
  TermGraph *g = s->graph;
  FloatOp op = function_named(name);
  if (!op)
    return unknown_function(s, name);
  const Term *flushes = term_bool(g, s->width == 32 && s->flushing == FLUSH_AS_INSTRUCTION);
  const Term *a = float_flush(g, flushes, op == FLOAT_DIV ? float_absolute(g, s->in[0]) : s->in[0]);
  const Term *down = rounded(g, op, ROUND_DOWN, a), *up = rounded(g, op, ROUND_UP, a);
  const Term *error =
      unknown_bits(s, name, a, s->width == 64 ? 31 : 2, "its error within the bound");
  if (s->width < 64) // one of the two neighbours, or of the three values around an exact result
    error = term_ite(
        g, term_bit(g, error, 0),
        term_concat(g, term_and(g, term_msb(g, error), term_eq(g, down, up)), term_bool(g, true)),
        term_zero(g, 2));
  const Term *inner = term_ite(g, term_msb(g, down), up, down);
  const Term *value = term_ite(g, is_regular(g, a), float_step(g, inner, error), inner);
  // A compiler that folds a constant rounds it correctly.
  const Term *folded =
      term_is_const(a) && floats_is_free(s->floats) ? rounded(g, op, ROUND_EVEN, a) : NULL;
  const Term *sign = term_msb(g, s->in[0]);
  if (folded)
    allow(s, op == FLOAT_DIV ? float_with_sign(g, sign, folded) : folded);
  return float_flush(g, flushes, op == FLOAT_DIV ? float_with_sign(g, sign, value) : value);
}

static const Term *approximate(FloatStep *s) { return instruction(s, s->text); }

// The instruction is as good as the library function only at 16 bits.
static bool instruction_will_do(const FloatStep *s) {
  return s->width == 16 || (s->floats->flags & MIR_AFN);
}

static const Term *square_root(FloatStep *s) {
  return instruction_will_do(s) ? instruction(s, "sqrt")
                                : unary(s->graph, FLOAT_SQRT, ROUND_EVEN, s->width, s->in[0]);
}

// LLVM IR states no accuracy for these. A refutation allows them OpenCL's 3 ULP.
static const Term *library_function(FloatStep *s) {
  TermGraph *g = s->graph;
  const FloatMode *mode = &s->floats->mode;
  bool flushes = term_is_true(mode->flushes_inputs[1]) && term_is_true(mode->flushes_results[1]);
  FloatOp op = function_named(s->text);
  if ((op == FLOAT_EXP2 || op == FLOAT_LOG2) && !s->floats->source_chooses &&
      (instruction_will_do(s) || (s->width == 32 && flushes)))
    return instruction(s, s->text);
  const Term *a = s->in[0], *value = rounded(g, op, ROUND_EVEN, a);
  const Term *error = unknown_bits(s, s->text, a, 3, "its error within the bound");
  return term_ite(g, is_regular(g, a), float_step(g, value, error), value);
}

// ---- The steps of a division. The sources disagree on how they scale, so that is left unknown.

// The operands are the one to scale, the divisor and the dividend. With variant 1, the flag.
static const Term *division_scale(FloatStep *s) {
  TermGraph *g = s->graph;
  unsigned width = s->in[0]->width, bias = (unsigned)float_bias(width), far = (bias + 1) / 4 * 3;
  const Term *d = exponent_of(g, s->in[1]), *n = exponent_of(g, s->in[2]);
  const Term *within[][3] = {
      {term_const(g, 32, 0), d, term_const(g, 32, 2 * bias - 2)},
      {term_const(g, 32, float_fraction_bits(width) + 2), n, term_const(g, 32, 2 * bias + 1)},
      {term_const_signed(g, 32, 3 - (int)bias), term_sub(g, n, d), term_const(g, 32, far - 1)}};
  const Term *is_plain = term_bool(g, true);
  for (size_t i = 0; i < COUNT_OF(within); i++)
    is_plain = term_and(g, is_plain,
                        term_and(g, term_slt(g, within[i][0], within[i][1]),
                                 term_slt(g, within[i][1], within[i][2])));
  const Term *other =
      unknown_bits(s, "div.scale", term_join(g, s->in, 3), s->width, "how it scales");
  const Term *before = s->floats->scales ? s->floats->scales : term_bool(g, false);
  s->floats->scales = term_or(g, before, term_not(g, is_plain));
  return term_ite(g, is_plain, s->operation->variant ? term_bool(g, false) : s->in[0], other);
}

static const Term *scaled_multiply_add(FloatStep *s) {
  return unknown_bits(s, "div.fmas", term_join(s->graph, s->in, 3), s->width, "how it scales");
}

// The operands are the quotient so far, the divisor and the dividend.
static const Term *division_fixup(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *q = s->in[0], *d = s->in[1], *n = s->in[2];
  const Term *is_tiny =
      term_slt(g, term_sub(g, exponent_of(g, n), exponent_of(g, d)),
               term_const_signed(g, 32, s->width == 16 ? -20 : -float_bias(s->width)));
  const Term *operands = term_join(g, s->in, 3),
             *value = float_with_sign(g, sign_of_product(g, d, n), q);
  if (!term_is_false(is_tiny))
    value = term_ite(g, is_tiny,
                     unknown_bits(s, "div.fixup", operands, s->width, "how it underflows"), value);
  // A quotient that overflowed on the way is a NaN. It may become the infinity.
  const Term *overflows = term_and(g, float_is_nan(g, q),
                                   unknown_bits(s, "div.fixup", operands, 1, "how it overflows"));
  value = term_ite(g, term_and(g, overflows, term_not(g, is_tiny)),
                   float_with_sign(g, sign_of_product(g, d, n),
                                   term_const(g, s->width, float_infinity(s->width))),
                   value);
  const Term *vanishes = term_or(g, float_is_zero(g, n), float_is_infinite(g, d));
  const Term *grows = term_or(g, float_is_zero(g, d), float_is_infinite(g, n));
  const Term *is_nan =
      term_or(g, term_and(g, vanishes, grows), float_compare(g, FLOAT_UNORDERED, d, n));
  const Term *limit =
      term_ite(g, grows, term_const(g, s->width, float_infinity(s->width)), term_zero(g, s->width));
  value = term_ite(g, term_or(g, vanishes, grows),
                   float_with_sign(g, sign_of_product(g, d, n), limit), value);
  return term_ite(g, is_nan, term_const(g, s->width, float_quiet_nan(s->width)), value);
}

// ---- Conversions

const Term *float_converted(TermGraph *g, const Term *a, unsigned width, Rounding rounding) {
  if (a->width == width)
    return a;
  if (a->width == 16 && width == 64)
    a = float_converted(g, a, 32, rounding);
  return float_with_sign(g, term_msb(g, a),
                         unary(g, FLOAT_CONVERT, rounding, width, float_absolute(g, a)));
}

static const Term *convert(FloatStep *s) {
  return float_converted(s->graph, s->in[0], s->width, s->operation->variant);
}

// To the nearest value whose low half is zero, with ties to even. Infinity is the next such value
// after the greatest.
static const Term *round_to_bfloat(FloatStep *s) {
  TermGraph *g = s->graph;
  unsigned half = s->width / 2;
  const Term *size = float_absolute(g, s->in[0]);
  const Term *step = term_add(g, term_low_mask(g, s->width, half - 1),
                              term_zext(g, term_bit(g, size, half), s->width));
  const Term *rounded =
      term_and(g, term_add(g, size, step), term_not(g, term_low_mask(g, s->width, half)));
  return term_ite(g, float_is_nan(g, size), term_const(g, s->width, float_quiet_nan(s->width)),
                  float_with_sign(g, term_msb(g, s->in[0]), rounded));
}

static const Term *from_integer(FloatStep *s) {
  TermGraph *g = s->graph;
  FloatOp op = s->operation->variant;
  const Term *a = s->in[0];
  if (a->width == 1)
    return term_ite(g, a,
                    float_with_sign(g, term_bool(g, op == FLOAT_FROM_SIGNED),
                                    float_power_of_two(g, s->width, 0)),
                    term_zero(g, s->width));
  a = (op == FLOAT_FROM_SIGNED ? term_sext : term_zext)(g, a, a->width <= 32 ? 32 : 64);
  op = a->active_bits < a->width ? FLOAT_FROM_UNSIGNED : op;
  // Selectors go through a single, which holds every integer that does not overflow a half.
  return float_converted(g, unary(g, op, ROUND_EVEN, s->width == 16 ? 32 : s->width, a), s->width,
                         ROUND_EVEN);
}

static const Term *saturated(FloatStep *s, unsigned width) {
  const Term *a = s->in[0];
  if (a->width == 16)
    a = float_converted(s->graph, a, 32, ROUND_EVEN);
  return unary(s->graph, s->operation->variant, ROUND_ZERO, width, a);
}

static const Term *to_integer(FloatStep *s) {
  TermGraph *g = s->graph;
  if (s->width >= 32)
    return saturated(s, s->width);
  const Term *wide = saturated(s, 32);
  if (s->operation->variant == FLOAT_TO_UNSIGNED)
    return term_trunc(g, term_binary(g, TERM_UMIN, wide, term_low_mask(g, 32, s->width)), s->width);
  const Term *most = term_low_mask(g, 32, s->width - 1);
  wide = term_binary(g, TERM_SMIN, term_binary(g, TERM_SMAX, wide, term_not(g, most)), most);
  return term_trunc(g, wide, s->width);
}

// Poison unless the whole part fits.
static const Term *to_fitting_integer(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *a = s->in[0];
  bool is_signed = s->operation->variant == FLOAT_TO_SIGNED;
  uint64_t too_low = is_signed ? ((uint64_t)1 << (s->width - 1)) + 1 : 1;
  const Term *below = unary(g, FLOAT_FROM_UNSIGNED, ROUND_UP, a->width, term_const(g, 64, too_low));
  const Term *above = float_power_of_two(g, a->width, (int)s->width - is_signed);
  floats_poison_if(s->floats,
                   term_ule(g, term_ite(g, term_msb(g, a), below, above), float_absolute(g, a)));
  // Either form is right. This is the one that the subtarget's instruction has.
  if (s->width == 16 && a->width == 16 && s->floats->generation >= GFX8)
    return to_integer(s);
  return term_trunc(g, saturated(s, s->width < 32 ? 32 : s->width), s->width);
}

// ---- Comparisons

static const Term *compare(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *relations = term_zext(g, s->in[2], 4);
  if (term_is_const(relations))
    return float_compare(g, (unsigned)relations->limbs[0], s->in[0], s->in[1]);
  const Term *holds[4];
  for (unsigned i = 0; i < 4; i++)
    holds[i] = float_compare(g, 1U << i, s->in[0], s->in[1]);
  return term_is_nonzero(g, term_and(g, term_join(g, holds, 4), relations));
}

static const Term *is_of_class(FloatStep *s) {
  TermGraph *g = s->graph;
  return term_is_nonzero(g,
                         term_and(g, float_classify(g, s->exact[0]), term_zext(g, s->in[1], 10)));
}

// ---- Minima and maxima. The variant is 1 for a maximum.

static const Term *extreme(TermGraph *g, bool greatest, const Term *a, const Term *b) {
  if (a->id > b->id)
    return extreme(g, greatest, b, a);
  return term_ite(g, float_precedes(g, a, b), greatest ? b : a, greatest ? a : b);
}

static const Term *nan_if(TermGraph *g, const Term *condition, const Term *a) {
  return term_ite(g, condition, term_const(g, a->width, float_quiet_nan(a->width)), a);
}

// A NaN counts as missing.
static const Term *extreme_number(TermGraph *g, bool greatest, const Term *a, const Term *b) {
  if (a->id > b->id)
    return extreme_number(g, greatest, b, a);
  return term_ite(g, float_is_nan(g, a), b,
                  term_ite(g, float_is_nan(g, b), a, extreme(g, greatest, a, b)));
}

static const Term *minimum_number(FloatStep *s) {
  return extreme_number(s->graph, s->operation->variant, s->in[0], s->in[1]);
}

static const Term *minimum(FloatStep *s) {
  TermGraph *g = s->graph;
  return nan_if(g, float_compare(g, FLOAT_UNORDERED, s->in[0], s->in[1]),
                extreme(g, s->operation->variant, s->in[0], s->in[1]));
}

static const Term *either_signals(FloatStep *s) {
  return term_or(s->graph, floats_signals(s->floats, s->exact[0]),
                 floats_signals(s->floats, s->exact[1]));
}

// Whether an instruction takes that operand for a signalling NaN.
static const Term *is_heeded(FloatStep *s, size_t operand) {
  const FloatResult *result = floats_result(s->floats, s->exact[operand]);
  if (s->floats->generation >= GFX12 || (result && result->is_quiet_in_ieee))
    return term_bool(s->graph, false);
  return term_and(s->graph, s->floats->mode.ieee, floats_signals(s->floats, s->exact[operand]));
}

static const Term *either_is_heeded(FloatStep *s) {
  return term_or(s->graph, is_heeded(s, 0), is_heeded(s, 1));
}

static const Term *machine_minimum(FloatStep *s) {
  TermGraph *g = s->graph;
  if (s->in[0] == s->in[1])
    return s->in[0];
  return nan_if(g, either_is_heeded(s), minimum_number(s));
}

static const Term *opposite_zeros(TermGraph *g, const Term *a, const Term *b) {
  return term_and(g, term_and(g, float_is_zero(g, a), float_is_zero(g, b)),
                  sign_of_product(g, a, b));
}

static const Term *negated_if(TermGraph *g, const Term *condition, const Term *a) {
  return term_ite(g, condition, float_negate(g, a), a);
}

static bool follows_machine(const FloatStep *s) {
  return !s->floats->is_target && s->floats->follows == FOLLOWS_MACHINE;
}

// A target that quiets an operand first takes no NaN for a signalling one.
static bool follows_quieting(const FloatStep *s) {
  return floats_sees_target(s->floats) &&
         (floats_target_copies(s->floats, s->in[0]) || floats_target_copies(s->floats, s->in[1]));
}

// Outside IEEE mode no NaN need count as signalling.
static const Term *ieee_minimum(FloatStep *s) {
  TermGraph *g = s->graph;
  if (follows_machine(s) && s->floats->generation < GFX12)
    return machine_minimum(s);
  const Term *number = minimum_number(s), *signals = either_signals(s);
  allow(s, nan_if(g, term_and(g, s->floats->mode.ieee, signals), number));
  return nan_if(g, signals, number);
}

// Either zero will do, and a signalling NaN may count as a quiet one.
static const Term *loose_minimum(FloatStep *s) {
  TermGraph *g = s->graph;
  if (follows_quieting(s))
    return minimum_number(s);
  if (follows_machine(s))
    return machine_minimum(s);
  const Term *number = minimum_number(s), *signals = either_signals(s);
  allow(s, nan_if(g, signals, number));
  if (!term_is_const(s->floats->mode.ieee))
    allow(s, machine_minimum(s)); // one of the two, in the words of a rule's result
  allow(s, negated_if(g, opposite_zeros(g, s->in[0], s->in[1]), number));
  return number;
}

// With a NaN it is the minimum of the three. AMD's pseudocode takes either zero for the greatest.
static const Term *median(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *a = s->in[0], *b = s->in[1], *c = s->in[2];
  const Term *any_nan = term_or(g, float_compare(g, FLOAT_UNORDERED, a, b), float_is_nan(g, c));
  const Term *middle =
      extreme(g, true, extreme(g, false, a, b), extreme(g, false, extreme(g, true, a, b), c));
  const Term *least = extreme_number(g, false, extreme_number(g, false, a, b), c);
  const Term *value = term_ite(g, any_nan, least, middle);
  const Term *zeros = term_or(g, opposite_zeros(g, a, b),
                              term_or(g, opposite_zeros(g, a, c), opposite_zeros(g, b, c)));
  const Term *greatest = extreme(g, true, extreme(g, true, a, b), c);
  zeros = term_and(g, zeros, term_and(g, float_is_zero(g, greatest), float_is_zero(g, value)));
  allow(s, negated_if(g, zeros, value));
  return nan_if(g, is_heeded(s, 2), term_ite(g, either_is_heeded(s), c, value));
}

// ---- Output modifiers

static const Term *clamp(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *a = s->in[0], *zero = term_zero(g, s->width);
  const Term *one = float_power_of_two(g, s->width, 0);
  const Term *number = term_ite(g, term_msb(g, a), zero, term_binary(g, TERM_UMIN, a, one));
  return term_ite(g, float_is_nan(g, a), term_ite(g, s->floats->mode.dx10_clamp, zero, a), number);
}

// Times 2, 4 or 0.5. That is certain only outside IEEE mode with denormal results flushed, and even
// there -0 may become +0.
static const Term *output_scale(FloatStep *s) {
  TermGraph *g = s->graph;
  const Term *a = s->in[0], *code = term_zext(g, s->in[1], 2);
  const Term *factor =
      term_ite(g, term_bit(g, code, 1),
               term_ite(g, term_bit(g, code, 0), float_power_of_two(g, s->width, -1),
                        float_power_of_two(g, s->width, 2)),
               term_ite(g, term_bit(g, code, 0), float_power_of_two(g, s->width, 1),
                        float_power_of_two(g, s->width, 0)));
  const Term *always = term_bool(g, true), *value = product(g, FLOAT_MUL, a, factor);
  const Term *certain = term_and(g, term_not(g, s->floats->mode.ieee),
                                 s->floats->mode.flushes_results[s->width == 32]);
  const Term *vanishes = float_is_zero(g, float_flush(g, always, value));
  allow(s, term_ite(g, vanishes, term_zero(g, s->width), value));
  allow(s, term_ite(g, certain, value, a));
  return value;
}

#define ROW(name, arguments, signature, compute, variant, traits)                                  \
  { {"fp_" name, arguments, NODE_FLOAT, TERM_APPLY}, signature, compute, variant, traits }
#define BOTH_EXTREMES(least, greatest, compute)                                                    \
  ROW(least, "vv", "f=ff", compute, 0, FLOAT_SELECTS),                                             \
      ROW(greatest, "vv", "f=ff", compute, 1, FLOAT_SELECTS)

enum {
  WHOLE_PART = FLOAT_GIVES_BITS | FLOAT_KEEPS_INPUTS,
  FUNCTION = FLOAT_APPROXIMABLE | FLOAT_PROMOTES
};

static const FloatOperation operations[] = {
    ROW("add", "vv", "f=ff", add, 0, FLOAT_CONTRACTS | FLOAT_REASSOCIATES | FLOAT_PROMOTES),
    ROW("sub", "vv", "f=ff", add, 1, FLOAT_CONTRACTS | FLOAT_REASSOCIATES | FLOAT_PROMOTES),
    ROW("mul", "vv", "f=ff", multiply, FLOAT_MUL,
        FLOAT_IS_PRODUCT | FLOAT_REASSOCIATES | FLOAT_PROMOTES),
    ROW("div", "vv", "f=ff", multiply, FLOAT_DIV, FUNCTION),
    ROW("fma", "vvv", "f=fff", fuse, 0, FLOAT_REASSOCIATES | FLOAT_IS_FUSED),
    ROW("mad", "vvv", "f=fff", multiply_then_add, 0,
        FLOAT_NO_DENORMALS | FLOAT_REASSOCIATES | FLOAT_IS_FUSED | FLOAT_IS_UNFUSED),
    ROW("mul_add", "vvv", "f=fff", multiply_then_add, 0,
        FLOAT_REASSOCIATES | FLOAT_IS_FUSED | FLOAT_IS_UNFUSED),
    ROW("mul_legacy", "vv", "f=ff", legacy_multiply, 0, FLOAT_APPROXIMABLE),
    ROW("mad_legacy", "vvv", "f=fff", legacy_multiply_add, 0, FLOAT_NO_DENORMALS),
    ROW("fma_legacy", "vvv", "f=fff", legacy_multiply_add, 1, FLOAT_APPROXIMABLE),
    ROW("ldexp", "vv", "f=fi", scale, 0, 0),
    ROW("sqrt", "v", "f=f", square_root, 0, FUNCTION),
    ROW("rint", "v", "f=f", integral, ROUND_EVEN, FLOAT_KEEPS_INPUTS | FLOAT_PROMOTES),
    ROW("trunc", "v", "f=f", integral, ROUND_ZERO, FLOAT_KEEPS_INPUTS | FLOAT_PROMOTES),
    ROW("floor", "v", "f=f", integral, ROUND_DOWN, FLOAT_PROMOTES),
    ROW("ceil", "v", "f=f", integral, ROUND_UP, FLOAT_PROMOTES),
    ROW("round", "v", "f=f", round_away, ROUND_AWAY, FLOAT_KEEPS_INPUTS | FLOAT_PROMOTES),
    ROW("canonicalize", "v", "f=f", same, 0, FLOAT_MUST_FLUSH),
    ROW("approximate", "sv", "f=f", approximate, 0, FUNCTION),
    ROW("library", "sv", "f=f", library_function, 0, FUNCTION),
    ROW("opaque", "swv", "I=x", opaque, 0, FLOAT_GIVES_BITS),
    ROW("unknown", "svv", "f=ff", opaque, 0, FLOAT_APPROXIMABLE),
    ROW("rem", "vv", "f=ff", remainder_of, 0, FUNCTION),
    ROW("fract", "v", "f=f", fraction, 0, 0),
    ROW("frexp_mant", "v", "f=f", take_apart, 0, 0),
    ROW("frexp_exp", "wv", "I=f", take_apart, 1, FLOAT_GIVES_BITS),
    ROW("div_scale", "vvv", "f=fff", division_scale, 0, 0),
    ROW("div_scales", "vvv", "b=fff", division_scale, 1, FLOAT_GIVES_BITS),
    ROW("div_fmas", "vvv", "f=fff", fuse, 0, FLOAT_KEEPS_INPUTS),
    ROW("div_fmas_scaled", "vvv", "f=fff", scaled_multiply_add, 0, FLOAT_KEEPS_INPUTS),
    ROW("div_fixup", "vvv", "f=fff", division_fixup, 0, 0),
    ROW("convert", "wv", "F=f", convert, ROUND_EVEN, FLOAT_KEEPS_PRODUCT),
    ROW("convert_rtz", "wv", "F=f", convert, ROUND_ZERO, 0),
    ROW("round_bfloat", "v", "f=f", round_to_bfloat, 0, FLOAT_IS_BFLOAT),
    ROW("from_signed", "wv", "F=i", from_integer, FLOAT_FROM_SIGNED, FLOAT_NEVER_NAN),
    ROW("from_unsigned", "wv", "F=i", from_integer, FLOAT_FROM_UNSIGNED, FLOAT_NEVER_NAN),
    ROW("to_signed", "wv", "I=f", to_integer, FLOAT_TO_SIGNED, WHOLE_PART),
    ROW("to_unsigned", "wv", "I=f", to_integer, FLOAT_TO_UNSIGNED, WHOLE_PART),
    ROW("fit_signed", "wv", "I=f", to_fitting_integer, FLOAT_TO_SIGNED, WHOLE_PART),
    ROW("fit_unsigned", "wv", "I=f", to_fitting_integer, FLOAT_TO_UNSIGNED, WHOLE_PART),
    ROW("compare", "vvv", "b=ffi", compare, 0, FLOAT_GIVES_BITS),
    ROW("class", "vv", "b=fi", is_of_class, 0, FLOAT_GIVES_BITS),
    BOTH_EXTREMES("min", "max", machine_minimum),
    ROW("minnum", "vv", "f=ff", loose_minimum, 0, FLOAT_SELECTS | FLOAT_PROMOTES),
    ROW("maxnum", "vv", "f=ff", loose_minimum, 1, FLOAT_SELECTS | FLOAT_PROMOTES),
    BOTH_EXTREMES("minnum_ieee", "maxnum_ieee", ieee_minimum),
    BOTH_EXTREMES("minimum", "maximum", minimum),
    BOTH_EXTREMES("minimumnum", "maximumnum", minimum_number),
    ROW("med3", "vvv", "f=fff", median, 0, FLOAT_SELECTS),
    ROW("clamp", "v", "f=f", clamp, 0, FLOAT_SELECTS | FLOAT_MODIFIES),
    ROW("omod", "vv", "f=fi", output_scale, 0, FLOAT_MODIFIES),
};

const void *floats_family(const FloatOperation *operation) {
  if (operation->compute == scale)
    return floats_find("fp_mul");
  if (operation->compute == multiply_then_add)
    return floats_find("fp_add");
  if (operation->compute == square_root || operation->compute == library_function)
    return floats_find("fp_approximate");
  const FloatOperation *first = operations;
  while (first->compute != operation->compute)
    first++;
  return first;
}

const FloatOperation *floats_find(const char *name) {
  for (size_t i = 0; i < COUNT_OF(operations); i++)
    if (string_equal(operations[i].syntax.name, name))
      return &operations[i];
  return NULL;
}
