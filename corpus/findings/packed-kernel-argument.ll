; fault: the elements of a kernel argument of type <2 x i15> are read 16 bits apart
; severity: miscompile
; options: -mcpu=gfx900 -amdgpu-ir-lower-kernel-arguments=0
; versions: 16 19 22 23
; witness: x = <0, 1>: expected 0x8000, got 0
; upstream: none found
; pass: amdgpu-isel
; needs: amdgpu_kernel.*<\d+ x i([2-7]|9|1[0-5])>

target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @f(ptr addrspace(1) %p, <2 x i15> %x) {
  store <2 x i15> %x, ptr addrspace(1) %p
  ret void
}
