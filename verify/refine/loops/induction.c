// Induction variables: a value on entry, plus a step for each iteration so far. Both functions
// share that count, which relates variables that strength reduction has rewritten.
#include "verify/refine/loops/alignment.h"

#include <string.h>

enum { WORD = 32, MAX_WRITES = 2048 };

static Execution *side_of(Pair *pair, int side) { return side ? &pair->target : &pair->source; }

static uint32_t mask_of(const Part *part) { return UINT32_MAX >> (WORD - part->width); }

static uint32_t first_step(const Part *part, unsigned sample) {
  return (part->signature[ON_BACK_EDGE][sample] - part->signature[ON_ENTRY][sample]) &
         mask_of(part);
}

// ---- Guessing

static bool may_count(const Part *part) {
  return part->is_live && part->group == LANES_INSIDE && !part->is_mask_bit && part->width > 1;
}

static bool is_step_of(Pair *pair, TermSamples *samples, const Part *part, Lanes content) {
  if (content.is_lane_bits || lanes_width(content) != part->width)
    return false;
  const uint64_t *values =
      term_samples_values(samples, value_bits(pair->wave.graph, content.lanes[0]));
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++)
    if (values[i] != first_step(part, i))
      return false;
  return true;
}

static bool has_constant_step(const Part *part) {
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++)
    if (first_step(part, i) != first_step(part, 0))
      return false;
  return true;
}

// A step that is no constant is computed before the loop.
static bool find_step(Pair *pair, TermSamples *samples, uint32_t loop, int side, Part *part) {
  bool is_constant = has_constant_step(part);
  part->stride = (Stride){first_step(part, 0), .step = NO_STEP};
  for (; !is_constant && side >= 0; side--) {
    const Execution *execution = side_of(pair, side);
    uint32_t end = execution->cuts.items[loop]->first_step;
    for (uint32_t i = end; i-- > 0 && end - i < MAX_WRITES;) {
      const Step *step = &execution->steps.items[i];
      for (uint32_t j = 0; j < step->writes.count; j++)
        if (is_step_of(pair, samples, part, step->writes.items[j].content)) {
          part->stride = (Stride){0, side, i, step->instr, j};
          return true;
        }
    }
  }
  return is_constant && part->stride.constant;
}

static bool has_twin(const Invariant *invariant, int side, const Part *part) {
  VEC_EACH (other, &invariant->parts[!side]) {
    uint32_t differs = !may_count(other);
    for (Moment moment = 0; moment < MOMENTS; moment++)
      for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++)
        differs |= (part->signature[moment][i] ^ other->signature[moment][i]) & mask_of(part) &
                   mask_of(other);
    if (!differs)
      return true;
  }
  return false;
}

// The high word of a wide variable seldom changes, and then by the carry from the low one.
static bool takes_carry(Pair *pair, const Cut *cut, int side, const Part *high, const Part *low) {
  TermGraph *graph = pair->wave.graph;
  unsigned changes = 0;
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++)
    changes += first_step(high, i) == 0 ? 0 : first_step(high, i) + 1 <= 2 ? 1 : SIGNATURE_SAMPLES;
  if (changes >= SIGNATURE_SAMPLES || high->width != WORD || low->width != WORD ||
      low->stride.step != NO_STEP)
    return false;
  if (high->carried == low->carried)
    return high->low == low->low + WORD;
  const Term *next =
      value_bits(graph, part_value(pair, side, cut, high, ON_BACK_EDGE, &(Guard){0}).lanes[0]);
  const Term *own =
      value_bits(graph, cut->carried.items[low->carried].header[LANES_INSIDE].lanes[0]);
  TermList support = term_support(graph, &own, 1);
  for (size_t i = 0; i < support.count; i++)
    if (support.items[i]->id >= cut->first_term && term_mentions(graph, next, &support.items[i], 1))
      return true;
  return false;
}

static void find_high_words(Pair *pair, const Cut *cut, int side, Invariant *invariant) {
  VEC_EACH (low, &invariant->parts[side])
    VEC_EACH (high, &invariant->parts[side]) {
      if (!low->counts || low->pace.basis || low->low_word || low->high_word || high->counts ||
          !may_count(high) || !takes_carry(pair, cut, side, high, low))
        continue;
      low->high_word = high;
      high->low_word = low;
      high->counts = true;
    }
}

static int64_t signed_step(const Part *part) { return (int32_t)part->stride.constant; }

// A wide variable of the target alone stands for the extension of a narrow one of the source.
static void find_narrow_variables(Invariant *invariant) {
  bool source_is_wide = false;
  VEC_EACH (part, &invariant->parts[0])
    source_is_wide |= part->high_word != NULL;
  VEC_EACH (wide, &invariant->parts[1])
    VEC_EACH (narrow, &invariant->parts[0])
      if (wide->high_word && !wide->pace.basis && !source_is_wide && narrow->counts &&
          narrow->width == WORD && narrow->stride.constant &&
          signed_step(wide) % signed_step(narrow) == 0)
        wide->pace = (Pace){narrow, WORD, signed_step(wide) / signed_step(narrow), true};
}

// `high` may be NULL.
static uint64_t wide_step(const Part *low, const Part *high, unsigned sample) {
  uint64_t values[MOMENTS];
  for (Moment moment = 0; moment < MOMENTS; moment++)
    values[moment] = (high ? (uint64_t)high->signature[moment][sample] << WORD : 0) |
                     low->signature[moment][sample];
  return values[ON_BACK_EDGE] - values[ON_ENTRY];
}

static bool keeps_pace(const Part *low, const Part *high, Pace pace) {
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++) {
    uint32_t narrow = first_step(pace.basis, i);
    uint64_t step = pace.width > WORD       ? wide_step(pace.basis, pace.basis + 1, i)
                    : pace.has_signed_steps ? (uint64_t)(int32_t)narrow
                                            : narrow;
    if ((wide_step(low, high, i) - step * (uint64_t)pace.ratio) << (high ? 0 : WORD))
      return false;
  }
  return true;
}

// An odd step has an inverse, which Newton's method finds.
static int64_t find_ratio(const Part *part, const Part *basis) {
  for (unsigned i = 0; i < SIGNATURE_SAMPLES; i++) {
    uint32_t step = first_step(basis, i), own = first_step(part, i), inverse;
    unsigned zeros = step ? (unsigned)__builtin_ctz(step) : WORD;
    if (zeros >= WORD / 2)
      continue;
    inverse = step >>= zeros;
    for (unsigned bits = 3; bits < WORD; bits *= 2)
      inverse *= 2 - step * inverse;
    return (int32_t)(own * inverse) >> zeros;
  }
  return 0;
}

// As in a loop over a grid, where the step is an argument.
static void find_pace(Invariant *invariant, Part *low, const Part *basis) {
  const Part *next = basis + 1;
  bool is_wide = next < VEC_END(&invariant->parts[0]) && next->carried == basis->carried &&
                 next->group == basis->group && may_count(next) && next->width == WORD;
  Pace pace = {basis, is_wide ? 2 * WORD : WORD, find_ratio(low, basis), true};
  if (!pace.ratio || !keeps_pace(low, NULL, pace))
    return;
  for (int is_signed = 1; is_signed >= 0; is_signed--)
    VEC_EACH (high, &invariant->parts[1]) {
      pace.has_signed_steps = is_signed;
      if (!low->high_word && high != low && may_count(high) && !high->counts &&
          high->width == WORD && keeps_pace(low, high, pace) &&
          !(has_twin(invariant, 1, low) && has_twin(invariant, 1, high))) {
        low->high_word = high;
        high->low_word = low;
        low->pace = pace;
        low->counts = high->counts = true;
      }
    }
  if (!low->counts && !has_twin(invariant, 1, low)) {
    low->pace = (Pace){basis, WORD, pace.ratio, true};
    low->counts = true;
  }
}

static bool has_pace(const Part *part) {
  return (part->low_word ? part->low_word : part)->pace.basis;
}

void induction_guess(Pair *pair, TermSamples *samples, uint32_t loop) {
  Invariant *invariant = pair->alignment->loops.items[loop];
  VEC_EACH (basis, &invariant->parts[0])
    VEC_EACH (part, &invariant->parts[1])
      if (may_count(basis) && basis->width == WORD && !basis->low && !has_constant_step(basis) &&
          may_count(part) && part->width == WORD && part->is_never_poison && !part->counts)
        find_pace(invariant, part, basis);
  bool is_needed = false;
  for (int side = 0; side < 2; side++) {
    VEC_EACH (part, &invariant->parts[side])
      part->counts = has_pace(part) || (may_count(part) && (!side || part->is_never_poison) &&
                                        find_step(pair, samples, loop, side, part));
    find_high_words(pair, side_of(pair, side)->cuts.items[loop], side, invariant);
    VEC_EACH (part, &invariant->parts[side])
      is_needed |= side && part->counts && !has_pace(part) && !has_twin(invariant, side, part);
  }
  for (int side = 0; side < 2; side++)
    VEC_EACH (part, &invariant->parts[side]) {
      if (!is_needed && !has_pace(part))
        induction_give_up(invariant, part);
      part->is_unchanged &= !part->counts;
    }
  find_narrow_variables(invariant);
}

void induction_give_up(Invariant *invariant, Part *part) {
  Part *low = part->low_word ? part->low_word : part, *high = low->high_word;
  if (high) {
    high->low_word = low->high_word = NULL;
    high->counts = false;
  }
  VEC_EACH (wide, &invariant->parts[1])
    if (wide->pace.basis == part && part->counts && part->stride.constant)
      wide->pace.basis = NULL;
  // A pace gives a variable no step of its own.
  low->counts &= !low->pace.basis || low->stride.constant;
  low->pace.basis = NULL;
  part->counts = false;
}

bool induction_find_bound(Pair *pair, uint32_t loop) {
  enum { MAX_TRIPS = 1 << 16, MAX_CONE = 32 };
  Invariant *invariant = pair->alignment->loops.items[loop];
  const Cut *cut = pair->source.cuts.items[loop];
  TermGraph *graph = pair->wave.graph;
  const Term *again =
      guard_term_given(pair->wave.guards, cut->again.lanes[0], cut->inside.lanes[0]);
  TermList support = term_support(graph, &again, 1);
  if (invariant->trips || support.count != 1 ||
      !term_mentions(graph, invariant->iterations, support.items, 1) ||
      term_cone(graph, &again, 1).count > MAX_CONE)
    return false;
  for (uint32_t count = 0; count < MAX_TRIPS && !invariant->trips; count++) {
    TermModel *model = term_model_new(graph);
    term_model_set_u64(model, support.items[0], count);
    invariant->trips = term_model_holds(model, again) ? 0 : count + 1;
    term_model_free(model);
  }
  return invariant->trips;
}

// ---- Values

const Term *induction_count(State *e, const Invariant *invariant) {
  unsigned width =
      invariant->trips ? WORD - (unsigned)__builtin_clz((invariant->trips - 1) | 1) : WORD;
  const Term *count = wave_fresh(e->wave, width, "iteration", true);
  if (!invariant->trips)
    return term_concat(e->graph, wave_fresh(e->wave, WORD, "iterations", true), count);
  return term_zext(
      e->graph,
      term_binary(e->graph, TERM_UMIN, count, term_const(e->graph, width, invariant->trips - 1)),
      2 * WORD);
}

static Lanes on_entry(Pair *pair, int side, uint32_t loop, const Part *part) {
  return part_value(pair, side, side_of(pair, side)->cuts.items[loop], part, ON_ENTRY, &(Guard){0});
}

static Lanes constant(State *e, unsigned width, int64_t value) {
  return lanes_uniform(e, term_const_signed(e->graph, width, value), NULL);
}

static Lanes step_of(Pair *pair, uint32_t loop, const Part *part) {
  const Stride *stride = &part->stride;
  const Execution *execution = side_of(pair, stride->side);
  bool is_known = stride->step < execution->cuts.items[loop]->first_step &&
                  execution->steps.items[stride->step].instr == stride->instr;
  return is_known ? lanes_resize(
                        execution->state,
                        execution->steps.items[stride->step].writes.items[stride->write].content,
                        part->width, HOME_VECTOR)
                  : constant(pair->source.state, part->high_word ? 2 * WORD : part->width,
                             signed_step(part));
}

static const Carried *basis_of(Pair *pair, uint32_t loop, const Part *part) {
  return &pair->source.cuts.items[loop]->carried.items[part->pace.basis->carried];
}

static Lanes basis_in(Pair *pair, const Part *part, Lanes content) {
  State *e = pair->source.state;
  return lanes_without_poison(e, lanes_slice(e, content, part->pace.basis->low, part->pace.width));
}

static Lanes extend(Pair *pair, const Part *part, Lanes narrow, bool is_signed) {
  return lanes_extend(pair->source.state, narrow, part->high_word ? 2 * WORD : WORD, is_signed);
}

static Lanes basis_step(Pair *pair, uint32_t loop, const Part *part) {
  State *e = pair->source.state;
  const Carried *basis = basis_of(pair, loop, part);
  return part->pace.basis->counts && part->pace.width == WORD
             ? lanes_slice(e, step_of(pair, loop, part->pace.basis), 0, WORD)
             : lanes_binary(e, TERM_SUB, basis_in(pair, part, basis->next[LANES_INSIDE]),
                            basis_in(pair, part, basis->header[LANES_INSIDE]));
}

// With its high word, if it has one.
static Lanes whole_value(Pair *pair, int side, uint32_t loop, const Part *part, bool is_next) {
  State *e = pair->source.state;
  Lanes entry = on_entry(pair, side, loop, part), factor, count, step;
  if (part->high_word)
    entry = lanes_join(e, (Lanes[]){entry, on_entry(pair, side, loop, part->high_word)}, 2);
  if (part->pace.basis) {
    const Carried *basis = basis_of(pair, loop, part);
    bool signs = pair->attempt.extends_signs;
    factor = constant(e, lanes_width(entry), part->pace.ratio);
    count = lanes_binary(
        e, TERM_SUB, extend(pair, part, basis_in(pair, part, basis->header[LANES_INSIDE]), signs),
        extend(pair, part, basis_in(pair, part, basis->entry), signs));
    step = !is_next ? factor
                    : lanes_binary(e, TERM_MUL, factor,
                                   extend(pair, part, basis_step(pair, loop, part),
                                          part->pace.has_signed_steps));
  } else {
    step = factor = step_of(pair, loop, part);
    count = lanes_slice(e, lanes_uniform(e, pair->alignment->loops.items[loop]->iterations, NULL),
                        0, lanes_width(entry));
  }
  Lanes value = lanes_binary(e, TERM_ADD, entry, lanes_binary(e, TERM_MUL, factor, count));
  return is_next ? lanes_binary(e, TERM_ADD, value, step) : value;
}

Lanes induction_value(Pair *pair, int side, uint32_t loop, const Part *part, bool is_next) {
  Lanes value = whole_value(pair, side, loop, part->low_word ? part->low_word : part, is_next);
  return lanes_slice(pair->source.state, value, part->low_word ? WORD : 0, part->width);
}

static void rule_out_poison(Pair *pair, const Part *part, Lanes content, const Guard *lanes) {
  State *e = pair->source.state;
  const Term *poison[WAVE_MAX_LANES];
  lanes_poison(e, lanes_slice(e, content, part->pace.basis->low, part->pace.width), poison);
  pair_rule_out(pair, lanes_of_terms(e, SPREAD_DIVERGENT, poison), lanes,
                "a counter of a loop may be poison");
}

static void observe_pace(Pair *pair, uint32_t loop, const Part *part) {
  State *e = pair->source.state;
  const Cut *cut = pair->source.cuts.items[loop];
  const Carried *basis = basis_of(pair, loop, part);
  // The header would hide other bits under the poison.
  if (!part->pace.basis->counts || part->pace.width > WORD) {
    rule_out_poison(pair, part, basis->entry, cut->entry.lanes);
    rule_out_poison(pair, part, basis->next[LANES_INSIDE], cut->again.lanes);
  }
  if (!part->high_word || part->pace.width > WORD)
    return;
  bool signs = pair->attempt.extends_signs;
  Lanes now = basis_in(pair, part, basis->header[LANES_INSIDE]),
        step = basis_step(pair, loop, part);
  pair_observe(pair, "whether a counter wraps",
               lanes_binary(e, TERM_ADD, extend(pair, part, now, signs),
                            extend(pair, part, step, part->pace.has_signed_steps)),
               extend(pair, part, lanes_binary(e, TERM_ADD, now, step), signs), cut->again.lanes);
  pair->alignment->extends_counters = !pair->alignment->loops.items[loop]->trips;
}

void induction_observe(Pair *pair, uint32_t loop) {
  State *e = pair->source.state;
  const Invariant *invariant = pair->alignment->loops.items[loop];
  if (invariant->trips)
    pair_rule_out(pair,
                  lanes_binary(e, TERM_EQ, lanes_uniform(e, invariant->iterations, NULL),
                               constant(e, 2 * WORD, invariant->trips - 1)),
                  pair->source.cuts.items[loop]->again.lanes,
                  "a loop may have more iterations than it seems to");
  VEC_EACH (part, &invariant->parts[1])
    if (part->pace.basis)
      observe_pace(pair, loop, part);
}
