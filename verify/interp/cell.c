#include "verify/interp/cell.h"

enum { DWORD = 32, LIMB = 64 };

bool guards_as_mask(const Wave *wave, const Guard *lanes, uint64_t *mask) {
  *mask = 0;
  for (unsigned lane = 0; lane < wave->count; lane++) {
    if (lanes[lane] > GUARD_ALWAYS)
      return false;
    *mask |= (uint64_t)lanes[lane] << wave->numbers[lane];
  }
  return true;
}

Predicate predicate_of_mask(Wave *wave, uint64_t mask) {
  return predicate_with_exec(wave, predicate_start(wave),
                             term_const(wave->graph, wave->size, mask));
}

const Term *column_constant(TermGraph *graph, const uint64_t *limbs, unsigned width) {
  mpz_t view;
  return width <= LIMB
             ? term_const(graph, width, *limbs)
             : term_const_mpz(graph, width, mpz_roinit_n(view, limbs, term_limb_count(width)));
}

// ---- Terms

Form cell_flatten(State *e, const Cell *cell, Version *version, unsigned lane,
                  const Term **planes) {
  TermGraph *graph = e->graph;
  Lanes content = version->content;
  Value value = lanes_at(content, lane);
  if (cell->is_physical && value_width(value) > DWORD)
    value = *lanes_slice(e, (Lanes){.lanes = &value}, version->offset, DWORD).lanes;
  Shape shape = value_shape(value);
  const Term **poison = ARENA_ARRAY(e->arena, const Term *, shape.count);
  for (unsigned i = 0; i < shape.count; i++)
    poison[i] = term_sext(graph, value.elements[i].poison, shape.width);
  planes[PLANE_BITS] = value_bits(graph, value);
  planes[PLANE_POISON] = term_join(graph, poison, shape.count);
  // A cell does not keep which lanes computed a mask, so it forgets the bits of the others.
  if (content.is_lane_bits && content.exec)
    planes[PLANE_BITS] = term_ite(graph, wave_exact_bit(e->wave, content.exec, lane),
                                  planes[PLANE_BITS], wave_fresh(e->wave, 1, "lost", false));
  return (Form){value_width(value),
                shape.width,
                content.spread,
                .is_lane_bits = content.is_lane_bits,
                .is_dead = version->is_dead,
                .is_whole = !version->lanes,
                .is_input = version->input};
}

// Unspecified bits come back as undef, so that no two uses are taken to see the same.
Version *cell_assign(State *e, Cell *cell, Form form, const Term *(*planes)[PLANES]) {
  TermGraph *graph = e->graph;
  unsigned count = lanes_count(e, form.spread), elements = form.width / form.element_width;
  undef_freeze(e);
  for (Plane plane = PLANE_BITS; plane <= PLANE_POISON; plane++) {
    if (!(form.planes >> (plane + PLANE_UNSPECIFIED_BITS) & 1))
      continue;
    Lanes any = lanes_undef(e, form.width, form.spread == SPREAD_UNIFORM);
    for (unsigned lane = 0; lane < count; lane++) {
      const Term *unspecified = planes[lane][plane + PLANE_UNSPECIFIED_BITS];
      planes[lane][plane] =
          term_or(graph, term_and(graph, planes[lane][plane], term_not(graph, unspecified)),
                  term_and(graph, value_bits(graph, any.lanes[lane]), unspecified));
    }
  }
  Value *values = ARENA_ARRAY(e->arena, Value, count);
  for (unsigned lane = 0; lane < count; lane++) {
    Element *parts = ARENA_ARRAY(e->arena, Element, elements);
    for (unsigned i = 0, low = 0; i < elements; i++, low += form.element_width)
      parts[i] = (Element){term_slice(graph, planes[lane][PLANE_BITS], low, form.element_width),
                           term_bit(graph, planes[lane][PLANE_POISON], low)};
    values[lane] = (Value){parts, elements};
  }
  Version *version =
      slot_write(e, cell->slot, (Lanes){values, form.spread, .is_lane_bits = form.is_lane_bits},
                 !form.is_whole);
  version->is_dead = form.is_dead;
  version->input = form.is_input ? cell->original->input : NULL;
  undef_record(e, version);
  return version;
}

// ---- Words

Form cell_form(const Cell *cell, uint64_t lanes) {
  const Layer *layer = cell->layers + cell->layer_count;
  while (--layer > cell->layers && !(layer->lanes & lanes))
    ;
  Form form = layer->form;
  if (lanes & ~layer->lanes) {
    form.spread = SPREAD_DIVERGENT;
    form.is_whole = form.is_input = false;
    while (layer-- > cell->layers)
      form.element_width = common_divisor(form.element_width, layer->form.element_width);
  }
  form.planes = 1 << PLANE_BITS;
  for (Plane plane = PLANE_POISON; plane < PLANES; plane++)
    form.planes |= (cell->nonzero[plane] & lanes ? 1 : 0) << plane;
  return form;
}

static bool add_layer(Cell *cell, Form form, uint64_t lanes) {
  unsigned count = 0;
  for (unsigned i = 0; i < cell->layer_count; i++) {
    Layer *layer = &cell->layers[i];
    if (!(layer->lanes &= ~lanes))
      continue;
    if (layer->form.width != form.width || layer->form.is_lane_bits != form.is_lane_bits)
      return false;
    cell->layers[count++] = *layer;
  }
  cell->layers[count] = (Layer){lanes, form};
  cell->layer_count = count + 1;
  return term_limb_count(form.width) == cell->limbs && !(form.is_lane_bits && cell->is_physical);
}

// Until a lane is written, all its bits are unspecified.
static void allocate(Arena *arena, Cell *cell, unsigned width) {
  cell->limbs = term_limb_count(width);
  for (Plane plane = 0; plane < PLANES; plane++)
    cell->planes[plane] = ARENA_ARRAY(arena, uint64_t, cell->size * cell->limbs);
  for (unsigned i = 0; i < cell->size * cell->limbs; i++) {
    unsigned rest = width - i % cell->limbs * LIMB;
    cell->planes[PLANE_UNSPECIFIED_BITS][i] = UINT64_MAX >> (rest < LIMB ? LIMB - rest : 0);
  }
  cell->nonzero[PLANE_UNSPECIFIED_BITS] = UINT64_MAX;
}

bool cell_write(Arena *arena, Cell *cell, Form form, uint64_t lanes,
                const uint64_t *const *planes) {
  if (!lanes)
    return true;
  if (!cell->limbs)
    allocate(arena, cell, form.width);
  if (!add_layer(cell, form, lanes))
    return false;
  size_t limbs = cell->limbs;
  for (Plane plane = 0; plane < PLANES; plane++) {
    const uint64_t *from = planes[plane];
    uint64_t *to = cell->planes[plane], *nonzero = &cell->nonzero[plane], rest = lanes;
    if (plane != PLANE_BITS) {
      uint64_t set = from ? column_lanes(from, limbs, cell->size) & lanes : 0;
      rest = set | (*nonzero & lanes);
      *nonzero = (*nonzero & ~lanes) | set;
    }
    if (from && rest == UINT64_MAX >> (LIMB - cell->size))
      memcpy(to, from, cell->size * limbs * sizeof *to);
    else
      for (; rest; rest &= rest - 1)
        for (size_t at = first_lane(rest) * limbs, end = at + limbs; at < end; at++)
          to[at] = from ? from[at] : 0;
  }
  return true;
}

// ---- Between the two

static void store_known(TermGraph *graph, const Term *term, uint64_t *bits, uint64_t *unspecified) {
  for (unsigned low = 0; low < term->width; low += LIMB) {
    unsigned width = term->width - low < LIMB ? term->width - low : LIMB;
    const Term *limb = term_slice(graph, term, low, width);
    *bits++ = limb->known_one;
    *unspecified++ = ~(limb->known_one | limb->known_zero) & UINT64_MAX >> (LIMB - width);
  }
}

static bool import_version(State *e, Cell *cell, Version *version) {
  if (!version)
    return true;
  Wave *wave = e->wave;
  uint64_t lanes = UINT64_MAX >> (LIMB - wave->size), *planes[PLANES] = {0};
  if (!import_version(e, cell, version->earlier) || version->path != GUARD_ALWAYS ||
      (version->lanes && !guards_as_mask(wave, version->lanes, &lanes)))
    return false;
  if (!version->content.lanes) {
    PhysRegister reg = wave_key_register(version->input);
    version->content = slot_input(e, reg.kind, reg.first);
  }
  const Term *terms[PLANES];
  Form form = cell_flatten(e, cell, version, 0, terms);
  size_t limbs = term_limb_count(form.width);
  for (Plane plane = 0; plane < PLANES; plane++)
    planes[plane] = ARENA_ARRAY(e->arena, uint64_t, wave->size * limbs);
  for (unsigned lane = 0; lane < wave->count; lane++) {
    form.element_width = common_divisor(form.element_width,
                                        cell_flatten(e, cell, version, lane, terms).element_width);
    size_t at = wave->numbers[lane] * limbs;
    for (Plane plane = PLANE_BITS; plane <= PLANE_POISON; plane++)
      store_known(e->graph, terms[plane], planes[plane] + at,
                  planes[plane + PLANE_UNSPECIFIED_BITS] + at);
  }
  return cell_write(e->arena, cell, form, lanes, (const uint64_t *const *)planes);
}

bool cell_import(State *e, Cell *cell) {
  cell->size = e->wave->size;
  cell->original = cell->slot->latest;
  return import_version(e, cell, cell->original);
}

void cell_export(State *e, Cell *cell) {
  Wave *wave = e->wave;
  uint64_t modelled = 0;
  guards_as_mask(wave, predicate_all_lanes(wave, predicate_start(wave)).lanes, &modelled);
  cell->slot->latest = cell->is_written ? NULL : cell->original;
  for (unsigned i = 0; cell->is_written && i < cell->layer_count; i++) {
    uint64_t lanes = cell->layers[i].lanes & modelled;
    if (!lanes)
      continue;
    Form form = cell_form(cell, lanes);
    const Term *planes[WAVE_MAX_LANES][PLANES];
    for (unsigned lane = 0; lane < lanes_count(e, form.spread); lane++) {
      size_t number = lanes >> wave->numbers[lane] & 1 ? wave->numbers[lane] : first_lane(lanes);
      for (Plane plane = 0; plane < PLANES; plane++)
        planes[lane][plane] =
            column_constant(e->graph, cell->planes[plane] + number * cell->limbs, form.width);
    }
    state_enter(e, predicate_of_mask(wave, lanes));
    cell_assign(e, cell, form, planes)->content.exec = form.is_lane_bits ? e->when.exec : NULL;
  }
}
