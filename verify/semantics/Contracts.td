// Contracts for the built-in target and for the integer C++ of LLVM 22's AMDGPU target.
include "Contract.td"

class DagSelector<string function, string pin> : CxxFunction<"AMDGPUISelDAGToDAG.cpp", function, pin>;
class GlobalSelector<string function, string pin>
    : CxxFunction<"AMDGPUInstructionSelector.cpp", function, pin>;

// ---- Tests of where values live or how they are used, which say nothing about the values

class AnyValue<string subject, string pin> : Contract<subject, pin, [(bind $holds, (bv 1, 1))]>;

def : AnyValue<"ThreeOpFrag", "@ThreeOpFrag.builtin">; // The built-in target's.
def : AnyValue<"ThreeOpFrag", "@ThreeOpFrag">;
def : AnyValue<"ThreeOpFragSDAG", "@ThreeOpFragSDAG">;
def : AnyValue<"VGPRImm", "@VGPRImm">;

// ---- Known bits. Code can be written in which any bits that happen to be zero are known to be.

class UnneededMask<string subject, string pin, int ones>
    : Contract<subject, pin, [(bind $holds, (bveq (bvand (bvxor $value, $op0), ones), 0))]> {
  let Functions = [DagSelector<"isUnneededShiftMask", "@">,
                   GlobalSelector<"isUnneededShiftMask", "@">];
}
def : UnneededMask<"csh_mask_16", "@csh_mask_16", 15>;
def : UnneededMask<"csh_mask_32", "@csh_mask_32", 31>;
def : UnneededMask<"csh_mask_64", "@csh_mask_64", 63>;

def : Contract<"uint5Bits", "@uint5Bits", [(bind $holds, (bvult $value, 32))]>;
def : Contract<"shl_0_to_4", "@shl_0_to_4", [(bind $holds, (bvule $op1, 4))]>;

// ---- Complex patterns

def : Contract<"VOP3OpSel", "@VOP3OpSel", [(bind $value, (bvor $op0)), (bind $op1, (bv 32, 0))]> {
  let Functions = [DagSelector<"SelectVOP3OpSel", "@">];
}

def : Contract<"VOP3NoMods", "@VOP3NoMods", [(bind $value, (bvor $op0))]> {
  let Functions = [DagSelector<"SelectVOP3NoMods", "@">, GlobalSelector<"selectVOP3NoMods", "@">];
}

def : Contract<"VOP3OMods", "@VOP3OMods",
               [(bind $value, (bvor $op0)), (bind $op1, (bv 32, 0)), (bind $op2, (bv 32, 0))]> {
  let Functions = [DagSelector<"SelectVOP3OMods", "@">, GlobalSelector<"selectVOP3OMods", "@">];
}

def : Contract<"MOVRELOffset", "@MOVRELOffset", [(bind $value, (bvadd $op0, $op1))]> {
  let Functions = [DagSelector<"SelectMOVRELOffset", "@">];
  let Exact = false;
}
