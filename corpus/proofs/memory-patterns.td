// Loads, stores and atomics, with their addresses taken apart by contract or by hand.
// RUN: %exits 3 giselle verify %s --no-cache --jobs=1 | FileCheck %s

include "AccessInstrs.td"

let SubtargetPredicate = HasFlatGlobalInsts in {
  // CHECK: proved: signed_byte
  def signed_byte : GCNPat<(i32 (sextloadi8_global (GlobalOffset i64:$base, i32:$offset))),
                           (GLOBAL_LOAD_SBYTE $base, $offset)>;

  // Either extension will do for bits that the source leaves unspecified.
  // CHECK: proved: any_extension
  def any_extension : GCNPat<(i32 (extloadi16_global i64:$base)), (GLOBAL_LOAD_SSHORT $base, 0)>;

  // CHECK: proved: extension_folded
  def extension_folded : GCNPat<(i32 (sext_inreg (i32 (zextloadi8_global i64:$base)), i8)),
                                (GLOBAL_LOAD_SBYTE $base, 0)>;

  // CHECK: proved: narrowed
  def narrowed : GCNPat<(i32 (trunc (i64 (load_global i64:$base)))), (GLOBAL_LOAD_DWORD $base, 0)>;

  // CHECK: proved: low_half_stored
  def low_half_stored : GCNPat<(truncstorei16_global (i32 (and i32:$value, (i32 0xffff))), i64:$base),
                               (GLOBAL_STORE_SHORT $base, $value, 0)>;

  // CHECK: proved: result_unused
  def result_unused : GCNPat<
    (i32 (atomic_load_max_global_noret_i32 (GlobalOffset i64:$base, i32:$offset), i32:$data)),
    (GLOBAL_ATOMIC_SMAX $base, $data, $offset)>;

  // Atomics are compared by what they leave in memory.
  // CHECK: proved: difference_as_sum
  def difference_as_sum : GCNPat<(i32 (atomic_load_sub_global_i32 i64:$base, i32:$data)),
                                 (GLOBAL_ATOMIC_ADD_RTN $base, (V_SUB_U32_e64 (i32 0), $data), 0)>;
}

// CHECK: proved: global_through_flat
let SubtargetPredicate = HasFlatAddressSpace in
  def global_through_flat : GCNPat<(store_global i64:$value, (FlatOffset i64:$base, i32:$offset)),
                                   (FLAT_STORE_DWORDX2 $base, $value, $offset)>;

def ShortOffset : ImmLeaf<i32, [{ return isUInt<16>(Imm); }]>;

// CHECK: proved: offset_folded
let SubtargetPredicate = isGFX7Plus in
  def offset_folded : GCNPat<(i32 (load_local (i32 (add i32:$base, ShortOffset:$offset)))),
                             (DS_READ_B32 $base, imm:$offset)>;

// CHECK: unknown: offset_folded_on_gfx6: {{.*}} GFX6 cannot add an offset to a negative base
def offset_folded_on_gfx6 : GCNPat<(i32 (load_local (i32 (add i32:$base, ShortOffset:$offset)))),
                                   (DS_READ_B32 $base, imm:$offset)>;

// CHECK: proved: aligned_pair
def aligned_pair : GCNPat<(i64 (load_align8_local (DS1Addr1Offset i32:$base, i32:$offset))),
                          (DS_READ_B64 $base, $offset)>;

// CHECK: unknown: unaligned_pair: {{.*}} aligned
def unaligned_pair : GCNPat<(i64 (load_local (DS1Addr1Offset i32:$base, i32:$offset))),
                            (DS_READ_B64 $base, $offset)>;
