// Typed selection patterns: Pattern records and the Pattern fields of instructions, with their
// fragments expanded, their types inferred and their commuted forms listed.
#ifndef GISELLE_CORE_RULES_PATTERN_H
#define GISELLE_CORE_RULES_PATTERN_H

#include "core/rules/target.h"
#include "core/support/text.h"

typedef enum PatternNodeKind {
  PATTERN_INT,      // A literal: `value`.
  PATTERN_LEAF,     // `record`: a class, operand, register, value type, CondCode, srcvalue...
  PATTERN_ANY,      // A bare `$name`, or `node:$name` (whose `record` is set).
  PATTERN_OPERATOR, // `record` (SDNode, Instruction, SDNodeXForm, ComplexPattern) on `children`.
                    // `imm:$x` and every other SDNode written as a leaf is one with no children.
} PatternNodeKind;

// A fragment whose test must hold at a node. Fragments that test nothing are left out.
typedef struct PatternPredicate {
  const TdRecord *fragment;
  unsigned scope; // Non-zero with PredicateCodeUsesOperands; see PatternArgumentName.
} PatternPredicate;

// Says that a node is the argument `name`, at position `index`, of the predicate with this scope.
typedef struct PatternArgumentName {
  unsigned scope, index;
  const char *name;
} PatternArgumentName;

typedef struct PatternType {
  const ValueType *type; // NULL if inference left it open, as it may for an unused result.
  int address_space;     // From a PtrValueType, or -1.
} PatternType;

typedef struct PatternNode {
  PatternNodeKind kind;
  const TdRecord *record;
  int64_t value;
  const char *name; // Without the `$`; NULL if it has none.
  // As in LLVM, a call of an intrinsic is intrinsic_void, intrinsic_w_chain or intrinsic_wo_chain,
  // whose child 0 is the intrinsic's number. This is set on the call and on that child.
  const TdRecord *intrinsic;
  const struct PatternNode *const *children;
  size_t child_count;
  const PatternType *types; // One per result.
  size_t type_count;
  const PatternPredicate *predicates; // Innermost fragment first.
  size_t predicate_count;
  const PatternArgumentName *argument_names;
  size_t argument_name_count;
  const TdRecord *transform;   // In a source, the SDNodeXForm of the fragment here, or NULL.
  const TdRecord *gisel_flags; // The GISelFlags record of the fragment here, or NULL.
  // On the root of an instruction's own result: def i is the source's result result_order[i].
  const unsigned *result_order;
} PatternNode;

typedef struct Pattern {
  const TdRecord *record; // A Pattern, or the Instruction that carries it.
  const PatternNode *source;
  // Transforms are operators here. Default operands are not filled in: see pattern_bind_operands.
  const PatternNode *result;
  const TdRecord *const *predicates; // Predicate records, as written.
  size_t predicate_count;
  // NULL if the types are the same in every mode. The default mode's form also serves each mode
  // that types it alike, so it applies unless a mode outside `mode_mask` holds.
  const HwMode *mode;
  uint64_t mode_mask; // Bit i: this form applies in mode i. 0 if `mode` is NULL.
  const TargetRegister *const *implicit_defs; // Physical registers that `set` writes.
  size_t implicit_def_count;
  int complexity;       // With AddedComplexity. The greater is tried first.
  unsigned alternative; // Which expansion of its PatFrags, from 0.
  unsigned variant;     // 0 as written, then the commuted and reassociated forms.
  bool gisel_should_ignore;
} Pattern;

typedef struct PatternList {
  const Pattern *const *items;
  size_t count;
} PatternList;

// Owns the patterns that it returns. Reading changes it, so each thread needs its own; the
// patterns themselves are immutable.
typedef struct PatternReader PatternReader;

PatternReader *pattern_reader_new(const TargetDesc *target);
void pattern_reader_free(PatternReader *reader);

// True for a Pattern record, and for an Instruction whose own Pattern is not empty or null_frag.
bool pattern_is_defined_by(const TdRecord *record);

// All forms of one record's pattern; none if it uses null_frag or has a constant where
// canonical code never has one. On failure *error says why, and the reader stays usable.
bool pattern_read(PatternReader *reader, const TdRecord *record, PatternList *patterns,
                  const char **error);

// Every pattern in LLVM's order: those of instructions, Pattern records by name, then the variants
// that no other pattern already covers. False after reporting each pattern that is ill-formed.
bool pattern_read_all(PatternReader *reader, Diagnostics *diagnostics, PatternList *patterns);

// The same, without the records that `wanted` turns down.
typedef bool PatternFilter(void *context, const TdRecord *record);
bool pattern_read_wanted(PatternReader *reader, PatternFilter *wanted, void *context,
                         Diagnostics *diagnostics, PatternList *patterns);

// After pattern_read_all: the InstrFlag set, with the unset ones inferred from the patterns.
unsigned pattern_set_instr_flags(const PatternReader *reader, const TargetInstr *instr);

// The typed nodes of an operand's DefaultOps. False, with *error set, if they are ill-formed.
bool pattern_default_operands(PatternReader *reader, const TargetOperand *operand,
                              const PatternNode *const **nodes, size_t *count, const char **error);

// Which children of an instruction in a result supply one of its operands.
typedef struct PatternBinding {
  size_t first_child;
  size_t child_count; // 0 for a def and for an operand that takes its default.
} PatternBinding;

// Fills one binding per operand of `instr`, and returns how many children they use. The rest
// belong to variable_ops.
size_t pattern_bind_operands(const TargetInstr *instr, const PatternNode *node,
                             PatternBinding *bindings);

// Whether an SDNode, ComplexPattern or Intrinsic record has, say, "SDNPCommutative".
bool pattern_has_property(const TdRecord *record, const char *property);

// Whether an Intrinsic record lists, say, "IntrNoMem".
bool pattern_intrinsic_has(const TdRecord *intrinsic, const char *property);
// "llvm.amdgcn.perm" for int_amdgcn_perm.
const char *pattern_intrinsic_name(Arena *arena, const TdRecord *intrinsic);

// As LLVM prints it: `(add:{ *:[i32] } GPR32:{ *:[i32] }:$a, 1:{ *:[i32] })`.
void pattern_print_node(Text *out, const PatternNode *node);
// `SOURCE  =>  RESULT`, as in the comments of LLVM's match table.
void pattern_print(Text *out, const Pattern *pattern);
// As a person writes it: `(add i32:$a, 1)`.
void pattern_print_plain(Text *out, const PatternNode *node);

#endif
