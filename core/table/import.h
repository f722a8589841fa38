// What the parts of the pattern importer share. A pattern's source becomes a tree of checks, which
// decides its priority and is then flattened; its result becomes groups of actions.
#ifndef GISELLE_CORE_TABLE_IMPORT_H
#define GISELLE_CORE_TABLE_IMPORT_H

#include "core/table/table.h"

typedef struct MatchInsn MatchInsn;

typedef struct {
  unsigned insn, index;
  const char *name; // Or NULL.
  bool is_result;   // `name` is that of a def of the selected instruction.
  StepVec checks;
  const MatchInsn *nested; // Its checks follow those of the operand.
  unsigned complex_slot;
  bool is_complex;
} MatchOperand;

struct MatchInsn {
  unsigned id;
  const char *name;         // Or NULL.
  const TargetInstr *instr; // NULL for a splat, which has two opcodes and any number of operands.
  StepVec checks;           // The first is on the opcode.
  VEC(MatchOperand *) operands;
};

// A name for one of the operands that a complex pattern yields.
typedef struct {
  const char *owner; // The pattern with all its names, as in "addr:base:offset".
  unsigned slot, index;
} ComplexPart;

// A predicate with PredicateCodeUsesOperands, and where its arguments are recorded.
typedef struct {
  unsigned scope, first_slot;
} ArgumentScope;

typedef struct {
  const TargetRegister *reg;
  const MatchOperand *operand;
} PhysicalInput;

// What is known about the pattern being imported.
typedef struct {
  const Pattern *pattern;
  const char *failure;

  VEC(MatchInsn *) insns;
  Map operands_by_name, parts_by_name;
  VEC(ArgumentScope) scopes;
  VEC(PhysicalInput) physical_inputs;
  unsigned complex_count, recorded_count;
  unsigned awaited_arguments; // How many more operands LLVM would record.
  bool through_copies;

  VEC(StepVec *) groups; // Of actions, in the order in which they run.
  uint32_t insert_at;    // Where the next group goes: before all that may need its result.
  unsigned built_count, temp_count;
} PatternImport;

typedef struct {
  Table *table;
  const TargetDesc *target;
  PatternReader *reader;
  TableImportOptions options;
  Arena arena;
  Map node_equivs, complex_equivs, transform_equivs; // By the SelectionDAG record.
  Map fragments;                                     // TdRecord -> Fragment.
  PatternImport rule;
} Importer;

// Records why the pattern is skipped, and returns false. So does any function here that fails.
bool import_skip(Importer *importer, const char *format, ...) PRINTF_LIKE(2, 3);
// The node as text, for such a reason.
const char *import_describe(Importer *importer, const PatternNode *node);
// NULL for a type that GlobalISel lacks.
const TableType *import_type(Importer *importer, const ValueType *type, int address_space);
// The class that a leaf names, or NULL.
const RegClass *import_leaf_class(const Importer *importer, const PatternNode *node);
static inline bool import_is_operator(const PatternNode *node, const char *name) {
  return node->kind == PATTERN_OPERATOR && string_equal(td_name(node->record), name);
}

// ---- import_fragment.c

// What a PatFrag tests, in GlobalISel's terms.
typedef struct {
  const TdRecord *record;
  StepVec checks; // On instruction 0.
  const TableHook *immediate, *leaf, *custom;
  bool sign_extends, zero_extends; // These choose an opcode.
  bool is_expressible;
  unsigned argument_count; // With PredicateCodeUsesOperands.
} Fragment;

const Fragment *import_fragment(Importer *importer, const TdRecord *record);

// ---- import_source.c

// Fills PatternImport.insns.
bool import_source(Importer *importer);
void import_add_check(Importer *importer, MatchOperand *operand, Step step);
void import_flatten(Importer *importer, const MatchInsn *insn, StepVec *steps);

// ---- import_result.c

// Fills PatternImport.groups.
bool import_result(Importer *importer);

// ---- import_classes.c

const SubRegIndex *import_subreg_index(const Importer *importer, const PatternNode *node);
// The class of one result of an instruction in a pattern's result, or NULL.
const RegClass *import_result_class(const Importer *importer, const PatternNode *node,
                                    size_t result);
// Appends the actions that give the registers of the built instruction `id` their classes.
bool import_constraints(Importer *importer, const PatternNode *node, unsigned id, StepVec *steps);

// ---- import_order.c

typedef struct {
  TableRule rule;
  const MatchInsn *root;
} ImportedRule;

// Puts the rules in the order in which they are tried.
void import_sort(Arena *scratch, const ImportedRule **rules, size_t count);

#endif
