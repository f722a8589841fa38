// RUN: giselle emit -gen-global-isel %s | FileCheck %s
// RUN: giselle emit -gen-global-isel -optimize-match-table=false %s | FileCheck %s --check-prefix=PLAIN
include "Inputs/toy.td"

def HasFast : Predicate<"Subtarget->hasFast()">;
def ADD : Binary;
def FAST_ADD : Binary;
def ADD_PAIR : Op<(outs Pair:$d), (ins Pair:$a, Pair:$b)>;
def SUB : Binary;

let Predicates = [HasFast], AddedComplexity = 3 in def : Pat<(add i32:$a, i32:$b), (FAST_ADD $a, $b)>;
let AddedComplexity = 2 in def : Pat<(sub i32:$a, i32:$b), (SUB $a, $b)>;
let AddedComplexity = 1 in def : Pat<(add i64:$a, i64:$b), (ADD_PAIR $a, $b)>;
def : Pat<(add i32:$a, i32:$b), (ADD $a, $b)>;

// PLAIN-NOT: GIM_Switch
// PLAIN:     Toy::FAST_ADD
// PLAIN:     Toy::SUB
// PLAIN:     Toy::ADD_PAIR
// PLAIN:     Toy::ADD)

// The two 32-bit adds come together, past rules that cannot match what they do, and share checks.
// CHECK:      GIM_SwitchOpcode, /*MI*/0, {{.*}}/*default:*//*Label [[NONE:[0-9]+]]*/
// CHECK-NEXT: /*TargetOpcode::G_ADD*//*Label [[ADD:[0-9]+]]*/
// CHECK-NEXT: /*TargetOpcode::G_SUB*//*Label [[SUB:[0-9]+]]*/
// CHECK-NEXT: // Label [[ADD]]:
// CHECK-NEXT: GIM_SwitchType, /*MI*/0, /*Op*/0,
// CHECK-NEXT: /*GILLT_s32*//*Label [[S32:[0-9]+]]*/ GIMT_Encode4([[S32_AT:[0-9]+]]),
// CHECK-NEXT: /*GILLT_s64*//*Label [[S64:[0-9]+]]*/
// CHECK-NEXT: // Label [[S32]]: @[[S32_AT]]
// CHECK-NEXT: GIM_RootCheckType, /*Op*/1, /*Type*/GILLT_s32,
// CHECK-NEXT: GIM_RootCheckType, /*Op*/2, /*Type*/GILLT_s32,
// CHECK-NEXT: GIM_RootCheckRegBankForClass, /*Op*/0, /*RC*/GIMT_Encode2(Toy::WordRegClassID),
// CHECK-NEXT: GIM_Try, {{.*}} // Rule ID 0 //
// CHECK-NEXT:   GIM_CheckFeatures, GIMT_Encode2(GIFBS_HasFast),
// CHECK:      GIM_Try, {{.*}} // Rule ID 3 //
// CHECK-NEXT:   // (add:{{.*}} => (ADD:
// CHECK:      GIM_Reject,
// CHECK-NEXT: // Label [[S64]]:
// CHECK:      Toy::ADD_PAIR
// CHECK:      // Label [[SUB]]:
// CHECK:      Toy::SUB
// CHECK:      // Label [[NONE]]:
// CHECK-NEXT: GIM_Reject,
// CHECK-NEXT: };
