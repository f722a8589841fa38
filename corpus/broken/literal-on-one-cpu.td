// gfx1200 extends a literal with zeros, and gfx1250 takes all 64 bits of it.
// RUN: %exits 1 giselle verify %s --no-cache --jobs=1 --out=%t | FileCheck %s
// CHECK: refuted: literal_on_one_cpu
// CHECK-NEXT: On gfx1250

def literal_on_one_cpu : GCNPat<(i64 0x80000000), (S_MOV_B64 (i64 -2147483648))>;
