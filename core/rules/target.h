// The target description: value types, registers, classes, instructions and modes, read from
// records. It is immutable once loaded, so threads may share it.
#ifndef GISELLE_CORE_RULES_TARGET_H
#define GISELLE_CORE_RULES_TARGET_H

#include "core/support/diagnostics.h"
#include "core/tablegen/tablegen.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TARGET_MAX_MODES = 64, TARGET_MAX_TYPES = 384 };

typedef struct TargetDesc TargetDesc;
typedef struct RegClass RegClass;

// One machine value type. Equal types are the same pointer.
typedef struct ValueType {
  const TdRecord *record;
  const char *name;      // The record's: "i32", "OtherVT", "iPTR".
  const char *llvm_name; // As patterns print it: "i32", "Other".
  unsigned index;        // In order of definition.
  unsigned bits;         // 0 for iPTR, OtherVT and the overloaded types.
  unsigned element_count;
  const struct ValueType *element; // The type itself for a scalar.
  bool is_integer, is_float, is_vector, is_scalable, is_overloaded;
  bool is_pointer; // iPTR.
} ValueType;

typedef struct HwMode {
  const TdRecord *record; // NULL for a default mode that has no record.
  const char *name;
  unsigned index; // The default mode is 0.
  const TdRecord *const *predicates;
  size_t predicate_count;
} HwMode;

typedef struct SubRegIndex {
  const TdRecord *record;
  const char *name, *mir_name;
  unsigned index; // From 0. LLVM's enumerator is index + 1.
  int bits, offset;
} SubRegIndex;

typedef struct SubRegister {
  const SubRegIndex *index;
  const struct TargetRegister *reg;
} SubRegister;

typedef struct TargetRegister {
  const TdRecord *record; // For a tuple, the RegisterTuples record that made it.
  const char *name;       // "VGPR0", "VGPR0_VGPR1".
  const char *mir_name;   // The same in lower case.
  const char *asm_name, *name_space;
  unsigned index;
  const SubRegister *subs; // Direct ones first, then theirs where a composed index names them.
  size_t sub_count;
} TargetRegister;

struct RegClass {
  const TdRecord *record; // NULL for an inferred class.
  const char *name, *mir_name, *name_space;
  unsigned index; // LLVM's order: a class precedes its subclasses.
  unsigned bits;  // The size of a register in the default mode.
  unsigned spill_bits, spill_alignment;
  bool allocatable;
  const TdRecord *const *types; // ValueType records; see target_value_type.
  size_t type_count;
  const TargetRegister *const *members; // In allocation order.
  size_t member_count;
  const uint64_t *member_bits; // One bit per TargetRegister.index.
};

typedef struct TargetOperand {
  const char *name;
  const TdRecord *record;    // As written: a register class, RegisterOperand, Operand or `unknown`.
  const RegClass *reg_class; // In the default mode; NULL unless the operand names a class.
  const char *operand_type;  // "OPERAND_REGISTER", "OPERAND_GENERIC_0", "OPERAND_REG_IMM_INT32"...
  unsigned machine_index;    // Position among the machine operands, which MIOperandInfo may widen.
  unsigned machine_count;
  const TdValue *default_ops; // The DefaultOps dag, or NULL.
  int tied_to;                // The operand that Constraints ties this one to, or -1.
  bool is_def, is_optional_def, is_early_clobber;
} TargetOperand;

typedef enum InstrFlag {
  INSTR_MAY_LOAD = 1 << 0,
  INSTR_MAY_STORE = 1 << 1,
  INSTR_SIDE_EFFECTS = 1 << 2,
  INSTR_COMMUTABLE = 1 << 3,
  INSTR_VARIADIC = 1 << 4,
  INSTR_VARIADIC_DEFS = 1 << 5,
  INSTR_GENERIC = 1 << 6, // isPreISelOpcode.
  INSTR_PSEUDO = 1 << 7,
  INSTR_CONVERGENT = 1 << 8,
  INSTR_TERMINATOR = 1 << 9,
  INSTR_BRANCH = 1 << 10,
  INSTR_RETURN = 1 << 11,
  INSTR_CUSTOM_INSERTER = 1 << 12,
  INSTR_FP_EXCEPTION = 1 << 13,
} InstrFlag;

typedef struct TargetInstr {
  const TdRecord *record;
  const char *name, *name_space;
  unsigned index;                // In order of definition.
  const TargetOperand *operands; // Defs first.
  size_t operand_count, def_count;
  const TargetRegister *const *implicit_uses, *const *implicit_defs;
  size_t implicit_use_count, implicit_def_count;
  const TdRecord *const *predicates;
  size_t predicate_count;
  unsigned flags;       // InstrFlag.
  unsigned unset_flags; // Those left `?`; pattern_set_instr_flags infers them.
} TargetInstr;

// Returns NULL after reporting an error. The records must outlive the target.
TargetDesc *target_load(const TdRecords *records, Diagnostics *diagnostics);
void target_free(TargetDesc *target);

const TdRecords *target_records(const TargetDesc *target);
// The name of the Target record, or NULL if there is none.
const char *target_name(const TargetDesc *target);

// Every target_find_* returns NULL for an unknown name, and every *_of for another kind of record.
size_t target_type_count(const TargetDesc *target);
const ValueType *target_type_at(const TargetDesc *target, size_t index);
const ValueType *target_find_type(const TargetDesc *target, const char *name);
// The type that a ValueType record means in a mode. A PtrValueType gives its scalar.
const ValueType *target_value_type(const TargetDesc *target, const TdRecord *record, unsigned mode);

size_t target_mode_count(const TargetDesc *target); // At least 1.
const HwMode *target_mode_at(const TargetDesc *target, size_t index);
// What an HwModeSelect record holds for a mode, or else for the default mode, or NULL.
const TdRecord *target_select_by_mode(const TargetDesc *target, const TdRecord *select,
                                      unsigned mode);

size_t target_register_count(const TargetDesc *target);
const TargetRegister *target_register_at(const TargetDesc *target, size_t index);
const TargetRegister *target_find_register(const TargetDesc *target, const char *name);
const TargetRegister *target_find_mir_register(const TargetDesc *target, const char *mir_name);
const TargetRegister *target_subregister(const TargetRegister *reg, const SubRegIndex *index);

size_t target_subreg_index_count(const TargetDesc *target);
const SubRegIndex *target_subreg_index_at(const TargetDesc *target, size_t index);
const SubRegIndex *target_find_subreg_index(const TargetDesc *target, const char *name);

size_t target_class_count(const TargetDesc *target);
const RegClass *target_class_at(const TargetDesc *target, size_t index);
const RegClass *target_find_class(const TargetDesc *target, const char *name);
const RegClass *target_find_mir_class(const TargetDesc *target, const char *mir_name);
// The class that a RegisterClass, RegisterOperand or RegClassByHwMode record names in a mode.
const RegClass *target_class_of(const TargetDesc *target, const TdRecord *record, unsigned mode);
bool target_class_contains(const RegClass *reg_class, const TargetRegister *reg);
// True also when they are the same class.
bool target_is_subclass(const TargetDesc *target, const RegClass *sub, const RegClass *super);
// The largest class that is a subclass of both, or NULL.
const RegClass *target_common_subclass(const TargetDesc *target, const RegClass *a,
                                       const RegClass *b);
// The class that contains all the classes that hold `reg`; NULL if they disagree.
const RegClass *target_class_for_register(const TargetDesc *target, const TargetRegister *reg);
// The smallest class that holds `reg` and, unless it is NULL, `type`.
const RegClass *target_minimal_class(const TargetDesc *target, const TargetRegister *reg,
                                     const ValueType *type);
// The largest subclass whose members all have the subregister, or NULL.
const RegClass *target_subclass_with_subreg(const TargetDesc *target, const RegClass *reg_class,
                                            const SubRegIndex *index);
// For reading `index` out of `reg_class`: the subclass to constrain the whole register to, and the
// class of the part. False if there are none.
bool target_classes_for_subreg(const TargetDesc *target, const RegClass *reg_class,
                               const SubRegIndex *index, const RegClass **whole,
                               const RegClass **part);
// The largest class that holds `type` and whose members all have the subregister, or NULL.
const RegClass *target_superclass_for_subreg(const TargetDesc *target, const ValueType *type,
                                             const SubRegIndex *index, bool must_be_allocatable);

size_t target_instr_count(const TargetDesc *target);
const TargetInstr *target_instr_at(const TargetDesc *target, size_t index);
const TargetInstr *target_find_instr(const TargetDesc *target, const char *name);
const TargetInstr *target_instr_of(const TargetDesc *target, const TdRecord *record);
// The position of the operand of that name, or -1.
int target_operand_index(const TargetInstr *instr, const char *name);

#endif
