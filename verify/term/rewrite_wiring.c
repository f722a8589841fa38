// Slices and joins. A slice sinks towards the leaves as far as it keeps its meaning, so that bits
// which nobody reads vanish.
#include "verify/term/rewrite.h"

// ---- Slices

static bool of_slice(const Term *term) { return term->args[0]->op == TERM_EXTRACT; }
static bool of_concat(const Term *term) { return term->args[0]->op == TERM_CONCAT; }
static bool of_fill(const Term *term) { return term->args[0]->op == TERM_SEXT; }

static const Term *slice_once(TermGraph *graph, const Term *term) {
  const Term *inner = term->args[0];
  if (graph->words && term_is_word(inner))
    return NULL;
  return term_slice(graph, inner->args[0], inner->low + term->low, term->width);
}

static const Term *slice_parts(TermGraph *graph, const Term *term) {
  const Term *whole = term->args[0];
  TermVec parts = {0};
  unsigned top = term->low + term->width;
  for (unsigned i = 0, start = 0; start < top; start += whole->args[i++]->width) {
    unsigned from = max_unsigned(start, term->low);
    unsigned to = min_unsigned(start + whole->args[i]->width, top);
    if (from >= to)
      continue;
    const Term *part = term_slice(graph, whole->args[i], from - start, to - from);
    if (part->width == term->width)
      return part;
    VEC_PUSH(&graph->arena, &parts, part);
  }
  return term_join(graph, parts.items, parts.count);
}

static const Term *shorter_fill(TermGraph *graph, const Term *term) {
  return term_sext(graph, term->args[0]->args[0], term->width);
}

static bool of_bitwise(const Term *term) {
  return term->args[0]->op == TERM_NOT || is_bitwise(term->args[0]);
}

static const Term *sink_through_bitwise(TermGraph *graph, const Term *term) {
  const Term *whole = term->args[0];
  const Term *last = whole->args[whole->arity - 1], *other = whole->args[whole->op == TERM_ITE];
  bool simplifies = whole->op == TERM_NOT ||
                    (term_is_const(last) && (whole->op != TERM_ITE || term_is_const(other))) ||
                    (term->width == 1 && whole->op != TERM_ITE &&
                     (last->op == TERM_CONCAT || other->op == TERM_CONCAT));
  bool is_element = term_width_is_usual(graph, term->width) &&
                    (term->low == 0 || (term->width > 1 && term->low % term->width == 0));
  if (!simplifies && !is_element && !term_is_word(term))
    return NULL;
  return on_slices(graph, whole, term->low, term->width);
}

static bool truncates(const Term *term) {
  return term->low == 0 && term->width > 1 && truncates_to(term->args[0], term->width);
}

static const Term *truncate_operands(TermGraph *graph, const Term *term) {
  return term_width_is_usual(graph, term->width) ? on_slices(graph, term->args[0], 0, term->width)
                                                 : NULL;
}

static unsigned words_touched(const Term *term) {
  return (term->low + term->width + TERM_WORD_BITS - 1) / TERM_WORD_BITS * TERM_WORD_BITS;
}

static bool ignores_high_words(const Term *term) {
  unsigned top = words_touched(term);
  return top < term->args[0]->width && truncates_to(term->args[0], top);
}

static const Term *drop_high_words(TermGraph *graph, const Term *term) {
  const Term *narrow = term_trunc(graph, term->args[0], words_touched(term));
  return term_slice(graph, narrow, term->low, term->width);
}

static bool is_borrow(const Term *term) {
  const Term *whole = term->args[0];
  return whole->op == TERM_SUB && term->low >= joint_active_bits(whole);
}

static const Term *borrow(TermGraph *graph, const Term *term) {
  const Term *whole = term->args[0];
  return term_sext(graph, term_ult(graph, whole->args[0], whole->args[1]), term->width);
}

// ---- Joins

static const Term *filling_bit(const Term *term) {
  return term->op == TERM_SEXT ? term->args[0] : term->width == 1 ? term : NULL;
}

// `high` is a slice, and `low` the bits just below it, in whatever form those have taken.
static const Term *merge_slices(TermGraph *graph, const Term *high, const Term *low) {
  if (high->op != TERM_EXTRACT || high->low < low->width)
    return NULL;
  const Term *whole = high->args[0];
  unsigned start = high->low - low->width;
  if (graph->words && whole->op != TERM_VAR && whole->width > TERM_WORD_BITS)
    return NULL;
  bool adjacent = low->op == TERM_EXTRACT && low->args[0] == whole && low->low == start;
  if (!adjacent) {
    const Term *inner = low->op == TERM_EXTRACT ? low->args[0] : low;
    if ((start > 0 && inner->op != whole->op) || !truncates_to(whole, high->low) ||
        term_slice(graph, whole, start, low->width) != low)
      return NULL;
  }
  return term_slice(graph, whole, start, low->width + high->width);
}

static const Term *merge_pair(TermGraph *graph, const Term *high, const Term *low) {
  if (term_is_const(high) && term_is_const(low))
    return term_concat(graph, high, low);
  if (filling_bit(high) && filling_bit(high) == filling_bit(low))
    return term_sext(graph, filling_bit(high), high->width + low->width);
  if (high->op == TERM_NOT && low->op == TERM_NOT && !graph->words) {
    const Term *merged = merge_slices(graph, high->args[0], low->args[0]);
    return merged ? term_not(graph, merged) : NULL;
  }
  return merge_slices(graph, high, low);
}

static void append_part(TermGraph *graph, TermVec *parts, const Term *part) {
  // The first copy of a sign bit belongs to the value that it extends.
  if (parts->count && part->op == TERM_SEXT) {
    const Term *merged = merge_slices(graph, part->args[0], VEC_LAST(parts));
    if (merged && merged->op != TERM_CONCAT) {
      VEC_LAST(parts) = merged;
      part = term_sext(graph, part->args[0], part->width - 1);
    }
  }
  while (parts->count) {
    const Term *merged = merge_pair(graph, part, VEC_LAST(parts));
    if (!merged || merged->op == TERM_CONCAT)
      break;
    parts->count--;
    part = merged;
  }
  VEC_PUSH(&graph->arena, parts, part);
}

static const Term *merge_parts(TermGraph *graph, const Term *term) {
  TermVec parts = {0};
  for (unsigned i = 0; i < term->arity; i++) {
    const Term *part = term->args[i];
    if (part->op != TERM_CONCAT)
      append_part(graph, &parts, part);
    else
      for (unsigned j = 0; j < part->arity; j++)
        append_part(graph, &parts, part->args[j]);
  }
  return term_join(graph, parts.items, parts.count);
}

const Rewrite rewrites_wiring[] = {
    {"join-merge", TERM_CONCAT, always, merge_parts},

    {"slice-of-join", TERM_EXTRACT, of_concat, slice_parts},
    {"slice-of-slice", TERM_EXTRACT, of_slice, slice_once},
    {"slice-of-fill", TERM_EXTRACT, of_fill, shorter_fill},
    {"slice-of-bitwise", TERM_EXTRACT, of_bitwise, sink_through_bitwise},
    {"slice-truncates", TERM_EXTRACT, truncates, truncate_operands},
    {"slice-is-borrow", TERM_EXTRACT, is_borrow, borrow},
    {"slice-drops-high-words", TERM_EXTRACT, ignores_high_words, drop_high_words},
    {0},
};
