// class, def, defm and the head of a multiclass.
#include "core/tablegen/parser.h"

static TdRecord *new_template(TdRecords *td, Value name, SourceLoc loc, const char *separator) {
  TdRecord *record = td_new_record(td, name, td_site(td, loc, NULL));
  record->template = ARENA_NEW(&td->arena, Template);
  record->template->separator = separator;
  record->template->own_name = td_qualify(td, record, td_string(td, "NAME"));
  return record;
}

static Value parse_declared_name(Parser *parser) {
  SourceLoc loc = token_loc(parser);
  Value name = token_expect(parser, TOKEN_NAME, "a name to declare");
  if (string_equal(td_chars(name), "NAME"))
    td_fail(parser->td, loc, "'NAME' is reserved");
  if (map_get_ptr(&parser->scope->variables, name))
    td_fail(parser->td, loc, "'%s' is already a variable here", td_chars(name));
  return name;
}

static void parse_parameter(Parser *parser, TdRecord *owner) {
  TdRecords *td = parser->td;
  Template *template = owner->template;
  token_accept(parser, KEYWORD_FIELD);
  Type type = td_parse_type(parser);
  SourceLoc loc = token_loc(parser);
  Value name = td_qualify(td, owner, parse_declared_name(parser));
  td_spend(td, template->parameters.count);
  VEC_EACH (earlier, &template->parameters)
    if (earlier->name == name)
      td_fail(td, loc, "template argument '%s' is declared twice", td_chars(name));
  VEC_PUSH(&td->arena, &template->parameters,
           (Parameter){name, type, td_cast_for_field(td, td->unset, type)});
  if (!token_accept(parser, '='))
    return;
  loc = token_loc(parser);
  Value value = td_parse_value(parser, type), fallback = td_cast_for_field(td, value, type);
  if (!fallback)
    td_fail(td, loc, "template argument '%s' of type '%s' cannot default to %s of type '%s'",
            td_chars(name), td_show_type(td, type), td_show(td, value),
            td_show_type(td, value->type));
  VEC_LAST(&template->parameters).fallback = fallback;
}

static void parse_parameters(Parser *parser, TdRecord *owner) {
  if (!token_accept(parser, '<'))
    return;
  do
    parse_parameter(parser, owner);
  while (token_accept(parser, ','));
  token_expect(parser, '>', "',' or '>' after a template argument");
}

// Declaring a field again resets its value, but it keeps its first type.
static void parse_field(Parser *parser, TdRecord *record) {
  TdRecords *td = parser->td;
  bool may_stay_open = token_accept(parser, KEYWORD_FIELD);
  Type type = td_parse_type(parser);
  SourceLoc loc = token_loc(parser);
  Value name = parse_declared_name(parser);
  int index = td_field_index(record, name);
  if (index < 0)
    index = td_add_field(td, record, (Field){name, type, may_stay_open});
  td_set_field(td, record, index, td_cast_for_field(td, td->unset, type), loc);
  if (token_accept(parser, '=')) {
    Let let = {.loc = token_loc(parser), .name = name};
    let.value = td_parse_value(parser, type);
    td_apply_let(parser, record, &let);
  }
  token_expect(parser, ';', "';' after the declaration");
}

static void parse_body_item(Parser *parser, TdRecord *record) {
  switch (token_kind(parser)) {
  case KEYWORD_ASSERT:
  case KEYWORD_DUMP: VEC_PUSH(&parser->td->arena, &record->checks, td_parse_check(parser)); break;
  case KEYWORD_DEFVAR: td_parse_defvar(parser); break;
  case KEYWORD_LET: {
    token_take(parser);
    Let let = td_parse_let(parser, record);
    td_apply_let(parser, record, &let);
    token_expect(parser, ';', "';' after 'let'");
    break;
  }
  case TOKEN_END: td_expected(parser, "'}' to end the record");
  default: parse_field(parser, record);
  }
}

static Reference parse_base(Parser *parser) {
  SourceLoc loc = token_loc(parser);
  Reference base = td_parse_reference(parser, td_parse_class_name(parser), loc);
  parser->td->where = loc;
  return base;
}

// Everything after the name.
static void parse_record(Parser *parser, TdRecord *record) {
  TdRecords *td = parser->td;
  Scope scope = {.outer = parser->scope, .record = record};
  parser->scope = &scope;
  parser->record = record;
  if (record->template)
    parse_parameters(parser, record);
  if (token_accept(parser, ':')) {
    do {
      Reference base = parse_base(parser);
      td_inherit(td, record, &base);
    } while (token_accept(parser, ','));
  }
  td_apply_lets(parser, (Entry){.record = record});
  if (!token_accept(parser, ';')) {
    token_expect(parser, '{', "'{' to start the record's body, or ';'");
    while (!token_accept(parser, '}'))
      parse_body_item(parser, record);
    if (token_kind(parser) == ';')
      td_fail(td, token_loc(parser), "a record's body does not end with ';'");
  }
  parser->record = NULL;
  parser->scope = scope.outer;
}

void td_parse_class(Parser *parser) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  Value name = token_expect(parser, TOKEN_NAME, "the name of the class");
  Symbol *symbol = td_symbol(td, name);
  td_claim_name(td, name, USE_CLASS, loc);
  TdRecord *record = symbol->class_record;
  if (symbol->alias)
    td_fail(td, loc, "'%s' is already the name of a type", td_chars(name));
  if (!record) {
    record = symbol->class_record = new_template(td, name, loc, ":");
    VEC_PUSH(&td->arena, &td->classes, record);
  } else if (record->count || record->ancestry->all.count || record->template->parameters.count) {
    td_fail(td, loc, "class '%s' is already defined", td_chars(name));
  } else {
    record->site = td_site(td, loc, NULL);
  }
  parse_record(parser, record);
}

// In a multiclass a name that does not use NAME starts with it.
static Value under_multiclass_name(Parser *parser, Value name) {
  TdRecords *td = parser->td;
  if (!parser->multiclass)
    return name;
  Value own = parser->multiclass->record->template->own_name;
  if (td_mentions(td, name, own))
    return name;
  return TD_APPLY(td, NULL, OP_STRCONCAT, &td->string_type, td_variable(td, own, &td->string_type),
                  name);
}

// NULL if there is none.
static Value parse_record_name(Parser *parser) {
  SourceLoc loc = token_loc(parser);
  int next = token_kind(parser);
  Value name = next == ':' || next == ';' || next == '{' ? NULL : td_parse_name_value(parser);
  if (!name || name->kind == TD_UNSET)
    return NULL;
  if (name->type != &parser->td->string_type)
    td_fail(parser->td, loc, "the record's name %s is not a string", td_show(parser->td, name));
  return under_multiclass_name(parser, name);
}

void td_parse_def(Parser *parser) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  token_take(parser);
  if (token_kind(parser) == TOKEN_NAME)
    loc = token_loc(parser);
  Value name = parse_record_name(parser);
  TdRecord *record = td_new_record(td, name ? name : td_anonymous_name(td), td_site(td, loc, NULL));
  parse_record(parser, record);
  td->where = loc;
  td_add_entry(parser, (Entry){.record = record});
}

static void parse_expansion(Parser *parser, Value name, EntryVec *out) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  Value word = token_expect(parser, TOKEN_NAME, "the name of a multiclass");
  const Multiclass *multiclass = td_symbol(td, word)->multiclass;
  if (!multiclass)
    td_fail(td, loc, "there is no multiclass '%s'", td_chars(word));
  if (multiclass == parser->multiclass)
    td_fail(td, loc, "multiclass '%s' cannot instantiate itself", td_chars(word));
  Reference reference = td_parse_reference(parser, multiclass->record, loc);
  td->where = loc;
  td_expand_multiclass(parser, multiclass, &reference, name, out);
}

static bool at_class_name(Parser *parser) {
  return token_kind(parser) == TOKEN_NAME &&
         td_symbol(parser->td, parser->lexer.token.value)->class_record;
}

void td_parse_defm(Parser *parser) {
  Value name = parse_record_name(parser);
  if (!name)
    name = under_multiclass_name(parser, td_anonymous_name(parser->td));
  token_expect(parser, ':', "':' after the name of the defm");
  EntryVec entries = {0};
  bool has_more;
  do {
    parse_expansion(parser, name, &entries);
    has_more = token_accept(parser, ',');
  } while (has_more && !at_class_name(parser));
  for (; has_more; has_more = token_accept(parser, ',')) {
    Reference base = parse_base(parser);
    VEC_EACH (entry, &entries)
      td_inherit_entry(parser, *entry, &base);
  }
  token_expect(parser, ';', "';' after the defm");
  VEC_EACH (entry, &entries) {
    td_apply_lets(parser, *entry);
    td_add_entry(parser, *entry);
  }
}

// Up to the body. Enters `scope` and the multiclass.
void td_parse_multiclass_head(Parser *parser, Scope *scope) {
  TdRecords *td = parser->td;
  SourceLoc loc = token_loc(parser);
  Value name = token_expect(parser, TOKEN_NAME, "the name of the multiclass");
  Symbol *symbol = td_symbol(td, name);
  td_claim_name(td, name, USE_MULTICLASS, loc);
  if (symbol->multiclass)
    td_fail(td, loc, "multiclass '%s' is already defined", td_chars(name));
  Multiclass *multiclass = ARENA_NEW(&td->arena, Multiclass);
  multiclass->record = new_template(td, name, loc, "::");
  parser->multiclass = symbol->multiclass = multiclass;
  *scope = (Scope){.outer = parser->scope, .record = multiclass->record};
  parser->scope = scope;
  parse_parameters(parser, multiclass->record);
  if (!token_accept(parser, ':')) {
    if (token_kind(parser) != '{')
      td_expected(parser, "'{' to start the multiclass");
    return;
  }
  Value own = td_variable(td, multiclass->record->template->own_name, &td->string_type);
  do
    parse_expansion(parser, own, &multiclass->entries);
  while (token_accept(parser, ','));
}
