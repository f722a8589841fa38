// Prints a selected, straight-line function as text for the assembler.
#include "core/amdgpu/amdgpu.h"
#include "core/amdgpu/numbering.h"
#include "core/select/driver.h"

#include <inttypes.h>
#include <stdlib.h>

// The bits of a `srcN_modifiers` operand.
enum { MODIFIER_NEG = 1, MODIFIER_ABS = 2, MODIFIER_OP_SEL = 4, MODIFIER_OP_SEL_HI = 8 };

typedef struct {
  const TargetDesc *target;
  const Subtarget *subtarget;
  const PhysRegister *places;
  Text *out;
  unsigned operands_on_line;
  bool failed; // Something on the line has no spelling.
} Printer;

// ---- Operands

static PhysRegister part_of(PhysRegister whole, unsigned offset, unsigned width) {
  offset += whole.offset;
  return (PhysRegister){whole.kind, whole.first + offset / 32, offset % 32, width};
}

static PhysRegister subregister_of(Printer *printer, PhysRegister whole, const char *name) {
  SubregRange range = {0, whole.width};
  printer->failed |= name && !amdgpu_subregister(name, &range);
  return part_of(whole, range.offset, range.width);
}

static PhysRegister place_of(Printer *printer, const MirOperand *operand) {
  PhysRegister reg = {PHYS_SPECIAL, 0, 0, 32};
  if (operand->kind == MIR_VREG)
    return subregister_of(printer, printer->places[operand->reg], operand->subreg);
  printer->failed |= operand->kind != MIR_PHYSREG || !amdgpu_physical_register(operand->name, &reg);
  return reg;
}

static void print_place(Printer *printer, PhysRegister reg) {
  static const char *const stems[] = {
      [PHYS_SGPR] = "s",  [PHYS_VGPR] = "v",    [PHYS_AGPR] = "a",    [PHYS_TTMP] = "ttmp",
      [PHYS_VCC] = "vcc", [PHYS_EXEC] = "exec", [PHYS_M0] = "m0",     [PHYS_SCC] = "scc",
      [PHYS_MODE] = NULL, [PHYS_NULL] = "null", [PHYS_SPECIAL] = NULL};
  if (!stems[reg.kind]) {
    printer->failed = true;
    return;
  }
  text_append(printer->out, stems[reg.kind]);
  if ((reg.kind == PHYS_VCC || reg.kind == PHYS_EXEC) && reg.width <= 32)
    text_append(printer->out, reg.first ? "_hi" : "_lo");
  else if (reg.kind <= PHYS_TTMP && reg.width > 32)
    text_printf(printer->out, "[%u:%u]", reg.first, reg.first + reg.width / 32 - 1);
  else if (reg.kind <= PHYS_TTMP)
    text_append_int(printer->out, reg.first);
  if (reg.kind == PHYS_VGPR && reg.width == 16)
    text_append(printer->out, reg.offset ? ".h" : ".l");
  else
    printer->failed |= reg.offset != 0;
}

static void begin_line(Printer *printer, const char *mnemonic) {
  text_printf(printer->out, "\n\t%s", mnemonic);
  printer->operands_on_line = 0;
}

static void begin_operand(Printer *printer) {
  text_append(printer->out, printer->operands_on_line++ ? ", " : " ");
}

static void add_place(Printer *printer, PhysRegister reg) {
  begin_operand(printer);
  print_place(printer, reg);
}

static void print_number(Printer *printer, int64_t value, unsigned width) {
  uint64_t mask = width < 64 ? (UINT64_C(1) << width) - 1 : UINT64_MAX;
  if (value >= -16 && value <= 64)
    text_append_int(printer->out, value);
  else
    text_printf(printer->out, "0x%" PRIx64, (uint64_t)value & mask);
}

static void add_number(Printer *printer, int64_t value, unsigned width) {
  begin_operand(printer);
  print_number(printer, value, width);
}

// One dword of a 64-bit register or constant.
static void add_dword(Printer *printer, const MirOperand *operand, unsigned index) {
  if (operand->kind == MIR_IMM)
    add_number(printer, (int32_t)(uint32_t)((uint64_t)operand->imm >> 32 * index), 32);
  else
    add_place(printer, part_of(place_of(printer, operand), 32 * index, 32));
}

static PhysRegister carry_register(const Printer *printer) {
  return (PhysRegister){PHYS_VCC, 0, 0, printer->subtarget->wave_size};
}

// ---- Real instructions

static const char *mnemonic_of(const Printer *printer, const TargetInstr *definition) {
  const char *mnemonic = td_get_string(definition->record, "Mnemonic");
  const TdValue *renames = td_get_list(definition->record, "Renames");
  for (size_t i = 0; i < td_count(renames); i++)
    if (td_get_int(td_item_def(renames, i), "Generation", 0) <= printer->subtarget->generation)
      mnemonic = td_get_string(td_item_def(renames, i), "Mnemonic");
  return mnemonic;
}

static bool names_vcc(const TargetRegister *const *registers, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (string_equal(registers[i]->name, "VCC"))
      return true;
  return false;
}

static void add_source(Printer *printer, const TargetOperand *slot, const MirOperand *operand,
                       int64_t modifiers) {
  const char *kind = td_name(slot->record);
  bool is_half = string_ends_with(kind, "_b16") || string_ends_with(kind, "_f16");
  begin_operand(printer);
  text_append(printer->out, modifiers & MODIFIER_NEG ? "neg(" : "");
  text_append(printer->out, modifiers & MODIFIER_ABS ? "abs(" : "");
  if (operand->kind == MIR_IMM)
    print_number(printer, operand->imm, is_half ? 16 : slot->reg_class->bits > 32 ? 64 : 32);
  else
    print_place(printer, place_of(printer, operand));
  text_append(printer->out, modifiers & MODIFIER_ABS ? ")" : "");
  text_append(printer->out, modifiers & MODIFIER_NEG ? ")" : "");
}

typedef struct {
  int64_t items[4];
  unsigned count;
} Modifiers;

// Prints one bit of each source's modifiers, unless all are as the assembler assumes.
static void add_bit_list(Printer *printer, const char *name, const Modifiers *modifiers,
                         int64_t bit, bool assumed) {
  bool differs = false;
  for (unsigned i = 0; i < modifiers->count; i++)
    differs |= ((modifiers->items[i] & bit) != 0) != assumed;
  if (!differs)
    return;
  text_printf(printer->out, " %s:", name);
  for (unsigned i = 0; i < modifiers->count; i++)
    text_printf(printer->out, "%c%d", i ? ',' : '[', (modifiers->items[i] & bit) != 0);
  text_append_char(printer->out, ']');
}

static void add_selections(Printer *printer, Modifiers modifiers, bool is_packed) {
  if (!is_packed && modifiers.count) // The first source's also say which half is written.
    modifiers.items[modifiers.count++] =
        modifiers.items[0] & MODIFIER_OP_SEL_HI ? MODIFIER_OP_SEL : 0;
  add_bit_list(printer, "op_sel", &modifiers, MODIFIER_OP_SEL, false);
  if (is_packed) {
    add_bit_list(printer, "op_sel_hi", &modifiers, MODIFIER_OP_SEL_HI, true);
    add_bit_list(printer, "neg_lo", &modifiers, MODIFIER_NEG, false);
    add_bit_list(printer, "neg_hi", &modifiers, MODIFIER_ABS, false);
  }
}

static int64_t immediate_named(const TargetInstr *definition, const MirInstr *instr,
                               const char *name) {
  int index = target_operand_index(definition, name);
  return index < 0 ? 0 : instr->operands[index].imm;
}

// The mnemonic has no encoding suffix: the assembler takes the shortest encoding that fits.
static void print_real(Printer *printer, const TargetInstr *definition, const MirInstr *instr) {
  bool is_packed = string_equal(td_get_string(definition->record, "Encoding"), "VOP3P");
  Modifiers modifiers = {0};
  int64_t pending = 0;
  begin_line(printer, mnemonic_of(printer, definition));
  for (size_t i = 0; i < definition->operand_count; i++) {
    const TargetOperand *slot = &definition->operands[i];
    const MirOperand *operand = &instr->operands[i];
    if (i == definition->def_count &&
        names_vcc(definition->implicit_defs, definition->implicit_def_count))
      add_place(printer, carry_register(printer));
    if (string_ends_with(slot->name, "_modifiers") && modifiers.count < 3) {
      pending = modifiers.items[modifiers.count++] = operand->imm;
    } else if (slot->reg_class &&
               slot->tied_to < (int)(slot->is_def ? definition->operand_count : 0)) {
      add_source(printer, slot, operand, is_packed ? 0 : pending);
      pending = 0;
    } else if (string_equal(slot->name, "simm16") && (operand->imm || definition->def_count)) {
      add_number(printer, operand->imm, 16);
    }
  }
  if (names_vcc(definition->implicit_uses, definition->implicit_use_count))
    add_place(printer, carry_register(printer));
  if (immediate_named(definition, instr, "bitop3"))
    text_printf(printer->out, " bitop3:%" PRId64, immediate_named(definition, instr, "bitop3"));
  add_selections(printer, modifiers, is_packed);
  if (immediate_named(definition, instr, "clamp"))
    text_append(printer->out, " clamp");
}

// ---- Pseudo-instructions

static const char *move_mnemonic(const Printer *printer, PhysRegister to, PhysRegister from) {
  if ((to.kind == PHYS_AGPR || from.kind == PHYS_AGPR) &&
      !subtarget_has_feature(printer->subtarget, "mai-insts"))
    return NULL;
  if (to.kind == PHYS_AGPR && from.kind == PHYS_VGPR)
    return "v_accvgpr_write_b32";
  if (to.kind == PHYS_AGPR) {
    bool has_move = subtarget_has_feature(printer->subtarget, "gfx90a-insts");
    return !has_move ? NULL : from.kind == PHYS_AGPR ? "v_accvgpr_mov_b32" : "v_accvgpr_write_b32";
  }
  if (to.kind != PHYS_VGPR)
    return "s_mov_b32";
  return from.kind == PHYS_AGPR ? "v_accvgpr_read_b32" : to.width == 16 ? "v_mov_b16" : "v_mov_b32";
}

static void print_move(Printer *printer, PhysRegister to, PhysRegister from) {
  if (to.kind == PHYS_SCC) {
    begin_line(printer, from.width > 32 ? "s_cmp_lg_u64" : "s_cmp_lg_u32");
    add_place(printer, from);
    add_number(printer, 0, 32);
    return;
  }
  if (from.kind == PHYS_SCC) {
    printer->failed |= to.kind == PHYS_VGPR || to.kind == PHYS_AGPR;
    begin_line(printer, to.width > 32 ? "s_cselect_b64" : "s_cselect_b32");
    add_place(printer, to);
    add_number(printer, 1, 32);
    add_number(printer, 0, 32);
    return;
  }
  unsigned width = to.width < from.width ? to.width : from.width, step = width < 32 ? 16 : 32;
  for (unsigned done = 0; done < width; done += step) {
    // Tuples may overlap, so a move upward starts at the top.
    unsigned offset = to.first > from.first && to.kind == from.kind ? width - step - done : done;
    const char *mnemonic = move_mnemonic(printer, part_of(to, offset, step), from);
    printer->failed |= !mnemonic;
    begin_line(printer, mnemonic ? mnemonic : "");
    add_place(printer, part_of(to, offset, step));
    add_place(printer, part_of(from, offset, step));
  }
}

// REG_SEQUENCE, and INSERT_SUBREG, whose pair comes after the whole that it changes.
static void print_parts(Printer *printer, const MirInstr *instr) {
  PhysRegister whole = place_of(printer, &instr->operands[0]);
  uint32_t count = mir_explicit_count(instr), first = count % 2 ? 1 : 2;
  if (first == 2)
    print_move(printer, whole, place_of(printer, &instr->operands[1]));
  for (uint32_t i = first; i + 1 < count; i += 2) {
    const MirOperand *index = &instr->operands[i + 1];
    printer->failed |= index->kind != MIR_SUBREG;
    print_move(printer,
               subregister_of(printer, whole, index->kind == MIR_SUBREG ? index->name : NULL),
               place_of(printer, &instr->operands[i]));
  }
}

// A 64-bit pseudo-instruction is one instruction for each half.
static bool print_halves(Printer *printer, const MirInstr *instr) {
  static const struct {
    const char *pseudo, *halves[2];
    bool writes_vcc;
  } expansions[] = {
      {"S_MOV_B64_IMM_PSEUDO", {"S_MOV_B32", "S_MOV_B32"}, false},
      {"V_MOV_B64_PSEUDO", {"V_MOV_B32_e32", "V_MOV_B32_e32"}, false},
      {"S_ADD_U64_PSEUDO", {"S_ADD_U32", "S_ADDC_U32"}, false},
      {"S_SUB_U64_PSEUDO", {"S_SUB_U32", "S_SUBB_U32"}, false},
      {"V_ADD_U64_PSEUDO", {"V_ADD_CO_U32_e64", "V_ADDC_U32_e64"}, true},
      {"V_SUB_U64_PSEUDO", {"V_SUB_CO_U32_e64", "V_SUBB_U32_e64"}, true},
  };
  size_t row = 0;
  while (row < COUNT_OF(expansions) && !string_equal(expansions[row].pseudo, instr->opcode))
    row++;
  for (unsigned half = 0; row < COUNT_OF(expansions) && half < 2; half++) {
    const TargetInstr *real = target_find_instr(printer->target, expansions[row].halves[half]);
    begin_line(printer, mnemonic_of(printer, real));
    for (uint32_t i = 0; i < mir_explicit_count(instr); i++) {
      add_dword(printer, &instr->operands[i], half);
      if (expansions[row].writes_vcc && (i == 0 || (i == 2 && half)))
        add_place(printer, carry_register(printer));
    }
  }
  return row < COUNT_OF(expansions);
}

// ---- Functions

// Says where the values that the function returns have ended up.
static void print_observed(Printer *printer, const MirInstr *instr) {
  printer->operands_on_line = 0;
  for (uint32_t i = mir_explicit_count(instr); i < instr->operand_count; i++) {
    if (instr->operands[i].kind != MIR_VREG)
      continue;
    text_append(printer->out, printer->operands_on_line ? "" : " ; results:");
    add_place(printer, place_of(printer, &instr->operands[i]));
  }
}

static bool is_return(const char *opcode) {
  return string_equal(opcode, "SI_RETURN") || string_equal(opcode, "S_SETPC_B64_return");
}

static bool print_instruction(Printer *printer, const MirInstr *instr) {
  const TargetInstr *definition = target_find_instr(printer->target, instr->opcode);
  const char *encoding = definition ? td_get_string(definition->record, "Encoding") : "";
  bool fits = *encoding && definition->operand_count == mir_explicit_count(instr);
  if (driver_is_copy(instr))
    print_move(printer, place_of(printer, &instr->operands[0]),
               place_of(printer, &instr->operands[1]));
  else if (mir_explicit_count(instr) >= 3 && (string_equal(instr->opcode, "REG_SEQUENCE") ||
                                              string_equal(instr->opcode, "INSERT_SUBREG")))
    print_parts(printer, instr);
  else if (is_return(instr->opcode))
    begin_line(printer, "s_setpc_b64 s[30:31]");
  else if (string_equal(instr->opcode, "SI_RETURN_TO_EPILOG"))
    begin_line(printer, "; falls through to the epilogue");
  else if (fits && string_equal(encoding, "Pseudo"))
    printer->failed |= !print_halves(printer, instr);
  else if (fits && !string_equal(encoding, "SDWA"))
    print_real(printer, definition, instr);
  else
    return string_equal(instr->opcode, "IMPLICIT_DEF") || string_starts_with(instr->opcode, "DBG_");
  print_observed(printer, instr);
  return !printer->failed;
}

// Quoted unless it is a plain symbol, and never more than one line.
static void print_label(Text *out, const char *name) {
  static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$0123456789";
  bool quoted = name[strspn(name, plain)] != '\0' || strchr("0123456789.$", name[0]);
  text_append(out, quoted ? "\"" : "");
  for (; *name; name++)
    text_append_char(out,
                     *name == '"' || *name == '\\' || (unsigned char)*name < ' ' ? '_' : *name);
  text_append(out, quoted ? "\":" : ":");
}

static bool fail_at(MirFunction *function, const MirInstr *instr, const char *why,
                    SelectFailure *failure) {
  Text reason = {0};
  text_printf(&reason, "%s: ", why);
  mir_print_instr(&reason, function, instr);
  *failure = (SelectFailure){instr->loc, text_finish(&reason, &function->arena)};
  return false;
}

bool amdgpu_print_assembly(Text *out, const AmdgpuTarget *target, const Subtarget *subtarget,
                           MirFunction *function, SelectFailure *failure) {
  if (function->blocks.count != 1) {
    *failure = (SelectFailure){function->loc, "assembly needs a function of one block"};
    return false;
  }
  PhysRegister *places = ARENA_ARRAY(&function->arena, PhysRegister, function->regs.count + 1);
  const MirInstr *crowded = number_registers(function, places);
  if (crowded)
    return fail_at(function, crowded, "no register is left for", failure);
  Printer printer = {amdgpu_target_description(target), subtarget, places, out, 0, false};
  size_t start = out->length;
  print_label(out, function->name);
  MIR_EACH_INSTR (instr, function->blocks.items[0]) {
    if (!print_instruction(&printer, instr)) {
      text_truncate(out, start);
      return fail_at(function, instr, "no assembly form for", failure);
    }
  }
  text_append(out, "\n\n");
  return true;
}
