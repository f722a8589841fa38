// What the ordering and the scope of an atomic or a fence need, by AMDGPU's memory model.
#include "verify/waits/code.h"

// ---- Needs

typedef struct {
  CacheScope scope;
  bool is_one_space; // it orders no access of one address space with one of another
  bool is_cluster;
} Scope;

static Scope scope_named(const char *name) {
  CacheScope scope = SCOPE_SYSTEM;
  if (string_starts_with(name, "agent") || string_starts_with(name, "cluster"))
    scope = SCOPE_AGENT;
  else if (string_starts_with(name, "workgroup"))
    scope = SCOPE_GROUP;
  else if (string_starts_with(name, "wavefront") || string_starts_with(name, "singlethread"))
    scope = SCOPE_CU;
  return (Scope){scope, strstr(name, "one-as"), string_starts_with(name, "cluster")};
}

// The nearest cache that all its waves share. A cluster of gfx1250 has the level that a work-group
// has on two compute units.
static CacheScope reach_of(const Model *model, Scope scope) {
  if (scope.scope == SCOPE_GROUP && (!model->is_split || model->is_one_wave))
    return SCOPE_CU;
  return scope.scope == SCOPE_AGENT && scope.is_cluster && is_gfx1250(model) ? SCOPE_GROUP
                                                                             : scope.scope;
}

// All waves see the accesses to LDS in one order, which matters only beside other spaces.
static Need need_of(const Model *model, Scope scope, unsigned spaces) {
  unsigned need = 0;
  if (scope.scope == SCOPE_CU || (scope.scope == SCOPE_GROUP && model->is_one_wave))
    return (Need){0};
  // Before gfx1250, the waves of one compute unit see its accesses to global memory in order.
  if ((spaces & GLOBAL) && (reach_of(model, scope) != SCOPE_CU || is_gfx1250(model)))
    need |= GLOBAL | LDS_FILL | scope_caches(model, reach_of(model, scope));
  if ((spaces & LDS) && scope.scope == SCOPE_GROUP)
    need |= LDS_FILL;
  if (!scope.is_one_space && !subtarget_has_feature(model->subtarget, "tgsplit"))
    need |= spaces & LDS;
  if (!scope.is_one_space && scope.scope > SCOPE_GROUP)
    need |= spaces & GDS_ACCESS;
  need |= need & DIRTY ? WRITE_BACK : 0;
  return (Need){(uint16_t)(model->skips_invalidates ? need & ~STALE : need), (uint16_t)need};
}

static Need masked(Need need, unsigned mask) {
  return (Need){(uint16_t)(need.sure & mask), (uint16_t)(need.maybe & mask)};
}

static void set_needs(const Model *model, Step *step, Scope scope, unsigned spaces, bool acquires,
                      bool releases) {
  Need need = need_of(model, scope, spaces);
  step->acquire = masked(need, acquires ? ~(DIRTY | WRITE_BACK | LDS_FILL) : 0);
  step->release = masked(need, releases ? ~STALE : 0);
  // llc waits here since version 22, for the sake of a later release to a wider scope.
  if (releases && need.maybe && (spaces & GLOBAL) && model->subtarget->generation >= GFX10)
    step->release.maybe |= GLOBAL;
}

void ordering_decode(const Code *code, Step *step, unsigned spaces) {
  const Model *model = code->model;
  if (step->kind == STEP_FENCE) {
    MirFence fence = mir_read_fence(model->arena, code->function, step->instr);
    set_needs(model, step, scope_named(fence.scope ? fence.scope : ""),
              (fence.orders_global ? GLOBAL : 0) | (fence.orders_local ? LDS : 0) |
                  (fence.orders_rest ? GDS_ACCESS : 0),
              fence.acquires, fence.releases);
    if (!fence.scope)
      step->acquire.sure = step->release.sure = 0;
    return;
  }
  const MirMemoryOperand *memory = &step->memory;
  const char *words = memory->ordering, *name = strstr(words, "syncscope(\"");
  bool is_atomic = memory->synchronizes || strstr(words, " monotonic");
  // An intrinsic's memory operand has no ordering.
  if (is_atomic || (memory->is_load && memory->is_store))
    step->kind = STEP_ATOMIC;
  // Volatile accesses reach memory, and do so in order.
  step->is_volatile = step->kind == STEP_ACCESS && strstr(words, " volatile") &&
                      (spaces & GLOBAL) && !strstr(words, " unordered") &&
                      machine_traits(model->machine, step->instr->opcode);
  step->scope = step->is_volatile ? SCOPE_SYSTEM : SCOPE_CU;
  if (!is_atomic)
    return;
  Scope scope = scope_named(name ? name + strlen("syncscope(\"") : "");
  CacheScope widest = spaces & GLOBAL ? SCOPE_SYSTEM : spaces & LDS ? SCOPE_GROUP : SCOPE_AGENT;
  scope.scope = scope.scope < widest ? scope.scope : widest;
  step->scope = spaces & GLOBAL ? reach_of(model, scope) : SCOPE_CU;
  step->is_seq_cst = strstr(words, " seq_cst");
  bool does_both = step->is_seq_cst || strstr(words, " acq_rel");
  set_needs(model, step, scope, scope.is_one_space ? spaces : SHARED,
            memory->is_load && (does_both || strstr(words, " acquire")),
            does_both || strstr(words, " release"));
  if (!memory->is_store)
    step->release = masked(step->release, ~(DIRTY | WRITE_BACK));
}

// ---- From the source's fences to its anchors

// On the way from the fences to an anchor: forward for a release, backward for an acquire.
typedef struct {
  Fenced fenced;
  unsigned touched; // what the plain accesses since the other anchor bear on
} Flow;

static unsigned bears_on(const Step *access, bool is_forward) {
  unsigned effects = access->effects;
  if (!is_forward)
    return effects & GLOBAL_READ ? ~0U : ~(unsigned)STALE;
  // A stack object may be moved to LDS.
  return effects | (effects & GLOBAL_WRITE ? DIRTY | WRITE_BACK : 0) |
         (effects & SCRATCH_WRITE ? LDS : 0);
}

static void pass_step(Step *step, Flow *flow, bool is_forward) {
  Need *near = &flow->fenced.near, *far = &flow->fenced.far;
  if (step->kind == STEP_FENCE) {
    Need need = is_forward ? step->release : step->acquire;
    *near = (Need){near->sure | need.sure, near->maybe | (need.maybe & flow->touched)};
    *far = (Need){far->sure | need.sure, far->maybe | need.maybe};
  } else if (step->kind == STEP_ACCESS) {
    flow->touched |= bears_on(step, is_forward);
    near->sure &= ~bears_on(step, is_forward);
  } else if (step_is_anchor(step)) {
    *(is_forward ? &step->before : &step->after) = flow->fenced;
    *flow = (Flow){0};
  }
}

// Nothing is sure beyond a block: the target may have paths around it that no lane takes.
static bool join(Flow *into, Flow flow) {
  Flow old = *into;
  into->fenced.near.maybe |= flow.fenced.near.maybe;
  into->fenced.far.maybe |= flow.fenced.far.maybe;
  into->touched |= flow.touched;
  return memcmp(&old, into, sizeof old) != 0;
}

static void spread_fences(Code *code, bool is_forward) {
  uint32_t count = code->cfg.order.count;
  Flow *flows = ARENA_ARRAY(code->model->arena, Flow, count);
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (uint32_t step = 0; step < count; step++) {
      uint32_t at = is_forward ? step : count - 1 - step;
      uint32_t start = code->starts[at], end = code->starts[at + 1];
      Flow flow = flows[at];
      for (uint32_t i = start; i < end; i++)
        pass_step(&code->steps.items[is_forward ? i : end - 1 - (i - start)], &flow, is_forward);
      const CfgBlock *block = code->cfg.order.items[at];
      VEC_EACH (next, is_forward ? &block->successors : &block->predecessors)
        has_changed |= join(&flows[(*next)->position], flow);
    }
  }
}

// ---- From the source's anchors to the target's

// The anchors that no compiler would take for those of another class, in the source and the target.
typedef struct {
  VEC(Step *) sides[2];
} AnchorClass;

static void classify(Code *code, Map *classes, int side) {
  Arena *arena = code->model->arena;
  VEC_EACH (step, &code->steps) {
    if (!step_is_anchor(step))
      continue;
    uintptr_t key = step->kind | step->memory.is_load << 4 | step->memory.is_store << 5 |
                    step->memory.synchronizes << 6 | step->is_seq_cst << 7;
    void **slot = map_slot_ptr(arena, classes, int_to_ptr(key));
    AnchorClass *class = *slot = *slot ? *slot : ARENA_NEW(arena, AnchorClass);
    VEC_PUSH(arena, &class->sides[side], step);
  }
}

// Whether each anchor leads on to the next, so that any layout has them in this order.
static bool is_chain(const Code *code, Step *const *anchors, uint32_t count) {
  uint32_t *marks = ARENA_ARRAY(code->model->arena, uint32_t, code->cfg.order.count);
  for (uint32_t i = 1; i < count; i++) {
    uint32_t from = anchors[i - 1]->block->position, to = anchors[i]->block->position;
    marks[from] = i;
    for (uint32_t at = from; at < to; at++)
      VEC_EACH (next, &code->cfg.order.items[at]->successors)
        marks[(*next)->position] = marks[at] == i ? i : marks[(*next)->position];
    if (marks[to] != i)
      return false;
  }
  return true;
}

static void meet(Fenced *into, Fenced other) {
  into->near = (Need){into->near.sure & other.near.sure,
                      into->near.maybe | other.near.maybe | other.near.sure};
  into->far = (Need){into->far.sure & other.far.sure, into->far.maybe | other.far.maybe};
}

const char *ordering_place_fences(Code *source, Code *target) {
  Map classes = {0};
  const char *doubt = NULL;
  spread_fences(source, true);
  spread_fences(source, false);
  classify(source, &classes, 0);
  classify(target, &classes, 1);
  MAP_EACH (entry, &classes) {
    const AnchorClass *class = entry->value;
    Step *const *from = class->sides[0].items, *const *to = class->sides[1].items;
    uint32_t count = class->sides[0].count;
    Fenced before = count ? from[0]->before : (Fenced){0};
    Fenced after = count ? from[0]->after : (Fenced){0};
    for (uint32_t i = 0; i < count; i++) {
      meet(&before, from[i]->before);
      meet(&after, from[i]->after);
    }
    if (!to && (before.far.maybe || after.far.maybe) && from[0]->kind != STEP_END)
      doubt = "it is not clear where in the target a fence lies";
    bool is_exact = count == class->sides[1].count && is_chain(source, from, count);
    for (uint32_t i = 0; i < class->sides[1].count; i++) {
      to[i]->before = is_exact ? from[i]->before : before;
      to[i]->after = is_exact ? from[i]->after : after;
    }
  }
  return doubt;
}
