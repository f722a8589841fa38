// The generic floating-point opcodes: each names an operation of floats_operations.c.
#include "verify/spec/floats/floats.h"
#include "verify/spec/generic_internal.h"
#include "verify/term/float.h"

// In the order of the relations that they accept, as float_compare numbers them.
static const char *const predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                         "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};

static const char *apply_named(ElementStep *s, const char *meaning, unsigned asked,
                               const Term **out) {
  Floats *floats = s->call->floats;
  if (!floats)
    return "floating point is not modelled here";
  const FloatOperation *operation = floats_find(meaning);
  const Term *args[] = {s->a, s->b, s->c};
  unsigned widths[3];
  for (size_t i = 0; i < COUNT_OF(args); i++)
    widths[i] = args[i] ? args[i]->width : 0;
  unsigned width = floats_result_width(operation, widths, asked);
  if (!width)
    return "only floats of 16, 32 and 64 bits, and integers of up to 64, are modelled";
  floats->poison = s->poison;
  if ((s->call->flags & GENERIC_NNEG) && string_equal(s->row->name, "G_UITOFP"))
    floats->poison = term_or(s->graph, s->poison, term_msb(s->graph, s->a));
  *out = floats_apply(floats, operation, args, width, s->row->function);
  s->poison = floats->poison;
  return NULL;
}

static const char *apply(ElementStep *s) {
  return apply_named(s, s->row->meaning, s->width, &s->out[0]);
}

// The legalizer leaves G_FMAD only where the instruction's flushing does no harm.
static const char *multiply_add(ElementStep *s) {
  bool obeys_mode = s->call->floats && s->call->floats->awaits_legalizer;
  return apply_named(s, obeys_mode ? "fp_mul_add" : "fp_mad", s->width, &s->out[0]);
}

// The exponent of an infinity or a NaN is left unspecified.
static const char *take_apart(ElementStep *s) {
  TermGraph *g = s->graph;
  unsigned width = s->call->shapes[1].width;
  const char *problem = apply_named(s, "fp_frexp_exp", width, &s->out[1]);
  if (problem || (s->call->floats->follows && !s->call->is_target))
    return problem ? problem : apply(s);
  Element exponent = {s->out[1], term_or(g, float_is_nan(g, s->a), float_is_infinite(g, s->a))};
  s->out[1] = term_ite(g, exponent.poison, generic_unspecified_bits(s->call, width, &exponent),
                       exponent.bits);
  return apply(s);
}

// G_LROUND and its like give any value where the conversion would give poison.
static const char *round_to_integer(ElementStep *s) {
  const char *problem = apply_named(s, s->row->meaning, s->a->width, &s->a);
  const Term *poison = s->poison;
  s->poison = term_bool(s->graph, false);
  if (problem || (problem = apply_named(s, "fp_fit_signed", s->width, &s->out[0])))
    return problem;
  Element whole = {s->out[0], s->poison};
  if (s->call->is_target || !s->call->floats->follows)
    s->out[0] = term_ite(s->graph, whole.poison,
                         generic_unspecified_bits(s->call, s->width, &whole), whole.bits);
  s->poison = poison;
  return NULL;
}

// From the first element to the last, starting with the operand before the vector if there is one.
static const char *reduce(const GenericCall *call, const GenericOpcode *row, Value *results) {
  size_t count = call->operand_count;
  if (count != strlen(row->signature) - 2 || call->result_count != 1 ||
      call->shapes[0].count != 1 || call->shapes[0].width != value_shape(call->operands[0]).width ||
      (count == 2 && call->operands[0].count != 1))
    return GENERIC_MISFIT;
  Value vector = call->operands[count - 1];
  ElementStep s = {call->graph, call, .a = call->operands[0].elements[0].bits, .row = row,
                   .poison = term_or(call->graph, value_poison(call->graph, vector),
                                     call->operands[0].elements[0].poison)};
  for (unsigned i = count == 1; i < vector.count; i++) {
    s.b = vector.elements[i].bits;
    const char *problem = apply_named(&s, row->meaning, s.a->width, &s.a);
    if (problem)
      return problem;
  }
  results[0] = value_scalar(call->arena, call->graph, s.a, s.poison);
  return NULL;
}

static const char *compare(ElementStep *s) {
  for (size_t i = 0; s->call->predicate && i < COUNT_OF(predicates); i++)
    if (string_equal(predicates[i], s->call->predicate)) {
      s->c = term_const(s->graph, 4, i);
      return apply(s);
    }
  return "its predicate is not known";
}

#define ROW(name_, signature_, meaning_)                                                           \
  { .name = (name_), .signature = (signature_), .element = apply, .meaning = "fp_" meaning_ }
#define FUNCTION(name_, meaning_, function_)                                                       \
  {                                                                                                \
    .name = (name_), .signature = "a=a", .element = apply, .meaning = "fp_" meaning_,              \
    .function = (function_)                                                                        \
  }

const GenericOpcode generic_float_opcodes[] = {
    ROW("G_FADD", "a=aa", "add"),
    ROW("G_FSUB", "a=aa", "sub"),
    ROW("G_FMUL", "a=aa", "mul"),
    ROW("G_FDIV", "a=aa", "div"),
    ROW("G_FMA", "a=aaa", "fma"),
    {"G_FMAD", "a=aaa", multiply_add, .meaning = "fp_mad"},
    ROW("G_FLDEXP", "a=as", "ldexp"),
    ROW("G_FSQRT", "a=a", "sqrt"),
    ROW("G_FCANONICALIZE", "a=a", "canonicalize"),
    ROW("G_FRINT", "a=a", "rint"),
    ROW("G_FNEARBYINT", "a=a", "rint"),
    ROW("G_INTRINSIC_ROUNDEVEN", "a=a", "rint"),
    ROW("G_INTRINSIC_TRUNC", "a=a", "trunc"),
    ROW("G_INTRINSIC_ROUND", "a=a", "round"),
    ROW("G_FFLOOR", "a=a", "floor"),
    ROW("G_FCEIL", "a=a", "ceil"),
    ROW("G_FPEXT", "a=b", "convert"),
    ROW("G_FPTRUNC", "a=b", "convert"),
    ROW("G_SITOFP", "a=b", "from_signed"),
    ROW("G_UITOFP", "a=b", "from_unsigned"),
    ROW("G_FPTOSI", "a=b", "fit_signed"),
    ROW("G_FPTOUI", "a=b", "fit_unsigned"),
    ROW("G_FPTOSI_SAT", "a=b", "to_signed"),
    ROW("G_FPTOUI_SAT", "a=b", "to_unsigned"),
    ROW("G_IS_FPCLASS", "a=bs", "class"),
    ROW("G_FMINNUM", "a=aa", "minnum"),
    ROW("G_FMAXNUM", "a=aa", "maxnum"),
    ROW("G_FMINNUM_IEEE", "a=aa", "minnum_ieee"),
    ROW("G_FMAXNUM_IEEE", "a=aa", "maxnum_ieee"),
    ROW("G_FMINIMUM", "a=aa", "minimum"),
    ROW("G_FMAXIMUM", "a=aa", "maximum"),
    ROW("G_FMINIMUMNUM", "a=aa", "minimumnum"),
    ROW("G_FMAXIMUMNUM", "a=aa", "maximumnum"),
    ROW("G_AMDGPU_CLAMP", "a=a", "clamp"),
    ROW("G_AMDGPU_FMED3", "a=aaa", "med3"),
    FUNCTION("G_FEXP2", "library", "exp2"),
    FUNCTION("G_FLOG2", "library", "log2"),
    FUNCTION("G_FSIN", "approximate", "sine of radians"),
    FUNCTION("G_FCOS", "approximate", "cosine of radians"),
    FUNCTION("G_FEXP", "library", "exp"),
    FUNCTION("G_FEXP10", "library", "exp10"),
    FUNCTION("G_FLOG", "library", "log"),
    FUNCTION("G_FLOG10", "library", "log10"),
    FUNCTION("G_AMDGPU_RCP_IFLAG", "approximate", "rcp"),
    ROW("G_FREM", "a=aa", "rem"),
    {"G_FPOW", "a=aa", apply, .meaning = "fp_unknown", .function = "pow"},
    {"G_FFREXP", "ab=a", take_apart, .meaning = "fp_frexp_mant"},
    {"G_VECREDUCE_SEQ_FADD", "a=ab", .whole = reduce, .meaning = "fp_add"},
    {"G_VECREDUCE_SEQ_FMUL", "a=ab", .whole = reduce, .meaning = "fp_mul"},
    {"G_VECREDUCE_FMIN", "a=b", .whole = reduce, .meaning = "fp_minnum"},
    {"G_VECREDUCE_FMAX", "a=b", .whole = reduce, .meaning = "fp_maxnum"},
    {"G_VECREDUCE_FMINIMUM", "a=b", .whole = reduce, .meaning = "fp_minimum"},
    {"G_VECREDUCE_FMAXIMUM", "a=b", .whole = reduce, .meaning = "fp_maximum"},
    {"G_LROUND", "b=a", round_to_integer, .meaning = "fp_round"},
    {"G_LLROUND", "b=a", round_to_integer, .meaning = "fp_round"},
    {"G_INTRINSIC_LRINT", "b=a", round_to_integer, .meaning = "fp_rint"},
    {"G_INTRINSIC_LLRINT", "b=a", round_to_integer, .meaning = "fp_rint"},
    {.name = "G_FCMP", .signature = "a=bb", .element = compare, .meaning = "fp_compare"},
    {0},
};
