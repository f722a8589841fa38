// A generic instruction in every lane.
#include "verify/exec/state.h"
#include "verify/spec/generic.h"

const Term *step_immediate(State *e, const MirOperand *operand) {
  const Term *parameter = step_parameter_immediate(e, operand);
  if (parameter)
    return parameter;
  switch (operand->kind) {
  case MIR_IMM: return term_const_signed(e->graph, 64, operand->imm);
  case MIR_FPIMM:
    return operand->bits && operand->bits <= 64
               ? term_const(e->graph, operand->bits, (uint64_t)operand->imm)
               : NULL;
  case MIR_CIMM: {
    if (!operand->bits || operand->bits > GENERIC_MAX_BITS)
      return NULL;
    const Term *words[GENERIC_MAX_BITS / 64];
    unsigned count = (operand->bits + 63) / 64;
    if (count == 1)
      return term_const(e->graph, operand->bits, mir_cimm_word(operand, 0));
    for (unsigned i = 0; i < count; i++)
      words[i] = term_const(e->graph, 64, mir_cimm_word(operand, i));
    return term_trunc(e->graph, term_join(e->graph, words, count), operand->bits);
  }
  default: return NULL;
  }
}

static unsigned generic_flags(uint32_t mir_flags) {
  static const struct {
    uint32_t mir;
    GenericFlag generic;
  } flags[] = {{MIR_NUW, GENERIC_NUW},     {MIR_NSW, GENERIC_NSW},
               {MIR_EXACT, GENERIC_EXACT}, {MIR_DISJOINT, GENERIC_DISJOINT},
               {MIR_NNEG, GENERIC_NNEG},   {MIR_SAMESIGN, GENERIC_SAMESIGN},
               {MIR_NUSW, GENERIC_NUSW},   {MIR_INBOUNDS, GENERIC_NUSW},
               {MIR_NNAN, GENERIC_NNAN},   {MIR_NINF, GENERIC_NINF},
               {MIR_NSZ, GENERIC_NSZ}};
  unsigned result = 0;
  for (size_t i = 0; mir_flags && i < COUNT_OF(flags); i++)
    result |= mir_flags & flags[i].mir ? flags[i].generic : 0;
  return result;
}

static Lanes shuffle_mask(State *e, const MirOperand *operand) {
  Element *elements = ARENA_ARRAY(e->arena, Element, operand->bits);
  for (uint32_t i = 0; i < operand->bits; i++)
    elements[i] = (Element){term_const_signed(e->graph, 32, operand->mask[i]), e->never};
  Value mask = {elements, operand->bits};
  return (Lanes){.lanes = arena_copy(e->arena, &mask, sizeof mask)};
}

static const Term *unspecified_bits(void *context, unsigned width, const Element *beside) {
  State *e = context;
  return state_choose(e, width, beside, string_equal(e->instr->opcode, "G_ANYEXT"));
}

static const Term *disputed_bits(void *context, unsigned width, const char *what) {
  State *e = context;
  Choice choice = {wave_fresh(e->wave, width, "unsettled", e->chooses_uniform),
                   .dispute = arena_printf(e->arena, "%s: %s", e->instr->opcode, what),
                   .lane = e->lane, .uniform = e->chooses_uniform};
  VEC_PUSH(e->arena, &e->out->choices, choice);
  return choice.var;
}

// Reads what follows the defs into `operands`, and counts them in `call`.
static bool read_operands(State *e, GenericCall *call, Lanes *operands) {
  for (uint32_t i = call->result_count, end = mir_explicit_count(e->instr); i < end; i++) {
    const MirOperand *operand = &e->instr->operands[i];
    if (operand->kind == MIR_INTPRED || operand->kind == MIR_FLOATPRED) {
      call->predicate = operand->name;
      continue;
    }
    Lanes *content = &operands[call->operand_count++];
    const Term *immediate = step_immediate(e, operand);
    if (immediate)
      *content = lanes_uniform(e, immediate, NULL);
    else if (operand->kind == MIR_SHUFFLE)
      *content = shuffle_mask(e, operand);
    else if (!registers_read_typed(e, operand, content))
      return false;
  }
  return true;
}

static bool read_shapes(State *e, Shape *shapes, uint32_t count) {
  bool uniform = true;
  for (uint32_t i = 0; i < count; i++) {
    Place place;
    if (!registers_place(e, &e->instr->operands[i], &place))
      return false;
    if (!place.shape.width)
      return state_fail(e, EXECUTION_UNSUPPORTED, "%s with a result that has no type",
                        e->instr->opcode);
    shapes[i] = place.shape;
    uniform &= place.home == HOME_SCALAR && !place.is_condition;
  }
  e->chooses_uniform = uniform;
  return true;
}

static bool apply_in_lanes(State *e, const GenericOpcode *opcode) {
  const MirInstr *instr = e->instr;
  uint32_t defs = mir_def_count(instr);
  Lanes *operands = ARENA_ARRAY(e->arena, Lanes, instr->operand_count - defs);
  Value *values = ARENA_ARRAY(e->arena, Value, instr->operand_count), *results = values;
  Shape *shapes = ARENA_ARRAY(e->arena, Shape, defs);
  GenericCall call = {e->graph,
                      e->arena,
                      generic_flags(instr->flags),
                      .operands = values + defs,
                      .shapes = shapes,
                      .result_count = defs,
                      .is_target = e->context->is_target,
                      .unspecified_bits = unspecified_bits,
                      .disputed_bits = e->context->is_target ? disputed_bits : NULL,
                      .context = e,
                      .floats = generic_is_float(opcode) ||
                                        (e->context->follows && generic_divides(opcode))
                                    ? state_floats(e)
                                    : NULL};
  if (!read_operands(e, &call, operands) || !read_shapes(e, shapes, defs))
    return false;
  Lanes result = {0};
  for (size_t i = 0; i < call.operand_count; i++) {
    result.spread = spread_join(result.spread, operands[i].spread);
  }
  e->chooses_uniform &= result.spread == SPREAD_UNIFORM;
  Value *lanes = ARENA_ARRAY(e->arena, Value, defs * e->wave->count);
  const Term *undefined[WAVE_MAX_LANES];
  uint32_t first_choice = e->out->choices.count;
  for (e->lane = 0; e->lane < lanes_count(e, result.spread); e->lane++) {
    for (size_t i = 0; i < call.operand_count; i++)
      values[defs + i] = lanes_at(operands[i], e->lane);
    const char *problem = generic_apply(opcode, &call, results, &undefined[e->lane]);
    if (problem)
      return state_fail(e, EXECUTION_UNSUPPORTED, "%s: %s", instr->opcode, problem);
    for (uint32_t i = 0; i < defs; i++)
      lanes[i * e->wave->count + e->lane] = results[i];
    if (e->out->choices.count != first_choice && !e->chooses_uniform)
      result.spread = spread_join(result.spread, SPREAD_LOOSE);
  }
  state_undefined_if(e, result.spread, undefined);
  if (string_equal(instr->opcode, "G_FREEZE"))
    undef_freeze(e);
  else if (!call.operand_count || string_equal(instr->opcode, "G_ANYEXT"))
    undef_mark(e, first_choice);
  for (uint32_t i = 0; i < defs; i++) {
    result.lanes = lanes + i * e->wave->count;
    if (e->drawn.count && string_equal(instr->opcode, "G_SHUFFLE_VECTOR"))
      result = undef_draw_elements(e, result);
    if ((instr->flags & MIR_INBOUNDS) && call.operand_count)
      VEC_PUSH(e->arena, &e->out->in_bounds, (InBounds){instr, operands[0], result});
    if (!registers_write(e, &instr->operands[i], result))
      return false;
  }
  return true;
}

// The copies between the two kinds of truth value that amdgpu-regbanklegalize makes, and its read
// of a value that it takes to be uniform: registers_write refuses one that is not.
static bool step_bank_copy(State *e) {
  const MirInstr *instr = e->instr;
  Place to;
  Lanes content;
  if (mir_def_count(instr) != 1 || mir_explicit_count(instr) != 2)
    return state_fail(e, EXECUTION_ILL_FORMED, "%s has the wrong operands", instr->opcode);
  if (!registers_place(e, &instr->operands[0], &to) ||
      !registers_read_typed(e, &instr->operands[1], &content))
    return false;
  if (string_equal(instr->opcode, "G_AMDGPU_READANYLANE"))
    return registers_write(e, &instr->operands[0], content);
  content =
      lanes_nonzero(e, to.is_condition ? content : lanes_ballot(e, lanes_nonzero(e, content)));
  if (!to.is_condition)
    content = lanes_zero_extend(e, content, to.width);
  return registers_write(e, &instr->operands[0], content);
}

static bool step_poison(State *e) {
  Place place;
  if (!registers_place(e, e->instr->operands, &place))
    return false;
  Lanes content = lanes_uniform(e, term_zero(e->graph, place.shape.count * place.shape.width),
                                term_bool(e->graph, true));
  return registers_write(e, e->instr->operands, lanes_extract(e, content, 0, place.shape));
}

static bool step_assume(State *e) {
  Lanes content;
  if (!registers_read_typed(e, e->instr->operands, &content))
    return false;
  const Term *fails[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < lanes_count(e, content.spread); lane++) {
    Element bit = value_field(e->graph, content.lanes[lane], 0, 1);
    fails[lane] = term_or(e->graph, bit.poison, term_not(e->graph, bit.bits));
  }
  state_undefined_if(e, content.spread, fails);
  return true;
}

static bool step_understated(State *e) {
  if (e->wave->state && e->when.any)
    e->out->uncertainty = "a permission of the IR that is not modelled";
  return true;
}

// Those that are neither computed lane by lane nor access memory.
static StepFunction *find_special(const char *opcode) {
  static const struct {
    const char *opcode;
    StepFunction *encode;
  } specials[] = {{"G_AMDGPU_COPY_SCC_VCC", step_bank_copy},
                  {"G_AMDGPU_COPY_VCC_SCC", step_bank_copy},
                  {"G_AMDGPU_READANYLANE", step_bank_copy},
                  {"G_POISON", step_poison},
                  {"G_ASSUME", step_assume},
                  {"G_UNDERSTATED", step_understated},

                  {"G_DYN_STACKALLOC", step_dynamic_alloca},
                  {"G_ADDRSPACE_CAST", step_address_cast}};
  for (size_t i = 0; i < COUNT_OF(specials); i++)
    if (string_equal(opcode, specials[i].opcode))
      return specials[i].encode;
  return NULL;
}

bool step_generic(State *e) {
  const MirInstr *instr = e->instr;
  const char *name = instr->opcode;
  if (instr->memory)
    return step_memory(e);
  const GenericOpcode *opcode = generic_find(name);
  if (opcode)
    return apply_in_lanes(e, opcode);
  name = mir_name_of(instr);
  StepFunction *special = find_special(name);
  special = special ? special : abi_find_intrinsic(name);
  special = special ? special : pixel_find_intrinsic(name);
  special = special ? special : whole_wave_find_intrinsic(name);
  if (special)
    return special(e);
  const Semantics *semantics = semantics_find(machine_semantics(e->context->machine), name);
  if (!semantics && step_is_memory(e))
    return step_memory(e);
  if (!semantics)
    semantics = machine_find_semantics(e->context->machine, name);
  if (!semantics)
    return state_fail(e, EXECUTION_UNSUPPORTED, "%s has no semantics", name);
  return step_generic_record(e, semantics);
}
