// Putting registers together and taking them apart. These opcodes take any number of operands of
// any width, so no finite set of patterns covers them.
#include "core/amdgpu/selection.h"

static MirType two_halves(void) { return mir_vector(2, mir_scalar(16)); }

// Copies the bits of `source` from `offset` on into `result`.
static bool copy_part(Selection *selection, MirReg result, MirReg source, unsigned offset) {
  unsigned bits = selection_bits(selection, result);
  Bank bank = selection_bank(selection, source);
  MirOperand part;
  if (bank == BANK_VCC)
    return false;
  if (bank == BANK_VGPR && selection_is_half(selection, result) && offset % 16 == 0) {
    if (!selection_part(selection, source, offset, 16, &part))
      return false;
  } else if (offset % 32 + bits <= 32) {
    if (!selection_part(selection, source, offset / 32 * 32, 32, &part))
      return false;
    if (offset % 32 || selection_bank(selection, result) == BANK_VCC)
      part = mir_use(COMPUTE(selection, bank, mir_scalar(32), "COPY", part));
    if (offset % 32 && bank == BANK_SGPR)
      part = mir_use(
          COMPUTE(selection, bank, mir_scalar(32), "S_LSHR_B32", part, mir_imm(offset % 32)));
    else if (offset % 32)
      part = mir_use(COMPUTE(selection, BANK_VGPR, mir_scalar(32), "V_LSHRREV_B32_e64",
                             mir_imm(offset % 32), part));
  } else if (!selection_part(selection, source, offset, (bits + 31) / 32 * 32, &part)) {
    return selection_refuse(selection, "no subregister holds these bits");
  }
  EMIT(selection, "COPY", mir_def(result), part);
  return true;
}

bool hand_select_truncation(Selection *selection) {
  MirReg result = selection_operand(selection, 0), source = selection_operand(selection, 1);
  MirType type = selection_type(selection, result);
  if (type.elements <= 1)
    return copy_part(selection, result, source, 0);
  if (!mir_type_equal(type, two_halves()))
    return false;
  MirReg halves[2];
  for (unsigned i = 0; i < 2; i++) {
    halves[i] = selection_new_reg(selection, selection_bank(selection, source), mir_scalar(16));
    if (!copy_part(selection, halves[i], source, i * selection_type(selection, source).bits))
      return false;
  }
  EMIT(selection, "G_BUILD_VECTOR", mir_def(result), mir_use(halves[0]), mir_use(halves[1]));
  return true;
}

bool hand_select_unmerge(Selection *selection) {
  uint32_t count = selection->root->operand_count - 1;
  for (uint32_t i = 0; i < count; i++) {
    MirReg part = selection_operand(selection, i);
    if (mir_reg(selection->function, part)->use_count &&
        !copy_part(selection, part, selection_operand(selection, count),
                   i * selection_bits(selection, part)))
      return false;
  }
  return true;
}

bool hand_select_extract(Selection *selection) {
  return copy_part(selection, selection_operand(selection, 0), selection_operand(selection, 1),
                   (unsigned)selection->root->operands[2].imm);
}

// The index that places the register `part` at `offset` of `whole`.
static bool subregister_index(Selection *selection, MirReg whole, MirReg part, unsigned offset,
                              MirOperand *index) {
  unsigned bits = selection_bits(selection, part);
  if (bits % 32 || !selection_part(selection, whole, offset, bits, index) || !index->subreg)
    return selection_refuse(selection, "no subregister holds these bits");
  *index = mir_named(MIR_SUBREG, index->subreg);
  return true;
}

bool hand_select_insert(Selection *selection) {
  const MirOperand *operands = selection->root->operands;
  MirOperand index, whole = operands[1];
  Bank bank = selection_bank(selection, operands[0].reg);
  if (!subregister_index(selection, operands[0].reg, operands[2].reg, (unsigned)operands[3].imm,
                         &index))
    return false;
  if (selection_bank(selection, whole.reg) != bank)
    whole = mir_use(COMPUTE(selection, bank, selection_type(selection, whole.reg), "COPY", whole));
  EMIT(selection, "INSERT_SUBREG", operands[0], whole, operands[2], index);
  return true;
}

// Patterns pack two halves. Anything longer is first packed into pairs.
static bool merge_halves(Selection *selection) {
  const MirInstr *root = selection->root;
  MirReg result = selection_operand(selection, 0);
  uint32_t pair_count = root->operand_count / 2;
  if (root->operand_count % 2 == 0 ||
      mir_type_equal(selection_type(selection, result), two_halves()))
    return false;
  MirOperand *operands = ARENA_ARRAY(&selection->function->arena, MirOperand, pair_count + 1);
  operands[0] = root->operands[0];
  for (uint32_t i = 1; i <= pair_count; i++)
    operands[i] =
        mir_use(COMPUTE(selection, selection_bank(selection, result), two_halves(),
                        "G_BUILD_VECTOR", root->operands[2 * i - 1], root->operands[2 * i]));
  selection_emit(selection, pair_count == 1 ? "COPY" : "G_CONCAT_VECTORS", operands,
                 pair_count + 1);
  return true;
}

bool hand_select_merge(Selection *selection) {
  const MirInstr *root = selection->root;
  MirType part_type = selection_type(selection, selection_operand(selection, 1));
  if (mir_type_equal(part_type, mir_scalar(16)))
    return merge_halves(selection);
  uint32_t count = 2 * root->operand_count - 1;
  MirOperand *operands = ARENA_ARRAY(&selection->function->arena, MirOperand, count);
  operands[0] = root->operands[0];
  for (uint32_t i = 1; i < root->operand_count; i++) {
    operands[2 * i - 1] = root->operands[i];
    if (!subregister_index(selection, operands[0].reg, root->operands[i].reg,
                           (i - 1) * mir_type_bits(part_type), &operands[2 * i]))
      return false;
  }
  selection_emit(selection, "REG_SEQUENCE", operands, count);
  return true;
}

// An undefined SGPR is still the same in every lane, so a VGPR's stray bits cannot stand for it.
static bool may_be_any_bits(const Selection *selection, const MirOperand *operand, Bank bank) {
  const MirInstr *def = exec_def_through_copies(selection->executor, operand);
  if (def && string_equal(def->opcode, "G_TRUNC"))
    def = exec_def_through_copies(selection->executor, &def->operands[1]);
  return def && string_equal(def->opcode, "G_IMPLICIT_DEF") &&
         selection_bank(selection, def->operands[0].reg) == bank;
}

// A transform reads one constant, so no pattern can join two.
bool hand_select_known_halves(Selection *selection) {
  const MirOperand *operands = selection->root->operands;
  int64_t low, high;
  if (!mir_type_equal(selection_type(selection, operands[0].reg), two_halves()))
    return false;
  if (may_be_any_bits(selection, &operands[2], selection_bank(selection, operands[0].reg))) {
    EMIT(selection, "COPY", operands[0], operands[1]);
    return true;
  }
  if (!exec_constant(selection->executor, &operands[1], &low) ||
      !exec_constant(selection->executor, &operands[2], &high))
    return false;
  MirReg word = COMPUTE(selection, selection_bank(selection, operands[0].reg), mir_scalar(32),
                        "G_CONSTANT", mir_cimm(32, (high & 0xffff) << 16 | (low & 0xffff)));
  EMIT(selection, "COPY", operands[0], mir_use(word));
  return true;
}

bool hand_select_truncated_halves(Selection *selection) {
  const MirOperand *operands = selection->root->operands;
  MirOperand halves[2];
  if (!mir_type_equal(selection_type(selection, operands[0].reg), two_halves()))
    return false;
  for (unsigned i = 0; i < 2; i++)
    halves[i] = mir_use(COMPUTE(selection, selection_bank(selection, operands[i + 1].reg),
                                mir_scalar(16), "G_TRUNC", operands[i + 1]));
  EMIT(selection, "G_BUILD_VECTOR", operands[0], halves[0], halves[1]);
  return true;
}
