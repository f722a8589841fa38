; fault: two minimumnum become v_min3 with operands that are not quieted
; severity: miscompile
; options: -mcpu=gfx803
; versions: 22 23
; witness: a = -0.0, b = 0xffbb7d3e: expected -0.0, got 8.0
; upstream: none found
; pass: amdgpu-isel
; needs: llvm.m(in|ax)imumnum
; needs: V_M(IN|AX)3_F

define float @f(float %a, float %b) {
  %m = call float @llvm.minimumnum.f32(float %a, float %b)
  %r = call float @llvm.minimumnum.f32(float %m, float 8.0)
  ret float %r
}
