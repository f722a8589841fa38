// What a function hands to its caller in registers: the operands of its returns, and the registers
// that the calling convention preserves.
#include "verify/refine/interface.h"

enum { DWORD = 32, STACK_POINTER = 32 };

typedef enum { EXIT_NONE, EXIT_PROGRAM, EXIT_EPILOG, EXIT_CALLER } ExitKind;

static ExitKind exit_kind(const Execution *execution, const Use *use) {
  if (!use->instr)
    return execution->state->context->is_from_ir ? EXIT_EPILOG : EXIT_NONE;
  return use->traits & TRAIT_ENDS_PROGRAM                     ? EXIT_PROGRAM
         : string_ends_with(use->instr->opcode, "_TO_EPILOG") ? EXIT_EPILOG
                                                              : EXIT_CALLER;
}

// A lane that has been turned off still ends with the wave.
static Predicate all_that_end(Pair *pair, const Execution *execution, const Use *use) {
  Predicate when = predicate_if(&pair->wave, use->when,
                                use->is_exit ? guard_not(execution->is_looping) : GUARD_ALWAYS);
  when.lanes = execution->lanes_part ? when.lanes : pair_started_lanes(pair, when.path);
  return when;
}

static bool ill_formed(Pair *pair, const MirInstr *culprit, const char *format, const char *a,
                       const char *b) {
  pair->target.state->instr = culprit;
  return state_fail(pair->target.state, EXECUTION_ILL_FORMED, format, a, b);
}

// ---- One value

Observed interface_final_value(State *e, Predicate when, const MirOperand *operand) {
  Place place;
  Observed seen = {.operand = operand};
  registers_place(e, operand, &place);
  state_enter(e, when);
  seen.content = registers_read_physical(e, place.physical);
  seen.step = registers_slot(e, operand, &place)->latest->step;
  return seen;
}

const MirOperand *interface_register(Arena *arena, const char *name) {
  MirOperand operand = mir_physreg(name, 0);
  return arena_copy(arena, &operand, sizeof operand);
}

Observed interface_source_value(State *e, const Use *use, const Operand *operand) {
  state_enter(e, use->when);
  bool is_typed = operand->place.shape.width;
  return (Observed){is_typed ? registers_as_typed(e, &operand->place, operand->content)
                             : operand->content,
                    mir_is_reg(operand->operand) ? operand->operand : NULL, operand->step};
}

// An s1 with no bank may end up as a lane mask or as a uniform bit, and only the class and the
// history of the target's register tell which.
static bool became_mask(Pair *pair, Observed wanted, const Operand *got) {
  const Place *place = &got->place;
  unsigned size = pair->wave.size;
  if (wanted.content.is_lane_bits)
    return place->is_condition || (!place->shape.width && place->home == HOME_SCALAR) ||
           got->content.is_lane_bits;
  if (lanes_width(wanted.content) != 1 || !wanted.operand || wanted.operand->kind != MIR_VREG)
    return false;
  if (place->is_condition)
    return true;
  const MirRegInfo *from = mir_reg(pair->source.function, wanted.operand->reg);
  if (from->bank || from->reg_class || got->operand->kind != MIR_VREG || place->shape.width ||
      place->home != HOME_SCALAR || place->width != size)
    return false;
  const char *class_name = mir_reg(pair->target.function, got->operand->reg)->reg_class;
  return size == 64 || got->content.from_mask || wanted.content.spread == SPREAD_DIVERGENT ||
         (class_name && strstr(class_name, "xexec"));
}

// Whether the class that selection gave a register can hold the source's value at all.
static bool class_fits(Pair *pair, Observed wanted, const Operand *got) {
  if (got->operand->kind != MIR_VREG || !wanted.operand || wanted.operand->kind != MIR_VREG ||
      got->place.shape.width || !mir_reg(pair->target.function, got->operand->reg)->reg_class)
    return true;
  const MirRegInfo *from = mir_reg(pair->source.function, wanted.operand->reg);
  return string_equal(from->bank, "vcc")
             ? got->place.home == HOME_SCALAR && got->place.width == pair->wave.size
             : from->reg_class || got->place.width >= mir_type_bits(from->type);
}

Observation *interface_observe_value(Pair *pair, const char *label, Observed wanted, Operand got,
                                     const Guard *lanes) {
  State *e = pair->target.state;
  Lanes content = became_mask(pair, wanted, &got)
                      ? lanes_as_bits(e, got.content)
                      : lanes_resize(e, lanes_as_mask(e, got.content), lanes_width(wanted.content),
                                     got.place.home);
  if (!label)
    label = function_register_name(e->arena, pair->source.function, wanted.operand);
  Observation *observation = pair_observe(pair, label, wanted.content, content, lanes);
  observation->source = wanted;
  observation->target = (Observed){content, mir_is_reg(got.operand) ? got.operand : NULL, got.step};
  observation->is_result = wanted.operand != NULL;
  return observation;
}

Observation *interface_observe_register(Pair *pair, const char *label, Observed wanted,
                                        Predicate when) {
  Operand got = {.operand = wanted.operand};
  Observed seen = interface_final_value(pair->target.state, when, wanted.operand);
  registers_place(pair->target.state, wanted.operand, &got.place);
  got.content = seen.content;
  got.step = seen.step;
  Observation *observation = interface_observe_value(pair, label, wanted, got, when.lanes);
  observation->is_unnamed = wanted.step == NO_STEP || got.step == NO_STEP;
  return observation;
}

// ---- Operands

// Until the end of the pipeline, a register that the return does not list is dead.
static bool lists(const Use *use, PhysRegister reg) {
  for (unsigned i = 0; i * DWORD < reg.width; i++) {
    bool found = false;
    VEC_EACH (operand, &use->operands)
      found |= operand->place.is_physical && !(operand->operand->flags & MIR_UNDEF) &&
               registers_overlap(operand->place.physical,
                                 (PhysRegister){reg.kind, reg.first + i, 0, DWORD});
    if (!found)
      return false;
  }
  return true;
}

// LLVM tracks no liveness for it, and only a test would keep a value there.
static bool is_reserved_for_copies(const Pair *pair, PhysRegister reg) {
  const char *name = map_get(&pair->job->target->machine_info, "vgprForAGPRCopy");
  PhysRegister reserved;
  return name && *name && !pair->job->is_from_ir && !pair->job->source->regs.count &&
         amdgpu_physical_register(name + 1, &reserved) && registers_overlap(reg, reserved);
}

// A physical register of a return goes by its name, and anything else by its position.
static bool observe_operands(Pair *pair, const Use *source, const Use *target, Predicate ends) {
  State *e = pair->target.state;
  bool is_alike = target->instr && string_equal(source->instr->opcode, target->instr->opcode);
  bool returns = source->is_exit && exit_kind(&pair->source, source) == EXIT_CALLER;
  for (uint32_t i = is_alike && !returns ? 0 : source->explicit_count; i < source->operands.count;
       i++) {
    const Operand *operand = &source->operands.items[i];
    Observed wanted = interface_source_value(pair->source.state, source, operand);
    uint32_t position = i + target->explicit_count - source->explicit_count;
    if (operand->place.is_physical && source->is_exit) {
      // The lanes that are off by then return too.
      if (operand->place.home == HOME_VECTOR && !pair->source.lanes_part && !pair->source.killed &&
          source->when.exec != pair->wave.exec && !(operand->operand->flags & MIR_UNDEF))
        wanted = interface_final_value(pair->source.state, ends, operand->operand);
      Observation *seen = interface_observe_register(pair, NULL, wanted, ends);
      seen->is_unnamed = false;
      if (is_reserved_for_copies(pair, operand->place.physical))
        pair->target.uncertainty = "the return lists the VGPR that is reserved for copies to AGPRs";
      if (!pair->job->is_final && !lists(target, operand->place.physical) &&
          operand->place.physical.kind != PHYS_EXEC)
        seen->target.content = lanes_unspecified(e, value_shape(seen->target.content.lanes[0]),
                                                 operand->place.home == HOME_SCALAR);
      continue;
    }
    if (position >= target->operands.count)
      return ill_formed(pair, target->instr, "%s has fewer operands than in the source%s",
                        source->instr->opcode, "");
    const Operand *got = &target->operands.items[position];
    if (!class_fits(pair, wanted, got))
      return ill_formed(pair, target->instr, "the class of %s cannot hold the source's value%s",
                        function_register_name(e->arena, e->function, got->operand), "");
    state_enter(e, target->when);
    bool is_scalar = operand->place.home == HOME_SCALAR && !wanted.content.is_lane_bits;
    interface_observe_value(
        pair,
        wanted.operand ? NULL : arena_printf(e->arena, "an operand of %s", source->instr->opcode),
        wanted, *got,
        is_scalar ? ends.lanes : pair_lanes_and(pair, ends.lanes, source->when.lanes));
  }
  return true;
}

// ---- The calling convention

// Until the prologue is inserted, the function only says which registers that must save.
static bool is_wwm_reserved(const MirFunction *function, const char *name) {
  MAP_EACH (entry, &function->machine_info)
    if (string_starts_with(entry->key, "wwmReservedRegs") && *(const char *)entry->value &&
        string_equal((const char *)entry->value + 1, name))
      return true;
  return false;
}

// No function may change these for its caller, whatever the convention. NULL for any other.
static const char *reserved_name(const Pair *pair, PhysRegister reg) {
  static const char *const specials[] = {"flat_scr_lo", "flat_scr_hi", "xnack_mask_lo",
                                         "xnack_mask_hi"};
  if (reg.kind == PHYS_SPECIAL)
    return reg.first < COUNT_OF(specials) ? specials[reg.first] : NULL;
  return reg.kind == PHYS_TTMP || (reg.kind == PHYS_SGPR && reg.first == STACK_POINTER)
             ? arena_printf(pair->wave.arena, "%s%u", reg.kind == PHYS_TTMP ? "ttmp" : "sgpr",
                            reg.first)
             : NULL;
}

static void observe_preserved(Pair *pair, const Use *source, Predicate ends) {
  State *from = pair->source.state, *to = pair->target.state;
  bool is_lowered = to->context->is_lowered, was_lowered = from->context->is_lowered;
  const IrFunction *ir = from->function->ir;
  bool is_graphics = ir && string_equal(ir->calling_convention, "amdgpu_gfx");
  // Whether llvm.amdgcn.writelane may name an inactive lane is not said anywhere.
  bool sees_idle_lanes =
      pair->wave.exec_changes &&
      !(pair->wave.state && mir_count_of(from->function, "llvm.amdgcn.writelane"));
  Predicate idle = ends;
  idle.lanes =
      pair_lanes_unless(pair, predicate_all_lanes(&pair->wave, ends).lanes, pair->wave.starts);
  for (uint32_t i = 0; i < to->physicals.entries.count; i++) {
    PhysRegister reg = wave_key_register(to->physicals.entries.items[i].key);
    const Slot *slot = to->physicals.entries.items[i].value;
    const char *reserved = slot->latest->input ? NULL : reserved_name(pair, reg);
    if (slot->latest->input || (reg.kind > PHYS_AGPR && !reserved))
      continue;
    const char *name =
        reserved ? reserved : arena_printf(to->arena, "%cgpr%u", "sva"[reg.kind], reg.first);
    Observed input = {slot_input(from, reg.kind, reg.first), interface_register(to->arena, name),
                      NO_STEP};
    if ((reserved || (is_lowered && abi_preserves(from, is_graphics, reg.kind, reg.first))) &&
        !lists(source, reg))
      interface_observe_register(
          pair, NULL,
          was_lowered || !is_lowered ? interface_final_value(from, ends, input.operand) : input,
          ends)
          ->is_result = is_lowered && !was_lowered;
    // A test that has its own return asks only for the saves that it lists.
    bool gains_save = is_lowered && !was_lowered &&
                      (!mir_is_lowered(from->function) || is_wwm_reserved(from->function, name));
    if (wave_is_per_lane(reg.kind) && sees_idle_lanes &&
        (is_lowered || !is_wwm_reserved(to->function, name)))
      interface_observe_register(
          pair, arena_printf(to->arena, "$%s in an inactive lane", name),
          gains_save ? input : interface_final_value(from, idle, input.operand), idle)
          ->is_result = false;
  }
}

static Observed return_address(State *e, const Use *use, Predicate ends, const MirOperand *usual) {
  const Operand *own = use->explicit_count ? &use->operands.items[0] : NULL;
  if (own && own->place.is_physical)
    return interface_final_value(e, ends, own->operand);
  if (own)
    return (Observed){own->content, own->operand, own->step};
  if (e->context->is_lowered)
    return interface_final_value(e, ends, usual);
  Lanes halves[] = {slot_input(e, PHYS_SGPR, 30), slot_input(e, PHYS_SGPR, 31)};
  return (Observed){lanes_join(e, halves, 2), usual, NO_STEP};
}

static void observe_return_address(Pair *pair, const Use *source, const Use *target,
                                   Predicate ends) {
  const MirOperand *usual = interface_register(pair->wave.arena, "sgpr30_sgpr31");
  if (!source->explicit_count && !target->explicit_count && !mir_is_lowered(pair->job->target))
    return;
  Observed wanted = return_address(pair->source.state, source, ends, usual);
  Observed got = return_address(pair->target.state, target, ends, usual);
  Observation *seen = pair_observe(
      pair, "the return address", wanted.content,
      lanes_resize(pair->target.state, got.content, lanes_width(wanted.content), HOME_SCALAR),
      ends.lanes);
  seen->is_unnamed = wanted.operand->kind == MIR_PHYSREG;
  seen->source = wanted;
  seen->target.operand = got.operand;
  seen->target.step = got.step;
}

// ---- Exits

static const char *opcode_of(const Use *use) {
  return use->instr ? use->instr->opcode : "no return";
}

// A wave that ends needs no particular $exec, unless the source has set it.
static void observe_exec(Pair *pair, const Use *source, const Use *target, Predicate ends) {
  State *e = pair->source.state;
  bool matters = exit_kind(&pair->source, source) != EXIT_PROGRAM ||
                 source->operands.count > source->explicit_count;
  if (!pair->wave.exec_changes || !matters || pair->target.lanes_part)
    return;
  Predicate all = predicate_all_lanes(&pair->wave, ends);
  const Guard *wanted = pair->source.lanes_part ? pair->wave.starts : source->when.lanes;
  if (pair->source.killed)
    wanted = pair_lanes_unless(pair, wanted, pair->source.killed);
  if (pair->target.state->trapped)
    wanted = pair_lanes_unless(pair, wanted, pair->target.state->trapped);
  if (pair->wave.state) {
    const Term *masks[] = {wave_mask(&pair->wave, wanted), target->when.exec};
    Observation *seen = pair_observe(pair, "$exec", lanes_uniform(e, masks[0], NULL),
                                     lanes_uniform(e, masks[1], NULL), ends.lanes);
    seen->is_unnamed = true;
    seen->source.operand = seen->target.operand =
        interface_register(e->arena, pair->wave.size == DWORD ? "exec_lo" : "exec");
    return;
  }
  pair_require_same(pair, "$exec", pair_lanes_and(pair, all.lanes, wanted),
                    pair_lanes_and(pair, all.lanes, target->when.lanes));
}

static bool observe_exit(Pair *pair, const Use *source, const Use *target, Predicate ends) {
  if (source->instr && !observe_operands(pair, source, target, ends))
    return false;
  // An entry point has no caller, although tests end one with SI_RETURN.
  bool has_caller = exit_kind(&pair->source, source) == EXIT_CALLER &&
                    !mir_info_is_true(pair->job->source, "isEntryFunction");
  leftovers_observe_written(pair, source, ends, has_caller);
  observe_exec(pair, source, target, ends);
  if (has_caller) {
    observe_return_address(pair, source, target, ends);
    observe_preserved(pair, source, ends);
  }
  return true;
}

// Whichever way the source ends, the target must end in a way of the same kind.
static bool observe_exits(Pair *pair, const Use *source) {
  Predicate all = all_that_end(pair, &pair->source, source);
  const Guard *unmatched = all.lanes;
  const Use *other = NULL;
  bool has_like = false;
  VEC_EACH (target, &pair->target.uses) {
    if (!target->is_exit)
      continue;
    other = target;
    if (exit_kind(&pair->target, target) != exit_kind(&pair->source, source))
      continue;
    has_like = true;
    Predicate ends = all_that_end(pair, &pair->target, target);
    unmatched = pair_lanes_unless(pair, unmatched, ends.lanes);
    if (!pair_lanes_meet(pair, all.lanes, ends.lanes))
      continue;
    Predicate both = {guard_and(pair->wave.guards, all.path, ends.path),
                      guard_and(pair->wave.guards, all.any, ends.any),
                      pair_lanes_and(pair, all.lanes, ends.lanes), ends.exec};
    if (!observe_exit(pair, source, target, both))
      return false;
  }
  if (other && !has_like && !pair->source.state->arrivals && !pair->target.state->arrivals)
    return ill_formed(pair, other->instr, "the source has %s where the target has %s",
                      opcode_of(source), opcode_of(other));
  if (pair_lanes_meet(pair, unmatched, unmatched))
    pair_observe(pair, arena_printf(pair->wave.arena, "whether it ends with %s", opcode_of(source)),
                 pair_lane_flags(pair, all.lanes),
                 pair_lane_flags(pair, pair_lanes_unless(pair, all.lanes, unmatched)), all.lanes);
  return true;
}

bool interface_observe(Pair *pair) {
  const Use *target = pair->target.uses.items, *end = VEC_END(&pair->target.uses);
  VEC_EACH (source, &pair->source.uses) {
    if (source->is_exit) {
      if (!observe_exits(pair, source))
        return false;
      continue;
    }
    while (target < end && (target->is_exit ||
                            (!(target->traits & TRAIT_RETURN) && (source->traits & TRAIT_RETURN))))
      target++;
    if (target == end)
      return ill_formed(pair, NULL, "the target lacks the source's %s%s", source->instr->opcode,
                        "");
    pair_require_same(
        pair, arena_printf(pair->wave.arena, "whether the lane runs %s", source->instr->opcode),
        source->when.lanes, target->when.lanes);
    if (!observe_operands(pair, source, target++, all_that_end(pair, &pair->source, source)))
      return false;
  }
  for (; target < end; target++)
    if (!target->is_exit && (target->traits & TRAIT_RETURN))
      return ill_formed(pair, target->instr, "%s follows the return%s", target->instr->next->opcode,
                        "");
  leftovers_observe_unused(pair);
  return true;
}
