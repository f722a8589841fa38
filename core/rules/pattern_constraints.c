// The type constraints of SDNode profiles and intrinsic signatures.
#include "core/rules/pattern_internal.h"

static bool same_element_count(const ValueType *a, const ValueType *b) {
  return a->is_vector == b->is_vector && a->is_scalable == b->is_scalable &&
         a->element_count == b->element_count;
}

static bool narrower_elements(const ValueType *small, const ValueType *big) {
  if (type_is_integer(small) ? !type_is_integer(big) : !small->is_float || !big->is_float)
    return false;
  return small->is_pointer || big->is_pointer || small->element->bits < big->element->bits;
}

static bool smaller(const ValueType *small, const ValueType *big) {
  return same_element_count(small, big) && narrower_elements(small, big);
}

static bool element_of(const ValueType *element, const ValueType *vector) {
  return vector->is_vector && vector->element == element;
}

static bool subvector_of(const ValueType *part, const ValueType *whole) {
  return part->is_vector && whole->is_vector && part->element == whole->element &&
         (part->is_scalable == whole->is_scalable
              ? part->element_count < whole->element_count
              : whole->is_scalable && part->element_count <= whole->element_count);
}

static bool same_size(const ValueType *a, const ValueType *b) {
  return a->is_pointer || b->is_pointer || (a->bits == b->bits && a->is_scalable == b->is_scalable);
}

// A profile numbers the results first, then the operands.
static Tree *profile_operand(PatternReader *reader, Tree *tree, int64_t number, TypeSet **types) {
  size_t results = tree->node.type_count;
  if (number >= 0 && (size_t)number < results) {
    *types = &tree->types[number];
    return tree;
  }
  if (number < 0 || (size_t)number - results >= tree->node.child_count) {
    pattern_fail(reader, "the profile of '%s' constrains an operand that it is not given",
                 td_name(tree->node.record));
    return NULL;
  }
  Tree *child = tree->children[(size_t)number - results];
  *types = child->types;
  return child;
}

static bool apply_pair(PatternReader *reader, Tree *tree, const TdRecord *constraint,
                       const Tree *operand, TypeSet *types) {
  static const struct {
    const char *constraint, *field;
    TypeRelation *relation;
  } pairs[] = {{"SDTCisSameAs", "OtherOperandNum", NULL},
               {"SDTCisSameNumEltsAs", "OtherOperandNum", same_element_count},
               {"SDTCisOpSmallerThanOp", "BigOperandNum", smaller},
               {"SDTCisVTSmallerThanOp", "OtherOperandNum", narrower_elements},
               {"SDTCisEltOfVec", "OtherOpNum", element_of},
               {"SDTCisSubVecOfVec", "OtherOpNum", subvector_of},
               {"SDTCisSameSizeAs", "OtherOperandNum", same_size}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++) {
    if (!td_is_a(constraint, pairs[i].constraint))
      continue;
    TypeSet *other, named;
    if (!profile_operand(reader, tree, td_get_int(constraint, pairs[i].field, -1), &other))
      return false;
    if (pairs[i].relation == narrower_elements) {
      if (pattern_role(reader, operand->node.record) != ROLE_VALUE_TYPE)
        return pattern_fail(reader, "'%s' needs a value type as an operand",
                            td_name(tree->node.record));
      named = pattern_record_types(reader, operand->node.record);
      types = &named;
    }
    if (pairs[i].relation)
      type_set_relate(&reader->solver, types, other, pairs[i].relation);
    else
      type_set_unify(&reader->solver, types, other);
    return true;
  }
  return pattern_fail(reader, "'%s' has a type constraint of an unknown kind",
                      td_name(tree->node.record));
}

static bool apply_constraint(PatternReader *reader, Tree *tree, const TdRecord *constraint) {
  TypeSolver *solver = &reader->solver;
  TypeSet *types, given;
  Tree *operand = profile_operand(reader, tree, td_get_int(constraint, "OperandNum", -1), &types);
  if (!operand)
    return false;
  if (td_is_a(constraint, "SDTCisInt")) {
    type_set_require(solver, types, type_is_integer);
  } else if (td_is_a(constraint, "SDTCisFP")) {
    type_set_require(solver, types, type_is_float);
  } else if (td_is_a(constraint, "SDTCisVec")) {
    type_set_require(solver, types, type_is_vector);
  } else if (td_is_a(constraint, "SDTCisPtrTy")) {
    given = type_set_of(solver->pointer);
    type_set_narrow(solver, types, &given);
  } else if (td_is_a(constraint, "SDTCisVT")) {
    given = pattern_record_types(reader, td_get_def(constraint, "VT"));
    type_set_narrow(solver, types, &given);
  } else if (td_is_a(constraint, "SDTCVecEltisVT")) {
    given = pattern_record_types(reader, td_get_def(constraint, "VT"));
    type_set_relate(solver, &given, types, element_of);
  } else {
    return apply_pair(reader, tree, constraint, operand, types);
  }
  return true;
}

bool tree_apply_profile(PatternReader *reader, Tree *tree) {
  const TdRecord *profile = td_get_def(tree->node.record, "TypeProfile");
  int64_t operand_count = td_get_int(profile, "NumOperands", -1);
  if (operand_count >= 0 && (size_t)operand_count != tree->node.child_count)
    return pattern_fail(reader, "'%s' takes %d operands, not %zu", td_name(tree->node.record),
                        (int)operand_count, tree->node.child_count);
  const TdValue *constraints = td_get_list(profile, "Constraints");
  for (size_t i = 0; i < td_count(constraints) && !reader->solver.contradiction; i++)
    if (!apply_constraint(reader, tree, td_item_def(constraints, i)))
      return false;
  return true;
}

// ---- Intrinsics

static const TdRecord *signature_at(const TdRecord *intrinsic, size_t position) {
  const TdValue *results = td_get_list(intrinsic, "RetTypes");
  if (position < td_count(results))
    return td_item_def(results, position);
  return td_item_def(td_get_list(intrinsic, "ParamTypes"), position - td_count(results));
}

static bool is_overloaded(const PatternReader *reader, const TdRecord *llvm_type) {
  const ValueType *type = target_value_type(reader->target, td_get_def(llvm_type, "VT"), 0);
  return type && type->is_overloaded;
}

// LLVMMatchType<N> has the constraint of the Nth overloaded type, but is not tied to it.
static TypeSet signature_types(PatternReader *reader, const TdRecord *intrinsic, size_t position) {
  const TdRecord *type = signature_at(intrinsic, position);
  if (td_is_a(type, "LLVMMatchType")) {
    int64_t remaining = td_get_int(type, "Number", 0);
    for (size_t i = 0; (type = signature_at(intrinsic, i)) != NULL; i++)
      if (is_overloaded(reader, type) && remaining-- == 0)
        break;
  }
  return type ? pattern_record_types(reader, td_get_def(type, "VT")) : (TypeSet){0};
}

bool tree_apply_intrinsic(PatternReader *reader, Tree *tree) {
  const TdRecord *intrinsic = tree->node.intrinsic;
  size_t results = tree->node.type_count;
  size_t parameters = td_count(td_get_list(intrinsic, "ParamTypes"));
  if (tree->node.child_count != parameters + 1)
    return pattern_fail(reader, "'%s' takes %zu operands, not %zu", td_name(intrinsic), parameters,
                        tree->node.child_count - 1);
  TypeSet pointer = type_set_of(reader->solver.pointer);
  type_set_narrow(&reader->solver, tree->children[0]->types, &pointer);
  for (size_t i = 0; i < results + parameters; i++) {
    TypeSet allowed = signature_types(reader, intrinsic, i);
    type_set_narrow(&reader->solver,
                    i < results ? &tree->types[i] : tree->children[i - results + 1]->types,
                    &allowed);
  }
  return true;
}
