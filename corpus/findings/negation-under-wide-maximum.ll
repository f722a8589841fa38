; fault: an fneg or fabs is folded into a 64-bit integer minimum or maximum, which has no modifiers
; severity: miscompile
; options: -mcpu=gfx1250 -global-isel
; versions: 22
; fixed-in: 23
; witness: the sign of x is not changed
; upstream: none found
; pass: instruction-select
; needs: G_F(NEG|ABS)
; needs: V_M(IN|AX)_[IU]64

target triple = "amdgcn-amd-amdhsa"
define i64 @negated_maximum(double %x, i64 %y) {
  %negated = fneg double %x
  %bits = bitcast double %negated to i64
  %r = call i64 @llvm.smax.i64(i64 %bits, i64 %y)
  ret i64 %r
}

declare i64 @llvm.smax.i64(i64, i64)
