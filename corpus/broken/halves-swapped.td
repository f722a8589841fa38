// The value lands in the upper half.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: halves_swapped: the result differs from the source

def halves_swapped : GCNPat<
  (i64 (zext i32:$a)),
  (REG_SEQUENCE SReg_64, $a, sub1, (i32 (S_MOV_B32 (i32 0))), sub0)>;
