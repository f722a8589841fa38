// The target's own generic opcodes, and the nodes by which patterns name them.

class AMDGPUGenericInstruction<dag results, dag sources> : GenericInstruction {
  let Namespace = "AMDGPU";
  let OutOperandList = results;
  let InOperandList = sources;
  let hasSideEffects = false;
}

// Leading and trailing zeros; all ones for zero.
def G_AMDGPU_FFBH_U32 : AMDGPUGenericInstruction<(outs type0:$dst), (ins type1:$src)>;
def G_AMDGPU_FFBL_B32 : AMDGPUGenericInstruction<(outs type0:$dst), (ins type1:$src)>;

foreach name = ["SMED3", "UMED3"] in
  def G_AMDGPU_#name
      : AMDGPUGenericInstruction<(outs type0:$dst), (ins type0:$src0, type0:$src1, type0:$src2)>;

foreach name = ["U64_U32", "I64_I32"] in
  def G_AMDGPU_MAD_#name
      : AMDGPUGenericInstruction<(outs type0:$dst, type1:$carry_out),
                                 (ins type2:$src0, type2:$src1, type0:$src2)>;

def G_AMDGPU_COPY_SCC_VCC : AMDGPUGenericInstruction<(outs type0:$dst), (ins type1:$src)>;

def AMDGPUBitCountOp : SDTypeProfile<1, 1, [SDTCisVT<0, i32>, SDTCisInt<1>]>;
def AMDGPUDTIntTernaryOp
    : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>,
                           SDTCisSameAs<0, 3>]>;
def AMDGPUSizedOp : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisSameAs<0, 1>, SDTCisVT<2, i32>]>;

class GenericNode<Instruction opcode, SDTypeProfile profile>
    : SDNode<"AMDGPUISD::" # !cast<string>(opcode), profile>;

multiclass NodeFor<Instruction opcode, SDTypeProfile profile> {
  def "" : GenericNode<opcode, profile>;
  def : GINodeEquiv<opcode, !cast<SDNode>(NAME)>;
}

defm AMDGPUffbh_u32 : NodeFor<G_AMDGPU_FFBH_U32, AMDGPUBitCountOp>;
defm AMDGPUffbl_b32 : NodeFor<G_AMDGPU_FFBL_B32, AMDGPUBitCountOp>;
defm AMDGPUsmed3 : NodeFor<G_AMDGPU_SMED3, AMDGPUDTIntTernaryOp>;
defm AMDGPUumed3 : NodeFor<G_AMDGPU_UMED3, AMDGPUDTIntTernaryOp>;

// Value, offset and width. Unlike in the hardware's fields, the width may be 32.
defm ubfx : NodeFor<G_UBFX, AMDGPUDTIntTernaryOp>;
defm sbfx : NodeFor<G_SBFX, AMDGPUDTIntTernaryOp>;

// sext_inreg from any number of bits, given as a `timm`.
defm sext_from : NodeFor<G_SEXT_INREG, AMDGPUSizedOp>;
