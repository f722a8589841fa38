// The lanes of a pixel shader: those that are killed, and helpers, which compute for the other
// lanes of their quad and have no effects.
#include "verify/exec/state.h"

static const char KILL[] = "llvm.amdgcn.kill", DEMOTE[] = "llvm.amdgcn.wqm.demote",
                  WHOLE_QUAD[] = "llvm.amdgcn.wqm", WAS_LIVE[] = "llvm.amdgcn.ps.live";

const Guard *pixel_quads_of(State *e, const Term *mask) {
  Wave *wave = e->wave;
  const Semantics *semantics =
      machine_find_semantics(e->context->machine, wave->size == 32 ? "S_WQM_B32" : "S_WQM_B64");
  SemanticsCall call = {e->graph, .subtarget = e->context->subtarget, .inputs = {mask}};
  SemanticsOutcome outcome;
  return predicate_with_exec(wave, predicate_start(wave),
                             semantics_apply(semantics, &call, &outcome)
                                 ? semantics_result(semantics, &outcome, "sdst")
                                 : term_ones(e->graph, wave->size))
      .lanes;
}

const Guard *pixel_live_lanes(State *e, const Guard *lanes) {
  if (!e->helpers)
    return lanes;
  Guard *live = ARENA_ARRAY(e->arena, Guard, e->wave->count);
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    live[lane] = guard_unless(e->guards, lanes[lane], e->helpers[lane]);
  return live;
}

bool pixel_changes_lanes(const MirInstr *instr) {
  const char *name = mir_name_of(instr);
  return string_equal(name, KILL) || string_equal(name, DEMOTE) || string_equal(name, WHOLE_QUAD);
}

static bool is_modelled(const State *e) {
  return e->context->is_from_ir && !e->cfg.loop_count && e->function->ir &&
         string_equal(e->function->ir->calling_convention, "amdgpu_ps");
}

// Adds the lanes of `all` that are not among `kept`.
static void add_lanes(State *e, Guard **set, const Guard *all, const Guard *kept) {
  Guard *lanes = ARENA_ARRAY(e->arena, Guard, e->wave->count);
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    lanes[lane] = guard_or(e->guards, *set ? (*set)[lane] : GUARD_NEVER,
                           guard_unless(e->guards, all[lane], kept[lane]));
  *set = lanes;
  e->out->lanes_part = true;
}

// LLVM runs only what llvm.amdgcn.wqm needs in the helpers. To run the rest there too changes
// nothing, unless it looks at other lanes.
bool pixel_start(State *e) {
  if (!is_modelled(e) || !mir_count_of(e->function, WHOLE_QUAD))
    return true;
  const Guard *quads = pixel_quads_of(e, e->wave->exec);
  if (!state_set_exec(e, predicate_with_lanes(e->wave, GUARD_ALWAYS, quads).exec))
    return false;
  add_lanes(e, &e->helpers, e->when.lanes, e->wave->starts);
  return true;
}

// The lanes in which the operand is false end here, or go on as helpers.
static bool step_kill(State *e, bool demotes) {
  Lanes lives;
  if (!registers_read_typed(e, &e->instr->operands[1], &lives))
    return false;
  const Term *poison[WAVE_MAX_LANES];
  lanes_poison(e, lives, poison);
  state_undefined_if(e, lives.spread, poison);
  lives = lanes_ballot(e, lanes_without_poison(e, lives));
  Predicate rest = predicate_with_exec(e->wave, e->when, value_bits(e->graph, lives.lanes[0]));
  add_lanes(e, &e->out->killed, e->when.lanes, rest.lanes);
  if (demotes)
    add_lanes(e, &e->helpers, e->when.lanes, rest.lanes);
  else
    state_enter(e, rest);
  return true;
}

static bool step_pixel(State *e) {
  const MirOperand *operands = e->instr->operands;
  uint32_t defs = mir_def_count(e->instr);
  const char *name = operands[defs].name;
  bool asks = string_equal(name, WAS_LIVE) || string_equal(name, "llvm.amdgcn.live.mask");
  if (!(is_modelled(e) ||
        (string_equal(name, KILL) && e->context->is_from_ir && !e->cfg.loop_count)) ||
      e->instr->operand_count != defs + 2 - asks)
    return state_fail(e, EXECUTION_UNSUPPORTED,
                      "%s is modelled only from IR, in a pixel shader without loops", name);
  // LLVM may move it across them.
  if (string_equal(name, WAS_LIVE) && mir_count_of(e->function, DEMOTE))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s beside %s", name, DEMOTE);
  if (!defs)
    return step_kill(e, string_equal(name, DEMOTE));
  Lanes content;
  if (!asks)
    return registers_read_typed(e, &operands[2], &content) && registers_write(e, operands, content);
  const Guard *live = pixel_live_lanes(e, e->wave->starts);
  const Term *bits[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    bits[lane] = wave_condition(e->wave, live[lane], lane);
  return registers_write(e, operands, lanes_of_terms(e, SPREAD_DIVERGENT, bits));
}

StepFunction *pixel_find_intrinsic(const char *name) {
  static const char *const names[] = {KILL, DEMOTE, WHOLE_QUAD, WAS_LIVE, "llvm.amdgcn.live.mask"};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (string_equal(name, names[i]))
      return step_pixel;
  return NULL;
}
