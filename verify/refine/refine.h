// Function against function: does the target refine the source? See docs/proofs.md.
#ifndef GISELLE_VERIFY_REFINE_REFINE_H
#define GISELLE_VERIFY_REFINE_REFINE_H

#include "core/amdgpu/amdgpu.h"
#include "core/mir/mir.h"
#include "verify/exec/parameters.h"
#include "verify/refine/verdict.h"
#include "verify/solver/prover.h"
#include "verify/waits/waits.h"

// The instructions and their semantics. Loaded once, immutable, and shared between threads.
typedef struct Checker Checker;

// NULL after reporting an error.
Checker *checker_load(Diagnostics *diagnostics);
// The same with a user's instructions and semantics, which are in `options->inputs`.
Checker *checker_load_with(const AmdgpuOptions *options, Diagnostics *diagnostics);
void checker_free(Checker *checker);
const AmdgpuTarget *checker_target(const Checker *checker);

// A checker on a machine that the caller has loaded, and that must outlive it.
Checker *checker_borrow(const Machine *machine);

// One thread's working state. Keep it across functions: it reuses memory and remembers queries.
typedef struct Refiner Refiner;

// `options->seconds` bounds all the work on one function. The checker must outlive the refiner.
Refiner *refiner_new(const Checker *checker, const ProverOptions *options);
void refiner_free(Refiner *refiner);

typedef struct {
  // Either may be generic, partly selected or selected. A target whose `selected` is set must have
  // no generic instruction, and one whose `failed_isel` is set is `unselected`.
  const MirFunction *source, *target;
  const Subtarget *subtarget;
  // Only for the `giselle run` commands of a counterexample; each may be NULL.
  const char *source_path;
  const char *target_path;
  const char *target_producer;  // with no target_path: a shell command that prints the target
  const char *cpu_options;      // "-mcpu=gfx1010 -mattr=+wavefrontsize64", quoted for the shell
  double seconds;               // when positive, shortens the refiner's limit to this
  const Parameters *parameters; // NULL unless the functions stand for a rule
  bool is_from_ir;              // the source is the IR translator's output
  bool relaxes_floats; // the compiler has permissions that are not written on the instructions
  bool is_final;       // the target is what the last machine pass leaves
  unsigned span;       // a set of WaitsSpan
  size_t most_terms;   // If not 0, no more runs are made once they have built so many.
  json_t *suspect; // NULL, or the "inputs" of a counterexample for this source, to be tried first
  bool any_counterexample; // it need not be easy to read
  bool only_proves;        // nor need one be found
} RefineJob;

// The caller frees the result with result_free.
Result refine_function(Refiner *refiner, const RefineJob *job);

typedef enum {
  COMPARE_SAME,       // on every input that was tried, which proves nothing
  COMPARE_DIFFERENT,  // on some input, whatever the source chooses
  COMPARE_SUSPECT,    // they branch, or differ in a way that need not show in a run
  COMPARE_ILL_FORMED, // the target
  COMPARE_UNSUPPORTED,
} Comparison;

// Evaluates both functions on `samples` seeded edge and random inputs, with no solver. Unless it is
// NULL, `reason` receives a line that explains any answer but COMPARE_SAME.
Comparison refine_compare(Refiner *refiner, const RefineJob *job, unsigned samples, uint64_t seed,
                          Text *reason);

// Only executes both functions, on the job's `suspect` and on so many made-up waves. The verdict is
// `refuted` or `unknown`.
Result refine_test(Refiner *refiner, const RefineJob *job, unsigned runs);

typedef struct {
  const MirFunction *function;
  const Subtarget *subtarget;
  // "$vgpr0=0x10" for all lanes, "$vgpr0=1,2,3" lane by lane, "$vgpr0[5]=7", "$sgpr0_sgpr1=-1",
  // "$exec=3". Only lane 0 is active by default, and registers that are not given hold zero.
  const char *const *assignments;
  size_t assignment_count;
  const char *shown;  // NULL, or a physical register to show at the end even if nothing writes it
  uint32_t max_steps; // in a function with branches; 0 for the default
  bool is_quiet;      // to list only what is observed, which lets loops be compiled
  bool *is_compiled;  // NULL, or it receives whether the answer comes from compiled loops
} RunJob;

typedef enum { RUN_DONE, RUN_BAD_INPUT, RUN_ILL_FORMED, RUN_UNSUPPORTED } RunStatus;

// Executes one function. `listing` receives the program with each register's value beside it and
// then what is observed, or the reason for any other status than RUN_DONE.
RunStatus refine_run(Refiner *refiner, const RunJob *job, Text *listing);

#endif
