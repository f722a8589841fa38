; fault: an unsigned division of sign-extended values is done in 24 bits
; severity: miscompile
; options: -mcpu=gfx900 -O0
; versions: 14 16 19 22
; fixed-in: 23
; witness: x = -1, y = 1: expected 0xffffffff, got 0x7fff
; upstream: https://github.com/llvm/llvm-project/pull/196418
; pass: amdgpu-isel
; needs: G_U(DIV|REM)
; needs: G_SEXT|G_ASHR|u(div|rem) i32 -\d

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i16 %x, i8 %y) {
  %a = sext i16 %x to i32
  %b = zext i8 %y to i32
  %q = udiv i32 %a, %b
  ret i32 %q
}
