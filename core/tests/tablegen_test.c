// The reader's interface. The language itself is tested under corpus/.
#include "core/tablegen/tablegen.h"
#include "core/tests/test.h"

#include <stdlib.h>

static TdInput text_input(const char *path, const char *text) {
  return (TdInput){.path = path, .text = text, .length = strlen(text)};
}

static TdRecords *load(const char *text) {
  Diagnostics diagnostics = {0};
  TdRecords *records = td_load_text("test.td", text, &diagnostics);
  assert_string_equal(text_string(&diagnostics.text), "");
  return records;
}

static void assert_names(TdRecordList list, const char *expected) {
  Text names = {0};
  for (size_t i = 0; i < list.count; i++)
    text_printf(&names, "%s%s", i ? " " : "", td_name(list.items[i]));
  assert_string_equal(text_string(&names), expected);
  text_free(&names);
}

static void test_orders(void **state) {
  (void)state;
  TdRecords *records = load("class R; class S : R; def v10 : S; def v2 : R; def w : R;"
                            "def v1_v2 : S; def s3 : R; def other;");
  assert_names(td_derived(records, "R"), "s3 v1_v2 v2 v10 w");
  assert_names(td_derived(records, "Absent"), "");
  assert_names(td_superclasses(td_find_def(records, "v10")), "R S");
  const TdRecord *sorted[5];
  memcpy(sorted, td_derived(records, "R").items, sizeof sorted);
  qsort(sorted, COUNT_OF(sorted), sizeof *sorted, td_compare_by_register_name);
  assert_names((TdRecordList){sorted, COUNT_OF(sorted)}, "w s3 v2 v10 v1_v2");
  qsort(sorted, COUNT_OF(sorted), sizeof *sorted, td_compare_by_id);
  assert_names((TdRecordList){sorted, COUNT_OF(sorted)}, "v10 v2 w v1_v2 s3");
  td_free(records);
}

static void test_getters_and_fallbacks(void **state) {
  (void)state;
  TdRecords *records = load("def op; def a { bits<4> B = 9; bits<2> Half = {1, ?}; int U;"
                            "code C = [{x}]; dag D = (op:$n 1:$one, $bare, op); dag E = D; }");
  const TdRecord *a = td_find_def(records, "a");
  assert_int_equal(td_get_int(a, "B", -1), 9);
  assert_int_equal(td_get_int(a, "Half", -1), -1);
  assert_int_equal(td_get_int(a, "C", -1), -1);
  assert_false(td_is_set(a, "U"));
  assert_string_equal(td_get_string(a, "C"), "x");
  assert_string_equal(td_get_string(NULL, "C"), "");
  const TdValue *dag = td_get_dag(a, "D");
  assert_ptr_equal(dag, td_get_dag(a, "E"));
  assert_string_equal(td_dag_name(dag), "n");
  assert_string_equal(td_dag_arg_name(dag, 1), "bare");
  assert_null(td_dag_arg_name(dag, 2));
  assert_ptr_equal(td_item_def(dag, 2), td_dag_operator_def(dag));
  assert_null(td_item(dag, 3));
  td_free(records);
}

static void test_inputs_and_locations(void **state) {
  (void)state;
  TdInput inputs[] = {
      text_input("first.td", "include \"llvm/Target/Target.td\"\nmulticlass M {\n def : Target; }"),
      text_input("second.td", "include \"llvm/Target/Target.td\"\n\n\ndefm : M;")};
  Diagnostics diagnostics = {0};
  TdRecords *records =
      td_load(&(TdOptions){.inputs = inputs, .input_count = COUNT_OF(inputs), .no_disk = true},
              &diagnostics);
  assert_int_equal(td_derived(records, "Target").count, 1);
  const TdRecord *def = td_derived(records, "Target").items[0];
  assert_true(td_is_anonymous(def));
  assert_int_equal(td_input_index(def), 1);
  assert_int_equal(td_location_count(def), 2);
  assert_int_equal(source_line(td_location_at(def, 0)), 3);
  assert_string_equal(td_location(def).file->path, "second.td");
  assert_int_equal(source_line(td_location(def)), 4);
  assert_false(td_is_built_in(def));
  assert_true(td_is_built_in(td_find_def(records, "G_ADD")));
  td_free(records);
}

static void test_limits_on_work(void **state) {
  (void)state;
  TdInput input = text_input("test.td", "foreach i = 0...999 in foreach j = 0...999 in def;");
  Diagnostics diagnostics = {0};
  assert_null(td_load(&(TdOptions){&input, 1, .max_steps = 50000}, &diagnostics));
  assert_contains(text_string(&diagnostics.text), "limit of 50000 steps");
  assert_null(td_load(&(TdOptions){&input, 1, .max_memory = 1 << 20}, &diagnostics));
  assert_contains(text_string(&diagnostics.text), "limit of 1 MB");
  diag_free(&diagnostics);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_orders),
      cmocka_unit_test(test_getters_and_fallbacks),
      cmocka_unit_test(test_inputs_and_locations),
      cmocka_unit_test(test_limits_on_work),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
