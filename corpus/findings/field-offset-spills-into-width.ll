; fault: the constant offset and width of a uniform ubfe or sbfe are packed without masking
; severity: miscompile
; options: -mcpu=gfx900
; versions: 19 22 23
; witness: x = 6: expected 1, got 3
; upstream: none found
; pass: amdgpu-isel
; needs: amdgcn\.[us]bfe
; needs: bfe\.i32\(i32 \S+, (i32 \S+, )?i32 (-|\d{3}|3[2-9]|[4-9]\d)
; needs: S_BFE

define i32 @f(i32 inreg %x) {
  %r = call i32 @llvm.amdgcn.ubfe.i32(i32 %x, i32 131073, i32 1)
  ret i32 %r
}
