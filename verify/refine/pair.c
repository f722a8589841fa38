// Executes a source and a target on one wave and states what refinement claims of them.
#include "verify/refine/loops/alignment.h"
#include "verify/refine/memory/accesses.h"

// Of a loop that is unrolled, where it is not known whether they are made.
enum { UNDECIDED_ITERATIONS = 3 };
#define REPLAY_SECONDS 0.25

Pair *pair_new(Refiner *refiner, const RefineJob *job, Attempt attempt) {
  Pair *pair = ARENA_NEW(&refiner->arena, Pair);
  *pair = (Pair){refiner, job, .attempt = attempt};
  bool exec_changes = function_changes_exec(job->source) || function_changes_exec(job->target);
  if (attempt.lanes)
    wave_init_explicit(&pair->wave, &refiner->guards, job->subtarget->wave_size, attempt.lanes,
                       exec_changes);
  else
    wave_init_abstract(&pair->wave, &refiner->guards, job->subtarget->wave_size, exec_changes);
  if (attempt.guide)
    floats_list_target(&refiner->arena, &pair->wave.float_bits, attempt.guide);
  return pair;
}

// ---- Faults that need no wave

static const MirInstr *second_def(const MirFunction *function, MirReg *reg) {
  for (*reg = 0; *reg < function->regs.count; ++*reg)
    if (mir_reg(function, *reg)->def_count > 1)
      return mir_reg(function, *reg)->def;
  return NULL;
}

static const MirInstr *first_generic(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr && function->selected; instr = instr->next)
      if (mir_is_generic(instr))
        return instr;
  return NULL;
}

// A target stays in SSA form, unless it says otherwise or its source is past selection.
static bool check_stage(Pair *pair) {
  const RefineJob *job = pair->job;
  Arena *arena = pair->wave.arena;
  MirReg reg;
  bool stays_ssa = !job->source->selected && !job->is_from_ir && !second_def(job->source, &reg) &&
                   !mir_info_is_false(job->target, "isSSA");
  const MirInstr *culprit = stays_ssa ? second_def(job->target, &reg) : NULL;
  const char *reason = NULL;
  if (culprit) {
    MirOperand operand = mir_use(reg);
    reason = arena_printf(arena, "%s is defined twice",
                          function_register_name(arena, job->target, &operand));
  } else if (!job->source->selected && (culprit = first_generic(job->target))) {
    reason = arena_printf(arena, "%s is left after selection", culprit->opcode);
  }
  if (culprit)
    pair->target = (Execution){job->target, EXECUTION_ILL_FORMED, reason, .culprit = culprit};
  return !culprit;
}

static bool check_waits(Pair *pair) {
  const RefineJob *job = pair->job;
  WaitsFinding *waits = &pair->refiner->waits;
  *waits = waits_check(pair->refiner->checker->machine, job->subtarget, job->source, job->target,
                       job->span | (job->is_final ? SPAN_SEEMS_FINAL : 0));
  if (waits->culprit)
    pair->target =
        (Execution){job->target, EXECUTION_ILL_FORMED, waits->reason, .culprit = waits->culprit};
  return !waits->culprit;
}

// LLVM's tests give passes code that cannot be encoded, but whose meaning is plain.
static bool has_meaning(Pair *pair) {
  MachineFaults faults = machine_list_faults(pair->refiner->checker->machine, pair->job->subtarget,
                                             pair->job->source, CODE_TARGET, pair->wave.arena);
  VEC_EACH (fault, &faults)
    if (fault->kind != FAULT_OPCODE && fault->kind != FAULT_REGISTER &&
        fault->kind != FAULT_CONSTANT && fault->kind != FAULT_COPY_SIZE &&
        fault->kind != FAULT_CONSTANT_BUS)
      return false;
  return true;
}

const Execution *pair_check_forms(Pair *pair) {
  const RefineJob *job = pair->job;
  bool is_sound = refiner_check_form(pair->refiner, job->source, job->subtarget, &pair->source);
  if (!is_sound && !(job->target_producer && has_meaning(pair)))
    return &pair->source;
  const MachineFault *fault = machine_find_new_fault(
      pair->refiner->checker->machine, job->subtarget, job->source, job->target, pair->wave.arena);
  if (fault && !is_sound)
    return &pair->source;
  pair->source = (Execution){0};
  if (fault)
    pair->target =
        (Execution){job->target, EXECUTION_ILL_FORMED, fault->reason, .culprit = fault->instr};
  return !fault && check_stage(pair) && check_waits(pair) ? NULL : &pair->target;
}

// ---- Execution

const char *pair_stack_pointer(const RefineJob *job) {
  const char *before = map_get(&job->source->machine_info, "stackPtrOffsetReg");
  const char *after = map_get(&job->target->machine_info, "stackPtrOffsetReg");
  return after && *after == '$' && (!before || string_equal(before, "$sp_reg")) ? after + 1 : NULL;
}

static ExecutionContext context_of(Pair *pair, bool is_target) {
  const RefineJob *job = pair->job;
  ExecutionContext context =
      refiner_context(pair->refiner, job->subtarget, job->source, &pair->wave);
  context.environment =
      (Environment){pair, accesses_perform, .cut = pair->alignment ? alignment_cut : NULL};
  context.is_target = is_target;
  context.is_final = job->is_final && (is_target || mir_is_final(job->source));
  // A test may look lowered, but was not if the pass is the first to say so.
  static const char key[] = "frameInfo.isCalleeSavedInfoValid";
  context.is_lowered = is_target ? mir_is_lowered(job->target)
                                 : context.is_lowered && (mir_info_is_true(job->source, key) ||
                                                          !mir_info_is_true(job->target, key));
  context.is_from_ir = job->is_from_ir;
  context.has_policies = job->is_from_ir || pair->refiner->waits.is_checked;
  context.has_banks = function_has_banks(job->source) || function_has_banks(job->target);
  context.keeps_conditions =
      !is_target && pair->wave.abstract_lane && job->target->selected && !job->source->selected;
  context.source_chooses = pair->wave.state;
  context.combines_atomics = pair->attempt.combines_atomics;
  context.stack_pointer = pair_stack_pointer(job);
  context.has_frame =
      !context.stack_pointer && (mir_stack_object(job->source, false, 0, &(MirStackObject){0}) ||
                                 mir_stack_object(job->target, false, 0, &(MirStackObject){0}));
  context.convention = is_target ? job->source : NULL;
  context.placements = layout_placements(pair, is_target);
  if (pair->attempt.follows)
    context.follows = job->target->selected || !job->target->regs.count || job->is_from_ir
                          ? FOLLOWS_MACHINE
                          : FOLLOWS_GENERIC;
  context.parameters = job->parameters;
  context.max_iterations = UNDECIDED_ITERATIONS;
  // A counterexample that came late still gets some time to be replayed.
  if (pair->wave.state && context.deadline)
    context.deadline += (int64_t)((pair->refiner->seconds / 4 + REPLAY_SECONDS) * 1e6);
  return context;
}

// Only a source can promise that a value is uniform. Where branches may hide that it is, the claim
// covers it.
static bool check_uniformity(Pair *pair) {
  Execution *target = &pair->target;
  if (!target->assumes_uniformity || pair->source.assumes_uniformity || target->state->arrivals ||
      pair->job->is_from_ir)
    return true;
  target->state->instr = target->assumes_uniformity;
  return state_fail(
      target->state, EXECUTION_ILL_FORMED, "a divergent value is put in the scalar register %s",
      function_register_name(pair->wave.arena, target->function, &target->uniform_register));
}

static bool compare_promises(Pair *pair) {
  const RefineJob *job = pair->job;
  Execution *source = &pair->source, *target = &pair->target;
  FloatsComparison floats = floats_compare(source->function, source->floats, target->function,
                                           target->floats, job->is_final);
  // llc itself sets attributes from its options.
  const char *changed = job->is_from_ir || !job->target_path
                            ? NULL
                            : ir_changed_promise(job->source->ir, job->target->ir);
  if (source->floats && source->floats->assumes_expansions)
    pair->assumptions |= ASSUMES_EXPANSIONS;
  if (source->needs_whole_wave)
    pair->assumptions |= ASSUMES_WHOLE_WAVE;
  if (floats.doubt)
    pair->doubt = floats.doubt;
  else if (changed)
    pair->doubt =
        arena_printf(pair->wave.arena, "the target's IR changes the function's %s", changed);
  return !floats.unsupported ||
         state_fail(target->state, EXECUTION_UNSUPPORTED, "%s", floats.unsupported);
}

// When a wave ends with nothing but poison to show for it, whatever its registers hold.
static const Term *shows_nothing(Pair *pair) {
  TermGraph *graph = pair->wave.graph;
  bool may_show = pair->target.events.count || pair->wave.exec_changes;
  VEC_EACH (use, &pair->target.uses)
    may_show |= use->instr && (use->traits & TRAIT_RETURN) && !(use->traits & TRAIT_ENDS_PROGRAM);
  const Term *all = term_bool(graph, !may_show);
  VEC_EACH (seen, &pair->observations)
    for (unsigned lane = 0; lane < pair->wave.count && seen->is_result; lane++) {
      Value value = lanes_at(seen->source.content, lane);
      for (unsigned i = 0; i < value.count; i++)
        all = term_and(graph, all, value.elements[i].poison);
    }
  return all;
}

static void state_claim(Pair *pair) {
  Wave *wave = &pair->wave;
  TermGraph *graph = wave->graph;
  const Term *claim = pair->target.undefined == pair->source.undefined
                          ? term_bool(graph, true)
                          : term_not(graph, pair->target.undefined);
  // What the source may do anyway is no fault of the target's.
  const Term *excused = pair->target.doubts.count ? shows_nothing(pair) : term_bool(graph, false);
  VEC_EACH (doubt, &pair->source.doubts)
    excused = term_or(graph, excused, doubt->condition);
  VEC_EACH (doubt, &pair->target.doubts)
    VEC_PUSH(wave->arena, &pair->doubts,
             (Doubt){term_and(graph, doubt->condition, term_not(graph, excused)), doubt->reason});
  VEC_EACH (doubt, &pair->doubts)
    claim = term_and(graph, claim, term_not(graph, doubt->condition));
  VEC_EACH (observation, &pair->observations)
    for (unsigned lane = 0; lane < wave->count; lane++)
      claim = term_and(graph, claim, pair_agreement(pair, observation, lane));
  Guard unfinished = guard_or(wave->guards, pair->source.unfinished, pair->target.unfinished);
  pair->defined =
      term_not(graph, term_or(graph, pair->source.undefined, guard_term(wave->guards, unfinished)));
  pair->claim = pair->mismatch ? term_bool(graph, false) : claim;
  pair->idle = term_bool(graph, true);
  if (!wave->abstract_lane || !wave->exec_changes || term_is_true(claim))
    return;
  const Term *active = wave_starts_active(wave, 0),
             *values[] = {term_bool(graph, false), term_bool(graph, true)};
  const Term *roots[] = {pair->defined, pair->claim};
  pair->idle =
      term_substitute(graph, term_implies(graph, pair->defined, claim), &active, &values[0], 1);
  term_substitute_all(graph, roots, 2, &active, &values[1], 1);
  pair->defined = roots[0];
  pair->claim = roots[1];
}

const Execution *pair_execute(Pair *pair) {
  const RefineJob *job = pair->job;
  const Execution *failed = NULL;
  ExecutionContext source = context_of(pair, false), target = context_of(pair, true);
  pair->premise = term_bool(pair->wave.graph, true);
  accesses_begin(pair);
  pair->first_atoms[0] = pair->wave.guards->atoms.count;
  bool is_done = execute_function(&source, job->source, &pair->source);
  pair->first_atoms[1] = pair->wave.guards->atoms.count;
  if (!is_done)
    failed = &pair->source;
  else if (!execute_function(&target, job->target, &pair->target) || !check_uniformity(pair) ||
           !compare_promises(pair) || !interface_observe(pair))
    failed = &pair->target;
  if (!failed && pair->alignment)
    alignment_observe(pair);
  if (!failed)
    (pair->wave.state ? memory_observe_run : accesses_claim)(pair);
  accesses_end(pair);
  if (failed)
    return failed;
  state_claim(pair);
  accesses_check_choices(pair);
  if (!guards_exhausted(pair->wave.guards))
    return NULL;
  state_fail(pair->target.state, EXECUTION_UNSUPPORTED,
             "the conditions of its branches are too intricate");
  return &pair->target;
}

Pair *pair_run(Refiner *refiner, const RefineJob *job, const WaveState *state) {
  for (int all_lanes = 0; all_lanes < 2 && state->exec; all_lanes++) {
    Pair *pair = ARENA_NEW(&refiner->arena, Pair);
    *pair = (Pair){refiner, .job = job};
    wave_init_concrete(&pair->wave, &refiner->guards, job->subtarget->wave_size, state, all_lanes);
    const Execution *failed = pair_execute(pair);
    if (!failed || failed->status != EXECUTION_NEEDS_ALL_LANES)
      return failed ? NULL : pair;
  }
  return NULL;
}

// ---- Failures

// Some faults are sought only in a target. One that the source shows too is not the pass's.
bool pair_is_ill_formed(Pair *pair, const Execution *failed) {
  if (failed != &pair->target || failed->status != EXECUTION_ILL_FORMED)
    return false;
  RefineJob job = *pair->job;
  job.target = job.source;
  Pair *itself = pair_new(pair->refiner, &job, (Attempt){0});
  const Execution *own = job.is_from_ir ? NULL : pair_execute(itself);
  if (!own || own->status != EXECUTION_ILL_FORMED)
    return true;
  pair->source = *own;
  return false;
}

const char *execution_failure(Arena *arena, const Execution *failed, const char *prefix) {
  if (failed->status != EXECUTION_ILL_FORMED)
    return failed->reason;
  Text reason = {0};
  text_printf(&reason, "%sill-formed: %s", prefix, failed->reason);
  if (failed->culprit) {
    text_append(&reason, ", in `");
    mir_print_instr(&reason, failed->function, failed->culprit);
    text_append_char(&reason, '`');
  }
  return text_finish(&reason, arena);
}

const char *pair_failure_reason(Pair *pair, const Execution *failed) {
  failed = pair->source.status == EXECUTION_ILL_FORMED ? &pair->source : failed;
  return execution_failure(pair->wave.arena, failed,
                           failed == &pair->source ? "the source is " : "");
}

// ---- What the claim mentions

static void collect_unspecified_bits(Pair *pair, const Execution *execution, Map *mentioned) {
  VEC_EACH (choice, &execution->choices) {
    if (!map_get_ptr(mentioned, choice->var))
      continue;
    map_put_ptr(pair->wave.arena, mentioned, choice->var, NULL); // both may hold one dispute
    if (choice->dispute)
      VEC_PUSH(pair->wave.arena, &pair->disputes, choice);
    else if (execution == &pair->source)
      VEC_PUSH(pair->wave.arena, &pair->choices, choice);
  }
}

void pair_survey(Pair *pair) {
  Wave *wave = &pair->wave;
  TermGraph *graph = wave->graph;
  TermList cone = term_cone(graph, (const Term *[]){pair->claim, pair->defined}, 2);
  Map mentioned = {0};
  pair->assumption = pair->defined;
  pair->choices.count = pair->disputes.count = 0;
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    if (term->op != TERM_VAR && term->op != TERM_APPLY)
      continue;
    map_put_ptr(wave->arena, &mentioned, term, term);
    const Term *operand = wave_stand_in_operand(wave, term);
    if (operand && operand->op == TERM_VAR)
      map_put_ptr(wave->arena, &mentioned, operand, operand);
    if (operand && wave_is_mask(wave, term))
      pair->assumption = term_and(graph, pair->assumption,
                                  term_implies(graph, operand, term_is_nonzero(graph, term)));
    pair->has_stand_ins |= operand != NULL;
    pair->has_lane_values |= !wave_is_uniform(wave, term);
  }
  // The facts about masks may have brought more choices in.
  TermList support =
      pair->assumption == pair->defined ? (TermList){0} : term_cone(graph, &pair->assumption, 1);
  for (size_t i = 0; i < support.count; i++)
    map_put_ptr(wave->arena, &mentioned, support.items[i], support.items[i]);
  collect_unspecified_bits(pair, &pair->source, &mentioned);
  collect_unspecified_bits(pair, &pair->target, &mentioned);
  const Term *starts =
      !wave->abstract_lane ? term_is_nonzero(graph, wave->exec) : wave_starts_active(wave, 0);
  if (wave->abstract_lane && map_get_ptr(&mentioned, wave->exec))
    pair->assumption = term_and(graph, pair->assumption, wave_indexed_bit(wave, wave->exec, 0));
  if (!wave->abstract_lane || wave->exec_changes || pair->has_stand_ins)
    pair->assumption = term_and(graph, pair->assumption, starts);
}
