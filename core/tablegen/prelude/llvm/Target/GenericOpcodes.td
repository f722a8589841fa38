// The generic opcodes, grouped by the shape of their operands.

class GenericInstruction : StandardPseudoInstruction {
  let isPreISelOpcode = true;
  TypedOperand variadicOpsType; // Of the operands that `variable_ops` stands for.
}

class PreludeOpcode<dag sources, dag results = (outs type0:$dst)> : GenericInstruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let hasSideEffects = false;
}

// ---- The result has the type of the sources

foreach name = ["ABS", "BITREVERSE", "BSWAP", "FREEZE", "CONSTANT_FOLD_BARRIER", "FABS",
                "FCANONICALIZE", "FCEIL", "FCOS", "FEXP", "FEXP2", "FFLOOR", "FLOG", "FLOG2",
                "FNEARBYINT", "FNEG", "FRINT", "FSIN", "FSQRT", "INTRINSIC_ROUND",
                "INTRINSIC_ROUNDEVEN", "INTRINSIC_TRUNC"] in
  def G_#name : PreludeOpcode<(ins type0:$src)>;

foreach name = ["ADD", "MUL", "AND", "OR", "XOR", "SMIN", "SMAX", "UMIN", "UMAX", "SMULH", "UMULH",
                "SADDSAT", "UADDSAT", "ABDS", "ABDU", "FADD", "FMUL", "FMINNUM", "FMAXNUM",
                "FMINNUM_IEEE", "FMAXNUM_IEEE", "FMINIMUM", "FMAXIMUM", "FMINIMUMNUM",
                "FMAXIMUMNUM"] in
  let isCommutable = true in def G_#name : PreludeOpcode<(ins type0:$src1, type0:$src2)>;

foreach name = ["SUB", "SDIV", "UDIV", "SREM", "UREM", "SSUBSAT", "USUBSAT", "SAVGCEIL",
                "SAVGFLOOR", "UAVGCEIL", "UAVGFLOOR", "FSUB", "FDIV", "FREM", "FPOW"] in
  def G_#name : PreludeOpcode<(ins type0:$src1, type0:$src2)>;

foreach name = ["FMA", "FMAD"] in
  def G_#name : PreludeOpcode<(ins type0:$src1, type0:$src2, type0:$src3)>;

foreach name = ["SDIVREM", "UDIVREM"] in
  def G_#name : PreludeOpcode<(ins type0:$src1, type0:$src2), (outs type0:$div, type0:$rem)>;

foreach name = ["SEXT_INREG", "ASSERT_SEXT", "ASSERT_ZEXT"] in
  def G_#name : PreludeOpcode<(ins type0:$src, untyped_imm_0:$sz)>;

// ---- Some source has a type of its own

foreach name = ["ANYEXT", "SEXT", "ZEXT", "TRUNC", "BITCAST", "INTTOPTR", "PTRTOINT",
                "ADDRSPACE_CAST", "CTLZ", "CTLZ_ZERO_UNDEF", "CTTZ", "CTTZ_ZERO_UNDEF", "CTPOP",
                "FPEXT", "FPTRUNC", "FPTOSI", "FPTOUI", "SITOFP", "UITOFP"] in
  def G_#name : PreludeOpcode<(ins type1:$src)>;

foreach name = ["SHL", "LSHR", "ASHR", "ROTL", "ROTR", "SSHLSAT", "USHLSAT", "FCOPYSIGN",
                "FLDEXP"] in
  def G_#name : PreludeOpcode<(ins type0:$src1, type1:$src2)>;

foreach name = ["FSHL", "FSHR"] in
  def G_#name : PreludeOpcode<(ins type0:$src1, type0:$src2, type1:$src3)>;

foreach name = ["SBFX", "UBFX"] in
  def G_#name : PreludeOpcode<(ins type0:$src, type1:$lsb, type1:$width)>;

foreach name = ["ICMP", "FCMP"] in
  def G_#name : PreludeOpcode<(ins unknown:$tst, type1:$src1, type1:$src2)>;

foreach name = ["SCMP", "UCMP"] in
  def G_#name : PreludeOpcode<(ins type1:$src1, type1:$src2)>;

def G_SELECT : PreludeOpcode<(ins type1:$tst, type0:$src1, type0:$src2)>;
def G_IS_FPCLASS : PreludeOpcode<(ins type1:$src, unknown:$test)>;
def G_PTR_ADD : PreludeOpcode<(ins ptype0:$src1, type1:$src2), (outs ptype0:$dst)>;
def G_PTRMASK : PreludeOpcode<(ins ptype0:$src, type1:$bits), (outs ptype0:$dst)>;

// ---- With a carry or an overflow flag

foreach sign = ["S", "U"] in {
  defvar results = (outs type0:$dst, type1:$carry_out);
  foreach name = ["ADDO", "MULO", "SUBO"] in
    let isCommutable = !ne(name, "SUBO") in
    def G_#sign#name : PreludeOpcode<(ins type0:$src1, type0:$src2), results>;
  foreach name = ["ADDE", "SUBE"] in
    def G_#sign#name : PreludeOpcode<(ins type0:$src1, type0:$src2, type1:$carry_in), results>;
}

// ---- Leaves

def G_IMPLICIT_DEF : PreludeOpcode<(ins)>;
def G_CONSTANT : PreludeOpcode<(ins unknown:$imm)>;
def G_FCONSTANT : PreludeOpcode<(ins unknown:$imm)>;
def G_FRAME_INDEX : PreludeOpcode<(ins unknown:$src2), (outs ptype0:$dst)>;
def G_GLOBAL_VALUE : PreludeOpcode<(ins unknown:$src), (outs ptype0:$dst)>;

// ---- Parts of values

def G_EXTRACT : PreludeOpcode<(ins type1:$src, untyped_imm_0:$offset)>;
def G_INSERT : PreludeOpcode<(ins type0:$src, type1:$op, untyped_imm_0:$offset)>;
def G_EXTRACT_VECTOR_ELT : PreludeOpcode<(ins type1:$src, type2:$idx)>;
def G_INSERT_VECTOR_ELT : PreludeOpcode<(ins type0:$src, type1:$elt, type2:$idx)>;
def G_SHUFFLE_VECTOR : PreludeOpcode<(ins type1:$v1, type1:$v2, unknown:$mask)>;

foreach name = ["BUILD_VECTOR_TRUNC", "CONCAT_VECTORS"] in
  def G_#name : PreludeOpcode<(ins type1:$src0, variable_ops)>;
foreach name = ["BUILD_VECTOR", "MERGE_VALUES"] in
  let variadicOpsType = type1 in def G_#name : PreludeOpcode<(ins type1:$src0, variable_ops)>;
let variadicOpsType = type0 in
def G_UNMERGE_VALUES : PreludeOpcode<(ins type1:$src), (outs type0:$dst0, variable_ops)>;

// ---- Memory, control flow and intrinsics

foreach name = ["LOAD", "SEXTLOAD", "ZEXTLOAD"] in
  let mayLoad = true in def G_#name : PreludeOpcode<(ins ptype1:$addr)>;
let mayStore = true in def G_STORE : PreludeOpcode<(ins type0:$src, ptype1:$addr), (outs)>;

def G_PHI : PreludeOpcode<(ins variable_ops)>;
let isBranch = true, isTerminator = true in {
  let isBarrier = true in def G_BR : PreludeOpcode<(ins unknown:$src1), (outs)>;
  def G_BRCOND : PreludeOpcode<(ins type0:$tst, unknown:$truebb), (outs)>;
}

foreach convergent = [false, true] in
  foreach effects = [false, true] in
    let isConvergent = convergent, hasSideEffects = effects, mayLoad = effects,
        mayStore = effects in
    def G_INTRINSIC#!if(convergent, "_CONVERGENT", "")#!if(effects, "_W_SIDE_EFFECTS", "")
        : PreludeOpcode<(ins unknown:$intrin, variable_ops), (outs)>;
