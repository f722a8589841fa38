; fault: a compare or a frexp of a denormal constant is folded as if the mode did not flush it
; severity: miscompile
; options: -mcpu=gfx900 -O0
; versions: 14 16 19 22
; fixed-in: 23
; witness: expected true, got false
; upstream: none found
; pass: amdgpu-isel
; pass: early-cse
; pass: *legalizer-combiner
; needs: preserve-sign
; needs: (fcmp|frexp).* (0x[B3][678][0-9A-F]{14}|0x[08]00[0-9A-F]{13}|0xH[08][0-3])

define i1 @f() "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = fcmp ole float 0.0, 0xB80FFFFFC0000000
  ret i1 %r
}
