// A compiler's output as the FileCheck lines of a MIR test record it.
#ifndef GISELLE_CLI_CHECK_LINES_H
#define GISELLE_CLI_CHECK_LINES_H

#include "cli/compiler/run_lines.h"

typedef struct {
  Text text;         // The MIR that was rebuilt.
  MirModule *module; // What was read from that, or NULL.
  Map outcomes;      // Name -> LlcOutcome *, for each function of the test.
} Recording;

// Whether a label with one of the prefixes names a MIR function.
bool check_lines_have_labels(const SourceFile *test, StringVec prefixes);
// What the lines with its prefixes say that `passes` make of each function of `test`. A function
// whose lines do not record all of it is LLC_SKIPPED. Free the text and the module.
Recording check_lines_read(Arena *arena, const MirModule *test, const RunLine *run,
                           const char *passes);

#endif
