; fault: a constant is folded into S_MOV_B64, whose literal has 32 bits and no sign
; severity: miscompile
; options: -mcpu=gfx1030 -global-isel
; versions: 22 23
; witness: any: loads from 0xff000008
; upstream: none found
; pass: peephole-opt
; needs: S_MOV_B64 -?\d{3}

define i64 @f() {
  %p = inttoptr i64 0 to ptr addrspace(1)
  %q = getelementptr i8, ptr addrspace(1) %p, i64 -16777208
  %r = load i64, ptr addrspace(1) %q
  ret i64 %r
}
