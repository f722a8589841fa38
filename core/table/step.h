// The steps of a match table. A rule is its checks, which change nothing, then its actions, which
// cannot fail. The comment on each kind names the fields that it reads; `insn` is a matched
// instruction in a check and a built one in an action, and 0 is the root in both.
#ifndef GISELLE_CORE_TABLE_STEP_H
#define GISELLE_CORE_TABLE_STEP_H

#include "core/rules/target.h"
#include "core/support/map.h"

// What one rule may use. The importer skips a pattern that needs more.
enum {
  TABLE_MAX_INSNS = 255,     // Matched instructions; also built ones, and temporary registers.
  TABLE_MAX_SLOTS = 64,      // Recorded operands; also complex patterns, and recorded types.
  TABLE_MAX_OPERANDS = 4096, // Of one instruction.
};

typedef enum {
  // Control. Only table_finish makes these.
  STEP_TRY,           // `fail` is the end of the block; `rule` is set if the block ends one rule.
  STEP_SWITCH_OPCODE, // insn, cases
  STEP_SWITCH_TYPE,   // insn, operand, cases
  STEP_REJECT,
  STEP_NOTE, // A comment on operand `operand` of `insn`, whose name is `note` if it has one.

  // Checks.
  STEP_FEATURES,        // features
  STEP_OPCODE,          // insn, instr. Implies the operand count of an opcode that has only one.
  STEP_IS_BUILD_VECTOR, // insn is G_BUILD_VECTOR or G_BUILD_VECTOR_TRUNC
  STEP_OPERAND_COUNT,   // insn, value. The three count explicit operands.
  STEP_OPERAND_COUNT_LE,
  STEP_OPERAND_COUNT_GE,
  STEP_RECORD_INSN, // Instruction `other` becomes the def of insn, operand.
  STEP_RECORD_INSN_THROUGH_COPIES,
  STEP_RECORD_OPERAND, // insn, operand goes to `slot`; `value` is its argument's index.
  STEP_RECORD_TYPE,    // The type of insn, operand goes to `slot`.
  STEP_TYPE,           // insn, operand, type
  STEP_POINTER,        // insn, operand, value: the width, or 0 for any
  STEP_BANK,           // insn, operand, reg_class
  STEP_CONSTANT,       // insn, operand is a register that holds `value`.
  STEP_LITERAL,        // insn, operand is the immediate `value`.
  STEP_INTRINSIC,      // insn, operand, name: "llvm.amdgcn.perm"; `note` is the enumerator.
  STEP_COMPARISON,     // insn, operand, name: "ICMP_EQ", "FCMP_OLT"
  STEP_IS_BLOCK,       // insn, operand
  STEP_IS_IMMEDIATE,   // insn, operand
  STEP_SAME_OPERAND,   // insn, operand and other, other_operand
  STEP_SAME_OPERAND_THROUGH_COPIES,
  STEP_ALL_SAME_OPERAND, // Likewise for every operand of insn from `operand` on.
  STEP_ALL_SAME_OPERAND_THROUGH_COPIES,
  STEP_ALL_ONES, // insn
  STEP_ALL_ZEROS,
  STEP_NO_USE, // insn's first result
  STEP_ONE_USE,
  STEP_HAS_FLAGS,   // insn, value: MirInstr.flags; `note` spells them for the listing.
  STEP_LACKS_FLAGS, // Has none of them.
  STEP_ORDERING,    // insn, value: a TableOrdering
  STEP_ORDERING_AT_LEAST,
  STEP_ORDERING_BELOW,
  STEP_MEMORY_SIZE,       // insn, value: bytes
  STEP_MEMORY_FILLS_TYPE, // insn, operand
  STEP_MEMORY_BELOW_TYPE, // insn, operand
  STEP_ADDRESS_SPACE,     // insn, list: a TableGen list of numbers
  STEP_ALIGNMENT,         // insn, value: the least, in bytes
  STEP_INT_PREDICATE,     // insn is a constant; hook
  STEP_APINT_PREDICATE,   // insn, hook
  STEP_FLOAT_PREDICATE,   // insn, hook
  STEP_IMM_PREDICATE,     // insn, operand, hook
  STEP_LEAF_PREDICATE,    // insn, operand, hook
  STEP_INSN_PREDICATE,    // insn, hook; its `value` arguments are in the slots from `slot` on.
  STEP_SIMPLE_PREDICATE,  // hook
  STEP_COMPLEX,           // insn, operand, hook; the operands that it yields go to `slot`.
  STEP_CAN_REPLACE,       // insn, operand by other, other_operand
  STEP_SAFE_TO_FOLD,      // Instructions 1 to `value`.

  // Actions that add an operand to `insn`, which is the instruction built last.
  STEP_COPY,           // other, other_operand
  STEP_COPY_REMAINING, // other, from other_operand on
  STEP_COPY_OR_ZERO,   // other, other_operand; `reg` stands in for the constant 0.
  STEP_COPY_SUBREG,    // other, other_operand, subreg
  STEP_COPY_CONSTANT,  // The value of the G_CONSTANT `other`.
  STEP_COPY_FLOAT,
  STEP_ADD_REGISTER,       // reg (NULL for none; `note` is then its namespace), flags
  STEP_ADD_TEMP,           // slot, flags
  STEP_ADD_TEMP_SUBREG,    // slot, flags, subreg
  STEP_ADD_IMM,            // value
  STEP_ADD_SUBREG_INDEX,   // subreg
  STEP_ADD_CIMM,           // type, value
  STEP_ADD_INTRINSIC,      // name; `note` is the enumerator.
  STEP_ADD_COMPLEX,        // All that `slot` holds.
  STEP_ADD_COMPLEX_PART,   // slot, operand
  STEP_ADD_COMPLEX_SUBREG, // slot, operand, subreg
  STEP_RENDER,             // other, hook
  STEP_RENDER_OPERAND,     // other, other_operand, hook

  // Other actions.
  STEP_BUILD,          // insn, instr. It goes before the root and gets its implicit operands.
  STEP_MUTATE,         // The matched `other` becomes insn, with opcode `instr`.
  STEP_BUILD_CONSTANT, // The temporary `slot` is defined as `value`.
  STEP_MAKE_TEMP,      // slot, type
  STEP_IMPLICIT_DEF,   // insn, reg, flags; after STEP_MUTATE.
  STEP_IMPLICIT_USE,   // insn, reg
  STEP_MARK_DEAD,      // insn; `operand` counts its implicit defs; reg
  STEP_SET_FLAGS,      // insn, value; `note` spells them for the listing.
  STEP_CLEAR_FLAGS,
  STEP_COPY_FLAGS,        // insn gains those of the matched `other`.
  STEP_MERGE_MEMORY,      // insn takes the accesses of the first `value` matched instructions.
  STEP_CONSTRAIN_OPERAND, // insn, operand, reg_class
  STEP_CONSTRAIN,         // insn, as its definition says
  STEP_REPLACE,           // Uses of the matched insn, operand read other, other_operand instead.
  STEP_REPLACE_WITH_TEMP, // Uses of the matched insn, operand read `slot` instead.
  STEP_ERASE,             // The matched insn.
  STEP_CUSTOM_ACTION,     // hook. Only listed: a rule that has one never runs.
  STEP_DONE,              // rule. table_add_rule appends it.

  STEP_KIND_COUNT,
  STEP_FIRST_CHECK = STEP_FEATURES,
  STEP_FIRST_ACTION = STEP_COPY,
  STEP_LAST_OPERAND_ACTION = STEP_RENDER_OPERAND,
} StepKind;

typedef enum {
  STEP_DEFINES = 1 << 0,      // The register is written...
  STEP_DEAD = 1 << 1,         // ...and not read.
  STEP_NAMES_RESULT = 1 << 2, // `note` is the name of a def of the selected instruction.
  STEP_UNLISTED = 1 << 3,     // LLVM has no such step here, so listings show it as a comment.
  STEP_AS_USE = 1 << 4,       // The copied operand is read here, though it may be written there.
} StepFlag;

typedef enum {
  ORDERING_NOT_ATOMIC,
  ORDERING_UNORDERED,
  ORDERING_MONOTONIC,
  ORDERING_ACQUIRE,
  ORDERING_RELEASE,
  ORDERING_ACQUIRE_RELEASE,
  ORDERING_SEQUENTIAL,
} TableOrdering;

// A low-level type. For a vector, the other fields describe one element.
typedef struct {
  uint32_t bits, address_space;
  uint32_t elements; // 0 unless a vector.
  bool is_pointer, is_scalable;
  bool is_recorded; // Stands for the type that STEP_RECORD_TYPE put in slot `bits`.
  unsigned index;   // Set by table_type.
} TableType;

typedef enum {
  HOOK_IMMEDIATE, // `record` is an ImmLeaf or its like.
  HOOK_LEAF,      // A PatLeaf with GISelLeafPredicateCode.
  HOOK_INSN,      // A PatFrag with GISelPredicateCode.
  HOOK_COMPLEX,   // A GIComplexOperandMatcher; `name` is its MatcherFn.
  HOOK_RENDERER,  // An SDNodeXForm; `name` is the RendererFn of its equivalent.
  HOOK_SIMPLE,
  HOOK_ACTION,
} TableHookKind;

// A piece of C++ that a rule calls.
typedef struct {
  TableHookKind kind;
  const TdRecord *record;
  const char *name;
  const char *code;       // Or NULL.
  const char *code_field; // The field of `record` that holds it, or NULL.
  const char *label;      // The enumerator, after "GICXXPred_", "GICP_" or "GICR_".
  unsigned operand_count; // Of `Operands`, in a combine rule's test.
  unsigned index;         // Set by table_hook.
} TableHook;

// What a subtarget must have.
typedef struct {
  const TdRecord *const *predicates;
  size_t predicate_count;
  uint64_t modes;   // Bit i is set if HwMode i will do; 0 for any.
  const char *name; // "HasA_HasB".
  unsigned index;
} TableFeatures;

typedef struct {
  const void *key; // A TargetInstr or a TableType.
  uint32_t target;
} TableCase;

typedef struct {
  VEC(TableCase) cases;
  Map by_opcode; // Name -> TableCase *.
} TableSwitch;

typedef struct TableRule TableRule;

typedef struct {
  uint8_t kind;  // A StepKind.
  uint8_t flags; // StepFlag.
  uint16_t insn, operand, other, other_operand, slot;
  uint32_t fail; // Where a check that fails goes on. Set by table_finish.
  int64_t value;
  union { // Equal things are equal pointers; see table_type and its neighbours.
    const void *ref;
    const TargetInstr *instr;
    const RegClass *reg_class;
    const TargetRegister *reg;
    const SubRegIndex *subreg;
    const TableType *type;
    const TableHook *hook;
    const TableFeatures *features;
    const TableSwitch *cases;
    const TableRule *rule;
    const TdValue *list;
    const char *name;
  };
  const char *note; // For listings only; may be NULL.
} Step;

typedef VEC(Step) StepVec;

static inline bool step_is_action(const Step *step) { return step->kind >= STEP_FIRST_ACTION; }

// Whether STEP_OPCODE implies that an instruction has `instr->operand_count` explicit operands.
static inline bool step_opcode_fixes_count(const TargetInstr *instr) {
  return !(instr->flags & (INSTR_VARIADIC | INSTR_VARIADIC_DEFS));
}

#endif
