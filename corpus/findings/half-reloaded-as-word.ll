; fault: a spilled 16-bit register is reloaded by an instruction that writes 32 bits
; severity: verifier
; options: -mcpu=gfx1250 -mattr=+real-true16 -O0
; versions: 22
; fixed-in: 23
; witness: any
; upstream: https://github.com/llvm/llvm-project/pull/203589
; pass: prologepilog
; pass: prolog-epilog
; needs: SCRATCH_LOAD_USHORT\w* needs a register of 32 bits

target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @f(float %a0, i1 inreg %a1, ptr addrspace(1) %out2) {
bb0:
  %v0 = fptrunc float %a0 to half
  br i1 %a1, label %bb4, label %bb3
bb3:
  br label %bb4
bb4:
  store half %v0, ptr addrspace(1) %out2
  ret void
}
