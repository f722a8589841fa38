// Rebuilds a term from the inputs upward. A term that agrees with an earlier one on every sample
// is replaced by it once that is proved, which keeps the next query local.
#include "verify/solver/ladder.h"

enum {
  CLOCK_INTERVAL = 64,
  MAX_SCANNED = 512,
  MAX_RIVALS = 16,
  MAX_SERIOUS_RIVALS = 3,
  NARROWEST_EXTENDED = 7, // narrower values are mostly counts of carries
  FEW_CARED_SAMPLES = 24,
  FEWEST_CARED_SAMPLES = 4,
};

typedef struct {
  uint64_t left, right; // a bit for each of the first equations that has the term under that side
  uint64_t inputs;      // a bit for each variable under the term, shared past the first 64
} Place;

typedef struct Member Member;
struct Member {
  const Term *term, *replacement;
  Place place;
  bool is_flipped; // a boolean that is true on the first sample stands for its complement
  Member *next;    // earlier in the same class
};

typedef struct {
  Attempt *attempt;
  TermGraph *graph;
  Effort effort;
  TermList given;
  Arena arena;
  VEC(unsigned) cared; // the samples in which the hypotheses hold
  Map classes;         // from a signature to its latest member
  Map members;         // by term
  Map applications;    // from the signatures of a function and its arguments to the first such term
  Map anchors;         // the terms on both sides of an equation
} Sweeper;

typedef struct {
  uint64_t hash;
  bool is_flipped, is_constant;
  const uint64_t *first;
} Signature;

// Of the values as numbers, so that a term and its zero extension look alike.
static Signature sign(const Sweeper *sweeper, const Term *term) {
  const uint64_t *values = term_samples_values(sweeper->attempt->samples, term);
  size_t limbs = term_limb_count(term->width);
  Signature signature = {.first = values + sweeper->cared.items[0] * limbs};
  uint64_t varying = 0, hash = 0, flipped_hash = 0;
  for (size_t limb = 0; limb < limbs; limb++)
    VEC_EACH (sample, &sweeper->cared) {
      uint64_t value = values[*sample * limbs + limb];
      varying |= value ^ signature.first[limb];
      hash = (hash << 5 | hash >> 59) * 5 + value;
      flipped_hash = (flipped_hash << 5 | flipped_hash >> 59) * 5 + (value ^ 1);
    }
  signature.is_constant = !varying;
  signature.is_flipped = limbs == 1 && *signature.first == 1 && varying <= 1;
  signature.hash = (signature.is_flipped ? flipped_hash : hash) + (varying ? 0 : 2 * term->width);
  return signature;
}

static bool is_anchor(Place place) { return place.left & place.right; }

// Merging two terms brings an equation's sides together only if each side has one of them.
// Simplifying one side alone can part it from its counterpart, so at first that is not done.
static bool is_useful(Effort effort, Place a, Place b) {
  if (effort > EFFORT_LIGHT || !(a.left | a.right) || !(b.left | b.right))
    return true;
  unsigned anchors = is_anchor(a) + is_anchor(b);
  return ((a.left & b.right) | (a.right & b.left)) && anchors < (effort == EFFORT_LIGHT ? 2 : 1);
}

static bool is_near_below(const Term *term, const Term *below, unsigned levels) {
  for (unsigned i = 0; levels && term->id > below->id && i < term->arity && i < 4; i++)
    if (is_near_below(term->args[i], below, levels - 1))
      return true;
  return term == below;
}

// Then their parts have been compared already.
static bool is_wired_alike(const Term *a, const Term *b) {
  bool alike = a->op == b->op && a->op != TERM_EXTRACT && term_is_wiring(a) && a->arity == b->arity;
  for (unsigned i = 0; alike && i < a->arity; i++)
    alike = a->args[i]->width == b->args[i]->width;
  return alike;
}

// `b` may be narrower or wider than `a`.
static bool prove_equal(Sweeper *sweeper, const Term *a, const Term *b, Effort effort) {
  unsigned width = a->width > b->width ? a->width : b->width;
  Lemma lemma = {term_zext(sweeper->graph, a, width), term_zext(sweeper->graph, b, width),
                 sweeper->given, effort, &sweeper->anchors};
  return lemma.a == lemma.b || local_prove(sweeper->attempt, &lemma);
}

// What the member's term would equal if the samples tell the truth, or NULL if that is no use.
static const Term *rival_from(Sweeper *sweeper, const Member *member, const Member *other) {
  const Term *term = member->term, *rival = other->term;
  if (!is_useful(sweeper->effort, member->place, other->place))
    return NULL;
  if (other->is_flipped != member->is_flipped)
    rival = rival->width == 1 ? term_not(sweeper->graph, rival) : NULL;
  // A narrower term gains nothing from becoming a slice of its own extension.
  if (!rival || (rival->width > term->width && term_is_wiring(rival) && !term_is_word(rival)))
    return NULL;
  bool compared = rival->width == term->width && is_wired_alike(term, rival);
  return compared ? NULL : rival;
}

// The latest first. Rivals with the same inputs come before others, and those with none in common
// not at all.
static unsigned gather_rivals(Sweeper *sweeper, const Member *member, const Term **rivals) {
  unsigned count = 0;
  for (unsigned round = 0; round < 2; round++) {
    const Member *other = member->next;
    for (unsigned scanned = 0; other && count < MAX_RIVALS && scanned < MAX_SCANNED; scanned++) {
      uint64_t own = member->place.inputs, theirs = other->place.inputs;
      if ((own & theirs) && (own != theirs) == round) {
        rivals[count] = rival_from(sweeper, member, other);
        count += rivals[count] != NULL;
      }
      other = other->next;
    }
  }
  return count;
}

static const Term *find_equal(Sweeper *sweeper, const Member *member, bool looks_constant) {
  const Term *term = member->term, *rivals[MAX_RIVALS];
  unsigned count = gather_rivals(sweeper, member, rivals);
  // Of several equal rivals, the earliest is the counterpart: the others are computed from it.
  for (unsigned i = count; i-- > 0;)
    if (prove_equal(sweeper, term, rivals[i], EFFORT_GLANCE))
      return rivals[i];
  // A term that looks constant, or like one of its own operands, most often hides a rare case.
  for (unsigned i = 0; i < count && i < MAX_SERIOUS_RIVALS; i++) {
    bool is_doubtful = looks_constant || is_near_below(term, rivals[i], 3);
    if (sweeper->effort > EFFORT_GLANCE + is_doubtful &&
        prove_equal(sweeper, term, rivals[i], sweeper->effort - is_doubtful))
      return rivals[i];
  }
  // All that is computed from a near miss looks alike too. Ending regions here makes those fail
  // fast.
  if (count && !looks_constant && term->width > 1 && sweeper->effort <= EFFORT_LIGHT &&
      !is_near_below(term, rivals[0], 3))
    map_put_ptr(&sweeper->arena, &sweeper->anchors, term, term);
  return NULL;
}

static const Term *settle(Sweeper *sweeper, Member *member) {
  const Term *term = member->term;
  Signature signature = sign(sweeper, term);
  bool may_merge = term->op != TERM_VAR;
  if (signature.is_constant && may_merge &&
      sweeper->effort > EFFORT_GLANCE + is_anchor(member->place)) {
    mpz_t view;
    mpz_roinit_n(view, signature.first, term_limb_count(term->width));
    const Term *constant = term_const_mpz(sweeper->graph, term->width, view);
    if (prove_equal(sweeper, term, constant, sweeper->effort - 1))
      return constant;
  }
  void **latest = map_slot_ptr(&sweeper->arena, &sweeper->classes, int_to_ptr(signature.hash | 1));
  member->is_flipped = signature.is_flipped;
  member->next = *latest;
  const Term *equal = may_merge ? find_equal(sweeper, member, signature.is_constant) : NULL;
  if (!equal) {
    *latest = member;
    return term;
  }
  const Term *result = term_zext(sweeper->graph, equal, term->width);
  if (equal->width > term->width) {
    // That the rival's other bits are zero has been proved too.
    Member whole = {term_zext(sweeper->graph, result, equal->width), .replacement = equal};
    map_put_ptr(&sweeper->arena, &sweeper->members, whole.term,
                arena_copy(&sweeper->arena, &whole, sizeof whole));
  }
  return result;
}

// An earlier application of the same function to equal arguments, or else the term. Arguments that
// are wide or only wiring are never merged for their own sake.
static const Term *congruent(Sweeper *sweeper, const Term *term) {
  uint64_t key =
      hash_combine(hash_bytes(term->name, strlen(term->name)), term->low << 16 | term->width);
  for (unsigned i = 0; i < term->arity; i++)
    key += sign(sweeper, term->args[i]).hash;
  void **slot = map_slot_ptr(&sweeper->arena, &sweeper->applications, int_to_ptr(key | 1));
  const Term *other = *slot ? *slot : (*slot = (void *)term);
  if (other == term || other->arity != term->arity)
    return term;
  bool swaps =
      term->arity > 1 && sign(sweeper, term->args[0]).hash != sign(sweeper, other->args[0]).hash;
  const Term **args = ARENA_ARRAY(&sweeper->arena, const Term *, term->arity);
  for (unsigned i = 0; i < term->arity; i++) {
    args[i] = other->args[i < 2 ? i ^ swaps : i];
    if (args[i]->width != term->args[i]->width ||
        !prove_equal(sweeper, term->args[i], args[i], sweeper->effort))
      return term;
  }
  return term_rebuild(sweeper->graph, term, args);
}

static bool is_zero_extension(const Term *term) {
  return term->op == TERM_CONCAT && term->arity == 2 && term_is_false(term->args[1]);
}

static void add_sides(Sweeper *sweeper, const Term *term, Place place) {
  if (is_zero_extension(term))
    term = term->args[0];
  Member *member = map_get_ptr(&sweeper->members, term);
  if (!member && (term->op == TERM_NOT || term->op == TERM_EXTRACT))
    member = map_get_ptr(&sweeper->members, term->args[0]);
  if (!member)
    return;
  member->place.left |= place.left;
  member->place.right |= place.right;
  if (is_anchor(member->place))
    map_put_ptr(&sweeper->arena, &sweeper->anchors, member->term, member);
}

static const Term *replacement(Sweeper *sweeper, const Term *term, Place place) {
  if (term_is_const(term))
    return term;
  Member *member = map_get_ptr(&sweeper->members, term);
  if (!member && is_zero_extension(term))
    return term_zext(sweeper->graph, replacement(sweeper, term->args[0], place), term->width);
  if (term->op == TERM_NOT && term->width == 1 && term->args[0]->op != TERM_NOT)
    return term_not(sweeper->graph, replacement(sweeper, term->args[0], place));
  if (!member) {
    member = ARENA_NEW(&sweeper->arena, Member);
    *member = (Member){.term = term, .place = place};
    map_put_ptr(&sweeper->arena, &sweeper->members, term, member);
    member->replacement = settle(sweeper, member);
  }
  add_sides(sweeper, member->replacement, place);
  return member->replacement;
}

// Narrow operations are often done on sign-extended operands, so offer those as rivals.
static void offer_extensions(Sweeper *sweeper, const Term *term, Place place) {
  if (term->width < NARROWEST_EXTENDED || term_is_const(term) ||
      term_is_wiring(term) != term_is_word(term))
    return;
  for (unsigned width = TERM_WORD_BITS / 2; width <= TERM_WORD_BITS; width *= 2)
    if (width > term->width)
      replacement(sweeper, term_sext(sweeper->graph, term, width), place);
}

// The equations are the comparisons that only connectives separate from the root.
static Place *find_places(Sweeper *sweeper, TermList cone) {
  size_t size = term_graph_size(sweeper->graph);
  Place *places = ARENA_ARRAY(&sweeper->arena, Place, size);
  bool *is_top = ARENA_ARRAY(&sweeper->arena, bool, size);
  is_top[cone.items[cone.count - 1]->id] = true;
  unsigned equations = 0;
  for (size_t i = cone.count; i-- > 0;) {
    const Term *term = cone.items[i];
    TermOp op = term->op;
    if (is_top[term->id] && (op == TERM_EQ || op == TERM_XOR) && equations < 64) {
      places[term->args[0]->id].left |= (uint64_t)1 << equations;
      places[term->args[1]->id].right |= (uint64_t)1 << equations++;
    }
    for (unsigned j = 0; j < term->arity; j++) {
      unsigned id = term->args[j]->id;
      places[id].left |= places[term->id].left;
      places[id].right |= places[term->id].right;
      is_top[id] |=
          is_top[term->id] && (op == TERM_NOT || op == TERM_AND || op == TERM_OR || op == TERM_ITE);
    }
  }
  return places;
}

// A hypothesis that would leave too few samples to tell terms apart is passed over here.
static void find_cared_samples(Sweeper *sweeper) {
  Attempt *attempt = sweeper->attempt;
  unsigned enough = sweeper->effort == EFFORT_THOROUGH ? FEWEST_CARED_SAMPLES : FEW_CARED_SAMPLES;
  for (unsigned i = 0; i < term_samples_count(attempt->samples); i++)
    VEC_PUSH(&sweeper->arena, &sweeper->cared, i);
  for (size_t i = 0; i < sweeper->given.count; i++) {
    const uint64_t *holds = term_samples_values(attempt->samples, sweeper->given.items[i]);
    unsigned left = 0, kept = 0;
    VEC_EACH (sample, &sweeper->cared)
      left += holds[*sample];
    if (left < enough)
      continue;
    VEC_EACH (sample, &sweeper->cared)
      if (holds[*sample])
        sweeper->cared.items[kept++] = *sample;
    sweeper->cared.count = kept;
  }
}

const Term *sweep(Attempt *attempt, const Term *root, TermList given, Effort effort) {
  TermGraph *graph = attempt->graph;
  Sweeper sweeper = {attempt, graph, effort, .given = given};
  if (attempt_is_over(attempt))
    return root;
  ladder_make_room(attempt, root);
  find_cared_samples(&sweeper);
  TermList cone = term_cone(graph, &root, 1);
  Place *places = find_places(&sweeper, cone);
  unsigned leaves = 0;
  bool is_over = false;
  const Term **image = ARENA_ARRAY(&sweeper.arena, const Term *, term_graph_size(graph));
  for (size_t i = 0; i < cone.count; i++) {
    const Term *term = cone.items[i];
    bool changed = false;
    if (term->op == TERM_VAR || term->op == TERM_APPLY)
      places[term->id].inputs = (uint64_t)1 << leaves++ % 64;
    for (unsigned j = 0; j < term->arity; j++) {
      changed |= image[term->args[j]->id] != term->args[j];
      places[term->id].inputs |= places[term->args[j]->id].inputs;
    }
    const Term *rebuilt = changed ? term_rebuild_mapped(graph, term, image) : term;
    // Nothing more can be proved, so samples would only cost time and memory.
    is_over |= i % CLOCK_INTERVAL == 0 && attempt_is_over(attempt);
    image[term->id] = rebuilt;
    if (is_over)
      continue;
    const Term *application = is_zero_extension(rebuilt) && rebuilt->args[0]->op == TERM_EXTRACT
                                  ? rebuilt->args[0]->args[0]
                                  : rebuilt;
    if (term->op == TERM_APPLY && application->op == TERM_APPLY) {
      const Term *merged = congruent(&sweeper, application);
      rebuilt = merged == application ? rebuilt : merged;
    }
    // Wide operations are matched through their words.
    bool is_wide = term->width > TERM_WORD_BITS && term->op != TERM_VAR && !term_is_wiring(term);
    image[term->id] = is_wide ? rebuilt : replacement(&sweeper, rebuilt, places[term->id]);
    if (effort > EFFORT_LIGHT)
      offer_extensions(&sweeper, image[term->id], places[term->id]);
  }
  root = image[root->id];
  arena_free(&sweeper.arena);
  return root;
}
