// Imm is signed, so the test admits every negative constant.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: predicate_forgets_sign: the result differs from the source
// CHECK: $c = 0x{{[89a-f].......}}:

def Small : ImmLeaf<i32, [{ return Imm < 1000; }]>;

def predicate_forgets_sign : GCNPat<
  (i32 (mul (and i32:$a, (i32 255)), (i32 Small:$c))),
  (V_MUL_U32_U24_e64 $a, (S_MOV_B32 imm:$c))>;
