#include "fuzz/campaign/finding.h"

#include "fuzz/generate/breeder.h"
#include "fuzz/generate/document.h"
#include "fuzz/generate/ir_program.h"
#include "fuzz/reduce/reduce.h"

#include <glib.h>

static void replace_source(Finding *finding, MirFunction *source) {
  mir_function_free(finding->source);
  finding->source = source;
}

// For examinations by the dozen, each of which may run out of time.
static Judge without_patience(const Judge *judge) {
  Judge hasty = *judge;
  hasty.examiner = judge->refiner;
  return hasty;
}

// Runs the passes one at a time, each on the output of the last, until one goes wrong.
static void pin_on_one_pass(const Judge *judge, Finding *finding) {
  g_auto(GStrv) passes = g_strsplit(finding->setting.passes, ",", -1);
  MirFunction *input = function_detach(finding->source);
  Judge hasty = without_patience(judge);
  for (char **pass = passes; *pass && input && !judge_stopped(judge); pass++) {
    Setting alone = finding->setting;
    alone.passes = arena_strdup(&finding->arena, *pass);
    Examination step = judge_examine(&hasty, &alone, input, false);
    if (step.symptom.kind) {
      finding->setting = alone;
      if (pass != passes)
        replace_source(finding, reduce_function(judge, &alone, input, &step.symptom));
    }
    mir_function_free(input);
    input = step.symptom.kind ? NULL : g_steal_pointer(&step.target);
    // What llc adds to the document only repeats its defaults.
    if (input)
      document_copy(input, finding->source);
    examination_free(&step);
  }
  if (input)
    mir_function_free(input);
}

void finding_traits(const Setting *setting, const MirFunction *source, Positions incidental,
                    const Symptom *symptom, Traits *traits) {
  traits->count = 0;
  // What stops the compiler is no longer sent to it, so that guess must be a narrow one. In a
  // pipeline, the message alone tells one kind of ill-formed code.
  if (symptom->kind >= FAULT_CRASH || (!setting->selector && !incidental))
    traits_of(source, NULL, traits);
  else if (!setting->selector || symptom->kind == FAULT_MISCOMPILE)
    traits_of_core(source, setting->selector ? setting->subtarget : NULL, incidental, traits);
}

Evidence finding_evidence(const Finding *finding) {
  return (Evidence){&finding->setting, finding->pass, finding->source, finding->incidental,
                    &finding->examination};
}

const char *finding_selector(const Finding *finding, const Compiler *compiler) {
  return !compiler->is_llc                           ? "builtin"
         : finding->setting.selector == SELECTOR_DAG ? "selectiondag"
                                                     : "globalisel";
}

static bool fails(const Judge *judge, const Setting *setting, const MirFunction *source,
                  FaultKind kind, Symptom *symptom) {
  Examination examination = judge_examine(judge, setting, source, false);
  bool is_alike = examination.symptom.kind == kind;
  if (is_alike)
    *symptom = examination.symptom;
  examination_free(&examination);
  return is_alike;
}

// ---- LLVM IR ----

// What most users run comes first.
static const struct {
  Selector selector;
  unsigned level;
} plainest[] = {{SELECTOR_DAG, 2}, {SELECTOR_DAG, 0}, {SELECTOR_GLOBAL, 2}, {SELECTOR_GLOBAL, 0}};

// Returns whether it changed.
static bool choose_plainest_pipeline(const Judge *judge, Finding *finding, bool keeps_selector,
                                     Symptom *symptom) {
  for (size_t i = 0; i < COUNT_OF(plainest); i++) {
    Setting setting = finding->setting;
    if (setting.selector == plainest[i].selector && setting.level == plainest[i].level)
      break;
    if (keeps_selector && setting.selector != plainest[i].selector)
      continue;
    setting.selector = plainest[i].selector;
    setting.level = plainest[i].level;
    Symptom other;
    if (fails(judge, &setting, finding->source, symptom->kind, &other) &&
        symptom_equal(&other, symptom)) {
      finding->setting = setting;
      *symptom = other;
      return true;
    }
  }
  return false;
}

// As LLVM's own messages name it.
static const char *pass_in_log(Arena *arena, const char *log) {
  static const char *const markers[] = {"# After ", "Running pass '"};
  for (size_t i = 0; log && i < COUNT_OF(markers); i++) {
    const char *found = g_strrstr(log, markers[i]), *name = found ? found + strlen(markers[i]) : "";
    if (found)
      return arena_strndup(arena, name, strcspn(name, "'\n"));
  }
  return "pipeline";
}

// Examines the reduced program, and finds the first wrong pass. False if it does not fail.
static bool examine_program(const Judge *judge, Finding *finding) {
  const Compiler *compiler = judge->compiler;
  Examination *examination = &finding->examination;
  examination_free(examination);
  *examination = judge_examine(judge, &finding->setting, finding->source, true);
  finding->pass = pass_in_log(&finding->arena, examination->log);
  if (!examination->symptom.kind || !examination->target)
    return examination->symptom.kind;
  result_free(&examination->result);
  examination->result = compiler->ir->explain(compiler->context, judge->checker, &finding->setting,
                                              finding->source, &examination->wrong);
  const char *pass = json_field(examination->result.extra, "pass");
  finding->pass = *pass ? arena_strdup(&finding->arena, pass) : finding->pass;
  return examination->result.verdict == VERDICT_REFUTED;
}

// If the other selector fails too, it is for a fault of its own.
static bool is_of_global_isel_alone(const Finding *finding) {
  return finding->examination.symptom.kind == FAULT_MISCOMPILE &&
         g_regex_match_simple("legalize|combiner|reg-?bank|global-isel", finding->pass, 0, 0);
}

// A lifted program has been examined, but not reduced.
static bool make_from_ir(const Judge *judge, Finding *finding, Symptom symptom, bool is_lifted) {
  Setting first = finding->setting;
  bool is_examined = is_lifted;
  if (!is_lifted) {
    finding->incidental = incidental_find(judge, &first, finding->source, &symptom);
    finding_traits(&first, finding->source, finding->incidental, &symptom, &finding->traits);
    is_examined = first.selector == SELECTOR_GLOBAL;
    if (is_examined && !examine_program(judge, finding))
      return false;
  }
  bool keeps_selector = is_examined && is_of_global_isel_alone(finding);
  if (choose_plainest_pipeline(judge, finding, keeps_selector, &symptom) || is_lifted) {
    replace_source(finding, reduce_function(judge, &finding->setting, finding->source, &symptom));
    finding->incidental = incidental_find(judge, &finding->setting, finding->source, &symptom);
    is_examined = false;
  }
  const Compiler *compiler = judge->compiler;
  finding->ir = compiler->ir->print(compiler->context, &finding->arena, &finding->setting,
                                    finding->source, &finding->ir_instructions);
  return is_examined || examine_program(judge, finding);
}

// Whether the program, as LLVM IR, goes wrong in the same way and in the same pass. The selectors
// share their patterns.
static bool is_reached(const Judge *judge, const Finding *finding, Finding *lifted) {
  FaultKind kind = finding->examination.symptom.kind;
  bool selects = kind == FAULT_MISCOMPILE && string_equal(finding->pass, "instruction-select");
  for (size_t i = 0; i < COUNT_OF(plainest); i++) {
    bool is_default = plainest[i].selector == SELECTOR_DAG;
    Symptom symptom;
    lifted->setting.selector = plainest[i].selector;
    lifted->setting.level = plainest[i].level;
    if ((selects || !is_default) &&
        fails(judge, &lifted->setting, lifted->source, kind, &symptom) &&
        examine_program(judge, lifted) &&
        (kind == FAULT_MISCOMPILE
             ? string_equal(lifted->pass, is_default ? "amdgpu-isel" : finding->pass)
             : symptom_equal(&symptom, &finding->examination.symptom)))
      return true;
  }
  return false;
}

static bool lift(const Judge *judge, Finding *finding) {
  FaultKind kind = finding->examination.symptom.kind;
  if (!judge->compiler->ir || kind == FAULT_HANG)
    return false;
  Generator *generator = generator_new(finding->setting.subtarget, STAGE_IR, FAMILIES_ALL);
  Finding lifted = {.setting = {finding->setting.subtarget, .selector = SELECTOR_GLOBAL,
                                .verifies = kind == FAULT_VERIFIER},
                    .source = program_import(generator, finding->unpinned, 0),
                    .examination.result = RESULT_INIT,
                    .traits = finding->traits};
  generator_free(generator);
  if (!lifted.source)
    return false;
  bool is_lifted = is_reached(judge, finding, &lifted) &&
                   make_from_ir(judge, &lifted, lifted.examination.symptom, true);
  finding_free(is_lifted ? finding : &lifted);
  if (is_lifted)
    *finding = lifted;
  return is_lifted;
}

// ---- Any failure ----

static bool make_from_mir(const Judge *judge, Finding *finding) {
  Setting first = finding->setting;
  finding->unpinned = function_detach(finding->source);
  traits_of(finding->source, NULL, &finding->traits);
  if (strchr(first.passes, ','))
    pin_on_one_pass(judge, finding);
  finding->pass = finding->setting.passes;
  finding->examination = judge_examine(judge, &finding->setting, finding->source, true);
  bool holds = examination_holds(&finding->examination, &finding->setting);
  if (holds && judge->compiler->is_llc)
    finding->incidental =
        incidental_find(judge, &finding->setting, finding->source, &finding->examination.symptom);
  return holds;
}

// All that an entry of the known faults may ask about.
static const char *describe(Finding *finding, const Compiler *compiler) {
  const Examination *examination = &finding->examination;
  Text text = {0};
  text_printf(&text, "cause: %s\nreason: %s\ntarget: gfx%u ", finding->cause,
              examination->result.reason, finding->setting.subtarget->generation);
  subtarget_print_options(&text, finding->setting.subtarget);
  text_printf(&text, " %s\n%s", finding_selector(finding, compiler),
              finding->ir ? finding->ir : "");
  mir_print_function(&text, finding->source);
  if (examination->target)
    mir_print_function(&text, examination->target);
  return text_finish(&text, &finding->arena);
}

static void name(const Judge *judge, const KnownFaults *known, Finding *finding) {
  Text cause = {0};
  Evidence evidence = finding_evidence(finding);
  cause_print(&cause, &evidence);
  finding->cause = text_finish(&cause, &finding->arena);
  // Where the passes before it could not be judged, the first of those may be the one.
  const char *passes[] = {finding->pass,
                          json_field(finding->examination.result.extra, "undecided_from")};
  for (size_t i = 0; i < COUNT_OF(passes) && judge->compiler->is_llc && !finding->known; i++)
    finding->known = known_match(known, passes[i], judge->compiler->llvm_version,
                                 finding->examination.symptom.kind < FAULT_CRASH,
                                 describe(finding, judge->compiler));
  if (finding->known)
    finding->cause = finding->known->cause;
  finding_id(finding->cause, finding->id);
}

bool finding_has_become_known(const Judge *judge, const KnownFaults *known, const json_t *stored,
                              const Setting *setting, const MirFunction *source,
                              const Examination *examination) {
  const Compiler *compiler = judge->compiler;
  if (!compiler->is_llc || *json_field(stored, "known"))
    return false;
  // It only borrows these.
  Finding finding = {.setting = *setting,
                     .source = (MirFunction *)source,
                     .examination = *examination,
                     .cause = json_field(stored, "cause")};
  if (setting->selector)
    finding.ir = compiler->ir->print(compiler->context, &finding.arena, setting, source,
                                     &finding.ir_instructions);
  bool matches = known_match(known, json_field(stored, "pass"), compiler->llvm_version,
                             examination->symptom.kind < FAULT_CRASH, describe(&finding, compiler));
  arena_free(&finding.arena);
  return matches;
}

static Setting setting_that_shows(Setting setting, const Symptom *symptom) {
  setting.verifies = symptom->kind == FAULT_VERIFIER;
  setting.prints = symptom->needs_printer;
  return setting;
}

static bool make(const Judge *judge, const Setting *setting, const MirFunction *source,
                 const Symptom *symptom, Finding *finding) {
  *finding = (Finding){.setting = *setting, .examination.result = RESULT_INIT};
  finding->source = reduce_function(judge, &finding->setting, source, symptom);
  finding->source->name = "f";
  return setting->selector ? make_from_ir(judge, finding, *symptom, false)
                           : make_from_mir(judge, finding);
}

bool finding_make(const Judge *judge, const KnownFaults *known, const Setting *setting,
                  const MirFunction *source, const Symptom *symptom, Finding *finding) {
  Setting showing = setting_that_shows(*setting, symptom);
  bool holds = make(judge, &showing, source, symptom, finding);
  // A real miscompile may have shrunk into a false alarm.
  if (!holds && symptom->kind == FAULT_MISCOMPILE && !judge_stopped(judge)) {
    Symptom doubted = *symptom;
    doubted.needs_confirming = true;
    Judge hasty = without_patience(judge);
    finding_free(finding);
    holds = make(&hasty, &showing, source, &doubted, finding);
  }
  if (holds)
    name(judge, known, finding);
  return holds;
}

bool finding_lift(const Judge *judge, const KnownFaults *known, Finding *finding) {
  if (!lift(judge, finding))
    return false;
  name(judge, known, finding);
  return true;
}

void finding_free(Finding *finding) {
  mir_function_free(finding->source);
  mir_function_free(finding->unpinned);
  examination_free(&finding->examination);
  arena_free(&finding->arena);
}
