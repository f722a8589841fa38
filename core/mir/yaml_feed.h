// Feeds a file to libyaml with the lines of the functions' bodies left blank. Those are read in
// place, and scanning them as YAML as well took a fifth of the time. Not for use outside core/mir.
#ifndef GISELLE_MIR_YAML_FEED_H
#define GISELLE_MIR_YAML_FEED_H

#include "core/support/source.h"

typedef struct {
  const SourceFile *file;
  uint32_t next_line;
  bool awaits_body;   // After `body: |`, until the first line that is not blank.
  size_t body_indent; // Of that line; 0 outside a body.
  const char *rest;   // What is left of the line being fed.
  size_t rest_length;
  bool has_begun; // llc skips a `...` before the first document, and libyaml does not.
} YamlFeed;

// A yaml_read_handler_t. `data` is a YamlFeed, zeroed but for `file`.
int yaml_feed_read(void *data, unsigned char *buffer, size_t size, size_t *filled);
// Where in the file the byte lies that was fed at this position.
uint32_t yaml_feed_file_offset(const SourceFile *file, size_t fed_offset);

#endif
