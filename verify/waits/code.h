// A function as its counters and caches see it. Private to verify/waits.
#ifndef GISELLE_VERIFY_WAITS_CODE_H
#define GISELLE_VERIFY_WAITS_CODE_H

#include "verify/exec/cfg.h"
#include "verify/waits/waits.h"

// By their names on GFX12. Earlier generations have vmcnt for LOAD and lgkmcnt for DS.
typedef enum {
  COUNTER_LOAD,
  COUNTER_STORE,
  COUNTER_SAMPLE,
  COUNTER_BVH,
  COUNTER_DS,
  COUNTER_KM,
  COUNTER_EXP,
  COUNTER_COUNT
} Counter;

// Accesses of one kind. Those of different queues overtake each other, even on one counter.
typedef enum {
  QUEUE_LOAD,
  QUEUE_STORE,
  QUEUE_SAMPLE,
  QUEUE_BVH,
  QUEUE_FLAT_GLOBAL, // before GFX10, the two halves of a flat access
  QUEUE_FLAT_LDS,
  QUEUE_LDS,
  QUEUE_GDS,
  QUEUE_SCALAR,
  QUEUE_MESSAGE,
  QUEUE_INTERPOLANT,
  // These hold on to the registers that they read.
  QUEUE_EXPORT,
  QUEUE_POSITION,
  QUEUE_PARAMETER,
  QUEUE_GDS_DATA,
  QUEUE_STORE_DATA,
  QUEUE_COUNT,
  QUEUE_NONE = QUEUE_COUNT, // no wait ends it
} Queue;

// What an access does to memory, what may be left undone, and so what an ordering needs done.
typedef enum {
  GLOBAL_READ = 1 << 0,
  GLOBAL_WRITE = 1 << 1,
  LDS_READ = 1 << 2,
  LDS_WRITE = 1 << 3,
  LDS_FILL = 1 << 4, // a load from global memory straight into LDS
  GDS_ACCESS = 1 << 5,
  SCRATCH_WRITE = 1 << 6,
  WRITE_BACK = 1 << 7, // is under way
  // A cache between the wave and that scope holds newer data than memory, or older.
  DIRTY_AGENT = 1 << 8,
  DIRTY_SYSTEM = 1 << 9,
  STALE_GROUP = 1 << 10,
  STALE_AGENT = 1 << 11,
  STALE_SYSTEM = 1 << 12,
  ATOMIC_READ = 1 << 13, // only in `undone`

  GLOBAL = GLOBAL_READ | GLOBAL_WRITE,
  LDS = LDS_READ | LDS_WRITE,
  SHARED = GLOBAL | LDS | LDS_FILL | GDS_ACCESS,
  DIRTY = DIRTY_AGENT | DIRTY_SYSTEM,
  STALE = STALE_GROUP | STALE_AGENT | STALE_SYSTEM,
} Effect;

// Two sets of Effect. To neglect the first is a fault; the second may be needed.
typedef struct {
  uint16_t sure, maybe;
} Need;

// Fences vanish from the code, so what they need is asked of the anchors around them. A plain
// access between the fence and the anchor need not keep to `near`, but all others keep to `far`.
typedef struct {
  Need near, far;
} Fenced;

typedef enum {
  STEP_OTHER,
  STEP_WAIT,
  STEP_FENCE,
  STEP_CACHE,
  STEP_ACCESS, // a plain one
  // Anchors: where waves can synchronise, or where other code goes on.
  STEP_ATOMIC,
  STEP_BARRIER,
  STEP_SIGNAL, // the halves of a barrier on GFX12
  STEP_ARRIVAL,
  STEP_CALL,
  STEP_RETURN,
  STEP_END,
  STEP_ENTRY,
} StepKind;

// The registers of one class of results are written in the order of their accesses.
typedef enum { WRITER_ANY, WRITER_VMEM, WRITER_SAMPLER, WRITER_BVH, WRITER_LDS } Writer;

typedef enum { GRAVITY_NONE, GRAVITY_DOUBT, GRAVITY_FAULT } Gravity;

typedef struct Step Step;

typedef struct {
  Gravity gravity;
  const char *what;          // a phrase that `cause` completes
  const MirOperand *operand; // its subject, or NULL
  const Step *cause;         // or NULL
} Problem;

enum { NO_WAIT = UINT8_MAX };

struct Step {
  const MirInstr *instr; // NULL at the entry
  const CfgBlock *block;
  StepKind kind;
  uint8_t counts[COUNTER_COUNT]; // waited for before it issues
  uint8_t drains;                // a bit for each counter that must be at zero by then
  bool is_soft, awaits_fills, frees_vgprs;
  uint16_t queues; // a bit for each that it enters
  uint16_t effects;
  Writer writer;
  MirMemoryOperand memory; // the one in LDS, if there are several
  // Of an atomic, a fence, or a volatile access to global memory.
  CacheScope scope, policy; // what it asks for, and what its cache policy gives
  Need release, acquire;
  bool is_seq_cst, is_volatile;
  Fenced before, after; // of an anchor
  // What pending_run finds.
  Problem data, order;
  uint16_t undone, surely_undone; // the effects that may be pending when it issues
  const Step **undone_by;         // for each of those, by the number of its bit
};

// What the subtarget and the function's attributes decide.
typedef struct {
  Arena *arena;
  const Machine *machine;
  const Subtarget *subtarget;
  bool is_entry;    // no caller has accesses in flight
  bool is_one_wave; // its work-group
  bool is_split;    // the waves of a work-group may lie behind different caches
  bool skips_invalidates;
} Model;

typedef struct {
  const Model *model;
  const MirFunction *function;
  Cfg cfg;
  VEC(Step) steps;     // block by block, in cfg.order
  uint32_t *starts;    // by a block's position, and one more: its first step
  unsigned retired;    // from pending_run: the effects that some wait ends
  const char *problem; // NULL, or why not every path is known
} Code;

static inline bool is_gfx1250(const Model *model) {
  return subtarget_has_feature(model->subtarget, "gfx1250-insts");
}
static inline bool step_is_anchor(const Step *step) { return step->kind >= STEP_ATOMIC; }

static inline bool instr_is_fence(const MirInstr *instr) {
  return string_equal(instr->opcode, "G_FENCE") || string_equal(instr->opcode, "ATOMIC_FENCE");
}
// si-insert-waitcnts has yet to make it a real one, or to drop it.
static inline bool wait_is_soft(const MirInstr *wait) {
  return string_ends_with(wait->opcode, "_soft") || string_ends_with(wait->opcode, "_lds_direct");
}

// ---- stage.c

typedef struct {
  Gravity data, order; // how much the target's own problems count, at most
  const char *hedge;   // what stands before one that counts less for that
  bool compares;       // what the source has waited for before other waves can tell, so must it
  bool keeps_data;     // that goes for registers too
  bool has_fences;     // the source's have become waits and cache operations
  bool has_caller;
} Duties;

Duties stage_duties(const Machine *machine, const MirFunction *source, const MirFunction *target,
                    unsigned span);

// ---- decode.c

// False if the function's control flow is not modelled.
bool code_decode(const Model *model, const MirFunction *function, Code *code);
Counter queue_counter(const Model *model, Queue queue);
// How many accesses it can count. One more stalls the wave.
uint8_t counter_capacity(const Subtarget *subtarget, Counter counter);
// The caches between a wave and that scope, of DIRTY and STALE.
unsigned scope_caches(const Model *model, CacheScope scope);

// ---- ordering.c

// Sets the scope and the needs of an atomic or a fence.
void ordering_decode(const Code *code, Step *step, unsigned spaces);
// Asks of the target's anchors what the source's fences need. NULL, or why that cannot be done.
const char *ordering_place_fences(Code *source, Code *target);

// ---- pending.c

// Follows every path, and notes each step's problems.
void pending_run(Code *code);

#endif
