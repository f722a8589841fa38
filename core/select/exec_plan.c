// Ties a table to a subtarget: decides its conditions, and finds a way to run each piece of C++.
#include "core/select/exec_internal.h"

#include <stdlib.h>

// ---- Hooks

static bool can_stand_for(const ExecHook *native, TableHookKind kind) {
  switch (kind) {
  case HOOK_IMMEDIATE: return native->predicate || native->operand_predicate;
  case HOOK_LEAF: return native->operand_predicate;
  case HOOK_INSN:
  case HOOK_SIMPLE: return native->predicate;
  case HOOK_COMPLEX: return native->complex;
  case HOOK_RENDERER: return native->render;
  default: return false;
  }
}

static const ExecHook *find_named(const ExecPlan *plan, const char *name, TableHookKind kind) {
  for (size_t i = 0; i < plan->target.hook_count; i++) {
    const ExecHook *native = &plan->target.hooks[i];
    if (string_equal(native->name, name) && can_stand_for(native, kind))
      return native;
  }
  return NULL;
}

// A class's hook does not stand for a fragment that has replaced the class's code.
static const ExecHook *find_native(const ExecPlan *plan, const TableHook *hook) {
  const ExecHook *native = find_named(plan, hook->name, hook->kind);
  if (native || !hook->code_field || hook->kind == HOOK_RENDERER)
    return native;
  TdRecordList classes = td_superclasses(hook->record);
  for (size_t i = classes.count; i-- > 0 && !native;) {
    const char *inherited = td_as_string(td_get(classes.items[i], hook->code_field));
    if (!inherited || string_equal(inherited, hook->code))
      native = find_named(plan, td_name(classes.items[i]), hook->kind);
  }
  return native;
}

static BoundHook bind_hook(ExecPlan *plan, const TableHook *hook) {
  BoundHook native = {.native = find_native(plan, hook)};
  // LLVM never runs an SDNodeXForm in GlobalISel, so there the renderer is the authority.
  if (native.native && hook->kind == HOOK_RENDERER)
    return native;
  BoundHook read = {.is_apint = td_get_bit(hook->record, "IsAPInt")};
  const char *obstacle = NULL;
  if (hook->code && *hook->code && hook->kind != HOOK_ACTION)
    read.code = cxx_parse(&plan->arena, hook->code, &obstacle);
  if (read.code) {
    const char *name = exec_code_obstacle(plan, hook, &read);
    if (!name)
      return read;
    obstacle = arena_printf(&plan->arena, "'%s' is unknown", name);
  }
  if (!native.native && obstacle)
    native.obstacle = arena_printf(&plan->arena, "%s has no hook, and its C++ cannot be read: %s",
                                   hook->name, obstacle);
  else if (!native.native)
    native.obstacle = arena_printf(&plan->arena, "%s has no hook", hook->name);
  return native;
}

// ---- Conditions

static bool resolve_for_subtarget(void *context, const CxxName *name, CxxValue *value) {
  const ExecTarget *target = context;
  return target->resolve && target->resolve(target->context, NULL, name, value);
}

static BoundFeatures bind_predicate(ExecPlan *plan, const TdRecord *predicate) {
  BoundFeatures bound = {0};
  const char *obstacle = NULL;
  const CxxCode *code = cxx_parse(&plan->arena, td_get_string(predicate, "CondString"), &obstacle);
  CxxEnvironment environment = {.context = &plan->target, .resolve = resolve_for_subtarget};
  CxxResult result = {0};
  if (code && cxx_evaluate_condition(code, &environment, &result)) {
    bound.holds = result.value.bits && !result.undefined.bits;
  } else if (code && td_get_bit(predicate, "RecomputePerFunction")) {
    bound.holds = true;
    VEC_PUSH(&plan->arena, &bound.per_function, code);
  } else {
    if (code)
      obstacle = arena_printf(&plan->arena, "'%s' is unknown", result.unknown_name);
    bound.obstacle = arena_printf(&plan->arena, "the condition of %s cannot be read: %s",
                                  td_name(predicate), obstacle);
  }
  return bound;
}

// A condition that cannot be read does not matter beside one that is false.
static BoundFeatures bind_features(ExecPlan *plan, const TableFeatures *features, Map *known) {
  if (features->modes && (plan->target.mode >= 64 || !(features->modes >> plan->target.mode & 1)))
    return (BoundFeatures){0};
  BoundFeatures all = {.holds = true};
  for (size_t i = 0; i < features->predicate_count; i++) {
    const BoundFeatures *one = map_get_ptr(known, features->predicates[i]);
    if (!one) {
      BoundFeatures bound = bind_predicate(plan, features->predicates[i]);
      one = arena_copy(&plan->arena, &bound, sizeof bound);
      map_put_ptr(&plan->arena, known, features->predicates[i], one);
    }
    if (!one->holds && !one->obstacle)
      return (BoundFeatures){0};
    all.holds &= one->holds;
    all.obstacle = all.obstacle ? all.obstacle : one->obstacle;
    VEC_EACH (code, &one->per_function)
      VEC_PUSH(&plan->arena, &all.per_function, *code);
  }
  return all;
}

// ---- Rules

static bool has_hook(const Step *step) {
  return (step->kind >= STEP_INT_PREDICATE && step->kind <= STEP_COMPLEX) ||
         step->kind == STEP_RENDER || step->kind == STEP_RENDER_OPERAND ||
         step->kind == STEP_CUSTOM_ACTION;
}

// Whether the rule's checks make sure that what a renderer reads is a constant.
static bool renders_constant(const TableRule *rule, const Step *render) {
  for (const Step *step = rule->steps; !step_is_action(step); step++) {
    if (step->insn != render->other)
      continue;
    if (render->kind == STEP_RENDER_OPERAND
            ? step->kind == STEP_IS_IMMEDIATE && step->operand == render->other_operand
            : step->kind == STEP_OPCODE && string_ends_with(step->instr->name, "CONSTANT"))
      return true;
  }
  return false;
}

static BoundRule bind_rule(ExecPlan *plan, const TableRule *rule) {
  BoundRule bound = {.enabled = true};
  for (const Step *step = rule->steps; step->kind != STEP_DONE && !bound.skip_reason; step++) {
    if (step->kind == STEP_FEATURES) {
      bound.enabled &= plan->features[step->features->index].holds;
      bound.skip_reason = plan->features[step->features->index].obstacle;
    } else if (has_hook(step)) {
      const BoundHook *hook = &plan->hooks[step->hook->index];
      bound.skip_reason = hook->obstacle;
      if (hook->code && step_is_action(step) && !renders_constant(rule, step))
        bound.skip_reason = arena_printf(
            &plan->arena, "%s has no hook, and its operand is not a constant", step->hook->name);
    }
  }
  bound.enabled &= !bound.skip_reason;
  return bound;
}

// Classes precede their subclasses, so the first that fits is the largest.
static const RegClass *allocatable_subclass(const TargetDesc *target, const RegClass *reg_class) {
  for (size_t i = reg_class->index; i < target_class_count(target); i++) {
    const RegClass *candidate = target_class_at(target, i);
    if (candidate->allocatable && target_is_subclass(target, candidate, reg_class))
      return candidate;
  }
  return NULL;
}

ExecPlan *exec_plan_new(const Table *table, const ExecTarget *target) {
  ExecPlan *plan = checked_calloc(1, sizeof *plan);
  plan->table = table;
  plan->target = *target;
  plan->hooks = ARENA_ARRAY(&plan->arena, BoundHook, table->hooks.count);
  VEC_EACH (hook, &table->hooks)
    plan->hooks[(*hook)->index] = bind_hook(plan, *hook);

  Map predicates = {0};
  plan->features = ARENA_ARRAY(&plan->arena, BoundFeatures, table->feature_sets.count);
  VEC_EACH (features, &table->feature_sets)
    plan->features[(*features)->index] = bind_features(plan, *features, &predicates);

  plan->rules = ARENA_ARRAY(&plan->arena, BoundRule, table->rules.count);
  VEC_EACH (rule, &table->rules)
    plan->rules[(*rule)->index] = bind_rule(plan, *rule);

  size_t class_count = target_class_count(table->target);
  plan->allocatable = ARENA_ARRAY(&plan->arena, const RegClass *, class_count);
  for (size_t i = 0; i < class_count; i++)
    plan->allocatable[i] = allocatable_subclass(table->target, target_class_at(table->target, i));
  return plan;
}

void exec_plan_free(ExecPlan *plan) {
  if (!plan)
    return;
  arena_free(&plan->arena);
  free(plan);
}

const ExecTarget *exec_plan_target(const ExecPlan *plan) { return &plan->target; }

const char *exec_plan_skip_reason(const ExecPlan *plan, const TableRule *rule) {
  return plan->rules[rule->index].skip_reason;
}

bool exec_plan_enables(const ExecPlan *plan, const TableRule *rule) {
  return plan->rules[rule->index].enabled;
}
