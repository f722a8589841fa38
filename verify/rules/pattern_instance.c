// The variables of an instance, and how its terms reach the checker.
#include "verify/rules/pattern_internal.h"

#include <glib.h>

enum { MAX_VGPRS = 256, MAX_SGPRS = 100 };

#define KEEP_FIRST(instance, field, format)                                                        \
  va_list arguments;                                                                               \
  va_start(arguments, format);                                                                     \
  if (!(instance)->field)                                                                          \
    (instance)->field = arena_vprintf((instance)->arena, format, arguments);                       \
  va_end(arguments)

bool instance_unsupported(Instance *instance, const char *format, ...) {
  KEEP_FIRST(instance, unsupported, format);
  return false;
}

void instance_inexact(Instance *instance, const char *format, ...) {
  KEEP_FIRST(instance, inexact, format);
}

void instance_ill_formed(Instance *instance, const char *format, ...) {
  KEEP_FIRST(instance, ill_formed, format);
}

unsigned instance_split(Instance *instance, unsigned count) {
  Cases *cases = instance->cases;
  if (cases->position == MAX_SPLITS)
    return instance_unsupported(instance, "more than %d operands with cases", MAX_SPLITS);
  if (cases->position == cases->count) {
    cases->taken[cases->count] = 0;
    cases->sizes[cases->count++] = count;
  }
  return cases->taken[cases->position++];
}

bool cases_advance(Cases *cases) {
  while (cases->count && ++cases->taken[cases->count - 1] >= cases->sizes[cases->count - 1])
    cases->count--;
  return cases->count != 0;
}

const Binding *instance_find_binding(const Instance *instance, const char *name) {
  VEC_EACH (binding, &instance->bindings)
    if (string_equal(binding->name, name))
      return binding;
  return NULL;
}

// ---- Variables

// Equal instances get equal terms.
static Variable *add_variable(Instance *instance, unsigned width) {
  Variable *variable = ARENA_NEW(instance->arena, Variable);
  variable->term = term_var(instance->graph, width,
                            arena_printf(instance->arena, "%u", instance->variables.count));
  VEC_PUSH(instance->arena, &instance->variables, variable);
  return variable;
}

Variable *instance_input(Instance *instance, unsigned width, const char *physical) {
  VEC_EACH (variable, &instance->variables)
    if (physical && string_equal((*variable)->physical, physical) &&
        (*variable)->term->width == width)
      return *variable;
  Variable *input = add_variable(instance, width);
  input->physical =
      physical ? arena_strdup(instance->arena, physical)
               : ARENA_ARRAY(instance->arena, char, (width / DWORD + 3) * sizeof "_vgpr255");
  return input;
}

const Term *instance_unknown(Instance *instance, unsigned width) {
  Variable *input = instance_input(instance, width, NULL);
  input->is_constant = true;
  return input->term;
}

Variable *instance_variable(const Instance *instance, const Term *term) {
  VEC_EACH (variable, &instance->variables)
    if ((*variable)->term == term)
      return *variable;
  return NULL;
}

const Term *instance_term(Instance *instance, Operand *operand) {
  if (!operand->term && operand->reg) {
    Variable *inner = add_variable(instance, mir_type_bits(operand->type));
    inner->regs[SOURCE] = operand->reg;
    operand->term = inner->term;
  }
  return operand->term;
}

void instance_make_uniform(Instance *instance, const Term *term) {
  TermList support = term_support(instance->graph, &term, 1);
  for (size_t i = 0; i < support.count; i++)
    instance_variable(instance, support.items[i])->is_uniform = true;
}

bool instance_reads_inner_node(const Instance *instance, const Term *term) {
  TermList support = term_support(instance->graph, &term, 1);
  for (size_t i = 0; i < support.count; i++)
    if (!instance_variable(instance, support.items[i])->physical)
      return true;
  return false;
}

// A bit that is no constant is a lane mask.
static bool name_inputs(Instance *instance) {
  unsigned next[2] = {0};
  VEC_EACH (each, &instance->variables) {
    Variable *input = *each;
    if (!input->physical || *input->physical)
      continue;
    bool is_mask = input->term->width == 1 && !input->is_constant;
    bool is_scalar = is_mask || input->is_constant || input->is_uniform;
    unsigned dwords = (is_mask ? instance->subtarget->wave_size : input->term->width + 31) / DWORD;
    unsigned alignment = dwords > 2 ? 4 : dwords, *first = &next[is_scalar];
    *first = (*first + alignment - 1) / alignment * alignment;
    if (dwords > 32 || *first + dwords > (is_scalar ? MAX_SGPRS : MAX_VGPRS))
      return instance_unsupported(instance, "its operands do not fit the registers");
    char *end = input->physical;
    for (unsigned i = 0; i < dwords; i++)
      end += g_snprintf(end, 10, "%s%cgpr%u", i ? "_" : "", is_scalar ? 's' : 'v', (*first)++);
  }
  return true;
}

// ---- Instructions

MirInstr *instance_emit(Instance *instance, Side side, const char *opcode,
                        const MirOperand *operands, size_t count) {
  MirFunction *function = instance->functions[side];
  MirInstr *instr = mir_instr_new(function, opcode, operands, (uint32_t)count);
  mir_insert(function, function->blocks.items[0], NULL, instr);
  return instr;
}

void instance_copy_input(Instance *instance, Side side, const Variable *input, MirReg reg) {
  MirFunction *function = instance->functions[side];
  MirBlock *block = function->blocks.items[0];
  MirInstr *place = block->first;
  while (place && string_equal(place->opcode, "COPY") && place->operands[1].kind == MIR_PHYSREG)
    place = place->next;
  MirOperand operands[] = {mir_def(reg), mir_physreg(input->physical, 0)};
  mir_insert(function, block, place, mir_instr_new(function, "COPY", operands, 2));
}

static MirOperand read_variable(Instance *instance, Side side, Variable *variable) {
  if (!variable->physical)
    return mir_use(variable->regs[side] - 1);
  if (side == TARGET || variable->is_constant)
    return mir_physreg(variable->physical, 0);
  return source_use(instance, (Operand){variable->term, variable->regs[SOURCE],
                                        .type = mir_scalar(variable->term->width)});
}

static void add_operands(Instance *instance, Parameter *parameter, const Term *term) {
  TermList support = term_support(instance->graph, &term, term != NULL);
  for (size_t i = 0; i < support.count; i++)
    VEC_PUSH(instance->arena, &parameter->operands, instance_variable(instance, support.items[i]));
}

// `def` may be NULL.
static void emit_parameter(Instance *instance, Side side, const MirOperand *def,
                           Parameter parameter) {
  MirOperand *operands = ARENA_ARRAY(instance->arena, MirOperand, parameter.operands.count + 2);
  size_t count = 0;
  if (def)
    operands[count++] = *def;
  operands[count++] = mir_imm(instance->parameters.count);
  VEC_PUSH(instance->arena, &instance->parameters, parameter);
  VEC_EACH (variable, &parameter.operands)
    operands[count++] = read_variable(instance, side, *variable);
  instance_emit(instance, side, PARAMETER_OPCODE, operands, count);
}

void instance_compute(Instance *instance, Side side, MirReg reg, const Term *term,
                      const Term *poison) {
  Parameter parameter = {.term = term};
  add_operands(instance, &parameter, term);
  add_operands(instance, &parameter, poison);
  VEC_EACH (variable, &parameter.operands)
    if (side == TARGET && (*variable)->term->width == 1 && !(*variable)->is_constant)
      instance_unsupported(instance, "C++ that reads a lane mask is not modelled");
  MirOperand def = mir_def(reg);
  emit_parameter(instance, side, &def, parameter);
}

MirOperand instance_immediate(Instance *instance, Side side, const Term *term) {
  uint64_t value;
  term = term_sext(instance->graph, term, 64);
  if (term_as_u64(term, &value))
    return mir_imm((int64_t)value);
  instance_make_uniform(instance, term);
  MirReg reg = mir_add_reg(instance->functions[side], mir_scalar(64), "sgpr", NULL);
  instance_compute(instance, side, reg, term, NULL);
  return parameter_immediate(reg, 0);
}

void instance_assume(Instance *instance, const Term *condition, const char *tester) {
  if (!instance_reads_inner_node(instance, condition)) {
    instance->assumption = term_and(instance->graph, instance->assumption, condition);
    return;
  }
  Parameter parameter = {condition, .is_test = true, .tester = tester};
  VEC_EACH (variable, &instance->variables)
    if ((*variable)->physical || term_mentions(instance->graph, condition, &(*variable)->term, 1))
      VEC_PUSH(instance->arena, &parameter.operands, *variable);
  emit_parameter(instance, SOURCE, NULL, parameter);
}

// ---- The functions

static void end_function(Instance *instance, Side side, const MirReg *results, size_t count) {
  MirOperand operands[MAX_RESULTS + 2] = {mir_imm(0)};
  for (size_t i = 0; i < count; i++) {
    operands[i + 1] = mir_use(results[i]);
    operands[i + 1].flags = MIR_IMPLICIT;
  }
  instance_emit(instance, side, "S_ENDPGM", operands, count + 1);
  MirFunction *function = instance->functions[side];
  VEC_EACH (variable, &instance->variables)
    if ((*variable)->physical)
      VEC_PUSH(&function->arena, &function->blocks.items[0]->liveins, (*variable)->physical);
}

bool instance_build(Instance *instance) {
  instance->cases->position = 0;
  instance->assumption = term_bool(instance->graph, true);
  instance->undefined = term_bool(instance->graph, false);
  for (Side side = SOURCE; side <= TARGET; side++) {
    MirFunction *function = instance->functions[side] = mir_function_new("counterexample");
    function->legalized = function->reg_bank_selected = function->tracks_reg_liveness = true;
    function->selected = side == TARGET;
    mir_add_block(function);
  }
  const PatternNode *source = instance->pattern->source;
  Operand sources[MAX_RESULTS] = {0};
  MirReg results[2][MAX_RESULTS + 1];
  if (!source_write(instance, source, sources))
    return false;
  instance->source_is_built = true;
  size_t count = source->type_count;
  for (size_t i = 0; i < source->predicate_count; i++)
    count = td_get_bit(source->predicates[i].fragment, "HasNoUse") ? 0 : count;
  for (size_t i = 0; i < count; i++)
    results[SOURCE][i] = source_use(instance, sources[i]).reg;
  if (!instance->shown && !result_write(instance, sources, count, results[TARGET]))
    return false;
  if (instance->effects[SOURCE] && instance->effects[TARGET]) {
    results[SOURCE][count] = instance->effects[SOURCE] - 1;
    results[TARGET][count++] = instance->effects[TARGET] - 1;
  } else if (instance->effects[SOURCE] || instance->effects[TARGET]) {
    instance_ill_formed(instance, "only one of the source and the result has an effect");
  }
  Parameter precondition = {.is_test = true};
  VEC_EACH (variable, &instance->variables)
    if ((*variable)->physical &&
        ((*variable)->is_constant || (*variable)->is_uniform ||
         term_mentions(instance->graph, instance->assumption, &(*variable)->term, 1)))
      VEC_PUSH(instance->arena, &precondition.operands, *variable);
  if (!instance->shown) {
    emit_parameter(instance, SOURCE, NULL, precondition);
    end_function(instance, TARGET, results[TARGET], count);
  }
  end_function(instance, SOURCE, results[SOURCE], count);
  return name_inputs(instance) && !instance->unsupported;
}

void instance_free(Instance *instance) {
  mir_function_free(instance->functions[SOURCE]);
  mir_function_free(instance->functions[TARGET]);
}

// ---- What the checker calls

void instance_watch(Instance *instance, TermModel *model) {
  instance->watched = model;
  for (Side side = SOURCE; side <= TARGET; side++) {
    MirFunction *function = instance->functions[side];
    MirInstr *end = function->blocks.items[0]->last;
    mir_remove(function, end);
    Parameter inputs = {term_bool(instance->graph, true), .is_test = true};
    VEC_EACH (variable, &instance->variables)
      if (side == SOURCE && ((*variable)->physical || (*variable)->regs[SOURCE]))
        VEC_PUSH(instance->arena, &inputs.operands, *variable);
    emit_parameter(instance, side, NULL, inputs);
    VEC_EACH (trace, &instance->traces[side]) {
      if (!trace->operand.reg)
        continue;
      MirOperand operands[] = {mir_imm(instance->parameters.count),
                               mir_use(trace->operand.reg - 1)};
      VEC_PUSH(instance->arena, &instance->parameters, (Parameter){.watched = trace});
      instance_emit(instance, side, PARAMETER_OPCODE, operands, 2);
    }
    mir_insert(function, function->blocks.items[0], NULL, end);
  }
}

const char *instance_value_text(Arena *arena, TermGraph *graph, Element value, unsigned width) {
  if (term_is_true(value.poison))
    return "poison";
  const Term *bits = term_zext(graph, term_trunc(graph, value.bits, width), (width + 3) / 4 * 4);
  Text text = {0};
  for (unsigned low = bits->width; low; low -= 4) {
    uint64_t digit = 16;
    term_as_u64(term_slice(graph, bits, low - 4, 4), &digit);
    if (digit || text.length || low == 4)
      text_printf(&text, "%s%c", text.length || (low == 4 && digit < 10) ? "" : "0x",
                  "0123456789abcdef?"[digit]);
  }
  return text_finish(&text, arena);
}

// A source could choose what it leaves open so that the test fails, and be let off.
static bool tests_unspecified_bits(TermGraph *graph, const Parameter *parameter,
                                   const Element *operands, const Term *test) {
  TermList open = term_support(graph, &test, 1);
  for (size_t i = 0; i < open.count; i++) {
    bool is_input = false;
    for (uint32_t j = 0; !is_input && j < parameter->operands.count; j++)
      is_input = parameter->operands.items[j]->physical &&
                 (term_mentions(graph, operands[j].bits, &open.items[i], 1) ||
                  term_mentions(graph, operands[j].poison, &open.items[i], 1));
    if (!is_input)
      return true;
  }
  return false;
}

static void watch_input(Instance *instance, const Variable *input, const Term *constant) {
  mpz_t value;
  mpz_init(value);
  term_const_value(constant, value);
  term_model_set(instance->watched, input->term, value);
  mpz_clear(value);
}

static Element evaluate(void *context, TermGraph *graph, size_t n, const Element *operands) {
  Instance *instance = context;
  const Parameter *parameter = &instance->parameters.items[n];
  Element result = {term_bool(graph, true), term_bool(graph, false)};
  if (parameter->watched) {
    const PatternNode *node = parameter->watched->node;
    unsigned typed = node->type_count && node->types[0].type ? node->types[0].type->bits : 0;
    unsigned width = operands->bits->width;
    parameter->watched->shown = instance_value_text(instance->arena, graph, *operands,
                                                    typed > 1 ? MIN(typed, width) : width);
    return result;
  }
  g_autofree const Term **image = g_new0(const Term *, term_graph_size(instance->graph));
  for (uint32_t i = 0; i < parameter->operands.count; i++) {
    const Variable *variable = parameter->operands.items[i];
    const Term *bits = image[variable->term->id] =
        variable->fixed ? term_rebuild(graph, variable->fixed, NULL)
                        : term_trunc(graph, operands[i].bits, variable->term->width);
    if (instance->watched && term_is_const(bits))
      watch_input(instance, variable, bits);
    if (parameter->is_test ? !variable->physical : !variable->is_constant)
      result.poison = term_or(graph, result.poison, operands[i].poison);
  }
  const Term *term = parameter->term ? parameter->term : instance->condition;
  TermList cone = term_cone(instance->graph, &term, 1);
  for (const Term **part = cone.items; part < VEC_END(&cone); part++)
    if ((*part)->op != TERM_VAR)
      image[(*part)->id] = term_rebuild_mapped(graph, *part, image);
  result.bits = image[term->id];
  if (!parameter->is_test)
    return result;
  const Term *holds = term_or(graph, result.bits, result.poison);
  if (parameter->tester && tests_unspecified_bits(graph, parameter, operands, holds)) {
    instance_inexact(instance, "%s tests bits that the source leaves unspecified",
                     parameter->tester);
    holds = term_bool(graph, true);
  }
  return (Element){holds, term_bool(graph, false)};
}

Parameters instance_parameters(Instance *instance) {
  return (Parameters){instance, evaluate, instance->access && instance->access->is_by_contract};
}
