// A mask of 15 is not one that the hardware makes unneeded.
// RUN: %exits 1 giselle verify %s | FileCheck %s
// CHECK: refuted: shift_mask_too_small: the result differs from the source

def shift_mask_too_small : GCNPat<
  (i32 (shl i32:$a, (and i32:$n, (i32 15)))),
  (S_LSHL_B32 $a, $n)>;
