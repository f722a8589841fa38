#include "core/support/diagnostics.h"
#include "core/support/map.h"
#include "core/tests/test.h"

static void map_keeps_every_key_in_order(void **state) {
  (void)state;
  enum { COUNT = 5000 };
  Arena arena = {0};
  Map names = {0}, numbers = {0};
  for (uintptr_t i = 0; i < COUNT; i++) {
    map_put(&arena, &names, arena_printf(&arena, "key%zu", i), int_to_ptr(i + 1));
    map_put_ptr(&arena, &numbers, int_to_ptr(i), int_to_ptr(i + 1));
  }
  for (uintptr_t i = 0; i < COUNT; i++) {
    assert_int_equal(map_get(&names, arena_printf(&arena, "key%zu", i)), i + 1);
    assert_int_equal(map_get_ptr(&numbers, int_to_ptr(i)), i + 1);
    assert_int_equal(names.entries.items[i].value, i + 1);
  }
  assert_null(map_get(&names, "key"));
  assert_ptr_equal(map_intern(&arena, &names, "new name", 3), map_intern(&arena, &names, "new", 3));
  arena_free(&arena);
}

static void reset_arena_gives_zeroed_memory(void **state) {
  (void)state;
  enum { SIZE = 100000 };
  Arena arena = {0};
  arena_alloc(&arena, 1);
  memset(arena_alloc(&arena, SIZE), 0xff, SIZE);
  arena_reset(&arena);
  size_t reserved = arena.reserved;
  const char *bytes = arena_alloc(&arena, SIZE);
  assert_int_equal(arena.reserved, reserved);
  assert_null(memchr(bytes, 0xff, SIZE));
  arena_free(&arena);
}

static void shell_words_stay_text(void **state) {
  (void)state;
  Text text = {0};
  text_append_shell_word(&text, "a/b.mir");
  text_append_shell_word(&text, "it's $(x)");
  text_append_shell_word(&text, "");
  text_append_int(&text, INT64_MIN);
  assert_string_equal(text.bytes, "a/b.mir'it'\\''s $(x)'''-9223372036854775808");
  text_free(&text);
}

static void suggests_only_near_words(void **state) {
  (void)state;
  Suggestion near = {.word = "timout"}, far = {.word = "colour"};
  const char *const candidates[] = {"time", "timeout", "jobs"};
  for (size_t i = 0; i < COUNT_OF(candidates); i++) {
    suggestion_offer(&near, candidates[i]);
    suggestion_offer(&far, candidates[i]);
  }
  assert_string_equal(near.best, "timeout");
  assert_null(far.best);
}

static void errors_point_into_files_saved_on_windows(void **state) {
  (void)state;
  static const char bytes[] = "\xef\xbb\xbfone\r\n\ttwo three\r";
  Arena arena = {0};
  Diagnostics diagnostics = {0};
  const SourceFile *file = source_from_bytes(&arena, "f", bytes, sizeof bytes - 1, &diagnostics);
  assert_string_equal(file->text, "one\n\ttwo three\n");
  diag_error(&diagnostics, (SourceLoc){file, 9}, "why");
  assert_string_equal(diagnostics.text.bytes, "f:2:6: error: why\n\ttwo three\n\t    ^\n");
  assert_null(source_from_bytes(&arena, "wide", "a\0b\0", 4, &diagnostics));
  assert_contains(diagnostics.text.bytes, "wide:1:2: error: NUL byte");
  diag_free(&diagnostics);
  arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(map_keeps_every_key_in_order),
      cmocka_unit_test(reset_arena_gives_zeroed_memory),
      cmocka_unit_test(shell_words_stay_text),
      cmocka_unit_test(suggests_only_near_words),
      cmocka_unit_test(errors_point_into_files_saved_on_windows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
