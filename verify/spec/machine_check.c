// Whether the machine instructions of one function can be encoded for a subtarget.
#include "verify/spec/machine_form.h"

#include "core/amdgpu/renamed.h"

#include <inttypes.h>

enum { DWORD = 32, VECTOR_REGISTERS = 256, NEWEST_LLVM = 22 };

typedef struct {
  const Machine *machine;
  const Subtarget *subtarget;
  const MirFunction *function;
  CodeRole role;
  Arena *arena;
  MachineFaults faults;
  TermGraph *graph; // for offsets; NULL until one is met
  bool has_agprs, is_cdna2, is_gfx1250, aligns_tuples;
  bool has_high_vgprs; // in final code, only S_SET_VGPR_MSB reaches those beyond 255
  bool is_unmended;    // some of its SGPRs are yet to become VGPRs
  const MirInstr *instr;
  const Form *form;
  // The distinct scalar registers and literals that the instruction reads.
  const MirOperand *scalars[FORM_MAX_OPERANDS], *literal;
  unsigned scalar_count;
} Check;

static PRINTF_LIKE(3, 4) void fault(Check *c, MachineFaultKind kind, const char *format, ...) {
  for (uint32_t i = c->faults.count; i-- > 0 && c->faults.items[i].instr == c->instr;)
    if (c->faults.items[i].kind == kind)
      return;
  va_list arguments;
  va_start(arguments, format);
  const char *rest = arena_vprintf(c->arena, format, arguments);
  va_end(arguments);
  bool is_named = strstr(rest, c->instr->opcode);
  VEC_PUSH(
      c->arena, &c->faults,
      (MachineFault){kind, c->instr,
                     is_named ? rest : arena_printf(c->arena, "%s %s", c->instr->opcode, rest)});
}

static const MirOperand *operand_named(const Check *c, const char *name) {
  int index = form_operand_index(c->form, name);
  return index < 0 ? NULL : &c->instr->operands[index];
}

// ---- Registers

static bool physical(const MirOperand *operand, PhysRegister *reg) {
  return operand && operand->kind == MIR_PHYSREG && amdgpu_physical_register(operand->name, reg);
}

// A register that has only a bank so far gets a width of 0, which fits any.
static bool bank_facts(const char *bank, ClassFacts *facts) {
  static const struct {
    const char *name;
    ClassBank bank;
  } banks[] = {
      {"sgpr", CLASS_SGPR}, {"vgpr", CLASS_VGPR}, {"agpr", CLASS_AGPR}, {"vcc", CLASS_LANE_MASK}};
  for (size_t i = 0; i < COUNT_OF(banks); i++)
    if (string_equal(banks[i].name, bank)) {
      *facts = (ClassFacts){banks[i].bank, .aligned = true};
      return true;
    }
  return false;
}

// False when nothing is known about the register.
static bool register_facts(const Check *c, const MirOperand *operand, ClassFacts *facts) {
  PhysRegister reg;
  if (operand->kind != MIR_VREG) {
    if (!physical(operand, &reg) || reg.kind == PHYS_SCC)
      return false;
    *facts = (ClassFacts){reg.kind == PHYS_VGPR   ? CLASS_VGPR
                          : reg.kind == PHYS_AGPR ? CLASS_AGPR
                                                  : CLASS_SGPR,
                          reg.kind == PHYS_NULL ? 0 : reg.width,
                          reg.first % 2 == 0,
                          reg.kind == PHYS_EXEC,
                          reg.kind == PHYS_M0,
                          reg.kind == PHYS_EXEC && reg.first};
    return true;
  }
  const MirRegInfo *info = mir_reg(c->function, operand->reg);
  if (info->reg_class ? !amdgpu_class_facts(info->reg_class, facts)
                      : !bank_facts(info->bank, facts))
    return false;
  SubregRange range;
  if (operand->subreg && amdgpu_subregister(operand->subreg, &range))
    *facts =
        (ClassFacts){facts->bank, range.width, .aligned = facts->aligned && range.offset % 64 == 0};
  return true;
}

static bool bank_fits(ClassBank wanted, ClassBank given) {
  switch (wanted) {
  case CLASS_LANE_MASK: return given == CLASS_SGPR;
  case CLASS_VGPR_OR_SGPR: return given != CLASS_AGPR && given != CLASS_VGPR_OR_AGPR;
  case CLASS_VGPR_OR_AGPR: return given != CLASS_SGPR;
  default: return given == wanted;
  }
}

static const char *bank_name(ClassBank bank) {
  static const char *const names[] = {[CLASS_SGPR] = "an SGPR",
                                      [CLASS_VGPR] = "a VGPR",
                                      [CLASS_AGPR] = "an AGPR",
                                      [CLASS_VGPR_OR_AGPR] = "a VGPR or AGPR",
                                      [CLASS_VGPR_OR_SGPR] = "a VGPR or SGPR",
                                      [CLASS_LANE_MASK] = "a lane mask"};
  return names[bank];
}

static bool same_register(const MirOperand *a, const MirOperand *b) {
  return a->kind == b->kind && string_equal(a->name, b->name) &&
         (a->kind == MIR_PHYSREG || a->reg == b->reg);
}

static bool overlap(const MirOperand *a, const MirOperand *b) {
  PhysRegister x, y;
  return physical(a, &x) && physical(b, &y) && registers_overlap(x, y);
}

static void note_scalar(Check *c, const MirOperand *operand) {
  for (unsigned i = 0; i < c->scalar_count; i++)
    if (same_register(c->scalars[i], operand))
      return;
  if (operand->kind == MIR_VREG || !string_starts_with(operand->name, "sgpr_null"))
    c->scalars[c->scalar_count++] = operand;
}

static bool is_scalar_tuple(unsigned first, unsigned width) {
  return first % (width > 64 ? 4 : width / 64 + 1) == 0;
}

static bool has_opcode(const MirFunction *function, const char *start) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      if (string_starts_with(instr->opcode, start))
        return true;
  return false;
}

// In any instruction.
static void check_exists(Check *c, const MirOperand *operand) {
  PhysRegister reg;
  if (!physical(operand, &reg))
    return;
  Generation generation = c->subtarget->generation;
  unsigned end = reg.first + (reg.width + DWORD - 1) / DWORD;
  unsigned sgprs = generation >= GFX10 ? 106 : generation >= GFX8 ? 102 : 104;
  bool is_there = reg.kind == PHYS_SGPR   ? end <= sgprs && is_scalar_tuple(reg.first, reg.width)
                  : reg.kind == PHYS_VGPR ? end <= VECTOR_REGISTERS || c->has_high_vgprs
                  : reg.kind == PHYS_AGPR ? c->has_agprs
                                          : reg.kind != PHYS_NULL || generation >= GFX10;
  // Inline assembly may name any register, which is then saved and restored.
  if (!is_there && !(operand->flags & MIR_IMPLICIT) && !has_opcode(c->function, "INLINEASM"))
    fault(c, FAULT_REGISTER, "names $%s, which %s does not have", operand->name, c->subtarget->cpu);
}

static void check_register(Check *c, const FormOperand *wanted, const MirOperand *operand) {
  ClassFacts given;
  PhysRegister reg;
  if (!wanted->takes_register)
    fault(c, FAULT_REGISTER, "needs a constant as $%s, not a register", wanted->name);
  if (!register_facts(c, operand, &given))
    return;
  if (given.bank == CLASS_LANE_MASK)
    given = (ClassFacts){CLASS_SGPR, c->subtarget->wave_size, .aligned = true};
  ClassBank bank = wanted->has_class ? wanted->facts.bank
                   : c->form->vector ? CLASS_VGPR
                                     : CLASS_SGPR;
  // Memory instructions reach AGPRs from gfx90a.
  if (bank == CLASS_VGPR_OR_AGPR && c->form->encoding == ENCODING_MEMORY && !c->is_cdna2)
    bank = CLASS_VGPR;
  if (!bank_fits(bank, given.bank))
    fault(c, FAULT_REGISTER, "needs %s as $%s, not %s", bank_name(bank), wanted->name,
          bank_name(given.bank));
  // Scalar registers have no halves.
  unsigned width = form_is_mask(wanted)                             ? c->subtarget->wave_size
                   : wanted->bits == 16 && given.bank == CLASS_SGPR ? DWORD
                                                                    : wanted->bits;
  if (width && given.width && given.width != width)
    fault(c, FAULT_REGISTER, "needs a register of %u bits as $%s, not of %u", width, wanted->name,
          given.width);
  if (wanted->has_class && given.may_be_exec && !wanted->facts.may_be_exec &&
      (operand->kind == MIR_PHYSREG || !llvm_is_before(c->subtarget, 20)))
    fault(c, FAULT_REGISTER, "needs a register that cannot be EXEC as $%s", wanted->name);
  if (wanted->excludes_exec_hi && given.may_be_exec_hi)
    fault(c, FAULT_REGISTER, "needs a register that cannot be EXEC_HI as $%s", wanted->name);
  if (wanted->has_class && given.may_be_m0 && !wanted->facts.may_be_m0 && given.width == DWORD &&
      bank == CLASS_SGPR && !llvm_is_before(c->subtarget, 21))
    fault(c, FAULT_REGISTER, "needs a register that cannot be M0 as $%s", wanted->name);
  if (wanted->is_below_128 && physical(operand, &reg) && reg.kind == PHYS_VGPR && reg.first >= 128)
    fault(c, FAULT_REGISTER, "needs one of the first 128 VGPRs as $%s", wanted->name);
  if (given.bank != CLASS_SGPR && given.width > DWORD && !given.aligned && c->aligns_tuples &&
      !string_starts_with(c->instr->opcode, "AV_MOV")) // which becomes two moves
    fault(c, FAULT_REGISTER, "needs an even-aligned tuple as $%s on %s", wanted->name,
          c->subtarget->cpu);
  SubregRange part;
  if (given.bank == CLASS_SGPR && operand->kind == MIR_VREG && operand->subreg &&
      amdgpu_subregister(operand->subreg, &part) &&
      !is_scalar_tuple(part.offset / DWORD, part.width))
    fault(c, FAULT_REGISTER, "needs an aligned tuple as $%s", wanted->name);
  if (given.bank == CLASS_SGPR && !mir_is_def(operand))
    note_scalar(c, operand);
}

// A matrix instruction may write its result exactly over its addend. Only a part of that is known
// to be wrong, so llc lets a scaled MFMA write over its other sources.
static bool may_overlap(const Check *c, unsigned index) {
  // Part of a tuple may be undefined, which no flag says. The executor takes that part as lost.
  PhysRegister use, def;
  if (!c->form->semantics || !c->form->semantics->whole_wave)
    return (c->instr->operands->flags & MIR_EARLY_CLOBBER) &&
           amdgpu_physical_register(c->instr->operands[index].name, &use) &&
           amdgpu_physical_register(c->instr->operands->name, &def) &&
           (use.first < def.first || 32 * use.first + use.width > 32 * def.first + def.width);
  return string_equal(c->form->operands[index].name, "src2")
             ? same_register(&c->instr->operands[index], c->instr->operands)
             : string_starts_with(c->instr->opcode, "V_MFMA_SCALE");
}

// Virtual registers meet these when they are allocated.
static void check_constraints(Check *c) {
  const MirOperand *operands = c->instr->operands;
  for (uint32_t i = 0; i < c->instr->operand_count; i++) {
    const MirOperand *use = &operands[i];
    bool is_explicit = i < c->form->operand_count;
    unsigned tied = is_explicit ? c->form->operands[i].tied : use->tied;
    if (use->kind != MIR_PHYSREG || mir_is_def(use))
      continue;
    if (tied && tied <= c->instr->operand_count && operands[tied - 1].kind == MIR_PHYSREG &&
        !same_register(use, &operands[tied - 1]))
      fault(c, FAULT_CONSTRAINT, "needs $%s in the register of its result",
            is_explicit ? c->form->operands[i].name : use->name);
    if (is_explicit && !(use->flags & MIR_UNDEF) && c->form->operands[0].is_early_clobber &&
        overlap(use, &operands[0]) && !may_overlap(c, i))
      fault(c, FAULT_CONSTRAINT, "must not write its result over $%s", c->form->operands[i].name);
  }
}

// ---- Constants

// As a signed or an unsigned number. A source of 16 bits takes a literal of 32.
static bool fits_field(const FormOperand *wanted, int64_t value) {
  unsigned bits = wanted->takes_register && wanted->bits == 16 ? DWORD : wanted->bits;
  if (!bits || bits >= 64 || (wanted->takes_register && bits == 1))
    return true;
  int64_t half = (int64_t)1 << (bits - 1);
  return value >= (wanted->is_unsigned ? 0 : -half) &&
         value < (wanted->is_signed ? half : 2 * half);
}

static bool same_literal(const MirOperand *a, const MirOperand *b) {
  return a->kind == b->kind && (a->kind == MIR_IMM ? (uint32_t)a->imm == (uint32_t)b->imm
                                                   : string_equal(a->name, b->name));
}

// A symbol is a literal. A stack slot may yet become a register.
static void check_constant(Check *c, size_t index, const MirOperand *operand) {
  const FormOperand *wanted = &c->form->operands[index];
  bool is_number = operand->kind == MIR_IMM;
  int64_t value = is_number ? operand->imm : 0;
  if (operand->kind == MIR_OTHER && strstr(operand->name, "stack.") && *operand->name == '%')
    return;
  if (machine_modifier(c->subtarget, c->form, index, value) & wanted->lacked_bits)
    fault(c, FAULT_MODIFIER, "cannot encode %" PRId64 " as $%s on %s", value, wanted->name,
          c->subtarget->cpu);
  else if (!fits_field(wanted, value))
    fault(c, FAULT_CONSTANT, "has the constant %" PRId64 ", which does not fit $%s", value,
          wanted->name);
  if (!wanted->takes_register && !wanted->is_literal)
    return;
  if (wanted->room == ROOM_NONE || (!is_number && operand->kind != MIR_OTHER))
    fault(c, FAULT_CONSTANT, "needs a register as $%s, not a constant", wanted->name);
  if (wanted->room == ROOM_UNLIMITED ||
      (is_number && !wanted->is_literal && machine_is_inline(c->subtarget, wanted->type, value)))
    return;
  if (wanted->room == ROOM_INLINE)
    fault(c, FAULT_CONSTANT, "has no room for the literal %" PRId64 " on %s", value,
          c->subtarget->cpu);
  if (wanted->bits == 64 && wanted->type != OPERAND_F64 &&
      !form_takes_wide_literal(c->form, c->subtarget) && (value < INT32_MIN || value > UINT32_MAX))
    fault(c, FAULT_LITERAL, "has the literal %" PRId64 ", which does not fit 32 bits", value);
  if (c->literal &&
      (wanted->type == OPERAND_F64 || (wanted->bits == 64 && c->is_gfx1250 && is_number)
           ? c->literal->imm != value
           : !same_literal(c->literal, operand)))
    fault(c, FAULT_CONSTANT, "has two different literals");
  c->literal = operand;
}

static bool reads_explicitly(const Check *c, int state) {
  for (unsigned i = 0; i < c->scalar_count; i++)
    if (c->scalars[i]->kind == MIR_PHYSREG &&
        string_starts_with(c->scalars[i]->name, machine_state_names[state]))
      return true;
  return false;
}

static void check_constant_bus(Check *c) {
  unsigned reads = c->scalar_count + (c->literal != NULL);
  for (int state = STATE_VCC; state <= STATE_M0; state++)
    reads += c->form->uses >> state & 1 && !reads_explicitly(c, state);
  // The lane number of V_WRITELANE_B32 can come from M0 for free.
  reads -= reads_explicitly(c, STATE_M0) && string_equal(c->instr->opcode, "V_WRITELANE_B32");
  unsigned limit = reads > 1 ? subtarget_constant_bus_limit(c->subtarget, c->instr->opcode) : 1;
  if (reads > limit && !c->is_unmended)
    fault(c, FAULT_CONSTANT_BUS,
          "reads %u SGPRs and literals, but the constant bus of %s carries %u", reads,
          c->subtarget->cpu, limit);
}

// ---- What single encodings and opcodes ask for

static void check_sdwa(Check *c) {
  enum { WHOLE = 6, PRESERVE = 2 };
  for (unsigned i = 0; i < c->form->operand_count; i++)
    if (string_ends_with(c->form->operands[i].name, "_sel") &&
        (uint64_t)c->instr->operands[i].imm > WHOLE)
      fault(c, FAULT_MODIFIER, "has a $%s that does not exist", c->form->operands[i].name);
  const MirOperand *unused = operand_named(c, "dst_unused"), *mask = operand_named(c, "sdst");
  bool is_tied = false;
  for (uint32_t i = c->form->operand_count; i < c->instr->operand_count; i++)
    is_tied |= c->instr->operands[i].tied == 1;
  if (unused && (uint64_t)unused->imm > PRESERVE)
    fault(c, FAULT_MODIFIER, "has a $dst_unused that does not exist");
  if (unused && unused->imm == PRESERVE && !is_tied)
    fault(c, FAULT_CONSTRAINT, "does not tie what it preserves to its result");
  if (mask && c->subtarget->generation == GFX8 &&
      !same_register(mask, &(MirOperand){MIR_PHYSREG, .name = "vcc"}))
    fault(c, FAULT_REGISTER, "can only write VCC on %s", c->subtarget->cpu);
}

static void check_dpp(Check *c, int64_t control) {
  static const struct {
    int first, last;
    Generation since, until;
  } controls[] = {
      {0, 0xff, GFX8, GFX12},      {0x101, 0x10f, GFX8, GFX12}, {0x111, 0x11f, GFX8, GFX12},
      {0x121, 0x12f, GFX8, GFX12}, {0x130, 0x130, GFX8, GFX9},  {0x134, 0x134, GFX8, GFX9},
      {0x138, 0x138, GFX8, GFX9},  {0x13c, 0x13c, GFX8, GFX9},  {0x140, 0x141, GFX8, GFX12},
      {0x142, 0x143, GFX8, GFX9},  {0x150, 0x16f, GFX10, GFX12}};
  bool is_wide = false, exists = false;
  for (unsigned i = 0; i < c->form->operand_count; i++)
    is_wide |= c->form->encoding == ENCODING_DPP && c->form->operands[i].bits > DWORD;
  for (size_t i = 0; i < COUNT_OF(controls) && !is_wide; i++)
    exists |= control >= controls[i].first && control <= controls[i].last &&
              c->subtarget->generation >= controls[i].since &&
              c->subtarget->generation <= controls[i].until;
  // gfx90a broadcasts within a row, and that is all that it can do with 64 bits.
  if (!exists && !(control >= 0x150 && control <= 0x15f && (c->is_cdna2 || c->is_gfx1250)))
    fault(c, FAULT_MODIFIER, "has the DPP control %#" PRIx64 ", which %s lacks", control,
          c->subtarget->cpu);
}

// The halves of a dual instruction use different banks of the register file. From GFX12 they may
// share a source, and the results of a long one need only differ.
static void check_dual(Check *c) {
  static const struct {
    const char *x, *y;
    unsigned banks;
  } pairs[] = {{"x_vdst", "y_vdst", 2},
               {"x_src0", "y_src0", 4},
               {"x_src1", "y_src1", 4},
               {"x_src2", "y_src2", 2}};
  // From gfx1170 the second of two moves reads through another port.
  bool only_moves =
      c->form->operand_count == 4 && subtarget_float_generation(c->subtarget) >= GFX12;
  bool is_long = strstr(c->instr->opcode, "_e96");
  for (size_t i = 0; i < (only_moves ? 1 : COUNT_OF(pairs)); i++) {
    const MirOperand *a = operand_named(c, pairs[i].x), *b = operand_named(c, pairs[i].y);
    PhysRegister x, y;
    if (!physical(a, &x) || !physical(b, &y) || x.kind != PHYS_VGPR || y.kind != PHYS_VGPR ||
        (i && c->subtarget->generation >= GFX12 && same_register(a, b)))
      continue;
    if (is_long && !i ? overlap(a, b) : (x.first ^ y.first) % (is_long ? 4 : pairs[i].banks) == 0)
      fault(c, FAULT_CONSTRAINT, "has $%s and $%s in one bank", pairs[i].x, pairs[i].y);
  }
}

static void check_access(Check *c) {
  const MemoryOpcode *memory = c->form->access;
  unsigned banks = 0, count = 0;
  for (unsigned i = 0; i < c->form->operand_count; i++) {
    ClassFacts facts;
    if (c->form->operands[i].facts.bank == CLASS_VGPR_OR_AGPR && !c->form->operands[i].tied &&
        register_facts(c, &c->instr->operands[i], &facts)) {
      banks |= 1U << facts.bank;
      count++;
    }
  }
  // One bit moves all of the data to AGPRs. From llc 22 that is another opcode.
  if (count > 1 && banks != 1 << CLASS_VGPR &&
      (banks != 1 << CLASS_AGPR || !llvm_is_before(c->subtarget, 22)))
    fault(c, FAULT_REGISTER, "needs all of its data in VGPRs");
  const Semantics *addressing = memory->form->addressing;
  if (!c->graph)
    c->graph = term_graph_new();
  SemanticsCall call = {c->graph, .subtarget = c->subtarget};
  SemanticsOutcome outcome;
  for (size_t i = 0; i < addressing->input_count; i++) {
    const MirOperand *operand = operand_named(c, addressing->inputs[i].name);
    call.inputs[i] = term_const_signed(c->graph, addressing->inputs[i].bits,
                                       operand && operand->kind == MIR_IMM ? operand->imm : 0);
  }
  if (semantics_apply(addressing, &call, &outcome) &&
      term_is_true(semantics_result(addressing, &outcome, "illegal")))
    fault(c, FAULT_OFFSET, "the offset of %s is out of range on %s", c->instr->opcode,
          c->subtarget->cpu);
}

static void check_peculiarities(Check *c) {
  const MirOperand *control = operand_named(c, "dpp_ctrl");
  if (control)
    check_dpp(c, control->imm);
  if (c->form->encoding == ENCODING_SDWA)
    check_sdwa(c);
  if (c->form->encoding == ENCODING_VOPD)
    check_dual(c);
  if (c->form->access)
    check_access(c);
  if (string_starts_with(c->instr->opcode, "V_DIV_SCALE_")) {
    const MirOperand *a = operand_named(c, "src0"), *b = operand_named(c, "src1");
    const MirOperand *d = operand_named(c, "src2");
    if (d && mir_is_reg(a) && mir_is_reg(b) && mir_is_reg(d) && !same_register(a, b) &&
        !same_register(a, d))
      fault(c, FAULT_CONSTRAINT, "needs $src0 to be one of its other sources");
  }
  if (string_equal(c->instr->opcode, "V_ACCVGPR_WRITE_B32_e64") && c->scalar_count && !c->is_cdna2)
    fault(c, FAULT_REGISTER, "cannot read an SGPR on %s", c->subtarget->cpu);
}

// ---- What later passes go by

static void check_implicit(Check *c) {
  unsigned missing[] = {c->form->uses, c->form->defs};
  for (uint32_t i = mir_explicit_count(c->instr); i < c->instr->operand_count; i++) {
    const MirOperand *operand = &c->instr->operands[i];
    for (unsigned state = 0; state < STATE_COUNT && operand->kind == MIR_PHYSREG; state++)
      if (string_starts_with(operand->name, machine_state_names[state]))
        missing[mir_is_def(operand)] &= ~(1U << state);
  }
  for (size_t is_def = 0; is_def < COUNT_OF(missing); is_def++)
    if (missing[is_def])
      fault(c, FAULT_IMPLICIT, "lacks the operand `implicit%s $%s`", is_def ? "-def" : "",
            machine_state_names[__builtin_ctz(missing[is_def])]);
}

static void check_memory_operand(Check *c) {
  MirMemoryOperand operand;
  mir_read_memory_operand(c->arena, c->instr->memory, &operand);
  bool invents_load = operand.is_load && !(c->form->traits & TRAIT_LOAD);
  if (invents_load || (operand.is_store && !(c->form->traits & TRAIT_STORE)))
    fault(c, FAULT_MEMORY_OPERAND, "does not %s, but its memory operand says so",
          invents_load ? "load" : "store");
}

// ---- Instructions

static void check_form(Check *c) {
  const Form *form = c->form;
  if (form->lacks)
    fault(c, FAULT_OPCODE, "does not exist on %s: it needs %s", c->subtarget->cpu, form->lacks);
  if (form->lacks)
    return;
  if (form->encoding == ENCODING_UNLISTED) {
    check_implicit(c);
    return;
  }
  Text reason = {0};
  if (!machine_check_counts(form, c->instr, &reason)) {
    // Another version may well have a layout that the table lacks. The decoder refuses it.
    const char *sentence = text_finish(&reason, c->arena);
    unsigned version = c->subtarget->llvm_version;
    if (!version || version == NEWEST_LLVM ||
        (form->encoding == ENCODING_MEMORY && version < NEWEST_LLVM))
      fault(c, FAULT_OPERAND_COUNT, "%s", sentence);
    return;
  }
  c->scalar_count = 0;
  c->literal = NULL;
  for (size_t i = 0; i < form->operand_count; i++) {
    const MirOperand *operand = &c->instr->operands[i];
    if (mir_is_reg(operand))
      check_register(c, &form->operands[i], operand);
    else if (operand->kind != MIR_SUBREG)
      check_constant(c, i, operand);
  }
  if (form->vector && form->encoding != ENCODING_NONE && form->encoding != ENCODING_MEMORY)
    check_constant_bus(c);
  check_constraints(c);
  check_peculiarities(c);
  check_implicit(c);
  if (c->instr->memory)
    check_memory_operand(c);
}

// Two forms may differ in nothing but the widths of their registers. Either will do.
static void check_machine_instr(Check *c) {
  Text reason = {0};
  if (amdgpu_uses_old_carry_name(c->instr, &reason)) {
    fault(c, FAULT_OPCODE, "%s", text_finish(&reason, c->arena));
    return;
  }
  const Form *nearest = machine_form_of(c->machine, c->subtarget, c->instr);
  uint32_t before = c->faults.count;
  for (c->form = nearest ? nearest->next : NULL; c->form; c->form = c->form->next) {
    if (c->form->operand_count != nearest->operand_count)
      continue;
    check_form(c);
    if (c->faults.count == before)
      return;
    c->faults.count = before;
  }
  if ((c->form = nearest))
    check_form(c);
}

static bool is_vector_bank(ClassBank bank) {
  return bank >= CLASS_VGPR && bank <= CLASS_VGPR_OR_AGPR;
}

static unsigned selected_width(const Check *c, const MirOperand *operand, ClassBank bank) {
  if (bank == CLASS_LANE_MASK)
    return c->subtarget->wave_size;
  return operand->kind == MIR_VREG ? mir_type_bits(mir_reg(c->function, operand->reg)->type) : 0;
}

// SelectionDAG leaves copies from VGPRs to SGPRs for a later pass to mend. GlobalISel does not.
// A half and a whole register pass for each other, and a result that nothing reads is deleted.
static void check_copy(Check *c, const MirOperand *def, const MirOperand *use, bool is_whole) {
  ClassFacts to, from;
  if (!register_facts(c, def, &to) || !register_facts(c, use, &from) || (use->flags & MIR_UNDEF) ||
      (def->kind == MIR_VREG && !mir_reg(c->function, def->reg)->use_count))
    return;
  bool is_selected = to.width && from.width;
  if (c->role == CODE_SOURCE) { // what a bank and a type will be selected as
    to.width = to.width ? to.width : selected_width(c, def, to.bank);
    from.width = from.width ? from.width : selected_width(c, use, from.bank);
  }
  const MirInstr *maker = use->kind == MIR_VREG ? mir_reg(c->function, use->reg)->def : NULL;
  // A copy of a constant is folded.
  bool is_constant = maker && string_starts_with(maker->opcode, "V_MOV_B32_e") &&
                     maker->operand_count > 1 && maker->operands[1].kind == MIR_IMM;
  bool is_lasting = c->function->legalized || c->function->selected ||
                    (def->kind == MIR_PHYSREG && use->kind == MIR_PHYSREG);
  if (to.bank == CLASS_SGPR && is_vector_bank(from.bank) &&
      (c->role == CODE_SOURCE || (is_selected && is_lasting && !is_constant)))
    fault(c, FAULT_COPY_BANK, "moves %s into an SGPR", bank_name(from.bank));
  else if (to.bank == CLASS_SGPR && is_vector_bank(from.bank))
    c->is_unmended |= is_selected;
  // A lane mask that is copied as a number is better shown by the lane in which it is wrong.
  is_whole &= !maker || !string_starts_with(maker->opcode, "V_CMP") || to.bank != CLASS_VGPR;
  if (is_whole && to.width && from.width &&
      (to.width + DWORD - 1) / DWORD != (from.width + DWORD - 1) / DWORD)
    fault(c, FAULT_COPY_SIZE, "moves a register of %u bits into %u", from.width, to.width);
  if ((to.bank == CLASS_AGPR || from.bank == CLASS_AGPR) &&
      (is_selected || c->role == CODE_SOURCE) && !c->has_agprs)
    fault(c, FAULT_REGISTER, "moves an AGPR, which %s does not have", c->subtarget->cpu);
}

// A plain generic instruction that mixes banks is selected with a copy between them.
static const char *selected_opcode(const MirInstr *instr) {
  if (!mir_is_generic(instr) || string_starts_with(instr->opcode, "G_AMDGPU") ||
      string_starts_with(instr->opcode, "G_INTRINSIC") || !mir_def_count(instr))
    return instr->opcode;
  return string_equal(instr->opcode, "G_PHI") ? "PHI" : "COPY";
}

static void check_instr(Check *c) {
  const MirInstr *instr = c->instr;
  const char *opcode = c->role == CODE_SOURCE ? selected_opcode(instr) : instr->opcode;
  bool is_copy = string_equal(opcode, "COPY") || string_equal(opcode, "PHI");
  if (is_copy || string_equal(opcode, "REG_SEQUENCE") || string_equal(opcode, "INSERT_SUBREG")) {
    for (uint32_t i = mir_def_count(instr); i && i < mir_explicit_count(instr); i++)
      check_copy(c, &instr->operands[0], &instr->operands[i], is_copy && !mir_is_generic(instr));
  } else if (!mir_is_generic(instr)) {
    check_machine_instr(c);
  }
  // Until it is selected, a copy only says where a value is to be.
  bool is_generic =
      is_copy && c->role != CODE_SOURCE && !c->function->selected && c->function->reg_bank_selected;
  for (uint32_t i = 0; i < instr->operand_count && !is_generic; i++)
    check_exists(c, &instr->operands[i]);
}

MachineFaults machine_list_faults(const Machine *machine, const Subtarget *subtarget,
                                  const MirFunction *function, CodeRole role, Arena *arena) {
  Check check = {machine,
                 subtarget,
                 function,
                 role,
                 arena,
                 .has_agprs = subtarget_has_feature(subtarget, "mai-insts"),
                 .is_cdna2 = subtarget_has_feature(subtarget, "gfx90a-insts"),
                 .is_gfx1250 = subtarget_has_feature(subtarget, "gfx1250-insts"),
                 .aligns_tuples = subtarget_has_feature(subtarget, "vgpr-align2")};
  check.has_high_vgprs =
      check.is_gfx1250 && (role != CODE_FINAL || has_opcode(function, "S_SET_VGPR_MSB"));
  VEC_EACH (block, &function->blocks)
    for (check.instr = (*block)->first; check.instr; check.instr = check.instr->next)
      check_instr(&check);
  if (check.graph)
    term_graph_free(check.graph);
  if (role != CODE_FINAL)
    machine_check_kills(machine, function, arena, &check.faults);
  return check.faults;
}

static CodeRole role_of(const MirFunction *target) {
  return mir_is_final(target) ? CODE_FINAL : CODE_TARGET;
}

const MachineFault *machine_find_new_fault(const Machine *machine, const Subtarget *subtarget,
                                           const MirFunction *source, const MirFunction *target,
                                           Arena *arena) {
  MachineFaults faults = machine_list_faults(machine, subtarget, target, role_of(target), arena);
  if (!faults.count)
    return NULL;
  MachineFaults excuses = machine_list_faults(machine, subtarget, source, CODE_SOURCE, arena);
  VEC_EACH (fault, &faults) {
    bool is_new = true;
    VEC_EACH (excuse, &excuses)
      is_new &= excuse->kind != fault->kind ||
                !string_equal(selected_opcode(excuse->instr), fault->instr->opcode);
    if (is_new)
      return fault;
  }
  return NULL;
}

const MirInstr *machine_find_ill_formed(const Machine *machine, const Subtarget *subtarget,
                                        const MirFunction *function, Text *reason) {
  Arena arena = {0};
  MachineFaults faults =
      machine_list_faults(machine, subtarget, function, role_of(function), &arena);
  const MirInstr *culprit = faults.count ? faults.items[0].instr : NULL;
  if (culprit)
    text_append(reason, faults.items[0].reason);
  arena_free(&arena);
  return culprit;
}
