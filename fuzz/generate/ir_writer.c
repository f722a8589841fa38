// MIR's types do not tell floats from integers. So each value is given the type that suits its
// def or its uses, and is cast where another is needed.
#include "fuzz/generate/builder.h"
#include "fuzz/generate/flow.h"
#include "fuzz/generate/ir_program.h"
#include "fuzz/generate/ir_spelling.h"
#include "fuzz/generate/rows.h"

#include <inttypes.h>
#include <math.h>

enum { STACK_WORDS = 16 };

typedef struct {
  const char *text; // NULL until it is defined.
  MirType type;
} Typed;

typedef struct {
  Typed own, cast; // The latest cast, which `cast_block` may use again.
  const Text *cast_block;
  bool is_float;
} Value;

typedef struct {
  IrWriter *writer;
  Arena arena;
  const MirFunction *function;
  uint32_t mode, temporaries, argument_count, instructions;
  Value *values;
  Text arguments, *out, bodies[FLOW_MAX_BLOCKS];
  const char *ends[FLOW_MAX_BLOCKS], *return_type, *lane, *stack, *buffer;
  StringVec declarations;
  bool failed;
} Printer;

#define FORMAT(...) arena_printf(&printer->arena, __VA_ARGS__)

static bool is_before(const Printer *printer, unsigned version) {
  unsigned own = printer->writer->subtarget->llvm_version;
  return own && own < version;
}

static const char *bare_name(const MirInstr *instr) {
  const char *name = operation_name(instr);
  return name + (string_starts_with(name, "llvm.amdgcn.") ? strlen("llvm.amdgcn.") : 0);
}

// ---- Types

static MirType as_float(MirType type, bool is_float) {
  bool can =
      type.kind == MIR_TYPE_SCALAR && (type.bits == 16 || type.bits == 32 || type.bits == 64);
  type.spelling = is_float && can ? MIR_AS_FLOAT : MIR_AS_BITS;
  return type;
}

static const char *type_text(Printer *printer, MirType type) {
  if (type.elements)
    return FORMAT("<%u x %s>", type.elements, type_text(printer, mir_element_type(type)));
  if (type.kind == MIR_TYPE_POINTER) {
    printer->failed |= is_before(printer, 15);
    return type.address_space ? FORMAT("ptr addrspace(%u)", type.address_space) : "ptr";
  }
  if (type.spelling == MIR_AS_FLOAT)
    return type.bits == 16 ? "half" : type.bits == 32 ? "float" : "double";
  return type.bits == 32 ? "i32" : FORMAT("i%u", type.bits);
}

static const char *mangled(Printer *printer, MirType type) {
  const char *count = type.elements ? FORMAT("v%u", type.elements) : "";
  return type.kind == MIR_TYPE_POINTER
             ? FORMAT("%sp%u", count, type.address_space)
             : FORMAT("%s%c%u", count, type.spelling == MIR_AS_FLOAT ? 'f' : 'i', type.bits);
}

static bool same_type(MirType a, MirType b) {
  return mir_type_equal(a, b) && a.spelling == b.spelling;
}

// It only moves its data, which may be of either kind.
static bool moves_data(const MirInstr *instr) {
  return word_is_among(instr->opcode,
                       " COPY G_SELECT G_PHI G_FREEZE G_BUILD_VECTOR G_EXTRACT_VECTOR_ELT "
                       "G_INSERT_VECTOR_ELT G_SHUFFLE_VECTOR ");
}

static char role_of(const Row *row, uint32_t index) {
  uint32_t defs = row ? (uint32_t)strcspn(row->signature, "=") : 0;
  return (char)(row && index + 1 < strlen(row->signature) ? row->signature[index + (index >= defs)]
                                                          : 0);
}

static bool is_float_role(char role) { return role == ROLE_FLOAT || role == 'G'; }

static MirType reg_type(const Printer *printer, MirReg reg) {
  return as_float(mir_reg(printer->function, reg)->type, printer->values[reg].is_float);
}

static bool carries_data(const Printer *printer, const MirInstr *instr, uint32_t index) {
  const MirOperand *operand = &instr->operands[index];
  bool is_index = strstr(instr->opcode, "_ELT") && index + 1 == instr->operand_count;
  return operand->kind == MIR_VREG && !is_index &&
         reg_type(printer, operand->reg).bits == reg_type(printer, instr->operands[0].reg).bits;
}

static void spread_floats(Printer *printer, const MirInstr *instr) {
  bool is_float = false;
  for (uint32_t i = 0; i < instr->operand_count; i++)
    is_float |= carries_data(printer, instr, i) && printer->values[instr->operands[i].reg].is_float;
  for (uint32_t i = 0; i < instr->operand_count && is_float; i++)
    if (carries_data(printer, instr, i))
      printer->values[instr->operands[i].reg].is_float = true;
}

static void find_floats(Printer *printer) {
  enum { ROUNDS = 3 };
  for (int round = 0; round < ROUNDS; round++) {
    VEC_EACH (block, &printer->function->blocks) {
      for (const MirInstr *instr = (*block)->last; instr; instr = instr->previous) {
        if (moves_data(instr) && instr->operands[0].kind == MIR_VREG) {
          spread_floats(printer, instr);
          continue;
        }
        const Row *row = round ? NULL : row_named(bare_name(instr));
        for (uint32_t i = 0; row && i < instr->operand_count; i++)
          if (instr->operands[i].kind == MIR_VREG && is_float_role(role_of(row, i)))
            printer->values[instr->operands[i].reg].is_float = true;
      }
    }
  }
}

// ---- Values

PRINTF_LIKE(2, 3) static void emit_effect(Printer *printer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  text_append(printer->out, "  ");
  text_vprintf(printer->out, format, arguments);
  text_append_char(printer->out, '\n');
  va_end(arguments);
  printer->instructions++;
}

static Typed emit(Printer *printer, MirType type, const char *instruction) {
  Typed value = {FORMAT("%%v%u", printer->temporaries++), type};
  emit_effect(printer, "%s = %s", value.text, instruction);
  return value;
}

static const char *typed(Printer *printer, Typed value) {
  return FORMAT("%s %s", type_text(printer, value.type), value.text);
}

static Typed cast(Printer *printer, const char *word, Typed value, MirType type) {
  return emit(printer, type,
              FORMAT("%s %s to %s", word, typed(printer, value), type_text(printer, type)));
}

// Keeps the bits, or as many as fit.
static Typed convert(Printer *printer, Typed value, MirType type) {
  MirType from = value.type;
  if (same_type(from, type))
    return value;
  if (from.kind == MIR_TYPE_POINTER)
    return convert(
        printer, cast(printer, "ptrtoint", value, mir_vector(from.elements, mir_scalar(from.bits))),
        type);
  if (type.kind == MIR_TYPE_POINTER)
    return cast(printer, "inttoptr",
                convert(printer, value, mir_vector(type.elements, mir_scalar(type.bits))), type);
  if (mir_type_bits(from) == mir_type_bits(type))
    return cast(printer, "bitcast", value, type);
  printer->failed |= from.elements != type.elements;
  if (from.spelling == MIR_AS_FLOAT && type.spelling == MIR_AS_FLOAT)
    return cast(printer, from.bits < type.bits ? "fpext" : "fptrunc", value, type);
  value = convert(printer, value, as_float(from, false));
  value = cast(printer, from.bits < type.bits ? "zext" : "trunc", value, as_float(type, false));
  return convert(printer, value, type);
}

typedef unsigned __int128 Bits;

static Bits low_bits(Bits bits, uint32_t count) {
  return count < 128 ? bits & (((Bits)1 << count) - 1) : bits;
}

static bool constant_bits(const MirFunction *function, MirReg reg, Bits *bits) {
  const MirRegInfo *info = mir_reg(function, reg);
  const MirInstr *def = info->def;
  uint32_t width = mir_type_bits(info->type);
  if (!def || def->operand_count < 2 || width > 128)
    return false;
  const MirOperand *first = &def->operands[1];
  if (first->kind == MIR_CIMM || first->kind == MIR_FPIMM) {
    *bits = first->kind == MIR_FPIMM
                ? (uint64_t)first->imm
                : mir_cimm_word(first, 0) | (width > 64 ? (Bits)mir_cimm_word(first, 1) << 64 : 0);
    return true;
  }
  if (first->kind != MIR_VREG || !word_is_among(def->opcode, " COPY G_BITCAST G_BUILD_VECTOR "))
    return false;
  *bits = 0;
  for (uint32_t i = 1, part_width = width / (def->operand_count - 1); i < def->operand_count; i++) {
    Bits part;
    if (!constant_bits(function, def->operands[i].reg, &part))
      return false;
    *bits |= low_bits(part, part_width) << (i - 1) * part_width;
  }
  return true;
}

static const char *float_text(Printer *printer, uint64_t bits, uint32_t width) {
  if (width == 16)
    return FORMAT("0xH%04" PRIX64, bits);
  bits = width == 32 ? float_as_double((uint32_t)bits) : bits;
  double value;
  memcpy(&value, &bits, sizeof value);
  if (fabs(value) < 1e6 && value * 4 == floor(value * 4))
    return FORMAT("%s%d.%s", signbit(value) ? "-" : "", (int)fabs(value),
                  (const char *[]){"0", "25", "5", "75"}[(int)(fabs(value) * 4) % 4]);
  return FORMAT("0x%016" PRIX64, bits);
}

static const char *integer_text(Printer *printer, Bits bits, uint32_t width) {
  if (width == 1)
    return bits ? "true" : "false";
  bool is_negative = width <= 128 && bits >> (width - 1);
  char digits[48] = {0}, *at = digits + sizeof digits - 1;
  bits = is_negative ? low_bits(-bits, width) : bits;
  do
    *--at = (char)('0' + bits % 10);
  while (bits /= 10);
  return FORMAT("%s%s", is_negative ? "-" : "", at);
}

static const char *constant_text(Printer *printer, Bits bits, MirType type) {
  if (!type.elements)
    return type.spelling == MIR_AS_FLOAT
               ? float_text(printer, (uint64_t)low_bits(bits, type.bits), type.bits)
               : integer_text(printer, low_bits(bits, type.bits), type.bits);
  MirType element = mir_element_type(type);
  const char *text = "";
  for (uint32_t i = 0; i < type.elements; i++)
    text = FORMAT("%s%s%s %s", text, i ? ", " : "", type_text(printer, element),
                  constant_text(printer, bits >> i * type.bits, element));
  return FORMAT("<%s>", text);
}

static Typed use_as(Printer *printer, MirReg reg, MirType type) {
  Value *value = &printer->values[reg];
  MirType own = mir_reg(printer->function, reg)->type;
  Bits bits;
  if (constant_bits(printer->function, reg, &bits)) {
    bool is_direct = type.kind == MIR_TYPE_SCALAR &&
                     (mir_type_bits(own) == mir_type_bits(type) ||
                      (!type.elements && !own.elements && type.spelling != MIR_AS_FLOAT));
    MirType written = is_direct ? type
                                : as_float(mir_vector(own.elements, mir_scalar(own.bits)),
                                           type.spelling == MIR_AS_FLOAT);
    return convert(printer, (Typed){constant_text(printer, bits, written), written}, type);
  }
  printer->failed |= !value->own.text;
  if (!value->own.text || string_equal(value->own.text, "poison"))
    return (Typed){"poison", type};
  if (same_type(value->own.type, type))
    return value->own;
  // A value changes its size in the register's shape.
  MirType shape = mir_type_bits(own) == mir_type_bits(type)
                      ? type
                      : as_float(own, type.spelling == MIR_AS_FLOAT);
  if (value->cast_block != printer->out || !same_type(value->cast.type, type))
    value->cast = convert(printer, convert(printer, value->own, shape), type);
  value->cast_block = printer->out;
  return value->cast;
}

// The type that needs no cast, if it has the register's shape.
static MirType handy_type(const Printer *printer, MirReg reg) {
  Typed own = printer->values[reg].own;
  MirType type = reg_type(printer, reg);
  return own.text && mir_type_equal(own.type, type) ? own.type : type;
}

static MirType operand_type(const Printer *printer, const MirInstr *instr, uint32_t index) {
  MirReg reg = instr->operands[index].reg;
  if (moves_data(instr))
    return as_float(reg_type(printer, reg), carries_data(printer, instr, index) &&
                                                printer->values[instr->operands[0].reg].is_float);
  return as_float(reg_type(printer, reg),
                  is_float_role(role_of(row_named(bare_name(instr)), index)));
}

static Typed use(Printer *printer, const MirInstr *instr, uint32_t index) {
  return use_as(printer, instr->operands[index].reg, operand_type(printer, instr, index));
}

static const char *typed_use(Printer *printer, const MirInstr *instr, uint32_t index) {
  return typed(printer, use(printer, instr, index));
}

static void define(Printer *printer, const MirInstr *instr, uint32_t index, Typed value) {
  MirReg reg = instr->operands[index].reg;
  MirType type = as_float(reg_type(printer, reg), false);
  printer->values[reg].own =
      mir_type_bits(type) == mir_type_bits(value.type) ? value : convert(printer, value, type);
}

static void define_as(Printer *printer, const MirInstr *instr, const char *instruction) {
  define(printer, instr, 0, emit(printer, operand_type(printer, instr, 0), instruction));
}

// ---- Operations

// Each has a space before it.
static const char *flags_text(Printer *printer, const MirInstr *instr, const char *word) {
  static const struct {
    const char *words;
    uint32_t flags, since;
  } allowed[] = {{" add sub mul shl ", MIR_NUW | MIR_NSW, 0},
                 {" lshr ashr udiv sdiv ", MIR_EXACT, 0},
                 {" fadd fsub fmul fdiv frem fneg fcmp fast ", FLAGS_FAST_MATH, 0},
                 {" or ", MIR_DISJOINT, 18},
                 {" zext ", MIR_NNEG, 18},
                 {" trunc ", MIR_NUW | MIR_NSW, 19},
                 {" getelementptr ", MIR_NUW, 19},
                 {" icmp ", MIR_SAMESIGN, 20},
                 {" fpext fptrunc ", FLAGS_FAST_MATH, 20}};
  uint32_t flags = 0;
  for (size_t i = 0; instr->flags && i < COUNT_OF(allowed); i++)
    if (word_is_among(word, allowed[i].words) && !is_before(printer, allowed[i].since))
      flags = instr->flags & allowed[i].flags;
  const char *text = "";
  for (; flags; flags &= flags - 1)
    text = FORMAT("%s %s", text, mir_flag_name((unsigned)__builtin_ctz(flags)));
  return text;
}

static const char *fast_flags(Printer *printer, const MirInstr *instr, MirType result) {
  return result.spelling == MIR_AS_FLOAT ? flags_text(printer, instr, "fast") : "";
}

static void print_same_types(Printer *printer, const MirInstr *instr, const char *word) {
  MirType type = operand_type(printer, instr, 0);
  const char *text = FORMAT("%s%s %s", word, flags_text(printer, instr, word),
                            typed(printer, use_as(printer, instr->operands[1].reg, type)));
  if (instr->operand_count > 2)
    text = FORMAT("%s, %s", text, use_as(printer, instr->operands[2].reg, type).text);
  define_as(printer, instr, text);
}

static void declare(Printer *printer, const char *result, const char *name, const char *types) {
  VEC_PUSH(&printer->arena, &printer->declarations,
           FORMAT("declare %s @%s(%s)\n", result, name, types));
}

// Where MIR allows an operand a type of its own, and the intrinsic does not.
static MirType call_type(const Printer *printer, const MirInstr *instr, const IrSpelling *spelling,
                         uint32_t index) {
  bool counts = string_starts_with(instr->opcode, "G_CT");
  bool is_uniform =
      spelling->text && string_equal(spelling->overloads, "0") && index >= mir_def_count(instr);
  return operand_type(printer, instr, counts ? 1 : is_uniform ? 0 : index);
}

// A mutation or a branch may have made an operand divergent that must not be.
static Typed made_uniform(Printer *printer, MirReg reg, Typed value) {
  const MirInstr *def = mir_reg(printer->function, reg)->def;
  if (*value.text != '%' || (instr_is_input(def) && def->operands[1].name[0] == 's'))
    return value;
  const char *name = FORMAT("llvm.amdgcn.readfirstlane.%s", mangled(printer, value.type));
  const char *type = type_text(printer, value.type);
  declare(printer, type, name, type);
  return emit(printer, value.type, FORMAT("call %s @%s(%s)", type, name, typed(printer, value)));
}

static void print_call(Printer *printer, const MirInstr *instr, const IrSpelling *spelling) {
  const Row *row = row_named(bare_name(instr));
  uint32_t defs = mir_def_count(instr);
  const char *name = spelling->text ? spelling->text : operation_name(instr);
  printer->failed |= !row || strlen(row->signature) != instr->operand_count + 1;
  if (printer->failed)
    return;
  for (const char *digit = spelling->overloads; *digit; digit++)
    name = FORMAT("%s.%s", name,
                  mangled(printer, call_type(printer, instr, spelling, (uint32_t)(*digit - '0'))));
  const char *arguments = "", *types = "";
  for (uint32_t i = defs + !spelling->text; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    MirType number = mir_scalar(role_of(row, i) == ROLE_SWITCH ? 1 : 32);
    Typed value = operand->kind == MIR_VREG
                      ? use_as(printer, operand->reg, call_type(printer, instr, spelling, i))
                      : (Typed){constant_text(printer, (Bits)operand->imm, number), number};
    if (role_of(row, i) == 's' || role_of(row, i) == 'L')
      value = made_uniform(printer, operand->reg, value);
    arguments = FORMAT("%s%s%s", arguments, *types ? ", " : "", typed(printer, value));
    types = FORMAT("%s%s%s", types, *types ? ", " : "", type_text(printer, value.type));
  }
  if (spelling->more) {
    arguments = FORMAT("%s, %s", arguments, spelling->more);
    types = FORMAT("%s, %.*s", types, (int)strcspn(spelling->more, " "), spelling->more);
  }
  MirType first = defs ? call_type(printer, instr, spelling, 0) : (MirType){0};
  const char *result = defs ? type_text(printer, first) : "void";
  if (defs == 2)
    result = FORMAT("{ %s, %s }", result, type_text(printer, operand_type(printer, instr, 1)));
  declare(printer, result, name, types);
  const char *call = FORMAT("call%s %s @%s(%s)", defs == 1 ? fast_flags(printer, instr, first) : "",
                            result, name, arguments);
  if (!defs) {
    emit_effect(printer, "%s", call);
    return;
  }
  Typed value = emit(printer, first, call);
  if (defs == 1)
    define(printer, instr, 0, value);
  for (uint32_t i = 0; defs == 2 && i < defs; i++)
    if (mir_reg(printer->function, instr->operands[i].reg)->use_count)
      define(printer, instr, i,
             emit(printer, operand_type(printer, instr, i),
                  FORMAT("extractvalue %s %s, %u", result, value.text, i)));
}

// Constant parts go into the vector that the others are inserted into.
static void print_gather(Printer *printer, const MirInstr *instr) {
  uint32_t count = instr->operand_count - 1;
  MirType part = operand_type(printer, instr, 1);
  part = part.elements ? mir_scalar(mir_type_bits(part)) : part;
  const char *start = "";
  bool has_constants = false;
  Bits bits;
  for (uint32_t i = 1; i <= count; i++) {
    bool is_constant = part.kind == MIR_TYPE_SCALAR &&
                       constant_bits(printer->function, instr->operands[i].reg, &bits);
    start = FORMAT("%s%s%s %s", start, i > 1 ? ", " : "", type_text(printer, part),
                   is_constant ? constant_text(printer, bits, part) : "poison");
    has_constants |= is_constant;
  }
  Typed whole = {has_constants ? FORMAT("<%s>", start) : "poison", mir_vector(count, part)};
  for (uint32_t i = 1; i <= count; i++)
    if (part.kind != MIR_TYPE_SCALAR ||
        !constant_bits(printer->function, instr->operands[i].reg, &bits))
      whole = emit(printer, whole.type,
                   FORMAT("insertelement %s, %s, i32 %u", typed(printer, whole),
                          typed(printer, use_as(printer, instr->operands[i].reg, part)), i - 1));
  define(printer, instr, 0, whole);
}

static void print_split(Printer *printer, const MirInstr *instr) {
  uint32_t count = instr->operand_count - 1;
  MirReg source = instr->operands[count].reg;
  MirType type = handy_type(printer, source);
  if (type.elements != count)
    type = mir_vector(count, mir_scalar(mir_type_bits(type) / count));
  const char *whole = typed(printer, use_as(printer, source, type));
  for (uint32_t i = 0; i < count; i++)
    if (mir_reg(printer->function, instr->operands[i].reg)->use_count)
      define(printer, instr, i,
             emit(printer, mir_element_type(type), FORMAT("extractelement %s, i32 %u", whole, i)));
}

static const char *mask_text(Printer *printer, const MirOperand *mask) {
  const char *text = "";
  for (uint32_t i = 0; i < mask->bits; i++)
    text = FORMAT("%s%si32 %s", text, i ? ", " : "",
                  mask->mask[i] < 0 ? "poison" : FORMAT("%d", mask->mask[i]));
  return FORMAT("<%u x i32> <%s>", mask->bits, text);
}

// select, getelementptr, and the operations on vectors.
static void print_listed(Printer *printer, const MirInstr *instr, const char *word) {
  MirType type = operand_type(printer, instr, 0);
  const char *text = FORMAT("%s%s", word,
                            *word == 'g'                   ? flags_text(printer, instr, word)
                            : string_equal(word, "select") ? fast_flags(printer, instr, type)
                                                           : "");
  printer->failed |= string_equal(word, "shufflevector") &&
                     !(type.elements && operand_type(printer, instr, 1).elements);
  for (uint32_t i = 1; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    bool is_condition = i == 1 && string_equal(word, "select");
    MirType bit =
        is_condition ? mir_vector(reg_type(printer, operand->reg).elements, mir_scalar(1)) : type;
    text = FORMAT("%s%s %s", text,
                  i > 1          ? ","
                  : *word == 'g' ? " i8,"
                                 : "",
                  operand->kind == MIR_SHUFFLE ? mask_text(printer, operand)
                  : is_condition               ? typed(printer, use_as(printer, operand->reg, bit))
                                               : typed_use(printer, instr, i));
  }
  define_as(printer, instr, text);
}

static void print_compare(Printer *printer, const MirInstr *instr, const char *word) {
  Typed left = use(printer, instr, 2), right = use(printer, instr, 3);
  define(printer, instr, 0,
         emit(printer, mir_vector(left.type.elements, mir_scalar(1)),
              FORMAT("%s%s %s %s, %s", word, flags_text(printer, instr, word),
                     instr->operands[1].name, typed(printer, left), right.text)));
}

// ---- Memory

typedef struct {
  const char *is_volatile, *ordering; // Each is empty or has a space before it.
  unsigned bits, align;
} Access;

static Access read_access(Printer *printer, const MirInstr *instr) {
  static const char *const orderings[] = {"monotonic", "acquire", "release", "acq_rel", "seq_cst"};
  MirMemoryOperand memory;
  if (!instr->memory || !mir_read_memory_operand(&printer->arena, instr->memory, &memory) ||
      !memory.bits) {
    printer->failed = true;
    return (Access){"", "", 8, 1};
  }
  Access access = {strstr(memory.ordering, "volatile") ? " volatile" : "", "", memory.bits,
                   memory.align};
  for (size_t i = 0; i < COUNT_OF(orderings); i++)
    if (strstr(memory.ordering, orderings[i]))
      access.ordering =
          FORMAT("%s %s", strstr(memory.ordering, "\"agent\"") ? " syncscope(\"agent\")" : "",
                 orderings[i]);
  return access;
}

static MirType accessed_type(MirType type, Access access) {
  return access.bits == mir_type_bits(type) ? type : mir_scalar(access.bits);
}

static Typed add_argument(Printer *printer, MirType type, const char *stem, bool is_uniform) {
  Typed value = {FORMAT("%%%s%u", stem, printer->argument_count++), type};
  text_printf(&printer->arguments, "%s%s%s %s", printer->arguments.length ? ", " : "",
              type_text(printer, type),
              is_uniform && !(printer->mode & MODE_KERNEL) ? " inreg" : "", value.text);
  return value;
}

// Buffers have no atomics that wrap, and few on floats.
static const char *address_text(Printer *printer, const MirInstr *instr, const char *word) {
  enum { FIRST_WITH_FAT_POINTERS = 19 };
  Typed address = use(printer, instr, mir_def_count(instr) == 2 ? 2 : 1);
  if (!(printer->mode & MODE_FAT_POINTERS) || address.type.address_space != SPACE_NUMBER_LOCAL ||
      is_before(printer, FIRST_WITH_FAT_POINTERS) || *word == 'f' || strchr(word, '_'))
    return typed(printer, address);
  if (!printer->buffer)
    printer->buffer =
        typed(printer, add_argument(printer, mir_pointer(SPACE_NUMBER_BUFFER), "buffer", true));
  const char *offset = typed(printer, convert(printer, address, mir_scalar(32)));
  Typed base =
      emit(printer, address.type, FORMAT("addrspacecast %s to ptr addrspace(7)", printer->buffer));
  return FORMAT("ptr addrspace(7) %s",
                emit(printer, address.type,
                     FORMAT("getelementptr i8, ptr addrspace(7) %s, %s", base.text, offset))
                    .text);
}

static void print_access(Printer *printer, const MirInstr *instr, const char *word) {
  Access access = read_access(printer, instr);
  uint32_t defs = mir_def_count(instr);
  MirReg data = instr->operands[0].reg;
  const char *address = address_text(printer, instr, word);
  const char *manner = FORMAT("%s%s", *access.ordering ? " atomic" : "", access.is_volatile);
  const char *tail = FORMAT("%s, align %u", access.ordering, access.align);
  if (!defs) {
    Typed value = use_as(printer, data, accessed_type(handy_type(printer, data), access));
    emit_effect(printer, "store%s %s, %s%s", manner, typed(printer, value), address, tail);
  } else if (string_ends_with(instr->opcode, "LOAD")) {
    MirType whole = reg_type(printer, data), type = accessed_type(whole, access);
    Typed value = emit(printer, type,
                       FORMAT("load%s %s, %s%s", manner, type_text(printer, type), address, tail));
    define(printer, instr, 0,
           same_type(type, whole) ? value
                                  : cast(printer, word, value, mir_scalar(mir_type_bits(whole))));
  } else if (*word) {
    define_as(printer, instr,
              FORMAT("atomicrmw%s %s %s, %s%s", access.is_volatile, word, address,
                     typed_use(printer, instr, 2), tail));
  } else {
    MirType type = operand_type(printer, instr, 0);
    // MIR does not say, so the weakest ordering stands for it.
    bool is_weak = defs == 2 && strstr(access.ordering, "monotonic");
    const char *expected = typed_use(printer, instr, defs + 1);
    Typed pair = emit(printer, type,
                      FORMAT("cmpxchg%s%s %s, %s, %s%s monotonic, align %u", is_weak ? " weak" : "",
                             access.is_volatile, address, expected,
                             typed_use(printer, instr, defs + 2), access.ordering, access.align));
    for (uint32_t i = 0; i < defs; i++)
      if (mir_reg(printer->function, instr->operands[i].reg)->use_count)
        define(
            printer, instr, i,
            emit(printer, i ? mir_scalar(1) : type,
                 FORMAT("extractvalue { %s, i1 } %s, %u", type_text(printer, type), pair.text, i)));
  }
}

static void print_stack_object(Printer *printer, const MirInstr *instr) {
  MirType type = mir_pointer(SPACE_NUMBER_PRIVATE);
  Text *out = printer->out;
  printer->out = &printer->bodies[printer->function->blocks.items[0]->number];
  if (!printer->stack)
    printer->stack =
        emit(printer, type, FORMAT("alloca [%d x i32], align 16, addrspace(5)", STACK_WORDS)).text;
  printer->out = out;
  define(printer, instr, 0, (Typed){printer->stack, type});
}

// ---- Arguments and results

// The address of this lane's element of an array in global memory.
static const char *own_element(Printer *printer, MirType element, const char *stem) {
  Typed array = add_argument(printer, mir_pointer(SPACE_NUMBER_GLOBAL), stem, false);
  if (!printer->lane)
    return typed(printer, array);
  return typed(printer, emit(printer, array.type,
                             FORMAT("getelementptr %s, %s, i32 %s", type_text(printer, element),
                                    typed(printer, array), printer->lane)));
}

// Before GFX8 the selectors do not pass 16-bit floats alike.
static MirType passed_type(const Printer *printer, MirType type) {
  return type.bits == 16 && printer->writer->subtarget->generation < GFX8 ? as_float(type, false)
                                                                          : type;
}

static void print_input(Printer *printer, const MirInstr *instr) {
  MirType type = passed_type(printer, reg_type(printer, instr->operands[0].reg));
  bool is_uniform = instr->operands[1].name[0] == 's';
  if (is_uniform || !(printer->mode & MODE_KERNEL)) {
    define(printer, instr, 0, add_argument(printer, type, "a", is_uniform));
    return;
  }
  if (!printer->lane) {
    declare(printer, "i32", "llvm.amdgcn.workitem.id.x", "");
    printer->lane = emit(printer, mir_scalar(32), "call i32 @llvm.amdgcn.workitem.id.x()").text;
  }
  const char *address = own_element(printer, type, "in");
  define(printer, instr, 0,
         emit(printer, type, FORMAT("load %s, %s", type_text(printer, type), address)));
}

static const char *print_results(Printer *printer, const MirInstr *end) {
  uint32_t first = mir_explicit_count(end), count = end->operand_count - first;
  Typed *values = ARENA_ARRAY(&printer->arena, Typed, count);
  const char *types = "";
  for (uint32_t i = 0; i < count; i++) {
    const MirOperand *operand = &end->operands[first + i];
    printer->failed |= operand->kind != MIR_VREG;
    if (printer->failed)
      return "";
    values[i] =
        use_as(printer, operand->reg, passed_type(printer, handy_type(printer, operand->reg)));
    types = FORMAT("%s%s%s", types, i ? ", " : "", type_text(printer, values[i].type));
  }
  if (!count || printer->mode & (MODE_KERNEL | MODE_SHADER)) {
    for (uint32_t i = 0; i < count; i++)
      emit_effect(printer, "store %s, %s", typed(printer, values[i]),
                  own_element(printer, values[i].type, "out"));
    return "ret void";
  }
  printer->return_type = count > 1 ? FORMAT("{ %s }", types) : types;
  const char *result = count > 1 ? "poison" : values->text;
  for (uint32_t i = 0; count > 1 && i < count; i++)
    result = emit(printer, values[i].type,
                  FORMAT("insertvalue %s %s, %s, %u", printer->return_type, result,
                         typed(printer, values[i]), i))
                 .text;
  return FORMAT("ret %s %s", printer->return_type, result);
}

// ---- The function

static void print_structural(Printer *printer, const MirInstr *instr, const char *word) {
  const char *opcode = instr->opcode, **end = &printer->ends[instr->block->number];
  if (string_equal(opcode, "G_BRCOND")) {
    *end = FORMAT("br i1 %s, label %%bb%d, label %%bb%d",
                  use_as(printer, instr->operands[0].reg, mir_scalar(1)).text,
                  (int)instr->operands[1].imm, (int)instr->next->operands[0].imm);
  } else if (string_equal(opcode, "G_BR")) {
    *end = *end ? *end : FORMAT("br label %%bb%d", (int)instr->operands[0].imm);
  } else if (string_equal(opcode, "G_FENCE")) {
    emit_effect(printer, "fence seq_cst");
  } else if (string_equal(opcode, "G_PHI")) {
    define(printer, instr, 0,
           (Typed){FORMAT("%%v%u", printer->temporaries++), operand_type(printer, instr, 0)});
  } else if (string_equal(opcode, "G_IMPLICIT_DEF")) {
    define(printer, instr, 0, (Typed){"poison", reg_type(printer, instr->operands[0].reg)});
  } else if (string_equal(opcode, "G_BITCAST") || string_equal(opcode, "COPY")) {
    MirReg source = instr->operands[1].reg;
    Typed own = printer->values[source].own;
    define(printer, instr, 0, own.text ? own : use_as(printer, source, reg_type(printer, source)));
  } else if (string_equal(opcode, "G_FRAME_INDEX")) {
    print_stack_object(printer, instr);
  } else if (string_ends_with(opcode, "CMP")) {
    print_compare(printer, instr, word);
  } else if (word_is_among(opcode, " G_BUILD_VECTOR G_CONCAT_VECTORS G_MERGE_VALUES ")) {
    print_gather(printer, instr);
  } else if (string_equal(opcode, "G_UNMERGE_VALUES")) {
    print_split(printer, instr);
  } else if (strstr(opcode, "LOAD") || strstr(opcode, "STORE") || strstr(opcode, "ATOMIC")) {
    print_access(printer, instr, word);
  } else {
    printer->failed |= !*word;
    if (*word)
      print_listed(printer, instr, word);
  }
}

static void print_instr(Printer *printer, const MirInstr *instr) {
  IrSpelling spelling = {IR_STRUCTURAL, .text = ""};
  Bits bits;
  if (instr_is_input(instr)) {
    print_input(printer, instr);
    return;
  }
  if (string_equal(instr->opcode, "S_ENDPGM")) {
    printer->ends[instr->block->number] = print_results(printer, instr);
    return;
  }
  for (uint32_t i = 0; i < instr->operand_count; i++)
    printer->failed |= instr->operands[i].kind == MIR_PHYSREG;
  printer->failed |= !string_equal(instr->opcode, "COPY") &&
                     !string_equal(instr->opcode, "G_MERGE_VALUES") &&
                     !ir_spelling(bare_name(instr), &spelling);
  if (printer->failed ||
      (mir_def_count(instr) && constant_bits(printer->function, instr->operands[0].reg, &bits)))
    return;
  switch (spelling.form) {
  case IR_SAME_TYPES: print_same_types(printer, instr, spelling.text); break;
  case IR_CAST:
    define(printer, instr, 0,
           cast(printer, FORMAT("%s%s", spelling.text, flags_text(printer, instr, spelling.text)),
                use(printer, instr, 1), operand_type(printer, instr, 0)));
    break;
  case IR_CALL: print_call(printer, instr, &spelling); break;
  case IR_STRUCTURAL: print_structural(printer, instr, spelling.text); break;
  case IR_COMPOSITE: printer->failed = true;
  }
}

// Last, since their operands may come later, and may need a cast where they come from.
static const char *phis_text(Printer *printer, const MirBlock *block) {
  const char *text = "";
  for (const MirInstr *phi = block->first; string_equal(phi->opcode, "G_PHI"); phi = phi->next) {
    Typed result = printer->values[phi->operands[0].reg].own;
    text = FORMAT("%s  %s = phi %s", text, result.text, type_text(printer, result.type));
    for (uint32_t i = 1; i < phi->operand_count; i += 2) {
      int64_t from = phi->operands[i + 1].imm;
      printer->out = &printer->bodies[from];
      text = FORMAT("%s%s [ %s, %%bb%d ]", text, i > 1 ? "," : "",
                    use_as(printer, phi->operands[i].reg, result.type).text, (int)from);
    }
    text = FORMAT("%s\n", text);
    printer->instructions++;
  }
  return text;
}

static void print_attributes(const Printer *printer, Text *out) {
  uint32_t mode = printer->mode;
  if (mode & MODE_NO_IEEE)
    text_append(out, " \"amdgpu-ieee\"=\"false\"");
  if (mode & MODE_NO_DX10_CLAMP)
    text_append(out, " \"amdgpu-dx10-clamp\"=\"false\"");
  if (mode & MODE_FLUSHES_F16_F64)
    text_append(out, " \"denormal-fp-math\"=\"preserve-sign,preserve-sign\"");
  if (!(mode & MODE_FLUSHES_F32) != !(mode & MODE_FLUSHES_F16_F64))
    text_printf(out, " \"denormal-fp-math-f32\"=\"%s\"",
                mode & MODE_FLUSHES_F32 ? "preserve-sign,preserve-sign" : "ieee,ieee");
  if (mode & MODE_FEW_REGISTERS)
    text_append(out, " \"amdgpu-num-vgpr\"=\"12\" \"amdgpu-num-sgpr\"=\"32\"");
}

static void print_function(Printer *printer, Text *out) {
  const MirFunction *function = printer->function;
  const char *phis[FLOW_MAX_BLOCKS] = {0};
  find_floats(printer);
  VEC_EACH (block, &function->blocks) {
    printer->out = &printer->bodies[(*block)->number];
    for (const MirInstr *instr = (*block)->first; instr && !printer->failed; instr = instr->next)
      print_instr(printer, instr);
  }
  VEC_EACH (block, &function->blocks)
    phis[(*block)->number] = printer->failed ? "" : phis_text(printer, *block);
  if (printer->failed)
    return;
  text_printf(out, "define %s%s @%s(%s)",
              printer->mode & MODE_KERNEL   ? "amdgpu_kernel "
              : printer->mode & MODE_SHADER ? "amdgpu_cs "
                                            : "",
              printer->return_type, function->name, text_string(&printer->arguments));
  print_attributes(printer, out);
  text_append(out, " {\n");
  VEC_EACH (block, &function->blocks) {
    uint32_t number = (*block)->number;
    // For each function with an unnamed block, llc's MIR printer walks the whole module.
    text_printf(out, "bb%u:\n", number);
    text_printf(out, "%s%s  %s\n", phis[number], text_string(&printer->bodies[number]),
                printer->ends[number]);
  }
  text_append(out, "}\n");
}

bool ir_writer_add(IrWriter *writer, const MirFunction *function) {
  Printer printer = {writer, .function = function, .mode = document_mode(function),
                     .return_type = "void", .failed = !flow_is_valid(function)};
  printer.failed |= printer.mode & MODE_KERNEL && !ir_program_suits_kernel(function);
  printer.values = ARENA_ARRAY(&printer.arena, Value, function->regs.count);
  if (!printer.failed)
    print_function(&printer, &writer->definitions);
  for (uint32_t i = 0; !printer.failed && i < printer.declarations.count; i++)
    if (!map_get(&writer->declarations, printer.declarations.items[i]))
      map_put(&writer->arena, &writer->declarations,
              arena_strdup(&writer->arena, printer.declarations.items[i]), writer);
  writer->instructions = printer.instructions + function->blocks.count;
  for (size_t i = 0; i < FLOW_MAX_BLOCKS; i++)
    text_free(&printer.bodies[i]);
  text_free(&printer.arguments);
  arena_free(&printer.arena);
  return !printer.failed;
}

char *ir_writer_finish(IrWriter *writer, Arena *arena) {
  text_append(&writer->definitions, writer->declarations.entries.count ? "\n" : "");
  MAP_EACH (declaration, &writer->declarations)
    text_append(&writer->definitions, declaration->key);
  arena_free(&writer->arena);
  return text_finish(&writer->definitions, arena);
}
