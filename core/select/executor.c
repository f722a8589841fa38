// The walk over a table, and the trace of it.
#include "core/select/exec_internal.h"

#include <stdlib.h>

Executor *exec_new(const ExecPlan *plan, MirFunction *function, const ExecOptions *options) {
  // Not zeroed: most of it is slots, which few rules reach.
  Executor *executor = checked_realloc(NULL, sizeof *executor);
  executor->plan = plan;
  executor->target = plan->table->target;
  executor->function = function;
  executor->options = options ? *options : (ExecOptions){0};
  return executor;
}

void exec_free(Executor *executor) { free(executor); }

MirFunction *exec_function(const Executor *executor) { return executor->function; }
const void *exec_context(const Executor *executor) { return executor->plan->target.context; }

static const TableCase *find_case(const Executor *executor, const Step *step) {
  const MirInstr *instr = executor->matched[step->insn];
  if (step->kind == STEP_SWITCH_OPCODE) {
    const TableCase *found = map_get(&step->cases->by_opcode, instr->opcode);
    return found && exec_has_opcode_shape(instr, found->key) ? found : NULL;
  }
  MirType type = exec_operand_type(executor, exec_operand(executor, step->insn, step->operand));
  VEC_EACH (each, &step->cases->cases)
    if (mir_type_equal(type, exec_table_type(executor, each->key)))
      return each;
  return NULL;
}

// Where to go on from a step that is not an action.
static uint32_t successor(Executor *executor, const Step *step, uint32_t position) {
  switch (step->kind) {
  case STEP_TRY: // Its value is the rule's index, which spares a look at the rule.
    return !step->rule || executor->plan->rules[step->value].enabled ? position + 1 : step->fail;
  case STEP_SWITCH_OPCODE:
  case STEP_SWITCH_TYPE: {
    const TableCase *found = find_case(executor, step);
    return found ? found->target : step->fail;
  }
  case STEP_REJECT: return step->fail;
  default: return exec_check(executor, step) ? position + 1 : step->fail;
  }
}

const TableRule *exec_match(Executor *executor, MirInstr *root) {
  const StepVec *steps = &executor->plan->table->steps;
  ExecPath *path = executor->options.path;
  const TableRule *rule = NULL;
  executor->matched[0] = root;
  for (uint32_t position = 0; position < steps->count;) {
    const Step *step = &steps->items[position];
    if (step_is_action(step))
      return rule;
    if (step->kind == STEP_TRY)
      rule = step->rule;
    uint32_t next = successor(executor, step, position);
    if (path && next == step->fail && step->kind != STEP_TRY && step->kind != STEP_REJECT)
      VEC_PUSH(&executor->function->arena, &path->failed_steps, position);
    position = next;
  }
  return NULL;
}

// ---- The trace. It goes rule by rule, since the optimised table fails many at once.

static bool is_rooted_at(const TableRule *rule, const MirInstr *root) {
  for (const Step *step = rule->steps; !step_is_action(step); step++)
    if (step->kind == STEP_OPCODE && step->insn == 0)
      return string_equal(step->instr->name, root->opcode);
  return true;
}

static void trace_outcome(Executor *executor, const TableRule *rule, Text *out) {
  const char *reason = exec_plan_skip_reason(executor->plan, rule);
  if (reason) {
    text_printf(out, "skipped: %s", reason);
    return;
  }
  const Step *step = rule->steps;
  while (!step_is_action(step) && exec_check(executor, step))
    step++;
  if (step_is_action(step)) {
    text_append(out, "matched");
    return;
  }
  text_append(out, "failed ");
  table_print_step(out, step);
  if (step->insn != 0) {
    text_printf(out, "\n    where MI %u is ", step->insn);
    mir_print_instr(out, executor->function, executor->matched[step->insn]);
  }
}

static void trace_rule(Executor *executor, const TableRule *rule, Text *out) {
  SourceLoc loc = td_location(rule->record);
  text_printf(out, "  rule %u", rule->id);
  if (loc.file)
    text_printf(out, " (%s:%u)", loc.file->path, source_line(loc));
  text_append(out, ": ");
  if (rule->pattern) {
    pattern_print_plain(out, rule->pattern->source);
    text_append(out, " => ");
    pattern_print_plain(out, rule->pattern->result);
  } else if (rule->description) {
    text_append(out, rule->description);
  }
  text_append(out, "\n    ");
  trace_outcome(executor, rule, out);
  text_append_char(out, '\n');
}

// Ends with the winner's checks, so what they recorded is in place again.
static void trace_match(Executor *executor, const MirInstr *root, const TableRule *winner) {
  Text *out = executor->options.trace;
  mir_print_instr(out, executor->function, root);
  text_append_char(out, '\n');
  VEC_EACH (rule, &executor->plan->table->rules) {
    if (is_rooted_at(*rule, root))
      trace_rule(executor, *rule, out);
    if (*rule == winner)
      return;
  }
  text_append(out, "  no rule matched\n");
}

const TableRule *exec_run(Executor *executor, MirInstr *root) {
  const TableRule *rule = exec_match(executor, root);
  if (executor->options.trace)
    trace_match(executor, root, rule);
  if (!rule)
    return NULL;
  if (executor->options.path)
    VEC_PUSH(&executor->function->arena, &executor->options.path->fired_rules, rule->index);
  exec_apply(executor, rule);
  return rule;
}
