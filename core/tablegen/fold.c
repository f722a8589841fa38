// Constant folding: the dispatch, numbers, conditions, and the operators that ask about records.
#include "core/tablegen/model.h"

static bool is_number(Value value) { return value->flags & HAS_NUMBER; }

static Value fold_arithmetic(const Operation *op) {
  if (!is_number(op->items[0]) || !is_number(op->items[1]))
    return NULL;
  int64_t left = op->items[0]->number, right = op->items[1]->number;
  uint64_t a = (uint64_t)left, b = (uint64_t)right, result;
  if (op->kind >= OP_SHL && b > 63)
    td_fail_in(op->td, op->owner, "shift by %lld is out of bounds", (long long)right);
  switch (op->kind) {
  case OP_ADD: result = a + b; break;
  case OP_SUB: result = a - b; break;
  case OP_MUL: result = a * b; break;
  case OP_AND: result = a & b; break;
  case OP_OR: result = a | b; break;
  case OP_XOR: result = a ^ b; break;
  case OP_SHL: result = a << b; break;
  case OP_SRL: result = a >> b; break;
  case OP_SRA: result = (uint64_t)(left >> b); break;
  default:
    if (right == 0)
      td_fail_in(op->td, op->owner, "division by zero");
    if (left == INT64_MIN && right == -1)
      td_fail_in(op->td, op->owner, "dividing INT64_MIN by -1 overflows");
    result = (uint64_t)(left / right);
  }
  return td_int(op->td, (int64_t)result);
}

static Value fold_logtwo(const Operation *op) {
  if (!is_number(op->items[0]))
    return NULL;
  int64_t number = op->items[0]->number;
  if (number <= 0)
    td_fail_in(op->td, op->owner, "!logtwo of %lld is undefined", (long long)number);
  return td_int(op->td, 63 - __builtin_clzll((uint64_t)number));
}

bool td_compare(Value a, Value b, bool by_equality, int *order) {
  if (is_number(a) && is_number(b)) {
    *order = (a->number > b->number) - (a->number < b->number);
  } else if (a->kind == TD_STRING && b->kind == TD_STRING) {
    *order = memcmp(td_chars(a), td_chars(b), a->count < b->count ? a->count : b->count);
    if (*order == 0)
      *order = (a->count > b->count) - (a->count < b->count);
  } else if (by_equality && a->kind == TD_DEF && b->kind == TD_DEF) {
    *order = a != b;
  } else {
    return false;
  }
  return true;
}

static Value fold_comparison(const Operation *op) {
  int order;
  if (!td_compare(op->items[0], op->items[1], op->kind == OP_EQ || op->kind == OP_NE, &order))
    return NULL;
  const Value *truth = op->td->bits;
  switch (op->kind) {
  case OP_EQ: return truth[order == 0];
  case OP_NE: return truth[order != 0];
  case OP_LT: return truth[order < 0];
  case OP_LE: return truth[order <= 0];
  case OP_GT: return truth[order > 0];
  default: return truth[order >= 0];
  }
}

// The items alternate between conditions and values.
static Value fold_cond(const Operation *op) {
  for (size_t i = 0; i < op->count; i += 2) {
    if (!is_number(op->items[i]))
      return NULL;
    if (!op->items[i]->number)
      continue;
    Value chosen = td_cast(op->td, op->items[i + 1], op->type);
    return chosen ? chosen : op->items[i + 1];
  }
  td_fail_in(op->td, op->owner, "no condition is true in %s",
             td_show(op->td, td_node(op->td, op->kind, op->type, 0, op->items, op->count)));
}

static bool names_owner(const Operation *op, Value name) {
  if (!op->owner)
    return false;
  Value own = op->owner->name;
  if (own->kind != VALUE_ANONYMOUS)
    return own == name;
  char spelling[32];
  snprintf(spelling, sizeof spelling, "anonymous_%u", own->index);
  return string_equal(spelling, td_chars(name));
}

// A record may name itself, but its type is only settled when it is final.
static TdRecord *find_record(const Operation *op, Value name) {
  TdRecord *record = name->index || name->symbol ? td_symbol(op->td, name)->def : NULL;
  return !record && op->is_final && names_owner(op, name) ? op->owner : record;
}

static Value cast_name_to_record(const Operation *op, Value name) {
  TdRecords *td = op->td;
  TdRecord *record = find_record(op, name);
  if (!record && op->is_final)
    td_fail_in(td, op->owner, "undefined reference to record '%s'", td_chars(name));
  if (!record)
    return NULL;
  Value def = td_def_value(td, record);
  if (!td_type_is_a(def->type, op->type))
    td_fail_in(td, op->owner, "cannot cast '%s' to '%s': its type is '%s'", td_chars(name),
               td_show_type(td, op->type), td_show_type(td, def->type));
  return def;
}

static Value fold_cast(const Operation *op) {
  TdRecords *td = op->td;
  Value value = op->items[0];
  if (op->type->kind == TYPE_RECORD && value->kind == TD_STRING)
    return cast_name_to_record(op, value);
  if (op->type->kind == TYPE_STRING && value->kind == TD_DEF) {
    td_value_print(value, &td->text);
    return td_take_text(td, false);
  }
  if (op->type->kind == TYPE_STRING && is_number(value)) {
    text_append_int(&td->text, value->number);
    return td_take_text(td, false);
  }
  return td_convert(td, value, op->type);
}

static Value fold_isa(const Operation *op) {
  Value value = op->items[0];
  Type tested = op->items[1]->type;
  if (!value->type)
    return NULL;
  if (td_type_converts(value->type, tested))
    return td_int(op->td, 1);
  // Until it is known, a record may turn out to have more classes than its type says.
  return tested->kind != TYPE_RECORD || value->kind == TD_DEF ||
                 ((value->flags & IS_CONCRETE) && !td_type_converts(tested, value->type))
             ? td_int(op->td, 0)
             : NULL;
}

static Value fold_exists(const Operation *op) {
  if (op->items[0]->kind != TD_STRING)
    return NULL;
  const TdRecord *record = find_record(op, op->items[0]);
  if (!record)
    return op->is_final ? td_int(op->td, 0) : NULL;
  return td_int(op->td, td_type_is_a(td_type_of_record(op->td, record), op->items[1]->type));
}

static Value fold_field(const Operation *op) {
  if (op->items[0]->kind != TD_DEF)
    return NULL;
  const TdRecord *record = op->items[0]->record;
  if (record == op->owner)
    td_fail_in(op->td, record, "'%s' may not read its own field '%s' through a reference to itself",
               td_show(op->td, record->name), td_chars(op->items[1]));
  int index = td_field_index(record, op->items[1]);
  if (index < 0)
    td_fail_in(op->td, op->owner, "'%s' has no field '%s'", td_show(op->td, record->name),
               td_chars(op->items[1]));
  return record->values[index]->flags & IS_CONCRETE ? record->values[index] : NULL;
}

static Value fold_size(const Operation *op) {
  Value value = op->items[0];
  if (value->kind != TD_LIST && value->kind != TD_DAG && value->kind != TD_STRING)
    return NULL;
  size_t size = value->kind == TD_STRING ? value->count : td_count(value);
  return td_int(op->td, op->kind == OP_SIZE ? (int64_t)size : size == 0);
}

static Value fold(const Operation *op) {
  Value first = op->items[0];
  switch (op->kind) {
  case OP_ADD ... OP_SRL: return fold_arithmetic(op);
  case OP_NOT: return is_number(first) ? td_int(op->td, !first->number) : NULL;
  case OP_LOGTWO: return fold_logtwo(op);
  case OP_EQ ... OP_GE: return fold_comparison(op);
  case OP_IF: return is_number(first) ? op->items[first->number ? 1 : 2] : NULL;
  case OP_COND: return fold_cond(op);
  case OP_CAST: return fold_cast(op);
  case OP_ISA: return fold_isa(op);
  case OP_EXISTS: return fold_exists(op);
  case OP_INSTANCES: return td_fold_instances(op);
  case OP_INITIALIZED:
    return first->flags & IS_CONCRETE ? td_int(op->td, first->kind != TD_UNSET) : NULL;
  case OP_SIZE:
  case OP_EMPTY: return fold_size(op);
  case VALUE_FIELD: return fold_field(op);
  case OP_STRCONCAT ... OP_INTERLEAVE: return td_fold_string(op);
  case VALUE_ELEMENT ... VALUE_INTERVAL:
  case OP_HEAD ... OP_FOLDL: return td_fold_list(op);
  case OP_CON ... OP_SETDAGNAME: return td_fold_dag(op);
  default: return NULL;
  }
}

Value td_apply(const Operation *operation) {
  TdRecords *td = operation->td;
  ScratchMark mark = td->scratch;
  Value result = fold(operation);
  td->scratch = mark;
  return result
             ? result
             : td_node(td, operation->kind, operation->type, 0, operation->items, operation->count);
}
