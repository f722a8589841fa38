// A pattern is proved in every mode, and refuted in the default one.
// RUN: %exits 1 giselle verify %s --no-cache --jobs=1 --out=%t | FileCheck %s
include "FloatInstrs.td"

// CHECK: proved: difference
def difference : GCNPat<(f32 (fsub f32:$a, f32:$b)), (V_ADD_F32_e64 0, $a, 1, $b)>;

// CHECK: refuted: fused
def fused : GCNPat<(f32 (fadd (fmul f32:$a, f32:$b), f32:$c)), (V_FMA_F32_e64 0, $a, 0, $b, 0, $c)>;

// Right only while denormals are kept.
// CHECK: unknown: zero_test: it rests on the floating-point modes
def zero_test : GCNPat<(i1 (setcc f32:$a, (f32 (bitconvert (i32 0))), SETOEQ)),
                       (V_CMP_CLASS_F32_e64 0, $a, (S_MOV_B32 (i32 96)))>;
