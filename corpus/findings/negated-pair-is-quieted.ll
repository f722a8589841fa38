; fault: fneg of <2 x float> becomes V_PK_ADD_F32, which quiets a signalling NaN
; severity: miscompile
; options: -mcpu=gfx942
; versions: 19 22
; fixed-in: 23
; witness: element 1 = 0x7f800002: expected 0xff800002, got a quiet NaN
; upstream: https://github.com/llvm/llvm-project/pull/195585
; pass: amdgpu-isel
; needs: G_FNEG
; needs: V_PK_ADD_F32
; needs: NaN

target triple = "amdgcn-amd-amdhsa"

define <2 x float> @f(<2 x float> %a0) {
  %v0 = fneg <2 x float> %a0
  ret <2 x float> %v0
}
