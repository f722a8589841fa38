// The scalar ALU.

class Scalar<string opcode, int width, list<dag> body, dag inputs = (ports)>
    : Semantics<opcode, body> {
  let SourceBits = width;
  let Ins = inputs;
}
// Leaves SCC alone.
class ScalarValue<string opcode, int width, dag value, dag inputs = (ports)>
    : Scalar<opcode, width, [(bind $sdst, value)], inputs>;
class ScalarFlagged<string opcode, dag value, dag flag, int width = 32, dag inputs = (ports)>
    : Scalar<opcode, width, [(bind $sdst, value), (bind $scc, flag)], inputs>;
// SCC says whether the result is non-zero.
class ScalarTested<string opcode, int width, dag value, dag inputs = (ports)>
    : ScalarFlagged<opcode, value, (bvne $sdst, 0), width, inputs>;
class ScalarTest<string opcode, int width, dag flag, dag inputs = (ports)>
    : Scalar<opcode, width, [(bind $scc, flag)], inputs>;

// ---- Arithmetic

def : ScalarFlagged<"S_ADD_U32", (bvadd $src0, $src1), (bvuaddo $src0, $src1)>;
def : ScalarFlagged<"S_SUB_U32", (bvsub $src0, $src1), (bvusubo $src0, $src1)>;
def : ScalarFlagged<"S_ADD_I32", (bvadd $src0, $src1), (bvsaddo $src0, $src1)>;
def : ScalarFlagged<"S_SUB_I32", (bvsub $src0, $src1), (bvssubo $src0, $src1)>;

defvar ScalarAddCarry = ChainedSum<bvadd, Src0, Src1, (bvor $scc)>;
defvar ScalarSubBorrow = ChainedSum<bvsub, Src0, Src1, (bvor $scc)>;
def : ScalarFlagged<"S_ADDC_U32", ScalarAddCarry.v, ScalarAddCarry.carry>;
def : ScalarFlagged<"S_SUBB_U32", ScalarSubBorrow.v, ScalarSubBorrow.carry>;

// SCC is set when the exact sum, with the bits shifted out, does not fit.
foreach shift = 1...4 in
  def : ScalarFlagged<"S_LSHL"#shift#"_ADD_U32", (bvadd (bvshl $src0, shift), $src1),
                      (bvugt (bvadd (bvshl (zext 40, $src0), shift), (zext 40, $src1)),
                             0xffffffff)>;

def : ScalarValue<"S_MUL_I32", 32, (bvmul $src0, $src1)>;
def : ScalarValue<"S_MUL_HI_U32", 32, (bvumulh $src0, $src1)>;
def : ScalarValue<"S_MUL_HI_I32", 32, (bvsmulh $src0, $src1)>;
def : ScalarValue<"S_ADD_U64", 64, (bvadd $src0, $src1)>;
def : ScalarValue<"S_SUB_U64", 64, (bvsub $src0, $src1)>;
def : ScalarValue<"S_MUL_U64", 64, (bvmul $src0, $src1)>;

// These become either a 64-bit multiply or one of the low halves, so the result is only defined
// where the two agree.
class NarrowProduct<string opcode, SemanticsOperator extend> : ScalarValue<opcode, 64,
  (ite (bvand (bveq $src0, (extend 64, (trunc 32, $src0))),
              (bveq $src1, (extend 64, (trunc 32, $src1)))),
       (bvmul $src0, $src1), (unspecified 64))>;
def : NarrowProduct<"S_MUL_U64_U32_PSEUDO", zext>;
def : NarrowProduct<"S_MUL_I64_I32_PSEUDO", sext>;

// What they leave in SCC depends on how they are expanded.
def : ScalarFlagged<"S_ADD_U64_PSEUDO", (bvadd $src0, $src1), (unspecified 1), 64>;
def : ScalarFlagged<"S_SUB_U64_PSEUDO", (bvsub $src0, $src1), (unspecified 1), 64>;

def : ScalarTested<"S_ABS_I32", 32, (bvabs $src0)>;
def : ScalarTested<"S_ABSDIFF_I32", 32, (bvabs (bvsub $src0, $src1))>;

class MaximumFlag<SemanticsOperator greater> {
  dag v = (disputed "SCC after S_MAX of equal operands", (bveq $src0, $src1),
                    (greater $src0, $src1));
}
def : ScalarFlagged<"S_MIN_I32", (bvsmin $src0, $src1), (bvslt $src0, $src1)>;
def : ScalarFlagged<"S_MIN_U32", (bvumin $src0, $src1), (bvult $src0, $src1)>;
def : ScalarFlagged<"S_MAX_I32", (bvsmax $src0, $src1), MaximumFlag<bvsgt>.v>;
def : ScalarFlagged<"S_MAX_U32", (bvumax $src0, $src1), MaximumFlag<bvugt>.v>;

// ---- Instructions that come in two widths

foreach n = [32, 64] in {
  defvar narrow1 = (ports 32:$src1);
  defvar amount = (zext n, (bvand $src1, !sub(n, 1)));

  def : ScalarValue<"S_MOV_B"#n, n, Src0>;
  def : ScalarValue<"S_CSELECT_B"#n, n, (ite $scc, $src0, $src1)>;

  def : ScalarTested<"S_NOT_B"#n, n, (bvnot $src0)>;
  def : ScalarTested<"S_AND_B"#n, n, (bvand $src0, $src1)>;
  def : ScalarTested<"S_OR_B"#n, n, (bvor $src0, $src1)>;
  def : ScalarTested<"S_XOR_B"#n, n, (bvxor $src0, $src1)>;
  def : ScalarTested<"S_NAND_B"#n, n, (bvnot (bvand $src0, $src1))>;
  def : ScalarTested<"S_NOR_B"#n, n, (bvnot (bvor $src0, $src1))>;
  def : ScalarTested<"S_XNOR_B"#n, n, (bvnot (bvxor $src0, $src1))>;
  def : ScalarTested<"S_ANDN2_B"#n, n, (bvand $src0, (bvnot $src1))>;
  def : ScalarTested<"S_ORN2_B"#n, n, (bvor $src0, (bvnot $src1))>;

  def : ScalarTested<"S_LSHL_B"#n, n, (bvshl $src0, amount), narrow1>;
  def : ScalarTested<"S_LSHR_B"#n, n, (bvlshr $src0, amount), narrow1>;
  def : ScalarTested<"S_ASHR_I"#n, n, (bvashr $src0, amount), narrow1>;

  defvar count = (zext n, (bvslice $src1, 16, 7));
  def : ScalarTested<"S_BFE_U"#n, n, UnsignedField<Src0, amount, count>.v, narrow1>;
  // A width of n or more keeps everything above the offset. Another reading extends the sign from
  // the bit that the width names modulo n; the result is unspecified where that changes it.
  defvar shifted = (bvashr $src0, amount);
  defvar wrapped_sign = (bit (bvlshr shifted, (bvand (bvsub count, 1), !sub(n, 1))), 0);
  defvar not_all_ones = (bvne (bvor shifted, LowBitsMask<n, (bvand count, !sub(n, 1))>.v), -1);
  def : ScalarTested<"S_BFE_I"#n, n,
                     (disputed "a width of "#n#" or more",
                               (bvand (bvuge count, n), wrapped_sign, not_all_ones),
                               SignedField<Src0, amount, (bvumin count, n)>.v), narrow1>;
  def : ScalarValue<"S_BFM_B"#n, 32, (bvshl LowBitsMask<n, (bvand $src0, !sub(n, 1))>.v, amount)>;

  def : ScalarValue<"S_BREV_B"#n, n, (bvreverse $src0)>;
  def : ScalarTested<"S_BCNT0_I32_B"#n, n, (zext 32, (bvpopcount (bvnot $src0)))>;
  def : ScalarTested<"S_BCNT1_I32_B"#n, n, (zext 32, (bvpopcount $src0))>;
  def : ScalarValue<"S_FF0_I32_B"#n, n, Search<bvctz, (bvnot $src0)>.v>;
  def : ScalarValue<"S_FF1_I32_B"#n, n, Search<bvctz, Src0>.v>;
  def : ScalarValue<"S_FLBIT_I32_B"#n, n, Search<bvclz, Src0>.v>;
  def : ScalarValue<!if(!eq(n, 32), "S_FLBIT_I32", "S_FLBIT_I32_I64"), n, SignBitSearch<Src0>.v>;

  defvar chosen_bit = (bvshl (bv n, 1), (bvand $src0, !sub(n, 1)));
  def : ScalarValue<"S_BITSET0_B"#n, n, (bvand $sdst_in, (bvnot chosen_bit)), (ports 32:$src0)>;
  def : ScalarValue<"S_BITSET1_B"#n, n, (bvor $sdst_in, chosen_bit), (ports 32:$src0)>;
  def : ScalarTest<"S_BITCMP0_B"#n, n, (bvnot (bit (bvlshr $src0, amount), 0)), narrow1>;
  def : ScalarTest<"S_BITCMP1_B"#n, n, (bit (bvlshr $src0, amount), 0), narrow1>;

  def : ScalarTested<"S_QUADMASK_B"#n, n, AnyInQuads<n, 1>.v>;
  // The OR changes nothing, but lets one lane see that it stays on.
  def : ScalarTested<"S_WQM_B"#n, n, (bvor $src0, AnyInQuads<n, 4>.v)>;
  def : ScalarValue<"S_INVERSE_BALLOT_U"#n, n, (bvor $mask)>;
}

// ---- Moves and packing

def : ScalarValue<"S_MOV_B64_IMM_PSEUDO", 64, Src0>;
def : ScalarValue<"S_MOVK_I32", 16, (sext 32, $simm16)>;
def : ScalarValue<"S_SEXT_I32_I8", 8, (sext 32, $src0)>;
def : ScalarValue<"S_SEXT_I32_I16", 16, (sext 32, $src0)>;
def : ScalarValue<"S_BITREPLICATE_B64_B32", 32, DoubledBits>;

// The first letter names the half of $src0 that becomes the low half of the result.
foreach low = [0, 16] in
  foreach high = [0, 16] in
    def : ScalarValue<"S_PACK_"#!if(low, "H", "L")#!if(high, "H", "L")#"_B32_B16", 32,
                      (concat (bvslice $src1, high, 16), (bvslice $src0, low, 16))>;

// ---- Comparisons

foreach test = Orderings # [Comparison<"LG", bvne, bvne>] in {
  defvar signed = test.Signed;
  defvar unsigned = test.Unsigned;
  def : ScalarTest<"S_CMP_"#test.Name#"_I32", 32, (signed $src0, $src1)>;
  def : ScalarTest<"S_CMP_"#test.Name#"_U32", 32, (unsigned $src0, $src1)>;
}
def : ScalarTest<"S_CMP_EQ_U64", 64, (bveq $src0, $src1)>;
def : ScalarTest<"S_CMP_LG_U64", 64, (bvne $src0, $src1)>;
