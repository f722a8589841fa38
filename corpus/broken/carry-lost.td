// The halves are added with no carry between them.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: carry_lost: the result differs from the source

def carry_lost : GCNPat<
  (i64 (add i64:$a, i64:$b)),
  (REG_SEQUENCE SReg_64,
    (S_ADD_U32 (i32 (EXTRACT_SUBREG $a, sub0)), (i32 (EXTRACT_SUBREG $b, sub0))), sub0,
    (S_ADD_U32 (i32 (EXTRACT_SUBREG $a, sub1)), (i32 (EXTRACT_SUBREG $b, sub1))), sub1)>;
