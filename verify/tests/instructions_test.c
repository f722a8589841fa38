// Machine instructions, run on concrete values as `giselle run` runs them.
#include "core/isa/subtarget.h"
#include "core/tests/test.h"
#include "verify/refine/refine.h"

#include <jansson.h>
#include <stdlib.h>

typedef struct {
  Checker *checker;
  Refiner *refiner;
} Fixture;

static int set_up(void **state) {
  Diagnostics diagnostics = {0};
  Fixture *fixture = *state = checked_calloc(1, sizeof *fixture);
  fixture->checker = checker_load(&diagnostics);
  diag_flush(&diagnostics, stderr);
  if (!fixture->checker)
    return -1;
  fixture->refiner = refiner_new(fixture->checker, &(ProverOptions){.seconds = 60});
  return 0;
}

static int tear_down(void **state) {
  Fixture *fixture = *state;
  refiner_free(fixture->refiner);
  checker_free(fixture->checker);
  free(fixture);
  return 0;
}

// `code` is instructions separated by "; ", and `inputs` assignments separated by spaces.
static RunStatus run(const Fixture *fixture, const char *cpu, const char *code, const char *inputs,
                     Text *listing) {
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  assert_int_equal(subtarget_init(&subtarget, cpu, NULL, error), SUBTARGET_OK);
  Text text = {0};
  text_append(&text, "---\nname: f\nselected: true\nbody: |\n  bb.0:\n    ");
  for (; *code; code++)
    text_append(&text, *code == ';' ? "\n   " : (char[]){*code, '\0'});
  text_append_char(&text, '\n');
  Diagnostics diagnostics = {0};
  MirModule *module = mir_read_text("test.mir", text.bytes, text.length, &diagnostics);
  diag_flush(&diagnostics, stderr);
  assert_non_null(module);

  StringVec assignments = {0};
  char *rest = arena_strdup(&module->arena, inputs);
  for (const char *word; (word = strsep(&rest, " "));)
    if (*word)
      VEC_PUSH(&module->arena, &assignments, word);
  RunJob job = {module->functions.items[0], &subtarget, .assignments = assignments.items,
                .assignment_count = assignments.count};
  RunStatus status = refine_run(fixture->refiner, &job, listing);
  mir_module_free(module);
  text_free(&text);
  return status;
}

// What the listing says that a register holds at the end.
static const char *observed(const Text *listing, const char *reg) {
  char line[80];
  snprintf(line, sizeof line, "\n  %s = ", reg);
  const char *section = strstr(text_string(listing), "Observed:");
  const char *found = section ? strstr(section, line) : NULL;
  if (!found)
    fail_msg("%s is not observed in:\n%s", reg, text_string(listing));
  return found ? found + strlen(line) : "";
}

// ---- The shared vectors

static bool holds(const Text *listing, const char *reg, const json_t *expected) {
  char *end = NULL;
  uint64_t value = strtoull(observed(listing, reg), &end, 0);
  return *end == '\n' && value == strtoull(json_string_value(expected), NULL, 0);
}

static bool reproduces(const Fixture *fixture, const json_t *vector) {
  Text code = {0}, inputs = {0}, listing = {0};
  const char *reg = NULL;
  json_t *value = NULL;
  json_object_foreach(json_object_get(vector, "in"), reg, value)
      text_printf(&inputs, "%s=%s ", reg, json_string_value(value));
  text_append(&code, json_string_value(json_object_get(vector, "mir")));
  json_t *whole = json_object_get(vector, "out"), *halves = json_object_get(vector, "out16");
  json_object_foreach(halves, reg, value)
      text_printf(&code, "; %s = V_AND_B32_e32 65535, %s, implicit $exec", reg, reg);
  text_append(&code, "; S_ENDPGM 0");
  json_t *outputs = json_object();
  json_object_update(outputs, whole);
  json_object_update(outputs, halves);
  assert_true(json_object_size(outputs) > 0);
  json_object_foreach(outputs, reg, value) text_printf(&code, ", implicit %s", reg);

  bool same = run(fixture, "gfx1100", code.bytes, text_string(&inputs), &listing) == RUN_DONE;
  json_object_foreach(outputs, reg, value) same = same && holds(&listing, reg, value);
  if (!same) {
    json_dumpf(vector, stderr, 0);
    fprintf(stderr, "\n%s\n", text_string(&listing));
  }
  json_decref(outputs);
  text_free(&code);
  text_free(&inputs);
  text_free(&listing);
  return same;
}

static void reproduces_the_shared_vectors(void **state) {
  const char *shared = getenv("GISELLE_SHARED");
  if (!shared) {
    print_message("GISELLE_SHARED is unset\n");
    skip();
  }
  Text path = {0};
  text_printf(&path, "%s/isa-vectors/gfx1100.jsonl", shared);
  FILE *file = fopen(path.bytes, "r");
  text_free(&path);
  assert_non_null(file);
  unsigned total = 0, reproduced = 0;
  for (json_t *vector; (vector = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL)); total++) {
    reproduced += reproduces(*state, vector);
    json_decref(vector);
  }
  assert_true(feof(file));
  fclose(file);
  print_message("reproduced %u of %u vectors\n", reproduced, total);
  assert_true(total > 0);
  assert_int_equal(reproduced, total);
}

// ---- What those vectors leave out. The values are worked out from AMD's pseudocode.

#define EXEC ", implicit $exec"
#define MODE ", implicit $mode" EXEC
#define SAVES ", implicit-def $exec, implicit-def $scc" EXEC
#define TUPLE "$vgpr0=10 $vgpr1=11 $vgpr2=12 $vgpr3=13 "
#define QUAD "$vgpr0_vgpr1_vgpr2_vgpr3"

static const struct {
  const char *cpu, *code, *inputs, *reg, *value;
} examples[] = {
    // The top byte of a 24-bit factor is ignored.
    {"tahiti", "$vgpr8 = V_MUL_U32_U24_e32 $vgpr0, $vgpr1" EXEC,
     "$vgpr0=0xffffff $vgpr1=0xe5ffffff", "$vgpr8", "0xfe000001"},
    {"tahiti", "$vgpr8 = V_MUL_HI_I32_I24_e64 $vgpr0, $vgpr1" EXEC,
     "$vgpr0=0xff800000 $vgpr1=0x7fffff", "$vgpr8", "0xffffc000"},
    // Operands the other way round on GFX6.
    {"tahiti", "$vgpr8 = V_ASHR_I32_e32 $vgpr0, $vgpr1" EXEC, "$vgpr0=-64 $vgpr1=35", "$vgpr8",
     "0xfffffff8"},
    {"tahiti", "$vgpr8_vgpr9 = V_LSHL_B64_e64 $vgpr0_vgpr1, 33" EXEC, "$vgpr0=3", "$vgpr8_vgpr9",
     "0x600000000"},
    // Carries through VCC.
    {"fiji",
     "$vgpr8 = V_ADD_CO_U32_e32 -1, $vgpr0, implicit-def $vcc" EXEC
     "; $vgpr9 = V_ADDC_U32_e32 16, $vgpr0, implicit-def $vcc, implicit $vcc" EXEC,
     "$vgpr0=1", "$vgpr9", "0x12"},
    {"gfx1030",
     "V_CMP_LT_I32_e32 -1, $vgpr0, implicit-def $vcc_lo" EXEC
     "; $vgpr8 = V_CNDMASK_B32_e32 32, $vgpr0, implicit $vcc_lo" EXEC,
     "$vgpr0=0x21", "$vgpr8", "0x21"},
    {"gfx900", "$vgpr8 = V_CNDMASK_B32_e64 0, 0, 3, $vgpr0, $sgpr0_sgpr1" EXEC,
     "$vgpr0=0x3f800000 $sgpr0=1", "$vgpr8", "0xbf800000"},
    // The carry of a wide multiply-add is bit 64 of the exact sum.
    {"gfx900",
     "$vgpr8_vgpr9, $sgpr8_sgpr9 = V_MAD_U64_U32_e64 1, 1, -1, 0" EXEC
     "; $vgpr8 = V_CNDMASK_B32_e64 0, 16, 0, 17, $sgpr8_sgpr9" EXEC,
     "", "$vgpr8", "0x11"},
    {"gfx900",
     "$vgpr8_vgpr9, $sgpr8_sgpr9 = V_MAD_I64_I32_e64 1, 1, -1, 0" EXEC
     "; $vgpr8 = V_CNDMASK_B32_e64 0, 16, 0, 17, $sgpr8_sgpr9" EXEC,
     "", "$vgpr8", "0x10"},
    // Sixteen bits: GFX9 clears the high half, op_sel picks halves, clamp saturates.
    {"gfx900", "$vgpr8 = V_ADD_U16_e64 $vgpr0, 32, 0" EXEC, "$vgpr0=0x1234ffff", "$vgpr8", "0x1f"},
    {"gfx900",
     "$vgpr8 = V_ADD_I16_e64 12, $vgpr0, 0, 1, 1, 0" EXEC
     "; $vgpr8 = V_LSHRREV_B32_e32 16, $vgpr8" EXEC,
     "$vgpr0=0x7fff0000", "$vgpr8", "0x7fff"},
    {"gfx900", "$vgpr8 = V_PK_SUB_I16 4, $vgpr0, 8, $vgpr1, 1, 0, 0, 0, 0" EXEC,
     "$vgpr0=0x80000005 $vgpr1=0x00070001", "$vgpr8", "0xfffe8000"},
    {"gfx900", "$vgpr8 = V_PK_MAD_U16 8, $vgpr0, 8, $vgpr0, 8, $vgpr0, 1, 0, 0, 0, 0" EXEC,
     "$vgpr0=0x01000010", "$vgpr8", "0xffff0110"},
    {"gfx1100", "$vgpr0_hi16 = V_SUB_NC_U16_t16_e64 0, $vgpr0_lo16, 0, $vgpr0_hi16, 0, 0" EXEC,
     "$vgpr0=0x00030001", "$vgpr0", "0xfffe0001"},
    // The layout of llc 16 and 19.
    {"gfx1100",
     "$vgpr8 = V_LSHLREV_B16_t16_e64 20, $vgpr0" EXEC "; $vgpr8 = V_AND_B32_e32 65535, $vgpr8" EXEC,
     "$vgpr0=0x1234", "$vgpr8", "0x2340"},
    {"fiji", "$vgpr1 = V_MOV_B32_sdwa 0, $vgpr0, 0, 5, 2, 4" EXEC ", implicit $vgpr1(tied-def 0)",
     "$vgpr0=0xaaaabbbb $vgpr1=0xccccdddd", "$vgpr1", "0xbbbbdddd"},
    {"fiji", "$vgpr8 = V_MOV_B32_sdwa 0, $vgpr0, 0, 1, 1, 3" EXEC, "$vgpr0=0x80000000", "$vgpr8",
     "0xffff8000"},
    // Row 4a + 2b + c of the table.
    {"gfx950", "$vgpr8 = V_BITOP3_B32_e64 $vgpr0, $vgpr1, $vgpr2, 210" EXEC,
     "$vgpr0=0xf0 $vgpr1=0xcc $vgpr2=0xaa", "$vgpr8", "0xd2"},
    {"gfx942", "$vgpr8_vgpr9 = V_LSHL_ADD_U64_e64 $vgpr0_vgpr1, 12, 1" EXEC, "$vgpr0=0x10000000",
     "$vgpr8_vgpr9", "0x100000001"},
    {"gfx906", "$vgpr8 = V_DOT4_I32_I8 8, $vgpr0, 8, $vgpr1, 8, 64, 0, 0, 0" EXEC,
     "$vgpr0=0xff020304 $vgpr1=0x05fe0102", "$vgpr8", "0x42"},
    {"gfx906", "$vgpr8 = V_DOT2_U32_U16 8, $vgpr0, 8, $vgpr0, 8, 0, 1, 0, 0, 0, 0" EXEC,
     "$vgpr0=-1", "$vgpr8", "0xffffffff"},
    {"fiji", "$vgpr8 = V_CVT_PK_I16_I32_e64 $vgpr0, $vgpr1" EXEC, "$vgpr0=70000 $vgpr1=-70000",
     "$vgpr8", "0x80007fff"},
    {"fiji", "$vgpr8 = V_CVT_PK_U16_U32_e64 $vgpr0, 3" EXEC, "$vgpr0=-1", "$vgpr8", "0x3ffff"},
    {"gfx900", "$sgpr8_sgpr9 = S_BITREPLICATE_B64_B32 $sgpr0", "$sgpr0=0x80000005", "$sgpr8_sgpr9",
     "0xc000000000000033"},
    {"gfx900", "$sgpr0 = S_BITSET1_B32 36, $sgpr0", "$sgpr0=1", "$sgpr0", "0x11"},
    {"gfx900", "$sgpr8 = S_MOVK_I32 -2", "", "$sgpr8", "0xfffffffe"},
    {"gfx900", "$sgpr8 = S_QUADMASK_B32 $sgpr0, implicit-def $scc", "$sgpr0=0x80300001", "$sgpr8",
     "0xa1"},
    {"gfx900", "$sgpr8 = S_WQM_B32 $sgpr0, implicit-def $scc", "$sgpr0=0x80300001", "$sgpr8",
     "0xf0f0000f"},
    {"gfx900", "$vgpr8_vgpr9 = V_QSAD_PK_U16_U8_e64 $vgpr0_vgpr1, 1, 16, 0" EXEC,
     "$vgpr0_vgpr1=0x0807060504030201", "$vgpr8_vgpr9", "0x00150011000d0019"},
    {"gfx900", "$vgpr8_vgpr9 = V_MQSAD_PK_U16_U8_e64 $vgpr0_vgpr1, 1, 16, 0" EXEC,
     "$vgpr0_vgpr1=0x0807060504030201", "$vgpr8_vgpr9", "0x0003000200010010"},
    {"gfx950",
     "$vgpr8 = V_ASHR_PK_I8_I32_e64 0, $vgpr0, 0, -16, 0, 34, 0" EXEC
     "; $vgpr8 = V_AND_B32_e32 65535, $vgpr8" EXEC,
     "$vgpr0=1000", "$vgpr8", "0xfc7f"},
    {"gfx1100", "$vgpr8 = V_DOT4_I32_IU8 9, $vgpr0, 8, $vgpr0, 8, 0, 0, 0, 0" EXEC, "$vgpr0=0xff",
     "$vgpr8", "0xffffff01"},
    // llc 16 lists a def of $exec that does not happen.
    {"gfx900", "$vgpr8_vgpr9 = V_ADD_U64_PSEUDO 1, 2, implicit-def $vcc, implicit-def $exec" EXEC,
     "", "$exec", "0x1"},
    // Other lanes.
    {"gfx900", "$vgpr8 = V_MBCNT_HI_U32_B32_e64 -1, 16" EXEC, "$exec=0x800000000", "$vgpr8",
     "0x13"},
    {"gfx900", "$sgpr8 = V_READFIRSTLANE_B32 $vgpr0" EXEC, "$exec=6 $vgpr0=16,17,18", "$sgpr8",
     "0x11"},
    {"gfx1030", "$sgpr8 = V_READLANE_B32 $vgpr0, 34", "$exec=7 $vgpr0=16,17,18", "$sgpr8", "0x12"},
    // A literal has 32 bits, whatever MIR says: the high word of a double, or else the low one.
    {"gfx900", "$sgpr8_sgpr9 = S_MOV_B64 -17", "", "$sgpr8_sgpr9", "0xffffffef"},
    {"gfx900", "$sgpr8_sgpr9 = S_ASHR_I64 4294967040, 4, implicit-def $scc", "", "$sgpr8_sgpr9",
     "0xfffffffffffffff0"},
    {"gfx900", "$vgpr8_vgpr9 = V_FLOOR_F64_e32 4841369599423283201" MODE, "", "$vgpr8_vgpr9",
     "0x4330000000000000"},
    // Forms that are derived from the long one.
    {"gfx900", "$vgpr8 = V_ADD_U32_sdwa 16, $vgpr0, 0, $vgpr1, 0, 5, 0, 1, 5" EXEC,
     "$vgpr0=0xfe00 $vgpr1=0x50000", "$vgpr8", "0x30000"},
    {"gfx900", "$vgpr8 = V_ADD_F16_sdwa 1, $vgpr0, 0, $vgpr0, 0, 0, 6, 0, 5, 4" MODE,
     "$vgpr0=0x3c004200", "$vgpr8", "0x4000"},
    {"gfx900", "$sgpr8_sgpr9 = V_CMP_EQ_U32_sdwa 0, $vgpr0, 0, $vgpr0, 0, 0, 3" EXEC,
     "$exec=3 $vgpr0=0x1000002,0x2000002", "$sgpr8_sgpr9", "0x2"},
    {"gfx900",
     "$vgpr1 = V_SUB_U32_dpp $vgpr1, $vgpr0, $vgpr2, 273, 15, 15, 0" EXEC
     "; $sgpr8 = V_READLANE_B32 $vgpr1, 0; $sgpr9 = V_READLANE_B32 $vgpr1, 1",
     "$exec=3 $vgpr0=50,60 $vgpr1=7 $vgpr2=1,2", "$sgpr8_sgpr9", "0x3000000007"},
    {"gfx1100", "$vgpr1 = V_ADD3_U32_e64_dpp $vgpr1, $vgpr0, $vgpr0, 16, 273, 15, 15, 1" EXEC,
     "$vgpr0=5", "$vgpr1", "0x15"},
    {"gfx1100",
     "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_LSHLREV_B32_e32_gfx11 $vgpr1, 4, $vgpr0" EXEC,
     "$vgpr0=2 $vgpr1=3", "$vgpr0_vgpr1", "0x2000000003"},
    {"gfx1200",
     "$vgpr2, $vgpr3 = V_DUAL_FMAMK_F32_X_CNDMASK_B32_e32_gfx12 $vgpr0, 1077936128, $vgpr0, 1, "
     "$vgpr1, implicit $vcc_lo" MODE,
     "$vgpr0=0x40000000 $vgpr1=9 $vcc_lo=1", "$vgpr2_vgpr3", "0x941000000"},
    {"gfx900", "$vgpr8 = V_MADAK_F32 $vgpr0, $vgpr0, 1077936128" MODE, "$vgpr0=0x40000000",
     "$vgpr8", "0x40e00000"},
    {"gfx900", "V_CMP_LT_F32_e32 0, $vgpr0, implicit-def $vcc" MODE, "$exec=3 $vgpr0=0,0x3f800000",
     "$vcc", "0x2"},
    {"gfx1100", "$vgpr0_hi16 = V_ADD_F16_t16_e32 15360, $vgpr0_lo16" MODE, "$vgpr0=0x4000",
     "$vgpr0", "0x42004000"},
    // EXEC as an operand.
    {"gfx1030",
     "V_CMPX_LT_U32_nosdst_e32 1, $vgpr0, implicit-def $exec" EXEC "; $sgpr8 = S_MOV_B32 $exec_lo",
     "$exec=5 $vgpr0=1,2,3", "$sgpr8", "0x4"},
    {"gfx900", "$sgpr8_sgpr9 = S_ANDN2_SAVEEXEC_B64 6" SAVES "; $sgpr9 = S_MOV_B32 $exec_lo",
     "$exec=3", "$sgpr8_sgpr9", "0x400000003"},
    // Other instructions of final code.
    {"gfx900", "$sgpr0 = S_ADDK_I32 $sgpr0, -2, implicit-def $scc", "$sgpr0=1", "$sgpr0",
     "0xffffffff"},
    {"gfx900",
     "S_CMPK_LT_U32 $sgpr0, 65535, implicit-def $scc; $sgpr1 = S_CMOV_B32 5, implicit $scc",
     "$sgpr0=65536 $sgpr1=17", "$sgpr1", "0x11"},
    {"gfx900", "$vgpr0, $vgpr1 = V_SWAP_B32 $vgpr1, $vgpr0" EXEC, "$vgpr0=1 $vgpr1=2",
     "$vgpr0_vgpr1", "0x100000002"},
    {"gfx90a", "$vgpr8_vgpr9 = V_PK_MOV_B32 8, -1, 8, 5, 0, 0, 0, 0, 0" EXEC, "", "$vgpr8_vgpr9",
     "0x5ffffffff"},
    {"gfx90a", "$vgpr8_vgpr9 = V_PK_MOV_B32 12, $vgpr0_vgpr1, 8, $vgpr2_vgpr3, 0, 0, 0, 0, 0" EXEC,
     TUPLE, "$vgpr8_vgpr9", "0xc0000000b"},
    {"gfx1030", "$sgpr8, $sgpr9 = S_SUB_CO_PSEUDO 3, 3, $sgpr0, implicit-def dead $scc", "$sgpr0=4",
     "$sgpr8_sgpr9", "0xffffffffffffffff"},
    {"fiji",
     "V_MOVRELD_B32_e32 $vgpr1, 64, implicit $m0" EXEC ", implicit-def " QUAD ", implicit " QUAD,
     TUPLE "$m0=1", QUAD, "0xd000000400000000b0000000a"},
    {"gfx900",
     "S_SET_GPR_IDX_ON 2, 1, implicit-def $m0, implicit-def $mode, implicit $m0, implicit $mode"
     "; $vgpr8 = V_MOV_B32_indirect_read $vgpr1, implicit $m0" EXEC ", implicit " QUAD
     "; S_SET_GPR_IDX_OFF implicit-def $mode, implicit $mode",
     TUPLE, "$vgpr8", "0xd"},
    {"gfx1100",
     "$vgpr1 = V_MOV_B32_dpp8_gfx11 $vgpr1, $vgpr0, 10, 233" EXEC
     "; $sgpr8 = V_READLANE_B32 $vgpr1, 0",
     "$exec=7 $vgpr0=16,17,18", "$sgpr8", "0x12"},
    {"gfx950", "$vgpr8 = V_PRNG_B32_e32 $vgpr0" EXEC, "$vgpr0=0x80000001", "$vgpr8", "0xc7"},
    // The same byte is 448 in OCP's format and 224 in gfx942's, whose bias is one more.
    {"gfx950", "$vgpr8 = V_CVT_F32_FP8_e32 $vgpr0" MODE, "$vgpr0=0x7e", "$vgpr8", "0x43e00000"},
    {"gfx942", "$vgpr8 = V_CVT_F32_FP8_e32 $vgpr0" MODE, "$vgpr0=0x7e", "$vgpr8", "0x43600000"},
    // 1.0625 and 1.1875 lie halfway between two fp8s.
    {"gfx950", "$vgpr8 = V_CVT_PK_FP8_F32_e64 0, $vgpr0, 0, $vgpr1, $vgpr8, 0" MODE,
     "$vgpr0=0x3f880000 $vgpr1=0x3f980000 $vgpr8=0x55555555", "$vgpr8", "0x55553a38"},
    // Byte 1 holds the fp4s 0.5 and -6, and the scale is 4.
    {"gfx950", "$vgpr8 = V_CVT_SCALEF32_PK_F16_FP4_e64 4, $vgpr0, 0, $vgpr1, 0" MODE,
     "$vgpr0=0xf100 $vgpr1=0x40800000", "$vgpr8", "0xce004000"},
    {"gfx1250", "$vgpr8 = V_ADD_MIN_U32_e64 $vgpr0, 2, 9, 0" EXEC, "$vgpr0=0xffffffff", "$vgpr8",
     "0x9"},
    {"gfx900", "$vgpr8 = V_ADD_F32_sdwa 16, $vgpr0, 0, $vgpr1, 0, 0, 6, 0, 5, 6" MODE,
     "$vgpr0=0x80000000", "$vgpr8", "0x8000"},
    // Indirect moves count from a subregister; 11 is LLVM's number for sub1.
    {"fiji", "$vgpr8 = V_MOVRELS_B32_e32 $vgpr1, implicit $m0" EXEC ", implicit " QUAD,
     TUPLE "$m0=2", "$vgpr8", "0xd"},
    {"fiji", QUAD " = V_INDIRECT_REG_WRITE_MOVREL_B32_V4 " QUAD ", 64, 11, implicit $m0" EXEC,
     TUPLE "$m0=1", QUAD, "0xd000000400000000b0000000a"},
    {"gfx900",
     "$vgpr8 = V_INDIRECT_REG_READ_GPR_IDX_B32_V4 " QUAD
     ", 1, 21, implicit-def $m0, implicit $m0" EXEC,
     TUPLE, "$vgpr8", "0xd"},
};

static void computes_the_examples(void **state) {
  for (size_t i = 0; i < COUNT_OF(examples); i++) {
    Text code = {0}, listing = {0};
    text_printf(&code, "%s; S_ENDPGM 0, implicit %s", examples[i].code, examples[i].reg);
    run(*state, examples[i].cpu, code.bytes, examples[i].inputs, &listing);
    mpz_t value, expected;
    mpz_inits(value, expected, NULL);
    char end = 0;
    gmp_sscanf(observed(&listing, examples[i].reg), "%Zi%c", value, &end);
    mpz_set_str(expected, examples[i].value, 0);
    if (end != '\n' || mpz_cmp(value, expected))
      fail_msg("expected %s in:\n%s", examples[i].value, listing.bytes);
    mpz_clears(value, expected, NULL);
    text_free(&code);
    text_free(&listing);
  }
}

// ---- Instructions that cannot be encoded, or are not modelled

static const struct {
  const char *cpu, *code;
  RunStatus status;
  const char *reason;
} forms[] = {
    {"tahiti", "$vgpr8 = V_ADD_U32_e64 $vgpr0, $vgpr1, 0" EXEC, RUN_ILL_FORMED,
     "does not exist on tahiti"},
    {"gfx1100", "$vgpr8 = V_ADD_U16_e64 $vgpr0, $vgpr1, 0" EXEC, RUN_ILL_FORMED, "does not exist"},
    {"gfx1030", "$vgpr8 = V_AND_B16_t16_e64 $vgpr0, $vgpr1" EXEC, RUN_ILL_FORMED, "does not exist"},
    {"gfx900", "$vgpr8, $vcc = V_ADD_I32_e64 $vgpr0, $vgpr1, 0" EXEC, RUN_ILL_FORMED,
     "is now V_ADD_CO_U32_e64"},
    {"fiji", "$vgpr8 = V_SUB_I32_e32 $vgpr0, $vgpr1, implicit-def $vcc" EXEC, RUN_ILL_FORMED,
     "is now V_SUB_CO_U32_e32"},
    {"gfx900", "$vgpr8 = V_ADD_U32_e64 $vgpr0, $vgpr1" EXEC, RUN_ILL_FORMED, "3 operands, not 2"},
    {"gfx900", "$vgpr8 = V_ADD_CO_U32_e64 $vgpr0, $vgpr1, 0" EXEC, RUN_ILL_FORMED, "2 results"},
    {"gfx900", "$sgpr8 = S_NOT_B32 $vgpr0, implicit-def $scc", RUN_ILL_FORMED, "needs an SGPR"},
    {"gfx900", "$sgpr8 = V_NOT_B32_e32 $vgpr0" EXEC, RUN_ILL_FORMED, "needs a VGPR"},
    {"gfx900", "$vgpr8 = V_AND_B32_e32 $vgpr0, $sgpr0" EXEC, RUN_ILL_FORMED, "needs a VGPR"},
    {"gfx900", "$vgpr8 = V_AND_B32_e32 $vgpr0, 1" EXEC, RUN_ILL_FORMED, "needs a register"},
    {"gfx900", "$vgpr8 = V_NOT_B32_e32 $vgpr0_vgpr1" EXEC, RUN_ILL_FORMED, "32 bits"},
    {"gfx900", "$sgpr8 = V_CMP_EQ_U32_e64 $vgpr0, 0" EXEC, RUN_ILL_FORMED, "64 bits"},
    {"gfx90a", "$vgpr8_vgpr9 = V_LSHLREV_B64_e64 1, $vgpr1_vgpr2" EXEC, RUN_ILL_FORMED, "aligned"},
    {"gfx900", "$vgpr8_vgpr9 = V_LSHLREV_B64_e64 1, $vgpr1_vgpr2" EXEC, RUN_DONE, ""},
    {"tahiti", "$vgpr8, $vcc = V_ADD_CO_U32_e64 $vgpr0, 1, 1" EXEC, RUN_ILL_FORMED, "clamp"},
    // The constant bus.
    {"gfx900", "$vgpr8 = V_AND_B32_e64 $sgpr0, $sgpr1" EXEC, RUN_ILL_FORMED, "constant bus"},
    {"gfx900", "$vgpr8 = V_AND_B32_e64 $sgpr0, $sgpr0" EXEC, RUN_DONE, ""},
    {"gfx1030", "$vgpr8 = V_AND_B32_e64 $sgpr0, $sgpr1" EXEC, RUN_DONE, ""},
    {"gfx1030", "$vgpr8 = V_OR3_B32_e64 $sgpr0, $sgpr1, 65" EXEC, RUN_ILL_FORMED, "constant bus"},
    {"gfx1030", "$vgpr8_vgpr9 = V_LSHLREV_B64_e64 $sgpr0, $sgpr2_sgpr3" EXEC, RUN_ILL_FORMED,
     "constant bus"},
    {"gfx900", "$vgpr8 = V_CNDMASK_B32_e32 $sgpr0, $vgpr0, implicit $vcc" EXEC, RUN_ILL_FORMED,
     "constant bus"},
    // Literals.
    {"gfx900", "$vgpr8 = V_AND_B32_e64 $vgpr0, 65" EXEC, RUN_ILL_FORMED, "literal 65"},
    {"gfx900", "$vgpr8 = V_AND_B32_e64 $vgpr0, 1065353216" EXEC, RUN_DONE, ""},
    {"gfx1030", "$vgpr8 = V_OR3_B32_e64 65, 65, $sgpr0" EXEC, RUN_DONE, ""},
    {"gfx1030", "$vgpr8 = V_OR3_B32_e64 65, 66, $vgpr0" EXEC, RUN_ILL_FORMED, "two different"},
    {"gfx900", "$sgpr8 = S_MUL_I32 65, 66", RUN_ILL_FORMED, "two different"},
    {"gfx900", "$sgpr8_sgpr9 = S_MOV_B64 4294967296", RUN_ILL_FORMED, "does not fit 32 bits"},
    {"gfx900", "$sgpr8_sgpr9 = S_MOV_B64_IMM_PSEUDO 4294967296", RUN_DONE, ""},
    {"gfx900", "$sgpr8_sgpr9 = S_MOV_B64 4294967295", RUN_DONE, ""},
    // A modifier that the semantics do not read is never ignored.
    {"gfx900", "$vgpr8 = V_PK_MUL_LO_U16 8, $vgpr0, 8, $vgpr1, 1, 0, 0, 0, 0" EXEC, RUN_UNSUPPORTED,
     "$clamp"},
    {"gfx900", "$vgpr8 = V_PK_MAX_I16 9, $vgpr0, 8, $vgpr1, 0, 0, 0, 0, 0" EXEC, RUN_UNSUPPORTED,
     "sign modifier"},
};

static void judges_the_forms(void **state) {
  for (size_t i = 0; i < COUNT_OF(forms); i++) {
    Text listing = {0};
    if (run(*state, forms[i].cpu, forms[i].code, "", &listing) != forms[i].status)
      fail_msg("%s on %s gave:\n%s", forms[i].code, forms[i].cpu, text_string(&listing));
    assert_contains(text_string(&listing), forms[i].reason);
    text_free(&listing);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(reproduces_the_shared_vectors),
      cmocka_unit_test(computes_the_examples),
      cmocka_unit_test(judges_the_forms),
  };
  return cmocka_run_group_tests(tests, set_up, tear_down);
}
