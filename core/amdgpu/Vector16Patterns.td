// Patterns for 16-bit values in VGPRs, and for pairs of them. Each takes its True16Predicate from
// its instruction, and so picks the real or the fake form.

// An instruction of GFX8 or GFX9 clears the high half of its result, which is then extended for free.
multiclass Gfx8Form<dag source, GCNInst inst, list<string> operands> {
  def "" : Selects<(i16 source), inst, operands>;
  let OtherPredicates = [isGFX8GFX9] in
    def _zext : Selects<(i32 (zext (i16 source))), inst, operands>;
}

multiclass True16Forms<dag source, string name, list<string> operands, dag rest = (ins)> {
  foreach form = ["_fake16", "_t16"] in
    def form : Selects<(i16 source), !cast<GCNInst>(name # form # "_e64"), operands, rest>;
}

multiclass AllForms<dag source, string name, list<string> operands, dag rest = (ins)> {
  def "" : Selects<(i16 source), !cast<GCNInst>(name # "_e64"), operands, rest>;
  defm "" : True16Forms<source, name, operands, rest>;
}

// ---- Sums

multiclass Sums16<SDPatternOperator wrapping, SDPatternOperator unsigned_saturating,
                  SDPatternOperator signed_saturating, string op> {
  defvar clamp = (ins (i1 1));
  defvar gfx8 = !cast<GCNInst>("V_" # op # "_U16_e64");
  defm _gfx8 : Gfx8Form<(wrapping i16:$a, i16:$b), gfx8, ["a", "b"]>;
  def _usat_gfx8 : ClampedPat<unsigned_saturating, i16, gfx8>;
  defm "" : AllForms<(wrapping i16:$a, i16:$b), "V_" # op # "_NC_U16", ["a", "b"]>;
  defm _usat : AllForms<(unsigned_saturating i16:$a, i16:$b), "V_" # op # "_NC_U16", ["a", "b"], clamp>;
  defm _ssat : AllForms<(signed_saturating i16:$a, i16:$b), "V_" # op # "_I16", ["a", "b"], clamp>;
  def _packed : BinaryPat<wrapping, v2i16, !cast<GCNInst>("V_PK_" # op # "_U16")>;
  def _usat_packed : ClampedPat<unsigned_saturating, v2i16, !cast<GCNInst>("V_PK_" # op # "_U16")>;
  def _ssat_packed : ClampedPat<signed_saturating, v2i16, !cast<GCNInst>("V_PK_" # op # "_I16")>;
}

defm v_add_16 : Sums16<add, uaddsat, saddsat, "ADD">;
defm v_sub_16 : Sums16<sub, usubsat, ssubsat, "SUB">;

def v_add_16_negated : PatFor<V_SUB_U16_e64, (i16 (add i16:$a, (i16 NegSubInlineIntConst16:$c))),
                              (V_SUB_U16_e64 $a, NegSubInlineIntConst16:$c)>;

// ---- Products, extremes and shifts

multiclass Operation16<SDPatternOperator op, string name, list<string> order = ["a", "b"],
                       SDPatternOperator packed = op> {
  defm "" : Gfx8Form<(op i16:$a, i16:$b), !cast<GCNInst>("V_" # name # "_e64"), order>;
  def _gfx10 : Selects<(i16 (op i16:$a, i16:$b)), !cast<GCNInst>("V_" # name # "_opsel_e64"), order>;
  defm "" : True16Forms<(op i16:$a, i16:$b), "V_" # name, order>;
  def _packed : Selects<(v2i16 (packed v2i16:$a, v2i16:$b)), !cast<GCNInst>("V_PK_" # name), order>;
}

defm v_mul_16 : Operation16<mul, "MUL_LO_U16">;
defm v_smin_16 : Operation16<smin, "MIN_I16">;
defm v_smax_16 : Operation16<smax, "MAX_I16">;
defm v_umin_16 : Operation16<umin, "MIN_U16">;
defm v_umax_16 : Operation16<umax, "MAX_U16">;
defm v_shl_16 : Operation16<cshl_16, "LSHLREV_B16", ["b", "a"], shl>;
defm v_lshr_16 : Operation16<csrl_16, "LSHRREV_B16", ["b", "a"], srl>;
defm v_ashr_16 : Operation16<csra_16, "ASHRREV_I16", ["b", "a"], sra>;

defvar MultiplyAdd16 = (add (mul_oneuse i16:$a, i16:$b), i16:$c);
let OtherPredicates = [isGFX8Only] in
  def v_mad_16_gfx8 : Selects<(i16 MultiplyAdd16), V_MAD_U16_e64, ["a", "b", "c"]>;
defm v_mad_16 : AllForms<MultiplyAdd16, "V_MAD_U16_gfx9", ["a", "b", "c"]>;
def v_mad_16_packed : ThreeOpPat<mul, add, V_PK_MAD_U16, v2i16>;

def v_bswap_16_packed : Permute<(v2i16 (bswap v2i16:$a)), (ins (i32 0), $a), 0x02030001>;

// ---- In whole registers. Constants, logic and selects are those of 32 bits.

let OtherPredicates = [NotUseRealTrue16Insts] in {
  def v_zext_16 : GCNPat<(i32 (zext i16:$a)), (V_BFE_U32_e64 $a, (i32 0), (i32 16))>;
  def v_sext_16 : GCNPat<(i32 (sext i16:$a)), (V_BFE_I32_e64 $a, (i32 0), (i32 16))>;
  def v_bswap_16 : Permute<(i16 (bswap i16:$a)), (ins (i32 0), $a), 0x0c0c0001>;
  def v_bswap_16_zext : Permute<(i32 (zext (i16 (bswap i16:$a)))), (ins (i32 0), $a), 0x0c0c0001>;
  def v_pack : Permute<(v2i16 (build_vector i16:$low, i16:$high)), (ins $high, $low), 0x05040100>;
}

let SubtargetPredicate = isGFX6GFX7 in
  def v_pack_gfx6 : GCNPat<(v2i16 (build_vector i16:$low, i16:$high)),
                           (V_OR_B32_e64 (i32 (V_BFE_U32_e64 $low, (i32 0), (i32 16))),
                                         (i32 (V_LSHLREV_B32_e64 (i32 16), $high)))>;

// ---- In halves of registers

def v_constant_t16 : PatFor<V_MOV_B16_t16_e64, (i16 imm:$c), (V_MOV_B16_t16_e64 (i32 0), imm:$c)>;
def v_and_t16 : BinaryPat<and, i16, V_AND_B16_t16_e64>;
def v_or_t16 : BinaryPat<or, i16, V_OR_B16_t16_e64>;
def v_xor_t16 : BinaryPat<xor, i16, V_XOR_B16_t16_e64>;
def v_not_t16 : UnaryPat<not, i16, V_NOT_B16_t16_e64>;
def v_select_t16 : Selects<(i16 (select i1:$c, i16:$yes, i16:$no)), V_CNDMASK_B16_t16_e64,
                           ["no", "yes"], (ins $c)>;
def v_zext_t16 : Selects<(i32 (zext i16:$a)), V_CVT_U32_U16_t16_e64, ["a"]>;
def v_sext_t16 : Selects<(i32 (sext i16:$a)), V_CVT_I32_I16_t16_e64, ["a"]>;

let True16Predicate = UseRealTrue16Insts in {
  def v_zext_low_half : GCNPat<(i32 (zext (i16 (trunc i32:$a)))),
                               (V_BFE_U32_e64 $a, (i32 0), (i32 16))>;
  def v_sext_low_half : GCNPat<(i32 (sext (i16 (trunc i32:$a)))),
                               (V_BFE_I32_e64 $a, (i32 0), (i32 16))>;
  def v_pack_t16 : GCNPat<(v2i16 (build_vector i16:$low, i16:$high)),
                          (REG_SEQUENCE VGPR_32, VGPR_16:$low, lo16, VGPR_16:$high, hi16)>;
  def v_bswap_t16 : GCNPat<
    (i16 (bswap i16:$a)),
    (EXTRACT_SUBREG (i32 (V_PERM_B32_e64 (i32 0), (i32 (COPY_TO_REGCLASS $a, VGPR_32)),
                                         (i32 0x0c0c0001))), lo16)>;
}
