#include "cli/report/results.h"

#include "cli/report/baseline.h"
#include "cli/report/formats.h"
#include "cli/support/output.h"
#include "core/support/map.h"

#include <glib.h>

enum { MOST_REASONS_RANKED = 10, FEWEST_UNDECIDED_TO_RANK = 5, LONGEST_RANKED_REASON = 100 };

struct Results {
  ResultOptions options;
  const char *noun, *shard;
  uint64_t inputs; // A digest of what the shards deal out.
  Baseline *baseline;
  json_t *lines, *problems;
  char *why_empty;         // If having no results is no problem.
  const json_t *unsettled; // A finding whose campaign has a failure that is no finding yet.
  Text sections;
  size_t before_sections; // How many lines there were before the first.
  FILE *stream;           // For people: standard error when a report goes to standard output.
  bool has_colour, is_partial;
};

void results_declare_options(Options *options, ResultOptions *result_options) {
  options_output(options, "json", "", &result_options->json,
                 "Write one JSON object a result; - is standard output.");
  options_output(options, "junit", "", &result_options->junit, "Write JUnit XML.");
  options_output(options, "sarif", "", &result_options->sarif, "Write SARIF 2.1.0.");
  options_output(options, "markdown", "", &result_options->markdown,
                 "Write a summary for a pull request.");
  options_output(options, "html", "", &result_options->html, "Write a self-contained page.");
  options_string(options, "baseline", "FILE", &result_options->baseline,
                 "Fail only on results that are worse than those in FILE.");
  options_flag(options, "update-baseline", &result_options->update_baseline,
               "Accept this run's results into the baseline.");
  options_flag(options, "quiet", &result_options->quiet,
               "Print only the results that fail, and the summary.");
}

Results *results_open(const ResultOptions *options, const JobOptions *jobs, const char *noun) {
  const char *paths[] = {options->json, options->junit, options->sarif, options->markdown,
                         options->html};
  FILE *stream = stdout;
  for (size_t i = 0; i < COUNT_OF(paths); i++) {
    if (!output_check(paths[i]))
      return NULL;
    if (string_equal(paths[i], "-") || string_equal(paths[i], "/dev/stdout"))
      stream = stderr;
  }
  if (options->update_baseline && !options->baseline) {
    usage_error("--update-baseline needs --baseline=FILE");
    return NULL;
  }
  if (options->update_baseline && !output_check_kind(options->baseline, "baseline"))
    return NULL;
  Baseline *baseline = NULL;
  if (options->baseline && !(baseline = baseline_open(options->baseline, options->update_baseline)))
    return NULL;
  Results *results = g_new(Results, 1);
  *results = (Results){.options = *options,
                       .noun = noun,
                       .shard = jobs && jobs->shard_count > 1 ? jobs->shard : NULL,
                       .baseline = baseline,
                       .lines = json_array(),
                       .problems = json_array(),
                       .stream = stream,
                       .has_colour = output_has_colour(stream)};
  return results;
}

// Empties `text`.
static void print_visibly(const Results *results, Text *text) {
  output_print_name(results->stream, text_string(text));
  text_free(text);
}

static void print_lines(const Results *results, const char *lines) {
  for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
    Text line = {0};
    text_append_n(&line, lines, length = strcspn(lines, "\n"));
    print_visibly(results, &line);
    putc('\n', results->stream);
  }
}

static void print_line(const Results *results, const json_t *line) {
  Verdict verdict = line_verdict(line);
  int colour = verdict == VERDICT_PROVED ? 32 : line_is_fault(line) ? 31 : 33;
  Text text = {0};
  if (*line_text(line, "file"))
    text_printf(&text, "%s:%" JSON_INTEGER_FORMAT ": ", line_text(line, "file"),
                json_integer_value(json_object_get(line, "line")));
  print_visibly(results, &text);
  if (results->has_colour)
    fprintf(results->stream, "\033[1;%dm%s\033[0m: ", colour, verdict_name(verdict));
  else
    fprintf(results->stream, "%s: ", verdict_name(verdict));
  line_print_title(&text, line);
  text_append(&text, *line_text(line, "reason") ? ": " : "");
  line_print_reason(&text, line);
  if (verdict != VERDICT_PROVED && !line_fails(line))
    text_append(&text, " (accepted by the baseline)");
  print_visibly(results, &text);
  putc('\n', results->stream);
  if (*line_counterexample(line) && line_fails(line)) {
    print_lines(results, line_counterexample(line));
    putc('\n', results->stream);
  }
}

static void add_problem(Results *results, json_t *line) {
  print_line(results, line);
  line_set_text(line, "of", results->noun);
  json_array_append_new(results->problems, line);
}

void results_add_problem(Results *results, const char *place, const char *reason) {
  add_problem(results, line_of_problem("the run", place, reason));
}

void results_allow_empty(Results *results, const char *reason) {
  g_free(results->why_empty);
  results->why_empty = g_strdup(reason);
}

void results_note_function(Results *results, const char *file, const char *name) {
  if (results->baseline)
    baseline_note_function(results->baseline, file, name);
}

void results_note_input(Results *results, const char *text, size_t length) {
  if (results->shard)
    results->inputs = hash_combine(results->inputs, hash_bytes(text, length));
}

void results_add_line(Results *results, json_t *line) {
  if (line_is_empty_run(line)) {
    results_allow_empty(results, line_text(line, "reason"));
  } else if (!line_is_about_run(line)) {
    if (results->baseline)
      baseline_judge(results->baseline, line);
    if (!results->options.quiet || line_fails(line))
      print_line(results, line);
    json_array_append(results->lines, line);
    results->unsettled = *line_text(line, "unsettled") ? line : results->unsettled;
  } else if (!results->baseline || !*line_text(line, "baseline") ||
             !baseline_note_gone(results->baseline, line)) {
    add_problem(results, json_incref(line));
  }
  json_decref(line);
}

void results_add(Results *results, const ResultItem *item) {
  const Result *result = item->result;
  json_t *line = json_pack(
      "{so so si so ss so sf ss}", "name", json_text(item->name), "file", json_text(item->file),
      "line", (int)item->line, "cpu", item->cpu ? json_text(item->cpu) : json_null(), "verdict",
      verdict_name(result->verdict), "reason", json_text(result->reason), "seconds", item->seconds,
      "kind", item->kind ? item->kind : results->noun);
  line_set_text(line, "configuration", item->configuration);
  line_set_text(line, "producer", item->producer);
  line_set_text(line, "scope", !item->selector ? NULL : item->is_pipeline ? "pipeline" : "passes");
  line_set_text(line, "selector", item->selector);
  line_set_text(line, "span", item->span);
  line_set_text(line, "compiler_version", item->compiler_version);
  line_set_text(line, "identity", item->identity);
  line_set_text(line, "shard", results->shard);
  line_set_text(line, "digest", result->verdict == VERDICT_PROVED ? NULL : item->digest);
  if (results->is_partial)
    json_object_set_new(line, "partial", json_true());
  if (result->counterexample)
    json_object_set(line, "counterexample", result->counterexample);
  else if (result->verdict == VERDICT_REFUTED)
    json_object_set_new(line, "counterexample", json_object());
  if (result->extra)
    json_object_update_missing(line, result->extra);
  results_add_line(results, line);
}

void results_add_section(Results *results, const char *html) {
  if (!results->sections.length)
    results->before_sections = json_array_size(results->lines);
  text_append(&results->sections, html);
}

FILE *results_stream(const Results *results) { return results->stream; }

void results_set_partial(Results *results) { results->is_partial = true; }

static int compare_commonest_first(const void *a, const void *b) {
  const MapEntry *first = a, *second = b;
  return first->value == second->value                        ? strcmp(first->key, second->key)
         : (uintptr_t)first->value > (uintptr_t)second->value ? -1
                                                              : 1;
}

static void rank_reasons(Text *out, const json_t *lines) {
  Arena arena = {0};
  Map counts = {0};
  size_t undecided = 0;
  // Registers, symbols and quoted instructions differ where the cause is the same.
  g_autoptr(GRegex) particulars =
      g_regex_new("`.*`|%\\d+|\\$[asv]gpr\\w+|@(?!llvm\\.)[\\w.]+|bb\\.\\d+|0x\\w+|"
                  "(?<=amdgcn\\.image|amdgcn\\.mfma|amdgcn\\.smfmac|amdgcn\\.wmma)\\S+",
                  G_REGEX_RAW, 0, NULL);
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    if (line_verdict(line) == VERDICT_PROVED || line_verdict(line) == VERDICT_REFUTED)
      continue;
    g_autofree char *general =
        g_regex_replace(particulars, line_text(line, "reason"), -1, 0, "...", 0, NULL);
    const char *reason = arena_printf(&arena, "%s: %.*s", line_text(line, "verdict"),
                                      LONGEST_RANKED_REASON, general);
    void **count = map_slot_n(&arena, &counts, reason, strlen(reason));
    *count = int_to_ptr((uintptr_t)*count + 1);
    undecided++;
  }
  if (undecided >= FEWEST_UNDECIDED_TO_RANK) {
    MapEntry *ranked = counts.entries.items;
    qsort(ranked, counts.entries.count, sizeof *ranked, compare_commonest_first);
    text_append(out, "The commonest reasons for what is not decided:\n");
    for (size_t i = 0; i < MIN(counts.entries.count, MOST_REASONS_RANKED); i++) {
      g_autofree char *whole_characters = g_utf8_make_valid(ranked[i].key, -1);
      text_printf(out, "%7zu  ", (size_t)ranked[i].value);
      text_append_visible(out, whole_characters);
      text_append_char(out, '\n');
    }
  }
  arena_free(&arena);
}

static void print_summary(Text *out, const Results *results, bool is_updated) {
  Tally tally = lines_tally(results->lines);
  size_t problems = json_array_size(results->problems);
  bool are_findings = string_equal(results->noun, "finding");
  rank_reasons(out, results->lines);
  text_printf(out, "%zu %s%s", tally.total, results->noun, tally.total == 1 ? "" : "s");
  if (tally.total && !are_findings) {
    text_append(out, ": ");
    tally_print(out, &tally);
  } else if (!tally.total && !problems && !are_findings) {
    text_printf(out, ": %s", results->why_empty);
  }
  if (is_updated)
    text_printf(out, "; accepted into %s", results->options.baseline);
  else if (results->baseline && !results->options.update_baseline)
    text_printf(out, "; %zu worse than the baseline", tally.failing + problems);
  text_append_char(out, '\n');
}

// Each line says how many there are, so that a file which is cut short shows it.
static void format_json(Text *out, const Results *results) {
  json_t *lines = json_copy(results->lines);
  if (!json_array_size(lines)) {
    json_t *line = json_pack("{ss ss so}", "kind", "run", "of", results->noun, "reason",
                             json_text(results->why_empty));
    json_array_append_new(lines, line);
  }
  for (size_t i = 0; i < json_array_size(lines); i++) {
    json_t *line = json_array_get(lines, i);
    json_object_del(line, "shard");
    json_object_del(line, "count");
    json_object_del(line, "inputs");
    line_set_text(line, "shard", results->shard);
    if (results->shard)
      json_object_set_new(line, "inputs",
                          json_sprintf("%016llx", (unsigned long long)results->inputs));
    json_object_set_new(line, "count", json_integer((json_int_t)json_array_size(lines)));
  }
  lines_print(out, lines);
  json_decref(lines);
}

static bool write_reports(const Results *results) {
  const ResultOptions *options = &results->options;
  const struct {
    const char *path;
    void (*format)(Text *, const json_t *);
  } reports[] = {{options->json, NULL},
                 {options->junit, format_junit},
                 {options->sarif, format_sarif},
                 {options->markdown, format_markdown},
                 {options->html, NULL}};
  bool written = true;
  for (size_t i = 0; i < COUNT_OF(reports); i++) {
    if (!reports[i].path)
      continue;
    Text text = {0};
    if (reports[i].format)
      reports[i].format(&text, results->lines);
    else if (i == 0)
      format_json(&text, results);
    else
      format_html(&text, results->lines, results->sections.bytes, results->before_sections);
    written &= output_write(reports[i].path, &text);
    text_free(&text);
  }
  return written;
}

int results_close(Results *results) {
  Text summary = {0};
  json_t *gone = json_array();
  bool written = !results->baseline || baseline_finish(results->baseline, &summary, gone);
  for (size_t i = 0; i < json_array_size(gone); i++)
    add_problem(results, json_incref(json_array_get(gone, i)));
  json_decref(gone);
  if (results->unsettled && !lines_tally(results->lines).faults)
    results_add_problem(results, NULL, line_text(results->unsettled, "unsettled"));
  if (!json_array_size(results->lines) && !json_array_size(results->problems) &&
      !results->why_empty)
    results_add_problem(results, NULL, "it judged nothing");
  print_summary(&summary, results, written && results->options.update_baseline);
  print_lines(results, summary.bytes);
  text_free(&summary);
  json_array_extend(results->lines, results->problems);
  Tally tally = lines_tally(results->lines);
  written &= write_reports(results);
  results_discard(results);
  if (!written)
    return STATUS_BAD_INPUT;
  return tally.faults ? STATUS_REFUTED : tally.failing ? STATUS_UNDECIDED : STATUS_OK;
}

void results_discard(Results *results) {
  if (!results)
    return;
  baseline_free(results->baseline);
  json_decref(results->lines);
  json_decref(results->problems);
  g_free(results->why_empty);
  text_free(&results->sections);
  g_free(results);
}
