// The part of a module of LLVM IR that some of its functions need. llc's time for each function
// grows with the whole module that it is given.
#ifndef GISELLE_MIR_IR_PART_H
#define GISELLE_MIR_IR_PART_H

#include "core/mir/ir.h"

// Where each top-level definition and declaration is.
typedef struct IrOutline IrOutline;

// Lives in the arena, and points into `text`. NULL if `text` is.
const IrOutline *ir_outline(Arena *arena, const char *text);
// The names of the functions that it defines, in order.
StringVec ir_outline_functions(const IrOutline *outline);

typedef struct {
  const char *const *functions;
  size_t count;
  const char
      *mentions;     // Text, such as their MIR, that may name more globals and metadata; or NULL.
  bool with_callees; // Else the other functions that are needed get `unreachable` for a body.
  bool is_whole;     // Nothing is left out, so LLVM numbers the metadata as in the module.
} IrPart;

// Prints those functions and all that they refer to. Returns the other functions that it defined.
StringVec ir_print_part(Arena *arena, Text *out, const IrOutline *outline, const IrPart *part);

#endif
