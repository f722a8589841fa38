; fault: without True16, V_FMAC_F16 is selected with its tied addend in an SGPR
; severity: verifier
; options: -mcpu=gfx1150 -mattr=-real-true16 -verify-machineinstrs
; versions: 19 22 23
; upstream: none found
; pass: Instruction Selection
; needs: Illegal virtual register
; needs: V_FMAC_F16

define half @f(half inreg %x, half inreg %y) {
  %s = call half @llvm.copysign.f16(half %x, half %y)
  %r = call half @llvm.fma.f16(half %s, half %x, half %y)
  ret half %r
}
