// The function that comes with a counterexample gives the source's value, is valid for llc, and is
// selected wrongly once the rule is in the selector.
// RUN: rm -rf %t && %exits 1 giselle verify %s --out=%t --json=%t.json | FileCheck %s
// RUN: giselle check %t/wrong-*.mir -mcpu=tahiti --llc=llc-22
// RUN: giselle select %t/wrong-*.mir -mcpu=tahiti --rules=%s -o %t/selected.mir
// RUN: %exits 1 giselle check %t/wrong-*.mir %t/selected.mir -mcpu=tahiti
// RUN: giselle run %t/wrong-*.mir -mcpu=tahiti '$vgpr0=0x10' | FileCheck %s --check-prefix=VALUE

// CHECK:      refuted: wrong: the result differs from the source
// CHECK-NEXT: On tahiti, with $a = [[#%d,A:]], $c = 5:
// CHECK-NEXT: source (sub (xor i32:$a, -1), Five:$c)
// CHECK:          i32:$a = [[#A]]
// CHECK:      result (V_SUB_CO_U32_e64 imm:$c, $a)
// CHECK:      The source gives 0xfffffff{{.}} and the result gives [[#5-A]].
// CHECK:      giselle check {{.*}}wrong-{{.*}}.mir{{.*}} --llc=llc
// VALUE: G_SUB {{.*}}0xffffffea

def Five : ImmLeaf<i32, [{ return Imm == 5; }]>;
def wrong : GCNPat<(i32 (sub (not i32:$a), Five:$c)), (V_SUB_CO_U32_e64 imm:$c, $a)>;
