// The wave that a function runs on: which lanes are modelled, their inputs, and lane masks.
//
// An abstract wave has one lane of unknown number, which stands for each lane in turn. What other
// lanes contribute is a variable, so a proof holds but a counterexample may be spurious. An
// explicit wave lists its lanes and is exact for every `exec` within them.
#ifndef GISELLE_VERIFY_EXEC_WAVE_H
#define GISELLE_VERIFY_EXEC_WAVE_H

#include "core/isa/registers.h"
#include "verify/exec/wave/guard.h"
#include "verify/spec/value.h"

enum { WAVE_MAX_LANES = 64 };

// One 32-bit register, or $scc, at the start. A scalar one has only lanes[0].
typedef struct {
  PhysKind kind;
  unsigned dword;
  uint32_t lanes[WAVE_MAX_LANES];
} RegisterValue;

typedef struct MemoryImage MemoryImage;

// Registers that are not listed hold zero.
typedef struct {
  uint64_t exec;
  VEC(RegisterValue) registers;
  MemoryImage *memory; // NULL if it is all zero
  Map placements;      // for a function that is run alone; see ExecutionContext
} WaveState;

typedef struct {
  PhysKind kind;
  unsigned dword;
  const Term **lanes; // one for each modelled lane, or one in all for a scalar register
} WaveInput;

typedef struct {
  Arena *arena;
  TermGraph *graph;
  Guards *guards;
  unsigned size;  // 32 or 64
  unsigned count; // of modelled lanes; "lane" below is an index among them
  uint8_t numbers[WAVE_MAX_LANES];
  const Term *abstract_lane; // its number; NULL in an explicit wave
  const Term *exec;          // at the start
  Guard starts[WAVE_MAX_LANES];
  // If false, only the lanes that start active matter, and terms take it that they do.
  bool exec_changes;
  bool is_partial;        // it has a `state`, and leaves lanes out
  const WaveState *state; // NULL when the inputs are variables
  VEC(WaveInput) inputs;  // in order of first use
  Guard running;          // the abstract lane, at the instruction in hand
  unsigned crossings;     // how often it has asked about other lanes
  Map float_bits;         // see Floats.shared
  Map input_index, lane_bits, varying, uniform, assumed_uniform, stand_ins, images;
} Wave;

void wave_init_abstract(Wave *wave, Guards *guards, unsigned size, bool exec_changes);
// Models the lanes that are set in `lanes`, of which any may start active.
void wave_init_explicit(Wave *wave, Guards *guards, unsigned size, uint64_t lanes,
                        bool exec_changes);
// The inputs are the constants of `state`, which must outlive the wave.
void wave_init_concrete(Wave *wave, Guards *guards, unsigned size, const WaveState *state,
                        bool all_lanes);

// Whether it is the abstract lane on which verify/interp compiles a block for a concrete wave.
static inline bool wave_is_compiled(const Wave *wave) { return wave->state && wave->abstract_lane; }
static inline bool wave_is_per_lane(PhysKind kind) {
  return kind == PHYS_VGPR || kind == PHYS_AGPR;
}
static inline const void *wave_register_key(PhysKind kind, unsigned dword) {
  return int_to_ptr(dword << 8 | (kind + 1));
}
static inline PhysRegister wave_key_register(const void *key) {
  PhysKind kind = (PhysKind)(((uintptr_t)key & 0xff) - 1);
  return (PhysRegister){kind, (unsigned)((uintptr_t)key >> 8), 0, kind == PHYS_SCC ? 1 : 32};
}
// The register's entry in `state`, which is added if it is missing.
RegisterValue *wave_state_register(Arena *arena, WaveState *state, PhysKind kind, unsigned dword);
// What a register holds at the start.
const Term *const *wave_input(Wave *wave, PhysKind kind, unsigned dword);

// A new variable. One that is not `uniform` belongs to a single lane.
const Term *wave_fresh(Wave *wave, unsigned width, const char *name, bool uniform);
// 32 bits wide.
const Term *wave_lane_number(Wave *wave, unsigned lane);
// A guard of that lane as a term.
const Term *wave_condition(Wave *wave, Guard guard, unsigned lane);
static inline const Term *wave_starts_active(Wave *wave, unsigned lane) {
  return guard_term(wave->guards, wave->starts[lane]);
}

// ---- masks.c

// The lane's bit of a uniform `mask`. Unless exec changes, it is right only in an active lane.
const Term *wave_lane_bit(Wave *wave, const Term *mask, unsigned lane);
// The same in any lane.
const Term *wave_exact_bit(Wave *wave, const Term *mask, unsigned lane);
// The same without regard to how the mask was made.
const Term *wave_indexed_bit(Wave *wave, const Term *mask, unsigned lane);
// The mask of the lanes in which the guard holds. There is one guard for each modelled lane.
const Term *wave_mask(Wave *wave, const Guard *lanes);
// Whether a mask has a lane.
Guard wave_any_lane(Wave *wave, const Term *mask);
// Whether the term is made of masks by bitwise operators.
bool wave_is_mask(const Wave *wave, const Term *term);

// In these, `lanes` has a term for each modelled lane, and `exec` is the current one.
// The mask of the active lanes in which the condition holds.
const Term *wave_ballot(Wave *wave, const Term *exec, const Term *const *lanes);
const Term *wave_any(Wave *wave, const Term *exec, const Term *const *lanes);

// ---- lanes.c

const Term *wave_first_lane(Wave *wave, const Term *exec, const Term *const *lanes);
// The term of the lane with that number, if that is modelled.
const Term *wave_read_lane(Wave *wave, const Term *const *lanes, const Term *number);

// The rest is for an abstract wave.
void wave_set_running(Wave *wave, Guard running);
// `term` may be taken to be the same in all the lanes that are running.
void wave_assume_uniform(Wave *wave, const Term *term);
// Whether `term` mentions nothing that belongs to one lane.
bool wave_is_uniform(Wave *wave, const Term *term);
// A variable, or a function of `argument`, for what the other lanes make of `term`.
const Term *wave_stand_in(Wave *wave, const char *kind, const Term *term, unsigned width,
                          const Term *argument);
// The `term` of a stand-in; NULL for anything else.
const Term *wave_stand_in_operand(const Wave *wave, const Term *stand_in);

#endif
