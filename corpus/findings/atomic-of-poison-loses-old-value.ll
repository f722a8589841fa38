; fault: the old value of an atomic is computed from its operand, so it is lost if that is poison
; severity: miscompile
; options: -mcpu=gfx1030
; versions: 19 22 23
; witness: one lane: expected what was in memory, got 0
; upstream: none found
; pass: amdgpu-atomic-optimizer
; needs: atomicrmw
; needs: poison|fpto[su]i \w+ [-\d]
; needs: ^reason: .*result

define i32 @f(ptr addrspace(1) inreg %p) {
  %x = fptoui double 0x4330000000000000 to i32
  %r = atomicrmw add ptr addrspace(1) %p, i32 %x monotonic
  ret i32 %r
}
