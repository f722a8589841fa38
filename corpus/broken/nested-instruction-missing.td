// The root exists everywhere, but the instruction under it was dropped in GFX8.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: nested_instruction_missing: it can select V_LSHR_B64_e64 where isGFX6GFX7 does not hold

def nested_instruction_missing : GCNPat<
  (i32 (trunc (i64 (srl i64:$a, i32:$n)))),
  (EXTRACT_SUBREG (i64 (V_LSHR_B64_e64 $a, $n)), sub0)>;
