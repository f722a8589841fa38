// Reads what a PatFrag tests: its built-in conditions and its C++.
#include "core/table/import.h"

static bool is_cleared(const TdRecord *record, const char *field) {
  return td_is_set(record, field) && !td_get_bit(record, field);
}

static bool add_check(Importer *importer, Fragment *fragment, StepKind kind, int64_t value) {
  VEC_PUSH(&importer->arena, &fragment->checks, (Step){.kind = kind, .value = value});
  return true;
}

static bool read_ordering(Importer *importer, Fragment *fragment) {
  static const struct {
    const char *field;
    StepKind kind;
    TableOrdering ordering;
  } rows[] = {
      {"IsAtomicOrderingMonotonic", STEP_ORDERING, ORDERING_MONOTONIC},
      {"IsAtomicOrderingAcquire", STEP_ORDERING, ORDERING_ACQUIRE},
      {"IsAtomicOrderingRelease", STEP_ORDERING, ORDERING_RELEASE},
      {"IsAtomicOrderingAcquireRelease", STEP_ORDERING, ORDERING_ACQUIRE_RELEASE},
      {"IsAtomicOrderingSequentiallyConsistent", STEP_ORDERING, ORDERING_SEQUENTIAL},
      {"IsAtomicOrderingAcquireOrStronger", STEP_ORDERING_AT_LEAST, ORDERING_ACQUIRE},
      {"IsAtomicOrderingReleaseOrStronger", STEP_ORDERING_AT_LEAST, ORDERING_RELEASE},
  };
  for (size_t i = 0; i < COUNT_OF(rows); i++) {
    if (td_get_bit(fragment->record, rows[i].field))
      return add_check(importer, fragment, rows[i].kind, rows[i].ordering);
    if (rows[i].kind == STEP_ORDERING_AT_LEAST && is_cleared(fragment->record, rows[i].field))
      return add_check(importer, fragment, STEP_ORDERING_BELOW, rows[i].ordering);
  }
  return false;
}

// Whether a condition on the memory access is expressed, by a check or by the opcode. As in LLVM,
// only the first condition that a fragment sets counts.
static bool read_memory_condition(Importer *importer, Fragment *fragment) {
  const TdRecord *record = fragment->record;
  bool is_store = td_get_bit(record, "IsStore"), is_atomic = td_get_bit(record, "IsAtomic");
  if (!is_store && !is_atomic && !td_get_bit(record, "IsLoad"))
    return false;
  const TdValue *spaces = td_get_list(record, "AddressSpaces");
  if (td_count(spaces)) {
    add_check(importer, fragment, STEP_ADDRESS_SPACE, 0);
    VEC_LAST(&fragment->checks).list = spaces;
    return true;
  }
  if (td_get_int(record, "MinAlignment", 0) > 0)
    return add_check(importer, fragment, STEP_ALIGNMENT, td_get_int(record, "MinAlignment", 0));
  if (is_store ? is_cleared(record, "IsTruncStore") : td_get_bit(record, "IsNonExtLoad"))
    return add_check(importer, fragment, STEP_MEMORY_FILLS_TYPE, 0);

  const TdRecord *type_record = td_get_def(record, "MemoryVT");
  if (is_store ? td_get_bit(record, "IsTruncStore") && !type_record
               : td_get_bit(record, "IsAnyExtLoad"))
    return add_check(importer, fragment, STEP_MEMORY_BELOW_TYPE, 0);
  if (fragment->sign_extends || fragment->zero_extends)
    return true;
  if (type_record) {
    const ValueType *type = target_value_type(importer->target, type_record, 0);
    return import_type(importer, type, -1) &&
           add_check(importer, fragment, STEP_MEMORY_SIZE, (type->bits + 7) / 8);
  }
  return is_atomic ? read_ordering(importer, fragment) : td_get_bit(record, "IsUnindexed");
}

// NULL if the field is empty.
static const TableHook *read_code(Importer *importer, const TdRecord *record, TableHookKind kind,
                                  const char *field, const char *argument) {
  const char *code = td_get_string(record, field);
  if (!*code)
    return NULL;
  const char *label = arena_printf(&importer->arena, "%s_Predicate_%s", argument, td_name(record));
  return table_hook(importer->table,
                    (TableHook){kind, record, td_name(record), code, field, label, 0, 0});
}

static void read_immediate_code(Importer *importer, Fragment *fragment) {
  const TdRecord *record = fragment->record;
  bool is_float = td_get_bit(record, "IsAPFloat"), is_wide = td_get_bit(record, "IsAPInt");
  const char *argument = is_wide ? "APInt" : is_float ? "APFloat" : "I64";
  fragment->immediate = read_code(importer, record, HOOK_IMMEDIATE, "ImmediateCode", argument);
  if (!fragment->immediate)
    return;
  StepKind kind = is_wide ? STEP_APINT_PREDICATE : STEP_INT_PREDICATE;
  add_check(importer, fragment, is_float ? STEP_FLOAT_PREDICATE : kind, 0);
  VEC_LAST(&fragment->checks).hook = fragment->immediate;
}

const Fragment *import_fragment(Importer *importer, const TdRecord *record) {
  Fragment *fragment = map_get_ptr(&importer->fragments, record);
  if (fragment)
    return fragment;
  fragment = ARENA_NEW(&importer->arena, Fragment);
  map_put_ptr(&importer->arena, &importer->fragments, record, fragment);
  fragment->record = record;
  fragment->leaf = read_code(importer, record, HOOK_LEAF, "GISelLeafPredicateCode", "MO");
  read_immediate_code(importer, fragment);
  if (fragment->immediate) {
    fragment->is_expressible = true;
    return fragment;
  }

  fragment->sign_extends = td_get_bit(record, "IsSignExtLoad");
  fragment->zero_extends = td_get_bit(record, "IsZeroExtLoad");
  bool has_condition = read_memory_condition(importer, fragment);
  if (td_get_bit(record, "HasNoUse"))
    has_condition = add_check(importer, fragment, STEP_NO_USE, 0);
  if (td_get_bit(record, "HasOneUse"))
    has_condition = add_check(importer, fragment, STEP_ONE_USE, 0);
  fragment->custom = read_code(importer, record, HOOK_INSN, "GISelPredicateCode", "MI");
  if (fragment->custom && td_get_bit(record, "PredicateCodeUsesOperands"))
    fragment->argument_count = (unsigned)td_count(td_get_dag(record, "Operands"));
  fragment->is_expressible = has_condition || fragment->custom;
  return fragment;
}
