// Patterns for values in SGPRs, and for lane masks.

// ---- Constants

def s_constant : PatFor<S_MOV_B32, (i32 imm:$c), (S_MOV_B32 imm:$c)>;
def s_constant_inline_64 : PatFor<S_MOV_B64, (i64 InlineImm64:$c), (S_MOV_B64 imm:$c)>;
def s_constant_64 : PatFor<S_MOV_B64_IMM_PSEUDO, (i64 imm:$c), (S_MOV_B64_IMM_PSEUDO imm:$c)>;

// ---- Arithmetic

def s_add : BinaryPat<add, i32, S_ADD_I32>;
def s_sub : BinaryPat<sub, i32, S_SUB_I32>;
def s_add_negated : PatFor<S_SUB_I32, (i32 (add i32:$a, (i32 NegSubInlineConst32:$c))),
                           (S_SUB_I32 $a, NegSubInlineConst32:$c)>;
def s_mul : BinaryPat<mul, i32, S_MUL_I32>;
def s_umulh : BinaryPat<mulhu, i32, S_MUL_HI_U32>;
def s_smulh : BinaryPat<mulhs, i32, S_MUL_HI_I32>;
def s_add_64 : BinaryPat<add, i64, S_ADD_U64>;
def s_sub_64 : BinaryPat<sub, i64, S_SUB_U64>;
def s_mul_64 : BinaryPat<mul, i64, S_MUL_U64>;
def s_smin : BinaryPat<smin, i32, S_MIN_I32>;
def s_smax : BinaryPat<smax, i32, S_MAX_I32>;
def s_umin : BinaryPat<umin, i32, S_MIN_U32>;
def s_umax : BinaryPat<umax, i32, S_MAX_U32>;
def s_abs : UnaryPat<abs, i32, S_ABS_I32>;
def s_absdiff : Selects<(i32 (abs (sub_oneuse i32:$a, i32:$b))), S_ABSDIFF_I32, ["a", "b"]>;

foreach count = 1...4 in
  def s_lshl#count#_add : Selects<(i32 (add (shl_oneuse i32:$a, (i32 count)), i32:$b)),
                                  !cast<GCNInst>("S_LSHL" # count # "_ADD_U32"), ["a", "b"]>;

// ---- Logic. A lane mask is as wide as the wave, and takes the same instructions.

multiclass ScalarLogic<ValueType type, int width> {
  defvar b = "_B" # width;
  def _and : BinaryPat<and, type, !cast<GCNInst>("S_AND" # b)>;
  def _or : BinaryPat<or, type, !cast<GCNInst>("S_OR" # b)>;
  def _xor : BinaryPat<xor, type, !cast<GCNInst>("S_XOR" # b)>;
  def _not : UnaryPat<not, type, !cast<GCNInst>("S_NOT" # b)>;
  def _andn2 : Selects<(type (and type:$a, (not_oneuse type:$b))), !cast<GCNInst>("S_ANDN2" # b),
                       ["a", "b"]>;
  def _orn2 : Selects<(type (or type:$a, (not_oneuse type:$b))), !cast<GCNInst>("S_ORN2" # b),
                      ["a", "b"]>;
  def _nand : Selects<(type (not (and_oneuse type:$a, type:$b))), !cast<GCNInst>("S_NAND" # b),
                      ["a", "b"]>;
  def _nor : Selects<(type (not (or_oneuse type:$a, type:$b))), !cast<GCNInst>("S_NOR" # b),
                     ["a", "b"]>;
  def _xnor : Selects<(type (not (xor_oneuse type:$a, type:$b))), !cast<GCNInst>("S_XNOR" # b),
                      ["a", "b"]>;
}

defm s_32 : ScalarLogic<i32, 32>;
defm s_64 : ScalarLogic<i64, 64>;

foreach lanes = [32, 64] in
  let WaveSizePredicate = !cast<Predicate>("isWave" # lanes) in {
    defvar move = !cast<GCNInst>("S_MOV_B" # lanes);
    defvar word = !cast<ValueType>("i" # lanes);
    defm mask_#lanes : ScalarLogic<i1, lanes>;
    def mask_#lanes#_false : PatFor<move, (i1 0), (move (word 0))>;
    def mask_#lanes#_true : PatFor<move, (i1 -1), (move (word -1))>;
  }

// ---- Shifts and bits

class ScalarShift<SDPatternOperator shift, ValueType type, GCNInst inst>
    : Selects<(type (shift type:$a, i32:$count)), inst, ["a", "count"]>;

def s_shl : ScalarShift<cshl_32, i32, S_LSHL_B32>;
def s_lshr : ScalarShift<csrl_32, i32, S_LSHR_B32>;
def s_ashr : ScalarShift<csra_32, i32, S_ASHR_I32>;
def s_shl_64 : ScalarShift<cshl_64, i64, S_LSHL_B64>;
def s_lshr_64 : ScalarShift<csrl_64, i64, S_LSHR_B64>;
def s_ashr_64 : ScalarShift<csra_64, i64, S_ASHR_I64>;

def s_low_ones : PatFor<S_BFM_B32, (i32 (add (shl (i32 1), i32:$width), (i32 -1))),
                        (S_BFM_B32 $width, (i32 0))>;

def s_bitreverse : UnaryPat<bitreverse, i32, S_BREV_B32>;
def s_bitreverse_64 : UnaryPat<bitreverse, i64, S_BREV_B64>;

multiclass ScalarCount<SDPatternOperator op, string stem> {
  def "" : UnaryPat<op, i32, !cast<GCNInst>(stem # "_B32")>;
  def _64 : Selects<(i32 (op i64:$a)), !cast<GCNInst>(stem # "_B64"), ["a"]>;
}

defm s_ctpop : ScalarCount<ctpop, "S_BCNT1_I32">;
defm s_ctlz : ScalarCount<ctlz_zero_undef, "S_FLBIT_I32">;
defm s_cttz : ScalarCount<cttz_zero_undef, "S_FF1_I32">;
defm s_ffbh : ScalarCount<AMDGPUffbh_u32, "S_FLBIT_I32">;
defm s_ffbl : ScalarCount<AMDGPUffbl_b32, "S_FF1_I32">;

// ---- Extensions

def s_zext_16 : PatFor<S_AND_B32, (i32 (zext i16:$a)), (S_AND_B32 $a, (i32 0xffff))>;
def s_sext_16 : Selects<(i32 (sext i16:$a)), S_SEXT_I32_I16, ["a"]>;

let AddedComplexity = 10 in {
  def s_sext_inreg_8 : Selects<(i32 (sext_inreg i32:$a, i8)), S_SEXT_I32_I8, ["a"]>;
  def s_sext_inreg_16 : Selects<(i32 (sext_inreg i32:$a, i16)), S_SEXT_I32_I16, ["a"]>;
}
def s_sext_inreg : PatFor<S_BFE_I32, (i32 (sext_from i32:$a, WidthBelow32:$width)),
                          (S_BFE_I32 $a, (i32 (FieldOfWidth $width)))>;
def s_sext_inreg_64 : PatFor<S_BFE_I64, (i64 (sext_from i64:$a, WidthBelow64:$width)),
                             (S_BFE_I64 $a, (i32 (FieldOfWidth $width)))>;

class ScalarWiden<SDPatternOperator extension, dag high>
    : GCNPat<(i64 (extension i32:$a)), (REG_SEQUENCE SReg_64, $a, sub0, high, sub1)>;

def s_zext_32 : ScalarWiden<zext, (i32 (S_MOV_B32 (i32 0)))>;
def s_sext_32 : ScalarWiden<sext, (S_ASHR_I32 $a, (i32 31))>;
def s_anyext_32 : ScalarWiden<anyext, (i32 (IMPLICIT_DEF))>;

// ---- Two halves in one register

def high_half : PatFrag<(ops node:$word), (i16 (trunc (i32 (srl_oneuse node:$word, (i32 16)))))>;

class Pack<dag halves, GCNInst inst> : Selects<(v2i16 halves), inst, ["low", "high"]>;

def s_pack_ll : Pack<(build_vector i16:$low, i16:$high), S_PACK_LL_B32_B16>;
def s_pack_lh : Pack<(build_vector i16:$low, (high_half i32:$high)), S_PACK_LH_B32_B16>;
def s_pack_hl : Pack<(build_vector (high_half i32:$low), i16:$high), S_PACK_HL_B32_B16>;
def s_pack_hh
    : Pack<(build_vector (high_half i32:$low), (high_half i32:$high)), S_PACK_HH_B32_B16>;

let SubtargetPredicate = isNotGFX9Plus in
  def s_pack : GCNPat<(v2i16 (build_vector i16:$low, i16:$high)),
                      (S_OR_B32 (S_AND_B32 $low, (i32 0xffff)), (S_LSHL_B32 $high, (i32 16)))>;
