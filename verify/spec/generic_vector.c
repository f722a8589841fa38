// Generic opcodes that move elements and bit fields about.
#include "verify/spec/generic_internal.h"

static unsigned shape_bits(Shape shape) { return shape.count * shape.width; }

static bool has_arity(const GenericCall *call, size_t operands) {
  return call->result_count == 1 && call->operand_count == operands;
}

// The immediate operand `index` times `scale`, if a field of `width` bits there fits in `whole`.
static bool field_offset(const GenericCall *call, size_t index, unsigned scale, unsigned width,
                         unsigned whole, unsigned *offset) {
  uint64_t number;
  if (!term_as_u64(call->operands[index].elements[0].bits, &number) || number > whole ||
      number * scale + width > whole)
    return false;
  *offset = (unsigned)number * scale;
  return true;
}

static const char *merge(const GenericCall *call, const GenericOpcode *row, Value *results) {
  (void)row;
  uint64_t width = 0;
  for (size_t i = 0; i < call->operand_count; i++)
    width += value_width(call->operands[i]);
  if (call->result_count != 1 || width != shape_bits(call->shapes[0]))
    return GENERIC_MISFIT;
  Value all = value_join(call->arena, call->graph, call->operands, call->operand_count);
  results[0] = value_extract(call->arena, call->graph, all, 0, call->shapes[0]);
  return NULL;
}

static const char *unmerge(const GenericCall *call, const GenericOpcode *row, Value *results) {
  (void)row;
  uint64_t width = 0;
  for (size_t i = 0; i < call->result_count; i++)
    width += shape_bits(call->shapes[i]);
  if (call->operand_count != 1 || width != value_width(call->operands[0]))
    return GENERIC_MISFIT;
  unsigned at = 0;
  for (size_t i = 0; i < call->result_count; at += shape_bits(call->shapes[i++]))
    results[i] = value_extract(call->arena, call->graph, call->operands[0], at, call->shapes[i]);
  return NULL;
}

// Each operand is truncated to an element. One operand alone fills them all.
static const char *build_vector(const GenericCall *call, const GenericOpcode *row, Value *results) {
  (void)row;
  Shape shape = call->shapes[0];
  if (!has_arity(call, shape.count) && !has_arity(call, 1))
    return GENERIC_MISFIT;
  Element *elements = ARENA_ARRAY(call->arena, Element, shape.count);
  for (unsigned i = 0; i < shape.count; i++) {
    Value operand = call->operands[i % call->operand_count];
    if (value_width(operand) < shape.width)
      return GENERIC_MISFIT;
    elements[i] = value_field(call->graph, operand, 0, shape.width);
  }
  results[0] = (Value){elements, shape.count};
  return NULL;
}

// With TERM_MUL, the offset counts elements and not bits.
static const char *extract_field(const GenericCall *call, const GenericOpcode *row,
                                 Value *results) {
  Shape shape = call->shapes[0];
  unsigned offset;
  if (!has_arity(call, 2) ||
      !field_offset(call, 1, row->op == TERM_MUL ? shape.width : 1, shape_bits(shape),
                    value_width(call->operands[0]), &offset))
    return GENERIC_MISFIT;
  results[0] = value_extract(call->arena, call->graph, call->operands[0], offset, shape);
  return NULL;
}

static const char *insert_field(const GenericCall *call, const GenericOpcode *row, Value *results) {
  Shape shape = call->shapes[0];
  unsigned offset;
  if (!has_arity(call, 3) || value_width(call->operands[0]) != shape_bits(shape) ||
      !field_offset(call, 2, row->op == TERM_MUL ? shape.width : 1, value_width(call->operands[1]),
                    shape_bits(shape), &offset))
    return GENERIC_MISFIT;
  Value whole = value_extract(call->arena, call->graph, call->operands[0], 0, shape);
  results[0] = value_insert(call->arena, call->graph, whole, offset, call->operands[1]);
  return NULL;
}

static const Term *index_is(TermGraph *graph, const Term *index, unsigned number) {
  if (index->width < 32 && number >> index->width)
    return term_bool(graph, false);
  return term_eq(graph, index, term_const(graph, index->width, number));
}

static const Term *index_poison(TermGraph *graph, Element index, unsigned count) {
  return term_or(graph, index.poison, generic_at_least(graph, index.bits, count));
}

static Element choose(TermGraph *graph, const Term *condition, Element a, Element b) {
  return (Element){term_ite(graph, condition, a.bits, b.bits),
                   term_ite(graph, condition, a.poison, b.poison)};
}

static const char *extract_element(const GenericCall *call, const GenericOpcode *row,
                                   Value *results) {
  (void)row;
  TermGraph *graph = call->graph;
  if (!has_arity(call, 2) || call->operands[1].count != 1 || call->shapes[0].count != 1 ||
      call->shapes[0].width != value_shape(call->operands[0]).width)
    return GENERIC_MISFIT;
  Value vector = call->operands[0];
  Element index = call->operands[1].elements[0], result = vector.elements[0];
  for (unsigned i = 1; i < vector.count; i++)
    result = choose(graph, index_is(graph, index.bits, i), vector.elements[i], result);
  const Term *poison = term_or(graph, result.poison, index_poison(graph, index, vector.count));
  results[0] = value_scalar(call->arena, graph, result.bits, poison);
  return NULL;
}

static const char *insert_element(const GenericCall *call, const GenericOpcode *row,
                                  Value *results) {
  (void)row;
  TermGraph *graph = call->graph;
  Shape shape = call->shapes[0];
  if (!has_arity(call, 3) || call->operands[0].count != shape.count ||
      value_width(call->operands[0]) != shape_bits(shape) || call->operands[1].count != 1 ||
      value_width(call->operands[1]) != shape.width || call->operands[2].count != 1)
    return GENERIC_MISFIT;
  Element index = call->operands[2].elements[0];
  const Term *poison = index_poison(graph, index, shape.count);
  Element *elements = ARENA_ARRAY(call->arena, Element, shape.count);
  for (unsigned i = 0; i < shape.count; i++) {
    elements[i] = choose(graph, index_is(graph, index.bits, i), call->operands[1].elements[0],
                         call->operands[0].elements[i]);
    elements[i].poison = term_or(graph, elements[i].poison, poison);
  }
  results[0] = (Value){elements, shape.count};
  return NULL;
}

static const char *shuffle(const GenericCall *call, const GenericOpcode *row, Value *results) {
  (void)row;
  TermGraph *graph = call->graph;
  Shape shape = call->shapes[0];
  if (!has_arity(call, 3) || call->operands[2].count != shape.count ||
      value_shape(call->operands[0]).width != shape.width ||
      value_shape(call->operands[1]).width != shape.width)
    return GENERIC_MISFIT;
  Value both = value_join(call->arena, graph, call->operands, 2);
  Element *elements = ARENA_ARRAY(call->arena, Element, shape.count);
  for (unsigned i = 0; i < shape.count; i++) {
    const Term *entry = call->operands[2].elements[i].bits;
    uint64_t index;
    // The combiner turns an element of G_IMPLICIT_DEF into an undef entry, so in a target such an
    // entry is only unknown.
    if (term_is_true(entry) && call->is_target)
      elements[i] =
          (Element){generic_unspecified_bits(call, shape.width, NULL), term_bool(graph, false)};
    else if (term_is_true(entry))
      elements[i] = (Element){term_zero(graph, shape.width), term_bool(graph, true)};
    else if (term_as_u64(entry, &index) && index < both.count)
      elements[i] = both.elements[index];
    else
      return GENERIC_MISFIT;
  }
  results[0] = (Value){elements, shape.count};
  return NULL;
}

static const char *reduce(const GenericCall *call, const GenericOpcode *row, Value *results) {
  TermGraph *graph = call->graph;
  if (!has_arity(call, 1) || call->shapes[0].count != 1 ||
      call->shapes[0].width != value_shape(call->operands[0]).width)
    return GENERIC_MISFIT;
  Value vector = call->operands[0];
  // In the order of LLVM's expansion, which folds a power of two in half.
  Element *parts = arena_copy(call->arena, vector.elements, vector.count * sizeof *parts);
  unsigned count = vector.count;
  for (; count > 1 && !(count & (count - 1)); count /= 2)
    for (unsigned i = 0; i < count / 2; i++)
      parts[i].bits = term_binary(graph, row->op, parts[i].bits, parts[i + count / 2].bits);
  const Term *result = parts->bits;
  for (unsigned i = 1; i < count; i++)
    result = term_binary(graph, row->op, result, parts[i].bits);
  results[0] = value_scalar(call->arena, graph, result, value_poison(graph, vector));
  return NULL;
}

#define ROW(name_, function, op_)                                                                  \
  { .name = (name_), .whole = (function), .op = (op_) }

const GenericOpcode generic_vector_opcodes[] = {
    ROW("G_MERGE_VALUES", merge, 0),
    ROW("G_CONCAT_VECTORS", merge, 0),
    ROW("G_BITCAST", merge, 0),
    ROW("G_UNMERGE_VALUES", unmerge, 0),
    ROW("G_BUILD_VECTOR", build_vector, 0),
    ROW("G_BUILD_VECTOR_TRUNC", build_vector, 0),
    ROW("G_SPLAT_VECTOR", build_vector, 0),
    ROW("G_EXTRACT", extract_field, 0),
    ROW("G_EXTRACT_SUBVECTOR", extract_field, TERM_MUL),
    ROW("G_INSERT", insert_field, 0),
    ROW("G_INSERT_SUBVECTOR", insert_field, TERM_MUL),
    ROW("G_EXTRACT_VECTOR_ELT", extract_element, 0),
    ROW("G_INSERT_VECTOR_ELT", insert_element, 0),
    ROW("G_SHUFFLE_VECTOR", shuffle, 0),
    ROW("G_VECREDUCE_ADD", reduce, TERM_ADD),
    ROW("G_VECREDUCE_MUL", reduce, TERM_MUL),
    ROW("G_VECREDUCE_AND", reduce, TERM_AND),
    ROW("G_VECREDUCE_OR", reduce, TERM_OR),
    ROW("G_VECREDUCE_XOR", reduce, TERM_XOR),
    ROW("G_VECREDUCE_UMIN", reduce, TERM_UMIN),
    ROW("G_VECREDUCE_UMAX", reduce, TERM_UMAX),
    ROW("G_VECREDUCE_SMIN", reduce, TERM_SMIN),
    ROW("G_VECREDUCE_SMAX", reduce, TERM_SMAX),
    {0},
};
