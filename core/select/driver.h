// The walk that selects a function: from the last instruction to the first, so that a rule can fold
// the instructions above its root, and what nothing reads any more is dropped unselected.
#ifndef GISELLE_CORE_SELECT_DRIVER_H
#define GISELLE_CORE_SELECT_DRIVER_H

#include "core/mir/mir.h"
#include "core/rules/target.h"

typedef struct {
  void *context;
  const TargetDesc *target;
  // Replaces a generic instruction by machine instructions or by simpler generic ones, which are
  // then visited in their turn. False if it cannot.
  bool (*select)(void *context, MirInstr *instr);
  // Sees each copy and machine instruction that stays, bottom up. It may replace the instruction or
  // put others above it. False if the instruction cannot be made legal.
  bool (*finish)(void *context, MirInstr *instr);
} SelectDriver;

// NULL when all is selected. Otherwise the instruction of the source that could not be, as it was
// before a rule changed it, in the function's arena and in no block.
MirInstr *driver_select(const SelectDriver *driver, MirFunction *function);

// Whether nothing reads what the instruction writes, and it has no other effect.
bool driver_is_dead(const TargetDesc *target, const MirFunction *function, const MirInstr *instr);

// Removes each copy between two virtual registers of one class.
void driver_remove_plain_copies(MirFunction *function);

static inline bool driver_is_copy(const MirInstr *instr) {
  return string_equal(instr->opcode, "COPY") && instr->operand_count >= 2 &&
         mir_is_reg(&instr->operands[0]) && mir_is_reg(&instr->operands[1]);
}

#endif
