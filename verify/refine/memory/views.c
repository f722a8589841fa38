// Which accesses go through one descriptor in the same way. See docs/buffers-and-images.md.
#include "verify/refine/memory/accesses.h"

enum { DWORD = 32, MAX_VIEWS_TRIED = 256 };

static const View *view_of(const MemoryAccess *access) { return &access->event->view; }

static bool are_identical(Pair *pair, Lanes a, Lanes b) {
  for (unsigned lane = 0; lane < pair->wave.count; lane++)
    if (value_bits(pair->wave.graph, lanes_at(a, lane)) !=
        value_bits(pair->wave.graph, lanes_at(b, lane)))
      return false;
  return true;
}

// In how many bytes the two agree on the samples. What the source may choose agrees in none.
static unsigned likeness(Pair *pair, Lanes a, Lanes b) {
  const Term *differences = term_xor(pair->wave.graph, value_bits(pair->wave.graph, a.lanes[0]),
                                     value_bits(pair->wave.graph, b.lanes[0]));
  const uint64_t *limbs = term_samples_values(accesses_samples(pair), differences);
  unsigned count = 0;
  for (unsigned i = 0; i < ACCESS_SAMPLES * term_limb_count(differences->width); i++)
    count += !(uint32_t)limbs[i] + !(limbs[i] >> DWORD);
  return count;
}

// Only the target guesses: the likeliest view, and of several the first that it has not yet used.
void view_locate(Pair *pair, MemoryAccess *access) {
  AccessVec *views = &pair->accesses->views, alike = {0};
  const View *own = view_of(access);
  VEC_EACH (each, views) {
    const View *other = view_of(*each);
    if (!string_equal(own->name, other->name) ||
        lanes_width(own->operands) != lanes_width(other->operands))
      continue;
    if (are_identical(pair, own->operands, other->operands))
      access->view = *each;
    VEC_PUSH(pair->wave.arena, &alike, *each);
  }
  if (!access->view && access->is_target && alike.count) {
    for (uint32_t i = 0, most = 0; i < alike.count && i < MAX_VIEWS_TRIED; i++) {
      MemoryAccess *other = alike.items[i];
      // Choices agree now and then by chance.
      unsigned score = 1 + likeness(pair, own->operands, view_of(other)->operands) +
                       (other->is_claimed ? 0 : ACCESS_SAMPLES / 4);
      access->view = score > most ? other : access->view;
      most = score > most ? score : most;
    }
    access_confirm(pair, access, "the descriptor or the operands of an access",
                   view_of(access->view)->operands, own->operands);
  } else if (!access->view) {
    if (access->is_target)
      pair_mismatch(pair, "the target's %s is like no access of the source",
                    access->event->instr->opcode);
    VEC_PUSH(pair->wave.arena, views, access->view = access);
  }
  access->view->is_claimed |= access->is_target;
}

// Each dword is checked against the range by itself, and is next to the others unless the
// descriptor swizzles.
static bool are_checked_alike(const MemoryAccess *a, const MemoryAccess *b) {
  unsigned bytes = a->event->bytes;
  int64_t distance = a->offset - b->offset;
  if (view_of(a)->swizzles != view_of(b)->swizzles)
    return false;
  if (view_of(a)->swizzles || bytes < 4 || b->event->bytes < 4)
    return bytes == b->event->bytes && !distance;
  return distance % 4 == 0;
}

bool views_agree(const MemoryAccess *a, const MemoryAccess *b) {
  return view_of(a)->policy == view_of(b)->policy && (!a->view || are_checked_alike(a, b));
}

// ---- Quads

static bool has_whole_quads(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (string_starts_with(instr->opcode, "S_WQM_") && instr->operands->kind == MIR_PHYSREG &&
          string_starts_with(instr->operands->name, "exec"))
        return true;
  return false;
}

// The lanes that would have come here, had all started that share a quad with one that did.
// Once a lane is demoted, only the quads that still have a live one go on.
static const Guard *with_helpers(Pair *pair, const Event *source) {
  Wave *wave = &pair->wave;
  State *e = pair->source.state;
  const Guard *live = source->view.live;
  Guard taken[WAVE_MAX_LANES];
  for (unsigned lane = 0; lane < wave->count; lane++)
    taken[lane] = guard_restrict(wave->guards, source->lanes[lane], wave->starts[lane]);
  const Guard *helpers = pair_lanes_and(pair, taken, pixel_quads_of(e, wave->exec));
  if (!live)
    return pair_lanes_or(pair, source->lanes, helpers);
  return pair_lanes_or(
      pair, pair_lanes_and(pair, source->lanes, live),
      pair_lanes_and(pair, helpers,
                     pixel_quads_of(e, predicate_with_lanes(wave, GUARD_ALWAYS, live).exec)));
}

// A lane's result depends on the coordinates of its neighbours, whether or not they are on. Code
// that has yet to enter whole-quad mode computes in a pixel shader's helpers as in any lane.
static void check_quads(Pair *pair, const Event *source, const Event *target) {
  const RefineJob *job = pair->job;
  const IrFunction *ir = job->source->ir;
  bool is_entered = has_whole_quads(job->source),
       has_helpers = is_entered || (ir && string_equal(ir->calling_convention, "amdgpu_ps") &&
                                    (job->is_final || has_whole_quads(job->target)));
  pair_observe(pair, "the coordinates in a quad",
               is_entered && source->view.everywhere.lanes ? source->view.everywhere
                                                           : source->view.coordinates,
               target->view.everywhere, has_helpers ? with_helpers(pair, source) : source->lanes);
}

// ---- Pairs of accesses

static unsigned loop_depth(const Execution *execution, const MirInstr *instr) {
  const Cfg *cfg = &execution->state->cfg;
  unsigned depth = 0;
  VEC_EACH (header, &cfg->order)
    depth += cfg_loop_has(*header, cfg_block(cfg, instr->block->number));
  return depth;
}

// The memory legalizer adds cache controls to what is volatile, atomic or non-temporal.
void view_check(Pair *pair, const MemoryAccess *source, const MemoryAccess *target) {
  const View *given = view_of(source), *own = view_of(target);
  const MirMemoryOperand *promise = &source->event->promise;
  bool may_add =
      (pair->job->is_from_ir || pair->job->is_final) &&
      (promise->is_streaming || (*promise->ordering && source->event->kind != EVENT_ATOMIC));
  const char *problem = NULL;
  if (source->view != target->view)
    problem = "has another descriptor or other modifiers";
  else if (given->policy != (may_add ? own->policy & given->policy : own->policy))
    problem = "has another cache policy";
  else if (source->view && !source->is_ordered && !are_checked_alike(source, target))
    problem = "is checked against the range in other pieces";
  else if (given->swizzles != own->swizzles || (own->is_scalar && !given->is_scalar))
    problem = "reads its descriptor in another way";
  else if (given->is_racing && loop_depth(&pair->source, source->event->instr) !=
                                   loop_depth(&pair->target, target->event->instr))
    problem = "is in another loop";
  if (problem)
    pair_mismatch(pair, "the target's %s %s than the source's %s", target->event->instr->opcode,
                  problem, source->event->instr->opcode);
  else if (own->everywhere.lanes)
    check_quads(pair, source->event, target->event);
}

ViewTarget views_locate_bytes(Pair *pair, const MemoryAccess *access, int64_t offset,
                              unsigned bytes) {
  State *e = pair->source.state;
  Event part = {EVENT_LOAD, .bytes = bytes, .address = base_address(pair, access->base, offset)};
  if (access->space == SPACE_GLOBAL)
    return (ViewTarget){part.address,
                        .is_certain = lanes_uniform(e, term_bool(e->graph, true), NULL)};
  if (!access->view)
    return (ViewTarget){0};
  part.view = *view_of(access->view);
  return view_find_target(e, &part);
}

// ---- Inputs on which a run can tell where each access leads

const Term *views_are_plain(Pair *pair, bool may_be_outside) {
  TermGraph *graph = pair->wave.graph;
  const Term *plain = term_bool(graph, true);
  for (int side = 0; side < 2 && pair->wave.count <= 2 && !pair->job->parameters; side++)
    VEC_EACH (access, &pair->accesses->lists[side]) {
      ViewTarget target = {0};
      if ((*access)->view)
        target = view_find_target(pair->source.state, (*access)->event);
      for (unsigned lane = 0; lane < pair->wave.count && target.address.lanes; lane++) {
        const Term *holds = value_bits(graph, lanes_at(target.is_certain, lane));
        if (may_be_outside)
          holds = term_or(graph, holds, value_bits(graph, lanes_at(target.is_outside, lane)));
        plain = term_and(graph, plain, holds);
      }
    }
  return plain;
}

// Sets the bits of the term that come straight from variables.
static void assign(TermGraph *graph, TermModel *model, const Term *term, const Term *value) {
  const Term *whole = term->op == TERM_EXTRACT ? term->args[0] : term;
  for (unsigned i = 0, low = 0; term->op == TERM_CONCAT && i < term->arity;
       low += term->args[i++]->width)
    assign(graph, model, term->args[i], term_slice(graph, value, low, term->args[i]->width));
  if (whole->op != TERM_VAR)
    return;
  mpz_t bits;
  mpz_init(bits);
  term_const_value(
      term_insert(graph, term_model_const(model, whole), whole == term ? 0 : term->low, value),
      bits);
  term_model_set(model, whole, bits);
  mpz_clear(bits);
}

void views_list_descriptors(Pair *pair, TermVec *terms) {
  enum { DESCRIPTOR_AT = 65 };
  VEC_EACH (each, &pair->accesses->views)
    if (!view_of(*each)->name)
      VEC_PUSH(pair->wave.arena, terms,
               value_field(pair->wave.graph, view_of(*each)->operands.lanes[0],
                           DESCRIPTOR_AT + DWORD, 3 * DWORD)
                   .bits);
}

void views_make_plain(Pair *pair, TermModel *model, unsigned stride) {
  enum { RECORDS = 1 << 24, OLD_FLAGS = 0x27fac, NEW_FLAGS = 0x31016fac };
  TermGraph *graph = pair->wave.graph;
  const Term *words[] = {
      term_const(graph, DWORD, stride << 16), term_const(graph, DWORD, RECORDS),
      term_const(graph, DWORD, pair->job->subtarget->generation >= GFX10 ? NEW_FLAGS : OLD_FLAGS)};
  TermVec descriptors = {0};
  views_list_descriptors(pair, &descriptors);
  VEC_EACH (descriptor, &descriptors)
    assign(graph, model, *descriptor, term_join(graph, words, COUNT_OF(words)));
}
