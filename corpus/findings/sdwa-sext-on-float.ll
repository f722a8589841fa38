; fault: a sign extension is folded into the SDWA operand of a float instruction, which cannot have it
; severity: miscompile
; options: -mcpu=gfx908
; versions: 19 22 23
; witness: a0 = -21, a1 = 1e-30: expected false, got true
; upstream: none found
; pass: si-peephole-sdwa
; needs: _sdwa
; needs: target: gfx(8|9|10)\b
; needs: V_\w+_F(16|32)\w*_sdwa (.*, )?16, [a-z ]*\$[sv]gpr

target triple = "amdgcn-amd-amdhsa"

define i1 @f(i8 %a0, float inreg %a1) {
  %v0 = sext i8 %a0 to i32
  %v1 = bitcast i32 %v0 to float
  %v2 = fcmp oge float %a1, %v1
  ret i1 %v2
}
