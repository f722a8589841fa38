// The YAML documents around the functions' bodies.
#include "core/mir/reader.h"
#include "core/mir/yaml_feed.h"

#include <stdlib.h>
#include <yaml.h>

enum { MAX_YAML_DEPTH = 32 };

// One entry of `registers:` (id, class) or of `liveins:` (reg, virtual-reg).
typedef struct {
  const char *first, *second;
  SourceLoc loc;
} ListEntry;
typedef VEC(ListEntry) EntryList;

// What a document gives in any order, and that is then used in llc's order.
typedef struct {
  EntryList registers, liveins;
  const char *body, *body_end;
  bool has_name;
  Map keys; // Interned.
} Document;

typedef struct {
  MirReader reader;
  const MirVisitor *visitor; // Or NULL, to keep the functions.
  yaml_parser_t parser;
  yaml_event_t event; // The current one.
  Text path;          // Of the value being read under machineFunctionInfo.
} Envelope;

static const char *line_start(const Envelope *envelope, size_t line) {
  const SourceFile *file = envelope->reader.module->file;
  return file->text + (line < file->line_count ? file->line_starts[line] : file->length);
}

// libyaml counts characters, not bytes.
static const char *mark_position(const Envelope *envelope, yaml_mark_t mark) {
  const char *at = line_start(envelope, mark.line);
  for (size_t i = 0; i < mark.column && *at && *at != '\n'; i++)
    while ((*++at & 0xc0) == 0x80)
      ;
  return at;
}

static SourceLoc event_loc(const Envelope *envelope) {
  return reader_loc(&envelope->reader, mark_position(envelope, envelope->event.start_mark));
}

static bool event_error(Envelope *envelope, const char *message) {
  return diag_error(envelope->reader.diagnostics, event_loc(envelope), "%s", message);
}

static bool advance(Envelope *envelope) {
  const yaml_parser_t *parser = &envelope->parser;
  yaml_event_delete(&envelope->event);
  if (yaml_parser_parse(&envelope->parser, &envelope->event))
    return true;
  SourceLoc loc = reader_loc(&envelope->reader, mark_position(envelope, parser->problem_mark));
  if (parser->error == YAML_READER_ERROR)
    loc.offset = yaml_feed_file_offset(loc.file, parser->problem_offset);
  bool at_tab = loc.offset < loc.file->length && loc.file->text[loc.offset] == '\t';
  return diag_error(envelope->reader.diagnostics, loc, "invalid YAML: %s%s%s%s",
                    parser->problem ? parser->problem : "out of memory", parser->context ? " " : "",
                    parser->context ? parser->context : "",
                    at_tab ? "; indent with spaces, not tabs" : "");
}

static bool at_event(const Envelope *envelope, yaml_event_type_t type) {
  return envelope->event.type == type;
}

// NULL unless the current event is a scalar.
static const char *scalar(const Envelope *envelope) {
  return at_event(envelope, YAML_SCALAR_EVENT) ? (const char *)envelope->event.data.scalar.value
                                               : NULL;
}

static const char *kept_scalar(Envelope *envelope) {
  return reader_intern(&envelope->reader, scalar(envelope), strlen(scalar(envelope)));
}

// Reads past a value. If `records`, the scalars in nested mappings go into machine_info.
static bool walk_value(Envelope *envelope, bool records, unsigned depth) {
  MirReader *reader = &envelope->reader;
  Text *path = &envelope->path;
  if (depth > MAX_YAML_DEPTH)
    return diag_error(reader->diagnostics, event_loc(envelope),
                      "YAML is nested deeper than the limit of %d", MAX_YAML_DEPTH);
  bool is_mapping = at_event(envelope, YAML_MAPPING_START_EVENT);
  if (!is_mapping && !at_event(envelope, YAML_SEQUENCE_START_EVENT)) {
    if (records && scalar(envelope) && path->length)
      map_put(&reader->function->arena, &reader->function->machine_info,
              reader_intern(reader, path->bytes, path->length), kept_scalar(envelope));
    return advance(envelope);
  }
  if (!advance(envelope))
    return false;
  size_t length = path->length;
  while (!at_event(envelope, is_mapping ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT)) {
    if (is_mapping && records && scalar(envelope)) {
      text_append(path, length ? "." : "");
      text_append(path, scalar(envelope));
    }
    if ((is_mapping && !walk_value(envelope, false, depth + 1)) ||
        !walk_value(envelope, records && is_mapping, depth + 1))
      return false;
    text_truncate(path, length);
  }
  return advance(envelope);
}

static bool read_list_entry(Envelope *envelope, const char *first_key, const char *second_key,
                            ListEntry *entry) {
  *entry = (ListEntry){.loc = event_loc(envelope)};
  bool is_mapping = at_event(envelope, YAML_MAPPING_START_EVENT);
  if (is_mapping && !advance(envelope))
    return false;
  while (is_mapping && !at_event(envelope, YAML_MAPPING_END_EVENT)) {
    const char **field = string_equal(scalar(envelope), first_key)    ? &entry->first
                         : string_equal(scalar(envelope), second_key) ? &entry->second
                                                                      : NULL;
    if (!walk_value(envelope, false, 2))
      return false;
    if (field && scalar(envelope))
      *field = kept_scalar(envelope);
    if (!walk_value(envelope, false, 2))
      return false;
  }
  return entry->first
             ? advance(envelope)
             : diag_error(envelope->reader.diagnostics, entry->loc,
                          "expected an entry such as { %s: ..., %s: ... }", first_key, second_key);
}

static bool read_list(Envelope *envelope, const char *first_key, const char *second_key,
                      EntryList *list) {
  if (string_equal(scalar(envelope), ""))
    return advance(envelope);
  if (!at_event(envelope, YAML_SEQUENCE_START_EVENT))
    return event_error(envelope, "expected a list");
  if (!advance(envelope))
    return false;
  while (!at_event(envelope, YAML_SEQUENCE_END_EVENT)) {
    ListEntry entry;
    if (!read_list_entry(envelope, first_key, second_key, &entry))
      return false;
    VEC_PUSH(&envelope->reader.scratch, list, entry);
  }
  return advance(envelope);
}

// The field for a key whose value is true or false, or NULL.
static bool *document_property(MirFunction *function, const char *key) {
  return string_equal(key, "legalized")           ? &function->legalized
         : string_equal(key, "regBankSelected")   ? &function->reg_bank_selected
         : string_equal(key, "selected")          ? &function->selected
         : string_equal(key, "failedISel")        ? &function->failed_isel
         : string_equal(key, "tracksRegLiveness") ? &function->tracks_reg_liveness
                                                  : NULL;
}

static bool read_boolean(Envelope *envelope, bool *value) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
  for (size_t i = 0; i < COUNT_OF(words) && scalar(envelope); i++) {
    if (strcasecmp(scalar(envelope), words[i]) == 0) {
      *value = i % 2;
      return advance(envelope);
    }
  }
  return event_error(envelope, "expected true or false");
}

static bool read_name(Envelope *envelope, Document *document) {
  MirFunction *function = envelope->reader.function;
  if (!scalar(envelope) || !*scalar(envelope))
    return event_error(envelope, "expected the function's name");
  function->name = arena_strdup(&function->arena, scalar(envelope));
  function->loc = event_loc(envelope);
  document->has_name = true;
  return advance(envelope);
}

static bool locate_body(Envelope *envelope, Document *document) {
  const yaml_event_t *event = &envelope->event;
  if (string_equal(scalar(envelope), "")) {
    document->body = document->body_end = line_start(envelope, 0);
    return advance(envelope);
  }
  if (!scalar(envelope) || event->data.scalar.style != YAML_LITERAL_SCALAR_STYLE)
    return event_error(envelope, "expected '|' and the function's blocks on the lines below");
  document->body = line_start(envelope, event->start_mark.line + 1);
  document->body_end = mark_position(envelope, event->end_mark);
  return advance(envelope);
}

static bool keep_extra_key(Envelope *envelope, const char *key, const char *start) {
  MirReader *reader = &envelope->reader;
  if (!walk_value(envelope, string_equal(key, "machineFunctionInfo"), 1))
    return false;
  const char *end = mark_position(envelope, envelope->event.start_mark);
  while (end > start && (end[-1] == '\n' || end[-1] == ' '))
    end--;
  MirExtraKey extra = {key, reader_intern(reader, start, (size_t)(end - start))};
  VEC_PUSH(&reader->function->arena, &reader->function->extra_keys, extra);
  return true;
}

static bool read_key(Envelope *envelope, Document *document) {
  MirReader *reader = &envelope->reader;
  if (!scalar(envelope))
    return event_error(envelope, "expected a key such as 'name:'");
  // A key's text is kept to be printed again, which would lose the `?` of YAML's explicit form.
  const char *after = mark_position(envelope, envelope->event.end_mark);
  if (after[strspn(after, " \t")] != ':')
    return event_error(envelope, "expected ':' after the key, on the same line");
  const char *key = kept_scalar(envelope);
  const char *start = mark_position(envelope, envelope->event.start_mark);
  void **seen = map_slot_ptr(&reader->scratch, &document->keys, key);
  if (*seen)
    return diag_error(reader->diagnostics, event_loc(envelope),
                      "'%s' is given twice; put '---' between functions", key);
  *seen = document;
  if (!advance(envelope))
    return false;
  bool *property = document_property(reader->function, key);
  if (property)
    return read_boolean(envelope, property);
  if (string_equal(key, "name"))
    return read_name(envelope, document);
  if (string_equal(key, "body"))
    return locate_body(envelope, document);
  if (string_equal(key, "registers"))
    return read_list(envelope, "id", "class", &document->registers);
  if (string_equal(key, "liveins"))
    return read_list(envelope, "reg", "virtual-reg", &document->liveins);
  return keep_extra_key(envelope, key, start);
}

static bool numbered_reg(MirReader *reader, const char *digits, SourceLoc loc, MirReg *reg) {
  char *end;
  unsigned long number = strtoul(digits, &end, 10);
  if (!is_digit(*digits) || *end || number > MIR_MAX_REG_NUMBER)
    return diag_error(reader->diagnostics, loc, "'%s' is not a register number from 0 to %d",
                      digits, MIR_MAX_REG_NUMBER);
  *reg = reader_numbered_reg(reader, (uint32_t)number);
  return true;
}

static bool is_word(const char *text) { return *text && !text[reader_word_length(text)]; }

static bool declare_register(MirReader *reader, const ListEntry *entry) {
  MirReg reg = 0;
  if (!entry->second || !is_word(entry->second))
    return diag_error(reader->diagnostics, entry->loc, "this register needs a class or bank");
  return numbered_reg(reader, entry->first, entry->loc, &reg) &&
         reader_set_class(reader, reg, entry->second, entry->loc);
}

static bool declare_livein(MirReader *reader, const ListEntry *entry) {
  const char *vreg = entry->second ? entry->second : "";
  if (*entry->first != '$' || !is_word(entry->first + 1) ||
      (*vreg && (*vreg != '%' || !is_word(vreg + 1))))
    return diag_error(reader->diagnostics, entry->loc,
                      "expected an entry such as { reg: '$vgpr0', virtual-reg: '%%0' }");
  MirLiveIn livein = {.physreg = entry->first + 1, .has_vreg = *vreg};
  if (*vreg && !is_digit(vreg[1]))
    livein.vreg = reader_named_reg(reader, vreg + 1, strlen(vreg + 1));
  else if (*vreg && !numbered_reg(reader, vreg + 1, entry->loc, &livein.vreg))
    return false;
  VEC_PUSH(&reader->function->arena, &reader->function->liveins, livein);
  return true;
}

static bool build_function(MirReader *reader, const Document *document) {
  MirFunction *function = reader->function;
  if (!document->has_name)
    return diag_error(reader->diagnostics, function->loc, "this function has no 'name:'");
  if (map_get(&reader->module->by_name, function->name))
    return diag_error(reader->diagnostics, function->loc, "there is already a function '%s'",
                      function->name);
  map_put(&reader->module->arena, &reader->module->by_name,
          arena_strdup(&reader->module->arena, function->name), function);
  if (!document->body)
    return diag_error(reader->diagnostics, function->loc, "function '%s' has no 'body:'",
                      function->name);
  VEC_EACH (entry, &document->registers)
    if (!declare_register(reader, entry))
      return false;
  function->listed_regs = function->regs.count;
  VEC_EACH (entry, &document->liveins)
    if (!declare_livein(reader, entry))
      return false;
  return reader_body(reader, document->body, document->body_end);
}

// A file that was cut at the end of a line is still MIR, in which nothing would be observed and
// anything proved. It shows in a last instruction whose result can have no use, with no `...`.
static bool check_not_cut_short(MirReader *reader, const Document *document) {
  const SourceFile *file = reader->module->file;
  const MirFunction *function = reader->function;
  if (!function->blocks.count || document->body_end[strspn(document->body_end, " \n")])
    return true;
  const MirInstr *last = VEC_LAST(&function->blocks)->last;
  if (last && (!mir_def_count(last) || last->operands[0].kind != MIR_VREG))
    return true;
  return diag_error(reader->diagnostics, (SourceLoc){file, file->length - 1},
                    "the file ends in the middle of function '%s'; if it is whole, end it with a "
                    "line of '...'",
                    function->name);
}

static void begin_function(MirReader *reader) {
  arena_reset(&reader->scratch);
  *reader = (MirReader){.module = reader->module,
                        .diagnostics = reader->diagnostics,
                        .names = reader->names,
                        .scratch = reader->scratch,
                        .function = mir_function_new("")};
  VEC_PUSH(&reader->module->arena, &reader->module->functions, reader->function);
}

static bool check_function(const MirModule *module, const MirFunction *function,
                           Diagnostics *diagnostics) {
  // llc prints an empty body for each function that only the IR defines.
  if (function->failed_isel || (module->ir && !function->blocks.count))
    return true;
  if (!function->blocks.count)
    return diag_error(diagnostics, function->loc, "function '%s' has an empty body",
                      function->name);
  // Selected code that is ill-formed is the checker's to refute.
  return function->selected || mir_check_function(function, diagnostics);
}

static bool hand_over(Envelope *envelope) {
  MirModule *module = envelope->reader.module;
  MirFunction *function = VEC_POP(&module->functions);
  bool goes_on = check_function(module, function, envelope->reader.diagnostics) &&
                 envelope->visitor->visit(envelope->visitor->context, module, function);
  VEC_LAST(&module->by_name.entries).value = module; // Only says that the name is taken.
  mir_function_free(function);
  return goes_on;
}

static bool finish_function(Envelope *envelope, const Document *document) {
  MirReader *reader = &envelope->reader;
  return build_function(reader, document) && check_not_cut_short(reader, document) &&
         (!envelope->visitor || hand_over(envelope));
}

static bool read_function(Envelope *envelope) {
  begin_function(&envelope->reader);
  envelope->reader.function->loc = event_loc(envelope);
  if (envelope->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE)
    return event_error(envelope, "expected a function's keys on lines of their own");
  Document document = {0};
  if (!advance(envelope))
    return false;
  while (!at_event(envelope, YAML_MAPPING_END_EVENT))
    if (!read_key(envelope, &document))
      return false;
  return finish_function(envelope, &document);
}

static bool read_document(Envelope *envelope) {
  MirModule *module = envelope->reader.module;
  if (at_event(envelope, YAML_MAPPING_START_EVENT))
    return read_function(envelope);
  if (string_equal(scalar(envelope), ""))
    return true;
  if (!scalar(envelope) || envelope->event.data.scalar.style != YAML_LITERAL_SCALAR_STYLE ||
      module->ir || module->by_name.entries.count)
    return event_error(envelope, "expected a MIR function, starting with 'name:'");
  module->ir = arena_strdup(&module->arena, scalar(envelope));
  return true;
}

// libyaml ends a line at these and llc does not, so the two would read different programs.
static bool check_line_ends(Envelope *envelope) {
  static const char *const separators[] = {"\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"};
  const MirReader *reader = &envelope->reader;
  for (size_t i = 0; i < COUNT_OF(separators); i++) {
    const char *found = strstr(reader->module->file->text, separators[i]);
    if (found)
      return diag_error(reader->diagnostics, reader_loc(reader, found),
                        "a Unicode line separator; remove it, or use a plain newline");
  }
  return true;
}

static bool read_documents(Envelope *envelope) {
  while (advance(envelope)) {
    if (at_event(envelope, YAML_STREAM_END_EVENT))
      return true;
    if (at_event(envelope, YAML_DOCUMENT_START_EVENT) &&
        !(advance(envelope) && read_document(envelope)))
      break;
  }
  return false;
}

static bool read_yaml(Envelope *envelope) {
  YamlFeed feed = {.file = envelope->reader.module->file};
  if (!yaml_parser_initialize(&envelope->parser))
    return diag_error(envelope->reader.diagnostics, (SourceLoc){0}, "out of memory");
  yaml_parser_set_input(&envelope->parser, yaml_feed_read, &feed);
  yaml_parser_set_encoding(&envelope->parser, YAML_UTF8_ENCODING);
  bool read = read_documents(envelope);
  yaml_event_delete(&envelope->event);
  yaml_parser_delete(&envelope->parser);
  return read;
}

// Takes over `module`, whose file may be NULL after an error.
static MirModule *parse(MirModule *module, const MirVisitor *visitor, Diagnostics *diagnostics) {
  Envelope envelope = {.reader = {.module = module, .diagnostics = diagnostics},
                       .visitor = visitor};
  bool read = module->file && check_line_ends(&envelope) && read_yaml(&envelope);
  text_free(&envelope.path);
  arena_free(&envelope.reader.scratch);
  if (read)
    return module;
  mir_module_free(module);
  return NULL;
}

static bool check_module(const MirModule *module, Diagnostics *diagnostics) {
  if (!module->by_name.entries.count)
    return diag_error(diagnostics, (SourceLoc){module->file, module->file->length},
                      "the file holds no MIR function");
  VEC_EACH (function, &module->functions)
    if (!check_function(module, *function, diagnostics))
      return false;
  return true;
}

static MirModule *checked(MirModule *module, Diagnostics *diagnostics) {
  if (module && check_module(module, diagnostics))
    return module;
  mir_module_free(module);
  return NULL;
}

MirModule *mir_parse_text(const char *path, const char *text, size_t length,
                          Diagnostics *diagnostics) {
  MirModule *module = checked_calloc(1, sizeof *module);
  module->file = source_from_bytes(&module->arena, path, text, length, diagnostics);
  return parse(module, NULL, diagnostics);
}

MirModule *mir_read_text(const char *path, const char *text, size_t length,
                         Diagnostics *diagnostics) {
  return checked(mir_parse_text(path, text, length, diagnostics), diagnostics);
}

MirModule *mir_read_file(const char *path, Diagnostics *diagnostics) {
  MirModule *module = checked_calloc(1, sizeof *module);
  module->file = source_read(&module->arena, path, diagnostics);
  return checked(parse(module, NULL, diagnostics), diagnostics);
}

bool mir_read_each(const char *path, const MirVisitor *visitor, Diagnostics *diagnostics) {
  MirModule *module = checked_calloc(1, sizeof *module);
  module->file = source_read(&module->arena, path, diagnostics);
  module = checked(parse(module, visitor, diagnostics), diagnostics);
  bool read = module != NULL;
  mir_module_free(module);
  return read;
}

void mir_module_free(MirModule *module) {
  if (!module)
    return;
  VEC_EACH (function, &module->functions)
    mir_function_free(*function);
  arena_free(&module->arena);
  free(module);
}
