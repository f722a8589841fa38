#include "fuzz/campaign/known.h"

#include "core/support/embedded.h"
#include "fuzz/campaign/store.h"

#include <glib.h>

typedef struct {
  KnownFault fault;
  const char *title;
  StringVec passes;
  unsigned fixed_in; // Or 0.
  bool is_wrong_code;
  VEC(GRegex *) needs;
} Entry;

struct KnownFaults {
  Arena arena;
  VEC(Entry) entries;
};

void list_programs(Arena *arena, const char *path, StringVec *files) {
  if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
    VEC_PUSH(arena, files, path);
    return;
  }
  g_auto(GStrv) names = folder_list(path);
  for (char **name = names; *name; name++) {
    const char *inner = arena_printf(arena, "%s/%s", path, *name);
    if (g_file_test(inner, G_FILE_TEST_IS_DIR)
            ? !g_file_test(inner, G_FILE_TEST_IS_SYMLINK)
            : string_ends_with(*name, ".ll") || string_ends_with(*name, ".mir"))
      list_programs(arena, inner, files);
  }
}

static bool add_need(Arena *arena, Entry *entry, const char *pattern, SourceLoc loc,
                     Diagnostics *diagnostics) {
  g_autoptr(GError) error = NULL;
  GRegex *regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, &error);
  if (regex)
    VEC_PUSH(arena, &entry->needs, regex);
  return regex || diag_error(diagnostics, loc, "%s", error->message);
}

// Keys that are only for people are passed over.
static bool read_line(Arena *arena, Entry *entry, const char *line, SourceLoc loc,
                      Diagnostics *diagnostics) {
  const char *colon = strstr(line, ": ");
  if (!colon)
    return true;
  const char *key = arena_strndup(arena, line, (size_t)(colon - line));
  char *value = g_strstrip(arena_strdup(arena, colon + 2));
  if (string_equal(key, "fault"))
    entry->title = value;
  else if (string_equal(key, "pass"))
    VEC_PUSH(arena, &entry->passes, value);
  else if (string_equal(key, "severity"))
    entry->is_wrong_code = string_equal(value, "miscompile") || string_equal(value, "latent");
  else if (string_equal(key, "versions"))
    entry->fault.versions = value;
  else if (string_equal(key, "upstream"))
    entry->fault.upstream = value;
  else if (string_equal(key, "needs"))
    return add_need(arena, entry, value, loc, diagnostics);
  else if (string_equal(key, "fixed-in") && !(entry->fixed_in = (unsigned)strtoul(value, NULL, 10)))
    return diag_error(diagnostics, loc, "'fixed-in' needs a major version, such as 23");
  return true;
}

static bool read_entry(KnownFaults *known, const SourceFile *file, bool is_required,
                       Diagnostics *diagnostics) {
  Arena *arena = &known->arena;
  g_autofree char *base = g_path_get_basename(file->path);
  const char *ending = strrchr(base, '.');
  VEC_PUSH(
      arena, &known->entries,
      (Entry){.fault = {arena_strndup(arena, base, ending ? (size_t)(ending - base) : strlen(base)),
                        .versions = "", .upstream = ""}});
  Entry *entry = &VEC_LAST(&known->entries);
  for (const char *at = file->text; *at == ';' || *at == '#';) {
    size_t length = strcspn(at, "\n"), mark = strspn(at, ";# ");
    if (!read_line(arena, entry, arena_strndup(arena, at + mark, length - mark),
                   (SourceLoc){file, (uint32_t)(at - file->text)}, diagnostics))
      return false;
    at += length + (at[length] == '\n');
  }
  if (entry->title && entry->passes.count && entry->needs.count) {
    entry->fault.cause = arena_printf(arena, "%s: %s", entry->passes.items[0], entry->title);
    return true;
  }
  // It then matches nothing.
  entry->passes.count = 0;
  return !(is_required || entry->title) ||
         diag_error(diagnostics, (SourceLoc){file, 0},
                    "a known fault starts with the comments 'fault:', 'pass:' and 'needs:'");
}

KnownFaults *known_load(bool with_shipped, StringVec paths, Diagnostics *diagnostics) {
  KnownFaults *known = g_new0(KnownFaults, 1);
  Arena *arena = &known->arena;
  bool is_read = true;
  VEC_EACH (path, &paths) {
    StringVec files = {0};
    list_programs(arena, *path, &files);
    VEC_EACH (name, &files) {
      const SourceFile *file = source_read(arena, *name, diagnostics);
      is_read &= file && read_entry(known, file, *name == *path, diagnostics);
    }
  }
  for (const EmbeddedFile *file = embedded_faults; with_shipped && file->path; file++)
    is_read &= read_entry(
        known, source_from_bytes(arena, file->path, file->text, strlen(file->text), diagnostics),
        false, diagnostics);
  if (is_read)
    return known;
  known_free(known);
  return NULL;
}

void known_free(KnownFaults *known) {
  if (!known)
    return;
  VEC_EACH (entry, &known->entries)
    VEC_EACH (regex, &entry->needs)
      g_regex_unref(*regex);
  arena_free(&known->arena);
  g_free(known);
}

static bool matches(const Entry *entry, const char *pass, const char *description) {
  bool holds = false;
  VEC_EACH (own, &entry->passes)
    holds |= g_pattern_match_simple(*own, pass);
  VEC_EACH (regex, &entry->needs)
    holds = holds && g_regex_match(*regex, description, 0, NULL);
  return holds;
}

const KnownFault *known_match(const KnownFaults *known, const char *pass, unsigned llvm_version,
                              bool has_code, const char *description) {
  const Entry *best = NULL;
  VEC_EACH (entry, &known->entries)
    if ((!entry->fixed_in || llvm_version < entry->fixed_in) &&
        (has_code || !entry->is_wrong_code) && (!best || entry->needs.count > best->needs.count) &&
        matches(entry, pass, description))
      best = entry;
  return best ? &best->fault : NULL;
}
