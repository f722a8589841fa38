// The rows of the generic opcode tables.
#ifndef GISELLE_VERIFY_SPEC_GENERIC_INTERNAL_H
#define GISELLE_VERIFY_SPEC_GENERIC_INTERNAL_H

#include "verify/spec/generic.h"

// One element of an element-wise instruction.
typedef struct {
  TermGraph *graph;
  const GenericCall *call;
  TermOp op;
  Element in[3];
  const Term *a, *b, *c; // the bits of `in`
  unsigned width;        // of the first result
  const Term *out[2];
  const Term *poison; // starts as that of any operand
  const Term *undefined;
  const GenericOpcode *row;
} ElementStep;

// Both kinds of function return NULL, or why the operands are not modelled.
struct GenericOpcode {
  const char *name;
  // A letter for each result, '=', and a letter for each operand; equal letters have equal widths.
  // 'i' is an immediate, and 's' may be one scalar for all elements.
  const char *signature;
  const char *(*element)(ElementStep *step);
  TermOp op;
  // Instead of `signature` and `element`, for an opcode that moves elements about.
  const char *(*whole)(const GenericCall *call, const GenericOpcode *row, Value *results);
  const char *meaning, *function; // of a floating-point opcode: see floats_apply
};

// Each ends with a row that has no name.
extern const GenericOpcode generic_element_opcodes[];
extern const GenericOpcode generic_float_opcodes[];
extern const GenericOpcode generic_vector_opcodes[];

#define GENERIC_MISFIT "its operands do not fit its types"

const Term *generic_unspecified_bits(const GenericCall *call, unsigned width,
                                     const Element *beside);
// Whether `amount`, of any width, is at least `limit`.
const Term *generic_at_least(TermGraph *graph, const Term *amount, unsigned limit);

#endif
