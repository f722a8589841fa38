; fault: a canonicalize of a half with nnan is dropped, but still taken to clear the high half
; severity: miscompile
; options: -mcpu=gfx942
; versions: 23
; witness: v0 = 0x9e5173eb: expected 0x73eb, got 0x9e5173eb
; upstream: none found
; pass: amdgpu-isel
; needs: nnan.* @llvm\.canonicalize\.(v\d+)?f16
; needs: G_ZEXT|G_UITOFP|G_AND|G_BUILD_VECTOR|G_INSERT

target triple = "amdgcn-amd-amdhsa"

define i32 @f(half %a0) {
  %v0 = call nnan half @llvm.canonicalize.f16(half %a0)
  %v1 = bitcast half %v0 to i16
  %v2 = zext i16 %v1 to i32
  ret i32 %v2
}

declare half @llvm.canonicalize.f16(half)
