// Or and xor part where both operands have a bit set.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: wrong_opcode: the result differs from the source
// CHECK: The source gives 0 and the result gives

def wrong_opcode : GCNPat<
  (i32 (xor i32:$a, i32:$b)),
  (S_OR_B32 $a, $b)>;
