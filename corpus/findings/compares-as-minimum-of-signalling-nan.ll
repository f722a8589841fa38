; fault: three compares with one bound become a compare of a minimum that is not quieted
; severity: miscompile
; options: -mcpu=gfx1100
; versions: 19 22 23
; witness: a signalling NaN in a or b: expected true, got false
; upstream: https://github.com/llvm/llvm-project/issues/223089
; pass: amdgpu-isel
; needs: (or|and) i1(.|\n)*V_M(IN|AX)3?_F

target triple = "amdgcn-amd-amdhsa"

define i1 @f(float %a, float %b, float %c, float %bound) {
  %x = fcmp ogt float %a, %bound
  %y = fcmp ogt float %b, %bound
  %z = fcmp ogt float %c, %bound
  %xy = or i1 %x, %y
  %r = or i1 %xy, %z
  ret i1 %r
}
