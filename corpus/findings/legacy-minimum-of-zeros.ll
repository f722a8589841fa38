; fault: a select becomes v_min_legacy, which picks the other of two zeros
; severity: miscompile
; options: -mcpu=hawaii
; versions: 14 16 19 22 23
; witness: a = 0.0, b = -0.0: expected 0.0, got -0.0
; upstream: https://github.com/llvm/llvm-project/pull/220519
; pass: amdgpu-isel
; needs: V_M(IN|AX)_LEGACY

define float @f(float %a, float %b) {
  %c = fcmp ole float %a, %b
  %r = select i1 %c, float %a, float %b
  ret float %r
}
