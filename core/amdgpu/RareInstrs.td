// Instructions that no built-in pattern selects. They are read before a user's rules.
#ifndef AMDGPU_RARE_INSTRS_TD
#define AMDGPU_RARE_INSTRS_TD

// ---- Scalar

def S_MOVK_I32 : SOP32<(ins s16imm:$simm16), []>;
def S_BCNT0_I32_B32 : SOP32<SSrc32>;
def S_BCNT0_I32_B64 : SOP32<SSrc64>;
foreach name = ["QUADMASK", "WQM"] in {
  def S_#name#_B32 : SOP32<SSrc32>;
  def S_#name#_B64 : SOP64<SSrc64>;
}
let SubtargetPredicate = isGFX6GFX7GFX8GFX9GFX10 in {
  def S_FF0_I32_B32 : SOP32<SSrc32, []>;
  def S_FF0_I32_B64 : SOP32<SSrc64, []>;
}
let SubtargetPredicate = isGFX9Plus in
  def S_BITREPLICATE_B64_B32 : SOP64<SSrc32, []>;

foreach value = [0, 1] in {
  def S_BITCMP#value#_B32 : SOPC<SSrc32x2>;
  def S_BITCMP#value#_B64 : SOPC<SSrc64And32>;
  let Constraints = "$sdst = $sdst_in" in {
    def S_BITSET#value#_B32 : SOP32<(ins SSrc_b32:$src0, SReg_32:$sdst_in), []>;
    def S_BITSET#value#_B64 : SOP64<(ins SSrc_b32:$src0, SReg_64:$sdst_in), []>;
  }
}

let Encoding = "Pseudo" in {
  let WaveSizePredicate = isWave32 in
    def S_INVERSE_BALLOT_U32 : SOP32<(ins SSrc_b32:$mask), []>;
  let WaveSizePredicate = isWave64 in
    def S_INVERSE_BALLOT_U64 : SOP64<(ins SSrc_b64:$mask), []>;
}

// ---- The short encodings, for patterns to name. The checker derives them from the long ones.

foreach name = ["MUL_U32_U24", "MUL_I32_I24", "MUL_HI_U32_U24", "MUL_HI_I32_I24", "MIN_I32",
                "MIN_U32", "MAX_I32", "MAX_U32", "AND_B32", "OR_B32", "XOR_B32", "LSHLREV_B32",
                "LSHRREV_B32", "ASHRREV_I32"] in
  defm V_#name : Vop2;
let SubtargetPredicate = HasDLInsts in
  defm V_XNOR_B32 : Vop2;
let Uses = [VCC, EXEC] in
  defm V_CNDMASK_B32 : Vop2;
let SubtargetPredicate = isGFX12Plus, Mnemonic = "v_lshlrev_b64" in
  defm V_LSHLREV_B64_pseudo : Vop2<(ins VSrc_b32:$src0, VGPROp_64:$src1), VDst64>;

// Named as its long form is.
multiclass ShortForm<dag sources = ShortSources> {
  defvar long = !cast<GCNInst>(NAME#"_e64");
  let Renames = long.Renames in
    def _e32 : VectorInst<long.Mnemonic, "E32", VDst32, sources>;
}
foreach name = ["FFBH_U32", "FFBL_B32", "FFBH_I32"] in
  defm V_#name : ShortForm<VSrc32>;
foreach name = ["ADD", "SUB", "SUBREV"] in {
  let SubtargetPredicate = HasAddNoCarryInsts in
    defm V_#name#_U32 : ShortForm;
  let SubtargetPredicate = isGFX6GFX7GFX8GFX9, Defs = [VCC] in
    defm V_#name#_CO_U32 : ShortForm;
}
let Uses = [VCC, EXEC], Defs = [VCC] in
  foreach name = ["ADDC", "SUBB", "SUBBREV"] in
    defm V_#name#_U32 : ShortForm;

defvar ShortSources16 = (ins VSrc_b16:$src0, VGPROp_32:$src1);
let SubtargetPredicate = isGFX8GFX9 in
  foreach name = Binary16 # ["ADD_U16", "SUB_U16", "SUBREV_U16"] in
    defm V_#name : Vop2<ShortSources16>;

let Defs = [VCC] in
  foreach test = IntegerTests in
    foreach sign = ["I", "U"] in {
      let SubtargetPredicate = isGFX8GFX9GFX10 in
        defm V_CMP_#test#_#sign#"16" : Vop2<ShortSources16, (outs)>;
      defm V_CMP_#test#_#sign#"32" : Vop2<ShortSources, (outs)>;
      defm V_CMP_#test#_#sign#"64" : Vop2<(ins VSrc_b64:$src0, VGPROp_64:$src1), (outs)>;
    }

// ---- Vector

foreach name = ["MBCNT_LO_U32_B32", "MBCNT_HI_U32_B32", "CVT_PK_U16_U32", "CVT_PK_I16_I32"] in {
  defm V_#name : Vop3<VSrc32x2>;
  let SubtargetPredicate = isGFX6GFX7 in
    defm V_#name : Vop2;
}
let SubtargetPredicate = isGFX6GFX7 in {
  foreach name = ["LSHL_B32", "LSHR_B32", "ASHR_I32"] in
    defm V_#name : Vop2, Vop3<VSrc32x2>;
  defm V_BFM_B32 : Vop2;
  defm V_BCNT_U32_B32 : Vop2;
}
def isBeforeGFX10_3 : Lacks<"hasGFX10_3Insts">;
let SubtargetPredicate = isBeforeGFX10_3 in
  defm V_MUL_LO_I32 : Vop3<VSrc32x2>;

foreach name = ["SAD_U8", "SAD_HI_U8", "SAD_U16", "SAD_U32", "MSAD_U8"] in
  defm V_#name : Vop3<ClampedTriple>;
class WindowSources<DAGOperand sums> {
  dag v = !con((ins VSrc_b64:$src0, VSrc_b32:$src1, sums:$src2), WithClamp);
}
let Constraints = "@earlyclobber $vdst" in {
  defm V_MQSAD_PK_U16_U8 : Vop3<WindowSources<VSrc_b64>.v, VDst64>;
  let SubtargetPredicate = isGFX7Plus in {
    defm V_QSAD_PK_U16_U8 : Vop3<WindowSources<VSrc_b64>.v, VDst64>;
    defm V_MQSAD_U32_U8 : Vop3<WindowSources<VReg_128>.v, (outs VReg_128:$vdst)>;
  }
}
let SubtargetPredicate = HasAshrPkInsts in
  foreach type = ["I8", "U8"] in
    defm V_ASHR_PK_#type#_I32 : Vop3<!con(Modified<[VSrc_b32, VSrc_b32, VSrc_b32]>.v, WithOpSel)>;
let SubtargetPredicate = HasPrngInst in
  defm V_PRNG_B32 : Vop3<VSrc32>;
defm V_LERP_U8 : Vop3<VSrc32x3>;
defm V_ALIGNBYTE_B32 : Alignment;

def HasMovB64 : Has<"hasMovB64">;
let SubtargetPredicate = HasMovB64 in
  defm V_MOV_B64 : Vop2<(ins VSrc_b64:$src0), VDst64>, Vop3<(ins VSrc_b64:$src0), VDst64>;
def V_CNDMASK_B64_PSEUDO
    : VectorInst<"v_cndmask_b64", "Pseudo", VDst64, !con(VSrc64x2, (ins SSrc_i1:$src2))>;

let SubtargetPredicate = HasMAIInsts in {
  defm V_ACCVGPR_READ_B32 : Vop3<(ins AGPR_32:$src0)>;
  defm V_ACCVGPR_WRITE_B32 : Vop3<(ins VCSrc_b32:$src0), (outs AGPR_32:$vdst)>;
}
let SubtargetPredicate = isGFX90APlus in
  def V_ACCVGPR_MOV_B32
      : VectorInst<"v_accvgpr_mov_b32", "E32", (outs AGPR_32:$vdst), (ins AGPR_32:$src0)>;

// These two ignore EXEC.
let isConvergent = true, Uses = []<Register> in {
  def V_READLANE_B32 : VectorInst<"v_readlane_b32", "VOP3", (outs SReg_32_XM0:$vdst),
                                  (ins VRegSrc_32:$src0, SCSrc_b32:$src1)>;
  let Constraints = "$vdst = $vdst_in" in
    def V_WRITELANE_B32 : VectorInst<"v_writelane_b32", "VOP3", VDst32,
                                     (ins SCSrc_b32:$src0, SCSrc_b32:$src1, VGPR_32:$vdst_in)>;
}

// ---- 16 bits

let SubtargetPredicate = isGFX9Plus in {
  foreach types = ["U32_U16", "I32_I16"] in
    defm V_MAD_#types : OpSel16<Modified<[VSrc_b16, VSrc_b16, VSrc_b32]>.v,
                                Modified<[VSrcT_b16, VSrcT_b16, VSrc_b32]>.v, VDst32>;
  defm V_SAT_PK_U8_I16 : Vop3Of16<VSrc32, Modified<[VSrc_b32]>.v>;
}
let SubtargetPredicate = isGFX9GFX10 in
  defm V_SAT_PK_U8_I16 : Vop2<VSrc32>;
let SubtargetPredicate = HasBitOp3Insts, OtherPredicates = [isNotGFX1250Plus] in
  defm V_BITOP3_B16 : Vop3<!con(Halves3, (ins bitop3_0:$bitop3), WithOpSel)>;
let SubtargetPredicate = isGFX1250Plus, Mnemonic = "v_bitop3_b16" in
  defm V_BITOP3_B16_gfx1250 : True16<!con(Halves3, (ins bitop3_0:$bitop3), WithOpSel),
                                     !con(TrueHalves3, (ins bitop3_0:$bitop3))>;

defvar DotSources = Modified<[VSrc_b32, VSrc_b32, VSrc_b32]>.v;
class DotProduct<Predicate predicate>
    : VectorInst<NAME, "VOP3P", VDst32,
                 !con(DotSources, WithClamp, (ins neg_lo0:$neg_lo, neg_hi0:$neg_hi))> {
  let SubtargetPredicate = predicate;
}
def V_DOT4_I32_I8 : DotProduct<HasDot1Insts>;
def V_DOT8_I32_I4 : DotProduct<HasDot1Insts>;
def V_DOT4_U32_U8 : DotProduct<HasDot7Insts>;
def V_DOT8_U32_U4 : DotProduct<HasDot7Insts>;
def V_DOT4_I32_IU8 : DotProduct<HasDot8Insts>;
def V_DOT8_I32_IU4 : DotProduct<HasDot8Insts>;
let SubtargetPredicate = HasDot2Insts in {
  def V_DOT2_I32_I16 : Vop3P<[VSrc_v2b16, VSrc_v2b16, VSrc_b32]>;
  def V_DOT2_U32_U16 : Vop3P<[VSrc_v2b16, VSrc_v2b16, VSrc_b32]>;
}
defvar AccumulatingSources = !con(ShortSources, (ins VGPROp_32:$src2));
let Constraints = "$vdst = $src2" in {
  let SubtargetPredicate = HasDot4Insts in
    defm V_DOT2C_I32_I16 : Vop2<AccumulatingSources>;
  let SubtargetPredicate = HasDot6Insts in
    defm V_DOT4C_I32_I8 : Vop2<AccumulatingSources>;
  let SubtargetPredicate = HasDot3Insts in
    defm V_DOT8C_I32_I4 : Vop2<AccumulatingSources>;
}

// ---- Indirect moves. A tuple's width is in its semantics, since most have no class here.

let Uses = [M0] in {
  def S_MOVRELS_B32 : SOP32<(ins SReg_32:$src0), []>;
  def S_MOVRELS_B64 : SOP64<(ins SReg_64:$src0), []>;
}
let SubtargetPredicate = HasMovrel, Uses = [M0, EXEC] in
  defm V_MOVRELS_B32 : Vop2<(ins VRegSrc_32:$src0)>;

class IndirectWrite<bit vector, dag sources>
    : GCNInst<"", "Pseudo", (outs unknown:$vdst),
              !con((ins unknown:$vsrc), sources, (ins i32imm:$subreg))> {
  let VALU = vector;
  let Uses = !if(vector, [M0, EXEC], [M0]);
  let Constraints = "$vsrc = $vdst";
}
foreach count = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32] in {
  def S_INDIRECT_REG_WRITE_MOVREL_B32_V#count : IndirectWrite<false, (ins SSrc_b32:$val)>;
  let SubtargetPredicate = HasMovrel in
    def V_INDIRECT_REG_WRITE_MOVREL_B32_V#count : IndirectWrite<true, (ins VSrc_b32:$val)>;
  let SubtargetPredicate = HasVGPRIndexMode, Uses = [M0, EXEC], Defs = [M0] in {
    def V_INDIRECT_REG_WRITE_GPR_IDX_B32_V#count
        : IndirectWrite<true, (ins VSrc_b32:$val, SSrc_b32:$idx)>;
    def V_INDIRECT_REG_READ_GPR_IDX_B32_V#count
        : VectorInst<"", "Pseudo", VDst32, (ins unknown:$vsrc, SSrc_b32:$idx, i32imm:$subreg)>;
  }
  // Each lane has its own index. The loop that replaces them gives EXEC back. SCC, which is one
  // bit for the wave, is lost like any def that a record says nothing about.
  let Defs = [M0] in {
    def SI_INDIRECT_SRC_V#count
        : VectorInst<"", "Pseudo", VDst32, (ins unknown:$vsrc, VCSrc_b32:$idx, i32imm:$offset)>;
    let Constraints = "$vsrc = $vdst" in
      def SI_INDIRECT_DST_V#count : VectorInst<"", "Pseudo", (outs unknown:$vdst),
          (ins unknown:$vsrc, VCSrc_b32:$idx, i32imm:$offset, VGPR_32:$val)>;
  }
}
foreach count = [1, 2, 4, 8, 16] in
  def S_INDIRECT_REG_WRITE_MOVREL_B64_V#count : IndirectWrite<false, (ins SSrc_b64:$val)>;

// ---- What earlier versions of llc write

// Under `opcode` they write the operands of `layout`, and mean what `meaning` does.
class FormerOpcode<string opcode, GCNInst layout, Predicate predicate = HasTrue16BitInsts,
                   string meaning = !cast<string>(layout)> {
  string Opcode = opcode;
  GCNInst Layout = layout;
  Predicate When = predicate;
  Predicate SubtargetPredicate = TruePredicate; // of a `let` around it
  string Meaning = meaning;
}
class FormerFake16<string name, string form>
    : FormerOpcode<name#form#"_e64", !cast<GCNInst>(name#"_fake16_e64")>;

// Up to llc 19, `_t16` was the form on whole registers, and only some opcodes had one.
foreach name = Binary16 # ["AND_B16", "OR_B16", "XOR_B16", "NOT_B16", "CVT_U32_U16", "CVT_I32_I16",
                           "SAT_PK_U8_I16"] in
  def : FormerFake16<"V_"#name, "_t16">;
foreach sign = ["I", "U"] in {
  foreach test = IntegerTests in
    def : FormerFake16<"V_CMP_"#test#"_"#sign#"16", "_t16">;
  foreach name = ["MIN3_"#sign#"16", "MAX3_"#sign#"16", "MED3_"#sign#"16", "MAD_"#sign#"16_gfx9",
                  "MAD_"#sign#"32_"#sign#"16"] in
    def : FormerFake16<"V_"#name, "">;
}
foreach name = ["ADD_I16", "SUB_I16", "ADD_NC_U16", "SUB_NC_U16", "CNDMASK_B16"] in
  def : FormerFake16<"V_"#name, "">;

// There were no `_opsel` forms.
def : FormerOpcode<"V_ALIGNBIT_B32_e64", V_ALIGNBIT_B32_e64, isGFX10Plus>;
def : FormerOpcode<"V_ALIGNBYTE_B32_e64", V_ALIGNBYTE_B32_e64, isGFX10Plus>;
foreach name = Binary16 in
  def : FormerOpcode<"V_"#name#"_e64", !cast<GCNInst>("V_"#name#"_e64"), isGFX10Only>;

// In llc 14 these stood for GFX10's v_add_nc_u16 and v_sub_nc_u16 too.
def : FormerOpcode<"V_ADD_U16_e64", V_ADD_U16_e64, isGFX10Only>;
def : FormerOpcode<"V_SUB_U16_e64", V_SUB_U16_e64, isGFX10Only>;

// Every dot product had op_sel operands.
foreach dot = [V_DOT4_I32_I8, V_DOT8_I32_I4, V_DOT4_U32_U8, V_DOT8_U32_U4, V_DOT4_I32_IU8,
               V_DOT8_I32_IU4] in
  def : FormerOpcode<!cast<string>(dot), V_DOT2_U32_U16, dot.SubtargetPredicate,
                     !cast<string>(dot)>;

#endif
