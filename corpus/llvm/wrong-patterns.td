// Patterns on LLVM's own instructions, each right or wrong in one place.
// REQUIRES: llvm-tree
// RUN: %exits 1 giselle verify %s -I %llvm_tree/include -I %llvm_tree/lib/Target/AMDGPU \
// RUN:   --rule='good_*' --rule='wrong_*' --no-cache --jobs=1 --out=%t \
// RUN:   | FileCheck %s --implicit-check-not='proved: wrong_'

include "AMDGPUGISel.td"

class On<Predicate predicate, dag source, dag result> : GCNPat<source, result> {
  let SubtargetPredicate = predicate;
}
class OnGfx1250<dag source, dag result> : On<isGFX1250Plus, source, result>;

// ---- Effects

// CHECK: proved: good_wait
def good_wait : OnGfx1250<(int_amdgcn_s_wait_dscnt timm:$n), (S_WAIT_DSCNT timm:$n)>;
// CHECK: refuted: wrong_counter
def wrong_counter : OnGfx1250<(int_amdgcn_s_wait_dscnt timm:$n), (S_WAIT_KMCNT timm:$n)>;
// CHECK: refuted: wrong_count
def wrong_count : OnGfx1250<(int_amdgcn_s_wait_dscnt timm:$n), (S_WAIT_DSCNT 0)>;

defvar Transposed = (v2i32 (int_amdgcn_global_load_tr4_b64 (GlobalOffset i64:$p, i32:$offset)));
// CHECK: proved: good_transposed
def good_transposed : OnGfx1250<Transposed, (GLOBAL_LOAD_TR4_B64 $p, $offset)>;
// CHECK: refuted: wrong_offset
def wrong_offset : OnGfx1250<Transposed, (GLOBAL_LOAD_TR4_B64 $p, 0)>;
// CHECK: refuted: wrong_element
def wrong_element : OnGfx1250<Transposed, (GLOBAL_LOAD_TR_B64_w32 $p, $offset)>;
// CHECK: refuted: wrong_without_load
def wrong_without_load : OnGfx1250<Transposed, (COPY $p)>;

defvar Watched = (i32 (int_amdgcn_global_load_monitor_b32
                          (GlobalSAddrCPol i64:$base, i32:$lane, i32:$offset, CPol:$cpol), (i32 timm)));
// CHECK: proved: good_policy
def good_policy : OnGfx1250<Watched, (GLOBAL_LOAD_MONITOR_B32_SADDR $base, $lane, $offset, $cpol)>;
// CHECK: refuted: wrong_policy
def wrong_policy : OnGfx1250<Watched, (GLOBAL_LOAD_MONITOR_B32_SADDR $base, $lane, $offset, 0)>;

// CHECK: refuted: wrong_local_address
def wrong_local_address : OnGfx1250<
    (int_amdgcn_global_load_async_to_lds_b32 i64:$p, i32:$local, (i32 timm:$offset), (i32 timm:$cpol)),
    (GLOBAL_LOAD_ASYNC_TO_LDS_B32 (EXTRACT_SUBREG $p, sub0), $p, $offset, $cpol)>;
// CHECK: refuted: wrong_local_offset
def wrong_local_offset : OnGfx1250<(v2i32 (int_amdgcn_ds_load_tr8_b64 (DS1Addr1Offset i32:$p, i32:$offset))),
                                   (DS_LOAD_TR8_B64 $p, 0, 0)>;
// CHECK: refuted: wrong_prefetch
def wrong_prefetch : OnGfx1250<(int_amdgcn_s_prefetch_data (i64 SReg_64:$p), (i32 SReg_32:$length)),
                               (S_PREFETCH_INST $p, 0, $length, 0)>;

// ---- Unknown functions

// CHECK: unknown: wrong_reduction
def wrong_reduction : OnGfx1250<(i32 (int_amdgcn_wave_reduce_umin i32:$x, (i32 timm:$how))),
                                (WAVE_REDUCE_MIN_PSEUDO_I32 $x, $how)>;
// CHECK: unknown: wrong_format
def wrong_format : OnGfx1250<(v8f16 (int_amdgcn_cvt_scale_pk8_f16_fp8 v2i32:$x, i32:$scale, (i32 timm:$which))),
                             (V_CVT_SCALE_PK8_F16_BF8_e64 $x, $scale, $which)>;
// CHECK: unknown: wrong_tuple
def wrong_tuple : On<HasFP6BF6ConversionScaleInsts,
                     (v6i32 (int_amdgcn_cvt_scalef32_2xpk16_fp6_f32 (v16f32 (VOP3Mods0 v16f32:$a)), v16f32:$b, f32:$scale)),
                     (V_CVT_SCALEF32_2XPK16_FP6_F32_e64 $b, $a, $scale)>;
// CHECK: unknown: wrong_function
def wrong_function : OnGfx1250<(bf16 (AMDGPUrcp_impl bf16:$x)), (V_RSQ_BF16_fake16_e64 0, $x)> {
  let True16Predicate = UseFakeTrue16Insts;
}

// ---- A constant addend

defvar Product = (v8f32 (int_amdgcn_wmma_f32_16x16x16_fp8_fp8 v2i32:$a, v2i32:$b, (v8f32 (WMMAVISrc v8f32:$c))));
let WaveSizePredicate = isWave32 in {
  // CHECK: proved: good_addend
  def good_addend : On<isGFX12PlusNot12_50, Product, (V_WMMA_F32_16X16X16_FP8_FP8_w32_threeaddr $a, $b, 8, $c)>;
  // CHECK: unknown: wrong_addend
  def wrong_addend : On<isGFX12PlusNot12_50, Product, (V_WMMA_F32_16X16X16_FP8_FP8_w32_threeaddr $a, $b, 9, $c)>;
}

// ---- Intrinsics for atomics

// CHECK: refuted: wrong_extreme
def wrong_extreme : OnGfx1250<(f32 (int_amdgcn_global_atomic_fmin_num (GlobalOffset i64:$p, i32:$offset), f32:$x)),
                              (GLOBAL_ATOMIC_FMAX_RTN $p, $x, $offset)>;

// ---- Subtargets

defvar Unaligned = (v2i32 (load_align_less_than_4_local (DS1Addr1Offset i32:$p, i32:$offset)));
let OtherPredicates = [isGFX9Plus] in {
  // CHECK: proved: good_with_option
  def good_with_option : On<HasUnalignedAccessMode, Unaligned, (DS_READ_B64_gfx9 $p, $offset, 0)>;
  // CHECK: refuted: wrong_with_option
  def wrong_with_option : On<HasUnalignedAccessMode, Unaligned, (DS_READ_B64_gfx9 $p, 0, 0)>;
}
// CHECK: refuted: wrong_for_old_cpus: it can select V_PERMLANE64_B32
def wrong_for_old_cpus : GCNPat<(i32 (int_amdgcn_permlane64 i32:$x)), (V_PERMLANE64_B32 $x)>;
// The table has this opcode on GFX10 only for llc 14.
// CHECK: unknown: wrong_for_gfx10
let AddedComplexity = 1 in
  def wrong_for_gfx10 : On<isGFX10Only, (i16 (uaddsat i16:$a, i16:$b)), (V_ADD_U16_e64 $a, $b, 1)>;

// CHECK: unknown: wrong_for_other_lanes
def wrong_for_other_lanes : OnGfx1250<
    (i32 (int_amdgcn_readfirstlane (i32 (int_amdgcn_permlane_idx_gen i32:$x, (i32 2))))),
    (V_PERMLANE_IDX_GEN_B32_e64 (V_READFIRSTLANE_B32 $x), (i32 2))>;

// ---- Nothing keeps these from a CPU that lacks the instruction

// CHECK: refuted: wrong_clock: it can select S_MEMTIME
let AddedComplexity = 1 in
  def wrong_clock : GCNPat<(i64 (int_amdgcn_s_memtime)), (S_MEMTIME)>;
// CHECK: proved: good_clock
def good_clock : On<isGFX9Only, (i64 (int_amdgcn_s_memtime)), (S_MEMTIME)>;
// CHECK: refuted: wrong_message: it can select S_SENDMSG_RTN_B32
def wrong_message : GCNPat<(i32 (int_amdgcn_s_sendmsg_rtn timm:$n)), (S_SENDMSG_RTN_B32 timm:$n)>;
// CHECK: unknown: wrong_stopped_clock
def wrong_stopped_clock : On<isGFX11Only, (i64 (int_amdgcn_s_memtime)), (S_MOV_B64 (i64 0))>;
// LLVM's own pattern comes first.
// CHECK: vacuous: good_hidden: another pattern always wins
def good_hidden : On<isGFX10Only, (int_amdgcn_buffer_wbinvl1_vol), (BUFFER_WBINVL1_VOL)>;
let AddedComplexity = 100 in {
  // CHECK: refuted: wrong_cache: {{.*}}BUFFER_WBINVL1_VOL does not exist on gfx1010
  def wrong_cache : On<isGFX10Only, (int_amdgcn_buffer_wbinvl1_vol), (BUFFER_WBINVL1_VOL)>;
  // Logic keeps its 16 bits on GFX7, and arithmetic does not.
  // CHECK: refuted: wrong_narrow_logic
  def wrong_narrow_logic : On<isGFX7Only, (i16 (and i16:$a, i16:$a)), (V_MAX_U16_e64 $a, $a)>;
  // CHECK: vacuous: good_narrow_sum
  def good_narrow_sum : On<isGFX7Only, (i16 (add i16:$a, i16:$b)), (V_ADD_U16_e64 $a, $b, 0)>;
  // Only the opcode table knows that GFX8 lacks this.
  // CHECK: unknown: wrong_packed_logic: V_PK_MAX_U16 does not exist on fiji
  def wrong_packed_logic : On<isGFX8Plus, (v2i16 (and v2i16:$a, v2i16:$a)), (V_PK_MAX_U16 8, $a, 8, $a)>;
}

// GlobalISel has no renderer for this transform, so the better pattern hides nothing from it.
def Unrendered : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(N->getZExtValue(), SDLoc(N), MVT::i32); }]>;
defvar TwoXors = (i32 (xor (xor i32:$a, i32:$b), (i32 imm:$c)));
let AddedComplexity = 100 in
  def only_in_dag : GCNPat<TwoXors, (V_XOR_B32_e64 (V_XOR_B32_e64 $a, $b), (V_MOV_B32_e32 (i32 (Unrendered $c))))>;
// CHECK: refuted: wrong_not_hidden: it can select V_XOR3_B32_e64
def wrong_not_hidden : GCNPat<TwoXors, (V_XOR3_B32_e64 $a, $b, (V_MOV_B32_e32 imm:$c))>;

// ---- Immediates that do not fit

// CHECK: refuted: wrong_far_local
def wrong_far_local : OnGfx1250<(v2i32 (int_amdgcn_ds_load_tr8_b64 (add i32:$p, 65536))),
                                (DS_LOAD_TR8_B64 $p, 65536, 0)>;
// CHECK: refuted: wrong_far_global
def wrong_far_global : OnGfx1250<(v2i32 (int_amdgcn_global_load_tr4_b64 i64:$p)), (GLOBAL_LOAD_TR4_B64 $p, 16777216)>;
// CHECK: refuted: wrong_scale
def wrong_scale : OnGfx1250<(v2i32 (int_amdgcn_global_load_tr4_b64 i64:$p)), (GLOBAL_LOAD_TR4_B64 $p, 0, 2048)>;
