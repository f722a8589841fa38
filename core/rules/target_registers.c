// Registers and subregister indices.
#include "core/rules/target_internal.h"

#include <stdlib.h>

enum { MAX_COVERING = 64 };

typedef VEC(const SubRegIndex *) IndexVec;

// How an index is built from others: `outer` then `inner`, or the `covering` ones side by side.
typedef struct {
  const SubRegIndex *outer, *inner;
  IndexVec covering;
} IndexRecipe;

static const SubRegIndex *index_in_list(const TargetDesc *target, const TdValue *list, size_t i) {
  const TdRecord *record = td_item_def(list, i);
  return record ? target_find_subreg_index(target, td_name(record)) : NULL;
}

static void load_indices(TargetDesc *target) {
  TdRecordList list = td_derived(target->records, "SubRegIndex");
  for (size_t i = 0; i < list.count; i++) {
    const TdRecord *record = list.items[i];
    VEC_PUSH(&target->arena, &target->subreg_indices,
             (SubRegIndex){record, td_name(record),
                           target_lower_case(&target->arena, td_name(record)), (unsigned)i,
                           (int)td_get_int(record, "Size", 0),
                           (int)td_get_int(record, "Offset", 0)});
  }
  VEC_EACH (index, &target->subreg_indices)
    map_put(&target->arena, &target->subreg_indices_by_name, index->name, index);
}

TargetRegister *target_add_register(TargetDesc *target, const TdRecord *record, const char *name) {
  TargetRegister *reg = ARENA_NEW(&target->arena, TargetRegister);
  *reg = (TargetRegister){.record = record, .name = name, .index = target->registers.count};
  VEC_PUSH(&target->arena, &target->registers, reg);
  map_put(&target->arena, &target->registers_by_name, name, reg);
  reg->mir_name = target_lower_case(&target->arena, name);
  map_put(&target->arena, &target->registers_by_mir_name, reg->mir_name, reg);
  return reg;
}

static bool link_direct_subs(TargetDesc *target, TargetRegister *reg, Diagnostics *diagnostics) {
  const TdValue *regs = td_get_list(reg->record, "SubRegs");
  const TdValue *indices = td_get_list(reg->record, "SubRegIndices");
  SubRegister *subs = ARENA_ARRAY(&target->arena, SubRegister, td_count(regs));
  bool good = td_count(regs) == td_count(indices);
  for (size_t i = 0; good && i < td_count(regs); i++) {
    subs[i].index = index_in_list(target, indices, i);
    if (td_item_def(regs, i))
      subs[i].reg = target_find_register(target, td_name(td_item_def(regs, i)));
    good = subs[i].index && subs[i].reg;
  }
  if (!good)
    td_error(diagnostics, reg->record, "'%s' needs one of SubRegIndices for each of its SubRegs",
             reg->name);
  reg->subs = subs;
  reg->sub_count = td_count(regs);
  return good;
}

// ---- Subregisters that are not listed

typedef struct {
  TargetDesc *target;
  Arena scratch;
  IndexRecipe *recipes;
  Map by_parts;                 // The bytes of a register's direct subregisters -> the register.
  const TargetRegister **found; // By index, for the register in hand.
} SubFinder;

static void read_recipes(SubFinder *finder) {
  const TargetDesc *target = finder->target;
  finder->recipes = ARENA_ARRAY(&finder->scratch, IndexRecipe, target->subreg_indices.count);
  VEC_EACH (index, &target->subreg_indices) {
    IndexRecipe *recipe = &finder->recipes[index->index];
    const TdValue *composed = td_get_list(index->record, "ComposedOf");
    const TdValue *covering = td_get_list(index->record, "CoveringSubRegIndices");
    recipe->outer = index_in_list(target, composed, 0);
    recipe->inner = index_in_list(target, composed, 1);
    for (size_t i = 0; td_count(covering) <= MAX_COVERING && i < td_count(covering); i++)
      if (index_in_list(target, covering, i))
        VEC_PUSH(&finder->scratch, &recipe->covering, index_in_list(target, covering, i));
  }
}

static void index_by_parts(SubFinder *finder) {
  VEC_EACH (each, &finder->target->registers) {
    TargetRegister *reg = *each;
    if (reg->sub_count < 2)
      continue;
    const TargetRegister **parts =
        ARENA_ARRAY(&finder->scratch, const TargetRegister *, reg->sub_count);
    for (size_t i = 0; i < reg->sub_count; i++)
      parts[i] = reg->subs[i].reg;
    void **slot = map_slot_n(&finder->scratch, &finder->by_parts, (const char *)parts,
                             reg->sub_count * sizeof *parts);
    if (!*slot)
      *slot = reg;
  }
}

static const TargetRegister *follow_recipe(const SubFinder *finder, const IndexRecipe *recipe) {
  if (recipe->outer && recipe->inner) {
    const TargetRegister *outer = finder->found[recipe->outer->index];
    return outer ? target_subregister(outer, recipe->inner) : NULL;
  }
  const TargetRegister *parts[MAX_COVERING];
  size_t count = recipe->covering.count;
  if (count == 0 || !finder->found[VEC_LAST(&recipe->covering)->index])
    return NULL;
  for (size_t i = 0; i < count; i++)
    parts[i] = finder->found[recipe->covering.items[i]->index];
  return map_get_n(&finder->by_parts, (const char *)parts, count * sizeof *parts);
}

// A register also has the indices of its subregisters, unless it uses them itself. Where several
// subregisters have one, it names the part of the first.
static void complete_subs(SubFinder *finder, TargetRegister *reg) {
  TargetDesc *target = finder->target;
  VEC(SubRegister) subs = {0};
  for (size_t i = 0; i < reg->sub_count; i++) {
    finder->found[reg->subs[i].index->index] = reg->subs[i].reg;
    VEC_PUSH(&finder->scratch, &subs, reg->subs[i]);
  }
  for (uint32_t i = 0; i < subs.count; i++) {
    const TargetRegister *part = subs.items[i].reg;
    for (size_t j = 0; j < part->sub_count; j++)
      if (!finder->found[part->subs[j].index->index]) {
        finder->found[part->subs[j].index->index] = part->subs[j].reg;
        VEC_PUSH(&finder->scratch, &subs, part->subs[j]);
      }
  }
  VEC_EACH (index, &target->subreg_indices) {
    const TargetRegister *sub =
        finder->found[index->index] ? NULL : follow_recipe(finder, &finder->recipes[index->index]);
    if (sub && sub != reg)
      VEC_PUSH(&finder->scratch, &subs, (SubRegister){index, sub});
  }
  VEC_EACH (sub, &subs) {
    finder->found[sub->index->index] = NULL;
    bitset_add(target->has_subreg[sub->index->index], reg->index);
  }
  if (subs.count > reg->sub_count) {
    reg->subs = arena_copy(&target->arena, subs.items, subs.count * sizeof *subs.items);
    reg->sub_count = subs.count;
  }
}

static void complete_all_subs(TargetDesc *target) {
  SubFinder finder = {.target = target};
  size_t index_count = target->subreg_indices.count;
  finder.found = ARENA_ARRAY(&finder.scratch, const TargetRegister *, index_count);
  target->has_subreg = ARENA_ARRAY(&target->arena, uint64_t *, index_count);
  for (size_t i = 0; i < index_count; i++)
    target->has_subreg[i] = ARENA_ARRAY(&target->arena, uint64_t, target->register_words);
  read_recipes(&finder);
  index_by_parts(&finder);
  VEC_EACH (reg, &target->registers)
    if ((*reg)->sub_count)
      complete_subs(&finder, *reg);
  arena_free(&finder.scratch);
}

bool target_load_registers(TargetDesc *target, Diagnostics *diagnostics) {
  load_indices(target);
  TdRecordList list = target_defs_by_id(&target->arena, target->records, "Register");
  for (size_t i = 0; i < list.count; i++) {
    TargetRegister *reg = target_add_register(target, list.items[i], td_name(list.items[i]));
    reg->asm_name = td_get_string(reg->record, "AsmName");
    reg->name_space = td_get_string(reg->record, "Namespace");
  }
  VEC_EACH (reg, &target->registers)
    if (!link_direct_subs(target, *reg, diagnostics))
      return false;
  list = target_defs_by_id(&target->arena, target->records, "RegisterTuples");
  for (size_t i = 0; i < list.count; i++)
    if (!target_expand_tuples(target, list.items[i], diagnostics))
      return false;
  target->register_words = target->registers.count / 64 + 1;
  complete_all_subs(target);
  return true;
}

// ---- Questions

size_t target_register_count(const TargetDesc *target) { return target->registers.count; }

const TargetRegister *target_register_at(const TargetDesc *target, size_t index) {
  return target->registers.items[index];
}

const TargetRegister *target_find_register(const TargetDesc *target, const char *name) {
  return map_get(&target->registers_by_name, name);
}

const TargetRegister *target_find_mir_register(const TargetDesc *target, const char *mir_name) {
  return map_get(&target->registers_by_mir_name, mir_name);
}

const TargetRegister *target_subregister(const TargetRegister *reg, const SubRegIndex *index) {
  for (size_t i = 0; i < reg->sub_count; i++)
    if (reg->subs[i].index == index)
      return reg->subs[i].reg;
  return NULL;
}

size_t target_subreg_index_count(const TargetDesc *target) { return target->subreg_indices.count; }

const SubRegIndex *target_subreg_index_at(const TargetDesc *target, size_t index) {
  return &target->subreg_indices.items[index];
}

const SubRegIndex *target_find_subreg_index(const TargetDesc *target, const char *name) {
  return map_get(&target->subreg_indices_by_name, name);
}
