// A copy does not clear the bits above a 16-bit value.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: extension_as_copy: the result differs from the source

def extension_as_copy : GCNPat<
  (i32 (zext i16:$a)),
  (COPY $a)>;
