// V_LSHL_ADD shifts before it adds. The fragment's C++ has a contract.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: three_operand_order: the result differs from the source

def three_operand_order : GCNPat<
  (i32 (ThreeOpFrag<add, shl> i32:$a, i32:$b, i32:$c)),
  (V_LSHL_ADD_U32_e64 $a, $b, $c)> {
  let SubtargetPredicate = isGFX9Plus;
}
