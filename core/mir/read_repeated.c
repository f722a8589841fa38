// llc prints much the same YAML around every function, and parsing it again would take most of the
// time. So each key and list entry that libfyaml has read is kept under its text, and a document
// that has nothing new but its name and its body is put together from those.
#include "core/mir/reader.h"

static const char *next_line(const char *at) {
  at = strchrnul(at, '\n');
  return at + (*at == '\n');
}

// Where the next key starts, or NULL if something else comes first.
static const char *end_of_key(const char *at) {
  do
    at = next_line(at);
  while (*at == ' ');
  return is_letter(*at) ? at : NULL;
}

const KnownKey *reader_known_key(const MirReader *reader, const char *start) {
  const char *end = end_of_key(start);
  return end ? map_get_n(&reader->known.keys, start, (size_t)(end - start)) : NULL;
}

void reader_learn_key(MirReader *reader, const char *start, const char *end, KnownKey key) {
  if (!is_letter(*start) || end != end_of_key(start))
    return;
  Arena *arena = &reader->module->arena;
  void **slot = map_slot_n(arena, &reader->known.keys, start, key.length = (size_t)(end - start));
  if (*slot)
    return;
  key.info = map_copy(arena, &key.info);
  *slot = arena_copy(arena, &key, sizeof key);
}

static const char entry_mark[] = "  - ";

void reader_learn_entry(MirReader *reader, ListKind kind, const ListEntry *entry, const char *end) {
  const SourceFile *file = entry->loc.file;
  if (entry->loc.offset <= strlen(entry_mark) || !string_starts_with(end, "}\n"))
    return;
  const char *line = file->text + entry->loc.offset - strlen(entry_mark);
  if (line[-1] != '\n' || !string_starts_with(line, "  - {") || next_line(line) != end + 2)
    return;
  Arena *arena = &reader->module->arena;
  void **slot = map_slot_n(arena, &reader->known.entries[kind], line, (size_t)(end + 2 - line));
  *slot = *slot ? *slot : arena_copy(arena, entry, sizeof *entry);
}

// Each of these returns where the next key starts, or NULL if it is for libfyaml to read.

static const char *recall_list(MirReader *reader, const char *at, ListKind kind,
                               Document *document) {
  for (const char *end; *at == ' '; at = end) {
    end = next_line(at);
    const ListEntry *known = map_get_n(&reader->known.entries[kind], at, (size_t)(end - at));
    if (!known)
      return NULL;
    VEC_PUSH(&reader->scratch, &document->lists[kind],
             (ListEntry){known->first, known->second, reader_loc(reader, at + strlen(entry_mark))});
  }
  return at;
}

static const char *recall_name(MirReader *reader, const char *at, Document *document) {
  at += strspn(at, " ");
  const char *end = at;
  while (is_letter(*end) || *end == '_' || (end > at && (is_digit(*end) || *end == '.')))
    end++;
  document->name = arena_strndup(&reader->scratch, at, (size_t)(end - at));
  document->loc = reader_loc(reader, at);
  return end > at && *end == '\n' ? end + 1 : NULL;
}

static const char *recall_body(const char *at, Document *document) {
  at += strspn(at, " ");
  if (!string_starts_with(at, "|\n  bb."))
    return NULL;
  document->body = at += strlen("|\n");
  while (*at == '\n' || (at[0] == ' ' && at[1] == ' '))
    at = next_line(at);
  document->body_end = at;
  unsigned char bits = 0;
  for (const char *byte = document->body; byte < at; byte++)
    bits |= (unsigned char)*byte;
  return bits < 0x80 && string_starts_with(at, "...\n") ? at : NULL;
}

static const char *recall_key(MirReader *reader, const char *at, Document *document) {
  const KnownKey *known = NULL;
  const char *end;
  size_t length = reader_word_length(at);
  if (string_starts_with(at, "name: "))
    end = recall_name(reader, at + strlen("name:"), document);
  else if (string_starts_with(at, "body: "))
    end = recall_body(at + strlen("body:"), document);
  else if (string_starts_with(at, "registers:\n"))
    end = recall_list(reader, next_line(at), LIST_REGISTERS, document);
  else if (string_starts_with(at, "liveins:\n"))
    end = recall_list(reader, next_line(at), LIST_LIVEINS, document);
  else
    end = (known = reader_known_key(reader, at)) ? at + known->length : NULL;
  if (known)
    VEC_PUSH(&reader->scratch, &document->known, known);
  return end && reader_note_key(reader, document,
                                known ? known->key : reader_intern(reader, at, length))
             ? end
             : NULL;
}

const char *reader_recall_document(MirReader *reader, const char *at, Document *document) {
  if (!string_starts_with(at, "...\n---\n"))
    return NULL;
  for (at += strlen("...\n---\n"); at && !document->body;)
    at = recall_key(reader, at, document);
  return document->name ? at : NULL;
}
