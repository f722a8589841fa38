// Functions as text, spelled as llc spells them.
#include "core/mir/reader.h"

#include <gmp.h>
#include <inttypes.h>
#include <stdlib.h>

void mir_print_type(Text *out, MirType type) {
  if (type.elements) {
    text_append_char(out, '<');
    text_append_int(out, type.elements);
    text_append(out, " x ");
  }
  text_append(out, type.kind == MIR_TYPE_POINTER ? "p" : mir_scalar_prefixes[type.spelling]);
  text_append_int(out, type.kind == MIR_TYPE_POINTER ? type.address_space : type.bits);
  if (type.elements)
    text_append_char(out, '>');
}

void mir_print_reg(Text *out, const MirFunction *function, MirReg reg) {
  const MirRegInfo *info = mir_reg(function, reg);
  text_append_char(out, '%');
  if (info->name)
    text_append(out, info->name);
  else
    text_append_int(out, info->written_number);
}

static inline void append_two(Text *out, const char *first, const char *second) {
  text_append(out, first);
  text_append(out, second);
}

static const char *class_or_bank(const MirRegInfo *info) {
  return info->reg_class ? info->reg_class : info->bank ? info->bank : "_";
}

static void print_register(Text *out, const MirFunction *function, const MirOperand *operand,
                           bool is_leading_def, bool shows_type) {
  if (operand->flags & MIR_IMPLICIT)
    text_append(out, mir_is_def(operand) ? "implicit-def " : "implicit ");
  else if (mir_is_def(operand) && !is_leading_def)
    text_append(out, "def ");
  if (operand->flags & ~(MIR_DEF | MIR_IMPLICIT))
    for (const MirOperandFlag *flag = mir_operand_flags; flag->name; flag++)
      if (operand->flags & flag->flags)
        append_two(out, flag->name, " ");
  const MirRegInfo *info = operand->kind == MIR_VREG ? mir_reg(function, operand->reg) : NULL;
  bool declares = info && (mir_is_def(operand) || !info->def_count);
  if (info) {
    mir_print_reg(out, function, operand->reg);
    if (operand->subreg)
      append_two(out, ".", operand->subreg);
    if (declares)
      append_two(out, ":", class_or_bank(info));
  } else {
    append_two(out, "$", operand->name);
  }
  if (operand->tied)
    text_printf(out, "(tied-def %d)", operand->tied - 1);
  if (info && info->type.kind && (shows_type || (declares && !mir_is_def(operand)))) {
    text_append_char(out, '(');
    mir_print_type(out, info->type);
    text_append_char(out, ')');
  }
}

static void print_wide_integer(Text *out, const MirOperand *operand) {
  mpz_t value;
  mpz_init(value);
  mpz_import(value, (operand->bits + 63) / 64, -1, sizeof *operand->words, 0, 0, operand->words);
  if (mpz_tstbit(value, operand->bits - 1))
    mpz_cdiv_r_2exp(value, value, operand->bits);
  else
    mpz_fdiv_r_2exp(value, value, operand->bits);
  char *digits = checked_calloc(mpz_sizeinbase(value, 10) + 2, 1);
  text_append(out, mpz_get_str(digits, 10, value));
  free(digits);
  mpz_clear(value);
}

static void print_typed_integer(Text *out, const MirOperand *operand) {
  text_append_char(out, 'i');
  text_append_int(out, operand->bits);
  text_append_char(out, ' ');
  if (operand->bits == 1)
    text_append(out, operand->imm ? "true" : "false");
  else if (operand->words)
    print_wide_integer(out, operand);
  else
    text_append_int(out, operand->imm);
}

// LLVM writes a float as the double of the same value, with a NaN's payload at the top.
static void print_float_bits(Text *out, const MirOperand *operand) {
  uint64_t bits = (uint64_t)operand->imm;
  if (operand->bits == 16) {
    text_printf(out, "half 0xH%04" PRIX64, bits & 0xffff);
    return;
  }
  if (operand->bits == 32) {
    uint32_t narrow = (uint32_t)bits;
    float single;
    memcpy(&single, &narrow, sizeof single);
    double value = single;
    memcpy(&bits, &value, sizeof bits);
    if ((narrow >> 23 & 0xff) == 0xff)
      bits = (uint64_t)(narrow >> 31) << 63 | UINT64_C(0x7ff) << 52 |
             (uint64_t)(narrow & 0x7fffff) << 29;
  }
  text_printf(out, "%s 0x%016" PRIX64, operand->bits == 32 ? "float" : "double", bits);
}

static void print_shuffle_mask(Text *out, const MirOperand *operand) {
  text_append(out, "shufflemask(");
  for (uint32_t i = 0; i < operand->bits; i++) {
    text_append(out, i ? ", " : "");
    if (operand->mask[i] < 0)
      text_append(out, "undef");
    else
      text_append_int(out, operand->mask[i]);
  }
  text_append_char(out, ')');
}

static void print_value(Text *out, const MirOperand *operand) {
  switch (operand->kind) {
  case MIR_IMM:
    if (operand->name)
      text_append(out, operand->name);
    else
      text_append_int(out, operand->imm);
    break;
  case MIR_CIMM: print_typed_integer(out, operand); break;
  case MIR_INTPRED:
    append_two(out, "intpred(", operand->name);
    text_append_char(out, ')');
    break;
  case MIR_FLOATPRED: text_printf(out, "floatpred(%s)", operand->name); break;
  case MIR_INTRINSIC: text_printf(out, "intrinsic(@%s)", operand->name); break;
  case MIR_SUBREG: append_two(out, "%subreg.", operand->name); break;
  case MIR_BLOCK: text_printf(out, "%%bb.%" PRId64, operand->imm); break;
  case MIR_SHUFFLE: print_shuffle_mask(out, operand); break;
  default:
    if (operand->name)
      text_append(out, operand->name);
    else
      print_float_bits(out, operand);
  }
}

// llc shows each type of a generic instruction once, at the first operand that has it.
// Returns a bit for each operand that is a later one.
static uint32_t repeated_types(const char *signature) {
  uint32_t repeated = 0, seen = 0, index = 0;
  for (const char *at = signature; *at; index += *at++ != '=') {
    if (*at == '*')
      return 0;
    uint32_t type = is_digit(*at) ? 1U << (*at - '0') : 0;
    repeated |= seen & type ? 1U << index : 0;
    seen |= type;
  }
  return repeated;
}

void mir_print_instr(Text *out, const MirFunction *function, const MirInstr *instr) {
  const char *signature = mir_is_generic(instr) ? mir_generic_signature(instr->opcode) : NULL;
  uint32_t defs = mir_def_count(instr), repeated = signature ? repeated_types(signature) : 0;
  for (uint32_t i = 0; i < defs; i++) {
    print_register(out, function, &instr->operands[i], true, true);
    if (i + 1 < defs)
      text_append(out, ", ");
    else
      text_append(out, " = ");
  }
  for (unsigned i = 0; i < MIR_FLAG_COUNT && instr->flags >> i; i++)
    if (instr->flags >> i & 1)
      append_two(out, mir_flag_name(i), " ");
  text_append(out, instr->opcode);
  for (uint32_t i = defs; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    if (i > defs)
      text_append_char(out, ',');
    text_append_char(out, ' ');
    if (mir_is_reg(operand))
      print_register(out, function, operand, false,
                     mir_is_def(operand) || i >= 32 || !(repeated >> i & 1));
    else
      print_value(out, operand);
  }
  if (instr->attributes)
    append_two(out, instr->operand_count > defs ? ", " : " ", instr->attributes);
  if (instr->memory)
    append_two(out, " :: ", instr->memory);
}

static void print_block(Text *out, const MirFunction *function, const MirBlock *block) {
  text_append(out, "  bb.");
  text_append_int(out, block->number);
  append_two(out, block->label ? block->label : "", ":\n");
  if (block->successors)
    text_printf(out, "    successors: %s\n", block->successors);
  for (uint32_t i = 0; i < block->liveins.count; i++)
    append_two(out, i ? ", $" : "    liveins: $", block->liveins.items[i]);
  if (block->liveins.count)
    text_append_char(out, '\n');
  if ((block->successors || block->liveins.count) && block->first)
    text_append(out, "  \n");
  MIR_EACH_INSTR (instr, block) {
    text_append(out, "    ");
    mir_print_instr(out, function, instr);
    if (instr->flags & MIR_OPENS_BUNDLE)
      text_append(out, " {");
    text_append_char(out, '\n');
    if (instr->flags & MIR_CLOSES_BUNDLE)
      text_append(out, "    }\n");
  }
}

static bool is_plain_name(const char *name) {
  for (const char *c = name; *c; c++)
    if (!is_letter(*c) && *c != '_' && (c == name || (!is_digit(*c) && *c != '.' && *c != '-')))
      return false;
  return true;
}

// Escapes all that YAML does not allow as it is, and what it would read as a line break.
static void print_name(Text *out, const char *name) {
  if (is_plain_name(name)) {
    text_append(out, name);
    return;
  }
  text_append_char(out, '"');
  for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
    if (*c == '"' || *c == '\\') {
      text_printf(out, "\\%c", *c);
    } else if (*c < ' ' || *c == 0x7f) {
      text_printf(out, "\\x%02x", *c);
    } else if (*c == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) {
      text_printf(out, "\\x%02x", *++c);
    } else if ((*c & 0xf0) == 0xe0 && c[1] && c[2]) {
      text_printf(out, "\\u%04x", (c[0] & 0xf) << 12 | (c[1] & 0x3f) << 6 | (c[2] & 0x3f));
      c += 2;
    } else {
      text_append_char(out, (char)*c);
    }
  }
  text_append_char(out, '"');
}

static void list_register(Text *out, const MirRegInfo *info, const char **heading) {
  text_printf(out, "%s  - { id: %u, class: '%s' }\n", *heading, info->written_number,
              class_or_bank(info));
  *heading = "";
}

// The body declares every register that it mentions; a live-in one may not be among them.
static void print_registers(Text *out, const MirFunction *function, uint32_t listed) {
  const char *heading = "registers:\n";
  for (MirReg reg = 0; reg < listed; reg++)
    list_register(out, mir_reg(function, reg), &heading);
  VEC_EACH (livein, &function->liveins) {
    const MirRegInfo *info =
        livein->has_vreg && livein->vreg >= listed ? mir_reg(function, livein->vreg) : NULL;
    if (info && !info->name && !info->def_count && (info->reg_class || info->bank))
      list_register(out, info, &heading);
  }
}

static void print_liveins(Text *out, const MirFunction *function) {
  text_append(out, function->liveins.count ? "liveins:\n" : "");
  VEC_EACH (livein, &function->liveins) {
    text_printf(out, "  - { reg: '$%s', virtual-reg: '", livein->physreg);
    if (livein->has_vreg)
      mir_print_reg(out, function, livein->vreg);
    text_append(out, "' }\n");
  }
}

static void print_function(Text *out, const MirFunction *function, uint32_t listed_regs) {
  text_append(out, "---\nname:            ");
  print_name(out, function->name);
  text_append_char(out, '\n');
  text_append(out, function->legalized ? "legalized:       true\n" : "");
  text_append(out, function->reg_bank_selected ? "regBankSelected: true\n" : "");
  text_append(out, function->selected ? "selected:        true\n" : "");
  text_append(out, function->failed_isel ? "failedISel:      true\n" : "");
  text_append(out, function->tracks_reg_liveness ? "tracksRegLiveness: true\n" : "");
  print_registers(out, function, listed_regs);
  print_liveins(out, function);
  VEC_EACH (extra, &function->extra_keys)
    append_two(out, extra->text, "\n");
  text_append(out, "body:             |\n");
  for (uint32_t i = 0; i < function->blocks.count; i++) {
    text_append(out, i ? "  \n" : "");
    print_block(out, function, function->blocks.items[i]);
  }
  text_append(out, "...\n");
}

void mir_print_function(Text *out, const MirFunction *function) {
  print_function(out, function, 0);
}

void mir_print_function_as_read(Text *out, const MirFunction *function) {
  print_function(out, function, function->listed_regs);
}

void mir_print_ir(Text *out, const MirModule *module) {
  const char *ir = module->ir;
  if (!ir)
    return;
  text_append(out, *ir == ' ' || *ir == '\t' || *ir == '\n' ? "--- |\n  ;\n" : "--- |\n");
  while (*ir) {
    size_t length = strcspn(ir, "\n");
    text_append(out, "  ");
    text_append_n(out, ir, length);
    text_append_char(out, '\n');
    ir += length + (ir[length] == '\n');
  }
  text_append(out, "...\n");
}

void mir_print_module(Text *out, const MirModule *module) {
  mir_print_ir(out, module);
  VEC_EACH (function, &module->functions)
    mir_print_function(out, *function);
}
