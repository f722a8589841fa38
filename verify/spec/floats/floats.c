// What every floating-point operation goes through: denormals, NaNs and fast-math flags.
#include "verify/spec/floats/internal.h"

#include <math.h>

// ---- Modes

static const char any_mode_key[] = "the mode is open";

void floats_leave_mode_open(MirFunction *function) {
  map_put(&function->arena, &function->machine_info, any_mode_key, "true");
}

static const Term *mode_bit(TermGraph *graph, const MirFunction *function,
                            const MirFunction *fallback, const char *key) {
  const char *value = function ? map_get(&function->machine_info, key) : NULL;
  if (!value && (!function || map_get(&function->machine_info, any_mode_key)))
    return term_not(graph, term_var(graph, 1, key)); // a model's zero is the default
  if (!value && fallback)
    return mode_bit(graph, fallback, NULL, key);
  // YAML's spellings of false: false, no and off, in any case.
  return term_bool(graph, !value || !(strchr("fFnN", *value) || strcasecmp(value, "off") == 0));
}

FloatMode floats_mode_of(TermGraph *graph, Generation generation, const MirFunction *function,
                         const MirFunction *fallback) {
  static const char *const inputs[] = {"mode.fp64-fp16-input-denormals",
                                       "mode.fp32-input-denormals"};
  static const char *const results[] = {"mode.fp64-fp16-output-denormals",
                                        "mode.fp32-output-denormals"};
  // GFX12 has neither bit, and acts as if both were set.
  FloatMode mode = {.ieee = term_bool(graph, true), .dx10_clamp = term_bool(graph, true)};
  if (generation < GFX12) {
    mode.ieee = mode_bit(graph, function, fallback, "mode.ieee");
    mode.dx10_clamp = mode_bit(graph, function, fallback, "mode.dx10-clamp");
  }
  for (size_t i = 0; i < 2; i++) {
    mode.flushes_inputs[i] = term_not(graph, mode_bit(graph, function, fallback, inputs[i]));
    mode.flushes_results[i] = term_not(graph, mode_bit(graph, function, fallback, results[i]));
  }
  return mode;
}

void floats_open_dynamic_mode(TermGraph *graph, const MirFunction *function, FloatMode *mode) {
  static const char *const keys[] = {"denormal-fp-math-f32", "denormal-fp-math", "denormal_fpenv"};
  static const char *const names[2][2] = {{"flushes inputs", "flushes results"},
                                          {"flushes single inputs", "flushes single results"}};
  for (size_t is_single = 0; function->ir && is_single < 2; is_single++) {
    const char *given = NULL;
    for (size_t i = !is_single; !given && i < COUNT_OF(keys); i++)
      given = ir_attribute(&function->ir->attributes, keys[i]);
    if (!given || !strstr(given, "dynamic"))
      continue;
    mode->flushes_inputs[is_single] = term_var(graph, 1, names[is_single][0]);
    mode->flushes_results[is_single] = term_var(graph, 1, names[is_single][1]);
    mode->is_dynamic = true;
  }
}

FloatMode floats_any_mode(TermGraph *graph, Generation generation) {
  return floats_mode_of(graph, generation, NULL, NULL);
}

// ---- Earlier results
//
// Arithmetic does not care which NaN it is given. So it takes an earlier result as that was before
// its NaN was left unspecified, and a chain of operations is one term on both sides.

const FloatResult *floats_result(const Floats *floats, const Term *a) {
  return map_get_ptr(&floats->results, float_magnitude(floats->graph, a));
}

static bool has_sign_of(TermGraph *graph, const Term *a, const Term *b, bool negated) {
  const Term *sign = term_msb(graph, b);
  return term_msb(graph, a) == (negated ? term_not(graph, sign) : sign);
}

static const Term *plain(const Floats *floats, const Term *a) {
  TermGraph *graph = floats->graph;
  const FloatResult *result = floats_result(floats, a);
  if (!result)
    return a;
  if (has_sign_of(graph, a, result->bits, false))
    return result->plain;
  if (has_sign_of(graph, a, result->bits, true))
    return float_negate(graph, result->plain);
  return float_with_sign(graph, term_msb(graph, a), result->plain);
}

const Term *floats_signals(Floats *floats, const Term *a) {
  const FloatResult *result = floats_result(floats, a);
  return result && term_is_false(result->may_signal) ? result->may_signal
                                                     : float_is_signalling(floats->graph, a);
}

bool floats_find_factors(const Floats *floats, const Term *a, const Term **factors) {
  const FloatResult *result = floats_result(floats, a);
  if (!result || !result->factors[0])
    return false;
  bool negated = has_sign_of(floats->graph, a, result->bits, true);
  factors[0] = negated ? float_negate(floats->graph, result->factors[0]) : result->factors[0];
  factors[1] = result->factors[1];
  return negated || has_sign_of(floats->graph, a, result->bits, false);
}

// ---- One operation

static const char *operand_letters(const FloatOperation *operation) {
  return operation->signature + 2;
}

static bool has_trait(const FloatStep *s, unsigned traits) { return s->operation->traits & traits; }

// A half is made by a conversion, of which the prover does not see that it gives no NaN.
static bool gives_number(const FloatStep *s) {
  return has_trait(s, FLOAT_NEVER_NAN) && s->width > 16;
}

bool floats_is_free(const Floats *floats) {
  return !floats->is_target && !floats->is_machine && !floats->follows;
}

void floats_poison_if(Floats *floats, const Term *condition) {
  floats->poison = floats->poison ? term_or(floats->graph, floats->poison, condition) : condition;
}

static void poison_by_flags(Floats *floats, const Term *value) {
  if (floats->flags & (MIR_NNAN | MIR_NINF))
    floats_poison_if(floats, floats_breaks_flags(floats->graph, floats->flags, value));
}

static const Term *flushing(const FloatStep *s, bool is_input, unsigned width) {
  if (s->flushing == FLUSH_NOTHING || (s->flushing == FLUSH_INPUTS && !is_input))
    return term_bool(s->graph, false);
  if (s->flushing == FLUSH_AS_INSTRUCTION && has_trait(s, FLOAT_NO_DENORMALS) && width < 64)
    return term_bool(s->graph, true);
  const FloatMode *mode = &s->floats->mode;
  return (is_input ? mode->flushes_inputs : mode->flushes_results)[width == 32];
}

const Term *floats_flush_inner(const FloatStep *s, const Term *a) {
  return float_flush(
      s->graph, term_or(s->graph, flushing(s, false, a->width), flushing(s, true, a->width)), a);
}

static const Term *flush_result(const FloatStep *s, const Term *value) {
  if (has_trait(s, FLOAT_GIVES_BITS) || gives_number(s))
    return value;
  return float_flush(s->graph, flushing(s, false, s->width), value);
}

static bool narrows(const FloatStep *s) {
  return s->operation->signature[0] == 'F' && s->operation->signature[2] == 'f' &&
         s->width < s->exact[0]->width;
}

static const Term *compute(FloatStep *s, Flushing how) {
  const char *letters = operand_letters(s->operation);
  s->flushing = how;
  const Term *matters = term_bool(s->graph, !narrows(s) && !has_trait(s, FLOAT_KEEPS_INPUTS));
  for (size_t i = 0; letters[i]; i++) {
    const Term *a = s->in[i] = s->exact[i];
    if (letters[i] != 'f')
      continue;
    const Term *condition = flushing(s, true, a->width);
    s->in[i] = float_flush(s->graph, term_and(s->graph, matters, condition), plain(s->floats, a));
  }
  unsigned first = s->other_count;
  const Term *value = flush_result(s, s->operation->compute(s));
  for (unsigned i = first; i < s->other_count; i++)
    s->others[i] = flush_result(s, s->others[i]);
  return value;
}

// Lists the products that the sum may be fused with. Returns whether there is more: LLVM also
// reaches into a sum for a product that was widened.
static bool allow_fusing(FloatStep *s) {
  bool is_incomplete = false;
  for (unsigned i = 0; i < 2; i++) {
    const Term *factors[2], *addend = s->in[1 - i];
    const FloatResult *result = floats_result(s->floats, s->exact[i]);
    if (!floats_find_factors(s->floats, s->exact[i], factors)) {
      is_incomplete |= result && result->holds_product;
      continue;
    }
    const Term **subtracted = i ? &factors[0] : &addend;
    if (s->operation->variant)
      *subtracted = float_negate(s->graph, *subtracted);
    s->others[s->other_count++] =
        flush_result(s, float_fused(s->graph, factors[0], factors[1], addend));
  }
  return is_incomplete;
}

// (x + 1) * y may become x * y + y.
static bool may_distribute(const FloatStep *s) {
  for (size_t i = 0; i < 2 && has_trait(s, FLOAT_IS_PRODUCT); i++) {
    const FloatResult *result = floats_result(s->floats, s->exact[i]);
    if (result && result->adds_one)
      return true;
  }
  return false;
}

// With a factor of 1 or -1 a fused operation is a sum, which may be fused with a product again.
static bool is_sum_of_product(const FloatStep *s) {
  bool has_unit = false, has_product = false;
  const Term *factors[2];
  for (size_t i = 0; i < 3 && has_trait(s, FLOAT_IS_FUSED); i++) {
    has_unit |=
        i < 2 && float_absolute(s->graph, s->in[i]) == float_power_of_two(s->graph, s->width, 0);
    has_product |= floats_find_factors(s->floats, s->exact[i], factors);
  }
  return has_unit && has_product;
}

// To widen what was just narrowed may leave the rounding out.
static bool may_skip_rounding(const FloatStep *s) {
  const FloatResult *operand = floats_result(s->floats, s->exact[0]);
  return has_trait(s, FLOAT_KEEPS_PRODUCT) && s->width > s->exact[0]->width && operand &&
         operand->is_loosely_narrowed;
}

// A fused operation flushes only as the mode says.
static void allow_fused_operands(FloatStep *s) {
  const FloatMode *mode = &s->floats->mode;
  const Term *in[3];
  for (size_t i = 0; i < COUNT_OF(in); i++)
    in[i] =
        float_flush(s->graph, mode->flushes_inputs[s->width == 32], plain(s->floats, s->exact[i]));
  s->others[s->other_count++] = float_flush(s->graph, mode->flushes_results[s->width == 32],
                                            float_fused(s->graph, in[0], in[1], in[2]));
}

// The flags that a pass may rely on at this operation.
static uint32_t relevant_flags(const FloatStep *s) {
  if (has_trait(s, FLOAT_REASSOCIATES | FLOAT_APPROXIMABLE))
    return FLOATS_FAST_MATH;
  if (narrows(s))
    return FLOATS_VALUE_FLAGS | MIR_AFN;
  return has_trait(s, FLOAT_KEEPS_PRODUCT | FLOAT_MUST_FLUSH | FLOAT_MODIFIES) ? 0
                                                                               : FLOATS_VALUE_FLAGS;
}

// The flag that lets a pass change this result in ways that are not all listed, or NULL.
static const char *licence_of(FloatStep *s) {
  uint32_t flags = s->floats->flags;
  if (has_trait(s, FLOAT_CONTRACTS) && (flags & MIR_CONTRACT) && allow_fusing(s))
    return "contract";
  if ((flags & MIR_CONTRACT) && (may_distribute(s) || is_sum_of_product(s) || may_skip_rounding(s)))
    return "contract";
  if (has_trait(s, FLOAT_IS_UNFUSED) && (flags & MIR_CONTRACT))
    allow_fused_operands(s);
  if (has_trait(s, FLOAT_REASSOCIATES | FLOAT_APPROXIMABLE) && (flags & MIR_REASSOC))
    return "reassoc";
  if (!has_trait(s, FLOAT_APPROXIMABLE))
    return flags & relevant_flags(s) & MIR_AFN && s->exact[0]->width > 2 * s->width ? "afn" : NULL;
  return flags & MIR_AFN        ? "afn"
         : flags & MIR_ARCP     ? "arcp"
         : flags & MIR_CONTRACT ? "contract"
         : flags & MIR_NSZ      ? "nsz"
                                : NULL;
}

static void note_factors(const FloatStep *s, FloatResult *result) {
  TermGraph *graph = s->graph;
  bool contracts = s->floats->flags & MIR_CONTRACT, is_sum = has_trait(s, FLOAT_CONTRACTS);
  const Term *one = float_power_of_two(graph, s->width, 0), *factors[2];
  if (contracts && has_trait(s, FLOAT_IS_PRODUCT)) {
    result->factors[0] = s->in[0];
    result->factors[1] = s->in[1];
  } else if (contracts && is_sum && !s->operation->variant && s->in[0] == s->in[1]) {
    result->factors[0] = s->in[0];
    result->factors[1] = float_power_of_two(graph, s->width, 1);
  }
  for (size_t i = 0; operand_letters(s->operation)[i] == 'f'; i++) {
    const FloatResult *operand = floats_result(s->floats, s->exact[i]);
    result->adds_one |= is_sum && float_absolute(graph, s->in[i]) == one;
    result->holds_product |= operand && operand->holds_product &&
                             has_trait(s, FLOAT_CONTRACTS | FLOAT_IS_FUSED | FLOAT_KEEPS_PRODUCT);
  }
  if (string_equal(s->operation->syntax.name, "fp_sqrt")) {
    result->radicand = s->exact[0];
    result->is_loose =
        contracts && (s->width == 16 || (s->floats->flags & MIR_AFN) || s->floats->ulps >= 1);
  }
  if (contracts && is_sum && (s->floats->flags & MIR_REASSOC)) {
    result->summands[0] = s->exact[0];
    result->summands[1] = s->operation->variant ? float_negate(graph, s->exact[1]) : s->exact[1];
  }
  result->is_loosely_narrowed = contracts && narrows(s);
  result->is_fusable = has_trait(s, FLOAT_IS_FUSED) || (is_sum && contracts);
  if (!has_trait(s, FLOAT_KEEPS_PRODUCT) || s->width <= s->exact[0]->width)
    return;
  const FloatResult *operand = floats_result(s->floats, s->exact[0]);
  result->holds_product |= operand && (operand->factors[0] || operand->is_fusable);
  if (floats_find_factors(s->floats, s->exact[0], factors))
    for (size_t i = 0; i < 2; i++)
      result->factors[i] = float_converted(graph, factors[i], s->width, ROUND_EVEN);
}

static bool may_be_folded(const FloatStep *s) {
  return floats_is_free(s->floats) && !has_trait(s, FLOAT_MUST_FLUSH);
}

// A signalling operand may come out as it is: from a source, which a pass may fold away, and from
// anything outside IEEE mode.
static const Term *may_signal(const FloatStep *s) {
  TermGraph *graph = s->graph;
  const Term *allowed =
      may_be_folded(s) ? term_bool(graph, true) : term_not(graph, s->floats->mode.ieee);
  const Term *any = term_bool(graph, false);
  const char *letters = operand_letters(s->operation);
  for (size_t i = 0; letters[i] == 'f' && !term_is_false(allowed); i++) {
    const FloatResult *result = floats_result(s->floats, s->exact[i]);
    any =
        term_or(graph, any, result ? result->may_signal : float_is_signalling(graph, s->exact[i]));
  }
  return term_and(graph, allowed, any);
}

// The NaN that has as many bits of `wish` as it may.
static const Term *nan_like(TermGraph *graph, const Term *wish, const Term *signals) {
  unsigned width = wish->width, low = float_fraction_bits(width) - 1;
  const Term *payload = term_trunc(graph, wish, low);
  const Term *quiet = term_or(graph, term_not(graph, signals), term_bit(graph, wish, low));
  const Term *parts[] = {payload, term_or(graph, quiet, term_is_zero(graph, payload)),
                         term_ones(graph, width - low - 2), term_msb(graph, wish)};
  return term_join(graph, parts, COUNT_OF(parts));
}

// Bits that matter only where `beside` is poison. `var` is their place in the shared entry.
static const Term *unspecified_bits(const FloatStep *s, unsigned width, const Term **var,
                                    Element beside, const char *what) {
  Floats *floats = s->floats;
  if (!floats->is_target && !floats->follows)
    return floats->choose(floats->context, width, beside.bits ? &beside : NULL);
  if (floats_sees_target(floats) &&
      (!var || (var == &s->shared->pick && s->shared->pick_width != width)))
    return term_zero(s->graph, width);
  Element unspecified = {floats_shared_var(floats, s->shared, var, width), beside.poison};
  floats->leave_unspecified(floats->context, unspecified, what);
  return unspecified.bits;
}

static void pick_option(const FloatStep *s, const Term *value, FloatResult *result) {
  TermGraph *graph = s->graph;
  const Term *differ = term_bool(graph, false);
  result->options = ARENA_ARRAY(s->floats->arena, const Term *, s->other_count + 1);
  result->plain = result->options[result->option_count++] = value;
  for (unsigned i = 0; i < s->other_count; i++)
    if (s->others[i] != value) {
      result->options[result->option_count++] = s->others[i];
      differ = term_or(graph, differ, term_ne(graph, value, s->others[i]));
    }
  bool any_zero = floats_is_free(s->floats) && (s->floats->flags & MIR_NSZ);
  unsigned width = result->option_count - 1 + any_zero;
  if (!width)
    return;
  const Term *pick = result->pick =
      unspecified_bits(s, width, s->shared ? &s->shared->pick : NULL, (Element){NULL, differ},
                       "its zeros, denormals or scale");
  for (unsigned i = 1; i < result->option_count; i++)
    result->plain =
        term_ite(graph, term_bit(graph, pick, i - 1), result->options[i], result->plain);
  if (any_zero)
    result->plain =
        term_ite(graph, term_and(graph, term_msb(graph, pick), float_is_zero(graph, result->plain)),
                 float_negate(graph, result->plain), result->plain);
}

static void pick_nan(const FloatStep *s, FloatResult *result) {
  TermGraph *graph = s->graph;
  Element beside = {result->plain, float_is_nan(graph, result->plain)};
  result->bits = result->plain;
  if (term_is_false(beside.poison) || gives_number(s))
    return;
  result->wish = unspecified_bits(s, s->width, s->shared ? &s->shared->wish : NULL, beside,
                                  "which NaN it gives");
  const Term *wish = s->is_negated ? float_negate(graph, result->wish) : result->wish;
  const Term *unused = term_low_mask(graph, s->width, has_trait(s, FLOAT_IS_BFLOAT) * s->width / 2);
  result->nan = nan_like(graph, term_and(graph, wish, term_not(graph, unused)), result->may_signal);
  result->bits = term_ite(graph, beside.poison, result->nan, result->plain);
}

static bool passes_operand_on(const FloatStep *s, const Term *value) {
  for (size_t i = 0; operand_letters(s->operation)[i] == 'f'; i++)
    if (float_magnitude(s->graph, s->in[i]) == float_magnitude(s->graph, value))
      return true;
  return has_trait(s, FLOAT_SELECTS);
}

// A source may keep a denormal result. It may ignore the mode altogether only where a pass can fold
// the operation to an operand. Constant folders ignore it too, so no counterexample rests on that.
static void allow_denormals(FloatStep *s, const Term *value) {
  bool is_old_selection = has_trait(s, FLOAT_SELECTS) && s->floats->generation < GFX9;
  if (!is_old_selection && !may_be_folded(s))
    return;
  const Term *kept = compute(s, FLUSH_NOTHING);
  if (kept == value)
    return;
  if (s->floats->source_chooses || passes_operand_on(s, kept))
    s->others[s->other_count++] = kept;
  const Term *of_flushed = has_trait(s, FLOAT_SELECTS) ? kept : compute(s, FLUSH_INPUTS);
  if (of_flushed != kept || !s->other_count || s->others[s->other_count - 1] != kept)
    s->others[s->other_count++] = of_flushed;
}

// Denormals compare as zeros, so a minimum that is a compare and a select may give either of two.
static void allow_either_denormal(FloatStep *s, const Term *value) {
  TermGraph *graph = s->graph;
  if (!s->floats->source_chooses || !may_be_folded(s) || !has_trait(s, FLOAT_SELECTS) ||
      !term_is_true(float_is_zero(graph, value)))
    return;
  for (size_t i = 0; operand_letters(s->operation)[i] == 'f'; i++) {
    const Term *a = plain(s->floats, s->exact[i]);
    const Term *flushed = float_flush(graph, s->floats->mode.flushes_inputs[a->width == 32], a);
    if (flushed != a && term_is_const(a) && s->other_count < FLOAT_MAX_OTHERS)
      s->others[s->other_count++] = a;
  }
}

// What !fpmath permits. Only an expansion proves that a target stays within it.
static const Term *allow_error(FloatStep *s, const Term *value) {
  Floats *floats = s->floats;
  floats->licence = floats->licence ? floats->licence : "!fpmath";
  unsigned bits = 2;
  while (bits < s->width && (float)((uint64_t)1 << (bits - 1)) <= fabsf(floats->ulps) + 1)
    bits++;
  return floats->source_chooses
             ? float_step(s->graph, value, floats->choose(floats->context, bits, NULL))
             : value;
}

static const Term *remember(Floats *floats, FloatResult *result) {
  // In a source that follows, two operations may give one term. Then neither lends the other its
  // flags.
  const FloatResult *twin = floats->follows ? floats_result(floats, result->bits) : NULL;
  if (twin && !twin->factors[0])
    result->factors[0] = NULL;
  if (twin && !twin->summands[0])
    result->summands[0] = NULL;
  result->is_loose &= !twin || twin->is_loose;
  if (result->wish || result->pick || result->holds_product || result->factors[0] ||
      result->adds_one || result->is_loosely_narrowed)
    map_put_ptr(floats->arena, &floats->results, float_magnitude(floats->graph, result->bits),
                result);
  return result->bits;
}

// Selectors make a source modifier of a difference from -0, or from either zero under nsz, and
// passes drop other operations that only pass an operand on. A source that follows keeps the
// operand's bits too. NULL for any other operation.
static const Term *as_operand(FloatStep *s, const Term *value) {
  Floats *floats = s->floats;
  TermGraph *graph = s->graph;
  if (floats->is_target || floats->is_machine || !floats->follows || has_trait(s, FLOAT_GIVES_BITS))
    return NULL;
  bool negates_only = !floats_sees_target(floats);
  if (negates_only ? floats->follows != FOLLOWS_MACHINE || !has_trait(s, FLOAT_CONTRACTS) ||
                         !s->operation->variant
                   : !floats_try(s, value).is_missing)
    return NULL;
  if (has_trait(s, FLOAT_MUST_FLUSH)) {
    const Term *a = s->exact[0], *quiet = term_const(graph, s->width, float_quiet_nan(s->width));
    return term_ite(graph, floats_signals(floats, a), term_or(graph, a, quiet),
                    term_ite(graph, float_is_nan(graph, a), a, value));
  }
  for (size_t i = 0;
       i < (negates_only ? 1U : 2U) && has_trait(s, FLOAT_CONTRACTS | FLOAT_IS_PRODUCT); i++) {
    const Term *a = s->exact[i], *other = s->exact[1 - i];
    if (has_trait(s, FLOAT_IS_PRODUCT) &&
        float_absolute(graph, a) == float_power_of_two(graph, s->width, 0))
      return term_is_true(term_msb(graph, a)) ? float_negate(graph, other) : other;
    bool subtracts = has_trait(s, FLOAT_CONTRACTS) && s->operation->variant;
    if (has_trait(s, FLOAT_CONTRACTS) && term_is_true(float_is_zero(graph, a)) &&
        ((floats->flags & MIR_NSZ) || term_msb(graph, a) == term_bool(graph, !(subtracts && i))))
      return subtracts && !i ? float_negate(graph, other) : other;
  }
  return NULL;
}

// A pass may fold one use of a result as if it were not flushed, and leave the other uses. So a
// counterexample must hold even if each operation sees a choice of its own.
static const Term *const *chosen_anew(Floats *floats, const Term *const *args,
                                      const char *letters) {
  const Term **copy = arena_copy(floats->arena, args, strlen(letters) * sizeof *args);
  for (size_t i = 0; letters[i] == 'f'; i++) {
    const FloatResult *result = floats_result(floats, args[i]);
    if (!result || !result->pick || result->holds_product || result->factors[0])
      continue;
    const Term *pick = floats->choose(floats->context, result->pick->width, NULL);
    copy[i] = term_substitute(floats->graph, args[i], &result->pick, &pick, 1);
  }
  return copy;
}

// Each operation asks this of its operands, so the answers keep the recursion short.
static bool holds_unknown(Floats *floats, const Term *term) {
  if (term_is_const(term))
    return false;
  uintptr_t known = (uintptr_t)map_get_ptr(&floats->unknowns, term);
  if (known)
    return known - 1;
  bool holds = (term->op == TERM_VAR || term->op == TERM_APPLY) && !term_is_float(term) &&
               term->width > FLOAT_NARROW_BITS;
  for (unsigned i = 0; i < term->arity && !holds; i++)
    holds = holds_unknown(floats, term->args[i]);
  map_put_ptr(floats->arena, &floats->unknowns, term, int_to_ptr(1 + holds));
  return holds;
}

// On given inputs, arithmetic on a value that may be anything is taken to give anything. The solver
// would only run out of time on it.
static bool is_arithmetic_on_unknown(const FloatStep *s) {
  if (!s->floats->source_chooses || !s->floats->has_unknown ||
      has_trait(s, FLOAT_GIVES_BITS | FLOAT_SELECTS | FLOAT_MUST_FLUSH))
    return false;
  for (size_t i = 0; i < float_operand_count(s->operation); i++)
    if (holds_unknown(s->floats, s->in[i]))
      return true;
  return false;
}

const Term *floats_apply(Floats *floats, const FloatOperation *operation, const Term *const *args,
                         unsigned width, const char *text) {
  const char *letters = operand_letters(operation);
  if (floats->source_chooses && floats_is_free(floats))
    args = chosen_anew(floats, args, letters);
  FloatStep step = {floats, floats->graph, operation, args, .width = width, .text = text};
  for (size_t i = 0; letters[i] == 'f'; i++)
    poison_by_flags(floats, plain(floats, args[i]));
  floats->has_computed = true;
  const Term *value = compute(&step, FLUSH_AS_INSTRUCTION);
  floats_note_flags(floats, value, relevant_flags(&step), !floats->is_machine);
  bool is_float = !has_trait(&step, FLOAT_GIVES_BITS) && !gives_number(&step);
  const Term *followed =
      !floats->is_machine && floats_sees_target(floats) ? floats_expand(&step, value) : NULL;
  followed = followed ? followed : as_operand(&step, value);
  if (followed && is_float)
    poison_by_flags(floats, plain(floats, followed));
  if (followed)
    return followed;
  if (floats->trial) {
    FloatTrial *trial = floats->trial, own = is_float ? floats_try(&step, value) : (FloatTrial){0};
    *trial = (FloatTrial){trial->steps + own.steps, trial->doubts + own.doubts,
                          trial->is_missing || own.is_missing, trial->is_foreign || own.is_foreign};
    return value;
  }
  if (has_trait(&step, FLOAT_GIVES_BITS) || (gives_number(&step) && !floats->flags))
    return value;

  FloatResult *result = ARENA_NEW(floats->arena, FloatResult);
  const char *licence = floats_is_free(floats) ? licence_of(&step) : NULL;
  if (licence && !floats->licence)
    floats->licence = licence;
  note_factors(&step, result);
  if ((licence && floats->source_chooses) || is_arithmetic_on_unknown(&step)) {
    floats->has_unknown = true;
    result->bits = result->plain =
        floats->is_target ? floats_leave_unsettled(floats, width, (Element){value, NULL},
                                                   "a value that is not known")
                          : floats->choose(floats->context, width, NULL);
    result->options = &result->plain;
    result->may_signal = term_bool(step.graph, true);
    poison_by_flags(floats, result->plain);
    return remember(floats, result);
  }
  if (floats->ulps != 0 && floats_is_free(floats) && has_trait(&step, FLOAT_APPROXIMABLE))
    value = allow_error(&step, value);
  allow_denormals(&step, value);
  allow_either_denormal(&step, value);
  if (floats->shared)
    floats_share(&step, value);
  result->may_signal = may_signal(&step);
  result->is_quiet_in_ieee = !may_be_folded(&step);
  pick_option(&step, value, result);
  pick_nan(&step, result);
  if (floats->is_target && !floats->source_chooses && !floats->follows)
    floats_record(&step, result);
  poison_by_flags(floats, result->plain);
  return remember(floats, result);
}

unsigned floats_result_width(const FloatOperation *operation, const unsigned *widths,
                             unsigned asked) {
  const char *letters = operand_letters(operation);
  for (size_t i = 0; letters[i]; i++)
    if (letters[i] == 'f' ? !float_is_width(widths[i]) || widths[i] != widths[0]
                          : letters[i] == 'i' && widths[i] > 64)
      return 0;
  switch (*operation->signature) {
  case 'f': return widths[0];
  case 'F': return float_is_width(asked) ? asked : 0;
  case 'I': return asked <= 64 ? asked : 0;
  default: return 1;
  }
}
