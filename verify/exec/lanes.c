// Operations on what a register holds in the whole wave.
#include "verify/exec/state.h"

// A copy of `content`'s facts with lanes for the caller to fill.
static Value *renew_lanes(State *e, Lanes *content) {
  Value *lanes = ARENA_ARRAY(e->arena, Value, lanes_count(e, content->spread));
  content->lanes = lanes;
  return lanes;
}

Lanes lanes_uniform(State *e, const Term *bits, const Term *poison) {
  Lanes content = {0};
  *renew_lanes(e, &content) = value_scalar(e->arena, e->graph, bits, poison ? poison : e->never);
  return content;
}

Lanes lanes_unspecified(State *e, Shape shape, bool uniform) {
  Lanes content = {.spread = uniform ? SPREAD_UNIFORM : SPREAD_LOOSE};
  Value *lanes = renew_lanes(e, &content);
  e->chooses_uniform = uniform;
  for (e->lane = 0; e->lane < lanes_count(e, content.spread); e->lane++) {
    const Term *bits = state_choose(e, shape.count * shape.width, NULL, false);
    lanes[e->lane] = value_split(e->arena, e->graph, bits, e->never, shape.count);
  }
  return content;
}

Lanes lanes_undef(State *e, unsigned width, bool uniform) {
  uint32_t first = e->out->choices.count;
  Lanes content = lanes_unspecified(e, (Shape){1, width}, uniform);
  undef_mark(e, first);
  return content;
}

// Both in one form, with elements that are small enough to keep each bit's poison.
static Shape make_alike(State *e, Lanes *a, Lanes *b) {
  if (a->is_lane_bits != b->is_lane_bits) {
    *a = lanes_as_mask(e, *a);
    *b = lanes_as_mask(e, *b);
  }
  unsigned width = lanes_width(*a) > lanes_width(*b) ? lanes_width(*a) : lanes_width(*b);
  *a = lanes_resize(e, *a, width, a->spread == SPREAD_UNIFORM ? HOME_SCALAR : HOME_VECTOR);
  *b = lanes_resize(e, *b, width, b->spread == SPREAD_UNIFORM ? HOME_SCALAR : HOME_VECTOR);
  unsigned step = common_divisor(value_shape(a->lanes[0]).width, value_shape(b->lanes[0]).width);
  return (Shape){width / step, step};
}

Lanes lanes_select(State *e, const Term *const *conditions, bool uniform, Lanes a, Lanes b) {
  Shape shape = make_alike(e, &a, &b);
  const Term *any = NULL;
  bool alike = true;
  for (unsigned lane = 0; lane < e->wave->count; lane++) {
    any = any ? any : conditions[lane];
    alike &= !conditions[lane] || conditions[lane] == any;
  }
  uniform |= e->wave->abstract_lane ? wave_is_uniform(e->wave, any) : alike;
  Lanes result = {NULL, uniform ? spread_join(a.spread, b.spread) : SPREAD_DIVERGENT,
                  a.is_lane_bits, .from_mask = a.from_mask || b.from_mask};
  Value *lanes = renew_lanes(e, &result);
  for (unsigned lane = 0; lane < lanes_count(e, result.spread); lane++) {
    const Term *condition = conditions[lane] ? conditions[lane] : any;
    Value yes = value_extract(e->arena, e->graph, lanes_at(a, lane), 0, shape);
    Value no = value_extract(e->arena, e->graph, lanes_at(b, lane), 0, shape);
    Element *elements = ARENA_ARRAY(e->arena, Element, shape.count);
    for (unsigned i = 0; i < shape.count; i++) {
      Element x = yes.elements[i], y = no.elements[i];
      elements[i] =
          (Element){term_ite(e->graph, condition, term_is_true(x.poison) ? y.bits : x.bits,
                             term_is_true(y.poison) ? x.bits : y.bits),
                    term_ite(e->graph, condition, x.poison, y.poison)};
    }
    lanes[lane] = (Value){elements, shape.count};
  }
  return result;
}

Lanes lanes_binary(State *e, TermOp op, Lanes a, Lanes b) {
  const Term *left[WAVE_MAX_LANES], *right[WAVE_MAX_LANES];
  lanes_terms(e, a, left);
  lanes_terms(e, b, right);
  Spread spread = spread_join(a.spread, b.spread);
  for (unsigned lane = 0; lane < lanes_count(e, spread); lane++)
    left[lane] = term_binary(e->graph, op, left[lane], right[lane]);
  return lanes_of_terms(e, spread, left);
}

Lanes lanes_of_terms(State *e, Spread spread, const Term *const *lanes) {
  Value *values = ARENA_ARRAY(e->arena, Value, lanes_count(e, spread));
  for (unsigned lane = 0; lane < lanes_count(e, spread); lane++)
    values[lane] = value_scalar(e->arena, e->graph, lanes[lane], e->never);
  return (Lanes){values, .spread = spread};
}

Lanes lanes_without_poison(State *e, Lanes content) {
  const Term *lanes[WAVE_MAX_LANES];
  lanes_terms(e, content, lanes);
  return lanes_of_terms(e, content.spread, lanes);
}

Lanes lanes_extend(State *e, Lanes content, unsigned width, bool is_signed) {
  if (!is_signed || width <= lanes_width(content))
    return lanes_zero_extend(e, content, width);
  Value *lanes = ARENA_ARRAY(e->arena, Value, lanes_count(e, content.spread));
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++) {
    Element all = value_field(e->graph, content.lanes[lane], 0, lanes_width(content));
    lanes[lane] =
        value_scalar(e->arena, e->graph, term_sext(e->graph, all.bits, width), all.poison);
  }
  return (Lanes){lanes, .spread = content.spread};
}

Lanes lanes_extract(State *e, Lanes content, unsigned low, Shape shape) {
  Shape old = value_shape(content.lanes[0]);
  if (old.count == shape.count && old.width == shape.width)
    return content;
  Lanes result = content;
  Value *lanes = renew_lanes(e, &result);
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++)
    lanes[lane] = value_extract(e->arena, e->graph, content.lanes[lane], low, shape);
  return result;
}

Lanes lanes_slice(State *e, Lanes content, unsigned low, unsigned width) {
  if (width == lanes_width(content))
    return content;
  Lanes result = content;
  Value *lanes = renew_lanes(e, &result);
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++) {
    Value value = content.lanes[lane];
    unsigned step = value_shape(value).width;
    bool in_one_element = low % step + width <= step;
    unsigned unit = in_one_element ? width : common_divisor(common_divisor(step, width), low);
    lanes[lane] = value_extract(e->arena, e->graph, value, low, (Shape){width / unit, unit});
  }
  return result;
}

Lanes lanes_join(State *e, const Lanes *parts, size_t count) {
  if (count == 1)
    return parts[0];
  Lanes result = {0};
  for (size_t i = 0; i < count; i++) {
    result.spread = spread_join(result.spread, parts[i].spread);
    result.from_mask |= parts[i].from_mask;
  }
  Value *lanes = renew_lanes(e, &result), *values = ARENA_ARRAY(e->arena, Value, count);
  for (unsigned lane = 0; lane < lanes_count(e, result.spread); lane++) {
    for (size_t i = 0; i < count; i++)
      values[i] = lanes_at(parts[i], lane);
    lanes[lane] = value_join(e->arena, e->graph, values, count);
  }
  return result;
}

Lanes lanes_insert(State *e, Lanes whole, unsigned low, Lanes part) {
  unsigned end = low + lanes_width(part), width = lanes_width(whole);
  Lanes parts[3];
  size_t count = 0;
  if (low)
    parts[count++] = lanes_slice(e, whole, 0, low);
  parts[count++] = part;
  if (end < width)
    parts[count++] = lanes_slice(e, whole, end, width - end);
  return lanes_join(e, parts, count);
}

Lanes lanes_resize(State *e, Lanes content, unsigned width, Home home) {
  unsigned old = lanes_width(content);
  if (width <= old)
    return lanes_slice(e, content, 0, width);
  uint32_t first = e->out->choices.count;
  Lanes parts[] = {content, lanes_unspecified(e, (Shape){1, width - old}, home == HOME_SCALAR)};
  for (uint32_t i = first; i < e->out->choices.count; i++) {
    Choice *choice = &e->out->choices.items[i];
    choice->beside = value_field(e->graph, lanes_at(content, choice->lane), 0, old);
    choice->extends = true;
  }
  return lanes_join(e, parts, 2);
}

Lanes lanes_zero_extend(State *e, Lanes content, unsigned width) {
  if (width == lanes_width(content))
    return content;
  Lanes result = content;
  Value *lanes = renew_lanes(e, &result);
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++) {
    Element all = value_field(e->graph, content.lanes[lane], 0, lanes_width(content));
    lanes[lane] =
        value_scalar(e->arena, e->graph, term_zext(e->graph, all.bits, width), all.poison);
  }
  return result;
}

static bool may_be_poison(const State *e, Lanes content) {
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++)
    for (unsigned i = 0; i < content.lanes[lane].count; i++)
      if (content.lanes[lane].elements[i].poison != e->never)
        return true;
  return false;
}

Lanes lanes_freeze(State *e, Lanes content) {
  if (content.is_lane_bits && e->context->keeps_conditions)
    content.lanes = lanes_without_poison(e, content).lanes;
  if (!may_be_poison(e, content))
    return content;
  Lanes result = content;
  Value *lanes = renew_lanes(e, &result);
  e->chooses_uniform = content.spread == SPREAD_UNIFORM;
  for (e->lane = 0; e->lane < lanes_count(e, content.spread); e->lane++) {
    Value value = content.lanes[e->lane];
    Element *elements = ARENA_ARRAY(e->arena, Element, value.count);
    for (unsigned i = 0; i < value.count; i++) {
      const Element *old = &value.elements[i];
      const Term *any = state_choose(e, old->bits->width, old, false);
      elements[i] = (Element){term_ite(e->graph, old->poison, any, old->bits), e->never};
    }
    lanes[e->lane] = (Value){elements, value.count};
  }
  return result;
}

void lanes_terms(State *e, Lanes content, const Term **lanes) {
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    lanes[lane] = lane < lanes_count(e, content.spread) ? value_bits(e->graph, content.lanes[lane])
                                                        : lanes[0];
}

void lanes_poison(State *e, Lanes content, const Term **lanes) {
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    lanes[lane] = value_poison(e->graph, lanes_at(content, lane));
}

Lanes lanes_as_bits(State *e, Lanes content) {
  if (content.is_lane_bits)
    return content;
  Lanes mask = lanes_resize(e, content, e->wave->size, HOME_SCALAR);
  Lanes result = {.spread = SPREAD_DIVERGENT, .is_lane_bits = true};
  Value *lanes = renew_lanes(e, &result);
  for (unsigned lane = 0; lane < e->wave->count; lane++) {
    Element all = value_field(e->graph, lanes_at(mask, lane), 0, e->wave->size);
    const Term *bit = wave_lane_bit(e->wave, all.bits, lane);
    if (e->wave->exec_changes && e->wave->abstract_lane)
      bit = guard_term_given(e->guards, guard_of(e->guards, bit), e->when.lanes[lane]);
    lanes[lane] = value_scalar(e->arena, e->graph, bit, all.poison);
  }
  return result;
}

Lanes lanes_ballot(State *e, Lanes content) {
  const Term *bits[WAVE_MAX_LANES], *poison[WAVE_MAX_LANES];
  lanes_terms(e, content, bits);
  lanes_poison(e, content, poison);
  const Term *mask = content.spread == SPREAD_UNIFORM ? term_ite(e->graph, bits[0], e->when.exec,
                                                                 term_zero(e->graph, e->wave->size))
                                                      : wave_ballot(e->wave, e->when.exec, bits);
  e->wave->crossings += !term_is_const(mask) || mask == e->when.exec; // it tells which are active
  Lanes result = lanes_uniform(e, mask, wave_any(e->wave, e->when.exec, poison));
  result.from_mask = true;
  return result;
}

Lanes lanes_as_mask(State *e, Lanes content) {
  if (!content.is_lane_bits)
    return content;
  TermGraph *graph = e->graph;
  const Term *now = e->when.exec, *exec = e->when.exec = content.exec ? content.exec : now;
  const Term *active = lanes_ballot(e, lanes_freeze(e, content)).lanes[0].elements[0].bits;
  e->when.exec = now;
  const Term *any = lanes_unspecified(e, (Shape){1, e->wave->size}, true).lanes[0].elements[0].bits;
  Lanes result =
      lanes_uniform(e, term_or(graph, active, term_and(graph, any, term_not(graph, exec))), NULL);
  result.from_mask = true;
  return result;
}

Lanes lanes_first(State *e, Lanes content) {
  if (content.spread == SPREAD_UNIFORM)
    return content;
  Shape shape = value_shape(content.lanes[0]);
  for (unsigned lane = 1; lane < e->wave->count; lane++)
    if (content.lanes[lane].count != shape.count)
      shape = (Shape){1, lanes_width(content)};
  Element *elements = ARENA_ARRAY(e->arena, Element, shape.count);
  for (unsigned i = 0; i < shape.count; i++) {
    const Term *bits[WAVE_MAX_LANES], *poison[WAVE_MAX_LANES];
    for (unsigned lane = 0; lane < e->wave->count; lane++) {
      Element element = value_field(e->graph, content.lanes[lane], i * shape.width, shape.width);
      bits[lane] = element.bits;
      poison[lane] = element.poison;
    }
    elements[i].bits = wave_first_lane(e->wave, e->when.exec, bits);
    elements[i].poison = wave_first_lane(e->wave, e->when.exec, poison);
  }
  content.spread = SPREAD_UNIFORM;
  *renew_lanes(e, &content) = (Value){elements, shape.count};
  return content;
}

Lanes lanes_nonzero(State *e, Lanes content) {
  Lanes result = {.spread = content.spread};
  Value *lanes = renew_lanes(e, &result);
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++) {
    Element all = value_field(e->graph, content.lanes[lane], 0, lanes_width(content));
    lanes[lane] = value_scalar(e->arena, e->graph, term_is_nonzero(e->graph, all.bits), all.poison);
  }
  return result;
}
