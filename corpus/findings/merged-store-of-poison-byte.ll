; fault: two byte stores are merged unmasked, so a poison byte changes the other
; severity: miscompile
; options: -mcpu=gfx900 -mtriple=amdgcn-amd-amdhsa
; versions: 22 23
; witness: a1 = -822.5, a2 = 0x20: expected 0x20 in the second byte, got 0xfc
; upstream: none found
; pass: amdgpu-isel
; needs: ^reason: the \d+ bytes .* should be <.*poison
; needs: store i(8|16)

define i8 @f(ptr %a0, half %a1, i8 inreg %a2) {
bb0:
  %v0 = getelementptr i8, ptr %a0, i64 1
  store i8 %a2, ptr %v0, align 1
  %v1 = fptoui half %a1 to i8
  store i8 %v1, ptr %a0, align 1
  ret i8 %v1
}
