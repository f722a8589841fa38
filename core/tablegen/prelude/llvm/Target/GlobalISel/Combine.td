// The language of combine rules. Unlike LLVM's file of this name, it holds no rules.

foreach name = ["defs", "match", "apply", "combine", "pattern", "empty_action",
                "wip_match_opcode", "gi_mo", "gi_imm", "MIFlags"] in
  def name;

class GIDefKind;
def root : GIDefKind;

// A C++ variable that `match` hands to `apply`.
class GIDefMatchData<string type> {
  string Type = type;
}

class GICombine {
  list<GICombine> Rules;
}

class GICombineRule<dag declarations, dag first, dag second = (empty_action)> : GICombine {
  dag Defs = declarations;
  dag Action0 = first;
  dag Action1 = second;
  list<Predicate> Predicates = [];
  int MaxPermutations = 16; // Of its fragments' alternatives; negative for no limit.
}

class GICombineGroup<list<GICombine> members> : GICombine {
  let Rules = members;
}

class GICombiner<string name, list<GICombine> members> : GICombineGroup<members> {
  string Classname = name;
  string CombineAllMethodName = "tryCombineAll";
}

// Its name up to LLVM 17.
class GICombinerHelper<string name, list<GICombine> members> : GICombiner<name, members>;

class GICombinePatFrag<dag results, dag parameters, list<dag> alternatives> {
  dag OutOperands = results;
  dag InOperands = parameters;
  list<dag> Alternatives = alternatives;
}

class GISpecialType;
class GITypeOf<string operand> : GISpecialType {
  string OpName = operand;
}
// A `most` of 0 is no limit.
class GIVariadic<int least = 1, int most = 0> : GISpecialType {
  int MinArgs = least;
  int MaxArgs = most;
}

class GIBuiltinInst;
def GIReplaceReg : GIBuiltinInst;
def GIEraseRoot : GIBuiltinInst;

class MIFlagEnum<string name> {
  string EnumName = "MachineInstr::"#name;
}
foreach name = ["NoUWrap", "NoSWrap", "IsExact", "NonNeg", "InBounds", "FmNoNans", "FmNoInfs",
                "FmNsz", "FmArcp", "FmContract", "FmAfn", "FmReassoc"] in
  def name : MIFlagEnum<name>;

// Flags that LLVM 22 has in MIR but cannot name in a rule.
foreach name = ["Disjoint", "SameSign", "NoUSWrap"] in
  def name : MIFlagEnum<name>;
