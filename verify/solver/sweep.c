// Rebuilds a term from the inputs upward. A term that agrees with an earlier one on every sample
// is replaced by it once that is proved, which keeps the next query local.
#include "verify/solver/ladder.h"

enum {
  MAX_RIVALS = 4,
  // With fewer samples that satisfy the hypotheses, agreement says too little.
  MIN_CARED_SAMPLES = 3,
};

typedef struct Member Member;
struct Member {
  const Term *term;
  bool is_flipped; // a boolean that is true on the first sample stands for its complement
  Member *next;    // earlier
};

typedef struct {
  Attempt *attempt;
  TermGraph *graph;
  Lemma lemma;
  VEC(unsigned) cared; // the samples in which the hypotheses hold
  Map classes;         // from a signature to its latest member
  Map settled;         // from a term that was looked at to its replacement, perhaps itself
} Sweeper;

typedef struct {
  uint64_t hash;
  bool is_flipped, is_constant;
  const uint64_t *first;
} Signature;

static Signature sign(const Sweeper *sweeper, const Term *term) {
  const uint64_t *values = term_samples_values(sweeper->attempt->samples, term);
  size_t limbs = term_limb_count(term->width);
  Signature signature = {.hash = term->width, .first = values + sweeper->cared.items[0] * limbs};
  signature.is_flipped = term->width == 1 && *signature.first;
  uint64_t varying = 0;
  for (size_t limb = 0; limb < limbs; limb++)
    VEC_EACH (sample, &sweeper->cared) {
      uint64_t value = values[*sample * limbs + limb];
      varying |= value ^ signature.first[limb];
      signature.hash =
          (signature.hash << 5 | signature.hash >> 59) * 5 + (value ^ signature.is_flipped);
    }
  signature.is_constant = !varying;
  return signature;
}

static bool prove_equal(Sweeper *sweeper, const Term *a, const Term *b) {
  sweeper->lemma.a = a;
  sweeper->lemma.b = b;
  return a == b || local_prove(sweeper->attempt, &sweeper->lemma);
}

static const Term *settle(Sweeper *sweeper, const Term *term) {
  Arena *arena = &sweeper->attempt->arena;
  Signature signature = sign(sweeper, term);
  bool may_merge = term->op != TERM_VAR;
  if (signature.is_constant && may_merge) {
    mpz_t view;
    mpz_roinit_n(view, signature.first, term_limb_count(term->width));
    const Term *constant = term_const_mpz(sweeper->graph, term->width, view);
    if (prove_equal(sweeper, term, constant))
      return constant;
  }
  Member **latest =
      (Member **)map_slot_ptr(arena, &sweeper->classes, int_to_ptr(signature.hash | 1));
  unsigned tried = 0;
  for (const Member *member = *latest; may_merge && member && tried++ < MAX_RIVALS;
       member = member->next) {
    if (member->term->width != term->width)
      continue;
    bool complement = member->is_flipped != signature.is_flipped;
    const Term *rival = complement ? term_not(sweeper->graph, member->term) : member->term;
    if (prove_equal(sweeper, term, rival))
      return rival;
  }
  Member member = {term, signature.is_flipped, *latest};
  *latest = arena_copy(arena, &member, sizeof member);
  return term;
}

static const Term *replacement(Sweeper *sweeper, const Term *term) {
  if (term_is_const(term))
    return term;
  const Term *result = map_get_ptr(&sweeper->settled, term);
  if (!result) {
    result = settle(sweeper, term);
    map_put_ptr(&sweeper->attempt->arena, &sweeper->settled, term, result);
  }
  return result;
}

static void find_cared_samples(Sweeper *sweeper) {
  Attempt *attempt = sweeper->attempt;
  const Term *all = term_bool(sweeper->graph, true);
  for (size_t i = 0; i < sweeper->lemma.given.count; i++)
    all = term_and(sweeper->graph, all, sweeper->lemma.given.items[i]);
  const uint64_t *holds = term_samples_values(attempt->samples, all);
  for (unsigned i = 0; i < term_samples_count(attempt->samples); i++)
    if (holds[i])
      VEC_PUSH(&attempt->arena, &sweeper->cared, i);
}

const Term *sweep(Attempt *attempt, const Term *root, TermList given, bool use_z3) {
  TermGraph *graph = attempt->graph;
  Sweeper sweeper = {attempt, graph, .lemma = {.given = given, .use_z3 = use_z3}};
  find_cared_samples(&sweeper);
  if (sweeper.cared.count < MIN_CARED_SAMPLES)
    return root;
  TermList cone = term_cone(graph, &root, 1);
  const Term **image = ARENA_ARRAY(&attempt->arena, const Term *, term_graph_size(graph));
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i], *rebuilt = term;
    for (unsigned j = 0; j < term->arity && rebuilt == term; j++)
      if (image[term->args[j]->id] != term->args[j]) {
        rebuilt = term_rebuild_mapped(graph, term, image);
        break;
      }
    // Wide operations are matched through their words.
    bool is_wide = term->width > TERM_WORD_BITS && term->op != TERM_VAR && !term_is_wiring(term);
    image[term->id] = is_wide ? rebuilt : replacement(&sweeper, rebuilt);
  }
  return image[root->id];
}
