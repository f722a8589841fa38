// Hands each memory instruction to the code for its kind, and keeps the function's events.
#include "verify/exec/memory/memory.h"

// ---- Values

bool memory_space_of(unsigned address_space, Space *space) {
  static const Space spaces[] = {SPACE_FLAT,  SPACE_GLOBAL, SPACE_REGION,
                                 SPACE_LOCAL, SPACE_GLOBAL, SPACE_PRIVATE};
  if (address_space < COUNT_OF(spaces))
    *space = spaces[address_space];
  return address_space < COUNT_OF(spaces);
}

const Term *memory_misaligned(TermGraph *graph, const Term *address, unsigned align) {
  if (align <= 1)
    return term_bool(graph, false);
  return term_is_nonzero(graph, term_trunc(graph, address, (unsigned)__builtin_ctz(align)));
}

bool memory_apply(State *e, const Semantics *semantics, const Lanes *inputs, Lanes *results) {
  Spread spread = SPREAD_UNIFORM;
  for (size_t i = 0; i < semantics->input_count; i++)
    spread = spread_join(spread, inputs[i].spread);
  const Term *lanes[SEMANTICS_MAX_RESULTS][WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < lanes_count(e, spread); lane++) {
    SemanticsCall call = {e->graph, .subtarget = e->context->subtarget};
    SemanticsOutcome outcome;
    for (size_t i = 0; i < semantics->input_count; i++)
      call.inputs[i] = value_bits(e->graph, lanes_at(inputs[i], lane));
    if (!semantics_apply(semantics, &call, &outcome))
      return state_fail(e, EXECUTION_UNSUPPORTED, "%s: %s", e->instr->opcode, outcome.error);
    for (size_t i = 0; i < semantics->result_count; i++)
      lanes[i][lane] = outcome.results[i];
  }
  for (size_t i = 0; i < semantics->result_count; i++)
    results[i] = lanes_of_terms(e, spread, lanes[i]);
  return true;
}

bool memory_read_operand(State *e, const MirOperand *operand, unsigned width, Lanes *content) {
  const Term *constant = step_immediate(e, operand);
  if (!constant)
    constant = symbol_address(e, operand, width);
  if (constant)
    *content = lanes_uniform(e, term_sext(e->graph, constant, width), NULL);
  else if (!registers_read_bits(e, operand, content))
    return false;
  *content = lanes_resize(e, *content, width, HOME_VECTOR);
  // Poison may be another value in each lane. What is wider than a dword is a descriptor.
  if (width <= 32 && term_is_true(value_poison(e->graph, content->lanes[0])) &&
      content->spread == SPREAD_UNIFORM) {
    Value *lanes = ARENA_ARRAY(e->arena, Value, e->wave->count);
    for (unsigned lane = 0; lane < e->wave->count; lane++)
      lanes[lane] = content->lanes[0];
    *content = (Lanes){lanes, .spread = SPREAD_LOOSE};
  }
  *content = lanes_freeze(e, *content);
  return true;
}

// ---- Events

Event *event_new(State *e, EventKind kind, bool is_scalar) {
  Event *event = ARENA_NEW(e->arena, Event);
  *event = (Event){kind,
                   .instr = e->instr,
                   .step = e->out->steps.count - 1,
                   .lanes = e->when.lanes,
                   .runs = state_runs(e),
                   .any = e->when.any,
                   .is_scalar = is_scalar,
                   .promise = {.align = 1, .ordering = "", .aliases = ""}};
  return event;
}

// An access that was merged from several has a memory operand for each, and none holds for it all.
void event_read_ordering(State *e, Event *event) {
  MirMemoryOperand operand;
  if (!e->instr->memory)
    return;
  if (!mir_read_memory_operand(e->arena, e->instr->memory, &operand)) {
    event->promise.ordering = operand.ordering;
    event->promise.synchronizes = operand.synchronizes;
    event->promise.is_streaming = operand.is_streaming;
    return;
  }
  event->promise = operand;
  event->stated_align = operand.align;
  event->promise.align = 1;
}

void event_perform(State *e, Event *event) {
  if (event->kind != EVENT_LOAD && event->space != SPACE_PRIVATE)
    event->lanes = pixel_live_lanes(e, event->lanes);
  if (e->waterfall && event->data.lanes)
    event->data.spread = SPREAD_DIVERGENT;
  const Term *symbol = symbol_from_table(e, event);
  symbol = symbol ? symbol : abi_loaded_aperture(e, event);
  if (symbol) {
    event->loaded = lanes_uniform(e, symbol, NULL);
    return;
  }
  if (event->kind == EVENT_STORE && event->space == SPACE_PRIVATE &&
      string_equal(event->promise.pointer, "stack")) {
    VEC_PUSH(e->arena, &e->outgoing, event);
    return;
  }
  if (event->kind != EVENT_SIGNAL && spill_perform(e, event))
    return;
  VEC_PUSH(e->arena, &e->out->events, event);
  if (e->wave->state && !wave_is_compiled(e->wave))
    event_execute(e, event);
  else
    e->context->environment.load(e->context->environment.context, e, event);
  undef_freeze(e);
}

Lanes event_field(State *e, const Event *event, const EventField *like, uint32_t position) {
  for (uint32_t i = 0; i < event->fields.count; i++) {
    const EventField *own = &event->fields.items[(i + position) % event->fields.count];
    if (string_equal(own->name, like->name))
      return lanes_resize(e, own->content, lanes_width(like->content), HOME_VECTOR);
  }
  return lanes_unspecified(e, (Shape){1, lanes_width(like->content)}, false);
}

// ---- Instructions

bool memory_check_instr(State *e, uint32_t defs) {
  const MirInstr *instr = e->instr;
  if (mir_def_count(instr) != defs)
    return state_fail(e, EXECUTION_ILL_FORMED, "%s has %u results, not %u", instr->opcode, defs,
                      mir_def_count(instr));
  for (uint32_t i = defs; i < instr->operand_count; i++)
    if (mir_is_def(&instr->operands[i]) &&
        !(instr->operands[i].kind == MIR_PHYSREG && strstr(instr->operands[i].name, "gpr")))
      return state_fail(e, EXECUTION_UNSUPPORTED, "%s with an implicit def", instr->opcode);
  return true;
}

static bool find_answer_size(State *e, const Signal *signal, Event *event) {
  Place place;
  if (!registers_place(e, e->instr->operands, &place))
    return false;
  unsigned width = signal->result_bits > 0 ? (unsigned)signal->result_bits : place.width;
  event->bytes = width / 8;
  return (width == place.width && width % 8 == 0) ||
         state_fail(e, EXECUTION_ILL_FORMED, "%s has a result of another width", e->instr->opcode);
}

static bool is_hint(const State *e, const Signal *signal) {
  enum { RELEASE_VGPRS = 3 }; // a wave may say so as it ends
  const MirInstr *instr = e->instr;
  if (string_equal(instr->opcode, "S_SENDMSG") && instr->operands[0].imm == RELEASE_VGPRS &&
      e->context->subtarget->generation >= GFX11 && instr->next &&
      string_equal(instr->next->opcode, "S_ENDPGM"))
    return true;
  return (machine_traits(e->context->machine, signal->name) & TRAIT_NO_EFFECT) ||
         string_equal(signal->name, "ATOMIC_FENCE");
}

// A barrier that LLVM has yet to lower. A work-group of one wave needs none, and from GFX12 it is a
// signal followed by a wait.
static void lower_barrier(State *e, Event *event) {
  event->is_hint = ir_fits_one_wave(e->function->ir, e->wave->size);
  if (event->is_hint || e->context->subtarget->generation < GFX12)
    return;
  VEC_PUSH(e->arena, &event->fields,
           (EventField){"number", lanes_uniform(e, term_ones(e->graph, 16), NULL)});
  event->name = "S_BARRIER_SIGNAL_IMM";
  event_perform(e, arena_copy(e->arena, event, sizeof *event));
  event->name = "S_BARRIER_WAIT";
}

enum { FIRST_POSITION = 12, LAST_POSITION = 16, FIRST_PARAMETER = 32 };

// 0 for any other event.
static uint64_t export_target(const Event *event) {
  uint64_t target = 0;
  if (event->is_per_lane && event->fields.count && string_ends_with(event->name, "export"))
    term_as_u64(event->fields.items->content.lanes->elements->bits, &target);
  return target;
}

bool event_may_overtake(const Event *position, const Event *parameter) {
  return export_target(position) >= FIRST_POSITION && export_target(position) <= LAST_POSITION &&
         export_target(parameter) >= FIRST_PARAMETER;
}

// A trap ends the wave. So that the order of the blocks does not matter, only the lanes that meet
// it stop here. Before GFX9 the handler needs the queue, and GFX11 may ignore the instruction.
static bool step_trap(State *e) {
  Generation generation = e->context->subtarget->generation;
  if (!e->context->is_from_ir || generation < GFX9 || generation == GFX11)
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "a trap is modelled only from IR, on GFX9, GFX10 and GFX12");
  Event *event = event_new(e, EVENT_SIGNAL, false);
  event->name = "trap";
  event->is_per_lane = event->promise.synchronizes = event->ends_wave = true;
  event_perform(e, event);
  if (e->wave->state)
    e->out->uncertainty = "what happens after a trap";
  if (mir_is_generic(e->instr)) {
    state_enter(e, predicate_if(e->wave, e->when, GUARD_NEVER));
    return true;
  }
  e->trapped = e->trapped ? e->trapped : ARENA_ARRAY(e->arena, Guard, e->wave->count);
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    e->trapped[lane] = guard_or(e->guards, e->trapped[lane], e->when.lanes[lane]);
  state_enter(e, e->when);
  return true;
}

static bool is_trap(const State *e) {
  enum { LLVM_TRAP = 2 };
  const MirInstr *instr = e->instr;
  return string_equal(instr->opcode, "G_TRAP") ||
         (string_equal(instr->opcode, "S_TRAP") && e->context->is_from_ir && instr->operand_count &&
          instr->operands->imm == LLVM_TRAP);
}

static bool step_signal(State *e, const Signal *signal) {
  const MirInstr *instr = e->instr;
  const Semantics *semantics = signal->semantics;
  uint32_t defs = signal->result_bits != 0, first = defs + (mir_name_of(instr) != instr->opcode);
  if (!memory_check_instr(e, defs))
    return false;
  if (mir_explicit_count(instr) != first + signal->operands.count)
    return state_fail(e, EXECUTION_ILL_FORMED, "%s has the wrong operands", mir_name_of(instr));
  Lanes inputs[SEMANTICS_MAX_INPUTS], results[SEMANTICS_MAX_RESULTS];
  for (size_t i = 0; i < semantics->input_count; i++) {
    int index = memory_operand_index(&signal->operands, semantics->inputs[i].name);
    MirOperand operand = index < 0 ? mir_physreg("m0", 0) : instr->operands[first + index];
    unsigned bits = semantics->inputs[i].bits;
    // LLVM 23 spells a wait's counts out. Those equal the same words, and no run depends on them.
    if (operand.kind == MIR_OTHER && is_hint(e, signal))
      inputs[i] = lanes_uniform(
          e, e->wave->state ? term_zero(e->graph, bits) : term_var(e->graph, bits, operand.name),
          NULL);
    else if (!memory_read_operand(e, &operand, bits, &inputs[i]))
      return false;
    if (!signal->per_lane || string_equal(semantics->inputs[i].name, "m0"))
      inputs[i] = lanes_first(e, inputs[i]);
  }
  if (!memory_apply(e, semantics, inputs, results))
    return false;
  Event *event = event_new(e, EVENT_SIGNAL, !signal->per_lane);
  event->name = signal->name;
  for (size_t i = 0; i < semantics->result_count && semantics->input_count; i++)
    VEC_PUSH(e->arena, &event->fields, (EventField){semantics->results[i].name, results[i]});
  event->is_per_lane = signal->per_lane;
  if (export_target(event) >= FIRST_PARAMETER)
    event->name = arena_printf(e->arena, "parameter %s", event->name);
  event->is_hint = is_hint(e, signal);
  if (mir_is_generic(instr) && e->context->is_from_ir && string_equal(signal->name, "S_BARRIER"))
    lower_barrier(e, event);
  // A wave whose lanes are all killed must still export, to no target.
  if (signal->per_lane && !defs && e->context->is_from_ir && term_is_false(e->when.exec))
    return true;
  if (defs && !find_answer_size(e, signal, event))
    return false;
  event_perform(e, event);
  return !defs || registers_write(e, instr->operands, event->loaded);
}

bool step_is_memory(State *e) {
  MemoryIsa *isa = machine_memory(e->context->machine);
  return symbol_is_move(e->instr) || is_trap(e) || memory_isa_opcode(isa, e->instr->opcode) ||
         memory_isa_signal(isa, mir_name_of(e->instr)) ||
         buffer_is_generic(mir_name_of(e->instr)) || image_is_access(mir_name_of(e->instr));
}

bool step_memory(State *e) {
  const MirInstr *instr = e->instr;
  if (symbol_is_move(instr))
    return step_symbol_move(e);
  if (is_trap(e))
    return step_trap(e);
  Place place;
  if (mir_def_count(instr) && abi_finds_scratch(e))
    return registers_place(e, instr->operands, &place) &&
           registers_write(e, instr->operands, lanes_unspecified(e, (Shape){1, place.width}, true));
  MemoryIsa *isa = machine_memory(e->context->machine);
  const MemoryOpcode *opcode = memory_isa_opcode(isa, instr->opcode);
  if (opcode)
    return step_machine_access(e, opcode);
  const Signal *signal = memory_isa_signal(isa, mir_name_of(instr));
  if (signal)
    return step_signal(e, signal);
  if (buffer_is_generic(mir_name_of(instr)))
    return step_generic_buffer(e, mir_name_of(instr));
  if (image_is_access(mir_name_of(instr)))
    return step_image(e, mir_name_of(instr));
  if (mir_is_generic(instr) && mir_name_of(instr) == instr->opcode)
    return step_generic_access(e);
  return state_fail(e, EXECUTION_UNSUPPORTED, "%s has no semantics", mir_name_of(instr));
}

bool memory_has_effect(State *e, const MirInstr *instr) {
  MemoryIsa *isa = machine_memory(e->context->machine);
  const Signal *signal = memory_isa_signal(isa, mir_name_of(instr));
  const MemoryOpcode *opcode = memory_isa_opcode(isa, instr->opcode);
  MirMemoryOperand operand = {.ordering = ""};
  if ((machine_traits(e->context->machine, instr->opcode) & TRAIT_CALL) ||
      string_equal(instr->opcode, "INLINEASM"))
    return true;
  if (spill_find(e, instr, &(Spill){0}))
    return false;
  if (signal)
    return !(machine_traits(e->context->machine, signal->name) & TRAIT_NO_EFFECT) &&
           !symbol_is_move(instr);
  if (machine_traits(e->context->machine, instr->opcode) & TRAIT_NO_EFFECT)
    return false;
  if (instr->memory)
    mir_read_memory_operand(e->arena, instr->memory, &operand);
  if (*operand.ordering ||
      (opcode && (opcode->access->kind != EVENT_LOAD || opcode->access->is_to_local)))
    return true;
  if (buffer_is_generic(mir_name_of(instr)) || image_is_access(mir_name_of(instr)))
    return operand.is_store || (machine_traits(e->context->machine, instr->opcode) & TRAIT_STORE);
  return instr->memory && !opcode && !strstr(instr->opcode, "LOAD");
}

bool memory_may_be_told_apart(const State *e, const Event *a, const Event *b) {
  const IrFunction *ir = e->function->ir;
  if (!ir || ir->is_stub)
    return false;
  if (!e->context->is_from_ir)
    return a->promise.pointer || b->promise.pointer || *a->promise.aliases || *b->promise.aliases;
  bool has_noalias = false;
  VEC_EACH (argument, &ir->arguments)
    has_noalias |= argument->noalias || argument->readonly;
  bool is_same = a->origin && a->origin == b->origin;
  bool names_object =
      (a->origin && symbol_is_move(a->origin)) || (b->origin && symbol_is_move(b->origin));
  return ((has_noalias || names_object) && !is_same) ||
         ir_accesses_are_disjoint(ir->module, a->instr->memory, b->instr->memory);
}

bool memory_loads_poison(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (instr->memory && mir_is_generic(instr) && mir_def_count(instr))
        return true;
  return false;
}
