#include "cli/report/report_campaign.h"

#include "cli/report/formats.h"
#include "fuzz/campaign/store.h"

#include <glib.h>
#include <math.h>

enum { PLOT_WIDTH = 720, PLOT_HEIGHT = 220, PLOT_LEFT = 64, PLOT_TOP = 12, PLOT_MARGIN = 44 };

typedef struct {
  const char *folder;
  json_t *state, *findings;
  json_t *totals; // The sums over the campaign's parts.
  Arena arena;
  StringVec mutes;
  const char *unsettled; // Why there may be a fault beside the findings, or NULL.
  Text page;
} Report;

bool campaign_mutes(StringVec mutes, const json_t *finding) {
  const char *cause = json_field(finding, "cause");
  char id[FINDING_ID_SIZE];
  finding_id(cause, id);
  VEC_EACH (mute, &mutes)
    if (**mute && (string_equal(*mute, id) || strstr(cause, *mute)))
      return true;
  return false;
}

const char *finding_label(const json_t *finding, char label[FINDING_LABEL_SIZE]) {
  const char *known = json_field(finding, "known");
  bool is_latent = string_equal(json_field(finding, "severity"), "latent") &&
                   !string_equal(json_field(finding, "selector"), "builtin");
  snprintf(label, FINDING_LABEL_SIZE, "%s%s%s%.60s%s", is_latent ? "latent " : "",
           json_field(finding, "kind"), *known ? " (known: " : "", known, *known ? ")" : "");
  return label;
}

static unsigned rank_of(const json_t *finding) {
  return 4 * severity_rank(json_field(finding, "severity")) +
         2 * (*json_field(finding, "known") != '\0') +
         !string_equal(json_field(finding, "selector"), "selectiondag");
}

// By severity, new before known, and the default selector first.
static json_t *ranked(json_t *findings) {
  json_t *sorted = findings ? json_array() : NULL;
  for (size_t i = 0; i < json_array_size(findings); i++) {
    json_t *finding = json_array_get(findings, i);
    size_t place = i;
    while (place && rank_of(json_array_get(sorted, place - 1)) > rank_of(finding))
      place--;
    json_array_insert(sorted, place, finding);
  }
  json_decref(findings);
  return sorted;
}

// "muted", "fixed", or NULL for a finding that counts.
static const char *dismissal(const Report *report, const json_t *finding) {
  if (campaign_has_fixed(report->state, json_field(finding, "id")))
    return "fixed";
  return campaign_mutes(report->mutes, finding) ? "muted" : NULL;
}

static json_int_t hits_of(const Report *report, const json_t *finding) {
  return MAX(1, json_count(json_object_get(report->totals, "hits"), json_field(finding, "id")));
}

// ---- The plot ----

static void append_duration(Text *out, double seconds) {
  if (seconds >= 7200)
    text_printf(out, "%.3g h", seconds / 3600);
  else if (seconds >= 120)
    text_printf(out, "%.3g min", seconds / 60);
  else
    text_printf(out, "%.3g s", seconds);
}

static double point_value(const json_t *point, size_t column) {
  return MAX(0, json_number_value(json_array_get(point, column)));
}

static double greatest(const Report *report, size_t column) {
  double most = 0;
  const char *id;
  json_t *part;
  json_object_foreach(json_object_get(report->state, "parts"), id, part) {
    const json_t *timeline = json_object_get(part, "timeline");
    for (size_t i = 0; i < json_array_size(timeline); i++)
      most = MAX(most, point_value(json_array_get(timeline, i), column));
  }
  return most;
}

// 1, 2 or 5 times a power of ten, so that about four such steps reach `most`.
static double tick_step(double most) {
  double power = pow(10, floor(log10(MAX(most / 4, 1e-3))));
  return power * (most / 4 <= power       ? 1
                  : most / 4 <= 2 * power ? 2
                  : most / 4 <= 5 * power ? 5
                                          : 10);
}

typedef struct {
  double seconds, coverage; // At the right and at the top.
} Scale;

static double plot_x(Scale scale, double seconds) {
  return PLOT_LEFT + seconds / scale.seconds * PLOT_WIDTH;
}
static double plot_y(Scale scale, double coverage) {
  return PLOT_TOP + (1 - coverage / scale.coverage) * PLOT_HEIGHT;
}

static void append_axes(Text *out, Scale scale, double step) {
  for (int i = 0; i * step <= scale.coverage; i++)
    text_printf(out,
                "<path d=\"M%d %.1fh%d\" stroke=\"#8885\"/>"
                "<text x=\"%d\" y=\"%.1f\" text-anchor=\"end\">%.0f</text>\n",
                PLOT_LEFT, plot_y(scale, i * step), PLOT_WIDTH, PLOT_LEFT - 8,
                plot_y(scale, i * step) + 4, i * step);
  double unit = scale.seconds >= 7200 ? 3600 : scale.seconds >= 120 ? 60 : 1;
  double time_step = tick_step(scale.seconds / unit);
  for (int i = 0; i * time_step * unit <= scale.seconds; i++)
    text_printf(out, "<text x=\"%.1f\" y=\"%d\" text-anchor=\"middle\">%g %s</text>\n",
                plot_x(scale, i * time_step * unit), PLOT_TOP + PLOT_HEIGHT + 20, i * time_step,
                unit > 60  ? "h"
                : unit > 1 ? "min"
                           : "s");
}

static void append_curve(Text *out, Scale scale, const json_t *timeline, size_t index) {
  static const char *const colours[] = {"#0969da", "#1f883d", "#8250df", "#9a6700", "#1b7c83"};
  Text marks = {0};
  text_printf(out, "<polyline fill=\"none\" stroke=\"%s\" stroke-width=\"2\" points=\"",
              colours[index % COUNT_OF(colours)]);
  for (size_t i = 0; i < json_array_size(timeline); i++) {
    const json_t *point = json_array_get(timeline, i);
    double x = plot_x(scale, point_value(point, POINT_SECONDS));
    double y = plot_y(scale, point_value(point, POINT_COVERAGE));
    text_printf(out, "%.1f,%.1f ", x, y);
    double findings = point_value(point, POINT_FINDINGS);
    if (findings > point_value(json_array_get(timeline, i - 1), POINT_FINDINGS))
      text_printf(&marks,
                  "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"#cf222e\">"
                  "<title>%.0f found after %.0f functions</title></circle>\n",
                  x, y, findings, point_value(point, POINT_FUNCTIONS));
  }
  text_printf(out, "\"/>\n%s", text_string(&marks));
  text_free(&marks);
}

static void append_plot(Report *report) {
  Text *out = &report->page;
  double most = MAX(greatest(report, POINT_COVERAGE), 4), step = tick_step(most);
  Scale scale = {MAX(greatest(report, POINT_SECONDS), 0.1), ceil(most / step) * step};
  text_printf(out,
              "<h3>Coverage over time</h3>\n<svg role=\"img\" aria-label=\"Coverage over time\" "
              "viewBox=\"0 0 %d %d\" font-size=\"13\" fill=\"currentColor\" "
              "style=\"width: 100%%; max-width: 56rem\">\n",
              PLOT_LEFT + PLOT_WIDTH + PLOT_MARGIN, PLOT_HEIGHT + PLOT_MARGIN);
  append_axes(out, scale, step);
  size_t index = 0;
  const char *id;
  json_t *part;
  json_object_foreach(json_object_get(report->state, "parts"), id, part) {
    append_curve(out, scale, json_object_get(part, "timeline"), index++);
  }
  text_append(out,
              "</svg>\n<p class=\"place\">Distinct rules, table edges, rewrites and instruction "
              "forms reached; one line for each shard. A red dot is a new finding.</p>\n");
}

// ---- The rest of the page ----

static void append_settings(Report *report) {
  Text *out = &report->page;
  const char *id, *key;
  json_t *part, *value;
  json_object_foreach(json_object_get(report->state, "parts"), id, part) {
    text_append(out, "<tr><td><code>");
    json_object_foreach(json_object_get(part, "settings"), key, value) {
      if (json_string_length(value))
        markup_append(out, arena_printf(&report->arena, "%s%s%s ", *key == '-' ? key : "",
                                        *key == '-' ? "=" : "", json_string_value(value)));
    }
    text_append(out, "</code></td><td>");
    append_duration(out, json_number_value(json_object_get(part, "seconds")));
    text_append(out, "</td><td>");
    append_duration(out, json_number_value(json_object_get(part, "cpu_seconds")));
    static const char *const counts[] = {"functions", "proved",      "failed",
                                         "declined",  "unsupported", "corpus"};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
      text_printf(out, "</td><td>%" JSON_INTEGER_FORMAT, json_count(part, counts[i]));
    text_append(out, "</td></tr>\n");
  }
}

typedef enum { SHOW_COUNTS, SHOW_ZEROS, SHOW_NAMES } Shown;

static int by_text(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void append_list(Report *report, const char *table_name, const char *title, Shown shown) {
  Text *out = &report->page;
  json_t *table = json_object_get(report->totals, table_name), *value;
  StringVec names = {0};
  const char *key;
  json_object_foreach(table, key, value) {
    if (shown != SHOW_ZEROS || !json_integer_value(value))
      VEC_PUSH(&report->arena, &names, key);
  }
  if (!json_object_size(table))
    return;
  text_printf(out, "<details%s><summary>%s: %u", shown == SHOW_ZEROS ? " open" : "", title,
              names.count);
  if (shown == SHOW_ZEROS)
    text_printf(out, " of %zu", json_object_size(table));
  text_append(out, names.count ? "</summary>\n<pre style=\"max-height: 30rem\">" : "</summary>\n");
  if (names.count)
    qsort(names.items, names.count, sizeof *names.items, by_text);
  VEC_EACH (name, &names) {
    if (shown == SHOW_COUNTS)
      text_printf(out, "%10" JSON_INTEGER_FORMAT "  ", json_count(table, *name));
    markup_append(out, *name);
    text_append_char(out, '\n');
  }
  text_append(out, names.count ? "</pre></details>\n" : "</details>\n");
}

static void append_block(Text *out, const char *title, const char *text) {
  if (!*text)
    return;
  text_printf(out, "<div><b>%s</b><pre>", title);
  markup_append(out, text);
  text_append(out, "</pre></div>\n");
}

// A document's other keys say nothing about the fault.
static const char *body_of(const char *document) {
  const char *body = strstr(document, "\nbody:");
  return body && strchr(body + 1, '\n') ? strchr(body + 1, '\n') + 1 : document;
}

static const char *reproducer_of(const json_t *finding) {
  return json_object_get(finding, "level") ? "src.ll" : "src.mir";
}

static void append_index(Report *report) {
  static const char *const keys[] = {"severity", "known", "selector", "cpu"};
  Text *out = &report->page;
  if (!json_array_size(report->findings))
    return;
  text_append(out, "<div style=\"overflow-x: auto\"><table class=\"index\">\n<tr><th>Severity</th>"
                   "<th>Known as</th><th>Selector</th><th>CPU</th><th>Cause</th></tr>\n");
  for (size_t i = 0; i < json_array_size(report->findings); i++) {
    const json_t *finding = json_array_get(report->findings, i);
    const char *dismissed = dismissal(report, finding);
    text_append(out, "<tr>");
    for (size_t key = 0; key < COUNT_OF(keys); key++) {
      const char *value = !key && dismissed ? dismissed : json_field(finding, keys[key]);
      text_append(out, "<td>");
      markup_append(out, *value ? value : "new");
      text_append(out, "</td>");
    }
    text_printf(out, "<td><a href=\"#finding-%s\">", json_field(finding, "id"));
    markup_append(out, json_field(finding, "cause"));
    text_append(out, "</a></td></tr>\n");
  }
  text_append(out, "</table></div>\n");
}

static bool append_finding(Report *report, const json_t *finding, Diagnostics *diagnostics) {
  Text *out = &report->page;
  const char *id = json_field(finding, "id"), *dismissed = dismissal(report, finding);
  g_autofree char *source =
      finding_read_file(report->folder, id, reproducer_of(finding), diagnostics);
  g_autofree char *target = finding_read_file(report->folder, id, "tgt.mir", diagnostics);
  if (!source || !target)
    return false;
  text_printf(out,
              "<details class=\"finding\"%s id=\"finding-%s\"><summary><span class=\"badge%s\">",
              dismissed ? "" : " open", id, dismissed ? "" : " refuted");
  markup_append(out, dismissed ? dismissed : finding_label(finding, (char[FINDING_LABEL_SIZE]){0}));
  text_append(out, "</span> ");
  markup_append(out, json_field(finding, "cause"));
  text_printf(out, " <span class=\"place\">%s, ", id);
  markup_append(out, json_field(finding, "cpu"));
  text_printf(out, ", seen %" JSON_INTEGER_FORMAT "&times;</span></summary>\n<p>",
              hits_of(report, finding));
  markup_append(out, json_field(finding, "reason"));
  text_append(out, "</p>\n<div class=\"side-by-side\">");
  append_block(out, "Source", body_of(source));
  const char *assembly = json_field(finding, "assembly");
  append_block(out, "Output", *assembly ? assembly : body_of(target));
  text_append(out, "</div>\n<details><summary>Details</summary>\n");
  append_block(out, "In the finding's folder, run", json_field(finding, "command"));
  append_block(out, "Counterexample",
               json_field(json_object_get(finding, "counterexample"), "text"));
  append_block(out, "Messages", json_field(finding, "log"));
  text_append(out, "</details></details>\n");
  return true;
}

static bool append_page(Report *report, Diagnostics *diagnostics) {
  Text *out = &report->page;
  text_append(out, "<h2>Campaign <code>");
  markup_append(out, report->folder);
  text_append(out, "</code></h2>\n");
  append_index(report);
  text_append(out, "<div style=\"overflow-x: auto\"><table style=\"white-space: "
                   "nowrap\">\n<tr><th>Run</th><th>Time</th><th>CPU time</th><th>Functions</th>"
                   "<th>Proved</th><th>Failed</th><th>Declined</th><th>Unsupported</th>"
                   "<th>Corpus</th></tr>\n");
  append_settings(report);
  text_append(out, "</table></div>\n");
  append_plot(report);
  size_t count = json_array_size(report->findings);
  text_printf(out, "<h3>%zu finding%s</h3>\n", count, count == 1 ? "" : "s");
  for (size_t i = 0; i < count; i++)
    if (!append_finding(report, json_array_get(report->findings, i), diagnostics))
      return false;
  text_append(out, "<h3>What was covered</h3>\n");
  append_list(report, "rules", "Rules never fired", SHOW_ZEROS);
  append_list(report, "passes", "Sets of passes, with their numbers of functions", SHOW_COUNTS);
  append_list(report, "opcodes", "Opcodes checked in the output", SHOW_NAMES);
  append_list(report, "skipped", "Reasons for which functions were not checked", SHOW_COUNTS);
  return true;
}

// ---- Results ----

static void add_result(Report *report, Results *results, const json_t *finding) {
  Arena *arena = &report->arena;
  const char *id = json_field(finding, "id"), *mattr = json_field(finding, "mattr");
  const char *place = arena_printf(arena, "%s/findings/%s", report->folder, id);
  Result result = RESULT_INIT;
  result_set(&result, VERDICT_REFUTED, "%s: %s",
             finding_label(finding, (char[FINDING_LABEL_SIZE]){0}), json_field(finding, "cause"));
  // The morning's list is one line a fault; the folder and the page have the rest.
  const json_t *full = json_object_get(finding, "counterexample");
  result.counterexample = json_is_object(full) ? json_deep_copy(full) : json_object();
  Text command = {0};
  text_append(&command, "sh ");
  text_append_shell_word(&command, arena_printf(arena, "%s/replay.sh", place));
  json_object_del(result.counterexample, "source_command");
  json_object_del(result.counterexample, "target_command");
  json_object_set_new(result.counterexample, "command", json_text(command.bytes));
  json_object_set_new(result.counterexample, "text",
                      json_text(arena_printf(arena, "  %s\n  To see it again: %s\n",
                                             json_field(finding, "reason"), command.bytes)));
  text_free(&command);
  static const char *const kept[] = {"severity", "selector", "pass", "known"};
  for (size_t i = 0; i < COUNT_OF(kept); i++)
    if (json_object_get(finding, kept[i]))
      result_add(&result, kept[i], json_deep_copy(json_object_get(finding, kept[i])));
  if (report->unsettled)
    result_add(&result, "unsettled", json_string(report->unsettled));
  result_add(&result, "hits", json_integer(hits_of(report, finding)));
  results_add(results, &(ResultItem){
                           .kind = "finding",
                           .name = id,
                           .file = arena_printf(arena, "%s/%s", place, reproducer_of(finding)),
                           .line = 1,
                           .cpu = json_field(finding, "cpu"),
                           .configuration = *mattr ? arena_printf(arena, "-mattr=%s", mattr) : NULL,
                           .identity = json_field(finding, "cause"),
                           .result = &result});
  result_free(&result);
}

// Why these figures do not show that the compiler was tested, or NULL.
static const char *shortfall(Report *report, json_t *figures) {
  enum { ENOUGH_TO_TELL = 100, LEAST_PERCENT_JUDGED = 10 };
  json_t *judged = json_object_get(figures, "judged"), *count;
  json_int_t total = 0, total_judged = 0;
  const char *passes, *worst = NULL;
  json_object_foreach(json_object_get(figures, "passes"), passes, count) {
    json_int_t tried = json_integer_value(count), done = json_count(judged, passes);
    total += tried;
    total_judged += done;
    if (judged && tried >= ENOUGH_TO_TELL && done * 100 < tried * LEAST_PERCENT_JUDGED)
      worst = passes;
  }
  // A folder's own counts also cover the runs of 0.1.0, which kept none for each set of passes.
  if (json_object_get(figures, "functions")) {
    total_judged = total - json_count(figures, "declined") - json_count(figures, "unsupported");
    worst = json_count(figures, "runs") == 1 ? worst : NULL;
  }
  if (json_count(figures, "running"))
    return "its last run was killed, or has not ended";
  if (!total)
    return "it judged nothing";
  if (json_count(figures, "interrupted"))
    return "it was interrupted before its --time or --runs was up";
  if (worst || total_judged * 100 < total * LEAST_PERCENT_JUDGED)
    return arena_printf(
        &report->arena,
        "only %" JSON_INTEGER_FORMAT " of %" JSON_INTEGER_FORMAT
        " functions were judged%s%s; the rest were declined, unsupported or crashed",
        worst ? json_count(judged, worst) : total_judged,
        worst ? json_count(json_object_get(figures, "passes"), worst) : total,
        worst ? " under " : "", worst ? worst : "");
  json_int_t counted = 0;
  json_object_foreach(judged, passes, count) { counted += json_integer_value(count); }
  if (counted >= ENOUGH_TO_TELL && !json_count(figures, "changed"))
    return "the compiler changed no function";
  return NULL;
}

static const char *unsettled_failure(const json_t *yield) {
  if (json_count(yield, "stray_crashes"))
    return "the compiler crashed, but not again on the function alone";
  if (json_count(yield, "stray_hangs"))
    return "the compiler hung, but not again on the function alone";
  if (json_count(yield, "stray_failures"))
    return "the compiler's output was wrong, but not again on the function alone";
  if (json_count(yield, "postponed"))
    return "it ended before a failure was looked into; run it again";
  if (json_count(yield, "left_out"))
    return "a failure waits in corpus/*/postponed-*.mir, for passes or a subtarget that "
           "this run left out, or in a file that cannot be read";
  if (json_count(yield, "stopped_early"))
    return "--max-findings stopped it early; run it again";
  if (json_count(yield, "untried_seeds"))
    return "it ended before it had tried all its --seeds; give it more --time or --runs";
  return json_count(yield, "untried_pipelines") ? "it ended before it had tried all its parts; "
                                                  "give it more --time or --runs, or --only"
                                                : NULL;
}

// Returns why the campaign cannot pass whatever its findings, or NULL.
static const char *judge_yield(Report *report, json_t *yield) {
  json_t *parts = json_object_get(report->state, "parts"), *part;
  const char *id, *problem = yield || !json_object_size(parts) ? shortfall(report, yield) : NULL;
  report->unsettled = unsettled_failure(yield);
  json_object_foreach(yield ? NULL : parts, id, part) {
    json_t *last = json_object_get(part, "last_run");
    problem = problem ? problem : shortfall(report, part);
    problem = problem || !last ? problem : shortfall(report, last);
    report->unsettled = report->unsettled ? report->unsettled : unsettled_failure(last);
  }
  return problem || !campaign_has_lost_findings(report->folder, report->state)
             ? problem
             : "it had a finding whose folder is missing";
}

static void add_results(Report *report, Results *results, json_t *yield) {
  const char *problem = judge_yield(report, yield);
  bool has_results = false;
  for (size_t i = 0; i < json_array_size(report->findings); i++) {
    if (dismissal(report, json_array_get(report->findings, i)))
      continue;
    add_result(report, results, json_array_get(report->findings, i));
    has_results = true;
  }
  // Findings carry it, for when a baseline accepts them all.
  problem = has_results || !report->unsettled ? problem : report->unsettled;
  if (problem)
    results_add_problem(results, report->folder, problem);
  results_allow_empty(results, "the campaign has no finding");
}

bool report_campaign(Results *results, const char *folder, json_t *yield) {
  Diagnostics diagnostics = {0};
  Report report = {.folder = folder,
                   .state = campaign_read_state(folder, &diagnostics),
                   .totals = json_object()};
  report.findings = report.state ? ranked(campaign_read_findings(folder, &diagnostics)) : NULL;
  const json_t *mutes = json_object_get(report.state, "mutes");
  for (size_t i = 0; i < json_array_size(mutes); i++)
    if (json_is_string(json_array_get(mutes, i)))
      VEC_PUSH(&report.arena, &report.mutes, json_string_value(json_array_get(mutes, i)));
  const char *id;
  json_t *part;
  json_object_foreach(json_object_get(report.state, "parts"), id, part) {
    json_add_figures(report.totals, part);
  }
  bool complete = report.findings && append_page(&report, &diagnostics);
  if (complete)
    results_add_section(results, report.page.bytes);
  if (complete)
    add_results(&report, results, yield);
  diag_flush(&diagnostics, stderr);
  json_decref(report.state);
  json_decref(report.findings);
  json_decref(report.totals);
  text_free(&report.page);
  arena_free(&report.arena);
  return complete;
}
