// The source of a pattern -> generic MIR: its leaves, names and predicates.
#include "verify/rules/pattern_internal.h"

enum { MAX_BITS = 1024 };

static bool is_named(const PatternNode *node, const char *name) {
  return node->record && string_equal(td_name(node->record), name);
}

bool source_is_constant(const PatternNode *node) {
  return node->kind == PATTERN_INT || is_named(node, "imm") || is_named(node, "timm") ||
         is_named(node, "fpimm");
}

bool source_type_of(Instance *instance, const PatternNode *node, size_t result, MirType *mir) {
  const ValueType *type = result < node->type_count ? node->types[result].type : NULL;
  *mir = mir_scalar(DWORD);
  // Vector indices are written as pointers.
  if (type && type->is_pointer && node->kind == PATTERN_INT && node->value >= 0 &&
      node->value <= INT32_MAX)
    return true;
  if (!type || type->bits == 0 || type->is_scalable || type->bits > MAX_BITS ||
      type->element_count == 0 || type->bits % type->element_count ||
      string_equal(type->name, "untyped"))
    return instance_unsupported(instance, "values of type %s are not modelled",
                                type ? type->name : "void");
  *mir = mir_vector(type->element_count > 1 ? type->element_count : 0,
                    mir_scalar(type->bits / type->element_count));
  return true;
}

// ---- Registers

Operand source_new(Instance *instance, MirType type) {
  const char *bank = mir_type_bits(type) == 1 ? "vcc" : instance->bank;
  return (Operand){.reg = mir_add_reg(instance->functions[SOURCE], type, bank, NULL) + 1,
                   .type = type};
}

Operand source_apply(Instance *instance, const char *opcode, MirType type, Operand a,
                     const MirOperand *b) {
  MirOperand operands[3] = {[1] = source_use(instance, a), b ? *b : mir_imm(0)};
  Operand result = source_new(instance, type);
  operands[0] = mir_def(result.reg - 1);
  instance_emit(instance, SOURCE, opcode, operands, 2 + (b != NULL));
  return result;
}

Operand source_convert(Instance *instance, Operand operand, MirType type, const char *extension) {
  unsigned from = mir_type_bits(operand.type), to = mir_type_bits(type);
  if (from != to) {
    operand = source_convert(instance, operand, mir_scalar(from), NULL);
    operand =
        source_apply(instance, to < from ? "G_TRUNC" : extension, mir_scalar(to), operand, NULL);
  }
  return mir_type_equal(operand.type, type)
             ? operand
             : source_apply(instance, "G_BITCAST", type, operand, NULL);
}

static Operand write_constant(Instance *instance, const Term *value, MirType type) {
  MirOperand *operands = ARENA_ARRAY(instance->arena, MirOperand, type.elements + 2);
  uint64_t number = 0;
  term_as_u64(value, &number);
  operands[1] = mir_cimm(type.bits, (int64_t)number);
  for (unsigned i = 0; i < type.elements; i++)
    operands[i + 1] =
        source_use(instance, (Operand){term_slice(instance->graph, value, i * type.bits, type.bits),
                                       .type = mir_element_type(type)});
  Operand result = source_new(instance, type);
  operands[0] = mir_def(result.reg - 1);
  instance_emit(instance, SOURCE, type.elements ? "G_BUILD_VECTOR" : "G_CONSTANT", operands,
                mir_element_count(type) + 1);
  return result;
}

static Operand read_input(Instance *instance, Variable *input, MirType type) {
  unsigned width = input->term->width;
  if (!input->regs[SOURCE]) {
    Operand whole = source_new(
        instance, width == 1 || width % DWORD == 0 ? type : mir_scalar((width | (DWORD - 1)) + 1));
    instance_copy_input(instance, SOURCE, input, whole.reg - 1);
    input->regs[SOURCE] = source_convert(instance, whole, type, NULL).reg;
    input->is_uniform |= string_equal(instance->bank, "sgpr");
  }
  MirType first = mir_reg(instance->functions[SOURCE], input->regs[SOURCE] - 1)->type;
  return source_convert(instance, (Operand){.reg = input->regs[SOURCE], .type = first}, type, NULL);
}

MirOperand source_use(Instance *instance, Operand operand) {
  if (operand.reg)
    return mir_use(operand.reg - 1);
  const Term *term = operand.term;
  Variable *input = instance_variable(instance, term);
  if (term_is_const(term) && operand.type.bits <= 64)
    operand = write_constant(instance, term, operand.type);
  else if (input && input->physical && !input->is_constant)
    operand = read_input(instance, input, operand.type);
  else
    instance_compute(instance, SOURCE, (operand = source_new(instance, operand.type)).reg - 1, term,
                     NULL);
  return mir_use(operand.reg - 1);
}

// ---- Names

static bool uses_name(const PatternNode *node, const char *name) {
  bool uses = string_equal(node->name, name);
  for (size_t i = 0; !uses && i < node->child_count; i++)
    uses = uses_name(node->children[i], name);
  return uses;
}

// A name that is used twice matches only equal values.
static void bind(Instance *instance, const char *name, Operand *operand) {
  TermGraph *graph = instance->graph;
  const Term *term = instance_term(instance, operand);
  const Binding *earlier = instance_find_binding(instance, name);
  if (earlier) {
    if (earlier->operand.term->width == term->width)
      instance_assume(instance, term_eq(graph, earlier->operand.term, term),
                      arena_printf(instance->arena, "the name $%s", name));
    return;
  }
  // Whatever else selects an inner node computes it, so to the result it is an input.
  if (instance_reads_inner_node(instance, term) && uses_name(instance->pattern->result, name)) {
    const Term *input = instance_input(instance, term->width, NULL)->term;
    instance_assume(instance, term_eq(graph, input, term),
                    arena_printf(instance->arena, "the name $%s", name));
    *operand = source_new(instance, operand->type);
    instance_compute(instance, SOURCE, operand->reg - 1, input, term);
    operand->term = input;
  }
  VEC_PUSH(instance->arena, &instance->bindings, (Binding){name, *operand});
}

// ---- Leaves

// A flag often picks between meanings of an instruction, which need it to be known.
const Term *source_constant(Instance *instance, const PatternNode *node, unsigned width) {
  if (!map_get_ptr(&instance->constants, node))
    map_put_ptr(instance->arena, &instance->constants, node,
                width == 1 ? term_bool(instance->graph, instance_split(instance, 2))
                           : instance_unknown(instance, width));
  return map_get_ptr(&instance->constants, node);
}

static const Term *leaf_variable(Instance *instance, const PatternNode *node, unsigned width) {
  const Binding *earlier = node->name ? instance_find_binding(instance, node->name) : NULL;
  if (earlier && earlier->operand.term->width == width)
    return earlier->operand.term;
  return source_is_constant(node) ? source_constant(instance, node, width)
                                  : instance_input(instance, width, NULL)->term;
}

static const Term *leaf_term(Instance *instance, const PatternNode *node, MirType type) {
  TermGraph *graph = instance->graph;
  unsigned width = mir_type_bits(type);
  // In a vector, a number stands for each element.
  if (node->kind == PATTERN_INT) {
    const Term *element = term_const_signed(graph, type.bits, node->value), *bits = element;
    while (bits->width < width)
      bits = term_concat(graph, element, bits);
    return bits;
  }
  // No selector has a constant node of a vector type.
  if (type.elements && source_is_constant(node))
    instance_assume(instance, term_bool(graph, false), NULL);
  if (is_named(node, "immAllOnesV") || is_named(node, "immAllZerosV"))
    return is_named(node, "immAllOnesV") ? term_ones(graph, width) : term_zero(graph, width);
  if (!td_is_a(node->record, "Register"))
    return leaf_variable(instance, node, width);
  const char *name = target_find_register(instance->set->target, td_name(node->record))->mir_name;
  if (width == 1 && instance->subtarget->wave_size == 32 && string_equal(name, "vcc"))
    name = "vcc_lo";
  instance->matches_state = true;
  return instance_input(instance, width, name)->term;
}

// The operands of a complex pattern are what its C++ hands to the result.
static bool write_complex(Instance *instance, const PatternNode *node, Operand *result) {
  size_t count = node->child_count ? node->child_count : 1;
  Operand *operands = ARENA_ARRAY(instance->arena, Operand, count);
  const Contract *contract =
      rule_find_contract(instance->set, instance->arena, node->record).contract;
  // The contract says how wide a pointer is.
  if (!node->types[0].type->is_pointer && !source_type_of(instance, node, 0, &result->type))
    return false;
  for (size_t i = 0; contract && i < count; i++) {
    const PatternNode *child = node->child_count ? node->children[i] : node;
    if (!source_type_of(instance, child, 0, &operands[i].type))
      return false;
    // A contract may know that the register is wider than the operand's type.
    int port = semantics_input_index(contract->meaning, arena_printf(instance->arena, "op%zu", i));
    if (port >= 0 && contract->meaning->inputs[port].bits > mir_type_bits(operands[i].type))
      operands[i].type = mir_scalar(contract->meaning->inputs[port].bits);
    operands[i].term = leaf_variable(instance, child, mir_type_bits(operands[i].type));
  }
  result->term = code_apply_complex(instance, node, mir_type_bits(result->type), operands, count);
  if (!result->term)
    return false;
  if (!result->type.bits)
    result->type = mir_scalar(result->term->width);
  for (size_t i = 0; i < count; i++) {
    const PatternNode *child = node->child_count ? node->children[i] : node;
    if (child->name)
      bind(instance, child->name, &operands[i]);
    for (size_t j = 0; child != node && j < child->predicate_count; j++)
      code_assume_fragment(instance, child->predicates[j].fragment, child, &operands[i], NULL);
  }
  return true;
}

// `name` may be NULL.
static Operand show_input(Instance *instance, const char *name, Operand watched) {
  const Binding *earlier = name ? instance_find_binding(instance, name) : NULL;
  if (earlier)
    return (Operand){earlier->operand.term, .type = watched.type};
  const Variable *original = instance_variable(instance->shown, watched.term);
  bool is_named = original && original->physical && !strstr(original->physical, "gpr");
  Variable *input =
      instance_input(instance, watched.term->width, is_named ? original->physical : NULL);
  input->fixed = term_model_const(instance->shown->watched, watched.term);
  Operand operand = {input->term, .type = watched.type};
  if (name)
    bind(instance, name, &operand);
  return operand;
}

// For llc, what a complex pattern matched is an input. Where it only changes the sign of its first
// operand, that operand is the input, so that there is a sign operation to fold.
static Operand show_leaf(Instance *instance, const PatternNode *node) {
  TermGraph *graph = instance->graph;
  const Instance *shown = instance->shown;
  Operand value = shown->traces[SOURCE].items[instance->traces[SOURCE].count - 1].operand;
  if (value.is_immediate || term_is_const(value.term))
    return (Operand){term_model_const(shown->watched, value.term), .type = value.type,
                     .is_immediate = value.is_immediate};
  const Binding *first =
      node->child_count ? instance_find_binding(shown, node->children[0]->name) : NULL;
  unsigned width = value.term->width;
  const Term *sign = term_not(graph, term_low_mask(graph, width, width - 1));
  for (unsigned modifiers = 0; first && first->operand.term->width == width && modifiers < 4 &&
                               (!modifiers || (width >= 16 && !value.type.elements));
       modifiers++) {
    const Term *form = first->operand.term;
    form = modifiers & 2 ? term_and(graph, form, term_not(graph, sign)) : form;
    form = modifiers & 1 ? term_xor(graph, form, sign) : form;
    if (!term_model_holds(shown->watched, term_eq(graph, form, value.term)))
      continue;
    value = show_input(instance, first->name, (Operand){first->operand.term, .type = value.type});
    if (modifiers & 2)
      value = source_apply(instance, "G_FABS", value.type, value, NULL);
    return modifiers & 1 ? source_apply(instance, "G_FNEG", value.type, value, NULL) : value;
  }
  return show_input(instance, node->name, value);
}

static bool write_leaf(Instance *instance, const PatternNode *node, Operand *result) {
  *result = (Operand){.is_immediate = source_is_constant(node)};
  if (instance->shown) {
    *result = show_leaf(instance, node);
    return true;
  }
  if (td_is_a(node->record, "ComplexPattern"))
    return write_complex(instance, node, result);
  if (!source_type_of(instance, node, 0, &result->type))
    return false;
  const Binding *earlier = node->name ? instance_find_binding(instance, node->name) : NULL;
  result->is_immediate |= earlier && earlier->operand.is_immediate;
  result->term = leaf_term(instance, node, result->type);
  return true;
}

// ---- Any node

// Condition codes, value types and an intrinsic's number are read by the node above them.
static bool is_annotation(const PatternNode *node) {
  const ValueType *type = node->type_count ? node->types[0].type : NULL;
  return (node->intrinsic && node->kind == PATTERN_INT) ||
         (type && node->child_count == 0 && string_equal(type->name, "OtherVT"));
}

bool source_takes_constant(const PatternNode *node, size_t child) {
  const TdValue *properties = td_get_list(node->intrinsic, "IntrProperties");
  bool takes = false;
  for (size_t i = 0; i < td_count(properties); i++)
    takes |= td_is_a(td_item_def(properties, i), "ImmArg") &&
             td_get_int(td_item_def(properties, i), "ArgNo", 0) == (int64_t)child;
  return takes;
}

static bool write_operator(Instance *instance, const PatternNode *node, Operand *operands,
                           Operand *results) {
  // Asked first, so that the reason names the outermost thing that is missing.
  bool is_access = source_is_access(instance, node);
  if (!is_access && !source_write_node(instance, node, NULL, NULL))
    return false;
  for (size_t i = 0; i < node->child_count; i++) {
    const PatternNode *child = node->children[i];
    Operand values[MAX_RESULTS] = {0};
    for (size_t j = 0; is_annotation(child) && j < child->predicate_count; j++)
      code_assume_fragment(instance, child->predicates[j].fragment, child, values, NULL);
    if (node->intrinsic && child->name && child->kind != PATTERN_OPERATOR && !instance->shown &&
        !child->child_count && !td_is_a(child->record, "ComplexPattern") &&
        !instance_find_binding(instance, child->name) && source_takes_constant(node, i) &&
        source_type_of(instance, child, 0, &values->type))
      bind(instance, child->name,
           &(Operand){source_constant(instance, child, mir_type_bits(values->type)),
                      .type = values->type, .is_immediate = true});
    if (!is_annotation(child) && !source_write(instance, child, values))
      return false;
    operands[i] = values[0];
  }
  return (is_access ? source_write_access : source_write_node)(instance, node, operands, results);
}

bool source_write(Instance *instance, const PatternNode *node, Operand *results) {
  if (node->type_count > MAX_RESULTS)
    return instance_unsupported(instance, "a node has more than %d results", MAX_RESULTS);
  bool is_complex = td_is_a(node->record, "ComplexPattern");
  bool is_leaf = node->kind != PATTERN_OPERATOR || is_complex || source_is_constant(node);
  Operand *operands = ARENA_ARRAY(instance->arena, Operand, node->child_count);
  uint32_t slot = instance->traces[SOURCE].count;
  VEC_PUSH(instance->arena, &instance->traces[SOURCE], (Trace){node, .depth = instance->depth++});
  bool good = is_leaf ? write_leaf(instance, node, results)
                      : write_operator(instance, node, operands, results);
  instance->depth--;
  if (!good || instance->shown)
    return good;
  if (node->name && (!is_complex || node->child_count))
    bind(instance, node->name, results);
  instance->traces[SOURCE].items[slot].operand = results[0];
  for (size_t i = 0; i < node->predicate_count; i++)
    code_assume_fragment(instance, node->predicates[i].fragment, node, results,
                         is_leaf ? NULL : operands);
  return !instance->unsupported;
}
