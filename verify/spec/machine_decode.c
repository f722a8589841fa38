// Finds the form of a MIR instruction, and the operand behind each port of its semantics.
#include "verify/spec/machine_form.h"

const Form *machine_form_of(const Machine *machine, const Subtarget *subtarget,
                            const MirInstr *instr) {
  const Form *first = machine_forms(machine, subtarget, instr->opcode);
  if (!first || !first->next)
    return first;
  const Form *nearest = NULL;
  for (const Form *form = first; form; form = form->next) {
    if (form->lacks)
      continue;
    if (form->operand_count == mir_explicit_count(instr))
      return form;
    nearest = nearest ? nearest : form;
  }
  return nearest ? nearest : first;
}

bool machine_has_layout(const Machine *machine, const Subtarget *subtarget, const MirInstr *instr) {
  const Form *form = machine_form_of(machine, subtarget, instr);
  return form && form->operand_count == mir_explicit_count(instr);
}

bool machine_check_counts(const Form *form, const MirInstr *instr, Text *reason) {
  size_t results = form->def_count, sources = form->operand_count - results;
  uint32_t given_results = mir_def_count(instr);
  uint32_t given_sources = mir_explicit_count(instr) - given_results;
  if (given_results != results)
    text_printf(reason, "%s has %zu result%s, not %u", instr->opcode, results,
                results == 1 ? "" : "s", given_results);
  else if (given_sources != sources)
    text_printf(reason, "%s takes %zu operand%s, not %u", instr->opcode, sources,
                sources == 1 ? "" : "s", given_sources);
  return given_results == results && given_sources == sources;
}

// ---- Implicit operands

// With the flags that the MIR gives it, `dead` above all.
static MirOperand state_register(const MirInstr *instr, const Subtarget *subtarget, int place,
                                 const SemanticsPort *port, unsigned def_flag) {
  int state = PLACE_STATE - place;
  const char *whole = machine_state_names[state], *name = whole;
  if ((port->kind == PORT_LANE_BIT ? subtarget->wave_size : port->bits) == 32)
    name = state == STATE_VCC ? "vcc_lo" : state == STATE_EXEC ? "exec_lo" : whole;
  for (uint32_t i = mir_explicit_count(instr); i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    if (operand->kind == MIR_PHYSREG && (operand->flags & MIR_DEF) == def_flag &&
        (string_equal(operand->name, whole) || string_equal(operand->name, name)))
      return mir_physreg(name, operand->flags);
  }
  return mir_physreg(name, MIR_IMPLICIT | def_flag);
}

// What SDWA preserves is tied to its result. Other operands may only keep a tuple alive.
static const MirOperand *extra_implicit(const Form *form, const MirInstr *instr, bool is_def) {
  for (uint32_t i = mir_explicit_count(instr); i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    PhysRegister reg;
    if (!mir_is_reg(operand) || mir_is_def(operand) != is_def ||
        (form->encoding == ENCODING_SDWA && !operand->tied))
      continue;
    if (operand->kind == MIR_VREG || (amdgpu_physical_register(operand->name, &reg) &&
                                      (reg.kind == PHYS_SGPR || reg.kind == PHYS_VGPR)))
      return operand;
  }
  return NULL;
}

// Indirect moves name a subregister by its number in LLVM, which counts them in order of name:
// hi16, lo16, then for each register itself, its halves and the runs that start at it.
static int64_t dword_of_subregister_number(int64_t number) {
  static const unsigned runs[] = {2, 3, 4, 5, 6, 8, 16};
  int64_t next = 3;
  for (unsigned dword = 0; dword < 32 && next <= number; dword++) {
    if (number == next || number == next + (dword ? 3 : 1))
      return dword;
    next += dword ? 3 : 1;
    for (size_t i = 0; i < COUNT_OF(runs); i++)
      next += dword + runs[i] <= 32;
  }
  return -1;
}

static int64_t dword_of_subregister(const char *name) {
  SubregRange range = {0};
  if (name && (!amdgpu_subregister(name, &range) || range.offset % 32))
    return -1;
  return range.offset / 32;
}

// Where `part` starts within `tuple`; negative if it is not a part of it.
static int64_t dword_within(const MirOperand *part, const MirOperand *tuple) {
  if (!tuple || part->kind != tuple->kind)
    return -1;
  if (part->kind == MIR_VREG)
    return part->reg == tuple->reg && !tuple->subreg ? dword_of_subregister(part->subreg) : -1;
  PhysRegister inner, outer;
  if (!amdgpu_physical_register(part->name, &inner) ||
      !amdgpu_physical_register(tuple->name, &outer) || inner.kind != outer.kind)
    return -1;
  return (int64_t)inner.first - (int64_t)outer.first;
}

static int64_t first_dword(const Form *form, const MirInstr *instr) {
  int index = form_operand_index(form, "subreg");
  if (form->operand_count == form->def_count)
    return -1;
  if (index < 0) {
    const MirOperand *part = &instr->operands[form->def_count];
    return mir_is_reg(part) ? dword_within(part, extra_implicit(form, instr, false)) : -1;
  }
  const MirOperand *operand = &instr->operands[index];
  return operand->kind == MIR_SUBREG ? dword_of_subregister(operand->name)
                                     : dword_of_subregister_number(operand->imm);
}

// ---- Constants

static bool is_small(int64_t value) { return value >= -16 && value <= 64; }

// Up to llc 17 a packed constant was inline if its halves were, and only one of them was encoded.
static bool reads_one_half(const Subtarget *subtarget, OperandType type) {
  return llvm_is_before(subtarget, 18) && (type == OPERAND_V2B16 || type == OPERAND_V2F16);
}

bool machine_is_inline(const Subtarget *subtarget, OperandType type, int64_t value) {
  bool is_half = value >= INT16_MIN && value <= UINT16_MAX;
  if (reads_one_half(subtarget, type)) {
    int16_t low = (int16_t)value, high = (int16_t)(value >> 16);
    return (is_half || low == high) &&
           machine_is_inline(subtarget, type == OPERAND_V2B16 ? OPERAND_B16 : OPERAND_F16, low);
  }
  switch (type) {
  case OPERAND_B16: return is_small(value);
  case OPERAND_F16:
    return is_half && subtarget->generation >= GFX8 &&
           subtarget_is_inline_constant(subtarget, (uint64_t)value, 16);
  case OPERAND_BF16:
    return is_half && (is_small((int16_t)value) || (uint16_t)value == 0x3e22 ||
                       subtarget_is_inline_constant(subtarget, (uint64_t)value << 16, 32));
  case OPERAND_V2F16:
  case OPERAND_V2BF16:
    return is_small((int32_t)value) ||
           ((uint32_t)value <= UINT16_MAX && !is_small((int16_t)value) &&
            machine_is_inline(subtarget, type == OPERAND_V2F16 ? OPERAND_F16 : OPERAND_BF16,
                              value));
  default:
    return subtarget_is_inline_constant(subtarget, (uint64_t)value, type >= OPERAND_B64 ? 64 : 32);
  }
}

// A literal has 32 bits. They are the high word of a double, which llc wrote alone up to 17. Only a
// signed instruction extends their sign.
static int64_t decoded_constant(const Subtarget *subtarget, const Form *form, int place,
                                int64_t value) {
  const FormOperand *operand = &form->operands[place];
  if (operand->room == ROOM_UNLIMITED ||
      (operand->bits == 64 && form_takes_wide_literal(form, subtarget)))
    return value;
  if (machine_is_inline(subtarget, operand->type, value))
    return reads_one_half(subtarget, operand->type)
               ? (is_small((int16_t)value) ? (int16_t)value : (uint16_t)value)
               : value;
  switch (operand->type) {
  case OPERAND_B64: return (uint32_t)value;
  case OPERAND_I64: return (int32_t)value;
  case OPERAND_F64:
    return (int64_t)(llvm_is_before(subtarget, 18) ? (uint64_t)value << 32
                                                   : (uint64_t)value >> 32 << 32);
  default: return value;
  }
}

// Up to llc 20, SDWA's sign extension had the bit that negates a float.
int64_t machine_modifier(const Subtarget *subtarget, const Form *form, size_t index,
                         int64_t value) {
  enum { NEG = 1, SEXT = 16 };
  return value == NEG && form->encoding == ENCODING_SDWA && llvm_is_before(subtarget, 21) &&
                 form->operands[index].lacked_bits == ~(unsigned)SEXT
             ? SEXT
             : value;
}

// No source settles what a constant holds for the high one of two dwords, which of its bits scale
// an MFMA, in which halves a scaled conversion or gfx1250's bf16 finds an inline one, or what a
// half's inline float is to an instruction that reads it as a single.
static bool is_unclear(const Form *form, const Subtarget *subtarget, const MirInstr *instr,
                       size_t index) {
  enum { OP_SEL = 4, OP_SEL_HI = 8 };
  int64_t value = instr->operands[index].imm;
  int64_t modifiers = index > form->def_count ? instr->operands[index - 1].imm : OP_SEL;
  // A packed move takes one dword of each source, and has no use for op_sel_hi.
  if (string_equal(instr->opcode, "V_PK_MOV_B32"))
    modifiers &= ~OP_SEL_HI;
  if (form->operands[index].type == OPERAND_V2B32)
    return value && modifiers >= OP_SEL;
  if (string_starts_with(form->operands[index].name, "scale_src"))
    return strstr(instr->opcode, "MFMA");
  OperandType type = form->operands[index].type;
  if ((type == OPERAND_V2F16 || type == OPERAND_V2BF16) && strstr(instr->opcode, "SCALEF32"))
    return value && machine_is_inline(subtarget, type, value);
  if ((type == OPERAND_BF16 || type == OPERAND_V2BF16) && !form->semantics->whole_wave &&
      subtarget_has_feature(subtarget, "gfx1250-insts"))
    return !is_small(value) && machine_is_inline(subtarget, type, value);
  return strstr(instr->opcode, "_MIX") && !is_small(value) && !(modifiers & OP_SEL_HI) &&
         (value > UINT16_MAX || value < 0 || machine_is_inline(subtarget, OPERAND_F16, value));
}

// ---- Decoding

static SemanticsPort resolve_port(const Form *form, SemanticsPort port, int place) {
  if (place < 0 || port.bits)
    return port;
  OperandType type = form->operands[place].type;
  port.bits = form->operands[place].bits;
  if (form->semantics->whole_wave)
    port.element_bits = type == OPERAND_F64                           ? 64
                        : type == OPERAND_F16 || type == OPERAND_BF16 ? 16
                                                                      : 32;
  if (form_is_mask(&form->operands[place]))
    port.kind = PORT_LANE_BIT;
  return port;
}

// Whether indexing, once on, applies to just the moves that say so, in the operand that they name,
// until it is turned off in the same block. Their records then need not know of it.
static bool indexes_plainly(const MirInstr *instr) {
  enum { SOURCE = 1, RESULT = 8 };
  const MirInstr *on = instr;
  while (on && !string_starts_with(on->opcode, "S_SET_GPR_IDX_"))
    on = on->previous;
  if (!on || !string_equal(on->opcode, "S_SET_GPR_IDX_ON") || on->operand_count < 2)
    return false;
  int64_t targets = on->operands[1].imm;
  const char *move = targets == SOURCE ? "V_MOV_B32_indirect_read" : "V_MOV_B32_indirect_write";
  for (const MirInstr *at = on->next; at && (targets == SOURCE || targets == RESULT);
       at = at->next) {
    if (string_equal(at->opcode, "S_SET_GPR_IDX_OFF") || string_equal(at->opcode, on->opcode))
      return true;
    bool is_scalar = string_starts_with(at->opcode, "S_") && !strstr(at->opcode, "BRANCH") &&
                     !strstr(at->opcode, "PC_");
    for (uint32_t i = 0; i < at->operand_count; i++)
      is_scalar &= !mir_is_def(&at->operands[i]) || !string_equal(at->operands[i].name, "m0");
    if (!is_scalar && !string_equal(at->opcode, move) && !string_equal(at->opcode, "BUNDLE"))
      return false;
  }
  return false;
}

static bool check_modelled(const Form *form, const Subtarget *subtarget, const MirInstr *instr,
                           Text *reason) {
  for (size_t i = form->def_count; i < form->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    const FormOperand *expected = &form->operands[i];
    if (mir_is_reg(operand) ||
        (operand->kind == MIR_SUBREG && string_equal(expected->name, "subreg")) ||
        (operand->kind == MIR_OTHER && (expected->room || *operand->name == '%') &&
         expected->takes_register && expected->bits >= 32))
      continue;
    if (operand->kind != MIR_IMM)
      text_printf(reason, "%s of a symbol or an address is not modelled", instr->opcode);
    else if ((!expected->is_read && !expected->takes_register && operand->imm) ||
             (machine_modifier(subtarget, form, i, operand->imm) & expected->lacked_bits))
      text_printf(reason, "%s is not modelled with $%s set", instr->opcode, expected->name);
    else if (expected->takes_register && is_unclear(form, subtarget, instr, i))
      text_printf(reason, "%s is not modelled with this constant as $%s", instr->opcode,
                  expected->name);
    else
      continue;
    return false;
  }
  return true;
}

static bool decode_port(const Form *form, const Subtarget *subtarget, const MirInstr *instr,
                        int place, const SemanticsPort *port, bool is_def, MirOperand *operand) {
  if (place >= 0) {
    *operand = instr->operands[place];
    if (!is_def) // $kept reads the result's register
      operand->flags &= (uint16_t) ~(MIR_DEF | MIR_DEAD);
    if (operand->kind == MIR_IMM)
      operand->imm = form->operands[place].takes_register
                         ? decoded_constant(subtarget, form, place, operand->imm)
                         : machine_modifier(subtarget, form, (size_t)place, operand->imm);
  } else if (place == PLACE_FIRST) {
    *operand = mir_imm(first_dword(form, instr));
    return operand->imm >= 0;
  } else if (place == PLACE_IMPLICIT) {
    const MirOperand *extra = extra_implicit(form, instr, is_def);
    if (!extra)
      return false;
    *operand = *extra;
  } else if (place != PLACE_NOWHERE) {
    *operand = state_register(instr, subtarget, place, port, is_def ? MIR_DEF : 0);
  }
  return place != PLACE_NOWHERE;
}

bool machine_decode(const Machine *machine, const Subtarget *subtarget, const MirInstr *instr,
                    MachineInstr *decoded, Text *reason) {
  const Form *form = machine_form_of(machine, subtarget, instr);
  if (!form || !form->semantics) {
    text_printf(reason, "%s has no semantics", instr->opcode);
    return false;
  }
  if (!machine_check_counts(form, instr, reason) || !check_modelled(form, subtarget, instr, reason))
    return false;
  if (subtarget->generation == GFX11 &&
      (string_starts_with(instr->opcode, "S_MIN_F") ||
       string_starts_with(instr->opcode, "S_MAX_F")) &&
      subtarget_float_generation(subtarget) != GFX11) {
    text_printf(reason, "%s is not modelled on %s", instr->opcode, subtarget->cpu);
    return false;
  }
  decoded->keeps_mode = string_equal(instr->opcode, "S_SET_GPR_IDX_ON");
  if ((decoded->keeps_mode || string_starts_with(instr->opcode, "V_MOV_B32_indirect")) &&
      !indexes_plainly(instr)) {
    text_printf(reason, "%s is only modelled in a run of indirect moves", instr->opcode);
    return false;
  }
  const Semantics *semantics = decoded->semantics = form->semantics;
  decoded->vector = form->vector;
  decoded->writes_exec = form->defs >> STATE_EXEC & 1;
  bool is_whole = true;
  for (size_t i = 0; i < semantics->input_count; i++) {
    decoded->input_ports[i] = resolve_port(form, semantics->inputs[i], form->inputs[i]);
    decoded->has_input[i] = decode_port(form, subtarget, instr, form->inputs[i],
                                        &decoded->input_ports[i], false, &decoded->inputs[i]);
    is_whole &= decoded->has_input[i] || semantics->inputs[i].optional;
  }
  for (size_t i = 0; i < semantics->result_count; i++) {
    decoded->result_ports[i] = resolve_port(form, semantics->results[i], form->results[i]);
    decoded->has_result[i] = decode_port(form, subtarget, instr, form->results[i],
                                         &decoded->result_ports[i], true, &decoded->results[i]);
    is_whole &= decoded->has_result[i] || form->results[i] == PLACE_NOWHERE;
  }
  if (!is_whole)
    text_printf(reason, "%s does not say which register of its tuple it counts from",
                instr->opcode);
  return is_whole;
}
