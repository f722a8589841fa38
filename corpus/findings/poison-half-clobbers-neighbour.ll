; fault: the elements of a truncation with nuw are packed unmasked, so a poison one changes its neighbour
; severity: miscompile
; options: -mcpu=stoney
; versions: 22 23
; witness: a0 = <0, 0, 0x10000, 0>: expected 0 in element 3, got 1
; upstream: none found
; pass: amdgpu-isel
; needs: trunc (nsw )?nuw (nsw )?<
; needs: ^reason: .*poison

define <4 x i16> @f(<4 x i32> inreg %a0) {
bb0:
  %v0 = trunc nuw <4 x i32> %a0 to <4 x i16>
  ret <4 x i16> %v0
}
