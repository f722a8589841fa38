; fault: a saturating conversion of a half to i64 clamps infinity to 32 bits
; severity: miscompile
; options: -mcpu=gfx1100
; versions: 23
; witness: x = inf: expected -1, got 0xffffffff
; upstream: https://github.com/llvm/llvm-project/pull/215567
; pass: amdgpu-isel
; needs: fpto[su]i\.sat\.(v\d)?i64\.(v\d)?f16

define i64 @f(half %x) {
  %r = call i64 @llvm.fptoui.sat.i64.f16(half %x)
  ret i64 %r
}
