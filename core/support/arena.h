// Bump allocation. Everything in an arena is freed at once. Running out of memory aborts.
#ifndef GISELLE_SUPPORT_ARENA_H
#define GISELLE_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define PRINTF_LIKE(format_index, first_argument)                                                  \
  __attribute__((format(printf, format_index, first_argument)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct ArenaChunk ArenaChunk;

// A zeroed Arena is empty and ready for use.
typedef struct {
  char *next, *end;
  ArenaChunk *chunks;
  size_t reserved; // Bytes taken from malloc.
} Arena;

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1 // NOLINT: gcc's spelling.
#endif
#endif

// arena_take, for when the chunk is full or ASan must be told.
void *arena_take_slowly(Arena *arena, size_t size);

// Memory that is not zeroed, aligned to 8 bytes.
static inline void *arena_take(Arena *arena, size_t size) {
#ifndef __SANITIZE_ADDRESS__
  // What is left of a chunk is a multiple of 8.
  if (size < (uintptr_t)arena->end - (uintptr_t)arena->next) {
    void *memory = arena->next;
    arena->next += (size + 7) & ~(size_t)7;
    return memory;
  }
#endif
  return arena_take_slowly(arena, size);
}

// The same, zeroed.
static inline void *arena_alloc(Arena *arena, size_t size) {
  return memset(arena_take(arena, size), 0, size);
}
#define ARENA_NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))
// For a caller that fills every item.
#define ARENA_UNSET(arena, Type, count) ((Type *)arena_take(arena, sizeof(Type) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_strdup(Arena *arena, const char *string);
char *arena_strndup(Arena *arena, const char *string, size_t length);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *arena_vprintf(Arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

// Takes room for about so many bytes of allocations in one piece.
void arena_expect(Arena *arena, size_t size);
// Drops every allocation but keeps one chunk for reuse.
void arena_reset(Arena *arena);
// Leaves the arena empty and usable.
void arena_free(Arena *arena);

// malloc's family, aborting when memory runs out.
void *checked_calloc(size_t count, size_t size);
void *checked_realloc(void *memory, size_t size);

#endif
