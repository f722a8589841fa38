// An instruction whose meaning is a Semantics record, in every lane.
#include "verify/exec/state.h"

typedef struct {
  State *e;
  const Semantics *semantics;
  Lanes inputs[SEMANTICS_MAX_INPUTS]; // `lanes` is NULL for one that is absent
  const SemanticsPort *result_ports;
  Lanes results[SEMANTICS_MAX_RESULTS];
  // While one lane is computed: the poison of what was read in other lanes.
  const Term *poison;
  // Of a VGPR whose inactive lanes are known: its contents in all lanes.
  Lanes everywhere[SEMANTICS_MAX_INPUTS];
  bool lacks_lanes;
  const SemanticsCall *call;
  unsigned dispute_count;
  const Term *shared[WAVE_MAX_LANES], *summary; // the operand of a function of the whole wave
} Application;

static const Term *read_first_lane(void *context, size_t input) {
  Application *a = context;
  Value first = lanes_first(a->e, a->inputs[input]).lanes[0];
  a->poison = term_or(a->e->graph, a->poison, value_poison(a->e->graph, first));
  return value_bits(a->e->graph, first);
}

// Instructions skip inactive lanes, so what a virtual register holds there is unspecified.
static const Term *read_lane(void *context, size_t input, const Term *number) {
  Application *a = context;
  State *e = a->e;
  TermGraph *graph = e->graph;
  const Term *lanes[WAVE_MAX_LANES];
  if (a->everywhere[input].lanes) {
    uint64_t known = 0;
    bool is_listed = false;
    for (unsigned lane = 0; lane < e->wave->count && term_as_u64(number, &known); lane++)
      is_listed |= e->wave->numbers[lane] == known;
    a->lacks_lanes |= e->wave->is_partial && (!is_listed || wave_is_compiled(e->wave));
    lanes_terms(e, a->everywhere[input], lanes);
    return wave_read_lane(e->wave, lanes, number);
  }
  lanes_poison(e, a->inputs[input], lanes);
  const Term *active =
      term_bit(graph, term_lshr(graph, e->when.exec, term_zext(graph, number, e->wave->size)), 0);
  a->poison =
      term_or(graph, a->poison, term_and(graph, active, wave_read_lane(e->wave, lanes, number)));
  lanes_terms(e, a->inputs[input], lanes);
  Element read = {wave_read_lane(e->wave, lanes, number), term_not(graph, active)};
  unsigned width = read.bits->width;
  e->out->lane_reads++;
  // LLVM takes the operand's known bits to hold there too, and no document says whether it may.
  if (e->wave->state && !wave_is_compiled(e->wave) && !e->context->is_target &&
      mir_is_generic(e->instr) && a->result_ports->kind == PORT_SCALAR && term_is_false(active))
    e->out->uncertainty = "what readlane finds in an inactive lane";
  return term_ite(graph, active, read.bits,
                  e->context->follows
                      ? floats_leave_unsettled(state_floats(e), width, read, "an inactive lane")
                      : state_choose(e, width, &read, false));
}

// A first round over the lanes gathers the operand.
static const Term *wave_function(void *context, const char *name, unsigned width,
                                 const Term *shared, const Term *own) {
  Application *a = context;
  a->shared[a->e->lane] = shared;
  return a->summary ? matrix_result(a->e, name, width, a->summary, own)
                    : term_zero(a->e->graph, width);
}

// Whichever way a dispute is settled, one instruction gives one result for the same operands.
static const Term *unspecified(void *context, unsigned width, bool disputed) {
  Application *a = context;
  State *e = a->e;
  if (!disputed)
    return state_choose(e, width, NULL, false);
  const Term *arguments[SEMANTICS_MAX_INPUTS + 1];
  size_t count = 0;
  Text name = {0};
  text_printf(&name, "%s.%u.%u", a->semantics->opcode, a->dispute_count++, width);
  for (size_t i = 0; i < a->semantics->input_count; i++) {
    const Term *input = a->call->inputs[i];
    text_printf(&name, ".%u", input ? input->width : 0);
    if (input)
      arguments[count++] = input;
  }
  if (a->semantics->cross_lane)
    arguments[count++] = wave_fresh(e->wave, width, "lanes", false);
  Choice choice = {term_apply(e->graph, width, text_string(&name), arguments, count),
                   .dispute = a->semantics->opcode, .lane = e->lane};
  text_free(&name);
  VEC_PUSH(e->arena, &e->out->choices, choice);
  return choice.var;
}

static bool may_be_poison(const Application *a) {
  for (const Lanes *content = a->inputs; content < a->inputs + a->semantics->input_count; content++)
    for (unsigned lane = 0; content->lanes && lane < a->e->wave->count; lane++)
      if (value_poison(a->e->graph, lanes_at(*content, lane)) != a->e->never)
        return true;
  return false;
}

static bool apply_in_lane(Application *a, SemanticsOutcome *outcome) {
  State *e = a->e;
  const Semantics *semantics = a->semantics;
  SemanticsWave wave = {a,         e->when.exec,    wave_lane_number(e->wave, e->lane),
                        read_lane, read_first_lane, wave_function};
  SemanticsCall call = {e->graph,      e->context->subtarget,
                        .wave = &wave, .unspecified = unspecified,
                        .context = a,  .floats = semantics->has_floats ? state_floats(e) : NULL};
  for (size_t i = 0; i < semantics->input_count; i++)
    if (a->inputs[i].lanes)
      call.inputs[i] = value_bits(e->graph, lanes_at(a->inputs[i], e->lane));
  call.traces_uses = semantics->cross_lane && may_be_poison(a);
  uint32_t first_choice = e->out->choices.count;
  a->poison = e->never;
  a->call = &call;
  a->dispute_count = 0;
  bool applied = semantics_apply(semantics, &call, outcome);
  a->call = NULL;
  if (!applied)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s%s%s",
                      strstr(outcome->error, semantics->opcode) ? "" : semantics->opcode,
                      strstr(outcome->error, semantics->opcode) ? "" : ": ", outcome->error);
  for (Choice *choices = e->out->choices.items; first_choice < e->out->choices.count;
       first_choice++)
    if (choices[first_choice].dispute == semantics->opcode && outcome->dispute)
      choices[first_choice].dispute =
          arena_printf(e->arena, "%s: %s", semantics->opcode, outcome->dispute);
  if (outcome->fact)
    VEC_PUSH(e->arena, &e->out->choices,
             (Choice){outcome->fact, .dispute = outcome->fact->name, .uniform = true});
  if (call.traces_uses)
    a->poison = outcome->uses_other_lanes ? term_and(e->graph, a->poison, outcome->uses_other_lanes)
                                          : e->never;
  if (outcome->unknown && !term_is_false(outcome->unknown)) {
    e->out->uncertainty = outcome->unknown_case;
    VEC_PUSH(e->arena, &e->out->doubts,
             (Doubt){term_and(e->graph, guard_term(e->guards, state_runs(e)), outcome->unknown),
                     arena_printf(e->arena, "%s is not modelled where %s", e->instr->opcode,
                                  outcome->unknown_case)});
  }
  if (outcome->poison)
    a->poison = term_or(e->graph, a->poison, outcome->poison);
  for (size_t i = 0; i < semantics->input_count; i++) {
    if (!a->inputs[i].lanes || (call.traces_uses && !outcome->uses[i]))
      continue;
    const Term *poison = value_poison(e->graph, lanes_at(a->inputs[i], e->lane));
    if (call.traces_uses)
      poison = term_and(e->graph, poison, outcome->uses[i]);
    if (poison != e->never)
      a->poison = term_or(e->graph, a->poison, poison);
  }
  return true;
}

static bool gather(Application *a) {
  State *e = a->e;
  if (wave_is_compiled(e->wave))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s is not compiled", e->instr->opcode);
  for (e->lane = 0; e->lane < e->wave->count; e->lane++)
    if (!apply_in_lane(a, &(SemanticsOutcome){0}))
      return false;
  a->summary = a->shared[0] ? matrix_summarise(e, a->shared) : NULL;
  return true;
}

// Fills a->results. A lane-bit result is left as one bit in each lane.
static bool apply(Application *a) {
  State *e = a->e;
  const Semantics *semantics = a->semantics;
  Spread spread = semantics->cross_lane ? SPREAD_DIVERGENT : SPREAD_UNIFORM;
  bool from_mask = false, all_scalar = true;
  for (size_t i = 0; i < semantics->input_count; i++) {
    spread = spread_join(spread, a->inputs[i].spread);
    from_mask |= a->inputs[i].from_mask;
  }
  for (size_t i = 0; i < semantics->result_count; i++)
    all_scalar &= a->result_ports[i].kind == PORT_SCALAR;
  if (all_scalar && semantics->cross_lane)
    spread = SPREAD_UNIFORM;
  e->chooses_uniform |= all_scalar;
  if (semantics->cross_lane && e->helpers && e->wave->state)
    e->out->uncertainty = "whether helper lanes take part in an operation across lanes";
  if (semantics->whole_wave && !gather(a))
    return false;
  Value *lanes = ARENA_ARRAY(e->arena, Value, semantics->result_count * e->wave->count);
  uint32_t first_choice = e->out->choices.count;
  for (e->lane = 0; e->lane < lanes_count(e, spread); e->lane++) {
    SemanticsOutcome outcome;
    if (!apply_in_lane(a, &outcome))
      return false;
    for (size_t i = 0; i < semantics->result_count; i++)
      lanes[i * e->wave->count + e->lane] =
          value_scalar(e->arena, e->graph, outcome.results[i], a->poison);
    if (e->out->choices.count != first_choice && !e->chooses_uniform)
      spread = spread_join(spread, SPREAD_LOOSE);
  }
  for (size_t i = 0; i < semantics->result_count; i++)
    a->results[i] = (Lanes){lanes + i * e->wave->count, spread,
                            .from_mask = from_mask && spread == SPREAD_UNIFORM};
  return true;
}

static Lanes fit_port(State *e, Lanes content, const SemanticsPort *port) {
  if (port->kind == PORT_LANE_BIT)
    return lanes_as_bits(e, content);
  return port->kind == PORT_SCALAR ? lanes_first(e, content) : content;
}

// ---- G_AMDGPU_* and intrinsics

static bool varies_in_run(State *e, Lanes content) {
  if (!e->wave->state || wave_is_compiled(e->wave))
    return false;
  const Term *first = NULL;
  for (unsigned lane = 0; lane < e->wave->count; lane++) {
    const Term *bits = value_bits(e->graph, lanes_at(content, lane));
    if (!term_is_true(wave_condition(e->wave, e->when.lanes[lane], lane)) || !term_is_const(bits))
      continue;
    if (first && bits != first)
      return true;
    first = bits;
  }
  return false;
}

bool step_generic_record(State *e, const Semantics *semantics) {
  const MirInstr *instr = e->instr;
  uint32_t defs = mir_def_count(instr), end = mir_explicit_count(instr);
  uint32_t first = defs + (defs < end && instr->operands[defs].kind == MIR_INTRINSIC);
  if (defs != semantics->result_count || end - first != semantics->input_count)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s with %u results and %u operands",
                      semantics->opcode, defs, end - first);
  Application a = {e, semantics, .result_ports = semantics->results};
  for (size_t i = 0; i < semantics->input_count; i++) {
    const Term *immediate = step_immediate(e, &instr->operands[first + i]);
    if (immediate)
      a.inputs[i] = lanes_uniform(e, term_sext(e->graph, immediate, 64), NULL);
    else if (!registers_read_typed(e, &instr->operands[first + i], &a.inputs[i]))
      return false;
    if (!immediate && semantics->inputs[i].kind != PORT_LANE_BIT &&
        string_starts_with(instr->opcode, "G_AMDGPU_") && lanes_width(a.inputs[i]) >= 32 &&
        lanes_width(a.inputs[i]) < semantics->inputs[i].bits)
      return state_fail(e, EXECUTION_ILL_FORMED, "%s has an operand that is too narrow",
                        instr->opcode);
    // A whole mask is one value for the wave, even before it has a bank that says so.
    if (semantics->inputs[i].kind == PORT_LANE_BIT && lanes_width(a.inputs[i]) > 1)
      a.inputs[i] = lanes_first(e, a.inputs[i]);
    // LLVM takes the first lane's value, but promises nothing.
    if (semantics->inputs[i].kind == PORT_SCALAR && first > defs && !e->context->is_target &&
        varies_in_run(e, a.inputs[i]))
      e->out->uncertainty = "which lane gives an operand that must be uniform, and is not";
    a.inputs[i] = fit_port(e, a.inputs[i], &semantics->inputs[i]);
  }
  // What a float leaves unspecified is the same in all lanes if it is computed on the scalar unit.
  Place result = {0};
  if (semantics->has_floats && !registers_place(e, &instr->operands[0], &result))
    return false;
  e->chooses_uniform = defs == 1 && result.home == HOME_SCALAR && !result.is_condition;
  for (size_t i = 0; i < semantics->input_count; i++)
    e->chooses_uniform &= a.inputs[i].spread == SPREAD_UNIFORM;
  if (!apply(&a))
    return false;
  for (uint32_t i = 0; i < defs; i++) {
    Place place;
    if (!registers_place(e, &instr->operands[i], &place))
      return false;
    unsigned width = place.shape.width ? place.shape.count * place.shape.width : place.width;
    Lanes content = a.results[i];
    if (semantics->results[i].kind == PORT_LANE_BIT && width > 1)
      content = lanes_ballot(e, content);
    if (!registers_write(e, &instr->operands[i], lanes_zero_extend(e, content, width)))
      return false;
  }
  return true;
}

// ---- Machine instructions

static bool read_input(State *e, const MirOperand *operand, const SemanticsPort *port,
                       Lanes *content) {
  unsigned width = port->element_bits ? port->element_bits : port->bits;
  if (operand->kind == MIR_IMM && port->kind != PORT_LANE_BIT && width && width <= 64) {
    const Term *element = term_trunc(e->graph, step_immediate(e, operand), width);
    *content = lanes_uniform(e, semantics_repeat(e->graph, element, port->bits), NULL);
    return true;
  }
  const Term *immediate = step_immediate(e, operand);
  Place place;
  if (operand->kind == MIR_OTHER && !(immediate = symbol_address(e, operand, port->bits)))
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s of %s is not modelled", e->instr->opcode,
                      operand->name);
  // Tests leave out what a prologue would read.
  if (operand->kind == MIR_PHYSREG && string_equal(operand->name, "noreg") && port->bits &&
      !e->context->is_final)
    *content = lanes_unspecified(e, (Shape){1, port->bits}, true);
  else if (immediate)
    *content = lanes_uniform(e, port->bits ? immediate : term_sext(e->graph, immediate, 64), NULL);
  else if (!(port->kind == PORT_LANE_BIT ? registers_read(e, operand, &place, content)
                                         : registers_read_bits(e, operand, content)))
    return false;
  if (port->kind != PORT_LANE_BIT && port->bits && lanes_width(*content) > port->bits)
    *content = lanes_slice(e, *content, 0, port->bits);
  // A source that follows chooses the bits that the poison hides.
  if (e->context->follows && !e->context->is_target && !content->is_lane_bits)
    *content = lanes_without_poison(e, *content);
  *content = fit_port(e, lanes_freeze(e, *content), port);
  return true;
}

static bool is_result(const MachineInstr *decoded, const MirOperand *def) {
  for (size_t i = 0; i < decoded->semantics->result_count; i++) {
    const MirOperand *result = &decoded->results[i];
    if (!decoded->has_result[i] || result->kind != def->kind)
      continue;
    // "vcc" stands for "vcc_lo" as well.
    if (def->kind == MIR_VREG ? result->reg == def->reg
                              : string_starts_with(result->name, def->name) ||
                                    string_starts_with(def->name, result->name))
      return true;
  }
  return false;
}

// A def that the record says nothing about is clobbered. One in a file that the instruction writes
// anyway only tells the allocator of the larger register that a result belongs to.
static bool clobber_other_defs(State *e, const MachineInstr *decoded) {
  for (uint32_t i = 0; i < e->instr->operand_count; i++) {
    const MirOperand *def = &e->instr->operands[i];
    Place place;
    if (!mir_is_reg(def) || !mir_is_def(def) || is_result(decoded, def))
      continue;
    if (!registers_place(e, def, &place))
      return false;
    PhysKind kind = place.physical.kind;
    if (place.is_physical && kind == PHYS_MODE && decoded->keeps_mode)
      continue;
    if (place.is_physical &&
        (kind == PHYS_EXEC ? !decoded->writes_exec : kind == PHYS_SGPR || wave_is_per_lane(kind)))
      continue;
    if (!registers_write(e, def,
                         lanes_unspecified(e, (Shape){1, place.width}, place.home == HOME_SCALAR)))
      return false;
  }
  return true;
}

bool step_ignores_exec(const MirInstr *instr) {
  bool reads = string_starts_with(instr->opcode, "V_READLANE_B32") ||
               string_equal(instr->opcode, "SI_RESTORE_S32_FROM_VGPR");
  return (reads || string_starts_with(instr->opcode, "V_WRITELANE_B32") ||
          string_equal(instr->opcode, "SI_SPILL_S32_TO_VGPR")) &&
         instr->operand_count > 1 && instr->operands[reads].kind == MIR_PHYSREG;
}

// An early-clobber result is written before the inputs are read.
static Lanes without_clobbered(State *e, const MirOperand *input, Lanes content) {
  PhysRegister def, use;
  if (!e->instr->operand_count || !(e->instr->operands->flags & MIR_EARLY_CLOBBER) ||
      !registers_physical(e, e->instr->operands, &def) || !registers_physical(e, input, &use))
    return content;
  for (unsigned low = 0; low + 32 <= lanes_width(content); low += 32)
    if (registers_overlap(def, (PhysRegister){use.kind, use.first + low / 32, 0, 32}))
      content = lanes_insert(e, content, low,
                             lanes_unspecified(e, (Shape){1, 32}, !wave_is_per_lane(use.kind)));
  return content;
}

static bool read_inputs(Application *a, const MachineInstr *decoded) {
  State *e = a->e;
  for (size_t i = 0; i < a->semantics->input_count; i++) {
    const MirOperand *input = &decoded->inputs[i];
    if (!decoded->has_input[i])
      continue;
    if (!read_input(e, input, &decoded->input_ports[i], &a->inputs[i]))
      return false;
    // Its bits are mixed beyond recognition, so it must be named after its lanes first.
    const Term *bits = a->inputs[i].lanes->elements->bits;
    if (e->wave->abstract_lane && !e->wave->state && e->wave->exec_changes &&
        string_starts_with(e->instr->opcode, "S_WQM_") && wave_is_mask(e->wave, bits))
      a->inputs[i].lanes =
          lanes_uniform(e, predicate_with_exec(e->wave, predicate_start(e->wave), bits).exec, NULL)
              .lanes;
    if (!a->semantics->whole_wave)
      a->inputs[i] = without_clobbered(e, input, a->inputs[i]);
    if (!a->semantics->cross_lane || input->kind != MIR_PHYSREG || !e->wave->exec_changes)
      continue;
    Predicate when = e->when;
    state_enter(e, predicate_all_lanes(e->wave, when));
    read_input(e, input, &decoded->input_ports[i], &a->everywhere[i]);
    state_enter(e, when);
  }
  return true;
}

// A scalar instruction that tests a mask for zero says something of each lane, which a branch on it
// needs. `bit` is one of its results.
static Lanes relate_to_lanes(Application *a, Lanes bit) {
  State *e = a->e;
  const Semantics *semantics = a->semantics;
  const Term *test = value_bits(e->graph, bit.lanes[0]);
  for (size_t i = 0; i < semantics->input_count + semantics->result_count; i++) {
    Lanes mask = i < semantics->input_count ? a->inputs[i] : a->results[i - semantics->input_count];
    if (!mask.lanes || !mask.from_mask || lanes_width(mask) != e->wave->size)
      continue;
    const Term *bits = value_bits(e->graph, mask.lanes[0]),
               *is_set = term_is_nonzero(e->graph, bits);
    if (test != is_set && test != term_not(e->graph, is_set))
      continue;
    Guard any = wave_any_lane(e->wave, bits),
          care = e->wave->exec_changes ? e->when.path : e->when.lanes[0];
    return lanes_uniform(
        e, guard_term_given(e->guards, test == is_set ? any : guard_not(any), care), NULL);
  }
  return bit;
}

// Masks come first: they take the lanes that were active before the instruction.
static void finish_results(Application *a, const MachineInstr *decoded) {
  State *e = a->e;
  for (size_t i = 0; i < a->semantics->result_count; i++) {
    const MirOperand *def = &decoded->results[i];
    Lanes *result = &a->results[i];
    if (!decoded->has_result[i])
      continue;
    if (decoded->result_ports[i].kind == PORT_LANE_BIT) {
      *result = lanes_ballot(e, *result);
    } else if (decoded->vector && def->kind == MIR_PHYSREG && string_equal(def->name, "m0")) {
      *result = lanes_first(e, *result);
    } else if (!decoded->vector && lanes_width(*result) == 1 && e->wave->abstract_lane &&
               result->from_mask) {
      *result = relate_to_lanes(a, *result);
    }
    // With no lane active, there is no first one to read.
    bool reads_first = decoded->vector && a->semantics->cross_lane &&
                       decoded->result_ports[i].kind == PORT_SCALAR && !step_ignores_exec(e->instr);
    if (reads_first && e->when.any != e->when.path) {
      const Term *conditions[WAVE_MAX_LANES];
      for (unsigned lane = 0; lane < e->wave->count; lane++)
        conditions[lane] = guard_term_given(e->guards, e->when.any, e->when.path);
      *result = lanes_select(e, conditions, true, *result,
                             lanes_unspecified(e, (Shape){1, lanes_width(*result)}, true));
    }
  }
}

static bool is_exec(const MirOperand *operand) {
  return operand->kind == MIR_PHYSREG && string_starts_with(operand->name, "exec");
}

static bool execute(State *e, const MachineInstr *decoded) {
  Application a = {e, decoded->semantics, .result_ports = decoded->result_ports};
  if (!read_inputs(&a, decoded))
    return false;
  e->chooses_uniform = !decoded->vector;
  if (!apply(&a) || !clobber_other_defs(e, decoded))
    return false;
  if (a.lacks_lanes)
    return state_fail(e, EXECUTION_NEEDS_ALL_LANES, "%s reads another lane", e->instr->opcode);
  finish_results(&a, decoded);
  undef_freeze(e);
  for (int last = 0; last < 2; last++)
    for (size_t i = 0; i < a.semantics->result_count; i++)
      if (decoded->has_result[i] && is_exec(&decoded->results[i]) == last &&
          !registers_write(e, &decoded->results[i], a.results[i]))
        return false;
  return true;
}

bool step_machine(State *e) {
  MachineInstr decoded;
  Text reason = {0};
  if (!machine_decode(e->context->machine, e->context->subtarget, e->instr, &decoded, &reason)) {
    const char *why = text_finish(&reason, e->arena);
    if (abi_reads_cluster(e->instr))
      return abi_step_cluster(e);
    if (step_is_mode_switch(e->instr))
      return step_mode_switch(e);
    return step_is_memory(e) ? step_memory(e) : state_fail(e, EXECUTION_UNSUPPORTED, "%s", why);
  }
  if (!step_ignores_exec(e->instr))
    return execute(e, &decoded);
  if (e->wave->is_partial)
    return state_fail(e, EXECUTION_NEEDS_ALL_LANES, "%s ignores $exec", e->instr->opcode);
  Predicate when = e->when;
  state_enter(e, predicate_all_lanes(e->wave, when));
  bool is_done = execute(e, &decoded);
  state_enter(e, when);
  return is_done;
}
