// A pattern is proved in every mode, and refuted in the default one.
// RUN: %exits 1 giselle verify %s --no-cache --jobs=1 --out=%t | FileCheck %s
include "RareFloatInstrs.td"

// CHECK: proved: difference
def difference : GCNPat<(f32 (fsub f32:$a, f32:$b)), (V_ADD_F32_e64 0, $a, 1, $b)>;

// CHECK: refuted: fused
def fused : GCNPat<(f32 (fadd (fmul f32:$a, f32:$b), f32:$c)), (V_FMA_F32_e64 0, $a, 0, $b, 0, $c)>;

// Right only while denormals are kept.
// CHECK: unknown: zero_test: it rests on the floating-point modes
def zero_test : GCNPat<(i1 (setcc f32:$a, (f32 (bitconvert (i32 0))), SETOEQ)),
                       (V_CMP_CLASS_F32_e64 0, $a, (S_MOV_B32 (i32 96)))>;

// A predicate on the mode is assumed: here the denormals count as zeros.
def Flushing : Predicate<"MF->getInfo<SIMachineFunctionInfo>()->getMode().FP32Denormals == "
                         "DenormalMode::getPreserveSign()">;
// CHECK: proved: flushed_zero_test
let OtherPredicates = [Flushing] in
  def flushed_zero_test : GCNPat<(i1 (setcc f32:$a, (f32 (bitconvert (i32 0))), SETOEQ)),
                                 (V_CMP_CLASS_F32_e64 0, $a, (S_MOV_B32 (i32 240)))>;

// CHECK: proved: to_bfloat
let SubtargetPredicate = HasBF16ConversionInsts in
  def to_bfloat : GCNPat<(i32 (anyext (i16 (bitconvert (bf16 (fpround f32:$a)))))),
                         (V_CVT_PK_BF16_F32_e64 0, $a, 0, $a)>;

// CHECK: refuted: to_bfloat_unrounded
def to_bfloat_unrounded : GCNPat<(i32 (anyext (i16 (bitconvert (bf16 (fpround f32:$a)))))),
                                 (V_LSHRREV_B32_e64 (i32 16), $a)>;

// CHECK: proved: from_bfloat
def from_bfloat : GCNPat<(f32 (fpextend (bf16 (bitconvert (i16 (trunc i32:$a)))))),
                         (V_LSHLREV_B32_e64 (i32 16), $a)>;
