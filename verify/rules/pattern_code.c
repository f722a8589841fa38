// The C++ in a pattern -> terms, through the expression reader or a contract.
#include "verify/rules/pattern_internal.h"

#include "core/rules/cxx.h"

#include <stdlib.h>

// ---- Symbolic C++

typedef struct {
  Instance *instance;
  const PatternNode *node; // NULL in a transform.
  const Operand *operands; // Of the node, or NULL.
  const Term *float_bits;  // Of a floating-point constant, or NULL.
  const Term *diverges;    // NULL, or what N->isDivergent() gave.
} CodeScope;

static const Term *term_of(TermGraph *graph, CxxValue value) {
  return value.symbol ? value.symbol : term_const(graph, value.type.bits, value.bits);
}

static CxxValue value_of(const Term *term, bool is_signed) {
  CxxValue value = {{(uint8_t)term->width, is_signed}, 0, term};
  if (term_as_u64(term, &value.bits))
    value.symbol = NULL;
  return value;
}

static const void *build_term(void *context, CxxOp op, CxxType type, const CxxValue *operands) {
  static const TermOp forms[][2] = {
      [CXX_ADD] = {TERM_ADD, TERM_ADD},   [CXX_SUB] = {TERM_SUB, TERM_SUB},
      [CXX_MUL] = {TERM_MUL, TERM_MUL},   [CXX_DIV] = {TERM_UDIV, TERM_SDIV},
      [CXX_REM] = {TERM_UREM, TERM_SREM}, [CXX_AND] = {TERM_AND, TERM_AND},
      [CXX_OR] = {TERM_OR, TERM_OR},      [CXX_XOR] = {TERM_XOR, TERM_XOR},
      [CXX_SHL] = {TERM_SHL, TERM_SHL},   [CXX_SHR] = {TERM_LSHR, TERM_ASHR},
      [CXX_EQ] = {TERM_EQ, TERM_EQ},      [CXX_LT] = {TERM_ULT, TERM_SLT},
      [CXX_POPCOUNT] = {TERM_POPCOUNT},   [CXX_LEADING_ZEROS] = {TERM_CLZ},
      [CXX_TRAILING_ZEROS] = {TERM_CTZ}};
  TermGraph *graph = ((CodeScope *)context)->instance->graph;
  const Term *a = term_of(graph, operands[0]);
  bool is_signed = operands[0].type.is_signed;
  if (op == CXX_CONVERT)
    return is_signed ? term_sext(graph, a, type.bits) : term_zext(graph, a, type.bits);
  if (op == CXX_SELECT)
    return term_ite(graph, a, term_of(graph, operands[1]), term_of(graph, operands[2]));
  if (op >= CXX_POPCOUNT)
    return term_unary(graph, forms[op][0], a);
  return term_binary(graph, forms[op][is_signed], a, term_of(graph, operands[1]));
}

static const Term *constant_operand(const CodeScope *scope, const CxxName *name) {
  uint64_t index = name->argument_count == 1 && !name->arguments[0].symbol ? name->arguments[0].bits
                                                                           : UINT64_MAX;
  if (!scope->operands || index >= scope->node->child_count || !scope->operands[index].is_immediate)
    return NULL;
  return scope->operands[index].term;
}

static bool resolve_name(void *context, const CxxName *name, CxxValue *value) {
  static const struct {
    const char *name;
    int value;
  } modifiers[] = {{"NONE", 0},   {"NEG", 1},      {"ABS", 2},      {"SEXT", 16},
                   {"NEG_HI", 2}, {"OP_SEL_0", 4}, {"OP_SEL_1", 8}, {"DST_OP_SEL", 8}};
  CodeScope *scope = context;
  Instance *instance = scope->instance;
  for (size_t i = 0; string_starts_with(name->text, "SISrcMods::") && i < COUNT_OF(modifiers); i++)
    if (string_equal(name->text + strlen("SISrcMods::"), modifiers[i].name)) {
      *value = (CxxValue){{32, false}, (uint64_t)modifiers[i].value, NULL};
      return true;
    }
  // Neither says anything about a value, and code can be written to give either answer.
  if (scope->node &&
      (string_equal(name->text, "N->isDivergent") || string_equal(name->text, "N->hasOneUse"))) {
    *value = value_of(instance_unknown(instance, 1), false);
    scope->diverges = strstr(name->text, "Divergent") ? value->symbol : scope->diverges;
    return true;
  }
  const Term *bits = NULL;
  if (string_equal(name->text, "N->getValueAPF().bitcastToAPInt().getZExtValue"))
    bits = scope->float_bits;
  else if (string_equal(name->text, "N->getConstantOperandVal"))
    bits = constant_operand(scope, name);
  if (bits && bits->width <= 64) {
    *value = value_of(term_zext(instance->graph, bits, 64), false);
    return true;
  }
  instance->reads_features = true;
  return amdgpu_resolve_name(instance->subtarget, name, value);
}

// `constant` is the integer that the code is about, or NULL.
static bool run_code(CodeScope *scope, const char *text, const Term *constant, bool is_apint,
                     bool is_condition, CxxResult *result) {
  Instance *instance = scope->instance;
  void **code = map_slot_ptr(instance->lasting, instance->parsed, text);
  if (!*code) {
    const CxxCode *parsed = cxx_parse(instance->lasting, text, NULL);
    *code = parsed ? (void *)parsed : instance->parsed;
  }
  CxxEnvironment environment = {scope, resolve_name, build_term, NULL, 0, is_apint};
  CxxValue immediate;
  if (constant && constant->width <= 64) {
    immediate = value_of(term_sext(instance->graph, constant, 64), true);
    environment.constant = &immediate;
    environment.constant_bits = constant->width;
  }
  if (*code == instance->parsed ||
      !(is_condition ? cxx_evaluate_condition : cxx_evaluate)(*code, &environment, result))
    return false;
  const Term *undefined = term_of(instance->graph, result->undefined);
  if (!term_is_false(undefined)) {
    instance->undefined = term_or(instance->graph, instance->undefined, undefined);
    result->value.symbol =
        term_ite(instance->graph, undefined, instance_unknown(instance, result->value.type.bits),
                 term_of(instance->graph, result->value));
  }
  return true;
}

// ---- Contracts

// The N of "opN", or -1.
static long operand_number(const char *port) {
  char *end;
  long number = string_starts_with(port, "op") && port[2] ? strtol(port + 2, &end, 10) : -1;
  return number >= 0 && !*end ? number : -1;
}

// Whether GlobalISel has an opcode for every node, or a renderer for every transform.
static bool has_generic_form(const RuleSet *set, const PatternNode *node) {
  bool has_form = !(td_is_a(node->record, "SDNode") || td_is_a(node->record, "SDNodeXForm")) ||
                  !node->child_count || map_get_ptr(&set->generic_opcodes, node->record);
  for (size_t i = 0; has_form && i < node->child_count; i++)
    has_form = has_generic_form(set, node->children[i]);
  return has_form;
}

bool code_is_in_gisel(const RuleSet *set, const Pattern *pattern) {
  return !pattern->gisel_should_ignore && has_generic_form(set, pattern->source) &&
         (!set->own_target || has_generic_form(set, pattern->result));
}

// A variable stands for all cases at once. The shipped contracts bind only modifiers by case; a
// user's may bind constants, whose encodings are checked one by one.
static const Term *case_of(Instance *instance, const Contract *contract) {
  unsigned count = (unsigned)td_get_int(contract->record, "Cases", 1);
  if (!instance->opens_cases || !td_is_built_in(contract->record) || count < 2 ||
      (count & (count - 1)))
    return term_const(instance->graph, 32, instance_split(instance, count));
  instance->has_open_case = true;
  return term_zext(instance->graph, instance_unknown(instance, (unsigned)__builtin_ctz(count)), 32);
}

static bool has_float_type(const PatternNode *node) {
  return node->type_count && node->types[0].type && node->types[0].type->is_float;
}

static bool is_open_constant(const PatternNode *node) {
  return node->kind != PATTERN_INT && source_is_constant(node) &&
         node->types[0].type->bits == DWORD;
}

static const Term *contract_input(Instance *instance, const Contract *contract, const char *port,
                                  const PatternNode *node) {
  TermGraph *graph = instance->graph;
  const PatternNode *root = instance->pattern->source;
  const ValueType *type = node->type_count ? node->types[0].type : NULL;
  size_t back = string_starts_with(port, "root_") ? strtoul(port + 5, NULL, 10) : 0;
  if (back && back <= root->child_count &&
      is_open_constant(root->children[root->child_count - back]))
    return source_constant(instance, root->children[root->child_count - back], DWORD);
  if (string_equal(port, "constant"))
    return instance_unknown(instance, DWORD);
  if (string_equal(port, "is_float"))
    return term_bool(graph, has_float_type(node));
  if (string_equal(port, "is_bfloat"))
    return term_bool(graph, type && string_equal(type->element->name, "bf16"));
  if (string_equal(port, "element_bits") && type)
    return term_const(graph, DWORD, type->element->bits);
  if (string_equal(port, "alignment") && instance->access)
    return term_const(graph, DWORD, instance->access->align);
  if (string_equal(port, "in_gisel"))
    return term_bool(graph, code_is_in_gisel(instance->set, instance->pattern));
  if (string_equal(port, "scratch_descriptor"))
    return instance_input(instance, 128, "private_rsrc_reg")->term;
  if (string_equal(port, "address_space") && instance->access)
    return term_const(graph, DWORD, memory_space_number(instance->access->space));
  return string_equal(port, "case") ? case_of(instance, contract) : NULL;
}

static const Term *unspecified(void *instance, unsigned width, bool is_disputed) {
  (void)is_disputed;
  return instance_input(instance, width, NULL)->term;
}

// What floats give depends on the function's mode, so the source itself has to compute them.
static bool apply_in_source(Instance *instance, const Semantics *meaning, const SemanticsCall *call,
                            SemanticsOutcome *outcome) {
  unsigned inputs[SEMANTICS_MAX_INPUTS], widths[SEMANTICS_MAX_RESULTS];
  MirOperand operands[SEMANTICS_MAX_RESULTS + 1 + SEMANTICS_MAX_INPUTS];
  size_t count = meaning->result_count;
  operands[count++] = mir_named(MIR_INTRINSIC, meaning->opcode);
  for (size_t i = 0; i < meaning->input_count; i++) {
    const Term *input = call->inputs[i];
    inputs[i] = meaning->inputs[i].bits ? meaning->inputs[i].bits : input->width;
    operands[count++] = source_use(instance, (Operand){input, .type = mir_scalar(input->width)});
  }
  if (!semantics_result_widths(meaning, inputs, widths, outcome->error))
    return false;
  for (size_t i = 0; i < meaning->result_count; i++) {
    Operand result = source_new(instance, mir_scalar(widths[i]));
    operands[i] = mir_def(result.reg - 1);
    outcome->results[i] = instance_term(instance, &result);
  }
  instance_emit(instance, SOURCE, "G_INTRINSIC", operands, count);
  return instance->has_floats = true;
}

static bool apply_contract(Instance *instance, const Contract *contract, const PatternNode *node,
                           Operand *value, Operand *operands, size_t count,
                           SemanticsOutcome *outcome) {
  const Semantics *meaning = contract->meaning;
  const char *name = arena_printf(instance->arena, "the contract for %s",
                                  td_get_string(contract->record, "Subject"));
  SemanticsCall call = {instance->graph, instance->subtarget, .unspecified = unspecified,
                        .context = instance};
  for (size_t i = 0; i < meaning->input_count; i++) {
    const char *port = meaning->inputs[i].name;
    long number = operand_number(port);
    Operand *operand = number >= 0 && (size_t)number < count ? &operands[number]
                       : string_equal(port, "value")         ? value
                                                             : NULL;
    call.inputs[i] =
        operand ? instance_term(instance, operand) : contract_input(instance, contract, port, node);
    if (!call.inputs[i])
      return instance_unsupported(instance, "%s reads $%s, which is not there", name, port);
  }
  instance->reads_features |= meaning->reads_features;
  if (meaning->cross_lane)
    return instance_unsupported(instance, "%s reads other lanes", name);
  if (!(meaning->has_floats ? apply_in_source(instance, meaning, &call, outcome)
                            : semantics_apply(meaning, &call, outcome)))
    return instance_unsupported(instance, "%s", outcome->error);
  const Term *holds = semantics_result(meaning, outcome, "holds");
  if (holds)
    instance_assume(instance, term_is_nonzero(instance->graph, holds), name);
  if (!td_get_bit(contract->record, "Exact"))
    instance_inexact(instance, "%s admits more than its C++ does", name);
  return true;
}

static const char *describe_missing(Instance *instance, const ContractMatch *match,
                                    const char *body) {
  const RuleEdit *edit = match->edits.items;
  if (!instance->skeleton && (!edit || !edit->file))
    instance->skeleton = arena_printf(instance->arena, "def : Contract<\"%s\", \"%s\", [%s]>;",
                                      match->subject, match->pin, body);
  if (!edit)
    return arena_printf(instance->arena, "the C++ of %s has no contract", match->subject);
  return arena_printf(instance->arena, "the contract for %s is stale: %s%s%s has changed",
                      match->subject, edit->file ? edit->name : "its C++", edit->file ? " in " : "",
                      edit->file ? edit->file : "");
}

// ---- Predicates

// NULL if the code cannot be read; true if there is none.
static const Term *read_condition(CodeScope *scope, const TdRecord *fragment, const char *field,
                                  const Term *constant) {
  TermGraph *graph = scope->instance->graph;
  const char *text = td_get_string(fragment, field);
  CxxResult result;
  if (!*text)
    return term_bool(graph, true);
  if (!run_code(scope, text, constant, td_get_bit(fragment, "IsAPInt"), true, &result))
    return NULL;
  return term_of(graph, result.value);
}

// A node is uniform only if its operands are, unless it reads across lanes.
static void assume_uniform(Instance *instance, const PatternNode *node) {
  const Binding *binding = node->name ? instance_find_binding(instance, node->name) : NULL;
  if (binding)
    instance_make_uniform(instance, binding->operand.term);
  const Semantics *semantics =
      node->child_count
          ? machine_find_semantics(instance->set->machine, rule_node_key(instance->arena, node))
          : NULL;
  bool reads_lanes = semantics
                         ? semantics->cross_lane || semantics->results->kind != PORT_VALUE
                         : string_equal(td_get_string(node->record, "Opcode"), "AMDGPUISD::SETCC");
  for (size_t i = 0; i < node->child_count && !reads_lanes; i++)
    assume_uniform(instance, node->children[i]);
}

// A pattern must be right for all that either selector admits.
static const Term *read_predicates(CodeScope *scope, const TdRecord *fragment,
                                   const Term *constant) {
  TermGraph *graph = scope->instance->graph;
  const Term *admitted = read_condition(scope, fragment, "PredicateCode", constant);
  const Term *yes = term_bool(graph, true);
  if (admitted && scope->diverges &&
      term_is_false(term_substitute(graph, admitted, &scope->diverges, &yes, 1)))
    assume_uniform(scope->instance, scope->node);
  static const char *const others[] = {"GISelPredicateCode", "GISelLeafPredicateCode"};
  for (size_t i = 0; admitted && i < COUNT_OF(others); i++) {
    if (!*td_get_string(fragment, others[i]))
      continue;
    const Term *other = read_condition(scope, fragment, others[i], constant);
    bool has_own = *td_get_string(fragment, "PredicateCode");
    admitted = other && has_own ? term_or(graph, admitted, other) : other;
  }
  return admitted;
}

void code_assume_fragment(Instance *instance, const TdRecord *fragment, const PatternNode *node,
                          Operand *value, Operand *operands) {
  bool is_float = has_float_type(node);
  const ContractMatch *known = map_get_ptr(&instance->set->contracts, fragment);
  if (known && known->contract) {
    apply_contract(instance, known->contract, node, value, operands,
                   operands ? node->child_count : 0, &(SemanticsOutcome){0});
    return;
  }
  const Term *bits = source_is_constant(node) ? value->term : NULL;
  CodeScope scope = {instance, node, operands, .float_bits = is_float ? bits : NULL};
  const Term *tests[] = {read_condition(&scope, fragment, "ImmediateCode", is_float ? NULL : bits),
                         read_predicates(&scope, fragment, is_float ? NULL : bits)};
  for (size_t i = 0; i < COUNT_OF(tests); i++)
    if (tests[i])
      instance_assume(instance, tests[i], td_name(fragment));
  if (!tests[0] || !tests[1]) {
    ContractMatch match = rule_find_contract(instance->set, instance->arena, fragment);
    instance_inexact(instance, "%s", describe_missing(instance, &match, "(bind $holds, ...)"));
  }
}

// ---- Transforms and complex patterns

bool code_apply_transform(Instance *instance, const TdRecord *transform, Operand operand,
                          const PatternNode *node, Operand *result) {
  bool is_float = has_float_type(node);
  ContractMatch match = rule_find_contract(instance->set, instance->arena, transform);
  const Term *bits = NULL;
  CodeScope scope = {instance, .float_bits = is_float ? operand.term : NULL};
  CxxResult computed;
  SemanticsOutcome outcome = {0};
  if (!operand.term || (match.contract && match.contract->meaning->has_floats))
    return instance_unsupported(instance, "%s is not modelled on this operand", td_name(transform));
  if (match.contract) {
    if (!apply_contract(instance, match.contract, node, &operand, NULL, 0, &outcome))
      return false;
    bits = semantics_result(match.contract->meaning, &outcome, "result");
  } else if (operand.is_immediate &&
             run_code(&scope, td_get_string(transform, "XFormFunction"),
                      is_float ? NULL : operand.term, false, false, &computed)) {
    bits = build_term(&scope, CXX_CONVERT, (CxxType){64, true}, &computed.value);
    if (computed.result_bits)
      bits = term_trunc(instance->graph, bits, computed.result_bits);
  }
  *result = (Operand){bits, .is_immediate = true};
  return bits || instance_unsupported(instance, "%s",
                                      describe_missing(instance, &match, "(bind $result, ...)"));
}

const Term *code_apply_complex(Instance *instance, const PatternNode *complex, unsigned width,
                               Operand *operands, size_t count) {
  ContractMatch match = rule_find_contract(instance->set, instance->arena, complex->record);
  SemanticsOutcome outcome = {0};
  if (!match.contract)
    instance_unsupported(instance, "%s", describe_missing(instance, &match, "(bind $value, ...)"));
  if (!match.contract ||
      !apply_contract(instance, match.contract, complex, NULL, operands, count, &outcome))
    return NULL;
  const Semantics *meaning = match.contract->meaning;
  for (size_t i = 0; i < meaning->result_count; i++) {
    long number = operand_number(meaning->results[i].name);
    if (number < 0 || (size_t)number >= count)
      continue;
    Operand *fixed = &operands[number];
    bool is_constant = td_get_bit(match.contract->record, "GivesConstants");
    fixed->term = is_constant ? outcome.results[i]
                              : term_zext(instance->graph, outcome.results[i], fixed->term->width);
    fixed->is_immediate =
        is_constant || (term_is_const(fixed->term) && !td_is_built_in(match.contract->record));
  }
  const Term *value = semantics_result(meaning, &outcome, "value");
  if (value && (!width || value->width == width))
    return value;
  instance_unsupported(instance, "the contract for %s binds no $value of its type", match.subject);
  return NULL;
}
