; fault: with True16, each word of a 64-bit bswap is copied by a 16-bit move
; severity: miscompile
; options: -mcpu=gfx1100 -O0
; versions: 22 23
; witness: the high half of each word is whatever its register held
; upstream: none found
; pass: amdgpu-isel
; needs: G_BSWAP|G_FPTRUNC
; needs: s64
; needs: V_PERM_B32|V_CVT_PK
; needs: 16

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %in0, ptr addrspace(1) %out1) {
  %v0 = call i32 @llvm.amdgcn.workitem.id.x()
  %v1 = getelementptr i64, ptr addrspace(1) %in0, i32 %v0
  %v2 = load i64, ptr addrspace(1) %v1
  %v3 = call i64 @llvm.bswap.i64(i64 %v2)
  %v4 = getelementptr i64, ptr addrspace(1) %out1, i32 %v0
  store i64 %v3, ptr addrspace(1) %v4
  ret void
}

declare i32 @llvm.amdgcn.workitem.id.x()
declare i64 @llvm.bswap.i64(i64)
