// cmocka with the headers that it needs first.
#ifndef GISELLE_TESTS_TEST_H
#define GISELLE_TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#define assert_contains(text, part)                                                                \
  do {                                                                                             \
    if (!strstr(text, part))                                                                       \
      fail_msg("expected \"%s\" in:\n%s", part, text);                                             \
  } while (0)

#endif
