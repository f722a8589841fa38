#include "fuzz/reduce/reduce.h"

#include "fuzz/generate/mutate.h"
#include "fuzz/reduce/shrink.h"

#include <stdlib.h>

enum {
  // The instructions of all the candidates that are built at once, and the least number of those.
  WINDOW_INSTRUCTIONS = 20000,
  MIN_WINDOW = 12,
  IR_WINDOW = 44,
  // Candidates in one run of the compiler. Each one that crashes or hangs it costs a new start.
  CHUNK = 96,
  IR_CHUNK = 40,
  CRASH_CHUNK = 8,
  HANG_CHUNK = 4,
};

typedef struct {
  MirFunction *function;
  uint64_t cost, hash;
} Candidate;

typedef struct {
  const Judge *judge;
  const Setting *setting;
  const Symptom *symptom;
  Generator *generator;
  MirFunction *best;
  bool needs_prover; // Samples have missed the fault in some version.
  Arena arena;
  Map tried; // Hashes of the candidates that did not fail.
  Text text;
  // The chunk being compiled, and which of it fails.
  const Candidate *chunk, *failing;
  size_t received;
} Reducer;

uint32_t function_generic_count(const MirFunction *function) {
  uint32_t count = 0;
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      count += mir_is_generic(instr);
  return count;
}

static bool receive(void *state, size_t index, const Compiled *compiled) {
  Reducer *reducer = state;
  const Candidate *candidate = &reducer->chunk[index];
  reducer->received = index + 1;
  FaultKind kind = reducer->symptom->kind;
  bool needs_checker = kind == FAULT_MISCOMPILE || kind == FAULT_ILL_FORMED;
  // Branches are judged by the prover or by runs, so samples may miss the fault without them.
  bool prove = reducer->needs_prover ||
               (reducer->best->blocks.count > 1 &&
                (!reducer->setting->selector || candidate->function->blocks.count == 1));
  Symptom symptom;
  if ((needs_checker || compiled->fault) &&
      judge_compiled(reducer->judge, reducer->setting, candidate->function, compiled, prove,
                     &symptom) == JUDGED_WRONG &&
      symptom_equal(&symptom, reducer->symptom) &&
      (!reducer->symptom->needs_confirming ||
       judge_confirms(reducer->judge, reducer->setting, candidate->function, compiled))) {
    reducer->failing = candidate;
    reducer->needs_prover |= symptom.needs_prover;
  } else {
    map_put_ptr(&reducer->arena, &reducer->tried, int_to_ptr(candidate->hash), reducer);
  }
  return !reducer->failing && !judge_stopped(reducer->judge);
}

static size_t chunk_size(const Reducer *reducer) {
  // With embedded IR a function must keep its name, so two versions cannot share a run.
  if (reducer->setting->ir)
    return 1;
  if (reducer->setting->selector && reducer->symptom->kind != FAULT_HANG)
    return IR_CHUNK;
  switch (reducer->symptom->kind) {
  case FAULT_HANG: return HANG_CHUNK;
  case FAULT_CRASH:
  case FAULT_VERIFIER: return CRASH_CHUNK;
  default: return CHUNK;
  }
}

static const Candidate *first_failing(Reducer *reducer, const Candidate *candidates, size_t count) {
  reducer->failing = NULL;
  size_t step = chunk_size(reducer);
  for (size_t first = 0; first < count && !reducer->failing && !judge_stopped(reducer->judge);
       first += reducer->received) {
    const MirFunction *functions[CHUNK];
    size_t size = count - first < step ? count - first : step;
    for (size_t i = 0; i < size; i++) {
      MirFunction *function = candidates[first + i].function;
      if (size > 1)
        function->name = arena_printf(&function->arena, "candidate%zu", i);
      functions[i] = function;
    }
    reducer->chunk = candidates + first;
    reducer->received = size;
    CompileJob job = {*reducer->setting,
                      functions,
                      size,
                      .receive = receive,
                      .state = reducer,
                      .stopped = reducer->judge->stopped,
                      .stop_context = reducer->judge->context,
                      .seeks_faults = reducer->symptom->kind >= FAULT_VERIFIER};
    compiler_run(reducer->judge->compiler, &job);
  }
  return reducer->failing;
}

static int by_cost(const void *first, const void *second) {
  const Candidate *a = first, *b = second;
  if (a->cost != b->cost)
    return a->cost < b->cost ? -1 : 1;
  return (a->hash > b->hash) - (a->hash < b->hash);
}

// Takes the smallest failing function that every `stride`th edit from `first` gives, if any does.
static bool try_window(Reducer *reducer, const ShrinkVec *shrinks, uint32_t first,
                       uint32_t stride) {
  Arena arena = {0};
  VEC(Candidate) candidates = {0};
  Map seen = {0};
  uint64_t limit = function_cost(reducer->best);
  for (uint32_t i = first; i < shrinks->count; i += stride) {
    Candidate candidate = {.function =
                               shrink_apply(reducer->generator, reducer->best, shrinks->items[i])};
    if (!candidate.function)
      continue;
    candidate.cost = function_cost(candidate.function);
    text_truncate(&reducer->text, 0);
    if (candidate.cost < limit)
      mir_print_function(&reducer->text, candidate.function);
    candidate.hash = hash_bytes(text_string(&reducer->text), reducer->text.length) | 1;
    void *key = int_to_ptr(candidate.hash);
    if (candidate.cost >= limit || map_get_ptr(&seen, key) || map_get_ptr(&reducer->tried, key)) {
      mir_function_free(candidate.function);
      continue;
    }
    map_put_ptr(&arena, &seen, key, reducer);
    VEC_PUSH(&arena, &candidates, candidate);
  }
  if (candidates.count)
    qsort(candidates.items, candidates.count, sizeof *candidates.items, by_cost);
  const Candidate *failing = first_failing(reducer, candidates.items, candidates.count);
  if (failing) {
    failing->function->name = arena_strdup(&failing->function->arena, reducer->best->name);
    mir_function_free(reducer->best);
    reducer->best = function_detach(failing->function);
  }
  VEC_EACH (candidate, &candidates)
    mir_function_free(candidate->function);
  arena_free(&arena);
  return failing;
}

// A large function has too many edits to build at once, so each window is a sample of them.
static bool shrink_once(Reducer *reducer, uint32_t *iteration) {
  Arena arena = {0};
  ShrinkVec shrinks = shrinks_list(&arena, reducer->generator, reducer->best);
  // A pipeline is slow, and the best of a few edits of all sizes is nearly the best of all.
  uint32_t window = reducer->setting->selector
                        ? IR_WINDOW
                        : MIN_WINDOW + WINDOW_INSTRUCTIONS / (mir_instr_count(reducer->best) + 1);
  uint32_t stride = shrinks.count / window + 1;
  bool shrunk = false;
  for (uint32_t i = 0; i < stride && !shrunk && !judge_stopped(reducer->judge); i++)
    shrunk = try_window(reducer, &shrinks, (*iteration)++ % stride, stride);
  arena_free(&arena);
  return shrunk;
}

MirFunction *reduce_function(const Judge *judge, const Setting *setting, const MirFunction *source,
                             const Symptom *symptom) {
  Reducer reducer = {judge,
                     setting,
                     symptom,
                     .generator = generator_new(setting->subtarget, stage_for(setting, source), 0),
                     .best = function_detach(source),
                     .needs_prover = symptom->needs_prover};
  for (uint32_t iteration = 0; source->blocks.count && shrink_once(&reducer, &iteration);)
    ;
  generator_free(reducer.generator);
  arena_free(&reducer.arena);
  text_free(&reducer.text);
  return reducer.best;
}
