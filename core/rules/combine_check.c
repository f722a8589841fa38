// What a combine rule must satisfy as it is written, whichever alternatives are taken.
#include "core/rules/combine_internal.h"

#define FAIL(...) COMBINE_FAIL(reader, rule->record, __VA_ARGS__)

bool combine_check_single_defs(CombineReader *reader, const CombinePatterns *patterns,
                               const char *where) {
  for (uint32_t i = 0; i < patterns->count; i++) {
    const CombinePattern *pattern = &patterns->items[i];
    for (uint32_t j = 0; j < pattern->def_count; j++) {
      const char *name = pattern->operands.items[j].name;
      CombinePlace first = combine_find_def(patterns, name);
      if (first.pattern != (int)i || first.operand != j)
        return COMBINE_FAIL(reader, pattern->origin, "'%s' is defined twice in %s", name, where);
    }
  }
  return true;
}

bool combine_needs_def(const CombinePattern *root, uint32_t operand) {
  return root->kind == COMBINE_FRAGMENT ? operand == root->fragment->root
                                        : operand < root->def_count;
}

static const CombineOperand *operand_at(const CombinePatterns *patterns, CombinePlace place) {
  return &patterns->items[place.pattern].operands.items[place.operand];
}

static bool find_root(CombineReader *reader, CombineRule *rule) {
  int root = combine_find_pattern(&rule->match, rule->root_name);
  if (root < 0)
    root = combine_find_def(&rule->match, rule->root_name).pattern;
  if (root < 0)
    return FAIL("the root '%s' is neither a pattern of 'match' nor defined by one",
                rule->root_name);
  rule->root = (uint32_t)root;
  const CombinePattern *pattern = &rule->match.items[root];
  if (pattern->kind == COMBINE_CODE)
    return FAIL("the root cannot be C++");
  return pattern->kind != COMBINE_FRAGMENT || pattern->def_count ||
         FAIL("'%s' has no 'outs', so it cannot be the root", td_name(pattern->head));
}

// ---- Types

static bool check_variadic(CombineReader *reader, const CombineRule *rule,
                           const CombinePattern *pattern, uint32_t index, bool is_match) {
  const char *head = td_name(pattern->head), *name = pattern->operands.items[index].name;
  if (!pattern->is_variadic || index < pattern->def_count)
    return FAIL("operand %u of '%s' cannot be GIVariadic", index, head);
  if (!is_match)
    return true;
  if (index + 1 != pattern->operands.count)
    return FAIL("only the last operand of '%s' can be GIVariadic", head);
  return operand_at(&rule->match, combine_find_operand(&rule->match, name)) ==
             &pattern->operands.items[index] ||
         FAIL("the GIVariadic '%s' is matched twice", name);
}

static bool check_type_of(CombineReader *reader, const CombineRule *rule, const char *name,
                          bool is_match) {
  CombinePlace place = combine_find_operand(&rule->match, name);
  if (is_match)
    return FAIL("an operand of 'match' cannot have the type GITypeOf<\"$%s\">", name);
  if (place.pattern < 0)
    return FAIL("GITypeOf names '%s', which is not an operand of 'match'", name);
  return operand_at(&rule->match, place)->type.kind != COMBINE_VARIADIC ||
         FAIL("GITypeOf names '%s', which is GIVariadic", name);
}

static bool check_types(CombineReader *reader, const CombineRule *rule, bool is_match) {
  VEC_EACH (pattern, is_match ? &rule->match : &rule->apply) {
    for (uint32_t i = 0; i < pattern->operands.count; i++) {
      CombineType type = pattern->operands.items[i].type;
      if ((type.kind == COMBINE_VARIADIC && !check_variadic(reader, rule, pattern, i, is_match)) ||
          (type.kind == COMBINE_TYPE_OF && !check_type_of(reader, rule, type.operand, is_match)))
        return false;
    }
  }
  return true;
}

// ---- Which patterns go where

static uint32_t count_kind(const CombinePatterns *patterns, CombinePatternKind kind) {
  uint32_t count = 0;
  VEC_EACH (pattern, patterns)
    count += pattern->kind == kind;
  return count;
}

static bool check_match(CombineReader *reader, const CombineRule *rule) {
  VEC_EACH (pattern, &rule->match) {
    if (pattern->kind == COMBINE_REPLACE || pattern->kind == COMBINE_ERASE)
      return FAIL("'%s' belongs in 'apply'", td_name(pattern->head));
    if (pattern->flag_sources.count)
      return FAIL("only 'apply' can take the flags of '%s'", pattern->flag_sources.items[0]);
  }
  uint32_t wildcards = count_kind(&rule->match, COMBINE_ANY_OPCODE);
  if (wildcards > 1 || (wildcards && count_kind(&rule->match, COMBINE_INSTR)))
    return FAIL("wip_match_opcode must be the only instruction that is matched");
  return !wildcards || count_kind(&rule->apply, COMBINE_CODE) == rule->apply.count ||
         FAIL("cannot use wip_match_opcode in combination with apply instruction patterns");
}

static bool check_erase(CombineReader *reader, const CombineRule *rule) {
  const CombinePattern *root = &rule->match.items[rule->root];
  if (rule->apply.count > 1)
    return FAIL("GIEraseRoot must be alone in 'apply'");
  return (root->kind == COMBINE_INSTR && root->def_count == 0) ||
         FAIL("GIEraseRoot needs a root that is an instruction with no result");
}

static bool check_applied(CombineReader *reader, const CombineRule *rule,
                          const CombinePattern *pattern) {
  if (pattern->kind == COMBINE_FRAGMENT || pattern->kind == COMBINE_ANY_OPCODE)
    return FAIL("'%s' belongs in 'match'", td_name(pattern->head));
  if ((pattern->kind == COMBINE_CODE) != combine_applies_code(rule))
    return FAIL("'apply' is either all C++ or has none");
  VEC_EACH (source, &pattern->flag_sources) {
    int index = combine_find_pattern(&rule->match, *source);
    if (index < 0 || rule->match.items[index].kind != COMBINE_INSTR)
      return FAIL("MIFlags names '%s', which is not a matched instruction", *source);
  }
  const char *old = pattern->kind == COMBINE_REPLACE ? pattern->operands.items[0].name : NULL;
  if (old && combine_find_def(&rule->match, old).pattern != (int)rule->root)
    return FAIL("GIReplaceReg can only replace a result of the root, which '%s' is not", old);
  return pattern->kind != COMBINE_ERASE || check_erase(reader, rule);
}

// ---- The root's results

static bool redefines_root(const CombineRule *rule, const CombinePattern *pattern) {
  for (uint32_t i = 0; i < pattern->def_count; i++)
    if (combine_find_def(&rule->match, pattern->operands.items[i].name).pattern == (int)rule->root)
      return true;
  return false;
}

static bool check_redefinitions(CombineReader *reader, const CombineRule *rule) {
  const CombinePattern *root = &rule->match.items[rule->root];
  int namesake = combine_find_pattern(&rule->apply, rule->root_name);
  if (root->def_count == 0)
    return namesake >= 0 || count_kind(&rule->apply, COMBINE_ERASE) ||
           FAIL("the root has no result, so 'apply' needs a pattern named '%s' or GIEraseRoot",
                rule->root_name);
  for (uint32_t i = 0; i < root->def_count; i++) {
    const char *name = root->operands.items[i].name;
    if (combine_needs_def(root, i) && combine_find_def(&rule->apply, name).pattern < 0)
      return FAIL("'%s' must be redefined in the 'apply' pattern", name);
  }
  return namesake < 0 || redefines_root(rule, &rule->apply.items[namesake]) ||
         FAIL("the pattern '%s' of 'apply' has the root's name, but defines none of its results",
              rule->root_name);
}

bool combine_check_rule(CombineReader *reader, CombineRule *rule) {
  if (!combine_check_single_defs(reader, &rule->match, "'match'") ||
      !combine_check_single_defs(reader, &rule->apply, "'apply'") || !check_match(reader, rule) ||
      !find_root(reader, rule) ||
      !combine_check_types_agree(reader, rule->record, &rule->match, &rule->apply) ||
      !check_types(reader, rule, true) || !check_types(reader, rule, false))
    return false;
  VEC_EACH (pattern, &rule->apply)
    if (!check_applied(reader, rule, pattern))
      return false;
  if (combine_applies_code(rule))
    return true;
  if (rule->data_names.count)
    return FAIL("match data needs an 'apply' that is C++");
  combine_infer_types(reader, rule);
  return check_redefinitions(reader, rule);
}
