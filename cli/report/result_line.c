#include "cli/report/result_line.h"

const char *line_text(const json_t *line, const char *key) {
  const char *text = json_string_value(json_object_get(line, key));
  return text ? text : "";
}

void line_set_text(json_t *line, const char *key, const char *text) {
  if (text && *text)
    json_object_set_new(line, key, json_text(text));
}

Verdict line_verdict(const json_t *line) {
  Verdict verdict = VERDICT_UNKNOWN;
  verdict_from_name(line_text(line, "verdict"), &verdict);
  return verdict;
}

const char *line_counterexample(const json_t *line) {
  return line_text(json_object_get(line, "counterexample"), "text");
}

const char *line_identity(const json_t *line) {
  return line_text(line, *line_text(line, "identity") ? "identity" : "name");
}

void line_print_title(Text *out, const json_t *line) {
  const char *cpu = line_text(line, "cpu"), *configuration = line_text(line, "configuration");
  text_append(out, line_text(line, "name"));
  if (*cpu || *configuration)
    text_printf(out, " [%s%s%s]", cpu, *cpu && *configuration ? " " : "", configuration);
  if (*line_text(line, "span"))
    text_printf(out, " (%s)", line_text(line, "span"));
  if (*line_text(line, "function_cpu"))
    text_printf(out, " on its own target-cpu %s", line_text(line, "function_cpu"));
}

bool line_fails(const json_t *line) {
  return line_verdict(line) != VERDICT_PROVED &&
         !string_equal(line_text(line, "baseline"), "accepted");
}

bool line_stops_compiler(const json_t *line) {
  return string_equal(line_text(line, "llc"), "crashed") ||
         string_equal(line_text(line, "llc"), "hung");
}

bool line_is_fault(const json_t *line) {
  return line_verdict(line) == VERDICT_REFUTED || line_stops_compiler(line);
}

void line_print_reason(Text *out, const json_t *line) {
  text_append(out, line_text(line, "reason"));
  if (*line_text(line, "baseline_reason"))
    text_printf(out, " (worse than the baseline: %s)", line_text(line, "baseline_reason"));
}

json_t *line_of_problem(const char *name, const char *file, const char *reason) {
  return json_pack("{so so si sn ss so sf ss}", "name", json_text(name), "file", json_text(file),
                   "line", 1, "cpu", "verdict", verdict_name(VERDICT_UNKNOWN), "reason",
                   json_text(reason), "seconds", 0.0, "kind", "run");
}

bool line_is_about_run(const json_t *line) { return string_equal(line_text(line, "kind"), "run"); }

bool line_is_empty_run(const json_t *line) {
  return line_is_about_run(line) && !json_object_get(line, "verdict");
}

Tally lines_tally(const json_t *lines) {
  Tally tally = {.total = json_array_size(lines)};
  for (size_t i = 0; i < tally.total; i++) {
    const json_t *line = json_array_get(lines, i);
    tally.verdicts[line_verdict(line)]++;
    tally.stops += line_stops_compiler(line);
    tally.failing += line_fails(line);
    tally.faults += line_fails(line) && line_is_fault(line);
  }
  return tally;
}

void tally_print(Text *out, const Tally *tally) {
  text_printf(out, "%zu proved", tally->verdicts[VERDICT_PROVED]);
  for (Verdict verdict = VERDICT_REFUTED; verdict > VERDICT_PROVED; verdict--)
    if (tally->verdicts[verdict])
      text_printf(out, ", %zu %s", tally->verdicts[verdict], verdict_name(verdict));
  if (tally->stops)
    text_printf(out, "; llc crashed or hung on %zu", tally->stops);
}

json_t *lines_read(const char *path, const char *(*accept)(const json_t *line, size_t index),
                   Diagnostics *diagnostics) {
  Arena arena = {0};
  const SourceFile *file = source_read(&arena, path, diagnostics);
  json_t *lines = file ? json_array() : NULL;
  for (uint32_t i = 0; lines && i < file->line_count; i++) {
    SourceLoc loc = {file, file->line_starts[i]};
    loc.offset += strspn(file->text + loc.offset, " \t\r");
    const char *text = file->text + loc.offset;
    if (!*text || *text == '\n' || *text == '#')
      continue;
    json_error_t error;
    json_t *line = json_loadb(text, strcspn(text, "\n"), JSON_REJECT_DUPLICATES, &error);
    const char *problem = line ? accept(line, json_array_size(lines)) : error.text;
    loc.offset += line || error.position < 1 ? 0 : error.position - 1;
    json_array_append_new(lines, line);
    if (problem) {
      diag_error(diagnostics, loc, "%s%s", line ? "" : "invalid JSON: ", problem);
      json_decref(lines);
      lines = NULL;
    }
  }
  arena_free(&arena);
  return lines;
}

static int append_json(const char *bytes, size_t length, void *out) {
  text_append_n(out, bytes, length);
  return 0;
}

void json_print(Text *out, const json_t *value, size_t flags) {
  json_dump_callback(value, append_json, out, flags | JSON_REAL_PRECISION(6));
  text_append_char(out, '\n');
}

void lines_print(Text *out, const json_t *lines) {
  for (size_t i = 0; i < json_array_size(lines); i++)
    json_print(out, json_array_get(lines, i), 0);
}
