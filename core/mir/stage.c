// Which stage of a compilation a function is from, and where its IR's arguments arrive.
#include "core/mir/reader.h"

enum { MAX_ARGUMENT_DEPTH = 8 };

// Tests give their functions made-up IR, and leave machineFunctionInfo out or short.
static bool is_compiled_from_ir(const MirFunction *function) {
  return function->ir && !function->ir->is_stub && function->blocks.count &&
         map_get(&function->machine_info, "occupancy");
}

bool mir_is_translated(const MirFunction *function) {
  if (!is_compiled_from_ir(function) || function->legalized || function->reg_bank_selected ||
      function->selected || function->failed_isel || !function->blocks.items[0]->label)
    return false;
  // SelectionDAG sets none of those properties, and its registers have no types.
  VEC_EACH (info, &function->regs)
    if (info->type.kind)
      return true;
  return mir_instr_count(function) <= 1;
}

bool mir_is_final(const MirFunction *function) {
  if (!is_compiled_from_ir(function))
    return false;
  VEC_EACH (block, &function->blocks) {
    MIR_EACH_INSTR (instr, *block) {
      if (string_equal(instr->opcode, "COPY") || string_equal(instr->opcode, "SI_RETURN") ||
          string_starts_with(instr->opcode, "SI_SPILL_"))
        return false;
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].kind == MIR_VREG)
          return false;
    }
  }
  return true;
}

// How many virtual registers the translator gives a value.
static uint64_t leaf_count(const IrType *type, unsigned depth) {
  if (!type->size || depth > MAX_ARGUMENT_DEPTH)
    return 0;
  if (type->kind == IR_ARRAY)
    return type->count * leaf_count(type->element, depth + 1);
  uint64_t count = type->kind != IR_STRUCT;
  VEC_EACH (field, &type->fields)
    count += leaf_count(*field, depth + 1);
  return count;
}

static void find_registers(const MirFunction *function, MirReg reg, unsigned depth, Map *seen,
                           Arena *scratch, IrArgument *argument) {
  const MirInstr *def = mir_reg(function, reg)->def;
  if (!def || def->memory || depth > MAX_ARGUMENT_DEPTH || map_get_ptr(seen, def))
    return;
  map_put_ptr(scratch, seen, def, def);
  Arena *arena = &((IrModule *)function->ir->module)->arena;
  for (uint32_t i = mir_def_count(def); i < def->operand_count; i++) {
    if (def->operands[i].kind == MIR_PHYSREG)
      VEC_PUSH(arena, &argument->registers, arena_strdup(arena, def->operands[i].name));
    else if (def->operands[i].kind == MIR_VREG)
      find_registers(function, def->operands[i].reg, depth + 1, seen, scratch, argument);
  }
}

// The translator drops !fpmath, but keeps the order of the instructions that it reaches.
static void locate_ulps(MirReader *reader, const char *opcode, const float *ulps, uint32_t count) {
  VEC(MirInstr *) found = {0};
  float most = 0;
  for (uint32_t i = 0; i < count; i++)
    most = ulps[i] > most ? ulps[i] : most;
  VEC_EACH (block, &reader->function->blocks)
    for (MirInstr *instr = (*block)->first; instr && most > 0; instr = instr->next)
      if (string_equal(instr->opcode, opcode))
        VEC_PUSH(&reader->scratch, &found, instr);
  for (uint32_t i = 0; i < found.count; i++)
    found.items[i]->ulps = found.count == count ? ulps[i] : -most;
}

// The translator numbers the arguments first.
void reader_locate_arguments(MirReader *reader) {
  const MirFunction *function = reader->function;
  if (!mir_is_translated(function))
    return;
  for (size_t i = 0; i < COUNT_OF(function->ir->ulps); i++)
    locate_ulps(reader, i ? "G_FSQRT" : "G_FDIV", function->ir->ulps[i].items,
                function->ir->ulps[i].count);
  if (function->ir->is_kernel)
    return;
  Map seen = {0};
  uint64_t reg = 0;
  VEC_EACH (argument, &function->ir->arguments)
    for (uint64_t left = leaf_count(argument->type, 0); left && reg < function->regs.count; left--)
      find_registers(function, (MirReg)reg++, 0, &seen, &reader->scratch, argument);
}

bool mir_has_generic_code(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      if (mir_is_generic(instr))
        return true;
  return false;
}

const char *mir_name_of(const MirInstr *instr) {
  uint32_t defs = mir_def_count(instr);
  bool is_intrinsic = defs < instr->operand_count && instr->operands[defs].kind == MIR_INTRINSIC;
  return is_intrinsic ? instr->operands[defs].name : instr->opcode;
}

uint32_t mir_count_of(const MirFunction *function, const char *name) {
  uint32_t count = 0;
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      count += string_equal(mir_name_of(instr), name);
  return count;
}

static bool names_stack(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    MIR_EACH_INSTR (instr, *block)
      for (uint32_t i = 0; i < instr->operand_count; i++)
        if (instr->operands[i].kind == MIR_OTHER &&
            string_starts_with(instr->operands[i].name, "%stack."))
          return true;
  return false;
}

bool mir_is_lowered(const MirFunction *function) {
  bool jumps_back = false;
  VEC_EACH (block, &function->blocks) {
    const char *last = (*block)->last ? (*block)->last->opcode : "";
    // The epilogue replaces this, whatever a test's frameInfo says.
    if (string_equal(last, "SI_WHOLE_WAVE_FUNC_RETURN"))
      return false;
    jumps_back |= string_starts_with(last, "S_SETPC_B64");
  }
  // Up to llc 18 nothing else says so.
  bool is_old_frame = !map_get(&function->machine_info, "frameInfo.isCalleeSavedInfoValid") &&
                      mir_info_number(function, "frameInfo.stackSize", 0) && !names_stack(function);
  return mir_info_is_true(function, "frameInfo.isCalleeSavedInfoValid") ||
         ((jumps_back || is_old_frame) && !function->regs.count);
}
