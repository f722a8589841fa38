// The floating-point instructions of few subtargets: 16-bit results of mixed sources, dot products,
// bf16 and the newer minima.
#ifndef AMDGPU_RARE_FLOAT_INSTRS_TD
#define AMDGPU_RARE_FLOAT_INSTRS_TD

include "FloatInstrs.td"

foreach feature = ["BF16ConversionInsts", "CvtPkF16F32Inst", "Dot12Insts", "Dot13Insts",
                   "GFX10_3Insts", "Minimum3Maximum3F16", "Minimum3Maximum3PKF16"] in
  def Has#feature : Has<"has" # feature>;

// ---- Mixed sources

class MixedToHalf<dag results, dag kept> : VectorInst<NAME, "VOP3P", results,
    FloatSources<VSrc_f16, 3, !con(WithClamp, kept, WithOpSel, (ins op_sel_hi0:$op_sel_hi))>.v>;
foreach half = ["LO", "HI"] in
  let Constraints = "$vdst = $vdst_in" in {
    let SubtargetPredicate = HasMadMixInsts in
      def V_MAD_MIX#half#_F16 : MixedToHalf<VDst32, (ins VGPR_32:$vdst_in)>;
    let SubtargetPredicate = HasFmaMixInsts in
      def V_FMA_MIX#half#_F16 : MixedToHalf<VDst32, (ins VGPR_32:$vdst_in)>;
  }
let SubtargetPredicate = HasFmaMixInsts, True16Predicate = UseRealTrue16Insts in
  def V_FMA_MIX_F16_t16 : MixedToHalf<VDst16, (ins)>;

// ---- Dot products

class FloatDot : VectorInst<NAME, "VOP3P", VDst32,
                            !con(Modified<[VSrc_v2f16, VSrc_v2f16, VSrc_f32]>.v, WithPacking)>;
let SubtargetPredicate = HasDot10Insts in
  def V_DOT2_F32_F16 : FloatDot;
let SubtargetPredicate = HasDot12Insts in
  def V_DOT2_F32_BF16 : FloatDot;

defvar AccumulatingPairs = (ins VSrc_v2f16:$src0, VGPROp_32:$src1, VGPROp_32:$src2);
let Constraints = "$vdst = $src2" in {
  let SubtargetPredicate = HasDot5Insts in
    defm V_DOT2C_F32_F16 : Vop2<AccumulatingPairs>;
  let SubtargetPredicate = HasDot13Insts in
    defm V_DOT2C_F32_BF16 : Vop2<AccumulatingPairs>;
}

let SubtargetPredicate = HasDot9Insts in
  foreach name = ["V_DOT2_F16_F16", "V_DOT2_BF16_BF16"] in {
    defm name : True16<!con(Modified<[VSrc_v2f16, VSrc_v2f16, VSrc_f16]>.v, WithOpSel),
                       Modified<[VSrc_v2f16, VSrc_v2f16, VSrcT_f16]>.v>;
    def : FormerFake16<name, "">;
  }

// ---- Conversions

let SubtargetPredicate = HasBF16ConversionInsts in {
  defm V_CVT_F32_BF16 : Vop3<FloatSources<VSrc_f16, 1>.v>;
  defm V_CVT_PK_BF16_F32 : Vop3<FloatSources<VSrc_f32, 2>.v>;
}
let SubtargetPredicate = HasCvtPkF16F32Inst in
  defm V_CVT_PK_F16_F32 : Vop3<FloatSources<VSrc_f32, 2>.v>;
let SubtargetPredicate = isGFX11Plus in
  foreach type = ["I16", "U16"] in
    defm V_CVT_PK_#type#_F32 : Vop3<FloatSources<VSrc_f32, 2, WithClamp>.v>;
foreach rounding = ["FLR", "RPI"] in
  defm V_CVT_#rounding#_I32_F32 : Vop3<FloatSources<VSrc_f32, 1, WithClamp>.v>;
defm V_CVT_OFF_F32_I4 : Vop3<!con(VSrc32, WithOutput)>;
defm V_CVT_PK_U8_F32 : Vop3<!con(Modified<[VSrc_f32, VSrc_b32, VSrc_b32]>.v, WithClamp)>;

// ---- Minima and maxima that pass a NaN on

foreach name = ["MINIMUM", "MAXIMUM"] in {
  let SubtargetPredicate = HasIEEEMinimumMaximumInsts in {
    defm V_#name#_F16 : HalvesWithOpSel<2>;
    def V_PK_#name#_F16 : PackedFloat<VSrc_v2f16, 2>;
    def S_#name#_F16 : SOP32<(ins SSrc_f16:$src0, SSrc_f16:$src1), []>;
    def S_#name#_F32 : SOP32<(ins SSrc_f32:$src0, SSrc_f32:$src1), []>;
  }
  let SubtargetPredicate = HasMinimum3Maximum3F16 in
    defm V_#name#"3_F16" : HalvesWithOpSel<3>;
  let SubtargetPredicate = HasMinimum3Maximum3PKF16 in
    def V_PK_#name#"3_F16" : PackedFloat<VSrc_v2f16, 3>;
}
let SubtargetPredicate = HasIEEEMinimumMaximumInsts in
  foreach name = ["MINIMUMMAXIMUM", "MAXIMUMMINIMUM"] in {
    defm V_#name#_F16 : HalvesWithOpSel<3>;
    defm V_#name#_F32 : Vop3<Singles3>;
  }

// ---- Others

defm V_TRIG_PREOP_F64 : Vop3<!con(Modified<[VSrc_f64, VSrc_b32]>.v, WithOutput), VDst64>;
let SubtargetPredicate = isGFX6GFX7 in
  defm V_LOG_CLAMP_F32 : FloatVop1<VSrc_f32, VDst32>;
let SubtargetPredicate = HasMadMacF32Insts in {
  defm V_MAD_LEGACY_F32 : Vop3<Singles3>;
  let OtherPredicates = [isGFX6GFX7GFX10] in
    defm V_MAC_LEGACY_F32 : Accumulating<VSrc_f32, VGPROp_32, VDst32>;
}
let SubtargetPredicate = HasGFX10_3Insts in {
  defm V_FMA_LEGACY_F32 : Vop3<Singles3>;
  let OtherPredicates = [isNotGFX12Plus] in
    defm V_FMAC_LEGACY_F32 : Accumulating<VSrc_f32, VGPROp_32, VDst32>;
}

#endif
