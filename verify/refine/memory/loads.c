// What each load finds: its function's own stores, or variables for memory that the two share.
#include "verify/refine/memory/accesses.h"

#include <stdlib.h>

enum {
  MAX_LOOKBACK = 512,          // accesses; one that is further back is taken to interfere
  MAX_FRAME_CHOICES = 1 << 16, // for one load at an address that is not constant
};

// One byte of memory, as a load has found it.
typedef struct Cell {
  const struct Cell *earlier; // at the same address
  MemoryAccess *reader;
  Lanes bytes;
  unsigned index;
} Cell;

// A flat address may be a private one. As in LLVM, no descriptor adds the lane's number.
static bool finds_one_value(const MemoryAccess *access) {
  const Event *event = access->event;
  return (event->kind == EVENT_SIGNAL && (!event->is_opaque || event->is_scalar)) ||
         (event->kind == EVENT_LOAD && event->address.spread == SPREAD_UNIFORM &&
          event->view.operands.spread == SPREAD_UNIFORM && access->space != SPACE_PRIVATE &&
          access->space != SPACE_FLAT);
}

// Neither function chooses them.
static Lanes unknown_bytes(Pair *pair, State *e, const MemoryAccess *load, int64_t offset,
                           unsigned count) {
  // Samples go by the name, so that they recognise a value from one attempt to the next.
  const char *name = arena_printf(e->arena, "loaded.%u.%lld", load->position, (long long)offset);
  bool uniform = finds_one_value(load) && !e->waterfall;
  Lanes content = {.spread = uniform ? SPREAD_UNIFORM : SPREAD_DIVERGENT};
  Value *lanes = ARENA_ARRAY(e->arena, Value, lanes_count(e, content.spread));
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++) {
    const Term *bits = wave_fresh(e->wave, 8 * count, name, uniform);
    lanes[lane] = value_scalar(e->arena, e->graph, bits, e->never);
    if (!pair->accesses->loads_poison)
      continue;
    const Term *poison = wave_fresh(e->wave, count, "poison", uniform);
    Element *bytes = ARENA_ARRAY(e->arena, Element, count);
    for (unsigned i = 0; i < count; i++)
      bytes[i] = (Element){term_slice(e->graph, bits, 8 * i, 8), term_bit(e->graph, poison, i)};
    lanes[lane] = (Value){bytes, count};
  }
  content.lanes = lanes;
  return content;
}

static const AccessVec *list_of(const Pair *pair, const MemoryAccess *access) {
  return &pair->accesses->lists[access->is_target];
}

// ---- Ordered events

bool accesses_may_drop(const Pair *pair, const Event *event) {
  const RefineJob *job = pair->job;
  if (!event->is_hint)
    return false;
  if (!string_equal(event->name, "ATOMIC_FENCE"))
    return job->is_from_ir || job->is_final ||
           (machine_traits(pair->refiner->checker->machine, event->name) & TRAIT_WAIT &&
            (job->source->selected || pair->refiner->waits.is_checked));
  return pair->refiner->waits.covers_fences;
}

static bool are_alike(const Event *a, const Event *b) {
  return a->kind == b->kind && a->operation == b->operation && string_equal(a->name, b->name);
}

bool accesses_seem_to_agree(Pair *pair, Guard a, Guard b) {
  Guards *guards = pair->wave.guards;
  Guard differ = guard_restrict(guards, bdd_xor(guards->bdd, a, b), pair->wave.starts[0]);
  return !differ || term_samples_find(accesses_samples(pair), guard_term(guards, differ), 0) < 0;
}

static bool shows(Pair *pair, Lanes content, TermVec answers) {
  TermGraph *graph = pair->wave.graph;
  return content.lanes &&
         term_mentions(graph, value_bits(graph, content.lanes[0]), answers.items, answers.count);
}

// Whether the target has likely removed this inline assembly, since nothing shows its results.
static bool seems_removed(Pair *pair, const Event *pure) {
  TermGraph *graph = pair->wave.graph;
  TermVec answers = {0};
  bool is_kept = mir_count_of(pair->job->source, pure->instr->opcode) <=
                 mir_count_of(pair->job->target, pure->instr->opcode);
  VEC_EACH (each, &pair->source.events) {
    const Event *event = *each;
    if (event->step == pure->step && event->loaded.lanes)
      VEC_PUSH(pair->wave.arena, &answers, value_bits(graph, event->loaded.lanes[0]));
    is_kept = is_kept || shows(pair, event->data, answers) || shows(pair, event->address, answers);
    VEC_EACH (field, &event->fields)
      is_kept = is_kept || shows(pair, field->content, answers);
  }
  VEC_EACH (use, &pair->source.uses)
    VEC_EACH (operand, &use->operands)
      is_kept = is_kept || shows(pair, operand->content, answers);
  return !is_kept;
}

// The source's first that is left and is like it, best one that runs in the same lanes.
static void find_partner(Pair *pair, MemoryAccess *access) {
  Accesses *all = pair->accesses;
  const AccessVec *source = &all->lists[0];
  // The scalar results of a call or of assembly belong to the event before them.
  const MemoryAccess *whole = access->event->is_opaque && access->event->is_scalar
                                  ? all->lists[1].items[access->position - 1]->partner
                                  : NULL;
  while (all->first_unpaired < source->count && (!source->items[all->first_unpaired]->is_ordered ||
                                                 source->items[all->first_unpaired]->partner))
    all->first_unpaired++;
  for (uint32_t i = all->first_unpaired;
       i < source->count && i - all->first_unpaired < MAX_LOOKBACK; i++) {
    MemoryAccess *other = source->items[i];
    if (!other->is_ordered || other->partner || !are_alike(other->event, access->event) ||
        (whole && whole->event->step != other->event->step))
      continue;
    bool agrees = accesses_seem_to_agree(pair, other->event->lanes[0], access->event->lanes[0]) &&
                  !(other->event->is_pure && seems_removed(pair, other->event));
    if (agrees || !access->partner)
      access->partner = other;
    if (agrees && !(pair->attempt.swaps_assembly && other->event->is_pure &&
                    !string_equal(other->event->instr->opcode, "S_NOP")))
      break;
  }
  if (access->partner)
    access->partner->partner = access;
}

// ---- The function's own stores

// The stores that a byte comes from, the latest first.
typedef struct {
  AccessVec stores;
  bool is_complete; // every lane finds one
} Origins;

static Origins origins_of(Pair *pair, const MemoryAccess *load, int64_t offset) {
  const AccessVec *list = list_of(pair, load);
  const Guard *rest = load->event->lanes;
  Origins origins = {0};
  for (uint32_t i = load->position;
       i-- > 0 && (load->is_in_frame || load->position - i < MAX_LOOKBACK);) {
    MemoryAccess *earlier = list->items[i];
    if (!(load->is_in_frame ? access_writes(earlier) && (accesses_may_overlap(earlier, load) ||
                                                         earlier->event->writes_frame)
                            : accesses_conflict(pair, earlier, load)) ||
        !pair_lanes_meet(pair, earlier->event->lanes, rest))
      continue;
    bool is_store =
        earlier->event->kind == EVENT_STORE && (load->is_in_frame || !earlier->is_ordered);
    if (earlier->base == load->base && !access_covers(earlier, offset) &&
        (load->is_in_frame || !access_is_barrier_to(earlier, load)))
      continue;
    if (!is_store || (earlier->base != load->base && !load->is_in_frame)) {
      pair->needs_shared_objects |= load->is_in_frame;
      if (load->is_in_frame)
        pair_mismatch(pair, "%s reads a stack slot after %s", load->event->instr->opcode,
                      earlier->event->kind == EVENT_SIGNAL ? "a loop that may write it"
                                                           : "an atomic operation");
      break;
    }
    VEC_PUSH(pair->wave.arena, &origins.stores, earlier);
    if (earlier->base != load->base)
      continue;
    rest = pair_lanes_unless(pair, rest, earlier->event->lanes);
    origins.is_complete = !pair_lanes_meet(pair, rest, rest);
    if (origins.is_complete)
      break;
  }
  return origins;
}

static bool are_same_origins(const Origins *a, const Origins *b) {
  return a->stores.count == b->stores.count && a->is_complete == b->is_complete &&
         (!a->stores.count || !memcmp((void *)a->stores.items, (void *)b->stores.items,
                                      a->stores.count * sizeof(MemoryAccess *)));
}

static unsigned alignment_of(Pair *pair, const MemoryAccess *access) {
  const Term *address = value_bits(pair->wave.graph, access->event->address.lanes[0]);
  unsigned known = (unsigned)(~address->known_zero | access->event->bytes | 4),
           align = known & -known;
  unsigned promised = access->event->promise.align > access->event->needs_align
                          ? access->event->promise.align
                          : access->event->needs_align;
  promised = (promised ? promised : 1) | access->event->bytes | 4;
  return align > (promised & -promised) ? align : promised & -promised;
}

// What the store leaves at `address`, or else `older`. Both are aligned to the width of `older`.
static Lanes after_store(Pair *pair, State *e, const MemoryAccess *store, const MemoryAccess *load,
                         int64_t offset, Lanes older) {
  unsigned width = lanes_width(older);
  const Term *runs[WAVE_MAX_LANES], *hits[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    runs[lane] = guard_term_given(e->guards, store->event->lanes[lane], load->event->lanes[lane]);
  if (store->base == load->base)
    return lanes_select(
        e, runs, false,
        lanes_slice(e, store->event->data, 8 * (unsigned)(offset - store->offset), width), older);
  for (unsigned at = 0; at < store->event->bytes; at += width / 8) {
    lanes_terms(e,
                lanes_binary(e, TERM_EQ, base_address(pair, load->base, offset),
                             base_address(pair, store->base, store->offset + at)),
                hits);
    for (unsigned lane = 0; lane < e->wave->count; lane++)
      hits[lane] = term_and(e->graph, hits[lane], runs[lane]);
    older = lanes_select(e, hits, false, lanes_slice(e, store->event->data, 8 * at, width), older);
    if (++pair->accesses->frame_choices > MAX_FRAME_CHOICES) {
      pair_mismatch(pair, "too many accesses to the stack have addresses that are not constant");
      break;
    }
  }
  return older;
}

// What the frame holds before the function writes it: its arguments, or nothing in particular.
static Lanes frame_at_start(Pair *pair, State *e, MemoryAccess *load, int64_t offset,
                            unsigned bytes);

static Lanes forward(Pair *pair, State *e, MemoryAccess *load, Origins origins, int64_t offset,
                     unsigned bytes) {
  Lanes content;
  if (origins.is_complete) {
    const MemoryAccess *store = VEC_POP(&origins.stores);
    content = lanes_slice(e, store->event->data, 8 * (unsigned)(offset - store->offset), 8 * bytes);
  } else {
    content = frame_at_start(pair, e, load, offset, bytes);
  }
  while (origins.stores.count && !pair->mismatch)
    content = after_store(pair, e, VEC_POP(&origins.stores), load, offset, content);
  return content;
}

// Empty unless the function's own stores say what all its bytes are.
static Lanes find_stored(Pair *pair, State *e, MemoryAccess *load) {
  unsigned bytes = load->event->bytes, count = 0;
  Lanes *parts = ARENA_ARRAY(e->arena, Lanes, bytes);
  for (unsigned at = 0, length; at < bytes; at += length) {
    Origins origins = origins_of(pair, load, load->offset + at);
    if (!origins.is_complete && !load->is_in_frame)
      return (Lanes){0};
    unsigned most = bytes - at;
    VEC_EACH (store, &origins.stores)
      if ((*store)->base != load->base) {
        unsigned unit = alignment_of(pair, *store) | alignment_of(pair, load) | at | most;
        most = unit & -unit;
      }
    for (length = 1; length < most; length++) {
      Origins next = origins_of(pair, load, load->offset + at + length);
      if (!are_same_origins(&origins, &next))
        break;
    }
    length = length < most && most < bytes - at ? 1 : length;
    parts[count++] = forward(pair, e, load, origins, load->offset + at, length);
  }
  return lanes_join(e, parts, count);
}

// ---- Memory

static bool is_unchanging(const MemoryAccess *load) {
  return load->event->promise.is_invariant || load->event->promise.is_unclobbered ||
         load->is_in_frame;
}

// How much has been written before the load that it might see, and from where on nothing has.
static uint64_t interference(Pair *pair, const MemoryAccess *load, uint32_t *quiet_from) {
  const AccessVec *list = list_of(pair, load);
  uint64_t amount = 0;
  uint32_t first = load->position > MAX_LOOKBACK ? load->position - MAX_LOOKBACK : 0;
  *quiet_from = first;
  for (uint32_t i = first; i < load->position; i++)
    if (accesses_conflict(pair, list->items[i], load)) {
      *quiet_from = i + 1;
      amount += list->items[i]->event->is_hint ? 0 : 1 + list->items[i]->event->bytes * 8;
    }
  return amount;
}

static const Cell *cell_like(const MemoryAccess *load, const Cell *cell) {
  while (cell && !views_agree(cell->reader, load))
    cell = cell->earlier;
  return cell;
}

// A source takes the latest, if nothing can have changed it since. A target takes the one that was
// read after the same writes.
static const Cell *find_cell(Pair *pair, const MemoryAccess *load, int64_t offset,
                             uint32_t quiet_from) {
  const Cell *latest = map_get_ptr(&pair->accesses->cells, accesses_byte_key(load->base, offset)),
             *cell = cell_like(load, latest), *best = cell;
  if (latest && !cell && load->is_target)
    view_check(pair, latest->reader, load);
  if (!cell || !load->is_target) {
    bool promise_alike =
        cell && !load->event->view.is_racing && is_unchanging(cell->reader) == is_unchanging(load);
    return promise_alike && (is_unchanging(load) || cell->reader->position >= quiet_from) ? cell
                                                                                          : NULL;
  }
  for (; cell; cell = cell_like(load, cell->earlier))
    if (llabs((int64_t)(cell->reader->interference - load->interference)) +
            !pair_lanes_meet(pair, cell->reader->event->lanes, load->event->lanes) <=
        llabs((int64_t)(best->reader->interference - load->interference)) +
            !pair_lanes_meet(pair, best->reader->event->lanes, load->event->lanes))
      best = cell;
  return best;
}

static Lanes read_anew(Pair *pair, State *e, MemoryAccess *load, int64_t offset, unsigned bytes) {
  Lanes content = unknown_bytes(pair, e, load, offset, bytes);
  for (unsigned i = 0; i < bytes && !load->is_target; i++) {
    void **slot =
        map_slot_ptr(e->arena, &pair->accesses->cells, accesses_byte_key(load->base, offset + i));
    *slot = arena_copy(e->arena, &(Cell){*slot, load, content, i}, sizeof(Cell));
  }
  return content;
}

static Lanes read_memory(Pair *pair, State *e, MemoryAccess *load, int64_t start, unsigned bytes) {
  uint32_t quiet_from = 0;
  unsigned count = 0;
  Lanes *parts = ARENA_ARRAY(e->arena, Lanes, bytes);
  load->reads_memory = !load->is_in_frame;
  load->interference = load->is_in_frame ? 0 : interference(pair, load, &quiet_from);
  for (unsigned at = 0, length; at < bytes; at += length) {
    const Cell *cell = find_cell(pair, load, start + at, quiet_from);
    for (length = 1; at + length < bytes; length++) {
      const Cell *next = find_cell(pair, load, start + at + length, quiet_from);
      if (cell ? !next || next->bytes.lanes != cell->bytes.lanes : next != NULL)
        break;
    }
    parts[count++] = cell ? lanes_slice(e, cell->bytes, 8 * cell->index, 8 * length)
                          : read_anew(pair, e, load, start + at, length);
    if (cell && load->is_target && !load->is_in_frame)
      VEC_PUSH(e->arena, &pair->accesses->shared,
               (SharedBytes){cell->reader, load, start + at, length});
  }
  return lanes_join(e, parts, count);
}

static Lanes frame_at_start(Pair *pair, State *e, MemoryAccess *load, int64_t offset,
                            unsigned bytes) {
  bool is_local = load->frame || mir_info_is_true(e->function, "isEntryFunction");
  return is_local ? lanes_unspecified(e, (Shape){1, 8 * bytes}, false)
                  : read_memory(pair, e, load, offset, bytes);
}

// ---- Events

static Lanes find_answer(Pair *pair, State *e, const MemoryAccess *access) {
  const Event *event = access->event, *other = access->partner ? access->partner->event : NULL;
  return other && other->bytes == event->bytes ? other->loaded
                                               : unknown_bytes(pair, e, access, 0, event->bytes);
}

void accesses_perform(void *context, State *e, Event *event) {
  Pair *pair = context;
  bool is_target = e->context->is_target, is_fence = string_equal(event->name, "ATOMIC_FENCE") ||
                                                     string_equal(event->name, "S_BARRIER");
  if (accesses_may_drop(pair, event) && (is_target || !is_fence))
    return;
  // A scalar load that the wave always makes does no more because helper lanes are on.
  if (event->is_scalar && event->kind == EVENT_LOAD && event->address.spread == SPREAD_UNIFORM &&
      !mir_is_generic(event->instr) && event->runs == GUARD_ALWAYS && !e->out->cuts.count &&
      pair_lanes_meet(pair, event->lanes,
                      pair_lanes_unless(pair, event->lanes, pair->wave.starts))) {
    event->lanes = pair->wave.starts;
    event->any = event->runs;
  }
  AccessVec *list = &pair->accesses->lists[is_target];
  MemoryAccess *access = ARENA_NEW(e->arena, MemoryAccess);
  *access = (MemoryAccess){event, list->count, is_target,
                           .is_ordered = event->kind >= EVENT_ATOMIC || *event->promise.ordering ||
                                         event->is_ordered};
  access_locate(pair, e, access);
  VEC_PUSH(e->arena, list, access);
  if (access->is_ordered && is_target)
    find_partner(pair, access);
  if (event->kind == EVENT_STORE || !event->bytes)
    return;
  // The scalar cache does not see what vector instructions have stored, and a store through a
  // descriptor may have been out of range. A cache policy is compared only where memory is read.
  bool sees_stores = access->is_ordered ? access->is_in_frame
                                        : !event->is_scalar && !access->view &&
                                              (access->is_in_frame || !event->view.policy);
  access->stored = sees_stores ? find_stored(pair, e, access) : (Lanes){0};
  event->loaded = access->is_ordered ? find_answer(pair, e, access)
                  : access->stored.lanes
                      ? access->stored
                      : read_memory(pair, e, access, access->offset, event->bytes);
  if (is_target && !e->waterfall && event->is_scalar && event->kind == EVENT_LOAD &&
      event->address.spread == SPREAD_UNIFORM)
    event->loaded = lanes_first(e, event->loaded);
}

void accesses_check_choices(Pair *pair) {
  Wave *wave = &pair->wave;
  TermVec choices = {0}, unshared = {0};
  Map shared = {0};
  VEC_EACH (choice, &pair->source.choices)
    if (!choice->dispute && pair->source.events.count)
      VEC_PUSH(wave->arena, &choices, choice->var);
  VEC_EACH (bytes, &pair->accesses->shared)
    map_put_ptr(wave->arena, &shared, bytes->source, bytes);
  for (uint32_t i = 0; choices.count && i < pair->accesses->lists[0].count; i++) {
    const MemoryAccess *load = pair->accesses->lists[0].items[i];
    if (!load->reads_memory || map_get_ptr(&shared, load) || load->event->has_undef_address)
      continue;
    Lanes place =
        lanes_join(pair->source.state, (Lanes[]){load->event->address, load->event->view.operands},
                   load->view ? 2 : 1);
    if (!term_mentions(wave->graph, value_bits(wave->graph, place.lanes[0]), choices.items,
                       choices.count))
      continue;
    const Term *loaded = value_bits(wave->graph, load->event->loaded.lanes[0]);
    TermList support = term_support(wave->graph, &loaded, 1);
    for (size_t j = 0; j < support.count; j++)
      VEC_PUSH(wave->arena, &unshared, support.items[j]);
  }
  if (unshared.count && term_mentions(wave->graph, pair->claim, unshared.items, unshared.count))
    pair->doubt = "the source loads from an address that it may choose, and the target does not";
}
