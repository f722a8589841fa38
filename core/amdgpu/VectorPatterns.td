// Patterns for 32- and 64-bit values in VGPRs.

def v_constant : PatFor<V_MOV_B32_e32, (i32 imm:$c), (V_MOV_B32_e32 imm:$c)>;
def v_constant_64 : PatFor<V_MOV_B64_PSEUDO, (i64 imm:$c), (V_MOV_B64_PSEUDO imm:$c)>;

// ---- Sums. Before GFX9 each one also writes a carry, which these patterns leave dead.

class ClampedPat<SDPatternOperator op, ValueType type, GCNInst inst>
    : Selects<(type (op type:$a, type:$b)), inst, ["a", "b"], (ins (i1 1))>;

multiclass VectorSums<GCNInst sum, GCNInst difference> {
  def _add : BinaryPat<add, i32, sum>;
  def _sub : BinaryPat<sub, i32, difference>;
  def _add_negated : PatFor<difference, (i32 (add i32:$a, (i32 NegSubInlineConst32:$c))),
                            (difference $a, NegSubInlineConst32:$c)>;
  def _abs : PatFor<difference, (i32 (abs i32:$a)),
                    (V_MAX_I32_e64 $a, (difference (i32 0), $a))>;
  let AssemblerPredicate = HasIntClamp in {
    def _uaddsat : ClampedPat<uaddsat, i32, sum>;
    def _usubsat : ClampedPat<usubsat, i32, difference>;
  }
}

let OtherPredicates = [NotHasAddNoCarryInsts] in
  defm v_carry : VectorSums<V_ADD_CO_U32_e64, V_SUB_CO_U32_e64>;
defm v : VectorSums<V_ADD_U32_e64, V_SUB_U32_e64>;

// Before GFX8 clamp has no effect on integers, so one operand is limited first.
let SubtargetPredicate = isGFX6GFX7 in {
  def v_uaddsat_gfx6 : GCNPat<(i32 (uaddsat i32:$a, i32:$b)),
                              (V_ADD_CO_U32_e64 $a, (i32 (V_MIN_U32_e64 (i32 (V_NOT_B32_e32 $a)), $b)))>;
  def v_usubsat_gfx6 : GCNPat<(i32 (usubsat i32:$a, i32:$b)),
                              (V_SUB_CO_U32_e64 (i32 (V_MAX_U32_e64 $a, $b)), $b)>;
}

def v_saddsat : ClampedPat<saddsat, i32, V_ADD_I32_e64>;
def v_ssubsat : ClampedPat<ssubsat, i32, V_SUB_I32_e64>;

let OtherPredicates = [isGFX12Plus] in {
  def v_add_64 : BinaryPat<add, i64, V_ADD_U64_PSEUDO>;
  def v_sub_64 : BinaryPat<sub, i64, V_SUB_U64_PSEUDO>;
}

// ---- Products and extremes

def v_mul : BinaryPat<mul, i32, V_MUL_LO_U32_e64>;
def v_umulh : BinaryPat<mulhu, i32, V_MUL_HI_U32_e64>;
def v_smulh : BinaryPat<mulhs, i32, V_MUL_HI_I32_e64>;

def v_smin : BinaryPat<smin, i32, V_MIN_I32_e64>;
def v_smax : BinaryPat<smax, i32, V_MAX_I32_e64>;
def v_umin : BinaryPat<umin, i32, V_MIN_U32_e64>;
def v_umax : BinaryPat<umax, i32, V_MAX_U32_e64>;

// ---- Logic

def v_and : BinaryPat<and, i32, V_AND_B32_e64>;
def v_or : BinaryPat<or, i32, V_OR_B32_e64>;
def v_xor : BinaryPat<xor, i32, V_XOR_B32_e64>;
def v_not : UnaryPat<not, i32, V_NOT_B32_e32>;

class ByHalves<SDPatternOperator op, GCNInst inst> : GCNPat<
  (i64 (op i64:$a, i64:$b)),
  (REG_SEQUENCE VReg_64,
    (i32 (inst (i32 (EXTRACT_SUBREG VReg_64:$a, sub0)), (i32 (EXTRACT_SUBREG VReg_64:$b, sub0)))),
    sub0,
    (i32 (inst (i32 (EXTRACT_SUBREG VReg_64:$a, sub1)), (i32 (EXTRACT_SUBREG VReg_64:$b, sub1)))),
    sub1)>;

def v_and_64 : ByHalves<and, V_AND_B32_e64>;
def v_or_64 : ByHalves<or, V_OR_B32_e64>;
def v_xor_64 : ByHalves<xor, V_XOR_B32_e64>;

// ---- Shifts

class VectorShift<SDPatternOperator shift, ValueType type, GCNInst inst,
                  list<string> order = ["count", "a"]>
    : Selects<(type (shift type:$a, i32:$count)), inst, order>;

def v_shl : VectorShift<cshl_32, i32, V_LSHLREV_B32_e64>;
def v_lshr : VectorShift<csrl_32, i32, V_LSHRREV_B32_e64>;
def v_ashr : VectorShift<csra_32, i32, V_ASHRREV_I32_e64>;
def v_shl_64_gfx6 : VectorShift<cshl_64, i64, V_LSHL_B64_e64, ["a", "count"]>;
def v_lshr_64_gfx6 : VectorShift<csrl_64, i64, V_LSHR_B64_e64, ["a", "count"]>;
def v_ashr_64_gfx6 : VectorShift<csra_64, i64, V_ASHR_I64_e64, ["a", "count"]>;
def v_shl_64 : VectorShift<cshl_64, i64, V_LSHLREV_B64_e64>;
def v_shl_64_gfx12 : VectorShift<cshl_64, i64, V_LSHLREV_B64_pseudo_e64>;
def v_lshr_64 : VectorShift<csrl_64, i64, V_LSHRREV_B64_e64>;
def v_ashr_64 : VectorShift<csra_64, i64, V_ASHRREV_I64_e64>;

multiclass FunnelShift<dag source, string low> {
  def "" : Selects<source, V_ALIGNBIT_B32_e64, ["high", low, "count"]>;
  let OtherPredicates = [isGFX10Only] in
    def _gfx10 : Selects<source, V_ALIGNBIT_B32_opsel_e64, ["high", low, "count"]>;
  def _fake16 : Selects<source, V_ALIGNBIT_B32_fake16_e64, ["high", low, "count"]>;
  def _t16 : Selects<source, V_ALIGNBIT_B32_t16_e64, ["high", low],
                     (ins (i32 0), (i16 (EXTRACT_SUBREG VGPR_32:$count, lo16)))>;
}

defm v_fshr : FunnelShift<(i32 (fshr i32:$high, i32:$low, i32:$count)), "low">;
defm v_rotr : FunnelShift<(i32 (rotr i32:$high, i32:$count)), "high">;

// ---- Bit fields. The hardware reads five bits of the width, so it takes 32 for 0.

multiclass FieldExtract<SDPatternOperator op, GCNInst inst> {
  def _constant : PatFor<inst, (i32 (op i32:$a, i32:$offset, (i32 CountBelow32:$width))),
                         (inst $a, $offset, imm:$width)>;
  def _masked : PatFor<inst, (i32 (op i32:$a, i32:$offset, (and i32:$b, (i32 CountBelow32:$mask)))),
                       (inst $a, $offset, (i32 (V_AND_B32_e64 imm:$mask, $b)))>;
  def "" : PatFor<inst, (i32 (op i32:$a, i32:$offset, i32:$width)),
                  (V_CNDMASK_B32_e64 (i32 0), $a, (i32 0), (i32 (inst $a, $offset, $width)),
                                     (i1 (V_CMP_GT_U32_e64 (i32 32), $width)))>;
}

defm v_ubfx : FieldExtract<ubfx, V_BFE_U32_e64>;
defm v_sbfx : FieldExtract<sbfx, V_BFE_I32_e64>;

def v_sext_inreg : PatFor<V_BFE_I32_e64, (i32 (sext_from i32:$a, WidthBelow32:$width)),
                          (V_BFE_I32_e64 $a, (i32 0), timm:$width)>;

// ---- Counting and reordering bits

def v_ctpop : PatFor<V_BCNT_U32_B32_e64, (i32 (ctpop i32:$a)), (V_BCNT_U32_B32_e64 $a, (i32 0))>;
def v_ctlz : UnaryPat<ctlz_zero_undef, i32, V_FFBH_U32_e64>;
def v_cttz : UnaryPat<cttz_zero_undef, i32, V_FFBL_B32_e64>;
def v_ffbh : UnaryPat<AMDGPUffbh_u32, i32, V_FFBH_U32_e64>;
def v_ffbl : UnaryPat<AMDGPUffbl_b32, i32, V_FFBL_B32_e64>;
def v_bitreverse : UnaryPat<bitreverse, i32, V_BFREV_B32_e64>;

// Each byte of `choice` picks a byte of `low` (0 to 3) or of `high` (4 to 7), or zero (12).
class Permute<dag source, dag high_and_low, int choice>
    : PatFor<V_PERM_B32_e64, source,
             !con(!setdagop(high_and_low, V_PERM_B32_e64),
                  (V_PERM_B32_e64 (i32 (S_MOV_B32 (i32 choice)))))>;

def v_bswap : Permute<(i32 (bswap i32:$a)), (ins (i32 0), $a), 0x00010203>;

let SubtargetPredicate = isGFX6GFX7 in
  def v_bswap_gfx6 : GCNPat<
    (i32 (bswap i32:$a)),
    (V_BFI_B32_e64 (i32 (S_MOV_B32 (i32 0x00ff00ff))), (i32 (V_ALIGNBIT_B32_e64 $a, $a, (i32 24))),
                   (i32 (V_ALIGNBIT_B32_e64 $a, $a, (i32 8))))>;

// ---- Comparing and choosing

multiclass Compare<CondCode condition, string test> {
  foreach form = ["32", "64", "16", "16_fake16", "16_t16"] in {
    defvar type = !cast<ValueType>("i" # !substr(form, 0, 2));
    def _#form : Selects<(i1 (setcc type:$a, type:$b, condition)),
                         !cast<GCNInst>("V_CMP_" # test # form # "_e64"), ["a", "b"]>;
  }
}

defm v_eq : Compare<SETEQ, "EQ_U">;
defm v_ne : Compare<SETNE, "NE_U">;
defm v_ult : Compare<SETULT, "LT_U">;
defm v_ule : Compare<SETULE, "LE_U">;
defm v_ugt : Compare<SETUGT, "GT_U">;
defm v_uge : Compare<SETUGE, "GE_U">;
defm v_slt : Compare<SETLT, "LT_I">;
defm v_sle : Compare<SETLE, "LE_I">;
defm v_sgt : Compare<SETGT, "GT_I">;
defm v_sge : Compare<SETGE, "GE_I">;

def v_select : Selects<(i32 (select i1:$c, i32:$yes, i32:$no)), V_CNDMASK_B32_e64, ["no", "yes"],
                       (ins $c)>;
def v_select_constants : PatFor<V_CNDMASK_B32_e64,
  (i32 (select i1:$c, (i32 InlineImm32:$yes), (i32 InlineImm32:$no))),
  (V_CNDMASK_B32_e64 (i32 0), imm:$no, (i32 0), imm:$yes, $c)>;

// ---- Extensions

class FromLaneMask<SDPatternOperator extension, int yes>
    : GCNPat<(i32 (extension i1:$c)), (V_CNDMASK_B32_e64 (i32 0), (i32 0), (i32 0), (i32 yes), $c)>;

def v_zext_1 : FromLaneMask<zext, 1>;
def v_sext_1 : FromLaneMask<sext, -1>;
def v_anyext_1 : FromLaneMask<anyext, 1>;

class VectorWiden<SDPatternOperator extension, dag high>
    : GCNPat<(i64 (extension i32:$a)), (REG_SEQUENCE VReg_64, $a, sub0, high, sub1)>;

def v_zext_32 : VectorWiden<zext, (i32 (V_MOV_B32_e32 (i32 0)))>;
def v_sext_32 : VectorWiden<sext, (i32 (V_ASHRREV_I32_e64 (i32 31), $a))>;
def v_anyext_32 : VectorWiden<anyext, (i32 (IMPLICIT_DEF))>;
