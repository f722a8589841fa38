// LLVM 14's ValueTypes.td gives a type only a size and a number.
#include "core/rules/target.h"
#include "core/tests/test.h"

static void names_describe_old_types(void **state) {
  (void)state;
  Diagnostics diagnostics = {0};
  TdRecords *records = td_load_text(
      "old.td",
      "class ValueType<int size, int value> { int Size = size; int Value = value; }\n"
      "class PtrValueType<ValueType t> : ValueType<t.Size, t.Value>;\n"
      "def i16 : ValueType<16, 1>; def bf16 : ValueType<16, 2>; def v4i16 : ValueType<64, 3>;\n"
      "def nxv2bf16 : ValueType<32, 4>; def i64x8 : ValueType<512, 5>; def iAny : ValueType<0, "
      "6>;\n"
      "def p5 : PtrValueType<i16>;\n",
      &diagnostics);
  TargetDesc *target = target_load(records, &diagnostics);
  assert_non_null(target);
  const ValueType *word = target_find_type(target, "i16");
  const ValueType *words = target_find_type(target, "v4i16");
  const ValueType *floats = target_find_type(target, "nxv2bf16");
  assert_true(word->is_integer && !word->is_float && !word->is_vector);
  assert_true(words->is_integer && words->element == word && words->element_count == 4);
  assert_true(floats->is_float && floats->is_scalable && floats->element_count == 2);
  assert_false(target_find_type(target, "i64x8")->is_integer);
  assert_true(target_find_type(target, "iAny")->is_overloaded);
  assert_ptr_equal(target_find_type(target, "p5"), word);
  target_free(target);
  td_free(records);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(names_describe_old_types)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
