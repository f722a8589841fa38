// Which shards of a campaign some folders hold, and which they lack.
#ifndef GISELLE_CLI_REPORT_SHARDS_H
#define GISELLE_CLI_REPORT_SHARDS_H

#include "fuzz/campaign/store.h"

// What all shards of a campaign with these settings share, to be freed with free.
char *campaign_shared_settings(const json_t *settings, const char *compiler_version);
// Says which shard these folders lack, to be freed with g_free; or NULL.
char *campaign_missing_shard(const char *const *folders, size_t count);
// Adds the folders to the store, which remembers a shard that they lack until a later merge has it.
// `missing` then says which, to be freed with g_free. False after an error.
bool campaign_merge(Store *store, const char *const *folders, size_t count, char **missing,
                    Diagnostics *diagnostics);

#endif
