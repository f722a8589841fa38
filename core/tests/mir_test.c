#include "core/mir/mir.h"
#include "core/tests/test.h"

#define FUNCTION(body)                                                                             \
  "---\nname: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $vgpr0\n    " body "\n...\n"

static MirModule *read_valid(const char *text) {
  Diagnostics diagnostics = {0};
  MirModule *module = mir_read_text("f.mir", text, strlen(text), &diagnostics);
  if (!module)
    fail_msg("%s", diagnostics.text.bytes);
  return module;
}

static MirInstr *last_instr(const MirModule *module) {
  return module->functions.items[0]->blocks.items[0]->last;
}

static MirModule *read_instr(const char *line) {
  Text text = {0};
  text_printf(&text, "name: f\nbody: |\n  bb.0:\n    %%0:_(s32) = COPY $vgpr0\n    %s\n...\n",
              line);
  MirModule *module = read_valid(text.bytes);
  text_free(&text);
  return module;
}

static void instructions_print_as_they_are_read(void **state) {
  (void)state;
  static const char *const lines[] = {
      "%7:vgpr(s32) = nuw nsw G_ADD %0, %0",
      "%carry-in:vcc(s1) = G_ICMP intpred(ult), %0(s32), %0",
      "%1:_(s128) = G_CONSTANT i128 -170141183460469231731687303715884105728",
      "%1:_(s1) = G_CONSTANT i1 true",
      "%1:_(s16) = G_FCONSTANT half 0xH3C00",
      "%1:_(<2 x p3>) = G_IMPLICIT_DEF",
      "%1:_(<2 x s32>) = G_SHUFFLE_VECTOR %0(s32), %0, shufflemask(1, undef)",
      "%1:_(s32) = G_INTRINSIC intrinsic(@llvm.amdgcn.mul.u24), %0(s32), %0(s32)",
      "%1:vgpr_32, dead %2:sreg_64 = NO_SUCH_OPCODE killed %0(s32), -64, implicit $exec",
      "undef %1.sub0:vreg_64 = COPY undef %5.sub1:vreg_64, implicit-def dead $scc",
      "%1:sreg_32 = COPY undef %const.sub0:sreg_64",
      "%1:vreg_64 = REG_SEQUENCE %0(s32), %subreg.sub0, %0(s32), %subreg.sub1",
      "%1:_(s32) = G_LOAD %0(s32) :: (load (s32) from `ptr addrspace(1) poison`, addrspace 1)",
      "$sgpr0 = S_CALL target-flags(amdgpu-rel32-lo) @\"a, b\" + 4, csr_amdgpu, debug-location !3",
      "early-clobber $vgpr1 = V_MAC %stack.0, $vgpr1(tied-def 0), %bb.0",
  };
  for (size_t i = 0; i < COUNT_OF(lines); i++) {
    MirModule *module = read_instr(lines[i]);
    MirFunction *clone = mir_function_clone(module->functions.items[0]);
    mir_module_free(module);
    Text text = {0};
    mir_print_instr(&text, clone, clone->blocks.items[0]->last);
    assert_string_equal(text.bytes, lines[i]);
    text_free(&text);
    mir_function_free(clone);
  }
}

static void constants_have_their_bits(void **state) {
  (void)state;
  static const struct {
    const char *line;
    uint64_t bits;
  } cases[] = {
      {"%1:_(s32) = G_CONSTANT i32 4294967295", UINT64_MAX},
      {"%1:_(s8) = G_CONSTANT i8 257", 1},
      {"%1:_(s32) = G_FCONSTANT float -1.500000e+00", 0xbfc00000},
      {"%1:_(s32) = G_FCONSTANT float 0x36A0000000000000", 1},
      {"%1:_(s32) = G_FCONSTANT float 0x7FF0000020000000", 0x7f800001},
      {"%1:_(s16) = G_FCONSTANT half 1.0", 0x3c00},
      {"%1:_(s16) = G_FCONSTANT bfloat 0xR3F80", 0x3f80},
      {"%1:_(s64) = G_FCONSTANT double -0.0", UINT64_C(1) << 63},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    MirModule *module = read_instr(cases[i].line);
    assert_int_equal(last_instr(module)->operands[1].imm, cases[i].bits);
    mir_module_free(module);
  }
  MirModule *module = read_instr("%1:_(s96) = G_CONSTANT i96 -2");
  assert_int_equal(mir_cimm_word(&last_instr(module)->operands[1], 1), 0xffffffff);
  mir_module_free(module);
}

static const char whole_file[] =
    "# caf\xc3\xa9\n--- |\n  define void @\"a b\"() { ret void }\n...\n"
    "---\nname: 'a b'\nlegalized: true\n"
    "registers:\n  - { id: 9, class: vgpr }\n"
    "liveins:\n  - { reg: '$vgpr0', virtual-reg: '%9' }\n"
    "machineFunctionInfo:\n  mode:\n    ieee: false\n"
    "body: |\n  bb.0.entry (align 4):\n    successors: %bb.1\n"
    "    liveins: $vgpr0\n    %9(s32) = COPY $vgpr0 ; \xc3\xa9\n"
    "    %2:vgpr(s32) = G_ADD %9, %9\n"
    "  bb.1:\n    S_ENDPGM 0, implicit %2";

static void an_end_marker_may_come_first(void **state) {
  (void)state;
  MirModule *module = read_valid("# A comment\n\n...\n---\nname: f\nbody: |\n  bb.0:\n...\n");
  assert_non_null(map_get(&module->by_name, "f"));
  mir_module_free(module);
}

static void the_envelope_survives_a_round_trip(void **state) {
  (void)state;
  MirModule *first = read_valid(whole_file);
  Text once = {0}, twice = {0};
  mir_print_module(&once, first);
  MirModule *second = read_valid(once.bytes);
  mir_print_module(&twice, second);
  assert_string_equal(once.bytes, twice.bytes);
  MirFunction *function = map_get(&second->by_name, "a b");
  assert_contains(second->ir, "define void");
  assert_true(function->legalized);
  assert_int_equal(function->blocks.count, 2);
  assert_string_equal(map_get(&function->machine_info, "mode.ieee"), "false");
  assert_string_equal(mir_reg(function, 0)->bank, "vgpr");
  assert_int_equal(mir_reg(function, 0)->use_count, 2);
  mir_renumber(function);
  text_truncate(&twice, 0);
  mir_print_function(&twice, function);
  assert_contains(twice.bytes, "%1:vgpr(s32) = G_ADD %0, %0");
  assert_contains(twice.bytes, "virtual-reg: '%0'");
  text_free(&once);
  text_free(&twice);
  mir_module_free(first);
  mir_module_free(second);
}

static void each_function_has_its_own_info(void **state) {
  (void)state;
#define WITH_INFO(name, rest)                                                                      \
  "name: " name "\nmachineFunctionInfo:\n  a: 1\n" rest "body: |\n  bb.0:\n...\n"
  MirModule *module = read_valid(WITH_INFO("f", "") WITH_INFO("g", "") WITH_INFO("h", "  b: 2\n")
                                     WITH_INFO("i", ""));
  VEC_EACH (function, &module->functions) {
    assert_string_equal(map_get(&(*function)->machine_info, "a"), "1");
    assert_int_equal((*function)->machine_info.entries.count, 1 + (*(*function)->name == 'h'));
  }
  mir_module_free(module);
}

static void edits_keep_defs_and_uses(void **state) {
  (void)state;
  MirModule *module = read_instr("%1:_(s32) = G_ADD %0, %0");
  MirFunction *function = module->functions.items[0];
  MirInstr *add = last_instr(module);
  MirReg fresh = mir_add_reg(function, mir_scalar(32), NULL, NULL);
  MirOperand operands[] = {mir_def(fresh), mir_cimm(32, 7)};
  mir_insert(function, add->block, add, mir_instr_new(function, "G_CONSTANT", operands, 2));
  mir_replace_uses(function, 0, fresh);
  assert_int_equal(mir_reg(function, 0)->use_count, 0);
  assert_int_equal(mir_reg(function, fresh)->use_count, 2);
  assert_ptr_equal(mir_reg(function, fresh)->def, add->previous);
  mir_remove(function, add);
  assert_int_equal(mir_reg(function, fresh)->use_count, 0);
  assert_null(mir_reg(function, 1)->def);
  assert_int_equal(mir_instr_count(function), 2);
  mir_module_free(module);
}

static void bad_input_is_located_and_named(void **state) {
  (void)state;
  static const char *const cases[][2] = {
      {"", ":1:1: error: the file holds no MIR function"},
      {FUNCTION("S_NOP 0") "# \xff\n" FUNCTION("S_NOP 0"), ":8:3: error: this is not UTF-8"},
      {"name: f\n", ":1:7: error: function 'f' has no 'body:'"},
      {"name: f\nlegalized: tru", ":2:12: error: expected true or false"},
      {"name: f\nbody: |\n\tbb.0:\n", "indent with spaces"},
      {"name: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $vgpr0\n", "ends in the middle of"},
      {"name: f\nbody: |\n  bb.0:\n    S_ENDPGM 0,", "expected an operand, but the file ends"},
      {"a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[]]", "deeper than the limit of 32"},
      {FUNCTION("S_NOP 0") FUNCTION("S_NOP 0"), ":9:7: error: there is already a function 'f'"},
      {FUNCTION("%1:_(s32) = G_ADD %0"), ":6:5: error: G_ADD needs 2 operands, but has 1"},
      {FUNCTION("%1:_(s32) = G_ADD %0 %0"), ":6:26: error: expected ','"},
      {FUNCTION("%1:_(s32) = G_ADD %0, %9"), "%9 is read but never defined"},
      {FUNCTION("%1:_(s64) = G_ADD %0, %0"), "has type s32, but must have s64"},
      {FUNCTION("%1:_(s64) = G_TRUNC %0"), "narrower than"},
      {FUNCTION("%0:_(s32) = G_CONSTANT i32 1"), "%0 is defined more than once"},
      {FUNCTION("%1:_(s32) = G_CONSTANT i64 1"), "as wide as the result"},
      {FUNCTION("%1:_(s32) = G_FCONSTANT float 0.1"), "not exactly a float"},
      {FUNCTION("%1:_(s99999999) = G_IMPLICIT_DEF"), "limit of 65536"},
      {FUNCTION("%1:_(s1) = G_ICMP intpred(lt), %0, %0"), "'lt' is not a predicate"},
      {FUNCTION("G_BR %bb.4"), "there is no block bb.4"},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Diagnostics diagnostics = {0};
    assert_null(mir_read_text("f.mir", cases[i][0], strlen(cases[i][0]), &diagnostics));
    assert_contains(text_string(&diagnostics.text), cases[i][1]);
    diag_free(&diagnostics);
  }
}

static void every_prefix_is_read_or_refused(void **state) {
  (void)state;
  for (size_t length = 0; length < sizeof whole_file; length++) {
    Diagnostics diagnostics = {0};
    MirModule *module = mir_read_text("f.mir", whole_file, length, &diagnostics);
    assert_int_equal(diagnostics.error_count, !module);
    assert_true(module || string_starts_with(diagnostics.text.bytes, "f.mir:"));
    mir_module_free(module);
    diag_free(&diagnostics);
  }
}

// What is read of the last function, or the error.
static void describe_last(Text *out, const char *text) {
  Diagnostics diagnostics = {0};
  MirModule *module = mir_read_text("f.mir", text, strlen(text), &diagnostics);
  text_append(out, text_string(&diagnostics.text));
  if (module) {
    const MirFunction *function = VEC_LAST(&module->functions);
    mir_print_function_as_read(out, function);
    text_printf(out, "%u %u\n", function->loc.offset, function->machine_info.entries.count);
    MAP_EACH (entry, &function->machine_info)
      text_printf(out, "%s=%s\n", (const char *)entry->key, (const char *)entry->value);
  }
  mir_module_free(module);
  diag_free(&diagnostics);
}

// A second document is put together from what the first had, unless a comment stands between them.
static void repeated_yaml_reads_as_new_yaml_does(void **state) {
  (void)state;
  static const char keys[] =
      "legalized: true\nisSSA: true\nstack: []\nregisters:\n  - { id: 0, class: sgpr }\n"
      "  - { id: 1, class: vgpr }\nliveins:\n  - { reg: '$sgpr0', virtual-reg: '%0' }\n"
      "machineFunctionInfo:\n  mode:\n    ieee: false\n  occupancy: 8\n"
      "body: |\n  bb.0:\n  \n    %0:sgpr(s32) = COPY $sgpr0\n    S_ENDPGM 0\n...\n";
  static const char *const edits[] = {"", " ", "\n", "#", "-", ":", "x", "'", "\xff", "\n  a: 1\n"};
  for (size_t at = 0; at < strlen(keys); at++) {
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
      Text read[2] = {0};
      for (int is_apart = 0; is_apart < 2; is_apart++) {
        Text text = {0};
        text_printf(&text, "%s---\nname: f\n%s%s---\nname: g\n%.*s%s%s", is_apart ? "" : "#\n",
                    keys, is_apart ? "#\n" : "", (int)at, keys, edits[i], keys + at + !i);
        describe_last(&read[is_apart], text.bytes);
        text_free(&text);
      }
      assert_string_equal(read[0].bytes, read[1].bytes);
      text_free(&read[0]);
      text_free(&read[1]);
    }
  }
}

static void tabs_may_indent_keys(void **state) {
  (void)state;
  MirModule *module =
      read_valid("name: f\nmachineFunctionInfo:\n\toccupancy: 8\nstack:\n\t-\t{ id: 0 }\n"
                 "body: |\n  bb.0:\n    S_ENDPGM 0\n");
  assert_string_equal(map_get(&module->functions.items[0]->machine_info, "occupancy"), "8");
  assert_string_equal(map_get(&module->functions.items[0]->machine_info, "stack.0.id"), "0");
  mir_module_free(module);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(instructions_print_as_they_are_read),
      cmocka_unit_test(constants_have_their_bits),
      cmocka_unit_test(repeated_yaml_reads_as_new_yaml_does),
      cmocka_unit_test(tabs_may_indent_keys),
      cmocka_unit_test(the_envelope_survives_a_round_trip),
      cmocka_unit_test(an_end_marker_may_come_first),
      cmocka_unit_test(each_function_has_its_own_info),
      cmocka_unit_test(edits_keep_defs_and_uses),
      cmocka_unit_test(bad_input_is_located_and_named),
      cmocka_unit_test(every_prefix_is_read_or_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
