// What refinement claims of two functions' events, as further observations.
#include "verify/refine/memory_claim.h"

#include "verify/term/samples.h"

#include <glib.h>

// A counterexample names at most this many bytes at once.
enum { MAX_RUN = 16 };

static const Trace *trace_of(const Encoding *encoding) {
  static const Trace none;
  return encoding->trace ? encoding->trace : &none;
}

static const Term *bits_in(const Pair *pair, Held held, unsigned lane) {
  return value_bits(pair->wave.graph, held_lane(held, lane));
}

static Held uniform_held(Pair *pair, Value value) {
  return (Held){.lanes = arena_copy(pair->wave.arena, &value, sizeof value)};
}

static void observe(Pair *pair, Encoding *encoding, const char *label, const Event *event,
                    Held held) {
  static const MirOperand no_register = {.kind = MIR_IMM};
  Observation seen = {&no_register, event ? event->instr : NULL, event ? event->step : NO_STEP,
                      .held = held, .label = label};
  VEC_PUSH(pair->wave.arena, &encoding->observations, seen);
}

// Where the lane takes no part, anything will do.
static Value poison_unless(Pair *pair, Value value, const Term *active) {
  TermGraph *graph = pair->wave.graph;
  Element *elements = arena_copy(pair->wave.arena, value.elements, value.count * sizeof(Element));
  for (unsigned i = 0; i < value.count; i++)
    elements[i].poison = term_or(graph, elements[i].poison, term_not(graph, active));
  return (Value){elements, value.count};
}

// An observation covers the lanes that start active, so if $exec changes each lane gets its own.
static void agree(Pair *pair, const char *what, const Event *source, const Event *target, Held from,
                  Held to) {
  Wave *wave = &pair->wave;
  const char *label =
      wave->state ? arena_printf(wave->arena, "%s of the %s", what, source->name) : what;
  if (!wave->exec_changes) {
    observe(pair, &pair->source, label, source, from);
    observe(pair, &pair->target, label, target, to);
    return;
  }
  for (unsigned lane = 0; lane < wave->count; lane++) {
    Value value = held_lane(from, lane);
    if (from.lanes != source->active.lanes)
      value = poison_unless(pair, value, bits_in(pair, source->active, lane));
    observe(pair, &pair->source, label, source, uniform_held(pair, value));
    observe(pair, &pair->target, label, target, uniform_held(pair, held_lane(to, lane)));
  }
}

static void agree_on_fields(Pair *pair, const Event *source, const Event *target) {
  agree(pair, "the lane's part", source, target, source->active, target->active);
  for (uint32_t i = 0; i < source->fields.count; i++)
    agree(pair, source->fields.items[i].name, source, target, source->fields.items[i].held,
          target->fields.items[i].held);
}

// ---- On variables

static Held moved_by(Pair *pair, Held address, unsigned offset) {
  Wave *wave = &pair->wave;
  if (!offset)
    return address;
  Value *lanes = ARENA_ARRAY(wave->arena, Value, wave->count);
  for (unsigned lane = 0; lane < wave->count; lane++) {
    const Term *bits = bits_in(pair, address, lane);
    bits = term_add(wave->graph, bits, term_const(wave->graph, bits->width, offset));
    lanes[lane] = value_scalar(wave->arena, wave->graph, bits, NULL);
  }
  return (Held){lanes, .spread = address.spread};
}

// One instruction on the same operands does the same, whatever that is.
static const Term *is_unchanged(Pair *pair, const Event *target, unsigned lane) {
  const Event *source = target->partner;
  if (!source->inputs.lanes || !string_equal(source->instr->opcode, target->instr->opcode) ||
      source->space != target->space)
    return term_bool(pair->wave.graph, false);
  return term_eq(pair->wave.graph, bits_in(pair, source->inputs, lane),
                 bits_in(pair, target->inputs, lane));
}

// Of `event`, which is `target` or its partner: that `held` is set or, if `align` is not 0, that
// it is not a multiple of that.
static void add_doubt(Pair *pair, const Event *target, const Event *event, Held held,
                      unsigned align, const char *reason) {
  Wave *wave = &pair->wave;
  TermGraph *graph = wave->graph;
  const Term *any = term_bool(graph, false);
  for (unsigned lane = 0; lane < wave->count && held.lanes; lane++) {
    const Term *bits = bits_in(pair, held, lane);
    const Term *active =
        wave->exec_changes ? bits_in(pair, event->active, lane) : wave_starts_active(wave, lane);
    const Term *doubt =
        term_and(graph, active, align ? memory_misaligned(graph, bits, align) : bits);
    any = term_or(graph, any,
                  term_and(graph, doubt, term_not(graph, is_unchanged(pair, target, lane))));
  }
  if (!term_is_false(any))
    VEC_PUSH(wave->arena, &pair->doubts, (Doubt){any, event->instr->opcode, reason});
}

// Where the offset of a flat access crosses 4 GiB, unless its register is in the same 4 GiB as a
// pointer that the source says is in the same object as the address.
static Held leaves_aperture(Pair *pair, const Event *source, const Event *event) {
  Wave *wave = &pair->wave;
  TermGraph *graph = wave->graph;
  if (!event->crosses.lanes)
    return event->crosses;
  Value *lanes = ARENA_ARRAY(wave->arena, Value, wave->count);
  for (unsigned lane = 0; lane < wave->count; lane++) {
    const Term *leaves = bits_in(pair, event->crosses, lane);
    const Term *high = term_slice(graph, bits_in(pair, event->inputs, lane), 32, 32);
    for (size_t i = 0; i < MEMORY_MAX_BASES && source->bases[i].lanes; i++) {
      const Term *base = term_zext(graph, bits_in(pair, source->bases[i], lane), 64);
      leaves = term_and(graph, leaves, term_ne(graph, high, term_slice(graph, base, 32, 32)));
    }
    lanes[lane] = value_scalar(wave->arena, graph, leaves, NULL);
  }
  return (Held){lanes, .spread = SPREAD_DIVERGENT};
}

static void add_doubts(Pair *pair, const Event *target) {
  const Event *source = target->partner, *both[] = {source, target};
  unsigned known = source->promise.align | target->offset;
  for (size_t i = 0; i < COUNT_OF(both); i++) {
    add_doubt(pair, target, both[i], both[i]->doubt, 0, both[i]->doubt_reason);
    if (both[i]->needs_align > (known & -known))
      add_doubt(pair, target, both[i], both[i]->address, both[i]->needs_align,
                "the address may be less aligned than it needs");
    if (source->space == SPACE_FLAT)
      add_doubt(pair, target, both[i], leaves_aperture(pair, source, both[i]), 0,
                "its offset may lead into another aperture, unless the G_PTR_ADD is inbounds");
  }
}

static const Term *without_doubt(Pair *pair) {
  TermGraph *graph = pair->wave.graph;
  const Term *sure = term_bool(graph, true);
  VEC_EACH (doubt, &pair->doubts)
    sure = term_and(graph, sure, term_not(graph, doubt->condition));
  return sure;
}

static const Term *claim_events(Pair *pair) {
  const Trace *source = trace_of(&pair->source), *target = trace_of(&pair->target);
  TermGraph *graph = pair->wave.graph;
  pair->mismatch = target->mismatch;
  if (!pair->mismatch && target->ordered.count < source->ordered.count)
    pair->mismatch =
        arena_printf(pair->wave.arena, "%sthe source's %s has no counterpart in the target",
                     target->stored ? "part of " : "",
                     source->ordered.items[target->ordered.count]->instr->opcode);
  VEC_EACH (each, &target->events) {
    const Event *event = *each, *partner = event->partner;
    if (!partner)
      continue;
    agree_on_fields(pair, partner, event);
    if (event->kind == EVENT_SIGNAL)
      continue;
    agree(pair, "address", partner, event, moved_by(pair, partner->address, event->offset),
          event->address);
    if (event->kind != EVENT_LOAD)
      agree(pair, "data", partner, event, event->share.lanes ? event->share : partner->data,
            event->data);
    add_doubts(pair, event);
  }
  return pair->mismatch ? term_bool(graph, false) : without_doubt(pair);
}

// ---- On constants

static EventVec signals_of(Pair *pair, const Encoding *encoding) {
  EventVec signals = {0};
  VEC_EACH (event, &trace_of(encoding)->ordered)
    if ((*event)->kind == EVENT_SIGNAL)
      VEC_PUSH(pair->wave.arena, &signals, *event);
  return signals;
}

// A pass may have a reason to drop or replace a barrier, so only like is compared with like.
static void observe_signals(Pair *pair) {
  EventVec source = signals_of(pair, &pair->source), target = signals_of(pair, &pair->target);
  bool alike = source.count == target.count;
  for (uint32_t i = 0; alike && i < source.count; i++)
    alike = string_equal(source.items[i]->name, target.items[i]->name);
  for (uint32_t i = 0; alike && i < source.count; i++)
    agree_on_fields(pair, source.items[i], target.items[i]);
}

static void observe_run(Pair *pair, Encoding *encoding, ByteAddress at, unsigned count) {
  Wave *wave = &pair->wave;
  const char *label = memory_place_name(wave, at, count);
  Element *elements = ARENA_ARRAY(wave->arena, Element, count);
  const Event *writer = NULL;
  for (unsigned i = 0; i < count; i++, at.address++) {
    const MemoryByte *byte =
        encoding->trace ? memory_byte(wave->arena, &encoding->trace->bytes, at) : NULL;
    bool is_written = byte && byte->writer;
    elements[i] =
        is_written ? byte->value
                   : (Element){memory_initial_byte(wave, at, NULL), term_bool(wave->graph, false)};
    writer = is_written ? byte->writer : writer;
  }
  observe(pair, encoding, label, writer, uniform_held(pair, (Value){elements, count}));
}

// Every byte that either wrote. A pass may drop a store to the stack that nothing reads.
static void observe_bytes(Pair *pair, Encoding *const *encodings, size_t count, bool with_private) {
  Arena *arena = pair->wave.arena;
  Map written = {0};
  for (size_t i = 0; i < count; i++)
    MAP_EACH (entry, &trace_of(encodings[i])->bytes) {
      const MemoryByte *byte = entry->value;
      if (byte->writer && (with_private || byte->at.space != SPACE_PRIVATE))
        memory_byte(arena, &written, byte->at);
    }
  for (const MemoryByte **run = memory_sorted_bytes(arena, &written); *run;) {
    unsigned length = memory_run_length(run, MAX_RUN);
    for (size_t i = 0; i < count; i++)
      observe_run(pair, encodings[i], (*run)->at, length);
    run += length;
  }
}

void memory_observe_effects(Pair *pair, Encoding *encoding) {
  EventVec signals = signals_of(pair, encoding);
  VEC_EACH (each, &signals)
    VEC_EACH (field, &(*each)->fields)
      observe(pair, encoding,
              arena_printf(pair->wave.arena, "%s of the %s", field->name, (*each)->name), *each,
              field->held);
  observe_bytes(pair, &encoding, 1, true);
}

const Term *memory_claim(Pair *pair) {
  if (!pair->wave.state)
    return claim_events(pair);
  observe_signals(pair);
  observe_bytes(pair, (Encoding *[]){&pair->source, &pair->target}, 2,
                trace_of(&pair->source)->ordered.count == trace_of(&pair->target)->ordered.count);
  return term_bool(pair->wave.graph, true);
}

// Passes carry a memory operand along, so it tells which access an instruction is.
static bool keeps_accesses(const Trace *source, const Trace *target) {
  if (source->events.count != target->events.count)
    return false;
  for (uint32_t i = 0; i < source->events.count; i++) {
    const char *from = source->events.items[i]->instr->memory;
    const char *to = target->events.items[i]->instr->memory;
    if (from != to && !string_equal(from, to))
      return false;
  }
  return true;
}

bool memory_is_uncertain(const Pair *pair) {
  const Trace *source = trace_of(&pair->source), *target = trace_of(&pair->target);
  if (source->overlaps && !keeps_accesses(source, target))
    return true;
  return source->is_uncertain || target->is_uncertain;
}

// ---- Towards a counterexample

MemoryImage *memory_from_model(Pair *pair, TermModel *model) {
  Wave *wave = &pair->wave;
  MemoryImage *image = ARENA_NEW(wave->arena, MemoryImage);
  image->invents = true;
  VEC_EACH (event, &trace_of(&pair->source)->events) {
    Held loaded = (*event)->loaded;
    const Term **lanes = loaded.lanes ? ARENA_ARRAY(wave->arena, const Term *, wave->size) : NULL;
    for (unsigned lane = 0; lanes && lane < (wave->abstract_lane ? wave->size : wave->count);
         lane++)
      lanes[wave->abstract_lane ? lane : wave->numbers[lane]] =
          term_model_const(model, bits_in(pair, loaded, wave->abstract_lane ? 0 : lane));
    VEC_PUSH(wave->arena, &image->wishes, lanes);
  }
  return image;
}

TermModel *memory_scattered_model(Pair *pair, uint32_t seed) {
  enum { ALIGN = 16, CHOICES = 15 };
  Wave *wave = &pair->wave;
  TermVec roots = {0};
  VEC_EACH (input, &wave->inputs)
    VEC_PUSH(wave->arena, &roots, input->lanes[0]);
  VEC_EACH (event, &trace_of(&pair->source)->events)
    if ((*event)->loaded.lanes)
      VEC_PUSH(wave->arena, &roots, bits_in(pair, (*event)->loaded, 0));
  TermModel *model = term_model_new(wave->graph);
  GRand *random = g_rand_new_with_seed(seed);
  TermList vars = term_support(wave->graph, roots.items, roots.count);
  mpz_t value;
  mpz_init(value);
  for (size_t i = 0; i < vars.count; i++) {
    for (unsigned at = 0; at < vars.items[i]->width; at += 32) {
      mpz_mul_2exp(value, value, 32);
      mpz_add_ui(value, value, ALIGN * (unsigned long)g_rand_int_range(random, 1, CHOICES + 1));
    }
    term_model_set(model, vars.items[i], value);
    mpz_set_ui(value, 0);
  }
  mpz_clear(value);
  g_rand_free(random);
  vars = term_support(wave->graph, &wave->exec, 1);
  for (size_t i = 0; i < vars.count; i++)
    term_model_set_u64(model, vars.items[i], 1);
  return model;
}

TermModel *memory_scattered_sample(Pair *pair, const Term *fails) {
  enum { SAMPLES = 256 };
  Wave *wave = &pair->wave;
  TermVec roots = {0}, values = {0};
  VEC_PUSH(wave->arena, &roots, wave->exec);
  VEC_EACH (event, &trace_of(&pair->source)->events)
    if ((*event)->address.lanes)
      VEC_PUSH(wave->arena, &roots, bits_in(pair, (*event)->address, 0));
  TermList vars = term_support(wave->graph, roots.items, roots.count);
  TermModel *scattered = memory_scattered_model(pair, 0), *model = NULL;
  for (size_t i = 0; i < vars.count; i++)
    VEC_PUSH(wave->arena, &values, term_model_const(scattered, vars.items[i]));
  term_model_free(scattered);
  fails = term_substitute(wave->graph, fails, vars.items, values.items, vars.count);
  TermSamples *samples = term_samples_new(wave->graph, SAMPLES, 0);
  term_samples_suggest(samples, fails);
  int sample = term_samples_find(samples, fails, 0);
  if (sample >= 0)
    model = term_samples_model(samples, fails, sample);
  term_samples_free(samples);
  mpz_t value;
  mpz_init(value);
  for (size_t i = 0; model && i < vars.count; i++) {
    term_const_value(values.items[i], value);
    term_model_set(model, vars.items[i], value);
  }
  mpz_clear(value);
  return model;
}

static const Term *target_is_aligned(Pair *pair) {
  TermGraph *graph = pair->wave.graph;
  const Term *aligned = term_bool(graph, true);
  VEC_EACH (event, &trace_of(&pair->target)->events)
    for (unsigned lane = 0; lane < pair->wave.count && (*event)->needs_align; lane++) {
      const Term *address = bits_in(pair, (*event)->address, lane);
      aligned = term_and(graph, aligned,
                         term_not(graph, memory_misaligned(graph, address, (*event)->needs_align)));
    }
  return aligned;
}

// That no value which the source moves is zero, or that those it stores are negative and those it
// loads positive.
static const Term *source_moves(Pair *pair, bool by_sign) {
  TermGraph *graph = pair->wave.graph;
  const Term *all = term_bool(graph, true);
  VEC_EACH (event, &trace_of(&pair->source)->events) {
    Held values[] = {(*event)->loaded, (*event)->data};
    for (size_t is_data = 0; is_data < COUNT_OF(values); is_data++) {
      const Term *bits = values[is_data].lanes ? bits_in(pair, values[is_data], 0) : NULL;
      if (!bits || term_is_const(bits))
        continue;
      const Term *zero = term_zero(graph, bits->width);
      all = term_and(graph, all,
                     !by_sign  ? term_ne(graph, bits, zero)
                     : is_data ? term_slt(graph, bits, zero)
                               : term_slt(graph, zero, bits));
    }
  }
  return all;
}

void memory_telling_inputs(Pair *pair, const Term *conditions[MEMORY_TELLING_COUNT]) {
  TermGraph *graph = pair->wave.graph;
  conditions[2] = term_and(graph, without_doubt(pair), target_is_aligned(pair));
  conditions[0] = term_and(graph, conditions[2], source_moves(pair, false));
  conditions[1] = term_and(graph, conditions[2], source_moves(pair, true));
}

const char *memory_open_question(Refiner *refiner, Pair *pair) {
  enum { MAX_ASKED = 8, SECONDS_EACH = 1 };
  TermGraph *graph = pair->wave.graph;
  if (pair->mismatch)
    return pair->mismatch;
  for (uint32_t i = 0; i < pair->doubts.count && i < MAX_ASKED; i++) {
    const Doubt *doubt = &pair->doubts.items[i];
    const Term *never = term_not(graph, term_and(graph, pair->assumption, doubt->condition));
    if (!refiner_proves(refiner, never, SECONDS_EACH))
      return arena_printf(pair->wave.arena, "%s is not modelled where %s", doubt->opcode,
                          doubt->reason);
  }
  return NULL;
}
