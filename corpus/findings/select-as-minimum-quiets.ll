; fault: a compare and a select become G_FMINIMUM, which changes the NaN that the select passes on
; severity: miscompile
; options: -mcpu=gfx1200 -global-isel
; versions: 19 22 23
; witness: a0 = 0x7f800002: expected a0, got 0x7fc00000
; upstream: none found
; pass: amdgpu-p*legalizer-combiner
; needs: select
; needs: V_(PK_)?M(IN|AX)IMUM

define float @f(float %a0) {
bb0:
  %v0 = fcmp oge float %a0, 2.0
  %v1 = select i1 %v0, float 2.0, float %a0
  ret float %v1
}
