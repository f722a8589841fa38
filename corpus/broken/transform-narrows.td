// The constant passes through 16 bits.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: transform_narrows: the result differs from the source

def transform_narrows : GCNPat<
  (i32 (or i32:$a, (i32 imm:$c))),
  (S_OR_B32 $a, (i32 (as_i16imm $c)))>;
