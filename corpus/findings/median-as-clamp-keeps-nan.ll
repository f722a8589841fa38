; fault: fmed3(0, 1, x) becomes a clamp, which without dx10-clamp passes a NaN on
; severity: miscompile
; options: -mcpu=gfx900
; versions: 14 16 19 22 23
; witness: x = NaN: expected 0.0, got NaN
; upstream: none found
; pass: amdgpu-isel
; needs: amdgcn\.fmed3
; needs: "amdgpu-dx10-clamp"="false"|^target: gfx12
; needs: ^reason: .*not NaN
; needs: V_(PK_)?MAX

define float @f(float %x) "amdgpu-dx10-clamp"="false" {
  %r = call float @llvm.amdgcn.fmed3.f32(float 0.0, float 1.0, float %x)
  ret float %r
}
