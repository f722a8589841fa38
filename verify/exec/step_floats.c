// Joins the floating-point operations to a function that is being encoded.
#include "verify/exec/state.h"
#include "verify/spec/floats/floats.h"

static const Term *choose(void *context, unsigned width, const Element *beside) {
  return state_choose(context, width, beside, false);
}

static const Term *fresh(void *context, unsigned width) {
  State *e = context;
  return wave_fresh(e->wave, width, "unsettled", e->chooses_uniform);
}

static unsigned lanes(void *context) {
  State *e = context;
  return 2 * e->lane + e->chooses_uniform;
}

static void leave_unspecified(void *context, Element bits, const char *what) {
  State *e = context;
  Choice choice = {bits.bits, .dispute = arena_printf(e->arena, "%s: %s", e->instr->opcode, what),
                   .lane = e->lane, .uniform = bits.bits->op == TERM_VAR && e->chooses_uniform};
  VEC_PUSH(e->arena, &e->out->choices, choice);
}

Floats *state_floats(State *e) {
  Floats *floats = e->out->floats;
  if (!floats) {
    floats = e->out->floats = ARENA_NEW(e->arena, Floats);
    *floats = (Floats){e->graph,
                       e->arena,
                       subtarget_float_generation(e->context->subtarget),
                       e->context->mode,
                       .is_target = e->context->is_target,
                       .source_chooses = e->context->source_chooses,
                       .follows = e->context->follows,
                       .shared = e->context->follows ? &e->wave->float_bits : NULL,
                       .choose = choose,
                       .leave_unspecified = leave_unspecified,
                       .fresh = fresh,
                       .lanes = lanes};
    floats_enter(floats, e->function);
  }
  floats->context = e;
  floats_begin(floats, e->instr);
  return floats;
}

Lanes step_flag_result(State *e, const Place *place, Lanes content) {
  if (!e->instr || !(e->instr->flags & FLOATS_FAST_MATH) || content.is_lane_bits)
    return content;
  bool has_type =
      place->shape.width && place->shape.count * place->shape.width == lanes_width(content);
  Value *lanes = ARENA_ARRAY(e->arena, Value, e->wave->count);
  uint32_t first_choice = e->out->choices.count;
  e->chooses_uniform = place->home == HOME_SCALAR && content.spread == SPREAD_UNIFORM;
  Lanes result = content;
  for (e->lane = 0; e->lane < lanes_count(e, result.spread); e->lane++) {
    Value value = lanes_at(content, e->lane);
    if (has_type)
      value = value_extract(e->arena, e->graph, value, 0, place->shape);
    lanes[e->lane] = floats_flag_result(state_floats(e), value, has_type);
    if (e->out->choices.count != first_choice && !e->chooses_uniform)
      result.spread = spread_join(result.spread, SPREAD_LOOSE);
  }
  result.lanes = lanes;
  return result;
}
