// Atomic operations: what each leaves in memory, and the instructions that perform it.

// `generic` is the opcode that asks for it. The data of a compare-and-swap is the new value and,
// above it, the one to compare with.
class AtomicOperation<string name, string generic> {
  string Operation = name;
  string Generic = generic;
}
class IntegerAtomic<string name, string generic, dag result>
    : AtomicOperation<name, generic>, Semantics<name, [(bind $new, result)]>;

def : IntegerAtomic<"swap", "G_ATOMICRMW_XCHG", (bvor $data, (bvxor $old, $old))>;
def : IntegerAtomic<"add", "G_ATOMICRMW_ADD", (bvadd $old, $data)>;
def : IntegerAtomic<"sub", "G_ATOMICRMW_SUB", (bvsub $old, $data)>;
def : IntegerAtomic<"and", "G_ATOMICRMW_AND", (bvand $old, $data)>;
def : IntegerAtomic<"nand", "G_ATOMICRMW_NAND", (bvnot (bvand $old, $data))>;
def : IntegerAtomic<"or", "G_ATOMICRMW_OR", (bvor $old, $data)>;
def : IntegerAtomic<"xor", "G_ATOMICRMW_XOR", (bvxor $old, $data)>;
def : IntegerAtomic<"smin", "G_ATOMICRMW_MIN", (bvsmin $old, $data)>;
def : IntegerAtomic<"smax", "G_ATOMICRMW_MAX", (bvsmax $old, $data)>;
def : IntegerAtomic<"umin", "G_ATOMICRMW_UMIN", (bvumin $old, $data)>;
def : IntegerAtomic<"umax", "G_ATOMICRMW_UMAX", (bvumax $old, $data)>;
def : IntegerAtomic<"inc", "G_ATOMICRMW_UINC_WRAP", (ite (bvuge $old, $data), 0, (bvadd $old, 1))>;
def : IntegerAtomic<"dec", "G_ATOMICRMW_UDEC_WRAP",
                    (ite (bvor (bveq $old, 0), (bvugt $old, $data)), $data, (bvsub $old, 1))>;
def : IntegerAtomic<"cmpswap", "G_ATOMIC_CMPXCHG", (ite (bveq $old, $compare), $data, $old)>;
def : IntegerAtomic<"csub", "G_ATOMICRMW_USUB_SAT", (ite (bvult $old, $data), 0, (bvsub $old, $data))>;
def : IntegerAtomic<"cond_sub_u32", "G_ATOMICRMW_USUB_COND",
                    (ite (bvult $old, $data), $old, (bvsub $old, $data))>;

// These agree with themselves, and are never evaluated.
def : AtomicOperation<"fadd", "G_ATOMICRMW_FADD">;
def : AtomicOperation<"fmin", "G_ATOMICRMW_FMIN">;
def : AtomicOperation<"fmax", "G_ATOMICRMW_FMAX">;
// MIR does not tell these two apart, so only patterns and LLVM IR ask for them.
foreach type = ["v2f16", "v2bf16"] in
  def : AtomicOperation<"fadd_" # type, "G_ATOMICRMW_FADD_" # !toupper(type)>;

class Atomic<string group, string name, string operation, int bytes>
    : Access<group, name, "atomic", bytes> {
  let Operation = operation;
}

// ---- FLAT, GLOBAL and MUBUF

foreach name = ["swap", "add", "sub", "and", "or", "xor", "smin", "smax", "umin", "umax", "inc",
                "dec", "cmpswap"] in {
  def : Atomic<"atomic", "ATOMIC_" # !toupper(name), name, 4>;
  def : Atomic<"atomic", "ATOMIC_" # !toupper(name) # "_X2", name, 8>;
}

// For those that only some subtargets have. Buffer forms count as global.
multiclass RareAtomic<string name, string operation, int bytes, string flat, string global,
                      string without_result = global> {
  foreach row = [["flat", flat], ["flat rtn", flat], ["global", without_result], ["global rtn", global]] in
    let Needs = row[1] in
      def : Atomic<row[0], "ATOMIC_" # name, operation, bytes>;
}
defm : RareAtomic<"ADD_F32", "fadd", 4, "hasFlatAtomicFaddF32Inst", "hasAtomicFaddRtnInsts",
                  "hasAtomicFaddNoRtnInsts">;
defm : RareAtomic<"ADD_F64", "fadd", 8, "hasFlatBufferGlobalAtomicFaddF64Inst",
                  "hasFlatBufferGlobalAtomicFaddF64Inst">;
defm : RareAtomic<"PK_ADD_F16", "fadd_v2f16", 4, "hasAtomicFlatPkAdd16Insts",
                  "hasAtomicBufferGlobalPkAddF16Insts", "addsPackedHalvesWithoutResult">;
defm : RareAtomic<"PK_ADD_BF16", "fadd_v2bf16", 4, "hasAtomicFlatPkAdd16Insts",
                  "hasAtomicGlobalPkAddBF16Inst">;
foreach name = ["MIN", "MAX"] in {
  defm : RareAtomic<"F" # name, "f" # !tolower(name), 4, "hasAtomicFMinFMaxF32FlatInsts",
                    "hasAtomicFMinFMaxF32GlobalInsts">;
  defm : RareAtomic<name # "_F64", "f" # !tolower(name), 8, "hasAtomicFMinFMaxF64FlatInsts",
                    "hasAtomicFMinFMaxF64GlobalInsts">;
}
let Needs = "hasGFX10_BEncoding" in
  foreach group = ["global", "global rtn"] in
    def : Atomic<group, "ATOMIC_CSUB", "csub", 4>;
let Since = 12 in {
  foreach group = ["flat", "flat rtn"] in
    def : Atomic<group, "ATOMIC_CSUB_U32", "csub", 4>;
  def : Atomic<"atomic", "ATOMIC_COND_SUB_U32", "cond_sub_u32", 4>;
}

multiclass AtomicForms<string prefix, string suffix, Addressing address, string operands,
                       string result = "vdst"> {
  defvar segment = !if(!eq(prefix, "FLAT_"), "flat", "global");
  let Subgroup = segment in
    def : AccessForm<"atomic", prefix, suffix, address, operands # " offset cpol">;
  let Subgroup = segment # " rtn" in
    def : AccessForm<"atomic", prefix, suffix # "_RTN", address,
                     result # " " # operands # " offset cpol">;
}
let Needs = "hasFlatAddressSpace" in
  defm : AtomicForms<"FLAT_", "", FlatAddress, "vaddr data">;
let Needs = "hasFlatGVSMode" in
  defm : AtomicForms<"FLAT_", "_SADDR", FlatSum, "voffset data saddr">;
let Needs = "hasFlatGlobalInsts" in {
  defm : AtomicForms<"GLOBAL_", "", GlobalAddress, "vaddr data">;
  defm : AtomicForms<"GLOBAL_", "_SADDR", GlobalAddress, "voffset data saddr">;
}
foreach encoding = ["", "_VBUFFER"] in
  let Needs = "hasAddr64", Since = !if(!empty(encoding), 6, 12) in
    defm : AtomicForms<"BUFFER_", encoding # "_ADDR64", Buffer64Address, "data vaddr srsrc soffset",
                       "inout">;
let Until = 11 in
  defm : AtomicForms<"BUFFER_", "_OFFSET", BufferAddress, "data srsrc soffset", "inout">;
let Since = 12 in
  defm : AtomicForms<"BUFFER_", "_VBUFFER_OFFSET", BufferAddress, "data srsrc soffset", "inout">;

// ---- DS

multiclass SharedAtomicOf<string group, string name, string type, string operation, int bytes> {
  def : Atomic<group, name # "_" # type, operation, bytes>;
  def : Atomic<group # " rtn", name # "_RTN_" # type, operation, bytes>;
}
multiclass SharedAtomic<string group, string name, string type, string operation> {
  foreach width = [32, 64] in
    defm : SharedAtomicOf<group, name, type # width, operation, !div(width, 8)>;
}
foreach row = [["ADD", "U", "add"], ["SUB", "U", "sub"], ["INC", "U", "inc"], ["DEC", "U", "dec"],
               ["AND", "B", "and"], ["OR", "B", "or"], ["XOR", "B", "xor"],
               ["MIN", "I", "smin"], ["MAX", "I", "smax"], ["MIN", "U", "umin"],
               ["MAX", "U", "umax"], ["MIN", "F", "fmin"], ["MAX", "F", "fmax"]] in
  defm : SharedAtomic<"ds atomic", row[0], row[1], row[2]>;
let Since = 8 in
  defm : SharedAtomicOf<"ds atomic", "ADD", "F32", "fadd", 4>;
let Needs = "hasLdsAtomicAddF64" in
  defm : SharedAtomicOf<"ds atomic", "ADD", "F64", "fadd", 8>;
let Needs = "hasAtomicDsPkAdd16Insts" in
  foreach type = ["F16", "BF16"] in
    defm : SharedAtomicOf<"ds atomic", "PK_ADD", type, "fadd_v2" # !tolower(type), 4>;
let Since = 12 in {
  defm : SharedAtomicOf<"ds atomic", "COND_SUB", "U32", "cond_sub_u32", 4>;
  defm : SharedAtomicOf<"ds atomic", "SUB_CLAMP", "U32", "csub", 4>;
}
foreach width = [32, 64] in
  def : Atomic<"ds atomic rtn", "WRXCHG_RTN_B" # width, "swap", !div(width, 8)>;

// GFX11 renamed the instruction, and exchanged its operands.
let Until = 10 in
  defm : SharedAtomic<"ds cmpst", "CMPST", "B", "cmpswap">;
let Since = 11 in
  defm : SharedAtomic<"ds cmpstore", "CMPSTORE", "B", "cmpswap">;

foreach row = [["ds atomic", "data"], ["ds cmpst", "data2 data"], ["ds cmpstore", "data data2"]] in {
  defm : SharedForms<row[0], "voffset " # row[1] # " offset gds">;
  defm : SharedForms<row[0] # " rtn", "vdst voffset " # row[1] # " offset gds">;
}
