// A machine instruction of Memory.td that loads, stores or does both.
#include "verify/exec/memory/memory.h"

enum { DWORD = 32, HALF = 16, DESCRIPTOR_DWORDS = 4 };

typedef struct {
  State *e;
  const Access *access;
  const AccessForm *form;
  Lanes results[SEMANTICS_MAX_RESULTS]; // of the addressing
  unsigned elements;                    // 2 for READ2 and WRITE2
  bool is_true16;
} Decoder;

static const MirOperand *operand_in(State *e, const AccessForm *form, const char *name) {
  int index = memory_operand_index(&form->operands, name);
  return index < 0 || (uint32_t)index >= mir_explicit_count(e->instr) ? NULL
                                                                      : &e->instr->operands[index];
}

static const MirOperand *operand_named(const Decoder *d, const char *name) {
  return operand_in(d->e, d->form, name);
}

// ---- Forms and operands

static const char PLACEHOLDER[] = "private_rsrc_reg";

static const char *scratch_descriptor_of(const MirFunction *function) {
  const char *name = map_get(&function->machine_info, "scratchRSrcReg");
  return name && *name ? name + 1 : PLACEHOLDER;
}

// A function that is called gets it ready made. A kernel builds it first.
static bool is_scratch_descriptor(State *e, const MirOperand *operand) {
  if (!operand || operand->kind != MIR_PHYSREG)
    return false;
  bool is_built = mir_info_is_true(e->function, "isEntryFunction") && e->context->is_from_ir;
  Place place;
  // A kernel has a placeholder until the end of selection.
  const MirFunction *before = e->context->convention ? e->context->convention : e->function;
  bool is_named = string_equal(operand->name, scratch_descriptor_of(e->function)) ||
                  string_equal(operand->name, scratch_descriptor_of(before));
  if (!is_named || !registers_place(e, operand, &place))
    return false;
  if (is_built)
    abi_check_scratch(e, place.physical);
  for (unsigned i = 0; i < DESCRIPTOR_DWORDS && !is_built; i++)
    if (!registers_dword(e, place.physical.kind, place.physical.first + i)->latest->input)
      return false;
  return true;
}

// Whether the instruction came from a buffer intrinsic. Before GFX10 llc makes descriptors of its
// own for global memory, and their last dword is a constant.
static bool is_in_buffer(State *e, const MirOperand *descriptor) {
  enum { FAT_POINTER = 7, STRIDED_POINTER = 9, PLAIN_FROM_GFX10 = 0x31016000 };
  uint64_t format;
  MirMemoryOperand operand;
  Lanes content;
  if (e->instr->memory && mir_read_memory_operand(e->arena, e->instr->memory, &operand) &&
      operand.address_space >= FAT_POINTER && operand.address_space <= STRIDED_POINTER)
    return true;
  if (e->context->parameters || !descriptor || is_scratch_descriptor(e, descriptor))
    return false;
  return mir_is_reg(descriptor) && registers_read_bits(e, descriptor, &content) &&
         lanes_width(content) == DESCRIPTOR_DWORDS * DWORD &&
         (!term_as_u64(value_field(e->graph, content.lanes[0], 3 * DWORD, DWORD).bits, &format) ||
          (e->context->subtarget->generation >= GFX10 && format != PLAIN_FROM_GFX10));
}

// Each form is a true account of the instruction, but only one of them will pair with the source's.
static const MemoryOpcode *choose_form(State *e, const MemoryOpcode *opcode) {
  const MemoryOpcode *plain = NULL, *buffer = NULL, *scratch = NULL;
  for (; opcode; opcode = opcode->next)
    if (opcode->form->space == SPACE_BUFFER)
      buffer = opcode;
    else if (!opcode->form->on_scratch)
      plain = opcode;
    else if (is_scratch_descriptor(e, operand_in(e, opcode->form, "srsrc")))
      scratch = opcode;
  if (buffer && (plain || scratch) && is_in_buffer(e, operand_in(e, buffer->form, "srsrc")))
    return buffer;
  return scratch ? scratch : plain ? plain : buffer;
}

// Before the memory legalizer a pass must keep the cache controls. A last use may discard data.
static bool keep_policy(Decoder *d, Event *event, int64_t policy, bool returns) {
  enum { RETURNS = 1, LAST_USE = 3, HINT = 7, OLD_CONTROLS = 0x17, CONTROLS = 0x1f };
  bool is_gfx12 = d->e->context->subtarget->generation >= GFX12,
       is_atomic = d->access->kind == EVENT_ATOMIC;
  event->view.policy = (unsigned)policy & (is_atomic ? ~RETURNS : ~0);
  return !(policy & ~(is_gfx12 ? CONTROLS : OLD_CONTROLS)) &&
         (is_atomic ? (policy & RETURNS) == returns : !is_gfx12 || (policy & HINT) != LAST_USE);
}

// No modifier is ever ignored.
static bool check_immediates(Decoder *d, Event *event) {
  State *e = d->e;
  const OperandNames *names = &d->form->operands;
  uint32_t count = mir_explicit_count(e->instr);
  bool is_buffer = d->form->space == SPACE_BUFFER;
  if (!machine_has_layout(e->context->machine, e->context->subtarget, e->instr))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s with %u operands is not modelled",
                      e->instr->opcode, count);
  const MirOperand *async = memory_async_flag(d->access, d->form, e->instr);
  if (async && (async->kind != MIR_IMM || async->imm))
    return state_fail(e, EXECUTION_UNSUPPORTED, "an asynchronous %s is not modelled",
                      e->instr->opcode);
  count -= async != NULL;
  for (uint32_t i = 0; i < count; i++) {
    const MirOperand *operand = &e->instr->operands[i];
    const char *name = i < names->count ? names->names[i] : "swz";
    bool is_policy = string_equal(name, "cpol"), is_gds = string_equal(name, "gds");
    if (!is_policy && !is_gds && !string_equal(name, "swz"))
      continue;
    bool returns = d->access->kind == EVENT_ATOMIC && memory_form_has_result(d->form);
    bool is_scaled = is_policy && semantics_input_index(d->form->addressing, name) >= 0;
    bool is_plain = !operand->imm || (is_gds && (operand->imm == 1 || operand->imm == -1));
    // The memory legalizer turns orderings into cache controls, which change no value in one wave.
    if (is_policy && (e->context->has_policies || e->context->is_final || is_buffer))
      is_plain =
          memory_cache_policy(d->access, e->context->subtarget, operand->imm).returns == returns;
    else if (is_policy)
      is_plain = keep_policy(d, event, operand->imm & ~(is_scaled ? SCALED_OFFSET : 0), returns);
    // Up to llc 15 an operand for TFE comes before it.
    if (is_buffer && !is_policy && (i < names->count || i + 1 == count)) {
      event->view.swizzles = operand->imm;
      is_plain = operand->imm >= -1 && operand->imm <= 1;
    }
    if (operand->kind != MIR_IMM || !is_plain)
      return state_fail(e, EXECUTION_UNSUPPORTED, "%s is not modelled with that $%s",
                        e->instr->opcode, name);
  }
  return true;
}

static bool read_register(Decoder *d, const char *name, unsigned width, Lanes *content) {
  return memory_read_operand(d->e, operand_named(d, name), width, content);
}

// ---- The address

static bool uses_gds(const Decoder *d) {
  const MirOperand *gds = operand_named(d, "gds");
  return gds && gds->imm;
}

static bool read_port(Decoder *d, const SemanticsPort *port, Lanes *content) {
  State *e = d->e;
  const char *name = port->name;
  const MirOperand *operand = operand_named(d, name), m0 = mir_physreg("m0", 0);
  if (operand && (*name == 's' || *name == 'v'))
    return read_register(d, name, port->bits, content);
  if (operand && operand->kind != MIR_IMM)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s with a $%s that is no number", e->instr->opcode,
                      name);
  if (string_equal(name, "m0") && (uses_gds(d) || e->context->subtarget->generation < GFX9))
    return memory_read_operand(e, &m0, DWORD, content);
  MirOperand number =
      operand ? *operand
              : mir_imm(memory_fixed_input(e->arena, e->context->subtarget, d->access, name));
  return memory_read_operand(e, &number, port->bits, content);
}

// A result of the addressing. It has no lanes if there is none or if it is zero.
static Lanes result_named(const Decoder *d, const char *name) {
  const Semantics *addressing = d->form->addressing;
  for (size_t i = 0; i < addressing->result_count; i++) {
    if (!string_equal(addressing->results[i].name, name))
      continue;
    Lanes content = d->results[i];
    for (unsigned lane = 0; lane < lanes_count(d->e, content.spread); lane++)
      if (!term_is_false(content.lanes[lane].elements[0].bits))
        return content;
  }
  return (Lanes){0};
}

static bool read_address(Decoder *d, Event *event) {
  State *e = d->e;
  const Semantics *addressing = d->form->addressing;
  Lanes inputs[SEMANTICS_MAX_INPUTS];
  e->keeps_undef = true;
  for (size_t i = 0; i < addressing->input_count; i++)
    if (!read_port(d, &addressing->inputs[i], &inputs[i]))
      return false;
  e->keeps_undef = false;
  event->has_undef_address = e->drawn.count;
  if (!memory_apply(e, addressing, inputs, d->results))
    return false;
  // The offset of a rule may be out of range for some of its values only.
  Lanes illegal = result_named(d, "illegal");
  if (illegal.lanes && e->context->parameters &&
      (e->wave->state || !term_is_const(illegal.lanes->elements->bits)))
    state_undefined_if(e, SPREAD_UNIFORM, &illegal.lanes->elements->bits);
  else if (illegal.lanes)
    return state_fail(e, EXECUTION_ILL_FORMED, "the offset of %s is out of range on %s",
                      e->instr->opcode, e->context->subtarget->cpu);
  event->space = uses_gds(d) ? SPACE_REGION : d->form->space;
  event->address = d->results[0];
  if (event->space == SPACE_BUFFER) {
    event->view.operands = d->results[1];
    event->view.is_scalar = event->is_scalar;
  }
  event->inputs = lanes_join(e, inputs, addressing->input_count);
  event->doubt = result_named(d, "doubt");
  event->doubt_reason = d->form->doubt;
  event->crosses = result_named(d, "crosses");
  if (e->context->parameters && e->context->parameters->trusts_addresses)
    event->doubt = event->crosses = (Lanes){0};
  event->needs_align = memory_needed_alignment(d->access, d->form, e->context->subtarget);
  Lanes blocked = result_named(d, "blocked");
  if (blocked.lanes)
    event->lanes = predicate_if(e->wave, e->when,
                                guard_not(guard_of(e->guards, blocked.lanes->elements->bits)))
                       .lanes;
  return true;
}

// ---- The data

static unsigned data_bits(const Decoder *d) {
  const AtomicOperation *operation = d->access->operation;
  return 8 * d->access->bytes *
         (operation && string_equal(operation->name, "cmpswap") ? 2 : d->elements);
}

static unsigned register_bits(const Decoder *d, unsigned bits) {
  return bits >= DWORD ? bits : d->is_true16 ? HALF : DWORD;
}

static bool read_data(Decoder *d, Event *event) {
  static const char *const names[] = {"data", "data2"};
  unsigned count = operand_named(d, "data2") ? 2 : 1, bits = data_bits(d) / count;
  Lanes parts[2];
  for (unsigned i = 0; i < count; i++) {
    if (!read_register(d, names[i], register_bits(d, bits), &parts[i]))
      return false;
    parts[i] = lanes_slice(d->e, parts[i], d->access->half == HALF_HIGH ? HALF : 0, bits);
  }
  event->data = lanes_join(d->e, parts, count);
  return true;
}

static bool write_result(Decoder *d, Lanes loaded) {
  State *e = d->e;
  unsigned width = register_bits(d, lanes_width(loaded));
  Lanes result = lanes_extend(e, lanes_without_poison(e, loaded), width, d->access->is_signed),
        tied;
  if (operand_named(d, "tied")) {
    if (subtarget_has_feature(e->context->subtarget, "sramecc"))
      return state_fail(e, EXECUTION_UNSUPPORTED, "%s may clear the other half under SRAM ECC",
                        e->instr->opcode);
    if (!read_register(d, "tied", DWORD, &tied))
      return false;
    result = lanes_insert(e, tied, d->access->half == HALF_HIGH ? HALF : 0,
                          lanes_slice(e, result, 0, HALF));
  }
  return registers_write(e, &e->instr->operands[0], result);
}

// Two elements side by side are one access. Returns what was loaded.
static Lanes perform(Decoder *d, Event *event) {
  State *e = d->e;
  Lanes gap = result_named(d, "gap");
  uint64_t distance = 0;
  if (gap.lanes)
    term_as_u64(gap.lanes[0].elements[0].bits, &distance);
  if (d->elements == 1 || distance == event->bytes) {
    event->bytes *= d->elements;
    event_perform(e, event);
    return event->loaded;
  }
  Event *halves[] = {event, arena_copy(e->arena, event, sizeof *event)};
  Lanes step = gap.lanes ? lanes_slice(e, gap, 0, DWORD)
                         : lanes_uniform(e, term_zero(e->graph, DWORD), NULL),
        loaded[2];
  halves[1]->address = lanes_binary(e, TERM_ADD, event->address, step);
  for (unsigned i = 0; i < 2; i++) {
    if (event->kind == EVENT_STORE)
      halves[i]->data = lanes_slice(e, halves[i]->data, 8 * i * event->bytes, 8 * event->bytes);
    event_perform(e, halves[i]);
    loaded[i] = halves[i]->loaded;
  }
  return event->kind == EVENT_LOAD ? lanes_join(e, loaded, 2) : loaded[0];
}

static bool perform_on_components(Decoder *d, Event *event) {
  State *e = d->e;
  Lanes format = {0}, loaded;
  if (d->access->components.stride == HALF &&
      subtarget_has_feature(e->context->subtarget, "unpacked-d16-vmem"))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s packs halves, which %s does not",
                      e->instr->opcode, e->context->subtarget->cpu);
  return (!operand_named(d, "format") || read_register(d, "format", DWORD, &format)) &&
         buffer_perform(e, event, strstr(e->instr->opcode, "_FORMAT_"), format,
                        d->access->components, &loaded) &&
         (event->kind != EVENT_LOAD || registers_write(e, e->instr->operands, loaded));
}

static bool perform_to_local(Decoder *d, Event *event) {
  MirOperand m0 = mir_physreg("m0", 0);
  Lanes start, offset;
  if (!memory_read_operand(d->e, &m0, DWORD, &start) ||
      !read_register(d, "offset", DWORD, &offset) ||
      !view_read_policy(d->e, event, operand_named(d, "cpol")))
    return false;
  buffer_perform_to_local(d->e, event, lanes_binary(d->e, TERM_ADD, start, offset));
  return true;
}

bool step_machine_access(State *e, const MemoryOpcode *opcode) {
  const char *name = e->instr->opcode;
  opcode = choose_form(e, opcode);
  if (!opcode)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s on another buffer than scratch", name);
  Decoder d = {e, opcode->access, opcode->form, .is_true16 = strstr(name, "_t16")};
  d.elements = memory_operand_index(&d.form->operands, "offset1") < 0 ? 1 : 2;
  if (d.is_true16 && (d.access->bytes > 2 || d.access->half == HALF_HIGH))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s has no semantics", name);
  uint32_t defs = memory_form_has_result(d.form);
  Event *event = event_new(e, d.access->kind, operand_named(&d, "sdst"));
  if (!memory_check_instr(e, defs) || !check_immediates(&d, event))
    return false;
  event->operation = d.access->operation;
  event->bytes = d.access->bytes;
  event->is_pair = d.elements > 1;
  event_read_ordering(e, event);
  if ((d.form->space == SPACE_BUFFER && !view_read_policy(e, event, operand_named(&d, "cpol"))) ||
      !read_address(&d, event) || (event->kind != EVENT_LOAD && !read_data(&d, event)))
    return false;
  if (d.access->components.mask)
    return perform_on_components(&d, event);
  if (d.access->is_to_local)
    return perform_to_local(&d, event);
  Lanes loaded = perform(&d, event);
  // What M0 blocks reads as zero.
  const Term *passes[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    passes[lane] = guard_term_given(e->guards, event->lanes[lane], e->when.lanes[lane]);
  if (defs && !event->is_scalar && event->lanes != e->when.lanes)
    loaded = lanes_select(e, passes, false, loaded,
                          lanes_uniform(e, term_zero(e->graph, lanes_width(loaded)), NULL));
  return !defs || write_result(&d, loaded);
}
