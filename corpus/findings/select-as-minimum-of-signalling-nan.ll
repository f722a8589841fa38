; fault: a select with nnan becomes a minimum of a signalling NaN that it does not choose
; severity: miscompile
; options: -mcpu=gfx900
; versions: 19 22 23
; witness: a = 0x7f800001, b = 1.0: expected 1.0, got NaN
; upstream: none found
; pass: amdgpu-isel
; needs: select nnan
; needs: V_M(IN|AX)_F

define float @f(ptr addrspace(1) %p, float %b) {
  %a = load float, ptr addrspace(1) %p
  %c = fcmp olt float %a, %b
  %r = select nnan nsz i1 %c, float %a, float %b
  ret float %r
}
