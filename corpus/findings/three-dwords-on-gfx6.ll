; fault: a buffer access of three dwords is selected for GFX6, which has no such instruction
; severity: verifier
; options: -mcpu=tahiti
; versions: 22
; witness: any
; upstream: none found
; pass: amdgpu-isel
; needs: DWORDX3\w* does not exist

target triple = "amdgcn-amd-amdpal"

define amdgpu_ps void @f(ptr addrspace(8) inreg %r, <3 x float> %v, i32 %at) {
  call void @llvm.amdgcn.raw.ptr.buffer.store.v3f32(<3 x float> %v, ptr addrspace(8) %r, i32 %at, i32 0, i32 0)
  ret void
}
