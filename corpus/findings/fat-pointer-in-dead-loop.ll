; fault: a buffer fat pointer in a loop that cannot be reached crashes its lowering
; severity: crash
; options: -mcpu=gfx1030
; versions: 22 23
; upstream: none found
; pass: Lower buffer fat pointer*
; needs: Segmentation

define i32 @f(ptr addrspace(3) %a0, <4 x i16> %a1, i32 inreg %a2, ptr addrspace(8) inreg %buffer3) {
bb0:
  br i1 true, label %bb5, label %bb4
bb4:
  %v0 = phi ptr addrspace(3) [ %a0, %bb0 ], [ %v1, %bb4 ]
  %v1 = getelementptr i8, ptr addrspace(3) %v0, i32 %a2
  %v2 = ptrtoint ptr addrspace(3) %v1 to i32
  %v3 = addrspacecast ptr addrspace(8) %buffer3 to ptr addrspace(7)
  %v4 = getelementptr i8, ptr addrspace(7) %v3, i32 %v2
  store <4 x i16> %a1, ptr addrspace(7) %v4, align 8
  br label %bb4
bb5:
  ret i32 %a2
}
