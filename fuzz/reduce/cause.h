// Groups failures, by naming the cause of a reduced one.
#ifndef GISELLE_FUZZ_CAUSE_H
#define GISELLE_FUZZ_CAUSE_H

#include "fuzz/reduce/incidental.h"

// What is known of a reduced failure.
typedef struct {
  const Setting *setting;
  const char *pass; // The first that goes wrong.
  const MirFunction *source;
  Positions incidental;
  const Examination *examination;
} Evidence;

// One line that names no register, constant, type or subtarget. Equal causes are one finding.
void cause_print(Text *out, const Evidence *evidence);
// The operations that are likeliest to be at fault, as `name` calls them. Returns how likely: 4 for
// those that are not common.
int cause_print_operations(Text *out, const Evidence *evidence, const char *(*name)(const char *));
// Where the "source" or the "target" first has another value than the other, or "".
const char *parting_instruction(const json_t *counterexample, const char *side);

// Whether most functions have it, so that it seldom tells one fault from another.
bool instr_is_common(const MirInstr *instr);
bool instr_is_constant(const MirInstr *instr);
// 2 for an operation, 1 for what mostly carries values into and out of one, 0 for the rest.
int instr_significance(const MirInstr *instr);
const MirInstr *def_through_copies(const MirFunction *function, const MirOperand *operand);

#endif
