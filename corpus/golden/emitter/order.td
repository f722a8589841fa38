// RUN: giselle emit -gen-global-isel -optimize-match-table=false %s | FileCheck %s --check-prefixes=CHECK,PLAIN
// RUN: giselle emit -gen-global-isel -optimize-match-table=true %s | FileCheck %s
include "Inputs/toy.td"

def ANY : Binary;
def LATER : Binary;
def FAVOURED : Binary;
def CONSTANT : WithImm;
def SMALL : WithImm;
def SEVEN : Unary;
def FOLDED : Ternary;
def small : ImmLeaf<i32, [{ return isUInt<4>(Imm); }]>;

def : Pat<(shl i32:$a, i32:$b), (ANY $a, $b)>;
def : Pat<(shl i32:$a, i32:$b), (LATER $a, $b)>;
def : Pat<(shl i32:$a, (i32 imm:$k)), (CONSTANT $a, imm:$k)>;
def : Pat<(shl i32:$a, (i32 (sub i32:$b, i32:$c))), (FOLDED $a, $b, $c)>;
def : Pat<(shl i32:$a, small:$k), (SMALL $a, imm:$k)>;
def : Pat<(shl i32:$a, (i32 7)), (SEVEN $a)>;
let AddedComplexity = 10 in def : Pat<(shl i32:$a, i32:$b), (FAVOURED $a, $b)>;

// The greater complexity first, then the more specific, then the first written. The optimiser
// may move FOLDED, which matches nothing that its neighbours do.
// CHECK: Toy::FAVOURED
// CHECK: Toy::SEVEN
// CHECK: Toy::SMALL
// PLAIN: Toy::FOLDED
// CHECK: Toy::CONSTANT
// CHECK: Toy::ANY
// CHECK: Toy::LATER
