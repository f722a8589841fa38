// A refutation for a person to read, as text and as JSON.
#include "verify/refine/memory/accesses.h"
#include "verify/refine/pair.h"

typedef struct {
  const RefineJob *job;
  Pair *pair;
  Arena *arena;
  TermGraph *graph;
  const MirFunction *source, *target;
  StringVec names[2], values[2]; // of the inputs, of the source and of the target
  const char *untouched; // the register that fails, if one of the functions does not write it
  json_t *json;
  Text text;
} Report;

static Report report_start(Pair *pair) {
  const RefineJob *job = pair->job;
  Arena *arena = pair->wave.arena;
  return (Report){
      job, pair, arena, pair->wave.graph, job->source, job->target, .json = json_object()};
}

static void report_set(Report *report, const char *key, const char *text) {
  json_object_set_new(report->json, key, json_text(text));
}

static const char *value_text(Report *report, Value value) {
  Text text = {0};
  listing_append_value(&text, report->graph, value);
  return text_finish(&text, report->arena);
}

static const char *bits_text(Report *report, const Term *bits) {
  return value_text(report, value_scalar(report->arena, report->graph, bits, NULL));
}

static const char *instr_text(Report *report, const MirFunction *function, const MirInstr *instr) {
  Text text = {0};
  mir_print_instr(&text, function, instr);
  return text_finish(&text, report->arena);
}

// ---- Inputs, under the names that the functions use for them

typedef struct {
  Report *report;
  int side;
  State *state;
  Map unshown; // the function's inputs, by dword, until they are listed
} Lister;

static void add_input(Lister *lister, const char *name, const char *value) {
  VEC_PUSH(lister->report->arena, &lister->report->names[lister->side], name);
  VEC_PUSH(lister->report->arena, &lister->report->values[lister->side], value);
}

static const char *input_text(Lister *lister, PhysRegister reg, unsigned lane) {
  TermGraph *graph = lister->report->graph;
  const Term *bits = NULL;
  for (unsigned i = 0; i * 32 < reg.width; i++) {
    const Term *dword =
        value_bits(graph, lanes_at(slot_input(lister->state, reg.kind, reg.first + i), lane));
    bits = bits ? term_concat(graph, dword, bits) : dword;
  }
  return bits_text(lister->report, term_slice(graph, bits, reg.offset, reg.width));
}

static void add_register(Lister *lister, const char *name) {
  Arena *arena = lister->report->arena;
  Wave *wave = lister->state->wave;
  PhysRegister reg;
  if (!name || !amdgpu_physical_register(name, &reg))
    return;
  if (reg.width == 16) {
    add_register(lister, arena_strndup(arena, name, strlen(name) - strlen("_lo16")));
    return;
  }
  bool wanted = false;
  for (unsigned i = 0; i * 32 < reg.width; i++) {
    void **slot = map_slot_ptr(arena, &lister->unshown, wave_register_key(reg.kind, reg.first + i));
    wanted |= *slot != NULL;
    *slot = NULL;
  }
  if (!wanted)
    return;
  const char *first = input_text(lister, reg, 0);
  add_input(lister, arena_printf(arena, "$%s", name), first);
  for (unsigned lane = 1; lane < wave->count && wave_is_per_lane(reg.kind); lane++) {
    const char *value = input_text(lister, reg, lane);
    if (!string_equal(value, first))
      add_input(lister, arena_printf(arena, "$%s[%u]", name, wave->numbers[lane]), value);
  }
}

// Each function is run alone to show the fault again, so the stack pointer needs both its names.
static void add_operand(Lister *lister, const char *name) {
  const StringVec *values = &lister->report->values[lister->side];
  const char *chosen =
      string_equal(name, "sp_reg") ? pair_stack_pointer(lister->report->job) : NULL;
  uint32_t index = values->count;
  add_register(lister, chosen ? chosen : name);
  if (chosen && !string_equal(chosen, name) && index < values->count)
    add_input(lister, "$sp_reg", values->items[index]);
}

// A kernel's arguments may arrive in other registers in each function. Anywhere else, both get the
// inputs of both.
static void collect_inputs(Report *report, int side) {
  Pair *pair = report->pair;
  const Execution *both[] = {&pair->source, &pair->target};
  bool is_shared =
      !(report->job->is_from_ir && report->source->ir && report->source->ir->is_kernel);
  Lister lister = {report, side, .state = both[side]->state};
  if (pair->wave.state->exec != 1)
    add_input(&lister, "$exec", bits_text(report, pair->wave.exec));
  for (int each = 0; each < 2; each++)
    for (uint32_t i = 0; (is_shared || each == side) && i < both[each]->state->inputs.entries.count;
         i++)
      map_put_ptr(report->arena, &lister.unshown, both[each]->state->inputs.entries.items[i].key,
                  report);
  for (int each = 0; each < 2; each++)
    for (const Step *step = both[each]->steps.items;
         (is_shared || each == side) && step < VEC_END(&both[each]->steps); step++)
      for (uint32_t i = 0; i < step->instr->operand_count; i++)
        if (step->instr->operands[i].kind == MIR_PHYSREG)
          add_operand(&lister, step->instr->operands[i].name);
  static const char *const implicit[] = {"scc", "vcc", "m0"};
  for (size_t i = 0; i < COUNT_OF(implicit); i++)
    add_register(&lister, implicit[i]);
  for (uint32_t i = 0; i < lister.unshown.entries.count; i++) {
    static const char *const files[] = {
        [PHYS_SGPR] = "sgpr", [PHYS_VGPR] = "vgpr", [PHYS_AGPR] = "agpr", [PHYS_TTMP] = "ttmp"};
    PhysRegister reg = wave_key_register(lister.unshown.entries.items[i].key);
    if (reg.kind <= PHYS_TTMP)
      add_register(&lister, arena_printf(report->arena, "%s%u", files[reg.kind], reg.first));
  }
  MAP_EACH (entry, &lister.state->context->placements)
    if (!report->job->is_from_ir)
      add_input(&lister, entry->key,
                bits_text(report, symbol_variable(lister.state, entry->key, 32)));
  memory_list_inputs(&pair->wave, &report->names[side], &report->values[side]);
}

static void append_inputs(Report *report) {
  const StringVec *names = &report->names[0], *values = &report->values[0];
  json_t *inputs = json_object();
  text_printf(&report->text, "Input%s:\n",
              report->pair->wave.state->exec == 1 ? " (lane 0 alone is active)" : "");
  for (uint32_t i = 0; i < names->count; i++) {
    text_printf(&report->text, "  %s = %s\n", names->items[i], values->items[i]);
    json_object_set_new(inputs, names->items[i], json_text(values->items[i]));
  }
  if (!names->count)
    text_append(&report->text, "  any\n");
  json_object_set_new(report->json, "inputs", inputs);
}

// ---- The commands that show it again

static void append_word(Text *command, const char *word) {
  text_append_char(command, ' ');
  text_append_shell_word(command, word);
}

// NULL if there is neither a file nor a way to make one.
static const char *run_command(Report *report, int side, const char *path, const char *producer) {
  const RefineJob *job = report->job;
  if (!path && !producer)
    return NULL;
  Text command = {0};
  if (!path)
    text_printf(&command, "%s | ", producer);
  text_append(&command, "giselle run");
  append_word(&command, !path          ? "-"
                        : *path == '-' ? arena_printf(report->arena, "./%s", path)
                                       : path);
  text_printf(&command, " %s",
              job->cpu_options ? job->cpu_options
                               : arena_printf(report->arena, "-mcpu=%s", job->subtarget->cpu));
  append_word(&command, arena_printf(report->arena, "--function=%s", job->source->name));
  if (report->untouched)
    append_word(&command, arena_printf(report->arena, "--show=%s", report->untouched));
  for (uint32_t i = 0; i < report->names[side].count; i++)
    append_word(&command, arena_printf(report->arena, "%s=%s", report->names[side].items[i],
                                       report->values[side].items[i]));
  return text_finish(&command, report->arena);
}

static void report_finish(Report *report, bool with_source, Result *result) {
  const RefineJob *job = report->job;
  const char *source = with_source ? run_command(report, 0, job->source_path, NULL) : NULL;
  const char *target = run_command(report, 1, job->target_path, job->target_producer);
  if (source || target) {
    text_append(&report->text, "To see it again:\n");
    report_set(report, "command",
               source && target ? arena_printf(report->arena, "%s && %s", source, target)
               : source         ? source
                                : target);
  }
  if (source) {
    text_printf(&report->text, "  %s\n", source);
    report_set(report, "source_command", source);
  }
  if (target) {
    text_printf(&report->text, "  %s\n", target);
    report_set(report, "target_command", target);
  }
  report_set(report, "text", text_string(&report->text));
  text_free(&report->text);
  result->counterexample = report->json;
}

// ---- Where the functions part

typedef struct {
  const MirOperand *source_register, *target_register;
  uint32_t source_step, target_step;
  Value source, target;
} Difference;

// Finds an observation that fails, best one that does so whatever the unspecified bits are.
static bool find_failure(Pair *pair, TermModel *model, uint32_t *index, unsigned *lane) {
  Wave *wave = &pair->wave;
  TermVec choices = {0};
  VEC_EACH (choice, &pair->choices)
    VEC_PUSH(wave->arena, &choices, (*choice)->var);
  int best = 0;
  for (uint32_t i = 0; i < pair->observations.count && best < 3; i++)
    for (unsigned j = 0; j < wave->count && best < 3; j++) {
      const Term *agrees = pair_agreement(pair, &pair->observations.items[i], j);
      if (term_model_holds(model, agrees))
        continue;
      int rank = term_is_const(agrees)                                              ? 3
                 : term_mentions(wave->graph, agrees, choices.items, choices.count) ? 1
                                                                                    : 2;
      if (rank > best) {
        best = rank;
        *index = i;
        *lane = j;
      }
    }
  return best;
}

// Marks the steps that `last` depends on.
static bool *steps_behind(Arena *arena, const Execution *execution, uint32_t last) {
  bool *marks = ARENA_ARRAY(arena, bool, execution->steps.count + 1);
  if (last == NO_STEP)
    return marks;
  marks[last] = true;
  for (uint32_t i = last + 1; i-- > 0;)
    VEC_EACH (read, &execution->steps.items[i].reads)
      marks[*read] |= marks[i];
  return marks;
}

// Whether the target's namesake of a source register plainly holds something else.
static bool is_different(Report *report, Lanes source, Lanes target, unsigned lane,
                         Difference *found) {
  Wave *wave = &report->pair->wave;
  found->source = lanes_at(source, lane);
  found->target = lanes_at(target, lane);
  unsigned width = value_width(found->target);
  if (source.is_lane_bits && width == wave->size)
    found->target =
        value_extract(wave->arena, wave->graph, found->target, wave->numbers[lane], (Shape){1, 1});
  else if (width < value_width(found->source) ||
           (value_width(found->source) == 1 && target.from_mask))
    return false;
  found->target =
      value_extract(wave->arena, wave->graph, found->target, 0, value_shape(found->source));
  const Term *agrees = value_refines(wave->graph, found->source, found->target);
  bool is_settled = term_is_const(value_bits(wave->graph, found->source)) &&
                    term_is_const(value_poison(wave->graph, found->source));
  return is_settled ? !term_is_true(agrees) : term_is_false(agrees);
}

// Passes keep a register's name for its value. llc numbers the source's registers afresh as it
// reads them, so its output goes by that number; a target that a person wrote goes by the text.
static bool find_earlier(Report *report, unsigned lane, bool renumbered, Difference *difference) {
  const Execution *source = &report->pair->source, *target = &report->pair->target;
  const bool *in_source = steps_behind(report->arena, source, difference->source_step);
  const bool *in_target = steps_behind(report->arena, target, difference->target_step);
  Map writers = {0};
  for (uint32_t i = 0; i < target->steps.count; i++)
    VEC_EACH (write, &target->steps.items[i].writes)
      if (in_target[i] && write->operand.kind == MIR_VREG)
        map_put(report->arena, &writers,
                function_register_name(report->arena, report->target, &write->operand),
                &target->steps.items[i]);
  for (uint32_t i = 0; i < source->steps.count; i++)
    VEC_EACH (write, &source->steps.items[i].writes) {
      const char *name =
          function_namesake(report->arena, report->source, &write->operand, renumbered);
      const Step *step = in_source[i] ? map_get(&writers, name) : NULL;
      if (!step)
        continue;
      VEC_EACH (other, &step->writes) {
        Difference found = {&write->operand, &other->operand, i,
                            .target_step = (uint32_t)(step - target->steps.items)};
        if (string_equal(name,
                         function_register_name(report->arena, report->target, &other->operand)) &&
            is_different(report, write->content, other->content, lane, &found)) {
          *difference = found;
          return true;
        }
      }
    }
  return false;
}

// Whether the target names the source's observed registers by their position and not as written.
static bool is_renumbered(Report *report) {
  int votes = report->job->target_path ? 0 : 1;
  VEC_EACH (observation, &report->pair->observations) {
    const MirOperand *from = observation->source.operand, *to = observation->target.operand;
    if (!from || !to || from->kind != MIR_VREG || to->kind != MIR_VREG)
      continue;
    const char *name = function_register_name(report->arena, report->target, to);
    votes += 2 * string_equal(name, function_namesake(report->arena, report->source, from, true));
    votes -= 2 * string_equal(name, function_register_name(report->arena, report->source, from));
  }
  return votes > 0;
}

static void append_side(Report *report, json_t *json, const char *side, const Execution *execution,
                        const MirOperand *reg, uint32_t step, Value value) {
  const MirFunction *function =
      execution == &report->pair->source ? report->source : report->target;
  const char *name = reg ? function_register_name(report->arena, function, reg) : "it";
  const char *instr =
      step == NO_STEP ? NULL : instr_text(report, function, execution->steps.items[step].instr);
  text_printf(&report->text, "  %s: %s = %s%s%s\n", side, name, value_text(report, value),
              instr ? "  from  " : ", which it does not write", instr ? instr : "");
  json_object_set_new(json, side,
                      json_pack("{s:o, s:o, s:o*}", "register", json_text(name), "value",
                                json_text(value_text(report, value)), "instruction",
                                instr ? json_text(instr) : NULL));
}

static void append_parting(Report *report, Difference difference, unsigned lane) {
  if (!report->job->is_from_ir)
    find_earlier(report, lane, is_renumbered(report), &difference);
  json_t *json = json_object();
  text_append(&report->text, "They first part at:\n");
  append_side(report, json, "source", &report->pair->source, difference.source_register,
              difference.source_step, difference.source);
  append_side(report, json, "target", &report->pair->target, difference.target_register,
              difference.target_step, difference.target);
  json_object_set_new(report->json, "parting", json);
}

static void explain_observation(Report *report, TermModel *model, uint32_t index, unsigned lane,
                                Result *result) {
  Wave *wave = &report->pair->wave;
  const Observation *seen = &report->pair->observations.items[index];
  const Observed *from = &seen->source, *to = &seen->target;
  Difference difference = {from->operand,
                           to->operand,
                           from->step,
                           to->step,
                           lanes_at(from->content, lane),
                           lanes_at(to->content, lane)};
  const char *name = seen->label;
  if (seen->is_unnamed)
    report->untouched = function_register_name(report->arena, report->source, from->operand);
  const char *expected = value_text(report, difference.source);
  const char *got = value_text(report, difference.target);
  const Term *bits = value_bits(report->graph, difference.target);
  Text reason = {0};
  text_printf(&reason, "%s is %s in the source but %s in the target", name, expected, got);
  if (!term_is_const(bits) && term_is_false(value_poison(report->graph, difference.target)))
    text_printf(&reason, ", such as %s", bits_text(report, term_model_const(model, bits)));
  if (wave->state->exec != 1 && (from->content.spread || to->content.spread))
    text_printf(&reason, ", in lane %u", wave->numbers[lane]);
  result_set(result, VERDICT_REFUTED, "%s", text_string(&reason));
  text_free(&reason);
  report_set(report, "observed", name);
  report_set(report, "expected", expected);
  report_set(report, "got", got);
  report_set(
      report, "expected_example",
      bits_text(report, term_model_const(model, value_bits(report->graph, difference.source))));
  if (term_is_false(value_poison(report->graph, difference.target)))
    report_set(report, "got_example", bits_text(report, term_model_const(model, bits)));
  json_object_set_new(report->json, "lane", json_integer(wave->numbers[lane]));
  append_parting(report, difference, lane);
}

void counterexample_report(Pair *pair, TermModel *model, Result *result) {
  Report report = report_start(pair);
  collect_inputs(&report, 0);
  collect_inputs(&report, 1);
  append_inputs(&report);
  text_append(&report.text, "Source:\n");
  listing_append_function(&report.text, &pair->wave, &pair->source);
  text_append(&report.text, "Target:\n");
  listing_append_function(&report.text, &pair->wave, &pair->target);
  uint32_t index = 0;
  unsigned lane = 0;
  if (!term_model_holds(model, pair->target.undefined) && find_failure(pair, model, &index, &lane))
    explain_observation(&report, model, index, lane, result);
  else if (pair->target.assumes_uniformity && !pair->source.assumes_uniformity)
    result_set(result, VERDICT_REFUTED, "a divergent value is put in the scalar register %s",
               function_register_name(report.arena, report.target, &pair->target.uniform_register));
  else
    result_set(result, VERDICT_REFUTED, "the target's behaviour is undefined, the source's is not");
  if (strchr(text_string(&report.text), '?'))
    text_append(&report.text,
                "A ? has bits that the source may choose, or that are unknown in the target.\n");
  report_finish(&report, true, result);
}

void counterexample_report_ill_formed(Pair *pair, Result *result) {
  const RefineJob *job = pair->job;
  Report report = report_start(pair);
  const MirInstr *culprit = pair->target.culprit;
  text_append(&report.text, "Target:\n");
  VEC_EACH (block, &job->target->blocks)
    for (const MirInstr *instr = (*block)->first; instr; instr = instr->next) {
      text_printf(&report.text, "  %s", instr_text(&report, report.target, instr));
      if (instr == culprit)
        text_printf(&report.text, "  ; %s", pair->target.reason);
      text_append_char(&report.text, '\n');
    }
  if (culprit)
    report_set(&report, "instruction", instr_text(&report, report.target, culprit));
  // No run shows a missing wait.
  report.job = pair->refiner->waits.culprit ? &(RefineJob){0} : job;
  report_finish(&report, false, result);
}
