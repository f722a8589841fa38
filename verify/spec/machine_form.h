// One way in which an opcode is written. Private to verify/spec and verify/table.
#ifndef GISELLE_VERIFY_SPEC_MACHINE_FORM_H
#define GISELLE_VERIFY_SPEC_MACHINE_FORM_H

#include "core/isa/registers.h"
#include "verify/spec/machine.h"

enum { FORM_MAX_OPERANDS = 32 };

typedef enum {
  ENCODING_NONE,     // a pseudo
  ENCODING_UNLISTED, // only its traits are known, and not its operands
  ENCODING_SOP,
  ENCODING_E32,
  ENCODING_VOP3,
  ENCODING_SDWA,
  ENCODING_DPP,
  ENCODING_VOPD,
  ENCODING_MEMORY,
} Encoding;

// It decides which constants are inline, and how a literal is widened.
typedef enum {
  OPERAND_B32,
  OPERAND_B16,
  OPERAND_F16,
  OPERAND_BF16,
  OPERAND_V2B16,
  OPERAND_V2F16,
  OPERAND_V2BF16,
  OPERAND_V2B32,
  OPERAND_B64,
  OPERAND_I64,
  OPERAND_F64,
} OperandType;

typedef struct {
  const char *name;
  ClassFacts facts;     // if `has_class`
  uint32_t lacked_bits; // of a modifier: those for which the encoding has no room
  uint16_t bits;        // 0 if unknown, 1 for a lane mask
  uint8_t type;         // an OperandType
  uint8_t room;         // a ConstantRoom
  uint8_t tied;         // one more than the position of the result that shares its register
  bool takes_register, has_class, is_early_clobber;
  bool is_literal;   // the constant of FMAAK and the like
  bool is_signed;    // an immediate that must be written as a signed number
  bool is_unsigned;  // or as an unsigned one
  bool is_below_128; // the top bit of its register's number picks a half
  bool excludes_exec_hi;
  bool is_read; // by the semantics
} FormOperand;

// The registers that an instruction reads or writes without an operand for them.
enum { STATE_SCC, STATE_VCC, STATE_M0, STATE_EXEC, STATE_MODE, STATE_FLAT_SCR, STATE_COUNT };
extern const char *const machine_state_names[STATE_COUNT];

// Where a port is, if it is not the explicit operand of that position.
enum {
  PLACE_NOWHERE = -1,
  PLACE_IMPLICIT = -2, // the register that the instruction lists as an extra implicit operand
  PLACE_FIRST = -3,    // where in a tuple an indirect move starts counting
  PLACE_STATE = -4,    // less a STATE_
};

typedef struct {
  const char *name, *code; // of a Predicate
} Condition;

typedef struct Form {
  struct Form *next;   // another form of the opcode, from an earlier llc
  const char *meaning; // the opcode of its Semantics, or NULL
  FormOperand *operands;
  const Condition *conditions;
  unsigned operand_count, def_count, condition_count;
  Encoding encoding;
  unsigned traits;
  unsigned uses, defs; // a bit for each STATE_
  bool vector;
  // The rest is filled in for one subtarget.
  const char *lacks; // what the subtarget would need to have this form, or NULL
  const Semantics *semantics;
  const MemoryOpcode *access;
  int8_t inputs[SEMANTICS_MAX_INPUTS], results[SEMANTICS_MAX_RESULTS]; // places
} Form;

// ---- machine.c

// The forms of the opcode on that subtarget, even if it lacks them. NULL for an unknown opcode.
const Form *machine_forms(const Machine *machine, const Subtarget *subtarget, const char *opcode);

// What forms are made with, under the machine's lock.
typedef struct {
  const Machine *machine;
  const Subtarget *subtarget;
  Arena *arena;
} FormMaker;
const Form *machine_forms_within(const FormMaker *maker, const char *opcode);

// ---- machine_form.c

// NULL for a generic instruction.
Form *form_of_instruction(Arena *arena, const TargetInstr *instr);
// A bit for each STATE_ in the record's Uses or Defs.
unsigned form_states(const TdRecord *record, const char *field);
void form_add_condition(Arena *arena, Form *form, const TdRecord *predicate);
// Has its own operands, with room for FORM_MAX_OPERANDS, and no next form.
Form *form_copy(Arena *arena, const Form *form);
void form_append(Form **first, Form *form);
void form_require(Form *form, bool holds, const char *what);
// The position of the operand, or -1.
int form_operand_index(const Form *form, const char *name);
// Joins the operands to the ports of `form->semantics`. False with a sentence in `problem`.
bool form_place_ports(Form *form, Text *problem);

static inline bool form_is_mask(const FormOperand *operand) {
  return operand->has_class && operand->facts.bank == CLASS_LANE_MASK;
}

static inline bool llvm_is_before(const Subtarget *subtarget, unsigned version) {
  return subtarget->llvm_version && subtarget->llvm_version < version;
}

// From gfx1250 the encodings of 32 bits can be followed by a literal of 64.
static inline bool form_takes_wide_literal(const Form *form, const Subtarget *subtarget) {
  return (form->encoding == ENCODING_SOP || form->encoding == ENCODING_E32) &&
         subtarget_has_feature(subtarget, "gfx1250-insts");
}

// ---- machine_derive.c and machine_memory.c. Both give NULL for an opcode that is not theirs.

Form *forms_derive(const FormMaker *maker, const char *opcode);
Form *forms_of_memory(const FormMaker *maker, const char *opcode);

// ---- machine_decode.c

// The form that `instr` is written in, or else the one that comes nearest; NULL if there is none.
const Form *machine_form_of(const Machine *machine, const Subtarget *subtarget,
                            const MirInstr *instr);
// False, with a sentence appended to `reason`, if `instr` has other operands than the form.
bool machine_check_counts(const Form *form, const MirInstr *instr, Text *reason);
bool machine_is_inline(const Subtarget *subtarget, OperandType type, int64_t value);
// A modifier as the newest llc writes it.
int64_t machine_modifier(const Subtarget *subtarget, const Form *form, size_t index, int64_t value);

// ---- machine_kills.c

// Adds the reads of registers that are marked as killed or dead.
void machine_check_kills(const Machine *machine, const MirFunction *function, Arena *arena,
                         MachineFaults *faults);

#endif
