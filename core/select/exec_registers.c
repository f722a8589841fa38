// Building machine instructions, and giving their registers classes as LLVM does.
#include "core/select/exec_internal.h"

const RegClass *exec_reg_class(const Executor *executor, MirReg reg) {
  const char *name = mir_reg(executor->function, reg)->reg_class;
  return name ? target_find_mir_class(executor->target, name) : NULL;
}

const char *exec_reg_bank(const Executor *executor, MirReg reg) {
  const MirRegInfo *info = mir_reg(executor->function, reg);
  const ExecTarget *target = &executor->plan->target;
  const RegClass *reg_class = target->bank_of_class ? exec_reg_class(executor, reg) : NULL;
  return reg_class ? target->bank_of_class(target->context, reg_class, info->type) : info->bank;
}

// ---- Building

MirOperand exec_implicit_operand(const Executor *executor, const TargetRegister *reg,
                                 unsigned flags) {
  const ExecTarget *target = &executor->plan->target;
  const char *name = reg->mir_name;
  return mir_physreg(target->adjust_implicit ? target->adjust_implicit(target->context, name)
                                             : name,
                     flags | MIR_IMPLICIT);
}

void exec_mark_early_clobbers(MirInstr *instr, const TargetInstr *definition) {
  for (size_t i = 0; i < definition->def_count && i < instr->operand_count; i++)
    if (definition->operands[i].is_early_clobber)
      instr->operands[i].flags |= MIR_EARLY_CLOBBER;
}

MirInstr *exec_build(Executor *executor, MirInstr *before, const TargetInstr *instr,
                     const MirOperand *operands, uint32_t count) {
  uint32_t implicit_count = (uint32_t)(instr->implicit_def_count + instr->implicit_use_count);
  MirInstr *built = mir_instr_new(executor->function, instr->name, NULL, count + implicit_count);
  MirOperand *next = built->operands;
  for (uint32_t i = 0; i < count; i++)
    *next++ = operands[i];
  for (size_t i = 0; i < instr->implicit_def_count; i++)
    *next++ = exec_implicit_operand(executor, instr->implicit_defs[i], MIR_DEF);
  for (size_t i = 0; i < instr->implicit_use_count; i++)
    *next++ = exec_implicit_operand(executor, instr->implicit_uses[i], 0);
  exec_mark_early_clobbers(built, instr);
  built->loc = before->loc;
  mir_insert(executor->function, before->block, before, built);
  return built;
}

// ---- Constraining

const RegClass *exec_adjust_class(const Executor *executor, const RegClass *reg_class) {
  const ExecTarget *target = &executor->plan->target;
  return target->adjust_class ? target->adjust_class(target->context, reg_class) : reg_class;
}

bool exec_constrain_reg(Executor *executor, MirReg reg, const RegClass *reg_class) {
  const ExecTarget *target = &executor->plan->target;
  MirRegInfo *info = mir_reg(executor->function, reg);
  if (info->reg_class) {
    const RegClass *current = exec_reg_class(executor, reg);
    reg_class = current ? target_common_subclass(executor->target, current, reg_class) : NULL;
    if (!reg_class)
      return false;
  } else if (info->bank && target->bank_covers &&
             !target->bank_covers(target->context, info->bank, reg_class)) {
    return false;
  }
  info->reg_class = reg_class->mir_name;
  info->bank = NULL;
  return true;
}

void exec_constrain_operand(Executor *executor, MirInstr *instr, uint32_t index,
                            const RegClass *reg_class) {
  if (index >= instr->operand_count || instr->operands[index].kind != MIR_VREG)
    return;
  MirOperand operand = instr->operands[index];
  if (exec_constrain_reg(executor, operand.reg, reg_class))
    return;
  MirFunction *function = executor->function;
  MirReg original = operand.reg;
  operand.reg = mir_add_reg(function, (MirType){0}, NULL, reg_class->mir_name);
  bool is_def = mir_is_def(&operand);
  MirOperand copied[] = {mir_def(is_def ? original : operand.reg),
                         mir_use(is_def ? operand.reg : original)};
  operand.flags &= (uint16_t)~MIR_DEAD;
  mir_set_operand(function, instr, index, operand);
  MirInstr *copy = mir_instr_new(function, "COPY", copied, COUNT_OF(copied));
  copy->loc = instr->loc;
  mir_insert(function, instr->block, is_def ? instr->next : instr, copy);
}

// The class that the register's bank or class has already settled on.
static const RegClass *settled_class(const Executor *executor, MirReg reg) {
  const ExecTarget *target = &executor->plan->target;
  const MirRegInfo *info = mir_reg(executor->function, reg);
  if (info->bank && target->class_of_bank)
    return target->class_of_bank(target->context, info->bank, info->type);
  const RegClass *reg_class = exec_reg_class(executor, reg);
  return reg_class ? executor->plan->allocatable[reg_class->index] : NULL;
}

// A class may span several banks, as that of a VALU source does. The register stays in its own.
static void constrain_declared(Executor *executor, MirInstr *instr, uint32_t index,
                               const RegClass *declared) {
  if (!declared)
    return;
  declared = exec_adjust_class(executor, declared);
  const RegClass *settled = settled_class(executor, instr->operands[index].reg);
  const RegClass *common =
      settled ? target_common_subclass(executor->target, declared, settled) : NULL;
  const RegClass *chosen = executor->plan->allocatable[(common ? common : declared)->index];
  if (chosen)
    exec_constrain_operand(executor, instr, index, chosen);
}

static const RegClass *declared_class(const Executor *executor, const TargetOperand *operand,
                                      unsigned part) {
  unsigned mode = executor->plan->target.mode;
  if (operand->reg_class)
    return mode ? target_class_of(executor->target, operand->record, mode) : operand->reg_class;
  const TdRecord *record = td_item_def(td_get_dag(operand->record, "MIOperandInfo"), part);
  return record ? target_class_of(executor->target, record, mode) : NULL;
}

void exec_constrain(Executor *executor, MirInstr *instr, const TargetInstr *definition) {
  for (size_t i = 0; i < definition->operand_count; i++) {
    const TargetOperand *operand = &definition->operands[i];
    for (unsigned part = 0; part < operand->machine_count; part++) {
      uint32_t index = operand->machine_index + part;
      // The class of an operand that reads a subregister says nothing of the whole register.
      if (index < instr->operand_count && instr->operands[index].kind == MIR_VREG &&
          !instr->operands[index].subreg)
        constrain_declared(executor, instr, index, declared_class(executor, operand, part));
    }
  }
}
