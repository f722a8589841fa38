// The actions of a rule.
#include "core/select/exec_internal.h"

enum { USUAL_OPERANDS = 32 };

typedef struct {
  Executor *executor;
  MirInstr *root;
  uint32_t inherited_flags;
  const TableRule *rule;
  // The instruction whose operands are being gathered. It is inserted at the next other action.
  const Step *pending;
  VEC(MirOperand) operands;
  const TargetInstr *definitions[TABLE_MAX_INSNS];
} Rewrite;

// ---- Operands

static void add(Rewrite *rewrite, MirOperand operand) {
  operand.tied = 0;
  VEC_PUSH(&rewrite->executor->function->arena, &rewrite->operands, operand);
}

// The new instruction may read the register twice, or later than the old one did.
static void add_copy(Rewrite *rewrite, MirOperand operand) {
  operand.flags &= (uint16_t)~MIR_KILLED;
  add(rewrite, operand);
}

static void add_all(Rewrite *rewrite, const ExecOperands *operands) {
  for (unsigned i = 0; i < operands->count; i++)
    add(rewrite, operands->items[i]);
}

static MirOperand with_subreg(MirOperand operand, const SubRegIndex *index) {
  if (operand.kind == MIR_VREG)
    operand.subreg = index->mir_name;
  return operand;
}

static unsigned register_flags(const Step *step) {
  return (step->flags & STEP_DEFINES ? MIR_DEF : 0) | (step->flags & STEP_DEAD ? MIR_DEAD : 0);
}

static MirOperand physical(const TargetRegister *reg, unsigned flags) {
  return mir_physreg(reg ? reg->mir_name : "noreg", flags);
}

static MirOperand temporary(const Executor *executor, const Step *step) {
  MirOperand operand = mir_use(executor->temps[step->slot]);
  operand.flags = (uint16_t)register_flags(step);
  return operand;
}

// A malformed rule or hook shows as $noreg, which the checker refutes.
static MirOperand matched_operand(const Executor *executor, unsigned insn, unsigned index) {
  const MirOperand *operand = exec_operand(executor, insn, index);
  return operand ? *operand : physical(NULL, 0);
}

static MirOperand complex_part(const Executor *executor, const Step *step) {
  const ExecOperands *parts = &executor->rendered[step->slot];
  return step->operand < parts->count ? parts->items[step->operand] : physical(NULL, 0);
}

static void render(Rewrite *rewrite, const Step *step) {
  const Executor *executor = rewrite->executor;
  const BoundHook *bound = &executor->plan->hooks[step->hook->index];
  const MirInstr *instr = executor->matched[step->other];
  int index = step->kind == STEP_RENDER_OPERAND ? step->other_operand : -1;
  if (bound->native) {
    ExecOperands out;
    out.count = 0;
    bound->native->render(executor, instr, index, &out);
    add_all(rewrite, &out);
    return;
  }
  CodeSubject subject = {.operand = exec_operand(executor, step->other, index < 0 ? 1 : index)};
  add(rewrite, mir_imm(exec_code_value(executor, bound, subject)));
}

static void copy_operand(Rewrite *rewrite, const Step *step) {
  const Executor *executor = rewrite->executor;
  MirOperand operand = matched_operand(executor, step->other, step->other_operand);
  int64_t value = 0;
  if (step->flags & STEP_AS_USE)
    operand.flags &= (uint16_t) ~(MIR_DEF | MIR_DEAD);
  if (step->kind == STEP_COPY_SUBREG)
    operand = with_subreg(operand, step->subreg);
  if (step->kind == STEP_COPY_OR_ZERO && exec_constant(executor, &operand, &value) && !value)
    operand = physical(step->reg, 0);
  add_copy(rewrite, operand);
}

static void add_operands(Rewrite *rewrite, const Step *step) {
  const Executor *executor = rewrite->executor;
  switch (step->kind) {
  case STEP_COPY_REMAINING: {
    const MirInstr *instr = executor->matched[step->other];
    for (uint32_t i = step->other_operand, end = mir_explicit_count(instr); i < end; i++)
      add_copy(rewrite, instr->operands[i]);
    break;
  }
  case STEP_COPY_CONSTANT:
    add(rewrite, mir_imm(matched_operand(executor, step->other, 1).imm));
    break;
  case STEP_COPY_FLOAT: add(rewrite, matched_operand(executor, step->other, 1)); break;
  case STEP_ADD_REGISTER: add(rewrite, physical(step->reg, register_flags(step))); break;
  case STEP_ADD_TEMP: add(rewrite, temporary(executor, step)); break;
  case STEP_ADD_TEMP_SUBREG:
    add(rewrite, with_subreg(temporary(executor, step), step->subreg));
    break;
  case STEP_ADD_IMM: add(rewrite, mir_imm(step->value)); break;
  case STEP_ADD_SUBREG_INDEX: add(rewrite, mir_named(MIR_SUBREG, step->subreg->mir_name)); break;
  case STEP_ADD_CIMM:
    add(rewrite, mir_cimm(exec_table_type(executor, step->type).bits, step->value));
    break;
  case STEP_ADD_INTRINSIC: add(rewrite, mir_named(MIR_INTRINSIC, step->name)); break;
  case STEP_ADD_COMPLEX: add_all(rewrite, &executor->rendered[step->slot]); break;
  case STEP_ADD_COMPLEX_PART: add(rewrite, complex_part(executor, step)); break;
  case STEP_ADD_COMPLEX_SUBREG:
    add(rewrite, with_subreg(complex_part(executor, step), step->subreg));
    break;
  case STEP_RENDER:
  case STEP_RENDER_OPERAND: render(rewrite, step); break;
  default: copy_operand(rewrite, step);
  }
}

// ---- Instructions

static bool may_trap(const Executor *executor, const MirInstr *instr) {
  const TargetInstr *definition = target_find_instr(executor->target, instr->opcode);
  return definition && (definition->flags & INSTR_FP_EXCEPTION) && !(instr->flags & MIR_NOFPEXCEPT);
}

static bool source_may_trap(const Rewrite *rewrite) {
  const Executor *executor = rewrite->executor;
  bool traps = may_trap(executor, rewrite->root);
  for (const Step *step = rewrite->rule->steps; !step_is_action(step); step++)
    if (step->kind == STEP_RECORD_INSN || step->kind == STEP_RECORD_INSN_THROUGH_COPIES)
      traps |= may_trap(executor, executor->matched[step->other]);
  return traps;
}

static uint32_t flags_for(const Rewrite *rewrite, const TargetInstr *definition) {
  bool is_quiet = (definition->flags & INSTR_FP_EXCEPTION) && !source_may_trap(rewrite);
  return rewrite->inherited_flags | (is_quiet ? MIR_NOFPEXCEPT : 0);
}

static void insert_pending(Rewrite *rewrite) {
  const Step *step = rewrite->pending;
  MirInstr *built = exec_build(rewrite->executor, rewrite->root, step->instr,
                               rewrite->operands.items, rewrite->operands.count);
  built->flags = flags_for(rewrite, step->instr);
  built->attributes = rewrite->root->attributes;
  rewrite->executor->built[step->insn] = built;
  rewrite->definitions[step->insn] = step->instr;
  rewrite->operands.count = 0;
  rewrite->pending = NULL;
}

static void mutate(Rewrite *rewrite, const Step *step) {
  MirInstr *instr = rewrite->executor->matched[step->other];
  instr->flags = flags_for(rewrite, step->instr);
  instr->opcode = step->instr->name;
  exec_mark_early_clobbers(instr, step->instr);
  rewrite->executor->built[step->insn] = instr;
  rewrite->definitions[step->insn] = step->instr;
}

static void insert_generic(Rewrite *rewrite, const char *opcode, const MirOperand *operands,
                           uint32_t count) {
  MirFunction *function = rewrite->executor->function;
  MirInstr *instr = mir_instr_new(function, opcode, operands, count);
  instr->loc = rewrite->root->loc;
  mir_insert(function, rewrite->root->block, rewrite->root, instr);
}

// A vector constant is a splat of a scalar one.
static void build_constant(Rewrite *rewrite, MirReg reg, int64_t value) {
  MirFunction *function = rewrite->executor->function;
  MirRegInfo info = *mir_reg(function, reg);
  MirReg scalar = reg;
  if (info.type.elements)
    scalar = mir_add_reg(function, mir_element_type(info.type), info.bank, NULL);
  MirOperand constant[] = {mir_def(scalar), mir_cimm(info.type.bits, value)};
  insert_generic(rewrite, "G_CONSTANT", constant, COUNT_OF(constant));
  if (!info.type.elements)
    return;
  add(rewrite, mir_def(reg));
  for (uint32_t i = 0; i < info.type.elements; i++)
    add(rewrite, mir_use(scalar));
  insert_generic(rewrite, "G_BUILD_VECTOR", rewrite->operands.items, rewrite->operands.count);
  rewrite->operands.count = 0;
}

static void merge_memory(Rewrite *rewrite, MirInstr *built, int64_t count) {
  const Executor *executor = rewrite->executor;
  for (int64_t i = 0; i < count; i++) {
    const char *access = executor->matched[i]->memory;
    if (access && built->memory)
      built->memory = arena_printf(&executor->function->arena, "%s, %s", built->memory, access);
    else if (access)
      built->memory = access;
  }
}

static void replace_uses(Executor *executor, const Step *step, MirReg to) {
  MirReg from = matched_operand(executor, step->insn, step->operand).reg;
  if (executor->options.replace_uses)
    executor->options.replace_uses(executor->options.context, from, to);
  else
    mir_replace_uses(executor->function, from, to);
}

// The actions that change an instruction which has been built.
static void amend(Rewrite *rewrite, const Step *step) {
  Executor *executor = rewrite->executor;
  MirInstr *built = executor->built[step->insn];
  switch (step->kind) {
  case STEP_IMPLICIT_DEF:
  case STEP_IMPLICIT_USE: {
    unsigned flags = register_flags(step) | (step->kind == STEP_IMPLICIT_DEF ? MIR_DEF : 0);
    mir_append_operand(executor->function, built,
                       exec_implicit_operand(executor, step->reg, flags));
    break;
  }
  case STEP_MARK_DEAD:
    built->operands[mir_explicit_count(built) + step->operand].flags |= MIR_DEAD;
    break;
  case STEP_SET_FLAGS: built->flags |= (uint32_t)step->value; break;
  case STEP_CLEAR_FLAGS: built->flags &= ~(uint32_t)step->value; break;
  case STEP_COPY_FLAGS: built->flags |= executor->matched[step->other]->flags; break;
  case STEP_MERGE_MEMORY: merge_memory(rewrite, built, step->value); break;
  case STEP_CONSTRAIN_OPERAND:
    exec_constrain_operand(executor, built, step->operand,
                           exec_adjust_class(executor, step->reg_class));
    break;
  default: exec_constrain(executor, built, rewrite->definitions[step->insn]);
  }
}

static void act(Rewrite *rewrite, const Step *step) {
  Executor *executor = rewrite->executor;
  switch (step->kind) {
  case STEP_BUILD: rewrite->pending = step; break;
  case STEP_MUTATE: mutate(rewrite, step); break;
  case STEP_BUILD_CONSTANT:
    build_constant(rewrite, executor->temps[step->slot], step->value);
    break;
  case STEP_MAKE_TEMP:
    executor->temps[step->slot] =
        mir_add_reg(executor->function, exec_table_type(executor, step->type), NULL, NULL);
    break;
  case STEP_REPLACE:
    replace_uses(executor, step, matched_operand(executor, step->other, step->other_operand).reg);
    break;
  case STEP_REPLACE_WITH_TEMP: replace_uses(executor, step, executor->temps[step->slot]); break;
  case STEP_ERASE:
    if (executor->matched[step->insn]->block)
      mir_remove(executor->function, executor->matched[step->insn]);
    break;
  case STEP_DONE: break;
  default: amend(rewrite, step);
  }
}

void exec_apply(Executor *executor, const TableRule *rule) {
  MirOperand usual[USUAL_OPERANDS];
  Rewrite rewrite; // Not zeroed: `definitions` is large, and written before it is read.
  rewrite.executor = executor;
  rewrite.root = executor->matched[0];
  rewrite.inherited_flags = rewrite.root->flags & ~executor->plan->target.dropped_flags;
  rewrite.rule = rule;
  rewrite.pending = NULL;
  rewrite.operands.items = usual;
  rewrite.operands.count = 0;
  rewrite.operands.capacity = USUAL_OPERANDS;
  for (const Step *step = rule->steps; step < rule->steps + rule->step_count; step++) {
    if (!step_is_action(step))
      continue;
    if (step->kind <= STEP_LAST_OPERAND_ACTION) {
      add_operands(&rewrite, step);
      continue;
    }
    if (rewrite.pending && step->kind != STEP_MAKE_TEMP)
      insert_pending(&rewrite);
    act(&rewrite, step);
  }
}
