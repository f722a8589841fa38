// What a generated function declares outside its body: its floating-point mode and its scratch.
#ifndef GISELLE_FUZZ_DOCUMENT_H
#define GISELLE_FUZZ_DOCUMENT_H

#include "core/mir/mir.h"

// How a mode differs from the default one.
enum {
  MODE_NO_IEEE = 1,
  MODE_NO_DX10_CLAMP = 2,
  MODE_FLUSHES_F32 = 4,
  MODE_FLUSHES_F16_F64 = 8,
  // What the function is when it is printed as LLVM IR.
  MODE_KERNEL = 16,
  MODE_SHADER = 32,
  MODE_FEW_REGISTERS = 64,
  MODE_FAT_POINTERS = 128, // What would be an address in LDS is an offset in a buffer.
  MODES_OF_IR = MODE_KERNEL | MODE_SHADER | MODE_FEW_REGISTERS | MODE_FAT_POINTERS,
};

uint32_t document_mode(const MirFunction *function);
// Of the rest of machineFunctionInfo, only the scratch descriptor stays.
void document_set_mode(MirFunction *function, uint32_t mode);

// Without a descriptor, the machine verifier rejects every private access through MUBUF.
void document_declare_scratch(MirFunction *function);
// Declares the one stack object, and gives the operand that names it.
MirOperand document_stack_object(MirFunction *function);
// Takes back those two if the function no longer has a private pointer.
void document_drop_unused(MirFunction *function);

// Gives `function` the declarations of `source` in place of its own.
void document_copy(MirFunction *function, const MirFunction *source);

#endif
