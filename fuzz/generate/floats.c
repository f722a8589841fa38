// The builder's floating point: constants, source and output modifiers, and the function's mode.
#include "fuzz/generate/builder.h"

#include <inttypes.h>

// ---- Constants ----

static uint32_t fraction_bits(uint32_t bits) { return bits == 16 ? 10 : bits == 32 ? 23 : 52; }

static uint64_t infinity(uint32_t bits) {
  return (1ULL << (bits - 1)) - (1ULL << fraction_bits(bits));
}

// Infinity if it is too large.
static uint64_t power_of_two(uint32_t bits, int exponent) {
  uint64_t largest = infinity(bits) >> fraction_bits(bits);
  uint64_t biased = largest / 2 + (uint64_t)exponent;
  return (biased < largest ? biased : largest) << fraction_bits(bits);
}

// The host would make a signalling NaN quiet.
uint64_t float_as_double(uint32_t pattern) {
  if ((pattern & infinity(32)) == infinity(32))
    return (uint64_t)(pattern >> 31) << 63 | infinity(64) | (uint64_t)(pattern & 0x7fffff) << 29;
  float narrow;
  memcpy(&narrow, &pattern, sizeof narrow);
  double wide = narrow;
  uint64_t result;
  memcpy(&result, &wide, sizeof result);
  return result;
}

static MirOperand immediate(Builder *builder, uint32_t bits, uint64_t pattern) {
  Arena *arena = &builder->function->arena;
  pattern &= ~0ULL >> (64 - bits);
  const char *text = bits == 16 ? arena_printf(arena, "half 0xH%04" PRIX64, pattern)
                     : bits == 32
                         ? arena_printf(arena, "float 0x%016" PRIX64, float_as_double(pattern))
                         : arena_printf(arena, "double 0x%016" PRIX64, pattern);
  return (MirOperand){.kind = MIR_FPIMM, .bits = bits, .imm = (int64_t)pattern, .name = text};
}

// Both sides of the limits of denormals, of finite values, of whole numbers and of the integers.
static uint64_t edge_value(Builder *builder, uint32_t bits) {
  uint32_t fraction = fraction_bits(bits);
  uint64_t least_normal = 1ULL << fraction, quiet = least_normal / 2;
  uint64_t power = power_of_two(bits, (int)BUILDER_PICK(builder, 0, 8, 15, 16, 31, 32, 63, 64));
  const uint64_t edges[] = {1,
                            least_normal - 1,
                            least_normal,
                            infinity(bits) - 1,
                            infinity(bits),
                            infinity(bits),
                            infinity(bits) | quiet,
                            infinity(bits) | quiet,
                            infinity(bits) | 1,
                            power_of_two(bits, (int)fraction),
                            power_of_two(bits, -1) - 1,
                            power_of_two(bits, 0) | quiet,
                            power_of_two(bits, 1) | quiet / 2,
                            power,
                            power - 1};
  return edges[builder_below(builder, COUNT_OF(edges))];
}

static uint64_t some_pattern(Builder *builder, uint32_t bits) {
  uint64_t inline_floats[SUBTARGET_INLINE_FLOATS], sign = 1ULL << (bits - 1);
  uint64_t flip = builder_chance(builder, 30) ? sign : 0;
  int64_t other;
  switch (builder_below(builder, 10)) {
  case 0:
  case 1: return flip;
  case 2: return power_of_two(bits, 0) | flip;
  case 3:
  case 4: {
    size_t count = subtarget_inline_floats(builder->generator->subtarget, bits, inline_floats);
    return count ? inline_floats[builder_below(builder, (uint32_t)count)] ^ flip : flip;
  }
  case 5: return random_next(builder->random);
  case 6:
    if (builder->constant_count &&
        reg_constant(builder->function,
                     builder->constants[(builder->constant_count - 1) % BUILDER_CONSTANTS], &other))
      return ((uint64_t)other + builder_below(builder, 3) - 1) ^ flip;
    __attribute__((fallthrough));
  default: return edge_value(builder, bits) | flip;
  }
}

MirOperand builder_float_immediate(Builder *builder, uint32_t bits) {
  return immediate(builder, bits, some_pattern(builder, bits));
}

// Whether the legalizer lets such an instruction through, or has yet to see it.
static bool can_emit(const Builder *builder, const char *opcode, Kind kind) {
  const FormList *forms = forms_of_opcode(builder->generator, opcode);
  for (uint32_t i = 0; forms && i < forms->count; i++)
    if (kind_equal(forms->items[i]->slots[0].kind, kind))
      return true;
  return false;
}

static MirReg constant(Builder *builder, Kind kind, uint64_t pattern) {
  if (!can_emit(builder, "G_FNEG", kind))
    return builder_constant(builder, kind, (int64_t)pattern);
  bool is_half_register = kind.type.bits == 16 && builder->generator->subtarget->real_true16;
  if (kind.bank == BANK_VGPR &&
      (is_half_register || builder_chance(builder, builder->style.copy_percent)))
    return builder_convert(builder, constant(builder, (Kind){kind.type, BANK_SGPR}, pattern), kind);
  if (!kind.type.elements)
    return builder_unary(builder, "G_FCONSTANT", kind, immediate(builder, kind.type.bits, pattern));
  Kind element = {mir_element_type(kind.type), kind.bank};
  MirOperand operands[5] = {[1] = mir_use(constant(builder, element, pattern))};
  for (uint32_t i = 2; i <= kind.type.elements; i++)
    operands[i] = builder_chance(builder, 25)
                      ? mir_use(constant(builder, element, some_pattern(builder, kind.type.bits)))
                      : operands[1];
  operands[0] = mir_def(builder_add_reg(builder, kind));
  return builder_emit(builder, "G_BUILD_VECTOR", operands, kind.type.elements + 1)->operands[0].reg;
}

// ---- Source modifiers ----

// What a compiler may take for a change of sign, rightly or not.
static MirReg with_sign_respelled(Builder *builder, MirReg value) {
  Kind kind = kind_of(builder->function, value);
  uint64_t sign = 1ULL << (kind.type.bits - 1);
  uint32_t way = builder_below(builder, 6);
  if (way < 2)
    return builder_binary(builder, "G_FSUB", kind, constant(builder, kind, way * sign), value);
  if (way == 2)
    return builder_binary(builder, "G_FMUL", kind, value,
                          constant(builder, kind, sign | power_of_two(kind.type.bits, 0)));
  return builder_binary(builder, (const char *[]){"G_XOR", "G_OR", "G_AND"}[way - 3], kind, value,
                        builder_constant(builder, kind, (int64_t)(sign - (way == 5))));
}

MirReg builder_with_sign(Builder *builder, MirReg value, uint32_t percent) {
  Kind kind = kind_of(builder->function, value);
  if (!builder_chance(builder, percent) || !can_emit(builder, "G_FNEG", kind))
    return value;
  if (builder->generator->stage == STAGE_IR && builder_chance(builder, 35))
    return with_sign_respelled(builder, value);
  uint32_t choice = builder_below(builder, 5);
  if (choice < 2)
    value = builder_unary(builder, "G_FABS", kind, mir_use(value));
  return choice ? builder_unary(builder, "G_FNEG", kind, mir_use(value)) : value;
}

// The low or the high half of a 32-bit value, which `op_sel` can read.
static MirReg some_half(Builder *builder, MirReg value) {
  Bank bank = kind_of(builder->function, value).bank;
  Kind word = {mir_scalar(32), bank};
  value = builder_convert(builder, value, word);
  if (builder_chance(builder, 50))
    value = builder_binary(builder, "G_LSHR", word, value, builder_constant(builder, word, 16));
  return builder_with_sign(builder, builder_convert(builder, value, (Kind){mir_scalar(16), bank}),
                           30);
}

MirReg builder_modify_float(Builder *builder, MirReg value) {
  Kind kind = kind_of(builder->function, value);
  uint32_t percent = builder->style.modifier_percent;
  if (mir_type_bits(kind.type) == 32 && builder_chance(builder, percent / 2)) {
    const char *opcode = kind.type.elements ? "G_BUILD_VECTOR" : "G_FPEXT";
    if (can_emit(builder, opcode, kind)) {
      MirReg half = some_half(builder, value);
      value = kind.type.elements
                  ? builder_binary(builder, opcode, kind, half, some_half(builder, value))
                  : builder_unary(builder, opcode, kind, mir_use(half));
    }
  }
  return builder_with_sign(builder, value, percent);
}

MirReg builder_float_operand(Builder *builder, Kind kind) {
  if (builder_chance(builder, builder->style.constant_percent))
    return constant(builder, kind, some_pattern(builder, kind.type.bits));
  // A sign that is changed in an SGPR reaches its user through a copy.
  if (kind.bank == BANK_VGPR && builder_chance(builder, builder->style.modifier_percent / 4)) {
    MirReg uniform = builder_value(builder, (Kind){kind.type, BANK_SGPR});
    return builder_convert(builder, builder_with_sign(builder, uniform, 100), kind);
  }
  return builder_modify_float(builder, builder_value(builder, kind));
}

// ---- Output modifiers ----

// The bounds of a clamp, or two constants in order.
static void draw_bounds(Builder *builder, uint32_t bits, uint64_t bounds[2]) {
  bool clamps = builder_chance(builder, 65);
  bounds[0] = clamps ? 0 : some_pattern(builder, bits);
  bounds[1] = power_of_two(bits, clamps ? 0 : 2);
}

// min(max(x, low), high), or max(min(x, high), low).
static void shape_min_max(Builder *builder, const Form *form, MirOperand *operands) {
  Kind kind = form->slots[0].kind;
  bool is_min = string_starts_with(form->opcode, "G_FMIN");
  const char *inner = arena_printf(&builder->function->arena, "%s%s", is_min ? "G_FMAX" : "G_FMIN",
                                   form->opcode + strlen("G_FMIN"));
  uint64_t bounds[2];
  draw_bounds(builder, kind.type.bits, bounds);
  MirReg value = operands[1].reg;
  if (can_emit(builder, "G_FCANONICALIZE", kind) && builder_chance(builder, 40))
    value = builder_unary(builder, "G_FCANONICALIZE", kind, mir_use(value));
  MirReg limit = constant(builder, kind, bounds[!is_min]);
  operands[1] = mir_use(builder_binary(builder, inner, kind, value, limit));
  mir_reg(builder->function, operands[1].reg)->def->flags = builder_flags(builder, form);
  operands[2] = mir_use(constant(builder, kind, bounds[is_min]));
}

static void shape_median(Builder *builder, const Form *form, MirOperand *operands) {
  Kind kind = form->slots[0].kind;
  MirOperand *three = operands + form->slot_count - 3;
  uint64_t bounds[2];
  draw_bounds(builder, kind.type.bits, bounds);
  uint32_t kept = builder_below(builder, 3), swapped = builder_chance(builder, 25);
  for (uint32_t i = 0; i < 2; i++)
    three[(kept + 1 + i) % 3] = mir_use(constant(builder, kind, bounds[i ^ swapped]));
}

void builder_shape_floats(Builder *builder, const Form *form, MirOperand *operands) {
  Kind kind = form->slots[0].kind;
  if (!builder_chance(builder, 30))
    return;
  if (string_starts_with(form->opcode, "G_FMIN") || string_starts_with(form->opcode, "G_FMAX")) {
    shape_min_max(builder, form, operands);
  } else if (string_ends_with(form->opcode, "FMED3") ||
             string_equal(form->intrinsic, "llvm.amdgcn.fmed3")) {
    shape_median(builder, form, operands);
  } else if (string_equal(form->opcode, "G_FMUL") && builder_chance(builder, 50)) {
    static const int scales[] = {-1, 1, 2}; // Those of `omod`.
    int scale = scales[builder_below(builder, COUNT_OF(scales))];
    operands[2] = mir_use(constant(builder, kind, power_of_two(kind.type.bits, scale)));
  }
}

// ---- The mode ----

void builder_draw_mode(Builder *builder) {
  if (!(builder->generator->families & FAMILY_MODES))
    return;
  uint32_t mode =
      builder_chance(builder, 45) ? 0 : builder_below(builder, 2 * MODE_FLUSHES_F16_F64);
  // GFX12 has neither bit.
  if (builder->generator->subtarget->generation >= GFX12)
    mode &= ~(uint32_t)(MODE_NO_IEEE | MODE_NO_DX10_CLAMP);
  document_set_mode(builder->function, mode);
}
