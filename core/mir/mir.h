// Machine IR: generic and selected functions, as llc reads and prints them.
//
// Opcodes, classes, banks, physical registers and subregisters are plain strings without their
// sigil, so this module knows no target. A string must outlive the function that holds it: a
// literal, a name from the loaded target, or one in the function's arena. Compare with
// string_equal. Different functions share nothing mutable and may be used from different threads.
#ifndef GISELLE_MIR_MIR_H
#define GISELLE_MIR_MIR_H

#include "core/mir/ir.h"
#include "core/support/diagnostics.h"
#include "core/support/map.h"

enum {
  MIR_MAX_TYPE_BITS = 1 << 16,
  MIR_MAX_REG_NUMBER = (1 << 24) - 1,
  MIR_MAX_OPERANDS = 1 << 14,
};

// ---- Types ----

typedef enum { MIR_TYPE_NONE, MIR_TYPE_SCALAR, MIR_TYPE_POINTER } MirTypeKind;

// LLVM 23 says what a scalar holds. That has no bearing on what an instruction computes, but for
// bf16, which the reader allows only where it is moved about.
typedef enum { MIR_AS_BITS, MIR_AS_INTEGER, MIR_AS_FLOAT, MIR_AS_BFLOAT } MirSpelling;

// s32, p1, <2 x s16>. For a vector, `kind` and `bits` describe one element.
typedef struct {
  uint32_t bits;
  uint32_t address_space;
  uint16_t elements; // 0 unless a vector.
  uint8_t kind;      // A MirTypeKind.
  uint8_t spelling;  // A MirSpelling: s32, i32, f32 or bf16. Types that differ in it are equal.
} MirType;

static inline MirType mir_scalar(uint32_t bits) {
  return (MirType){.kind = MIR_TYPE_SCALAR, .bits = bits};
}
// Its width is that of AMDGPU's data layout.
MirType mir_pointer(uint32_t address_space);
static inline MirType mir_vector(uint32_t elements, MirType element) {
  element.elements = (uint16_t)elements;
  return element;
}
static inline MirType mir_element_type(MirType type) { return mir_vector(0, type); }
static inline uint32_t mir_element_count(MirType type) { return type.elements ? type.elements : 1; }
static inline uint32_t mir_type_bits(MirType type) { return type.bits * mir_element_count(type); }
static inline bool mir_type_equal(MirType a, MirType b) {
  return a.kind == b.kind && a.bits == b.bits && a.elements == b.elements &&
         a.address_space == b.address_space;
}

// ---- Operands ----

// An index into MirFunction.regs. As in llc, registers are indexed in order of first mention.
typedef uint32_t MirReg;

typedef enum {
  MIR_VREG,      // %3, %name, %3.sub0: `reg`, `subreg`
  MIR_PHYSREG,   // $vgpr0_vgpr1, $scc, $noreg: `name`
  MIR_IMM,       // -64: `imm`
  MIR_CIMM,      // i32 -64: `bits`, `imm` (the low 64 bits, sign-extended), `words`
  MIR_FPIMM,     // float 1.0: `bits`, `imm` (the bit pattern), `name` (the text)
  MIR_INTPRED,   // intpred(eq): `name`
  MIR_FLOATPRED, // floatpred(olt): `name`
  MIR_INTRINSIC, // intrinsic(@llvm.amdgcn.perm): `name`, from "llvm."
  MIR_SUBREG,    // %subreg.sub0: `name`
  MIR_BLOCK,     // %bb.1: `imm`
  MIR_SHUFFLE,   // shufflemask(0, undef): `mask` of `bits` entries, -1 for undef
  MIR_OTHER,     // Globals, stack slots, metadata and the rest: `name` is the text
} MirOperandKind;

enum {
  MIR_DEF = 1 << 0,
  MIR_IMPLICIT = 1 << 1,
  MIR_DEAD = 1 << 2,
  MIR_KILLED = 1 << 3,
  MIR_UNDEF = 1 << 4,
  MIR_EARLY_CLOBBER = 1 << 5,
  MIR_RENAMABLE = 1 << 6,
  MIR_INTERNAL = 1 << 7,
  MIR_DEBUG_USE = 1 << 8,
};

typedef struct {
  uint8_t kind;   // A MirOperandKind.
  uint8_t tied;   // One more than the N of `(tied-def N)`, or 0.
  uint16_t flags; // MIR_DEF and the rest, on registers.
  union {
    MirReg reg;
    uint32_t bits;
  };
  int64_t imm;
  union {
    const char *name;
    const char *subreg;    // Or NULL.
    const uint64_t *words; // A MIR_CIMM wider than 64 bits, low word first; else NULL.
    const int32_t *mask;
  };
} MirOperand;

static inline MirOperand mir_use(MirReg reg) { return (MirOperand){.kind = MIR_VREG, .reg = reg}; }
static inline MirOperand mir_def(MirReg reg) {
  return (MirOperand){.kind = MIR_VREG, .flags = MIR_DEF, .reg = reg};
}
static inline MirOperand mir_physreg(const char *name, unsigned flags) {
  return (MirOperand){.kind = MIR_PHYSREG, .flags = (uint16_t)flags, .name = name};
}
static inline MirOperand mir_imm(int64_t value) {
  return (MirOperand){.kind = MIR_IMM, .imm = value};
}
static inline MirOperand mir_named(MirOperandKind kind, const char *name) {
  return (MirOperand){.kind = (uint8_t)kind, .name = name};
}
// `value` is truncated or sign-extended to `bits`.
MirOperand mir_cimm(uint32_t bits, int64_t value);
// The 64 bits of a MIR_CIMM from bit 64 * `index`, with zeros above its width.
uint64_t mir_cimm_word(const MirOperand *operand, uint32_t index);

static inline bool mir_is_reg(const MirOperand *operand) { return operand->kind <= MIR_PHYSREG; }
static inline bool mir_is_def(const MirOperand *operand) { return operand->flags & MIR_DEF; }

// ---- Instructions ----

// In the order in which llc prints them.
#define MIR_INSTR_FLAGS(FLAG)                                                                      \
  FLAG(FRAME_SETUP, "frame-setup")                                                                 \
  FLAG(FRAME_DESTROY, "frame-destroy")                                                             \
  FLAG(NNAN, "nnan")                                                                               \
  FLAG(NINF, "ninf")                                                                               \
  FLAG(NSZ, "nsz")                                                                                 \
  FLAG(ARCP, "arcp")                                                                               \
  FLAG(CONTRACT, "contract")                                                                       \
  FLAG(AFN, "afn")                                                                                 \
  FLAG(REASSOC, "reassoc")                                                                         \
  FLAG(NUW, "nuw")                                                                                 \
  FLAG(NSW, "nsw")                                                                                 \
  FLAG(EXACT, "exact")                                                                             \
  FLAG(NOFPEXCEPT, "nofpexcept")                                                                   \
  FLAG(NOMERGE, "nomerge")                                                                         \
  FLAG(UNPREDICTABLE, "unpredictable")                                                             \
  FLAG(NOCONVERGENT, "noconvergent")                                                               \
  FLAG(NNEG, "nneg")                                                                               \
  FLAG(DISJOINT, "disjoint")                                                                       \
  FLAG(NUSW, "nusw")                                                                               \
  FLAG(SAMESIGN, "samesign")                                                                       \
  FLAG(INBOUNDS, "inbounds")

#define MIR_FLAG_INDEX(id, text) MIR_FLAG_INDEX_##id,
enum { MIR_INSTR_FLAGS(MIR_FLAG_INDEX) MIR_FLAG_COUNT };
#define MIR_FLAG_BIT(id, text) MIR_##id = 1 << MIR_FLAG_INDEX_##id,
enum { MIR_INSTR_FLAGS(MIR_FLAG_BIT) }; // MIR_NUW, MIR_EXACT, ...

// An instruction that is followed by `{`, and one that is followed by `}`.
enum { MIR_OPENS_BUNDLE = 1 << MIR_FLAG_COUNT, MIR_CLOSES_BUNDLE = 2 << MIR_FLAG_COUNT };

// The spelling of the flag `1 << index`.
const char *mir_flag_name(unsigned index);

typedef struct MirBlock MirBlock;
typedef struct MirInstr MirInstr;

struct MirInstr {
  MirInstr *previous, *next;
  MirBlock *block; // NULL while not in a block.
  const char *opcode;
  MirOperand *operands; // Explicit defs, explicit uses, then implicit operands.
  uint32_t operand_count;
  uint32_t flags;
  // For the translator's G_FDIV and G_FSQRT, the error that !fpmath permits. If it is negative, the
  // function has that !fpmath but it is not known where.
  float ulps;
  const char *memory;     // The text after `::`, or NULL.
  const char *attributes; // Trailing `debug-location !1` and the like, or NULL.
  SourceLoc loc;
};

// The leading operands that are explicit defs.
static inline uint32_t mir_def_count(const MirInstr *instr) {
  uint32_t count = 0;
  while (count < instr->operand_count &&
         (instr->operands[count].flags & (MIR_DEF | MIR_IMPLICIT)) == MIR_DEF)
    count++;
  return count;
}
static inline uint32_t mir_explicit_count(const MirInstr *instr) {
  uint32_t count = instr->operand_count;
  while (count && (instr->operands[count - 1].flags & MIR_IMPLICIT))
    count--;
  return count;
}
static inline bool mir_is_generic(const MirInstr *instr) {
  return instr->opcode[0] == 'G' && instr->opcode[1] == '_';
}

// ---- Functions ----

struct MirBlock {
  MirInstr *first, *last;
  uint32_t number;
  const char *label;      // What follows the number in the header: ".entry (align 4)", or NULL.
  const char *successors; // The text after `successors:`, or NULL.
  StringVec liveins;
};

typedef struct {
  const char *name; // Of a named register, else NULL.
  // At most one of the two is set. The banks are sgpr, vgpr, vcc and agpr.
  const char *bank, *reg_class;
  MirType type;
  // Kept up to date by mir_insert, mir_remove and mir_set_operand.
  MirInstr *def;           // The def inserted last, or NULL.
  uint32_t def_count;      // 1 in SSA form.
  uint32_t use_count;      // Operands that read it, in instructions other than DBG_*.
  uint32_t written_number; // The N that is printed in %N: as read, until mir_renumber.
} MirRegInfo;

// A top-level key of a function's document that has no field of its own, as YAML text.
typedef struct {
  const char *key, *text;
} MirExtraKey;

// An entry of the function's own `liveins:` list.
typedef struct {
  const char *physreg;
  bool has_vreg;
  MirReg vreg;
} MirLiveIn;

typedef struct {
  Arena arena; // Holds everything below.
  const char *name;
  SourceLoc loc;
  bool legalized, reg_bank_selected, selected, failed_isel, tracks_reg_liveness;
  // Only from mir_parse_*: a located error, as it is printed. The function then has no blocks.
  const char *error;
  bool is_unreadable; // The error is in its syntax, which may only be newer than this reader.
  VEC(MirRegInfo) regs;
  uint32_t next_number; // Above every written_number.
  uint32_t listed_regs; // The first so many were read from the list under `registers:`.
  VEC(MirBlock *) blocks;
  VEC(MirLiveIn) liveins;
  VEC(MirExtraKey) extra_keys;
  // The scalars under machineFunctionInfo by path, such as "mode.ieee" -> "true". Those of
  // the frame and two properties have their key in front: "stack.0.size", "isSSA", "noVRegs".
  Map machine_info;
  const IrFunction *ir; // Or NULL. The function holds a reference to its module.
} MirFunction;

// The body may remove `instr`, but not the one after it.
#define MIR_EACH_INSTR(instr, block)                                                               \
  for (MirInstr * (instr) = (block)->first, *instr##_next;                                         \
       (instr) && (instr##_next = (instr)->next, true); (instr) = instr##_next)

// Has no blocks yet. Copies `name`.
MirFunction *mir_function_new(const char *name);
// Owns its strings, so it outlives the original and its module. Its locations still point into the
// original's file.
MirFunction *mir_function_clone(const MirFunction *function);
// The same, but quicker: it shares the strings of the original, which must outlive it.
MirFunction *mir_function_borrow(const MirFunction *function);
void mir_function_free(MirFunction *function);

MirBlock *mir_add_block(MirFunction *function);
MirReg mir_add_reg(MirFunction *function, MirType type, const char *bank, const char *reg_class);
// Numbers each register by its index, as llc does when it reads a function.
void mir_renumber(MirFunction *function);
// The pointer lasts until the next mir_add_reg.
static inline MirRegInfo *mir_reg(const MirFunction *function, MirReg reg) {
  return &function->regs.items[reg];
}

// In no block yet. Copies `operands`, or leaves them zeroed if it is NULL.
MirInstr *mir_instr_new(MirFunction *function, const char *opcode, const MirOperand *operands,
                        uint32_t count);
// Inserts before `before`, or at the end of the block if that is NULL.
void mir_insert(MirFunction *function, MirBlock *block, MirInstr *before, MirInstr *instr);
// The instruction stays readable and may be inserted again.
void mir_remove(MirFunction *function, MirInstr *instr);
void mir_set_operand(MirFunction *function, MirInstr *instr, uint32_t index, MirOperand operand);
void mir_append_operand(MirFunction *function, MirInstr *instr, MirOperand operand);
// Rewrites every use of `from`. Takes time in proportion to the function.
void mir_replace_uses(MirFunction *function, MirReg from, MirReg to);
uint32_t mir_instr_count(const MirFunction *function);
// Whether it looks like llc's own output from LLVM IR: the translator's, or the last pass's.
bool mir_is_translated(const MirFunction *function);
bool mir_is_final(const MirFunction *function);
// Whether its frame has been laid out, with its prologue.
bool mir_is_lowered(const MirFunction *function);
bool mir_has_generic_code(const MirFunction *function);
// The opcode, or the name of the intrinsic.
const char *mir_name_of(const MirInstr *instr);
// `name` is an opcode or an intrinsic.
uint32_t mir_count_of(const MirFunction *function, const char *name);

// ---- Frames and memory operands ----

// An entry of machine_info.
bool mir_info_is_true(const MirFunction *function, const char *path);
bool mir_info_is_false(const MirFunction *function, const char *path);
int64_t mir_info_number(const MirFunction *function, const char *path, int64_t otherwise);

typedef struct {
  uint32_t id;
  const char *name; // Of its alloca, or NULL.
  uint64_t size, align;
  int64_t offset;
  bool is_spill_slot, is_variable_sized;
  bool is_in_lanes; // SGPRs go to a VGPR in its place, so its offset means nothing
} MirStackObject;

// The entry at that position of `stack:` or `fixedStack:`. False past the last.
bool mir_stack_object(const MirFunction *function, bool is_fixed, uint32_t position,
                      MirStackObject *object);

// `(volatile load acquire (s32) from %ir.p + 4, align 4, addrspace 1)`.
typedef struct {
  unsigned bits; // 0 if unknown.
  unsigned align;
  unsigned address_space;
  const char *ordering; // `volatile`, the scope and the atomic orderings; empty for a plain access.
  bool is_load, is_store;
  bool synchronizes; // It acquires or releases.
  bool is_vector;
  bool is_invariant, is_dereferenceable;
  bool is_unclobbered; // Nothing has written it since the kernel began.
  bool is_streaming;   // Non-temporal, or the last use.
  bool has_range;
  const char *pointer; // `%ir.p`, `@g`, `%stack.0` or `got`; or NULL.
  int64_t offset;      // From that.
  const char *aliases; // The metadata for alias analysis; empty if there is none.
} MirMemoryOperand;

// False unless the text is one memory operand.
bool mir_read_memory_operand(Arena *arena, const char *text, MirMemoryOperand *operand);

typedef struct {
  bool acquires, releases;
  const char *scope; // "agent", "workgroup-one-as", "" for the system; NULL if it is not known.
  bool orders_global, orders_local, orders_rest; // Metadata may limit it to some address spaces.
} MirFence;

// Of a G_FENCE or an ATOMIC_FENCE.
MirFence mir_read_fence(Arena *arena, const MirFunction *function, const MirInstr *instr);

// ---- Text ----

typedef struct {
  Arena arena;
  const SourceFile *file;
  const char *ir;  // The embedded LLVM IR module, or NULL.
  IrModule *facts; // What it says, or NULL.
  VEC(MirFunction *) functions;
  Map by_name; // Name -> MirFunction *.
} MirModule;

// Both return NULL after a located error. They check syntax, that each register read has a def, and
// the operands and types of generic instructions; other opcodes are taken as written.
MirModule *mir_read_file(const char *path, Diagnostics *diagnostics);
MirModule *mir_read_text(const char *path, const char *text, size_t length,
                         Diagnostics *diagnostics);
// The same for code that is judged function by function: one that fails these checks is kept with
// its `error`. A file that is cut short, is past a limit or has no body that parses is refused.
MirModule *mir_parse_file(const char *path, Diagnostics *diagnostics);
MirModule *mir_parse_text(const char *path, const char *text, size_t length,
                          Diagnostics *diagnostics);
// Reports a function's `error`. Returns false.
bool mir_report_error(const MirFunction *function, Diagnostics *diagnostics);

// mir_read_file in pieces, which threads may read at once. The head has the file and its IR but no
// functions, and must outlive the pieces. The first of those starts at `rest`.
MirModule *mir_read_head(const char *path, size_t *rest, Diagnostics *diagnostics);
// Where a piece may end: the first start of a document after `offset`, or the end of the file.
size_t mir_next_document(const MirModule *head, size_t offset);
// What one thread reads pieces with. A piece lasts until the next is read, and it is for the caller
// to see that no two have a function of the same name.
typedef struct MirPieces MirPieces;
MirPieces *mir_pieces_new(const MirModule *head);
const MirModule *mir_read_piece(MirPieces *pieces, size_t start, size_t end,
                                Diagnostics *diagnostics);
void mir_pieces_free(MirPieces *pieces);

// The module takes it over. Its name is not yet taken.
void mir_add_function(MirModule *module, MirFunction *function);
// Frees the functions too. Accepts NULL.
void mir_module_free(MirModule *module);

// Whether the generic instructions of a function built in memory have the operands and types that
// their opcodes need. Reports the first that does not.
bool mir_check_function(const MirFunction *function, Diagnostics *diagnostics);

void mir_print_type(Text *out, MirType type);
// `%3` or `%name`.
void mir_print_reg(Text *out, const MirFunction *function, MirReg reg);
// One line, with no indent and no newline.
void mir_print_instr(Text *out, const MirFunction *function, const MirInstr *instr);
// One YAML document. If the function was built in memory, llc 14 to 22 can all read it.
void mir_print_function(Text *out, const MirFunction *function);
// The same with the list of registers that it was read with, so that llc numbers them by index.
void mir_print_function_as_read(Text *out, const MirFunction *function);
// The document that holds the embedded IR, if there is any.
void mir_print_ir(Text *out, const MirModule *module);
void mir_print_module(Text *out, const MirModule *module);

#endif
