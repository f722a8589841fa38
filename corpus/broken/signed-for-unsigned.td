// A signed minimum orders the upper half of the range first.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: signed_for_unsigned: the result differs from the source

def signed_for_unsigned : GCNPat<
  (i32 (umin i32:$a, i32:$b)),
  (V_MIN_I32_e64 $a, $b)>;
