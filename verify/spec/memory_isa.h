// The instructions of Memory.td.
#ifndef GISELLE_VERIFY_SPEC_MEMORY_ISA_H
#define GISELLE_VERIFY_SPEC_MEMORY_ISA_H

#include "core/mir/mir.h"
#include "verify/spec/semantics.h"

typedef enum {
  SPACE_FLAT,
  SPACE_GLOBAL,
  SPACE_REGION,
  SPACE_LOCAL,
  SPACE_PRIVATE,
  SPACE_BUFFER, // behind a descriptor of the source's: a buffer or an image
} Space;
typedef enum { EVENT_LOAD, EVENT_STORE, EVENT_ATOMIC, EVENT_SIGNAL } EventKind;
typedef enum { HALF_NONE, HALF_LOW, HALF_HIGH } Half;

enum { MEMORY_MAX_OPERANDS = 10 };

typedef struct {
  const char *names[MEMORY_MAX_OPERANDS];
  unsigned count;
} OperandNames;

// The subtargets that have an instruction.
typedef struct {
  const char *needs; // a method of the subtarget, or ""
  unsigned since, until;
} Availability;

typedef struct {
  const char *name, *generic; // the opcode that asks for it
  const Semantics *semantics; // NULL if it cannot be evaluated
} AtomicOperation;

// How a register holds the components of a texel, or of an element that a format converts.
typedef struct {
  unsigned mask;          // a bit for each that it holds, from x up
  unsigned width, stride; // the bits of each, and the bits that each takes up; 0 for plain bytes
  int extension;          // what lies above one: 1 zeros, -1 its sign, 0 anything
  bool has_status;        // the next dword says whether the load failed
} Components;

// What an instruction does at its address.
typedef struct {
  Availability available;
  EventKind kind;
  unsigned bytes; // of one element
  bool is_signed, is_to_local;
  Half half;
  Components components;
  const AtomicOperation *operation;
} Access;

// How it is written, and how it forms the address.
typedef struct {
  Availability available;
  OperandNames operands;
  const Semantics *addressing;
  Space space;
  const char *doubt;
  const char *unaligned_feature;
  unsigned alignment;
  bool on_scratch;
} AccessForm;

typedef struct MemoryOpcode {
  const struct MemoryOpcode *next; // another form of the opcode
  const Access *access;
  const AccessForm *form;
} MemoryOpcode;

typedef struct {
  Availability available;
  const char *name;
  OperandNames operands;
  const Semantics *semantics;
  bool per_lane;
  bool is_lowered; // after its last generation, so that no pattern meets it there
  int result_bits; // 0 if it returns nothing, negative for as many as its register has
} Signal;

// An image instruction or intrinsic. Its name says all of this.
typedef struct {
  char name[32]; // "SAMPLE_C_D"
  EventKind kind;
  bool has_sampler;
  bool gathers; // one component of four texels
  bool derives; // it subtracts the coordinates of neighbouring lanes
  bool is_pure; // it reads the descriptors alone
  // Of an instruction, whose operands are a result, data, addresses, descriptors and modifiers.
  Availability available;
  bool has_result;
  unsigned data_dwords, address_dwords, address_count;
  OperandNames modifiers;
} ImageOpcode;

// Threads may share it.
typedef struct MemoryIsa MemoryIsa;

MemoryIsa *memory_isa_new(void);
void memory_isa_free(MemoryIsa *isa);

// Each gives NULL if there is none.
const MemoryOpcode *memory_isa_opcode(MemoryIsa *isa, const char *opcode);
const Signal *memory_isa_signal(MemoryIsa *isa, const char *opcode_or_intrinsic);
const AtomicOperation *memory_isa_atomic(MemoryIsa *isa, const char *generic_opcode);

// Both are false for what is not modelled. The first takes a `name`, the second an opcode.
bool memory_image_operation(const char *name, size_t length, ImageOpcode *image);
bool memory_image_opcode(const char *opcode, ImageOpcode *image);
// Whether one of the words of its name is `word`.
bool memory_image_has(const ImageOpcode *image, const char *word);

// What the subtarget would need to have the instruction, or NULL if it has it.
const char *memory_lacks(const Availability *available, const Subtarget *subtarget);
// TRAIT_LOAD, TRAIT_STORE or both.
unsigned memory_traits(EventKind kind);
// The position of the operand, or -1.
int memory_operand_index(const OperandNames *operands, const char *name);
const char *memory_space_name(Space space);
// LLVM's first address space in it.
unsigned memory_space_number(Space space);
bool memory_form_has_result(const AccessForm *form);
// From LLVM 23 a load to LDS ends in a flag that leaves its waits to the program. NULL if not.
const MirOperand *memory_async_flag(const Access *access, const AccessForm *form,
                                    const MirInstr *instr);
// An input of an Addressing that is no operand of the form and no register.
int64_t memory_fixed_input(Arena *arena, const Subtarget *subtarget, const Access *access,
                           const char *name);
// 0 for a buffer.
unsigned memory_needed_alignment(const Access *access, const AccessForm *form,
                                 const Subtarget *subtarget);

typedef enum { SCOPE_CU, SCOPE_GROUP, SCOPE_AGENT, SCOPE_SYSTEM } CacheScope;
// What `cpol` asks of the caches. It changes no value that a single wave can see.
typedef struct {
  CacheScope scope;  // how far the access is coherent, at least
  bool is_streaming; // non-temporal
  bool returns;      // an atomic is asked for the old value
} CachePolicy;
enum { SCALED_OFFSET = 1 << 11 }; // the bit of $cpol that is no policy
CachePolicy memory_cache_policy(const Access *access, const Subtarget *subtarget, int64_t cpol);

#endif
