// Reading a combine rule's record, and questions about its patterns.
#include "core/rules/combine_internal.h"

static bool parse_defs(CombineReader *reader, CombineRule *rule) {
  const TdValue *defs = td_get_dag(rule->record, "Defs");
  if (!combine_is_operator(defs, "defs"))
    return COMBINE_FAIL(reader, rule->record, "a combine rule starts with (defs root:$name, ...)");
  for (size_t i = 0; i < td_count(defs); i++) {
    const char *name = td_dag_arg_name(defs, i);
    bool is_root = string_equal(td_name(td_item_def(defs, i)), "root");
    if (!name || !(is_root || td_is_a(td_item_def(defs, i), "GIDefMatchData")))
      return COMBINE_FAIL(reader, rule->record,
                          "'defs' holds only root:$name and named match data");
    if (is_root && rule->root_name)
      return COMBINE_FAIL(reader, rule->record, "a combine rule has only one root");
    if (is_root)
      rule->root_name = name;
    else
      VEC_PUSH(reader->arena, &rule->data_names, name);
  }
  return rule->root_name || COMBINE_FAIL(reader, rule->record, "the rule has no root in 'defs'");
}

// `(combine PATTERNS, CODE)` matches the patterns and applies the code.
static bool parse_shorthand(CombineReader *reader, CombineRule *rule, const TdValue *action) {
  CombinePatterns all = {0};
  if (!combine_parse_patterns(reader, rule->record, action, "combine", &all))
    return false;
  VEC_EACH (pattern, &all)
    VEC_PUSH(reader->arena, pattern->kind == COMBINE_CODE ? &rule->apply : &rule->match, *pattern);
  return (rule->match.count && rule->apply.count) ||
         COMBINE_FAIL(reader, rule->record, "'combine' needs a pattern to match and C++ to apply");
}

static bool parse_actions(CombineReader *reader, CombineRule *rule) {
  const TdRecord *record = rule->record;
  const TdValue *first = td_get_dag(record, "Action0"), *second = td_get_dag(record, "Action1");
  if (combine_is_operator(first, "combine") && combine_is_operator(second, "empty_action"))
    return parse_shorthand(reader, rule, first);
  if (!combine_is_operator(first, "match") || !combine_is_operator(second, "apply"))
    return COMBINE_FAIL(reader, record, "a rule has 'match' and then 'apply', or 'combine' alone");
  if (td_count(first) == 0 || td_count(second) == 0)
    return COMBINE_FAIL(reader, record, "'%s' is empty", td_count(first) ? "apply" : "match");
  return combine_parse_patterns(reader, record, first, "match", &rule->match) &&
         combine_parse_patterns(reader, record, second, "apply", &rule->apply);
}

CombineRule *combine_parse(CombineReader *reader, const TdRecord *record) {
  CombineRule *rule = ARENA_NEW(reader->arena, CombineRule);
  rule->record = record;
  return parse_defs(reader, rule) && parse_actions(reader, rule) && combine_check_rule(reader, rule)
             ? rule
             : NULL;
}

CombineRecords combine_all_rules(Arena *arena, const TdRecords *records) {
  const TdRecord *rule_class = td_find_class(records, "GICombineRule");
  TdRecordList defs = td_all_defs(records);
  CombineRecords rules = {0};
  for (size_t i = 0; i < defs.count; i++)
    if (td_derives_from(defs.items[i], rule_class))
      VEC_PUSH(arena, &rules, defs.items[i]);
  return rules;
}

void combine_list_rules(CombineReader *reader, const TdRecord *combine, CombineRecords *rules) {
  Map seen = {0};
  VEC_EACH (rule, rules)
    map_put_ptr(reader->arena, &seen, *rule, *rule);
  CombineRecords pending = {0};
  VEC_PUSH(reader->arena, &pending, combine);
  while (pending.count) {
    const TdRecord *next = VEC_POP(&pending);
    if (map_get_ptr(&seen, next)) {
      td_warning(reader->diagnostics, next, "'%s' is listed again, and counts once", td_name(next));
      continue;
    }
    map_put_ptr(reader->arena, &seen, next, next);
    if (td_is_a(next, "GICombineRule"))
      VEC_PUSH(reader->arena, rules, next);
    const TdValue *members = td_get_list(next, "Rules");
    for (size_t i = td_count(members); i-- > 0;)
      if (td_item_def(members, i))
        VEC_PUSH(reader->arena, &pending, td_item_def(members, i));
  }
}

// ---- Operands

const TdRecord *combine_declared_operand(const CombinePattern *pattern, uint32_t operand) {
  if (pattern->kind != COMBINE_INSTR || pattern->intrinsic)
    return NULL;
  bool is_def = operand < pattern->def_count;
  const TdValue *list = td_get_dag(pattern->head, is_def ? "OutOperandList" : "InOperandList");
  const TdRecord *declared = td_item_def(list, is_def ? operand : operand - pattern->def_count);
  if (declared && !string_equal(td_name(declared), "variable_ops"))
    return declared;
  return td_get_def(pattern->head, "variadicOpsType");
}

int combine_type_group(const CombinePattern *pattern, uint32_t operand) {
  static const char prefix[] = "OPERAND_GENERIC_";
  const char *kind = td_get_string(combine_declared_operand(pattern, operand), "OperandType");
  char digit = string_starts_with(kind, prefix) ? kind[strlen(prefix)] : 0;
  return digit >= '0' && digit <= '9' ? digit - '0' : -1;
}

bool combine_is_literal(const CombinePattern *pattern, uint32_t operand) {
  const TdRecord *declared = combine_declared_operand(pattern, operand);
  const char *opcode = td_name(pattern->head);
  return td_get_bit(declared, "IsImmediate") ||
         string_equal(td_get_string(declared, "OperandType"), "OPERAND_IMMEDIATE") ||
         (operand == 1 &&
          (string_equal(opcode, "G_CONSTANT") || string_equal(opcode, "G_FCONSTANT")));
}

static CombinePlace find(const CombinePatterns *patterns, const char *name, bool only_defs) {
  for (uint32_t i = 0; name && i < patterns->count; i++) {
    const CombinePattern *pattern = &patterns->items[i];
    for (uint32_t j = 0; j < (only_defs ? pattern->def_count : pattern->operands.count); j++)
      if (string_equal(pattern->operands.items[j].name, name))
        return (CombinePlace){(int)i, j};
  }
  return (CombinePlace){-1, 0};
}

CombinePlace combine_find_operand(const CombinePatterns *patterns, const char *name) {
  return find(patterns, name, false);
}

CombinePlace combine_find_def(const CombinePatterns *patterns, const char *name) {
  return find(patterns, name, true);
}

int combine_find_pattern(const CombinePatterns *patterns, const char *name) {
  for (uint32_t i = 0; i < patterns->count; i++)
    if (string_equal(patterns->items[i].name, name))
      return (int)i;
  return -1;
}

// ---- C++

const char *combine_next_variable(Arena *arena, const char **code, Text *out) {
  const char *start = strstr(*code, "${"), *end = start ? strchr(start, '}') : NULL;
  if (!end) {
    text_append(out, *code);
    return NULL;
  }
  text_append_n(out, *code, (size_t)(start - *code));
  *code = end + 1;
  return arena_strndup(arena, start + 2, (size_t)(end - start - 2));
}

const char *combine_bind_test(Arena *arena, const CombineForm *form, const char *test,
                              CombinePlaces *operands) {
  Text out = {0};
  for (const char *name; (name = combine_next_variable(arena, &test, &out));) {
    CombinePlace place = combine_find_operand(&form->instrs, name);
    if (place.pattern >= 0 && *test == '.') {
      text_printf(&out, "Operands[%u]->", operands->count);
      VEC_PUSH(arena, operands, place);
      test++;
    } else if (combine_find_pattern(&form->instrs, name) == 0 && string_starts_with(test, "->")) {
      text_append(&out, "MI.");
      test += 2;
    } else {
      text_printf(&out, "rule_%s", name);
    }
  }
  return text_finish(&out, arena);
}

// ---- Printing

void combine_print_type(Text *out, CombineType type) {
  if (type.kind == COMBINE_TYPE_OF)
    text_printf(out, "GITypeOf<\"$%s\">", type.operand);
  else if (type.kind == COMBINE_VARIADIC)
    text_printf(out, "GIVariadic<%lld, %lld>", (long long)type.least, (long long)type.most);
  else
    text_append(out, td_name(type.record));
}

static void print_operand(Text *out, const CombineOperand *operand) {
  bool is_typed = operand->type.kind != COMBINE_UNTYPED;
  text_append(out, is_typed && operand->is_immediate ? "(" : "");
  combine_print_type(out, operand->type);
  if (operand->is_immediate)
    text_printf(out, is_typed ? " %lld)" : "%lld", (long long)operand->value);
  if (operand->name)
    text_printf(out, "%s$%s", is_typed || operand->is_immediate ? ":" : "", operand->name);
}

static void print_flags(Text *out, const CombinePattern *pattern) {
  const char *separator = ", (MIFlags ";
  VEC_EACH (source, &pattern->flag_sources) {
    text_printf(out, "%s$%s", separator, *source);
    separator = ", ";
  }
  for (uint32_t i = 0; i < pattern->with_flags.count + pattern->without_flags.count; i++) {
    if (i < pattern->with_flags.count)
      text_printf(out, "%s%s", separator, td_name(pattern->with_flags.items[i]));
    else
      text_printf(out, "%s(not %s)", separator,
                  td_name(pattern->without_flags.items[i - pattern->with_flags.count]));
    separator = ", ";
  }
  text_append(out, string_equal(separator, ", ") ? ")" : "");
}

void combine_print_patterns(Text *out, const CombinePatterns *patterns) {
  VEC_EACH (pattern, patterns) {
    text_append(out, pattern == patterns->items ? "" : ", ");
    if (pattern->kind == COMBINE_CODE) {
      text_append(out, "[{...}]");
      continue;
    }
    text_printf(out, "(%s", td_name(pattern->head));
    VEC_EACH (opcode, &pattern->opcodes)
      text_printf(out, "%s%s", opcode == pattern->opcodes.items ? " " : ", ", td_name(*opcode));
    VEC_EACH (operand, &pattern->operands) {
      text_append(out, operand == pattern->operands.items ? " " : ", ");
      print_operand(out, operand);
    }
    print_flags(out, pattern);
    text_append_char(out, ')');
  }
}
