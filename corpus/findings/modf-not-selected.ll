; fault: llvm.modf cannot be selected
; severity: crash
; options: -mcpu=gfx1011
; versions: 22
; witness: any
; upstream: https://github.com/llvm/llvm-project/pull/179434
; pass: AMDGPU DAG->DAG Pattern Instruction Selection
; needs: Cannot select
; needs: G_FMODF

target triple = "amdgcn-amd-amdhsa"

define float @f(float %a0) {
  %v0 = call { float, float } @llvm.modf.f32(float %a0)
  %v1 = extractvalue { float, float } %v0, 0
  ret float %v1
}

declare { float, float } @llvm.modf.f32(float)
