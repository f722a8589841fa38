// A pattern must keep a signal or an effect, and all that it is given.
// RUN: %exits 1 giselle verify %s --no-cache --jobs=1 --out=%t | FileCheck %s

class Request<string name, dag inputs, dag results = (outs)> : GCNInst<name, "Pseudo", results, inputs> {
  let hasSideEffects = true;
}

def int_amdgcn_s_sleep : Intrinsic<[], [llvm_i32_ty], [IntrHasSideEffects, ImmArg<ArgIndex<0>>]>;
def int_amdgcn_s_setprio : Intrinsic<[], [llvm_i32_ty], [IntrHasSideEffects, ImmArg<ArgIndex<0>>]>;
def S_SLEEP : Request<"s_sleep", (ins i32imm:$imm)>;

// CHECK: proved: sleep
def sleep : GCNPat<(int_amdgcn_s_sleep i32:$n), (S_SLEEP $n)>;
// CHECK: refuted: another_time
def another_time : GCNPat<(int_amdgcn_s_sleep i32:$n), (S_SLEEP 1)>;
// CHECK: unknown: another_signal: {{.*}}no counterpart
def another_signal : GCNPat<(int_amdgcn_s_setprio i32:$n), (S_SLEEP $n)>;

def int_amdgcn_ring : Intrinsic<[llvm_i32_ty], [llvm_i32_ty, llvm_i32_ty], [IntrHasSideEffects]>;
def V_RING : Request<"v_ring", (ins VGPR_32:$bell, VGPR_32:$tone), (outs VGPR_32:$vdst)>;
foreach opcode = ["llvm.amdgcn.ring", "V_RING"] in
  def : Semantics<opcode, [(bind $vdst, (bv 32, 0)), (bind $effect, (zext 1024, (concat $bell, $tone)))]> {
    let Ins = (ports 32:$bell, 32:$tone);
    let Outs = (ports 32:$vdst, 1024:$effect);
  }

// CHECK: proved: ring
def ring : GCNPat<(int_amdgcn_ring i32:$a, i32:$b), (V_RING $a, $b)>;
// CHECK: refuted: exchanged
def exchanged : GCNPat<(int_amdgcn_ring i32:$a, i32:$b), (V_RING $b, $a)>;
// CHECK: refuted: dropped: only one of the source and the result has an effect
def dropped : GCNPat<(int_amdgcn_ring i32:$a, i32:$b), (V_MOV_B32_e32 (i32 0))>;
// CHECK: refuted: added: only one of the source and the result has an effect
def added : GCNPat<(i32 (sub i32:$a, i32:$a)), (V_RING $a, $a)>;
// CHECK: unsupported: twice: a result with several effects
def twice : GCNPat<(int_amdgcn_ring i32:$a, i32:$b), (V_OR_B32_e64 (V_RING $a, $b), (V_RING $a, $b))>;

// A complex pattern that gives an immediate, which must be one that the operand can hold.
foreach name = ["Small", "Larger"] in {
  def name : ComplexPattern<i32, 1, "SelectConstant">;
  def : Contract<name, "6d54a91b593a", [(bind $value, (bvor $constant)), (bind $op0, (bvor $constant)),
                                (bind $holds, (bvule $constant, !if(!eq(name, "Small"), 64, 65)))]> {
    let GivesConstants = true;
  }
}
// CHECK: proved: inline
def inline : GCNPat<(i32 (and (Small i32:$k), i32:$x)), (V_AND_B32_e64 $k, $x)>;
// CHECK: refuted: literal: {{.*}}no room for the literal 65
def literal : GCNPat<(i32 (and (Larger i32:$k), i32:$x)), (V_AND_B32_e64 $k, $x)>;
