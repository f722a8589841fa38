// Hash maps that live in an arena. A zeroed map is empty. Entries keep their insertion order, so
// iteration is deterministic, and reading a map from several threads is safe.
#ifndef GISELLE_SUPPORT_MAP_H
#define GISELLE_SUPPORT_MAP_H

#include "core/support/vec.h"

typedef struct {
  const void *key;
  void *value;
  uint32_t hash, key_length;
} MapEntry;

// One map uses one kind of key: strings (not copied), or pointers and integers by identity.
typedef struct {
  VEC(MapEntry) entries;
  uint32_t *slots; // One more than an index into `entries`; 0 is a free slot.
  uint32_t slot_mask;
} Map;

#define MAP_EACH(entry, map) VEC_EACH (entry, &(map)->entries)

// The getters return NULL for a missing key. A slot starts as NULL and lasts until the next insert.
void *map_get(const Map *map, const char *key);
void *map_get_n(const Map *map, const char *key, size_t length);
void **map_slot_n(Arena *arena, Map *map, const char *key, size_t length);
void map_put(Arena *arena, Map *map, const char *key, const void *value);

void *map_get_ptr(const Map *map, const void *key);
void **map_slot_ptr(Arena *arena, Map *map, const void *key);
void map_put_ptr(Arena *arena, Map *map, const void *key, const void *value);

// A map with the same keys and values, which are not themselves copied.
Map map_copy(Arena *arena, const Map *map);

// The one NUL-terminated copy of a string in `names`, so that equal names are equal pointers.
const char *map_intern(Arena *arena, Map *names, const char *string, size_t length);

// For integers stored as keys or values.
static inline void *int_to_ptr(uintptr_t number) {
  return (void *)number; // NOLINT(performance-no-int-to-ptr)
}

uint64_t hash_bytes(const void *bytes, size_t length);
// Quicker on short strings. Nothing that is stored may depend on it.
uint64_t hash_name(const char *name, size_t length);
static inline uint64_t hash_combine(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
  return hash ^ (hash >> 32);
}

#endif
