#include "cli/report/shards.h"

#include "cli/report/result_line.h"
#include "cli/support/jobs.h"

#include <glib.h>

char *campaign_shared_settings(const json_t *settings, const char *compiler_version) {
  json_t *shared = json_deep_copy(settings);
  line_set_text(shared, "compiler_version", compiler_version);
  json_object_del(shared, "--shard");
  char *text = json_dumps(shared, JSON_SORT_KEYS);
  json_decref(shared);
  return text;
}

// Shared settings -> shard -> 1. Of a campaign whose last merge lacked a shard, only what that had.
static json_t *shards_in(const json_t *state) {
  json_t *campaigns = json_object(), *value;
  const char *key;
  json_object_foreach(json_object_get(state, "parts"), key, value) {
    const json_t *settings = json_object_get(value, "settings");
    JobOptions shard;
    if (!jobs_parse_shard(json_field(settings, "--shard"), &shard))
      continue;
    g_autofree char *name = g_strdup_printf("%u/%u", shard.shard_index, shard.shard_count);
    char *shared = campaign_shared_settings(settings, json_field(value, "compiler_version"));
    json_object_set_new(json_table(campaigns, shared), name, json_integer(1));
    free(shared);
  }
  json_object_update_existing(campaigns, json_object_get(state, "incomplete"));
  return campaigns;
}

// Shared settings -> shard -> how many of the folders have it.
static json_t *count_shards(const char *const *folders, size_t count) {
  json_t *campaigns = json_object();
  for (size_t i = 0; i < count; i++) {
    Diagnostics ignored = {0};
    json_t *state = campaign_read_state(folders[i], &ignored), *own = shards_in(state);
    json_add_figures(campaigns, own);
    json_decref(own);
    json_decref(state);
    diag_free(&ignored);
  }
  return campaigns;
}

// With several campaigns that are alike, each shard is in as many of the folders as any other.
static char *find_missing_shard(json_t *copies, bool has_other_campaigns) {
  const char *key;
  json_t *value;
  json_object_foreach(copies, key, value) {
    JobOptions shard = {0};
    jobs_parse_shard(key, &shard);
    for (unsigned i = 1; i <= shard.shard_count; i++) {
      g_autofree char *name = g_strdup_printf("%u/%u", i, shard.shard_count);
      if (json_count(copies, name) < json_integer_value(value))
        return g_strdup_printf("shard %s is missing%s", name,
                               json_count(copies, name) ? ", or another is given twice"
                               : has_other_campaigns    ? ", or was run with other options"
                                                        : "");
    }
  }
  return NULL;
}

// Takes the campaigns that are whole out of the table, and says what the first of the others lacks.
static char *keep_incomplete(json_t *campaigns) {
  bool are_several = json_object_size(campaigns) > 1;
  char *problem = NULL;
  const char *settings;
  json_t *copies;
  void *next;
  json_object_foreach_safe(campaigns, next, settings, copies) {
    g_autofree char *missing = find_missing_shard(copies, are_several);
    if (!missing)
      json_object_del(campaigns, settings);
    problem = problem ? problem : g_steal_pointer(&missing);
  }
  return problem;
}

char *campaign_missing_shard(const char *const *folders, size_t count) {
  json_t *campaigns = count_shards(folders, count);
  char *problem = keep_incomplete(campaigns);
  json_decref(campaigns);
  return problem;
}

// A shard that is given again changes nothing, and one that had too few copies is made up for.
static void supply_shards(json_t *copies, json_t *given) {
  const char *shard;
  json_t *value;
  json_int_t most = 1;
  json_object_foreach(copies, shard, value) { most = MAX(most, json_integer_value(value)); }
  json_object_foreach(given, shard, value) {
    json_object_set_new(copies, shard, json_integer(most));
  }
}

bool campaign_merge(Store *store, const char *const *folders, size_t count, char **missing,
                    Diagnostics *diagnostics) {
  // The shards of an earlier merge that was whole do not stand in for this one's.
  json_t *campaigns = shards_in(store->state), *copies;
  g_free(keep_incomplete(campaigns));
  size_t merged = 0;
  while (merged < count && store_merge(store, folders[merged], diagnostics))
    merged++;
  json_t *given = count_shards(folders, merged);
  const char *settings;
  json_object_foreach(given, settings, copies) {
    if (json_object_get(campaigns, settings))
      supply_shards(json_object_get(campaigns, settings), copies);
    else
      json_object_set(campaigns, settings, copies);
  }
  json_decref(given);
  // A shard that was resumed with another compiler has left its former campaign.
  json_t *present = shards_in(store->state);
  void *next;
  json_object_foreach_safe(campaigns, next, settings, copies) {
    if (!json_object_get(present, settings))
      json_object_del(campaigns, settings);
  }
  json_decref(present);
  *missing = keep_incomplete(campaigns);
  json_object_set_new(store->state, "incomplete", campaigns);
  return store_save(store, diagnostics) && merged == count;
}
