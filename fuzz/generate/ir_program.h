// A generated function as LLVM IR. Its inputs become arguments, `inreg` if they come from SGPRs,
// and what its S_ENDPGM observes becomes its result. A kernel loads its divergent inputs, and it
// and a shader store their results.
#ifndef GISELLE_FUZZ_IR_PROGRAM_H
#define GISELLE_FUZZ_IR_PROGRAM_H

#include "fuzz/generate/generate.h"

// A module in the making. Start with `subtarget` alone, whose LLVM version decides the syntax.
typedef struct {
  const Subtarget *subtarget;
  Arena arena;
  Text definitions;
  Map declarations;
  uint32_t instructions; // Of the function that was added last.
} IrWriter;

// False, and nothing is added, if LLVM IR cannot say what the function does.
bool ir_writer_add(IrWriter *writer, const MirFunction *function);
// The module's text, in `arena`. Frees the writer.
char *ir_writer_finish(IrWriter *writer, Arena *arena);

enum { IR_SHADER_PERCENT = 9 };

// The triple that the function's calling convention needs.
const char *ir_program_triple(const MirFunction *function);

// Whether its inputs can all be loaded.
bool ir_program_suits_kernel(const MirFunction *function);

// Makes a function of the generator's STAGE_IR ready to print: as a shader, or else a function or a
// kernel, and `branch_percent` times in 100 with control flow.
void ir_program_finish(const Generator *generator, Random *random, MirFunction *function,
                       bool is_shader, unsigned branch_percent);

// The part of any generic function that the generator could have made at its stage, on one path
// through it. What it does not know supplies inputs and observes results. NULL if nothing is left.
MirFunction *program_import(const Generator *generator, const MirFunction *function, unsigned path);

#endif
