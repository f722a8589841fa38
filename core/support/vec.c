#include "core/support/vec.h"

#include <assert.h>
#include <string.h>

void *vec_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t needed,
               size_t item_size) {
  size_t grown = *capacity ? (size_t)*capacity * 2 : 4;
  if (grown < needed)
    grown = needed;
  assert(grown <= UINT32_MAX);
  void *copy = arena_take(arena, grown * item_size);
  if (count)
    memcpy(copy, items, count * item_size);
  *capacity = (uint32_t)grown;
  return copy;
}
