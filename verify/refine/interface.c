// What a function hands to its caller in registers: the operands of its returns, the registers that
// the calling convention preserves, and those in which a test leaves its results.
#include "verify/refine/pair.h"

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

static Observed final_value(State *e, Predicate when, const MirOperand *operand) {
  Place place;
  Observed seen = {.operand = operand};
  registers_place(e, operand, &place);
  state_enter(e, when);
  seen.content = registers_read_physical(e, place.physical);
  seen.step = registers_slot(e, operand, &place)->latest->step;
  return seen;
}

static const MirOperand *named(Arena *arena, const char *name) {
  MirOperand operand = mir_physreg(name, 0);
  return arena_copy(arena, &operand, sizeof operand);
}

static Observed source_value(State *e, const Use *use, const Operand *operand) {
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

// The target's state must be at the predicate under which `got` was read.
static Observation *observe(Pair *pair, const char *label, Observed wanted, Operand got,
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

static Observation *observe_register(Pair *pair, const char *label, Observed wanted,
                                     Predicate when) {
  Operand got = {.operand = wanted.operand};
  Observed seen = final_value(pair->target.state, when, wanted.operand);
  registers_place(pair->target.state, wanted.operand, &got.place);
  got.content = seen.content;
  got.step = seen.step;
  Observation *observation = observe(pair, label, wanted, got, when.lanes);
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
    Observed wanted = source_value(pair->source.state, source, operand);
    uint32_t position = i + target->explicit_count - source->explicit_count;
    if (operand->place.is_physical && source->is_exit) {
      // The lanes that are off by then return too.
      if (operand->place.home == HOME_VECTOR && !pair->source.lanes_part && !pair->source.killed &&
          source->when.exec != pair->wave.exec && !(operand->operand->flags & MIR_UNDEF))
        wanted = final_value(pair->source.state, ends, operand->operand);
      Observation *seen = observe_register(pair, NULL, wanted, ends);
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
    observe(pair,
            wanted.operand ? NULL
                           : arena_printf(e->arena, "an operand of %s", source->instr->opcode),
            wanted, *got,
            is_scalar ? ends.lanes : pair_lanes_and(pair, ends.lanes, source->when.lanes));
  }
  return true;
}

// ---- The calling convention

// Until the prologue is inserted, the function only says which registers that must save.
static bool is_saved_later(const MirFunction *function, const char *name) {
  MAP_EACH (entry, &function->machine_info)
    if (string_starts_with(entry->key, "wwmReservedRegs") && *(const char *)entry->value &&
        string_equal((const char *)entry->value + 1, name))
      return !mir_is_lowered(function);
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
  bool is_lowered = mir_is_lowered(to->function), was_lowered = mir_is_lowered(from->function);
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
    Observed input = {slot_input(from, reg.kind, reg.first), named(to->arena, name), NO_STEP};
    if ((reserved || (is_lowered && abi_preserves(from, is_graphics, reg.kind, reg.first))) &&
        !lists(source, reg))
      observe_register(pair, NULL,
                       was_lowered || !is_lowered ? final_value(from, ends, input.operand) : input,
                       ends)
          ->is_result = is_lowered && !was_lowered;
    if (wave_is_per_lane(reg.kind) && sees_idle_lanes && !is_saved_later(to->function, name))
      observe_register(pair, arena_printf(to->arena, "$%s in an inactive lane", name),
                       is_lowered && !was_lowered ? input : final_value(from, idle, input.operand),
                       idle)
          ->is_result = false;
  }
}

static Observed return_address(State *e, const Use *use, Predicate ends, const MirOperand *usual) {
  const Operand *own = use->explicit_count ? &use->operands.items[0] : NULL;
  if (own && own->place.is_physical)
    return final_value(e, ends, own->operand);
  if (own)
    return (Observed){own->content, own->operand, own->step};
  if (mir_is_lowered(e->function))
    return final_value(e, ends, usual);
  Lanes halves[] = {slot_input(e, PHYS_SGPR, 30), slot_input(e, PHYS_SGPR, 31)};
  return (Observed){lanes_join(e, halves, 2), usual, NO_STEP};
}

static void observe_return_address(Pair *pair, const Use *source, const Use *target,
                                   Predicate ends) {
  const MirOperand *usual = named(pair->wave.arena, "sgpr30_sgpr31");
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

// ---- Results that a test leaves in registers

static bool is_of_kind(const MirOperand *operand, PhysKind kind) {
  PhysRegister reg;
  return operand->kind == MIR_PHYSREG && amdgpu_physical_register(operand->name, &reg) &&
         reg.kind == kind;
}

static uint32_t count_writes(const Execution *execution, PhysKind kind) {
  uint32_t count = 0;
  VEC_EACH (step, &execution->steps)
    VEC_EACH (write, &step->writes)
      count += is_of_kind(&write->operand, kind);
  return count;
}

// Each physical register that the function has written as an explicit def. In code that llc has
// compiled or allocated, only the returns say what is a result.
static ObservedVec written_registers(Execution *execution) {
  State *e = execution->state;
  ObservedVec written = {0};
  Map seen = {0};
  if (e->context->is_from_ir || mir_info_is_true(e->function, "noVRegs"))
    return written;
  VEC_EACH (step, &execution->steps)
    VEC_EACH (write, &step->writes) {
      const MirOperand *operand = &write->operand;
      PhysRegister reg;
      if ((operand->flags & MIR_IMPLICIT) || !registers_physical(e, operand, &reg) ||
          reg.kind == PHYS_NULL || map_get(&seen, operand->name))
        continue;
      map_put(e->arena, &seen, operand->name, operand);
      bool is_dead = false;
      for (unsigned i = 0; i * DWORD < reg.width; i++)
        is_dead |= registers_dword(e, reg.kind, reg.first + i)->latest->is_dead;
      if (!is_dead)
        VEC_PUSH(e->arena, &written, (Observed){.operand = named(e->arena, operand->name)});
    }
  return written;
}

// Once the source has read $scc, $vcc or $m0 back, the target may need it for something else: for a
// value that it reads, or because an instruction cannot help it.
static bool is_reused(Pair *pair, PhysRegister reg) {
  if (reg.kind != PHYS_SCC && reg.kind != PHYS_VCC && reg.kind != PHYS_M0)
    return false;
  const Version *own = registers_dword(pair->target.state, reg.kind, reg.first)->latest;
  bool is_needed = own->is_read;
  if (own->step != NO_STEP)
    VEC_EACH (write, &pair->target.steps.items[own->step].writes)
      is_needed |= is_of_kind(&write->operand, reg.kind) && (write->operand.flags & MIR_IMPLICIT);
  return is_needed && registers_dword(pair->source.state, reg.kind, reg.first)->latest->is_read &&
         count_writes(&pair->target, reg.kind) > count_writes(&pair->source, reg.kind);
}

static bool is_left_unread(State *e, PhysRegister reg) {
  for (unsigned i = 0; i * DWORD < reg.width; i++) {
    const Version *version = registers_dword(e, reg.kind, reg.first + i)->latest;
    if (version->input || version->is_read)
      return false;
  }
  return true;
}

// To a pass after selection, only what the return lists is live. What both functions leave unread
// in another register is still what the test is about, but it is no ground for a refutation.
static void observe_written(Pair *pair, const Use *source, Predicate ends) {
  bool follows_liveness =
      (!pair->job->target_path || source->operands.count > source->explicit_count) &&
      !pair->job->parameters && !mir_has_generic_code(pair->job->source);
  bool gains_epilogue = exit_kind(&pair->source, source) == EXIT_CALLER &&
                        !mir_info_is_true(pair->job->source, "isEntryFunction") &&
                        mir_is_lowered(pair->job->target) && !mir_is_lowered(pair->job->source);
  ObservedVec written = written_registers(&pair->source);
  VEC_EACH (each, &written) {
    PhysRegister reg;
    registers_physical(pair->source.state, each->operand, &reg);
    // The epilogue restores what the convention preserves.
    if (gains_epilogue && reg.kind <= PHYS_AGPR &&
        abi_preserves(pair->source.state, false, reg.kind, reg.first))
      continue;
    if (follows_liveness && (pair->wave.state || !is_left_unread(pair->source.state, reg) ||
                             !is_left_unread(pair->target.state, reg)))
      continue;
    if (!is_reused(pair, reg))
      observe_register(pair, NULL, final_value(pair->source.state, ends, each->operand), ends);
    else if (reg.kind == PHYS_VCC)
      pair->doubt = "the answer rests on whether $vcc, which the target overwrites, is dead once "
                    "the source has read it";
  }
}

ObservedVec interface_results(Execution *execution, const char *also) {
  State *e = execution->state;
  ObservedVec results = {0}, written = written_registers(execution);
  Predicate ends = {0};
  VEC_EACH (use, &execution->uses) {
    ends = use->is_exit ? predicate_join(e->wave, ends, use->when) : ends;
    VEC_EACH (operand, &use->operands)
      if (mir_is_reg(operand->operand))
        VEC_PUSH(e->arena, &results, source_value(e, use, operand));
  }
  if (!ends.path)
    return results;
  ends.lanes = e->wave->starts;
  VEC_EACH (each, &written)
    VEC_PUSH(e->arena, &results, final_value(e, ends, each->operand));
  if (also)
    VEC_PUSH(e->arena, &results, final_value(e, ends, named(e->arena, also)));
  if (ends.exec != e->wave->exec)
    VEC_PUSH(e->arena, &results,
             final_value(e, ends, named(e->arena, e->wave->size == DWORD ? "exec_lo" : "exec")));
  return results;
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
        named(e->arena, pair->wave.size == DWORD ? "exec_lo" : "exec");
    return;
  }
  pair_require_same(pair, "$exec", pair_lanes_and(pair, all.lanes, wanted),
                    pair_lanes_and(pair, all.lanes, target->when.lanes));
}

static bool observe_exit(Pair *pair, const Use *source, const Use *target, Predicate ends) {
  ExitKind kind = exit_kind(&pair->source, source);
  if (source->instr && !observe_operands(pair, source, target, ends))
    return false;
  observe_written(pair, source, ends);
  observe_exec(pair, source, target, ends);
  // An entry point has no caller, although tests end one with SI_RETURN.
  if (kind == EXIT_CALLER && !mir_info_is_true(pair->job->source, "isEntryFunction")) {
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

// Others only branch. If a pass has kept the edges, the same lanes must come to each block.
static void observe_visits(Pair *pair) {
  const CfgBlockVec *from = &pair->source.state->cfg.order, *to = &pair->target.state->cfg.order;
  bool is_alike = from->count == to->count;
  for (uint32_t i = 0; is_alike && i < from->count; i++) {
    const CfgBlockVec *a = &from->items[i]->successors, *b = &to->items[i]->successors;
    is_alike = a->count == b->count;
    for (uint32_t j = 0; is_alike && j < a->count; j++)
      is_alike = a->items[j]->position == b->items[j]->position;
  }
  const Guard *none = pair_started_lanes(pair, GUARD_NEVER);
  for (uint32_t i = 0; is_alike && i < from->count; i++) {
    const Guard *wanted = map_get_ptr(&pair->source.visits, from->items[i]->mir),
                *got = map_get_ptr(&pair->target.visits, to->items[i]->mir);
    if (wanted && wanted[0] != pair->wave.starts[0])
      pair_observe(
          pair, arena_printf(pair->wave.arena, "whether bb.%u runs", from->items[i]->mir->number),
          pair_lane_flags(pair, wanted), pair_lane_flags(pair, got ? got : none), pair->wave.starts)
          ->is_result = true;
  }
}

// Some tests only compute values. A pass keeps a register's name for its value, so those that
// nothing reads are compared by name. They are dead, and so no ground for a refutation.
static void observe_unused(Pair *pair) {
  State *from = pair->source.state, *to = pair->target.state;
  const RefineJob *job = pair->job;
  bool shows_nothing = !job->target_path && !job->is_from_ir && !pair->wave.state &&
                       !cfg_loops(&from->cfg) && !cfg_loops(&to->cfg);
  VEC_EACH (seen, &pair->observations)
    shows_nothing &= !seen->is_result;
  VEC_EACH (event, &pair->source.events)
    shows_nothing &= (*event)->kind == EVENT_LOAD;
  if (shows_nothing)
    observe_visits(pair);
  Map namesakes = {0};
  VEC_EACH (step, &pair->target.steps)
    for (const Write *write = step->writes.items; shows_nothing && write < VEC_END(&step->writes);
         write++)
      map_put(to->arena, &namesakes,
              function_register_name(to->arena, to->function, &write->operand), write);
  VEC_EACH (step, &pair->source.steps)
    for (const Write *write = step->writes.items; shows_nothing && write < VEC_END(&step->writes);
         write++) {
      const MirRegInfo *info =
          write->operand.kind == MIR_VREG ? mir_reg(from->function, write->operand.reg) : NULL;
      const Version *version = info ? from->virtuals[write->operand.reg].latest : NULL;
      const Write *other =
          info && !version->is_read && version->content.lanes == write->content.lanes &&
                  !write->operand.subreg
              ? map_get(&namesakes,
                        function_namesake(to->arena, from->function, &write->operand, true))
              : NULL;
      if (!other || other->operand.subreg)
        continue;
      Operand got = {&other->operand, to->virtuals[other->operand.reg].place, other->content,
                     NO_STEP};
      state_enter(to, predicate_start(&pair->wave));
      observe(pair, NULL, (Observed){write->content, &write->operand, NO_STEP}, got,
              version->lanes ? version->lanes : pair_started_lanes(pair, version->path));
    }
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
    pair_require_same(pair, source->instr->opcode, source->when.lanes, target->when.lanes);
    if (!observe_operands(pair, source, target++, all_that_end(pair, &pair->source, source)))
      return false;
  }
  for (; target < end; target++)
    if (!target->is_exit && (target->traits & TRAIT_RETURN))
      return ill_formed(pair, target->instr, "%s follows the return%s", target->instr->next->opcode,
                        "");
  observe_unused(pair);
  return true;
}
