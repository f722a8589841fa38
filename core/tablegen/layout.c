// What records share: tables of fields, and lists of superclasses. Each way of extending one is
// worked out once and then remembered.
#include "core/tablegen/model.h"

static uint32_t first_slot(const FieldTable *table, Value name) {
  return (uint32_t)(((uintptr_t)name * UINT64_C(0x9e3779b97f4a7c15)) >> 40) & table->slot_mask;
}

int td_field_index(const TdRecord *record, Value name) {
  const FieldTable *table = record->table;
  if (!table->slots)
    return -1;
  for (uint32_t slot = first_slot(table, name); table->slots[slot];
       slot = (slot + 1) & table->slot_mask) {
    uint32_t index = table->slots[slot] - 1;
    if (table->fields.items[index].name == name)
      return index < record->count ? (int)index : -1;
  }
  return -1;
}

static void index_field(FieldTable *table, uint32_t index) {
  uint32_t slot = first_slot(table, table->fields.items[index].name);
  while (table->slots[slot])
    slot = (slot + 1) & table->slot_mask;
  table->slots[slot] = index + 1;
}

static void table_append(TdRecords *td, FieldTable *table, Field field) {
  VEC_PUSH(&td->arena, &table->fields, field);
  uint32_t count = table->fields.count, first = count - 1;
  if (2 * count > table->slot_mask) {
    table->slot_mask = (UINT32_C(4) << (32 - __builtin_clz(count))) - 1;
    table->slots = ARENA_ARRAY(&td->arena, uint32_t, table->slot_mask + 1);
    first = 0;
  }
  for (uint32_t i = first; i < count; i++)
    index_field(table, i);
}

typedef struct {
  const void *parts[5];
} CacheKey;

static void *recall(const Map *cache, const CacheKey *key) {
  return map_get_n(cache, (const char *)key, sizeof *key);
}

static void remember(TdRecords *td, Map *cache, const CacheKey *key, void *value) {
  *map_slot_n(&td->arena, cache, arena_copy(&td->arena, key, sizeof *key), sizeof *key) = value;
}

// A table that starts with the first `count` fields of `table` and then has `field`.
static FieldTable *extend_table(TdRecords *td, FieldTable *table, uint32_t count, Field field) {
  if (count == table->fields.count) {
    table_append(td, table, field);
    return table;
  }
  const Field *next = &table->fields.items[count];
  if (next->name == field.name && next->type == field.type &&
      next->may_stay_open == field.may_stay_open)
    return table;
  CacheKey key = {
      {table, int_to_ptr(count), field.name, field.type, int_to_ptr(field.may_stay_open)}};
  FieldTable *fork = recall(&td->table_forks, &key);
  if (!fork) {
    td_spend(td, count);
    fork = ARENA_NEW(&td->arena, FieldTable);
    VEC_RESERVE(&td->arena, &fork->fields, count + 4);
    memcpy(fork->fields.items, table->fields.items, count * sizeof(Field));
    fork->fields.count = count;
    table_append(td, fork, field);
    remember(td, &td->table_forks, &key, fork);
  }
  return fork;
}

static void reserve_values(TdRecords *td, TdRecord *record, uint32_t needed, uint32_t capacity) {
  if (needed <= record->capacity)
    return;
  Value *values = ARENA_ARRAY(&td->arena, Value, capacity);
  if (record->count)
    memcpy(values, record->values, record->count * sizeof(Value));
  record->values = values;
  record->capacity = capacity;
}

int td_add_field(TdRecords *td, TdRecord *record, Field field) {
  reserve_values(td, record, record->count + 1, record->count + record->count / 2 + 2);
  record->table = extend_table(td, record->table, record->count, field);
  record->values[record->count] = td->unset;
  return (int)record->count++;
}

typedef struct {
  FieldTable *table;
  uint32_t count;
  uint32_t positions[]; // Of each of the base's fields.
} Merge;

static const Merge *merge_layouts(TdRecords *td, const TdRecord *record, const TdRecord *base) {
  CacheKey key = {{record->table, int_to_ptr(record->count), base->table, int_to_ptr(base->count)}};
  Merge *merge = recall(&td->table_merges, &key);
  if (merge)
    return merge;
  merge = arena_alloc(&td->arena, sizeof *merge + base->count * sizeof *merge->positions);
  merge->table = record->table;
  merge->count = record->count;
  for (uint32_t i = 0; i < base->count; i++) {
    int index = td_field_index(record, td_field_at(base, i)->name);
    if (index < 0)
      merge->table = extend_table(td, merge->table, merge->count, *td_field_at(base, i));
    merge->positions[i] = index < 0 ? merge->count++ : (uint32_t)index;
  }
  remember(td, &td->table_merges, &key, merge);
  return merge;
}

void td_copy_fields(TdRecords *td, TdRecord *record, const TdRecord *base, SourceLoc loc) {
  td_spend(td, base->count);
  if (record->count == 0) {
    record->table = base->table;
    record->count = record->capacity = base->count;
    record->values = arena_copy(&td->arena, base->values, base->count * sizeof(Value));
    return;
  }
  const Merge *merge = merge_layouts(td, record, base);
  uint32_t known = record->count;
  // Mix-ins are small, and come several at a time.
  reserve_values(td, record, merge->count, merge->count + 8);
  record->table = merge->table;
  record->count = merge->count;
  for (uint32_t i = 0; i < base->count; i++) {
    if (merge->positions[i] < known)
      td_set_field(td, record, (int)merge->positions[i], base->values[i], loc);
    else
      record->values[merge->positions[i]] = base->values[i];
  }
}

static TdRecordList joined(TdRecords *td, TdRecordList first, TdRecordList second,
                           const TdRecord *last) {
  size_t count = 0;
  const TdRecord **items =
      ARENA_ARRAY(&td->arena, const TdRecord *, first.count + second.count + 1);
  for (size_t i = 0; i < first.count; i++)
    items[count++] = first.items[i];
  for (size_t i = 0; i < second.count; i++)
    items[count++] = second.items[i];
  items[count++] = last;
  td_spend(td, count);
  return (TdRecordList){items, count};
}

void td_add_superclass(TdRecords *td, TdRecord *record, const TdRecord *base) {
  Ancestry *old = record->ancestry;
  void **slot = map_slot_ptr(&td->arena, &old->extended, base);
  Ancestry *ancestry = *slot;
  // A class that was only declared may have gained superclasses since.
  if (!ancestry || ancestry->last_base != base->ancestry) {
    if (old->all.count + base->ancestry->all.count >= TD_MAX_SUPERCLASSES)
      td_fail_in(td, record, "the superclasses are over the limit of %d", TD_MAX_SUPERCLASSES);
    *slot = ancestry = ARENA_NEW(&td->arena, Ancestry);
    ancestry->set = td;
    ancestry->all = joined(td, old->all, base->ancestry->all, base);
    ancestry->direct = joined(td, old->direct, (TdRecordList){0}, base);
    ancestry->last_base = base->ancestry;
  }
  record->ancestry = ancestry;
}
