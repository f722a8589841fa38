; fault: a vector of floats that is stored as bfloats is truncated, not rounded
; severity: miscompile
; options: -mcpu=tahiti
; versions: 16 19 22 23
; witness: x = 15161.0303: expected 0x466d, got 0x466c
; upstream: none found
; pass: amdgpu-isel
; needs: fptrunc <\d+ x float> .* bfloat

target triple = "amdgcn-amd-amdpal"

define void @f(ptr addrspace(1) %p, <6 x float> %x) {
  %narrow = fptrunc <6 x float> %x to <6 x bfloat>
  store <6 x bfloat> %narrow, ptr addrspace(1) %p
  ret void
}
