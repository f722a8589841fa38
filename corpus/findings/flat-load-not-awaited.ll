; fault: before GFX10, a wait that leaves lgkmcnt out is taken for lgkmcnt(15), which covers no flat load
; severity: verifier
; options: -mcpu=gfx900
; versions: 16 19 22 23
; witness: p points to LDS: the add reads the load with no wait for lgkmcnt, though flat accesses complete out of order
; upstream: none found
; pass: si-insert-waitcnts
; pass: pipeline
; needs: ^reason: .*before a wait covers `[^`]*FLAT_LOAD
; needs: ^target: gfx[789]
; needs: volatile|atomic|fence

target triple = "amdgcn-amd-amdhsa"

define i32 @f(ptr %p, ptr %q, ptr addrspace(1) %g) {
  %first = load i32, ptr %p
  store <64 x i32> zeroinitializer, ptr %q, align 4
  %a = load volatile i32, ptr addrspace(1) %g
  %b = load volatile i32, ptr addrspace(1) %g
  %r = add i32 %first, %b
  ret i32 %r
}
