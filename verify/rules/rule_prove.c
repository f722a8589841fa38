// A rule's verdict: the worst of its forms on the subtargets that its predicates admit.
#include "verify/rules/combine_prove.h"
#include "verify/rules/rule_prover.h"

#include <glib.h>
#include <stdlib.h>

typedef enum { PREDICATE_FAILS, PREDICATE_HOLDS, PREDICATE_UNKNOWN } Truth;

RuleProver *rule_prover_new(const RuleSet *set, const ProverOptions *options) {
  ProverOptions remembering = *options;
  remembering.remembers_claims = true;
  RuleProver *prover = checked_calloc(1, sizeof *prover);
  Checker *checker = checker_borrow(set->machine);
  *prover = (RuleProver){set,
                         checker,
                         {set, pattern_reader_new(set->target), refiner_new(checker, &remembering),
                          prover_new(&remembering), .graph = term_graph_new()},
                         .seconds = options->seconds};
  return prover;
}

void rule_prover_free(RuleProver *prover) {
  if (!prover)
    return;
  pattern_prover_reset(&prover->patterns);
  pattern_reader_free(prover->patterns.reader);
  refiner_free(prover->patterns.refiner);
  prover_free(prover->patterns.prover);
  term_graph_free(prover->patterns.graph);
  arena_free(&prover->patterns.scratch);
  arena_free(&prover->patterns.arena);
  arena_free(&prover->patterns.lasting);
  checker_free(prover->checker);
  free(prover->names);
  free(prover);
}

const char *rule_subtarget_name(RuleProver *prover, size_t subtarget) {
  if (!prover->names)
    prover->names = checked_calloc(prover->set->subtargets.count, sizeof *prover->names);
  if (!*prover->names[subtarget])
    subtarget_describe(&prover->set->subtargets.items[subtarget], prover->names[subtarget]);
  return prover->names[subtarget];
}

// ---- Predicates

static const Truth *truths_of(RuleProver *prover, const TdRecord *predicate) {
  Truth *truths = map_get_ptr(&prover->truths, predicate);
  if (truths)
    return truths;
  truths = ARENA_ARRAY(&prover->patterns.lasting, Truth, prover->set->subtargets.count);
  for (uint32_t i = 0; i < prover->set->subtargets.count; i++) {
    bool holds,
        known = amdgpu_evaluate_predicate(&prover->set->subtargets.items[i], predicate, &holds);
    // The mode is assumed in each instance.
    if (pattern_tests_mode(predicate))
      known = holds = true;
    truths[i] = !known ? PREDICATE_UNKNOWN : holds ? PREDICATE_HOLDS : PREDICATE_FAILS;
  }
  map_put_ptr(&prover->patterns.lasting, &prover->truths, predicate, truths);
  return truths;
}

// The conjunction of a record's Predicates. `culprit` gets the one that fails or is unknown.
static Truth all_hold(RuleProver *prover, const TdRecord *record, size_t subtarget,
                      const TdRecord **culprit) {
  const TdValue *predicates = td_get_list(record, "Predicates");
  Truth all = PREDICATE_HOLDS;
  for (size_t i = 0; all != PREDICATE_FAILS && i < td_count(predicates); i++) {
    const TdRecord *predicate = td_item_def(predicates, i);
    Truth truth = predicate ? truths_of(prover, predicate)[subtarget] : PREDICATE_HOLDS;
    if (truth != PREDICATE_HOLDS) {
      all = truth;
      *culprit = predicate;
    }
  }
  return all;
}

size_t rule_subtarget_count(RuleProver *prover, const TdRecord *record) {
  const RuleSet *set = prover->set;
  const TdRecord *culprit;
  for (size_t i = 0; i < set->subtargets.count; i++)
    if (all_hold(prover, record, i, &culprit) != PREDICATE_FAILS)
      return i < set->default_count ? set->default_count : set->subtargets.count;
  return 0;
}

bool rule_may_apply(RuleProver *prover, const Rule *rule) {
  return rule_subtarget_count(prover, rule->record);
}

static bool mode_may_apply(RuleProver *prover, const Pattern *pattern, size_t subtarget) {
  const TargetDesc *target = prover->set->target;
  const TdRecord *culprit;
  if (pattern->mode && pattern->mode->index)
    return all_hold(prover, pattern->mode->record, subtarget, &culprit) != PREDICATE_FAILS;
  for (size_t i = 1; pattern->mode && i < target_mode_count(target); i++)
    if (!(pattern->mode_mask >> i & 1) &&
        all_hold(prover, target_mode_at(target, i)->record, subtarget, &culprit) == PREDICATE_HOLDS)
      return false;
  return true;
}

bool rule_form_applies(RuleProver *prover, const Pattern *pattern, size_t subtarget, bool surely) {
  const TdRecord *culprit;
  for (size_t i = 0; surely && i < pattern->predicate_count; i++)
    if (pattern_tests_mode(pattern->predicates[i]))
      return false;
  Truth truth = all_hold(prover, pattern->record, subtarget, &culprit);
  return (surely ? truth == PREDICATE_HOLDS : truth != PREDICATE_FAILS) &&
         mode_may_apply(prover, pattern, subtarget);
}

// Whether a predicate fails even on CPUs that are newer than those modelled.
static bool excludes_newer_cpus(RuleProver *prover, const TdRecord *predicate) {
  const char *condition = td_get_string(predicate, "CondString");
  const RuleSet *set = prover->set;
  bool fails_on_newest = true, holds_somewhere = false;
  for (uint32_t i = 0; i < set->subtargets.count; i++) {
    bool fails = truths_of(prover, predicate)[i] == PREDICATE_FAILS;
    fails_on_newest &= fails || set->subtargets.items[i].generation < GFX12;
    holds_somewhere |= !fails;
  }
  return fails_on_newest && (holds_somewhere ? strstr(condition, "getGeneration") != NULL
                                             : strstr(condition, "Subtarget") == NULL);
}

// Whether -mattr may make a predicate hold where no modelled subtarget has it.
static bool may_be_switched_on(RuleProver *prover, const TdRecord *predicate) {
  const char *condition = td_get_string(predicate, "CondString");
  bool holds_somewhere = false;
  for (uint32_t i = 0; i < prover->set->subtargets.count; i++)
    holds_somewhere |= truths_of(prover, predicate)[i] != PREDICATE_FAILS;
  return !holds_somewhere && strstr(condition, "Subtarget");
}

static void judge_excluded(RuleProver *prover, const Rule *rule, Result *result) {
  const RuleSet *set = prover->set;
  const TdValue *predicates = td_get_list(rule->record, "Predicates");
  const TdRecord *culprit = NULL;
  all_hold(prover, rule->record, set->subtargets.count - 1, &culprit);
  bool is_bounded = false, may_switch = false;
  for (size_t i = 0; i < td_count(predicates); i++) {
    const TdRecord *predicate = td_item_def(predicates, i);
    is_bounded |= predicate && excludes_newer_cpus(prover, predicate);
    may_switch |= predicate && may_be_switched_on(prover, predicate);
  }
  bool is_certain = !set->own_target || (is_bounded && !may_switch);
  if (!set->has_all_subtargets)
    result_set(result, VERDICT_VACUOUS, "%s does not hold on %s", td_name(culprit),
               set->subtargets.items[0].cpu);
  else if (is_certain)
    result_set(result, VERDICT_VACUOUS, "no subtarget satisfies its predicates");
  else
    result_set(result, VERDICT_UNSUPPORTED, "no modelled subtarget satisfies its predicates");
}

// The first instruction under `node` that the subtarget lacks, or NULL. The predicates of LLVM's
// pseudo instructions may say less than the hardware has; `asks_table` lets the opcode table say.
static const TdRecord *find_absent(RuleProver *prover, const PatternNode *node, size_t subtarget,
                                   bool asks_table, const TdRecord **predicate) {
  const RuleSet *set = prover->set;
  if (target_instr_of(set->target, node->record) &&
      all_hold(prover, node->record, subtarget, predicate) == PREDICATE_FAILS &&
      (!asks_table || string_equal(td_name(*predicate), "UseRealTrue16Insts") ||
       !machine_has_opcode(set->machine, &set->subtargets.items[subtarget], td_name(node->record))))
    return node->record;
  const TdRecord *absent = NULL;
  for (size_t i = 0; !absent && i < node->child_count; i++)
    absent = find_absent(prover, node->children[i], subtarget, asks_table, predicate);
  return absent;
}

static bool table_lacks(const RuleSet *set, const PatternNode *node, const Subtarget *subtarget) {
  bool lacks = target_instr_of(set->target, node->record) &&
               machine_lacks_opcode(set->machine, subtarget, td_name(node->record));
  for (size_t i = 0; !lacks && i < node->child_count; i++)
    lacks = table_lacks(set, node->children[i], subtarget);
  return lacks;
}

// ---- Patterns

// Subtargets on which a form fares alike share an entry.
static void list_instance(json_t *instances, size_t first, const Pattern *pattern,
                          const char *subtarget, Judgement judgement) {
  json_t *entry = NULL;
  for (size_t i = first; !entry && i < json_array_size(instances); i++) {
    json_t *other = json_array_get(instances, i);
    if (string_equal(json_string_value(json_object_get(other, "verdict")),
                     verdict_name(judgement.verdict)) &&
        string_equal(json_string_value(json_object_get(other, "reason")), judgement.reason))
      entry = other;
  }
  if (!entry) {
    Text source = {0};
    pattern_print_plain(&source, pattern->source);
    entry = json_pack("{so si si ss so s[]}", "source", json_text(text_string(&source)),
                      "alternative", pattern->alternative, "variant", pattern->variant, "verdict",
                      verdict_name(judgement.verdict), "reason",
                      judgement.reason ? json_text(judgement.reason) : json_null(), "subtargets");
    json_array_append_new(instances, entry);
    text_free(&source);
  }
  json_array_append_new(json_object_get(entry, "subtargets"), json_string(subtarget));
}

// Subtargets are kin if the checker gives their instructions one meaning, but for the features that
// a record asks about. Within a generation, gfx1170 has other floats and gfx1250 other literals.
enum { KINDS_OF_KIN = 8 * (GFX12 + 1) };
static unsigned kin_of(const Subtarget *subtarget) {
  return 8 * subtarget->generation + 4 * (subtarget->wave_size == 64) +
         2 * (subtarget_float_generation(subtarget) != subtarget->generation) +
         subtarget_has_feature(subtarget, "gfx1250-insts");
}

// `by_kin` has for each subtarget NULL or a form that needed no proof of its own there. Its
// commuted forms have the same result, and need none either.
static void judge_form(RuleProver *prover, const Pattern *pattern, size_t count,
                       const Pattern **by_kin, bool newest_first, Judgement *worst,
                       json_t *instances) {
  const RuleSet *set = prover->set;
  size_t first = json_array_size(instances);
  bool has_16_bits = source_has_16_bits(pattern->source);
  bool is_legalized = set->own_target && !source_is_always_legal(pattern->source);
  bool asks_table =
      is_legalized ||
      (set->own_target && (pattern->source->intrinsic ||
                           pattern_has_property(pattern->source->record, "SDNPHasChain")));
  Forms winners = {0};
  bool has_winners = false;
  Judgement judgement = {0}, kin[KINDS_OF_KIN] = {0};
  bool is_judged[KINDS_OF_KIN] = {0};
  // Subtargets that have the source's types come first, so that llc can run a counterexample.
  for (size_t iteration = 0; iteration < 2 * count; iteration++) {
    size_t i = newest_first ? count - 1 - iteration % count : iteration % count;
    const Subtarget *subtarget = &set->subtargets.items[i];
    const TdRecord *unread = NULL, *predicate;
    bool lacks_types = has_16_bits && subtarget->generation < GFX8;
    if (lacks_types != (iteration >= count) ||
        all_hold(prover, pattern->record, i, &unread) == PREDICATE_FAILS ||
        !mode_may_apply(prover, pattern, i))
      continue;
    const TdRecord *absent = find_absent(prover, pattern->result, i, asks_table, &predicate);
    if (set->own_target && (absent || table_lacks(set, pattern->result, subtarget))) {
      if (source_is_widened(set, pattern, subtarget))
        continue;
      winners = has_winners ? winners : rule_winners(prover, pattern);
      has_winners = true;
      if (rule_winner_on(prover, winners, i)) {
        Judgement hidden = {VERDICT_VACUOUS,
                            .reason =
                                "another pattern always wins where its instruction is missing"};
        list_instance(instances, first, pattern, rule_subtarget_name(prover, i), hidden);
        if (!worst->reason)
          judgement_keep_worse(worst, hidden);
        continue;
      }
    }
    PatternJob job = {pattern, .subtarget = subtarget,
                      .is_undecided = worst->verdict >= VERDICT_UNKNOWN,
                      .needs_contracts = !newest_first && json_array_size(instances) == first};
    if (absent)
      job.ill_formed =
          arena_printf(&prover->patterns.arena, "it can select %s where %s does not hold",
                       td_name(absent), td_name(predicate));
    // LLVM relies on its legalizers to keep some code from some subtargets. The built-in selector
    // takes whatever it is given.
    if (absent && is_legalized)
      job.inexact = "only legalization keeps it from a subtarget that lacks its instruction";
    if (unread)
      job.inexact =
          arena_printf(&prover->patterns.arena, "the predicate %s cannot be read", td_name(unread));
    Judgement *alike = &kin[kin_of(subtarget)];
    bool *has_alike = &is_judged[kin_of(subtarget)];
    bool is_plain = !absent && !unread;
    job.holds_on_kin = *has_alike && alike->verdict == VERDICT_PROVED;
    bool is_settled =
        is_plain && *has_alike &&
        ((alike->verdict > VERDICT_VACUOUS && !alike->reads_features) || alike->fails_on_kin);
    if (is_plain && job.holds_on_kin && by_kin[i] &&
        by_kin[i]->alternative == pattern->alternative && by_kin[i]->mode == pattern->mode)
      is_settled = true;
    // Without its contract, the form cannot be refuted on another subtarget either.
    if (judgement.verdict != VERDICT_UNKNOWN || !judgement.skeleton)
      judgement = is_settled ? *alike : pattern_prove(&prover->patterns, &job);
    // Then one failure ends the work, and the newest hardware is the likeliest to fail.
    if (job.needs_contracts && judgement.verdict == VERDICT_UNKNOWN && judgement.skeleton) {
      judge_form(prover, pattern, count, by_kin, true, worst, instances);
      return;
    }
    by_kin[i] = judgement.is_by_kin ? pattern : by_kin[i];
    if (is_plain && !job.holds_on_kin) {
      *alike = judgement;
      *has_alike = true;
    }
    list_instance(instances, first, pattern, rule_subtarget_name(prover, i), judgement);
    judgement_keep_worse(worst, judgement);
  }
}

static void prove_pattern(RuleProver *prover, const Rule *rule, Result *result) {
  PatternList forms;
  const char *error;
  if (!pattern_read(prover->patterns.reader, rule->record, &forms, &error)) {
    result_set(result, VERDICT_UNSUPPORTED, "the pattern cannot be typed: %s", error);
    return;
  }
  Judgement worst = {.verdict = VERDICT_VACUOUS};
  json_t *instances = json_array();
  size_t count = rule_subtarget_count(prover, rule->record), all = prover->set->subtargets.count;
  const Pattern **by_kin = ARENA_ARRAY(&prover->patterns.arena, const Pattern *, all);
  for (size_t i = 0; i < forms.count; i++)
    judge_form(prover, forms.items[i], count, by_kin, false, &worst, instances);
  // A fragment's C++ may ask for an option too.
  bool needs_option = worst.verdict == VERDICT_VACUOUS && worst.reads_features && count < all;
  if (needs_option)
    json_array_clear(instances);
  for (size_t i = 0; needs_option && i < forms.count; i++)
    judge_form(prover, forms.items[i], all, by_kin, false, &worst, instances);
  if (worst.verdict == VERDICT_VACUOUS && !worst.reason)
    worst.reason = forms.count ? "its types are legal on no subtarget that it admits"
                               : "it has null_frag, or a constant where canonical code has none";
  result->verdict = worst.verdict;
  if (worst.reason)
    result_set(result, worst.verdict, "%s", worst.reason);
  result->out_of_budget = worst.out_of_budget && worst.verdict == VERDICT_UNKNOWN;
  result->counterexample = prover->patterns.counterexample;
  prover->patterns.counterexample = NULL;
  result_add(result, "instances", instances);
  if (worst.skeleton)
    result_add(result, "skeleton", json_text(worst.skeleton));
}

static const CombineRule *read_combine_rule(RuleProver *prover, const Rule *rule,
                                            Diagnostics *diagnostics) {
  CombineReader reader = {
      .arena = &prover->patterns.arena, .target = prover->set->target, .diagnostics = diagnostics};
  return combine_read(&reader, rule->record);
}

bool rule_check_form(RuleProver *prover, const Rule *rule, Diagnostics *diagnostics) {
  if (td_is_a(rule->record, "GICombineRule"))
    return read_combine_rule(prover, rule, diagnostics) != NULL;
  PatternList forms;
  const char *error;
  if (pattern_read(prover->patterns.reader, rule->record, &forms, &error))
    return true;
  td_error(diagnostics, rule->record, "in this pattern: %s", error);
  return false;
}

// Generic opcodes mean the same everywhere, so one subtarget that admits the rule will do.
static void prove_combine_rule(RuleProver *prover, const Rule *rule, Result *result) {
  const RuleSet *set = prover->set;
  Diagnostics ignored = {0};
  CombineJob job = {.rule = read_combine_rule(prover, rule, &ignored),
                    .runs_in_llvm = set->own_target,
                    .deadline = prover->patterns.deadline};
  diag_free(&ignored);
  for (size_t i = 0; i < set->subtargets.count && (!job.subtarget || job.assumed); i++) {
    const TdRecord *unread = NULL;
    if (all_hold(prover, rule->record, i, &unread) == PREDICATE_FAILS)
      continue;
    job.subtarget = &set->subtargets.items[i];
    job.assumed = unread ? arena_printf(&prover->patterns.arena, "the predicate %s cannot be read",
                                        td_name(unread))
                         : NULL;
  }
  if (job.rule)
    *result = combine_prove(prover->patterns.refiner, &job);
  else
    result_set(result, VERDICT_UNSUPPORTED, "the rule is ill formed");
}

Result rule_prove(RuleProver *prover, const Rule *rule) {
  Result result = RESULT_INIT;
  pattern_prover_reset(&prover->patterns);
  if (prover->seconds > 0)
    prover->patterns.deadline = g_get_monotonic_time() + (gint64)(prover->seconds * G_USEC_PER_SEC);
  if (!rule_may_apply(prover, rule))
    judge_excluded(prover, rule, &result);
  else if (td_is_a(rule->record, "GICombineRule"))
    prove_combine_rule(prover, rule, &result);
  else
    prove_pattern(prover, rule, &result);
  return result;
}
