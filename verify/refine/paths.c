// Seeks a counterexample where a block is not proved. Both functions take one path through it, the
// solver finds an input that leads that way and tells them apart, and a run confirms it.
#include "verify/refine/decide.h"

// Most paths have one lane. A second shows what goes wrong when lanes part.
enum { PATHS = 24, TWO_LANES_EVERY = 3 };

// NULL, or the encoding that failed.
static const Encoding *take_path(Task *task, Pair *pair, uint64_t lanes) {
  Refiner *refiner = task->refiner;
  unsigned size = task->job->subtarget->wave_size;
  wave_init_explicit(&pair->wave, &refiner->arena, refiner->graph, size, lanes, false);
  pair->wave.exec = term_const(refiner->graph, size, lanes);
  return pair_encode(refiner, task->job, pair);
}

static bool is_new(Arena *arena, Map *taken, const Route *route, uint64_t lanes) {
  uint64_t hash = lanes;
  VEC_EACH (decision, &route->decisions)
    hash = hash_combine(hash, *decision + 1);
  void **slot = map_slot_ptr(arena, taken, int_to_ptr(hash));
  bool is_first = !*slot;
  *slot = taken;
  return is_first;
}

bool paths_refute(Task *task, uint32_t block) {
  Arena arena = {0};
  Map taken = {0};
  Result found = RESULT_INIT;
  Task search = {task->refiner, task->job, .result = &found};
  Outcome outcome = OUTCOME_UNDECIDED;
  for (uint32_t seed = 0;
       seed < PATHS && outcome != OUTCOME_REFUTED && !refiner_is_late(task->refiner); seed++) {
    uint64_t lanes = seed % TWO_LANES_EVERY == TWO_LANES_EVERY - 1 ? 3 : 1;
    // A wrong value on a loop's way back shows only in the next turn.
    Route route = {{seed}, block, .visits = 1 + seed % 2};
    Pair pair = {.route = &route};
    refiner_clear(task->refiner);
    const Encoding *failed = take_path(&search, &pair, lanes);
    // With two lanes, a value counts as divergent once they have parted.
    if (failed && lanes == 1 && pair_is_ill_formed(&pair, failed))
      outcome = decide_failure(&search, &pair, failed);
    else if (!failed && is_new(&arena, &taken, &route, lanes))
      outcome = decide_pair(&search, &pair);
  }
  arena_free(&arena);
  result_free(outcome == OUTCOME_REFUTED ? task->result : &found);
  if (outcome == OUTCOME_REFUTED)
    *task->result = found;
  return outcome == OUTCOME_REFUTED;
}
