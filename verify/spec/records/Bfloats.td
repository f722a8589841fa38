// The floating-point instructions of Gfx1250Instrs.td, most of which are on bf16. No manual is at
// hand: an instruction computes what its name says, and is uninterpreted where that leaves a doubt.

foreach op = [Named<"MIN3_NUM", (fp_min (fp_min $a, $b), $c), 3>,
              Named<"MAX3_NUM", (fp_max (fp_max $a, $b), $c), 3>] in
  def : Packed<16, op>;
defm : EveryWidth<"TANH", 1, Approximate<"tanh">.v>;
defm : Operation<["llvm.amdgcn.tanh"], 1, Approximate<"tanh">.v>;

class FromBfloat<dag value> { dag v = (concat value, (bv 16, 0)); }

// A single has more than twice the digits, so a sum or product is not changed by rounding twice.
class BfloatOfResult<Named op, int picks, int negates> {
  list<dag> v = !foreach(i, !range(op.Count),
                         Bind<OperandNames[i], FromBfloat<PickedHalf<16, i, picks, negates>.v>.v>.v) #
                [(bind $r, op.Value), Clamped, (bind $r, (bvslice $r, 16, 16))];
}
foreach op = [Named<"ADD", (fp_round_bfloat (fp_add $a, $b)), 2>,
              Named<"MUL", (fp_round_bfloat (fp_mul $a, $b)), 2>,
              Named<"MIN_NUM", (fp_min $a, $b), 2>, Named<"MAX_NUM", (fp_max $a, $b), 2>,
              Named<"FMA", FromBfloat<Unknown<"fma.bf16", 16, 3>.v>.v, 3>] in
  let SourceBits = 32 in
    def : Semantics<"V_PK_"#op.Name#"_BF16",
                    BfloatOfResult<op, 2, 0>.v # [(bind $low, $r)] #
                    BfloatOfResult<op, 3, 1>.v # [(bind $vdst, (concat $r, $low))]>;

foreach op = Transcendentals # OtherFunctions # [Function<"TANH", "tanh">] in {
  defvar name = !subst("log2", "log", op.Intrinsic)#".bf16";
  defm : Narrow<op.Name#"_BF16", [16], Unknown<name, 16, 1>.v, 10, false>;
  defvar nodes = ["llvm.amdgcn."#name, "AMDGPUISD::"#op.Name#!if(!match(op.Name, "SIN|COS"), "_HW", "")#".bf16"] #
                 !if(!match(op.Name, "EXP|LOG"), ["ISD::F"#op.Name#"2.bf16"], []<string>);
  defm : Operation<nodes, 1, Unknown<name, 16, 1>.v>;
}

// Bit 3 of a modifier says that the source is a bf16, and bit 2 in which half.
defvar MixedBfloats = !foreach(i, !range(3), Bind<OperandNames[i], Signed<32,
    (ite (bit Modifiers[i], 3),
         FromBfloat<(ite (bit Modifiers[i], 2), (bvslice Sources[i], 16, 16), (trunc 16, Sources[i]))>.v,
         Sources[i]), (bit Modifiers[i], 1), (bit Modifiers[i], 0)>.v>.v);
defvar MixedToBfloat =
    MixedBfloats # [(bind $r, (fp_round_bfloat Fused)), Clamped, (bind $r, (bvslice $r, 16, 16))];
let SourceBits = 32 in {
  def : Semantics<"V_FMA_MIX_F32_BF16", MixedBfloats # [(bind $r, Fused), Clamped, (bind $vdst, $r)]>;
  def : Semantics<"V_FMA_MIX_BF16_t16", MixedToBfloat # [(bind $vdst, $r)]>;
  def : Semantics<"V_FMA_MIXLO_BF16",
                  MixedToBfloat # [(bind $vdst, (concat (bvslice $vdst_in, 16, 16), $r))]>;
  def : Semantics<"V_FMA_MIXHI_BF16", MixedToBfloat # [(bind $vdst, (concat $r, (trunc 16, $vdst_in)))]>;
}
