// Calls and inline assembly: effects whose operands must agree, and whose results nobody chooses.
// An event's name holds all that is not a value, so that only like is paired with like.
#include "verify/exec/memory/memory.h"

#include <glib.h>
#include <string.h>

enum { DWORD = 32 };

static Event *opaque_event(State *e, bool touches_memory) {
  Event *event = event_new(e, EVENT_SIGNAL, false);
  event->is_opaque = event->is_per_lane = true;
  event->promise.synchronizes = touches_memory;
  return event;
}

static void add_field(State *e, Event *event, const char *name, Lanes content) {
  VEC_PUSH(e->arena, &event->fields, (EventField){name, content});
}

static bool clobber(State *e, const MirOperand *def) {
  Place place;
  return registers_place(e, def, &place) &&
         registers_write(e, def,
                         lanes_unspecified(e, (Shape){1, place.width}, place.home == HOME_SCALAR));
}

typedef VEC(const MirOperand *) OperandVec;

// Scalar results are the answer to a second event, since they are one value for the wave.
static bool perform(State *e, Event *event, OperandVec results) {
  Event *events[] = {event, opaque_event(e, false)};
  events[1]->name = arena_printf(e->arena, "the scalar results of %s", event->name);
  events[1]->is_scalar = true;
  events[1]->is_pure = event->is_pure;
  Place *places = ARENA_ARRAY(e->arena, Place, results.count);
  for (uint32_t i = 0; i < results.count; i++) {
    if (!registers_place(e, results.items[i], &places[i]))
      return false;
    events[places[i].home == HOME_SCALAR]->bytes += (places[i].width + 7) / 8;
  }
  event_perform(e, event);
  if (events[1]->bytes)
    event_perform(e, events[1]);
  unsigned low[2] = {0};
  for (uint32_t i = 0; i < results.count; i++) {
    bool is_scalar = places[i].home == HOME_SCALAR;
    Lanes answer = lanes_without_poison(e, events[is_scalar]->loaded);
    if (!registers_write(e, results.items[i],
                         lanes_slice(e, answer, low[is_scalar], places[i].width)))
      return false;
    low[is_scalar] += (places[i].width + 7) / 8 * 8;
  }
  return true;
}

// ---- Calls

static const char *register_mask(const MirInstr *call) {
  for (uint32_t i = 0; i < call->operand_count; i++)
    if (call->operands[i].kind == MIR_OTHER &&
        string_starts_with(call->operands[i].name, "csr_amdgpu"))
      return call->operands[i].name;
  return NULL;
}

static const char *dword_name(State *e, PhysKind kind, unsigned dword) {
  return arena_printf(e->arena, "%cgpr%u", "sva"[kind], dword);
}

MirOperandVec call_clobbers(State *e, const MirInstr *call) {
  const char *mask = register_mask(call);
  MirOperandVec clobbers = {0};
  for (PhysKind kind = PHYS_SGPR; kind <= PHYS_AGPR; kind++)
    for (unsigned dword = 0; dword < registers_used(e, kind); dword++)
      if (!abi_preserves(e, mask && strstr(mask, "si_gfx"), kind, dword))
        VEC_PUSH(e->arena, &clobbers,
                 mir_physreg(dword_name(e, kind, dword), MIR_DEF | MIR_IMPLICIT));
  static const char *const others[] = {"vcc", "scc", "m0"};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    VEC_PUSH(e->arena, &clobbers, mir_physreg(others[i], MIR_DEF | MIR_IMPLICIT));
  return clobbers;
}

// Up to LLVM 20 a callee preserved every SGPR from 32 up, under the same name for the mask.
static bool clobber_for_call(State *e) {
  enum { FIRST_DISPUTED = 40 };
  MirOperandVec clobbers = call_clobbers(e, e->instr);
  VEC_EACH (def, &clobbers) {
    PhysRegister reg;
    if (!clobber(e, def))
      return false;
    if (registers_physical(e, def, &reg) && reg.kind == PHYS_SGPR && reg.first >= FIRST_DISPUTED)
      VEC_LAST(&e->out->choices).dispute =
          arena_printf(e->arena, "whether a callee preserves $%s", def->name);
  }
  VEC_LAST(&e->out->steps).writes.count = 0;
  return true;
}

static bool pass_register(State *e, Event *event, const MirOperand *operand) {
  PhysRegister reg;
  Lanes content;
  if (!registers_physical(e, operand, &reg) || reg.kind > PHYS_AGPR)
    return true;
  // A kernel builds the descriptor of its scratch late.
  if (reg.kind == PHYS_SGPR && reg.width == 4 * DWORD &&
      mir_info_is_true(e->function, "isEntryFunction")) {
    abi_check_scratch(e, reg);
    return true;
  }
  if (!registers_read_bits(e, operand, &content))
    return false;
  for (unsigned low = 0; low < reg.width; low += DWORD)
    add_field(e, event,
              arena_printf(e->arena, "$%s", dword_name(e, reg.kind, reg.first + low / DWORD)),
              lanes_slice(e, content, low, reg.width < DWORD ? reg.width : DWORD));
  return true;
}

// The callee finds its other arguments at the stack pointer, and may overwrite all from there up.
static bool pass_stack(State *e, Event *event) {
  bool is_lowered = e->context->is_lowered;
  Lanes top = abi_stack_top(e);
  VEC_EACH (each, &e->outgoing) {
    const Event *store = *each;
    if (store->lanes != e->when.lanes &&
        memcmp(store->lanes, e->when.lanes, e->wave->count * sizeof(Guard)) != 0)
      return state_fail(e, EXECUTION_UNSUPPORTED,
                        "an argument is stored in another block than its call");
    bool overwrites = store->promise.offset < 0;
    for (Event *const *other = e->outgoing.items; other < each; other++)
      overwrites |= (*other)->promise.offset < store->promise.offset + store->bytes &&
                    store->promise.offset < (*other)->promise.offset + (*other)->bytes;
    if (overwrites)
      return state_fail(e, EXECUTION_UNSUPPORTED,
                        "an argument is stored over another, or in the frame");
    Lanes offset = lanes_uniform(e, term_const(e->graph, DWORD, store->promise.offset), NULL);
    state_doubt_if(e,
                   lanes_binary(e, TERM_NE, lanes_binary(e, TERM_ADD, top, offset), store->address),
                   "an argument may not be stored where its memory operand says");
    for (unsigned at = 0; at < store->bytes; at++)
      add_field(
          e, event,
          arena_printf(e->arena, "byte %lld of the stack", (long long)store->promise.offset + at),
          lanes_slice(e, store->data, 8 * at, 8));
  }
  e->outgoing.count = 0;
  if (!is_lowered)
    return true;
  Lanes used = lanes_binary(e, TERM_SUB, top, lanes_uniform(e, symbol_frame_base(e), NULL));
  uint64_t end =
      MAX(abi_frame_size(e->function), (uint64_t)abi_arguments_end(e->context->convention));
  Lanes size = lanes_uniform(e, term_const(e->graph, DWORD, end), NULL);
  state_doubt_if(e,
                 lanes_binary(e, TERM_OR, lanes_binary(e, TERM_SLT, used, size),
                              lanes_nonzero(e, lanes_slice(e, top, 0, 4))),
                 "the stack pointer may not be aligned and past the frame at a call");
  return true;
}

bool step_call(State *e, bool is_tail) {
  const MirInstr *instr = e->instr;
  uint32_t defs = mir_def_count(instr), count = mir_explicit_count(instr);
  const char *mask = register_mask(instr);
  if (!mask || defs == count || strstr(mask, "chain") || strstr(mask, "noregs"))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s with this calling convention is not modelled",
                      instr->opcode);
  if (is_tail && mir_stack_object(e->function, true, 0, &(MirStackObject){0}))
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "a tail call with arguments on the stack is not modelled");
  Event *event = opaque_event(e, true);
  Lanes callee;
  if (!memory_read_operand(e, &instr->operands[defs], 2 * DWORD, &callee) ||
      (!is_tail && !pass_stack(e, event)))
    return false;
  add_field(e, event, "the address", callee);
  event->name = arena_printf(e->arena, "%scall (%s)", is_tail ? "tail " : "", mask);
  OperandVec results = {0};
  for (const MirOperand *operand = instr->operands + count;
       operand < instr->operands + instr->operand_count; operand++) {
    PhysRegister reg;
    if (!mir_is_def(operand) && !pass_register(e, event, operand))
      return false;
    if (!mir_is_def(operand) || !registers_physical(e, operand, &reg) || reg.kind > PHYS_AGPR)
      continue;
    VEC_PUSH(e->arena, &results, operand);
    event->name = arena_printf(e->arena, "%s $%s", event->name, operand->name);
  }
  // SelectionDAG does not always list the scratch descriptor.
  MirOperand descriptor = mir_physreg("sgpr0_sgpr1_sgpr2_sgpr3", MIR_IMPLICIT);
  if (e->context->is_target && e->context->is_from_ir && abi_preserves(e, false, PHYS_SGPR, 0) &&
      !pass_register(e, event, &descriptor))
    return false;
  if (defs && !string_equal(instr->operands->name, "sgpr30_sgpr31"))
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "a call that leaves its return address in another register");
  return (is_tail || clobber_for_call(e)) && perform(e, event, results);
}

// ---- Inline assembly

// A group of operands follows a word that holds its kind and their number.
enum { ASM_USE = 1, ASM_DEF, ASM_EARLY_DEF, ASM_CLOBBER, ASM_IMMEDIATE };
enum { ASM_HAS_EFFECTS = 1, ASM_TOUCHES_MEMORY = 8 | 16 };

static const char *describe_register(State *e, const MirOperand *operand, const Place *place,
                                     bool is_named) {
  const char *class_name =
      place->is_physical ? NULL : mir_reg(e->function, operand->reg)->reg_class;
  bool is_accumulator =
      class_name ? *class_name == 'a' && class_name[1] != 'v' : place->physical.kind == PHYS_AGPR;
  if (is_named && place->is_physical)
    return operand->name;
  return arena_printf(e->arena, "%c%u",
                      place->home == HOME_SCALAR ? 's'
                      : is_accumulator           ? 'a'
                                                 : 'v',
                      (place->width + DWORD - 1) / DWORD);
}

static bool share_bits(const State *e, const MirOperand *a, const MirOperand *b) {
  PhysRegister x, y;
  return registers_physical(e, a, &x) && registers_physical(e, b, &y) && registers_overlap(x, y);
}

static bool must_differ(unsigned def, unsigned other) {
  unsigned kind = def & 7, other_kind = other & 7;
  bool are_named = def >> 16 == 0 && (other >> 16 == 0 || other >> 31);
  return !are_named &&
         (other_kind == ASM_USE ? kind == ASM_EARLY_DEF || kind == ASM_CLOBBER : kind != ASM_USE);
}

// An operand's group, by its word and by the number that the text calls it, and its place in that.
typedef struct {
  uint32_t word, group, part;
} AsmRole;

static bool is_tied_to(AsmRole use, AsmRole def) {
  return use.word >> 31 && (use.word >> 16 & INT16_MAX) == def.group && use.part == def.part;
}

// Tied operands are one register. What is written early or twice is in no other operand, unless the
// constraints name both.
static bool check_allocation(State *e, const AsmRole *roles) {
  const MirOperand *operands = e->instr->operands;
  for (uint32_t i = 0; i < e->instr->operand_count; i++)
    for (uint32_t j = 0; roles[i].word && operands[i].kind == MIR_PHYSREG &&
                         mir_is_def(&operands[i]) && j < e->instr->operand_count;
         j++) {
      const MirOperand *other = &operands[j];
      if (i == j || !roles[j].word || other->kind != MIR_PHYSREG || (other->flags & MIR_UNDEF))
        continue;
      if (!mir_is_def(other) && (other->tied == i + 1 || is_tied_to(roles[j], roles[i]))
              ? !string_equal(operands[i].name, other->name)
              : must_differ(roles[i].word, roles[j].word) && share_bits(e, &operands[i], other))
        return state_fail(e, EXECUTION_ILL_FORMED, "$%s breaks a constraint of the inline assembly",
                          operands[i].name);
    }
  return true;
}

static bool read_asm_operand(State *e, Event *event, uint32_t word, const MirOperand *operand,
                             OperandVec *results, Text *name) {
  unsigned kind = word & 7;
  Place place;
  Lanes content;
  if (kind == ASM_IMMEDIATE && (operand->kind == MIR_IMM || operand->kind == MIR_OTHER)) {
    text_printf(name, " %s%lld", operand->kind == MIR_IMM ? "" : operand->name,
                (long long)operand->imm);
    return true;
  }
  if (kind > ASM_CLOBBER || !mir_is_reg(operand) || mir_is_def(operand) == (kind == ASM_USE))
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "inline assembly with such an operand is not modelled");
  if (!registers_place(e, operand, &place) ||
      (kind == ASM_USE && !registers_read_bits(e, operand, &content)))
    return false;
  text_printf(name, " %s%s", (const char *[]){"", "=", "=&", "~"}[kind - ASM_USE],
              describe_register(e, operand, &place, word >> 16 == 0));
  if (word >> 31)
    text_printf(name, "=%u", word >> 16 & INT16_MAX);
  if (kind == ASM_USE)
    add_field(e, event, arena_printf(e->arena, "input %u", event->fields.count), content);
  else
    VEC_PUSH(e->arena, results, operand);
  return true;
}

bool step_inline_asm(State *e) {
  const MirOperand *at = e->instr->operands, *end = at + e->instr->operand_count;
  if (end - at < 2 || at[0].kind != MIR_OTHER || at[1].kind != MIR_IMM)
    return state_fail(e, EXECUTION_ILL_FORMED, "INLINEASM has the wrong operands");
  unsigned effects = at[1].imm & (ASM_HAS_EFFECTS | ASM_TOUCHES_MEMORY);
  Event *event = opaque_event(e, effects & ASM_TOUCHES_MEMORY);
  event->is_pure = !effects;
  OperandVec results = {0};
  Text name = {0};
  text_printf(&name, "asm %s %u", at[0].name + 1, effects);
  bool is_read = true;
  AsmRole *roles = ARENA_ARRAY(e->arena, AsmRole, e->instr->operand_count);
  at += 2;
  for (uint32_t group = 0; is_read && at < end && at->kind == MIR_IMM; group++) {
    uint32_t word = (uint32_t)at++->imm;
    if ((word & 7) != ASM_CLOBBER)
      text_printf(&name, " $%u:", group);
    for (uint32_t part = 0; is_read && part < (word & UINT16_MAX) >> 3 && at < end; part++, at++) {
      roles[at - e->instr->operands] = (AsmRole){word, group, part};
      is_read = read_asm_operand(e, event, word, at, &results, &name);
    }
  }
  event->name = text_finish(&name, e->arena);
  return is_read && check_allocation(e, roles) && perform(e, event, results);
}

// ---- S_NOP, with whose defs tests make values from nothing

// The allocator adds a def of the tuple that a result is part of.
static bool holds_earlier_def(const State *e, const MirOperand *def) {
  PhysRegister tuple, part;
  for (const MirOperand *other = e->instr->operands; other < def; other++)
    if (mir_is_def(other) && share_bits(e, other, def) && registers_physical(e, def, &tuple) &&
        registers_physical(e, other, &part) && part.first >= tuple.first &&
        DWORD * (part.first - tuple.first) + part.width <= tuple.width)
      return true;
  return false;
}

// No pass moves or drops an S_NOP, so in a run both functions number its values alike.
static bool make_up(State *e, const MirOperand *def, unsigned width) {
  const Term *bits = term_zero(e->graph, width);
  for (unsigned low = 0; low < width; low += DWORD)
    bits = term_insert(e->graph, bits, low,
                       term_const(e->graph, MIN(DWORD, width - low), 0x100 * ++e->made_up));
  return registers_write(e, def, lanes_uniform(e, bits, NULL));
}

static bool define_all(State *e) {
  Event *event = opaque_event(e, false);
  event->is_pure = true;
  event->name = e->instr->opcode;
  OperandVec results = {0};
  for (uint32_t i = 0; i < e->instr->operand_count; i++) {
    const MirOperand *def = &e->instr->operands[i];
    Place place;
    if (!mir_is_def(def) || (def->flags & MIR_DEAD) || holds_earlier_def(e, def))
      continue;
    if (!registers_place(e, def, &place) || (e->wave->state && !make_up(e, def, place.width)))
      return false;
    VEC_PUSH(e->arena, &results, def);
    event->name = arena_printf(e->arena, "%s =%c%u", event->name,
                               place.home == HOME_SCALAR ? 's' : 'v', place.width);
  }
  return !results.count || e->wave->state || perform(e, event, results);
}

// A test that fills all registers does not mean those that are reserved for the stack.
bool step_nop_defs(State *e) {
  static const char *const reserved[] = {"stackPtrOffsetReg", "frameOffsetReg", "scratchRSrcReg"};
  VEC(Slot *) slots = {0};
  VEC(Version *) versions = {0};
  for (size_t i = 0; i < COUNT_OF(reserved) && e->instr->operand_count > 1; i++) {
    const char *name = map_get(&e->function->machine_info, reserved[i]);
    PhysRegister reg;
    for (unsigned low = 0;
         name && *name && amdgpu_physical_register(name + 1, &reg) && low < reg.width;
         low += DWORD) {
      VEC_PUSH(e->arena, &slots, registers_dword(e, reg.kind, reg.first + low / DWORD));
      VEC_PUSH(e->arena, &versions, VEC_LAST(&slots)->latest);
    }
  }
  bool is_done = define_all(e);
  for (uint32_t i = 0; i < slots.count; i++)
    slots.items[i]->latest = versions.items[i];
  return is_done;
}
