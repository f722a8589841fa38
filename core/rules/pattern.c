// Records -> typed patterns.
#include "core/rules/pattern_internal.h"
#include "core/rules/target_internal.h"

#include <stdlib.h>

PatternReader *pattern_reader_new(const TargetDesc *target) {
  PatternReader *reader = checked_calloc(1, sizeof *reader);
  reader->target = reader->solver.target = target;
  reader->solver.pointer = target_find_type(target, "iPTR");
  reader->solver.capability = target_find_type(target, "cPTR");
  reader->trees = &reader->scratch;
  reader->legal_by_mode = ARENA_ARRAY(&reader->arena, TypeSet, target_mode_count(target));
  return reader;
}

void pattern_reader_free(PatternReader *reader) {
  if (!reader)
    return;
  arena_free(&reader->arena);
  arena_free(&reader->scratch);
  free(reader);
}

bool pattern_fail(PatternReader *reader, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  if (!reader->error)
    reader->error = arena_vprintf(&reader->arena, format, arguments);
  va_end(arguments);
  return false;
}

RecordFacts *pattern_facts(PatternReader *reader, const TdRecord *record) {
  static const struct {
    const char *class_name;
    Role role;
  } roles[] = {{"SDNode", ROLE_SD_NODE},
               {"PatFrags", ROLE_FRAGMENT},
               {"Instruction", ROLE_INSTRUCTION},
               {"SDNodeXForm", ROLE_TRANSFORM},
               {"Intrinsic", ROLE_INTRINSIC},
               {"ComplexPattern", ROLE_COMPLEX},
               {"ValueType", ROLE_VALUE_TYPE},
               {"RegisterClass", ROLE_REGISTER_CLASS},
               {"RegClassByHwMode", ROLE_REGISTER_CLASS},
               {"RegisterOperand", ROLE_REGISTER_OPERAND},
               {"Register", ROLE_REGISTER},
               {"SubRegIndex", ROLE_SUBREG_INDEX},
               {"CondCode", ROLE_CONDITION},
               {"PointerLikeRegClass", ROLE_POINTER_CLASS},
               {"Operand", ROLE_OPERAND}};
  RecordFacts *facts = map_get_ptr(&reader->facts, record);
  if (facts)
    return facts;
  facts = ARENA_NEW(&reader->arena, RecordFacts);
  for (size_t i = 0; !facts->role && i < COUNT_OF(roles); i++)
    if (td_is_a(record, roles[i].class_name))
      facts->role = roles[i].role;
  if (facts->role != ROLE_INSTRUCTION)
    facts->modes = ARENA_ARRAY(&reader->arena, ModeFacts, target_mode_count(reader->target));
  map_put_ptr(&reader->arena, &reader->facts, record, facts);
  return facts;
}

Role pattern_role(PatternReader *reader, const TdRecord *record) {
  return record ? pattern_facts(reader, record)->role : ROLE_NONE;
}

static const PatternNode *freeze(PatternReader *reader, const Tree *tree) {
  PatternNode *node = arena_copy(&reader->arena, &tree->node, sizeof *node);
  const PatternNode **children =
      ARENA_ARRAY(&reader->arena, const PatternNode *, node->child_count);
  PatternType *types = ARENA_ARRAY(&reader->arena, PatternType, node->type_count);
  for (size_t i = 0; i < node->child_count; i++)
    children[i] = freeze(reader, tree->children[i]);
  for (size_t i = 0; i < node->type_count; i++)
    types[i] = (PatternType){type_set_only(reader->target, &tree->types[i]),
                             tree->types[i].has_address_space ? tree->types[i].address_space : -1};
  node->children = children;
  node->types = types;
  return node;
}

// Makes the transform that a fragment carries an operator above it.
static bool promote_transforms(PatternReader *reader, Tree **link) {
  Tree *tree = *link;
  for (size_t i = 0; i < tree->node.child_count; i++)
    if (!promote_transforms(reader, &tree->children[i]))
      return false;
  if (!tree->node.transform)
    return true;
  Tree *call = tree_new(reader, &(PatternNode){.kind = PATTERN_OPERATOR,
                                               .record = tree->node.transform,
                                               .child_count = 1,
                                               .type_count = tree->node.type_count});
  if (!call)
    return false;
  tree->node.transform = NULL;
  call->children[0] = tree;
  *link = call;
  return true;
}

// The one alternative of a tree, typed as far as it can be by itself.
static Tree *resolve_alone(PatternReader *reader, const Tree *tree) {
  TreeVec forms = {0};
  if (!tree || !tree_expand(reader, tree, &forms))
    return NULL;
  if (forms.count != 1) {
    pattern_fail(reader, "an operand with a name must have exactly one alternative");
    return NULL;
  }
  return tree_infer(reader, &forms, NULL) ? forms.items[0] : NULL;
}

// ---- An instruction's own pattern: its result is the instruction on the operands of those names

typedef struct {
  Tree *source, *result;
  VEC(const TargetRegister *) implicit_defs;
} Sides;

static bool bind_outputs(PatternReader *reader, const TargetInstr *instr, const Tree *set,
                         Sides *sides) {
  unsigned *order = ARENA_ARRAY(&reader->arena, unsigned, sides->result->node.type_count);
  unsigned position = 0;
  for (size_t i = 0; i < sides->result->node.type_count; i++)
    order[i] = (unsigned)i;
  for (size_t i = 0; i + 1 < set->node.child_count; i++) {
    const Tree *output = resolve_alone(reader, set->children[i]);
    if (!output)
      return false;
    if (pattern_role(reader, output->node.record) == ROLE_REGISTER) {
      VEC_PUSH(&reader->arena, &sides->implicit_defs,
               target_find_register(reader->target, td_name(output->node.record)));
      continue;
    }
    int index = output->node.name ? target_operand_index(instr, output->node.name) : -1;
    if (index < 0 || !instr->operands[index].is_def || !output->node.type_count ||
        (size_t)index >= sides->result->node.type_count)
      return pattern_fail(reader, "'set' writes something that is not a def of the instruction");
    sides->result->types[index] = output->types[0];
    order[index] = position++;
  }
  sides->result->node.result_order = order;
  return true;
}

static bool bind_inputs(PatternReader *reader, const TargetInstr *instr, Sides *sides) {
  Tree *result = sides->result;
  result->node.child_count = 0;
  for (size_t i = instr->def_count; i < instr->operand_count; i++) {
    const TargetOperand *operand = &instr->operands[i];
    const Tree *use = tree_find_name(sides->source, operand->name);
    if (!use && td_count(operand->default_ops))
      continue;
    if (!use)
      return pattern_fail(reader, "the operand $%s is not in the pattern", operand->name);
    Tree *input = resolve_alone(reader, use);
    if (!input)
      return false;
    input->node.predicate_count = 0;
    result->children[result->node.child_count] = input;
    if (!promote_transforms(reader, &result->children[result->node.child_count++]))
      return false;
  }
  return true;
}

static bool read_instruction_sides(PatternReader *reader, const TdRecord *record, Sides *sides) {
  const TargetInstr *instr = target_instr_of(reader->target, record);
  Tree *tree = tree_parse(reader, td_item(td_get_list(record, "Pattern"), 0), NULL, true);
  sides->result = tree_new(reader, &(PatternNode){.kind = PATTERN_OPERATOR,
                                                  .record = record,
                                                  .child_count = instr->operand_count,
                                                  .type_count = tree_result_count(reader, record)});
  if (!tree || !sides->result)
    return false;
  bool is_set = record_is_named(tree->node.record, "set");
  if (is_set ? tree->node.child_count < 2 : tree->node.type_count != 0)
    return pattern_fail(reader, "the value of an instruction's pattern must be given to 'set'");
  sides->source = is_set ? tree->children[tree->node.child_count - 1] : tree;
  return (!is_set || bind_outputs(reader, instr, tree, sides)) && bind_inputs(reader, instr, sides);
}

static bool read_pattern_sides(PatternReader *reader, const TdRecord *record, Sides *sides) {
  const TdValue *results = td_get_list(record, "ResultInstrs");
  if (td_count(results) != 1)
    return pattern_fail(reader, "it must have exactly one result");
  sides->source = tree_parse(reader, td_get_dag(record, "PatternToMatch"), NULL, true);
  sides->result = sides->source ? tree_parse(reader, td_item(results, 0), NULL, false) : NULL;
  return sides->result != NULL;
}

// ---- One record

static bool mentions_null_fragment(const TdValue *value, unsigned depth) {
  if (record_is_named(td_as_def(value), "null_frag") ||
      record_is_named(td_dag_operator_def(value), "null_frag"))
    return true;
  bool is_container = td_kind(value) == TD_DAG || td_kind(value) == TD_LIST;
  for (size_t i = 0; is_container && depth < PATTERN_MAX_DEPTH && i < td_count(value); i++)
    if (mentions_null_fragment(td_item(value, i), depth + 1))
      return true;
  return false;
}

bool pattern_is_defined_by(const TdRecord *record) {
  const TdValue *own = td_get_list(record, "Pattern");
  if (td_count(own))
    return td_is_a(record, "Instruction") && !mentions_null_fragment(own, 0);
  return td_is_a(record, "Pattern");
}

static bool read_in_mode(PatternReader *reader, const TdRecord *record, PatternVec *patterns) {
  Sides sides = {0};
  TreeVec sources = {0}, results = {0};
  bool is_instruction = pattern_role(reader, record) == ROLE_INSTRUCTION;
  if (!(is_instruction ? read_instruction_sides : read_pattern_sides)(reader, record, &sides) ||
      !tree_expand(reader, sides.source, &sources) || !tree_expand(reader, sides.result, &results))
    return false;
  if (sources.count == 0)
    return true;
  if (results.count != 1)
    return pattern_fail(reader, "its result must have exactly one alternative");
  if (!tree_infer_pattern(reader, &sources, results.items) ||
      !promote_transforms(reader, results.items) || !tree_infer(reader, &results, NULL))
    return false;
  Pattern pattern = {.record = record,
                     .result = freeze(reader, results.items[0]),
                     .implicit_defs = sides.implicit_defs.items,
                     .implicit_def_count = sides.implicit_defs.count,
                     .gisel_should_ignore = td_get_bit(record, "GISelShouldIgnore")};
  pattern.predicates =
      target_def_list(&reader->arena, record, "Predicates", &pattern.predicate_count);
  for (; pattern.alternative < sources.count; pattern.alternative++) {
    pattern.source = freeze(reader, sources.items[pattern.alternative]);
    pattern.complexity = (int)((unsigned)pattern_source_complexity(pattern.source) +
                               (unsigned)td_get_int(record, "AddedComplexity", 0));
    if (pattern_can_match(pattern.source))
      VEC_PUSH(&reader->arena, patterns, arena_copy(&reader->arena, &pattern, sizeof pattern));
  }
  return true;
}

static bool same_types(const PatternNode *a, const PatternNode *b) {
  bool same = a->child_count == b->child_count && a->type_count == b->type_count;
  for (size_t i = 0; same && i < a->type_count; i++)
    same = a->types[i].type == b->types[i].type;
  for (size_t i = 0; same && i < a->child_count; i++)
    same = same_types(a->children[i], b->children[i]);
  return same;
}

static bool same_in_both_modes(const PatternVec *a, const PatternVec *b) {
  bool same = a->count == b->count;
  for (uint32_t i = 0; same && i < a->count; i++)
    same = same_types(a->items[i]->source, b->items[i]->source) &&
           same_types(a->items[i]->result, b->items[i]->result);
  return same;
}

static void append_for_mode(PatternReader *reader, PatternVec *patterns, const PatternVec *typed,
                            unsigned mode, uint64_t mode_mask) {
  VEC_EACH (each, typed) {
    Pattern *pattern = arena_copy(&reader->arena, *each, sizeof *pattern);
    pattern->mode = mode_mask ? target_mode_at(reader->target, mode) : NULL;
    pattern->mode_mask = mode_mask;
    VEC_PUSH(&reader->arena, patterns, pattern);
  }
}

// A pattern need not have types in every mode, but it must in one. The default mode comes last.
// LLVM gives each mode that the pattern's types list a form of its own, even one like the default.
static bool read_as_written(PatternReader *reader, const TdRecord *record, bool as_in_llvm,
                            PatternVec *patterns) {
  if (mentions_null_fragment(td_get(record, "PatternToMatch"), 0))
    return true;
  arena_reset(&reader->scratch);
  size_t mode_count = target_mode_count(reader->target);
  PatternVec *typed = ARENA_ARRAY(&reader->scratch, PatternVec, mode_count);
  unsigned first_scope = reader->scope_count;
  pattern_enter_mode(reader, 0);
  bool good = read_in_mode(reader, record, &typed[0]);
  uint64_t like_default = 1;
  const char *error = reader->error;
  uint64_t listed = reader->listed_modes;
  if (!listed)
    mode_count = 1;
  for (unsigned mode = 1; mode < mode_count; mode++) {
    unsigned last_scope = reader->scope_count;
    reader->scope_count = first_scope;
    pattern_enter_mode(reader, mode);
    good |= read_in_mode(reader, record, &typed[mode]);
    if (!(as_in_llvm && listed >> mode & 1) && same_in_both_modes(&typed[0], &typed[mode]))
      like_default |= UINT64_C(1) << mode;
    else
      append_for_mode(reader, patterns, &typed[mode], mode, UINT64_C(1) << mode);
    reader->scope_count = reader->scope_count > last_scope ? reader->scope_count : last_scope;
  }
  bool varies = (size_t)__builtin_popcountll(like_default) < mode_count;
  append_for_mode(reader, patterns, &typed[0], 0, varies ? like_default : 0);
  reader->error = good ? NULL : error;
  return good;
}

static bool read_record(PatternReader *reader, const TdRecord *record, bool as_in_llvm,
                        PatternVec *patterns, PatternVec *variants) {
  uint32_t first = patterns->count;
  if (!read_as_written(reader, record, as_in_llvm, patterns))
    return false;
  for (uint32_t i = first, end = patterns->count; i < end; i++)
    if (!pattern_add_variants(reader, patterns->items[i], variants))
      return false;
  return true;
}

bool pattern_read(PatternReader *reader, const TdRecord *record, PatternList *patterns,
                  const char **error) {
  PatternVec forms = {0};
  bool good = !pattern_is_defined_by(record) || read_record(reader, record, false, &forms, &forms);
  *patterns = (PatternList){forms.items, good ? forms.count : 0};
  *error = good ? NULL : reader->error;
  return good;
}

bool pattern_read_all(PatternReader *reader, Diagnostics *diagnostics, PatternList *patterns) {
  return pattern_read_wanted(reader, NULL, NULL, diagnostics, patterns);
}

bool pattern_read_wanted(PatternReader *reader, PatternFilter *wanted, void *context,
                         Diagnostics *diagnostics, PatternList *patterns) {
  const TargetDesc *target = reader->target;
  TdRecordList standalone = td_derived(target_records(target), "Pattern");
  size_t instr_count = target_instr_count(target);
  PatternVec all = {0}, variants = {0};
  bool good = true;
  for (size_t i = 0; i < instr_count + standalone.count; i++) {
    const TdRecord *record =
        i < instr_count ? target_instr_at(target, i)->record : standalone.items[i - instr_count];
    if (!pattern_is_defined_by(record) || (wanted && !wanted(context, record)))
      continue;
    if (!read_record(reader, record, true, &all, &variants)) {
      td_error(diagnostics, record, "in the pattern of '%s': %s", td_name(record), reader->error);
      good = false;
    }
  }
  VEC_EACH (pattern, &all)
    pattern_infer_flags(reader, *pattern);
  pattern_merge_variants(reader, &all, &variants);
  *patterns = (PatternList){all.items, all.count};
  return good;
}

bool pattern_default_operands(PatternReader *reader, const TargetOperand *operand,
                              const PatternNode *const **nodes, size_t *count, const char **error) {
  const TdValue *defaults = operand->default_ops;
  const PatternNode **typed = map_get_ptr(&reader->default_operands, operand->record);
  *count = td_count(defaults);
  *error = NULL;
  if (!typed) {
    typed = ARENA_ARRAY(&reader->arena, const PatternNode *, *count + 1);
    pattern_enter_mode(reader, 0);
    for (size_t i = 0; i < *count; i++) {
      const Tree *tree = resolve_alone(
          reader, tree_parse(reader, td_item(defaults, i), td_dag_arg_name(defaults, i), false));
      if (!tree) {
        *error = reader->error;
        return false;
      }
      typed[i] = freeze(reader, tree);
    }
    map_put_ptr(&reader->arena, &reader->default_operands, operand->record, typed);
  }
  *nodes = typed;
  return true;
}
