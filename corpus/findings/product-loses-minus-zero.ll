; fault: a product that is truncated to half gains an addend of +0
; severity: miscompile
; options: -mcpu=gfx1030
; versions: 19 22 23
; witness: 0.0 * -0.0: expected 0x8000, got 0
; upstream: https://github.com/llvm/llvm-project/pull/214544
; pass: amdgpu-isel
; pass: instruction-select
; needs: G_FMUL|G_FPTRUNC
; needs: _MIX(LO|HI)?_F16

define half @f(float %x, float %y) {
  %p = fmul float %x, %y
  %r = fptrunc float %p to half
  ret half %r
}
