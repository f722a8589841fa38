// What a function's document says of its frame.
#include "core/mir/mir.h"

#include <stdio.h>
#include <stdlib.h>

bool mir_info_is_true(const MirFunction *function, const char *path) {
  return string_equal(map_get(&function->machine_info, path), "true");
}

bool mir_info_is_false(const MirFunction *function, const char *path) {
  return string_equal(map_get(&function->machine_info, path), "false");
}

int64_t mir_info_number(const MirFunction *function, const char *path, int64_t otherwise) {
  const char *text = map_get(&function->machine_info, path);
  return text ? strtoll(text, NULL, 10) : otherwise;
}

static const char *field(const MirFunction *function, bool is_fixed, uint32_t position,
                         const char *key) {
  char path[48];
  if (!function->machine_info.entries.count)
    return "";
  snprintf(path, sizeof path, "%s.%u.%s", is_fixed ? "fixedStack" : "stack", position, key);
  const char *text = map_get(&function->machine_info, path);
  return text ? text : "";
}

bool mir_stack_object(const MirFunction *function, bool is_fixed, uint32_t position,
                      MirStackObject *object) {
  const char *id = field(function, is_fixed, position, "id");
  *object = (MirStackObject){.align = 1};
  if (!*id)
    return false;
  const char *name = field(function, is_fixed, position, "name");
  uint64_t align = (uint16_t)strtoul(field(function, is_fixed, position, "alignment"), NULL, 10);
  *object =
      (MirStackObject){(uint32_t)strtoul(id, NULL, 10),
                       *name ? name : NULL,
                       (uint32_t)strtoul(field(function, is_fixed, position, "size"), NULL, 10),
                       align ? align & -align : 1,
                       strtoll(field(function, is_fixed, position, "offset"), NULL, 10),
                       string_equal(field(function, is_fixed, position, "type"), "spill-slot"),
                       string_equal(field(function, is_fixed, position, "type"), "variable-sized"),
                       string_equal(field(function, is_fixed, position, "stack-id"), "sgpr-spill")};
  return true;
}
