; fault: a clamped fraction becomes v_fract, which is NaN for infinity
; severity: miscompile
; options: -mcpu=gfx900
; versions: 19 22 23
; witness: x = inf: expected 0.99999994, got NaN
; upstream: https://github.com/llvm/llvm-project/pull/219515
; pass: amdgpu-codegenprepare
; needs: llvm.floor
; needs: V_FRACT

define float @f(float nofpclass(nan) %x) {
  %f = call float @llvm.floor.f32(float %x)
  %s = fsub float %x, %f
  %r = call float @llvm.minnum.f32(float %s, float 0x3FEFFFFFE0000000)
  ret float %r
}
