#include "verify/solver/smtlib.h"

#include "core/support/map.h"

#include <stdlib.h>

// Terms of width 1 have the sort Bool.
typedef struct {
  Text *text;
  Text body, lemmas;
  unsigned *index; // by id
  Arena arena;
  Map functions; // from a name and signature to a number
} Writer;

// $0 to $2 are the arguments as bit-vectors and ?0 to ?2 as booleans; $w is the operands' width,
// $m one less, and $d one less than its double. A leading ! marks a boolean result.
// NOLINTBEGIN(bugprone-suspicious-missing-comma)
static const char *const templates[TERM_OP_COUNT] = {
    [TERM_ITE] = "(ite ?0 $1 $2)",
    [TERM_ABS] = "(ite (bvslt $0 (_ bv0 $w)) (bvneg $0) $0)",
    [TERM_ROTL] = "((_ extract $d $w) (bvshl (concat $0 $0) "
                  "((_ zero_extend $w) (bvurem $1 (_ bv$w $w)))))",
    [TERM_ROTR] = "((_ extract $m 0) (bvlshr (concat $0 $0) "
                  "((_ zero_extend $w) (bvurem $1 (_ bv$w $w)))))",
    [TERM_UMIN] = "(ite (bvule $0 $1) $0 $1)",
    [TERM_UMAX] = "(ite (bvuge $0 $1) $0 $1)",
    [TERM_SMIN] = "(ite (bvsle $0 $1) $0 $1)",
    [TERM_SMAX] = "(ite (bvsge $0 $1) $0 $1)",
    [TERM_UMULH] = "((_ extract $d $w) (bvmul ((_ zero_extend $w) $0) ((_ zero_extend $w) $1)))",
    [TERM_SMULH] = "((_ extract $d $w) (bvmul ((_ sign_extend $w) $0) ((_ sign_extend $w) $1)))",
    [TERM_UADDO] = "!(bvult (bvadd $0 $1) $0)",
    [TERM_USUBO] = "!(bvugt (bvsub $0 $1) $0)",
    [TERM_SADDO] = "!(distinct ((_ sign_extend 1) (bvadd $0 $1)) "
                   "(bvadd ((_ sign_extend 1) $0) ((_ sign_extend 1) $1)))",
    [TERM_SSUBO] = "!(distinct ((_ sign_extend 1) (bvsub $0 $1)) "
                   "(bvsub ((_ sign_extend 1) $0) ((_ sign_extend 1) $1)))",
    [TERM_UMULO] = "!(distinct ((_ zero_extend $w) (bvmul $0 $1)) "
                   "(bvmul ((_ zero_extend $w) $0) ((_ zero_extend $w) $1)))",
    [TERM_SMULO] = "!(distinct ((_ sign_extend $w) (bvmul $0 $1)) "
                   "(bvmul ((_ sign_extend $w) $0) ((_ sign_extend $w) $1)))",
};
// NOLINTEND(bugprone-suspicious-missing-comma)

static const char *const boolean_templates[TERM_OP_COUNT] = {
    [TERM_ITE] = "!(ite ?0 ?1 ?2)", [TERM_NOT] = "!(not ?0)",    [TERM_AND] = "!(and ?0 ?1)",
    [TERM_OR] = "!(or ?0 ?1)",      [TERM_XOR] = "!(xor ?0 ?1)",
};

bool smtlib_is_costly(const Term *term) {
  if (smtlib_float_is_exact(term))
    return true;
  if (term->op < TERM_MUL || term->op > TERM_SREM || term->width <= 8)
    return false;
  const Term *factor = term->args[1];
  return term->op != TERM_MUL || !term_is_const(factor) ||
         mpn_popcount(factor->limbs, term_limb_count(factor->width)) > 3;
}

static void write_boolean(const Writer *writer, Text *out, const Term *term) {
  text_append_char(out, 't');
  text_append_int(out, writer->index[term->id]);
}

static void write_vector(const Writer *writer, Text *out, const Term *term) {
  text_append(out, term->width == 1 ? "(ite " : "");
  write_boolean(writer, out, term);
  text_append(out, term->width == 1 ? " #b1 #b0)" : "");
}

static void write_sort(Text *out, unsigned width) {
  if (width == 1)
    text_append(out, " Bool");
  else
    text_printf(out, " (_ BitVec %u)", width);
}

static void write_template(const Writer *writer, Text *out, const char *template,
                           const Term *term) {
  unsigned width = term->args[term->arity - 1]->width;
  for (const char *at = template + (*template == '!'); *at; at++) {
    if (*at == '?')
      write_boolean(writer, out, term->args[*++at - '0']);
    else if (*at != '$')
      text_append_char(out, *at);
    else if (*++at <= '2')
      write_vector(writer, out, term->args[*at - '0']);
    else
      text_append_int(out, *at == 'w' ? width : *at == 'm' ? width - 1 : 2 * width - 1);
  }
}

static void write_bit(const Writer *writer, Text *out, const Term *term, unsigned bit) {
  text_printf(out, "((_ extract %u %u) ", bit, bit);
  write_vector(writer, out, term);
  text_append_char(out, ')');
}

// Counts and reversals, which SMT-LIB lacks, as a fold over the bits.
static void write_by_bits(const Writer *writer, Text *out, const Term *term) {
  unsigned width = term->width, count_width = 32 - __builtin_clz(width);
  bool is_count = term->op != TERM_REVERSE;
  if (is_count)
    text_printf(out, "((_ zero_extend %u) ", width - count_width);
  unsigned steps = is_count ? width : width - 1;
  for (unsigned i = 0; i < steps; i++) {
    if (term->op == TERM_POPCOUNT)
      text_printf(out, "(bvadd ((_ zero_extend %u) ", count_width - 1);
    else
      text_append(out, is_count ? "(ite (= #b1 " : "(concat ");
    write_bit(writer, out, term->args[0], term->op == TERM_CLZ ? width - 1 - i : i);
    if (term->op == TERM_CLZ || term->op == TERM_CTZ)
      text_printf(out, ") (_ bv%u %u) ", i, count_width);
    else
      text_append(out, is_count ? ") " : " ");
  }
  if (is_count)
    text_printf(out, "(_ bv%u %u))", term->op == TERM_POPCOUNT ? 0 : width, count_width);
  else
    write_bit(writer, out, term->args[0], width - 1);
  for (unsigned i = 0; i < steps; i++)
    text_append_char(out, ')');
}

static void write_concat(const Writer *writer, Text *out, const Term *term) {
  for (unsigned i = term->arity; i-- > 0;) {
    text_append(out, i ? "(concat " : "");
    write_vector(writer, out, term->args[i]);
    text_append(out, i ? " " : "");
  }
  for (unsigned i = 1; i < term->arity; i++)
    text_append_char(out, ')');
}

static void write_operation(const Writer *writer, Text *out, const Term *term) {
  if (term->op == TERM_CONST) {
    text_append(out, "#b");
    for (unsigned bit = term->width; bit-- > 0;)
      text_append_char(out, term_const_bit(term, bit) ? '1' : '0');
  } else if (term->op == TERM_CONCAT) {
    write_concat(writer, out, term);
  } else if (term->op >= TERM_POPCOUNT && term->op <= TERM_REVERSE) {
    write_by_bits(writer, out, term);
  } else {
    if (term->op == TERM_EXTRACT)
      text_printf(out, "((_ extract %u %u)", term->low + term->width - 1, term->low);
    else if (term->op == TERM_SEXT)
      text_printf(out, "((_ sign_extend %u)", term->width - 1);
    else
      text_printf(out, "(%s", term_op_name(term->op));
    write_template(writer, out, term->arity == 1 ? " $0)" : " $0 $1)", term);
  }
}

static void write_definition(const Writer *writer, Text *out, const Term *term) {
  const char *template = term->width == 1 ? boolean_templates[term->op] : NULL;
  template = template ? template : templates[term->op];
  bool is_boolean = template ? *template == '!' : term->op >= TERM_EQ;
  bool convert = term->width == 1 && !is_boolean;
  text_append(out, convert ? "(= #b1 " : "");
  if (template)
    write_template(writer, out, template, term);
  else
    write_operation(writer, out, term);
  text_append(out, convert ? ")" : "");
}

static unsigned declare_function(Writer *writer, const Term *term) {
  Text key = {0};
  text_append(&key, " (");
  for (unsigned i = 0; i < term->arity; i++)
    write_sort(&key, term->args[i]->width);
  text_append(&key, " )");
  write_sort(&key, term->width);
  int signature_length = (int)key.length;
  text_printf(&key, ";%d;%u;%s", term->op, term->low, term->op == TERM_APPLY ? term->name : "");
  size_t length = key.length;
  const char *name = text_finish(&key, &writer->arena);
  void **slot = map_slot_n(&writer->arena, &writer->functions, name, length);
  if (!*slot) {
    *slot = int_to_ptr(writer->functions.entries.count);
    text_printf(writer->text, "(declare-fun f%u%.*s)\n", writer->functions.entries.count,
                signature_length, name);
  }
  return (uintptr_t)*slot;
}

// The result is a declared constant, so that a model gives its value like a variable's.
static void write_application(Writer *writer, const Term *term) {
  unsigned function = declare_function(writer, term), index = writer->index[term->id];
  Text *out = &writer->lemmas;
  text_printf(out, term->arity ? "(= t%u (f%u" : "(= t%u f%u", index, function);
  for (unsigned i = 0; i < term->arity; i++)
    text_printf(out, " t%u", writer->index[term->args[i]->id]);
  text_append(out, term->arity ? "))\n" : ")\n");
  if (term->op != TERM_MUL)
    return;
  for (unsigned i = 0; i < 2; i++) {
    unsigned a = writer->index[term->args[i]->id], b = writer->index[term->args[!i]->id];
    text_printf(out, "(=> (= t%u (_ bv0 %u)) (= t%u t%u)) ", a, term->width, index, a);
    text_printf(out, "(=> (= t%u (_ bv1 %u)) (= t%u t%u))\n", a, term->width, index, b);
    if (i == 1)
      text_printf(out, "(= t%u (f%u t%u t%u))\n", index, function, a, b);
  }
}

const char *smtlib_write(Text *text, const TermGraph *graph, TermList cone, bool abstract) {
  Writer writer = {.text = text, .index = checked_calloc(term_graph_size(graph), sizeof(unsigned))};
  size_t lets = 0;
  bool has_floats = false;
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    writer.index[term->id] = i;
    bool applies = term->op == TERM_APPLY || (abstract && smtlib_is_costly(term));
    bool is_float = !abstract && smtlib_float_is_exact(term);
    has_floats |= is_float;
    if (is_float)
      smtlib_float_define(&writer.lemmas, writer.index, term);
    else if (applies)
      write_application(&writer, term);
    if (applies || term->op == TERM_VAR) {
      text_printf(text, "(declare-const t%zu", i);
      write_sort(text, term->width);
      text_append(text, ")\n");
    } else {
      text_printf(&writer.body, "(let ((t%zu ", i);
      write_definition(&writer, &writer.body, term);
      text_append(&writer.body, "))\n");
      lets++;
    }
  }
  text_printf(text, "(assert\n%s(and true\n%s(not t%zu))", text_string(&writer.body),
              text_string(&writer.lemmas), cone.count - 1);
  for (size_t i = 0; i < lets; i++)
    text_append_char(text, ')');
  text_append(text, ")\n");
  const char *logic = writer.functions.entries.count ? "QF_UFBV" : "QF_BV";
  if (has_floats)
    logic = writer.functions.entries.count ? "ALL" : "QF_BVFP";
  text_free(&writer.body);
  text_free(&writer.lemmas);
  arena_free(&writer.arena);
  free(writer.index);
  return logic;
}
