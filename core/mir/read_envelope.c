// The YAML documents around the functions' bodies.
#include "core/mir/reader.h"

#include <libfyaml.h>
#include <stdlib.h>

enum { MAX_YAML_DEPTH = 32 };

typedef struct MirPieces {
  MirReader reader;
  const char *start, *end; // What is to be read, in the module's file.
  struct fy_diag *errors;
  struct fy_parser *parser;
  struct fy_event *event;     // The current one.
  const char *scalar;         // Its text, once that has been asked for.
  Text path;                  // Of the value being read under machineFunctionInfo.
  bool is_tolerant;           // Keeps a function that has an error.
  bool is_piece;              // Of a file whose IR has been read.
  const char *first_function; // If `stops_at_function`, where it did.
  bool stops_at_function;
  bool has_syntax; // Some function's body was MIR, if not well-formed.
} Envelope;

static const char *line_start(const Envelope *envelope, size_t line) {
  const SourceFile *file = envelope->reader.module->file;
  return file->text + (line < file->line_count ? file->line_starts[line] : file->length);
}

static const char *mark_position(const Envelope *envelope, const struct fy_mark *mark) {
  size_t length = (size_t)(envelope->end - envelope->start);
  return envelope->start + (mark && mark->input_pos < length ? mark->input_pos : length);
}

static SourceLoc event_loc(const Envelope *envelope) {
  return reader_loc(&envelope->reader,
                    mark_position(envelope, fy_event_start_mark(envelope->event)));
}

static bool event_error(Envelope *envelope, const char *message) {
  return diag_error(envelope->reader.diagnostics, event_loc(envelope), "%s", message);
}

static bool report_invalid_yaml(Envelope *envelope) {
  void *position = NULL;
  const struct fy_diag_error *error = fy_diag_errors_iterate(envelope->errors, &position);
  const char *at = mark_position(envelope, error ? fy_token_start_mark(error->fyt) : NULL);
  SourceLoc loc = reader_loc(&envelope->reader, at);
  const char *line = line_start(envelope, source_line(loc) - 1);
  return diag_error(envelope->reader.diagnostics, loc, "invalid YAML: %s%s",
                    error ? error->msg : "it cannot be read from here on",
                    line[strspn(line, " ")] == '\t' ? "; indent with spaces, not tabs" : "");
}

static bool advance(Envelope *envelope) {
  fy_parser_event_free(envelope->parser, envelope->event);
  envelope->scalar = NULL;
  envelope->event = fy_parser_parse(envelope->parser);
  return envelope->event || report_invalid_yaml(envelope);
}

static bool at_event(const Envelope *envelope, enum fy_event_type type) {
  return envelope->event->type == type;
}

// NULL unless the current event is a scalar. It lasts as long as the module.
static const char *scalar(Envelope *envelope) {
  if (!envelope->scalar && at_event(envelope, FYET_SCALAR)) {
    size_t length;
    const char *text = fy_token_get_text(envelope->event->scalar.value, &length);
    envelope->scalar = reader_intern(&envelope->reader, text, length);
  }
  return envelope->scalar;
}

static bool at_literal(const Envelope *envelope) {
  return at_event(envelope, FYET_SCALAR) && envelope->event->scalar.value &&
         fy_token_scalar_style(envelope->event->scalar.value) == FYSS_LITERAL;
}

// Reads past a value. The scalars in it go into `info`, unless that is NULL.
static bool walk_value(Envelope *envelope, Map *info, unsigned depth) {
  MirReader *reader = &envelope->reader;
  Text *path = &envelope->path;
  if (depth > MAX_YAML_DEPTH)
    return diag_error(reader->diagnostics, event_loc(envelope),
                      "YAML is nested deeper than the limit of %d", MAX_YAML_DEPTH);
  bool is_mapping = at_event(envelope, FYET_MAPPING_START);
  if (!is_mapping && !at_event(envelope, FYET_SEQUENCE_START)) {
    if (info && scalar(envelope) && path->length)
      map_put(&reader->scratch, info, reader_intern(reader, path->bytes, path->length),
              scalar(envelope));
    return advance(envelope);
  }
  if (!advance(envelope))
    return false;
  size_t length = path->length;
  for (unsigned position = 0;
       !at_event(envelope, is_mapping ? FYET_MAPPING_END : FYET_SEQUENCE_END); position++) {
    if (!is_mapping && info) {
      text_printf(path, ".%u", position);
    } else if (info && scalar(envelope)) {
      text_append(path, length ? "." : "");
      text_append(path, scalar(envelope));
    }
    if ((is_mapping && !walk_value(envelope, NULL, depth + 1)) ||
        !walk_value(envelope, info, depth + 1))
      return false;
    text_truncate(path, length);
  }
  return advance(envelope);
}

static bool read_list_entry(Envelope *envelope, ListKind kind, ListEntry *entry) {
  const char *first_key = kind == LIST_REGISTERS ? "id" : "reg";
  const char *second_key = kind == LIST_REGISTERS ? "class" : "virtual-reg";
  *entry = (ListEntry){.loc = event_loc(envelope)};
  bool is_mapping = at_event(envelope, FYET_MAPPING_START);
  if (is_mapping && !advance(envelope))
    return false;
  while (is_mapping && !at_event(envelope, FYET_MAPPING_END)) {
    const char **field = string_equal(scalar(envelope), first_key)    ? &entry->first
                         : string_equal(scalar(envelope), second_key) ? &entry->second
                                                                      : NULL;
    if (!walk_value(envelope, NULL, 2))
      return false;
    if (field && scalar(envelope))
      *field = scalar(envelope);
    if (!walk_value(envelope, NULL, 2))
      return false;
  }
  if (!entry->first)
    return diag_error(envelope->reader.diagnostics, entry->loc,
                      "expected an entry such as { %s: ..., %s: ... }", first_key, second_key);
  reader_learn_entry(&envelope->reader, kind, entry,
                     mark_position(envelope, fy_event_start_mark(envelope->event)));
  return advance(envelope);
}

static bool read_list(Envelope *envelope, ListKind kind, Document *document) {
  if (string_equal(scalar(envelope), ""))
    return advance(envelope);
  if (!at_event(envelope, FYET_SEQUENCE_START))
    return event_error(envelope, "expected a list");
  if (!advance(envelope))
    return false;
  while (!at_event(envelope, FYET_SEQUENCE_END)) {
    ListEntry entry;
    if (!read_list_entry(envelope, kind, &entry))
      return false;
    VEC_PUSH(&envelope->reader.scratch, &document->lists[kind], entry);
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
  if (!scalar(envelope) || (!*scalar(envelope) && !envelope->reader.module->ir))
    return event_error(envelope, "expected the function's name");
  document->loc = event_loc(envelope);
  // llc prints no name for `@0`, and not the IR's order either.
  document->name = *scalar(envelope) ? scalar(envelope)
                                     : arena_printf(&envelope->reader.scratch, "unnamed at line %u",
                                                    source_line(document->loc));
  return advance(envelope);
}

// The body is read in place, and not from YAML's copy, so that every location is exact.
static bool locate_body(Envelope *envelope, Document *document) {
  if (at_literal(envelope)) {
    document->body = mark_position(envelope, fy_event_start_mark(envelope->event));
    document->body_end = mark_position(envelope, fy_event_end_mark(envelope->event));
  } else if (string_equal(scalar(envelope), "")) {
    document->body = document->body_end = line_start(envelope, 0);
  } else {
    return event_error(envelope, "expected '|' and the function's blocks on the lines below");
  }
  return advance(envelope);
}

// Where the current key starts with its quote, or where the document ends.
static const char *key_start(const Envelope *envelope) {
  const char *start = mark_position(envelope, fy_event_start_mark(envelope->event));
  return start - (at_event(envelope, FYET_SCALAR) &&
                  fy_token_scalar_style(envelope->event->scalar.value) != FYSS_PLAIN);
}

static bool read_extra_key(Envelope *envelope, const char *start, KnownKey *read) {
  static const char *const recorded[] = {"stack", "fixedStack", "frameInfo", "isSSA", "noVRegs"};
  const KnownKey *known = reader_known_key(&envelope->reader, start);
  if (known) {
    *read = *known;
    return walk_value(envelope, NULL, 1);
  }
  text_truncate(&envelope->path, 0);
  for (size_t i = 0; i < COUNT_OF(recorded); i++)
    if (string_equal(read->key, recorded[i]))
      text_append(&envelope->path, read->key);
  bool records = envelope->path.length || string_equal(read->key, "machineFunctionInfo");
  if (!walk_value(envelope, records ? &read->info : NULL, 1))
    return false;
  const char *end = key_start(envelope);
  while (end > start && (end[-1] == '\n' || end[-1] == ' '))
    end--;
  read->text = reader_intern(&envelope->reader, start, (size_t)(end - start));
  return true;
}

bool reader_note_key(MirReader *reader, Document *document, const char *key) {
  void **seen = map_slot_ptr(&reader->scratch, &document->keys, key);
  return !*seen && (*seen = document);
}

static bool read_key(Envelope *envelope, Document *document) {
  MirReader *reader = &envelope->reader;
  if (!scalar(envelope) || !*scalar(envelope))
    return event_error(envelope, "expected a key such as 'name:'");
  // A key's text is kept to be printed again, which would lose the `?` of YAML's explicit form.
  const char *start = key_start(envelope), *before = start;
  while (before > reader->module->file->text && before[-1] == ' ')
    before--;
  if (before > reader->module->file->text && before[-1] != '\n')
    return event_error(envelope, "expected a plain key at the start of the line");
  const char *key = scalar(envelope);
  if (!reader_note_key(reader, document, key))
    return diag_error(reader->diagnostics, event_loc(envelope),
                      "'%s' is given twice; put '---' between functions", key);
  if (!advance(envelope))
    return false;
  if (string_equal(key, "name"))
    return read_name(envelope, document);
  if (string_equal(key, "body"))
    return locate_body(envelope, document);
  KnownKey *read = ARENA_NEW(&reader->scratch, KnownKey);
  read->key = key;
  ListKind kind = string_equal(key, "registers") ? LIST_REGISTERS : LIST_LIVEINS;
  bool is_list = kind == LIST_REGISTERS || string_equal(key, "liveins");
  if (!(is_list                                     ? read_list(envelope, kind, document)
        : document_property(&(MirFunction){0}, key) ? read_boolean(envelope, &read->is_true)
                                                    : read_extra_key(envelope, start, read)))
    return false;
  if (!is_list || !document->lists[kind].count)
    reader_learn_key(reader, start, key_start(envelope), *read);
  VEC_PUSH(&reader->scratch, &document->known, read);
  return true;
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

static bool name_function(MirReader *reader) {
  MirFunction *function = reader->function;
  if (map_get(&reader->module->by_name, function->name))
    return diag_error(reader->diagnostics, function->loc, "there is already a function '%s'",
                      function->name);
  map_put(&reader->module->arena, &reader->module->by_name,
          arena_strdup(&reader->module->arena, function->name), function);
  const IrModule *facts = reader->module->facts;
  function->ir = facts ? map_get(&facts->functions, function->name) : NULL;
  ir_retain(function->ir ? facts : NULL);
  return true;
}

static bool build_function(MirReader *reader, const Document *document) {
  MirFunction *function = reader->function;
  VEC_EACH (entry, &document->lists[LIST_REGISTERS])
    if (!declare_register(reader, entry))
      return false;
  function->listed_regs = function->regs.count;
  VEC_EACH (entry, &document->lists[LIST_LIVEINS])
    if (!declare_livein(reader, entry))
      return false;
  return !document->body || reader_body(reader, document->body, document->body_end);
}

// A file that was cut at the end of a line is still MIR, in which nothing would be observed and
// anything proved. It shows in a last instruction whose result can have no use, with no `...`.
static bool is_cut_short(const MirReader *reader, const Document *document) {
  const MirFunction *function = reader->function;
  if (!document->body || !function->blocks.count ||
      document->body_end[strspn(document->body_end, " \n")])
    return false;
  const MirInstr *last = VEC_LAST(&function->blocks)->last;
  return !last || (mir_def_count(last) && last->operands[0].kind == MIR_VREG);
}

static void begin_function(MirReader *reader, const Document *document) {
  MirFunction *function = mir_function_new(document->name);
  function->loc = document->loc;
  *reader = (MirReader){.module = reader->module,
                        .diagnostics = reader->diagnostics,
                        .names = reader->names,
                        .known = reader->known,
                        .scratch = reader->scratch,
                        .function = function};
  VEC_PUSH(&reader->module->arena, &reader->module->functions, function);
  // To copy a map is quicker than to fill one.
  const Map *largest = &function->machine_info;
  VEC_EACH (key, &document->known)
    largest = (*key)->info.entries.count > largest->entries.count ? &(*key)->info : largest;
  function->machine_info = map_copy(&function->arena, largest);
  VEC_EACH (each, &document->known) {
    const KnownKey *key = *each;
    if (key->is_true)
      *document_property(function, key->key) = true;
    if (key->text)
      VEC_PUSH(&function->arena, &function->extra_keys, (MirExtraKey){key->key, key->text});
    if (&key->info != largest)
      MAP_EACH (entry, &key->info)
        map_put(&function->arena, &function->machine_info, entry->key, entry->value);
  }
}

static bool check_function(const MirReader *reader, const Document *document) {
  const MirFunction *function = reader->function;
  // llc prints an empty body for each function that only the IR defines.
  if (function->failed_isel || (reader->module->ir && !function->blocks.count))
    return true;
  if (!function->blocks.count)
    return diag_error(reader->diagnostics, function->loc, "function '%s' has %s", function->name,
                      document->body ? "an empty body" : "no 'body:'");
  // Selected code that is ill-formed is the checker's to refute.
  return function->selected || mir_check_function(function, reader->diagnostics);
}

// What is wrong inside a function is that function's own, unless the whole file is in doubt.
static bool read_code(Envelope *envelope, const Document *document) {
  MirReader *reader = &envelope->reader;
  MirFunction *function = reader->function;
  Diagnostics own = {0}, *diagnostics = reader->diagnostics;
  reader->diagnostics = &own;
  bool is_read = build_function(reader, document);
  if (is_read && is_cut_short(reader, document))
    reader_refuse_file(reader, reader->module->file->text + reader->module->file->length - 1,
                       "the file ends in the middle of function '%s'; if it is whole, end it with "
                       "a line of '...'",
                       function->name);
  else if (is_read)
    check_function(reader, document);
  reader->diagnostics = diagnostics;
  // An error in the file's last bytes is likely to be where it was cut.
  reader->refuses_file |= is_read ? !document->body && !*key_start(envelope)
                                  : reader->at && !reader->at[strcspn(reader->at, "\n")];
  envelope->has_syntax |= (is_read && document->body) || reader->has_unknown_operand;
  if (own.error_count) {
    function->error = arena_strdup(&function->arena, own.text.bytes);
    function->is_unreadable = !is_read;
    function->blocks.count = 0;
  }
  diag_free(&own);
  reader_locate_arguments(reader);
  return !function->error || (envelope->is_tolerant && !reader->refuses_file) ||
         mir_report_error(function, diagnostics);
}

static bool add_function(Envelope *envelope, const Document *document) {
  begin_function(&envelope->reader, document);
  return name_function(&envelope->reader) && read_code(envelope, document);
}

static void end_parser(Envelope *envelope) {
  fy_parser_event_free(envelope->parser, envelope->event);
  fy_parser_destroy(envelope->parser);
  envelope->event = NULL;
  envelope->parser = NULL;
}

// Has libfyaml go on from `start`, which is between documents. A parser that is reset in the middle
// of its input fails later, so this makes a new one.
static bool parse_from(Envelope *envelope, const char *start) {
  end_parser(envelope);
  envelope->start = start;
  // As llc does, this takes YAML 1.2's line ends, and flow lists however they are indented.
  envelope->parser = fy_parser_create(
      &(struct fy_parse_cfg){.flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_DEFAULT_VERSION_1_2 |
                                      FYPCF_SLOPPY_FLOW_INDENTATION,
                             .diag = envelope->errors});
  return fy_parser_set_string(envelope->parser, start, (size_t)(envelope->end - start)) == 0 ||
         report_invalid_yaml(envelope);
}

// Reads the documents that have nothing new, from the end of one at `last`.
static bool read_repeated(Envelope *envelope, const char *last) {
  const char *at = last;
  for (const char *end; envelope->end - at > (ptrdiff_t)strlen("...\n"); at = end) {
    Document document = {0};
    arena_reset(&envelope->reader.scratch);
    if (!(end = reader_recall_document(&envelope->reader, at, &document)))
      break;
    if (!add_function(envelope, &document))
      return false;
  }
  return at == last || parse_from(envelope, at + strlen("...\n"));
}

static bool read_function(Envelope *envelope) {
  arena_reset(&envelope->reader.scratch);
  if (fy_event_get_node_style(envelope->event) == FYNS_FLOW)
    return event_error(envelope, "expected a function's keys on lines of their own");
  Document document = {.loc = event_loc(envelope)};
  if (!advance(envelope))
    return false;
  while (!at_event(envelope, FYET_MAPPING_END))
    if (!read_key(envelope, &document))
      return false;
  if (!document.name)
    return diag_error(envelope->reader.diagnostics, document.loc, "this function has no 'name:'");
  return add_function(envelope, &document) && read_repeated(envelope, key_start(envelope));
}

static bool read_document(Envelope *envelope) {
  MirModule *module = envelope->reader.module;
  if (at_event(envelope, FYET_MAPPING_START))
    return read_function(envelope);
  if (!at_literal(envelope) && string_equal(scalar(envelope), ""))
    return true;
  if (!at_literal(envelope) || module->ir || envelope->is_piece || module->by_name.entries.count)
    return event_error(envelope, "expected a MIR function, starting with 'name:'");
  ir_release(module->facts);
  module->facts = ir_read(fy_token_get_text0(envelope->event->scalar.value));
  module->ir = *module->facts->text ? module->facts->text : NULL;
  return true;
}

static bool read_documents(Envelope *envelope) {
  while (advance(envelope)) {
    // libfyaml takes a byte that is not UTF-8 for the end of the file.
    if (at_event(envelope, FYET_STREAM_END))
      return mark_position(envelope, fy_event_start_mark(envelope->event)) == envelope->end ||
             event_error(envelope, "this is not UTF-8 text");
    if (!at_event(envelope, FYET_DOCUMENT_START))
      continue;
    if (!advance(envelope))
      break;
    if (envelope->stops_at_function && at_event(envelope, FYET_MAPPING_START)) {
      envelope->first_function = line_start(envelope, source_line(event_loc(envelope)) - 1);
      return true;
    }
    if (!read_document(envelope))
      break;
  }
  return false;
}

static bool read_yaml(Envelope *envelope) {
  struct fy_diag_cfg quiet;
  fy_diag_cfg_default(&quiet);
  quiet.fp = NULL;
  envelope->errors = fy_diag_create(&quiet);
  fy_diag_set_collect_errors(envelope->errors, true);
  bool read = parse_from(envelope, envelope->start) && read_documents(envelope);
  fy_diag_set_collect_errors(envelope->errors, false);
  end_parser(envelope);
  fy_diag_destroy(envelope->errors);
  return read;
}

static bool check_module(const Envelope *envelope) {
  const MirModule *module = envelope->reader.module;
  if (!module->by_name.entries.count && !envelope->is_piece && !envelope->first_function)
    return diag_error(envelope->reader.diagnostics, (SourceLoc){module->file, module->file->length},
                      "the file holds no MIR function");
  VEC_EACH (function, &module->functions)
    if (!envelope->has_syntax && (*function)->error)
      return mir_report_error(*function, envelope->reader.diagnostics);
  return true;
}

// Outside a block of text, llc takes a tab in front of a key or a list entry for one space.
static void replace_tabs(const SourceFile *file) {
  bool is_in_block = false;
  for (uint32_t i = 0; i < file->line_count; i++) {
    char *line = (char *)file->text + file->line_starts[i];
    if (is_letter(*line) || string_starts_with(line, "---"))
      is_in_block = line[strcspn(line, "|\n")] == '|';
    for (; !is_in_block && *line && strchr(" \t-", *line); line++)
      *line = *line == '\t' ? ' ' : *line;
  }
}

// Takes over `module`, whose file may be NULL after an error.
static MirModule *parse(MirModule *module, Envelope *envelope, Diagnostics *diagnostics) {
  envelope->reader = (MirReader){.module = module, .diagnostics = diagnostics};
  if (module->file) {
    envelope->start = module->file->text;
    envelope->end = envelope->start + module->file->length;
    if (strchr(envelope->start, '\t'))
      replace_tabs(module->file);
  }
  bool read = module->file && read_yaml(envelope) && check_module(envelope);
  text_free(&envelope->path);
  arena_free(&envelope->reader.scratch);
  if (read)
    return module;
  mir_module_free(module);
  return NULL;
}

static MirModule *module_of_text(const char *path, const char *text, size_t length,
                                 Diagnostics *diagnostics) {
  MirModule *module = checked_calloc(1, sizeof *module);
  module->file = source_from_bytes(&module->arena, path, text, length, diagnostics);
  return module;
}

static MirModule *module_of_file(const char *path, Diagnostics *diagnostics) {
  MirModule *module = checked_calloc(1, sizeof *module);
  module->file = source_read(&module->arena, path, diagnostics);
  return module;
}

MirModule *mir_parse_text(const char *path, const char *text, size_t length,
                          Diagnostics *diagnostics) {
  return parse(module_of_text(path, text, length, diagnostics), &(Envelope){.is_tolerant = true},
               diagnostics);
}

MirModule *mir_parse_file(const char *path, Diagnostics *diagnostics) {
  return parse(module_of_file(path, diagnostics), &(Envelope){.is_tolerant = true}, diagnostics);
}

MirModule *mir_read_text(const char *path, const char *text, size_t length,
                         Diagnostics *diagnostics) {
  return parse(module_of_text(path, text, length, diagnostics), &(Envelope){0}, diagnostics);
}

MirModule *mir_read_file(const char *path, Diagnostics *diagnostics) {
  return parse(module_of_file(path, diagnostics), &(Envelope){0}, diagnostics);
}

MirModule *mir_read_head(const char *path, size_t *rest, Diagnostics *diagnostics) {
  Envelope envelope = {.stops_at_function = true};
  MirModule *module = parse(module_of_file(path, diagnostics), &envelope, diagnostics);
  *rest = module ? (size_t)(envelope.first_function - module->file->text) : 0;
  return module;
}

// YAML allows no line to start with `---` unless it starts a document.
size_t mir_next_document(const MirModule *head, size_t offset) {
  const SourceFile *file = head->file;
  const char *at = file->text + (offset < file->length ? offset : file->length);
  while ((at = strstr(at, "\n---")) && at[4] != '\n' && at[4] != ' ')
    at++;
  return at ? (size_t)(at + 1 - file->text) : file->length;
}

MirPieces *mir_pieces_new(const MirModule *head) {
  MirModule *module = checked_calloc(1, sizeof *module);
  *module = (MirModule){.file = head->file, .ir = head->ir, .facts = head->facts};
  ir_retain(module->facts);
  Envelope *envelope = checked_calloc(1, sizeof *envelope);
  *envelope = (Envelope){.reader.module = module, .is_piece = true};
  return envelope;
}

const MirModule *mir_read_piece(MirPieces *pieces, size_t start, size_t end,
                                Diagnostics *diagnostics) {
  MirModule *module = pieces->reader.module;
  while (module->functions.count)
    mir_function_free(VEC_POP(&module->functions));
  module->by_name = (Map){0};
  pieces->reader.diagnostics = diagnostics;
  pieces->start = module->file->text + start;
  pieces->end = module->file->text + end;
  return read_yaml(pieces) && check_module(pieces) ? module : NULL;
}

void mir_pieces_free(MirPieces *pieces) {
  text_free(&pieces->path);
  arena_free(&pieces->reader.scratch);
  mir_module_free(pieces->reader.module);
  free(pieces);
}

bool mir_report_error(const MirFunction *function, Diagnostics *diagnostics) {
  text_append(&diagnostics->text, function->error);
  diagnostics->error_count++;
  return false;
}

void mir_add_function(MirModule *module, MirFunction *function) {
  VEC_PUSH(&module->arena, &module->functions, function);
  map_put(&module->arena, &module->by_name, function->name, function);
}

void mir_module_free(MirModule *module) {
  if (!module)
    return;
  VEC_EACH (function, &module->functions)
    mir_function_free(*function);
  ir_release(module->facts);
  arena_free(&module->arena);
  free(module);
}
