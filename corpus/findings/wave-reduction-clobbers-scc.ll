; fault: the expansion of a uniform wave reduction overwrites the SCC that a select reads
; severity: miscompile
; options: -mcpu=gfx900
; versions: 22 23
; witness: c = true, x = 0, y = 1, two active lanes: expected 1, got 0
; upstream: none found
; pass: amdgpu-isel
; pass: virtregrewriter
; needs: wave\.reduce
; needs: S_BCNT1
; needs: S_CSELECT|S_CBRANCH_SCC

define i32 @f(i1 inreg %c, i32 inreg %x, i32 inreg %y) {
  %all = call i32 @llvm.amdgcn.wave.reduce.xor.i32(i32 %x, i32 0)
  %r = select i1 %c, i32 %y, i32 %all
  ret i32 %r
}

declare i32 @llvm.amdgcn.wave.reduce.xor.i32(i32, i32)
