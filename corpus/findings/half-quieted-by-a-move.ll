; fault: before GFX8 a half that crosses a block goes through a float, which quiets it
; severity: miscompile
; options: -mcpu=hawaii -O0
; versions: 16 19 22
; fixed-in: 23
; witness: x = 0x7c01: expected the same bits, got 0x7e00
; upstream: https://github.com/llvm/llvm-project/pull/177419
; pass: amdgpu-isel
; needs: phi (<1 x )?half

target triple = "amdgcn-amd-amdpal"

define void @f(ptr addrspace(1) %p, ptr addrspace(1) %q) {
  %x = load <1 x half>, ptr addrspace(1) %p
  br label %next
next:
  %y = phi <1 x half> [ %x, %0 ]
  %pair = shufflevector <1 x half> zeroinitializer, <1 x half> %y, <2 x i32> <i32 0, i32 1>
  store <2 x half> %pair, ptr addrspace(1) %q
  ret void
}
