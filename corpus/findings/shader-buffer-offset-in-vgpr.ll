; fault: a divergent scalar offset of a buffer access stays in a VGPR
; severity: verifier
; options: -mcpu=gfx1200
; versions: 19 22 23
; witness: any
; upstream: https://github.com/llvm/llvm-project/pull/95249
; pass: amdgpu-isel
; pass: *Instruction Selection*
; pass: si-fix-sgpr-copies
; pass: SI Fix SGPR copies
; needs: raw\.buffer
; needs: soffset|Illegal (virtual|physical) register|Segmentation

target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @f(<4 x i32> inreg %a0, i32 %a1, ptr addrspace(1) %out2) {
  %v0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %a0, i32 0, i32 %a1, i32 0)
  store i32 %v0, ptr addrspace(1) %out2
  ret void
}

declare i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32>, i32, i32, i32)
