// What refinement claims of memory: the functions write the same bytes and make the same ordered
// events, and whatever the target has in another order is independent.
#include "verify/exec/cut.h"
#include "verify/refine/memory/accesses.h"

#include <stdlib.h>

enum { MAX_DISTANCE = 512 }; // in accesses, over which two stores to one byte count as one

// One byte that is written, by one store or by several with nothing between them that could tell.
typedef struct ByteStore {
  MemoryAccess *access;           // the last of them
  const struct ByteStore *merged; // the others
  const Guard *lanes;             // of them all
  uint32_t position;              // at which they take effect
  struct ByteStore *earlier;      // at the same address
  struct ByteStore *partner;
  bool is_done;
} ByteStore;

// Something that both functions do, and when each does it.
typedef struct {
  const MemoryAccess *source, *target; // the target's is NULL for a fence that leaves no event
  int64_t offset;
  unsigned bytes;
  const Guard *lanes;
  bool is_merged; // what the source promises of one store does not hold for it all
  double before[2];
} Unit;

typedef struct {
  Pair *pair;
  Map bytes[2];           // of the source and of the target: byte -> the latest ByteStore
  ByteStore ***stores[2]; // by position and index
  VEC(Unit) effects, loads;
} Effects;

static bool is_plain_store(const MemoryAccess *access) {
  return access->event->kind == EVENT_STORE && !access->is_ordered && !access->is_in_frame;
}

// ---- Stores to one byte

// Whether a store to the byte, in those lanes, may pass everything between two positions.
static bool may_pass(Effects *fx, const MemoryAccess *store, int64_t offset, const Guard *lanes,
                     const Guard *all_lanes, uint32_t from, const Guard **moved) {
  const AccessVec *list = &fx->pair->accesses->lists[store->is_target];
  for (uint32_t i = from + 1; i < store->position; i++) {
    const MemoryAccess *other = list->items[i];
    bool matters = access_is_barrier_to(other, store) ||
                   ((other->is_ordered || other->reads_memory || access_writes(other)) &&
                    accesses_may_overlap(other, store) &&
                    (other->base != store->base || access_covers(other, offset)));
    bool is_merged = is_plain_store(other) && other->base == store->base;
    if (matters && !is_merged &&
        pair_lanes_meet(fx->pair, moved[i], is_plain_store(other) ? lanes : all_lanes))
      return false;
  }
  return true;
}

// `moved` has, for each position, the lanes in which something takes effect there.
static void merge_with_earlier(Effects *fx, ByteStore *store, int64_t offset, const Guard **moved) {
  Pair *pair = fx->pair;
  ByteStore *old = store->earlier;
  if (!old || store->position - old->position > MAX_DISTANCE ||
      !views_agree(old->access, store->access))
    return;
  // The earlier one sinks, where it is not overwritten anyway, or else the later one rises.
  if (!may_pass(fx, store->access, offset, pair_lanes_unless(pair, old->lanes, store->lanes),
                old->lanes, old->position, moved)) {
    if (!may_pass(fx, store->access, offset, store->lanes, store->lanes, old->position, moved))
      return;
    store->position = old->position;
  }
  store->merged = old;
  store->earlier = old->earlier;
  store->lanes = pair_lanes_or(pair, store->lanes, old->lanes);
  moved[store->position] = pair_lanes_or(pair, moved[store->position], store->lanes);
  old->is_done = true;
}

static void collect_stores(Effects *fx, int side) {
  Arena *arena = fx->pair->wave.arena;
  const AccessVec *list = &fx->pair->accesses->lists[side];
  const Guard **moved = ARENA_ARRAY(arena, const Guard *, list->count);
  fx->stores[side] = ARENA_ARRAY(arena, ByteStore **, list->count);
  VEC_EACH (each, list) {
    MemoryAccess *access = *each;
    moved[access->position] = access->event->lanes;
    if (!is_plain_store(access))
      continue;
    ByteStore **stores = fx->stores[side][access->position] =
        ARENA_ARRAY(arena, ByteStore *, access->event->bytes);
    for (unsigned i = 0; i < access->event->bytes; i++) {
      void **slot = map_slot_ptr(arena, &fx->bytes[side],
                                 accesses_byte_key(access->base, access->offset + i));
      ByteStore store = {access, NULL, access->event->lanes, access->position, .earlier = *slot};
      stores[i] = *slot = arena_copy(arena, &store, sizeof store);
      merge_with_earlier(fx, stores[i], access->offset + i, moved);
    }
  }
}

// ---- Pairs of stores

// Whether both bytes come from the same stores, so that they can be compared as one value.
static bool are_parallel(const ByteStore *a, const ByteStore *b) {
  for (; a && b; a = a->merged, b = b->merged)
    if (a->access != b->access || a->position != b->position)
      return false;
  return a == b;
}

static Lanes stored_value(Pair *pair, const ByteStore *store, int64_t offset, unsigned bytes) {
  State *e = store->access->is_target ? pair->target.state : pair->source.state;
  const Event *event = store->access->event;
  Lanes own =
      lanes_slice(e, event->data, 8 * (unsigned)(offset - store->access->offset), 8 * bytes);
  const Term *runs[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < e->wave->count && store->merged; lane++)
    runs[lane] = guard_term_given(e->guards, event->lanes[lane], store->lanes[lane]);
  return store->merged
             ? lanes_select(e, runs, false, own, stored_value(pair, store->merged, offset, bytes))
             : own;
}

// A store that the target has dropped must be of a value that memory may hold anyway.
static void observe_store(Effects *fx, const ByteStore *store, int64_t offset, unsigned bytes) {
  Pair *pair = fx->pair;
  const ByteStore *partner = store->partner;
  Lanes wanted = stored_value(pair, store, offset, bytes);
  if (!partner && !store->access->event->has_undef_data &&
      term_is_false(value_poison(pair->wave.graph, wanted.lanes[0])))
    pair_mismatch(pair, "the source's %s has no counterpart in the target",
                  store->access->event->instr->opcode);
  Lanes got = partner ? stored_value(pair, partner, offset, bytes)
                      : lanes_unspecified(pair->target.state, (Shape){1, 8 * bytes}, false);
  Observation *seen = pair_observe(pair, "the data of a store", wanted, got, store->lanes);
  seen->is_result = true;
  if (!partner)
    return;
  view_check(pair, store->access, partner->access);
  pair_require_same(pair, "the lanes of a store", store->lanes, partner->lanes);
  VEC_PUSH(pair->wave.arena, &fx->effects,
           (Unit){store->access,
                  partner->access,
                  offset,
                  bytes,
                  store->lanes,
                  store->merged != NULL,
                  {store->position, partner->position}});
}

static void pair_stores(Effects *fx) {
  Pair *pair = fx->pair;
  MAP_EACH (entry, &fx->bytes[1]) {
    ByteStore *source = map_get_ptr(&fx->bytes[0], entry->key), *target = entry->value;
    for (; source && target; source = source->earlier, target = target->earlier)
      source->partner = target;
    if (target)
      pair_mismatch(pair, "the target's %s writes bytes that the source does not, or more often",
                    target->access->event->instr->opcode);
  }
  VEC_EACH (each, &pair->accesses->lists[0]) {
    ByteStore **stores = fx->stores[0][(*each)->position];
    for (unsigned at = 0, length; stores && at < (*each)->event->bytes; at += length) {
      for (length = 1; at + length < (*each)->event->bytes; length++)
        if (stores[at + length]->is_done != stores[at]->is_done ||
            !are_parallel(stores[at], stores[at + length]) ||
            !are_parallel(stores[at]->partner, stores[at + length]->partner))
          break;
      if (!stores[at]->is_done)
        observe_store(fx, stores[at], (*each)->offset + at, length);
    }
  }
}

// ---- Ordered events

static const char *difference(const MemoryAccess *from, const MemoryAccess *to) {
  const Event *source = from->event, *target = to->event;
  if (source->bytes != target->bytes || (target->is_pair && !source->is_pair))
    return "has another width";
  if (from->space != to->space && !(from->space == SPACE_GLOBAL && to->space == SPACE_FLAT))
    return "reaches memory in another way";
  return string_equal(source->promise.ordering, target->promise.ordering)
             ? NULL
             : "has another ordering, scope or volatility";
}

static void observe_ordered(Pair *pair, const MemoryAccess *from, const MemoryAccess *to) {
  const Event *source = from->event, *target = to->event;
  const char *problem = difference(from, to);
  if (problem) {
    pair_mismatch(pair, "the target's %s %s than the source's %s", target->instr->opcode, problem,
                  source->instr->opcode);
    return;
  }
  view_check(pair, from, to);
  const Guard *lanes = source->lanes;
  if (source->kind == EVENT_SIGNAL && !source->is_per_lane && source->is_scalar) {
    lanes = pair_started_lanes(pair, source->runs);
    pair_require_same(pair, source->name, lanes, pair_started_lanes(pair, target->runs));
  } else {
    pair_require_same(pair, "the lanes of an access", lanes, target->lanes);
  }
  if ((source->is_opaque && !source->is_pure) || source->ends_wave) {
    Guards *guards = pair->wave.guards;
    const Guard *idle = pair_started_lanes(
        pair, guard_unless(guards, guard_unless(guards, target->runs, target->any),
                           mir_is_generic(source->instr) || pair->job->is_from_ir ? GUARD_NEVER
                                                                                  : source->runs));
    pair_rule_out(pair, pair_lane_flags(pair, idle), idle,
                  arena_printf(pair->wave.arena, "the target's %s may run with no lane active",
                               target->instr->opcode));
  }
  for (uint32_t i = 0; i < source->fields.count; i++)
    pair_observe(pair, source->fields.items[i].name, source->fields.items[i].content,
                 event_field(pair->target.state, target, &source->fields.items[i], i), lanes);
  if (from->base)
    pair_observe(pair, "an address", base_address(pair, from->base, from->offset),
                 base_address(pair, to->base, to->offset), lanes);
  if (from->stored.lanes && to->stored.lanes)
    pair_observe(pair, "what a stack object holds", from->stored, to->stored, lanes);
  else if (from->is_in_frame != to->is_in_frame)
    pair_mismatch(pair, "only one of the %s is in the frame", source->instr->opcode);
  if (source->data.lanes)
    pair_observe(pair, "the data of an access", source->data, target->data, lanes);
}

static void pair_ordered(Effects *fx) {
  Pair *pair = fx->pair;
  VEC_EACH (each, &pair->accesses->lists[1])
    if ((*each)->is_ordered && !(*each)->partner &&
        !((*each)->event->is_hint &&
          (pair->job->source->selected || pair->refiner->waits.is_checked)))
      pair_mismatch(pair, "the target's %s has no counterpart in the source",
                    (*each)->event->instr->opcode);
  VEC_EACH (each, &pair->accesses->lists[0]) {
    const MemoryAccess *source = *each, *target = source->partner;
    if (!source->is_ordered)
      continue;
    if (target)
      observe_ordered(pair, source, target);
    else if (source->event->is_pure)
      continue;
    else if (!accesses_may_drop(pair, source->event))
      pair_mismatch(pair, "the source's %s has no counterpart in the target",
                    source->event->instr->opcode);
    VEC_PUSH(pair->wave.arena, &fx->effects,
             (Unit){source,
                    target,
                    source->offset,
                    source->event->bytes,
                    source->event->lanes,
                    false,
                    {source->position, target ? target->position : -1.0}});
  }
}

// ---- Order

static bool is_unchanged_by(const Unit *load, const Unit *effect) {
  const MirMemoryOperand *promise = &load->source->event->promise;
  return promise->is_invariant || (promise->is_unclobbered && effect->before[0] < load->before[0]);
}

static Lanes ranges_meet(State *e, Lanes a, unsigned a_bytes, Lanes b, unsigned b_bytes) {
  const Term *last = term_const(e->graph, lanes_width(a), a_bytes - 1),
             *both = term_const(e->graph, lanes_width(a), a_bytes + b_bytes - 1);
  Lanes distance =
      lanes_binary(e, TERM_SUB, lanes_binary(e, TERM_ADD, a, lanes_uniform(e, last, NULL)), b);
  return lanes_binary(e, TERM_ULT, distance, lanes_uniform(e, both, NULL));
}

// It has no lanes if the addresses cannot be compared.
static Lanes overlap_of(Pair *pair, const Unit *a, const Unit *b) {
  State *e = pair->source.state;
  const MemoryAccess *first = a->source, *second = b->source;
  if (first->view == second->view)
    return lanes_width(first->base->address) == lanes_width(second->base->address) &&
                   (first->space == second->space || first->base == second->base)
               ? ranges_meet(e, base_address(pair, first->base, a->offset), a->bytes,
                             base_address(pair, second->base, b->offset), b->bytes)
               : (Lanes){0};
  ViewTarget x = views_locate_bytes(pair, first, a->offset, a->bytes),
             y = views_locate_bytes(pair, second, b->offset, b->bytes);
  return x.address.lanes && y.address.lanes
             ? lanes_binary(e, TERM_ULE, lanes_binary(e, TERM_AND, x.is_certain, y.is_certain),
                            ranges_meet(e, x.address, a->bytes, y.address, b->bytes))
             : (Lanes){0};
}

// `b` writes or is ordered.
static void require_independent(Pair *pair, const Unit *a, const Unit *b, const char *reason) {
  const MemoryAccess *first = a->source, *second = b->source;
  const IrFunction *ir = pair->job->source->ir;
  bool is_barrier = access_is_barrier_to(first, second) || access_is_barrier_to(second, first);
  if (!is_barrier &&
      (!(access_writes(first) || access_writes(second)) || !accesses_may_overlap(first, second)))
    return;
  if (!is_barrier && ir && !a->is_merged && !b->is_merged &&
      ir_accesses_are_disjoint(ir->module, first->event->instr->memory,
                               second->event->instr->memory))
    return;
  if (!pair_lanes_meet(pair, a->lanes, b->lanes))
    return;
  const Guard *both = pair_lanes_and(pair, a->lanes, b->lanes);
  Lanes overlap = is_barrier ? (Lanes){0} : overlap_of(pair, a, b);
  pair_rule_out(pair, overlap.lanes ? overlap : pair_lane_flags(pair, both), both,
                arena_printf(pair->wave.arena, reason, first->event->instr->opcode,
                             second->event->instr->opcode));
}

// A fence that has become waits lies after all that came before it.
static void place_fences(Effects *fx) {
  Pair *pair = fx->pair;
  VEC_EACH (fence, &fx->effects) {
    if (fence->target)
      continue;
    for (uint32_t i = 0; i < fx->effects.count + fx->loads.count; i++) {
      const Unit *other =
          i < fx->effects.count ? &fx->effects.items[i] : &fx->loads.items[i - fx->effects.count];
      bool is_free = other->source->event->promise.is_invariant ||
                     !access_is_barrier_to(fence->source, other->source) ||
                     !pair_lanes_meet(pair, fence->lanes, other->lanes);
      if (!is_free && other->before[0] < fence->before[0] &&
          other->before[1] + 0.5 > fence->before[1])
        fence->before[1] = other->before[1] + (other->target ? 0.5 : 0);
    }
  }
}

static bool are_swapped(const Unit *a, const Unit *b) {
  return (a->before[0] - b->before[0]) * (a->before[1] - b->before[1]) < 0;
}

static bool share_a_loop(const Execution *execution, const Event *a, const Event *b) {
  VEC_EACH (cut, &execution->cuts)
    if ((*cut)->first_step <= a->step && a->step < (*cut)->end_step &&
        (*cut)->first_step <= b->step && b->step < (*cut)->end_step)
      return true;
  return false;
}

// The scalar cache does not see what vector instructions have stored.
static void check_scalar_load(Effects *fx, const Unit *load) {
  Pair *pair = fx->pair;
  const Event *source = load->source->event, *target = load->target->event;
  if (!target->is_scalar || source->is_scalar || source->promise.is_invariant ||
      source->promise.is_unclobbered)
    return;
  if (!pair->job->is_from_ir || !mir_info_is_true(pair->job->source, "isEntryFunction"))
    pair_mismatch(pair, "the target's %s reads through the scalar cache, which may be stale",
                  target->instr->opcode);
  bool has_written = false;
  VEC_EACH (each, &pair->accesses->lists[0]) {
    const MemoryAccess *other = *each;
    const IrFunction *ir = pair->job->source->ir;
    bool writes = other->event->kind == EVENT_STORE || other->event->kind == EVENT_ATOMIC;
    has_written |= other->event->is_opaque && other->event->promise.synchronizes;
    // In a loop, a later store comes first too. After a barrier, so do those of other lanes.
    bool may_precede = other->position < load->source->position ||
                       share_a_loop(&pair->source, other->event, source);
    bool may_hit =
        writes && may_precede &&
        (other->base == load->source->base || accesses_may_overlap(other, load->source)) &&
        !(ir &&
          ir_accesses_are_disjoint(ir->module, other->event->instr->memory, source->instr->memory));
    has_written |= may_hit;
    if (may_hit)
      require_independent(pair, load,
                          &(Unit){other, .offset = other->offset, .bytes = other->event->bytes,
                                  .lanes = other->event->lanes},
                          "%s becomes a scalar load, which does not see %s");
    if (has_written && may_precede && other->is_ordered &&
        access_is_barrier_to(other, load->source))
      pair_mismatch(pair, "the target's %s reads through the scalar cache, which may be stale",
                    target->instr->opcode);
  }
}

static void check_order(Effects *fx) {
  static const char reason[] = "the target exchanges %s and %s, which may depend on each other";
  Pair *pair = fx->pair;
  VEC_EACH (shared, &pair->accesses->shared)
    VEC_PUSH(pair->wave.arena, &fx->loads,
             (Unit){shared->source,
                    shared->target,
                    shared->offset,
                    shared->bytes,
                    shared->target->event->lanes,
                    false,
                    {shared->source->position, shared->target->position}});
  place_fences(fx);
  VEC_EACH (load, &fx->loads) {
    check_scalar_load(fx, load);
    view_check(pair, load->source, load->target);
    for (const Unit *effect = fx->effects.items;
         !load->source->event->promise.is_invariant && effect < VEC_END(&fx->effects); effect++)
      if (are_swapped(load, effect) && !is_unchanged_by(load, effect))
        require_independent(pair, load, effect, reason);
  }
  VEC_EACH (later, &fx->effects)
    for (const Unit *earlier = fx->effects.items; earlier < later; earlier++)
      if (are_swapped(earlier, later))
        require_independent(pair, earlier, later, reason);
}

void accesses_claim(Pair *pair) {
  Effects fx = {.pair = pair};
  collect_stores(&fx, 0);
  collect_stores(&fx, 1);
  pair_stores(&fx);
  pair_ordered(&fx);
  if (!pair->mismatch)
    check_order(&fx);
  accesses_check(pair);
}
