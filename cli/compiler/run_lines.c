#include "cli/compiler/run_lines.h"

#include "cli/compiler/pipeline.h"
#include "cli/compiler/triple.h"

#include <glib.h>

// Also in a folder, as a substitution, with a version, or at the start of a subshell.
static bool is_tool(const char *word, const char *tool) {
  const char *name = strrchr(word, '/') ? strrchr(word, '/') + 1 : word + strspn(word, "$<(`%");
  return string_starts_with(name, tool) && (!name[strlen(tool)] || name[strlen(tool)] == '-');
}

// Also where another llc starts in a subshell.
static bool ends_command(char *const *words) {
  const char *word = *words;
  return !word || *word == '|' || string_equal(word, "&&") || string_equal(word, ";") ||
         (strspn(word, "$<(`") && strpbrk(word, "(`") && is_tool(word, "llc"));
}

// The value of `-name=VALUE` or `-name VALUE` at words[0], or NULL.
static const char *value_of(char *const *words, const char *name) {
  const char *option = words[0] + strspn(words[0], "-");
  if (option == words[0] || !string_starts_with(option, name))
    return NULL;
  const char *rest = option + strlen(name);
  return *rest == '=' ? rest + 1 : *rest ? NULL : words[1];
}

static bool bears_on_code(const char *word) {
  static const char *const patterns[] = {"amdgpu*",
                                         "amdhsa-code-object-version=*",
                                         "denormal-fp-math*",
                                         "fp-contract=*",
                                         "enable-*-fp-math*",
                                         "new-reg-bank-select*",
                                         "regbankselect-*",
                                         "disable-gisel-legality-check",
                                         "disable-promote-alloca*",
                                         "enable-amdgpu-aa*",
                                         "regalloc=*",
                                         "*-regalloc=*",
                                         "greedy-*",
                                         "early-live-intervals*",
                                         "misched=*",
                                         "misched-cluster*",
                                         "enable-*misched*",
                                         "post-RA-scheduler*",
                                         "mem-intrinsic-expand-size=*",
                                         "sink-insts-to-avoid-spills*",
                                         "O?"};
  // Some of the target's options name a file to write.
  if (strchr(word, '/') || strstr(word, "print") || strstr(word, "dump") ||
      string_starts_with(word + strspn(word, "-"), "verify-"))
    return false;
  for (size_t i = 0; i < COUNT_OF(patterns) && *word == '-'; i++)
    if (g_pattern_match_simple(patterns[i], word + strspn(word, "-")))
      return true;
  return false;
}

static const char *joined(Arena *arena, const char *list, const char *more) {
  return list ? arena_printf(arena, "%s,%s", list, more) : arena_strdup(arena, more);
}

// The option at words[0] as one word, if it bears on the code; or NULL.
static const char *kept_option(Arena *arena, char *const *words) {
  // A file's name has a dot, a slash or a substitution.
  bool has_value = words[1] && !strchr(*words, '=') &&
                   g_regex_match_simple("^\\w[-\\w,]*$", words[1], G_REGEX_RAW, 0);
  g_autofree char *whole = has_value ? g_strconcat(*words, "=", words[1], NULL) : NULL;
  const char *option = whole && bears_on_code(whole) ? whole : *words;
  return bears_on_code(option) ? arena_strdup(arena, option) : NULL;
}

// Passes are run with -run-pass, under which a few have other names and analyses come unasked.
static const char *with_legacy_names(Arena *arena, const char *passes, const char *list) {
  static const char *const names[][2] = {{"two-address-instruction", "twoaddressinstruction"},
                                         {"prolog-epilog", "prologepilog"},
                                         {"virt-reg-rewriter", "virtregrewriter"},
                                         {"post-ra-pseudos", "postrapseudos"}};
  g_auto(GStrv) given = g_strsplit(list, ",", -1);
  for (char **each = given; *each; each++) {
    const char *name = *each;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
      name = string_equal(name, names[i][0]) ? names[i][1] : name;
    if (!string_starts_with(name, "require<") || (!passes && !each[1]))
      passes = joined(arena, passes, arena_strdup(arena, name));
  }
  return passes;
}

static Llc read_options(Arena *arena, char *const *words) {
  Llc llc = {0};
  bool is_r600 = false;
  for (const char *value; !ends_command(words); words++) {
    if ((value = value_of(words, "mcpu")))
      llc.cpu = arena_strdup(arena, value);
    else if ((value = value_of(words, "mtriple")))
      llc.triple = arena_strdup(arena, value);
    else if ((value = value_of(words, "mattr")))
      llc.mattr = joined(arena, llc.mattr, value);
    else if ((value = value_of(words, "run-pass")))
      llc.passes = joined(arena, llc.passes, value);
    else if ((value = value_of(words, "passes")))
      llc.passes = with_legacy_names(arena, llc.passes, value);
    else if ((value = value_of(words, "stop-after")))
      llc.stop = pipeline_stop_after(arena, value);
    else if ((value = value_of(words, "stop-before")))
      llc.stop = arena_printf(arena, "-stop-before=%s", value);
    else if ((value = value_of(words, "start-before")))
      llc.start = arena_printf(arena, "-start-before=%s", value);
    else if ((value = value_of(words, "start-after")))
      llc.start = arena_printf(arena, "-start-after=%s", value);
    else if ((value = value_of(words, "O")))
      VEC_PUSH(arena, &llc.extra_arguments, arena_printf(arena, "-O%s", value));
    else if ((value = value_of(words, "march")))
      is_r600 = string_equal(value, "r600");
    else if (g_regex_match_simple("^--?global-isel(=|$)", *words, G_REGEX_RAW, 0))
      llc.global_isel = !g_regex_match_simple("=(0|false)$", *words, G_REGEX_CASELESS, 0);
    else if ((value = kept_option(arena, words)))
      VEC_PUSH(arena, &llc.extra_arguments, value);
  }
  llc.triple = is_r600 ? "r600" : llc.triple;
  triple_split(arena, &llc.triple, &llc.cpu);
  return llc;
}

// The FileCheck that the command's output is piped to, or NULL.
static char *const *find_file_check(char *const *words) {
  while (!ends_command(words))
    words++;
  if (!string_equal(*words, "|"))
    return NULL;
  words += string_equal(words[1], "&");
  if (string_equal(words[1], "tee"))
    return find_file_check(words + 1);
  return words[1] && is_tool(words[1], "FileCheck") ? words + 1 : NULL;
}

static StringVec read_prefixes(Arena *arena, char *const *words) {
  StringVec prefixes = {0};
  for (const char *value; !ends_command(++words);) {
    if (!(value = value_of(words, "check-prefix")) && !(value = value_of(words, "check-prefixes")))
      continue;
    g_auto(GStrv) names = g_strsplit(value, ",", -1);
    for (char **name = names; *name; name++)
      VEC_PUSH(arena, &prefixes, arena_strdup(arena, *name));
  }
  if (!prefixes.count)
    VEC_PUSH(arena, &prefixes, "CHECK");
  return prefixes;
}

typedef struct {
  Arena *arena;
  RunLines *lines;
  Map substitutions; // "%{name}" -> its text, in the order of their DEFINE lines.
  SourceLoc loc;
  Diagnostics *diagnostics;
} Script;

static void read_words(Script *script, char *const *words) {
  Arena *arena = script->arena;
  for (char *const *word = words, *const *piped = NULL; *word; word++) {
    RunLine line = {.loc = script->loc};
    g_auto(GStrv) inner = NULL; // The script of `sh -c`.
    if (word > words && string_equal(word[-1], "-c") && strchr(*word, ' ') &&
        g_shell_parse_argv(*word, NULL, &inner, NULL)) {
      read_words(script, inner);
      continue;
    }
    if (is_tool(*word, "llc") || string_equal(*word, "giselle")) {
      line.llc = read_options(arena, word + 1);
      if ((piped = find_file_check(word + 1)))
        line.prefixes = read_prefixes(arena, piped);
    } else if (is_tool(*word, "FileCheck") && word != piped && script->lines->count) {
      line = VEC_LAST(script->lines);
      line.prefixes = read_prefixes(arena, word);
      line.is_indirect = true;
    }
    if (is_tool(*word, "llc") || line.llc.cpu || line.is_indirect)
      VEC_PUSH(arena, script->lines, line);
  }
}

static bool read_shell(Script *script, const char *text) {
  g_autoptr(GString) commands = g_string_new(text);
  bool has_compiler = strstr(commands->str, "llc") || strstr(commands->str, "giselle");
  // These need no spaces around them.
  g_string_replace(commands, "|", " | ", 0);
  g_string_replace(commands, ";", " ; ", 0);
  g_string_replace(commands, "&&", " && ", 0);
  g_string_replace(commands, ")", " ) ", 0);
  g_auto(GStrv) words = NULL;
  if (g_shell_parse_argv(commands->str, NULL, &words, NULL))
    read_words(script, words);
  return words || !has_compiler ||
         diag_error(script->diagnostics, script->loc, "a quote in this RUN line is not closed");
}

// Once for each branch of lit's %if, which may hold a command or only some of its options. The last
// %if holds no other.
static bool read_branches(Script *script, const char *text, unsigned depth) {
  enum { MOST_CONDITIONS = 8 };
  const char *start = g_strrstr(text, "%if ");
  if (!start)
    return read_shell(script, text);
  if (depth == MOST_CONDITIONS)
    return diag_error(script->diagnostics, script->loc, "this RUN line has too many %%if");
  g_auto(GStrv) parts = g_regex_split_simple(
      "^%if .*?%\\{(.*?)%\\}(?:\\s*%else\\s*%\\{(.*?)%\\})?(.*)", start, G_REGEX_RAW, 0);
  if (!parts[1])
    return diag_error(script->diagnostics, script->loc, "a %%if in this RUN line is not closed");
  for (int branch = 1; branch <= 2; branch++) {
    g_autofree char *taken =
        g_strdup_printf("%.*s%s%s", (int)(start - text), text, parts[branch], parts[3]);
    if (!read_branches(script, taken, depth + 1))
      return false;
  }
  return true;
}

// As in lit, a substitution may use those that were defined before it.
static bool read_commands(Script *script, const char *written) {
  enum { LONGEST = 1 << 13 };
  g_autoptr(GString) commands = g_string_new(written);
  for (uint32_t i = script->substitutions.entries.count; i-- > 0;) {
    const MapEntry *entry = &script->substitutions.entries.items[i];
    if (g_string_replace(commands, entry->key, entry->value, 0) && commands->len > LONGEST)
      return diag_error(script->diagnostics, script->loc, "this RUN line grows too long");
  }
  return read_branches(script, commands->str, 0);
}

static void read_definition(Script *script, const char *text) {
  g_auto(GStrv) sides = g_strsplit(text, "=", 2);
  if (sides[0] && sides[1] && string_starts_with(g_strstrip(sides[0]), "%{"))
    map_put(script->arena, &script->substitutions, arena_strdup(script->arena, sides[0]),
            arena_strdup(script->arena, g_strstrip(sides[1])));
}

// What follows the keyword in a comment, or NULL. lit finds it anywhere in the line.
static const char *text_after(const char *line, const char *keyword) {
  line += strspn(line, " \t");
  const char *found = *line == '#' || *line == ';'
                          ? g_strstr_len(line, (gssize)strcspn(line, "\n"), keyword)
                          : NULL;
  return found ? found + strlen(keyword) : NULL;
}

bool run_lines_read(Arena *arena, const SourceFile *file, RunLines *lines,
                    Diagnostics *diagnostics) {
  Script script = {arena, lines, .diagnostics = diagnostics};
  Text commands = {0};
  bool read = true;
  for (uint32_t i = 0; i < file->line_count && read; i++) {
    const char *line = file->text + file->line_starts[i], *run = text_after(line, "RUN:");
    const char *text = run ? run : text_after(line, "DEFINE:");
    if (!text)
      continue;
    if (!commands.length)
      script.loc = (SourceLoc){file, (uint32_t)(text - file->text)};
    size_t length = strcspn(text, "\n");
    while (length && g_ascii_isspace(text[length - 1]))
      length--;
    bool continues = length && text[length - 1] == '\\';
    text_append_n(&commands, text, length - continues);
    if (continues)
      continue;
    if (run)
      read = read_commands(&script, text_string(&commands));
    else
      read_definition(&script, text_string(&commands));
    text_truncate(&commands, 0);
  }
  if (read && commands.length)
    read = diag_error(diagnostics, script.loc,
                      "this RUN line ends in a backslash, but none follows it");
  text_free(&commands);
  return read;
}
