// A waterfall loop makes a divergent value uniform: each iteration serves the lanes that share the
// first lane's value, and turns them off. The abstract lane executes only the iteration that serves
// it, in which the scalar copies hold its own values.
#include "verify/exec/cut.h"
#include "verify/exec/memory/memory.h"

#include <string.h>

struct Waterfall {
  Cut *cut;         // for the registers that the loop writes
  Guard waiting;    // the lanes that have not been served
  const Term *exec; // their mask
  TermVec copies, values;
  uint32_t first_step;
  bool is_serving, has_ended;
};

static bool reads_first_lane(const MirInstr *instr) {
  return mir_def_count(instr) == 1 &&
         (string_equal(instr->opcode, "V_READFIRSTLANE_B32") ||
          (instr->operand_count == 3 && instr->operands[1].kind == MIR_INTRINSIC &&
           string_equal(instr->operands[1].name, "llvm.amdgcn.readfirstlane")));
}

static bool is_exec(const MirOperand *operand) {
  return operand->kind == MIR_PHYSREG && string_starts_with(operand->name, "exec");
}

static bool writes_exec(const MirInstr *instr) {
  bool writes = false;
  for (uint32_t i = 0; i < instr->operand_count; i++)
    writes |= is_exec(&instr->operands[i]) && mir_is_def(&instr->operands[i]);
  return string_equal(instr->opcode, "COPY") ? is_exec(instr->operands)
                                             : writes && !string_equal(instr->opcode, "BUNDLE");
}

// It leaves the waiting lanes in $exec, and in a register that holds them from one iteration to the
// next. The older way is to save them in each, for an S_XOR.
static bool carries_waiting(const MirInstr *instr) {
  return string_starts_with(instr->opcode, "S_ANDN2_WREXEC_B") && mir_explicit_count(instr) == 2;
}

// Each operand may have a compare of its own that turns lanes off.
static bool narrows(const MirInstr *instr) { return string_starts_with(instr->opcode, "V_CMPX_"); }

bool waterfall_is_loop(const Cfg *cfg, const CfgBlock *header) {
  unsigned writes = 0, reads = 0;
  bool is_closed = false, ends_well = false;
  for (uint32_t i = header->position; i < header->loop_end; i++) {
    const CfgBlock *block = cfg->order.items[i];
    if (block->successors.count != 1U + (i + 1 == header->loop_end) ||
        (block != header && block->predecessors.count != 1))
      return false;
    for (const MirInstr *instr = block->mir->first; instr; instr = instr->next) {
      Control control = control_of(instr);
      reads += !writes && reads_first_lane(instr);
      if (writes_exec(instr) && writes++) {
        bool closes = string_starts_with(instr->opcode, "S_XOR_B") || carries_waiting(instr);
        if (is_closed || (!closes && !narrows(instr)))
          return false;
        is_closed = closes;
      }
      if (control.kind > CONTROL_PHI && control.kind != CONTROL_JUMP &&
          !(ends_well = is_closed && string_equal(control.tested, "exec") &&
                        (cfg_block(cfg, control.block->imm) == header) != control.branches_on_zero))
        return false;
    }
  }
  return reads && ends_well;
}

// Other iterations leave their own values in the scalar registers.
static void forget_scalars(State *e, const Cut *cut) {
  VEC_EACH (carried, &cut->carried) {
    if (!carried->is_scalar && !carried->is_lane_bits)
      continue;
    Lanes any = lanes_uniform(e,
                              wave_fresh(e->wave, carried->shape.count * carried->shape.width,
                                         "stale", carried->is_scalar),
                              NULL);
    any.is_lane_bits = carried->is_lane_bits;
    any.spread = carried->is_scalar ? SPREAD_UNIFORM : SPREAD_DIVERGENT;
    for (unsigned i = 0; i < COUNT_OF(carried->slots) && carried->slots[i]; i++)
      slot_write(e, carried->slots[i], any, !carried->is_scalar)->offset = 32 * i;
  }
}

static bool refuse(State *e) {
  return state_fail(e, EXECUTION_UNSUPPORTED, "a waterfall loop with this %s is not modelled",
                    e->instr->opcode);
}

static const MirInstr *find_carrier(const State *e, const CfgBlock *header) {
  for (uint32_t i = header->position; i < header->loop_end; i++)
    for (const MirInstr *instr = e->cfg.order.items[i]->mir->first; instr; instr = instr->next)
      if (carries_waiting(instr))
        return instr;
  return NULL;
}

// Whether it writes the register that it reads, and that has all the lanes when the loop starts.
static bool starts_with_all(State *e, const MirInstr *carrier, Predicate entry) {
  const MirOperand *def = carrier->operands, *use = def + 1;
  Lanes mask;
  state_enter(e, entry);
  e->instr = carrier;
  if (def->kind != MIR_PHYSREG || use->kind != MIR_PHYSREG || !string_equal(def->name, use->name))
    return refuse(e);
  return registers_read_bits(e, use, &mask) &&
         (value_bits(e->graph, mask.lanes[0]) == entry.exec || refuse(e));
}

bool waterfall_enter(State *e, const CfgBlock *header, Predicate *entry) {
  Waterfall *loop = e->waterfall = ARENA_NEW(e->arena, Waterfall);
  *loop = (Waterfall){cut_survey(e, header, *entry, ARENA_NEW(e->arena, Slot)),
                      .first_step = e->out->steps.count};
  const MirInstr *carrier = find_carrier(e, header);
  if (!loop->cut || (carrier && !starts_with_all(e, carrier, *entry)))
    return false;
  forget_scalars(e, loop->cut);
  loop->waiting = guard_and(e->guards, entry->lanes[0],
                            guard_of(e->guards, wave_fresh(e->wave, 1, "waiting", false)));
  entry->exec = loop->exec = wave_mask(e->wave, &loop->waiting);
  return !carrier || (state_begin(e, carrier) &&
                      registers_write(e, carrier->operands, lanes_uniform(e, loop->exec, NULL)));
}

// Applies `change` to the latest value of each register that the loop has written.
static bool change_writes(State *e, Home home, void (*change)(State *e, Version *version)) {
  for (uint32_t i = e->waterfall->first_step; i < e->out->steps.count; i++)
    VEC_EACH (write, &e->out->steps.items[i].writes) {
      Place place;
      if (!registers_place(e, &write->operand, &place))
        return false;
      for (unsigned dword = 0; (home == HOME_ANY || place.home != HOME_SCALAR) &&
                               32 * dword < (place.is_physical ? place.width : 1);
           dword++) {
        Slot *slot = place.is_physical
                         ? registers_dword(e, place.physical.kind, place.physical.first + dword)
                         : &e->virtuals[write->operand.reg];
        if (slot->latest && slot->latest->content.lanes)
          change(e, slot->latest);
      }
    }
  return true;
}

static const Term *in_own_iteration(State *e, const Term *term) {
  const Waterfall *loop = e->waterfall;
  return term_substitute(e->graph, term, loop->copies.items, loop->values.items,
                         loop->copies.count);
}

static void take_own_values(State *e, Version *version) {
  Value value = version->content.lanes[0];
  Element *elements = arena_copy(e->arena, value.elements, value.count * sizeof *elements);
  for (unsigned i = 0; i < value.count; i++)
    elements[i] =
        (Element){in_own_iteration(e, elements[i].bits), in_own_iteration(e, elements[i].poison)};
  version->content.lanes = arena_copy(e->arena, &(Value){elements, value.count}, sizeof value);
}

static void make_divergent(State *e, Version *version) {
  (void)e;
  version->content.spread = SPREAD_DIVERGENT;
}

// The lanes that are served must be just those that wait and have the values that were read.
static bool serve(State *e) {
  Waterfall *loop = e->waterfall;
  const Term *served = guard_term(e->guards, e->when.lanes[0]),
             *wanted = guard_term(e->guards, loop->waiting);
  for (uint32_t i = 0; i < loop->copies.count; i++)
    wanted =
        term_and(e->graph, wanted, term_eq(e->graph, loop->copies.items[i], loop->values.items[i]));
  VEC_PUSH(e->arena, &e->out->doubts,
           (Doubt){term_ne(e->graph, served, wanted),
                   "a waterfall loop may serve other lanes than those that share its values"});
  state_enter(e, loop->cut->entry);
  loop->is_serving = true;
  return change_writes(e, HOME_ANY, take_own_values);
}

static bool narrows_further(const MirInstr *instr) {
  do
    instr = instr->next;
  while (instr && !writes_exec(instr));
  return instr && narrows(instr);
}

static bool step_choice(State *e, const MirInstr *instr) {
  Waterfall *loop = e->waterfall;
  Lanes value;
  if (reads_first_lane(instr)) {
    if (!state_begin(e, instr) ||
        !registers_read_typed(e, &instr->operands[1 + mir_is_generic(instr)], &value))
      return false;
    VEC_PUSH(e->arena, &loop->values, value_bits(e->graph, value.lanes[0]));
    VEC_PUSH(e->arena, &loop->copies, wave_fresh(e->wave, lanes_width(value), "first", true));
    return registers_write(e, instr->operands, lanes_uniform(e, VEC_LAST(&loop->copies), NULL));
  }
  uint32_t events = e->out->events.count, steps = e->out->steps.count;
  if (!step_next(e, instr))
    return false;
  // A lane runs this part once for each iteration that it waits, which must leave no trace.
  bool leaves_trace = (e->out->events.count != events && !VEC_LAST(&e->out->events)->is_hint) ||
                      spill_find(e, instr, &(Spill){0});
  for (uint32_t i = 0; steps < e->out->steps.count && i < VEC_LAST(&e->out->steps).writes.count;
       i++) {
    const MirOperand *def = &VEC_LAST(&e->out->steps).writes.items[i].operand;
    Place place;
    leaves_trace |= registers_place(e, def, &place) && place.home != HOME_SCALAR &&
                    (place.is_physical || mir_reg(e->function, def->reg)->def_count > 1);
  }
  if (leaves_trace)
    return refuse(e);
  // After any other write, the first lane may be one that has been served.
  return !writes_exec(instr) || (narrows(instr) && narrows_further(instr)) || serve(e);
}

// What depends on other lanes would see only those of its iteration, and a signal would repeat.
static bool step_body(State *e, const MirInstr *instr) {
  unsigned crossings = e->wave->crossings, events = e->out->events.count;
  if (!step_next(e, instr))
    return false;
  bool is_lanewise = crossings == e->wave->crossings,
       is_call = machine_traits(e->context->machine, instr->opcode) & TRAIT_CALL;
  for (; events < e->out->events.count; events++) {
    const Event *event = e->out->events.items[events];
    is_lanewise &= event->kind != EVENT_SIGNAL || event->is_hint || event->is_pure || is_call;
  }
  return is_lanewise || refuse(e);
}

static bool is_whole_exec(const State *e, const MirOperand *operand) {
  return is_exec(operand) && string_equal(operand->name, e->wave->size == 32 ? "exec_lo" : "exec");
}

// Whether it takes the lanes in $exec from those in its other operand, and leaves the rest there.
static bool removes_served(const State *e, const MirInstr *instr, unsigned execs) {
  const MirOperand *operands = instr->operands;
  if (carries_waiting(instr))
    return !execs;
  return string_starts_with(instr->opcode, "S_XOR_B") && mir_explicit_count(instr) == 3 &&
         execs == 1 && is_whole_exec(e, operands) &&
         (is_whole_exec(e, operands + 1) || is_whole_exec(e, operands + 2));
}

bool waterfall_step(State *e, const MirInstr *instr) {
  Waterfall *loop = e->waterfall;
  if (!loop->is_serving)
    return step_choice(e, instr);
  if (loop->has_ended)
    return (machine_traits(e->context->machine, instr->opcode) & TRAIT_NO_EFFECT) ||
           (e->context->is_final && string_equal(instr->opcode, "IMPLICIT_DEF")) ||
           (state_begin(e, instr) && refuse(e));
  unsigned execs = 0;
  for (uint32_t i = mir_def_count(instr); i < mir_explicit_count(instr); i++)
    execs += is_exec(&instr->operands[i]);
  if (!writes_exec(instr))
    return execs ? state_begin(e, instr) && refuse(e) : step_body(e, instr);
  Lanes saved;
  if (!state_begin(e, instr) || !(removes_served(e, instr, execs) || refuse(e)) ||
      !registers_read_bits(e, &instr->operands[1 + is_exec(&instr->operands[1])], &saved))
    return false;
  if (value_bits(e->graph, saved.lanes[0]) != loop->exec)
    return refuse(e);
  loop->has_ended = true;
  return state_set_exec(e, term_zero(e->graph, e->wave->size));
}

bool waterfall_leave(State *e) {
  e->instr = NULL;
  state_enter(e, e->waterfall->cut->entry);
  bool is_done = change_writes(e, HOME_VECTOR, make_divergent);
  forget_scalars(e, e->waterfall->cut);
  e->waterfall = NULL;
  return is_done;
}
