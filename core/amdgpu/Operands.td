// The kinds of operand that instructions take.

// A register, or any constant. Whether the encoding has room for a literal is the instruction's
// affair.
class RegOrImmOperand<RegisterClass registers> : RegisterOperand<registers> {
  let OperandType = "OPERAND_REG_IMM";
}

// A register, or an inline constant.
class RegOrInlineOperand<RegisterClass registers> : RegisterOperand<registers> {
  let OperandType = "OPERAND_REG_INLINE_C";
}

foreach type = ["b16", "f16", "b32", "f32"] in
  def SSrc_#type : RegOrImmOperand<SReg_32>;
def SSrc_b64 : RegOrImmOperand<SReg_64>;
def SCSrc_b32 : RegOrInlineOperand<SReg_32>;
def SCSrc_b64 : RegOrInlineOperand<SReg_64>;

foreach type = ["b16", "f16", "v2b16", "v2f16", "b32", "f32"] in {
  def VSrc_#type : RegOrImmOperand<VS_32>;
  def VCSrc_#type : RegOrInlineOperand<VS_32>;
}
foreach type = ["b64", "f64", "v2b32", "v2f32"] in {
  def VSrc_#type : RegOrImmOperand<VS_64>;
  def VCSrc_#type : RegOrInlineOperand<VS_64>;
}
foreach type = ["b16", "f16"] in {
  def VSrcT_#type : RegOrImmOperand<VS_16>;
  def VCSrcT_#type : RegOrInlineOperand<VS_16>;
}

def VGPROp_16 : RegisterOperand<VGPR_16>;
def VGPROp_32 : RegisterOperand<VGPR_32>;
def VGPROp_64 : RegisterOperand<VReg_64>;
def VRegSrc_32 : RegisterOperand<VGPR_32>;
def VRegSrc_64 : RegisterOperand<VReg_64>;

// Lane masks: a carry or a condition read, and a carry or a comparison written.
def SSrc_i1 : RegisterOperand<SReg_1_XEXEC>;
def VOPDstS64orS32 : RegisterOperand<SReg_1>;

class VOPDstOperand<RegisterClass registers> : RegisterOperand<registers>;

// Modifiers. A pattern may leave out the trailing ones that have a default.

class ImmediateOperand<ValueType type> : Operand<type> {
  let OperandType = "OPERAND_IMMEDIATE";
}

class DefaultOperand<ValueType type, int value> : OperandWithDefaultOps<type, (ops (type value))> {
  let OperandType = "OPERAND_IMMEDIATE";
}

def InputMods : ImmediateOperand<i32>;
def Clamp : ImmediateOperand<i1>;
def omod : ImmediateOperand<i32>;
def s16imm : ImmediateOperand<i16>;
def u16imm : ImmediateOperand<i16>;

def Clamp0 : DefaultOperand<i1, 0>;
def omod0 : DefaultOperand<i32, 0>;
def op_sel0 : DefaultOperand<i32, 0>;
def op_sel_hi0 : DefaultOperand<i32, 0>;
def neg_lo0 : DefaultOperand<i32, 0>;
def neg_hi0 : DefaultOperand<i32, 0>;
def bitop3_0 : DefaultOperand<i32, 0>;

// Bits of a `srcN_modifiers` operand.
def SRCMODS {
  int NONE = 0;
  int NEG = 1;
  int ABS = 2;
  int NEG_ABS = 3;
  int NEG_HI = 2;
  int OP_SEL_0 = 4;
  int OP_SEL_1 = 8;
  int DST_OP_SEL = 8;
}

def DSTCLAMP {
  int NONE = 0;
  int ENABLE = 1;
}

def DSTOMOD {
  int NONE = 0;
}
