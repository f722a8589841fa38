// Constant folding of the operators on strings.
#include "core/tablegen/model.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>

// The C library's matcher copies what a count repeats, and recurses on groups.
enum { MAX_PATTERN_WEIGHT = 4096 };

static bool is_string(Value value) { return value->kind == TD_STRING; }

static void append_bytes(TdRecords *td, const char *bytes, size_t length) {
  if (td->text.length + length > TD_MAX_STRING)
    td_fail(td, td->where, "a string is over the limit of %d bytes", TD_MAX_STRING);
  td_spend(td, 1 + length / 64);
  text_append_n(&td->text, bytes, length);
}

static void append(TdRecords *td, Value string) {
  append_bytes(td, td_chars(string), string->count);
}

static Value fold_concat(TdRecords *td, Value left, Value right) {
  if (!is_string(left) || !is_string(right))
    return NULL;
  if (right == td->empty_string || left == td->empty_string)
    return right == td->empty_string ? left : right;
  append(td, left);
  append(td, right);
  return td_take_text(td, left->index || right->index);
}

static Value replace_all(const Operation *op, Value target, Value replacement, Value string) {
  if (target->count == 0)
    td_fail_in(op->td, op->owner, "!subst cannot replace the empty string");
  const char *rest = td_chars(string), *end = rest + string->count, *hit;
  while ((hit = memmem(rest, (size_t)(end - rest), td_chars(target), target->count))) {
    append_bytes(op->td, rest, (size_t)(hit - rest));
    append(op->td, replacement);
    rest = hit + target->count;
  }
  append_bytes(op->td, rest, (size_t)(end - rest));
  return td_take_text(op->td, false);
}

static Value fold_subst(const Operation *op) {
  Value target = op->items[0], replacement = op->items[1], value = op->items[2];
  if (target->kind != value->kind || replacement->kind != value->kind)
    return NULL;
  switch (value->kind) {
  case TD_DEF: return target == value ? replacement : value;
  case TD_STRING: return replace_all(op, target, replacement, value);
  case VALUE_VARIABLE:
    // LLVM compares three variables by name, without waiting for their values.
    return td_variable(
        op->td, (target->items[0] == value->items[0] ? replacement : value)->items[0], op->type);
  default: return NULL;
  }
}

static size_t start_position(const Operation *op, Value start, const char *name) {
  uint32_t length = op->items[0]->count;
  if (start->number < 0 || start->number > length)
    td_fail_in(op->td, op->owner, "the start position of %s is %lld, outside 0...%u", name,
               (long long)start->number, length);
  return (size_t)start->number;
}

static Value fold_substr(const Operation *op) {
  Value string = op->items[0], length = op->items[2];
  if (!is_string(string) || op->items[1]->kind != TD_INT || length->kind != TD_INT)
    return NULL;
  size_t start = start_position(op, op->items[1], "!substr"), rest = string->count - start;
  if (length->number < 0)
    td_fail_in(op->td, op->owner, "the length of !substr must not be negative");
  return td_string_n(op->td, td_chars(string) + start,
                     (uint64_t)length->number < rest ? (size_t)length->number : rest,
                     string->index);
}

static Value fold_find(const Operation *op) {
  Value string = op->items[0], wanted = op->items[1];
  if (!is_string(string) || !is_string(wanted) || op->items[2]->kind != TD_INT)
    return NULL;
  size_t start = start_position(op, op->items[2], "!find");
  td_spend(op->td, string->count / 8);
  const char *hit =
      memmem(td_chars(string) + start, string->count - start, td_chars(wanted), wanted->count);
  return td_int(op->td, hit ? hit - td_chars(string) : -1);
}

static Value fold_case(const Operation *op) {
  Value string = op->items[0];
  if (!is_string(string))
    return NULL;
  for (uint32_t i = 0; i < string->count; i++) {
    int c = (unsigned char)td_chars(string)[i];
    text_append_char(&op->td->text, (char)(c > 127                  ? c
                                           : op->kind == OP_TOLOWER ? tolower(c)
                                                                    : toupper(c)));
  }
  return td_take_text(op->td, false);
}

static Value fold_interleave(TdRecords *td, Value list, Value separator) {
  if (list->kind != TD_LIST || !is_string(separator))
    return NULL;
  for (uint32_t i = 0; i < list->count; i++)
    if (!is_string(list->items[i]) && !(list->items[i]->flags & HAS_NUMBER))
      return NULL;
  bool is_code = false;
  for (uint32_t i = 0; i < list->count; i++) {
    Value item = list->items[i];
    if (i > 0)
      append(td, separator);
    if (is_string(item))
      append(td, item);
    else
      text_append_int(&td->text, item->number);
    is_code |= i > 0 && is_string(item) && item->index; // As in LLVM, the first has no say.
  }
  return td_take_text(td, is_code);
}

static Value fold_repr(TdRecords *td, Value value) {
  if (!(value->flags & IS_CONCRETE))
    return NULL;
  if (value->kind == TD_DEF)
    td_record_print(value->record, &td->text);
  else
    td_value_print_up_to(value, &td->text,
                         td->max_memory < TD_MAX_STRING ? td->max_memory : TD_MAX_STRING);
  return td_take_text(td, false);
}

// ---- Regular expressions

// An upper bound on the pattern's length once repetitions are written out.
static uint64_t pattern_weight(const char *pattern) {
  uint64_t weight = 0;
  for (const char *c = pattern; *c && weight <= MAX_PATTERN_WEIGHT; c++) {
    weight++;
    bool repeats_group = c > pattern && strchr(")*+?}", c[-1]);
    if (*c == '\\' && isdigit((unsigned char)c[1]))
      return UINT64_MAX;
    if (*c == '\\' && c[1]) {
      c++;
    } else if (*c == '{') {
      char *end;
      uint64_t low = strtoull(c + 1, &end, 10),
               high = *end == ',' ? strtoull(end + 1, NULL, 10) : 0;
      uint64_t times = low > high ? low : high;
      if (times > MAX_PATTERN_WEIGHT)
        return UINT64_MAX;
      weight = repeats_group ? weight * (times + 1) : weight + times;
    } else if (repeats_group && strchr("*+?", *c)) {
      weight *= 2;
    }
  }
  return weight;
}

// Nothing may fail between this and regfree.
static void compile(const Operation *op, regex_t *regex, Value pattern, uint64_t subject_bytes) {
  uint64_t weight = pattern_weight(td_chars(pattern));
  if (weight > MAX_PATTERN_WEIGHT)
    td_fail_in(op->td, op->owner,
               "regular expression %s has a back-reference or expands past the limit of %d",
               td_show(op->td, pattern), MAX_PATTERN_WEIGHT);
  td_spend(op->td, (weight + 1) * (weight + subject_bytes + 64));
  if (regcomp(regex, td_chars(pattern), REG_EXTENDED | REG_NOSUB) != 0)
    td_fail_in(op->td, op->owner, "invalid regular expression %s", td_show(op->td, pattern));
}

static Value fold_match(const Operation *op) {
  if (!is_string(op->items[0]) || !is_string(op->items[1]))
    return NULL;
  regex_t regex;
  compile(op, &regex, op->items[1], op->items[0]->count);
  bool matches = regexec(&regex, td_chars(op->items[0]), 0, NULL, 0) == 0;
  regfree(&regex);
  return op->td->bits[matches];
}

Value td_fold_instances(const Operation *op) {
  TdRecords *td = op->td;
  if ((op->owner && !op->is_final) || !is_string(op->items[0]))
    return NULL;
  Type element = op->type->element;
  TdRecord **found = td_scratch(td, td->defs.count * sizeof *found);
  size_t count = 0;
  regex_t regex;
  compile(op, &regex, op->items[0], td->defs.count);
  VEC_EACH (def, &td->defs)
    if (td_derives_from(*def, element->classes.items[0]) &&
        regexec(&regex, td_name(*def), 0, NULL, 0) == 0)
      found[count++] = *def;
  regfree(&regex);

  qsort(found, count, sizeof *found, td_compare_by_name);
  Value *items = td_scratch_values(td, count);
  for (size_t i = 0; i < count; i++)
    items[i] = td_def_value(td, found[i]);
  return td_list(td, element, items, count);
}

Value td_fold_string(const Operation *operation) {
  TdRecords *td = operation->td;
  const Value *items = operation->items;
  switch (operation->kind) {
  case OP_STRCONCAT: return fold_concat(td, items[0], items[1]);
  case OP_SUBST: return fold_subst(operation);
  case OP_SUBSTR: return fold_substr(operation);
  case OP_FIND: return fold_find(operation);
  case OP_MATCH: return fold_match(operation);
  case OP_REPR: return fold_repr(td, items[0]);
  case OP_INTERLEAVE: return fold_interleave(td, items[0], items[1]);
  default: return fold_case(operation);
  }
}
