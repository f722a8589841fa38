// Loads and stores. An opcode is a prefix, the name of an Access and a suffix: each Access is
// written in every AccessForm of its group.

class Access<string group, string name, string kind, int bytes> : Available {
  string Group = group;
  string Name = name;
  string Kind = kind; // "load", "store" or "atomic"
  int Bytes = bytes;  // of one element
  bit Signed = false; // how a load of less than its register is extended
  string Half = "";   // "low" or "high" if it uses only that half of the register
  string Operation = ""; // of an atomic
  bit ToLocal = false;   // a load whose result goes to LDS
  // If it converts: how many components, the bits of each, and the bits that each takes up.
  int Components = 0;
  int Width = 0;
  int Stride = 0;
  bit Status = false; // a dword follows them that says whether the load failed
}

// The operands, in order:
//   vdst, sdst, inout  the result; `inout` is as wide as the data
//   data, data2        what is stored, the low part first
//   tied               what the other half of the result keeps
//   cpol               the cache policy: 1 for an atomic with a result, else 0
//   others             inputs of the Addressing. The first letter of a register gives its bank.
// Further immediates must be zero.
class AccessForm<string group, string prefix, string suffix, Addressing address, string operands>
    : Available {
  string Group = group;
  string Subgroup = ""; // a smaller group that it is in too
  string Prefix = prefix;
  string Suffix = suffix;
  Addressing Address = address;
  string Operands = operands;
  bit OnScratch = false; // it applies only if $srsrc is the function's scratch descriptor
}

// ---- FLAT, GLOBAL, SCRATCH and MUBUF

foreach count = [1, 2, 3, 4] in {
  defvar size = !if(!eq(count, 1), "DWORD", "DWORDX" # count);
  let Since = !if(!eq(count, 3), 7, 6) in {
    def : Access<"load", "LOAD_" # size, "load", !mul(count, 4)>;
    def : Access<"store", "STORE_" # size, "store", !mul(count, 4)>;
  }
}
def : Access<"load", "LOAD_UBYTE", "load", 1>;
def : Access<"load", "LOAD_USHORT", "load", 2>;
let Signed = true in {
  def : Access<"load", "LOAD_SBYTE", "load", 1>;
  def : Access<"load", "LOAD_SSHORT", "load", 2>;
}
def : Access<"store", "STORE_BYTE", "store", 1>;
def : Access<"store", "STORE_SHORT", "store", 2>;

let Since = 9 in {
  foreach half = [["low", "_D16"], ["high", "_D16_HI"]] in
    let Half = half[0] in {
      def : Access<"load half", "LOAD_UBYTE" # half[1], "load", 1>;
      def : Access<"load half", "LOAD_SHORT" # half[1], "load", 2>;
      let Signed = true in
        def : Access<"load half", "LOAD_SBYTE" # half[1], "load", 1>;
    }
  let Half = "high" in {
    def : Access<"store", "STORE_BYTE_D16_HI", "store", 1>;
    def : Access<"store", "STORE_SHORT_D16_HI", "store", 2>;
  }
}

// `load` and `store` are the operands that come before the offset.
multiclass Forms<string prefix, string suffix, Addressing address, string load, string store> {
  def : AccessForm<"load", prefix, suffix, address, "vdst " # load # " offset cpol">;
  def : AccessForm<"store", prefix, suffix, address, store # " offset cpol">;
}
multiclass FlatForms<string prefix, string suffix, Addressing address, string load, string store>
    : Forms<prefix, suffix, address, load, store> {
  def : AccessForm<"load half", prefix, suffix, address, "vdst " # load # " offset cpol tied">;
  let Since = 11 in {
    def : AccessForm<"load half", prefix, suffix # "_t16", address, "vdst " # load # " offset cpol">;
    def : AccessForm<"store", prefix, suffix # "_t16", address, store # " offset cpol">;
  }
}

let Needs = "hasFlatAddressSpace" in
  defm : FlatForms<"FLAT_", "", FlatAddress, "vaddr", "vaddr data">;
let Needs = "hasFlatGVSMode" in {
  defm : FlatForms<"FLAT_", "_SADDR", FlatSum, "saddr voffset", "voffset data saddr">;
  def : AccessForm<"load half", "FLAT_", "_t16_SADDR", FlatSum, "vdst saddr voffset offset cpol">;
}
let Needs = "hasFlatGlobalInsts" in {
  defm : FlatForms<"GLOBAL_", "", GlobalAddress, "vaddr", "vaddr data">;
  defm : FlatForms<"GLOBAL_", "_SADDR", GlobalAddress, "saddr voffset", "voffset data saddr">;
}
let Needs = "hasFlatScratchInsts" in {
  defm : FlatForms<"SCRATCH_", "", ScratchAddress, "voffset", "data voffset">;
  defm : FlatForms<"SCRATCH_", "_SADDR", ScratchAddress, "soffset", "data soffset">;
}
let Needs = "hasFlatScratchSTMode" in
  defm : FlatForms<"SCRATCH_", "_ST", ScratchAddress, "", "data">;
let Needs = "hasFlatScratchSVSMode" in
  defm : FlatForms<"SCRATCH_", "_SVS", ScratchSum, "voffset soffset", "data voffset soffset">;

multiclass BufferForms<string suffix, Addressing address, string vector>
    : Forms<"BUFFER_", suffix, address, vector # " srsrc soffset",
            "data " # vector # " srsrc soffset"> {
  def : AccessForm<"load half", "BUFFER_", suffix, address,
                   "vdst " # vector # " srsrc soffset offset cpol swz tied">;
}

foreach encoding = ["", "_VBUFFER"] in
  let Since = !if(!empty(encoding), 6, 12) in {
    let OnScratch = true in {
      defm : BufferForms<encoding # "_OFFEN", PrivateBufferAddress, "voffset">;
      defm : BufferForms<encoding # "_OFFSET", PrivateBufferAddress, "">;
    }
    defm : BufferForms<encoding # "_OFFSET", BufferAddress, "">;
    let Needs = "hasAddr64" in
      defm : BufferForms<encoding # "_ADDR64", Buffer64Address, "vaddr">;
  }

// ---- DS

foreach width = [32, 64, 96, 128] in
  let Since = !if(!gt(width, 64), 7, 6) in {
    def : Access<"ds load", "READ_B" # width, "load", !div(width, 8)>;
    def : Access<"ds store", "WRITE_B" # width, "store", !div(width, 8)>;
  }
foreach width = [8, 16] in {
  def : Access<"ds load", "READ_U" # width, "load", !div(width, 8)>;
  let Signed = true in
    def : Access<"ds load", "READ_I" # width, "load", !div(width, 8)>;
  def : Access<"ds store", "WRITE_B" # width, "store", !div(width, 8)>;
  let Since = 9, Half = "high" in
    def : Access<"ds store", "WRITE_B" # width # "_D16_HI", "store", !div(width, 8)>;
}
foreach half = [["low", "_D16"], ["high", "_D16_HI"]] in
  let Since = 9, Half = half[0] in {
    def : Access<"ds load half", "READ_U8" # half[1], "load", 1>;
    def : Access<"ds load half", "READ_U16" # half[1], "load", 2>;
    let Signed = true in
      def : Access<"ds load half", "READ_I8" # half[1], "load", 1>;
  }
foreach width = [32, 64] in
  foreach stride = ["", "ST64"] in {
    def : Access<"ds load 2" # stride, "READ2" # stride # "_B" # width, "load", !div(width, 8)>;
    def : Access<"ds store 2" # stride, "WRITE2" # stride # "_B" # width, "store", !div(width, 8)>;
  }

// The forms of GFX9 do not list M0.
multiclass SharedForms<string group, string operands, Addressing address = SharedAddress> {
  def : AccessForm<group, "DS_", "", address, operands>;
  let Since = 9 in
    def : AccessForm<group, "DS_", "_gfx9", address, operands>;
}
defm : SharedForms<"ds load", "vdst voffset offset gds">;
defm : SharedForms<"ds store", "voffset data offset gds">;
def : AccessForm<"ds load half", "DS_", "", SharedAddress, "vdst voffset offset gds tied">;
let Since = 11 in {
  def : AccessForm<"ds load", "DS_", "_t16", SharedAddress, "vdst voffset offset gds">;
  def : AccessForm<"ds store", "DS_", "_t16", SharedAddress, "voffset data offset gds">;
}
foreach stride = ["", "ST64"] in {
  defvar address = !if(!empty(stride), SharedPairAddress, SharedStrideAddress);
  defm : SharedForms<"ds load 2" # stride, "vdst voffset offset0 offset1 gds", address>;
  defm : SharedForms<"ds store 2" # stride, "voffset data data2 offset0 offset1 gds", address>;
}

// ---- SMEM

def : Access<"scalar", "DWORD", "load", 4>;
foreach count = [2, 3, 4, 8, 16] in
  let Since = !if(!eq(count, 3), 12, 6) in
    def : Access<"scalar", "DWORDX" # count, "load", !mul(count, 4)>;
foreach width = [8, 16] in
  let Since = 12 in {
    def : Access<"scalar", "U" # width, "load", !div(width, 8)>;
    let Signed = true in
      def : Access<"scalar", "I" # width, "load", !div(width, 8)>;
  }

// With `_ec` the result shares no register with the address.
multiclass ScalarForms<string prefix, string base, Addressing address, Addressing literal> {
  defvar first = "sdst " # base;
  foreach clobber = ["", "_ec"] in {
    def : AccessForm<"scalar", prefix, "_IMM" # clobber, address, first # " offset cpol">;
    let Until = 11 in
      def : AccessForm<"scalar", prefix, "_SGPR" # clobber, address, first # " soffset cpol">;
    let Since = 9 in
      def : AccessForm<"scalar", prefix, "_SGPR_IMM" # clobber, address,
                       first # " soffset offset cpol">;
  }
  let Since = 7, Until = 7 in
    def : AccessForm<"scalar", prefix, "_IMM_ci", literal, first # " offset cpol">;
}
defm : ScalarForms<"S_LOAD_", "saddr", ScalarAddress, ScalarLiteralAddress>;
