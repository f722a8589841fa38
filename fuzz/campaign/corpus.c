#include "fuzz/campaign/corpus.h"

#include "fuzz/campaign/store.h"
#include "fuzz/generate/branches.h"
#include "fuzz/generate/forms.h"
#include "fuzz/reduce/shrink.h"

#include <glib.h>
#include <glib/gstdio.h>

// Begins the name of a failure that waits. It sorts after the other names, and so is read first.
static const char postponed_prefix[] = "postponed-";

typedef struct {
  char *file, *text; // NULL in a free place.
  uint32_t serial;   // Tells it from earlier holders of its place.
  uint32_t rarest;   // Of the features that it claimed.
  unsigned generation;
  uint32_t owned; // The features for which it is the smallest.
} Entry;

typedef struct {
  uint32_t cost; // Of the smallest function that reached it; 0 if none has.
  uint32_t place, serial;
  uint32_t hits; // How often it was reached, or bred from.
} Reached;

struct Corpus {
  const Breeder *breeder;
  char *folder;
  GMutex mutex;
  Entry entries[CORPUS_MAX_ENTRIES];
  uint32_t places_used, size, serial, coverage;
  Reached *reached;
  Arena arena;
  StringVec *waiting; // File names, by subtarget.
  size_t untried;     // Postponed failures of earlier runs that have not been offered yet.
  size_t left_out;
};

bool corpus_is_postponed(const char *file) {
  return file && g_str_has_prefix(file, postponed_prefix);
}

static bool read_sample(const Corpus *corpus, const char *file, Sample *sample) {
  g_autofree char *path = g_build_filename(corpus->folder, file, NULL);
  g_autofree char *text = NULL;
  gsize length;
  return g_file_get_contents(path, &text, &length, NULL) &&
         sample_read(corpus->breeder, text, length, sample);
}

Corpus *corpus_new(const char *folder, const Breeder *breeder) {
  Corpus *corpus = g_new0(Corpus, 1);
  corpus->breeder = breeder;
  corpus->folder = g_strdup(folder);
  corpus->reached = g_new0(Reached, FEATURE_SPACE);
  corpus->waiting = ARENA_ARRAY(&corpus->arena, StringVec, breeder_subtarget_count(breeder));
  g_mutex_init(&corpus->mutex);
  g_auto(GStrv) names = folder_list(folder);
  for (char **name = names; *name; name++) {
    Sample sample;
    if (g_str_has_suffix(*name, ".mir") && read_sample(corpus, *name, &sample)) {
      VEC_PUSH(&corpus->arena, &corpus->waiting[sample.subtarget],
               arena_strdup(&corpus->arena, *name));
      corpus->untried += corpus_is_postponed(*name);
      mir_function_free(sample.function);
    } else {
      corpus->left_out += corpus_is_postponed(*name);
    }
  }
  return corpus;
}

void corpus_free(Corpus *corpus) {
  if (!corpus)
    return;
  for (uint32_t i = 0; i < corpus->places_used; i++) {
    g_free(corpus->entries[i].file);
    g_free(corpus->entries[i].text);
  }
  g_mutex_clear(&corpus->mutex);
  arena_free(&corpus->arena);
  g_free(corpus->reached);
  g_free(corpus->folder);
  g_free(corpus);
}

#define LOCK(corpus)                                                                               \
  G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&(corpus)->mutex)

bool corpus_lacks(Corpus *corpus, const Features *features) {
  LOCK(corpus);
  for (uint32_t i = 0; i < features->count; i++)
    if (!corpus->reached[features->items[i]].cost)
      return true;
  return false;
}

static void remove_file(const Corpus *corpus, const char *file) {
  g_autofree char *path = g_build_filename(corpus->folder, file, NULL);
  g_unlink(path);
}

static void drop(Corpus *corpus, Entry *entry) {
  remove_file(corpus, entry->file);
  g_free(entry->file);
  g_free(entry->text);
  *entry = (Entry){0};
  corpus->size--;
}

static Entry *free_place(Corpus *corpus) {
  if (corpus->size == corpus->places_used && corpus->size < CORPUS_MAX_ENTRIES)
    return &corpus->entries[corpus->places_used++];
  Entry *least = corpus->entries;
  for (Entry *entry = least; entry < corpus->entries + corpus->places_used; entry++)
    if (entry->owned < least->owned ||
        (entry->owned == least->owned && entry->serial < least->serial))
      least = entry;
  if (least->file)
    drop(corpus, least);
  return least;
}

// A small gain is not worth a file.
static bool beats(uint32_t cost, const Reached *reached) {
  return !reached->cost || cost < reached->cost - reached->cost / 4;
}

static void claim(Corpus *corpus, Entry *entry, uint32_t cost, const Features *features) {
  for (uint32_t i = 0; i < features->count; i++) {
    Reached *reached = &corpus->reached[features->items[i]];
    if (!beats(cost, reached))
      continue;
    Entry *owner = &corpus->entries[reached->place];
    if (!reached->cost)
      corpus->coverage++;
    else if (owner->serial == reached->serial && !--owner->owned)
      drop(corpus, owner);
    *reached = (Reached){cost, (uint32_t)(entry - corpus->entries), entry->serial, reached->hits};
    if (!entry->owned++ || reached->hits < corpus->reached[entry->rarest].hits)
      entry->rarest = features->items[i];
  }
}

// The text names its function `f`, whatever it was called in its batch.
static char *sample_text(const Corpus *corpus, const Sample *sample) {
  MirFunction renamed = *sample->function;
  renamed.name = "f";
  Text text = {0};
  sample_print(&text, corpus->breeder, &(Sample){sample->subtarget, &renamed});
  char *copy = g_strdup(text.bytes);
  text_free(&text);
  return copy;
}

// Returns the file's name, or NULL after an error.
static char *write_text(const Corpus *corpus, const char *prefix, const char *text,
                        Diagnostics *diagnostics) {
  g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
  g_autofree char *file = g_strdup_printf("%s%.16s.mir", prefix, sum);
  g_mkdir_with_parents(corpus->folder, 0777);
  return store_write_file(corpus->folder, file, text, false, diagnostics) ? g_steal_pointer(&file)
                                                                          : NULL;
}

static bool holds_file(const Corpus *corpus, const char *file) {
  for (uint32_t i = 0; i < corpus->places_used; i++)
    if (string_equal(corpus->entries[i].file, file))
      return true;
  return false;
}

bool corpus_offer(Corpus *corpus, const Sample *sample, const Features *features, const char *file,
                  Diagnostics *diagnostics) {
  uint32_t cost = (uint32_t)function_cost(sample->function) + 1;
  LOCK(corpus);
  if (corpus_is_postponed(file)) {
    corpus->untried--;
    remove_file(corpus, file);
    file = NULL;
  }
  bool wanted = false;
  for (uint32_t i = 0; features && i < features->count; i++) {
    wanted |= beats(cost, &corpus->reached[features->items[i]]);
    corpus->reached[features->items[i]].hits++;
  }
  if (!wanted) {
    if (file && !holds_file(corpus, file))
      remove_file(corpus, file);
    return true;
  }
  g_autofree char *text = sample_text(corpus, sample);
  char *name = file ? g_strdup(file) : write_text(corpus, "", text, diagnostics);
  if (!name)
    return false;
  Entry *entry = free_place(corpus);
  *entry = (Entry){.file = name,
                   .text = g_steal_pointer(&text),
                   .serial = ++corpus->serial,
                   .generation = breeder_subtarget(corpus->breeder, sample->subtarget)->generation};
  corpus->size++;
  claim(corpus, entry, cost, features);
  return true;
}

bool corpus_postpone(Corpus *corpus, const Sample *sample, bool is_known,
                     Diagnostics *diagnostics) {
  g_autofree char *text = sample_text(corpus, sample);
  g_autofree char *file = write_text(corpus, is_known ? "" : postponed_prefix, text, diagnostics);
  return file;
}

size_t corpus_untried_failures(Corpus *corpus) {
  LOCK(corpus);
  return corpus->untried;
}

size_t corpus_left_out_failures(const Corpus *corpus) { return corpus->left_out; }

size_t corpus_take_waiting(Corpus *corpus, Sample *samples, const char **files, size_t limit) {
  LOCK(corpus);
  size_t count = 0;
  // The first round takes only the subtargets that have a failure.
  size_t subtargets = breeder_subtarget_count(corpus->breeder);
  for (size_t turn = 0; turn < 2 * subtargets && !count; turn++) {
    size_t i = turn % subtargets;
    StringVec *waiting = &corpus->waiting[i];
    if (turn < subtargets && !(waiting->count && corpus_is_postponed(VEC_LAST(waiting))))
      continue;
    while (waiting->count && count < limit) {
      files[count] = VEC_POP(waiting);
      if (!read_sample(corpus, files[count], &samples[count]))
        continue;
      samples[count++].subtarget = i;
    }
  }
  return count;
}

// A pipeline is too slow to breed from everything alike. Its parent is the one of a few with the
// rarest feature, which another generation may well lack.
static char *some_text(Corpus *corpus, Random *random, const Generator *generator) {
  enum { RIVALS = 8, FOREIGN_COST = 16 };
  LOCK(corpus);
  const Entry *best = NULL;
  uint64_t least = UINT64_MAX;
  for (int i = 0; corpus->size && i < (generator->stage == STAGE_IR ? RIVALS : 1); i++) {
    const Entry *entry = &corpus->entries[random_below(random, corpus->places_used)];
    uint64_t cost = (uint64_t)corpus->reached[entry->rarest].hits *
                    (entry->generation == generator->subtarget->generation ? 1 : FOREIGN_COST);
    if (entry->text && cost < least) {
      best = entry;
      least = cost;
    }
  }
  if (best)
    corpus->reached[best->rarest].hits++;
  return best ? g_strdup(best->text) : NULL;
}

MirFunction *corpus_pick(Corpus *corpus, Random *random, size_t subtarget) {
  g_autofree char *text = some_text(corpus, random, breeder_generator(corpus->breeder, subtarget));
  Sample sample;
  if (!text || !sample_read(corpus->breeder, text, strlen(text), &sample))
    return NULL;
  if ((sample.function->blocks.count == 1 || branches_remove(sample.function, WAYS_FIRST)) &&
      (sample.subtarget == subtarget ||
       mutate_is_legal(breeder_generator(corpus->breeder, subtarget), sample.function)))
    return sample.function;
  mir_function_free(sample.function);
  return NULL;
}

size_t corpus_size(Corpus *corpus) {
  LOCK(corpus);
  return corpus->size;
}

size_t corpus_coverage(Corpus *corpus) {
  LOCK(corpus);
  return corpus->coverage;
}
