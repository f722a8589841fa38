// What the target-independent generic opcodes (G_ADD, G_SHUFFLE_VECTOR...) mean in one lane.
#ifndef GISELLE_VERIFY_SPEC_GENERIC_H
#define GISELLE_VERIFY_SPEC_GENERIC_H

#include "verify/spec/value.h"

enum { GENERIC_MAX_BITS = 8192 }; // of a whole value

typedef enum {
  GENERIC_NUW = 1 << 0,
  GENERIC_NSW = 1 << 1,
  GENERIC_EXACT = 1 << 2,
  GENERIC_DISJOINT = 1 << 3,
  GENERIC_NNEG = 1 << 4,
  GENERIC_SAMESIGN = 1 << 5,
  GENERIC_NUSW = 1 << 6,
  GENERIC_NNAN = 1 << 7,
  GENERIC_NINF = 1 << 8,
  GENERIC_NSZ = 1 << 9,
} GenericFlag;

typedef struct GenericOpcode GenericOpcode;

typedef struct {
  TermGraph *graph;
  Arena *arena;   // receives the elements of the results
  unsigned flags; // GenericFlag
  // The operands that are read, in order, without the predicate. Immediates are constant scalars:
  // that of G_CONSTANT or G_FCONSTANT at least as wide as the result, the others of any width.
  // A shuffle mask is one operand of 32-bit constant elements, with -1 for undef.
  const Value *operands;
  size_t operand_count;
  const char *predicate; // G_ICMP: "eq", "ne", "ult", "sge"...
  const Shape *shapes;   // of the results
  size_t result_count;
  // In a target, a few operands that LLVM documents as out of range but makes itself are defined.
  bool is_target;
  // Makes a variable for bits that the opcode leaves unspecified: the high bits of G_ANYEXT, all of
  // G_IMPLICIT_DEF, G_FREEZE of poison. They are a source's to choose, and unknown in a target.
  // `beside` is NULL, or the element that the bits extend or replace. If NULL, term_fresh is used.
  const Term *(*unspecified_bits)(void *context, unsigned width, const Element *beside);
  // NULL, or makes bits of a target for all of whose values both a proof and a refutation must
  // hold.
  const Term *(*disputed_bits)(void *context, unsigned width, const char *what);
  void *context;
  struct Floats *floats; // NULL if floating point is not modelled
} GenericCall;

// Whether the opcode needs `floats`.
bool generic_is_float(const GenericOpcode *opcode);
// Whether it is an integer division, which uses `floats` in a source that follows.
bool generic_divides(const GenericOpcode *opcode);
// NULL if the opcode is not modelled here. G_AMDGPU_* and intrinsics are Semantics records.
const GenericOpcode *generic_find(const char *opcode);

// Fills `results` (call->result_count of them) and sets `*undefined` to the condition under which
// the behaviour is undefined, such as division by zero. Returns NULL, or a constant string that
// says why these operands or types are not modelled. No combination of widths aborts.
const char *generic_apply(const GenericOpcode *opcode, const GenericCall *call, Value *results,
                          const Term **undefined);

#endif
