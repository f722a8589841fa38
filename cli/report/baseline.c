#include "cli/report/baseline.h"

#include "cli/support/options.h"
#include "cli/support/output.h"
#include "core/support/file.h"
#include "core/support/map.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <sys/file.h>
#include <unistd.h>

enum { BASELINE_VERSION = 1 };

// An outcome is an object with a "verdict", and perhaps a "digest" and a "failure". An entry has
// several if anonymous rules share a name.
typedef struct Entry {
  json_t *key;            // Its kind, file, name, cpu, configuration, and span or producer.
  json_t *accepted, *now; // Arrays of outcomes.
  struct Entry *older;    // The same result under its key in 0.1.0, if that is another.
  bool is_known_gone, is_replaced;
} Entry;

struct Baseline {
  const char *path, *folder;
  bool updates;
  size_t blind_count; // Of results that an entry with no digest accepted.
  Arena arena;
  Map entries;       // By the text of their keys.
  Map places;        // A file's name in this run -> its name in the entries.
  Map listed;        // The files that have entries.
  Map by_real_path;  // Those of them that exist.
  Map kinds, scopes; // What this run covered in full.
  Map files, names;  // Files whose functions are all known, and "file\nname" for each.
};

// ---- Entries ----

static const char *accept_line(const json_t *line, size_t index) {
  Verdict verdict;
  if (index == 0) {
    json_t *version = json_object_get(line, "giselle-baseline");
    if (!json_is_integer(version))
      return "not a baseline: the first line must be {\"giselle-baseline\": 1}";
    return json_integer_value(version) == BASELINE_VERSION
               ? NULL
               : "this baseline's version is not one that this release of giselle reads";
  }
  if (!*line_text(line, "kind") || !*line_text(line, "name"))
    return "an entry needs a \"kind\" and a \"name\"";
  return verdict_from_name(line_text(line, "verdict"), &verdict)
             ? NULL
             : "an entry needs a \"verdict\" such as \"proved\" or \"refuted\"";
}

static json_t *make_key(const json_t *line, const char *kind, const char *file) {
  // A finding is the same fault in whichever folder and on whichever CPU it turns up. The
  // `report` of 0.1.0 stored one under the kind "result".
  bool is_finding = string_equal(kind, "finding") || string_equal(kind, "result");
  json_t *key = json_pack("{ss}", "kind", is_finding ? "finding" : kind);
  line_set_text(key, "file", is_finding ? NULL : file);
  line_set_text(key, "name", line_identity(line));
  line_set_text(key, "cpu", is_finding ? NULL : line_text(line, "cpu"));
  line_set_text(key, "configuration", is_finding ? NULL : line_text(line, "configuration"));
  // Only a compiler has a span.
  const char *maker = *line_text(line, "span") ? "span" : "producer";
  line_set_text(key, maker, line_text(line, maker));
  return key;
}

// Takes over `key`.
static Entry *entry_for(Baseline *baseline, json_t *key) {
  Text text = {0};
  json_print(&text, key, 0);
  Entry *entry = map_get(&baseline->entries, text.bytes);
  if (entry) {
    json_decref(key);
  } else {
    entry = ARENA_NEW(&baseline->arena, Entry);
    *entry = (Entry){key, .accepted = json_array(), .now = json_array()};
    map_put(&baseline->arena, &baseline->entries, arena_strdup(&baseline->arena, text.bytes),
            entry);
  }
  text_free(&text);
  return entry;
}

static void add_outcome(json_t *outcomes, const json_t *line) {
  json_t *outcome = json_object();
  line_set_text(outcome, "digest", line_text(line, "digest"));
  line_set_text(outcome, "failure", line_text(line, "failure"));
  line_set_text(outcome, "verdict", line_text(line, "verdict"));
  bool is_new = true;
  for (size_t i = 0; i < json_array_size(outcomes); i++)
    is_new &= !json_equal(json_array_get(outcomes, i), outcome);
  if (is_new)
    json_array_append(outcomes, outcome);
  json_decref(outcome);
}

static void note(Baseline *baseline, Map *set, const char *text) {
  map_intern(&baseline->arena, set, text, strlen(text));
}

// The real path of an entry's file, or NULL. A `..` may be meant with or without following a link.
static char *resolve_place(const Baseline *baseline, const char *place) {
  g_autofree char *tidied = g_canonicalize_filename(place, baseline->folder);
  g_autofree char *joined = g_build_filename(baseline->folder, place, NULL);
  char *real = realpath(tidied, NULL);
  return real ? real : realpath(joined, NULL);
}

static void list_place(Baseline *baseline, const char *place) {
  Arena *arena = &baseline->arena;
  g_autofree char *real = map_get(&baseline->listed, place) ? NULL : resolve_place(baseline, place);
  if (real)
    map_put(arena, &baseline->by_real_path, arena_strdup(arena, real), arena_strdup(arena, place));
  note(baseline, &baseline->listed, place);
}

// Replaces what was read before.
static bool read_entries(Baseline *baseline) {
  MAP_EACH (slot, &baseline->entries)
    json_array_clear(((Entry *)slot->value)->accepted);
  bool is_missing = !g_file_test(baseline->path, G_FILE_TEST_EXISTS);
  if (baseline->updates && is_missing)
    return true;
  Diagnostics diagnostics = {0};
  json_t *lines = lines_read(baseline->path, accept_line, &diagnostics);
  if (is_missing)
    diag_note(&diagnostics, (SourceLoc){0}, "--update-baseline records a first baseline");
  if (lines && !json_array_size(lines) && !baseline->updates)
    diag_file_error(&diagnostics, baseline->path, "the baseline is empty; see --update-baseline");
  for (size_t i = 1; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    json_t *key = make_key(line, line_text(line, "kind"), line_text(line, "file"));
    add_outcome(entry_for(baseline, key)->accepted, line);
    list_place(baseline, line_text(line, "file"));
  }
  json_decref(lines);
  diag_flush(&diagnostics, stderr);
  return !diagnostics.error_count;
}

Baseline *baseline_open(const char *path, bool updates) {
  Baseline *baseline = g_new0(Baseline, 1);
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  g_autofree char *folder = g_path_get_dirname(absolute);
  baseline->path = path;
  baseline->folder = arena_strdup(&baseline->arena, folder);
  baseline->updates = updates;
  if ((!updates || output_check(path)) && read_entries(baseline))
    return baseline;
  baseline_free(baseline);
  return NULL;
}

// From the baseline's folder, so that the entry holds in any checkout and working directory.
static char *relative_path(const Baseline *baseline, const char *file) {
  if (!g_file_test(file, G_FILE_TEST_EXISTS))
    return g_strdup(file); // A built-in file.
  g_autofree char *absolute = g_canonicalize_filename(file, NULL);
  g_auto(GStrv) from = g_strsplit(baseline->folder, "/", -1);
  g_auto(GStrv) to = g_strsplit(absolute, "/", -1);
  size_t shared = 0;
  while (from[shared] && string_equal(from[shared], to[shared]))
    shared++;
  g_autofree char *rest = g_strjoinv("/", to + shared);
  GString *path = g_string_new("");
  for (size_t i = shared; from[i] && *from[i]; i++)
    g_string_append(path, "../");
  return g_string_free(g_string_append(path, rest), FALSE);
}

static const char *place_of(Baseline *baseline, const char *file) {
  Arena *arena = &baseline->arena;
  const char *place = map_get(&baseline->places, file);
  if (!place) {
    g_autofree char *relative = relative_path(baseline, file);
    g_autofree char *valid = g_utf8_make_valid(relative, -1);
    // The baseline may know the file through other symbolic links.
    g_autofree char *real = map_get(&baseline->listed, valid) ? NULL : realpath(file, NULL);
    place = real ? map_get(&baseline->by_real_path, real) : NULL;
    place = place ? place : arena_strdup(arena, valid);
    map_put(arena, &baseline->places, arena_strdup(arena, file), place);
  }
  return place;
}

static Entry *entry_of_result(Baseline *baseline, const json_t *line, const char *kind) {
  return entry_for(baseline, make_key(line, kind, place_of(baseline, line_text(line, "file"))));
}

// 0.1.0 judged only single passes, and did not note what ran them.
static Entry *older_entry(Baseline *baseline, const Entry *entry, const json_t *line) {
  if (*line_text(line, "span") ? !string_equal(line_text(line, "scope"), "passes")
                               : !*line_text(line, "producer"))
    return NULL;
  json_t *key = json_copy(entry->key);
  json_object_del(key, "span");
  json_object_del(key, "producer");
  return entry_for(baseline, key);
}

static json_t *accepted_of(const Entry *entry) {
  return entry->older && !json_array_size(entry->accepted) ? entry->older->accepted
                                                           : entry->accepted;
}

// ---- Judging ----

static char *scope_of(const json_t *key) {
  return g_strjoin("\n", line_text(key, "kind"), line_text(key, "file"), line_text(key, "cpu"),
                   line_text(key, "configuration"), line_text(key, "span"),
                   line_text(key, "producer"), NULL);
}

// Baselines and results from 0.1.0 have no digests.
static bool may_be_same(const json_t *accepted, const json_t *line, const char *key) {
  const char *before = line_text(accepted, key), *now = line_text(line, key);
  return !*before || !*now || string_equal(before, now);
}

static bool has_no_output(const json_t *line) {
  return line_verdict(line) == VERDICT_UNSELECTED ||
         string_equal(line_text(line, "llc"), "unreadable");
}

// Why `accepted` does not cover a line that is not proved, or NULL.
static const char *objection(const json_t *accepted, const json_t *line) {
  if (line_verdict(accepted) == VERDICT_PROVED)
    return "it was proved";
  if (!may_be_same(accepted, line, "digest"))
    return "it has been edited";
  if (!line_is_fault(line))
    return has_no_output(line) && line_verdict(accepted) != line_verdict(line) &&
                   line_verdict(accepted) != VERDICT_REFUTED
               ? "it was compiled"
               : NULL;
  if (line_verdict(accepted) != line_verdict(line) ||
      (line_stops_compiler(line) && !*line_text(accepted, "failure")))
    return "it did not fail so";
  return may_be_same(accepted, line, "failure") ? NULL : "it failed in another way";
}

void baseline_judge(Baseline *baseline, json_t *line) {
  const char *kind = line_text(line, "kind");
  Entry *entry = entry_of_result(baseline, line, kind);
  add_outcome(entry->now, line);
  if ((entry->older = older_entry(baseline, entry, line)))
    entry->older->is_replaced = true;
  bool is_whole = !json_is_true(json_object_get(line, "partial")) && !*line_text(line, "shard");
  for (const Entry *each = entry; each && is_whole; each = each->older) {
    g_autofree char *scope = scope_of(each->key);
    note(baseline, &baseline->scopes, scope);
    note(baseline, &baseline->kinds, kind);
  }
  const char *why = baseline->updates || line_verdict(line) == VERDICT_PROVED ? NULL : "it is new";
  for (size_t i = 0; why && i < json_array_size(accepted_of(entry)); i++) {
    const json_t *accepted = json_array_get(accepted_of(entry), i);
    why = objection(accepted, line);
    baseline->blind_count += !why && *line_text(line, "digest") && !*line_text(accepted, "digest");
  }
  json_object_set_new(line, "baseline", json_string(why ? "worse" : "accepted"));
  json_object_del(line, "baseline_reason");
  line_set_text(line, "baseline_reason", why);
}

void baseline_note_function(Baseline *baseline, const char *file, const char *name) {
  const char *place = place_of(baseline, file);
  g_autofree char *valid = g_utf8_make_valid(name, -1);
  g_autofree char *key = g_strjoin("\n", place, valid, NULL);
  note(baseline, &baseline->files, place);
  note(baseline, &baseline->names, key);
}

bool baseline_note_gone(Baseline *baseline, const json_t *line) {
  Entry *entry = entry_of_result(baseline, line, "function");
  entry->is_known_gone = true;
  return map_get(&baseline->listed, line_text(entry->key, "file"));
}

// ---- What no longer applies ----

static bool is_function(const Entry *entry) {
  return string_equal(line_text(entry->key, "kind"), "function");
}

// One baseline may serve several runs, so an entry is gone only if this run would have met it.
static bool has_left_file(const Baseline *baseline, const Entry *entry) {
  const char *file = line_text(entry->key, "file");
  g_autofree char *scope = scope_of(entry->key);
  g_autofree char *name = g_strjoin("\n", file, line_text(entry->key, "name"), NULL);
  return entry->is_known_gone || (*file && map_get(&baseline->scopes, scope)) ||
         (is_function(entry) && map_get(&baseline->files, file) &&
          !map_get(&baseline->names, name));
}

static bool has_lost_file(const Baseline *baseline, const Entry *entry) {
  const char *file = line_text(entry->key, "file");
  g_autofree char *real = resolve_place(baseline, file);
  return *file != '<' && !string_equal(file, "-") &&
         map_get(&baseline->kinds, line_text(entry->key, "kind")) && !real;
}

static bool is_gone(const Baseline *baseline, const Entry *entry) {
  return !json_array_size(entry->now) && !entry->is_replaced &&
         (has_left_file(baseline, entry) || has_lost_file(baseline, entry));
}

static Verdict worst_of(const json_t *outcomes) {
  Verdict worst = VERDICT_PROVED;
  for (size_t i = 0; i < json_array_size(outcomes); i++)
    worst = MAX(worst, line_verdict(json_array_get(outcomes, i)));
  return worst;
}

static void note_stale(const Baseline *baseline, const Entry *entry, const char *now, Text *notes) {
  Text line = {0};
  text_printf(&line, "%s: no longer applies: %s ", baseline->path,
              verdict_name(worst_of(accepted_of(entry))));
  line_print_title(&line, entry->key);
  text_printf(&line, " in %s, which is %s%s", line_text(entry->key, "file"), now ? "now " : "gone",
              now ? now : "");
  text_append_visible(notes, line.bytes);
  text_append_char(notes, '\n');
  text_free(&line);
}

static json_t *gone_line(const Baseline *baseline, const Entry *entry) {
  const char *file = line_text(entry->key, "file");
  MAP_EACH (place, &baseline->places)
    if (string_equal(place->value, line_text(entry->key, "file")))
      file = place->key;
  json_t *line = line_of_problem(line_text(entry->key, "name"), file,
                                 "it was proved, and is gone; if that is meant, --update-baseline");
  line_set_text(line, "cpu", line_text(entry->key, "cpu"));
  line_set_text(line, "configuration", line_text(entry->key, "configuration"));
  line_set_text(line, "span", line_text(entry->key, "span"));
  line_set_text(line, "producer", line_text(entry->key, "producer"));
  line_set_text(line, "baseline", "worse");
  return line;
}

static void review(const Baseline *baseline, const Entry *entry, Text *notes, json_t *gone) {
  Verdict accepted = worst_of(accepted_of(entry)), now = worst_of(entry->now);
  if (is_gone(baseline, entry)) {
    note_stale(baseline, entry, NULL, notes);
    if (!baseline->updates && accepted == VERDICT_PROVED && is_function(entry) &&
        has_left_file(baseline, entry))
      json_array_append_new(gone, gone_line(baseline, entry));
  } else if (json_array_size(entry->now) && now < accepted &&
             (now == VERDICT_PROVED || accepted == VERDICT_REFUTED)) {
    note_stale(baseline, entry, verdict_name(now), notes);
  }
}

// ---- Writing ----

static int compare_entries(const void *a, const void *b) {
  return strcmp(((const MapEntry *)a)->key, ((const MapEntry *)b)->key);
}

static void print_entry(Text *out, const Entry *entry) {
  json_t *outcomes = json_array_size(entry->now) ? entry->now : entry->accepted;
  for (size_t i = 0; i < json_array_size(outcomes); i++) {
    json_t *line = json_copy(entry->key);
    json_object_update(line, json_array_get(outcomes, i));
    json_print(out, line, 0);
    json_decref(line);
  }
}

// Of the folder, since the file itself is replaced. Returns what to close, or -1 after an error.
static int lock(const char *path) {
  char *resolved = file_resolve(path);
  g_autofree char *folder = resolved ? g_path_get_dirname(resolved) : NULL;
  free(resolved);
  int handle = folder ? open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
  if (handle >= 0 && flock(handle, LOCK_EX) == 0)
    return handle;
  usage_error("cannot lock the folder of '%s': %s", path, g_strerror(errno));
  if (handle >= 0)
    close(handle);
  return -1;
}

static bool review_and_write(Baseline *baseline, Text *notes, json_t *gone) {
  size_t count = baseline->entries.entries.count;
  MapEntry *sorted =
      arena_copy(&baseline->arena, baseline->entries.entries.items, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, compare_entries);
  Text file = {0};
  text_printf(&file, "{\"giselle-baseline\": %d}\n", BASELINE_VERSION);
  for (size_t i = 0; i < count; i++) {
    const Entry *entry = sorted[i].value;
    if (json_array_size(accepted_of(entry)))
      review(baseline, entry, notes, gone);
    if (baseline->updates && !is_gone(baseline, entry) &&
        (!entry->is_replaced || json_array_size(entry->now)))
      print_entry(&file, entry);
  }
  if (baseline->blind_count)
    text_printf(notes,
                "%s: %zu of the entries used have no digest and would hide an edit; run once with "
                "--update-baseline\n",
                baseline->path, baseline->blind_count);
  bool written = !baseline->updates || output_write(baseline->path, &file);
  text_free(&file);
  return written;
}

bool baseline_finish(Baseline *baseline, Text *notes, json_t *gone) {
  if (!baseline->updates)
    return review_and_write(baseline, notes, gone);
  // Another run may have updated the file since this one began.
  int handle = lock(baseline->path);
  bool written = handle >= 0 && read_entries(baseline) && review_and_write(baseline, notes, gone);
  if (handle >= 0)
    close(handle);
  return written;
}

void baseline_free(Baseline *baseline) {
  if (!baseline)
    return;
  MAP_EACH (slot, &baseline->entries) {
    const Entry *entry = slot->value;
    json_decref(entry->key);
    json_decref(entry->accepted);
    json_decref(entry->now);
  }
  arena_free(&baseline->arena);
  g_free(baseline);
}
