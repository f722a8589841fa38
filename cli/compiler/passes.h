// What is known about llc's passes from their names. `passes` is a list with commas.
#ifndef GISELLE_CLI_PASSES_H
#define GISELLE_CLI_PASSES_H

#include "cli/compiler/llc.h"

// Hyphens make no difference to these two, since LLVM keeps adding them to names.
bool passes_start_with(const char *passes, const char *pass);
bool passes_include(const char *passes, const char *pass);
// Whether the last is one of GlobalISel's, up to its selector.
bool passes_end_on_generic_code(const char *passes);
// Why these passes are not to be run and judged, or NULL. A file may name only known passes, since
// others write files. The user may name any but those that change nothing.
const char *passes_refusal(Arena *arena, const char *passes, bool are_from_file);
// The first of the passes that would have left a mark which `output` lacks, or NULL.
const char *passes_first_undone(const char *passes, const MirFunction *output);
// What those that the compiler runs have to do with waits: a set of WaitsSpan.
unsigned passes_span(const Llc *llc);
// Whether llc may dump IR after the pass although it has a place among passes on MIR: it only
// looks, or works on the machine code of a whole module.
bool passes_may_dump_ir(const char *pass);

#endif
