#include "core/amdgpu/selection.h"

#include <assert.h>

static const char *const bank_names[] = {
    [BANK_SGPR] = "sgpr", [BANK_VGPR] = "vgpr", [BANK_AGPR] = "agpr", [BANK_VCC] = "vcc"};

Bank bank_named(const char *name) {
  for (Bank bank = BANK_SGPR; name && bank <= BANK_VCC; bank++)
    if (name[0] == bank_names[bank][0] && name[1] == bank_names[bank][1])
      return bank;
  return BANK_NONE;
}

const char *bank_spelling(Bank bank) { return bank_names[bank]; }

Bank bank_of_facts(ClassFacts facts, MirType type) {
  switch (facts.bank) {
  case CLASS_LANE_MASK: return BANK_VCC;
  case CLASS_SGPR: return mir_type_equal(type, mir_scalar(1)) ? BANK_VCC : BANK_SGPR;
  case CLASS_AGPR: return BANK_AGPR;
  default: return BANK_VGPR;
  }
}

Bank bank_of_reg(const MirFunction *function, MirReg reg) {
  const MirRegInfo *info = mir_reg(function, reg);
  ClassFacts facts;
  if (!info->reg_class)
    return bank_named(info->bank);
  // Nearly every register has one of two families of class, and this is asked very often.
  if (string_starts_with(info->reg_class, "vgpr_32"))
    return BANK_VGPR;
  if (string_starts_with(info->reg_class, "sreg_32"))
    return bank_of_facts((ClassFacts){CLASS_SGPR, .width = 32}, info->type);
  return amdgpu_class_facts(info->reg_class, &facts) ? bank_of_facts(facts, info->type) : BANK_NONE;
}

Bank bank_of_operand(const MirFunction *function, const MirOperand *operand) {
  PhysRegister reg;
  if (operand->kind == MIR_VREG)
    return bank_of_reg(function, operand->reg);
  if (operand->kind != MIR_PHYSREG || !amdgpu_physical_register(operand->name, &reg))
    return BANK_NONE;
  return reg.kind == PHYS_VGPR ? BANK_VGPR : reg.kind == PHYS_AGPR ? BANK_AGPR : BANK_SGPR;
}

static bool lives_in_half(const Subtarget *subtarget, Bank bank, MirType type) {
  return subtarget->real_true16 && bank == BANK_VGPR && mir_type_bits(type) == 16;
}

bool default_class_name(const Subtarget *subtarget, Bank bank, MirType type,
                        char name[CLASS_NAME_SIZE]) {
  unsigned width = (mir_type_bits(type) + 31) / 32 * 32;
  if (bank == BANK_NONE || width == 0)
    return false;
  const char *stem = bank == BANK_SGPR   ? (width <= 64 ? "SReg" : "SGPR")
                     : bank == BANK_VGPR ? (width == 32 ? "VGPR" : "VReg")
                                         : (width == 32 ? "AGPR" : "AReg");
  bool aligned = bank != BANK_SGPR && width > 32 && subtarget_has_feature(subtarget, "vgpr-align2");
  if (bank == BANK_VCC)
    snprintf(name, CLASS_NAME_SIZE, "SReg_%s_XEXEC", subtarget->wave_size == 32 ? "32_XM0" : "64");
  else
    snprintf(name, CLASS_NAME_SIZE, "%s_%u%s", stem,
             lives_in_half(subtarget, bank, type) ? 16 : width, aligned ? "_Align2" : "");
  ClassFacts facts;
  return amdgpu_class_facts(name, &facts);
}

bool selection_is_half(const Selection *selection, MirReg reg) {
  const MirRegInfo *info = mir_reg(selection->function, reg);
  ClassFacts facts;
  if (info->reg_class)
    return selection->subtarget->real_true16 && amdgpu_class_facts(info->reg_class, &facts) &&
           facts.width == 16;
  return lives_in_half(selection->subtarget, bank_named(info->bank), info->type);
}

MirReg selection_new_reg(Selection *selection, Bank bank, MirType type) {
  return mir_add_reg(selection->function, type, bank_names[bank], NULL);
}

bool selection_part(Selection *selection, MirReg reg, unsigned offset, unsigned width,
                    MirOperand *part) {
  char name[AMDGPU_SUBREGISTER_NAME_SIZE];
  unsigned whole =
      selection_is_half(selection, reg) ? 16 : (selection_bits(selection, reg) + 31) / 32 * 32;
  *part = mir_use(reg);
  if (offset == 0 && width >= whole)
    return true;
  // Scalar tuples, and vector ones on some CPUs, cannot start at any register.
  unsigned alignment = width <= 32                                   ? 16
                       : selection_bank(selection, reg) == BANK_SGPR ? (width == 64 ? 64 : 128)
                       : subtarget_has_feature(selection->subtarget, "vgpr-align2") ? 64
                                                                                    : 32;
  if (offset + width > whole || offset % alignment ||
      !amdgpu_subregister_name((SubregRange){offset, width}, name))
    return false;
  part->subreg = arena_strdup(&selection->function->arena, name);
  return true;
}

MirInstr *selection_emit(Selection *selection, const char *opcode, const MirOperand *operands,
                         uint32_t count) {
  MirInstr *root = selection->root;
  if (!string_starts_with(opcode, "S_") && !string_starts_with(opcode, "V_")) {
    assert(opcode[0] != 'G' || string_equal(opcode, root->opcode) || hand_may_emit(opcode));
    MirInstr *instr = mir_instr_new(selection->function, opcode, operands, count);
    instr->loc = root->loc;
    mir_insert(selection->function, root->block, root, instr);
    return instr;
  }
  const TargetInstr *definition = target_find_instr(selection->target, opcode);
  assert(definition && definition->operand_count == count);
  MirInstr *instr = exec_build(selection->executor, root, definition, operands, count);
  exec_constrain(selection->executor, instr, definition);
  return instr;
}

MirReg selection_compute(Selection *selection, Bank bank, MirType type, const char *opcode,
                         const MirOperand *uses, uint32_t count) {
  MirOperand *operands = ARENA_ARRAY(&selection->function->arena, MirOperand, count + 1);
  operands[0] = mir_def(selection_new_reg(selection, bank, type));
  memcpy(operands + 1, uses, count * sizeof *uses);
  selection_emit(selection, opcode, operands, count + 1);
  return operands[0].reg;
}

bool selection_refuse(Selection *selection, const char *reason) {
  selection->refusal = reason;
  return false;
}
