// Making records: inheritance, instances of classes, and the last checks on a def.
#include "core/tablegen/model.h"

// An instance takes several frames of the C stack besides those of the substitution.
enum { INSTANCE_RECURSION = 3 };

const Site *td_site(TdRecords *td, SourceLoc loc, const Site *inner) {
  return arena_copy(&td->arena, &(Site){loc, inner}, sizeof(Site));
}

TdRecord *td_new_record(TdRecords *td, Value name, const Site *site) {
  if (td->next_id >= TD_MAX_RECORDS)
    td_fail(td, td->where, "the records are over the limit of %d", TD_MAX_RECORDS);
  td_spend(td, 16);
  TdRecord record = {.name = name,
                     .table = &td->empty_table,
                     .ancestry = &td->no_ancestry,
                     .site = site,
                     .id = td->next_id++,
                     .is_anonymous = name->kind == VALUE_ANONYMOUS};
  return arena_copy(&td->arena, &record, sizeof record);
}

static void copy_contents(TdRecords *td, TdRecord *record, const TdRecord *source, SourceLoc loc) {
  td_copy_fields(td, record, source, loc);
  td_spend(td, source->checks.count);
  VEC_EACH (check, &source->checks)
    VEC_PUSH(&td->arena, &record->checks, *check);
}

TdRecord *td_copy_record(TdRecords *td, const TdRecord *record) {
  TdRecord *copy = td_new_record(td, record->name, record->site);
  copy->ancestry = record->ancestry;
  copy_contents(td, copy, record, td->where);
  return copy;
}

void td_set_field(TdRecords *td, TdRecord *record, int index, Value value, SourceLoc loc) {
  const Field *field = td_field_at(record, index);
  Value stored = td_cast_for_field(td, value, field->type);
  if (!stored)
    td_fail(td, loc, "field '%s' of type '%s' cannot hold %s of type '%s'", td_chars(field->name),
            td_show_type(td, field->type), td_show(td, value), td_show_type(td, value->type));
  record->values[index] = stored;
}

// ---- Template arguments

size_t td_argument_position(Value order, size_t argument) {
  if (order->kind != TD_LIST)
    return argument;
  int64_t position = order->items[argument]->number;
  return (size_t)(position < 0 ? ~position : position);
}

Binding *td_bind_arguments(TdRecords *td, const Reference *reference) {
  const Template *template = reference->target->template;
  Binding *bindings = td_scratch(td, (template->parameters.count + 1) * sizeof *bindings);
  for (uint32_t i = 0; i < template->parameters.count; i++) {
    const Parameter *parameter = &template->parameters.items[i];
    bindings[i] = (Binding){parameter->name, parameter->fallback, BINDING_RAW};
  }
  for (size_t i = 0; i < reference->count; i++)
    bindings[td_argument_position(reference->order, i)].value = reference->arguments[i];
  return bindings;
}

void td_inherit(TdRecords *td, TdRecord *record, const Reference *base) {
  const TdRecord *target = base->target;
  if (record == target || (record->template && td_derives_from(target, record)))
    td_fail(td, base->loc, "class '%s' cannot inherit from itself", td_name(record));
  if (td_derives_from(record, target))
    td_fail(td, base->loc, "already a subclass of '%s'", td_name(target));
  copy_contents(td, record, target, base->loc);

  ScratchMark mark = td->scratch;
  Binding *bindings = td_bind_arguments(td, base);
  size_t count = target->template->parameters.count;
  Value name = record->template ? td_variable(td, record->template->own_name, &td->string_type)
                                : record->name;
  bindings[count] = (Binding){target->template->own_name, name, BINDING_RAW};
  Resolver resolver = td_resolver(td, record, bindings, count + 1);
  td_resolve_record(&resolver, record);
  td->scratch = mark;
  td_add_superclass(td, record, target);
}

// ---- Finishing

static void count_error(TdRecords *td) {
  if (td->diagnostics->error_count - td->errors_before >= TD_MAX_ERRORS)
    td_fail(td, td->where, "stopping at the limit of %d errors", TD_MAX_ERRORS);
}

void td_run_check(TdRecords *td, const Check *check, const TdRecord *owner) {
  const char *message = td_as_string(check->message);
  Value condition = check->condition;
  if (condition && (condition->flags & HAS_NUMBER) && condition->number)
    return;
  td_spend(td, 1024 + check->message->count);
  if (!condition && message) {
    diag_note(td->diagnostics, check->loc, "%s", message);
    return;
  }
  if (!condition)
    diag_error(td->diagnostics, check->loc, "cannot dump %s: it is not a string",
               td_show(td, check->message));
  else if (condition->flags & HAS_NUMBER)
    diag_error(td->diagnostics, check->loc, "assertion failed: %s",
               message ? message : "(the message is not a string)");
  else
    diag_error(td->diagnostics, check->loc, "the condition %s is not a bit, bits or int value",
               td_show(td, condition));
  if (owner && condition)
    td_error(td->diagnostics, owner, "assertion failed in this record");
  count_error(td);
}

void td_claim_name(TdRecords *td, Value name, NameUse use, SourceLoc loc) {
  Symbol *symbol = td_symbol(td, name);
  if (map_get_ptr(&td->embedded_sources, loc.file)) {
    symbol->lent |= string_starts_with(loc.file->path, "<built-in>/llvm/") ? 0 : use;
    return;
  }
  // Instructions and registers are found by name later on.
  if (!(symbol->lent & use) || (use == USE_VALUE && symbol->def &&
                                td_field_index(symbol->def, td_string(td, "Namespace")) >= 0))
    return;
  symbol->lent &= ~use;
  if (use == USE_CLASS) {
    symbol->class_record = NULL;
  } else if (use == USE_MULTICLASS) {
    symbol->multiclass = NULL;
  } else {
    symbol->def = NULL;
    symbol->global = NULL;
  }
}

static void publish(TdRecords *td, TdRecord *record) {
  Symbol *symbol = td_symbol(td, record->name);
  if (symbol->def || symbol->global)
    td_fail_in(td, record, "def '%s' already exists", td_name(record));
  VEC_EACH (check, &record->checks)
    td_run_check(td, check, record);
  symbol->def = record;
  record->index = td->defs.count;
  record->input_index = td->input_index;
  VEC_PUSH(&td->arena, &td->defs, record);
}

// Bits may still name the bits of another field, as an instruction's encoding names its operands.
static bool is_settled(const TdRecord *record, Value value) {
  if (value->kind != TD_BITS)
    return false;
  for (uint32_t i = 0; i < value->count; i++) {
    Value bit = value->items[i];
    Value source = bit->kind == VALUE_BIT_OF ? bit->items[0] : bit;
    if (!(bit->flags & IS_CONCRETE) &&
        !(source->kind == VALUE_VARIABLE && td_field_index(record, source->items[0]) >= 0))
      return false;
  }
  return true;
}

static void check_resolved(TdRecords *td, const TdRecord *record) {
  for (uint32_t i = 0; i < record->count; i++) {
    Value value = record->values[i];
    if ((value->flags & IS_CONCRETE) || td_field_at(record, i)->may_stay_open ||
        is_settled(record, value))
      continue;
    td_error(td->diagnostics, record, "field '%s' of '%s' could not be fully resolved: %s",
             td_field_name(record, i), td_name(record), td_show(td, value));
    count_error(td);
  }
}

static const TdRecord *namesake(TdRecords *td, Value name) {
  if (name->kind == VALUE_ANONYMOUS) {
    td_value_print(name, &td->text);
    name = td_take_text(td, false);
  }
  return name->kind == TD_STRING ? td_symbol(td, name)->def : NULL;
}

void td_finish_def(TdRecords *td, TdRecord *record) {
  if (!record->is_anonymous && record->name->kind == TD_STRING)
    td_claim_name(td, record->name, USE_VALUE, td_location(record));
  // An anonymous def in a loop or a multiclass keeps its number only the first time.
  const TdRecord *earlier = namesake(td, record->name);
  if (earlier && !record->is_anonymous) {
    td_error(td->diagnostics, record, "def '%s' already exists", td_name(earlier));
    diag_note(td->diagnostics, td_location(earlier), "the earlier definition");
    td_give_up(td);
  }
  td_resolve_fields(td, record, earlier ? td_anonymous_name(td) : NULL);
  if (record->name->kind != TD_STRING)
    td_fail_in(td, record, "the record's name %s could not be fully resolved",
               td_show(td, record->name));
  check_resolved(td, record);
  publish(td, record);
}

// ---- Instances

static TdRecord *instantiate(TdRecords *td, Value instance, const Site *site) {
  TdRecord *target = (TdRecord *)instance->type->classes.items[0];
  TdRecord *record = td_new_record(td, td_anonymous_name(td), site);
  copy_contents(td, record, target, site->loc);

  ScratchMark mark = td->scratch;
  Reference reference = {target, instance->items[0], instance->items + 1, instance->count - 1,
                         site->loc};
  Resolver resolver = td_resolver(td, record, td_bind_arguments(td, &reference),
                                  target->template->parameters.count);
  td->recursion += INSTANCE_RECURSION;
  td_resolve_record(&resolver, record);
  td->scratch = mark;
  td_add_superclass(td, record, target);
  td_resolve_fields(td, record, NULL);
  td->recursion -= INSTANCE_RECURSION;
  publish(td, record);
  return record;
}

Value td_instance(TdRecords *td, Type type, const Value *items, size_t count, const Site *site) {
  TdValue *instance = (TdValue *)td_node(td, VALUE_INSTANCE, type, 0, items, count);
  if (!instance->items[count]) {
    instance->items[count] = (Value)site;
    // From here on, `mentions` being zero says that the arguments are known.
    if (!td_mentions(td, instance, NULL))
      instance->mentions = 0;
  }
  if (instance->mentions)
    return instance;
  if (!instance->record)
    instance->record = instantiate(td, instance, (const Site *)instance->items[count]);
  return td_def_value(td, instance->record);
}
