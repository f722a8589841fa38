; fault: the sign bytes of an ashr are taken for zero or for other bytes in a V_PERM_B32
; severity: miscompile
; options: -mcpu=gfx900
; versions: 19 22
; fixed-in: 23
; witness: x = 0x80000000: expected 0xffff8000, got 0x8000
; upstream: https://github.com/llvm/llvm-project/pull/198708
; pass: amdgpu-isel
; needs: G_ASHR|G_SEXT
; needs: V_PERM_B32

define i32 @f(i32 %x) {
  %h = ashr i32 %x, 16
  %l = shl i32 %x, 16
  %r = or i32 %l, %h
  ret i32 %r
}
