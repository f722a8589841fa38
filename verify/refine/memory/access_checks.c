// What a proof must show of each access by itself: that it cannot fault, that the hardware does
// what is modelled, and that it promises later passes no more than the source did.
#include "verify/refine/memory/accesses.h"

#include <glib.h>

enum { DWORD = 32, MAX_CANDIDATES = 256 };

static const char *opcode_of(const MemoryAccess *access) { return access->event->instr->opcode; }

// The access of the source that this one has come from: best one of its kind with its first byte.
static const MemoryAccess *origin_of(const MemoryAccess *access) {
  const MemoryAccess *best = access->partner;
  unsigned most = 0;
  for (uint32_t i = 0; access->base && !access->partner && i < access->base->in_source.count; i++) {
    const MemoryAccess *other = access->base->in_source.items[i];
    if (other->offset >= access->offset + access->event->bytes ||
        access->offset >= other->offset + other->event->bytes)
      continue;
    unsigned score = 1 + access_covers(other, access->offset) +
                     2U * (other->event->kind == access->event->kind) +
                     4U * string_equal(other->event->instr->memory, access->event->instr->memory);
    score = 2 * score +
            (other->offset == access->offset && string_equal(opcode_of(other), opcode_of(access)));
    best = score > most ? other : best;
    most = score > most ? score : most;
  }
  return best;
}

// The largest power of two that the source's word makes the address a multiple of.
static unsigned known_alignment(const MemoryAccess *source, const MemoryAccess *access,
                                unsigned promised) {
  unsigned known = (promised ? promised : 1) | (unsigned)(access->offset - source->offset);
  return known & -known;
}

// ---- Faults

// The low bits of an address that are known, and their number.
static uint64_t known_low_bits(Pair *pair, const Event *event, int64_t *align) {
  enum { PAGE = 1 << 12 };
  // The descriptor bounds a load that is widened to the next power of two.
  if (event->space == SPACE_BUFFER) {
    *align = (int64_t)1 << g_bit_storage(2 * event->bytes - 1) >> 1;
    return 0;
  }
  const Term *bits = value_bits(pair->wave.graph, event->address.lanes[0]);
  uint64_t maybe_set = ~(bits->known_zero | bits->known_one) | PAGE;
  *align = MAX((int64_t)(maybe_set & -maybe_set), event->promise.align);
  return *align > event->promise.align ? bits->known_one & (*align - 1) : 0;
}

// All of a kernel's arguments can be read, in the aligned blocks that hold them.
static bool is_kernel_argument(const Pair *pair, const MemoryAccess *load, int64_t offset) {
  enum { ALIGN = 16, HEADER = 36 };
  const MirFunction *source = pair->job->source;
  const Event *event = load->event;
  int64_t size = mir_info_number(source, "explicitKernArgSize", 0),
          at = offset - load->offset + (int64_t)load->step;
  const char *triple = source->ir ? source->ir->module->triple : NULL;
  size +=
      triple && (strstr(triple, "amdhsa") || strstr(triple, "amdpal") || strstr(triple, "mesa3d"))
          ? 0
          : HEADER;
  return pair->job->is_from_ir && source->ir && source->ir->is_kernel &&
         event->promise.is_dereferenceable && event->origin &&
         string_equal(event->origin->opcode, "COPY") && at >= 0 &&
         at < (size + ALIGN - 1) / ALIGN * ALIGN;
}

// An aligned block lies within one page.
static const Guard *safe_lanes(Pair *pair, const Base *base, int64_t offset) {
  const Guard *safe = pair_started_lanes(pair, GUARD_NEVER);
  VEC_EACH (each, &base->in_source) {
    const Event *event = (*each)->event;
    int64_t align, low = (int64_t)known_low_bits(pair, event, &align),
                   start = (*each)->offset - low;
    bool is_near =
        start <= offset && offset < start + (low + event->bytes + align - 1) / align * align;
    if (is_kernel_argument(pair, *each, offset) || (event->promise.is_dereferenceable && is_near))
      return predicate_all_lanes(&pair->wave, predicate_start(&pair->wave)).lanes;
    if (is_near)
      safe = pair_lanes_or(pair, safe, event->lanes);
  }
  return safe;
}

// A scalar access is made even when no lane is active.
static void check_idle_wave(Pair *pair, const MemoryAccess *access, const MemoryAccess *source) {
  Guards *guards = pair->wave.guards;
  Guard idle = guard_unless(guards, access->event->runs, access->event->any);
  if (source && source->event->is_scalar)
    idle = guard_unless(guards, idle, source->event->runs);
  const Guard *lanes = pair_started_lanes(pair, idle);
  if (idle && access->base && !access_writes(access))
    lanes = pair_lanes_unless(pair, lanes, safe_lanes(pair, access->base, access->offset));
  pair_rule_out(pair, pair_lane_flags(pair, lanes), lanes,
                arena_printf(pair->wave.arena, "the target's %s may run with no lane active",
                             opcode_of(access)));
}

// Local and private memory do not fault.
static void check_load(Pair *pair, const MemoryAccess *load) {
  const Guard *before = NULL;
  bool may_fault = load->space <= SPACE_GLOBAL || load->view;
  for (unsigned i = 0; i < load->event->bytes && may_fault && !load->is_ordered; i++) {
    const Guard *safe = safe_lanes(pair, load->base, load->offset + i);
    if (!pair_lanes_meet(pair, safe, safe))
      pair_mismatch(pair, "the target's %s reads bytes that the source does not touch",
                    opcode_of(load));
    else if (!before || memcmp(before, safe, pair->wave.count * sizeof *safe) != 0)
      pair_rule_out(pair, pair_lane_flags(pair, load->event->lanes),
                    pair_lanes_unless(pair, load->event->lanes, safe),
                    arena_printf(pair->wave.arena,
                                 "the target's %s may run where the source reads nothing",
                                 opcode_of(load)));
    before = safe;
  }
}

// ---- What is not modelled

// One instruction on the same operands does the same, whatever that is.
static void doubt(Pair *pair, const MemoryAccess *access, const MemoryAccess *other,
                  Lanes condition, const char *reason) {
  State *e = pair->source.state;
  const Event *event = access->event;
  if (!condition.lanes)
    return;
  if (other && other->event->inputs.lanes && string_equal(opcode_of(access), opcode_of(other)) &&
      access->space == other->space)
    condition = lanes_binary(e, TERM_AND, condition,
                             lanes_binary(e, TERM_NE, event->inputs, other->event->inputs));
  pair_rule_out(pair, condition, event->lanes,
                arena_printf(e->arena, "%s is not modelled where %s", opcode_of(access), reason));
}

// Where the offset of a flat access crosses 4 GiB, unless its register is in the same 4 GiB as a
// pointer that the source says is in the same object as the address.
static Lanes leaves_aperture(Pair *pair, const Event *source, const Event *event, bool has_other) {
  State *e = pair->source.state;
  Lanes leaves = event->crosses;
  if (leaves.lanes && has_other && source->inputs.lanes && source->space == SPACE_FLAT)
    return lanes_binary(e, TERM_AND, leaves,
                        lanes_binary(e, TERM_NE, lanes_slice(e, event->inputs, DWORD, DWORD),
                                     lanes_slice(e, source->inputs, DWORD, DWORD)));
  for (size_t i = 0; i < MEMORY_MAX_BASES && leaves.lanes && source->bases[i].lanes; i++)
    leaves =
        lanes_binary(e, TERM_AND, leaves,
                     lanes_binary(e, TERM_NE, lanes_slice(e, event->inputs, DWORD, DWORD),
                                  lanes_slice(e, lanes_zero_extend(e, source->bases[i], 2 * DWORD),
                                              DWORD, DWORD)));
  return leaves;
}

static void check_modelled(Pair *pair, const MemoryAccess *access, const MemoryAccess *other) {
  State *e = pair->source.state;
  const Event *event = access->event;
  const MemoryAccess *source = access->is_target ? other : access;
  doubt(pair, access, other, event->doubt, event->doubt_reason);
  // A memory operand is a promise too, but a run cannot tell that it is broken.
  unsigned promised = !source                       ? 1
                      : source->event->inputs.lanes ? source->event->stated_align
                                                    : source->event->promise.align;
  bool is_aligned = source && event->needs_align <= known_alignment(source, access, promised) &&
                    !pair_lanes_meet(pair, event->lanes,
                                     pair_lanes_unless(pair, event->lanes, source->event->lanes));
  bool is_as_before = other && other->event->inputs.lanes && other->offset == access->offset &&
                      other->base == access->base && access->base &&
                      other->event->bytes == event->bytes &&
                      other->event->needs_align == event->needs_align &&
                      string_equal(opcode_of(access), opcode_of(other));
  if (event->needs_align > 1 && !is_aligned && !is_as_before)
    doubt(pair, access, other,
          lanes_nonzero(
              e, lanes_slice(e, event->address, 0, (unsigned)__builtin_ctz(event->needs_align))),
          "the address may be less aligned than it needs");
  if (source && source->space == SPACE_FLAT)
    doubt(pair, access, other,
          leaves_aperture(pair, other ? other->event : event, event, other != NULL),
          "its offset may lead into another aperture, unless the G_PTR_ADD is inbounds");
}

// ---- Promises

static bool names_another_space(const MemoryAccess *source, const Event *target) {
  unsigned stated = target->promise.address_space;
  Space space;
  return stated && stated != source->event->promise.address_space &&
         !(memory_space_of(stated, &space) && space == source->space);
}

// The text of the nodes that the function defines itself, or NULL if there are none.
static const char *machine_nodes(const MirFunction *function) {
  VEC_EACH (extra, &function->extra_keys)
    if (string_equal(extra->key, "machineMetadataNodes") && strchr(extra->text, '!'))
      return extra->text;
  return NULL;
}

// Whether the source has each of the target's kinds of metadata, and with the same node.
static bool has_given_aliases(const RefineJob *job, const char *given, const char *own) {
  const char *nodes = machine_nodes(job->target);
  if (nodes && !string_equal(nodes, machine_nodes(job->source)))
    return false;
  g_autofree char *ended = g_strconcat(given, " ", NULL);
  g_auto(GStrv) words = g_strsplit(own, " ", -1);
  for (char **word = words + 1; word[0] && word[1]; word += 2) {
    g_autofree char *entry = g_strdup_printf(" %s %s ", word[0], word[1]);
    if (!strstr(ended, entry) || !ir_same_node(job->source->ir, job->target->ir, word[1] + 1))
      return false;
  }
  return g_strv_length(words) % 2 || strstr(given, own);
}

// Later passes tell accesses apart by these. Selection names the stack object that an address is
// in.
static bool names_another_place(const RefineJob *job, const MemoryAccess *source,
                                const MemoryAccess *target) {
  const MirMemoryOperand *own = &target->event->promise, *given = &source->event->promise;
  if (*own->aliases && !has_given_aliases(job, given->aliases, own->aliases))
    return true;
  if (!own->pointer ||
      (!given->pointer && !string_starts_with(own->pointer, "%ir") && *own->pointer != '@'))
    return false;
  return !string_equal(own->pointer, given->pointer) ||
         own->offset - given->offset != target->offset - source->offset;
}

// NULL, or what the target's memory operand says and the source's does not. A generic access is
// undefined where it is misaligned, which the claim covers.
static const char *added_promise(const RefineJob *job, const MemoryAccess *from,
                                 const MemoryAccess *to) {
  const Event *source = from->event, *target = to->event;
  const MirMemoryOperand *own = &target->promise, *given = &source->promise;
  if ((own->is_invariant && !given->is_invariant) ||
      (own->is_unclobbered && !given->is_unclobbered) ||
      (own->has_range && (!given->has_range || source->bytes != target->bytes)))
    return "promises more of the value in memory than the source does";
  if ((own->is_dereferenceable && !given->is_dereferenceable) ||
      (target->stated_align > own->align &&
       target->stated_align > known_alignment(from, to, source->stated_align)))
    return "promises more of its address than the source does";
  if (names_another_space(from, target))
    return "names another address space than the source does";
  return names_another_place(job, from, to)
             ? "names another pointer or alias set than the source does"
             : NULL;
}

static bool is_step_within(Pair *pair, const InBounds *step) {
  TermGraph *graph = pair->wave.graph;
  const Term *bits = value_bits(graph, step->result.lanes[0]),
             *base = value_bits(graph, step->base.lanes[0]);
  VEC_EACH (access, &pair->accesses->lists[1]) {
    const MemoryAccess *source =
        (*access)->base && value_bits(graph, (*access)->event->address.lanes[0]) == bits
            ? origin_of(*access)
            : NULL;
    if (!source || bits->width > 64)
      continue;
    const uint64_t *distances =
        term_samples_values(accesses_samples(pair), term_sub(graph, bits, base));
    uint64_t distance = distances[0];
    if (distance <= (uint64_t)((*access)->offset - source->offset) && distances[1] == distance &&
        distances[2] == distance)
      return true;
  }
  return false;
}

// A step that the target calls `inbounds` must be one of the source's, several of them in a row, or
// lie within one of the source's accesses.
static void check_in_bounds(Pair *pair, const InBounds *step) {
  State *e = pair->source.state;
  Lanes is_new[2] = {0};
  for (uint32_t i = 0; i < pair->source.in_bounds.count; i++) {
    const InBounds *given = &pair->source.in_bounds.items[i];
    Lanes own[] = {step->base, step->result}, theirs[] = {given->base, given->result};
    for (int end = 0; end < 2 && lanes_width(given->result) == lanes_width(step->result); end++) {
      Lanes differs = lanes_binary(e, TERM_NE, own[end], theirs[end]);
      if (term_is_false(differs.lanes->elements->bits) ||
          (i < MAX_CANDIDATES && !is_new[end].lanes &&
           term_samples_find(accesses_samples(pair), differs.lanes->elements->bits, 0) < 0))
        is_new[end] = differs;
    }
  }
  if (!(is_new[0].lanes && is_new[1].lanes) && !is_step_within(pair, step))
    pair->doubt = arena_printf(e->arena, "the target adds inbounds to a %s", step->instr->opcode);
}

void accesses_check(Pair *pair) {
  const RefineJob *job = pair->job;
  bool keeps_promises = !job->is_final && !job->is_from_ir;
  const MemoryAccess **successors =
      ARENA_ARRAY(pair->wave.arena, const MemoryAccess *, pair->accesses->lists[0].count);
  VEC_EACH (each, &pair->accesses->lists[1]) {
    const MemoryAccess *access = *each,
                       *source = access->event->kind == EVENT_SIGNAL ? NULL : origin_of(access);
    if (access->event->kind == EVENT_SIGNAL)
      continue;
    pair->assumptions |= ASSUMES_ADDRESSES | ASSUMES_NO_RACE;
    if (access->view && !access->event->view.name)
      pair->assumptions |= ASSUMES_BUFFERS;
    for (uint32_t i = 0; access->base && i < access->base->in_source.count; i++) {
      const MemoryAccess *merged = access->base->in_source.items[i];
      if (!successors[merged->position] && merged->event->kind == access->event->kind &&
          access_covers(access, merged->offset))
        successors[merged->position] = access;
    }
    if (source)
      successors[source->position] = access;
    if (source && source->space == SPACE_FLAT && access->space != SPACE_FLAT)
      pair_mismatch(pair, "the target's %s reaches memory in another way than the source's %s",
                    opcode_of(access), opcode_of(source));
    if (source && access->is_ordered && access->event->is_scalar && !source->event->is_scalar &&
        !source->event->promise.is_invariant)
      pair_mismatch(pair, "the target's %s reads through the scalar cache, which may be stale",
                    opcode_of(access));
    if (access->event->kind == EVENT_LOAD && !access->event->cannot_fault)
      check_load(pair, access);
    if (access->event->is_scalar)
      check_idle_wave(pair, access, source);
    if (access->space == SPACE_LOCAL && job->is_final &&
        pair->local_bytes > (uint64_t)mir_info_number(job->target, "ldsSize", 0))
      pair->doubt = "the target asks for less LDS than its variables take";
    check_modelled(pair, access, source);
    const char *promise =
        source && keeps_promises ? added_promise(pair->job, source, access) : NULL;
    if (promise)
      pair->doubt =
          arena_printf(pair->wave.arena, "the target's %s %s", opcode_of(access), promise);
  }
  VEC_EACH (each, &pair->accesses->lists[0])
    if ((*each)->event->inputs.lanes)
      check_modelled(pair, *each, successors[(*each)->position]);
  frame_check_privacy(pair);
  for (uint32_t i = 0; keeps_promises && i < pair->target.in_bounds.count; i++)
    check_in_bounds(pair, &pair->target.in_bounds.items[i]);
}
