#include "verify/interp/block.h"

// Terms are walked by recursion.
enum { DWORD = 32, MAX_STEPS = 5000 };

typedef struct {
  Loop *loop;
  State *e;
  Block *block;
  Map cells;      // that the block may use
  Map seeds;      // the versions that stand for their contents
  Predicate when; // at its start
} Compiler;

Lanes *event_operand(Event *event, uint32_t index) {
  Lanes *own[] = {&event->address, &event->data, &event->doubt, &event->crosses,
                  &event->view.operands};
  if (index < COUNT_OF(own))
    return own[index];
  index -= COUNT_OF(own);
  return index < event->fields.count ? &event->fields.items[index].content : NULL;
}

// ---- Before: the registers become variables

static bool use_slot(Compiler *c, Slot *slot, bool is_physical) {
  State *e = c->e;
  Cell *cell = map_get_ptr(&c->loop->cells, slot);
  if (!cell) {
    cell = ARENA_NEW(e->arena, Cell);
    cell->slot = slot;
    cell->is_physical = is_physical;
    map_put_ptr(e->arena, &c->loop->cells, slot, cell);
    if (!cell_import(e, cell))
      return false;
  }
  map_put_ptr(e->arena, &c->cells, cell, cell);
  return true;
}

static bool use_operand(Compiler *c, const MirOperand *operand) {
  PhysRegister reg;
  c->block->names_symbol |= operand->kind == MIR_OTHER && *operand->name == '@';
  if (registers_physical(c->e, operand, &reg))
    for (unsigned i = 0; i * DWORD < reg.width; i++)
      registers_dword(c->e, reg.kind, reg.first + i);
  return operand->kind != MIR_VREG || use_slot(c, &c->e->virtuals[operand->reg], false);
}

static bool use_instr(Compiler *c, const MirInstr *instr) {
  bool is_done = control_of(instr).kind != CONTROL_PHI ||
                 use_slot(c, &c->e->arrivals[instr->operands[0].reg], false);
  for (uint32_t i = 0; i < instr->operand_count; i++)
    is_done = is_done && use_operand(c, &instr->operands[i]);
  return is_done;
}

static bool find_cells(Compiler *c, const CfgBlock *source) {
  // An instruction need not list these.
  const MirOperand unlisted[] = {mir_physreg("scc", 0), mir_physreg("vcc", 0), mir_physreg("m0", 0),
                                 mir_physreg("exec", 0)};
  bool is_done = true;
  for (size_t i = 0; i < COUNT_OF(unlisted); i++)
    use_operand(c, &unlisted[i]);
  for (const MirInstr *instr = source->mir->first; instr; instr = instr->next)
    is_done = is_done && use_instr(c, instr);
  VEC_EACH (successor, &source->successors)
    for (const MirInstr *instr = (*successor)->mir->first; instr; instr = instr->next)
      is_done = is_done && (control_of(instr).kind != CONTROL_PHI || use_instr(c, instr));
  MAP_EACH (entry, &c->e->physicals)
    is_done = is_done && use_slot(c, entry->value, true);
  return is_done;
}

static Form seed(Compiler *c, Cell *cell, uint64_t lanes, bool is_for_all) {
  State *e = c->e;
  Read read = {cell, cell_form(cell, lanes), .is_for_all = is_for_all};
  const Term *planes[1][PLANES];
  for (Plane plane = 0; plane < PLANES; plane++) {
    if (read.form.planes >> plane & 1)
      read.vars[plane] =
          wave_fresh(e->wave, read.form.width, "cell", read.form.spread == SPREAD_UNIFORM);
    planes[0][plane] = read.vars[plane] ? read.vars[plane] : term_zero(e->graph, read.form.width);
  }
  Form form = read.form;
  form.is_whole = is_for_all;
  read.version = cell_assign(e, cell, form, planes);
  map_put_ptr(e->arena, &c->seeds, read.version, cell);
  VEC_PUSH(e->arena, &c->block->reads, read);
  return read.form;
}

// The lanes that enter often hold a simpler form than all do, but the block may turn on more.
static void seed_cells(Compiler *c, uint64_t lanes) {
  MAP_EACH (entry, &c->cells) {
    Cell *cell = entry->value;
    cell->slot->latest = NULL;
    if (cell->layer_count && !seed(c, cell, c->loop->modelled, true).is_whole)
      seed(c, cell, lanes, false);
  }
}

static void load(void *context, State *e, Event *event) {
  Compiler *c = context;
  Effect effect = {event, ARENA_NEW(e->arena, Event),
                   .bytes = ARENA_ARRAY(e->arena, uint64_t *, event->bytes),
                   .poison = ARENA_ARRAY(e->arena, uint64_t *, event->bytes)};
  bool uniform = event_is_uniform(event);
  Element *bytes = ARENA_ARRAY(e->arena, Element, event->bytes);
  for (unsigned i = 0; i < event->bytes && event->kind != EVENT_STORE; i++) {
    bytes[i] = (Element){wave_fresh(e->wave, 8, "loaded", uniform),
                         wave_fresh(e->wave, 1, "poison", uniform)};
    effect.bytes[i] = program_bind(&c->block->program, bytes[i].bits);
    effect.poison[i] = program_bind(&c->block->program, bytes[i].poison);
  }
  if (event->bytes && event->kind != EVENT_STORE)
    event->loaded = (Lanes){arena_copy(e->arena, &(Value){bytes, event->bytes}, sizeof(Value)),
                            .spread = uniform ? SPREAD_UNIFORM : SPREAD_DIVERGENT};
  VEC_PUSH(e->arena, &c->block->effects, effect);
}

// ---- After: the terms become operations

static Columns columns_of(Compiler *c, const Term *bits, const Term *poison) {
  Program *program = &c->block->program;
  const Term *terms[] = {bits, poison, program_unspecified_bits(program, bits),
                         program_unspecified_bits(program, poison)};
  Columns columns = {0};
  for (Plane plane = 0; plane < PLANES; plane++)
    if (plane == PLANE_BITS || !term_is_false(terms[plane]))
      columns.planes[plane] = program_column(program, terms[plane]);
  return columns;
}

static Columns columns_of_version(Compiler *c, const Cell *cell, Version *version, Form *form) {
  const Term *planes[PLANES];
  *form = cell_flatten(c->e, cell, version, 0, planes);
  return columns_of(c, planes[PLANE_BITS], planes[PLANE_POISON]);
}

static Condition *condition_of(Compiler *c, Guard guard, bool is_exec) {
  State *e = c->e;
  const Term *term = guard_term(e->guards, guard);
  Condition *condition = map_get_ptr(&c->block->conditions, term);
  if (!condition) {
    condition = ARENA_NEW(e->arena, Condition);
    condition->columns = columns_of(c, term, e->never);
    map_put_ptr(e->arena, &c->block->conditions, term, condition);
  }
  condition->is_exec |= is_exec;
  return condition;
}

static void add_reads(Compiler *c) {
  Block *block = c->block;
  uint32_t count = 0;
  VEC_EACH (read, &block->reads) {
    for (Plane plane = 0; plane < PLANES && read->version->is_read; plane++)
      if (read->vars[plane])
        read->planes[plane] = program_bind(&block->program, read->vars[plane]);
    if (read->version->is_read)
      block->reads.items[count++] = *read;
  }
  block->reads.count = count;
}

static bool add_effect(Compiler *c, Effect *effect) {
  Event *event = effect->event;
  Lanes *operand;
  for (uint32_t i = 0; (operand = event_operand(event, i)); i++)
    VEC_PUSH(c->e->arena, &effect->operands,
             operand->lanes
                 ? columns_of_version(c, &(Cell){0}, &(Version){.content = *operand}, &(Form){0})
                 : (Columns){0});
  effect->lanes = condition_of(c, event->lanes[0], true);
  effect->runs = condition_of(c, event->runs, false);
  effect->operations = c->block->program.operations.count;
  return !event->has_undef_address &&
         c->block->out.steps.items[event->step].when.path == GUARD_ALWAYS;
}

static void add_assignments(Compiler *c, Cell *cell, Version *version) {
  if (!version || map_get_ptr(&c->seeds, version))
    return;
  add_assignments(c, cell, version->earlier);
  Assignment assignment = {
      cell,
      .when = condition_of(c, version->lanes ? *version->lanes : version->path, version->lanes)};
  assignment.columns = columns_of_version(c, cell, version, &assignment.form);
  VEC_PUSH(c->e->arena, &c->block->assignments, assignment);
}

static bool add_operations(Compiler *c, const Predicate *pending) {
  State *e = c->e;
  Block *block = c->block;
  add_reads(c);
  VEC_EACH (effect, &block->effects)
    if (!add_effect(c, effect))
      return false;
  MAP_EACH (entry, &c->cells)
    add_assignments(c, entry->value, ((Cell *)entry->value)->slot->latest);
  VEC_EACH (step, &block->out.steps) {
    Condition *path = condition_of(c, step->when.path, false);
    condition_of(c, *step->when.lanes, true);
    if (!block->steps.count || VEC_LAST(&block->steps).path != path)
      VEC_PUSH(e->arena, &block->steps, (Steps){step, .path = path});
    VEC_LAST(&block->steps).count++;
  }
  for (uint32_t i = 0; i < e->cfg.order.count; i++)
    if (pending[i].path)
      VEC_PUSH(e->arena, &block->edges,
               (Edge){i, condition_of(c, pending[i].path, false),
                      condition_of(c, *pending[i].lanes, true)});
  const Term *doubt = e->never;
  VEC_EACH (each, &block->out.doubts)
    doubt = term_or(e->graph, doubt, each->condition);
  block->doubt = columns_of(c, doubt, e->never);
  block->undefined = columns_of(c, block->out.undefined, e->never);
  return !guards_exhausted(e->guards);
}

// The abstract lane has no inputs of its own, and takes it on trust that a scalar does not vary.
static bool is_faithful(const Block *block) {
  VEC_EACH (input, &block->wave.inputs)
    if (wave_is_per_lane(input->kind))
      return false;
  return !block->out.uses.count && !block->out.assumes_uniformity;
}

// What a pass may make of a generic float operation depends on which operands are constants, as all
// are on a concrete wave, and on how they were computed.
static bool folds_floats(const State *e) {
  const FloatMode *mode = &e->context->mode;
  bool flushes = false;
  for (size_t i = 0; i < 2; i++)
    flushes |= !term_is_false(mode->flushes_inputs[i]) || !term_is_false(mode->flushes_results[i]);
  VEC_EACH (step, &e->out->steps)
    if (e->out->floats && mir_is_generic(step->instr) &&
        (flushes || (step->instr->flags & FLOATS_FAST_MATH)))
      return true;
  return false;
}

// The symbols keep the addresses that they have on the concrete wave.
static void start_wave(Compiler *c, const Wave *concrete) {
  Block *block = c->block;
  Wave *wave = &block->wave;
  guards_init(&block->guards, concrete->arena, concrete->graph, c->loop->bdd);
  wave_init_abstract(wave, &block->guards, concrete->size, true);
  wave->state = concrete->state;
  wave->is_partial = concrete->is_partial;
  Program *program = &block->program;
  *program = (Program){wave, .exec = wave->state->exec};
  uint64_t *numbers = program_bind(program, wave->abstract_lane->args[0]);
  uint64_t *starts = program_bind(program, wave_starts_active(wave, 0));
  column_broadcast(program_bind(program, wave->exec), &program->exec, 1, wave->size);
  for (unsigned lane = 0; lane < wave->size; lane++) {
    numbers[lane] = lane;
    starts[lane] = program->exec >> lane & 1;
  }
  const Term *active = wave_fresh(wave, 1, "enters", false);
  block->active = program_bind(program, active);
  Guard *lanes = ARENA_NEW(wave->arena, Guard);
  *lanes = guard_of(wave->guards, active);
  c->when = predicate_with_lanes(wave, GUARD_ALWAYS, lanes);
}

Block *block_compile(Loop *loop, const CfgBlock *source, uint64_t lanes) {
  State *concrete = loop->e;
  Block *block = ARENA_NEW(concrete->arena, Block);
  Compiler c = {loop, concrete, .block = block};
  if (!find_cells(&c, source))
    return NULL;
  start_wave(&c, concrete->wave);
  // It shares the slots, which the cells will write back.
  State *e = c.e = arena_copy(concrete->arena, concrete, sizeof *concrete);
  e->context->wave = e->wave = &block->wave;
  e->context->environment = (Environment){&c, .load = load};
  e->context->max_steps = MAX_STEPS;
  e->guards = &block->guards;
  e->out = &block->out;
  e->physicals = map_copy(e->arena, &concrete->physicals);
  e->table_entries = map_copy(e->arena, &concrete->table_entries);
  e->inputs = e->undef_origins = (Map){0};
  e->drawn = (TermVec){0};
  block->lanes_had_parted = concrete->out->lanes_part;
  block->out = (Execution){e->function, .state = e, .undefined = e->never,
                           .lanes_part = block->lanes_had_parted};
  state_enter(e, c.when);
  seed_cells(&c, lanes);
  Predicate *pending = ARENA_ARRAY(e->arena, Predicate, e->cfg.order.count);
  pending[source->position] = c.when;
  bool is_done = flow_run_block(e, source, pending) && is_faithful(block) &&
                 e->physicals.entries.count == concrete->physicals.entries.count;
  if (block->out.status == EXECUTION_NEEDS_ALL_LANES)
    state_fail(concrete, block->out.status, "%s", block->out.reason);
  e->instr = NULL;
  loop->folds_floats |= folds_floats(e);
  return is_done && add_operations(&c, pending) ? block : NULL;
}
