// Runs a real llc on batches of functions, and pins a crash or a hang on the function that caused
// it. Thread-safe.
#ifndef GISELLE_CLI_LLC_H
#define GISELLE_CLI_LLC_H

#include "core/mir/ir_part.h"
#include "core/mir/mir.h"

typedef struct {
  const char *program;
  const char *triple;      // NULL is amdgcn.
  const char *cpu, *mattr; // Either may be NULL.
  const char *passes;      // "legalizer,regbankselect"
  StringVec extra_arguments;
  // For LLVM IR. With `is_pipeline` the target is where the pipeline stops: see pipeline.h.
  bool is_ir, is_pipeline, is_clang, global_isel;
  bool emits_assembly;      // The pipeline does not stop.
  bool tries_printer;       // A second run shows whether final code can be printed as assembly.
  const char *start, *stop; // Options such as "-stop-after=greedy,1"; or NULL.
  unsigned major_version;   // Or 0.
  bool verify_machine_code; // -verify-machineinstrs
  bool tune_heap;           // Of runs on several functions, for speed.
  bool ends_at_fault; // What precedes a function that its log blames is not compiled again, nor
                      // what follows.
  double timeout;     // Seconds that one function may take.
  bool retries_hang;  // A group that times out while its parts do not is tried again, for longer.
  // Optional: asked before each start of llc. True skips the functions that are left.
  bool (*stopped)(void *context);
  void *stop_context;
} Llc;

typedef enum {
  LLC_COMPILED,
  LLC_DECLINED,   // "cannot select", "unable to legalize" and the like.
  LLC_REJECTED,   // llc finds fault with the input itself.
  LLC_IDLE,       // It did not run a pass that it was asked to.
  LLC_UNREADABLE, // Its output has syntax that is not known here.
  LLC_VERIFIER_ERROR,
  LLC_CRASHED,
  LLC_HUNG,
  LLC_SKIPPED,
} LlcStatus;

typedef struct LlcOutcome {
  LlcStatus status;
  const MirFunction *function; // If LLC_COMPILED.
  const char *message;         // Otherwise: the cause, in one line.
  const char *log;             // For a crash or a verifier error: llc's standard error.
  bool was_killed;             // From outside, as when memory runs out.
  bool is_joint;               // It takes other functions to bring the failure about.
  const struct LlcOutcome *printer_failure; // If LLC_COMPILED, but no assembly comes of it.
} LlcOutcome;

static inline bool llc_is_at_fault(LlcStatus status) {
  return status == LLC_VERIFIER_ERROR || status == LLC_CRASHED || status == LLC_HUNG;
}
// The message without what differs between builds: paths, line numbers and registers. Free it with
// g_free.
char *llc_failure_signature(const LlcOutcome *outcome);

typedef struct {
  LlcOutcome *outcomes; // One per function, in order.
  Arena arena;
  VEC(MirModule *) modules;
} LlcBatch;

// Whether the program can be run and knows the CPU and the passes. If not, reports why.
bool llc_probe(const Llc *llc, Diagnostics *diagnostics);
// Whether a probe's report says that the compiler does not know the CPU or a feature.
bool llc_lacks_subtarget(const char *report);
// Whether the program, with its extra arguments, runs passes at all. If not, reports why.
bool llc_probe_effort(const Llc *llc, Diagnostics *diagnostics);
// The functions have different names. `ir` is their module's embedded IR, or NULL.
LlcBatch llc_compile(const Llc *llc, const IrOutline *ir, const MirFunction *const *functions,
                     size_t count);
void llc_batch_free(LlcBatch *batch);
// Appends the MIR that llc makes of an LLVM IR file, up to the first of the passes. `failures` gets
// an LlcOutcome under the name of each function that it gave up, or on which it crashed or hung;
// the MIR lacks the latter. False after reporting an error.
bool llc_translate(Arena *arena, const Llc *llc, const SourceFile *ir, Text *mir, Map *failures,
                   Diagnostics *diagnostics);
// The command that runs llc so on `path`, quoted for a shell.
void llc_print_command(Text *out, const Llc *llc, const char *path);

#endif
