; fault: wave.shuffle of divergent operands is taken for uniform
; severity: miscompile
; options: -mcpu=gfx1100
; versions: 23
; witness: x = i = 0 and 1 in lanes 0 and 1: expected 0 in lane 1, got 1
; upstream: none found
; pass: amdgpu-uniform-intrinsic-combine
; needs: wave\.shuffle
; needs: readlane|readfirstlane|ballot|permlane64

define i32 @f(i32 %x, i32 %i) {
  %s = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %x, i32 %i)
  %r = call i32 @llvm.amdgcn.readlane.i32(i32 %s, i32 0)
  ret i32 %r
}
