#include "fuzz/reduce/incidental.h"

#include "fuzz/generate/builder.h"
#include "fuzz/generate/ir_spelling.h"
#include "fuzz/reduce/cause.h"
#include "fuzz/reduce/reduce.h"

enum { MOST_OPERATIONS = 6, TRIES = 14, ENOUGH = 2, MOST_POSITIONS = 63 };

typedef struct {
  const Judge *judge;
  const Setting *setting;
  const Symptom *symptom;
  MirFunction *variants[MOST_OPERATIONS * TRIES];
  uint32_t positions[MOST_OPERATIONS * TRIES], count;
  uint32_t failures[MOST_POSITIONS];
} Trial;

static MirReg some_variable_operand(Builder *builder, const MirInstr *instr) {
  MirReg chosen = NO_REG;
  uint32_t total = 0;
  int64_t value;
  for (uint32_t i = mir_def_count(instr); i < instr->operand_count; i++) {
    const MirOperand *operand = &instr->operands[i];
    if (operand->kind == MIR_VREG && !reg_constant(builder->function, operand->reg, &value) &&
        builder_draw(builder, &total,
                     instr_is_input(mir_reg(builder->function, operand->reg)->def) ? 1 : 20))
      chosen = operand->reg;
  }
  return chosen;
}

// Puts another operation, on one of the same operands, in the instruction's place.
static bool substitute(const Generator *generator, Random *random, MirFunction *function,
                       MirInstr *old) {
  Builder builder;
  builder_init(&builder, generator, random, function, old, true);
  builder.style.narrow_percent = builder.style.modifier_percent = 0;
  builder.style.constant_percent = builder.style.flag_percent = builder.style.fast_flags = 0;
  MirReg anchor = some_variable_operand(&builder, old), result = old->operands[0].reg;
  if (anchor == NO_REG || !builder_can_make(kind_of(function, result)) ||
      !builder_can_make(kind_of(function, anchor)))
    return false;
  Kind kind = kind_of(function, anchor);
  const Form *form = builder_choose_form(&builder, anchor, &kind);
  if (!form || string_equal(form->intrinsic ? form->intrinsic : form->opcode, operation_name(old)))
    return false;
  MirReg value =
      builder_convert(&builder, builder_operation(&builder, form, anchor)->operands[0].reg,
                      kind_of(function, result));
  if (value == NO_REG)
    return false;
  mir_replace_uses(function, result, value);
  builder_repair_conditions(&builder);
  if (generator->stage == STAGE_IR)
    ir_expand(function);
  function_tidy(function);
  return true;
}

static void add_variants(Trial *trial, const Generator *generator, const MirFunction *source,
                         uint32_t position) {
  Random random = {position};
  for (uint32_t made = 0, attempt = 0; made < TRIES && attempt < 3 * TRIES; attempt++) {
    MirFunction *copy = mir_function_clone(source);
    MirInstr *instr = copy->blocks.items[0]->first;
    for (uint32_t i = 0; i < position; i++)
      instr = instr->next;
    if (!substitute(generator, &random, copy, instr)) {
      mir_function_free(copy);
      continue;
    }
    copy->name = arena_printf(&copy->arena, "variant%u", trial->count);
    trial->positions[trial->count] = position;
    trial->variants[trial->count++] = copy;
    made++;
  }
}

static bool receive(void *state, size_t index, const Compiled *compiled) {
  Trial *trial = state;
  Symptom symptom;
  if (judge_compiled(trial->judge, trial->setting, trial->variants[index], compiled,
                     trial->symptom->needs_prover, &symptom) == JUDGED_WRONG &&
      symptom_equal(&symptom, trial->symptom))
    trial->failures[trial->positions[index]]++;
  return !judge_stopped(trial->judge);
}

static Positions find_operations(const MirFunction *source) {
  Positions found = 0;
  const MirInstr *instr = source->blocks.items[0]->first;
  for (uint32_t position = 0; instr && position < MOST_POSITIONS; instr = instr->next, position++)
    if (instr_significance(instr) == 2)
      found |= 1ULL << position;
  return found;
}

// A pipeline may fold an extension into any operation, and then that is what is at fault.
static bool has_extension(const Setting *setting, const MirFunction *source) {
  return setting->selector && (mir_count_of(source, "G_SEXT") || mir_count_of(source, "G_ZEXT"));
}

Positions incidental_find(const Judge *judge, const Setting *setting, const MirFunction *source,
                          const Symptom *symptom) {
  Positions operations = find_operations(source), incidental = 0;
  int count = __builtin_popcountll(operations);
  // Each variant that stops the compiler costs a start of its own.
  if (source->blocks.count > 1 || count + has_extension(setting, source) < 2 ||
      count > MOST_OPERATIONS || symptom->kind == FAULT_HANG)
    return 0;
  Stage stage = stage_for(setting, source);
  Generator *generators[] = {
      generator_new(setting->subtarget, stage,
                    FAMILY_ADD | FAMILY_MUL | FAMILY_LOGIC | FAMILY_SHIFT | FAMILY_MINMAX |
                        FAMILY_BITS | FAMILY_ODD),
      generator_new(setting->subtarget, stage, FAMILY_FLOAT_ARITH | FAMILY_FLOAT_CONVERT)};
  Trial trial = {judge, setting, .symptom = symptom};
  uint32_t position = 0;
  for (const MirInstr *instr = source->blocks.items[0]->first; instr;
       instr = instr->next, position++) {
    // Only the first result is replaced, which leaves the operation there if another is used.
    bool stays = mir_def_count(instr) > 1 && mir_reg(source, instr->operands[1].reg)->use_count;
    if (!positions_have(operations, position) || !mir_def_count(instr) || instr->memory || stays)
      continue;
    const Form *form = form_of_instr(generators[0], source, instr);
    add_variants(&trial, generators[form && form->families & FAMILIES_FLOAT], source, position);
  }
  if (trial.count)
    compiler_run(judge->compiler,
                 &(CompileJob){*setting, (const MirFunction *const *)trial.variants, trial.count,
                               .receive = receive, .state = &trial, .stopped = judge->stopped,
                               .stop_context = judge->context});
  for (position = 0; position < MOST_POSITIONS; position++)
    incidental |= (Positions)(trial.failures[position] >= ENOUGH) << position;
  for (uint32_t i = 0; i < trial.count; i++)
    mir_function_free(trial.variants[i]);
  for (size_t i = 0; i < COUNT_OF(generators); i++)
    generator_free(generators[i]);
  return incidental == operations && !setting->selector ? 0 : incidental;
}
