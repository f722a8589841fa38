// Adds well-typed instructions at one place in a function of one block. The generator and the
// mutator share it: ask for a value of some kind, and it reuses, converts or makes one.
#ifndef GISELLE_FUZZ_BUILDER_H
#define GISELLE_FUZZ_BUILDER_H

#include "fuzz/generate/document.h"
#include "fuzz/generate/forms.h"

#define NO_REG ((MirReg)-1)

enum { BUILDER_WINDOW = 24, BUILDER_CONSTANTS = 8 };

// Drawn afresh for each function. Functions that lean on a few operations and types reach deep
// patterns that an even mix almost never forms.
typedef struct {
  uint16_t palette[MAX_OPERATIONS]; // Indexes of the operations to use.
  uint32_t palette_count, palette_weight;
  MirType type;
  uint32_t space; // Of most accesses.
  uint32_t vector_percent, constant_percent, flag_percent;
  uint32_t copy_percent;             // Of constants in VGPRs, those that are copies from SGPRs.
  uint32_t fast_flags, fast_percent; // The fast-math flags to use, and how often.
  uint32_t modifier_percent; // Of float operands, those that are negated, extended and so on.
  // Of integer operands, those that have only `narrow_bits` unknown bits, and how most get there.
  uint32_t narrow_percent, narrow_bits, narrow_way;
  uint32_t near_percent; // Of offsets, those that are so small that accesses overlap.
  uint32_t lane_percent; // Of operands, those that come from another lane.
  bool reinterprets;     // A value serves as any type of its size.
  uint32_t sharing;      // The weight of a value that already has a use.
  uint32_t max_inputs;   // Exceeded only when no value can be converted.
} Style;

typedef struct {
  const Generator *generator;
  Random *random;
  MirFunction *function;
  MirInstr *before; // New instructions go here; NULL is the end of the block.
  Style style;
  MirReg window[BUILDER_WINDOW]; // The latest values that are not constants, as a ring.
  MirReg constants[BUILDER_CONSTANTS];
  uint32_t value_count, constant_count, input_count;
  uint32_t instr_count; // Added so far, not counting inputs.
  uint64_t taken[2];    // The SGPRs and the VGPRs that inputs use.
} Builder;

// Everything defined ahead of `before` may be used. `varied` rules out a narrow palette.
void builder_init(Builder *builder, const Generator *generator, Random *random,
                  MirFunction *function, MirInstr *before, bool varied);

// A new function that has only its S_ENDPGM, with the builder before that.
MirFunction *builder_start(Builder *builder, const Generator *generator, Random *random,
                           const char *name, bool varied);

static inline bool builder_chance(Builder *builder, uint32_t percent) {
  return random_chance(builder->random, percent);
}
static inline uint32_t builder_below(Builder *builder, uint32_t bound) {
  return random_below(builder->random, bound);
}
// True with the chance that makes the last true answer a weighted draw from all that were offered.
static inline bool builder_draw(Builder *builder, uint32_t *total, uint32_t weight) {
  return weight && builder_below(builder, *total += weight) < weight;
}

#define BUILDER_PICK(builder, ...)                                                                 \
  ((const uint32_t[]){                                                                             \
      __VA_ARGS__})[builder_below(builder, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))]

MirReg builder_add_reg(Builder *builder, Kind kind);
// Its defs become available to later instructions.
MirInstr *builder_emit(Builder *builder, const char *opcode, const MirOperand *operands,
                       uint32_t count);

// An instruction with one def, which is returned.
MirReg builder_unary(Builder *builder, const char *opcode, Kind kind, MirOperand source);
MirReg builder_binary(Builder *builder, const char *opcode, Kind kind, MirReg left, MirReg right);

// Whether the builder makes inputs and constants of that kind.
static inline bool builder_can_make(Kind kind) {
  uint32_t bits = mir_type_bits(kind.type);
  return bits && (bits <= 64 || bits == 128 || (bits == 96 && kind.type.bits == 32)) &&
         (!kind.type.elements || kind.type.kind == MIR_TYPE_SCALAR);
}
MirReg builder_input(Builder *builder, Kind kind);
// In a VGPR or an SGPR, even where there are no banks.
MirReg builder_fresh_input(Builder *builder, Kind kind, bool divergent);
MirReg builder_constant(Builder *builder, Kind kind, int64_t value);
// An edge value, a limit of the inline constants, or a relative of a constant nearby.
int64_t builder_constant_value(Builder *builder, uint32_t bits);
// `value` in another kind, or NO_REG if it cannot be: a divergent value never becomes uniform.
MirReg builder_convert(Builder *builder, MirReg value, Kind kind);
// A value, favouring those that nothing uses yet, or NO_REG if there is none.
MirReg builder_pick(Builder *builder);
MirReg builder_value(Builder *builder, Kind kind);
MirOperand builder_predicate(Builder *builder, bool is_float);
MirReg builder_condition(Builder *builder, Kind kind);
// Operand `index` of an instruction whose earlier operands are chosen.
MirOperand builder_operand(Builder *builder, const Form *form, const MirOperand *operands,
                           uint32_t index);

// A form from the palette that suits `anchor` as an operand and, unless it is NULL, gives `result`.
// `anchor` may be NO_REG. Returns NULL only if none is found that gives `result`.
const Form *builder_choose_form(Builder *builder, MirReg anchor, const Kind *result);
MirInstr *builder_operation(Builder *builder, const Form *form, MirReg anchor);
uint32_t builder_flags(Builder *builder, const Form *form);
// Something that the rule is likely to match, and its root; or NULL, perhaps leaving dead code.
MirInstr *builder_rule(Builder *builder, const TableRule *rule);
// After edits: makes each condition in an SGPR 0 or 1 again. Moves the builder.
void builder_repair_conditions(Builder *builder);

// Adds `value` to the operands of `end`, in a type that fills whole registers if it must.
void builder_observe(Builder *builder, MirInstr *end, MirReg value);

// ---- shapes.c

// Now and then rewrites the chosen operands, so that they have to do with one another or come from
// other lanes.
void builder_shape_operands(Builder *builder, const Form *form, MirOperand *operands);
// Whether the condition holds in any lane or in none, if the generator has the means; or else
// itself.
MirReg builder_vote(Builder *builder, MirReg condition);
// A result as a caller might take it: now and then extended, or with another sign.
MirReg builder_shape_result(Builder *builder, MirReg value);

// ---- integers.c

void builder_draw_narrowing(Builder *builder);
// `value`, now and then with known bits or sign bits, or as one byte, one half or a carry.
MirReg builder_narrow(Builder *builder, MirReg value);

// ---- floats.c

// MIR and LLVM IR write a float as the double of the same value.
uint64_t float_as_double(uint32_t pattern);
// An edge value, an inline constant, or a relative of a constant nearby.
MirOperand builder_float_immediate(Builder *builder, uint32_t bits);
MirReg builder_float_operand(Builder *builder, Kind kind);
// `value`, `percent` times in 100 negated or as its absolute value.
MirReg builder_with_sign(Builder *builder, MirReg value, uint32_t percent);
// `value`, now and then under what a source modifier can do.
MirReg builder_modify_float(Builder *builder, MirReg value);
// Now and then rewrites the chosen operands, so that the result is a clamp or a scaling.
void builder_shape_floats(Builder *builder, const Form *form, MirOperand *operands);
// Gives the function a random floating-point mode, which is often the default.
void builder_draw_mode(Builder *builder);

// ---- accesses.c

MirReg builder_address(Builder *builder, const Form *form, Kind kind);
MirReg builder_buffer_part(Builder *builder, Kind kind);
// A memory operand for an instruction of this form, or NULL if it has no address.
const char *builder_access(Builder *builder, const Form *form, const MirOperand *operands);

// ---- Queries and edits

// Looks through copies, truncations and splats.
bool reg_constant(const MirFunction *function, MirReg reg, int64_t *value);
// Whether it can be a condition. An s32 must be known to be 0 or 1.
bool reg_is_boolean(const MirFunction *function, MirReg reg);
// The index of the instruction's condition if that may be neither 0 nor 1, or else 0.
uint32_t instr_bad_condition(const MirFunction *function, const MirInstr *instr);
// Whether it is a COPY from a physical register.
bool instr_is_input(const MirInstr *instr);

void instr_remove_operand(MirFunction *function, MirInstr *instr, uint32_t index);
// Removes dead generic code, lists the live-ins, and numbers the registers in order.
void function_tidy(MirFunction *function);

#endif
