// Relations between operands that real programs have, and that independent draws seldom give.
#include "fuzz/generate/builder.h"

static const Form *form_of_value(const Builder *builder, MirReg value) {
  return form_of_instr(builder->generator, builder->function,
                       mir_reg(builder->function, value)->def);
}

// The value, or something that it was computed from. Updates `is_float`.
static MirReg some_ancestor(Builder *builder, MirReg value, bool *is_float) {
  for (const Form *form; (form = form_of_value(builder, value)) && builder_chance(builder, 40);) {
    const MirInstr *def = mir_reg(builder->function, value)->def;
    uint32_t chosen = 0, total = 0;
    int64_t constant;
    for (uint32_t i = form->def_count; i < form->slot_count; i++)
      if (slot_is_value(&form->slots[i]) && !form->slots[i].kind.type.elements &&
          !reg_constant(builder->function, def->operands[i].reg, &constant) &&
          builder_draw(builder, &total, 1))
        chosen = i;
    if (!chosen)
      break;
    value = def->operands[chosen].reg;
    *is_float = form->slots[chosen].role == ROLE_FLOAT;
  }
  return value;
}

// A select that tests what it chooses from: a minimum, a clamp, a guard of a special case.
static void guard_select(Builder *builder, const Form *form, MirOperand *operands) {
  uint32_t arm = 2 + builder_below(builder, 2);
  int64_t constant;
  arm = reg_constant(builder->function, operands[arm].reg, &constant) ? 5 - arm : arm;
  bool is_float = form->slots[0].role == ROLE_FLOAT;
  MirReg left = some_ancestor(builder, operands[arm].reg, &is_float), right = operands[5 - arm].reg;
  Kind kind = kind_of(builder->function, left);
  if (kind.type.elements || kind.type.kind != MIR_TYPE_SCALAR)
    return;
  if (!kind_equal(kind, form->slots[0].kind) || builder_chance(builder, 45))
    right = is_float ? builder_unary(builder, "G_FCONSTANT", kind,
                                     builder_float_immediate(builder, kind.type.bits))
                     : builder_constant(builder, kind,
                                        builder_chance(builder, 50)
                                            ? 0
                                            : builder_constant_value(builder, kind.type.bits));
  MirOperand test[] = {mir_def(builder_add_reg(builder, form->slots[1].kind)),
                       builder_predicate(builder, is_float), mir_use(left), mir_use(right)};
  builder_emit(builder, is_float ? "G_FCMP" : "G_ICMP", test, COUNT_OF(test));
  operands[1] = mir_use(test[0].reg);
}

// DPP is the one that merges with its user.
static MirReg from_other_lane(Builder *builder, MirReg value) {
  const FormList *forms = forms_of_opcode(builder->generator, "G_INTRINSIC_CONVERGENT");
  Kind kind = kind_of(builder->function, value);
  const Form *chosen = NULL;
  uint32_t total = 0;
  VEC_EACH (form, forms)
    if (mir_type_bits((*form)->slots[0].kind.type) == (mir_type_bits(kind.type) + 31) / 32 * 32 &&
        builder_draw(builder, &total, strstr((*form)->intrinsic, ".dpp") ? 30 : 1))
      chosen = *form;
  return chosen ? builder_convert(builder,
                                  builder_operation(builder, chosen, value)->operands[0].reg, kind)
                : value;
}

MirReg builder_vote(Builder *builder, MirReg condition) {
  if (!(builder->generator->families & FAMILY_WAVE))
    return condition;
  Kind bit = {mir_scalar(1), BANK_NONE};
  Kind mask = {mir_scalar(builder->generator->subtarget->wave_size), BANK_NONE};
  if (builder_chance(builder, 30))
    condition =
        builder_binary(builder, "G_XOR", bit, condition, builder_constant(builder, bit, -1));
  MirOperand ballot[] = {mir_def(builder_add_reg(builder, mask)),
                         mir_named(MIR_INTRINSIC, "llvm.amdgcn.ballot"), mir_use(condition)};
  builder_emit(builder, "G_INTRINSIC_CONVERGENT", ballot, COUNT_OF(ballot));
  MirOperand test[] = {mir_def(builder_add_reg(builder, bit)),
                       mir_named(MIR_INTPRED, builder_chance(builder, 50) ? "eq" : "ne"),
                       mir_use(ballot[0].reg), mir_use(builder_constant(builder, mask, 0))};
  return builder_emit(builder, "G_ICMP", test, COUNT_OF(test))->operands[0].reg;
}

void builder_shape_operands(Builder *builder, const Form *form, MirOperand *operands) {
  if (string_equal(form->opcode, "G_SELECT") && form->slots[1].role == ROLE_CONDITION &&
      builder_chance(builder, 50))
    guard_select(builder, form, operands);
  uint32_t percent = builder->style.lane_percent;
  builder->style.lane_percent = 0;
  for (uint32_t i = form->def_count; percent && i < form->slot_count; i++)
    if (slot_is_value(&form->slots[i]) && !form->slots[i].is_uniform &&
        builder_chance(builder, percent))
      operands[i].reg = from_other_lane(builder, operands[i].reg);
    else if (form->slots[i].role == ROLE_CONDITION && builder_chance(builder, 2 * percent))
      operands[i].reg = builder_vote(builder, operands[i].reg);
  builder->style.lane_percent = percent;
}

// The bits above a narrow result are where many instructions differ.
MirReg builder_shape_result(Builder *builder, MirReg value) {
  const Form *form = form_of_value(builder, value);
  if (form && form->slots[0].role == ROLE_FLOAT)
    value = builder_with_sign(builder, value, builder->style.modifier_percent);
  Kind kind = kind_of(builder->function, value);
  if (mir_type_bits(kind.type) >= 32 || builder_chance(builder, 55))
    return value;
  return builder_convert(builder, value, (Kind){mir_scalar(32), kind.bank});
}
