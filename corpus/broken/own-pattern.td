// A new instruction, whose own pattern says that it does something else than its semantics do.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: V_AVG_U32_e64: the result differs from the source

def V_AVG_U32_e64 : VectorInst<"v_avg_u32", "VOP3", VDst32, VSrc32x2> {
  let Pattern = [(set i32:$vdst, (srl (add i32:$src0, i32:$src1), (i32 1)))];
}

def : Semantics<"V_AVG_U32_e64", [
  (bind $vdst, (bvslice (bvadd (zext 33, $src0), (zext 33, $src1)), 1, 32))]>;
