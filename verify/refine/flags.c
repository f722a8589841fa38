// Fast-math flags that a generic target has no right to.
#include "verify/refine/refine_internal.h"

static bool is_float_arithmetic(const MirInstr *instr) {
  static const char *const others[] = {"G_FCONSTANT", "G_FRAME_INDEX", "G_FREEZE",
                                       "G_FSHL",      "G_FSHR",        "G_FENCE",
                                       "G_FNEG",      "G_FABS",        "G_FPEXT"};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (string_equal(instr->opcode, others[i]))
      return false;
  return string_starts_with(instr->opcode, "G_F");
}

static const char *result_name(Arena *arena, const MirFunction *function, const MirInstr *instr) {
  return mir_def_count(instr) ? encode_register_name(arena, function, instr->operands) : "";
}

// The flags of `target` that neither its namesake in `source` has, nor all of that's arithmetic.
static uint32_t added_flags(const MirFunction *source, const MirFunction *target, uint32_t among) {
  Arena arena = {0};
  Map flagged = {0};
  uint32_t anywhere = 0, everywhere = among, added = 0;
  VEC_EACH (block, &source->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      if (instr->flags & among)
        map_put(&arena, &flagged, result_name(&arena, source, instr), instr);
      anywhere |= instr->flags;
      everywhere &= is_float_arithmetic(instr) ? instr->flags : among;
    }
  }
  VEC_EACH (block, &target->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      uint32_t doubtful = instr->flags & among & ~(anywhere & everywhere);
      if (!doubtful || !mir_is_generic(instr))
        continue;
      const MirInstr *namesake = map_get(&flagged, result_name(&arena, target, instr));
      added |= doubtful & ~(namesake ? namesake->flags : 0);
    }
  }
  arena_free(&arena);
  return added;
}

const char *flags_find_invented(const RefineJob *job) {
  uint32_t added = added_flags(job->source, job->target,
                               MIR_NSZ | MIR_ARCP | MIR_CONTRACT | MIR_AFN | MIR_REASSOC);
  return added ? mir_flag_name((unsigned)__builtin_ctz(added)) : NULL;
}
