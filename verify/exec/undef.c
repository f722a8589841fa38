// As in LLVM IR, each use of a value that depends on undef may see another. The first use takes the
// variables that the value was made with, and every later one draws its own.
#include "verify/exec/state.h"

// Each use doubles them in the worst case. A value with more is approximated.
enum { MAX_VARIABLES = 64, MAX_CONE = 4096 };

void undef_mark(State *e, uint32_t first) {
  for (; first < e->out->choices.count; first++) {
    const Choice *choice = &e->out->choices.items[first];
    if (choice->dispute)
      continue;
    map_put_ptr(e->arena, &e->undef_origins, choice->var, int_to_ptr(first + 1));
    VEC_PUSH(e->arena, &e->drawn, choice->var);
  }
}

static TermVec terms_of(State *e, Lanes content) {
  TermVec terms = {0};
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++)
    for (unsigned i = 0; i < content.lanes[lane].count; i++) {
      VEC_PUSH(e->arena, &terms, content.lanes[lane].elements[i].bits);
      VEC_PUSH(e->arena, &terms, content.lanes[lane].elements[i].poison);
    }
  return terms;
}

// The terms under the roots that are no older than the variables, and so may mention them.
static TermVec young_cone(State *e, TermVec roots, TermVec variables, Map *seen) {
  unsigned oldest = UINT32_MAX;
  VEC_EACH (var, &variables)
    oldest = (*var)->id < oldest ? (*var)->id : oldest;
  TermVec cone = {0};
  while (roots.count && cone.count <= MAX_CONE * e->wave->count) {
    const Term *term = VEC_POP(&roots);
    if (term->id < oldest || map_get_ptr(seen, term))
      continue;
    map_put_ptr(e->arena, seen, term, term);
    VEC_PUSH(e->arena, &cone, term);
    for (unsigned i = 0; i < term->arity; i++)
      VEC_PUSH(e->arena, &roots, term->args[i]);
  }
  return cone;
}

// A source may always do with fewer behaviours, and a target must be right with more.
static void approximate(State *e, Version *version) {
  e->out->uncertainty = "a value that depends on undef too many times over";
  version->undef.count = 0;
  if (!e->context->is_target)
    return;
  e->drawn.count = 0;
  Lanes any =
      lanes_undef(e, lanes_width(version->content), version->content.spread == SPREAD_UNIFORM);
  Value *lanes = ARENA_ARRAY(e->arena, Value, e->wave->count);
  for (unsigned lane = 0; lane < lanes_count(e, any.spread); lane++) {
    Value old = version->content.lanes[lane];
    const Term *poison = value_poison(e->graph, old);
    lanes[lane] =
        value_split(e->arena, e->graph, value_bits(e->graph, any.lanes[lane]),
                    term_is_false(poison) ? poison : term_bool(e->graph, true), old.count);
  }
  version->content.lanes = lanes;
  VEC_EACH (var, &e->drawn)
    VEC_PUSH(e->arena, &version->undef, *var);
}

void undef_record(State *e, Version *version) {
  if (!e->drawn.count)
    return;
  Map seen = {0};
  TermVec cone = young_cone(e, terms_of(e, version->content), e->drawn, &seen), drawn = e->drawn;
  VEC_EACH (var, &drawn)
    if (map_get_ptr(&seen, *var)) {
      map_put_ptr(e->arena, &seen, *var, NULL);
      VEC_PUSH(e->arena, &version->undef, *var);
    }
  if (cone.count > MAX_CONE * e->wave->count ||
      version->undef.count > MAX_VARIABLES * e->wave->count) {
    e->drawn = (TermVec){0};
    approximate(e, version);
    e->drawn = drawn;
  }
}

// An undefined element of a VGPR need not be the same in all lanes, though an SGPR held it.
static bool spreads_over_lanes(State *e, Lanes content) {
  Place result;
  return content.spread == SPREAD_UNIFORM && e->instr && mir_is_generic(e->instr) &&
         !e->context->is_target && mir_def_count(e->instr) &&
         registers_place(e, e->instr->operands, &result) && result.home == HOME_VECTOR;
}

static const Term *redraw(State *e, const Term *var, bool uniform) {
  uintptr_t origin = (uintptr_t)map_get_ptr(&e->undef_origins, var);
  Choice choice = e->out->choices.items[origin - 1];
  choice.earlier = choice.earlier ? choice.earlier : var;
  choice.lane = choice.uniform ? e->lane : choice.lane;
  choice.uniform &= uniform;
  choice.loops_before = e->out->cuts.count;
  choice.var = wave_fresh(e->wave, var->width, var->name, choice.uniform);
  VEC_PUSH(e->arena, &e->out->choices, choice);
  undef_mark(e, e->out->choices.count - 1);
  return choice.var;
}

// `image` maps the terms that change to the new ones.
static Value rebuild(State *e, Value value, const Map *image) {
  Element *elements = arena_copy(e->arena, value.elements, value.count * sizeof(Element));
  for (unsigned i = 0; i < value.count; i++) {
    const Term *bits = map_get_ptr(image, elements[i].bits);
    const Term *poison = map_get_ptr(image, elements[i].poison);
    elements[i] = (Element){bits ? bits : elements[i].bits, poison ? poison : elements[i].poison};
  }
  return (Value){elements, value.count};
}

static Map draw_all(State *e, const Version *version, TermVec cone, bool uniform) {
  Map image = {0};
  VEC_EACH (var, &version->undef)
    map_put_ptr(e->arena, &image, *var, redraw(e, *var, uniform));
  TermVec args = {0};
  VEC_EACH (each, &cone) {
    bool changes = false;
    args.count = 0;
    for (unsigned i = 0; i < (*each)->arity; i++) {
      const Term *arg = map_get_ptr(&image, (*each)->args[i]);
      changes |= arg != NULL;
      VEC_PUSH(e->arena, &args, arg ? arg : (*each)->args[i]);
    }
    if (changes)
      map_put_ptr(e->arena, &image, *each, term_rebuild(e->graph, *each, args.items));
  }
  return image;
}

Lanes undef_draw(State *e, Version *version) {
  Lanes content = version->content;
  bool spreads = spreads_over_lanes(e, content);
  if ((!version->is_read && !spreads) || e->keeps_undef) {
    VEC_EACH (var, &version->undef)
      VEC_PUSH(e->arena, &e->drawn, *var);
    return content;
  }
  TermVec cone = young_cone(e, terms_of(e, content), version->undef, &(Map){0});
  term_list_sort((TermList){cone.items, cone.count});
  content.spread = spreads ? SPREAD_LOOSE : content.spread;
  Value *lanes = ARENA_ARRAY(e->arena, Value, e->wave->count);
  Map image = {0};
  for (e->lane = 0; e->lane < lanes_count(e, content.spread); e->lane++) {
    if (spreads || !e->lane)
      image = draw_all(e, version, cone, !spreads);
    lanes[e->lane] = rebuild(e, lanes_at(version->content, e->lane), &image);
  }
  content.lanes = lanes;
  return content;
}

Lanes undef_draw_elements(State *e, Lanes content) {
  Shape shape = value_shape(content.lanes[0]);
  Lanes *elements = ARENA_ARRAY(e->arena, Lanes, shape.count);
  Map taken = {0};
  for (unsigned i = 0; i < shape.count; i++) {
    Version version = {.content = lanes_slice(e, content, i * shape.width, shape.width),
                       .is_read = true};
    const Term *bits = version.content.lanes->elements->bits;
    if (map_get_ptr(&taken, bits))
      undef_record(e, &version);
    map_put_ptr(e->arena, &taken, bits, bits);
    elements[i] = version.undef.count ? undef_draw(e, &version) : version.content;
  }
  return lanes_extract(e, lanes_join(e, elements, shape.count), 0, shape);
}
