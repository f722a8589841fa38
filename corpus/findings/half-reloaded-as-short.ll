; fault: on gfx1250, a spilled 16-bit register is reloaded by an instruction that writes 32 bits
; severity: verifier
; options: -mcpu=gfx1251 -mattr=+real-true16 -O0 -verify-machineinstrs -mtriple=amdgcn-amd-amdhsa
; versions: 22
; upstream: https://github.com/llvm/llvm-project/pull/203589
; pass: Prologue/Epilogue*
; pass: prologepilog
; needs: _(lo|hi)16 = SCRATCH_LOAD_USHORT

define amdgpu_kernel void @f(ptr addrspace(1) %in0, ptr addrspace(1) %in1, ptr addrspace(1) %in2, ptr addrspace(1) %out3) {
bb0:
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = getelementptr i32, ptr addrspace(1) %in0, i32 %v0
  %v2 = load i32, ptr addrspace(1) %v1
  %v3 = getelementptr i16, ptr addrspace(1) %in1, i32 %v0
  %v4 = load i16, ptr addrspace(1) %v3
  %v5 = getelementptr <4 x i32>, ptr addrspace(1) %in2, i32 %v0
  %v6 = load <4 x i32>, ptr addrspace(1) %v5
  %v7 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %v6, i32 %v2, i32 %v2, i32 0)
  %v8 = getelementptr i16, ptr addrspace(1) %out3, i32 %v0
  store i16 %v4, ptr addrspace(1) %v8
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32>, i32, i32, i32)
