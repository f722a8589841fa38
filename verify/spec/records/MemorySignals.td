// Exports, barriers, fences and messages: events whose results below must agree.
//
// `operands` names the explicit operands, after the name of an intrinsic. $m0 is that register
// unless an operand has the name.

class Signal<string opcode, string name, string operands, list<dag> body>
    : Semantics<opcode, body>, Available {
  string Name = name;
  string Operands = operands;
  bit PerLane = false; // only active lanes take part
  bit IsLowered = false; // after `Until`, llc 22 rejects or replaces it before selection
  int ResultBits = 0; // of a value that it returns, about which nothing is known; -1 for any number
  let SourceBits = 32;
}

// ---- Exports

class Enabled<dag is_on, dag value> {
  dag v = (ite is_on, value, 0);
}

// Each bit of $en enables one source, or in a compressed export one half of the first two.
class Export<string opcode, string operands, list<dag> start, bit has_row = false>
    : Signal<opcode, !if(has_row, "row export", "export"), operands, start # [
  (bind $target, (trunc 6, $tgt)),
  (bind $channels, (trunc 4, $en)),
  (bind $done_vm_compr, (concat (trunc 1, $done), (trunc 1, $vm), $packed)),
  (bind $x, Enabled<(ite $packed, (bvne (bvslice $en, 0, 2), 0), (bit $en, 0)), (trunc 32, $src0)>.v),
  (bind $y, Enabled<(ite $packed, (bvne (bvslice $en, 2, 2), 0), (bit $en, 1)), (trunc 32, $src1)>.v),
  (bind $z, Enabled<(bvand (bvnot $packed), (bit $en, 2)), (trunc 32, $src2)>.v),
  (bind $w, Enabled<(bvand (bvnot $packed), (bit $en, 3)), (trunc 32, $src3)>.v)]> {
  let Outs = !con((ports 6:$target, 4:$channels, 3:$done_vm_compr, 32:$x, 32:$y, 32:$z, 32:$w),
                  !if(has_row, (ports 32:$row), (ports)));
  let Since = !if(has_row, 11, 6);
  let PerLane = true;
  let Needs = "hasExportInsts";
}

def : Export<"llvm.amdgcn.exp", "tgt en src0 src1 src2 src3 done vm", [(bind $packed, (bv 1, 0))]>;
let Until = 10, IsLowered = true in
  def : Export<"llvm.amdgcn.exp.compr", "tgt en src0 src1 done vm",
               [(bind $packed, (bv 1, 1)), (bind $src2, (bv 32, 0)), (bind $src3, (bv 32, 0))]>;
defvar Row = [(bind $row, (trunc 32, $m0))];
def : Export<"llvm.amdgcn.exp.row", "tgt en src0 src1 src2 src3 done m0",
             Row # [(bind $packed, (bv 1, 0)), (bind $vm, (bv 1, 0))], true>;
foreach done = [0, 1] in
  foreach has_row = [false, true] in
    def : Export<"EXP" # !if(has_row, "_ROW", "") # !if(done, "_DONE", ""),
                 "tgt src0 src1 src2 src3 vm compr en",
                 !if(has_row, Row, []<dag>) #
                     [(bind $packed, (trunc 1, $compr)), (bind $done, (bv 1, done))], has_row>;

// ---- Signals of the whole wave

multiclass WaveSignal<string generic, string machine, string operands, list<dag> body,
                      string generic_operands = operands> {
  def : Signal<generic, machine, generic_operands, body>;
  def : Signal<machine, machine, operands, body>;
}

defvar Nothing = [(bind $nothing, (bv 1, 0))];
defvar Number = [(bind $number, (trunc 16, $imm))];
defvar Message = [(bind $message, (trunc 16, $imm)), (bind $payload, (trunc 32, $m0))];

defm : WaveSignal<"G_FENCE", "ATOMIC_FENCE", "order sync",
                  [(bind $ordering, (trunc 32, $order)), (bind $scope, (trunc 32, $sync))]>;
defm : WaveSignal<"llvm.amdgcn.s.sendmsg", "S_SENDMSG", "imm", Message, "imm m0">;
defm : WaveSignal<"llvm.amdgcn.s.sendmsghalt", "S_SENDMSGHALT", "imm", Message, "imm m0">;
let Until = 11, IsLowered = true in
  defm : WaveSignal<"llvm.amdgcn.s.barrier", "S_BARRIER", "", Nothing>;
defm : WaveSignal<"llvm.amdgcn.wave.barrier", "WAVE_BARRIER", "", Nothing>;
defm : WaveSignal<"llvm.amdgcn.sched.barrier", "SCHED_BARRIER", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.s.waitcnt", "S_WAITCNT", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.s.sleep", "S_SLEEP", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.s.setprio", "S_SETPRIO", "imm", Number>;
let Needs = "hasSetPrioIncWgInst" in
  defm : WaveSignal<"llvm.amdgcn.s.setprio.inc.wg", "S_SETPRIO_INC_WG", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.s.sethalt", "S_SETHALT", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.s.incperflevel", "S_INCPERFLEVEL", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.s.decperflevel", "S_DECPERFLEVEL", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.iglp.opt", "IGLP_OPT", "imm", Number>;
defm : WaveSignal<"llvm.amdgcn.sched.group.barrier", "SCHED_GROUP_BARRIER", "mask size group",
                  [(bind $all, (concat $mask, $size, $group))]>;
defm : WaveSignal<"llvm.amdgcn.unreachable", "SI_MASKED_UNREACHABLE", "", Nothing>;
def : Signal<"S_TRAP", "S_TRAP", "imm", Number>;
foreach opcode = ["LIFETIME_START", "LIFETIME_END"] in
  def : Signal<opcode, opcode, "slot", [(bind $object, (trunc 32, $slot))]>;
let Since = 12 in {
  defm : WaveSignal<"llvm.amdgcn.s.barrier.signal", "S_BARRIER_SIGNAL_IMM", "imm", Number>;
  defm : WaveSignal<"llvm.amdgcn.s.barrier.wait", "S_BARRIER_WAIT", "imm", Number>;
}

// ---- Questions to the hardware

let ResultBits = 64 in {
  foreach opcode = ["llvm.amdgcn.s.getpc", "S_GETPC_B64_pseudo"] in
    def : Signal<opcode, "S_GETPC_B64", "", Nothing>;
  def : Signal<"S_GETPC_B64", "S_GETPC_B64", "",
               [(require (bvnot (since 12)), "an address whose sign GFX12 does not extend")] # Nothing>;
  let Needs = "hasSMemTimeInst" in {
    defm : WaveSignal<"llvm.amdgcn.s.memtime", "S_MEMTIME", "", Nothing>;
    def : Signal<"G_READCYCLECOUNTER", "S_MEMTIME", "", Nothing>;
  }
  let Needs = "hasSGetShaderCyclesInst" in
    def : Signal<"S_GET_SHADER_CYCLES_U64", "S_MEMTIME", "", Nothing>;
  let Needs = "hasSMemRealTime" in {
    defm : WaveSignal<"llvm.amdgcn.s.memrealtime", "S_MEMREALTIME", "", Nothing>;
    def : Signal<"G_READSTEADYCOUNTER", "S_MEMREALTIME", "", Nothing>;
  }
}
let ResultBits = 32 in
  defm : WaveSignal<"llvm.amdgcn.s.getreg", "S_GETREG_B32", "imm",
                    [(require (bvne (trunc 6, $imm), 1), "$mode as its register")] # Number>;
let Since = 11 in
  foreach width = [-1, 32, 64] in
    let ResultBits = width in
      def : Signal<!if(!lt(width, 0), "llvm.amdgcn.s.sendmsg.rtn", "S_SENDMSG_RTN_B" # width),
                   "S_SENDMSG_RTN", "imm", Number>;
