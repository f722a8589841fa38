// What holds for every instruction, whichever rule built it: the constant-bus limit, no vector
// value in a scalar register, and no lost SCC or VCC.
#include "core/amdgpu/selection.h"

static bool is_vector_bank(Bank bank) { return bank == BANK_VGPR || bank == BANK_AGPR; }

static bool keeps_scalars_uniform(Selection *selection, const MirInstr *instr) {
  bool is_move = driver_is_copy(instr) || string_equal(instr->opcode, "REG_SEQUENCE") ||
                 string_equal(instr->opcode, "INSERT_SUBREG");
  if (instr->operand_count == 0 || !mir_is_def(&instr->operands[0]) ||
      (!is_move && !string_starts_with(instr->opcode, "S_")) ||
      is_vector_bank(bank_of_operand(selection->function, &instr->operands[0])))
    return true;
  for (uint32_t i = 1, count = mir_explicit_count(instr); i < count; i++)
    if (is_vector_bank(bank_of_operand(selection->function, &instr->operands[i])))
      return selection_refuse(selection, "an SGPR cannot hold a value that differs by lane");
  return true;
}

// A half of a VGPR is a subregister, so the copy has to name it.
static void narrow_copy(Selection *selection, MirInstr *copy) {
  MirOperand from = copy->operands[1];
  if (selection->subtarget->real_true16 && copy->operands[0].kind == MIR_VREG &&
      from.kind == MIR_VREG && !from.subreg &&
      selection_is_half(selection, copy->operands[0].reg) &&
      selection_bank(selection, from.reg) == BANK_VGPR && !selection_is_half(selection, from.reg))
    copy->operands[1].subreg = "lo16";
}

// ---- The constant bus

static bool same_source(const MirOperand *a, const MirOperand *b) {
  if (a->kind != b->kind)
    return false;
  if (a->kind == MIR_IMM)
    return a->imm == b->imm;
  return a->reg == b->reg && string_equal(a->name, b->name);
}

static bool rides_the_bus(const Selection *selection, const TargetOperand *definition,
                          const MirOperand *operand) {
  if (operand->kind != MIR_IMM)
    return mir_is_reg(operand) && !is_vector_bank(bank_of_operand(selection->function, operand));
  return definition->reg_class &&
         !subtarget_is_inline_constant(selection->subtarget, (uint64_t)operand->imm,
                                       definition->reg_class->bits > 32 ? 64 : 32);
}

static bool takes_vgpr(const TargetOperand *definition, const MirOperand *operand) {
  return operand->kind == MIR_VREG && definition->reg_class &&
         string_starts_with(definition->reg_class->name, "VS_");
}

static void move_to_vgpr(Selection *selection, MirInstr *instr, uint32_t index, unsigned bits) {
  MirReg moved = COMPUTE(selection, BANK_VGPR, mir_scalar(bits), "COPY", instr->operands[index]);
  mir_set_operand(selection->function, instr, index, mir_use(moved));
}

static unsigned count_scalar_sources(const Selection *selection, const MirInstr *instr) {
  unsigned count = 0;
  for (uint32_t i = mir_def_count(instr), end = mir_explicit_count(instr); i < end; i++) {
    const MirOperand *operand = &instr->operands[i];
    count += mir_is_reg(operand) ? !is_vector_bank(bank_of_operand(selection->function, operand))
                                 : operand->imm < -16 || operand->imm > 64;
  }
  return count;
}

// Lane masks and literals must stay on the bus, so they board first.
static void limit_constant_bus(Selection *selection, MirInstr *instr) {
  if (count_scalar_sources(selection, instr) < 2)
    return;
  const TargetInstr *definition = target_find_instr(selection->target, instr->opcode);
  if (!definition || definition->operand_count != mir_explicit_count(instr))
    return;
  unsigned limit = subtarget_constant_bus_limit(selection->subtarget, instr->opcode), count = 0;
  if (string_ends_with(instr->opcode, "_U64_PSEUDO"))
    limit = 1; // Its second half also reads a carry.
  MirOperand riders[2];
  for (unsigned movable = 0; movable < 2; movable++) {
    for (uint32_t i = definition->def_count; i < definition->operand_count; i++) {
      const TargetOperand *slot = &definition->operands[i];
      const MirOperand *operand = &instr->operands[i];
      if (takes_vgpr(slot, operand) != movable || !rides_the_bus(selection, slot, operand) ||
          (count > 0 && same_source(&riders[0], operand)) ||
          (count > 1 && same_source(&riders[1], operand)))
        continue;
      if (count < limit)
        riders[count++] = *operand;
      else if (movable)
        move_to_vgpr(selection, instr, i, slot->reg_class->bits);
    }
  }
}

// ---- SCC and VCC

static bool is_from_source(const Selection *selection, const MirInstr *instr) {
  return map_get_ptr(&selection->source_flag_users, instr) != NULL;
}

// Marks a def of SCC dead when nothing reads it. The source's own reads and writes of SCC must
// still meet, with none of the new instructions' writes between them.
static bool track_scc(Selection *selection, MirInstr *instr) {
  bool reads = false;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    MirOperand *operand = &instr->operands[i];
    if (!is_scc(operand))
      continue;
    if (!mir_is_def(operand)) {
      reads = true;
      continue;
    }
    if (is_from_source(selection, instr))
      selection->source_scc_is_live = false;
    else if (selection->source_scc_is_live)
      return selection_refuse(selection, "it would overwrite $scc, which is read later");
    else if (operand->flags & MIR_IMPLICIT)
      operand->flags =
          (uint16_t)((operand->flags & ~MIR_DEAD) | (selection->scc_is_live ? 0 : MIR_DEAD));
    selection->scc_is_live = false;
  }
  selection->scc_is_live |= reads;
  selection->source_scc_is_live |= reads && is_from_source(selection, instr);
  return true;
}

// New instructions use $vcc only as scratch, so they must stay out of a function that uses it.
static bool spares_vcc(Selection *selection, MirInstr *instr) {
  for (uint32_t i = mir_explicit_count(instr); i < instr->operand_count; i++) {
    MirOperand *operand = &instr->operands[i];
    if (!is_vcc(operand) || !mir_is_def(operand) || is_from_source(selection, instr))
      continue;
    if (selection->source_uses_vcc)
      return selection_refuse(selection, "it would overwrite $vcc, which the function uses");
    if (string_ends_with(instr->opcode, "_PSEUDO"))
      operand->flags |= MIR_DEAD;
  }
  return true;
}

// ---- Undefined values

static const MirInstr *user_nearby(const MirInstr *def) {
  enum { MAX_DISTANCE = 64 };
  const MirInstr *user = def->next;
  for (unsigned distance = 0; user && distance < MAX_DISTANCE; user = user->next, distance++)
    for (uint32_t i = 0; i < user->operand_count; i++)
      if (user->operands[i].kind == MIR_VREG && user->operands[i].reg == def->operands[0].reg)
        return user;
  return NULL;
}

// Each use of an IMPLICIT_DEF, or of a copy of one, may see another value. That would undo a
// G_FREEZE, and break a rule that reads its operand twice.
static bool may_be_read_twice(const MirFunction *function, const MirInstr *def) {
  while (def->operands[0].kind == MIR_VREG && mir_reg(function, def->operands[0].reg)->use_count) {
    if (mir_reg(function, def->operands[0].reg)->use_count > 1 || !(def = user_nearby(def)))
      return true;
    if (!driver_is_copy(def) && !string_equal(def->opcode, "REG_SEQUENCE") &&
        !string_equal(def->opcode, "INSERT_SUBREG"))
      return string_equal(def->opcode, "PHI") || mir_is_generic(def);
  }
  return false;
}

static void define_as_zero(Selection *selection, MirInstr *undefined) {
  MirReg reg = undefined->operands[0].reg;
  const char *class_name = mir_reg(selection->function, reg)->reg_class;
  ClassFacts facts = {0};
  Bank bank = selection_bank(selection, reg);
  unsigned bits = class_name && amdgpu_class_facts(class_name, &facts)
                      ? facts.width
                      : (selection_bits(selection, reg) + 31) / 32 * 32;
  bits = bank == BANK_VCC ? 1 : selection_is_half(selection, reg) ? 16 : bits;
  bank = bank == BANK_AGPR ? BANK_VGPR : bank;
  MirOperand *parts = ARENA_ARRAY(&selection->function->arena, MirOperand, bits / 32 + 1);
  unsigned width = bits < 32 ? bits : 32;
  parts[0] = mir_use(COMPUTE(selection, bank, mir_scalar(width), "G_CONSTANT", mir_cimm(width, 0)));
  for (unsigned i = 1; i < bits / 32; i++)
    parts[i] = parts[0];
  if (bits > 32)
    parts[0] = mir_use(
        selection_compute(selection, bank, mir_scalar(bits), "G_MERGE_VALUES", parts, bits / 32));
  EMIT(selection, "COPY", undefined->operands[0], parts[0]);
  mir_remove(selection->function, undefined);
}

bool selection_finish(void *context, MirInstr *instr) {
  Selection *selection = context;
  selection->root = instr;
  if (string_equal(instr->opcode, "IMPLICIT_DEF") &&
      may_be_read_twice(selection->function, instr)) {
    define_as_zero(selection, instr);
    return true;
  }
  if (driver_is_copy(instr)) {
    if (hand_is_boolean_copy(selection, instr)) {
      if (is_from_source(selection, instr) && is_scc(&instr->operands[0]))
        selection->source_scc_is_live = false;
      selection->source_scc_is_live |=
          is_scc(&instr->operands[1]) && is_from_source(selection, instr);
      if (!hand_select_boolean_copy(selection))
        return false;
      mir_remove(selection->function, instr);
      return true;
    }
    narrow_copy(selection, instr);
  } else if (string_starts_with(instr->opcode, "V_")) {
    limit_constant_bus(selection, instr);
    if (!spares_vcc(selection, instr))
      return false;
  }
  return keeps_scalars_uniform(selection, instr) && track_scc(selection, instr);
}
