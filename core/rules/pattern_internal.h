// The trees that patterns are while they are expanded and typed, and the reader's state.
#ifndef GISELLE_CORE_RULES_PATTERN_INTERNAL_H
#define GISELLE_CORE_RULES_PATTERN_INTERNAL_H

#include "core/rules/pattern.h"
#include "core/rules/type_set.h"
#include "core/support/map.h"

enum { PATTERN_MAX_DEPTH = 256, PATTERN_MAX_NODES = 1 << 18, PATTERN_MAX_FORMS = 4096 };

typedef struct Tree {
  PatternNode node; // All but its children and types.
  struct Tree **children;
  TypeSet *types;
} Tree;

typedef VEC(Tree *) TreeVec;
typedef VEC(const Pattern *) PatternVec;

// What a record is to a pattern.
typedef enum {
  ROLE_NONE,
  ROLE_SD_NODE,
  ROLE_FRAGMENT,
  ROLE_INSTRUCTION,
  ROLE_TRANSFORM,
  ROLE_INTRINSIC,
  ROLE_COMPLEX, // From here on, a record may be a leaf and has types.
  ROLE_VALUE_TYPE,
  ROLE_REGISTER_CLASS, // Also by mode.
  ROLE_REGISTER_OPERAND,
  ROLE_REGISTER,
  ROLE_SUBREG_INDEX,
  ROLE_CONDITION,
  ROLE_POINTER_CLASS,
  ROLE_OPERAND,
} Role;

// What is remembered about a record in one mode.
typedef struct {
  uint64_t type_modes, expansion_modes; // As PatternReader.listed_modes.
  bool has_types;
  TypeSet types; // Of a value that it describes.
  bool is_expanding, is_expanded;
  TreeVec alternatives; // Of a fragment.
} ModeFacts;

typedef struct {
  Role role;
  ModeFacts *modes;
} RecordFacts;

struct PatternReader {
  const TargetDesc *target;
  Arena arena, scratch;
  Arena *trees; // Where new trees go: `scratch`, or `arena` for a fragment's.
  Map facts, default_operands, intrinsic_numbers, inferred_flags;
  TypeSolver solver;
  TypeSet *legal_by_mode;
  unsigned mode;
  uint64_t listed_modes; // Those that an HwModeSelect read since this was cleared lists.
  unsigned scope_count, depth;
  size_t node_count;
  const char *error;
};

// Keeps the first error. Returns false.
bool pattern_fail(PatternReader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
RecordFacts *pattern_facts(PatternReader *reader, const TdRecord *record);
Role pattern_role(PatternReader *reader, const TdRecord *record);
static inline bool record_is_named(const TdRecord *record, const char *name) {
  return record && string_equal(td_name(record), name);
}

// ---- pattern_parse.c

// NULL past the limit on nodes.
Tree *tree_new(PatternReader *reader, const PatternNode *node);
Tree *tree_clone(PatternReader *reader, const Tree *tree);
Tree *tree_parse(PatternReader *reader, const TdValue *value, const char *name, bool is_source);
size_t tree_result_count(PatternReader *reader, const TdRecord *op);
// Appends the alternatives of `tree`, which share no node with it or each other.
bool tree_expand(PatternReader *reader, const Tree *tree, TreeVec *alternatives);

// ---- pattern_types.c

void pattern_enter_mode(PatternReader *reader, unsigned mode);
// The types of a value that a class, operand, register or value type describes.
TypeSet pattern_record_types(PatternReader *reader, const TdRecord *record);
// The type of an instruction's first implicit def if it has just one, which is then a result.
const ValueType *pattern_implicit_result(PatternReader *reader, const TargetInstr *instr);
// Narrows the types as far as they go. Names take their types from `sources`, if that is not NULL.
bool tree_infer(PatternReader *reader, TreeVec *trees, const TreeVec *sources);
// The same between the alternatives of a source and their result, until every type is settled.
bool tree_infer_pattern(PatternReader *reader, TreeVec *sources, Tree **result);
Tree *tree_find_name(Tree *tree, const char *name);

// ---- pattern_constraints.c

bool tree_apply_profile(PatternReader *reader, Tree *tree);
bool tree_apply_intrinsic(PatternReader *reader, Tree *tree);

// ---- pattern_variants.c

bool pattern_can_match(const PatternNode *node);
// Appends the commuted and reassociated forms of `pattern`.
bool pattern_add_variants(PatternReader *reader, const Pattern *pattern, PatternVec *variants);
// Appends to `patterns` each of `variants` that is not just another pattern over again.
void pattern_merge_variants(PatternReader *reader, PatternVec *patterns,
                            const PatternVec *variants);

// ---- pattern_properties.c

int pattern_source_complexity(const PatternNode *node);
void pattern_infer_flags(PatternReader *reader, const Pattern *pattern);

#endif
