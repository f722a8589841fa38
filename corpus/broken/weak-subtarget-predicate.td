// V_XOR3_B32 came with GFX10, not GFX9.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: weak_subtarget_predicate: it can select V_XOR3_B32_e64 where isGFX10Plus does not hold
// CHECK: On gfx9

def weak_subtarget_predicate : GCNPat<
  (i32 (xor (xor i32:$a, i32:$b), i32:$c)),
  (V_XOR3_B32_e64 $a, $b, $c)> {
  let SubtargetPredicate = isGFX9Plus;
}
