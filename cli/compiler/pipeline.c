#include "cli/compiler/pipeline.h"

#include "cli/compiler/llc_internal.h"
#include "cli/compiler/passes.h"
#include "core/mir/ir_prepare.h"

#include <glib.h>

// What follows it in LLVM 14 to 23 only gathers information, or adds code in front of the entry.
static const char last_pass[] = "-stop-after=branch-relaxation";
static const char before_first_pass[] = "-stop-before=pre-isel-intrinsic-lowering";

typedef struct {
  Arena *arena;
  const Llc *llc;
  StringVec words;
} CommandLine;

static void add(CommandLine *command, const char *word) {
  VEC_PUSH(command->arena, &command->words, word);
}

// An option of llc's that clang hands on.
static void add_backend(CommandLine *command, const char *option) {
  if (command->llc->is_clang && !g_pattern_match_simple("-O?", option))
    add(command, "-mllvm");
  add(command, option);
}

static void add_clang_target(CommandLine *command, const char *triple) {
  const Llc *llc = command->llc;
  const char *const fixed[] = {"-cc1", "-triple", triple, "-O2", "-disable-llvm-passes",
                               "-S",   "-x",      "ir"};
  for (size_t i = 0; i < COUNT_OF(fixed); i++)
    add(command, fixed[i]);
  if (llc->cpu) {
    add(command, "-target-cpu");
    add(command, llc->cpu);
  }
  g_auto(GStrv) features = g_strsplit(llc->mattr ? llc->mattr : "", ",", -1);
  for (char **feature = features; *feature; feature++) {
    add(command, "-target-feature");
    add(command,
        arena_printf(command->arena, "%s%s", strchr("+-", **feature) ? "" : "+", *feature));
  }
}

// Without its input and output.
static CommandLine command_for(Arena *arena, const Llc *llc) {
  CommandLine command = {arena, llc, .words = {0}};
  const char *triple = llc->triple ? llc->triple : "amdgcn";
  add(&command, llc->program);
  if (llc->is_clang) {
    add_clang_target(&command, triple);
  } else {
    add(&command, arena_printf(arena, "-mtriple=%s", triple));
    if (llc->cpu)
      add(&command, arena_printf(arena, "-mcpu=%s", llc->cpu));
    if (llc->mattr && *llc->mattr)
      add(&command, arena_printf(arena, "-mattr=%s", llc->mattr));
  }
  if (llc->global_isel)
    add_backend(&command, "-global-isel");
  VEC_EACH (argument, &llc->extra_arguments)
    add_backend(&command, *argument);
  if (llc->verify_machine_code)
    add_backend(&command, "-verify-machineinstrs");
  if (llc->start)
    add_backend(&command, llc->start);
  if (!llc->emits_assembly)
    add_backend(&command, llc->stop ? llc->stop : last_pass);
  return command;
}

void pipeline_print_command(Text *out, const Llc *llc, const char *path) {
  Arena arena = {0};
  CommandLine command = command_for(&arena, llc);
  VEC_EACH (word, &command.words) {
    text_append_shell_word(out, *word);
    text_append_char(out, ' ');
  }
  text_append(out, "-o - ");
  text_append_shell_word(out, path);
  arena_free(&arena);
}

ProcessResult pipeline_run(const Llc *llc, const char *const *options, const Text *input) {
  Arena arena = {0};
  CommandLine command = command_for(&arena, llc);
  add_backend(&command, "-simplify-mir");
  for (; options && *options; options++)
    add_backend(&command, *options);
  static const char *const tail[] = {"-o", "-", "-", NULL};
  for (size_t i = 0; i < COUNT_OF(tail); i++)
    add(&command, tail[i]);
  ProcessResult process = llc_start(command.words.items, llc->tune_heap, input, llc->timeout);
  arena_free(&arena);
  return process;
}

static Text borrowed(const char *text) {
  return (Text){.bytes = (char *)text, .length = strlen(text)};
}

const char *pipeline_assemble(Arena *arena, const Llc *llc, const char *module) {
  Llc whole = *llc;
  whole.emits_assembly = true;
  Text input = borrowed(module);
  ProcessResult process = pipeline_run(&whole, NULL, &input);
  const char *assembly = process.status ? NULL : arena_strdup(arena, text_string(&process.output));
  process_result_free(&process);
  return assembly;
}

// ---- Questions

const char *pipeline_version(Arena *arena, const Llc *llc, unsigned *major) {
  ProcessResult process = llc_start((const char *[]){llc->program, "--version", NULL}, false,
                                    &(Text){0}, llc_probe_timeout(llc));
  const char *line = line_holding(arena, text_string(&process.output), " version ");
  process_result_free(&process);
  *major = line ? (unsigned)strtoul(strstr(line, " version ") + strlen(" version "), NULL, 10) : 0;
  return line ? line + strspn(line, " ") : NULL;
}

static ProcessResult run_on_probe(const Llc *llc) {
  Llc patient = *llc;
  patient.timeout = llc_probe_timeout(llc);
  Text probe = borrowed("define void @probe() {\n  ret void\n}\n");
  return pipeline_run(&patient, (const char *[]){"-debug-pass=Arguments", NULL}, &probe);
}

// Where what -debug-pass=Arguments printed has the first of the passes, or NULL.
static const char *find_pass(const char *log, const char *passes) {
  size_t length = strcspn(passes, ",");
  for (const char *at = log; (at = strstr(at, " -")); at++)
    if (strncmp(at + 2, passes, length) == 0 && g_ascii_isspace(at[2 + length]))
      return at + 2;
  return NULL;
}

bool pipeline_has_pass(const Llc *llc, const char *passes) {
  ProcessResult process = run_on_probe(llc);
  bool found = find_pass(text_string(&process.log), passes);
  process_result_free(&process);
  return found;
}

const char *pipeline_spelling(Arena *arena, const Llc *llc, const char *pass) {
  ProcessResult process = run_on_probe(llc);
  g_auto(GStrv) words = g_strsplit_set(text_string(&process.log), " \n", -1);
  process_result_free(&process);
  for (char **word = words; *word; word++)
    if (**word == '-' && passes_start_with(*word, pass))
      return arena_strdup(arena, *word + 1);
  return NULL;
}

bool pipeline_pass_takes_ir(const Llc *llc, const char *passes) {
  g_autofree char *stop = g_strdup_printf("-stop-before=%.*s", (int)strcspn(passes, ","), passes);
  Llc stopped = *llc;
  stopped.stop = stop;
  ProcessResult process = run_on_probe(&stopped);
  bool takes_ir = process.status == 0 && !strstr(text_string(&process.output), "  bb.");
  process_result_free(&process);
  return takes_ir;
}

const char *pipeline_stop_after(Arena *arena, const char *pass) {
  return arena_printf(arena, "-stop-after=%s",
                      string_equal(pass, "amdgpu-isel") ? "finalize-isel" : pass);
}

// The compiler runs to its end if it never meets the pass to stop at, and says nothing.
static const char *check_span(Arena *arena, const Llc *llc, const char *log) {
  const char *stop = llc->stop ? llc->stop : last_pass, *pass = strchr(stop, '=') + 1;
  bool is_missing = string_starts_with(stop, "-stop-after")
                        ? !find_pass(log, pass)
                        : !find_pass(log, pass) && find_pass(log, "branch-relaxation");
  if (is_missing && !llc->passes)
    return arena_printf(arena, "this pipeline has no pass '%s'", pass);
  g_auto(GStrv) passes = g_strsplit(llc->passes ? llc->passes : "", ",", -1);
  for (char **each = passes; *each; each++)
    if (!(log = find_pass(log, *each)))
      return arena_printf(arena, "this pipeline has no pass '%s'%s", *each,
                          passes[1] ? " in that place" : "");
  // What other passes bring in is listed too, but no span can start there.
  if (llc->passes && !passes[1] && find_pass(log, "branch-relaxation"))
    return arena_printf(
        arena, "the pipeline cannot stop at '%s', which is only there for other passes", *passes);
  return NULL;
}

bool pipeline_probe(const Llc *llc, Diagnostics *diagnostics) {
  ProcessResult process = run_on_probe(llc);
  Arena arena = {0};
  const char *log = text_string(&process.log), *problem = process.start_error;
  if (!problem && process.status != 0)
    problem = strstr(log, "rror: ") || strstr(log, "ERROR: ") || !*log
                  ? classify_failure(&arena, &process).message
                  : line_from(&arena, log);
  if (!problem)
    problem = line_holding(&arena, log, "is not a recognized ");
  if (!problem && !strstr(text_string(&process.output), "name:"))
    problem = "it prints no MIR";
  if (!problem && strstr(log, "Pass Arguments:"))
    problem = check_span(&arena, llc, log);
  problem = broke_down(&process) ? NULL : problem;
  if (problem)
    diag_error(diagnostics, (SourceLoc){0}, "cannot use '%s' as %s: %s", llc->program,
               llc->is_clang ? "clang" : "llc", problem);
  process_result_free(&process);
  arena_free(&arena);
  return !problem;
}

// The compiler that is to compile the module is sure to read its version, as no other tool is.
// Stopped before its first pass, llc prints the module at the head of its MIR.
const char *pipeline_read(Arena *arena, const Llc *llc, const char *path, const Text *bytes,
                          Diagnostics *diagnostics) {
  const char *triple = llc->triple ? llc->triple : "amdgcn-amd-amdhsa";
  const char *for_llc[] = {llc->program,
                           llc->triple ? arena_printf(arena, "-mtriple=%s", triple)
                                       : "-march=amdgcn",
                           before_first_pass,
                           "-simplify-mir",
                           "-o",
                           "-",
                           NULL};
  const char *for_clang[] = {llc->program, "-cc1", "-triple",    triple,
                             "-x",         "ir",   "-emit-llvm", "-disable-llvm-passes",
                             "-o",         "-",    "-",          NULL};
  ProcessResult process =
      llc_start(llc->is_clang ? for_clang : for_llc, false, bytes, llc->timeout);
  char *output = process.output.bytes, *end = output ? strstr(output, "\n...\n") : NULL;
  const char *ir = NULL;
  if (llc->is_clang && process.status == 0) {
    ir = arena_strdup(arena, text_string(&process.output));
  } else if (end && string_starts_with(output, "--- |\n")) {
    // The functions' empty documents are not needed.
    Text text = {0};
    for (const char *line = strchr(output, '\n') + 1; line <= end; line = strchr(line, '\n') + 1) {
      line += MIN(strspn(line, " "), 2);
      text_append_n(&text, line, strcspn(line, "\n") + 1);
    }
    ir = text_finish(&text, arena);
  } else if (broke_down(&process) && strlen(bytes->bytes) == bytes->length) {
    // It is text, so its functions can still be tried one by one.
    ir = arena_strdup(arena, bytes->bytes);
  } else {
    LlcOutcome failure = process.status
                             ? classify_failure(arena, &process)
                             : (LlcOutcome){.message = "it prints no LLVM IR", .log = ""};
    llc_refuse_ir(arena, path, &failure, diagnostics);
  }
  process_result_free(&process);
  return ir;
}

PipelineInput pipeline_input(Arena *arena, const Llc *llc, const IrModule *module) {
  enum { FIRST_WITH_OPAQUE_POINTERS = 15, LAST_WITH_TYPED_POINTERS = 16 };
  bool has_typed_pointers =
      llc->major_version && llc->major_version <= LAST_WITH_TYPED_POINTERS &&
      (llc->major_version < FIRST_WITH_OPAQUE_POINTERS ||
       g_regex_match_simple("^[^\";]*\\*", module->text, G_REGEX_RAW | G_REGEX_MULTILINE, 0));
  PipelineInput input = {borrowed(module->text), .outline = ir_outline(arena, module->text)};
  input.prepared =
      ir_outline(arena, ir_prepare(arena, module, has_typed_pointers, &input.refusals));
  return input;
}

// ---- Compiling

typedef struct {
  Compilation compilation;
  const Text *whole; // Stands for a group of all the functions, if it is not NULL.
  bool translates;
} Run;

static LlcBatch run_all(Run *run, const char *const *names, size_t count, const Map *refusals);

// No run prints both MIR and assembly, and some errors come only with the latter.
static void try_printer(Run *run, const size_t *group, size_t count) {
  Compilation *own = &run->compilation;
  Arena *arena = &own->batch.arena;
  Llc llc = *own->llc;
  llc.emits_assembly = true;
  llc.verify_machine_code = false;
  LlcBatch batch = run_all(&(Run){{&llc, .ir = own->ir}, .whole = run->whole},
                           llc_part_of(arena, own, group, count).functions, count, &(Map){0});
  for (size_t i = 0; i < count; i++) {
    LlcOutcome failure = {.status = batch.outcomes[i].status,
                          .is_joint = batch.outcomes[i].is_joint};
    if (failure.status == LLC_COMPILED)
      continue;
    failure.message = arena_strdup(arena, batch.outcomes[i].message);
    failure.log = arena_strdup(arena, batch.outcomes[i].log ? batch.outcomes[i].log : "");
    own->batch.outcomes[group[i]].printer_failure = arena_copy(arena, &failure, sizeof failure);
  }
  llc_batch_free(&batch);
}

static LlcOutcome try_running(Compilation *compilation, const size_t *group, size_t count) {
  static const char *const translating[] = {"-global-isel-abort=0", "-pass-remarks-missed=gisel.*",
                                            NULL};
  Run *run = (Run *)compilation;
  Arena arena = {0};
  Text part = {0};
  if (!run->whole) {
    IrPart wanted = llc_part_of(&arena, compilation, group, count);
    wanted.with_callees = !run->translates;
    ir_print_part(&arena, &part, compilation->ir, &wanted);
  }
  const Llc *llc = compilation->llc;
  ProcessResult process =
      pipeline_run(llc, run->translates ? translating : NULL, run->whole ? run->whole : &part);
  // It removes unused internal functions, which may be all.
  bool is_empty = process.status == 0 &&
                  string_starts_with(text_string(&process.output), "--- |") &&
                  !strstr(process.output.bytes, "\nname:");
  LlcOutcome outcome =
      is_empty ? (LlcOutcome){LLC_DECLINED, .message = "llc emits no code for it", .log = ""}
      : llc->emits_assembly && process.status == 0
          ? (LlcOutcome){.status = LLC_COMPILED}
          : llc_take_output(compilation, &process, group, count);
  if (outcome.status == LLC_COMPILED && llc->tries_printer && !llc->stop && !llc->emits_assembly)
    try_printer(run, group, count);
  run->whole = NULL;
  process_result_free(&process);
  text_free(&part);
  arena_free(&arena);
  return outcome;
}

// Whether the compiler fails on some function of the module that is not among `names`.
static bool fails_on_others(const Compilation *own, const char *const *names, size_t count) {
  Run run = {.compilation = {own->llc, own->ir, .try_group = try_running}};
  Arena *arena = &run.compilation.batch.arena;
  Map asked = {0};
  for (size_t i = 0; i < count; i++)
    map_put(arena, &asked, names[i], names[i]);
  StringVec all = ir_outline_functions(own->ir);
  size_t *group = ARENA_ARRAY(arena, size_t, all.count), others = 0;
  for (size_t i = 0; i < all.count; i++)
    if (!map_get(&asked, all.items[i]))
      group[others++] = i;
  run.compilation.names = all.items;
  run.compilation.batch.outcomes = ARENA_ARRAY(arena, LlcOutcome, all.count);
  bool fails = llc_compile_group(&run.compilation, group, others);
  llc_batch_free(&run.compilation.batch);
  return fails;
}

static LlcBatch run_all(Run *run, const char *const *names, size_t count, const Map *refusals) {
  Compilation *compilation = &run->compilation;
  Arena *arena = &compilation->batch.arena;
  compilation->names = names;
  compilation->try_group = try_running;
  compilation->batch.outcomes = ARENA_ARRAY(arena, LlcOutcome, count);
  size_t *group = ARENA_ARRAY(arena, size_t, count), given = 0;
  for (size_t i = 0; i < count; i++) {
    const char *refusal = map_get(refusals, names[i]);
    if (refusal)
      compilation->batch.outcomes[i] =
          (LlcOutcome){LLC_SKIPPED, .message = arena_strdup(arena, refusal)};
    else
      group[given++] = i;
  }
  bool is_whole = run->whole && given;
  LlcOutcome whole = is_whole ? try_running(compilation, group, given) : (LlcOutcome){0};
  if (is_whole && whole.status == LLC_COMPILED)
    return compilation->batch;
  // A failure that no function has alone is the module's, and must not be lost with its parts.
  if (!llc_compile_group(compilation, group, given) && is_whole &&
      llc_is_joint_fault(compilation, &whole, 0) && !fails_on_others(compilation, names, count)) {
    whole.message = arena_printf(arena, "%s, only in the whole module", whole.message);
    compilation->batch.outcomes[*group] = whole;
  }
  return compilation->batch;
}

static bool has_argument(const Llc *llc, const char *pattern) {
  VEC_EACH (argument, &llc->extra_arguments)
    if (g_pattern_match_simple(pattern, *argument))
      return true;
  return false;
}

// The one option on floats that llc does not turn into an attribute.
static void permit_contraction(MirFunction *function) {
  static const char *const opcodes[] = {"G_FADD", "G_FSUB", "G_FMUL", "G_FMA", "G_FPEXT", NULL};
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      instr->flags |= g_strv_contains(opcodes, instr->opcode) ? MIR_CONTRACT : 0;
}

// LLVM 24 has it under either of two names. Asking takes a run, which older compilers are spared.
static const char *translator_name(Arena *arena, const Llc *llc) {
  enum { LAST_WITH_OLD_NAME = 23 };
  if (llc->major_version <= LAST_WITH_OLD_NAME)
    return "irtranslator";
  const char *name = pipeline_spelling(arena, llc, "ir-translator");
  return name ? name : "ir-translator";
}

// At -O0 and without CSE, the translator folds nothing.
LlcBatch pipeline_translate(const Llc *llc, const PipelineInput *input, const char *const *names,
                            size_t count) {
  Arena arena = {0};
  Llc translator = *llc;
  translator.global_isel = translator.is_pipeline = true;
  translator.verify_machine_code = false;
  translator.start = translator.stop = NULL;
  translator.extra_arguments = (StringVec){0};
  VEC_EACH (argument, &llc->extra_arguments)
    if (!g_regex_match_simple("^--?(O.$|global-isel|start-|stop-)", *argument, 0, 0))
      VEC_PUSH(&arena, &translator.extra_arguments, *argument);
  VEC_PUSH(&arena, &translator.extra_arguments, "-O0");
  const char *name = translator_name(&arena, &translator);
  translator.start = arena_printf(&arena, "-start-before=%s", name);
  translator.stop = pipeline_stop_after(&arena, name);
  VEC_PUSH(&arena, &translator.extra_arguments,
           arena_printf(&arena, "-enable-cse-in-%s=false", name));
  LlcBatch batch = run_all(&(Run){{&translator, .ir = input->prepared}, .translates = true}, names,
                           count, &input->refusals);
  for (size_t i = 0; i < count; i++) {
    MirFunction *function = (MirFunction *)batch.outcomes[i].function;
    if (!function)
      continue;
    ir_replace_markers(function);
    if (has_argument(llc, "*-fp-contract=fast"))
      permit_contraction(function);
  }
  arena_free(&arena);
  return batch;
}

// Where the pipeline has stopped among the passes on IR, the MIR has only that.
static void translate_bodiless(const Llc *llc, LlcBatch *batch, const char *const *names,
                               size_t count) {
  for (size_t first = 0, end; first < count; first = end) {
    const MirFunction *function = batch->outcomes[first].function;
    end = first + 1;
    if (!function || function->blocks.count || !function->ir)
      continue;
    if (!llc->stop) {
      batch->outcomes[first] = (LlcOutcome){LLC_IDLE, .message = "it made no machine code"};
      continue;
    }
    const IrModule *module = function->ir->module;
    while (end < count && batch->outcomes[end].function && batch->outcomes[end].function->ir &&
           batch->outcomes[end].function->ir->module == module)
      end++;
    Arena arena = {0};
    PipelineInput input = pipeline_input(&arena, llc, module);
    LlcBatch own = pipeline_translate(llc, &input, names + first, end - first);
    for (size_t i = first; i < end; i++) {
      LlcOutcome outcome = own.outcomes[i - first];
      const char *message = outcome.function ? NULL : arena_strdup(&batch->arena, outcome.message);
      batch->outcomes[i] =
          (LlcOutcome){message ? LLC_SKIPPED : LLC_COMPILED, outcome.function, .message = message};
    }
    while (own.modules.count)
      VEC_PUSH(&batch->arena, &batch->modules, VEC_POP(&own.modules));
    llc_batch_free(&own);
    arena_free(&arena);
  }
}

LlcBatch pipeline_compile(const Llc *llc, const PipelineInput *input, const char *const *names,
                          size_t count) {
  Run run = {{llc, .ir = input->outline}, .whole = input->whole.length ? &input->whole : NULL};
  LlcBatch batch = run_all(&run, names, count, &(Map){0});
  translate_bodiless(llc, &batch, names, count);
  // Where it may fall back, the code is SelectionDAG's.
  for (LlcOutcome *each = batch.outcomes; llc->global_isel && each < batch.outcomes + count; each++)
    if (each->function && !each->function->legalized && !mir_is_translated(each->function) &&
        !mir_has_generic_code(each->function))
      *each = (LlcOutcome){LLC_DECLINED, .message = "GlobalISel gave it up"};
  return batch;
}
