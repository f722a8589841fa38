#include "core/amdgpu/renamed.h"

bool amdgpu_uses_old_carry_name(const MirInstr *instr, Text *reason) {
  static const struct {
    const char *old, *current;
  } names[] = {{"V_ADD_I32_e", "V_ADD_CO_U32_e"},
               {"V_SUB_I32_e", "V_SUB_CO_U32_e"},
               {"V_SUBREV_I32_e", "V_SUBREV_CO_U32_e"}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    if (!string_starts_with(instr->opcode, names[i].old))
      continue;
    // The short encoding always wrote its carry to VCC.
    const char *encoding = instr->opcode + strlen(names[i].old);
    if (!string_equal(encoding, "32") &&
        !(string_equal(encoding, "64") && mir_def_count(instr) > 1))
      return false;
    text_printf(reason, "%s has no carry result; the opcode with one is now %s%s", instr->opcode,
                names[i].current, encoding);
    return true;
  }
  return false;
}

bool amdgpu_check_function_opcode_names(MirFunction *function, Diagnostics *diagnostics) {
  Text reason = {0};
  VEC_EACH (block, &function->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      if (instr->opcode[0] != 'V' || !amdgpu_uses_old_carry_name(instr, &reason))
        continue;
      diag_error(diagnostics, instr->loc, "%s", text_string(&reason));
      text_free(&reason);
      return false;
    }
  }
  return true;
}

bool amdgpu_check_opcode_names(MirModule *module, Diagnostics *diagnostics) {
  VEC_EACH (function, &module->functions)
    if (!amdgpu_check_function_opcode_names(*function, diagnostics))
      return false;
  return true;
}
