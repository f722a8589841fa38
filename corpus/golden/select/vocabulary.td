// Patterns in LLVM's own words are both proved and used.
// RUN: giselle verify %s
// RUN: giselle select %S/folds.mir -mcpu=gfx900 --rules=%s 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK: %narrow:vgpr_32 = V_LSHRREV_B32_e32 %masked, %a,

let AddedComplexity = 20 in
def short_shift : GCNPat<(i32 (DivergentBinFrag<lshr_rev> i32:$n, i32:$a)), (V_LSHRREV_B32_e32 $n, $a)>;
def constant : GCNPat<(VGPRImm<(i32 imm)>:$c), (V_MOV_B32_e32 imm:$c)>;
def vector_byte : GCNPat<(i32 (DivergentSextInreg<i8> i32:$a)), (V_BFE_I32_e64 $a, (i32 0), (i32 8))>;
def scalar_byte : GCNPat<(i32 (UniformSextInreg<i8> i32:$a)), (S_SEXT_I32_I8 $a)>;
def count : GCNPat<(i32 (add_ctpop i32:$a, i32:$b)), (V_BCNT_U32_B32_e64 $a, $b)>;
def pack : GCNPat<(v2i16 (build_vector i16:$a, (hi_i16_elt i32:$b))), (S_PACK_LH_B32_B16 $a, $b)> {
  let SubtargetPredicate = isGFX9Plus;
}
def product : GCNPat<(i32 (AMDGPUmul_u24 i32:$a, i32:$b)), (V_MUL_U32_U24_e64 $a, $b)>;
def width : GCNPat<(i32 (sext_from i32:$a, WidthBelow32:$n)),
                   (V_BFE_I32_e64 $a, (i32 0), (i32 (as_i32timm $n)))>;
