// From a failing function to a finding: reduced, pinned on one pass, named, and written up.
#ifndef GISELLE_FUZZ_FINDING_H
#define GISELLE_FUZZ_FINDING_H

#include "fuzz/campaign/known.h"
#include "fuzz/campaign/store.h"
#include "fuzz/reduce/cause.h"
#include "fuzz/reduce/traits.h"

typedef struct {
  Arena arena;
  // For MIR: the first pass that goes wrong, if it does so on its own, and that pass's input.
  // For LLVM IR: the plainest pipeline that goes wrong, and the program.
  Setting setting;
  MirFunction *source;
  MirFunction *unpinned; // For MIR, the reduced input of all the passes; or NULL.
  Positions incidental;
  Examination examination;
  Traits traits; // Of the reduced input in the setting where it first failed.
  const char *pass, *cause;
  const char *ir; // Or NULL.
  uint32_t ir_instructions;
  const KnownFault *known; // Or NULL.
  char id[FINDING_ID_SIZE];
} Finding;

// False if the failure could not be confirmed; only `traits` is set then. Free it either way.
bool finding_make(const Judge *judge, const KnownFaults *known, const Setting *setting,
                  const MirFunction *source, const Symptom *symptom, Finding *finding);
// Whether a finding.json that names no known fault matches one now. `source` is its reproducer.
bool finding_has_become_known(const Judge *judge, const KnownFaults *known, const json_t *stored,
                              const Setting *setting, const MirFunction *source,
                              const Examination *examination);
// Replaces a finding on MIR by one on LLVM IR, if the same pass goes wrong on that.
bool finding_lift(const Judge *judge, const KnownFaults *known, Finding *finding);
// What a function that fails for the same cause is likely to hold.
void finding_traits(const Setting *setting, const MirFunction *source, Positions incidental,
                    const Symptom *symptom, Traits *traits);
Evidence finding_evidence(const Finding *finding);
// "selectiondag", "globalisel" or "builtin".
const char *finding_selector(const Finding *finding, const Compiler *compiler);
// The keys of finding.json that store_lacks_as_good goes by.
json_t *finding_rank(const Finding *finding, const Compiler *compiler);
// The texts are in the finding's arena, and the caller frees `json`. `program` is this giselle.
FindingFiles finding_write_up(Finding *finding, const Judge *judge, const char *program);
// As finding.json has it.
Setting finding_setting(const json_t *finding, const Subtarget *subtarget);
void finding_free(Finding *finding);

#endif
