#include "fuzz/generate/mutate.h"

#include "fuzz/generate/branches.h"
#include "fuzz/generate/builder.h"

enum { MAX_ACCEPTED_SIZE = 2000, MAX_GRAFT_DEPTH = 5 };

static MirBlock *only_block(const MirFunction *function) { return function->blocks.items[0]; }

static bool is_plain_register(const Generator *generator, const MirRegInfo *info) {
  return info->def_count == 1 && info->type.kind != MIR_TYPE_NONE && !info->reg_class &&
         mir_type_bits(info->type) <= 128 &&
         (info->bank != NULL) == (generator->stage == STAGE_BANKED);
}

bool mutate_accepts(const Generator *generator, const MirFunction *function) {
  if (function->blocks.count != 1 || function->selected || function->regs.count > MAX_ACCEPTED_SIZE)
    return false;
  const MirInstr *end = only_block(function)->last;
  if (!end || !string_equal(end->opcode, "S_ENDPGM") || !end->operand_count)
    return false;
  for (const MirInstr *instr = only_block(function)->first; instr; instr = instr->next) {
    if (instr != end &&
        (!instr->operand_count || !(mir_is_generic(instr) || string_equal(instr->opcode, "COPY"))))
      return false;
    for (uint32_t i = 0; i < instr->operand_count; i++) {
      const MirOperand *operand = &instr->operands[i];
      if (operand->kind == MIR_VREG ? !is_plain_register(generator, mir_reg(function, operand->reg))
                                    : operand->kind == MIR_PHYSREG && !instr_is_input(instr))
        return false;
    }
  }
  return true;
}

bool mutate_accepts_path(const Generator *generator, const MirFunction *function) {
  if (function->blocks.count < 2 || !(generator->families & FAMILY_CONTROL_FLOW))
    return mutate_accepts(generator, function);
  MirFunction *path = mir_function_borrow(function);
  bool accepted = branches_remove(path, WAYS_FIRST) && mutate_accepts(generator, path);
  mir_function_free(path);
  return accepted;
}

bool mutate_is_legal(const Generator *generator, const MirFunction *function) {
  for (const MirInstr *instr = only_block(function)->first; instr->next; instr = instr->next)
    if (!string_equal(instr->opcode, "COPY") && !string_equal(instr->opcode, "G_CONSTANT") &&
        !string_equal(instr->opcode, "G_FCONSTANT") && !form_of_instr(generator, function, instr))
      return false;
  return true;
}

MirFunction *function_detach(const MirFunction *function) {
  MirFunction *clone = mir_function_clone(function);
  clone->loc = (SourceLoc){0};
  VEC_EACH (block, &clone->blocks)
    for (MirInstr *instr = (*block)->first; instr; instr = instr->next)
      instr->loc = (SourceLoc){0};
  return clone;
}

// ---- Edits ----
// Each works on the instruction that the builder stands before, and says whether it did anything.

static bool is_use(const MirOperand *operand) {
  return operand->kind == MIR_VREG && !mir_is_def(operand);
}

// The index of an operand that reads a virtual register, or 0.
static uint32_t some_use(Builder *builder, const MirInstr *instr) {
  uint32_t index = 0, total = 0;
  for (uint32_t i = 1; i < instr->operand_count; i++)
    if (builder_draw(builder, &total, is_use(&instr->operands[i])))
      index = i;
  return index;
}

static void set_use(Builder *builder, uint32_t index, MirReg value) {
  MirOperand operand = builder->before->operands[index];
  operand.reg = value;
  mir_set_operand(builder->function, builder->before, index, operand);
}

static Kind use_kind(const Builder *builder, uint32_t index) {
  return kind_of(builder->function, builder->before->operands[index].reg);
}

static const Form *current_form(const Builder *builder) {
  return form_of_instr(builder->generator, builder->function, builder->before);
}

static bool redraw_operand(Builder *builder) {
  MirInstr *instr = builder->before;
  const Form *form = current_form(builder);
  if (form && form->slot_count > form->def_count) {
    uint32_t index = form->def_count + builder_below(builder, form->slot_count - form->def_count);
    mir_set_operand(builder->function, instr, index,
                    builder_operand(builder, form, instr->operands, index));
    return true;
  }
  uint32_t index = some_use(builder, instr);
  if (index)
    set_use(builder, index, builder_value(builder, use_kind(builder, index)));
  return index;
}

// Makes shared subexpressions.
static bool share_operand(Builder *builder) {
  uint32_t index = some_use(builder, builder->before);
  if (!index || !builder->before->next)
    return false;
  builder->style.max_inputs = 0;
  builder->style.sharing = 8;
  set_use(builder, index, builder_value(builder, use_kind(builder, index)));
  return true;
}

static bool swap_operands(Builder *builder) {
  uint32_t first = some_use(builder, builder->before), second = some_use(builder, builder->before);
  if (first == second || !builder->before->next ||
      !kind_equal(use_kind(builder, first), use_kind(builder, second)))
    return false;
  MirReg value = builder->before->operands[first].reg;
  set_use(builder, first, builder->before->operands[second].reg);
  set_use(builder, second, value);
  return true;
}

static bool change_constant(Builder *builder) {
  MirInstr *instr = builder->before;
  if (instr->operand_count == 2 && instr->operands[1].kind == MIR_FPIMM) {
    instr->operands[1] = builder_float_immediate(builder, instr->operands[1].bits);
    return true;
  }
  if (instr->operand_count != 2 || instr->operands[1].kind != MIR_CIMM)
    return false;
  MirOperand old = instr->operands[1];
  uint64_t value = (uint64_t)old.imm;
  switch (builder_below(builder, 6)) {
  case 0: value++; break;
  case 1: value--; break;
  case 2: value ^= 1ULL << builder_below(builder, old.bits < 64 ? old.bits : 64); break;
  default: value = (uint64_t)builder_constant_value(builder, old.bits);
  }
  mir_set_operand(builder->function, instr, 1, mir_cimm(old.bits, (int64_t)value));
  return true;
}

static bool toggle_flag(Builder *builder) {
  const Form *form = current_form(builder);
  uint32_t family = form && (form->flags & FLAGS_FAST_MATH) ? FAMILY_FAST_MATH : FAMILY_POISON;
  if (!form || !(builder->generator->families & family))
    return false;
  uint32_t flags = form->flags & (uint32_t)random_next(builder->random);
  // With many fast-math flags at once nearly any result is right.
  if (family == FAMILY_FAST_MATH)
    flags &= -flags;
  builder->before->flags ^= flags;
  return flags;
}

static void replace_result(Builder *builder, MirReg value) {
  mir_replace_uses(builder->function, builder->before->operands[0].reg, value);
}

// Another operation in its place, over the same operands where they fit.
static bool change_operation(Builder *builder) {
  const MirInstr *old = builder->before;
  if (!mir_def_count(old) || instr_is_input(old))
    return false;
  Kind kind = kind_of(builder->function, old->operands[0].reg);
  uint32_t kept = some_use(builder, old);
  MirReg anchor = kept ? old->operands[kept].reg : NO_REG;
  const Form *form = builder_choose_form(builder, anchor, &kind);
  if (!form)
    return false;
  MirInstr *instr = builder_operation(builder, form, anchor);
  for (uint32_t i = form->def_count; i < form->slot_count && i < old->operand_count; i++)
    if (slot_is_value(&form->slots[i]) && is_use(&old->operands[i]) &&
        kind_equal(form->slots[i].kind, use_kind(builder, i)))
      mir_set_operand(builder->function, instr, i, old->operands[i]);
  replace_result(builder, instr->operands[0].reg);
  return true;
}

// Puts an operation between a value and one of its uses.
static bool wrap_operand(Builder *builder) {
  uint32_t index = some_use(builder, builder->before);
  if (!index)
    return false;
  Kind kind = use_kind(builder, index);
  MirReg value = builder->before->operands[index].reg;
  const Form *form = builder_choose_form(builder, value, &kind);
  if (form)
    set_use(builder, index, builder_operation(builder, form, value)->operands[0].reg);
  return form;
}

static bool bypass(Builder *builder) {
  uint32_t index = some_use(builder, builder->before);
  if (!index || !mir_def_count(builder->before))
    return false;
  MirReg value =
      builder_convert(builder, builder->before->operands[index].reg, use_kind(builder, 0));
  if (value != NO_REG)
    replace_result(builder, value);
  return value != NO_REG;
}

static void observe(Builder *builder, MirReg value) {
  builder->before = only_block(builder->function)->last;
  builder_observe(builder, builder->before, value);
}

// Makes `value` matter: it replaces an operand here, or else is observed.
static void put_to_use(Builder *builder, MirReg value) {
  uint32_t index = builder_chance(builder, 70) ? some_use(builder, builder->before) : 0;
  MirReg converted = index ? builder_convert(builder, value, use_kind(builder, index)) : NO_REG;
  if (converted != NO_REG)
    set_use(builder, index, converted);
  else
    observe(builder, value);
}

static bool add_operation(Builder *builder) {
  MirReg anchor = builder_pick(builder);
  const Form *form = builder_choose_form(builder, anchor, NULL);
  const MirInstr *instr = form ? builder_operation(builder, form, anchor) : NULL;
  if (instr && form->def_count)
    put_to_use(builder, instr->operands[builder_below(builder, form->def_count)].reg);
  return form;
}

static bool add_rule(Builder *builder) {
  const TableRule *rule = generator_some_rule(builder->generator, builder->random);
  const MirInstr *root = rule ? builder_rule(builder, rule) : NULL;
  if (root)
    put_to_use(builder, root->operands[0].reg);
  return root;
}

// Gives a value one more use, or brings a dead carry to life.
static bool observe_result(Builder *builder) {
  const MirInstr *instr = builder->before;
  if (!mir_def_count(instr) || instr_is_input(instr))
    return false;
  observe(builder, instr->operands[builder_below(builder, mir_def_count(instr))].reg);
  return true;
}

static bool forget_result(Builder *builder) {
  MirInstr *end = only_block(builder->function)->last;
  if (end->operand_count < 3)
    return false;
  instr_remove_operand(builder->function, end, 1 + builder_below(builder, end->operand_count - 1));
  return true;
}

static bool change_mode(Builder *builder) {
  const Form *form = current_form(builder);
  if (!form || !(form->families & FAMILIES_FLOAT))
    return false;
  builder_draw_mode(builder);
  return true;
}

// Another width, alignment or ordering.
static bool change_access(Builder *builder) {
  const Form *form = builder->before->memory ? current_form(builder) : NULL;
  if (form)
    builder->before->memory = builder_access(builder, form, builder->before->operands);
  return form;
}

// Nothing else takes away a store, or a load that is no longer read.
static bool remove_effect(Builder *builder) {
  MirInstr *instr = builder->before;
  if (!instr->next || (mir_def_count(instr) && !instr->memory))
    return false;
  for (uint32_t i = 0; i < mir_def_count(instr); i++)
    mir_replace_uses(builder->function, instr->operands[i].reg,
                     builder_value(builder, use_kind(builder, i)));
  builder->before = instr->next;
  mir_remove(builder->function, instr);
  return true;
}

typedef struct {
  bool (*apply)(Builder *builder);
  uint32_t weight;
  uint32_t families; // It needs one of them.
} Edit;

static const Edit edits[] = {
    {redraw_operand, 4, FAMILIES_ALL},
    {share_operand, 3, FAMILIES_ALL},
    {swap_operands, 3, FAMILIES_ALL},
    {change_constant, 10, FAMILIES_ALL},
    {toggle_flag, 2, FAMILIES_ALL},
    {change_operation, 4, FAMILIES_ALL},
    {wrap_operand, 4, FAMILIES_ALL},
    {bypass, 2, FAMILIES_ALL},
    {add_operation, 2, FAMILIES_ALL},
    {add_rule, 2, FAMILIES_ALL},
    {observe_result, 1, FAMILIES_ALL},
    {forget_result, 1, FAMILIES_ALL},
    {change_mode, 2, FAMILY_MODES},
    {change_access, 6, FAMILIES_MEMORY},
    {remove_effect, 3, FAMILIES_MEMORY | FAMILY_EFFECT},
};

static MirInstr *some_instr(Random *random, const MirFunction *function) {
  MirInstr *instr = only_block(function)->first;
  while (instr_is_input(instr))
    instr = instr->next;
  MirInstr *chosen = instr;
  for (uint32_t seen = 1; instr; instr = instr->next)
    if (!random_below(random, seen++))
      chosen = instr;
  return chosen;
}

static void finish(Builder *builder) {
  builder_repair_conditions(builder);
  function_tidy(builder->function);
}

void mutate_function(const Generator *generator, Random *random, MirFunction *function) {
  Builder builder;
  builder_init(&builder, generator, random, function, some_instr(random, function), false);
  for (int attempt = 0; attempt < 16; attempt++) {
    const Edit *chosen = edits;
    uint32_t total = 0;
    for (const Edit *edit = edits; edit < edits + COUNT_OF(edits); edit++)
      if ((edit->families & generator->families) && builder_draw(&builder, &total, edit->weight))
        chosen = edit;
    if (chosen->apply(&builder))
      break;
  }
  finish(&builder);
}

// ---- Crossover ----

typedef struct {
  Builder builder;
  const MirFunction *donor;
  MirReg *copies; // One more than what each of the donor's registers became.
} Graft;

// Names must not point into the donor, which may be freed first.
static MirOperand own_operand(Arena *arena, MirOperand operand) {
  if (operand.kind == MIR_SHUFFLE)
    operand.mask = arena_copy(arena, operand.mask, operand.bits * sizeof *operand.mask);
  else if (operand.kind == MIR_CIMM)
    operand = mir_cimm(operand.bits, operand.imm);
  else if (operand.name)
    operand.name = arena_strdup(arena, operand.name);
  return operand;
}

static MirReg graft_value(Graft *graft, MirReg value, uint32_t depth);

static void graft_instr(Graft *graft, const MirInstr *def, uint32_t depth) {
  Builder *builder = &graft->builder;
  Arena *arena = &builder->function->arena;
  MirOperand *operands = ARENA_ARRAY(arena, MirOperand, def->operand_count);
  for (uint32_t i = def->operand_count; i--;) {
    MirOperand operand = own_operand(arena, def->operands[i]);
    if (is_use(&operand)) {
      operand.reg = graft_value(graft, operand.reg, depth - (depth > 0));
    } else if (operand.kind == MIR_VREG) {
      operand.reg = builder_add_reg(builder, kind_of(graft->donor, operand.reg));
      graft->copies[def->operands[i].reg] = operand.reg + 1;
    }
    operands[i] = operand;
  }
  if (string_equal(def->opcode, "G_FRAME_INDEX"))
    operands[1] = document_stack_object(builder->function);
  MirInstr *copy =
      builder_emit(builder, arena_strdup(arena, def->opcode), operands, def->operand_count);
  copy->flags = def->flags;
  copy->memory = def->memory ? arena_strdup(arena, def->memory) : NULL;
}

static MirReg graft_value(Graft *graft, MirReg value, uint32_t depth) {
  Builder *builder = &graft->builder;
  if (graft->copies[value])
    return graft->copies[value] - 1;
  const MirInstr *def = mir_reg(graft->donor, value)->def;
  int64_t constant;
  if (instr_is_input(def) || (!depth && !reg_constant(graft->donor, value, &constant))) {
    MirReg leaf = builder_value(builder, kind_of(graft->donor, value));
    graft->copies[value] = leaf + 1;
    return leaf;
  }
  graft_instr(graft, def, depth);
  return graft->copies[value] - 1;
}

void mutate_cross(const Generator *generator, Random *random, MirFunction *function,
                  const MirFunction *donor) {
  const MirInstr *root = some_instr(random, donor);
  while (root && !mir_def_count(root))
    root = root->previous;
  if (!root)
    return;
  Graft graft = {.donor = donor,
                 .copies = ARENA_ARRAY(&function->arena, MirReg, donor->regs.count)};
  builder_init(&graft.builder, generator, random, function, some_instr(random, function), false);
  uint32_t depth = 1 + random_below(random, MAX_GRAFT_DEPTH);
  put_to_use(&graft.builder, graft_value(&graft, root->operands[0].reg, depth));
  finish(&graft.builder);
}

// ---- Unrolled loops ----

// How an input changes from one iteration to the next.
typedef enum { STEP_NONE, STEP_FRESH, STEP_FIELD, STEP_CARRIED } Progress;

static MirReg stepped(Builder *builder, const MirInstr *input, Progress step, uint32_t distance) {
  MirReg first = input->operands[0].reg;
  Kind kind = kind_of(builder->function, first), number = {mir_scalar(kind.type.bits), kind.bank};
  if (step == STEP_FRESH && kind.type.kind != MIR_TYPE_POINTER)
    return builder_fresh_input(builder, kind, input->operands[1].name[0] == 'v');
  if (step == STEP_NONE || kind.type.elements)
    return first;
  bool is_pointer = kind.type.kind == MIR_TYPE_POINTER;
  return builder_binary(
      builder, is_pointer ? "G_PTR_ADD" : "G_LSHR", kind, first,
      builder_constant(builder, number, is_pointer ? distance : 8 * distance % kind.type.bits));
}

static const char *some_reduction(Builder *builder, bool is_float) {
  static const char *const opcodes[][8] = {
      {"G_ADD", "G_ADD", "G_ADD", "G_ADD", "G_OR", "G_XOR", "G_UMIN", "G_SMAX"},
      {"G_FADD", "G_FADD", "G_FADD", "G_FSUB", "G_FMUL", "G_FMINNUM", "G_FMAXNUM", "G_FMAXIMUM"}};
  return opcodes[is_float][builder_below(builder, COUNT_OF(*opcodes))];
}

void mutate_unroll(const Generator *generator, Random *random, MirFunction *function) {
  enum { MOST_REGS = 16 };
  MirInstr *end = only_block(function)->last;
  if (function->regs.count > MOST_REGS)
    return;
  MirFunction *body = mir_function_clone(function);
  MirReg copies[MOST_REGS], root = end->operand_count > 1 ? end->operands[1].reg : NO_REG;
  Graft graft = {.donor = body, .copies = copies};
  Builder *builder = &graft.builder;
  builder_init(builder, generator, random, function, end, false);
  Kind kind = root == NO_REG ? (Kind){0} : kind_of(body, root);
  const Form *form =
      root == NO_REG ? NULL : form_of_instr(generator, body, mir_reg(body, root)->def);
  bool is_float = form && form->def_count == 1 && form->slots[0].role == ROLE_FLOAT, recurs = false;
  bool may_recur = builder_chance(builder, 40);
  Progress steps[MOST_REGS];
  uint32_t usual = builder_below(builder, STEP_CARRIED),
           stride = BUILDER_PICK(builder, 1, 1, 2, 4, 8);
  for (MirReg reg = 0; reg < body->regs.count; reg++) {
    bool carries = may_recur && !recurs && instr_is_input(mir_reg(body, reg)->def) &&
                   kind_equal(kind_of(body, reg), kind) && builder_chance(builder, 70);
    recurs |= carries;
    steps[reg] = carries                       ? STEP_CARRIED
                 : builder_chance(builder, 70) ? usual
                                               : builder_below(builder, STEP_CARRIED);
  }
  const char *reduction = some_reduction(builder, is_float);
  MirReg total = root;
  for (uint32_t i = 1, count = BUILDER_PICK(builder, 2, 2, 3, 4, 4, 6); i < count; i++) {
    for (const MirInstr *instr = only_block(body)->first; instr->next; instr = instr->next) {
      MirReg reg = instr->operands[0].reg;
      if (instr_is_input(instr))
        copies[reg] =
            1 +
            (steps[reg] == STEP_CARRIED ? total : stepped(builder, instr, steps[reg], i * stride));
      else
        graft_instr(&graft, instr, 0);
    }
    if (root == NO_REG)
      continue;
    if (recurs)
      total = copies[root] - 1;
    else if (kind.type.kind == MIR_TYPE_SCALAR)
      total = builder_binary(
          builder, builder_chance(builder, 88) ? reduction : some_reduction(builder, is_float),
          kind, total, copies[root] - 1);
  }
  if (root != NO_REG)
    set_use(builder, 1, total);
  mir_function_free(body);
  finish(builder);
}
