// Reading and writing registers: classes and banks, subregisters, aliasing, dead defs.
#include "verify/exec/state.h"
#include "verify/spec/generic.h"

enum { DWORD = 32, MAX_DWORDS = 32 };

static const char *register_name(State *e, const MirOperand *operand) {
  return function_register_name(e->arena, e->function, operand);
}

// ---- Places

bool registers_physical(const State *e, const MirOperand *operand, PhysRegister *reg) {
  // On gfx1250 private memory has no aperture of this kind.
  if (operand->kind != MIR_PHYSREG ||
      (string_starts_with(operand->name, "src_private_") &&
       subtarget_has_feature(e->context->subtarget, "globally-addressable-scratch")))
    return false;
  // What takes its place there is only a number, which no generic cast is modelled with.
  if (string_starts_with(operand->name, "src_flat_scratch_") &&
      (e->context->is_from_ir ||
       mir_has_generic_code(e->context->convention ? e->context->convention : e->function)))
    return false;
  const char *chosen = e->context->stack_pointer;
  return amdgpu_physical_register(
      chosen && string_equal(operand->name, "sp_reg") ? chosen : operand->name, reg);
}

// Before banks are chosen, only SI_IF and its like give a bit a class, and they want a lane mask.
static bool is_truncated_in_a_bank(State *e, const MirInstr *def) {
  if (!def || !string_equal(def->opcode, "G_TRUNC") || def->operands[1].kind != MIR_VREG)
    return false;
  const MirRegInfo *from = mir_reg(e->function, def->operands[1].reg);
  return from->bank || from->reg_class;
}

static bool place_of_class(State *e, const MirRegInfo *info, Place *place) {
  ClassFacts facts;
  if (!amdgpu_class_facts(info->reg_class, &facts))
    return state_fail(e, EXECUTION_UNSUPPORTED, "the register class %s", info->reg_class);
  bool scalar = facts.bank == CLASS_SGPR || facts.bank == CLASS_LANE_MASK;
  place->home = scalar ? HOME_SCALAR : HOME_VECTOR;
  place->width = facts.width ? facts.width : e->wave->size;
  // As in llc, an s1 in a class of the wave's size is a lane mask unless G_TRUNC made it.
  place->is_condition =
      scalar && place->width == e->wave->size &&
      (string_equal(info->reg_class, "vreg_1") ||
       (place->shape.count * place->shape.width == 1 && !is_truncated_in_a_bank(e, info->def)));
  return true;
}

// llc leaves a copy with only its bank when no selected instruction asks for a class.
static bool width_of_copy(State *e, const MirRegInfo *info, Place *place) {
  const MirInstr *def = info->def;
  const MirOperand *from =
      def && string_equal(def->opcode, "COPY") && def->operand_count > 1 ? &def->operands[1] : NULL;
  // Only a source that is already placed, so that a chain or a cycle of copies costs no depth.
  bool is_known = from && (from->kind != MIR_VREG || e->virtuals[from->reg].has_place ||
                           mir_reg(e->function, from->reg)->reg_class);
  Place source;
  if (!is_known)
    return state_fail(e, EXECUTION_UNSUPPORTED, "a register with neither a class nor a type");
  if (!registers_place(e, from, &source))
    return false;
  place->width = source.width < DWORD ? DWORD : source.width;
  return true;
}

static bool place_of_virtual(State *e, MirReg reg, Place *place) {
  const MirRegInfo *info = mir_reg(e->function, reg);
  *place = (Place){.shape = {mir_element_count(info->type), info->type.bits}};
  uint64_t bits = (uint64_t)place->shape.count * place->shape.width;
  if (bits > GENERIC_MAX_BITS)
    return state_fail(e, EXECUTION_UNSUPPORTED, "a type of more than %d bits", GENERIC_MAX_BITS);
  place->width = (unsigned)bits;
  if (info->reg_class)
    return place_of_class(e, info, place);
  if (info->bank)
    place->home = info->bank[0] == 's' || info->bank[1] == 'c' ? HOME_SCALAR : HOME_VECTOR;
  if (!bits)
    return width_of_copy(e, info, place);
  place->is_condition = string_equal(info->bank, "vcc");
  if (place->is_condition && bits != 1)
    return state_fail(e, EXECUTION_UNSUPPORTED, "a value of %u bits in the vcc bank", place->width);
  if (place->is_condition)
    place->width = e->wave->size;
  return true;
}

bool registers_find_place(State *e, const MirOperand *operand, Place *place) {
  if (operand->kind == MIR_PHYSREG) {
    *place = (Place){.is_physical = true};
    if (!registers_physical(e, operand, &place->physical))
      return state_fail(e, EXECUTION_UNSUPPORTED, "the register $%s", operand->name);
    place->home = wave_is_per_lane(place->physical.kind) ? HOME_VECTOR : HOME_SCALAR;
    place->whole = place->width = place->physical.width;
    return true;
  }
  if (operand->kind != MIR_VREG)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s with an operand that is no register or number",
                      e->instr->opcode);
  Slot *slot = &e->virtuals[operand->reg];
  if (!slot->has_place && !place_of_virtual(e, operand->reg, &slot->place))
    return false;
  if (!slot->has_place && e->cfg.is_token[operand->reg])
    slot->place.home = e->cfg.has_flags   ? HOME_ANY
                       : slot->place.home ? slot->place.home
                                          : HOME_SCALAR;
  slot->has_place = true;
  slot->place.whole = slot->place.width;
  *place = slot->place;
  if (!operand->subreg)
    return true;
  SubregRange range;
  if (!amdgpu_subregister(operand->subreg, &range))
    return state_fail(e, EXECUTION_UNSUPPORTED, "the subregister %s", operand->subreg);
  if (range.offset + range.width > place->whole)
    return state_fail(e, EXECUTION_ILL_FORMED, "%s has no subregister %s",
                      register_name(e, operand), operand->subreg);
  *place =
      (Place){place->home, .width = range.width, .offset = range.offset, .whole = place->whole};
  return true;
}

// ---- Physical registers

Slot *registers_dword(State *e, PhysKind kind, unsigned dword) {
  void **entry = map_slot_ptr(e->arena, &e->physicals, wave_register_key(kind, dword));
  if (!*entry) {
    Slot *slot = *entry = ARENA_NEW(e->arena, Slot);
    slot->latest = ARENA_NEW(e->arena, Version);
    *slot->latest =
        (Version){.path = GUARD_ALWAYS, .step = NO_STEP, .input = wave_register_key(kind, dword)};
  }
  return *entry;
}

static unsigned dword_count(PhysRegister reg) { return (reg.width + DWORD - 1) / DWORD; }

unsigned registers_used(State *e, PhysKind kind) {
  if (e->used[PHYS_SGPR])
    return e->used[kind];
  e->used[PHYS_SGPR] = 1;
  VEC_EACH (block, &e->function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      for (uint32_t i = 0; i < instr->operand_count; i++) {
        PhysRegister reg;
        if (registers_physical(e, &instr->operands[i], &reg) && reg.kind <= PHYS_AGPR &&
            reg.first + dword_count(reg) > e->used[reg.kind])
          e->used[reg.kind] = reg.first + dword_count(reg);
      }
  return e->used[kind];
}

// A wave of 32 ignores the high half. LLVM takes it to be zero, and AMD's manual promises nothing.
static Lanes read_exec(State *e, PhysRegister reg) {
  Lanes exec = lanes_uniform(e, e->when.exec, NULL);
  exec.from_mask = true;
  unsigned low = DWORD * reg.first;
  if (low + reg.width > e->wave->size) {
    exec = lanes_resize(e, exec, 2 * DWORD, HOME_SCALAR);
    if (e->context->is_from_ir)
      VEC_LAST(&e->out->choices).dispute = "what $exec_hi holds in a wave of 32";
  }
  return lanes_slice(e, exec, low, reg.width);
}

Lanes registers_read_physical(State *e, PhysRegister reg) {
  if (reg.kind == PHYS_EXEC)
    return read_exec(e, reg);
  if (reg.kind == PHYS_NULL)
    return lanes_uniform(e, term_zero(e->graph, reg.width), NULL);
  Lanes parts[MAX_DWORDS] = {0};
  unsigned offsets[MAX_DWORDS] = {0}, count = dword_count(reg);
  bool whole = true;
  for (unsigned i = 0; i < count; i++) {
    parts[i] = slot_read(e, registers_dword(e, reg.kind, reg.first + i), &offsets[i]);
    whole &= parts[i].lanes == parts[0].lanes && offsets[i] == i * DWORD;
  }
  if (whole && reg.width == (parts[0].is_lane_bits ? e->wave->size : lanes_width(parts[0])))
    return parts[0];
  for (unsigned i = 0; i < count; i++)
    parts[i] = lanes_slice(e, lanes_as_mask(e, parts[i]), offsets[i] + reg.offset,
                           reg.width < DWORD ? reg.width : DWORD);
  return lanes_join(e, parts, count);
}

Slot *registers_slot(State *e, const MirOperand *operand, const Place *place) {
  return place->is_physical ? registers_dword(e, place->physical.kind, place->physical.first)
                            : &e->virtuals[operand->reg];
}

// ---- Reading

static bool check_live(State *e, const MirOperand *operand, const Slot *slot) {
  const Version *version = slot->latest;
  bool is_dead = version->is_dead && !e->context->is_final && version->path == e->when.path &&
                 (!version->lanes || version->lanes == e->when.lanes);
  return !is_dead || state_fail(e, EXECUTION_ILL_FORMED, "%s is read, but its def is marked dead",
                                register_name(e, operand));
}

// Gives a narrow value all the bits of its register, once, so that every reader sees the same ones.
static void fill_register(State *e, Slot *slot, const Place *place) {
  Version *version = slot->latest;
  if (!version->content.is_lane_bits && lanes_width(version->content) < place->whole)
    version->content = lanes_resize(e, version->content, place->whole, place->home);
}

static bool read_virtual(State *e, const MirOperand *operand, const Place *place, bool all_bits,
                         Lanes *content) {
  Slot *slot = &e->virtuals[operand->reg];
  if (!slot->latest)
    return state_fail(e, EXECUTION_ILL_FORMED,
                      e->arrivals ? "%s is not written on every path to its use"
                                  : "%s is read before it is written",
                      register_name(e, operand));
  if (mir_reg(e->function, operand->reg)->def_count == 1 && !slot_is_written(e, slot) &&
      !mir_info_is_false(e->function, "isSSA"))
    return state_fail(e, EXECUTION_ILL_FORMED, "%s is not written on every path to its use",
                      register_name(e, operand));
  if (!check_live(e, operand, slot))
    return false;
  if (all_bits || operand->subreg)
    fill_register(e, slot, place);
  bool keeps_undef = e->keeps_undef;
  e->keeps_undef |= !e->context->is_target && !e->wave->state &&
                    mir_reg(e->function, operand->reg)->type.kind == MIR_TYPE_POINTER;
  *content = slot_read(e, slot, NULL);
  e->keeps_undef = keeps_undef;
  if (all_bits || operand->subreg)
    *content = lanes_as_mask(e, *content);
  if ((all_bits || operand->subreg) && lanes_width(*content) < place->whole)
    *content = lanes_resize(e, *content, place->whole, place->home);
  if (operand->subreg)
    *content = lanes_slice(e, *content, place->offset, place->width);
  return true;
}

// In final code `undef` only keeps the verifier quiet: the instruction reads what is there.
static bool read_register(State *e, const MirOperand *operand, Place *place, bool all_bits,
                          Lanes *content) {
  if (!registers_place(e, operand, place))
    return false;
  if ((operand->flags & MIR_UNDEF) && !e->context->is_final) {
    *content = lanes_undef(e, place->width, place->home == HOME_SCALAR);
    return true;
  }
  if (!place->is_physical)
    return read_virtual(e, operand, place, all_bits, content);
  PhysRegister reg = place->physical;
  for (unsigned i = 0; i < dword_count(reg); i++)
    if (!check_live(e, operand, registers_dword(e, reg.kind, reg.first + i)))
      return false;
  *content = registers_read_physical(e, reg);
  if (all_bits)
    *content = lanes_as_mask(e, *content);
  return true;
}

bool registers_read(State *e, const MirOperand *operand, Place *place, Lanes *content) {
  return read_register(e, operand, place, false, content);
}

bool registers_read_bits(State *e, const MirOperand *operand, Lanes *content) {
  return read_register(e, operand, &(Place){0}, true, content);
}

Lanes registers_as_typed(State *e, const Place *place, Lanes content) {
  unsigned width = place->shape.count * place->shape.width;
  if (place->is_condition)
    content = lanes_as_bits(e, content);
  else if (lanes_width(content) < width)
    content = lanes_resize(e, content, width, place->home);
  return lanes_extract(e, content, 0, place->shape);
}

bool registers_read_typed(State *e, const MirOperand *operand, Lanes *content) {
  Place place;
  if (!registers_place(e, operand, &place) ||
      !read_register(e, operand, &place, !place.shape.width, content))
    return false;
  if (place.shape.width)
    *content = registers_as_typed(e, &place, *content);
  return true;
}

// ---- Writing

// To put a divergent value in an SGPR is to promise that it does not vary. What a source promises
// holds for its target too.
bool registers_make_scalar(State *e, const MirOperand *operand, Lanes *content) {
  if (content->spread != SPREAD_DIVERGENT) {
    *content = lanes_first(e, *content);
    return true;
  }
  if (!e->out->assumes_uniformity) {
    e->out->assumes_uniformity = e->instr;
    e->out->uniform_register = *operand;
  }
  const Term *bits[WAVE_MAX_LANES];
  lanes_terms(e, *content, bits);
  if (!e->context->is_target && e->wave->abstract_lane) {
    wave_assume_uniform(e->wave, bits[0]);
    for (unsigned i = 0; i < content->lanes[0].count; i++)
      wave_assume_uniform(e->wave, content->lanes[0].elements[i].bits);
  }
  *content = lanes_first(e, *content);
  const Term *first = value_bits(e->graph, content->lanes[0]);
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    bits[lane] = term_ne(e->graph, bits[lane], first);
  state_undefined_if(e, SPREAD_DIVERGENT, bits);
  return true;
}

static bool write_exec(State *e, PhysRegister reg, Lanes content) {
  if (!e->wave->exec_changes)
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "a write to $exec that the instruction does not list");
  const Term *bits = value_bits(e->graph, lanes_freeze(e, lanes_first(e, content)).lanes[0]);
  unsigned low = DWORD * reg.first, size = e->wave->size;
  return low >= size ||
         state_set_exec(
             e, term_insert(e->graph, e->when.exec, low,
                            term_trunc(e->graph, bits, reg.width < size ? reg.width : size)));
}

// An implicit def may keep part of a dead one alive.
static bool is_kept_alive(const State *e, PhysRegister dword) {
  for (uint32_t i = 0; i < e->instr->operand_count; i++) {
    const MirOperand *def = &e->instr->operands[i];
    PhysRegister reg;
    if ((def->flags & (MIR_DEF | MIR_DEAD)) == MIR_DEF && registers_physical(e, def, &reg) &&
        registers_overlap(reg, dword))
      return true;
  }
  return false;
}

static bool write_physical(State *e, const MirOperand *operand, const Place *place, Lanes content) {
  PhysRegister reg = place->physical;
  if (reg.kind == PHYS_MODE)
    return state_fail(e, EXECUTION_UNSUPPORTED, "a write to $mode");
  if (reg.kind == PHYS_NULL)
    return true;
  if (content.is_lane_bits && (reg.width != e->wave->size || reg.kind == PHYS_EXEC))
    content = lanes_as_mask(e, content);
  if (!content.is_lane_bits)
    content = lanes_resize(e, content, reg.width, place->home);
  if (reg.kind == PHYS_EXEC)
    return write_exec(e, reg, content);
  bool is_dead = operand->flags & MIR_DEAD;
  if (reg.width == DWORD / 2) {
    content =
        lanes_insert(e, registers_read_physical(e, (PhysRegister){reg.kind, reg.first, 0, DWORD}),
                     reg.offset, content);
    is_dead = false;
  }
  for (unsigned i = 0; i < dword_count(reg); i++) {
    Version *version = slot_write(e, registers_dword(e, reg.kind, reg.first + i), content,
                                  place->home == HOME_VECTOR);
    version->offset = i * DWORD;
    // Copy propagation passes `undef` on to each use.
    if (!e->context->is_target && !e->context->is_from_ir && !e->function->regs.count &&
        string_equal(e->instr->opcode, "COPY"))
      undef_record(e, version);
    version->is_dead =
        is_dead && !is_kept_alive(e, (PhysRegister){reg.kind, reg.first + i, 0, DWORD});
  }
  return true;
}

static void write_virtual(State *e, const MirOperand *operand, const Place *place, Lanes content) {
  Slot *slot = &e->virtuals[operand->reg];
  if (operand->subreg) {
    bool starts = !slot->latest || (operand->flags & MIR_UNDEF);
    Lanes whole = starts ? lanes_undef(e, place->whole, place->home == HOME_SCALAR)
                         : lanes_as_mask(e, slot_read(e, slot, NULL));
    content = lanes_insert(e, lanes_resize(e, whole, place->whole, place->home), place->offset,
                           lanes_resize(e, lanes_as_mask(e, content), place->width, place->home));
  }
  Version *version =
      slot_write(e, slot, content, place->home != HOME_SCALAR || content.is_lane_bits);
  version->is_dead = operand->flags & MIR_DEAD;
  undef_record(e, version);
}

// Before banks are chosen, tests return any value in an SGPR: that only makes it observable.
static bool is_unbanked_copy(State *e, const Place *place) {
  if (e->context->has_banks || !place->is_physical || !string_equal(e->instr->opcode, "COPY") ||
      e->instr->operands[1].kind != MIR_VREG)
    return false;
  const MirRegInfo *from = mir_reg(e->function, e->instr->operands[1].reg);
  return !from->bank && !from->reg_class;
}

bool registers_write(State *e, const MirOperand *operand, Lanes content) {
  Place place;
  if (!registers_place(e, operand, &place))
    return false;
  if (place.is_condition && lanes_width(content) == 1)
    content.is_lane_bits = true;
  if (!e->context->is_final)
    content = step_flag_result(e, &place, content);
  if (content.is_lane_bits && place.home != HOME_SCALAR)
    content = lanes_as_mask(e, content);
  if (place.home == HOME_SCALAR && !content.is_lane_bits && content.spread != SPREAD_UNIFORM &&
      !is_unbanked_copy(e, &place) && !registers_make_scalar(e, operand, &content))
    return false;
  content.exec = !content.is_lane_bits ? NULL : content.exec ? content.exec : e->when.exec;
  if (lanes_width(content) > place.width &&
      lanes_width(content) > place.shape.count * place.shape.width)
    content = lanes_slice(e, content, 0, place.width);
  VEC_PUSH(e->arena, &VEC_LAST(&e->out->steps).writes, (Write){*operand, content});
  if (place.is_physical)
    return write_physical(e, operand, &place, content);
  write_virtual(e, operand, &place, content);
  return true;
}
