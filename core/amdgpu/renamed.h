// Opcodes whose names have changed their meaning.
#ifndef GISELLE_CORE_AMDGPU_RENAMED_H
#define GISELLE_CORE_AMDGPU_RENAMED_H

#include "core/mir/mir.h"

// Whether `instr` gives V_ADD_I32, V_SUB_I32 or V_SUBREV_I32 a carry, as LLVM 10 did. If so, a
// sentence that names today's opcode is appended to `reason`.
bool amdgpu_uses_old_carry_name(const MirInstr *instr, Text *reason);

// False after reporting the first such instruction as an error.
bool amdgpu_check_function_opcode_names(MirFunction *function, Diagnostics *diagnostics);
bool amdgpu_check_opcode_names(MirModule *module, Diagnostics *diagnostics);

#endif
