// Executes one function on values that a user gives.
#include "verify/interp/interp.h"
#include "verify/refine/memory/accesses.h"
#include "verify/refine/pair.h"

#include <stdlib.h>

enum { MAX_STEPS = 100000 };

static bool is_known(const State *e, Lanes content) {
  for (unsigned lane = 0; lane < e->wave->count; lane++) {
    Value value = lanes_at(content, lane);
    for (const Element *at = value.elements; at < value.elements + value.count; at++)
      if (e->wave->starts[lane] && !term_is_true(at->poison) &&
          !(term_is_const(at->bits) && term_is_const(at->poison)))
        return false;
  }
  return true;
}

static bool append_result(Text *out, State *e, Map *shown, const char *label, Lanes content) {
  Text text = {0};
  text_printf(&text, "  %s = ", label);
  listing_append_lanes(&text, e->wave, content);
  const char *line = text_finish(&text, e->arena);
  if (!map_get(shown, line))
    text_printf(out, "%s\n", line);
  map_put(e->arena, shown, line, line);
  return is_known(e, content);
}

// Returns whether none of them has unspecified bits.
static bool append_results(Text *out, Execution *execution, const char *also) {
  State *e = execution->state;
  ObservedVec results = interface_results(execution, also), effects = {0};
  StringVec labels = {0};
  Map shown = {0};
  bool known = term_is_const(execution->undefined);
  if (execution->assumes_uniformity)
    text_append(out, "It puts a divergent value in a scalar register.\n");
  if (execution->uncertainty)
    text_printf(out, "The run rests on %s.\n", execution->uncertainty);
  text_append(out, "Observed:\n");
  VEC_EACH (result, &results)
    known &= append_result(out, e, &shown,
                           function_register_name(e->arena, e->function, result->operand),
                           result->content);
  memory_list_effects(execution, &labels, &effects);
  for (uint32_t i = 0; i < labels.count; i++)
    known &= append_result(out, e, &shown, labels.items[i], effects.items[i].content);
  if (!term_is_false(execution->undefined))
    text_printf(out, "  the behaviour %s undefined\n",
                term_is_true(execution->undefined) ? "is" : "may be");
  return known;
}

// `is_exact` receives whether there is no need to repeat it with no interpreter.
static RunStatus run_once(Refiner *refiner, const RunJob *job, Interpreter *interpreter,
                          Text *listing, bool *is_exact) {
  refiner_reset(refiner);
  *is_exact = true;
  const MirFunction *function = job->function;
  WaveState state;
  if (!assignments_read(refiner, job->subtarget->wave_size, job->assignments, job->assignment_count,
                        &state, listing))
    return RUN_BAD_INPUT;
  const char *shown = job->shown ? job->shown + (job->shown[0] == '$') : NULL;
  if (shown && !amdgpu_physical_register(shown, &(PhysRegister){0})) {
    text_printf(listing, "cannot show '%s': there is no such register", job->shown);
    return RUN_BAD_INPUT;
  }
  Wave wave;
  Execution execution = {.status = EXECUTION_NEEDS_ALL_LANES};
  bool is_final = mir_is_final(function),
       is_sound = refiner_check_form(refiner, function, job->subtarget, &execution);
  for (int all_lanes = 0;
       is_sound && all_lanes < 2 && execution.status == EXECUTION_NEEDS_ALL_LANES; all_lanes++) {
    wave_init_concrete(&wave, &refiner->guards, job->subtarget->wave_size, &state, all_lanes);
    ExecutionContext context = refiner_context(refiner, job->subtarget, function, &wave);
    context.has_banks = function_has_banks(function);
    context.is_final = is_final;
    context.runs_alone = true;
    context.placements = state.placements;
    context.max_steps = job->max_steps                          ? job->max_steps
                        : mir_instr_count(function) > MAX_STEPS ? 0
                                                                : MAX_STEPS;
    context.deadline = 0;
    if (interpreter)
      context.environment = interp_environment(interpreter);
    execute_function(&context, function, &execution);
  }
  VEC_EACH (use, &execution.uses)
    if (execution.status == EXECUTION_DONE && use->when.path > GUARD_ALWAYS)
      execution.unfinished = use->when.path;
  if (execution.status == EXECUTION_DONE && execution.unfinished)
    state_fail(execution.state, EXECUTION_UNSUPPORTED, "a branch depends on unspecified bits");
  // A longer run is beyond terms, so the interpreter's answer stands even with more unspecified
  // bits.
  *is_exact = !interpreter || !interpreter->has_run || interpreter->is_endless ||
              (execution.unlisted_steps > MAX_STEPS && !interpreter->gave_up);
  if (job->is_compiled)
    *job->is_compiled = interpreter && interpreter->has_run;
  if (execution.status != EXECUTION_DONE) {
    text_append(listing, execution_failure(&refiner->arena, &execution, ""));
    return execution.status == EXECUTION_ILL_FORMED ? RUN_ILL_FORMED : RUN_UNSUPPORTED;
  }
  if (!job->is_quiet)
    listing_append_function(listing, &wave, &execution);
  bool known = append_results(listing, &execution, shown);
  *is_exact = *is_exact || (known && !interpreter->may_differ &&
                            execution.uncertainty == interpreter->uncertainty);
  return RUN_DONE;
}

RunStatus refine_run(Refiner *refiner, const RunJob *job, Text *listing) {
  size_t start = listing->length;
  bool is_exact;
  Interpreter interpreter = {0};
  RunStatus status =
      run_once(refiner, job, job->is_quiet ? &interpreter : NULL, listing, &is_exact);
  if (is_exact)
    return status;
  text_truncate(listing, start);
  return run_once(refiner, job, NULL, listing, &is_exact);
}
