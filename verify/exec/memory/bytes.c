// Memory as bytes, for a wave whose inputs are constants. Lanes take their turns in order.
#include "core/support/random.h"
#include "verify/exec/memory/memory.h"

#include <glib.h>
#include <stdlib.h>

MemoryByte *memory_byte(Arena *arena, Map *bytes, ByteAddress at) {
  const uint64_t key[] = {(uint64_t)at.space << 32 | at.lane, at.address};
  MemoryByte *byte = map_get_n(bytes, (const char *)key, sizeof key);
  if (!byte)
    *map_slot_n(arena, bytes, arena_copy(arena, key, sizeof key), sizeof key) = byte =
        arena_copy(arena, &(MemoryByte){.at = at}, sizeof *byte);
  return byte;
}

// Neighbours differ, and the lowest and highest bits tell each from the zero of a small input.
static uint64_t invented_byte(uint64_t address) { return 0x81 | (address % 61) << 1; }

const Term *memory_initial_byte(Wave *wave, ByteAddress at, const Term *wish) {
  MemoryImage *image = wave->state->memory;
  if (!image)
    return term_zero(wave->graph, 8);
  at.lane = 0;
  Element *value = &memory_byte(wave->arena, &image->bytes, at)->value;
  if (!value->bits)
    *value = (Element){
        wish ? wish : term_const(wave->graph, 8, image->invents ? invented_byte(at.address) : 0),
        term_bool(wave->graph, false)};
  return value->bits;
}

static int compare_bytes(const void *left, const void *right) {
  ByteAddress a = (*(const MemoryByte *const *)left)->at;
  ByteAddress b = (*(const MemoryByte *const *)right)->at;
  if (a.space != b.space)
    return a.space < b.space ? -1 : 1;
  if (a.lane != b.lane)
    return a.lane < b.lane ? -1 : 1;
  return (a.address > b.address) - (a.address < b.address);
}

const MemoryByte **memory_sorted_bytes(Arena *arena, const Map *bytes) {
  const MemoryByte **sorted = ARENA_ARRAY(arena, const MemoryByte *, bytes->entries.count + 1);
  for (uint32_t i = 0; i < bytes->entries.count; i++)
    sorted[i] = bytes->entries.items[i].value;
  qsort((void *)sorted, bytes->entries.count, sizeof *sorted, compare_bytes);
  return sorted;
}

// ---- One access

// The outcome may rest on a race between lanes, or on an overlap that the IR rules out.
static void note_hazards(State *e, MemoryByte *byte, const Event *event, unsigned lane) {
  const Event *last = byte->event;
  byte->is_aliased |= last && last != event && memory_may_be_told_apart(e, last, event);
  if (!last || (!byte->writer && event->kind == EVENT_LOAD))
    return;
  // Lanes take one atomic in order. Which of two comes first rests on where the lanes reconverge.
  bool is_same_access = last == event && byte->step == event->step;
  if (byte->lane != lane && byte->barriers == e->out->barriers &&
      !(is_same_access && event->kind == EVENT_ATOMIC))
    e->out->uncertainty = "a race between lanes";
  if (is_same_access)
    return;
  if (event->promise.is_invariant || last->promise.is_invariant ||
      (byte->writer && event->promise.is_unclobbered))
    e->out->uncertainty = "a write to memory that is promised not to change";
  e->out->accesses_overlap |= byte->is_aliased;
}

static MemoryByte *touch(State *e, const Event *event, unsigned lane, uint64_t address) {
  ByteAddress at = {event->space, 0,
                    lanes_width(event->address) == 32 ? (uint32_t)address : address};
  if (event->space == SPACE_BUFFER)
    at = (ByteAddress){e->context->parameters ? SPACE_BUFFER : SPACE_GLOBAL, 0, address};
  for (Space space = SPACE_LOCAL; event->space == SPACE_FLAT && space <= SPACE_PRIVATE; space++)
    if (term_const(e->graph, 32, address >> 32) == symbol_aperture(e, space))
      at = (ByteAddress){space, 0, (uint32_t)address};
  at.space = at.space == SPACE_FLAT ? SPACE_GLOBAL : at.space;
  at.lane = at.space == SPACE_PRIVATE ? e->wave->numbers[lane] : 0;
  MemoryByte *byte = memory_byte(e->wave->arena, &e->out->bytes, at);
  note_hazards(e, byte, event, lane);
  byte->barriers = e->out->barriers;
  byte->event = event;
  byte->step = event->step;
  byte->lane = lane;
  return byte;
}

static const Term *wish_for(State *e, const Event *event, unsigned lane) {
  const MemoryImage *image = e->wave->state->memory;
  const Term *const *wishes = image ? map_get_ptr(&image->wishes, event->instr) : NULL;
  return wishes ? wishes[e->wave->numbers[lane]] : NULL;
}

// Arguments, which are invariant, are small and aligned. Other words are small numbers or, by the
// seed, floats near 1 whose halves are such floats too.
static const Term *tame_byte(State *e, const Event *event, uint64_t address) {
  const MemoryImage *image = e->wave->state->memory;
  if (!image || !image->tame_seed)
    return NULL;
  Random random = {hash_combine(image->tame_seed, address / 4)};
  uint32_t word = (uint32_t)random_next(&random);
  if (event->promise.is_invariant && event->address.spread == SPREAD_UNIFORM)
    word = 4 * (1 + word % 6);
  else
    word = image->tame_seed % 2 ? word % 24 : (word & 0x80f083f0) | 0x3f003800;
  return term_const(e->graph, 8, word >> address % 4 * 8);
}

static Value read_bytes(State *e, const Event *event, unsigned lane, MemoryByte *const *bytes) {
  const Term *wish = wish_for(e, event, lane);
  if (wish)
    wish = term_zext(e->graph, wish, 8 * event->bytes);
  Element *elements = ARENA_ARRAY(e->arena, Element, event->bytes);
  for (unsigned i = 0; i < event->bytes; i++) {
    const Term *part =
        wish ? term_slice(e->graph, wish, 8 * i, 8) : tame_byte(e, event, bytes[i]->at.address);
    bytes[i]->was_unset |= !bytes[i]->writer;
    elements[i] = bytes[i]->writer
                      ? bytes[i]->value
                      : (Element){memory_initial_byte(e->wave, bytes[i]->at, part), e->never};
  }
  return (Value){elements, event->bytes};
}

// Of what cannot be told from constants. A load from a buffer has no other effect, so a
// counterexample stands if it holds for every value. None may come from any other such run.
static Value unknown_value(State *e, const Event *event) {
  static const char reason[] = "an access that is not modelled";
  const Term *bits = wave_fresh(e->wave, 8 * event->bytes, "loaded", false);
  if (event->kind == EVENT_LOAD && strstr(event->instr->opcode, "BUFFER_") &&
      !e->context->is_from_ir && !wave_is_compiled(e->wave))
    VEC_PUSH(e->arena, &e->out->choices, (Choice){bits, .dispute = reason});
  else
    e->out->uncertainty = reason;
  return value_split(e->arena, e->graph, bits, e->never, event->bytes);
}

static Value combine(State *e, const Event *event, Value old, Value data) {
  const Semantics *semantics = event->operation->semantics;
  if (!semantics)
    return e->context->parameters ? data : unknown_value(e, event);
  unsigned width = 8 * event->bytes;
  SemanticsCall call = {e->graph, .subtarget = e->context->subtarget};
  for (size_t i = 0; i < semantics->input_count; i++) {
    const char *name = semantics->inputs[i].name;
    unsigned low = string_equal(name, "compare") ? width : 0;
    call.inputs[i] = value_field(e->graph, string_equal(name, "old") ? old : data, low, width).bits;
  }
  SemanticsOutcome outcome;
  if (!semantics_apply(semantics, &call, &outcome))
    return unknown_value(e, event);
  const Term *poison = term_or(e->graph, value_poison(e->graph, old), value_poison(e->graph, data));
  return value_scalar(e->arena, e->graph, outcome.results[0], poison);
}

static bool holds_in(State *e, Lanes condition, unsigned lane) {
  return condition.lanes && term_is_true(value_bits(e->graph, lanes_at(condition, lane)));
}

// A rule must keep all the operands of a descriptor, so to it each choice of them is another place.
static bool find_address(State *e, const Event *event, const ViewTarget *target, unsigned lane,
                         uint64_t *address) {
  if (event->space != SPACE_BUFFER)
    return term_as_u64(value_bits(e->graph, lanes_at(event->address, lane)), address);
  if (!e->context->parameters)
    return holds_in(e, target->is_certain, lane) &&
           term_as_u64(value_bits(e->graph, lanes_at(target->address, lane)), address);
  Lanes place = lanes_join(e, (Lanes[]){event->address, event->view.operands}, 2);
  const Term *bits = value_bits(e->graph, lanes_at(place, lane));
  *address = (uint32_t)(bits->hash ^ (event->view.name ? g_str_hash(event->view.name) : 0)) *
             UINT64_C(0x100);
  return term_is_const(bits);
}

// Returns what the lane loads.
static Value execute_lane(State *e, const Event *event, const ViewTarget *target, unsigned lane) {
  Guard active = event->is_scalar ? event->runs : event->lanes[lane];
  // In the shape that the other lanes load.
  Value loaded = value_split(e->arena, e->graph, term_zero(e->graph, 8 * event->bytes), e->never,
                             event->bytes);
  if (active == GUARD_NEVER)
    return loaded;
  if (event->kind != EVENT_ATOMIC && !event->doubt.lanes && holds_in(e, target->is_outside, lane)) {
    e->out->leaves_buffer = true;
    return loaded;
  }
  uint64_t address;
  if (active != GUARD_ALWAYS || !find_address(e, event, target, lane, &address))
    return unknown_value(e, event);
  bool is_doubted =
      event->doubt.lanes && !term_is_false(value_bits(e->graph, lanes_at(event->doubt, lane)));
  if (is_doubted && event->kind == EVENT_LOAD && e->context->environment.load)
    return unknown_value(e, event);
  if (event->promise.has_range || (event->needs_align && address % event->needs_align) ||
      is_doubted)
    e->out->uncertainty = "an access that is not modelled";
  if (e->context->is_from_ir && (uint32_t)address > UINT32_MAX - UINT8_MAX &&
      (lanes_width(event->address) == 32 || address > INT64_MAX))
    e->out->uncertainty = "an object at the very end of the address space";
  MemoryByte **bytes = ARENA_ARRAY(e->arena, MemoryByte *, event->bytes);
  for (unsigned i = 0; i < event->bytes; i++)
    bytes[i] = touch(e, event, lane, address + i);
  if (event->kind != EVENT_STORE)
    loaded = read_bytes(e, event, lane, bytes);
  if (event->kind == EVENT_LOAD)
    return loaded;
  Value stored = lanes_at(event->data, lane);
  if (event->kind == EVENT_ATOMIC)
    stored = combine(e, event, loaded, stored);
  for (unsigned i = 0; i < event->bytes; i++) {
    bytes[i]->value = value_field(e->graph, stored, 8 * i, 8);
    bytes[i]->writer = event;
  }
  return loaded;
}

bool event_is_uniform(const Event *event) {
  return event->kind == EVENT_SIGNAL ||
         (event->kind == EVENT_LOAD && event->space != SPACE_PRIVATE &&
          event->space != SPACE_FLAT && event->address.spread == SPREAD_UNIFORM &&
          event->view.operands.spread == SPREAD_UNIFORM);
}

void event_execute(State *e, Event *event) {
  if (event->kind == EVENT_SIGNAL) {
    e->out->barriers +=
        string_starts_with(event->name, "S_BARRIER") || string_equal(event->name, "WAVE_BARRIER");
    if (event->bytes) {
      e->out->uncertainty = "the answer to a question to the hardware";
      event->loaded = lanes_uniform(e, term_zero(e->graph, 8 * event->bytes), NULL);
    }
    return;
  }
  bool uniform = event_is_uniform(event);
  ViewTarget target = {0};
  if (event->space == SPACE_BUFFER && !e->context->parameters)
    target = view_find_target(e, event);
  Value *lanes = ARENA_ARRAY(e->arena, Value, e->wave->count);
  unsigned first = 0;
  while (uniform && first + 1 < e->wave->count && !event->lanes[first])
    first++;
  for (unsigned lane = 0; lane < (uniform ? 1 : e->wave->count); lane++)
    lanes[lane] = execute_lane(e, event, &target, first + lane);
  event->loaded = (Lanes){lanes, .spread = uniform ? SPREAD_UNIFORM : SPREAD_DIVERGENT};
}
