// A pattern's result -> actions. Each instruction is one group of actions, and the groups of its
// nested instructions are put in front of it.
#include "core/table/import.h"

// An instruction whose operands are being added.
typedef struct {
  unsigned id;
  const TargetInstr *instr;
  StepVec *steps;
} Builder;

static bool render_node(Importer *importer, Builder *builder, const PatternNode *node);
static bool build_nested(Importer *importer, const PatternNode *node, uint16_t *temp);

// ---- Groups

static StepVec *insert_group(Importer *importer) {
  PatternImport *rule = &importer->rule;
  StepVec *group = ARENA_NEW(&importer->arena, StepVec);
  VEC_PUSH(&importer->arena, &rule->groups, group);
  StepVec **place = rule->groups.items + rule->insert_at;
  memmove(place + 1, place, (rule->groups.count - 1 - rule->insert_at) * sizeof *place);
  return *place = group;
}

static bool add(Importer *importer, Builder *builder, Step step) {
  step.insn = (uint16_t)builder->id;
  VEC_PUSH(&importer->arena, builder->steps, step);
  return true;
}

static bool add_from(Importer *importer, Builder *builder, const MatchOperand *operand, Step step) {
  step.other = (uint16_t)operand->insn;
  step.other_operand = (uint16_t)operand->index;
  step.flags = operand->is_result ? STEP_NAMES_RESULT : 0;
  step.note = operand->name;
  return add(importer, builder, step);
}

static bool make_temp(Importer *importer, StepVec *group, const PatternNode *node, size_t result,
                      uint16_t *temp) {
  const ValueType *type = result < node->type_count ? node->types[result].type : NULL;
  const TableType *low_level = import_type(importer, type, -1);
  if (!low_level)
    return import_skip(importer, "unsupported type for result %zu of %s", result,
                       import_describe(importer, node));
  *temp = (uint16_t)importer->rule.temp_count++;
  VEC_PUSH(&importer->arena, group,
           (Step){.kind = STEP_MAKE_TEMP, .slot = *temp, .type = low_level});
  return true;
}

static bool begin_named(Importer *importer, Builder *builder, StepVec *group, const char *opcode) {
  const TargetInstr *instr = target_find_instr(importer->target, opcode);
  if (!instr)
    return import_skip(importer, "The target does not define %s", opcode);
  *builder = (Builder){importer->rule.built_count++, instr, group};
  return add(importer, builder, (Step){.kind = STEP_BUILD, .instr = instr});
}

static bool begin(Importer *importer, Builder *builder, StepVec *group, const PatternNode *node) {
  bool is_copy =
      import_is_operator(node, "COPY_TO_REGCLASS") || import_is_operator(node, "EXTRACT_SUBREG");
  return begin_named(importer, builder, group, is_copy ? "COPY" : td_name(node->record));
}

// ---- Operands that the source names

static const MatchOperand *find_operand(Importer *importer, const char *name) {
  const MatchOperand *operand = name ? map_get(&importer->rule.operands_by_name, name) : NULL;
  if (!operand)
    import_skip(importer, "No operand of the source is named $%s", name ? name : "");
  return operand;
}

static bool copy_named(Importer *importer, Builder *builder, const char *name, Step step) {
  const MatchOperand *operand = find_operand(importer, name);
  return operand && add_from(importer, builder, operand, step);
}

static bool copy_from_insn(Importer *importer, Builder *builder, const char *name, Step step) {
  VEC_EACH (insn, &importer->rule.insns) {
    if (!name || !string_equal((*insn)->name, name))
      continue;
    step.other = (uint16_t)(*insn)->id;
    step.note = name;
    return add(importer, builder, step);
  }
  return import_skip(importer, "No instruction of the source is named $%s", name ? name : "");
}

// Adds the named operand of a complex pattern, if that is what the name stands for.
static bool copy_complex_part(Importer *importer, Builder *builder, const char *name,
                              const SubRegIndex *subreg) {
  const ComplexPart *part = name ? map_get(&importer->rule.parts_by_name, name) : NULL;
  return part && add(importer, builder,
                     (Step){.kind = subreg ? STEP_ADD_COMPLEX_SUBREG : STEP_ADD_COMPLEX_PART,
                            .slot = (uint16_t)part->slot,
                            .operand = (uint16_t)part->index,
                            .subreg = subreg,
                            .note = name});
}

static bool copy_complex(Importer *importer, Builder *builder, const char *name) {
  const MatchOperand *operand = find_operand(importer, name);
  if (operand && !operand->is_complex)
    return import_skip(importer, "$%s is not a complex pattern in the source", name);
  return operand &&
         add(importer, builder,
             (Step){
                 .kind = STEP_ADD_COMPLEX, .slot = (uint16_t)operand->complex_slot, .note = name});
}

static bool skip_operand(Importer *importer, const PatternNode *node) {
  return import_skip(importer, "GlobalISel cannot build the operand %s",
                     import_describe(importer, node));
}

static bool render_named(Importer *importer, Builder *builder, const PatternNode *node) {
  const char *name = node->name;
  if (copy_complex_part(importer, builder, name, NULL))
    return true;
  if (import_is_operator(node, "imm"))
    return copy_from_insn(importer, builder, name, (Step){.kind = STEP_COPY_CONSTANT});
  if (import_is_operator(node, "fpimm"))
    return copy_from_insn(importer, builder, name, (Step){.kind = STEP_COPY_FLOAT});
  bool is_copied = node->kind == PATTERN_ANY || import_is_operator(node, "bb") ||
                   import_is_operator(node, "timm") || import_is_operator(node, "tframeindex");
  if (node->kind == PATTERN_LEAF) {
    if (td_is_a(node->record, "ComplexPattern"))
      return copy_complex(importer, builder, name);
    const TdRecord *zero = td_get_def(node->record, "GIZeroRegister");
    if (zero)
      return copy_named(importer, builder, name,
                        (Step){.kind = STEP_COPY_OR_ZERO,
                               .reg = target_find_register(importer->target, td_name(zero))});
    is_copied = import_leaf_class(importer, node) || td_is_a(node->record, "ValueType");
  }
  return is_copied ? copy_named(importer, builder, name, (Step){.kind = STEP_COPY})
                   : skip_operand(importer, node);
}

static bool render_transform(Importer *importer, Builder *builder, const PatternNode *node) {
  const TdRecord *equiv = map_get_ptr(&importer->transform_equivs, node->record);
  if (!equiv && !importer->options.accept_bare_transforms)
    return import_skip(importer, "The SDNodeXForm %s has no GISDNodeXFormEquiv",
                       td_name(node->record));
  const char *function = equiv ? td_get_string(equiv, "RendererFn") : td_name(node->record);
  Step step = {
      .hook = table_hook(importer->table, (TableHook){HOOK_RENDERER, node->record, function,
                                                      td_get_string(node->record, "XFormFunction"),
                                                      "XFormFunction", function, 0, 0})};
  const char *name = node->child_count ? node->children[0]->name : NULL;
  const TdRecord *opcode = td_get_def(node->record, "Opcode");
  bool on_operand = opcode && string_equal(td_name(opcode), "timm");
  step.kind = on_operand ? STEP_RENDER_OPERAND : STEP_RENDER;
  return (on_operand ? copy_named : copy_from_insn)(importer, builder, name, step);
}

// ---- Operands that the result supplies

// The namespace of the target's own instructions.
static const char *target_namespace(const Importer *importer) {
  for (size_t i = 0; i < target_instr_count(importer->target); i++) {
    const char *name = target_instr_at(importer->target, i)->name_space;
    if (!string_equal(name, "TargetOpcode"))
      return name;
  }
  return "";
}

// False, with nothing recorded, if the node is not a physical register.
static bool add_register(Importer *importer, Builder *builder, const PatternNode *node,
                         uint8_t flags) {
  const char *name = td_name(node->record);
  Step step = {.kind = STEP_ADD_REGISTER, .flags = flags};
  if (string_equal(name, "zero_reg"))
    step.note = target_namespace(importer);
  else
    step.reg = target_find_register(importer->target, name);
  return (step.note || step.reg) && add(importer, builder, step);
}

static bool add_temp(Importer *importer, Builder *builder, uint16_t temp, uint8_t flags) {
  return add(importer, builder, (Step){.kind = STEP_ADD_TEMP, .slot = temp, .flags = flags});
}

// Unlike a nested instruction, this stays ahead of those that later operands bring.
static bool render_undefined(Importer *importer, Builder *builder, const PatternNode *node) {
  StepVec *group = insert_group(importer);
  importer->rule.insert_at++;
  Builder undefined;
  uint16_t temp = 0;
  return make_temp(importer, group, node, 0, &temp) &&
         begin_named(importer, &undefined, group, "IMPLICIT_DEF") &&
         add_temp(importer, &undefined, temp, STEP_DEFINES) && add_temp(importer, builder, temp, 0);
}

static bool render_leaf(Importer *importer, Builder *builder, const PatternNode *node) {
  if (add_register(importer, builder, node, 0))
    return true;
  if (string_equal(td_name(node->record), "undef_tied_input"))
    return render_undefined(importer, builder, node);
  const SubRegIndex *index = import_subreg_index(importer, node);
  return index ? add(importer, builder, (Step){.kind = STEP_ADD_SUBREG_INDEX, .subreg = index})
               : skip_operand(importer, node);
}

static bool render_node(Importer *importer, Builder *builder, const PatternNode *node) {
  if (node->name)
    return render_named(importer, builder, node);
  if (node->kind == PATTERN_INT)
    return add(importer, builder, (Step){.kind = STEP_ADD_IMM, .value = node->value});
  if (node->kind == PATTERN_LEAF)
    return render_leaf(importer, builder, node);
  if (td_is_a(node->record, "SDNodeXForm"))
    return render_transform(importer, builder, node);
  uint16_t temp = 0;
  return build_nested(importer, node, &temp) && add_temp(importer, builder, temp, 0);
}

// ---- The operand lists

static bool render_extract(Importer *importer, Builder *builder, const PatternNode *node) {
  const SubRegIndex *index =
      node->child_count == 2 ? import_subreg_index(importer, node->children[1]) : NULL;
  if (!index)
    return import_skip(importer, "EXTRACT_SUBREG needs a value and a subregister index");
  const PatternNode *value = node->children[0];
  if (value->kind == PATTERN_OPERATOR) {
    Step step = {.kind = STEP_ADD_TEMP_SUBREG, .subreg = index};
    return build_nested(importer, value, &step.slot) && add(importer, builder, step);
  }
  const RegClass *reg_class = import_leaf_class(importer, value), *whole = NULL, *part = NULL;
  if (!reg_class)
    return import_skip(importer, "The operand %s of EXTRACT_SUBREG needs a register class",
                       import_describe(importer, value));
  if (target_classes_for_subreg(importer->target, reg_class, index, &whole, &part) &&
      whole != reg_class)
    return import_skip(importer, "Not every register of %s has the subregister %s", reg_class->name,
                       index->name);
  return copy_complex_part(importer, builder, value->name, index) ||
         copy_named(importer, builder, value->name,
                    (Step){.kind = STEP_COPY_SUBREG, .subreg = index});
}

static bool render_children(Importer *importer, Builder *builder, const PatternNode *node,
                            size_t first, size_t end) {
  for (size_t i = first; i < end; i++)
    if (!render_node(importer, builder, node->children[i]))
      return false;
  return true;
}

typedef bool RenderFunction(Importer *importer, Builder *builder, const PatternNode *node);

static bool render_defaults(Importer *importer, Builder *builder, const TargetOperand *operand,
                            RenderFunction *render) {
  const PatternNode *const *nodes = NULL;
  size_t count = 0;
  const char *error = NULL;
  if (!pattern_default_operands(importer->reader, operand, &nodes, &count, &error))
    return import_skip(importer, "%s", error);
  for (size_t i = 0; i < count; i++)
    if (!render(importer, builder, nodes[i]))
      return false;
  return true;
}

// One child for each operand. An operand with a default takes it if a mandatory operand follows,
// or if the children have run out.
static bool render_declared_uses(Importer *importer, Builder *builder, const PatternNode *node) {
  const TargetInstr *instr = builder->instr;
  size_t mandatory_end = instr->operand_count, child = 0;
  while (mandatory_end > instr->def_count && instr->operands[mandatory_end - 1].default_ops)
    mandatory_end--;
  for (size_t i = instr->def_count; i < instr->operand_count; i++) {
    const TargetOperand *operand = &instr->operands[i];
    if (operand->default_ops && (i < mandatory_end || child >= node->child_count)) {
      if (!render_defaults(importer, builder, operand, render_node))
        return false;
    } else if (child++ < node->child_count &&
               !render_node(importer, builder, node->children[child - 1])) {
      return false;
    }
  }
  return child == node->child_count ||
         import_skip(importer, "%s takes %zu operands here, and the pattern gives it %zu",
                     instr->name, child, node->child_count);
}

static bool render_uses(Importer *importer, Builder *builder, const PatternNode *node) {
  if (import_is_operator(node, "EXTRACT_SUBREG"))
    return render_extract(importer, builder, node);
  if (import_is_operator(node, "REG_SEQUENCE"))
    return render_children(importer, builder, node, 1, node->child_count);
  if (import_is_operator(node, "COPY_TO_REGCLASS") && node->child_count == 2)
    return render_node(importer, builder, node->children[0]);
  return render_declared_uses(importer, builder, node);
}

static bool render_optional_def(Importer *importer, Builder *builder, const PatternNode *node) {
  if (node->kind == PATTERN_OPERATOR)
    return import_skip(importer, "optional def is not a leaf");
  if (node->kind != PATTERN_LEAF)
    return import_skip(importer, "optional def is not a record");
  return add_register(importer, builder, node, STEP_DEFINES | STEP_DEAD) ||
         import_skip(importer, "optional def is not a register");
}

// Each def that the pattern has no use for becomes a fresh register, marked dead.
static bool render_extra_defs(Importer *importer, Builder *builder, const PatternNode *node,
                              size_t first) {
  for (size_t i = first; i < builder->instr->def_count; i++) {
    const TargetOperand *def = &builder->instr->operands[i];
    uint16_t temp = 0;
    if (def->is_optional_def ? !render_defaults(importer, builder, def, render_optional_def)
                             : !make_temp(importer, insert_group(importer), node, i, &temp) ||
                                   !add_temp(importer, builder, temp, STEP_DEFINES | STEP_DEAD))
      return false;
  }
  return true;
}

// ---- Instructions

static void finish_built(Importer *importer, Builder *builder) {
  const TargetInstr *instr = builder->instr;
  for (size_t i = 0; i < instr->implicit_def_count; i++)
    add(importer, builder,
        (Step){.kind = STEP_MARK_DEAD, .operand = (uint16_t)i, .reg = instr->implicit_defs[i]});
  if (pattern_set_instr_flags(importer->reader, instr) & (INSTR_MAY_LOAD | INSTR_MAY_STORE))
    add(importer, builder, (Step){.kind = STEP_MERGE_MEMORY, .value = importer->rule.insns.count});
}

static bool build_nested(Importer *importer, const PatternNode *node, uint16_t *temp) {
  const TargetInstr *instr = target_instr_of(importer->target, node->record);
  if (!instr)
    return skip_operand(importer, node);
  if (!instr->def_count)
    return import_skip(importer, "The nested instruction %s defines no register", instr->name);
  StepVec *group = insert_group(importer);
  Builder builder;
  if (!make_temp(importer, group, node, 0, temp) || !begin(importer, &builder, group, node) ||
      !add_temp(importer, &builder, *temp, STEP_DEFINES) ||
      !render_extra_defs(importer, &builder, node, 1) || !render_uses(importer, &builder, node))
    return false;
  finish_built(importer, &builder);
  return import_constraints(importer, node, builder.id, group);
}

// Whether the new root has just the operands of the old one, so that only its opcode changes.
static bool keeps_operands(const Importer *importer, const Builder *builder) {
  uint32_t count = builder->steps->count - 1;
  const Step *operands = builder->steps->items + 1;
  for (uint32_t i = 0; i < count; i++)
    if (operands[i].kind != STEP_COPY || operands[i].other != 0 || operands[i].other_operand != i)
      return false;
  return count == importer->rule.insns.items[0]->operands.count;
}

static void mutate_root(Importer *importer, Builder *builder) {
  const TargetInstr *instr = builder->instr;
  builder->steps->count = 0;
  add(importer, builder, (Step){.kind = STEP_MUTATE, .instr = instr});
  for (size_t i = 0; i < instr->implicit_def_count; i++)
    add(importer, builder,
        (Step){.kind = STEP_IMPLICIT_DEF, .flags = STEP_DEAD, .reg = instr->implicit_defs[i]});
  for (size_t i = 0; i < instr->implicit_use_count; i++)
    add(importer, builder, (Step){.kind = STEP_IMPLICIT_USE, .reg = instr->implicit_uses[i]});
}

// The root's result must be in the bank of the class that the new instruction writes.
static bool forward_result(Importer *importer, Builder *builder, size_t index,
                           const RegClass *reg_class) {
  MatchOperand *result = importer->rule.insns.items[0]->operands.items[index];
  result->name = builder->instr->operands[index].name;
  result->is_result = true;
  import_add_check(importer, result, (Step){.kind = STEP_BANK, .reg_class = reg_class});
  return add_from(importer, builder, result, (Step){.kind = STEP_COPY});
}

static bool has_room_for_results(Importer *importer, const TargetInstr *instr) {
  size_t results = importer->rule.pattern->source->type_count;
  size_t defs = instr->def_count + instr->implicit_def_count;
  if (defs >= results)
    return true;
  if (defs)
    return import_skip(importer,
                       "Src pattern result has more defs than dst MI (%zu def(s) vs %zu def(s))",
                       results, defs);
  VEC_EACH (check, &importer->rule.insns.items[0]->checks)
    if (check->kind == STEP_NO_USE)
      return true;
  return import_skip(importer,
                     "Src pattern result has %zu def(s) without the HasNoUse predicate set to true "
                     "but Dst MI has no def",
                     results);
}

static bool copy_physical_inputs(Importer *importer) {
  VEC_EACH (input, &importer->rule.physical_inputs) {
    Builder copy;
    if (!begin_named(importer, &copy, insert_group(importer), "COPY"))
      return false;
    add(importer, &copy,
        (Step){.kind = STEP_ADD_REGISTER, .flags = STEP_DEFINES, .reg = input->reg});
    add_from(importer, &copy, input->operand, (Step){.kind = STEP_COPY});
    VEC_LAST(copy.steps).note = input->reg->name;
  }
  return true;
}

static bool build_root(Importer *importer, const PatternNode *node, const TargetInstr *instr) {
  const Pattern *pattern = importer->rule.pattern;
  Builder builder;
  if (!has_room_for_results(importer, instr) ||
      !begin(importer, &builder, insert_group(importer), node) || !copy_physical_inputs(importer))
    return false;
  size_t forwarded = 0;
  for (; forwarded < instr->def_count && forwarded < pattern->source->type_count; forwarded++) {
    const RegClass *reg_class = import_result_class(importer, node, forwarded);
    if (!reg_class)
      return import_skip(importer, "Cannot infer register class for result %zu of %s", forwarded,
                         import_describe(importer, node));
    forward_result(importer, &builder, forwarded, reg_class);
  }
  if (!render_extra_defs(importer, &builder, node, forwarded) ||
      !render_uses(importer, &builder, node))
    return false;
  if (pattern->implicit_def_count)
    return import_skip(importer, "Pattern defines a physical register");
  bool mutates = keeps_operands(importer, &builder);
  (mutates ? mutate_root : finish_built)(importer, &builder);
  return import_constraints(importer, node, 0, builder.steps) &&
         (mutates || add(importer, &builder, (Step){.kind = STEP_ERASE}));
}

// A result such as `GPR32:$x` is a copy.
static bool build_copy(Importer *importer, const PatternNode *node) {
  const RegClass *reg_class = import_leaf_class(importer, node);
  if (!reg_class || !importer->rule.pattern->source->type_count)
    return import_skip(importer, "Dst pattern root isn't a known leaf");
  Builder copy;
  return begin_named(importer, &copy, insert_group(importer), "COPY") &&
         forward_result(importer, &copy, 0, reg_class) &&
         copy_named(importer, &copy, node->name, (Step){.kind = STEP_COPY}) &&
         add(importer, &copy, (Step){.kind = STEP_CONSTRAIN_OPERAND, .reg_class = reg_class}) &&
         add(importer, &copy, (Step){.kind = STEP_ERASE});
}

bool import_result(Importer *importer) {
  const PatternNode *node = importer->rule.pattern->result;
  if (node->kind != PATTERN_OPERATOR)
    return build_copy(importer, node);
  const TargetInstr *instr = target_instr_of(importer->target, node->record);
  return instr ? build_root(importer, node, instr)
               : import_skip(importer, "The result %s is not an instruction",
                             import_describe(importer, node));
}
