// Conversions of a value to another type.
#include "core/tablegen/model.h"

Value td_bit_of(TdRecords *td, Value value, uint32_t bit) {
  switch (value->kind) {
  case TD_UNSET:
  case TD_BIT:
  case VALUE_BIT_OF: return value;
  case TD_BITS: return bit < value->count ? value->items[bit] : td->unset;
  case TD_INT: return td->bits[bit < 64 && ((uint64_t)value->number >> bit & 1)];
  case OP_COND:
  case OP_FOLDL: break;
  default:
    if (value->type->kind == TYPE_BIT)
      return value;
  }
  return td_node(td, VALUE_BIT_OF, &td->bit_type, bit, &value, 1);
}

static Value spell_out_bits(TdRecords *td, Value value, Type type) {
  ScratchMark mark = td->scratch;
  Value *bits = td_scratch_values(td, type->width);
  for (uint32_t i = 0; i < type->width; i++)
    bits[i] = td_bit_of(td, value, i);
  td_spend(td, type->width);
  Value result = td_node(td, TD_BITS, type, 0, bits, type->width);
  td->scratch = mark;
  return result;
}

// As an unsigned or as a signed number.
static bool fits(int64_t number, uint32_t width) {
  return width >= 64 || number >> width == 0 || (width > 0 && number >> (width - 1) == -1);
}

static Value convert_int(TdRecords *td, Value value, Type type) {
  if (type->kind == TYPE_BIT)
    return value->number == 0 || value->number == 1 ? td->bits[value->number] : NULL;
  if (type->kind == TYPE_BITS && fits(value->number, type->width))
    return spell_out_bits(td, value, type);
  return NULL;
}

static Value convert_list(TdRecords *td, Value list, Type type) {
  if (type->kind != TYPE_LIST)
    return NULL;
  td_spend(td, list->count);
  ScratchMark mark = td->scratch;
  Value *items = td_scratch_values(td, list->count), result = list;
  bool changed = false;
  for (uint32_t i = 0; result && i < list->count; i++) {
    items[i] = td_convert(td, list->items[i], type->element);
    changed |= items[i] != list->items[i];
    if (!items[i])
      result = NULL;
  }
  if (result && changed)
    result = td_list(td, type->element, items, list->count);
  td->scratch = mark;
  return result;
}

Value td_convert(TdRecords *td, Value value, Type type) {
  if (value->type == type || value->kind == TD_UNSET)
    return value;
  if (value->kind == TD_INT)
    return convert_int(td, value, type);
  if (value->kind == TD_LIST)
    return convert_list(td, value, type);
  if (type->kind == TYPE_INT && (value->flags & HAS_NUMBER))
    return td_int(td, value->number);
  if (value->kind == TD_BITS)
    return type->kind == TYPE_BIT && value->count == 1 ? value->items[0] : NULL;
  if (value->type->kind == TYPE_BIT && type->kind == TYPE_BITS && type->width == 1)
    return td_bits(td, &value, 1);
  return td_type_is_a(value->type, type) ? value : NULL;
}

Value td_cast(TdRecords *td, Value value, Type type) {
  if (!value->type || td_type_is_a(value->type, type))
    return value;
  Value converted = td_convert(td, value, type);
  if (converted || !td_type_converts(value->type, type))
    return converted;
  return td_node(td, OP_CAST, type, 0, &value, 1);
}

Value td_cast_for_field(TdRecords *td, Value value, Type type) {
  if (value->type != type)
    value = td_cast(td, value, type);
  if (!value || type->kind != TYPE_BITS || value->kind == TD_BITS)
    return value;
  if (value->kind != TD_UNSET)
    return spell_out_bits(td, value, type);
  if (!type->unset)
    ((TdType *)type)->unset = spell_out_bits(td, value, type);
  return type->unset;
}

bool td_is_complete(TdRecords *td, Value value) {
  switch (value->kind) {
  case TD_UNSET: return false;
  case TD_BITS:
  case TD_LIST:
    td_spend(td, value->count);
    for (uint32_t i = 0; i < value->count; i++)
      if (!td_is_complete(td, value->items[i]))
        return false;
    return true;
  default: return true;
  }
}
