// Following: pairs each operation of a source with one of its target, so that both use the same
// unspecified bits. Operations pair by their values on a few inputs, because the terms differ
// wherever the compiler has changed an address or an integer. A wrong pairing loses a proof and
// nothing else.
#include "verify/spec/floats/internal.h"
#include "verify/term/samples.h"

typedef VEC(SharedBits *) Bucket;

// What a value is on the tame samples. All NaNs count as one.
static uint64_t fingerprint(TermGraph *graph, const Term *a) {
  TermSamples *samples = term_tame_samples(graph);
  const uint64_t *values = term_samples_values(samples, a);
  uint64_t hash = a->width;
  for (size_t i = 0; i < (size_t)term_samples_count(samples) * ((a->width + 63) / 64); i++) {
    bool is_nan = float_is_width(a->width) &&
                  (values[i] & UINT64_MAX >> (65 - a->width)) > float_infinity(a->width);
    hash = hash_combine(hash, is_nan ? UINT64_MAX : values[i]);
  }
  return hash;
}

static unsigned lanes_of(const Floats *floats) {
  return floats->lanes ? floats->lanes(floats->context) : 0;
}

static Bucket *bucket_in(const Floats *floats, Map *shared, const Term *value, unsigned lanes,
                         bool creates) {
  char key[48];
  size_t length = (size_t)snprintf(key, sizeof key, "%llx %x",
                                   (unsigned long long)fingerprint(floats->graph, value), lanes);
  Bucket *bucket = map_get(shared, key);
  if (!bucket && creates)
    map_put(floats->arena, shared, arena_copy(floats->arena, key, length + 1),
            bucket = ARENA_NEW(floats->arena, Bucket));
  return bucket;
}

static Bucket *bucket_of(Floats *floats, const Term *value, bool creates) {
  Bucket *bucket = bucket_in(floats, floats->shared, value, lanes_of(floats), creates);
  // A source may choose the same in all lanes, as a scalar instruction of the target does.
  return bucket || floats->is_target
             ? bucket
             : bucket_in(floats, floats->shared, value, FLOATS_WHOLE_WAVE, false);
}

static const char target_is_listed[] = "the target is listed";

static SharedBits describe(const FloatStep *s, const Term *value) {
  SharedBits bits = {value, .family = floats_family(s->operation)};
  uint64_t size = fingerprint(s->graph, float_absolute(s->graph, value));
  for (size_t i = 0; s->operation->signature[2 + i] == 'f'; i++) {
    const Term *magnitude = float_absolute(s->graph, s->in[i]);
    uint64_t operand = fingerprint(s->graph, magnitude);
    bits.operands += operand;
    bits.seems_copy |= operand == size;
    bits.is_copy |= magnitude == float_absolute(s->graph, value);
  }
  return bits;
}

// The other function's entry that is most like `wanted`, or NULL. A target takes each entry once,
// so that its unspecified bits stay independent of each other. A source may choose as it likes.
static SharedBits *best_match(Floats *floats, const SharedBits *wanted, bool negated, int *score) {
  Bucket *bucket = bucket_of(
      floats, negated ? float_negate(floats->graph, wanted->value) : wanted->value, false);
  SharedBits *best = NULL;
  for (uint32_t i = 0; bucket && i < bucket->count; i++) {
    SharedBits *each = bucket->items[i];
    bool is_taken = each->is_taken[floats->is_target];
    if (is_taken && (floats->is_target || !each->is_listed))
      continue;
    int likeness = 32 * (each->value == wanted->value) + 16 * (each->is_copy == wanted->is_copy) +
                   8 * (each->seems_copy == wanted->seems_copy) +
                   4 * (each->operands == wanted->operands) + 2 * (each->family == wanted->family) +
                   !is_taken;
    if (!best || likeness > *score) {
      best = each;
      *score = likeness;
    }
  }
  return best;
}

// A pass may move a negation across any operation. Only a sum then changes, in the sign of a zero.
static SharedBits *find(const FloatStep *s, const SharedBits *wanted, bool *negated, int *score) {
  SharedBits *match = best_match(s->floats, wanted, false, score);
  *negated = !match && !(s->operation->traits & (FLOAT_CONTRACTS | FLOAT_IS_FUSED)) &&
             (match = best_match(s->floats, wanted, true, score));
  return match;
}

static SharedBits *take(Floats *floats, const SharedBits *wanted, SharedBits *match) {
  if (!match) {
    match = arena_copy(floats->arena, wanted, sizeof *wanted);
    VEC_PUSH(floats->arena, bucket_of(floats, wanted->value, true), match);
  }
  match->is_taken[floats->is_target] = true;
  return match;
}

void floats_share(FloatStep *s, const Term *value) {
  SharedBits wanted = describe(s, value);
  int score = 0;
  SharedBits *match = find(s, &wanted, &s->is_negated, &score);
  s->shared = match || !floats_sees_target(s->floats) ? take(s->floats, &wanted, match) : NULL;
}

typedef struct FloatRecord {
  FloatStep step;
  const FloatResult *result;
  unsigned lanes;
} FloatRecord;

void floats_record(const FloatStep *s, const FloatResult *result) {
  FloatRecord record = {*s, result, lanes_of(s->floats)};
  VEC_PUSH(s->floats->arena, &s->floats->records,
           arena_copy(s->floats->arena, &record, sizeof record));
}

void floats_list_target(Arena *arena, Map *shared, const Floats *target) {
  map_put(arena, shared, target_is_listed, target_is_listed);
  for (uint32_t i = 0; target && i < target->records.count; i++) {
    const FloatRecord *record = target->records.items[i];
    SharedBits bits = describe(&record->step, record->result->options[0]);
    bits.is_listed = true;
    bits.is_uniform = record->lanes == FLOATS_WHOLE_WAVE;
    bits.pick_width = record->result->pick ? record->result->pick->width : 0;
    VEC_PUSH(arena, bucket_in(target, shared, bits.value, record->lanes, true),
             arena_copy(arena, &bits, sizeof bits));
  }
}

const Term *floats_shared_var(Floats *floats, const SharedBits *entry, const Term **var,
                              unsigned width) {
  if (var && !*var)
    *var = entry->is_uniform ? term_fresh(floats->graph, width, "unsettled")
                             : floats->fresh(floats->context, width);
  return var && (*var)->width == width ? *var : floats->fresh(floats->context, width);
}

const Term *floats_leave_unsettled(Floats *floats, unsigned width, Element subject,
                                   const char *what) {
  SharedBits wanted = {.value = subject.bits};
  int score = 0;
  SharedBits *bits =
      floats->shared ? take(floats, &wanted, best_match(floats, &wanted, false, &score)) : NULL;
  Element unspecified = {floats_shared_var(floats, bits, bits ? &bits->pick : NULL, width),
                         subject.poison};
  floats->leave_unspecified(floats->context, unspecified, what);
  return unspecified.bits;
}

bool floats_sees_target(const Floats *floats) {
  return floats->follows && !floats->is_target && map_get(floats->shared, target_is_listed);
}

bool floats_target_copies(Floats *floats, const Term *a) {
  for (unsigned negated = 0; negated < 2; negated++) {
    Bucket *bucket = bucket_of(floats, negated ? float_negate(floats->graph, a) : a, false);
    for (uint32_t i = 0; bucket && i < bucket->count; i++)
      if (bucket->items[i]->is_copy && bucket->items[i]->is_listed)
        return true;
  }
  return false;
}

FloatTrial floats_try(const FloatStep *s, const Term *value) {
  if (term_is_const(value))
    return (FloatTrial){0};
  if (s->operation->traits & FLOAT_GIVES_BITS)
    return (FloatTrial){.is_missing = true};
  SharedBits wanted = describe(s, value);
  bool negated;
  int score = 0;
  const SharedBits *match = find(s, &wanted, &negated, &score);
  return (FloatTrial){.steps = 1,
                      .doubts = !match || match->operands != wanted.operands,
                      .is_missing = !match || match->seems_copy != wanted.seems_copy,
                      .is_foreign = match && match->family != wanted.family};
}
