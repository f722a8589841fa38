// LLVM's names mean what they mean in LLVM, and names that only the built-in target has are free.
// RUN: %exits 1 giselle verify %s | FileCheck %s

// All ones is such a mask, and V_BFE_U32 reads a width of 32 as 0.
// CHECK: refuted: field_of_mask
def field_of_mask : GCNPat<(i32 (and (srl i32:$a, i32:$offset), IMMZeroBasedBitfieldMask:$mask)),
                           (V_BFE_U32_e64 $a, $offset, (i32 (IMMPopCount $mask)))>;

// The built-in ShiftMask32 keeps five bits.
// CHECK: refuted: own_fragment
def ShiftMask32 : ImmLeaf<i32, [{ return (Imm & 15) == 15; }]>;
def own_fragment : GCNPat<(i32 (shl i32:$a, (and i32:$b, (i32 ShiftMask32)))), (S_LSHL_B32 $a, $b)>;

// CHECK: proved: v_xnor
class BinaryPat<SDPatternOperator op, Instruction inst>
    : GCNPat<(i32 (op i32:$a, i32:$b)), (inst $a, $b)>;
def v_xnor : BinaryPat<xnor, S_XNOR_B32>;

// CHECK: proved: odd_factor
let SubtargetPredicate = isGFX9Plus in
  def odd_factor : GCNPat<(i32 (mul i32:$a, IsPow2Plus1:$c)),
                          (V_LSHL_ADD_U32_e64 $a, (i32 (Log2_32 $c)), $a)>;

// Each use of an undefined value may see another one.
// CHECK: refuted: thawed
def thawed : GICombineRule<(defs root:$dst),
                           (match (G_IMPLICIT_DEF $any), (G_FREEZE $dst, $any)),
                           (apply (G_IMPLICIT_DEF $dst))>;

// Proved for each of the constants, since a quotient of two unknowns is hard. Division rounds the
// other way for a negative dividend.
// CHECK: proved: unsigned_quotient
// CHECK: refuted: signed_quotient
def PowerOfTwo : ImmLeaf<i32, [{ return isPowerOf2_32(Imm); }]>;
def Exponent : ImmTransform<"llvm::countr_zero(N->getZExtValue())">;
class Quotient<SDNode op, Instruction shift>
    : GCNPat<(i32 (op i32:$a, (i32 PowerOfTwo:$c))), (shift $a, (i32 (Exponent $c)))>;
def unsigned_quotient : Quotient<udiv, S_LSHR_B32>;
def signed_quotient : Quotient<sdiv, S_ASHR_I32>;
