#include "core/support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Under ASan a gap follows each allocation, so that overruns inside a chunk are seen.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(address, size) ((void)0)
enum { GUARD_BYTES = 0 };
#endif

enum { SMALLEST_CHUNK = 2048, LARGEST_CHUNK = 4 << 20, HUGE_PAGE = 2 << 20 };

struct ArenaChunk {
  ArenaChunk *previous;
  size_t size;
  char bytes[];
};

static void *require_memory(void *memory) {
  if (!memory) {
    fputs("giselle: out of memory\n", stderr);
    abort();
  }
  return memory;
}

void *checked_calloc(size_t count, size_t size) {
  return require_memory(calloc(count ? count : 1, size ? size : 1));
}

void *checked_realloc(void *memory, size_t size) {
  return require_memory(realloc(memory, size ? size : 1));
}

static void use_chunk(Arena *arena, ArenaChunk *chunk) {
  chunk->previous = arena->chunks;
  arena->chunks = chunk;
  arena->reserved += chunk->size;
  arena->next = chunk->bytes;
  arena->end = chunk->bytes + chunk->size;
  ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
}

__attribute__((noinline)) static void add_chunk(Arena *arena, size_t needed) {
  size_t size = arena->reserved / 16 * 8;
  size = size < SMALLEST_CHUNK ? SMALLEST_CHUNK : size > LARGEST_CHUNK ? LARGEST_CHUNK : size;
  if (size < needed)
    size = needed;
  // An arena that has grown this far would spend much of its time on page faults.
  bool is_huge = size == LARGEST_CHUNK && needed <= size - sizeof(ArenaChunk);
  ArenaChunk *chunk = is_huge ? require_memory(aligned_alloc(HUGE_PAGE, size))
                              : checked_realloc(NULL, sizeof(ArenaChunk) + size);
  if (is_huge) {
    madvise(chunk, size, MADV_HUGEPAGE);
    size -= sizeof(ArenaChunk);
  }
  chunk->size = size;
  use_chunk(arena, chunk);
}

void *arena_take_slowly(Arena *arena, size_t size) {
  if (size > PTRDIFF_MAX)
    require_memory(NULL);
  size_t padded = (size + 7 + GUARD_BYTES) & ~(size_t)7;
  if (!arena->next || padded > (size_t)(arena->end - arena->next))
    add_chunk(arena, padded);
  void *memory = arena->next;
  arena->next += padded;
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
  return memory;
}

void arena_expect(Arena *arena, size_t size) {
  if (size > (uintptr_t)arena->end - (uintptr_t)arena->next)
    add_chunk(arena, (size + 7) & ~(size_t)7);
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_take(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(Arena *arena, const char *string, size_t length) {
  char *copy = arena_take(arena, length + 1);
  if (length)
    memcpy(copy, string, length);
  copy[length] = '\0';
  return copy;
}

char *arena_strdup(Arena *arena, const char *string) {
  return arena_strndup(arena, string, strlen(string));
}

char *arena_vprintf(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  char usual[256];
  size_t size = (size_t)vsnprintf(usual, sizeof usual, format, arguments) + 1;
  char *string = arena_take(arena, size);
  if (size <= sizeof usual)
    memcpy(string, usual, size);
  else
    vsnprintf(string, size, format, again);
  va_end(again);
  return string;
}

char *arena_printf(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *string = arena_vprintf(arena, format, arguments);
  va_end(arguments);
  return string;
}

void arena_reset(Arena *arena) {
  ArenaChunk **largest = &arena->chunks;
  for (ArenaChunk **link = &arena->chunks; *link; link = &(*link)->previous)
    if ((*link)->size > (*largest)->size)
      largest = link;
  ArenaChunk *kept = *largest;
  if (!kept)
    return;
  // One that filled several chunks is likely to be filled as far again.
  size_t wanted = arena->reserved < LARGEST_CHUNK ? arena->reserved : LARGEST_CHUNK;
  if (kept->size < wanted) {
    arena_free(arena);
    add_chunk(arena, wanted);
    return;
  }
  *largest = kept->previous;
  arena_free(arena);
  use_chunk(arena, kept);
}

void arena_free(Arena *arena) {
  for (ArenaChunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
    previous = chunk->previous;
    free(chunk);
  }
  *arena = (Arena){0};
}
