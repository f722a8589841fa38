// Where stack objects and LDS globals lie. That is the compiler's choice, so the source is given
// the target's. Any layout is a valid one so long as the objects are aligned and apart.
#include "verify/refine/pair.h"

#include <stdlib.h>

enum { MAX_OBJECTS = 1 << 10 };

static void place(Pair *pair, Map *placements, const char *name, Placement placement) {
  Arena *arena = pair->wave.arena;
  map_put(arena, placements, name, arena_copy(arena, &placement, sizeof placement));
}

// llc numbers the objects afresh when one has gone, so a name counts for more than a number.
static bool find_counterpart(const MirFunction *target, const MirStackObject *own,
                             MirStackObject *other) {
  for (uint32_t position = 0;
       position < MAX_OBJECTS && mir_stack_object(target, false, position, other); position++)
    if (own->name ? string_equal(own->name, other->name) : !other->name && own->id == other->id)
      return other->size >= own->size && other->align >= own->align &&
             own->is_spill_slot == other->is_spill_slot;
  return false;
}

static void place_stack(Pair *pair, bool of_target, Map *placements) {
  const MirFunction *source = pair->job->source, *target = pair->job->target;
  Arena *arena = pair->wave.arena;
  MirStackObject own, other;
  if (!mir_stack_object(source, false, 0, &own))
    return;
  bool is_lowered = mir_is_lowered(target);
  uint64_t align = abi_frame_align(target);
  // The dispatch gives a wave room beyond its frame only if the target asks for that.
  for (uint32_t position = 0; is_lowered && !of_target && pair->job->is_from_ir &&
                              mir_stack_object(target, false, position, &other);
       position++)
    if (other.is_variable_sized && (int64_t)abi_frame_size(target) >= abi_arguments_end(source))
      place(pair, placements, FRAME_TOP,
            (Placement){NULL, STACK_ALIGN, (int64_t)abi_frame_size(target)});
  for (uint32_t position = 0;
       position < MAX_OBJECTS && mir_stack_object(source, false, position, &own); position++) {
    if (!find_counterpart(target, &own, &other))
      continue;
    if (of_target)
      place(pair, placements, arena_printf(arena, "%%stack.%u", other.id),
            (Placement){source, .number = own.id});
    else if (is_lowered && other.offset % (int64_t)own.align == 0 && align % own.align == 0 &&
             !(align & (align - 1)) && abi_has_room(target, source, &other))
      place(pair, placements, arena_printf(arena, "%%stack.%u", own.id),
            (Placement){NULL, align, other.offset});
  }
}

bool layout_keeps_stack(const Pair *pair) {
  MirStackObject own, other;
  for (uint32_t position = 0;
       position < MAX_OBJECTS && mir_stack_object(pair->job->source, false, position, &own);
       position++)
    if (!find_counterpart(pair->job->target, &own, &other))
      return false;
  return true;
}

// ---- LDS

typedef VEC(const IrGlobal *) GlobalVec;

static GlobalVec local_globals(const Pair *pair) {
  const MirFunction *source = pair->job->source;
  GlobalVec globals = {0};
  Map seen = {0};
  if (!pair->job->is_from_ir || !source->ir || !mir_info_is_true(source, "isEntryFunction"))
    return globals;
  VEC_EACH (block, &source->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      const char *name = symbol_is_move(instr) ? instr->operands[1].name : "";
      const IrGlobal *global =
          *name == '@' ? map_get(&source->ir->module->globals, name + 1) : NULL;
      if (!global || global->address_space != memory_space_number(SPACE_LOCAL) ||
          global->has_address || map_get_ptr(&seen, global))
        continue;
      map_put_ptr(pair->wave.arena, &seen, global, global);
      VEC_PUSH(pair->wave.arena, &globals, global);
    }
  return globals;
}

// LLVM aligns each as its widest access would like.
static uint64_t local_align(const IrGlobal *global) {
  enum { WIDEST = 16 };
  uint64_t align = 1;
  while (align < global->size && align < WIDEST)
    align *= 2;
  return align > global->alignment ? align : global->alignment;
}

// As LLVM packs them, with one of unknown size last.
static int in_layout_order(const void *left, const void *right) {
  const IrGlobal *a = *(const IrGlobal *const *)left, *b = *(const IrGlobal *const *)right;
  if (!a->size != !b->size)
    return a->size ? -1 : 1;
  if (local_align(a) != local_align(b))
    return local_align(a) > local_align(b) ? -1 : 1;
  return a->size != b->size ? (a->size > b->size ? -1 : 1) : strcmp(a->name, b->name);
}

static void place_locals(Pair *pair, Map *placements) {
  GlobalVec globals = local_globals(pair);
  if (globals.count > 1)
    qsort((void *)globals.items, globals.count, sizeof(const IrGlobal *), in_layout_order);
  uint64_t end = 0;
  VEC_EACH (each, &globals) {
    uint64_t align = local_align(*each), start = (end + align - 1) / align * align;
    place(pair, placements, arena_printf(pair->wave.arena, "@%s", (*each)->name),
          (Placement){.number = (int64_t)start});
    end = start + (*each)->size;
    if ((*each)->size)
      pair->local_bytes = end;
  }
}

bool layout_is_guessed(const Pair *pair) { return local_globals(pair).count > 0; }

Map layout_placements(Pair *pair, bool of_target) {
  Map placements = {0};
  place_stack(pair, of_target, &placements);
  place_locals(pair, &placements);
  return placements;
}
