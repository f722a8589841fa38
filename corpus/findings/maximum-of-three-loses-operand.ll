; fault: two maxnum become V_MAX3 in another order, so a signalling NaN hides the third operand
; severity: miscompile
; options: -mcpu=gfx908
; versions: 19 22 23
; witness: a signalling NaN and 0.0 in a0, a1 = 77.875: expected 77.875, got 0.0
; upstream: none found
; pass: amdgpu-isel
; needs: V_M(AX|IN)3_F
; needs: maxnum|minnum

define half @f(<2 x half> inreg %a0, half inreg %a1) {
bb0:
  %v0 = call half @llvm.vector.reduce.fmax.v2f16(<2 x half> %a0)
  %v1 = call half @llvm.maxnum.f16(half %a1, half %v0)
  ret half %v1
}

declare half @llvm.vector.reduce.fmax.v2f16(<2 x half>)
declare half @llvm.maxnum.f16(half, half)
