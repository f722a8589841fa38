// The hardware reads a width of 32 as 0.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: full_width_field: the result differs from the source
// CHECK: $w = 0x20

def full_width_field : GCNPat<
  (i32 (srl (shl i32:$a, (sub (i32 32), i32:$w)), (sub (i32 32), i32:$w))),
  (V_BFE_U32_e64 $a, (i32 0), $w)>;
