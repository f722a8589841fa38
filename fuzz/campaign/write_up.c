// A finding's files. report.md is to be filed as it is.
#include "fuzz/campaign/finding.h"

#include "fuzz/generate/breeder.h"
#include "fuzz/generate/ir_spelling.h"
#include "fuzz/reduce/reduce.h"
#include "fuzz/reduce/shrink.h"

#include <glib.h>

enum { MAX_LOG_BYTES = 6000, REPLAY_HANG_SECONDS = 10 };

typedef struct {
  Finding *finding;
  Arena *arena;
  const Judge *judge;
  const Compiler *compiler;
  FaultKind kind;
  const char *cpu_options, *compile_command, *replay_command, *source, *log;
  // For LLVM IR.
  const char *assembly;
  json_t *elsewhere; // Another compiler or selector -> what it does.
} WriteUp;

static bool is_judged_by_checker(const WriteUp *write_up) {
  return write_up->kind == FAULT_MISCOMPILE || write_up->kind == FAULT_ILL_FORMED;
}

static const char *function_text(WriteUp *write_up, const MirFunction *function) {
  Text text = {0};
  text_printf(&text, "# %s\n", write_up->cpu_options);
  if (function && function->ir)
    mir_print_ir(&text, &(MirModule){.ir = function->ir->module->text});
  if (function)
    mir_print_function(&text, function);
  else
    text_append(&text, "# There is no output.\n");
  return text_finish(&text, write_up->arena);
}

// ---- Commands

static const char *replay_command(const WriteUp *write_up) {
  const Setting *setting = &write_up->finding->setting;
  Text text = {0};
  if (!is_judged_by_checker(write_up)) {
    if (write_up->kind == FAULT_HANG)
      text_printf(&text, "timeout %d ", REPLAY_HANG_SECONDS);
    text_append(&text, write_up->compile_command);
    return text_finish(&text, write_up->arena);
  }
  text_printf(&text, "giselle check src.%s %s%s ", setting->selector ? "ll" : "mir",
              write_up->cpu_options, write_up->compiler->check_options);
  if (setting->selector)
    text_printf(&text, "-O%u%s", setting->level,
                setting->selector == SELECTOR_GLOBAL ? " -global-isel" : "");
  else
    text_append_shell_word(&text, arena_printf(write_up->arena, "-run-pass=%s", setting->passes));
  return text_finish(&text, write_up->arena);
}

static const char *replay_script(const WriteUp *write_up, const char *program) {
  Text text = {0};
  text_append(&text, "#!/bin/sh\n# Fails for as long as the fault is there.\n"
                     "cd \"$(dirname \"$0\")\" || exit 2\n");
  if (is_judged_by_checker(write_up)) {
    text_append(&text, "program=");
    text_append_shell_word(&text, program);
    text_printf(&text, "\n[ -x \"$program\" ] || program=giselle\nexec \"$program\"%s\n",
                write_up->replay_command + strlen("giselle"));
  } else {
    text_printf(&text, "%s\n", write_up->replay_command);
  }
  return text_finish(&text, write_up->arena);
}

// ---- Other compilers

// A program has no calls, but for those of an intrinsic that the compiler does not know.
static bool calls(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      if (string_equal(instr->opcode, "SI_CALL"))
        return true;
  return false;
}

static const char *outcome_with(const WriteUp *write_up, const Compiler *compiler,
                                const Setting *setting) {
  Judge judge = *write_up->judge;
  judge.compiler = compiler;
  Examination examination = judge_examine(&judge, setting, write_up->finding->source, false);
  Verdict verdict = examination.result.verdict;
  const char *outcome = examination.target && calls(examination.target) ? "lacks an intrinsic"
                        : examination.symptom.kind      ? fault_name(examination.symptom.kind)
                        : verdict == VERDICT_PROVED     ? "proved right"
                        : verdict == VERDICT_UNSELECTED ? "does not compile it"
                        : examination.result.tested     ? "right on the inputs tried"
                                                        : "not decided";
  examination_free(&examination);
  return outcome;
}

static json_t *try_elsewhere(const WriteUp *write_up) {
  json_t *outcomes = json_object();
  const Setting *setting = &write_up->finding->setting;
  Setting other = *setting;
  other.selector = setting->selector == SELECTOR_DAG ? SELECTOR_GLOBAL : SELECTOR_DAG;
  json_object_set_new(outcomes, other.selector == SELECTOR_DAG ? "SelectionDAG" : "GlobalISel",
                      json_string(outcome_with(write_up, write_up->compiler, &other)));
  // Those of a known fault are on its record.
  VEC_EACH (compiler, &write_up->compiler->others)
    if (!write_up->finding->known && !judge_stopped(write_up->judge) &&
        compiler->ir->knows_subtarget(compiler->context, setting))
      json_object_set_new(outcomes, compiler->name,
                          json_string(outcome_with(write_up, compiler, setting)));
  return outcomes;
}

// ---- The report

static const char *ir_name(const char *operation) {
  IrSpelling spelling;
  if (!string_starts_with(operation, "G_") || !ir_spelling(operation, &spelling))
    return operation;
  return strstr(operation, "ATOMICRMW") ? "atomicrmw"
         : strstr(operation, "CMPXCHG") ? "cmpxchg"
         : strstr(operation, "LOAD")    ? "load"
         : strstr(operation, "STORE")   ? "store"
         : strstr(operation, "G_BR")    ? "br"
         : *spelling.text               ? spelling.text
                                        : "vector operations";
}

static void append_title(Text *out, const WriteUp *write_up) {
  static const char *const headlines[] = {[FAULT_MISCOMPILE] = "Wrong code for",
                                          [FAULT_ILL_FORMED] = "Ill-formed code for",
                                          [FAULT_VERIFIER] = "Machine verifier error on",
                                          [FAULT_CRASH] = "Crash on",
                                          [FAULT_HANG] = "Hang on"};
  const Finding *finding = write_up->finding;
  text_printf(out, "# [AMDGPU]%s ",
              finding->setting.selector == SELECTOR_DAG ? "" : "[GlobalISel]");
  if (!finding->ir) {
    text_printf(out, "%s\n\n", finding->cause);
    return;
  }
  Evidence evidence = finding_evidence(finding);
  text_printf(out, "%s ", headlines[write_up->kind]);
  cause_print_operations(out, &evidence, ir_name);
  text_printf(out, "%s on %s (%s)\n\n", finding->source->blocks.count > 1 ? " with branches" : "",
              finding->setting.subtarget->cpu, finding->pass);
}

static void append_block(Text *out, const char *title, const char *language, const char *text) {
  if (text && *text)
    text_printf(out, "\n%s\n\n````%s\n%s%s````\n", title, language, text,
                string_ends_with(text, "\n") ? "" : "\n");
}

// Marks the instruction where the values first part, if only one has its name.
static const char *marked_assembly(const WriteUp *write_up) {
  Text name = {0};
  text_append_char(&name, '\t');
  text_append_opcode(
      &name, parting_instruction(write_up->finding->examination.result.counterexample, "target"));
  g_autofree char *mnemonic = g_ascii_strdown(name.bytes, -1);
  text_free(&name);
  const char *all = write_up->assembly, *found = all && mnemonic[1] ? strstr(all, mnemonic) : NULL;
  if (!found || strstr(found + 1, mnemonic))
    return all;
  const char *end = strchr(found, '\n');
  return arena_printf(write_up->arena, "%.*s  ; <-- the first wrong value%s", (int)(end - all), all,
                      end);
}

static void append_values(Text *out, const char *title, json_t *values) {
  const char *name;
  json_t *value;
  json_object_foreach(values, name, value) {
    text_printf(out, "| %s`%s` | %s |\n", title, name, json_string_value(value));
  }
}

static void append_witness(Text *out, const json_t *counterexample) {
  const json_t *result = json_object_get(counterexample, "result");
  const char *exec = json_field(json_object_get(counterexample, "inputs"), "$exec");
  if (!result) {
    append_block(out, "Counterexample:", "text", json_field(counterexample, "text"));
    return;
  }
  text_printf(out, "\n| | Value |\n|---|---|\n| Active lanes | %s |\n", *exec ? exec : "0x1");
  append_values(out, "", json_object_get(counterexample, "arguments"));
  append_values(out, "Before, ", json_object_get(counterexample, "memory"));
  text_printf(out, "| **Expected** for %s | %s |\n| **Actual** | %s |\n", json_field(result, "of"),
              json_field(result, "expected"), json_field(result, "actual"));
}

static const char *bug_report(const WriteUp *write_up) {
  static const char *const headlines[] = {
      [FAULT_MISCOMPILE] = "changes what this function computes",
      [FAULT_ILL_FORMED] = "makes ill-formed code of this function",
      [FAULT_VERIFIER] = "makes code that the machine verifier rejects",
      [FAULT_CRASH] = "crashes on this function",
      [FAULT_HANG] = "does not finish on this function"};
  const Finding *finding = write_up->finding;
  const Result *result = &finding->examination.result;
  Text text = {0};
  append_title(&text, write_up);
  if (finding->known)
    text_printf(&text,
                "> This looks like the known fault `%s`. Versions: %s. Upstream report: %s\n\n",
                finding->known->name, finding->known->versions, finding->known->upstream);
  text_printf(&text, "With `%s`, `%s` %s: %s.\n", write_up->cpu_options, finding->pass,
              headlines[write_up->kind], result->reason);
  append_block(&text, finding->ir ? "`src.ll`:" : "`src.mir`:", finding->ir ? "llvm" : "yaml",
               finding->ir ? finding->ir : write_up->source);
  append_block(&text, "Command:", "sh", write_up->compile_command);
  if (write_up->compiler->version)
    text_printf(&text, "\nCompiler: %s\n", write_up->compiler->version);
  append_witness(&text, result->counterexample);
  append_block(&text, "The code:", "asm", marked_assembly(write_up));
  append_block(&text, "Messages:", "text", write_up->log);
  if (write_up->elsewhere)
    text_append(&text, "\n| With | The same function |\n|---|---|\n");
  append_values(&text, "", write_up->elsewhere);
  if (is_judged_by_checker(write_up))
    text_append(&text,
                "\nThe values are from Giselle's model of the instructions, not from a GPU.\n");
  return text_finish(&text, write_up->arena);
}

// As LLVM commits a test ahead of its fix: the checks record the wrong code.
static const char *lit_test(const WriteUp *write_up) {
  const Finding *finding = write_up->finding;
  const Compiler *compiler = write_up->compiler;
  Text text = {0};
  text_append(&text, "; RUN: ");
  compiler->ir->print_command(compiler->context, &text, &finding->setting, finding->source, "%s",
                              true);
  text_printf(&text, " | FileCheck %%s\n\n; FIXME: %s\n", finding->examination.result.reason);
  if (write_up->assembly)
    text_append(&text,
                "; The checks show the wrong code. Run update_llc_test_checks.py with the fix.\n");
  const char *definition = strstr(finding->ir, "define "), *body = strchr(definition, '\n') + 1;
  text_printf(&text, "\n%.*s; CHECK-LABEL: {{^}}f:\n", (int)(body - definition), definition);
  g_auto(GStrv) lines = g_strsplit(write_up->assembly ? write_up->assembly : "", "\n", -1);
  for (char **line = lines; *line && **line; line++)
    if (**line == '\t')
      text_printf(&text, "; CHECK:    %s\n", *line + 1);
  text_append(&text, body);
  return text_finish(&text, write_up->arena);
}

// ---- finding.json

json_t *finding_rank(const Finding *finding, const Compiler *compiler) {
  return json_pack("{ss ss* ss ss sI so*}", "id", finding->id, "known",
                   finding->known ? finding->known->name : NULL, "severity",
                   severity_of(fault_name(finding->examination.symptom.kind), finding->ir),
                   "selector", finding_selector(finding, compiler), "cost",
                   (json_int_t)function_cost(finding->source), "level",
                   finding->ir ? json_integer(finding->setting.level) : NULL);
}

static json_t *finding_json(const WriteUp *write_up) {
  const Finding *finding = write_up->finding;
  const Setting *setting = &finding->setting;
  const Result *result = &finding->examination.result;
  const char *kind = fault_name(write_up->kind);
  char attributes[SUBTARGET_TEXT_SIZE];
  subtarget_attributes(setting->subtarget, attributes);
  json_t *json = json_pack(
      "{si ss ss ss ss so so? so ss so so ss ss so si sI so so sO* so*}", "version", STORE_VERSION,
      "id", finding->id, "kind", kind, "severity", severity_of(kind, finding->ir), "selector",
      finding_selector(finding, write_up->compiler), "pass", json_text(finding->pass), "known",
      finding->known ? json_text(finding->known->name) : NULL, "cause", json_text(finding->cause),
      "verdict", verdict_name(VERDICT_REFUTED), "reason", json_text(result->reason), "compiler",
      json_text(write_up->compiler->name), "cpu", setting->subtarget->cpu, "mattr", attributes,
      "passes", json_text(finding->pass), "instructions",
      (int)(finding->ir ? finding->ir_instructions : function_generic_count(finding->source)),
      "cost", (json_int_t)function_cost(finding->source), "command",
      json_text(write_up->replay_command), "compile_command", json_text(write_up->compile_command),
      "counterexample", result->counterexample, "log",
      write_up->log ? json_text(write_up->log) : NULL);
  const char *version = write_up->compiler->version;
  json_object_update_new(
      json, json_pack("{so* so* so* so* so*}", "compiler_version",
                      version ? json_text(version) : NULL, "incidental",
                      finding->incidental ? json_integer((json_int_t)finding->incidental) : NULL,
                      "level", finding->ir ? json_integer(setting->level) : NULL, "assembly",
                      write_up->assembly ? json_text(write_up->assembly) : NULL, "elsewhere",
                      write_up->elsewhere));
  return json;
}

Setting finding_setting(const json_t *finding, const Subtarget *subtarget) {
  bool is_default = string_equal(json_field(finding, "selector"), "selectiondag");
  return (Setting){subtarget,
                   json_field(finding, "passes"),
                   .selector = !json_object_get(finding, "level") ? SELECTOR_NONE
                               : is_default                       ? SELECTOR_DAG
                                                                  : SELECTOR_GLOBAL,
                   .level = (unsigned)json_count(finding, "level"),
                   .verifies = string_equal(json_field(finding, "kind"), "verifier"),
                   .prints = string_equal(json_field(finding, "kind"), "crash") ||
                             string_equal(json_field(finding, "kind"), "hang")};
}

FindingFiles finding_write_up(Finding *finding, const Judge *judge, const char *program) {
  const Compiler *compiler = judge->compiler;
  const Examination *examination = &finding->examination;
  const Setting *setting = &finding->setting;
  Arena *arena = &finding->arena;
  WriteUp write_up = {finding, arena, judge, compiler, .kind = examination->symptom.kind};
  Text text = {0};
  subtarget_print_options(&text, setting->subtarget);
  write_up.cpu_options = text_finish(&text, arena);
  if (finding->ir) {
    compiler->ir->print_command(compiler->context, &text, setting, finding->source, "src.ll",
                                false);
    if (is_judged_by_checker(&write_up))
      write_up.assembly =
          compiler->ir->assemble(compiler->context, arena, setting, finding->source);
    write_up.elsewhere = try_elsewhere(&write_up);
  } else {
    compiler->print_command(compiler->context, &text, setting, "src.mir");
  }
  write_up.compile_command = text_finish(&text, arena);
  write_up.replay_command = replay_command(&write_up);
  write_up.source = function_text(&write_up, finding->source);
  if (examination->log && *examination->log)
    write_up.log = arena_printf(arena, "%.*s", MAX_LOG_BYTES, examination->log);
  const char *report = bug_report(&write_up);
  return (FindingFiles){finding_json(&write_up),
                        {[FILE_IR] = finding->ir,
                         [FILE_PROGRAM] = finding->ir ? write_up.source : NULL,
                         [FILE_TEST] = finding->ir ? lit_test(&write_up) : NULL,
                         [FILE_SOURCE] = finding->ir ? function_text(&write_up, examination->source)
                                                     : write_up.source,
                         [FILE_TARGET] = function_text(&write_up, examination->target),
                         [FILE_REPLAY] = replay_script(&write_up, program),
                         [FILE_REPORT] = report}};
}
