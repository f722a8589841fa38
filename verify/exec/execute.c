// Starts a function, and hands each instruction to the code for its kind.
#include "verify/exec/memory/memory.h"

#include <glib.h>

enum {
  MAX_TERMS = 1 << 22,
  MAX_BYTES = 1 << 29,
  SPARE_STEPS = 4000, // beyond a few passes over the function
  PASSES = 4,
  STEPS_BETWEEN_CLOCKS = 16,
};

bool state_fail(State *e, ExecutionStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  e->out->reason = arena_vprintf(e->arena, format, arguments);
  va_end(arguments);
  e->out->status = status;
  e->out->culprit = e->instr;
  return false;
}

const Term *state_choose(State *e, unsigned width, const Element *beside, bool extends) {
  Choice choice = {
      wave_fresh(e->wave, width, e->context->is_target ? "unknown" : "choice", e->chooses_uniform),
      .step = e->instr ? e->out->steps.count - 1 : NO_STEP,
      .loops_before = e->out->cuts.count,
      .lane = e->lane,
      .uniform = e->chooses_uniform,
      .extends = extends};
  if (beside)
    choice.beside = *beside;
  VEC_PUSH(e->arena, &e->out->choices, choice);
  return choice.var;
}

// The abstract lane answers for itself alone: it stands for each lane of a target in turn, and to
// miss that a source is undefined loses nothing but a proof.
void state_undefined_if(State *e, Spread spread, const Term *const *lanes) {
  const Guard *live = pixel_live_lanes(e, e->when.lanes);
  for (unsigned lane = 0; lane < e->wave->count; lane++) {
    const Term *condition = lanes[spread == SPREAD_UNIFORM ? 0 : lane];
    if (condition != e->never)
      e->out->undefined =
          term_or(e->graph, e->out->undefined,
                  term_and(e->graph, wave_condition(e->wave, live[lane], lane), condition));
  }
}

void state_doubt_if(State *e, Lanes condition, const char *reason) {
  for (unsigned lane = 0; lane < e->wave->count; lane++) {
    const Term *holds = term_and(e->graph, wave_condition(e->wave, e->when.lanes[lane], lane),
                                 value_bits(e->graph, lanes_at(condition, lane)));
    if (holds == e->never)
      continue;
    VEC_PUSH(e->arena, &e->out->doubts, (Doubt){holds, reason});
    e->out->uncertainty = reason;
  }
}

bool function_changes_exec(const MirFunction *function) {
  if (function->blocks.count != 1)
    return true;
  for (const MirInstr *instr = function->blocks.items[0]->first; instr; instr = instr->next) {
    ImageOpcode image;
    if (control_of(instr).kind || step_ignores_exec(instr) ||
        (memory_image_opcode(instr->opcode, &image) && image.derives))
      return true;
    if (pixel_changes_lanes(instr) || whole_wave_is_result(instr))
      return true;
    for (const MirOperand *def = instr->operands; def < instr->operands + instr->operand_count;
         def++)
      if (def->kind == MIR_PHYSREG && mir_is_def(def) && string_starts_with(def->name, "exec"))
        return true;
  }
  return false;
}

// ---- Returns, and the instructions with which tests keep a value alive

// For a wave of 32, llc reads an implicit $vcc or $exec as its low half.
static const MirOperand *in_this_wave(State *e, const MirOperand *operand) {
  if (e->wave->size != 32 || operand->kind != MIR_PHYSREG || !(operand->flags & MIR_IMPLICIT) ||
      !(string_equal(operand->name, "vcc") || string_equal(operand->name, "exec")))
    return operand;
  MirOperand low = mir_physreg(operand->name[0] == 'v' ? "vcc_lo" : "exec_lo", operand->flags);
  return arena_copy(e->arena, &low, sizeof low);
}

static bool is_last(const State *e, const MirBlock *block) {
  return block == VEC_LAST(&e->function->blocks);
}

static bool step_use(State *e, unsigned traits) {
  const MirInstr *instr = e->instr, *next = instr->next;
  while (next && string_starts_with(next->opcode, "DBG_"))
    next = next->next;
  if (e->context->is_final && string_ends_with(instr->opcode, "_TO_EPILOG") &&
      !is_last(e, instr->block))
    return state_fail(e, EXECUTION_ILL_FORMED, "%s emits no code, so it must come last",
                      instr->opcode);
  // These operands are for the callee, or the mask to return with.
  uint32_t first = traits & TRAIT_CALL ? instr->operand_count
                                       : string_equal(instr->opcode, "SI_WHOLE_WAVE_FUNC_RETURN");
  Use use = {instr, traits, (traits & TRAIT_RETURN) && !next, .when = e->when};
  use.when.lanes = pixel_live_lanes(e, use.when.lanes);
  use.explicit_count = first ? 0 : mir_explicit_count(instr);
  for (uint32_t i = first; i < instr->operand_count; i++) {
    Operand seen = {in_this_wave(e, &instr->operands[i]), .step = NO_STEP};
    const Term *immediate = step_immediate(e, seen.operand);
    if (seen.operand->kind == MIR_OTHER && !(immediate = symbol_address(e, seen.operand, 32))) {
      use.explicit_count -= i < mir_explicit_count(instr);
      continue;
    }
    if (mir_is_def(seen.operand) && !(traits & TRAIT_RETURN))
      continue;
    if (mir_is_def(seen.operand))
      return state_fail(e, EXECUTION_UNSUPPORTED, "%s with a def", instr->opcode);
    uint32_t reads = VEC_LAST(&e->out->steps).reads.count;
    if (immediate)
      seen.content = lanes_uniform(e, immediate, NULL);
    else if (!registers_read(e, seen.operand, &seen.place, &seen.content))
      return false;
    if (VEC_LAST(&e->out->steps).reads.count > reads)
      seen.step = VEC_LAST(&e->out->steps).reads.items[reads];
    VEC_PUSH(e->arena, &use.operands, seen);
  }
  VEC_PUSH(e->arena, &e->out->uses, use);
  if (use.is_exit)
    state_enter(e, predicate_if(e->wave, e->when, GUARD_NEVER));
  return true;
}

// Tests often leave the return out. In a function made from IR, such a block is `unreachable`.
void step_end_of_block(State *e, const CfgBlock *block) {
  const Term *always = term_bool(e->graph, true);
  if (e->context->is_from_ir &&
      !(e->context->is_final && !block->mir->first && is_last(e, block->mir)))
    state_undefined_if(e, SPREAD_UNIFORM, &always);
  else
    VEC_PUSH(e->arena, &e->out->uses, (Use){.is_exit = true, .when = e->when});
}

static bool has_implicit_use(const MirInstr *instr) {
  for (uint32_t i = mir_explicit_count(instr); i < instr->operand_count; i++)
    if (!mir_is_def(&instr->operands[i]))
      return true;
  return false;
}

// ---- Steps

static bool has_ended_a_lifetime(const State *e) {
  VEC_EACH (step, &e->out->steps)
    if (string_equal(step->instr->opcode, "LIFETIME_END") && step->instr->operand_count &&
        string_equal(step->instr->operands->name, e->instr->operands->name))
      return true;
  return false;
}

static bool step_instr(State *e) {
  const MirInstr *instr = e->instr;
  const char *opcode = instr->opcode;
  unsigned traits = cfg_traits(e->context->machine, instr);
  if (traits & TRAIT_CALL)
    return step_call(e, traits & TRAIT_RETURN) && (!(traits & TRAIT_RETURN) || step_use(e, traits));
  // The frame has room for the arguments of every call.
  if (string_starts_with(opcode, "ADJCALLSTACK"))
    return true;
  if (string_starts_with(opcode, "SI_WHOLE_WAVE_FUNC_"))
    return step_whole_wave_function(e) &&
           (mir_def_count(instr) || step_use(e, traits | TRAIT_RETURN));
  if (string_equal(opcode, "INLINEASM"))
    return step_inline_asm(e);
  if (spill_is_pseudo(instr))
    return step_spill(e);
  if (e->context->parameters && string_equal(opcode, PARAMETER_OPCODE))
    return step_parameter(e);
  if (traits & TRAIT_RETURN)
    return step_use(e, traits);
  if (string_equal(opcode, "S_NOP"))
    return (!has_implicit_use(instr) || step_use(e, traits)) && step_nop_defs(e);
  if (mir_is_generic(instr))
    return step_generic(e);
  StepFunction *move = step_find_move(opcode);
  if (move)
    return move(e);
  if (e->wave->state && string_equal(opcode, "LIFETIME_START") && instr->operand_count &&
      has_ended_a_lifetime(e))
    e->out->uncertainty = "what an object holds when its lifetime starts again";
  if (traits & (TRAIT_NO_EFFECT | TRAIT_CACHE))
    return !step_is_memory(e) || step_memory(e);
  return instr->memory ? step_memory(e) : step_machine(e);
}

bool state_has_room(State *e) {
  if (term_graph_size(e->graph) > MAX_TERMS || e->arena->reserved > MAX_BYTES ||
      guards_exhausted(e->guards))
    return state_fail(e, EXECUTION_UNSUPPORTED, "the function is too large to model in %u lane%s",
                      e->wave->count, e->wave->count > 1 ? "s" : "");
  return true;
}

bool state_begin(State *e, const MirInstr *instr) {
  const ExecutionContext *context = e->context;
  e->instr = instr;
  undef_freeze(e);
  if (e->out->steps.count + e->out->unlisted_steps >= context->max_steps)
    return state_fail(e, EXECUTION_ENDLESS, "the function has not ended after %u instructions",
                      context->max_steps);
  if (!state_has_room(e))
    return false;
  VEC_PUSH(e->arena, &e->out->steps, (Step){instr, .when = e->when});
  if (context->deadline && e->out->steps.count % STEPS_BETWEEN_CLOCKS == 0 &&
      g_get_monotonic_time() > context->deadline)
    return state_fail(e, EXECUTION_OUT_OF_BUDGET, "the time limit ran out");
  return true;
}

bool step_next(State *e, const MirInstr *instr) {
  return string_starts_with(instr->opcode, "DBG_") ||
         (state_begin(e, instr) &&
          (map_get_ptr(&e->in_whole_wave, instr) ? whole_wave_step(e, step_instr) : step_instr(e)));
}

bool execute_function(const ExecutionContext *context, const MirFunction *function,
                      Execution *execution) {
  Wave *wave = context->wave;
  State *e = ARENA_NEW(wave->arena, State);
  *e = (State){{*context},
               wave,
               wave->arena,
               wave->graph,
               wave->guards,
               function,
               .out = execution,
               .never = term_bool(wave->graph, false),
               .virtuals = ARENA_ARRAY(wave->arena, Slot, function->regs.count)};
  *execution = (Execution){function, .state = e, .undefined = e->never};
  if (!cfg_build(e->arena, context->machine, function, &e->cfg))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s", e->cfg.problem);
  if (e->cfg.order.count > 1 || e->cfg.loop_count)
    e->arrivals = ARENA_ARRAY(e->arena, Slot, function->regs.count);
  uint32_t size = mir_instr_count(function);
  VEC_RESERVE(e->arena, &execution->steps, size);
  if (!context->max_steps)
    e->context->max_steps =
        e->cfg.loop_count && !context->environment.cut ? SPARE_STEPS + PASSES * size : UINT32_MAX;
  state_enter(e, predicate_start(wave));
  bool is_done =
      abi_start(e) && pixel_start(e) && whole_wave_start(e) && flow_run(e) && abi_check(e);
  e->instr = NULL;
  undef_freeze(e);
  return is_done;
}

bool function_has_banks(const MirFunction *function) {
  return function->reg_bank_selected || function->selected;
}

const char *function_register_name(Arena *arena, const MirFunction *function,
                                   const MirOperand *operand) {
  if (operand->kind == MIR_PHYSREG)
    return arena_printf(arena, "$%s", operand->name);
  Text name = {0};
  mir_print_reg(&name, function, operand->reg);
  if (operand->subreg)
    text_printf(&name, ".%s", operand->subreg);
  return text_finish(&name, arena);
}

const char *function_namesake(Arena *arena, const MirFunction *function, const MirOperand *operand,
                              bool renumbered) {
  if (renumbered && operand->kind == MIR_VREG && !mir_reg(function, operand->reg)->name)
    return arena_printf(arena, "%%%u", operand->reg);
  return function_register_name(arena, function, operand);
}
