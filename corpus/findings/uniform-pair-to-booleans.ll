; fault: the truncation of a uniform <2 x i16> to <2 x i1> cannot be selected
; severity: crash
; options: -mcpu=gfx1011
; versions: 16 19 22 23
; witness: any
; upstream: none found
; pass: AMDGPU DAG->DAG Pattern Instruction Selection
; pass: pipeline
; needs: Cannot select
; needs: G_TRUNC
; needs: <2 x i1>

target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @f(<2 x i16> inreg %a0, ptr addrspace(1) %out1) {
  %v0 = trunc <2 x i16> %a0 to <2 x i1>
  store <2 x i1> %v0, ptr addrspace(1) %out1
  ret void
}
