; fault: phis keep stale values when an irreducible loop is made natural
; severity: miscompile
; options: -mcpu=gfx900
; versions: 22 23
; witness: n = 2, side = 0, m = 2: expected 2, but the loop never ends
; upstream: none found
; pass: fix-irreducible
; needs: = phi 
; check: undecided

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %n, i32 %side, i32 %m) {
entry:
  %enter = icmp ne i32 %side, 0
  br i1 %enter, label %right, label %left
left:
  %li = phi i32 [ %i, %mid ], [ 0, %entry ]
  %lx = phi i32 [ %y, %mid ], [ 1, %entry ]
  %lj = add i32 %li, 1
  %lgo = icmp ult i32 %li, %n
  br i1 %lgo, label %mid, label %done
mid:
  %i = phi i32 [ %rj, %right ], [ %lj, %left ]
  %x = phi i32 [ %rx, %right ], [ %lx, %left ]
  %y = xor i32 %x, %i
  %back = icmp ult i32 %i, %m
  br i1 %back, label %left, label %right
right:
  %ri = phi i32 [ 0, %entry ], [ %i, %mid ]
  %rx = phi i32 [ 1, %entry ], [ %y, %mid ]
  %rj = add i32 %ri, 1
  %rgo = icmp ult i32 %ri, %n
  br i1 %rgo, label %mid, label %done
done:
  %r = phi i32 [ %lx, %left ], [ %rx, %right ]
  ret i32 %r
}
