; fault: an fneg or fabs under an integer operation is dropped
; severity: miscompile
; options: -mcpu=gfx900 -global-isel
; versions: 16 19 22
; fixed-in: 23
; witness: x = +0.0: expected 1, got 0 (fneg lost)
; upstream: none found
; pass: instruction-select
; needs: G_F(NEG|ABS)
; needs: V_(BFREV|FFB[HL]|LERP|MUL_(LO|HI)|BFE|MED3_[IU]|PERM|PRNG|LSH[LR]_B64|ASHR_I64|SAD|MSAD|ALIGN|M?QSAD|CVT_PK_[IU]|MAD_[IU]|CMP_\w+_[IU])

define i32 @f(float %x) {
  %n = fneg float %x
  %b = bitcast float %n to i32
  %r = call i32 @llvm.bitreverse.i32(i32 %b)
  ret i32 %r
}

declare i32 @llvm.bitreverse.i32(i32)
