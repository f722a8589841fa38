#include "verify/spec/value.h"

Value value_scalar(Arena *arena, TermGraph *graph, const Term *bits, const Term *poison) {
  Element *element = ARENA_UNSET(arena, Element, 1);
  *element = (Element){bits, poison ? poison : term_bool(graph, false)};
  return (Value){element, 1};
}

Value value_split(Arena *arena, TermGraph *graph, const Term *bits, const Term *poison,
                  unsigned count) {
  Element *elements = ARENA_ARRAY(arena, Element, count);
  unsigned width = bits->width / count;
  if (!poison)
    poison = term_bool(graph, false);
  for (unsigned i = 0; i < count; i++)
    elements[i] = (Element){count == 1 ? bits : term_slice(graph, bits, i * width, width), poison};
  return (Value){elements, count};
}

const Term *value_bits(TermGraph *graph, Value value) {
  if (value.count == 1)
    return value.elements[0].bits;
  // By halves, because a join copies its parts.
  unsigned half = value.count / 2;
  const Term *low = value_bits(graph, (Value){value.elements, half});
  return term_concat(graph, value_bits(graph, (Value){value.elements + half, value.count - half}),
                     low);
}

const Term *value_poison(TermGraph *graph, Value value) {
  const Term *poison = value.elements[0].poison;
  for (unsigned i = 1; i < value.count; i++)
    if (value.elements[i].poison != poison)
      poison = term_or(graph, poison, value.elements[i].poison);
  return poison;
}

Element value_field(TermGraph *graph, Value value, unsigned low, unsigned width) {
  unsigned step = value_shape(value).width, first = low / step;
  Value touched = {value.elements + first, (low + width - 1) / step - first + 1};
  const Term *bits = value_bits(graph, touched);
  return (Element){width == bits->width ? bits : term_slice(graph, bits, low % step, width),
                   value_poison(graph, touched)};
}

Value value_extract(Arena *arena, TermGraph *graph, Value value, unsigned low, Shape shape) {
  unsigned step = value_shape(value).width;
  if (shape.width == step && low % step == 0)
    return (Value){value.elements + low / step, shape.count};
  Element *elements = ARENA_ARRAY(arena, Element, shape.count);
  for (unsigned i = 0; i < shape.count; i++)
    elements[i] = value_field(graph, value, low + i * shape.width, shape.width);
  return (Value){elements, shape.count};
}

Value value_insert(Arena *arena, TermGraph *graph, Value value, unsigned low, Value part) {
  unsigned step = value_shape(value).width, end = low + value_width(part);
  Element *elements = arena_copy(arena, value.elements, value.count * sizeof(Element));
  for (unsigned at = low; at < end;) {
    Element *element = &elements[at / step];
    unsigned offset = at % step, taken = step - offset < end - at ? step - offset : end - at;
    Element field = value_field(graph, part, at - low, taken);
    if (taken != step)
      field = (Element){term_insert(graph, element->bits, offset, field.bits),
                        term_or(graph, element->poison, field.poison)};
    *element = field;
    at += taken;
  }
  return (Value){elements, value.count};
}

unsigned common_divisor(unsigned a, unsigned b) {
  while (b) {
    unsigned rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static bool share_poison(const Value *parts, size_t count) {
  for (size_t i = 0; i < count; i++)
    for (unsigned j = 0; j < parts[i].count; j++)
      if (parts[i].elements[j].poison != parts[0].elements[0].poison)
        return false;
  return true;
}

Value value_join(Arena *arena, TermGraph *graph, const Value *parts, size_t count) {
  if (count == 1)
    return parts[0];
  unsigned step = value_shape(parts[0]).width, width = 0;
  bool alike = true;
  for (size_t i = 0; i < count; i++) {
    alike &= value_shape(parts[i]).width == step;
    step = common_divisor(step, value_shape(parts[i]).width);
    width += value_width(parts[i]);
  }
  if (!alike && share_poison(parts, count)) {
    const Term *bits = value_bits(graph, parts[0]);
    for (size_t i = 1; i < count; i++)
      bits = term_concat(graph, value_bits(graph, parts[i]), bits);
    return value_scalar(arena, graph, bits, parts[0].elements[0].poison);
  }
  Element *elements = ARENA_ARRAY(arena, Element, width / step), *next = elements;
  for (size_t i = 0; i < count; i++)
    for (unsigned at = 0; at < value_width(parts[i]); at += step)
      *next++ = value_field(graph, parts[i], at, step);
  return (Value){elements, width / step};
}

const Term *value_refines(TermGraph *graph, Value source, Value target) {
  const Term *all = term_bool(graph, true);
  for (unsigned i = 0; i < source.count; i++) {
    Element from = source.elements[i], to = target.elements[i];
    if (from.bits == to.bits && (from.poison == to.poison || term_is_false(to.poison)))
      continue;
    const Term *same =
        term_and(graph, term_not(graph, to.poison), term_eq(graph, from.bits, to.bits));
    all = term_and(graph, all, term_or(graph, from.poison, same));
  }
  return all;
}
