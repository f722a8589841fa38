// A kill mark or a dead def promises later passes that nothing reads the register again. This finds
// the reads that break the promise, by propagating what may have been killed.
#include "verify/spec/machine_form.h"

// A unit is half a physical register, or after those a whole virtual one.
enum { FILE_UNITS = 512, PHYSICAL_UNITS = 4 * FILE_UNITS, PHYSICAL_WORDS = PHYSICAL_UNITS / 64 };

typedef struct {
  unsigned first, count;
} Units;

typedef struct {
  const MirFunction *function;
  Arena *arena;
  MachineFaults *faults; // NULL until the sets are complete
  uint64_t reserved[PHYSICAL_WORDS];
  uint64_t *killed;
  size_t words;
} Kills;

// None for the special registers, whose liveness llc does not track.
static Units physical_units(const char *name) {
  PhysRegister reg;
  if (!amdgpu_physical_register(name, &reg) || 2 * reg.first + reg.width / 16 > FILE_UNITS)
    return (Units){0};
  if (reg.kind == PHYS_SCC)
    return (Units){PHYSICAL_UNITS - 1, 1};
  unsigned file = reg.kind == PHYS_VCC ? 3 : reg.kind <= PHYS_AGPR ? reg.kind : 4;
  return file > 3 ? (Units){0}
                  : (Units){file * FILE_UNITS + 2 * reg.first + reg.offset / 16, reg.width / 16};
}

static Units units_of(const MirOperand *operand) {
  return operand->kind == MIR_VREG ? (Units){PHYSICAL_UNITS + operand->reg, 1}
                                   : physical_units(operand->name);
}

static void mark(uint64_t *set, Units units, bool on) {
  for (unsigned at = units.first; at < units.first + units.count; at++)
    set[at / 64] = (set[at / 64] & ~(1ULL << at % 64)) | (uint64_t)on << at % 64;
}

static bool all_in(const uint64_t *set, Units units) {
  for (unsigned at = units.first; at < units.first + units.count; at++)
    if (!(set[at / 64] >> at % 64 & 1))
      return false;
  return units.count;
}

// A part of a tuple may be copied with it although it holds nothing.
static bool is_part_of_implicit_use(const MirInstr *instr, Units part) {
  for (uint32_t i = mir_explicit_count(instr); i < instr->operand_count; i++) {
    Units whole = mir_is_def(&instr->operands[i]) ? (Units){0} : units_of(&instr->operands[i]);
    if (whole.count > part.count && whole.first <= part.first &&
        part.first + part.count <= whole.first + whole.count)
      return true;
  }
  return false;
}

static void check_read(Kills *k, const MirInstr *instr, const MirOperand *operand) {
  if (!k->faults || !mir_is_reg(operand) || (operand->flags & (MIR_DEF | MIR_UNDEF | MIR_INTERNAL)))
    return;
  Units units = units_of(operand);
  if (!all_in(k->killed, units) || is_part_of_implicit_use(instr, units) ||
      (operand->kind == MIR_PHYSREG && all_in(k->reserved, units)) ||
      (k->faults->count && VEC_LAST(k->faults).kind == FAULT_KILL &&
       VEC_LAST(k->faults).instr == instr))
    return;
  Text reason = {0};
  text_printf(&reason, "%s reads ", instr->opcode);
  if (operand->kind == MIR_VREG)
    mir_print_reg(&reason, k->function, operand->reg);
  else
    text_printf(&reason, "$%s", operand->name);
  text_append(&reason, ", which is marked dead or killed");
  VEC_PUSH(k->arena, k->faults, (MachineFault){FAULT_KILL, instr, text_finish(&reason, k->arena)});
}

static bool is_phi(const MirInstr *instr) {
  return string_equal(instr->opcode, "PHI") || string_equal(instr->opcode, "G_PHI");
}

// What was killed before the block concerns only one edge's operands. A mark on an earlier phi
// concerns them all. Overwrites `killed`.
static void check_phis(Kills *k, const MirBlock *block) {
  memset(k->killed, 0, k->words * sizeof *k->killed);
  for (const MirInstr *phi = block->first; phi && is_phi(phi); phi = phi->next) {
    for (uint32_t i = 1; i < phi->operand_count; i++)
      check_read(k, phi, &phi->operands[i]);
    for (uint32_t i = 1; i < phi->operand_count; i++)
      if (mir_is_reg(&phi->operands[i]) && phi->operands[i].flags & MIR_KILLED)
        mark(k->killed, units_of(&phi->operands[i]), true);
  }
}

// The marks of a bundle take effect together, so they are passed over.
static void walk_block(Kills *k, const MirBlock *block) {
  bool in_bundle = false;
  for (const MirInstr *instr = block->first; instr; instr = instr->next) {
    if (string_starts_with(instr->opcode, "DBG_"))
      continue;
    const MirOperand *first = instr->operands, *end = first + instr->operand_count;
    in_bundle |= instr->flags & MIR_OPENS_BUNDLE;
    for (const MirOperand *at = first; at < end && !is_phi(instr); at++)
      check_read(k, instr, at);
    for (const MirOperand *at = first; at < end && !in_bundle; at++)
      if (mir_is_reg(at) && (at->flags & MIR_KILLED ||
                             (at->flags & MIR_DEAD && (at->kind != MIR_VREG || !at->subreg))))
        mark(k->killed, units_of(at), true);
    for (const MirOperand *at = first; at < end; at++)
      if (mir_is_reg(at) && mir_is_def(at) && (in_bundle || !(at->flags & MIR_DEAD)))
        mark(k->killed, units_of(at), false);
    in_bundle &= !(instr->flags & MIR_CLOSES_BUNDLE);
  }
}

// Carries the virtual registers over the edge, and says whether that added any. A physical register
// may rightly be dead on one edge into a block, where other lanes have it.
static bool follow_edge(Kills *k, const MirBlock *from, const MirBlock *to, uint64_t *entry) {
  for (const MirInstr *phi = to->first; phi && is_phi(phi); phi = phi->next)
    for (uint32_t i = 1; i + 1 < phi->operand_count; i += 2)
      if (phi->operands[i + 1].imm == from->number)
        check_read(k, phi, &phi->operands[i]);
  uint64_t added = 0;
  for (size_t i = PHYSICAL_WORDS; i < k->words; i++) {
    added |= k->killed[i] & ~entry[i];
    entry[i] |= k->killed[i];
  }
  return added;
}

static bool walk_function(Kills *k, const Machine *machine, const Map *positions,
                          uint64_t *entries) {
  MirBlock *const *blocks = k->function->blocks.items;
  bool changed = false;
  for (uint32_t at = 0; at < k->function->blocks.count; at++) {
    check_phis(k, blocks[at]);
    memcpy(k->killed, entries + at * k->words, k->words * sizeof *entries);
    walk_block(k, blocks[at]);
    for (const MirInstr *instr = blocks[at]->first; instr; instr = instr->next)
      for (uint32_t i = 0; i < instr->operand_count && !is_phi(instr); i++) {
        const MirOperand *label = &instr->operands[i];
        uintptr_t to = label->kind == MIR_BLOCK
                           ? (uintptr_t)map_get_ptr(positions, int_to_ptr(label->imm + 1))
                           : 0;
        if (to--)
          changed |= follow_edge(k, blocks[at], blocks[to], entries + to * k->words);
      }
    const MirInstr *last = blocks[at]->last;
    bool is_unreachable = blocks[at]->successors && !*blocks[at]->successors;
    if (at + 1 < k->function->blocks.count && !is_unreachable &&
        !(last && machine_traits(machine, last->opcode) & TRAIT_NO_FALLTHROUGH))
      changed |= follow_edge(k, blocks[at], blocks[at + 1], entries + (at + 1) * k->words);
  }
  return changed;
}

static bool has_marks(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].flags & (MIR_KILLED | MIR_DEAD))
          return true;
  return false;
}

void machine_check_kills(const Machine *machine, const MirFunction *function, Arena *arena,
                         MachineFaults *faults) {
  if (!has_marks(function))
    return;
  Arena scratch = {0};
  Kills k = {function, arena, .words = PHYSICAL_WORDS + (function->regs.count + 63) / 64};
  mark(k.reserved, physical_units("sgpr32_sgpr33_sgpr34"), true);
  MAP_EACH (entry, &function->machine_info)
    if (*(const char *)entry->value == '$' && !string_starts_with(entry->key, "argumentInfo"))
      mark(k.reserved, physical_units((const char *)entry->value + 1), true);
  Map positions = {0};
  for (uint32_t at = 0; at < function->blocks.count; at++)
    map_put_ptr(&scratch, &positions, int_to_ptr(function->blocks.items[at]->number + 1ULL),
                int_to_ptr(at + 1));
  k.killed = ARENA_ARRAY(&scratch, uint64_t, k.words);
  uint64_t *entries = ARENA_ARRAY(&scratch, uint64_t, k.words * function->blocks.count);
  while (function->blocks.count > 1 && walk_function(&k, machine, &positions, entries)) {
  }
  k.faults = faults;
  walk_function(&k, machine, &positions, entries);
  arena_free(&scratch);
}
