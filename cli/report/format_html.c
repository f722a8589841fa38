// One self-contained page, with no script.
#include "cli/report/formats.h"

#include <glib.h>

static const char page_head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<title>Giselle report</title>\n<style>\n"
    ":root { color-scheme: light dark; --line: #8884; --proved: #1f883d; --refuted: #cf222e;"
    " --other: #9a6700; }\n"
    "body { font: 15px/1.5 system-ui, sans-serif; max-width: 80rem; margin: 2rem auto;"
    " padding: 0 1rem; }\n"
    "h2 { margin-top: 2rem; border-bottom: 1px solid var(--line); }\n"
    "pre, code { font: 13px/1.45 ui-monospace, monospace; }\n"
    "pre { overflow-x: auto; padding: .75rem; background: #8881; border-radius: 6px; }\n"
    "table { border-collapse: collapse; width: 100%; }\n"
    "th, td { text-align: left; vertical-align: top; padding: .25rem .6rem;"
    " border-bottom: 1px solid var(--line); overflow-wrap: anywhere; }\n"
    "td:last-child { white-space: nowrap; }\n"
    "summary { cursor: pointer; margin: .5rem 0; overflow-wrap: anywhere; }\n"
    ".badge { color: #fff; background: var(--other); border-radius: 1em; padding: .15em .7em;"
    " text-decoration: none; white-space: nowrap; }\n"
    ".badge.proved { background: var(--proved); }\n"
    ".badge.refuted { background: var(--refuted); }\n"
    ".place { opacity: .7; }\n"
    ".side-by-side { display: grid; gap: 1rem;"
    " grid-template-columns: repeat(auto-fit, minmax(min(28rem, 100%), 1fr)); }\n"
    ".side-by-side > * { min-width: 0; }\n"
    "</style>\n</head>\n<body>\n<h1>Giselle report</h1>\n";

// XML has no way to write most control characters, not even as entities.
void markup_append(Text *out, const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  for (const char *c = valid; *c; c = g_utf8_next_char(c)) {
    gunichar character = g_utf8_get_char(c);
    if (strchr("<>&\"'", *c))
      text_printf(out, "&#%d;", *c);
    else if ((character < ' ' && *c != '\n' && *c != '\t') || (character | 1) == 0xffff)
      text_append(out, "\xef\xbf\xbd");
    else
      text_append_n(out, c, (size_t)(g_utf8_next_char(c) - c));
  }
}

void markup_append_reason(Text *out, const json_t *line) {
  Text reason = {0};
  line_print_reason(&reason, line);
  markup_append(out, text_string(&reason));
  text_free(&reason);
}

static void append_title(Text *out, const json_t *line) {
  Text title = {0};
  line_print_title(&title, line);
  text_append(out, "<code>");
  markup_append(out, text_string(&title));
  text_append(out, "</code>");
  if (line_verdict(line) != VERDICT_PROVED && !line_fails(line))
    text_append(out, " (accepted by the baseline)");
  text_free(&title);
}

static void append_place(Text *out, const json_t *line) {
  text_append(out, "<span class=\"place\">");
  markup_append(out, line_text(line, "file"));
  text_printf(out, ":%" JSON_INTEGER_FORMAT "</span>",
              json_integer_value(json_object_get(line, "line")));
}

static void print_refutation(Text *out, const json_t *line) {
  text_printf(out, "<details%s><summary>", line_fails(line) ? " open" : "");
  append_title(out, line);
  text_append_char(out, ' ');
  append_place(out, line);
  text_append(out, "</summary>\n<p>");
  markup_append_reason(out, line);
  text_append(out, "</p>\n");
  if (*line_counterexample(line)) {
    text_append(out, "<pre>");
    markup_append(out, line_counterexample(line));
    text_append(out, "</pre>\n");
  }
  text_append(out, "</details>\n");
}

static void print_row(Text *out, const json_t *line) {
  text_append(out, "<tr><td>");
  append_title(out, line);
  text_append(out, "</td><td>");
  append_place(out, line);
  text_append(out, "</td><td>");
  markup_append_reason(out, line);
  text_printf(out, "</td><td>%.3f</td></tr>\n",
              json_number_value(json_object_get(line, "seconds")));
}

static void print_verdict(Text *out, const json_t *lines, Verdict verdict, size_t count) {
  const char *name = verdict_name(verdict);
  bool is_table = verdict != VERDICT_REFUTED;
  text_printf(out, "<h2 id=\"%s\">%c%s</h2>\n", name, g_ascii_toupper(*name), name + 1);
  if (is_table)
    text_printf(out,
                "<details%s><summary>%zu %s</summary>\n<table>\n<tr><th>Name</th><th>Place</th>"
                "<th>%s</th><th>Seconds</th></tr>\n",
                verdict == VERDICT_PROVED ? "" : " open", count, name,
                verdict == VERDICT_PROVED ? "" : "Reason");
  for (size_t i = 0; i < json_array_size(lines); i++)
    if (line_verdict(json_array_get(lines, i)) == verdict)
      (is_table ? print_row : print_refutation)(out, json_array_get(lines, i));
  if (is_table)
    text_append(out, "</table>\n</details>\n");
}

void format_html(Text *out, const json_t *lines, const char *sections, size_t before_sections) {
  // A campaign's own section shows its findings.
  json_t *shown = json_array();
  for (size_t i = 0; i < json_array_size(lines); i++)
    if (!sections || i < before_sections ||
        !string_equal(line_text(json_array_get(lines, i), "kind"), "finding"))
      json_array_append(shown, json_array_get(lines, i));
  Tally tally = lines_tally(shown);
  text_append(out, page_head);
  text_append(out, tally.total || sections ? "<p>" : "<p>There are no results.");
  for (int verdict = VERDICT_REFUTED; verdict >= VERDICT_PROVED; verdict--) {
    const char *name = verdict_name(verdict);
    if (tally.verdicts[verdict])
      text_printf(out, "<a class=\"badge %s\" href=\"#%s\">%zu %s</a> ", name, name,
                  tally.verdicts[verdict], name);
  }
  if (tally.stops)
    text_printf(out, "<span class=\"badge refuted\">llc crashed or hung on %zu</span>",
                tally.stops);
  text_printf(out, "</p>\n%s", sections ? sections : "");
  for (int verdict = VERDICT_REFUTED; verdict >= VERDICT_PROVED; verdict--)
    if (tally.verdicts[verdict])
      print_verdict(out, shown, verdict, tally.verdicts[verdict]);
  text_append(out, "</body>\n</html>\n");
  json_decref(shown);
}
