; fault: fmed3 of constants is folded to the wrong one of two zeros
; severity: miscompile
; options: -mcpu=stoney
; versions: 14 16 19 22 23
; witness: expected 0.0, got -0.0
; upstream: none found
; pass: amdgpu-isel
; needs: fmed3\.\w+\([^%]*\)
; needs: ^reason: .*should be -?0\.0, not -?0\.0

define float @f() {
bb0:
  %v0 = call float @llvm.amdgcn.fmed3.f32(float -0.0, float 1.0, float 0.0)
  ret float %v0
}

declare float @llvm.amdgcn.fmed3.f32(float, float, float)
