// GICombinePatFrag records.
#include "core/rules/combine_internal.h"

#define FAIL(...) COMBINE_FAIL(reader, fragment->record, __VA_ARGS__)

int combine_find_parameter(const CombineFragment *fragment, const char *name) {
  for (uint32_t i = 0; i < fragment->parameters.count; i++)
    if (string_equal(fragment->parameters.items[i].name, name))
      return (int)i;
  return -1;
}

static bool parse_parameters(CombineReader *reader, CombineFragment *fragment, bool are_outs) {
  const char *side = are_outs ? "outs" : "ins";
  const TdValue *list = td_get_dag(fragment->record, are_outs ? "OutOperands" : "InOperands");
  if (!combine_is_operator(list, side) || td_count(list) > COMBINE_MAX_OPERANDS)
    return FAIL("expected (%s ...) with at most %d parameters", side, COMBINE_MAX_OPERANDS);
  for (size_t i = 0; i < td_count(list); i++) {
    const char *name = td_dag_arg_name(list, i);
    const char *kind =
        td_kind(td_item(list, i)) == TD_UNSET ? "gi_mo" : td_name(td_item_def(list, i));
    CombineParameter parameter = {name, string_equal(kind, "root"), string_equal(kind, "gi_imm")};
    if (!name)
      return FAIL("parameter %zu of '%s' has no name", i, side);
    if (!string_equal(kind, "gi_mo") && !(are_outs ? parameter.is_root : parameter.is_immediate))
      return FAIL("parameter '%s' of '%s' must be gi_mo or %s", name, side,
                  are_outs ? "root" : "gi_imm");
    if (combine_find_parameter(fragment, name) >= 0)
      return FAIL("parameter '%s' is declared twice", name);
    VEC_PUSH(reader->arena, &fragment->parameters, parameter);
  }
  return true;
}

static bool find_root(CombineReader *reader, CombineFragment *fragment) {
  uint32_t roots = 0;
  for (uint32_t i = 0; i < fragment->out_count; i++) {
    if (fragment->parameters.items[i].is_root) {
      fragment->root = i;
      roots++;
    }
  }
  return roots == (fragment->out_count > 0) ||
         FAIL("GICombinePatFrag must have one root in its 'out' operands");
}

static bool check_pattern(CombineReader *reader, const CombineFragment *fragment,
                          const CombinePattern *pattern) {
  if (pattern->kind != COMBINE_INSTR && pattern->kind != COMBINE_CODE)
    return FAIL("'%s' cannot be used in a GICombinePatFrag", td_name(pattern->head));
  if (pattern->flag_sources.count)
    return FAIL("a GICombinePatFrag cannot take the flags of another instruction");
  VEC_EACH (operand, &pattern->operands)
    if (operand->type.kind > COMBINE_VALUE_TYPE)
      return FAIL("%s cannot be used in a GICombinePatFrag",
                  combine_show_type(reader, operand->type));
  return true;
}

static bool check_parameter(CombineReader *reader, const CombineFragment *fragment,
                            const CombinePatterns *patterns, uint32_t index) {
  const CombineParameter *parameter = &fragment->parameters.items[index];
  int definer = combine_find_def(patterns, parameter->name).pattern;
  if (index >= fragment->out_count)
    return definer < 0 ||
           FAIL("'%s' is one of the 'ins', so no pattern may define it", parameter->name);
  if (definer < 0)
    return FAIL("output parameter '%s' must be defined by all alternative patterns in '%s'",
                parameter->name, td_name(fragment->record));
  return !parameter->is_root || patterns->items[definer].def_count == 1 ||
         FAIL(
             "all instructions that define root '%s' in '%s' can only have a single output operand",
             parameter->name, td_name(fragment->record));
}

static bool parse_alternative(CombineReader *reader, CombineFragment *fragment,
                              const TdValue *list) {
  CombinePatterns patterns = {0};
  if (!combine_is_operator(list, "pattern") || td_count(list) == 0)
    return FAIL("an alternative is (pattern ...) with at least one pattern");
  if (!combine_parse_patterns(reader, fragment->record, list, "pattern", &patterns))
    return false;
  VEC_EACH (pattern, &patterns)
    if (!check_pattern(reader, fragment, pattern))
      return false;
  const char *where = arena_printf(reader->arena, "alternative %u", fragment->alternatives.count);
  if (!combine_check_single_defs(reader, &patterns, where) ||
      !combine_check_types_agree(reader, fragment->record, &patterns, NULL))
    return false;
  for (uint32_t i = 0; i < fragment->parameters.count; i++)
    if (!check_parameter(reader, fragment, &patterns, i))
      return false;
  VEC_PUSH(reader->arena, &fragment->alternatives, patterns);
  return true;
}

static bool parse_fragment(CombineReader *reader, CombineFragment *fragment) {
  if (!parse_parameters(reader, fragment, true))
    return false;
  fragment->out_count = fragment->parameters.count;
  if (!parse_parameters(reader, fragment, false) || !find_root(reader, fragment))
    return false;
  const TdValue *alternatives = td_get_list(fragment->record, "Alternatives");
  for (size_t i = 0; i < td_count(alternatives); i++)
    if (!parse_alternative(reader, fragment, td_item(alternatives, i)))
      return false;
  return true;
}

const CombineFragment *combine_read_fragment(CombineReader *reader, const TdRecord *record) {
  CombineFragment *fragment = map_get_ptr(&reader->fragments, record);
  if (fragment)
    return fragment;
  fragment = ARENA_NEW(reader->arena, CombineFragment);
  fragment->record = record;
  if (!parse_fragment(reader, fragment)) {
    td_error(reader->diagnostics, record, "Could not parse GICombinePatFrag '%s'", td_name(record));
    return NULL;
  }
  map_put_ptr(reader->arena, &reader->fragments, record, fragment);
  return fragment;
}
