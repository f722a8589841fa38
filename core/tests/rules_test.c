// The target description and typed patterns, on a small target.
#include "core/rules/pattern.h"
#include "core/tests/test.h"

static const char common[] =
    "include \"llvm/Target/Target.td\"\n"
    "def Tiny : Target;\n"
    "def lo : SubRegIndex<32>; def hi : SubRegIndex<32, 32>;\n"
    "foreach i = 0...7 in def R#i : Register<\"r\"#i>;\n"
    "def WIDE : Register<\"wide\">;\n"
    "def GPR : RegisterClass<\"T\", [i32, f32], 32, (sequence \"R%u\", 0, 7)>;\n"
    "def Even : RegisterClass<\"T\", [i32, f32], 32, (decimate GPR, 2)>;\n"
    "def Low : RegisterClass<\"T\", [i32, f32], 32, (rotl (trunc GPR, 4), 1)>;\n"
    "def LowEven : RegisterClass<\"T\", [i32, f32], 32, (and Low, Even)>;\n"
    "def Pairs : RegisterTuples<[lo, hi], [(add Even), (sub GPR, Even)]>;\n"
    "def GPR64 : RegisterClass<\"T\", [i64], 64, (add Pairs, WIDE)>;\n"
    "def flag : OperandWithDefaultOps<i32, (ops (i32 7))>;\n"
    "class I<dag inputs> : Instruction {\n"
    "  let OutOperandList = (outs GPR:$d); let InOperandList = inputs;\n"
    "}\n"
    "def ONE : I<(ins GPR:$a)>;\n"
    "def TWO : I<(ins GPR:$a, GPR:$b, flag:$f)> { let Constraints = \"$d = $b\"; }\n";

typedef struct {
  Diagnostics diagnostics;
  TdRecords *records;
  TargetDesc *target;
  PatternReader *reader;
  Text text;
} Fixture;

static Fixture load(const char *more) {
  Fixture fixture = {0};
  text_printf(&fixture.text, "%s%s", common, more);
  fixture.records = td_load_text("test.td", fixture.text.bytes, &fixture.diagnostics);
  assert_string_equal(text_string(&fixture.diagnostics.text), "");
  fixture.target = target_load(fixture.records, &fixture.diagnostics);
  fixture.reader = fixture.target ? pattern_reader_new(fixture.target) : NULL;
  return fixture;
}

static void unload(Fixture *fixture) {
  pattern_reader_free(fixture->reader);
  target_free(fixture->target);
  td_free(fixture->records);
  diag_free(&fixture->diagnostics);
  text_free(&fixture->text);
}

// The forms of `p`, one a line, or the error.
static const char *forms(Fixture *fixture, bool typed) {
  PatternList list;
  const char *error;
  if (!pattern_read(fixture->reader, td_find_def(fixture->records, "p"), &list, &error))
    return error;
  text_truncate(&fixture->text, 0);
  for (size_t i = 0; i < list.count; i++) {
    if (typed)
      pattern_print(&fixture->text, list.items[i]);
    else
      pattern_print_plain(&fixture->text, list.items[i]->source);
    text_printf(&fixture->text, " [%d]\n", list.items[i]->complexity);
  }
  return text_string(&fixture->text);
}

static void expect_forms(const char *source, bool typed, const char *expected) {
  Fixture fixture = load(source);
  assert_string_equal(forms(&fixture, typed), expected);
  unload(&fixture);
}

static void classes_and_subregisters(void **state) {
  (void)state;
  Fixture fixture = load("");
  const TargetDesc *target = fixture.target;
  const RegClass *low = target_find_class(target, "Low"), *even = target_find_class(target, "Even");
  const SubRegIndex *lo = target_find_subreg_index(target, "lo");
  assert_string_equal(low->members[0]->name, "R1");
  assert_string_equal(target_common_subclass(target, low, even)->name, "LowEven");
  assert_true(target_is_subclass(target, low, target_find_mir_class(target, "gpr")));
  assert_false(target_is_subclass(target, low, even));
  assert_string_equal(target_subregister(target_find_register(target, "R2_R3"), lo)->name, "R2");
  assert_string_equal(target_minimal_class(target, target_find_register(target, "R2"), NULL)->name,
                      "LowEven");
  const RegClass *whole, *part;
  assert_true(
      target_classes_for_subreg(target, target_find_class(target, "GPR64"), lo, &whole, &part));
  assert_string_equal(whole->name, "GPR64_with_hi");
  assert_ptr_equal(part, even);
  const TargetInstr *two = target_find_instr(target, "TWO");
  assert_int_equal(two->operands[0].tied_to, target_operand_index(two, "b"));
  unload(&fixture);
}

static void bad_targets_are_located(void **state) {
  (void)state;
  Fixture fixture = load("def Bad : RegisterClass<\"T\", [i32], 32, (sequence \"R%u\", 6, 8)>;");
  assert_null(fixture.target);
  assert_contains(fixture.diagnostics.text.bytes,
                  "test.td:18:5: error: in the registers of 'Bad': there is no def 'R8'");
  unload(&fixture);
}

static void types_flow_both_ways(void **state) {
  (void)state;
  expect_forms("def p : Pat<(sub GPR:$a, 1), (ONE $a)>;", true,
               "(sub:{ *:[i32] } GPR:{ *:[i32] }:$a, 1:{ *:[i32] })  =>  (ONE:{ *:[i32] } ?:{ "
               "*:[i32] }:$a) [8]\n");
  expect_forms("def X : SDNodeXForm<imm, [{ x }]>; def L : ImmLeaf<i32, [{ l }], X>;\n"
               "def p : I<(ins i32imm:$i)> { let Pattern = [(set GPR:$d, L:$i)]; }",
               true,
               "(imm:{ *:[i32] })<<P:Predicate_L>><<X:X>>:$i  =>  (p:{ *:[i32] } (X:{ *:[i32] } "
               "(imm:{ *:[i32] }):$i)) [4]\n");
}

static void variants_are_those_that_match_other_code(void **state) {
  (void)state;
  expect_forms("def p : Pat<(add i32:$a, i32:$b), (TWO $a, $b)>;", false,
               "(add i32:$a, i32:$b) [3]\n");
  expect_forms("def p : Pat<(add 1, i32:$b), (ONE $b)>;", false, "");
  expect_forms("def p : Pat<(and (not i32:$a), i32:$b), (TWO $a, $b)>;", false,
               "(and (xor i32:$a, -1), i32:$b) [11]\n(and i32:$b, (xor i32:$a, -1)) [11]\n");
  expect_forms("def F : PatFrags<(ops node:$x), [(ctpop $x), (abs $x)]>;\n"
               "def p : Pat<(i32 (sub (F i32:$a), i32:$a)), (ONE $a)>;",
               false, "(sub (ctpop i32:$a), i32:$a) [6]\n(sub (abs i32:$a), i32:$a) [6]\n");
}

static void modes_give_a_form_each(void **state) {
  (void)state;
  expect_forms(
      "def Big : HwMode<[]>; def Word : ValueTypeByHwMode<[DefaultMode, Big], [i32, i64]>;\n"
      "def p : Pat<(abs Word:$a), (COPY $a)>;",
      true,
      "(abs:{ *:[i64] } Word:{ *:[i64] }:$a)  =>  (COPY:{ *:[i64] } ?:{ *:[i64] }:$a) [3]\n"
      "(abs:{ *:[i32] } Word:{ *:[i32] }:$a)  =>  (COPY:{ *:[i32] } ?:{ *:[i32] }:$a) [3]\n");
}

static void errors_name_the_cause(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"def p : Pat<(add i32:$a, i64:$b), (TWO $a, $b)>;", "no types fit 'add'"},
      {"def p : Pat<(add i32:$a, i32:$b), (TWO $a, $c)>;", "$c is in the result but not"},
      {"def p : Pat<(add i32:$a, i32:$b), (TWO $a)>;", "too few"},
      {"def p : Pat<(add i32:$a), (ONE $a)>;", "'add' takes 2 operands, not 1"},
      {"def p : Pat<(i32 (bitconvert GPR:$a)), (ONE $a)>;", "$a in the source cannot be inferred"},
      {"def p : Pat<(abs i64:$a), (ONE $a)>;", "no type fits $a"},
      {"def p : Pat<(abs i32:$a), (abs $a)>;", "not an instruction"},
      {"def F : PatFrag<(ops), (F)>; def p : Pat<(F), (ONE R0)>;", "uses itself"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Fixture fixture = load(cases[i][0]);
    const char *error = forms(&fixture, false);
    assert_contains(error, cases[i][1]);
    unload(&fixture);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(classes_and_subregisters),
                                     cmocka_unit_test(bad_targets_are_located),
                                     cmocka_unit_test(types_flow_both_ways),
                                     cmocka_unit_test(variants_are_those_that_match_other_code),
                                     cmocka_unit_test(modes_give_a_form_each),
                                     cmocka_unit_test(errors_name_the_cause)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
