// A campaign folder's part of a report.
#ifndef GISELLE_CLI_REPORT_CAMPAIGN_H
#define GISELLE_CLI_REPORT_CAMPAIGN_H

#include "cli/report/results.h"

// Adds the findings and the campaign's section of the page to `results`. False after an error.
// `yield` is that of a run which has just ended, or NULL to judge each of the folder's parts.
bool report_campaign(Results *results, const char *folder, json_t *yield);

// Whether one of `mutes` is the id or a part of the cause, under either of its names.
bool campaign_mutes(StringVec mutes, const json_t *finding);

enum { FINDING_LABEL_SIZE = 120 };
// "miscompile", "crash (known: NAME)", "latent miscompile". Returns `label`.
const char *finding_label(const json_t *finding, char label[FINDING_LABEL_SIZE]);

#endif
