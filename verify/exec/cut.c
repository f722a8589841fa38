#include "verify/exec/cut.h"

#include "verify/exec/memory/memory.h"

enum { DWORD = 32 };

typedef struct {
  State *e;
  Cut *cut;
  Map listed; // slot -> anything
} Survey;

bool carried_is_live(const Carried *carried, LaneGroup group) {
  Version *const *versions = carried->versions[group];
  return (versions[0] && versions[0]->is_read) || (versions[1] && versions[1]->is_read);
}

// ---- Which registers are carried

static void carry(Survey *s, Carried carried) {
  for (size_t i = 0; i < COUNT_OF(carried.slots) && carried.slots[i]; i++)
    if (map_get_ptr(&s->listed, carried.slots[i]))
      return;
  for (size_t i = 0; i < COUNT_OF(carried.slots) && carried.slots[i]; i++)
    map_put_ptr(s->e->arena, &s->listed, carried.slots[i], s);
  VEC_PUSH(s->e->arena, &s->cut->carried, carried);
}

// A pair of SGPRs may be a lane mask, so pairs are listed before single registers.
static void carry_physical(Survey *s, const MirOperand *def, bool pairs) {
  State *e = s->e;
  PhysRegister reg;
  if (!registers_physical(e, def, &reg) || reg.kind == PHYS_EXEC || reg.kind == PHYS_NULL)
    return;
  Carried carried = {.is_physical = true, .is_scalar = !wave_is_per_lane(reg.kind)};
  if (pairs && carried.is_scalar && reg.width == 2 * DWORD && reg.width == e->wave->size) {
    carried.shape = (Shape){1, reg.width};
    for (unsigned i = 0; i < 2; i++)
      carried.slots[i] = registers_dword(e, reg.kind, reg.first + i);
    carry(s, carried);
  }
  for (unsigned i = 0; !pairs && i * DWORD < reg.width; i++) {
    carried.shape = (Shape){1, reg.kind == PHYS_SCC ? 1 : DWORD};
    carried.slots[0] = registers_dword(e, reg.kind, reg.first + i);
    carry(s, carried);
  }
}

static bool carry_virtual(Survey *s, MirReg reg, Slot *slot) {
  Place place;
  MirOperand def = mir_def(reg);
  if (!registers_place(s->e, &def, &place))
    return false;
  const MirInstr *instr = mir_reg(s->e->function, reg)->def;
  bool is_lane_bits = place.is_condition && !flow_holds_mask(s->e, instr, &place);
  Shape shape = place.shape.width && !place.is_condition ? place.shape : (Shape){1, place.width};
  carry(s, (Carried){{slot},
                     .is_scalar = place.home == HOME_SCALAR && !is_lane_bits,
                     .is_lane_bits = is_lane_bits,
                     .shape = is_lane_bits ? (Shape){1, 1} : shape});
  return true;
}

static bool is_inside(const Survey *s, const MirInstr *instr) {
  return instr && cfg_loop_has(s->cut->header, cfg_block(&s->e->cfg, instr->block->number));
}

// A register with one def is written anew before each use in the loop. Only the lanes that have
// left keep what an earlier iteration made.
static bool survey_instr(Survey *s, const MirInstr *instr, bool pairs) {
  State *e = s->e;
  bool inside = is_inside(s, instr), is_phi = control_of(instr).kind == CONTROL_PHI;
  bool calls = inside && (machine_traits(e->context->machine, instr->opcode) & TRAIT_CALL);
  MirOperandVec clobbers = calls ? call_clobbers(e, instr) : (MirOperandVec){0};
  VEC_EACH (def, &clobbers)
    carry_physical(s, def, pairs);
  Spill spill;
  bool saves = inside && !mir_def_count(instr) && spill_find(e, instr, &spill);
  for (unsigned i = 0; saves && i < spill.dwords; i++)
    carry(s,
          (Carried){{spill_slot(e, &spill, i)}, .is_scalar = spill.is_scalar, .shape = {1, DWORD}});
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    if (inside && operand->kind == MIR_PHYSREG && mir_is_def(operand))
      carry_physical(s, operand, pairs);
    bool crosses = is_phi && operand->kind == MIR_BLOCK && cfg_block(&e->cfg, operand->imm) &&
                   cfg_loop_has(s->cut->header, cfg_block(&e->cfg, operand->imm)) &&
                   (!inside || instr->block == s->cut->header->mir);
    MirReg reg = crosses ? instr->operands[0].reg : operand->reg;
    if (crosses && !carry_virtual(s, reg, &e->arrivals[reg]))
      return false;
    if (operand->kind != MIR_VREG)
      continue;
    const MirRegInfo *info = mir_reg(e->function, reg);
    bool is_carried = mir_is_def(operand) ? inside && (info->def_count > 1 || operand->subreg)
                                          : !inside && is_inside(s, info->def);
    if (is_carried && !carry_virtual(s, reg, &e->virtuals[reg]))
      return false;
  }
  return true;
}

static bool survey(State *e, Cut *cut, Slot *tag) {
  Survey s = {e, .cut = cut};
  // An instruction need not list these among its defs.
  const MirOperand unlisted[] = {mir_physreg("scc", 0), mir_physreg("vcc", 0)};
  for (int pairs = 1; pairs >= 0; pairs--) {
    VEC_EACH (block, &e->cfg.order)
      for (const MirInstr *instr = (*block)->mir->first; instr; instr = instr->next)
        if (!string_starts_with(instr->opcode, "DBG_") && !survey_instr(&s, instr, pairs))
          return false;
    for (size_t i = 0; i < COUNT_OF(unlisted); i++)
      carry_physical(&s, &unlisted[i], pairs);
  }
  carry(&s, (Carried){{tag}, .shape = {1, 16}});
  return true;
}

// ---- Their values

// Looking does not count as a use, but for the registers that it takes the value from.
static Lanes peek(State *e, Carried *carried) {
  Lanes parts[2];
  size_t count = 0;
  for (; count < COUNT_OF(parts) && carried->slots[count]; count++) {
    Slot *slot = carried->slots[count];
    if (!slot->latest)
      return (Lanes){0};
    bool was_read[LANE_GROUPS];
    for (int group = 0; group < LANE_GROUPS; group++)
      was_read[group] = carried->versions[group][count] && carried->versions[group][count]->is_read;
    unsigned offset = 0;
    undef_freeze(e);
    Lanes content = slot_read(e, slot, carried->is_physical ? &offset : NULL);
    carried->has_undef |= e->drawn.count;
    for (int group = 0; group < LANE_GROUPS; group++)
      if (carried->versions[group][count])
        carried->versions[group][count]->is_read = was_read[group];
    content = carried->is_lane_bits ? lanes_as_bits(e, content) : lanes_as_mask(e, content);
    unsigned width = carried->shape.count * carried->shape.width;
    if (lanes_width(content) == width && !offset && carried->slots[1] &&
        carried->slots[1]->latest->content.lanes == content.lanes)
      return content;
    parts[count] =
        carried->slots[1] ? lanes_slice(e, content, offset, DWORD)
        : offset          ? lanes_slice(e, content, offset, width)
                 : lanes_resize(e, content, width, carried->is_scalar ? HOME_SCALAR : HOME_VECTOR);
  }
  return lanes_extract(e, lanes_join(e, parts, count), 0, carried->shape);
}

static void assign(State *e, Carried *carried, LaneGroup group) {
  for (size_t i = 0; i < COUNT_OF(carried->slots) && carried->slots[i]; i++) {
    Version *version =
        slot_write(e, carried->slots[i], carried->header[group], !carried->is_scalar);
    version->offset = (unsigned)i * DWORD;
    carried->versions[group][i] = version;
  }
}

// The lanes that entered and are not among these.
static Predicate others(State *e, const Cut *cut, Guard path, Predicate these) {
  Guard *lanes = ARENA_NEW(e->arena, Guard);
  *lanes = guard_unless(e->guards, guard_and(e->guards, path, cut->entry.lanes[0]), these.lanes[0]);
  return (Predicate){path, path, lanes, cut->entry.exec};
}

// Only a guess, which whoever relies on it must check against the events.
static bool may_write_private(State *e, const MirInstr *instr) {
  MirMemoryOperand operand;
  if (!instr->memory)
    return machine_traits(e->context->machine, instr->opcode) & TRAIT_STORE;
  Space space;
  return !mir_read_memory_operand(e->arena, instr->memory, &operand) ||
         !memory_space_of(operand.address_space, &space) || space == SPACE_PRIVATE ||
         space == SPACE_FLAT;
}

// No access moves into or out of a loop that may write memory.
static void mark_boundary(State *e, Cut *cut) {
  const CfgBlock *header = cut->header;
  for (uint32_t i = header->position; i < header->loop_end; i++)
    for (const MirInstr *instr = e->cfg.order.items[i]->mir->first; instr; instr = instr->next)
      if (memory_has_effect(e, instr)) {
        e->instr = e->instr ? e->instr : instr;
        cut->writes_private |= may_write_private(e, instr);
      }
  if (!e->instr)
    return;
  state_enter(e, cut->entry);
  Event *event = event_new(e, EVENT_SIGNAL, false);
  event->name = LOOP_BOUNDARY;
  event->writes_frame = cut->writes_private;
  event_perform(e, event);
  e->instr = NULL;
}

Cut *cut_survey(State *e, const CfgBlock *header, Predicate entry, Slot *tag) {
  Cut *cut = ARENA_NEW(e->arena, Cut);
  *cut = (Cut){header,
               .entry = entry,
               .inside = entry,
               .focus = GUARD_ALWAYS,
               .first_step = e->out->steps.count,
               .undefined_before = e->out->undefined};
  e->instr = NULL;
  if (!survey(e, cut, tag))
    return NULL;
  state_enter(e, entry);
  return cut;
}

Cut *cut_enter(State *e, const CfgBlock *header, Predicate entry, Slot *tag) {
  Cut *cut = cut_survey(e, header, entry, tag);
  if (!cut)
    return NULL;
  VEC_EACH (carried, &cut->carried)
    carried->entry = peek(e, carried);
  mark_boundary(e, cut);
  cut->first_term = (unsigned)term_graph_size(e->graph);
  VEC_PUSH(e->arena, &e->out->cuts, cut);
  e->context->environment.cut(e->context->environment.context, e, cut);
  if (cut->stays) {
    Guard *lanes = ARENA_NEW(e->arena, Guard);
    *lanes = guard_and(e->guards, entry.lanes[0], guard_of(e->guards, cut->stays));
    // An iteration starts only while a lane is left.
    cut->inside = predicate_with_lanes(e->wave, entry.path, lanes);
    cut->inside.any = entry.any;
    state_enter(e, others(e, cut, entry.path, cut->inside));
    VEC_EACH (carried, &cut->carried)
      if (!carried->is_scalar)
        assign(e, carried, LANES_GONE);
  }
  state_enter(e, cut->inside);
  VEC_EACH (carried, &cut->carried)
    assign(e, carried, LANES_INSIDE);
  return cut;
}

// The lanes that never entered keep their registers, since the header gives them nothing.
static bool stays_within_entry(State *e, const Cut *cut, const Carried *carried) {
  for (const Version *version = carried->slots[0]->latest; version; version = version->earlier)
    if (version->step != NO_STEP && version->step >= cut->first_step &&
        !guard_implies(e->guards, version->lanes ? version->lanes[0] : version->path,
                       cut->entry.lanes[0]))
      return false;
  return true;
}

void cut_leave(State *e, Cut *cut, Predicate again) {
  e->instr = NULL;
  cut->again = again;
  cut->focus = guard_unless(e->guards, cut->focus, e->out->is_looping);
  VEC_EACH (carried, &cut->carried) {
    state_enter(e, predicate_if(e->wave, again, cut->focus));
    carried->next[LANES_INSIDE] = peek(e, carried);
    // A lane that goes on stands witness for the wave, and knows more of its path condition.
    e->when.path = e->when.lanes[0];
    if (carried->is_scalar && !carried->next[LANES_INSIDE].from_mask && e->when.path) {
      carried->next[LANES_INSIDE] = peek(e, carried);
      carried->next[LANES_INSIDE].from_mask = false;
    }
    if (carried->is_scalar)
      continue;
    cut->spills_over |= !stays_within_entry(e, cut, carried);
    state_enter(e, others(e, cut, guard_and(e->guards, cut->entry.path, cut->focus), again));
    if (cut->stays)
      carried->next[LANES_GONE] = peek(e, carried);
  }
  mark_boundary(e, cut);
  cut->end_step = e->out->steps.count;
  cut->end_term = (unsigned)term_graph_size(e->graph);
}
