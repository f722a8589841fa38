// What a function does to memory and signals outside the wave, as events. See docs/memory.md.
//
// On a concrete wave memory is bytes. On any other, the environment says what each load finds.
#ifndef GISELLE_VERIFY_EXEC_MEMORY_H
#define GISELLE_VERIFY_EXEC_MEMORY_H

#include "verify/exec/state.h"
#include "verify/spec/memory_isa.h"

enum { MEMORY_MAX_BASES = 5, STACK_ALIGN = 16 };

typedef struct {
  const char *name;
  Lanes content;
} EventField;

// How an access goes through a descriptor. Its address is an offset of 32 bits within the view.
typedef struct {
  Lanes operands;   // all else that says where the bytes are
  const char *name; // NULL for a buffer's own bytes; else what makes components of them
  unsigned policy;  // the cache controls
  bool swizzles;    // the descriptor may scatter the bytes of a buffer
  bool is_scalar;   // it asks for the range check of a scalar load
  bool is_racing;   // a load that others may write to, although its instruction does not say so
  // If it subtracts coordinates across a quad: those, and the same in lanes that are off too.
  Lanes coordinates, everywhere;
  const Guard *live; // then: NULL, or the lanes that are no helpers, if there are any
} View;

// A Lanes that does not apply has no `lanes`.
struct Event {
  EventKind kind;
  const char *name; // of a signal
  const AtomicOperation *operation;
  const MirInstr *instr;
  uint32_t step;
  const Guard *lanes;     // that take part
  Guard runs;             // the wave executes it
  Guard any;              // and has an active lane
  bool is_scalar;         // it is the wave's: a load into an SGPR, or a signal
  bool is_per_lane;       // a signal that lanes send, and that orders no access
  bool is_opaque;         // a call or inline assembly, which may reach private memory too
  bool writes_frame;      // the boundary of a loop that may
  bool ends_wave;         // a trap, even with no lane active
  bool is_pure;           // such a one that only computes its results
  bool is_hint;           // a signal that leaves no instruction, or one that changes no value
  VEC(EventField) fields; // of a signal

  Space space;
  unsigned bytes; // of a signal: of its answer
  MirMemoryOperand promise;
  Lanes address, data, loaded;
  View view;       // in SPACE_BUFFER
  bool is_ordered; // although it is neither volatile nor atomic
  bool has_undef_address, has_undef_data;
  unsigned stated_align; // what the memory operand says, even where `promise` does not rely on it
  // The address, and the pointers that `inbounds` G_PTR_ADDs lead here from.
  Lanes bases[MEMORY_MAX_BASES];
  // Where the pointer comes from, past all arithmetic and casts; NULL if that is not one place.
  const MirInstr *origin;

  // Of a machine instruction.
  bool cannot_fault; // the dispatch makes it
  bool is_pair;      // two elements, which are not accessed at once
  unsigned needs_align;
  Lanes inputs; // all that the address is made from, its base register lowest
  Lanes doubt, crosses;
  const char *doubt_reason;
};

// Where a loop that may write memory begins or ends. It is a signal of this name.
#define LOOP_BOUNDARY "loop"

// The name under which the end of the fixed part of the frame is placed.
#define FRAME_TOP "%top"

// One byte of a concrete memory. Each lane has its own private memory.
typedef struct {
  Space space;
  unsigned lane; // its number
  uint64_t address;
} ByteAddress;

typedef struct {
  ByteAddress at;
  Element value;
  const Event *writer; // NULL until it is written
  const Event *event;  // the last to touch it
  uint32_t step;       // of that event, which a compiled loop reuses
  unsigned lane;       // in which that did
  bool is_aliased;     // accesses have met in it that the IR may promise to be apart
  bool was_unset;      // it was read before it was written
  uint32_t barriers;   // that had been passed then
} MemoryByte;

// The memory at the start. Private memory starts the same in all lanes.
struct MemoryImage {
  Map bytes; // -> MemoryByte
  // For a counterexample, a byte is made up when it is first read. Otherwise it is zero.
  bool invents;
  // Unless this is 0, what is made up looks like a kernel's data, with which loops end soon.
  uint32_t tame_seed;
  Map wishes; // a load of the source -> for each lane number, NULL or what it should find
};

// ---- memory.c

// False unless the address space of that number is modelled.
bool memory_space_of(unsigned address_space, Space *space);
// Whether the address is not a multiple of `align`, a power of two.
const Term *memory_misaligned(TermGraph *graph, const Term *address, unsigned align);
// Whether the function has a generic load, which can tell poison in memory from a value.
bool memory_loads_poison(const MirFunction *function);
// Whether the instruction is anything but a plain load, as far as memory is concerned.
bool memory_has_effect(State *e, const MirInstr *instr);
// Whether the IR may promise that the two do not overlap.
bool memory_may_be_told_apart(const State *e, const Event *a, const Event *b);
// An event for the current instruction, in all active lanes.
Event *event_new(State *e, EventKind kind, bool is_scalar);
// Reads the memory operand, if there is one, for all but the size and the alignment.
void event_read_ordering(State *e, Event *event);
// Whether they export a position and a parameter, which go to different places.
bool event_may_overtake(const Event *position, const Event *parameter);
// Appends the event to the trace and sets what it loaded.
void event_perform(State *e, Event *event);
// The field of that name, which is sought from `position` on. Unknown if the event lacks it.
Lanes event_field(State *e, const Event *event, const EventField *like, uint32_t position);
// Applies a record that leaves nothing unspecified. There is a Lanes for each of its inputs and
// results.
bool memory_apply(State *e, const Semantics *semantics, const Lanes *inputs, Lanes *results);
// A number, an address or all the bits of a register, with no poison and at least `width` bits.
bool memory_read_operand(State *e, const MirOperand *operand, unsigned width, Lanes *content);
// Refuses an instruction that has a def beyond the first `defs`.
bool memory_check_instr(State *e, uint32_t defs);

// ---- bytes.c

// The byte of `bytes` at that place, which has no value if it is new.
MemoryByte *memory_byte(Arena *arena, Map *bytes, ByteAddress at);
// What the byte holds at the start on a concrete wave. `wish` may be NULL.
const Term *memory_initial_byte(Wave *wave, ByteAddress at, const Term *wish);
// The bytes of the map, in order of their place, and then NULL.
const MemoryByte **memory_sorted_bytes(Arena *arena, const Map *bytes);
// Whether all lanes of a concrete wave get one answer.
bool event_is_uniform(const Event *event);
// Performs an access on a concrete wave. Only what is in the wave's arena outlives the event.
void event_execute(State *e, Event *event);

// ---- symbol.c

bool symbol_is_move(const MirInstr *instr);
bool step_symbol_move(State *e);
// The address that a load from the global offset table finds, or NULL.
const Term *symbol_from_table(State *e, const Event *load);
// How many bits a valid private address has.
unsigned symbol_private_bits(const Subtarget *subtarget);
// The high half of the flat addresses that lead into local or private memory.
const Term *symbol_aperture(State *e, Space space);
// The address of the function's own part of the stack, once its frame is laid out.
const Term *symbol_frame_base(State *e);
// A prologue rounds that up for objects that are more aligned than the stack.
const Term *symbol_aligned_frame_base(State *e, uint64_t align);
// The variable for the address of an object on the stack or a global, as `%stack.0` or `@g`.
const Term *symbol_variable(State *e, const char *name, unsigned width);

typedef struct {
  const Term *address;
  uint64_t size;
  bool is_on_stack;
} Object;

// False unless the instruction takes the address of an object of known size.
bool symbol_object(State *e, const MirInstr *origin, Object *object);

// ---- view.c

// Whether buffers may be larger than 4 GiB, which gives descriptors another layout.
static inline bool view_is_wide(const State *e) {
  return subtarget_has_feature(e->context->subtarget, "gfx1250-insts");
}
// A part of an address. Poison in it stands for any value.
bool view_read_operand(State *e, const MirOperand *operand, unsigned width, Lanes *content);
// That of an intrinsic, or of an instruction, which has the bit for swizzling elsewhere.
bool view_read_policy(State *e, Event *event, const MirOperand *policy);
// Where an access leads in global memory. None of it has lanes if a format converts the bytes, or
// if descriptors are wide.
typedef struct {
  Lanes address, is_certain;
  Lanes is_outside; // for certain, so that a load finds zero and a store is dropped
} ViewTarget;
ViewTarget view_find_target(State *e, const Event *event);
// An access to the components that `name` makes of memory. The event's data is a whole register,
// and so is what `loaded` receives.
bool view_perform(State *e, Event *event, const char *name, Components components, Lanes *loaded);
// Gives an intrinsic's results what a load has put in a register.
bool view_write_results(State *e, Components components, Lanes loaded);

// ---- buffer.c

// With a format, which has no lanes if it is the descriptor's, or else with a status.
bool buffer_perform(State *e, Event *event, bool converts, Lanes format, Components components,
                    Lanes *loaded);
// Performs a load, and stores what each lane finds to LDS, side by side from `start` up.
void buffer_perform_to_local(State *e, Event *event, Lanes start);
bool buffer_is_generic(const char *name);
bool step_generic_buffer(State *e, const char *name);

// ---- One kind of instruction each

bool step_generic_access(State *e);
// For Event.origin. NULL if the operand is no pointer.
const MirInstr *memory_origin(State *e, const MirOperand *pointer);
bool image_is_access(const char *name);
bool step_image(State *e, const char *name);
bool step_machine_access(State *e, const MemoryOpcode *opcode);

#endif
