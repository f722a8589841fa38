// The set expressions that list registers, and the tuples that are made from them.
#include "core/rules/target_internal.h"

#include <stdlib.h>

enum { MAX_SET_DEPTH = 256, MAX_SEQUENCE = 1 << 16 };

typedef struct {
  TargetDesc *target;
  const TdRecord *owner;
  Diagnostics *diagnostics;
  unsigned depth;
} SetReader;

static bool expand(SetReader *reader, const TdValue *expression, RegisterVec *set);
static bool expand_tuples(SetReader *reader, const TdRecord *record);

static bool fail(SetReader *reader, const char *problem, const char *subject) {
  td_error(reader->diagnostics, reader->owner, "in the registers of '%s': %s '%s'",
           td_name(reader->owner), problem, subject);
  return false;
}

static void append(SetReader *reader, RegisterVec *set, const RegisterVec *more) {
  VEC_RESERVE(&reader->target->arena, set, set->count + more->count);
  VEC_EACH (reg, more)
    set->items[set->count++] = *reg;
}

static uint64_t *new_register_bits(const SetReader *reader) {
  return checked_calloc(reader->target->registers.count / 64 + 1, sizeof(uint64_t));
}

static void drop_duplicates(const SetReader *reader, RegisterVec *set) {
  uint64_t *seen = new_register_bits(reader);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < set->count; i++)
    if (!bitset_has(seen, set->items[i]->index)) {
      bitset_add(seen, set->items[i]->index);
      set->items[kept++] = set->items[i];
    }
  set->count = kept;
  free(seen);
}

static bool expand_record(SetReader *reader, const TdRecord *record, RegisterVec *set) {
  TargetDesc *target = reader->target;
  const TargetRegister *reg = target_find_register(target, td_name(record));
  if (reg) {
    VEC_PUSH(&target->arena, set, reg);
    return true;
  }
  if (td_is_a(record, "RegisterTuples")) {
    if (!expand_tuples(reader, record))
      return false;
    append(reader, set, map_get_ptr(&target->tuples, record));
    return true;
  }
  if (!td_is_a(record, "RegisterClass"))
    return fail(reader, "expected a register, tuples or a class, not", td_name(record));
  RegisterVec *members = map_get_ptr(&target->register_sets, record);
  if (!members) {
    members = ARENA_NEW(&target->arena, RegisterVec);
    if (!expand(reader, td_get_dag(record, "MemberList"), members))
      return false;
    map_put_ptr(&target->arena, &target->register_sets, record, members);
  }
  append(reader, set, members);
  return true;
}

static bool expand_sequence(SetReader *reader, const TdValue *dag, RegisterVec *set) {
  const char *format = td_as_string(td_item(dag, 0));
  const char *number = format ? strchr(format, '%') : NULL;
  int64_t from, to, stride = 1;
  if (!number || (number[1] != 'u' && number[1] != 'd') || !td_as_int(td_item(dag, 1), &from) ||
      !td_as_int(td_item(dag, 2), &to) || from < 0 || to < 0 || from > MAX_SEQUENCE ||
      to > MAX_SEQUENCE || (td_count(dag) > 3 && !td_as_int(td_item(dag, 3), &stride)) ||
      stride <= 0 || stride > MAX_SEQUENCE)
    return fail(reader, "expected a format with %u and bounds from 0 to 65536 in", "sequence");
  Text name = {0};
  bool good = true;
  for (int64_t i = from; good && (from <= to ? i <= to : i >= to);
       i += from <= to ? stride : -stride) {
    text_truncate(&name, 0);
    text_append_n(&name, format, (size_t)(number - format));
    text_append_int(&name, i);
    text_append(&name, number + 2);
    const TdRecord *record = td_find_def(reader->target->records, name.bytes);
    good =
        record ? expand_record(reader, record, set) : fail(reader, "there is no def", name.bytes);
  }
  text_free(&name);
  return good;
}

// shl, trunc, rotl, rotr and decimate.
static bool expand_counted(SetReader *reader, const char *op, const TdValue *dag,
                           RegisterVec *set) {
  RegisterVec whole = {0};
  int64_t n;
  bool is_rotation = string_starts_with(op, "rot");
  if (td_count(dag) != 2 || !td_as_int(td_item(dag, 1), &n) || (n < 0 && !is_rotation) ||
      (n == 0 && string_equal(op, "decimate")))
    return fail(reader, "expected a set and a count in", op);
  if (!expand(reader, td_item(dag, 0), &whole))
    return false;
  int64_t size = whole.count, rotation = size && is_rotation ? n % size : 0;
  rotation = string_equal(op, "rotr") ? size - rotation : size + rotation;
  for (int64_t i = 0; i < size; i++)
    if (is_rotation || (op[0] == 's' ? i >= n : op[0] == 't' ? i < n : i % n == 0))
      VEC_PUSH(&reader->target->arena, set, whole.items[(i + rotation) % size]);
  return true;
}

// sub and and.
static bool expand_filter(SetReader *reader, const TdValue *dag, bool keep, RegisterVec *set) {
  RegisterVec first = {0}, rest = {0};
  for (size_t i = 0; i < td_count(dag); i++)
    if (!expand(reader, td_item(dag, i), i ? &rest : &first))
      return false;
  uint64_t *in_rest = new_register_bits(reader);
  VEC_EACH (reg, &rest)
    bitset_add(in_rest, (*reg)->index);
  VEC_EACH (reg, &first)
    if (bitset_has(in_rest, (*reg)->index) == keep)
      VEC_PUSH(&reader->target->arena, set, *reg);
  free(in_rest);
  return true;
}

static RegisterVec *expand_each(SetReader *reader, const TdValue *sets) {
  RegisterVec *parts = ARENA_ARRAY(&reader->target->arena, RegisterVec, td_count(sets) + 1);
  for (size_t i = 0; i < td_count(sets); i++)
    if (!expand(reader, td_item(sets, i), &parts[i]))
      return NULL;
  return parts;
}

static bool expand_interleave(SetReader *reader, const TdValue *dag, RegisterVec *set) {
  const RegisterVec *parts = expand_each(reader, dag);
  bool more = parts != NULL;
  for (uint32_t round = 0; more; round++) {
    more = false;
    for (size_t i = 0; i < td_count(dag); i++)
      if (round < parts[i].count) {
        VEC_PUSH(&reader->target->arena, set, parts[i].items[round]);
        more = true;
      }
  }
  return parts != NULL;
}

static bool expand_value(SetReader *reader, const TdValue *value, RegisterVec *set) {
  if (td_as_def(value))
    return expand_record(reader, td_as_def(value), set);
  const char *op = td_kind(value) == TD_LIST ? "add" : "?";
  if (td_dag_operator_def(value))
    op = td_name(td_dag_operator_def(value));
  if (string_equal(op, "add")) {
    for (size_t i = 0; i < td_count(value); i++) {
      const TdValue *item = td_item(value, i);
      if (!(td_as_def(item) ? expand_record(reader, td_as_def(item), set)
                            : expand(reader, item, set)))
        return false;
    }
    return true;
  }
  if (string_equal(op, "sequence"))
    return expand_sequence(reader, value, set);
  if (string_equal(op, "interleave"))
    return expand_interleave(reader, value, set);
  if (string_equal(op, "sub") || string_equal(op, "and"))
    return expand_filter(reader, value, op[0] == 'a', set);
  static const char *const counted[] = {"shl", "trunc", "rotl", "rotr", "decimate"};
  for (size_t i = 0; i < COUNT_OF(counted); i++)
    if (string_equal(op, counted[i]))
      return expand_counted(reader, op, value, set);
  return fail(reader, "unknown set operator", op);
}

static bool expand(SetReader *reader, const TdValue *expression, RegisterVec *set) {
  if (++reader->depth > MAX_SET_DEPTH)
    return fail(reader, "sets nest more than 256 deep under", td_name(reader->owner));
  RegisterVec own = {0};
  if (!expand_value(reader, expression, &own))
    return false;
  drop_duplicates(reader, &own);
  if (set->count)
    append(reader, set, &own);
  else
    *set = own;
  reader->depth--;
  return true;
}

static const TargetRegister *make_tuple(SetReader *reader, const TdRecord *record,
                                        const RegisterVec *parts, uint32_t position) {
  TargetDesc *target = reader->target;
  const TdValue *indices = td_get_list(record, "SubRegIndices");
  SubRegister *subs = ARENA_ARRAY(&target->arena, SubRegister, td_count(indices));
  Text name = {0};
  for (size_t i = 0; i < td_count(indices); i++) {
    subs[i].index = target_find_subreg_index(target, td_name(td_item_def(indices, i)));
    subs[i].reg = parts[i].items[position];
    if (i)
      text_append_char(&name, '_');
    text_append(&name, subs[i].reg->name);
  }
  const TargetRegister *known = target_find_register(target, name.bytes);
  if (known) {
    text_free(&name);
    return known;
  }
  TargetRegister *reg = target_add_register(target, record, text_finish(&name, &target->arena));
  const char *asm_name = td_as_string(td_item(td_get_list(record, "RegAsmNames"), position));
  reg->asm_name = asm_name ? asm_name : "";
  reg->name_space = subs[0].reg->name_space;
  reg->subs = subs;
  reg->sub_count = td_count(indices);
  return reg;
}

static bool expand_tuples(SetReader *reader, const TdRecord *record) {
  TargetDesc *target = reader->target;
  if (map_get_ptr(&target->tuples, record))
    return true;
  const TdValue *sets = td_get_list(record, "SubRegs");
  const TdValue *indices = td_get_list(record, "SubRegIndices");
  bool fits = td_count(sets) >= 2 && td_count(sets) == td_count(indices);
  for (size_t i = 0; fits && i < td_count(indices); i++)
    fits = td_is_a(td_item_def(indices, i), "SubRegIndex");
  if (!fits)
    return fail(reader, "expected two or more sets and an index for each in", td_name(record));
  const RegisterVec *parts = expand_each(reader, sets);
  if (!parts)
    return false;
  uint32_t length = UINT32_MAX;
  for (size_t i = 0; i < td_count(sets); i++)
    length = parts[i].count < length ? parts[i].count : length;
  RegisterVec *tuples = ARENA_NEW(&target->arena, RegisterVec);
  for (uint32_t i = 0; i < length; i++)
    VEC_PUSH(&target->arena, tuples, make_tuple(reader, record, parts, i));
  map_put_ptr(&target->arena, &target->tuples, record, tuples);
  return true;
}

bool target_expand_set(TargetDesc *target, const TdRecord *owner, const TdValue *expression,
                       RegisterVec *set, Diagnostics *diagnostics) {
  return expand(&(SetReader){target, owner, diagnostics, 0}, expression, set);
}

bool target_expand_tuples(TargetDesc *target, const TdRecord *record, Diagnostics *diagnostics) {
  return expand_tuples(&(SetReader){target, record, diagnostics, 0}, record);
}
