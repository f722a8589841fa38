// What the files behind combine.h share.
#ifndef GISELLE_CORE_RULES_COMBINE_INTERNAL_H
#define GISELLE_CORE_RULES_COMBINE_INTERNAL_H

#include "core/rules/combine.h"

typedef struct {
  const char *name;
  bool is_root, is_immediate;
} CombineParameter;

struct CombineFragment {
  const TdRecord *record;
  VEC(CombineParameter) parameters; // The outs first.
  uint32_t out_count, root;
  VEC(CombinePatterns) alternatives;
};

// Reports an error at the record, and is false.
#define COMBINE_FAIL(reader, record, ...)                                                          \
  (td_error((reader)->diagnostics, record, __VA_ARGS__), false)

// combine_parse.c. `list` is a dag of patterns; unnamed ones are named after `prefix`.
bool combine_parse_patterns(CombineReader *reader, const TdRecord *origin, const TdValue *list,
                            const char *prefix, CombinePatterns *patterns);
bool combine_is_operator(const TdValue *dag, const char *name);

// combine_fragment.c. NULL after an error.
const CombineFragment *combine_read_fragment(CombineReader *reader, const TdRecord *record);
int combine_find_parameter(const CombineFragment *fragment, const char *name);

// combine_check.c
bool combine_check_single_defs(CombineReader *reader, const CombinePatterns *patterns,
                               const char *where);
bool combine_check_rule(CombineReader *reader, CombineRule *rule);
// Whether `apply` must give this def of the root a new value.
bool combine_needs_def(const CombinePattern *root, uint32_t operand);

// combine_types.c
bool combine_type_equal(CombineType a, CombineType b);
const char *combine_show_type(CombineReader *reader, CombineType type);
// Gives every operand of one name the type that any has. `second` may be NULL. Returns the name
// that has two types, with both in `clash`, or NULL.
const char *combine_spread_types(CombinePatterns *first, CombinePatterns *second,
                                 CombineType clash[2]);
bool combine_check_types_agree(CombineReader *reader, const TdRecord *origin,
                               CombinePatterns *first, CombinePatterns *second);
// Types the new registers and the constants of `apply` where the opcodes leave no choice.
void combine_infer_types(CombineReader *reader, CombineRule *rule);

#endif
