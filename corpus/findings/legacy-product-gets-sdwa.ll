; fault: V_MUL_LEGACY_F32 gets an SDWA form, which llvm-mc rejects on gfx942
; severity: verifier
; options: -mcpu=gfx942
; versions: 19 22 23
; witness: any
; upstream: none found
; pass: si-peephole-sdwa
; needs: V_MUL_LEGACY_F32_sdwa does not exist

target triple = "amdgcn-amd-amdhsa"

define float @f(i16 %a0, float inreg %a1) {
  %v0 = zext i16 %a0 to i32
  %v1 = bitcast i32 %v0 to float
  %v2 = call float @llvm.amdgcn.fmul.legacy(float %v1, float %a1)
  ret float %v2
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
