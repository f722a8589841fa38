// The compiled form of a Semantics record. Private to the semantics_*.c files.
#ifndef GISELLE_VERIFY_SPEC_SEMANTICS_BODY_H
#define GISELLE_VERIFY_SPEC_SEMANTICS_BODY_H

#include "verify/spec/semantics.h"

enum { BODY_MAX_NODES = 1024, BODY_MAX_WIDTH = 4096, NODE_MAX_ARGS = 3 };

typedef enum {
  NODE_NUMBER, // takes its width from where it is used
  NODE_INPUT,
  NODE_UNARY,
  NODE_BINARY,
  NODE_SHIFT,
  NODE_COMPARE,
  NODE_CONCAT,
  NODE_ITE,
  NODE_CONSTANT,
  NODE_ZEXT,
  NODE_SEXT,
  NODE_REPEAT,
  NODE_TRUNC,
  NODE_USAT,
  NODE_SSAT,
  NODE_BIT,
  NODE_SLICE,
  NODE_WIDTH_OF,
  NODE_UNSPECIFIED,
  NODE_DISPUTED,
  NODE_DISPUTED_FACT,
  NODE_FLOAT, // the operator is the start of a FloatOperation
  NODE_GIVEN,
  NODE_SINCE,
  NODE_HAS,
  NODE_WAVE_SIZE,
  NODE_LANE_NUMBER,
  NODE_EXEC_MASK,
  NODE_WAVE_FUNCTION,
  NODE_READ_LANE,
  NODE_FIRST_LANE,
  NODE_REQUIRE,
  NODE_POISON_IF,
  NODE_UNKNOWN_IF,
} NodeKind;

typedef struct {
  const char *name;
  // One letter for each argument: v a value, w a width, n a number, i an input, s a string.
  // "v+" is one value or more, combined from the left.
  const char *arguments;
  NodeKind kind;
  TermOp term_op;
} Operator;

typedef struct {
  const Operator *op;
  uint16_t args[NODE_MAX_ARGS]; // earlier nodes; a string is not among them
  uint16_t padding;             // spelt out, so that two builds make the same table
  int64_t number;               // a number's value, or an input's index
  const char *text;
} Node;

struct SemanticsBody {
  const Node *nodes;
  size_t node_count;
  uint16_t results[SEMANTICS_MAX_RESULTS];
  const uint16_t *conditions; // the statements other than `bind`
  size_t condition_count;
  const uint16_t *widths; // of each node; NULL if they depend on the operands
  uint64_t hash;
};

// By name, which for a number and an input is what messages call them. NULL if there is none.
const Operator *semantics_operator(const char *name);

// NULL after reporting an error. The result does not point into the record.
const Semantics *semantics_compile(Arena *arena, const TdRecord *record, Diagnostics *diagnostics);

// Fills `widths` with the width of each node, or `error` with what does not fit.
bool semantics_infer_widths(const Semantics *semantics, const unsigned *input_widths,
                            uint16_t *widths, char error[SEMANTICS_ERROR_SIZE]);

#endif
