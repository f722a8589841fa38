// Runs the loops of a concrete wave on machine words. Each block is executed once by verify/exec,
// on an abstract lane, and the terms that come of it are evaluated on every later visit.
//
// It knows less about unspecified bits than terms do: only which they are. Where that is too
// little, or a block does not compile, the execution fails, and the caller can repeat it with no
// interpreter.
#ifndef GISELLE_VERIFY_INTERP_INTERP_H
#define GISELLE_VERIFY_INTERP_INTERP_H

#include "verify/exec/execute.h"

// What became of the loops of one execution.
typedef struct {
  bool has_run;            // there was one
  bool is_endless;         // the steps ran out in one
  bool gave_up;            // on one
  bool may_differ;         // from a run on terms, even where no bit is unspecified
  const char *uncertainty; // that of the execution after the last
} Interpreter;

// For an ExecutionContext with a concrete wave.
Environment interp_environment(Interpreter *interpreter);

#endif
