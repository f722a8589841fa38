// Checks on an instruction's first memory operand, which MIR keeps as text such as
// `(load acquire (s32) from %ir.p, align 2, addrspace 1)`.
#include "core/select/exec_internal.h"

#include <stdlib.h>

typedef struct {
  TableOrdering ordering;
  uint64_t bits; // 0 if unknown.
  uint64_t alignment, address_space;
} Access;

static bool is_word(const char *word, size_t length, const char *expected) {
  return strlen(expected) == length && memcmp(word, expected, length) == 0;
}

// A word ends at a space, comma or closing bracket outside quotes and nested brackets.
static size_t word_length(const char *text) {
  size_t length = 0, depth = 0;
  for (char quote = 0, c; (c = text[length]); length++) {
    if (quote || c == '"' || c == '`')
      quote = (char)(!quote ? c : c == quote ? 0 : quote);
    else if (c == '(')
      depth++;
    else if (depth)
      depth -= c == ')';
    else if (c == ' ' || c == ',' || c == ')')
      break;
  }
  return length;
}

// Of `(s32)`, `(p1)` or `(<2 x s16>)`, or of a number of bytes.
static uint64_t size_in_bits(const char *word) {
  if (*word != '(')
    return 8 * strtoull(word, NULL, 10);
  uint64_t elements = word[1] == '<' ? strtoull(word + 2, NULL, 10) : 1;
  const char *element = strpbrk(word, "sp");
  if (!element)
    return 0;
  uint64_t number = strtoull(element + 1, NULL, 10);
  return elements * (*element == 'p' ? mir_pointer((uint32_t)number).bits : number);
}

static void read_ordering(Access *access, const char *word, size_t length) {
  static const char *const names[] = {"",        "unordered", "monotonic", "acquire",
                                      "release", "acq_rel",   "seq_cst"};
  for (size_t i = 1; i < COUNT_OF(names) && access->ordering == ORDERING_NOT_ATOMIC; i++)
    if (is_word(word, length, names[i]))
      access->ordering = (TableOrdering)i;
}

static Access read_access(const char *text) {
  Access access = {0};
  bool has_size = false;
  text += strspn(text, " ");
  text += *text == '(';
  for (size_t length; text += strspn(text, " ,"), (length = word_length(text)); text += length) {
    if (is_word(text, length, "align")) {
      access.alignment = strtoull(text + length, NULL, 10);
    } else if (is_word(text, length, "addrspace")) {
      access.address_space = strtoull(text + length, NULL, 10);
    } else if (!has_size) {
      has_size =
          *text == '(' || (*text >= '0' && *text <= '9') || is_word(text, length, "unknown-size");
      access.bits = has_size ? size_in_bits(text) : 0;
      read_ordering(&access, text, length);
    }
  }
  if (!access.alignment)
    access.alignment = (access.bits + 7) / 8;
  return access;
}

// Acquire and release are the only two that are not ordered.
static bool is_at_least(TableOrdering a, TableOrdering b) {
  return a >= b && !(a == ORDERING_RELEASE && b == ORDERING_ACQUIRE);
}

static bool is_listed(const TdValue *list, uint64_t number) {
  int64_t item = 0;
  for (size_t i = 0; i < td_count(list); i++)
    if (td_as_int(td_item(list, i), &item) && (uint64_t)item == number)
      return true;
  return false;
}

bool exec_check_memory(const Executor *executor, const Step *step) {
  const char *text = executor->matched[step->insn]->memory;
  if (!text)
    return false;
  Access access = read_access(text);
  TableOrdering ordering = (TableOrdering)step->value;
  uint32_t type_bits =
      mir_type_bits(exec_operand_type(executor, exec_operand(executor, step->insn, step->operand)));
  switch (step->kind) {
  case STEP_ORDERING: return access.ordering == ordering;
  case STEP_ORDERING_AT_LEAST: return is_at_least(access.ordering, ordering);
  case STEP_ORDERING_BELOW:
    return access.ordering != ordering && is_at_least(ordering, access.ordering);
  case STEP_MEMORY_SIZE: return (access.bits + 7) / 8 == (uint64_t)step->value;
  case STEP_MEMORY_FILLS_TYPE: return access.bits && access.bits == type_bits;
  case STEP_MEMORY_BELOW_TYPE: return access.bits && access.bits < type_bits;
  case STEP_ADDRESS_SPACE: return is_listed(step->list, access.address_space);
  default: return access.alignment >= (uint64_t)step->value;
  }
}
