; fault: an add or sub is shrunk to take a literal, and loses its clamp
; severity: miscompile
; options: -mcpu=fiji
; versions: 14 16 19 22 23
; witness: x = 0: expected 0, got 0xfffffc18
; upstream: none found
; pass: si-fold-operands
; needs: G_U(ADD|SUB)SAT
; needs: V_(ADD|SUB|SUBREV)_CO_U32_e32

define i32 @f(i32 %x) {
  %r = call i32 @llvm.usub.sat.i32(i32 %x, i32 1000)
  ret i32 %r
}
