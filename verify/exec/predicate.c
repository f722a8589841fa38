// When instructions run: on which paths of the wave, and in which lanes.
#include "verify/exec/state.h"

Predicate predicate_start(Wave *wave) {
  return (Predicate){GUARD_ALWAYS, GUARD_ALWAYS, wave->starts, wave->exec};
}

static Guard *new_lanes(Wave *wave) { return ARENA_ARRAY(wave->arena, Guard, wave->count); }

// $exec is named after its lanes, so that it is again the same term when they come back.
Predicate predicate_with_lanes(Wave *wave, Guard path, const Guard *lanes) {
  Guard bits[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < wave->count; lane++)
    bits[lane] = lanes[lane] == guard_and(wave->guards, path, wave->starts[lane])
                     ? wave->starts[lane]
                     : guard_restrict(wave->guards, lanes[lane], path);
  const Term *exec = wave_mask(wave, bits);
  return (Predicate){path, guard_and(wave->guards, path, wave_any_lane(wave, exec)), lanes, exec};
}

Predicate predicate_with_exec(Wave *wave, Predicate when, const Term *exec) {
  Guard *lanes = new_lanes(wave);
  for (unsigned lane = 0; lane < wave->count; lane++)
    lanes[lane] = guard_and(wave->guards, when.path,
                            guard_of(wave->guards, wave_exact_bit(wave, exec, lane)));
  if (!term_is_const(exec))
    return predicate_with_lanes(wave, when.path, lanes);
  return (Predicate){when.path, term_is_false(exec) ? GUARD_NEVER : when.path, lanes, exec};
}

Predicate predicate_if(Wave *wave, Predicate when, Guard condition) {
  if (condition == GUARD_ALWAYS)
    return when;
  Guard *lanes = new_lanes(wave);
  for (unsigned lane = 0; lane < wave->count; lane++)
    lanes[lane] = guard_and(wave->guards, when.lanes[lane], condition);
  return (Predicate){guard_and(wave->guards, when.path, condition),
                     guard_and(wave->guards, when.any, condition), lanes, when.exec};
}

Predicate predicate_join(Wave *wave, Predicate a, Predicate b) {
  if (a.path == GUARD_NEVER || b.path == GUARD_NEVER)
    return a.path == GUARD_NEVER ? b : a;
  Guard *lanes = new_lanes(wave), path = guard_or(wave->guards, a.path, b.path);
  for (unsigned lane = 0; lane < wave->count; lane++)
    lanes[lane] = guard_or(wave->guards, a.lanes[lane], b.lanes[lane]);
  if (a.exec != b.exec)
    return predicate_with_lanes(wave, path, lanes);
  return (Predicate){path, guard_or(wave->guards, a.any, b.any), lanes, a.exec};
}

Predicate predicate_all_lanes(Wave *wave, Predicate when) {
  Guard *lanes = new_lanes(wave);
  for (unsigned lane = 0; lane < wave->count; lane++)
    lanes[lane] = when.path;
  when.lanes = lanes;
  return when;
}

void state_enter(State *e, Predicate when) {
  if (e->trapped && when.lanes) {
    Guard *lanes = new_lanes(e->wave);
    for (unsigned lane = 0; lane < e->wave->count; lane++)
      lanes[lane] = guard_unless(e->guards, when.lanes[lane], e->trapped[lane]);
    when.lanes = memcmp(lanes, when.lanes, e->wave->count * sizeof *lanes) ? lanes : when.lanes;
  }
  e->when = when;
  wave_set_running(e->wave, when.lanes[0]);
}

bool state_set_exec(State *e, const Term *exec) {
  Wave *wave = e->wave;
  uint64_t listed = 0;
  for (unsigned lane = 0; lane < wave->count; lane++)
    listed |= (uint64_t)1 << wave->numbers[lane];
  if (wave->state && !wave_is_compiled(wave) &&
      !term_is_false(term_and(e->graph, exec, term_const(e->graph, wave->size, ~listed))))
    return state_fail(e, EXECUTION_NEEDS_ALL_LANES, "%s turns on more lanes", e->instr->opcode);
  state_enter(e, predicate_with_exec(wave, e->when, exec));
  return true;
}
