// Integer operands of which the compiler knows something. Much of a backend narrows an operation,
// or merges it with its neighbours, on the strength of known bits and sign bits.
#include "fuzz/generate/builder.h"

typedef enum {
  NARROW_MASK,
  NARROW_ZERO_EXTEND,
  NARROW_SIGN_EXTEND,
  NARROW_SHIFT_DOWN,
  NARROW_SHIFT_SIGN,
  NARROW_FIELD,       // Some byte or half, moved to the bottom.
  NARROW_MOVED_FIELD, // The same, moved on to another place.
  NARROW_SHIFT_UP,
  NARROW_CARRY,
  NARROW_SWAP, // Only the VALU swaps bytes, so even a uniform user may have to move there.
  NARROW_WAY_COUNT
} NarrowWay;

static uint32_t some_bits(Builder *builder) {
  return BUILDER_PICK(builder, 8, 8, 8, 16, 16, 24, 24, 32, 32, 1 + builder_below(builder, 33));
}

void builder_draw_narrowing(Builder *builder) {
  builder->style.narrow_percent = BUILDER_PICK(builder, 0, 0, 20, 50, 90);
  builder->style.narrow_bits = some_bits(builder);
  builder->style.narrow_way = builder_below(builder, NARROW_WAY_COUNT);
}

static MirReg with_constant(Builder *builder, const char *opcode, MirReg value, uint64_t constant) {
  Kind kind = kind_of(builder->function, value);
  return builder_binary(builder, opcode, kind, value,
                        builder_constant(builder, kind, (int64_t)constant));
}

static MirReg shifted(Builder *builder, const char *opcode, MirReg value, uint32_t amount) {
  return amount ? with_constant(builder, opcode, value, amount) : value;
}

static MirReg extended(Builder *builder, MirReg value, uint32_t bits, bool is_signed) {
  Kind kind = kind_of(builder->function, value), part = kind;
  part.type.bits = bits;
  MirReg low = instr_is_input(mir_reg(builder->function, value)->def) && bits % 8 == 0 &&
                       builder_chance(builder, 50)
                   ? builder_value(builder, part)
                   : builder_unary(builder, "G_TRUNC", part, mir_use(value));
  return builder_unary(builder, is_signed ? "G_SEXT" : "G_ZEXT", kind, mir_use(low));
}

static MirReg some_carry(Builder *builder, MirReg value) {
  Kind kind = kind_of(builder->function, value), bit = {mir_scalar(1), kind.bank};
  MirReg carry;
  if (builder_chance(builder, 50)) {
    carry = builder_condition(builder, bit);
  } else {
    MirReg other = builder_value(builder, kind), sum = builder_add_reg(builder, kind);
    carry = builder_add_reg(builder, bit);
    MirOperand operands[] = {mir_def(sum), mir_def(carry), mir_use(value), mir_use(other)};
    builder_emit(builder, builder_chance(builder, 60) ? "G_UADDO" : "G_USUBO", operands, 4);
  }
  return builder_unary(builder, builder_chance(builder, 75) ? "G_ZEXT" : "G_SEXT", kind,
                       mir_use(carry));
}

MirReg builder_narrow(Builder *builder, MirReg value) {
  const Style *style = &builder->style;
  MirType type = kind_of(builder->function, value).type;
  if (!style->narrow_percent || type.kind != MIR_TYPE_SCALAR || type.bits < 16 || type.bits > 64 ||
      !builder_chance(builder, style->narrow_percent))
    return value;
  uint32_t bits = builder_chance(builder, 80) ? style->narrow_bits : some_bits(builder);
  bits = bits < type.bits ? bits : type.bits / 2;
  uint32_t way =
      builder_chance(builder, 70) ? style->narrow_way : builder_below(builder, NARROW_WAY_COUNT);
  uint64_t mask = (1ULL << bits) - 1;
  switch (type.elements && way == NARROW_CARRY ? NARROW_MASK : way) {
  case NARROW_ZERO_EXTEND:
  case NARROW_SIGN_EXTEND:
    if (!type.elements || bits == 8 || bits == 16)
      return extended(builder, value, bits, way == NARROW_SIGN_EXTEND);
    return value;
  case NARROW_SHIFT_DOWN: return shifted(builder, "G_LSHR", value, type.bits - bits);
  case NARROW_SHIFT_SIGN: return shifted(builder, "G_ASHR", value, type.bits - bits);
  case NARROW_SHIFT_UP: return shifted(builder, "G_SHL", value, BUILDER_PICK(builder, bits, 1, 2));
  case NARROW_FIELD:
  case NARROW_MOVED_FIELD:
    value = shifted(builder, "G_LSHR", value, bits * builder_below(builder, type.bits / bits));
    value = with_constant(builder, "G_AND", value, mask);
    return shifted(builder, "G_SHL", value,
                   way == NARROW_FIELD ? 0 : bits * builder_below(builder, type.bits / bits));
  case NARROW_SWAP:
    return type.bits % 16 ? value
                          : builder_unary(builder, "G_BSWAP", kind_of(builder->function, value),
                                          mir_use(value));
  case NARROW_CARRY: return some_carry(builder, value);
  default: return with_constant(builder, "G_AND", value, mask);
  }
}
