; fault: a negation moves into fmed3, which is not symmetric for a NaN
; severity: miscompile
; options: -mcpu=gfx900
; versions: 14 16 19 22
; fixed-in: 23
; witness: x = NaN, y = 1.0, z = 2.0: expected -1.0, got -2.0
; upstream: https://github.com/llvm/llvm-project/pull/203827
; pass: amdgpu-isel
; pass: amdgpu-postlegalizer-combiner
; pass: amdgpu-prelegalizer-combiner
; needs: G_FNEG|G_FSUB|fmul .*-1\.0
; needs: fmed3|FMED3

target triple = "amdgcn-amd-amdhsa"

define float @f(float %x, float %y, float %z) {
  %m = call float @llvm.amdgcn.fmed3.f32(float %x, float %y, float %z)
  %r = fneg float %m
  ret float %r
}

declare float @llvm.amdgcn.fmed3.f32(float, float, float)
