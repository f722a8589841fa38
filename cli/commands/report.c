// giselle report: merges result files and campaign folders.
#include "cli/report/report_campaign.h"
#include "cli/report/result_files.h"
#include "cli/report/shards.h"
#include "cli/support/output.h"

#include <glib.h>

static const char default_page[] = "giselle-report.html";

// All files are read before anything is printed. NULL after an error.
static json_t *read_result_files(const StringVec *paths) {
  Arena arena = {0};
  Diagnostics diagnostics = {0};
  StringVec files = {0};
  VEC_EACH (path, paths)
    if (!g_file_test(*path, G_FILE_TEST_IS_DIR))
      VEC_PUSH(&arena, &files, *path);
  json_t *lines = result_files_read(&files, &diagnostics);
  diag_flush(&diagnostics, stderr);
  arena_free(&arena);
  return lines;
}

static int compare_places(const void *a, const void *b) {
  const json_t *first = *(json_t *const *)a, *second = *(json_t *const *)b;
  int order = strcmp(line_text(first, "file"), line_text(second, "file"));
  json_int_t first_line = json_integer_value(json_object_get(first, "line"));
  json_int_t second_line = json_integer_value(json_object_get(second, "line"));
  return order ? order : (first_line > second_line) - (first_line < second_line);
}

static int merge(const StringVec *paths, const ResultOptions *options) {
  json_t *lines = read_result_files(paths);
  Results *results = lines ? results_open(options, NULL, "result") : NULL;
  g_autoptr(GPtrArray) sorted = g_ptr_array_new();
  for (size_t i = 0; results && i < json_array_size(lines); i++)
    g_ptr_array_add(sorted, json_array_get(lines, i));
  g_ptr_array_sort(sorted, compare_places);
  for (guint i = 0; i < sorted->len; i++) {
    // Together the shards cover the whole run.
    json_object_del(sorted->pdata[i], "shard");
    const json_t *line = sorted->pdata[i];
    if (string_equal(line_text(line, "kind"), "function") &&
        !json_is_true(json_object_get(line, "partial")))
      results_note_function(results, line_text(line, "file"), line_text(line, "name"));
    results_add_line(results, json_incref(sorted->pdata[i]));
  }
  json_decref(lines);
  g_autofree const char **folders = g_new(const char *, paths->count);
  size_t folder_count = 0;
  VEC_EACH (path, paths)
    if (g_file_test(*path, G_FILE_TEST_IS_DIR))
      folders[folder_count++] = *path;
  for (size_t i = 0; results && i < folder_count; i++) {
    if (!report_campaign(results, folders[i], NULL)) {
      results_discard(results);
      results = NULL;
    }
  }
  g_autofree char *missing = results ? campaign_missing_shard(folders, folder_count) : NULL;
  if (missing)
    results_add_problem(results, NULL, missing);
  return results ? results_close(results) : STATUS_BAD_INPUT;
}

static const char **report_for_name(ResultOptions *options, const char *path) {
  return g_str_has_suffix(path, ".xml")                                        ? &options->junit
         : g_str_has_suffix(path, ".sarif")                                    ? &options->sarif
         : g_str_has_suffix(path, ".md")                                       ? &options->markdown
         : g_str_has_suffix(path, ".jsonl") || g_str_has_suffix(path, ".json") ? &options->json
                                                                               : &options->html;
}

extern const Command report_command;

static int run_report(int argc, char **argv) {
  Options options = {.command = &report_command};
  ResultOptions reports = {.quiet = true};
  const char *output = NULL;
  options_output(
      &options, "o", "", &output,
      "Write the report that FILE's ending names: .xml, .sarif, .md, .jsonl, or else the "
      "page. Default: giselle-report.html.");
  results_declare_options(&options, &reports);
  int status;
  if (!options_parse(&options, argc, argv)) {
    status = options.status;
  } else if (!options.arguments.count) {
    status = usage_error("report needs result files or campaign folders");
  } else if (output && *report_for_name(&reports, output)) {
    status = usage_error("-o %s and %s are the same kind of report; give one", output,
                         *report_for_name(&reports, output));
  } else {
    bool uses_default = !output && !reports.json && !reports.junit && !reports.sarif &&
                        !reports.markdown && !reports.html && !reports.update_baseline;
    if (output || uses_default)
      *report_for_name(&reports, output ? output : default_page) = output ? output : default_page;
    status = !uses_default || output_check_kind(default_page, "")
                 ? merge(&options.arguments, &reports)
                 : STATUS_BAD_INPUT;
    if (uses_default && status != STATUS_BAD_INPUT)
      printf("wrote %s\n", default_page);
  }
  options_free(&options);
  return status;
}

const Command report_command = {
    .name = "report",
    .summary = "Merge results and campaigns into one page, JUnit, SARIF or Markdown.",
    .usage = "giselle report PATH... [OPTION...]",
    .examples = "giselle report shard-*.jsonl --junit=results.xml --sarif=results.sarif\n"
                "giselle report campaign -o report.html",
    .run = run_report,
};
