// RUN: giselle emit -gen-global-isel -warn-on-skipped-patterns %s 2>%t | FileCheck %s --check-prefix=TABLE
// RUN: FileCheck %s --implicit-check-not=warning: < %t
// RUN: giselle emit -gen-global-isel %s -o /dev/null 2>&1 | FileCheck %s --allow-empty --check-prefix=QUIET
// QUIET-NOT: {{.}}
// TABLE:      MatchTable0[] = {
// TABLE-NEXT: GIM_Reject,
// TABLE-NEXT: };
include "Inputs/toy.td"

def NEG : Unary;
def ADD : Binary;
def ADDI : WithImm;

def twiddle : SDNode<"ToyISD::TWIDDLE", SDTIntUnaryOp>;
// CHECK: :[[@LINE+1]]:1: warning: Skipped pattern: No GINodeEquiv names a generic instruction for twiddle
def : Pat<(twiddle i32:$a), (NEG $a)>;

def dag_only : PatFrag<(ops node:$a), (abs node:$a), [{ return N->hasOneUse(); }]>;
// CHECK: :[[@LINE+1]]:1: warning: Skipped pattern: The predicate of dag_only on {{.*}} has no GISelPredicateCode
def : Pat<(dag_only i32:$a), (NEG $a)>;

def positive : PatLeaf<(i32 Word:$a), [{ return isPositive(N); }]>;
// CHECK: :[[@LINE+1]]:1: warning: Skipped pattern: The predicate of positive on {{.*}} has no GISelLeafPredicateCode
def : Pat<(ctlz positive:$a), (NEG $a)>;

def address : ComplexPattern<i32, 2, "selectAddress">;
// CHECK: :[[@LINE+1]]:1: warning: Skipped pattern: The ComplexPattern address has no GIComplexPatternEquiv
def : Pat<(i32 (cttz (address i32:$a, i32:$b))), (ADD $a, $b)>;

def negated : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32); }]>;
// CHECK: :[[@LINE+1]]:1: warning: Skipped pattern: The SDNodeXForm negated has no GISDNodeXFormEquiv
def : Pat<(sub i32:$a, imm:$k), (ADDI $a, (negated imm:$k))>;

// CHECK: :[[@LINE+1]]:1: warning: Skipped pattern: The operand {{.*}} of EXTRACT_SUBREG needs a register class
def : Pat<(i32 (bitreverse (i32 (trunc i64:$a)))), (NEG (EXTRACT_SUBREG $a, low))>;

// CHECK: :[[@LINE+1]]:1: warning: Skipped pattern: Dst pattern root isn't a known leaf
def : Pat<(shl i32:$a, (i32 0)), (i32 $a)>;

let GISelShouldIgnore = 1 in def : Pat<(twiddle (twiddle i32:$a)), (NEG $a)>;
