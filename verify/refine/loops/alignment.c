// Gives both functions the state at a loop's header, and states what makes that an induction.
#include "verify/refine/loops/alignment.h"

static Lanes lanes_of(State *e, Element element, bool uniform) {
  Lanes content = lanes_uniform(e, element.bits, element.poison);
  content.spread = uniform ? SPREAD_UNIFORM : SPREAD_DIVERGENT;
  return content;
}

static Element element_of(State *e, Lanes content) {
  return value_field(e->graph, content.lanes[0], 0, lanes_width(content));
}

static Execution *side_of(Pair *pair, int side) { return side ? &pair->target : &pair->source; }

// Lanes that part at G_BRCOND go round again without the wave taking any branch.
static Guard wave_runs(const Execution *execution, Predicate when) {
  return execution->lanes_part ? when.any : when.path;
}

Lanes part_value(Pair *pair, int side, const Cut *cut, const Part *part, Moment moment,
                 Guard *guard) {
  Execution *execution = side_of(pair, side);
  State *e = execution->state;
  const Carried *carried = &cut->carried.items[part->carried];
  Predicate when = moment == ON_ENTRY ? cut->entry : cut->again;
  Guard entered = cut->entry.lanes[0], runs = wave_runs(execution, when);
  Guard lanes = part->group == LANES_INSIDE ? when.lanes[0]
                : part->group == LANES_GONE ? guard_unless(e->guards, entered, when.lanes[0])
                                            : guard_not(entered);
  *guard = guard_and(
      e->guards, runs,
      part->is_scalar && !part->is_mask_bit && moment == ON_ENTRY ? e->wave->starts[0] : lanes);
  Lanes content = moment == ON_ENTRY ? carried->entry
                                     : carried->next[part->is_scalar ? LANES_INSIDE : part->group];
  if (!content.lanes || (moment == ON_ENTRY && part->group == LANES_GONE))
    return (Lanes){0};
  // What was read for the lanes that go on says nothing of a mask's other bits.
  if (part->is_mask_bit && moment == ON_BACK_EDGE && !content.from_mask)
    pair_mismatch(pair, "a register of a loop is a lane mask in some iterations only");
  if (!part->is_mask_bit)
    return lanes_slice(e, content, part->low, part->width);
  Element all = element_of(e, content);
  Guard bit = guard_of(e->guards, wave_exact_bit(e->wave, all.bits, 0));
  Guard care = guard_and(
      e->guards, guard_and(e->guards, lanes, moment == ON_ENTRY ? GUARD_ALWAYS : cut->focus),
      part->group == LANES_GONE ? cut->entry.path : when.path);
  return lanes_of(e, (Element){guard_term_given(e->guards, bit, care), all.poison}, false);
}

// ---- The header

static Element follow(TermGraph *graph, const Part *part, Element leader) {
  const Term *bits = term_slice(graph, leader.bits, part->shift, part->width);
  return (Element){part->is_negated ? term_not(graph, bits) : bits, leader.poison};
}

static bool header_is_uniform(const Part *part) {
  return part->is_uniform && (!part->leader || part->leader->is_uniform);
}

static Element any_value(State *e, const Part *part) {
  TermGraph *graph = e->graph;
  const Term *bits = wave_fresh(e->wave, part->width,
                                arena_printf(e->arena, "header.%u.%u", part->carried, part->low),
                                part->is_uniform);
  bits = term_and(graph, bits, term_const(graph, part->width, ~part->known_zero));
  return (Element){term_or(graph, bits, term_const(graph, part->width, part->known_one)),
                   part->is_never_poison ? e->never
                                         : wave_fresh(e->wave, 1, "poison", part->is_uniform)};
}

// The source comes first, so it makes the variables that the target will find.
static void draw_variables(State *e, Invariant *invariant) {
  invariant->stays = invariant->lanes_leave ? wave_fresh(e->wave, 1, "inside", false) : NULL;
  invariant->iterations = induction_count(e, invariant);
  for (int side = 1; side >= 0; side--)
    for (int followers = 0; followers < 2; followers++)
      VEC_EACH (part, &invariant->parts[side]) {
        if ((part->leader != NULL) != followers)
          continue;
        part->header =
            followers ? follow(e->graph, part, part->leader->header) : any_value(e, part);
        if (followers && !side && !part->is_never_poison)
          part->header.poison = term_or(e->graph, part->header.poison,
                                        wave_fresh(e->wave, 1, "poison", header_is_uniform(part)));
      }
}

static Lanes header_of(Pair *pair, State *e, const Cut *cut, const Part *part) {
  Guard guard;
  if (part->counts) {
    Lanes value = induction_value(pair, e->context->is_target, e->out->cuts.count - 1, part, false);
    return lanes_of(e, (Element){element_of(e, value).bits, part->header.poison},
                    value.spread == SPREAD_UNIFORM && (part->is_uniform || part->is_never_poison));
  }
  if (part->is_unchanged)
    return part_value(pair, e->context->is_target, cut, part, ON_ENTRY, &guard);
  if (part->constant >= 0)
    return lanes_uniform(e, term_bool(e->graph, part->constant), NULL);
  return lanes_of(e, part->header, header_is_uniform(part));
}

// `bits` has one for each group of lanes.
static Lanes mask_of(State *e, const Cut *cut, const Lanes *bits) {
  Guard guards[LANES_OUTSIDE + 1];
  for (int group = 0; group <= LANES_OUTSIDE; group++)
    guards[group] = guard_of(e->guards, element_of(e, bits[group]).bits);
  Guard stays = cut->stays ? guard_of(e->guards, cut->stays) : GUARD_ALWAYS;
  Guard bit =
      bdd_ite(e->guards->bdd, guard_restrict(e->guards, cut->entry.lanes[0], cut->entry.path),
              bdd_ite(e->guards->bdd, stays, guards[LANES_INSIDE], guards[LANES_GONE]),
              guards[LANES_OUTSIDE]);
  Lanes mask = lanes_uniform(e, wave_mask(e->wave, &bit), NULL);
  mask.from_mask = true;
  return mask;
}

static void assemble(Pair *pair, State *e, Cut *cut, const Invariant *invariant) {
  const Part *part = invariant->parts[e->context->is_target].items,
             *end = part + invariant->parts[e->context->is_target].count;
  Lanes *pieces = ARENA_ARRAY(e->arena, Lanes, end - part);
  while (part < end) {
    const Part *first = part;
    size_t count = 0;
    for (; part < end && part->carried == first->carried &&
           (part->is_mask_bit || part->group == first->group);
         part++)
      pieces[count++] = header_of(pair, e, cut, part);
    Carried *carried = &cut->carried.items[first->carried];
    Lanes content = first->is_mask_bit
                        ? mask_of(e, cut, pieces)
                        : lanes_extract(e, lanes_join(e, pieces, count), 0, carried->shape);
    content.is_lane_bits = carried->is_lane_bits;
    carried->header[first->group] = content;
  }
}

// The first iteration, but disguised, so that no branch is decided and all that follows is executed
// too.
static void probe(Pair *pair, State *e, Cut *cut) {
  const Term *rarely = pair->alignment->rarely;
  cut->focus = guard_not(guard_of(e->guards, rarely));
  cut->stays =
      term_not(e->graph, term_and(e->graph, rarely, wave_fresh(e->wave, 1, "gone", false)));
  VEC_EACH (carried, &cut->carried)
    for (int group = 0; group < LANE_GROUPS; group++) {
      unsigned width = carried->shape.count * carried->shape.width;
      Lanes content =
          lanes_of(e, (Element){wave_fresh(e->wave, width, "header", carried->is_scalar), e->never},
                   carried->is_scalar);
      if (group == LANES_INSIDE && carried->entry.lanes)
        content = lanes_select(e, &rarely, true,
                               lanes_uniform(e, wave_fresh(e->wave, width, "header", true), NULL),
                               (Lanes){carried->entry.lanes, carried->entry.spread,
                                       .from_mask = carried->entry.from_mask});
      content.is_lane_bits = carried->is_lane_bits;
      carried->header[group] = lanes_extract(e, content, 0, carried->shape);
    }
}

void alignment_cut(void *context, State *e, Cut *cut) {
  Pair *pair = context;
  Alignment *alignment = pair->alignment;
  uint32_t loop = e->out->cuts.count - 1;
  Invariant *invariant = loop < alignment->loops.count ? alignment->loops.items[loop] : NULL;
  if (alignment->is_probing || !invariant || loop >= pair->source.cuts.count ||
      invariant->headers[0] != pair->source.cuts.items[loop]->header->mir ||
      invariant->headers[e->context->is_target] != cut->header->mir) {
    if (!alignment->is_probing)
      pair_mismatch(pair, "the loops do not correspond");
    probe(pair, e, cut);
    return;
  }
  if (!e->context->is_target)
    draw_variables(e, invariant);
  cut->stays = invariant->stays;
  assemble(pair, e, cut, invariant);
}

// ---- The induction

Lanes part_expected(Pair *pair, int side, uint32_t loop, const Part *part, Moment moment,
                    Guard *guard) {
  State *e = pair->source.state;
  *guard = GUARD_ALWAYS;
  if (part->counts)
    return moment == ON_ENTRY ? (Lanes){0} : induction_value(pair, side, loop, part, true);
  if (part->is_unchanged)
    return moment == ON_ENTRY ? (Lanes){0}
                              : part_value(pair, side, side_of(pair, side)->cuts.items[loop], part,
                                           ON_ENTRY, &(Guard){0});
  if (part->constant >= 0)
    return lanes_uniform(e, term_bool(e->graph, part->constant), NULL);
  Lanes leader =
      part->leader ? part_value(pair, 1, pair->target.cuts.items[loop], part->leader, moment, guard)
                   : (Lanes){0};
  return leader.lanes ? lanes_of(e, follow(e->graph, part, element_of(e, leader)), false) : leader;
}

static void observe_part(Pair *pair, int side, uint32_t loop, const Part *part, Moment moment) {
  State *e = pair->source.state;
  Guard own, other;
  Lanes value = part_value(pair, side, side_of(pair, side)->cuts.items[loop], part, moment, &own);
  Lanes expected = part_expected(pair, side, loop, part, moment, &other);
  if (!value.lanes || !expected.lanes)
    return;
  Guard when = guard_and(e->guards, own, other);
  const char *label =
      moment == ON_ENTRY ? "a value that enters a loop" : "a value that goes round a loop";
  pair_observe(pair, label, value, expected, &when);
  // A source's poison is free to be set. Any other relation is an equality.
  if (side || !(part->leader || part->counts))
    pair_observe(pair, label, expected, value, &when);
}

static void observe_control(Pair *pair, Predicate source, Predicate target, const char *label) {
  Guard runs[] = {wave_runs(&pair->source, source), wave_runs(&pair->target, target)};
  pair_require_same(pair, label, source.lanes, target.lanes);
  if (runs[0] != source.any || runs[1] != target.any)
    pair_require_same(pair, label, pair_started_lanes(pair, runs[0]),
                      pair_started_lanes(pair, runs[1]));
}

static bool is_modelled(Pair *pair, const Execution *execution, const Cut *cut,
                        const Invariant *invariant) {
  Guards *guards = pair->wave.guards;
  return !cut->spills_over && guard_implies(guards, cut->entry.lanes[0], pair->wave.starts[0]) &&
         guard_implies(guards, cut->again.lanes[0], cut->inside.lanes[0]) &&
         wave_runs(execution, cut->entry) == cut->entry.any &&
         (invariant->lanes_leave ? wave_runs(execution, cut->again) == cut->again.any
                                 : cut_is_uniform(guards, cut));
}

// A comparison clears the bits of the lanes that have left, unless scalar instructions merge them
// in.
static bool reads_stale_mask(const Execution *execution, const Cut *cut) {
  const Slot *virtuals = execution->state->virtuals;
  VEC_EACH (carried, &cut->carried)
    if (carried->is_lane_bits && carried_is_live(carried, LANES_GONE) &&
        carried->slots[0] >= virtuals &&
        carried->slots[0] < virtuals + execution->function->regs.count)
      return true;
  return false;
}

static void observe_moment(Pair *pair, uint32_t loop, Moment moment) {
  const Invariant *invariant = pair->alignment->loops.items[loop];
  const Cut *source = pair->source.cuts.items[loop], *target = pair->target.cuts.items[loop];
  if (moment == ON_ENTRY)
    observe_control(pair, source->entry, target->entry, "whether a loop is entered");
  else
    observe_control(pair, source->again, target->again, "whether a loop goes on");
  for (int side = 0; side < 2; side++)
    VEC_EACH (part, &invariant->parts[side])
      if (part->group != LANES_GONE || invariant->lanes_leave)
        observe_part(pair, side, loop, part, moment);
}

// A false invariant could make the source look undefined, which must not excuse the base case.
static void observe_entry(Pair *pair, uint32_t loop) {
  TermGraph *graph = pair->wave.graph;
  const Term *before = pair->source.cuts.items[loop]->undefined_before,
             **undefined = &pair->source.undefined;
  uint32_t first = pair->observations.count;
  observe_moment(pair, loop, ON_ENTRY);
  if (*undefined == before)
    return;
  for (; first < pair->observations.count; first++)
    *undefined =
        term_and(graph, *undefined, pair_agreement(pair, &pair->observations.items[first], 0));
  *undefined = term_or(graph, *undefined, before);
}

static unsigned count_undef(const Cut *cut) {
  unsigned count = 0;
  VEC_EACH (carried, &cut->carried)
    count += carried->has_undef && carried_is_live(carried, LANES_INSIDE);
  return count;
}

void alignment_observe(Pair *pair) {
  const Alignment *alignment = pair->alignment;
  if (alignment->is_probing)
    return;
  if (pair->source.cuts.count != alignment->loops.count ||
      pair->target.cuts.count != alignment->loops.count)
    pair_mismatch(pair, "the loops do not correspond");
  for (uint32_t loop = alignment->loops.count; loop-- > 0 && !pair->mismatch;) {
    const Cut *cuts[] = {pair->source.cuts.items[loop], pair->target.cuts.items[loop]};
    observe_entry(pair, loop);
    observe_moment(pair, loop, ON_BACK_EDGE);
    induction_observe(pair, loop);
    if (reads_stale_mask(&pair->target, cuts[1]) && !reads_stale_mask(&pair->source, cuts[0]))
      pair->doubt = "the target reads a lane mask after lanes have left its loop";
    if (!pair->job->is_from_ir && mir_has_generic_code(pair->job->target) &&
        count_undef(cuts[1]) > count_undef(cuts[0]))
      pair->doubt = "the target carries undef round a loop where the source does not";
    for (int side = 0; side < 2; side++)
      if (!is_modelled(pair, side_of(pair, side), cuts[side], alignment->loops.items[loop]))
        pair->doubt = "a loop may turn on lanes, or run with none";
  }
}
