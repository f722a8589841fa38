#include "cli/commands/verify_narrow.h"

#include "cli/support/options.h"
#include "cli/support/process.h"
#include "core/support/map.h"

#include <glib.h>
#include <stdlib.h>

enum { GIT_SECONDS = 120 };

static void keep_marked(RuleVec *rules, const bool *marks) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < rules->count; i++)
    if (marks[i])
      rules->items[kept++] = rules->items[i];
  rules->count = kept;
}

// ---- --rule

bool narrow_by_name(RuleVec *rules, const StringVec *names) {
  g_autofree bool *marks = g_new0(bool, rules->count + 1);
  VEC_EACH (name, names) {
    Suggestion suggestion = {.word = *name};
    bool found = false;
    for (uint32_t i = 0; i < rules->count; i++) {
      const Rule *rule = rules->items[i];
      if (g_pattern_match_simple(*name, rule->name) || string_equal(*name, td_name(rule->record)))
        found = marks[i] = true;
      else if (!found)
        suggestion_offer(&suggestion, rule->name);
    }
    if (!found && suggestion.best)
      return !usage_error("no rule is named '%s'; did you mean '%s'?", *name, suggestion.best);
    if (!found)
      return !usage_error("no rule is named '%s'", *name);
  }
  if (names->count)
    keep_marked(rules, marks);
  return true;
}

// ---- --only

typedef struct {
  Arena arena;
  const char *path, *real_path;
  uint32_t line; // 0 for the whole file.
  Map answers;   // SourceFile -> 1 if it is another file, 2 if it is this one.
} Place;

static const char *real_path_of(Arena *arena, const char *path) {
  g_autofree char *real = realpath(path, NULL);
  return real ? arena_strdup(arena, real) : NULL;
}

static bool is_in_file(Place *place, SourceLoc loc) {
  if (!loc.file)
    return false;
  void **answer = map_slot_ptr(&place->arena, &place->answers, loc.file);
  if (!*answer) {
    const char *real = real_path_of(&place->arena, loc.file->path);
    const char *whole = real ? real : arena_printf(&place->arena, "/%s", loc.file->path);
    bool same = (real && string_equal(real, place->real_path)) ||
                string_ends_with(whole, arena_printf(&place->arena, "/%s", place->path));
    *answer = int_to_ptr(same + 1);
  }
  return *answer == int_to_ptr(2);
}

// A line belongs to the last `def` or `defm` that starts on or before it.
static uint32_t start_of_statement(const RuleSet *set, Place *place) {
  TdRecordList defs = td_all_defs(rule_set_records(set));
  uint32_t start = 0;
  for (size_t i = 0; i < defs.count; i++) {
    // An anonymous record that is no rule is an operand such as HasOneUseBinOp<add>.
    if (td_is_anonymous(defs.items[i]) && !td_is_a(defs.items[i], "Pattern") &&
        !td_is_a(defs.items[i], "GICombineRule"))
      continue;
    for (size_t j = 0; j < td_location_count(defs.items[i]); j++) {
      SourceLoc loc = td_location_at(defs.items[i], j);
      uint32_t line = is_in_file(place, loc) ? source_line(loc) : 0;
      start = line <= place->line && line > start ? line : start;
    }
  }
  return start;
}

static bool mark_place(const RuleSet *set, const RuleVec *rules, const char *text, bool *marks) {
  Place place = {.path = text};
  const char *colon = strrchr(text, ':');
  guint64 line = 0;
  if (colon && g_ascii_string_to_unsigned(colon + 1, 10, 1, UINT32_MAX, &line, NULL))
    place.path = arena_strndup(&place.arena, text, (size_t)(colon - text));
  place.line = (uint32_t)line;
  place.real_path = real_path_of(&place.arena, place.path);
  uint32_t start = line ? start_of_statement(set, &place) : 0;
  bool found = false;
  for (uint32_t i = 0; i < rules->count; i++)
    for (size_t j = 0; j < td_location_count(rules->items[i]->record); j++) {
      SourceLoc loc = td_location_at(rules->items[i]->record, j);
      if (is_in_file(&place, loc) &&
          (!line || (source_line(loc) == start && line <= loc.file->line_count)))
        found = marks[i] = true;
    }
  arena_free(&place.arena);
  return found;
}

bool narrow_by_place(const RuleSet *set, RuleVec *rules, const StringVec *places) {
  g_autofree bool *marks = g_new0(bool, rules->count + 1);
  VEC_EACH (place, places)
    if (!mark_place(set, rules, *place, marks))
      return !usage_error("no rule is written at %s", *place);
  if (places->count)
    keep_marked(rules, marks);
  return true;
}

// ---- --changed-since

struct History {
  RuleOptions options;
  Arena arena;
  const char *root, *commit;
  Map tracked;     // Real path -> its path in the commit, for each file that may differ.
  bool is_unclear; // The earlier files cannot be told, so every rule is new.
  GThread *thread;
  Map fingerprints;
};

// NULL after a failure, which is reported if `complaint` is given.
static const char *run_git(History *history, const char *folder, const char *const *words,
                           size_t *length, const char *complaint) {
  StringVec command = {0};
  VEC_PUSH(&history->arena, &command, "git");
  VEC_PUSH(&history->arena, &command, "-C");
  VEC_PUSH(&history->arena, &command, folder);
  do
    VEC_PUSH(&history->arena, &command, *words);
  while (*words++);
  ProcessResult run = process_run(command.items, NULL, &(Text){0}, GIT_SECONDS);
  const char *output = NULL;
  if (!run.start_error && !run.timed_out && !run.signal && !run.status)
    output = arena_copy(&history->arena, text_string(&run.output), run.output.length + 1);
  else if (complaint)
    usage_error("--changed-since: %s", run.start_error ? run.start_error : complaint);
  *length = run.output.length;
  process_result_free(&run);
  return output;
}

static const char *git_line(History *history, const char *folder, const char *const *words,
                            const char *complaint) {
  size_t length;
  const char *output = run_git(history, folder, words, &length, complaint);
  return output ? arena_strndup(&history->arena, output, strcspn(output, "\n")) : NULL;
}

static bool list_paths(History *history, const char *const *words, Map *paths) {
  size_t length;
  const char *names =
      run_git(history, history->root, words, &length, "git cannot list the changed files");
  for (const char *name = names; names && name < names + length; name += strlen(name) + 1)
    map_put(&history->arena, paths, arena_printf(&history->arena, "%s/%s", history->root, name),
            name);
  return names != NULL;
}

// git does not look at a file that is marked assume-unchanged or skip-worktree, so any may differ.
static bool list_marked(History *history, const char *submodules) {
  size_t length;
  const char *lines = run_git(history, history->root,
                              (const char *[]){"ls-files", "-v", "--stage", "-z", submodules, NULL},
                              &length, "git cannot list the changed files");
  // Each is "TAG MODE OBJECT STAGE\tNAME".
  for (const char *line = lines; lines && line < lines + length; line += strlen(line) + 1) {
    if (*line != 'S' && !g_ascii_islower(*line))
      continue;
    const char *name = strchr(line, '\t') + 1;
    const char *path = arena_printf(&history->arena, "%s/%s", history->root, name);
    map_put(&history->arena, &history->tracked, path, name);
    history->is_unclear |=
        !string_starts_with(line + 2, "100") && g_file_test(path, G_FILE_TEST_EXISTS);
  }
  return lines != NULL;
}

static bool has_submodules(History *history) {
  return g_file_test(arena_printf(&history->arena, "%s/.gitmodules", history->root),
                     G_FILE_TEST_EXISTS);
}

// NULL if the commit has no such file.
static const char *read_blob(History *history, const char *name) {
  size_t length;
  const char *object = arena_printf(&history->arena, "%s:%s", history->commit, name);
  return run_git(history, history->root, (const char *[]){"cat-file", "blob", object, NULL},
                 &length, NULL);
}

// Also of a file that has been deleted, with its folder or without.
static const char *real_path_as_was(Arena *arena, const char *path) {
  const char *real = real_path_of(arena, path);
  g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);
  if (real || string_equal(folder, path))
    return real ? real : path;
  return arena_printf(arena, "%s/%s", real_path_as_was(arena, folder), name);
}

// An include that git ignores, or that lies elsewhere, counts as unchanged. A new file that the
// earlier ones find has taken the place of another.
static const char *read_earlier(void *context, const char *path) {
  History *history = context;
  const char *name = map_get(&history->tracked, real_path_as_was(&history->arena, path));
  const char *text = name ? read_blob(history, name) : NULL;
  history->is_unclear |= name && !text;
  return text;
}

// A --rules file that the commit lacks may name what is new. A rule that needs it has changed.
static StringVec earlier_additions(History *history, const StringVec *additions) {
  const char *prefix = arena_printf(&history->arena, "%s/", history->root);
  StringVec kept = {0};
  VEC_EACH (path, additions) {
    const char *real = real_path_of(&history->arena, *path);
    if (real && string_starts_with(real, prefix) && read_blob(history, real + strlen(prefix)))
      VEC_PUSH(&history->arena, &kept, *path);
  }
  return kept;
}

// What lay behind a symbolic link or in a submodule is not looked up.
static bool has_changed_links(History *history) {
  size_t length;
  const char *changes =
      run_git(history, history->root,
              (const char *[]){"diff", "--raw", "--no-renames", "--ignore-submodules=untracked",
                               history->commit, "--", NULL},
              &length, NULL);
  return !changes ||
         g_regex_match_simple("^:(\\d+ )?1[26]0000 ", changes, G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

// If the earlier files cannot be read, every rule is new.
static void *read_history(void *context) {
  History *history = context;
  Diagnostics ignored = {0};
  RuleSet *set = has_changed_links(history) ? NULL : rule_set_load(&history->options, &ignored);
  size_t count = set && !history->is_unclear ? rule_set_count(set) : 0;
  const Rule **rules = ARENA_ARRAY(&history->arena, const Rule *, count);
  uint64_t *fingerprints = ARENA_ARRAY(&history->arena, uint64_t, count);
  for (size_t i = 0; i < count; i++)
    rules[i] = rule_set_at(set, i);
  RuleProver *prover = count ? rule_prover_new(set, &(ProverOptions){0}) : NULL;
  if (prover)
    rule_fingerprints(prover, rules, count, fingerprints);
  for (size_t i = 0; i < count; i++)
    if (fingerprints[i])
      map_put_ptr(&history->arena, &history->fingerprints, int_to_ptr(fingerprints[i]), history);
  rule_prover_free(prover);
  rule_set_free(set);
  diag_free(&ignored);
  return NULL;
}

History *history_start(const RuleOptions *options, const char *revision) {
  History *history = g_new0(History, 1);
  Arena *arena = &history->arena;
  g_autofree char *folder = g_path_get_dirname(options->path);
  history->root = git_line(history, folder, (const char *[]){"rev-parse", "--show-toplevel", NULL},
                           arena_printf(arena, "%s is not in a git checkout", options->path));
  if (history->root)
    history->commit = git_line(history, folder,
                               (const char *[]){"rev-parse", "--verify", "--end-of-options",
                                                arena_printf(arena, "%s^{commit}", revision), NULL},
                               arena_printf(arena, "git knows no commit '%s'", revision));
  if (!history->commit ||
      !list_paths(history,
                  (const char *[]){"diff", "--name-only", "--no-renames", "-z", history->commit,
                                   "--", NULL},
                  &history->tracked) ||
      !list_paths(history,
                  (const char *[]){"ls-files", "--others", "--exclude-standard", "-z", NULL},
                  &history->tracked) ||
      !list_paths(history,
                  (const char *[]){"ls-files", "--others", "-z", "--",
                                   real_path_of(arena, options->path), NULL},
                  &history->tracked) ||
      !list_marked(history, NULL) ||
      (has_submodules(history) && !list_marked(history, "--recurse-submodules"))) {
    history_free(history);
    return NULL;
  }
  history->options = *options;
  history->options.additions = earlier_additions(history, &options->additions);
  history->options.read_instead = read_earlier;
  history->options.context = history;
  history->thread = g_thread_new("history", read_history, history);
  return history;
}

static void wait_for(History *history) {
  if (history->thread)
    g_thread_join(history->thread);
  history->thread = NULL;
}

void narrow_by_change(RuleProver *prover, RuleVec *rules, History *history) {
  g_autofree uint64_t *fingerprints = g_new0(uint64_t, rules->count + 1);
  g_autofree bool *marks = g_new0(bool, rules->count + 1);
  rule_fingerprints(prover, rules->items, rules->count, fingerprints);
  wait_for(history);
  for (uint32_t i = 0; i < rules->count; i++)
    marks[i] = !map_get_ptr(&history->fingerprints, int_to_ptr(fingerprints[i]));
  keep_marked(rules, marks);
}

void history_free(History *history) {
  if (!history)
    return;
  wait_for(history);
  arena_free(&history->arena);
  g_free(history);
}
