// The constant must be negated to be subtracted.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: transform_forgotten: the result differs from the source

def transform_forgotten : GCNPat<
  (i32 (add i32:$a, (i32 NegSubInlineConst32:$c))),
  (S_SUB_I32 $a, imm:$c)>;
