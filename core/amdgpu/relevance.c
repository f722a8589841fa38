#include "core/amdgpu/relevance.h"

#include "core/amdgpu/selection.h"

// A longer text has most opcodes, and takes longer to search than the search could save.
enum { LONGEST_SEARCHED_TEXT = 256 << 10 };

struct Relevance {
  Arena *arena;
  const Subtarget *subtarget;
  const char *text;
  Map opcodes; // SDNode -> its generic Instruction.
  Map answers; // Predicate, SDNode or fragment -> one more than whether it is possible.
};

Relevance *relevance_new(Arena *arena, const TdRecords *records, const AmdgpuOptions *options) {
  Relevance *relevance = ARENA_NEW(arena, Relevance);
  *relevance = (Relevance){.arena = arena, .subtarget = options->only_for};
  if (!options->only_for_text || options->input_count ||
      strnlen(options->only_for_text, LONGEST_SEARCHED_TEXT) == LONGEST_SEARCHED_TEXT)
    return relevance;
  relevance->text = options->only_for_text;
  TdRecordList pairs = td_derived(records, "GINodeEquiv");
  for (size_t i = 0; i < pairs.count; i++)
    map_put_ptr(arena, &relevance->opcodes, td_get_def(pairs.items[i], "Node"),
                td_get_def(pairs.items[i], "I"));
  return relevance;
}

static bool may_match(Relevance *relevance, const TdValue *tree);

static bool work_out(Relevance *relevance, const TdRecord *record) {
  bool holds;
  if (td_is_a(record, "Predicate"))
    return !amdgpu_evaluate_predicate(relevance->subtarget, record, &holds) || holds;
  const TdRecord *opcode = map_get_ptr(&relevance->opcodes, record);
  if (opcode)
    return hand_may_emit(td_name(opcode)) || strstr(relevance->text, td_name(opcode));
  const TdValue *alternatives = td_get_list(record, "Fragments");
  for (size_t i = 0; i < td_count(alternatives); i++)
    if (may_match(relevance, td_item(alternatives, i)))
      return true;
  return !alternatives;
}

static bool is_possible(Relevance *relevance, const TdRecord *record) {
  uintptr_t answer = (uintptr_t)map_get_ptr(&relevance->answers, record);
  if (!answer) {
    answer = 1 + work_out(relevance, record);
    map_put_ptr(relevance->arena, &relevance->answers, record, int_to_ptr(answer));
  }
  return answer - 1;
}

static bool may_match(Relevance *relevance, const TdValue *tree) {
  if (td_kind(tree) != TD_DAG)
    return true;
  for (size_t i = 0; i < td_count(tree); i++)
    if (!may_match(relevance, td_item(tree, i)))
      return false;
  return is_possible(relevance, td_dag_operator_def(tree));
}

bool relevance_of_pattern(void *context, const TdRecord *pattern) {
  Relevance *relevance = context;
  if (!td_is_built_in(pattern))
    return true;
  const TdValue *predicates = relevance->subtarget ? td_get_list(pattern, "Predicates") : NULL;
  for (size_t i = 0; i < td_count(predicates); i++)
    if (!is_possible(relevance, td_item_def(predicates, i)))
      return false;
  return !relevance->text || may_match(relevance, td_get_dag(pattern, "PatternToMatch"));
}
