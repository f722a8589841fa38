; fault: a select of the leading zeros of a byte counts them in 32 bits
; severity: miscompile
; options: -mcpu=tahiti
; versions: 19 22 23
; witness: x = 1: expected 7, got 31
; upstream: none found
; pass: amdgpu-isel
; needs: llvm.ctlz.i(8|16)
; needs: select 
; needs: V_FFBH

define i8 @f(ptr addrspace(1) %p) {
  %x = load i8, ptr addrspace(1) %p
  %n = call i8 @llvm.ctlz.i8(i8 %x, i1 false)
  %z = icmp eq i8 %x, 0
  %r = select i1 %z, i8 -1, i8 %n
  ret i8 %r
}
