// Which generic opcode each node of a pattern stands for, and the hooks for a target's C++.

class GINodeEquiv<Instruction opcode, SDNode pattern_node> {
  Instruction I = opcode;
  SDNode Node = pattern_node;
  Instruction IfSignExtend;
  Instruction IfZeroExtend;
  Instruction IfFloatingPoint;
  Instruction IfConvergent;
  bit CheckMMOIsAtomic = false;
  bit CheckMMOIsNonAtomic = false;
}

// The opcode is the node's name in capitals.
foreach same = [add, sub, mul, sdiv, udiv, srem, urem, and, or, xor, shl, rotl, rotr, fshl, fshr,
                smin, smax, umin, umax, abs, abds, abdu, saddsat, uaddsat, ssubsat, usubsat,
                sshlsat, ushlsat, bswap, bitreverse, ctlz, cttz, ctpop, ctlz_zero_undef,
                cttz_zero_undef, sext, zext, anyext, trunc, sext_inreg, select, build_vector, br,
                brcond, fadd, fsub, fmul, fdiv, frem, fpow, fma, fmad, fabs, fneg, fcanonicalize,
                fcopysign, fldexp, fsqrt, fsin, fcos, fexp2, flog2, fceil, ffloor, frint,
                fnearbyint, fminnum, fmaxnum, fminnum_ieee, fmaxnum_ieee, fminimum, fmaximum,
                fminimumnum, fmaximumnum] in
  def : GINodeEquiv<!cast<Instruction>("G_"#!toupper(!cast<string>(same))), same>;

foreach pair = [(G_CONSTANT imm), (G_FCONSTANT fpimm), (G_IMPLICIT_DEF undef),
                (G_FRAME_INDEX frameindex), (G_PTR_ADD ptradd), (G_BITCAST bitconvert),
                (G_LSHR srl), (G_ASHR sra), (G_SMULH mulhs), (G_UMULH mulhu),
                (G_SAVGCEIL avgceils), (G_UAVGCEIL avgceilu), (G_SAVGFLOOR avgfloors),
                (G_UAVGFLOOR avgflooru), (G_FPEXT fpextend), (G_FPTRUNC fpround),
                (G_FPTOSI fp_to_sint), (G_FPTOUI fp_to_uint), (G_SITOFP sint_to_fp),
                (G_UITOFP uint_to_fp), (G_INTRINSIC_TRUNC ftrunc), (G_INTRINSIC_ROUND fround),
                (G_INTRINSIC_ROUNDEVEN froundeven), (G_EXTRACT_VECTOR_ELT extractelt)] in
  def : GINodeEquiv<!getdagop<Instruction>(pair), !getdagarg<SDNode>(pair, 0)>;

let IfFloatingPoint = G_FCMP in def : GINodeEquiv<G_ICMP, setcc>;

let CheckMMOIsNonAtomic = true in {
  let IfSignExtend = G_SEXTLOAD, IfZeroExtend = G_ZEXTLOAD in def : GINodeEquiv<G_LOAD, ld>;
  def : GINodeEquiv<G_STORE, st>;
}

let IfConvergent = G_INTRINSIC_CONVERGENT in def : GINodeEquiv<G_INTRINSIC, intrinsic_wo_chain>;
foreach chained = [intrinsic_void, intrinsic_w_chain] in
  let IfConvergent = G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS in
  def : GINodeEquiv<G_INTRINSIC_W_SIDE_EFFECTS, chained>;

class LLT;
foreach name = ["s32", "s64", "v2s32", "v4s16", "v8s8"] in
  def name : LLT;

class GIComplexOperandMatcher<LLT type, string function> {
  LLT Type = type;
  string MatcherFn = function;
}
class GIComplexPatternEquiv<ComplexPattern original> {
  ComplexPattern SelDAGEquivalent = original;
}

class GICustomOperandRenderer<string function> {
  string RendererFn = function;
}
class GISDNodeXFormEquiv<SDNodeXForm original> {
  SDNodeXForm SelDAGEquivalent = original;
}
