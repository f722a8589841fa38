// A small machine for the emitter's tests: words, pairs of words, floats and a carry.
include "llvm/Target/Target.td"

def ToyInstrs : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrs; }

let Namespace = "Toy" in {
  def low : SubRegIndex<32>;
  def high : SubRegIndex<32, 32>;
  foreach i = 0...3 in {
    def W#i : Register<"w"#i>;
    def F#i : Register<"f"#i>;
  }
  let SubRegIndices = [low, high], CoveredBySubRegs = 1 in {
    def P0 : RegisterWithSubRegs<"p0", [W0, W1]>;
    def P1 : RegisterWithSubRegs<"p1", [W2, W3]>;
  }
  def CARRY : Register<"carry">;
  def COUNT : Register<"count">;
  def ZERO : Register<"zero">;
}

def Word : RegisterClass<"Toy", [i32], 32, (sequence "W%u", 0, 3)>;
def Pair : RegisterClass<"Toy", [i64, v2i32], 64, (add P0, P1)>;
def Float : RegisterClass<"Toy", [f32], 32, (sequence "F%u", 0, 3)>;
def Carry : RegisterClass<"Toy", [i1], 8, (add CARRY)>;
def Count : RegisterClass<"Toy", [i32], 32, (add COUNT)>;

class Op<dag outs_, dag ins_, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs_;
  let InOperandList = ins_;
  let Pattern = pattern;
}
class Unary : Op<(outs Word:$d), (ins Word:$a)>;
class Binary : Op<(outs Word:$d), (ins Word:$a, Word:$b)>;
class Ternary : Op<(outs Word:$d), (ins Word:$a, Word:$b, Word:$c)>;
class WithImm : Op<(outs Word:$d), (ins Word:$a, i32imm:$k)>;
