; fault: a long DPP form gets an SGPR or a constant as its second source, which llvm-mc rejects
; severity: verifier
; options: -mcpu=gfx1100
; versions: 22
; fixed-in: 23
; witness: any
; upstream: https://github.com/llvm/llvm-project/pull/164241
; pass: gcn-dpp-combine
; needs: needs a (VGPR|register) as .src1

target triple = "amdgcn-amd-amdpal"
define amdgpu_ps float @scalar_beside_dpp(i32 %a, i32 inreg %s, i32 %c) {
  %moved = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %a, i32 1, i32 15, i32 15, i1 true)
  %r = call i32 @llvm.amdgcn.perm(i32 %moved, i32 %s, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

declare i32 @llvm.amdgcn.perm(i32, i32, i32)
declare i32 @llvm.amdgcn.update.dpp.i32(i32, i32, i32, i32, i32, i1)
