; fault: the clamp of a float is folded into the conversion to half that made its bits
; severity: miscompile
; options: -mcpu=kabini
; versions: 19 22 23
; witness: a0 = 0x73eb, a1 = 0x9108: expected the bits 0x73eb, got 0x3c00
; upstream: none found
; pass: si-fold-operands
; needs: in place of V_MAX_F32
; needs: V_CVT_F16_F32

define float @f(i16 %a0, i16 %a1) {
bb0:
  %v0 = bitcast i16 %a0 to half
  %v1 = bitcast i16 %a1 to half
  %v2 = call half @llvm.maximum.f16(half %v0, half %v1)
  %v3 = bitcast half %v2 to i16
  %v4 = zext i16 %v3 to i32
  %v5 = bitcast i32 %v4 to float
  %v6 = call float @llvm.amdgcn.fmed3.f32(float 1.0, float %v5, float 0.0)
  ret float %v6
}

declare half @llvm.maximum.f16(half, half)
declare float @llvm.amdgcn.fmed3.f32(float, float, float)
