// What `giselle check` is to prove: functions, in batches of one file and one configuration.
#ifndef GISELLE_CLI_CHECK_PLAN_H
#define GISELLE_CLI_CHECK_PLAN_H

#include "cli/commands/item_digest.h"
#include "cli/commands/solver_options.h"
#include "cli/compiler/check_lines.h"
#include "cli/compiler/compiler_options.h"
#include "cli/compiler/pipeline.h"
#include "cli/compiler/run_lines.h"
#include "cli/report/cache.h"
#include "cli/report/results.h"
#include "core/amdgpu/combine.h"
#include "verify/refine/refine.h"

#include <glib.h>

typedef struct {
  Llc llc; // As the command line gives it; with no program for the other two forms.
  CompilerOptions compiler;
  StringVec function_names, rules, include_dirs;
  bool builtin, check_lines;
  const char *level, *stop_after;         // As given.
  bool has_selector, new_reg_bank_select; // -global-isel was given, on or off.
  StringVec sources;
  const char *target; // The second file of the two-file form.
  JobOptions jobs;
  SolverOptions solver;
  CacheOptions cache;
  ResultOptions results;
} CheckOptions;

void check_declare_options(Options *options, CheckOptions *check);
// After parsing. False after an error.
bool check_complete_options(Options *options, CheckOptions *check);

typedef struct {
  Llc llc;
  Subtarget subtarget;
  const char *cpu;
  const char *description;  // What is not the default beside the CPU, as options.
  const char *key;          // Tells it from all others.
  const char *span;         // For LLVM IR: the selector, and from where to where; else NULL.
  const char *refusal;      // Why nothing can be checked so, or NULL.
  AmdgpuCombiner *combiner; // Each is set if that built-in pass runs.
  AmdgpuSelector *selector;
} Configuration;

typedef struct {
  const char *path;     // As the user gave it.
  const char *mir_path; // The same, or for LLVM IR the file that holds its MIR.
  const char *triple;   // That LLVM IR names, or NULL.
  Map ir_lines;         // For LLVM IR: function name -> line.
  Map ir_digests;       // For LLVM IR: function name -> ItemDigest *.
  MirModule *module;
  const IrOutline *ir; // Of the IR that the MIR embeds, or NULL.
  const char *own_cpu; // The first "target-cpu" of its IR, or NULL.
  Map failures;   // For LLVM IR: function name -> LlcOutcome *, if it did not get as far as MIR.
  RunLines lines; // The configurations to check it in.
  const Configuration *configuration; // For LLVM IR, the only one.
  // For a pipeline, which leaves `module` with only the functions' names.
  Text bytes;      // As they were read, in the plan's arena.
  IrModule *facts; // Of the IR as the compiler prints it.
  PipelineInput input;
  const char *digest;
} CheckFile;

typedef struct {
  const CheckFile *file;
  const Configuration *configuration;
  const Recording *recording; // With --check-lines.
  const MirFunction **functions;
  uint32_t count;
  // With --llc: compiled by the first thread that needs it, and freed by the last.
  GMutex mutex;
  LlcBatch compiled, sources; // The latter only for a pipeline.
  uint32_t finished;
} Batch;

typedef struct {
  const CheckOptions *options;
  Arena arena;
  VEC(CheckFile *) files;
  MirModule *target;
  Map configurations;
  VEC(Batch *) batches;
  size_t item_count;            // In all shards.
  bool is_partial;              // Only some functions were asked for.
  const char *compiler_version; // Or NULL.
  unsigned major_version;
  VEC(IrModule *) ir_modules;
  VEC(Recording *) recordings;
  Checker *checker;
  Cache *cache;
} CheckPlan;

// Reads a source file. LLVM IR, as text or bitcode, is returned with its functions and targets
// noted. MIR becomes the file's module; after an error there is neither.
const SourceFile *check_read_source(CheckPlan *plan, CheckFile *file, Diagnostics *diagnostics);
// Decides what is judged of LLVM IR: a pipeline, or passes of which pipeline.
void check_choose_span(CheckPlan *plan, Llc *llc);
// "SelectionDAG, IR to final code".
const char *check_describe_span(Arena *arena, const Llc *llc);
// Makes the file's `input`, unless it has one. False after an error.
bool check_prepare_ir(CheckPlan *plan, CheckFile *file, Diagnostics *diagnostics);
// Gives the file a module in which the functions of its IR have no code.
void check_list_ir(CheckFile *file);
// Gives the file the MIR that llc has before the first pass. False after an error.
bool check_translate_ir(CheckPlan *plan, const Llc *llc, const SourceFile *ir, CheckFile *file,
                        Diagnostics *diagnostics);

// Reads every input before any proof starts. False after an error; free the plan either way.
bool check_plan_make(CheckPlan *plan, const CheckOptions *options, Diagnostics *diagnostics);
void check_plan_free(CheckPlan *plan);

// Runs llc on the batch, unless that is done or not needed.
void check_compile(Batch *batch);
// The verdict on one function. Call it once for each; thread-safe.
Result check_function(const CheckPlan *plan, Refiner *refiner, Batch *batch, uint32_t index);

#endif
