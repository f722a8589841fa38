// The classes, fragments and transforms that patterns are written with, under LLVM's names.

class AMDGPUPat<dag source, dag result> : Pat<source, result>, PredicateControl, GISelFlags;
class GCNPat<dag source, dag result> : AMDGPUPat<source, result>;

// A pattern for the subtargets that have `inst`. It sees through copies between banks.
class PatFor<GCNInst inst, dag source, dag result> : GCNPat<source, result> {
  let SubtargetPredicate = inst.SubtargetPredicate;
  let True16Predicate = inst.True16Predicate;
  let GIIgnoreCopies = true;
}

// `inst` on the named operands and then `rest`, with neutral source modifiers if it takes any.
class Call<GCNInst inst, list<string> operands, dag rest = (ins)> {
  defvar neutral = !if(!eq(inst.Encoding, "VOP3P"), SRCMODS.OP_SEL_1, SRCMODS.NONE);
  defvar modifier = !if(!eq(!getdagname(inst.InOperandList, 0), "src0_modifiers"),
                        (inst (i32 neutral)), (inst));
  dag v = !con(!foldl((inst), operands, call, name, !con(call, modifier, !dag(inst, ?, [name]))),
               !setdagop(rest, inst));
}

// The commonest pattern: one instruction on operands of the source.
class Selects<dag source, GCNInst inst, list<string> operands, dag rest = (ins)>
    : PatFor<inst, source, Call<inst, operands, rest>.v>;

class UnaryPat<SDPatternOperator op, ValueType type, GCNInst inst>
    : Selects<(type (op type:$a)), inst, ["a"]>;
class BinaryPat<SDPatternOperator op, ValueType type, GCNInst inst>
    : Selects<(type (op type:$a, type:$b)), inst, ["a", "b"]>;

// ---- Constants

class ImmTransform<string value, string type = "i32">
    : SDNodeXForm<imm, "return CurDAG->getTargetConstant(" # value # ", SDLoc(N), MVT::" # type #
                       ");">;

def NegateImm : ImmTransform<"-N->getSExtValue()">;
def IMMPopCount : ImmTransform<"llvm::popcount(N->getZExtValue())">;
def as_i1imm : ImmTransform<"N->getZExtValue()", "i1">;
def as_i8imm : ImmTransform<"N->getZExtValue()", "i8">;
def as_i16imm : ImmTransform<"N->getSExtValue()", "i16">;
def as_i32imm : ImmTransform<"N->getSExtValue()">;
def as_i64imm : ImmTransform<"N->getSExtValue()", "i64">;

// The operand of a scalar bit-field instruction: the width, above an offset of 0.
def FieldOfWidth : SDNodeXForm<timm, [{
  return CurDAG->getTargetConstant(N->getZExtValue() << 16, SDLoc(N), MVT::i32);
}]>;

// The selector computes each of these from the transform's own code.
foreach transform = [NegateImm, IMMPopCount, FieldOfWidth, as_i1imm, as_i8imm, as_i16imm, as_i32imm,
                     as_i64imm] in
  def : GICustomOperandRenderer<"render" # !cast<string>(transform)>, GISDNodeXFormEquiv<transform>;

// Integers from -16 to 64 are part of the encoding. Others take a literal dword.
class InlineInteger<ValueType type> : ImmLeaf<type, [{ return Imm >= -16 && Imm <= 64; }]>;
def InlineImm16 : InlineInteger<i16>;
def InlineImm32 : InlineInteger<i32>;
def InlineImm64 : InlineInteger<i64>;

// Not inline, but its negation is.
class NegatedInline<ValueType type>
    : ImmLeaf<type, [{ return Imm < -16 && Imm >= -64; }], NegateImm>;
def NegSubInlineConst32 : NegatedInline<i32>;
def NegSubInlineIntConst16 : NegatedInline<i16>;

def MaskBelow32 : ImmLeaf<i32, [{ return Imm > 0 && (Imm & (Imm + 1)) == 0; }]>;
def CountBelow32 : ImmLeaf<i32, [{ return Imm >= 0 && Imm < 32; }]>;
def WidthBelow32 : TImmLeaf<i32, [{ return Imm > 0 && Imm < 32; }]>;
def WidthBelow64 : TImmLeaf<i32, [{ return Imm > 0 && Imm < 64; }]>;

// ---- Shifts read only the low bits of their count, so a mask that keeps those bits is unneeded.

foreach width = [16, 32, 64] in {
  defvar count = !if(!eq(width, 16), i16, i32);
  defvar ones = !sub(width, 1);
  def ShiftMask#width : ImmLeaf<count, "return (Imm & " # ones # ") == " # ones # ";">;
  def csh_mask_#width
      : PatFrag<(ops node:$count), (and node:$count, !cast<ImmLeaf>("ShiftMask" # width))>;
  foreach shift = [shl, srl, sra] in
    def c#!cast<string>(shift)#_#width : PatFrags<(ops node:$value, node:$count),
        [(shift node:$value, node:$count),
         (shift node:$value, (!cast<PatFrag>("csh_mask_" # width) node:$count))]>;
}

// ---- Results that only the pattern reads

let HasOneUse = true in {
  class HasOneUseUnaryOp<SDPatternOperator op> : PatFrag<(ops node:$src0), (op $src0)>;
  class HasOneUseBinOp<SDPatternOperator op>
      : PatFrag<(ops node:$src0, node:$src1), (op $src0, $src1)>;
  class HasOneUseTernaryOp<SDPatternOperator op>
      : PatFrag<(ops node:$src0, node:$src1, node:$src2), (op $src0, $src1, $src2)>;
}

foreach op = [add, sub, mul, and, or, xor, shl, srl, sra, smin, smax, umin, umax] in
  def !cast<string>(op)#_oneuse : HasOneUseBinOp<op>;
def not_oneuse : HasOneUseUnaryOp<not>;
def select_oneuse : HasOneUseTernaryOp<select>;

// `outer(inner(x, y), z)`, if one vector instruction can read all three.
class ThreeOpFrag<SDPatternOperator inner, SDPatternOperator outer>
    : PatFrag<(ops node:$x, node:$y, node:$z),
              (outer (HasOneUseBinOp<inner> node:$x, node:$y), node:$z),
              [{ return fitsConstantBus(Operands); }]> {
  let PredicateCodeUsesOperands = true;
  let GISelPredicateCode = [{ return fitsConstantBus(Operands); }];
}

// ---- SelectionDAG asks a node whether it is uniform. Here the bank of the result says so.

class DivergenceFrag<dag operands, dag fragment, string test>
    : PatFrag<operands, fragment, "return " # test # ";"> {
  let GISelPredicateCode = [{ return true; }];
}

class UniformUnaryFrag<SDPatternOperator op>
    : DivergenceFrag<(ops node:$src0), (op $src0), "!N->isDivergent()">;
class UniformBinFrag<SDPatternOperator op>
    : DivergenceFrag<(ops node:$src0, node:$src1), (op $src0, $src1), "!N->isDivergent()">;
class UniformTernaryFrag<SDPatternOperator op>
    : DivergenceFrag<(ops node:$src0, node:$src1, node:$src2), (op $src0, $src1, $src2),
                     "!N->isDivergent()">;
class DivergentUnaryFrag<SDPatternOperator op>
    : DivergenceFrag<(ops node:$src0), (op $src0), "N->isDivergent()">;
class DivergentBinFrag<SDPatternOperator op>
    : DivergenceFrag<(ops node:$src0, node:$src1), (op $src0, $src1), "N->isDivergent()">;
class DivergentTernaryFrag<SDPatternOperator op>
    : DivergenceFrag<(ops node:$src0, node:$src1, node:$src2), (op $src0, $src1, $src2),
                     "N->isDivergent()">;
