#include "cli/compiler/llc_compiler.h"

#include "cli/compiler/llc_internal.h"
#include "cli/compiler/pipeline.h"

#include <glib.h>

Llc llc_for_setting(Arena *arena, const Llc *base, const Setting *setting) {
  char mattr[SUBTARGET_TEXT_SIZE];
  Llc llc = *base;
  subtarget_attributes(setting->subtarget, mattr);
  llc.cpu = setting->subtarget->cpu;
  llc.mattr = base->mattr ? base->mattr : arena_strdup(arena, mattr);
  llc.passes = setting->selector ? NULL : setting->passes;
  return llc;
}

void llc_adopt_job(Llc *llc, const CompileJob *job) {
  llc->timeout *= job->patient ? LLC_PATIENCE : 1;
  llc->tune_heap = llc->retries_hang = true;
  llc->stopped = job->stopped;
  llc->stop_context = job->stop_context;
}

Compiled llc_compiled(const LlcOutcome *outcome) {
  return (Compiled){.function = outcome->function,
                    .fault = outcome->status == LLC_VERIFIER_ERROR ? FAULT_VERIFIER
                             : outcome->status == LLC_CRASHED      ? FAULT_CRASH
                             : outcome->status == LLC_HUNG         ? FAULT_HANG
                                                                   : FAULT_NONE,
                    .is_joint = outcome->is_joint,
                    .message = outcome->message,
                    .log = outcome->log};
}

bool llc_is_due(const CompileJob *job, const LlcOutcome *outcome, bool *has_ended) {
  *has_ended |= outcome->status == LLC_SKIPPED;
  return !*has_ended ||
         (llc_is_at_fault(outcome->status) && job->stopped && job->stopped(job->stop_context));
}

static void compile(void *context, const CompileJob *job) {
  Arena arena = {0};
  Llc llc = llc_for_setting(&arena, context, &job->setting);
  llc_adopt_job(&llc, job);
  LlcBatch batch =
      llc_compile(&llc, ir_outline(&arena, job->setting.ir), job->functions, job->count);
  bool has_ended = false;
  for (size_t i = 0; i < job->count; i++) {
    Compiled compiled = llc_compiled(&batch.outcomes[i]);
    if (llc_is_due(job, &batch.outcomes[i], &has_ended))
      has_ended |= !job->receive(job->state, i, &compiled);
  }
  llc_batch_free(&batch);
  arena_free(&arena);
}

static void print_command(void *context, Text *out, const Setting *setting, const char *path) {
  Arena arena = {0};
  Llc llc = llc_for_setting(&arena, context, setting);
  llc_print_command(out, &llc, path);
  arena_free(&arena);
}

static void append_option(Arena *arena, Text *out, const char *name, const char *value) {
  text_append_char(out, ' ');
  text_append_shell_word(out, arena_printf(arena, "%s=%s", name, value));
}

Compiler llc_compiler(Arena *arena, const Llc *llc) {
  Llc *copy = arena_copy(arena, llc, sizeof *llc);
  // A finding's commands run in its own folder.
  if (strchr(llc->program, '/')) {
    g_autofree char *absolute = g_canonicalize_filename(llc->program, NULL);
    copy->program = arena_strdup(arena, absolute);
  }
  const char *version =
      llc->major_version ? NULL : pipeline_version(arena, copy, &copy->major_version);
  Text options = {0};
  append_option(arena, &options, llc->is_clang ? "--clang" : "--llc", copy->program);
  if (llc->triple)
    append_option(arena, &options, "-mtriple", llc->triple);
  VEC_EACH (argument, &llc->extra_arguments)
    append_option(arena, &options, "--llc-arg", *argument);
  return (Compiler){.context = copy,
                    .name = copy->program,
                    .is_llc = true,
                    .version = version,
                    .llvm_version = copy->major_version,
                    .compile = compile,
                    .print_command = print_command,
                    .check_options = text_finish(&options, arena)};
}
