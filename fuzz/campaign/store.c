#include "fuzz/campaign/store.h"

#include "core/support/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

static const char *const finding_files[FINDING_FILE_COUNT] = {
    "src.ll", "program.mir", "test.ll", "src.mir", "tgt.mir", "replay.sh", "report.md"};

const char *json_field(const json_t *object, const char *key) {
  const char *text = json_string_value(json_object_get(object, key));
  return text ? text : "";
}

json_t *json_table(json_t *object, const char *key) {
  if (!json_is_object(json_object_get(object, key)))
    json_object_set_new(object, key, json_object());
  return json_object_get(object, key);
}

void json_add_count(json_t *object, const char *key, json_int_t amount) {
  json_object_set_new(object, key, json_integer(json_count(object, key) + amount));
}

void json_add_figures(json_t *totals, json_t *figures) {
  const char *key;
  json_t *value;
  json_object_foreach(figures, key, value) {
    json_t *total = json_object_get(totals, key);
    if (json_is_object(value)) {
      if (!json_is_object(total))
        json_object_set_new(totals, key, total = json_object());
      json_add_figures(total, value);
    } else if (json_is_real(value)) {
      json_object_set_new(totals, key,
                          json_real(json_number_value(total) + json_real_value(value)));
    } else {
      json_add_count(totals, key, json_integer_value(value));
    }
  }
}

// ---- Files ----

static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

char **folder_list(const char *folder) {
  GPtrArray *names = g_ptr_array_new();
  g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
  for (const char *name; dir && (name = g_dir_read_name(dir));)
    g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, by_text);
  g_ptr_array_add(names, NULL);
  return (char **)g_ptr_array_free(names, FALSE);
}

static bool system_error(Diagnostics *diagnostics, const char *path, const char *action) {
  return diag_file_error(diagnostics, path, "cannot %s: %s", action, g_strerror(errno));
}

static bool make_folder(const char *path, Diagnostics *diagnostics) {
  return g_mkdir_with_parents(path, 0777) == 0 ||
         system_error(diagnostics, path, "make the folder");
}

bool store_write_file(const char *folder, const char *name, const char *text, bool durable,
                      Diagnostics *diagnostics) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  errno = file_replace(path, text, strlen(text),
                       (durable ? FILE_DURABLE : 0) |
                           (g_str_has_suffix(name, ".sh") ? FILE_EXECUTABLE : 0));
  return !errno || system_error(diagnostics, path, "write");
}

static char *read_file(const char *path, Diagnostics *diagnostics) {
  Arena arena = {0};
  const SourceFile *file = source_read(&arena, path, diagnostics);
  char *text = file ? g_strdup(file->text) : NULL;
  arena_free(&arena);
  return text;
}

static char *json_to_text(const json_t *json, size_t flags) {
  char *dumped = json_dumps(json, flags | JSON_REAL_PRECISION(9));
  char *text = g_strconcat(dumped, "\n", NULL);
  free(dumped);
  return text;
}

static json_t *read_versioned(const char *path, Diagnostics *diagnostics) {
  Arena arena = {0};
  const SourceFile *file = source_read(&arena, path, diagnostics);
  json_error_t error;
  json_t *json = file ? json_loadb(file->text, file->length, 0, &error) : NULL;
  if (file && !json)
    diag_error(diagnostics, (SourceLoc){file, MIN((uint32_t)error.position, file->length)},
               "invalid JSON: %s", error.text);
  arena_free(&arena);
  if (!json || json_count(json, "version") == STORE_VERSION)
    return json;
  diag_file_error(diagnostics, path, "its \"version\" is not %d, the one that this giselle reads",
                  STORE_VERSION);
  json_decref(json);
  return NULL;
}

// ---- Findings ----

void finding_id(const char *cause, char id[FINDING_ID_SIZE]) {
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, cause, -1);
  g_strlcpy(id, sum, FINDING_ID_SIZE);
}

unsigned severity_rank(const char *severity) {
  static const char *const ranked[] = {"miscompile", "crash", "hang", "verifier", "latent"};
  unsigned rank = 0;
  while (rank < COUNT_OF(ranked) && !string_equal(severity, ranked[rank]))
    rank++;
  return rank;
}

const char *severity_of(const char *kind, bool is_ir) {
  return string_equal(kind, "ill-formed")             ? "verifier"
         : string_equal(kind, "miscompile") && !is_ir ? "latent"
                                                      : kind;
}

static void complete_finding(json_t *finding) {
  if (json_object_get(finding, "severity"))
    return;
  bool is_builtin = string_equal(json_field(finding, "compiler"), "built-in");
  json_object_update_new(finding, json_pack("{ss ss ss sn sb}", "severity",
                                            severity_of(json_field(finding, "kind"), false),
                                            "selector", is_builtin ? "builtin" : "globalisel",
                                            "pass", json_field(finding, "passes"), "known",
                                            "unreplayed", !is_builtin));
}

static bool is_finding_id(const char *name) {
  return strlen(name) == FINDING_ID_SIZE - 1 && strspn(name, "0123456789abcdef") == strlen(name);
}

char *finding_read_file(const char *folder, const char *id, const char *name,
                        Diagnostics *diagnostics) {
  g_autofree char *path = g_build_filename(folder, "findings", id, name, NULL);
  return read_file(path, diagnostics);
}

bool campaign_has_lost_findings(const char *folder, json_t *state) {
  g_autofree char *path = g_build_filename(folder, "findings", NULL);
  g_auto(GStrv) names = folder_list(path);
  double count = 0;
  for (char **name = names; *name; name++)
    count += is_finding_id(*name);
  bool had_more = false;
  const char *id;
  json_t *part;
  json_object_foreach(json_object_get(state, "parts"), id, part) {
    const json_t *timeline = json_object_get(part, "timeline");
    const json_t *last = json_array_get(timeline, json_array_size(timeline) - 1);
    had_more |= json_number_value(json_array_get(last, POINT_FINDINGS)) > count;
  }
  return had_more;
}

json_t *campaign_read_findings(const char *folder, Diagnostics *diagnostics) {
  g_autofree char *parent = g_build_filename(folder, "findings", NULL);
  g_auto(GStrv) names = folder_list(parent);
  json_t *findings = json_array();
  for (char **name = names; *name; name++) {
    if (!is_finding_id(*name))
      continue;
    g_autofree char *path = g_build_filename(parent, *name, "finding.json", NULL);
    json_t *finding = read_versioned(path, diagnostics);
    if (!finding) {
      json_decref(findings);
      return NULL;
    }
    json_object_set_new(finding, "id", json_string(*name));
    complete_finding(finding);
    json_array_append_new(findings, finding);
  }
  return findings;
}

// Whatever else a user put there goes to the finding's new folder.
static void clear_draft(const char *draft, const char *heir) {
  g_auto(GStrv) names = folder_list(draft);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(draft, *name, NULL);
    g_autofree char *kept = heir ? g_build_filename(heir, *name, NULL) : NULL;
    bool is_ours = false;
    for (size_t i = 0; i < FINDING_FILE_COUNT; i++)
      is_ours |= string_equal(*name, finding_files[i]);
    if (!kept || is_ours || g_file_test(kept, G_FILE_TEST_EXISTS) || rename(path, kept) != 0)
      g_unlink(path);
  }
  g_rmdir(draft);
}

static void sync_folder(const char *path) {
  int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder >= 0) {
    fsync(folder);
    close(folder);
  }
}

// Where it stands among the state's "fixed", or past their end.
static size_t find_fixed(const json_t *state, const char *id) {
  const json_t *fixed = json_object_get(state, "fixed");
  size_t i = 0;
  while (i < json_array_size(fixed) &&
         !string_equal(json_string_value(json_array_get(fixed, i)), id))
    i++;
  return i;
}

bool campaign_has_fixed(const json_t *state, const char *id) {
  return find_fixed(state, id) < json_array_size(json_object_get(state, "fixed"));
}

void store_set_fixed(const Store *store, const char *id, bool is_fixed) {
  if (!json_is_array(json_object_get(store->state, "fixed")))
    json_object_set_new(store->state, "fixed", json_array());
  json_t *fixed = json_object_get(store->state, "fixed");
  json_array_remove(fixed, find_fixed(store->state, id));
  if (is_fixed)
    json_array_append_new(fixed, json_string(id));
}

bool store_lacks_as_good(const Store *store, const json_t *finding) {
  g_autofree char *path =
      g_build_filename(store->folder, "findings", json_field(finding, "id"), "finding.json", NULL);
  // A reproducer that no longer fails would make the next run take the fault for fixed.
  if (campaign_has_fixed(store->state, json_field(finding, "id")))
    return true;
  json_t *old = json_load_file(path, 0, NULL);
  if (!old)
    return true;
  complete_finding(old);
  // What counts most comes first, and less is better.
  json_int_t keys[2][5];
  for (int i = 0; i < 2; i++) {
    const json_t *one = i ? old : finding;
    keys[i][0] = 2 * json_is_true(json_object_get(one, "was_proved")) +
                 json_is_true(json_object_get(one, "unreplayed"));
    keys[i][1] = severity_rank(json_field(one, "severity"));
    keys[i][2] =
        !json_object_get(one, "level") + !string_equal(json_field(one, "selector"), "selectiondag");
    keys[i][3] = !*json_field(one, "known");
    keys[i][4] = json_count(one, "cost");
  }
  json_decref(old);
  size_t key = 0;
  while (key + 1 < COUNT_OF(keys[0]) && keys[0][key] == keys[1][key])
    key++;
  return keys[0][key] < keys[1][key];
}

bool store_add_finding(const Store *store, const FindingFiles *files, Diagnostics *diagnostics) {
  g_autofree char *parent = g_build_filename(store->folder, "findings", NULL);
  g_autofree char *place = g_build_filename(parent, json_field(files->json, "id"), NULL);
  g_autofree char *draft = g_build_filename(store->folder, ".draft", NULL);
  if (!store_lacks_as_good(store, files->json))
    return true;
  clear_draft(draft, NULL);
  g_autofree char *json = json_to_text(files->json, JSON_INDENT(2));
  bool written = make_folder(draft, diagnostics) &&
                 store_write_file(draft, "finding.json", json, true, diagnostics);
  for (size_t i = 0; i < FINDING_FILE_COUNT && written; i++)
    written = !files->texts[i] ||
              store_write_file(draft, finding_files[i], files->texts[i], true, diagnostics);
  // Where folders cannot be exchanged, the larger reproducer stays.
  if (written && g_file_test(place, G_FILE_TEST_EXISTS))
    renameat2(AT_FDCWD, draft, AT_FDCWD, place, RENAME_EXCHANGE);
  else if (written && rename(draft, place) != 0)
    written = system_error(diagnostics, place, "write");
  sync_folder(parent);
  clear_draft(draft, written ? place : NULL);
  if (written)
    store_set_fixed(store, json_field(files->json, "id"), false);
  return written;
}

// ---- The campaign ----

json_t *campaign_read_state(const char *folder, Diagnostics *diagnostics) {
  g_autofree char *path = g_build_filename(folder, "campaign.json", NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
    diag_file_error(diagnostics, folder, "not a campaign: there is no campaign.json");
    return NULL;
  }
  json_t *state = read_versioned(path, diagnostics);
  if (!state || (json_is_object(json_object_get(state, "parts")) && *json_field(state, "self")))
    return state;
  diag_file_error(diagnostics, path, "it lacks \"parts\" or \"self\"");
  json_decref(state);
  return NULL;
}

// A campaign that was killed as it began may have left a draft of campaign.json.
static bool is_vacant(const char *folder) {
  g_auto(GStrv) names = folder_list(folder);
  for (char **name = names; *name; name++)
    if (**name != '.' && !g_str_has_prefix(*name, "campaign.json.") &&
        !string_equal(*name, "lost+found") && !string_equal(*name, "corpus"))
      return false;
  return true;
}

static bool lock_folder(Store *store, Diagnostics *diagnostics) {
  store->lock = open(store->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (store->lock < 0)
    return system_error(diagnostics, store->folder, "open");
  if (flock(store->lock, LOCK_EX | LOCK_NB) == 0)
    return true;
  return errno == EWOULDBLOCK
             ? diag_file_error(diagnostics, store->folder,
                               "another campaign is running in this folder; give another --out")
             : system_error(diagnostics, store->folder, "lock");
}

static bool adopt_settings(Store *store, json_t *settings, Diagnostics *diagnostics) {
  json_t *old = json_object_get(store->state, "settings"), *value;
  const char *key;
  if (!old)
    return json_object_set(store->state, "settings", settings) == 0;
  json_object_foreach(settings, key, value) {
    const char *before = json_field(old, key), *now = json_string_value(value);
    if (!string_equal(before, now))
      return diag_file_error(diagnostics, store->folder,
                             "this folder holds another campaign, whose %s is '%s' and not '%s'; "
                             "give the same options or another --out",
                             key, before, now);
  }
  return true;
}

// What a run that was killed may have left: our drafts, or GLib's, which 0.1.0 made.
static void sweep(const char *folder) {
  g_auto(GStrv) names = folder_list(folder);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(folder, *name, NULL);
    if (g_str_has_prefix(*name, FILE_DRAFT_PREFIX) ||
        g_regex_match_simple("^([0-9a-f]{16}\\.mir|campaign\\.json)\\.[0-9A-Z]{6}$", *name,
                             G_REGEX_RAW, 0))
      g_unlink(path);
  }
}

static void sweep_campaign(const Store *store) {
  g_autofree char *corpus = g_build_filename(store->folder, "corpus", NULL);
  g_autofree char *draft = g_build_filename(store->folder, ".draft", NULL);
  g_auto(GStrv) lanes = folder_list(corpus);
  for (char **lane = lanes; *lane; lane++) {
    g_autofree char *path = g_build_filename(corpus, *lane, NULL);
    sweep(path);
  }
  sweep(store->folder);
  clear_draft(draft, NULL);
}

static bool take_over(Store *store, json_t *settings, Diagnostics *diagnostics) {
  if (!make_folder(store->folder, diagnostics) || !lock_folder(store, diagnostics))
    return false;
  if (is_vacant(store->folder)) {
    g_autofree char *self = g_uuid_string_random();
    store->state = json_pack("{si ss s{}}", "version", STORE_VERSION, "self", self, "parts");
  } else if (!(store->state = campaign_read_state(store->folder, diagnostics))) {
    return false;
  }
  sweep_campaign(store);
  g_autofree char *findings = g_build_filename(store->folder, "findings", NULL);
  return (!settings || adopt_settings(store, settings, diagnostics)) &&
         store_save(store, diagnostics) && make_folder(findings, diagnostics);
}

Store *store_open(const char *folder, json_t *settings, Diagnostics *diagnostics) {
  Store *store = g_new(Store, 1);
  *store = (Store){.folder = g_strdup(folder), .lock = -1};
  if (take_over(store, settings, diagnostics))
    return store;
  store_close(store);
  return NULL;
}

bool store_save(const Store *store, Diagnostics *diagnostics) {
  g_autofree char *text = json_to_text(store->state, JSON_COMPACT);
  return store_write_file(store->folder, "campaign.json", text, true, diagnostics);
}

void store_close(Store *store) {
  if (!store)
    return;
  if (store->lock >= 0)
    close(store->lock);
  json_decref(store->state);
  g_free(store->folder);
  g_free(store);
}

// ---- Merging ----

static bool merge_finding(Store *store, const char *other, json_t *finding,
                          Diagnostics *diagnostics) {
  FindingFiles files = {finding, .texts = {0}};
  bool merged = true;
  for (size_t i = json_object_get(finding, "level") ? 0 : FILE_SOURCE;
       i < FINDING_FILE_COUNT && merged; i++) {
    files.texts[i] =
        finding_read_file(other, json_field(finding, "id"), finding_files[i], diagnostics);
    merged = files.texts[i];
  }
  merged = merged && store_add_finding(store, &files, diagnostics);
  for (size_t i = 0; i < FINDING_FILE_COUNT; i++)
    g_free((char *)files.texts[i]);
  return merged;
}

static bool merge_samples(const char *from, const char *to, Diagnostics *diagnostics) {
  g_auto(GStrv) names = folder_list(from);
  for (char **name = names; *name; name++) {
    g_autofree char *path = g_build_filename(from, *name, NULL);
    g_autofree char *copy = g_build_filename(to, *name, NULL);
    g_autofree char *text = NULL;
    // A campaign that still runs may have dropped the file by now.
    if (g_str_has_suffix(*name, ".mir") && !g_file_test(copy, G_FILE_TEST_EXISTS) &&
        g_file_get_contents(path, &text, NULL, NULL) &&
        !(make_folder(to, diagnostics) && store_write_file(to, *name, text, false, diagnostics)))
      return false;
  }
  return true;
}

static bool merge_corpus(const Store *store, const char *other, Diagnostics *diagnostics) {
  g_autofree char *parent = g_build_filename(other, "corpus", NULL);
  g_auto(GStrv) lanes = folder_list(parent);
  for (char **lane = lanes; *lane; lane++) {
    g_autofree char *from = g_build_filename(parent, *lane, NULL);
    g_autofree char *to = g_build_filename(store->folder, "corpus", *lane, NULL);
    if (!merge_samples(from, to, diagnostics))
      return false;
  }
  return true;
}

static bool is_running(const json_t *part) {
  return json_count(json_object_get(part, "last_run"), "running");
}

// Each folder's figures stay apart under its own id, and the later copy of them wins.
// One that died before it had any is a part that judged nothing.
static void merge_parts(json_t *parts, json_t *state) {
  json_t *others = json_object_get(state, "parts"), *part;
  const char *id;
  if (!json_object_size(others))
    json_table(others, json_field(state, "self"));
  json_object_foreach(others, id, part) {
    const json_t *old = json_object_get(parts, id);
    if (!old || json_count(part, "functions") > json_count(old, "functions") ||
        json_count(part, "runs") > json_count(old, "runs") ||
        (json_count(part, "runs") == json_count(old, "runs") && is_running(old) &&
         !is_running(part)))
      json_object_set(parts, id, part);
  }
}

bool store_merge(Store *store, const char *other, Diagnostics *diagnostics) {
  json_t *state = campaign_read_state(other, diagnostics);
  json_t *findings = state ? campaign_read_findings(other, diagnostics) : NULL;
  bool merged =
      findings && (!campaign_has_lost_findings(other, state) ||
                   diag_file_error(diagnostics, other, "it had a finding whose folder is missing"));
  for (size_t i = 0; merged && i < json_array_size(findings); i++) {
    json_t *finding = json_array_get(findings, i);
    const char *id = json_field(finding, "id");
    // One that is fixed there is no reason to count it again, and gives way to any that fails.
    if (campaign_has_fixed(state, id))
      json_object_set_new(finding, "was_proved", json_true());
    if (!campaign_has_fixed(state, id) || !campaign_has_fixed(store->state, id))
      merged = merge_finding(store, other, finding, diagnostics);
  }
  if (merged) {
    merge_parts(json_object_get(store->state, "parts"), state);
    merged = store_save(store, diagnostics) && merge_corpus(store, other, diagnostics);
  }
  json_decref(findings);
  json_decref(state);
  return merged;
}
