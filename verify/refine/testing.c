// Runs on made-up inputs, for what no proof has settled.
#include "core/support/random.h"
#include "verify/refine/decide.h"
#include "verify/refine/memory/accesses.h"

#include <glib.h>

enum { DWORD = 32, WILD_EVERY = 4, POINTER_STEP = 0x10000 };

// Most runs have one lane. More show what goes wrong when lanes part.
static uint64_t lanes_for(Random *random, unsigned run) {
  static const uint64_t masks[] = {1, 3, 1, 7, 1, 6};
  return run % 7 < COUNT_OF(masks) ? masks[run % 7] : (random_next(random) & 0x80010037) | 2;
}

// Wide registers are likely pointers, and others counts, indices or the halves of pointers. A
// scalar is often the number of a group, beyond the first of which a kernel has nothing to do.
static uint32_t tame_word(Random *random, PhysRegister reg, unsigned dword, unsigned lane,
                          bool is_pointer) {
  if (is_pointer)
    return dword % 2 ? 0
                     : POINTER_STEP * (1 + reg.first + dword + DWORD * reg.kind) +
                           (wave_is_per_lane(reg.kind) ? 0x400 * lane : 0);
  if (!wave_is_per_lane(reg.kind) && random_chance(random, 50))
    return 0;
  return (random_chance(random, 50) ? 1 : 8) * random_below(random, 6);
}

static uint32_t wild_word(Random *random) {
  static const uint32_t edges[] = {0,          1,          UINT32_MAX, 0x80000000, 0x7fffffff,
                                   0x3f800000, 0x7fc00000, 0xffff,     0xff};
  return random_chance(random, 50) ? edges[random_below(random, COUNT_OF(edges))]
                                   : (uint32_t)random_next(random) >>
                                         random_below(random, 2) * random_below(random, DWORD);
}

// The translator builds a pointer from two registers.
static bool is_half_of_pointer(const MirFunction *function, const MirInstr *copy, unsigned *dword) {
  if (copy->operands[0].kind != MIR_VREG)
    return false;
  for (const MirInstr *user = copy->next; user && user != copy->block->last; user = user->next) {
    if (!string_equal(user->opcode, "G_MERGE_VALUES"))
      continue;
    for (*dword = 0; *dword < 2 && user->operand_count == 3; ++*dword)
      if (user->operands[1 + *dword].reg == copy->operands[0].reg)
        return mir_reg(function, user->operands[0].reg)->type.kind == MIR_TYPE_POINTER;
  }
  return false;
}

static void make_up_register(Arena *arena, Random *random, const MirFunction *function,
                             const MirInstr *instr, PhysRegister reg, bool is_wild,
                             WaveState *state) {
  unsigned half = 0;
  bool is_pointer = reg.width > DWORD || is_half_of_pointer(function, instr, &half);
  for (unsigned dword = 0; dword * DWORD < reg.width; dword++) {
    uint32_t *lanes = wave_state_register(arena, state, reg.kind, reg.first + dword)->lanes;
    for (unsigned lane = 0; lane < WAVE_MAX_LANES; lane++)
      lanes[lane] = is_wild && !is_pointer ? wild_word(random)
                                           : tame_word(random, reg, dword + half, lane, is_pointer);
  }
}

static bool refute_by_run(Task *task, unsigned run, uint64_t seed) {
  const MirFunction *source = task->job->source;
  Arena *arena = &task->refiner->arena;
  Random random = {hash_combine(seed, run)};
  MemoryImage memory = {.invents = true, .tame_seed = 1 + run};
  WaveState state = {lanes_for(&random, run), .memory = &memory};
  // Tame values keep loops short.
  bool is_wild = (run + 1) % (source->blocks.count > 1 ? WILD_EVERY : 2) == 0;
  bool is_kernel = source->ir && source->ir->is_kernel;
  for (const MirInstr *instr = source->blocks.items[0]->first; instr; instr = instr->next)
    for (uint32_t i = mir_def_count(instr); i < mir_explicit_count(instr); i++) {
      PhysRegister reg;
      if (instr->operands[i].kind == MIR_PHYSREG &&
          amdgpu_physical_register(instr->operands[i].name, &reg) && reg.kind != PHYS_EXEC)
        make_up_register(arena, &random, source, instr, reg, is_wild, &state);
    }
  // Work-items are numbered as their lanes.
  uint32_t *ids = is_kernel ? wave_state_register(arena, &state, PHYS_VGPR, 0)->lanes : NULL;
  for (unsigned lane = 0; ids && lane < WAVE_MAX_LANES; lane++)
    ids[lane] = lane;
  return decide_replay(task, &state);
}

bool testing_refutes(Task *task, unsigned runs, uint64_t seed) {
  // A few are made even if the proof has used up the time.
  enum { ALWAYS = 4 };
  size_t terms = 0;
  for (unsigned run = 0; run < runs && (run < ALWAYS || !refiner_is_late(task->refiner)); run++) {
    refiner_clear(task->refiner);
    if (refute_by_run(task, run, seed))
      return true;
    terms += term_graph_size(task->refiner->graph);
    if (task->job->most_terms && terms > task->job->most_terms)
      break;
  }
  return false;
}

bool testing_confirms(Task *task) {
  Arena *arena = &task->refiner->arena;
  StringVec texts = {0};
  const char *name;
  json_t *value;
  json_object_foreach(task->job->suspect, name, value)
      VEC_PUSH(arena, &texts, arena_printf(arena, "%s=%s", name, json_string_value(value)));
  WaveState state;
  Text error = {0};
  bool is_read =
      task->job->suspect && assignments_read(task->refiner, task->job->subtarget->wave_size,
                                             texts.items, texts.count, &state, &error);
  text_free(&error);
  return is_read && decide_replay(task, &state);
}

Result refine_test(Refiner *refiner, const RefineJob *job, unsigned runs) {
  Result result = RESULT_INIT;
  Task task = {refiner, job, .result = &result};
  refiner_reset(refiner);
  // Other runs say nothing for a pair that cannot be run on the suspect.
  if (!testing_confirms(&task) && (task.tested || !job->suspect) &&
      !testing_refutes(&task, runs, 0))
    result.tested = task.tested;
  g_free(task.reason);
  return result;
}
