// Finds a generic opcode's row, checks the types against it, and applies it element by element.
#include "core/support/text.h"
#include "verify/spec/generic_internal.h"

static const GenericOpcode *find_row(const GenericOpcode *row, const char *opcode) {
  for (; row->name; row++)
    if (row->name[2] == opcode[2] && string_equal(row->name, opcode))
      return row;
  return NULL;
}

const GenericOpcode *generic_find(const char *opcode) {
  if (!string_starts_with(opcode, "G_"))
    return NULL;
  const GenericOpcode *row = find_row(generic_element_opcodes, opcode);
  row = row ? row : find_row(generic_vector_opcodes, opcode);
  return row ? row : find_row(generic_float_opcodes, opcode);
}

bool generic_is_float(const GenericOpcode *opcode) { return opcode->meaning; }

bool generic_divides(const GenericOpcode *opcode) {
  TermOp op = opcode->op;
  return op == TERM_UDIV || op == TERM_SDIV || op == TERM_UREM || op == TERM_SREM;
}

const Term *generic_unspecified_bits(const GenericCall *call, unsigned width,
                                     const Element *beside) {
  return call->unspecified_bits ? call->unspecified_bits(call->context, width, beside)
                                : term_fresh(call->graph, width, "open");
}

const Term *generic_at_least(TermGraph *graph, const Term *amount, unsigned limit) {
  if (amount->width < 32 && limit >> amount->width)
    return term_bool(graph, false);
  return term_ule(graph, term_const(graph, amount->width, limit), amount);
}

static bool fits_signature(const char *signature, const GenericCall *call) {
  size_t results = strcspn(signature, "=");
  if (call->result_count != results || call->operand_count != strlen(signature) - results - 1)
    return false;
  unsigned widths['z' - 'a' + 1] = {0};
  for (size_t i = 0; i < results + call->operand_count; i++) {
    char letter = signature[i < results ? i : i + 1];
    Shape shape = i < results ? call->shapes[i] : value_shape(call->operands[i - results]);
    if (letter == 'i') {
      if (shape.count != 1 || !term_is_const(call->operands[i - results].elements[0].bits))
        return false;
      continue;
    }
    if (shape.count != call->shapes[0].count && !(letter == 's' && shape.count == 1))
      return false;
    unsigned *width = &widths[letter - 'a'];
    if (*width && *width != shape.width)
      return false;
    *width = shape.width;
  }
  return true;
}

static const char *apply_elements(const GenericOpcode *opcode, const GenericCall *call,
                                  Value *results, const Term **undefined) {
  if (!fits_signature(opcode->signature, call))
    return GENERIC_MISFIT;
  TermGraph *graph = call->graph;
  const Term *never = *undefined;
  unsigned count = call->shapes[0].count;
  Element *elements = ARENA_ARRAY(call->arena, Element, count * call->result_count);
  for (unsigned i = 0; i < count; i++) {
    ElementStep step = {graph,           call,         opcode->op, .width = call->shapes[0].width,
                        .poison = never, .row = opcode};
    for (size_t j = 0; j < call->operand_count; j++) {
      step.in[j] = call->operands[j].elements[call->operands[j].count == 1 ? 0 : i];
      if (step.in[j].poison != never)
        step.poison = term_or(graph, step.poison, step.in[j].poison);
    }
    step.a = step.in[0].bits;
    step.b = step.in[1].bits;
    step.c = step.in[2].bits;
    const char *problem = opcode->element(&step);
    if (problem)
      return problem;
    if (step.undefined)
      *undefined = term_or(graph, *undefined, step.undefined);
    // A truth value in a wider register is 0 or 1.
    for (size_t j = 0; j < call->result_count; j++)
      elements[j * count + i] =
          (Element){term_zext(graph, step.out[j], call->shapes[j].width), step.poison};
  }
  for (size_t j = 0; j < call->result_count; j++)
    results[j] = (Value){elements + j * count, count};
  return NULL;
}

static bool is_within_limit(Shape shape) {
  return shape.count && shape.width && (uint64_t)shape.count * shape.width <= GENERIC_MAX_BITS;
}

const char *generic_apply(const GenericOpcode *opcode, const GenericCall *call, Value *results,
                          const Term **undefined) {
  *undefined = term_bool(call->graph, false);
  bool within = true;
  for (size_t i = 0; i < call->result_count; i++)
    within &= is_within_limit(call->shapes[i]);
  for (size_t i = 0; i < call->operand_count; i++)
    within &= call->operands[i].count && is_within_limit(value_shape(call->operands[i]));
  if (!within)
    return "a value is empty or has more than 8192 bits";
  if (call->result_count == 0)
    return GENERIC_MISFIT;
  return opcode->whole ? opcode->whole(call, opcode, results)
                       : apply_elements(opcode, call, results, undefined);
}
