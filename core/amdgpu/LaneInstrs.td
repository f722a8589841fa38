// The instructions that move values between lanes. A file of patterns that selects one includes
// this file.
#ifndef AMDGPU_LANE_INSTRS_TD
#define AMDGPU_LANE_INSTRS_TD

// These go through the LDS hardware, but touch no memory.
foreach name = ["DS_PERMUTE_B32", "DS_BPERMUTE_B32"] in {
  let SubtargetPredicate = isGFX8Plus in
    def name : VectorInst<name, "DS", VDst32,
                          (ins VGPROp_32:$addr, VGPROp_32:$data0, u16imm:$offset)>;
  let SubtargetPredicate = isGFX90APlus, Meaning = name in
    def name#_agpr : VectorInst<name, "DS", (outs AGPR_32:$vdst),
                                (ins VGPROp_32:$addr, AGPR_32:$data0, u16imm:$offset)>;
}
def DS_SWIZZLE_B32 : VectorInst<"ds_swizzle_b32", "DS", (outs AV_32:$vdst),
                                (ins VGPROp_32:$addr, u16imm:$offset, Clamp:$gds)>;

class ParallelMove<string mnemonic, string encoding, DAGOperand register>
    : VectorInst<mnemonic, encoding, (outs register:$vdst),
                 (ins register:$old, register:$src0, u16imm:$dpp_ctrl, u16imm:$row_mask,
                      u16imm:$bank_mask, Clamp:$bound_ctrl)> {
  let SubtargetPredicate = HasDPP;
  let Constraints = "$vdst = $old";
}
def V_MOV_B32_dpp : ParallelMove<"v_mov_b32", "DPP", VGPROp_32>;
def V_MOV_B64_DPP_PSEUDO : ParallelMove<"", "Pseudo", VGPROp_64>;

let SubtargetPredicate = isGFX10Plus, Constraints = "$vdst = $vdst_in" in
  foreach name = ["V_PERMLANE16_B32", "V_PERMLANEX16_B32"] in
    defm name : Vop3<!con(Modified<[VRegSrc_32, SSrc_b32, SSrc_b32]>.v, (ins VGPR_32:$vdst_in),
                          WithOpSel)>;
let SubtargetPredicate = isGFX12Plus, Constraints = "$vdst = $vdst_in" in
  foreach name = ["V_PERMLANE16_VAR_B32", "V_PERMLANEX16_VAR_B32"] in
    defm name : Vop3<!con(Modified<[VRegSrc_32, VRegSrc_32]>.v, (ins VGPR_32:$vdst_in), WithOpSel)>;
let SubtargetPredicate = isGFX11Plus in
  def V_PERMLANE64_B32 : VectorInst<"v_permlane64_b32", "E32", VDst32, (ins VRegSrc_32:$src0)>;

let Meaning = "V_MOV_B32_dpp8", Constraints = "$vdst = $old" in {
  defvar operands = (ins VGPROp_32:$old, VGPROp_32:$src0, i32imm:$dpp8, i32imm:$fi);
  let SubtargetPredicate = isGFX10Plus in
    def V_MOV_B32_dpp8 : VectorInst<"v_mov_b32", "DPP", VDst32, operands>;
  // Before LLVM 23 there is an opcode for each generation.
  foreach generation = 10...12 in
    let SubtargetPredicate = !cast<Predicate>("isGFX"#generation#"Only") in
      def V_MOV_B32_dpp8_gfx#generation : VectorInst<"v_mov_b32", "DPP", VDst32, operands>;
}

foreach width = [16, 32] in {
  def HasPermlane#width#Swap : Has<"hasPermlane"#width#"Swap">;
  defvar results = (outs VGPROp_32:$vdst, VGPROp_32:$vdst1);
  defvar sources = (ins VGPROp_32:$src0, VGPROp_32:$src1);
  let SubtargetPredicate = !cast<Predicate>("HasPermlane"#width#"Swap"),
      Constraints = "$vdst = $src0, $vdst1 = $src1" in
    defm V_PERMLANE#width#_SWAP_B32
        : Vop2<sources, results>, Vop3<!con(sources, (ins i32imm:$fi, Clamp:$bound_ctrl)), results>;
}

#endif
