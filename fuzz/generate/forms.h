// The operations that the generator knows, each expanded into the forms (types and banks of all
// operands) that are valid at one stage on one subtarget.
#ifndef GISELLE_FUZZ_FORMS_H
#define GISELLE_FUZZ_FORMS_H

#include "core/table/table.h"
#include "fuzz/generate/generate.h"

typedef enum { BANK_NONE, BANK_SGPR, BANK_VGPR, BANK_VCC } Bank;

// Registers of one kind can stand for each other.
typedef struct {
  MirType type;
  Bank bank;
} Kind;

static inline bool kind_equal(Kind a, Kind b) {
  return a.bank == b.bank && mir_type_equal(a.type, b.type);
}
Kind kind_of(const MirFunction *function, MirReg reg);
const char *kind_bank_name(Bank bank);

// What an operand is for. The values are its letter in a signature.
typedef enum {
  ROLE_VALUE = 'T',
  ROLE_CONDITION = 'c', // s1; a lane mask; or, in an SGPR, an s32 that is 0 or 1
  ROLE_AMOUNT = 'A',    // of a shift: poison from the width up
  ROLE_ROTATION = 'R',  // taken modulo the width
  ROLE_OFFSET = 'O',    // of a bit field
  ROLE_WIDTH = 'W',     // of a bit field; follows its offset
  ROLE_INDEX = 'K',     // of a vector's element
  ROLE_DIVISOR = 'D',
  ROLE_FLOAT = 'F',
  ROLE_EXPONENT = 'J',
  ROLE_CLASSES = 'S', // a mask of the classes of floats
  ROLE_ADDRESS = 'H',
  ROLE_BUFFER_PART = '+', // a register that is added to an offset in a buffer
  // The rest are not registers.
  ROLE_FLOAT_PREDICATE = 'Q',
  ROLE_PREDICATE_NUMBER = 'n',
  ROLE_FLOAT_PREDICATE_NUMBER = 'm',
  ROLE_CLASS_MASK = 'C',
  ROLE_PLACE = 'o', // of the bits that G_EXTRACT reads or G_INSERT writes
  ROLE_STACK_OBJECT = 'N',
  ROLE_ELEMENT_PLACE = 'z', // the same in elements, for a part of a vector
  ROLE_ZERO = '0',
  ROLE_SYSTEM_SCOPE = '1',
  ROLE_WORD_ALIGNMENT = '4',
  ROLE_SEQUENTIAL = '7', // the strongest atomic ordering
  ROLE_BUFFER_OFFSET = 'i',
  ROLE_BUFFER_INDEXED = '!', // five places after the index
  ROLE_DPP_CONTROL = 'j',
  ROLE_NIBBLE = 'a', // most often all ones
  ROLE_SWIZZLE = 'e',
  ROLE_PREDICATE = 'P',
  ROLE_EQUALITY = 'E', // eq or ne
  ROLE_BIT_COUNT = 'I',
  ROLE_BYTE = 'Y',
  ROLE_SWITCH = 'Z', // an i1 immediate
  ROLE_SHUFFLE = 'M',
  ROLE_INTRINSIC = '@',
} Role;

typedef struct {
  Kind kind; // No type unless it is a register.
  Role role;
  bool is_uniform; // It must be, even where there are no banks to say so.
} Slot;

static inline bool slot_is_register(const Slot *slot) {
  return slot->kind.type.kind != MIR_TYPE_NONE;
}

// Whether any value of its kind will do.
static inline bool slot_is_value(const Slot *slot) {
  return slot->role == ROLE_VALUE || slot->role == ROLE_FLOAT;
}

enum { FORM_MAX_SLOTS = 10, MAX_OPERATIONS = 448 };

enum {
  SPACE_NUMBER_FLAT,
  SPACE_NUMBER_GLOBAL,
  SPACE_NUMBER_LOCAL = 3,
  SPACE_NUMBER_CONSTANT,
  SPACE_NUMBER_PRIVATE,
  SPACE_NUMBER_BUFFER = 8,
};

enum {
  FLAGS_FAST_MATH = MIR_NNAN | MIR_NINF | MIR_NSZ | MIR_ARCP | MIR_CONTRACT | MIR_AFN | MIR_REASSOC,
};

typedef struct {
  const char *opcode, *intrinsic;
  uint32_t flags;    // The poison and fast-math flags that it may carry.
  uint32_t families; // Those that it and its types belong to.
  uint32_t def_count, slot_count;
  Slot slots[FORM_MAX_SLOTS]; // One per operand.
} Form;

typedef VEC(const Form *) FormList;

typedef struct {
  uint32_t family, weight;
  FormList forms; // Not empty.
} Operation;

struct Generator {
  Arena arena;
  const Subtarget *subtarget;
  Stage stage;
  uint32_t families;
  uint32_t operation_families; // Those that have an operation here.
  VEC(Operation) operations;
  Map by_opcode;                // Opcode -> FormList *, whatever the families.
  VEC(const TableRule *) rules; // Those that the subtarget enables.
  bool legal_rules_only;
};

// The intrinsic, or else the opcode.
const char *operation_name(const MirInstr *instr);
// `list` has a space before and after each word.
bool word_is_among(const char *word, const char *list);

// NULL if the opcode has no form at this stage on this subtarget.
const FormList *forms_of_opcode(const Generator *generator, const char *opcode);
// NULL if the generator could not have made the instruction.
const Form *form_of_instr(const Generator *generator, const MirFunction *function,
                          const MirInstr *instr);

#endif
