// Sets of value types: what a node of a pattern may still be.
#ifndef GISELLE_CORE_RULES_TYPE_SET_H
#define GISELLE_CORE_RULES_TYPE_SET_H

#include "core/rules/target.h"

enum { TYPE_SET_WORDS = TARGET_MAX_TYPES / 64 };

// A zeroed set is open: nothing is known yet. One that is not open and has no bits is impossible.
typedef struct TypeSet {
  uint64_t bits[TYPE_SET_WORDS]; // By ValueType.index.
  bool is_constrained;
  bool has_address_space;
  int address_space;
} TypeSet;

// Each narrowing function sets `changed` and `contradiction` as they arise.
typedef struct TypeSolver {
  const TargetDesc *target;
  const ValueType *pointer;    // iPTR, which stands for any scalar integer.
  const ValueType *capability; // cPTR, which stands for any CHERI capability; may be NULL.
  TypeSet legal;               // What some register class holds; an open set is narrowed from this.
  bool changed, contradiction;
} TypeSolver;

typedef bool TypeTest(const ValueType *type);
typedef bool TypeRelation(const ValueType *a, const ValueType *b);

void type_set_add(TypeSet *set, const ValueType *type);
TypeSet type_set_of(const ValueType *type); // Open for NULL.
size_t type_set_count(const TypeSet *set);
// The member with the lowest index from `start` on, or NULL.
const ValueType *type_set_next(const TargetDesc *target, const TypeSet *set, size_t start);
// The one member, or NULL.
const ValueType *type_set_only(const TargetDesc *target, const TypeSet *set);

void type_set_narrow(TypeSolver *solver, TypeSet *set, const TypeSet *allowed);
void type_set_unify(TypeSolver *solver, TypeSet *a, TypeSet *b);
void type_set_require(TypeSolver *solver, TypeSet *set, TypeTest *test);
// Keeps the members of each set that are related to some member of the other.
void type_set_relate(TypeSolver *solver, TypeSet *a, TypeSet *b, TypeRelation *related);

bool type_is_integer(const ValueType *type);
bool type_is_float(const ValueType *type);
bool type_is_vector(const ValueType *type);
bool type_is_anything(const ValueType *type);

#endif
