#include "core/tests/test.h"
#include "fuzz/generate/branches.h"
#include "fuzz/generate/builder.h"
#include "fuzz/generate/flow.h"
#include "fuzz/generate/harness.h"
#include "fuzz/generate/ir_program.h"
#include "fuzz/generate/rows.h"
#include "fuzz/reduce/shrink.h"
#include "verify/spec/generic_internal.h"
#include "verify/spec/semantics.h"

static void assert_valid(const Generator *generator, const MirFunction *function) {
  Text text = {0};
  Diagnostics diagnostics = {0};
  mir_print_function(&text, function);
  MirModule *module = mir_read_text("made.mir", text.bytes, text.length, &diagnostics);
  if (!module || !mutate_accepts(generator, function))
    fail_msg("%s%s", text_string(&diagnostics.text), text.bytes);
  // The checker must see the same frame in both.
  MirStackObject made = {0}, read = {0};
  mir_stack_object(function, false, 0, &made);
  mir_stack_object(module->functions.items[0], false, 0, &read);
  assert_int_equal(made.size, read.size);
  // Registers are numbered by first mention, so a use ahead of its def would come first.
  MirReg defined = 0;
  for (const MirInstr *instr = function->blocks.items[0]->first; instr; instr = instr->next) {
    for (uint32_t i = mir_def_count(instr); i < instr->operand_count; i++)
      if (instr->operands[i].kind == MIR_VREG && instr->operands[i].reg >= defined)
        fail_msg("a use comes before its def:\n%s", text.bytes);
    defined += mir_def_count(instr);
    assert_int_equal(instr_bad_condition(function, instr), 0);
  }
  if (generator->stage == STAGE_BANKED && !mutate_is_legal(generator, function))
    fail_msg("not legal on %s:\n%s", generator->subtarget->cpu, text.bytes);
  mir_module_free(module);
  text_free(&text);
}

static void functions_stay_valid_under_mutation_and_crossover(void **state) {
  (void)state;
  Random random = {1};
  for (Stage stage = STAGE_GENERIC; stage <= STAGE_BANKED; stage++) {
    Breeder *breeder = breeder_new(&(BreederOptions){.stage = stage, .families = FAMILIES_ALL});
    for (size_t i = 0; i < breeder_subtarget_count(breeder); i++) {
      Sample sample = {i, breeder_generate(breeder, &random, i)};
      for (int step = 0; step < 150; step++) {
        assert_valid(breeder_generator(breeder, sample.subtarget), sample.function);
        Sample donor = {i, breeder_generate(breeder, &random, i)};
        breeder_mutate(breeder, &random, &sample, step % 4 ? NULL : &donor, true);
        mir_function_free(donor.function);
      }
      mir_function_free(sample.function);
    }
    breeder_free(breeder);
  }
}

static void any_way_through_added_branches_is_valid(void **state) {
  (void)state;
  Random random = {4};
  for (Stage stage = STAGE_GENERIC; stage <= STAGE_BANKED; stage++) {
    Breeder *breeder = breeder_new(&(BreederOptions){.stage = stage, .families = FAMILIES_ALL});
    unsigned wrapped = 0;
    for (size_t i = 0; i < 1000; i++) {
      size_t subtarget = i % breeder_subtarget_count(breeder);
      const Generator *generator = breeder_generator(breeder, subtarget);
      MirFunction *function = breeder_generate(breeder, &random, subtarget);
      branches_add(generator, &random, function, 100);
      wrapped += function->blocks.count > 1;
      assert_true(mutate_accepts_path(generator, function));
      assert_true(branches_remove(function, (Ways)random_below(&random, WAYS_COUNT)));
      assert_valid(generator, function);
      mir_function_free(function);
    }
    assert_true(wrapped > 800);
    breeder_free(breeder);
  }
}

static void programs_and_their_reductions_print_as_ir(void **state) {
  (void)state;
  Random random = {5};
  Breeder *breeder = breeder_new(&(BreederOptions){.stage = STAGE_IR, .families = FAMILIES_ALL});
  unsigned printed = 0, with_branches = 0, folded = 0;
  static const char *const kinds[] = {"addrspace(7)", "ballot", ".dpp", "<3 x i16>"};
  bool seen[COUNT_OF(kinds)] = {0};
  for (size_t i = 0; i < 600; i++) {
    Sample sample = {i % breeder_subtarget_count(breeder), NULL};
    const Generator *generator = breeder_generator(breeder, sample.subtarget);
    sample.function = breeder_generate(breeder, &random, sample.subtarget);
    breeder_mutate(breeder, &random, &sample, NULL, false);
    ir_program_finish(generator, &random, sample.function,
                      random_chance(&random, IR_SHADER_PERCENT), 70);
    with_branches += sample.function->blocks.count > 2;
    Arena arena = {0};
    IrWriter writer = {.subtarget = generator->subtarget};
    assert_true(flow_is_valid(sample.function));
    printed += ir_writer_add(&writer, sample.function);
    ShrinkVec shrinks = shrinks_list(&arena, generator, sample.function);
    for (int step = 0; step < 10; step++) {
      MirFunction *smaller = shrink_apply(generator, sample.function,
                                          shrinks.items[random_below(&random, shrinks.count)]);
      if (!smaller)
        continue;
      folded += smaller->blocks.count > 1 && smaller->blocks.count < sample.function->blocks.count;
      mir_function_free(smaller);
    }
    const char *text = ir_writer_finish(&writer, &arena);
    for (size_t j = 0; j < COUNT_OF(kinds); j++)
      seen[j] |= strstr(text, kinds[j]) != NULL;
    arena_free(&arena);
    mir_function_free(sample.function);
  }
  assert_int_equal(printed, 600);
  assert_true(with_branches > 150);
  assert_true(folded > 5);
  for (size_t j = 0; j < COUNT_OF(kinds); j++)
    assert_true(seen[j]);
  breeder_free(breeder);
}

static void unrolling_repeats_a_small_function(void **state) {
  (void)state;
  Random random = {6};
  Breeder *breeder = breeder_new(&(BreederOptions){.stage = STAGE_IR, .families = FAMILIES_ALL});
  const Generator *generator = breeder_generator(breeder, 0);
  unsigned grown = 0;
  for (int i = 0; i < 500; i++) {
    MirFunction *function = generate_function(generator, &random, "f", 3);
    uint32_t before = mir_instr_count(function);
    mutate_unroll(generator, &random, function);
    grown += mir_instr_count(function) > before;
    assert_valid(generator, function);
    mir_function_free(function);
  }
  assert_true(grown > 400);
  breeder_free(breeder);
}

// Some conversions come up once in ten thousand functions.
static void many_functions_are_well_typed(void **state) {
  (void)state;
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  assert_int_equal(subtarget_init(&subtarget, "gfx900", NULL, error), SUBTARGET_OK);
  Random random = {3};
  for (Stage stage = STAGE_GENERIC; stage <= STAGE_BANKED; stage++) {
    Generator *generator =
        generator_new(&subtarget, stage, stage == STAGE_BANKED ? FAMILIES_SELECTOR : FAMILIES_ALL);
    for (int i = 0; i < 8000; i++) {
      MirFunction *function = generate_function(generator, &random, "f", 60);
      Diagnostics diagnostics = {0};
      if (!mir_check_function(function, &diagnostics))
        fail_msg("%s", text_string(&diagnostics.text));
      mir_function_free(function);
    }
    generator_free(generator);
  }
}

static void every_operation_is_generated(void **state) {
  (void)state;
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  assert_int_equal(subtarget_init(&subtarget, "gfx950", NULL, error), SUBTARGET_OK);
  for (Stage stage = STAGE_GENERIC; stage <= STAGE_BANKED; stage++) {
    Generator *generator = generator_new(&subtarget, stage, FAMILIES_ALL);
    Random random = {2};
    Text all = {0};
    for (int i = 0; i < 4000; i++) {
      MirFunction *function = generate_function(generator, &random, "f", 20);
      mir_print_function(&all, function);
      mir_function_free(function);
    }
    VEC_EACH (operation, &generator->operations) {
      const Form *form = operation->forms.items[0];
      assert_contains(all.bytes, form->intrinsic ? form->intrinsic : form->opcode);
    }
    text_free(&all);
    generator_free(generator);
  }
}

static void assert_has_row(const char *name) {
  static const char *const exempt[] = {
      // The builder makes these itself.
      "G_CONSTANT", "G_FCONSTANT",
      // llc's verifier wants a scalable vector for one, and a physical register for the other.
      "G_SPLAT_VECTOR", "G_AMDGPU_WAVE_ADDRESS",
      // Only pixel shaders have a use for these.
      "interp.p1", "interp.p2", "interp.mov", "lds.param.load",
      // LLVM 22 has dropped these.
      "alignbit", "ldexp"};
  name += string_starts_with(name, "llvm.amdgcn.") ? strlen("llvm.amdgcn.") : 0;
  // The generator has no matrices, scaled or bf16 conversions, wave operations or gfx1250's own.
  static const char *const exempt_parts[] = {"mfma", "wmma",  ".bf16",      "scalef32",
                                             "tanh", "add.m", "cvt.sr.f16", "wave."};
  bool found = false;
  for (size_t i = 0; i < COUNT_OF(exempt_parts); i++)
    found |= strstr(name, exempt_parts[i]) != NULL;
  for (size_t i = 0; i < COUNT_OF(exempt); i++)
    found |= string_equal(name, exempt[i]);
  for (const Row *row = operation_rows; row->name; row++)
    found |= string_equal(name, row_bare_name(row));
  if (!found)
    fail_msg("%s has semantics, but no row in fuzz/generate/rows.c", name);
}

static void every_operation_with_semantics_has_a_row(void **state) {
  (void)state;
  const GenericOpcode *const tables[] = {generic_element_opcodes, generic_float_opcodes,
                                         generic_vector_opcodes};
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const GenericOpcode *opcode = tables[i]; opcode->name; opcode++)
      assert_has_row(opcode->name);
  Diagnostics diagnostics = {0};
  SemanticsSet *set = semantics_load_builtin(&diagnostics);
  assert_non_null(set);
  for (size_t i = 0; i < semantics_count(set); i++) {
    const char *name = semantics_at(set, i)->opcode;
    if (string_starts_with(name, "G_") || string_starts_with(name, "llvm."))
      assert_has_row(name);
  }
  semantics_free(set);
}

static void family_lists_add_and_remove(void **state) {
  (void)state;
  uint32_t families;
  Diagnostics diagnostics = {0};
  assert_true(families_parse("mul-carry,logic,no-add", &families, &diagnostics));
  assert_int_equal(families, FAMILY_MUL | FAMILY_LOGIC);
  assert_false(families_parse("logic,", &families, &diagnostics));
  assert_false(families_parse("shifts", &families, &diagnostics));
  assert_contains(text_string(&diagnostics.text), "'shifts'");
  diag_free(&diagnostics);
}

// The harness skips parsing what it has just printed, so both ways must give the same sample.
static void the_harness_agrees_with_the_reader(void **state) {
  (void)state;
  Breeder *breeder =
      breeder_new(&(BreederOptions){.stage = STAGE_BANKED, .families = FAMILIES_SELECTOR});
  Harness *harness = harness_new(breeder), *reader = harness_new(breeder);
  uint8_t data[4096] = "not MIR";
  size_t size = 7;
  assert_null(harness_read(harness, data, size));
  for (unsigned seed = 0; seed < 300; seed++) {
    size = harness_mutate(harness, data, size, sizeof data, seed);
    const Sample *parsed = harness_read(reader, data, size);
    assert_non_null(parsed);
    assert_int_equal(parsed->subtarget, harness_read(harness, data, size)->subtarget);
    Text text = {0};
    sample_print(&text, breeder, parsed);
    assert_int_equal(text.length, size);
    assert_memory_equal(text.bytes, data, size);
    text_free(&text);
  }
  harness_free(harness);
  harness_free(reader);
  breeder_free(breeder);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(functions_stay_valid_under_mutation_and_crossover),
      cmocka_unit_test(any_way_through_added_branches_is_valid),
      cmocka_unit_test(programs_and_their_reductions_print_as_ir),
      cmocka_unit_test(unrolling_repeats_a_small_function),
      cmocka_unit_test(many_functions_are_well_typed),
      cmocka_unit_test(every_operation_is_generated),
      cmocka_unit_test(every_operation_with_semantics_has_a_row),
      cmocka_unit_test(family_lists_add_and_remove),
      cmocka_unit_test(the_harness_agrees_with_the_reader),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
