// Carries, comparisons and conditions. A boolean has three forms: a lane mask, the low bit of a
// register, and SCC, which a pattern cannot hand from one instruction to the next.
#include "core/amdgpu/selection.h"

enum { MAX_LOOK_BACK = 6 };

static MirOperand scc(unsigned flags) { return mir_physreg("scc", flags); }

static bool is_low_bit(const Selection *selection, MirReg reg) {
  return mir_type_equal(selection_type(selection, reg), low_bit_type());
}

static bool is_carry_opcode(const char *opcode) {
  return string_equal(opcode, "G_UADDO") || string_equal(opcode, "G_USUBO") ||
         string_equal(opcode, "G_UADDE") || string_equal(opcode, "G_USUBE");
}

// Whether the whole register will hold 0 or 1, as one that is copied from SCC does.
static bool holds_zero_or_one(const Selection *selection, MirReg reg) {
  for (unsigned depth = 0; depth < MAX_LOOK_BACK; depth++) {
    const MirInstr *def = mir_reg(selection->function, reg)->def;
    if (!def || selection_bank(selection, reg) != BANK_SGPR)
      return false;
    if (string_equal(def->opcode, "G_ICMP"))
      return true;
    if (is_carry_opcode(def->opcode))
      return def->operands[1].reg == reg;
    bool keeps_bits = driver_is_copy(def) || string_equal(def->opcode, "G_TRUNC");
    if (!keeps_bits || def->operands[1].kind != MIR_VREG || def->operands[1].subreg)
      return false;
    reg = def->operands[1].reg;
  }
  return false;
}

// The low bit of `value`, with zeros above it.
static MirReg clear_high_bits(Selection *selection, Bank bank, MirOperand value) {
  MirReg word = COMPUTE(selection, bank, mir_scalar(32), "COPY", value);
  if (value.kind == MIR_VREG && holds_zero_or_one(selection, value.reg))
    return word;
  return COMPUTE(selection, bank, mir_scalar(32), bank == BANK_SGPR ? "S_AND_B32" : "V_AND_B32_e64",
                 mir_use(word), mir_imm(1));
}

// selection_finish sees this copy in its turn, and masks a condition whose high bits are unknown.
static bool set_scc(Selection *selection, MirReg condition) {
  if (selection_bank(selection, condition) != BANK_SGPR ||
      selection_bits(selection, condition) > 32)
    return selection_refuse(selection, "a scalar instruction needs its condition in an SGPR");
  EMIT(selection, "COPY", scc(MIR_DEF), mir_use(condition));
  return true;
}

static MirOperand carry_def(const Selection *selection, MirReg carry) {
  MirOperand def = mir_def(carry);
  if (mir_reg(selection->function, carry)->use_count == 0)
    def.flags |= MIR_DEAD;
  return def;
}

typedef struct {
  const char *scalar, *vector;
} CarryOpcodes;

// Indexed by whether it subtracts, then by whether it takes a carry.
static const CarryOpcodes carry_opcodes[2][2] = {
    {{"S_ADD_U32", "V_ADD_CO_U32_e64"}, {"S_ADDC_U32", "V_ADDC_U32_e64"}},
    {{"S_SUB_U32", "V_SUB_CO_U32_e64"}, {"S_SUBB_U32", "V_SUBB_U32_e64"}},
};

bool hand_select_carry(Selection *selection) {
  const MirOperand *operands = selection->root->operands;
  bool has_carry_in = selection->root->operand_count == 5;
  const CarryOpcodes *opcodes =
      &carry_opcodes[string_starts_with(selection->root->opcode, "G_USUB")][has_carry_in];
  MirReg sum = operands[0].reg, carry = operands[1].reg;
  Bank bank = selection_bank(selection, sum), carry_bank = selection_bank(selection, carry);
  if (!mir_type_equal(selection_type(selection, sum), mir_scalar(32)))
    return false;
  if (bank == BANK_SGPR && carry_bank == BANK_SGPR && selection_bits(selection, carry) <= 32) {
    if (has_carry_in && !set_scc(selection, operands[4].reg))
      return false;
    EMIT(selection, opcodes->scalar, operands[0], operands[2], operands[3]);
    EMIT(selection, "COPY", mir_def(carry), scc(0));
    return true;
  }
  if (bank != BANK_VGPR || carry_bank != BANK_VCC ||
      (has_carry_in && selection_bank(selection, operands[4].reg) != BANK_VCC))
    return false;
  if (has_carry_in)
    EMIT(selection, opcodes->vector, operands[0], carry_def(selection, carry), operands[2],
         operands[3], operands[4], mir_imm(0));
  else
    EMIT(selection, opcodes->vector, operands[0], carry_def(selection, carry), operands[2],
         operands[3], mir_imm(0));
  return true;
}

bool hand_select_wide_add(Selection *selection) {
  const CarryOpcodes *opcodes = carry_opcodes[string_equal(selection->root->opcode, "G_SUB")];
  MirReg result = selection_operand(selection, 0);
  Bank bank = selection_bank(selection, result);
  MirOperand a[2], b[2], sum[2];
  if (!mir_type_equal(selection_type(selection, result), mir_scalar(64)) || bank > BANK_VGPR)
    return false;
  for (unsigned half = 0; half < 2; half++) {
    selection_part(selection, selection_operand(selection, 1), 32 * half, 32, &a[half]);
    selection_part(selection, selection_operand(selection, 2), 32 * half, 32, &b[half]);
    sum[half] = mir_def(selection_new_reg(selection, bank, mir_scalar(32)));
  }
  if (bank == BANK_SGPR) {
    EMIT(selection, opcodes[0].scalar, sum[0], a[0], b[0]);
    EMIT(selection, opcodes[1].scalar, sum[1], a[1], b[1]);
  } else {
    MirReg carry = selection_new_reg(selection, BANK_VCC, mir_scalar(1));
    MirReg unused = selection_new_reg(selection, BANK_VCC, mir_scalar(1));
    EMIT(selection, opcodes[0].vector, sum[0], mir_def(carry), a[0], b[0], mir_imm(0));
    EMIT(selection, opcodes[1].vector, sum[1], carry_def(selection, unused), a[1], b[1],
         mir_use(carry), mir_imm(0));
  }
  EMIT(selection, "G_MERGE_VALUES", mir_def(result), mir_use(sum[0].reg), mir_use(sum[1].reg));
  return true;
}

bool hand_select_mad(Selection *selection) {
  static const char *const opcodes[2][2] = {{"V_MAD_U64_U32_e64", "V_MAD_U64_U32_gfx11_e64"},
                                            {"V_MAD_I64_I32_e64", "V_MAD_I64_I32_gfx11_e64"}};
  static const unsigned widths[] = {64, 1, 32, 32, 64};
  const MirInstr *root = selection->root;
  const MirOperand *operands = root->operands;
  if (root->operand_count != COUNT_OF(widths) || mir_def_count(root) != 2)
    return false;
  for (uint32_t i = 0; i < root->operand_count; i++)
    if (operands[i].kind != MIR_VREG || selection_bits(selection, operands[i].reg) != widths[i])
      return false;
  if (selection->subtarget->generation == GFX6 ||
      selection_bank(selection, operands[1].reg) != BANK_VCC)
    return false;
  bool is_signed = string_equal(root->opcode, "G_AMDGPU_MAD_I64_I32");
  bool has_bug = subtarget_has_feature(selection->subtarget, "mad-intra-fwd-bug");
  EMIT(selection, opcodes[is_signed][has_bug], operands[0], carry_def(selection, operands[1].reg),
       operands[2], operands[3], operands[4], mir_imm(0));
  return true;
}

bool hand_select_scalar_compare(Selection *selection) {
  static const struct {
    const char *predicate, *opcode_32, *opcode_64;
  } compares[] = {
      {"eq", "S_CMP_EQ_U32", "S_CMP_EQ_U64"}, {"ne", "S_CMP_LG_U32", "S_CMP_LG_U64"},
      {"ult", "S_CMP_LT_U32", NULL},          {"ule", "S_CMP_LE_U32", NULL},
      {"ugt", "S_CMP_GT_U32", NULL},          {"uge", "S_CMP_GE_U32", NULL},
      {"slt", "S_CMP_LT_I32", NULL},          {"sle", "S_CMP_LE_I32", NULL},
      {"sgt", "S_CMP_GT_I32", NULL},          {"sge", "S_CMP_GE_I32", NULL},
  };
  const MirOperand *operands = selection->root->operands;
  MirType type = selection_type(selection, operands[2].reg);
  bool is_64 = type.bits == 64 && selection->subtarget->generation >= GFX8;
  if (selection_bank(selection, operands[0].reg) != BANK_SGPR || type.elements ||
      selection_bits(selection, operands[0].reg) > 32)
    return false;
  for (size_t i = 0; i < COUNT_OF(compares); i++) {
    const char *opcode = type.bits == 32 ? compares[i].opcode_32
                         : is_64         ? compares[i].opcode_64
                                         : NULL;
    if (opcode && string_equal(compares[i].predicate, operands[1].name)) {
      EMIT(selection, opcode, operands[2], operands[3]);
      EMIT(selection, "COPY", operands[0], scc(0));
      return true;
    }
  }
  return false;
}

bool hand_select_scalar_select(Selection *selection) {
  const MirOperand *operands = selection->root->operands;
  unsigned bits = selection_bits(selection, operands[0].reg);
  if (selection_bank(selection, operands[0].reg) != BANK_SGPR || bits > 64 ||
      selection_type(selection, operands[1].reg).elements > 1 ||
      !set_scc(selection, operands[1].reg))
    return false;
  EMIT(selection, bits > 32 ? "S_CSELECT_B64" : "S_CSELECT_B32", operands[0], operands[2],
       operands[3]);
  return true;
}

// Patterns extend s16, s32 and lane masks to 32 bits or more. The rest goes through 32 bits.
bool hand_select_extension(Selection *selection) {
  const char *opcode = selection->root->opcode;
  MirReg result = selection_operand(selection, 0), source = selection_operand(selection, 1);
  Bank bank = selection_bank(selection, result);
  unsigned bits = selection_bits(selection, source);
  MirType type = selection_type(selection, result), word = mir_scalar(32);
  if (type.elements || bits >= 32 || type.bits > 64 || bank > BANK_VGPR)
    return false;
  if (type.bits != 32) {
    MirReg wide = COMPUTE(selection, bank, word, opcode, mir_use(source));
    EMIT(selection, type.bits > 32 ? opcode : "G_TRUNC", mir_def(result), mir_use(wide));
    return true;
  }
  if (selection_bank(selection, source) == BANK_VCC)
    return false;
  if (string_equal(opcode, "G_ANYEXT")) {
    EMIT(selection, "COPY", mir_def(result), mir_use(source));
  } else if (bits == 1 && string_equal(opcode, "G_ZEXT")) {
    EMIT(selection, "COPY", mir_def(result),
         mir_use(clear_high_bits(selection, bank, mir_use(source))));
  } else if (string_equal(opcode, "G_SEXT")) {
    MirReg wide = COMPUTE(selection, bank, word, "COPY", mir_use(source));
    EMIT(selection, "G_SEXT_INREG", mir_def(result), mir_use(wide), mir_imm(bits));
  } else {
    MirReg wide = COMPUTE(selection, bank, word, "COPY", mir_use(source));
    MirReg mask = COMPUTE(selection, bank, word, "G_CONSTANT", mir_cimm(32, (1U << bits) - 1));
    EMIT(selection, "G_AND", mir_def(result), mir_use(wide), mir_use(mask));
  }
  return true;
}

// Inactive lanes may hold anything, so they are masked out.
bool hand_select_lane_mask_to_scc(Selection *selection) {
  const MirInstr *root = selection->root;
  unsigned lanes = selection->subtarget->wave_size;
  if (root->operand_count != 2 || mir_def_count(root) != 1 ||
      bank_of_operand(selection->function, &root->operands[0]) != BANK_SGPR ||
      bank_of_operand(selection->function, &root->operands[1]) != BANK_VCC)
    return false;
  COMPUTE(selection, BANK_SGPR, mir_scalar(lanes), lanes == 32 ? "S_AND_B32" : "S_AND_B64",
          root->operands[1], mir_physreg(lanes == 32 ? "exec_lo" : "exec", 0));
  EMIT(selection, "COPY", root->operands[0], scc(0));
  return true;
}

static bool is_typed(const Selection *selection, const MirOperand *operand) {
  return operand->kind == MIR_VREG && selection_type(selection, operand->reg).kind != MIR_TYPE_NONE;
}

bool hand_is_boolean_copy(const Selection *selection, const MirInstr *copy) {
  const MirOperand *to = &copy->operands[0], *from = &copy->operands[1];
  if (is_scc(to))
    return is_typed(selection, from) && selection_bits(selection, from->reg) == 1 &&
           !holds_zero_or_one(selection, from->reg);
  if (!is_typed(selection, to))
    return false;
  Bank from_bank = bank_of_operand(selection->function, from);
  if (is_low_bit(selection, to->reg))
    return from_bank == BANK_VCC;
  return selection_bank(selection, to->reg) == BANK_VCC && from_bank != BANK_VCC &&
         (is_typed(selection, from) || from_bank == BANK_VGPR || is_scc(from));
}

bool hand_select_boolean_copy(Selection *selection) {
  MirOperand to = selection->root->operands[0], from = selection->root->operands[1];
  Bank from_bank = bank_of_operand(selection->function, &from);
  int64_t constant;
  if (from_bank == BANK_VCC) {
    if (is_scc(&to) || selection_bank(selection, to.reg) != BANK_VGPR)
      return selection_refuse(selection, "a lane mask is not one scalar boolean");
    MirReg word = COMPUTE(selection, BANK_VGPR, mir_scalar(32), "G_ANYEXT", from);
    EMIT(selection, "COPY", to, mir_use(word));
  } else if (from.kind == MIR_VREG && selection_bits(selection, from.reg) > 32) {
    return false;
  } else if (is_scc(&from)) {
    EMIT(selection, selection->subtarget->wave_size == 32 ? "S_CSELECT_B32" : "S_CSELECT_B64", to,
         mir_imm(-1), mir_imm(0));
  } else if (is_scc(&to)) {
    EMIT(selection, "COPY", to, mir_use(clear_high_bits(selection, from_bank, from)));
  } else if (exec_constant(selection->executor, &from, &constant)) {
    EMIT(selection, "G_CONSTANT", to, mir_cimm(1, constant & 1));
  } else {
    MirReg bit = clear_high_bits(selection, from_bank == BANK_SGPR ? BANK_SGPR : BANK_VGPR, from);
    EMIT(selection, "V_CMP_NE_U32_e64", to, mir_imm(0), mir_use(bit));
  }
  return true;
}
