#include "fuzz/generate/ir_program.h"

#include "fuzz/generate/branches.h"
#include "fuzz/generate/builder.h"
#include "fuzz/generate/ir_spelling.h"
#include "fuzz/generate/mutate.h"

const char *ir_program_triple(const MirFunction *function) {
  return document_mode(function) & MODE_SHADER ? "amdgcn-amd-amdpal" : "amdgcn-amd-amdhsa";
}

// A load of part of a byte is undefined unless the rest is as a store of that type leaves it.
bool ir_program_suits_kernel(const MirFunction *function) {
  MIR_EACH_INSTR (instr, function->blocks.items[0])
    if (instr_is_input(instr) && mir_type_bits(mir_reg(function, instr->operands[0].reg)->type) % 8)
      return false;
  return true;
}

static bool uses_lds(const MirFunction *function) {
  VEC_EACH (info, &function->regs)
    if (info->type.address_space == SPACE_NUMBER_LOCAL)
      return true;
  return false;
}

void ir_program_finish(const Generator *generator, Random *random, MirFunction *function,
                       bool is_shader, unsigned branch_percent) {
  enum { ENOUGH_TO_SPILL = 60, KERNEL_PERCENT = 16, FAT_PERCENT = 30 };
  uint32_t mode = document_mode(function) & ~(uint32_t)MODES_OF_IR;
  if (is_shader)
    mode |= MODE_SHADER;
  else if (function->regs.count > ENOUGH_TO_SPILL && random_chance(random, 50))
    mode |= MODE_KERNEL | MODE_FEW_REGISTERS;
  else if (random_chance(random, KERNEL_PERCENT))
    mode |= MODE_KERNEL;
  if (uses_lds(function) && random_chance(random, FAT_PERCENT))
    mode |= MODE_FAT_POINTERS;
  ir_expand(function);
  branches_add(generator, random, function, branch_percent);
  if (!ir_program_suits_kernel(function))
    mode &= ~(uint32_t)(MODE_KERNEL | MODE_FEW_REGISTERS);
  document_set_mode(function, mode);
}

// ---- Importing

typedef struct {
  Builder builder;
  const MirFunction *source;
  MirReg *copies; // One more than what each of the source's registers became.
} Import;

static bool fits(const Import *import, const MirOperand *operand) {
  return builder_can_make(kind_of(import->source, operand->reg)) && !operand->subreg &&
         (import->builder.generator->stage != STAGE_BANKED ||
          mir_reg(import->source, operand->reg)->bank);
}

static Kind imported_kind(const Import *import, MirReg reg) {
  Kind kind = kind_of(import->source, reg);
  kind.type.spelling = MIR_AS_BITS;
  return import->builder.generator->stage == STAGE_BANKED ? kind : (Kind){kind.type, BANK_NONE};
}

static bool is_known(const Import *import, const MirInstr *instr) {
  const Generator *generator = import->builder.generator;
  for (uint32_t i = 0; i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    if (operand->kind == MIR_VREG ? !fits(import, operand)
                                  : operand->kind == MIR_PHYSREG || operand->kind == MIR_OTHER)
      return false;
  }
  const char *name = operation_name(instr);
  if (generator->stage == STAGE_IR && !string_equal(name, "COPY"))
    return ir_has_operation(
        name + (string_starts_with(name, "llvm.amdgcn.") ? strlen("llvm.amdgcn.") : 0));
  return word_is_among(instr->opcode, " COPY G_CONSTANT G_FCONSTANT ") ||
         forms_of_opcode(generator, instr->opcode);
}

static MirReg imported_value(Import *import, MirReg reg) {
  if (import->copies[reg])
    return import->copies[reg] - 1;
  const MirRegInfo *info = mir_reg(import->source, reg);
  bool is_uniform = info->def && instr_is_input(info->def)
                        ? info->def->operands[1].name[0] == 's'
                        : kind_of(import->source, reg).bank == BANK_SGPR;
  MirReg input = builder_fresh_input(&import->builder, imported_kind(import, reg), !is_uniform);
  import->copies[reg] = input + 1;
  return input;
}

// Without what names the IR that the function came with.
static const char *plain_access(Arena *arena, const char *text) {
  MirMemoryOperand memory;
  if (!text || !mir_read_memory_operand(arena, text, &memory) || !memory.bits)
    return NULL;
  const char *volatility = string_starts_with(memory.ordering, "volatile") ? "volatile " : "";
  const char *ordering = memory.ordering + (*volatility ? strlen("volatile") : 0);
  ordering += strspn(ordering, " ");
  return arena_printf(arena, "(%s%s%s%s%s(s%u), align %u, addrspace %u)", volatility,
                      memory.is_load ? "load " : "", memory.is_store ? "store " : "", ordering,
                      *ordering ? " " : "", memory.bits, memory.align, memory.address_space);
}

static void import_instr(Import *import, const MirInstr *instr) {
  Builder *builder = &import->builder;
  Arena *arena = &builder->function->arena;
  if (!is_known(import, instr)) {
    for (uint32_t i = 0; i < instr->operand_count; i++) {
      const MirOperand *operand = &instr->operands[i];
      MirReg copy = operand->kind == MIR_VREG ? import->copies[operand->reg] : 0;
      if (copy && !instr_is_input(mir_reg(builder->function, copy - 1)->def))
        builder_observe(builder, builder->before, copy - 1);
    }
    return;
  }
  MirOperand *operands = ARENA_ARRAY(arena, MirOperand, instr->operand_count);
  for (uint32_t i = instr->operand_count; i--;) {
    MirOperand operand = operands[i] = instr->operands[i];
    if (operand.kind == MIR_VREG && mir_is_def(&operand)) {
      operands[i] = mir_def(builder_add_reg(builder, imported_kind(import, operand.reg)));
      import->copies[operand.reg] = operands[i].reg + 1;
    } else if (operand.kind == MIR_VREG) {
      operands[i] = mir_use(imported_value(import, operand.reg));
    }
  }
  MirInstr *copy = builder_emit(builder, instr->opcode, operands, instr->operand_count);
  copy->flags = instr->flags;
  copy->memory = plain_access(arena, instr->memory);
}

MirFunction *program_import(const Generator *generator, const MirFunction *function,
                            unsigned path) {
  MirFunction *straight = mir_function_borrow(function), *result = NULL;
  if (straight->blocks.count > 1)
    branches_remove(straight, (Ways)(path % WAYS_COUNT));
  Random random = {0};
  Import import = {.source = straight,
                   .copies = ARENA_ARRAY(&straight->arena, MirReg, straight->regs.count)};
  MirFunction *program = builder_start(&import.builder, generator, &random, "f", true);
  for (const MirInstr *instr = straight->blocks.items[0]->first; instr; instr = instr->next)
    import_instr(&import, instr);
  document_set_mode(program, document_mode(function));
  if (generator->stage == STAGE_IR)
    ir_expand(program);
  function_tidy(program);
  if (mir_instr_count(program) > 1 && mutate_accepts(generator, program))
    result = function_detach(program);
  mir_function_free(program);
  mir_function_free(straight);
  return result;
}
