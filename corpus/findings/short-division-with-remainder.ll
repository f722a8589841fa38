; fault: udiv and urem of the same i16 operands cannot be selected at -O0
; severity: crash
; options: -mcpu=gfx900 -O0
; versions: 14 16 19 22
; fixed-in: 23
; upstream: none found
; pass: AMDGPU DAG->DAG Pattern Instruction Selection
; needs: Cannot select
; needs: [us]div .*i16
; needs: [us]rem .*i16

define i16 @f(i16 %x, i16 %y) {
  %q = udiv i16 %x, %y
  %m = urem i16 %x, %y
  %r = add i16 %q, %m
  ret i16 %r
}
