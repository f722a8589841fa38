#include "core/mir/yaml_feed.h"

#include <string.h>

static bool opens_body(const char *line) {
  if (line[0] != 'b' || strncmp(line, "body: ", strlen("body: ")) != 0)
    return false;
  line += strlen("body:");
  line += strspn(line, " ");
  return line[0] == '|' && line[1] == '\n';
}

// False at the end of the file.
static bool take_line(YamlFeed *feed) {
  const SourceFile *file = feed->file;
  if (feed->next_line == file->line_count)
    return false;
  const char *line = file->text + file->line_starts[feed->next_line++];
  bool is_last = feed->next_line == file->line_count;
  const char *end = file->text + (is_last ? file->length : file->line_starts[feed->next_line]);
  size_t indent = 0;
  while (line[indent] == ' ')
    indent++;
  bool ends_nothing = !feed->has_begun && strncmp(line, "...\n", strlen("...\n")) == 0;
  if (ends_nothing || (feed->body_indent && indent >= feed->body_indent && !is_last)) {
    line = end - 1;
  } else if (line[indent] != '\n') {
    feed->has_begun |= line[indent] != '#';
    feed->body_indent = feed->awaits_body ? indent : 0;
    feed->awaits_body = opens_body(line);
  }
  feed->rest = line;
  feed->rest_length = (size_t)(end - line);
  return true;
}

int yaml_feed_read(void *data, unsigned char *buffer, size_t size, size_t *filled) {
  YamlFeed *feed = data;
  for (*filled = 0; *filled < size && (feed->rest_length || take_line(feed));) {
    size_t length = feed->rest_length < size - *filled ? feed->rest_length : size - *filled;
    memcpy(buffer + *filled, feed->rest, length);
    *filled += length;
    feed->rest += length;
    feed->rest_length -= length;
  }
  return 1;
}

uint32_t yaml_feed_file_offset(const SourceFile *file, size_t fed_offset) {
  YamlFeed feed = {.file = file};
  for (; take_line(&feed); fed_offset -= feed.rest_length)
    if (fed_offset < feed.rest_length)
      return (uint32_t)(feed.rest + fed_offset - file->text);
  return file->length;
}
