; fault: the uses of a frozen poison read different undefined registers
; severity: miscompile
; options: -mcpu=gfx900
; versions: 14 16 19 22 23
; witness: v0 = 0 and v1 = 1 on entry: the two results differ
; upstream: https://github.com/llvm/llvm-project/issues/58321
; pass: *
; needs: freeze .* poison

define { i32, i32 } @f() {
  %x = freeze i32 poison
  %a = insertvalue { i32, i32 } poison, i32 %x, 0
  %b = insertvalue { i32, i32 } %a, i32 %x, 1
  ret { i32, i32 } %b
}
