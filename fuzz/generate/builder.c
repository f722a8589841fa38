// The builder's choices: a function's style, its operations, and their operands.
#include "fuzz/generate/builder.h"

#include <stdlib.h>

// ---- Style ----

static uint32_t weight_among(const Operation *operation, uint32_t families) {
  return operation->family & families ? operation->weight : 0;
}

static uint32_t draw_family(Builder *builder, uint32_t among) {
  uint32_t total = 0;
  VEC_EACH (operation, &builder->generator->operations)
    total += weight_among(operation, among);
  uint32_t left = builder_below(builder, total);
  const Operation *operation = builder->generator->operations.items;
  while (left >= weight_among(operation, among))
    left -= weight_among(operation++, among);
  return operation->family;
}

// Most functions keep to integers, floats or memory, since few patterns span them.
static uint32_t draw_domain(Builder *builder) {
  static const uint32_t domains[][2] = {{FAMILIES_INTEGER, 48}, {FAMILIES_FLOAT, 26},
                                        {FAMILIES_MEMORY, 16},  {FAMILY_EFFECT, 2},
                                        {FAMILY_RARE, 3},       {FAMILIES_ALL, 5}};
  uint32_t present = builder->generator->operation_families, chosen = present, total = 0;
  for (size_t i = 0; i < COUNT_OF(domains) && (present & ~FAMILIES_INTEGER); i++)
    if ((domains[i][0] & present) && builder_draw(builder, &total, domains[i][1]))
      chosen = domains[i][0] & present;
  return chosen;
}

static void draw_palette(Builder *builder, bool varied) {
  const Generator *generator = builder->generator;
  Style *style = &builder->style;
  uint32_t families = 0, keep_percent = varied ? 100 : BUILDER_PICK(builder, 50, 75, 100);
  uint32_t domain = varied ? generator->operation_families : draw_domain(builder);
  for (uint32_t count = varied ? 0 : BUILDER_PICK(builder, 0, 0, 1, 1, 2, 2, 3, 5); count; count--)
    families |= draw_family(builder, domain);
  families = families ? families : domain;
  if (!(domain & FAMILIES_INTEGER) && builder_chance(builder, 40))
    families |= draw_family(builder, FAMILIES_ALL);
  while (!style->palette_count) {
    for (uint32_t i = 0; i < generator->operations.count; i++) {
      const Operation *operation = &generator->operations.items[i];
      if ((operation->family & families) && builder_chance(builder, keep_percent)) {
        style->palette[style->palette_count++] = (uint16_t)i;
        style->palette_weight += operation->weight;
      }
    }
  }
}

static void draw_style(Builder *builder, bool varied) {
  Style *style = &builder->style;
  if (generator_has_operations(builder->generator))
    draw_palette(builder, varied);
  uint32_t families = builder->generator->families;
  uint32_t bits = BUILDER_PICK(builder, 32, 32, 32, 32, 32, 32, 64, 64, 16, 16, 0, 8);
  style->type = !bits ? mir_vector(2, mir_scalar(16)) : mir_scalar(bits);
  if (bits == 8)
    style->type.bits = families & FAMILY_ODD ? BUILDER_PICK(builder, 8, 8, 24, 48, 128) : 32;
  style->vector_percent = varied ? 60 : BUILDER_PICK(builder, 0, 40, 70, 70, 100, 100);
  style->constant_percent = BUILDER_PICK(builder, 0, 15, 30, 55);
  style->flag_percent = families & FAMILY_POISON ? BUILDER_PICK(builder, 0, 0, 10, 40) : 0;
  style->copy_percent = BUILDER_PICK(builder, 0, 65, 100, 100);
  style->sharing = BUILDER_PICK(builder, 1, 2, 6);
  style->max_inputs = varied ? 16 : BUILDER_PICK(builder, 1, 2, 3, 3, 4, 6);
  if (families & FAMILIES_MEMORY)
    style->space =
        BUILDER_PICK(builder, SPACE_NUMBER_FLAT, SPACE_NUMBER_GLOBAL, SPACE_NUMBER_GLOBAL,
                     SPACE_NUMBER_LOCAL, SPACE_NUMBER_CONSTANT, SPACE_NUMBER_PRIVATE);
  if (families & FAMILIES_FLOAT)
    style->modifier_percent = BUILDER_PICK(builder, 0, 10, 25, 45);
  if (families & FAMILY_FAST_MATH) {
    style->fast_flags =
        BUILDER_PICK(builder, 0, 0, 0, MIR_NNAN, MIR_NSZ, MIR_CONTRACT, MIR_CONTRACT,
                     MIR_NNAN | MIR_NINF | MIR_NSZ, MIR_NNAN | MIR_NINF | MIR_NSZ, FLAGS_FAST_MATH);
    style->fast_percent = BUILDER_PICK(builder, 40, 70, 100);
  }
  if (builder->generator->stage == STAGE_IR) {
    builder_draw_narrowing(builder);
    style->near_percent = BUILDER_PICK(builder, 20, 80, 100);
    style->vector_percent = BUILDER_PICK(builder, 0, 40, 70, 100, 100);
    style->lane_percent = families & FAMILY_RARE && builder_chance(builder, 4) ? 30 : 0;
    style->reinterprets = builder_chance(builder, 25);
  }
}

// ---- The values in reach ----

static void note_input(Builder *builder, const char *name) {
  builder->input_count++;
  for (const char *part = name; (part = strstr(part, "gpr")); part += 3) {
    unsigned long index = strtoul(part + 3, NULL, 10);
    if (index < 64)
      builder->taken[name[0] == 'v'] |= 1ULL << index;
  }
}

static void note_defs(Builder *builder, const MirInstr *instr) {
  for (uint32_t i = 0; i < instr->operand_count && mir_is_def(&instr->operands[i]); i++) {
    int64_t value;
    MirReg reg = instr->operands[i].reg;
    if (instr->operands[i].kind != MIR_VREG)
      continue;
    if (reg_constant(builder->function, reg, &value))
      builder->constants[builder->constant_count++ % BUILDER_CONSTANTS] = reg;
    else
      builder->window[builder->value_count++ % BUILDER_WINDOW] = reg;
  }
}

void builder_init(Builder *builder, const Generator *generator, Random *random,
                  MirFunction *function, MirInstr *before, bool varied) {
  *builder =
      (Builder){.generator = generator, .random = random, .function = function, .before = before};
  draw_style(builder, varied);
  bool in_reach = true;
  for (const MirInstr *instr = function->blocks.items[0]->first; instr; instr = instr->next) {
    in_reach &= instr != before;
    if (instr_is_input(instr))
      note_input(builder, instr->operands[1].name);
    if (in_reach)
      note_defs(builder, instr);
  }
}

MirFunction *builder_start(Builder *builder, const Generator *generator, Random *random,
                           const char *name, bool varied) {
  MirFunction *function = mir_function_new(name);
  function->tracks_reg_liveness = true;
  function->legalized = function->reg_bank_selected = generator->stage == STAGE_BANKED;
  MirOperand zero = mir_imm(0);
  MirInstr *end = mir_instr_new(function, "S_ENDPGM", &zero, 1);
  mir_insert(function, mir_add_block(function), NULL, end);
  builder_init(builder, generator, random, function, end, varied);
  return function;
}

MirInstr *builder_emit(Builder *builder, const char *opcode, const MirOperand *operands,
                       uint32_t count) {
  MirFunction *function = builder->function;
  MirInstr *instr = mir_instr_new(function, opcode, operands, count);
  mir_insert(function, function->blocks.items[0], builder->before, instr);
  if (instr_is_input(instr))
    builder->input_count++;
  else
    builder->instr_count++;
  note_defs(builder, instr);
  return instr;
}

static uint32_t window_size(const Builder *builder) {
  return builder->value_count < BUILDER_WINDOW ? builder->value_count : BUILDER_WINDOW;
}

static uint32_t value_weight(const Builder *builder, MirReg value) {
  return mir_reg(builder->function, value)->use_count ? builder->style.sharing : 8;
}

MirReg builder_pick(Builder *builder) {
  MirReg picked = NO_REG;
  uint32_t total = 0;
  for (uint32_t i = 0; i < window_size(builder); i++) {
    MirReg value = builder->window[i];
    if (builder_draw(builder, &total, mir_reg(builder->function, value)->use_count ? 1 : 60))
      picked = value;
  }
  return picked;
}

// How well a value of one kind serves as another, out of 16.
static uint32_t kind_affinity(const Builder *builder, Kind from, Kind to) {
  if (to.bank == BANK_SGPR && from.bank != BANK_SGPR)
    return 0;
  if (!mir_type_equal(from.type, to.type))
    return builder->style.reinterprets && mir_type_bits(from.type) == mir_type_bits(to.type) ? 16
                                                                                             : 1;
  return from.bank == to.bank ? 16 : 6;
}

MirReg builder_value(Builder *builder, Kind kind) {
  MirReg picked = NO_REG;
  uint32_t total = builder->input_count < builder->style.max_inputs ? 100 : 0;
  for (uint32_t i = 0; i < window_size(builder); i++) {
    MirReg value = builder->window[i];
    uint32_t affinity = kind_affinity(builder, kind_of(builder->function, value), kind);
    if (builder_draw(builder, &total, affinity * value_weight(builder, value)))
      picked = value;
  }
  if (picked == NO_REG) {
    bool uniform =
        kind.bank == BANK_VGPR && !builder_chance(builder, builder->style.vector_percent);
    picked = builder_input(builder, (Kind){kind.type, uniform ? BANK_SGPR : kind.bank});
  }
  return builder_convert(builder, picked, kind);
}

// ---- Operands ----

// The patterns from this one up rotate or do an FFT, which has no semantics.
enum { SWIZZLE_PATTERNS = 0xc000, MAX_BUFFER_OFFSET = 4095 };

static MirReg some_constant(Builder *builder, Kind kind) {
  if (builder->constant_count && builder_chance(builder, 25)) {
    uint32_t known = builder->constant_count;
    MirReg old = builder->constants[builder_below(builder, known) % BUILDER_CONSTANTS];
    if (kind_equal(kind_of(builder->function, old), kind))
      return old;
  }
  if (kind.type.elements && mir_type_bits(kind.type) <= 64 && builder_chance(builder, 40)) {
    uint32_t bits = mir_type_bits(kind.type);
    int64_t value = builder_constant_value(builder, bits);
    return builder_convert(
        builder, builder_constant(builder, (Kind){mir_scalar(bits), kind.bank}, value), kind);
  }
  return builder_constant(builder, kind, builder_constant_value(builder, kind.type.bits));
}

static MirReg value_or_constant(Builder *builder, Kind kind, uint32_t constant_percent) {
  return builder_chance(builder, constant_percent) ? some_constant(builder, kind)
                                                   : builder_value(builder, kind);
}

static MirOperand some_predicate(Builder *builder, bool equality) {
  static const char *const names[] = {"eq",  "ne",  "ult", "ule", "ugt",
                                      "uge", "slt", "sle", "sgt", "sge"};
  equality |= builder_chance(builder, 20);
  return mir_named(MIR_INTPRED, names[builder_below(builder, equality ? 2 : COUNT_OF(names))]);
}

static MirOperand some_float_predicate(Builder *builder) {
  static const char *const names[] = {"oeq", "ogt", "oge", "olt", "ole", "one", "ord",  "uno",
                                      "ueq", "ugt", "uge", "ult", "ule", "une", "true", "false"};
  // The selector has nothing for the last two.
  uint32_t count = COUNT_OF(names) - (builder->generator->stage == STAGE_BANKED ? 2 : 0);
  return mir_named(MIR_FLOATPRED, names[builder_below(builder, count)]);
}

MirOperand builder_predicate(Builder *builder, bool is_float) {
  return is_float ? some_float_predicate(builder) : some_predicate(builder, false);
}

// One class, a run of classes, or any.
static uint32_t some_classes(Builder *builder) {
  enum { CLASS_COUNT = 10, ALL = (1 << CLASS_COUNT) - 1 };
  uint32_t one = 1U << builder_below(builder, CLASS_COUNT), any = builder_below(builder, ALL + 1);
  uint32_t mask = BUILDER_PICK(builder, one, one - 1, 0x3, 0x204, 0x60, 0x90, 0xf0, any, any);
  return builder_chance(builder, 25) ? ALL - mask : mask;
}

MirReg builder_condition(Builder *builder, Kind kind) {
  MirReg picked = NO_REG;
  uint32_t total = 1;
  for (uint32_t i = 0; i < window_size(builder); i++) {
    MirReg value = builder->window[i];
    Kind from = kind_of(builder->function, value);
    if (kind_affinity(builder, from, kind) && reg_is_boolean(builder->function, value) &&
        builder_draw(builder, &total, 2 * value_weight(builder, value)))
      picked = value;
  }
  Kind bit = {mir_scalar(1), kind.bank};
  if (picked == NO_REG && builder_chance(builder, 75)) {
    Kind word = {mir_scalar(32), kind.bank == BANK_VCC ? BANK_VGPR : kind.bank};
    MirReg left = builder_value(builder, word), right = value_or_constant(builder, word, 50);
    MirOperand operands[] = {mir_def(builder_add_reg(builder, kind)),
                             some_predicate(builder, false), mir_use(left), mir_use(right)};
    builder_emit(builder, "G_ICMP", operands, 4);
    return operands[0].reg;
  }
  if (picked == NO_REG)
    picked = value_or_constant(builder, bit, 15);
  if (kind.bank != BANK_SGPR || kind_equal(kind_of(builder->function, picked), kind))
    return builder_convert(builder, picked, kind);
  picked = builder_convert(builder, picked, bit);
  MirOperand operands[] = {mir_def(builder_add_reg(builder, kind)), mir_use(picked)};
  builder_emit(builder, "G_ZEXT", operands, 2);
  return operands[0].reg;
}

// From `low` to `high`, most often at a limit or at a whole number of bytes.
static uint32_t some_number(Builder *builder, uint32_t low, uint32_t high) {
  uint32_t number =
      BUILDER_PICK(builder, low, high, high, low + 1, high - 1, 8, 16, 24, 32, (high + 1) / 2);
  bool fits = number >= low && number <= high;
  return fits && builder_chance(builder, 60) ? number
                                             : low + builder_below(builder, high - low + 1);
}

static bool breaks_limit(Builder *builder) {
  return builder_chance(builder, builder->style.flag_percent / 4);
}

static MirReg masked_value(Builder *builder, Kind kind, uint32_t mask) {
  MirReg value = builder_value(builder, kind), limit = builder_constant(builder, kind, mask);
  return builder_binary(builder, "G_AND", kind, value, limit);
}

// At most `limit` on some inputs, since a function that is always poison tests nothing.
static MirReg some_amount(Builder *builder, Kind kind, uint32_t low, uint32_t limit) {
  if (breaks_limit(builder))
    return builder_chance(builder, 50) ? builder_constant(builder, kind, limit + 1)
                                       : value_or_constant(builder, kind, 30);
  if (low == limit || builder_chance(builder, 65))
    return builder_constant(builder, kind, some_number(builder, low, limit));
  if (builder_chance(builder, 30))
    return builder_input(builder, kind);
  return masked_value(builder, kind, BUILDER_PICK(builder, limit, limit, limit / 2, limit * 2 + 1));
}

static MirReg some_width(Builder *builder, Kind kind, MirReg offset, uint32_t bits) {
  int64_t known;
  bool fits = reg_constant(builder->function, offset, &known) && known >= 0 && known < bits;
  return some_amount(builder, kind, 1, fits ? bits - (uint32_t)known : bits / 2 - 1);
}

static MirReg some_divisor(Builder *builder, Kind kind) {
  if (builder_chance(builder, builder->generator->stage == STAGE_IR ? 65 : 15))
    return builder_narrow(builder, builder_value(builder, kind));
  int64_t value = builder_constant_value(builder, kind.type.bits);
  return builder_constant(builder, kind, value ? value : 3 + builder_below(builder, 12));
}

static MirOperand some_shuffle(Builder *builder, const Form *form) {
  uint32_t count = form->slots[0].kind.type.elements;
  int32_t *mask = ARENA_ARRAY(&builder->function->arena, int32_t, count);
  for (uint32_t i = 0; i < count; i++)
    mask[i] = breaks_limit(builder)
                  ? -1
                  : (int32_t)builder_below(builder, 2 * form->slots[1].kind.type.elements);
  return (MirOperand){.kind = MIR_SHUFFLE, .bits = count, .mask = mask};
}

static MirOperand some_place(Builder *builder, const Form *form, uint32_t unit) {
  uint32_t whole = mir_type_bits(form->slots[1].kind.type);
  uint32_t part = mir_type_bits(form->slots[form->slot_count == 3 ? 0 : 2].kind.type);
  return mir_imm((int64_t)(part / unit) * builder_below(builder, whole / part));
}

// The legalizer gives an access that has no index the index 0, and the selector relies on that.
static MirOperand some_index_switch(Builder *builder, MirReg index) {
  int64_t value;
  bool is_zero = reg_constant(builder->function, index, &value) && !value;
  return mir_imm(is_zero && builder_chance(builder, 70) ? 0 : -1);
}

// Within a quad, a shift or rotation of a row, or a mirror. A function may move to another
// subtarget, and these are the controls that all have.
static uint32_t some_dpp_control(Builder *builder) {
  uint32_t quad = builder_below(builder, 256), count = 1 + builder_below(builder, 15);
  return BUILDER_PICK(builder, quad, 0x100 + count, 0x110 + count, 0x120 + count, 0x140, 0x141);
}

static MirReg value_or(Builder *builder, Kind kind, int64_t constant) {
  return builder_chance(builder, 40) ? builder_value(builder, kind)
                                     : builder_constant(builder, kind, constant);
}

static bool needs_uniform_input(const Builder *builder, const Slot *slot) {
  return slot->is_uniform && builder->generator->stage == STAGE_IR;
}

static MirReg some_uniform(Builder *builder, Kind kind) {
  // Accesses only meet if they share a descriptor.
  for (const MirInstr *instr = builder->function->blocks.items[0]->first;
       instr != builder->before && instr_is_input(instr); instr = instr->next)
    if (instr->operands[1].name[0] == 's' &&
        kind_equal(kind_of(builder->function, instr->operands[0].reg), kind) &&
        builder_chance(builder, kind.type.elements ? 80 : 20))
      return instr->operands[0].reg;
  return !kind.type.elements && builder_chance(builder, 50)
             ? builder_constant(builder, kind, builder_below(builder, 4))
             : builder_fresh_input(builder, kind, false);
}

MirOperand builder_operand(Builder *builder, const Form *form, const MirOperand *operands,
                           uint32_t index) {
  Kind kind = form->slots[index].kind;
  uint32_t bits = form->slots[0].kind.type.bits;
  if (needs_uniform_input(builder, &form->slots[index]))
    return mir_use(some_uniform(builder, kind));
  switch (form->slots[index].role) {
  case ROLE_VALUE: break;
  case ROLE_CONDITION: return mir_use(builder_condition(builder, kind));
  case ROLE_ROTATION:
    if (builder_chance(builder, 35))
      break;
    __attribute__((fallthrough));
  case ROLE_AMOUNT:
  case ROLE_OFFSET: return mir_use(some_amount(builder, kind, 0, bits - 1));
  case ROLE_WIDTH: return mir_use(some_width(builder, kind, operands[index - 1].reg, bits));
  case ROLE_INDEX:
    return mir_use(some_amount(builder, kind, 0, form->slots[1].kind.type.elements - 1));
  case ROLE_DIVISOR: return mir_use(some_divisor(builder, kind));
  case ROLE_FLOAT: return mir_use(builder_float_operand(builder, kind));
  case ROLE_EXPONENT: {
    int64_t size = BUILDER_PICK(builder, 0, 1, 1, 2, 15, 24, 127, 150, 1023, 0x8000, 0x10000);
    return mir_use(value_or(builder, kind, builder_chance(builder, 50) ? size : -size));
  }
  case ROLE_CLASSES: return mir_use(value_or(builder, kind, some_classes(builder)));
  case ROLE_ADDRESS: return mir_use(builder_address(builder, form, kind));
  case ROLE_FLOAT_PREDICATE: return some_float_predicate(builder);
  // As LLVM numbers them.
  case ROLE_PREDICATE_NUMBER: return mir_imm(32 + builder_below(builder, 10));
  case ROLE_FLOAT_PREDICATE_NUMBER: return mir_imm(1 + builder_below(builder, 14));
  case ROLE_ZERO:
  case ROLE_SYSTEM_SCOPE:
  case ROLE_WORD_ALIGNMENT:
  case ROLE_SEQUENTIAL: return mir_imm(form->slots[index].role - '0');
  case ROLE_CLASS_MASK: return mir_imm(some_classes(builder));
  case ROLE_PLACE: return some_place(builder, form, 1);
  case ROLE_ELEMENT_PLACE: return some_place(builder, form, bits);
  case ROLE_BUFFER_PART: return mir_use(builder_buffer_part(builder, kind));
  case ROLE_BUFFER_OFFSET: return mir_imm(some_number(builder, 0, MAX_BUFFER_OFFSET));
  case ROLE_BUFFER_INDEXED: return some_index_switch(builder, operands[index - 5].reg);
  case ROLE_DPP_CONTROL: return mir_imm(some_dpp_control(builder));
  case ROLE_NIBBLE: return mir_imm(BUILDER_PICK(builder, 15, 15, builder_below(builder, 16)));
  case ROLE_SWIZZLE: return mir_imm(builder_below(builder, SWIZZLE_PATTERNS));
  case ROLE_STACK_OBJECT: return document_stack_object(builder->function);
  case ROLE_PREDICATE: return some_predicate(builder, false);
  case ROLE_EQUALITY: return some_predicate(builder, true);
  case ROLE_BIT_COUNT: return mir_imm(some_number(builder, 1, bits - 1));
  case ROLE_BYTE: return mir_imm(builder_below(builder, 256));
  case ROLE_SWITCH: return mir_imm(-(int64_t)builder_below(builder, 2));
  case ROLE_SHUFFLE: return some_shuffle(builder, form);
  case ROLE_INTRINSIC: return mir_named(MIR_INTRINSIC, form->intrinsic);
  }
  return mir_use(builder_chance(builder, builder->style.constant_percent)
                     ? some_constant(builder, kind)
                     : builder_narrow(builder, builder_value(builder, kind)));
}

// ---- Operations ----

// How well `value` serves as an operand, out of 16.
static uint32_t slot_affinity(const Builder *builder, const Slot *slot, MirReg value) {
  if ((!slot_is_value(slot) && slot->role != ROLE_CONDITION) || needs_uniform_input(builder, slot))
    return 0;
  uint32_t affinity = kind_affinity(builder, kind_of(builder->function, value), slot->kind);
  if (slot_is_value(slot))
    return affinity;
  return affinity > 1 && reg_is_boolean(builder->function, value) ? affinity : 0;
}

static uint32_t form_weight(const Builder *builder, const Form *form, MirReg anchor) {
  uint32_t affinity = anchor == NO_REG || form->def_count == form->slot_count;
  bool styled = false, uniform = true;
  for (uint32_t i = 0; i < form->slot_count; i++) {
    const Slot *slot = &form->slots[i];
    styled |= slot->role != ROLE_CONDITION && mir_type_equal(slot->kind.type, builder->style.type);
    uniform &= slot->kind.bank <= BANK_SGPR;
    uint32_t here =
        i < form->def_count || anchor == NO_REG ? 0 : slot_affinity(builder, slot, anchor);
    affinity = here > affinity ? here : affinity;
  }
  uint32_t percent = builder->style.vector_percent;
  const Slot *address = &form->slots[1];
  bool is_at_home =
      address->role == ROLE_ADDRESS && address->kind.type.address_space == builder->style.space;
  return (1 + affinity * affinity * affinity * 4) * (styled ? 12 : 1) * (is_at_home ? 16 : 1) *
         (1 + (uniform ? 100 - percent : percent) / 8);
}

static const Operation *draw_operation(Builder *builder) {
  const Operation *operations = builder->generator->operations.items;
  uint32_t left = builder_below(builder, builder->style.palette_weight);
  const uint16_t *index = builder->style.palette;
  while (left >= operations[*index].weight)
    left -= operations[*index++].weight;
  return &operations[*index];
}

const Form *builder_choose_form(Builder *builder, MirReg anchor, const Kind *result) {
  const Form *chosen = NULL;
  uint32_t total = 0;
  // A second operation gets a chance only when the first takes the anchor badly.
  for (int attempt = 0; attempt < 12 && builder->style.palette_count; attempt++) {
    const Operation *operation = draw_operation(builder);
    VEC_EACH (form, &operation->forms)
      if ((!result || ((*form)->def_count && kind_equal((*form)->slots[0].kind, *result))) &&
          builder_draw(builder, &total, form_weight(builder, *form, anchor)))
        chosen = *form;
    if (chosen && (anchor == NO_REG || total > 10000 || builder_chance(builder, 40)))
      break;
  }
  return chosen;
}

// The operand that takes `*anchor`, which may change, or the number of slots if none does.
static uint32_t place_anchor(Builder *builder, const Form *form, MirReg *anchor) {
  uint32_t none = form->slot_count, index = none, total = 0;
  for (uint32_t i = form->def_count; i < form->slot_count && *anchor != NO_REG; i++) {
    uint32_t affinity = slot_affinity(builder, &form->slots[i], *anchor);
    if (builder_draw(builder, &total, affinity * affinity * (index == none ? 2 : 1)))
      index = i;
  }
  // Without an anchor every operand might be a constant, which leaves little to get wrong.
  for (uint32_t i = form->def_count; i < form->slot_count && index == none; i++) {
    if (slot_is_value(&form->slots[i]) && !needs_uniform_input(builder, &form->slots[i]) &&
        builder_chance(builder, 92)) {
      *anchor = builder_value(builder, form->slots[i].kind);
      index = i;
    }
  }
  if (index == none)
    return none;
  *anchor = builder_convert(builder, *anchor, form->slots[index].kind);
  if (form->slots[index].role == ROLE_FLOAT)
    *anchor = builder_modify_float(builder, *anchor);
  else if (builder->style.narrow_percent &&
           (instr_is_input(mir_reg(builder->function, *anchor)->def) ||
            builder_chance(builder, 30)))
    *anchor = builder_narrow(builder, *anchor);
  return index;
}

MirInstr *builder_operation(Builder *builder, const Form *form, MirReg anchor) {
  uint32_t anchor_index = place_anchor(builder, form, &anchor);
  bool is_anchored = anchor_index < form->slot_count;
  MirOperand operands[FORM_MAX_SLOTS];
  // Counted as used from now on, so that the other operands do not favour it.
  if (is_anchored)
    mir_reg(builder->function, anchor)->use_count++;
  for (uint32_t i = form->def_count; i < form->slot_count; i++)
    operands[i] = i == anchor_index ? mir_use(anchor) : builder_operand(builder, form, operands, i);
  if (is_anchored)
    mir_reg(builder->function, anchor)->use_count--;
  if (form->families & FAMILIES_FLOAT)
    builder_shape_floats(builder, form, operands);
  if (builder->generator->stage == STAGE_IR)
    builder_shape_operands(builder, form, operands);
  for (uint32_t i = 0; i < form->def_count; i++)
    operands[i] = mir_def(builder_add_reg(builder, form->slots[i].kind));
  MirInstr *instr = builder_emit(builder, form->opcode, operands, form->slot_count);
  instr->flags = builder_flags(builder, form);
  instr->memory = builder_access(builder, form, operands);
  return instr;
}

uint32_t builder_flags(Builder *builder, const Form *form) {
  const Style *style = &builder->style;
  bool is_fast = form->flags & FLAGS_FAST_MATH;
  uint32_t chosen = 0;
  for (uint32_t flags = is_fast ? style->fast_flags : form->flags; flags; flags &= flags - 1)
    if (builder_chance(builder, is_fast ? style->fast_percent : style->flag_percent))
      chosen |= flags & -flags;
  return chosen;
}
