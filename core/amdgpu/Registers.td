// Registers and their classes. Selection assigns no register, so a few of each kind are enough to
// give the classes their subclasses and subregisters. core/isa/registers.c knows the rest.

def p0 : PtrValueType<i64, 0>;
def p1 : PtrValueType<i64, 1>;
def p2 : PtrValueType<i32, 2>;
def p3 : PtrValueType<i32, 3>;
def p4 : PtrValueType<i64, 4>;
def p5 : PtrValueType<i32, 5>;
def p6 : PtrValueType<i32, 6>;

let Namespace = "AMDGPU" in {
  def lo16 : SubRegIndex<16, 0>;
  def hi16 : SubRegIndex<16, 16>;
  foreach index = 0...3 in
    def sub#index : SubRegIndex<32, !mul(index, 32)>;
}

class SIReg<string name, list<Register> parts = [], list<SubRegIndex> indices = []>
    : Register<name> {
  let Namespace = "AMDGPU";
  let SubRegs = parts;
  let SubRegIndices = indices;
}

def VCC_LO : SIReg<"vcc_lo">;
def VCC_HI : SIReg<"vcc_hi">;
def VCC : SIReg<"vcc", [VCC_LO, VCC_HI], [sub0, sub1]>;
def EXEC_LO : SIReg<"exec_lo">;
def EXEC_HI : SIReg<"exec_hi">;
def EXEC : SIReg<"exec", [EXEC_LO, EXEC_HI], [sub0, sub1]>;
def M0 : SIReg<"m0">;
def SCC : SIReg<"scc">;
def MODE : SIReg<"mode">;

foreach index = 0...3 in {
  def SGPR#index : SIReg<"s" # index>;
  def AGPR#index : SIReg<"a" # index>;
  def VGPR#index#_LO16 : SIReg<"v" # index # ".l">;
  def VGPR#index#_HI16 : SIReg<"v" # index # ".h">;
  def VGPR#index : SIReg<"v" # index, [!cast<Register>("VGPR" # index # "_LO16"),
                                       !cast<Register>("VGPR" # index # "_HI16")], [lo16, hi16]>;
}

def SGPR0_SGPR1 : SIReg<"s[0:1]", [SGPR0, SGPR1], [sub0, sub1]>;
def VGPR0_VGPR1 : SIReg<"v[0:1]", [VGPR0, VGPR1], [sub0, sub1]>;
def VGPR1_VGPR2 : SIReg<"v[1:2]", [VGPR1, VGPR2], [sub0, sub1]>;
def SGPR0_SGPR1_SGPR2 : SIReg<"s[0:2]", [SGPR0, SGPR1, SGPR2], [sub0, sub1, sub2]>;
def VGPR0_VGPR1_VGPR2 : SIReg<"v[0:2]", [VGPR0, VGPR1, VGPR2], [sub0, sub1, sub2]>;
def SGPR0_SGPR1_SGPR2_SGPR3
    : SIReg<"s[0:3]", [SGPR0, SGPR1, SGPR2, SGPR3], [sub0, sub1, sub2, sub3]>;
def VGPR0_VGPR1_VGPR2_VGPR3
    : SIReg<"v[0:3]", [VGPR0, VGPR1, VGPR2, VGPR3], [sub0, sub1, sub2, sub3]>;

class RegisterTypes<list<ValueType> valueTypes> {
  list<ValueType> types = valueTypes;
}

def Reg16Types : RegisterTypes<[i16, f16]>;
def Reg32Types : RegisterTypes<[i32, f32, v2i16, v2f16, p2, p3, p5, p6]>;
def Reg64Types : RegisterTypes<[i64, f64, v2i32, v2f32, v4i16, v4f16, p0, p1, p4]>;
def Reg96Types : RegisterTypes<[v3i32, v3f32]>;
def Reg128Types : RegisterTypes<[v4i32, v4f32, v2i64, v2f64, v8i16]>;

defvar DwordTypes = !listconcat(Reg32Types.types, Reg16Types.types);

class SIRegisterClass<int width, list<ValueType> types, dag members, bit allocatable = true>
    : RegisterClass<"AMDGPU", types, !if(!lt(width, 32), 16, 32), members> {
  let Size = width;
  let isAllocatable = allocatable;
}

// A scalar register also holds a uniform boolean or a lane mask.
class ScalarClass32<dag members> : SIRegisterClass<32, !listconcat(DwordTypes, [i1]), members>;
class ScalarClass64<dag members>
    : SIRegisterClass<64, !listconcat(Reg64Types.types, [i1]), members>;

def SCC_CLASS : SIRegisterClass<32, [i1], (add SCC), false>;
def M0_CLASS : SIRegisterClass<32, [i32], (add M0), false>;

def SGPR_32 : ScalarClass32<(add SGPR0, SGPR1, SGPR2, SGPR3)>;
def SReg_32_XM0_XEXEC : ScalarClass32<(add SGPR_32, VCC_LO, VCC_HI)>;
def SReg_32_XEXEC : ScalarClass32<(add SReg_32_XM0_XEXEC, M0)>;
def SReg_32_XEXEC_HI : ScalarClass32<(add SReg_32_XEXEC, EXEC_LO)>;
def SReg_32_XM0 : ScalarClass32<(add SReg_32_XM0_XEXEC, EXEC_LO, EXEC_HI)>;
def SReg_32 : ScalarClass32<(add SReg_32_XM0, M0)>;
def SGPR_64 : ScalarClass64<(add SGPR0_SGPR1)>;
def SReg_64_XEXEC : ScalarClass64<(add SGPR_64, VCC)>;
def SReg_64 : ScalarClass64<(add SReg_64_XEXEC, EXEC)>;
def SGPR_96 : SIRegisterClass<96, Reg96Types.types, (add SGPR0_SGPR1_SGPR2)>;
def SGPR_128 : SIRegisterClass<128, Reg128Types.types, (add SGPR0_SGPR1_SGPR2_SGPR3)>;

// A lane mask. The selector turns these into the scalar class that has one bit for each lane.
// Their members stand for no real register, so that no class is inferred between them and real ones.
def ANY_LANE_MASK : SIReg<"mask">;
def EXEC_LANE_MASK : SIReg<"exec_mask">;
def SReg_1_XEXEC : SIRegisterClass<64, [i1], (add ANY_LANE_MASK), false>;
def SReg_1 : SIRegisterClass<64, [i1], (add ANY_LANE_MASK, EXEC_LANE_MASK), false>;

def VGPR_16 : SIRegisterClass<16, Reg16Types.types,
                              (add VGPR0_LO16, VGPR0_HI16, VGPR1_LO16, VGPR1_HI16,
                                   VGPR2_LO16, VGPR2_HI16, VGPR3_LO16, VGPR3_HI16)>;
def VGPR_32 : SIRegisterClass<32, DwordTypes, (add VGPR0, VGPR1, VGPR2, VGPR3)>;
def VReg_64 : SIRegisterClass<64, Reg64Types.types, (add VGPR0_VGPR1, VGPR1_VGPR2)>;
def VReg_64_Align2 : SIRegisterClass<64, Reg64Types.types, (add VGPR0_VGPR1)>;
def VReg_96 : SIRegisterClass<96, Reg96Types.types, (add VGPR0_VGPR1_VGPR2)>;
def VReg_128 : SIRegisterClass<128, Reg128Types.types, (add VGPR0_VGPR1_VGPR2_VGPR3)>;
def AGPR_32 : SIRegisterClass<32, DwordTypes, (add AGPR0, AGPR1, AGPR2, AGPR3)>;
def AV_32 : SIRegisterClass<32, DwordTypes, (add VGPR_32, AGPR_32), false>;
def AV_64 : SIRegisterClass<64, Reg64Types.types, (add VReg_64), false>;

// What a vector instruction can read. No register has one of these classes.
def VS_16 : SIRegisterClass<16, Reg16Types.types, (add VGPR_16, SReg_32), false>;
def VS_32 : SIRegisterClass<32, DwordTypes, (add VGPR_32, SReg_32), false>;
def VS_64 : SIRegisterClass<64, Reg64Types.types, (add VReg_64, SReg_64), false>;
