// Groups failures: names the cause of a reduced one, and guesses, before the work of reducing,
// whether a new one has a cause that is known.
#ifndef GISELLE_FUZZ_CAUSE_H
#define GISELLE_FUZZ_CAUSE_H

#include "fuzz/judge.h"

// Baselines and mutes hold causes, so a finding also has the name that earlier releases gave it,
// which groups less.
typedef enum { NAMING_CURRENT, NAMING_FORMER } CauseNaming;

// One line that names no register, constant, type or subtarget. Equal causes are one finding.
void cause_print(Text *out, const Setting *setting, const MirFunction *source,
                 const Examination *examination, CauseNaming naming);

enum { MAX_TRAITS = 128 };

// Hashes of what a function holds: operations with their types and flags, and which feeds which.
typedef struct {
  uint32_t count;
  uint32_t items[MAX_TRAITS]; // Ascending.
} Traits;

void traits_of(const MirFunction *function, Traits *traits);
bool traits_include(const Traits *whole, const Traits *part);

#endif
