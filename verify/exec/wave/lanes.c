// What one lane sees of the others.
#include "verify/exec/wave/wave.h"

#include <stdio.h>

static void mark(Wave *wave, Map *set, const Term *term) {
  map_put_ptr(wave->arena, set, term, term);
}

// Equal terms are equal in every lane, so the term's id names what the other lanes make of it.
const Term *wave_stand_in(Wave *wave, const char *kind, const Term *term, unsigned width,
                          const Term *argument) {
  wave->crossings++;
  char name[64];
  // Tame samples ignore what follows the "!", and so know a variable in the next attempt too.
  if (term->op == TERM_VAR)
    snprintf(name, sizeof name, "%s.%.32s!%u", kind, term->name, term->id);
  else
    snprintf(name, sizeof name, "%s.%u", kind, term->id);
  const Term *result = argument ? term_apply(wave->graph, width, name, &argument, 1)
                                : term_var(wave->graph, width, name);
  map_put_ptr(wave->arena, &wave->stand_ins, result, term);
  return result;
}

const Term *wave_stand_in_operand(const Wave *wave, const Term *stand_in) {
  return map_get_ptr(&wave->stand_ins, stand_in);
}

static const void *image_key(const Term *term, const Term *number) {
  return int_to_ptr((uint64_t)(number ? number->id + 1 : 0) << 32 | (term->id + 1));
}

// NULL if the term has arguments and has not been seen yet.
static const Term *known_image(Wave *wave, const Term *term, const Term *number) {
  TermGraph *graph = wave->graph;
  if (wave_is_uniform(wave, term))
    return term;
  if (term->op != TERM_VAR)
    return map_get_ptr(&wave->images, image_key(term, number));
  if (term == wave_starts_active(wave, 0))
    return number ? term_bit(graph,
                             term_lshr(graph, wave->exec, term_zext(graph, number, wave->size)), 0)
                  : term_bool(graph, true);
  if (term == wave->abstract_lane->args[0])
    return term_trunc(graph, number ? number : term_unary(graph, TERM_CTZ, wave->exec),
                      term->width);
  return wave_stand_in(wave, number ? "lane" : "first", term, term->width, number);
}

// The term in the lane with that number, or with none in the first lane: the same computation on
// that lane's variables.
static const Term *in_other_lane(Wave *wave, const Term *term, const Term *number) {
  wave->crossings += !wave_is_uniform(wave, term);
  TermVec stack = {0}, args = {0};
  VEC_PUSH(wave->arena, &stack, term);
  while (stack.count) {
    const Term *top = VEC_LAST(&stack);
    if (known_image(wave, top, number)) {
      stack.count--;
      continue;
    }
    args.count = 0;
    for (unsigned i = 0; i < top->arity; i++) {
      const Term *image = known_image(wave, top->args[i], number);
      VEC_PUSH(wave->arena, image ? &args : &stack, image ? image : top->args[i]);
    }
    if (args.count == top->arity)
      map_put_ptr(wave->arena, &wave->images, image_key(top, number),
                  term_rebuild(wave->graph, top, args.items));
  }
  return known_image(wave, term, number);
}

const Term *wave_first_lane(Wave *wave, const Term *exec, const Term *const *lanes) {
  TermGraph *graph = wave->graph;
  if (wave->abstract_lane)
    return in_other_lane(
        wave, lanes[0],
        exec == wave->exec ? NULL : term_zext(graph, term_unary(graph, TERM_CTZ, exec), 32));
  const Term *result = lanes[wave->count - 1];
  for (unsigned lane = wave->count; lane-- > 0;)
    result = term_ite(graph, wave_indexed_bit(wave, exec, lane), lanes[lane], result);
  return result;
}

const Term *wave_read_lane(Wave *wave, const Term *const *lanes, const Term *number) {
  if (wave->abstract_lane)
    return in_other_lane(wave, lanes[0], number);
  const Term *result = lanes[0];
  for (unsigned lane = 1; lane < wave->count; lane++)
    result = term_ite(wave->graph, term_eq(wave->graph, number, wave_lane_number(wave, lane)),
                      lanes[lane], result);
  return result;
}

void wave_set_running(Wave *wave, Guard running) {
  if (running != wave->running && wave->assumed_uniform.entries.count)
    wave->images = (Map){0};
  wave->running = running;
}

void wave_assume_uniform(Wave *wave, const Term *term) {
  map_put_ptr(wave->arena, &wave->assumed_uniform, term, int_to_ptr(wave->running));
  for (unsigned i = 0; term->op == TERM_CONCAT && i < term->arity; i++)
    map_put_ptr(wave->arena, &wave->assumed_uniform, term->args[i], int_to_ptr(wave->running));
}

// Each term is visited once, however often the question is asked.
bool wave_is_uniform(Wave *wave, const Term *term) {
  uintptr_t promised = (uintptr_t)map_get_ptr(&wave->assumed_uniform, term);
  if (promised && guard_implies(wave->guards, wave->running, (Guard)promised))
    return true;
  TermVec stack = {0};
  if (!map_get_ptr(&wave->varying, term) && !map_get_ptr(&wave->uniform, term))
    VEC_PUSH(wave->arena, &stack, term);
  while (stack.count) {
    const Term *top = VEC_LAST(&stack);
    uint32_t height = stack.count;
    bool varies = map_get_ptr(&wave->varying, top);
    for (unsigned i = 0; i < top->arity && !varies && stack.count == height; i++) {
      varies = map_get_ptr(&wave->varying, top->args[i]);
      if (!varies && !map_get_ptr(&wave->uniform, top->args[i]))
        VEC_PUSH(wave->arena, &stack, top->args[i]);
    }
    if (stack.count == height)
      mark(wave, varies ? &wave->varying : &wave->uniform, VEC_POP(&stack));
  }
  return !map_get_ptr(&wave->varying, term);
}
