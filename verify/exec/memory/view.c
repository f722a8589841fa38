// What accesses to buffers and images have in common. See docs/buffers-and-images.md.
#include "verify/exec/memory/memory.h"

// A load finds four components and a status, each in a dword, and takes those that it wants.
enum { DWORD = 32, COMPONENTS = 4, TEXEL_BYTES = 20 };

// A proof against machine code lets the source choose the bits that have wrapped around.
bool view_read_operand(State *e, const MirOperand *operand, unsigned width, Lanes *content) {
  if (!e->context->is_from_ir || e->context->is_target || e->wave->state || !mir_is_reg(operand))
    return memory_read_operand(e, operand, width, content);
  if (!registers_read_bits(e, operand, content))
    return false;
  if (term_is_true(value_poison(e->graph, content->lanes[0])))
    return memory_read_operand(e, operand, width, content);
  *content = lanes_resize(e, lanes_without_poison(e, *content), width, HOME_VECTOR);
  return true;
}

bool view_read_policy(State *e, Event *event, const MirOperand *policy) {
  enum { RETURNS = 1 };
  const uint32_t is_volatile = 1U << 31;
  bool is_gfx12 = e->context->subtarget->generation >= GFX12, is_generic = mir_is_generic(e->instr);
  uint32_t caches = is_gfx12 ? 0x3f : 0x17, swizzle = !is_generic ? 0 : is_gfx12 ? 0x40 : 8;
  if (policy->kind != MIR_IMM || ((uint32_t)policy->imm & ~(caches | swizzle | is_volatile)))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s is not modelled with that cache policy",
                      e->instr->opcode);
  event->view.policy = policy->imm & caches & (event->kind == EVENT_ATOMIC ? ~RETURNS : ~0);
  event->view.swizzles |= (policy->imm & swizzle) && event->kind != EVENT_ATOMIC;
  event->is_ordered |= event->promise.is_streaming;
  return true;
}

ViewTarget view_find_target(State *e, const Event *event) {
  unsigned align = event->kind == EVENT_ATOMIC || event->bytes < 4 ? event->bytes : 4;
  Lanes inputs[] = {event->view.operands, event->address,
                    event->crosses.lanes ? event->crosses : lanes_uniform(e, e->never, NULL),
                    lanes_uniform(e, term_const(e->graph, 64, event->bytes), NULL),
                    lanes_uniform(e, term_const(e->graph, 64, align), NULL)},
        results[3] = {0};
  if (!event->view.name && !view_is_wide(e))
    memory_apply(e, machine_find_semantics(e->context->machine, "plain buffer"), inputs, results);
  return (ViewTarget){results[0], results[1], results[2]};
}

static unsigned data_width(Components components) {
  unsigned bits = (unsigned)__builtin_popcount(components.mask) * components.stride;
  return (bits + DWORD - 1) / DWORD * DWORD;
}

// What a load with a status leaves where it writes nothing. An intrinsic's status starts as zero.
static bool read_kept(State *e, unsigned width, Lanes *kept) {
  const MirInstr *instr = e->instr;
  if (mir_is_generic(instr) || e->context->parameters) {
    *kept = lanes_uniform(e, term_zero(e->graph, width), NULL);
    if (width > DWORD && !subtarget_has_feature(e->context->subtarget, "enable-prt-strict-null"))
      *kept = lanes_insert(e, *kept, 0, lanes_undef(e, width - DWORD, false));
    return true;
  }
  for (uint32_t i = mir_explicit_count(instr); i < instr->operand_count; i++)
    if (instr->operands[i].tied == 1)
      return memory_read_operand(e, &instr->operands[i], width, kept);
  if (instr->operands->kind == MIR_PHYSREG) {
    MirOperand own = mir_physreg(instr->operands->name, 0);
    return memory_read_operand(e, &own, width, kept);
  }
  *kept = lanes_unspecified(e, (Shape){1, width}, false);
  return true;
}

static bool fill_register(State *e, Components components, Lanes texel, Lanes *loaded) {
  Lanes parts[COMPONENTS + 1], kept, status = lanes_slice(e, texel, COMPONENTS * DWORD, DWORD);
  unsigned count = 0, width = data_width(components);
  for (unsigned i = 0; i < COMPONENTS; i++) {
    Lanes part = lanes_slice(e, texel, i * DWORD, components.width);
    if (components.mask >> i & 1)
      parts[count++] = components.extension
                           ? lanes_extend(e, part, components.stride, components.extension < 0)
                           : lanes_resize(e, part, components.stride, HOME_VECTOR);
  }
  if (count)
    *loaded = lanes_resize(e, lanes_join(e, parts, count), width, HOME_VECTOR);
  if (!components.has_status)
    return true;
  if (!read_kept(e, width + DWORD, &kept))
    return false;
  const Term *fails[WAVE_MAX_LANES];
  lanes_terms(e, lanes_nonzero(e, status), fails);
  parts[1] = lanes_binary(e, TERM_OR, status, lanes_slice(e, kept, width, DWORD));
  if (count)
    parts[0] = lanes_select(e, fails, false, lanes_slice(e, kept, 0, width), *loaded);
  *loaded = lanes_join(e, parts + !count, count ? 2 : 1);
  return true;
}

// A store of fewer components also writes the others, so it is no part of a wider one.
bool view_perform(State *e, Event *event, const char *name, Components components, Lanes *loaded) {
  bool loads = event->kind == EVENT_LOAD;
  event->space = SPACE_BUFFER;
  event->stated_align = 0; // of a texel it says nothing
  event->address = lanes_uniform(e, term_zero(e->graph, DWORD), NULL);
  event->view.name =
      arena_printf(e->arena, "%s, %u bits, status %d, writes %u", name, components.width,
                   components.has_status, loads ? 0 : components.mask);
  Lanes parts[COMPONENTS];
  unsigned count = loads ? 0 : (unsigned)__builtin_popcount(components.mask);
  for (unsigned i = 0; i < count; i++)
    parts[i] = lanes_slice(e, lanes_resize(e, event->data, count * components.stride, HOME_VECTOR),
                           i * components.stride, components.width);
  if (count)
    event->data = lanes_join(e, parts, count);
  event->bytes = loads ? TEXEL_BYTES : count * components.width / 8;
  event_perform(e, event);
  *loaded = event->loaded;
  return !loads || fill_register(e, components, lanes_without_poison(e, event->loaded), loaded);
}

bool view_write_results(State *e, Components components, Lanes loaded) {
  Place place;
  if (!registers_place(e, e->instr->operands, &place))
    return false;
  unsigned width = place.shape.count * place.shape.width,
           filled = (unsigned)__builtin_popcount(components.mask) * components.stride;
  uint32_t first_choice = e->out->choices.count;
  Lanes data = filled ? lanes_resize(e, lanes_slice(e, loaded, 0, filled), width, HOME_VECTOR)
                      : lanes_unspecified(e, (Shape){1, width}, false);
  undef_mark(e, first_choice);
  return registers_write(e, e->instr->operands, lanes_extract(e, data, 0, place.shape)) &&
         (!components.has_status ||
          registers_write(e, &e->instr->operands[1],
                          lanes_slice(e, loaded, data_width(components), DWORD)));
}
