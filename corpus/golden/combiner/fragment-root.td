// A fragment with several outs may be the root, and only its `root` needs a new value.
// RUN: giselle emit %s -gen-global-isel-combiner -combiners=Mine -optimize-match-table=false \
// RUN:   | FileCheck %s
// RUN: giselle emit %s -gen-global-isel-combiner -combiners=Mine | FileCheck %s --check-prefix=OPT
// RUN: giselle emit %s -gen-global-isel-combiner -gicombiner-stop-after-parse \
// RUN:   | FileCheck %s --check-prefix=PARSED

include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"

def twice : GICombinePatFrag<(outs root:$outer, $inner), (ins),
  !foreach(op, [G_FREEZE, G_FABS, G_FCANONICALIZE], (pattern (op $outer, $inner), (op $inner, $x)))>;

def once : GICombineRule<(defs root:$dst), (match (twice $dst, $src):$both), (apply (COPY $dst, $src))>;

def negate : GICombineRule<(defs root:$dst),
  (match (G_MUL $dst, $x, -1, (MIFlags (not NoUWrap)))),
  (apply (G_ADD $dst, $not, 1), (G_XOR $not, $x, -1))>;

def Mine : GICombinerHelper<"GenMine", [once, negate]>;

// CHECK:      // Rule ID 0: once: (G_FREEZE $dst, $src), (G_FREEZE $src, $both.x) => (COPY $dst, $src)
// CHECK-NEXT: // Rule ID 0: once: (G_FABS $dst, $src), (G_FABS $src, $both.x) =>
// CHECK-NEXT: // Rule ID 0: once: (G_FCANONICALIZE $dst, $src),
// CHECK:      GIM_CheckOpcode, /*MI*/0, GIMT_Encode2(TargetOpcode::G_FREEZE),
// CHECK-NEXT: GIM_RecordInsnIgnoreCopies, /*DefineMI*/1, /*MI*/0, /*OpIdx*/1,
// CHECK-NEXT: GIM_CheckOpcode, /*MI*/1, GIMT_Encode2(TargetOpcode::G_FREEZE),
// CHECK-NEXT: GIM_CheckIsSafeToFold, /*NumInsns*/1,
// CHECK:      GIR_BuildRootMI, /*Opcode*/GIMT_Encode2(TargetOpcode::COPY),
// CHECK-NEXT: GIR_RootToRootCopy, /*OpIdx*/0, // dst
// CHECK-NEXT: GIR_RootToRootCopy, /*OpIdx*/1, // src
// CHECK:      GIM_MIFlagsNot, /*MI*/0, GIMT_Encode4(MachineInstr::NoUWrap),
// CHECK:      GIM_RecordRegType
// CHECK:      GIR_BuildConstant
// CHECK:      TargetOpcode::G_XOR
// CHECK:      TargetOpcode::G_ADD

// OPT: GIM_SwitchOpcode

// PARSED: apply (G_ADD $dst, GITypeOf<"$dst">:$not, (GITypeOf<"$dst"> 1)), (G_XOR GITypeOf<"$dst">:$not, $x, (GITypeOf<"$dst"> -1))
