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

// These agree with themselves, and are never evaluated.
def : AtomicOperation<"fadd", "G_ATOMICRMW_FADD">;
def : AtomicOperation<"fmin", "G_ATOMICRMW_FMIN">;
def : AtomicOperation<"fmax", "G_ATOMICRMW_FMAX">;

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
let Since = 9 in {
  def : Atomic<"atomic", "ATOMIC_ADD_F32", "fadd", 4>;
  def : Atomic<"atomic", "ATOMIC_ADD_F64", "fadd", 8>;
}
foreach name = ["MIN", "MAX"] in {
  def : Atomic<"atomic", "ATOMIC_F" # name, "f" # !tolower(name), 4>;
  def : Atomic<"atomic", "ATOMIC_" # name # "_F64", "f" # !tolower(name), 8>;
}

multiclass AtomicForms<string prefix, string suffix, Addressing address, string operands,
                       string result = "vdst"> {
  def : AccessForm<"atomic", prefix, suffix, address, operands # " offset cpol">;
  def : AccessForm<"atomic", prefix, suffix # "_RTN", address,
                   result # " " # operands # " offset cpol">;
}
let Needs = "hasFlatAddressSpace" in
  defm : AtomicForms<"FLAT_", "", FlatAddress, "vaddr data">;
let Needs = "hasFlatGlobalInsts" in {
  defm : AtomicForms<"GLOBAL_", "", GlobalAddress, "vaddr data">;
  defm : AtomicForms<"GLOBAL_", "_SADDR", GlobalAddress, "voffset data saddr">;
}
let Needs = "hasAddr64" in
  defm : AtomicForms<"BUFFER_", "_ADDR64", Buffer64Address, "data vaddr srsrc soffset", "inout">;
let Until = 11 in
  defm : AtomicForms<"BUFFER_", "_OFFSET", BufferAddress, "data srsrc soffset", "inout">;

// ---- DS

multiclass SharedAtomic<string group, string name, string type, string operation> {
  foreach width = [32, 64] in {
    def : Atomic<group, name # "_" # type # width, operation, !div(width, 8)>;
    def : Atomic<group # " rtn", name # "_RTN_" # type # width, operation, !div(width, 8)>;
  }
}
foreach row = [["ADD", "U", "add"], ["SUB", "U", "sub"], ["INC", "U", "inc"], ["DEC", "U", "dec"],
               ["AND", "B", "and"], ["OR", "B", "or"], ["XOR", "B", "xor"],
               ["MIN", "I", "smin"], ["MAX", "I", "smax"], ["MIN", "U", "umin"],
               ["MAX", "U", "umax"], ["MIN", "F", "fmin"], ["MAX", "F", "fmax"]] in
  defm : SharedAtomic<"ds atomic", row[0], row[1], row[2]>;
let Since = 8 in
  defm : SharedAtomic<"ds atomic", "ADD", "F", "fadd">;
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
