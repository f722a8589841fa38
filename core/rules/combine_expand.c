// A rule's forms: its fragments written out, and both of its sides put in order.
#include "core/rules/combine_internal.h"

#define FAIL(...) COMBINE_FAIL(reader, rule->record, __VA_ARGS__)

// A form while it is put together.
typedef struct {
  CombineReader *reader;
  const CombineRule *rule;
  CombinePatterns instrs;
  CombinePatterns uses; // Of fragments. They carry the types that the rule gives their arguments.
  StringVec tests;
} Draft;

// One use of a fragment, with one of its alternatives.
typedef struct {
  Arena *arena;
  const CombinePattern *use;
  const CombinePatterns *patterns;
  int root;
} Choice;

static CombinePattern copy_pattern(Arena *arena, const CombinePattern *pattern) {
  CombinePattern copy = *pattern;
  copy.operands.items =
      arena_copy(arena, pattern->operands.items, pattern->operands.count * sizeof(CombineOperand));
  copy.operands.capacity = copy.operands.count;
  return copy;
}

// ---- Fragments

// What a name in the fragment stands for in the rule.
static CombineOperand outer_operand(const Choice *choice, const char *name) {
  int parameter = combine_find_parameter(choice->use->fragment, name);
  if (parameter >= 0)
    return choice->use->operands.items[parameter];
  return (CombineOperand){.name = arena_printf(choice->arena, "%s.%s", choice->use->name, name)};
}

static const char *outer_pattern_name(const Choice *choice, int index) {
  return index == choice->root ? choice->use->name
                               : arena_printf(choice->arena, "%s.%s", choice->use->name,
                                              choice->patterns->items[index].name);
}

static const char *rename_in_code(const Choice *choice, const char *code) {
  Text out = {0};
  for (const char *name; (name = combine_next_variable(choice->arena, &code, &out));) {
    int pattern = combine_find_pattern(choice->patterns, name);
    CombineOperand operand = outer_operand(choice, name);
    if (pattern >= 0)
      text_printf(&out, "${%s}", outer_pattern_name(choice, pattern));
    else if (operand.is_immediate)
      text_printf(&out, "%lld", (long long)operand.value);
    else
      text_printf(&out, "${%s}", operand.name);
  }
  return text_finish(&out, choice->arena);
}

static void rename_operand(const Choice *choice, CombineOperand *operand) {
  CombineOperand outer = outer_operand(choice, operand->name);
  operand->name = outer.name;
  if (!outer.is_immediate)
    return;
  operand->is_immediate = true;
  operand->value = outer.value;
  if (operand->type.kind == COMBINE_UNTYPED)
    operand->type = outer.type;
}

static void add_alternative(Draft *draft, const CombinePattern *use, uint32_t alternative) {
  Arena *arena = draft->reader->arena;
  const CombineFragment *fragment = use->fragment;
  Choice choice = {arena, use, &fragment->alternatives.items[alternative], -1};
  if (fragment->out_count)
    choice.root =
        combine_find_def(choice.patterns, fragment->parameters.items[fragment->root].name).pattern;
  for (uint32_t i = 0; i < choice.patterns->count; i++) {
    CombinePattern pattern = copy_pattern(arena, &choice.patterns->items[i]);
    if (pattern.kind == COMBINE_CODE) {
      VEC_PUSH(arena, &draft->tests, rename_in_code(&choice, pattern.code));
      continue;
    }
    pattern.name = outer_pattern_name(&choice, (int)i);
    VEC_EACH (operand, &pattern.operands)
      if (operand->name)
        rename_operand(&choice, operand);
    VEC_PUSH(arena, &draft->instrs, pattern);
  }
  VEC_PUSH(arena, &draft->uses, copy_pattern(arena, use));
}

static void add_pattern(Draft *draft, const CombinePattern *pattern, uint32_t choice) {
  Arena *arena = draft->reader->arena;
  if (pattern->kind == COMBINE_FRAGMENT) {
    add_alternative(draft, pattern, choice);
  } else if (pattern->kind == COMBINE_CODE) {
    VEC_PUSH(arena, &draft->tests, pattern->code);
  } else {
    CombinePattern copy = copy_pattern(arena, pattern);
    if (pattern->kind == COMBINE_ANY_OPCODE) {
      copy.opcodes = (CombineRecords){&pattern->opcodes.items[choice], 1, 1};
      copy.instr = target_instr_of(draft->reader->target, copy.opcodes.items[0]);
    }
    VEC_PUSH(arena, &draft->instrs, copy);
  }
}

static uint32_t choice_count(const CombinePattern *pattern) {
  if (pattern->kind == COMBINE_FRAGMENT)
    return pattern->fragment->alternatives.count;
  return pattern->kind == COMBINE_ANY_OPCODE ? pattern->opcodes.count : 1;
}

// ---- Order

typedef enum { UNSEEN, OPEN, DONE } Mark;

typedef struct {
  Arena *arena;
  const CombinePatterns *patterns;
  bool defs_first;
  Mark marks[COMBINE_MAX_PATTERNS];
  CombinePatterns order;
  const char *cyclic; // A name whose value depends on itself.
} Walk;

static void visit(Walk *walk, int index) {
  const CombinePattern *pattern = &walk->patterns->items[index];
  if (walk->marks[index] != UNSEEN)
    return;
  walk->marks[index] = OPEN;
  if (!walk->defs_first)
    VEC_PUSH(walk->arena, &walk->order, *pattern);
  for (uint32_t i = pattern->def_count; i < pattern->operands.count; i++) {
    const char *name = pattern->operands.items[i].name;
    int definer = combine_find_def(walk->patterns, name).pattern;
    if (definer >= 0 && walk->marks[definer] == OPEN)
      walk->cyclic = name;
    else if (definer >= 0)
      visit(walk, definer);
  }
  walk->marks[index] = DONE;
  if (walk->defs_first)
    VEC_PUSH(walk->arena, &walk->order, *pattern);
}

static bool check_walk(CombineReader *reader, const CombineRule *rule, const Walk *walk) {
  for (uint32_t i = 0; i < walk->patterns->count; i++) {
    const CombinePattern *pattern = &walk->patterns->items[i];
    if (walk->marks[i] == UNSEEN)
      return COMBINE_FAIL(reader, pattern->origin,
                          "the root of '%s' does not depend on the pattern '%s' (%s)",
                          td_name(rule->record), pattern->name, td_name(pattern->head));
  }
  return !walk->cyclic || FAIL("'%s' depends on itself", walk->cyclic);
}

// ---- Checks on one form

static bool check_variables(CombineReader *reader, const CombineRule *rule, const CombineForm *form,
                            const char *code) {
  Text ignored = {0};
  const char *name;
  while ((name = combine_next_variable(reader->arena, &code, &ignored))) {
    bool is_known = combine_find_operand(&form->instrs, name).pattern >= 0 ||
                    combine_find_pattern(&form->instrs, name) >= 0;
    VEC_EACH (data, &rule->data_names)
      is_known |= string_equal(*data, name);
    if (!is_known)
      break;
  }
  text_free(&ignored);
  return !name || FAIL("the C++ uses ${%s}, which the rule does not name", name);
}

static bool check_names(const Draft *draft, const CombineForm *form) {
  CombineReader *reader = draft->reader;
  const CombineRule *rule = draft->rule;
  VEC_EACH (use, &draft->uses)
    VEC_EACH (argument, &use->operands)
      if (argument->name && combine_find_operand(&form->instrs, argument->name).pattern < 0)
        return FAIL("'%s' is given to '%s', but no matched instruction has it as an operand",
                    argument->name, td_name(use->head));
  VEC_EACH (instr, &form->instrs)
    VEC_EACH (operand, &instr->operands)
      if (operand->is_immediate && combine_find_def(&form->instrs, operand->name).pattern >= 0)
        return FAIL("'%s' is an immediate, so no instruction can define it", operand->name);
  VEC_EACH (test, &form->tests)
    if (!check_variables(reader, rule, form, *test))
      return false;
  VEC_EACH (action, &rule->apply)
    if (action->code && !check_variables(reader, rule, form, action->code))
      return false;
  return true;
}

static bool add_form(CombineReader *reader, CombineRule *rule, const uint32_t *choices) {
  Draft draft = {.reader = reader, .rule = rule};
  for (uint32_t i = 0; i < rule->match.count; i++)
    add_pattern(&draft, &rule->match.items[i], choices[i]);
  if (draft.instrs.count > COMBINE_MAX_PATTERNS)
    return FAIL("the matched instructions are over the limit of %d", COMBINE_MAX_PATTERNS);
  CombineType clash[2];
  const char *name = combine_spread_types(&draft.instrs, &draft.uses, clash);
  if (name) {
    td_warning(reader->diagnostics, rule->record,
               "an alternative never matches: '%s' would have both the types %s and %s", name,
               combine_show_type(reader, clash[0]), combine_show_type(reader, clash[1]));
    return true;
  }
  Walk walk = {.arena = reader->arena, .patterns = &draft.instrs};
  visit(&walk, combine_find_pattern(&draft.instrs, rule->match.items[rule->root].name));
  CombineForm form = {walk.order, draft.tests};
  if (!check_walk(reader, rule, &walk) || !check_names(&draft, &form))
    return false;
  VEC_PUSH(reader->arena, &rule->forms, form);
  return true;
}

// ---- `apply`

static bool check_applied_def(CombineReader *reader, const CombineRule *rule,
                              const CombineOperand *operand) {
  CombinePlace def = combine_find_def(&rule->match, operand->name);
  if (combine_find_operand(&rule->match, operand->name).pattern < 0)
    return operand->type.kind != COMBINE_UNTYPED ||
           FAIL("the new register '%s' needs a type", operand->name);
  return (def.pattern == (int)rule->root &&
          combine_needs_def(&rule->match.items[rule->root], def.operand)) ||
         FAIL("'apply' cannot define '%s': it is matched, and is not a result of the root",
              operand->name);
}

static bool check_applied_operand(CombineReader *reader, const CombineRule *rule,
                                  const CombinePattern *pattern, uint32_t index) {
  const CombineOperand *operand = &pattern->operands.items[index];
  if (index < pattern->def_count)
    return check_applied_def(reader, rule, operand);
  if (!operand->is_immediate)
    return combine_find_operand(&rule->match, operand->name).pattern >= 0 ||
           combine_find_def(&rule->apply, operand->name).pattern >= 0 ||
           FAIL("'%s' is neither matched nor defined in 'apply'", operand->name);
  if (operand->name)
    return FAIL("an immediate in 'apply' cannot have the name '%s'", operand->name);
  return operand->type.kind != COMBINE_UNTYPED ||
         !string_equal(td_name(pattern->head), "G_CONSTANT") ||
         FAIL("the value of G_CONSTANT needs a type, as in (i32 0)");
}

static bool stands_for_root(const CombineRule *rule, const CombinePattern *pattern) {
  for (uint32_t i = 0; i < pattern->def_count; i++)
    if (combine_find_def(&rule->match, pattern->operands.items[i].name).pattern >= 0)
      return true;
  return pattern->kind == COMBINE_ERASE || string_equal(pattern->name, rule->root_name);
}

static bool order_apply(CombineReader *reader, CombineRule *rule) {
  VEC_EACH (pattern, &rule->apply)
    for (uint32_t i = 0; i < pattern->operands.count; i++)
      if (!check_applied_operand(reader, rule, pattern, i))
        return false;
  Walk walk = {.arena = reader->arena, .patterns = &rule->apply, .defs_first = true};
  for (uint32_t i = 0; i < rule->apply.count; i++)
    if (stands_for_root(rule, &rule->apply.items[i]))
      visit(&walk, (int)i);
  if (!check_walk(reader, rule, &walk))
    return false;
  rule->apply = walk.order;
  return true;
}

// ---- All forms

static bool check_form_count(CombineReader *reader, const CombineRule *rule) {
  uint64_t permutations = 1, forms = 1;
  VEC_EACH (pattern, &rule->match) {
    if (forms <= COMBINE_MAX_FORMS) {
      forms *= choice_count(pattern);
      permutations *= pattern->kind == COMBINE_FRAGMENT ? choice_count(pattern) : 1;
    }
  }
  int64_t allowed = td_get_int(rule->record, "MaxPermutations", -1);
  if (forms > COMBINE_MAX_FORMS)
    return FAIL("the rule's alternatives are over the limit of %d", COMBINE_MAX_FORMS);
  return allowed <= 0 || permutations <= (uint64_t)allowed ||
         FAIL("the rule has %llu alternatives, but MaxPermutations is %lld",
              (unsigned long long)permutations, (long long)allowed);
}

static bool next_choices(const CombineRule *rule, uint32_t *choices) {
  for (uint32_t i = rule->match.count; i-- > 0; choices[i] = 0)
    if (++choices[i] < choice_count(&rule->match.items[i]))
      return true;
  return false;
}

bool combine_expand(CombineReader *reader, CombineRule *rule) {
  if (!check_form_count(reader, rule) || !(combine_applies_code(rule) || order_apply(reader, rule)))
    return false;
  VEC_EACH (pattern, &rule->match)
    if (choice_count(pattern) == 0)
      return true;
  uint32_t choices[COMBINE_MAX_PATTERNS] = {0};
  do {
    if (!add_form(reader, rule, choices))
      return false;
  } while (next_choices(rule, choices));
  return true;
}
