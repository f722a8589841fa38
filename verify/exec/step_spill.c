// Spill slots that are held like registers: those of the pseudos that spill before the frame is
// laid out, and afterwards those of a function whose loops are cut.
#include "verify/exec/memory/memory.h"

#include <stdlib.h>
#include <string.h>

enum { DWORD = 32, MAX_DWORDS = 32 };

static const char STACK[] = "%stack.";

bool spill_is_pseudo(const MirInstr *instr) {
  return string_starts_with(instr->opcode, "SI_SPILL_") && instr->operand_count > 1 &&
         instr->operands[1].kind == MIR_OTHER &&
         (string_ends_with(instr->opcode, "_SAVE") || string_ends_with(instr->opcode, "_RESTORE"));
}

static bool find_object(const State *e, const char *name, MirStackObject *object) {
  for (uint32_t position = 0; name && string_starts_with(name, STACK) &&
                              mir_stack_object(e->function, false, position, object);
       position++)
    if (object->id == strtoul(name + strlen(STACK), NULL, 10))
      return object->is_spill_slot;
  return false;
}

bool spills_are_registers(const State *e) {
  return e->context->environment.cut && e->context->is_lowered;
}

bool spill_find(State *e, const MirInstr *instr, Spill *spill) {
  MirStackObject object;
  MirMemoryOperand operand;
  Place place;
  if (spill_is_pseudo(instr)) {
    if (!find_object(e, instr->operands[1].name, &object) || strstr(instr->opcode, "WWM") ||
        !registers_place(e, instr->operands, &place))
      return false;
    *spill = (Spill){object.id + 1, mir_explicit_count(instr) > 3 ? instr->operands[3].imm : 0,
                     (place.width + DWORD - 1) / DWORD, place.home == HOME_SCALAR};
    const char *base = mir_explicit_count(instr) > 3 ? instr->operands[2].name : NULL,
               *pointer = map_get(&e->function->machine_info, "stackPtrOffsetReg");
    return strtoul(strpbrk(instr->opcode, "0123456789") ? strpbrk(instr->opcode, "0123456789") : "",
                   NULL, 10) == place.width &&
           spill->offset >= 0 && spill->offset + place.width / 8 <= (int64_t)object.size &&
           (!base || (instr->operands[2].kind == MIR_PHYSREG &&
                      (string_equal(base, "sgpr32") ||
                       (pointer && *pointer && string_equal(base, pointer + 1)))));
  }
  if (!instr->memory || !spills_are_registers(e) ||
      !mir_read_memory_operand(e->arena, instr->memory, &operand) ||
      !find_object(e, operand.pointer, &object))
    return false;
  *spill = (Spill){0, object.offset + operand.offset, operand.bits / DWORD, false};
  return spill->offset % 4 == 0 && operand.bits % DWORD == 0 && spill->dwords <= MAX_DWORDS &&
         operand.offset >= 0 && operand.offset + operand.bits / 8 <= (int64_t)object.size &&
         abi_has_room(e->function, e->context->convention, &object);
}

Slot *spill_slot(State *e, const Spill *spill, unsigned dword) {
  void **slot = map_slot_ptr(
      e->arena, &e->spills,
      int_to_ptr((uint64_t)(spill->object + 1) << 32 | (uint32_t)(spill->offset + 4LL * dword)));
  return *slot ? *slot : (*slot = ARENA_NEW(e->arena, Slot));
}

// Saves `content` if it has lanes, and else returns what is restored.
static Lanes transfer(State *e, const Spill *spill, Lanes content) {
  Lanes parts[MAX_DWORDS];
  content.spread = e->waterfall && !spill->is_scalar ? SPREAD_DIVERGENT : content.spread;
  for (unsigned i = 0; i < spill->dwords; i++) {
    Slot *slot = spill_slot(e, spill, i);
    if (content.lanes)
      slot_write(e, slot, lanes_slice(e, content, i * DWORD, DWORD), !spill->is_scalar);
    else
      parts[i] = slot->latest ? slot_read(e, slot, NULL) : lanes_undef(e, DWORD, spill->is_scalar);
  }
  return content.lanes ? content : lanes_join(e, parts, spill->dwords);
}

bool step_spill(State *e) {
  const MirOperand *reg = e->instr->operands;
  Spill spill;
  Lanes content = {0};
  if (!spill_find(e, e->instr, &spill))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s is not modelled with this stack object",
                      e->instr->opcode);
  if (mir_is_def(reg))
    return registers_write(e, reg, transfer(e, &spill, content));
  if (!registers_read_bits(e, reg, &content))
    return false;
  transfer(
      e, &spill,
      lanes_resize(e, content, spill.dwords * DWORD, spill.is_scalar ? HOME_SCALAR : HOME_VECTOR));
  return true;
}

bool spill_perform(State *e, Event *event) {
  Spill spill;
  if (!spill_find(e, e->instr, &spill))
    return false;
  const Term *place = term_add(e->graph, symbol_aligned_frame_base(e, abi_frame_align(e->function)),
                               term_const_signed(e->graph, DWORD, spill.offset));
  bool is_plain = event->space == SPACE_PRIVATE && event->kind <= EVENT_STORE &&
                  event->bytes == 4 * spill.dwords;
  state_doubt_if(e,
                 is_plain ? lanes_binary(e, TERM_NE, event->address, lanes_uniform(e, place, NULL))
                          : lanes_uniform(e, term_bool(e->graph, true), NULL),
                 "a spill may not be where its memory operand says");
  if (event->doubt.lanes)
    state_doubt_if(e, event->doubt, event->doubt_reason);
  if (is_plain)
    event->loaded = transfer(e, &spill, event->kind == EVENT_STORE ? event->data : (Lanes){0});
  return is_plain;
}
