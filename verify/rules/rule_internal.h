// What the files of the rule prover share.
#ifndef GISELLE_VERIFY_RULES_RULE_INTERNAL_H
#define GISELLE_VERIFY_RULES_RULE_INTERNAL_H

#include "core/rules/pattern.h"
#include "core/support/map.h"
#include "verify/rules/rule.h"
#include "verify/spec/machine.h"

typedef struct Contract {
  const TdRecord *record;
  const Semantics *meaning;
} Contract;

// The contract that applies to a fragment, transform or complex pattern.
typedef struct {
  const Contract *contract; // NULL if none is current.
  RuleEdits edits;          // Then the C++ that has changed since one was written, if any.
  const char *subject;      // What a new contract should name.
  const char *pin;
} ContractMatch;

struct RuleSet {
  Arena arena;
  Machine *machine;
  TdRecords *own_records; // Both NULL unless the file brings its own target.
  TargetDesc *own_target;
  const TdRecords *records;
  const TargetDesc *target;
  bool is_extension;
  VEC(Subtarget) subtargets;
  uint32_t default_count; // The rest have an option, and serve only the rules that need one.
  bool has_all_subtargets;
  VEC(Rule) rules;
  Map generic_opcodes; // SDNode -> the Instruction of its GINodeEquiv; SDNodeXForm -> renderer.
  Map contracts;       // Record with C++ -> ContractMatch, where some contract names it.
};

bool rule_load_contracts(RuleSet *set, const RuleOptions *options, Diagnostics *diagnostics);
ContractMatch rule_find_contract(const RuleSet *set, Arena *arena, const TdRecord *record);

// The key of the Semantics record that a node or an instruction would have.
const char *rule_semantics_key(Arena *arena, const TdRecord *record);
static inline const char *rule_node_key(Arena *arena, const PatternNode *node) {
  return rule_semantics_key(arena, node->intrinsic ? node->intrinsic : node->record);
}

// Whether the last result stands for what an operation that is not modelled asks of the hardware.
static inline bool rule_has_effect(const Semantics *semantics) {
  return semantics && semantics->result_count &&
         string_equal(semantics->results[semantics->result_count - 1].name, "effect");
}

#endif
