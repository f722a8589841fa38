// RUN: giselle emit %s -I %root/core/amdgpu -print-records | FileCheck %s
// RUN: %exits 2 giselle emit %s -I %root/core/amdgpu -DWRONG_CLASS -null-backend 2>&1 \
// RUN:   | FileCheck %s -check-prefix=ERROR
include "AMDGPU.td"

// CHECK-LABEL: def all_kinds {
// CHECK: Predicates = [isGFX9Plus, HasDLInsts, UseRealTrue16Insts, isWave32, isGFX11Plus];
def all_kinds : PredicateControl {
  let SubtargetPredicate = isGFX11Plus;
  let AssemblerPredicate = isGFX9Plus;
  let WaveSizePredicate = isWave32;
  let True16Predicate = UseRealTrue16Insts;
  let OtherPredicates = [isGFX9Plus, HasDLInsts, isGFX9Plus];
}

#ifdef WRONG_CLASS
def wrong : PredicateControl {
  // ERROR: predicate-control.td:[[@LINE+1]]:{{[0-9]+}}: error: {{.*}}True16PredicateClass
  let True16Predicate = isGFX11Plus;
}
#endif
