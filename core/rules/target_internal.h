// What the files that load and query a target share.
#ifndef GISELLE_CORE_RULES_TARGET_INTERNAL_H
#define GISELLE_CORE_RULES_TARGET_INTERNAL_H

#include "core/rules/target.h"
#include "core/support/map.h"

typedef VEC(const TargetRegister *) RegisterVec;

struct TargetDesc {
  Arena arena;
  const TdRecords *records;
  const char *name;
  VEC(ValueType *) types;
  VEC(HwMode) modes;
  VEC(SubRegIndex) subreg_indices;
  VEC(TargetRegister *) registers;
  VEC(RegClass *) classes;
  VEC(TargetInstr) instrs;
  Map types_by_name, types_by_llvm_name, subreg_indices_by_name, registers_by_name;
  Map classes_by_name, classes_by_mir_name, registers_by_mir_name, instrs_by_name;
  Map tuples;               // RegisterTuples record -> RegisterVec.
  Map register_sets;        // RegisterClass record -> RegisterVec, once it has been expanded.
  size_t register_words;    // The length of a set of registers.
  uint64_t **has_subreg;    // For each index, the registers that have it.
  uint64_t **subclass_bits; // For each class, its subclasses.
};

static inline bool bitset_has(const uint64_t *set, size_t index) {
  return set[index / 64] >> (index % 64) & 1;
}
static inline void bitset_add(uint64_t *set, size_t index) {
  set[index / 64] |= UINT64_C(1) << (index % 64);
}

// The defs of a class in order of definition. The array is in `arena`.
TdRecordList target_defs_by_id(Arena *arena, const TdRecords *records, const char *class_name);
const char *target_lower_case(Arena *arena, const char *name);
// The defs in a list field.
const TdRecord *const *target_def_list(Arena *arena, const TdRecord *record, const char *field,
                                       size_t *count);

// Evaluates a set expression such as `(add A, (sequence "R%u", 0, 7))` written in `owner`.
bool target_expand_set(TargetDesc *target, const TdRecord *owner, const TdValue *expression,
                       RegisterVec *set, Diagnostics *diagnostics);
// Makes the registers of a RegisterTuples record, if that has not been done.
bool target_expand_tuples(TargetDesc *target, const TdRecord *record, Diagnostics *diagnostics);
TargetRegister *target_add_register(TargetDesc *target, const TdRecord *record, const char *name);

bool target_load_registers(TargetDesc *target, Diagnostics *diagnostics);
bool target_load_classes(TargetDesc *target, Diagnostics *diagnostics);
bool target_load_instrs(TargetDesc *target, Diagnostics *diagnostics);

#endif
