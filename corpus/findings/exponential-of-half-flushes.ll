; fault: exp2 of an extended half is not scaled, so a denormal result is flushed
; severity: miscompile
; options: -mcpu=gfx900
; versions: 19 22 23
; witness: x = -128.0: expected 2.938736e-39, got 0.0
; upstream: none found
; pass: amdgpu-isel
; pass: legalizer
; needs: G_FEXP2
; needs: G_FPEXT

define float @f(half %x) {
  %wide = fpext half %x to float
  %r = call float @llvm.exp2.f32(float %wide)
  ret float %r
}

declare float @llvm.exp2.f32(float)
