#include "core/rules/type_set.h"

#include "core/rules/target_internal.h"

#define EACH_TYPE(type, target, set)                                                               \
  for (const ValueType *type = type_set_next(target, set, 0); /* NOLINT(bugprone-macro-*) */       \
       (type); (type) = type_set_next(target, set, (type)->index + 1))

bool type_is_integer(const ValueType *type) { return type->is_integer || type->is_pointer; }
bool type_is_float(const ValueType *type) { return type->is_float; }
bool type_is_vector(const ValueType *type) { return type->is_vector; }
bool type_is_anything(const ValueType *type) { return type != NULL; }

void type_set_add(TypeSet *set, const ValueType *type) {
  set->is_constrained = true;
  if (type)
    bitset_add(set->bits, type->index);
}

TypeSet type_set_of(const ValueType *type) {
  TypeSet set = {0};
  if (type)
    type_set_add(&set, type);
  return set;
}

size_t type_set_count(const TypeSet *set) {
  size_t count = 0;
  for (size_t i = 0; i < TYPE_SET_WORDS; i++)
    for (uint64_t word = set->bits[i]; word; word &= word - 1)
      count++;
  return count;
}

const ValueType *type_set_next(const TargetDesc *target, const TypeSet *set, size_t start) {
  for (size_t i = start / 64; i < TYPE_SET_WORDS; i++) {
    uint64_t word = i == start / 64 ? set->bits[i] >> (start % 64) << (start % 64) : set->bits[i];
    if (word)
      return target->types.items[i * 64 + (size_t)__builtin_ctzll(word)];
  }
  return NULL;
}

const ValueType *type_set_only(const TargetDesc *target, const TypeSet *set) {
  const ValueType *first = type_set_next(target, set, 0);
  return first && !type_set_next(target, set, first->index + 1) ? first : NULL;
}

static void replace(TypeSolver *solver, TypeSet *set, const TypeSet *members) {
  if (set->is_constrained && memcmp(set->bits, members->bits, sizeof set->bits) == 0)
    return;
  memcpy(set->bits, members->bits, sizeof set->bits);
  set->is_constrained = solver->changed = true;
  solver->contradiction |= !type_set_next(solver->target, set, 0);
}

static bool has_type(const TypeSet *set, const ValueType *type) {
  return type && bitset_has(set->bits, type->index);
}

static bool is_scalar_integer(const ValueType *type) {
  return type->is_integer && !type->is_vector;
}
static bool is_capability(const ValueType *type) {
  return td_get_bit(type->record, "isCheriCapability");
}

// A wildcard such as iPTR in one set stands for the types of its kind that only the other set has.
// It becomes that type if there is exactly one.
static void match_wildcard(const TypeSolver *solver, const ValueType *wildcard,
                           TypeTest *is_of_kind, const TypeSet *a, const TypeSet *b,
                           TypeSet *common) {
  if (has_type(a, wildcard) == has_type(b, wildcard))
    return;
  const TypeSet *with = has_type(a, wildcard) ? a : b, *without = with == a ? b : a;
  const ValueType *match = NULL;
  EACH_TYPE (type, solver->target, without)
    if (is_of_kind(type) && !has_type(with, type))
      match = match ? wildcard : type;
  type_set_add(common, match);
}

void type_set_narrow(TypeSolver *solver, TypeSet *set, const TypeSet *allowed) {
  if (!allowed->is_constrained)
    return;
  if (!set->is_constrained) {
    replace(solver, set, allowed);
    *set = *allowed;
    return;
  }
  TypeSet common = {0};
  for (size_t i = 0; i < TYPE_SET_WORDS; i++)
    common.bits[i] = set->bits[i] & allowed->bits[i];
  match_wildcard(solver, solver->pointer, is_scalar_integer, set, allowed, &common);
  match_wildcard(solver, solver->capability, is_capability, set, allowed, &common);
  replace(solver, set, &common);
}

void type_set_unify(TypeSolver *solver, TypeSet *a, TypeSet *b) {
  type_set_narrow(solver, a, b);
  type_set_narrow(solver, b, a);
}

void type_set_require(TypeSolver *solver, TypeSet *set, TypeTest *test) {
  TypeSet kept = {0};
  const TypeSet *candidates = set->is_constrained ? set : &solver->legal;
  EACH_TYPE (type, solver->target, candidates)
    if (test(type))
      type_set_add(&kept, type);
  replace(solver, set, &kept);
}

void type_set_relate(TypeSolver *solver, TypeSet *a, TypeSet *b, TypeRelation *related) {
  TypeSet kept_a = {0}, kept_b = {0};
  const TypeSet *from_a = a->is_constrained ? a : &solver->legal;
  const TypeSet *from_b = b->is_constrained ? b : &solver->legal;
  EACH_TYPE (x, solver->target, from_a)
    EACH_TYPE (y, solver->target, from_b)
      if (related(x, y)) {
        type_set_add(&kept_a, x);
        type_set_add(&kept_b, y);
      }
  replace(solver, a, &kept_a);
  replace(solver, b, &kept_b);
}
