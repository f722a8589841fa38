// The bits above a 16-bit value are unknown, and the shift brings them down.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: unknown_high_bits: the result differs from the source

def unknown_high_bits : GCNPat<
  (i16 (srl i16:$a, (i16 8))),
  (S_LSHR_B32 $a, (i32 8))>;
