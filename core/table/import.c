// Typed patterns -> rules.
#include "core/table/import.h"

bool import_skip(Importer *importer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  importer->rule.failure = arena_vprintf(&importer->table->arena, format, arguments);
  va_end(arguments);
  return false;
}

const char *import_describe(Importer *importer, const PatternNode *node) {
  Text text = {0};
  pattern_print_plain(&text, node);
  return text_finish(&text, &importer->arena);
}

const TableType *import_type(Importer *importer, const ValueType *type, int address_space) {
  if (!type || !type->bits || !(type->is_vector || type->is_integer || type->is_float))
    return NULL;
  TableType result = {.bits = type->bits};
  if (address_space >= 0) {
    result.is_pointer = true;
    result.address_space = (uint32_t)address_space;
  } else if (type->is_vector && (type->element_count > 1 || type->is_scalable)) {
    result.bits = type->element->bits;
    result.elements = type->element_count;
    result.is_scalable = type->is_scalable;
  }
  return table_type(importer->table, result);
}

const RegClass *import_leaf_class(const Importer *importer, const PatternNode *node) {
  return node->kind == PATTERN_LEAF ? target_class_of(importer->target, node->record, 0) : NULL;
}

// Indexes the records of a class by one of their fields. The last one for a key wins.
static void index_by_field(Importer *importer, Map *map, const char *class_name,
                           const char *field) {
  TdRecordList records = td_derived(target_records(importer->target), class_name);
  for (size_t i = 0; i < records.count; i++) {
    const TdRecord *key = td_get_def(records.items[i], field);
    if (key)
      map_put_ptr(&importer->arena, map, key, records.items[i]);
  }
}

static bool within_limits(Importer *importer) {
  const PatternImport *rule = &importer->rule;
  if (rule->insns.count > TABLE_MAX_INSNS || rule->built_count > TABLE_MAX_INSNS ||
      rule->temp_count > TABLE_MAX_INSNS)
    return import_skip(importer, "A rule may match and build at most %d instructions",
                       TABLE_MAX_INSNS);
  if (rule->complex_count > TABLE_MAX_SLOTS || rule->recorded_count > TABLE_MAX_SLOTS)
    return import_skip(importer, "A rule may have at most %d complex or recorded operands",
                       TABLE_MAX_SLOTS);
  return true;
}

static bool has_bfloat(const PatternNode *node) {
  for (size_t i = 0; i < node->type_count; i++)
    if (node->types[i].type && string_equal(node->types[i].type->element->name, "bf16"))
      return true;
  for (size_t i = 0; i < node->child_count; i++)
    if (has_bfloat(node->children[i]))
      return true;
  return false;
}

// `steps` is scratch space. NULL if the pattern is skipped.
static const ImportedRule *import_pattern(Importer *importer, const Pattern *pattern, unsigned id,
                                          StepVec *steps) {
  Arena *arena = &importer->arena;
  const PatternImport *rule = &importer->rule;
  importer->rule = (PatternImport){.pattern = pattern};
  const TableFeatures *features = table_features(importer->table, pattern->predicates,
                                                 pattern->predicate_count, pattern->mode_mask);
  if (!import_source(importer) || !import_result(importer) || !within_limits(importer))
    return NULL;

  steps->count = 0;
  if (features)
    VEC_PUSH(arena, steps, (Step){.kind = STEP_FEATURES, .features = features});
  import_flatten(importer, rule->insns.items[0], steps);
  if (rule->insns.count > 1)
    VEC_PUSH(arena, steps, (Step){.kind = STEP_SAFE_TO_FOLD, .value = rule->insns.count - 1});
  VEC_EACH (group, &rule->groups)
    VEC_EACH (action, *group)
      VEC_PUSH(arena, steps, *action);

  ImportedRule *imported = ARENA_NEW(arena, ImportedRule);
  imported->root = rule->insns.items[0];
  imported->rule = (TableRule){
      .id = id,
      .record = pattern->record,
      .pattern = pattern,
      .steps = arena_copy(arena, steps->items, steps->count * sizeof(Step)),
      .step_count = steps->count,
  };
  return imported;
}

Table *table_import(const TargetDesc *target, PatternReader *reader, PatternList patterns,
                    TableImportOptions options) {
  Table *table = table_new(target);
  Importer importer = {.table = table, .target = target, .reader = reader, .options = options};
  index_by_field(&importer, &importer.node_equivs, "GINodeEquiv", "Node");
  index_by_field(&importer, &importer.complex_equivs, "GIComplexPatternEquiv", "SelDAGEquivalent");
  index_by_field(&importer, &importer.transform_equivs, "GISDNodeXFormEquiv", "SelDAGEquivalent");

  VEC(const ImportedRule *) rules = {0};
  StepVec steps = {0};
  unsigned next_id = 0;
  for (size_t i = 0; i < patterns.count; i++) {
    const Pattern *pattern = patterns.items[i];
    if (pattern->gisel_should_ignore)
      continue;
    const ImportedRule *rule = NULL;
    if (has_bfloat(pattern->source))
      import_skip(&importer, "GlobalISel cannot tell bf16 from f16");
    else
      rule = import_pattern(&importer, pattern, next_id++, &steps);
    if (rule)
      VEC_PUSH(&importer.arena, &rules, rule);
    else
      VEC_PUSH(&table->arena, &table->skipped, (TableSkip){pattern->record, importer.rule.failure});
  }
  import_sort(&importer.arena, rules.items, rules.count);
  VEC_EACH (rule, &rules)
    table_add_rule(table, (*rule)->rule);
  arena_free(&importer.arena);
  table_finish(table, options.optimize);
  return table;
}
