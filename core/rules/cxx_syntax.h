// The syntax tree of the C++ reader, and the arithmetic that its evaluator is built from.
#ifndef GISELLE_CORE_RULES_CXX_SYNTAX_H
#define GISELLE_CORE_RULES_CXX_SYNTAX_H

#include "core/rules/cxx.h"

enum { CXX_MAX_VARIABLES = 32, CXX_MAX_ARGUMENTS = 8 };

typedef enum CxxNodeKind {
  CXX_NODE_LITERAL,     // `literal`
  CXX_NODE_VARIABLE,    // `slot`
  CXX_NODE_NAME,        // `text`, with `arguments` if `is_call`
  CXX_NODE_UNARY,       // `text` a
  CXX_NODE_BINARY,      // a `text` b
  CXX_NODE_CONDITIONAL, // a ? b : c
  CXX_NODE_CAST,        // (`type`) a
  CXX_NODE_ASSIGN,      // `slot` = a; a declaration also fixes the type, unless that is `auto`
  CXX_NODE_IF,          // if (a) b else c
  CXX_NODE_RETURN,      // return a
  CXX_NODE_BLOCK,       // a, and the statements linked from it
} CxxNodeKind;

typedef struct CxxNode {
  CxxNodeKind kind;
  const char *text;
  CxxValue literal;
  CxxType type; // No bits for `auto`. In a name, the template argument if that is a type.
  unsigned slot;
  bool is_call, is_declaration;
  const char *function;      // Of a plain call: its name without `llvm::` or template arguments.
  unsigned template_integer; // The 8 of `isInt<8>`; else 0.
  const struct CxxNode *a, *b, *c, *next;
  const struct CxxNode **arguments;
  size_t argument_count;
} CxxNode;

struct CxxCode {
  const CxxNode *body;
};

// The state that arithmetic needs. `active` is a bool: whether this path is being executed.
typedef struct CxxMachine {
  const CxxEnvironment *environment;
  CxxValue active, undefined;
  unsigned result_bits;
} CxxMachine;

CxxValue cxx_constant(CxxType type, uint64_t bits);
CxxValue cxx_convert(CxxMachine *machine, CxxValue value, CxxType type);
CxxValue cxx_to_bool(CxxMachine *machine, CxxValue value);
CxxValue cxx_not(CxxMachine *machine, CxxValue condition);
// One operation on operands of one type, with no promotion. `b` is ignored by the bit counts.
CxxValue cxx_primitive(CxxMachine *machine, CxxOp op, CxxValue a, CxxValue b);
// These apply C++'s promotions and usual arithmetic conversions.
CxxValue cxx_select(CxxMachine *machine, CxxValue condition, CxxValue a, CxxValue b);
CxxValue cxx_unary(CxxMachine *machine, const char *op, CxxValue a);
CxxValue cxx_binary(CxxMachine *machine, const char *op, CxxValue a, CxxValue b);
CxxValue cxx_sign_extend(CxxMachine *machine, CxxValue value, unsigned from_bits);

// The helpers of LLVM's MathExtras.h, and the accessors of the constant. False if `name` is none.
bool cxx_call_library(CxxMachine *machine, const CxxNode *name, const CxxValue *arguments,
                      CxxValue *result);

#endif
