// The C++ reader against the C compiler, whose integer rules are the same.
#include "core/rules/cxx.h"
#include "core/support/text.h"
#include "core/tests/test.h"

#pragma GCC diagnostic ignored "-Wsign-compare"

static bool resolve(void *context, const CxxName *name, CxxValue *value) {
  (void)context;
  *value = cxx_int(name->argument_count ? 2 * (int)name->arguments[0].bits : 9);
  return string_equal(name->text, "Subtarget->getGeneration") ||
         string_equal(name->text, "MF->getInfo<Info>()->twice");
}

static bool run(const char *text, int64_t constant, unsigned bits, CxxResult *result) {
  Arena arena = {0};
  CxxValue value = cxx_int64(constant);
  CxxEnvironment environment = {.resolve = resolve, .constant = &value, .constant_bits = bits};
  const CxxCode *code = cxx_parse(&arena, text, NULL);
  bool good = code && cxx_evaluate(code, &environment, result);
  arena_free(&arena);
  return good;
}

static int64_t value_of(const char *text, int64_t constant) {
  CxxResult result = {0};
  if (!run(text, constant, 32, &result))
    fail_msg("cannot evaluate %s", text);
  return (int64_t)result.value.bits;
}

#define AGREES(expression) assert_int_equal(value_of(#expression, Imm), (int64_t)(expression))

static void arithmetic_is_that_of_the_compiler(void **state) {
  (void)state;
  static const int64_t constants[] = {0, 1, -1, 31, -17, 255, 65536, INT32_MAX, INT32_MIN};
  for (size_t i = 0; i < COUNT_OF(constants); i++) {
    int64_t Imm = constants[i];
    AGREES(Imm < -16 && Imm >= -64);
    AGREES((int)Imm < 5U);
    AGREES((int)Imm < 5L);
    AGREES(Imm == 0xffffffff);
    AGREES((int)Imm == 0xffffffff);
    AGREES((int)Imm == -2147483648);
    AGREES((uint32_t)Imm >> 4);
    AGREES((int16_t)Imm >> 4);
    AGREES(-(uint8_t)Imm);
    AGREES(~(unsigned)Imm + 1ULL);
    AGREES(Imm / 7 * 3 - Imm % 7 + 010);
    AGREES(Imm % 4U);
    AGREES(Imm & 1 ? (int)Imm : 2U);
    AGREES((bool)Imm + !Imm + (Imm ^ 5) % 3);
    AGREES((unsigned long long)Imm <= 4 || Imm > 200);
  }
}

static void helpers_have_llvms_meaning(void **state) {
  (void)state;
  assert_int_equal(value_of("isUInt<24>(Imm)", 0xffffff), 1);
  assert_int_equal(value_of("isUInt<24>(Imm)", 0x1000000), 0);
  assert_int_equal(value_of("isUInt<32>(Imm)", -1), 0);
  assert_int_equal(value_of("isUInt<32>(N->getZExtValue())", -1), 1);
  assert_int_equal(value_of("isInt<8>(Imm) + 2 * isIntN(7, Imm)", -128), 1);
  assert_int_equal(value_of("isMask_32(Imm) + 2 * isMask_64(Imm + 1)", -1), 1);
  assert_int_equal(value_of("isShiftedMask_32(Imm) + 2 * isPowerOf2_32(Imm)", 0x70), 1);
  assert_int_equal(value_of("llvm::popcount(N->getZExtValue())", -1), 32);
  assert_int_equal(value_of("countl_zero<uint16_t>(Imm)", 1), 15);
  assert_int_equal(value_of("N->getAPIntValue().logBase2()", INT32_MIN), 31);
  assert_int_equal(value_of("Imm.countr_zero() + Imm.countl_zero()", 0), 64);
  assert_int_equal(value_of("Imm.countl_one() + 100 * Imm.countr_one()", -9), 328);
  assert_int_equal(value_of("Imm.ult(32) + 2 * Imm.slt(32) + 4 * Imm.uge(UINT32_MAX)", -1), 6);
  assert_int_equal(value_of("Imm.isIntN(8) + 2 * Imm.isSignedIntN(8)", -3), 2);
  assert_int_equal(value_of("Log2_32(Imm)", 0), UINT32_MAX);
  assert_int_equal(value_of("SignExtend64<4>(Imm)", 12), -4);
  assert_int_equal(value_of("maskTrailingOnes<uint64_t>(Imm)", 64), -1);
  assert_int_equal(value_of("std::numeric_limits<int16_t>::max()", 0), 32767);
}

static void statements_and_names(void **state) {
  (void)state;
  const char *code = "unsigned Mods = 8; // a comment\n"
                     "if (Imm == 1) Mods ^= 1; else if (Imm) { int Mods = 3; return Mods; }\n"
                     "return Mods << (Subtarget->getGeneration() >= 9);";
  assert_int_equal(value_of(code, 0), 16);
  assert_int_equal(value_of(code, 1), 18);
  assert_int_equal(value_of(code, 2), 3);
  assert_int_equal(value_of("MF->getInfo<Info>() -> twice(Imm + 1)", 20), 42);
  assert_int_equal(value_of("unknown() && Imm", 0), 0);
  CxxResult result = {0};
  assert_true(run("SDLoc DL(N); return CurDAG->getTargetConstant(Imm << 8, DL, MVT::i16);", 0x180,
                  32, &result));
  assert_int_equal(result.value.bits, -32768);
  assert_int_equal(result.result_bits, 16);
  assert_true(run("1 << Imm", 32, 32, &result) && result.undefined.bits);
  assert_true(run("Imm < 32 && 1 << Imm", 32, 32, &result) && !result.undefined.bits);
}

static void what_is_not_understood_is_refused(void **state) {
  (void)state;
  static const char *const texts[] = {"",
                                      "unknown(Imm)",
                                      "return 1.5 > Imm;",
                                      "int x = 0; change(x); return x;",
                                      "if (Imm) return 1;",
                                      "int x = 1; x++; return x;",
                                      "return Imm",
                                      "for (;;) {}",
                                      "(((Imm)",
                                      "99999999999999999999"};
  CxxResult result;
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    if (run(texts[i], 0, 32, &result))
      fail_msg("evaluated %s", texts[i]);
  char deep[2001] = {0};
  memset(deep, '(', 2000);
  assert_false(run(deep, 0, 32, &result));
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(arithmetic_is_that_of_the_compiler),
                                     cmocka_unit_test(helpers_have_llvms_meaning),
                                     cmocka_unit_test(statements_and_names),
                                     cmocka_unit_test(what_is_not_understood_is_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
