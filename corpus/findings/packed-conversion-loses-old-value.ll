; fault: V_CVT_SCALEF32_SR_PK_FP4 writes one byte, but the old value is not tied to its result
; severity: verifier
; options: -mcpu=gfx950
; versions: 22 23
; witness: any
; upstream: none found
; pass: *
; needs: vdst_in in the register of its result

target triple = "amdgcn-amd-amdhsa"
define i32 @old_value_lost(i32 %unused, i32 %old, <2 x half> %pair, i32 %seed, float %scale) {
  %r = call i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16(i32 %old, <2 x half> %pair, i32 %seed, float %scale, i32 1)
  ret i32 %r
}

declare i32 @llvm.amdgcn.cvt.scalef32.sr.pk.fp4.f16(i32, <2 x half>, i32, float, i32)
