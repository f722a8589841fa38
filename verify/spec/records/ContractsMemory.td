// Contracts for the C++ that takes addresses apart in LLVM 22's AMDGPU target. Each says how the
// parts add up and which constants it lets through.

class AddressParts<string subject, string pin, list<dag> body, list<CxxFunction> functions>
    : Contract<subject, pin, body> {
  let Functions = functions;
}

class FitsUnsignedField<dag value, int width> { dag v = (bvult value, !shl(1, width)); }
class FitsSignedField<dag value, int width>
    : FitsUnsignedField<(bvadd value, !shl(1, !sub(width, 1))), width>;

defvar OnlyOnGfx10 = (bvand (since 10), (bvnot (since 11)));

// ---- FLAT, GLOBAL and SCRATCH

class FitsSegmentOffset<dag value> {
  dag v = (ite (since 12), FitsSignedField<value, 24>.v,
               (ite OnlyOnGfx10, FitsSignedField<value, 12>.v,
                    (ite (since 9), FitsSignedField<value, 13>.v, (bveq value, 0))));
}
defvar BaseAndOffset = [(bind $value, (bvadd $op0, (sext (width_of $op0), $op1)))];
defvar BaseAndSegmentOffset = BaseAndOffset # [(bind $holds, FitsSegmentOffset<(bvor $op1)>.v)];
defvar FlatOffsetFunctions = [
  DagSelector<"SelectFlatOffsetImpl", "5469ffe59d08">,
  GlobalSelector<"selectFlatOffsetImpl", "5137f4b4d1e9">];

def : AddressParts<"FlatOffset", "fdf47641242b", BaseAndOffset # [
  (bind $holds, (bvand FitsSegmentOffset<(bvor $op1)>.v, (bvor (since 12), (bvsge $op1, 0))))],
  FlatOffsetFunctions # [
  DagSelector<"SelectFlatOffset", "a7de1653645b">,
  GlobalSelector<"selectFlatOffset", "cfc1909868c5">]>;
def : AddressParts<"GlobalOffset", "3fef7732884f", BaseAndSegmentOffset,
                   FlatOffsetFunctions # [
  DagSelector<"SelectGlobalOffset", "a4862582d1d6">,
  GlobalSelector<"selectGlobalOffset", "b574447ca575">]>;
def : AddressParts<"ScratchOffset", "134246c91339", BaseAndSegmentOffset,
                   FlatOffsetFunctions # [
  DagSelector<"SelectScratchOffset", "c076cb50bfb9">,
  GlobalSelector<"selectScratchOffset", "bdbe972eab99">]>;
def : AddressParts<"ScratchSAddr", "9c98cd93a789", BaseAndSegmentOffset, [
  DagSelector<"SelectScratchSAddr", "b57ee8c9ae7b">,
  GlobalSelector<"selectScratchSAddr", "47922ddf384c">]>;

// The last operand is the cache policy.
class TwoRegistersAndOffset<int policy> {
  defvar lane = (ite (has "gfx1250-insts"), (sext (width_of $op0), $op1), (zext (width_of $op0), $op1));
  list<dag> v = [(bind $value, (bvadd $op0, lane, (sext (width_of $op0), $op2))),
                 (bind $holds, FitsSegmentOffset<(bvor $op2)>.v), (bind $op3, (bv 32, policy))];
}
defvar ScalarBaseFunctions = [
  DagSelector<"SelectGlobalSAddr", "cf127b6bd599">,
  GlobalSelector<"selectGlobalSAddr", "6d272a08ff88">];
def : AddressParts<"GlobalSAddr", "fabe3028b4a1", TwoRegistersAndOffset<0>.v, ScalarBaseFunctions>;
def : AddressParts<"GlobalSAddrGLC", "1b081a991f77", TwoRegistersAndOffset<1>.v,
                   ScalarBaseFunctions # [
  DagSelector<"SelectGlobalSAddrGLC", "c5736fa61520">,
  GlobalSelector<"selectGlobalSAddrGLC", "fa111af5ac25">]>;
// These pass on the policy that is the root's last operand, or the one before M0.
multiclass PassedPolicy<string subject, list<string> pins, dag policy, bit has_offset> {
  defvar cpol = (bvand policy, -2049);
  def : AddressParts<subject, pins[0],
      !if(has_offset, TwoRegistersAndOffset<0>.v # [(bind $op3, cpol)],
          [(bind $op2, (bv 32, 0))] # TwoRegistersAndOffset<0>.v # [(bind $op2, cpol)]),
      ScalarBaseFunctions # [DagSelector<"Select"#subject, pins[1]>, GlobalSelector<"select"#subject, pins[2]>]>;
}
defm : PassedPolicy<"GlobalSAddrCPol", ["9e68395655b4", "d857b079c58f", "9235ce840b5f"], (bvor $root_1), true>;
defm : PassedPolicy<"GlobalSAddrCPolM0", ["79f6c22a6539", "2fc33a871aa8", "9f17ab121268"], (bvor $root_2), true>;
defm : PassedPolicy<"GlobalSAddrNoIOffset", ["7ca449616126", "6896e0f96b7c", "04ca70a411ce"], (bvor $root_1), false>;
defm : PassedPolicy<"GlobalSAddrNoIOffsetM0", ["b7f79aed2b99", "920897242e17", "aceb401a9c8c"], (bvor $root_2), false>;
// The scope, in bits 3 and 4, narrows as the locality grows.
def : Contract<"PrefetchLoc", "4b36f02b6720", [
  (bind $result, (bvumax (bvshl (zext 32, (bvnot (trunc 2, $value))), 3), (ite (has "safe-cu-prefetch"), (bv 32, 0), 8)))]>;
def : AddressParts<"ScratchSVAddr", "ab4c150a760e", TwoRegistersAndOffset<0>.v, [
  DagSelector<"SelectScratchSVAddr", "721b931a5676">,
  GlobalSelector<"selectScratchSVAddr", "7357d644fb76">]>;

// ---- DS

def : AddressParts<"DS1Addr1Offset", "ffec8e71acba",
                   [(bind $value, (bvadd $op0, (zext (width_of $op0), (trunc 16, $op1)))),
                    (bind $holds, FitsUnsignedField<(bvor $op1), 16>.v)], [
  DagSelector<"SelectDS1Addr1Offset", "7e7e1b6d4c9e">,
  DagSelector<"isDSOffsetLegal", "cbf2b43bfecd">,
  GlobalSelector<"selectDS1Addr1OffsetImpl", "5c07aa2f9738">,
  GlobalSelector<"isDSOffsetLegal", "fcdb071aad3e">]>;

foreach kind = ["load", "store"] in
  foreach form = ["", "_m0"] in
    def : Contract<kind#"_align_less_than_4_local"#form, "4c46fbd8fa4a", [(bind $holds, (bvult $alignment, 4))]>;

class NeighbouringElements<string subject, string pin, int bytes, list<CxxFunction> functions>
    : AddressParts<subject, pin, [(bind $value, (bvadd $op0, (bvmul (bvand $op1, 255), bytes))),
                                  (bind $op2, (bvadd $op1, 1)), (bind $holds, (bvult $op1, 255))],
                   functions # [
  DagSelector<"SelectDSReadWrite2", "ba807c4ec91e">,
  DagSelector<"isDSOffset2Legal", "2d0a21522d9f">,
  GlobalSelector<"selectDSReadWrite2", "383fad0b1e15">,
  GlobalSelector<"selectDSReadWrite2Impl", "f6e118389aca">,
  GlobalSelector<"isDSOffset2Legal", "6036c32f5553">]>;
def : NeighbouringElements<"DS64Bit4ByteAligned", "778bc25e3adf", 4, [
  DagSelector<"SelectDS64Bit4ByteAligned", "55ddb2c319cf">,
  GlobalSelector<"selectDS64Bit4ByteAligned", "9af102cf6874">]>;
def : NeighbouringElements<"DS128Bit8ByteAligned", "9f9bfbb0d143", 8, [
  DagSelector<"SelectDS128Bit8ByteAligned", "62f46eeac8ce">,
  GlobalSelector<"selectDS128Bit8ByteAligned", "61b7efbaeb64">]>;

// ---- MUBUF

class FitsBufferOffset<dag value> {
  dag v = (ite (since 12), FitsUnsignedField<value, 23>.v, FitsUnsignedField<value, 12>.v);
}
defvar BufferFunctions = [
  DagSelector<"SelectMUBUF", "2fe886d1ca2d">,
  GlobalSelector<"splitIllegalMUBUFOffset", "397c5f37fd5f">];

def : AddressParts<"MUBUFAddr64", "efba627d671d", [
  (bind $value, (bvadd (trunc 64, $op0), $op1, (zext 64, $op2), (zext 64, $op3))),
  (bind $holds, (bvand (bvnot (since 8)), FitsBufferOffset<(bvor $op3)>.v))],
  BufferFunctions # [
  DagSelector<"SelectMUBUFAddr64", "8380689932aa">,
  GlobalSelector<"selectMUBUFAddr64", "329a53d5aeba">,
  GlobalSelector<"selectMUBUFAddr64Impl", "1ac5f0474002">]>;
def : AddressParts<"MUBUFOffset", "0dbc48ac2640", [
  (bind $value, (bvadd (trunc 64, $op0), (zext 64, $op1), (zext 64, $op2))),
  (bind $holds, FitsBufferOffset<(bvor $op2)>.v)],
  BufferFunctions # [
  DagSelector<"SelectMUBUFOffset", "7b42ef5a4f92">,
  GlobalSelector<"selectMUBUFOffset", "4bef5cc721d1">,
  GlobalSelector<"selectMUBUFOffsetImpl", "ad4d92fd69c2">]>;

// A scalar offset counts the bytes of the whole wave.
def : AddressParts<"MUBUFScratchOffen", "95b3a5400fa5", [
  (bind $op0, (bvor $scratch_descriptor)), (bind $op2, (bv 32, 0)),
  (bind $value, (bvadd $op1, $op3)), (bind $holds, FitsBufferOffset<(bvor $op3)>.v)], [
  DagSelector<"SelectMUBUFScratchOffen", "acc32a315f56">,
  GlobalSelector<"selectMUBUFScratchOffen", "8a978db5a41e">]>;
def : AddressParts<"MUBUFScratchOffset", "4d1ab4503fbd", [
  (bind $op0, (bvor $scratch_descriptor)), (bind $value, (bvadd (bvudiv $op1, (wave_size)), $op2)),
  (bind $holds, FitsBufferOffset<(bvor $op2)>.v)], [
  DagSelector<"SelectMUBUFScratchOffset", "92cf61c25d67">,
  GlobalSelector<"selectMUBUFScratchOffset", "454c72c5efaf">]>;

def : AddressParts<"BUFSOffset", "d93a5c303774", [(bind $value, (bvor $op0))], [
  DagSelector<"SelectBUFSOffset", "5c59fd95fb2a">,
  GlobalSelector<"selectBUFSOffset", "d6a053a1535b">]>;

def : Contract<"as_i16imm", "759869684923", [(bind $result, (sext 16, $value))]>;

defvar PolicyBits = (bvand (trunc 8, $value), (ite (since 12), (bv 8, 0x3f), 0x17));
def : Contract<"extract_cpol", "e8b926d52da0", [(bind $result, PolicyBits)]>;
def : Contract<"extract_cpol_set_glc", "f767c5474510", [(bind $result, (bvor PolicyBits, 1))]>;
def : Contract<"extract_swz", "2440cb391580",
               [(bind $result, (zext 8, (ite (since 12), (bit $value, 6), (bit $value, 3))))]>;

// ---- SMEM. Before GFX8 a constant counts dwords.

// Only global and constant memory is loaded by the scalar unit.
def : Contract<"SMRDLoadPat", "172d912c708a", [(bind $holds, (bveq $address_space, 1))]> {
  let Functions = [
  DagSelector<"isUniformLoad", "ee0b3dc777fa">,
  GlobalSelector<"isInstrUniform", "ba1d77bb9427">];
}
def : AnyValue<"SMRDAlignedLoadPat", "474b9143ea5d">;

class ScalarStep<dag value> {
  dag fits = (ite (since 12), FitsSignedField<value, 24>.v,
                  (ite (since 9), FitsSignedField<value, 21>.v,
                       (ite (since 8), FitsUnsignedField<value, 20>.v, FitsUnsignedField<value, 8>.v)));
  dag bytes = (bvshl (sext 64, value), (ite (since 8), (bv 2, 0), 2));
}
defvar OnlyOnGfx7 = (bvand (since 7), (bvnot (since 8)));
defvar ScalarOffsetFunctions = [
  DagSelector<"SelectSMRDOffset", "6b7a2dca24e0">,
  DagSelector<"SelectSMRDBaseOffset", "d569b33bfde3">];
class ScalarParts<string subject, string pin, list<dag> body, list<CxxFunction> functions>
    : AddressParts<subject, pin, body, ScalarOffsetFunctions # functions # [
  DagSelector<"SelectSMRD", "33ff07e98c07">,
  GlobalSelector<"selectSmrdOffset", "93fdce82a1df">]>;

def : ScalarParts<"SMRDImm", "4b5664c7f3ae", [
  (bind $value, (bvadd $op0, ScalarStep<(bvor $op1)>.bytes)),
  (bind $holds, ScalarStep<(bvor $op1)>.fits)], [
  DagSelector<"SelectSMRDImm", "31b829a897a3">,
  GlobalSelector<"selectSmrdImm", "168b570b62da">]>;
def : ScalarParts<"SMRDImm32", "a707a13e72fb", [
  (bind $value, (bvadd $op0, (bvshl (zext 64, $op1), 2))), (bind $holds, OnlyOnGfx7)], [
  DagSelector<"SelectSMRDImm32", "b360490adbf5">,
  GlobalSelector<"selectSmrdImm32", "1cdd9756f742">]>;
def : ScalarParts<"SMRDSgpr", "3c3cc78b237b", [
  (bind $value, (bvadd $op0, (zext 64, $op1))), (bind $op2, (bv 32, 0))], [
  DagSelector<"SelectSMRDSgpr", "e948b1c36662">,
  GlobalSelector<"selectSmrdSgpr", "3ced4afc8631">]>;
def : ScalarParts<"SMRDSgprImm", "7c75ab41f26c", [
  (bind $value, (bvadd $op0, (zext 64, $op1), ScalarStep<(bvor $op2)>.bytes)),
  (bind $holds, ScalarStep<(bvor $op2)>.fits), (bind $op3, (bv 32, 0))], [
  DagSelector<"SelectSMRDSgprImm", "8fc10ec510c8">,
  GlobalSelector<"selectSmrdSgprImm", "a4312fea89f0">]>;

def : ScalarParts<"SMRDBufferImm", "11cf2a1152dc", [
  (bind $value, (trunc 32, ScalarStep<(bvor $op0)>.bytes)),
  (bind $holds, ScalarStep<(bvor $op0)>.fits)], [
  DagSelector<"SelectSMRDBufferImm", "de4c7cf43bcd">,
  GlobalSelector<"selectSMRDBufferImm", "051a2a96b690">]>;
def : ScalarParts<"SMRDBufferImm32", "d5f12cfbb406", [
  (bind $value, (bvshl $op0, 2)),
  (bind $holds, (bvand OnlyOnGfx7, FitsUnsignedField<(bvor $op0), 30>.v))], [
  DagSelector<"SelectSMRDBufferImm32", "327218199c15">,
  GlobalSelector<"selectSMRDBufferImm32", "93a6f48df1c9">]>;
def : ScalarParts<"SMRDBufferSgprImm", "03a5180ae9b5", [
  (bind $value, (bvadd $op0, (trunc 32, ScalarStep<(bvor $op1)>.bytes))),
  (bind $holds, ScalarStep<(bvor $op1)>.fits)], [
  DagSelector<"SelectSMRDBufferSgprImm", "856da4362474">,
  GlobalSelector<"selectSMRDBufferSgprImm", "98fcb54ad8eb">]>;
