#include "core/mir/document.h"

enum { MAX_REMEMBERED_KEYS = 4096 };

typedef struct {
  MirExtraKey extra;
  Map machine_info; // Empty for any other key.
} KnownKey;

bool *document_property(MirFunction *function, const char *key) {
  return string_equal(key, "legalized")           ? &function->legalized
         : string_equal(key, "regBankSelected")   ? &function->reg_bank_selected
         : string_equal(key, "selected")          ? &function->selected
         : string_equal(key, "failedISel")        ? &function->failed_isel
         : string_equal(key, "tracksRegLiveness") ? &function->tracks_reg_liveness
                                                  : NULL;
}

void document_remember(MirReader *reader, Map *known, MirExtraKey extra) {
  Arena *arena = &reader->module->arena;
  if (known->entries.count == MAX_REMEMBERED_KEYS || map_get(known, extra.text))
    return;
  KnownKey *key = ARENA_NEW(arena, KnownKey);
  key->extra = extra;
  if (string_equal(extra.key, "machineFunctionInfo"))
    key->machine_info = map_copy(arena, &reader->function->machine_info);
  map_put(arena, known, extra.text, key);
}

static inline bool take(const char **at, const char *text) {
  bool found = strncmp(*at, text, strlen(text)) == 0;
  *at += found ? strlen(text) : 0;
  return found;
}

static const char *take_word(MirReader *reader, const char **at) {
  size_t length = reader_word_length(*at);
  *at += length;
  return length && (*at)[-(ptrdiff_t)length] != '-' ? reader_intern(reader, *at - length, length)
                                                    : NULL;
}

static const char *next_line(const char *at) {
  at = strchrnul(at, '\n');
  return at + (*at == '\n');
}

// Each of these reads the value at `at`, and says whether it ends exactly at `end`.

static bool recognise_registers(MirReader *reader, const char *at, const char *end,
                                EntryList *list) {
  while (at < end) {
    ListEntry entry = {.loc = reader_loc(reader, at)};
    entry.loc.offset += strlen("\n  - ");
    if (!take(&at, "\n  - { id: ") || !(entry.first = take_word(reader, &at)) ||
        !take(&at, ", class: ") || !(entry.second = take_word(reader, &at)))
      return false;
    take(&at, ", preferred-register: ''");
    take(&at, ", flags: [  ]");
    if (!take(&at, " }"))
      return false;
    VEC_PUSH(&reader->scratch, list, entry);
  }
  return at == end;
}

static bool recognise_name(MirReader *reader, const char *at, const char *end, Document *document) {
  MirFunction *function = reader->function;
  const char *name = at;
  while (*(at += reader_word_length(at)) == '.')
    at++;
  function->name = arena_strndup(&function->arena, name, (size_t)(at - name));
  function->loc = reader_loc(reader, name);
  document->has_name = true;
  return at == end && at > name && *name != '-';
}

// In YAML the first line sets the indentation, and one with less would end the text.
static bool recognise_body(const char *at, const char *end, Document *document) {
  if (!take(&at, "|\n"))
    return false;
  document->body = at;
  size_t indent = strspn(at, " ");
  if (at >= end || at[indent] == '\n' || at[indent] == '\t')
    return false;
  for (; at < end; at = next_line(at))
    for (size_t i = 0; i < indent && at[i] != '\n'; i++)
      if (at[i] != ' ')
        return false;
  return true;
}

static const char *recognise_field(MirReader *reader, const char *at, const char *end,
                                   Document *document) {
  const char *key = take_word(reader, &at);
  if (!key || *at++ != ':' || (*at != ' ' && *at != '\n'))
    return NULL;
  while (at < end && *at == ' ')
    at++;
  bool *property = document_property(reader->function, key), recognised = false;
  if (property)
    recognised = ((*property = take(&at, "true")) || take(&at, "false")) && at == end;
  else if (string_equal(key, "name"))
    recognised = recognise_name(reader, at, end, document);
  else if (string_equal(key, "body"))
    recognised = recognise_body(at, end, document);
  else if (string_equal(key, "registers") || string_equal(key, "liveins"))
    recognised = take(&at, "[]")
                     ? at == end
                     : *key == 'r' && recognise_registers(reader, at, end, &document->registers);
  return recognised ? key : NULL;
}

static const char *recall(MirFunction *function, const KnownKey *known) {
  VEC_PUSH(&function->arena, &function->extra_keys, known->extra);
  if (known->machine_info.entries.count)
    function->machine_info = map_copy(&function->arena, &known->machine_info);
  return known->extra.key;
}

bool document_recognise(MirReader *reader, const Map *known, const char *start, const char *end,
                        Document *document) {
  const char *at = start;
  if (!take(&at, "---\n"))
    return false;
  reader->function->loc = reader_loc(reader, at);
  while (at < end && *at != '.') {
    const char *next = next_line(at), *last = next;
    while (next < end && (*next == ' ' || *next == '\n'))
      last = next = next_line(next);
    while (last > at && (last[-1] == '\n' || last[-1] == ' '))
      last--;
    bool is_long = string_starts_with(at, "body:") || string_starts_with(at, "registers:");
    const KnownKey *seen = is_long ? NULL : map_get_n(known, at, (size_t)(last - at));
    const char *key =
        seen ? recall(reader->function, seen) : recognise_field(reader, at, last, document);
    if (!key || map_get_ptr(&document->keys, key))
      return false;
    map_put_ptr(&reader->scratch, &document->keys, key, document);
    if (document->body && !document->body_end)
      document->body_end = next;
    at = next;
  }
  take(&at, "...\n");
  return at + strspn(at, "\n") == end && document->keys.entries.count;
}
