// On the abstract lane, a ballot or a read of another lane is a variable named after its operand.
// Two of them are equal when their operands are equal in every lane, which one lane can prove.
#include "verify/refine/refine_internal.h"

// Each pair costs a query. Past this many the explicit lanes take over.
enum { MAX_READINGS = 32 };
#define SECONDS_PER_QUERY 3.0

// What a term as wide as the wave holds for every inactive lane.
typedef enum { IDLE_ANY, IDLE_ZERO, IDLE_ONE } Idle;

typedef enum { READ_BALLOT, READ_FIRST_LANE, READ_NAMED_LANE } ReadingKind;

// A uniform `term` that is made of `operand` in all lanes.
typedef struct {
  ReadingKind kind;
  const Term *term, *operand;
} Reading;

typedef VEC(Reading) ReadingVec;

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

// The readings that the claim depends on, also through the operands of others, oldest first.
static ReadingVec find_readings(Pair *pair) {
  Wave *wave = &pair->wave;
  TermVec roots = {0};
  VEC_PUSH(wave->arena, &roots, pair->claim);
  Map seen = {0};
  TermList cone = {0};
  for (uint32_t done = 0; done < roots.count && roots.count <= 2 * MAX_READINGS;) {
    done = roots.count;
    cone = term_cone(wave->graph, roots.items, roots.count);
    for (size_t i = 0; i < cone.count; i++) {
      const Term *operand = wave_stand_in_operand(wave, cone.items[i]);
      if (operand && !map_get_ptr(&seen, operand)) {
        map_put_ptr(wave->arena, &seen, operand, operand);
        VEC_PUSH(wave->arena, &roots, operand);
      }
    }
  }
  term_list_sort(cone);
  uint8_t *idle = ARENA_ARRAY(wave->arena, uint8_t, term_graph_size(wave->graph));
  ReadingVec readings = {0};
  for (size_t i = 0; i < cone.count && readings.count < MAX_READINGS; i++) {
    const Term *term = cone.items[i], *operand = wave_stand_in_operand(wave, term);
    idle[term->id] = idle_bits(wave, term, idle);
    if (idle[term->id] == IDLE_ZERO)
      VEC_PUSH(wave->arena, &readings, (Reading){READ_BALLOT, term, wave_lane_bit(wave, term, 0)});
    else if (operand && operand->width == term->width)
      VEC_PUSH(
          wave->arena, &readings,
          (Reading){term->op == TERM_APPLY ? READ_NAMED_LANE : READ_FIRST_LANE, term, operand});
  }
  return readings;
}

// What `replaced` is in terms of `kept`, whose operand may be wider; or NULL.
static const Term *express(Refiner *refiner, Reading replaced, Reading kept, double seconds) {
  TermGraph *graph = refiner->graph;
  if (replaced.kind != kept.kind || replaced.term == kept.term || term_is_const(replaced.term))
    return NULL;
  const Term *low = term_trunc(graph, kept.operand, replaced.operand->width);
  ProverGoal goal = {
      .claim = term_eq(graph, replaced.operand, low), .seconds = seconds, .any_model = true};
  ProverResult answer = prover_prove(refiner->prover, graph, &goal);
  if (answer.answer == PROVER_INVALID)
    term_model_free(answer.model);
  if (answer.answer != PROVER_VALID)
    return NULL;
  const Term *term = kept.term;
  if (kept.kind == READ_NAMED_LANE)
    term = term_apply(graph, term->width, term->name, replaced.term->args, 1);
  return term_trunc(graph, term, replaced.term->width);
}

void stand_ins_merge(Refiner *refiner, Pair *pair) {
  if (!pair->wave.stand_ins.entries.count || term_is_true(pair->claim))
    return;
  TermGraph *graph = refiner->graph;
  ReadingVec readings = find_readings(pair);
  TermVec from = {0}, to = {0};
  for (uint32_t later = 0; later < readings.count; later++) {
    Reading *reading = &readings.items[later];
    const Term *original = reading->term, *equal = NULL;
    reading->operand = term_substitute(graph, reading->operand, from.items, to.items, from.count);
    for (uint32_t i = 0; i < later && !equal && !refiner_is_late(refiner); i++) {
      Reading other = readings.items[i];
      bool is_wider = reading->operand->width > other.operand->width;
      equal = express(refiner, is_wider ? other : *reading, is_wider ? *reading : other,
                      refiner_seconds_left(refiner, SECONDS_PER_QUERY));
      if (equal && is_wider)
        original = other.term;
    }
    if (!equal)
      continue;
    equal = term_substitute(graph, equal, from.items, to.items, from.count);
    VEC_PUSH(&refiner->arena, &from, original);
    VEC_PUSH(&refiner->arena, &to, equal);
  }
  if (!from.count)
    return;
  const Term *roots[] = {pair->claim, pair->source.undefined};
  term_substitute_all(graph, roots, 2, from.items, to.items, from.count);
  pair->claim = roots[0];
  pair->source.undefined = roots[1];
}
