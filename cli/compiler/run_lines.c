#include "cli/compiler/run_lines.h"

#include "cli/compiler/pipeline.h"
#include "cli/compiler/triple.h"

#include <glib.h>

static bool is_llc(const char *word) {
  const char *name = strrchr(word, '/') ? strrchr(word, '/') + 1 : word;
  return string_equal(name, "llc") || string_equal(name, "%llc") ||
         string_starts_with(name, "llc-");
}

static bool ends_command(const char *word) {
  return *word == '|' || string_equal(word, "&&") || string_equal(word, ";");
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
                                         "O?"};
  // Some of the target's options name a file to write.
  if (strchr(word, '/') || strstr(word, "print") || strstr(word, "dump"))
    return false;
  for (size_t i = 0; i < COUNT_OF(patterns) && *word == '-'; i++)
    if (g_pattern_match_simple(patterns[i], word + strspn(word, "-")))
      return true;
  return false;
}

static const char *joined(Arena *arena, const char *list, const char *more) {
  return list ? arena_printf(arena, "%s,%s", list, more) : arena_strdup(arena, more);
}

static bool turns_on(const char *word, const char *name) {
  const char *option = word + strspn(word, "-");
  return option > word && string_starts_with(option, name) &&
         g_regex_match_simple("^(=(1|true))?$", option + strlen(name), 0, 0);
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
  for (const char *value; *words && !ends_command(*words); words++) {
    if ((value = value_of(words, "mcpu")))
      llc.cpu = arena_strdup(arena, value);
    else if ((value = value_of(words, "mtriple")))
      llc.triple = llc.triple ? llc.triple : arena_strdup(arena, value);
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
    else if (string_equal(value_of(words, "march"), "r600"))
      llc.triple = "r600";
    else if (turns_on(*words, "global-isel"))
      llc.global_isel = true;
    else if (bears_on_code(*words))
      VEC_PUSH(arena, &llc.extra_arguments, arena_strdup(arena, *words));
  }
  triple_split(arena, &llc.triple, &llc.cpu);
  return llc;
}

static StringVec read_prefixes(Arena *arena, char *const *words) {
  StringVec prefixes = {0};
  while (*words && !ends_command(*words))
    words++;
  if (!string_equal(*words, "|"))
    return prefixes;
  words += string_equal(words[1], "&");
  if (string_equal(words[1], "tee"))
    return read_prefixes(arena, words + 1);
  if (!words[1] || !string_ends_with(words[1], "FileCheck"))
    return prefixes;
  for (const char *value; *++words && !ends_command(*words);) {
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

static bool read_commands(Arena *arena, const char *commands, SourceLoc loc, RunLines *lines,
                          Diagnostics *diagnostics) {
  if (!strstr(commands, "llc") && !strstr(commands, "giselle"))
    return true;
  g_auto(GStrv) words = NULL;
  // A pipe needs no spaces around it.
  g_auto(GStrv) piped = g_strsplit(commands, "|", -1);
  g_autofree char *spaced = g_strjoinv(" | ", piped);
  if (!g_shell_parse_argv(spaced, NULL, &words, NULL))
    return diag_error(diagnostics, loc, "a quote in this RUN line is not closed");
  for (char **word = words; *word; word++) {
    if (!is_llc(*word) && !string_equal(*word, "giselle"))
      continue;
    RunLine line = {read_options(arena, word + 1), loc, read_prefixes(arena, word + 1)};
    if (is_llc(*word) || line.llc.cpu)
      VEC_PUSH(arena, lines, line);
  }
  return true;
}

// What follows `# RUN:` or `; RUN:`, or NULL.
static const char *run_text(const char *line) {
  line += strspn(line, " \t");
  if (*line != '#' && *line != ';')
    return NULL;
  line += strspn(line, "#; \t");
  return string_starts_with(line, "RUN:") ? line + strlen("RUN:") : NULL;
}

bool run_lines_read(Arena *arena, const SourceFile *file, RunLines *lines,
                    Diagnostics *diagnostics) {
  Text commands = {0};
  SourceLoc loc = {0};
  bool read = true;
  for (uint32_t i = 0; i < file->line_count && read; i++) {
    const char *text = run_text(file->text + file->line_starts[i]);
    if (!text)
      continue;
    if (!commands.length)
      loc = (SourceLoc){file, (uint32_t)(text - file->text)};
    size_t length = strcspn(text, "\n");
    while (length && g_ascii_isspace(text[length - 1]))
      length--;
    bool continues = length && text[length - 1] == '\\';
    text_append_n(&commands, text, length - continues);
    if (!continues) {
      read = read_commands(arena, commands.bytes, loc, lines, diagnostics);
      text_truncate(&commands, 0);
    }
  }
  if (read && commands.length)
    read = diag_error(diagnostics, loc, "this RUN line ends in a backslash, but none follows it");
  text_free(&commands);
  return read;
}
