// The table of the operations that the generator knows, which forms.c expands.
#ifndef GISELLE_FUZZ_ROWS_H
#define GISELLE_FUZZ_ROWS_H

#include "fuzz/generate/forms.h"

// A signature is `defs=uses`, one letter an operand. T and U stand for the first and second type of
// an entry in the row's lists, F and G for the same as floats, a Role for itself, and
// a type's letter for that type:
//
//   b s1    y s8    h s16   t s24   w s32   f s48   d s64   q s128
//   g p0    p p1    l p3    k p4    r p5
//   v <2 x s16>   V <2 x s32>   B <4 x s8>   X <4 x s16>   u <3 x s32>   x <4 x s32>
//   n <2 x s1>    m <2 x s8>    D <2 x s64>   U <3 x s16>
//   c a condition   s an s32 in an SGPR   L one bit a lane in SGPRs
//   $ a buffer's descriptor   - the role of + in an SGPR
//
// An entry may end in the first generation that has it, in `<` and the first that lacks it, or in
// `+` and a feature that it needs. One that ends in `*` is only for LLVM IR.
typedef struct {
  // An opcode, or an intrinsic without "llvm.amdgcn.": after `~` if it is convergent, and `!` if it
  // has side effects.
  const char *name;
  uint32_t family, weight; // With no weight it only joins other operations.
  const char *signature;
  const char *generic, *scalar, *vector; // Entries before register banks, for the SALU, the VALU.
  uint32_t flags;
} Row;

static inline const char *row_bare_name(const Row *row) {
  const char *name = row->name + (*row->name == '~');
  return name + (*name == '!');
}

// Ends with a row that has no name.
extern const Row operation_rows[];
// The first row with that bare name, or NULL.
const Row *row_named(const char *name);

#endif
