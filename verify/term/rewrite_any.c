// Rewrites for every operator, and the actions that the other tables share.
#include "verify/term/rewrite.h"

// A mask with more runs than this stays a mask.
enum { MAX_PIECES = 8 };

const Term *give_first(TermGraph *graph, const Term *term) {
  (void)graph;
  return term->args[0];
}

const Term *give_second(TermGraph *graph, const Term *term) {
  (void)graph;
  return term->args[1];
}

const Term *give_zero(TermGraph *graph, const Term *term) { return term_zero(graph, term->width); }
const Term *give_ones(TermGraph *graph, const Term *term) { return term_ones(graph, term->width); }

const Term *merge_constants(TermGraph *graph, const Term *term) {
  const Term *inner = term->args[0];
  return term_binary(graph, term->op, inner->args[0],
                     term_binary(graph, term->op, inner->args[1], term->args[1]));
}

const Term *on_slices(TermGraph *graph, const Term *term, unsigned low, unsigned width) {
  const Term *args[3];
  for (unsigned i = 0; i < term->arity; i++) {
    bool is_condition = term->op == TERM_ITE && i == 0;
    args[i] = is_condition ? term->args[i] : term_slice(graph, term->args[i], low, width);
  }
  return term_rebuild(graph, term, args);
}

// The length of the run of constant zeros, or ones, that starts at bit `low`.
static unsigned run_length(const Term *term, unsigned low, bool ones_too) {
  if (term->op == TERM_CONCAT) {
    const Term *const *part = term->args;
    for (; low >= (*part)->width; part++)
      low -= (*part)->width;
    term = *part;
  }
  if (!term_is_const(term) || (term_const_bit(term, low) && !ones_too))
    return 0;
  uint64_t run = term_const_bit(term, low) ? UINT64_MAX : 0;
  for (unsigned at = low; at < term->width; at += 64 - at % 64) {
    uint64_t others = (term->limbs[at / 64] ^ run) >> at % 64;
    if (others)
      return min_unsigned(at + (unsigned)__builtin_ctzll(others), term->width) - low;
  }
  return term->width - low;
}

bool may_split_at_runs(const Term *term) {
  return second_is_const(term) ||
         (term->args[0]->op == TERM_CONCAT && term->args[1]->op == TERM_CONCAT);
}

const Term *split_at_runs(TermGraph *graph, const Term *term, bool ones_too) {
  unsigned widths[MAX_PIECES], count = 0;
  for (unsigned low = 0; low < term->width; low += widths[count++]) {
    unsigned width = max_unsigned(run_length(term->args[0], low, ones_too),
                                  run_length(term->args[1], low, ones_too));
    if (width == 0 || count == MAX_PIECES)
      return NULL;
    widths[count] = width;
  }
  if (count < 2)
    return NULL;
  const Term *pieces[MAX_PIECES];
  for (unsigned i = 0, low = 0; i < count; low += widths[i++])
    pieces[i] = on_slices(graph, term, low, widths[i]);
  return term_join(graph, pieces, count);
}

static bool is_known(const Term *term) {
  return term->active_bits <= 64 && (term->known_zero | term->known_one) == low_bits(term->width);
}

static const Term *known_value(TermGraph *graph, const Term *term) {
  return term_const(graph, term->width, term->known_one);
}

static bool has_leading_zeros(const Term *term) {
  return term->op != TERM_CONCAT && term->active_bits < term->width;
}

// Leading zeros are always spelled out, so that a value looks the same at whatever width it was
// computed, and keeps them when the prover replaces the rest by a variable.
static const Term *show_leading_zeros(TermGraph *graph, const Term *term) {
  unsigned width = term->active_bits;
  const Term *low =
      truncates_to(term, width) ? on_slices(graph, term, 0, width) : term_trunc(graph, term, width);
  return term_zext(graph, low, term->width);
}

static bool is_wide_and_computed(const Term *term) {
  return term->width > TERM_WORD_BITS && (term->op == TERM_NOT || !term_is_wiring(term));
}

static const Term *split_into_words(TermGraph *graph, const Term *term) {
  if (!graph->words)
    return NULL;
  TermVec words = {0};
  for (unsigned low = 0; low < term->width; low += TERM_WORD_BITS)
    VEC_PUSH(&graph->arena, &words,
             term_slice(graph, term, low, min_unsigned(TERM_WORD_BITS, term->width - low)));
  return term_join(graph, words.items, words.count);
}

const Rewrite rewrites_any[] = {
    {"known-value", TERM_OP_COUNT, is_known, known_value},
    {"leading-zeros", TERM_OP_COUNT, has_leading_zeros, show_leading_zeros},
    {"words", TERM_OP_COUNT, is_wide_and_computed, split_into_words},
    {0},
};
