// A stray neg modifier flips the sign bit.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: source_modifier: the result differs from the source
// CHECK: $c = 1

def source_modifier : GCNPat<
  (i32 (select i1:$c, i32:$a, i32:$b)),
  (V_CNDMASK_B32_e64 (i32 0), $b, (i32 SRCMODS.NEG), $a, $c)>;
