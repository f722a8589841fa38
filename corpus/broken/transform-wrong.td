// The transform complements where it should negate.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: transform_wrong: the result differs from the source
// CHECK: (Complement

def Complement : SDNodeXForm<imm, [{
  return CurDAG->getTargetConstant(~N->getSExtValue(), SDLoc(N), MVT::i32);
}]>;

def transform_wrong : GCNPat<
  (i32 (add i32:$a, (i32 imm:$c))),
  (S_SUB_I32 $a, (i32 (Complement $c)))>;
