// An offset of 32 is one too many for a 32-bit shift.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: predicate_off_by_one: the result differs from the source
// CHECK: $n = 0x20

def UpTo32 : ImmLeaf<i32, [{ return Imm >= 0 && Imm <= 32; }]>;

def predicate_off_by_one : GCNPat<
  (i32 (trunc (i64 (srl (i64 (zext i32:$a)), (i32 UpTo32:$n))))),
  (S_LSHR_B32 $a, imm:$n)>;
