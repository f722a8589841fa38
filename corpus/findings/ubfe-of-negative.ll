; fault: ubfe of a sign-extended value is removed
; severity: miscompile
; options: -mcpu=gfx1030
; versions: 14 16 19 22 23
; witness: x = -1: expected 255, got 0xffffffff
; upstream: https://github.com/llvm/llvm-project/pull/216310
; pass: amdgpu-isel
; needs: amdgcn\.ubfe
; needs: G_ASHR|G_SEXT|sbfe|ubfe\.i32\(i32 -|i32 0, i32 (-1|31)\)

target triple = "amdgcn-amd-amdpal"

define amdgpu_ps i32 @f(i32 inreg %x) {
  %s = ashr i32 %x, 28
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %s, i32 0, i32 8)
  ret i32 %r
}

declare i32 @llvm.amdgcn.ubfe.i32(i32, i32, i32)
