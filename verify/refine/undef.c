// In LLVM IR, each use of a value that was computed from an undefined one may see another result,
// and the combiners rely on that. It is modelled only where the result can be anything, so
// elsewhere it may excuse a counterexample.
#include "verify/refine/refine_internal.h"

enum { DEFINED, WHOLLY_UNDEFINED, PARTLY_UNDEFINED };

typedef enum { FROM_UNDEF, FROM_UNDEF_ANYWHERE, FROM_ANYEXT } Origin;

static uint8_t own_state(const MirInstr *instr, Origin origin) {
  if (origin == FROM_ANYEXT)
    return string_equal(instr->opcode, "G_ANYEXT") ? PARTLY_UNDEFINED : DEFINED;
  return string_equal(instr->opcode, "G_IMPLICIT_DEF") ? WHOLLY_UNDEFINED : DEFINED;
}

// Such a use may run many times. A phi only passes the value on.
static bool reads_from_other_block(const MirFunction *function, const MirInstr *instr,
                                   const MirOperand *use) {
  const MirInstr *def = mir_reg(function, use->reg)->def;
  return def && def->block != instr->block && !string_ends_with(instr->opcode, "PHI");
}

static const MirOperand *find_shared(Arena *arena, const MirFunction *function, Origin origin) {
  uint8_t *states = ARENA_ARRAY(arena, uint8_t, function->regs.count + 1);
  // In a run with some lanes turned off, no value is wholly undefined.
  uint8_t least_shared = origin == FROM_UNDEF_ANYWHERE && function->blocks.count > 1
                             ? WHOLLY_UNDEFINED
                             : PARTLY_UNDEFINED;
  VEC_EACH (block, &function->blocks) {
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      uint32_t def_count = mir_def_count(instr);
      uint8_t state = own_state(instr, origin);
      bool reads_scalar = false;
      bool passes = string_equal(instr->opcode, "COPY") || encode_passes_undef(instr->opcode);
      bool stops = string_equal(instr->opcode, "G_FREEZE") ||
                   (origin == FROM_UNDEF && strstr(instr->opcode, "VECTOR"));
      // A shuffle may use one element many times.
      bool repeats = string_equal(instr->opcode, "G_SHUFFLE_VECTOR");
      for (uint32_t i = def_count; i < instr->operand_count && !stops; i++) {
        uint8_t read =
            instr->operands[i].kind == MIR_VREG ? states[instr->operands[i].reg] : DEFINED;
        if (read != DEFINED && origin == FROM_UNDEF_ANYWHERE &&
            reads_from_other_block(function, instr, &instr->operands[i]))
          return &instr->operands[i];
        if (read != DEFINED && state != WHOLLY_UNDEFINED)
          state = passes ? read : PARTLY_UNDEFINED;
        reads_scalar |= read != DEFINED &&
                        string_equal(mir_reg(function, instr->operands[i].reg)->bank, "sgpr");
      }
      for (const MirOperand *def = instr->operands; def < instr->operands + def_count; def++) {
        if (def->kind != MIR_VREG)
          continue;
        states[def->reg] = state;
        const MirRegInfo *info = mir_reg(function, def->reg);
        if ((state >= least_shared && (repeats || info->use_count > 1)) ||
            (reads_scalar && mir_is_generic(instr) && string_equal(info->bank, "vgpr")))
          return def;
      }
    }
  }
  return NULL;
}

static bool has_open_bits(const json_t *counterexample, const char *side) {
  const char *value = json_string_value(json_object_get(counterexample, side));
  return value && strchr(value, '?');
}

// The legalizer may give each use of a G_ANYEXT its own, or a G_IMPLICIT_DEF for the high parts.
static bool may_repeat_an_extension(const MirFunction *function) {
  unsigned extensions = 0;
  VEC_EACH (block, &function->blocks) {
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      extensions += string_equal(instr->opcode, "G_ANYEXT");
      if (extensions > 1 || string_ends_with(instr->opcode, "IMPLICIT_DEF"))
        return true;
    }
  }
  return false;
}

SharedUndef undef_find_shared(Arena *arena, const RefineJob *job, const json_t *counterexample) {
  const MirOperand *shared = find_shared(arena, job->source, FROM_UNDEF);
  bool got_open_bits = has_open_bits(counterexample, "got");
  // Undefined padding in a vector and undefined operands of phis are common, and leave other values
  // alone. So vectors and other blocks count only if open bits show in the difference.
  if (!shared && (got_open_bits || has_open_bits(counterexample, "expected")))
    shared = find_shared(arena, job->source, FROM_UNDEF_ANYWHERE);
  if (shared || !got_open_bits || !may_repeat_an_extension(job->target))
    return (SharedUndef){shared, "G_IMPLICIT_DEF"};
  return (SharedUndef){find_shared(arena, job->source, FROM_ANYEXT), "G_ANYEXT"};
}
