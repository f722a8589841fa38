// The builders: fold constants, order arguments, and apply the first rewrite that fits.
#include "verify/term/compute.h"
#include "verify/term/float.h"
#include "verify/term/rewrite.h"

#include <assert.h>

// Slices are pushed down chains of any length. Past this depth a term stays as it was written.
enum { MAX_REWRITE_DEPTH = 300 };

static const Rewrite *table_for(TermOp op) {
  switch (op) {
  case TERM_EXTRACT:
  case TERM_SEXT:
  case TERM_CONCAT: return rewrites_wiring;
  case TERM_ITE:
  case TERM_NOT:
  case TERM_AND:
  case TERM_OR:
  case TERM_XOR: return rewrites_logic;
  case TERM_EQ:
  case TERM_ULT:
  case TERM_SLT: return rewrites_compare;
  case TERM_POPCOUNT:
  case TERM_CLZ:
  case TERM_CTZ:
  case TERM_ADD:
  case TERM_SUB:
  case TERM_MUL:
  case TERM_UDIV:
  case TERM_UREM:
  case TERM_SDIV:
  case TERM_SREM:
  case TERM_SHL:
  case TERM_LSHR:
  case TERM_ASHR: return rewrites_arithmetic;
  default: return rewrites_derived;
  }
}

static const Rewrite *first_row(TermGraph *graph, TermOp op) {
  const Rewrite **row = &graph->rewrites[op];
  if (!*row)
    for (*row = table_for(op); (*row)->name && (*row)->op != op;)
      ++*row;
  return *row;
}

static const Term *apply_table(TermGraph *graph, const Rewrite *row, TermOp op, const Term *term) {
  for (; row->name && row->op == op; row++) {
    const Term *result = row->guard(term) ? row->action(graph, term) : NULL;
    if (!result || result == term)
      continue;
    assert(result->width == term->width);
    if (graph->observer)
      graph->observer(graph->observer_context, row, term, result);
    return result;
  }
  return NULL;
}

static const Term *normalise(TermGraph *graph, const Term *term) {
  const Term *result = graph->slots[term->id].normal[graph->words];
  if (result)
    return result;
  // Derived operators are always replaced, so that no other code meets them.
  if (graph->depth >= MAX_REWRITE_DEPTH && table_for(term->op) != rewrites_derived)
    return term;
  // Until it is done the term stands for itself, so that no cycle of rewrites can loop.
  graph->slots[term->id].normal[graph->words] = term;
  graph->depth++;
  result = apply_table(graph, first_row(graph, term->op), term->op, term);
  if (!result)
    result = apply_table(graph, rewrites_any, TERM_OP_COUNT, term);
  graph->depth--;
  return graph->slots[term->id].normal[graph->words] = result ? result : term;
}

static bool all_const(const Term *const *args, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    if (!term_is_const(args[i]))
      return false;
  return true;
}

__attribute__((noinline)) static const Term *fold(TermGraph *graph, const Term *shape,
                                                  const Term *const *args) {
  const uint64_t *few[3];
  const uint64_t **inputs = shape->arity <= COUNT_OF(few)
                                ? few
                                : ARENA_ARRAY(&graph->arena, const uint64_t *, shape->arity);
  for (unsigned i = 0; i < shape->arity; i++)
    inputs[i] = args[i]->limbs;
  uint64_t limbs[TERM_MAX_LIMBS];
  term_compute(shape, args, inputs, 1, limbs);
  return term_const_limbs(graph, shape->width, limbs);
}

static const Term *make(TermGraph *graph, const Term *shape, const Term *const *args) {
  assert(shape->width >= 1 && shape->width <= TERM_MAX_WIDTH);
  if (all_const(args, shape->arity))
    return fold(graph, shape, args);
  if (graph->depth == 0 && shape->op >= TERM_ITE)
    term_note_width(graph, shape->width);
  return normalise(graph, term_intern(graph, shape, args));
}

const Term *term_unary(TermGraph *graph, TermOp op, const Term *a) {
  assert(op >= TERM_NOT && op < TERM_AND);
  return make(graph, &(Term){.op = op, .width = a->width, .arity = 1}, &a);
}

const Term *term_binary(TermGraph *graph, TermOp op, const Term *a, const Term *b) {
  assert(op >= TERM_AND && op < TERM_OP_COUNT && a->width == b->width);
  bool swap = term_op_commutes(op) && !term_is_const(b) && (term_is_const(a) || a->id > b->id);
  const Term *args[] = {swap ? b : a, swap ? a : b};
  return make(graph, &(Term){.op = op, .width = op >= TERM_EQ ? 1 : a->width, .arity = 2}, args);
}

const Term *term_ite(TermGraph *graph, const Term *condition, const Term *a, const Term *b) {
  assert(condition->width == 1 && a->width == b->width);
  const Term *args[] = {condition, a, b};
  return make(graph, &(Term){.op = TERM_ITE, .width = a->width, .arity = 3}, args);
}

const Term *term_slice(TermGraph *graph, const Term *a, unsigned low, unsigned width) {
  assert(low < a->width && width <= a->width - low);
  if (width == a->width)
    return a;
  return make(graph, &(Term){.op = TERM_EXTRACT, .width = width, .low = low, .arity = 1}, &a);
}

static const Term *fill(TermGraph *graph, const Term *bit, unsigned width) {
  assert(bit->width == 1);
  return width == 1 ? bit : make(graph, &(Term){.op = TERM_SEXT, .width = width, .arity = 1}, &bit);
}

const Term *term_join(TermGraph *graph, const Term *const *parts, size_t count) {
  assert(count >= 1 && count <= TERM_MAX_WIDTH);
  if (count == 1)
    return parts[0];
  Term shape = {.op = TERM_CONCAT, .arity = count};
  for (size_t i = 0; i < count; i++)
    shape.width += parts[i]->width;
  return make(graph, &shape, parts);
}

static const Term *rebuild(TermGraph *graph, const Term *like, const Term *const *args) {
  switch (like->op) {
  case TERM_CONST:
  case TERM_VAR: return term_intern(graph, like, args);
  case TERM_APPLY:
    return term_is_float(like) ? term_float(graph, term_float_op(like), term_float_rounding(like),
                                            like->width, args)
                               : term_intern(graph, like, args);
  case TERM_EXTRACT: return term_slice(graph, args[0], like->low, like->width);
  case TERM_SEXT: return fill(graph, args[0], like->width);
  case TERM_CONCAT: return term_join(graph, args, like->arity);
  case TERM_ITE: return term_ite(graph, args[0], args[1], args[2]);
  default:
    return like->arity == 1 ? term_unary(graph, like->op, args[0])
                            : term_binary(graph, like->op, args[0], args[1]);
  }
}

// Counts as a rewrite, since the widths in a normal form are not the caller's.
const Term *term_rebuild(TermGraph *graph, const Term *like, const Term *const *args) {
  graph->depth++;
  const Term *result = rebuild(graph, like, args);
  graph->depth--;
  return result;
}

const Term *term_concat(TermGraph *graph, const Term *high, const Term *low) {
  const Term *parts[] = {low, high};
  return term_join(graph, parts, 2);
}

const Term *term_insert(TermGraph *graph, const Term *a, unsigned low, const Term *part) {
  unsigned top = low + part->width;
  assert(top <= a->width);
  const Term *parts[3];
  size_t count = 0;
  if (low > 0)
    parts[count++] = term_slice(graph, a, 0, low);
  parts[count++] = part;
  if (top < a->width)
    parts[count++] = term_slice(graph, a, top, a->width - top);
  return term_join(graph, parts, count);
}

const Term *term_zext(TermGraph *graph, const Term *a, unsigned width) {
  return width <= a->width ? term_trunc(graph, a, width)
                           : term_concat(graph, term_zero(graph, width - a->width), a);
}

const Term *term_sext(TermGraph *graph, const Term *a, unsigned width) {
  if (width <= a->width)
    return term_trunc(graph, a, width);
  if (a->width == 1)
    return fill(graph, a, width);
  return term_concat(graph, fill(graph, term_msb(graph, a), width - a->width), a);
}

const Term *term_trunc(TermGraph *graph, const Term *a, unsigned width) {
  return term_slice(graph, a, 0, width);
}
const Term *term_bit(TermGraph *graph, const Term *a, unsigned index) {
  return term_slice(graph, a, index, 1);
}
const Term *term_msb(TermGraph *graph, const Term *a) { return term_bit(graph, a, a->width - 1); }
const Term *term_is_zero(TermGraph *graph, const Term *a) {
  return term_eq(graph, a, term_zero(graph, a->width));
}
const Term *term_is_nonzero(TermGraph *graph, const Term *a) {
  return term_not(graph, term_is_zero(graph, a));
}
const Term *term_implies(TermGraph *graph, const Term *a, const Term *b) {
  return term_or(graph, term_not(graph, a), b);
}
const Term *term_not(TermGraph *graph, const Term *a) { return term_unary(graph, TERM_NOT, a); }
const Term *term_neg(TermGraph *graph, const Term *a) { return term_unary(graph, TERM_NEG, a); }

#define BINARY_BUILDER(function, op)                                                               \
  const Term *function(TermGraph *graph, const Term *a, const Term *b) {                           \
    return term_binary(graph, op, a, b);                                                           \
  }
BINARY_BUILDER(term_and, TERM_AND)
BINARY_BUILDER(term_or, TERM_OR)
BINARY_BUILDER(term_xor, TERM_XOR)
BINARY_BUILDER(term_add, TERM_ADD)
BINARY_BUILDER(term_sub, TERM_SUB)
BINARY_BUILDER(term_mul, TERM_MUL)
BINARY_BUILDER(term_shl, TERM_SHL)
BINARY_BUILDER(term_lshr, TERM_LSHR)
BINARY_BUILDER(term_ashr, TERM_ASHR)
BINARY_BUILDER(term_eq, TERM_EQ)
BINARY_BUILDER(term_ne, TERM_NE)
BINARY_BUILDER(term_ult, TERM_ULT)
BINARY_BUILDER(term_ule, TERM_ULE)
BINARY_BUILDER(term_slt, TERM_SLT)
BINARY_BUILDER(term_sle, TERM_SLE)
