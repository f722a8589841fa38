// The two differ only for equal operands.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: strict_comparison: the result differs from the source
// CHECK: $a = [[A:[0-9a-fx]+]], $b = [[A]]:

def strict_comparison : GCNPat<
  (i1 (setcc i32:$a, i32:$b, SETULE)),
  (V_CMP_LT_U32_e64 $a, $b)>;
