// Runs a syntax tree. Both sides of a symbolic condition are run, and their effects are merged.
#include "core/rules/cxx_syntax.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  CxxMachine machine;
  CxxValue variables[CXX_MAX_VARIABLES];
  CxxValue result;
  bool has_result;
  const char *unknown_name;
} Evaluator;

static bool evaluate(Evaluator *evaluator, const CxxNode *node, CxxValue *value);

static bool is_known(CxxValue condition, bool truth) {
  return !condition.symbol && (condition.bits != 0) == truth;
}

static bool evaluate_bool(Evaluator *evaluator, const CxxNode *node, CxxValue *value) {
  if (!evaluate(evaluator, node, value))
    return false;
  *value = cxx_to_bool(&evaluator->machine, *value);
  return true;
}

static bool evaluate_when(Evaluator *evaluator, CxxValue condition, const CxxNode *node,
                          CxxValue *value) {
  CxxMachine *machine = &evaluator->machine;
  CxxValue outer = machine->active;
  machine->active = cxx_primitive(machine, CXX_AND, outer, condition);
  bool good = evaluate(evaluator, node, value);
  machine->active = outer;
  return good;
}

static bool evaluate_logical(Evaluator *evaluator, const CxxNode *node, CxxValue *value) {
  CxxMachine *machine = &evaluator->machine;
  bool is_or = node->text[0] == '|';
  CxxValue left, right;
  bool has_left = evaluate_bool(evaluator, node->a, &left);
  if (has_left && is_known(left, is_or)) {
    *value = left;
    return true;
  }
  CxxValue reached = !has_left ? cxx_bool(true) : is_or ? cxx_not(machine, left) : left;
  if (!evaluate_when(evaluator, reached, node->b, &right))
    return false;
  right = cxx_to_bool(machine, right);
  // `unknown() && false` is false whatever the call gives.
  *value = has_left ? cxx_primitive(machine, is_or ? CXX_OR : CXX_AND, left, right) : right;
  return has_left || is_known(right, is_or);
}

// Both choices are needed even under a known condition, since both decide the type.
static bool evaluate_conditional(Evaluator *evaluator, const CxxNode *node, CxxValue *value) {
  CxxValue condition, a, b;
  if (!evaluate_bool(evaluator, node->a, &condition) ||
      !evaluate_when(evaluator, condition, node->b, &a) ||
      !evaluate_when(evaluator, cxx_not(&evaluator->machine, condition), node->c, &b))
    return false;
  *value = cxx_select(&evaluator->machine, condition, a, b);
  return true;
}

static bool makes_constant_node(const CxxNode *node) {
  static const char *const makers[] = {"CurDAG->getTargetConstant", "CurDAG->getConstant",
                                       "CurDAG->getSignedTargetConstant",
                                       "CurDAG->getSignedConstant"};
  for (size_t i = 0; node->argument_count == 3 && i < sizeof makers / sizeof *makers; i++)
    if (strcmp(node->text, makers[i]) == 0)
      return true;
  return false;
}

static bool evaluate_constant_node(Evaluator *evaluator, const CxxNode *node, CxxValue *value) {
  CxxMachine *machine = &evaluator->machine;
  const char *type = node->arguments[2]->kind == CXX_NODE_NAME ? node->arguments[2]->text : "";
  unsigned long bits = 0;
  if (strncmp(type, "MVT::i", 6) == 0)
    bits = strtoul(type + 6, NULL, 10);
  else if (strcmp(type, "N->getValueType") == 0 || strcmp(type, "N->getSimpleValueType") == 0)
    bits = machine->environment->constant_bits;
  if (!evaluate(evaluator, node->arguments[0], value))
    return false;
  if (bits == 0 || bits > 64) {
    evaluator->unknown_name = node->text;
    return false;
  }
  machine->result_bits = (unsigned)bits;
  *value = cxx_sign_extend(machine, *value, bits == 1 ? 64 : machine->result_bits);
  if (bits == 1)
    *value = cxx_binary(machine, "&", *value, cxx_int(1));
  return true;
}

static bool evaluate_name(Evaluator *evaluator, const CxxNode *node, CxxValue *value) {
  if (makes_constant_node(node))
    return evaluate_constant_node(evaluator, node, value);
  const CxxEnvironment *environment = evaluator->machine.environment;
  CxxValue arguments[CXX_MAX_ARGUMENTS];
  bool good = true;
  for (size_t i = 0; good && i < node->argument_count; i++)
    good = evaluate(evaluator, node->arguments[i], &arguments[i]);
  CxxName name = {node->text, node->is_call, arguments, node->argument_count};
  if (good && (cxx_call_library(&evaluator->machine, node, arguments, value) ||
               (environment->resolve && environment->resolve(environment->context, &name, value))))
    return true;
  evaluator->unknown_name = node->text;
  return false;
}

static bool evaluate(Evaluator *evaluator, const CxxNode *node, CxxValue *value) {
  CxxMachine *machine = &evaluator->machine;
  switch (node->kind) {
  case CXX_NODE_LITERAL: *value = node->literal; return true;
  case CXX_NODE_VARIABLE:
    *value = evaluator->variables[node->slot];
    if (!value->type.bits)
      evaluator->unknown_name = node->text;
    return value->type.bits != 0;
  case CXX_NODE_NAME: return evaluate_name(evaluator, node, value);
  case CXX_NODE_CONDITIONAL: return evaluate_conditional(evaluator, node, value);
  default: break;
  }
  if (node->kind == CXX_NODE_BINARY && (!strcmp(node->text, "&&") || !strcmp(node->text, "||")))
    return evaluate_logical(evaluator, node, value);
  CxxValue a, b;
  if (!evaluate(evaluator, node->a, &a) || (node->b && !evaluate(evaluator, node->b, &b)))
    return false;
  if (node->b)
    *value = cxx_binary(machine, node->text, a, b);
  else if (node->kind == CXX_NODE_UNARY)
    *value = cxx_unary(machine, node->text, a);
  else
    *value = cxx_convert(machine, a, node->type);
  return true;
}

// ---- Statements

static bool execute(Evaluator *evaluator, const CxxNode *node);

static bool execute_if(Evaluator *evaluator, const CxxNode *node) {
  CxxMachine *machine = &evaluator->machine;
  CxxValue condition, outer = machine->active;
  if (!evaluate_bool(evaluator, node->a, &condition))
    return false;
  CxxValue taken = cxx_primitive(machine, CXX_AND, outer, condition);
  machine->active = taken;
  if (!execute(evaluator, node->b))
    return false;
  CxxValue after_then = machine->active;
  machine->active = cxx_primitive(machine, CXX_AND, outer, cxx_not(machine, condition));
  if (!execute(evaluator, node->c))
    return false;
  machine->active = cxx_primitive(machine, CXX_OR, after_then, machine->active);
  return true;
}

static void assign(Evaluator *evaluator, const CxxNode *node, CxxValue value) {
  CxxMachine *machine = &evaluator->machine;
  CxxValue *variable = &evaluator->variables[node->slot];
  if (node->is_declaration)
    *variable = node->type.bits ? cxx_convert(machine, value, node->type) : value;
  else if (variable->type.bits)
    *variable = cxx_select(machine, machine->active, cxx_convert(machine, value, variable->type),
                           *variable);
}

static void return_value(Evaluator *evaluator, CxxValue value) {
  CxxMachine *machine = &evaluator->machine;
  const CxxType widest = {64, true};
  if (evaluator->has_result)
    value = cxx_select(machine, machine->active, cxx_convert(machine, value, widest),
                       cxx_convert(machine, evaluator->result, widest));
  evaluator->result = value;
  evaluator->has_result = true;
  machine->active = cxx_bool(false);
}

static bool execute(Evaluator *evaluator, const CxxNode *node) {
  if (is_known(evaluator->machine.active, false))
    return true;
  if (node->kind == CXX_NODE_IF)
    return execute_if(evaluator, node);
  if (node->kind == CXX_NODE_BLOCK) {
    for (const CxxNode *statement = node->a; statement; statement = statement->next)
      if (!execute(evaluator, statement))
        return false;
    return true;
  }
  CxxValue value;
  if (!evaluate(evaluator, node->a, &value))
    return false;
  if (node->kind == CXX_NODE_RETURN)
    return_value(evaluator, value);
  else
    assign(evaluator, node, value);
  return true;
}

bool cxx_evaluate(const CxxCode *code, const CxxEnvironment *environment, CxxResult *result) {
  Evaluator evaluator = {.machine = {environment, cxx_bool(true), cxx_bool(false), 0}};
  bool good = execute(&evaluator, code->body);
  if (good && !is_known(evaluator.machine.active, false)) {
    evaluator.unknown_name = "a path with no return";
    good = false;
  }
  *result = (CxxResult){evaluator.result, evaluator.machine.undefined,
                        evaluator.machine.result_bits, good ? NULL : evaluator.unknown_name};
  return good;
}

bool cxx_evaluate_condition(const CxxCode *code, const CxxEnvironment *environment,
                            CxxResult *result) {
  if (!cxx_evaluate(code, environment, result))
    return false;
  CxxMachine machine = {.environment = environment};
  result->value = cxx_to_bool(&machine, result->value);
  return true;
}
