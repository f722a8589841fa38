// The faults that machine_list_faults finds in one function, and the near misses that it lets pass.
#include "core/tests/test.h"
#include "verify/spec/machine.h"

#define EXEC ", implicit $exec"
#define MODE ", implicit $mode" EXEC
#define SCC ", implicit-def $scc"

enum { NONE = -1 };

// `code` is lines separated by "; ". A label starts a block.
static const struct {
  const char *cpu, *code;
  int fault;
} cases[] = {
    {"gfx900", "S_DELAY_ALU 1", FAULT_OPCODE},
    {"gfx1030", "$vgpr0 = V_ADD_F16_t16_e64 0, $vgpr0, 0, $vgpr1, 0, 0" MODE, FAULT_OPCODE},
    {"gfx900", "$vgpr0 = V_BCNT_U32_B32_e32 $vgpr0, $vgpr1" EXEC, FAULT_OPCODE},
    {"gfx1100", "$vgpr0 = V_NOT_B32_sdwa 0, $vgpr0, 0, 6, 0, 6" EXEC, FAULT_OPCODE},
    {"gfx900", "$vgpr0 = V_MAC_F32_sdwa 0, $vgpr1, 0, $vgpr2, $vgpr0, 0, 0, 6, 0, 6, 6" MODE,
     FAULT_OPCODE},
    {"gfx1030", "V_CMPX_EQ_U32_e32 0, $vgpr0, implicit-def $vcc, implicit-def $exec" EXEC,
     FAULT_OPCODE},
    {"gfx1200", "S_CMPK_EQ_I32 $sgpr0, 1" SCC, FAULT_OPCODE},
    {"tahiti", "$vgpr0 = FLAT_LOAD_DWORD $vgpr0_vgpr1, 0, 0" EXEC ", implicit $flat_scr",
     FAULT_OPCODE},
    {"gfx900", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0" EXEC, FAULT_OPERAND_COUNT},

    {"gfx908", "$agpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0" EXEC, FAULT_REGISTER},
    {"gfx90a", "$agpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0" EXEC, NONE},
    {"gfx90a", "DS_WRITE2_B32_gfx9 $vgpr0, $vgpr1, $agpr0, 0, 1, 0" EXEC, FAULT_REGISTER},
    {"gfx90a", "$vgpr1_vgpr2 = DS_READ_B64_gfx9 $vgpr0, 0, 0" EXEC, FAULT_REGISTER},
    {"gfx908", "$agpr0 = DS_SWIZZLE_B32 $vgpr0, 0, 0" EXEC, FAULT_REGISTER},
    {"gfx90a", "$agpr0 = DS_SWIZZLE_B32 $vgpr0, 0, 0" EXEC, NONE},
    {"gfx90a", "$agpr0 = DS_BPERMUTE_B32 $vgpr0, $agpr1, 0" EXEC, FAULT_REGISTER},
    {"gfx90a", "$agpr0 = DS_BPERMUTE_B32_agpr $vgpr0, $agpr1, 0" EXEC, NONE},
    {"gfx900", "$agpr0 = COPY $vgpr0", FAULT_REGISTER},
    {"gfx908", "$agpr0 = V_ACCVGPR_WRITE_B32_e64 $sgpr0" EXEC, FAULT_REGISTER},
    {"gfx900", "$sgpr1_sgpr2 = S_MOV_B64 0", FAULT_REGISTER},
    {"gfx900", "%0:sgpr_128 = IMPLICIT_DEF; $vcc = S_MOV_B64 %0.sub1_sub2", FAULT_REGISTER},
    {"gfx900", "%0:sreg_32 = V_READFIRSTLANE_B32 $vgpr0" EXEC, FAULT_REGISTER},
    {"gfx900", "$sgpr104 = S_MOV_B32 0", FAULT_REGISTER},
    {"gfx900", "$vgpr0 = V_CNDMASK_B32_e64 0, 0, 0, 1, $exec" EXEC, FAULT_REGISTER},
    {"gfx1100", "$vgpr0 = V_ADD_F16_fake16_e32 $vgpr128, $vgpr0" MODE, FAULT_REGISTER},
    {"fiji", "$vgpr0 = V_NOT_B32_sdwa 0, $sgpr0, 0, 6, 0, 6" EXEC, FAULT_REGISTER},

    {"gfx900", "$vgpr0 = V_ADD_F16_e64 0, $vgpr0, 0, 15360, 0, 0" MODE, NONE},
    {"gfx900", "$vgpr0 = V_ADD_F16_e64 0, $vgpr0, 0, 1065353216, 0, 0" MODE, FAULT_CONSTANT},
    {"gfx900", "$vgpr0 = V_PK_ADD_U16 8, $vgpr0, 8, 1065353216, 0, 0, 0, 0, 0" EXEC, NONE},
    {"gfx900", "$vgpr0 = V_PK_ADD_U16 8, $vgpr0, 8, 65535, 0, 0, 0, 0, 0" EXEC, FAULT_CONSTANT},
    {"gfx900", "$vgpr0 = V_PK_ADD_F16 8, $vgpr0, 8, 1006648320, 0, 0, 0, 0, 0" MODE,
     FAULT_CONSTANT},
    {"gfx1030", "$vgpr0 = V_FMAAK_F32 100, $vgpr0, 101" MODE, FAULT_CONSTANT},
    {"gfx900", "$sgpr0 = S_MOVK_I32 40000", FAULT_CONSTANT},
    {"gfx900", "$vgpr0 = V_MADAK_F32 $sgpr0, $vgpr0, 1" MODE, FAULT_CONSTANT_BUS},

    {"gfx900", "$vgpr0 = V_MAC_F16_e64 0, $vgpr1, 0, $vgpr2, 2, $vgpr0, 0, 0" MODE, FAULT_MODIFIER},
    {"gfx900", "$vgpr0 = V_NOT_B32_sdwa 1, $vgpr0, 0, 6, 0, 6" EXEC, FAULT_MODIFIER},
    {"fiji", "$vgpr0 = V_RCP_F32_sdwa 0, $vgpr0, 0, 1, 6, 0, 6" MODE, FAULT_MODIFIER},
    {"gfx900", "$vgpr0 = V_NOT_B32_dpp $vgpr0, $vgpr1, 336, 15, 15, 0" EXEC, FAULT_MODIFIER},
    {"gfx90a", "$vgpr0 = V_NOT_B32_dpp $vgpr0, $vgpr1, 336, 15, 15, 0" EXEC, NONE},
    {"gfx1030", "$vgpr0 = V_MOV_B32_dpp $vgpr0, $vgpr1, 322, 15, 15, 0" EXEC, FAULT_MODIFIER},
    {"gfx1200", "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, 0, 1" EXEC, FAULT_MODIFIER},
    {"gfx900", "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, 65536, 0" EXEC, FAULT_OFFSET},

    {"gfx900", "$vgpr0 = DS_READ_U16_D16 $vgpr0, 0, 0, $vgpr1" EXEC, FAULT_CONSTRAINT},
    {"gfx900", "$vgpr0 = V_NOT_B32_sdwa 0, $vgpr0, 0, 5, 2, 6" EXEC, FAULT_CONSTRAINT},
    {"gfx1100", "$vgpr0_vgpr1, $sgpr0 = V_MAD_U64_U32_gfx11_e64 $vgpr1, 1, 0, 0" EXEC,
     FAULT_CONSTRAINT},
    {"gfx1100", "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx11 $vgpr2, $vgpr6" EXEC,
     FAULT_CONSTRAINT},
    {"gfx1100",
     "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_AND_B32_e32_gfx11 $vgpr2, $vgpr2, $vgpr3" EXEC,
     FAULT_CONSTRAINT},
    {"gfx1200",
     "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_ADD_U32_e32_gfx12 $vgpr2, $vgpr2, $vgpr3" EXEC, NONE},
    {"gfx1170", "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx1170 $vgpr2, $vgpr6" EXEC,
     NONE},
    {"gfx1200", "$vgpr0, $vgpr1 = V_DUAL_MOV_B32_e32_X_MOV_B32_e32_gfx12 $vgpr2, $vgpr6" EXEC,
     NONE},

    {"gfx900", "$vgpr0 = V_ADD_F32_e32 0, $vgpr0" EXEC, FAULT_IMPLICIT},
    {"gfx900", "S_CBRANCH_VCCZ %bb.0", FAULT_IMPLICIT},
    {"gfx900", "$sgpr0 = S_NOT_B32 0", FAULT_IMPLICIT},
    {"fiji", "$vgpr0 = DS_READ_B32 $vgpr0, 0, 0" EXEC, FAULT_IMPLICIT},
    {"gfx900", "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, 0, 0" EXEC " :: (store (s32), addrspace 3)",
     FAULT_MEMORY_OPERAND},

    {"gfx900", "$sgpr0 = COPY $vgpr0", FAULT_COPY_BANK},
    {"gfx900", "%0:vreg_64 = IMPLICIT_DEF; $vgpr0 = COPY %0", FAULT_COPY_SIZE},

    {"gfx900", "$vgpr1 = COPY killed $vgpr0; $vgpr2 = COPY $vgpr0", FAULT_KILL},
    {"gfx900", "$vgpr0 = COPY killed $vgpr0; $vgpr2 = COPY $vgpr0", NONE},
    {"gfx900", "%0:vgpr_32 = COPY $vgpr0; bb.1:; $vgpr1 = COPY killed %0; S_BRANCH %bb.1",
     FAULT_KILL},
    {"gfx900",
     "%0:vgpr_32 = COPY $vgpr0; S_CBRANCH_SCC0 %bb.2, implicit $scc; bb.1:; $vgpr1 = COPY killed "
     "%0; "
     "S_ENDPGM 0; bb.2:; $vgpr1 = COPY %0",
     NONE},
};

static int fault_in(const Machine *machine, const Subtarget *subtarget, const char *code,
                    CodeRole role) {
  Text text = {0};
  text_append(&text, "---\nname: f\nselected: true\nbody: |\n  bb.0:\n    ");
  for (; *code; code++)
    text_append(&text, *code == ';' ? "\n   " : (char[]){*code, '\0'});
  text_append(&text, "\n...\n");
  Diagnostics diagnostics = {0};
  MirModule *module = mir_read_text("test.mir", text.bytes, text.length, &diagnostics);
  diag_flush(&diagnostics, stderr);
  assert_non_null(module);
  MachineFaults faults =
      machine_list_faults(machine, subtarget, module->functions.items[0], role, &module->arena);
  if (faults.count > 1)
    fail_msg("%s, and %s", faults.items[0].reason, faults.items[1].reason);
  int kind = faults.count ? (int)faults.items[0].kind : NONE;
  mir_module_free(module);
  text_free(&text);
  return kind;
}

static Subtarget subtarget_named(const char *cpu) {
  Subtarget subtarget;
  char error[SUBTARGET_TEXT_SIZE];
  assert_int_equal(subtarget_init(&subtarget, cpu, NULL, error), SUBTARGET_OK);
  return subtarget;
}

static void finds_each_kind_of_fault(void **state) {
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Subtarget subtarget = subtarget_named(cases[i].cpu);
    int found = fault_in(*state, &subtarget, cases[i].code, CODE_TARGET);
    if (found != cases[i].fault)
      fail_msg("fault %d and not %d in %s", found, cases[i].fault, cases[i].code);
    assert_int_equal(fault_in(*state, &subtarget, cases[i].code, CODE_FINAL),
                     found == FAULT_KILL ? NONE : found);
  }
}

static void reads_code_as_its_llc_wrote_it(void **state) {
  static const char *const old[] = {
      "%0:sreg_32 = V_READFIRSTLANE_B32 $vgpr0" EXEC,
      "$vgpr0 = V_PK_ADD_F16 8, $vgpr0, 0, 1006648320, 0, 0, 0, 0, 0" MODE,
      "$vgpr0 = V_NOT_B32_sdwa 1, $vgpr0, 0, 6, 0, 0" EXEC};
  Subtarget subtarget = subtarget_named("gfx900");
  subtarget.llvm_version = 16;
  for (size_t i = 0; i < COUNT_OF(old); i++)
    assert_int_equal(fault_in(*state, &subtarget, old[i], CODE_TARGET), NONE);
}

static void a_generic_copy_only_excuses(void **state) {
  const char *code = "%0:sgpr(s32) = COPY $vgpr0; $sgpr0 = COPY %0";
  Subtarget subtarget = subtarget_named("gfx900");
  assert_int_equal(fault_in(*state, &subtarget, code, CODE_SOURCE), FAULT_COPY_BANK);
  assert_int_equal(fault_in(*state, &subtarget, code, CODE_TARGET), NONE);
}

static int load(void **state) {
  *state = machine_load(NULL, &(Diagnostics){0});
  return 0;
}

static int unload(void **state) {
  machine_free(*state);
  return 0;
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(finds_each_kind_of_fault),
                                     cmocka_unit_test(reads_code_as_its_llc_wrote_it),
                                     cmocka_unit_test(a_generic_copy_only_excuses)};
  return cmocka_run_group_tests(tests, load, unload);
}
