; fault: a compare and a select become a minimum, which flushes the denormal that the select passes on
; severity: miscompile
; options: -mcpu=gfx1011
; versions: 14 16 19 22
; witness: a0 = 3.08286e-44: expected a0, got 0.0
; upstream: none found
; pass: amdgpu-isel
; needs: preserve-sign
; needs: fcmp
; needs: ^reason: .*e-\d+, not -?0\.0

define float @f(float %a0) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
bb0:
  %v0 = fcmp ole float %a0, 0x3FDFFFFFE0000000
  %v1 = select i1 %v0, float %a0, float 0x3FDFFFFFE0000000
  ret float %v1
}
