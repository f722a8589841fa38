// The result of a pattern -> machine instructions.
#include "verify/rules/pattern_internal.h"

#include "core/isa/registers.h"

#include <glib.h>

static bool write_node(Instance *instance, const PatternNode *node, bool is_uniform,
                       Operand *results, size_t count);

// ---- Registers

// Of an operand, class or register operand. A mask goes by its name, since its class depends on the
// mode. The width is 0 if the record names no class.
static ClassFacts read_facts(const Instance *instance, const TdRecord *record) {
  const HwMode *mode = instance->pattern->mode;
  const RegClass *resolved = target_class_of(instance->set->target, record, mode ? mode->index : 0);
  const TdRecord *named =
      td_is_a(record, "RegisterOperand") ? td_get_def(record, "RegClass") : record;
  ClassFacts facts = {CLASS_VGPR_OR_SGPR, .width = 0};
  if (named && amdgpu_class_facts(td_name(named), &facts) && facts.bank == CLASS_LANE_MASK)
    return (ClassFacts){CLASS_LANE_MASK, .width = instance->subtarget->wave_size};
  if (resolved && !amdgpu_class_facts(resolved->name, &facts))
    facts = (ClassFacts){CLASS_SGPR, .width = resolved->bits};
  return facts;
}

static ClassFacts facts_of(const Instance *instance, const TdRecord *record) {
  typedef struct {
    const HwMode *mode;
    unsigned wave_size;
    ClassFacts facts;
  } Known;
  Known **known = (Known **)map_slot_ptr(instance->lasting, instance->classes, record);
  *known = *known ? *known : ARENA_NEW(instance->lasting, Known);
  Known now = {instance->pattern->mode, .wave_size = instance->subtarget->wave_size};
  if ((*known)->mode != now.mode || (*known)->wave_size != now.wave_size) {
    now.facts = read_facts(instance, record);
    **known = now;
  }
  return (*known)->facts;
}

static bool is_scalar(ClassFacts facts) {
  return facts.bank == CLASS_SGPR || facts.bank == CLASS_LANE_MASK;
}

static ClassFacts facts_of_register(const Instance *instance, MirReg reg) {
  ClassFacts facts = {0};
  amdgpu_class_facts(mir_reg(instance->functions[TARGET], reg)->reg_class, &facts);
  return facts;
}

// In a class that every operand of that bank and width takes.
static MirReg new_register(Instance *instance, ClassFacts facts) {
  unsigned width = facts.width == 16 && !is_scalar(facts) ? 16 : (facts.width + 31) / DWORD * DWORD;
  const char *format = !is_scalar(facts) ? (width > DWORD ? "vreg_%u_align2" : "vgpr_%u")
                       : width == DWORD  ? "sreg_%u_xm0_xexec"
                       : width == 64     ? "sreg_%u_xexec"
                                         : "sgpr_%u";
  if (facts.bank == CLASS_AGPR)
    format = width > DWORD ? "areg_%u_align2" : "agpr_%u";
  return mir_add_reg(instance->functions[TARGET], (MirType){0}, NULL,
                     arena_printf(instance->arena, format, width));
}

static MirReg emit_move(Instance *instance, const char *opcode, ClassFacts facts, MirOperand from) {
  MirReg reg = new_register(instance, facts);
  MirOperand operands[] = {mir_def(reg), from, mir_physreg("exec", MIR_IMPLICIT)};
  instance_emit(instance, TARGET, opcode, operands, *opcode == 'V' ? 3 : 2);
  return reg;
}

// The register of what the source or its C++ gave. Its other bits are unknown.
static MirReg compute(Instance *instance, Operand operand, ClassFacts wanted) {
  TermGraph *graph = instance->graph;
  const Term *term = operand.term;
  Variable *input = instance_variable(instance, term);
  unsigned wave_size = instance->subtarget->wave_size;
  bool is_bit = term->width == 1;
  ClassFacts facts = {is_scalar(wanted) || is_bit ? CLASS_SGPR : CLASS_VGPR,
                      .width = is_bit ? wave_size : (term->width + 31) / DWORD * DWORD};
  if (is_scalar(wanted))
    instance_make_uniform(instance, term);
  if (input && !operand.is_immediate && !(is_bit && input->is_constant)) {
    MirReg *known = &input->regs[TARGET + is_scalar(facts)];
    if (!*known)
      instance_copy_input(instance, TARGET, input,
                          (*known = new_register(instance, facts) + 1) - 1);
    return *known - 1;
  }
  if (operand.is_immediate && wanted.width)
    facts.width = MAX(wanted.width, DWORD);
  if (operand.is_immediate || is_bit)
    term = term_sext(graph, term, facts.width);
  else if (term->width < facts.width)
    term = term_concat(graph, instance_unknown(instance, facts.width - term->width), term);
  MirReg reg = new_register(instance, facts);
  instance_compute(instance, TARGET, reg, term, NULL);
  return reg;
}

static MirReg read_first_lane(Instance *instance, MirReg reg, unsigned width) {
  unsigned dwords = width / DWORD;
  if (dwords < 2)
    return emit_move(instance, "V_READFIRSTLANE_B32", (ClassFacts){CLASS_SGPR, .width = DWORD},
                     mir_use(emit_move(instance, "COPY", (ClassFacts){CLASS_VGPR, .width = DWORD},
                                       mir_use(reg))));
  MirOperand *operands = ARENA_ARRAY(instance->arena, MirOperand, 2 * dwords + 1);
  for (unsigned i = 0; i < dwords; i++) {
    MirOperand part = mir_use(reg);
    part.subreg = arena_printf(instance->arena, "sub%u", i);
    operands[2 * i + 1] = mir_use(
        emit_move(instance, "V_READFIRSTLANE_B32", (ClassFacts){CLASS_SGPR, .width = DWORD}, part));
    operands[2 * i + 2] = mir_named(MIR_SUBREG, part.subreg);
  }
  operands[0] = mir_def(new_register(instance, (ClassFacts){CLASS_SGPR, .width = width}));
  return instance_emit(instance, TARGET, "REG_SEQUENCE", operands, 2 * dwords + 1)->operands->reg;
}

// Both selectors copy a value to the class that its user needs. SelectionDAG also moves a scalar
// user of a VGPR to the vector unit, which gives what the first lane would.
static MirOperand use_as(Instance *instance, Operand operand, ClassFacts wanted) {
  MirReg reg = operand.reg ? operand.reg - 1 : compute(instance, operand, wanted);
  ClassFacts given = facts_of_register(instance, reg), facts = given;
  if (is_scalar(wanted) && !is_scalar(given) && instance->set->own_target)
    return mir_use(read_first_lane(instance, reg, given.width));
  if (!is_scalar(wanted) && (wanted.bank != CLASS_VGPR_OR_SGPR || given.bank == CLASS_AGPR))
    facts.bank = wanted.bank == CLASS_AGPR ? CLASS_AGPR : CLASS_VGPR;
  if (!is_scalar(facts) && wanted.width && wanted.width <= DWORD && given.width <= DWORD)
    facts.width = wanted.width;
  bool is_same = facts.bank == given.bank && facts.width == given.width;
  return mir_use(is_same ? reg : emit_move(instance, "COPY", facts, mir_use(reg)));
}

MirReg result_register(Instance *instance, Operand operand, unsigned width) {
  return use_as(instance, operand, (ClassFacts){CLASS_VGPR, .width = width}).reg;
}

static bool write_operand(Instance *instance, const PatternNode *node, ClassFacts wanted,
                          bool is_uniform, MirOperand *operand) {
  Operand value;
  is_uniform |= is_scalar(wanted);
  if (!write_node(instance, node, is_uniform, &value, 1))
    return false;
  if (is_uniform && !value.reg && wanted.bank == CLASS_VGPR_OR_SGPR)
    wanted.bank = CLASS_SGPR;
  *operand = use_as(instance, value, wanted);
  return true;
}

// ---- The operators on registers and their parts

static const ClassFacts ANY_CLASS = {CLASS_VGPR_OR_SGPR, .width = 0};

static bool subregister_at(Instance *instance, const PatternNode *node, size_t position,
                           MirOperand *operand, ClassFacts *part) {
  const TdRecord *record = position < node->child_count ? node->children[position]->record : NULL;
  const SubRegIndex *index =
      record ? target_find_subreg_index(instance->set->target, td_name(record)) : NULL;
  SubregRange range;
  if (!index || !amdgpu_subregister(index->mir_name, &range))
    return instance_unsupported(instance, "%s is not modelled without a plain subregister index",
                                td_name(node->record));
  *operand = mir_named(MIR_SUBREG, index->mir_name);
  part->width = range.width;
  return true;
}

// In the bank that the user wants.
static bool class_of_type(Instance *instance, const PatternNode *node, bool is_uniform,
                          ClassFacts *facts) {
  MirType type;
  if (!source_type_of(instance, node, 0, &type))
    return false;
  bool is_mask = mir_type_bits(type) == 1;
  *facts = (ClassFacts){is_uniform || is_mask ? CLASS_SGPR : CLASS_VGPR,
                        .width = is_mask ? instance->subtarget->wave_size
                                         : MAX(mir_type_bits(type), DWORD)};
  return true;
}

// REG_SEQUENCE, INSERT_SUBREG, SUBREG_TO_REG and IMPLICIT_DEF. The class of a part is the whole's.
static bool write_whole(Instance *instance, const PatternNode *node, bool is_uniform,
                        MirReg *result) {
  const char *opcode = td_name(node->record);
  bool is_sequence = string_equal(opcode, "REG_SEQUENCE");
  MirOperand *operands = ARENA_ARRAY(instance->arena, MirOperand, node->child_count + 2);
  size_t count = 1;
  ClassFacts whole = is_sequence ? facts_of(instance, node->children[0]->record) : ANY_CLASS;
  if (string_equal(opcode, "INSERT_SUBREG")) {
    if (!write_operand(instance, node->children[0], ANY_CLASS, is_uniform, &operands[count]))
      return false;
    whole = facts_of_register(instance, operands[count++].reg);
  } else if (is_sequence ? !whole.width : !class_of_type(instance, node, is_uniform, &whole)) {
    return instance_unsupported(instance, "%s is not modelled in this class", opcode);
  } else if (string_equal(opcode, "SUBREG_TO_REG")) {
    instance_inexact(instance, "it relies on the bits that SUBREG_TO_REG promises");
    operands[count++] = mir_imm(0);
  }
  // SelectionDAG takes the bank from the parts. Scalar registers have no halves.
  bool follows_parts = instance->set->own_target || !is_sequence;
  bool has_vector = !is_scalar(whole);
  for (size_t i = 1; i < node->child_count; i += 2, count += 2) {
    ClassFacts part = follows_parts ? ANY_CLASS : whole;
    if (!subregister_at(instance, node, i + 1, &operands[count + 1], &part) ||
        !write_operand(instance, node->children[i], part, is_uniform, &operands[count]))
      return false;
    has_vector |= !is_scalar(facts_of_register(instance, operands[count].reg));
  }
  if (follows_parts && has_vector && whole.bank != CLASS_AGPR)
    whole.bank = CLASS_VGPR;
  operands[0] = mir_def(*result = new_register(instance, whole));
  instance_emit(instance, TARGET, opcode, operands, count);
  return true;
}

// COPY, COPY_TO_REGCLASS and EXTRACT_SUBREG.
static bool write_copy(Instance *instance, const PatternNode *node, bool is_uniform,
                       MirReg *result) {
  bool extracts = string_equal(td_name(node->record), "EXTRACT_SUBREG");
  ClassFacts facts = node->child_count > 1 && !extracts
                         ? facts_of(instance, node->children[1]->record)
                         : ANY_CLASS;
  // Only the user says whether the value must be scalar.
  if (instance->set->own_target && is_scalar(facts) && !is_uniform)
    facts.bank = CLASS_VGPR_OR_SGPR;
  MirOperand from, index;
  if (!node->child_count || !write_operand(instance, node->children[0], facts, is_uniform, &from))
    return instance_unsupported(instance, "%s is not modelled with these operands",
                                td_name(node->record));
  ClassFacts given = facts_of_register(instance, *result = from.reg);
  if (is_scalar(facts) && !is_scalar(given))
    instance_ill_formed(instance,
                        "ill-formed: COPY_TO_REGCLASS needs an SGPR, but is given a VGPR");
  if (!extracts)
    return true;
  if (!subregister_at(instance, node, 1, &index, &given))
    return false;
  from.subreg = index.name;
  *result = emit_move(instance, "COPY", given, from);
  return true;
}

// ---- Machine instructions

static bool report_missing(Instance *instance, const TargetInstr *instr) {
  Text text = {0};
  const char *separator = "\n  ";
  text_printf(&text, "def : Semantics<\"%s\", [", instr->name);
  for (size_t i = 0; i < instr->def_count + instr->implicit_def_count; i++, separator = ",\n  ") {
    const char *name = i < instr->def_count ? instr->operands[i].name
                                            : instr->implicit_defs[i - instr->def_count]->mir_name;
    text_printf(&text, "%s(bind $%s, ...)", separator,
                string_starts_with(name, "vcc") ? "vcc" : name);
  }
  text_append(&text, "]>; // Its sources:");
  for (size_t i = instr->def_count; i < instr->operand_count; i++)
    text_printf(&text, " $%s", instr->operands[i].name);
  if (instr->def_count + instr->implicit_def_count &&
      !(instr->flags & (INSTR_MAY_LOAD | INSTR_MAY_STORE)))
    instance->skeleton = arena_strdup(instance->arena, text_string(&text));
  text_free(&text);
  return instance_unsupported(instance, "%s has no semantics", instr->name);
}

// What a vector instruction leaves in an SGPR is uniform whatever it reads.
static bool read_operands(Instance *instance, const PatternNode *node, const TargetInstr *instr,
                          bool is_uniform, Operand *values) {
  PatternBinding *bindings = ARENA_ARRAY(instance->arena, PatternBinding, instr->operand_count);
  if (pattern_bind_operands(instr, node, bindings) != node->child_count)
    return instance_unsupported(instance, "the variable operands of %s are not modelled",
                                instr->name);
  is_uniform &= instr->def_count && !is_scalar(facts_of(instance, instr->operands->record));
  for (size_t i = instr->def_count; i < instr->operand_count; i++) {
    const TargetOperand *operand = &instr->operands[i];
    const PatternNode *const *nodes = node->children + bindings[i].first_child;
    size_t count = bindings[i].child_count;
    const char *error = NULL;
    if ((!count && !pattern_default_operands(instance->reader, operand, &nodes, &count, &error)) ||
        count != 1)
      return instance_unsupported(instance, "$%s of %s is not modelled: %s", operand->name,
                                  instr->name, error ? error : "it has several parts");
    uint32_t shown = instance->traces[TARGET].count;
    if (!write_node(instance, nodes[0],
                    is_uniform || is_scalar(facts_of(instance, operand->record)), &values[i], 1))
      return false;
    // It is uniform only for the sake of a later user.
    if (is_uniform && values[i].reg &&
        facts_of(instance, operand->record).bank == CLASS_VGPR_OR_SGPR)
      values[i].reg = result_register(instance, values[i], 0) + 1;
    if (!bindings[i].child_count)
      instance->traces[TARGET].count = shown;
  }
  return true;
}

static MirOperand implicit_register(const Instance *instance, const TargetRegister *reg,
                                    unsigned flags) {
  bool is_low = instance->subtarget->wave_size == 32 && string_equal(reg->mir_name, "vcc");
  // A counter holds nothing that a pattern could read.
  if (string_ends_with(reg->mir_name, "cnt"))
    return mir_physreg("sgpr_null", MIR_IMPLICIT | flags);
  return mir_physreg(is_low ? "vcc_lo" : reg->mir_name, MIR_IMPLICIT | flags);
}

static void set_operand(Instance *instance, const TargetOperand *slot, Operand value,
                        MirInstr *instr, MirOperand *operand) {
  TermGraph *graph = instance->graph;
  ClassFacts facts = facts_of(instance, slot->record);
  bool takes_register = facts.width || string_equal(td_name(slot->record), "unknown");
  Variable *input = value.reg ? NULL : instance_variable(instance, value.term);
  bool is_in_tree = instance->set->own_target;
  // After selection, SelectionDAG moves what a VOP3 has no room for to VGPRs.
  bool is_repaired =
      is_in_tree && facts.width && facts.bank == CLASS_VGPR_OR_SGPR &&
      !code_is_in_gisel(instance->set, instance->pattern) &&
      td_get_bit(target_find_instr(instance->set->target, instr->opcode)->record, "VOP3");
  facts.bank = is_repaired ? CLASS_VGPR : facts.bank;
  if (input && *input->physical && !value.is_immediate && input->term->width > DWORD * 2) {
    *operand = mir_physreg(input->physical, 0);
  } else if (is_in_tree && string_equal(instr->opcode, "V_WRITELANE_B32") &&
             string_equal(slot->name, "src1")) {
    // Both selectors pass the lane in M0, which is off the constant bus.
    MirOperand copy[] = {mir_physreg("m0", MIR_DEF), use_as(instance, value, facts)};
    instance_emit(instance, TARGET, "COPY", copy, 2);
    *operand = mir_physreg("m0", 0);
  } else if (value.reg || is_repaired || (takes_register && !value.is_immediate)) {
    *operand = use_as(instance, value, facts);
  } else {
    // GFX7's literal offset is unsigned and fills its operand.
    bool is_unsigned = !takes_register && (value.term->width == 1 || strstr(instr->opcode, "_ci"));
    const Term *term = (is_unsigned ? term_zext : term_sext)(graph, value.term, 64);
    *operand = instance_immediate(instance, TARGET, term);
    VEC_PUSH(
        instance->arena, &instance->immediates,
        (Immediate){operand, term, facts.width, string_ends_with(td_name(slot->record), "16")});
  }
}

// A boolean in $scc holds for each lane.
static MirReg read_implicit_def(Instance *instance, MirOperand def, const PatternNode *node) {
  unsigned wave_size = instance->subtarget->wave_size;
  const ValueType *type = node->type_count ? node->types[0].type : NULL;
  bool is_scc = string_equal(def.name, "scc"), is_mask = !type || type->bits == 1 || !is_scc;
  MirReg reg =
      new_register(instance, (ClassFacts){CLASS_SGPR, .width = is_mask ? wave_size : DWORD});
  MirOperand operands[] = {mir_def(reg),
                           is_scc ? mir_imm(is_mask ? -1 : 1) : mir_physreg(def.name, 0),
                           mir_imm(0), mir_physreg("scc", MIR_IMPLICIT)};
  instance_emit(instance, TARGET,
                !is_scc                      ? "COPY"
                : is_mask && wave_size == 64 ? "S_CSELECT_B64"
                                             : "S_CSELECT_B32",
                operands, is_scc ? 4 : 2);
  return reg;
}

static bool write_instruction(Instance *instance, const PatternNode *node, const TargetInstr *instr,
                              bool is_uniform, Operand *results, size_t wanted) {
  const Machine *machine = instance->set->machine;
  const Semantics *semantics = machine_meaning(machine, instance->subtarget, instr->name);
  const MemoryOpcode *access = semantics || !instance->access
                                   ? NULL
                                   : memory_isa_opcode(machine_memory(machine), instr->name);
  if (!semantics && !access && !memory_isa_signal(machine_memory(machine), instr->name))
    return report_missing(instance, instr);
  bool has_effect = rule_has_effect(semantics);
  if (has_effect && instance->effects[TARGET])
    return instance_unsupported(instance, "a result with several effects is not modelled");
  instance->has_floats |= semantics && semantics->has_floats && !has_effect;
  instance->reads_features |= semantics && semantics->reads_features;
  Operand *values = ARENA_ARRAY(instance->arena, Operand, instr->operand_count);
  if (!read_operands(instance, node, instr, is_uniform, values) ||
      (access && !result_fit_access(instance, instr, access, values)))
    return false;
  MirFunction *function = instance->functions[TARGET];
  MirInstr *made = mir_instr_new(function, instr->name, NULL,
                                 (uint32_t)(instr->operand_count + instr->implicit_def_count +
                                            instr->implicit_use_count + (access || has_effect)));
  made->memory = access ? instance->access->instr->memory : NULL;
  MirOperand *operand = made->operands;
  size_t count = 0;
  for (size_t i = 0; i < instr->def_count; i++) {
    ClassFacts facts = facts_of(instance, instr->operands[i].record);
    if (!facts.width && !class_of_type(instance, node, false, &facts))
      return false;
    *operand++ = mir_def(new_register(instance, facts));
    if (count < wanted && !td_count(instr->operands[i].default_ops))
      results[count++] = (Operand){.reg = operand[-1].reg + 1};
  }
  for (size_t i = instr->def_count; i < instr->operand_count; i++)
    set_operand(instance, &instr->operands[i], values[i], made, operand++);
  // A def that the pattern does not use is dead.
  MirOperand *implicit = count < wanted && instr->implicit_def_count ? operand : NULL;
  for (size_t i = 0; i < instr->implicit_def_count; i++, operand++) {
    *operand = implicit_register(instance, instr->implicit_defs[i],
                                 MIR_DEF | (operand == implicit ? 0 : MIR_DEAD));
    if (string_starts_with(operand->name, "exec") &&
        !string_starts_with(instr->name, "SI_INDIRECT_"))
      return instance_unsupported(instance, "%s changes $exec", instr->name);
    if (instance->matches_state && node != instance->pattern->result)
      instance_inexact(instance, "it depends on where the copy to $%s is placed", operand->name);
  }
  for (size_t i = 0; i < instr->implicit_use_count; i++)
    *operand++ = implicit_register(instance, instr->implicit_uses[i], 0);
  // The records of the built-in target have no need of these.
  if (access)
    *operand = mir_physreg(*instr->name == 'D' ? "m0" : "flat_scr", MIR_IMPLICIT);
  if (has_effect) {
    *operand = mir_def(new_register(instance, (ClassFacts){CLASS_VGPR, .width = EFFECT_BITS}));
    operand->flags |= MIR_IMPLICIT;
    instance->effects[TARGET] = operand->reg + 1;
  }
  mir_insert(function, function->blocks.items[0], NULL, made);
  if (implicit)
    results[count++] = (Operand){.reg = read_implicit_def(instance, *implicit, node) + 1};
  if (count < wanted && access)
    instance_ill_formed(instance, "the result has no value, but the source's may be used");
  return count == wanted ||
         (!access && instance_unsupported(instance, "the source has more results than %s has defs",
                                          instr->name));
}

// ---- Any node

static bool write_leaf(Instance *instance, const PatternNode *node, Operand *result) {
  const Binding *binding = node->name ? instance_find_binding(instance, node->name) : NULL;
  const TargetRegister *reg =
      node->record ? target_find_register(instance->set->target, td_name(node->record)) : NULL;
  const ValueType *type = node->type_count ? node->types[0].type : NULL;
  PhysRegister physical;
  if (binding) {
    *result = (Operand){binding->operand.term, .is_immediate = binding->operand.is_immediate};
  } else if (node->kind == PATTERN_INT) {
    // A number keeps its value even where its type is too narrow for it.
    unsigned width = type && type->bits && type->bits < 64 ? type->bits : 64;
    bool fits = node->value >> (width - 1) == 0 || node->value >> (width - 1) == -1;
    *result = (Operand){term_const_signed(instance->graph, fits ? width : 64, node->value),
                        .is_immediate = true};
  } else if (reg && amdgpu_physical_register(reg->mir_name, &physical)) {
    ClassFacts facts = {physical.kind == PHYS_VGPR ? CLASS_VGPR : CLASS_SGPR,
                        .width = physical.width};
    MirOperand from = mir_physreg(reg->mir_name, 0);
    *result = (Operand){.reg = 1 + (physical.kind == PHYS_SCC
                                        ? read_implicit_def(instance, from, node)
                                        : emit_move(instance, "COPY", facts, from))};
  } else {
    return instance_unsupported(instance, "%s%s is not modelled as an operand",
                                node->name ? "$" : "",
                                node->name ? node->name : td_name(node->record));
  }
  return true;
}

static bool write_value(Instance *instance, const PatternNode *node, bool is_uniform,
                        Operand *results, size_t count) {
  static const struct {
    const char *name;
    bool (*write)(Instance *, const PatternNode *, bool, MirReg *);
  } operators[] = {{"REG_SEQUENCE", write_whole},   {"INSERT_SUBREG", write_whole},
                   {"SUBREG_TO_REG", write_whole},  {"IMPLICIT_DEF", write_whole},
                   {"EXTRACT_SUBREG", write_copy},  {"COPY", write_copy},
                   {"COPY_TO_REGCLASS", write_copy}};
  const TargetInstr *instr = target_instr_of(instance->set->target, node->record);
  if (td_is_a(node->record, "SDNodeXForm")) {
    return write_node(instance, node->children[0], true, results, 1) &&
           code_apply_transform(instance, node->record, *results, node->children[0], results);
  }
  if (!instr)
    return write_leaf(instance, node, results);
  for (size_t i = 0; i < COUNT_OF(operators); i++) {
    MirReg reg = 0;
    if (!string_equal(instr->name, operators[i].name))
      continue;
    bool good = operators[i].write(instance, node, is_uniform, &reg);
    *results = (Operand){.reg = reg + 1};
    return good;
  }
  return write_instruction(instance, node, instr, is_uniform, results, count);
}

// Gives the first `count` results. If something scalar reads them, what they come from is uniform.
static bool write_node(Instance *instance, const PatternNode *node, bool is_uniform,
                       Operand *results, size_t count) {
  uint32_t slot = instance->traces[TARGET].count;
  VEC_PUSH(instance->arena, &instance->traces[TARGET], (Trace){node, .depth = instance->depth++});
  bool good = write_value(instance, node, is_uniform, results, count);
  instance->depth--;
  if (!good || !count)
    return good;
  instance->traces[TARGET].items[slot].operand = *results;
  if (is_uniform && !results->reg && !results->is_immediate)
    instance_make_uniform(instance, results->term);
  return true;
}

bool result_write(Instance *instance, const Operand *sources, size_t count, MirReg *results) {
  const Pattern *pattern = instance->pattern;
  const TargetInstr *own = target_instr_of(instance->set->target, pattern->record);
  if (pattern->implicit_def_count && (count > 1 || own->def_count || !own->implicit_def_count ||
                                      own->implicit_defs[0] != pattern->implicit_defs[0]))
    return instance_unsupported(instance, "a physical register is modelled only as the one result");
  Operand values[MAX_RESULTS] = {0};
  bool is_mask = count && mir_type_bits(sources->type) == 1;
  if (!write_node(instance, pattern->result, is_mask, values, count))
    return false;
  const SourceAccess *access = instance->access;
  if (access && !access->is_made && (access->kind != EVENT_LOAD || access->is_atomic))
    instance_ill_formed(instance, "the source accesses memory, but the result does not");
  for (size_t i = 0; i < count; i++) {
    const unsigned *order = pattern->result->result_order;
    size_t position = order && i < pattern->result->type_count ? order[i] : i;
    if ((!values[i].reg && !values[i].term) || position >= count)
      return instance_unsupported(instance, "the source has more results than the result has");
    ClassFacts wanted = {CLASS_VGPR, .width = MAX(mir_type_bits(sources[position].type), DWORD)};
    if (mir_type_bits(sources[position].type) == 1)
      wanted = (ClassFacts){CLASS_LANE_MASK, .width = instance->subtarget->wave_size};
    results[position] = use_as(instance, values[i], wanted).reg;
  }
  return true;
}
