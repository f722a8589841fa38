// Machine instructions in MIR: whether they are well formed, and which operand feeds which port of
// their semantics. The operand layouts of llc 14 to 22 are all understood.
#ifndef GISELLE_VERIFY_SPEC_MACHINE_H
#define GISELLE_VERIFY_SPEC_MACHINE_H

#include "core/amdgpu/amdgpu.h"
#include "verify/spec/memory_isa.h"
#include "verify/spec/semantics.h"

// The opcode table. Threads may share it.
typedef struct Machine Machine;

// Adds the instructions and Semantics records of `options->inputs`, a user's files, to the built-in
// ones. `options` may be NULL. Returns NULL after reporting an error.
Machine *machine_load(const AmdgpuOptions *options, Diagnostics *diagnostics);
// Adds the Semantics records of another target's files, and the instructions that they describe.
bool machine_extend(Machine *machine, const TargetDesc *target, Diagnostics *diagnostics);
void machine_free(Machine *machine);

// The records of the built-in selector and of those files. It may take some milliseconds to read.
const AmdgpuTarget *machine_target(const Machine *machine);
const SemanticsSet *machine_semantics(const Machine *machine);
MemoryIsa *machine_memory(const Machine *machine);
// In the newest layout that the table lists.
bool machine_has_opcode(const Machine *machine, const Subtarget *subtarget, const char *opcode);
// Whether the table lists the opcode with as many operands as the instruction has.
bool machine_has_layout(const Machine *machine, const Subtarget *subtarget, const MirInstr *instr);
// Whether the opcode is known, and only other subtargets have it.
bool machine_lacks_opcode(const Machine *machine, const Subtarget *subtarget, const char *opcode);
const Semantics *machine_find_semantics(const Machine *machine, const char *opcode);
// That of a machine instruction, which may be derived from another. NULL if it has none.
const Semantics *machine_meaning(const Machine *machine, const Subtarget *subtarget,
                                 const char *opcode);

typedef enum {
  // Changes no value: debug notes, CFI, BUNDLE, KILL of a physical register, delays, hints, waits.
  TRAIT_NO_EFFECT = 1 << 0,
  TRAIT_WAIT = 1 << 1,  // for a counter; it has TRAIT_NO_EFFECT too
  TRAIT_CACHE = 1 << 2, // invalidates or writes back a cache, and changes no register
  TRAIT_BRANCH = 1 << 3,
  TRAIT_RETURN = 1 << 4, // a tail call is a call and a return
  TRAIT_CALL = 1 << 5,
  TRAIT_NO_FALLTHROUGH = 1 << 6,
  TRAIT_ENDS_PROGRAM = 1 << 7, // it has TRAIT_RETURN too
  TRAIT_COPY = 1 << 8,
  TRAIT_LOAD = 1 << 9, // of a machine instruction; an atomic has both
  TRAIT_STORE = 1 << 10,
} OpcodeTrait;

// A set of OpcodeTrait. Empty for an opcode that is not known.
unsigned machine_traits(const Machine *machine, const char *opcode);

typedef enum {
  FAULT_OPCODE, // the subtarget lacks it
  FAULT_OPERAND_COUNT,
  FAULT_REGISTER, // of the wrong bank, class, width or alignment, or one that does not exist
  FAULT_CONSTANT, // there is no room for it
  FAULT_LITERAL,  // the hardware would read another number
  FAULT_CONSTANT_BUS,
  FAULT_MODIFIER,       // one that the encoding lacks; also an SDWA selector or a DPP control
  FAULT_OFFSET,         // of a memory instruction
  FAULT_CONSTRAINT,     // tied operands differ, or registers that must differ do not
  FAULT_IMPLICIT,       // a required implicit operand is missing
  FAULT_MEMORY_OPERAND, // it tells of an access that the instruction does not make
  FAULT_COPY_BANK,      // from a vector register to a scalar one
  FAULT_COPY_SIZE,
  FAULT_KILL, // a register is read after it was marked as killed or dead
} MachineFaultKind;

typedef struct {
  MachineFaultKind kind;
  const MirInstr *instr;
  const char *reason; // a sentence that names the opcode
} MachineFault;
typedef VEC(MachineFault) MachineFaults;

typedef enum {
  CODE_SOURCE, // also lists generic copies that can only be selected as illegal ones
  CODE_TARGET,
  CODE_FINAL, // no pass follows, so kill marks mean nothing
} CodeRole;

// What cannot be encoded or misleads later passes: at most one fault of each kind an instruction.
// Opcodes that the table lacks are passed over.
MachineFaults machine_list_faults(const Machine *machine, const Subtarget *subtarget,
                                  const MirFunction *function, CodeRole role, Arena *arena);
// The first fault of `target` unless `source` has one of the same kind in the same opcode; or NULL.
const MachineFault *machine_find_new_fault(const Machine *machine, const Subtarget *subtarget,
                                           const MirFunction *source, const MirFunction *target,
                                           Arena *arena);
// The instruction of the first fault of a CODE_TARGET, with its reason appended, or NULL.
const MirInstr *machine_find_ill_formed(const Machine *machine, const Subtarget *subtarget,
                                        const MirFunction *function, Text *reason);

// Which constants may stand for a register. An operand of a pseudo has no limit.
typedef enum { ROOM_NONE, ROOM_INLINE, ROOM_LITERAL, ROOM_UNLIMITED } ConstantRoom;

// Operands are copies, in the order of the semantics' ports. $scc, $m0, $vcc and $exec (or their
// low halves) appear as physical registers even where the MIR does not list them. A constant is
// what the hardware decodes from its encoding. Read every input before any result is written.
typedef struct {
  const Semantics *semantics;
  bool vector;                             // runs once for each active lane
  MirOperand inputs[SEMANTICS_MAX_INPUTS]; // a register, a MIR_IMM, or an address of 32 bits
  bool has_input[SEMANTICS_MAX_INPUTS];    // false for an optional one that is absent
  // The port's kind and width; where its record leaves them open, the operand's.
  SemanticsPort input_ports[SEMANTICS_MAX_INPUTS];
  MirOperand results[SEMANTICS_MAX_RESULTS];
  bool has_result[SEMANTICS_MAX_RESULTS]; // false for a name that is no operand: drop it
  SemanticsPort result_ports[SEMANTICS_MAX_RESULTS];
  // Up to llc 16, some pseudos list $exec as a def although they never change it.
  bool writes_exec;
  bool keeps_mode; // its def of $mode does not concern floats
} MachineInstr;

// False, with a sentence appended to `reason`, if the instruction is not modelled.
bool machine_decode(const Machine *machine, const Subtarget *subtarget, const MirInstr *instr,
                    MachineInstr *decoded, Text *reason);

#endif
