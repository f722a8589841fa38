// Instructions that no pattern selects: SelectionDAG's own pseudos, and what later passes write.
#ifndef AMDGPU_FINAL_INSTRS_TD
#define AMDGPU_FINAL_INSTRS_TD

include "FloatInstrs.td"
include "Traits.td"

// ---- EXEC

foreach width = [32, 64] in {
  defvar results = !if(!eq(width, 32), SDst32, SDst64);
  defvar source = !if(!eq(width, 32), SSrc32, SSrc64);
  defvar pair = !if(!eq(width, 32), SSrc32x2, SSrc64x2);
  let Uses = [EXEC] in {
    let SubtargetPredicate = !if(!eq(width, 32), isGFX10Plus, TruePredicate) in
      foreach name = ["AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDN2", "ORN2"] in
        def S_#name#_SAVEEXEC_B#width : ScalarInst<"", results, source, [EXEC, SCC]>;
    let SubtargetPredicate = !if(!eq(width, 32), isGFX10Plus, isGFX9Plus) in
      foreach name = ["ANDN1_SAVEEXEC", "ORN1_SAVEEXEC", "ANDN1_WREXEC", "ANDN2_WREXEC"] in
        def S_#name#_B#width : ScalarInst<"", results, source, [EXEC, SCC]>;
    let Meaning = "S_AND_SAVEEXEC_B"#width in
      def S_AND_SAVEEXEC_B#width#_term : ScalarInst<"", results, source, [EXEC, SCC]>;
  }
  // A terminator keeps spills from being put between it and the branch.
  let Meaning = "S_MOV_B"#width in
    def S_MOV_B#width#_term : ScalarInst<"", results, source>;
  foreach name = ["AND", "OR", "XOR", "ANDN2"] in
    let Meaning = "S_"#name#"_B"#width in
      def S_#name#_B#width#_term : ScalarInst<"", results, pair, [SCC]>;
  let Uses = [SCC] in
    def S_CMOV_B#width : ScalarInst<"", results, source>;
}

// ---- Constants in the instruction

def SOPKUnsigned : ImmediateOperand<i16> { bit IsUnsigned = true; }
defvar RegisterAndConstant = (ins SReg_32:$src0, s16imm:$simm16);
let Constraints = "$sdst = $src0" in {
  def S_ADDK_I32 : SOP32<RegisterAndConstant>;
  def S_MULK_I32 : SOP32<RegisterAndConstant, []>;
}
let Uses = [SCC] in
  def S_CMOVK_I32 : SOP32<(ins s16imm:$simm16), []>;
let SubtargetPredicate = isNotGFX12Plus in
  foreach test = ["EQ", "LG", "LT", "LE", "GT", "GE"] in {
    def S_CMPK_#test#_I32 : SOPC<RegisterAndConstant>;
    def S_CMPK_#test#_U32 : SOPC<(ins SReg_32:$src0, SOPKUnsigned:$simm16)>;
  }

// The literal is the addend of `AK`, and the second factor of `MK`.
def KImm : ImmediateOperand<i32>;
multiclass WithLiteral<string suffix, string meaning, dag results, DAGOperand source,
                       DAGOperand register> {
  let Meaning = meaning in {
    def AK#suffix : VectorInst<NAME#suffix, "E32", results, (ins source:$src0, register:$src1, KImm:$src2)>;
    def MK#suffix : VectorInst<NAME#suffix, "E32", results, (ins source:$src0, KImm:$src1, register:$src2)>;
  }
}
def HasFmaakFmamkF32Insts : Has<"hasFmaakFmamkF32Insts">;
let SubtargetPredicate = HasFmaakFmamkF32Insts in
  defm V_FMA : WithLiteral<"_F32", "V_FMA_F32_e64", VDst32, VSrc_f32, VGPROp_32>;
let SubtargetPredicate = HasMadMacF32Insts in
  defm V_MAD : WithLiteral<"_F32", "V_MAD_F32_e64", VDst32, VSrc_f32, VGPROp_32>;
let SubtargetPredicate = isGFX8GFX9 in
  defm V_MAD : WithLiteral<"_F16", "V_MAC_F16_e64", VDst32, VSrc_f16, VGPROp_32>;
let SubtargetPredicate = isGFX10Only in
  defm V_FMA : WithLiteral<"_F16", "V_FMAC_F16_e64", VDst32, VSrc_f16, VGPROp_32>;
let SubtargetPredicate = HasTrue16BitInsts in {
  defm V_FMA : WithLiteral<"_F16_fake16", "V_FMAC_F16_fake16_e64", VDst32, VSrc_f16, VGPROp_32>;
  defm V_FMA : WithLiteral<"_F16_t16", "V_FMAC_F16_t16_e64", VDst16, VSrcT_f16, VGPROp_16>;
}
foreach name = ["V_FMAAK_F16", "V_FMAMK_F16"] in
  def : FormerOpcode<name#"_t16", !cast<GCNInst>(name#"_fake16"), HasTrue16BitInsts,
                     "V_FMAC_F16_fake16_e64">;
let SubtargetPredicate = HasSALUFloatInsts, Meaning = "S_FMAC_F32" in {
  def S_FMAAK_F32 : SOP32<(ins SSrc_f32:$src0, SSrc_f32:$src1, KImm:$src2), []>;
  def S_FMAMK_F32 : SOP32<(ins SSrc_f32:$src0, KImm:$src1, SSrc_f32:$src2), []>;
}

// ---- Moves

class Swap<DAGOperand register>
    : VectorInst<NAME, "E32", (outs register:$vdst, register:$vdst1), (ins register:$src0, register:$src1)> {
  let Constraints = "$vdst = $src1, $vdst1 = $src0";
}
let SubtargetPredicate = isGFX9Plus in
  def V_SWAP_B32 : Swap<VGPROp_32>;
let SubtargetPredicate = HasTrue16BitInsts in
  def V_SWAP_B16 : Swap<VGPROp_16>;
let SubtargetPredicate = HasPkMovB32 in
  def V_PK_MOV_B32 : VectorInst<"v_pk_mov_b32", "VOP3P", VDst64,
                                !con(Modified<[VSrc_v2b32, VSrc_v2b32]>.v, WithPacking)>;

let Meaning = "V_MOV_B32_e64" in
  def AV_MOV_B32_IMM_PSEUDO : VectorInst<"", "Pseudo", (outs AV_32:$vdst), VSrc32>;
let Meaning = "V_MOV_B64_PSEUDO" in
  def AV_MOV_B64_IMM_PSEUDO : VectorInst<"", "Pseudo", (outs AV_64:$vdst), (ins i64imm:$src0)>;

def SI_INIT_M0 : GCNInst<"", "Pseudo", (outs), SSrc32> { let Defs = [M0]; }
let Uses = []<Register> in {
  let Meaning = "V_READLANE_B32" in
    def SI_RESTORE_S32_FROM_VGPR
        : VectorInst<"", "Pseudo", (outs SReg_32:$vdst), (ins VGPR_32:$src0, i32imm:$src1)>;
  let Meaning = "V_WRITELANE_B32", Constraints = "$vdst = $vdst_in" in
    def SI_SPILL_S32_TO_VGPR
        : VectorInst<"", "Pseudo", VDst32, (ins SReg_32:$src0, i32imm:$src1, VGPR_32:$vdst_in)>;
}

// $base is the register of the tuple from which M0 counts.
let Uses = [M0] in {
  def S_MOVRELD_B32 : ScalarInst<"s_movreld_b32", (outs), (ins SReg_32:$base, SSrc_b32:$src0)>;
  def S_MOVRELD_B64 : ScalarInst<"s_movreld_b64", (outs), (ins SReg_64:$base, SSrc_b64:$src0)>;
}
let SubtargetPredicate = HasMovrel, Uses = [M0, EXEC] in
  defm V_MOVRELD_B32 : Vop2<(ins VGPR_32:$base, VSrc_b32:$src0), (outs)>;

// Between these two, the low byte of M0 is added to the registers that $targets names.
let SubtargetPredicate = HasVGPRIndexMode in {
  def S_SET_GPR_IDX_ON : ScalarInst<"s_set_gpr_idx_on", (outs), (ins SSrc_b32:$src0, i32imm:$targets),
                                    [M0, MODE]> {
    let Uses = [M0, MODE];
  }
  def : Traits<NoEffect, ["S_SET_GPR_IDX_OFF"]>;
  let Uses = [EXEC, M0] in {
    def V_MOV_B32_indirect_read : VectorInst<"v_mov_b32", "Pseudo", VDst32, (ins VGPR_32:$src0)>;
    def V_MOV_B32_indirect_write
        : VectorInst<"v_mov_b32", "Pseudo", (outs), (ins VGPR_32:$base, VSrc_b32:$src0)>;
  }
}

// ---- Scalar sums whose carry is a lane mask. The opcode is the same in both wave sizes.

foreach name = ["ADD", "SUB"] in
  foreach lanes = [32, 64] in {
    defvar mask = !if(!eq(lanes, 32), SReg_32, SReg_64);
    defvar results = (outs SReg_32:$sdst, mask:$carry_dst);
    defvar when = !if(!eq(lanes, 32), isWave32, isWave64);
    let Defs = [SCC] in {
      def S_U#name#O_W#lanes : GCNInst<"", "Pseudo", results, SSrc32x2>;
      def S_#name#_CO_W#lanes : GCNInst<"", "Pseudo", results, !con(SSrc32x2, (ins mask:$carry))>;
    }
    foreach stem = ["S_U"#name#"O", "S_"#name#"_CO"] in
      def : FormerOpcode<stem#"_PSEUDO", !cast<GCNInst>(stem#"_W"#lanes), when>;
  }

#endif
