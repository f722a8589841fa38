; fault: a multiply-add with a tied addend becomes an SDWA instruction that the subtarget lacks
; severity: verifier
; options: -mcpu=gfx1013
; versions: 19 22
; fixed-in: 23
; upstream: https://github.com/llvm/llvm-project/pull/218592
; pass: si-peephole-sdwa
; needs: ^reason: .*V_\w*MAC\w*_sdwa does not exist

define float @f(float inreg %x, i16 %h) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %w = zext i16 %h to i32
  %y = bitcast i32 %w to float
  %p = call float @llvm.amdgcn.fmul.legacy(float %x, float %y)
  %r = fadd float %p, %x
  ret float %r
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
