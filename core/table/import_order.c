// The order of rules: by complexity, then the more specific first, then as they were written.
#include "core/table/import.h"

// Among checks in the same position, the lower rank is the more specific.
static const uint8_t ranks[STEP_KIND_COUNT] = {
    [STEP_OPCODE] = 0,
    [STEP_IS_BUILD_VECTOR] = 0,
    [STEP_INT_PREDICATE] = 1,
    [STEP_APINT_PREDICATE] = 1,
    [STEP_FLOAT_PREDICATE] = 1,
    [STEP_IMM_PREDICATE] = 1,
    [STEP_IS_IMMEDIATE] = 2,
    [STEP_ORDERING] = 3,
    [STEP_ORDERING_AT_LEAST] = 3,
    [STEP_ORDERING_BELOW] = 3,
    [STEP_MEMORY_SIZE] = 4,
    [STEP_MEMORY_FILLS_TYPE] = 5,
    [STEP_MEMORY_BELOW_TYPE] = 5,
    [STEP_ADDRESS_SPACE] = 6,
    [STEP_ALIGNMENT] = 7,
    [STEP_ALL_ONES] = 8,
    [STEP_ALL_ZEROS] = 8,
    [STEP_NO_USE] = 9,
    [STEP_ONE_USE] = 10,
    [STEP_INSN_PREDICATE] = 11,
    [STEP_LEAF_PREDICATE] = 12,
    [STEP_SAME_OPERAND] = 13,
    [STEP_SAME_OPERAND_THROUGH_COPIES] = 13,
    [STEP_COMPLEX] = 14,
    [STEP_INTRINSIC] = 15,
    [STEP_COMPARISON] = 16,
    [STEP_RECORD_INSN] = 17,
    [STEP_RECORD_INSN_THROUGH_COPIES] = 17,
    [STEP_CONSTANT] = 18,
    [STEP_LITERAL] = 19,
    [STEP_TYPE] = 20,
    [STEP_POINTER] = 21,
    [STEP_BANK] = 22,
    [STEP_IS_BLOCK] = 23,
    [STEP_RECORD_OPERAND] = 24,
};

// Every comparison is negative if `a` goes first.
static int compare_insns(const MatchInsn *a, const MatchInsn *b);

static const char *opcode_of(const MatchInsn *insn) {
  return insn->instr ? insn->instr->name : "G_BUILD_VECTOR";
}

static bool is_nesting(const Step *check) { return ranks[check->kind] == ranks[STEP_RECORD_INSN]; }

// Any constant says less than another instruction or a particular number does.
static bool is_any_constant(const MatchOperand *operand, const Step *check) {
  return is_nesting(check) && string_equal(opcode_of(operand->nested), "G_CONSTANT");
}

static bool beats_any_constant(const Step *check) {
  return is_nesting(check) || check->kind == STEP_CONSTANT || check->kind == STEP_LITERAL;
}

static uint32_t listed_count(const MatchOperand *operand) {
  uint32_t count = 0;
  VEC_EACH (check, &operand->checks)
    count += !(check->flags & STEP_UNLISTED);
  return count;
}

static const Step *next_listed(const Step *check) {
  while (check->flags & STEP_UNLISTED)
    check++;
  return check;
}

static int compare_operands(const MatchOperand *a, const MatchOperand *b) {
  uint32_t count = listed_count(a);
  int order = (int)listed_count(b) - (int)count;
  const Step *left = a->checks.items, *right = b->checks.items;
  for (; !order && count; count--, left++, right++) {
    left = next_listed(left);
    right = next_listed(right);
    if (beats_any_constant(left) && beats_any_constant(right))
      order = is_any_constant(a, left) - is_any_constant(b, right);
    if (!order)
      order = ranks[left->kind] - ranks[right->kind];
    if (!order && is_nesting(left))
      order = compare_insns(a->nested, b->nested);
  }
  return order;
}

static int compare_insns(const MatchInsn *a, const MatchInsn *b) {
  int order = (int)b->operands.count - (int)a->operands.count;
  if (!order && a->instr != b->instr)
    order = strcmp(opcode_of(a), opcode_of(b));
  for (uint32_t i = 1; !order && i < a->checks.count && i < b->checks.count; i++)
    order = ranks[a->checks.items[i].kind] - ranks[b->checks.items[i].kind];
  for (uint32_t i = 0; !order && i < a->operands.count; i++)
    order = compare_operands(a->operands.items[i], b->operands.items[i]);
  return order;
}

static bool precedes(const ImportedRule *a, const ImportedRule *b) {
  int left = a->rule.pattern->complexity, right = b->rule.pattern->complexity;
  return left != right ? left > right : compare_insns(a->root, b->root) < 0;
}

// ---- Sorting. Checks beyond the shorter list are ignored, so `precedes` is not a total order and
// the result depends on which pairs are compared. This stable sort compares the pairs that LLVM's
// does: each half is sorted from runs of seven up, and the halves are merged.

enum { RUN_LENGTH = 7 };

static void sort_run(const ImportedRule **rules, size_t count) {
  for (size_t i = 1; i < count; i++) {
    const ImportedRule *rule = rules[i];
    bool is_first = precedes(rule, rules[0]);
    size_t place = i;
    for (; place > 0 && (is_first || precedes(rule, rules[place - 1])); place--)
      rules[place] = rules[place - 1];
    rules[place] = rule;
  }
}

static void merge_from_front(const ImportedRule **rules, size_t middle, size_t count,
                             const ImportedRule **spare) {
  memcpy(spare, rules, middle * sizeof *spare);
  for (size_t left = 0, right = middle, out = 0; left < middle;)
    rules[out++] =
        right < count && precedes(rules[right], spare[left]) ? rules[right++] : spare[left++];
}

static void merge_from_back(const ImportedRule **rules, size_t middle, size_t count,
                            const ImportedRule **spare) {
  memcpy(spare, rules + middle, (count - middle) * sizeof *spare);
  for (size_t left = middle, right = count - middle, out = count; right > 0;)
    rules[--out] =
        left > 0 && precedes(spare[right - 1], rules[left - 1]) ? rules[--left] : spare[--right];
}

static size_t at_most(size_t count, size_t limit) { return count < limit ? count : limit; }

static void sort_half(const ImportedRule **rules, size_t count, const ImportedRule **spare) {
  for (size_t i = 0; i < count; i += RUN_LENGTH)
    sort_run(rules + i, at_most(count - i, RUN_LENGTH));
  for (size_t length = RUN_LENGTH; length < count; length *= 2)
    for (size_t i = 0; i + length < count; i += 2 * length)
      merge_from_front(rules + i, length, at_most(count - i, 2 * length), spare);
}

void import_sort(Arena *scratch, const ImportedRule **rules, size_t count) {
  if (count < 2)
    return;
  const ImportedRule **spare = ARENA_ARRAY(scratch, const ImportedRule *, count);
  size_t middle = (count + 1) / 2;
  sort_half(rules, middle, spare);
  sort_half(rules + middle, count - middle, spare);
  (count % 2 ? merge_from_back : merge_from_front)(rules, middle, count, spare);
}
