// A campaign's folder: its lock, campaign.json, and its findings. See docs/campaigns.md.
// Every file appears whole or not at all, so a campaign may be killed at any time.
#ifndef GISELLE_FUZZ_STORE_H
#define GISELLE_FUZZ_STORE_H

#include "core/support/diagnostics.h"

#include <jansson.h>

enum { STORE_VERSION = 1, FINDING_ID_SIZE = 13 };

typedef struct {
  char *folder;
  int lock;
  json_t *state; // campaign.json
} Store;

// Makes the folder or takes it over. Refuses one that is in use, that holds something else, or,
// unless `settings` is NULL, whose campaign has other settings. NULL after an error.
Store *store_open(const char *folder, json_t *settings, Diagnostics *diagnostics);
bool store_save(const Store *store, Diagnostics *diagnostics);
void store_close(Store *store);

typedef enum {
  FILE_IR,      // src.ll
  FILE_PROGRAM, // The same as the generator has it.
  FILE_TEST,
  FILE_SOURCE, // This one and the rest are in every finding.
  FILE_TARGET,
  FILE_REPLAY,
  FILE_REPORT,
  FINDING_FILE_COUNT
} FindingFile;

typedef struct {
  json_t *json;
  const char *texts[FINDING_FILE_COUNT]; // NULL for a file that it lacks.
} FindingFiles;

// From the worst: "miscompile", "crash", "hang", "verifier", "latent". Any other is last.
unsigned severity_rank(const char *severity);
// For a finding of that "kind", whose reproducer is LLVM IR or not.
const char *severity_of(const char *kind, bool is_ir);

void finding_id(const char *cause, char id[FINDING_ID_SIZE]);
// Whether the finding's reproducer was proved when it was last tried.
bool campaign_has_fixed(const json_t *state, const char *id);
void store_set_fixed(const Store *store, const char *id, bool is_fixed);
// Writes it through to the disk, unless the folder has one of that id that stands and is no larger.
bool store_add_finding(const Store *store, const FindingFiles *files, Diagnostics *diagnostics);
// Whether that would keep it.
bool store_lacks_as_good(const Store *store, const json_t *finding);
// Adds another campaign's corpus, findings and figures. Merging it again changes nothing.
bool store_merge(Store *store, const char *other, Diagnostics *diagnostics);

// These only read, so they work while a campaign runs. NULL after an error.
json_t *campaign_read_state(const char *folder, Diagnostics *diagnostics);
// An array of each finding.json, in order of id. One that 0.1.0 wrote gets the keys that follow
// from its others, and "unreplayed".
json_t *campaign_read_findings(const char *folder, Diagnostics *diagnostics);
// The columns of a point of a part's timeline.
enum { POINT_SECONDS, POINT_FUNCTIONS, POINT_COVERAGE, POINT_FINDINGS };
// Whether it holds fewer findings than one of its parts had, as a copy that was cut short does.
bool campaign_has_lost_findings(const char *folder, json_t *state);
// One of a finding's files, to be freed with g_free.
char *finding_read_file(const char *folder, const char *id, const char *name,
                        Diagnostics *diagnostics);

// Replaces a file whole or not at all. False after an error.
bool store_write_file(const char *folder, const char *name, const char *text, bool durable,
                      Diagnostics *diagnostics);
// The names in a folder, sorted; none if it is missing. Free them with g_strfreev.
char **folder_list(const char *folder);
// The string under `key`, or "".
const char *json_field(const json_t *object, const char *key);
static inline json_int_t json_count(const json_t *object, const char *key) {
  return json_integer_value(json_object_get(object, key));
}
// The object under `key`, which is made if there is none.
json_t *json_table(json_t *object, const char *key);
// Adds to the number under `key`.
void json_add_count(json_t *object, const char *key, json_int_t amount);
// Adds each number, also in nested objects, to the one under the same key.
void json_add_figures(json_t *totals, json_t *figures);

#endif
