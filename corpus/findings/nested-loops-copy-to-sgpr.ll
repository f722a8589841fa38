; fault: two divergent loops with one header end in a copy from a VGPR to an SGPR
; severity: crash
; options: -mcpu=gfx1013 -global-isel
; versions: 19 22
; upstream: none found
; pass: pipeline
; needs: illegal VGPR to SGPR copy
; needs: ^target: .* globalisel
; needs: br i1

define i32 @f(i32 inreg %a0, i1 %a1) {
bb0:
  br label %bb4
bb4:
  br i1 %a1, label %bb5, label %bb4
bb5:
  br i1 %a1, label %bb4, label %bb6
bb6:
  ret i32 %a0
}
