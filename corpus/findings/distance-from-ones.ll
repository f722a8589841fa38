; fault: the unsigned distance from -1 is computed as a signed absolute value
; severity: miscompile
; options: -mcpu=gfx1030 -O0
; versions: 22
; fixed-in: 23
; witness: x = 0: expected -1, got 1
; upstream: none found
; pass: amdgpu-isel
; needs: G_UMAX
; needs: G_UMIN
; needs: G_SUB

define i64 @f(i64 %x) {
  %h = call i64 @llvm.umax.i64(i64 %x, i64 -1)
  %l = call i64 @llvm.umin.i64(i64 %x, i64 -1)
  %r = sub i64 %h, %l
  ret i64 %r
}
