// The functions and constants that C++ in rules may use without a definition.
#include "core/rules/cxx_syntax.h"

#include <string.h>

static const CxxType u32 = {32, false}, u64 = {64, false}, s32 = {32, true}, s64 = {64, true};

static bool is(const char *name, const char *other) { return strcmp(name, other) == 0; }

static CxxValue both(CxxMachine *machine, CxxValue a, CxxValue b) {
  return cxx_primitive(machine, CXX_AND, cxx_to_bool(machine, a), cxx_to_bool(machine, b));
}

static CxxValue zero_extend(CxxMachine *machine, CxxValue value, unsigned from_bits) {
  uint64_t mask = from_bits >= 64 ? UINT64_MAX : (UINT64_C(1) << from_bits) - 1;
  return cxx_binary(machine, "&", cxx_convert(machine, value, u64), cxx_constant(u64, mask));
}

static CxxValue minus_one(CxxMachine *machine, CxxValue x) {
  return cxx_primitive(machine, CXX_SUB, x, cxx_constant(x.type, 1));
}

static CxxValue count_bits(CxxMachine *machine, CxxOp op, CxxValue x) {
  return cxx_convert(machine, cxx_primitive(machine, op, x, x), s32);
}

// ---- Functions of one argument, which has been converted to the parameter's type

static CxxValue is_power_of_2(CxxMachine *machine, CxxValue x) {
  return both(machine, x,
              cxx_unary(machine, "!", cxx_binary(machine, "&", x, minus_one(machine, x))));
}

static CxxValue is_mask(CxxMachine *machine, CxxValue x) {
  CxxValue next = cxx_primitive(machine, CXX_ADD, x, cxx_constant(x.type, 1));
  return both(machine, x, cxx_unary(machine, "!", cxx_binary(machine, "&", x, next)));
}

static CxxValue is_shifted_mask(CxxMachine *machine, CxxValue x) {
  CxxValue filled = cxx_primitive(machine, CXX_OR, x, minus_one(machine, x));
  return both(machine, x, is_mask(machine, filled));
}

static CxxValue inverted(CxxMachine *machine, CxxValue x) {
  return cxx_primitive(machine, CXX_XOR, x, cxx_constant(x.type, UINT64_MAX));
}

static CxxValue popcount(CxxMachine *m, CxxValue x) { return count_bits(m, CXX_POPCOUNT, x); }
static CxxValue high_zeros(CxxMachine *m, CxxValue x) {
  return count_bits(m, CXX_LEADING_ZEROS, x);
}
static CxxValue low_zeros(CxxMachine *m, CxxValue x) {
  return count_bits(m, CXX_TRAILING_ZEROS, x);
}
static CxxValue high_ones(CxxMachine *m, CxxValue x) { return high_zeros(m, inverted(m, x)); }
static CxxValue low_ones(CxxMachine *m, CxxValue x) { return low_zeros(m, inverted(m, x)); }
static CxxValue low_half(CxxMachine *m, CxxValue x) { return cxx_convert(m, x, u32); }

static CxxValue high_half(CxxMachine *machine, CxxValue x) {
  return low_half(machine, cxx_binary(machine, ">>", x, cxx_int(32)));
}

static CxxValue floor_log2(CxxMachine *machine, CxxValue x) {
  return cxx_binary(machine, "-", cxx_constant(u32, x.type.bits - 1), high_zeros(machine, x));
}

static CxxValue is_inline_integer(CxxMachine *machine, CxxValue x) {
  x = cxx_convert(machine, x, s64);
  return both(machine, cxx_binary(machine, ">=", x, cxx_int(-16)),
              cxx_binary(machine, "<=", x, cxx_int(64)));
}

static const struct {
  const char *name;
  uint8_t parameter_bits; // Unsigned. 0 for a template.
  CxxValue (*apply)(CxxMachine *, CxxValue);
} unary_functions[] = {
    {"isPowerOf2_32", 32, is_power_of_2},
    {"isPowerOf2_64", 64, is_power_of_2},
    {"has_single_bit", 0, is_power_of_2},
    {"isMask_32", 32, is_mask},
    {"isMask_64", 64, is_mask},
    {"isShiftedMask_32", 32, is_shifted_mask},
    {"isShiftedMask_64", 64, is_shifted_mask},
    {"popcount", 0, popcount},
    {"countl_zero", 0, high_zeros},
    {"countr_zero", 0, low_zeros},
    {"countl_one", 0, high_ones},
    {"countr_one", 0, low_ones},
    {"Log2_32", 32, floor_log2},
    {"Log2_64", 64, floor_log2},
    {"Lo_32", 64, low_half},
    {"Hi_32", 64, high_half},
    {"isInlinableIntLiteral", 64, is_inline_integer},
    {"AMDGPU::isInlinableIntLiteral", 64, is_inline_integer},
};

// The functions that take a width, as a template argument or as a known argument.
static bool call_with_width(CxxMachine *machine, const char *name, uint64_t width, CxxValue x,
                            CxxValue *result) {
  if (width == 0 || width > 64)
    return false;
  if (is(name, "isUInt") || is(name, "isUIntN"))
    *result =
        cxx_binary(machine, "==", zero_extend(machine, x, width), cxx_convert(machine, x, u64));
  else if (is(name, "isInt") || is(name, "isIntN"))
    *result =
        cxx_binary(machine, "==", cxx_sign_extend(machine, x, width), cxx_convert(machine, x, s64));
  else if (is(name, "SignExtend64"))
    *result = cxx_sign_extend(machine, x, width);
  else if (is(name, "SignExtend32"))
    *result = cxx_convert(machine, cxx_sign_extend(machine, x, width), s32);
  else
    return false;
  return true;
}

static bool call_unary(CxxMachine *machine, const CxxNode *call, CxxValue x, CxxValue *result) {
  for (size_t i = 0; i < sizeof unary_functions / sizeof *unary_functions; i++) {
    if (!is(call->function, unary_functions[i].name))
      continue;
    uint8_t bits = unary_functions[i].parameter_bits;
    if (!bits)
      bits = call->type.bits ? call->type.bits : x.type.bits;
    *result = unary_functions[i].apply(machine, cxx_convert(machine, x, (CxxType){bits, false}));
    return true;
  }
  if (is(call->function, "maskTrailingOnes") && call->type.bits) {
    CxxValue count = cxx_convert(machine, x, u32);
    CxxValue bit = cxx_binary(machine, "<<", cxx_constant(u64, 1),
                              cxx_binary(machine, "&", count, cxx_int(63)));
    CxxValue mask = cxx_select(machine, cxx_binary(machine, "<", count, cxx_int(64)),
                               minus_one(machine, bit), cxx_constant(u64, UINT64_MAX));
    *result = cxx_convert(machine, mask, call->type);
    return true;
  }
  return call_with_width(machine, call->function, call->template_integer, x, result);
}

static bool call_binary(CxxMachine *machine, const CxxNode *call, CxxValue a, CxxValue b,
                        CxxValue *result) {
  const char *name = call->function;
  if (is(name, "std::min") || is(name, "std::max")) {
    if (call->type.bits) {
      a = cxx_convert(machine, a, call->type);
      b = cxx_convert(machine, b, call->type);
    }
    *result =
        cxx_select(machine, cxx_binary(machine, is(name, "std::min") ? "<" : ">", a, b), a, b);
    return true;
  }
  if (is(name, "isIntN") || is(name, "isUIntN"))
    return !a.symbol && call_with_width(machine, name, a.bits, b, result);
  return !b.symbol && strncmp(name, "SignExtend", 10) == 0 &&
         call_with_width(machine, name, b.bits, a, result);
}

// ---- The constant under test

static const char *constant_method(const char *text) {
  static const char *const objects[] = {"N->getAPIntValue().", "cast<ConstantSDNode>(N)->", "N->",
                                        "Imm.", "Imm->"};
  for (size_t i = 0; i < sizeof objects / sizeof *objects; i++)
    if (strncmp(text, objects[i], strlen(objects[i])) == 0)
      return text + strlen(objects[i]);
  return "";
}

// APInt's counts, which stop at its width.
static bool count_in_constant(CxxMachine *machine, const char *method, CxxValue *result) {
  CxxValue width = cxx_int((int)machine->environment->constant_bits);
  CxxValue value = *machine->environment->constant;
  if (is(method, "countr_one") || is(method, "countl_one"))
    value = inverted(machine, value);
  value = zero_extend(machine, value, machine->environment->constant_bits);
  CxxValue active = cxx_binary(machine, "-", cxx_int(64), high_zeros(machine, value));
  if (is(method, "popcount"))
    *result = popcount(machine, value);
  else if (is(method, "getActiveBits"))
    *result = active;
  else if (is(method, "logBase2"))
    *result = minus_one(machine, active);
  else if (is(method, "countl_zero") || is(method, "countl_one"))
    *result = cxx_binary(machine, "-", width, active);
  else if (is(method, "countr_zero") || is(method, "countr_one"))
    *result = cxx_select(machine, cxx_to_bool(machine, value), low_zeros(machine, value), width);
  else
    return false;
  *result = cxx_convert(machine, *result, u32);
  return true;
}

// APInt's tests against a number.
static bool compare_constant(CxxMachine *machine, const char *method, CxxValue other,
                             CxxValue *result) {
  static const char *const orders[][2] = {{"lt", "<"}, {"le", "<="}, {"gt", ">"}, {"ge", ">="}};
  CxxValue value = *machine->environment->constant;
  CxxValue plain = zero_extend(machine, value, machine->environment->constant_bits);
  bool is_signed = *method == 's';
  for (size_t i = 0; (is_signed || *method == 'u') && i < COUNT_OF(orders); i++)
    if (is(method + 1, orders[i][0])) {
      *result = cxx_binary(machine, orders[i][1], is_signed ? value : plain,
                           cxx_convert(machine, other, is_signed ? s64 : u64));
      return true;
    }
  if (is(method, "isSignedIntN"))
    return !other.symbol && call_with_width(machine, "isInt", other.bits, value, result);
  return is(method, "isIntN") && !other.symbol &&
         call_with_width(machine, "isUInt", other.bits, plain, result);
}

static bool read_constant(CxxMachine *machine, const char *method, CxxValue *result) {
  const CxxEnvironment *environment = machine->environment;
  CxxValue value = *environment->constant;
  CxxValue plain = zero_extend(machine, value, environment->constant_bits);
  if (is(method, "getSExtValue"))
    *result = value;
  else if (is(method, "getZExtValue") || is(method, "getAsZExtVal"))
    *result = plain;
  else if (is(method, "getBitWidth"))
    *result = cxx_constant(u32, environment->constant_bits);
  else if (is(method, "isZero"))
    *result = cxx_unary(machine, "!", value);
  else if (is(method, "isOne"))
    *result = cxx_binary(machine, "==", plain, cxx_int(1));
  else if (is(method, "isAllOnes"))
    *result = cxx_binary(machine, "==", value, cxx_int(-1));
  else if (is(method, "isNegative"))
    *result = cxx_binary(machine, "<", value, cxx_int(0));
  else if (is(method, "isPowerOf2"))
    *result = is_power_of_2(machine, plain);
  else if (is(method, "isMask"))
    *result = is_mask(machine, plain);
  else if (is(method, "isShiftedMask"))
    *result = is_shifted_mask(machine, plain);
  else if (is(method, "isNonNegative"))
    *result = cxx_binary(machine, ">=", value, cxx_int(0));
  else if (is(method, "isStrictlyPositive"))
    *result = cxx_binary(machine, ">", value, cxx_int(0));
  else
    return count_in_constant(machine, method, result);
  return true;
}

static bool read_limit(const CxxNode *name, CxxValue *result) {
  static const struct {
    const char *name;
    CxxValue value;
  } limits[] = {
      {"INT8_MIN", {{32, true}, (uint64_t)INT8_MIN, NULL}},
      {"INT8_MAX", {{32, true}, INT8_MAX, NULL}},
      {"UINT8_MAX", {{32, true}, UINT8_MAX, NULL}},
      {"INT16_MIN", {{32, true}, (uint64_t)INT16_MIN, NULL}},
      {"INT16_MAX", {{32, true}, INT16_MAX, NULL}},
      {"UINT16_MAX", {{32, true}, UINT16_MAX, NULL}},
      {"INT32_MIN", {{32, true}, (uint64_t)INT32_MIN, NULL}},
      {"INT32_MAX", {{32, true}, INT32_MAX, NULL}},
      {"UINT32_MAX", {{32, false}, UINT32_MAX, NULL}},
      {"INT64_MIN", {{64, true}, (uint64_t)INT64_MIN, NULL}},
      {"INT64_MAX", {{64, true}, INT64_MAX, NULL}},
      {"UINT64_MAX", {{64, false}, UINT64_MAX, NULL}},
  };
  if (name->type.bits && strncmp(name->text, "std::numeric_limits<", 20) == 0) {
    uint64_t lowest = name->type.is_signed ? UINT64_C(1) << (name->type.bits - 1) : 0;
    const char *method = strchr(name->text, '>');
    *result = cxx_constant(name->type, is(method, ">::min") ? lowest : lowest - 1);
    return is(method, ">::min") || is(method, ">::max");
  }
  for (size_t i = 0; name->text[0] >= 'I' && i < sizeof limits / sizeof *limits; i++)
    if (is(name->text, limits[i].name)) {
      *result = limits[i].value;
      return true;
    }
  return false;
}

bool cxx_call_library(CxxMachine *machine, const CxxNode *name, const CxxValue *arguments,
                      CxxValue *result) {
  const CxxEnvironment *environment = machine->environment;
  const char *method = environment->constant ? constant_method(name->text) : "";
  if (name->argument_count == 1 && *method)
    return compare_constant(machine, method, arguments[0], result);
  if (name->argument_count == 1)
    return name->function && call_unary(machine, name, arguments[0], result);
  if (name->argument_count == 2)
    return name->function && call_binary(machine, name, arguments[0], arguments[1], result);
  if (name->argument_count)
    return false;
  if (environment->constant && !environment->constant_is_apint && is(name->text, "Imm")) {
    *result = *environment->constant;
    return true;
  }
  return *method ? read_constant(machine, method, result) : read_limit(name, result);
}
