; fault: ds.permute of uniform operands is taken for uniform, though only one lane gets the value
; severity: miscompile
; options: -mcpu=gfx1030
; versions: 19 22 23
; witness: i = 0, lanes 0 and 1 active: expected *p ^ x, got *p
; upstream: none found
; pass: amdgpu-atomic-optimizer
; pass: amdgpu-uniform-intrinsic-combine
; needs: ds\.permute

define void @f(i32 inreg %x, i32 inreg %i, ptr addrspace(1) inreg %p) {
  %v = call i32 @llvm.amdgcn.ds.permute(i32 %i, i32 %x)
  %old = atomicrmw xor ptr addrspace(1) %p, i32 %v monotonic
  ret void
}

declare i32 @llvm.amdgcn.ds.permute(i32, i32)
