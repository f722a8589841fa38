#include "cli/commands/check_plan.h"

#include "cli/compiler/own_target.h"
#include "cli/compiler/passes.h"
#include "cli/compiler/triple.h"
#include "core/amdgpu/renamed.h"

// llc takes as long to start as to select a hundred functions, and its time for each grows with
// the size of the batch.
enum { SMALLEST_BATCH = 200, LARGEST_BATCH = 500 };

static const char default_passes[] = "instruction-select";

// Where a RUN line starts or stops the pipeline on MIR, which is run only by -run-pass; or NULL.
static const char *span_option(const Llc *llc) {
  return !llc->program || llc->is_ir ? NULL : llc->start ? llc->start : llc->stop;
}

static const char *describe(Arena *arena, const Llc *llc, bool is_of_llc) {
  Text text = {0};
  if (llc->mattr && *llc->mattr)
    text_printf(&text, " -mattr=%s", llc->mattr);
  if (llc->passes && !string_equal(llc->passes, default_passes))
    text_printf(&text, " -run-pass=%s", llc->passes);
  if (span_option(llc))
    text_printf(&text, " %s", span_option(llc));
  if (is_of_llc) {
    if (llc->triple && !string_equal(llc->triple, "amdgcn"))
      text_printf(&text, " -mtriple=%s", llc->triple);
    VEC_EACH (argument, &llc->extra_arguments)
      if (!strstr(*argument, "disable-gisel-legality-check"))
        text_printf(&text, " %s", *argument);
  }
  const char *description = text_finish(&text, arena);
  return description + (*description == ' ');
}

// What one RUN line asks for may be beyond this llc or the built-in selector, and the others are
// still checked. On the command line (`loc` is no place) it is an error.
static bool refuse(CheckPlan *plan, Configuration *configuration, SourceLoc loc, const char *reason,
                   Diagnostics *diagnostics) {
  configuration->refusal = arena_strdup(&plan->arena, reason);
  return loc.file || diag_error(diagnostics, loc, "%s", reason);
}

// On LLVM IR, passes get their input from the pipeline, which must stop at the first of them.
static bool probe_first_pass(Arena *arena, const Llc *llc, Diagnostics *diagnostics) {
  if (!llc->is_ir || !llc->passes || (llc->is_pipeline && !strchr(llc->passes, ',')))
    return true;
  Llc first = *llc;
  first.passes = arena_strndup(arena, llc->passes, strcspn(llc->passes, ","));
  first.stop = pipeline_stop_after(arena, first.passes);
  return string_equal(first.passes, default_passes) || pipeline_probe(&first, diagnostics);
}

static bool probe_llc(CheckPlan *plan, Configuration *configuration, SourceLoc loc,
                      Diagnostics *diagnostics) {
  Diagnostics probe = {0};
  const Llc *llc = &configuration->llc;
  bool usable =
      ((llc->is_pipeline ? pipeline_probe : llc_probe)(llc, &probe) &&
       probe_first_pass(&plan->arena, llc, &probe)) ||
      refuse(plan, configuration, loc,
             g_strchomp(strstr(probe.text.bytes, "error: ")) + strlen("error: "), diagnostics);
  diag_free(&probe);
  return usable;
}

static bool is_r600(const Llc *llc) {
  return llc->triple && string_starts_with(llc->triple, "r600");
}

static bool prepare(CheckPlan *plan, Configuration *configuration, SourceLoc loc,
                    Diagnostics *diagnostics) {
  const Llc *llc = &configuration->llc;
  char error[SUBTARGET_TEXT_SIZE];
  if (is_r600(llc))
    return refuse(plan, configuration, loc, "the r600 target is not modelled", diagnostics);
  SubtargetStatus status = own_subtarget(
      &configuration->subtarget, NULL, configuration->cpu,
      llc->program || plan->options->check_lines ? llc->triple : NULL, llc->mattr, error);
  if (status == SUBTARGET_UNMODELLED_CPU || (status != SUBTARGET_OK && llc->is_ir))
    return refuse(plan, configuration, loc, error, diagnostics);
  if (status != SUBTARGET_OK)
    return diag_error(diagnostics, loc, "%s", error);
  if (span_option(llc))
    return refuse(plan, configuration, loc,
                  "a part of the pipeline is not run on MIR; name its passes with -run-pass",
                  diagnostics);
  if (llc->program) {
    bool are_from_file = !plan->options->llc.passes;
    const char *refusal =
        llc->passes ? passes_refusal(&plan->arena, llc->passes, are_from_file) : NULL;
    return refusal ? refuse(plan, configuration, are_from_file ? loc : (SourceLoc){0}, refusal,
                            diagnostics)
                   : probe_llc(plan, configuration, loc, diagnostics);
  }
  if (plan->target || plan->options->check_lines)
    return true;
  bool runs_both = string_equal(llc->passes, "combine,instruction-select");
  bool combines = runs_both || string_equal(llc->passes, "combine");
  bool selects = runs_both || string_equal(llc->passes, default_passes);
  if (!combines && !selects)
    return refuse(
        plan, configuration, loc,
        arena_printf(&plan->arena, "the pass '%s' is not built in; use --llc", llc->passes),
        diagnostics);
  const AmdgpuTarget *target = checker_target(plan->checker);
  if (combines)
    configuration->combiner = amdgpu_combiner_new(target, &configuration->subtarget);
  if (selects)
    configuration->selector = amdgpu_selector_new(target, &configuration->subtarget);
  return true;
}

static Configuration *configuration_for(CheckPlan *plan, Llc llc, SourceLoc loc,
                                        Diagnostics *diagnostics) {
  Arena *arena = &plan->arena;
  llc.passes = llc.passes || llc.is_pipeline ? llc.passes : default_passes;
  llc.major_version = plan->major_version;
  const char *cpu = llc.cpu ? llc.cpu : subtarget_default_cpu(llc.triple);
  const char *description = describe(arena, &llc, llc.program || plan->options->check_lines);
  const char *span = llc.is_ir ? check_describe_span(arena, &llc) : NULL;
  const char *key = arena_printf(arena, "%s %s %s", cpu, description, span ? span : "");
  Configuration *configuration = map_get(&plan->configurations, key);
  if (configuration)
    return configuration;
  configuration = ARENA_NEW(arena, Configuration);
  *configuration =
      (Configuration){.llc = llc, .cpu = cpu, .description = description, .key = key, .span = span};
  map_put(arena, &plan->configurations, key, configuration);
  return prepare(plan, configuration, loc, diagnostics) ? configuration : NULL;
}

static bool is_asked_for(const CheckOptions *options, const char *name) {
  VEC_EACH (wanted, &options->function_names)
    if (string_equal(*wanted, name))
      return true;
  return !options->function_names.count;
}

// `index` numbers the functions of the whole run, for sharding.
static void add_batches(CheckPlan *plan, const CheckFile *file, const Configuration *configuration,
                        const Recording *recording, size_t *index) {
  const CheckOptions *options = plan->options;
  VEC(const MirFunction *) chosen = {0};
  VEC_EACH (function, &file->module->functions)
    if (is_asked_for(options, (*function)->name) && jobs_in_shard(&options->jobs, (*index)++))
      VEC_PUSH(&plan->arena, &chosen, *function);
  uint32_t size = CLAMP(chosen.count / options->jobs.threads + 1, SMALLEST_BATCH, LARGEST_BATCH);
  size = file->input.whole.length ? LARGEST_BATCH : size;
  for (uint32_t first = 0; first < chosen.count; first += size) {
    Batch *batch = ARENA_NEW(&plan->arena, Batch);
    *batch = (Batch){.file = file,
                     .configuration = configuration,
                     .recording = recording,
                     .functions = chosen.items + first,
                     .count = MIN(size, chosen.count - first)};
    g_mutex_init(&batch->mutex);
    VEC_PUSH(&plan->arena, &plan->batches, batch);
  }
}

static StringVec with_level(Arena *arena, StringVec arguments, const char *level) {
  StringVec kept = {0};
  VEC_EACH (argument, &arguments)
    if (!g_pattern_match_simple("-O?", *argument))
      VEC_PUSH(arena, &kept, *argument);
  VEC_PUSH(arena, &kept, arena_printf(arena, "-O%s", level));
  return kept;
}

static Llc with_command_line(Arena *arena, Llc line, const CheckOptions *options) {
  const Llc *given = &options->llc;
  line.program = given->program;
  line.is_clang = given->is_clang;
  line.timeout = given->timeout;
  line.verify_machine_code = given->verify_machine_code;
  line.triple = given->triple ? given->triple : line.triple;
  line.passes = given->passes ? given->passes : line.passes;
  if (line.passes)
    line.start = line.stop = NULL;
  if (given->mattr)
    line.mattr = line.mattr ? arena_printf(arena, "%s,%s", line.mattr, given->mattr) : given->mattr;
  VEC_EACH (argument, &given->extra_arguments)
    VEC_PUSH(arena, &line.extra_arguments, *argument);
  if (options->level)
    line.extra_arguments = with_level(arena, line.extra_arguments, options->level);
  return line;
}

// By -mcpu, or else by the RUN lines of `text`, or else for llc by the first CPU that the IR names.
static bool find_lines(CheckPlan *plan, CheckFile *file, const SourceFile *text,
                       Diagnostics *diagnostics) {
  const char *cpu = plan->options->llc.cpu;
  if (!cpu && !run_lines_read(&plan->arena, text, &file->lines, diagnostics))
    return false;
  // Lines for r600 are passed over, unless there are no others.
  uint32_t kept = 0;
  VEC_EACH (line, &file->lines)
    if (!is_r600(&line->llc))
      file->lines.items[kept++] = *line;
  file->lines.count = kept ? kept : MIN(file->lines.count, 1);
  if (file->lines.count)
    return true;
  if (!cpu && plan->options->llc.program)
    cpu = file->own_cpu;
  if (!cpu)
    return diag_error(diagnostics, (SourceLoc){text, 0},
                      "no RUN line says which CPU this file is for; give -mcpu=CPU");
  VEC_PUSH(&plan->arena, &file->lines, (RunLine){.llc = {.cpu = cpu}});
  return true;
}

// One for each RUN line whose output goes to FileCheck, indirectly only if that looks for MIR. The
// prefixes tell apart the lines that differ only in options which are not kept.
static bool plan_recordings(CheckPlan *plan, CheckFile *file, size_t *index,
                            Diagnostics *diagnostics) {
  Arena *arena = &plan->arena;
  Map planned = {0}; // Configuration -> its prefixes.
  VEC_EACH (line, &file->lines) {
    bool records = line->is_indirect ? check_lines_have_labels(file->module->file, line->prefixes)
                                     : line->prefixes.count;
    if (!records && (planned.entries.count || line < &VEC_LAST(&file->lines)))
      continue;
    Text words = {0};
    VEC_EACH (prefix, &line->prefixes)
      text_printf(&words, "%s%s", words.length ? "," : "-check-prefixes=", *prefix);
    const char *option = text_finish(&words, arena);
    const Configuration *configuration = configuration_for(plan, line->llc, line->loc, diagnostics);
    const char *taken = map_get_ptr(&planned, configuration);
    if (taken && !string_equal(taken, option)) {
      VEC_PUSH(arena, &line->llc.extra_arguments, option);
      configuration = configuration_for(plan, line->llc, line->loc, diagnostics);
    }
    if (!configuration)
      return false;
    if (map_get_ptr(&planned, configuration))
      continue;
    map_put_ptr(arena, &planned, configuration, option);
    Recording *recording = ARENA_NEW(arena, Recording);
    *recording = check_lines_read(arena, file->module, line, configuration->llc.passes);
    VEC_PUSH(arena, &plan->recordings, recording);
    add_batches(plan, file, configuration, recording, index);
  }
  return true;
}

static bool plan_file(CheckPlan *plan, CheckFile *file, size_t *index, Diagnostics *diagnostics) {
  if (file->configuration) {
    add_batches(plan, file, file->configuration, NULL, index);
    return true;
  }
  if (!find_lines(plan, file, file->module->file, diagnostics))
    return false;
  if (plan->options->check_lines)
    return plan_recordings(plan, file, index, diagnostics);
  Map planned = {0};
  VEC_EACH (line, &file->lines) {
    Llc llc = with_command_line(&plan->arena, line->llc, plan->options);
    const Configuration *configuration = configuration_for(plan, llc, line->loc, diagnostics);
    if (!configuration)
      return false;
    if (!map_get_ptr(&planned, configuration))
      add_batches(plan, file, configuration, NULL, index);
    map_put_ptr(&plan->arena, &planned, configuration, configuration);
  }
  return true;
}

static bool read_target(CheckPlan *plan, Diagnostics *diagnostics) {
  const CheckFile *source = plan->files.items[0];
  plan->target = mir_parse_file(plan->options->target, diagnostics);
  if (!plan->target || !amdgpu_check_opcode_names(plan->target, diagnostics))
    return false;
  VEC_EACH (function, &plan->target->functions)
    if (((*function)->blocks.count || (*function)->error) &&
        !map_get(&source->module->by_name, (*function)->name))
      return diag_error(diagnostics, (*function)->loc,
                        "%s has no function '%s' to compare this with; to select both files, give "
                        "--builtin or --llc",
                        source->path, (*function)->name);
  return true;
}

static void add_file(CheckPlan *plan, CheckFile *file, Diagnostics *diagnostics) {
  if (!file->module)
    return;
  amdgpu_check_opcode_names(file->module, diagnostics);
  file->ir = plan->options->llc.program ? ir_outline(&plan->arena, file->module->ir) : NULL;
  VEC_EACH (function, &file->module->functions)
    if ((*function)->ir && !file->own_cpu)
      file->own_cpu = (*function)->ir->cpu;
  const char *triple = file->module->facts ? file->module->facts->triple : NULL;
  triple_split(&plan->arena, &triple, &file->own_cpu);
  VEC_PUSH(&plan->arena, &plan->files, file);
}

// Each configuration makes other MIR of it, and so a file of its own.
static void add_ir_file(CheckPlan *plan, CheckFile *file, const SourceFile *ir,
                        Diagnostics *diagnostics) {
  Arena *arena = &plan->arena;
  if (file->triple && file->own_cpu && !plan->options->llc.triple &&
      !g_regex_match_simple("^(amdg|r600)", file->triple, 0, 0)) {
    diag_file_error(diagnostics, ir->path,
                    "this is IR for %s; compile with -target amdgcn-amd-amdhsa, or for HIP with "
                    "--cuda-device-only",
                    file->triple);
    return;
  }
  if (!find_lines(plan, file, ir, diagnostics))
    return;
  Map planned = {0};
  VEC_EACH (line, &file->lines) {
    if (!line->llc.triple) {
      line->llc.triple = file->triple;
      triple_split(arena, &line->llc.triple, &line->llc.cpu);
    }
    Llc llc = with_command_line(arena, line->llc, plan->options);
    check_choose_span(plan, &llc);
    const Configuration *configuration = configuration_for(plan, llc, line->loc, diagnostics);
    if (!configuration)
      return;
    if (map_get_ptr(&planned, configuration))
      continue;
    map_put_ptr(arena, &planned, configuration, configuration);
    if (llc.is_pipeline && !configuration->refusal && !check_prepare_ir(plan, file, diagnostics))
      return;
    CheckFile *own = arena_copy(arena, file, sizeof *file);
    own->configuration = configuration;
    // The MIR of a whole module takes llc a time that grows with its square.
    if (file->ir_lines.entries.count > LARGEST_BATCH || !llc.is_pipeline)
      own->input.whole = (Text){0};
    if (configuration->refusal || llc.is_pipeline)
      check_list_ir(own);
    else if (!check_translate_ir(plan, &configuration->llc, ir, own, diagnostics))
      return;
    add_file(plan, own, diagnostics);
  }
}

// A part of a name is enough for a suggestion, since C++ mangles it.
static bool find_function(const CheckPlan *plan, const char *name, Diagnostics *diagnostics) {
  Suggestion suggestion = {.word = name};
  const char *longer = NULL;
  VEC_EACH (file, &plan->files) {
    VEC_EACH (function, &(*file)->module->functions) {
      if (string_equal((*function)->name, name))
        return true;
      longer = !longer && strstr((*function)->name, name) ? (*function)->name : longer;
      suggestion_offer(&suggestion, (*function)->name);
    }
  }
  const char *meant = longer ? longer : suggestion.best;
  return meant ? diag_error(diagnostics, (SourceLoc){0},
                            "there is no function '%s'; did you mean '%s'?", name, meant)
               : diag_error(diagnostics, (SourceLoc){0}, "there is no function '%s'", name);
}

static bool read_sources(CheckPlan *plan, Diagnostics *diagnostics) {
  VEC_EACH (path, &plan->options->sources) {
    CheckFile *file = ARENA_NEW(&plan->arena, CheckFile);
    file->path = file->mir_path = *path;
    const SourceFile *ir = check_read_source(plan, file, diagnostics);
    if (ir)
      add_ir_file(plan, file, ir, diagnostics);
    else
      add_file(plan, file, diagnostics);
  }
  if (diagnostics->error_count)
    return false;
  VEC_EACH (name, &plan->options->function_names)
    if (!find_function(plan, *name, diagnostics))
      return false;
  plan->is_partial = plan->options->function_names.count;
  return true;
}

static bool load_checker(CheckPlan *plan, Diagnostics *diagnostics) {
  const CheckOptions *options = plan->options;
  bool is_builtin = !options->target && !options->llc.program && !options->check_lines;
  TdInput *rules = ARENA_ARRAY(&plan->arena, TdInput, options->rules.count);
  for (uint32_t i = 0; i < options->rules.count; i++)
    rules[i].path = options->rules.items[i];
  AmdgpuOptions target = {.inputs = rules,
                          .input_count = options->rules.count,
                          .include_dirs = options->include_dirs.items,
                          .include_dir_count = options->include_dirs.count,
                          .with_table = is_builtin,
                          .with_combiner =
                              is_builtin && (options->llc.passes || !options->llc.cpu)};
  plan->checker = checker_load_with(&target, diagnostics);
  return plan->checker;
}

bool check_plan_make(CheckPlan *plan, const CheckOptions *options, Diagnostics *diagnostics) {
  *plan = (CheckPlan){.options = options};
  if (options->llc.program) {
    g_autofree char *program = g_find_program_in_path(options->llc.program);
    if (!program)
      return diag_error(diagnostics, (SourceLoc){0}, "cannot find the program '%s' given as --%s",
                        options->llc.program, options->llc.is_clang ? "clang" : "llc");
    if (!options->llc.is_clang && !llc_probe_effort(&options->llc, diagnostics))
      return false;
    plan->compiler_version = pipeline_version(&plan->arena, &options->llc, &plan->major_version);
  }
  if (!read_sources(plan, diagnostics) || (options->target && !read_target(plan, diagnostics)) ||
      !load_checker(plan, diagnostics)) {
    const char *version = plan->compiler_version;
    if (version && !options->llc.is_clang != !strstr(version, "clang"))
      diag_note(diagnostics, (SourceLoc){0}, "that is %s; give it as --%s", version,
                options->llc.is_clang ? "llc" : "clang");
    return false;
  }
  VEC_EACH (file, &plan->files)
    if (!plan_file(plan, *file, &plan->item_count, diagnostics))
      return false;
  bool is_usable = false;
  MAP_EACH (entry, &plan->configurations)
    is_usable |= !((Configuration *)entry->value)->refusal;
  // If llc fails under every RUN line, the fault may lie with llc and not with the lines.
  if (!is_usable && options->llc.program && !options->llc.is_clang &&
      !llc_probe(&(Llc){.program = options->llc.program,
                        .passes = default_passes,
                        .timeout = options->llc.timeout},
                 diagnostics))
    return false;
  // A cached proof asks no query that could be dumped, and its key lacks a user's semantics.
  if (!options->solver.prover.dump_dir && !options->rules.count)
    plan->cache = cache_open(&options->cache);
  return true;
}

void check_plan_free(CheckPlan *plan) {
  cache_close(plan->cache);
  VEC_EACH (batch, &plan->batches)
    g_mutex_clear(&(*batch)->mutex);
  MAP_EACH (entry, &plan->configurations) {
    const Configuration *configuration = entry->value;
    amdgpu_combiner_free(configuration->combiner);
    amdgpu_selector_free(configuration->selector);
  }
  checker_free(plan->checker);
  VEC_EACH (file, &plan->files)
    mir_module_free((*file)->module);
  mir_module_free(plan->target);
  VEC_EACH (recording, &plan->recordings) {
    mir_module_free((*recording)->module);
    text_free(&(*recording)->text);
  }
  VEC_EACH (module, &plan->ir_modules)
    ir_release(*module);
  arena_free(&plan->arena);
}
