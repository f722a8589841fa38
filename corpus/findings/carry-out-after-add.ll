; fault: an add merged into a carry chain reports the wrong carry
; severity: miscompile
; options: -mcpu=gfx900
; versions: 14 16 19 22
; fixed-in: 23
; witness: x = 0xffffffff, y = 2, a = b = 0: expected 1, got 77
; upstream: https://github.com/llvm/llvm-project/pull/204362
; pass: amdgpu-isel
; needs: G_U(ADD|SUB)O
; needs: G_[ZS]EXT|G_MUL
; needs: [VS]_(ADDC|SUBB)

target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %x, i32 %y, i32 %a, i32 %b) {
  %lo = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %a, i32 %b)
  %c = extractvalue { i32, i1 } %lo, 1
  %cin = zext i1 %c to i32
  %s = add i32 %x, %y
  %t = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %s, i32 %cin)
  %v = extractvalue { i32, i1 } %t, 0
  %o = extractvalue { i32, i1 } %t, 1
  %r = select i1 %o, i32 77, i32 %v
  ret i32 %r
}

declare { i32, i1 } @llvm.uadd.with.overflow.i32(i32, i32)
