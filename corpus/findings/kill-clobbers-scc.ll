; fault: the lowering of kill overwrites SCC between a compare and its branch
; severity: miscompile
; options: -mcpu=gfx1010 -mtriple=amdgcn--amdpal
; versions: 16 19 22 23
; witness: x = 0.0, y = 160: expected 4.0, got -1.0
; upstream: https://github.com/llvm/llvm-project/pull/193143
; pass: *
; needs: amdgcn\.kill
; needs: br i1

define amdgpu_ps void @f(float inreg %x, i32 inreg %y, ptr addrspace(1) %p) {
  %a = fadd float %x, 1.0
  %b = fcmp olt float 0.0, %a
  %s = select i1 %b, float -1.0, float 0.0
  %c = fcmp olt float %s, 0.0
  %u = icmp eq i32 %y, 0
  call void @llvm.amdgcn.kill(i1 %c)
  br i1 %u, label %e, label %t
t:
  store volatile i32 8, ptr addrspace(1) %p
  br label %e
e:
  %r = phi float [%s, %0], [4.0, %t]
  store volatile float %r, ptr addrspace(1) %p
  ret void
}
