// Where verdicts go: the terminal, --json and the other reports, the baseline, the exit status.
#ifndef GISELLE_CLI_RESULTS_H
#define GISELLE_CLI_RESULTS_H

#include "cli/support/jobs.h"
#include "verify/refine/verdict.h"

typedef struct {
  const char *json, *junit, *sarif, *markdown, *html;
  const char *baseline;
  bool update_baseline;
  bool quiet;
} ResultOptions;

// Declares --json, --junit, --sarif, --markdown, --html, --baseline, --update-baseline, --quiet.
void results_declare_options(Options *options, ResultOptions *result_options);

typedef struct {
  const char *kind; // NULL for the run's own noun.
  const char *name; // For an anonymous rule, the place where it was written.
  const char *file;
  unsigned line;
  const char *cpu; // Or NULL.
  // What sets this apart from other results of the same name and CPU, such as
  // "-mattr=+wavefrontsize64 -run-pass=legalizer"; or NULL.
  const char *configuration;
  // Stands for `name` in baselines and fingerprints if that changes when lines move: the text of an
  // anonymous rule, the cause of a finding. Or NULL.
  const char *identity;
  // For a function. `span` says the same to a person, if the source is LLVM IR; else it is NULL.
  const char *producer, *selector, *span, *compiler_version;
  bool is_pipeline;
  // Of the item's text, if it is not proved: a baseline accepts that for this text alone. Or NULL.
  const char *digest;
  double seconds;
  const Result *result;
} ResultItem;

typedef struct Results Results;

// `noun` is what is judged: "function", "rule" or "finding". NULL after an error.
Results *results_open(const ResultOptions *options, const JobOptions *jobs, const char *noun);
// Prints the verdict and keeps a copy. Not thread-safe: call it from Jobs.finish.
void results_add(Results *results, const ResultItem *item);
// The same for a line that --json wrote, which is taken over.
void results_add_line(Results *results, json_t *line);
// Adds a reason for which the run cannot pass. `place` is the file or folder that it is about.
void results_add_problem(Results *results, const char *place, const char *reason);
// Says that the file has this function, whether or not this run judges it.
void results_note_function(Results *results, const char *file, const char *name);
// Adds to what tells this run's shards from another's. Every shard must give the same texts.
void results_note_input(Results *results, const char *text, size_t length);
// Lets the run pass with no results, for the reason given. It is otherwise a problem.
void results_allow_empty(Results *results, const char *reason);
// Adds HTML above the results on the page.
void results_add_section(Results *results, const char *html);
// Where the verdicts are printed: standard error if a report takes standard output.
FILE *results_stream(const Results *results);
// Says that the run covers only part of its files, so absent baseline entries may still apply.
// Call it before any result is added.
void results_set_partial(Results *results);
// Prints the summary with the commonest reasons for what is undecided, writes the reports and
// frees `results`. Returns the ExitStatus.
int results_close(Results *results);
// Frees `results` and writes nothing, for a run that ends in an error.
void results_discard(Results *results);

#endif
