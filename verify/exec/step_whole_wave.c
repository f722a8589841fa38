// Code that runs in all lanes: whole-wave functions, and what llvm.amdgcn.strict.wwm is computed
// from.
#include "verify/exec/state.h"

static const char SET_INACTIVE[] = "llvm.amdgcn.set.inactive";

// A whole-wave function turns on all lanes, and returns with those of its caller.
bool step_whole_wave_function(State *e) {
  const MirOperand *mask = e->instr->operands;
  Lanes lanes = lanes_uniform(e, e->when.exec, NULL);
  lanes.from_mask = true;
  if (mir_explicit_count(e->instr) != 1 || !e->wave->exec_changes)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s with these operands", e->instr->opcode);
  if (mir_is_def(mask))
    return registers_write(e, mask, lanes) && state_set_exec(e, term_ones(e->graph, e->wave->size));
  return registers_read_bits(e, mask, &lanes) &&
         state_set_exec(e,
                        term_trunc(e->graph, value_bits(e->graph, lanes.lanes[0]), e->wave->size));
}

static bool is_result(const char *name) {
  return string_equal(name, "llvm.amdgcn.strict.wwm") || string_equal(name, "llvm.amdgcn.wwm");
}

bool whole_wave_is_result(const MirInstr *instr) { return is_result(mir_name_of(instr)); }

// What comes from a register or through llvm.amdgcn.set.inactive has only its active lanes.
bool whole_wave_start(State *e) {
  VEC(const MirInstr *) users = {0};
  VEC_EACH (block, &e->function->blocks)
    for (const MirInstr *instr = (*block)->first; instr && mir_is_translated(e->function);
         instr = instr->next)
      if (whole_wave_is_result(instr))
        VEC_PUSH(e->arena, &users, instr);
  while (users.count) {
    const MirInstr *user = VEC_POP(&users);
    bool skips_active = string_equal(mir_name_of(user), SET_INACTIVE);
    for (uint32_t i = skips_active ? 3 : mir_def_count(user); i < user->operand_count; i++) {
      const MirInstr *def = user->operands[i].kind == MIR_VREG
                                ? mir_reg(e->function, user->operands[i].reg)->def
                                : NULL;
      if (!def || map_get_ptr(&e->in_whole_wave, def) ||
          (string_equal(def->opcode, "COPY") && def->operands[1].kind == MIR_PHYSREG))
        continue;
      e->instr = def;
      if (e->cfg.loop_count || e->helpers)
        return state_fail(e, EXECUTION_UNSUPPORTED,
                          "whole-wave mode is not modelled beside loops or helper lanes");
      if (def->memory || control_of(def).kind || step_is_memory(e) || whole_wave_is_result(def))
        return state_fail(e, EXECUTION_UNSUPPORTED, "%s is not modelled in whole-wave mode",
                          mir_name_of(def));
      map_put_ptr(e->arena, &e->in_whole_wave, def, def);
      VEC_PUSH(e->arena, &users, def);
    }
  }
  e->instr = NULL;
  return true;
}

bool whole_wave_step(State *e, StepFunction *step) {
  Predicate when = e->outside_whole_wave = e->when;
  bool is_done = state_set_exec(e, term_ones(e->graph, e->wave->size)) && step(e);
  state_enter(e, when);
  return is_done;
}

static bool step_boundary(State *e) {
  const MirOperand *operands = e->instr->operands;
  Lanes active, inactive;
  bool sets = string_equal(mir_name_of(e->instr), SET_INACTIVE);
  if (!e->context->is_from_ir || !mir_is_translated(e->function) ||
      e->instr->operand_count != 3U + sets)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s is modelled only from IR",
                      mir_name_of(e->instr));
  if (!sets || !map_get_ptr(&e->in_whole_wave, e->instr))
    return registers_read_typed(e, &operands[2], &active) && registers_write(e, operands, active);
  Predicate all = e->when;
  state_enter(e, e->outside_whole_wave);
  bool is_read = registers_read_typed(e, &operands[2], &active);
  state_enter(e, all);
  const Term *is_active[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < e->wave->count; lane++)
    is_active[lane] = guard_term_given(e->guards, e->outside_whole_wave.lanes[lane], all.path);
  return is_read && registers_read_typed(e, &operands[3], &inactive) &&
         registers_write(e, operands, lanes_select(e, is_active, false, active, inactive));
}

StepFunction *whole_wave_find_intrinsic(const char *name) {
  return is_result(name) || string_equal(name, SET_INACTIVE) ? step_boundary : NULL;
}
