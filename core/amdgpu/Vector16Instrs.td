// The 16-bit and packed vector instructions that the built-in patterns may select.

multiclass OpSel16<dag fake_sources, dag real_sources, dag real_results = VDst16> {
  defm "" : Vop3Of16<!con(fake_sources, WithClamp, WithOpSel), !con(real_sources, WithClamp),
                     VDst32, real_results>;
}

// ---- Since GFX8

let SubtargetPredicate = Has16BitInsts in {
  foreach test = IntegerTests in
    foreach sign = ["I", "U"] in
      defm V_CMP_#test#_#sign#"16" : Vop3Of16<VSrc16x2, TrueHalves2, MaskDst, MaskDst>;
}

defvar Binary16 = ["LSHLREV_B16", "LSHRREV_B16", "ASHRREV_I16", "MUL_LO_U16", "MIN_I16", "MIN_U16",
                   "MAX_I16", "MAX_U16"];
foreach name = Binary16 in
  let isCommutable = !eq(!find(name, "REV"), -1) in {
    defm V_#name : True16<VSrc16x2, TrueHalves2>;
    let SubtargetPredicate = isGFX8GFX9 in
      defm V_#name : Vop3<VSrc16x2>;
    let SubtargetPredicate = isGFX10Only in
      def V_#name#_opsel_e64
          : VectorInst<"v_"#name, "VOP3", VDst32, !con(Halves2, WithClamp, WithOpSel)>;
  }

let SubtargetPredicate = isGFX8GFX9 in {
  foreach name = ["ADD", "SUB", "SUBREV"] in
    defm V_#name#_U16 : Vop3<!con(VSrc16x2, WithClamp)>;
  foreach type = ["U16", "I16"] in
    let Renames = [Renamed<9, "v_mad_legacy_"#!tolower(type)>] in
      defm V_MAD_#type : Vop3<!con(VSrc16x2, (ins VSrc_b16:$src2), WithClamp)>;
}

let SubtargetPredicate = HasSDWA in
  def V_MOV_B32_sdwa : VectorInst<"v_mov_b32", "SDWA", VDst32,
      (ins InputMods:$src0_modifiers, VCSrc_b32:$src0, Clamp:$clamp, i32imm:$dst_sel,
           i32imm:$dst_unused, i32imm:$src0_sel)>;

// ---- Since GFX9

let SubtargetPredicate = isGFX9Plus in {
  foreach name = ["ADD", "SUB"] in
    let Renames = [Renamed<10, "v_"#!tolower(name)#"_nc_i16">] in
      defm V_#name#_I16 : OpSel16<Halves2, TrueHalves2>;
  foreach type = ["U16", "I16"] in {
    let Mnemonic = "v_mad_"#!tolower(type) in
      defm V_MAD_#type#_gfx9 : OpSel16<Halves3, TrueHalves3>;
    foreach name = ["MIN3", "MAX3", "MED3"] in
      defm V_#name#_#type : OpSel16<Halves3, TrueHalves3>;
  }
}

class Vop3P<list<DAGOperand> sources>
    : VectorInst<NAME, "VOP3P", VDst32, !con(Modified<sources>.v, WithPacking)>;

let SubtargetPredicate = HasVOP3PInsts in {
  foreach name = Binary16 # ["ADD_U16", "ADD_I16", "SUB_U16", "SUB_I16"] in
    def V_PK_#name : Vop3P<[VSrc_v2b16, VSrc_v2b16]>;
  def V_PK_MAD_U16 : Vop3P<[VSrc_v2b16, VSrc_v2b16, VSrc_v2b16]>;
  def V_PK_MAD_I16 : Vop3P<[VSrc_v2b16, VSrc_v2b16, VSrc_v2b16]>;
}

// ---- Since GFX10 and GFX11

let SubtargetPredicate = isGFX10Plus in {
  defm V_ADD_NC_U16 : OpSel16<Halves2, TrueHalves2>;
  defm V_SUB_NC_U16 : OpSel16<Halves2, TrueHalves2>;
}

let isCommutable = true in
  foreach name = ["AND", "OR", "XOR"] in
    defm V_#name#_B16 : True16<VSrc16x2, TrueHalves2>;
let True16Predicate = UseRealTrue16Insts in
  def V_MOV_B16_t16_e64 : VectorInst<"v_mov_b16", "VOP3", VDst16, !con(TrueHalves1, WithOpSel)>;
defm V_NOT_B16 : True16<VSrc16, TrueHalves1>;
defm V_CVT_U32_U16 : True16<VSrc16, TrueHalves1, VDst32, VDst32>;
defm V_CVT_I32_I16 : True16<VSrc16, TrueHalves1, VDst32, VDst32>;
defm V_CNDMASK_B16
    : True16<!con(Halves2, (ins SSrc_i1:$src2)), !con(TrueHalves2, (ins SSrc_i1:$src2))>;
