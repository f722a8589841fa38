// V_FFBH gives all ones for zero, where ctlz gives 32.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: zero_input: the result differs from the source
// CHECK: $a = 0:
// CHECK: The source gives 0x20 and the result gives 0xffffffff.

def zero_input : GCNPat<
  (i32 (ctlz i32:$a)),
  (V_FFBH_U32_e64 $a)>;
