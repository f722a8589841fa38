; fault: a branch on whether some lane lacks a condition is selected as whether no lane has it
; severity: miscompile
; options: -mcpu=gfx1100
; versions: 19 22 23
; witness: x = 0 in lane 0 and 12 in lane 1: expected 42, got 33
; upstream: none found
; pass: amdgpu-isel
; needs: amdgcn\.icmp\.i\d+\.i1
; needs: br i1

define i32 @f(i32 %x) {
  %c = icmp ult i32 %x, 12
  %m = call i32 @llvm.amdgcn.icmp.i32.i1(i1 %c, i1 false, i32 32)
  %any = icmp ne i32 %m, 0
  br i1 %any, label %t, label %e
t:
  ret i32 42
e:
  ret i32 33
}
