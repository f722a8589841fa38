// From GFX11 the 16-bit instructions have other forms.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: missing_true16_predicate: it can select V_ADD_U16_e64 where
// CHECK: On gfx1

def missing_true16_predicate : GCNPat<
  (i16 (add i16:$a, i16:$b)),
  (V_ADD_U16_e64 $a, $b)> {
  let SubtargetPredicate = isGFX8Plus;
}
