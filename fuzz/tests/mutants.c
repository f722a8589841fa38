#include "fuzz/tests/mutants.h"

#include "core/rules/target.h"

#include <stdlib.h>

static const MemoryOpcode *access_of(const Lab *lab, const MirInstr *instr) {
  return instr->memory ? memory_isa_opcode(lab->memory, instr->opcode) : NULL;
}

static const char *operand_name(const Lab *lab, const MirInstr *instr, uint32_t index) {
  const MemoryOpcode *access = access_of(lab, instr);
  if (access)
    return index < access->form->operands.count ? access->form->operands.names[index] : NULL;
  const TargetInstr *layout = target_find_instr(lab->target, instr->opcode);
  return layout && index < layout->operand_count ? layout->operands[index].name : NULL;
}

// Whether the name ends in one of the words.
static bool is_named(const char *name, const char *words) {
  for (size_t length; name && (length = strcspn(words, " ")); words += length + !!words[length])
    if (strlen(name) >= length && !strncmp(name + strlen(name) - length, words, length))
      return true;
  return false;
}

// NULL if the draw fell on one that the mutation does not change.
static MirOperand *some_operand(Lab *lab, MirInstr *instr, const Mutation *mutation) {
  uint32_t index = random_below(&lab->random, instr->operand_count);
  return !mutation->operands || is_named(operand_name(lab, instr, index), mutation->operands)
             ? &instr->operands[index]
             : NULL;
}

// To another of the same form, whose width is the same or is not.
static bool change_access(Lab *lab, MirInstr *instr, bool same_width) {
  const MemoryOpcode *old = access_of(lab, instr);
  uint32_t alike = 0;
  VEC_EACH (opcode, &lab->opcodes) {
    const MemoryOpcode *other = memory_isa_opcode(lab->memory, *opcode);
    if (old && other && other != old && other->form == old->form &&
        (other->access->bytes == old->access->bytes) == same_width &&
        random_below(&lab->random, ++alike) == 0)
      instr->opcode = *opcode;
  }
  return alike > 0;
}

static bool change_width(Lab *lab, MirFunction *function, MirInstr *instr,
                         const Mutation *mutation) {
  (void)function, (void)mutation;
  return change_access(lab, instr, false);
}

static bool change_opcode(Lab *lab, MirFunction *function, MirInstr *instr,
                          const Mutation *mutation) {
  (void)function, (void)mutation;
  if (instr->memory)
    return change_access(lab, instr, true);
  const TargetInstr *old = target_find_instr(lab->target, instr->opcode);
  if (!old)
    return false;
  uint32_t alike = 0;
  for (size_t i = 0; i < target_instr_count(lab->target); i++) {
    const TargetInstr *other = target_instr_at(lab->target, i);
    bool fits = other != old && !(other->flags & INSTR_GENERIC) &&
                td_get(other->record, "InOperandList") == td_get(old->record, "InOperandList") &&
                td_get(other->record, "OutOperandList") == td_get(old->record, "OutOperandList");
    if (fits && random_below(&lab->random, ++alike) == 0)
      instr->opcode = other->name;
  }
  return alike > 0;
}

// Reads another subregister, or an earlier register of the same class.
static bool change_operand(Lab *lab, MirFunction *function, MirInstr *instr,
                           const Mutation *mutation) {
  MirOperand *operand = some_operand(lab, instr, mutation);
  if (!operand || operand->kind != MIR_VREG || mir_is_def(operand))
    return false;
  MirOperand changed = *operand;
  uint32_t alike = 0;
  for (const MirInstr *earlier = instr->previous; earlier; earlier = earlier->previous) {
    const MirOperand *def = earlier->operands;
    if (mir_def_count(earlier) && def->kind == MIR_VREG && def->reg != operand->reg &&
        string_equal(mir_reg(function, def->reg)->reg_class,
                     mir_reg(function, operand->reg)->reg_class) &&
        random_below(&lab->random, ++alike) == 0)
      changed.reg = def->reg;
  }
  if (string_equal(operand->subreg, "sub1") || string_equal(operand->subreg, "hi16")) {
    changed = *operand;
    changed.subreg = operand->subreg[0] == 's' ? "sub0" : "lo16";
    alike++;
  }
  mir_set_operand(function, instr, (uint32_t)(operand - instr->operands), changed);
  return alike > 0;
}

// Reads another register of the same class, from the first block.
static bool change_origin(Lab *lab, MirFunction *function, MirInstr *instr,
                          const Mutation *mutation) {
  uint32_t index = random_below(&lab->random, instr->operand_count), alike = 0;
  MirOperand operand = instr->operands[index], changed = operand;
  if (operand.kind != MIR_VREG || mir_is_def(&operand) ||
      instr->block == function->blocks.items[0] ||
      string_equal(instr->opcode, "PHI") != string_equal(mutation->name, "phi"))
    return false;
  for (const MirInstr *other = function->blocks.items[0]->first; other; other = other->next) {
    const MirOperand *def = other->operands;
    if (mir_def_count(other) && def->kind == MIR_VREG && def->reg != operand.reg &&
        string_equal(mir_reg(function, def->reg)->reg_class,
                     mir_reg(function, operand.reg)->reg_class) &&
        random_below(&lab->random, ++alike) == 0)
      changed.reg = def->reg;
  }
  mir_set_operand(function, instr, index, changed);
  return alike > 0;
}

static bool change_branch(Lab *lab, MirFunction *function, MirInstr *instr,
                          const Mutation *mutation) {
  (void)mutation;
  if (string_equal(instr->opcode, "SI_IF") || string_equal(instr->opcode, "SI_IF_BREAK"))
    mir_set_operand(function, instr, 1,
                    mir_physreg(lab->subtarget.wave_size == 32 ? "exec_lo" : "exec", 0));
  else if (string_equal(instr->opcode, "S_CBRANCH_SCC1"))
    instr->opcode = "S_CBRANCH_SCC0";
  else if (string_equal(instr->opcode, "S_CBRANCH_VCCNZ"))
    instr->opcode = "S_CBRANCH_VCCZ";
  else
    return false;
  return true;
}

static bool flip_bit(Lab *lab, MirFunction *function, MirInstr *instr, const Mutation *mutation) {
  (void)function;
  MirOperand *operand = some_operand(lab, instr, mutation);
  if (!operand || operand->kind != MIR_IMM)
    return false;
  uint32_t bits = mutation->bits > 4 && random_chance(&lab->random, 50) ? 4 : mutation->bits;
  operand->imm ^= INT64_C(1) << random_below(&lab->random, bits);
  return true;
}

static bool reads_result(const MirInstr *reader, const MirInstr *writer) {
  for (uint32_t i = 0; i < reader->operand_count && mir_def_count(writer); i++)
    if (reader->operands[i].kind == MIR_VREG && reader->operands[i].reg == writer->operands[0].reg)
      return true;
  return false;
}

// Moves an access below the next one.
static bool change_order(Lab *lab, MirFunction *function, MirInstr *instr,
                         const Mutation *mutation) {
  (void)lab, (void)mutation;
  MirInstr *other = instr->next;
  while (other->next && !other->memory && !reads_result(other, instr))
    other = other->next;
  if (!other->memory || reads_result(other, instr))
    return false;
  // No store may write what an invariant load reads, which the runs that judge mutants ignore.
  if (strstr(other->memory, "invariant") || (instr->memory && strstr(instr->memory, "invariant")))
    return false;
  mir_remove(function, instr);
  mir_insert(function, other->block, other->next, instr);
  return true;
}

static bool mark_dead(Lab *lab, MirFunction *function, MirInstr *instr, const Mutation *mutation) {
  (void)function;
  MirOperand *operand = some_operand(lab, instr, mutation);
  bool live = mir_is_reg(operand) && mir_is_def(operand) && !(operand->flags & MIR_DEAD);
  if (live)
    operand->flags |= MIR_DEAD;
  return live;
}

static bool mark_killed(Lab *lab, MirFunction *function, MirInstr *instr,
                        const Mutation *mutation) {
  (void)function;
  MirOperand *operand = some_operand(lab, instr, mutation);
  bool is_use = mir_is_reg(operand) && !(operand->flags & (MIR_DEF | MIR_KILLED));
  if (is_use)
    operand->flags |= MIR_KILLED;
  return is_use;
}

static bool drop_implicit(Lab *lab, MirFunction *function, MirInstr *instr,
                          const Mutation *mutation) {
  (void)function;
  MirOperand *operand = some_operand(lab, instr, mutation);
  if (operand->kind != MIR_PHYSREG || !(operand->flags & MIR_IMPLICIT))
    return false;
  *operand = instr->operands[--instr->operand_count];
  return true;
}

static bool change_class(Lab *lab, MirFunction *function, MirInstr *instr,
                         const Mutation *mutation) {
  static const char *const classes[] = {"sreg_32", "sreg_32_xm0_xexec", "sreg_64", "vgpr_32",
                                        "vreg_64", "vreg_64_align2",    "agpr_32", "av_32"};
  MirOperand *operand = some_operand(lab, instr, mutation);
  if (operand->kind != MIR_VREG || !mir_reg(function, operand->reg)->reg_class)
    return false;
  mir_reg(function, operand->reg)->reg_class =
      classes[random_below(&lab->random, COUNT_OF(classes))];
  return true;
}

enum { ARITHMETIC = DOMAIN_INTEGER | DOMAIN_FLOAT };

const Mutation mutations[MUTATION_COUNT] = {
    {"opcode", ARITHMETIC | DOMAIN_MEMORY | DOMAIN_FLOW, change_opcode, NULL, 0},
    {"operand", ARITHMETIC, change_operand, NULL, 0},
    {"immediate", DOMAIN_INTEGER | DOMAIN_FLOW, flip_bit, "src src0 src1 src2", 31},
    {"modifier", ARITHMETIC, flip_bit, "modifiers op_sel op_sel_hi bitop3", 4},
    {"clamp", ARITHMETIC, flip_bit, "clamp", 1},
    {"omod", DOMAIN_FLOAT, flip_bit, "omod", 2},
    {"dead flag", DOMAIN_INTEGER, mark_dead, NULL, 0},
    {"kill mark", DOMAIN_INTEGER | DOMAIN_FLOW, mark_killed, NULL, 0},
    {"implicit", ARITHMETIC | DOMAIN_MEMORY, drop_implicit, NULL, 0},
    {"class", ARITHMETIC | DOMAIN_MEMORY, change_class, NULL, 0},
    {"offset", DOMAIN_MEMORY, flip_bit, "offset offset0 offset1", 12},
    {"width", DOMAIN_MEMORY, change_width, NULL, 0},
    {"data", DOMAIN_MEMORY, change_operand, "data data0 data1 compare", 0},
    {"address", DOMAIN_MEMORY, change_operand, "addr base offset", 0},
    {"order", DOMAIN_MEMORY, change_order, NULL, 0},
    {"phi", DOMAIN_FLOW, change_origin, NULL, 0},
    {"origin", DOMAIN_FLOW, change_origin, NULL, 0},
    {"branch", DOMAIN_FLOW, change_branch, NULL, 0},
};

static bool is_in_domain(const MirInstr *instr, Domain domain) {
  if (domain == DOMAIN_FLOAT)
    return strstr(instr->opcode, "_F16") || strstr(instr->opcode, "_F32") ||
           strstr(instr->opcode, "_F64");
  return domain != DOMAIN_MEMORY || instr->memory;
}

static MirInstr *instr_at(const MirFunction *function, uint32_t index) {
  VEC_EACH (block, &function->blocks)
    for (MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (!index--)
        return instr;
  abort();
}

bool mutant_make(Lab *lab, MirFunction *function, const Mutation *mutation) {
  for (unsigned attempt = 0; attempt < 200; attempt++) {
    MirInstr *instr = instr_at(function, random_below(&lab->random, mir_instr_count(function)));
    if (instr != VEC_LAST(&function->blocks)->last && instr->operand_count &&
        is_in_domain(instr, lab->domain) && mutation->apply(lab, function, instr, mutation))
      return true;
  }
  return false;
}
