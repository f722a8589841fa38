// Hash-consed bit-vector terms. A boolean is a term of width 1.
//
// Every builder normalises, so the result may have another operator than the one asked for, and
// two terms with the same normal form are the same pointer. Operators mean what SMT-LIB says,
// division by zero and oversized shifts included. Widths that do not fit an operator are a fault
// of the caller and abort: check what users wrote before building. A graph belongs to one thread.
#ifndef GISELLE_VERIFY_TERM_TERM_H
#define GISELLE_VERIFY_TERM_TERM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include <gmp.h>

// Builders that widen inside (high multiplies, overflow tests) take operands up to half of this.
enum { TERM_MAX_WIDTH = 16384 };

typedef enum {
  TERM_CONST,
  TERM_VAR,
  TERM_APPLY,   // an uninterpreted function of any number of arguments
  TERM_EXTRACT, // `width` bits of the argument from bit `low` up
  TERM_SEXT,    // always of one bit: a "fill" of `width` copies
  TERM_CONCAT,  // two or more parts, the least significant first
  TERM_ITE,
  // term_unary: the result is as wide as the operand.
  TERM_NOT,
  TERM_NEG,
  TERM_POPCOUNT,
  TERM_CLZ, // the width for zero
  TERM_CTZ, // the width for zero
  TERM_REVERSE,
  TERM_ABS,
  // term_binary: both operands and the result have one width.
  TERM_AND,
  TERM_OR,
  TERM_XOR,
  TERM_ADD,
  TERM_SUB,
  TERM_MUL,
  TERM_UDIV,
  TERM_UREM,
  TERM_SDIV,
  TERM_SREM,
  TERM_SMOD,
  TERM_SHL,
  TERM_LSHR,
  TERM_ASHR,
  TERM_ROTL, // by the amount modulo the width
  TERM_ROTR,
  TERM_UMIN,
  TERM_UMAX,
  TERM_SMIN,
  TERM_SMAX,
  TERM_UMULH,
  TERM_SMULH,
  // term_binary: both operands have one width and the result has width 1.
  TERM_EQ,
  TERM_NE,
  TERM_ULT,
  TERM_ULE,
  TERM_UGT,
  TERM_UGE,
  TERM_SLT,
  TERM_SLE,
  TERM_SGT,
  TERM_SGE,
  TERM_UADDO, // the exact result does not fit
  TERM_SADDO,
  TERM_USUBO,
  TERM_SSUBO,
  TERM_UMULO,
  TERM_SMULO,
  TERM_OP_COUNT
} TermOp;

typedef struct TermGraph TermGraph;
typedef struct Term Term;

struct Term {
  TermOp op;
  unsigned width;
  unsigned id; // dense, in order of creation: arguments have smaller ids than their users
  unsigned arity;
  unsigned low;         // TERM_EXTRACT
  unsigned active_bits; // all bits from this one up are known to be zero
  uint64_t known_zero;  // known bits among the lowest 64
  uint64_t known_one;
  uint64_t hash;
  union {
    const char *name;      // TERM_VAR and TERM_APPLY
    const uint64_t *limbs; // TERM_CONST, least significant first
  };
  const Term *args[];
};

typedef struct {
  const Term **items;
  size_t count;
} TermList;

static inline unsigned term_limb_count(unsigned width) { return (width + 63) / 64; }

// ---- Graphs

TermGraph *term_graph_new(void);
void term_graph_free(TermGraph *graph);
// Forgets every term but keeps the memory: cheaper than a new graph for each function.
void term_graph_clear(TermGraph *graph);
// The number of terms, which is one more than the largest id.
size_t term_graph_size(const TermGraph *graph);

// In word form, every computed value wider than TERM_WORD_BITS is a join of words, so that it
// lines up with code that works on halves. The setting holds for terms built from now on.
enum { TERM_WORD_BITS = 32 };
void term_graph_use_words(TermGraph *graph, bool use);
// Whether the term is one word, or the ragged last one, of a wider computed value.
bool term_is_word(const Term *term);

// ---- Leaves. Constants are reduced modulo 2^width.

const Term *term_const(TermGraph *graph, unsigned width, uint64_t value);
const Term *term_const_signed(TermGraph *graph, unsigned width, int64_t value);
const Term *term_const_mpz(TermGraph *graph, unsigned width, const mpz_t value);
const Term *term_bool(TermGraph *graph, bool value);
const Term *term_zero(TermGraph *graph, unsigned width);
const Term *term_ones(TermGraph *graph, unsigned width);
// The constant whose `count` lowest bits are set.
const Term *term_low_mask(TermGraph *graph, unsigned width, unsigned count);
// The same name and width give the same variable. The name is copied and may be any text.
const Term *term_var(TermGraph *graph, unsigned width, const char *name);
// A variable that differs from every other, whatever its name.
const Term *term_fresh(TermGraph *graph, unsigned width, const char *name);
// A function about which nothing is known but that equal arguments give equal results.
const Term *term_apply(TermGraph *graph, unsigned width, const char *name, const Term *const *args,
                       size_t count);

// ---- Operators

const Term *term_unary(TermGraph *graph, TermOp op, const Term *a);
const Term *term_binary(TermGraph *graph, TermOp op, const Term *a, const Term *b);
const Term *term_ite(TermGraph *graph, const Term *condition, const Term *a, const Term *b);
// `width` bits from bit `low` up. (SMT-LIB's (_ extract i j) is low = j, width = i - j + 1.)
const Term *term_slice(TermGraph *graph, const Term *a, unsigned low, unsigned width);
const Term *term_concat(TermGraph *graph, const Term *high, const Term *low);
// Joins `count` >= 1 parts, the least significant first.
const Term *term_join(TermGraph *graph, const Term *const *parts, size_t count);
// `a` with the bits from `low` up replaced by `part`.
const Term *term_insert(TermGraph *graph, const Term *a, unsigned low, const Term *part);
// `width` is that of the result. Both truncate when it is less than the operand's.
const Term *term_zext(TermGraph *graph, const Term *a, unsigned width);
const Term *term_sext(TermGraph *graph, const Term *a, unsigned width);
const Term *term_trunc(TermGraph *graph, const Term *a, unsigned width);
const Term *term_bit(TermGraph *graph, const Term *a, unsigned index);
const Term *term_msb(TermGraph *graph, const Term *a);
const Term *term_is_zero(TermGraph *graph, const Term *a);
const Term *term_is_nonzero(TermGraph *graph, const Term *a);
const Term *term_implies(TermGraph *graph, const Term *a, const Term *b);

const Term *term_not(TermGraph *graph, const Term *a);
const Term *term_neg(TermGraph *graph, const Term *a);
const Term *term_and(TermGraph *graph, const Term *a, const Term *b);
const Term *term_or(TermGraph *graph, const Term *a, const Term *b);
const Term *term_xor(TermGraph *graph, const Term *a, const Term *b);
const Term *term_add(TermGraph *graph, const Term *a, const Term *b);
const Term *term_sub(TermGraph *graph, const Term *a, const Term *b);
const Term *term_mul(TermGraph *graph, const Term *a, const Term *b);
const Term *term_shl(TermGraph *graph, const Term *a, const Term *b);
const Term *term_lshr(TermGraph *graph, const Term *a, const Term *b);
const Term *term_ashr(TermGraph *graph, const Term *a, const Term *b);
const Term *term_eq(TermGraph *graph, const Term *a, const Term *b);
const Term *term_ne(TermGraph *graph, const Term *a, const Term *b);
const Term *term_ult(TermGraph *graph, const Term *a, const Term *b);
const Term *term_ule(TermGraph *graph, const Term *a, const Term *b);
const Term *term_slt(TermGraph *graph, const Term *a, const Term *b);
const Term *term_sle(TermGraph *graph, const Term *a, const Term *b);

// The operator of `like`, which may be a term of another graph, on other arguments of the same
// widths.
const Term *term_rebuild(TermGraph *graph, const Term *like, const Term *const *args);

// The same, with image[id] in place of each argument.
const Term *term_rebuild_mapped(TermGraph *graph, const Term *like, const Term *const *image);

// ---- Questions

// The operator's lower-case name: SMT-LIB's where there is one ("bvadd"), else such as "umulh".
const char *term_op_name(TermOp op);
// Whether a value's bits only pass through the term: slices, joins, fills and complements.
bool term_is_wiring(const Term *term);
static inline bool term_is_const(const Term *term) { return term->op == TERM_CONST; }
// Whether the term is the constant with no bit set, or with every bit set, at any width.
static inline bool term_is_false(const Term *term) {
  return term_is_const(term) && !term->active_bits;
}
bool term_is_true(const Term *term);
// Whether the term is a constant below 2^64, and then its value.
bool term_as_u64(const Term *term, uint64_t *value);
bool term_const_bit(const Term *constant, unsigned index);
void term_const_value(const Term *constant, mpz_t value);
// An S-expression for people; shared subterms are named.
void term_print(TermGraph *graph, const Term *term, FILE *out);

// ---- Walks. None recurses on depth. Lists live as long as the graph's terms.

// Every term under the roots, once, arguments before their users.
TermList term_cone(TermGraph *graph, const Term *const *roots, size_t count);
// Sorts by id, which also puts arguments before their users.
void term_list_sort(TermList list);
// The variables under the roots, in order of creation.
TermList term_support(TermGraph *graph, const Term *const *roots, size_t count);
// Whether any of `parts` occurs in `term`.
bool term_mentions(TermGraph *graph, const Term *term, const Term *const *parts, size_t count);
// Replaces each from[i], which may be any term, by to[i], all at once, and normalises again.
const Term *term_substitute(TermGraph *graph, const Term *term, const Term *const *from,
                            const Term *const *to, size_t count);
// The same for several roots, each replaced in place.
void term_substitute_all(TermGraph *graph, const Term **roots, size_t root_count,
                         const Term *const *from, const Term *const *to, size_t count);
// Builds the term afresh, in the form that the graph is now set to.
const Term *term_renormalise(TermGraph *graph, const Term *term);

#endif
