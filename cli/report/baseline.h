// The list of accepted results. See docs/gating.md for the format.
#ifndef GISELLE_CLI_BASELINE_H
#define GISELLE_CLI_BASELINE_H

#include "cli/report/result_line.h"

typedef struct Baseline Baseline;

// When `updates`, a missing file is an empty baseline and every result is accepted. NULL after an
// error.
Baseline *baseline_open(const char *path, bool updates);
// Sets the line's "baseline" key to "accepted", or to "worse" with a "baseline_reason".
void baseline_judge(Baseline *baseline, json_t *line);
// Says that the file has this function, whether or not the run judges it. A file's other functions
// are then gone, in every configuration.
void baseline_note_function(Baseline *baseline, const char *file, const char *name);
// Takes in a line that baseline_finish made in an earlier run. False if the baseline has nothing on
// its file, as when that run was in another folder, and so cannot say whether it still holds.
bool baseline_note_gone(Baseline *baseline, const json_t *line);
// Notes the entries that no longer apply, and writes the file if it is being updated. Otherwise
// `gone` gets a line for each proved function that has left its file. False after an error.
bool baseline_finish(Baseline *baseline, Text *notes, json_t *gone);
void baseline_free(Baseline *baseline);

#endif
