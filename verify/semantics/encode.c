// Walks a function and hands each instruction to the code for its kind.
#include "verify/semantics/encode_internal.h"

enum { MAX_TERMS = 1 << 22, MAX_BYTES = 1 << 29 };

bool encode_fail(Encoder *e, EncodeStatus status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  e->out->reason = arena_vprintf(e->arena, format, arguments);
  va_end(arguments);
  e->out->status = status;
  e->out->culprit = e->instr;
  return false;
}

const Term *encode_open_bits(Encoder *e, unsigned width, const Element *beside, bool extends) {
  OpenBits open = {wave_fresh(e->wave, width, e->source ? "unknown" : "choice", e->opens_uniform),
                   .step = e->instr ? e->out->steps.count - 1 : NO_STEP, .lane = e->lane,
                   .uniform = e->opens_uniform, .extends = extends};
  if (beside)
    open.beside = *beside;
  VEC_PUSH(e->arena, &e->out->open, open);
  return open.var;
}

void encode_undefined_if(Encoder *e, Spread spread, const Term *const *lanes) {
  // The abstract lane answers for itself alone: it stands for each lane of a target in turn, and to
  // miss that a source is undefined loses nothing but a proof.
  bool alone = spread == SPREAD_UNIFORM || e->wave->abstract_lane;
  const Term *condition = alone ? lanes[0] : wave_any(e->wave, e->exec, lanes);
  if (condition != e->never)
    e->out->undefined = term_or(e->graph, e->out->undefined, condition);
}

bool encode_changes_exec(const MirFunction *function) {
  VEC_EACH (block, &function->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next)
      for (uint32_t i = 0; i < instr->operand_count; i++) {
        const MirOperand *operand = &instr->operands[i];
        if (operand->kind == MIR_PHYSREG && mir_is_def(operand) &&
            string_starts_with(operand->name, "exec"))
          return true;
      }
  return false;
}

static bool encode_instr(Encoder *e) {
  const char *opcode = e->instr->opcode;
  if (mir_is_generic(e->instr))
    return encode_generic(e);
  if (e->instr->memory)
    return encode_memory(e);
  InstrEncoder *move = encode_find_move(opcode);
  if (move)
    return move(e);
  return observe_is_user(opcode) ? observe_user(e) : encode_machine(e);
}

bool encode_function(const EncodeContext *context, const MirFunction *function,
                     const Encoding *source, Encoding *encoding) {
  Wave *wave = context->wave;
  Encoder e = {context,  wave,   wave->arena, wave->graph,
               function, source, encoding,    .never = term_bool(wave->graph, false)};
  *encoding = (Encoding){function, .undefined = e.never};
  if (function->blocks.count > 1)
    return encode_fail(&e, ENCODE_UNSUPPORTED, "several basic blocks");
  registers_init(&e);
  for (e.instr = function->blocks.count ? function->blocks.items[0]->first : NULL; e.instr;
       e.instr = e.instr->next) {
    if (string_starts_with(e.instr->opcode, "DBG_"))
      continue;
    if (term_graph_size(wave->graph) > MAX_TERMS || wave->arena->reserved > MAX_BYTES)
      return encode_fail(&e, ENCODE_UNSUPPORTED, "the function is too large to model in %u lane%s",
                         wave->count, wave->count > 1 ? "s" : "");
    VEC_PUSH(e.arena, &encoding->steps, (Step){.instr = e.instr});
    if (!encode_instr(&e))
      return false;
  }
  return encode_check_floats(&e) && observe_end(&e);
}

bool encode_has_banks(const MirFunction *function) {
  return function->reg_bank_selected || function->selected;
}

const char *encode_register_name(Arena *arena, const MirFunction *function,
                                 const MirOperand *operand) {
  if (operand->kind == MIR_PHYSREG)
    return arena_printf(arena, "$%s", operand->name);
  Text name = {0};
  mir_print_reg(&name, function, operand->reg);
  if (operand->subreg)
    text_printf(&name, ".%s", operand->subreg);
  return text_finish(&name, arena);
}

const char *encode_namesake(Arena *arena, const MirFunction *function, const MirOperand *operand,
                            bool renumbered) {
  if (renumbered && operand->kind == MIR_VREG && !mir_reg(function, operand->reg)->name)
    return arena_printf(arena, "%%%u", operand->reg);
  return encode_register_name(arena, function, operand);
}
