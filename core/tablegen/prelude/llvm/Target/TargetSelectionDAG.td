// The language of selection patterns: type constraints, nodes, fragments and patterns.

// ---- Type constraints. Positions count the results first, then the operands.

class SDTypeConstraint<int position> {
  int OperandNum = position;
}
class SDTCisInt<int position> : SDTypeConstraint<position>;
class SDTCisFP<int position> : SDTypeConstraint<position>;
class SDTCisVec<int position> : SDTypeConstraint<position>;
class SDTCisPtrTy<int position> : SDTypeConstraint<position>;

class PreludeHasType<ValueType type> {
  ValueType VT = type;
}
class SDTCisVT<int position, ValueType type> : SDTypeConstraint<position>, PreludeHasType<type>;
class SDTCVecEltisVT<int position, ValueType type>
    : SDTypeConstraint<position>, PreludeHasType<type>;

class PreludeRelation<int position, int other> : SDTypeConstraint<position> {
  int OtherOperandNum = other;
}
class SDTCisSameAs<int position, int other> : PreludeRelation<position, other>;
class SDTCisSameSizeAs<int position, int other> : PreludeRelation<position, other>;
class SDTCisSameNumEltsAs<int position, int other> : PreludeRelation<position, other>;
class SDTCisVTSmallerThanOp<int position, int other> : PreludeRelation<position, other>;

class PreludePartOf<int part, int vector> : SDTypeConstraint<part> {
  int OtherOpNum = vector;
}
class SDTCisEltOfVec<int part, int vector> : PreludePartOf<part, vector>;
class SDTCisSubVecOfVec<int part, int vector> : PreludePartOf<part, vector>;

class SDTCisOpSmallerThanOp<int narrow, int wide> : SDTypeConstraint<narrow> {
  int BigOperandNum = wide;
}

// A negative count of operands means any number.
class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

// One result, of the same type as the first `alike` operands.
class PreludeProfile<int operands, int alike, list<SDTypeConstraint> constraints>
    : SDTypeProfile<1, operands,
                    !listconcat(!foreach(i, !range(alike), SDTCisSameAs<0, !add(i, 1)>),
                                constraints)>;

// From one operand to a result with as many elements.
class PreludeConversion<list<SDTypeConstraint> constraints>
    : SDTypeProfile<1, 1, !listconcat(constraints, [SDTCisSameNumEltsAs<0, 1>])>;

def SDTNone : SDTypeProfile<0, 0, []>;
def SDTUNDEF : PreludeProfile<0, 0, []>;
def SDTOther : PreludeProfile<0, 0, [SDTCisVT<0, OtherVT>]>;
def SDTIntLeaf : PreludeProfile<0, 0, [SDTCisInt<0>]>;
def SDTFPLeaf : PreludeProfile<0, 0, [SDTCisFP<0>]>;
def SDTPtrLeaf : PreludeProfile<0, 0, [SDTCisPtrTy<0>]>;
def SDTUnaryOp : PreludeProfile<1, 0, []>;
def SDTFreeze : PreludeProfile<1, 1, []>;
def SDTIntUnaryOp : PreludeProfile<1, 1, [SDTCisInt<0>]>;
def SDTIntBitCountUnaryOp : PreludeConversion<[SDTCisInt<0>, SDTCisInt<1>]>;
def SDTIntBinOp : PreludeProfile<2, 2, [SDTCisInt<0>]>;
def SDTIntShiftOp
    : PreludeProfile<2, 1, [SDTCisInt<0>, SDTCisInt<2>, SDTCisSameNumEltsAs<0, 2>]>;
def SDTIntShiftDOp
    : PreludeProfile<3, 2, [SDTCisInt<0>, SDTCisInt<3>, SDTCisSameNumEltsAs<0, 3>]>;
def SDTPtrAddOp : PreludeProfile<2, 1, [SDTCisPtrTy<1>, SDTCisInt<2>]>;
def SDTExtInreg
    : PreludeProfile<2, 1, [SDTCisInt<0>, SDTCisVT<2, OtherVT>, SDTCisVTSmallerThanOp<2, 1>]>;
def SDTFPUnaryOp : PreludeProfile<1, 1, [SDTCisFP<0>]>;
def SDTFPBinOp : PreludeProfile<2, 2, [SDTCisFP<0>]>;
def SDTFPTernaryOp : PreludeProfile<3, 3, [SDTCisFP<0>]>;
def SDTFPSignOp
    : PreludeProfile<2, 1, [SDTCisFP<0>, SDTCisFP<2>, SDTCisSameNumEltsAs<0, 2>]>;
def SDTFPExpOp : PreludeProfile<2, 1, [SDTCisFP<0>, SDTCisInt<2>]>;
def SDTIntExtendOp : PreludeConversion<[SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTIntTruncOp : PreludeConversion<[SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTFPExtendOp : PreludeConversion<[SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def SDTFPRoundOp : PreludeConversion<[SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def SDTIntToFPOp : PreludeConversion<[SDTCisFP<0>, SDTCisInt<1>]>;
def SDTFPToIntOp : PreludeConversion<[SDTCisInt<0>, SDTCisFP<1>]>;
def SDTSetCC : PreludeProfile<3, 0, [SDTCisInt<0>, SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>;
def SDTSelect : PreludeProfile<3, 0, [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<2, 3>]>;
def SDTVecExtract : PreludeProfile<2, 0, [SDTCisEltOfVec<0, 1>, SDTCisPtrTy<2>]>;
def SDTVecInsert : PreludeProfile<3, 1, [SDTCisEltOfVec<2, 1>, SDTCisPtrTy<3>]>;
def SDTLoad : PreludeProfile<1, 0, [SDTCisPtrTy<1>]>;
def SDTStore : SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>;
def SDTBr : SDTypeProfile<0, 1, [SDTCisVT<0, OtherVT>]>;
def SDTBrcond : SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisVT<1, OtherVT>]>;

// ---- Nodes

class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = [],
             string node_class = "SDNode"> : SDPatternOperator {
  string Opcode = opcode;
  string SDClass = node_class;
  SDTypeProfile TypeProfile = profile;
  let Properties = properties;
}

foreach name = ["set", "node", "srcvalue"] in
  def name;
def null_frag : SDPatternOperator;

def imm : SDNode<"ISD::Constant", SDTIntLeaf, [], "ConstantSDNode">;
def timm : SDNode<"ISD::TargetConstant", SDTIntLeaf, [], "ConstantSDNode">;
def fpimm : SDNode<"ISD::ConstantFP", SDTFPLeaf, [], "ConstantFPSDNode">;
def bb : SDNode<"ISD::BasicBlock", SDTOther, [], "BasicBlockSDNode">;
def cond : SDNode<"ISD::CONDCODE", SDTOther, [], "CondCodeSDNode">;
def frameindex : SDNode<"ISD::FrameIndex", SDTPtrLeaf, [], "FrameIndexSDNode">;

// Nodes whose ISD opcode is their own name in capitals.
multiclass PreludeNodes<SDTypeProfile profile, list<string> names,
                        list<SDNodeProperty> properties = []> {
  foreach name = names in
    def NAME#name : SDNode<"ISD::"#!toupper(name), profile, properties>;
}

defm "" : PreludeNodes<SDTIntBinOp, ["add", "mul", "and", "or", "xor", "smin", "smax", "umin",
                                     "umax"], [SDNPCommutative, SDNPAssociative]>;
defm "" : PreludeNodes<SDTIntBinOp, ["mulhs", "mulhu", "saddsat", "uaddsat", "abds", "abdu",
                                     "avgceils", "avgceilu", "avgfloors", "avgflooru"],
                       [SDNPCommutative]>;
defm "" : PreludeNodes<SDTIntBinOp, ["sub", "sdiv", "udiv", "srem", "urem", "ssubsat", "usubsat"]>;
defm "" : PreludeNodes<SDTIntShiftOp, ["shl", "srl", "sra", "rotl", "rotr", "sshlsat", "ushlsat"]>;
defm "" : PreludeNodes<SDTIntShiftDOp, ["fshl", "fshr"]>;
defm "" : PreludeNodes<SDTIntUnaryOp, ["abs", "bitreverse", "bswap"]>;
defm "" : PreludeNodes<SDTIntBitCountUnaryOp,
                       ["ctlz", "cttz", "ctpop", "ctlz_zero_undef", "cttz_zero_undef"]>;
defm "" : PreludeNodes<SDTFPBinOp, ["fminnum", "fmaxnum", "fminimum", "fmaximum", "fminimumnum",
                                    "fmaximumnum"], [SDNPCommutative, SDNPAssociative]>;
defm "" : PreludeNodes<SDTFPBinOp, ["fadd", "fmul", "fminnum_ieee", "fmaxnum_ieee"],
                       [SDNPCommutative]>;
defm "" : PreludeNodes<SDTFPBinOp, ["fsub", "fdiv", "frem", "fpow"]>;
defm "" : PreludeNodes<SDTFPTernaryOp, ["fma", "fmad"], [SDNPCommutative]>;
defm "" : PreludeNodes<SDTFPUnaryOp, ["fabs", "fneg", "fcanonicalize", "fsqrt", "fsin", "fcos",
                                      "fexp2", "flog2", "fceil", "ffloor", "frint", "fnearbyint",
                                      "ftrunc", "fround", "froundeven"]>;
defm "" : PreludeNodes<SDTIntToFPOp, ["sint_to_fp", "uint_to_fp"]>;
defm "" : PreludeNodes<SDTFPToIntOp, ["fp_to_sint", "fp_to_uint"]>;

def undef : SDNode<"ISD::UNDEF", SDTUNDEF>;
def freeze : SDNode<"ISD::FREEZE", SDTFreeze>;
def ptradd : SDNode<"ISD::PTRADD", SDTPtrAddOp>;
def setcc : SDNode<"ISD::SETCC", SDTSetCC>;
def select : SDNode<"ISD::SELECT", SDTSelect>;
def sext : SDNode<"ISD::SIGN_EXTEND", SDTIntExtendOp>;
def zext : SDNode<"ISD::ZERO_EXTEND", SDTIntExtendOp>;
def anyext : SDNode<"ISD::ANY_EXTEND", SDTIntExtendOp>;
def trunc : SDNode<"ISD::TRUNCATE", SDTIntTruncOp>;
def sext_inreg : SDNode<"ISD::SIGN_EXTEND_INREG", SDTExtInreg>;
def bitconvert : SDNode<"ISD::BITCAST", SDTUnaryOp>;
def fpextend : SDNode<"ISD::FP_EXTEND", SDTFPExtendOp>;
def fpround : SDNode<"ISD::FP_ROUND", SDTFPRoundOp>;
def fcopysign : SDNode<"ISD::FCOPYSIGN", SDTFPSignOp>;
def fldexp : SDNode<"ISD::FLDEXP", SDTFPExpOp>;
def extractelt : SDNode<"ISD::EXTRACT_VECTOR_ELT", SDTVecExtract>;
def insertelt : SDNode<"ISD::INSERT_VECTOR_ELT", SDTVecInsert>;
def build_vector : SDNode<"ISD::BUILD_VECTOR", SDTypeProfile<1, -1, []>>;
def br : SDNode<"ISD::BR", SDTBr, [SDNPHasChain]>;
def brcond : SDNode<"ISD::BRCOND", SDTBrcond, [SDNPHasChain]>;
def ld : SDNode<"ISD::LOAD", SDTLoad, [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;
def st : SDNode<"ISD::STORE", SDTStore, [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;
def intrinsic_void
    : SDNode<"ISD::INTRINSIC_VOID", SDTypeProfile<0, -1, [SDTCisPtrTy<0>]>, [SDNPHasChain]>;
def intrinsic_w_chain
    : SDNode<"ISD::INTRINSIC_W_CHAIN", SDTypeProfile<1, -1, [SDTCisPtrTy<1>]>, [SDNPHasChain]>;
def intrinsic_wo_chain : SDNode<"ISD::INTRINSIC_WO_CHAIN", SDTypeProfile<1, -1, [SDTCisPtrTy<1>]>>;

// ---- Fragments

class SDNodeXForm<SDNode applies_to, code body> {
  SDNode Opcode = applies_to;
  code XFormFunction = body;
}
def NOOP_SDNodeXForm : SDNodeXForm<imm, [{}]>;

class PatFrags<dag parameters, list<dag> alternatives, code test = [{}],
               SDNodeXForm transform = NOOP_SDNodeXForm> : SDPatternOperator {
  dag Operands = parameters;
  list<dag> Fragments = alternatives;
  SDNodeXForm OperandTransform = transform;
  code PredicateCode = test;
  code GISelPredicateCode = [{}];
  code ImmediateCode = [{}];
  bit PredicateCodeUsesOperands = false;

  // Tests that need no code. `?` is no test.
  bit HasNoUse;
  bit HasOneUse;
  bit IsLoad;
  bit IsStore;
  bit IsAtomic;
  bit IsUnindexed;
  bit IsNonExtLoad;
  bit IsAnyExtLoad;
  bit IsSignExtLoad;
  bit IsZeroExtLoad;
  bit IsTruncStore;
  int MinAlignment;
  list<int> AddressSpaces;
  ValueType MemoryVT;
  ValueType ScalarMemoryVT;
}

class PatFrag<dag parameters, dag body, code test = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrags<parameters, [body], test, transform>;

class OutPatFrag<dag parameters, dag body> : PatFrag<parameters, body>;

class PatLeaf<dag body, code test = [{}], SDNodeXForm transform = NOOP_SDNodeXForm>
    : PatFrag<(ops), body, test, transform> {
  code GISelLeafPredicateCode;
}

class ImmLeaf<ValueType type, code test, SDNodeXForm transform = NOOP_SDNodeXForm,
              SDNode leaf = imm> : PatFrag<(ops), (type leaf), [{}], transform> {
  let ImmediateCode = test;
  bit IsAPInt = false;
  bit IsAPFloat = false;
  bit FastIselShouldIgnore = false;
}

class TImmLeaf<ValueType type, code test, SDNodeXForm transform = NOOP_SDNodeXForm,
               SDNode leaf = timm> : ImmLeaf<type, test, transform, leaf>;

let IsAPInt = true in
class IntImmLeaf<ValueType type, code test, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, test, transform>;

let IsAPFloat = true in
class FPImmLeaf<ValueType type, code test, SDNodeXForm transform = NOOP_SDNodeXForm>
    : ImmLeaf<type, test, transform, fpimm>;

class GISelFlags {
  bit GIIgnoreCopies;
}

def not : PatFrag<(ops node:$value), (xor node:$value, -1)>;
def ineg : PatFrag<(ops node:$value), (sub 0, node:$value)>;

class PreludeLoad<SDPatternOperator base> : PatFrag<(ops node:$address), (base node:$address)> {
  let IsLoad = true;
}
let IsUnindexed = true in def unindexedload : PreludeLoad<ld>;
let IsNonExtLoad = true in def load : PreludeLoad<unindexedload>;
let IsAnyExtLoad = true in def extload : PreludeLoad<unindexedload>;
let IsSignExtLoad = true in def sextload : PreludeLoad<unindexedload>;
let IsZeroExtLoad = true in def zextload : PreludeLoad<unindexedload>;

class PreludeStore<SDPatternOperator base>
    : PatFrag<(ops node:$value, node:$address), (base node:$value, node:$address)> {
  let IsStore = true;
}
let IsUnindexed = true in def unindexedstore : PreludeStore<st>;
let IsTruncStore = false in def store : PreludeStore<unindexedstore>;
let IsTruncStore = true in def truncstore : PreludeStore<unindexedstore>;

foreach type = [i8, i16] in let MemoryVT = type in {
  foreach kind = [extload, sextload, zextload] in
    def kind#type : PreludeLoad<kind>;
  let IsTruncStore = true in def truncstore#type : PreludeStore<truncstore>;
}

// ---- Comparisons

class CondCode<string on_floats = "", string on_integers = ""> {
  string FCmpPredicate = on_floats;
  string ICmpPredicate = on_integers;
}

// Defines SETxx, and the fragment setxx.
multiclass PreludeCondition<string on_floats, string on_integers = ""> {
  def SET#NAME : CondCode<on_floats, on_integers>;
  def !tolower("SET"#NAME) : PatFrag<(ops node:$lhs, node:$rhs),
                                   (setcc node:$lhs, node:$rhs, !cast<CondCode>("SET"#NAME))>;
}

foreach order = ["GT", "GE", "LT", "LE"] in {
  defm order : PreludeCondition<"", "ICMP_S"#order>;
  defm U#order : PreludeCondition<"FCMP_U"#order, "ICMP_U"#order>;
  defm O#order : PreludeCondition<"FCMP_O"#order>;
}
foreach equality = ["EQ", "NE"] in {
  defm equality : PreludeCondition<"", "ICMP_"#equality>;
  defm U#equality : PreludeCondition<"FCMP_U"#equality>;
  defm O#equality : PreludeCondition<"FCMP_O"#equality>;
}
defm O : PreludeCondition<"FCMP_ORD">;
defm UO : PreludeCondition<"FCMP_UNO">;

// ---- Patterns

class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  bit GISelShouldIgnore = false;
}

class Pat<dag source, dag result> : Pattern<source, [result]>;

class ComplexPattern<ValueType type, int operands, string function, list<SDNode> roots = [],
                     list<SDNodeProperty> properties = [], int complexity = -1> {
  ValueType Ty = type;
  int NumOperands = operands;
  string SelectFunc = function;
  list<SDNode> RootNodes = roots;
  list<SDNodeProperty> Properties = properties;
  int Complexity = complexity;
  bit WantsRoot = false;
  bit WantsParent = false;
}
