// The intrinsic's operands are 24 bits wide, and the instruction's are 32.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: intrinsic: the result differs from the source

def mul24 : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrNoMem],
                      "llvm.amdgcn.mul.u24">;

def intrinsic : GCNPat<
  (i32 (mul24 i32:$a, i32:$b)),
  (V_MUL_LO_U32_e64 $a, $b)>;
