// The faults that are known: reproducers whose first comments say what the fault is, and what a
// finding of it looks like. docs/campaigns.md has the format.
#ifndef GISELLE_FUZZ_KNOWN_H
#define GISELLE_FUZZ_KNOWN_H

#include "core/support/diagnostics.h"
#include "core/support/vec.h"

typedef struct {
  const char *name;                // Of its file, without the ending.
  const char *cause;               // Of every finding that matches it.
  const char *versions, *upstream; // Each may be empty.
} KnownFault;

// Immutable, so threads may share one.
typedef struct KnownFaults KnownFaults;

// Each path is a reproducer or a folder of them. NULL after an error.
KnownFaults *known_load(bool with_shipped, StringVec paths, Diagnostics *diagnostics);
void known_free(KnownFaults *known);

// The entry that asks the most of a finding in that pass, and of whose description all that holds.
// NULL if there is none. `llvm_version` is 0 if it is not known. A crash or a hang has no code.
const KnownFault *known_match(const KnownFaults *known, const char *pass, unsigned llvm_version,
                              bool has_code, const char *description);

// The path, or the .ll and .mir files in and below it if it is a folder.
void list_programs(Arena *arena, const char *path, StringVec *files);

#endif
