// A 32-bit sum carries from one element into the next.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: vector_lanes: the result differs from the source

def vector_lanes : GCNPat<
  (v2i16 (add v2i16:$a, v2i16:$b)),
  (S_ADD_I32 $a, $b)>;
