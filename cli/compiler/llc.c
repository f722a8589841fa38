#include "cli/compiler/llc.h"

#include "cli/compiler/llc_internal.h"
#include "cli/compiler/passes.h"

#include <glib.h>

// A batch gets this much on top of the limit for one function.
static const double SECONDS_PER_INPUT_BYTE = 2e-5;

static StringVec arguments_with(Arena *arena, const Llc *llc, const char *what_to_run) {
  StringVec arguments = {0};
  VEC_PUSH(arena, &arguments, llc->program);
  VEC_PUSH(arena, &arguments,
           arena_printf(arena, "-mtriple=%s", llc->triple ? llc->triple : "amdgcn"));
  if (llc->cpu)
    VEC_PUSH(arena, &arguments, arena_printf(arena, "-mcpu=%s", llc->cpu));
  if (llc->mattr && *llc->mattr)
    VEC_PUSH(arena, &arguments, arena_printf(arena, "-mattr=%s", llc->mattr));
  VEC_PUSH(arena, &arguments, what_to_run);
  VEC_EACH (argument, &llc->extra_arguments)
    VEC_PUSH(arena, &arguments, *argument);
  if (llc->verify_machine_code)
    VEC_PUSH(arena, &arguments, "-verify-machineinstrs");
  VEC_PUSH(arena, &arguments, "-global-isel-abort=0");
  VEC_PUSH(arena, &arguments, "-o");
  VEC_PUSH(arena, &arguments, "-");
  return arguments;
}

static StringVec arguments_for(Arena *arena, const Llc *llc) {
  return arguments_with(arena, llc, arena_printf(arena, "-run-pass=%s", llc->passes));
}

void llc_print_command(Text *out, const Llc *llc, const char *path) {
  Arena arena = {0};
  StringVec arguments = arguments_for(&arena, llc);
  VEC_EACH (argument, &arguments) {
    text_append_shell_word(out, *argument);
    text_append_char(out, ' ');
  }
  text_append_shell_word(out, path);
  arena_free(&arena);
}

ProcessResult llc_start(const char *const *arguments, bool tune_heap, const Text *input,
                        double timeout) {
  const EnvironmentDefault defaults[] = {
      // Symbolizing one crash takes LLVM seconds.
      {"LLVM_DISABLE_SYMBOLIZATION", "1"},
      // A third of llc's time otherwise goes to page faults and to malloc.
      {tune_heap ? "GLIBC_TUNABLES" : NULL,
       "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=60000:glibc.malloc.top_pad=4194304"},
      {0}};
  double seconds = timeout > 0 ? timeout + SECONDS_PER_INPUT_BYTE * (double)input->length : 0;
  return process_run_in_scratch(arguments, defaults, input, seconds);
}

static ProcessResult run(const Llc *llc, bool tune_heap, const Text *input) {
  static const char *const tail[] = {"-simplify-mir", "-pass-remarks-missed=gisel.*", "-x=mir", "-",
                                     NULL};
  Arena arena = {0};
  StringVec arguments = arguments_for(&arena, llc);
  for (size_t i = 0; i < COUNT_OF(tail); i++)
    VEC_PUSH(&arena, &arguments, tail[i]);
  ProcessResult result = llc_start(arguments.items, tune_heap, input, llc->timeout);
  arena_free(&arena);
  return result;
}

static LlcOutcome outcome_in(Arena *arena, const Llc *llc, const MirModule *module,
                             const Map *remarks, const char *name) {
  const MirFunction *function = map_get(&module->by_name, name);
  const LlcOutcome *remark = map_get(remarks, name);
  if (!function && !name[strspn(name, "0123456789")])
    return (LlcOutcome){.status = LLC_UNREADABLE, .message = "the function has no name"};
  if (!function)
    return (LlcOutcome){.status = LLC_DECLINED, .message = "llc emits no code for it"};
  if (remark && (function->failed_isel || remark->status == LLC_IDLE))
    return *remark;
  if (function->failed_isel)
    return (LlcOutcome){.status = LLC_DECLINED, .message = "llc gave it up"};
  if (function->error)
    return (LlcOutcome){.status = function->is_unreadable ? LLC_UNREADABLE : LLC_VERIFIER_ERROR,
                        .message = line_after(arena, function->error, "error: "),
                        .log = function->error};
  const char *undone = llc->is_pipeline ? NULL : passes_first_undone(llc->passes, function);
  if (undone)
    return (LlcOutcome){.status = LLC_IDLE,
                        .message =
                            arena_printf(arena, "its output has not been through %s", undone)};
  return (LlcOutcome){.status = LLC_COMPILED, .function = function};
}

// llc runs its passes on every function of the IR, and some crash on one that has no code.
static void print_stand_in(Text *out, const char *name) {
  MirFunction *stand_in = mir_function_new(name);
  stand_in->failed_isel = true;
  mir_add_block(stand_in);
  mir_print_function(out, stand_in);
  mir_function_free(stand_in);
}

IrPart llc_part_of(Arena *arena, const Compilation *compilation, const size_t *group,
                   size_t count) {
  const char **names = ARENA_ARRAY(arena, const char *, count);
  for (size_t i = 0; i < count; i++)
    names[i] = compilation->names[group[i]];
  return (IrPart){.functions = names, .count = count};
}

static void print_function(Text *out, const Llc *llc, const MirFunction *function) {
  enum { FIRST_WITH_TYPED_SCALARS = 23 };
  MirFunction *copy = mir_function_borrow(function);
  VEC_EACH (info, &copy->regs)
    if (llc->major_version && llc->major_version < FIRST_WITH_TYPED_SCALARS)
      info->type.spelling = MIR_AS_BITS;
  mir_print_function_as_read(out, copy);
  mir_function_free(copy);
}

static void print_input(Text *out, const Compilation *compilation, const size_t *group,
                        size_t count) {
  Arena arena = {0};
  Text functions = {0}, ir = {0};
  for (size_t i = 0; i < count; i++)
    print_function(&functions, compilation->llc, compilation->functions[group[i]]);
  if (compilation->ir) {
    IrPart part = llc_part_of(&arena, compilation, group, count);
    part.mentions = functions.bytes;
    // The alias sets of llc's output are compared with the source's by their numbers.
    part.is_whole =
        g_regex_match_simple(", !(tbaa|alias\\.scope|noalias) !", text_string(&functions), 0, 0);
    StringVec others = ir_print_part(&arena, &ir, compilation->ir, &part);
    mir_print_ir(out, &(MirModule){.ir = text_string(&ir)});
    VEC_EACH (name, &others)
      print_stand_in(&functions, *name);
  }
  text_append_n(out, functions.bytes, functions.length);
  text_free(&functions);
  text_free(&ir);
  arena_free(&arena);
}

LlcOutcome llc_take_output(Compilation *compilation, const ProcessResult *process,
                           const size_t *group, size_t count) {
  Arena *arena = &compilation->batch.arena;
  Diagnostics diagnostics = {0};
  LlcOutcome outcome = {.status = LLC_COMPILED};
  MirModule *module = NULL;
  if (process->status != 0)
    outcome = classify_failure(arena, process);
  else if (!(module = mir_parse_text("llc's output", process->output.bytes, process->output.length,
                                     &diagnostics)))
    outcome = (LlcOutcome){
        .status = LLC_UNREADABLE, .message = line_from(arena, diagnostics.text.bytes), .log = ""};
  if (module) {
    VEC_PUSH(arena, &compilation->batch.modules, module);
    Map remarks = read_remarks(arena, text_string(&process->log));
    for (size_t i = 0; i < count; i++)
      compilation->batch.outcomes[group[i]] =
          outcome_in(arena, compilation->llc, module, &remarks, compilation->names[group[i]]);
  }
  diag_free(&diagnostics);
  return outcome;
}

static LlcOutcome try_compiling(Compilation *compilation, const size_t *group, size_t count) {
  Text input = {0};
  print_input(&input, compilation, group, count);
  // A crash may depend on the heap's layout, so a function alone runs as it will for the user.
  ProcessResult process = run(compilation->llc, compilation->llc->tune_heap && count > 1, &input);
  text_free(&input);
  LlcOutcome outcome = llc_take_output(compilation, &process, group, count);
  process_result_free(&process);
  return outcome;
}

// Where in the group the function stands that llc's log blames, or `count`.
static size_t find_suspect(Compilation *compilation, const size_t *group, size_t count,
                           const char *log) {
  Arena *arena = &compilation->batch.arena;
  const char *verified = line_after(arena, log, "- function:    ");
  const char *crashed = line_after(arena, log, "' on function '@");
  const char *diagnosed = line_after(arena, log, ": in function ");
  crashed = crashed ? crashed : line_after(arena, log, " in function '");
  for (size_t i = 0; i < count; i++) {
    const char *name = compilation->names[group[i]];
    if (string_equal(verified, name) ||
        (diagnosed && string_starts_with(diagnosed, name) && diagnosed[strlen(name)] == ' ') ||
        (crashed && string_starts_with(crashed, name) && string_equal(crashed + strlen(name), "'")))
      return i;
  }
  return count;
}

// The opcode, flag or intrinsic that this llc is too old to read, or NULL.
static const char *unknown_name(Arena *arena, const LlcOutcome *failure) {
  if (failure->status != LLC_REJECTED || !failure->log)
    return NULL;
  const char *name = line_after(arena, failure->log, "unknown machine instruction name '");
  if (!name && strstr(failure->log, "unknown intrinsic name"))
    name = line_after(arena, failure->log, "intrinsic(@");
  return name ? arena_strndup(arena, name, strcspn(name, "')")) : NULL;
}

static bool mentions(const MirInstr *instr, const char *name) {
  bool found = string_equal(instr->opcode, name);
  for (unsigned i = 0; i < MIR_FLAG_COUNT; i++)
    found |= (instr->flags >> i & 1) && string_equal(mir_flag_name(i), name);
  for (uint32_t i = 0; i < instr->operand_count; i++)
    found |=
        instr->operands[i].kind == MIR_INTRINSIC && string_equal(instr->operands[i].name, name);
  return found;
}

// Rejects all the functions that hold the name, with no run for each. Returns how many are left.
static size_t reject_all_with(Compilation *compilation, size_t *group, size_t count,
                              const char *name) {
  const char *message = arena_printf(&compilation->batch.arena, "it does not know %s", name);
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    bool holds = false;
    VEC_EACH (block, &compilation->functions[group[i]]->blocks)
      for (const MirInstr *instr = (*block)->first; instr && !holds; instr = instr->next)
        holds = mentions(instr, name);
    if (holds)
      compilation->batch.outcomes[group[i]] =
          (LlcOutcome){.status = LLC_REJECTED, .message = message, .log = ""};
    else
      group[left++] = group[i];
  }
  return left;
}

static bool is_stopped(const Llc *llc) { return llc->stopped && llc->stopped(llc->stop_context); }

bool llc_is_joint_fault(const Compilation *compilation, const LlcOutcome *failure, double seconds) {
  enum { MARGIN = 4 };
  return failure->status == LLC_HUNG
             ? MARGIN * (compilation->good_seconds - seconds) < compilation->llc->timeout
             : !failure->was_killed;
}

// Whether the group that timed out fails again in several times what its parts took. A loaded
// machine seldom does that twice.
static bool fails_again(Compilation *compilation, const size_t *group, size_t count, double seconds,
                        LlcOutcome *failure) {
  const Llc *llc = compilation->llc;
  Llc patient = *llc;
  patient.timeout = LLC_PATIENCE * MAX(llc->timeout, compilation->good_seconds - seconds);
  compilation->llc = &patient;
  *failure = compilation->try_group(compilation, group, count);
  compilation->llc = llc;
  return failure->status == LLC_HUNG || (llc_is_at_fault(failure->status) && !failure->was_killed);
}

// A failing group is split around its suspect, or else halved. llc works in order, so what comes
// before a suspect is likely to pass, and what comes after has not been tried. Returns whether a
// function was found at fault.
bool llc_compile_group(Compilation *compilation, size_t *group, size_t count) {
  const Llc *llc = compilation->llc;
  Arena *arena = &compilation->batch.arena;
  LlcOutcome *outcomes = compilation->batch.outcomes, *blamed = NULL, crash = {0};
  bool is_explained = false;
  double seconds_before = 0;
  const size_t *failed = NULL;
  size_t failed_count = 0;
  while (count && !is_stopped(llc)) {
    gint64 start = g_get_monotonic_time();
    LlcOutcome failure = compilation->try_group(compilation, group, count);
    if (failure.status == LLC_COMPILED)
      compilation->good_seconds += (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    compilation->good_runs += failure.status == LLC_COMPILED;
    if (failure.status == LLC_COMPILED || count == 1) {
      if (failure.status != LLC_COMPILED)
        outcomes[*group] = failure;
      is_explained |= failure.status != LLC_COMPILED;
      count = 0;
      break;
    }
    const char *name = compilation->functions ? unknown_name(arena, &failure) : NULL;
    size_t left = name ? reject_all_with(compilation, group, count, name) : count;
    if (left < count) {
      count = left;
      continue;
    }
    size_t suspect = find_suspect(compilation, group, count, failure.log), done = count / 2;
    if (llc->ends_at_fault && suspect < count && failure.status != LLC_HUNG) {
      for (size_t i = 0; i < count; i++)
        outcomes[group[i]] =
            (LlcOutcome){i < suspect ? LLC_DECLINED : LLC_SKIPPED, .message = "skipped"};
      outcomes[group[suspect]] = failure;
      return true;
    }
    if (llc_is_at_fault(failure.status) &&
        (failure.status == LLC_HUNG ? !blamed : !failure.was_killed)) {
      seconds_before = compilation->good_seconds;
      crash = failure;
      failed = arena_copy(arena, group, count * sizeof *group);
      failed_count = count;
      blamed = &outcomes[group[suspect < count ? suspect : 0]];
    }
    is_explained |= llc_compile_group(compilation, group, suspect < count ? suspect : done);
    if (suspect < count) {
      is_explained |= llc_compile_group(compilation, group + suspect, 1);
      done = suspect + 1;
      // If a stop came before it could be tried alone, llc's word for it stands.
      if (outcomes[group[suspect]].status == LLC_SKIPPED && llc_is_at_fault(failure.status)) {
        outcomes[group[suspect]] = failure;
        is_explained = true;
      }
    }
    group += done;
    count -= done;
  }
  for (size_t i = 0; i < count; i++)
    outcomes[group[i]] = (LlcOutcome){.status = LLC_SKIPPED, .message = "skipped"};
  if (!blamed || is_explained)
    return is_explained;
  if (crash.status == LLC_HUNG && llc->retries_hang && !is_stopped(llc)
          ? !fails_again(compilation, failed, failed_count, seconds_before, &crash)
          : !llc_is_joint_fault(compilation, &crash, seconds_before))
    return false;
  *blamed = crash;
  blamed->is_joint = true;
  blamed->message = arena_printf(arena, "%s, only among other functions", crash.message);
  return true;
}

LlcBatch llc_compile(const Llc *llc, const IrOutline *ir, const MirFunction *const *functions,
                     size_t count) {
  Compilation compilation = {llc, ir, .functions = functions, .try_group = try_compiling};
  Arena *arena = &compilation.batch.arena;
  compilation.batch.outcomes = ARENA_ARRAY(arena, LlcOutcome, count);
  const char **names = ARENA_ARRAY(arena, const char *, count);
  compilation.names = names;
  size_t *group = ARENA_ARRAY(arena, size_t, count), given = 0;
  for (size_t i = 0; i < count; i++) {
    names[i] = functions[i]->name;
    if (functions[i]->blocks.count)
      group[given++] = i;
    else
      compilation.batch.outcomes[i] =
          (LlcOutcome){.status = LLC_DECLINED, .message = "the source has no body"};
  }
  llc_compile_group(&compilation, group, given);
  return compilation.batch;
}

void llc_batch_free(LlcBatch *batch) {
  VEC_EACH (module, &batch->modules)
    mir_module_free(*module);
  arena_free(&batch->arena);
  *batch = (LlcBatch){0};
}

// ---- Probes ----

double llc_probe_timeout(const Llc *llc) {
  enum { LEAST_SECONDS = 5 };
  return llc->timeout > 0 ? MAX(llc->timeout, LEAST_SECONDS) : 0;
}

static ProcessResult run_on_probe(const Llc *llc) {
  static const char probe[] = "---\nname: probe\nlegalized: true\nregBankSelected: true\n"
                              "body: |\n  bb.0:\n    S_ENDPGM 0\n...\n";
  Llc patient = *llc;
  patient.timeout = llc_probe_timeout(llc);
  return run(&patient, false, &(Text){.bytes = (char *)probe, .length = strlen(probe)});
}

static bool refuse_program(const Llc *llc, const char *problem, Diagnostics *diagnostics) {
  return diag_error(diagnostics, (SourceLoc){0}, "cannot use '%s' as llc: %s", llc->program,
                    problem);
}

// Its log has a dump after each pass, unless it failed: the log must then start with the cause.
static ProcessResult run_with_dumps(Arena *arena, const Llc *llc) {
  Llc dumping = *llc;
  dumping.extra_arguments = (StringVec){0};
  VEC_EACH (argument, &llc->extra_arguments)
    VEC_PUSH(arena, &dumping.extra_arguments, *argument);
  VEC_PUSH(arena, &dumping.extra_arguments, "-print-after-all");
  ProcessResult process = run_on_probe(&dumping);
  if (process.status == 0 || process.timed_out || !strstr(text_string(&process.log), "IR Dump "))
    return process;
  process_result_free(&process);
  return run_on_probe(llc);
}

// llc runs a pass on LLVM IR too, and leaves the MIR as it is. Only a dump of MIR starts with `#`.
static const char *find_pass_on_ir(Arena *arena, const char *passes, const char *log) {
  g_auto(GStrv) list = g_strsplit(passes, ",", -1);
  for (char **pass = list; *pass; pass++) {
    const char *dump = line_holding(arena, log, arena_printf(arena, " (%s) ***", *pass));
    if (dump && *dump != '#' && !passes_may_dump_ir(*pass))
      return arena_printf(arena, "'%s' is a pass on LLVM IR, and would change no MIR", *pass);
  }
  // The probe has no loop, so a pass on loops shows only by what it requires.
  return strstr(log, " (loop-simplify) ***") ? "a pass on loops of LLVM IR would change no MIR"
                                             : NULL;
}

// llc dumps nothing after an analysis. A pass that is none shows whether dumps come through at all.
static bool runs_only_analyses(Arena *arena, const Llc *llc, const char *log) {
  // Those that are refused by name are only run to ask about a subtarget.
  if (strstr(log, "IR Dump ") || passes_refusal(arena, llc->passes, false))
    return false;
  Llc other = *llc;
  other.passes = "dead-mi-elimination";
  ProcessResult process = run_with_dumps(arena, &other);
  bool dumps = strstr(text_string(&process.log), "IR Dump ");
  process_result_free(&process);
  return dumps;
}

bool llc_probe(const Llc *llc, Diagnostics *diagnostics) {
  Arena arena = {0};
  ProcessResult process = run_with_dumps(&arena, llc);
  const char *log = text_string(&process.log), *problem;
  if (process.start_error)
    problem = process.start_error;
  else if (process.status != 0)
    problem = *log ? line_from(&arena, log) : describe_end(&arena, &process);
  else if (!(problem = line_holding(&arena, log, "is not a recognized ")) &&
           !strstr(text_string(&process.output), "probe"))
    problem = "it prints no MIR";
  else if (!problem && runs_only_analyses(&arena, llc, log))
    problem = arena_printf(&arena, "-run-pass=%s is an analysis, and changes no code", llc->passes);
  else if (!problem)
    problem = find_pass_on_ir(&arena, llc->passes, log);
  bool is_usable = !problem || broke_down(&process) || refuse_program(llc, problem, diagnostics);
  process_result_free(&process);
  arena_free(&arena);
  return is_usable;
}

bool llc_lacks_subtarget(const char *report) {
  return strstr(report, "is not a recognized ") || strstr(report, "unknown target CPU");
}

// A combiner may rightly change nothing, so its output cannot show that it ran. This asks for one
// pass that can be skipped and for one that leaves a mark.
bool llc_probe_effort(const Llc *llc, Diagnostics *diagnostics) {
  Llc probing = {.program = llc->program,
                 .passes = "amdgpu-regbank-combiner,instruction-select",
                 .extra_arguments = llc->extra_arguments,
                 .timeout = llc->timeout};
  ProcessResult process = run_on_probe(&probing);
  Arena arena = {0};
  Diagnostics ignored = {0};
  MirModule *module =
      mir_parse_text("", text_string(&process.output), process.output.length, &ignored);
  Map remarks = read_remarks(&arena, text_string(&process.log));
  LlcOutcome outcome =
      module ? outcome_in(&arena, &probing, module, &remarks, "probe") : (LlcOutcome){0};
  bool works = outcome.status != LLC_IDLE ||
               refuse_program(llc, arena_printf(&arena, "it does nothing: %s", outcome.message),
                              diagnostics);
  mir_module_free(module);
  diag_free(&ignored);
  process_result_free(&process);
  arena_free(&arena);
  return works;
}

// ---- LLVM IR ----

static ProcessResult translate(const Llc *llc, const Text *ir, double timeout) {
  Arena arena = {0};
  StringVec arguments = arguments_with(
      &arena, llc,
      arena_printf(&arena, "-stop-before=%.*s", (int)strcspn(llc->passes, ","), llc->passes));
  if (llc->global_isel)
    VEC_PUSH(&arena, &arguments, "-global-isel");
  VEC_PUSH(&arena, &arguments, "-pass-remarks-missed=gisel.*");
  VEC_PUSH(&arena, &arguments, NULL);
  ProcessResult process = llc_start(arguments.items, false, ir, timeout);
  arena_free(&arena);
  return process;
}

static ProcessResult translate_group(const Compilation *compilation, const size_t *group,
                                     size_t count, double timeout) {
  Arena arena = {0};
  Text ir = {0};
  IrPart part = llc_part_of(&arena, compilation, group, count);
  part.with_callees = true;
  ir_print_part(&arena, &ir, compilation->ir, &part);
  ProcessResult process = translate(compilation->llc, &ir, timeout);
  text_free(&ir);
  arena_free(&arena);
  return process;
}

static LlcOutcome try_translating(Compilation *compilation, const size_t *group, size_t count) {
  ProcessResult process = translate_group(compilation, group, count, compilation->llc->timeout);
  LlcOutcome outcome = process.status == 0 ? (LlcOutcome){.status = LLC_COMPILED}
                                           : classify_failure(&compilation->batch.arena, &process);
  process_result_free(&process);
  return outcome;
}

static void note_failure(Arena *arena, Map *failures, const char *name, LlcOutcome failure) {
  failure.message = arena_strdup(arena, failure.message);
  failure.log = NULL;
  map_put(arena, failures, name, arena_copy(arena, &failure, sizeof failure));
}

// Finds the functions on which llc fails, and translates the others. If it does not fail again, or
// fails on those too, `whole` is every function's failure.
static ProcessResult translate_around_failures(Arena *arena, const Llc *llc, const SourceFile *ir,
                                               LlcOutcome whole, Map *failures) {
  Compilation compilation = {llc, ir_outline(arena, ir->text), .try_group = try_translating};
  StringVec names = ir_outline_functions(compilation.ir);
  compilation.names = names.items;
  compilation.batch.outcomes = ARENA_ARRAY(arena, LlcOutcome, names.count);
  size_t *group = ARENA_ARRAY(arena, size_t, names.count), left = 0;
  for (size_t i = 0; i < names.count; i++)
    group[i] = i;
  bool is_explained = names.count > 1 && (llc_compile_group(&compilation, group, names.count) ||
                                          whole.status == LLC_HUNG);
  for (size_t i = 0; i < names.count; i++) {
    if (compilation.batch.outcomes[i].status == LLC_COMPILED)
      group[left++] = i;
    else
      note_failure(arena, failures, names.items[i], compilation.batch.outcomes[i]);
  }
  ProcessResult process = {.status = -1};
  if (left && is_explained)
    process = translate_group(&compilation, group, left, llc->timeout * compilation.good_runs);
  if (process.status != 0) {
    for (size_t i = 0; i < left; i++)
      note_failure(arena, failures, names.items[group[i]], whole);
    process_result_free(&process);
    process = (ProcessResult){0};
  }
  llc_batch_free(&compilation.batch);
  return process;
}

bool llc_refuse_ir(Arena *arena, const char *path, const LlcOutcome *failure,
                   Diagnostics *diagnostics) {
  const char *located = line_after(arena, failure->log, "<stdin>:");
  const char *cause = located ? strstr(located, ": error: ") : NULL;
  if (!cause)
    return diag_file_error(diagnostics, path, "llc cannot translate this: %s", failure->message);
  return diag_file_error(diagnostics,
                         arena_printf(arena, "%s:%.*s", path, (int)(cause - located), located),
                         "%s", cause + strlen(": error: "));
}

bool llc_translate(Arena *arena, const Llc *llc, const SourceFile *ir, Text *mir, Map *failures,
                   Diagnostics *diagnostics) {
  ProcessResult process =
      translate(llc, &(Text){.bytes = (char *)ir->text, .length = ir->length}, llc->timeout);
  if (process.status != 0) {
    LlcOutcome failure = classify_failure(arena, &process);
    process_result_free(&process);
    if (failure.status == LLC_REJECTED)
      return llc_refuse_ir(arena, ir->path, &failure, diagnostics);
    process = translate_around_failures(arena, llc, ir, failure, failures);
  }
  Map remarks = read_remarks(arena, text_string(&process.log));
  MAP_EACH (remark, &remarks)
    map_put(arena, failures, remark->key, remark->value);
  text_append(mir, text_string(&process.output));
  process_result_free(&process);
  return true;
}
