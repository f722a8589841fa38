// With clamp, a sum that overflows saturates.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: clamp_set: the result differs from the source
// CHECK: the result gives 0xffffffff.

def clamp_set : GCNPat<
  (i32 (add i32:$a, i32:$b)),
  (V_ADD_U32_e64 $a, $b, (i1 1))> {
  let SubtargetPredicate = HasAddNoCarryInsts;
}
