#include "cli/commands/fuzz_ir.h"

#include "cli/commands/check_function.h"
#include "cli/compiler/passes.h"
#include "fuzz/campaign/known.h"
#include "fuzz/generate/breeder.h"
#include "fuzz/generate/ir_program.h"
#include "fuzz/generate/mutate.h"

// ---- Programs as a module, in the form in which `giselle check` judges one

typedef struct {
  Arena arena;
  CheckOptions options;
  CheckPlan plan;
  CheckFile file;
  Configuration configuration;
  Batch batch;
  unsigned span;
  bool needs_no_source;
} Unit;

// A shader cannot be compiled for the user's triple if that is for compute.
static const char *triple_for(const Llc *base, const MirFunction *program) {
  const char *triple = ir_program_triple(program);
  return base->triple && strstr(triple, "amdhsa") ? base->triple : triple;
}

static Llc pipeline_for(Arena *arena, const Llc *base, const Setting *setting, const char *triple) {
  Llc llc = llc_for_setting(arena, base, setting);
  llc.triple = triple;
  llc.is_ir = llc.is_pipeline = true;
  llc.global_isel = setting->selector == SELECTOR_GLOBAL;
  llc.verify_machine_code &= setting->verifies;
  llc.tries_printer = setting->prints;
  llc.extra_arguments = (StringVec){0};
  VEC_EACH (argument, &base->extra_arguments)
    VEC_PUSH(arena, &llc.extra_arguments, *argument);
  if (setting->level != 2)
    VEC_PUSH(arena, &llc.extra_arguments, arena_printf(arena, "-O%u", setting->level));
  return llc;
}

static Subtarget subtarget_for(const Llc *llc, const Setting *setting) {
  Subtarget subtarget = *setting->subtarget;
  subtarget.llvm_version = llc->major_version;
  return subtarget;
}

// Takes the programs that are for the triple. `places` receives one more than each one's index in
// the batch, unless it cannot be printed.
static void unit_compile(Unit *unit, Llc llc, const Setting *setting,
                         const MirFunction *const *programs, size_t count, uint32_t *places) {
  Arena *arena = &unit->arena;
  unit->configuration = (Configuration){llc, subtarget_for(&llc, setting), .cpu = llc.cpu};
  unit->plan = (CheckPlan){&unit->options, .major_version = llc.major_version};
  unit->batch = (Batch){&unit->file, &unit->configuration,
                        .functions = ARENA_ARRAY(arena, const MirFunction *, count)};
  unit->span = passes_span(&llc);
  IrWriter writer = {.subtarget = &unit->configuration.subtarget};
  for (size_t i = 0; i < count; i++) {
    if (programs[i] && ir_writer_add(&writer, programs[i])) {
      unit->batch.functions[unit->batch.count++] = programs[i];
      places[i] = unit->batch.count;
    }
  }
  unit->file = (CheckFile){"src.ll", "src.mir", .facts = ir_read(ir_writer_finish(&writer, arena))};
  unit->file.input = pipeline_input(arena, &llc, unit->file.facts);
  unit->file.input.whole = (Text){0};
  if (unit->batch.count && unit->needs_no_source)
    unit->batch.compiled =
        pipeline_compile(&llc, &unit->file.input,
                         ir_outline_functions(unit->file.input.outline).items, unit->batch.count);
  else if (unit->batch.count)
    check_compile_pipeline(&unit->batch);
}

static void unit_free(Unit *unit) {
  llc_batch_free(&unit->batch.sources);
  llc_batch_free(&unit->batch.compiled);
  ir_release(unit->file.facts);
  arena_free(&unit->arena);
}

// Code that the printer only refuses, as over a limit, is still worth judging.
static const LlcOutcome *unit_outcome(const Unit *unit, uint32_t index) {
  const LlcOutcome *outcome = &unit->batch.compiled.outcomes[index];
  const LlcOutcome *printed = outcome->printer_failure;
  return printed && llc_is_at_fault(printed->status) ? printed : outcome;
}

static Compiled unit_take(Unit *unit, uint32_t index, Subject *subject) {
  Compiled compiled = llc_compiled(unit_outcome(unit, index));
  compiled.is_in_printer = compiled.fault && unit->batch.compiled.outcomes[index].printer_failure;
  *subject =
      (Subject){&unit->plan, .batch = &unit->batch, .subtarget = unit->configuration.subtarget};
  // The node that the message goes on to print differs from case to case.
  if (!compiled.function && string_starts_with(compiled.message, "Cannot select"))
    return (Compiled){.fault = FAULT_CRASH, .message = "Cannot select", .log = compiled.log};
  if (!compiled.function)
    return compiled;
  if (unit->needs_no_source)
    return (Compiled){.message = "it compiles"};
  const LlcOutcome *source = &unit->batch.sources.outcomes[index];
  Result refusal = RESULT_INIT;
  if (!source->function)
    compiled.message = source->message;
  else if (!check_take_source(subject, source->function, &refusal))
    compiled.message = arena_strdup(&unit->arena, refusal.reason);
  else if (!(compiled.message = check_take_target(subject, compiled.function)))
    compiled.source = source->function;
  result_free(&refusal);
  subject->subtarget.llvm_version = unit->plan.major_version;
  compiled.subtarget = &subject->subtarget;
  compiled.span = unit->span;
  return compiled;
}

// ---- The compiler

static void compile(void *context, const CompileJob *job) {
  Unit units[2] = {0};
  Arena *arena = &units->arena;
  const char *first = triple_for(context, job->functions[0]);
  uint32_t *places = ARENA_ARRAY(arena, uint32_t, job->count);
  bool *is_second = ARENA_ARRAY(arena, bool, job->count);
  for (int second = 0; second < 2; second++) {
    const MirFunction **programs = ARENA_ARRAY(arena, const MirFunction *, job->count);
    const char *triple = NULL;
    for (size_t i = 0; i < job->count; i++) {
      const char *own = triple_for(context, job->functions[i]);
      is_second[i] = !string_equal(own, first);
      programs[i] = is_second[i] == second ? job->functions[i] : NULL;
      triple = programs[i] ? own : triple;
    }
    Llc llc = pipeline_for(arena, context, &job->setting, triple);
    llc_adopt_job(&llc, job);
    // What GlobalISel declines would end the run. SelectionDAG then compiles it.
    if (llc.global_isel)
      VEC_PUSH(arena, &llc.extra_arguments, "-global-isel-abort=0");
    units[second].needs_no_source = llc.ends_at_fault = job->seeks_faults;
    if (triple)
      unit_compile(&units[second], llc, &job->setting, programs, job->count, places);
  }
  bool has_ended = false;
  for (size_t i = 0; i < job->count; i++) {
    Unit *unit = &units[is_second[i]];
    if (places[i] ? !llc_is_due(job, unit_outcome(unit, places[i] - 1), &has_ended) : has_ended)
      continue;
    Subject subject;
    Compiled compiled = places[i] ? unit_take(unit, places[i] - 1, &subject)
                                  : (Compiled){.message = "it has no spelling in IR"};
    has_ended |= !job->receive(job->state, i, &compiled);
  }
  unit_free(&units[1]);
  unit_free(&units[0]);
}

static bool knows_subtarget(void *context, const Setting *setting) {
  Arena arena = {0};
  Diagnostics ignored = {0};
  Llc llc = pipeline_for(&arena, context, setting, NULL);
  bool knows = pipeline_probe(&llc, &ignored);
  diag_free(&ignored);
  arena_free(&arena);
  return knows;
}

// Runs the pass's input and output on the inputs that refute the whole pipeline.
static WrongPass isolate(const Subject *subject, Blame blame, const Result *refutation) {
  LlcBatch batches[2];
  for (size_t i = 0; i < COUNT_OF(batches); i++) {
    Llc llc = subject->batch->configuration->llc;
    llc.stop = blame.stops[i];
    batches[i] = pipeline_compile(&llc, &subject->batch->file->input, &subject->source->name, 1);
  }
  WrongPass wrong = {0};
  RefineJob job = {batches[0].outcomes->function, batches[1].outcomes->function,
                   &subject->subtarget, .target_path = "tgt.mir",
                   .suspect = json_object_get(refutation->counterexample, "inputs")};
  if (job.source && job.target && !check_take_target(subject, job.source) &&
      !check_take_target(subject, job.target)) {
    Result result = refine_test(subject->refiner, &job, 0);
    wrong = (WrongPass){function_detach(job.source), function_detach(job.target),
                        json_incref(result.counterexample)};
    result_free(&result);
  }
  llc_batch_free(&batches[0]);
  llc_batch_free(&batches[1]);
  return wrong;
}

static Result explain(void *context, const Checker *checker, const Setting *setting,
                      const MirFunction *program, WrongPass *wrong) {
  enum { MOST_SECONDS = 20, PATIENCE = 4 };
  static const double LEAST_SECONDS = 0.25;
  Unit unit = {0};
  uint32_t place = 0;
  unit_compile(&unit, pipeline_for(&unit.arena, context, setting, triple_for(context, program)),
               setting, &program, 1, &place);
  Subject subject;
  Compiled compiled = place ? unit_take(&unit, 0, &subject) : (Compiled){0};
  Result found = RESULT_INIT, result = RESULT_INIT;
  g_autoptr(GTimer) timer = g_timer_new();
  if (compiled.source) {
    Text options = {0};
    subtarget_print_options(&options, compiled.subtarget);
    Refiner *refiner = refiner_new(checker, &(ProverOptions){.seconds = MOST_SECONDS});
    found = refine_function(
        refiner, &(RefineJob){compiled.source, compiled.function, compiled.subtarget, "src.mir",
                              "tgt.mir", .cpu_options = text_finish(&options, &unit.arena),
                              .is_from_ir = true, .is_final = true, .span = compiled.span});
    refiner_free(refiner);
  }
  if (found.verdict == VERDICT_REFUTED) {
    // A wrong stage should be about as quick to refute as the end.
    double seconds = MAX(LEAST_SECONDS, PATIENCE * g_timer_elapsed(timer, NULL));
    subject.refiner = refiner_new(checker, &(ProverOptions){.seconds = MIN(seconds, MOST_SECONDS)});
    Blame blame = check_blame(&unit.arena, &subject, &found, 0);
    result = check_explain(&subject, &found, blame);
    if (blame.stops[0] && !found.is_ill_formed)
      *wrong = isolate(&subject, blame, &found);
    refiner_free(subject.refiner);
  }
  result_free(&found);
  unit_free(&unit);
  return result;
}

static const char *print(void *context, Arena *arena, const Setting *setting,
                         const MirFunction *program, uint32_t *instructions) {
  Subtarget subtarget = subtarget_for(context, setting);
  IrWriter writer = {.subtarget = &subtarget};
  ir_writer_add(&writer, program);
  *instructions = writer.instructions;
  return arena_printf(arena, "target triple = \"%s\"\n\n%s", triple_for(context, program),
                      ir_writer_finish(&writer, arena));
}

static const char *assemble(void *context, Arena *arena, const Setting *setting,
                            const MirFunction *program) {
  Llc llc = pipeline_for(arena, context, setting, triple_for(context, program));
  const char *all =
      pipeline_assemble(arena, &llc, print(context, arena, setting, program, &(uint32_t){0}));
  const char *start = all ? strstr(all, arena_printf(arena, "\n%s:", program->name)) : NULL;
  if (!start)
    return NULL;
  Text text = {0};
  g_auto(GStrv) lines = g_strsplit(start + 1, "\n", -1);
  for (char **line = lines; *line && !string_starts_with(*line, ".Lfunc_end"); line++) {
    *strchrnul(*line, ';') = '\0';
    bool is_directive = **line == '\t' && (*line)[strspn(*line, "\t")] == '.';
    if (*g_strchomp(*line) && !is_directive && !strchr(*line, '$'))
      text_printf(&text, "%s\n", *line);
  }
  return text_finish(&text, arena);
}

static void print_command(void *context, Text *out, const Setting *setting,
                          const MirFunction *program, const char *path, bool for_test) {
  Arena arena = {0};
  Llc llc = pipeline_for(&arena, context, setting, triple_for(context, program));
  llc.emits_assembly = true;
  if (for_test) {
    llc.program = "llc";
    llc.is_clang = false;
  }
  pipeline_print_command(out, &llc, path);
  arena_free(&arena);
}

void compiler_add_ir(Arena *arena, Compiler *compiler) {
  enum { OLDEST = 14, NEWEST = 40 };
  static const IrCompiler whole = {compile, knows_subtarget, explain,
                                   print,   assemble,        print_command};
  const Llc *llc = compiler->context;
  compiler->ir = &whole;
  for (unsigned version = OLDEST; version <= NEWEST; version++) {
    const char *name = arena_printf(arena, "llc-%u", version);
    g_autofree char *path = g_find_program_in_path(name);
    if (!path || version == compiler->llvm_version)
      continue;
    Llc other = {name,
                 llc->triple,
                 .mattr = llc->mattr,
                 .major_version = version,
                 .verify_machine_code = llc->verify_machine_code,
                 .timeout = llc->timeout};
    VEC_PUSH(arena, &compiler->others, llc_compiler(arena, &other));
    VEC_LAST(&compiler->others).ir = &whole;
  }
}

// ---- Seeds

static void add_seed(Seeds *seeds, const char *path, const char *name, const MirFunction *function,
                     Diagnostics *diagnostics) {
  if (function && function->blocks.count && !function->selected)
    VEC_PUSH(&seeds->arena, &seeds->functions, function_detach(function));
  else
    diag_warning(diagnostics, (SourceLoc){0}, "'%s' in %s makes no seed: %s", name, path,
                 function ? "it has no generic code" : "it cannot be translated");
}

// The translator's output is the same on every subtarget, but for the calling convention.
static bool read_ir_seeds(Seeds *seeds, const char *path, Llc llc, Diagnostics *diagnostics) {
  Arena arena = {0};
  Text bytes = {0};
  llc.cpu = llc.cpu ? llc.cpu : "gfx900";
  llc.triple = "amdgcn";
  llc.passes = NULL;
  pipeline_version(&arena, &llc, &llc.major_version);
  const char *text = source_read_bytes(path, &bytes, diagnostics)
                         ? pipeline_read(&arena, &llc, path, &bytes, diagnostics)
                         : NULL;
  if (text) {
    IrModule *module = ir_read(text);
    PipelineInput input = pipeline_input(&arena, &llc, module);
    StringVec names = ir_outline_functions(input.outline);
    LlcBatch batch = pipeline_translate(&llc, &input, names.items, names.count);
    for (uint32_t i = 0; i < names.count; i++)
      add_seed(seeds, path, names.items[i], batch.outcomes[i].function, diagnostics);
    llc_batch_free(&batch);
    ir_release(module);
  }
  text_free(&bytes);
  arena_free(&arena);
  return text;
}

static bool read_seed_file(Seeds *seeds, const char *path, const Llc *llc,
                           Diagnostics *diagnostics) {
  if (string_ends_with(path, ".ll") || string_ends_with(path, ".bc"))
    return llc->program ? read_ir_seeds(seeds, path, *llc, diagnostics)
                        : diag_file_error(diagnostics, path,
                                          "LLVM IR needs --llc=PROGRAM or --clang=PROGRAM");
  MirModule *module = mir_parse_file(path, diagnostics);
  if (!module)
    return false;
  VEC_EACH (function, &module->functions)
    add_seed(seeds, path, (*function)->name, *function, diagnostics);
  mir_module_free(module);
  return true;
}

bool seeds_read(Seeds *seeds, StringVec paths, const Llc *llc, Diagnostics *diagnostics) {
  VEC_EACH (path, &paths) {
    StringVec files = {0};
    uint32_t before = seeds->functions.count;
    list_programs(&seeds->arena, *path, &files);
    VEC_EACH (file, &files) {
      // A folder of tests holds some that are meant to be refused.
      Diagnostics own = {0};
      bool is_named = *file == *path,
           is_read = read_seed_file(seeds, *file, llc, is_named ? diagnostics : &own);
      diag_free(&own);
      if (!is_read && is_named)
        return false;
      if (!is_read)
        diag_warning(diagnostics, (SourceLoc){0}, "%s cannot be read, and is no seed", *file);
    }
    if (seeds->functions.count == before)
      return diag_file_error(diagnostics, *path, "there is no function of LLVM IR or generic MIR");
    while (seeds->paths.count < seeds->functions.count)
      VEC_PUSH(&seeds->arena, &seeds->paths, *path);
  }
  return true;
}

void seeds_free(Seeds *seeds) {
  VEC_EACH (function, &seeds->functions)
    mir_function_free((MirFunction *)*function);
  arena_free(&seeds->arena);
}
