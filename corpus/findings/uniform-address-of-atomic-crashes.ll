; fault: on GFX6, an atomic whose uniform address must move to VGPRs crashes SIFixSGPRCopies
; severity: crash
; options: -mcpu=tahiti -mtriple=amdgcn-amd-amdhsa
; versions: 19 22 23
; upstream: none found
; pass: SI Fix SGPR copies
; needs: Segmentation
; needs: ^target: gfx[67]
; needs: cmpxchg|atomic

define i64 @f(ptr addrspace(1) inreg %a0, i64 %a1) {
bb0:
  %v0 = load i16, ptr addrspace(1) %a0, align 2
  %v1 = sext i16 %v0 to i64
  %v2 = inttoptr i64 %v1 to ptr addrspace(1)
  %v3 = cmpxchg ptr addrspace(1) %v2, i64 %v1, i64 %a1 seq_cst monotonic, align 8
  ret i64 %v1
}
