// The built-in target: GCN and RDNA, GFX6 to GFX12.
#ifndef AMDGPU_TD
#define AMDGPU_TD

include "llvm/Target/Target.td"

def AMDGPUInstrInfo : InstrInfo;
def AMDGPU : Target {
  let InstructionSet = AMDGPUInstrInfo;
}

include "Predicates.td"
include "Registers.td"
include "Operands.td"
include "Instructions.td"
include "Nodes.td"
include "Fragments.td"
include "ScalarPatterns.td"
include "VectorPatterns.td"
include "FoldPatterns.td"
include "Vector16Patterns.td"

#endif // AMDGPU_TD
