// Memory in a proof. See docs/memory.md.
//
// Each address is named as a base and a constant. A load finds what its own function has stored
// there, or else a variable for the bytes in memory, which both functions share. The claim then
// shows that the bytes written are the same, and that whatever has changed places was independent.
// Every guess on the way becomes part of the claim, so a wrong one costs a proof and never
// soundness.
#ifndef GISELLE_VERIFY_REFINE_ACCESSES_H
#define GISELLE_VERIFY_REFINE_ACCESSES_H

#include "verify/refine/pair.h"

enum { ACCESS_SAMPLES = 32 };

typedef struct MemoryAccess MemoryAccess;
typedef VEC(MemoryAccess *) AccessVec;

// The addresses that are a constant apart.
typedef struct {
  uint32_t id;
  Lanes address;
  Space space;
  const MemoryAccess *view; // NULL outside SPACE_BUFFER
  AccessVec in_source;
  const MirInstr *origin; // of the source's pointers, or NULL
  bool is_object;         // that is a global or a stack object
  bool is_noalias;        // or an argument through which alone its bytes are reached
  bool is_claimed;        // by the target
} Base;

struct MemoryAccess {
  Event *event;
  uint32_t position; // among its function's
  bool is_target;
  Space space;
  Base *base;         // NULL for a signal
  MemoryAccess *view; // in SPACE_BUFFER: the first access with the same view
  bool is_claimed;    // of such a first one: by the target
  int64_t offset;
  uint64_t step;         // the constant that its address is spelt with
  uint64_t interference; // of a load: how much that it might see was written before it
  bool is_guessed;       // its base and offset
  bool is_ordered;       // it keeps its place among its like, and has one partner
  bool reads_memory;     // a load that did not find all its bytes in the function's own stores
  bool is_in_frame;      // nobody else sees it
  const Term *frame;     // then: NULL, or the address of the stack object that it lies in
  Lanes stored;          // of a load: what its function has left there, if that is known
  MemoryAccess *partner; // of an ordered one, in the other function
};

// Bytes that a load of the target takes to be those that one of the source has found.
typedef struct {
  MemoryAccess *source, *target;
  int64_t offset;
  unsigned bytes;
} SharedBytes;

struct Accesses {
  AccessVec lists[2]; // of the source and of the target
  VEC(Base *) bases;
  AccessVec views;
  VEC(SharedBytes) shared;
  Map by_address; // term -> MemoryAccess, the first with that address
  Map cells;      // byte -> Cell
  TermSamples *samples, *small_samples;
  uint32_t first_unpaired; // among the source's
  unsigned frame_choices;
  bool loads_poison;
  bool has_private_frame;
};

static inline const void *accesses_byte_key(const Base *base, int64_t offset) {
  return int_to_ptr((uint64_t)base->id << 32 | (uint32_t)offset);
}
static inline bool access_writes(const MemoryAccess *access) {
  return access->event->kind != EVENT_LOAD;
}
static inline bool access_covers(const MemoryAccess *access, int64_t offset) {
  return access->offset <= offset && offset < access->offset + access->event->bytes;
}

// ---- addresses.c

void accesses_begin(Pair *pair);
void accesses_end(Pair *pair);
TermSamples *accesses_samples(Pair *pair);
// Sets the base, the offset, and whether it is in the frame.
void access_locate(Pair *pair, State *e, MemoryAccess *access);
// Makes a guess about the access part of what is to be proved.
void access_confirm(Pair *pair, const MemoryAccess *access, const char *label, Lanes guess,
                    Lanes value);
// The address of the byte with that offset from the base.
Lanes base_address(Pair *pair, const Base *base, int64_t offset);
// Whether the bytes of two accesses can meet, for all that their bases and spaces say.
bool accesses_may_overlap(const MemoryAccess *a, const MemoryAccess *b);
// Whether `effect` must stay on its side of `other` wherever their bytes are.
bool access_is_barrier_to(const MemoryAccess *effect, const MemoryAccess *other);
// Whether it could matter which of the two comes first.
bool accesses_conflict(Pair *pair, const MemoryAccess *a, const MemoryAccess *b);

// ---- views.c

// Sets the view of an access through a descriptor.
void view_locate(Pair *pair, MemoryAccess *access);
// Whether two accesses to one byte pass the same range checks and caches.
bool views_agree(const MemoryAccess *a, const MemoryAccess *b);
// What must hold, beyond its address, of a target's access that stands for the source's.
void view_check(Pair *pair, const MemoryAccess *source, const MemoryAccess *target);
// Where those bytes lie in global memory. It has no lanes if that is never known.
ViewTarget views_locate_bytes(Pair *pair, const MemoryAccess *access, int64_t offset,
                              unsigned bytes);
// That a run can tell where each access to a buffer leads. On a whole wave it asks nothing.
const Term *views_are_plain(Pair *pair, bool may_be_outside);
// Makes the descriptors of buffers valid and large, as far as they are inputs.
void views_make_plain(Pair *pair, TermModel *model, unsigned stride);
// Appends the terms that it sets.
void views_list_descriptors(Pair *pair, TermVec *terms);

// ---- frame.c

// Whether such a pointer is stored or cast, so that it may come back where it is not recognised.
bool pointers_may_escape(const MirFunction *function, unsigned address_space);
// Sets whether a private access is in the frame, and in which object.
void frame_locate(Pair *pair, State *e, MemoryAccess *access, Lanes address);
// That no other access of the source reaches the frame.
void frame_check_privacy(Pair *pair);

// ---- loads.c

// The `load` of an Environment, whose context is the pair.
void accesses_perform(void *context, State *e, Event *event);
// Whether two conditions on a lane agree on samples.
bool accesses_seem_to_agree(Pair *pair, Guard a, Guard b);
// What is loaded may not be known when the address is chosen, which only a shared load ensures.
void accesses_check_choices(Pair *pair);
// Whether the event needs no counterpart, because it leaves no trace in such a target.
bool accesses_may_drop(const Pair *pair, const Event *event);

// ---- effects.c

void accesses_claim(Pair *pair);

// ---- access_checks.c

// That each access of the target is safe, is modelled, and promises no more than the source's.
void accesses_check(Pair *pair);

// ---- run.c

// The observations of memory on a concrete wave.
void memory_observe_run(Pair *pair);
// What one function has done there, with a label for each.
void memory_list_effects(Execution *execution, StringVec *labels, ObservedVec *values);
// NULL, or why a run on a concrete wave is no ground for a counterexample.
const char *memory_uncertainty(const Pair *pair);

// ---- inputs.c

// A memory in which the source loads what it does in the model, as far as addresses allow.
MemoryImage *memory_from_model(Pair *pair, TermModel *model);
// Inputs whose words are small and aligned. For the first seeds they are mostly different, so that
// pointers lie apart.
enum { MEMORY_SCATTERED_SEEDS = 3 };
TermModel *memory_scattered_model(Pair *pair, uint32_t seed);
// NULL, or a sample on which `fails` holds, with whatever the source's addresses are made from
// scattered likewise. Few other samples are aligned and in bounds. The caller frees it.
TermModel *memory_scattered_sample(Pair *pair, const Term *fails);
// Conditions under which a counterexample is more likely to hold when it is replayed, best first.
enum { MEMORY_TELLING_COUNT = 3 };
void memory_telling_inputs(Pair *pair, const Term *conditions[MEMORY_TELLING_COUNT]);

// ---- text.c

// "global[0x1000:4]", with the lane after private memory if several are active.
const char *memory_place_name(Wave *wave, ByteAddress at, unsigned count);
// How many bytes of a sorted list that ends with NULL lie side by side, up to `most`.
unsigned memory_run_length(const MemoryByte *const *bytes, unsigned most);
// Appends the memory that a concrete wave started with, as the two sides of assignments.
void memory_list_inputs(Wave *wave, StringVec *names, StringVec *values);
// Reads "global[0x1000:4]", or "global[0x1000]" for four bytes. False if the text is no such place.
bool memory_read_place(const char *text, ByteAddress *at, unsigned *count);

#endif
