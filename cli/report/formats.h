// Reports made from an array of result lines.
#ifndef GISELLE_CLI_FORMATS_H
#define GISELLE_CLI_FORMATS_H

#include "cli/report/result_line.h"

void format_junit(Text *out, const json_t *lines);
void format_sarif(Text *out, const json_t *lines);
void format_markdown(Text *out, const json_t *lines);
// `sections` is HTML to show above the results, such as a campaign's; or NULL. They show the
// findings among the lines, but for the first `before_sections`.
void format_html(Text *out, const json_t *lines, const char *sections, size_t before_sections);

// `text` as the content of an HTML or XML element or quoted attribute.
void markup_append(Text *out, const char *text);
// The same for what line_print_reason prints.
void markup_append_reason(Text *out, const json_t *line);

#endif
