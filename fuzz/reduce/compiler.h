// The compiler under test: the built-in selector, or an llc that the command line supplies.
#ifndef GISELLE_FUZZ_COMPILER_H
#define GISELLE_FUZZ_COMPILER_H

#include "core/isa/subtarget.h"
#include "core/select/executor.h"
#include "verify/refine/refine.h"

typedef enum {
  FAULT_NONE,
  FAULT_MISCOMPILE,
  FAULT_ILL_FORMED, // In the checker's view.
  FAULT_VERIFIER,   // In that of llc's machine verifier.
  FAULT_CRASH,
  FAULT_HANG,
  FAULT_KIND_COUNT
} FaultKind;

// With neither a function nor a fault, the compiler declined the input.
typedef struct {
  const MirFunction *function;
  FaultKind fault;
  bool is_in_printer;        // Only the run to assembly has the fault.
  bool is_joint;             // Only a run on several functions has it.
  const char *message, *log; // Each may be NULL.
  // For LLVM IR: what the function means, and the subtarget as its triple makes it. If there is
  // no `source`, `message` says why the output cannot be judged.
  const MirFunction *source;
  const Subtarget *subtarget;
  unsigned span; // As in RefineJob.
  ExecPath path; // Empty unless the compiler has a match table.
} Compiled;

typedef enum { SELECTOR_NONE, SELECTOR_DAG, SELECTOR_GLOBAL } Selector;

// What runs, and for which subtarget.
typedef struct {
  const Subtarget *subtarget;
  const char *passes; // As for -run-pass.
  const char *ir;     // The functions' embedded IR module, or NULL.
  // With a selector, each function is printed as LLVM IR and goes through the whole pipeline.
  Selector selector;
  unsigned level;
  bool verifies; // The machine verifier doubles a pipeline's time.
  bool prints;   // So does a second run, to assembly, which may crash or hang.
} Setting;

typedef struct {
  Setting setting;
  const MirFunction *const *functions; // With different names.
  size_t count;
  bool patient; // Wait longer before calling it a hang.
  // Gets each result in order, until it returns false. The result lasts only for the call. A
  // job that was stopped still gets its faults.
  bool (*receive)(void *state, size_t index, const Compiled *compiled);
  void *state;
  // Optional: if it answers true, the remaining results need not come.
  bool (*stopped)(void *context);
  void *stop_context;
  // Only the first `fault` is of interest, so no output needs to be fit to judge, and the results
  // may end with it.
  bool seeks_faults;
} CompileJob;

// The first wrong pass of a pipeline, on its own. All is NULL if it is not known or takes no MIR.
typedef struct {
  MirFunction *input, *output;
  json_t *counterexample; // Or NULL.
} WrongPass;

// What only a compiler of LLVM IR can do. The program is as for ir_program.h.
typedef struct {
  void (*compile)(void *context, const CompileJob *job);
  bool (*knows_subtarget)(void *context, const Setting *setting);
  // The refutation in the terms of the IR, with the first wrong "pass" among its extra keys.
  Result (*explain)(void *context, const Checker *checker, const Setting *setting,
                    const MirFunction *program, WrongPass *wrong);
  // The program's module, as a file has it.
  const char *(*print)(void *context, Arena *arena, const Setting *setting,
                       const MirFunction *program, uint32_t *instructions);
  // The instructions and labels of its assembly, or NULL.
  const char *(*assemble)(void *context, Arena *arena, const Setting *setting,
                          const MirFunction *program);
  // The shell command that prints the assembly for `path`. `for_test` spells it as a RUN line does.
  void (*print_command)(void *context, Text *out, const Setting *setting,
                        const MirFunction *program, const char *path, bool for_test);
} IrCompiler;

// Its functions may be called from several threads.
typedef struct Compiler Compiler;
struct Compiler {
  void *context;
  const char *name;      // "built-in", or the llc.
  const char *version;   // In its own words, or NULL.
  bool is_llc;           // Starting it is slow, and it trusts its input to be legal.
  unsigned llvm_version; // As in Subtarget.
  void (*compile)(void *context, const CompileJob *job);
  // The shell command that prints the output for `path`.
  void (*print_command)(void *context, Text *out, const Setting *setting, const char *path);
  const char *check_options; // What makes `giselle check` use it, quoted for a shell.
  const IrCompiler *ir;      // Or NULL.
  VEC(Compiler) others;      // Other versions that are installed.
};

static inline void compiler_run(const Compiler *compiler, const CompileJob *job) {
  (job->setting.selector ? compiler->ir->compile : compiler->compile)(compiler->context, job);
}

#endif
