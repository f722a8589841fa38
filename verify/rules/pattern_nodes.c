// SelectionDAG's nodes -> generic MIR: the opcode that a node matches, or a G_INTRINSIC that is
// named after its Semantics record.
#include "verify/rules/pattern_internal.h"

#include "verify/spec/generic.h"

// The ISD nodes whose generic opcode is not "G_" and their own name.
static const struct {
  const char *node, *opcode;
} renamed_nodes[] = {
    {"SRL", "G_LSHR"},
    {"SRA", "G_ASHR"},
    {"MULHU", "G_UMULH"},
    {"MULHS", "G_SMULH"},
    {"SETCC", "G_ICMP"},
    {"VSELECT", "G_SELECT"},
    {"TRUNCATE", "G_TRUNC"},
    {"ANY_EXTEND", "G_ANYEXT"},
    {"ZERO_EXTEND", "G_ZEXT"},
    {"SIGN_EXTEND", "G_SEXT"},
    {"SIGN_EXTEND_INREG", "G_SEXT_INREG"},
    {"UNDEF", "G_IMPLICIT_DEF"},
    {"PTRADD", "G_PTR_ADD"},
    {"UADDO_CARRY", "G_UADDE"},
    {"USUBO_CARRY", "G_USUBE"},
    {"AVGFLOORU", "G_UAVGFLOOR"},
    {"AVGFLOORS", "G_SAVGFLOOR"},
    {"AVGCEILU", "G_UAVGCEIL"},
    {"AVGCEILS", "G_SAVGCEIL"},
    {"TRUNCATE_SSAT_S", "G_TRUNC_SSAT_S"},
    {"TRUNCATE_SSAT_U", "G_TRUNC_SSAT_U"},
    {"TRUNCATE_USAT_U", "G_TRUNC_USAT_U"},
    {"SCALAR_TO_VECTOR", "G_BUILD_VECTOR"},
    {"FP_EXTEND", "G_FPEXT"},
    {"FP_ROUND", "G_FPTRUNC"},
    {"FP_TO_SINT", "G_FPTOSI"},
    {"FP_TO_UINT", "G_FPTOUI"},
    {"SINT_TO_FP", "G_SITOFP"},
    {"UINT_TO_FP", "G_UITOFP"},
    {"FP_TO_SINT_SAT", "G_FPTOSI_SAT"},
    {"FP_TO_UINT_SAT", "G_FPTOUI_SAT"},
    {"FTRUNC", "G_INTRINSIC_TRUNC"},
    {"FROUND", "G_INTRINSIC_ROUND"},
    {"FROUNDEVEN", "G_INTRINSIC_ROUNDEVEN"},
};

static const char *isd_name(const PatternNode *node) {
  const char *opcode = td_get_string(node->record, "Opcode");
  // In the default rounding mode, and with exceptions not observed, strictness changes nothing.
  if (string_starts_with(opcode, "ISD::STRICT_"))
    return string_starts_with(opcode + 12, "FSETCC") ? "SETCC" : opcode + 12;
  return string_starts_with(opcode, "ISD::") ? opcode + 5 : "";
}

// The comparison whose result is the mask of the whole wave.
static bool is_wave_comparison(const PatternNode *node) {
  return string_equal(td_get_string(node->record, "Opcode"), "AMDGPUISD::SETCC");
}

static bool is_isd(const PatternNode *node, const char *name) {
  return string_equal(is_wave_comparison(node) ? "SETCC" : isd_name(node), name);
}

static const ValueType *operand_type(const PatternNode *node, size_t index) {
  return index < node->child_count ? node->children[index]->types[0].type : NULL;
}

static bool compares_floats(const PatternNode *node) {
  return is_isd(node, "SETCC") && operand_type(node, 0) && operand_type(node, 0)->is_float;
}

static const char *generic_opcode(const RuleSet *set, const PatternNode *node) {
  if (compares_floats(node))
    return "G_FCMP";
  const char *name = is_wave_comparison(node) ? "SETCC" : isd_name(node);
  for (size_t i = 0; i < COUNT_OF(renamed_nodes); i++)
    if (string_equal(name, renamed_nodes[i].node))
      return renamed_nodes[i].opcode;
  char own[64];
  snprintf(own, sizeof own, "G_%s", name);
  const TargetInstr *namesake = target_find_instr(set->target, own);
  if (namesake && generic_find(own))
    return namesake->name;
  const TdRecord *equivalent = map_get_ptr(&set->generic_opcodes, node->record);
  return equivalent && !node->intrinsic ? td_name(equivalent) : NULL;
}

// "eq", "slt"...; NULL if the condition is not one that is modelled.
static const char *comparison_of(const PatternNode *setcc) {
  static const char *const conditions[][3] = {
      {"SETEQ", "eq", "oeq"},   {"SETNE", "ne", "une"},   {"SETLT", "slt", "olt"},
      {"SETLE", "sle", "ole"},  {"SETGT", "sgt", "ogt"},  {"SETGE", "sge", "oge"},
      {"SETULT", "ult", "ult"}, {"SETULE", "ule", "ule"}, {"SETUGT", "ugt", "ugt"},
      {"SETUGE", "uge", "uge"}, {"SETUEQ", "eq", "ueq"},  {"SETUNE", "ne", "une"},
      {"SETOEQ", NULL, "oeq"},  {"SETONE", NULL, "one"},  {"SETOLT", NULL, "olt"},
      {"SETOLE", NULL, "ole"},  {"SETOGT", NULL, "ogt"},  {"SETOGE", NULL, "oge"},
      {"SETO", NULL, "ord"},    {"SETUO", NULL, "uno"}};
  const TdRecord *condition = setcc->child_count == 3 ? setcc->children[2]->record : NULL;
  bool is_float = operand_type(setcc, 0) && operand_type(setcc, 0)->is_float;
  for (size_t i = 0; condition && i < COUNT_OF(conditions); i++)
    if (string_equal(td_name(condition), conditions[i][0]))
      return conditions[i][1 + is_float];
  return NULL;
}

static bool is_bfloat(const ValueType *type) {
  return type && string_equal(type->element->name, "bf16");
}

static bool has_bfloats(const PatternNode *node) {
  bool has = node->type_count && is_bfloat(node->types[0].type);
  for (size_t i = 0; i < node->child_count; i++)
    has |= is_bfloat(operand_type(node, i));
  return has;
}

// ---- One instruction

typedef struct {
  Instance *instance;
  const PatternNode *node;
  VEC(MirOperand) operands;
} Call;

static void add(Call *call, MirOperand operand) {
  VEC_PUSH(call->instance->arena, &call->operands, operand);
}

static Operand add_def(Call *call, MirType type) {
  Operand result = source_new(call->instance, type);
  add(call, mir_def(result.reg - 1));
  return result;
}

// A value type stands for its width.
static bool add_operand(Call *call, size_t index, Operand operand) {
  Instance *instance = call->instance;
  const TdRecord *record = call->node->children[index]->record;
  const ValueType *type = target_value_type(instance->set->target, record, 0);
  if (!operand.type.bits && !type)
    return instance_unsupported(instance, "an operand of %s is not modelled",
                                td_name(call->node->record));
  if (!operand.type.bits)
    add(call, mir_imm(type->element->bits));
  else if (operand.is_immediate && (string_equal(record ? td_name(record) : "", "timm") ||
                                    source_takes_constant(call->node, index)))
    add(call, instance_immediate(instance, SOURCE, operand.term));
  else
    add(call, source_use(instance, operand));
  return true;
}

static MirInstr *emit(const Call *call, const char *opcode) {
  return instance_emit(call->instance, SOURCE, opcode, call->operands.items, call->operands.count);
}

static Operand call_record(Instance *instance, const char *name, MirType type, Operand operand) {
  Call call = {.instance = instance};
  Operand result = add_def(&call, type);
  add(&call, mir_named(MIR_INTRINSIC, name));
  add(&call, source_use(instance, operand));
  emit(&call, "G_INTRINSIC");
  return result;
}

// ---- Generic opcodes

static bool write_comparison(Call *call, const char *opcode, const Operand *operands, MirType type,
                             Operand *result) {
  Instance *instance = call->instance;
  const PatternNode *node = call->node;
  const char *predicate = comparison_of(node);
  if (!predicate || (instance->shown && is_wave_comparison(node)))
    return instance_unsupported(instance, "this condition of a comparison is not modelled");
  *result = add_def(call, mir_vector(type.elements, mir_scalar(1)));
  add(call, mir_named(compares_floats(node) ? MIR_FLOATPRED : MIR_INTPRED, predicate));
  add(call, source_use(instance, operands[0]));
  add(call, source_use(instance, operands[1]));
  // SETLT and its like, which name no order, leave the result for a NaN undefined.
  bool has_order = strchr("OU", td_name(node->children[2]->record)[3]);
  emit(call, opcode)->flags = compares_floats(node) && !has_order ? MIR_NNAN : 0;
  if (is_wave_comparison(node))
    *result = call_record(instance, "llvm.amdgcn.ballot", type, *result);
  else if (type.bits > 1)
    *result = source_apply(instance, "G_ZEXT", type, *result, NULL);
  return true;
}

// The width of G_SEXT_INREG must be known, and is at least 1 in well-formed MIR.
static MirOperand each_width_below(Instance *instance, const Term *width, unsigned limit) {
  const Term *one = term_is_const(width) ? width
                                         : term_const(instance->graph, width->width,
                                                      1 + instance_split(instance, limit - 1));
  instance_assume(instance, term_eq(instance->graph, width, one), "the width of a sext_inreg");
  VEC_EACH (binding, &instance->bindings)
    binding->operand.term = binding->operand.term == width ? one : binding->operand.term;
  return instance_immediate(instance, SOURCE, one);
}

static bool write_generic(Call *call, const char *opcode, Operand *operands, const MirType *types,
                          Operand *results) {
  Instance *instance = call->instance;
  const PatternNode *node = call->node;
  if (is_isd(node, "SETCC"))
    return write_comparison(call, opcode, operands, *types, results);
  if (string_equal(opcode, "G_BITCAST")) {
    *results = source_convert(instance, *operands, *types, "G_ANYEXT");
    results->is_immediate = false;
    return true;
  }
  // A vector node's scalars may be wider than its elements.
  MirType first = is_isd(node, "EXTRACT_VECTOR_ELT") ? mir_element_type(operands->type) : *types;
  if (is_isd(node, "PTRADD")) {
    first = mir_pointer(types->bits == 64 ? 1 : 3);
    *operands = source_apply(instance, "G_INTTOPTR", first, *operands, NULL);
  }
  for (size_t i = 0; i < node->type_count; i++)
    results[i] = add_def(call, i ? types[i] : first);
  bool takes_elements = string_equal(opcode, "G_BUILD_VECTOR");
  for (size_t i = 0; i < node->child_count; i++) {
    if (operands[i].type.bits && (takes_elements || (i == 1 && is_isd(node, "INSERT_VECTOR_ELT"))))
      operands[i] = source_convert(instance, operands[i], mir_element_type(first), "G_ANYEXT");
    if (i == 1 && string_equal(opcode, "G_SEXT_INREG") && operands[1].type.bits && first.bits > 1)
      add(call, each_width_below(instance, instance_term(instance, &operands[1]), first.bits));
    else if (i == 1 && strstr(opcode, "_SAT") && !operands[1].type.bits &&
             target_value_type(instance->set->target, node->children[1]->record, 0) ==
                 node->types[0].type->element)
      continue;
    else if (!add_operand(call, i, operands[i]))
      return false;
  }
  for (size_t i = node->child_count; takes_elements && i < first.elements; i++) {
    Call undefined = {.instance = instance};
    add(call, mir_use(add_def(&undefined, mir_element_type(first)).reg - 1));
    emit(&undefined, "G_IMPLICIT_DEF");
  }
  emit(call, opcode);
  *results = is_isd(node, "PTRADD") ? source_apply(instance, "G_PTRTOINT", *types, *results, NULL)
                                    : source_convert(instance, *results, *types, "G_ANYEXT");
  return true;
}

// ---- bf16, which is the high half of a single. A single has more than twice its digits, so to
// compute in singles and round again gives what one rounding would.

static bool computes_in_singles(const PatternNode *node, const char *opcode) {
  static const char *const rounded_twice[] = {"G_FMA", "G_FMAD", "G_SITOFP", "G_UITOFP",
                                              "G_FLDEXP"};
  for (size_t i = 0; i < COUNT_OF(rounded_twice); i++)
    if (string_equal(opcode, rounded_twice[i]))
      return false;
  return !string_equal(opcode, "G_FPTRUNC") || operand_type(node, 0)->element->bits == DWORD;
}

static Operand convert_bfloats(Instance *instance, const char *record, Operand from,
                               unsigned bits) {
  MirType type = mir_vector(from.type.elements, mir_scalar(bits));
  if (!type.elements)
    return call_record(instance, record, type, from);
  Call join = {.instance = instance};
  Operand result = add_def(&join, type);
  for (unsigned i = 0; i < type.elements; i++) {
    MirOperand index = source_use(
        instance, (Operand){term_const(instance->graph, DWORD, i), .type = mir_scalar(DWORD)});
    Operand element =
        source_apply(instance, "G_EXTRACT_VECTOR_ELT", mir_element_type(from.type), from, &index);
    add(&join, source_use(instance, convert_bfloats(instance, record, element, bits)));
  }
  emit(&join, "G_BUILD_VECTOR");
  return result;
}

static bool write_in_singles(Call *call, const char *opcode, Operand *operands, MirType *types,
                             Operand *results) {
  Instance *instance = call->instance;
  bool rounds = is_bfloat(call->node->types[0].type);
  for (size_t i = 0; i < call->node->child_count; i++)
    if (is_bfloat(operand_type(call->node, i)))
      operands[i] = convert_bfloats(instance, "ISD::BF16_TO_FP", operands[i], DWORD);
  types->bits = rounds ? DWORD : types->bits;
  *results = *operands;
  if (!string_equal(opcode, "G_FPTRUNC") && !write_generic(call, opcode, operands, types, results))
    return false;
  if (rounds)
    *results = convert_bfloats(instance, "ISD::FP_TO_BF16", *results, DWORD / 2);
  return !instance->shown;
}

// ---- Semantics records

static bool write_record(Call *call, const Semantics *semantics, const Operand *operands,
                         const MirType *types, Operand *results) {
  Instance *instance = call->instance;
  const PatternNode *node = call->node;
  size_t first = node->intrinsic != NULL;
  bool has_effect = rule_has_effect(semantics);
  if (has_effect && (instance->effects[SOURCE] || instance->access || instance->shown))
    return instance_unsupported(instance, "a source with several effects is not modelled");
  if (node->child_count - first != semantics->input_count ||
      node->type_count + has_effect > semantics->result_count)
    return instance_unsupported(instance, "the semantics of %s have other operands",
                                semantics->opcode);
  unsigned inputs[SEMANTICS_MAX_INPUTS], widths[SEMANTICS_MAX_RESULTS];
  bool fits = true;
  for (size_t i = 0; i < semantics->input_count; i++) {
    MirType type = operands[first + i].type;
    fits &= !type.elements || semantics->inputs[i].bits || semantics->cross_lane;
    inputs[i] = semantics->inputs[i].bits ? semantics->inputs[i].bits
                : type.bits               ? mir_type_bits(type)
                                          : 64;
  }
  char error[SEMANTICS_ERROR_SIZE];
  if (!semantics_result_widths(semantics, inputs, widths, error))
    return instance_unsupported(instance, "%s: %s", semantics->opcode, error);
  for (size_t i = 0; i < semantics->result_count; i++) {
    results[i] = add_def(call, i < node->type_count ? types[i] : mir_scalar(widths[i]));
    fits &=
        widths[i] >= mir_type_bits(results[i].type) || semantics->results[i].kind == PORT_LANE_BIT;
  }
  if (has_effect)
    instance->effects[SOURCE] = results[semantics->result_count - 1].reg;
  // llc knows a node only by its generic opcode.
  const char *opcode = generic_opcode(instance->set, node);
  if (!fits || (instance->shown && !opcode && !node->intrinsic))
    return instance_unsupported(instance, "%s is not modelled on these types", semantics->opcode);
  if (!instance->shown || node->intrinsic) {
    bool is_convergent = first && pattern_intrinsic_has(node->intrinsic, "IntrConvergent");
    opcode = is_convergent ? "G_INTRINSIC_CONVERGENT" : "G_INTRINSIC";
    add(call, mir_named(MIR_INTRINSIC, semantics->opcode));
  }
  for (size_t i = first; i < node->child_count; i++)
    if (!add_operand(call, i, operands[i]))
      return false;
  emit(call, opcode);
  return true;
}

static bool write_signal(Call *call, const char *name, const Operand *operands,
                         const MirType *types, Operand *results) {
  const PatternNode *node = call->node;
  Instance *instance = call->instance;
  instance->reads_features = true;
  const Signal *signal = memory_isa_signal(machine_memory(instance->set->machine), name);
  if (signal->is_lowered && instance->subtarget->generation > signal->available.until)
    instance_assume(instance, term_bool(instance->graph, false), NULL);
  if (node->type_count)
    *results = add_def(call, *types);
  if (node->intrinsic)
    add(call, mir_named(MIR_INTRINSIC, name));
  for (size_t i = node->intrinsic != NULL; i < node->child_count; i++)
    if (!add_operand(call, i, operands[i]))
      return false;
  emit(call, node->intrinsic ? "G_INTRINSIC_W_SIDE_EFFECTS" : name);
  return true;
}

static bool report_missing(Instance *instance, const PatternNode *node, const char *key) {
  if (node->type_count && !pattern_has_property(node->record, "SDNPHasChain")) {
    Text text = {0};
    text_printf(&text, "def : Semantics<\"%s\", [", key);
    for (size_t i = 0; i < node->type_count; i++)
      text_printf(&text, i ? ", (bind $dst%zu, ...)" : "(bind $dst, ...)", i);
    text_append(&text, "]> {\n  let Ins = (ports");
    for (size_t i = node->intrinsic != NULL, n = 0; i < node->child_count; i++, n++) {
      const ValueType *type = operand_type(node, i);
      text_printf(&text, "%s %u:$src%zu", n ? "," : "", type && type->is_vector ? type->bits : 0,
                  n);
    }
    text_append(&text, ");\n  let Outs = (ports");
    for (size_t i = 0; i < node->type_count; i++)
      text_printf(&text, i ? ", 0:$dst%zu" : " 0:$dst", i);
    text_append(&text, ");\n}");
    instance->skeleton = text_finish(&text, instance->arena);
  }
  return instance_unsupported(instance, "%s has no semantics", key);
}

bool source_write_node(Instance *instance, const PatternNode *node, Operand *operands,
                       Operand *results) {
  const Machine *machine = instance->set->machine;
  const char *key = rule_node_key(instance->arena, node);
  const Semantics *semantics = machine_find_semantics(machine, key);
  const char *opcode = semantics ? NULL : generic_opcode(instance->set, node);
  if (opcode && !generic_find(opcode))
    semantics = machine_find_semantics(machine, opcode);
  const char *signal = opcode ? opcode : key;
  bool is_signal = !semantics && memory_isa_signal(machine_memory(machine), signal);
  if (!is_signal && (semantics ? !node->type_count && !rule_has_effect(semantics)
                               : !node->type_count || !opcode || !generic_find(opcode)))
    return report_missing(instance, node, key);
  bool computes = semantics ? semantics->has_floats && !rule_has_effect(semantics)
                            : !is_signal && generic_is_float(generic_find(opcode));
  bool on_bfloats = computes && has_bfloats(node) && !(semantics && semantics->cross_lane);
  // An overloaded operation may have a record of its own for bf16.
  if (on_bfloats && !strstr(key, "bf16"))
    semantics = machine_find_semantics(machine, arena_printf(instance->arena, "%s.bf16", key));
  if (on_bfloats && !semantics &&
      !(opcode && generic_find(opcode) && computes_in_singles(node, opcode)))
    return instance_unsupported(instance, "%s on bf16 is not modelled", key);
  MirType types[MAX_RESULTS];
  for (size_t i = 0; i < node->type_count; i++)
    if (!source_type_of(instance, node, i, &types[i]))
      return false;
  if (!operands)
    return true;
  instance->has_floats |= computes;
  instance->reads_features |= semantics && semantics->reads_features;
  instance->multiplies |= opcode && !computes &&
                          (strstr(opcode, "MUL") || strstr(opcode, "DIV") || strstr(opcode, "REM"));
  Call call = {instance, .node = node};
  // The fragments around the node see its operands as they were.
  operands = arena_copy(instance->arena, operands, node->child_count * sizeof *operands);
  if (is_signal)
    return write_signal(&call, signal, operands, types, results);
  return semantics ? write_record(&call, semantics, operands, types, results)
                   : (on_bfloats ? write_in_singles(&call, opcode, operands, types, results)
                                 : write_generic(&call, opcode, operands, types, results));
}

// ---- What LLVM's legalizers leave

bool source_has_16_bits(const PatternNode *source) {
  bool has = false;
  for (size_t i = 0; i < source->type_count; i++)
    has |= source->types[i].type && source->types[i].type->element->bits == 16;
  for (size_t i = 0; !has && i < source->child_count; i++)
    has = source_has_16_bits(source->children[i]);
  return has;
}

// llc 22's legalizer was seen to widen each of these before GFX8, and to split its vectors before
// GFX9. Logic, signs, conversions and accesses keep their 16 bits.
static bool has_widened_node(const PatternNode *node, Generation generation) {
  static const char *const widened[] = {
      "ADD",    "SUB",     "MUL",     "SHL",          "SRL",          "SRA",        "SMIN",
      "SMAX",   "UMIN",    "UMAX",    "UADDSAT",      "SADDSAT",      "USUBSAT",    "SSUBSAT",
      "ABS",    "MULHU",   "MULHS",   "FADD",         "FSUB",         "FMUL",       "FMA",
      "FMAD",   "FMINNUM", "FMAXNUM", "FMINNUM_IEEE", "FMAXNUM_IEEE", "FMINIMUM",   "FMAXIMUM",
      "FLDEXP", "FSQRT",   "FCEIL",   "FFLOOR",       "FTRUNC",       "FROUNDEVEN", "FCANONICALIZE",
      "FEXP2",  "FLOG2",   "SETCC"};
  const ValueType *type = operand_type(node, 0);
  bool is_narrow =
      type && type->element->bits == 16 && generation < (type->is_vector ? GFX9 : GFX8);
  bool has = false;
  for (size_t i = 0; is_narrow && !has && i < COUNT_OF(widened); i++)
    has = string_equal(isd_name(node), widened[i]);
  for (size_t i = 0; !has && i < node->child_count; i++)
    has = has_widened_node(node->children[i], generation);
  return has;
}

// SelectionDAG has no 16-bit type at all before GFX8.
bool source_is_widened(const RuleSet *set, const Pattern *pattern, const Subtarget *subtarget) {
  return has_widened_node(pattern->source, subtarget->generation) ||
         (subtarget->generation < GFX8 && source_has_16_bits(pattern->source) &&
          !code_is_in_gisel(set, pattern));
}

bool source_is_always_legal(const PatternNode *source) {
  static const char *const everywhere[] = {"Constant", "ADD",  "SUB",   "MUL",   "AND",   "OR",
                                           "XOR",      "SHL",  "SRL",   "SRA",   "SMIN",  "SMAX",
                                           "UMIN",     "UMAX", "SETCC", "MULHU", "MULHS", "SELECT"};
  // A buffer intrinsic becomes its node whatever the subtarget.
  const char *opcode = td_get_string(source->record, "Opcode");
  if (strstr(opcode, "BUFFER_LOAD") || strstr(opcode, "BUFFER_STORE") ||
      strstr(opcode, "BUFFER_ATOMIC"))
    return !strstr(opcode, "SBUFFER");
  // Nothing lowers a target's own intrinsic, so it is selected wherever it is called. Only a wide
  // move between lanes is split first.
  if (source->intrinsic) {
    bool has_leaves = !pattern_intrinsic_has(source->intrinsic, "IntrConvergent") ||
                      !source->type_count ||
                      (source->types->type && source->types->type->bits <= DWORD);
    for (size_t i = 0; i < source->child_count; i++)
      has_leaves &= !source->children[i]->child_count;
    return has_leaves;
  }
  const char *name = isd_name(source);
  bool is_legal = source->kind != PATTERN_OPERATOR;
  for (size_t i = 0; i < COUNT_OF(everywhere); i++)
    is_legal |= string_equal(name, everywhere[i]);
  for (size_t i = 0; i < source->type_count; i++) {
    const ValueType *type = source->types[i].type;
    is_legal &= type && !type->is_vector && !type->is_float && type->bits <= 32;
  }
  for (size_t i = 0; is_legal && i < source->child_count; i++)
    is_legal = source_is_always_legal(source->children[i]);
  return is_legal;
}
