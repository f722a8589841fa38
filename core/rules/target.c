// Loading a target; its value types and modes.
#include "core/rules/target_internal.h"

#include <ctype.h>
#include <stdlib.h>

const char *target_lower_case(Arena *arena, const char *name) {
  char *lower = arena_strdup(arena, name);
  for (char *p = lower; *p; p++)
    *p = (char)tolower((unsigned char)*p);
  return lower;
}

TdRecordList target_defs_by_id(Arena *arena, const TdRecords *records, const char *class_name) {
  TdRecordList list = td_derived(records, class_name);
  if (list.count == 0)
    return list;
  const TdRecord **items = arena_copy(arena, list.items, list.count * sizeof *items);
  qsort(items, list.count, sizeof *items, td_compare_by_id);
  return (TdRecordList){items, list.count};
}

const TdRecord *const *target_def_list(Arena *arena, const TdRecord *record, const char *field,
                                       size_t *count) {
  const TdValue *list = td_get_list(record, field);
  *count = 0;
  if (td_count(list) == 0)
    return NULL;
  const TdRecord **items = ARENA_ARRAY(arena, const TdRecord *, td_count(list));
  for (size_t i = 0; i < td_count(list); i++)
    if (td_item_def(list, i))
      items[(*count)++] = td_item_def(list, i);
  return items;
}

// ---- Value types

// Up to LLVM 16 a ValueType has only a size and a number, and its name says the rest.
static bool is_undescribed(const TdRecord *record) { return !td_get(record, "isInteger"); }

static void describe_by_name(const TargetDesc *target, ValueType *type) {
  const char *name = type->name;
  type->is_overloaded = string_ends_with(name, "Any");
  type->is_scalable = string_starts_with(name, "nxv");
  name += type->is_scalable ? 2 : 0;
  if (name[0] == 'v' && isdigit((unsigned char)name[1])) {
    char *element = NULL;
    type->is_vector = true;
    type->element_count = (unsigned)strtoul(name + 1, &element, 10);
    const ValueType *known = target_find_type(target, name = element);
    type->element = known ? known : type;
  }
  size_t letters = strspn(name, "bcfip");
  if (letters && name[letters] && !name[letters + strspn(name + letters, "0123456789")]) {
    type->is_integer = name[letters - 1] == 'i';
    type->is_float = name[letters - 1] == 'f';
  }
}

static const char *llvm_name_of(const TargetDesc *target, const TdRecord *record) {
  if (td_is_set(record, "LLVMName"))
    return td_get_string(record, "LLVMName");
  if (is_undescribed(record) && td_is_a(record, "PtrValueType"))
    VEC_EACH (type, &target->types)
      if (td_get((*type)->record, "Value") == td_get(record, "Value"))
        return (*type)->llvm_name;
  return string_equal(td_name(record), "OtherVT") ? "Other" : td_name(record);
}

static void add_type(TargetDesc *target, const TdRecord *record) {
  ValueType *type = map_get(&target->types_by_llvm_name, llvm_name_of(target, record));
  if (!type) {
    type = ARENA_NEW(&target->arena, ValueType);
    *type = (ValueType){.record = record,
                        .name = td_name(record),
                        .llvm_name = llvm_name_of(target, record),
                        .index = target->types.count,
                        .bits = (unsigned)td_get_int(record, "Size", 0),
                        .element_count = (unsigned)td_get_int(record, "nElem", 1),
                        .is_integer = td_get_bit(record, "isInteger"),
                        .is_float = td_get_bit(record, "isFP"),
                        .is_vector = td_get_bit(record, "isVector"),
                        .is_scalable = td_get_bit(record, "isScalable"),
                        .is_overloaded = td_get_bit(record, "isOverloaded"),
                        .is_pointer = string_equal(td_name(record), "iPTR")};
    const ValueType *element = target_value_type(target, td_get_def(record, "ElementType"), 0);
    type->element = type->is_vector && element ? element : type;
    if (is_undescribed(record))
      describe_by_name(target, type);
    VEC_PUSH(&target->arena, &target->types, type);
    map_put(&target->arena, &target->types_by_llvm_name, type->llvm_name, type);
  }
  map_put(&target->arena, &target->types_by_name, td_name(record), type);
}

static void load_types(TargetDesc *target) {
  TdRecordList list = target_defs_by_id(&target->arena, target->records, "ValueType");
  for (size_t i = 0; i < list.count; i++)
    if (!td_is_a(list.items[i], "HwModeSelect") &&
        !string_equal(llvm_name_of(target, list.items[i]), "INVALID_SIMPLE_VALUE_TYPE"))
      add_type(target, list.items[i]);
}

size_t target_type_count(const TargetDesc *target) { return target->types.count; }

const ValueType *target_type_at(const TargetDesc *target, size_t index) {
  return target->types.items[index];
}

const ValueType *target_find_type(const TargetDesc *target, const char *name) {
  return map_get(&target->types_by_name, name);
}

const ValueType *target_value_type(const TargetDesc *target, const TdRecord *record,
                                   unsigned mode) {
  const ValueType *type = record ? target_find_type(target, td_name(record)) : NULL;
  if (type || !td_is_a(record, "ValueType"))
    return type;
  record = target_select_by_mode(target, record, mode);
  return record ? target_find_type(target, td_name(record)) : NULL;
}

// ---- Modes

static void load_modes(TargetDesc *target) {
  HwMode default_mode = {.record = td_find_def(target->records, "DefaultMode"),
                         .name = "DefaultMode"};
  VEC_PUSH(&target->arena, &target->modes, default_mode);
  TdRecordList list = td_derived(target->records, "HwMode");
  for (size_t i = 0; i < list.count; i++) {
    HwMode mode = {list.items[i], td_name(list.items[i]), target->modes.count, NULL, 0};
    mode.predicates =
        target_def_list(&target->arena, mode.record, "Predicates", &mode.predicate_count);
    if (mode.record != default_mode.record)
      VEC_PUSH(&target->arena, &target->modes, mode);
  }
}

size_t target_mode_count(const TargetDesc *target) { return target->modes.count; }

const HwMode *target_mode_at(const TargetDesc *target, size_t index) {
  return &target->modes.items[index];
}

const TdRecord *target_select_by_mode(const TargetDesc *target, const TdRecord *select,
                                      unsigned mode) {
  const TdValue *modes = td_get_list(select, "Modes"), *objects = td_get_list(select, "Objects");
  const TdRecord *fallback = NULL;
  for (size_t i = 0; i < td_count(modes); i++) {
    if (td_item_def(modes, i) == target->modes.items[mode].record)
      return td_item_def(objects, i);
    if (td_item_def(modes, i) == target->modes.items[0].record)
      fallback = td_item_def(objects, i);
  }
  return fallback;
}

// ---- The whole

static bool check_limits(const TargetDesc *target, Diagnostics *diagnostics) {
  if (target->modes.count > TARGET_MAX_MODES)
    td_error(diagnostics, VEC_LAST(&target->modes).record, "there are more than %d modes",
             TARGET_MAX_MODES);
  else if (target->types.count > TARGET_MAX_TYPES)
    td_error(diagnostics, VEC_LAST(&target->types)->record, "there are more than %d value types",
             TARGET_MAX_TYPES);
  else
    return true;
  return false;
}

TargetDesc *target_load(const TdRecords *records, Diagnostics *diagnostics) {
  TargetDesc *target = checked_calloc(1, sizeof *target);
  target->records = records;
  TdRecordList targets = td_derived(records, "Target");
  if (targets.count > 1) {
    td_error(diagnostics, targets.items[1], "'%s' is a second Target, beside '%s'",
             td_name(targets.items[1]), td_name(targets.items[0]));
    target_free(target);
    return NULL;
  }
  target->name = targets.count ? td_name(targets.items[0]) : NULL;
  load_modes(target);
  load_types(target);
  if (check_limits(target, diagnostics) && target_load_registers(target, diagnostics) &&
      target_load_classes(target, diagnostics) && target_load_instrs(target, diagnostics))
    return target;
  target_free(target);
  return NULL;
}

void target_free(TargetDesc *target) {
  if (target)
    arena_free(&target->arena);
  free(target);
}

const TdRecords *target_records(const TargetDesc *target) { return target->records; }
const char *target_name(const TargetDesc *target) { return target->name; }
