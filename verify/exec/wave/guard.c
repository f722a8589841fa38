#include "verify/exec/wave/guard.h"

// Deeper or costlier connectives are atoms, since a diagram can be exponential in them.
enum { MAX_DEPTH = 24, CONNECTIVE_STEPS = 1 << 12, MAX_STEPS = 1 << 21, MAX_ATOMS = 1 << 14 };

void guards_init(Guards *guards, Arena *arena, TermGraph *graph, Bdd *bdd) {
  *guards = (Guards){arena, graph, .bdd = bdd};
  bdd_reset(bdd, MAX_STEPS);
}

static Guard new_atom(Guards *guards, const Term *condition) {
  // The diagrams recurse once for each atom.
  if (guards->atoms.count == MAX_ATOMS)
    bdd_reset(guards->bdd, 0);
  VEC_PUSH(guards->arena, &guards->atoms, condition);
  return bdd_variable(guards->bdd, guards->atoms.count - 1);
}

static Guard convert(Guards *guards, const Term *term, unsigned depth) {
  if (term_is_const(term) || guards_exhausted(guards))
    return term_is_true(term);
  uintptr_t known = (uintptr_t)map_get_ptr(&guards->guards, term);
  if (known)
    return (Guard)(known - 1);
  TermOp op = depth < MAX_DEPTH || term->op == TERM_NOT ? term->op : TERM_VAR;
  bool is_connective =
      op == TERM_NOT || op == TERM_AND || op == TERM_OR || op == TERM_XOR || op == TERM_ITE;
  Guard args[3] = {0};
  for (unsigned i = 0; is_connective && i < term->arity; i++)
    args[i] = convert(guards, term->args[i], depth + 1);
  Guard if_true = op == TERM_OR ? GUARD_ALWAYS : op == TERM_XOR ? guard_not(args[1]) : args[1];
  Guard if_false = op == TERM_AND ? GUARD_NEVER : op == TERM_ITE ? args[2] : args[1];
  Guard guard = guard_not(args[0]);
  if (op != TERM_NOT && !(is_connective && bdd_try_ite(guards->bdd, args[0], if_true, if_false,
                                                       CONNECTIVE_STEPS, &guard)))
    guard = new_atom(guards, term);
  map_put_ptr(guards->arena, &guards->guards, term, int_to_ptr((uintptr_t)guard + 1));
  return guard;
}

Guard guard_of(Guards *guards, const Term *condition) { return convert(guards, condition, 0); }

static void spell(Guards *guards, Guard guard, const Term *term) {
  map_put_ptr(guards->arena, &guards->terms, int_to_ptr(guard / 2),
              guard & 1 ? term_not(guards->graph, term) : term);
  map_put_ptr(guards->arena, &guards->guards, term, int_to_ptr((uintptr_t)guard + 1));
}

void guard_prefer(Guards *guards, const Term *condition) {
  Guard guard = guard_of(guards, condition);
  if (guard > GUARD_ALWAYS && !map_get_ptr(&guards->terms, int_to_ptr(guard / 2)))
    spell(guards, guard, condition);
}

const Term *guard_term(Guards *guards, Guard guard) {
  if (guard <= GUARD_ALWAYS || guards_exhausted(guards))
    return term_bool(guards->graph, guard == GUARD_ALWAYS);
  const Term *term = map_get_ptr(&guards->terms, int_to_ptr(guard / 2));
  if (term)
    return guard & 1 ? term_not(guards->graph, term) : term;
  uint32_t rank = bdd_top_rank(guards->bdd, guard);
  const Term *high = guard_term(guards, bdd_cofactor(guards->bdd, guard, rank, true));
  const Term *low = guard_term(guards, bdd_cofactor(guards->bdd, guard, rank, false));
  term = term_ite(guards->graph, guards->atoms.items[rank], high, low);
  spell(guards, guard, term);
  return term;
}

// Coudert and Madre's operator, which also drops an atom if one of its cases will do for both.
Guard guard_restrict(Guards *guards, Guard guard, Guard care) {
  if (guard <= GUARD_ALWAYS || care <= GUARD_ALWAYS || guards_exhausted(guards))
    return guard;
  if (guard / 2 == care / 2)
    return guard == care;
  const void *key = int_to_ptr((uint64_t)guard << 32 | care);
  uintptr_t known = (uintptr_t)map_get_ptr(&guards->restrictions, key);
  if (known)
    return (Guard)(known - 1);
  Bdd *bdd = guards->bdd;
  uint32_t own = bdd_top_rank(bdd, guard), rank = bdd_top_rank(bdd, care);
  rank = own > rank ? own : rank;
  Guard parts[2], cares[2], result;
  for (unsigned value = 0; value < 2; value++) {
    parts[value] = bdd_cofactor(bdd, guard, rank, value);
    cares[value] = bdd_cofactor(bdd, care, rank, value);
  }
  if (own < rank)
    result = guard_restrict(guards, guard, guard_or(guards, cares[0], cares[1]));
  else if (!cares[0] || !cares[1])
    result = guard_restrict(guards, parts[!cares[0]], cares[!cares[0]]);
  else if (!guard_and(guards, cares[0], bdd_xor(bdd, parts[0], parts[1])))
    result = guard_restrict(guards, parts[1], guard_or(guards, cares[0], cares[1]));
  else if (!guard_and(guards, cares[1], bdd_xor(bdd, parts[0], parts[1])))
    result = guard_restrict(guards, parts[0], guard_or(guards, cares[0], cares[1]));
  else
    result = bdd_ite(bdd, bdd_variable(bdd, rank), guard_restrict(guards, parts[1], cares[1]),
                     guard_restrict(guards, parts[0], cares[0]));
  map_put_ptr(guards->arena, &guards->restrictions, key, int_to_ptr((uintptr_t)result + 1));
  return result;
}
