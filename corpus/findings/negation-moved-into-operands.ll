; fault: a negation moves into fmul.legacy, which gives +0 for either zero
; severity: miscompile
; options: -mcpu=gfx900
; versions: 14 16 19 22 23
; witness: x = y = 0: expected -0.0, got +0.0
; upstream: none found
; pass: amdgpu-isel
; pass: amdgpu-prelegalizer-combiner
; pass: amdgpu-postlegalizer-combiner
; needs: G_FNEG|G_FSUB|fmul .*-1\.0
; needs: fm(ul|a)\.legacy

define float @f(float %x, float %y) {
  %p = call float @llvm.amdgcn.fmul.legacy(float %x, float %y)
  %r = fneg float %p
  ret float %r
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
