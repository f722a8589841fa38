; fault: a wave reduction of a divergent value crashes before GFX8
; severity: crash
; options: -mcpu=hawaii
; versions: 22
; witness: any
; upstream: https://github.com/llvm/llvm-project/pull/208071
; pass: Branch relaxation*
; needs: wave\.reduce
; needs: target: gfx[67]

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %a0) {
  %v0 = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %a0, i32 0)
  ret i32 %v0
}

declare i32 @llvm.amdgcn.wave.reduce.xor.i32(i32, i32)
