#include "fuzz/generate/generate.h"

#include "fuzz/generate/builder.h"

// Beyond this size a narrow palette would leave many values that nothing can use.
enum { LARGE_FUNCTION = 200 };

// Whatever nothing uses is observed, but for some carries and halves, which stay dead.
static void observe_results(Builder *builder, MirInstr *end) {
  MirFunction *function = builder->function;
  const MirInstr *last = end->previous;
  for (const MirInstr *instr = function->blocks.items[0]->first; last; instr = instr->next) {
    uint32_t def_count = mir_def_count(instr);
    bool live = false;
    for (uint32_t i = 0; i < def_count; i++)
      live |= mir_reg(function, instr->operands[i].reg)->use_count > 0;
    // An atomic whose result is dead has instructions of its own.
    if (!live && strstr(instr->opcode, "ATOMIC"))
      live = builder_chance(builder, 50);
    uint32_t start = builder_chance(builder, 15);
    for (uint32_t i = 0; i < def_count && end->operand_count < MIR_MAX_OPERANDS; i++) {
      MirReg value = instr->operands[(i + start) % def_count].reg;
      bool wanted = mir_reg(function, value)->use_count
                        ? builder->instr_count < LARGE_FUNCTION && builder_chance(builder, 2)
                        : !live || builder_chance(builder, 30);
      if (wanted && !instr_is_input(instr))
        builder_observe(builder, end,
                        builder->generator->stage == STAGE_IR ? builder_shape_result(builder, value)
                                                              : value);
      live |= wanted;
    }
    if (instr == last)
      break;
  }
}

MirFunction *generate_function(const Generator *generator, Random *random, const char *name,
                               unsigned size) {
  Builder builder;
  MirFunction *function = builder_start(&builder, generator, random, name, size > LARGE_FUNCTION);
  bool has_floats = false;
  // The last operation tends to overshoot by a constant or a copy.
  while (generator_has_operations(generator) &&
         (!builder.instr_count || builder.instr_count + 1 < size)) {
    MirReg anchor = builder_chance(&builder, 88) ? builder_pick(&builder) : NO_REG;
    const Form *form = builder_choose_form(&builder, anchor, NULL);
    builder_operation(&builder, form, anchor);
    has_floats |= form->families & FAMILIES_FLOAT;
  }
  if (has_floats)
    builder_draw_mode(&builder);
  observe_results(&builder, builder.before);
  function_tidy(function);
  return function;
}
