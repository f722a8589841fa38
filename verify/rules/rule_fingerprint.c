// Digests of rules, for the cache and for telling which rules an edit touched.
#include "verify/rules/rule_prover.h"

#include "verify/spec/generic.h"

enum { MAX_DEPTH = 1000 };

typedef struct {
  const RuleSet *set;
  Arena arena;
  Map known;         // Record or value -> its digest.
  Map own_semantics; // Opcode -> the user's Semantics record.
  unsigned depth;
  bool is_too_deep;
} Digester;

static uint64_t digest_record(Digester *digester, const TdRecord *record);

static uint64_t add_string(uint64_t digest, const char *string) {
  return hash_combine(digest, string ? hash_bytes(string, strlen(string)) : 0);
}

static uint64_t digest_value(Digester *digester, const TdValue *value) {
  int64_t number;
  if (td_as_def(value))
    return digest_record(digester, td_as_def(value));
  if (td_as_int(value, &number))
    return hash_combine(hash_combine(1, (uint64_t)number), 1);
  uint64_t digest = (uintptr_t)map_get_ptr(&digester->known, value);
  if (digest || !value)
    return digest;
  digester->is_too_deep |= digester->depth == MAX_DEPTH;
  if (digester->is_too_deep)
    return 0;
  digester->depth++;
  digest = add_string(td_kind(value) + 2, td_as_string(value));
  if (td_kind(value) == TD_DAG)
    digest = add_string(hash_combine(digest, digest_value(digester, td_dag_operator(value))),
                        td_dag_name(value));
  for (size_t i = 0; i < td_count(value); i++) {
    digest = hash_combine(digest, digest_value(digester, td_item(value, i)));
    digest = add_string(digest, td_kind(value) == TD_DAG ? td_dag_arg_name(value, i) : NULL);
  }
  digester->depth--;
  map_put_ptr(&digester->arena, &digester->known, value, int_to_ptr(digest | 1));
  return digest | 1;
}

const char *rule_semantics_key(Arena *arena, const TdRecord *record) {
  if (td_is_a(record, "Intrinsic"))
    return pattern_intrinsic_name(arena, record);
  return td_is_a(record, "SDNode") ? td_get_string(record, "Opcode") : td_name(record);
}

// What bears on a record without being one of its fields.
static uint64_t digest_meaning(Digester *digester, const TdRecord *record) {
  const RuleSet *set = digester->set;
  const char *key = rule_semantics_key(&digester->arena, record);
  const Semantics *semantics = machine_find_semantics(set->machine, key);
  // A derived form has no record of its own, and the same meaning on every subtarget.
  if (!semantics && td_is_a(record, "Instruction")) {
    Subtarget any = subtarget_configuration(0);
    semantics = machine_meaning(set->machine, &any, td_name(record));
  }
  uint64_t digest = semantics ? semantics_hash(semantics) : 0;
  const ContractMatch *match = map_get_ptr(&set->contracts, record);
  const TdRecord *others[] = {map_get_ptr(&set->generic_opcodes, record),
                              map_get(&digester->own_semantics, key),
                              match && match->contract ? match->contract->record : NULL};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    digest = others[i] ? hash_combine(digest, digest_record(digester, others[i])) : digest;
  for (uint32_t i = 0; match && i < match->edits.count; i++)
    digest = add_string(digest, match->edits.items[i].pin);
  return digest;
}

static uint64_t digest_record(Digester *digester, const TdRecord *record) {
  uint64_t digest = (uintptr_t)map_get_ptr(&digester->known, record);
  if (digest)
    return digest;
  digester->is_too_deep |= digester->depth == MAX_DEPTH;
  if (digester->is_too_deep)
    return 0;
  // The name alone stands for a record within itself.
  bool has_name = !string_starts_with(td_name(record), "anonymous_");
  digest = add_string(1, has_name ? td_name(record) : NULL);
  map_put_ptr(&digester->arena, &digester->known, record, int_to_ptr(digest | 1));
  digester->depth++;
  TdRecordList classes = td_superclasses(record);
  for (size_t i = 0; i < classes.count; i++)
    digest = add_string(digest, td_name(classes.items[i]));
  bool is_contract = td_is_a(record, "Contract");
  for (size_t i = 0; i < td_field_count(record); i++)
    if (!is_contract || !string_equal(td_field_name(record, i), "Opcode"))
      digest = hash_combine(add_string(digest, td_field_name(record, i)),
                            digest_value(digester, td_field_value(record, i)));
  digest = hash_combine(digest, digest_meaning(digester, record)) | 1;
  digester->depth--;
  map_put_ptr(&digester->arena, &digester->known, record, int_to_ptr(digest));
  return digest;
}

// Semantics that replace built-in ones, or that no record names, are looked up from many places.
static uint64_t digest_shared_semantics(Digester *digester) {
  TdRecordList list = td_derived(digester->set->records, "Semantics");
  SemanticsSet *shipped = semantics_load_builtin(&(Diagnostics){0});
  uint64_t digest = 0;
  for (size_t i = 0; i < list.count; i++) {
    if (!td_is_built_in(list.items[i]) && !td_is_a(list.items[i], "Contract"))
      map_put(&digester->arena, &digester->own_semantics, td_get_string(list.items[i], "Opcode"),
              list.items[i]);
  }
  MAP_EACH (own, &digester->own_semantics)
    if (semantics_find(shipped, own->key) || generic_find(own->key) ||
        string_ends_with(own->key, ".bf16"))
      digest += digest_record(digester, own->value);
  semantics_free(shipped);
  return digest;
}

// Inference draws on the types of every class, and any mode may take a rule's place.
static uint64_t digest_setting(Digester *digester) {
  const RuleSet *set = digester->set;
  uint64_t digest = add_string(set->own_target == NULL, target_name(set->target));
  digest = hash_combine(digest, digest_shared_semantics(digester));
  VEC_EACH (subtarget, &set->subtargets) {
    char attributes[SUBTARGET_TEXT_SIZE];
    subtarget_attributes(subtarget, attributes);
    digest = add_string(add_string(digest, subtarget->cpu), attributes);
  }
  for (size_t i = 1; i < target_mode_count(set->target); i++)
    digest = hash_combine(digest, digest_record(digester, target_mode_at(set->target, i)->record));
  for (size_t i = 0; i < target_class_count(set->target); i++)
    digest = hash_combine(
        digest,
        digest_value(digester, td_get(target_class_at(set->target, i)->record, "RegTypes")));
  return digest;
}

// What reading a pattern adds to its text: types, and the nodes that stand for intrinsics.
static uint64_t digest_node(Digester *digester, const PatternNode *node) {
  uint64_t digest = node->record ? digest_record(digester, node->record) : 0;
  for (size_t i = 0; i < node->type_count; i++)
    digest = add_string(digest, node->types[i].type ? node->types[i].type->name : NULL);
  for (size_t i = 0; i < node->child_count; i++)
    digest = hash_combine(digest, digest_node(digester, node->children[i]));
  return digest;
}

// In a target's own files, a missing instruction is passed over where another pattern wins.
static uint64_t digest_form(Digester *digester, RuleProver *prover, const Pattern *form) {
  uint64_t digest =
      hash_combine(digest_node(digester, form->source), digest_node(digester, form->result));
  Forms winners = prover->set->own_target ? rule_winners(prover, form) : (Forms){0};
  for (size_t i = 0; winners.count && i < prover->set->subtargets.count; i++)
    if (rule_form_applies(prover, form, i, false) && rule_winner_on(prover, winners, i))
      digest = hash_combine(digest, i);
  return digest;
}

void rule_fingerprints(RuleProver *prover, const Rule *const *rules, size_t count,
                       uint64_t *fingerprints) {
  Digester digester = {.set = prover->set};
  uint64_t setting = digest_setting(&digester);
  for (size_t i = 0; i < count; i++) {
    uint64_t digest = hash_combine(setting, digest_record(&digester, rules[i]->record));
    PatternList forms = rule_forms(prover, rules[i]->record);
    for (size_t j = 0; j < forms.count; j++)
      digest = hash_combine(digest, digest_form(&digester, prover, forms.items[j]));
    fingerprints[i] = digester.is_too_deep ? 0 : digest | 1;
  }
  arena_free(&digester.arena);
}
