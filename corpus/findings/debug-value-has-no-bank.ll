; fault: regbankselect cannot map a DBG_VALUE of poison
; severity: crash
; options: -mcpu=gfx1100 -global-isel
; versions: 19 22
; fixed-in: 23
; witness: any
; upstream: none found
; pass: RegBankSelect
; needs: DBG_VALUE

define i32 @with_debug_information(i32 %a) !dbg !3 {
    #dbg_value(i32 %a, !5, !DIExpression(), !6)
  %r = shl i32 %a, 2, !dbg !6
    #dbg_value(i32 poison, !5, !DIExpression(), !6)
  ret i32 %r, !dbg !6
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "odd.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, unit: !0, spFlags: DISPFlagDefinition)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "a", scope: !3)
!6 = !DILocation(line: 1, scope: !3)
