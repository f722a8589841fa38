; fault: a bit field of width 32 becomes V_BFE, which reads that as 0
; severity: miscompile
; options: -mcpu=gfx1010 -global-isel
; versions: 14 16 19 22 23
; witness: a0 = 0x100000000: expected 0x40, got 0
; upstream: https://github.com/llvm/llvm-project/pull/220911
; pass: instruction-select
; needs: G_[US]BFX|G_[LA]SHR|G_AND|DIV|REM
; needs: V_BFE_[UI]32
; needs: V_BFE_[UI]32.* 32,|G_CONSTANT i\d+ (32|-1)$

target triple = "amdgcn-amd-amdhsa"

define i64 @f(i64 %a0) {
  %v0 = zext i32 64 to i64
  %v1 = mul i64 %a0, %v0
  %v2 = lshr i64 %v1, 32
  ret i64 %v2
}
