// The function that comes with a counterexample gives the source's value, is valid for llc, and is
// selected wrongly once the rule is in the selector.
// RUN: rm -rf %t && %exits 1 giselle verify %s --out=%t --json=%t.json | FileCheck %s
// RUN: giselle check %t/wrong-*.mir -mcpu=tahiti --llc=llc-22
// RUN: giselle select %t/wrong-*.mir -mcpu=tahiti --rules=%s -o %t/selected.mir
// RUN: %exits 1 giselle check %t/wrong-*.mir %t/selected.mir -mcpu=tahiti
// RUN: giselle run %t/wrong-*.mir -mcpu=tahiti '$vgpr0=0' | FileCheck %s --check-prefix=VALUE

// CHECK:      refuted: wrong: the result differs from the source
// CHECK-NEXT: On {{.*}}, with $a = 0, $c = 5:
// CHECK-NEXT: source (add (ctlz i32:$a), Five:$c)
// CHECK-NEXT:   add = 0x25
// CHECK-NEXT:     ctlz = 0x20
// CHECK:      result (V_ADD_CO_U32_e64 (V_FFBH_U32_e64 $a), imm:$c)
// CHECK:      The source gives 0x25 and the result gives 4.
// CHECK:      giselle check {{.*}}wrong-{{.*}}.mir{{.*}} --llc=llc
// VALUE: G_ADD {{.*}}0x{{0*}}25

def Five : ImmLeaf<i32, [{ return Imm == 5; }]>;
def wrong : GCNPat<(i32 (add (ctlz i32:$a), Five:$c)),
                   (V_ADD_CO_U32_e64 (i32 (V_FFBH_U32_e64 $a)), imm:$c)>;
