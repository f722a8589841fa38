#include "core/amdgpu/numbering.h"

#include <stdlib.h>

enum { FILE_COUNT = PHYS_AGPR + 1, LARGEST_FILE = 256 };

typedef struct {
  const MirFunction *function;
  PhysRegister *places;
  const MirInstr **last_mention; // By register.
  bool taken[FILE_COUNT][LARGEST_FILE];
} Numbering;

static unsigned dwords_of(PhysRegister reg) { return (reg.width + 31) / 32; }

static void mark(Numbering *numbering, PhysRegister reg, bool taken) {
  for (unsigned i = reg.first; i < reg.first + dwords_of(reg) && i < LARGEST_FILE; i++)
    numbering->taken[reg.kind][i] = taken;
}

static void reserve(Numbering *numbering, const char *name) {
  PhysRegister reg;
  if (amdgpu_physical_register(name, &reg) && reg.kind <= PHYS_AGPR)
    mark(numbering, reg, true);
}

static bool is_free(const Numbering *numbering, PhysRegister reg) {
  for (unsigned i = reg.first; i < reg.first + dwords_of(reg); i++)
    if (numbering->taken[reg.kind][i])
      return false;
  return true;
}

static bool place(Numbering *numbering, MirReg reg) {
  const char *class_name = mir_reg(numbering->function, reg)->reg_class;
  ClassFacts facts;
  if (!class_name || !amdgpu_class_facts(class_name, &facts) || facts.width == 0)
    return false;
  PhysRegister at = {.width = facts.width};
  at.kind = facts.bank == CLASS_SGPR ? PHYS_SGPR : facts.bank == CLASS_AGPR ? PHYS_AGPR : PHYS_VGPR;
  // Every generation has 102 SGPRs, and takes tuples that are aligned so.
  unsigned size = at.kind == PHYS_SGPR ? 102 : LARGEST_FILE;
  unsigned step = at.width <= 32 ? 1 : at.kind == PHYS_SGPR && at.width > 64 ? 4 : 2;
  for (; at.first + dwords_of(at) <= size; at.first += step) {
    if (is_free(numbering, at)) {
      mark(numbering, at, true);
      numbering->places[reg] = at;
      return true;
    }
  }
  return false;
}

static bool number_instruction(Numbering *numbering, const MirInstr *instr) {
  const MirOperand *end = instr->operands + instr->operand_count;
  for (const MirOperand *operand = instr->operands; operand < end; operand++)
    if (operand->kind == MIR_VREG && !numbering->places[operand->reg].width &&
        !place(numbering, operand->reg))
      return false;
  for (const MirOperand *operand = instr->operands; operand < end; operand++)
    if (operand->kind == MIR_VREG && numbering->last_mention[operand->reg] == instr)
      mark(numbering, numbering->places[operand->reg], false);
  return true;
}

const MirInstr *number_registers(const MirFunction *function, PhysRegister *places) {
  const MirBlock *block = function->blocks.items[0];
  Numbering numbering = {.function = function, .places = places};
  numbering.last_mention = checked_calloc(function->regs.count + 1, sizeof(const MirInstr *));
  MIR_EACH_INSTR (instr, block) {
    for (uint32_t i = 0; i < instr->operand_count; i++) {
      if (instr->operands[i].kind == MIR_VREG)
        numbering.last_mention[instr->operands[i].reg] = instr;
      else if (instr->operands[i].kind == MIR_PHYSREG)
        reserve(&numbering, instr->operands[i].name);
    }
  }
  const MirInstr *instr = block->first;
  while (instr && number_instruction(&numbering, instr))
    instr = instr->next;
  free(numbering.last_mention);
  return instr;
}
