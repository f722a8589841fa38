; fault: a uniform carry-in is taken from a lane mask without regard to inactive lanes
; severity: miscompile
; options: -mcpu=gfx900
; versions: 23
; witness: x = 0, y = -1, lane 0 alone: expected 0, got -1
; upstream: none found
; pass: si-fix-sgpr-copies
; pass: finalize-isel
; pass: amdgpu-isel
; needs: = [sz]ext i1|G_U(ADD|SUB)E
; needs: S_(SUBB|ADDC)_U32
; needs: S_(XOR|XNOR|OR|ORN2|ANDN2|NOT)_B(32|64)
; needs: V_CMP

define i32 @f(i32 inreg %x, i64 inreg %y) {
  %s = call { i64, i1 } @llvm.sadd.with.overflow.i64(i64 %y, i64 %y)
  %o = extractvalue { i64, i1 } %s, 1
  %e = sext i1 %o to i32
  %r = add i32 %x, %e
  ret i32 %r
}
