; fault: the index of a GEP without inbounds becomes that of a vector, though its product wraps
; severity: miscompile
; options: -mcpu=gfx900
; versions: 16 19 22 23
; witness: i = 0x40000001: expected 1, got 0
; upstream: none found
; pass: amdgpu-promote-alloca*
; needs: alloca
; needs: getelementptr

define i32 @f(i32 %i) {
  %a = alloca [4 x i32], addrspace(5)
  %q = getelementptr i32, ptr addrspace(5) %a, i32 1
  store i32 0, ptr addrspace(5) %a
  store i32 1, ptr addrspace(5) %q
  %p = getelementptr i32, ptr addrspace(5) %a, i32 %i
  %r = load i32, ptr addrspace(5) %p
  ret i32 %r
}
