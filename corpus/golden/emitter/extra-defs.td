// RUN: giselle emit -gen-global-isel -optimize-match-table=false -warn-on-skipped-patterns %s 2>%t | FileCheck %s
// RUN: FileCheck %s --check-prefix=SKIP < %t
// RUN: giselle emit -gen-global-isel -optimize-match-table=true %s | FileCheck %s
// RUN: giselle emit -gen-global-isel --listing=2020 %s | FileCheck %s --check-prefix=WORDS
include "Inputs/toy.td"

def ADDC : Op<(outs Word:$d, Carry:$carry), (ins Word:$a, Word:$b)>;
let Defs = [CARRY] in def SUB : Binary;
def NEG : Unary;

// A def that the pattern has no use for is a fresh register, marked dead.
// CHECK:      GIR_MakeTempReg, /*TempRegID*/0, /*TypeID*/GILLT_s1,
// CHECK-NEXT: GIR_BuildRootMI, /*Opcode*/GIMT_Encode2(Toy::ADDC),
// CHECK-NEXT: GIR_RootToRootCopy, /*OpIdx*/0, // DstI[d]
// CHECK-NEXT: GIR_AddTempRegister, /*InsnID*/0, /*TempRegID*/0, /*TempRegFlags*/GIMT_Encode2(RegState::Define|RegState::Dead),
// CHECK-NEXT: GIR_RootToRootCopy, /*OpIdx*/1, // a
// CHECK-NEXT: GIR_RootToRootCopy, /*OpIdx*/2, // b
// CHECK-NEXT: GIR_RootConstrainSelectedInstOperands,
// CHECK-NEXT: // GIR_Coverage, 0,
// CHECK-NEXT: GIR_EraseRootFromParent_Done,
// WORDS:      GIR_BuildMI, /*InsnID*/0, /*Opcode*/Toy::ADDC,
// WORDS-NEXT: GIR_Copy, /*NewInsnID*/0, /*OldInsnID*/0, /*OpIdx*/0, // d
// WORDS-NEXT: GIR_AddTempRegister, /*InsnID*/0, /*TempRegID*/0, /*TempRegFlags*/RegState::Define|RegState::Dead,
// WORDS:      GIR_EraseFromParent, /*InsnID*/0,
// WORDS-NEXT: GIR_ConstrainSelectedInstOperands, /*InsnID*/0,
def : Pat<(add i32:$a, i32:$b), (ADDC $a, $b)>;

// So is an implicit def, whether the instruction is changed in place...
// CHECK:      GIR_MutateOpcode, /*InsnID*/0, /*RecycleInsnID*/0, /*Opcode*/GIMT_Encode2(Toy::SUB),
// CHECK-NEXT: GIR_AddImplicitDef, /*InsnID*/0, GIMT_Encode2(Toy::CARRY), GIMT_Encode2(RegState::Dead),
def : Pat<(sub i32:$a, i32:$b), (SUB $a, $b)>;

// ...or built.
// CHECK:      GIR_BuildMI, /*InsnID*/1, /*Opcode*/GIMT_Encode2(Toy::SUB),
// CHECK:      GIR_SetImplicitDefDead, /*InsnID*/1, /*OpIdx*/0,
def : Pat<(xor i32:$a, i32:$b), (NEG (SUB $b, $a))>;

def halves : SDNode<"ToyISD::HALVES", SDTypeProfile<2, 1, [SDTCisVT<0, i32>, SDTCisVT<1, i32>]>>;
def G_HALVES : GenericInstruction {
  let Namespace = "Toy";
  let OutOperandList = (outs type0:$low, type0:$high);
  let InOperandList = (ins type1:$a);
}
def : GINodeEquiv<G_HALVES, halves>;

// SKIP: extra-defs.td:[[@LINE+1]]:1: warning: Skipped pattern: Src pattern result has more defs than dst MI (2 def(s) vs 1 def(s))
def : Pat<(halves i32:$a), (NEG $a)>;
