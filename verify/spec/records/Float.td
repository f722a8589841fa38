// Floating point: the instructions, intrinsics and nodes. An operation is written once, over $a, $b
// and $c, and each form says where those come from and where the result goes.

defvar Sources = [(bvor $src0), (bvor $src1), (bvor $src2)];
defvar Modifiers = [(bvor $src0_modifiers), (bvor $src1_modifiers), (bvor $src2_modifiers)];
defvar SourceNames = ["src0", "src1", "src2"];
defvar OperandNames = ["a", "b", "c"];

class Bind<string name, dag value> { dag v = !con(!dag(bind, ?, [name]), (bind value)); }

// ---- What the operations are. A name stands for a function whose values are not known.

class Unknown<string name, int width, int count> {
  dag v = (fp_opaque name, width, !dag(concat, ?, OperandNames[!range(count)]));
}
class Approximate<string name> { dag v = (fp_approximate name, $a); }
defvar PackedTowardsZero = (concat (fp_convert_rtz 16, $b), (fp_convert_rtz 16, $a));
class Byte<int index> { dag v = (fp_from_unsigned 32, (bvslice $a, !mul(index, 8), 8)); }

class Named<string name, dag value, int count> {
  string Name = name;
  dag Value = value;
  int Count = count;
}
defvar Roundings = [Named<"CEIL", (fp_ceil $a), 1>, Named<"FLOOR", (fp_floor $a), 1>,
                    Named<"RNDNE", (fp_rint $a), 1>, Named<"TRUNC", (fp_trunc $a), 1>];
defvar Arithmetic = [Named<"ADD", (fp_add $a, $b), 2>, Named<"MUL", (fp_mul $a, $b), 2>,
                     Named<"MIN", (fp_min $a, $b), 2>, Named<"MAX", (fp_max $a, $b), 2>];
defvar Difference = Named<"SUB", (fp_sub $a, $b), 2>;
defvar Fused = (fp_fma $a, $b, $c);
defvar Unfused = (fp_mad $a, $b, $c);

class Function<string instruction, string intrinsic>
    : Named<instruction, Approximate<intrinsic>.v, 1> {
  string Intrinsic = intrinsic;
}
defvar Transcendentals = [Function<"EXP", "exp2">, Function<"LOG", "log2">, Function<"RCP", "rcp">,
                          Function<"RSQ", "rsq">, Function<"SQRT", "sqrt">];
defvar OtherFunctions = [Function<"SIN", "sin">, Function<"COS", "cos">];
defvar Fraction = (fp_fract $a);
defvar Fixup = (fp_div_fixup $a, $b, $c);
class ScaledFused<dag flag> {
  dag v = (ite flag, (fp_div_fmas_scaled $a, $b, $c), (fp_div_fmas $a, $b, $c));
}
// GFX6 takes an infinity or a NaN apart in another way than its successors.
defvar IsOddOnGfx6 = (bvand (bvnot (since 7)), (fp_class $a, (bv 10, 0x207)));
defvar Mantissa = (ite IsOddOnGfx6, (fp_opaque "frexp.mant", (width_of $a), $a), (fp_frexp_mant $a));
defvar Exponent = (ite IsOddOnGfx6, Unknown<"frexp.exp", 32, 1>.v, (fp_frexp_exp 32, $a));
// A NaN gives the second operand. The sources differ on which of two zeros is the greater.
defvar LegacyExtremes = [
  Named<"MIN_LEGACY", (ite (fp_compare $a, $b, (bv 4, 4)), $a, $b), 2>,
  Named<"MAX_LEGACY", (ite (ite (bvand (bvne $a, $b), (fp_compare $a, $b, (bv 4, 1))),
                                Unknown<"max.legacy", 1, 2>.v, (fp_compare $a, $b, (bv 4, 2))),
                           $a, $b), 2>];
defvar OldFunctions = [Function<"RCP_LEGACY", "rcp.legacy">, Function<"RSQ_LEGACY", "rsq.legacy">,
                       Function<"RSQ_CLAMP", "rsq.clamp">];

// In the order of the relations that they accept: 1 equal, 2 greater, 4 less, 8 unordered.
defvar Tests = ["F", "EQ", "GT", "GE", "LT", "LE", "LG", "O", "U", "NLG", "NLE", "NLT", "NGE", "NGT",
                "NEQ", "TRU"];
defvar Comparisons = !foreach(i, !range(Tests), Named<Tests[i], (fp_compare $a, $b, (bv 4, i)), 2>);

// ---- Forms

class Signed<int width, dag value, dag clears, dag flips> {
  dag v = (concat (bvxor (bvand (bit value, !sub(width, 1)), (bvnot clears)), flips),
                  (trunc !sub(width, 1), value));
}

// A negative width is that of an integer. Bit 1 of a modifier clears the sign, and bit 0 flips it.
class Reading<string opcode, list<int> widths, list<dag> body> : Semantics<opcode,
    !listflatten(!foreach(i, !range(widths), [
      (require (bvult Modifiers[i], !if(!lt(widths[i], 0), 1, 4)), "that source modifier"),
      Bind<OperandNames[i], !if(!lt(widths[i], 0), Sources[i],
           Signed<!if(!lt(widths[i], 0), 2, widths[i]), Sources[i], (bit Modifiers[i], 1),
                  (bit Modifiers[i], 0)>.v)>.v])) # body> {
  let Ins = !dag(ports, !foreach(width, widths, !if(!lt(width, 0), !sub(0, width), width)),
                 SourceNames[!range(widths)]);
}

defvar Clamped = (bind $r, (ite $clamp, (fp_clamp $r), $r));
class Output<dag value> {
  list<dag> v = [(bind $r, value), (bind $r, (ite (bveq $omod, 0), $r, (fp_omod $r, $omod))), Clamped];
}

multiclass Wide<string name, list<int> widths, dag value, bit gives_float = true> {
  def : Reading<"V_"#name#"_e64", widths,
                !if(gives_float, Output<value>.v, [(bind $r, value)]) # [(bind $vdst, $r)]>;
}

// The high half of a result is cleared before generation `keeps`, and not known from then on.
multiclass Narrow<string name, list<int> widths, dag value, int keeps = 10, bit gives_float = true> {
  defvar body = !if(gives_float, Output<value>.v, [(bind $r, value)]);
  def : Reading<"V_"#name#"_e64", widths,
                body # [(bind $vdst, (concat (ite (since keeps), (unspecified 16), 0), $r))]>;
  foreach form = ["_fake16_e64", "_t16_e64"] in
    def : Reading<"V_"#name#form, widths, body # [(bind $vdst, $r)]>;
}

multiclass EveryWidth<string name, int count, dag value, int keeps = !if(!eq(count, 3), 9, 10)> {
  defm : Narrow<name#"_F16", !listsplat(16, count), value, keeps>;
  defm : Wide<name#"_F32", !listsplat(32, count), value>;
  defm : Wide<name#"_F64", !listsplat(64, count), value>;
}

// ---- Vector instructions

foreach op = Roundings # Arithmetic # [Difference] in
  defm : EveryWidth<op.Name, op.Count, op.Value>;
foreach op = Transcendentals # OtherFunctions # OldFunctions in
  defm : EveryWidth<op.Name, 1, op.Value>;
defm : EveryWidth<"FRACT", 1, Fraction>;
defm : EveryWidth<"SUBREV", 2, (fp_sub $b, $a)>;
// GFX9 calls these two legacy, and has new ones beside them.
defm : EveryWidth<"FMA", 3, Fused, 10>;
defm : EveryWidth<"MAD", 3, Unfused, 10>;
defm : EveryWidth<"FMAC", 3, Fused>;
defm : EveryWidth<"MAC", 3, Unfused>;
defm : EveryWidth<"MIN3", 3, (fp_min (fp_min $a, $b), $c)>;
defm : EveryWidth<"MAX3", 3, (fp_max (fp_max $a, $b), $c)>;
defm : EveryWidth<"MINMAX", 3, (fp_max (fp_min $a, $b), $c)>;
defm : EveryWidth<"MAXMIN", 3, (fp_min (fp_max $a, $b), $c)>;
defm : EveryWidth<"MED3", 3, (fp_med3 $a, $b, $c)>;
defm : Narrow<"FMA_F16_gfx9", [16, 16, 16], Fused, 9>;
defm : Narrow<"MAD_F16_gfx9", [16, 16, 16], Unfused, 9>;
defm : Wide<"ADD_F64_pseudo", [64, 64], (fp_add $a, $b)>;
defm : Wide<"MUL_F64_pseudo", [64, 64], (fp_mul $a, $b)>;
defm : Wide<"MIN_NUM_F64", [64, 64], (fp_min $a, $b)>;
defm : Wide<"MAX_NUM_F64", [64, 64], (fp_max $a, $b)>;
defm : Wide<"MINIMUM3_F32", [32, 32, 32], (fp_minimum (fp_minimum $a, $b), $c)>;
defm : Wide<"MAXIMUM3_F32", [32, 32, 32], (fp_maximum (fp_maximum $a, $b), $c)>;
defm : Wide<"MUL_LEGACY_F32", [32, 32], (fp_mul_legacy $a, $b)>;
defm : Wide<"RCP_IFLAG_F32", [32], Approximate<"rcp">.v>;
foreach op = LegacyExtremes in
  defm : Wide<op.Name#"_F32", [32, 32], op.Value>;
foreach name = ["CUBEID", "CUBEMA", "CUBESC", "CUBETC"] in
  defm : Wide<name#"_F32", [32, 32, 32], Unknown<!tolower(name), 32, 3>.v>;

defm : Narrow<"LDEXP_F16", [16, -16], (fp_ldexp $a, $b)>;
defm : Narrow<"FREXP_MANT_F16", [16], Mantissa>;
defm : Narrow<"FREXP_EXP_I16_F16", [16], (trunc 16, Exponent), 10, false>;
defm : Narrow<"DIV_FIXUP_F16", [16, 16, 16], Fixup>;
defm : Narrow<"DIV_FIXUP_F16_gfx9", [16, 16, 16], Fixup, 9>;

foreach width = [32, 64] in {
  defvar three = [width, width, width];
  defm : Wide<"MINIMUM_F"#width, [width, width], (fp_minimum $a, $b)>;
  defm : Wide<"MAXIMUM_F"#width, [width, width], (fp_maximum $a, $b)>;
  defm : Wide<"LDEXP_F"#width, [width, -32], (fp_ldexp $a, $b)>;
  defm : Wide<"FREXP_MANT_F"#width, [width], Mantissa>;
  defm : Wide<"FREXP_EXP_I32_F"#width, [width], Exponent, false>;
  defm : Wide<"DIV_FIXUP_F"#width, three, Fixup>;
  defm : Wide<"DIV_FMAS_F"#width, three, ScaledFused<(bvor $vcc)>.v>;
  def : Reading<"V_DIV_SCALE_F"#width#"_e64", three, [
    (bind $vdst, (fp_div_scale $a, $b, $c)), (bind $sdst, (fp_div_scales $a, $b, $c))]>;
  defm : Wide<"CVT_I32_F"#width, [width], (fp_to_signed 32, $a), false>;
  defm : Wide<"CVT_U32_F"#width, [width], (fp_to_unsigned 32, $a), false>;
  defm : Wide<"CVT_F"#width#"_I32", [-32], (fp_from_signed width, $a)>;
  defm : Wide<"CVT_F"#width#"_U32", [-32], (fp_from_unsigned width, $a)>;
}

defm : Wide<"CVT_F64_F32", [32], (fp_convert 64, $a)>;
defm : Wide<"CVT_F32_F64", [64], (fp_convert 32, $a)>;
defm : Narrow<"CVT_F16_F32", [32], (fp_convert 16, $a)>;
foreach form = ["_e64", "_fake16_e64", "_t16_e64"] in
  def : Reading<"V_CVT_F32_F16"#form, [16], Output<(fp_convert 32, $a)>.v # [(bind $vdst, $r)]>;
defm : Narrow<"CVT_F16_I16", [-16], (fp_from_signed 16, $a)>;
defm : Narrow<"CVT_F16_U16", [-16], (fp_from_unsigned 16, $a)>;
defm : Narrow<"CVT_I16_F16", [16], (fp_to_signed 16, $a), 10, false>;
defm : Narrow<"CVT_U16_F16", [16], (fp_to_unsigned 16, $a), 10, false>;
foreach index = 0...3 in
  defm : Wide<"CVT_F32_UBYTE"#index, [-32], Byte<index>.v>;
defm : Wide<"CVT_PKRTZ_F16_F32", [32, 32], PackedTowardsZero, false>;
foreach type = ["i16", "u16"] in
  defm : Wide<"CVT_PKNORM_"#!toupper(type)#"_F32", [32, 32], Unknown<"cvt.pknorm."#type, 32, 2>.v, false>;

// The pseudocode copies the halves. LLVM takes it to flush and to quiet them.
class PackedHalf<dag half> {
  defvar flushed = (bvand (fp_class half, (bv 10, 0x90)), (bvne half, (fp_canonicalize half)));
  dag v = (disputed "whether it flushes and quiets", (bvor (fp_class half, (bv 1, 1)), flushed), half);
}
foreach form = ["_e64", "_fake16_e64", "_t16_e64"] in
  def : Reading<"V_PACK_B32_F16"#form, [16, 16],
                [(bind $vdst, (concat PackedHalf<(bvor $b)>.v, PackedHalf<(bvor $a)>.v))]>;

foreach width = [16, 32, 64] in
  foreach form = !if(!eq(width, 16), ["_e64", "_fake16_e64", "_t16_e64"], ["_e64"]) in {
    def : Reading<"V_CMP_CLASS_F"#width#form, [width, -16], [(bind $sdst, (fp_class $a, $b))]>;
    foreach test = Comparisons in
      def : Reading<"V_CMP_"#test.Name#"_F"#width#form, [width, width], [(bind $sdst, test.Value)]>;
  }

// ---- Packed and mixed

// For the low half of the result, bit 2 of a modifier picks the source's high half and bit 0
// negates it. Bits 3 and 1 do the same for the high half.
class PickedHalf<int width, int i, int picks, int negates>
    : Signed<width, (ite (bit Modifiers[i], picks), (bvslice Sources[i], width, width),
                         (trunc width, Sources[i])), (bv 1, 0), (bit Modifiers[i], negates)>;
class HalfOfResult<int width, Named op, int picks, int negates> {
  list<dag> v = !foreach(i, !range(op.Count),
                         Bind<OperandNames[i], PickedHalf<width, i, picks, negates>.v>.v) #
                [(bind $r, op.Value), Clamped];
}
class Packed<int width, Named op> : Semantics<"V_PK_"#op.Name#"_F"#width,
    HalfOfResult<width, op, 2, 0>.v # [(bind $low, $r)] #
    HalfOfResult<width, op, 3, 1>.v # [(bind $vdst, (concat $r, $low))]> {
  let SourceBits = !mul(width, 2);
}
foreach width = [16, 32] in
  foreach op = Arithmetic # [Named<"FMA", Fused, 3>] in
    def : Packed<width, op>;

// Bit 3 of a modifier says that the source has 16 bits, and bit 2 which.
class MixedSource<dag source, dag modifiers> {
  defvar half = (ite (bit modifiers, 2), (bvslice source, 16, 16), (trunc 16, source));
  dag v = (ite (bit modifiers, 3),
               (fp_convert 32, Signed<16, half, (bit modifiers, 1), (bit modifiers, 0)>.v),
               Signed<32, source, (bit modifiers, 1), (bit modifiers, 0)>.v);
}
defvar MixedSources =
    !foreach(i, !range(3), Bind<OperandNames[i], MixedSource<Sources[i], Modifiers[i]>.v>.v);
foreach op = [Named<"FMA", Fused, 3>, Named<"MAD", Unfused, 3>] in
  let SourceBits = 32 in
    def : Semantics<"V_"#op.Name#"_MIX_F32",
                    MixedSources # [(bind $r, op.Value), Clamped, (bind $vdst, $r)]>;

// ---- Scalar instructions

class Scalar<string name, list<int> widths, dag value, bit is_half = false>
    : Reading<"S_"#name, widths, [(bind $sdst, !if(is_half,
          (concat (disputed "the high half of its result", 1, (bv 16, 0)), value), value))]>;

foreach width = [16, 32] in {
  defvar is_half = !eq(width, 16);
  foreach op = Roundings # Arithmetic # [Difference, Named<"FMAC", Fused, 3>] in
    def : Scalar<op.Name#"_F"#width, !listsplat(width, op.Count), op.Value, is_half>;
  foreach test = Comparisons in
    def : Reading<"S_CMP_"#test.Name#"_F"#width, [width, width], [(bind $scc, test.Value)]>;
  foreach op = Transcendentals in
    def : Reading<"V_S_"#op.Name#"_F"#width#"_e64", [width],
                  Output<op.Value>.v # [(bind $sdst, (zext 32, $r)), (bind $vdst, (bvor $sdst))]>;
}
def : Scalar<"CVT_F16_F32", [32], (fp_convert 16, $a), true>;
def : Scalar<"CVT_F32_F16", [16], (fp_convert 32, $a)>;
def : Scalar<"CVT_HI_F32_F16", [-32], (fp_convert 32, (bvslice $a, 16, 16))>;
def : Scalar<"CVT_F32_I32", [-32], (fp_from_signed 32, $a)>;
def : Scalar<"CVT_F32_U32", [-32], (fp_from_unsigned 32, $a)>;
def : Scalar<"CVT_I32_F32", [32], (fp_to_signed 32, $a)>;
def : Scalar<"CVT_U32_F32", [32], (fp_to_unsigned 32, $a)>;
def : Scalar<"CVT_PK_RTZ_F16_F32", [32, 32], PackedTowardsZero>;

// ---- Intrinsics, AMDGPU's generic opcodes and SelectionDAG nodes

multiclass Operation<list<string> opcodes, int count, dag value, dag results = (ports 0:$dst)> {
  foreach opcode = opcodes in
    def : Semantics<opcode, [(bind $dst, value)]> {
      let Ins = !dag(ports, !listsplat(0, count), OperandNames[!range(count)]);
      let Outs = results;
    }
}
// An intrinsic, and the node whose name is the same in capitals.
multiclass Twins<string name, int count, dag value, dag results = (ports 0:$dst)>
    : Operation<["llvm.amdgcn."#name, "AMDGPUISD::"#!toupper(!subst(".", "_", name))], count, value,
                results>;

foreach op = Transcendentals # OtherFunctions # OldFunctions in
  defm : Twins<!subst("log2", "log", op.Intrinsic), 1, op.Value>;
defm : Operation<["AMDGPUISD::SIN_HW"], 1, Approximate<"sin">.v>;
defm : Operation<["AMDGPUISD::COS_HW"], 1, Approximate<"cos">.v>;
defm : Operation<["AMDGPUISD::EXP"], 1, Approximate<"exp2">.v>;
defm : Operation<["AMDGPUISD::RCP_IFLAG"], 1, Approximate<"rcp">.v>;
defm : Operation<["AMDGPUISD::CLAMP"], 1, (fp_clamp $a)>;
defm : Operation<["AMDGPUISD::FMIN3"], 3, (fp_min (fp_min $a, $b), $c)>;
defm : Operation<["AMDGPUISD::FMAX3"], 3, (fp_max (fp_max $a, $b), $c)>;
defm : Twins<"fmed3", 3, (fp_med3 $a, $b, $c)>;
defm : Twins<"fmad.ftz", 3, Unfused>;
defm : Twins<"fmul.legacy", 2, (fp_mul_legacy $a, $b)>;
defm : Twins<"ldexp", 2, (fp_ldexp $a, $b)>;
defm : Twins<"div.fixup", 3, Fixup>;
defm : Twins<"fract", 1, Fraction>;
defm : Twins<"frexp.mant", 1, Mantissa>;
defm : Twins<"frexp.exp", 1, Exponent>;
defm : Operation<["llvm.amdgcn.class", "AMDGPUISD::FP_CLASS"], 2, (fp_class $a, $b)>;
defm : Operation<["llvm.amdgcn.fcmp"], 3, (fp_compare $a, $b, $c), (ports LaneBit:$dst)>;
defm : Operation<["llvm.amdgcn.cvt.pkrtz", "AMDGPUISD::CVT_PKRTZ_F16_F32"], 2, PackedTowardsZero>;
foreach type = ["i16", "u16"] in
  defm : Operation<["llvm.amdgcn.cvt.pknorm."#type, "AMDGPUISD::CVT_PKNORM_"#!toupper(type)#"_F32"], 2,
                   Unknown<"cvt.pknorm."#type, 32, 2>.v>;
foreach name = ["cubeid", "cubema", "cubesc", "cubetc"] in
  defm : Twins<name, 3, Unknown<name, 32, 3>.v>;
foreach op = LegacyExtremes in
  defm : Operation<["G_AMDGPU_F"#op.Name, "AMDGPUISD::F"#op.Name], 2, op.Value>;
foreach index = 0...3 in
  defm : Operation<["G_AMDGPU_CVT_F32_UBYTE"#index, "AMDGPUISD::CVT_F32_UBYTE"#index], 1, Byte<index>.v>;

// Scales the numerator if $which is set, and else the denominator.
def : Semantics<"llvm.amdgcn.div.scale", [
  (bind $a, (ite $which, $numerator, $denominator)),
  (bind $dst, (fp_div_scale $a, $denominator, $numerator)),
  (bind $flag, (fp_div_scales $a, $denominator, $numerator))]> {
  let Ins = (ports 0:$numerator, 0:$denominator, 1:$which);
  let Outs = (ports 0:$dst, 0:$flag);
}
foreach opcode = ["llvm.amdgcn.div.fmas", "AMDGPUISD::DIV_FMAS"] in
  def : Semantics<opcode, [
    (bind $dst, ScaledFused<(bvor $flag)>.v)]> {
    let Ins = (ports 0:$a, 0:$b, 0:$c, 1:$flag);
    let Outs = (ports 0:$dst);
  }
