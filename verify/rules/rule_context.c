// What a rule's surroundings say about it: edited C++, patterns that win over it, and its combiner.
#include "verify/rules/rule_prover.h"

#include "core/rules/combine.h"
#include "verify/rules/pattern_internal.h"

#include <glib.h>

PatternList rule_forms(RuleProver *prover, const TdRecord *record) {
  PatternList forms = {0};
  const char *error;
  return pattern_is_defined_by(record) &&
                 pattern_read(prover->patterns.reader, record, &forms, &error)
             ? forms
             : (PatternList){0};
}

// ---- Edits

static void add_edits(RuleProver *prover, const PatternNode *node, RuleEdits *edits) {
  for (size_t i = 0; i <= node->predicate_count; i++) {
    const TdRecord *subject = i ? node->predicates[i - 1].fragment : node->record;
    const ContractMatch *match = subject ? map_get_ptr(&prover->set->contracts, subject) : NULL;
    for (uint32_t j = 0; match && j < match->edits.count; j++) {
      bool is_new = true;
      VEC_EACH (known, edits)
        is_new &= !string_equal(known->pin, match->edits.items[j].pin) ||
                  !string_equal(known->name, match->edits.items[j].name);
      if (is_new)
        VEC_PUSH(&prover->patterns.arena, edits, match->edits.items[j]);
    }
  }
  for (size_t i = 0; i < node->child_count; i++)
    add_edits(prover, node->children[i], edits);
}

RuleEdits rule_edits(RuleProver *prover, const Rule *rule) {
  RuleEdits edits = {0};
  PatternList forms = rule_forms(prover, rule->record);
  for (size_t i = 0; i < forms.count; i++) {
    add_edits(prover, forms.items[i]->source, &edits);
    add_edits(prover, forms.items[i]->result, &edits);
  }
  return edits;
}

// ---- Patterns that always win

// Whether `general` matches whatever `special` does. `names` pairs the names of the two.
static bool covers(Arena *arena, const PatternNode *general, const PatternNode *special,
                   Map *names) {
  if (general->type_count != special->type_count ||
      (general->type_count && (general->types->type != special->types->type ||
                               general->types->address_space != special->types->address_space)))
    return false;
  for (size_t i = 0; i < general->predicate_count; i++) {
    bool is_tested = false;
    for (size_t j = 0; j < special->predicate_count; j++)
      is_tested |= general->predicates[i].fragment == special->predicates[j].fragment;
    if (!is_tested)
      return false;
  }
  const PatternNode *earlier = general->name ? map_get(names, general->name) : NULL;
  if (earlier && !(earlier->name && string_equal(earlier->name, special->name)))
    return false;
  if (general->name)
    map_put(arena, names, general->name, special);
  if (general->kind == PATTERN_ANY ||
      (general->kind == PATTERN_LEAF && general->name && td_is_a(general->record, "ValueType")))
    return !special->record || !string_equal(td_name(special->record), "timm");
  bool is_same = general->kind == special->kind && general->record == special->record &&
                 general->value == special->value && general->intrinsic == special->intrinsic &&
                 general->child_count == special->child_count;
  for (size_t i = 0; is_same && i < general->child_count; i++)
    is_same = covers(arena, general->children[i], special->children[i], names);
  return is_same;
}

static unsigned count_instructions(const PatternNode *node) {
  unsigned count = td_is_a(node->record, "Instruction");
  for (size_t i = 0; i < node->child_count; i++)
    count += count_instructions(node->children[i]);
  return count;
}

// GlobalISel also goes by the bank of the result, for which the first letter of its opcode stands.
static bool always_wins(RuleProver *prover, const Pattern *rival, const Pattern *form,
                        bool is_earlier) {
  const TdRecord *opcodes[] = {rival->result->record, form->result->record};
  return rival->record != form->record && rival->complexity >= form->complexity &&
         covers(&prover->patterns.arena, rival->source, form->source, &(Map){0}) &&
         code_is_in_gisel(prover->set, rival) >= code_is_in_gisel(prover->set, form) &&
         opcodes[0] && opcodes[1] && *td_name(opcodes[0]) == *td_name(opcodes[1]) &&
         (rival->complexity > form->complexity ||
          (is_earlier && count_instructions(rival->result) <= count_instructions(form->result)));
}

static void list_rivals(RuleProver *prover) {
  Arena *arena = &prover->patterns.lasting;
  VEC_EACH (rule, &prover->set->rules) {
    PatternList forms = rule_forms(prover, rule->record);
    for (const Pattern *const *form = forms.items; form && form < VEC_END(&forms); form++) {
      if (!(*form)->source->record)
        continue;
      Forms **rivals = (Forms **)map_slot_ptr(arena, &prover->rivals, (*form)->source->record);
      *rivals = *rivals ? *rivals : ARENA_NEW(arena, Forms);
      VEC_PUSH(arena, *rivals, *form);
    }
  }
}

Forms rule_winners(RuleProver *prover, const Pattern *form) {
  if (!prover->rivals.entries.count)
    list_rivals(prover);
  const Forms *rivals =
      form->source->record ? map_get_ptr(&prover->rivals, form->source->record) : NULL;
  Forms winners = {0};
  bool is_earlier = true;
  for (uint32_t j = 0; rivals && j < rivals->count; j++) {
    is_earlier &= rivals->items[j]->record != form->record;
    if (always_wins(prover, rivals->items[j], form, is_earlier))
      VEC_PUSH(&prover->patterns.arena, &winners, rivals->items[j]);
  }
  return winners;
}

const Pattern *rule_winner_on(RuleProver *prover, Forms winners, size_t subtarget) {
  VEC_EACH (rival, &winners)
    if (rule_form_applies(prover, *rival, subtarget, true))
      return *rival;
  return NULL;
}

// A pattern that wins over the rule, if on each subtarget one does. `only` is NULL or names one.
static const char *find_winner(RuleProver *prover, const Rule *rule, const char *only) {
  const RuleSet *set = prover->set;
  PatternList forms = rule_forms(prover, rule->record);
  const Pattern *winner = NULL;
  for (size_t i = 0; i < forms.count; i++) {
    const Pattern *form = forms.items[i];
    Forms winners = rule_winners(prover, form);
    for (uint32_t j = 0, count = (uint32_t)rule_subtarget_count(prover, rule->record); j < count;
         j++) {
      if ((only && !string_equal(only, rule_subtarget_name(prover, j))) ||
          !rule_form_applies(prover, form, j, false))
        continue;
      winner = rule_winner_on(prover, winners, j);
      if (!winner)
        return NULL;
    }
  }
  for (uint32_t i = 0; winner && i < set->rules.count; i++)
    if (set->rules.items[i].record == winner->record)
      return set->rules.items[i].name;
  return NULL;
}

// ---- Combine rules

// An llc without assertions knows a rule only by its position in the combiner.
static json_t *fuzz_command(RuleProver *prover, const Rule *rule) {
  static const char *const passes[][2] = {
      {"AMDGPUPreLegalizerCombiner", "amdgpu-prelegalizer-combiner"},
      {"AMDGPUPostLegalizerCombiner", "amdgpu-postlegalizer-combiner"},
      {"AMDGPURegBankCombiner", "amdgpu-regbank-combiner"}};
  for (size_t i = 0; i < COUNT_OF(passes); i++) {
    const TdRecord *combiner = td_find_def(prover->set->records, passes[i][0]);
    Diagnostics ignored = {0};
    CombineRecords rules = {0};
    if (combiner)
      combine_list_rules(&(CombineReader){.arena = &prover->patterns.arena,
                                          .target = prover->set->target,
                                          .diagnostics = &ignored},
                         combiner, &rules);
    diag_free(&ignored);
    g_autofree char *prefix = g_ascii_strdown(passes[i][0], -1);
    for (uint32_t j = 0; j < rules.count; j++)
      if (rules.items[j] == rule->record)
        return json_sprintf("giselle fuzz --out=fuzz-%s --time=5m --llc=llc --run-pass=%s "
                            "--llc-arg=-%s-only-enable-rule=%u",
                            td_name(rule->record), passes[i][1], prefix, j);
  }
  return NULL;
}

void rule_add_context(RuleProver *prover, const Rule *rule, Result *result) {
  bool is_open = result->verdict == VERDICT_UNKNOWN || result->verdict == VERDICT_UNSUPPORTED;
  RuleEdits edits = is_open ? rule_edits(prover, rule) : (RuleEdits){0};
  if (edits.count)
    result_add(result, "edits", json_array());
  VEC_EACH (edit, &edits)
    json_array_append_new(json_object_get(result->extra, "edits"),
                          json_pack("{so so}", "name", json_text(edit->name), "file",
                                    edit->file ? json_text(edit->file) : json_null()));
  json_t *command =
      is_open && td_is_a(rule->record, "GICombineRule") ? fuzz_command(prover, rule) : NULL;
  if (command)
    result_add(result, "fuzz_command", command);
  const char *winner = result->verdict == VERDICT_VACUOUS ? NULL : find_winner(prover, rule, NULL);
  if (winner)
    result_add(result, "hidden_by", json_text(winner));
  json_t *counterexample = result->counterexample;
  const char *subtarget = json_string_value(json_object_get(counterexample, "subtarget"));
  winner = subtarget ? find_winner(prover, rule, subtarget) : NULL;
  if (!winner)
    return;
  json_object_set_new(counterexample, "hidden_by", json_text(winner));
  json_object_set_new(
      counterexample, "text",
      json_text(arena_printf(
          &prover->patterns.arena, "%sOn %s the rule never fires: %s always wins.\n",
          json_string_value(json_object_get(counterexample, "text")), subtarget, winner)));
}
