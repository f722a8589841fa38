// What a test leaves behind without returning it, and is about all the same.
#include "verify/refine/interface.h"

enum { DWORD = 32 };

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
        VEC_PUSH(e->arena, &written,
                 (Observed){.operand = interface_register(e->arena, operand->name)});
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
void leftovers_observe_written(Pair *pair, const Use *source, Predicate ends, bool has_caller) {
  bool follows_liveness =
      (!pair->job->target_path || source->operands.count > source->explicit_count) &&
      !pair->job->parameters && !mir_has_generic_code(pair->job->source);
  bool gains_epilogue =
      has_caller && mir_is_lowered(pair->job->target) && !pair->source.state->context->is_lowered;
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
      interface_observe_register(
          pair, NULL, interface_final_value(pair->source.state, ends, each->operand), ends);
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
        VEC_PUSH(e->arena, &results, interface_source_value(e, use, operand));
  }
  if (!ends.path)
    return results;
  ends.lanes = e->wave->starts;
  VEC_EACH (each, &written)
    VEC_PUSH(e->arena, &results, interface_final_value(e, ends, each->operand));
  if (also)
    VEC_PUSH(e->arena, &results,
             interface_final_value(e, ends, interface_register(e->arena, also)));
  if (ends.exec != e->wave->exec)
    VEC_PUSH(
        e->arena, &results,
        interface_final_value(
            e, ends, interface_register(e->arena, e->wave->size == DWORD ? "exec_lo" : "exec")));
  return results;
}

// ---- Tests that show nothing

// Some only branch. If a pass has kept the edges, the same lanes must come to each block.
static void observe_visits(Pair *pair) {
  const CfgBlockVec *from = &pair->source.state->cfg.order, *to = &pair->target.state->cfg.order;
  bool is_alike = from->count == to->count, branches = false;
  for (uint32_t i = 0; is_alike && i < from->count; i++) {
    const CfgBlockVec *a = &from->items[i]->successors, *b = &to->items[i]->successors;
    is_alike = a->count == b->count;
    branches |= a->count > 1;
    for (uint32_t j = 0; is_alike && j < a->count; j++)
      is_alike = a->items[j]->position == b->items[j]->position;
  }
  const Guard *none = pair_started_lanes(pair, GUARD_NEVER);
  for (uint32_t i = 1; is_alike && branches && i < from->count; i++) {
    const Guard *wanted = map_get_ptr(&pair->source.visits, from->items[i]->mir),
                *got = map_get_ptr(&pair->target.visits, to->items[i]->mir);
    pair_observe(pair,
                 arena_printf(pair->wave.arena, "whether bb.%u runs", from->items[i]->mir->number),
                 pair_lane_flags(pair, wanted ? wanted : none),
                 pair_lane_flags(pair, got ? got : none), pair->wave.starts)
        ->is_result = true;
  }
}

// Some only set $exec.
static void observe_last_lanes(Pair *pair) {
  const Guard *last[] = {pair_started_lanes(pair, GUARD_NEVER),
                         pair_started_lanes(pair, GUARD_NEVER)};
  for (int side = 0; side < 2; side++)
    VEC_EACH (use, side ? &pair->target.uses : &pair->source.uses)
      last[side] = use->is_exit ? pair_lanes_or(pair, last[side], use->when.lanes) : last[side];
  if (count_writes(&pair->source, PHYS_EXEC) && !pair->source.lanes_part)
    pair_observe(pair, "$exec", pair_lane_flags(pair, last[0]), pair_lane_flags(pair, last[1]),
                 predicate_all_lanes(&pair->wave, predicate_start(&pair->wave)).lanes)
        ->is_result = true;
}

// Most only compute values. A pass keeps a register's name for its value, so those that
// nothing reads are compared by name. They are dead, and so no ground for a refutation.
void leftovers_observe_unused(Pair *pair) {
  State *from = pair->source.state, *to = pair->target.state;
  const RefineJob *job = pair->job;
  bool shows_nothing = !job->target_path && !job->is_from_ir && !pair->wave.state &&
                       !cfg_loops(&from->cfg) && !cfg_loops(&to->cfg);
  VEC_EACH (seen, &pair->observations)
    shows_nothing &= !seen->is_result;
  VEC_EACH (event, &pair->source.events)
    shows_nothing &= (*event)->kind == EVENT_LOAD;
  if (shows_nothing) {
    observe_visits(pair);
    observe_last_lanes(pair);
  }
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
      interface_observe_value(pair, NULL, (Observed){write->content, &write->operand, NO_STEP}, got,
                              version->lanes ? version->lanes
                                             : pair_started_lanes(pair, version->path));
    }
}
