; fault: a sign-extended buffer load moves past a store
; severity: miscompile
; options: -mcpu=gfx900
; versions: 22 23
; witness: the byte is 5, and p points at it: expected 5 at p + 4, got 0
; upstream: none found
; pass: amdgpu-isel
; needs: buffer.load.i(8|16)
; needs: G_SEXT|G_ASHR
; needs: store
; check: undecided

target triple = "amdgcn-amd-amdpal"

define amdgpu_ps void @f(<4 x i32> inreg %rs, i32 %o, ptr addrspace(1) %p) {
  %b = call i8 @llvm.amdgcn.raw.buffer.load.i8(<4 x i32> %rs, i32 %o, i32 0, i32 0)
  store i8 0, ptr addrspace(1) %p
  %s = sext i8 %b to i32
  %q = getelementptr i32, ptr addrspace(1) %p, i32 1
  store i32 %s, ptr addrspace(1) %q
  ret void
}

declare i8 @llvm.amdgcn.raw.buffer.load.i8(<4 x i32>, i32, i32, i32)
