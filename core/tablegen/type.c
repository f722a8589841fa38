// Types: interning, and which converts to which.
#include "core/tablegen/model.h"

#include <stdlib.h>

static TdType *new_type(TdRecords *td, TdType type) {
  return arena_copy(&td->arena, &type, sizeof type);
}

Type td_bits_type(TdRecords *td, uint64_t width) {
  if (width > TD_MAX_BITS)
    td_fail(td, td->where, "a width of %llu bits is over the limit of %d",
            (unsigned long long)width, TD_MAX_BITS);
  void **slot = map_slot_ptr(&td->arena, &td->bits_types, int_to_ptr(width + 1));
  if (!*slot)
    *slot = new_type(td, (TdType){.kind = TYPE_BITS, .width = (uint32_t)width});
  return *slot;
}

Type td_list_type(TdRecords *td, Type element) {
  if (!element->list_of) {
    uint32_t nesting = element->kind == TYPE_LIST ? element->width + 1 : 1;
    if (nesting > TD_MAX_NESTING)
      td_fail(td, td->where, "lists nest deeper than the limit of %d", TD_MAX_NESTING);
    ((TdType *)element)->list_of =
        new_type(td, (TdType){.kind = TYPE_LIST, .width = nesting, .element = element});
  }
  return element->list_of;
}

Type td_record_type(TdRecords *td, const TdRecord *const *classes, size_t count) {
  if (count == 1 && classes[0]->template->type)
    return classes[0]->template->type;
  ScratchMark mark = td->scratch;
  size_t size = count * sizeof *classes;
  const TdRecord **sorted = td_scratch(td, size);
  for (size_t i = 0; i < count; i++)
    sorted[i] = classes[i];
  qsort(sorted, count, sizeof *sorted, td_compare_by_bytes);
  Type type = map_get_n(&td->record_types, (const char *)sorted, size);
  if (!type) {
    TdRecordList kept = {arena_copy(&td->arena, sorted, size), count};
    type = *map_slot_n(&td->arena, &td->record_types, (const char *)kept.items, size) =
        new_type(td, (TdType){.kind = TYPE_RECORD, .classes = kept});
  }
  if (count == 1)
    classes[0]->template->type = type;
  td->scratch = mark;
  return type;
}

Type td_type_of_record(TdRecords *td, const TdRecord *record) {
  Ancestry *ancestry = record->ancestry;
  if (!ancestry->type)
    ancestry->type = td_record_type(td, ancestry->direct.items, ancestry->direct.count);
  return ancestry->type;
}

static bool has_class(Type type, const TdRecord *wanted) {
  for (size_t i = 0; i < type->classes.count; i++)
    if (type->classes.items[i] == wanted || td_derives_from(type->classes.items[i], wanted))
      return true;
  return false;
}

static bool has_every_class(Type from, Type to) {
  if (from->known_base == to)
    return true;
  for (size_t i = 0; i < to->classes.count; i++)
    if (!has_class(from, to->classes.items[i]))
      return false;
  ((TdType *)from)->known_base = to;
  return true;
}

bool td_type_is_a(Type from, Type to) {
  while (from != to && from->kind == TYPE_LIST && to->kind == TYPE_LIST) {
    from = from->element;
    to = to->element;
  }
  return from == to ||
         (from->kind == TYPE_RECORD && to->kind == TYPE_RECORD && has_every_class(from, to));
}

bool td_type_converts(Type from, Type to) {
  if (from == to)
    return true;
  switch (from->kind) {
  case TYPE_BIT: return to->kind == TYPE_INT || (to->kind == TYPE_BITS && to->width == 1);
  case TYPE_BITS: return to->kind == TYPE_INT || (to->kind == TYPE_BIT && from->width == 1);
  case TYPE_INT: return to->kind == TYPE_BIT || to->kind == TYPE_BITS;
  case TYPE_LIST: return to->kind == TYPE_LIST && td_type_converts(from->element, to->element);
  case TYPE_RECORD: return to->kind == TYPE_RECORD && has_every_class(from, to);
  default: return false;
  }
}

typedef struct {
  const TdRecord **items;
  size_t count;
} ClassSet;

// Adds the most derived classes at or above `candidate` that `other` has too.
static void gather_shared(TdRecords *td, ClassSet *shared, const TdRecord *candidate, Type other) {
  td_spend(td, 1);
  if (!has_class(other, candidate)) {
    TdRecordList bases = candidate->ancestry->direct;
    for (size_t i = 0; i < bases.count; i++)
      gather_shared(td, shared, bases.items[i], other);
    return;
  }
  for (size_t i = 0; i < shared->count; i++)
    if (shared->items[i] == candidate)
      return;
  shared->items[shared->count++] = candidate;
}

static Type common_record_type(TdRecords *td, Type a, Type b) {
  ScratchMark mark = td->scratch;
  ClassSet shared = {td_scratch(td, td->classes.count * sizeof *shared.items), 0};
  for (size_t i = 0; i < a->classes.count; i++)
    gather_shared(td, &shared, a->classes.items[i], b);
  Type type = td_record_type(td, shared.items, shared.count);
  td->scratch = mark;
  return type;
}

Type td_common_type(TdRecords *td, Type a, Type b) {
  if (a == b)
    return a;
  if (a->kind == TYPE_RECORD && b->kind == TYPE_RECORD)
    return common_record_type(td, a, b);
  if (td_type_converts(a, b))
    return b;
  if (td_type_converts(b, a))
    return a;
  if (a->kind != TYPE_LIST || b->kind != TYPE_LIST)
    return NULL;
  Type element = td_common_type(td, a->element, b->element);
  return element ? td_list_type(td, element) : NULL;
}

Type td_field_type(Type record_type, Value name) {
  for (size_t i = 0; i < record_type->classes.count; i++) {
    const TdRecord *owner = record_type->classes.items[i];
    int index = td_field_index(owner, name);
    if (index >= 0)
      return td_field_at(owner, index)->type;
  }
  return NULL;
}
