// Guesses the relation at each loop header. A run of the first iteration gives each part of each
// register a signature, by which parts are matched. Rounds on samples then drop the guesses that
// fail.
#include "verify/refine/loops/alignment.h"

enum { WORD = 32, MAX_ROUNDS = 12, ALL_SAMPLES = (1 << SIGNATURE_SAMPLES) - 1 };
#define UNLIKELY_VALUE UINT64_C(0x9e3779b97f4a7c15)

typedef struct {
  Pair *pair;
  TermSamples *samples;
  bool has_changed;
} Round;

static const Cut *cut_of(const Pair *pair, int side, uint32_t loop) {
  return (side ? &pair->target : &pair->source)->cuts.items[loop];
}

static uint32_t low_bits(unsigned width) { return UINT32_MAX >> (WORD - width); }

// Returns a bit for each sample on which it is not poison.
static uint32_t sample(Round *round, Lanes content, uint32_t *values) {
  Element element = value_field(round->pair->wave.graph, content.lanes[0], 0, lanes_width(content));
  const uint64_t *bits = term_samples_values(round->samples, element.bits),
                 *poison = term_samples_values(round->samples, element.poison);
  uint32_t is_defined = 0;
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++) {
    values[i] = (uint32_t)bits[i];
    is_defined |= (uint32_t)!poison[i] << i;
  }
  return is_defined;
}

// What a lane takes with it when it leaves. The first iteration would tell too little apart.
static void sign_exit(Round *round, int side, const Cut *cut, Part *part) {
  Pair *pair = round->pair;
  Guards *guards = pair->wave.guards;
  Lanes value = part_value(pair, side, cut, part, ON_BACK_EDGE, &(Guard){0});
  if (part->group != LANES_GONE || !part->is_live || !value.lanes)
    return;
  Element element = value_field(guards->graph, value.lanes[0], 0, part->width);
  const Term *always = term_bool(guards->graph, true),
             *terms[] = {element.bits, element.poison,
                         guard_term_given(guards, cut->again.lanes[0],
                                          guard_and(guards, cut->inside.lanes[0], cut->focus))};
  term_substitute_all(guards->graph, terms, COUNT_OF(terms), &cut->stays, &always, 1);
  part->is_defined[ON_BACK_EDGE] = sample(
      round, lanes_uniform(pair->source.state, terms[0], terms[1]), part->signature[ON_BACK_EDGE]);
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++)
    part->leaves |= (uint32_t)!term_samples_values(round->samples, terms[2])[i] << i;
}

// ---- Guesses about one part

static void give_up(Round *round, bool *guess, bool holds) {
  round->has_changed |= *guess && !holds;
  *guess &= holds;
}

// These are read off the terms, so a round that changes none of them has proved them.
static void check_form(Round *round, Part *part, Lanes value) {
  Element element = value_field(round->pair->wave.graph, value.lanes[0], 0, part->width);
  uint32_t zero = part->known_zero & (uint32_t)element.bits->known_zero,
           one = part->known_one & (uint32_t)element.bits->known_one;
  round->has_changed |= zero != part->known_zero || one != part->known_one;
  // Bits that go one in each round would take too many.
  bool is_crumbling = (zero != part->known_zero || one != part->known_one) && ++part->losses > 3;
  part->known_zero = is_crumbling ? 0 : zero;
  part->known_one = is_crumbling ? 0 : one;
  give_up(round, &part->is_uniform, value.spread == SPREAD_UNIFORM);
  give_up(round, &part->is_never_poison, term_is_false(element.poison));
}

static void add_part(Round *round, Invariant *invariant, int side, const Cut *cut, Part part) {
  const Carried *carried = &cut->carried.items[part.carried];
  part.is_scalar = carried->is_scalar;
  part.is_live = carried_is_live(carried, part.is_scalar ? LANES_INSIDE : (LaneGroup)part.group);
  part.constant = -1;
  part.is_uniform = !part.is_mask_bit && part.group == LANES_INSIDE;
  part.is_never_poison = true;
  Lanes values[MOMENTS];
  for (Moment moment = 0; moment < MOMENTS; moment++) {
    values[moment] = part_value(round->pair, side, cut, &part, moment, &(Guard){0});
    if (values[moment].lanes && part.is_live)
      part.is_defined[moment] = sample(round, values[moment], part.signature[moment]);
  }
  part.is_live &=
      values[ON_BACK_EDGE].lanes && (values[ON_ENTRY].lanes || part.group == LANES_GONE);
  part.known_zero = part.known_one = part.is_live ? low_bits(part.width) : 0;
  part.is_unchanged =
      part.is_live && part.is_defined[ON_ENTRY] == ALL_SAMPLES &&
      !memcmp(part.signature[ON_ENTRY], part.signature[ON_BACK_EDGE], sizeof *part.signature);
  const Term *last = part.is_live ? values[ON_BACK_EDGE].lanes->elements->bits : NULL;
  if (last && part.is_mask_bit && part.group == LANES_GONE) {
    uint32_t zeros[SIGNATURE_SAMPLES] = {0}, ones = 0;
    for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++)
      ones += part.signature[ON_BACK_EDGE][i];
    part.constant = ones == SIGNATURE_SAMPLES                                   ? 1
                    : memcmp(zeros, part.signature[ON_BACK_EDGE], sizeof zeros) ? -1
                                                                                : 0;
  }
  for (Moment moment = 0; moment < MOMENTS; moment++)
    if (values[moment].lanes && part.is_live)
      check_form(round, &part, values[moment]);
  if (!part.is_live)
    part.is_uniform = part.is_scalar && !part.is_mask_bit;
  VEC_PUSH(round->pair->wave.arena, &invariant->parts[side], part);
}

// A target's parts are words, since it may pack what the source has in several elements.
static void add_parts(Round *round, Invariant *invariant, int side, const Cut *cut) {
  for (uint32_t index = 0; index < cut->carried.count; index++) {
    const Carried *carried = &cut->carried.items[index];
    unsigned width = carried->shape.count * carried->shape.width,
             element = side ? width : carried->shape.width;
    bool is_mask = carried->is_scalar && width == round->pair->wave.size &&
                   carried->next[LANES_INSIDE].from_mask;
    for (int group = 0; is_mask && group <= LANES_OUTSIDE; group++)
      add_part(round, invariant, side, cut, (Part){index, group, .is_mask_bit = true, .width = 1});
    for (int group = 0; !is_mask && group < (carried->is_scalar ? 1 : LANE_GROUPS); group++)
      for (unsigned low = 0, step; low < width; low += step) {
        step = element - low % element < WORD ? element - low % element : WORD;
        add_part(round, invariant, side, cut, (Part){index, group, .low = low, .width = step});
      }
  }
}

// ---- Leaders

static bool is_free(const Part *part) {
  return part->is_live && !part->counts && !part->is_unchanged && part->constant < 0;
}

// How many bytes agree. What enters is often undefined, so what goes round counts for more.
static unsigned likeness(const Part *part, const Part *leader, unsigned shift, bool is_negated) {
  unsigned score = 0;
  for (Moment moment = 0; moment < MOMENTS; moment++)
    for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++) {
      uint32_t differs =
          (part->signature[moment][i] ^ leader->signature[moment][i] >> shift ^ is_negated) &
          low_bits(part->width);
      for (unsigned low = 0; low < part->width; low += 8)
        score += !(part->is_defined[moment] >> i & 1) || !(differs >> low & UINT8_MAX)
                     ? 1 + moment + (part->leaves >> i & 1) * SIGNATURE_SAMPLES
                     : 0;
    }
  return score;
}

static void choose_leader(const Invariant *invariant, Part *part) {
  unsigned best = (part->width + 7) / 8 * SIGNATURE_SAMPLES * 2, ties = 0;
  VEC_EACH (leader, &invariant->parts[1]) {
    // A scalar has no value of its own in each lane.
    if (!is_free(leader) || leader->leader || leader->group != part->group ||
        (part->is_uniform && part->is_scalar && !leader->is_uniform))
      continue;
    unsigned places = part->width == 1 ? 2 : part->width % 8 ? 1 : leader->width / part->width;
    for (unsigned place = 0; place < places && leader->width >= part->width; place++) {
      unsigned shift = part->width == 1 ? 0 : place * part->width,
               score = likeness(part, leader, shift, part->width == 1 && place);
      ties = score > best ? 0 : ties + (score == best);
      if (score < best || ties > part->failures)
        continue;
      best = score;
      part->leader = leader;
      part->shift = shift;
      part->is_negated = part->width == 1 && place;
    }
  }
  part->has_rivals = ties > part->failures;
}

static bool are_equal(const Part *a, const Part *b) {
  return a->width == b->width && a->group == b->group && a->generation == b->generation &&
         !memcmp(a->signature, b->signature, sizeof a->signature);
}

static void choose_leaders(Invariant *invariant) {
  for (int side = 0; side < 2; side++)
    VEC_EACH (part, &invariant->parts[side])
      part->leader = NULL;
  // A scalar leads, so that the variable is uniform.
  for (int scalars = 1; scalars >= 0; scalars--)
    VEC_EACH (leader, &invariant->parts[1])
      for (Part *part = invariant->parts[1].items;
           is_free(leader) && !leader->leader && leader->is_uniform == scalars &&
           (leader->group != LANES_GONE || invariant->knows_exits) &&
           part < VEC_END(&invariant->parts[1]);
           part++)
        if (part != leader && is_free(part) && !part->leader && part->is_uniform <= scalars &&
            are_equal(part, leader))
          part->leader = leader;
  VEC_EACH (part, &invariant->parts[0])
    if (is_free(part) && (part->group != LANES_GONE || invariant->knows_exits))
      choose_leader(invariant, part);
}

// ---- Rounds

static unsigned count_differences(Round *round, Lanes a, Lanes b) {
  uint32_t left[SIGNATURE_SAMPLES], right[SIGNATURE_SAMPLES], is_defined = sample(round, a, left);
  unsigned count = 0;
  sample(round, b, right);
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++)
    count += (is_defined >> i & 1) && left[i] != right[i];
  return count;
}

static void check_part(Round *round, int side, uint32_t loop, Part *part, Moment moment) {
  Pair *pair = round->pair;
  Guard own, other;
  Lanes value = part_value(pair, side, cut_of(pair, side, loop), part, moment, &own);
  Lanes expected = part_expected(pair, side, loop, part, moment, &other);
  if (!value.lanes || !part->is_live)
    return;
  if (own != GUARD_NEVER)
    check_form(round, part, value);
  unsigned differences = expected.lanes && own ? count_differences(round, value, expected) : 0;
  // A source's choices are not made yet, so some differences from the target are to be expected.
  if (!side && part->leader ? part->group == LANES_GONE || differences < SIGNATURE_SAMPLES / 4 ||
                                  !part->has_rivals || moment == ON_ENTRY
                            : !differences)
    return;
  round->has_changed = true;
  induction_give_up(pair->alignment->loops.items[loop], part);
  part->failures += !side && part->leader;
  part->generation += side && part->leader;
  part->is_unchanged = false;
  part->constant = -1;
}

static void check_round(Round *round, Alignment *alignment) {
  Pair *pair = round->pair;
  for (uint32_t loop = 0; loop < pair->source.cuts.count && loop < pair->target.cuts.count;
       loop++) {
    if (alignment->is_probing)
      VEC_PUSH(pair->wave.arena, &alignment->loops, ARENA_NEW(pair->wave.arena, Invariant));
    if (loop == alignment->loops.count)
      return;
    Invariant *invariant = alignment->loops.items[loop];
    bool had_gone = invariant->lanes_leave;
    for (int side = 0; side < 2; side++) {
      const Cut *cut = cut_of(pair, side, loop);
      invariant->lanes_leave |= !cut_is_uniform(pair->wave.guards, cut);
      if (alignment->is_probing) {
        invariant->headers[side] = cut->header->mir;
        add_parts(round, invariant, side, cut);
        continue;
      }
      if (invariant->headers[side] != cut->header->mir ||
          invariant->headers[1] != cut_of(pair, 1, loop)->header->mir)
        return;
      VEC_EACH (part, &invariant->parts[side])
        for (Moment moment = 0; moment < MOMENTS && (part->group != LANES_GONE || had_gone);
             moment++)
          check_part(round, side, loop, part, moment);
    }
    for (int side = 0; side < 2 && had_gone && !invariant->knows_exits; side++)
      VEC_EACH (part, &invariant->parts[side])
        sign_exit(round, side, cut_of(pair, side, loop), part);
    round->has_changed |= had_gone != invariant->knows_exits;
    invariant->knows_exits = had_gone;
    if (alignment->is_probing)
      induction_guess(pair, round->samples, loop);
    else
      round->has_changed |= induction_find_bound(pair, loop);
    round->has_changed |= invariant->lanes_leave != had_gone;
  }
}

Pair *alignment_find(Refiner *refiner, const RefineJob *job, Attempt attempt,
                     const Execution **failed) {
  TermGraph *graph = refiner->graph;
  Alignment *alignment = ARENA_NEW(&refiner->arena, Alignment);
  *alignment = (Alignment){.is_probing = true,
                           .rarely = term_eq(graph, term_var(graph, 64, "rarely"),
                                             term_const(graph, 64, UNLIKELY_VALUE))};
  for (unsigned rounds = 0;; rounds++) {
    Pair *pair = pair_new(refiner, job, attempt);
    pair->alignment = alignment;
    if ((*failed = pair_execute(pair)))
      return pair;
    Round round = {pair, term_samples_new(graph, SIGNATURE_SAMPLES, 1),
                   .has_changed = alignment->is_probing};
    check_round(&round, alignment);
    term_samples_free(round.samples);
    if (round.has_changed && rounds == MAX_ROUNDS) {
      pair_mismatch(pair, "no relation between the loops was found");
      pair->claim = term_bool(graph, false);
    }
    if (!round.has_changed || rounds == MAX_ROUNDS)
      return pair;
    alignment->is_probing = false;
    VEC_EACH (invariant, &alignment->loops)
      choose_leaders(*invariant);
  }
}
