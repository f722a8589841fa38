; fault: a 24-bit product plus an addend multiplies all 32 bits
; severity: miscompile
; options: -mcpu=gfx900
; versions: 19 22
; fixed-in: 23
; witness: a = 0x1000000, b = 1, c = 0: expected 0, got 0x1000000
; upstream: https://github.com/llvm/llvm-project/pull/198729
; pass: amdgpu-isel
; pass: instruction-select
; needs: V_MAD_[UI]64_[UI]32|V_MAD_CO_[UI]64
; needs: mul\.[ui]24|G_MUL
; needs: \A(?![\s\S]*G_U(ADD|SUB)O)

define i64 @f(i32 %a, i32 %b, i64 %c) {
  %a1 = and i32 %a, 16777215
  %b1 = and i32 %b, 16777215
  %x = zext i32 %a1 to i64
  %y = zext i32 %b1 to i64
  %m = mul i64 %x, %y
  %r = add i64 %m, %c
  ret i64 %r
}
