; fault: a select of a uniform <2 x i32> whose sign bits were set crashes
; severity: crash
; options: -mcpu=gfx1150
; versions: 22 23
; upstream: none found
; pass: AMDGPU DAG->DAG Pattern Instruction Selection
; pass: SI Fix SGPR copies
; needs: Segmentation fault
; needs: select i1 \S+ (<2 x i32>|i64)
; needs: = (or|xor|and) 

target triple = "amdgcn-amd-amdpal"

define amdgpu_cs void @f(<2 x i32> %x, i64 inreg %y, i1 %c, ptr addrspace(1) %p) {
  %v = bitcast i64 %y to <2 x i32>
  %n = or <2 x i32> %v, <i32 -2147483648, i32 -2147483648>
  %r = select i1 %c, <2 x i32> %x, <2 x i32> %n
  store <2 x i32> %r, ptr addrspace(1) %p
  ret void
}
