#include "fuzz/builtin.h"

#include "fuzz/breeder.h"

#include <glib.h>
#include <stdlib.h>

typedef struct {
  Subtarget subtarget;
  AmdgpuSelector *selector;
} Planned;

struct Builtin {
  AmdgpuTarget *target;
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
                           .with_table = true};
  builtin->target = amdgpu_target_load(&options, diagnostics);
  if (builtin->target)
    return builtin;
  builtin_free(builtin);
  return NULL;
}

void builtin_free(Builtin *builtin) {
  if (!builtin)
    return;
  VEC_EACH (planned, &builtin->planned)
    amdgpu_selector_free(planned->selector);
  if (builtin->target)
    amdgpu_target_free(builtin->target);
  text_free(&builtin->options);
  arena_free(&builtin->arena);
  g_mutex_clear(&builtin->mutex);
  free(builtin);
}

const Table *builtin_table(const Builtin *builtin) { return amdgpu_target_table(builtin->target); }

const AmdgpuSelector *builtin_selector(Builtin *builtin, const Subtarget *subtarget) {
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&builtin->mutex);
  VEC_EACH (planned, &builtin->planned)
    if (subtarget_equal(&planned->subtarget, subtarget))
      return planned->selector;
  Planned planned = {*subtarget, amdgpu_selector_new(builtin->target, subtarget)};
  VEC_PUSH(&builtin->arena, &builtin->planned, planned);
  return planned.selector;
}

bool builtin_has_passes(const char *passes) { return string_equal(passes, "instruction-select"); }

static void compile(void *context, const CompileJob *job) {
  const AmdgpuSelector *selector = builtin_selector(context, job->setting.subtarget);
  size_t rule_count = builtin_table(context)->rules.count;
  uint32_t *rule_counts = checked_calloc(rule_count + 1, sizeof *rule_counts);
  uint8_t edges[COMPILER_EDGE_COUNT];
  ExecOptions options = {.rule_counts = rule_counts, .edges = edges, .edge_count = sizeof edges};
  bool wanted = true;
  for (size_t i = 0; i < job->count && wanted; i++) {
    memset(rule_counts, 0, rule_count * sizeof *rule_counts);
    memset(edges, 0, sizeof edges);
    MirFunction *function = mir_function_clone(job->functions[i]);
    SelectFailure failure = {0};
    bool selected = amdgpu_select_observed(selector, function, &options, &failure);
    Compiled compiled = {.function = selected ? function : NULL,
                         .message = failure.reason,
                         .rule_counts = rule_counts,
                         .rule_count = rule_count,
                         .edges = edges};
    wanted = job->receive(job->state, i, &compiled);
    mir_function_free(function);
  }
  free(rule_counts);
}

static void print_command(void *context, Text *out, const Setting *setting, const char *path) {
  const Builtin *builtin = context;
  text_append(out, "giselle select ");
  text_append_shell_word(out, path);
  text_append_char(out, ' ');
  subtarget_print_options(out, setting->subtarget);
  text_append(out, text_string(&builtin->options));
}

Compiler builtin_compiler(Builtin *builtin) {
  return (Compiler){.context = builtin,
                    .name = "built-in",
                    .compile = compile,
                    .print_command = print_command,
                    .check_options = text_string(&builtin->options)};
}
