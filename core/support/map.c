#include "core/support/map.h"

#include <string.h>

#define BY_IDENTITY UINT32_MAX

uint64_t hash_bytes(const void *bytes, size_t length) {
  const unsigned char *next = bytes;
  uint64_t hash = hash_combine(0, length), word;
  for (; length >= sizeof word; next += sizeof word, length -= sizeof word) {
    memcpy(&word, next, sizeof word);
    hash = hash_combine(hash, word);
  }
  for (word = 0; length; length--)
    word = word << 8 | *next++;
  return hash_combine(hash_combine(hash, word), 0);
}

// Reads whole words, the last of which may overlap the one before.
uint64_t hash_name(const char *name, size_t length) {
  uint64_t hash = length, word;
  if (length >= sizeof word) {
    for (size_t at = 0; at + sizeof word < length; at += sizeof word) {
      memcpy(&word, name + at, sizeof word);
      hash = hash_combine(hash, word);
    }
    memcpy(&word, name + length - sizeof word, sizeof word);
  } else if (length >= sizeof(uint32_t)) {
    uint32_t first, last;
    memcpy(&first, name, sizeof first);
    memcpy(&last, name + length - sizeof last, sizeof last);
    word = (uint64_t)first << 32 | last;
  } else {
    const unsigned char *bytes = (const unsigned char *)name;
    word = length ? (uint32_t)bytes[0] << 24 | bytes[length / 2] << 16 | bytes[length - 1] << 8 : 0;
  }
  return hash_combine(hash_combine(hash, word), 0);
}

static inline MapEntry string_key(const char *key, size_t length) {
  return (MapEntry){key, NULL, (uint32_t)hash_name(key, length), (uint32_t)length};
}

static MapEntry pointer_key(const void *key) {
  return (MapEntry){key, NULL, (uint32_t)hash_combine(0, (uintptr_t)key), BY_IDENTITY};
}

static inline MapEntry *find(const Map *map, MapEntry wanted) {
  if (!map->slots)
    return NULL;
  for (uint32_t i = wanted.hash;; i++) {
    uint32_t slot = map->slots[i & map->slot_mask];
    if (!slot)
      return NULL;
    MapEntry *entry = &map->entries.items[slot - 1];
    if (entry->hash != wanted.hash || entry->key_length != wanted.key_length)
      continue;
    if (entry->key == wanted.key ||
        (wanted.key_length != BY_IDENTITY && !memcmp(entry->key, wanted.key, wanted.key_length)))
      return entry;
  }
}

static void place(Map *map, uint32_t index) {
  uint32_t i = map->entries.items[index].hash;
  while (map->slots[i & map->slot_mask])
    i++;
  map->slots[i & map->slot_mask] = index + 1;
}

static MapEntry *insert(Arena *arena, Map *map, MapEntry entry) {
  if (map->entries.count * 2 >= map->slot_mask) {
    map->slot_mask = map->slots ? map->slot_mask * 2 + 1 : 15;
    map->slots = ARENA_ARRAY(arena, uint32_t, (size_t)map->slot_mask + 1);
    for (uint32_t i = 0; i < map->entries.count; i++)
      place(map, i);
  }
  VEC_PUSH(arena, &map->entries, entry);
  place(map, map->entries.count - 1);
  return &VEC_LAST(&map->entries);
}

static void **slot_of(Arena *arena, Map *map, MapEntry wanted) {
  MapEntry *entry = find(map, wanted);
  return &(entry ? entry : insert(arena, map, wanted))->value;
}

void *map_get_n(const Map *map, const char *key, size_t length) {
  const MapEntry *entry = find(map, string_key(key, length));
  return entry ? entry->value : NULL;
}

void *map_get(const Map *map, const char *key) { return map_get_n(map, key, strlen(key)); }

void **map_slot_n(Arena *arena, Map *map, const char *key, size_t length) {
  return slot_of(arena, map, string_key(key, length));
}

void map_put(Arena *arena, Map *map, const char *key, const void *value) {
  *map_slot_n(arena, map, key, strlen(key)) = (void *)value;
}

void *map_get_ptr(const Map *map, const void *key) {
  const MapEntry *entry = find(map, pointer_key(key));
  return entry ? entry->value : NULL;
}

void **map_slot_ptr(Arena *arena, Map *map, const void *key) {
  return slot_of(arena, map, pointer_key(key));
}

void map_put_ptr(Arena *arena, Map *map, const void *key, const void *value) {
  *map_slot_ptr(arena, map, key) = (void *)value;
}

Map map_copy(Arena *arena, const Map *map) {
  Map copy = *map;
  if (!map->slots)
    return copy;
  copy.entries.items = arena_copy(arena, map->entries.items, map->entries.count * sizeof(MapEntry));
  copy.entries.capacity = copy.entries.count;
  copy.slots = arena_copy(arena, map->slots, ((size_t)map->slot_mask + 1) * sizeof *map->slots);
  return copy;
}

const char *map_intern(Arena *arena, Map *names, const char *string, size_t length) {
  MapEntry wanted = string_key(string, length);
  const MapEntry *entry = find(names, wanted);
  if (entry)
    return entry->key;
  wanted.key = wanted.value = arena_strndup(arena, string, length);
  return insert(arena, names, wanted)->key;
}
