// Contracts for the built-in target and for the integer C++ of LLVM 22's AMDGPU target.
include "Contract.td"

class DagSelector<string function, string pin> : CxxFunction<"AMDGPUISelDAGToDAG.cpp", function, pin>;
class GlobalSelector<string function, string pin>
    : CxxFunction<"AMDGPUInstructionSelector.cpp", function, pin>;

// ---- Tests of where values live or how they are used, which say nothing about the values

class AnyValue<string subject, string pin> : Contract<subject, pin, [(bind $holds, (bv 1, 1))]>;

def : AnyValue<"ThreeOpFrag", "a69ee038cd19">; // The built-in target's.
def : AnyValue<"ThreeOpFrag", "ce721d5a5a5b">;
def : AnyValue<"VGPRImm", "bf5c0c791ba4">;

// ---- Known bits. Code can be written in which any bits that happen to be zero are known to be.

class UnneededMask<string subject, string pin, int ones>
    : Contract<subject, pin, [(bind $holds, (bveq (bvand (bvxor $value, $op0), ones), 0))]> {
  let Functions = [DagSelector<"isUnneededShiftMask", "f1f21304ff49">,
                   GlobalSelector<"isUnneededShiftMask", "4d00ab93645d">];
}
def : UnneededMask<"csh_mask_16", "04427e16ea08", 15>;
def : UnneededMask<"csh_mask_32", "3cfaa2cecc26", 31>;
def : UnneededMask<"csh_mask_64", "482377442e4b", 63>;

def : Contract<"uint5Bits", "f10aac7e6ae6", [(bind $holds, (bvult $value, 32))]>;
def : Contract<"shl_0_to_4", "5db3dbce7a3f", [(bind $holds, (bvule $op1, 4))]>;

// ---- Zeros of floating-point types, as bits

def : Contract<"fpimm_pos_zero", "ece5e247792f", [(bind $holds, (bveq $value, 0))]>;
class EitherZero<string subject, string pin>
    : Contract<subject, pin, [(bind $holds, (bveq (bvshl $value, 1), 0))]>;
def : EitherZero<"FP_ZERO", "8cc0e1b1ad3e">;
def : EitherZero<"fpimmzero", "3f0a8df6c2b2">;

// ---- Complex patterns

// SelectionDAG finds no fneg or fabs under an integer, unless it looks for their masks. GlobalISel's
// types do not tell integers from floats.
defvar OnlyFloatsFold = [(bind $holds, (bvor (bveq $case, 0), $is_float, $in_gisel))];

// Bit 0 of the modifiers flips the sign, after bit 1 has cleared it. The legalizers split the sign
// operations of a vector of more than 32 bits, unless it is of floats and has 64.
class SignModifiers<string subject, string pin, list<CxxFunction> functions,
                    list<dag> more = OnlyFloatsFold>
    : Contract<subject, pin, [
  (bind $size, (zext 32, (width_of $op0))),
  (bind $case, (ite (bvor (bvule $size, 32), (bveq $size, $element_bits), (bvand (bveq $size, 64), $is_float)), $case, 0)),
  (bind $last, (bvsub (width_of $op0), 1)),
  (bind $sign, (bvxor (bvand (bit (bvlshr $op0, $last), 0), (bvnot (bit $case, 1))), (bit $case, 0))),
  (bind $value, (bvor (bvlshr (bvshl $op0, 1), 1), (bvshl (zext (width_of $op0), $sign), $last))),
  (bind $op1, (bvor $case))] # more> {
  let Cases = 4;
  let Functions = functions # [DagSelector<"SelectVOP3ModsImpl", "82cc418d6e4e">,
                               GlobalSelector<"selectVOP3ModsImpl", "63873ff92bdb">];
}
def : SignModifiers<"VOP3Mods", "ec13c88e785c", [
  DagSelector<"SelectVOP3Mods", "335af4b69771">,
  GlobalSelector<"selectVOP3Mods", "33a5b15ceb75">]>;
def : SignModifiers<"VOP3ModsNonCanonicalizing", "3379f42e295e", [
  DagSelector<"SelectVOP3ModsNonCanonicalizing", "62f8e6a87ef8">,
  GlobalSelector<"selectVOP3ModsNonCanonicalizing", "98f66835858e">], []>;
def : SignModifiers<"VOP3OpSelMods", "5f9bc5f2eb15", [
  DagSelector<"SelectVOP3OpSelMods", "6a7bed5aeeda">,
  GlobalSelector<"selectVOP3OpSelMods", "7b5c09ce2ae6">]>;
def : SignModifiers<"VOP3Mods0", "4a6adde62a59", [
  DagSelector<"SelectVOP3Mods0", "d41a137c4615">,
  GlobalSelector<"selectVOP3Mods0", "43ba1a90568a">],
  OnlyFloatsFold # [(bind $op2, (bv 32, 0)), (bind $op3, (bv 32, 0))]>;

// Each half of the value is either half of the source, perhaps with its sign flipped. The cases
// start with the source as it is, and flip signs last.
class PackedHalf<int width, int chooser, int flipper> {
  defvar half = (ite (bit $modifiers, chooser), (bvslice $pair, width, width), (trunc width, $pair));
  dag v = (concat (bvxor (bit half, !sub(width, 1)), (bit $modifiers, flipper)),
                  (trunc !sub(width, 1), half));
}
class PackedHalves<int width> {
  dag v = (zext (width_of $op0), (concat PackedHalf<width, 3, 1>.v, PackedHalf<width, 2, 0>.v));
}
class PackedModifiers<string subject, string pin, list<CxxFunction> functions>
    : Contract<subject, pin, [
  (bind $modifiers, (bvxor (concat (bvslice $case, 0, 2), (bvslice $case, 2, 2)), 8)),
  (bind $pair, (zext 64, $op0)),
  (bind $value, (ite (bveq (width_of $op0), 64), PackedHalves<32>.v, PackedHalves<16>.v)),
  (bind $op1, (zext 32, $modifiers))]> {
  let Cases = 16;
  let Functions = functions # [DagSelector<"SelectVOP3PMods", "1fb1ed4cab17">,
                               GlobalSelector<"selectVOP3PModsImpl", "3c20df8175d8">];
}
def : PackedModifiers<"VOP3PMods", "1f32b6bc3319", []>;
def : PackedModifiers<"VOP3PModsDOT", "e5151506c9d1", [DagSelector<"SelectVOP3PModsDOT", "c7091a7226b1">]>;

class WithSignModifiers<int width, dag value> {
  dag v = (concat (bvxor (bvand (bit value, !sub(width, 1)), (bvnot (bit $op1, 1))), (bit $op1, 0)),
                  (trunc !sub(width, 1), value));
}
// A single, or with bit 3 of the modifiers the half that bit 2 picks, widened. Then the sign.
class MixModifiers<string subject, string pin, dag admits, list<CxxFunction> functions, bit is_bfloat = false>
    : Contract<subject, pin, [
  (bind $picked, (ite (bit $op1, 2), (bvslice $op0, 16, 16), (trunc 16, $op0))),
  (bind $half, WithSignModifiers<16, (bvor $picked)>.v),
  (bind $value, (ite (bit $op1, 3), !if(is_bfloat, (concat $half, (bv 16, 0)), (fp_convert 32, $half)),
                     WithSignModifiers<32, (bvor $op0)>.v)),
  (bind $holds, (bvand (bvult $op1, 16), admits))]> {
  let Ins = (ports 32:$op0, 32:$op1);
  let Functions = functions # [
  DagSelector<"SelectVOP3PMadMixModsImpl", "8ce2b89c24fd">,
  GlobalSelector<"selectVOP3PMadMixModsImpl", "ee17dc99b83c">];
}
def : MixModifiers<"VOP3PMadMixMods", "015060127e52", (bv 1, 1), [
  DagSelector<"SelectVOP3PMadMixMods", "24e838994218">,
  GlobalSelector<"selectVOP3PMadMixMods", "cb61be322d84">]>;
def : MixModifiers<"VOP3PMadMixModsExt", "88ba3ef03837", (bit $op1, 3), [
  DagSelector<"SelectVOP3PMadMixModsExt", "f74313b6f54e">,
  GlobalSelector<"selectVOP3PMadMixModsExt", "4fe377b8701b">]>;
defvar BfloatWidening = DagSelector<"matchBF16FPExtendLike", "1ba067011566">;
def : MixModifiers<"VOP3PMadMixBF16Mods", "985b8ffc7c0b", (bv 1, 1), [
  DagSelector<"SelectVOP3PMadMixBF16Mods", "f9efc988b090">, BfloatWidening], true>;
def : MixModifiers<"VOP3PMadMixBF16ModsExt", "e5923da14352", (bit $op1, 3), [
  DagSelector<"SelectVOP3PMadMixBF16ModsExt", "a698fbe8a53d">, BfloatWidening], true>;

// The fourth operand is the truth table, in which the first operand is the highest bit of a row.
class Minterm<int row> {
  dag v = (ite (bit $op3, row),
               (bvand (bvxor $op0, !if(!and(row, 4), 0, -1)), (bvxor $op1, !if(!and(row, 2), 0, -1)),
                      (bvxor $op2, !if(!and(row, 1), 0, -1))), 0);
}
foreach subject = ["BITOP3_16", "BITOP3_32"] in
  def : Contract<subject, "65e2f05e2cbf", [
    (bind $value, !foldl(Minterm<0>.v, !range(1, 8), sum, row, (bvor sum, Minterm<row>.v)))]> {
    let Functions = [DagSelector<"SelectBITOP3", "8f250c38fa81">];
  }

def : Contract<"VOP3OpSel", "3277df9d1245", [(bind $value, (bvor $op0)), (bind $op1, (bv 32, 0))]> {
  let Functions = [DagSelector<"SelectVOP3OpSel", "3c1ca2c383a6">];
}

def : Contract<"VOP3NoMods", "10bc7a7c3f6c", [(bind $value, (bvor $op0))]> {
  let Functions = [DagSelector<"SelectVOP3NoMods", "11c4252b3022">, GlobalSelector<"selectVOP3NoMods", "b2bf0eae9429">];
}

def : Contract<"VOP3OMods", "debebf55fe52",
               [(bind $value, (bvor $op0)), (bind $op1, (bv 32, 0)), (bind $op2, (bv 32, 0))]> {
  let Functions = [DagSelector<"SelectVOP3OMods", "0bdd020bf0a0">, GlobalSelector<"selectVOP3OMods", "e97bff3d464c">];
}

// ---- Matrices

foreach pin = ["6c75d1ddbf1f", "c6fef2674061", "e0cd83b4f2d2", "17dc3b78125b", "4d64232d69cd"] in
  def : AnyValue<"AgprMAIFrag", pin>;

class MatrixOperand<string subject, string pin, list<string> pins, int cases, list<dag> body>
    : Contract<subject, pin, body> {
  let Cases = cases;
  let Functions = [DagSelector<"Select"#subject, pins[0]>, GlobalSelector<"select"#subject, pins[1]>];
}
class KeyedIndex<int width> {
  list<dag> v = [(bind $value, (bvlshr $op0, (bvmul $case, width))), (bind $op1, (bvor $case))];
}
def : MatrixOperand<"SWMMACIndex8", "4b15b84e23df", ["f9e19a446856", "a1508120edee"], 4, KeyedIndex<8>.v>;
def : MatrixOperand<"SWMMACIndex16", "80e667d0b02d", ["a1eacf6b3047", "762dccd2e301"], 2, KeyedIndex<16>.v>;
def : MatrixOperand<"SWMMACIndex32", "96154bee23ea", ["41b95d5b7e19", "9e6786e41f57"], 2, KeyedIndex<32>.v>;
def : MatrixOperand<"WMMAOpSelVOP3PMods", "cdbc319945af", ["2c034a1ce7a3", "cca79f74fb16"], 2,
                    [(bind $value, (bit $case, 0)), (bind $op0, (bvor (bvshl $case, 2), 8))]>;

// The signs of all elements are cleared or flipped.
class AllSigns<int width, dag clears, dag flips> {
  defvar rest = (bv !sub(width, 1), 0);
  dag v = (bvxor (bvand $op0, (bvnot (bvrepeat (width_of $op0), (concat clears, rest)))),
                 (bvrepeat (width_of $op0), (concat flips, rest)));
}
def : MatrixOperand<"WMMAModsF16Neg", "bb80e7f2541a", ["8a9a6374e7b0", "3038df975c81"], 2, [
  (bind $value, AllSigns<16, (bv 1, 0), (bit $case, 0)>.v), (bind $op1, (bvor (bvmul $case, 3), 8))]>;
class NegOrAbs<int width> {
  list<dag> v = [(bind $value, AllSigns<width, (bit $case, 1), (bit $case, 0)>.v), (bind $op1, (bvor $case, 8))];
}
def : MatrixOperand<"WMMAModsF16NegAbs", "ced18e4a40f0", ["b3ffd0ea2f7c", "ca8e5d143f75"], 4, NegOrAbs<16>.v>;
def : MatrixOperand<"WMMAModsF32NegAbs", "00e3b2fb3f5c", ["5a123ea64468", "97d52753d015"], 4, NegOrAbs<32>.v>;

// An inline constant in every element. GlobalISel takes a half for the 16-bit integers that stand for
// bf16.
class IsInlineFloat<int width, int half, int step, int inverse> {
  dag v = !foldl((bveq (trunc width, $bits), inverse), !range(4), any, i,
                 (bvor any, (bveq (trunc !sub(width, 1), $bits), !add(half, !mul(i, step)))));
}
def : MatrixOperand<"WMMAVISrc", "fb833c3fd4f8", ["be9dbf24d46b", "1b275f583888"], 1, [
  (bind $is_narrow, (bveq $element_bits, 16)),
  (bind $bits, (ite $is_narrow, (sext 32, (trunc 16, $constant)), $constant)),
  (bind $value, (bvrepeat (width_of $op0), (ite $is_narrow, (bvrepeat 32, (trunc 16, $bits)), $bits))),
  (bind $op0, (bvor $bits)),
  (bind $holds, (bvor (bvule (bvadd $bits, 16), 80),
      (ite $is_bfloat, IsInlineFloat<16, 0x3f00, 0x80, 0x3e22>.v,
           (ite $is_narrow, (bvand (bvor $is_float, $in_gisel), IsInlineFloat<16, 0x3800, 0x400, 0x3118>.v),
                IsInlineFloat<32, 0x3f000000, 0x800000, 0x3e22f983>.v))))]> {
  let GivesConstants = true;
}

foreach subject = ["InlineImm64", "InlineImmFP64"] in
  def : Contract<subject, "33bfea62bc81", [
    (bind $bits, (bvor $value)),
    (bind $holds, (bvor (bvule (bvadd $bits, 16), 80),
        (bvand IsInlineFloat<64, 0x3fe0000000000000, 0x10000000000000, 0x3fc45f306dc9c882>.v,
               (bvor (since 8), (bvne $bits, 0x3fc45f306dc9c882)))))]> {
    let Functions = [CxxFunction<"SIInstrInfo.cpp", "isInlineConstant", "faf0a48a215a">,
                     CxxFunction<"Utils/AMDGPUBaseInfo.cpp", "isInlinableLiteral64", "125c43f93e10">];
  }

def : Contract<"MOVRELOffset", "3099f8e40cb1", [(bind $value, (bvadd $op0, $op1))]> {
  let Functions = [DagSelector<"SelectMOVRELOffset", "bea461232869">];
  let Exact = false;
}

// ---- Nodes on bf16 compute in singles, between these two

def : Semantics<"ISD::BF16_TO_FP", [(bind $dst, (concat $src0, (bv 16, 0)))]> {
  let Ins = (ports 16:$src0);
  let Outs = (ports 0:$dst);
}
def : Semantics<"ISD::FP_TO_BF16", [(bind $dst, (bvslice (fp_round_bfloat $src0), 16, 16))]> {
  let Ins = (ports 32:$src0);
  let Outs = (ports 0:$dst);
}

include "ContractsMemory.td"
