; fault: a select on `one` gives the compared value for its constant, also for a NaN
; severity: miscompile
; options: -mcpu=gfx900
; versions: 22 23
; witness: x = NaN: expected 2.7182808, got NaN
; upstream: https://github.com/SemiAnalysisAI/FuzzX/tree/master/amdgpu/known-miscompiles/m092-select-fcmp-one-nan-arg
; pass: amdgpu-isel
; needs: fcmp (one|ueq)
; needs: select 

define float @f(float %x, float %y) {
  %c = fcmp one float %x, 0x4005BF0A00000000
  %r = select i1 %c, float %y, float 0x4005BF0A00000000
  ret float %r
}
