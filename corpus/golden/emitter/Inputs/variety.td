// One or two patterns for each thing that the importer knows, to be compared with llvm-tblgen.
include "toy.td"

def HasB : Predicate<"Subtarget->hasB()">;
def HasA : Predicate<"Subtarget->hasA()">;
def Always : Predicate<"">;

// ---- Memory

def LOAD : Unary { let mayLoad = 1; }
def STORE : Op<(outs), (ins Word:$v, Word:$p)> { let mayStore = 1; }
def EXCHANGE : Binary { let mayLoad = 1; let mayStore = 1; }

class Load<SDPatternOperator base> : PatFrag<(ops node:$p), (base node:$p)> { let IsLoad = 1; }
def load_far : Load<load> { let AddressSpaces = [1, 300]; }
def load_aligned : Load<load_far> { let MinAlignment = 16; }
foreach op = [load, load_far, load_aligned, extloadi8, sextloadi8, zextloadi16, extload,
              atomic_load_nonext_32, atomic_load_zext_8, atomic_load_sext_16] in
  def : Pat<(i32 (op Word:$p)), (LOAD $p)>;
foreach op = [store, truncstorei8, truncstore, atomic_store_16] in
  def : Pat<(op i32:$v, Word:$p), (STORE $v, $p)>;

class Exchange : PatFrag<(ops node:$p, node:$v), (atomic_swap node:$p, node:$v)> { let IsAtomic = 1; }
foreach wanted = [0, 1] in {
  def acquiring#wanted : Exchange { let IsAtomicOrderingAcquireOrStronger = wanted; }
  def releasing#wanted : Exchange { let IsAtomicOrderingReleaseOrStronger = wanted; }
}
def unread : Exchange { let HasNoUse = 1; }
foreach op = [atomic_swap_i32_monotonic, atomic_swap_i32_acquire, atomic_swap_i32_release,
              atomic_swap_i32_acq_rel, atomic_swap_i32_seq_cst, acquiring0, acquiring1, releasing0,
              releasing1] in
  def : Pat<(op Word:$p, i32:$v), (EXCHANGE $p, $v)>;
def : Pat<(unread Word:$p, i32:$v), (STORE $v, $p)>;

// ---- Operands

def WordOrZero : RegisterOperand<Word> { let GIZeroRegister = ZERO; }
def OR : Op<(outs Word:$d), (ins WordOrZero:$a, Word:$b)>;
def : Pat<(or WordOrZero:$a, Word:$b), (OR WordOrZero:$a, Word:$b)>;

def ANDI : WithImm;
foreach k = [127, 128, -128, -129, 0x7fffffff] in def : Pat<(and i32:$a, k), (ANDI $a, k)>;

def EXTEND : WithImm;
def : Pat<(sext_inreg i32:$a, i8), (EXTEND $a, 8)>;
def : Pat<(shl Word:$a, (i32 0)), (i32 Word:$a)>;

let Uses = [COUNT], Defs = [CARRY] in
def SHIFT : Op<(outs Word:$d), (ins Word:$a), [(set Word:$d, (srl Word:$a, COUNT))]>;
let Uses = [CARRY] in def WITH_CARRY : Unary;
let Defs = [CARRY] in def SETS_CARRY : Unary;
def : Pat<(ctpop i32:$a), (WITH_CARRY (SETS_CARRY $a))>;

def once : PatFrag<(ops node:$a, node:$b), (mul node:$a, node:$b)> { let HasOneUse = 1; }
def MAD : Ternary;
let Predicates = [HasB, Always, HasA, HasB] in
def : Pat<(add (once i32:$a, i32:$b), i32:$c), (MAD $a, $b, $c)>;

def spare : OperandWithDefaultOps<i32, (ops (i32 undef_tied_input))>;
def mode : OperandWithDefaultOps<i32, (ops (i32 300))>;
def MERGE : Op<(outs Word:$d), (ins Word:$a, spare:$old, Word:$b, mode:$m)>;
def : Pat<(smin i32:$a, i32:$b), (MERGE (ANDI $a, 1), (ANDI $b, 2))>;
def : Pat<(smax i32:$a, i32:$b), (MERGE $a, (MERGE $b, $a), 5)>;

// ---- Comparisons, floats and vectors

def TEST : Op<(outs Carry:$d), (ins Word:$a, Word:$b)>;
def FTEST : Op<(outs Carry:$d), (ins Float:$a, Float:$b)>;
foreach cc = [SETEQ, SETULT, SETGE] in def : Pat<(i1 (setcc i32:$a, i32:$b, cc)), (TEST $a, $b)>;
foreach cc = [SETOLT, SETUO, SETUNE] in def : Pat<(i1 (setcc f32:$a, f32:$b, cc)), (FTEST $a, $b)>;

def FMOV : Op<(outs Float:$d), (ins f32imm:$k), [(set Float:$d, fpimm:$k)]>;
def : Pat<(f32 (bitconvert i32:$a)), (COPY_TO_REGCLASS $a, Float)>;

def VNOT : Op<(outs Pair:$d), (ins Pair:$a)>;
def : Pat<(vnot v2i32:$a), (VNOT $a)>;
def : Pat<(v2i32 (build_vector i32:$a, i32:$b)), (REG_SEQUENCE Pair, $a, low, $b, high)>;

// ---- Intrinsics

let TargetPrefix = "toy" in {
  def int_toy_vote : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrNoMem, IntrConvergent]>;
  def int_toy_wait : Intrinsic<[], [llvm_ptr_ty, llvm_i32_ty], [IntrConvergent, ImmArg<ArgIndex<1>>]>;
}
def VOTE : Unary { let isConvergent = 1; }
def WAIT : Op<(outs), (ins Word:$p, i32imm:$k)> { let hasSideEffects = 1; }
def : Pat<(int_toy_vote i32:$a), (VOTE $a)>;
def : Pat<(int_toy_wait Word:$p, timm:$k), (WAIT $p, $k)>;
def : Pat<(int_toy_wait Word:$p, -1), (WAIT $p, 0)>;

// An overloaded operand keeps its address space, and a result loses it.
def p3 : PtrValueType<i32, 3>;
let TargetPrefix = "toy" in
def int_toy_move : Intrinsic<[llvm_any_ty], [LLVMMatchType<0>], [IntrNoMem]>;
def : Pat<(int_toy_move p3:$a), (p3 (VOTE $a))>;

// ---- Types and classes

def Brain : RegisterClass<"Toy", [bf16], 32, (add Float)>;
def BNEG : Op<(outs Brain:$d), (ins Brain:$a), [(set Brain:$d, (fneg Brain:$a))]>;

// Each mode that a type lists gets a rule, though the types are equal.
def ModeA : HwMode<[HasA]>;
def ModeB : HwMode<[HasB]>;
def InA : ValueTypeByHwMode<[DefaultMode, ModeA], [i32, i32]>;
def InBoth : ValueTypeByHwMode<[DefaultMode, ModeB, ModeA], [i32, i32, i32]>;
def : Pat<(bswap InA:$a), (VOTE $a)>;
def : Pat<(mulhu InBoth:$a, (bswap InA:$b)), (OR $a, $b)>;

// The low halves of the pairs are just what these two classes share.
def NotOne : RegisterClass<"Toy", [i32], 32, (sub Word, W1)>;
def NotThree : RegisterClass<"Toy", [i32], 32, (sub Word, W3)>;
def : Pat<(i32 (trunc i64:$a)), (EXTRACT_SUBREG Pair:$a, low)>;

// cPTR stands for any capability, for which GlobalISel has no type.
def Capability : RegisterClass<"Toy", [c64], 64, (add Pair)>;
def LENGTH : Op<(outs Word:$d), (ins Capability:$a)>;
def capability_ty : LLVMQualPointerType<200> { let VT = cPTR; }
let TargetPrefix = "toy" in
def int_toy_length : Intrinsic<[llvm_i32_ty], [capability_ty], [IntrNoMem]>;
def : Pat<(int_toy_length c64:$a), (LENGTH $a)>;
