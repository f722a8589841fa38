// Combine rules -> the steps of a match table.
#include "core/select/combiner.h"
#include "core/select/rule_names.h"

// One form of one rule while its steps are made.
typedef struct {
  Table *table;
  Arena *arena;
  const CombineRule *rule;
  const CombineForm *form;
  unsigned number; // Of the form among all in the table.
  StepVec checks, actions;
  StringVec recorded_types, temps; // By slot; a constant's temporary has no name.
  unsigned built_count, recorded_count;
  const char *obstacle;
} Builder;

static void add(Builder *builder, Step step) {
  VEC_PUSH(builder->arena, step_is_action(&step) ? &builder->actions : &builder->checks, step);
}

static int position_of(const StringVec *names, const char *name) {
  for (uint32_t i = 0; i < names->count; i++)
    if (string_equal(names->items[i], name))
      return (int)i;
  return -1;
}

// ---- Places and types

typedef struct {
  uint16_t insn, operand;
} Spot;

static Spot spot_at(const Builder *builder, CombinePlace place) {
  const CombinePattern *instr = &builder->form->instrs.items[place.pattern];
  return (Spot){(uint16_t)place.pattern, (uint16_t)combine_mir_index(instr, place.operand)};
}

static Spot spot_of(const Builder *builder, const char *name) {
  return spot_at(builder, combine_find_operand(&builder->form->instrs, name));
}

static Step step_at(StepKind kind, Spot spot, Spot other) {
  return (Step){.kind = (uint8_t)kind,
                .insn = spot.insn,
                .operand = spot.operand,
                .other = other.insn,
                .other_operand = other.operand};
}

static uint16_t record_type(Builder *builder, const char *name, Spot spot) {
  int slot = name ? position_of(&builder->recorded_types, name) : -1;
  if (slot >= 0)
    return (uint16_t)slot;
  Step step = step_at(STEP_RECORD_TYPE, spot, (Spot){0});
  step.slot = (uint16_t)builder->recorded_types.count;
  VEC_PUSH(builder->arena, &builder->recorded_types, name);
  add(builder, step);
  return step.slot;
}

static const TableType *type_of(Builder *builder, CombineType type) {
  if (type.kind == COMBINE_TYPE_OF) {
    uint16_t slot = record_type(builder, type.operand, spot_of(builder, type.operand));
    return table_type(builder->table, (TableType){.is_recorded = true, .bits = slot});
  }
  MirType shape = rule_mir_type(type.record);
  return table_type(builder->table,
                    (TableType){.bits = shape.bits,
                                .elements = shape.elements,
                                .address_space = shape.address_space,
                                .is_pointer = shape.kind == MIR_TYPE_POINTER,
                                .is_scalable = td_get_bit(type.record, "isScalable")});
}

static void add_flags(Builder *builder, StepKind kind, uint16_t insn,
                      const CombineRecords *records) {
  uint32_t flags;
  if (!rule_flags(records, &flags))
    builder->obstacle = "it has a flag that MIR does not know";
  Text names = {0};
  VEC_EACH (record, records)
    text_printf(&names, "%s%s", names.length ? " | " : "", td_get_string(*record, "EnumName"));
  const char *note = text_finish(&names, &builder->table->arena);
  if (records->count)
    add(builder, (Step){.kind = (uint8_t)kind, .insn = insn, .value = flags, .note = note});
}

static Step intrinsic_step(Builder *builder, StepKind kind, Spot spot, const TdRecord *intrinsic) {
  Step step = step_at(kind, spot, (Spot){0});
  const char *record_name = td_name(intrinsic);
  step.name = table_name(builder->table, pattern_intrinsic_name(builder->arena, intrinsic));
  step.note = record_name + (string_starts_with(record_name, "int_") ? strlen("int_") : 0);
  return step;
}

// ---- Checks

// A rule that names a copy must find it, and not what it copies.
static bool is_copy(const CombinePattern *instr) {
  return string_equal(instr->instr->name, "COPY") ||
         string_starts_with(instr->instr->name, "G_ASSERT_");
}

static void check_count(Builder *builder, uint16_t insn) {
  const CombinePattern *instr = &builder->form->instrs.items[insn];
  if (instr->kind != COMBINE_INSTR || !(instr->is_variadic || instr->intrinsic))
    return;
  int64_t count = instr->operands.count + (instr->intrinsic != NULL);
  CombineType last = instr->operands.count ? VEC_LAST(&instr->operands).type : (CombineType){0};
  if (last.kind != COMBINE_VARIADIC) {
    add(builder, (Step){.kind = STEP_OPERAND_COUNT, .insn = insn, .value = count});
    return;
  }
  add(builder,
      (Step){.kind = STEP_OPERAND_COUNT_GE, .insn = insn, .value = count - 1 + last.least});
  if (last.most)
    add(builder,
        (Step){.kind = STEP_OPERAND_COUNT_LE, .insn = insn, .value = count - 1 + last.most});
}

static void check_identity(Builder *builder, CombinePlace place, const char *name) {
  const CombinePatterns *instrs = &builder->form->instrs;
  Spot spot = spot_at(builder, place), first = spot_of(builder, name);
  if (first.insn == spot.insn && first.operand == spot.operand)
    return;
  const CombinePattern *instr = &instrs->items[place.pattern];
  // An instruction with one result was found through it.
  if (place.operand < instr->def_count && instr->def_count == 1)
    return;
  int definer = combine_find_def(instrs, name).pattern;
  bool is_exact = definer >= 0 && is_copy(&instrs->items[definer]);
  add(builder,
      step_at(is_exact ? STEP_SAME_OPERAND : STEP_SAME_OPERAND_THROUGH_COPIES, spot, first));
}

static void check_operand(Builder *builder, CombinePlace place) {
  const CombinePattern *instr = &builder->form->instrs.items[place.pattern];
  const CombineOperand *operand = &instr->operands.items[place.operand];
  Spot spot = spot_at(builder, place);
  bool is_literal = combine_is_literal(instr, place.operand);
  if (operand->type.kind == COMBINE_VARIADIC)
    return;
  // The type of G_CONSTANT's value is that of its result.
  if (operand->type.kind == COMBINE_VALUE_TYPE &&
      (!is_literal || string_ends_with(instr->instr->name, "CONSTANT"))) {
    Step step = step_at(STEP_TYPE, is_literal ? (Spot){spot.insn, 0} : spot, (Spot){0});
    step.type = type_of(builder, operand->type);
    add(builder, step);
  } else if (string_equal(instr->instr->name, "COPY")) {
    // Only typed registers will do: a physical one may hold another value by the root.
    record_type(builder, operand->name, spot);
  }
  if (operand->is_immediate) {
    Step step = step_at(is_literal ? STEP_LITERAL : STEP_CONSTANT, spot, (Spot){0});
    step.value = operand->value;
    add(builder, step);
  }
  if (operand->name)
    check_identity(builder, place, operand->name);
}

// Finds instruction `insn` from the first operand that reads one of its results.
static void find_instr(Builder *builder, uint16_t insn) {
  const CombinePatterns *instrs = &builder->form->instrs;
  const CombinePattern *instr = &instrs->items[insn];
  for (uint32_t i = 0; i < instr->def_count; i++) {
    Spot use = spot_of(builder, instr->operands.items[i].name);
    if (use.insn < insn) {
      add(builder, step_at(is_copy(instr) ? STEP_RECORD_INSN : STEP_RECORD_INSN_THROUGH_COPIES, use,
                           (Spot){insn, 0}));
      return;
    }
  }
}

static void check_instr(Builder *builder, uint16_t insn) {
  const CombinePattern *instr = &builder->form->instrs.items[insn];
  find_instr(builder, insn);
  add(builder, (Step){.kind = STEP_OPCODE, .insn = insn, .instr = instr->instr});
  check_count(builder, insn);
  if (instr->intrinsic)
    add(builder, intrinsic_step(builder, STEP_INTRINSIC, (Spot){insn, (uint16_t)instr->def_count},
                                instr->intrinsic));
  add_flags(builder, STEP_HAS_FLAGS, insn, &instr->with_flags);
  add_flags(builder, STEP_LACKS_FLAGS, insn, &instr->without_flags);
  for (uint32_t i = 0; i < instr->operands.count; i++)
    check_operand(builder, (CombinePlace){insn, i});
}

static const TableHook *hook_for(Builder *builder, TableHookKind kind, const char *label,
                                 const char *code, uint32_t operand_count) {
  return table_hook(builder->table, (TableHook){.kind = kind,
                                                .record = builder->rule->record,
                                                .name = td_name(builder->rule->record),
                                                .code = code,
                                                .label = label,
                                                .operand_count = operand_count});
}

static void check_test(Builder *builder, uint32_t index) {
  Arena *lasting = &builder->table->arena;
  CombinePlaces operands = {0};
  const char *code =
      combine_bind_test(lasting, builder->form, builder->form->tests.items[index], &operands);
  Step call = {.kind = STEP_INSN_PREDICATE,
               .slot = (uint16_t)builder->recorded_count,
               .value = operands.count};
  for (uint32_t i = 0; i < operands.count; i++) {
    Step step = step_at(STEP_RECORD_OPERAND, spot_at(builder, operands.items[i]), (Spot){0});
    step.slot = (uint16_t)builder->recorded_count++;
    step.value = i;
    add(builder, step);
  }
  const char *label = arena_printf(lasting, "MI_Predicate_GICombiner%u_%u", builder->number, index);
  call.hook = hook_for(builder, HOOK_INSN, label, code, operands.count);
  add(builder, call);
}

// ---- Actions

static uint16_t make_temp(Builder *builder, const char *name, CombineType type) {
  uint16_t slot = (uint16_t)builder->temps.count;
  VEC_PUSH(builder->arena, &builder->temps, name);
  add(builder, (Step){.kind = STEP_MAKE_TEMP, .slot = slot, .type = type_of(builder, type)});
  return slot;
}

static bool is_matched(const Builder *builder, const char *name) {
  return combine_find_operand(&builder->form->instrs, name).pattern >= 0;
}

// The step that adds the operand. Temporaries and constants that it needs are made at once.
static Step operand_step(Builder *builder, const CombinePattern *instr, uint32_t index) {
  const CombineOperand *operand = &instr->operands.items[index];
  bool is_typed = operand->type.kind != COMBINE_UNTYPED;
  if (operand->is_immediate && string_equal(instr->instr->name, "G_CONSTANT"))
    return (Step){
        .kind = STEP_ADD_CIMM, .type = type_of(builder, operand->type), .value = operand->value};
  if (operand->is_immediate && (!is_typed || combine_is_literal(instr, index)))
    return (Step){.kind = STEP_ADD_IMM, .value = operand->value};
  if (operand->is_immediate) {
    uint16_t slot = make_temp(builder, NULL, operand->type);
    add(builder, (Step){.kind = STEP_BUILD_CONSTANT, .slot = slot, .value = operand->value});
    return (Step){.kind = STEP_ADD_TEMP, .slot = slot};
  }
  if (is_matched(builder, operand->name)) {
    Step step = step_at(operand->type.kind == COMBINE_VARIADIC ? STEP_COPY_REMAINING : STEP_COPY,
                        (Spot){0}, spot_of(builder, operand->name));
    step.note = operand->name;
    step.flags = index >= instr->def_count ? STEP_AS_USE : 0;
    return step;
  }
  if (index < instr->def_count)
    return (Step){.kind = STEP_ADD_TEMP,
                  .slot = make_temp(builder, operand->name, operand->type),
                  .flags = STEP_DEFINES};
  return (Step){.kind = STEP_ADD_TEMP,
                .slot = (uint16_t)position_of(&builder->temps, operand->name)};
}

static void build_instr(Builder *builder, const CombinePattern *instr) {
  uint16_t insn = (uint16_t)builder->built_count++;
  Step operands[COMBINE_MAX_OPERANDS + 1];
  for (uint32_t i = 0; i < instr->operands.count; i++)
    operands[combine_mir_index(instr, i)] = operand_step(builder, instr, i);
  if (instr->intrinsic)
    operands[instr->def_count] =
        intrinsic_step(builder, STEP_ADD_INTRINSIC, (Spot){0}, instr->intrinsic);
  add(builder, (Step){.kind = STEP_BUILD, .insn = insn, .instr = instr->instr});
  for (uint32_t i = 0; i < instr->operands.count + (instr->intrinsic != NULL); i++) {
    operands[i].insn = insn;
    add(builder, operands[i]);
  }
  VEC_EACH (source, &instr->flag_sources) {
    int other = combine_find_pattern(&builder->form->instrs, *source);
    add(builder, (Step){.kind = STEP_COPY_FLAGS, .insn = insn, .other = (uint16_t)other});
  }
  add_flags(builder, STEP_SET_FLAGS, insn, &instr->with_flags);
  add_flags(builder, STEP_CLEAR_FLAGS, insn, &instr->without_flags);
  if (instr->instr->flags & (INSTR_MAY_LOAD | INSTR_MAY_STORE))
    add(builder,
        (Step){.kind = STEP_MERGE_MEMORY, .insn = insn, .value = builder->form->instrs.count});
}

static void replace_register(Builder *builder, const CombinePattern *pattern) {
  Spot old = spot_of(builder, pattern->operands.items[0].name);
  const CombineOperand *fresh = &pattern->operands.items[1];
  if (is_matched(builder, fresh->name)) {
    add(builder, step_at(STEP_CAN_REPLACE, old, spot_of(builder, fresh->name)));
    add(builder, step_at(STEP_REPLACE, old, spot_of(builder, fresh->name)));
    return;
  }
  Step step = step_at(STEP_REPLACE_WITH_TEMP, old, (Spot){0});
  step.slot = (uint16_t)position_of(&builder->temps, fresh->name);
  add(builder, step);
}

static void add_actions(Builder *builder) {
  const CombineRule *rule = builder->rule;
  if (combine_applies_code(rule)) {
    const char *label = arena_printf(&builder->table->arena, "GICombiner%u", builder->number);
    add(builder,
        (Step){.kind = STEP_CUSTOM_ACTION,
               .hook = hook_for(builder, HOOK_ACTION, label, rule->apply.items[0].code, 0)});
    return;
  }
  VEC_EACH (pattern, &rule->apply)
    if (pattern->kind == COMBINE_INSTR)
      build_instr(builder, pattern);
  VEC_EACH (pattern, &rule->apply)
    if (pattern->kind == COMBINE_REPLACE)
      replace_register(builder, pattern);
  add(builder, (Step){.kind = STEP_ERASE});
}

// ---- Rules

static void check_features(Builder *builder) {
  const TdValue *list = td_get_list(builder->rule->record, "Predicates");
  CombineRecords predicates = {0};
  for (size_t i = 0; i < td_count(list); i++)
    if (td_item_def(list, i))
      VEC_PUSH(builder->arena, &predicates, td_item_def(list, i));
  const TableFeatures *features =
      table_features(builder->table, predicates.items, predicates.count, 0);
  if (features)
    add(builder, (Step){.kind = STEP_FEATURES, .features = features});
}

static const char *describe(const Builder *builder) {
  Text text = {0};
  text_printf(&text, "%s: ", td_name(builder->rule->record));
  combine_print_patterns(&text, &builder->form->instrs);
  text_append(&text, " => ");
  combine_print_patterns(&text, &builder->rule->apply);
  return text_finish(&text, &builder->table->arena);
}

static void add_form(Builder *builder, unsigned id) {
  Table *table = builder->table;
  const CombineForm *form = builder->form;
  check_features(builder);
  for (uint32_t i = 0; i < form->instrs.count; i++)
    check_instr(builder, (uint16_t)i);
  add_actions(builder);
  if (form->instrs.count > 1)
    add(builder, (Step){.kind = STEP_SAFE_TO_FOLD, .value = form->instrs.count - 1});
  for (uint32_t i = 0; i < form->tests.count; i++)
    check_test(builder, i);

  if (builder->temps.count > TABLE_MAX_INSNS || builder->recorded_count > TABLE_MAX_SLOTS ||
      builder->recorded_types.count > TABLE_MAX_SLOTS)
    builder->obstacle = "it needs more temporaries or recorded operands than a table has";
  if (builder->obstacle) {
    VEC_PUSH(&table->arena, &table->skipped, (TableSkip){builder->rule->record, builder->obstacle});
    return;
  }
  VEC_EACH (action, &builder->actions)
    VEC_PUSH(builder->arena, &builder->checks, *action);
  table_add_rule(table, (TableRule){.id = id,
                                    .record = builder->rule->record,
                                    .description = describe(builder),
                                    .steps = builder->checks.items,
                                    .step_count = builder->checks.count});
}

Table *combiner_table(const TargetDesc *target, const CombineRecords *rules, bool optimize,
                      Diagnostics *diagnostics) {
  Table *table = table_new(target);
  CombineReader reader = {.arena = &table->arena, .target = target, .diagnostics = diagnostics};
  Arena scratch = {0};
  bool all_read = true;
  for (uint32_t id = 0; id < rules->count; id++) {
    const CombineRule *rule = combine_read(&reader, rules->items[id]);
    all_read &= rule != NULL;
    for (uint32_t i = 0; all_read && i < rule->forms.count; i++) {
      arena_reset(&scratch);
      add_form(&(Builder){table, &scratch, rule, &rule->forms.items[i],
                          .number = table->rules.count + table->skipped.count},
               id);
    }
  }
  arena_free(&scratch);
  if (!all_read) {
    table_free(table);
    return NULL;
  }
  table_finish(table, optimize);
  return table;
}
