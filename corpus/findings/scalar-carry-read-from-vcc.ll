; fault: a carry that the SALU leaves in SCC is read from VCC by the divergent half of a wide add
; severity: miscompile
; options: -mcpu=gfx900
; versions: 19 22
; fixed-in: 23
; witness: x = y = 0 and VCC set on entry: expected 64, got 2^64 + 64
; upstream: https://github.com/llvm/llvm-project/pull/204694
; pass: amdgpu-isel
; pass: si-fix-sgpr-copies
; needs: (add|sub) .*i128|with\.overflow\.i128
; needs: S_(ADDC|SUBB)_U32
; needs: V_(ADDC|SUBB|SUBBREV)_U32

define i128 @f(i128 inreg %x, i128 %y) {
  %h = shl i128 %y, 64
  %v = or i128 %x, %h
  %r = add i128 %v, 64
  ret i128 %r
}
