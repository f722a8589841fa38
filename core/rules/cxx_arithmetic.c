// C++'s integer arithmetic (LP64) on values that are known or symbolic.
#include "core/rules/cxx_syntax.h"

#include <string.h>

static const CxxType bool_type = {1, false};

CxxValue cxx_constant(CxxType type, uint64_t bits) {
  if (type.bits < 64) {
    uint64_t mask = (UINT64_C(1) << type.bits) - 1;
    bool is_negative = type.is_signed && (bits >> (type.bits - 1) & 1);
    bits = is_negative ? bits | ~mask : bits & mask;
  }
  return (CxxValue){type, bits, NULL};
}

static CxxValue build(CxxMachine *machine, CxxOp op, CxxType type, const CxxValue *operands) {
  const CxxEnvironment *environment = machine->environment;
  return (CxxValue){type, 0, environment->build(environment->context, op, type, operands)};
}

static uint64_t fold_division(CxxOp op, CxxValue a, CxxValue b) {
  if (b.bits == 0)
    return 0;
  if (!a.type.is_signed)
    return op == CXX_DIV ? a.bits / b.bits : a.bits % b.bits;
  if (b.bits == UINT64_MAX)
    return op == CXX_DIV ? -a.bits : 0;
  int64_t x = (int64_t)a.bits, y = (int64_t)b.bits;
  return (uint64_t)(op == CXX_DIV ? x / y : x % y);
}

static uint64_t fold(CxxOp op, CxxValue a, CxxValue b) {
  unsigned width = a.type.bits, count = b.bits & 63;
  uint64_t own_bits = cxx_constant((CxxType){a.type.bits, false}, a.bits).bits;
  bool is_negative = a.type.is_signed && (int64_t)a.bits < 0;
  switch (op) {
  case CXX_ADD: return a.bits + b.bits;
  case CXX_SUB: return a.bits - b.bits;
  case CXX_MUL: return a.bits * b.bits;
  case CXX_AND: return a.bits & b.bits;
  case CXX_OR: return a.bits | b.bits;
  case CXX_XOR: return a.bits ^ b.bits;
  case CXX_SHL: return a.bits << count;
  case CXX_SHR: return is_negative ? ~(~a.bits >> count) : a.bits >> count;
  case CXX_EQ: return a.bits == b.bits;
  case CXX_LT: return a.type.is_signed ? (int64_t)a.bits < (int64_t)b.bits : a.bits < b.bits;
  case CXX_POPCOUNT: return (uint64_t)__builtin_popcountll(own_bits);
  case CXX_LEADING_ZEROS: return own_bits ? __builtin_clzll(own_bits) - (64 - width) : width;
  case CXX_TRAILING_ZEROS: return own_bits ? (unsigned)__builtin_ctzll(own_bits) : width;
  default: return fold_division(op, a, b);
  }
}

CxxValue cxx_primitive(CxxMachine *machine, CxxOp op, CxxValue a, CxxValue b) {
  CxxType type = op == CXX_EQ || op == CXX_LT ? bool_type : a.type;
  if (!a.symbol && !b.symbol)
    return cxx_constant(type, fold(op, a, b));
  // Paths are ruled out by these, so they must fold whenever one side is known.
  if (a.type.bits == 1 && (op == CXX_AND || op == CXX_OR) && (!a.symbol || !b.symbol)) {
    CxxValue known = a.symbol ? b : a, other = a.symbol ? a : b;
    return known.bits == (op == CXX_OR) ? known : other;
  }
  return build(machine, op, type, (CxxValue[]){a, b});
}

CxxValue cxx_not(CxxMachine *machine, CxxValue condition) {
  return cxx_primitive(machine, CXX_XOR, condition, cxx_bool(true));
}

CxxValue cxx_to_bool(CxxMachine *machine, CxxValue value) {
  if (value.type.bits == 1)
    return value;
  return cxx_not(machine, cxx_primitive(machine, CXX_EQ, value, cxx_constant(value.type, 0)));
}

CxxValue cxx_convert(CxxMachine *machine, CxxValue value, CxxType type) {
  if (type.bits == 1)
    return cxx_to_bool(machine, value);
  if (!value.symbol)
    return cxx_constant(type, value.bits);
  if (value.type.bits == type.bits)
    return (CxxValue){type, 0, value.symbol};
  return build(machine, CXX_CONVERT, type, &value);
}

static CxxType promoted(CxxType type) { return type.bits < 32 ? (CxxType){32, true} : type; }

static CxxType common_type(CxxType a, CxxType b) {
  a = promoted(a);
  b = promoted(b);
  if (a.bits != b.bits)
    return a.bits > b.bits ? a : b;
  return (CxxType){a.bits, a.is_signed && b.is_signed};
}

CxxValue cxx_select(CxxMachine *machine, CxxValue condition, CxxValue a, CxxValue b) {
  bool same = a.type.bits == b.type.bits && a.type.is_signed == b.type.is_signed;
  CxxType type = same ? a.type : common_type(a.type, b.type);
  a = cxx_convert(machine, a, type);
  b = cxx_convert(machine, b, type);
  if (!condition.symbol)
    return condition.bits ? a : b;
  return build(machine, CXX_SELECT, type, (CxxValue[]){condition, a, b});
}

CxxValue cxx_unary(CxxMachine *machine, const char *op, CxxValue a) {
  if (*op == '!')
    return cxx_not(machine, cxx_to_bool(machine, a));
  a = cxx_convert(machine, a, promoted(a.type));
  if (*op == '-')
    return cxx_primitive(machine, CXX_SUB, cxx_constant(a.type, 0), a);
  return *op == '~' ? cxx_primitive(machine, CXX_XOR, a, cxx_constant(a.type, UINT64_MAX)) : a;
}

static void undefined_when(CxxMachine *machine, CxxValue condition) {
  CxxValue here = cxx_primitive(machine, CXX_AND, machine->active, condition);
  machine->undefined = cxx_primitive(machine, CXX_OR, machine->undefined, here);
}

static CxxValue shift(CxxMachine *machine, CxxOp op, CxxValue a, CxxValue count) {
  const CxxType widest = {64, false};
  a = cxx_convert(machine, a, promoted(a.type));
  undefined_when(machine, cxx_primitive(machine, CXX_LT, cxx_constant(widest, a.type.bits - 1),
                                        cxx_convert(machine, count, widest)));
  return cxx_primitive(machine, op, a, cxx_convert(machine, count, a.type));
}

CxxValue cxx_binary(CxxMachine *machine, const char *op, CxxValue a, CxxValue b) {
  static const struct {
    const char *spelling;
    CxxOp op;
    bool swapped, negated;
  } forms[] = {
      {"+", CXX_ADD, 0, 0}, {"-", CXX_SUB, 0, 0}, {"*", CXX_MUL, 0, 0},  {"/", CXX_DIV, 0, 0},
      {"%", CXX_REM, 0, 0}, {"&", CXX_AND, 0, 0}, {"|", CXX_OR, 0, 0},   {"^", CXX_XOR, 0, 0},
      {"==", CXX_EQ, 0, 0}, {"!=", CXX_EQ, 0, 1}, {"<", CXX_LT, 0, 0},   {">", CXX_LT, 1, 0},
      {"<=", CXX_LT, 1, 1}, {">=", CXX_LT, 0, 1}, {"<<", CXX_SHL, 0, 0}, {">>", CXX_SHR, 0, 0}};
  size_t i = 0;
  while (i + 1 < sizeof forms / sizeof *forms && strcmp(forms[i].spelling, op) != 0)
    i++;
  if (forms[i].op == CXX_SHL || forms[i].op == CXX_SHR)
    return shift(machine, forms[i].op, a, b);
  CxxType type = common_type(a.type, b.type);
  a = cxx_convert(machine, a, type);
  b = cxx_convert(machine, b, type);
  if (forms[i].op == CXX_DIV || forms[i].op == CXX_REM)
    undefined_when(machine, cxx_not(machine, cxx_to_bool(machine, b)));
  CxxValue result = forms[i].swapped ? cxx_primitive(machine, forms[i].op, b, a)
                                     : cxx_primitive(machine, forms[i].op, a, b);
  return forms[i].negated ? cxx_not(machine, result) : result;
}

CxxValue cxx_sign_extend(CxxMachine *machine, CxxValue value, unsigned from_bits) {
  value = cxx_convert(machine, value, (CxxType){64, true});
  if (from_bits >= 64)
    return value;
  CxxValue count = cxx_int64(64 - from_bits);
  return cxx_primitive(machine, CXX_SHR, cxx_primitive(machine, CXX_SHL, value, count), count);
}
