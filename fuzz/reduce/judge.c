#include "fuzz/reduce/judge.h"

#include "fuzz/generate/breeder.h"

#include <glib.h>

enum { SAMPLE_COUNT = 64, SAMPLE_SEED = 1, RUN_COUNT = 4, RUNS_WITH_BRANCHES = 7 };

// A run of a whole wave may cost as much as a hundred others.
enum { MOST_TERMS = 8000 };

// For a proof of LLVM IR that nothing speaks against.
static const double GLANCE_SECONDS = 0.03;

const char *fault_name(FaultKind kind) {
  static const char *const names[] = {"none",     "miscompile", "ill-formed",
                                      "verifier", "crash",      "hang"};
  return names[kind];
}

static bool is_word_character(char c) { return g_ascii_isalnum(c) || c == '_'; }

static size_t word_length(const char *word) {
  size_t length = 0;
  while (is_word_character(word[length]))
    length++;
  return length;
}

// Without its encoding and its True16 form, which never make a fault a different one.
static size_t opcode_stem_length(const char *opcode, size_t length) {
  static const char *const suffixes[] = {"_e32", "_e64", "_t16", "_fake16", "_gfx", "_sdwa"};
  for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
    const char *found = g_strstr_len(opcode, (gssize)length, suffixes[i]);
    length = found ? (size_t)(found - opcode) : length;
  }
  return length;
}

void text_append_opcode(Text *out, const char *instruction) {
  const char *assignment = strstr(instruction, " = ");
  for (const char *word = assignment ? assignment : instruction; *word;) {
    size_t length = word_length(word);
    if (length > 3 && g_ascii_isupper(word[0]) && (g_ascii_isupper(word[1]) || word[1] == '_')) {
      text_append_n(out, word, opcode_stem_length(word, length));
      return;
    }
    word += length ? length : 1;
  }
}

// Keeps the words of a message. Registers, numbers and operands differ from case to case.
static void append_wording(Text *out, const char *message) {
  for (const char *at = message; *at;) {
    size_t length = word_length(at);
    if ((*at == '%' || *at == '$') || g_ascii_isdigit(*at)) {
      text_append_char(out, '#');
      at += 1 + strcspn(at + 1, " ,");
    } else if (length) {
      text_append_n(out, at, opcode_stem_length(at, length));
      at += length;
    } else {
      text_append_char(out, *at++);
    }
  }
}

// A message that quotes an instruction does so last. Returns the words that lead up to it, or NULL.
static const char *find_quotation(const char *message) {
  const char *assignment = strstr(message, " = "), *found = NULL;
  for (const char *at = message; *at && at != assignment; at++) {
    bool is_in = string_starts_with(at, " in ");
    if (assignment ? is_in || string_starts_with(at, ": ")
                   : is_in && (at[4] == '`' || (at[4] && at[5] == '_')))
      found = at;
  }
  return found;
}

static Judged wrong(Symptom *symptom, FaultKind kind, const char *message) {
  *symptom = (Symptom){.kind = kind};
  if (kind == FAULT_MISCOMPILE || kind == FAULT_HANG || !message)
    return JUDGED_WRONG;
  message += string_starts_with(message, "ill-formed: ") ? strlen("ill-formed: ") : 0;
  const char *quoted = find_quotation(message), *first = strstr(message, " `");
  quoted = first && (!quoted || first < quoted) ? first : quoted;
  g_autofree char *words =
      g_strndup(message, quoted ? (size_t)(quoted - message) : strlen(message));
  Text text = {0};
  append_wording(&text, words);
  while (string_ends_with(text_string(&text), ","))
    text_truncate(&text, text.length - 1);
  Text opcode = {0};
  text_append_opcode(&opcode, quoted && message_blames_opcode(kind, words) ? quoted : "");
  if (!strstr(text_string(&text), text_string(&opcode)))
    text_printf(&text, " in %s", opcode.bytes);
  text_free(&opcode);
  g_strlcpy(symptom->text, text_string(&text), sizeof symptom->text);
  text_free(&text);
  return JUDGED_WRONG;
}

static Judged judge_result(const Result *result, Symptom *symptom) {
  if (result->verdict != VERDICT_REFUTED)
    return result->verdict == VERDICT_PROVED ? JUDGED_PROVED : JUDGED_SAME;
  bool ill_formed = result->is_ill_formed;
  return wrong(symptom, ill_formed ? FAULT_ILL_FORMED : FAULT_MISCOMPILE, result->reason);
}

// The later passes of a pipeline treat whole classes of instructions alike.
static void forget_opcodes(const Setting *setting, Symptom *symptom) {
  if (!setting->selector || !symptom->kind)
    return;
  g_autoptr(GRegex) opcode =
      g_regex_new("\\b[A-Z]+_[A-Z0-9]\\w*( (killed )?#.*)?", G_REGEX_RAW, 0, NULL);
  g_autofree char *text =
      g_regex_replace_literal(opcode, symptom->text, -1, 0, "an instruction", 0, NULL);
  if (string_ends_with(text, " in an instruction"))
    text[strlen(text) - strlen(" in an instruction")] = '\0';
  g_strlcpy(symptom->text, text, sizeof symptom->text);
}

static Subtarget as_compiled(const Judge *judge, const Setting *setting) {
  Subtarget subtarget = *setting->subtarget;
  subtarget.llvm_version = judge->compiler->llvm_version;
  return subtarget;
}

static RefineJob job_for(const Setting *setting, const Subtarget *subtarget,
                         const MirFunction *source, const Compiled *compiled) {
  bool is_ir = setting->selector;
  return (RefineJob){.source = is_ir ? compiled->source : source,
                     .target = compiled->function,
                     .subtarget = is_ir ? compiled->subtarget : subtarget,
                     .is_from_ir = is_ir,
                     .is_final = is_ir,
                     .span = compiled->span};
}

static Judged judge_and_free(Result result, Symptom *symptom) {
  Judged judged = judge_result(&result, symptom);
  symptom->needs_effort = result.out_of_budget;
  result_free(&result);
  return judged;
}

static Judged judge_pipeline(const Judge *judge, RefineJob *job, Comparison comparison, bool prove,
                             Symptom *symptom) {
  symptom->needs_prover = false;
  if (comparison == COMPARE_ILL_FORMED)
    return judge_and_free(refine_function(judge->brief, job), symptom);
  if (comparison == COMPARE_SUSPECT) {
    job->most_terms = MOST_TERMS;
    Result result = refine_test(judge->runner, job,
                                job->source->blocks.count > 1 ? RUNS_WITH_BRANCHES : RUN_COUNT);
    bool has_run = result.tested;
    if (judge_and_free(result, symptom) == JUDGED_WRONG)
      return JUDGED_WRONG;
    if (!has_run && !prove && judge->reason) {
      text_truncate(judge->reason, 0);
      text_append(judge->reason, "no made-up input gave a defined run");
    }
    if (!has_run && !prove)
      return JUDGED_UNSUPPORTED;
  }
  if (!prove)
    return JUDGED_SAME;
  job->seconds = judge->has_cause ? 0 : GLANCE_SECONDS;
  Judged judged = judge_and_free(refine_function(judge->brief, job), symptom);
  symptom->needs_prover = true;
  symptom->needs_effort = false;
  return judged;
}

static Judged judge_output(const Judge *judge, const Setting *setting, const MirFunction *source,
                           const Compiled *compiled, bool prove, Symptom *symptom) {
  if (compiled->fault)
    return wrong(symptom, compiled->fault, compiled->message);
  if (!compiled->function)
    return JUDGED_DECLINED;
  Subtarget subtarget = as_compiled(judge, setting);
  RefineJob job = job_for(setting, &subtarget, source, compiled);
  if (judge->reason)
    text_truncate(judge->reason, 0);
  if (!job.source && judge->reason)
    text_append(judge->reason, compiled->message);
  if (!job.source)
    return JUDGED_UNSUPPORTED;
  Comparison comparison = refine_compare(setting->selector ? judge->runner : judge->refiner, &job,
                                         SAMPLE_COUNT, SAMPLE_SEED, judge->reason);
  if (comparison == COMPARE_UNSUPPORTED)
    return JUDGED_UNSUPPORTED;
  if (comparison == COMPARE_DIFFERENT)
    return wrong(symptom, FAULT_MISCOMPILE, NULL);
  if (setting->selector)
    return judge_pipeline(judge, &job, comparison, prove, symptom);
  if (comparison == COMPARE_SAME && !prove)
    return JUDGED_SAME;
  Judged judged = judge_and_free(refine_function(judge->refiner, &job), symptom);
  symptom->needs_prover = comparison == COMPARE_SAME;
  return judged;
}

Judged judge_compiled(const Judge *judge, const Setting *setting, const MirFunction *source,
                      const Compiled *compiled, bool prove, Symptom *symptom) {
  Judged judged = judge_output(judge, setting, source, compiled, prove, symptom);
  if (judged == JUDGED_WRONG) {
    forget_opcodes(setting, symptom);
    symptom->needs_printer = compiled->is_in_printer;
  }
  return judged;
}

typedef struct {
  const Judge *judge;
  const CompileJob *job;
  Examination examination;
} Examining;

static bool examine_output(void *state, size_t index, const Compiled *compiled) {
  Examining *examining = state;
  Examination *examination = &examining->examination;
  const Setting *setting = &examining->job->setting;
  examination->log = g_strdup(compiled->log);
  if (compiled->fault) {
    wrong(&examination->symptom, compiled->fault, compiled->message);
    result_set(&examination->result, VERDICT_REFUTED, "%s", compiled->message);
  } else if (!compiled->function) {
    result_set(&examination->result, VERDICT_UNSELECTED, "%s", compiled->message);
  } else if (setting->selector && !compiled->source) {
    result_set(&examination->result, VERDICT_UNSUPPORTED, "%s", compiled->message);
  } else {
    examination->target = function_detach(compiled->function);
    examination->source = setting->selector ? function_detach(compiled->source) : NULL;
    Subtarget subtarget = as_compiled(examining->judge, setting);
    RefineJob job = job_for(setting, &subtarget, examining->job->functions[index], compiled);
    Text options = {0};
    subtarget_print_options(&options, job.subtarget);
    job.source_path = "src.mir";
    job.target_path = "tgt.mir";
    job.cpu_options = options.bytes;
    Refiner *refiner = setting->selector && !examining->job->patient ? examining->judge->brief
                                                                     : examining->judge->examiner;
    examination->result = refine_function(refiner, &job);
    if (judge_result(&examination->result, &examination->symptom) == JUDGED_WRONG)
      examination->symptom.needs_prover =
          refine_compare(refiner, &job, SAMPLE_COUNT, SAMPLE_SEED, NULL) == COMPARE_SAME;
    text_free(&options);
  }
  return false;
}

Examination judge_examine(const Judge *judge, const Setting *setting, const MirFunction *source,
                          bool patient) {
  Examining examining = {.judge = judge, .examination = {.result = RESULT_INIT}};
  CompileJob job = {*setting, &source, 1, patient, examine_output, .state = &examining};
  examining.job = &job;
  compiler_run(judge->compiler, &job);
  forget_opcodes(setting, &examining.examination.symptom);
  return examining.examination;
}

// One pass may give undefined bits several uses, and the next lets those uses differ. Each is
// within LLVM's rules, so neither can be reported.
static bool rests_on_undef_between_passes(const Examination *examination, const Setting *setting) {
  const json_t *counterexample = examination->result.counterexample;
  const char *text = json_string_value(json_object_get(counterexample, "text")),
             *expected = json_string_value(json_object_get(counterexample, "expected")),
             *target = text ? strstr(text, "\nTarget:") : NULL;
  return !setting->selector && strchr(setting->passes, ',') &&
         ((expected && strchr(expected, '?')) ||
          (target && memchr(text, '?', (size_t)(target - text))));
}

bool examination_holds(const Examination *examination, const Setting *setting) {
  return examination->symptom.kind && !rests_on_undef_between_passes(examination, setting);
}

bool judge_confirms(const Judge *judge, const Setting *setting, const MirFunction *source,
                    const Compiled *compiled) {
  Examining examining = {judge, &(CompileJob){*setting, &source, .count = 1},
                         .examination = {.result = RESULT_INIT}};
  examine_output(&examining, 0, compiled);
  bool confirms = examination_holds(&examining.examination, setting);
  examination_free(&examining.examination);
  return confirms;
}

void examination_free(Examination *examination) {
  MirFunction *functions[] = {examination->target, examination->source, examination->wrong.input,
                              examination->wrong.output};
  for (size_t i = 0; i < COUNT_OF(functions); i++)
    if (functions[i])
      mir_function_free(functions[i]);
  json_decref(examination->wrong.counterexample);
  result_free(&examination->result);
  g_free(examination->log);
  *examination = (Examination){.result = RESULT_INIT};
}
