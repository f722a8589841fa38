// The state of a function while it is turned into terms. A function that returns false has set the
// encoding's status and reason.
#ifndef GISELLE_VERIFY_EXEC_STATE_H
#define GISELLE_VERIFY_EXEC_STATE_H

#include "verify/exec/cfg.h"
#include "verify/exec/execute.h"

// One write to a register, over the earlier ones that it may not have replaced.
typedef struct Version {
  struct Version *earlier;
  Guard path;
  const Guard *lanes; // NULL if it is one value for the wave
  Lanes content;
  unsigned offset;   // of a physical register's bits in `content`
  const void *input; // the register whose input it is, until `content` is first needed
  TermVec undef;     // the variables in it that each use draws afresh
  uint32_t step;
  bool is_dead, is_read;
} Version;

// A virtual register, the incoming value of a phi, or 32 bits of a physical register.
typedef struct {
  Version *latest; // NULL until it is written
  bool has_place;
  Place place;
} Slot;

typedef struct Waterfall Waterfall;

struct State {
  ExecutionContext context[1];
  Wave *wave;
  Arena *arena;
  TermGraph *graph;
  Guards *guards;
  const MirFunction *function;
  Cfg cfg;
  Execution *out;
  const Term *never;
  Slot *virtuals, *arrivals; // by register
  Map physicals;
  Map spills;                   // a place in a spill slot -> Slot
  unsigned used[PHYS_AGPR + 1]; // see registers_used; 0 until it is known
  VEC(Event *) outgoing;        // stores of the arguments of the next call
  Map inputs;                   // register -> Lanes
  Map table_entries;            // the address of one in the global offset table -> its symbol
  Map in_whole_wave;            // the generic instructions that run in all lanes
  Predicate outside_whole_wave; // around the one in hand
  Guard *helpers;               // NULL, or for each modelled lane when it computes without effects
  Guard *trapped;               // NULL, or for each modelled lane when it has run into a trap
  uint32_t made_up;             // dwords that S_NOP has defined in a run
  Map undef_origins;            // variable -> one more than its index in Execution.choices

  // Of the instruction in hand.
  const MirInstr *instr;
  Predicate when;
  Waterfall *waterfall; // NULL, or the loop that it is in, where uniform values are the lane's own
  bool keeps_undef;     // it reads an address, for which tests use one undefined value many times
  TermVec drawn;        // the undefined bits that its results may depend on
  unsigned lane;        // of the bits that are being left unspecified
  bool chooses_uniform;
};

// Whether the wave executes the instruction in hand. Generic code is run by lanes alone.
static inline Guard state_runs(const State *e) {
  return e->instr && mir_is_generic(e->instr) ? e->when.any : e->when.path;
}

// ---- execute.c

// False if the terms have grown too large.
bool state_has_room(State *e);
// Starts a step. False if a limit has been reached.
bool state_begin(State *e, const MirInstr *instr);
// Any instruction but those of control flow.
bool step_next(State *e, const MirInstr *instr);
// Where a block ends that has no successor.
void step_end_of_block(State *e, const CfgBlock *block);
bool state_fail(State *e, ExecutionStatus status, const char *format, ...) PRINTF_LIKE(3, 4);
const Term *state_choose(State *e, unsigned width, const Element *beside, bool extends);
// The behaviour is undefined if the condition holds in an active lane.
void state_undefined_if(State *e, Spread spread, const Term *const *lanes);

// What is not modelled happens if the condition, one bit, holds in an active lane.
void state_doubt_if(State *e, Lanes condition, const char *reason);

// ---- predicate.c

Predicate predicate_start(Wave *wave);
// With that mask as $exec.
Predicate predicate_with_exec(Wave *wave, Predicate when, const Term *exec);
// With those lanes active, which must imply the path.
Predicate predicate_with_lanes(Wave *wave, Guard path, const Guard *lanes);
// If the wave branches on the condition.
Predicate predicate_if(Wave *wave, Predicate when, Guard condition);
// Either, or both in different lanes. A zeroed predicate never holds.
Predicate predicate_join(Wave *wave, Predicate a, Predicate b);
// Every modelled lane, active or not.
Predicate predicate_all_lanes(Wave *wave, Predicate when);
void state_enter(State *e, Predicate when);
bool state_set_exec(State *e, const Term *exec);

// ---- slots.c

// In the lanes that are running if `per_lane`, and else for the wave if it is.
Version *slot_write(State *e, Slot *slot, Lanes content, bool per_lane);
// What the running lanes find there. The slot must have been written. For a physical register,
// `offset` receives where its bits are in the result; it is NULL for any other slot.
Lanes slot_read(State *e, Slot *slot, unsigned *offset);
// What 32 bits of a physical register held at the start.
Lanes slot_input(State *e, PhysKind kind, unsigned dword);
// Whether it has been written on every path that leads here.
bool slot_is_written(State *e, const Slot *slot);

// ---- undef.c

// Makes the bits that were left unspecified from `first` on undefined, and not just arbitrary.
void undef_mark(State *e, uint32_t first);
// Sets `version->undef` from what the instruction in hand has drawn.
void undef_record(State *e, Version *version);
// The value that one more use sees.
Lanes undef_draw(State *e, Version *version);
// For an instruction that may use one element many times: each of these is a use of its own.
Lanes undef_draw_elements(State *e, Lanes content);
// The results of the instruction in hand are the same for all their uses.
static inline void undef_freeze(State *e) { e->drawn.count = 0; }

// ---- lanes.c

static inline Spread spread_join(Spread a, Spread b) { return a > b ? a : b; }
static inline unsigned lanes_count(const State *e, Spread spread) {
  return spread == SPREAD_UNIFORM ? 1 : e->wave->count;
}
static inline unsigned lanes_width(Lanes content) { return value_width(content.lanes[0]); }

Lanes lanes_uniform(State *e, const Term *bits, const Term *poison);
// With one term for each lane of that spread.
Lanes lanes_of_terms(State *e, Spread spread, const Term *const *lanes);
Lanes lanes_unspecified(State *e, Shape shape, bool uniform);
Lanes lanes_undef(State *e, unsigned width, bool uniform);
// `conditions` has a term for each modelled lane, or NULL where either will do. They may be known
// to be `uniform` although they are spelt with a lane's variables.
Lanes lanes_select(State *e, const Term *const *conditions, bool uniform, Lanes a, Lanes b);
Lanes lanes_extend(State *e, Lanes content, unsigned width, bool is_signed);
Lanes lanes_binary(State *e, TermOp op, Lanes a, Lanes b);
Lanes lanes_extract(State *e, Lanes content, unsigned low, Shape shape);
// The bits from `low` up, each with the poison that it had.
Lanes lanes_slice(State *e, Lanes content, unsigned low, unsigned width);
Lanes lanes_join(State *e, const Lanes *parts, size_t count);
Lanes lanes_insert(State *e, Lanes whole, unsigned low, Lanes part);
// Truncates, or pads with unspecified bits.
Lanes lanes_resize(State *e, Lanes content, unsigned width, Home home);
// Truncates, or pads with zeros.
Lanes lanes_zero_extend(State *e, Lanes content, unsigned width);
// Poison becomes unspecified bits.
Lanes lanes_freeze(State *e, Lanes content);
Lanes lanes_without_poison(State *e, Lanes content);
// Between the two forms of a lane mask. Each accepts either.
Lanes lanes_as_bits(State *e, Lanes content);
Lanes lanes_as_mask(State *e, Lanes content);
// The mask of the active lanes in which the one-bit value is set.
Lanes lanes_ballot(State *e, Lanes content);
Lanes lanes_first(State *e, Lanes content);
// Whether the value is not zero, as one bit.
Lanes lanes_nonzero(State *e, Lanes content);
// Fill `lanes` with a term for each modelled lane.
void lanes_terms(State *e, Lanes content, const Term **lanes);
void lanes_poison(State *e, Lanes content, const Term **lanes);

// ---- registers.c

// False unless the operand is a physical register that is known.
bool registers_physical(const State *e, const MirOperand *operand, PhysRegister *reg);
// One more than the highest SGPR, VGPR or AGPR that the function names.
unsigned registers_used(State *e, PhysKind kind);
// Of 32 bits of a physical register, which holds its input until it is written.
Slot *registers_dword(State *e, PhysKind kind, unsigned dword);
Lanes registers_read_physical(State *e, PhysRegister reg);
// What was read at that place, as registers_read_typed gives it.
Lanes registers_as_typed(State *e, const Place *place, Lanes content);
bool registers_find_place(State *e, const MirOperand *operand, Place *place);
static inline bool registers_place(State *e, const MirOperand *operand, Place *place) {
  if (operand->kind != MIR_VREG || operand->subreg || !e->virtuals[operand->reg].has_place)
    return registers_find_place(e, operand, place);
  *place = e->virtuals[operand->reg].place;
  return true;
}
// The slot of the operand's register, or of its first 32 bits.
Slot *registers_slot(State *e, const MirOperand *operand, const Place *place);
// As it was written, which may be narrower or wider than the place, or lane bits.
bool registers_read(State *e, const MirOperand *operand, Place *place, Lanes *content);
// All the bits of the register, as a machine instruction sees them.
bool registers_read_bits(State *e, const MirOperand *operand, Lanes *content);
// In the shape of its type, as a generic instruction sees it; all its bits if it has none.
bool registers_read_typed(State *e, const MirOperand *operand, Lanes *content);
// What the scalar register takes of a value that may vary.
bool registers_make_scalar(State *e, const MirOperand *operand, Lanes *content);
bool registers_write(State *e, const MirOperand *operand, Lanes content);

// ---- One kind of instruction each

typedef bool StepFunction(State *e);

// COPY, REG_SEQUENCE and the like; NULL for another opcode.
StepFunction *step_find_move(const char *opcode);
bool step_generic(State *e);
bool step_generic_record(State *e, const Semantics *semantics);
bool step_machine(State *e);
// Whether a machine instruction writes or reads a VGPR in lanes that are turned off.
bool step_ignores_exec(const MirInstr *instr);
// For an instruction with no Semantics record: whether it is a memory instruction, a signal or the
// move of an address.
bool step_is_memory(State *e);
bool step_memory(State *e);
bool step_address_cast(State *e);
bool step_dynamic_alloca(State *e);
// The address of a stack object or a global, or NULL if the operand is neither.
const Term *symbol_address(State *e, const MirOperand *operand, unsigned width);
// The value of an immediate operand; NULL if it is none.
const Term *step_immediate(State *e, const MirOperand *operand);

// ---- step_call.c

typedef VEC(MirOperand) MirOperandVec;
bool step_call(State *e, bool is_tail);
// A def of each register that the callee may change.
MirOperandVec call_clobbers(State *e, const MirInstr *call);
bool step_inline_asm(State *e);
bool step_nop_defs(State *e);

// ---- step_spill.c

bool spill_is_pseudo(const MirInstr *instr);
// The part of a spill slot that an instruction saves to or restores from.
typedef struct {
  uint32_t object; // one more than its number; 0 once it has its place in the frame
  int64_t offset;
  unsigned dwords;
  bool is_scalar;
} Spill;
// Whether that goes for the loads and stores of a frame that is laid out.
bool spills_are_registers(const State *e);
bool spill_find(State *e, const MirInstr *instr, Spill *spill);
Slot *spill_slot(State *e, const Spill *spill, unsigned dword);
// False unless the event is such a load or store.
bool spill_perform(State *e, Event *event);
bool step_spill(State *e);

// ---- step_parameters.c

bool step_parameter(State *e);
// NULL unless the operand is a parameter_immediate.
const Term *step_parameter_immediate(State *e, const MirOperand *operand);

// ---- step_floats.c

// Set up for the instruction in hand.
struct Floats *state_floats(State *e);
// What the instruction in hand writes to `place`, with its fast-math flags applied.
Lanes step_flag_result(State *e, const Place *place, Lanes content);

// ---- step_matrix.c

// Stands for the terms of all lanes, as the operand of the instruction in hand.
const Term *matrix_summarise(State *e, const Term *const *lanes);
// On the abstract lane, two of them are equal if their operands are in every lane.
bool matrix_is_summary(const Wave *wave, const Term *term);
// What the lane in hand gets from the function of that name.
const Term *matrix_result(State *e, const char *name, unsigned width, const Term *summary,
                          const Term *own);

// ---- step_pixel.c

// The lanes that share a quad with one of the mask's.
const Guard *pixel_quads_of(State *e, const Term *mask);
// Those of them that are no helpers.
const Guard *pixel_live_lanes(State *e, const Guard *lanes);
bool pixel_changes_lanes(const MirInstr *instr);
// Turns on the helpers of a function that asks for them.
bool pixel_start(State *e);
StepFunction *pixel_find_intrinsic(const char *name);

// ---- step_whole_wave.c

bool step_whole_wave_function(State *e);
// Whether the instruction asks for its operand to be computed in all lanes.
bool whole_wave_is_result(const MirInstr *instr);
// Fills `in_whole_wave`.
bool whole_wave_start(State *e);
bool whole_wave_step(State *e, StepFunction *step);
StepFunction *whole_wave_find_intrinsic(const char *name);

// ---- step_mode.c

// Whether the instruction sets denormal bits of $mode to constants, or the base of flat scratch.
bool step_is_mode_switch(const MirInstr *instr);
bool step_mode_switch(State *e);

// ---- flow.c

bool flow_run(State *e);
// One block, under its entry in `pending`, to which it adds its edges. That goes by position.
bool flow_run_block(State *e, const CfgBlock *block, Predicate *pending);
// Whether the register at that place holds all the bits of a lane mask, inactive lanes too.
bool flow_holds_mask(const State *e, const MirInstr *def, const Place *place);

// ---- abi.c

// Whether the instruction in hand only fetches what describes the wave's scratch.
bool abi_finds_scratch(const State *e);
// What happens before the first instruction.
bool abi_start(State *e);
// At the end: false if the function takes its arguments in a way that is not modelled.
bool abi_check(State *e);
// Whether every version of LLVM has a callee preserve the register.
bool abi_preserves(const State *e, bool is_graphics, PhysKind kind, unsigned number);
// The private address that the stack pointer holds now.
Lanes abi_stack_top(State *e);
// That of the base from which the offsets of the stack objects count.
uint64_t abi_frame_align(const MirFunction *function);
// From the stack pointer on entry, with the room to align that base.
uint64_t abi_frame_size(const MirFunction *function);
// Of those on the stack, from the stack pointer on entry. `function` may be NULL.
int64_t abi_arguments_end(const MirFunction *function);
// Whether the object lies in the frame, apart from the other objects, and above the arguments of
// both functions. `source` may be NULL.
bool abi_has_room(const MirFunction *function, const MirFunction *source,
                  const MirStackObject *object);
// Doubts a kernel's descriptor of its scratch, in `reg`, unless that is built as the ABI says.
void abi_check_scratch(State *e, PhysRegister reg);
// What a register holds at the start.
Lanes abi_input(State *e, PhysKind kind, unsigned dword);
// NULL unless the load reads where the dispatch has put the apertures, as it does before GFX9.
const Term *abi_loaded_aperture(State *e, const Event *load);
// NULL unless the intrinsic reads an argument of the dispatch, such as a work-item id.
StepFunction *abi_find_intrinsic(const char *name);
// Whether the instruction asks the hardware which cluster of work-groups it is in.
bool abi_reads_cluster(const MirInstr *instr);
bool abi_step_cluster(State *e);

#endif
