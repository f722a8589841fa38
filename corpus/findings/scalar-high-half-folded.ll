; fault: with True16, a copy of the high half of an SGPR is folded as the low half
; severity: miscompile
; options: -mcpu=gfx1100 -mattr=+real-true16
; versions: 23
; witness: x = 0: expected 0x01000101, got 0x01010101
; upstream: https://github.com/llvm/llvm-project/pull/220858
; pass: si-fold-operands
; needs: _t16
; needs: _t16.*\$sgpr|\$sgpr\d+ = S_MOV

define i32 @f(i8 %x) {
  %v = insertelement <4 x i8> <i8 1, i8 1, i8 poison, i8 1>, i8 %x, i32 2
  %r = bitcast <4 x i8> %v to i32
  ret i32 %r
}
