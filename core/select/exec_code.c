// Runs the readable C++ of rules against MIR. Besides the constant under test and the subtarget,
// the code may ask for the registers and immediates of operands, use counts and flags.
#include "core/select/exec_internal.h"
#include "core/select/rule_names.h"

#include <stdlib.h>

enum { MAX_ARGUMENTS = 8 };

typedef struct {
  const ExecPlan *plan;
  const MirFunction *function; // NULL while probing: then only the shape of `subject` counts.
  CodeSubject subject;
  bool has_instr, has_operand;
} Scope;

static const char *after(const char *text, const char *prefix) {
  return text && string_starts_with(text, prefix) ? text + strlen(prefix) : NULL;
}

// Reads the N of `N)` or `N]`, and returns what follows `closing`.
static const char *after_index(const char *text, const char *closing, size_t *index) {
  if (!text || *text < '0' || *text > '9')
    return NULL;
  char *end = NULL;
  *index = strtoul(text, &end, 10);
  return after(end, closing);
}

// Of `MO.getImm`, `MI.getOperand(1).getImm` or `Operands[0]->getImm`: the method, and the operand
// unless probing. NULL for another name.
static const char *split_operand_call(const Scope *scope, const char *name,
                                      const MirOperand **operand) {
  const CodeSubject *subject = &scope->subject;
  size_t index = 0;
  const char *method = after_index(after(name, "MI.getOperand("), ").", &index);
  if (method && scope->has_instr) {
    if (subject->instr && index < subject->instr->operand_count)
      *operand = &subject->instr->operands[index];
    return method;
  }
  method = after_index(after(name, "Operands["), "]->", &index);
  if (method && index < subject->operand_count) {
    *operand = subject->operands ? subject->operands[index] : NULL;
    return method;
  }
  *operand = subject->operand;
  return scope->has_operand ? after(name, "MO.") : NULL;
}

// A virtual register's value is its number plus one.
static bool resolve_operand(const Scope *scope, const CxxName *name, CxxValue *value) {
  const MirOperand *operand = NULL;
  const char *method = split_operand_call(scope, name->text, &operand);
  if (string_equal(method, "getReg"))
    *value = cxx_int(operand && operand->kind == MIR_VREG ? (int)operand->reg + 1 : 0);
  else if (string_equal(method, "getImm") || string_equal(method, "getCImm()->getSExtValue"))
    *value = cxx_int64(exec_is_integer(operand) ? operand->imm : 0);
  else if (string_equal(method, "getPredicate"))
    *value =
        cxx_int(operand && operand->kind == MIR_INTPRED ? rule_predicate_number(operand->name) : 0);
  else if (string_equal(method, "isReg"))
    *value = cxx_bool(operand && mir_is_reg(operand));
  else if (string_equal(method, "isImm"))
    *value = cxx_bool(operand && operand->kind == MIR_IMM);
  else
    return false;
  return true;
}

static bool resolve_use_count(const Scope *scope, const CxxName *name, CxxValue *value) {
  static const struct {
    const char *name;
    uint32_t uses;
  } rows[] = {
      {"MRI.hasOneNonDBGUse", 1},
      {"MRI.hasOneUse", 1},
      {"MRI.use_nodbg_empty", 0},
      {"MRI.use_empty", 0},
  };
  for (size_t i = 0; i < COUNT_OF(rows) && name->argument_count == 1; i++) {
    if (!string_equal(name->text, rows[i].name))
      continue;
    uint64_t reg = name->arguments[0].bits - 1;
    *value = cxx_bool(scope->function && reg < scope->function->regs.count &&
                      mir_reg(scope->function, (MirReg)reg)->use_count == rows[i].uses);
    return true;
  }
  return false;
}

static bool resolve_flag(const Scope *scope, const CxxName *name, CxxValue *value) {
  if (scope->has_instr && name->argument_count == 1 && string_equal(name->text, "MI.getFlag")) {
    const MirInstr *instr = scope->subject.instr;
    *value = cxx_bool(instr && (instr->flags & name->arguments[0].bits));
    return true;
  }
  *value = cxx_int((int)rule_flag_named(name->text));
  return value->bits != 0;
}

static bool resolve_in_target(const Scope *scope, const CxxName *name, CxxValue *value) {
  const ExecTarget *target = &scope->plan->target;
  return target->resolve && target->resolve(target->context, scope->function, name, value);
}

static bool resolve_in_mir(const Scope *scope, const CxxName *name, CxxValue *value) {
  return resolve_operand(scope, name, value) || resolve_use_count(scope, name, value) ||
         resolve_flag(scope, name, value) || rule_resolve_predicate(name, value);
}

static bool resolve(void *context, const CxxName *name, CxxValue *value) {
  return resolve_in_mir(context, name, value) || resolve_in_target(context, name, value);
}

// ---- Probing: with symbolic inputs, the evaluator visits every path that some input can take.

static const void *build_symbol(void *context, CxxOp op, CxxType result, const CxxValue *operands) {
  (void)op, (void)result, (void)operands;
  return context;
}

static bool resolve_symbolically(void *context, const CxxName *name, CxxValue *value) {
  if (name->argument_count > MAX_ARGUMENTS)
    return false;
  CxxValue zeros[MAX_ARGUMENTS] = {0};
  CxxName concrete = *name;
  concrete.arguments = zeros;
  bool varies = false;
  for (size_t i = 0; i < name->argument_count; i++) {
    const CxxValue *argument = &name->arguments[i];
    varies |= argument->symbol != NULL;
    zeros[i] = argument->symbol ? (CxxValue){.type = argument->type} : *argument;
  }
  if (resolve_in_mir(context, &concrete, value))
    varies = true;
  else if (!resolve_in_target(context, &concrete, value))
    return false;
  value->symbol = varies ? context : NULL;
  return true;
}

const char *exec_code_obstacle(const ExecPlan *plan, const TableHook *hook,
                               const BoundHook *bound) {
  Scope scope = {
      .plan = plan, .has_instr = hook->kind == HOOK_INSN, .has_operand = hook->kind == HOOK_LEAF};
  scope.subject.operand_count = hook->operand_count;
  if (td_get_bit(hook->record, "PredicateCodeUsesOperands"))
    scope.subject.operand_count = td_count(td_get_dag(hook->record, "Operands"));
  CxxValue constant = {.type = cxx_int64(0).type, .symbol = &scope};
  bool has_constant = hook->kind == HOOK_RENDERER ||
                      (hook->kind == HOOK_IMMEDIATE && !td_get_bit(hook->record, "IsAPFloat"));
  CxxEnvironment environment = {.context = &scope,
                                .resolve = resolve_symbolically,
                                .build = build_symbol,
                                .constant = has_constant ? &constant : NULL,
                                .constant_bits = 32,
                                .constant_is_apint = bound->is_apint};
  CxxResult result = {0};
  if (cxx_evaluate(bound->code, &environment, &result))
    return NULL;
  return result.unknown_name ? result.unknown_name : "its result";
}

// ---- Running

typedef bool Evaluate(const CxxCode *code, const CxxEnvironment *environment, CxxResult *result);

static bool run(const Executor *executor, const BoundHook *bound, CodeSubject subject,
                Evaluate *evaluate, CxxResult *result) {
  Scope scope = {executor->plan, executor->function, subject, subject.instr, subject.operand};
  CxxEnvironment environment = {
      .context = &scope, .resolve = resolve, .constant_is_apint = bound->is_apint};
  const MirOperand *operand = subject.operand;
  CxxValue constant = {0};
  if (exec_is_integer(operand) || (operand && operand->kind == MIR_FPIMM)) {
    environment.constant_bits = operand->kind == MIR_IMM ? 64 : operand->bits;
    constant = cxx_int64(mir_cimm(environment.constant_bits, operand->imm).imm);
    environment.constant = &constant;
  }
  return evaluate(bound->code, &environment, result);
}

bool exec_code_test(const Executor *executor, const BoundHook *bound, CodeSubject subject) {
  CxxResult result = {0};
  return run(executor, bound, subject, cxx_evaluate_condition, &result) && result.value.bits &&
         !result.undefined.bits;
}

int64_t exec_code_value(const Executor *executor, const BoundHook *bound, CodeSubject subject) {
  CxxResult result = {0};
  run(executor, bound, subject, cxx_evaluate, &result);
  return (int64_t)result.value.bits;
}
