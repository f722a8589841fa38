// RUN: giselle emit -gen-global-isel -optimize-match-table=false %s | FileCheck %s
// RUN: giselle emit -gen-global-isel -optimize-match-table=true %s | FileCheck %s
include "Inputs/toy.td"

def MAD : Ternary;
def mul_add : PatFrag<(ops node:$x, node:$y, node:$z), (add (mul node:$x, node:$y), node:$z),
                      [{ return true; }]> {
  let GISelPredicateCode = [{ return fitsTheBus(Operands); }];
  let PredicateCodeUsesOperands = 1;
}

// Each operand is recorded at its argument's index in both orders, and the predicate comes after
// every check of the operands, in the optimised table too.
// CHECK:      GIM_RecordInsn, /*DefineMI*/1, /*MI*/0, /*OpIdx*/1,
// CHECK-NOT:  GIM_CheckCxxInsnPredicate
// CHECK:      GIM_RecordNamedOperand, /*MI*/1, /*Op*/1, /*StoreIdx*/0, // Name : pred:1:x
// CHECK-NOT:  GIM_CheckCxxInsnPredicate
// CHECK:      GIM_RecordNamedOperand, /*MI*/1, /*Op*/2, /*StoreIdx*/1, // Name : pred:1:y
// CHECK-NOT:  GIM_CheckCxxInsnPredicate
// CHECK:      GIM_RecordNamedOperand, /*MI*/0, /*Op*/2, /*StoreIdx*/2, // Name : pred:1:z
// CHECK-NEXT: GIM_CheckCxxInsnPredicate, /*MI*/0, /*FnId*/GIMT_Encode2(GICXXPred_MI_Predicate_mul_add),
// CHECK-NEXT: GIM_CheckIsSafeToFold, /*NumInsns*/1,

// CHECK:      GIM_RecordNamedOperand, /*MI*/0, /*Op*/1, /*StoreIdx*/2, // Name : pred:1:z
// CHECK:      GIM_RecordInsn, /*DefineMI*/1, /*MI*/0, /*OpIdx*/2,
// CHECK-NOT:  GIM_CheckCxxInsnPredicate
// CHECK:      GIM_RecordNamedOperand, /*MI*/1, /*Op*/1, /*StoreIdx*/0, // Name : pred:1:x
// CHECK-NOT:  GIM_CheckCxxInsnPredicate
// CHECK:      GIM_RecordNamedOperand, /*MI*/1, /*Op*/2, /*StoreIdx*/1, // Name : pred:1:y
// CHECK-NEXT: GIM_CheckCxxInsnPredicate, /*MI*/0, /*FnId*/GIMT_Encode2(GICXXPred_MI_Predicate_mul_add),
def : Pat<(mul_add i32:$a, i32:$b, i32:$c), (MAD $a, $b, $c)>;

def sub_twice : PatFrag<(ops node:$x, node:$y, node:$z), (sub (sub node:$x, node:$y), node:$z),
                        [{ return true; }]> {
  let GISelPredicateCode = [{ return fitsTheBus(Operands); }];
  let PredicateCodeUsesOperands = 1;
}

// LLVM leaves a repeated operand unrecorded. The executor records it, and the listing says so.
// CHECK:      GIM_CheckIsSameOperand, /*MI*/0, /*OpIdx*/2, /*OtherMI*/1, /*OtherOpIdx*/2,
// CHECK-NEXT: // GIM_RecordNamedOperand, /*MI*/0, /*Op*/2, /*StoreIdx*/2,
def : Pat<(sub_twice i32:$a, i32:$b, i32:$b), (MAD $a, $b, $b)>;
