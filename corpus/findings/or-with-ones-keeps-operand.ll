; fault: an or with -1 is folded to its other operand
; severity: miscompile
; options: -mcpu=gfx900
; versions: 16 19 22
; fixed-in: 23
; witness: x = y = 0: bits 32 to 63 should be all ones, and are those of y or -7
; upstream: https://github.com/llvm/llvm-project/pull/189655
; pass: si-fold-operands
; needs: = or |in place of V_OR
; needs: [ ,]-\d

target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @f(i128 %x, i128 inreg %y, ptr addrspace(1) %p) {
  %a = or i128 -7, %y
  %r = or i128 %x, %a
  store i128 %r, ptr addrspace(1) %p
  ret void
}
