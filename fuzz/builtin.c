#include "fuzz/builtin.h"

#include "core/amdgpu/combine.h"
#include "fuzz/breeder.h"

#include <glib.h>
#include <stdlib.h>

typedef struct {
  Subtarget subtarget;
  AmdgpuSelector *selector;
  AmdgpuCombiner *combiner; // Or NULL.
} Planned;

struct Builtin {
  Checker *checker;
  const AmdgpuTarget *target;
  Text options; // That load the same rules again, from any folder.
  GMutex mutex;
  Arena arena;
  VEC(Planned) planned;
};

static void add_option(Text *options, const char *name, const char *path) {
  g_autofree char *absolute = g_canonicalize_filename(path, NULL);
  text_append(options, name);
  text_append_shell_word(options, absolute);
}

Builtin *builtin_load(StringVec rules, StringVec include_dirs, Diagnostics *diagnostics) {
  Builtin *builtin = checked_calloc(1, sizeof *builtin);
  g_mutex_init(&builtin->mutex);
  TdInput *inputs = ARENA_ARRAY(&builtin->arena, TdInput, rules.count + 1);
  for (uint32_t i = 0; i < rules.count; i++) {
    inputs[i].path = rules.items[i];
    add_option(&builtin->options, " --rules=", rules.items[i]);
  }
  VEC_EACH (dir, &include_dirs)
    add_option(&builtin->options, " -I ", *dir);
  AmdgpuOptions options = {.inputs = inputs,
                           .input_count = rules.count,
                           .include_dirs = include_dirs.items,
                           .include_dir_count = include_dirs.count,
                           .with_table = true,
                           .with_combiner = true};
  builtin->checker = checker_load_with(&options, diagnostics);
  if (builtin->checker) {
    builtin->target = checker_target(builtin->checker);
    return builtin;
  }
  builtin_free(builtin);
  return NULL;
}

void builtin_free(Builtin *builtin) {
  if (!builtin)
    return;
  VEC_EACH (planned, &builtin->planned) {
    amdgpu_selector_free(planned->selector);
    if (planned->combiner)
      amdgpu_combiner_free(planned->combiner);
  }
  if (builtin->checker)
    checker_free(builtin->checker);
  text_free(&builtin->options);
  arena_free(&builtin->arena);
  g_mutex_clear(&builtin->mutex);
  free(builtin);
}

const Checker *builtin_checker(const Builtin *builtin) { return builtin->checker; }

const Table *builtin_table(const Builtin *builtin) { return amdgpu_target_table(builtin->target); }

const Table *builtin_combine_table(const Builtin *builtin) {
  return amdgpu_combine_table(builtin->target);
}

// Made on first use, and kept.
static Planned plan_for(Builtin *builtin, const Subtarget *subtarget, bool combines) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&builtin->mutex);
  uint32_t i = 0;
  while (i < builtin->planned.count &&
         !subtarget_equal(&builtin->planned.items[i].subtarget, subtarget))
    i++;
  if (i == builtin->planned.count)
    VEC_PUSH(&builtin->arena, &builtin->planned,
             (Planned){*subtarget, amdgpu_selector_new(builtin->target, subtarget), NULL});
  Planned *planned = &builtin->planned.items[i];
  if (combines && !planned->combiner)
    planned->combiner = amdgpu_combiner_new(builtin->target, subtarget);
  return *planned;
}

bool builtin_has_passes(const char *passes) {
  return string_equal(passes, "instruction-select") || string_equal(passes, "combine") ||
         string_equal(passes, "combine,instruction-select");
}

static void compile(void *context, const CompileJob *job) {
  bool combines = string_starts_with(job->setting.passes, "combine");
  bool selects = !string_equal(job->setting.passes, "combine");
  Planned planned = plan_for(context, job->setting.subtarget, combines);
  size_t pattern_count = builtin_table(context)->rules.count;
  size_t rule_count = pattern_count + builtin_combine_table(context)->rules.count;
  uint32_t *counts = checked_realloc(NULL, rule_count * sizeof *counts);
  uint8_t edges[COMPILER_EDGE_COUNT];
  ExecOptions selecting = {.rule_counts = counts, .edges = edges, .edge_count = sizeof edges};
  ExecOptions combining = selecting;
  combining.rule_counts += pattern_count;
  bool wanted = true;
  for (size_t i = 0; i < job->count && wanted; i++) {
    memset(counts, 0, rule_count * sizeof *counts);
    memset(edges, 0, sizeof edges);
    MirFunction *function = mir_function_clone(job->functions[i]);
    Compiled compiled = {.rule_counts = counts, .rule_count = rule_count, .edges = edges};
    Diagnostics diagnostics = {0};
    SelectFailure failure;
    // The combiner fails only when its rules undo each other.
    if (combines && !amdgpu_combine(planned.combiner, function, &combining, &diagnostics)) {
      compiled.fault = FAULT_HANG;
      compiled.message = "the combine rules form a cycle";
      compiled.log = text_string(&diagnostics.text);
    } else if (selects &&
               !amdgpu_select_observed(planned.selector, function, &selecting, &failure)) {
      compiled.message = failure.reason;
    } else {
      compiled.function = function;
    }
    wanted = job->receive(job->state, i, &compiled);
    diag_free(&diagnostics);
    mir_function_free(function);
  }
  free(counts);
}

static void print_command(void *context, Text *out, const Setting *setting, const char *path) {
  const Builtin *builtin = context;
  text_append(out, "giselle select ");
  text_append_shell_word(out, path);
  text_append_char(out, ' ');
  subtarget_print_options(out, setting->subtarget);
  if (!string_equal(setting->passes, "instruction-select"))
    text_printf(out, " -run-pass=%s", setting->passes);
  text_append(out, text_string(&builtin->options));
}

Compiler builtin_compiler(Builtin *builtin) {
  return (Compiler){.context = builtin,
                    .name = "built-in",
                    .compile = compile,
                    .print_command = print_command,
                    .check_options = text_string(&builtin->options)};
}
