// Runs a match table on one instruction. The selector and the combiner are drivers around it.
//
// An ExecPlan ties a table to one subtarget and is immutable. An Executor holds the state of one
// thread while it works on one function.
#ifndef GISELLE_CORE_SELECT_EXECUTOR_H
#define GISELLE_CORE_SELECT_EXECUTOR_H

#include "core/mir/mir.h"
#include "core/rules/cxx.h"
#include "core/table/table.h"

enum { EXEC_MAX_RENDERED = 16 };

typedef struct Executor Executor;
typedef struct ExecPlan ExecPlan;

typedef struct {
  MirOperand items[EXEC_MAX_RENDERED];
  unsigned count;
} ExecOperands;

static inline void exec_yield(ExecOperands *operands, MirOperand operand) {
  if (operands->count < EXEC_MAX_RENDERED)
    operands->items[operands->count++] = operand;
}

// The C that stands for one piece of C++. One of the functions is set; none may change the MIR.
// A predicate is named after its fragment or a class of it, as "ThreeOpFrag" is, and is used when
// the C++ cannot be read. Complex patterns and renderers are named after their MatcherFn and
// RendererFn; a renderer with no hook is computed from its SDNodeXForm.
typedef struct {
  const char *name;
  // GISelPredicateCode, and ImmLeaf or FPImmLeaf on a constant `instr`. With
  // PredicateCodeUsesOperands, `operands` has the fragment's arguments in its own order.
  bool (*predicate)(const Executor *executor, const MirInstr *instr,
                    const MirOperand *const *operands, size_t count);
  // GISelLeafPredicateCode and TImmLeaf.
  bool (*operand_predicate)(const Executor *executor, const MirOperand *operand);
  // Yields the operands of a complex pattern that matches `operand` of `instr`.
  bool (*complex)(const Executor *executor, const MirInstr *instr, const MirOperand *operand,
                  ExecOperands *out);
  // `operand` is the index of a timm, or -1 when `instr` itself is the value.
  void (*render)(const Executor *executor, const MirInstr *instr, int operand, ExecOperands *out);
} ExecHook;

// What the executor needs to know about a subtarget. Any function may be NULL.
typedef struct {
  const void *context;
  unsigned mode; // The HwMode's index.
  const ExecHook *hooks;
  size_t hook_count;
  // Names in Predicate conditions and other C++, such as "Subtarget->hasAddNoCarry". `function` is
  // NULL while planning; a RecomputePerFunction predicate that fails then is tried per function.
  bool (*resolve)(const void *context, const MirFunction *function, const CxxName *name,
                  CxxValue *value);
  // The bank ("sgpr") of a register of this class and type. If NULL, all banks are one.
  const char *(*bank_of_class)(const void *context, const RegClass *reg_class, MirType type);
  // The largest class for a value in a bank, or NULL: getConstrainedRegClassForOperand.
  const RegClass *(*class_of_bank)(const void *context, const char *bank, MirType type);
  // Whether a register in the bank may be given the class without a copy.
  bool (*bank_covers)(const void *context, const char *bank, const RegClass *reg_class);
  // Replaces the class that an instruction's operand names, e.g. by wave size.
  const RegClass *(*adjust_class)(const void *context, const RegClass *reg_class);
  // Replaces the MIR name of an implicit operand, e.g. "vcc" by "vcc_lo".
  const char *(*adjust_implicit)(const void *context, const char *name);
  // The root's MirInstr.flags that built instructions do not inherit.
  uint32_t dropped_flags;
  // Matching does not look through G_ASSERT_*. A rule that keeps such a value in place of its
  // source would make poison of what was not.
  bool stops_at_hints;
} ExecTarget;

// Copies `target`. The table, the hooks and the context must outlive the plan.
ExecPlan *exec_plan_new(const Table *table, const ExecTarget *target);
void exec_plan_free(ExecPlan *plan);
const ExecTarget *exec_plan_target(const ExecPlan *plan);
// Why a rule never runs: it has C++ that is neither readable nor bound. NULL for any other rule.
const char *exec_plan_skip_reason(const ExecPlan *plan, const TableRule *rule);
// Whether the rule runs on this subtarget.
bool exec_plan_enables(const ExecPlan *plan, const TableRule *rule);

// The way taken through a table, for a fuzzer. It grows in the function's arena. A table is a tree,
// so a check that passes shows in what fails or fires after it.
typedef struct {
  VEC(uint32_t) failed_steps, fired_rules; // Positions in the table, and TableRule.index.
} ExecPath;

// All optional.
typedef struct {
  Text *trace; // Gains each rule tried, with the check that failed.
  ExecPath *path;
  // Replaces mir_replace_uses, for a driver that keeps use lists.
  void (*replace_uses)(void *context, MirReg from, MirReg to);
  void *context;
} ExecOptions;

// Cheap enough to make for each function. `options` may be NULL.
Executor *exec_new(const ExecPlan *plan, MirFunction *function, const ExecOptions *options);
void exec_free(Executor *executor);

// Applies the first rule that matches `root` and returns it, or returns NULL and changes nothing.
// What it builds goes before `root`, or just after for a copy out of a def; `root` is removed or
// changed in place. Instructions that were folded stay, for the driver to remove once dead.
const TableRule *exec_run(Executor *executor, MirInstr *root);
// The rule that exec_run would apply.
const TableRule *exec_match(Executor *executor, MirInstr *root);

// ---- For hooks, and for selecting by hand

MirFunction *exec_function(const Executor *executor);
const void *exec_context(const Executor *executor); // ExecTarget.context.
// NULL if the register has none.
const RegClass *exec_reg_class(const Executor *executor, MirReg reg);
// Its bank, or the bank of its class; NULL if it has neither.
const char *exec_reg_bank(const Executor *executor, MirReg reg);

// The def of a virtual register operand, or NULL. The second looks through typed copies.
MirInstr *exec_def(const Executor *executor, const MirOperand *operand);
MirInstr *exec_def_through_copies(const Executor *executor, const MirOperand *operand);
// The sign-extended constant in a register, seen through copies, extensions and truncations.
bool exec_constant(const Executor *executor, const MirOperand *operand, int64_t *value);
// Whether `instr` gives the same result when computed at `into`.
bool exec_safe_to_fold(const Executor *executor, const MirInstr *instr, const MirInstr *into);

// Inserts an instruction before `before`, adding the implicit operands of its definition.
MirInstr *exec_build(Executor *executor, MirInstr *before, const TargetInstr *instr,
                     const MirOperand *operands, uint32_t count);
// Narrows a register to a class. False, with nothing changed, if its bank or class rules that out.
bool exec_constrain_reg(Executor *executor, MirReg reg, const RegClass *reg_class);
// Narrows the operand's register, or else puts a copy between it and the instruction.
void exec_constrain_operand(Executor *executor, MirInstr *instr, uint32_t index,
                            const RegClass *reg_class);
// Does so for each explicit operand with the class in `definition`.
void exec_constrain(Executor *executor, MirInstr *instr, const TargetInstr *definition);

#endif
