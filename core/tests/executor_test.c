// Patterns -> table -> MIR on a small machine with two banks, and the optimiser against no
// optimiser.
#include "core/select/executor.h"
#include "core/support/random.h"
#include "core/tests/test.h"

static const char machine[] =
    "include \"llvm/Target/Target.td\"\n"
    "def Infos : InstrInfo;\n"
    "def Toy : Target { let InstructionSet = Infos; }\n"
    "let Namespace = \"Toy\" in {\n"
    "  def S0 : Register<\"s0\">; def S1 : Register<\"s1\">; def V0 : Register<\"v0\">;\n"
    "  def FLAG : Register<\"flag\">;\n"
    "}\n"
    "def S : RegisterClass<\"Toy\", [i32], 32, (add S0, S1)>;\n"
    "def SLow : RegisterClass<\"Toy\", [i32], 32, (add S0)>;\n"
    "def V : RegisterClass<\"Toy\", [i32], 32, (add V0)>;\n"
    "let isAllocatable = 0 in def Both : RegisterClass<\"Toy\", [i32], 32, (add S, V)>;\n"
    "class Op<dag o, dag i> : Instruction {\n"
    "  let Namespace = \"Toy\"; let OutOperandList = o; let InOperandList = i;\n"
    "  let hasSideEffects = 0;\n"
    "}\n"
    "def ONE : Op<(outs V:$d), (ins Both:$a)>;\n"
    "def TWO : Op<(outs V:$d), (ins Both:$a, Both:$b)>;\n"
    "def THREE : Op<(outs V:$d), (ins Both:$a, Both:$b, Both:$c)>;\n"
    "def IMM : Op<(outs V:$d), (ins Both:$a, i32imm:$k)>;\n";

static const char *bank_of_class(const void *context, const RegClass *reg_class, MirType type) {
  (void)context, (void)type;
  return reg_class->name[0] == 'S' ? "sgpr" : "vgpr";
}

static const RegClass *class_of_bank(const void *context, const char *bank, MirType type) {
  (void)type;
  return target_find_class(context, bank[0] == 's' ? "S" : "V");
}

static bool bank_covers(const void *context, const char *bank, const RegClass *reg_class) {
  return string_equal(bank, bank_of_class(context, reg_class, (MirType){0}));
}

static bool resolve(const void *context, const MirFunction *function, const CxxName *name,
                    CxxValue *value) {
  (void)context;
  *value = cxx_bool(string_equal(name->text, "Subtarget->yes") || function);
  return string_equal(name->text, "Subtarget->yes") || string_equal(name->text, "Subtarget->no") ||
         (function && string_equal(name->text, "MF->isSmall"));
}

static bool last_is_scalar(const Executor *executor, const MirInstr *instr,
                           const MirOperand *const *operands, size_t count) {
  (void)instr;
  assert_int_equal(count, 3);
  return string_equal(exec_reg_bank(executor, operands[2]->reg), "sgpr");
}

static bool split_offset(const Executor *executor, const MirInstr *instr, const MirOperand *operand,
                         ExecOperands *out) {
  (void)instr;
  const MirInstr *def = exec_def(executor, operand);
  int64_t offset = 0;
  if (!string_equal(def->opcode, "G_ADD") || !exec_constant(executor, &def->operands[2], &offset))
    return false;
  exec_yield(out, def->operands[1]);
  exec_yield(out, mir_imm(offset));
  return true;
}

static const ExecHook hooks[] = {
    {.name = "LastIsScalar", .predicate = last_is_scalar},
    {.name = "splitOffset", .complex = split_offset},
};

typedef struct {
  Diagnostics diagnostics;
  TdRecords *records;
  TargetDesc *target;
  PatternReader *reader;
  Table *table;
  ExecTarget subtarget;
  Text text;
} Fixture;

static void load(Fixture *fixture, const char *rules) {
  *fixture = (Fixture){0};
  text_printf(&fixture->text, "%s%s", machine, rules);
  fixture->records = td_load_text("toy.td", fixture->text.bytes, &fixture->diagnostics);
  fixture->target = fixture->records ? target_load(fixture->records, &fixture->diagnostics) : NULL;
  fixture->reader = fixture->target ? pattern_reader_new(fixture->target) : NULL;
  PatternList patterns = {0};
  if (!fixture->reader || !pattern_read_all(fixture->reader, &fixture->diagnostics, &patterns))
    fail_msg("%s", text_string(&fixture->diagnostics.text));
  fixture->table =
      table_import(fixture->target, fixture->reader, patterns, (TableImportOptions){true, true});
  VEC_EACH (skip, &fixture->table->skipped)
    fail_msg("%s", skip->reason);
  fixture->subtarget = (ExecTarget){.context = fixture->target,
                                    .hooks = hooks,
                                    .hook_count = COUNT_OF(hooks),
                                    .resolve = resolve,
                                    .bank_of_class = bank_of_class,
                                    .class_of_bank = class_of_bank,
                                    .bank_covers = bank_covers};
}

static void unload(Fixture *fixture) {
  table_free(fixture->table);
  pattern_reader_free(fixture->reader);
  target_free(fixture->target);
  td_free(fixture->records);
  diag_free(&fixture->diagnostics);
  text_free(&fixture->text);
}

// %0 and %1 are vectors, %2 a scalar and %3 a pointer. Lines of `body` end in `;`.
static MirModule *read_body(Fixture *fixture, const char *body) {
  Text text = {0};
  text_append(&text, "---\nname: f\nbody: |\n  bb.0:\n    %0:vgpr(s32) = COPY $v0\n"
                     "    %1:vgpr(s32) = COPY $v0\n    %2:sgpr(s32) = COPY $s0\n"
                     "    %3:vgpr(p3) = COPY $v0\n    ");
  for (; *body; body++)
    text_append_n(&text, *body == ';' ? "\n    " : body, *body == ';' ? 5 : 1);
  text_append(&text, "\n...\n");
  MirModule *module = mir_read_text("f.mir", text.bytes, text.length, &fixture->diagnostics);
  text_free(&text);
  if (!module)
    fail_msg("%s", text_string(&fixture->diagnostics.text));
  return module;
}

// Selects the last instruction. Returns the trace, then `=>` and the block on one line.
static const char *select_last(Fixture *fixture, const char *body) {
  MirModule *module = read_body(fixture, body);
  MirFunction *function = module->functions.items[0];
  Text *out = &fixture->text;
  text_truncate(out, 0);
  ExecPlan *plan = exec_plan_new(fixture->table, &fixture->subtarget);
  Executor *executor = exec_new(plan, function, &(ExecOptions){.trace = out});
  const TableRule *rule = exec_run(executor, function->blocks.items[0]->last);
  if (rule && rule->pattern)
    VEC_EACH (info, &function->regs)
      info->type = (MirType){0};
  text_append(out, "=>");
  MIR_EACH_INSTR (instr, function->blocks.items[0]) {
    mir_print_instr(out, function, instr);
    text_append_char(out, ';');
  }
  exec_free(executor);
  exec_plan_free(plan);
  mir_module_free(module);
  return text_string(out);
}

typedef struct {
  const char *body, *expected;
} Case;

static void check_cases(const char *rules, const Case *cases) {
  Fixture fixture;
  load(&fixture, rules);
  for (; cases->body; cases++) {
    const char *result = select_last(&fixture, cases->body);
    assert_contains(result, cases->expected);
  }
  unload(&fixture);
}

#define CHECK_CASES(rules, ...) check_cases(rules, (const Case[]){__VA_ARGS__, {0}})
#define NO_MATCH "no rule matched"

static void unused_defs_are_dead(void **state) {
  (void)state;
  CHECK_CASES("def ADDC : Op<(outs V:$d, S:$c), (ins Both:$a, Both:$b)>;\n"
              "let Defs = [FLAG], Uses = [S1] in def SUB : Op<(outs V:$d), (ins V:$a, V:$b)>;\n"
              "def : Pat<(add i32:$a, i32:$b), (ADDC $a, $b)>;\n"
              "def : Pat<(sub i32:$a, i32:$b), (SUB $a, $b)>;\n"
              "def : Pat<(xor i32:$a, i32:$b), (ONE (SUB $b, $a))>;\n",
              {"%4:vgpr(s32) = nuw G_ADD %0, %2", "%4:v, dead %5:s = nuw ADDC %0, %2;"},
              {"%4:vgpr(s32) = G_SUB %0, %1", "SUB %0, %1, implicit-def dead $flag, implicit $s1;"},
              {"%4:vgpr(s32) = G_XOR %0, %1",
               "%5:v = SUB %1, %0, implicit-def dead $flag, implicit $s1;%4:v = ONE %5;"},
              {"%4:sgpr(s32) = G_ADD %2, %2", NO_MATCH});
}

static void registers_are_narrowed_or_copied(void **state) {
  (void)state;
  CHECK_CASES("def STRICT : Op<(outs V:$d), (ins V:$a, SLow:$b)>;\n"
              "def : Pat<(add i32:$a, i32:$b), (TWO $a, $b)>;\n"
              "def : Pat<(sub i32:$a, i32:$b), (STRICT $a, $b)>;\n",
              {"%4:vgpr(s32) = G_ADD %0, %2", "%0:v = COPY $v0;%1:vgpr = COPY $v0;%2:s ="},
              {"%4:vgpr(s32) = G_SUB %0, %2", "%2:slow = COPY"},
              {"%4:vgpr(s32) = G_SUB %2, %2", "%5:v = COPY %2;%4:v = STRICT %5, %2;"});
}

static void predicates_get_their_arguments_in_every_order(void **state) {
  (void)state;
  CHECK_CASES(
      "class LastIsScalar<SDNode op> : PatFrag<(ops node:$x, node:$y, node:$z),\n"
      "    (op (sub node:$x, node:$y), node:$z), [{ return true; }]> {\n"
      "  let GISelPredicateCode = [{ return opaque(Operands); }];\n"
      "  let PredicateCodeUsesOperands = 1;\n"
      "}\n"
      "def edited : LastIsScalar<or> { let GISelPredicateCode = [{ return other(MI); }]; }\n"
      "def : Pat<(LastIsScalar<add> i32:$a, i32:$b, i32:$c), (THREE $a, $b, $c)>;\n"
      "def : Pat<(LastIsScalar<xor> i32:$a, i32:$b, i32:$b), (TWO $a, $b)>;\n"
      "def : Pat<(edited i32:$a, i32:$b, i32:$c), (THREE $a, $b, $c)>;\n",
      {"%4:vgpr(s32) = G_SUB %0, %1;%5:vgpr(s32) = G_ADD %4, %2", "THREE %0, %1, %2;"},
      {"%4:vgpr(s32) = G_SUB %0, %1;%5:vgpr(s32) = G_ADD %2, %4", "THREE %0, %1, %2;"},
      {"%4:vgpr(s32) = G_SUB %2, %2;%5:vgpr(s32) = G_ADD %0, %4",
       "failed GIM_CheckCxxInsnPredicate"},
      {"%4:vgpr(s32) = G_SUB %0, %2;%5:vgpr(s32) = G_XOR %4, %2", "TWO %0, %2;"},
      {"%4:vgpr(s32) = G_SUB %2, %0;%5:vgpr(s32) = G_XOR %4, %0", NO_MATCH},
      {"%4:vgpr(s32) = G_SUB %0, %1;%5:vgpr(s32) = G_OR %4, %2", "skipped: edited has no hook"});
}

static void readable_code_runs(void **state) {
  (void)state;
  CHECK_CASES(
      "def small : ImmLeaf<i32, [{ return Imm < 0 && Imm >= -64; }]>;\n"
      "def neg : SDNodeXForm<imm, [{\n"
      "  return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32); }]>;\n"
      "def once : PatFrag<(ops node:$x), (abs node:$x), [{ return true; }]> {\n"
      "  let GISelPredicateCode = [{ return MRI.hasOneNonDBGUse(MI.getOperand(0).getReg()); }];\n"
      "}\n"
      "def : Pat<(add i32:$a, small:$k), (IMM $a, (neg imm:$k))>;\n"
      "def : Pat<(sub (once i32:$a), i32:$b), (TWO $a, $b)>;\n",
      {"%4:sgpr(s32) = G_CONSTANT i32 -64;%5:vgpr(s32) = G_ADD %0, %4", "IMM %0, 64;"},
      {"%4:sgpr(s32) = G_CONSTANT i32 -65;%5:vgpr(s32) = G_ADD %0, %4", NO_MATCH},
      {"%4:vgpr(s32) = G_ABS %0;%5:vgpr(s32) = G_SUB %4, %1", "TWO %0, %1;"},
      {"%4:vgpr(s32) = G_ABS %0;%5:vgpr(s32) = G_SUB %4, %4", NO_MATCH});
}

static void a_rule_with_unreadable_code_never_runs(void **state) {
  (void)state;
  CHECK_CASES(
      "def odd : SDNodeXForm<imm, [{ if (N->getSExtValue() == 9) return mystery(N);\n"
      "  return CurDAG->getTargetConstant(1, SDLoc(N), MVT::i32); }]>;\n"
      "def : Pat<(add i32:$a, imm:$k), (IMM (ONE $a), (odd imm:$k))>;\n"
      "def : Pat<(add i32:$a, i32:$b), (TWO $a, $b)>;\n",
      {"%4:sgpr(s32) = G_CONSTANT i32 1;%5:vgpr(s32) = G_ADD %0, %4",
       "skipped: odd has no hook, and its C++ cannot be read"},
      {"%4:sgpr(s32) = G_CONSTANT i32 1;%5:vgpr(s32) = G_ADD %0, %4", "i32 1;%5:v = TWO %0, %4;"});
}

static void conditions_choose_rules(void **state) {
  (void)state;
  CHECK_CASES(
      "def Yes : Predicate<\"Subtarget->yes()\">; def No : Predicate<\"Subtarget->no()\">;\n"
      "def Odd : Predicate<\"Subtarget->odd()\">;\n"
      "let RecomputePerFunction = 1 in {\n"
      "  def Small : Predicate<\"MF->isSmall()\">; def Big : Predicate<\"!MF->isSmall()\">;\n"
      "}\n"
      "def : Pat<(abs i32:$a), (IMM $a, 1)>, Requires<[Yes, No]>;\n"
      "def : Pat<(abs i32:$a), (IMM $a, 2)>, Requires<[Odd]>;\n"
      "def : Pat<(abs i32:$a), (IMM $a, 3)>, Requires<[Big]>;\n"
      "def : Pat<(abs i32:$a), (IMM $a, 4)>, Requires<[Yes, Small]>;\n",
      {"%4:vgpr(s32) = G_ABS %0", "IMM %0, 4;"},
      {"%4:vgpr(s32) = G_ABS %0", "failed GIM_CheckFeatures, GIFBS_No_Yes"},
      {"%4:vgpr(s32) = G_ABS %0", "skipped: the condition of Odd cannot be read"});
}

static void constants_are_seen_through_conversions(void **state) {
  (void)state;
#define AND_OF(lines) lines ";%6:vgpr(s32) = G_AND %0, %5"
  CHECK_CASES(
      "def : Pat<(and i32:$a, 0xffff), (IMM $a, 16)>;\n"
      "def : Pat<(and i32:$a, 0xffffffff), (IMM $a, 32)>;\n",
      {AND_OF("%4:sgpr(s32) = G_CONSTANT i32 -1;%5:vgpr(s32) = COPY %4"), "IMM %0, 32;"},
      {AND_OF("%4:sgpr(s16) = G_CONSTANT i16 -1;%5:sgpr(s32) = G_SEXT %4"), "IMM %0, 32;"},
      {AND_OF("%4:sgpr(s16) = G_CONSTANT i16 -1;%5:sgpr(s32) = G_ZEXT %4"), "IMM %0, 16;"},
      {AND_OF("%4:sgpr(s64) = G_CONSTANT i64 4295032831;%5:sgpr(s32) = G_TRUNC %4"), "IMM %0, 16;"},
      {AND_OF("%4:sgpr(s16) = G_CONSTANT i16 -1;%5:sgpr(s32) = G_ANYEXT %4"), NO_MATCH});
}

static void literals_have_the_width_of_their_constant(void **state) {
  (void)state;
  CHECK_CASES("def MOV : Op<(outs V:$d), (ins i32imm:$k)>;\n"
              "def : Pat<(i32 0x80000000), (MOV 1)>;\n"
              "def : Pat<(i32 -1), (MOV 2)>;\n",
              {"%4:vgpr(s32) = G_CONSTANT i32 -2147483648", "MOV 1;"},
              {"%4:vgpr(s32) = G_CONSTANT i32 4294967295", "MOV 2;"},
              {"%4:vgpr(s32) = G_CONSTANT i32 1", NO_MATCH});
}

static void complex_patterns_yield_operands(void **state) {
  (void)state;
  CHECK_CASES(
      "def offset : ComplexPattern<i32, 2, \"\">;\n"
      "def gi_offset : GIComplexOperandMatcher<s32, \"splitOffset\">,\n"
      "                GIComplexPatternEquiv<offset>;\n"
      "def : Pat<(i32 (abs (offset i32:$a, i32:$k))), (IMM $a, $k)>;\n",
      {"%4:sgpr(s32) = G_CONSTANT i32 8;%5:vgpr(s32) = G_ADD %1, %4;%6:vgpr(s32) = G_ABS %5",
       "IMM %1, 8;"},
      {"%4:vgpr(s32) = G_ABS %0", "failed GIM_CheckComplexPattern"});
}

static void memory_is_checked_and_not_moved(void **state) {
  (void)state;
#define LOAD(access) "%4:vgpr(s32) = G_LOAD %3 :: (load " access ")"
  CHECK_CASES(
      "let mayLoad = 1 in def LD : Op<(outs V:$d), (ins V:$p, i32imm:$k)>;\n"
      "class Load<PatFrag base> : PatFrag<(ops node:$p), (base node:$p)> { let IsLoad = 1; }\n"
      "def local : Load<load> { let AddressSpaces = [3]; }\n"
      "def aligned : Load<local> { let MinAlignment = 4; }\n"
      "def : Pat<(i32 (aligned V:$p)), (LD $p, 1)>;\n"
      "def : Pat<(i32 (extloadi8 V:$p)), (LD $p, 2)>;\n"
      "def : Pat<(i32 (abs (load V:$p))), (LD $p, 3)>;\n",
      {LOAD("(s32), addrspace 3"), "LD %3, 1 :: (load (s32), addrspace 3);"},
      {LOAD("(<2 x s16>) from %ir.align, addrspace 3"), "LD %3, 1"},
      {LOAD("(s32), align 2, addrspace 3"), NO_MATCH}, {LOAD("(s32), addrspace 1"), NO_MATCH},
      {LOAD("acquire (s32), addrspace 3"), NO_MATCH}, {LOAD("(s8)"), "LD %3, 2"},
      {LOAD("(s16)"), NO_MATCH},
      {LOAD("(s32)") ";%5:vgpr(s32) = G_ABS %4", "LD %3, 3 :: (load (s32));"},
      {LOAD("(s32)") ";G_STORE %0, %3 :: (store (s32));%5:vgpr(s32) = G_ABS %4",
       "failed GIM_CheckIsSafeToFold"});
}

// ---- Tables made step by step

static const TargetInstr *instr_named(const Fixture *fixture, const char *name) {
  return target_find_instr(fixture->target, name);
}

// Makes the table hold this rule alone.
static void use_rule(Fixture *fixture, const Step *steps, size_t count) {
  fixture->table->rules.count = 0;
  table_add_rule(fixture->table, (TableRule){.record = instr_named(fixture, "ONE")->record,
                                             .steps = steps,
                                             .step_count = count});
  table_finish(fixture->table, true);
}

static void combine_steps_rewrite_generic_code(void **state) {
  (void)state;
  Fixture fixture;
  load(&fixture, "");
  const TableType *same_type = table_type(fixture.table, (TableType){.is_recorded = true});
  const Step to_zero[] = {
      {.kind = STEP_OPCODE, .instr = instr_named(&fixture, "G_SUB")},
      {.kind = STEP_SAME_OPERAND_THROUGH_COPIES, .operand = 2, .other_operand = 1},
      {.kind = STEP_RECORD_TYPE},
      {.kind = STEP_HAS_FLAGS, .value = MIR_NSW},
      {.kind = STEP_MAKE_TEMP, .type = same_type},
      {.kind = STEP_BUILD_CONSTANT, .value = 0},
      {.kind = STEP_BUILD, .instr = instr_named(&fixture, "G_MUL")},
      {.kind = STEP_COPY},
      {.kind = STEP_ADD_TEMP},
      {.kind = STEP_COPY_REMAINING, .other_operand = 2},
      {.kind = STEP_CLEAR_FLAGS, .value = MIR_NSW},
      {.kind = STEP_ERASE},
  };
  use_rule(&fixture, to_zero, COUNT_OF(to_zero));
  const char *result = select_last(&fixture, "%4:_(<2 x s16>) = COPY $v0;%5:_(<2 x s16>) = COPY "
                                             "%4;%6:_(<2 x s16>) = nuw nsw G_SUB %4, %5");
  assert_contains(result,
                  "%8:_(s16) = G_CONSTANT i16 0;%7:_(<2 x s16>) = G_BUILD_VECTOR %8(s16), %8(s16);"
                  "%6:_(<2 x s16>) = nuw G_MUL %7, %5;");
  result = select_last(&fixture, "%4:vgpr(s32) = nuw G_SUB %0, %0");
  assert_contains(result, NO_MATCH);

  const Step drop[] = {
      {.kind = STEP_CAN_REPLACE, .other_operand = 1},
      {.kind = STEP_REPLACE, .other_operand = 1},
      {.kind = STEP_ERASE},
  };
  use_rule(&fixture, drop, COUNT_OF(drop));
  result = select_last(&fixture, "%5:vgpr(s32) = G_ABS %4;%4:vgpr(s32) = G_FREEZE %1");
  assert_true(string_ends_with(result, "G_ABS %1;"));
  result = select_last(&fixture, "%4:vgpr(s32) = G_FREEZE %2");
  assert_contains(result, NO_MATCH);
  unload(&fixture);
}

static Step random_check(Fixture *fixture, Random *random, uint16_t *insn_count) {
  static const char *const opcodes[] = {"G_ADD", "G_ABS", "G_TRUNC", "G_CONSTANT",
                                        "G_MERGE_VALUES"};
  static const StepKind kinds[] = {STEP_OPCODE,   STEP_OPCODE,      STEP_TYPE,
                                   STEP_TYPE,     STEP_BANK,        STEP_LITERAL,
                                   STEP_CONSTANT, STEP_RECORD_INSN, STEP_OPERAND_COUNT};
  Step step = {.kind = kinds[random_below(random, COUNT_OF(kinds))],
               .insn = (uint16_t)random_below(random, *insn_count)};
  if (step.kind != STEP_OPCODE && step.kind != STEP_OPERAND_COUNT)
    step.operand = (uint16_t)random_below(random, 3);
  if (step.kind == STEP_OPCODE)
    step.instr = instr_named(fixture, opcodes[random_below(random, COUNT_OF(opcodes))]);
  else if (step.kind == STEP_TYPE)
    step.type = table_type(fixture->table, (TableType){.bits = 16U << random_below(random, 3)});
  else if (step.kind == STEP_BANK)
    step.reg_class = target_find_class(fixture->target, random_chance(random, 50) ? "S" : "V");
  else if (step.kind == STEP_RECORD_INSN)
    step.other = (*insn_count)++;
  else
    step.value = 2 + random_below(random, 2);
  return step;
}

enum { MOST_INSTRS = 16 };

static void find_winners(Fixture *fixture, MirFunction *function, bool optimize,
                         const TableRule *winners[MOST_INSTRS]) {
  table_finish(fixture->table, optimize);
  ExecPlan *plan = exec_plan_new(fixture->table, &fixture->subtarget);
  Executor *executor = exec_new(plan, function, NULL);
  MIR_EACH_INSTR (instr, function->blocks.items[0])
    *winners++ = exec_match(executor, instr);
  exec_free(executor);
  exec_plan_free(plan);
}

static void the_optimiser_keeps_the_winner(void **state) {
  (void)state;
  Fixture fixture;
  load(&fixture, "");
  MirModule *module = read_body(
      &fixture, "%4:sgpr(s32) = G_CONSTANT i32 2;%5:vgpr(s16) = G_CONSTANT i16 3;"
                "%6:vgpr(s32) = G_ADD %0, %4;%7:sgpr(s32) = G_ADD %4, %6;%8:vgpr(s32) = G_ABS %7;"
                "%9:vgpr(s16) = G_TRUNC %8;%10:vgpr(s16) = G_ADD %9, %5;"
                "%11:vgpr(s64) = G_MERGE_VALUES %6, %4;%12:sgpr(s64) = G_ABS %11;"
                "%13:vgpr(s64) = G_MERGE_VALUES %9, %5, %10, %5");
  Random random = {1};
  unsigned late_winners = 0;
  for (int round = 0; round < 3000; round++) {
    fixture.table->rules.count = 0;
    Step steps[6];
    uint16_t insn_counts[COUNT_OF(steps) + 1] = {1};
    // Each rule keeps some checks of the one before, as neighbours in a real table do.
    for (uint32_t rules = 1 + random_below(&random, 30), count = 0; rules > 0; rules--) {
      count = random_below(&random, count + 1);
      for (; count < COUNT_OF(steps) && (count < 2 || random_chance(&random, 50)); count++) {
        insn_counts[count + 1] = insn_counts[count];
        steps[count] = random_check(&fixture, &random, &insn_counts[count + 1]);
      }
      table_add_rule(fixture.table, (TableRule){.steps = steps, .step_count = count});
    }
    const TableRule *plain[MOST_INSTRS] = {0}, *optimised[MOST_INSTRS] = {0};
    find_winners(&fixture, module->functions.items[0], false, plain);
    find_winners(&fixture, module->functions.items[0], true, optimised);
    assert_memory_equal(plain, optimised, sizeof plain);
    for (size_t i = 0; i < MOST_INSTRS; i++)
      late_winners += plain[i] && plain[i]->index > 0;
  }
  assert_true(late_winners > 3000);
  mir_module_free(module);
  unload(&fixture);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(unused_defs_are_dead),
      cmocka_unit_test(registers_are_narrowed_or_copied),
      cmocka_unit_test(predicates_get_their_arguments_in_every_order),
      cmocka_unit_test(readable_code_runs),
      cmocka_unit_test(a_rule_with_unreadable_code_never_runs),
      cmocka_unit_test(conditions_choose_rules),
      cmocka_unit_test(constants_are_seen_through_conversions),
      cmocka_unit_test(literals_have_the_width_of_their_constant),
      cmocka_unit_test(complex_patterns_yield_operands),
      cmocka_unit_test(memory_is_checked_and_not_moved),
      cmocka_unit_test(combine_steps_rewrite_generic_code),
      cmocka_unit_test(the_optimiser_keeps_the_winner),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
