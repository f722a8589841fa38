// An undefined upper half will do for anyext, but not for zext.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: undefined_half: the result differs from the source
// CHECK: IMPLICIT_DEF

def undefined_half : GCNPat<
  (i64 (zext i32:$a)),
  (REG_SEQUENCE SReg_64, $a, sub0, (i32 (IMPLICIT_DEF)), sub1)>;
