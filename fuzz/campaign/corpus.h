// The smallest function known to reach each feature, in memory and as files in one folder.
// Thread-safe.
#ifndef GISELLE_FUZZ_CORPUS_H
#define GISELLE_FUZZ_CORPUS_H

#include "fuzz/campaign/features.h"
#include "fuzz/generate/breeder.h"

// Past this many, a new function takes the place of one that reaches little.
enum { CORPUS_MAX_ENTRIES = 3000 };

typedef struct Corpus Corpus;

// Starts empty. The files that the folder has are waiting to be offered again.
Corpus *corpus_new(const char *folder, const Breeder *breeder);
void corpus_free(Corpus *corpus);

bool corpus_lacks(Corpus *corpus, const Features *features);
// Keeps the sample if it reaches something new or is clearly the smallest to reach something.
// `file` is the name that it was read from, which is removed otherwise; or NULL. `features` may be
// NULL for none. False after an error.
bool corpus_offer(Corpus *corpus, const Sample *sample, const Features *features, const char *file,
                  Diagnostics *diagnostics);
// Leaves the sample in the folder for the next run to try, before all else unless its fault is
// known. False after an error.
bool corpus_postpone(Corpus *corpus, const Sample *sample, bool is_known, Diagnostics *diagnostics);
// Whether the file, which may be NULL, holds a new failure that an earlier run left.
bool corpus_is_postponed(const char *file);
// How many of the new failures that earlier runs left have not been tried again.
size_t corpus_untried_failures(Corpus *corpus);
// How many more are for a subtarget that the breeder lacks, or cannot be read.
size_t corpus_left_out_failures(const Corpus *corpus);

// Up to `limit` waiting files, all of one subtarget. The caller frees the functions; the names last
// as long as the corpus.
size_t corpus_take_waiting(Corpus *corpus, Sample *samples, const char **files, size_t limit);
// A copy of a function, cut down to one block, that is legal on the subtarget, or NULL.
MirFunction *corpus_pick(Corpus *corpus, Random *random, size_t subtarget);

size_t corpus_size(Corpus *corpus);
size_t corpus_coverage(Corpus *corpus);

#endif
