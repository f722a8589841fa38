// giselle run: executes functions on concrete values.
#include "cli/compiler/own_target.h"
#include "cli/compiler/triple.h"
#include "cli/support/options.h"
#include "cli/support/output.h"
#include "verify/refine/refine.h"

extern const Command run_command;

typedef struct {
  const char *path, *cpu, *triple, *attributes, *shown;
  StringVec mattrs, functions, assignments, rules, include_dirs;
  Subtarget subtarget;
  uint64_t max_steps;
  bool is_quiet;
} RunOptions;

static int run_function(Refiner *refiner, const RunOptions *options, const MirFunction *function) {
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  // What is left of it may be nothing, or half selected.
  if (function->failed_isel) {
    output_print_name(stdout, function->name);
    puts(": unselected: an earlier pass gave the function up");
    return STATUS_UNDECIDED;
  }
  if (own_subtarget(&subtarget, function->ir, options->cpu,
                    function->ir ? function->ir->module->triple : NULL, options->attributes,
                    error) != SUBTARGET_OK) {
    output_print_name(stdout, function->name);
    printf(": unsupported: %s\n", error);
    return STATUS_UNDECIDED;
  }
  RunJob job = {function,
                &subtarget,
                options->assignments.items,
                options->assignments.count,
                .shown = options->shown,
                .max_steps = (uint32_t)options->max_steps,
                .is_quiet = options->is_quiet};
  Text listing = {0};
  RunStatus outcome = refine_run(refiner, &job, &listing);
  int status = STATUS_OK;
  if (outcome == RUN_DONE) {
    output_print_name(stdout, function->name);
    printf(":\n%s", text_string(&listing));
  } else if (outcome == RUN_BAD_INPUT) {
    status = usage_error("%s", text_string(&listing));
  } else {
    output_print_name(stdout, function->name);
    printf(": %s%s\n", outcome == RUN_UNSUPPORTED ? "unsupported: " : "", text_string(&listing));
    status = outcome == RUN_UNSUPPORTED ? STATUS_UNDECIDED : STATUS_REFUTED;
  }
  text_free(&listing);
  return status;
}

static int run_module(const Checker *checker, const RunOptions *options, const MirModule *module) {
  if (!module->functions.count)
    return usage_error("%s holds no function", options->path);
  VEC_EACH (name, &options->functions)
    if (!map_get(&module->by_name, *name))
      return usage_error("%s has no function '%s'", options->path, *name);
  Refiner *refiner = refiner_new(checker, &(ProverOptions){0});
  int status = STATUS_OK;
  for (uint32_t i = 0; i < module->functions.count && status != STATUS_BAD_INPUT; i++) {
    const MirFunction *function = module->functions.items[i];
    bool is_asked_for = !options->functions.count;
    VEC_EACH (name, &options->functions)
      is_asked_for |= string_equal(*name, function->name);
    if (!is_asked_for)
      continue;
    int own = run_function(refiner, options, function);
    if (own != STATUS_OK && (status != STATUS_REFUTED || own == STATUS_BAD_INPUT))
      status = own;
  }
  refiner_free(refiner);
  return status;
}

static Checker *load_checker(Arena *arena, const RunOptions *options, Diagnostics *diagnostics) {
  TdInput *inputs = ARENA_ARRAY(arena, TdInput, options->rules.count);
  for (uint32_t i = 0; i < options->rules.count; i++)
    inputs[i].path = options->rules.items[i];
  AmdgpuOptions target = {inputs, options->rules.count, options->include_dirs.items,
                          .include_dir_count = options->include_dirs.count};
  return checker_load_with(&target, diagnostics);
}

static int run_file(Options *parsed, RunOptions *options) {
  if (!parsed->arguments.count)
    return usage_error("run needs a .mir file");
  options->attributes = options_join(parsed, &options->mattrs);
  triple_split(&parsed->arena, &options->triple, &options->cpu);
  if (!options->cpu)
    return usage_error("run needs -mcpu=CPU");
  if (options_given(parsed, "max-steps") &&
      (!options->max_steps || options->max_steps > UINT32_MAX))
    return usage_error("--max-steps must be from 1 to %u", UINT32_MAX);
  char error[SUBTARGET_TEXT_SIZE];
  if (subtarget_init(&options->subtarget, options->cpu, options->attributes, error) != SUBTARGET_OK)
    return usage_error("%s", error);
  options->path = parsed->arguments.items[0];
  options->assignments = (StringVec){parsed->arguments.items + 1, parsed->arguments.count - 1, 0};
  Diagnostics diagnostics = {0};
  MirModule *module = mir_read_file(options->path, &diagnostics);
  Checker *checker = module ? load_checker(&parsed->arena, options, &diagnostics) : NULL;
  diag_flush(&diagnostics, stderr);
  int status = checker ? run_module(checker, options, module) : STATUS_BAD_INPUT;
  checker_free(checker);
  mir_module_free(module);
  return status;
}

static int run(int argc, char **argv) {
  RunOptions options = {0};
  Options parsed = {.command = &run_command};
  options_string(&parsed, "mcpu", "CPU", &options.cpu, "The subtarget.");
  options_string(&parsed, "mtriple", "TRIPLE", &options.triple,
                 "May name the CPU, as amdgpu9.00 does.");
  options_list(&parsed, "mattr", "FEATURES", &options.mattrs, "Its features, as for llc.");
  options_list(&parsed, "function", "NAME", &options.functions,
               "A function to run (default: each one).");
  options_string(&parsed, "show", "REGISTER", &options.shown,
                 "A physical register to show at the end, written or not.");
  options_number(&parsed, "max-steps", &options.max_steps,
                 "Stop after this many instructions (default: 100000).");
  options_flag(&parsed, "quiet", &options.is_quiet,
               "Print only what is observed. Loops then run fast, in constant memory.");
  options_list(&parsed, "rules", "FILE.td", &options.rules,
               "Add these instructions and semantics.");
  options_list(&parsed, "I", "DIR", &options.include_dirs, "Look here for what --rules includes.");
  options_ignore_llc(&parsed);
  int status = options_parse(&parsed, argc, argv) ? run_file(&parsed, &options) : parsed.status;
  options_free(&parsed);
  return status;
}

const Command run_command = {
    .name = "run",
    .summary = "Execute generic or selected MIR on concrete values.",
    .usage = "giselle run FILE.mir -mcpu=CPU ['$REGISTER=VALUE'...]",
    .examples = "giselle run add.mir -mcpu=gfx900 '$vgpr0=0x10' '$sgpr0_sgpr1=-1'\n"
                "giselle run add.mir -mcpu=gfx900 '$exec=0b101' '$vgpr0=1,2,3' '$vgpr1[2]=7'",
    .run = run,
};
