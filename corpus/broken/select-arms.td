// V_CNDMASK takes its second source where the mask is set.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: select_arms: the result differs from the source

def select_arms : GCNPat<
  (i32 (select i1:$c, i32:$a, i32:$b)),
  (V_CNDMASK_B32_e64 (i32 0), $a, (i32 0), $b, $c)>;
