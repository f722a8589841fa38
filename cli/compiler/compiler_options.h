// The options that name a compiler, for each command that runs one.
#ifndef GISELLE_CLI_COMPILER_OPTIONS_H
#define GISELLE_CLI_COMPILER_OPTIONS_H

#include "cli/compiler/llc.h"
#include "cli/support/options.h"

// As they are given. The command itself declares -run-pass, into `passes`.
typedef struct {
  const char *clang;
  StringVec mattrs, passes;
} CompilerOptions;

// Declares --llc, --clang, -mattr, -mtriple and --llc-arg.
void compiler_declare_options(Options *options, CompilerOptions *given, Llc *llc);
// After parsing: completes `llc`. Returns what is wrong with the options, or NULL.
const char *compiler_check_options(Options *options, const CompilerOptions *given, Llc *llc);

#endif
