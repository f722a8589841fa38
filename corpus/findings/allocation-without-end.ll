; fault: with 12 VGPRs, the greedy allocator does not end within a minute on V_MQSAD_U32_U8
; severity: hang
; options: -mcpu=gfx908
; versions: 22 23
; upstream: none found
; pass: Greedy Register Allocator
; needs: amdgpu-num-vgpr
; needs: mqsad
; check: undecided

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %in0, <4 x i32> %a1, ptr addrspace(1) %in2, ptr addrspace(1) %in3, ptr addrspace(1) %in4, ptr addrspace(1) %in5, ptr addrspace(1) %in6, ptr addrspace(1) %out7, ptr addrspace(1) %out8) "amdgpu-num-vgpr"="12" "amdgpu-num-sgpr"="32" {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = getelementptr i32, ptr addrspace(1) %in0, i32 %v0
  %v2 = load i32, ptr addrspace(1) %v1
  %v3 = getelementptr i32, ptr addrspace(1) %in2, i32 %v0
  %v4 = load i32, ptr addrspace(1) %v3
  %v5 = getelementptr i32, ptr addrspace(1) %in3, i32 %v0
  %v6 = load i32, ptr addrspace(1) %v5
  %v7 = getelementptr i64, ptr addrspace(1) %in4, i32 %v0
  %v8 = load i64, ptr addrspace(1) %v7
  %v9 = getelementptr i32, ptr addrspace(1) %in5, i32 %v0
  %v10 = load i32, ptr addrspace(1) %v9
  %v11 = getelementptr i8, ptr addrspace(1) %in6, i32 %v0
  %v12 = load i8, ptr addrspace(1) %v11
  %v13 = call i16 @llvm.amdgcn.raw.buffer.load.i16(<4 x i32> %a1, i32 %v4, i32 %v2, i32 0)
  %v14 = zext i16 %v13 to i32
  %v15 = insertelement <4 x i32> poison, i32 %v2, i32 0
  %v16 = insertelement <4 x i32> %v15, i32 %v14, i32 1
  %v17 = insertelement <4 x i32> %v16, i32 %v4, i32 2
  %v18 = insertelement <4 x i32> %v17, i32 %v6, i32 3
  %v19 = call <4 x i32> @llvm.amdgcn.mqsad.u32.u8(i64 %v8, i32 %v10, <4 x i32> %v18)
  %v20 = getelementptr <4 x i32>, ptr addrspace(1) %out7, i32 %v0
  store <4 x i32> %v19, ptr addrspace(1) %v20
  %v21 = getelementptr i8, ptr addrspace(1) %out8, i32 %v0
  store i8 %v12, ptr addrspace(1) %v21
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i16 @llvm.amdgcn.raw.buffer.load.i16(<4 x i32>, i32, i32, i32)
declare <4 x i32> @llvm.amdgcn.mqsad.u32.u8(i64, i32, <4 x i32>)
