// Patterns that fold several operations on VGPRs into one instruction.

class ThreeOpPat<SDPatternOperator inner, SDPatternOperator outer, GCNInst inst,
                 ValueType type = i32>
    : Selects<(type (ThreeOpFrag<inner, outer> type:$a, type:$b, type:$c)), inst, ["a", "b", "c"]>;

def v_add3 : ThreeOpPat<add, add, V_ADD3_U32_e64>;
def v_or3 : ThreeOpPat<or, or, V_OR3_B32_e64>;
def v_xor3 : ThreeOpPat<xor, xor, V_XOR3_B32_e64>;
def v_and_or : ThreeOpPat<and, or, V_AND_OR_B32_e64>;
def v_xad : ThreeOpPat<xor, add, V_XAD_U32_e64>;
def v_lshl_add : ThreeOpPat<cshl_32, add, V_LSHL_ADD_U32_e64>;
def v_lshl_or : ThreeOpPat<cshl_32, or, V_LSHL_OR_B32_e64>;
def v_add_lshl : ThreeOpPat<add, cshl_32, V_ADD_LSHL_U32_e64>;

def v_ctpop_add : Selects<(i32 (add (ctpop i32:$a), i32:$b)), V_BCNT_U32_B32_e64, ["a", "b"]>;

// ---- Extremes and medians

multiclass Median<SDPatternOperator min, SDPatternOperator max, SDPatternOperator median,
                  ValueType type, GCNInst inst> {
  def "" : Selects<(type (median type:$a, type:$b, type:$c)), inst, ["a", "b", "c"]>;
  def _by_max : Selects<(type (max (min type:$a, type:$b), (min (max type:$a, type:$b), type:$c))),
                        inst, ["a", "b", "c"]>;
  def _by_min : Selects<(type (min (max type:$a, type:$b), (max (min type:$a, type:$b), type:$c))),
                        inst, ["a", "b", "c"]>;
}

multiclass Extremes<SDPatternOperator min, SDPatternOperator max, SDPatternOperator median,
                    string sign> {
  def min3 : ThreeOpPat<min, min, !cast<GCNInst>("V_MIN3_" # sign # "32_e64")>;
  def max3 : ThreeOpPat<max, max, !cast<GCNInst>("V_MAX3_" # sign # "32_e64")>;
  def minmax : ThreeOpPat<min, max, !cast<GCNInst>("V_MINMAX_" # sign # "32_e64")>;
  def maxmin : ThreeOpPat<max, min, !cast<GCNInst>("V_MAXMIN_" # sign # "32_e64")>;
  defm med3 : Median<min, max, median, i32, !cast<GCNInst>("V_MED3_" # sign # "32_e64")>;
  foreach form = ["16", "16_fake16", "16_t16"] in
    defm med3_#form : Median<min, max, median, i16, !cast<GCNInst>("V_MED3_" # sign # form # "_e64")>;
}

defm v_s : Extremes<smin, smax, AMDGPUsmed3, "I">;
defm v_u : Extremes<umin, umax, AMDGPUumed3, "U">;

// ---- Logic. V_BFI takes its second operand where the first has ones, and its third elsewhere.

def v_bfi : Selects<(i32 (or (and i32:$mask, i32:$a), (and (not i32:$mask), i32:$b))),
                    V_BFI_B32_e64, ["mask", "a", "b"]>;
def v_bfi_by_xor : Selects<(i32 (xor i32:$b, (and i32:$mask, (xor i32:$a, i32:$b)))),
                           V_BFI_B32_e64, ["mask", "a", "b"]>;
def v_andn2 : PatFor<V_BFI_B32_e64, (i32 (and i32:$a, (not_oneuse i32:$b))),
                     (V_BFI_B32_e64 $b, (i32 0), $a)>;
def v_orn2 : PatFor<V_BFI_B32_e64, (i32 (or i32:$a, (not_oneuse i32:$b))),
                    (V_BFI_B32_e64 $b, $a, (i32 -1))>;
def v_xnor : Selects<(i32 (not (xor_oneuse i32:$a, i32:$b))), V_XNOR_B32_e64, ["a", "b"]>;

// ---- Bit fields

def v_shift_and_mask : PatFor<V_BFE_U32_e64,
  (i32 (and (srl_oneuse i32:$a, i32:$offset), (i32 MaskBelow32:$mask))),
  (V_BFE_U32_e64 $a, $offset, (i32 (IMMPopCount $mask)))>;
def v_low_ones : PatFor<V_BFM_B32_e64, (i32 (add (shl (i32 1), i32:$width), (i32 -1))),
                        (V_BFM_B32_e64 $width, (i32 0))>;
