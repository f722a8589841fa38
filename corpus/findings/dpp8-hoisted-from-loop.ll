; fault: V_MOV_B32_dpp8 is not convergent, and leaves a loop that lanes exit at different times
; severity: miscompile
; options: -mcpu=gfx1100
; versions: 16 19 22
; fixed-in: 23
; witness: x = 40, 16, 2, 3 and 8 in lanes 0, 1, 4, 5 and 31: expected 0 in lane 4, got 40
; upstream: https://github.com/llvm/llvm-project/pull/183334
; pass: early-machinelicm
; pass: machine-sink
; needs: mov\.dpp8

define i32 @f(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %d = call i32 @llvm.amdgcn.mov.dpp8.i32(i32 %x, i32 102)
  %next = add i32 %i, %x
  %more = icmp ult i32 %next, %d
  br i1 %more, label %loop, label %done
done:
  ret i32 %d
}

declare i32 @llvm.amdgcn.mov.dpp8.i32(i32, i32)
