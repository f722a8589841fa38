// Which accesses are to the function's own part of the stack, which nobody else sees.
#include "verify/exec/cut.h"
#include "verify/refine/memory/accesses.h"

#include <stdlib.h>
#include <string.h>

enum { DWORD = 32 };

bool pointers_may_escape(const MirFunction *function, unsigned address_space) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      bool is_store =
          string_equal(instr->opcode, "G_STORE") || string_starts_with(instr->opcode, "G_ATOMIC");
      bool is_cast = string_equal(instr->opcode, "G_PTRTOINT");
      for (uint32_t i = 0; (is_store || is_cast) && i < instr->operand_count; i++) {
        MirType type = instr->operands[i].kind == MIR_VREG
                           ? mir_reg(function, instr->operands[i].reg)->type
                           : (MirType){0};
        if (type.kind == MIR_TYPE_POINTER && (i != 1 || is_cast) &&
            !mir_is_def(&instr->operands[i]) &&
            (type.address_space == address_space || !type.address_space ||
             (type.address_space == memory_space_number(SPACE_BUFFER) &&
              address_space <= memory_space_number(SPACE_GLOBAL))))
          return true;
      }
    }
  return false;
}

static bool mentions_any(State *e, const Term *term, const Term *other) {
  TermList support = term_support(e->graph, &other, 1);
  return term_mentions(e->graph, term, support.items, support.count);
}

// Whether all its bytes lie in the `size` from `start` up.
static Lanes lies_within(State *e, const MemoryAccess *access, Lanes address, const Term *start,
                         uint64_t size) {
  Lanes offset = lanes_binary(e, TERM_SUB, address, lanes_uniform(e, start, NULL));
  uint64_t places = size < access->event->bytes ? 0 : size - access->event->bytes + 1;
  return lanes_binary(e, TERM_ULT, offset,
                      lanes_uniform(e, term_const(e->graph, DWORD, places), NULL));
}

// To add to an address leads to no other object. Any other way to make one may.
static bool is_offset_from(State *e, const Term *address, const Term *start) {
  return !mentions_any(e, term_sub(e->graph, address, start), start);
}

static const char *object_name(State *e, uint64_t id) {
  return arena_printf(e->arena, "%%stack.%llu", (unsigned long long)id);
}

// Whether both functions have the object, and must store the same bytes to it.
static bool is_shared(const Pair *pair, State *e, uint64_t id) {
  return pair->attempt.shares_objects &&
         map_get(&pair->source.state->context->placements, object_name(e, id));
}

// Among shared objects, the target's memory operands say what is its own. Anything else that it
// stores must be a store of the source's.
static bool names_own_slot(State *e, const Event *event) {
  const char *name = event->promise.pointer;
  return e->context->is_target && name && string_starts_with(name, "%stack.") &&
         !map_get(&e->context->placements,
                  object_name(e, strtoull(name + strlen("%stack."), NULL, 10)));
}

static void keep_off(Pair *pair, State *e, const MemoryAccess *access, Lanes address,
                     const Term *start, uint64_t size, const char *reason) {
  unsigned bytes = access->event->bytes;
  const Term *first = term_sub(e->graph, start, term_const(e->graph, DWORD, bytes - 1));
  pair_rule_out(pair, lies_within(e, access, address, first, size + 2ULL * bytes - 2),
                access->event->lanes, reason);
}

// The arguments on the stack are among them.
static void keep_off_shared_objects(Pair *pair, State *e, MemoryAccess *access, Lanes address) {
  State *source = pair->source.state;
  MirStackObject object;
  for (int is_fixed = 0; is_fixed < 2; is_fixed++)
    for (uint32_t position = 0; mir_stack_object(source->function, is_fixed, position, &object);
         position++)
      if (is_fixed || is_shared(pair, e, object.id))
        keep_off(pair, e, access, address,
                 is_fixed ? term_add(e->graph, symbol_frame_base(source),
                                     term_const_signed(e->graph, DWORD, object.offset))
                          : symbol_variable(source, object_name(e, object.id), DWORD),
                 object.size, "a spill may reach a stack object");
}

void frame_locate(Pair *pair, State *e, MemoryAccess *access, Lanes address) {
  const Term *bits = value_bits(e->graph, address.lanes[0]), *base = symbol_frame_base(e);
  bool is_private = pair->accesses->has_private_frame, is_offset = false;
  Object own = {0};
  bool has_origin = symbol_object(e, access->event->origin, &own);
  Lanes inside = lanes_uniform(e, e->never, NULL);
  unsigned count = 0;
  MirStackObject object;
  for (uint32_t position = 0; e->function->regs.count + !is_private &&
                              mir_stack_object(e->function, false, position, &object);
       position++) {
    if (!access->is_target && is_shared(pair, e, object.id))
      continue;
    const Term *start = symbol_variable(e, object_name(e, object.id), DWORD);
    bool is_own = has_origin ? own.address == start
                             : !mentions_any(e, start, base) && mentions_any(e, bits, start);
    if (!is_own || !(is_private || object.is_spill_slot))
      continue;
    access->frame = count++ ? NULL : start;
    is_offset = count == 1 && is_offset_from(e, bits, start);
    inside = lanes_binary(e, TERM_OR, inside, lies_within(e, access, address, start, object.size));
  }
  // All of a kernel's private memory is its frame. Without objects it has only spills there.
  bool is_entry = mir_info_is_true(e->function, "isEntryFunction") &&
                  (mir_stack_object(pair->job->source, false, 0, &object) ||
                   (term_is_const(bits) && abi_frame_size(pair->job->target)));
  bool shares = pair->attempt.shares_objects;
  access->is_in_frame = count || (shares ? names_own_slot(e, access->event)
                                         : is_private && (is_entry || mentions_any(e, bits, base)));
  pair->assumptions |= access->is_in_frame || shares ? ASSUMES_STACK : 0;
  if (!access->is_in_frame)
    return;
  if (shares && access->is_target)
    keep_off_shared_objects(pair, e, access, address);
  VEC_EACH (cut, &e->out->cuts)
    if (!(*cut)->end_step && !(*cut)->writes_private && access_writes(access))
      pair_mismatch(pair, "the memory operand of %s hides that it writes the frame",
                    access->event->instr->opcode);
  if (!count) {
    is_offset = is_entry || is_offset_from(e, bits, base);
    inside = lies_within(e, access, address, base, abi_frame_size(pair->job->target));
  }
  for (uint32_t position = 0;
       spills_are_registers(e) && mir_stack_object(e->function, false, position, &object);
       position++)
    if (object.is_spill_slot && abi_has_room(e->function, e->context->convention, &object))
      keep_off(pair, e, access, address,
               term_add(e->graph, symbol_aligned_frame_base(e, abi_frame_align(e->function)),
                        term_const_signed(e->graph, DWORD, object.offset)),
               object.size,
               "an access may reach a spill slot that its memory operand does not name");
  if ((access->is_target && access_writes(access)) || !(has_origin || is_offset))
    access_confirm(pair, access, "whether an access stays in the frame",
                   lanes_uniform(e, term_bool(e->graph, true), NULL), inside);
}

void frame_check_privacy(Pair *pair) {
  const MirFunction *source = pair->job->source;
  bool has_objects = false;
  MirStackObject object;
  for (uint32_t position = 0; mir_stack_object(source, false, position, &object); position++)
    has_objects |= !object.is_spill_slot && pair->accesses->has_private_frame && object.size &&
                   !is_shared(pair, pair->source.state, object.id);
  for (uint32_t i = 0; source->ir && i < source->ir->arguments.count; i++)
    has_objects |= ir_attribute(&source->ir->arguments.items[i].attributes, "byval") &&
                   !pair->attempt.shares_objects;
  bool escapes = has_objects && pointers_may_escape(source, memory_space_number(SPACE_PRIVATE));
  VEC_EACH (each, &pair->accesses->lists[0]) {
    const MirInstr *origin = (*each)->event->origin;
    bool is_other = (*each)->event->is_opaque
                        ? !(*each)->event->is_pure
                        : (*each)->base && !(*each)->is_in_frame &&
                              ((*each)->space == SPACE_PRIVATE || (*each)->space == SPACE_FLAT);
    if (!has_objects || !is_other ||
        !(escapes || !origin || string_equal(origin->opcode, "G_FRAME_INDEX")))
      continue;
    pair->needs_shared_objects = true;
    pair->doubt =
        arena_printf(pair->wave.arena, "the source's %s may reach one of its stack objects",
                     (*each)->event->instr->opcode);
  }
  if (pair->job->is_from_ir && !pair->attempt.shares_objects &&
      mir_count_of(source, "G_DYN_STACKALLOC")) {
    pair->needs_shared_objects = true;
    pair->doubt = "the frame has no room for an object of variable size";
  }
}
