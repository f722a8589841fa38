// The built-in stand-in for LLVM's Target.td. It has the names and fields that selection patterns
// and combine rules use, and nothing on scheduling, calling conventions or assemblers.

include "llvm/IR/Intrinsics.td"

// Dag operators with no fields of their own.
foreach name = ["ops", "outs", "ins", "variable_ops", "sequence", "decimate", "interleave",
                "zero_reg", "undef_tied_input", "all_of", "any_of"] in
  def name;

// ---- Subtargets

class Predicate<string condition> {
  string CondString = condition;
  string PredicateName = "";
  bit RecomputePerFunction = false;
  bit AssemblerMatcherPredicate = false;
  dag AssemblerCondDag;
}

class AssemblerPredicate<dag condition, string name = ""> {
  string PredicateName = name;
  bit AssemblerMatcherPredicate = true;
  dag AssemblerCondDag = condition;
}

class Requires<list<Predicate> required> {
  list<Predicate> Predicates = required;
}

class SubtargetFeature<string name, string member, string value, string description,
                       list<SubtargetFeature> implied = []> {
  string Name = name;
  string FieldName = member;
  string Value = value;
  string Desc = description;
  list<SubtargetFeature> Implies = implied;
}

class HwMode<list<Predicate> required> {
  list<Predicate> Predicates = required;
}
def DefaultMode : HwMode<[]>;

class HwModeSelect<list<HwMode> modes, int choices> {
  list<HwMode> Modes = modes;
  assert !eq(!size(modes), choices), "there must be one choice for each mode";
}

class ValueTypeByHwMode<list<HwMode> modes, list<ValueType> types>
    : HwModeSelect<modes, !size(types)>, ValueType<0, "INVALID_SIMPLE_VALUE_TYPE"> {
  list<ValueType> Objects = types;
}

class InstrInfo {
  bit guessInstructionProperties = true;
}

class Target {
  InstrInfo InstructionSet;
}

// ---- Registers

class SubRegIndex<int size, int offset = 0> {
  string Namespace = "";
  int Size = size;
  int Offset = offset;
  list<SubRegIndex> ComposedOf = [];
  list<SubRegIndex> CoveringSubRegIndices = [];
}

class ComposedSubRegIndex<SubRegIndex outer, SubRegIndex inner>
    : SubRegIndex<inner.Size, !if(!lt(!or(outer.Offset, inner.Offset), 0), -1,
                                  !add(outer.Offset, inner.Offset))> {
  let ComposedOf = [outer, inner];
}

class Register<string name, list<string> other_names = []> {
  string Namespace = "";
  string AsmName = name;
  list<string> AltNames = other_names;
  list<Register> Aliases = [];
  list<Register> SubRegs = [];
  list<SubRegIndex> SubRegIndices = [];
  int PositionOrder = 0;
  bits<16> HWEncoding = 0;
  bit CoveredBySubRegs = false;
  bit isArtificial = false;
  bit isConstant = false;
}

class RegisterWithSubRegs<string name, list<Register> parts> : Register<name> {
  let SubRegs = parts;
}

class RegisterTuples<list<SubRegIndex> indices, list<dag> parts, list<string> names = []> {
  list<SubRegIndex> SubRegIndices = indices;
  list<dag> SubRegs = parts;
  list<string> RegAsmNames = names;
  int PositionOrder = 0;
}

class RegInfo<int size, int spill_size, int spill_alignment> {
  int RegSize = size;
  int SpillSize = spill_size;
  int SpillAlignment = spill_alignment;
}

class RegInfoByHwMode<list<HwMode> modes = [], list<RegInfo> sizes = []>
    : HwModeSelect<modes, !size(sizes)> {
  list<RegInfo> Objects = sizes;
}

class DAGOperand {
  string OperandNamespace = "MCOI";
}
class RegisterClassLike : DAGOperand;

class RegisterClass<string namespace, list<ValueType> types, int alignment, dag members>
    : RegisterClassLike {
  string Namespace = namespace;
  list<ValueType> RegTypes = types;
  int Alignment = alignment;
  dag MemberList = members;
  RegInfoByHwMode RegInfos;
  int Size = 0; // 0 stands for the size of the first type.
  int CopyCost = 1;
  int AllocationPriority = 0;
  bit isAllocatable = true;
}

class RegClassByHwMode<list<HwMode> modes, list<RegisterClass> classes>
    : HwModeSelect<modes, !size(classes)>, RegisterClassLike {
  list<RegisterClass> Objects = classes;
}

class RegisterBank<string name, list<RegisterClass> classes> {
  string Name = name;
  list<RegisterClass> RegisterClasses = classes;
}

// ---- Operands

class unknown_class;
def unknown : unknown_class;

class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  string OperandType = "OPERAND_UNKNOWN";
  string PrintMethod = "printOperand";
  dag MIOperandInfo = (ops);
}

foreach type = [i1, i8, i16, i32, i64, f32, f64] in
  let OperandType = "OPERAND_IMMEDIATE" in def type#"imm" : Operand<type>;

class RegisterOperand<RegisterClassLike registers, string printer = "printOperand"> : DAGOperand {
  RegisterClassLike RegClass = registers;
  string OperandType = "OPERAND_REGISTER";
  string PrintMethod = printer;
  Register GIZeroRegister;
}

class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> {
  dag DefaultOps = defaults;
}

class PredicateOperand<ValueType type, dag parts, dag defaults>
    : OperandWithDefaultOps<type, defaults> {
  let MIOperandInfo = parts;
}

class OptionalDefOperand<ValueType type, dag parts, dag defaults>
    : OperandWithDefaultOps<type, defaults> {
  let MIOperandInfo = parts;
}

// Operands of a generic opcode with the same number have the same type.
class TypedOperand<string kind> : Operand<untyped> {
  let OperandType = kind;
  bit IsPointer = false;
  bit IsImmediate = false;
}

foreach number = 0...5 in {
  def type#number : TypedOperand<"OPERAND_GENERIC_"#number>;
  let IsPointer = true in def ptype#number : TypedOperand<"OPERAND_GENERIC_"#number>;
}
let IsImmediate = true in def untyped_imm_0 : TypedOperand<"OPERAND_GENERIC_IMM_0">;

// ---- Instructions

class Instruction {
  string Namespace = "";
  string AsmString = "";
  string Constraints = "";
  dag OutOperandList;
  dag InOperandList;
  list<Register> Defs = [];
  list<Register> Uses = [];
  list<dag> Pattern;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  int CodeSize = 0;
  int Size = 0;

  // Where these are `?`, the instruction's pattern decides.
  bit mayLoad;
  bit mayStore;
  bit hasSideEffects;

  bit isAdd = false;
  bit isAsCheapAsAMove = false;
  bit isBarrier = false;
  bit isBranch = false;
  bit isCall = false;
  bit isCodeGenOnly = false;
  bit isCommutable = false;
  bit isCompare = false;
  bit isConvergent = false;
  bit isMoveImm = false;
  bit isPreISelOpcode = false;
  bit isPseudo = false;
  bit isReMaterializable = false;
  bit isReturn = false;
  bit isTerminator = false;
  bit mayRaiseFPException = false;
  bit usesCustomInserter = false;
  bit variadicOpsAreDefs = false;
}

let Namespace = "TargetOpcode", isPseudo = true, isCodeGenOnly = true, mayLoad = false,
    mayStore = false in
class StandardPseudoInstruction : Instruction;

class PreludePseudo<dag sources, dag results = (outs unknown:$dst)> : StandardPseudoInstruction {
  let OutOperandList = results;
  let InOperandList = sources;
  let hasSideEffects = false;
}

def PHI : PreludePseudo<(ins variable_ops)>;
def KILL : PreludePseudo<(ins variable_ops), (outs)>;
def COPY : PreludePseudo<(ins unknown:$src)>;
def IMPLICIT_DEF : PreludePseudo<(ins)>;
def COPY_TO_REGCLASS : PreludePseudo<(ins unknown:$src, i32imm:$regclass)>;
def EXTRACT_SUBREG : PreludePseudo<(ins unknown:$supersrc, i32imm:$subidx)>;
def SUBREG_TO_REG : PreludePseudo<(ins unknown:$implsrc, unknown:$subsrc, i32imm:$subidx)>;
def REG_SEQUENCE : PreludePseudo<(ins unknown:$supersrc, variable_ops)>;
let Constraints = "$supersrc = $dst" in
def INSERT_SUBREG : PreludePseudo<(ins unknown:$supersrc, unknown:$subsrc, i32imm:$subidx)>;

include "llvm/Target/GenericOpcodes.td"
include "llvm/Target/TargetSelectionDAG.td"
include "llvm/Target/GlobalISel/SelectionDAGCompat.td"
