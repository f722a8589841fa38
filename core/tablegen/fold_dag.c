// Constant folding of the operators on dags.
#include "core/tablegen/model.h"

static Value *copy_of(TdRecords *td, Value value) {
  td_spend(td, value->count);
  return memcpy(td_scratch_values(td, value->count), value->items, value->count * sizeof(Value));
}

static Value with_item(TdRecords *td, Value value, size_t index, Value item) {
  Value *items = copy_of(td, value);
  items[index] = item;
  return td_node(td, value->kind, value->type, 0, items, value->count);
}

// Position 0 is the operator's name.
static Value with_name(TdRecords *td, Value dag, size_t position, Value name) {
  return with_item(td, dag, DAG_NAMES, with_item(td, dag->items[DAG_NAMES], position, name));
}

static bool is_name(Value value) { return value->kind == TD_STRING || value->kind == TD_UNSET; }

static Value fold_con(const Operation *op, Value left, Value right) {
  TdRecords *td = op->td;
  if (right->kind != TD_DAG)
    return NULL;
  Value head = left->items[DAG_OPERATOR], other = right->items[DAG_OPERATOR];
  if ((head->kind != TD_DEF && head->kind != TD_UNSET) ||
      (other->kind != TD_DEF && other->kind != TD_UNSET))
    return NULL;
  if (head->kind == TD_DEF && other->kind == TD_DEF && head != other)
    td_fail_in(td, op->owner, "!con needs equal operators, but has %s and %s", td_show(td, left),
               td_show(td, right));

  size_t left_count = td_count(left), count = left_count + td_count(right);
  td_check_length(td, count);
  Value *arguments = td_scratch_values(td, count), *names = td_scratch_values(td, count + 1);
  names[0] = (td_dag_name(left) ? left : right)->items[DAG_NAMES]->items[0];
  for (size_t i = 0; i < count; i++) {
    Value source = i < left_count ? left : right;
    size_t index = i < left_count ? i : i - left_count;
    arguments[i] = source->items[DAG_ARGUMENTS + index];
    names[i + 1] = source->items[DAG_NAMES]->items[index + 1];
  }
  return td_dag(td, head->kind == TD_DEF ? head : other,
                td_list(td, &td->string_type, names, count + 1), arguments, count);
}

static Value fold_construction(const Operation *op) {
  TdRecords *td = op->td;
  Value values = op->items[1], labels = op->items[2];
  bool has_values = values->kind == TD_LIST, has_labels = labels->kind == TD_LIST;
  if ((!has_values && values != td->unset) || (!has_labels && labels != td->unset) ||
      (!has_values && !has_labels) || (has_values && has_labels && values->count != labels->count))
    return NULL;
  size_t count = has_values ? values->count : labels->count;
  Value *arguments = td_scratch_values(td, count), *names = td_scratch_values(td, count + 1);
  names[0] = td->unset;
  for (size_t i = 0; i < count; i++) {
    arguments[i] = has_values ? values->items[i] : td->unset;
    names[i + 1] = has_labels ? labels->items[i] : td->unset;
    if (!is_name(names[i + 1]))
      return NULL;
  }
  return td_dag(td, op->items[0], td_list(td, &td->string_type, names, count + 1), arguments,
                count);
}

static size_t argument_index(const Operation *op, Value dag, Value key) {
  size_t count = td_count(dag);
  if (key->kind == TD_INT) {
    if (key->number < 0 || (uint64_t)key->number >= count)
      td_fail_in(op->td, op->owner, "dag index %lld is out of range: the dag has %zu arguments",
                 (long long)key->number, count);
    return (size_t)key->number;
  }
  td_spend(op->td, count);
  for (size_t i = 0; i < count; i++)
    if (string_equal(td_dag_arg_name(dag, i), td_chars(key)))
      return i;
  td_fail_in(op->td, op->owner, "the dag has no argument named '%s'", td_chars(key));
}

static Value fold_by_key(const Operation *op, Value dag, Value key) {
  TdRecords *td = op->td;
  if (key->kind != TD_INT && key->kind != TD_STRING)
    return NULL;
  size_t index = argument_index(op, dag, key);
  Value argument = dag->items[DAG_ARGUMENTS + index];
  switch (op->kind) {
  case OP_GETDAGARG:
    return argument->type && td_type_converts(argument->type, op->type) ? argument : td->unset;
  case OP_GETDAGNAME: return dag->items[DAG_NAMES]->items[index + 1];
  case OP_SETDAGARG: return with_item(td, dag, DAG_ARGUMENTS + index, op->items[2]);
  default: return is_name(op->items[2]) ? with_name(td, dag, index + 1, op->items[2]) : NULL;
  }
}

static Value fold_get_operator(const Operation *op, Value head) {
  if (head->type && !td_type_is_a(head->type, op->type))
    td_fail_in(op->td, op->owner, "the dag's operator '%s' has type '%s', not '%s'",
               td_show(op->td, head), td_show_type(op->td, head->type),
               td_show_type(op->td, op->type));
  return head;
}

Value td_fold_dag(const Operation *operation) {
  TdRecords *td = operation->td;
  const Value *items = operation->items;
  Value dag = items[0];
  if (operation->kind == OP_DAG)
    return fold_construction(operation);
  if (dag->kind != TD_DAG)
    return NULL;
  switch (operation->kind) {
  case OP_CON: return fold_con(operation, dag, items[1]);
  case OP_GETDAGOP: return fold_get_operator(operation, dag->items[DAG_OPERATOR]);
  case OP_GETDAGOPNAME: return dag->items[DAG_NAMES]->items[0];
  case OP_SETDAGOP:
    // The new operator does not inherit the old one's name.
    return items[1]->kind == TD_DEF
               ? with_name(td, with_item(td, dag, DAG_OPERATOR, items[1]), 0, td->unset)
               : NULL;
  case OP_SETDAGOPNAME: return items[1]->kind == TD_STRING ? with_name(td, dag, 0, items[1]) : NULL;
  default: return fold_by_key(operation, dag, items[1]);
  }
}

// !foreach over a dag visits the operator and every leaf.
Value td_map_dag(const Operation *operation, Value dag) {
  TdRecords *td = operation->td;
  ScratchMark mark = td->scratch;
  Value *items = copy_of(td, dag);
  td->recursion++;
  for (uint32_t i = 0; i < dag->count; i++) {
    if (i >= DAG_ARGUMENTS && items[i]->kind == TD_DAG)
      items[i] = td_map_dag(operation, items[i]);
    else if (i != DAG_NAMES)
      items[i] =
          td_substitute(td, operation->owner, operation->items[2], operation->items[0], items[i]);
  }
  td->recursion--;
  Value result = td_node(td, TD_DAG, dag->type, 0, items, dag->count);
  td->scratch = mark;
  return result;
}
