// On the abstract lane, a ballot is a variable named after its condition. Two masks that are zero
// for inactive lanes are equal when their bits are equal in every lane, which one lane can prove.
#include "verify/refine/refine_internal.h"

// Each pair costs a query. Past this many the explicit lanes take over.
enum { MAX_BALLOTS = 32 };
#define SECONDS_PER_QUERY 3.0

// What a term as wide as the wave holds for every inactive lane.
typedef enum { IDLE_ANY, IDLE_ZERO, IDLE_ONE } Idle;

typedef struct {
  const Term *mask, *condition;
} Ballot;

typedef VEC(Ballot) BallotVec;

static Idle invert(Idle idle) {
  return idle == IDLE_ANY ? IDLE_ANY : idle == IDLE_ZERO ? IDLE_ONE : IDLE_ZERO;
}

static Idle combine(TermOp op, Idle a, Idle b) {
  if (op == TERM_XOR)
    return a == IDLE_ANY ? IDLE_ANY : a == IDLE_ZERO ? b : invert(b);
  Idle dominant = op == TERM_AND ? IDLE_ZERO : IDLE_ONE;
  if (op != TERM_ITE && (a == dominant || b == dominant))
    return dominant;
  return a == b ? a : IDLE_ANY;
}

static Idle idle_bits(const Wave *wave, const Term *term, const uint8_t *idle) {
  if (term->width != wave->size)
    return IDLE_ANY;
  if (term == wave->exec || term_is_false(term))
    return IDLE_ZERO;
  if (term_is_true(term))
    return IDLE_ONE;
  if (term->op == TERM_NOT)
    return invert(idle[term->args[0]->id]);
  if (term->op != TERM_AND && term->op != TERM_OR && term->op != TERM_XOR && term->op != TERM_ITE)
    return IDLE_ANY;
  unsigned first = term->op == TERM_ITE;
  Idle result = idle[term->args[first]->id];
  for (unsigned i = first + 1; i < term->arity; i++)
    result = combine(term->op, result, idle[term->args[i]->id]);
  return result;
}

// The ballots that the claim depends on, also through the conditions of others, oldest first.
static BallotVec find_ballots(Pair *pair) {
  Wave *wave = &pair->wave;
  TermVec roots = {0};
  VEC_PUSH(wave->arena, &roots, pair->claim);
  Map seen = {0};
  TermList cone = {0};
  for (uint32_t done = 0; done < roots.count && roots.count <= 2 * MAX_BALLOTS;) {
    done = roots.count;
    cone = term_cone(wave->graph, roots.items, roots.count);
    for (size_t i = 0; i < cone.count; i++) {
      const Term *operand = wave_stand_in_operand(wave, cone.items[i]);
      if (operand && operand->op != TERM_VAR && !map_get_ptr(&seen, operand)) {
        map_put_ptr(wave->arena, &seen, operand, operand);
        VEC_PUSH(wave->arena, &roots, operand);
      }
    }
  }
  term_list_sort(cone);
  uint8_t *idle = ARENA_ARRAY(wave->arena, uint8_t, term_graph_size(wave->graph));
  BallotVec ballots = {0};
  for (size_t i = 0; i < cone.count && ballots.count < MAX_BALLOTS; i++) {
    const Term *term = cone.items[i];
    idle[term->id] = idle_bits(wave, term, idle);
    if (idle[term->id] == IDLE_ZERO)
      VEC_PUSH(wave->arena, &ballots, (Ballot){term, wave_lane_bit(wave, term, 0)});
  }
  return ballots;
}

static bool are_equal(Refiner *refiner, const Term *a, const Term *b) {
  return refiner_proves(refiner, term_eq(refiner->graph, a, b), SECONDS_PER_QUERY);
}

void ballots_merge(Refiner *refiner, Pair *pair) {
  if (!pair->wave.stand_ins.entries.count || term_is_true(pair->claim))
    return;
  TermGraph *graph = refiner->graph;
  BallotVec ballots = find_ballots(pair);
  TermVec from = {0}, to = {0};
  VEC_EACH (later, &ballots) {
    later->condition = term_substitute(graph, later->condition, from.items, to.items, from.count);
    for (const Ballot *other = ballots.items;
         other < later && !term_is_const(later->mask) && !refiner_is_late(refiner); other++)
      if (are_equal(refiner, other->condition, later->condition)) {
        VEC_PUSH(&refiner->arena, &to,
                 term_substitute(graph, other->mask, from.items, to.items, from.count));
        VEC_PUSH(&refiner->arena, &from, later->mask);
        break;
      }
  }
  if (!from.count)
    return;
  const Term *roots[] = {pair->claim, pair->source.undefined};
  term_substitute_all(graph, roots, 2, from.items, to.items, from.count);
  pair->claim = roots[0];
  pair->source.undefined = roots[1];
}
