// Executes the blocks of a function in order, each under the predicate of the edges that lead to
// it. The wave takes a machine branch as a whole. At G_BRCOND each lane goes its own way, and lanes
// meet again in the first block that they have in common.
#include "verify/exec/cut.h"

typedef struct {
  State *e;
  Predicate *pending; // by position: of the edges taken since the block last ran
  const CfgBlock *block;
  bool has_copied;        // for the phis of its successors
  const Term *came_first; // the lanes that reached the SI_ELSE in hand by the first side
  // Of the innermost loop that is cut, or NULL.
  const CfgBlock *loop;
  Slot *tag;
  bool lanes_part; // at a G_BRCOND in it
} Flow;

// ---- Operands

bool flow_holds_mask(const State *e, const MirInstr *def, const Place *place) {
  return place->is_condition && !mir_is_generic(def) &&
         !string_equal(mir_reg(e->function, def->operands[0].reg)->reg_class, "vreg_1");
}

// One bit in each lane. To branch on poison is undefined.
static bool read_condition(State *e, const MirOperand *operand, Lanes *content) {
  Place place;
  if (!registers_place(e, operand, &place))
    return false;
  bool is_typed = place.shape.width && (mir_is_generic(e->instr) || place.is_condition);
  if (!is_typed && (place.home != HOME_SCALAR || place.width != e->wave->size))
    return state_fail(e, EXECUTION_ILL_FORMED, "%s needs a lane mask", e->instr->opcode);
  if (!(is_typed ? registers_read_typed(e, operand, content)
                 : registers_read(e, operand, &place, content)))
    return false;
  *content = is_typed ? lanes_nonzero(e, *content) : lanes_as_bits(e, *content);
  const Term *poison[WAVE_MAX_LANES];
  lanes_poison(e, *content, poison);
  state_undefined_if(e, content->spread, poison);
  *content = lanes_without_poison(e, *content);
  return true;
}

static bool read_mask(State *e, const MirOperand *operand, const Term **mask) {
  Place place;
  Lanes content;
  if (!registers_place(e, operand, &place))
    return false;
  if (place.home == HOME_VECTOR || place.width != e->wave->size)
    return state_fail(e, place.shape.width ? EXECUTION_UNSUPPORTED : EXECUTION_ILL_FORMED,
                      "%s needs a mask of %u lanes in scalar registers", e->instr->opcode,
                      e->wave->size);
  if (!registers_read_bits(e, operand, &content))
    return false;
  *mask = value_bits(e->graph, lanes_freeze(e, content).lanes[0]);
  return true;
}

static bool write_mask(State *e, const MirOperand *def, const Term *mask) {
  Place place;
  if (!registers_place(e, def, &place))
    return false;
  if (place.home == HOME_VECTOR || place.width != e->wave->size)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s whose result is no mask of %u lanes",
                      e->instr->opcode, e->wave->size);
  Lanes content = lanes_uniform(e, mask, NULL);
  content.from_mask = true;
  undef_freeze(e);
  return registers_write(e, def, content);
}

static const Term *lanes_where(State *e, Lanes condition) {
  return value_bits(e->graph, lanes_ballot(e, condition).lanes[0]);
}

// ---- Phis: a copy at the end of each predecessor, and another where the phi is

static bool is_scalar_phi(const State *e, const MirInstr *phi, const Place *place) {
  return place->home == HOME_SCALAR && (!place->is_condition || flow_holds_mask(e, phi, place));
}

static bool read_incoming(State *e, const MirInstr *phi, const MirOperand *operand, const Place *to,
                          Lanes *content) {
  Place from;
  if (!registers_place(e, operand, &from))
    return false;
  if (!to->shape.width && !from.shape.width && (to->width + 31) / 32 != (from.width + 31) / 32)
    return state_fail(e, EXECUTION_ILL_FORMED, "the phi moves a register of %u bits into %u",
                      from.width, to->width);
  bool is_bit = to->is_condition && !flow_holds_mask(e, phi, to);
  if (!(to->shape.width && (is_bit || !to->is_condition)
            ? registers_read_typed
            : registers_read_bits)(e, operand, content))
    return false;
  if (is_bit) {
    *content = from.shape.width ? lanes_slice(e, *content, 0, 1) : lanes_as_bits(e, *content);
    content->is_lane_bits = true;
    content->exec = NULL;
    return true;
  }
  Shape shape = to->shape.width && !to->is_condition ? to->shape : (Shape){1, to->width};
  *content =
      lanes_extract(e, lanes_resize(e, *content, shape.count * shape.width, from.home), 0, shape);
  return to->home != HOME_SCALAR || registers_make_scalar(e, phi->operands, content);
}

static const MirInstr *next_phi(const MirInstr *instr) {
  while (instr && string_starts_with(instr->opcode, "DBG_"))
    instr = instr->next;
  return instr && control_of(instr).kind == CONTROL_PHI ? instr : NULL;
}

static bool copy_to_phis(Flow *flow, const CfgBlock *to) {
  State *e = flow->e;
  for (const MirInstr *phi = next_phi(to->mir->first); phi; phi = next_phi(phi->next)) {
    const MirOperand *operand = control_incoming(phi, flow->block->mir);
    Place place;
    Lanes content;
    if (!state_begin(e, phi) || !registers_place(e, phi->operands, &place))
      return false;
    VEC_LAST(&e->out->steps).is_hidden = true;
    if (!operand)
      return state_fail(e, EXECUTION_ILL_FORMED, "the phi has no operand for bb.%u",
                        flow->block->mir->number);
    if (!read_incoming(e, phi, operand, &place, &content))
      return false;
    Slot *arrival = &e->arrivals[phi->operands[0].reg];
    arrival->place = place;
    // Lanes that part share a path, so a scalar is set only on an edge that some lane takes.
    bool is_scalar = is_scalar_phi(e, phi, &place);
    Guard path = e->when.path;
    e->when.path = is_scalar && e->out->lanes_part ? e->when.any : path;
    undef_record(e, slot_write(e, arrival, content, !is_scalar));
    e->when.path = path;
  }
  return true;
}

static bool run_phis(Flow *flow, bool scalar) {
  State *e = flow->e;
  for (const MirInstr *phi = next_phi(flow->block->mir->first); phi; phi = next_phi(phi->next)) {
    Slot *arrival = e->arrivals ? &e->arrivals[phi->operands[0].reg] : NULL;
    e->instr = phi;
    if (!arrival || !arrival->latest)
      return state_fail(e, EXECUTION_ILL_FORMED, "a phi in the first block");
    if (is_scalar_phi(e, phi, &arrival->place) != scalar)
      continue;
    if (!state_begin(e, phi))
      return false;
    Guard path = e->when.path;
    e->when.path = scalar && e->out->lanes_part ? e->when.any : path;
    Lanes content = slot_read(e, arrival, NULL);
    e->when.path = path;
    if (!registers_write(e, phi->operands, content))
      return false;
  }
  return true;
}

// ---- Edges

static void add_edge(Flow *flow, const CfgBlock *to) {
  State *e = flow->e;
  if (flow->loop && !cfg_loop_has(flow->loop, to))
    slot_write(e, flow->tag, lanes_uniform(e, term_const(e->graph, 16, to->position), NULL), true);
  flow->pending[to->position] = predicate_join(e->wave, flow->pending[to->position], e->when);
}

// Goes on with `rest`.
static bool take_edge(Flow *flow, const CfgBlock *to, Predicate edge, Predicate rest) {
  State *e = flow->e;
  state_enter(e, edge);
  if (edge.path && !flow->has_copied && !copy_to_phis(flow, to))
    return false;
  if (edge.path)
    add_edge(flow, to);
  state_enter(e, rest);
  return true;
}

static bool branch_wave(Flow *flow, const CfgBlock *to, Guard condition) {
  State *e = flow->e;
  return take_edge(flow, to, predicate_if(e->wave, e->when, condition),
                   predicate_if(e->wave, e->when, guard_not(condition)));
}

static Predicate some_lanes(State *e, const Term *mask) {
  Predicate when = predicate_with_exec(e->wave, e->when, mask);
  when.path = when.any && !wave_is_compiled(e->wave) ? when.path : when.any;
  return when;
}

static bool branch_lanes(Flow *flow, const CfgBlock *to, const MirOperand *operand,
                         Lanes condition) {
  State *e = flow->e;
  if (condition.spread == SPREAD_UNIFORM)
    return branch_wave(flow, to, guard_of(e->guards, value_bits(e->graph, condition.lanes[0])));
  const Term *mask = lanes_where(e, condition);
  Predicate taken = some_lanes(e, mask);
  Predicate rest = some_lanes(e, term_and(e->graph, e->when.exec, term_not(e->graph, mask)));
  flow->lanes_part = e->out->lanes_part = true;
  // By then LLVM has made every branch on which lanes may disagree an SI_IF.
  Place place;
  if (taken.path && rest.path &&
      (e->function->legalized || (registers_place(e, operand, &place) && place.home)))
    e->out->uncertainty = "lanes that disagree on a G_BRCOND after the legalizer";
  return take_edge(flow, to, taken, rest);
}

static bool run_branch(Flow *flow, const Control *branch, const CfgBlock *to) {
  State *e = flow->e;
  Lanes content;
  if (branch->condition)
    return read_condition(e, branch->condition, &content) &&
           branch_lanes(flow, to, branch->condition, content);
  bool is_mask = !string_equal(branch->tested, "scc");
  MirOperand tested =
      mir_physreg(is_mask && e->wave->size == 32 ? arena_printf(e->arena, "%s_lo", branch->tested)
                                                 : branch->tested,
                  0);
  if (!registers_read_bits(e, &tested, &content))
    return false;
  const Term *bits = value_bits(e->graph, lanes_freeze(e, lanes_first(e, content)).lanes[0]);
  Guard is_set = !is_mask               ? guard_of(e->guards, bits)
                 : bits == e->when.exec ? e->when.any
                                        : wave_any_lane(e->wave, bits);
  return branch_wave(flow, to, branch->branches_on_zero ? guard_not(is_set) : is_set);
}

// ---- SI_IF and its family

static bool clobber_scc(State *e) {
  MirOperand scc = mir_physreg("scc", MIR_DEF | MIR_IMPLICIT);
  return !e->function->selected ||
         registers_write(e, &scc, lanes_unspecified(e, (Shape){1, 1}, true));
}

static bool write_exec(State *e, const Term *mask) {
  MirOperand exec = mir_physreg(e->wave->size == 32 ? "exec_lo" : "exec", MIR_DEF | MIR_IMPLICIT);
  return registers_write(e, &exec, lanes_uniform(e, mask, NULL));
}

// Goes on with the lanes of `mask`. The branch is taken if it has none, or for a loop if it has
// any.
static bool narrow_exec(Flow *flow, const Control *control, const Term *mask) {
  State *e = flow->e;
  const CfgBlock *to = cfg_block(&e->cfg, control->block->imm);
  Predicate before = e->when;
  if ((control->result && !write_mask(e, control->result,
                                      term_and(e->graph, before.exec, term_not(e->graph, mask)))) ||
      !clobber_scc(e) || !write_exec(e, mask))
    return false;
  Predicate after = e->when;
  state_enter(e, before);
  // The copies for phis come before the terminators, so the lanes that are turned off make them.
  VEC_EACH (successor, &flow->block->successors)
    if (!copy_to_phis(flow, *successor))
      return false;
  flow->has_copied = true;
  state_enter(e, after);
  return branch_wave(flow, to,
                     control->kind == CONTROL_LOOP ? e->when.any : guard_not(e->when.any));
}

static bool restore_lanes(Flow *flow, const Control *control) {
  State *e = flow->e;
  const Term *mask = NULL;
  if (!state_begin(e, control->instr) || !read_mask(e, control->mask, &mask))
    return false;
  flow->came_first = e->when.exec;
  return clobber_scc(e) && write_exec(e, term_or(e->graph, e->when.exec, mask));
}

// LLVM brings the lanes back at the start of the block, unless the mask is made in it.
static bool restores_at_start(const State *e, const Control *control) {
  if (e->cfg.has_flags || (control->kind != CONTROL_END_CF && control->kind != CONTROL_ELSE))
    return false;
  const MirInstr *def =
      control->mask->kind == MIR_VREG ? mir_reg(e->function, control->mask->reg)->def : NULL;
  return !def || def->block != control->instr->block || control_of(def).kind == CONTROL_PHI;
}

// Before the legalizer the intrinsics only compute conditions for G_BRCOND. Each lane keeps its own
// bit of a token.
static bool run_intrinsic(State *e, const Control *control) {
  Lanes condition = {0}, token = {0}, yes = lanes_uniform(e, term_bool(e->graph, true), NULL);
  if ((control->condition && !read_condition(e, control->condition, &condition)) ||
      (control->mask && !registers_read_typed(e, control->mask, &token)))
    return false;
  if (token.lanes)
    token = lanes_without_poison(e, lanes_as_bits(e, token));
  Lanes flag = condition.lanes ? condition : token;
  Lanes result = control->kind == CONTROL_IF_BREAK ? lanes_binary(e, TERM_OR, condition, token)
                                                   : lanes_binary(e, TERM_XOR, flag, yes);
  undef_freeze(e);
  return (!control->flag || registers_write(e, control->flag, flag)) &&
         (!control->result ||
          registers_write(e, control->result, lanes_extend(e, result, e->wave->size, true)));
}

static bool run_control(Flow *flow, const Control *control) {
  State *e = flow->e;
  TermGraph *graph = e->graph;
  const Term *mask = NULL;
  Lanes condition;
  bool restores = control->kind == CONTROL_END_CF || control->kind == CONTROL_ELSE;
  if (restores && !e->cfg.has_flags && !restores_at_start(e, control) &&
      !restore_lanes(flow, control))
    return false;
  if (control->kind == CONTROL_END_CF)
    return true;
  if (!state_begin(e, control->instr))
    return false;
  if (e->cfg.has_flags && !control->block)
    return run_intrinsic(e, control);
  switch (control->kind) {
  case CONTROL_JUMP:
    return branch_wave(flow, cfg_block(&e->cfg, control->block->imm), GUARD_ALWAYS);
  case CONTROL_BRANCH: return run_branch(flow, control, cfg_block(&e->cfg, control->block->imm));
  case CONTROL_IF:
    return read_condition(e, control->condition, &condition) &&
           narrow_exec(flow, control, lanes_where(e, condition));
  case CONTROL_ELSE:
    return narrow_exec(flow, control,
                       term_and(graph, e->when.exec, term_not(graph, flow->came_first)));
  case CONTROL_LOOP:
    return read_mask(e, control->mask, &mask) &&
           narrow_exec(flow, control, term_and(graph, e->when.exec, term_not(graph, mask)));
  default:
    return read_condition(e, control->condition, &condition) &&
           read_mask(e, control->mask, &mask) &&
           write_mask(e, control->result, term_or(graph, lanes_where(e, condition), mask)) &&
           clobber_scc(e);
  }
}

// ---- Blocks

static bool run_block(Flow *flow, const CfgBlock *block) {
  State *e = flow->e;
  Predicate when = flow->pending[block->position];
  if (when.path == GUARD_NEVER)
    return true;
  flow->pending[block->position] = (Predicate){0};
  flow->block = block;
  flow->has_copied = false;
  if (!e->wave->state)
    map_put_ptr(e->arena, &e->out->visits, block->mir, when.lanes);
  state_enter(e, when);
  if (!run_phis(flow, true))
    return false;
  for (const MirInstr *instr = block->mir->first; instr && e->wave->exec_changes;
       instr = instr->next) {
    Control control = control_of(instr);
    if (restores_at_start(e, &control) && !restore_lanes(flow, &control))
      return false;
  }
  if (!run_phis(flow, false))
    return false;
  for (const MirInstr *instr = block->mir->first; instr && e->when.path; instr = instr->next) {
    Control control = control_of(instr);
    if (control.kind != CONTROL_PHI && !(control.kind   ? run_control(flow, &control)
                                         : e->waterfall ? waterfall_step(e, instr)
                                                        : step_next(e, instr)))
      return false;
  }
  if (e->when.path && !block->falls_to)
    step_end_of_block(e, block);
  return !e->when.path || !block->falls_to || branch_wave(flow, block->falls_to, GUARD_ALWAYS);
}

bool flow_run_block(State *e, const CfgBlock *block, Predicate *pending) {
  return run_block(&(Flow){e, .pending = pending}, block);
}

static bool run_blocks(Flow *flow, uint32_t first, uint32_t end);

static bool run_iteration(Flow *flow, const CfgBlock *header) {
  return run_block(flow, header) && run_blocks(flow, header->position + 1, header->loop_end);
}

// Whether the lanes that go round again are known, or are those that did before.
static bool is_decided(const Wave *wave, Predicate now, Predicate before) {
  for (unsigned lane = 0; lane < wave->count; lane++)
    if (now.lanes[lane] > GUARD_ALWAYS && now.lanes[lane] != before.lanes[lane])
      return false;
  return now.path == before.path;
}

static bool unroll_loop(Flow *flow, const CfgBlock *header) {
  State *e = flow->e;
  if (e->context->environment.loop)
    return e->context->environment.loop(e, header, flow->pending);
  Predicate before = {0};
  for (unsigned undecided_iterations = 0;;) {
    Predicate now = {0};
    for (uint32_t i = header->position; i < header->loop_end; i++)
      now = predicate_join(e->wave, now, flow->pending[i]);
    if (now.path == GUARD_NEVER)
      return true;
    undecided_iterations += !before.lanes || !is_decided(e->wave, now, before);
    if (undecided_iterations > e->context->max_iterations) {
      e->out->unfinished =
          guard_or(e->guards, e->out->unfinished, e->out->lanes_part ? now.any : now.path);
      memset(&flow->pending[header->position], 0,
             (header->loop_end - header->position) * sizeof now);
      return true;
    }
    before = now;
    if (!run_iteration(flow, header))
      return false;
  }
}

// Lanes that left in earlier iterations wait until the last has, and then go where they were going.
static void release_lanes(Flow *flow, const Cut *cut) {
  State *e = flow->e;
  Predicate all = predicate_if(e->wave, cut->entry, guard_not(cut->again.any));
  unsigned exits = 0;
  for (uint32_t i = 0; i < e->cfg.order.count; i++)
    exits += flow->pending[i].path != GUARD_NEVER;
  state_enter(e, all);
  Lanes tag = exits > 1 ? slot_read(e, flow->tag, NULL) : (Lanes){0};
  for (uint32_t i = 0; i < e->cfg.order.count; i++) {
    if (flow->pending[i].path == GUARD_NEVER)
      continue;
    Lanes position = lanes_uniform(e, term_const(e->graph, 16, i), NULL);
    flow->pending[i] =
        tag.lanes ? some_lanes(e, lanes_where(e, lanes_binary(e, TERM_EQ, tag, position))) : all;
  }
}

static bool cut_loop(Flow *flow, const CfgBlock *header) {
  State *e = flow->e;
  uint32_t count = e->cfg.order.count;
  Flow inner = {e, ARENA_ARRAY(e->arena, Predicate, count), .loop = header,
                .tag = ARENA_NEW(e->arena, Slot)};
  e->instr = NULL;
  if (header->is_irreducible)
    return state_fail(e, EXECUTION_UNSUPPORTED, "a loop with several entries, at bb.%u",
                      header->mir->number);
  if (flow->pending[header->position].path == GUARD_NEVER)
    return true;
  Cut *cut = cut_enter(e, header, flow->pending[header->position], inner.tag);
  if (!cut)
    return false;
  flow->pending[header->position] = (Predicate){0};
  inner.pending[header->position] = cut->inside;
  if (!run_iteration(&inner, header))
    return false;
  Predicate again = inner.pending[header->position];
  inner.pending[header->position] = (Predicate){0};
  cut_leave(e, cut, again.lanes ? again : predicate_if(e->wave, cut->inside, GUARD_NEVER));
  if (cut->stays && (inner.lanes_part || cut_is_uniform(e->guards, cut)))
    release_lanes(&inner, cut);
  flow->lanes_part |= inner.lanes_part;
  // Lanes that have gone around the loop wait for it too.
  e->out->is_looping =
      guard_or(e->guards, e->out->is_looping, guard_and(e->guards, cut->entry.any, cut->again.any));
  for (uint32_t i = 0; i < count && e->out->lanes_part; i++)
    if (flow->pending[i].path)
      flow->pending[i] = predicate_if(e->wave, flow->pending[i], guard_not(e->out->is_looping));
  for (uint32_t i = 0; i < count; i++) {
    if (inner.pending[i].path == GUARD_NEVER)
      continue;
    state_enter(e, inner.pending[i]);
    add_edge(flow, e->cfg.order.items[i]);
  }
  return true;
}

static bool run_waterfall(Flow *flow, const CfgBlock *header) {
  Predicate *entry = &flow->pending[header->position];
  return !entry->path || (waterfall_enter(flow->e, header, entry) && run_iteration(flow, header) &&
                          waterfall_leave(flow->e));
}

static bool run_blocks(Flow *flow, uint32_t first, uint32_t end) {
  State *e = flow->e;
  while (first < end) {
    const CfgBlock *block = e->cfg.order.items[first];
    if (!(!block->loop_end                                                   ? run_block
          : block->is_waterfall && e->wave->abstract_lane && !e->wave->state ? run_waterfall
          : e->context->environment.cut                                      ? cut_loop
                                        : unroll_loop)(flow, block))
      return false;
    first = block->loop_end ? block->loop_end : first + 1;
  }
  return true;
}

bool flow_run(State *e) {
  Flow flow = {e, .pending = ARENA_ARRAY(e->arena, Predicate, e->cfg.order.count)};
  flow.pending[0] = e->when;
  return run_blocks(&flow, 0, e->cfg.order.count);
}
