; fault: with True16, the sign of a uniform float is copied from the high half of an SGPR, which crashes
; severity: crash
; options: -mcpu=gfx1200 -mattr=+real-true16
; versions: 22 23
; upstream: https://github.com/llvm/llvm-project/pull/218371
; pass: Post-RA pseudo*
; needs: Segmentation
; needs: ^target: gfx1[12].* selectiondag
; needs: frem .*half|copysign

target triple = "amdgcn-amd-amdhsa"

define half @f(float inreg %a0) {
  %v0 = fptrunc float %a0 to half
  %v1 = frem half %v0, %v0
  ret half %v1
}
