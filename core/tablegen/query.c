// Reading a loaded set.
#include "core/tablegen/model.h"

#include <stdlib.h>

// ---- Orders

static const TdRecord *record_at(const void *slot) { return *(const TdRecord *const *)slot; }

static int sign(int64_t a, int64_t b) { return (a > b) - (a < b); }

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The length of the run of digits, or of other characters, that starts here.
static size_t run_length(const char *string) {
  size_t length = 0;
  while (string[length] && is_digit(string[length]) == is_digit(string[0]))
    length++;
  return length;
}

static int compare_numbers(const char *a, size_t a_length, const char *b, size_t b_length) {
  return a_length != b_length ? sign((int64_t)a_length, (int64_t)b_length) : memcmp(a, b, a_length);
}

int td_compare_by_id(const void *left, const void *right) {
  return sign(record_at(left)->id, record_at(right)->id);
}

int td_compare_by_bytes(const void *left, const void *right) {
  return strcmp(td_name(record_at(left)), td_name(record_at(right)));
}

int td_compare_by_name(const void *left, const void *right) {
  const char *a = td_name(record_at(left)), *b = td_name(record_at(right));
  while (*a && *b) {
    size_t length = 1;
    if (is_digit(*a) && is_digit(*b)) {
      length = run_length(a);
      int order = compare_numbers(a, length, b, run_length(b));
      if (order)
        return order;
    } else if (*a != *b) {
      break;
    }
    a += length;
    b += length;
  }
  return sign((unsigned char)*a, (unsigned char)*b);
}

static int64_t run_count(const char *name) {
  int64_t count = 0;
  for (; *name; name += run_length(name))
    count++;
  return count;
}

// Compares only the runs of digits, or only the others, of two names with equally many runs.
static int compare_runs(const char *a, const char *b, bool digits) {
  for (size_t a_length, b_length; *a && *b; a += a_length, b += b_length) {
    a_length = run_length(a);
    b_length = run_length(b);
    if (is_digit(*a) != digits)
      continue;
    int order = digits ? 0 : memcmp(a, b, a_length < b_length ? a_length : b_length);
    if (order || (order = compare_numbers(a, a_length, b, b_length)))
      return order;
  }
  return 0;
}

int td_compare_by_register_name(const void *left, const void *right) {
  const TdRecord *a = record_at(left), *b = record_at(right);
  int order = sign(td_get_int(a, "PositionOrder", 0), td_get_int(b, "PositionOrder", 0));
  if (!order)
    order = sign(run_count(td_name(a)), run_count(td_name(b)));
  if (!order)
    order = compare_runs(td_name(a), td_name(b), false);
  return order ? order : compare_runs(td_name(a), td_name(b), true);
}

// ---- Finding records

static Value find_name(const TdRecords *records, const char *name) {
  return records && name ? td_lookup_string(records, name, strlen(name)) : NULL;
}

static Symbol find_symbol(const TdRecords *records, const char *name) {
  Value string = find_name(records, name);
  return string && string->symbol ? *string->symbol : (Symbol){0};
}

const TdRecord *td_find_def(const TdRecords *records, const char *name) {
  return find_symbol(records, name).def;
}

const TdRecord *td_find_class(const TdRecords *records, const char *name) {
  return find_symbol(records, name).class_record;
}

const TdValue *td_find_global(const TdRecords *records, const char *name) {
  return find_symbol(records, name).global;
}

TdRecordList td_all_defs(const TdRecords *records) {
  if (!records)
    return (TdRecordList){0};
  return (TdRecordList){(const TdRecord *const *)records->defs.items, records->defs.count};
}

static TdRecordList collect_derived(TdRecords *records, const TdRecord *base) {
  const TdRecord **found = checked_calloc(records->defs.count, sizeof *found);
  size_t count = 0;
  VEC_EACH (def, &records->defs)
    if (td_derives_from(*def, base))
      found[count++] = *def;
  qsort(found, count, sizeof *found, td_compare_by_name);
  TdRecordList list = {arena_copy(&records->arena, found, count * sizeof *found), count};
  free(found);
  return list;
}

TdRecordList td_derived(const TdRecords *records, const char *class_name) {
  const TdRecord *base = td_find_class(records, class_name);
  if (!base)
    return (TdRecordList){0};
  TdRecords *cache = (TdRecords *)records;
  pthread_mutex_lock(&cache->lock);
  if (!base->template->derived.items)
    base->template->derived = collect_derived(cache, base);
  TdRecordList derived = base->template->derived;
  pthread_mutex_unlock(&cache->lock);
  return derived;
}

// ---- Records

const char *td_name(const TdRecord *record) {
  return record && record->name->kind == TD_STRING ? td_chars(record->name) : "";
}

bool td_is_anonymous(const TdRecord *record) { return record && record->is_anonymous; }
uint32_t td_id(const TdRecord *record) { return record ? record->id : 0; }
uint32_t td_index(const TdRecord *record) { return record ? record->index : 0; }
size_t td_input_index(const TdRecord *record) { return record ? record->input_index : 0; }

TdRecordList td_superclasses(const TdRecord *record) {
  return record ? record->ancestry->all : (TdRecordList){0};
}

TdRecordList td_direct_superclasses(const TdRecord *record) {
  return record ? record->ancestry->direct : (TdRecordList){0};
}

bool td_derives_from(const TdRecord *record, const TdRecord *class_record) {
  TdRecordList bases = td_superclasses(record);
  for (size_t i = 0; i < bases.count; i++)
    if (bases.items[i] == class_record)
      return true;
  return false;
}

bool td_is_a(const TdRecord *record, const char *class_name) {
  return record && td_derives_from(record, td_find_class(record->ancestry->set, class_name));
}

size_t td_location_count(const TdRecord *record) {
  size_t count = 0;
  for (const Site *site = record ? record->site : NULL; site; site = site->inner)
    count++;
  return count;
}

SourceLoc td_location_at(const TdRecord *record, size_t index) {
  size_t count = td_location_count(record);
  if (index >= count)
    return (SourceLoc){0};
  const Site *site = record->site;
  while (++index < count)
    site = site->inner;
  return site->loc;
}

SourceLoc td_location(const TdRecord *record) {
  return record ? record->site->loc : (SourceLoc){0};
}

bool td_is_built_in(const TdRecord *record) {
  return record && map_get_ptr(&record->ancestry->set->embedded_sources, record->site->loc.file);
}

// ---- Fields

size_t td_field_count(const TdRecord *record) { return record ? record->count : 0; }

const char *td_field_name(const TdRecord *record, size_t index) {
  return index < td_field_count(record) ? td_chars(td_field_at(record, index)->name) : NULL;
}

const TdValue *td_field_value(const TdRecord *record, size_t index) {
  return index < td_field_count(record) ? record->values[index] : NULL;
}

const TdValue *td_get(const TdRecord *record, const char *field) {
  Value name = record ? find_name(record->ancestry->set, field) : NULL;
  int index = name ? td_field_index(record, name) : -1;
  return index < 0 ? NULL : record->values[index];
}

bool td_is_set(const TdRecord *record, const char *field) {
  return td_kind(td_get(record, field)) != TD_UNSET;
}

bool td_get_bit(const TdRecord *record, const char *field) {
  return td_get_int(record, field, 0) != 0;
}

int64_t td_get_int(const TdRecord *record, const char *field, int64_t fallback) {
  int64_t number;
  return td_as_int(td_get(record, field), &number) ? number : fallback;
}

const char *td_get_string(const TdRecord *record, const char *field) {
  const char *string = td_as_string(td_get(record, field));
  return string ? string : "";
}

const TdRecord *td_get_def(const TdRecord *record, const char *field) {
  return td_as_def(td_get(record, field));
}

static Value only(TdKind kind, Value value) { return td_kind(value) == kind ? value : NULL; }

const TdValue *td_get_list(const TdRecord *record, const char *field) {
  return only(TD_LIST, td_get(record, field));
}

const TdValue *td_get_dag(const TdRecord *record, const char *field) {
  return only(TD_DAG, td_get(record, field));
}

// ---- Values

TdKind td_kind(const TdValue *value) {
  return !value ? TD_UNSET : value->kind < TD_EXPRESSION ? (TdKind)value->kind : TD_EXPRESSION;
}

bool td_as_int(const TdValue *value, int64_t *result) {
  if (!value || !(value->flags & HAS_NUMBER))
    return false;
  for (uint32_t i = 64; i < value->count; i++)
    if (value->items[i]->number)
      return false;
  *result = value->number;
  return true;
}

const char *td_as_string(const TdValue *value) {
  return only(TD_STRING, value) ? td_chars(value) : NULL;
}

const TdRecord *td_as_def(const TdValue *value) {
  return only(TD_DEF, value) ? value->record : NULL;
}

size_t td_count(const TdValue *value) {
  switch (td_kind(value)) {
  case TD_BITS:
  case TD_LIST: return value->count;
  case TD_DAG: return value->count - DAG_ARGUMENTS;
  default: return 0;
  }
}

const TdValue *td_item(const TdValue *value, size_t index) {
  if (index >= td_count(value))
    return NULL;
  return value->items[value->kind == TD_DAG ? DAG_ARGUMENTS + index : index];
}

const TdRecord *td_item_def(const TdValue *value, size_t index) {
  return td_as_def(td_item(value, index));
}

const TdValue *td_dag_operator(const TdValue *dag) {
  return only(TD_DAG, dag) ? dag->items[DAG_OPERATOR] : NULL;
}

const TdRecord *td_dag_operator_def(const TdValue *dag) { return td_as_def(td_dag_operator(dag)); }

const char *td_dag_name(const TdValue *dag) {
  return only(TD_DAG, dag) ? td_as_string(dag->items[DAG_NAMES]->items[0]) : NULL;
}

const char *td_dag_arg_name(const TdValue *dag, size_t index) {
  return only(TD_DAG, dag) && index < td_count(dag)
             ? td_as_string(dag->items[DAG_NAMES]->items[index + 1])
             : NULL;
}
