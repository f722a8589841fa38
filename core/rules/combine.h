// Combine rules: GICombineRule records, read, checked and typed. See docs/combiner.md.
#ifndef GISELLE_CORE_RULES_COMBINE_H
#define GISELLE_CORE_RULES_COMBINE_H

#include "core/rules/target.h"
#include "core/support/map.h"

enum {
  COMBINE_MAX_PATTERNS = 64, // On one side of a rule, with its fragments written out.
  COMBINE_MAX_OPERANDS = 64,
  COMBINE_MAX_FORMS = 4096,
};

typedef enum {
  COMBINE_UNTYPED,
  COMBINE_VALUE_TYPE, // record
  COMBINE_TYPE_OF,    // operand
  COMBINE_VARIADIC,   // least, most
} CombineTypeKind;

typedef struct {
  CombineTypeKind kind;
  const TdRecord *record;
  const char *operand;
  int64_t least, most; // A `most` of 0 is no limit.
} CombineType;

typedef struct {
  const char *name; // NULL only for an immediate.
  CombineType type;
  bool is_immediate;
  int64_t value;
} CombineOperand;

typedef enum {
  COMBINE_INSTR,
  COMBINE_FRAGMENT,
  COMBINE_CODE,
  COMBINE_ANY_OPCODE, // wip_match_opcode
  COMBINE_REPLACE,    // GIReplaceReg. Its first operand counts as a def.
  COMBINE_ERASE,      // GIEraseRoot
} CombinePatternKind;

typedef struct CombineFragment CombineFragment;
typedef VEC(const TdRecord *) CombineRecords;

typedef struct {
  CombinePatternKind kind;
  const char *name;
  const TdRecord *origin; // The rule or the fragment that it is written in.
  const TdRecord *head;   // The dag's operator.
  const TargetInstr *instr;
  const TdRecord *intrinsic; // If set, MIR has its name between the defs and the other operands.
  const CombineFragment *fragment;
  const char *code;
  CombineRecords opcodes;
  VEC(CombineOperand) operands;
  uint32_t def_count;
  bool is_variadic;
  CombineRecords with_flags, without_flags; // MIFlagEnum records.
  StringVec flag_sources;                   // Matched instructions whose flags it takes.
} CombinePattern;

typedef VEC(CombinePattern) CombinePatterns;

// One way for a rule to match: an alternative of each fragment, or one of wip_match_opcode's
// opcodes. What is local to a fragment is named `PATTERN.NAME`.
typedef struct {
  // The root, and then each instruction after the first one that reads its result. One that comes
  // from wip_match_opcode keeps that kind, and has `instr` and no operands.
  CombinePatterns instrs;
  StringVec tests; // C++, with `${NAME}`.
} CombineForm;

typedef struct {
  const TdRecord *record;
  const char *root_name;
  StringVec data_names; // Of its GIDefMatchData.
  CombinePatterns match;
  uint32_t root; // In `match`.
  // All C++ or none. Once expanded, each def precedes its uses.
  CombinePatterns apply;
  VEC(CombineForm) forms;
} CombineRule;

// Set the first three members. Rules live in the arena.
typedef struct {
  Arena *arena;
  const TargetDesc *target;
  Diagnostics *diagnostics;
  Map fragments;
} CombineReader;

// Both report an error on failure. The second fills in the forms, and finds what only they show.
CombineRule *combine_parse(CombineReader *reader, const TdRecord *record);
bool combine_expand(CombineReader *reader, CombineRule *rule);
static inline const CombineRule *combine_read(CombineReader *reader, const TdRecord *record) {
  CombineRule *rule = combine_parse(reader, record);
  return rule && combine_expand(reader, rule) ? rule : NULL;
}

// In order of definition.
CombineRecords combine_all_rules(Arena *arena, const TdRecords *records);
// Appends the rules of a GICombine, through its groups. Warns of one that is there twice.
void combine_list_rules(CombineReader *reader, const TdRecord *combine, CombineRecords *rules);

static inline bool combine_applies_code(const CombineRule *rule) {
  return rule->apply.count && rule->apply.items[0].kind == COMBINE_CODE;
}

// Where an operand is in the MIR instruction.
static inline uint32_t combine_mir_index(const CombinePattern *pattern, uint32_t operand) {
  return operand + (pattern->intrinsic && operand >= pattern->def_count);
}

// The operand's record in the opcode's definition, such as `type0`; NULL if it has none.
const TdRecord *combine_declared_operand(const CombinePattern *pattern, uint32_t operand);
// The operands of one instruction that have the same group have the same type. -1 is no group.
int combine_type_group(const CombinePattern *pattern, uint32_t operand);
// Whether a number stands in the instruction itself, and not in a register.
bool combine_is_literal(const CombinePattern *pattern, uint32_t operand);

typedef struct {
  int pattern; // -1 for nowhere.
  uint32_t operand;
} CombinePlace;

// The first operand with this name, and the first def.
CombinePlace combine_find_operand(const CombinePatterns *patterns, const char *name);
CombinePlace combine_find_def(const CombinePatterns *patterns, const char *name);
int combine_find_pattern(const CombinePatterns *patterns, const char *name);

// The next `${NAME}` in C++. Copies the text before it to `out`, moves `*code` past it and returns
// the name. At the end it copies the rest and returns NULL.
const char *combine_next_variable(Arena *arena, const char **code, Text *out);

// A test of a form as C++ over `MI`, the root, and `Operands[N]`, whose places it appends.
typedef VEC(CombinePlace) CombinePlaces;
const char *combine_bind_test(Arena *arena, const CombineForm *form, const char *test,
                              CombinePlaces *operands);

// `(G_ADD $dst, $a, (i32 1)), ...`
void combine_print_patterns(Text *out, const CombinePatterns *patterns);
void combine_print_type(Text *out, CombineType type);

#endif
