// How listings spell each kind of step.
#ifndef GISELLE_CORE_TABLE_SPELLING_H
#define GISELLE_CORE_TABLE_SPELLING_H

#include "core/table/step.h"

// `arguments` is a comma-separated list of `Label:c`, or just `c`, where the letter says which
// field is printed and how wide it is in the byte listing:
//
//   LEB128   i insn   o operand   j other   p other_operand   s slot   v value   0 zero
//   1 byte   b value  t type      T the recorded type `slot`  O ordering
//   2 bytes  S slot   I instr     C reg_class   r reg   f register flags   d only the dead flag
//            x subreg's number    X subreg's name       h hook   F features
//            n intrinsic          c comparison          V the two opcodes that build vectors
//   4 bytes  4 value  N instruction flags
//   8 bytes  8 value
//   lists    A address spaces     M the first `value` instructions
typedef struct {
  const char *name, *arguments;
  // The byte listing's shorter form for a step that `is_short`, with its own arguments.
  const char *short_name, *short_arguments;
  bool (*is_short)(const Step *step);
  // The word listing's arguments, if they differ.
  const char *word_arguments;
} StepSpelling;

const StepSpelling *step_spelling(StepKind kind);

#endif
