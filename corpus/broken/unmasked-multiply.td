// The instruction reads only 24 bits of each operand.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: unmasked_multiply: the result differs from the source

def unmasked_multiply : GCNPat<
  (i32 (mul i32:$a, i32:$b)),
  (V_MUL_U32_U24_e64 $a, $b)>;
