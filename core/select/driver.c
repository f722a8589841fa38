#include "core/select/driver.h"

#include <stdlib.h>

// No instruction needs nearly as many steps, unless a user's rules undo each other.
enum { MAX_STEPS_PER_INSTRUCTION = 4096 };
// A rule may change its root in place, but none matches one with more operands.
enum { MAX_REMEMBERED_OPERANDS = 8 };

static bool has_no_effect(const TargetDesc *target, const MirInstr *instr) {
  if (!mir_is_generic(instr))
    return driver_is_copy(instr) || string_equal(instr->opcode, "IMPLICIT_DEF");
  const TargetInstr *definition = target_find_instr(target, instr->opcode);
  unsigned effects = INSTR_MAY_LOAD | INSTR_MAY_STORE | INSTR_SIDE_EFFECTS | INSTR_TERMINATOR;
  return definition && !(definition->flags & effects) && !instr->memory;
}

bool driver_is_dead(const TargetDesc *target, const MirFunction *function, const MirInstr *instr) {
  bool defines = false;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    if (!mir_is_def(operand))
      continue;
    if (operand->kind != MIR_VREG || mir_reg(function, operand->reg)->use_count)
      return false;
    defines = true;
  }
  return defines && has_no_effect(target, instr);
}

// Selects all that lies between `above` and `below`, which is at first one instruction.
static bool select_between(const SelectDriver *driver, MirFunction *function, MirBlock *block,
                           const MirInstr *above, const MirInstr *below) {
  for (unsigned step = 0; step < MAX_STEPS_PER_INSTRUCTION; step++) {
    MirInstr *instr = below ? below->previous : block->last;
    if (instr == above)
      return true;
    if (driver_is_dead(driver->target, function, instr)) {
      mir_remove(function, instr);
    } else if (mir_is_generic(instr)) {
      if (!driver->select(driver->context, instr))
        return false;
    } else {
      if (!driver->finish(driver->context, instr))
        return false;
      below = instr->block ? instr : below;
    }
  }
  return false;
}

static MirInstr *detached_copy(MirFunction *function, const MirInstr *instr) {
  MirInstr *copy = mir_instr_new(function, instr->opcode, instr->operands, instr->operand_count);
  copy->flags = instr->flags;
  copy->memory = instr->memory;
  copy->loc = instr->loc;
  return copy;
}

MirInstr *driver_select(const SelectDriver *driver, MirFunction *function) {
  for (uint32_t index = function->blocks.count; index-- > 0;) {
    MirBlock *block = function->blocks.items[index];
    for (MirInstr *instr = block->last, *above; instr; instr = above) {
      above = instr->previous;
      MirInstr source = *instr;
      MirOperand operands[MAX_REMEMBERED_OPERANDS];
      if (source.operand_count && source.operand_count <= COUNT_OF(operands))
        source.operands =
            memcpy(operands, instr->operands, source.operand_count * sizeof *operands);
      if (!select_between(driver, function, block, above, instr->next))
        return detached_copy(function, &source);
    }
  }
  return NULL;
}

static bool is_plain_copy(const MirFunction *function, const MirInstr *instr) {
  if (!driver_is_copy(instr) || instr->operand_count != 2)
    return false;
  const MirOperand *to = &instr->operands[0], *from = &instr->operands[1];
  if (to->kind != MIR_VREG || from->kind != MIR_VREG || to->subreg || from->subreg)
    return false;
  const MirRegInfo *target = mir_reg(function, to->reg), *source = mir_reg(function, from->reg);
  // A source with no def is itself a copy that was removed.
  return target->def_count == 1 && source->def_count <= 1 &&
         string_equal(target->reg_class, source->reg_class);
}

static MirReg original_of(MirReg *copied_from, MirReg reg) {
  while (copied_from[reg] != reg)
    reg = copied_from[reg] = copied_from[copied_from[reg]];
  return reg;
}

static void read_originals(MirFunction *function, MirInstr *instr, MirReg *copied_from) {
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    MirOperand operand = instr->operands[i];
    if (operand.kind != MIR_VREG)
      continue;
    // Merged registers live longer than their last readers knew.
    instr->operands[i].flags = operand.flags &= (uint16_t)~MIR_KILLED;
    if (copied_from[operand.reg] != operand.reg) {
      operand.reg = original_of(copied_from, operand.reg);
      mir_set_operand(function, instr, i, operand);
    }
  }
}

void driver_remove_plain_copies(MirFunction *function) {
  MirReg *copied_from = checked_calloc(function->regs.count + 1, sizeof *copied_from);
  for (MirReg reg = 0; reg < function->regs.count; reg++)
    copied_from[reg] = reg;
  VEC_EACH (block, &function->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      if (!is_plain_copy(function, instr))
        continue;
      copied_from[instr->operands[0].reg] = original_of(copied_from, instr->operands[1].reg);
      mir_remove(function, instr);
    }
  }
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      read_originals(function, instr, copied_from);
  free(copied_from);
}
