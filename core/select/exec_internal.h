// What the parts of the executor share.
#ifndef GISELLE_CORE_SELECT_EXEC_INTERNAL_H
#define GISELLE_CORE_SELECT_EXEC_INTERNAL_H

#include "core/select/executor.h"

// How a piece of C++ is run: at most one of `code` and `native` is set.
typedef struct {
  const CxxCode *code;
  const ExecHook *native;
  bool is_apint;
  const char *obstacle; // If neither is, what could not be read.
} BoundHook;

typedef struct {
  bool holds;
  VEC(const CxxCode *) per_function; // Conditions that must hold too.
  const char *obstacle;
} BoundFeatures;

typedef struct {
  bool enabled;
  const char *skip_reason;
} BoundRule;

struct ExecPlan {
  Arena arena;
  const Table *table;
  ExecTarget target;
  // By the index of the TableHook, TableFeatures, TableRule and RegClass.
  BoundHook *hooks;
  BoundFeatures *features;
  BoundRule *rules;
  const RegClass **allocatable;
};

struct Executor {
  const ExecPlan *plan;
  const TargetDesc *target;
  MirFunction *function;
  ExecOptions options;

  // What checks have recorded. Nothing is cleared between rules: each reads only what it wrote.
  MirInstr *matched[TABLE_MAX_INSNS];
  const MirOperand *recorded[TABLE_MAX_SLOTS];
  MirType recorded_types[TABLE_MAX_SLOTS];
  ExecOperands rendered[TABLE_MAX_SLOTS];

  MirInstr *built[TABLE_MAX_INSNS];
  MirReg temps[TABLE_MAX_INSNS];
};

// NULL if the instruction has too few.
static inline const MirOperand *exec_operand(const Executor *executor, unsigned insn,
                                             unsigned index) {
  const MirInstr *instr = executor->matched[insn];
  return index < instr->operand_count ? &instr->operands[index] : NULL;
}

// No type unless the operand is a virtual register.
static inline MirType exec_operand_type(const Executor *executor, const MirOperand *operand) {
  return operand && operand->kind == MIR_VREG ? mir_reg(executor->function, operand->reg)->type
                                              : (MirType){0};
}

// Whether the operand is an integer of at most 64 bits, which is then in `imm`.
static inline bool exec_is_integer(const MirOperand *operand) {
  return operand &&
         (operand->kind == MIR_IMM || (operand->kind == MIR_CIMM && operand->bits <= 64));
}

// ---- exec_checks.c

MirType exec_table_type(const Executor *executor, const TableType *type);
bool exec_has_opcode_shape(const MirInstr *instr, const TargetInstr *definition);
bool exec_check(Executor *executor, const Step *step);

// ---- exec_memory.c

bool exec_check_memory(const Executor *executor, const Step *step);

// ---- exec_code.c

// What a piece of C++ can see. Any field may be NULL.
typedef struct {
  const MirInstr *instr;             // `MI`
  const MirOperand *operand;         // `MO`, and the constant under test.
  const MirOperand *const *operands; // `Operands`
  size_t operand_count;
} CodeSubject;

// NULL if the code can be evaluated for every input, or else the name that stands in the way.
const char *exec_code_obstacle(const ExecPlan *plan, const TableHook *hook, const BoundHook *bound);
// False also where C++ leaves the result undefined.
bool exec_code_test(const Executor *executor, const BoundHook *bound, CodeSubject subject);
int64_t exec_code_value(const Executor *executor, const BoundHook *bound, CodeSubject subject);

// ---- exec_registers.c

MirOperand exec_implicit_operand(const Executor *executor, const TargetRegister *reg,
                                 unsigned flags);
// The class that the target means by `reg_class`.
const RegClass *exec_adjust_class(const Executor *executor, const RegClass *reg_class);
void exec_mark_early_clobbers(MirInstr *instr, const TargetInstr *definition);

// ---- exec_actions.c

// Runs the actions of a rule whose checks have just passed.
void exec_apply(Executor *executor, const TableRule *rule);

#endif
