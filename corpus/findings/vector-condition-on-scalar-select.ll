; fault: an operation is folded into a select through a bitcast, which leaves a vector condition on scalars
; severity: crash
; options: -mcpu=gfx90a
; versions: 14 16 19 22 23
; upstream: none found
; pass: *
; needs: Broken function found
; needs: select <\d+ x i1>
; needs: bitcast

define i32 @f(<2 x i1> inreg %a0) {
bb0:
  %v0 = select <2 x i1> %a0, <2 x i16> <i16 0, i16 0>, <2 x i16> <i16 1, i16 1>
  %v1 = bitcast <2 x i16> %v0 to i32
  %v2 = lshr i32 %v1, 1
  ret i32 %v2
}
