// The types of a combine rule's operands: spread by name, and inferred from the opcodes.
#include "core/rules/combine_internal.h"

bool combine_type_equal(CombineType a, CombineType b) {
  return a.kind == b.kind && a.record == b.record && string_equal(a.operand, b.operand) &&
         a.least == b.least && a.most == b.most;
}

const char *combine_show_type(CombineReader *reader, CombineType type) {
  Text text = {0};
  combine_print_type(&text, type);
  return text_finish(&text, reader->arena);
}

// False if an operand of that name has another type, which goes to `other`.
static bool give_type(CombinePatterns *patterns, const char *name, CombineType type,
                      CombineType *other) {
  for (uint32_t i = 0; patterns && i < patterns->count; i++) {
    VEC_EACH (operand, &patterns->items[i].operands) {
      if (!string_equal(operand->name, name))
        continue;
      *other = operand->type;
      if (other->kind != COMBINE_UNTYPED && !combine_type_equal(*other, type))
        return false;
      operand->type = type;
    }
  }
  return true;
}

const char *combine_spread_types(CombinePatterns *first, CombinePatterns *second,
                                 CombineType clash[2]) {
  CombinePatterns *sides[] = {first, second};
  for (size_t side = 0; side < COUNT_OF(sides) && sides[side]; side++) {
    VEC_EACH (pattern, sides[side]) {
      VEC_EACH (operand, &pattern->operands) {
        clash[0] = operand->type;
        if (operand->name && operand->type.kind != COMBINE_UNTYPED &&
            !(give_type(first, operand->name, clash[0], &clash[1]) &&
              give_type(second, operand->name, clash[0], &clash[1])))
          return operand->name;
      }
    }
  }
  return NULL;
}

bool combine_check_types_agree(CombineReader *reader, const TdRecord *origin,
                               CombinePatterns *first, CombinePatterns *second) {
  CombineType clash[2];
  const char *name = combine_spread_types(first, second, clash);
  return !name ||
         COMBINE_FAIL(reader, origin, "'%s' has both the types %s and %s", name,
                      combine_show_type(reader, clash[0]), combine_show_type(reader, clash[1]));
}

// ---- Inference

typedef VEC(const CombineOperand *) OperandSet;

static bool has_name(const OperandSet *set, const char *name) {
  VEC_EACH (member, set)
    if (string_equal((*member)->name, name))
      return true;
  return false;
}

// Adds the named operands that the opcode ties to the one at `index`.
static void add_group(Arena *arena, OperandSet *set, const CombinePattern *pattern,
                      uint32_t index) {
  int group = combine_type_group(pattern, index);
  for (uint32_t i = 0; group >= 0 && i < pattern->operands.count; i++) {
    const CombineOperand *other = &pattern->operands.items[i];
    if (other->name && other->type.kind != COMBINE_VARIADIC &&
        combine_type_group(pattern, i) == group && !has_name(set, other->name))
      VEC_PUSH(arena, set, other);
  }
}

static void add_groups_of(Arena *arena, OperandSet *set, const CombinePatterns *patterns,
                          const char *name) {
  VEC_EACH (pattern, patterns)
    for (uint32_t i = 0; i < pattern->operands.count; i++)
      if (string_equal(pattern->operands.items[i].name, name))
        add_group(arena, set, pattern, i);
}

// A type that is written out is better than that of a matched operand.
static CombineType infer(Arena *arena, const CombineRule *rule, const CombinePattern *pattern,
                         uint32_t index) {
  OperandSet alike = {0};
  if (pattern->operands.items[index].name)
    VEC_PUSH(arena, &alike, &pattern->operands.items[index]);
  add_group(arena, &alike, pattern, index);
  for (uint32_t i = 0; i < alike.count; i++) {
    if (alike.items[i]->type.kind != COMBINE_UNTYPED)
      return alike.items[i]->type;
    add_groups_of(arena, &alike, &rule->match, alike.items[i]->name);
    add_groups_of(arena, &alike, &rule->apply, alike.items[i]->name);
  }
  VEC_EACH (member, &alike)
    if (combine_find_operand(&rule->match, (*member)->name).pattern >= 0)
      return (CombineType){.kind = COMBINE_TYPE_OF, .operand = (*member)->name};
  return (CombineType){0};
}

void combine_infer_types(CombineReader *reader, CombineRule *rule) {
  VEC_EACH (pattern, &rule->apply) {
    for (uint32_t i = 0; i < pattern->operands.count; i++) {
      CombineOperand *operand = &pattern->operands.items[i];
      if (operand->type.kind != COMBINE_UNTYPED ||
          combine_find_operand(&rule->match, operand->name).pattern >= 0)
        continue;
      operand->type = infer(reader->arena, rule, pattern, i);
      CombineType ignored;
      if (operand->name)
        give_type(&rule->apply, operand->name, operand->type, &ignored);
    }
  }
}
