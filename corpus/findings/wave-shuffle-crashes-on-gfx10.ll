; fault: llvm.amdgcn.wave.shuffle crashes on GFX10 in a wave of 64
; severity: crash
; options: -mcpu=gfx1030 -mattr=+wavefrontsize64
; versions: 22 23
; witness: any
; upstream: https://github.com/llvm/llvm-project/issues/185303
; pass: Branch relaxation*
; needs: wave\.shuffle

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %a0) {
  %v0 = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %a0, i32 %a0)
  ret i32 %v0
}

declare i32 @llvm.amdgcn.wave.shuffle.i32(i32, i32)
