// V_SUBREV subtracts its first operand from its second.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: swapped_operands: the result differs from the source

def swapped_operands : GCNPat<
  (i32 (sub i32:$a, i32:$b)),
  (V_SUBREV_CO_U32_e64 $a, $b)>;
