// The built-in selector as a compiler under test.
#ifndef GISELLE_FUZZ_BUILTIN_H
#define GISELLE_FUZZ_BUILTIN_H

#include "core/amdgpu/observe.h"
#include "fuzz/compiler.h"

typedef struct Builtin Builtin;

// `rules` names .td files that extend the built-in target. NULL after reporting an error.
Builtin *builtin_load(StringVec rules, StringVec include_dirs, Diagnostics *diagnostics);
void builtin_free(Builtin *builtin);

const Table *builtin_table(const Builtin *builtin);
// Made on first use, and kept.
const AmdgpuSelector *builtin_selector(Builtin *builtin, const Subtarget *subtarget);
bool builtin_has_passes(const char *passes);
Compiler builtin_compiler(Builtin *builtin);

#endif
