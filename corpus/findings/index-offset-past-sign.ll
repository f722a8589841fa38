; fault: a constant is moved out of a sign-extended index that may wrap, because the GEP is inbounds
; severity: miscompile
; options: -mcpu=gfx900
; versions: 16 19 22
; witness: i = 0x7fffffe0: expected the float at p - 2^31, got the one at p + 2^31
; upstream: https://github.com/llvm/llvm-project/pull/183402
; pass: separate-const-offset-from-gep
; needs: getelementptr inbounds

target triple = "amdgcn-amd-amdhsa"

define float @f(ptr addrspace(1) %p, i32 %i) {
  %j = add i32 %i, 32
  %wide = sext i32 %j to i64
  %at = getelementptr inbounds i8, ptr addrspace(1) %p, i64 %wide
  %v = load float, ptr addrspace(1) %at
  ret float %v
}
