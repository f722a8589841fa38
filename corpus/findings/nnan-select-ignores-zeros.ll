; fault: a select with nnan alone becomes a minimum, which orders the zeros
; severity: miscompile
; options: -mcpu=gfx900
; versions: 22 23
; witness: a = 0.0, b = -0.0: expected 0.0, got -0.0
; upstream: https://github.com/llvm/llvm-project/issues/93414
; pass: amdgpu-isel
; needs: select (\w+ )*nnan
; needs: fcmp
; needs: ^reason: .*should be -?0\.0, not -?0\.0
; needs: V_M(IN|AX)

define float @f(float %a, float %b) {
  %c = fcmp ugt float %a, %b
  %r = select nnan i1 %c, float %b, float %a
  ret float %r
}
