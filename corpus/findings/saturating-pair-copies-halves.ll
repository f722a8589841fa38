; fault: with True16, each float of a saturating conversion to <2 x i16> is copied by a 16-bit move
; severity: miscompile
; options: -mcpu=gfx1200 -O0
; versions: 23
; witness: unused = 0, x = <2.0, 0.0>: expected <2, 0>, got <0, 2>
; upstream: none found
; pass: amdgpu-isel
; needs: fpto[su]i\.sat\.v\d+i16
; needs: V_CVT_PK_[IU]16_F32
; needs: _lo16|vgpr_16

target triple = "amdgcn-amd-amdhsa"

define <2 x i16> @f(i32 %unused, <2 x float> %x) {
  %r = call <2 x i16> @llvm.fptoui.sat.v2i16.v2f32(<2 x float> %x)
  ret <2 x i16> %r
}

declare <2 x i16> @llvm.fptoui.sat.v2i16.v2f32(<2 x float>)
