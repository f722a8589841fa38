// The ways of running llc that a test file's RUN lines give.
#ifndef GISELLE_CLI_RUN_LINES_H
#define GISELLE_CLI_RUN_LINES_H

#include "cli/compiler/llc.h"

typedef struct {
  Llc llc; // With no program; `passes` is NULL if the line names none.
  SourceLoc loc;
  StringVec prefixes; // Of the FileCheck that its output is piped to, if any.
  bool is_indirect;   // That FileCheck gets it some other way, through a file or a filter.
} RunLine;

typedef VEC(RunLine) RunLines;

// One for each command that runs llc, or giselle with -mcpu, and again for each indirect FileCheck
// that follows. Only options that bear on the code are kept, so a file cannot make llc load a
// plugin or write somewhere. False after an error.
bool run_lines_read(Arena *arena, const SourceFile *file, RunLines *lines,
                    Diagnostics *diagnostics);

#endif
