; fault: a 64-bit ctlz or cttz that moves to the VALU loses the clamp of its add before GFX9
; severity: miscompile
; options: -mcpu=fiji
; versions: 19 22 23
; witness: x = 0: expected 64, got 31
; upstream: https://github.com/llvm/llvm-project/pull/216707
; pass: si-fix-sgpr-copies
; needs: llvm\.ct[lt]z\.(v\d)?i(48|64|128)
; needs: ^target: gfx[678] 

define i64 @f(i64 inreg %x) {
  %s = mul i64 %x, %x
  %r = call i64 @llvm.cttz.i64(i64 %s, i1 false)
  ret i64 %r
}
