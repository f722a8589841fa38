// A logical shift loses the sign.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: logical_for_arithmetic_shift: the result differs from the source

def logical_for_arithmetic_shift : GCNPat<
  (i32 (sra i32:$a, i32:$b)),
  (V_LSHRREV_B32_e64 $b, $a)>;
