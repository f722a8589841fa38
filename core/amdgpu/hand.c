// The opcodes that patterns cannot express, and the types that patterns need not tell apart.
#include "core/amdgpu/selection.h"

static bool select_as_copy(Selection *selection) {
  EMIT(selection, "COPY", selection->root->operands[0], selection->root->operands[1]);
  return true;
}

static bool select_same_width_copy(Selection *selection) {
  return selection_bits(selection, selection_operand(selection, 0)) ==
             selection_bits(selection, selection_operand(selection, 1)) &&
         select_as_copy(selection);
}

static bool select_undefined(Selection *selection) {
  EMIT(selection, "IMPLICIT_DEF", selection->root->operands[0]);
  return true;
}

// A pointer is its address, and a narrow value is any register with the same low bits.
static MirType integer_type(MirType type, bool widen) {
  unsigned bits = mir_type_bits(type);
  if (mir_type_equal(type, mir_scalar(1)) || (!widen && type.kind != MIR_TYPE_POINTER))
    return type;
  return mir_scalar(bits < 32 ? 32 : bits);
}

// Restates the root as `opcode` on plain integers. False if that would change nothing.
static bool restate(Selection *selection, const char *opcode, bool widen) {
  const MirInstr *root = selection->root;
  MirOperand operands[4] = {0};
  bool changes = !string_equal(opcode, root->opcode);
  if (root->operand_count > COUNT_OF(operands))
    return false;
  for (uint32_t i = 0; i < root->operand_count; i++) {
    operands[i] = root->operands[i];
    if (operands[i].kind != MIR_VREG)
      continue;
    MirReg reg = operands[i].reg;
    MirType type = integer_type(selection_type(selection, reg), widen);
    bool is_condition = i == 1 && string_equal(opcode, "G_SELECT");
    if (is_condition || mir_type_equal(type, selection_type(selection, reg)))
      continue;
    changes = true;
    operands[i].reg = selection_new_reg(selection, selection_bank(selection, reg), type);
    if (i > 0)
      EMIT(selection, "COPY", mir_def(operands[i].reg), mir_use(reg));
  }
  if (!changes)
    return false;
  if (operands[1].kind == MIR_CIMM && !operands[1].words)
    operands[1] = mir_cimm(selection_bits(selection, operands[0].reg), operands[1].imm);
  selection_emit(selection, opcode, operands, root->operand_count);
  if (operands[0].reg != root->operands[0].reg)
    EMIT(selection, "COPY", root->operands[0], mir_use(operands[0].reg));
  return true;
}

// For an operation whose low bits depend only on the low bits of its operands.
static bool select_as_integer(Selection *selection) {
  return restate(selection, selection->root->opcode, true);
}

static bool select_with_offset(Selection *selection, const char *opcode) {
  return selection_bits(selection, selection_operand(selection, 1)) ==
             selection_bits(selection, selection_operand(selection, 2)) &&
         !selection_type(selection, selection_operand(selection, 0)).elements &&
         restate(selection, opcode, false);
}

static bool select_pointer_add(Selection *selection) {
  return select_with_offset(selection, "G_ADD");
}

static bool select_pointer_mask(Selection *selection) {
  return select_with_offset(selection, "G_AND");
}

static bool select_compare(Selection *selection) {
  return restate(selection, "G_ICMP", false) || hand_select_scalar_compare(selection);
}

static bool select_select(Selection *selection) {
  return hand_select_scalar_select(selection) || select_as_integer(selection);
}

// Widening keeps the bits that a truncation dropped.
static bool select_undone_truncation(Selection *selection) {
  const MirInstr *def = exec_def(selection->executor, &selection->root->operands[1]);
  MirReg result = selection_operand(selection, 0);
  if (!def || !string_equal(def->opcode, "G_TRUNC") ||
      selection_bank(selection, def->operands[1].reg) != selection_bank(selection, result) ||
      selection_type(selection, result).elements ||
      !mir_type_equal(selection_type(selection, def->operands[1].reg),
                      selection_type(selection, result)))
    return false;
  EMIT(selection, "COPY", mir_def(result), mir_use(def->operands[1].reg));
  return true;
}

// The pattern for a 64-bit sum would pass its carry through $vcc.
static bool select_sum_sparing_vcc(Selection *selection) {
  return selection->source_uses_vcc && hand_select_wide_add(selection);
}

typedef struct {
  const char *opcode;
  bool (*select)(Selection *selection);
} HandRule;

static const HandRule before_table[] = {
    {"G_ANYEXT", select_undone_truncation},
    {"G_BUILD_VECTOR", hand_select_known_halves},
    {"G_ADD", select_sum_sparing_vcc},
    {"G_SUB", select_sum_sparing_vcc},
};

static const HandRule after_table[] = {
    {"G_TRUNC", hand_select_truncation},
    {"G_UNMERGE_VALUES", hand_select_unmerge},
    {"G_MERGE_VALUES", hand_select_merge},
    {"G_BUILD_VECTOR", hand_select_merge},
    {"G_CONCAT_VECTORS", hand_select_merge},
    {"G_BUILD_VECTOR_TRUNC", hand_select_truncated_halves},
    {"G_EXTRACT", hand_select_extract},
    {"G_INSERT", hand_select_insert},
    {"G_ANYEXT", hand_select_extension},
    {"G_ZEXT", hand_select_extension},
    {"G_SEXT", hand_select_extension},
    {"G_UADDO", hand_select_carry},
    {"G_USUBO", hand_select_carry},
    {"G_UADDE", hand_select_carry},
    {"G_USUBE", hand_select_carry},
    {"G_ADD", hand_select_wide_add},
    {"G_SUB", hand_select_wide_add},
    {"G_AMDGPU_MAD_U64_U32", hand_select_mad},
    {"G_AMDGPU_MAD_I64_I32", hand_select_mad},
    {"G_AMDGPU_COPY_SCC_VCC", hand_select_lane_mask_to_scc},
    {"G_ICMP", select_compare},
    {"G_SELECT", select_select},
    {"G_CONSTANT", select_as_integer},
    {"G_AND", select_as_integer},
    {"G_OR", select_as_integer},
    {"G_XOR", select_as_integer},
    {"G_PTR_ADD", select_pointer_add},
    {"G_PTRMASK", select_pointer_mask},
    {"G_IMPLICIT_DEF", select_undefined},
    {"G_FREEZE", select_as_copy},
    {"G_BITCAST", select_as_copy},
    {"G_INTTOPTR", select_same_width_copy},
    {"G_PTRTOINT", select_same_width_copy},
    {"G_ASSERT_ZEXT", select_as_copy},
    {"G_ASSERT_SEXT", select_as_copy},
    {"G_ASSERT_ALIGN", select_as_copy},
};

static bool select_from(Selection *selection, const HandRule *rules, size_t count) {
  const char *opcode = selection->root->opcode;
  for (const HandRule *rule = rules; rule < rules + count; rule++)
    if (rule->opcode[2] == opcode[2] && string_equal(rule->opcode, opcode))
      return rule->select(selection);
  return false;
}

bool hand_select_first(Selection *selection) {
  return select_from(selection, before_table, COUNT_OF(before_table));
}

bool hand_select_last(Selection *selection) {
  return select_from(selection, after_table, COUNT_OF(after_table));
}

bool hand_may_emit(const char *opcode) {
  static const char *const emitted[] = {"G_ADD",      "G_AND",          "G_ANYEXT",
                                        "G_CONSTANT", "G_BUILD_VECTOR", "G_CONCAT_VECTORS",
                                        "G_TRUNC",    "G_SEXT_INREG",   "G_MERGE_VALUES"};
  for (size_t i = 0; i < COUNT_OF(emitted); i++)
    if (string_equal(opcode, emitted[i]))
      return true;
  return false;
}
