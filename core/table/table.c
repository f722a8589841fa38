// Building a table: interning what steps refer to, and adding rules.
#include "core/table/table.h"

#include <stdlib.h>

Table *table_new(const TargetDesc *target) {
  Table *table = checked_calloc(1, sizeof *table);
  table->target = target;
  return table;
}

void table_free(Table *table) {
  if (!table)
    return;
  arena_free(&table->arena);
  free(table);
}

static bool same_type(const TableType *a, const TableType *b) {
  return a->bits == b->bits && a->elements == b->elements && a->is_pointer == b->is_pointer &&
         a->address_space == b->address_space && a->is_scalable == b->is_scalable &&
         a->is_recorded == b->is_recorded;
}

const TableType *table_type(Table *table, TableType type) {
  VEC_EACH (known, &table->types)
    if (same_type(*known, &type))
      return *known;
  type.index = table->types.count;
  VEC_PUSH(&table->arena, &table->types, arena_copy(&table->arena, &type, sizeof type));
  return VEC_LAST(&table->types);
}

const char *table_name(Table *table, const char *name) {
  return map_intern(&table->arena, &table->names, name, strlen(name));
}

const TableHook *table_hook(Table *table, TableHook hook) {
  Text key = {0};
  text_printf(&key, "%s %s", hook.label, hook.record ? td_name(hook.record) : "");
  const TableHook *known = map_get(&table->hooks_by_label, text_string(&key));
  if (!known) {
    hook.label = table_name(table, hook.label);
    hook.index = table->hooks.count;
    known = arena_copy(&table->arena, &hook, sizeof hook);
    VEC_PUSH(&table->arena, &table->hooks, known);
    map_put(&table->arena, &table->hooks_by_label, table_name(table, text_string(&key)), known);
  }
  text_free(&key);
  return known;
}

// Sets of modes are numbered in order of first use.
static unsigned number_mode_set(Table *table, uint64_t modes) {
  for (unsigned i = 0; i < table->mode_sets.count; i++)
    if (table->mode_sets.items[i] == modes)
      return i;
  VEC_PUSH(&table->arena, &table->mode_sets, modes);
  return table->mode_sets.count - 1;
}

const TableFeatures *table_features(Table *table, const TdRecord *const *predicates, size_t count,
                                    uint64_t modes) {
  const TdRecord **sorted = ARENA_ARRAY(&table->arena, const TdRecord *, count + 1);
  for (size_t i = 0; i < count; i++)
    sorted[i] = predicates[i];
  qsort(sorted, count, sizeof *sorted, td_compare_by_name);

  TableFeatures features = {.predicates = sorted, .modes = modes};
  Text name = {0};
  for (size_t i = 0; i < count; i++) {
    size_t kept = features.predicate_count;
    if ((kept && sorted[kept - 1] == sorted[i]) || !*td_get_string(sorted[i], "CondString"))
      continue;
    // Names are joined by a character that none contains, so different sets get different keys.
    text_append_char(&name, ' ');
    text_append(&name, td_name(sorted[i]));
    sorted[features.predicate_count++] = sorted[i];
  }
  if (modes)
    text_printf(&name, " HwMode%u", number_mode_set(table, modes));
  if (!name.length)
    return NULL;

  const TableFeatures *known = map_get(&table->features_by_name, name.bytes);
  if (!known) {
    char *joined = arena_strdup(&table->arena, name.bytes + 1);
    for (char *space = joined; (space = strchr(space, ' '));)
      *space = '_';
    features.name = joined;
    features.index = table->feature_sets.count;
    known = arena_copy(&table->arena, &features, sizeof features);
    VEC_PUSH(&table->arena, &table->feature_sets, known);
    map_put(&table->arena, &table->features_by_name, table_name(table, name.bytes), known);
  }
  text_free(&name);
  return known;
}

const TableRule *table_add_rule(Table *table, TableRule rule) {
  TableRule *added = ARENA_NEW(&table->arena, TableRule);
  Step *steps = ARENA_ARRAY(&table->arena, Step, rule.step_count + 1);
  for (size_t i = 0; i < rule.step_count; i++)
    steps[i] = rule.steps[i];
  steps[rule.step_count++] = (Step){.kind = STEP_DONE, .rule = added};
  rule.steps = steps;
  rule.index = table->rules.count;
  *added = rule;
  VEC_PUSH(&table->arena, &table->rules, added);
  return added;
}
