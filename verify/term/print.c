// Terms as text for people.
#include "verify/term/graph.h"

#include <stdlib.h>

// Deeper terms are named like shared ones, which also bounds the recursion.
enum { MAX_INLINE_DEPTH = 6 };

typedef struct {
  unsigned uses, depth;
  bool named;
} Layout;

static void print_body(const Term *term, const Layout *layouts, FILE *out) {
  if (term->op == TERM_CONST) {
    mpz_t view;
    mpz_roinit_n(view, term->limbs, term_limb_count(term->width));
    gmp_fprintf(out, "%#Zx:%u", view, term->width);
    return;
  }
  if (term->op == TERM_VAR) {
    fputs(term->name, out);
    if (term->low)
      fprintf(out, "!%u", term->low);
    return;
  }
  fprintf(out, "(%s", term->op == TERM_APPLY ? term->name : term_op_name(term->op));
  if (term->op == TERM_EXTRACT)
    fprintf(out, "[%u:%u]", term->low + term->width - 1, term->low);
  else
    fprintf(out, ":%u", term->width);
  for (unsigned i = 0; i < term->arity; i++) {
    const Term *arg = term->args[term->op == TERM_CONCAT ? term->arity - 1 - i : i];
    fputc(' ', out);
    if (layouts[arg->id].named)
      fprintf(out, "t%u", arg->id);
    else
      print_body(arg, layouts, out);
  }
  fputc(')', out);
}

void term_print(TermGraph *graph, const Term *term, FILE *out) {
  TermList cone = term_cone(graph, &term, 1);
  Layout *layouts = checked_calloc(graph->count, sizeof *layouts);
  for (size_t i = 0; i < cone.count; i++)
    for (unsigned j = 0; j < cone.items[i]->arity; j++)
      layouts[cone.items[i]->args[j]->id].uses++;
  for (size_t i = 0; i + 1 < cone.count; i++) {
    const Term *inner = cone.items[i];
    Layout *layout = &layouts[inner->id];
    for (unsigned j = 0; j < inner->arity; j++) {
      const Layout *arg = &layouts[inner->args[j]->id];
      layout->depth = max_unsigned(layout->depth, arg->named ? 1 : arg->depth + 1);
    }
    bool is_leaf = !inner->arity || (inner->op == TERM_EXTRACT && !inner->args[0]->arity);
    layout->named = !is_leaf && (layout->uses > 1 || layout->depth >= MAX_INLINE_DEPTH);
    if (layout->named) {
      fprintf(out, "t%u = ", inner->id);
      print_body(inner, layouts, out);
      fputc('\n', out);
    }
  }
  print_body(term, layouts, out);
  free(layouts);
}
