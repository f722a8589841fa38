; fault: with True16, the extension of a uniform vector of i16 crashes
; severity: crash
; options: -mcpu=gfx1100 -global-isel
; versions: 22
; fixed-in: 23
; witness: any
; upstream: https://github.com/llvm/llvm-project/pull/171653
; pass: Post-RA pseudo*
; needs: Segmentation
; needs: x s16>

target triple = "amdgcn-amd-amdhsa"

define <4 x i32> @f(i64 inreg %a0) {
  %v0 = bitcast i64 %a0 to <4 x i16>
  %v1 = sext <4 x i16> %v0 to <4 x i32>
  ret <4 x i32> %v1
}
