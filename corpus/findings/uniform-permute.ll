; fault: ds.permute of uniform operands is taken for uniform, but only one lane receives a value
; severity: miscompile
; options: -mcpu=fiji
; versions: 19 22 23
; witness: a0 = 1, lanes 0 and 1: expected 0, got 1 in lane 1
; upstream: none found
; pass: amdgpu-isel
; pass: si-fix-sgpr-copies
; pass: *regbank*
; pass: amdgpu-atomic-optimizer
; pass: amdgpu-uniform-intrinsic-combine
; needs: ds\.permute

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 inreg %a0) {
  %v0 = call i32 @llvm.amdgcn.ds.permute(i32 %a0, i32 %a0)
  %v1 = sdiv i32 %v0, %a0
  ret i32 %v1
}

declare i32 @llvm.amdgcn.ds.permute(i32, i32)
