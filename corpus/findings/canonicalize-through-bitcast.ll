; fault: a float is taken for canonical after a bitcast to another float type
; severity: miscompile
; options: -mcpu=gfx900
; versions: 14 16 19 22 23
; witness: x = 0x3f800001, y = 0.0: expected 0x3f800000, got 0x3f800001
; upstream: https://github.com/SemiAnalysisAI/FuzzX/tree/master/amdgpu/known-miscompiles/m141-iscanonicalized-bitcast-loses-fp-type
; pass: amdgpu-isel
; needs: G_FCANONICALIZE|G_FM(IN|AX)
; needs: bitcast (<2 x )?(float|double|half)>? %v\d+ to
; needs: bitcast .* to (<\d x )?(float|double|half)

target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(float %x, float %y) #0 {
  %s = fadd float %x, %y
  %v = bitcast float %s to <2 x half>
  %r = call <2 x half> @llvm.canonicalize.v2f16(<2 x half> %v)
  ret <2 x half> %r
}
attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }

declare <2 x half> @llvm.canonicalize.v2f16(<2 x half>)
