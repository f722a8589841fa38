; fault: wave.shuffle takes the half of the wave from a shifted index
; severity: miscompile
; options: -mcpu=gfx1100 -mattr=+wavefrontsize64 -global-isel
; versions: 22 23
; witness: lanes 18 and 29, i = 29 in lane 18: it does not get the x of lane 29
; upstream: https://github.com/SemiAnalysisAI/FuzzX/tree/master/amdgpu/known-miscompiles/m081-gisel-wave-shuffle-half-check
; pass: *
; needs: wave.shuffle
; needs: V_PERMLANE64

define i32 @f(i32 %x, i32 %i) {
  %r = call i32 @llvm.amdgcn.wave.shuffle.i32(i32 %x, i32 %i)
  ret i32 %r
}
