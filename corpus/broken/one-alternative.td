// Only the second alternative is wrong.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: one_alternative: the result differs from the source
// CHECK: source (add

def AnyJoin : PatFrags<(ops node:$a, node:$b), [(or $a, $b), (add $a, $b)]>;

def one_alternative : GCNPat<
  (i32 (AnyJoin i32:$a, i32:$b)),
  (V_OR_B32_e64 $a, $b)>;
