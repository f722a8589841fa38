// RUN: giselle emit -gen-global-isel -optimize-match-table=false %s | FileCheck %s
// RUN: giselle emit -gen-global-isel -optimize-match-table=true %s | FileCheck %s
// RUN: giselle emit -gen-global-isel --listing=2020 %s | FileCheck %s --check-prefix=WORDS
include "Inputs/toy.td"

def NOT : Unary;
def MOVI : Op<(outs Word:$d), (ins i32imm:$k)>;
def SWAP : Op<(outs Pair:$d), (ins Pair:$a)>;

// Nested instructions are built last operand first.
// CHECK:      GIR_CopySubReg, /*NewInsnID*/4, /*OldInsnID*/0, /*OpIdx*/1, /*SubRegIdx*/GIMT_Encode2(1), // a
// CHECK-NEXT: GIR_ConstrainOperandRC, /*InsnID*/4, /*Op*/0, GIMT_Encode2(Toy::WordRegClassID),
// CHECK-NEXT: GIR_ConstrainOperandRC, /*InsnID*/4, /*Op*/1, GIMT_Encode2(Toy::PairRegClassID),
// CHECK:      GIR_BuildRootMI, /*Opcode*/GIMT_Encode2(TargetOpcode::REG_SEQUENCE),
// CHECK-NEXT: GIR_RootToRootCopy, /*OpIdx*/0,
// CHECK-NEXT: GIR_AddSimpleTempRegister, /*InsnID*/0, /*TempRegID*/0,
// CHECK-NEXT: GIR_AddImm8, /*InsnID*/0, /*SubRegIndex*/2,
// CHECK-NEXT: GIR_AddSimpleTempRegister, /*InsnID*/0, /*TempRegID*/2,
// CHECK-NEXT: GIR_AddImm8, /*InsnID*/0, /*SubRegIndex*/1,
// CHECK-NEXT: GIR_ConstrainOperandRC, /*InsnID*/0, /*Op*/0, GIMT_Encode2(Toy::PairRegClassID),
// CHECK-NEXT: GIR_ConstrainOperandRC, /*InsnID*/0, /*Op*/1, GIMT_Encode2(Toy::WordRegClassID),
// CHECK-NEXT: GIR_ConstrainOperandRC, /*InsnID*/0, /*Op*/3, GIMT_Encode2(Toy::WordRegClassID),
// WORDS:      GIR_MakeTempReg, /*TempRegID*/0,
// WORDS-NEXT: GIR_MakeTempReg, /*TempRegID*/1,
// WORDS-NEXT: GIR_MakeTempReg, /*TempRegID*/2,
// WORDS-NEXT: GIR_MakeTempReg, /*TempRegID*/3,
// WORDS-NEXT: GIR_BuildMI, /*InsnID*/4,
def : Pat<(not i64:$a), (REG_SEQUENCE Pair, (NOT (EXTRACT_SUBREG Pair:$a, low)), low,
                                            (NOT (EXTRACT_SUBREG Pair:$a, high)), high)>;

// With no class on its first operand, INSERT_SUBREG takes the largest that has the subregister.
// CHECK:      GIR_BuildRootMI, /*Opcode*/GIMT_Encode2(TargetOpcode::INSERT_SUBREG),
// CHECK:      GIR_ConstrainOperandRC, /*InsnID*/0, /*Op*/1, GIMT_Encode2(Toy::PairRegClassID),
// CHECK-NEXT: GIR_ConstrainOperandRC, /*InsnID*/0, /*Op*/2, GIMT_Encode2(Toy::WordRegClassID),
def : Pat<(i64 (anyext i32:$a)), (INSERT_SUBREG (i64 (IMPLICIT_DEF)), Word:$a, low)>;

// CHECK:      GIR_AddTempSubRegister, /*InsnID*/0, /*TempRegID*/0, /*TempRegFlags*/GIMT_Encode2(0), GIMT_Encode2(Toy::high),
def : Pat<(i32 (trunc i64:$a)), (EXTRACT_SUBREG (i64 (SWAP $a)), high)>;

// CHECK:      GIR_BuildRootMI, /*Opcode*/GIMT_Encode2(TargetOpcode::SUBREG_TO_REG),
def : Pat<(i64 (zext i32:$a)), (SUBREG_TO_REG (i64 0), (NOT (NOT $a)), low)>;
