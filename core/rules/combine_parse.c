// The dags of `match`, `apply` and `pattern` -> patterns.
#include "core/rules/combine_internal.h"
#include "core/rules/pattern.h"

typedef struct {
  CombineReader *reader;
  CombinePattern *pattern;
  bool has_flags;
} Parse;

#define FAIL(parse, ...) COMBINE_FAIL((parse)->reader, (parse)->pattern->origin, __VA_ARGS__)

static const char *show(CombineReader *reader, const TdValue *value) {
  Text text = {0};
  td_value_print(value, &text);
  return text_finish(&text, reader->arena);
}

bool combine_is_operator(const TdValue *dag, const char *name) {
  return string_equal(td_name(td_dag_operator_def(dag)), name);
}

// ---- Operands

static bool parse_type(Parse *parse, const TdRecord *record, CombineType *type) {
  if (td_is_a(record, "ValueType")) {
    *type = (CombineType){.kind = COMBINE_VALUE_TYPE, .record = record};
    return td_get_int(record, "Size", 0) > 0 ||
           FAIL(parse, "the type '%s' has no size", td_name(record));
  }
  if (td_is_a(record, "GITypeOf")) {
    const char *name = td_get_string(record, "OpName");
    *type = (CombineType){.kind = COMBINE_TYPE_OF, .operand = name + (*name == '$')};
    return *name == '$' || FAIL(parse, "GITypeOf takes \"$name\", not \"%s\"", name);
  }
  if (!td_is_a(record, "GIVariadic"))
    return FAIL(parse, "'%s' is not a type", td_name(record));
  *type = (CombineType){.kind = COMBINE_VARIADIC,
                        .least = td_get_int(record, "MinArgs", 0),
                        .most = td_get_int(record, "MaxArgs", 0)};
  if (type->least < 1 || type->least > UINT16_MAX || type->most > UINT16_MAX)
    return FAIL(parse, "the bounds of GIVariadic must be from 1 to %d", UINT16_MAX);
  return type->most == 0 || type->most > type->least ||
         FAIL(parse, "the maximum of GIVariadic must be 0, or above its minimum");
}

static bool parse_operand(Parse *parse, const TdValue *value, const char *name) {
  CombineOperand operand = {.name = name};
  if (td_kind(value) == TD_DAG && td_dag_operator_def(value) && td_count(value) == 1 &&
      td_as_int(td_item(value, 0), &operand.value)) {
    operand.is_immediate = true;
    if (!parse_type(parse, td_dag_operator_def(value), &operand.type))
      return false;
    if (operand.type.kind == COMBINE_VARIADIC)
      return FAIL(parse, "an immediate cannot be GIVariadic");
  } else if (td_as_int(value, &operand.value)) {
    operand.is_immediate = true;
  } else if (td_kind(value) != TD_UNSET && td_kind(value) != TD_DEF) {
    return FAIL(parse, "%s is not an operand: write $x, i32:$x, 0 or (i32 0)",
                show(parse->reader, value));
  } else if (!name) {
    return FAIL(parse, "expected :$name after '%s'", show(parse->reader, value));
  } else if (td_as_def(value) && !parse_type(parse, td_as_def(value), &operand.type)) {
    return false;
  }
  VEC_PUSH(parse->reader->arena, &parse->pattern->operands, operand);
  return true;
}

static bool parse_flag(Parse *parse, const TdValue *value, CombineRecords *flags) {
  if (!td_is_a(td_as_def(value), "MIFlagEnum"))
    return FAIL(parse, "'%s' is not an MIFlagEnum", show(parse->reader, value));
  VEC_PUSH(parse->reader->arena, flags, td_as_def(value));
  return true;
}

static bool parse_flags(Parse *parse, const TdValue *dag) {
  CombinePattern *pattern = parse->pattern;
  if (pattern->kind != COMBINE_INSTR)
    return FAIL(parse, "'%s' is not an instruction, and has no MIFlags", td_name(pattern->head));
  if (parse->has_flags)
    return FAIL(parse, "'%s' has MIFlags twice", td_name(pattern->head));
  parse->has_flags = true;
  for (size_t i = 0; i < td_count(dag); i++) {
    const TdValue *item = td_item(dag, i);
    if (td_kind(item) == TD_UNSET && td_dag_arg_name(dag, i)) {
      VEC_PUSH(parse->reader->arena, &pattern->flag_sources, td_dag_arg_name(dag, i));
    } else if (combine_is_operator(item, "not")) {
      for (size_t j = 0; j < td_count(item); j++)
        if (!parse_flag(parse, td_item(item, j), &pattern->without_flags))
          return false;
    } else if (!parse_flag(parse, item, &pattern->with_flags)) {
      return false;
    }
  }
  return true;
}

// ---- Operators

static const char *intrinsic_opcode(const TdRecord *intrinsic) {
  bool has_effects = !pattern_intrinsic_has(intrinsic, "IntrNoMem") ||
                     pattern_intrinsic_has(intrinsic, "IntrHasSideEffects");
  if (pattern_intrinsic_has(intrinsic, "IntrConvergent"))
    return has_effects ? "G_INTRINSIC_CONVERGENT_W_SIDE_EFFECTS" : "G_INTRINSIC_CONVERGENT";
  return has_effects ? "G_INTRINSIC_W_SIDE_EFFECTS" : "G_INTRINSIC";
}

static bool parse_head(Parse *parse) {
  CombinePattern *pattern = parse->pattern;
  const TdRecord *head = pattern->head;
  const TargetDesc *target = parse->reader->target;
  if (td_is_a(head, "GICombinePatFrag")) {
    if (td_is_a(pattern->origin, "GICombinePatFrag"))
      return FAIL(parse, "a GICombinePatFrag cannot use another");
    pattern->kind = COMBINE_FRAGMENT;
    pattern->fragment = combine_read_fragment(parse->reader, head);
    return pattern->fragment != NULL;
  }
  if (td_is_a(head, "GIBuiltinInst")) {
    pattern->kind = string_equal(td_name(head), "GIEraseRoot") ? COMBINE_ERASE : COMBINE_REPLACE;
    return pattern->kind == COMBINE_ERASE || string_equal(td_name(head), "GIReplaceReg") ||
           FAIL(parse, "the builtin '%s' is not known", td_name(head));
  }
  pattern->intrinsic = td_is_a(head, "Intrinsic") ? head : NULL;
  pattern->instr = pattern->intrinsic ? target_find_instr(target, intrinsic_opcode(head))
                                      : target_instr_of(target, head);
  return pattern->instr ||
         FAIL(parse, "'%s' is not an instruction, an intrinsic or a fragment", td_name(head));
}

static uint32_t fixed_operands(const TdRecord *instr, const char *field, bool *is_variadic) {
  const TdValue *list = td_get_dag(instr, field);
  size_t count = td_count(list);
  *is_variadic = count && string_equal(td_name(td_item_def(list, count - 1)), "variable_ops");
  return (uint32_t)count - *is_variadic;
}

// Sets the number of defs, and returns the least number of operands.
static uint32_t settle_shape(CombinePattern *pattern) {
  if (pattern->kind == COMBINE_FRAGMENT) {
    pattern->def_count = pattern->fragment->out_count;
    return pattern->fragment->parameters.count;
  }
  if (pattern->kind != COMBINE_INSTR) {
    pattern->def_count = pattern->kind == COMBINE_REPLACE;
    return 2 * pattern->def_count;
  }
  if (pattern->intrinsic) {
    pattern->def_count = (uint32_t)td_count(td_get_list(pattern->head, "RetTypes"));
    return pattern->def_count + (uint32_t)td_count(td_get_list(pattern->head, "ParamTypes"));
  }
  bool more_defs, more_uses;
  uint32_t defs = fixed_operands(pattern->head, "OutOperandList", &more_defs);
  uint32_t uses = fixed_operands(pattern->head, "InOperandList", &more_uses);
  pattern->is_variadic = more_defs || more_uses;
  pattern->def_count =
      more_defs && pattern->operands.count > defs + uses ? pattern->operands.count - uses : defs;
  return defs + uses;
}

static bool check_operand(Parse *parse, uint32_t index) {
  const CombinePattern *pattern = parse->pattern;
  const CombineOperand *operand = &pattern->operands.items[index];
  const char *head = td_name(pattern->head);
  if (pattern->kind == COMBINE_FRAGMENT &&
      pattern->fragment->parameters.items[index].is_immediate) {
    return (operand->is_immediate && !operand->name) ||
           FAIL(parse, "operand %u of '%s' must be an immediate with no name", index, head);
  }
  bool needs_name = pattern->kind != COMBINE_INSTR || index < pattern->def_count;
  return !needs_name || !operand->is_immediate ||
         FAIL(parse, "operand %u of '%s' must be a name, not an immediate", index, head);
}

static bool parse_any_opcode(Parse *parse, const TdValue *dag) {
  parse->pattern->kind = COMBINE_ANY_OPCODE;
  for (size_t i = 0; i < td_count(dag); i++) {
    if (!td_is_a(td_item_def(dag, i), "Instruction"))
      return FAIL(parse, "wip_match_opcode takes only instructions");
    VEC_PUSH(parse->reader->arena, &parse->pattern->opcodes, td_item_def(dag, i));
  }
  return true;
}

static bool parse_pattern(Parse *parse, const TdValue *value) {
  CombinePattern *pattern = parse->pattern;
  if ((pattern->code = td_as_string(value))) {
    pattern->kind = COMBINE_CODE;
    return true;
  }
  if (!(pattern->head = td_dag_operator_def(value)))
    return FAIL(parse, "a pattern is a dag or a piece of C++");
  if (combine_is_operator(value, "wip_match_opcode"))
    return parse_any_opcode(parse, value);
  if (td_count(value) > COMBINE_MAX_OPERANDS)
    return FAIL(parse, "the operands are over the limit of %d", COMBINE_MAX_OPERANDS);
  if (!parse_head(parse))
    return false;
  for (size_t i = 0; i < td_count(value); i++) {
    const TdValue *item = td_item(value, i);
    if (!(combine_is_operator(item, "MIFlags")
              ? parse_flags(parse, item)
              : parse_operand(parse, item, td_dag_arg_name(value, i))))
      return false;
  }
  uint32_t least = settle_shape(pattern), count = pattern->operands.count;
  if (count < least || (count > least && !pattern->is_variadic))
    return FAIL(parse, "'%s' takes %s%u operands, not %u", td_name(pattern->head),
                pattern->is_variadic ? "at least " : "", least, count);
  for (uint32_t i = 0; i < count; i++)
    if (!check_operand(parse, i))
      return false;
  return true;
}

bool combine_parse_patterns(CombineReader *reader, const TdRecord *origin, const TdValue *list,
                            const char *prefix, CombinePatterns *patterns) {
  if (td_count(list) > COMBINE_MAX_PATTERNS)
    return COMBINE_FAIL(reader, origin, "the patterns are over the limit of %d",
                        COMBINE_MAX_PATTERNS);
  for (size_t i = 0; i < td_count(list); i++) {
    const char *name = td_dag_arg_name(list, i);
    CombinePattern pattern = {
        .origin = origin, .name = name ? name : arena_printf(reader->arena, "%s-%zu", prefix, i)};
    if (combine_find_pattern(patterns, pattern.name) >= 0)
      return COMBINE_FAIL(reader, origin, "two patterns of '%s' are named '%s'", prefix, name);
    if (!parse_pattern(&(Parse){reader, &pattern, false}, td_item(list, i)))
      return COMBINE_FAIL(reader, origin, "Failed to parse pattern: '%s'",
                          show(reader, td_item(list, i)));
    VEC_PUSH(reader->arena, patterns, pattern);
  }
  return true;
}
