// C++ in rules: what is read, what is assumed, and contracts.
// RUN: %exits 3 giselle verify %s | FileCheck %s

def Pow2 : ImmLeaf<i32, [{ return isPowerOf2_32(Imm); }]>;
def Log2 : SDNodeXForm<imm, [{
  uint32_t Value = N->getZExtValue();
  if (Value == 1)
    return CurDAG->getTargetConstant(0, SDLoc(N), MVT::i32);
  return CurDAG->getTargetConstant(Log2_32(Value), SDLoc(N), MVT::i32);
}]>;

// CHECK: proved: read_in_full
def read_in_full : GCNPat<(i32 (udiv i32:$a, (i32 Pow2:$c))), (S_LSHR_B32 $a, (i32 (Log2 $c)))>;

def Opaque : PatLeaf<(i32 imm), [{ return isNice(N); }]>;

// With no contract a predicate is assumed to hold: a proof stands, and a counterexample does not.
// CHECK-NEXT: proved: proof_stands
def proof_stands : GCNPat<(i32 (or i32:$a, Opaque:$c)), (S_OR_B32 $a, imm:$c)>;
// CHECK-NEXT: unknown: needs_contract: the C++ of Opaque has no contract
def needs_contract : GCNPat<(i32 (or i32:$a, Opaque:$c)), (COPY $a)>;
// Nor is it trusted to admit only constants that the instruction can hold.
// CHECK-NEXT: unknown: cut_short: the C++ of Opaque64 has no contract
def Opaque64 : PatLeaf<(i64 imm), [{ return isNice(N); }]>;
def cut_short : GCNPat<(i64 Opaque64:$c), (S_MOV_B64 imm:$c)>;

def Described : PatLeaf<(i32 imm), [{ return   isNice( N ); }]>;
def : Contract<"Described", "6a4e4f2bbe44", [(bind $holds, (bveq $value, 0))]>;
// CHECK-NEXT: proved: by_contract
def by_contract : GCNPat<(i32 (or i32:$a, Described:$c)), (COPY $a)>;

def Edited : PatLeaf<(i32 imm), [{ return !isNice(N); }]>;
def : Contract<"Edited", "6a4e4f2bbe44", [(bind $holds, (bveq $value, 0))]>;
// CHECK-NEXT: unknown: stale: the contract for Edited is stale: its C++ has changed
def stale : GCNPat<(i32 (or i32:$a, Edited:$c)), (COPY $a)>;

def Offset : ComplexPattern<i32, 2, "SelectOffset">;
def : Contract<"Offset", "227e7a6748aa", [(bind $value, (bvadd $op0, $op1)), (bind $holds, (bvult $op1, 64))]>;
// CHECK-NEXT: proved: complex
def complex : GCNPat<(i32 (sub (Offset i32:$a, i32:$k), i32:$a)), (S_AND_B32 $k, (i32 63))>;

def Bit : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(1U << N->getZExtValue(), SDLoc(N), MVT::i32); }]>;
// CHECK-NEXT: unknown: undefined_code: it rests on C++ that shifts too far or divides by zero
def undefined_code : GCNPat<(i32 (rotl (i32 1), (i32 imm:$c))), (S_MOV_B32 (i32 (Bit $c)))>;

// CHECK-NEXT: unknown: unread_condition: the predicate InKernel cannot be read
def InKernel : Predicate<"MF->getInfo<SIMachineFunctionInfo>()->isEntryFunction()">;
let OtherPredicates = [InKernel] in
  def unread_condition : GCNPat<(i32 (abs i32:$a)), (COPY $a)>;

def Clear : PatFrag<(ops node:$x), (anyext $x), [{ return isNice(N); }]>;
def : Contract<"Clear", "6a4e4f2bbe44", [(bind $holds, (bvult $value, 0x10000))]>;
// The source must not be let off by choosing high bits for which the contract fails.
// CHECK-NEXT: unknown: open_bits: the contract for Clear tests bits that the source leaves unspecified
def open_bits : GCNPat<(i32 (Clear i16:$a)), (S_NOT_B32 $a)>;

// CHECK: def : Contract<"Opaque", "6a4e4f2bbe44", [(bind $holds, ...)]>;
// CHECK: def : Contract<"Edited", "{{[0-9a-f]+}}", [(bind $holds, ...)]>;
