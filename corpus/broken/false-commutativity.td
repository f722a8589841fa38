// Only the commuted form is wrong: the node claims to commute and does not.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: false_commutativity: the result differs from the source
// CHECK: source (difference i32:$b, (xor

def difference : SDNode<"ISD::SUB", SDTIntBinOp, [SDNPCommutative]>;

def false_commutativity : GCNPat<
  (i32 (difference (not i32:$a), i32:$b)),
  (S_SUB_I32 (S_NOT_B32 $a), $b)>;
