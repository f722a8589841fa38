; fault: before GFX9 a function that is no kernel loads the aperture from the absolute address 0xc0
; severity: miscompile
; options: -mcpu=fiji
; versions: 19 22 23
; witness: any: the store goes to global memory
; upstream: none found
; pass: amdgpu-isel
; needs: addrspacecast ptr addrspace\([35]\)

target triple = "amdgcn-amd-amdhsa"

define void @f(ptr addrspace(3) %p) {
  %flat = addrspacecast ptr addrspace(3) %p to ptr
  store volatile i32 5, ptr %flat
  ret void
}
