#include "cli/report/result_files.h"

#include "cli/support/jobs.h"
#include "core/support/map.h"

#include <glib.h>

// The lines of one run or shard in one file. Files may have been joined with cat.
typedef struct {
  const json_t *first;
  size_t lines, results;
} Group;

typedef struct {
  size_t copies, results;
} Shard;

typedef struct {
  unsigned count;
  Shard *shards;   // From 1.
  bool is_counted; // Its lines have a "count", so even a shard with nothing to do wrote one.
  bool is_dealt;   // As a campaign's findings are not.
} ShardedRun;

typedef struct {
  Arena arena;
  Map runs;              // Its kind, number of shards and inputs -> ShardedRun.
  StringVec empty_files; // 0.1.0 wrote one for a shard with nothing to do.
} Inventory;

static size_t count_of(const json_t *line) {
  return (size_t)json_integer_value(json_object_get(line, "count"));
}

static const char *kind_of_run(const json_t *line) {
  return line_text(line, line_is_about_run(line) ? "of" : "kind");
}

static const char *accept_result(const json_t *line, size_t index) {
  (void)index;
  Verdict verdict;
  JobOptions shard;
  if (!line_is_empty_run(line) &&
      (!*line_text(line, "name") || !verdict_from_name(line_text(line, "verdict"), &verdict)))
    return "not a result: expected the \"name\" and \"verdict\" that --json writes";
  return *line_text(line, "shard") && !jobs_parse_shard(line_text(line, "shard"), &shard)
             ? "\"shard\" must be I/N"
             : NULL;
}

static void count_shard(Inventory *inventory, const Group *group) {
  Arena *arena = &inventory->arena;
  JobOptions shard;
  if (!jobs_parse_shard(line_text(group->first, "shard"), &shard))
    return;
  const char *key = arena_printf(arena, "%s/%u %s", kind_of_run(group->first), shard.shard_count,
                                 line_text(group->first, "inputs"));
  void **slot = map_slot_n(arena, &inventory->runs, key, strlen(key));
  if (!*slot)
    *slot = arena_copy(arena,
                       &(ShardedRun){shard.shard_count,
                                     ARENA_ARRAY(arena, Shard, 1 + shard.shard_count),
                                     count_of(group->first) > 0,
                                     !string_equal(kind_of_run(group->first), "finding")},
                       sizeof(ShardedRun));
  Shard *counts = &((ShardedRun *)*slot)->shards[shard.shard_index];
  counts->copies += count_of(group->first) ? group->lines / count_of(group->first) : 1;
  counts->results += group->results;
}

static void take_stock(Inventory *inventory, const char *path, const json_t *lines,
                       Diagnostics *diagnostics) {
  Arena *arena = &inventory->arena;
  Map groups = {0};
  if (!json_array_size(lines))
    VEC_PUSH(arena, &inventory->empty_files, path);
  for (size_t i = 0; i < json_array_size(lines); i++) {
    const json_t *line = json_array_get(lines, i);
    const char *shard = line_text(line, "shard");
    const char *key = arena_printf(arena, "%zu %s %s %s", count_of(line), shard,
                                   *shard ? kind_of_run(line) : "", line_text(line, "inputs"));
    void **slot = map_slot_n(arena, &groups, key, strlen(key));
    if (!*slot)
      *slot = arena_copy(arena, &(Group){.first = line}, sizeof(Group));
    ((Group *)*slot)->lines++;
    ((Group *)*slot)->results += !line_is_about_run(line);
  }
  MAP_EACH (entry, &groups) {
    const Group *group = entry->value;
    size_t count = count_of(group->first);
    if (count && group->lines % count)
      diag_file_error(diagnostics, path, "the file is cut short: it has %zu of its run's %zu lines",
                      group->lines % count, count);
    count_shard(inventory, group);
  }
}

// Items are dealt out in turn, so no shard has more than an earlier one, or two fewer.
static bool check_run(Inventory *inventory, const ShardedRun *run, Diagnostics *diagnostics) {
  const Shard *shards = run->shards;
  size_t most = 0;
  for (unsigned i = 1; i <= run->count; i++)
    most = MAX(most, shards[i].copies);
  for (unsigned i = 1; i <= run->count; i++) {
    bool is_empty = !shards[i].copies && i > 1 && shards[1].results <= most &&
                    inventory->empty_files.count && !run->is_counted;
    inventory->empty_files.count -= is_empty;
    if (shards[i].copies < most && !is_empty)
      return diag_error(diagnostics, (SourceLoc){0}, "shard %u/%u is missing%s", i, run->count,
                        most > 1 ? ", or another is given twice"
                        : inventory->runs.entries.count > 1
                            ? ", or was run on other files or options"
                            : "");
  }
  for (unsigned i = 2; run->is_dealt && i <= run->count; i++)
    if (shards[i].results > shards[i - 1].results || shards[i].results + most < shards[1].results)
      return diag_error(diagnostics, (SourceLoc){0},
                        "shard %u/%u has %zu results and shard 1 has %zu: one is cut short, or "
                        "they are from different runs",
                        i, run->count, shards[i].results, shards[1].results);
  return true;
}

json_t *result_files_read(const StringVec *paths, Diagnostics *diagnostics) {
  Inventory inventory = {0};
  json_t *all = json_array();
  VEC_EACH (path, paths) {
    json_t *lines = lines_read(*path, accept_result, diagnostics);
    if (lines) {
      take_stock(&inventory, *path, lines, diagnostics);
      json_array_extend(all, lines);
    }
    json_decref(lines);
  }
  bool is_whole = !diagnostics->error_count;
  MAP_EACH (run, &inventory.runs)
    is_whole = is_whole && check_run(&inventory, run->value, diagnostics);
  VEC_EACH (path, &inventory.empty_files)
    diag_file_error(diagnostics, *path, "the file is empty, so its run did not finish");
  arena_free(&inventory.arena);
  if (!diagnostics->error_count)
    return all;
  json_decref(all);
  return NULL;
}
