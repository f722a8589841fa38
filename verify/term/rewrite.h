// The normalising rewrites. They are trusted, so the tests prove instances of each with Z3 and
// fail if one never fires.
#ifndef GISELLE_VERIFY_TERM_REWRITE_H
#define GISELLE_VERIFY_TERM_REWRITE_H

#include "verify/term/graph.h"

// The arguments of `term` are normal, and a constant stands second where the operator commutes.
// The action returns an equal term, or NULL if a closer look shows nothing to gain.
struct Rewrite {
  const char *name; // NULL ends a table
  TermOp op;        // in the table for any operator, TERM_OP_COUNT
  bool (*guard)(const Term *term);
  const Term *(*action)(TermGraph *graph, const Term *term);
};

// The rows for one operator stand together in one table, and the first that applies wins.
extern const Rewrite rewrites_derived[], rewrites_wiring[], rewrites_logic[], rewrites_compare[],
    rewrites_arithmetic[], rewrites_any[];

// ---- Guards and actions that several tables use

static inline bool always(const Term *term) { return term != NULL; }
static inline bool is_one_bit(const Term *term) { return term->args[0]->width == 1; }
static inline bool same_args(const Term *term) { return term->args[0] == term->args[1]; }
static inline bool first_is_const(const Term *term) { return term_is_const(term->args[0]); }
static inline bool first_is_zero(const Term *term) { return term_is_false(term->args[0]); }
static inline bool first_is_not(const Term *term) { return term->args[0]->op == TERM_NOT; }
static inline bool second_is_const(const Term *term) { return term_is_const(term->args[1]); }
static inline bool second_is_zero(const Term *term) { return term_is_false(term->args[1]); }
static inline bool second_is_ones(const Term *term) { return term_is_true(term->args[1]); }
// The same operator twice, each time with a constant.
static inline bool nests_constants(const Term *term) {
  return second_is_const(term) && term->args[0]->op == term->op && second_is_const(term->args[0]);
}
static inline bool is_power_of_two(const Term *term) {
  return term_is_const(term) && mpn_popcount(term->limbs, term_limb_count(term->width)) == 1;
}
static inline bool second_is_power_of_two(const Term *term) {
  return is_power_of_two(term->args[1]);
}
static inline bool is_bitwise(const Term *term) {
  return term->op == TERM_AND || term->op == TERM_OR || term->op == TERM_XOR ||
         term->op == TERM_ITE;
}
// Whether the lowest `width` bits depend only on the lowest `width` bits of the arguments.
static inline bool truncates_to(const Term *term, unsigned width) {
  return term->op == TERM_ADD || term->op == TERM_SUB || term->op == TERM_MUL || is_bitwise(term) ||
         (term->op == TERM_SHL && term->args[1]->active_bits <= width);
}
// The number of low bits in which either argument can be non-zero.
static inline unsigned joint_active_bits(const Term *term) {
  return max_unsigned(term->args[0]->active_bits, term->args[1]->active_bits);
}

const Term *give_first(TermGraph *graph, const Term *term);
const Term *give_second(TermGraph *graph, const Term *term);
const Term *give_zero(TermGraph *graph, const Term *term);
const Term *give_ones(TermGraph *graph, const Term *term);
const Term *merge_constants(TermGraph *graph, const Term *term);
// The term's operator on the same slice of each argument but a condition.
const Term *on_slices(TermGraph *graph, const Term *term, unsigned low, unsigned width);
// Applies a bitwise operator or an addition piece by piece, if in every piece one argument is a
// run of zeros or, where `ones_too`, of ones.
const Term *split_at_runs(TermGraph *graph, const Term *term, bool ones_too);
bool may_split_at_runs(const Term *term);

#endif
