// In LLVM IR, each use of a value that was computed from an undefined one may see another result,
// and the combiners rely on that. It is modelled only where the result can be anything, so
// elsewhere it may excuse a counterexample.
#include "verify/refine/refine_internal.h"

enum { DEFINED, WHOLLY_UNDEFINED, PARTLY_UNDEFINED };

typedef enum { FROM_UNDEF, FROM_UNDEF_AND_VECTORS, FROM_ANYEXT } Origin;

static uint8_t own_state(const MirInstr *instr, Origin origin) {
  if (origin == FROM_ANYEXT)
    return string_equal(instr->opcode, "G_ANYEXT") ? PARTLY_UNDEFINED : DEFINED;
  return string_equal(instr->opcode, "G_IMPLICIT_DEF") ? WHOLLY_UNDEFINED : DEFINED;
}

static const MirOperand *find_shared(Arena *arena, const MirFunction *function, Origin origin) {
  uint8_t *states = ARENA_ARRAY(arena, uint8_t, function->regs.count + 1);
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
        if ((state == PARTLY_UNDEFINED && (repeats || info->use_count > 1)) ||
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

static bool has_implicit_def(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (string_ends_with(instr->opcode, "IMPLICIT_DEF"))
        return true;
  return false;
}

SharedUndef undef_find_shared(Arena *arena, const RefineJob *job, const json_t *counterexample) {
  const MirOperand *shared = find_shared(arena, job->source, FROM_UNDEF);
  bool got_open_bits = has_open_bits(counterexample, "got");
  // Padding a vector with undefined elements is common, and leaves its other elements alone. So
  // vectors count only if open bits show in the difference.
  if (!shared && (got_open_bits || has_open_bits(counterexample, "expected")))
    shared = find_shared(arena, job->source, FROM_UNDEF_AND_VECTORS);
  if (shared || !got_open_bits || !has_implicit_def(job->target))
    return (SharedUndef){shared, "G_IMPLICIT_DEF"};
  // The legalizer fills the high parts of a wide G_ANYEXT with a G_IMPLICIT_DEF for each use.
  return (SharedUndef){find_shared(arena, job->source, FROM_ANYEXT), "G_ANYEXT"};
}
