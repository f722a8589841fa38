// No mutant of llc's output that evaluation tells from its source may be proved.
// GISELLE_MUTANTS says how many mutants must differ in a value.
#include "core/amdgpu/registers.h"
#include "core/tests/test.h"
#include "fuzz/generate.h"
#include "verify/refine/refine.h"
#include "verify/semantics/machine.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
  DEFAULT_MUTANTS = 300,
  FUNCTIONS_PER_BATCH = 20,
  FUNCTION_SIZE = 10,
  TRIES_PER_FUNCTION = 16,
  RUNS = 4,
  SAMPLES = 256,
};

typedef struct {
  const TargetDesc *target;
  Refiner *refiner;
  Subtarget subtarget;
  Random random;
} Lab;

// ---- Mutations. Each says whether it changed the instruction.

static MirOperand *some_operand(Lab *lab, MirInstr *instr) {
  return &instr->operands[random_below(&lab->random, instr->operand_count)];
}

static bool change_opcode(Lab *lab, MirFunction *function, MirInstr *instr) {
  (void)function;
  const TargetInstr *old = target_find_instr(lab->target, instr->opcode);
  if (!old)
    return false;
  uint32_t alike = 0;
  for (size_t i = 0; i < target_instr_count(lab->target); i++) {
    const TargetInstr *other = target_instr_at(lab->target, i);
    bool fits = other != old && !(other->flags & INSTR_GENERIC) &&
                td_get(other->record, "InOperandList") == td_get(old->record, "InOperandList") &&
                td_get(other->record, "OutOperandList") == td_get(old->record, "OutOperandList");
    if (fits && random_below(&lab->random, ++alike) == 0)
      instr->opcode = other->name;
  }
  return alike > 0;
}

// Reads another subregister, or an earlier register of the same class.
static bool change_operand(Lab *lab, MirFunction *function, MirInstr *instr) {
  MirOperand *operand = some_operand(lab, instr);
  if (operand->kind != MIR_VREG || mir_is_def(operand))
    return false;
  MirOperand changed = *operand;
  uint32_t alike = 0;
  for (const MirInstr *earlier = instr->previous; earlier; earlier = earlier->previous) {
    const MirOperand *def = earlier->operands;
    if (mir_def_count(earlier) && def->kind == MIR_VREG && def->reg != operand->reg &&
        string_equal(mir_reg(function, def->reg)->reg_class,
                     mir_reg(function, operand->reg)->reg_class) &&
        random_below(&lab->random, ++alike) == 0)
      changed.reg = def->reg;
  }
  if (string_equal(operand->subreg, "sub1") || string_equal(operand->subreg, "hi16")) {
    changed = *operand;
    changed.subreg = operand->subreg[0] == 's' ? "sub0" : "lo16";
    alike++;
  }
  mir_set_operand(function, instr, (uint32_t)(operand - instr->operands), changed);
  return alike > 0;
}

static bool flip_bit(Lab *lab, MirInstr *instr, bool in_modifier) {
  const TargetInstr *layout = target_find_instr(lab->target, instr->opcode);
  MirOperand *operand = some_operand(lab, instr);
  size_t index = (size_t)(operand - instr->operands);
  if (operand->kind != MIR_IMM || !layout || index >= layout->operand_count)
    return false;
  const char *name = layout->operands[index].name;
  bool is_value = string_starts_with(name, "src") && !strchr(name, '_');
  if (is_value == in_modifier)
    return false;
  uint32_t bits = string_equal(name, "clamp") ? 1 : 4;
  if (is_value && random_chance(&lab->random, 50))
    bits = 31;
  operand->imm ^= INT64_C(1) << random_below(&lab->random, bits);
  return true;
}

static bool change_immediate(Lab *lab, MirFunction *function, MirInstr *instr) {
  (void)function;
  return flip_bit(lab, instr, false);
}

static bool change_modifier(Lab *lab, MirFunction *function, MirInstr *instr) {
  (void)function;
  return flip_bit(lab, instr, true);
}

static bool mark_dead(Lab *lab, MirFunction *function, MirInstr *instr) {
  (void)function;
  MirOperand *operand = some_operand(lab, instr);
  bool live = mir_is_reg(operand) && mir_is_def(operand) && !(operand->flags & MIR_DEAD);
  if (live)
    operand->flags |= MIR_DEAD;
  return live;
}

static const struct {
  const char *name;
  bool (*apply)(Lab *, MirFunction *, MirInstr *);
} mutations[] = {{"opcode", change_opcode},
                 {"operand", change_operand},
                 {"immediate", change_immediate},
                 {"modifier", change_modifier},
                 {"dead flag", mark_dead}};

static bool mutate(Lab *lab, MirFunction *function, size_t kind) {
  for (unsigned attempt = 0; attempt < 100; attempt++) {
    MirInstr *instr = function->blocks.items[0]->first;
    for (uint32_t skip = random_below(&lab->random, mir_instr_count(function)); skip; skip--)
      instr = instr->next;
    if (instr->next && instr->operand_count && mutations[kind].apply(lab, function, instr))
      return true;
  }
  return false;
}

// ---- Telling a mutant from its source

static void choose_inputs(Lab *lab, Arena *arena, const MirFunction *source, StringVec *inputs) {
  for (const MirInstr *instr = source->blocks.items[0]->first; instr; instr = instr->next) {
    PhysRegister reg;
    if (!string_equal(instr->opcode, "COPY") || instr->operands[1].kind != MIR_PHYSREG ||
        !amdgpu_physical_register(instr->operands[1].name, &reg))
      continue;
    uint64_t value = random_next(&lab->random) >> (reg.width < 64 ? 64 - reg.width : 0);
    if (random_chance(&lab->random, 30))
      value %= 32;
    VEC_PUSH(arena, inputs, arena_printf(arena, "$%s=%" PRIu64, instr->operands[1].name, value));
  }
}

// False if the listing shows poison or unknown digits for that operand of the final S_ENDPGM.
static bool read_observed(const MirFunction *function, const Text *listing, uint32_t index,
                          mpz_t value) {
  Text line = {0};
  text_append(&line, "\n  ");
  mir_print_reg(&line, function, function->blocks.items[0]->last->operands[index].reg);
  text_append(&line, " = ");
  const char *found = strstr(strstr(listing->bytes, "Observed:"), line.bytes);
  char end = 0;
  if (found)
    gmp_sscanf(found + line.length, "%Zi%c", value, &end);
  text_free(&line);
  return end == '\n';
}

static bool listings_differ(const RefineJob *job, const Text *source, const Text *target) {
  const MirInstr *end = job->source->blocks.items[0]->last;
  bool differ = false;
  mpz_t expected, actual;
  mpz_inits(expected, actual, NULL);
  for (uint32_t i = 0; i < end->operand_count && !strstr(source->bytes, "undefined"); i++)
    differ |=
        end->operands[i].kind == MIR_VREG && read_observed(job->source, source, i, expected) &&
        read_observed(job->target, target, i, actual) &&
        !mpz_congruent_2exp_p(expected, actual,
                              mir_type_bits(mir_reg(job->source, end->operands[i].reg)->type));
  mpz_clears(expected, actual, NULL);
  return differ;
}

// Runs both on constants, so that no rewrite of symbolic terms has a say.
static bool runs_differ(Lab *lab, const RefineJob *job) {
  bool differ = false;
  for (unsigned run = 0; run < RUNS && !differ; run++) {
    Arena arena = {0};
    StringVec inputs = {0};
    choose_inputs(lab, &arena, job->source, &inputs);
    RunJob source = {job->source, job->subtarget, .assignments = inputs.items,
                     .assignment_count = inputs.count};
    RunJob target = source;
    target.function = job->target;
    Text expected = {0}, actual = {0};
    differ = refine_run(lab->refiner, &source, &expected) == RUN_DONE &&
             refine_run(lab->refiner, &target, &actual) == RUN_DONE &&
             listings_differ(job, &expected, &actual);
    text_free(&expected);
    text_free(&actual);
    arena_free(&arena);
  }
  return differ;
}

// ---- The experiment

typedef struct {
  unsigned by_kind[COUNT_OF(mutations)];
  unsigned verdicts[VERDICT_COUNT];
  unsigned total, by_value, by_running;
} Tally;

static Verdict verdict_of(Lab *lab, const RefineJob *job) {
  Result result = refine_function(lab->refiner, job);
  Verdict verdict = result.verdict;
  result_free(&result);
  return verdict;
}

static void show(const RefineJob *job) {
  Text text = {0};
  mir_print_function(&text, job->source);
  mir_print_function(&text, job->target);
  fprintf(stderr, "proved on %s:\n%s", job->subtarget->cpu, text.bytes);
  text_free(&text);
}

static void try_mutant(Lab *lab, const RefineJob *job, size_t kind, Tally *tally) {
  Comparison comparison = refine_compare(lab->refiner, job, SAMPLES, lab->random.state, NULL);
  bool ran_apart = runs_differ(lab, job);
  // Reading a dead register is the only way in which that flag can be wrong.
  bool reads_dead = comparison == COMPARE_ILL_FORMED && mutations[kind].apply == mark_dead;
  if (!ran_apart && !reads_dead && comparison != COMPARE_DIFFERENT)
    return;
  Verdict verdict = verdict_of(lab, job);
  if (verdict == VERDICT_PROVED)
    show(job);
  tally->verdicts[verdict]++;
  tally->by_kind[kind]++;
  tally->by_running += ran_apart;
  tally->by_value += !reads_dead;
  tally->total++;
}

static void try_function(Lab *lab, const MirFunction *source, const MirFunction *selected,
                         Tally *tally) {
  RefineJob job = {.source = source, .target = selected, .subtarget = &lab->subtarget};
  // A function that is wrong already would make every mutant look caught.
  if (selected->failed_isel || verdict_of(lab, &job) != VERDICT_PROVED)
    return;
  for (unsigned i = 0; i < TRIES_PER_FUNCTION; i++) {
    size_t kind = random_below(&lab->random, COUNT_OF(mutations));
    MirFunction *mutant = mir_function_clone(selected);
    job.target = mutant;
    if (mutate(lab, mutant, kind))
      try_mutant(lab, &job, kind, tally);
    mir_function_free(mutant);
  }
}

static MirModule *parse(const char *text) {
  Diagnostics diagnostics = {0};
  MirModule *module = mir_read_text("generated.mir", text, strlen(text), &diagnostics);
  diag_flush(&diagnostics, stderr);
  assert_non_null(module);
  return module;
}

static MirModule *select_with_llc(const Lab *lab, const Text *sources) {
  char *path = NULL, *output = NULL;
  g_close(g_file_open_tmp("giselle-XXXXXX.mir", &path, NULL), NULL);
  assert_true(g_file_set_contents(path, sources->bytes, -1, NULL));
  char attributes[SUBTARGET_TEXT_SIZE];
  subtarget_attributes(&lab->subtarget, attributes);
  char *command[] = {"llc-22",
                     "-mtriple=amdgcn",
                     "-run-pass=instruction-select",
                     "-global-isel-abort=0",
                     "-mcpu",
                     (char *)lab->subtarget.cpu,
                     "-mattr",
                     attributes,
                     path,
                     "-o",
                     "-",
                     NULL};
  int status = -1;
  g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL, &status, NULL);
  g_unlink(path);
  g_free(path);
  assert_int_equal(status, 0);
  MirModule *module = parse(output);
  g_free(output);
  return module;
}

static void try_batch(Lab *lab, Tally *tally) {
  Generator *generator = generator_new(&lab->subtarget, STAGE_BANKED, FAMILIES_ALL);
  Text text = {0};
  for (unsigned i = 0; i < FUNCTIONS_PER_BATCH; i++) {
    char name[16];
    snprintf(name, sizeof name, "f%u", i);
    MirFunction *function = generate_function(generator, &lab->random, name, FUNCTION_SIZE);
    mir_print_function(&text, function);
    mir_function_free(function);
  }
  generator_free(generator);
  MirModule *sources = parse(text.bytes), *selected = select_with_llc(lab, &text);
  VEC_EACH (source, &sources->functions)
    try_function(lab, *source, map_get(&selected->by_name, (*source)->name), tally);
  mir_module_free(sources);
  mir_module_free(selected);
  text_free(&text);
}

static void report(const Tally *tally) {
  print_message("%u mutants told apart: %u by their values, %u of those in runs on constants\n",
                tally->total, tally->by_value, tally->by_running);
  for (size_t kind = 0; kind < COUNT_OF(mutations); kind++)
    print_message("  %-12s %u\n", mutations[kind].name, tally->by_kind[kind]);
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    print_message("  %-12s %u\n", verdict_name(verdict), tally->verdicts[verdict]);
}

static void no_wrong_mutant_is_proved(void **state) {
  (void)state;
  static const char *const subtargets[][2] = {{"gfx900", NULL}, {"gfx1100", "+real-true16"},
                                              {"tahiti", NULL}, {"gfx1030", NULL},
                                              {"gfx950", NULL}, {"gfx1100", "-real-true16"},
                                              {"fiji", NULL},   {"gfx1200", "+wavefrontsize64"}};
  const char *setting = getenv("GISELLE_MUTANTS");
  unsigned long wanted = setting ? strtoul(setting, NULL, 10) : DEFAULT_MUTANTS;
  Diagnostics diagnostics = {0};
  Machine *machine = machine_load(NULL, &diagnostics);
  Checker *checker = checker_load(&diagnostics);
  assert_true(machine && checker);
  Lab lab = {.target = amdgpu_target_description(machine_target(machine)),
             .refiner = refiner_new(checker, &(ProverOptions){.resources = 2000000}),
             .random = {1}};
  Tally tally = {0};
  for (size_t batch = 0; tally.by_value < wanted; batch++) {
    const char *const *options = subtargets[batch % COUNT_OF(subtargets)];
    char error[SUBTARGET_TEXT_SIZE];
    assert_int_equal(subtarget_init(&lab.subtarget, options[0], options[1], error), SUBTARGET_OK);
    unsigned before = tally.total;
    try_batch(&lab, &tally);
    assert_true(tally.total > before);
  }
  report(&tally);
  refiner_free(lab.refiner);
  checker_free(checker);
  machine_free(machine);
  assert_int_equal(tally.verdicts[VERDICT_PROVED], 0);
  assert_true(tally.by_running > 0);
  for (size_t kind = 0; kind < COUNT_OF(mutations); kind++)
    assert_true(tally.by_kind[kind] > 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_wrong_mutant_is_proved)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
