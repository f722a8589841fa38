// V_OR3_B32 came with GFX9.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: missing_subtarget_predicate: it can select V_OR3_B32_e64 where isGFX9Plus does not hold

def missing_subtarget_predicate : GCNPat<
  (i32 (or (or i32:$a, i32:$b), i32:$c)),
  (V_OR3_B32_e64 $a, $b, $c)>;
