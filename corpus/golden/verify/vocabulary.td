// A pattern that uses LLVM's own nodes and intrinsics is proved outside LLVM's tree.
// RUN: %exits 1 giselle verify %s | FileCheck %s

// CHECK: proved: narrow_product
def narrow_product : GCNPat<(i32 (add (AMDGPUmul_u24_oneuse i32:$a, i32:$b), i32:$c)),
                            (V_MAD_U32_U24_e64 $a, $b, $c)>;
// CHECK-NEXT: proved: top_byte
def top_byte : GCNPat<(i32 (AMDGPUbfe_u32 i32:$a, (i32 24), (i32 8))), (S_LSHR_B32 $a, (i32 24))>;
// CHECK-NEXT: proved: comparison
def comparison : GCNPat<(i1 (setcc i32:$a, i32:$b, COND_SLT)), (V_CMP_GT_I32_e64 $b, $a)>;
// CHECK-NEXT: proved: reversed_shift
def reversed_shift : GCNPat<(i32 (clshl_rev_32 i32:$n, i32:$a)), (V_LSHLREV_B32_e64 $n, $a)>;

// CHECK-NEXT: refuted: wide_product
let SubtargetPredicate = isGFX9Plus in
  def wide_product : GCNPat<(i64 (add (i64 (AMDGPUmul_u24 i32:$a, i32:$b)), i64:$c)),
                            (V_MAD_U64_U32_e64 $a, $b, $c)>;
