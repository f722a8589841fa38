; fault: on GFX12, minimumnum of doubles crashes in a shader
; severity: crash
; options: -mcpu=gfx1200
; versions: 22 23
; witness: any
; upstream: none found
; pass: Branch relaxation*
; needs: G_FM(IN|AX)
; needs: s64
; needs: target: gfx12

target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @f(double %a0, double inreg %a1, ptr addrspace(1) %out2) {
  %v0 = call double @llvm.minimumnum.f64(double %a1, double %a0)
  store double %v0, ptr addrspace(1) %out2
  ret void
}

declare double @llvm.minimumnum.f64(double, double)
