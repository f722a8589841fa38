// Types and values, other than the `!` operators.
#include "core/tablegen/parser.h"

static Value parse_suffixed(Parser *parser, Type expected, bool is_name);

void td_expected(Parser *parser, const char *wanted) {
  td_fail(parser->td, token_loc(parser), "expected %s%s", wanted,
          token_kind(parser) == TOKEN_END ? ", but the file ends" : "");
}

Value *td_pop_values(Parser *parser, uint32_t base, size_t *count) {
  *count = parser->stack.count - base;
  Value *values = td_scratch_values(parser->td, *count);
  for (size_t i = 0; i < *count; i++)
    values[i] = parser->stack.items[base + i];
  parser->stack.count = base;
  return values;
}

static Value pop_list(Parser *parser, uint32_t base, Type element) {
  size_t count;
  const Value *items = td_pop_values(parser, base, &count);
  return td_list(parser->td, element, items, count);
}

Type td_type_of(Parser *parser, Value value, SourceLoc loc) {
  if (!value->type)
    td_fail(parser->td, loc, "expected a value with a type, not '?'");
  return value->type;
}

// ---- Types

static TdRecord *find_class(Parser *parser, Value name, SourceLoc loc) {
  TdRecords *td = parser->td;
  const Symbol *symbol = td_symbol(td, name);
  if (symbol->class_record)
    return symbol->class_record;
  if (symbol->multiclass)
    td_fail(td, loc, "'%s' is a multiclass, not a class: use 'defm'", td_chars(name));
  Suggestion suggestion = {.word = td_chars(name)};
  VEC_EACH (candidate, &td->classes)
    suggestion_offer(&suggestion, td_name(*candidate));
  if (suggestion.best)
    td_fail(td, loc, "there is no class '%s'; did you mean '%s'?", td_chars(name), suggestion.best);
  td_fail(td, loc, "there is no class '%s'", td_chars(name));
}

TdRecord *td_parse_class_name(Parser *parser) {
  SourceLoc loc = token_loc(parser);
  return find_class(parser, token_expect(parser, TOKEN_NAME, "the name of a class"), loc);
}

static Type parse_type_argument(Parser *parser, bool is_bits) {
  TdRecords *td = parser->td;
  parser_descend(parser);
  token_expect(parser, '<', is_bits ? "'<' after 'bits'" : "'<' after 'list'");
  td->where = token_loc(parser);
  Type type =
      is_bits ? td_bits_type(td, (uint64_t)token_expect(parser, TOKEN_INTEGER, "a width")->number)
              : td_list_type(td, td_parse_type(parser));
  token_expect(parser, '>', "'>' to end the type");
  parser->nesting--;
  return type;
}

Type td_parse_type(Parser *parser) {
  TdRecords *td = parser->td;
  if (token_accept(parser, KEYWORD_STRING) || token_accept(parser, KEYWORD_CODE))
    return &td->string_type;
  if (token_accept(parser, KEYWORD_BIT))
    return &td->bit_type;
  if (token_accept(parser, KEYWORD_INT))
    return &td->int_type;
  if (token_accept(parser, KEYWORD_DAG))
    return &td->dag_type;
  if (token_accept(parser, KEYWORD_BITS))
    return parse_type_argument(parser, true);
  if (token_accept(parser, KEYWORD_LIST))
    return parse_type_argument(parser, false);
  if (token_kind(parser) != TOKEN_NAME)
    td_expected(parser, "a type");
  if (td_symbol(td, parser->lexer.token.value)->alias)
    return td_symbol(td, token_take(parser))->alias;
  const TdRecord *named = td_parse_class_name(parser);
  return td_record_type(td, &named, 1);
}

// ---- Template arguments

// `name` is not qualified.
static int parameter_position(const TdRecord *owner, Value name) {
  const Template *template = owner->template;
  size_t prefix = owner->name->count + strlen(template->separator);
  for (uint32_t i = 0; i < template->parameters.count; i++) {
    Value qualified = template->parameters.items[i].name;
    if (qualified->count == prefix + name->count &&
        string_equal(td_chars(qualified) + prefix, td_chars(name)))
      return (int)i;
  }
  return -1;
}

static bool starts_named_argument(const Parser *parser) {
  const char *next = parser->lexer.current.next;
  return (token_kind(parser) == TOKEN_NAME || token_kind(parser) == TOKEN_STRING) &&
         next[strspn(next, " \t\r\n")] == '=';
}

// Pushes the argument, and returns its entry for Reference.order.
static int parse_argument(Parser *parser, const TdRecord *target, int position,
                          bool follows_named) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  bool is_named = starts_named_argument(parser);
  if (is_named) {
    Value name = token_take(parser);
    position = parameter_position(target, name);
    if (position < 0)
      td_fail(td, loc, "'%s' has no template argument '%s'", td_name(target), td_chars(name));
    token_take(parser);
    loc = token_loc(parser);
  } else if (follows_named) {
    td_fail(td, loc, "a positional argument cannot follow a named one");
  }
  Parameter parameter = target->template->parameters.items[position];
  Value value = td_parse_value(parser, parameter.type);
  if (is_named && value->kind == TD_UNSET)
    td_fail(td, loc, "a named argument cannot be '?'");
  Value converted = td_cast(td, value, parameter.type);
  if (!converted)
    td_fail(td, loc, "template argument '%s' of type '%s' cannot take %s of type '%s'",
            td_chars(parameter.name), td_show_type(td, parameter.type), td_show(td, value),
            td_show_type(td, value->type));
  parser_push(parser, converted);
  return is_named ? ~position : position;
}

static void check_arguments(TdRecords *td, const Reference *reference) {
  const Template *template = reference->target->template;
  bool *given = memset(td_scratch(td, template->parameters.count), 0, template->parameters.count);
  for (size_t i = 0; i < reference->count; i++) {
    size_t position = td_argument_position(reference->order, i);
    if (given[position])
      td_fail(td, reference->loc, "template argument '%s' is given twice",
              td_chars(template->parameters.items[position].name));
    given[position] = true;
  }
  for (uint32_t i = 0; i < template->parameters.count; i++)
    if (!given[i] && !td_is_complete(td, template->parameters.items[i].fallback))
      td_fail(td, reference->loc, "no value for template argument '%s'",
              td_chars(template->parameters.items[i].name));
}

Reference td_parse_reference(Parser *parser, TdRecord *target, SourceLoc loc) {
  TdRecords *td = parser->td;
  uint32_t base = parser->stack.count, limit = target->template->parameters.count, count = 0;
  Value *order = td_scratch_values(td, limit);
  bool any_named = false;
  if (token_accept(parser, '<') && !token_accept(parser, '>')) {
    do {
      if (count == limit)
        td_fail(td, token_loc(parser), "too many template arguments: '%s' takes %u",
                td_name(target), limit);
      int position = parse_argument(parser, target, (int)count, any_named);
      any_named |= position < 0;
      order[count++] = td_int(td, position);
    } while (token_accept(parser, ','));
    token_expect(parser, '>', "',' or '>' after a template argument");
  }
  Reference reference = {.target = target, .order = td->unset, .loc = loc};
  if (any_named)
    reference.order = td_list(td, &td->int_type, order, count);
  reference.arguments = td_pop_values(parser, base, &reference.count);
  check_arguments(td, &reference);
  return reference;
}

static Value parse_instance(Parser *parser, Value name, SourceLoc loc) {
  TdRecords *td = parser->td;
  Reference reference = td_parse_reference(parser, find_class(parser, name, loc), loc);
  Value *items = td_scratch_values(td, reference.count + 1);
  items[0] = reference.order;
  memcpy(items + 1, reference.arguments, reference.count * sizeof(Value));
  const TdRecord *target = reference.target;
  td->where = loc;
  return td_instance(td, td_record_type(td, &target, 1), items, reference.count + 1,
                     td_site(td, loc, NULL));
}

// ---- Names

static Value member_of(TdRecords *td, const TdRecord *record, Value name) {
  int index = td_field_index(record, name);
  if (index >= 0)
    return td_variable(td, name, td_field_at(record, index)->type);
  if (!record->template)
    return NULL;
  index = parameter_position(record, name);
  if (index >= 0) {
    const Parameter *parameter = &record->template->parameters.items[index];
    return td_variable(td, parameter->name, parameter->type);
  }
  return string_equal(td_chars(name), "NAME")
             ? td_variable(td, record->template->own_name, &td->string_type)
             : NULL;
}

static Value parse_name(Parser *parser, bool is_name) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  Value name = token_take(parser);
  if (token_kind(parser) == '<')
    return parse_instance(parser, name, loc);
  for (const Scope *scope = parser->scope; scope; scope = scope->outer) {
    Value found = scope->name == name ? scope->value : map_get_ptr(&scope->variables, name);
    if (found || (scope->record && (found = member_of(td, scope->record, name))))
      return found;
  }
  if (is_name)
    return name;
  const Symbol *symbol = td_symbol(td, name);
  if (symbol->def)
    return td_def_value(td, symbol->def);
  if (symbol->global)
    return symbol->global;
  const TdRecord *record = parser->record;
  if (record && !record->template && !parser->multiclass && record->name == name)
    return td_node(td, OP_CAST, td_type_of_record(td, record), 0, &name, 1);
  Suggestion suggestion = {.word = td_chars(name)};
  VEC_EACH (candidate, &td->defs)
    suggestion_offer(&suggestion, td_name(*candidate));
  if (suggestion.best && name->count > 3)
    td_fail(td, loc, "'%s' is not defined; did you mean '%s'?", td_chars(name), suggestion.best);
  td_fail(td, loc, "'%s' is not defined", td_chars(name));
}

// ---- Literals

static Value parse_strings(Parser *parser) {
  Value string = token_take(parser);
  while (token_kind(parser) == TOKEN_STRING)
    string = TD_APPLY(parser->td, NULL, OP_STRCONCAT, string->type, string, token_take(parser));
  return string;
}

static Value parse_bits(Parser *parser) {
  TdRecords *td = parser->td;
  uint32_t base = parser->stack.count;
  while (!token_accept(parser, '}')) {
    SourceLoc loc = token_loc(parser);
    Value value = td_parse_value(parser, NULL);
    bool is_wide = value->type && value->type->kind == TYPE_BITS;
    if (is_wide && (value->kind == TD_BITS || value->kind == VALUE_VARIABLE)) {
      for (uint32_t i = value->type->width; i-- > 0;)
        parser_push(parser, td_bit_of(td, value, i));
    } else {
      parser_push(parser, td_cast(td, value, &td->bit_type));
      if (!VEC_LAST(&parser->stack))
        td_fail(td, loc, "%s cannot be converted to a bit", td_show(td, value));
    }
    if (parser->stack.count - base > TD_MAX_BITS)
      td_fail(td, loc, "the bits are over the limit of %d", TD_MAX_BITS);
    if (token_kind(parser) != '}')
      token_expect(parser, ',', "',' or '}' in a list of bits");
  }
  size_t count = parser->stack.count - base;
  Value *bits = td_scratch_values(td, count);
  for (size_t i = 0; i < count; i++)
    bits[i] = VEC_POP(&parser->stack);
  return td_bits(td, bits, count);
}

static Value parse_list(Parser *parser, Type expected, SourceLoc loc) {
  TdRecords *td = parser->td;
  if (expected && expected->kind != TYPE_LIST)
    td_fail(td, loc, "expected a value of type '%s', not a list", td_show_type(td, expected));
  Type wanted = expected ? expected->element : NULL, found = NULL;
  uint32_t base = parser->stack.count;
  while (!token_accept(parser, ']')) {
    SourceLoc item_loc = token_loc(parser);
    Value item = td_parse_value(parser, wanted);
    if (item->type && !(found = td_common_type(td, found ? found : item->type, item->type)))
      td_fail(td, item_loc, "%s does not have the type of the elements before it",
              td_show(td, item));
    parser_push(parser, item);
    if (token_kind(parser) != ']')
      token_expect(parser, ',', "',' or ']' in a list");
  }
  if (token_accept(parser, '<')) {
    Type given = td_parse_type(parser);
    token_expect(parser, '>', "'>' after the type of the elements");
    if (found && !td_type_converts(found, given))
      td_fail(td, loc, "the elements have type '%s', not '%s'", td_show_type(td, found),
              td_show_type(td, given));
    found = given;
  }
  if (!found && !wanted)
    td_fail(td, loc, "the list has no type: write it as []<type>");
  if (found && wanted && !td_type_converts(found, wanted))
    td_fail(td, loc, "the elements have type '%s', not '%s'", td_show_type(td, found),
            td_show_type(td, wanted));
  return pop_list(parser, base, found ? found : wanted);
}

// Beyond LLVM: a keyword is a dag's operator where a def has that name, as `def "bit"` does.
static Value parse_dag_operator(Parser *parser) {
  int kind = token_kind(parser);
  if (kind >= KEYWORD_ASSERT && parser->lexer.token.value->symbol->def)
    return td_def_value(parser->td, token_take(parser)->symbol->def);
  if (kind != TOKEN_NAME && kind != TOKEN_OPERATOR && kind != '?' && kind != '[')
    td_expected(parser, "a record as the dag's operator");
  return td_parse_value(parser, NULL);
}

static void push_dag_member(Parser *parser, Value value) {
  parser_push(parser, value);
  parser_push(parser, token_accept(parser, ':')
                          ? token_expect(parser, TOKEN_DAG_NAME, "a $name after ':'")
                          : parser->td->unset);
}

static Value parse_dag(Parser *parser) {
  TdRecords *td = parser->td;
  uint32_t base = parser->stack.count;
  push_dag_member(parser, parse_dag_operator(parser));
  if (token_kind(parser) != ')') {
    do {
      if (token_kind(parser) == TOKEN_DAG_NAME) {
        parser_push(parser, td->unset);
        parser_push(parser, token_take(parser));
      } else {
        push_dag_member(parser, td_parse_value(parser, NULL));
      }
    } while (token_accept(parser, ','));
  }
  token_expect(parser, ')', "',' or ')' in a dag");
  size_t count;
  Value *values = td_pop_values(parser, base, &count);
  count /= 2;
  Value *names = td_scratch_values(td, count);
  for (size_t i = 0; i < count; i++) {
    names[i] = values[2 * i + 1];
    values[i] = values[2 * i];
  }
  return td_dag(td, values[0], td_list(td, &td->string_type, names, count), values + 1, count - 1);
}

static Value parse_simple(Parser *parser, Type expected, bool is_name) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  switch (token_kind(parser)) {
  case TOKEN_NAME: return parse_name(parser, is_name);
  case TOKEN_INTEGER:
  case TOKEN_BINARY:
  case TOKEN_CODE: return token_take(parser);
  case TOKEN_STRING: return parse_strings(parser);
  case TOKEN_OPERATOR: return td_parse_operator(parser, expected);
  case KEYWORD_TRUE: token_take(parser); return td_int(td, 1);
  case KEYWORD_FALSE: token_take(parser); return td_int(td, 0);
  case '?': token_take(parser); return td->unset;
  case '{': token_take(parser); return parse_bits(parser);
  case '[': token_take(parser); return parse_list(parser, expected, loc);
  case '(': token_take(parser); return parse_dag(parser);
  default: td_expected(parser, "a value");
  }
}

// ---- Ranges

// What follows `first` in `first...last` or `first-last`, or NULL if it stands alone.
static Value parse_range_end(Parser *parser) {
  if (token_accept(parser, TOKEN_ELLIPSIS) || token_accept(parser, '-'))
    return td_parse_value(parser, NULL);
  if (token_kind(parser) != TOKEN_INTEGER)
    return NULL;
  // The lexer takes the dash of `1-3` for a sign.
  SourceLoc loc = token_loc(parser);
  int64_t negated = token_take(parser)->number;
  if (negated > 0 || negated == INT64_MIN)
    td_fail(parser->td, loc, "expected ',' or '...' before this number");
  return td_int(parser->td, -negated);
}

static Value interval(Parser *parser, Value first, Value last) {
  TdRecords *td = parser->td;
  return TD_APPLY(td, parser->record, VALUE_INTERVAL, td_list_type(td, &td->int_type), first, last);
}

static void push_range(Parser *parser, Value first) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  first = first ? first : td_parse_value(parser, NULL);
  Value last = parse_range_end(parser);
  last = last ? last : first;
  if (first->kind != TD_INT || last->kind != TD_INT)
    td_fail(td, loc, "expected an integer or a range of integers");
  if (first->number < 0 || last->number < 0)
    td_fail(td, loc, "a range cannot be negative");
  td->where = loc;
  Value range = interval(parser, first, last);
  for (uint32_t i = 0; i < range->count; i++)
    parser_push(parser, range->items[i]);
}

Value td_parse_positions(Parser *parser, Value first) {
  uint32_t base = parser->stack.count;
  push_range(parser, first);
  while (!first && token_accept(parser, ','))
    push_range(parser, NULL);
  return pop_list(parser, base, &parser->td->int_type);
}

static Value parse_bit_selection(Parser *parser, Value value, SourceLoc loc) {
  TdRecords *td = parser->td;
  Value positions = td_parse_positions(parser, NULL);
  token_expect(parser, '}', "'}' after the bit positions");
  if (value->kind != TD_INT && (!value->type || value->type->kind != TYPE_BITS))
    td_fail(td, loc, "cannot select bits of %s", td_show(td, value));
  int64_t width = value->kind == TD_INT ? 64 : value->type->width;
  Value *bits = td_scratch_values(td, positions->count);
  for (uint32_t i = 0; i < positions->count; i++) {
    int64_t position = positions->items[positions->count - 1 - i]->number;
    if (position >= width)
      td_fail(td, loc, "bit %lld is out of range: the value has %lld bits", (long long)position,
              (long long)width);
    bits[i] = td_bit_of(td, value, (uint32_t)position);
  }
  return td_bits(td, bits, positions->count);
}

static Value append_indices(Parser *parser, Value indices, Value more) {
  return indices ? TD_APPLY(parser->td, NULL, OP_LISTCONCAT, indices->type, indices, more) : more;
}

// Single indices wait on the stack above `base` until a range or the end comes.
static Value flush_indices(Parser *parser, Value indices, uint32_t base) {
  if (parser->stack.count == base)
    return indices;
  return append_indices(parser, indices, pop_list(parser, base, &parser->td->int_type));
}

static Value parse_subscript(Parser *parser, Value list, SourceLoc loc) {
  TdRecords *td = parser->td;
  if (!list->type || list->type->kind != TYPE_LIST)
    td_fail(td, loc, "cannot index %s: it is not a list", td_show(td, list));
  uint32_t base = parser->stack.count;
  Value indices = NULL;
  do {
    SourceLoc index_loc = token_loc(parser);
    Value first = td_parse_value(parser, NULL), last = parse_range_end(parser);
    bool is_int = first->type == &td->int_type;
    td->where = index_loc;
    if (last ? !is_int || last->type != first->type
             : !is_int && first->type != td_list_type(td, &td->int_type))
      td_fail(td, index_loc, "expected an int, a range of ints or a list<int> as index");
    if (last || !is_int)
      indices = append_indices(parser, flush_indices(parser, indices, base),
                               last ? interval(parser, first, last) : first);
    else if (!indices && parser->stack.count == base && token_accept(parser, ']'))
      return TD_APPLY(td, parser->record, VALUE_ELEMENT, list->type->element, list, first);
    else
      parser_push(parser, first);
  } while (token_accept(parser, ',') && token_kind(parser) != ']');
  token_expect(parser, ']', "']' after the indices");
  return TD_APPLY(td, parser->record, VALUE_SLICE, list->type, list,
                  flush_indices(parser, indices, base));
}

// ---- Suffixes

static Value parse_field_access(Parser *parser, Value value) {
  TdRecords *td = parser->td;
  SourceLoc loc = td->where = token_loc(parser);
  Value name = token_expect(parser, TOKEN_NAME, "the name of a field after '.'");
  Type type = NULL;
  if (value->kind == TD_DEF) {
    int index = td_field_index(value->record, name);
    type = index < 0 ? NULL : td_field_at(value->record, index)->type;
  } else if (value->type) {
    type = td_field_type(value->type, name);
  }
  if (!type)
    td_fail(td, loc, "%s has no field '%s'", td_show(td, value), td_chars(name));
  return TD_APPLY(td, parser->record, VALUE_FIELD, type, value, name);
}

static Value as_string(Parser *parser, Value value, SourceLoc loc) {
  Type string = &parser->td->string_type;
  if (td_type_of(parser, value, loc) == string)
    return value;
  return TD_APPLY(parser->td, parser->record, OP_CAST, string, value);
}

static Value parse_paste(Parser *parser, Value left, Type expected, SourceLoc loc) {
  TdRecords *td = parser->td;
  int next = token_kind(parser);
  bool is_trailing = next == ':' || next == ';' || next == '{';
  if (td_type_of(parser, left, loc)->kind == TYPE_LIST) {
    if (is_trailing)
      return left;
    Value right = td_parse_value(parser, expected);
    if (td_type_of(parser, right, loc)->kind != TYPE_LIST ||
        !td_common_type(td, left->type, right->type))
      td_fail(td, loc, "cannot paste '%s' to '%s'", td_show_type(td, right->type),
              td_show_type(td, left->type));
    return TD_APPLY(td, NULL, OP_LISTCONCAT, left->type, left, right);
  }
  left = as_string(parser, left, loc);
  Value right =
      is_trailing ? td->empty_string : as_string(parser, td_parse_name_value(parser), loc);
  return TD_APPLY(td, NULL, OP_STRCONCAT, &td->string_type, left, right);
}

static Value parse_suffixed(Parser *parser, Type expected, bool is_name) {
  ScratchMark mark = parser->td->scratch;
  parser_descend(parser);
  Value value = parse_simple(parser, expected, is_name);
  for (;;) {
    SourceLoc loc = token_loc(parser);
    parser->td->scratch = mark;
    // After a record's name, `{` opens its body.
    if (!is_name && token_accept(parser, '{'))
      value = parse_bit_selection(parser, value, loc);
    else if (token_accept(parser, '['))
      value = parse_subscript(parser, value, loc);
    else if (token_accept(parser, '.'))
      value = parse_field_access(parser, value);
    else if (token_accept(parser, '#'))
      value = parse_paste(parser, value, expected, loc);
    else
      break;
  }
  parser->nesting--;
  return value;
}

Value td_parse_value(Parser *parser, Type expected) {
  return parse_suffixed(parser, expected, false);
}

Value td_parse_name_value(Parser *parser) { return parse_suffixed(parser, NULL, true); }
