; fault: a whole-wave spill overwrites the caller's inactive lanes of an AGPR
; severity: miscompile
; options: -mcpu=gfx908 -O0
; versions: 19 22 23
; witness: lane 1 alone is active: lane 0 of a0 is lost
; upstream: none found
; pass: si-lower-sgpr-spills
; pass: prologepilog
; pass: prolog-epilog
; pass: finalize-isel
; needs: agpr\d+ in an inactive lane

target triple = "amdgcn-amd-amdhsa"

define <2 x i16> @f(i1 %a0, <2 x i16> inreg %a1) {
bb0:
  br i1 %a0, label %bb5, label %bb3
bb3:
  br label %bb5
bb5:
  ret <2 x i16> %a1
}
