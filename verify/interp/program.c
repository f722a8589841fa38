#include "verify/interp/program.h"

#include "verify/term/compute.h"
#include "verify/term/float.h"

typedef enum { COMPUTE, COMPUTE_FLOAT, BALLOT, READ_LANE } Action;

struct Operation {
  Action action;
  const Term *term;
  const uint64_t **inputs;
  uint64_t *out;
};

uint64_t column_lanes(const uint64_t *column, unsigned limbs, unsigned size) {
  uint64_t lanes = 0;
  for (unsigned limb = 0; limb < limbs; limb++)
    for (size_t lane = 0; lane < size; lane++)
      lanes |= (uint64_t)(column[lane * limbs + limb] != 0) << lane;
  return lanes;
}

void column_broadcast(uint64_t *column, const uint64_t *value, unsigned limbs, unsigned size) {
  for (unsigned limb = 0; limb < limbs; limb++) {
    uint64_t word = value[limb];
    for (size_t lane = 0; lane < size; lane++)
      column[lane * limbs + limb] = word;
  }
}

static uint64_t *new_column(Program *program, const Term *term) {
  Wave *wave = program->wave;
  uint64_t *column = ARENA_ARRAY(wave->arena, uint64_t, wave->size * term_limb_count(term->width));
  map_put_ptr(wave->arena, &program->columns, term, column);
  return column;
}

uint64_t *program_bind(Program *program, const Term *var) {
  map_put_ptr(program->wave->arena, &program->bound, var, var);
  return new_column(program, var);
}

// A stand-in is a ballot, or its operand in the lane that its argument names, or else in the first.
static bool is_ballot(const Term *stand_in, const Term *operand) {
  return stand_in->width != operand->width;
}

static const Term *lane_of(Program *program, const Term *stand_in) {
  return stand_in->arity ? stand_in->args[0]
                         : term_const(program->wave->graph, 32, first_lane(program->exec));
}

// ---- Unspecified bits. Most terms have none, and then this folds to zero and costs nothing.

static const Term *all_if_any(TermGraph *graph, const Term *unspecified, unsigned width) {
  return term_sext(graph, term_is_nonzero(graph, unspecified), width);
}

static const Term *unspecified_in_stand_in(Program *program, const Term *term,
                                           const Term *operand) {
  Wave *wave = program->wave;
  TermGraph *graph = wave->graph;
  const Term *unspecified = program_unspecified_bits(program, operand),
             *lane = lane_of(program, term);
  if (is_ballot(term, operand))
    return term_is_const(unspecified) ? term_sext(graph, unspecified, term->width)
                                      : wave_stand_in(wave, "mask", unspecified, term->width, NULL);
  const Term *is_lost =
      term_or(graph, term_is_nonzero(graph, program_unspecified_bits(program, lane)),
              term_ule(graph, term_const(graph, lane->width, wave->size), lane));
  return term_or(graph, term_sext(graph, is_lost, term->width),
                 term_is_const(unspecified)
                     ? unspecified
                     : wave_stand_in(wave, "lane", unspecified, term->width, lane));
}

// `unspecified` is for the arguments.
static const Term *unspecified_in_result(TermGraph *graph, const Term *term,
                                         const Term **unspecified) {
  const Term *const *args = term->args, *last = args[term->arity - 1];
  const Term *either = term->op >= TERM_AND ? term_or(graph, unspecified[0], unspecified[1]) : NULL;
  switch (term->op) {
  case TERM_NOT: return unspecified[0];
  case TERM_EXTRACT:
  case TERM_SEXT:
  case TERM_CONCAT: return term_rebuild(graph, term, unspecified);
  case TERM_ITE:
    return term_ite(graph, unspecified[0],
                    term_or(graph, term_xor(graph, args[1], last),
                            term_or(graph, unspecified[1], unspecified[2])),
                    term_ite(graph, args[0], unspecified[1], unspecified[2]));
  case TERM_AND:
  case TERM_OR:
    for (unsigned i = 0; i < 2; i++) {
      const Term *passes = term->op == TERM_AND ? args[i] : term_not(graph, args[i]);
      either = term_and(graph, either, term_or(graph, unspecified[i], passes));
    }
    return either;
  case TERM_XOR: return either;
  case TERM_ADD:
  case TERM_SUB:
  case TERM_MUL: return term_or(graph, either, term_neg(graph, either));
  case TERM_SHL:
  case TERM_LSHR:
  case TERM_ASHR:
    return term_or(graph, term_binary(graph, term->op, unspecified[0], last),
                   all_if_any(graph, unspecified[1], term->width));
  case TERM_EQ:
    return term_and(graph, term_is_nonzero(graph, either),
                    term_eq(graph, term_or(graph, args[0], either), term_or(graph, last, either)));
  default: return all_if_any(graph, term_join(graph, unspecified, term->arity), term->width);
  }
}

static const Term *find_unspecified_bits(Program *program, const Term *term) {
  Wave *wave = program->wave;
  const Term *operand = wave_stand_in_operand(wave, term);
  if (operand)
    return unspecified_in_stand_in(program, term, operand);
  if (term_is_const(term) || map_get_ptr(&program->bound, term))
    return term_zero(wave->graph, term->width);
  if (term->op == TERM_VAR || (term->op == TERM_APPLY && !term_is_float(term)))
    return term_ones(wave->graph, term->width);
  const Term **unspecified = ARENA_ARRAY(wave->arena, const Term *, term->arity);
  bool has_any = false;
  for (unsigned i = 0; i < term->arity; i++) {
    unspecified[i] = program_unspecified_bits(program, term->args[i]);
    has_any |= !term_is_false(unspecified[i]);
  }
  return has_any ? unspecified_in_result(wave->graph, term, unspecified)
                 : term_zero(wave->graph, term->width);
}

const Term *program_unspecified_bits(Program *program, const Term *term) {
  const Term *unspecified = map_get_ptr(&program->unspecified, term);
  if (!unspecified) {
    unspecified = find_unspecified_bits(program, term);
    map_put_ptr(program->wave->arena, &program->unspecified, term, unspecified);
  }
  return unspecified;
}

// ---- Operations

const uint64_t *program_column(Program *program, const Term *term) {
  Wave *wave = program->wave;
  const uint64_t *known = map_get_ptr(&program->columns, term);
  if (known)
    return known;
  Operation operation = {term_is_float(term) ? COMPUTE_FLOAT : COMPUTE, term,
                         ARENA_ARRAY(wave->arena, const uint64_t *, term->arity + 2),
                         new_column(program, term)};
  const Term *operand = wave_stand_in_operand(wave, term);
  if (operand) {
    operation.action = is_ballot(term, operand) ? BALLOT : READ_LANE;
    operation.inputs[0] = program_column(program, operand);
    operation.inputs[1] = program_column(program, lane_of(program, term));
  } else if (term->op > TERM_APPLY || term_is_float(term)) {
    for (unsigned i = 0; i < term->arity; i++)
      operation.inputs[i] = program_column(program, term->args[i]);
  } else {
    if (term_is_const(term))
      column_broadcast(operation.out, term->limbs, term_limb_count(term->width), wave->size);
    return operation.out;
  }
  VEC_PUSH(wave->arena, &program->operations, operation);
  return operation.out;
}

void program_run(const Program *program, uint32_t first, uint32_t end) {
  unsigned size = program->wave->size;
  for (; first < end; first++) {
    const Operation *at = &program->operations.items[first];
    const Term *term = at->term;
    size_t limbs = term_limb_count(term->width);
    switch (at->action) {
    case COMPUTE: term_compute(term, term->args, at->inputs, size, at->out); break;
    case COMPUTE_FLOAT: term_float_compute(term, term->args, at->inputs, size, at->out); break;
    case BALLOT:
      column_broadcast(at->out, &(uint64_t){column_lanes(at->inputs[0], 1, size)}, 1, size);
      break;
    case READ_LANE:
      for (unsigned lane = 0; lane < size; lane++)
        memcpy(at->out + lane * limbs, at->inputs[0] + at->inputs[1][lane] % size * limbs,
               limbs * sizeof *at->out);
    }
  }
}
