#include "verify/interp/interp.h"

#include "verify/interp/block.h"

// Whether the wave is to come to a block, and with which lanes.
typedef struct {
  bool is_reached;
  uint64_t lanes;
  Block *compiled;
} Visit;

typedef struct {
  Loop loop;
  State *e;
  Visit *visits; // by position
  Arena scratch; // for one event
  Map signals;   // an event -> the set of what it has sent
} Runner;

static bool give_up(State *e) {
  return state_fail(e, EXECUTION_UNSUPPORTED, "a loop that cannot be compiled");
}

static uint64_t lanes_of(const Runner *r, const Columns *columns, Plane plane, unsigned limbs) {
  const uint64_t *column = columns->planes[plane];
  return column ? column_lanes(column, limbs, r->e->wave->size) : 0;
}

static bool evaluate(Runner *r, Condition *condition) {
  condition->lanes = lanes_of(r, &condition->columns, PLANE_BITS, 1);
  if (lanes_of(r, &condition->columns, PLANE_UNSPECIFIED_BITS, 1) & r->loop.modelled)
    return give_up(r->e);
  if (condition->is_exec && condition->lanes & ~r->loop.modelled)
    return state_fail(r->e, EXECUTION_NEEDS_ALL_LANES, "a loop turns on more lanes");
  return true;
}

// ---- Events. They go to the memory of verify/exec, as bytes, of which there are few terms.

static bool read_operand(Runner *r, const Columns *columns, uint64_t lanes, bool as_bytes,
                         Lanes *content) {
  State *e = r->e;
  unsigned width = lanes_width(*content), limbs = term_limb_count(width);
  unsigned step = as_bytes ? 8 : width, count = lanes_count(e, content->spread);
  Value *values = ARENA_ARRAY(e->arena, Value, count);
  for (unsigned lane = 0; lane < count; lane++) {
    unsigned number = e->wave->numbers[lane];
    size_t at = (size_t)limbs * (lanes >> number & 1 ? number : first_lane(lanes));
    const uint64_t *bits = columns->planes[PLANE_BITS] + at,
                   *poison = columns->planes[PLANE_POISON];
    Element *elements = ARENA_ARRAY(e->arena, Element, width / step);
    for (unsigned low = 0; low < width; low += step)
      elements[low / step] = (Element){
          as_bytes ? term_const(e->graph, step, bits[low / 64] >> low % 64)
                   : column_constant(e->graph, bits, width),
          poison && poison[at + low / 64] >> low % 64 & 1 ? term_bool(e->graph, true) : e->never};
    values[lane] = (Value){elements, width / step};
  }
  content->lanes = values;
  return !(lanes & (lanes_of(r, columns, PLANE_UNSPECIFIED_BITS, limbs) |
                    lanes_of(r, columns, PLANE_UNSPECIFIED_POISON, limbs)));
}

static bool store_loaded(State *e, const Effect *effect, Lanes loaded) {
  for (unsigned lane = 0; lane < lanes_count(e, loaded.spread); lane++)
    for (unsigned i = 0; i < effect->event->bytes; i++) {
      Element byte = value_field(e->graph, loaded.lanes[lane], 8 * i, 8);
      uint64_t *columns[] = {effect->bytes[i], effect->poison[i]}, words[2];
      if (!term_as_u64(byte.bits, &words[0]) || !term_as_u64(byte.poison, &words[1]))
        return false;
      for (size_t j = 0; j < COUNT_OF(columns); j++)
        if (loaded.spread == SPREAD_UNIFORM)
          column_broadcast(columns[j], &words[j], 1, e->wave->size);
        else
          columns[j][e->wave->numbers[lane]] = words[j];
    }
  return true;
}

// Signals are listed at the end, but none twice. The event's operands are in the scratch arena.
static void keep_signal(Runner *r, Arena *arena, const Event *event) {
  VEC(Element) key = {0};
  VEC_EACH (field, &event->fields)
    for (unsigned lane = 0; lane < lanes_count(r->e, field->content.spread); lane++)
      VEC_PUSH(&r->scratch, &key, *field->content.lanes[lane].elements);
  Map *sent = map_get_ptr(&r->signals, event);
  size_t size = key.count * sizeof(Element);
  if (!sent)
    map_put_ptr(arena, &r->signals, event, sent = ARENA_NEW(arena, Map));
  if (map_get_n(sent, (const char *)key.items, size))
    return;
  Element *elements = arena_copy(arena, key.items, size);
  Event *kept = *map_slot_n(arena, sent, (const char *)elements, size) =
      arena_copy(arena, event, sizeof *event);
  kept->fields.items =
      arena_copy(arena, kept->fields.items, kept->fields.count * sizeof(EventField));
  VEC_EACH (field, &kept->fields) {
    Value *values = ARENA_ARRAY(arena, Value, lanes_count(r->e, field->content.spread));
    for (unsigned lane = 0; lane < lanes_count(r->e, field->content.spread); lane++)
      values[lane] = (Value){elements++, 1};
    field->content.lanes = values;
  }
  VEC_PUSH(arena, &r->e->out->events, kept);
}

static bool run_effect(Runner *r, const Effect *effect) {
  State *e = r->e;
  if (!state_has_room(e) || !evaluate(r, effect->lanes) || !evaluate(r, effect->runs))
    return false;
  Arena *lasting = e->arena;
  e->arena = &r->scratch;
  Event *event = effect->concrete;
  *event = *effect->event;
  memset(&event->fields, 0, sizeof event->fields);
  VEC_EACH (field, &effect->event->fields)
    VEC_PUSH(e->arena, &event->fields, *field);
  Guard *guards = ARENA_ARRAY(e->arena, Guard, e->wave->count);
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    guards[lane] = effect->lanes->lanes >> e->wave->numbers[lane] & 1;
  event->lanes = guards;
  event->runs = (effect->runs->lanes & r->loop.modelled) != 0;
  event->step += e->out->steps.count + e->out->unlisted_steps;
  // A scalar access is made in inactive lanes too, and what a signal sends is shown for them.
  uint64_t lanes = effect->lanes->lanes;
  bool is_known = true;
  Lanes *operand;
  for (uint32_t i = 0; (operand = event_operand(event, i)); i++) {
    bool is_everywhere = event->is_scalar || event->kind == EVENT_SIGNAL;
    if (operand->lanes && is_everywhere && operand->spread != SPREAD_UNIFORM)
      is_known &= lanes == r->loop.modelled;
    if (operand->lanes)
      is_known &= read_operand(r, &effect->operands.items[i],
                               is_everywhere && !lanes ? r->loop.modelled : lanes,
                               operand == &event->data, operand);
  }
  event_execute(e, event);
  if (event->fields.count)
    keep_signal(r, lasting, event);
  is_known = is_known && (!effect->event->loaded.lanes || store_loaded(e, effect, event->loaded));
  e->arena = lasting;
  arena_reset(&r->scratch);
  return is_known || give_up(e);
}

// ---- Blocks

static uint64_t lanes_read(const Runner *r, const Read *read, uint64_t lanes) {
  return read->is_for_all ? r->loop.modelled : lanes;
}

static bool fits(const Runner *r, const Block *block, uint64_t lanes) {
  VEC_EACH (read, &block->reads) {
    Form form = cell_form(read->cell, lanes_read(r, read, lanes));
    // A plane that is zero does no harm, and so there are few forms.
    form.planes |= read->form.planes;
    if (memcmp(&form, &read->form, sizeof form) != 0)
      return false;
  }
  return block->lanes_had_parted == r->e->out->lanes_part;
}

static void read_cells(const Runner *r, const Block *block, uint64_t lanes) {
  unsigned size = block->wave.size;
  for (unsigned lane = 0; lane < size; lane++)
    block->active[lane] = lanes >> lane & 1;
  VEC_EACH (read, &block->reads) {
    const Cell *cell = read->cell;
    size_t limbs = cell->limbs, first = first_lane(lanes_read(r, read, lanes));
    for (Plane plane = 0; plane < PLANES; plane++)
      if (read->planes[plane] && read->form.spread == SPREAD_UNIFORM)
        column_broadcast(read->planes[plane], cell->planes[plane] + first * limbs, limbs, size);
      else if (read->planes[plane])
        memcpy(read->planes[plane], cell->planes[plane], size * limbs * sizeof(uint64_t));
  }
}

static bool compute(Runner *r, const Block *block) {
  uint32_t done = 0;
  VEC_EACH (effect, &block->effects) {
    program_run(&block->program, done, effect->operations);
    done = effect->operations;
    if (!run_effect(r, effect))
      return false;
  }
  program_run(&block->program, done, block->program.operations.count);
  MAP_EACH (entry, &block->conditions)
    if (!evaluate(r, entry->value))
      return false;
  return true;
}

static bool count_steps(Runner *r, const Block *block) {
  State *e = r->e;
  uint32_t most = e->context->max_steps - e->out->steps.count;
  VEC_EACH (steps, &block->steps) {
    uint32_t count = steps->path->lanes & r->loop.modelled ? steps->count : 0;
    if (count > most - e->out->unlisted_steps) {
      e->out->unlisted_steps = most;
      return state_begin(e, NULL);
    }
    e->out->unlisted_steps += count;
    // The steps say which registers a function has written, so each is listed once.
    for (; count && steps->listed < count; most--, e->out->unlisted_steps--)
      VEC_PUSH(e->arena, &e->out->steps, steps->first[steps->listed++]);
  }
  return true;
}

// Whether a run on terms might have said what it rests on.
static bool may_be_uncertain(const Runner *r, const Block *block, unsigned edges) {
  return block->out.uncertainty &&
         (block->names_symbol ||
          (edges > 1 && (!block->out.doubts.count || r->e->function->legalized)) ||
          r->loop.modelled & (lanes_of(r, &block->doubt, PLANE_BITS, 1) |
                              lanes_of(r, &block->doubt, PLANE_UNSPECIFIED_BITS, 1)));
}

static bool commit(Runner *r, const Block *block) {
  State *e = r->e;
  VEC_EACH (each, &block->assignments) {
    each->cell->is_written |= each->when->lanes != 0;
    if (!cell_write(e->arena, each->cell, each->form, each->when->lanes, each->columns.planes))
      return false;
  }
  unsigned edges = 0;
  VEC_EACH (edge, &block->edges) {
    bool is_taken = edge->path->lanes & r->loop.modelled;
    edges += is_taken;
    r->visits[edge->position].is_reached |= is_taken;
    r->visits[edge->position].lanes |= edge->lanes->lanes;
  }
  e->out->lanes_part = block->out.lanes_part;
  uint64_t unspecified = lanes_of(r, &block->undefined, PLANE_UNSPECIFIED_BITS, 1);
  if (lanes_of(r, &block->undefined, PLANE_BITS, 1) & ~unspecified)
    e->out->undefined = term_bool(e->graph, true);
  else if (unspecified && term_is_false(e->out->undefined))
    e->out->undefined = wave_fresh(e->wave, 1, "undefined", true);
  return edges && !may_be_uncertain(r, block, edges);
}

static bool run_block(Runner *r, uint32_t position) {
  Visit *visit = &r->visits[position];
  if (!visit->is_reached)
    return true;
  uint64_t lanes = visit->lanes;
  Block *block = visit->compiled;
  *visit = (Visit){.compiled = block};
  while (block && !fits(r, block, lanes))
    block = block->next;
  if (!block) {
    block = block_compile(&r->loop, r->e->cfg.order.items[position], lanes);
    if (!block)
      return r->e->out->status == EXECUTION_DONE && give_up(r->e);
    block->next = visit->compiled;
    visit->compiled = block;
  }
  read_cells(r, block, lanes);
  return compute(r, block) && count_steps(r, block) && (commit(r, block) || give_up(r->e));
}

// In the order of the CFG, as flow.c unrolls it.
static bool run_iterations(Runner *r, const CfgBlock *header) {
  for (;;) {
    uint32_t at = header->position;
    while (at < header->loop_end && !r->visits[at].is_reached)
      at++;
    if (at == header->loop_end)
      return true;
    for (at = header->position; at < header->loop_end;) {
      const CfgBlock *block = r->e->cfg.order.items[at];
      bool is_inner = block != header && block->loop_end;
      if (!(is_inner ? run_iterations(r, block) : run_block(r, at)))
        return false;
      at = is_inner ? block->loop_end : at + 1;
    }
  }
}

static bool run_loop(State *e, const CfgBlock *header, Predicate *pending) {
  Interpreter *interpreter = e->context->environment.context;
  Wave *wave = e->wave;
  Runner r = {{e, .bdd = bdd_new()}, e, .visits = ARENA_ARRAY(e->arena, Visit, e->cfg.order.count)};
  guards_as_mask(wave, predicate_all_lanes(wave, predicate_start(wave)).lanes, &r.loop.modelled);
  e->instr = NULL;
  // What came to be uncertain since the last loop may be for want of the bits that it lost.
  interpreter->may_differ |=
      interpreter->has_run && interpreter->uncertainty != e->out->uncertainty;
  bool is_done = true;
  for (uint32_t i = header->position; i < header->loop_end; i++) {
    r.visits[i].is_reached = pending[i].path;
    if (pending[i].path)
      is_done &= pending[i].path == GUARD_ALWAYS &&
                 guards_as_mask(wave, pending[i].lanes, &r.visits[i].lanes);
    pending[i] = (Predicate){0};
  }
  is_done = is_done ? run_iterations(&r, header) : give_up(e);
  bdd_free(r.loop.bdd);
  arena_free(&r.scratch);
  *interpreter = (Interpreter){true, e->out->status == EXECUTION_ENDLESS,
                               e->out->status == EXECUTION_UNSUPPORTED,
                               interpreter->may_differ || r.loop.folds_floats, e->out->uncertainty};
  if (!is_done)
    return false;
  MAP_EACH (entry, &r.loop.cells)
    cell_export(e, entry->value);
  for (uint32_t i = 0; i < e->cfg.order.count; i++)
    if (r.visits[i].is_reached)
      pending[i] = predicate_join(wave, pending[i], predicate_of_mask(wave, r.visits[i].lanes));
  return true;
}

Environment interp_environment(Interpreter *interpreter) {
  *interpreter = (Interpreter){0};
  return (Environment){interpreter, .loop = run_loop};
}
