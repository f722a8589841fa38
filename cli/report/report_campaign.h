// A campaign folder's part of a report.
#ifndef GISELLE_CLI_REPORT_CAMPAIGN_H
#define GISELLE_CLI_REPORT_CAMPAIGN_H

#include "cli/report/results.h"
#include "fuzz/campaign/store.h"

// Adds the findings and the campaign's section of the page to `results`. False after an error.
// `yield` is that of a run which has just ended, or NULL to judge each of the folder's parts.
bool report_campaign(Results *results, const char *folder, json_t *yield);
// What all shards of a campaign with these settings share, to be freed with free.
char *campaign_shared_settings(const json_t *settings, const char *compiler_version);
// Says which shard these folders lack, to be freed with g_free; or NULL.
char *campaign_missing_shard(const char *const *folders, size_t count);
// Adds the folders to the store, which remembers a shard that they lack until a later merge has it.
// `missing` then says which, to be freed with g_free. False after an error.
bool campaign_merge(Store *store, const char *const *folders, size_t count, char **missing,
                    Diagnostics *diagnostics);

// Whether one of `mutes` is the id or a part of the cause, under either of its names.
bool campaign_mutes(StringVec mutes, const json_t *finding);

enum { FINDING_LABEL_SIZE = 120 };
// "miscompile", "crash (known: NAME)", "latent miscompile". Returns `label`.
const char *finding_label(const json_t *finding, char label[FINDING_LABEL_SIZE]);

#endif
