// Register classes, and how they relate to each other and to subregisters.
#include "core/rules/target_internal.h"

#include <stdlib.h>

static void set_members(TargetDesc *target, RegClass *reg_class, const RegisterVec *members) {
  uint64_t *bits = ARENA_ARRAY(&target->arena, uint64_t, target->register_words);
  VEC_EACH (reg, members)
    bitset_add(bits, (*reg)->index);
  reg_class->members = members->items;
  reg_class->member_count = members->count;
  reg_class->member_bits = bits;
}

static void add_class(TargetDesc *target, const RegClass *reg_class) {
  RegClass *copy = arena_copy(&target->arena, reg_class, sizeof *reg_class);
  VEC_PUSH(&target->arena, &target->classes, copy);
  map_put(&target->arena, &target->classes_by_name, copy->name, copy);
  copy->mir_name = target_lower_case(&target->arena, copy->name);
  map_put(&target->arena, &target->classes_by_mir_name, copy->mir_name, copy);
}

static bool load_class(TargetDesc *target, const TdRecord *record, Diagnostics *diagnostics) {
  RegClass reg_class = {.record = record,
                        .name = td_name(record),
                        .name_space = td_get_string(record, "Namespace"),
                        .allocatable = td_get_bit(record, "isAllocatable")};
  reg_class.types = target_def_list(&target->arena, record, "RegTypes", &reg_class.type_count);
  if (reg_class.type_count == 0) {
    td_error(diagnostics, record, "the register class '%s' has no value types", reg_class.name);
    return false;
  }
  const TdRecord *info = target_select_by_mode(target, td_get_def(record, "RegInfos"), 0);
  const ValueType *first_type = target_value_type(target, reg_class.types[0], 0);
  int64_t size = td_get_int(record, "Size", 0);
  if (size == 0 && first_type)
    size = first_type->bits;
  reg_class.bits = (unsigned)td_get_int(info, "RegSize", size);
  reg_class.spill_bits = (unsigned)td_get_int(info, "SpillSize", size);
  reg_class.spill_alignment =
      (unsigned)td_get_int(info, "SpillAlignment", td_get_int(record, "Alignment", 0));
  RegisterVec *members = ARENA_NEW(&target->arena, RegisterVec);
  if (!target_expand_set(target, record, td_get_dag(record, "MemberList"), members, diagnostics))
    return false;
  map_put_ptr(&target->arena, &target->register_sets, record, members);
  set_members(target, &reg_class, members);
  add_class(target, &reg_class);
  return true;
}

static int compare_numbers(size_t a, size_t b) { return (a > b) - (a < b); }

static int compare_sizes(const RegClass *a, const RegClass *b) {
  if (a->bits != b->bits)
    return compare_numbers(a->bits, b->bits);
  if (a->spill_bits != b->spill_bits)
    return compare_numbers(a->spill_bits, b->spill_bits);
  return compare_numbers(a->spill_alignment, b->spill_alignment);
}

static int compare_classes(const void *left, const void *right) {
  const RegClass *a = *(const RegClass *const *)left, *b = *(const RegClass *const *)right;
  int order = compare_sizes(a, b);
  if (order == 0)
    order = compare_numbers(b->member_count, a->member_count);
  return order ? order : strcmp(a->name, b->name);
}

static bool is_subset(const TargetDesc *target, const uint64_t *part, const uint64_t *whole) {
  for (size_t i = 0; i < target->register_words; i++)
    if (part[i] & ~whole[i])
      return false;
  return true;
}

// Adds the class of those members of `parent` that are in `bits`, unless there is one.
static void infer_class(TargetDesc *target, const RegClass *parent, const uint64_t *bits,
                        const char *link, const char *suffix) {
  VEC_EACH (other, &target->classes)
    if (compare_sizes(*other, parent) == 0 &&
        memcmp((*other)->member_bits, bits, target->register_words * sizeof *bits) == 0)
      return;
  RegisterVec members = {0};
  for (size_t i = 0; i < parent->member_count; i++)
    if (bitset_has(bits, parent->members[i]->index))
      VEC_PUSH(&target->arena, &members, parent->members[i]);
  RegClass inferred = *parent;
  inferred.record = NULL;
  inferred.name = arena_printf(&target->arena, "%s%s%s", parent->name, link, suffix);
  set_members(target, &inferred, &members);
  add_class(target, &inferred);
}

// Leaves the members that are also in `others` in `bits`. True if they are some but not all.
static bool splits(const TargetDesc *target, const RegClass *parent, const uint64_t *others,
                   uint64_t *bits) {
  bool has_some = false, lacks_some = false;
  for (size_t i = 0; i < target->register_words; i++) {
    bits[i] = parent->member_bits[i] & others[i];
    has_some |= bits[i] != 0;
    lacks_some |= bits[i] != parent->member_bits[i];
  }
  return has_some && lacks_some;
}

// The members of a declared class that have a subregister are a class too, "X_with_sub0", and so
// are those that it shares with another, "X_and_Y".
static void infer_classes(TargetDesc *target, size_t position, size_t declared, uint64_t *bits) {
  const RegClass *parent = target->classes.items[position];
  VEC_EACH (index, &target->subreg_indices)
    if (splits(target, parent, target->has_subreg[index->index], bits))
      infer_class(target, parent, bits, "_with_", index->name);
  for (size_t i = 0; i < declared; i++) {
    const RegClass *other = target->classes.items[i];
    if (compare_sizes(parent, other) < 0 || !splits(target, parent, other->member_bits, bits))
      continue;
    RegClass shared = *parent;
    shared.allocatable |= other->allocatable;
    infer_class(target, &shared, bits, "_and_", other->name);
  }
}

static bool fits_inside(const TargetDesc *target, const RegClass *sub, const RegClass *super) {
  if (sub == super)
    return true;
  if (sub->member_count > super->member_count || sub->bits < super->bits ||
      sub->spill_bits < super->spill_bits ||
      (super->spill_alignment && sub->spill_alignment % super->spill_alignment) ||
      (sub->member_count && !target_class_contains(super, sub->members[0])))
    return false;
  return is_subset(target, sub->member_bits, super->member_bits);
}

static void sort_classes(TargetDesc *target) {
  if (target->classes.count)
    qsort(target->classes.items, target->classes.count, sizeof(RegClass *), compare_classes);
}

bool target_load_classes(TargetDesc *target, Diagnostics *diagnostics) {
  TdRecordList list = target_defs_by_id(&target->arena, target->records, "RegisterClass");
  for (size_t i = 0; i < list.count; i++)
    if (!load_class(target, list.items[i], diagnostics))
      return false;
  sort_classes(target);
  uint64_t *scratch = ARENA_ARRAY(&target->arena, uint64_t, target->register_words);
  for (size_t i = 0; i < list.count; i++)
    infer_classes(target, i, list.count, scratch);
  sort_classes(target);
  uint32_t count = target->classes.count;
  target->subclass_bits = ARENA_ARRAY(&target->arena, uint64_t *, count);
  for (uint32_t i = 0; i < count; i++) {
    target->classes.items[i]->index = i;
    target->subclass_bits[i] = ARENA_ARRAY(&target->arena, uint64_t, count / 64 + 1);
    for (uint32_t j = 0; j < count; j++)
      if (fits_inside(target, target->classes.items[j], target->classes.items[i]))
        bitset_add(target->subclass_bits[i], j);
  }
  return true;
}

// ---- Questions

size_t target_class_count(const TargetDesc *target) { return target->classes.count; }

const RegClass *target_class_at(const TargetDesc *target, size_t index) {
  return target->classes.items[index];
}

const RegClass *target_find_class(const TargetDesc *target, const char *name) {
  return map_get(&target->classes_by_name, name);
}

const RegClass *target_find_mir_class(const TargetDesc *target, const char *mir_name) {
  return map_get(&target->classes_by_mir_name, mir_name);
}

const RegClass *target_class_of(const TargetDesc *target, const TdRecord *record, unsigned mode) {
  if (td_is_a(record, "RegisterOperand"))
    record = td_get_def(record, "RegClass");
  if (td_is_a(record, "RegClassByHwMode"))
    record = target_select_by_mode(target, record, mode);
  return record ? target_find_class(target, td_name(record)) : NULL;
}

bool target_class_contains(const RegClass *reg_class, const TargetRegister *reg) {
  return bitset_has(reg_class->member_bits, reg->index);
}

bool target_is_subclass(const TargetDesc *target, const RegClass *sub, const RegClass *super) {
  return bitset_has(target->subclass_bits[super->index], sub->index);
}

const RegClass *target_common_subclass(const TargetDesc *target, const RegClass *a,
                                       const RegClass *b) {
  if (target_is_subclass(target, a, b))
    return a;
  if (target_is_subclass(target, b, a))
    return b;
  for (size_t i = 0; i <= target->classes.count / 64; i++) {
    uint64_t common = target->subclass_bits[a->index][i] & target->subclass_bits[b->index][i];
    if (common)
      return target->classes.items[i * 64 + (size_t)__builtin_ctzll(common)];
  }
  return NULL;
}

static bool holds_type(const TargetDesc *target, const RegClass *reg_class, const ValueType *type) {
  for (size_t i = 0; i < reg_class->type_count; i++)
    if (target_value_type(target, reg_class->types[i], 0) == type)
      return true;
  return false;
}

const RegClass *target_class_for_register(const TargetDesc *target, const TargetRegister *reg) {
  const RegClass *found = NULL;
  VEC_EACH (each, &target->classes) {
    const RegClass *next = *each;
    if (!target_class_contains(next, reg))
      continue;
    if (found && (found->type_count != next->type_count ||
                  memcmp(found->types, next->types, next->type_count * sizeof *next->types) != 0))
      return NULL;
    if (!found || target_is_subclass(target, found, next))
      found = next;
    else if (!target_is_subclass(target, next, found))
      return NULL;
  }
  return found;
}

const RegClass *target_minimal_class(const TargetDesc *target, const TargetRegister *reg,
                                     const ValueType *type) {
  const RegClass *best = NULL;
  VEC_EACH (each, &target->classes)
    if (target_class_contains(*each, reg) && (!type || holds_type(target, *each, type)) &&
        (!best || target_is_subclass(target, *each, best)))
      best = *each;
  return best;
}

static bool all_have_subreg(const TargetDesc *target, const RegClass *reg_class,
                            const SubRegIndex *index) {
  return reg_class->member_count &&
         is_subset(target, reg_class->member_bits, target->has_subreg[index->index]);
}

const RegClass *target_subclass_with_subreg(const TargetDesc *target, const RegClass *reg_class,
                                            const SubRegIndex *index) {
  if (all_have_subreg(target, reg_class, index))
    return reg_class;
  const RegClass *best = NULL;
  VEC_EACH (each, &target->classes)
    if (target_is_subclass(target, *each, reg_class) && all_have_subreg(target, *each, index) &&
        (!best || (*each)->member_count > best->member_count))
      best = *each;
  return best;
}

// Among the classes that hold the part of every member: the largest with no more members than
// `whole`, or else the smallest.
static const RegClass *class_of_parts(const TargetDesc *target, const RegClass *whole,
                                      const SubRegIndex *index) {
  uint64_t *parts = checked_calloc(target->register_words, sizeof *parts);
  for (size_t i = 0; i < whole->member_count; i++)
    bitset_add(parts, target_subregister(whole->members[i], index)->index);
  const RegClass *snug = NULL, *smallest = NULL;
  VEC_EACH (each, &target->classes) {
    size_t size = (*each)->member_count;
    if (!is_subset(target, parts, (*each)->member_bits))
      continue;
    if (size <= whole->member_count && (!snug || size > snug->member_count))
      snug = *each;
    if (!smallest || size <= smallest->member_count)
      smallest = *each;
  }
  free(parts);
  return snug ? snug : smallest;
}

bool target_classes_for_subreg(const TargetDesc *target, const RegClass *reg_class,
                               const SubRegIndex *index, const RegClass **whole,
                               const RegClass **part) {
  const RegClass *largest = target_subclass_with_subreg(target, reg_class, index);
  *whole = largest;
  *part = largest ? class_of_parts(target, largest, index) : NULL;
  if (!largest || *part)
    return largest != NULL;
  VEC_EACH (each, &target->classes) {
    if (!target_is_subclass(target, *each, largest) || !(*each)->member_count ||
        (*part && (*each)->member_count <= (*whole)->member_count))
      continue;
    const RegClass *found = class_of_parts(target, *each, index);
    if (found) {
      *whole = *each;
      *part = found;
    }
  }
  return *part != NULL;
}

const RegClass *target_superclass_for_subreg(const TargetDesc *target, const ValueType *type,
                                             const SubRegIndex *index, bool must_be_allocatable) {
  const RegClass *best = NULL;
  VEC_EACH (each, &target->classes) {
    const RegClass *next = *each;
    if (!all_have_subreg(target, next, index) || !holds_type(target, next, type) ||
        (must_be_allocatable && !next->allocatable))
      continue;
    if (!best || next->member_count > best->member_count ||
        (next->member_count == best->member_count && strcmp(next->name, best->name) < 0))
      best = next;
  }
  return best;
}
