; fault: V_PERMLANEX16_VAR_B32 is not convergent, and sinks into a divergent branch
; severity: miscompile
; options: -mcpu=gfx1200
; versions: 19 22
; fixed-in: 23
; witness: lane 0 skips the branch and lane 31 takes it: lane 31 gets old + 1, not x + 1 of lane 0
; upstream: https://github.com/llvm/llvm-project/pull/182162
; pass: machine-sink
; pass: early-machinelicm
; needs: permlane

define i32 @f(i32 %old, i32 %x, i32 %y) {
entry:
  %p = call i32 @llvm.amdgcn.permlanex16.var(i32 %old, i32 %x, i32 0, i1 false, i1 false)
  %c = icmp slt i32 %y, 8
  br i1 %c, label %join, label %then
then:
  %s = add i32 %p, 1
  br label %join
join:
  %r = phi i32 [ %y, %entry ], [ %s, %then ]
  ret i32 %r
}

declare i32 @llvm.amdgcn.permlanex16.var(i32, i32, i32, i1, i1)
