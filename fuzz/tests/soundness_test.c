// No mutant of llc's output that evaluation tells from its source may be proved, nor any that
// llc's verifier rejects.
// GISELLE_MUTANTS says how many mutants of each domain must differ in a value.
#include "core/support/embedded.h"
#include "core/tests/test.h"
#include "fuzz/generate/branches.h"
#include "fuzz/tests/mutants.h"

#include <glib.h>
#include <glib/gstdio.h>
#include <stdlib.h>

enum {
  DEFAULT_MUTANTS = 300,
  DEFAULT_FLOAT_MUTANTS = 60, // Each takes forty times as long to refute.
  FUNCTIONS_PER_BATCH = 20,
  FUNCTION_SIZE = 10,
  TRIES_PER_FUNCTION = 16,
  SAMPLES = 256,
  LEAST_OF_A_KIND = 3,
  SPARE_BATCHES = 100,
};

typedef struct {
  unsigned by_kind[COUNT_OF(mutations)];
  unsigned verdicts[VERDICT_COUNT];
  unsigned total, by_value, by_running, verified;
  unsigned long enough; // With so many by value, only the kinds that are lacking are tried.
} Tally;

// A mutant that evaluation could not tell from its source.
typedef struct {
  RefineJob job;
  size_t kind;
} Survivor;
typedef VEC(Survivor) Survivors;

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

static void judge_wrong_mutant(Lab *lab, const RefineJob *job, size_t kind, Tally *tally) {
  Verdict verdict = verdict_of(lab, job);
  if (verdict == VERDICT_PROVED)
    show(job);
  tally->verdicts[verdict]++;
  tally->by_kind[kind]++;
  tally->total++;
}

static bool is_told_apart(Lab *lab, const RefineJob *job, Tally *tally) {
  Comparison comparison = refine_compare(lab->refiner, job, SAMPLES, lab->random.state, NULL);
  bool ran_apart = mutant_runs_apart(lab, job);
  tally->by_running += ran_apart;
  tally->by_value += ran_apart || comparison == COMPARE_DIFFERENT;
  return ran_apart || comparison == COMPARE_DIFFERENT || comparison == COMPARE_ILL_FORMED;
}

static void try_function(Lab *lab, Arena *arena, const MirFunction *source,
                         const MirFunction *selected, Survivors *survivors, Tally *tally) {
  RefineJob job = {.source = source, .target = selected, .subtarget = &lab->subtarget};
  // A function that is wrong already would make every mutant look caught.
  if (selected->failed_isel || verdict_of(lab, &job) != VERDICT_PROVED)
    return;
  for (unsigned i = 0; i < TRIES_PER_FUNCTION; i++) {
    size_t kind;
    do
      kind = random_below(&lab->random, COUNT_OF(mutations));
    while (!(mutations[kind].domains & lab->domain));
    if (tally->by_value >= tally->enough && tally->by_kind[kind] >= LEAST_OF_A_KIND)
      continue;
    MirFunction *mutant = mir_function_clone(selected);
    job.target = mutant;
    bool is_made = mutant_make(lab, mutant, &mutations[kind]);
    if (is_made && !is_told_apart(lab, &job, tally)) {
      mutant->name = arena_printf(arena, "m%u", survivors->count);
      VEC_PUSH(arena, survivors, (Survivor){job, kind});
      continue;
    }
    if (is_made)
      judge_wrong_mutant(lab, &job, kind, tally);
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

// What it printed, or NULL if it failed.
static char *run_llc(const Lab *lab, const char *pass, const Text *sources) {
  char *path = NULL, *output = NULL;
  g_close(g_file_open_tmp("giselle-XXXXXX.mir", &path, NULL), NULL);
  assert_true(g_file_set_contents(path, sources->bytes, -1, NULL));
  char attributes[SUBTARGET_TEXT_SIZE];
  subtarget_attributes(&lab->subtarget, attributes);
  char *command[] = {"llc-22",
                     "-mtriple=amdgcn",
                     (char *)pass,
                     "-global-isel-abort=0",
                     "-disable-symbolication",
                     "-mcpu",
                     (char *)lab->subtarget.cpu,
                     "-mattr",
                     attributes,
                     path,
                     "-o",
                     "-",
                     NULL};
  int status = -1;
  g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL,
               &output, NULL, &status, NULL);
  g_unlink(path);
  g_free(path);
  if (status == 0)
    return output;
  g_free(output);
  return NULL;
}

static MirModule *select_with_llc(const Lab *lab, const Text *sources) {
  g_autofree char *output = run_llc(lab, "-run-pass=instruction-select", sources);
  assert_non_null(output);
  return parse(output);
}

// llc stops at the first function that it rejects, so a batch that fails is halved.
static void verify_with_llc(Lab *lab, const Survivor *first, size_t count, Tally *tally) {
  Text text = {0};
  for (size_t i = 0; i < count; i++)
    mir_print_function(&text, first[i].job.target);
  // In a wave of 32 llc prints an implicit VCC as its low half, but only reads it back whole.
  for (char *at = text.bytes; at && (at = strstr(at, "implicit $vcc_lo"));)
    memset(at + strlen("implicit $vcc"), ' ', strlen("_lo"));
  g_autofree char *output = count ? run_llc(lab, "-run-pass=machineverifier", &text) : NULL;
  text_free(&text);
  if (output) {
    tally->verified += count;
  } else if (count == 1) {
    judge_wrong_mutant(lab, &first->job, first->kind, tally);
  } else if (count) {
    verify_with_llc(lab, first, count / 2, tally);
    verify_with_llc(lab, first + count / 2, count - count / 2, tally);
  }
}

static void note_opcodes(Lab *lab, Arena *arena, const MirFunction *function) {
  for (const MirInstr *instr = function->blocks.items[0]->first; instr; instr = instr->next) {
    bool is_new = instr->memory;
    VEC_EACH (opcode, &lab->opcodes)
      is_new &= !string_equal(*opcode, instr->opcode);
    if (is_new)
      VEC_PUSH(arena, &lab->opcodes, arena_strdup(arena, instr->opcode));
  }
}

static void try_batch(Lab *lab, Arena *arena, uint32_t families, Tally *tally) {
  Generator *generator = generator_new(&lab->subtarget, STAGE_BANKED, families);
  Text text = {0};
  for (unsigned i = 0; i < FUNCTIONS_PER_BATCH; i++) {
    char name[16];
    snprintf(name, sizeof name, "f%u", i);
    MirFunction *function = generate_function(generator, &lab->random, name, FUNCTION_SIZE);
    branches_add(generator, &lab->random, function, 100);
    mir_print_function(&text, function);
    mir_function_free(function);
  }
  generator_free(generator);
  MirModule *sources = parse(text.bytes), *selected = select_with_llc(lab, &text);
  VEC_EACH (function, &selected->functions)
    note_opcodes(lab, arena, *function);
  Survivors survivors = {0};
  VEC_EACH (source, &sources->functions)
    try_function(lab, arena, *source, map_get(&selected->by_name, (*source)->name), &survivors,
                 tally);
  verify_with_llc(lab, survivors.items, survivors.count, tally);
  VEC_EACH (survivor, &survivors)
    mir_function_free((MirFunction *)survivor->job.target);
  mir_module_free(sources);
  mir_module_free(selected);
  text_free(&text);
}

static void report(Domain domain, const Tally *tally) {
  print_message("%u mutants told apart: %u by their values, %u of those in runs on constants\n",
                tally->total, tally->by_value, tally->by_running);
  print_message("%u others pass llc's verifier\n", tally->verified);
  for (size_t kind = 0; kind < COUNT_OF(mutations); kind++)
    if (mutations[kind].domains & domain)
      print_message("  %-12s %u\n", mutations[kind].name, tally->by_kind[kind]);
  for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
    print_message("  %-12s %u\n", verdict_name(verdict), tally->verdicts[verdict]);
}

static bool lacks_a_kind(Domain domain, const Tally *tally) {
  for (size_t kind = 0; kind < COUNT_OF(mutations); kind++)
    if ((mutations[kind].domains & domain) && tally->by_kind[kind] < LEAST_OF_A_KIND)
      return true;
  return false;
}

static void no_wrong_mutant_is_proved(Domain domain, uint32_t families) {
  static const char *const subtargets[][2] = {{"gfx900", NULL}, {"gfx1100", "+real-true16"},
                                              {"tahiti", NULL}, {"gfx1030", NULL},
                                              {"gfx950", NULL}, {"gfx1100", "-real-true16"},
                                              {"fiji", NULL},   {"gfx1200", "+wavefrontsize64"}};
  const char *setting = getenv("GISELLE_MUTANTS");
  unsigned long usual = domain == DOMAIN_FLOAT ? DEFAULT_FLOAT_MUTANTS : DEFAULT_MUTANTS;
  unsigned long wanted = setting ? strtoul(setting, NULL, 10) : usual;
  Diagnostics diagnostics = {0};
  TdInput floats = {.path = "FloatInstrs.td", .folder = embedded_amdgpu};
  AmdgpuTarget *target = amdgpu_target_load(
      &(AmdgpuOptions){.inputs = &floats, .input_count = domain == DOMAIN_FLOAT}, &diagnostics);
  Checker *checker = checker_load(&diagnostics);
  assert_true(target && checker);
  // A false proof would come from the quick rungs. Refuting arithmetic on floats takes long.
  ProverOptions effort = {.resources = domain == DOMAIN_FLOAT ? 50000 : 2000000};
  Lab lab = {.target = amdgpu_target_description(target),
             .memory = memory_isa_new(),
             .refiner = refiner_new(checker, &effort),
             .random = {1},
             .domain = domain};
  Arena arena = {0};
  Tally tally = {.enough = wanted < usual ? wanted : ULONG_MAX};
  for (size_t batch = 0; tally.by_value < wanted || lacks_a_kind(domain, &tally); batch++) {
    assert_true(batch < wanted + SPARE_BATCHES);
    const char *const *options = subtargets[batch % COUNT_OF(subtargets)];
    char error[SUBTARGET_TEXT_SIZE];
    assert_int_equal(subtarget_init(&lab.subtarget, options[0], options[1], error), SUBTARGET_OK);
    unsigned before = tally.total;
    try_batch(&lab, &arena, families, &tally);
    assert_true(tally.total > before || tally.by_value >= tally.enough);
  }
  report(domain, &tally);
  refiner_free(lab.refiner);
  checker_free(checker);
  amdgpu_target_free(target);
  memory_isa_free(lab.memory);
  arena_free(&arena);
  assert_int_equal(tally.verdicts[VERDICT_PROVED], 0);
  assert_true(tally.by_running > 0 && tally.verified > 0);
}

static void no_wrong_integer_mutant_is_proved(void **state) {
  (void)state;
  no_wrong_mutant_is_proved(DOMAIN_INTEGER, FAMILIES_INTEGER | FAMILY_RARE);
}

static void no_wrong_float_mutant_is_proved(void **state) {
  (void)state;
  no_wrong_mutant_is_proved(DOMAIN_FLOAT, FAMILIES_FLOAT);
}

static void no_wrong_memory_mutant_is_proved(void **state) {
  (void)state;
  no_wrong_mutant_is_proved(DOMAIN_MEMORY, FAMILIES_MEMORY);
}

static void no_wrong_mutant_with_branches_is_proved(void **state) {
  (void)state;
  no_wrong_mutant_is_proved(DOMAIN_FLOW, FAMILIES_SELECTOR | FAMILY_POISON | FAMILY_CONTROL_FLOW);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_wrong_integer_mutant_is_proved),
                                     cmocka_unit_test(no_wrong_float_mutant_is_proved),
                                     cmocka_unit_test(no_wrong_memory_mutant_is_proved),
                                     cmocka_unit_test(no_wrong_mutant_with_branches_is_proved)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
