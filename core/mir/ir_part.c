#include "core/mir/ir_part.h"

#include "core/mir/ir_reader.h"
#include "core/mir/reader.h"

#include <stdlib.h>

typedef struct {
  const char *start, *end;
  const char *key;  // "@name", "!12" or "#3", by which others refer to it; or NULL.
  const char *body; // The `{` of a function that it defines, or NULL.
  bool is_always_kept;
} Entity;

struct IrOutline {
  VEC(Entity) entities;
  Map by_key; // To one more than the index.
  VEC(uint32_t) always_kept;
  StringVec functions;
  bool has_block_addresses;
};

// NULL unless the token names a global, a numbered metadata node or an attribute group.
static const char *key_at(IrCursor cursor) {
  char sigil = cursor.kind;
  if (sigil != '@' && !((sigil == '!' || sigil == '#') && is_digit(cursor.start[1])))
    return NULL;
  return arena_printf(cursor.arena, "%c%s", sigil, ir_name(&cursor));
}

static bool starts_entity(IrCursor cursor) {
  if (strchr("@%!$", *cursor.start)) {
    ir_advance(&cursor);
    return cursor.kind == '=';
  }
  return ir_at(&cursor, "define") || ir_at(&cursor, "declare") || ir_at(&cursor, "attributes") ||
         ir_at(&cursor, "source_filename") || ir_at(&cursor, "module") ||
         (ir_accept(&cursor, "target") && cursor.kind != '(');
}

static Entity read_entity(IrCursor *cursor) {
  Entity entity = {.start = cursor->start};
  bool defines = ir_at(cursor, "define"), is_function = defines || ir_at(cursor, "declare");
  ir_accept(cursor, "attributes");
  entity.key = key_at(*cursor);
  for (ir_advance(cursor); cursor->kind && !starts_entity(*cursor); ir_skip(cursor)) {
    if (is_function && !entity.key && cursor->kind == '@')
      entity.key = key_at(*cursor);
    if (defines && entity.key && cursor->kind == '{')
      entity.body = cursor->start;
  }
  entity.end = cursor->previous_end;
  // Unnamed globals are numbered without gaps, and passes look up LLVM's own variables by name.
  entity.is_always_kept = !entity.key || (*entity.key == '@' && is_digit(entity.key[1])) ||
                          (!is_function && string_starts_with(entity.key, "@llvm."));
  return entity;
}

const IrOutline *ir_outline(Arena *arena, const char *text) {
  if (!text)
    return NULL;
  IrOutline *outline = ARENA_NEW(arena, IrOutline);
  outline->has_block_addresses = strstr(text, "blockaddress");
  for (IrCursor cursor = ir_cursor(NULL, arena, text); cursor.kind;) {
    Entity entity = read_entity(&cursor);
    // A second definition is for llc to refuse.
    bool is_repeated = entity.key && map_get(&outline->by_key, entity.key);
    if (entity.is_always_kept || is_repeated)
      VEC_PUSH(arena, &outline->always_kept, outline->entities.count);
    VEC_PUSH(arena, &outline->entities, entity);
    if (entity.key && !is_repeated)
      map_put(arena, &outline->by_key, entity.key, int_to_ptr(outline->entities.count));
    if (entity.key && entity.body)
      VEC_PUSH(arena, &outline->functions, entity.key + 1);
  }
  return outline;
}

StringVec ir_outline_functions(const IrOutline *outline) { return outline->functions; }

typedef struct {
  Arena *arena;
  const IrOutline *outline;
  Map seen; // Entities.
  VEC(const Entity *) kept;
} Slice;

static void keep(Slice *slice, const Entity *entity) {
  void **seen = map_slot_ptr(slice->arena, &slice->seen, entity);
  if (!*seen)
    VEC_PUSH(slice->arena, &slice->kept, entity);
  *seen = slice;
}

static void keep_key(Slice *slice, const char *key) {
  uintptr_t number = key ? (uintptr_t)map_get(&slice->outline->by_key, key) : 0;
  if (number)
    keep(slice, &slice->outline->entities.items[number - 1]);
}

static void keep_mentioned(Slice *slice, const char *start, const char *end) {
  for (IrCursor cursor = ir_cursor(NULL, slice->arena, start); cursor.start < end;
       ir_advance(&cursor))
    keep_key(slice, key_at(cursor));
}

static int by_address(const void *a, const void *b) {
  const Entity *first = *(const Entity *const *)a, *second = *(const Entity *const *)b;
  return (first > second) - (first < second);
}

StringVec ir_print_part(Arena *arena, Text *out, const IrOutline *outline, const IrPart *part) {
  Slice slice = {.arena = arena, .outline = outline};
  for (size_t i = 0; i < part->count; i++)
    keep_key(&slice, arena_printf(arena, "@%s", part->functions[i]));
  uint32_t asked_for = slice.kept.count;
  VEC_EACH (index, &outline->always_kept)
    keep(&slice, &outline->entities.items[*index]);
  for (uint32_t i = 0; part->is_whole && i < outline->entities.count; i++)
    keep(&slice, &outline->entities.items[i]);
  for (const char *at = part->mentions; at && (at = strpbrk(at, "@!")); at++)
    keep_key(&slice, key_at(ir_cursor(NULL, arena, at)));
  bool keeps_bodies = part->is_whole || part->with_callees || outline->has_block_addresses ||
                      (part->mentions && strstr(part->mentions, "blockaddress"));
  StringVec others = {0};
  Map emptied = {0};
  for (uint32_t i = 0; i < slice.kept.count; i++) {
    const Entity *entity = slice.kept.items[i];
    bool is_other = entity->body && i >= asked_for, is_emptied = is_other && !keeps_bodies;
    if (is_other)
      VEC_PUSH(arena, &others, entity->key + 1);
    if (is_emptied)
      map_put_ptr(arena, &emptied, entity, entity);
    keep_mentioned(&slice, entity->start, is_emptied ? entity->body : entity->end);
  }
  if (slice.kept.count)
    qsort(slice.kept.items, slice.kept.count, sizeof(const Entity *), by_address);
  VEC_EACH (kept, &slice.kept) {
    const Entity *entity = *kept;
    bool is_emptied = map_get_ptr(&emptied, entity);
    text_append_n(out, entity->start,
                  (size_t)((is_emptied ? entity->body : entity->end) - entity->start));
    text_append(out, is_emptied ? "{ unreachable }\n" : "\n");
  }
  return others;
}
