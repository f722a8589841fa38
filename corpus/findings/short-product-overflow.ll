; fault: the high half of an i16 product is read from bit 32 of a 64-bit one
; severity: miscompile
; options: -mcpu=gfx1100 -mattr=-real-true16 -O0
; versions: 23
; witness: a0 = 0, with other bits above it in v0: expected false, got true
; upstream: none found
; pass: amdgpu-isel
; needs: G_[SU]MULO
; needs: s16
; needs: V_MAD_(CO_|NC_)?[IU]64

target triple = "amdgcn-amd-amdhsa"

define i1 @f(i16 %a0) {
  %v0 = call { i16, i1 } @llvm.smul.with.overflow.i16(i16 %a0, i16 %a0)
  %v1 = extractvalue { i16, i1 } %v0, 1
  ret i1 %v1
}

declare { i16, i1 } @llvm.smul.with.overflow.i16(i16, i16)
