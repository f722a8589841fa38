// The accesses that may be pending at each instruction: a dataflow fixpoint on all paths.
#include "core/isa/registers.h"
#include "verify/waits/code.h"

#define BIT(number) (1U << (number))

typedef enum {
  ROLE_RESULT,  // it has yet to write the registers from `first` up to `end`
  ROLE_SOURCE,  // or to read them
  ROLE_ADDRESS, // or to access what the memory operand of step `first` names
  ROLE_MEMORY,  // the effects in `first` are not done
} Role;

enum {
  IS_DOUBTFUL = 1 << 0, // it may not matter
  IS_OLD = 1 << 1,      // an anchor has passed since
  IS_ATOMIC = 1 << 2,
  IS_ACQUIRED = 1 << 3, // what follows must wait for it, or for an invalidate
  IS_ARMED = 1 << 4,    // that holds already, and not only from the next anchor on
  IS_VOLATILE = 1 << 5,
  IS_LOW_HALF = 1 << 6, // of its one register
  IS_HIGH_HALF = 1 << 7,
};

// Something that is pending. Of those with one key only the youngest is kept.
typedef struct {
  uint8_t role, queue, flags;
  uint32_t first, end;
  // At least so many have followed it: in its queue, in that of the access whose data it is, and on
  // its counter.
  uint8_t age, access_age, counter_age;
  const Step *step;
} Pending;
typedef VEC(Pending) PendingVec;

typedef struct {
  Code *code;
  const Model *model;
  PendingVec now, added; // `now` is sorted by key
  Step *step;
  uint8_t capacities[COUNTER_COUNT];
} Run;

enum {
  FILE_SIZE = 1024, // in dwords
  MAX_AGE = 63,
  UNORDERED_QUEUES =
      BIT(QUEUE_STORE) | BIT(QUEUE_FLAT_GLOBAL) | BIT(QUEUE_FLAT_LDS) | BIT(QUEUE_SCALAR),
  LDS_QUEUES = BIT(QUEUE_LDS) | BIT(QUEUE_FLAT_LDS),
};

// ---- Sets

static int compare_keys(const Pending *a, const Pending *b) {
  uint64_t left = (uint64_t)a->role << 48 | (uint64_t)a->queue << 40 | (uint64_t)a->flags << 32;
  uint64_t right = (uint64_t)b->role << 48 | (uint64_t)b->queue << 40 | (uint64_t)b->flags << 32;
  left |= a->first;
  right |= b->first;
  return left != right ? (left > right) - (left < right) : (int)a->end - (int)b->end;
}

static bool lower(uint8_t *age, uint8_t other) {
  bool is_lower = other < *age;
  *age = is_lower ? other : *age;
  return is_lower;
}

// Whether the set has changed.
static bool insert(Arena *arena, PendingVec *set, Pending pending) {
  uint32_t low = 0;
  for (uint32_t high = set->count; low < high;) {
    uint32_t middle = (low + high) / 2;
    Pending *old = &set->items[middle];
    int order = compare_keys(old, &pending);
    if (!order) {
      old->step = pending.age < old->age ? pending.step : old->step;
      return lower(&old->age, pending.age) + lower(&old->access_age, pending.access_age) +
             lower(&old->counter_age, pending.counter_age);
    }
    *(order < 0 ? &low : &high) = middle + (order < 0);
  }
  VEC_PUSH(arena, set, pending);
  memmove(set->items + low + 1, set->items + low, (set->count - 1 - low) * sizeof pending);
  set->items[low] = pending;
  return true;
}

// It joins the others at the next commit.
static void add(Run *run, Role role, Queue queue, unsigned flags, uint32_t first, uint32_t end) {
  VEC_PUSH(run->model->arena, &run->added,
           (Pending){role, queue, (uint8_t)flags, first, end, .step = run->step});
}

static void commit(Run *run) {
  VEC_EACH (pending, &run->added)
    insert(run->model->arena, &run->now, *pending);
  run->added.count = 0;
}

#define KEEP_IF(run, pending, ...)                                                                 \
  do {                                                                                             \
    uint32_t kept = 0;                                                                             \
    VEC_EACH (pending, &(run)->now)                                                                \
      if (__VA_ARGS__)                                                                             \
        (run)->now.items[kept++] = *(pending);                                                     \
    (run)->now.count = kept;                                                                       \
  } while (0)

static void note(Problem *problem, bool is_sure, const char *what, const MirOperand *operand,
                 const Pending *pending) {
  Gravity gravity = is_sure && !(pending->flags & IS_DOUBTFUL) ? GRAVITY_FAULT : GRAVITY_DOUBT;
  if (gravity > problem->gravity)
    *problem = (Problem){gravity, what, operand, pending->step};
}

// ---- Counters

static Queue access_queue(Queue queue) {
  return queue == QUEUE_STORE_DATA ? QUEUE_LOAD : queue == QUEUE_GDS_DATA ? QUEUE_GDS : queue;
}

// If it were pending, so would those be that follow it in order.
static bool is_covered(const Run *run, Queue queue, unsigned age) {
  if (queue == QUEUE_NONE)
    return false;
  Counter counter = queue_counter(run->model, queue);
  uint8_t count = run->capacities[counter];
  lower(&count, run->step->counts[counter]);
  return count <= (BIT(queue) & UNORDERED_QUEUES ? 0 : age);
}

static bool outlasts_wait(Run *run, const Pending *pending) {
  bool is_fill = pending->role == ROLE_ADDRESS
                     ? pending->step->effects & LDS_FILL
                     : pending->role == ROLE_MEMORY && (pending->first & LDS_FILL);
  bool ends = is_covered(run, pending->queue, pending->age) ||
              is_covered(run, access_queue(pending->queue), pending->access_age) ||
              (is_fill && run->step->awaits_fills);
  run->code->retired |= ends && pending->role == ROLE_MEMORY ? pending->first : 0;
  return !ends;
}

static bool grows_older(const Run *run, Pending *pending) {
  unsigned queues = run->step->queues;
  pending->age += pending->age < MAX_AGE && (queues & BIT(pending->queue));
  pending->access_age +=
      pending->access_age < MAX_AGE && (queues & BIT(access_queue(pending->queue)));
  pending->counter_age +=
      queue_counter(run->model, pending->queue) == COUNTER_EXP && queues >= BIT(QUEUE_INTERPOLANT);
  return pending->counter_age < run->capacities[COUNTER_EXP];
}

// ---- Registers

// In dwords, since a load to half a VGPR may write all of it.
static bool place_of(const MirOperand *operand, PhysKind *kind, uint32_t *first, uint32_t *end) {
  PhysRegister reg;
  if (operand->kind != MIR_PHYSREG || !amdgpu_physical_register(operand->name, &reg))
    return false;
  *kind = reg.kind;
  *first = reg.kind * FILE_SIZE + reg.first;
  *end = *first + (reg.width + 31) / 32;
  return reg.kind != PHYS_NULL;
}

static unsigned half_of(const MirOperand *operand) {
  return string_ends_with(operand->name, "_lo16")   ? IS_LOW_HALF
         : string_ends_with(operand->name, "_hi16") ? IS_HIGH_HALF
                                                    : 0;
}

static bool is_vector(PhysKind kind) { return kind == PHYS_VGPR || kind == PHYS_AGPR; }

static bool writes_in_order(const Run *run, const Pending *pending) {
  const Step *step = run->step;
  if (step->writer == WRITER_LDS)
    return pending->queue == QUEUE_LDS && pending->step->writer == WRITER_LDS;
  return step->writer && step->writer == pending->step->writer &&
         run->model->subtarget->generation < GFX12 &&
         !((step->queues | BIT(pending->queue)) & LDS_QUEUES);
}

static void check_operand(Run *run, uint32_t index) {
  Step *step = run->step;
  const MirInstr *instr = step->instr;
  const MirOperand *operand = &instr->operands[index];
  PhysKind kind;
  uint32_t first, end;
  if (!place_of(operand, &kind, &first, &end))
    return;
  bool is_def = mir_is_def(operand), is_sure = is_def || !(operand->flags & MIR_UNDEF);
  // An implicit tuple is there for liveness, unless an index picks a register from it.
  if ((operand->flags & MIR_IMPLICIT) && (is_vector(kind) || kind == PHYS_SGPR)) {
    is_sure = string_equal(instr->opcode, "S_NOP");
    if (!is_sure && !strstr(instr->opcode, "MOVREL") && !strstr(instr->opcode, "_indirect_"))
      return;
  }
  // A load of 16 bits leaves the other half alone, and so does not read it.
  if (step->writer && mir_def_count(instr) && index + 1 == mir_explicit_count(instr) &&
      strstr(instr->opcode, "_D16"))
    return;
  // Only the VALU is known to be disturbed by a load to the other half.
  unsigned other_half = half_of(operand) && !string_starts_with(instr->opcode, "V_")
                            ? half_of(operand) ^ (IS_LOW_HALF | IS_HIGH_HALF)
                            : 0;
  VEC_EACH (pending, &run->now) {
    if (pending->role > ROLE_SOURCE)
      break;
    bool overlaps = pending->first < end && first < pending->end && !(pending->flags & other_half);
    if (overlaps && pending->role == ROLE_RESULT && !is_def)
      note(&step->data, is_sure, "is read before a wait covers", operand, pending);
    else if (overlaps && is_def && (pending->role == ROLE_SOURCE || !writes_in_order(run, pending)))
      note(&step->data, is_sure, "is overwritten before a wait covers", operand, pending);
  }
}

static void add_registers(Run *run, Queue queue) {
  const MirInstr *instr = run->step->instr;
  bool holds = queue >= QUEUE_EXPORT;
  uint32_t count = queue == QUEUE_STORE_DATA ? 1
                   : holds                   ? mir_explicit_count(instr)
                                             : mir_def_count(instr);
  PhysKind kind;
  for (uint32_t i = 0, first, end; i < count && i < instr->operand_count; i++)
    if (place_of(&instr->operands[i], &kind, &first, &end) &&
        (!holds || (is_vector(kind) && !(instr->operands[i].flags & MIR_UNDEF) &&
                    (queue == QUEUE_STORE_DATA || !mir_is_def(&instr->operands[i])))))
      add(run, holds ? ROLE_SOURCE : ROLE_RESULT, queue, half_of(&instr->operands[i]), first, end);
  if (holds && queue != QUEUE_STORE_DATA)
    add(run, ROLE_SOURCE, queue, 0, PHYS_EXEC * FILE_SIZE, PHYS_EXEC * FILE_SIZE + 2);
}

// ---- Memory

// Only memory operands say where an access goes, and the same pointer may mean the same bytes.
static void check_address(Run *run, const Pending *pending) {
  Step *step = run->step;
  const MirMemoryOperand *own = &step->memory, *other = &pending->step->memory;
  bool is_same = own->pointer && string_equal(own->pointer, other->pointer);
  if (pending->queue != QUEUE_SCALAR && (step->effects & LDS))
    note(&step->data, step->instr->memory && !*own->aliases, "LDS is accessed before a wait covers",
         NULL, pending);
  else if (pending->queue == QUEUE_SCALAR && (step->effects & GLOBAL_WRITE) && is_same &&
           8 * own->offset < 8 * other->offset + other->bits &&
           8 * other->offset < 8 * own->offset + own->bits)
    note(&step->data, true, "memory is overwritten before a wait covers", NULL, pending);
}

static void check_need(Run *run, const Pending *pending, Need need, unsigned sure_effects) {
  // What reaches LDS is seen in order there.
  unsigned effects = pending->first & ~(run->step->writer == WRITER_LDS ? LDS : 0);
  if (effects & (need.sure | need.maybe))
    note(&run->step->order, effects & need.sure & sure_effects,
         effects & DIRTY ? "a release comes before a write-back of"
                         : "a release comes before a wait covers",
         NULL, pending);
}

static void check_release(Run *run, const Pending *pending) {
  const Step *step = run->step;
  Need fenced = pending->flags & IS_OLD ? step->before.far : step->before.near;
  bool only_reads = step->kind == STEP_ATOMIC && !step->memory.is_store;
  check_need(run, pending, step->release, !only_reads || (pending->flags & IS_ATOMIC) ? ~0U : 0);
  // The end of a kernel releases everything, so that only shows what has become of the fence.
  if (step->kind == STEP_END)
    fenced = (Need){.maybe = fenced.sure};
  // A load of memory that never changes may sink past a fence, and a waterfall repeats an atomic.
  bool is_sure = !only_reads && step->kind != STEP_ARRIVAL && pending->step != step;
  check_need(run, pending, fenced, is_sure ? ~(unsigned)GLOBAL_READ : 0);
}

static void check_acquire(Run *run, const Pending *pending) {
  Step *step = run->step;
  bool is_stale = pending->first & STALE, is_armed = pending->flags & IS_ARMED;
  bool is_late = step->kind == STEP_CALL || step->kind == STEP_RETURN;
  if (is_stale)
    is_late |= (step->kind == STEP_ACCESS && is_armed && (step->effects & GLOBAL_READ)) ||
               (step->kind == STEP_END && !(pending->flags & IS_DOUBTFUL));
  else if (step->kind == STEP_ACCESS ? is_armed && (step->effects & SHARED) : step_is_anchor(step))
    is_late = step->kind != STEP_END && step != pending->step &&
              !(step->writer == WRITER_LDS && pending->queue == QUEUE_LDS) &&
              (pending->queue == QUEUE_STORE || step->kind != STEP_CALL);
  if (is_late)
    note(&step->order, step->kind != STEP_END,
         is_stale ? "no wait and invalidate complete the acquire at"
                  : "no wait completes the acquire at",
         NULL, pending);
}

static void check_memory(Run *run, const Pending *pending) {
  Step *step = run->step;
  if (pending->flags & IS_ACQUIRED) {
    check_acquire(run, pending);
    return;
  }
  if (step_is_anchor(step))
    check_release(run, pending);
  bool leaves =
      pending->queue == QUEUE_STORE && (step->kind == STEP_CALL || step->kind == STEP_RETURN);
  if ((pending->flags & IS_VOLATILE) && (pending->first & GLOBAL) && (step->is_volatile || leaves))
    note(&step->order, !leaves, "a volatile access may follow before a wait covers", NULL, pending);
  if (step->frees_vgprs && (pending->first & SCRATCH_WRITE))
    note(&step->data, true, "the VGPRs are freed before a wait covers", NULL, pending);
  unsigned effects = pending->first | (pending->flags & IS_ATOMIC ? ATOMIC_READ : 0);
  if (step->kind <= STEP_FENCE)
    return;
  if (!step->undone_by)
    step->undone_by = ARENA_ARRAY(run->model->arena, const Step *, 8 * sizeof step->undone);
  for (unsigned bits = effects & ~step->undone; bits; bits &= bits - 1)
    step->undone_by[__builtin_ctz(bits)] = pending->step;
  step->undone |= effects;
  step->surely_undone |= pending->flags & IS_DOUBTFUL ? 0 : effects;
}

static void check(Run *run) {
  Step *step = run->step;
  // A callee waits for its arguments itself, and a program's end for nothing.
  bool passes_on = step->kind >= STEP_CALL;
  uint32_t count = passes_on ? mir_explicit_count(step->instr) : step->instr->operand_count;
  for (uint32_t i = 0; i < count && run->now.count && run->now.items->role <= ROLE_SOURCE; i++)
    check_operand(run, i);
  if (!step->kind && !step->drains && !step->frees_vgprs)
    return;
  VEC_EACH (pending, &run->now) {
    bool is_harmless = step->kind == STEP_RETURN && pending->step->kind == STEP_CACHE;
    if ((step->drains & BIT(queue_counter(run->model, pending->queue))) && !is_harmless)
      note(&step->data, true,
           step->kind == STEP_RETURN ? "the function returns before a wait covers"
                                     : "other waves are signalled before a wait covers",
           NULL, pending);
    if (pending->role == ROLE_ADDRESS)
      check_address(run, pending);
    else if (pending->role == ROLE_MEMORY)
      check_memory(run, pending);
  }
  if (step->policy < step->scope)
    note(&step->order, true, "the cache policy does not reach as far as the access must", NULL,
         &(Pending){0});
}

// ---- What a step leaves pending

static unsigned effects_in(Queue queue, unsigned effects) {
  return queue >= QUEUE_SCALAR ? 0 : BIT(queue) & LDS_QUEUES ? effects & LDS : effects & ~LDS;
}

static void add_dirt(Run *run, unsigned flags) {
  for (unsigned bits = scope_caches(run->model, SCOPE_SYSTEM) & DIRTY; bits; bits &= bits - 1)
    add(run, ROLE_MEMORY, QUEUE_NONE, flags, bits & -bits, 0);
}

static void issue(Run *run) {
  const Step *step = run->step;
  uint32_t index = (uint32_t)(step - run->code->steps.items);
  KEEP_IF(run, pending, grows_older(run, pending));
  for (unsigned bits = step->kind == STEP_CACHE ? 0 : step->queues; bits; bits &= bits - 1) {
    Queue queue = (Queue)__builtin_ctz(bits);
    if ((step->effects & LDS_FILL) && queue == QUEUE_LDS)
      continue;
    add_registers(run, queue);
    bool reads_atomically = step->kind == STEP_ATOMIC && step->memory.is_load;
    add(run, ROLE_MEMORY, queue, reads_atomically ? IS_ATOMIC : step->is_volatile * IS_VOLATILE,
        effects_in(queue, step->effects), 0);
    if ((step->effects & LDS_FILL) || (queue == QUEUE_SCALAR && step->memory.pointer &&
                                       step->memory.is_load && !step->memory.is_invariant))
      add(run, ROLE_ADDRESS, queue, 0, index, 0);
  }
  if (step->kind == STEP_ACCESS && (step->effects & GLOBAL_WRITE))
    add_dirt(run, 0);
}

static bool outlasts_cache(Run *run, const Pending *pending, bool is_acquiring) {
  unsigned effects = pending->role == ROLE_MEMORY ? pending->first & run->step->effects : 0;
  if (effects & DIRTY)
    add(run, ROLE_MEMORY, (Queue)__builtin_ctz(run->step->queues), pending->flags, WRITE_BACK, 0);
  return !(effects & (is_acquiring ? DIRTY : DIRTY | STALE));
}

// An invalidate counts only once the atomics that were acquired have been performed.
static void maintain_cache(Run *run) {
  bool is_acquiring[2] = {false, false}; // for sure, and at all
  VEC_EACH (pending, &run->now)
    if ((pending->flags & IS_ACQUIRED) && pending->queue != QUEUE_NONE) {
      is_acquiring[0] |= !(pending->flags & IS_DOUBTFUL);
      is_acquiring[1] = true;
    }
  KEEP_IF(run, pending,
          outlasts_cache(run, pending, is_acquiring[(pending->flags & IS_DOUBTFUL) != 0]));
}

// Other code has run. It has waited for all but its stores, unless it is the caller.
static void resume(Run *run) {
  const Model *model = run->model;
  Generation generation = model->subtarget->generation;
  bool is_entry = run->step->kind == STEP_ENTRY;
  if (is_entry && model->is_entry)
    return;
  KEEP_IF(run, pending, is_entry || pending->queue == QUEUE_STORE);
  add_dirt(run, 0);
  if (generation >= GFX10)
    add(run, ROLE_MEMORY, QUEUE_STORE, 0, GLOBAL_WRITE, 0);
  if (!is_entry)
    return;
  add(run, ROLE_MEMORY, QUEUE_LOAD, 0, generation >= GFX10 ? GLOBAL_READ : GLOBAL, 0);
  add(run, ROLE_MEMORY, QUEUE_LDS, 0, LDS, 0);
  add(run, ROLE_RESULT, QUEUE_SCALAR, 0, PHYS_SGPR * FILE_SIZE, (PHYS_SGPR + 1) * FILE_SIZE);
  unsigned queues = BIT(QUEUE_LOAD) | BIT(QUEUE_LDS);
  if (subtarget_has_feature(model->subtarget, "image-insts")) // and so exports
    queues |= BIT(QUEUE_EXPORT) | (generation >= GFX12 ? BIT(QUEUE_SAMPLE) | BIT(QUEUE_BVH) : 0);
  for (; queues; queues &= queues - 1)
    add(run, queues & -queues & BIT(QUEUE_EXPORT) ? ROLE_SOURCE : ROLE_RESULT,
        (Queue)__builtin_ctz(queues), 0, PHYS_VGPR * FILE_SIZE, (PHYS_AGPR + 1) * FILE_SIZE);
}

// `own` leaves out the atomics before this step.
static void acquire(Run *run, Need need, unsigned flags, bool is_own) {
  unsigned all = need.sure | need.maybe;
  for (unsigned bits = all & STALE; bits; bits &= bits - 1)
    add(run, ROLE_MEMORY, QUEUE_NONE, flags | (bits & -bits & need.sure ? 0 : IS_DOUBTFUL),
        bits & -bits, 0);
  VEC_EACH (pending, &run->now) {
    if (!(pending->flags & IS_ATOMIC) || !(pending->first & all) ||
        (is_own && (pending->flags & IS_OLD)))
      continue;
    Pending acquired = *pending;
    acquired.flags = (uint8_t)(flags | (pending->first & need.sure ? 0 : IS_DOUBTFUL));
    VEC_PUSH(run->model->arena, &run->added, acquired);
  }
}

static bool stays_as_it_is(Run *run, const Pending *pending) {
  Pending older = *pending;
  older.flags |= pending->flags & IS_ACQUIRED ? IS_ARMED : IS_OLD;
  if (pending->role == ROLE_MEMORY)
    VEC_PUSH(run->model->arena, &run->added, older);
  return pending->role != ROLE_MEMORY;
}

static void pass_anchor(Run *run) {
  const Step *step = run->step;
  // Other waves' stores may be this one's to release by now.
  add_dirt(run, IS_DOUBTFUL | IS_OLD);
  acquire(run, step->acquire, IS_ACQUIRED | IS_ARMED, true);
  if (step->kind != STEP_ENTRY || !run->model->is_entry) {
    acquire(run, step->after.near, IS_ACQUIRED | IS_ARMED, false);
    acquire(run, step->after.far, IS_ACQUIRED, false);
  }
  KEEP_IF(run, pending, stays_as_it_is(run, pending));
}

static void take_step(Run *run, Step *step) {
  run->step = step;
  bool waits = step->kind == STEP_WAIT;
  for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
    waits |= step->counts[counter] != NO_WAIT;
  if (waits)
    KEEP_IF(run, pending, outlasts_wait(run, pending));
  if (step->instr)
    check(run);
  if (step->queues)
    issue(run);
  if (step->kind == STEP_CACHE)
    maintain_cache(run);
  if (step->kind == STEP_CALL || step->kind == STEP_ENTRY)
    resume(run);
  commit(run);
  if (step_is_anchor(step))
    pass_anchor(run);
  commit(run);
}

// Sets only grow and ages only fall, so what one iteration finds holds in the end.
void pending_run(Code *code) {
  Arena *arena = code->model->arena;
  uint32_t count = code->cfg.order.count;
  PendingVec *inputs = ARENA_ARRAY(arena, PendingVec, count);
  bool *is_done = ARENA_ARRAY(arena, bool, count);
  Run run = {code, .model = code->model};
  for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
    run.capacities[counter] = counter_capacity(code->model->subtarget, counter);
  for (bool repeats = true; repeats;) {
    repeats = false;
    for (uint32_t at = 0; at < count; at++) {
      if (is_done[at])
        continue;
      is_done[at] = true;
      run.now.count = 0;
      VEC_EACH (pending, &inputs[at])
        VEC_PUSH(arena, &run.now, *pending);
      for (uint32_t i = code->starts[at]; i < code->starts[at + 1]; i++)
        take_step(&run, &code->steps.items[i]);
      VEC_EACH (next, &code->cfg.order.items[at]->successors) {
        uint32_t to = (*next)->position;
        VEC_EACH (pending, &run.now)
          is_done[to] &= !insert(arena, &inputs[to], *pending);
        repeats |= to <= at && !is_done[to];
      }
    }
  }
}
