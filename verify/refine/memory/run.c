// Memory on a concrete wave: the bytes and the signals that the two functions leave.
#include "verify/refine/memory/accesses.h"

// A counterexample names at most this many bytes at once.
enum { MAX_RUN = 16 };
enum { FAT_POINTER = 7 };

typedef VEC(const Event *) SignalVec;

static SignalVec signals_of(const Execution *execution, bool with_hints) {
  SignalVec signals = {0};
  VEC_EACH (event, &execution->events)
    if ((*event)->kind == EVENT_SIGNAL && !(*event)->is_pure && (with_hints || !(*event)->is_hint))
      VEC_PUSH(execution->state->arena, &signals, *event);
  return signals;
}

static const char *field_name(Arena *arena, const Event *signal, uint32_t index) {
  return arena_printf(arena, "%s of the %s", signal->fields.items[index].name, signal->name);
}

// A pass may have a reason to drop or replace a barrier, so only like is compared with like.
static void observe_signals(Pair *pair) {
  bool with_hints =
      !pair->job->is_from_ir && !pair->job->is_final && !pair->refiner->waits.is_checked;
  SignalVec source = signals_of(&pair->source, with_hints),
            target = signals_of(&pair->target, with_hints);
  bool alike = source.count == target.count && !pair->source.lanes_part;
  for (uint32_t i = 0; alike && i < source.count; i++)
    alike = string_equal(source.items[i]->name, target.items[i]->name);
  for (uint32_t i = 0; alike && i < source.count; i++) {
    const Event *from = source.items[i], *to = target.items[i];
    if (from->is_per_lane)
      pair_require_same(pair,
                        arena_printf(pair->wave.arena, "the lane's part of the %s", from->name),
                        from->lanes, to->lanes);
    for (uint32_t j = 0; j < from->fields.count; j++) {
      Observation *seen =
          pair_observe(pair, field_name(pair->wave.arena, from, j), from->fields.items[j].content,
                       event_field(pair->target.state, to, &from->fields.items[j], j),
                       from->is_per_lane ? from->lanes : pair->wave.starts);
      seen->source.step = from->step;
      seen->target.step = to->step;
    }
  }
}

static Observed bytes_at(Execution *execution, ByteAddress at, unsigned count) {
  State *e = execution->state;
  Element *elements = ARENA_ARRAY(e->arena, Element, count);
  Observed seen = {.step = NO_STEP};
  for (unsigned i = 0; i < count; i++, at.address++) {
    const MemoryByte *byte = memory_byte(e->arena, &execution->bytes, at);
    elements[i] =
        byte->writer ? byte->value : (Element){memory_initial_byte(e->wave, at, NULL), e->never};
    seen.step = byte->writer ? byte->writer->step : seen.step;
  }
  seen.content.lanes = arena_copy(e->arena, &(Value){elements, count}, sizeof(Value));
  return seen;
}

static uint64_t frame_base(const Execution *execution) {
  uint64_t base = 0;
  term_as_u64(symbol_frame_base(execution->state), &base);
  return base;
}

static uint32_t count_stores(const Execution *execution) {
  uint32_t count = 0;
  VEC_EACH (event, &execution->events)
    count += (*event)->kind != EVENT_LOAD;
  return count;
}

// The frame ends with the function, and LDS with the kernel. Before the frame is laid out, a pass
// may drop a store to the stack that nothing reads.
static bool outlives(Pair *pair, ByteAddress at, bool keeps_stores) {
  if (at.space == SPACE_LOCAL)
    return !layout_is_guessed(pair);
  return at.space != SPACE_PRIVATE ||
         (pair->accesses->has_private_frame ? at.address < frame_base(&pair->target)
                                            : keeps_stores);
}

void memory_observe_run(Pair *pair) {
  Arena *arena = pair->wave.arena;
  Execution *both[] = {&pair->source, &pair->target};
  bool keeps_stores = count_stores(both[0]) == count_stores(both[1]), shown[SPACE_BUFFER + 1];
  observe_signals(pair);
  for (Space space = 0; space < SPACE_PRIVATE; space++)
    shown[space] = outlives(pair, (ByteAddress){.space = space}, keeps_stores);
  Map written = {0};
  for (size_t i = 0; i < COUNT_OF(both); i++)
    MAP_EACH (entry, &both[i]->bytes) {
      const MemoryByte *byte = entry->value;
      if (byte->writer && (byte->at.space < SPACE_PRIVATE ? shown[byte->at.space]
                                                          : outlives(pair, byte->at, keeps_stores)))
        memory_byte(arena, &written, byte->at);
    }
  for (const MemoryByte **run = memory_sorted_bytes(arena, &written); *run;) {
    unsigned length = memory_run_length(run, MAX_RUN);
    Observed source = bytes_at(both[0], (*run)->at, length),
             target = bytes_at(both[1], (*run)->at, length);
    Observation *seen = pair_observe(pair, memory_place_name(&pair->wave, (*run)->at, length),
                                     source.content, target.content, pair->wave.starts);
    seen->source = source;
    seen->target = target;
    run += length;
  }
}

void memory_list_effects(Execution *execution, StringVec *labels, ObservedVec *values) {
  State *e = execution->state;
  SignalVec signals = signals_of(execution, true);
  VEC_EACH (signal, &signals)
    for (uint32_t i = 0; i < (*signal)->fields.count; i++) {
      VEC_PUSH(e->arena, labels, field_name(e->arena, *signal, i));
      VEC_PUSH(e->arena, values, (Observed){.content = (*signal)->fields.items[i].content});
    }
  Map written = {0};
  MAP_EACH (entry, &execution->bytes)
    if (((const MemoryByte *)entry->value)->writer)
      memory_byte(e->arena, &written, ((const MemoryByte *)entry->value)->at);
  for (const MemoryByte **run = memory_sorted_bytes(e->arena, &written); *run;) {
    unsigned length = memory_run_length(run, MAX_RUN);
    VEC_PUSH(e->arena, labels, memory_place_name(e->wave, (*run)->at, length));
    VEC_PUSH(e->arena, values, bytes_at(execution, (*run)->at, length));
    run += length;
  }
}

// Passes carry a memory operand along, so it tells which access an instruction is.
static bool keeps_accesses(const Execution *source, const Execution *target) {
  for (uint32_t i = 0; source->events.count == target->events.count && i < source->events.count;
       i++)
    if (!string_equal(source->events.items[i]->instr->memory,
                      target->events.items[i]->instr->memory))
      return false;
  return source->events.count == target->events.count;
}

// Whether a pointer that may lead into the stack is returned or compared.
static bool shows_stack_address(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block) {
      bool shows = string_equal(instr->opcode, "G_ICMP") ||
                   string_equal(instr->opcode, "G_UNMERGE_VALUES") ||
                   (mir_def_count(instr) && instr->operands[0].kind == MIR_PHYSREG);
      for (uint32_t i = mir_def_count(instr); shows && i < instr->operand_count; i++) {
        const MirOperand *operand = &instr->operands[i];
        MirType type =
            operand->kind == MIR_VREG ? mir_reg(function, operand->reg)->type : (MirType){0};
        if (type.kind == MIR_TYPE_POINTER &&
            (!type.address_space || type.address_space == memory_space_number(SPACE_PRIVATE)))
          return true;
      }
    }
  return false;
}

// What a frame or a kernel's LDS holds before it is written is undefined, and where its objects lie
// is the target's choice. Nothing of the caller's lies above the stack pointer.
static bool rests_on_layout(const Pair *pair) {
  if (!layout_keeps_stack(pair) &&
      (!pair->accesses->has_private_frame || shows_stack_address(pair->job->source)))
    return true;
  bool is_guessed = layout_is_guessed(pair);
  const MirFunction *source = pair->job->source;
  // Stack objects may have been moved to LDS, or be less aligned than they ask to be.
  if (pair->job->is_from_ir && source->ir &&
      mir_stack_object(source, false, 0, &(MirStackObject){0}) &&
      ((uint64_t)mir_info_number(pair->job->target, "ldsSize", 0) > pair->local_bytes ||
       (ir_attribute(&source->ir->attributes, "no-realign-stack") &&
        abi_frame_align(source) > STACK_ALIGN)))
    return true;
  if ((is_guessed && pointers_may_escape(source, memory_space_number(SPACE_LOCAL))) ||
      (pair->accesses->has_private_frame &&
       mir_stack_object(source, false, 0, &(MirStackObject){0}) &&
       pointers_may_escape(source, memory_space_number(SPACE_PRIVATE))))
    return true;
  MAP_EACH (entry, &pair->source.bytes) {
    const MemoryByte *byte = entry->value;
    const MirInstr *origin = byte->event ? byte->event->origin : NULL;
    bool is_object = origin && symbol_is_move(origin);
    bool is_argument = is_object && string_starts_with(origin->operands[1].name, "%fixed-stack");
    bool is_in_frame = byte->at.space == SPACE_PRIVATE && pair->job->is_from_ir &&
                       byte->at.address >= frame_base(&pair->source);
    if (byte->event && (is_in_frame || (is_guessed && byte->at.space == SPACE_LOCAL)) &&
        !is_argument && (byte->was_unset || !is_object))
      return true;
  }
  return false;
}

const char *memory_uncertainty(const Pair *pair) {
  const Execution *source = &pair->source, *target = &pair->target;
  if (source->accesses_overlap && (pair->job->is_from_ir || !keeps_accesses(source, target)))
    return "accesses that overlap, which the IR may rule out";
  // LLVM's passes on IR take what a fat pointer leads to for ordinary memory.
  if (source->leaves_buffer && pointers_may_escape(pair->job->source, FAT_POINTER))
    return "a fat pointer that is out of range";
  if (rests_on_layout(pair))
    return "where the objects on the stack or in LDS lie";
  return source->uncertainty ? source->uncertainty : target->uncertainty;
}
