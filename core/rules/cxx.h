// Reads and evaluates the C++ in rules: an expression, or a body of declarations, assignments,
// `if` and `return` over integers. One evaluator serves the selector and the prover: known values
// are folded, and an operation on a symbolic one is handed to the caller.
#ifndef GISELLE_CORE_RULES_CXX_H
#define GISELLE_CORE_RULES_CXX_H

#include "core/support/arena.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct CxxType {
  uint8_t bits; // 1 for bool, else 8, 16, 32 or 64.
  bool is_signed;
} CxxType;

typedef struct CxxValue {
  CxxType type;
  uint64_t bits;      // If known: the value, extended to 64 bits as its type says.
  const void *symbol; // If not NULL, the caller's stand-in for a value of exactly type.bits bits.
} CxxValue;

typedef enum CxxOp {
  CXX_ADD,
  CXX_SUB,
  CXX_MUL,
  CXX_DIV,
  CXX_REM,
  CXX_AND,
  CXX_OR,
  CXX_XOR,
  CXX_SHL, // The count has been converted to the type of the left operand.
  CXX_SHR,
  CXX_EQ,
  CXX_LT,
  CXX_SELECT,  // A bool, then the two choices.
  CXX_CONVERT, // Truncate, or extend as the operand's type says. Never to bool.
  CXX_POPCOUNT,
  CXX_LEADING_ZEROS, // Both give the width for 0.
  CXX_TRAILING_ZEROS,
} CxxOp;

typedef struct CxxCode CxxCode;

// A name that the evaluator does not know. Chains are flattened without white space, and the last
// call's parentheses are dropped: "Subtarget->getGeneration", "AMDGPUSubtarget::GFX9",
// "MF->getInfo<SIMachineFunctionInfo>()->getMode().IEEE".
typedef struct CxxName {
  const char *text;
  bool is_call;
  const CxxValue *arguments;
  size_t argument_count;
} CxxName;

typedef struct CxxEnvironment {
  void *context;
  // May be NULL. Returns false if the name is unknown.
  bool (*resolve)(void *context, const CxxName *name, CxxValue *value);
  // Needed only with symbolic values. Operands of one operation have one type, whose sign picks
  // the form of CXX_DIV, CXX_REM, CXX_SHR and CXX_LT.
  const void *(*build)(void *context, CxxOp op, CxxType result, const CxxValue *operands);
  // The constant under test as an int64_t, sign-extended from `constant_bits`, or NULL. It is
  // what `Imm`, `N->getSExtValue()`, `N->getZExtValue()` and their like read.
  const CxxValue *constant;
  unsigned constant_bits;
  bool constant_is_apint; // `Imm` is an APInt: only its methods can be read.
} CxxEnvironment;

typedef struct CxxResult {
  CxxValue value;
  // A bool: the code shifts too far or divides by zero, so C++ gives it no value.
  CxxValue undefined;
  // From `getTargetConstant(x, SDLoc(N), MVT::i16)`: 16, and `value` is sign-extended from that
  // width, unless it is 1. 0 if the code names no such type.
  unsigned result_bits;
  const char
      *unknown_name; // On failure, what could not be evaluated. It lives as long as the code.
} CxxResult;

// Returns NULL, with the reason in *error if that is not NULL, for code outside the subset.
const CxxCode *cxx_parse(Arena *arena, const char *text, const char **error);

// False if a name is unknown on a path that the known values do not rule out.
bool cxx_evaluate(const CxxCode *code, const CxxEnvironment *environment, CxxResult *result);

// The same for a test: the value is converted to bool.
bool cxx_evaluate_condition(const CxxCode *code, const CxxEnvironment *environment,
                            CxxResult *result);

static inline CxxValue cxx_bool(bool value) { return (CxxValue){{1, false}, value, NULL}; }
static inline CxxValue cxx_int(int value) {
  return (CxxValue){{32, true}, (uint64_t)(int64_t)value, NULL};
}
static inline CxxValue cxx_int64(int64_t value) {
  return (CxxValue){{64, true}, (uint64_t)value, NULL};
}

#endif
