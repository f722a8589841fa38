// The register classes of what a rule builds. Real instructions declare theirs; those of the
// subregister operators follow from their operands.
#include "core/table/import.h"

typedef struct {
  const RegClass *whole, *part;
} ClassPair;

static const PatternNode *child_at(const PatternNode *node, size_t index) {
  static const PatternNode missing = {.kind = PATTERN_ANY};
  return index < node->child_count ? node->children[index] : &missing;
}

const SubRegIndex *import_subreg_index(const Importer *importer, const PatternNode *node) {
  return node->kind == PATTERN_LEAF
             ? target_find_subreg_index(importer->target, td_name(node->record))
             : NULL;
}

static const RegClass *class_of_value(const Importer *importer, const PatternNode *node) {
  return node->kind == PATTERN_OPERATOR ? import_result_class(importer, node, 0)
                                        : import_leaf_class(importer, node);
}

static ClassPair split_class(const Importer *importer, const RegClass *reg_class,
                             const PatternNode *index_node) {
  const SubRegIndex *index = import_subreg_index(importer, index_node);
  ClassPair pair = {0};
  if (reg_class && index &&
      target_classes_for_subreg(importer->target, reg_class, index, &pair.whole, &pair.part))
    return pair;
  return (ClassPair){0};
}

static ClassPair classes_of_extract(const Importer *importer, const PatternNode *node) {
  return split_class(importer, class_of_value(importer, child_at(node, 0)), child_at(node, 1));
}

// The class of INSERT_SUBREG or SUBREG_TO_REG: that of its first operand, or else the largest that
// has the type and the subregister.
static const RegClass *class_of_insert(const Importer *importer, const PatternNode *node) {
  const RegClass *known = class_of_value(importer, child_at(node, 0));
  const SubRegIndex *index = import_subreg_index(importer, child_at(node, 2));
  if (known || !index || !node->type_count || !node->types[0].type)
    return known;
  return target_superclass_for_subreg(importer->target, node->types[0].type, index, true);
}

static bool is_insert(const PatternNode *node) {
  return import_is_operator(node, "INSERT_SUBREG") || import_is_operator(node, "SUBREG_TO_REG");
}

const RegClass *import_result_class(const Importer *importer, const PatternNode *node,
                                    size_t result) {
  const TargetInstr *instr = target_instr_of(importer->target, node->record);
  if (!instr || result >= instr->def_count)
    return NULL;
  if (import_is_operator(node, "REG_SEQUENCE"))
    return import_leaf_class(importer, child_at(node, 0));
  if (import_is_operator(node, "COPY_TO_REGCLASS"))
    return import_leaf_class(importer, child_at(node, 1));
  if (import_is_operator(node, "EXTRACT_SUBREG"))
    return classes_of_extract(importer, node).part;
  return is_insert(node) ? class_of_insert(importer, node) : instr->operands[result].reg_class;
}

typedef struct {
  Importer *importer;
  const PatternNode *node;
  unsigned id;
  StepVec *steps;
} Constrainer;

static bool constrain(const Constrainer *constrainer, size_t operand, const RegClass *reg_class) {
  if (!reg_class)
    return import_skip(constrainer->importer, "Cannot infer register class from %s operand #%zu",
                       td_name(constrainer->node->record), operand ? operand - 1 : 0);
  VEC_PUSH(&constrainer->importer->arena, constrainer->steps,
           (Step){.kind = STEP_CONSTRAIN_OPERAND,
                  .insn = (uint16_t)constrainer->id,
                  .operand = (uint16_t)operand,
                  .reg_class = reg_class});
  return true;
}

bool import_constraints(Importer *importer, const PatternNode *node, unsigned id, StepVec *steps) {
  Constrainer constrainer = {importer, node, id, steps};
  if (import_is_operator(node, "EXTRACT_SUBREG")) {
    ClassPair pair = classes_of_extract(importer, node);
    return constrain(&constrainer, 0, pair.part) && constrain(&constrainer, 1, pair.whole);
  }
  bool is_sequence = import_is_operator(node, "REG_SEQUENCE");
  if (!is_sequence && !is_insert(node) && !import_is_operator(node, "COPY_TO_REGCLASS")) {
    VEC_PUSH(&importer->arena, steps, (Step){.kind = STEP_CONSTRAIN, .insn = (uint16_t)id});
    return true;
  }
  const RegClass *whole = import_result_class(importer, node, 0);
  if (!constrain(&constrainer, 0, whole))
    return false;
  if (import_is_operator(node, "INSERT_SUBREG"))
    constrain(&constrainer, 1, whole);
  if (is_insert(node))
    return constrain(&constrainer, 2, class_of_value(importer, child_at(node, 1)));
  for (size_t i = 1; is_sequence && i < node->child_count; i += 2)
    if (!constrain(&constrainer, i, split_class(importer, whole, child_at(node, i + 1)).part))
      return false;
  return true;
}
