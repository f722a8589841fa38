// Compares two functions on samples, with no solver.
#include "verify/refine/decide.h"
#include "verify/refine/memory/accesses.h"

#include <glib.h>

// Samples that differ under the guessed choices but perhaps not under all.
enum { MAX_SUSPECTS = 8 };

// Whether the sample makes `differs` true whatever values the variables `free_vars` have.
static bool always_differs(Pair *pair, const Term *differs, const TermVec *free_vars,
                           TermSamples *samples, unsigned sample) {
  Arena *arena = pair->wave.arena;
  TermGraph *graph = pair->wave.graph;
  Map is_open = {0};
  VEC_EACH (var, free_vars)
    map_put_ptr(arena, &is_open, *var, *var);
  TermModel *model = term_samples_model(samples, differs, sample);
  TermList support = term_support(graph, &differs, 1);
  TermVec vars = {0}, values = {0};
  for (size_t i = 0; i < support.count; i++)
    if (!map_get_ptr(&is_open, support.items[i])) {
      VEC_PUSH(arena, &vars, support.items[i]);
      VEC_PUSH(arena, &values, term_model_const(model, support.items[i]));
    }
  term_model_free(model);
  return term_is_true(term_substitute(graph, differs, vars.items, values.items, vars.count));
}

static bool has_events(const Pair *pair) {
  return pair->source.events.count || pair->target.events.count;
}

static const Term *failure_of(Pair *pair) {
  return term_and(pair->wave.graph, pair->assumption, term_not(pair->wave.graph, pair->claim));
}

// That they differ under the guesses for the source's choices, which `free_vars` receives.
static const Term *guessed_failure(Pair *pair, TermVec *free_vars) {
  pair_survey(pair);
  VEC_EACH (choice, &pair->choices)
    VEC_PUSH(pair->wave.arena, free_vars, (*choice)->var);
  return free_vars->count ? term_substitute(pair->wave.graph, failure_of(pair), free_vars->items,
                                            witness_guess(pair), free_vars->count)
                          : failure_of(pair);
}

// A sample on which they differ, for term_model_free; or NULL.
static TermModel *find_difference(Pair *pair, unsigned sample_count, uint64_t seed) {
  Arena *arena = pair->wave.arena;
  TermGraph *graph = pair->wave.graph;
  TermVec free_vars = {0};
  const Term *suspect = guessed_failure(pair, &free_vars), *differs = failure_of(pair);
  // Other samples are seldom aligned and in bounds.
  if (pair->job->is_from_ir && has_events(pair))
    return memory_scattered_sample(pair, suspect);
  VEC_EACH (dispute, &pair->disputes)
    VEC_PUSH(arena, &free_vars, (*dispute)->var);
  TermSamples *samples = term_samples_new(graph, sample_count, seed);
  term_samples_suggest(samples, suspect);
  int sample = term_samples_find(samples, suspect, 0);
  for (unsigned tried = 1; sample >= 0 && free_vars.count &&
                           !always_differs(pair, differs, &free_vars, samples, sample);
       tried++)
    sample = tried < MAX_SUSPECTS ? term_samples_find(samples, suspect, sample + 1) : -1;
  TermModel *model = sample < 0 ? NULL : term_samples_model(samples, suspect, sample);
  term_samples_free(samples);
  return model;
}

static const Execution *execute_checked(Pair *pair) {
  const Execution *failed = pair_check_forms(pair);
  return failed ? failed : pair_execute(pair);
}

static bool holds_plainly(const Pair *pair) {
  return term_is_true(pair->claim) && term_is_true(pair->idle) && term_is_true(pair->premise);
}

// One lane that stands for each is half the work of two, and shows all that they would unless lanes
// depend on one another. False if they do, or if anything is amiss.
static bool agree_lane_by_lane(Pair *pair, unsigned samples, uint64_t seed) {
  if (execute_checked(pair))
    return false;
  if (holds_plainly(pair) || !samples)
    return true;
  if (has_events(pair) || pair->source.assumes_uniformity)
    return false;
  TermModel *model = find_difference(pair, samples, seed);
  bool agree = !model && !pair->has_stand_ins &&
               !term_mentions(pair->wave.graph, pair->assumption, &pair->wave.exec, 1);
  term_model_free(model);
  return agree;
}

// A pipeline may round as a flag permits or merge accesses, and a sample makes up the value of an
// approximate operation. Then only a replayed difference counts.
static bool is_confirmed(Pair *pair, TermModel *model) {
  if (!pair->job->is_from_ir && (has_events(pair) || !pair->target.floats))
    return !has_events(pair);
  Result result = RESULT_INIT;
  Task task = {pair->refiner, pair->job, .result = &result};
  bool is_refuted = replay_model(&task, pair, model, false);
  result_free(&result);
  g_free(task.reason);
  return is_refuted;
}

// Other samples keep the objects apart, and so miss accesses that have changed places.
static bool differ_where_accesses_meet(Pair *pair) {
  enum { PLACEMENTS = 24, MOST_REPLAYS = 12 };
  bool stores = false, differ = false;
  VEC_EACH (event, &pair->source.events)
    stores |= (*event)->data.lanes != NULL;
  if (!stores || pair->source.events.count < 2)
    return false;
  const Term *suspect = guessed_failure(pair, &(TermVec){0});
  for (uint32_t seed = MEMORY_SCATTERED_SEEDS, replays = 0;
       seed < PLACEMENTS && replays < MOST_REPLAYS && !differ; seed++) {
    TermModel *model = memory_scattered_model(pair, seed);
    bool fails = term_model_holds(model, suspect);
    replays += fails;
    differ = fails && is_confirmed(pair, model);
    term_model_free(model);
  }
  return differ;
}

Comparison refine_compare(Refiner *refiner, const RefineJob *job, unsigned samples, uint64_t seed,
                          Text *reason) {
  refiner_reset(refiner);
  Pair *pair = pair_new(refiner, job, (Attempt){0});
  // Samples seldom take a given path, so it is for the prover to tell.
  if (pair->wave.exec_changes &&
      (!job->is_from_ir || job->source->blocks.count > 1 || job->target->blocks.count > 1)) {
    if (reason)
      text_append(reason, "samples cannot compare functions that branch or write $exec");
    return COMPARE_SUSPECT;
  }
  if (agree_lane_by_lane(pair, samples, seed))
    return COMPARE_SAME;
  if (job->is_from_ir && samples && pair->claim && differ_where_accesses_meet(pair)) {
    if (reason)
      text_append(reason, "the functions differ where their accesses overlap");
    return COMPARE_DIFFERENT;
  }
  refiner_reset(refiner);
  pair = pair_new(refiner, job,
                  (Attempt){.lanes = 1 | (uint64_t)2 << (seed % (job->subtarget->wave_size - 1))});
  const Execution *failed = execute_checked(pair);
  if (failed) {
    bool is_ill_formed = pair_is_ill_formed(pair, failed);
    if (reason)
      text_append(reason, pair_failure_reason(pair, failed));
    return is_ill_formed ? COMPARE_ILL_FORMED : COMPARE_UNSUPPORTED;
  }
  TermModel *model = holds_plainly(pair) || !samples ? NULL : find_difference(pair, samples, seed);
  if (!model)
    return COMPARE_SAME;
  bool differ = is_confirmed(pair, model);
  term_model_free(model);
  if (reason && differ)
    text_printf(reason, "the functions differ on a sample of seed %llu", (unsigned long long)seed);
  else if (reason)
    text_append(reason, "samples cannot tell whether what differs matters");
  return differ ? COMPARE_DIFFERENT : COMPARE_SUSPECT;
}
