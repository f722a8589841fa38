; fault: GlobalISel leaves the result of wave.shuffle without a register class
; severity: crash
; options: -mcpu=gfx1100 -mattr=+wavefrontsize64 -global-isel
; versions: 22
; upstream: none found
; pass: AMDGPU Pre-RA optimizations
; pass: instruction-select
; pass: InstructionSelect
; needs: wave\.shuffle
; needs: Segmentation|Generic virtual register

define i32 @f(i32 %a0) {
bb0:
  %v0 = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %a0, i32 %a0)
  %v1 = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %v0, i32 %a0)
  ret i32 %v1
}

declare i32 @llvm.amdgcn.wave.shuffle.i32(i32, i32)
