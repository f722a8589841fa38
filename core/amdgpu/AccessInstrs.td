// Loads, stores and atomics for a user's patterns, with LLVM's names for the instructions and for
// the fragments that match. They are read only when a user's file includes them.
#ifndef AMDGPU_ACCESS_INSTRS_TD
#define AMDGPU_ACCESS_INSTRS_TD

// ---- Instructions

def AccessOffset : ImmediateOperand<i32>;
def AccessPolicy0 : DefaultOperand<i32, 0>;
def AccessPolicy1 : DefaultOperand<i32, 1>;
def AccessGds : DefaultOperand<i1, 0>;

class AccessInst<string name, string encoding, dag results, dag sources, bit loads, bit stores>
    : VectorInst<name, encoding, results, sources> {
  let mayLoad = loads;
  let mayStore = stores;
}

// What is moved, as each family of instructions names it.
class AccessSize<string load, string store, string read, string write, RegisterClass registers> {
  string Load = load;
  string Store = store; // empty if another size has it
  string Read = read;
  string Write = write;
  RegisterClass Registers = registers;
}
defvar AccessSizes = [AccessSize<"UBYTE", "BYTE", "U8", "B8", VGPR_32>,
                      AccessSize<"SBYTE", "", "I8", "", VGPR_32>,
                      AccessSize<"USHORT", "SHORT", "U16", "B16", VGPR_32>,
                      AccessSize<"SSHORT", "", "I16", "", VGPR_32>,
                      AccessSize<"DWORD", "DWORD", "B32", "B32", VGPR_32>,
                      AccessSize<"DWORDX2", "DWORDX2", "B64", "B64", VReg_64>];

// The name in FLAT and GLOBAL, that in DS with its type, and that of the node.
defvar AtomicNames = [["SWAP", "", "", "swap"], ["ADD", "ADD", "U", "load_add"],
                      ["SUB", "SUB", "U", "load_sub"], ["AND", "AND", "B", "load_and"],
                      ["OR", "OR", "B", "load_or"], ["XOR", "XOR", "B", "load_xor"],
                      ["SMIN", "MIN", "I", "load_min"], ["SMAX", "MAX", "I", "load_max"],
                      ["UMIN", "MIN", "U", "load_umin"], ["UMAX", "MAX", "U", "load_umax"]];

multiclass FlatAccesses {
  defvar address = (ins VReg_64:$vaddr);
  defvar rest = (ins AccessOffset:$offset, AccessPolicy0:$cpol);
  foreach size = AccessSizes in {
    def _LOAD_#size.Load : AccessInst<NAME#"_LOAD_"#size.Load, "FLAT", (outs size.Registers:$vdst),
                                      !con(address, rest), true, false>;
    if !not(!empty(size.Store)) then
      def _STORE_#size.Store : AccessInst<NAME#"_STORE_"#size.Store, "FLAT", (outs),
                                          !con(address, (ins size.Registers:$vdata), rest), false, true>;
  }
  foreach names = AtomicNames in {
    defvar name = NAME#"_ATOMIC_"#names[0];
    defvar sources = !con(address, (ins VGPR_32:$vdata, AccessOffset:$offset));
    def _ATOMIC_#names[0] : AccessInst<name, "FLAT", (outs),
                                       !con(sources, (ins AccessPolicy0:$cpol)), true, true>;
    def _ATOMIC_#names[0]#_RTN : AccessInst<name, "FLAT", (outs VGPR_32:$vdst),
                                            !con(sources, (ins AccessPolicy1:$cpol)), true, true>;
  }
}
let SubtargetPredicate = HasFlatAddressSpace in
  defm FLAT : FlatAccesses;
let SubtargetPredicate = HasFlatGlobalInsts in
  defm GLOBAL : FlatAccesses;

class SharedAccess<dag results, dag data, bit loads, bit stores>
    : AccessInst<NAME, "DS", results,
                 !con((ins VGPR_32:$addr), data, (ins AccessOffset:$offset, AccessGds:$gds)), loads, stores>;
foreach size = AccessSizes in {
  def DS_READ_#size.Read : SharedAccess<(outs size.Registers:$vdst), (ins), true, false>;
  if !not(!empty(size.Write)) then
    def DS_WRITE_#size.Write : SharedAccess<(outs), (ins size.Registers:$data0), false, true>;
}
foreach names = !tail(AtomicNames) in
  def DS_#names[1]#_RTN_#names[2]#"32"
      : SharedAccess<(outs VGPR_32:$vdst), (ins VGPR_32:$data0), true, true>;

// ---- Fragments

def FlatOffset : ComplexPattern<iPTR, 2, "SelectFlatOffset">;
def GlobalOffset : ComplexPattern<iPTR, 2, "SelectGlobalOffset">;
def DS1Addr1Offset : ComplexPattern<iPTR, 2, "SelectDS1Addr1Offset">;

def AtomicProfile : SDTypeProfile<1, 2, [SDTCisSameAs<0, 2>, SDTCisInt<0>, SDTCisPtrTy<1>]>;
foreach names = AtomicNames in
  def atomic_#names[3] : SDNode<"ISD::ATOMIC_"#!toupper(names[3]), AtomicProfile,
                                [SDNPHasChain, SDNPMayLoad, SDNPMayStore, SDNPMemOperand]>;

class LoadFrom<string base> : PreludeLoad<!cast<SDPatternOperator>(base)>;
class StoreTo<string base> : PreludeStore<!cast<SDPatternOperator>(base)>;
class AtomicOn<string base>
    : PatFrag<(ops node:$address, node:$data), (!cast<SDNode>(base) $address, $data)> {
  let IsAtomic = true;
  let MemoryVT = i32;
}

multiclass AccessesTo<string space, list<int> numbers> {
  let AddressSpaces = numbers in {
    foreach base = ["load", "extloadi8", "extloadi16", "sextloadi8", "sextloadi16", "zextloadi8",
                    "zextloadi16"] in
      def NAME#base#_#space : LoadFrom<base>;
    foreach base = ["store", "truncstorei8", "truncstorei16"] in
      def NAME#base#_#space : StoreTo<base>;
    let MinAlignment = 8 in {
      def NAME#load_align8_#space : LoadFrom<"load">;
      def NAME#store_align8_#space : StoreTo<"store">;
    }
    foreach names = AtomicNames in {
      defvar base = "atomic_"#names[3];
      def NAME#base#_#space#_i32 : AtomicOn<base>;
      let HasNoUse = true in
        def NAME#base#_#space#_noret_i32 : AtomicOn<base>;
    }
  }
}
defm "" : AccessesTo<"flat", [0, 1, 4]>;
defm "" : AccessesTo<"global", [1, 4]>;
defm "" : AccessesTo<"local", [3]>;

#endif
